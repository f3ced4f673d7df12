"""Sparse input stays sparse, and new rows are converted to the model's storage format."""

import gzip
import io
import tracemalloc

import numpy as np
import pytest
from scipy import sparse
from scipy.io import savemat
from sklearn.datasets import dump_svmlight_file, load_svmlight_file
from support import render_dataset_notes

from endgame_svm.engine.common import DataError, SparseRows, to_dense
from endgame_svm.engine.datasets import (
    DatasetRequirements,
    ReadOptions,
    SparseEncoder,
    TableEncoder,
    align_rows_from_memory,
    build_dataset_from_memory,
    preview_file,
)
from endgame_svm.engine.svm import TargetType


def matrix(rows=40, width=300, density=0.03, seed=0):
    random = np.random.default_rng(seed)
    values = random.integers(1, 40, (rows, width)) / 8 * (random.random((rows, width)) < density)
    values[0, [0, -1]] = 1
    return values


ROWS = matrix()
LABELS = np.arange(40) % 2


def format_libsvm(rows=ROWS, labels=LABELS, zero_based=False):
    dump_svmlight_file(rows, labels, data := io.BytesIO(), zero_based=zero_based)
    return data.getvalue()


def make_mat(**variables):
    savemat(data := io.BytesIO(), variables)
    return data.getvalue()


def assert_holds(values, expected):
    assert type(values) is SparseRows
    assert values.dtype == np.float64
    assert values.has_sorted_indices
    assert values.data.all()
    assert np.array_equal(to_dense(values), expected)


@pytest.mark.parametrize(
    "content",
    [
        format_libsvm(),
        format_libsvm(zero_based=True),
        gzip.compress(format_libsvm()),
        make_mat(X=sparse.csc_matrix(ROWS), y=LABELS),
    ],
    ids=["from 1", "from 0", "gzip", "MATLAB"],
)
def test_libsvm_training_and_test_files_stay_sparse(load, content):
    dataset = load(content, test=content)
    assert (dataset.encoder, dataset.test_row_count, dataset.classes) == (SparseEncoder(300), 40, ("1", "0"))
    assert_holds(dataset.values, np.vstack([ROWS, ROWS]))
    assert dataset.labels.tolist() == (1 - LABELS).tolist() * 2
    assert "kept sparse" in render_dataset_notes(dataset)


@pytest.mark.parametrize("seed", range(8))
def test_libsvm_variants_match_sklearn(load, seed):
    random = np.random.default_rng(seed)
    rows = matrix(30, 150 + seed, seed=seed)
    lines = []
    for n, row in enumerate(rows):
        columns = random.permutation([*np.flatnonzero(row), *np.flatnonzero(row == 0)[: n % 3]])
        lines.append(" ".join([f"{n * 0.7:.1f}", *(f"{c + 1}:{row[c]:e}" for c in columns)]) + " # a:b" * (n % 2))
    dataset = load("\r\n".join(lines))
    expected, labels = load_svmlight_file(io.BytesIO(format_libsvm(rows, np.arange(30) * 0.7)))
    assert_holds(dataset.values, expected.toarray())
    np.testing.assert_allclose(dataset.labels, labels)


def test_narrow_or_dense_rows_load_as_table(load):
    for rows in matrix(width=99), matrix(density=0.15):
        for dataset in (
            load(format_libsvm(rows)),
            build_dataset_from_memory(sparse.csr_matrix(rows), LABELS, ReadOptions("")),
        ):
            assert isinstance(dataset.encoder, TableEncoder)
            assert np.array_equal(dataset.values, rows)


@pytest.mark.parametrize("form", [sparse.csr_matrix, sparse.csc_array, sparse.coo_matrix, sparse.lil_array])
def test_scipy_matrices_stay_sparse(form):
    inputs = form(ROWS.astype(np.float32))
    dataset = build_dataset_from_memory(inputs, LABELS, ReadOptions(""))
    assert_holds(dataset.values, ROWS)
    assert (dataset.schema.original_labels, dataset.schema.label_name) == ((1, 0), "class")
    assert_holds(align_rows_from_memory(inputs, dataset.schema).values, ROWS)
    assert (
        build_dataset_from_memory(
            inputs, None, ReadOptions(""), DatasetRequirements(target_type=TargetType.NONE)
        ).schema.target_type
        == TargetType.NONE
    )


