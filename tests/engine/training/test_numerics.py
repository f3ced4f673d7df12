"""Features and labels at the limits of float64: nearly constant, far from 0, tiny, huge or not finite."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR
from support import (
    create_onnx_session,
    make_blobs,
    make_wave,
    predict_with_libsvm_tool,
    run_libsvm_tool,
    run_onnx_export,
    save_and_reload,
    train_on_arrays,
)

from endgame_svm import engine
from endgame_svm.engine.common import SparseRows, is_sparse, to_dense
from endgame_svm.engine.estimators import TunedSVC, TunedSVR
from endgame_svm.engine.exports import export_run
from endgame_svm.engine.exports.onnx import INVALID_LABEL
from endgame_svm.engine.exports.readme import get_integer_labels
from endgame_svm.engine.inspection import analyze_duality
from endgame_svm.engine.svm import SCALINGS, Scaler, compute_total_variance

ONE_CELL = {"log2c": 3, "log2g": -2}
#: γ = 2^-27 suits features with a standard deviation of 1e4.
WIDE_CELL = {"log2c": 3, "log2g": -27, "scale": "none"}


def make_wide_rows(is_sparse_input=False):
    """Return rows whose first feature decides the label. Values are odd multiples of 256, so offsets add exactly."""
    random = np.random.default_rng(0)
    rows = np.zeros((160, 200 if is_sparse_input else 2))
    rows[:, :2] = random.integers(-30, 30, (160, 2)) * 512 + 256
    rows[::3, 1] = 0
    return rows, (np.abs(rows[:, 0]) > 8000).astype(int)


def add_offset(rows, offset):
    shifted = rows.copy()
    shifted[:, 0] += offset
    return shifted


@pytest.mark.parametrize("scale", SCALINGS)
def test_train_nearly_constant_column_ignores_new_value(scale):
    rows, labels = make_blobs((60, 60), separation=6)
    column = np.where(np.arange(120) % 3, 0.3, 0.1 + 0.2)
    model = train_on_arrays(np.column_stack([rows, column]), labels, scale=scale, **ONE_CELL).model
    expected, _ = model.predict_with_scores(np.column_stack([rows, column]))
    predicted, _ = model.predict_with_scores(np.column_stack([rows, np.full(120, 0.31)]))
    assert len(set(expected)) == 2
    np.testing.assert_array_equal(predicted, expected)


@pytest.mark.parametrize("scale", ["zscore", "minmax"])
def test_scaler_constant_columns_match_standard_scaler(scale):
    noise = np.random.default_rng(0).normal(size=(200, 1)) * np.logspace(-17, -8, 28)
    rows = np.hstack([mean * (1 + noise) for mean in (0.3, -1.7e12, 1e-30)])
    np.testing.assert_array_equal(Scaler.from_samples(rows, scale).scale == 0, StandardScaler().fit(rows).scale_ == 1)


def test_train_nearly_constant_label_gives_constant_model():
    rows, targets = make_wave(60)
    run = train_on_arrays(rows, np.where(targets > 0, 0.3, 0.1 + 0.2), svm="epsilon-svr", **ONE_CELL)
    assert run.support_count == 0
    np.testing.assert_allclose(run.test_evaluation.y_pred, 0.3)


def test_scaler_zscore_equals_numpy_std():
    rows, _ = make_wave()
    np.testing.assert_array_equal(Scaler.from_samples(rows, "zscore").scale, rows.std(axis=0))


@pytest.mark.parametrize("factor", [1e-170, 1e-300, 1e90])
@pytest.mark.parametrize("scale", ["zscore", "minmax", "maxabs"])
def test_train_extreme_feature_magnitude_keeps_scores(scale, factor, tmp_path):
    rows, labels = make_blobs((50, 50), separation=3)
    expected = train_on_arrays(rows, labels, scale=scale, **ONE_CELL)
    run = save_and_reload(train_on_arrays(rows * [factor, 1, factor], labels, scale=scale, **ONE_CELL), tmp_path)
    np.testing.assert_allclose(run.test_evaluation.y_score, expected.test_evaluation.y_score, atol=5e-3)
    _, decisions = run_onnx_export(run, tmp_path, run.dataset.values[run.split.test_indices])
    np.testing.assert_allclose(decisions[:, 0], run.test_evaluation.y_score, atol=1e-9)


@pytest.mark.parametrize("factor", [1e-170, 1e170])
def test_train_extreme_unscaled_magnitude_raises(factor):
    rows, targets = make_wave(40)
    fits = [
        lambda: train_on_arrays(rows * factor, targets > 0, scale="none"),
        lambda: train_on_arrays(rows, targets * factor, svm="epsilon-svr"),
        lambda: TunedSVC().fit(rows * factor, targets > 0),
        lambda: TunedSVR().fit(rows, targets * factor),
    ]
    for fit in fits:
        with pytest.raises(engine.UserError, match=r"outside the range 1e-140 to|too large to compute with"):
            fit()


@pytest.mark.parametrize("offset", [1.7e12, -1.7e18])
@pytest.mark.parametrize("storage", ["dense", "sparse", "uncached"])
def test_train_offset_changes_no_prediction_or_export(storage, offset, tmp_path, monkeypatch, on_threads):
    monkeypatch.setattr("endgame_svm.engine.exports.onnx.MAX_DENSE_VALUES", 0)
    if storage == "uncached":
        monkeypatch.setattr("endgame_svm.engine.model_selection.trainer._MAX_CACHED_ROWS", 0)
    rows, labels = make_wide_rows(storage == "sparse")
    convert = sparse.csr_array if storage == "sparse" else np.asarray
    expected = train_on_arrays(convert(rows), labels, **WIDE_CELL)
    run = save_and_reload(train_on_arrays(convert(add_offset(rows, offset)), labels, **WIDE_CELL), tmp_path)
    assert is_sparse(run.model.center_features().predictor.support_vectors) == (storage == "sparse")
    assert expected.test_evaluation.accuracy > 0.85
    np.testing.assert_allclose(run.test_evaluation.y_score, expected.test_evaluation.y_score, atol=5e-3)
    np.testing.assert_allclose(run.cv_predictions.scores, expected.cv_predictions.scores, atol=5e-3)

    _, decisions = run_onnx_export(run, tmp_path, run.dataset.values[run.split.test_indices])
    np.testing.assert_allclose(decisions[:, 0], run.test_evaluation.y_score, atol=1e-7)

    directory = tmp_path / "libsvm"
    expected_labels = np.array(get_integer_labels(run.model))[run.test_evaluation.y_pred]
    np.testing.assert_array_equal(predict_with_libsvm_tool(run, directory), expected_labels)
    (directory / "scaled").write_text(run_libsvm_tool("svm-scale", "-r", directory / "range", directory / "test"))
    run_libsvm_tool("svm-predict", directory / "scaled", directory / "model", directory / "rounded")
    np.testing.assert_array_equal(np.loadtxt(directory / "rounded"), expected_labels)


def test_refit_offset_in_some_rows_matches_small_offset():
    rows, labels = make_wide_rows()
    is_shifted = np.arange(len(rows)) % 2
    expected, run = (
        train_on_arrays(add_offset(rows, offset * is_shifted), labels, **WIDE_CELL) for offset in (1e6, 1.7e12)
    )
    np.testing.assert_allclose(run.test_evaluation.y_score, expected.test_evaluation.y_score, atol=5e-3)


@pytest.mark.parametrize("convert", [np.asarray, sparse.csr_array])
def test_tuned_svc_offset_matches_svc_without_offset(convert):
    rows, labels = make_wide_rows()
    shifted = convert(add_offset(rows, 1.7e12))
    search = TunedSVC({"C": [8], "gamma": [2**-27]}).fit(shifted, labels)
    expected = SVC(C=8, gamma=2**-27).fit(rows, labels).decision_function(rows)
    np.testing.assert_allclose(search.decision_function(shifted), expected, atol=5e-3)


def test_total_variance_sparse_offset_matches_dense():
    rows, _ = make_wide_rows()
    assert compute_total_variance(SparseRows(add_offset(rows, 1.7e12))) == pytest.approx(rows.var(axis=0).sum())


@pytest.mark.parametrize(
    ("input_kind", "class_sizes", "options"),
    [
        ("dense", (30, 30), {"missing": "drop"}),
        ("dense", (30, 30, 30), {"missing": "refuse", "kernel": "sigmoid"}),
        ("dense", (30, 30, 30), {"missing": "drop", "kernel": "laplacian", "multiclass": "ovr"}),
        ("dense", (30, 30), {"missing": "refuse", "svm": "epsilon-svr"}),
        ("sparse", (30, 30), {"kernel": "polynomial"}),
    ],
)
def test_onnx_non_finite_row_has_no_prediction(input_kind, class_sizes, options, tmp_path, monkeypatch):
    monkeypatch.setattr("endgame_svm.engine.exports.onnx.MAX_DENSE_VALUES", 0)
    rows, labels = make_blobs(class_sizes)
    if input_kind == "sparse":
        rows = sparse.csr_array(np.pad(rows, ((0, 0), (0, 200))))
    run = train_on_arrays(rows, labels, **ONE_CELL | options)
    export_run(run, "onnx", tmp_path / "model.onnx", with_probabilities=bool(run.model.classes))
    session = create_onnx_session(tmp_path / "model.onnx")
    features = to_dense(run.model.encode_features(run.dataset.values[:5])).copy()
    expected_outputs = session.run(None, {"features": features})
    features[[0, 1, 2], [0, -1, 1]] = np.nan, np.nan, np.inf
    for output, expected in zip(session.run(None, {"features": features}), expected_outputs, strict=True):
        np.testing.assert_array_equal(output[:3], INVALID_LABEL if output.dtype == np.int64 else np.nan)
        np.testing.assert_array_equal(output[3:], expected[3:])
        assert np.isfinite(expected).all()
        assert INVALID_LABEL not in expected


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
def test_epsilon_svr_all_rows_in_tube_gives_constant_model(kernel, tmp_path):
    rows, targets = make_wave(60)
    options = ONE_CELL if kernel == "rbf" else {"log2c": 3}
    run = save_and_reload(train_on_arrays(rows, targets, epsilon=100, kernel=kernel, **options), tmp_path)
    reference = SVR(epsilon=100).fit(rows[run.split.train_indices], targets[run.split.train_indices])
    (constant,) = reference.intercept_
    np.testing.assert_allclose(run.test_evaluation.y_pred, constant)
    np.testing.assert_allclose(run_onnx_export(run, tmp_path, run.dataset.values)[0], constant)
    np.testing.assert_allclose(predict_with_libsvm_tool(run, tmp_path / "libsvm"), constant)
    machine = analyze_duality(run)
    assert run.support_count == len(machine.support_indices) == len(reference.support_) == 0
    assert (machine.primal_objective, machine.dual_objective, machine.bias) == pytest.approx((0, 0, constant))
    export_run(run, "report", tmp_path / "report.html")
    assert f"0 of {len(run.split.train_indices)}" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_tuned_svr_all_rows_in_tube_has_no_support_vectors():
    rows, targets = make_wave(40)
    search = TunedSVR({"epsilon": [100]}).fit(rows, targets)
    np.testing.assert_allclose(search.predict(rows), SVR(epsilon=100).fit(rows, targets).predict(rows))
    assert search.support_vectors_.shape == (0, 3)
    assert search.n_support_.tolist() == [0]
