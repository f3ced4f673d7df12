"""The settings of a run, with their validation, defaults and overrides; the presets and the bundled runs."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from ..common import Option, OptionReference, SettingsError, format_message, get_declared_options, tr, translatable
from ..datasets import ENDGAME_TRAIN_SIZE, READING_OPTIONS, Dataset, DatasetRequirements, ReadOptions
from ..endgames import ENDGAMES
from ..svm import (
    C_PARAMETER,
    GAMMA_PARAMETER,
    HYPERPARAMETERS,
    KERNELS,
    TASKS,
    Grid,
    Hyperparameter,
    Kernel,
    ParameterRange,
    PrecomputedKernel,
    TargetType,
    Task,
    get_default_task_type,
)
from .options import (
    ALL_KERNELS,
    AUTOMATIC,
    LEAVE_ONE_OUT,
    OptionContext,
    PositiveFloatType,
    TrainingOptions,
    get_field_names,
    get_kernels,
)
from .row_selection import ERROR_DRIVEN_SAMPLING, UNCERTAINTY_SAMPLING

MAX_CANDIDATES = 10_000
_SCALAR_HYPERPARAMETERS = {"c": C_PARAMETER, "gamma": GAMMA_PARAMETER}
#: The options `c` and `gamma`, which `Settings.with_options` converts to `log2c` and `log2g`.
SCALAR_OPTIONS = {
    name: Option(
        name,
        PositiveFloatType(),
        None,
        hyperparameter.symbol,
        translatable("One value, in place of a range of logarithms."),
    )
    for name, hyperparameter in _SCALAR_HYPERPARAMETERS.items()
}


@dataclass(frozen=True)
class Settings(TrainingOptions):
    """The option values needed to reproduce a run. The defaults are the course exercise.

    The constructor validates all that does not depend on the data, and raises SettingsError.
    """

    def __post_init__(self) -> None:
        options = get_all_options()
        for name, option in get_declared_options(Settings).items():
            object.__setattr__(self, name, option.validate_value(getattr(self, name)))
        ranges = {name: options[name].validate_value(value_range) for name, value_range in self.given_ranges.items()}
        object.__setattr__(self, "given_ranges", ranges)
        check_grid_size(self.ranges)

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> Settings:
        """Create settings from `data` and option values by name: the inverse of `to_dict`. Raises SettingsError."""
        options = get_all_options()
        if unknown_names := sorted(values.keys() - options.keys() - {"data"}):
            raise SettingsError(tr("There is no setting called “{name}”.").format(name=unknown_names[0]))
        range_names = {
            name for name in values if name in options and isinstance(options[name].value_type, Hyperparameter)
        }
        ranges = {name: values[name] for name in range_names if values[name] is not None}
        return cls(**{name: value for name, value in values.items() if name not in range_names}, given_ranges=ranges)

    def to_dict(self) -> dict[str, Any]:
        """Return `data` and every option's value, by name."""
        values = {name: getattr(self, name, self.given_ranges.get(name)) for name in get_all_options()}
        return {"data": self.data} | values

    @property
    def read_options(self) -> ReadOptions:
        """The options for reading the data."""
        return ReadOptions(**{name: getattr(self, name) for name in get_field_names(ReadOptions)})

    @property
    def dataset_requirements(self) -> DatasetRequirements:
        """The requirements that the model places on the dataset."""
        target_type = TargetType.NONE if self.unlabelled else None
        if self.svm in TASKS:
            target_type = TASKS[self.svm].target_type
        return DatasetRequirements(self.target, target_type, self.kernel == PrecomputedKernel().name)

    @property
    def resolved_metric(self) -> str:
        """The selection metric. By default it follows the class weights, which plain accuracy would cancel."""
        if self.metric != AUTOMATIC:
            return self.metric
        return {"equal": "accuracy", "balanced": "balanced"}.get(self.class_weights, "weighted")

    @property
    def task_type(self) -> type[Task]:
        """The task class. An automatic type means C-SVC until `resolve_for_dataset` is applied."""
        return TASKS.get(self.svm) or get_default_task_type(TargetType.CLASSES)

    @property
    def ranges(self) -> dict[Hyperparameter, ParameterRange]:
        """The first kernel's search range for each hyperparameter, as far as it is known without the data."""
        defaults = self.task_type.get_base_ranges(self.build_kernels()[0])
        return {
            hyperparameter: self.given_ranges.get(hyperparameter.name, value_range)
            for hyperparameter, value_range in defaults.items()
        }

    def build_grid(self) -> Grid:
        """Return the coarse grid of `ranges`."""
        return Grid.from_ranges(self.ranges)

    def build_kernels(self) -> list[Kernel]:
        """Return the kernel, or all that are compared, with the parameters set that the search does not vary."""
        params = {name: value for name in _get_kernel_option_names() if (value := getattr(self, name)) is not None}
        return [kernel.with_params(params) for kernel in get_kernels(self.kernel)]

    def resolve_for_dataset(self, dataset: Dataset | None) -> Settings:
        """Return a copy with the SVM type, and any precomputed kernel, resolved. `dataset` is None for an endgame."""
        context = OptionContext.from_options(self.to_dict(), dataset)
        kernel = self.kernel if self.kernel == ALL_KERNELS else context.kernels[0].name
        return replace(self, svm=context.task_type.name, kernel=kernel)

    def with_explicit_defaults(self) -> Settings:
        """Return a copy with the data-independent defaults filled in, so that it keeps its meaning if they change."""
        settings = self.resolve_for_dataset(None) if self.data.lower() in ENDGAMES else self
        if settings.scale == AUTOMATIC and settings.data.lower() in ENDGAMES:
            settings = replace(settings, scale="zscore")
        if settings.kernel == ALL_KERNELS:
            return settings
        kernel_params: dict[str, Any] = {
            name: settings.build_kernels()[0].params.get(name) for name in _get_kernel_option_names()
        }
        has_fixed_ranges = settings.svm != AUTOMATIC and settings.task_type.has_fixed_ranges
        ranges = (
            {hyperparameter.name: value_range for hyperparameter, value_range in settings.ranges.items()}
            if has_fixed_ranges
            else settings.given_ranges
        )
        return replace(settings, **kernel_params, given_ranges=ranges)

    def get_cache_key(self) -> dict[str, Any]:
        """Return the values that determine a candidate's result on given rows. Equal keys can share results."""
        values = self.with_explicit_defaults().to_dict() | {"metric": self.resolved_metric}
        names = [name for name, option in get_training_options().items() if option.affects_cv_results]
        if self.metric == "f1":
            names.append("positive")
        return {name: values[name] for name in names}

    def get_sampling_key(self) -> tuple[object, ...]:
        """Return the values that, with `get_cache_key`, determine which rows active learning selects."""
        return self.train_size, self.search_rows, self.with_explicit_defaults().given_ranges, self.group

    def with_options(self, **options: Any) -> Settings:
        """Return a copy with `options` applied, ignoring those that are None. Raises SettingsError.

        Options that do not apply to a new kernel or SVM type are reset. The options for reading a file are kept, and
        column names in `ignore` and `categorical` are appended to the existing ones.
        """
        overrides = _convert_scalar_options({name: value for name, value in options.items() if value is not None})
        if "folds" in overrides:
            overrides["folds"] = get_all_options()["folds"].validate_value(overrides["folds"])
            has_range = any(hyperparameter.name in overrides for hyperparameter in get_hyperparameters())
            if overrides["folds"] == LEAVE_ONE_OUT and not has_range:
                # Without an explicit grid, leave-one-out applies only to the best candidate.
                overrides |= {"folds": self.folds, "loo_winner": True}
            else:
                overrides.setdefault("loo_winner", False)
        new_model = Settings(kernel=overrides.get("kernel", self.kernel), svm=overrides.get("svm", self.svm))
        overrides = {name: get_all_options()[name].default for name in self._find_stale_options(new_model)} | overrides
        if overrides.get("data", self.data) != self.data and overrides["data"].lower() in ENDGAMES:
            overrides = vars(ReadOptions()) | {"train_size": None} | overrides
        else:
            for name in overrides.keys() & {"ignore", "categorical"}:
                column_names = getattr(self, name) + READING_OPTIONS[name].validate_value(overrides[name])
                overrides[name] = tuple(dict.fromkeys(column_names))
        settings = Settings.from_dict(self.to_dict() | overrides)
        settings._reject_unused_options(options)
        return settings

    def _find_stale_options(self, new_model: Settings) -> list[str]:
        """Return the names of the options to reset on changing to the SVM type and kernel of `new_model`."""
        if new_model.task_type is not self.task_type:
            stale_names = [name for name in get_task_option_names() if name not in get_field_names(new_model.task_type)]
            if new_model.task_type.target_type is not self.task_type.target_type:
                stale_names += ["positive", "threshold"]
            return [*stale_names, "sampling", *get_model_dependent_option_names()]
        if new_model.kernel != self.kernel:
            # ν and ε belong to the task, so they are kept.
            return [*_get_kernel_option_names(), C_PARAMETER.name, GAMMA_PARAMETER.name]
        return []

    def _reject_unused_options(self, options: Mapping[str, Any]) -> None:
        """Raise SettingsError if `options` sets a parameter that the model does not have."""
        for name in _get_kernel_option_names():
            if options.get(name) is not None and not any(name in kernel.params for kernel in self.build_kernels()):
                message = tr("{option} has no effect with {kernel}: leave it out, or choose another kernel.")
                raise SettingsError(
                    format_message(message, option=OptionReference(name), kernel=OptionReference("kernel", self.kernel))
                )
        for name, hyperparameter in _SCALAR_HYPERPARAMETERS.items():
            if options.get(name) is not None and not any(
                hyperparameter in self.task_type.get_base_ranges(kernel) for kernel in self.build_kernels()
            ):
                message = tr("{option} has no effect with this kernel and type of SVM: leave it out.")
                raise SettingsError(format_message(message, option=OptionReference(name)))


