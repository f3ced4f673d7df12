"""K-fold and leave-one-out cross-validation, the order of warm starts, and the evaluation of folds in a worker.

A worker receives a batch of folds whose candidates share a kernel key, and caches their kernel matrices.

A candidate's first fold is warm-started from the first fold of its parent, the candidate with the next smaller C.
Its other folds start from its first fold, or from the parent's same fold where that is much closer. Leave-one-out
starts from one fit to all rows. Every initial solution depends only on the data and the grids, never on timing.
"""

import math
import pickle
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

import numpy as np

from ..common import BoolArray, FitError, FloatArray, IntArray, translatable
from ..svm import (
    C_PARAMETER,
    Counts,
    DualSolution,
    DualSolver,
    Grid,
    KernelEvaluator,
    ParameterSet,
    Predictions,
    SubproblemSolution,
)
from .trainer import Trainer

#: A candidate's coordinates without the first. Candidates with equal keys share one kernel matrix.
KernelKey = tuple[float, ...]
_LARGE_FREE_COUNT = 150
_MAX_CACHED_FOLDS = 10


def get_kernel_key(candidate: ParameterSet) -> KernelKey:
    """Return the coordinates of `candidate` that determine its kernel matrix."""
    return candidate.coordinates[1:]


def find_warm_start_parents(grids: Iterable[Grid]) -> dict[ParameterSet, ParameterSet | None]:
    """Map each candidate to the one with the next smaller C, or None, in the first of `grids` that contains it."""
    parents: dict[ParameterSet, ParameterSet | None] = {}
    for grid in grids:
        previous_log2c = {high: low for low, high in pairwise(grid.coordinates[C_PARAMETER])}
        for candidate in grid.list_candidates():
            log2c = previous_log2c.get(candidate[C_PARAMETER])
            parents.setdefault(candidate, None if log2c is None else candidate.with_coordinate(C_PARAMETER, log2c))
    return parents


class FirstFoldFits:
    """A candidate's first-fold solution of each subproblem, pickled so that only a worker that lacks it decodes it."""

    def __init__(self, solutions: list[SubproblemSolution]) -> None:
        self.pickled_solutions = pickle.dumps(solutions, pickle.HIGHEST_PROTOCOL)

    @cached_property
    def solutions(self) -> list[SubproblemSolution]:
        """The unpickled solutions, by subproblem index."""
        solutions: list[SubproblemSolution] = pickle.loads(self.pickled_solutions)
        return solutions


@dataclass(frozen=True)
class WarmStartSources:
    """The parents and first-fold fits available to a batch. A missing fit is recomputed, with the same result."""

    parents: dict[ParameterSet, ParameterSet]
    first_fold_fits: dict[ParameterSet, FirstFoldFits]


