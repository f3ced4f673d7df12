"""Rare classes, tiny data, copies and subjects in the split and the folds."""

import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from support import TINY_GRID, get_shared_path, make_blobs, make_tabular_dataset, train_on_arrays, train_small_run

from endgame_svm.engine.cli.commands import run_command
from endgame_svm.engine.common import SettingsError
from endgame_svm.engine.datasets import ReadOptions, build_dataset_from_memory
from endgame_svm.engine.storage import open_run, save_run
from endgame_svm.engine.training import NEVER_HELD_OUT, Settings
from endgame_svm.engine.training.partition import partition_dataset


def make_partition(dataset, settings=None):
    """Each row's fold, or -2 for a test row."""
    split, folds = partition_dataset(dataset, settings or Settings())
    side = np.full(len(dataset), -2)
    side[split.train_indices] = folds
    return side


@given(st.lists(st.integers(1, 12), min_size=2, max_size=4), st.integers(1, 30), st.integers(0, 99))
@example(sizes=[3, 3, 4, 3], subjects=5, seed=73)
def test_folds_have_all_classes_and_whole_subjects(sizes, subjects, seed):
    dataset = make_tabular_dataset(sizes, seed=seed)
    dataset = replace(dataset, subject_ids=np.random.default_rng(seed).integers(0, subjects, len(dataset)))
    try:
        side = make_partition(dataset, Settings(seed=seed))
    except SettingsError:
        assert min(len(set(dataset.subject_ids[dataset.labels == label])) for label in range(len(sizes))) <= 2
        return
    assert len(set(zip(dataset.subject_ids, side, strict=True))) == len(set(dataset.subject_ids))
    assert set(side[side >= 0]) == set(range(side.max() + 1))
    assert side.max() > 0
    for fold in range(side.max() + 1):
        assert len(set(dataset.labels[(side != fold) & (side != -2)])) == len(sizes)


@pytest.mark.parametrize("options", [{}, {"metric": "balanced", "class_weights": "balanced"}, {"multiclass": "ovr"}])
def test_rare_classes_stay_in_training(options, tmp_path):
    save_run(train_small_run(make_tabular_dataset((30, 30, 2, 1)), **options), tmp_path / "run.esvm")
    run = open_run(tmp_path / "run.esvm")
    assert np.bincount(run.dataset.labels[run.split.train_indices])[2:].tolist() == [2, 1]
    assert (run.folds.max(), (run.folds == NEVER_HELD_OUT).sum()) == (4, 1)
    assert "“c” is too rare to test, so all its rows (2)" in run.notes[0]
    assert run.build_evaluation(True, 0, 0).accuracy == run.search_results.candidate_scorer.compute_accuracy(
        run.candidate
    )


def test_too_few_rows_for_cross_validation_raises():
    with pytest.raises(SettingsError, match="too few rows"):
        train_small_run(make_tabular_dataset((1, 1)))
    with pytest.raises(SettingsError, match="“b” has only one"):
        train_small_run(make_tabular_dataset((9, 1)), loo_winner=True)


def test_tiny_table_uses_fewer_folds():
    run = train_small_run(make_tabular_dataset((9, 5)))
    assert (run.folds.max() + 1, run.notes) == (4, ["There are too few rows for 5 folds, so 4 are used."])


def test_duplicates_are_grouped_unless_coincidental():
    rows, labels = make_blobs((40, 10))
    copy_of = np.hstack([np.arange(50), np.repeat(np.flatnonzero(labels), 3)])
    for values in rows, (rows * 20).round():
        side = make_partition(build_dataset_from_memory(values[copy_of], labels[copy_of], ReadOptions("")))
        assert np.array_equal(side, side[copy_of])
    answers = np.random.default_rng(0).integers(0, 3, (300, 3))
    assert (
        len(set(build_dataset_from_memory(answers, answers.sum(axis=1) > 3, ReadOptions("")).compute_groups())) == 300
    )


def test_subjects_with_random_labels_score_chance():
    rng = np.random.default_rng(0)
    subject = np.repeat(np.arange(60), 5)
    rows = np.column_stack([rng.normal(size=(60, 6))[subject] + rng.normal(0, 0.01, (300, 6)), subject])
    runs = [
        train_small_run(build_dataset_from_memory(rows, subject % 2, ReadOptions("", **role)))
        for role in ({"ignore": ("#7",)}, {"group": "#7"})
    ]
    assert runs[0].test_evaluation.accuracy > 0.95
    assert runs[1].test_evaluation.accuracy < 0.75


def test_wide_sparse_rows_are_not_standardized():
    rng = np.random.default_rng(0)
    counts = rng.poisson(0.03, (60, 300))
    for rows, scale in (counts, "none"), (counts * 255, "minmax"), (counts + 1, "zscore"), (counts[:, :50], "zscore"):
        run = train_small_run(build_dataset_from_memory(rows, np.arange(60) % 2, ReadOptions("")), data="", **TINY_GRID)
        assert run.settings.scale == scale


def test_heart_scale_exercise_accepts_plain_parameters(capsys):
    options = ["--split=first", "--train-size=200", "--scale=none", "--c=4", "--gamma=1/13", "--json"]
    assert run_command(["train", str(get_shared_path("data/heart_scale")), *options]) == 0
    summary = json.loads(capsys.readouterr().out)
    assert (summary["test"]["correct"], summary["test"]["rows"], summary["support_vectors"]) == (59, 70, 91)


def test_first_split_requires_all_classes_and_excludes_duplicates():
    rows, labels = make_blobs((20, 20))
    with pytest.raises(SettingsError, match="None of the first 20 rows has the class “1”"):
        train_on_arrays(rows, np.sort(labels), split="first", train_size=20)
    run = train_on_arrays(
        rows[np.arange(45) % 40], labels[np.arange(45) % 40], split="first", train_size=30, c=1, gamma=0.5
    )
    assert run.split.test_indices.tolist() == list(range(30, 40))
    assert "left out of the test: 5" in str(run.notes)


@pytest.mark.parametrize("rows", [100, 1000])
def test_split_is_independent_of_shuffle_with_same_seed(rows):
    from sklearn.datasets import make_moons

    assert (
        train_on_arrays(
            *make_moons(rows, noise=0.1, random_state=0), train_size=rows // 2, c=8, gamma=1
        ).test_evaluation.accuracy
        > 0.9
    )
