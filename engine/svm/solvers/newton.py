"""The semismooth Newton augmented Lagrangian method (Niu et al., 2019), in kernel form.

It solves the dual problem

    minimize    ½βᵀKβ − yᵀβ
    subject to  lower ≤ β ≤ upper  and  Aβ = d.

For C-SVC, βᵢ = yᵢαᵢ and Aβ = d is Σβ = 0. In general the variables are partitioned into groups, and each group has
one row of A, one total in d and one bias in b.

Given a proximal center β₀ and a penalty parameter σ, the augmented Lagrangian of coefficients u and biases b is

    ψ(u, b) = ½uᵀKu + dᵀb + (‖z‖² − ‖z − β‖²) / 2σ,  with gradient (K(u − β), d − Aβ),

where r = y − Ku − Aᵀb is the residual, z = β₀ + σr is the trial point, and β is the projection of z onto the box.
Each iteration does the following:

1. The variables that the projection clips are the active set, and the others are the free set.
2. One Cholesky factorization on the free set gives the Newton point, where the gradient is 0 for that active set.
3. The method returns the Newton point if its maximal KKT violation is below the tolerance.
4. A line search on ψ gives the step length towards the Newton point.
5. If the step length is at least ½, β₀ becomes β and σ grows, which drives r to 0 on the free set.

The iteration count hardly depends on C.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...common import BoolArray, FloatArray, IntArray

#: A step of at least this length moves the proximal center and multiplies σ by `_SIGMA_GROWTH`. Frequent small
#: increases take half as many iterations as waiting for the active set to converge.
_MIN_UPDATE_STEP_LENGTH = 0.5
_SIGMA_GROWTH = 1.15
#: A step longer than this multiplies σ by `_FULL_STEP_SIGMA_GROWTH` instead.
_FULL_STEP_LENGTH = 0.9
_FULL_STEP_SIGMA_GROWTH = 1.8
_MAX_STEPS = 250
#: The line search stops when the directional derivative falls to this fraction of its initial magnitude.
_LINE_SEARCH_TOLERANCE = 0.05
_MAX_LINE_SEARCH_STEPS = 20
#: A coefficient within this fraction of the box's width of a bound is on that bound.
_ROUNDING_TOLERANCE = 1e-12


class NewtonAborted(Exception):
    """The Newton method failed, or exceeded its budget. The caller falls back to LIBSVM."""


@dataclass(frozen=True, eq=False)
class FeasibleDirections:
    """Masks of the coefficients that can increase and decrease: I_up and I_low in LIBSVM's paper."""

    can_increase: BoolArray
    can_decrease: BoolArray

    def compute_bias_if_optimal(self, negative_gradient: FloatArray, tolerance: float) -> float | None:
        """Return the bias that LIBSVM would choose, or None if its stopping criterion m(α) − M(α) < `tolerance` fails.

        `negative_gradient` is y − Kβ, which is also the bias that would put each sample on its margin.
        """
        bias_lower_bound = negative_gradient[self.can_increase].max(initial=-np.inf)  # m(α)
        bias_upper_bound = negative_gradient[self.can_decrease].min(initial=np.inf)  # M(α)
        kkt_violation = bias_lower_bound - bias_upper_bound
        if not kkt_violation < tolerance:  # Also true for NaN.
            return None
        free_biases = negative_gradient[self.can_increase & self.can_decrease]
        if len(free_biases):
            bias = float(free_biases.sum() / len(free_biases))
        else:
            bias = float((bias_lower_bound + bias_upper_bound) / 2)
        return bias if math.isfinite(bias) else None


@dataclass(frozen=True, eq=False)
class DualProblem:
    """The dual problem without its kernel matrix. `targets` (y) and the bounds have shape (n_variables,)."""

    targets: FloatArray
    lower_bounds: FloatArray
    upper_bounds: FloatArray
    #: A, of shape (n_groups, n_variables): 1 where the variable is in the group, and 0 elsewhere.
    constraint_matrix: FloatArray
    #: d, of shape (n_groups,): the required sum of each group's coefficients.
    constraint_totals: FloatArray

    def project_onto_box(self, coef: FloatArray) -> FloatArray:
        """Return `coef` clipped to the bounds."""
        bounded_below = np.maximum(coef, self.lower_bounds)
        return np.minimum(bounded_below, self.upper_bounds)

    def find_free_indices(self, coef: FloatArray) -> IntArray:
        """Return the indices at which `coef` is strictly between its bounds."""
        return ((self.lower_bounds < coef) & (coef < self.upper_bounds)).nonzero()[0]

    def compute_residuals(self, iterate: Iterate) -> FloatArray:
        """Return y − Ku − Aᵀb, which is 0 for a sample on its margin."""
        return self.targets - iterate.kernel_products - self.expand_bias(iterate.bias)

    def expand_bias(self, bias: FloatArray) -> FloatArray:
        """Return Aᵀb, the bias of each variable. With one group it has shape (1,), for broadcasting."""
        return bias if len(bias) == 1 else bias @ self.constraint_matrix

    def compute_bias_if_optimal(
        self, coef: FloatArray, kernel_products: FloatArray, tolerance: float
    ) -> FloatArray | None:
        """Return the bias of each group, or None if any group fails LIBSVM's stopping criterion."""
        can_increase = coef < self.upper_bounds
        can_decrease = coef > self.lower_bounds
        negative_gradient = self.targets - kernel_products
        biases = []
        for group_mask in self.constraint_matrix > 0:
            directions = FeasibleDirections(can_increase & group_mask, can_decrease & group_mask)
            biases.append(directions.compute_bias_if_optimal(negative_gradient, tolerance))
        return None if None in biases else np.array(biases)