def _convert_scalar_options(options: Mapping[str, Any]) -> dict[str, Any]:
    """Return a copy of `options` with each of SCALAR_OPTIONS replaced by its base-2 logarithm option."""
    overrides = dict(options)
    for name, hyperparameter in _SCALAR_HYPERPARAMETERS.items():
        if name in overrides and hyperparameter.name in overrides:
            message = tr("Give {one} or {other}, not both.")
            raise SettingsError(
                format_message(message, one=OptionReference(name), other=OptionReference(hyperparameter.name))
            )
        if name in overrides:
            overrides[hyperparameter.name] = math.log2(SCALAR_OPTIONS[name].validate_value(overrides.pop(name)))
    return overrides


def check_grid_size(ranges: Mapping[Hyperparameter, ParameterRange]) -> None:
    """Raise SettingsError if the grid of `ranges` has more than MAX_CANDIDATES candidates."""
    candidate_count = math.prod(value_range.count_values() for value_range in ranges.values())
    if candidate_count > MAX_CANDIDATES:
        message = tr("The grid has {cells:,} cells, and the limit is {limit:,}.")
        raise SettingsError(message.format(cells=candidate_count, limit=MAX_CANDIDATES))


def get_hyperparameters() -> list[Hyperparameter]:
    """Return every hyperparameter that a grid can vary."""
    return list(HYPERPARAMETERS.values())


