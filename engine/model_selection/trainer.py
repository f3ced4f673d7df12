"""The training set and its subproblems: duplicate rows, the storage of kernel matrices, and the refit.

A kernel matrix stores duplicate rows once. The choice of storage depends only on the data.
"""

import sys
from collections.abc import Generator
from contextlib import ExitStack
from functools import partial
from itertools import pairwise

import numpy as np

from ..common import Array, FitError, IntArray, Matrix, OptionReference, SettingsError, format_message, is_sparse, tr
from ..parallel import WorkerPool
from ..svm import (
    C_PARAMETER,
    MAX_WORKING_SET_BYTES,
    CachedKernelMatrix,
    DualForm,
    DualSolver,
    EpsilonSvrSolver,
    Kernel,
    KernelMatrix,
    NuSvrSolver,
    ParameterSet,
    Predictor,
    Scaler,
    SubproblemSolution,
    SvmSolution,
    Task,
    TruncatedKernelMatrix,
    WestonWatkinsMatrix,
    WestonWatkinsSolver,
    count_effective_features,
    estimate_kernel_value_cost,
    estimate_mean_fit_cost,
    get_max_magnitude,
    get_mean_nonzero_count,
)
from .results import format_fit_failure


def find_first_duplicates(X: Matrix, labels: Array) -> IntArray:
    """Return, for each row, the index of the first row with the same features and label."""
    if is_sparse(X):
        spans = pairwise(X.indptr.tolist())
        row_bytes = (X.indices[start:end].tobytes() + X.data[start:end].tobytes() for start, end in spans)
    else:
        row_bytes = (bytes(row) for row in X)
    first_index_by_key: dict[tuple[int, float], int] = {}
    keys = zip(map(hash, row_bytes), labels.tolist(), strict=True)
    first_indices = np.array([first_index_by_key.setdefault(key, index) for index, key in enumerate(keys)])
    duplicates = np.flatnonzero(first_indices != np.arange(len(X)))
    hash_collisions = duplicates[(X[duplicates] != X[first_indices[duplicates]]).sum(axis=1) > 0]
    first_indices[hash_collisions] = hash_collisions
    return first_indices


#: The maximum rows of a subproblem if LIBSVM takes its kernel only as a precomputed matrix (800 MB).
MAX_PRECOMPUTED_ROWS = 10_000
#: The maximum rows × (classes − 1) of a Weston-Watkins problem (512 MB).
MAX_WESTON_WATKINS_CONSTRAINTS = 4_000
#: BLAS computes kernel values many times faster than LIBSVM, but must compute all of them. In a search that is
#: faster overall up to this many rows.
_MAX_CACHED_ROWS = 8_200
#: For a single fit it is faster only with at least this many features.
_MIN_WIDE_FEATURE_COUNT = 12
#: The maximum rows of a TruncatedKernelMatrix (1.2 GB).
_MAX_TRUNCATED_ROWS = 17_000
#: That matrix is used only if one kernel value costs LIBSVM at least this much.
_EXPENSIVE_VALUE_NANOSECONDS = 300


