"""Evaluation metrics: the ROC curve and its thresholds, the base of all evaluations, and classification metrics.

A rate whose denominator is 0 is NaN.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from ..common import Array, BoolArray, ConfidenceInterval, FloatArray, IntArray, Metric, Percentage, tr, translatable
from .multiclass import Predictions

#: The rules for selecting a decision threshold, with their display names.
THRESHOLD_RULES = {
    "eer": translatable("Equal error rate in cross-validation"),
    "zero-fp": translatable("Zero false positives in cross-validation"),
    "accuracy": translatable("Best accuracy in cross-validation"),
    "balanced": translatable("Best balanced accuracy in cross-validation"),
    "f1": translatable("Best F1 in cross-validation"),
    "zero": translatable("The SVM's default, 0"),
}


@dataclass(frozen=True, eq=False)
class RocCurve:
    """An ROC curve from (0, 0) to (1, 1), with a point per distinct score. The fields have shape (n_points,)."""

    false_positives: IntArray
    true_positives: IntArray
    #: Point i predicts positive for every score above `thresholds[i]`.
    thresholds: FloatArray

    @classmethod
    def from_scores(cls, is_positive: BoolArray, scores: FloatArray) -> RocCurve | None:
        """Return the curve, or None unless there are both positive and negative samples."""
        if is_positive.all() or not is_positive.any():
            return None
        order = np.argsort(-scores)
        sorted_scores = scores[order].astype(np.float64)
        # The last index of each run of equal scores.
        last_indices = np.append(np.flatnonzero(np.diff(sorted_scores)), len(sorted_scores) - 1)
        true_positives = np.cumsum(is_positive[order])[last_indices]
        false_positives = last_indices + 1 - true_positives
        distinct_scores = sorted_scores[last_indices]
        midpoints = (distinct_scores[:-1] + distinct_scores[1:]) / 2
        padding = 1e-3 * max(distinct_scores[0] - distinct_scores[-1], abs(distinct_scores[0]), 1e-9)
        return cls(
            false_positives=np.append(0, false_positives),
            true_positives=np.append(0, true_positives),
            thresholds=np.hstack([distinct_scores[:1] + padding, midpoints, distinct_scores[-1:] - padding]),
        )

    @cached_property
    def fpr(self) -> FloatArray:
        """The false positive rate at each point."""
        return np.asarray(self.false_positives / self.false_positives[-1])

    @cached_property
    def tpr(self) -> FloatArray:
        """The true positive rate at each point."""
        return np.asarray(self.true_positives / self.true_positives[-1])

    @cached_property
    def auc(self) -> float:
        """The area under the curve."""
        return float(np.trapezoid(self.tpr, self.fpr))

    @cached_property
    def precision(self) -> FloatArray:
        """The precision at each point except the first, where no sample is predicted positive."""
        return np.asarray(self.true_positives[1:] / (self.true_positives + self.false_positives)[1:])

    @cached_property
    def average_precision(self) -> float:
        """The area under the steps of the precision-recall curve."""
        return float(np.diff(self.tpr) @ self.precision)

    @cached_property
    def eer(self) -> float:
        """The equal error rate: the interpolated false positive rate at which it equals the false negative rate."""
        return float(np.interp(1.0, self.fpr + self.tpr, self.fpr))

    @property
    def tpr_at_zero_fp(self) -> float:
        """The highest true positive rate with no false positives."""
        return float(self.tpr[self.false_positives == 0].max())

    def select_threshold(self, rule: str) -> float:
        """Return the best threshold by `rule`, a key of THRESHOLD_RULES. Ties go to the threshold nearest to 0."""
        if rule == "zero":
            return 0.0
        objective = {
            "eer": -np.abs(self.fpr + self.tpr - 1),
            "zero-fp": np.where(self.false_positives == 0, self.tpr, -1),
            "accuracy": self.true_positives - self.false_positives,
            "balanced": self.tpr - self.fpr,
            "f1": self.true_positives / (self.true_positives + self.false_positives + self.true_positives[-1]),
        }[rule]
        return float(min(self.thresholds[objective == objective.max()], key=abs))


@dataclass(frozen=True, eq=False)
class Evaluation(ABC):
    """A model's predictions and the true labels. `sample_indices` maps them back to rows of the dataset."""

    #: Whether one class is predicted above a threshold and the other below it.
    has_threshold: ClassVar[bool] = False

    classes: tuple[str, ...]
    sample_indices: IntArray
    #: The true labels, encoded as their TargetType specifies.
    y_true: Array
    predictions: Predictions
    #: If `has_threshold`: the index of the positive class, and the score above which it is predicted.
    positive_class: int = 0
    threshold: float = 0.0

    @staticmethod
    @abstractmethod
    def apply_decision_rule(
        predictions: Predictions, positive_class: int, threshold: float
    ) -> tuple[Array, FloatArray]:
        """Return each sample's prediction, which is a class index or a continuous target, and its score."""

    @property
    @abstractmethod
    def primary_metric(self) -> Metric:
        """The headline metric."""

    @property
    @abstractmethod
    def margins(self) -> FloatArray:
        """A value per sample, which is lowest for the samples that the model fits worst."""

    @abstractmethod
    def get_worst_indices(self) -> IntArray:
        """Return the samples to inspect, worst first, as indices into `y_true`."""

    @abstractmethod
    def compute_metrics(self, y_train: Array, baseline_metrics: Sequence[Metric] = ()) -> list[Metric]:
        """Return all metrics. They include a baseline fitted to `y_train`, and then any `baseline_metrics`."""

    @abstractmethod
    def format_summary(self) -> str:
        """Return a one-line, translated summary of the model's performance."""

    def describe_decision_rule(self) -> list[Metric]:
        """Return the settings that convert decision values to predictions."""
        return []

    def with_threshold(self, threshold: float) -> Self:
        """Return a copy with another decision threshold."""
        evaluation = replace(self, threshold=threshold)
        vars(evaluation)["roc_curves"] = self.roc_curves  # The cached curves do not depend on the threshold.
        return evaluation

    @cached_property
    def roc_curves(self) -> dict[int, RocCurve]:
        """The one-vs-rest ROC curves, by the index of the positive class."""
        return {}

    @property
    def roc_curve(self) -> RocCurve | None:
        """The curve that `threshold` applies to, or None."""
        return None

    @property
    def y_pred(self) -> Array:
        """Each sample's prediction; see `apply_decision_rule`."""
        return self._labels_and_scores[0]

    @property
    def y_score(self) -> FloatArray:
        """Each sample's score; see `apply_decision_rule`."""
        return self._labels_and_scores[1]

    @cached_property
    def _labels_and_scores(self) -> tuple[Array, FloatArray]:
        return self.apply_decision_rule(self.predictions, self.positive_class, self.threshold)