def test_matrix_with_missing_values_or_column_options_is_table():
    with_missing = sparse.csr_matrix(np.where(ROWS == 1, np.nan, ROWS))
    assert np.isnan(build_dataset_from_memory(with_missing, LABELS, ReadOptions("")).values).any()
    assert build_dataset_from_memory(sparse.csr_matrix(ROWS), LABELS, ReadOptions("", ignore=("#1",))).values.shape == (
        40,
        299,
    )


def test_categorical_suggestion_keeps_matrix_sparse():
    with pytest.raises(DataError) as exception_info:
        build_dataset_from_memory(
            sparse.csr_matrix(ROWS),
            np.arange(40) / 3,
            ReadOptions(""),
            DatasetRequirements(target_type=TargetType.CLASSES),
        )
    source = ReadOptions("", categorical=(exception_info.value.options[-1].value,))
    dataset = build_dataset_from_memory(sparse.csr_matrix(ROWS), np.arange(40) / 3, source)
    assert (len(dataset.classes), dataset.encoder) == (40, SparseEncoder(300))


def test_new_rows_use_model_storage_format(load, read_new_rows):
    from_file = load(format_libsvm())
    from_matrix = build_dataset_from_memory(sparse.csr_array(ROWS), LABELS, ReadOptions(""))
    for dataset, labelled in (from_file, [LABELS, ROWS]), (from_matrix, [ROWS, LABELS]):
        for inputs in ROWS, ROWS.tolist(), sparse.coo_array(ROWS):
            assert_holds(align_rows_from_memory(inputs, dataset.schema).values, ROWS)
        assert_holds(read_new_rows(dataset, ROWS.tolist(), header=False).values, ROWS)
        for content in format_libsvm(), np.column_stack(labelled).tolist():
            rows = read_new_rows(dataset, content, header=False)
            assert_holds(rows.values, ROWS)
            assert rows.labels.to_list() == list(map(str, LABELS))
    table = build_dataset_from_memory(ROWS, LABELS, ReadOptions(""))
    for rows in read_new_rows(table, format_libsvm()), align_rows_from_memory(sparse.csr_array(ROWS), table.schema):
        assert type(rows.values) is np.ndarray
        assert np.array_equal(rows.values, ROWS)


def test_incompatible_rows_raise(load, read_new_rows):
    dataset = load(format_libsvm())
    for inputs in ROWS[:, 1:], sparse.csr_array(ROWS[:, 1:]), ROWS[:, 1:].tolist():
        with pytest.raises(DataError, match="299 columns, and the model has 300"):
            align_rows_from_memory(inputs, dataset.schema)
    with pytest.raises(DataError, match="Line 2 has a value that is missing"):
        align_rows_from_memory(np.where(np.arange(40)[:, None] == 1, np.nan, ROWS), dataset.schema)
    assert "left out: 1" in str(read_new_rows(dataset, "1 3:1 301:1\n").notes[-1])
    with pytest.raises(DataError, match="number their features differently"):
        read_new_rows(dataset, format_libsvm(zero_based=True))
    with pytest.raises(DataError, match="shift_indices=-1"):
        read_new_rows(load(format_libsvm(zero_based=True)), format_libsvm())


def test_sparse_duplicates_scaling_and_preview(load, write_file):
    dataset = load(format_libsvm(np.vstack([ROWS, ROWS[:5]]), np.arange(45) % 2))
    inputs = dataset.encoder
    groups = dataset.compute_groups()
    assert groups[40:].tolist() == groups[:5].tolist()
    assert len(set(groups)) == 40
    assert (inputs.get_default_scaling(dataset.values), inputs.get_default_scaling(dataset.values * 50)) == (
        "none",
        "maxabs",
    )
    index_list = format_libsvm().decode().splitlines()[0].removeprefix("0 ")
    assert inputs.format_row(dataset.values[[0]], "1", ["a"]) == ["1", "a", index_list]
    assert preview_file(ReadOptions(write_file(format_libsvm()))).rows[0] == ("0", index_list)
    flags = np.hstack([np.random.default_rng(0).integers(2, size=(200, 4)), np.zeros((200, 100))])
    assert not SparseEncoder(104).has_meaningful_duplicates(SparseRows(np.unique(flags, axis=0)))


def test_memory_scales_with_nonzero_count(load):
    content = "".join(f"{n % 2} {1 + n * 1500}:1\n" for n in range(901))
    load(content)
    tracemalloc.start()
    dataset = load(content, test=content)
    dataset.compute_groups()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert dataset.values.shape == (1802, 1_350_001)
    assert peak < 4e6
