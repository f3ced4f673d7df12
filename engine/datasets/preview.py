"""Reading as much of a file as can be read, to display it with what was inferred or must be asked."""

from contextlib import suppress
from dataclasses import replace
from itertools import islice

import numpy as np

from ..common import Matrix, UserError, tr
from ..svm import TargetType
from .building import SummarizedTable, TablePlan, build_dataset, plan_table, prepare_table
from .column_names import format_column_reference, get_default_column_name
from .encoders import format_sparse_row
from .inference.columns import get_declared_label, select_columns
from .inference.label import AmbiguousLabelError
from .loading import append_test_file
from .options import DEFAULT_REQUIREMENTS, DatasetRequirements, ReadOptions
from .preview_types import ColumnPreview, ColumnRole, Preview
from .raw_table import RawTable
from .readers.base import Reader
from .readers.registry import open_reader
from .sparse import is_wide_and_sparse
from .typed_columns import densify_table

_MAX_ROWS = 50
_MAX_COLUMNS = 300


def preview_file(options: ReadOptions, requirements: DatasetRequirements = DEFAULT_REQUIREMENTS) -> Preview:
    """Take the steps of `load_dataset` as far as they succeed. An error is returned in the preview, not raised."""
    preview = Preview()
    reader = table = data = plan = None
    try:
        reader = open_reader(options)
        preview = Preview(sheet_names=tuple(reader.get_sheet_names()))
        table = reader.read_table()
        data = prepare_table(table, options, requirements)
        plan = plan_table(data, options, requirements)
        preview = replace(preview, label_index=plan.assignment.layout.label_index)
        preview = replace(preview, dataset=append_test_file(build_dataset(data, plan, options, requirements), options))
    except UserError as error:
        candidates = tuple(error.candidate_indices) if isinstance(error, AmbiguousLabelError) else ()
        preview = replace(preview, error=error.message, label_candidates=candidates)
    if table is None:
        return _with_records(preview, reader) if reader else preview
    if table.matrix is not None and is_wide_and_sparse(table.matrix):
        return _with_sparse_rows(preview, table)
    table = data.table if data else densify_table(table.select_rows(np.arange(len(table)) < _MAX_ROWS))
    header = table.names[: min(table.count_used_columns(), _MAX_COLUMNS)]
    row_indices = range(min(len(table), _MAX_ROWS))
    rows = tuple(tuple(table.get_text(row_index, index) for index in range(len(header))) for row_index in row_indices)
    names = () if table.metadata.is_libsvm else table.names
    references = tuple(
        format_column_reference(index) if name.startswith("#") else name for index, name in enumerate(names)
    )
    preview = replace(preview, references=references, header=header, rows=rows)
    # An option may refer to a column that does not exist, which is then the preview's error already.
    with suppress(UserError):
        preview = replace(preview, columns=_describe_columns(data, options, plan, preview) if data else ())
    return preview


def _describe_columns(
    data: SummarizedTable, options: ReadOptions, plan: TablePlan | None, preview: Preview
) -> tuple[ColumnPreview, ...]:
    """Until the label is known, every column that can be a feature counts as one."""
    metadata = data.summary.metadata
    layout = preview.dataset.schema.layout if preview.dataset else plan and plan.assignment.layout
    if layout:
        roles = dict.fromkeys(layout.feature_indices, ColumnRole.FEATURE)
        group_index = layout.group_index
        label_index = layout.label_index
    else:
        roles = dict.fromkeys(select_columns(data.summary, options).usable_indices, ColumnRole.FEATURE)
        group_index = None if options.group is None else metadata.find_column(options.group)
        label_index = get_declared_label(metadata, options)
    columns = []
    for index, summary in enumerate(data.summary.columns[: len(preview.header)]):
        is_label = index == label_index
        role = ColumnRole.LABEL if is_label else ColumnRole.SUBJECT if index == group_index else roles.get(index)
        is_numeric = summary.is_numeric and not summary.is_malformed
        has_only_numbers = is_numeric or not data.table.has_text_values(index)
        is_declared_by_format = metadata.is_declared_text(index) and index not in metadata.find_columns(
            options.categorical
        )
        column = ColumnPreview(
            role=role or ColumnRole.EXCLUDED,
            is_categorical=plan.assignment.target_type == TargetType.CLASSES if plan and is_label else not is_numeric,
            can_be_numeric=is_numeric or (has_only_numbers and (is_label or not is_declared_by_format)),
            missing_count=summary.missing_count,
            missing_rows=frozenset(np.flatnonzero(data.table.get_missing_mask(index)[:_MAX_ROWS]).tolist()),
        )
        columns.append(column)
    return tuple(columns)


def _with_sparse_rows(preview: Preview, table: RawTable) -> Preview:
    matrix: Matrix = table.matrix
    first_index = 1 if table.metadata.first_index is None else table.metadata.first_index
    row_indices = range(min(len(table), _MAX_ROWS))
    rows = tuple((table.get_text(index, 0), format_sparse_row(matrix[[index]], first_index)) for index in row_indices)
    label_index = None if preview.label_index is None else 0
    return replace(preview, header=(table.names[0], tr("Values that are not 0")), rows=rows, label_index=label_index)


def _with_records(preview: Preview, reader: Reader) -> Preview:
    rows: list[list[str]] = []
    with suppress(UserError):
        for _, row in islice(reader.iter_records(), _MAX_ROWS):
            rows.append(row[:_MAX_COLUMNS])
    names = tuple(map(get_default_column_name, range(max(map(len, rows), default=0))))
    padded_rows = tuple((*row, *[""] * (len(names) - len(row))) for row in rows)
    return replace(preview, references=names, header=names, rows=padded_rows)