@dataclass
class Iterate:
    """Coefficients u, which may be outside the box, with the product Ku and the bias of each group."""

    dual_coef: FloatArray
    kernel_products: FloatArray
    bias: FloatArray


class NewtonSolver:
    """The method of this module, applied to one `problem`.

    `get_kernel_rows` maps variable indices to rows of K. `charge_step` is called before each iteration with the size
    of the free set, and may raise NewtonAborted.
    """

    def __init__(
        self,
        get_kernel_rows: Callable[[IntArray], FloatArray],
        problem: DualProblem,
        charge_step: Callable[[int], None],
    ) -> None:
        self._get_kernel_rows = get_kernel_rows
        self._problem = problem
        self._charge_step = charge_step
        group_count, variable_count = problem.constraint_matrix.shape
        #: The end of the latest full step. Its Ku is updated incrementally, from the coefficients that change.
        self._newton_point = Iterate(np.zeros(variable_count), np.zeros(variable_count), np.zeros(group_count))

    def solve_dual(self, iterate: Iterate, center: FloatArray, sigma: float, tolerance: float) -> Iterate:
        """Return a feasible point whose KKT violation is below `tolerance`, or raise NewtonAborted.

        `iterate` is the starting point, and is modified in place. `center` and `sigma` are the initial β₀ and σ.
        """
        problem = self._problem
        trial_point = center + sigma * problem.compute_residuals(iterate)
        projection = problem.project_onto_box(trial_point)
        free_indices = problem.find_free_indices(trial_point)
        center_moved = False
        for _ in range(_MAX_STEPS):
            self._charge_step(len(free_indices))
            free_indices, free_center = self._complete_free_set(free_indices, trial_point, projection, center)
            self._solve_newton_system(free_indices, projection, free_center, sigma)
            if self._has_converged(free_indices, tolerance):
                return self._newton_point

            newton_trial_point = center + sigma * problem.compute_residuals(self._newton_point)
            step_length = self._run_line_search(iterate, trial_point, newton_trial_point)
            projection = problem.project_onto_box(trial_point)
            # The free set from before the center moves predicts the next one far better than the new z does.
            free_indices = problem.find_free_indices(trial_point)

            has_stalled = step_length == 0 and not center_moved
            center_moved = step_length >= _MIN_UPDATE_STEP_LENGTH or has_stalled
            if center_moved:
                center = projection
                sigma *= _FULL_STEP_SIGMA_GROWTH if step_length > _FULL_STEP_LENGTH else _SIGMA_GROWTH
                trial_point = center + sigma * problem.compute_residuals(iterate)
        raise NewtonAborted

    def _complete_free_set(
        self, free_indices: IntArray, trial_point: FloatArray, projection: FloatArray, center: FloatArray
    ) -> tuple[IntArray, FloatArray]:
        """Return a free set with a variable in every group, and β₀ on that set.

        A group with no free variable cannot meet its equality constraint, and makes the Newton system singular. Its
        variable nearest to the box is freed, with β₀ shifted so that its z is on the bound.
        """
        problem = self._problem
        has_free_variable = problem.constraint_matrix.take(free_indices, axis=1).any(axis=1)
        if has_free_variable.all():
            return free_indices, center[free_indices]
        bound_violations = np.where(problem.lower_bounds < problem.upper_bounds, trial_point - projection, np.inf)
        group_masks = problem.constraint_matrix[~has_free_variable] > 0
        added_indices = np.where(group_masks, np.abs(bound_violations), np.inf).argmin(axis=1)
        shifted_center = center.copy()
        shifted_center[added_indices] -= bound_violations[added_indices]
        free_indices = np.append(free_indices, added_indices)
        return free_indices, shifted_center[free_indices]

    def _solve_newton_system(
        self, free_indices: IntArray, projection: FloatArray, free_center: FloatArray, sigma: float
    ) -> None:
        """Update the Newton point: u = β on the active set, (K + I/σ)u + Aᵀb = y + β₀/σ on the free set, and Au = d."""
        from scipy.linalg.lapack import dposv

        problem = self._problem
        point = self._newton_point
        free_count = len(free_indices)

        active_change = projection - point.dual_coef
        active_change[free_indices] = 0
        changed_indices = active_change.nonzero()[0]
        if len(changed_indices):
            point.kernel_products += active_change[changed_indices] @ self._get_kernel_rows(changed_indices)
            point.dual_coef[changed_indices] = projection[changed_indices]

        # With H = K + I/σ on the free set, solve H·[p, Q] = [g, Aᵀ], where g is the first right-hand side.
        kernel_rows = self._get_kernel_rows(free_indices)
        hessian = kernel_rows.take(free_indices, axis=1)
        hessian.reshape(-1)[:: free_count + 1] += 1 / sigma
        free_constraints = problem.constraint_matrix.take(free_indices, axis=1)
        right_sides = np.empty((1 + len(point.bias), free_count))
        right_sides[0] = (
            problem.targets[free_indices]
            - point.kernel_products[free_indices]
            + (free_center - point.dual_coef[free_indices]) / sigma
        )
        right_sides[1:] = free_constraints
        # The transposes are in Fortran order, so LAPACK works in place.
        _, solutions, hessian_status = dposv(hessian.T, right_sides.T, lower=True, overwrite_a=True, overwrite_b=True)

        # The change in u is p − Qb, so the Schur complement AQ gives b: AQb = Ap + Au − d.
        group_sums = free_constraints @ solutions
        constraint_residuals = (
            group_sums[:, 0] + problem.constraint_matrix @ point.dual_coef - problem.constraint_totals
        )
        _, point.bias, schur_status = dposv(group_sums[:, 1:], constraint_residuals)
        if hessian_status or schur_status:
            raise NewtonAborted
        free_change = solutions[:, 0] - solutions[:, 1:] @ point.bias
        point.dual_coef[free_indices] += free_change
        point.kernel_products += free_change @ kernel_rows

    def _has_converged(self, free_indices: IntArray, tolerance: float) -> bool:
        """Return whether the Newton point is in the box and optimal. If in the box, it is rounded to nearby bounds."""
        problem = self._problem
        point = self._newton_point
        coef = point.dual_coef[free_indices]
        lower = problem.lower_bounds[free_indices]
        upper = problem.upper_bounds[free_indices]
        bound_violations = np.maximum(lower - coef, coef - upper)
        if bound_violations.max() > _ROUNDING_TOLERANCE * (upper[0] - lower[0]):
            return False
        is_interior = bound_violations < -_ROUNDING_TOLERANCE * (upper - lower)
        nearest_bounds = np.where(coef - lower < upper - coef, lower, upper)
        rounded_coef = np.where(is_interior, coef, nearest_bounds)
        point.dual_coef[free_indices] = rounded_coef
        return problem.compute_bias_if_optimal(point.dual_coef, point.kernel_products, tolerance) is not None

    def _run_line_search(self, iterate: Iterate, trial_point: FloatArray, newton_trial_point: FloatArray) -> float:
        """Minimize ψ on the segment from `iterate` to the Newton point, and return the step length in [0, 1].

        `trial_point` and `newton_trial_point` are z at the two ends. `iterate` and `trial_point` are updated in place.
        """
        problem = self._problem
        coef_direction = self._newton_point.dual_coef - iterate.dual_coef
        product_direction = self._newton_point.kernel_products - iterate.kernel_products
        bias_direction = self._newton_point.bias - iterate.bias
        decision_direction = product_direction + problem.expand_bias(bias_direction)
        trial_direction = newton_trial_point - trial_point
        # The slope and curvature of the quadratic part of ψ, ½uᵀKu + dᵀb.
        slope = float(iterate.dual_coef @ product_direction + problem.constraint_totals @ bias_direction)
        curvature = float(coef_direction @ product_direction)

        def compute_directional_derivative(step_length: float) -> float:
            projection = problem.project_onto_box(trial_point + step_length * trial_direction)
            return slope + step_length * curvature - float(projection @ decision_direction)

        step_length = _find_root(compute_directional_derivative)
        iterate.dual_coef += step_length * coef_direction
        iterate.kernel_products += step_length * product_direction
        iterate.bias = iterate.bias + step_length * bias_direction
        trial_point += step_length * trial_direction
        return step_length


def _find_root(function: Callable[[float], float]) -> float:
    """Return the root in [0, 1] of an increasing function, or else the nearer endpoint, by the Illinois method."""
    right_value = function(1.0)
    if right_value <= 0:
        return 1.0
    left_value = function(0.0)
    if left_value >= 0:
        return 0.0
    left = 0.0
    right = 1.0
    tolerance = -_LINE_SEARCH_TOLERANCE * left_value
    previous_value = 0.0
    for _ in range(_MAX_LINE_SEARCH_STEPS):
        root = (left * right_value - right * left_value) / (right_value - left_value)
        value = function(root)
        if abs(value) < tolerance:
            break
        # The value at an endpoint that is retained twice in a row is halved.
        if value > 0:
            right = root
            right_value = value
            if previous_value > 0:
                left_value /= 2
        else:
            left = root
            left_value = value
            if previous_value < 0:
                right_value /= 2
        previous_value = value
    return root
