"""Validation of settings against a dataset: automatic values are resolved, and incompatible options rejected."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from ..common import Array, Matrix, OptionReference, SettingsError, format_message, is_sparse, tr
from ..datasets import MAX_VALUES, Dataset, PrecomputedKernelEncoder
from ..endgames import KPK, Target
from ..model_selection import Split
from ..svm import (
    C_PARAMETER,
    GAMMA_PARAMETER,
    MAX_EXPONENT,
    SPARSE_SAFE_SCALINGS,
    DualForm,
    Grid,
    Hyperparameter,
    Kernel,
    OneClassTask,
    ParameterRange,
    PrecomputedKernel,
    TargetType,
    Task,
)
from .options import ALL_KERNELS, AUTOMATIC, CLASS_WEIGHT_MODES, LEAVE_ONE_OUT, ClassWeightsType, get_field_names
from .row_selection import RANDOM_SAMPLING, SamplingHistory
from .settings import Settings, check_grid_size, get_all_options, get_task_option_names

_MAX_LISTED_CLASSES = 20


def resolve_settings(settings: Settings, dataset: Dataset) -> Settings:
    """Return `settings` with the SVM type and kernel resolved for `dataset`. Raises SettingsError."""
    if settings.features != Settings.features and "features" not in dataset.encoder.options:
        message = tr("{option} and the presets that use it are for chess positions, and this data is a plain table.")
        raise SettingsError(format_message(message, option=OptionReference("features", settings.features)))
    if isinstance(dataset.encoder, PrecomputedKernelEncoder):
        allowed_by_option = {"kernel": (Settings.kernel, PrecomputedKernel().name), "scale": (AUTOMATIC, "none")}
        for name, allowed_values in allowed_by_option.items():
            if getattr(settings, name) not in allowed_values:
                message = tr("The data is a precomputed kernel matrix, so {option} does not apply.")
                raise SettingsError(format_message(message, option=OptionReference(name, getattr(settings, name))))
    settings = settings.resolve_for_dataset(dataset)
    task_type = settings.task_type
    target_type = dataset.schema.target_type
    if task_type.target_type is not target_type and (task_type, target_type) != (OneClassTask, TargetType.CLASSES):
        message = tr("The data was read for another type of SVM; read it again for {option}.")
        raise SettingsError(format_message(message, option=OptionReference("svm", settings.svm)))
    hyperparameter_names = {
        hyperparameter.name
        for kernel in settings.build_kernels()
        for hyperparameter in task_type.get_base_ranges(kernel)
    }
    hyperparameter_names.add(GAMMA_PARAMETER.name)
    unused_names = [name for name in settings.given_ranges if name not in hyperparameter_names]
    unused_names += [
        name
        for name in get_task_option_names()
        if name not in get_field_names(task_type) and getattr(settings, name) != get_all_options()[name].default
    ]
    if unused_names:
        message = tr("{option} has no effect with {svm}: leave it out, or choose another type of SVM.")
        raise SettingsError(
            format_message(message, option=OptionReference(unused_names[0]), svm=OptionReference("svm", settings.svm))
        )
    if settings.sampling != RANDOM_SAMPLING:
        _check_sampling(settings)
    if dataset.classes and dataset.encoder.target == Target.DEPTH and settings.data.lower() == KPK.name:
        raise SettingsError(tr("Depth to mate is for the rook ending: the pawn ending's longest mates are too rare."))
    is_depth_regression = target_type is TargetType.CONTINUOUS and dataset.encoder.target
    return replace(settings, target=Target.DEPTH.value) if is_depth_regression else settings


def create_task(settings: Settings, dataset: Dataset, labels: Array) -> Task:
    """Create the task for resolved `settings` and the training rows' `labels`. Raises SettingsError."""
    classes = dataset.classes
    task_type = settings.task_type
    options: dict[str, Any] = {
        name: getattr(settings, name) for name in get_task_option_names() if name in get_field_names(task_type)
    }
    if "metric" in options:
        options["metric"] = settings.resolved_metric
    if settings.class_weights not in CLASS_WEIGHT_MODES:
        weight_by_name = ClassWeightsType.parse_weights(settings.class_weights)
        weight_by_index = {find_class_index(classes, name): weight for name, weight in weight_by_name.items()}
        if len(weight_by_index) < len(weight_by_name):
            raise SettingsError(
                format_message(tr("{option} names one class twice."), option=OptionReference("class_weights"))
            )
        options["class_weights"] = tuple(weight_by_index.get(index, 1.0) for index in range(len(classes)))
    if settings.metric == "f1" and len(classes) == 2:
        options["f1_positive_class"] = 0 if settings.positive is None else find_class_index(classes, settings.positive)
    if task_type is OneClassTask:
        options["is_labeled"] = dataset.schema.target_type is TargetType.CLASSES
        if settings.normal is not None and not options["is_labeled"]:
            raise SettingsError(
                format_message(tr("{option} needs rows with labels."), option=OptionReference("normal"))
            )
        options["normal"] = _resolve_normal_class(settings, classes, labels)
    task = task_type.from_labels(len(classes), labels, **options)
    _check_task(task, settings)
    resolve_positive_class(task, classes, settings)
    return task


