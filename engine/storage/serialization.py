"""Conversion of settings, datasets, models and search results to and from the stored schema.

Settings also convert to standalone JSON, which is how the window persists its form.
"""

import json
import sys
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import msgspec
import numpy as np

from ..common import (
    Array,
    IntArray,
    Matrix,
    MessageTemplate,
    OptionReference,
    SettingsError,
    get_message_parts,
    is_sparse,
    tr,
)
from ..datasets import (
    ChessEncoder,
    Column,
    ColumnLayout,
    Dataset,
    DatasetSchema,
    FeatureEncoder,
    PrecomputedKernelEncoder,
    SparseEncoder,
    TableEncoder,
)
from ..endgames import ENDGAMES, FEATURE_SETS, Target
from ..model_selection import CandidateResult, CandidateScorer, SearchResults, Split
from ..svm import (
    HYPERPARAMETERS,
    INFEASIBLE_NU_REASON,
    PREDICTION_OVERFLOW_REASON,
    TASKS,
    ClassificationTask,
    CSvcTask,
    Grid,
    Hyperparameter,
    Kernel,
    OneClassTask,
    ParameterSet,
    RegressionTask,
    TargetType,
    Task,
)
from ..training import NOT_SEARCHED, RANDOM_SAMPLING, SamplingHistory, SamplingRound, Settings, get_all_options
from . import schema
from .migrations import SETTINGS_MIGRATIONS, apply_migrations
from .schema import FORMAT_VERSION
from .validation import (
    ArrayValidator,
    InconsistentRunError,
    get_registered,
    get_registered_kernel,
    make_inconsistency_error,
    require_consistent,
)

#: The stored key of each kernel parameter, by its name in `Kernel.params`. The stored keys never change.
_STORED_KERNEL_KEYS = {"degree": "degree", "gamma": "gamma", "coef0": "coef0"}

#: The message for each stored failure code. Any other failure, such as a crashed worker, is stored as its text.
_FAILURE_REASONS = {
    "infeasible_nu": INFEASIBLE_NU_REASON,
    "prediction_overflow": PREDICTION_OVERFLOW_REASON,
    "kernel_overflow": Task.no_solution_reason,
    "no_margin": TASKS["nu-svc"].no_solution_reason,
    "no_boundary": OneClassTask.no_solution_reason,
}
_FAILURE_CODES = {reason: code for code, reason in _FAILURE_REASONS.items()}


def serialize_settings(settings: Settings) -> schema.OptionValues:
    """Return the option values by public name, with tuples as lists."""
    return {name: list(value) if isinstance(value, tuple) else value for name, value in settings.to_dict().items()}


def deserialize_settings(stored: schema.OptionValues) -> Settings:
    """Rebuild settings. Raises SettingsError for an unknown option or an invalid value."""
    if not isinstance(stored.get("data", ""), str):
        raise SettingsError(str(make_inconsistency_error("data")))
    return Settings.from_dict(
        {name: tuple(value) if isinstance(value, list) else value for name, value in stored.items()}
    )


def serialize_kernel(kernel: Kernel) -> schema.StoredComponent:
    """Convert `kernel` to its name and parameters. Raises KeyError for a parameter that has no stored key."""
    parameters = {_STORED_KERNEL_KEYS[name]: value for name, value in kernel.params.items()}
    return schema.StoredComponent(kernel.name, parameters)


def deserialize_kernel(stored: schema.StoredComponent) -> Kernel:
    """Rebuild a kernel. Raises InconsistentRunError, or SettingsError for an invalid parameter value."""
    kernel = get_registered_kernel(stored.name)
    _check_parameter_names(stored, serialize_kernel(kernel).parameters)
    require_consistent(None not in stored.parameters.values(), "kernel")
    options = get_all_options()
    params = {}
    for name in kernel.params:
        key = _STORED_KERNEL_KEYS[name]
        # A searched parameter such as gamma has no option of its own. Like coef0, it must be a finite number.
        option = options.get(key) or replace(options["coef0"], name=key)
        params[name] = option.validate_value(stored.parameters[key])
    return kernel.with_params(params)


