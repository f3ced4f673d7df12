"""The regression tasks, ε-SVR and ν-SVR. Errors within a tube of half-width ε have no penalty."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from ...common import Array, FloatArray, IntArray, Matrix, Metric, tr, translatable
from ..hyperparameters import C_PARAMETER, EPSILON_PARAMETER, NU_PARAMETER, Hyperparameter, ParameterRange, ParameterSet
from ..kernels import Kernel
from ..metrics import Evaluation
from ..multiclass import MulticlassStrategy, Predictions, RegressionStrategy
from ..predictor import Subproblem
from ..scaling import check_magnitude, compute_rounding_error
from ..scorers import RmseScorer, Scorer
from .base import DualForm, TargetType, Task

#: The default ε, as a fraction of the targets' robust standard deviation.
_DEFAULT_EPSILON_FRACTION = 0.1
#: The largest default log₂ C, for targets with a `unit` of 1.
_MAX_DEFAULT_LOG2C = 9


class RegressionEvaluation(Evaluation):
    """The evaluation of a regressor. Errors are in the target's units."""

    @staticmethod
    def apply_decision_rule(
        predictions: Predictions, positive_class: int, threshold: float
    ) -> tuple[Array, FloatArray]:
        return predictions.scores, predictions.scores

    @cached_property
    def residuals(self) -> FloatArray:
        """`y_true` − `y_pred`."""
        return np.asarray(self.y_true - self.y_pred)

    @property
    def rmse(self) -> float:
        """The root mean squared error."""
        return float(np.sqrt(np.mean(self.residuals**2)))

    @property
    def mae(self) -> float:
        """The mean absolute error."""
        return float(np.mean(np.abs(self.residuals)))

    @property
    def r2(self) -> float:
        """The coefficient of determination, or NaN if `y_true` is constant."""
        return 1 - self.rmse**2 / float(self.y_true.var()) if np.ptp(self.y_true) else math.nan

    @property
    def primary_metric(self) -> Metric:
        return Metric("rmse", "RMSE", self.rmse)

    @property
    def margins(self) -> FloatArray:
        return -np.abs(self.residuals)

    def evaluate_mean_baseline(self, y_train: Array) -> RegressionEvaluation:
        """Return the evaluation, on the same samples, of always predicting the mean of `y_train`."""
        predictions = Predictions(self.predictions.labels, np.full(len(self.sample_indices), y_train.mean()))
        return RegressionEvaluation((), self.sample_indices, self.y_true, predictions)

    def get_worst_indices(self) -> IntArray:
        return np.argsort(self.margins, kind="stable")

    def compute_metrics(self, y_train: Array, baseline_metrics: Sequence[Metric] = ()) -> list[Metric]:
        baseline = self.evaluate_mean_baseline(y_train)
        return [
            self.primary_metric,
            Metric("baseline_rmse", tr("Baseline RMSE (mean)"), baseline.rmse),
            Metric("mae", "MAE", self.mae),
            Metric("baseline_mae", tr("Baseline MAE (mean)"), baseline.mae),
            Metric("r2", "R²", self.r2),
            Metric("baseline_r2", tr("Baseline R² (mean)"), baseline.r2),
            Metric("rows", tr("Rows"), len(self.sample_indices)),
        ]

    def format_summary(self) -> str:
        return f"RMSE {self.rmse:.4g}, MAE {self.mae:.4g}" + ("" if math.isnan(self.r2) else f", R² {self.r2:.3f}")