class KernelStoragePolicy:
    """Selects the class of a kernel matrix and estimates its cost. `size` is always the matrix's row count."""

    def __init__(self, X: Matrix, kernel: Kernel, task: Task, max_row_count: int) -> None:
        """Raise SettingsError if `max_row_count`, the size of the largest subproblem, exceeds a limit."""
        _check_subproblem_size(kernel, task, max_row_count)
        self._task = task
        self._mean_nonzero_count = get_mean_nonzero_count(X)
        self._effective_feature_count = count_effective_features(X)
        #: The stored numbers per row: a sparse entry has an index and a value.
        self._values_per_row: int = 2 * round(self._mean_nonzero_count) if is_sparse(X) else X.shape[1]
        requires_precomputed = kernel.libsvm_type is None or task.dual_form is DualForm.WESTON_WATKINS
        self._max_cached_rows = MAX_PRECOMPUTED_ROWS if requires_precomputed else _MAX_CACHED_ROWS
        self._is_wide = requires_precomputed or self._effective_feature_count >= max(
            _MIN_WIDE_FEATURE_COUNT, self._values_per_row / 10
        )
        self._can_truncate = (
            task.has_zero_sum_coef
            and estimate_kernel_value_cost(self._effective_feature_count)[0] >= _EXPENSIVE_VALUE_NANOSECONDS
        )

    def select_matrix_class(self, size: int, single_fit: bool = False) -> type[KernelMatrix]:
        """Return the matrix class for a search or, with `single_fit`, for a matrix that is used once."""
        if size <= self._max_cached_rows:
            return CachedKernelMatrix if self._is_wide or not single_fit else KernelMatrix
        return TruncatedKernelMatrix if self._can_truncate and size <= _MAX_TRUNCATED_ROWS else KernelMatrix

    def build_matrix(
        self, kernel: Kernel, X: Matrix, labels: Array, single_fit: bool, reusable_matrix: KernelMatrix | None
    ) -> KernelMatrix:
        """Build the kernel matrix of `X`, in the buffer of `reusable_matrix` if that is large enough."""
        # LIBSVM expands (x−y)² into products, which cancel for large values. KernelEvaluator does not.
        if (offsets := kernel.find_offsets(X)).any():
            X = Scaler(offsets, np.ones(len(offsets))).transform(X)
        if kernel.is_distance_based and get_max_magnitude(X) > kernel.max_feature_range:
            single_fit = False
        matrix = KernelMatrix(kernel, X)
        if self._task.dual_form is DualForm.WESTON_WATKINS:
            matrix = WestonWatkinsMatrix(matrix, labels, self._task.class_count)
        matrix_class = self.select_matrix_class(matrix.size, single_fit)
        if issubclass(matrix_class, CachedKernelMatrix | TruncatedKernelMatrix):
            return matrix_class(matrix, reusable_matrix)
        return matrix

    def get_effective_feature_count(self, size: int, single_fit: bool = False) -> float | None:
        """Return the argument of `estimate_kernel_value_cost`: None if the kernel values are precomputed."""
        return self._effective_feature_count if self.select_matrix_class(size, single_fit) is KernelMatrix else None

    def estimate_setup_cost(self, size: int, single_fit: bool = False) -> float:
        """Estimate the time to precompute the matrix, in nanoseconds."""
        if self.select_matrix_class(size, single_fit) is KernelMatrix:
            return 0
        return size**2 * (1 + estimate_kernel_value_cost(self._values_per_row)[1])

    def estimate_matrix_bytes(self, size: int) -> int:
        """Estimate the memory of the matrix or, if its values are not precomputed, of the rows that it holds."""
        matrix_class = self.select_matrix_class(size)
        if matrix_class is CachedKernelMatrix:
            return 8 * size**2
        if matrix_class is TruncatedKernelMatrix:
            return 4 * size**2
        return 8 * size * (self._values_per_row + 2 * round(self._mean_nonzero_count + 1))

    def estimate_solver_bytes(self, size: int) -> int:
        """Estimate the peak memory of LIBSVM's cache or of the Newton solver, excluding the matrix."""
        libsvm_bytes = min(self.select_matrix_class(size).cache_bytes, 4 * size**2)
        newton_bytes = min(2 * MAX_WORKING_SET_BYTES, 5 * size**2)
        return max(libsvm_bytes, newton_bytes)