#: The 97.5th percentile of the standard normal distribution.
_Z_95 = 1.959963984540054


class ClassificationEvaluation(Evaluation):
    """The evaluation of a classifier with any number of classes."""

    @staticmethod
    def apply_decision_rule(
        predictions: Predictions, positive_class: int, threshold: float
    ) -> tuple[IntArray, FloatArray]:
        """Return each sample's predicted class, and the score of that class."""
        labels = predictions.labels
        return labels, predictions.scores[np.arange(len(labels)), labels].astype(np.float64)

    @cached_property
    def confusion_matrix(self) -> IntArray:
        """Sample counts, with a row per true class and a column per predicted class."""
        class_count = len(self.classes)
        flat_indices = self.y_true.astype(np.int64) * class_count + self.y_pred
        return np.bincount(flat_indices, minlength=class_count**2).reshape(class_count, class_count)

    @cached_property
    def roc_curves(self) -> dict[int, RocCurve]:
        curves = {}
        for label, scores in self._get_class_scores().items():
            curve = RocCurve.from_scores(self.y_true == label, scores)
            if curve is not None:
                curves[label] = curve
        return curves

    @property
    def primary_metric(self) -> Metric:
        return Metric("accuracy", tr("Accuracy"), Percentage(self.accuracy))

    @property
    def correct_count(self) -> int:
        """The number of correctly classified samples."""
        return int(np.trace(self.confusion_matrix))

    @property
    def accuracy(self) -> float:
        """The fraction of correctly classified samples."""
        return self.correct_count / len(self.sample_indices)

    @property
    def accuracy_interval(self) -> tuple[float, float]:
        """The 95% Wilson score interval for the accuracy."""
        z_squared = _Z_95**2
        denominator = len(self.sample_indices) + z_squared
        center = (self.correct_count + z_squared / 2) / denominator
        half_width = _Z_95 * math.sqrt(self.correct_count * (1 - self.accuracy) + z_squared / 4) / denominator
        return max(0.0, center - half_width), min(1.0, center + half_width)

    @property
    def precision(self) -> FloatArray:
        """The precision of each class."""
        return divide_or_nan(np.diag(self.confusion_matrix), self.confusion_matrix.sum(axis=0))

    @property
    def recall(self) -> FloatArray:
        """The recall of each class."""
        return divide_or_nan(np.diag(self.confusion_matrix), self.confusion_matrix.sum(axis=1))

    @property
    def f1(self) -> FloatArray:
        """The F1 score of each class."""
        matrix = self.confusion_matrix
        return divide_or_nan(2 * np.diag(matrix), matrix.sum(axis=0) + matrix.sum(axis=1))

    @property
    def balanced_accuracy(self) -> float:
        """The mean recall of the classes that have samples."""
        return float(np.nanmean(self.recall))

    @property
    def margins(self) -> FloatArray:
        """Each sample's score for its true class, which is negative on the wrong side of the decision boundary."""
        return np.asarray(self.predictions.scores[np.arange(len(self.y_true)), self.y_true])

    def sort_by_confidence(self, mask: BoolArray) -> IntArray:
        """Return the indices where `mask` is true, with the most confident prediction first."""
        indices = np.flatnonzero(mask)
        return indices[np.argsort(-self._compute_confidence()[indices], kind="stable")]

    def get_worst_indices(self) -> IntArray:
        return self.sort_by_confidence(self.y_pred != self.y_true)

    def compute_baseline_accuracy(self, y_train: IntArray) -> float:
        """Return the accuracy of always predicting the majority class of `y_train`."""
        return float(np.mean(self.y_true == np.bincount(y_train).argmax()))

    def format_summary(self) -> str:
        template = tr("Accuracy: {accuracy:.2%}; errors: {count:,}.")
        return template.format(accuracy=self.accuracy, count=len(self.sample_indices) - self.correct_count)

    def compute_metrics(self, y_train: IntArray, baseline_metrics: Sequence[Metric] = ()) -> list[Metric]:
        majority_class = int(np.bincount(y_train).argmax())
        baseline_name = tr("Always “{name}” would score").format(name=self.classes[majority_class])
        roc = self.roc_curve
        return [
            Metric("accuracy", tr("Accuracy"), Percentage(self.accuracy)),
            Metric("accuracy_interval", tr("95% interval"), ConfidenceInterval(*self.accuracy_interval)),
            Metric("baseline", baseline_name, Percentage(self.compute_baseline_accuracy(y_train))),
            *baseline_metrics,
            Metric("rows", tr("Rows"), len(self.sample_indices)),
            Metric("correct", None, self.correct_count),
            Metric(None, tr("Errors"), len(self.sample_indices) - self.correct_count),
            Metric("balanced_accuracy", tr("Balanced accuracy"), Percentage(self.balanced_accuracy)),
            self._get_f1_metric(),
            Metric("auc", "AUC", roc and roc.auc),
            Metric("average_precision", tr("Average precision"), roc and roc.average_precision),
            Metric("eer", "EER", roc and Percentage(roc.eer)),
            Metric(
                "tpr_at_zero_fp", tr("True positives at zero false positives"), roc and Percentage(roc.tpr_at_zero_fp)
            ),
            Metric("confusion_matrix", None, self.confusion_matrix.tolist()),
            Metric("precision", None, dict(zip(self.classes, self.precision.tolist(), strict=True))),
            Metric("recall", None, dict(zip(self.classes, self.recall.tolist(), strict=True))),
        ]

    def _get_class_scores(self) -> dict[int, FloatArray]:
        return dict(enumerate(self.predictions.scores.T))

    def _compute_confidence(self) -> FloatArray:
        return self.y_score

    def _get_f1_metric(self) -> Metric:
        return Metric("f1", tr("Mean F1"), Percentage(np.nanmean(self.f1)))