@dataclass(frozen=True)
class RegressionTask(Task):
    """The base class of SVR.

    As in LIBSVM, C and ε are in the target's units, so their defaults scale with `target_scale`.
    """

    target_type = TargetType.CONTINUOUS
    has_fixed_ranges = False

    #: The power of two nearest to the targets' robust standard deviation. The solvers' tolerance is relative to it.
    target_scale: float = 1.0

    @classmethod
    def from_labels(cls, class_count: int, labels: Array, **options: Any) -> Self:
        check_magnitude(float(labels.max()) - float(labels.min()), tr("Label"))
        return cls(class_count=0, target_scale=2.0 ** round(math.log2(_compute_robust_std(labels))))

    @cached_property
    def strategy(self) -> MulticlassStrategy:
        return RegressionStrategy(1)

    @property
    def scorer(self) -> Scorer:
        return RmseScorer(self.target_scale)

    @property
    def evaluation_class(self) -> type[Evaluation]:
        return RegressionEvaluation

    @property
    def reference_log2c(self) -> int:
        return round(math.log2(self.target_scale))

    def get_default_ranges(self, kernel: Kernel, X: Matrix, labels: Array) -> Mapping[Hyperparameter, ParameterRange]:
        begin, end, step = kernel.default_ranges[C_PARAMETER]
        c_range = ParameterRange(
            begin + self.reference_log2c, min(end, _MAX_DEFAULT_LOG2C) + self.reference_log2c, step
        )
        return {**self.get_base_ranges(kernel), C_PARAMETER: c_range}

    def build_subproblems(self, labels: Array) -> list[Subproblem]:
        return [
            Subproblem(
                np.arange(len(labels), dtype=np.int32), labels.astype(np.float64), target_scale=self.target_scale
            )
        ]


@dataclass(frozen=True)
class EpsilonSvrTask(RegressionTask):
    """ε-SVR, in which ε is a hyperparameter."""

    name = "epsilon-svr"
    display_name = translatable("ε-SVR: regression")
    libsvm_type = 3
    libsvm_name = "epsilon_svr"
    dual_form = DualForm.EPSILON_SVR

    @classmethod
    def get_base_ranges(cls, kernel: Kernel) -> Mapping[Hyperparameter, ParameterRange]:
        return {**kernel.default_ranges, EPSILON_PARAMETER: ParameterRange.from_value(_DEFAULT_EPSILON_FRACTION)}

    def get_default_ranges(self, kernel: Kernel, X: Matrix, labels: Array) -> Mapping[Hyperparameter, ParameterRange]:
        epsilon = float(f"{_DEFAULT_EPSILON_FRACTION * _compute_robust_std(labels):.2g}")
        return {**super().get_default_ranges(kernel, X, labels), EPSILON_PARAMETER: ParameterRange.from_value(epsilon)}


@dataclass(frozen=True)
class NuSvrTask(RegressionTask):
    """ν-SVR, which fits ε so that at most a fraction ν of the samples lie outside the tube."""

    name = "nu-svr"
    display_name = translatable("ν-SVR: regression")
    libsvm_type = 4
    libsvm_name = "nu_svr"
    dual_form = DualForm.NU_SVR

    @classmethod
    def get_base_ranges(cls, kernel: Kernel) -> Mapping[Hyperparameter, ParameterRange]:
        return {**kernel.default_ranges, NU_PARAMETER: ParameterRange.from_value(0.5)}


def estimate_epsilon(parameters: ParameterSet, dual_coef: FloatArray, absolute_errors: FloatArray) -> float:
    """Return the ε of a fitted ν-SVR from its support vectors, of which the free ones lie on the edge of the tube."""
    is_free = np.abs(dual_coef) < C_PARAMETER.to_value(parameters[C_PARAMETER]) * (1 - 1e-9)
    return float(np.median(absolute_errors[is_free]) if is_free.any() else absolute_errors.min())


def _compute_robust_std(labels: Array) -> float:
    """Return the standard deviation, capped at about twice the value that the 5th and 95th percentiles imply.

    The cap limits the effect of outliers. The result is 1 if `labels` is constant up to rounding errors.
    """
    low, high = np.quantile(labels, [0.05, 0.95])
    rounding_error = compute_rounding_error(len(labels), float(np.median(labels)))
    estimates = [estimate for estimate in (labels.std(), (high - low) / 1.6) if estimate > rounding_error]
    return float(min(estimates, default=1))