def get_all_options() -> dict[str, Option]:
    """Return every option by name, in display order."""
    declared_options = get_declared_options(Settings)
    options: dict[str, Option] = {}
    for name in get_field_names(Settings):
        if name == "given_ranges":
            options |= {
                hyperparameter.name: _make_range_option(hyperparameter) for hyperparameter in get_hyperparameters()
            }
        elif name in declared_options:
            options[name] = declared_options[name]
    return options


def get_training_options() -> dict[str, Option]:
    """Return the options other than those for reading a file."""
    return {name: option for name, option in get_all_options().items() if name not in READING_OPTIONS}


def get_model_dependent_option_names() -> list[str]:
    """Return the names of the options whose defaults depend on the kernel and the task."""
    return [*_get_kernel_option_names(), *(hyperparameter.name for hyperparameter in get_hyperparameters())]


@cache
def get_task_option_names() -> list[str]:
    """Return the names of the options that are fields of some task."""
    return [name for name in get_field_names(Settings) if any(name in get_field_names(task) for task in TASKS.values())]


def _make_range_option(hyperparameter: Hyperparameter) -> Option:
    def is_applicable(context: OptionContext) -> bool:
        return any(hyperparameter in context.task_type.get_base_ranges(kernel) for kernel in context.kernels)

    return Option(
        hyperparameter.name,
        hyperparameter,
        None,
        hyperparameter.display_name,
        hyperparameter.help,
        default_description=translatable("to suit the data"),
        is_applicable=is_applicable,
        affects_cv_results=False,
    )


