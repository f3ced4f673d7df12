"""Solvers for one subproblem and kernel, at any C and on any subset of the samples.

Each writes its dual problem in the form that `newton` solves, and uses a warm start where that is estimated to be
cheaper than a cold start in LIBSVM.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...common import Array, BoolArray, FloatArray, IntArray
from ...parallel import require_process
from ..hyperparameters import C_PARAMETER, EPSILON_PARAMETER, NU_PARAMETER, ParameterSet
from ..predictor import Subproblem, SubproblemSolution
from ..tasks.base import Task
from .cost_model import SolverBudget, SolverCostEstimate
from .kernel_matrix import KernelMatrix
from .libsvm import TOLERANCE, solve_with_libsvm
from .newton import DualProblem, FeasibleDirections, Iterate, NewtonAborted
from .warm_start import BOUND_TOLERANCE, solve_warm_start

#: Below this C, the solution at the next C is often a multiple of this one. Scaling also scales its error, so LIBSVM's
#: tolerance is reduced in proportion to C, by at most `_MIN_TOLERANCE_FACTOR`.
_SMALL_C_THRESHOLD = 2.0
_MIN_TOLERANCE_FACTOR = 1 / 64
#: LIBSVM's default tolerance is in the target's units. Without warm starts it is kept up to this `target_scale`.
_MAX_UNSCALED_TARGET = 16.0
#: In ν-SVR, an ε below this, in units of `target_scale`, is likely to become 0 at the next C.
_SMALL_EPSILON_THRESHOLD = 0.03


@dataclass(frozen=True, eq=False)
class DualSolution:
    """A solution with the state that a warm start needs. Its properties are per variable of the dual problem."""

    solver: DualSolver
    solution: SubproblemSolution
    parameters: ParameterSet
    #: For each sample of the subproblem, whether it was in the training set.
    train_mask: BoolArray

    @cached_property
    def dual_coef(self) -> FloatArray:
        """The signed coefficients β."""
        return self.solver.get_dual_coef(self.solution)

    @cached_property
    def kernel_products(self) -> FloatArray:
        """Kβ, where K is the solver's `dual_matrix`."""
        return self.solver.dual_matrix.matvec(self.dual_coef)

    @cached_property
    def upper_bounds(self) -> FloatArray:
        """The upper bound on each α = |β|."""
        return self.solver.get_upper_bounds(self.parameters, self.train_mask)

    @cached_property
    def bounded_mask(self) -> BoolArray:
        """Whether each α is at a nonzero upper bound."""
        return np.asarray(np.abs(self.dual_coef) > (1 - BOUND_TOLERANCE) * self.upper_bounds)

    @cached_property
    def free_count(self) -> int:
        """The number of α strictly between their bounds."""
        return int(np.count_nonzero(self._get_support_mask()) - np.count_nonzero(self.bounded_mask))

    @cached_property
    def is_saturated(self) -> bool:
        """Whether every α of one class is at its upper bound. While that holds, α is proportional to C."""
        if self.solver.variables_per_sample > 1:
            return False
        unbounded_signs = self.solver.signs[(self.upper_bounds > 0) & ~self.bounded_mask]
        return bool(abs(unbounded_signs.sum()) == len(unbounded_signs))

    @cached_property
    def feasible_directions(self) -> FeasibleDirections:
        """The directions in which each β can move within its bounds."""
        alpha_can_increase = (self.upper_bounds > 0) & ~self.bounded_mask
        alpha_can_decrease = self._get_support_mask()
        is_positive = self.solver.signs > 0
        return FeasibleDirections(
            can_increase=np.where(is_positive, alpha_can_increase, alpha_can_decrease),
            can_decrease=np.where(is_positive, alpha_can_decrease, alpha_can_increase),
        )

    def with_parameters(
        self, parameters: ParameterSet, solution: SubproblemSolution, *unchanged_properties: str
    ) -> DualSolution:
        """Return `solution` at `parameters` on the same samples, reusing any cached `unchanged_properties`."""
        result = DualSolution(self.solver, solution, parameters, self.train_mask)
        vars(result).update({name: vars(self)[name] for name in unchanged_properties if name in vars(self)})
        return result

    def _get_support_mask(self) -> BoolArray:
        return np.asarray(np.abs(self.dual_coef) > BOUND_TOLERANCE * self.upper_bounds)


