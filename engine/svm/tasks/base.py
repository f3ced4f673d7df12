"""The base class of tasks, and the types of labels that they accept."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, StrEnum, auto
from functools import cached_property
from typing import Any, ClassVar, Self

from ...common import Array, FloatArray, Matrix, translatable
from ..hyperparameters import Hyperparameter, ParameterRange, ParameterSet
from ..kernels import Kernel
from ..metrics import Evaluation
from ..multiclass import MulticlassStrategy, Predictions
from ..predictor import Subproblem, SubproblemSolution
from ..scorers import Counts, Scorer


class TargetType(StrEnum):
    """The type of a dataset's labels. Run files store these values."""

    #: Each label is the index of a class.
    CLASSES = "classes"
    #: Each label is a float64, and there are no classes.
    CONTINUOUS = "quantity"
    #: The samples are unlabeled. Each label is 0, an index into UNLABELED_CLASSES.
    NONE = "none"


#: The classes that a model trained on unlabeled samples predicts.
UNLABELED_CLASSES = ("normal", "outlier")


class DualForm(Enum):
    """The forms of dual problem that can be warm-started from another C or another fold."""

    #: One variable per sample.
    C_SVC = auto()
    #: One variable per sample for each edge of the ε-tube.
    EPSILON_SVR = auto()
    #: As for ε-SVR, with a separate equality constraint and bias for each edge.
    NU_SVR = auto()
    #: A pair of variables for each sample and each class other than its own.
    WESTON_WATKINS = auto()


@dataclass(frozen=True)
class Task(ABC):
    """An SVM formulation for one target type. A subclass's field that is named after an option takes its value."""

    name: ClassVar[str]
    display_name: ClassVar[str]
    #: LIBSVM's `svm_type`, as an integer and as the name in its model file.
    libsvm_type: ClassVar[int]
    libsvm_name: ClassVar[str]
    target_type: ClassVar[TargetType]
    #: Whether the default grid is independent of the data.
    has_fixed_ranges: ClassVar[bool] = True
    #: Whether the dual coefficients sum to 0, so that adding a constant to the kernel does not change the solution.
    has_zero_sum_coef: ClassVar[bool] = True
    #: Whether decision values are calibrated to probabilities.
    has_probabilities: ClassVar[bool] = False
    #: The untranslated reason for a fit that is not finite, or is numerical noise. Run files store it.
    no_solution_reason: ClassVar[str] = translatable(
        "the kernel's values overflow; scale the features, or lower γ or the degree"
    )

    #: The number of classes, or 0 for regression.
    class_count: int

    @classmethod
    def from_labels(cls, class_count: int, labels: Array, **options: Any) -> Self:
        """Return the task for the training `labels`. `options` are values for the subclass's fields."""
        return cls(class_count, **options)

    @classmethod
    def get_base_ranges(cls, kernel: Kernel) -> Mapping[Hyperparameter, ParameterRange]:
        """Return the hyperparameters to search, with data-independent ranges. The first does not affect the kernel."""
        return kernel.default_ranges

    def get_default_ranges(self, kernel: Kernel, X: Matrix, labels: Array) -> Mapping[Hyperparameter, ParameterRange]:
        """Return the default search ranges for the scaled training samples `X`."""
        return self.get_base_ranges(kernel)

    @property
    def dual_form(self) -> DualForm | None:
        """The form of the dual problem, or None if it cannot be warm-started."""
        return None

    @property
    def libsvm_rows_per_sample(self) -> int:
        """The number of rows that LIBSVM is given per training sample."""
        return 2 * (self.class_count - 1) if self.dual_form is DualForm.WESTON_WATKINS else 1

    @property
    def reference_log2c(self) -> int:
        """The log₂ C that, at the scale of these labels, is equivalent to C = 1 in classification."""
        return 0

    @property
    def default_positive_class(self) -> int:
        """The index of the positive class if the user sets none."""
        return 0

    @cached_property
    @abstractmethod
    def strategy(self) -> MulticlassStrategy:
        """The decomposition into subproblems, and the aggregation of their decision values."""

    @property
    @abstractmethod
    def scorer(self) -> Scorer:
        """The scorer whose loss the search minimizes."""

    @property
    @abstractmethod
    def evaluation_class(self) -> type[Evaluation]:
        """The class that converts scores to predictions and computes their metrics."""

    @abstractmethod
    def build_subproblems(self, labels: Array) -> list[Subproblem]:
        """Return the subproblems for the training `labels`, usually one per entry of `strategy.class_pairs`."""

    def get_constant_decision(self, targets: FloatArray) -> float | None:
        """Return a subproblem's constant decision value if its training `targets` are degenerate, or else None."""
        return None

    def check_feasibility(self, subproblem: Subproblem, parameters: ParameterSet) -> None:  # noqa: B027
        """Raise FitError, with an untranslated reason, if `subproblem` has no solution at `parameters`."""

    def compute_rescaling_factor(
        self, solution: SubproblemSolution, subproblem: Subproblem, parameters: ParameterSet
    ) -> float:
        """Return the factor by which LIBSVM scaled `solution`, and hence its error, after the stopping criterion."""
        return 1.0

    def rescale_to_full_data(self, solution: SubproblemSolution, train_fraction: float) -> SubproblemSolution:
        """Rescale a solution fitted to `train_fraction` of the samples to match one fitted to all of them."""
        return solution

    def count_totals(self, y_true: Array) -> Counts:
        """Return the scorer's total counts for one fold."""
        return self.scorer.count_totals(y_true, self.class_count)

    def count_errors(self, y_true: Array, predictions: Predictions) -> Counts:
        """Return the scorer's error counts for one fold."""
        return self.scorer.count_errors(y_true, predictions, self.class_count)