class WarmStartPath:
    """The solutions of one subproblem along C, for one kernel key."""

    def __init__(self, solver: DualSolver, subproblem_index: int, get_train_mask: Callable[[int], BoolArray]) -> None:
        """`get_train_mask` maps a fold index to the mask of the rows that the fold is trained on."""
        self.solver = solver
        self._subproblem_index = subproblem_index
        self._get_train_mask = get_train_mask
        self._first_fold_solutions: dict[ParameterSet, DualSolution] = {}
        self._latest_solutions: dict[int, DualSolution] = {}
        self._cached_mask = 0, get_train_mask(0)[solver.subproblem.sample_indices]

    def solve_first_fold(self, candidate: ParameterSet, warm_start_sources: WarmStartSources) -> DualSolution:
        """Return the solution of fold 0: cached, received in `warm_start_sources`, or warm-started from the parent."""
        if candidate not in self._first_fold_solutions:
            if candidate in warm_start_sources.first_fold_fits:
                solution = warm_start_sources.first_fold_fits[candidate].solutions[self._subproblem_index]
                self._first_fold_solutions[candidate] = DualSolution(
                    self.solver, solution, candidate, self._get_subproblem_mask(0)
                )
            else:
                self._first_fold_solutions[candidate] = self.solver.solve_dual(
                    candidate, self._get_subproblem_mask(0), self._solve_parent(candidate, 0, warm_start_sources)
                )
        return self._first_fold_solutions[candidate]

    def solve_fold(self, candidate: ParameterSet, fold: int, warm_start_sources: WarmStartSources) -> DualSolution:
        """Return the solution of `fold` at `candidate`. Raises FitError."""
        if fold == 0:
            return self.solve_first_fold(candidate, warm_start_sources)
        cached = self._latest_solutions.get(fold)
        if cached is None or cached.parameters != candidate:
            initial_solution = (
                self.solve_first_fold(candidate, warm_start_sources) if self.solver.can_warm_start else None
            )
            if initial_solution and _is_parent_better_start(initial_solution):
                initial_solution = self._solve_parent(candidate, fold, warm_start_sources)
            self._latest_solutions[fold] = self.solver.solve_dual(
                candidate, self._get_subproblem_mask(fold), initial_solution
            )
            if len(self._latest_solutions) > _MAX_CACHED_FOLDS:
                oldest_fold = next(other for other in self._latest_solutions if other != fold)
                del self._latest_solutions[oldest_fold]
        return self._latest_solutions[fold]

    def _solve_parent(
        self, candidate: ParameterSet, fold: int, warm_start_sources: WarmStartSources
    ) -> DualSolution | None:
        try:
            return (
                self.solve_fold(warm_start_sources.parents[candidate], fold, warm_start_sources)
                if candidate in warm_start_sources.parents
                else None
            )
        except FitError:
            return None

    def _get_subproblem_mask(self, fold: int) -> BoolArray:
        if fold != self._cached_mask[0]:
            self._cached_mask = fold, self._get_train_mask(fold)[self.solver.subproblem.sample_indices]
        return self._cached_mask[1]


def _is_parent_better_start(first_fold: DualSolution) -> bool:
    """Return whether the solution depends less on C than on the rows.

    That holds if it was extrapolated along C, or if it has many free support vectors and they are the majority.
    """
    solution = first_fold.solution
    is_mostly_free = first_fold.free_count > max(_LARGE_FREE_COUNT, len(solution.support_indices) / 2)
    return solution.is_extrapolated or (not solution.iteration_count and is_mostly_free)


@dataclass(frozen=True, eq=False)
class BinaryFoldResult:
    """The result of one subproblem on one fold."""

    solution: SubproblemSolution
    reached_max_iterations: bool
    #: Precomputed decision values and their indices among the held-out rows. The rest are computed from `solution`.
    decision_values: FloatArray | None = None
    decision_indices: IntArray | None = None


class KFoldValidator:
    """K-fold cross-validation. `folds` holds each training row's fold; a row with a negative one is never held out."""

    is_leave_one_out = False

    def __init__(self, trainer: Trainer, folds: IntArray) -> None:
        self.trainer = trainer
        self.folds = folds
        self.held_out_indices = [np.flatnonzero(folds == fold) for fold in range(int(folds.max()) + 1)]

    def count_fold_totals(self) -> tuple[Counts, ...]:
        """Return the totals of each fold's held-out rows, by which a scorer normalizes the error counts."""
        return tuple(self.trainer.task.count_totals(self.trainer.labels[indices]) for indices in self.held_out_indices)

    def estimate_fold_seconds(self) -> float:
        """Estimate the time to fit one fold of one candidate."""
        return self.trainer.estimate_fit_seconds(1 - 1 / len(self.held_out_indices))

    def get_train_mask(self, fold: int) -> BoolArray:
        """Return the mask of the rows that `fold` is trained on."""
        return np.asarray(self.folds != fold)

    def fit_subproblem(
        self, warm_start_path: WarmStartPath, parameters: ParameterSet, fold: int, warm_start_sources: WarmStartSources
    ) -> BinaryFoldResult:
        """Fit the subproblem of `warm_start_path` on one fold. Raises FitError."""
        dual_solution = warm_start_path.solve_fold(parameters, fold, warm_start_sources)
        decision_values = (
            warm_start_path.solver.compute_decisions(dual_solution, self.held_out_indices[fold])
            if self.trainer.has_shared_matrix
            else None
        )
        return BinaryFoldResult(dual_solution.solution, dual_solution.solution.reached_max_iterations, decision_values)

    def predict_fold(
        self, parameters: ParameterSet, fold: int, subproblem_results: list[BinaryFoldResult]
    ) -> Predictions:
        """Predict the held-out rows of `fold` from the results of all subproblems."""
        indices = self.held_out_indices[fold]
        y_true = self.trainer.labels[indices]
        decisions = [result.decision_values for result in subproblem_results if result.decision_values is not None]
        if decisions:
            return self.trainer.task.strategy.aggregate_decisions(np.column_stack(decisions), y_true)
        predictor = self.trainer.build_predictor(parameters, [result.solution for result in subproblem_results])
        return predictor.predict_samples(self.trainer.X[indices], y_true)

    def merge_fold_predictions(self, fold_predictions: list[Predictions]) -> Predictions:
        """Concatenate the predictions of all folds, in the order of the training rows."""
        return Predictions.from_batches(fold_predictions)[np.argsort(np.concatenate(self.held_out_indices))]


