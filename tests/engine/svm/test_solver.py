"""Cold-start fits and kernel values, against LIBSVM's Python interface, scikit-learn and scipy."""

import numpy as np
import pytest
from libsvm import svmutil
from scipy.spatial.distance import cdist
from sklearn.datasets import load_svmlight_file
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import SVC
from support import format_libsvm_options, get_shared_path, make_blobs, make_parameters, predict_with_svmutil

from endgame_svm.engine.common.errors import FitError, SettingsError
from endgame_svm.engine.model_selection import trainer as trainer_module
from endgame_svm.engine.model_selection.trainer import Trainer
from endgame_svm.engine.svm.kernels import (
    KERNELS,
    KernelEvaluator,
    LaplacianKernel,
    LinearKernel,
    PolynomialKernel,
    RbfKernel,
    SigmoidKernel,
)
from endgame_svm.engine.svm.tasks.classification import CSvcTask

DEFAULT_PARAMETERS = make_parameters(2, -3)


@pytest.fixture(params=["precomputed", "native"])
def kernel_source(request, monkeypatch):
    """Run the test with precomputed kernel values, and with LIBSVM's own kernel."""
    monkeypatch.setattr(trainer_module, "_MIN_WIDE_FEATURE_COUNT", 0 if request.param == "precomputed" else 99)


def fit_predictor(X, y, kernel, parameters=DEFAULT_PARAMETERS, multiclass="ovo", class_weights="equal"):
    trainer = Trainer(X, y, CSvcTask(y.max() + 1, multiclass, class_weights=class_weights), kernel)
    solutions = [trainer.fit_subproblem(parameters, index) for index in range(len(trainer.subproblems))]
    return trainer.build_predictor(parameters, solutions)


@pytest.mark.parametrize("class_sizes", [(41, 60), (30, 25, 40, 20)])
@pytest.mark.parametrize(
    "kernel", [RbfKernel(), LinearKernel(), PolynomialKernel(coef0=1.0), SigmoidKernel(coef0=-1.0)]
)
def test_decision_values_match_svm_predict(kernel_source, class_sizes, kernel):
    X, y = make_blobs(class_sizes)
    X[::3, 1] = 0  # LIBSVM's sparse format omits zeros.
    X_test, _ = make_blobs(class_sizes, seed=1)
    predictor = fit_predictor(X, y, kernel)
    libsvm_options = format_libsvm_options(predictor.kernel, 4.0)
    expected_labels, expected_decisions = predict_with_svmutil(X, y, libsvm_options, X_test)
    np.testing.assert_allclose(predictor.compute_decisions(X_test), expected_decisions, atol=1e-9)
    assert predictor.predict_samples(X_test).labels.tolist() == expected_labels.tolist()


def test_heart_scale_matches_reference_results(kernel_source):
    X_sparse, signs = load_svmlight_file(str(get_shared_path("data/heart_scale")))
    X = X_sparse.toarray()
    y = (signs < 0).astype(int)
    predictor = fit_predictor(X[:200], y[:200], RbfKernel(), make_parameters(2, np.log2(1 / 13)))
    assert (predictor.predict_samples(X[200:]).labels == y[200:]).sum() == 59
    assert len(predictor.support_vectors) == 91
    assert (abs(predictor.solution.dual_coef) == 4).sum() == 49
    assert predictor.solution.rho[0] == pytest.approx(0.636110, abs=5e-7)


def test_laplacian_kernel_matches_precomputed_svc(kernel_source):
    X, y = make_blobs((40, 35, 30))
    X_test, _ = make_blobs((40, 35, 30), seed=1)
    svc = SVC(C=4, kernel="precomputed", decision_function_shape="ovo").fit(np.exp(-cdist(X, X) / 8), y)
    expected = svc.decision_function(np.exp(-cdist(X_test, X) / 8))
    np.testing.assert_allclose(fit_predictor(X, y, LaplacianKernel()).compute_decisions(X_test), expected, atol=5e-3)


@pytest.mark.parametrize("multiclass", ["ovo", "ovr"])
@pytest.mark.parametrize("class_weight", [None, "balanced"])
def test_multiclass_with_class_weights_matches_scikit_learn(class_weight, multiclass):
    X, y = make_blobs((70, 20, 35))
    svc = SVC(C=4, gamma=1 / 8, class_weight=class_weight, decision_function_shape="ovo")
    reference = svc if multiclass == "ovo" else OneVsRestClassifier(svc)
    expected = reference.fit(X, y).decision_function(X)
    predictor = fit_predictor(X, y, RbfKernel(), multiclass=multiclass, class_weights=class_weight or "equal")
    np.testing.assert_allclose(predictor.compute_decisions(X), expected, atol=5e-3)


@pytest.mark.parametrize(("kernel_name", "metric"), [("rbf", "sqeuclidean"), ("laplacian", "euclidean")])
@pytest.mark.parametrize("offset_entries", [np.s_[:], np.s_[::9, 1], np.s_[20:, :2]])
def test_kernel_evaluator_keeps_precision_with_large_offset(kernel_name, metric, offset_entries):
    X, _ = make_blobs((20, 20))
    X[offset_entries] += 999_999_999
    ((_, values),) = KernelEvaluator(KERNELS[kernel_name], X).iter_blocks(X)
    np.testing.assert_allclose(values, np.exp(-cdist(X, X, metric)), atol=1e-6)


def test_fit_reports_iteration_limit():
    X, y = make_blobs((12, 12), feature_count=2, separation=0.1)
    trainer = Trainer(X, y, CSvcTask(2), LinearKernel())
    svmutil.svm_parameter("-q")  # Replaces LIBSVM's print function, from which the iteration count is read.
    assert trainer.fit_subproblem(make_parameters(30, 0), 0).reached_max_iterations
    assert not trainer.fit_subproblem(make_parameters(0, 0), 0).reached_max_iterations


def test_fit_raises_on_kernel_overflow():
    X, y = make_blobs((12, 12))
    with pytest.raises(FitError, match="overflow"):
        fit_predictor(X, y, PolynomialKernel(degree=10), make_parameters(0, 40))


def test_laplacian_kernel_rejects_too_many_samples():
    with pytest.raises(SettingsError, match="at most 10,000 rows"):
        Trainer(*make_blobs((5001, 5000)), CSvcTask(2), LaplacianKernel())