def serialize_task(task: Task) -> schema.StoredComponent:
    """Convert `task` to its name and parameters. The number of classes is stored with the dataset."""
    parameters: dict[str, schema.Scalar | list[float]] = {}
    if isinstance(task, ClassificationTask):
        parameters["multiclass"] = task.multiclass
        parameters["metric"] = task.metric
        parameters["detected"] = task.f1_positive_class
    if isinstance(task, CSvcTask):
        weights = task.class_weights
        parameters["class_weights"] = weights if isinstance(weights, str) else list(weights)
    if isinstance(task, OneClassTask):
        parameters["normal"] = task.normal
        parameters["labelled"] = task.is_labeled
    if isinstance(task, RegressionTask):
        parameters["unit"] = task.target_scale
    return schema.StoredComponent(task.name, parameters)


def deserialize_task(stored: schema.StoredComponent, class_count: int) -> Task:
    """Rebuild a task for `class_count` classes. Raises InconsistentRunError."""
    task = get_registered(TASKS, stored.name)(class_count)
    _check_parameter_names(stored, serialize_task(task).parameters)
    try:
        task = _with_stored_parameters(task, stored)
        # These lookups raise KeyError for an unknown multi-class strategy or metric.
        _ = task.strategy
        _ = task.scorer
    except (msgspec.ValidationError, KeyError) as error:
        raise make_inconsistency_error("task") from error
    return task


def _with_stored_parameters(task: Task, stored: schema.StoredComponent) -> Task:
    """Invert `serialize_task`. Raises msgspec.ValidationError for a value of the wrong type."""

    def read_parameter(key: str, value_type: Any) -> Any:
        return msgspec.convert(stored.parameters[key], value_type)

    if isinstance(task, ClassificationTask):
        task = replace(
            task,
            multiclass=read_parameter("multiclass", str),
            metric=read_parameter("metric", str),
            f1_positive_class=read_parameter("detected", int | None),
        )
    if isinstance(task, CSvcTask):
        task = replace(task, class_weights=read_parameter("class_weights", str | tuple[float, ...]))
    if isinstance(task, OneClassTask):
        task = replace(task, normal=read_parameter("normal", int), is_labeled=read_parameter("labelled", bool))
    if isinstance(task, RegressionTask):
        task = replace(task, target_scale=read_parameter("unit", float))
    return task


def _check_parameter_names(component: schema.StoredComponent, expected_names: Iterable[str]) -> None:
    """Raise InconsistentRunError unless `component.parameters` has exactly `expected_names`."""
    expected = sorted(expected_names)
    actual = sorted(component.parameters)
    if actual != expected:
        template = tr("expected the parameters {expected} for “{name}”, got {actual}")
        raise InconsistentRunError(template.format(name=component.name, expected=expected, actual=actual))


def serialize_partition(split: Split, folds: IntArray, sampling_history: SamplingHistory | None) -> dict[str, Array]:
    """Return the arrays of the train/test split, the folds and any initial active learning sample, by name."""
    arrays = {"train": split.train_indices, "test": split.test_indices, "folds": folds}
    if sampling_history:
        arrays["first"] = sampling_history.initial_indices
    return arrays


def deserialize_partition(arrays: ArrayValidator, row_count: int) -> tuple[Split, IntArray]:
    """Return the train/test split and each training row's fold. Raises InconsistentRunError."""
    split = Split(arrays.get_indices("train", row_count), arrays.get_indices("test", row_count))
    folds = arrays.get_indices("folds", row_count, shape=split.train_indices.shape, minimum=NOT_SEARCHED)
    return split, folds


def serialize_sampling_history(history: SamplingHistory | None) -> schema.StoredSamplingHistory | None:
    """Convert an active learning history. `serialize_partition` stores its initial indices."""
    if history is None:
        return None
    rounds = [
        schema.StoredSamplingRound(rows=entry.rows, errors=entry.errors, random_errors=entry.random_errors)
        for entry in history.rounds
    ]
    return schema.StoredSamplingHistory(kernel=history.kernel_name, point=history.parameters.to_dict(), rounds=rounds)


