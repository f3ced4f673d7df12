"""The Newton method and its kernel matrices, against the KKT conditions and scikit-learn."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC
from support import make_blobs, make_parameters

from endgame_svm.engine.svm import CSvcTask
from endgame_svm.engine.svm.kernels import RbfKernel
from endgame_svm.engine.svm.predictor import Subproblem
from endgame_svm.engine.svm.solvers import cost_model, kernel_matrix, warm_start
from endgame_svm.engine.svm.solvers.kernel_matrix import CachedKernelMatrix, KernelMatrix, TruncatedKernelMatrix
from endgame_svm.engine.svm.solvers.libsvm import solve_with_libsvm
from endgame_svm.engine.svm.solvers.newton import DualProblem, Iterate
from endgame_svm.engine.svm.solvers.warm_start import compute_bias_if_optimal, solve_warm_start


def make_matrix(kernel, X, is_cached, reusable_matrix=None):
    matrix = KernelMatrix(kernel, X)
    return CachedKernelMatrix(matrix, reusable_matrix) if is_cached else matrix


def make_dual_problem(targets, alpha_bounds):
    return DualProblem(
        targets=targets,
        lower_bounds=np.minimum(targets * alpha_bounds, 0),
        upper_bounds=np.maximum(targets * alpha_bounds, 0),
        constraint_matrix=np.ones((1, len(targets))),
        constraint_totals=np.zeros(1),
    )


def solve_with_svc(kernel_values, targets, C, train_mask):
    """Return scikit-learn's solution on `train_mask`, with a coefficient for every sample."""
    svc = SVC(C=C, kernel="precomputed", tol=1e-5)
    svc.fit(kernel_values[np.ix_(train_mask, train_mask)], targets[train_mask])
    coef = np.zeros(len(targets))
    coef[np.flatnonzero(train_mask)[svc.support_]] = svc.dual_coef_[0]
    return Iterate(coef, kernel_values @ coef, svc.intercept_)


@settings(max_examples=30)
@given(is_cached=st.booleans(), size=st.integers(2, 450), density=st.floats(0, 1))
def test_kernel_matrix_matches_rbf_kernel(is_cached, size, density):
    rng = np.random.default_rng(size)
    X = rng.normal(size=(size, 4))
    coef = rng.normal(size=size) * (rng.random(size) < density)
    reusable_matrix = make_matrix(RbfKernel(2.0), rng.normal(size=(300, 4)), is_cached)
    matrix = make_matrix(RbfKernel(0.3), X, is_cached, reusable_matrix)
    expected = rbf_kernel(X, gamma=0.3)
    rows, columns = rng.integers(size, size=(2, 9))
    np.testing.assert_allclose(matrix.make_row_getter(columns)(rows), expected[np.ix_(rows, columns)], atol=1e-12)
    np.testing.assert_allclose(matrix.matvec(coef), expected @ coef, atol=1e-11)


@settings(max_examples=30)
@given(
    is_cached=st.booleans(),
    seed=st.integers(0, 99),
    c_ratio=st.sampled_from([1, 2, 4]),
    working_set_size=st.sampled_from([900, 120]),
)
def test_warm_start_is_optimal_without_held_out_samples(monkeypatch, is_cached, seed, c_ratio, working_set_size):
    # With the small working set, samples outside it violate the KKT conditions and have to be added.
    monkeypatch.setattr(cost_model, "_WORKING_SET_BASE_SIZE", working_set_size)
    X, y = make_blobs((220, 180), seed=seed)
    kernel_values = rbf_kernel(X, gamma=0.1)
    targets = 1.0 - 2 * y
    folds = np.arange(400) % 5
    start = solve_with_svc(kernel_values, targets, 20.0, folds != 0)
    # Change either C or the held-out fold.
    C = 20.0 * c_ratio
    train_mask = folds != (0 if c_ratio > 1 else 1)
    matrix = make_matrix(RbfKernel(0.1), X, is_cached)
    result = solve_warm_start(matrix, make_dual_problem(targets, C * train_mask), start, c_ratio, lambda _: None)

    alpha = targets * result.dual_coef
    assert not alpha[~train_mask].any()
    assert alpha.min() >= 0
    assert alpha.max() <= C
    assert abs(result.dual_coef.sum()) < 1e-7
    decisions = kernel_values @ result.dual_coef + result.bias
    margins = targets * decisions
    assert margins[train_mask & (alpha < C)].min() > 1 - 1e-3
    assert margins[train_mask & (alpha > 0)].max() < 1 + 1e-3
    expected = solve_with_svc(kernel_values, targets, C, train_mask)
    np.testing.assert_allclose(decisions, expected.kernel_products + expected.bias, atol=0.02)


