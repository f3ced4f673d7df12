"""The assignment of folds to workers, and the estimate of the remaining time.

Scheduling depends on measured durations but never changes a result. The first fold of every candidate runs first, so
that the heatmap fills early, except that a worker stays with a kernel whose matrices are expensive to recompute.
"""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice

from ..parallel import WORKER_CRASH_REASON
from ..svm import ParameterSet
from .cross_validation import (
    FoldBatch,
    FoldResult,
    FoldTask,
    KernelKey,
    KFoldValidator,
    WarmStartSources,
    get_kernel_key,
)
from .search_state import RankKey, SearchState

_TARGET_BATCH_SECONDS = 0.1
#: If every batch must recompute its kernel matrices (the setup), it may run for this multiple of the setup time.
_BATCH_SETUP_FACTOR = 10
#: The same multiple for a kernel key's first batch, whose later folds are speculative.
_SPECULATIVE_SETUP_FACTOR = 4
#: A worker holds all fits of a batch at once.
_MAX_BATCH_SIZE = 24
#: Setup is expensive if it exceeds both this fraction of one fold of all the key's candidates, and this duration.
_EXPENSIVE_SETUP_FRACTION = 0.05
_EXPENSIVE_SETUP_SECONDS = 0.015
#: The weight of the prior estimate of a fold's duration, in measured candidates.
_PRIOR_WEIGHT = 4
#: The fraction of its folds that an unstarted candidate is expected to run before it is pruned.
_EXPECTED_FOLD_FRACTION = 0.6


