"""The mutable state of a search: each candidate's finished folds, and which candidates are pruned.

Errors only accumulate, so a candidate that ranks behind a finished one can never overtake it.
"""

from dataclasses import dataclass, field
from functools import partial

from ..svm import Counts, ParameterSet, Predictions, sum_counts
from .cross_validation import FirstFoldFits, FoldResult
from .results import CandidateResult, CandidateScorer, SearchResults

#: A candidate's loss, then its coordinates to break ties. The smallest key is the best.
RankKey = tuple[int, ParameterSet]
#: The size limit of each cache, first-fold fits and predictions. Evicted entries are recomputed on demand.
_MAX_CACHE_BYTES = 128 << 20


@dataclass
class CandidateState:
    """One candidate's finished folds. They can arrive out of order, and include speculative ones."""

    fold_errors: dict[int, Counts] = field(default_factory=dict)
    max_iteration_folds: set[int] = field(default_factory=set)
    #: The sum of `fold_errors`, and its loss.
    total_errors: Counts = ()
    loss: int = 0
    #: The number of folds that the search needed. Unlike the number run, it is independent of the worker count.
    required_fold_count: int = 0
    #: The duration of its latest fold.
    last_fold_seconds: float | None = None

    def count_consecutive_folds(self) -> int:
        """Return the number of consecutive finished folds from fold 0."""
        return next(fold for fold in range(len(self.fold_errors) + 1) if fold not in self.fold_errors)