def deserialize_sampling_history(
    stored: schema.StoredSamplingHistory | None, settings: Settings, task: Task, arrays: ArrayValidator, row_count: int
) -> SamplingHistory | None:
    """Rebuild an active learning history, or return None for random sampling. Raises InconsistentRunError."""
    require_consistent((stored is None) == (settings.sampling == RANDOM_SAMPLING), "sample")
    if stored is None:
        return None
    kernel = get_registered({kernel.name: kernel for kernel in settings.build_kernels()}, stored.kernel)
    initial_indices = arrays.get_indices("first", row_count)
    require_consistent(len(initial_indices) > 0, "first")
    rounds = tuple(SamplingRound(entry.rows, entry.errors, entry.random_errors) for entry in stored.rounds)
    parameters = deserialize_parameters(stored.point, tuple(task.get_base_ranges(kernel)))
    return SamplingHistory(initial_indices, rounds, stored.kernel, parameters)


def serialize_search_results(results: SearchResults) -> schema.StoredSearchResults:
    """Convert search results, including those of other kernels."""
    return schema.StoredSearchResults(
        kernel=results.kernel_name,
        grids=[
            {hyperparameter.name: list(values) for hyperparameter, values in grid.coordinates.items()}
            for grid in results.grids
        ],
        sizes=list(map(list, results.candidate_scorer.fold_totals)),
        leave_one_out=results.candidate_scorer.is_leave_one_out,
        cells=[
            schema.StoredCandidateResult(
                candidate.parameters.to_dict(), list(map(list, candidate.fold_errors)), candidate.reached_max_iterations
            )
            for candidate in results.candidates.values()
        ],
        failed=[
            schema.StoredCandidateFailure(parameters.to_dict(), _FAILURE_CODES.get(reason, reason))
            for parameters, reason in results.failures.items()
        ],
        best=results.best_parameters.to_dict() if results.best_parameters else None,
        rivals=list(map(serialize_search_results, results.other_kernel_results)),
    )


def deserialize_search_results(stored: schema.StoredSearchResults, task: Task) -> SearchResults:
    """Rebuild search results, including those of other kernels. Raises InconsistentRunError."""
    require_consistent(stored.grids, "grids")
    hyperparameters = tuple(get_registered(HYPERPARAMETERS, name) for name in stored.grids[0])
    candidates = {}
    for candidate in stored.cells:
        parameters = deserialize_parameters(candidate.point, hyperparameters)
        candidates[parameters] = CandidateResult(parameters, tuple(map(tuple, candidate.errors)), candidate.capped)
    grids = tuple(
        Grid({hyperparameter: tuple(get_registered(grid, hyperparameter.name)) for hyperparameter in hyperparameters})
        for grid in stored.grids
    )
    return SearchResults(
        grids=grids,
        candidates=candidates,
        candidate_scorer=CandidateScorer(tuple(map(tuple, stored.sizes)), task.scorer, stored.leave_one_out),
        best_parameters=None if stored.best is None else deserialize_parameters(stored.best, hyperparameters),
        failures={
            deserialize_parameters(failure.point, hyperparameters): _FAILURE_REASONS.get(failure.reason, failure.reason)
            for failure in stored.failed
        },
        kernel_name=stored.kernel,
        other_kernel_results=tuple(deserialize_search_results(results, task) for results in stored.rivals),
    )


def deserialize_parameters(stored: schema.Coordinates, hyperparameters: tuple[Hyperparameter, ...]) -> ParameterSet:
    """Rebuild a parameter set in the order of `hyperparameters`. Raises InconsistentRunError if one is missing."""
    return ParameterSet(
        tuple(get_registered(stored, hyperparameter.name) for hyperparameter in hyperparameters), hyperparameters
    )


def serialize_encoder(encoder: FeatureEncoder) -> schema.StoredEncoder:
    """Convert `encoder` to the stored struct of its type."""
    if isinstance(encoder, ChessEncoder):
        return schema.StoredChessEncoder(encoder.endgame.name, encoder.target, encoder.feature_set)
    if isinstance(encoder, SparseEncoder):
        return schema.StoredSparseEncoder(encoder.feature_count)
    if isinstance(encoder, PrecomputedKernelEncoder):
        return schema.StoredPrecomputedKernelEncoder(encoder.sample_count)
    assert isinstance(encoder, TableEncoder)
    columns = [
        schema.StoredColumn(column.name, list(column.categories), column.fill_value, column.unit)
        for column in encoder.columns
    ]
    return schema.StoredTableEncoder(columns, get_all_options()["missing"].validate_value(encoder.missing))