def _check_subproblem_size(kernel: Kernel, task: Task, row_count: int) -> None:
    if (
        task.dual_form is DualForm.WESTON_WATKINS
        and row_count * (task.class_count - 1) > MAX_WESTON_WATKINS_CONSTRAINTS
    ):
        message = tr(
            "{option} is for small data: with {classes} classes it takes {limit:,} rows, and this has {rows:,}."
        )
        limit = MAX_WESTON_WATKINS_CONSTRAINTS // (task.class_count - 1)
        option = OptionReference("multiclass", "joint")
        raise SettingsError(
            format_message(message, option=option, classes=task.class_count, limit=limit, rows=row_count)
        )
    if kernel.libsvm_type is None and row_count > MAX_PRECOMPUTED_ROWS:
        message = tr("The {kernel} kernel takes at most {limit:,} rows per binary classifier, and this needs {rows:,}.")
        raise SettingsError(message.format(kernel=kernel.translated_name, limit=MAX_PRECOMPUTED_ROWS, rows=row_count))


#: A worker caches the matrices of all subproblems between jobs if they fit in this size.
_MAX_KERNEL_CACHE_BYTES = 256 << 20
#: It caches those of several kernel keys within this size.
_MULTI_KERNEL_CACHE_BYTES = 64 << 20
#: The minimum estimated cost of a fit, in nanoseconds, at which a warm start is worthwhile.
_MIN_WARM_START_COST = 2e6
#: The minimum is higher for small data, since a warm start requires starting worker processes.
_MIN_SMALL_DATA_WARM_START_COST = 2e7
_SMALL_DATA_MAX_SAMPLES = 600
_GIL_BOUND_MAX_SAMPLES = 160
#: For small data, up to this many subproblems share one kernel matrix.
_SHARED_MATRIX_MAX_SUBPROBLEMS = 45
#: The size of one subproblem's cached solutions, per row of its matrix.
_SOLUTION_BYTES_PER_SAMPLE = 400
_SOLVER_CLASSES: dict[DualForm | None, type[DualSolver]] = {
    DualForm.EPSILON_SVR: EpsilonSvrSolver,
    DualForm.NU_SVR: NuSvrSolver,
    DualForm.WESTON_WATKINS: WestonWatkinsSolver,
}


