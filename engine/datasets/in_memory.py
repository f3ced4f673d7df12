"""The entry points for lists, arrays, dictionaries and data frames. Messages count their rows as lines."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..common import Array, DataError, OptionReference, format_message, is_sparse, tr
from ..svm import TargetType
from .alignment import AlignedRows, align_rows
from .building import build_dataset, plan_table, prepare_table
from .column_names import make_column_names
from .conversion import convert_subject_ids
from .dataset import Dataset, DatasetSchema, Label
from .encoders import PrecomputedKernelEncoder, SparseEncoder
from .inference.label import ONE_CLASS_OPTION
from .inference.summary import summarize_table
from .loading import append_test_file, append_test_rows, check_can_test
from .options import DEFAULT_REQUIREMENTS, TEST_FILE_OPTIONS, DatasetRequirements, ReadOptions
from .raw_table import CategoricalColumn, RawTable
from .readers.frames import read_column, read_columns
from .typed_columns import TypedColumn, build_table_from_columns, build_table_from_matrix, format_value

#: The reading options that apply to any in-memory data.
_IN_MEMORY_OPTIONS = ("ignore", "keep", "categorical", "group", "missing", "plain", "unlabelled")


def build_dataset_from_memory(
    rows: object, labels: object, options: ReadOptions, requirements: DatasetRequirements = DEFAULT_REQUIREMENTS
) -> Dataset:
    """Return a dataset of ordinary data. If `labels` is None, they are a column of the data frame `rows`."""
    applicable_options = {*_IN_MEMORY_OPTIONS, *(["label_column"] if labels is None else [])}
    applicable_options.update(["test", "encoding", *TEST_FILE_OPTIONS] if options.test else [])
    if names := [name for name in options.get_changed_options() if name not in applicable_options]:
        raise DataError(
            format_message(tr("{option} does not apply to these rows and labels."), option=OptionReference(names[0]))
        )
    label_column = None if labels is None else read_column(labels)
    label_name = getattr(labels, "name", None)
    if not isinstance(label_name, str) or not label_name:
        label_name = _get_default_label_name(label_column, options, requirements)
    table, columns = _build_table(rows, label_column, label_name)
    if labels is None and not table.metadata.has_header and requirements.target_type != TargetType.NONE:
        template = tr("Training on an array needs its labels too, unless {option} is to look for outliers.")
        raise DataError(format_message(template, option=ONE_CLASS_OPTION))
    data = prepare_table(table.with_metadata(encoding=options.encoding), options, requirements)
    plan = plan_table(data, options, requirements, is_in_memory=True)
    class_labels = None
    original_by_class: dict[str, Label] = {}
    label_index = plan.assignment.layout.label_index
    if plan.assignment.target_type == TargetType.CLASSES and label_index is not None:
        class_labels, original_by_class = _encode_original_labels((label_column or columns[label_index]).values)
    dataset = build_dataset(data, plan, options, requirements, class_labels)
    original_labels = tuple(original_by_class[name] for name in dataset.classes if original_by_class)
    dataset = replace(dataset, name="array", schema=replace(dataset.schema, original_labels=original_labels))
    return append_test_file(dataset, options)


def align_rows_from_memory(rows: Any, schema: DatasetSchema, labels: object = None) -> AlignedRows:
    """Return `rows`, and any separate `labels`, as a model with `schema` takes them. Raises DataError."""
    encoder = schema.encoder
    label_column = None if labels is None else read_column(labels)
    if _is_numeric_matrix(rows) and isinstance(encoder, SparseEncoder | PrecomputedKernelEncoder):
        _check_label_count(rows.shape[0], label_column)
        return align_rows(build_table_from_matrix(rows, label_column), ReadOptions(""), schema)
    table, columns = _build_table(rows, label_column, schema.label_name or "class")
    if (
        isinstance(encoder, PrecomputedKernelEncoder)
        and not table.metadata.has_header
        and len(columns) == encoder.sample_count + 1
    ):
        return align_rows(table, ReadOptions("", ignore=("#1",)), schema)
    names = table.names[: len(columns)]
    if names == tuple(map(str, range(len(names)))) and "0" not in schema.layout.names:
        table = table.with_metadata(has_header=False)  # pandas numbers the columns that nobody has named.
    return align_rows(table, ReadOptions(""), schema)


def append_test_data(dataset: Dataset, test: object, options: ReadOptions) -> Dataset:
    """Append in-memory test rows: a table that holds its label, or a (rows, labels) pair. Raises DataError."""
    check_can_test(dataset)
    is_pair = isinstance(test, tuple) and len(test) == 2 and np.ndim(test[0]) == 2
    rows, labels = test if isinstance(test, tuple) and is_pair else (test, None)
    try:
        return append_test_rows(dataset, align_rows_from_memory(rows, dataset.schema, labels), options)
    except DataError as error:
        raise DataError(
            format_message(tr("In {option}: {problem}"), option=OptionReference("test"), problem=error.message)
        ) from error


def with_subjects(dataset: Dataset, subjects: object) -> Dataset:
    """Group the training rows by `subjects`, which has a value for each row of the source. Raises DataError."""
    table = build_table_from_columns([read_column(subjects)], ["group"])
    mask = np.ones(len(dataset), dtype=bool) if dataset.source_mask is None else dataset.source_mask
    if len(table) != len(mask):
        template = tr("{option} has {count:,} values, but there are {rows:,} rows.")
        raise DataError(format_message(template, option=OptionReference("group"), count=len(table), rows=len(mask)))
    subject_ids = convert_subject_ids(table, 0, is_required=True)[mask]
    return replace(dataset, subject_ids=np.hstack([subject_ids, np.full(dataset.test_row_count, -1)]))


def _build_table(rows: Any, labels: TypedColumn | None, label_name: str) -> tuple[RawTable, list[TypedColumn]]:
    """Return the table of `rows` with any `labels` last, and the columns of `rows` unless they are sparse."""
    if _is_numeric_matrix(rows) and is_sparse(rows):
        _check_label_count(rows.shape[0], labels)
        return build_table_from_matrix(rows, labels, label_name), []
    columns, header = read_columns(rows)
    _check_label_count(len(columns[0].values), labels)
    if labels is None:
        return build_table_from_columns(columns, header), columns
    table = build_table_from_columns([*columns, labels], header)
    names = make_column_names([*table.names[:-1], label_name])
    return table.with_metadata(names=names, label_indices=(len(columns),)), columns


def _get_default_label_name(labels: TypedColumn | None, options: ReadOptions, requirements: DatasetRequirements) -> str:
    """Return "target" for labels that will train a regression, and otherwise "class"."""
    if labels is None or requirements.target_type is not None or "class" in options.categorical:
        return "target" if requirements.target_type == TargetType.CONTINUOUS else "class"
    return "target" if summarize_table(build_table_from_columns([labels])).columns[0].is_continuous else "class"


def _check_label_count(row_count: int, labels: TypedColumn | None) -> None:
    if labels is not None and len(labels.values) != row_count:
        template = tr("There are {rows:,} rows but {labels:,} labels.")
        raise DataError(template.format(rows=row_count, labels=len(labels.values)))


def _is_numeric_matrix(rows: Any) -> bool:
    """Return whether `rows` is a non-empty numpy array or scipy matrix of real numbers, with two dimensions."""
    is_array = isinstance(rows, np.ndarray) or hasattr(rows, "tocsr")
    return is_array and rows.ndim == 2 and rows.dtype.kind in "biuf" and 0 not in rows.shape


def _encode_original_labels(values: Array) -> tuple[CategoricalColumn, dict[str, Label]]:
    """Name the classes without merging any, and return each name's original value."""
    labels = [label.item() if isinstance(label, np.generic) else label for label in values.tolist()]
    if not all(isinstance(label, Label) or not format_value(label) for label in labels):
        raise DataError(tr("Each label must be a text, a number, True or False."))
    code_by_label = {label: code for code, label in enumerate(dict.fromkeys(labels))}
    names = list(map(format_value, code_by_label))
    original_by_class = {name: label for name, label in zip(names, code_by_label, strict=True) if name}
    if len(original_by_class) < sum(map(bool, names)):
        raise DataError(tr("Some labels are the same but for their type: make them all texts, or all numbers."))
    return CategoricalColumn(names, np.array([code_by_label[label] for label in labels])), original_by_class