def deserialize_encoder(stored: schema.StoredEncoder) -> FeatureEncoder:
    """Rebuild an encoder. Raises InconsistentRunError for an unknown endgame, target or feature set."""
    if isinstance(stored, schema.StoredChessEncoder):
        target = stored.target and get_registered({target.value: target for target in Target}, stored.target)
        feature_set = get_registered({name: name for name in FEATURE_SETS}, stored.feature_set)
        return ChessEncoder(get_registered(ENDGAMES, stored.endgame), target or None, feature_set)
    if isinstance(stored, schema.StoredSparseEncoder):
        return SparseEncoder(stored.width)
    if isinstance(stored, schema.StoredPrecomputedKernelEncoder):
        return PrecomputedKernelEncoder(stored.size)
    columns = tuple(
        Column(column.name, tuple(column.categories), column.fill, column.unit) for column in stored.columns
    )
    return TableEncoder(columns, stored.missing)


def _serialize_layout(layout: ColumnLayout) -> schema.StoredColumnLayout:
    return schema.StoredColumnLayout(
        names=list(layout.names),
        named=layout.has_header,
        label=layout.label_index,
        inputs=list(layout.feature_indices),
        identifier=layout.id_index,
        group=layout.group_index,
        decimal=get_all_options()["decimal"].validate_value(layout.decimal),
        first_index=layout.first_index,
        unmentioned=list(layout.unused_features),
        corner=layout.board_origin,
        time_index=layout.time_index,
        is_time_descending=layout.is_time_descending,
        label_unit=layout.label_unit,
        encoding=layout.encoding,
        is_transposed=layout.is_transposed,
    )


def _deserialize_layout(stored: schema.StoredColumnLayout) -> ColumnLayout:
    if any(index is not None and index >= len(stored.names) for index in (stored.time_index, stored.group)):
        raise make_inconsistency_error("layout")
    return ColumnLayout(
        names=tuple(stored.names),
        has_header=stored.named,
        label_index=stored.label,
        feature_indices=tuple(stored.inputs),
        id_index=stored.identifier,
        group_index=stored.group,
        time_index=stored.time_index,
        is_time_descending=stored.is_time_descending,
        label_unit=stored.label_unit,
        decimal=stored.decimal,
        encoding=stored.encoding,
        is_transposed=stored.is_transposed,
        first_index=stored.first_index,
        unused_features=tuple(stored.unmentioned),
        board_origin=stored.corner,
    )


def _deserialize_dataset_schema(stored: schema.StoredDataset) -> DatasetSchema:
    layout = _deserialize_layout(stored.layout)
    _check_layout(layout, stored.inputs)
    require_consistent(len(stored.given) in (0, len(stored.classes)), "given")
    encoder = deserialize_encoder(stored.inputs)
    target_type = TargetType(stored.labels)
    require_consistent((target_type is TargetType.CONTINUOUS) != bool(stored.classes), "classes")
    return DatasetSchema(encoder, tuple(stored.classes), layout, tuple(stored.given), target_type)


def _check_layout(layout: ColumnLayout, encoder: schema.StoredEncoder) -> None:
    """Raise InconsistentRunError unless `layout` has the feature columns that `encoder` needs, all within range."""
    match encoder:
        case schema.StoredTableEncoder(columns):
            valid_column_counts = [len(columns)]
        case schema.StoredPrecomputedKernelEncoder(size):
            valid_column_counts = [size]
        case schema.StoredChessEncoder() if layout.names:
            valid_column_counts = [0, 1, 3, 4, 6, 7]
        case _:
            return  # Sparse rows and built-in endgames have no feature columns.
    require_consistent(len(layout.feature_indices) in valid_column_counts, "layout")
    require_consistent(max((layout.label_index or 0, *layout.feature_indices)) < len(layout.names), "layout")


def _serialize_values(values: Matrix) -> dict[str, Array]:
    if is_sparse(values):
        return {"values": values.data, "value_columns": values.indices, "row_starts": values.indptr}
    return {"values": values}