class Trainer:
    """Fits one task and kernel to a preprocessed training set. It is immutable, so each worker can hold a copy."""

    def __init__(self, X: Matrix, labels: Array, task: Task, kernel: Kernel, warm_start: bool = True) -> None:
        """Without `warm_start`, LIBSVM solves every fit from scratch. Raises SettingsError if `X` is too large."""
        self.X = X
        self.labels = labels
        self.task = task
        self.kernel = kernel
        self.subproblems = task.build_subproblems(labels)
        self.warm_start = warm_start and task.dual_form is not None and kernel.is_positive_semidefinite
        max_row_count = max(len(subproblem.sample_indices) for subproblem in self.subproblems)
        self._storage_policy = KernelStoragePolicy(X, kernel, task, max_row_count)
        self._solver_class = _SOLVER_CLASSES.get(task.dual_form, DualSolver)
        self._first_duplicate_indices = find_first_duplicates(X, labels)
        is_distinct = self._first_duplicate_indices == np.arange(len(X))
        self._matrix_sizes = [
            int(np.count_nonzero(is_distinct[subproblem.sample_indices])) * task.libsvm_rows_per_sample
            for subproblem in self.subproblems
        ]
        #: Subproblem indices, largest first: that balances the load, and each matrix fits in the previous buffer.
        self.subproblem_order = sorted(range(len(self.subproblems)), key=lambda index: -self._matrix_sizes[index])
        #: Whether a fit spends about as long in Python as in LIBSVM.
        self.is_gil_bound = max_row_count * task.libsvm_rows_per_sample < _GIL_BOUND_MAX_SAMPLES
        is_small = len(X) <= _SMALL_DATA_MAX_SAMPLES and len(self.subproblems) <= _SHARED_MATRIX_MAX_SUBPROBLEMS
        #: Whether all subproblems share one matrix of all rows: the data is small, or each uses every row.
        self.has_shared_matrix = is_small or all(
            len(subproblem.sample_indices) == len(X) for subproblem in self.subproblems
        )
        #: For how many kernel keys a worker caches all matrices. At 0, only one subproblem's matrix fits.
        self.max_cached_kernels, self._bytes_per_kernel = self._plan_kernel_cache(int(is_distinct.sum()))

    def create_solver(
        self, parameters: ParameterSet, subproblem_index: int, source_solver: DualSolver | None, share_matrix: bool
    ) -> DualSolver:
        """Create the solver of one subproblem for the kernel at `parameters`.

        With `share_matrix` it uses the kernel matrix of `source_solver`; otherwise it may overwrite that buffer.
        """
        subproblem = self.subproblems[subproblem_index]
        if source_solver and share_matrix:
            matrix = source_solver.kernel_matrix
            matrix_indices = source_solver.matrix_indices
        else:
            sample_indices = np.arange(len(self.X)) if self.has_shared_matrix else subproblem.sample_indices
            distinct_indices = sample_indices[self._first_duplicate_indices[sample_indices] == sample_indices]
            matrix_indices = np.searchsorted(distinct_indices, self._first_duplicate_indices).astype(np.int32)
            matrix = self._build_kernel_matrix(
                parameters, distinct_indices, False, source_solver.kernel_matrix if source_solver else None
            )
        min_warm_start_cost = (
            _MIN_SMALL_DATA_WARM_START_COST
            if len(self.X) * self.task.libsvm_rows_per_sample <= _SMALL_DATA_MAX_SAMPLES
            else _MIN_WARM_START_COST
        )
        return self._solver_class(
            subproblem,
            self.task,
            matrix,
            matrix_indices,
            parameters,
            min_warm_start_cost if self.can_warm_start(parameters) else None,
        )

    def can_warm_start(self, parameters: ParameterSet) -> bool:
        """Return whether fits at `parameters` can be warm-started along C."""
        return self.warm_start and C_PARAMETER in parameters.hyperparameters

    def refit_predictor(self, parameters: ParameterSet, pool: WorkerPool) -> Generator[None, None, Predictor]:
        """Fit all rows with LIBSVM and return the predictor, yielding while the workers run. Raises FitError."""
        subproblem_indices = self.subproblem_order
        # A single large subproblem would leave the other cores idle, so LIBSVM computes its kernel on all of them.
        thread_count = (
            pool.get_core_count()
            if len(subproblem_indices) == 1 and self._storage_policy.select_matrix_class(len(self.X)) is KernelMatrix
            else 1
        )
        try:
            fit_subproblem = partial(self.fit_subproblem, parameters, thread_count=thread_count)
            solutions = yield from pool.map_items(
                fit_subproblem, subproblem_indices, self.estimate_worker_bytes(), self._estimate_refit_cpu_seconds()
            )
        except FitError as error:
            raise FitError(format_fit_failure(parameters, str(error))) from error
        return self.build_predictor(parameters, [solutions[index] for index in np.argsort(subproblem_indices)])

    def estimate_refit_seconds(self, pool: WorkerPool) -> float:
        """Estimate the wall time of `refit_predictor` on `pool`."""
        return self._estimate_refit_cpu_seconds() / min(
            pool.get_core_count(), pool.get_max_workers(self.estimate_worker_bytes()), len(self.subproblems)
        )

    def fit_subproblem(
        self, parameters: ParameterSet, subproblem_index: int, thread_count: int = 1
    ) -> SubproblemSolution:
        """Fit one subproblem to all its rows with LIBSVM. Raises FitError with an untranslated reason."""
        subproblem = self.subproblems[subproblem_index]
        matrix = self._build_kernel_matrix(parameters, subproblem.sample_indices, single_fit=True, reusable_matrix=None)
        with ExitStack() as limits:
            if thread_count > 1:
                from threadpoolctl import ThreadpoolController

                # Without `select`, the exit would also reset BLAS to the count that it had on entry.
                limits.enter_context(ThreadpoolController().select(user_api="openmp").limit(limits=thread_count))
            matrix_indices = np.searchsorted(subproblem.sample_indices, np.arange(len(self.X)))
            solver = self._solver_class(subproblem, self.task, matrix, matrix_indices, parameters, None)
            return solver.solve_dual(parameters, np.ones(len(subproblem.sample_indices), dtype=bool), None).solution

    def build_predictor(self, parameters: ParameterSet, solutions: list[SubproblemSolution]) -> Predictor:
        """Combine `solutions`, in the order of `subproblems`, into a predictor."""
        solution = SvmSolution.from_subproblems(self.task.strategy, solutions, self.labels)
        return Predictor(self.kernel.with_parameter_set(parameters), solution, self.X[solution.support_indices])

    def estimate_fit_seconds(self, row_fraction: float) -> float:
        """Estimate, without a measurement, the time to fit all subproblems to `row_fraction` of the rows."""
        costs = (
            estimate_mean_fit_cost(
                row_fraction * size, self._storage_policy.get_effective_feature_count(size), self.warm_start
            )
            for size in self._matrix_sizes
        )
        return 1e-9 * sum(costs)

    def estimate_setup_seconds(self) -> float:
        """Estimate the time to compute a separate kernel matrix for each subproblem."""
        return 1e-9 * sum(map(self._storage_policy.estimate_setup_cost, self._matrix_sizes))

    def estimate_worker_bytes(self) -> int:
        """Estimate a worker's peak memory for the data, the kernel matrices and the solvers."""
        if self._storage_policy.select_matrix_class(max(self._matrix_sizes)) is TruncatedKernelMatrix:
            return sys.maxsize  # This matrix class exists to save memory, so only one worker may hold one.
        cache_bytes = max(self._bytes_per_kernel, _MULTI_KERNEL_CACHE_BYTES)
        return (
            2 * int(self.X.nbytes) + cache_bytes + self._storage_policy.estimate_solver_bytes(max(self._matrix_sizes))
        )

    def _plan_kernel_cache(self, distinct_row_count: int) -> tuple[int, int]:
        """Return how many kernel keys a worker can cache, and the bytes that it holds for one key."""
        estimate_matrix_bytes = self._storage_policy.estimate_matrix_bytes
        if self.has_shared_matrix:
            size = distinct_row_count * self.task.libsvm_rows_per_sample
            total_bytes = estimate_matrix_bytes(size) + _SOLUTION_BYTES_PER_SAMPLE * size * len(self.subproblems)
        else:
            subproblem_bytes = [
                estimate_matrix_bytes(size) + _SOLUTION_BYTES_PER_SAMPLE * size for size in self._matrix_sizes
            ]
            total_bytes = sum(subproblem_bytes)
            if total_bytes > _MAX_KERNEL_CACHE_BYTES:
                return 0, max(subproblem_bytes)
        return max(1, _MULTI_KERNEL_CACHE_BYTES // total_bytes), total_bytes

    def _estimate_refit_cpu_seconds(self) -> float:
        nanoseconds = 0.0
        for subproblem in self.subproblems:
            size = len(subproblem.sample_indices) * self.task.libsvm_rows_per_sample
            feature_count = self._storage_policy.get_effective_feature_count(size, single_fit=True)
            nanoseconds += self._storage_policy.estimate_setup_cost(size, single_fit=True)
            nanoseconds += estimate_mean_fit_cost(size, feature_count, True)
        return 1e-9 * nanoseconds

    def _build_kernel_matrix(
        self, parameters: ParameterSet, indices: IntArray, single_fit: bool, reusable_matrix: KernelMatrix | None
    ) -> KernelMatrix:
        X = self.X if len(indices) == len(self.X) else self.X[indices]
        with np.errstate(over="ignore", invalid="ignore"):
            return self._storage_policy.build_matrix(
                self.kernel.with_parameter_set(parameters), X, self.labels[indices], single_fit, reusable_matrix
            )
