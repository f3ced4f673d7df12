"""Sparse rows stay sparse, and give the same results as dense rows."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from sklearn.svm import SVC
from support import predict_with_libsvm_tool, run_libsvm_tool, run_onnx_export, save_and_reload, train_on_arrays

from endgame_svm import engine
from endgame_svm.engine.common import SparseRows, is_sparse
from endgame_svm.engine.exports import export_run
from endgame_svm.engine.svm import get_kernel
from endgame_svm.engine.svm.kernels import KernelEvaluator


def make_word_counts(row_count=150, feature_count=3000, class_count=2, seed=0):
    """Return sparse word counts and labels. Word frequencies follow Zipf's law, and some depend on the class."""
    rng = np.random.default_rng(seed)
    labels = np.arange(row_count) % class_count
    common = np.minimum(rng.zipf(1.3, (row_count, 20)), feature_count) - 1
    words = np.hstack([common, 50 + 10 * labels[:, None] + rng.integers(14, size=(row_count, 4))])
    coordinates = np.repeat(np.arange(row_count), words.shape[1]), words.ravel()
    return sparse.csr_array((np.ones(words.size), coordinates), shape=(row_count, feature_count)), labels


@settings(max_examples=25)
@given(
    st.sampled_from(["rbf", "linear", "polynomial", "sigmoid", "laplacian", "rbf*linear"]),
    st.integers(1, 60),
    st.booleans(),
)
def test_sparse_kernel_values_match_dense(name, row_count, has_offset):
    rows = make_word_counts(80, 400, seed=row_count)[0].toarray()
    kernel = get_kernel(name).with_params({"gamma": 0.01})
    rows[:3, 399] = (1e9 + np.arange(3)) * (has_offset and kernel.is_distance_based)
    actual = KernelEvaluator(kernel, SparseRows(rows[:row_count]))
    expected = KernelEvaluator(kernel, rows[:row_count])
    np.testing.assert_allclose(actual.compute_values(SparseRows(rows)), expected.compute_values(rows), atol=1e-7)
    weights = np.linspace(-1, 1, row_count)
    np.testing.assert_allclose(actual.matvec(SparseRows(rows), weights), expected.matvec(rows, weights), atol=1e-6)


@pytest.mark.parametrize("kernel_storage", ["stored", "packed", "not"])
@pytest.mark.parametrize("kernel", ["rbf", "linear"])
def test_sparse_model_matches_sklearn_and_exports(kernel, kernel_storage, tmp_path, monkeypatch, on_threads):
    monkeypatch.setattr(
        "endgame_svm.engine.model_selection.trainer._EXPENSIVE_VALUE_NANOSECONDS",
        0 if kernel_storage == "packed" else 1e9,
    )
    if kernel_storage != "stored":
        monkeypatch.setattr("endgame_svm.engine.model_selection.trainer._MAX_CACHED_ROWS", 0)
        monkeypatch.setattr("endgame_svm.engine.exports.onnx.MAX_DENSE_VALUES", 0)
    rows, labels = make_word_counts(class_count=3)
    run = save_and_reload(train_on_arrays(rows, labels, kernel=kernel, log2c=(0, 4, 2), log2g=-6), tmp_path)
    train = run.split.train_indices
    test = run.split.test_indices
    values = run.dataset.values
    assert is_sparse(values)
    assert is_sparse(run.model.predictor.support_vectors)
    assert run.settings.scale == "none"
    expected = SVC(kernel=kernel, decision_function_shape="ovo", **run.parameters.to_libsvm_params()).fit(
        rows[train].toarray(), labels[train]
    )
    actual = run.model.predictor.compute_decisions(values[test])
    np.testing.assert_allclose(actual, expected.decision_function(rows[test].toarray()), atol=1e-2)
    np.testing.assert_allclose(run_onnx_export(run, tmp_path, values[test])[1], actual, atol=1e-9)
    assert (predict_with_libsvm_tool(run, tmp_path / "folder") == run.test_evaluation.y_pred).all()
    model = engine.load(tmp_path / "run.esvm")
    assert model.predict(rows[test]) == model.predict(rows[test].toarray()) == run.test_evaluation.y_pred.tolist()


def test_sparse_maxabs_scaling_matches_svm_scale(tmp_path):
    rows, labels = make_word_counts()
    run = train_on_arrays(rows * 500, labels, log2c=2, log2g=-2)
    export_run(run, "libsvm", tmp_path, with_rows=True)
    expected = run_libsvm_tool("svm-scale", "-r", tmp_path / "range", tmp_path / "test")
    actual = (tmp_path / "test.scaled").read_text()
    numbers = [np.array(text.replace(":", " ").split(), dtype=float) for text in (expected, actual)]
    assert run.settings.scale == "maxabs"
    assert abs(run.model.predictor.support_vectors).max() == 1
    np.testing.assert_allclose(*numbers, rtol=1e-5)


def test_sparse_zscore_is_limited_by_size(tmp_path):
    rows, labels = make_word_counts(feature_count=300)
    run = save_and_reload(train_on_arrays(rows, labels, scale="zscore", log2c=2, log2g=-8), tmp_path)
    predicted = np.array(run.model.original_labels)[
        run.model.predict_with_scores(run.dataset.values[run.split.test_indices])[0]
    ]
    assert (predicted == predict_with_libsvm_tool(run, tmp_path / "folder")).all()
    with pytest.raises(engine.UserError, match="fill in every zero"):
        train_on_arrays(*make_word_counts(2000, 90_000), scale="zscore")


def test_sparse_memory_scales_with_nonzero_count(tmp_path, on_threads):
    rows, labels = make_word_counts(900, 100_000)
    tracemalloc.start()
    run = save_and_reload(train_on_arrays(rows, labels, log2c=2, log2g=-6), tmp_path)
    for file_format in "libsvm", "onnx":
        export_run(run, file_format, tmp_path / file_format)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * 900 * 100_000 / 10
