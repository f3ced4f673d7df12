"""The one-class SVM: a boundary around the normal samples that excludes about a fraction ν of them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...common import Array, FloatArray, IntArray, Matrix, Metric, Percentage, tr, translatable
from ..hyperparameters import GAMMA_PARAMETER, MAX_EXPONENT, NU_PARAMETER, Hyperparameter, ParameterRange
from ..kernels import Kernel
from ..metrics import BinaryEvaluation, Evaluation
from ..multiclass import MulticlassStrategy, OneClassStrategy, Predictions
from ..predictor import Subproblem, SubproblemSolution
from ..scaling import compute_total_variance
from ..scorers import AucScorer, OutlierFractionScorer, Scorer
from .base import TargetType, Task

_DEFAULT_OUTLIER_FRACTION = 0.1
#: Without labels, γ is 1 / (this factor × the total variance). With a narrower kernel, a distant outlier would form its
#: own piece of the boundary, and have a decision value of 0.
_GAMMA_VARIANCE_FACTOR = 4


class OutlierEvaluation(Evaluation):
    """The evaluation of unlabeled samples, which can only be ranked. An outlier has a negative score."""

    @staticmethod
    def apply_decision_rule(
        predictions: Predictions, positive_class: int, threshold: float
    ) -> tuple[Array, FloatArray]:
        return predictions.labels, predictions.scores

    @property
    def outlier_count(self) -> int:
        """The number of samples predicted as outliers."""
        return int(np.count_nonzero(self.y_pred))

    @property
    def primary_metric(self) -> Metric:
        outlier_fraction = self.outlier_count / len(self.sample_indices)
        return Metric("outlier_share", tr("Outlier fraction"), Percentage(outlier_fraction))

    @property
    def margins(self) -> FloatArray:
        return self.y_score

    def get_worst_indices(self) -> IntArray:
        return np.argsort(self.y_score, kind="stable")[: self.outlier_count]

    def compute_metrics(self, y_train: Array, baseline_metrics: Sequence[Metric] = ()) -> list[Metric]:
        return [
            self.primary_metric,
            Metric("outliers", tr("Outliers"), self.outlier_count),
            Metric("rows", tr("Rows"), len(self.sample_indices)),
        ]

    def format_summary(self) -> str:
        template = tr("Outliers: {count:,} of {rows:,} rows.")
        return template.format(count=self.outlier_count, rows=len(self.sample_indices))


class NoveltyDetectionEvaluation(BinaryEvaluation):
    """The evaluation on two classes of a model trained on one. ν sets the threshold, so the primary metric is AUC."""

    @property
    def primary_metric(self) -> Metric:
        return Metric("auc", "AUC", self.roc_curve.auc if self.roc_curve else math.nan)


@dataclass(frozen=True)
class OneClassTask(Task):
    """Outlier detection on unlabeled samples, or novelty detection if `is_labeled`."""

    name = "one-class"
    display_name = translatable("One-class: outliers")
    libsvm_type = 2
    libsvm_name = "one_class"
    target_type = TargetType.NONE
    has_fixed_ranges = False
    has_zero_sum_coef = False
    no_solution_reason = translatable("no boundary exists with this ν and kernel")

    #: The index of the class that it is trained on.
    normal: int = 0
    #: Whether some samples are labeled as the other class, so that candidates can be compared.
    is_labeled: bool = False

    @classmethod
    def get_base_ranges(cls, kernel: Kernel) -> Mapping[Hyperparameter, ParameterRange]:
        return {NU_PARAMETER: ParameterRange.from_value(_DEFAULT_OUTLIER_FRACTION), **kernel.kernel_parameter_ranges}

    @cached_property
    def strategy(self) -> MulticlassStrategy:
        return OneClassStrategy(2, self.normal)

    @property
    def scorer(self) -> Scorer:
        return AucScorer() if self.is_labeled else OutlierFractionScorer()

    @property
    def evaluation_class(self) -> type[Evaluation]:
        return NoveltyDetectionEvaluation if self.is_labeled else OutlierEvaluation

    @property
    def default_positive_class(self) -> int:
        return 1 - self.normal if self.is_labeled else 0

    def get_default_ranges(self, kernel: Kernel, X: Matrix, labels: Array) -> Mapping[Hyperparameter, ParameterRange]:
        """Without labels, candidates cannot be compared, so γ has a single value."""
        ranges = dict(self.get_base_ranges(kernel))
        if GAMMA_PARAMETER in ranges and not self.is_labeled:
            squared_length = _GAMMA_VARIANCE_FACTOR * compute_total_variance(X) or 1
            exponent = -round(kernel.gamma_power * math.log2(squared_length))
            ranges[GAMMA_PARAMETER] = ParameterRange.from_value(min(max(exponent, -MAX_EXPONENT), MAX_EXPONENT))
        return ranges

    def build_subproblems(self, labels: Array) -> list[Subproblem]:
        sample_indices = np.flatnonzero(labels == self.normal).astype(np.int32)
        return [Subproblem(sample_indices, targets=np.ones(len(sample_indices)))]

    def rescale_to_full_data(self, solution: SubproblemSolution, train_fraction: float) -> SubproblemSolution:
        """In LIBSVM Σα = νn, so decision values are proportional to the sample count n."""
        return replace(solution, dual_coef=solution.dual_coef / train_fraction, rho=solution.rho / train_fraction)