@pytest.mark.parametrize("violation", [None, "equality", "bound", "gradient", "nan"])
def test_compute_bias_if_optimal_detects_violation(violation):
    X, y = make_blobs((40, 40))
    kernel_values = rbf_kernel(X, gamma=0.5)
    targets = 1.0 - 2 * y
    optimum = solve_with_svc(kernel_values, targets, 4.0, np.ones(80, dtype=bool))
    coef = optimum.dual_coef
    alpha_bounds = np.full(80, 4.0)
    first_free, second_free = np.flatnonzero((abs(coef) > 0.2) & (abs(coef) < 3.8))[:2]
    match violation:
        case "equality":
            coef[first_free] += 1e-5
        case "bound":
            alpha_bounds[abs(coef).argmax()] -= 1e-9
        case "gradient":
            coef[first_free] += 0.1
            coef[second_free] -= 0.1
        case "nan":
            coef[first_free] = np.nan
    bias = compute_bias_if_optimal(make_dual_problem(targets, alpha_bounds), coef, kernel_values @ coef)
    assert bias == (None if violation else pytest.approx(optimum.bias, abs=1e-4))


def test_warm_start_keeps_bounded_coefficients_despite_rounding(monkeypatch):
    free_counts = []

    def record_free_count(free_count, variable_count):
        free_counts.append(free_count)
        return variable_count

    monkeypatch.setattr(warm_start, "get_working_set_size", record_free_count)
    X, y = make_blobs((220, 180))
    targets = 1.0 - 2 * y
    start = solve_with_svc(rbf_kernel(X, gamma=0.1), targets, 1.0, np.ones(400, dtype=bool))
    problem = make_dual_problem(targets, np.nextafter(1.5, 2))
    solve_warm_start(make_matrix(RbfKernel(0.1), X, is_cached=True), problem, start, 1.5, lambda _: None)
    assert free_counts == [np.count_nonzero(~np.isin(abs(start.dual_coef), [0, 1]))]


@settings(max_examples=20)
@given(size=st.integers(20, 130), gamma=st.sampled_from([2.0**-15, 0.3]))
def test_libsvm_solution_on_truncated_matrix_is_optimal(monkeypatch, size, gamma):
    monkeypatch.setattr(kernel_matrix, "_TRUNCATED_TILE_SIZE", 24)
    X, y = make_blobs((size // 2, size - size // 2), seed=size)
    reusable_matrix = TruncatedKernelMatrix(KernelMatrix(RbfKernel(), X[:20] * 2))
    matrix = TruncatedKernelMatrix(KernelMatrix(RbfKernel(gamma), X), reusable_matrix)
    parameters = make_parameters(round(-np.log2(gamma)), 0)
    subproblem = Subproblem(np.arange(size), targets=1.0 - 2 * y)
    solution = solve_with_libsvm(matrix, np.arange(size), subproblem, CSvcTask(2), parameters, tolerance=1e-5)

    coef = np.bincount(solution.support_indices, weights=solution.dual_coef, minlength=size)
    exact_products = rbf_kernel(X, gamma=gamma) @ coef
    np.testing.assert_allclose(matrix.matvec(coef), exact_products, atol=1e-4)
    problem = make_dual_problem(subproblem.targets, parameters.to_libsvm_params()["C"])
    assert compute_bias_if_optimal(problem, coef, exact_products) is not None
