"""The classification tasks, C-SVC and ν-SVC."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...common import Array, FitError, FloatArray, IntArray, Matrix, translatable
from ..hyperparameters import NU_PARAMETER, Hyperparameter, ParameterRange, ParameterSet
from ..kernels import Kernel
from ..metrics import BinaryEvaluation, ClassificationEvaluation, Evaluation
from ..multiclass import MULTICLASS_STRATEGIES, BinaryStrategy, MulticlassStrategy, WestonWatkins
from ..predictor import Subproblem, SubproblemSolution
from ..scorers import SCORERS, BalancedAccuracyScorer, F1Scorer, Scorer, WeightedAccuracyScorer
from .base import DualForm, TargetType, Task

#: Run files store this text.
INFEASIBLE_NU_REASON = translatable("ν is infeasible; it must be less than twice the smaller class's share of the rows")


@dataclass(frozen=True)
class ClassificationTask(Task):
    """The base class of C-SVC and ν-SVC."""

    target_type = TargetType.CLASSES
    has_probabilities = True

    #: A key of MULTICLASS_STRATEGIES.
    multiclass: str = "ovo"
    #: A key of SCORERS.
    metric: str = "accuracy"
    #: The positive class for the F1 metric, or None for the macro average.
    f1_positive_class: int | None = None

    @cached_property
    def strategy(self) -> MulticlassStrategy:
        return BinaryStrategy(2) if self.class_count == 2 else MULTICLASS_STRATEGIES[self.multiclass](self.class_count)

    @cached_property
    def scorer(self) -> Scorer:
        return F1Scorer(self.f1_positive_class) if self.metric == "f1" else SCORERS[self.metric]()

    @property
    def evaluation_class(self) -> type[Evaluation]:
        return BinaryEvaluation if isinstance(self.strategy, BinaryStrategy) else ClassificationEvaluation

    def build_subproblems(self, labels: Array) -> list[Subproblem]:
        class_counts = np.bincount(labels, minlength=self.class_count)
        subproblems = []
        for positive_class, negative_class in self.strategy.class_pairs:
            is_positive = labels == positive_class
            if negative_class is None:
                sample_indices = np.arange(len(labels))
            else:
                sample_indices = np.flatnonzero(is_positive | (labels == negative_class))
            targets = np.where(is_positive[sample_indices], 1.0, -1.0)
            class_weights = self._get_class_weights(class_counts, positive_class, negative_class)
            subproblems.append(Subproblem(sample_indices.astype(np.int32), targets, class_weights))
        return subproblems

    def get_constant_decision(self, targets: FloatArray) -> float | None:
        """A class with no training samples loses every vote, so predictions match a model without that class."""
        if self.dual_form is DualForm.WESTON_WATKINS or (targets != targets[:1]).any():
            return None
        return float(targets[0]) if len(targets) else 0.0

    def _get_class_weights(
        self, class_counts: IntArray, positive_class: int, negative_class: int | None
    ) -> tuple[float, float]:
        return 1.0, 1.0


@dataclass(frozen=True)
class CSvcTask(ClassificationTask):
    """C-SVC, in which C is the penalty for margin violations."""

    name = "c-svc"
    display_name = translatable("C-SVC: classification")
    libsvm_type = 0
    libsvm_name = "c_svc"

    #: "equal", "balanced", or a multiplier of C for each class.
    class_weights: str | tuple[float, ...] = "equal"

    @property
    def dual_form(self) -> DualForm:
        return DualForm.WESTON_WATKINS if isinstance(self.strategy, WestonWatkins) else DualForm.C_SVC

    @cached_property
    def scorer(self) -> Scorer:
        """`metric` may also be "weighted": accuracy with each sample weighted by its class weight."""
        if self.metric != "weighted":
            return super().scorer
        if isinstance(self.class_weights, str):
            return BalancedAccuracyScorer()
        return WeightedAccuracyScorer(self.class_weights)

    def build_subproblems(self, labels: Array) -> list[Subproblem]:
        if self.dual_form is DualForm.WESTON_WATKINS:
            return [Subproblem(np.arange(len(labels), dtype=np.int32), labels.astype(np.float64))]
        return super().build_subproblems(labels)

    def _get_class_weights(
        self, class_counts: IntArray, positive_class: int, negative_class: int | None
    ) -> tuple[float, float]:
        """Explicit weights are LIBSVM's `-w`. In one-vs-rest, only the positive class is weighted, as in LIBLINEAR."""
        if not isinstance(self.class_weights, str):
            negative_weight = 1.0 if negative_class is None else self.class_weights[negative_class]
            return self.class_weights[positive_class], negative_weight
        if self.class_weights == "equal":
            return 1.0, 1.0
        sample_count = int(class_counts.sum())
        positive_count = int(class_counts[positive_class])
        if negative_class is None:
            mean_class_size = sample_count / 2
            negative_count = sample_count - positive_count
        else:
            mean_class_size = sample_count / self.class_count
            negative_count = int(class_counts[negative_class])
        return mean_class_size / positive_count, mean_class_size / negative_count


@dataclass(frozen=True)
class NuSvcTask(ClassificationTask):
    """ν-SVC. ν is an upper bound on the fraction of margin errors, and a lower bound on that of support vectors."""

    name = "nu-svc"
    display_name = translatable("ν-SVC: classification")
    libsvm_type = 1
    libsvm_name = "nu_svc"
    has_fixed_ranges = False
    no_solution_reason = translatable("this ν leaves no margin; raise it")

    @classmethod
    def get_base_ranges(cls, kernel: Kernel) -> Mapping[Hyperparameter, ParameterRange]:
        return {NU_PARAMETER: ParameterRange(0.05, 0.95, 0.1), **kernel.kernel_parameter_ranges}

    def get_default_ranges(self, kernel: Kernel, X: Matrix, labels: Array) -> Mapping[Hyperparameter, ParameterRange]:
        """ν has ten rounded values across its feasible range, which is small if a class is rare."""
        exact_step = min(map(_compute_max_nu, self.build_subproblems(labels))) / 10
        step = round(exact_step, -math.floor(math.log10(exact_step)))  # One significant digit.
        nu_range = ParameterRange(step / 2, float(f"{9.5 * step:.3g}"), step)
        return {**self.get_base_ranges(kernel), NU_PARAMETER: nu_range}

    def check_feasibility(self, subproblem: Subproblem, parameters: ParameterSet) -> None:
        # LIBSVM accepts ν equal to the limit, but then returns an infinite rho.
        if parameters[NU_PARAMETER] >= _compute_max_nu(subproblem):
            raise FitError(INFEASIBLE_NU_REASON)

    def compute_rescaling_factor(
        self, solution: SubproblemSolution, subproblem: Subproblem, parameters: ParameterSet
    ) -> float:
        """LIBSVM solves the problem with α ≤ 1, and then divides α by the resulting margin ρ."""
        return float(np.abs(solution.dual_coef).sum() / (parameters[NU_PARAMETER] * len(subproblem.sample_indices)))


def _compute_max_nu(subproblem: Subproblem) -> float:
    """Return 2·min(n₊, n₋) / n, the upper limit of feasible ν."""
    return 1 - abs(float(subproblem.targets.sum())) / len(subproblem.targets)
