"""Datasets for outlier detection, with a binary label or with none."""

import numpy as np
import pandas
import pytest
from support import render_dataset_notes

from endgame_svm.engine.common import DataError
from endgame_svm.engine.datasets import (
    DatasetRequirements,
    ReadOptions,
    align_rows_from_memory,
    build_dataset_from_memory,
)
from endgame_svm.engine.svm import UNLABELED_CLASSES, TargetType

UNLABELLED = TargetType.NONE
ROWS = [[round(n * 0.37 % 5, 2), round(n * 1.3 % 7, 1)] for n in range(1, 41)]


def add_column(values, position=2):
    return [[*row[:position], values[n % len(values)], *row[position:]] for n, row in enumerate(ROWS)]


def add_index_column(labels):
    return "".join(f"{labels[n % len(labels)]} 1:{a} 2:{b}\n" for n, (a, b) in enumerate(ROWS))


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (ROWS, {}),
        ([["x", "y"], *ROWS], {}),
        (add_column(["ok"]), {}),
        (add_column([1], 0), {}),
        ([["a", "class", "b"], *add_column([0], 1)], {}),
        (add_column("abc"), {"ignore": ("#3",)}),
        (add_index_column([""]), {}),
        (add_index_column(["+1"]), {}),
        (add_index_column("123"), {"unlabelled": True}),
    ],
)
def test_unlabelled_rows_load(load, read_new_rows, content, options):
    dataset = load(content, labels=UNLABELLED, **options)
    schema = dataset.schema
    assert (schema.target_type, schema.classes, schema.layout.label_index) == (UNLABELLED, UNLABELED_CLASSES, None)
    assert (schema.label_name, dataset.count_classes(), dataset.labels.tolist()) == ("", {}, [0] * 40)
    assert dataset.values.tolist() == ROWS
    for new_rows in content, ROWS, add_index_column("12"):
        rows = read_new_rows(dataset, new_rows)
        assert (rows.values.tolist(), rows.labels, rows.targets) == (ROWS, None, None)


@pytest.mark.parametrize(
    "content", [add_column("ab"), add_index_column(["1", "-1"]), [["class", "a", "b"], *add_column("01", 0)]]
)
def test_binary_label_stays_classes(load, content):
    dataset = load(content, labels=UNLABELLED)
    assert (dataset.schema.target_type, list(dataset.count_classes().values())) == (TargetType.CLASSES, [20, 20])


@pytest.mark.parametrize(
    "content",
    [add_column("abc"), add_column("ab", 1), [["a", "b", "class"], *add_column("123")], add_index_column("123")],
)
def test_every_suggested_option_resolves_error(load, content):
    with pytest.raises(DataError) as exception_info:
        load(content, labels=UNLABELLED)
    answers = {item.option: item.value for item in exception_info.value.options if item.value}
    assert "unlabelled" in answers
    for option, value in answers.items():
        dataset = load(content, labels=UNLABELLED, **{option: (value,) if option == "ignore" else value})
        assert (dataset.schema.target_type == UNLABELLED) == (option != "label_column")
        assert len(dataset.encoder.columns) == 2 + (option == "unlabelled" and not isinstance(content, str))


def test_single_column_or_inner_category_is_feature(load):
    assert load([["kg"], *([a] for a, _ in ROWS)], labels=UNLABELLED).values.shape == (40, 1)
    dataset = load([["a", "town", "b"], *add_column(["Ely", "Rye", "Ayr"], 1)], labels=UNLABELLED)
    assert dataset.encoder.get_column_slices() == [("a", slice(0, 1)), ("town", slice(1, 4)), ("b", slice(4, 5))]
    assert dataset.encoder.get_feature_name(2) == "town = Ely"
    assert "No column is taken as a label" in render_dataset_notes(dataset)


def test_unlabelled_arrays_and_frames_load():
    requirements = DatasetRequirements(target_type=UNLABELLED)
    frame = pandas.DataFrame(add_column([0, 1]), columns=["a", "b", "flag"])
    for rows, labels in (frame, None), (frame.to_numpy(), None), (frame, [1] * 40):
        dataset = build_dataset_from_memory(rows, labels, ReadOptions(""), requirements)
        assert dataset.schema.target_type == UNLABELLED
        assert np.array_equal(dataset.values, frame)
        assert np.array_equal(align_rows_from_memory(rows, dataset.schema).values, frame)
    assert build_dataset_from_memory(ROWS, frame.flag, ReadOptions(""), requirements).schema.original_labels == (1, 0)
    assert build_dataset_from_memory(
        frame.rename(columns={"flag": "class"}), None, ReadOptions(""), requirements
    ).classes == ("1", "0")
    with pytest.raises(DataError, match="svm='one-class'"):
        build_dataset_from_memory(ROWS, None, ReadOptions(""))


def test_unlabelled_positions_load(load, krk_rows):
    dataset = load([row[:6] for row in krk_rows], labels=UNLABELLED)
    assert (dataset.schema.target_type, dataset.encoder.endgame.name, len(dataset)) == (
        UNLABELLED,
        "krk",
        len(krk_rows),
    )
    assert load(krk_rows, labels=UNLABELLED).classes == ("draw", "win")


def test_unsupported_unlabelled_input_raises(get_load_error):
    for content in add_index_column([""]), add_index_column("1"), add_column("a"), [[a] for a, _ in ROWS]:
        assert "--svm one-class" in get_load_error(content)
    assert "--svm one-class" in get_load_error(ROWS, unlabelled=True)
    assert "--test has nothing to judge" in get_load_error(ROWS, test=ROWS, labels=UNLABELLED)
    assert "contradict" in get_load_error(ROWS, labels=UNLABELLED, unlabelled=True, label_column="#1")
