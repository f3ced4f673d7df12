"""Cost estimates for choosing between LIBSVM and the Newton solver.

They depend on counts and never on measured time, so the choice is reproducible. The unit is about a nanosecond on one
core. The constants were fitted by regression to timings on 14 datasets; 80% of those were within a factor of 1.7.
"""

import math
from dataclasses import dataclass

from ...common import Matrix, is_sparse
from ..scaling import get_mean_nonzero_count
from .newton import NewtonAborted

#: With more free support vectors than this, the Newton solver's working set would exceed its memory limit.
MAX_FREE_COUNT = 3_500
_WORKING_SET_BASE_SIZE = 900
_WORKING_SET_SIZE_PER_FREE = 3
#: The Newton solver aborts once it has cost this multiple of the estimate for LIBSVM.
_BUDGET_FACTOR = 1.5


def count_effective_features(X: Matrix) -> float:
    """Return the mean nonzero count per sample, times 8 if `X` is sparse.

    The factor accounts for branch mispredictions when LIBSVM merges the indices of two sparse rows.
    """
    return get_mean_nonzero_count(X) * (8 if is_sparse(X) else 1)


def estimate_kernel_value_cost(feature_count: float | None) -> tuple[float, float]:
    """Return the cost of one kernel value in LIBSVM and in numpy. `feature_count` is None if the values are cached."""
    if feature_count is None:
        return 8, 0.6
    return 18 + 1.2 * feature_count, 2 + 0.03 * feature_count


def get_working_set_size(free_count: int, variable_count: int) -> int:
    """Return the size of the Newton solver's working set, given `free_count` free support vectors."""
    return min(variable_count, _WORKING_SET_BASE_SIZE + _WORKING_SET_SIZE_PER_FREE * free_count)


def estimate_mean_fit_cost(sample_count: float, feature_count: float | None, warm_start: bool) -> float:
    """Return a prior estimate of the mean cost of a fit over a default grid."""
    value_cost, _ = estimate_kernel_value_cost(feature_count)
    return (1e5 + sample_count**2 * (1 + value_cost / 4)) * (1 if warm_start else 5)


@dataclass(frozen=True, kw_only=True)
class SolverCostEstimate:
    """The statistics of a neighboring solution from which the cost of the next fit is estimated."""

    #: The number of rows that LIBSVM would be given.
    sample_count: int
    support_count: int
    #: The number of rows of the dual matrix, in which duplicate samples count once.
    matrix_size: int
    #: The number of free support vectors, in which duplicate samples count once.
    free_count: int
    #: Σα times the mean squared distance between samples in feature space. LIBSVM's iterations are proportional to it.
    difficulty: float
    #: LIBSVM's iteration count for the neighboring solution, or 0 if that was warm-started.
    iteration_count: int
    #: The result of `count_effective_features`, or None if the kernel values are cached.
    effective_feature_count: float | None
    #: In regression many bounded samples cross the ε-tube, which takes LIBSVM far more iterations.
    is_regression: bool = False

    def estimate_libsvm_cost(self) -> float:
        """Return the cost of a cold start in LIBSVM."""
        value_cost, _ = estimate_kernel_value_cost(self.effective_feature_count)
        # The first iterations scan all samples, until shrinking has removed most of them.
        unshrunk_cost = max(8 * self.free_count, 3 * min(self.iteration_count, 3 * self.sample_count))
        scan_cost = (self.support_count * value_cost + unshrunk_cost) * self.sample_count
        iteration_cost = 8000 + 60 * self.free_count if self.is_regression else 130 + self.sample_count / 4
        return 1e5 + scan_cost + self.difficulty * iteration_cost

    def estimate_newton_cost(self) -> float:
        """Return the cost of a warm start, which is infinite above MAX_FREE_COUNT."""
        if self.free_count > MAX_FREE_COUNT:
            return math.inf
        if self.free_count > 0.9 * self.support_count:
            step_count = 35
        elif self.difficulty < 4 * self.support_count:
            step_count = 12
        else:
            step_count = 25
        _, value_cost = estimate_kernel_value_cost(self.effective_feature_count)
        matvec_cost = 3 * value_cost * min(self.support_count, self.matrix_size) * self.matrix_size
        return matvec_cost + step_count * self.estimate_step_cost(self.free_count + 15)

    def estimate_step_cost(self, free_count: int) -> float:
        """Return the cost of one Newton iteration with `free_count` free variables."""
        working_set_size = get_working_set_size(self.free_count, self.matrix_size)
        return 8e4 + 1.5 * free_count * working_set_size + 0.01 * free_count**3


class SolverBudget:
    """The cost that one warm start may incur before it is aborted."""

    def __init__(self, cost_estimate: SolverCostEstimate) -> None:
        self._cost_estimate = cost_estimate
        self._remaining_cost = _BUDGET_FACTOR * cost_estimate.estimate_libsvm_cost()

    def charge_step(self, free_count: int) -> None:
        """Deduct the cost of one iteration. Raises NewtonAborted if the budget or the free set's limit is exceeded."""
        self._remaining_cost -= self._cost_estimate.estimate_step_cost(free_count)
        if self._remaining_cost < 0 or free_count > 1.25 * MAX_FREE_COUNT:
            raise NewtonAborted