#: Leave-one-out folds are grouped into this many batches, which are the unit of pruning and of progress.
LEAVE_ONE_OUT_BATCH_COUNT = 25


class LeaveOneOutValidator(KFoldValidator):
    """Leave-one-group-out cross-validation. `groups` numbers each training row's group from 0.

    Leaving out a row changes only the subproblems in which it is a support vector, so only those are refitted.
    """

    is_leave_one_out = True

    def __init__(self, trainer: Trainer, groups: IntArray) -> None:
        super().__init__(trainer, groups % LEAVE_ONE_OUT_BATCH_COUNT)
        self._groups = groups

    def estimate_fold_seconds(self) -> float:
        groups_per_batch = (int(self._groups.max()) + 1) / len(self.held_out_indices)
        relative_refit_cost = groups_per_batch * 0.1 / math.sqrt(len(self.trainer.subproblems))
        return self.trainer.estimate_fit_seconds(1) * (1 + relative_refit_cost)

    def get_train_mask(self, fold: int) -> BoolArray:
        """Select every row, since each refit is warm-started from the fit to all rows."""
        return np.ones(len(self.folds), dtype=bool)

    def fit_subproblem(
        self, warm_start_path: WarmStartPath, parameters: ParameterSet, fold: int, warm_start_sources: WarmStartSources
    ) -> BinaryFoldResult:
        solver = warm_start_path.solver
        full_fit = warm_start_path.solve_first_fold(parameters, warm_start_sources)
        reached_max_iterations = full_fit.solution.reached_max_iterations
        sample_indices = solver.subproblem.sample_indices
        sample_groups = self._groups[sample_indices]
        affected_groups = sample_groups
        # Only a free support vector of a convex problem determines rho. Without one, removing any row may change it.
        is_converged_convex = solver.can_warm_start and not reached_max_iterations
        if is_converged_convex and full_fit.free_count and solver.is_determined_by_support(full_fit):
            support_matrix_indices = solver.matrix_indices[full_fit.solution.support_indices]
            affected_groups = sample_groups[np.isin(solver.matrix_indices[sample_indices], support_matrix_indices)]

        held_out_indices = self.held_out_indices[fold]
        held_out_groups = self._groups[held_out_indices]
        refit_indices = np.flatnonzero(np.isin(held_out_groups, affected_groups))
        decisions = np.empty((len(held_out_indices), *np.shape(full_fit.solution.rho)))
        X = self.trainer.X
        for group in np.unique(held_out_groups[refit_indices]).tolist():
            solution = solver.solve_dual(parameters, sample_groups != group, full_fit).solution
            evaluator = KernelEvaluator(self.trainer.kernel.with_parameter_set(parameters), X[solution.support_indices])
            in_group = held_out_groups == group
            decisions[in_group] = evaluator.matvec(X[held_out_indices[in_group]], solution.dual_coef) - solution.rho
            reached_max_iterations |= solution.reached_max_iterations
        return BinaryFoldResult(full_fit.solution, reached_max_iterations, decisions[refit_indices], refit_indices)

    def predict_fold(
        self, parameters: ParameterSet, fold: int, subproblem_results: list[BinaryFoldResult]
    ) -> Predictions:
        indices = self.held_out_indices[fold]
        predictor = self.trainer.build_predictor(parameters, [result.solution for result in subproblem_results])
        decisions = predictor.compute_decisions(self.trainer.X[indices])
        for subproblem_index, result in enumerate(subproblem_results):
            # A Weston-Watkins problem fills the columns of all classes.
            columns = subproblem_index if result.solution.dual_coef.ndim == 1 else slice(None)
            decisions[result.decision_indices, columns] = result.decision_values
        return self.trainer.task.strategy.aggregate_decisions(decisions, self.trainer.labels[indices])