def _deserialize_values(stored: schema.StoredEncoder, row_count: int, arrays: ArrayValidator) -> Matrix:
    match stored:
        case schema.StoredTableEncoder(columns):
            return arrays.get_floats("values", (row_count, len(columns)), allow_nan=True)
        case schema.StoredPrecomputedKernelEncoder(sample_count):
            values = arrays.get_floats("values", (row_count, sample_count + 1))
            if not ((values[:, 0] >= 0) & (values[:, 0] <= sample_count)).all():
                raise make_inconsistency_error("values.npy")
            return values
        case schema.StoredSparseEncoder(feature_count):
            from ..common import SparseRows

            column_indices = arrays.get_indices("value_columns", feature_count)
            row_starts = arrays.get_indices("row_starts", len(column_indices) + 1, (row_count + 1,))
            if row_starts[0] or row_starts[-1] != len(column_indices) or (np.diff(row_starts) < 0).any():
                raise make_inconsistency_error("row_starts.npy")
            data = arrays.get_floats("values", column_indices.shape)
            return SparseRows((data, column_indices, row_starts), shape=(row_count, feature_count))
    # A chess position is three squares and the side to move.
    return arrays.get_indices("values", 64, (row_count, 4))


def serialize_dataset(dataset: Dataset) -> tuple[schema.StoredDataset, dict[str, Array]]:
    """Return the dataset's metadata, and its arrays by name."""
    notes: list[list[str | schema.StoredOptionReference]] = [
        [
            part if isinstance(part, str) else schema.StoredOptionReference(part.option, part.value)
            for part in get_message_parts(note)
        ]
        for note in dataset.notes
    ]
    stored = schema.StoredDataset(
        name=dataset.name,
        inputs=serialize_encoder(dataset.encoder),
        labels=dataset.schema.target_type.value,
        classes=list(dataset.classes),
        given=list(dataset.schema.original_labels),
        layout=_serialize_layout(dataset.schema.layout),
        test_rows=dataset.test_row_count,
        notes=notes,
        has_subjects=dataset.subject_ids is not None,
    )
    arrays = _serialize_values(dataset.values) | {"labels": dataset.labels, "lines": dataset.lines}
    if dataset.subject_ids is not None:
        arrays["subjects"] = dataset.subject_ids
    return stored, arrays


def deserialize_dataset(stored: schema.StoredDataset, arrays: ArrayValidator) -> Dataset:
    """Rebuild a dataset from its metadata and arrays. Raises InconsistentRunError."""
    dataset_schema = _deserialize_dataset_schema(stored)
    lines = arrays.get_indices("lines", sys.maxsize)
    if stored.classes:
        labels = arrays.get_indices("labels", len(stored.classes), lines.shape)
    else:
        labels = arrays.get_floats("labels", lines.shape)
    values = _deserialize_values(stored.inputs, len(lines), arrays)
    notes = tuple(
        MessageTemplate(
            tuple(part if isinstance(part, str) else OptionReference(part.option, part.value) for part in note)
        )
        for note in stored.notes
    )
    subject_ids = arrays.get_indices("subjects", sys.maxsize, labels.shape, minimum=-1) if stored.has_subjects else None
    return Dataset(
        name=stored.name,
        schema=dataset_schema,
        values=values,
        labels=labels,
        lines=lines,
        test_row_count=stored.test_rows,
        notes=notes,
        subject_ids=subject_ids,
    )


def encode_settings(settings: Settings) -> str:
    """Return `settings` as JSON, with the format version."""
    return json.dumps({"format": FORMAT_VERSION, "settings": serialize_settings(settings)})


def decode_settings(text: str) -> Settings | None:
    """Parse settings JSON of the current or an earlier format. Return None if it is invalid."""
    try:
        stored = json.loads(text)
        if "format" not in stored:  # Format 1 stored the bare settings.
            stored = {"format": 1, "settings": stored}
        return deserialize_settings(apply_migrations(stored["settings"], stored["format"], SETTINGS_MIGRATIONS))
    except ValueError, LookupError, TypeError, AttributeError:
        return None
