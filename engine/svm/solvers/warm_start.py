"""Warm start: solving a dual problem from the solution at another C, or with another fold held out.

The problem and its notation are those of `newton`. The Newton method runs on a working set of the variables with the
smallest residuals, while the others stay at a bound. Variables that then violate the KKT conditions join the working
set, until the full problem meets LIBSVM's stopping criterion.
"""

from collections.abc import Callable

import numpy as np

from ...common import FloatArray, IntArray
from .cost_model import get_working_set_size
from .kernel_matrix import KernelMatrix
from .libsvm import TOLERANCE
from .newton import DualProblem, Iterate, NewtonAborted, NewtonSolver

#: The first iteration frees about this many more variables than were free in the initial solution.
_INITIAL_EXTRA_FREE_COUNT = 150
#: The first iteration frees no variable whose residual exceeds this in magnitude.
_MAX_INITIAL_RESIDUAL = 1.0
_MAX_WORKING_SET_UPDATES = 8
#: The largest violation of an equality constraint, relative to Σ|β|.
_EQUALITY_TOLERANCE = 1e-10
#: The memory limit for the working set's kernel values.
MAX_WORKING_SET_BYTES = 480 << 20
#: An α within this fraction of C of either bound counts as bounded, since the difference may be a rounding error.
BOUND_TOLERANCE = 1e-9


def compute_bias_if_optimal(problem: DualProblem, coef: FloatArray, kernel_products: FloatArray) -> FloatArray | None:
    """Return the bias of each group, or None unless `coef` is feasible and meets LIBSVM's stopping criterion."""
    equality_violation = np.abs(problem.constraint_matrix @ coef - problem.constraint_totals).max()
    is_in_box = np.array_equal(problem.project_onto_box(coef), coef)
    if is_in_box and equality_violation <= _EQUALITY_TOLERANCE * np.abs(coef).sum():
        return problem.compute_bias_if_optimal(coef, kernel_products, TOLERANCE)
    return None


def solve_warm_start(
    matrix: KernelMatrix, problem: DualProblem, start: Iterate, c_ratio: float, charge_step: Callable[[int], None]
) -> Iterate:
    """Solve `problem` from the solution `start`. `c_ratio` is the new C divided by the C of `start`.

    The result has passed `compute_bias_if_optimal` with Kβ computed from scratch. Otherwise this raises NewtonAborted,
    because an unconverged iterate would leak information from `start` about samples that are now held out.
    `charge_step` is as for NewtonSolver.
    """
    lower = problem.lower_bounds
    upper = problem.upper_bounds
    train_indices = np.flatnonzero(lower < upper)  # Both bounds of a held-out sample are 0.
    residuals = problem.compute_residuals(start)
    coef = c_ratio * start.dual_coef
    # A rounding error in that product must not move a coefficient off its bound.
    is_bounded = np.abs(coef) > (1 - BOUND_TOLERANCE) * np.maximum(upper, -lower)
    coef = np.where(is_bounded, problem.project_onto_box(2 * coef), coef)
    free_count = len(problem.find_free_indices(coef))
    working_set_size = get_working_set_size(free_count, len(train_indices))
    if not coef.any():
        raise NewtonAborted

    # Variables whose residual exceeds the threshold start at the bound that the residual's sign implies.
    ranked_indices = _sort_by_residual(train_indices, residuals)
    last_free_index = ranked_indices[min(free_count + _INITIAL_EXTRA_FREE_COUNT, len(train_indices) - 1)]
    threshold = min(_MAX_INITIAL_RESIDUAL, max(abs(residuals[last_free_index]), TOLERANCE / 10))
    sigma = float(np.abs(coef[coef != 0]).mean() / (2 * threshold))
    coef = np.where(residuals < -threshold, lower, coef)
    coef = np.where(residuals > threshold, upper, coef)
    kernel_products = c_ratio * start.kernel_products + matrix.matvec(coef - c_ratio * start.dual_coef)

    working_mask = np.zeros(len(coef), dtype=bool)
    for _ in range(_MAX_WORKING_SET_UPDATES):
        working_mask[ranked_indices[:working_set_size]] = True
        result = _solve_working_set(
            matrix,
            problem,
            working_indices=np.flatnonzero(working_mask),
            origin=Iterate(coef, kernel_products, start.bias),
            start=start,
            sigma=sigma,
            charge_step=charge_step,
        )
        coef = result.dual_coef
        kernel_products = result.kernel_products
        bias = compute_bias_if_optimal(problem, coef, kernel_products)
        if bias is not None:
            return Iterate(coef, kernel_products, bias)

        # Variables outside the working set violate the KKT conditions. Add the worst of them.
        start = result
        residuals = problem.compute_residuals(result)
        upward_violations = residuals * (coef < upper)
        downward_violations = -residuals * (coef > lower)
        kkt_violations = np.maximum(upward_violations, downward_violations)
        worst_indices = np.argsort(-kkt_violations, kind="stable")[:working_set_size]
        is_violating = kkt_violations[worst_indices] > TOLERANCE / 4
        added_indices = worst_indices[is_violating]
        working_mask[added_indices] = True
        ranked_indices = _sort_by_residual(train_indices, residuals)
    raise NewtonAborted