#: A candidate and the index of one of its folds.
FoldTask = tuple[ParameterSet, int]


@dataclass(frozen=True)
class FoldBatch:
    """One job of a worker: fold tasks that share a kernel key."""

    #: Sorted by fold, then by C.
    fold_tasks: list[FoldTask]
    warm_start_sources: WarmStartSources


@dataclass(frozen=True, eq=False)
class FoldResult:
    """The held-out predictions and error counts of one candidate on one fold."""

    parameters: ParameterSet
    fold: int
    predictions: Predictions
    error_counts: Counts
    reached_max_iterations: bool
    first_fold_fits: FirstFoldFits | None
    elapsed_seconds: float
    #: The time to compute the kernel matrices, which `elapsed_seconds` excludes.
    setup_seconds: float


@dataclass(frozen=True)
class CandidateFailure:
    """A candidate that could not be fitted."""

    parameters: ParameterSet
    #: The untranslated message, to be passed to `tr`.
    reason: str


@dataclass
class _PendingFold:
    """A fold task whose subproblems are being fitted."""

    parameters: ParameterSet
    fold: int
    #: By subproblem index.
    subproblem_results: dict[int, BinaryFoldResult] = field(default_factory=dict)
    elapsed_seconds: float = 0.0
    failure_reason: str | None = None


