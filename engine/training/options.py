"""The training options, their value types, and the context that decides whether an option applies.

The settings form, the command and the API are all built from this table of options.
"""

import csv
import io
import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import cache
from typing import Any, Literal

from ..common import (
    BooleanType,
    ChoiceType,
    FloatType,
    IntegerType,
    OptionType,
    StringType,
    declare_option,
    tr,
    translatable,
)
from ..datasets import ChessEncoder, Dataset, FeatureEncoder, PrecomputedKernelEncoder, ReadOptions
from ..endgames import ENDGAMES, FEATURE_SETS, KRK, Target
from ..svm import (
    KERNELS,
    MULTICLASS_STRATEGIES,
    SCALINGS,
    SCORERS,
    TASKS,
    THRESHOLD_RULES,
    Kernel,
    ParameterRange,
    PrecomputedKernel,
    TargetType,
    Task,
    get_default_task_type,
    get_kernel,
)
from .row_selection import ERROR_DRIVEN_SAMPLING, RANDOM_SAMPLING, SAMPLING_STRATEGIES

#: The value of the option `kernel` that compares every one of KERNELS.
ALL_KERNELS = "all"
CLASS_WEIGHT_MODES = {"equal": translatable("equal"), "balanced": translatable("balanced")}
_MAX_CLASS_WEIGHT = 1e6
#: The largest magnitude of a threshold. A run file holds no larger number.
_MAX_THRESHOLD = 1e150


class KernelNameType(OptionType):
    """A kernel's name, two names joined by + or *, or ALL_KERNELS."""

    @property
    def metavar(self) -> str:  # type: ignore[override]
        return "|".join([*KERNELS, ALL_KERNELS, PrecomputedKernel().name, "A+B", "A*B"])

    def describe_valid_values(self) -> str:
        text = tr("one of {names}, two of those joined by + or *, all or precomputed")
        return text.format(names=", ".join(KERNELS))

    def validate_value(self, value: Any) -> str:
        name = "".join(str.split(value)).lower()
        try:
            return name if name == ALL_KERNELS else get_kernel(name).name
        except KeyError:
            raise ValueError from None

    def format_value(self, value: Any) -> str:
        return tr("compare them all") if value == ALL_KERNELS else get_kernel(value).translated_name


class ClassWeightsType(OptionType):
    """One of CLASS_WEIGHT_MODES, or weights such as a=1,b=5.

    The weights are parsed as a CSV line, so an item whose name contains a comma must be quoted.
    """

    metavar = "equal|balanced|a=1,b=5"

    def describe_valid_values(self) -> str:
        return tr("equal, balanced, or weights above 0 and up to a million, such as a=1,b=5")

    def validate_value(self, value: Any) -> str:
        if isinstance(value, str) and value.lower() in CLASS_WEIGHT_MODES:
            return value.lower()
        weights = dict(value) if isinstance(value, Mapping) else self.parse_weights(value)
        if not weights or not all(
            1 / _MAX_CLASS_WEIGHT <= float(weight) <= _MAX_CLASS_WEIGHT for weight in weights.values()
        ):
            raise ValueError
        buffer = io.StringIO()
        csv.writer(buffer).writerow(f"{name}={float(weight):.15g}" for name, weight in weights.items())
        return buffer.getvalue().rstrip("\r\n")

    def format_value(self, value: Any) -> str:
        return tr(CLASS_WEIGHT_MODES[value]) if value in CLASS_WEIGHT_MODES else str(value)

    @staticmethod
    def parse_weights(text: str) -> dict[str, float]:
        """Parse text such as a=1,b=5 into weights by class name. Raises ValueError or TypeError."""
        try:
            pairs = [item.rpartition("=") for line in csv.reader(io.StringIO(text)) for item in line]
        except csv.Error:
            raise ValueError from None
        weights = {name.strip(): float(weight) for name, _, weight in pairs}
        if "" in weights or len(weights) < len(pairs):
            raise ValueError
        return weights