class Scheduler:
    """Builds the batches of fold tasks for one pass over some candidates."""

    def __init__(
        self,
        validator: KFoldValidator,
        state: SearchState,
        candidates: list[ParameterSet],
        warm_start_parents: Mapping[ParameterSet, ParameterSet | None],
        exhaustive: bool,
        worker_count: int,
    ) -> None:
        """`candidates` must be in ascending order. With `exhaustive`, none is pruned."""
        self._state = state
        self._warm_start_parents = warm_start_parents
        self._is_exhaustive = exhaustive
        self._worker_count = worker_count
        self._prior_fold_seconds = validator.estimate_fold_seconds()
        self._has_kernel_cache = bool(validator.trainer.max_cached_kernels)
        self._candidates_by_kernel: dict[KernelKey, list[ParameterSet]] = {
            kernel_key: [] for kernel_key in _order_by_bisection(sorted(set(map(get_kernel_key, candidates))))
        }
        for candidate in candidates:
            self._candidates_by_kernel[get_kernel_key(candidate)].append(candidate)
        self._setup_seconds = dict.fromkeys(
            self._candidates_by_kernel, 0.0 if self._has_kernel_cache else validator.trainer.estimate_setup_seconds()
        )
        self._projected_rank_keys: dict[KernelKey, RankKey | None] = {}
        for kernel_key in self._candidates_by_kernel:
            self._update_projected_rank_key(kernel_key)
        #: The kernel keys that may have unstarted candidates, as an ordered set.
        self._pending_kernel_keys = dict.fromkeys(self._candidates_by_kernel)
        self._kernel_key_by_worker: dict[int, KernelKey] = {}
        #: The unfinished tasks of each busy worker.
        self._running_tasks: dict[int, set[FoldTask]] = {}
        #: Candidates that were in a batch when its worker crashed. Each of their folds now runs alone.
        self._crashed_candidates: set[ParameterSet] = set()
        #: Finished tasks to rerun, because their predictions are not cached.
        self.repeated_tasks: set[FoldTask] = set()

    def get_next_batch(self, worker_id: int) -> FoldBatch | None:
        """Assign the next batch to a worker. Return None if nothing can run until another batch finishes."""
        for busy_worker_id in self._running_tasks:
            self._update_projected_rank_key(self._kernel_key_by_worker[busy_worker_id])
        running_tasks: set[FoldTask] = set().union(*self._running_tasks.values())
        bound = self._get_pruning_bound()
        mean_fold_seconds = self._estimate_mean_fold_seconds()
        for kernel_key, tasks in self._iter_runnable_tasks(worker_id, running_tasks, bound, mean_fold_seconds):
            if tasks:
                batch_tasks = self._limit_batch(tasks, kernel_key, mean_fold_seconds)
                self._kernel_key_by_worker[worker_id] = kernel_key
                self._running_tasks[worker_id] = set(batch_tasks)
                return FoldBatch(batch_tasks, self._collect_warm_start_sources(batch_tasks))
        return None

    def record_result(self, worker_id: int, result: FoldResult) -> None:
        """Mark a task as finished, and record the measured setup time of its kernel."""
        self._running_tasks[worker_id].discard((result.parameters, result.fold))
        self.repeated_tasks.discard((result.parameters, result.fold))
        self._setup_seconds[get_kernel_key(result.parameters)] = result.setup_seconds

    def record_job_finished(self, worker_id: int, has_crashed: bool) -> None:
        """Release a worker's unfinished tasks. A candidate fails if it crashes a second time, running alone."""
        unfinished = {candidate for candidate, _ in self._running_tasks.pop(worker_id)}
        if has_crashed:
            if len(unfinished) == 1 and unfinished <= self._crashed_candidates:
                self._state.record_failure(min(unfinished), WORKER_CRASH_REASON)
            self._crashed_candidates |= unfinished
        self._update_projected_rank_key(self._kernel_key_by_worker[worker_id])

    def estimate_remaining_seconds(self, later_candidate_count: int = 0) -> float:
        """Estimate the time that one worker would need for the remaining folds and `later_candidate_count` more."""
        bound = self._get_pruning_bound()
        mean_fold_seconds = self._estimate_mean_fold_seconds()
        fold_fraction = 1.0 if self._is_exhaustive else _EXPECTED_FOLD_FRACTION
        unstarted_seconds = mean_fold_seconds * self._state.fold_count * fold_fraction
        seconds = later_candidate_count * unstarted_seconds + len(self.repeated_tasks) * mean_fold_seconds
        for candidate in chain.from_iterable(self._candidates_by_kernel.values()):
            if candidate in self._state.failures:
                continue
            if candidate_state := self._state.candidates.get(candidate):
                fold_count = self._estimate_required_folds(candidate, bound) - len(candidate_state.fold_errors)
                seconds += max(0, fold_count) * self._estimate_fold_seconds(candidate, mean_fold_seconds)
            else:
                seconds += unstarted_seconds
        return seconds

    def _iter_runnable_tasks(
        self, worker_id: int, running_tasks: set[FoldTask], bound: RankKey | None, mean_fold_seconds: float
    ) -> Iterator[tuple[KernelKey, list[FoldTask]]]:
        """Yield kernel keys with their runnable tasks, possibly none, in descending priority."""
        current_key = self._kernel_key_by_worker.get(worker_id)
        busy_keys = {self._kernel_key_by_worker[busy_worker_id] for busy_worker_id in self._running_tasks}

        def sum_fold_seconds(candidates: Iterable[ParameterSet]) -> float:
            return sum(self._estimate_fold_seconds(candidate, mean_fold_seconds) for candidate in candidates)

        def list_later_fold_tasks(kernel_key: KernelKey) -> list[FoldTask]:
            return [
                task
                for candidate in self._candidates_by_kernel[kernel_key]
                for task in islice(self._iter_later_fold_tasks(candidate, bound, running_tasks), _MAX_BATCH_SIZE)
            ]

        def is_setup_expensive(kernel_key: KernelKey) -> bool:
            fold_seconds = sum_fold_seconds(self._candidates_by_kernel[kernel_key])
            return self._setup_seconds[kernel_key] > max(
                _EXPENSIVE_SETUP_SECONDS, _EXPENSIVE_SETUP_FRACTION * fold_seconds
            )

        def get_sort_key(kernel_key: KernelKey) -> tuple[bool, int]:
            rank_key = self._projected_rank_keys[kernel_key]
            projected_loss = rank_key[0] if rank_key and not self._is_exhaustive else 0
            return kernel_key in busy_keys, projected_loss

        if current_key is not None:
            yield current_key, self._list_first_fold_tasks(current_key, running_tasks)
            if self._has_kernel_cache and is_setup_expensive(current_key):
                yield current_key, list_later_fold_tasks(current_key)
        for kernel_key in sorted(self._pending_kernel_keys, key=lambda key: key in busy_keys):
            yield kernel_key, self._list_first_fold_tasks(kernel_key, running_tasks)
        if current_key is not None:
            yield current_key, list_later_fold_tasks(current_key)
        for kernel_key in sorted(self._candidates_by_kernel, key=get_sort_key):
            tasks = list_later_fold_tasks(kernel_key)
            # Sharing another worker's kernel gains nothing if that worker would finish before this one's setup.
            if (
                kernel_key not in busy_keys
                or sum_fold_seconds(candidate for candidate, _ in tasks) > self._setup_seconds[kernel_key]
            ):
                yield kernel_key, tasks

    def _list_first_fold_tasks(self, kernel_key: KernelKey, running_tasks: set[FoldTask]) -> list[FoldTask]:
        """List the first folds that can start: those whose parent has started, or precedes them in the list."""
        state = self._state
        ready: dict[ParameterSet, None] = {}
        unstarted = {
            candidate
            for candidate in self._candidates_by_kernel[kernel_key]
            if candidate not in state.candidates and candidate not in state.failures
        }
        if not unstarted:
            self._pending_kernel_keys.pop(kernel_key, None)
        for candidate in sorted(unstarted):
            parent = self._warm_start_parents.get(candidate)
            if (candidate, 0) not in running_tasks and (parent not in unstarted or parent in ready):
                ready[candidate] = None
        return [(candidate, 0) for candidate in ready]

    def _iter_later_fold_tasks(
        self, candidate: ParameterSet, bound: RankKey | None, running_tasks: set[FoldTask]
    ) -> Iterator[FoldTask]:
        if candidate not in self._state.candidates or candidate in self._state.failures:
            return
        finished_folds = self._state.candidates[candidate].fold_errors
        for fold in range(self._estimate_required_folds(candidate, bound)):
            task = candidate, fold
            is_needed = fold not in finished_folds or (self.repeated_tasks and task in self.repeated_tasks)
            if is_needed and task not in running_tasks:
                yield task

    def _estimate_required_folds(self, candidate: ParameterSet, bound: RankKey | None) -> int:
        """Estimate how many folds a started candidate needs until it finishes or ranks behind `bound`."""
        state = self._state
        candidate_state = self._state.candidates[candidate]
        fold_count = state.fold_count
        finished_count = len(candidate_state.fold_errors)
        if bound and not self._is_exhaustive:
            if state.get_rank_key(candidate) > bound:
                # Skipped folds still run, since the folds that justify pruning must be the same in every run.
                has_skipped_fold = (
                    max(candidate_state.fold_errors) >= finished_count
                    and state.count_required_folds(candidate) > candidate_state.count_consecutive_folds()
                )
                fold_count = max(candidate_state.fold_errors) if has_skipped_fold else 0
            elif candidate != bound[1]:
                fold_count = min(
                    fold_count, max(finished_count + 1, bound[0] * finished_count // (candidate_state.loss + 1))
                )
        return fold_count

    def _get_pruning_bound(self) -> RankKey | None:
        """Return the rank key that the best candidate is expected to have."""
        return min(filter(None, [self._state.best_rank_key, *self._projected_rank_keys.values()]), default=None)

    def _update_projected_rank_key(self, kernel_key: KernelKey) -> None:
        """Store the best rank key among the candidates of `kernel_key`, with each loss extrapolated to all folds."""
        state = self._state
        rank_keys: list[RankKey] = []
        for candidate in self._candidates_by_kernel[kernel_key]:
            if (candidate_state := state.candidates.get(candidate)) and candidate not in state.failures:
                # Integer ceiling division: a loss can be too large for a float to hold exactly.
                projected_loss = -(-candidate_state.loss * state.fold_count // len(candidate_state.fold_errors))
                rank_keys.append((projected_loss, candidate))
        self._projected_rank_keys[kernel_key] = min(rank_keys, default=None)

    def _limit_batch(self, tasks: list[FoldTask], kernel_key: KernelKey, mean_fold_seconds: float) -> list[FoldTask]:
        """Return the tasks that fit in one batch's time budget, sorted by fold, then by candidate."""
        budget_seconds = _TARGET_BATCH_SECONDS
        if not self._has_kernel_cache:
            setup_seconds = self._setup_seconds[kernel_key]
            budget_seconds = max(budget_seconds, _BATCH_SETUP_FACTOR * setup_seconds)
            first_candidate, _ = tasks[0]
            if first_candidate in self._state.candidates:
                seconds_per_worker = self.estimate_remaining_seconds() / self._worker_count
                budget_seconds = min(budget_seconds, max(seconds_per_worker, setup_seconds))
            else:
                fold_count = min(self._state.fold_count, _MAX_BATCH_SIZE)
                if not self._is_exhaustive:
                    # A speculative fold can cost less than recomputing the kernel matrices.
                    affordable_count = round(
                        _SPECULATIVE_SETUP_FACTOR * setup_seconds / (mean_fold_seconds * len(tasks))
                    )
                    fold_count = min(fold_count, max(affordable_count, 1))
                tasks = [(candidate, fold) for candidate, _ in tasks for fold in range(fold_count)]
        batch_tasks: list[FoldTask] = []
        for candidate, fold in sorted(tasks, key=lambda task: (task[1], task[0]))[:_MAX_BATCH_SIZE]:
            if candidate in self._crashed_candidates:
                return batch_tasks or [(candidate, fold)]
            batch_tasks.append((candidate, fold))
            budget_seconds -= self._estimate_fold_seconds(candidate, mean_fold_seconds)
            if budget_seconds < 0:
                break
        return batch_tasks

    def _collect_warm_start_sources(self, tasks: list[FoldTask]) -> WarmStartSources:
        """Collect the ancestors of the candidates in `tasks`, and the cached first-fold fits of all of them."""
        parents = {}
        visited = set()
        for candidate, _ in tasks:
            while candidate not in visited:
                visited.add(candidate)
                parent = self._warm_start_parents.get(candidate)
                if parent and parent not in self._state.failures:
                    parents[candidate] = parent
                    candidate = parent
        cached_fits = self._state.first_fold_fits
        return WarmStartSources(
            parents, {candidate: cached_fits[candidate] for candidate in visited if candidate in cached_fits}
        )

    def _estimate_fold_seconds(self, candidate: ParameterSet, mean_fold_seconds: float) -> float:
        candidate_state = self._state.candidates.get(candidate)
        return (
            mean_fold_seconds
            if candidate_state is None or candidate_state.last_fold_seconds is None
            else candidate_state.last_fold_seconds
        )

    def _estimate_mean_fold_seconds(self) -> float:
        durations = [
            candidate_state.last_fold_seconds
            for candidate_state in self._state.candidates.values()
            if candidate_state.last_fold_seconds is not None
        ]
        return (sum(durations) + _PRIOR_WEIGHT * self._prior_fold_seconds) / (len(durations) + _PRIOR_WEIGHT)


def _order_by_bisection(kernel_keys: list[KernelKey]) -> list[KernelKey]:
    """Order keys by breadth-first bisection, so that a partly filled heatmap covers the whole range."""
    order = []
    spans = [kernel_keys]
    for span in spans:
        if span:
            middle = len(span) // 2
            order.append(span[middle])
            spans += [span[:middle], span[middle + 1 :]]
    return order