def _sort_by_residual(indices: IntArray, residuals: FloatArray) -> IntArray:
    return indices[np.argsort(np.abs(residuals[indices]), kind="stable")]


def _solve_working_set(
    matrix: KernelMatrix,
    problem: DualProblem,
    *,
    working_indices: IntArray,
    origin: Iterate,
    start: Iterate,
    sigma: float,
    charge_step: Callable[[int], None],
) -> Iterate:
    """Optimize the coefficients at `working_indices`, with the others fixed as in `origin`. Kβ is computed afresh.

    The variables of the reduced problem are the differences from `origin`. The first iterate is `start`, whose decision
    values are the best estimate of the new ones, although its coefficients also differ outside the working set. So the
    direction `start` − `origin` is one auxiliary variable, which starts at 1 and has both bounds at 0.
    """
    variable_count = len(working_indices) + 1
    origin_coef = origin.dual_coef[working_indices]
    lower = problem.lower_bounds[working_indices] - origin_coef
    upper = problem.upper_bounds[working_indices] - origin_coef
    constraints = problem.constraint_matrix.take(working_indices, axis=1)
    totals = problem.constraint_totals - problem.constraint_matrix @ origin.dual_coef
    is_group_feasible = (constraints @ lower <= totals) & (totals <= constraints @ upper) & constraints.any(axis=1)
    if not is_group_feasible.all():
        raise NewtonAborted
    reduced_problem = DualProblem(
        targets=np.append((problem.targets - origin.kernel_products)[working_indices], 0.0),
        lower_bounds=np.append(lower, 0.0),
        upper_bounds=np.append(upper, 0.0),
        constraint_matrix=np.hstack([constraints, np.zeros((len(totals), 1))]),
        constraint_totals=totals,
    )

    direction = start.dual_coef - origin.dual_coef
    direction_products = start.kernel_products - origin.kernel_products
    auxiliary_column = direction_products[working_indices]
    iterate = Iterate(np.zeros(variable_count), np.append(auxiliary_column, direction @ direction_products), start.bias)
    iterate.dual_coef[-1] = 1
    solver = NewtonSolver(_KernelRowCache(matrix, working_indices, auxiliary_column), reduced_problem, charge_step)
    result = solver.solve_dual(iterate, center=np.zeros(variable_count), sigma=sigma, tolerance=0.9 * TOLERANCE)

    # Bounded coefficients are assigned their bound exactly, which the addition could miss by a rounding error.
    change = result.dual_coef[:-1]
    working_coef = np.where(change >= upper, problem.upper_bounds[working_indices], origin_coef + change)
    working_coef = np.where(change <= lower, problem.lower_bounds[working_indices], working_coef)
    coef = origin.dual_coef.copy()
    coef[working_indices] = working_coef
    return Iterate(coef, matrix.matvec(coef), result.bias)


class _KernelRowCache:
    """Lazily computed rows of the working set's kernel matrix, with the auxiliary variable's column appended."""

    def __init__(self, matrix: KernelMatrix, working_indices: IntArray, auxiliary_column: FloatArray) -> None:
        size = len(working_indices)
        capacity = min(size, MAX_WORKING_SET_BYTES // (8 * size))
        self._get_rows = matrix.make_row_getter(working_indices)
        self._working_indices = working_indices
        self._auxiliary_column = auxiliary_column
        self._cached_rows = np.empty((capacity, size + 1))
        self._cached_row_count = 0
        #: For each variable, its row in `_cached_rows`, or -1.
        self._slot_indices = np.full(size, -1)

    def __call__(self, indices: IntArray) -> FloatArray:
        """Return the rows at `indices` into the working set. Raises NewtonAborted if the cache is full."""
        slots = self._slot_indices[indices]
        if slots.min() < 0:
            missing_indices = indices[slots < 0]
            start = self._cached_row_count
            stop = start + len(missing_indices)
            if stop > len(self._cached_rows):
                raise NewtonAborted
            self._cached_rows[start:stop, :-1] = self._get_rows(self._working_indices[missing_indices])
            self._cached_rows[start:stop, -1] = self._auxiliary_column[missing_indices]
            self._slot_indices[missing_indices] = np.arange(start, stop)
            self._cached_row_count = stop
            slots = self._slot_indices[indices]
        return self._cached_rows.take(slots, axis=0)