class PositiveFloatType(OptionType):
    """A number above 0, which may be written as a fraction such as 1/13."""

    metavar = "NUMBER"

    def describe_valid_values(self) -> str:
        return tr("a number above 0, such as 4 or 1/13")

    def validate_value(self, value: Any) -> float:
        numerator, slash, denominator = str(value).partition("/")
        divisor = float(denominator) if slash else 1
        if not divisor or not 0 < float(numerator) / divisor < math.inf:
            raise ValueError
        return float(numerator) / divisor


class ThresholdType(OptionType):
    """One of THRESHOLD_RULES, or the decision value itself."""

    metavar = "|".join([*THRESHOLD_RULES, "NUMBER"])

    def describe_valid_values(self) -> str:
        number = tr("a number from −{limit:g} to {limit:g}").format(limit=_MAX_THRESHOLD)
        return tr("{one} or {other}").format(one=ChoiceType(THRESHOLD_RULES).describe_valid_values(), other=number)

    def validate_value(self, value: Any) -> str | float:
        if isinstance(value, str) and value.lower() in THRESHOLD_RULES:
            return value.lower()
        if isinstance(value, bool) or not abs(float(value)) <= _MAX_THRESHOLD:
            raise ValueError
        return float(value) or "zero"

    def format_value(self, value: Any) -> str:
        return tr(THRESHOLD_RULES[value]) if isinstance(value, str) else f"{value:g}"


LEAVE_ONE_OUT: Literal["loo"] = "loo"
_DEPTH_CLASS_COUNT = 18


@dataclass(frozen=True)
class OptionContext:
    """The state that determines whether an option applies."""

    #: The selected kernel, or all that are compared.
    kernels: tuple[Kernel, ...]
    task_type: type[Task]
    encoder: FeatureEncoder
    #: It is 0 for regression and for unlabelled data.
    class_count: int
    is_leave_one_out: bool
    is_weston_watkins: bool
    is_builtin: bool
    sampling: str

    @classmethod
    def from_options(cls, values: Mapping[str, Any], dataset: Dataset | None) -> OptionContext:
        """Build the context from option values, which need not be valid together. `dataset` is None for an endgame."""
        encoder = dataset.encoder if dataset else ChessEncoder(KRK, Target.OUTCOME)
        task_type = TASKS.get(values["svm"]) or get_default_task_type(
            dataset.schema.target_type if dataset else TargetType.CLASSES
        )
        if task_type.target_type is TargetType.CONTINUOUS:
            class_count = 0
        elif dataset and not encoder.target:
            class_count = len(dataset.count_classes())
        else:
            class_count = _DEPTH_CLASS_COUNT if values["target"] == Target.DEPTH else 2
        kernels = get_kernels(
            PrecomputedKernel().name if isinstance(encoder, PrecomputedKernelEncoder) else values["kernel"]
        )
        sampling = values["sampling"] if task_type is get_default_task_type(TargetType.CLASSES) else RANDOM_SAMPLING
        return cls(
            kernels=kernels,
            task_type=task_type,
            encoder=encoder,
            class_count=class_count,
            is_leave_one_out=values["folds"] == LEAVE_ONE_OUT,
            is_weston_watkins=class_count > 2 and values["multiclass"] == "joint",
            is_builtin=values["data"].lower() in ENDGAMES,
            sampling=sampling,
        )

    @property
    def is_supervised(self) -> bool:
        """Whether there are labels by which to rank candidates."""
        return bool(self.class_count) or self.task_type.target_type is TargetType.CONTINUOUS

    def has_parameter(self, name: str) -> bool:
        """Return whether the task or a kernel has the parameter `name`."""
        return name in get_field_names(self.task_type) or any(name in kernel.params for kernel in self.kernels)


@cache
def get_field_names(dataclass_type: Any) -> list[str]:
    """Return the field names of a dataclass, in declaration order."""
    return [dataclass_field.name for dataclass_field in fields(dataclass_type)]


def get_kernels(name: str) -> tuple[Kernel, ...]:
    """Return the kernels that a value of the option `kernel` selects."""
    return tuple(KERNELS.values()) if name == ALL_KERNELS else (get_kernel(name),)


