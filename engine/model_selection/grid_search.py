"""Grid search with pruning, which selects exactly the candidate that an exhaustive search would."""

from collections.abc import Generator, Iterator
from functools import partial

from ..common import FitError
from ..parallel import JobFinished, WorkerPool
from ..svm import Grid, ParameterSet, Predictions
from .cross_validation import CandidateFailure, FoldEvaluator, FoldResult, KFoldValidator, find_warm_start_parents
from .results import CandidateScorer, SearchResults, format_fit_failure
from .scheduler import Scheduler
from .search_state import SearchState

SearchSteps = Generator[None]


class GridSearch:
    """A cross-validated grid search for one kernel.

    Finished folds are retained, so resuming, widening or completing a search repeats none. The methods that fit are
    generators: they yield at the start, after each fold, and ten times a second.
    """

    def __init__(
        self, validator: KFoldValidator, previous_results: SearchResults | None = None, is_deterministic: bool = True
    ) -> None:
        """Resume from `previous_results`. Unless `is_deterministic`, they may include speculative folds."""
        self._validator = validator
        self.trainer = validator.trainer
        self._create_evaluator = partial(FoldEvaluator, validator)
        self.candidate_scorer = CandidateScorer(
            validator.count_fold_totals(), validator.trainer.task.scorer, validator.is_leave_one_out
        )
        self._state = SearchState(self.candidate_scorer, previous_results, is_deterministic)
        self._grids = previous_results.grids if previous_results else ()
        self._scheduler: Scheduler | None = None
        self._worker_count = 1
        #: The candidate last passed to `evaluate_candidate`, which need not lie on a grid.
        self._extra_candidates: list[ParameterSet] = []

    @property
    def best_parameters(self) -> ParameterSet | None:
        """The best finished candidate, or None."""
        return self._state.get_best_candidate()

    def search_grid(
        self, grids: tuple[Grid, ...], exhaustive: bool, pool: WorkerPool, is_last_grid: bool = True
    ) -> SearchSteps:
        """Search the last of `grids`; the others must have been searched. Raises FitError if every candidate fails.

        Unless `is_last_grid`, the finer grids of a previous search stay in the results.
        """
        state = self._state
        candidates = grids[-1].list_candidates()
        if is_last_grid or self._grids[: len(grids)] != grids:
            self._grids = grids
        self._extra_candidates = []
        if len(grids) == 1:
            state.failures.clear()  # Retry the candidates that crashed or ran out of memory.
        self._reset_best_candidate(grids)
        scheduler = self._create_scheduler(candidates, exhaustive, pool)
        yield from self._run_scheduler(scheduler, len(candidates), pool)
        for candidate in candidates:
            if candidate_state := state.candidates.get(candidate):
                fold_count = state.fold_count if exhaustive else state.count_required_folds(candidate)
                candidate_state.required_fold_count = max(candidate_state.required_fold_count, fold_count)
        if not state.best_rank_key:
            raise FitError(format_fit_failure(*min(state.failures.items())))

    def evaluate_candidate(self, candidate: ParameterSet, pool: WorkerPool) -> SearchSteps:
        """Run all folds of `candidate` and retain them for `get_out_of_fold_predictions`. Raises FitError."""
        if not any(grid.get_varied_hyperparameters() for grid in self._grids):
            self._grids = (Grid.from_parameters(candidate),)
        self._extra_candidates = [candidate]
        # The previous best may be an off-grid candidate, which `get_results` no longer lists.
        self._reset_best_candidate(self._grids)
        state = self._state
        scheduler = self._create_scheduler([candidate], exhaustive=True, pool=pool)
        state.failures.pop(candidate, None)
        if candidate_state := state.candidates.get(candidate):
            scheduler.repeated_tasks = {
                (candidate, fold)
                for fold in candidate_state.fold_errors
                if fold not in state.fold_predictions.get(candidate, ())
            }
        yield from self._run_scheduler(scheduler, candidate_count=1, pool=pool, update_best=False)
        if candidate in state.failures:
            raise FitError(format_fit_failure(candidate, state.failures[candidate]))
        state.candidates[candidate].required_fold_count = state.fold_count

    def complete_candidates(self, candidates: list[ParameterSet], pool: WorkerPool) -> SearchSteps:
        """Run the remaining folds of the pruned `candidates`."""
        scheduler = self._create_scheduler(sorted(candidates), exhaustive=True, pool=pool)
        yield from self._run_scheduler(scheduler, len(candidates), pool)

    def get_out_of_fold_predictions(self, candidate: ParameterSet) -> Predictions:
        """Return the prediction of every held-out row. `candidate` must have just been evaluated."""
        predictions = self._validator.merge_fold_predictions(
            [self._state.fold_predictions[candidate][fold] for fold in range(self._state.fold_count)]
        )
        self._state.update_best(candidate)
        return predictions

    def get_results(self, deterministic: bool = False) -> SearchResults:
        """Return the results so far. `deterministic` omits speculative folds, which ran because a worker was idle."""
        results = {}
        failures = {}
        grid_candidates = [candidate for grid in self._grids for candidate in grid.list_candidates()]
        for candidate in grid_candidates + self._extra_candidates:
            if candidate in self._state.candidates:
                results[candidate] = self._state.get_candidate_result(candidate, deterministic)
            elif candidate in self._state.failures:
                failures[candidate] = self._state.failures[candidate]
        return SearchResults(
            grids=self._grids,
            candidates=results,
            candidate_scorer=self.candidate_scorer,
            best_parameters=self.best_parameters,
            failures=failures,
            kernel_name=self.trainer.kernel.name,
        )

    def estimate_remaining_seconds(self, later_candidate_count: int = 0) -> float:
        """Estimate the wall time left in the running step, plus that of `later_candidate_count` more candidates."""
        assert self._scheduler
        return self._scheduler.estimate_remaining_seconds(later_candidate_count) / self._worker_count

    def _reset_best_candidate(self, grids: tuple[Grid, ...]) -> None:
        """Set the best candidate to the best finished one of `grids`, or to None."""
        state = self._state
        finished_candidates = [
            candidate for grid in grids for candidate in grid.list_candidates() if state.is_finished(candidate)
        ]
        state.best_rank_key = min(map(state.get_rank_key, finished_candidates), default=None)

    def _create_scheduler(self, candidates: list[ParameterSet], exhaustive: bool, pool: WorkerPool) -> Scheduler:
        trainer = self.trainer
        parents = find_warm_start_parents(self._grids) if trainer.can_warm_start(candidates[0]) else {}
        self._worker_count = min(pool.get_max_workers(trainer.estimate_worker_bytes()), pool.get_core_count())
        self._scheduler = Scheduler(self._validator, self._state, candidates, parents, exhaustive, self._worker_count)
        return self._scheduler

    def _run_scheduler(
        self, scheduler: Scheduler, candidate_count: int, pool: WorkerPool, update_best: bool = True
    ) -> Iterator[None]:
        state = self._state
        yield
        max_workers = min(
            pool.get_max_workers(self.trainer.estimate_worker_bytes()), candidate_count * state.fold_count
        )
        for worker_id, message in pool.dispatch_jobs(
            self._create_evaluator,
            scheduler.get_next_batch,
            max_workers,
            scheduler.estimate_remaining_seconds,
            self.trainer.is_gil_bound,
        ):
            if isinstance(message, FoldResult):
                scheduler.record_result(worker_id, message)
                state.record_result(message)
                if update_best:
                    state.update_best(message.parameters)
            elif isinstance(message, CandidateFailure):
                state.record_failure(message.parameters, message.reason)
            elif isinstance(message, JobFinished):
                scheduler.record_job_finished(worker_id, message.has_crashed)
            yield
