"""The results of a search: each candidate's error counts, and the scores by which candidates are ranked."""

import math
from dataclasses import dataclass, field, replace

from ..common import tr
from ..svm import ACCURACY_SCORER, KERNELS, Counts, Grid, ParameterSet, Scorer, sum_counts


@dataclass(frozen=True)
class CandidateResult:
    """The cross-validation results so far of one candidate."""

    parameters: ParameterSet
    #: The error counts of the finished folds, consecutive from fold 0.
    fold_errors: tuple[Counts, ...] = ()
    #: Whether one of its fits ended at LIBSVM's iteration limit.
    reached_max_iterations: bool = False


@dataclass(frozen=True)
class CandidateScorer:
    """Converts a candidate's error counts into scores and losses."""

    #: The totals of each fold's held-out rows. Under leave-one-out, each entry is a batch of folds.
    fold_totals: tuple[Counts, ...]
    scorer: Scorer = ACCURACY_SCORER
    is_leave_one_out: bool = False

    def is_finished(self, result: CandidateResult) -> bool:
        """Return whether `result` has every fold."""
        return len(result.fold_errors) == len(self.fold_totals)

    def count_finished_folds(self, result: CandidateResult) -> int:
        """Return the number of folds in `result`; under leave-one-out, of held-out rows."""
        return self._count_folds(len(result.fold_errors))

    def get_fold_count(self) -> int:
        """Return `count_finished_folds` of a finished candidate."""
        return self._count_folds(len(self.fold_totals))

    def _count_folds(self, batch_count: int) -> int:
        return (
            sum(self.scorer.get_class_counts(sum_counts(self.fold_totals[:batch_count])))
            if self.is_leave_one_out
            else batch_count
        )

    def compute_score(self, result: CandidateResult) -> float:
        """Return the selection metric over the folds in `result`."""
        return self.scorer.score_from_counts(
            sum_counts(result.fold_errors), sum_counts(self.fold_totals[: len(result.fold_errors)])
        )

    def format_named_score(self, result: CandidateResult) -> str:
        """Format `compute_score` with the name of the metric."""
        return self.scorer.format_named_score(self.compute_score(result))

    def compute_accuracy(self, result: CandidateResult) -> float | None:
        """Return the accuracy over the folds in `result`, or None if the scorer has no counts per class."""
        if not self.scorer.counts_per_class:
            return None
        errors = self.scorer.get_class_counts(sum_counts(result.fold_errors))
        totals = self.scorer.get_class_counts(sum_counts(self.fold_totals[: len(result.fold_errors)]))
        return ACCURACY_SCORER.score_from_counts(errors, totals)

    def get_score_gap(self, result: CandidateResult) -> float:
        """Return the distance from a perfect score, or infinity if the score is NaN."""
        distance = abs(self.scorer.perfect_score - self.compute_score(result))
        return math.inf if math.isnan(distance) else distance

    def compute_loss(self, result: CandidateResult) -> int:
        """Return the integer loss that the search minimizes. For an unfinished candidate it is a lower bound."""
        return self.scorer.compute_loss(sum_counts(result.fold_errors), sum_counts(self.fold_totals))

    def compute_fold_scores(self, result: CandidateResult) -> list[float]:
        """Return the score of each fold in `result`."""
        return list(map(self.scorer.score_from_counts, result.fold_errors, self.fold_totals, strict=False))


@dataclass(frozen=True)
class SearchResults:
    """An immutable snapshot of a search: its grids and the results of the candidates that have started."""

    #: The coarse grid, then the fine grid if it has been built.
    grids: tuple[Grid, ...]
    candidates: dict[ParameterSet, CandidateResult]
    candidate_scorer: CandidateScorer
    #: The best finished candidate.
    best_parameters: ParameterSet | None
    #: The untranslated reason for each candidate that could not be fitted.
    failures: dict[ParameterSet, str] = field(default_factory=dict)
    kernel_name: str = ""
    #: When kernels are compared, the results on the same folds of the other kernels that have started.
    other_kernel_results: tuple[SearchResults, ...] = ()

    def split_by_kernel(self) -> dict[str, SearchResults]:
        """Return each kernel's results without `other_kernel_results`, by name, in the order of KERNELS."""
        results_by_kernel = {self.kernel_name: replace(self, other_kernel_results=())}
        if not self.other_kernel_results:
            return results_by_kernel
        results_by_kernel |= {results.kernel_name: results for results in self.other_kernel_results}
        return {name: results_by_kernel[name] for name in KERNELS if name in results_by_kernel}

    def is_complete(self) -> bool:
        """Return whether every candidate that can be fitted has run every fold."""
        return not any(results._get_unfinished_candidates() for results in self.split_by_kernel().values())

    def is_decided(self) -> bool:
        """Return whether every unfinished candidate is pruned, so that no further fold can change a best candidate."""
        return all(
            results._get_unfinished_candidates() <= set(results.get_pruned_candidates())
            for results in self.split_by_kernel().values()
        )

    def _get_unfinished_candidates(self) -> set[ParameterSet]:
        candidates = {candidate for grid in self.grids for candidate in grid.list_candidates()} - self.failures.keys()
        return candidates - {
            candidate for candidate, result in self.candidates.items() if self.candidate_scorer.is_finished(result)
        }

    def get_pruned_candidates(self) -> list[ParameterSet]:
        """Return this kernel's unfinished candidates whose loss so far already ranks them behind the best."""
        if self.best_parameters is None:
            return []
        scorer = self.candidate_scorer
        best_rank = scorer.compute_loss(self.candidates[self.best_parameters]), self.best_parameters
        unfinished_results = [
            result for result in self.candidates.values() if result.fold_errors and not scorer.is_finished(result)
        ]
        return [
            result.parameters
            for result in unfinished_results
            if (scorer.compute_loss(result), result.parameters) > best_rank
        ]

    def has_pruned_candidates(self) -> bool:
        """Return whether any kernel has a pruned candidate."""
        return any(results.get_pruned_candidates() for results in self.split_by_kernel().values())

    def with_folds_from(self, source: SearchResults) -> SearchResults:
        """Return a copy whose pruned candidates have the further folds, or the failures, that `source` has for them.

        `source` must come from the same rows and folds. Errors only accumulate, so no best candidate changes.
        """
        results = dict(self.candidates)
        failures = dict(self.failures)
        if kernel_source := source.split_by_kernel().get(self.kernel_name):
            for candidate in self.get_pruned_candidates():
                errors = results[candidate].fold_errors
                if candidate in kernel_source.failures:
                    del results[candidate]
                    failures[candidate] = kernel_source.failures[candidate]
                elif (result := kernel_source.candidates.get(candidate)) and result.fold_errors[
                    : len(errors)
                ] == errors:
                    results[candidate] = result
        other_results = tuple(other.with_folds_from(source) for other in self.other_kernel_results)
        return replace(self, candidates=results, failures=failures, other_kernel_results=other_results)

    def get_provisional_best(self) -> ParameterSet | None:
        """Return the best finished candidate or, if none has finished, the best by its folds so far."""
        if self.best_parameters:
            return self.best_parameters
        started = [candidate for candidate, result in self.candidates.items() if result.fold_errors]
        get_score_gap = self.candidate_scorer.get_score_gap
        return min(started, key=lambda candidate: (get_score_gap(self.candidates[candidate]), candidate), default=None)


def format_fit_failure(candidate: ParameterSet, reason: str) -> str:
    """Return the translated message for a failed fit. `reason` is untranslated."""
    return tr("The fit at {point} failed: {reason}.").format(point=candidate, reason=tr(reason))