class DualSolver:
    """The solver for C-SVC, and for tasks with no warm start. Each other DualForm is a subclass.

    With βᵢ = yᵢαᵢ, C-SVC minimizes ½βᵀKβ − yᵀβ subject to 0 ≤ αᵢ ≤ Cᵢ and Σβ = 0. Cᵢ is C times the class weight times
    the number of training samples that share row i of the kernel matrix, so it is 0 for a held-out sample.

    `matrix_indices` maps each training sample to its row of `kernel_matrix`; duplicates may share a row. The solver is
    valid for candidates that differ from `parameters` only in the first hyperparameter. LIBSVM solves every problem
    whose estimated cost is below `min_warm_start_cost`, or all problems if that is None.
    """

    #: The number of dual variables per sample.
    variables_per_sample = 1
    #: See `SolverCostEstimate.is_regression`.
    is_regression = False

    def __init__(
        self,
        subproblem: Subproblem,
        task: Task,
        kernel_matrix: KernelMatrix,
        matrix_indices: IntArray,
        parameters: ParameterSet,
        min_warm_start_cost: float | None,
    ) -> None:
        self.subproblem = subproblem
        self.kernel_matrix = kernel_matrix
        self.matrix_indices = matrix_indices
        self.can_warm_start = min_warm_start_cost is not None
        self._task = task
        self._min_warm_start_cost = min_warm_start_cost or 0.0

        row_indices = matrix_indices[subproblem.sample_indices]
        row_count = kernel_matrix.size // task.libsvm_rows_per_sample
        self._subproblem_matrix_indices = row_indices
        self._mean_duplicate_count = len(row_indices) / np.count_nonzero(np.bincount(row_indices))
        #: For each matrix row, the index of one of the samples that share it.
        self._representative_indices = np.empty(row_count, dtype=subproblem.sample_indices.dtype)
        self._representative_indices[row_indices] = subproblem.sample_indices
        labels = np.ones(row_count)
        labels[row_indices] = subproblem.targets
        self._build_dual(labels, parameters)
        #: The latest training mask, and its upper bounds at C = 1.
        self._cached_unit_bounds: tuple[BoolArray | None, FloatArray] = (None, self.signs)

    def get_upper_bounds(self, parameters: ParameterSet, train_mask: BoolArray) -> FloatArray:
        """Return the upper bound on each α, which is 0 outside `train_mask`."""
        cached_mask, unit_bounds = self._cached_unit_bounds
        if train_mask is not cached_mask:
            duplicate_counts = np.bincount(
                self._subproblem_matrix_indices, weights=train_mask, minlength=len(self._representative_indices)
            )
            unit_bounds = self._compute_unit_bounds(duplicate_counts)
            self._cached_unit_bounds = (train_mask, unit_bounds)
        return C_PARAMETER.to_value(parameters[C_PARAMETER]) * unit_bounds

    def get_dual_coef(self, solution: SubproblemSolution) -> FloatArray:
        """Return β for every variable of the dual problem, in units of `target_scale`."""
        row_indices = self.matrix_indices[solution.support_indices]
        return np.asarray(np.bincount(row_indices, weights=solution.dual_coef, minlength=self.kernel_matrix.size))

    def is_determined_by_support(self, dual_solution: DualSolution) -> bool:
        """Return whether the solution stays optimal without a non-support vector, and at larger C if no α is at C."""
        return True

    def compute_decisions(self, dual_solution: DualSolution, sample_indices: IntArray) -> FloatArray:
        """Return the decision values of the training samples at `sample_indices`, which must be in the matrix."""
        kernel_products = dual_solution.kernel_products[self.matrix_indices[sample_indices]]
        return np.asarray(kernel_products * self.subproblem.target_scale - dual_solution.solution.rho)

    def solve_dual(self, parameters: ParameterSet, train_mask: BoolArray, start: DualSolution | None) -> DualSolution:
        """Fit the samples in `train_mask`. Raises FitError if there is no solution.

        `start` is a solution at the same C on other samples, or at a smaller C on the same samples.
        """
        constant_decision = self._task.get_constant_decision(self.subproblem.targets[train_mask])
        if constant_decision is not None:
            solution = SubproblemSolution.from_constant(self.subproblem.sample_indices, constant_decision)
            return DualSolution(self, solution, parameters, train_mask)
        if (
            self.can_warm_start
            and start is not None
            and start.solution.dual_coef.any()
            and not start.solution.reached_max_iterations
        ):
            result = self._try_warm_start(start, parameters, train_mask)
            if result is not None:
                return result
        solution = self._solve_with_libsvm(parameters, train_mask, self._get_libsvm_tolerance(parameters))
        return DualSolution(self, solution, parameters, train_mask)

    def _build_dual(self, labels: FloatArray, parameters: ParameterSet) -> None:
        """Set `dual_matrix` (K), `targets` (y) and `signs` (the sign of each β), from the label of each matrix row."""
        self.dual_matrix: KernelMatrix = self.kernel_matrix
        self.signs = labels
        self.targets = labels

    def _compute_unit_bounds(self, duplicate_counts: Array) -> FloatArray:
        """Return the upper bounds at C = 1, given the number of training samples that share each matrix row."""
        positive_weight, negative_weight = self.subproblem.class_weights
        return np.asarray(np.where(self.signs > 0, positive_weight, negative_weight) * duplicate_counts)

    def _build_dual_problem(self, parameters: ParameterSet, train_mask: BoolArray) -> DualProblem:
        alpha_bounds = self.get_upper_bounds(parameters, train_mask)
        return DualProblem(
            targets=self.targets,
            lower_bounds=np.where(self.signs < 0, -alpha_bounds, 0.0),
            upper_bounds=np.where(self.signs > 0, alpha_bounds, 0.0),
            constraint_matrix=np.ones((1, len(alpha_bounds))),
            constraint_totals=np.zeros(1),
        )

    def _build_newton_problems(
        self, parameters: ParameterSet, train_mask: BoolArray, start: DualSolution
    ) -> list[tuple[DualProblem, Iterate]]:
        """Return the formulations for the Newton solver to try in order, each with `start` in its variables."""
        iterate = Iterate(start.dual_coef, start.kernel_products, bias=np.array([-start.solution.rho]))
        return [(self._build_dual_problem(parameters, train_mask), iterate)]

    def _build_solution(self, dual_coef: FloatArray, bias: FloatArray) -> SubproblemSolution:
        """Convert β and b to a solution on training samples. This is the inverse of `get_dual_coef`."""
        support_rows = np.flatnonzero(dual_coef)
        return SubproblemSolution(self._representative_indices[support_rows], dual_coef[support_rows], -float(bias[0]))

    def _get_libsvm_tolerance(self, parameters: ParameterSet) -> float:
        """Return the stopping tolerance, in units of `target_scale`."""
        if not self.can_warm_start:
            return TOLERANCE / min(max(self.subproblem.target_scale, 1.0), _MAX_UNSCALED_TARGET)
        if self.variables_per_sample > 1:
            return TOLERANCE
        factor = C_PARAMETER.to_value(parameters[C_PARAMETER]) / _SMALL_C_THRESHOLD
        return TOLERANCE * min(1.0, max(factor, _MIN_TOLERANCE_FACTOR))

    def _solve_with_libsvm(
        self, parameters: ParameterSet, train_mask: BoolArray, tolerance: float
    ) -> SubproblemSolution:
        row_indices = self._subproblem_matrix_indices[train_mask]
        subproblem = self.subproblem.select_samples(train_mask)
        solution = solve_with_libsvm(self.kernel_matrix, row_indices, subproblem, self._task, parameters, tolerance)
        return self._task.rescale_to_full_data(solution, np.count_nonzero(train_mask) / len(train_mask))

    def _try_warm_start(
        self, start: DualSolution, parameters: ParameterSet, train_mask: BoolArray
    ) -> DualSolution | None:
        """Return a solution that meets LIBSVM's stopping criterion, or None to fall back to LIBSVM."""
        c_ratio = C_PARAMETER.to_value(parameters[C_PARAMETER] - start.parameters[C_PARAMETER])
        if c_ratio > 1 and not start.bounded_mask.any() and self.is_determined_by_support(start):
            # No upper bound is active, so a larger C has the same solution.
            solution = start.solution
            if not solution.is_extrapolated:
                solution = replace(solution, is_extrapolated=True)
            return start.with_parameters(parameters, solution, "dual_coef", "kernel_products", "bounded_mask")
        if c_ratio > 1 and start.is_saturated:
            result = self._try_scaled_solution(start, parameters, c_ratio)
            if result is not None:
                return result if self._is_acceptable(result) else None
        return self._try_newton(start, parameters, train_mask, c_ratio)

    def _is_acceptable(self, dual_solution: DualSolution) -> bool:
        """Return whether a warm-started solution can replace LIBSVM's.

        With no free support vector, an interval of biases is optimal, and LIBSVM's choice can depend on its rounding.
        """
        positive_weight, negative_weight = self.subproblem.class_weights
        return (positive_weight == negative_weight and dual_solution.is_saturated) or dual_solution.free_count > 0

    def _try_scaled_solution(
        self, start: DualSolution, parameters: ParameterSet, c_ratio: float
    ) -> DualSolution | None:
        """Return `start` with α multiplied by `c_ratio`, or None if that is not optimal."""
        negative_gradient = self.targets - c_ratio * start.kernel_products
        bias = start.feasible_directions.compute_bias_if_optimal(negative_gradient, TOLERANCE)
        if bias is None:
            return None
        solution = SubproblemSolution(
            start.solution.support_indices, c_ratio * start.solution.dual_coef, rho=-bias, is_extrapolated=True
        )
        return start.with_parameters(
            parameters, solution, "bounded_mask", "free_count", "is_saturated", "feasible_directions"
        )

    def _try_newton(
        self, start: DualSolution, parameters: ParameterSet, train_mask: BoolArray, c_ratio: float
    ) -> DualSolution | None:
        """Return the Newton solver's solution, or None if it aborts or LIBSVM is estimated to be cheaper."""
        estimate = self._estimate_cost_if_newton_cheaper(start, train_mask, c_ratio)
        if estimate is None:
            return None
        formulations = self._build_newton_problems(parameters, train_mask, start)

        # Any sample on its margin may become free. At a very small C and γ, that is an entire class.
        problem, iterate = formulations[0]
        train_residuals = problem.compute_residuals(iterate)[problem.lower_bounds < problem.upper_bounds]
        on_margin_count = int(np.count_nonzero(np.abs(train_residuals) < TOLERANCE / 2))
        estimate = replace(estimate, free_count=max(estimate.free_count, on_margin_count // 8))
        if estimate.estimate_libsvm_cost() <= estimate.estimate_newton_cost():
            return None

        require_process()
        for problem, iterate in formulations:
            budget = SolverBudget(estimate)
            try:
                with np.errstate(all="ignore"):
                    optimum = solve_warm_start(self.dual_matrix, problem, iterate, c_ratio, budget.charge_step)
            except NewtonAborted, MemoryError:
                continue
            solution = self._build_solution(optimum.dual_coef, optimum.bias)
            result = DualSolution(self, solution, parameters, train_mask)
            vars(result)["kernel_products"] = optimum.kernel_products  # Fills the cached property.
            if not len(solution.support_indices) or not self._is_acceptable(result):
                continue
            if c_ratio > 1 and start.is_saturated and result.is_saturated:
                solution = replace(solution, is_extrapolated=True)
                return result.with_parameters(parameters, solution, "kernel_products", "is_saturated")
            return result
        return None

    def _estimate_cost_if_newton_cheaper(
        self, start: DualSolution, train_mask: BoolArray, c_ratio: float
    ) -> SolverCostEstimate | None:
        """Return the cost estimate for a fit from `start`, or None if it favors LIBSVM."""
        alpha_sum = float(np.abs(start.solution.dual_coef).sum()) / self.subproblem.target_scale
        variable_count = len(self._subproblem_matrix_indices) * self.variables_per_sample
        # The worst case is tested first, because counting support vectors would be a large part of a cheap fit.
        worst_case = SolverCostEstimate(
            sample_count=variable_count,
            support_count=variable_count,
            matrix_size=self.dual_matrix.size,
            free_count=variable_count,
            difficulty=alpha_sum * c_ratio**0.8 * self._mean_squared_distance,
            iteration_count=0,
            effective_feature_count=self.dual_matrix.effective_feature_count,
            is_regression=self.is_regression,
        )
        if worst_case.estimate_libsvm_cost() < self._min_warm_start_cost:
            return None
        if start.free_count > self.kernel_matrix.max_free_count:
            return None
        train_count = int(np.count_nonzero(train_mask)) * self.variables_per_sample
        estimate = replace(
            worst_case,
            sample_count=train_count,
            support_count=min(train_count, round(np.count_nonzero(start.dual_coef) * self._mean_duplicate_count)),
            free_count=start.free_count,
            iteration_count=start.solution.iteration_count,
        )
        if estimate.estimate_libsvm_cost() <= max(self._min_warm_start_cost, estimate.estimate_newton_cost()):
            return None
        return estimate

    @cached_property
    def _mean_squared_distance(self) -> float:
        """The mean squared distance between samples in feature space, estimated from at most 24 of them."""
        indices = np.arange(0, self.kernel_matrix.size, self.kernel_matrix.size // 24 + 1)
        values = self.kernel_matrix.make_row_getter(indices)(indices)
        return float(2 * (values.diagonal().mean() - values.mean()))


class _DuplicatedKernelMatrix(KernelMatrix):
    """The block matrix [[K, K], [K, K]], where K is `base_matrix`."""

    def __init__(self, base_matrix: KernelMatrix) -> None:
        self._base_matrix = base_matrix
        self.size = 2 * base_matrix.size
        self.effective_feature_count = base_matrix.effective_feature_count

    def make_row_getter(self, column_indices: IntArray) -> Callable[[IntArray], FloatArray]:
        get_base_rows = self._base_matrix.make_row_getter(column_indices % self._base_matrix.size)
        return lambda row_indices: get_base_rows(row_indices % self._base_matrix.size)

    def matvec(self, coef: FloatArray) -> FloatArray:
        return np.tile(self._base_matrix.matvec(_add_halves(coef)), 2)


class EpsilonSvrSolver(DualSolver):
    """The solver for ε-SVR, with one variable per sample for each edge of the ε-tube.

    With β = [α, −α*] and targets [y − ε, y + ε], the dual has the form of C-SVC's, so it can be warm-started. The
    targets are centered on their median and divided by `target_scale`.
    """

    variables_per_sample = 2
    is_regression = True

    def get_dual_coef(self, solution: SubproblemSolution) -> FloatArray:
        size = self.kernel_matrix.size
        variable_indices = self.matrix_indices[solution.support_indices] + size * (solution.dual_coef < 0)
        dual_coef = np.bincount(variable_indices, weights=solution.dual_coef, minlength=2 * size)
        return dual_coef / self.subproblem.target_scale

    def _build_dual(self, labels: FloatArray, parameters: ParameterSet) -> None:
        self._target_median = float(np.median(labels))
        self._epsilon = parameters[EPSILON_PARAMETER] if EPSILON_PARAMETER in parameters.hyperparameters else 0.0
        self.dual_matrix = _DuplicatedKernelMatrix(self.kernel_matrix)
        self.signs = np.repeat([1.0, -1.0], self.kernel_matrix.size)
        centered_labels = np.tile(labels - self._target_median, 2)
        self.targets = (centered_labels - self._epsilon * self.signs) / self.subproblem.target_scale

    def _compute_unit_bounds(self, duplicate_counts: Array) -> FloatArray:
        return np.asarray(np.tile(duplicate_counts, 2) / self.subproblem.target_scale)

    def _build_newton_problems(
        self, parameters: ParameterSet, train_mask: BoolArray, start: DualSolution
    ) -> list[tuple[DualProblem, Iterate]]:
        problem = self._build_dual_problem(parameters, train_mask)
        bias = np.array([(-start.solution.rho - self._target_median) / self.subproblem.target_scale])
        if self._epsilon:
            return [(problem, Iterate(start.dual_coef, start.kernel_products, bias))]
        # At ε = 0 the edges coincide. The first half of β holds α − α* in [−C, C], and the second half is fixed at 0.
        problem = replace(problem, lower_bounds=-problem.upper_bounds)
        dual_coef = np.append(_add_halves(start.dual_coef), np.zeros(self.kernel_matrix.size))
        return [(problem, Iterate(dual_coef, start.kernel_products, bias))]

    def _build_solution(self, dual_coef: FloatArray, bias: FloatArray) -> SubproblemSolution:
        scale = self.subproblem.target_scale
        net_coef = _add_halves(dual_coef)
        support_rows = np.flatnonzero(net_coef)
        return SubproblemSolution(
            support_indices=self._representative_indices[support_rows],
            dual_coef=net_coef[support_rows] * scale,
            rho=-float(bias.mean()) * scale - self._target_median,
        )

    def _is_acceptable(self, dual_solution: DualSolution) -> bool:
        return True


class NuSvrSolver(EpsilonSvrSolver):
    """The solver for ν-SVR, which replaces ε with the constraint Σ(α + α*) ≤ Cνn, for n samples.

    While the constraint is active, Σα = Σα* = Cνn/2, and the biases of these two groups are b + ε and b − ε. While it
    is inactive, the problem is ε-SVR with ε = 0.
    """

    def is_determined_by_support(self, dual_solution: DualSolution) -> bool:
        # The constraint depends on n, so it must be inactive, with enough slack to remove a few samples.
        return self._compute_constraint_slack(dual_solution) > 3 * float(dual_solution.upper_bounds.max())

    def _compute_constraint_slack(self, dual_solution: DualSolution) -> float:
        """Return Cνn − Σ(α + α*), or 0 if that is within rounding error."""
        limit = dual_solution.parameters[NU_PARAMETER] * float(dual_solution.upper_bounds.sum()) / 2
        slack = limit - float(np.abs(dual_solution.dual_coef).sum())
        return 0.0 if abs(slack) < 1e-7 * limit else slack

    def _is_acceptable(self, dual_solution: DualSolution) -> bool:
        return self._compute_constraint_slack(dual_solution) >= 0

    def _build_newton_problems(
        self, parameters: ParameterSet, train_mask: BoolArray, start: DualSolution
    ) -> list[tuple[DualProblem, Iterate]]:
        # The formulation with two groups would also find ε = 0, but with both variables of every sample free.
        zero_epsilon = super()._build_newton_problems(parameters, train_mask, start)
        problem = self._build_dual_problem(parameters, train_mask)
        groups = np.array([self.signs > 0, self.signs < 0], dtype=np.float64)
        group_total = parameters[NU_PARAMETER] * problem.upper_bounds.sum() / 2
        problem = replace(problem, constraint_matrix=groups, constraint_totals=np.array([group_total, -group_total]))

        # A SubproblemSolution does not store ε, so the two biases of `start` are recovered from its KKT conditions.
        start_problem = replace(self._build_dual_problem(start.parameters, start.train_mask), constraint_matrix=groups)
        biases = start_problem.compute_bias_if_optimal(start.dual_coef, start.kernel_products, tolerance=np.inf)
        if self._compute_constraint_slack(start) or biases is None:
            return zero_epsilon
        positive_epsilon = [(problem, Iterate(start.dual_coef, start.kernel_products, biases))]
        start_epsilon = (biases[0] - biases[1]) / 2
        if start_epsilon > _SMALL_EPSILON_THRESHOLD:
            return positive_epsilon
        return positive_epsilon + zero_epsilon if parameters == start.parameters else zero_epsilon + positive_epsilon


def _add_halves(coef: FloatArray) -> FloatArray:
    """Return α − α*, given β = [α, −α*]."""
    return np.asarray(coef.reshape(2, -1).sum(axis=0))