class FoldEvaluator:
    """The callable that runs batches in a worker. It caches kernel matrices and solutions between batches."""

    def __init__(self, validator: KFoldValidator) -> None:
        self._validator = validator
        self._trainer = validator.trainer
        #: By kernel key, then subproblem index. The most recently used key is last.
        self._paths_by_kernel: dict[KernelKey, dict[int, WarmStartPath]] = {}
        self._current_paths: dict[int, WarmStartPath] = {}
        #: Evicted paths, whose matrix buffers can be reused.
        self._reusable_paths: dict[int, WarmStartPath] = {}
        self._setup_seconds = [0.0] * len(self._trainer.subproblems)
        self._last_predictions: tuple[_PendingFold, Predictions] | None = None

    def __call__(self, batch: FoldBatch) -> Iterator[FoldResult | CandidateFailure]:
        """Yield a result or a failure for each fold task of `batch`."""
        first_candidate, _ = batch.fold_tasks[0]
        self._select_kernel(get_kernel_key(first_candidate))
        pending_folds = [_PendingFold(candidate, fold) for candidate, fold in batch.fold_tasks]
        # With a shared matrix each result is yielded as soon as it is ready. Otherwise a subproblem fits all folds
        # while its own matrix is in memory.
        fold_groups = [[pending] for pending in pending_folds] if self._trainer.has_shared_matrix else [pending_folds]
        for fold_group in fold_groups:
            for subproblem_index in self._trainer.subproblem_order:
                self._fit_subproblem(fold_group, subproblem_index, batch.warm_start_sources)
            for pending in fold_group:
                if pending.failure_reason:
                    yield CandidateFailure(pending.parameters, pending.failure_reason)
                    continue
                try:
                    yield self._build_fold_result(pending, batch.warm_start_sources)
                except FitError as error:
                    yield CandidateFailure(pending.parameters, str(error))

    def _select_kernel(self, kernel_key: KernelKey) -> None:
        """Make the paths of `kernel_key` current, and evict the least recently used kernel if the cache is full."""
        self._current_paths = self._paths_by_kernel.pop(kernel_key, {})
        self._paths_by_kernel[kernel_key] = self._current_paths
        if len(self._paths_by_kernel) > max(1, self._trainer.max_cached_kernels):
            oldest_key = next(iter(self._paths_by_kernel))
            self._reusable_paths |= self._paths_by_kernel.pop(oldest_key)

    def _fit_subproblem(
        self, pending_folds: list[_PendingFold], subproblem_index: int, warm_start_sources: WarmStartSources
    ) -> None:
        for pending in pending_folds:
            try:
                if not pending.failure_reason:
                    path = self._get_warm_start_path(pending.parameters, subproblem_index)
                    start_time = time.perf_counter()
                    pending.subproblem_results[subproblem_index] = self._validator.fit_subproblem(
                        path, pending.parameters, pending.fold, warm_start_sources
                    )
                    pending.elapsed_seconds += time.perf_counter() - start_time
            except FitError as error:
                pending.failure_reason = str(error)
            except MemoryError:
                pending.failure_reason = translatable("there is not enough memory")

    def _get_warm_start_path(self, candidate: ParameterSet, subproblem_index: int) -> WarmStartPath:
        if subproblem_index in self._current_paths:
            return self._current_paths[subproblem_index]
        start_time = time.perf_counter()
        if not self._trainer.max_cached_kernels:
            # Only one matrix fits in memory, so this subproblem reuses the buffer of the previous one.
            previous_path = next(iter((self._reusable_paths | self._current_paths).values()), None)
            self._reusable_paths = {subproblem_index: previous_path} if previous_path else {}
            self._current_paths.clear()
        share_matrix = self._trainer.has_shared_matrix and bool(self._current_paths)
        source = (
            next(iter(self._current_paths.values())) if share_matrix else self._reusable_paths.get(subproblem_index)
        )
        self._reusable_paths.pop(subproblem_index, None)
        solver = self._trainer.create_solver(
            candidate, subproblem_index, source.solver if source else None, share_matrix
        )
        path = WarmStartPath(solver, subproblem_index, self._validator.get_train_mask)
        self._current_paths[subproblem_index] = path
        self._setup_seconds[subproblem_index] = time.perf_counter() - start_time
        return path

    def _build_fold_result(self, pending: _PendingFold, warm_start_sources: WarmStartSources) -> FoldResult:
        start_time = time.perf_counter()
        candidate = pending.parameters
        fold = pending.fold
        results = [pending.subproblem_results[index] for index in sorted(pending.subproblem_results)]
        if not (self._last_predictions and _has_same_solutions(self._last_predictions[0], pending)):
            self._last_predictions = pending, self._validator.predict_fold(candidate, fold, results)
        _, predictions = self._last_predictions
        y_true = self._trainer.labels[self._validator.held_out_indices[fold]]
        first_fold_fits = None
        if (
            fold == 0
            and self._trainer.can_warm_start(candidate)
            and candidate not in warm_start_sources.first_fold_fits
        ):
            first_fold_fits = FirstFoldFits([result.solution for result in results])
        return FoldResult(
            parameters=candidate,
            fold=fold,
            predictions=predictions,
            error_counts=self._trainer.task.count_errors(y_true, predictions),
            reached_max_iterations=any(result.reached_max_iterations for result in results),
            first_fold_fits=first_fold_fits,
            elapsed_seconds=pending.elapsed_seconds + time.perf_counter() - start_time,
            setup_seconds=sum(self._setup_seconds),
        )


def _has_same_solutions(previous: _PendingFold, current: _PendingFold) -> bool:
    """Return whether every subproblem has the same solution object as before, and no refitted decision values."""
    pairs = zip(previous.subproblem_results.values(), current.subproblem_results.values(), strict=True)
    return previous.fold == current.fold and all(
        old.solution.dual_coef is new.solution.dual_coef and new.decision_indices is None for old, new in pairs
    )
