"""Scorers, which rank the candidates of a search.

Each is computed from counts that can only increase as folds are added, so a partial loss is a lower bound for pruning.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from operator import mul
from typing import ClassVar

import numpy as np

from ..common import Array, FitError, FloatArray, Percentage, tr, translatable
from .multiclass import Predictions

#: Counts, usually one per class. They are integers, so their sum does not depend on the order of the folds.
Counts = tuple[int, ...]
#: Fractions are stored as fixed-point integers with this many fraction bits.
_FRACTION_BITS = 40
PREDICTION_OVERFLOW_REASON = translatable("its predictions overflow; scale the features, or lower γ or the degree")


@dataclass(frozen=True)
class Scorer(ABC):
    """The base class of scorers. By default the counts are the samples and the misclassified samples of each class."""

    display_name: ClassVar[str]
    #: The label of the heatmap's colorbar.
    colorbar_label: ClassVar[str]
    #: The score's key in a candidate's JSON.
    json_key: ClassVar[str]
    #: The best possible score.
    perfect_score: ClassVar[float] = 1.0
    #: The multiplier of scores in a heatmap.
    display_scale: ClassVar[int] = 100
    #: The number of blocks in the counts, each with one count per class. The first block counts samples, or
    #: misclassified samples. It is 0 if the counts are not per class.
    counts_per_class: ClassVar[int] = 1
    #: Whether the score depends on the ranking of the samples within a fold.
    is_ranking_metric: ClassVar[bool] = False

    def count_totals(self, y_true: Array, class_count: int) -> Counts:
        """Return one fold's total counts, which do not depend on the predictions."""
        return _count_by_class(y_true, class_count)

    def count_errors(self, y_true: Array, predictions: Predictions, class_count: int) -> Counts:
        """Return one fold's error counts."""
        return _count_by_class(y_true[predictions.labels != y_true], class_count)

    def compute_loss(self, error_counts: Counts, total_counts: Counts) -> int:
        """Return the loss of the folds so far, given the `total_counts` of all folds. It is monotonic in the errors."""
        return sum(error_counts)

    @abstractmethod
    def score_from_counts(self, error_counts: Counts, total_counts: Counts) -> float:
        """Return the displayed score, from counts summed over the same folds."""

    def format_score(self, score: float) -> str:
        """Format `score` as a percentage if it is a Percentage, or else to four significant digits."""
        return f"{score:.2%}" if isinstance(score, Percentage) else f"{score:.4g}"

    def format_named_score(self, score: float) -> str:
        """Format `score` with the metric's name."""
        return f"{tr(self.display_name)} {self.format_score(score)}"

    def get_class_counts(self, counts: Counts) -> Counts:
        """Return the first block of `counts`; see `counts_per_class`."""
        return counts[: len(counts) // max(1, self.counts_per_class)]


@dataclass(frozen=True)
class AccuracyScorer(Scorer):
    """The fraction of samples that are classified correctly."""

    display_name = translatable("accuracy")
    colorbar_label = translatable("Accuracy in cross-validation, %")
    json_key = "cv_accuracy"

    def score_from_counts(self, error_counts: Counts, total_counts: Counts) -> float:
        return Percentage((sum(total_counts) - sum(error_counts)) / sum(total_counts))

    def format_named_score(self, score: float) -> str:
        return self.format_score(score)  # The default metric needs no name.


@dataclass(frozen=True)
class BalancedAccuracyScorer(Scorer):
    """The mean recall of the classes that have samples."""

    display_name = translatable("balanced accuracy")
    colorbar_label = translatable("Balanced accuracy in cross-validation, %")
    json_key = "cv_balanced_accuracy"

    def compute_loss(self, error_counts: Counts, total_counts: Counts) -> int:
        return int(sum(map(mul, error_counts, _compute_balanced_weights(total_counts), strict=False)))

    def score_from_counts(self, error_counts: Counts, total_counts: Counts) -> float:
        recalls = [(total - errors) / total for errors, total in zip(error_counts, total_counts, strict=True) if total]
        return Percentage(_compute_mean_or_nan(recalls))


@dataclass(frozen=True)
class WeightedAccuracyScorer(Scorer):
    """Accuracy with each sample weighted by its entry in `class_weights`."""

    display_name = translatable("weighted accuracy")
    colorbar_label = translatable("Weighted accuracy in cross-validation, %")
    json_key = "cv_weighted_accuracy"

    class_weights: tuple[float, ...] = ()

    def compute_loss(self, error_counts: Counts, total_counts: Counts) -> int:
        return self._compute_weighted_sum(error_counts)

    def score_from_counts(self, error_counts: Counts, total_counts: Counts) -> float:
        return Percentage(1 - self._compute_weighted_sum(error_counts) / self._compute_weighted_sum(total_counts))

    def _compute_weighted_sum(self, counts: Counts) -> int:
        return sum(
            count * round(weight * 2**_FRACTION_BITS) for count, weight in zip(counts, self.class_weights, strict=True)
        )


@dataclass(frozen=True)
class AucScorer(Scorer):
    """One-vs-rest ROC AUC: the fraction of correctly ranked pairs within folds, averaged over the classes.

    The second block counts each class's (positive, negative) pairs twice, so that a tie counts 1. Misclassified samples
    break ties in AUC, because a very small C can rank well and still predict one class for every sample.
    """

    display_name = "AUC"
    colorbar_label = translatable("AUC in cross-validation, %")
    json_key = "cv_auc"
    counts_per_class = 2
    is_ranking_metric = True

    def count_totals(self, y_true: Array, class_count: int) -> Counts:
        class_sizes = _count_by_class(y_true, class_count)
        return class_sizes + tuple(2 * size * (len(y_true) - size) for size in class_sizes)

    def count_errors(self, y_true: Array, predictions: Predictions, class_count: int) -> Counts:
        if class_count == 2:
            # Both classes have the same discordant pairs.
            discordant_counts: Counts = (_count_discordant_pairs(predictions.scores, y_true == 0),) * 2
        else:
            discordant_counts = tuple(
                _count_discordant_pairs(scores, y_true == label) for label, scores in enumerate(predictions.scores.T)
            )
        return super().count_errors(y_true, predictions, class_count) + discordant_counts

    def compute_loss(self, error_counts: Counts, total_counts: Counts) -> int:
        ranking_loss = _sum_fixed_point(self._get_loss_fractions(error_counts, total_counts))
        sample_count = sum(self.get_class_counts(total_counts))
        return ranking_loss * (sample_count + 1) + sum(self.get_class_counts(error_counts))

    def score_from_counts(self, error_counts: Counts, total_counts: Counts) -> float:
        return _compute_mean_complement(self._get_loss_fractions(error_counts, total_counts))

    def _get_loss_fractions(self, error_counts: Counts, total_counts: Counts) -> list[tuple[int, int]]:
        """Return 1 − AUC as (numerator, denominator), for each class that has pairs."""
        class_count = len(total_counts) // 2
        pair_counts = zip(error_counts[class_count:], total_counts[class_count:], strict=True)
        return [(discordant, total) for discordant, total in pair_counts if total]


@dataclass(frozen=True)
class F1Scorer(Scorer):
    """The F1 of `positive_class`, or the macro average if that is None. The second block counts false positives."""

    display_name = "F1"
    colorbar_label = translatable("F1 in cross-validation, %")
    json_key = "cv_f1"
    counts_per_class = 2

    positive_class: int | None = None

    def count_totals(self, y_true: Array, class_count: int) -> Counts:
        return _count_by_class(y_true, class_count) + (0,) * class_count

    def count_errors(self, y_true: Array, predictions: Predictions, class_count: int) -> Counts:
        false_negatives = super().count_errors(y_true, predictions, class_count)
        false_positives = _count_by_class(predictions.labels[predictions.labels != y_true], class_count)
        return false_negatives + false_positives

    def compute_loss(self, error_counts: Counts, total_counts: Counts) -> int:
        return _sum_fixed_point(self._get_loss_fractions(error_counts, total_counts))

    def score_from_counts(self, error_counts: Counts, total_counts: Counts) -> float:
        return Percentage(_compute_mean_complement(self._get_loss_fractions(error_counts, total_counts)))

    def _get_loss_fractions(self, error_counts: Counts, total_counts: Counts) -> list[tuple[int, int]]:
        """Return 1 − F1 as (numerator, denominator), for each scored class that has samples."""
        class_count = len(total_counts) // 2
        fractions = []
        for label in range(class_count):
            if total_counts[label] and self.positive_class in (None, label):
                false_negatives = error_counts[label]
                true_positives = total_counts[label] - false_negatives
                errors = false_negatives + error_counts[class_count + label]
                fractions.append((errors, 2 * true_positives + errors))
        return fractions


@dataclass(frozen=True)
class OutlierFractionScorer(Scorer):
    """The fraction of held-out samples predicted as outliers. It is for comparison with ν, not for model selection."""

    display_name = translatable("outlier fraction")
    colorbar_label = translatable("Outliers in cross-validation, %")
    json_key = "cv_outlier_share"
    perfect_score = 0.0
    counts_per_class = 0

    def score_from_counts(self, error_counts: Counts, total_counts: Counts) -> float:
        return Percentage(sum(error_counts) / sum(total_counts))


@dataclass(frozen=True)
class RmseScorer(Scorer):
    """The root mean squared error. The one error count is the fixed-point sum of squared errors, divided by `unit`²."""

    display_name = "RMSE"
    colorbar_label = translatable("RMSE in cross-validation")
    json_key = "cv_rmse"
    perfect_score = 0.0
    display_scale = 1
    counts_per_class = 0

    unit: float = 1.0

    def count_totals(self, y_true: Array, class_count: int) -> Counts:
        return (len(y_true),)

    def count_errors(self, y_true: Array, predictions: Predictions, class_count: int) -> Counts:
        with np.errstate(over="ignore", invalid="ignore"):
            squared_error = float(np.sum(((y_true - predictions.scores) / self.unit) ** 2) * 2.0**_FRACTION_BITS)
        if not squared_error < 1e200:  # Also true for NaN.
            raise FitError(PREDICTION_OVERFLOW_REASON)
        return (round(squared_error),)

    def score_from_counts(self, error_counts: Counts, total_counts: Counts) -> float:
        return self.unit * math.sqrt(error_counts[0] / total_counts[0] / 2.0**_FRACTION_BITS)


ACCURACY_SCORER: Scorer = AccuracyScorer()
#: The classification scorers, by the values of the `metric` option.
SCORERS: dict[str, type[Scorer]] = {
    "accuracy": AccuracyScorer,
    "balanced": BalancedAccuracyScorer,
    "auc": AucScorer,
    "f1": F1Scorer,
}


def sum_counts(fold_counts: Sequence[Counts]) -> Counts:
    """Return the elementwise sum of `fold_counts`, which is () if there are none."""
    return tuple(map(sum, zip(*fold_counts, strict=True)))


def _count_by_class(labels: Array, class_count: int) -> Counts:
    return tuple(np.bincount(labels, minlength=class_count).tolist())


def _compute_mean_or_nan(values: list[float]) -> float:
    return sum(values) / len(values) if values else math.nan


def _compute_mean_complement(fractions: list[tuple[int, int]]) -> float:
    return _compute_mean_or_nan([1 - numerator / denominator for numerator, denominator in fractions])


def _sum_fixed_point(fractions: list[tuple[int, int]]) -> int:
    return sum((numerator << _FRACTION_BITS) // denominator for numerator, denominator in fractions)


@lru_cache(maxsize=4)
def _compute_balanced_weights(class_sizes: Counts) -> Counts:
    """Return the cost of one error in each class, as integers so that ties are exact."""
    common_multiple = math.lcm(*(size for size in class_sizes if size))
    return tuple(common_multiple // size if size else 1 for size in class_sizes)


def _count_discordant_pairs(scores: FloatArray, is_positive: Array) -> int:
    """Count 2 for each pair in which the negative sample has the higher score, and 1 for each tie."""
    positive_scores = scores[is_positive]
    negative_scores = np.sort(scores[~is_positive])
    lower_counts = negative_scores.searchsorted(positive_scores, side="left")
    lower_or_equal_counts = negative_scores.searchsorted(positive_scores, side="right")
    return int((2 * len(negative_scores) - lower_counts - lower_or_equal_counts).sum())
