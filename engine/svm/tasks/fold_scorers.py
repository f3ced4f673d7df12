"""Tasks that rank candidates as scikit-learn does: by the mean of the fold scores, not by pooled error counts.

They are outside `estimators` because worker processes unpickle them, and must not import scikit-learn.
"""

import math
from abc import abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...common import Array, FitError
from ..multiclass import Predictions
from ..scorers import PREDICTION_OVERFLOW_REASON, Counts, F1Scorer, Scorer
from .classification import CSvcTask
from .regression import EpsilonSvrTask

#: A fold's loss is a fixed-point integer with enough fraction bits to store a float64 score exactly.
_FIXED_POINT_ONE = 1 << 128
#: Sums of losses are compared in steps of 2^-40, so that rounding errors do not break ties.
_COMPARISON_STEP = 1 << 88
_MAX_LOSS = 1e200

REGRESSION_SCORINGS = ("r2", "neg_mean_squared_error", "neg_root_mean_squared_error")


@dataclass(frozen=True)
class FoldScorer(Scorer):
    """The mean of the fold scores. A fold's error counts are its non-negative loss and its misclassified samples.

    Losses add up over folds, so pruning keeps the candidate with the best mean. Misclassified samples break ties.
    """

    counts_per_class = 0

    @abstractmethod
    def compute_score(self, y_true: Array, predictions: Predictions, class_count: int) -> float:
        """Return the score of one fold, at most `best_score`. The score must be defined for `y_true`."""

    @property
    def best_score(self) -> float:
        """The score of a perfect fold."""
        return 1.0

    @property
    def score_unit(self) -> float:
        """A power of two of the order of the scores."""
        return 1.0

    def count_totals(self, y_true: Array, class_count: int) -> Counts:
        return (1, len(y_true))

    def count_errors(self, y_true: Array, predictions: Predictions, class_count: int) -> Counts:
        with np.errstate(over="ignore", invalid="ignore"):
            score = self.compute_score(y_true, predictions, class_count)
        if not abs(score / self.score_unit) < _MAX_LOSS:
            raise FitError(PREDICTION_OVERFLOW_REASON)
        error_count = int(np.count_nonzero(predictions.labels != y_true)) if class_count else 0
        return (self._to_fixed_point(self.best_score) - self._to_fixed_point(score), error_count)

    def compute_loss(self, error_counts: Counts, total_counts: Counts) -> int:
        if not error_counts:
            return 0
        loss, error_count = error_counts
        _, row_count = total_counts
        return (loss + _COMPARISON_STEP // 2) // _COMPARISON_STEP * (row_count + 1) + error_count

    def score_from_counts(self, error_counts: Counts, total_counts: Counts) -> float:
        if not error_counts:
            return math.nan
        fold_count, _ = total_counts
        total = fold_count * self._to_fixed_point(self.best_score) - error_counts[0]
        return total / (fold_count * _FIXED_POINT_ONE) * self.score_unit

    def _to_fixed_point(self, score: float) -> int:
        return round(score / self.score_unit * _FIXED_POINT_ONE)


@dataclass(frozen=True)
class ClassificationFoldScorer(FoldScorer):
    """Scores each fold by `metric`, with scikit-learn's conventions for a fold that lacks a class."""

    metric: Scorer

    def compute_score(self, y_true: Array, predictions: Predictions, class_count: int) -> float:
        if isinstance(self.metric, F1Scorer):
            return _compute_f1(y_true, predictions.labels, class_count, self.metric.positive_class)
        errors = self.metric.count_errors(y_true, predictions, class_count)
        return float(self.metric.score_from_counts(errors, self.metric.count_totals(y_true, class_count)))


@dataclass(frozen=True)
class RegressionFoldScorer(FoldScorer):
    """Scores each fold by `scoring`, one of REGRESSION_SCORINGS. `unit` is that of the RegressionTask."""

    scoring: str
    unit: float

    @property
    def best_score(self) -> float:
        return 1.0 if self.scoring == "r2" else 0.0

    @property
    def score_unit(self) -> float:
        return self.unit ** {"r2": 0, "neg_root_mean_squared_error": 1, "neg_mean_squared_error": 2}[self.scoring]

    def compute_score(self, y_true: Array, predictions: Predictions, class_count: int) -> float:
        squared_error = float(np.mean((y_true - predictions.scores) ** 2))
        if self.scoring == "neg_mean_squared_error":
            return -squared_error
        if self.scoring == "neg_root_mean_squared_error":
            return -math.sqrt(squared_error)
        variance = float(y_true.var())
        # As in r2_score, a constant target scores 1 if it is predicted exactly, and otherwise 0.
        return 1 - squared_error / variance if variance else float(squared_error == 0)


@dataclass(frozen=True)
class FoldMeanCSvcTask(CSvcTask):
    """C-SVC, tuned by the mean of `metric` over the folds."""

    @cached_property
    def scorer(self) -> FoldScorer:
        return ClassificationFoldScorer(super().scorer)


@dataclass(frozen=True)
class FoldMeanEpsilonSvrTask(EpsilonSvrTask):
    """ε-SVR, tuned by the mean of `scoring` over the folds."""

    scoring: str = "r2"

    @property
    def scorer(self) -> FoldScorer:
        return RegressionFoldScorer(self.scoring, self.target_scale)


def _compute_f1(y_true: Array, y_pred: Array, class_count: int, positive_class: int | None) -> float:
    """Return the F1 of `positive_class` (0 if it never occurs), or the mean over all true and predicted classes."""
    true_positives = np.bincount(y_true[y_true == y_pred], minlength=class_count)
    occurrences = np.bincount(y_true, minlength=class_count) + np.bincount(y_pred, minlength=class_count)
    f1_scores = 2 * true_positives / np.maximum(occurrences, 1)
    return float(f1_scores[occurrences > 0].mean() if positive_class is None else f1_scores[positive_class])
