"""Continuous targets, for regression."""

import numpy as np
import pandas
import pytest
from scipy import sparse
from sklearn.datasets import load_diabetes
from support import render_dataset_notes

from endgame_svm.engine.common import DataError
from endgame_svm.engine.datasets import (
    DatasetRequirements,
    ReadOptions,
    align_rows_from_memory,
    build_dataset_from_memory,
    load_dataset,
    preview_file,
)
from endgame_svm.engine.endgames import DEPTH_CLASSES
from endgame_svm.engine.svm import TargetType

REGRESSION = TargetType.CONTINUOUS
ROWS = [[round(n * 0.37 % 5, 2), round(n * 1.3 % 7, 1), round(n * 2.71 + 0.5, 2)] for n in range(1, 41)]
PRICES = [row[2] for row in ROWS]


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (ROWS, {}),
        ([["a", "b", "price"], *ROWS], {"label_column": "price"}),
        ([["y", "a", "b"], *([p, a, b] for a, b, p in ROWS)], {}),
        ([["a", "target", "b"], *([a, p, b] for a, b, p in ROWS)], {}),
        ([[p, a, b] for a, b, p in ROWS], {"label_column": "#1"}),
        ("".join(f"{p} 1:{a} 2:{b}\n" for a, b, p in ROWS), {}),
        ("".join(f"{a};{b};{p}\n".replace(".", ",") for a, b, p in ROWS), {}),
    ],
)
def test_continuous_label_is_regression_target(load, content, options):
    dataset = load(content, **options)
    assert (dataset.schema.target_type, dataset.classes, dataset.count_classes()) == (REGRESSION, (), {})
    assert dataset.labels.dtype == np.float64
    assert dataset.labels.tolist() == PRICES
    assert dataset.values.tolist() == [row[:2] for row in ROWS]
    assert "learnt by regression" in render_dataset_notes(dataset)
    assert "--categorical" in render_dataset_notes(dataset)


@pytest.mark.parametrize("heading", ["price", "y"])
def test_continuous_column_is_offered_beside_classes(load, get_load_error, heading):
    rows = [["sex", "a", heading], *(["fm"[n % 2], a, p] for n, (a, _, p) in enumerate(ROWS))]
    assert f"For “{heading}” (continuous, from 3.21 to 108.9), give --label-column '#3'" in get_load_error(rows)
    assert load(rows, label_column="#3").labels.tolist() == PRICES


def test_regression_requires_numeric_label(load, get_load_error):
    stars = [[n % 2, a, 1 + n % 3] for n, (a, _, _) in enumerate(ROWS)]
    assert load(stars, labels=REGRESSION).labels.tolist() == [row[2] for row in stars]
    expected_text = get_load_error([[p, a, "ab"[n % 2]] for n, (a, _, p) in enumerate(ROWS)], labels=REGRESSION)
    assert "words such as “a”" in expected_text
    assert "--label-column '#1'" in expected_text
    assert "is 7 in every row" in get_load_error([[a, b, 7] for a, b, _ in ROWS], labels=REGRESSION)


def test_classifier_rejects_continuous_target(load):
    with pytest.raises(DataError, match="svm='epsilon-svr'"):
        load(ROWS, labels=TargetType.CLASSES)


@pytest.mark.parametrize("cell", ["12.5x", "inf", "1e200"])
def test_invalid_target_error_names_line(get_load_error, cell):
    assert "Line 41" in get_load_error([*ROWS, [1.5, 2.5, cell]])


def test_missing_targets_in_training_test_and_new_rows(load, get_load_error, read_new_rows):
    with_missing = [*ROWS[:2], [1.5, 2.5, "NA"]]
    dataset = load([*ROWS, with_missing[2]], test=with_missing)
    assert (dataset.labels.tolist(), dataset.test_row_count) == (PRICES + PRICES[:2], 2)
    rows = read_new_rows(dataset, with_missing)
    assert rows.labels is None
    assert np.array_equal(rows.targets, [*PRICES[:2], np.nan], equal_nan=True)
    assert read_new_rows(dataset, "3.5 1:1 2:2\n").targets.tolist() == [3.5]
    assert read_new_rows(dataset, [[1.5, 2.5]]).targets is read_new_rows(dataset, [[1.5, 2.5, "?"]]).targets is None
    assert "no label column" in get_load_error(ROWS, test=[[1.5, 2.5]])


def test_regression_arrays_and_frames_load():
    frame, truth = load_diabetes(return_X_y=True, as_frame=True)
    for rows, labels in (frame, truth), (frame.to_numpy(), truth.tolist()), (frame.assign(target=truth), None):
        dataset = build_dataset_from_memory(rows, labels, ReadOptions(""))
        assert np.array_equal(dataset.labels, truth)
        assert np.array_equal(dataset.values, frame)
        assert (dataset.schema.target_type, dataset.schema.original_labels) == (REGRESSION, ())
        assert dataset.schema.label_name == "target"
    assert np.array_equal(align_rows_from_memory(rows, dataset.schema).targets, truth)
    few = build_dataset_from_memory(
        frame[:4], pandas.Series([1, 2, None, 1]), ReadOptions(""), DatasetRequirements(target_type=REGRESSION)
    )
    assert few.labels.tolist() == [1, 2, 1]


def test_categorical_suggestion_works_for_arrays():
    for rows in np.array(ROWS), sparse.eye_array(40, 200, format="csr"):
        (note,) = [
            note for note in build_dataset_from_memory(rows, PRICES, ReadOptions("")).notes if "regression" in str(note)
        ]
        source = ReadOptions("", categorical=(note.parts[-2].value,))
        assert len(build_dataset_from_memory(rows, PRICES, source).classes) == 40


def test_preview_follows_required_target_type(write_file):
    source = ReadOptions(write_file(ROWS))
    assert preview_file(source).dataset.schema.target_type == REGRESSION
    assert "continuous target" in str(preview_file(source, DatasetRequirements(target_type=TargetType.CLASSES)).error)


@pytest.mark.parametrize(("name", "wins", "longest"), [("krk", 28_056 - 2_796, 16), ("kpk", 165_676 - 54_394, 28)])
def test_endgame_regression_target_is_moves_to_mate(name, wins, longest):
    dataset = load_dataset(ReadOptions(name), DatasetRequirements(target_type=REGRESSION))
    assert (len(dataset), dataset.labels.max(), dataset.encoder.target) == (wins, longest, "depth")
    assert dataset.encoder.get_default_train_size(dataset.values) == 5000
    assert "Draws" in render_dataset_notes(dataset)


def test_chess_file_regression_target_is_moves_to_mate(load, read_new_rows, krk_rows):
    moves = [DEPTH_CLASSES.index(row[6]) - 1 for row in krk_rows if row[6] != "draw"]
    outcomes = [[*row[:6], "draw" if row[6] == "draw" else "win"] for row in krk_rows]
    dataset = load(krk_rows, test=outcomes, labels=REGRESSION)
    assert (dataset.labels.tolist(), dataset.test_row_count, dataset.encoder.target) == (moves * 2, len(moves), "depth")
    assert load(outcomes, labels=REGRESSION).labels.tolist() == moves
    assert np.isnan(read_new_rows(dataset, krk_rows).targets).sum() == len(krk_rows) - len(moves)
    expected_moves = load([[*row[:6], n / 7] for n, row in enumerate(krk_rows)], labels=REGRESSION)
    assert (expected_moves.encoder.endgame.name, expected_moves.encoder.target, expected_moves.labels[7]) == (
        "krk",
        None,
        1,
    )
