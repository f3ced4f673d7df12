"""Precomputed kernels, in LIBSVM's format and as square tables."""

import numpy as np
import pandas
import pytest

from endgame_svm.engine.common import DataError
from endgame_svm.engine.datasets import (
    DatasetRequirements,
    PrecomputedKernelEncoder,
    ReadOptions,
    TableEncoder,
    align_rows_from_memory,
    build_dataset_from_memory,
    load_dataset,
)
from endgame_svm.engine.svm import TargetType

POINTS = np.random.default_rng(0).normal(size=(15, 3))
KERNEL, NEW = np.split((POINTS @ POINTS[:12].T).round(4), [12])
NUMBERS = np.arange(1, 13)
LABELS = np.arange(12) % 2
VALUES = np.column_stack([NUMBERS, KERNEL])
NEW_VALUES = np.column_stack([np.zeros(3), NEW])
MATRIX = DatasetRequirements(is_precomputed_kernel=True)


def format_libsvm_kernel(rows=KERNEL, numbers=NUMBERS, labels=LABELS, first=1):
    return "".join(
        f"{label} "
        + f"0:{number} " * (number is not None)
        + " ".join(f"{n}:{x}" for n, x in enumerate(row, first))
        + "\n"
        for label, number, row in zip(labels, numbers, rows, strict=False)
    )


def format_table(*columns):
    return np.column_stack([np.asarray(item, dtype=object) for item in columns]).tolist()


@pytest.mark.parametrize("rows", [np.arange(12), np.arange(12)[::-1], [7, 2, 4, 11, 0], [2, 1]])
def test_libsvm_kernel_rows_load_in_any_order_or_subset(load, rows):
    dataset = load(format_libsvm_kernel(KERNEL[rows], NUMBERS[rows], LABELS[rows]))
    assert dataset.encoder == PrecomputedKernelEncoder(12)
    assert np.array_equal(dataset.values, VALUES[rows])


def test_libsvm_readme_example_loads(load):
    dataset = load("25 0:3 1:1 2:0 3:1\n45 0:2 1:6 2:18 3:0\n", test="25 0:? 1:2 2:0 3:1\n")
    assert dataset.values.tolist() == [[3, 1, 0, 1], [2, 6, 18, 0], [0, 2, 0, 1]]


@pytest.mark.parametrize(
    "content",
    [
        format_table(KERNEL, LABELS),
        format_table(LABELS, KERNEL),
        format_table(NUMBERS, KERNEL, LABELS),
        format_table(LABELS, NUMBERS, KERNEL),
        format_table(NUMBERS, LABELS, KERNEL),
        format_table(NUMBERS + 500, KERNEL, LABELS),
        [["name", *"abcdefghijkl", "kind"], *format_table(list("abcdefghijkl"), KERNEL, LABELS)],
        format_libsvm_kernel(numbers=[None] * 12),
        format_libsvm_kernel(numbers=[None] * 12, first=0),
    ],
)
def test_square_table_loads_as_kernel_on_request(load, content):
    dataset = load(content, test=content, matrix=True)
    assert np.array_equal(dataset.values[:12], VALUES)
    assert dataset.labels.tolist() == (1 - LABELS).tolist() * 2
    assert np.array_equal(dataset.values[12:, 1:], KERNEL)
    assert not dataset.values[12:, 0].any()
    assert isinstance(load(content, label_column=dataset.schema.label_name).encoder, TableEncoder)


@pytest.mark.parametrize(
    "training", [format_libsvm_kernel(), format_table(KERNEL, LABELS), format_table(KERNEL, NUMBERS * 1.5)]
)
def test_new_rows_accept_optional_serial_number(load, read_new_rows, training):
    dataset = load(training, matrix=True)
    files = (
        format_libsvm_kernel(NEW, ["?"] * 3),
        format_libsvm_kernel(NEW, [None] * 3),
        NEW.tolist(),
        format_table([13, 14, 15], NEW),
        format_table(["?"] * 3, NEW),
    )
    for content in files:
        assert np.array_equal(read_new_rows(dataset, content, header=False).values, NEW_VALUES)
    for inputs in NEW, NEW.tolist(), NEW_VALUES, format_table([9, 9, 9], NEW):
        assert np.array_equal(align_rows_from_memory(inputs, dataset.schema).values, NEW_VALUES)
    for content in (
        format_libsvm_kernel(NEW[:, 1:]),
        NEW[:, 1:].tolist(),
        format_libsvm_kernel(np.hstack([NEW, NEW[:, :1]]), [None] * 3),
    ):
        with pytest.raises(DataError, match="one for each of the 12 samples"):
            read_new_rows(dataset, content, header=False)


def test_kernel_array_accepts_any_label_type(load):
    for rows in KERNEL, VALUES, pandas.DataFrame(KERNEL), KERNEL.tolist():
        dataset = build_dataset_from_memory(rows, LABELS, ReadOptions(""), MATRIX)
        assert np.array_equal(dataset.values, VALUES)
        assert dataset.schema.original_labels == (1, 0)
        unlabelled = build_dataset_from_memory(
            rows, None, ReadOptions(""), DatasetRequirements(target_type=TargetType.NONE, is_precomputed_kernel=True)
        )
        assert np.array_equal(unlabelled.values, VALUES)
        assert unlabelled.schema.target_type == TargetType.NONE
    assert (
        build_dataset_from_memory(KERNEL, POINTS[:12, 0], ReadOptions(""), MATRIX).schema.target_type
        == TargetType.CONTINUOUS
    )
    assert load(format_libsvm_kernel(labels=[1] * 12), labels=TargetType.NONE).schema.target_type == TargetType.NONE
    with_missing = build_dataset_from_memory(KERNEL, [None, *LABELS[1:]], ReadOptions(""), MATRIX)
    assert np.array_equal(with_missing.values, VALUES[1:])


def test_invalid_kernel_matrix_raises(load, get_load_error):
    asymmetric = KERNEL + np.eye(12, k=1)
    assert "symmetric, but line 1" in get_load_error(format_libsvm_kernel(asymmetric))
    assert "symmetric, but line 1" in get_load_error(format_table(asymmetric, LABELS), matrix=True)
    assert "12 rows and 9 columns" in get_load_error(format_libsvm_kernel(KERNEL[:, :9]))
    assert "12 rows and 3 columns" in get_load_error(format_table(POINTS[:12], LABELS), matrix=True)
    assert "a number of its own" in get_load_error(format_libsvm_kernel(numbers=[1] * 12), matrix=True)
    assert "Line 1 has a missing value" in get_load_error(
        [["?", *KERNEL[0, 1:], 0], *format_table(KERNEL, LABELS)[1:]], matrix=True
    )
    assert isinstance(load(format_libsvm_kernel(POINTS[:12])).encoder, TableEncoder)
    with pytest.raises(DataError, match="not a built-in endgame"):
        load_dataset(ReadOptions("krk"), MATRIX)


def test_duplicate_detection_ignores_serial_number(load):
    rows = [*range(12), 3]
    groups = load(format_libsvm_kernel(KERNEL[np.ix_(rows, rows)], range(1, 14), LABELS[rows])).compute_groups()
    assert groups[12] == groups[3]
    assert len(set(groups)) == 12