class SearchState:
    """The results, failures and caches of a search. `deterministic` describes `previous_results`."""

    def __init__(
        self, candidate_scorer: CandidateScorer, previous_results: SearchResults | None, deterministic: bool
    ) -> None:
        self.fold_count = len(candidate_scorer.fold_totals)
        self._compute_loss = partial(
            candidate_scorer.scorer.compute_loss, total_counts=sum_counts(candidate_scorer.fold_totals)
        )
        self.candidates = {
            candidate: CandidateState(
                fold_errors=dict(enumerate(result.fold_errors)),
                max_iteration_folds={0} if result.reached_max_iterations else set(),
                total_errors=sum_counts(result.fold_errors),
                loss=self._compute_loss(sum_counts(result.fold_errors)),
                required_fold_count=len(result.fold_errors) if deterministic else 0,
            )
            for candidate, result in (previous_results.candidates if previous_results else {}).items()
        }
        #: The reason for each candidate that could not be fitted.
        self.failures: dict[ParameterSet, str] = dict(previous_results.failures) if previous_results else {}
        self.first_fold_fits: dict[ParameterSet, FirstFoldFits] = {}
        #: Held-out predictions by candidate, then fold. The most recently updated candidate is last.
        self.fold_predictions: dict[ParameterSet, dict[int, Predictions]] = {}
        self._first_fold_fit_bytes = self._prediction_bytes = 0
        self.best_rank_key = (
            self.get_rank_key(previous_results.best_parameters)
            if previous_results and previous_results.best_parameters
            else None
        )

    def get_best_candidate(self) -> ParameterSet | None:
        """Return the best finished candidate, or None."""
        return self.best_rank_key[1] if self.best_rank_key else None

    def record_result(self, result: FoldResult) -> None:
        """Add a finished fold, unless its candidate has failed."""
        candidate = result.parameters
        if candidate in self.failures:
            return
        candidate_state = self.candidates.get(candidate) or CandidateState()
        # A fold that is rerun for its predictions keeps its error counts, which may have pruned other candidates.
        if result.fold not in candidate_state.fold_errors:
            if result.reached_max_iterations:
                candidate_state.max_iteration_folds.add(result.fold)
            candidate_state.fold_errors[result.fold] = result.error_counts
            candidate_state.total_errors = _add_counts(candidate_state.total_errors, result.error_counts)
            candidate_state.loss = self._compute_loss(candidate_state.total_errors)
        candidate_state.last_fold_seconds = result.elapsed_seconds
        self.candidates[candidate] = candidate_state
        self._cache_predictions(result)
        if result.first_fold_fits and candidate not in self.first_fold_fits:
            self._cache_first_fold_fits(candidate, result.first_fold_fits)

    def record_failure(self, candidate: ParameterSet, reason: str) -> None:
        """Record that a fit of `candidate` failed, and discard its folds unless all have finished."""
        self.failures[candidate] = reason
        if not self.is_finished(candidate):
            self.candidates.pop(candidate, None)

    def update_best(self, candidate: ParameterSet) -> None:
        """Make `candidate` the best if it outranks the current best, and evict the predictions of the loser."""
        if self.is_pruned(candidate):
            self._evict_predictions(candidate)
        elif self.is_finished(candidate) and self.get_rank_key(candidate) != self.best_rank_key:
            if self.best_rank_key:
                self._evict_predictions(self.best_rank_key[1])
            self.best_rank_key = self.get_rank_key(candidate)

    def get_candidate_result(self, candidate: ParameterSet, deterministic: bool) -> CandidateResult:
        """Return the result of a started candidate. `deterministic` omits speculative folds."""
        candidate_state = self.candidates[candidate]
        fold_count = (
            candidate_state.required_fold_count
            if deterministic and candidate_state.required_fold_count
            else candidate_state.count_consecutive_folds()
        )
        return CandidateResult(
            candidate,
            tuple(candidate_state.fold_errors[fold] for fold in range(fold_count)),
            min(candidate_state.max_iteration_folds, default=fold_count) < fold_count,
        )

    def count_required_folds(self, candidate: ParameterSet) -> int:
        """Return how many folds, from fold 0, suffice to prune `candidate`; `fold_count` if it cannot be pruned."""
        total = Counts()
        candidate_state = self.candidates[candidate]
        for fold in range(candidate_state.count_consecutive_folds()):
            total = _add_counts(total, candidate_state.fold_errors[fold])
            if self.best_rank_key and (self._compute_loss(total), candidate) > self.best_rank_key:
                return fold + 1
        return self.fold_count

    def is_finished(self, candidate: ParameterSet) -> bool:
        """Return whether every fold of `candidate` has finished."""
        return candidate in self.candidates and len(self.candidates[candidate].fold_errors) == self.fold_count

    def get_rank_key(self, candidate: ParameterSet) -> RankKey:
        """Return the rank key of a started candidate, from its folds so far."""
        return self.candidates[candidate].loss, candidate

    def is_pruned(self, candidate: ParameterSet) -> bool:
        """Return whether `candidate` already ranks behind the best finished candidate."""
        return (
            self.best_rank_key is not None
            and candidate in self.candidates
            and self.get_rank_key(candidate) > self.best_rank_key
        )

    def _cache_predictions(self, result: FoldResult) -> None:
        candidate = result.parameters
        # Reinsertion moves the candidate to the end, so that it is evicted last.
        self.fold_predictions[candidate] = self.fold_predictions.pop(candidate, {})
        self.fold_predictions[candidate][result.fold] = result.predictions
        self._prediction_bytes += _estimate_prediction_bytes(result.predictions)
        while self._prediction_bytes > _MAX_CACHE_BYTES and (oldest := self._find_evictable_candidate(candidate)):
            self._evict_predictions(oldest)

    def _cache_first_fold_fits(self, candidate: ParameterSet, fits: FirstFoldFits) -> None:
        self.first_fold_fits[candidate] = fits
        self._first_fold_fit_bytes += len(fits.pickled_solutions)
        while self._first_fold_fit_bytes > _MAX_CACHE_BYTES:
            oldest_fits = self.first_fold_fits.pop(next(iter(self.first_fold_fits)))
            self._first_fold_fit_bytes -= len(oldest_fits.pickled_solutions)

    def _find_evictable_candidate(self, latest: ParameterSet) -> ParameterSet | None:
        retained = (latest, self.get_best_candidate())
        return next((candidate for candidate in self.fold_predictions if candidate not in retained), None)

    def _evict_predictions(self, candidate: ParameterSet) -> None:
        self._prediction_bytes -= sum(
            map(_estimate_prediction_bytes, self.fold_predictions.pop(candidate, {}).values())
        )


def _add_counts(total: Counts, counts: Counts) -> Counts:
    return sum_counts([total, counts]) if total else counts


def _estimate_prediction_bytes(predictions: Predictions) -> int:
    return predictions.labels.nbytes + predictions.scores.nbytes * (1 if predictions.pairwise_decisions is None else 2)