def resolve_scaling(settings: Settings, dataset: Dataset, training_values: Matrix) -> str:
    """Return the name of the scaling. Raises SettingsError if the requested one must not center these rows."""
    scale = dataset.encoder.get_default_scaling(training_values) if settings.scale == AUTOMATIC else settings.scale
    if scale in SPARSE_SAFE_SCALINGS:
        return scale
    if settings.task_type is OneClassTask and settings.build_kernels()[0].is_linear:
        message = tr(
            "A linear one-class SVM separates the rows from the origin, which {scale} puts among them: {advice}."
        )
    elif is_sparse(training_values) and math.prod(training_values.shape) > MAX_VALUES:
        message = tr("{scale} would fill in every zero of these sparse rows, which are too many for that: {advice}.")
    else:
        return scale
    advice = format_message(tr("give {option}"), option=OptionReference("scale", "maxabs"))
    raise SettingsError(format_message(message, scale=OptionReference("scale", scale), advice=advice))


def restore_auto_scaling(
    settings: Settings, dataset: Dataset, split: Split, sampling_history: SamplingHistory | None
) -> Settings:
    """Return a run's `settings` with automatic scaling, if their scaling is the default for the run's data."""
    default_scaling = dataset.encoder.get_default_scaling(
        dataset.values[sampling_history.initial_indices if sampling_history else split.train_indices]
    )
    return replace(settings, scale=AUTOMATIC) if settings.scale == default_scaling else settings


def resolve_ranges(
    settings: Settings, task: Task, kernel: Kernel, X: Matrix, labels: Array
) -> dict[Hyperparameter, ParameterRange]:
    """Return the search ranges of `kernel` for the scaled training rows `X`. Raises SettingsError."""
    defaults = task.get_default_ranges(kernel, X, labels)
    ranges = {
        hyperparameter: settings.given_ranges.get(hyperparameter.name, default_range)
        for hyperparameter, default_range in defaults.items()
    }
    check_grid_size(ranges)
    log2c_limits = ranges[C_PARAMETER][:2] if C_PARAMETER in ranges else ()
    if any(abs(log2c - task.reference_log2c) > MAX_EXPONENT for log2c in log2c_limits):
        raise C_PARAMETER.make_range_error(task.reference_log2c - MAX_EXPONENT, task.reference_log2c + MAX_EXPONENT)
    if _is_unlabeled(task) and (varied := Grid.from_ranges(ranges).get_varied_hyperparameters()):
        message = tr("Grid cells cannot be ranked without labels: give {option} one value.")
        raise SettingsError(format_message(message, option=OptionReference(varied[0].name)))
    return ranges


def resolve_positive_class(task: Task, classes: tuple[str, ...], settings: Settings) -> int:
    """Return the index of the positive class. Raises SettingsError if one is set and the task is not binary."""
    if not task.evaluation_class.has_threshold and (settings.positive is not None or settings.threshold != "zero"):
        raise SettingsError(tr("A positive class and a threshold apply only to two classes."))
    return task.default_positive_class if settings.positive is None else find_class_index(classes, settings.positive)


def find_class_index(classes: tuple[str, ...], name: str) -> int:
    """Return the index of the class `name`: matched exactly, as a number, or ignoring case. Raises SettingsError."""
    from ..datasets import format_canonical_number, parse_number

    number = parse_number(name)
    canonical_name = name if number is None else format_canonical_number(number)
    for variant in name, canonical_name:
        if variant in classes:
            return classes.index(variant)
    for index, class_name in enumerate(classes):
        if class_name.casefold() == canonical_name.casefold():
            return index
    class_list = ", ".join(classes[:_MAX_LISTED_CLASSES])
    if len(classes) > _MAX_LISTED_CLASSES:
        class_list += " …"
    raise SettingsError(
        tr("There is no class “{name}”; the classes are {classes}.").format(name=name, classes=class_list)
    )


def _resolve_normal_class(settings: Settings, classes: tuple[str, ...], labels: Array) -> int:
    if settings.normal is not None:
        return find_class_index(classes, settings.normal)
    counts = np.bincount(labels, minlength=2)
    if counts[0] == counts[1]:
        message = tr("The two classes are equally common, so which is the normal one? Give {one} or {other}.")
        raise SettingsError(
            format_message(
                message, one=OptionReference("normal", classes[0]), other=OptionReference("normal", classes[1])
            )
        )
    return int(counts.argmax())


def _check_sampling(settings: Settings) -> None:
    """Active learning requires C-SVC: ν is a fraction of the rows, and changes meaning on a biased sample."""
    if settings.svm != Settings().task_type.name:
        _raise_incompatible_options(
            OptionReference("sampling", settings.sampling), OptionReference("svm", settings.svm)
        )
    if settings.split == "first":
        _raise_incompatible_options(
            OptionReference("sampling", settings.sampling), OptionReference("split", settings.split)
        )


def _raise_incompatible_options(first: OptionReference, second: OptionReference) -> None:
    raise SettingsError(format_message(tr("{one} cannot be used together with {other}."), one=first, other=second))


def _check_task(task: Task, settings: Settings) -> None:
    joint = OptionReference("multiclass", "joint")
    if settings.multiclass == "joint" and task.dual_form is None:
        _raise_incompatible_options(joint, OptionReference("svm", settings.svm))
    if task.dual_form is DualForm.WESTON_WATKINS and settings.class_weights != "equal":
        _raise_incompatible_options(joint, OptionReference("class_weights"))
    if (settings.loo_winner or settings.folds == LEAVE_ONE_OUT) and task.scorer.is_ranking_metric:
        message = tr("AUC compares the rows within a fold, and leave-one-out has one in each: use {option}.")
        raise SettingsError(format_message(message, option=OptionReference("folds", Settings.folds)))
    if _is_unlabeled(task) and settings.kernel == ALL_KERNELS:
        message = tr("Kernels cannot be ranked without labels: choose one with {option}.")
        raise SettingsError(format_message(message, option=OptionReference("kernel")))


def _is_unlabeled(task: Task) -> bool:
    return isinstance(task, OneClassTask) and not task.is_labeled