@cache
def _get_kernel_option_names() -> list[str]:
    return [name for name in get_field_names(Settings) if any(name in kernel.params for kernel in KERNELS.values())]


# The engineered features are weighted, and scaling would remove the weights.
_ENGINEERED_FEATURE_SETTINGS = Settings(features="geometry", scale="none", refine=False)
_ERROR_DRIVEN_SETTINGS = _ENGINEERED_FEATURE_SETTINGS.with_options(features="detailed", sampling=ERROR_DRIVEN_SAMPLING)

PRESETS = {
    "course": Settings(),
    "course-full": Settings().with_options(log2c=(-5, 15, 1), log2g=(-15, 3, 1)),
    "krk-best": _ENGINEERED_FEATURE_SETTINGS.with_options(log2c=(-4, 8, 2), log2g=(-9, 1, 2)),
    "krk-depth": _ENGINEERED_FEATURE_SETTINGS.with_options(
        target="depth", features="detailed", train_size=25_250, log2c=(6, 10, 2), log2g=(-6, -4, 1)
    ),
    "kpk-best": _ENGINEERED_FEATURE_SETTINGS.with_options(data="kpk", log2c=(2, 12, 2), log2g=(-9, -3, 1)),
    "kpk-active": _ENGINEERED_FEATURE_SETTINGS.with_options(
        data="kpk", sampling=UNCERTAINTY_SAMPLING, log2c=(6, 10, 2), log2g=(-4, -3, 1)
    ),
    "krk-perfect": _ERROR_DRIVEN_SETTINGS.with_options(train_size=1500, log2c=(8, 14, 2), log2g=(-6, -4, 1)),
    "kpk-perfect": _ERROR_DRIVEN_SETTINGS.with_options(
        data="kpk", train_size=2500, log2c=(10, 14, 2), log2g=(-7, -5, 1)
    ),
}
#: The display title of each preset, and of the bundled run with that name.
_PRESET_TITLES = {
    "course": translatable("Course exercise"),
    "course-full": translatable("Course exercise, full grid"),
    "krk-best": translatable("Rook ending, best features"),
    "krk-depth": translatable("Rook ending, moves to mate"),
    "kpk-best": translatable("Pawn ending"),
    "kpk-active": translatable("Pawn ending, active learning"),
    "krk-perfect": translatable("Rook ending, never wrong"),
    "kpk-perfect": translatable("Pawn ending, never wrong"),
}
BUNDLED_RUNS = ("course", "krk-best", "krk-perfect", "krk-depth", "kpk-best", "kpk-active", "kpk-perfect")
#: The bundled run that predicts each endgame by default.
DEFAULT_RUNS = {"krk": "krk-best", "kpk": "kpk-best"}


def get_preset(name: str) -> Settings:
    """Return the settings of the preset `name`. Raises SettingsError if there is none."""
    if name not in PRESETS:
        message = tr("There is no preset called “{name}”; choose from {choices}.")
        raise SettingsError(message.format(name=name, choices=", ".join(PRESETS)))
    return PRESETS[name]


def get_preset_title(name: str) -> str:
    """Return the translated title of a preset or bundled run. Any other `name` is returned unchanged."""
    return tr(_PRESET_TITLES[name]) if name in _PRESET_TITLES else name


def find_preset_name(settings: Settings) -> str | None:
    """Return the name of the preset that trains the same model as `settings`, or None."""
    key = _get_preset_key(settings)
    return next((name for name, preset_key in _get_preset_keys().items() if preset_key == key), None)


def _get_preset_key(settings: Settings) -> tuple[object, ...]:
    refines = settings.refine and settings.sampling != ERROR_DRIVEN_SAMPLING
    return (
        settings.read_options,
        settings.get_cache_key(),
        settings.ranges,
        refines,
        settings.search_rows,
        settings.train_size or ENDGAME_TRAIN_SIZE,
    )


@cache
def _get_preset_keys() -> dict[str, tuple[object, ...]]:
    return {name: _get_preset_key(preset) for name, preset in PRESETS.items()}


def get_bundled_path(name: str) -> Path:
    """Return the path of the bundled run `name`."""
    return Path(__file__).parents[2] / "data" / f"{name}.esvm"