AUTOMATIC = "auto"
_TARGET_CHOICES = {Target.OUTCOME.value: translatable("draw or win"), Target.DEPTH.value: translatable("depth to mate")}
_SPLIT_CHOICES = {
    AUTOMATIC: translatable("decide for me"),
    "random": translatable("at random"),
    "first": translatable("the first ones"),
    "ordered": translatable("in order"),
}
_SOLVER_CHOICES = {"auto": translatable("automatic"), "libsvm": translatable("LIBSVM alone")}


@dataclass(frozen=True)
class TrainingOptions(ReadOptions):
    """The fields of Settings, in display order. The inherited options for reading a file come first."""

    target: str = declare_option(
        "outcome",
        ChoiceType(_TARGET_CHOICES),
        translatable("Target"),
        translatable("Draw against win, or moves to mate."),
        is_applicable=lambda context: (
            context.encoder.target is not None and context.task_type.target_type is TargetType.CLASSES
        ),
    )
    features: str = declare_option(
        "coordinates",
        ChoiceType(FEATURE_SETS),
        translatable("Feature set"),
        translatable("What the SVM sees of a position."),
        is_applicable=lambda context: "features" in context.encoder.options,
    )
    scale: str = declare_option(
        AUTOMATIC,
        ChoiceType({AUTOMATIC: translatable("decide for me"), **SCALINGS}),
        translatable("Scaling"),
        translatable("Learnt from the training rows alone. By default a z-score, except for wide, sparse rows."),
        is_applicable=lambda context: not isinstance(context.encoder, PrecomputedKernelEncoder),
    )
    train_size: int | None = declare_option(
        None,
        IntegerType(2, 2**31 - 1),
        translatable("Training rows"),
        translatable("By default 5,000 rows of an endgame, or 80% of a file. Active learning selects at most 5,000."),
        default_description=translatable("default"),
        affects_cv_results=False,  # Resuming compares the rows themselves.
    )
    split: str = declare_option(
        AUTOMATIC,
        ChoiceType(_SPLIT_CHOICES),
        translatable("Which rows train"),
        translatable(
            "At random with each class in proportion; the first rows; or in order, which also makes each fold a "
            "block of consecutive rows. By default in order if the rows are sorted by a date, and otherwise at random."
        ),
        is_applicable=lambda context: not context.is_builtin,
        affects_cv_results=False,  # Resuming compares the rows themselves.
    )
    sampling: str = declare_option(
        RANDOM_SAMPLING,
        ChoiceType(SAMPLING_STRATEGIES),
        translatable("Active learning"),
        translatable(
            "Train on random rows, or add rows in rounds: those nearest the decision boundary (uncertainty sampling), "
            "or misclassified rows until none is left. The latter uses all rows, which leaves no test set."
        ),
        is_applicable=lambda context: context.task_type is get_default_task_type(TargetType.CLASSES),
    )
    search_rows: int | None = declare_option(
        None,
        IntegerType(10, 2**31 - 1),
        translatable("Rows to search on"),
        translatable("Search on a subsample of this size, then refit the best cell to all training rows."),
        default_description=translatable("all"),
        affects_cv_results=False,  # Resuming compares the folds themselves.
    )
    seed: int = declare_option(
        0,
        IntegerType(0, 2**32 - 1),
        translatable("Seed"),
        translatable("The same seed gives the same split, folds and model."),
    )
    svm: str = declare_option(
        AUTOMATIC,
        ChoiceType({AUTOMATIC: translatable("to suit the label"), **TASKS}),
        translatable("Type of SVM"),
        translatable("By default C-SVC for classes, and ε-SVR for a continuous target."),
    )
    normal: str | None = declare_option(
        None,
        StringType(),
        translatable("Normal class"),
        translatable("Of two classes, the one that a one-class SVM is trained on."),
        default_description=translatable("the commoner one"),
        is_applicable=lambda context: context.has_parameter("normal") and context.class_count == 2,
    )
    kernel: str = declare_option(
        "rbf",
        KernelNameType(),
        translatable("Kernel"),
        translatable("Each has its own default grid."),
        is_applicable=lambda context: not isinstance(context.encoder, PrecomputedKernelEncoder),
    )
    degree: int | None = declare_option(
        None,
        IntegerType(1, 10),
        translatable("Degree"),
        translatable("The power of the polynomial kernel; by default 3."),
        is_applicable=lambda context: context.has_parameter("degree"),
    )
    coef0: float | None = declare_option(
        None,
        FloatType(),
        translatable("coef0"),
        translatable("The kernel's constant; by default +1 for polynomial and -1 for sigmoid."),
        is_applicable=lambda context: context.has_parameter("coef0"),
    )
    multiclass: str = declare_option(
        "ovo",
        ChoiceType(MULTICLASS_STRATEGIES),
        translatable("Multi-class"),
        translatable("A binary classifier for each pair of classes, one for each class, or one joint optimization."),
        is_applicable=lambda context: context.class_count > 2 and context.has_parameter("multiclass"),
    )
    class_weights: str = declare_option(
        "equal",
        ClassWeightsType(),
        translatable("Class weights"),
        translatable("What C is multiplied by in each class. Balanced makes a mistake in a rare class cost more."),
        is_applicable=lambda context: context.has_parameter("class_weights") and not context.is_weston_watkins,
    )
    #: The ranges that override the task's defaults, by hyperparameter name. Each hyperparameter is an option.
    given_ranges: Mapping[str, ParameterRange] = field(default_factory=dict)
    folds: int | Literal["loo"] = declare_option(
        5,
        IntegerType(2, 1000, LEAVE_ONE_OUT),
        translatable("Folds"),
        translatable("The number of cross-validation folds. Each in turn validates a model fitted to the others."),
        is_applicable=lambda context: not context.is_leave_one_out,
    )
    loo_winner: bool = declare_option(
        False,
        BooleanType(),
        translatable("Leave-one-out"),
        translatable("Score the winner again, with one fold for each row."),
        affects_cv_results=False,
    )
    metric: str = declare_option(
        AUTOMATIC,
        ChoiceType({AUTOMATIC: translatable("to suit the class weights"), **SCORERS}),
        translatable("Best cell by"),
        translatable("The score over all folds' rows together. By default accuracy, weighted as the classes are."),
        is_applicable=lambda context: context.has_parameter("metric"),
    )
    jobs: int | None = declare_option(
        None,
        IntegerType(1, 256),
        translatable("Workers"),
        translatable("How many fits run at once. The results are the same with any number."),
        default_description=translatable("all cores"),
        affects_cv_results=False,
    )
    solver: str = declare_option(
        "auto",
        ChoiceType(_SOLVER_CHOICES),
        translatable("Solver"),
        translatable(
            "Automatic warm-starts each fit from a neighbouring solution wherever that is faster than LIBSVM. "
            "The final model is LIBSVM's either way."
        ),
    )
    refine: bool = declare_option(
        True,
        BooleanType(),
        translatable("Then search a fine grid"),
        translatable("11 × 11 cells around the best one."),
        is_applicable=lambda context: context.is_supervised and context.sampling != ERROR_DRIVEN_SAMPLING,
        affects_cv_results=False,
    )
    exhaustive: bool = declare_option(
        False,
        BooleanType(),
        translatable("Run every fold of every cell"),
        translatable("Otherwise a cell is pruned once it cannot win. The winner is the same."),
        is_applicable=lambda context: context.is_supervised,
        affects_cv_results=False,
    )
    positive: str | None = declare_option(
        None,
        StringType(),
        translatable("Positive class"),
        translatable("The class that the ROC curve tries to detect."),
        is_applicable=lambda context: context.class_count == 2,
        affects_cv_results=False,
    )
    threshold: str | float = declare_option(
        "zero",
        ThresholdType(),
        translatable("Threshold"),
        translatable("A decision value, or a rule that chooses one on the cross-validation scores."),
        is_applicable=lambda context: context.class_count == 2,
        affects_cv_results=False,
    )