class BinaryEvaluation(ClassificationEvaluation):
    """The evaluation of a binary classifier, which compares one decision value with a threshold."""

    has_threshold = True

    @staticmethod
    def apply_decision_rule(
        predictions: Predictions, positive_class: int, threshold: float
    ) -> tuple[IntArray, FloatArray]:
        """Return each sample's class, and its decision value signed so that higher values favor `positive_class`."""
        sign = -1 if positive_class else 1
        return (predictions.scores <= sign * threshold).astype(np.int16), sign * predictions.scores

    @property
    def roc_curve(self) -> RocCurve | None:
        return self.roc_curves.get(self.positive_class)

    @property
    def margins(self) -> FloatArray:
        return np.asarray(np.where(self.y_true == 0, self.predictions.scores, -self.predictions.scores))

    def describe_decision_rule(self) -> list[Metric]:
        return [
            Metric("positive", tr("Positive class"), self.classes[self.positive_class]),
            Metric("threshold", tr("Decision threshold"), self.threshold),
        ]

    def _get_class_scores(self) -> dict[int, FloatArray]:
        return {self.positive_class: self.y_score}

    def _compute_confidence(self) -> FloatArray:
        return np.asarray(np.abs(self.y_score - self.threshold))

    def _get_f1_metric(self) -> Metric:
        return Metric("f1", "F1", Percentage(self.f1[self.positive_class]))


def divide_or_nan(numerator: IntArray, denominator: IntArray) -> FloatArray:
    """Divide elementwise, with NaN where `denominator` is 0."""
    return np.asarray(numerator / np.where(denominator == 0, np.nan, denominator))
