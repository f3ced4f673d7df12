"""Default settings must not score above what the data supports, and must name a column that leaks the label."""

import numpy as np
import pandas
import pytest
from sklearn.datasets import load_breast_cancer, load_wine
from support import TINY_GRID, make_blobs, render_cli_message, save_and_reload, train_on_arrays

from endgame_svm import engine
from endgame_svm.engine.model_selection import split_train_test
from endgame_svm.engine.reporting import build_weak_model_hint, get_suggested_options

pytestmark = pytest.mark.filterwarnings("ignore::endgame_svm.engine.api.DataNote")


def make_random_walks(row_count=200):
    walks = np.random.default_rng(0).normal(size=(row_count, 7)).cumsum(axis=0)
    return pandas.DataFrame(walks, columns=[*"abcdef", "target"]).assign(
        day=pandas.date_range("2020", periods=row_count)
    )


@pytest.mark.parametrize("step", [1, -1])
def test_time_series_is_split_in_order(step, tmp_path):
    frame = make_random_walks()[::step]
    run = save_and_reload(train_on_arrays(frame, **TINY_GRID), tmp_path)
    days = frame.day.to_numpy()
    assert days[run.split.train_indices].max() < days[run.split.test_indices].min()
    assert run.folds.tolist() == np.repeat(np.arange(5), 32).tolist()
    assert run.test_evaluation.r2 < 0.1
    assert "split='random'" in " ".join(map(str, run.notes))
    assert train_on_arrays(frame, split="random", **TINY_GRID).test_evaluation.r2 > 0.6


def test_active_learning_tests_on_latest_rows():
    frame = make_random_walks()
    run = train_on_arrays(frame.assign(target=np.arange(200) % 2), sampling="uncertain", train_size=40, c=1, gamma=0.1)
    assert run.split.test_indices.tolist() == list(range(160, 200))


def test_inferred_subjects_with_random_labels_score_chance(tmp_path):
    random = np.random.default_rng(0)
    subjects = np.repeat(np.arange(300), 3)
    rows = random.normal(size=(300, 6))[subjects] + random.normal(0, 0.01, (900, 6))
    labels = random.integers(0, 2, 300)[subjects]
    frame = pandas.DataFrame(rows, columns=list("abcdef"))
    for run in (
        train_on_arrays(frame.assign(patient_id=subjects, label=labels), **TINY_GRID),
        train_on_arrays(rows, labels, group=subjects, **TINY_GRID),
    ):
        run = save_and_reload(run, tmp_path)
        assert not set(run.dataset.subject_ids[run.split.train_indices]) & set(
            run.dataset.subject_ids[run.split.test_indices]
        )
        assert run.test_evaluation.accuracy < 0.7
    assert (
        train_on_arrays(
            frame.assign(patient_id=subjects, label=labels), keep="patient_id", c=32, gamma=2
        ).test_evaluation.accuracy
        > 0.95
    )


def test_group_array_follows_dropped_rows():
    rows, labels = make_blobs((15, 15))
    run = train_on_arrays(rows, [None, *labels[1:]], group=np.arange(30) // 3, **TINY_GRID)
    assert np.unique(run.dataset.subject_ids[:5], return_inverse=True)[1].tolist() in ([0, 0, 1, 1, 1], [1, 1, 0, 0, 0])
    with pytest.raises(engine.UserError, match="has 29 values, but there are 30 rows"):
        train_on_arrays(rows, labels, group=np.arange(29))


def test_test_rows_that_repeat_training_rows_are_left_out():
    rows, labels = make_blobs((40, 40))
    frame = pandas.DataFrame(rows, columns=list("abc")).assign(label=labels)
    for run in (
        train_on_arrays(frame[:60], test=frame[40:], **TINY_GRID),
        train_on_arrays(rows[:60], labels[:60], test=(rows[40:], labels[40:]), **TINY_GRID),
    ):
        assert np.array_equal(run.dataset.values[run.split.test_indices], rows[60:])
        assert "left out: 20" in str(run.notes)


def test_test_rows_that_repeat_by_chance_are_kept():
    rows = np.random.default_rng(0).integers(0, 3, (200, 3))
    labels = rows.sum(axis=1) > 3
    assert (
        len(train_on_arrays(rows[:150], labels[:150], test=(rows[150:], labels[150:]), **TINY_GRID).split.test_indices)
        == 50
    )


@pytest.mark.parametrize("seed", range(20))
def test_split_with_large_group_keeps_size_and_class_shares(seed):
    random = np.random.default_rng(seed)
    labels = (random.random(300) < 0.3).astype(np.int64)
    groups = np.where(random.random(300) < 1 / 3, -1, np.arange(300) // random.integers(1, 3))
    split = split_train_test(labels, groups, 240, seed)
    assert not set(groups[split.train_indices]) & set(groups[split.test_indices])
    assert np.abs(np.bincount(labels[split.train_indices]) - 0.8 * np.bincount(labels)).max() <= 2


@pytest.mark.parametrize("weights", ["balanced", {1: 9}])
def test_default_metric_follows_class_weights(weights, tmp_path):
    rows, labels = make_blobs((360, 40), 6, 1.0)
    options = {"class_weights": weights, "log2c": "-1,11,4", "log2g": "-5,7,4"}
    run = save_and_reload(train_on_arrays(rows, labels, **options), tmp_path)
    by_accuracy = train_on_arrays(rows, labels, metric="accuracy", **options)
    recall, accuracy_recall = (each.build_evaluation(True, 0, 0.0).recall[0] for each in (run, by_accuracy))
    assert recall > 0.5 > accuracy_recall


@pytest.mark.parametrize(
    "make_columns",
    [
        lambda values: {"leak": np.where(values > 0, "yes", "no"), "label": values > 0},
        lambda values: {"leak": values, "label": values > 0},
        lambda values: {"leak": values, "label": np.digitize(values, [-0.5, 0.5])},
        lambda values: {"leak": np.where(values > 0, values, np.nan), "label": values > 0},
        lambda values: {"leak": np.exp(values), "label": values},
    ],
)
def test_leaking_column_is_named_with_remedy(make_columns):
    values = np.random.default_rng(0).normal(size=(80, 4))
    frame = pandas.DataFrame(values[:, :3], columns=list("abc")).assign(**make_columns(values[:, 3]))
    hint = build_weak_model_hint(train_on_arrays(frame, c=1, gamma=0.1))
    assert "“leak” alone predicts the label" in render_cli_message(hint)
    assert train_on_arrays(
        frame, c=1, gamma=0.1, **get_suggested_options(hint)
    ).model.encoder.get_feature_names() == list("abc")


@pytest.mark.parametrize("load", [load_breast_cancer, load_wine])
def test_informative_columns_are_not_called_leaks(load):
    assert build_weak_model_hint(train_on_arrays(load(as_frame=True).frame, c=1, gamma=0.05)) is None


def test_report_compares_runs_given_by_name(tmp_path):
    engine.load("krk-best").export("report", tmp_path / "report.html", compare=["course"])
    assert "Course exercise" in (tmp_path / "report.html").read_text(encoding="utf-8")
