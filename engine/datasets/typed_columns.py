"""Building a RawTable from arrays whose values already have types, as those of data frames and binary formats do."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ..common import Array, FloatArray, Matrix, is_sparse, to_dense
from .cells import format_canonical_number
from .column_names import get_default_feature_name, make_column_names
from .limits import check_shape, check_sparse
from .raw_table import ColumnType, RawTable, TableMetadata, parse_cells
from .sparse import to_sparse_rows

#: A sparse matrix is made dense in blocks of this many values.
_BLOCK_VALUE_COUNT = 1 << 20


@dataclass(frozen=True, eq=False)
class TypedColumn:
    """A one-dimensional array, in which None and NaN are missing values."""

    values: Array
    #: None if the source declares no type, as a Python list does not. Its strings are then parsed as in a text file.
    declared_type: ColumnType | None = None


def build_table_from_columns(columns: Sequence[TypedColumn], header: Sequence[str] = ()) -> RawTable:
    """Return the table of `columns`, whose lines count the rows from 1. `header` names the first of them."""
    row_count = len(columns[0].values)
    check_shape(row_count, len(columns) - 1)
    cells = np.empty((row_count, len(columns)))
    is_text = np.zeros(cells.shape, dtype=bool)
    index_by_text = {"": 0}
    for column_index, column in enumerate(columns):
        numbers = _convert_to_floats(column.values)
        if numbers is None:
            cells[:, column_index], is_text[:, column_index] = parse_cells(_format_column(column), index_by_text)
        else:
            is_text[:, column_index] = missing_mask = np.isnan(numbers)
            cells[:, column_index] = np.where(missing_mask, index_by_text[""], numbers)
    metadata = TableMetadata(
        names=make_column_names([*header, *[""] * (len(columns) - len(header))]),
        has_header=bool(header),
        declared_types={index: column.declared_type for index, column in enumerate(columns) if column.declared_type},
    )
    lines = np.arange(1, row_count + 1)
    return RawTable(metadata, cells, is_text, list(index_by_text), lines, lambda index: _format_column(columns[index]))


def build_table_from_matrix(matrix: Matrix, labels: TypedColumn | None = None, label_name: str = "class") -> RawTable:
    """Return a table that holds its features as one numeric `matrix`. With no `labels`, its only column is empty."""
    if is_sparse(matrix):
        check_sparse(matrix.shape[0], matrix.shape[1], matrix.nnz)
        matrix = to_sparse_rows(matrix)
    table = build_table_from_columns([labels or TypedColumn(np.full(matrix.shape[0], np.nan))])
    return replace(table, matrix=matrix).with_metadata(names=(label_name,), label_indices=(0,) if labels else ())


def densify_table(table: RawTable) -> RawTable:
    """Give each feature in `table.matrix` a column: after the label in LIBSVM's format, and otherwise before it."""
    if table.matrix is None:
        return table
    row_count, feature_count = table.matrix.shape
    check_shape(row_count, feature_count)
    metadata = table.metadata
    if metadata.first_index is None:
        columns = list(map(TypedColumn, to_dense(table.matrix).T))
        if metadata.label_indices:
            label_texts = np.array(table.read_source_texts(0), dtype=object)
            columns.append(TypedColumn(label_texts, metadata.declared_types.get(0)))
        label_names = metadata.names[: len(columns) - feature_count]
        dense_table = build_table_from_columns(columns).with_notes(table.notes)
        return dense_table.with_metadata(
            names=make_column_names([*[""] * feature_count, *label_names]),
            label_indices=(feature_count,) * len(label_names),
            is_transposed=metadata.is_transposed,
        )
    cells = np.zeros((row_count, 1 + feature_count))
    is_text = np.zeros(cells.shape, dtype=bool)
    cells[:, :1] = table.cells
    is_text[:, :1] = table.is_text
    block_size = max(1, _BLOCK_VALUE_COUNT // max(feature_count, 1))
    for start in range(0, row_count, block_size):
        cells[start : start + block_size, 1:] = table.matrix[start : start + block_size].toarray()
    feature_names = (get_default_feature_name(metadata.first_index + index) for index in range(feature_count))
    read_source_texts = partial(_format_libsvm_column, cells, table.read_source_texts(0))
    dense_table = replace(table, cells=cells, is_text=is_text, read_source_texts=read_source_texts, matrix=None)
    return dense_table.with_metadata(names=(*metadata.names, *feature_names))


def format_value(value: object) -> str:
    """Format a Python value as a cell. None, NaN, NaT and pandas.NA give an empty cell."""
    if isinstance(value, str):
        return value
    text = format_canonical_number(value) if isinstance(value, float) else str(value)
    return "" if text in ("None", "nan", "<NA>", "NaT") else text


def _convert_to_floats(values: Array) -> FloatArray | None:
    """Return `values` as float64, or None unless all are finite numbers, NaN or None."""
    has_python_numbers = values.dtype.kind == "O" and set(map(type, values.tolist())) <= {bool, int, float, type(None)}
    if values.dtype.kind not in "biuf" and not has_python_numbers:
        return None
    try:
        numbers = values.astype(np.float64)
    except OverflowError:
        return None
    return None if np.isinf(numbers).any() else numbers


def _format_column(column: TypedColumn) -> list[str]:
    values = column.values.astype("datetime64[s]") if column.values.dtype.kind == "M" else column.values
    items = values.tolist()
    if column.declared_type is None:
        items = [int(item) if isinstance(item, bool | np.bool_) else item for item in items]
    return list(map(format_value, items))


def _format_libsvm_column(cells: FloatArray, label_texts: list[str], column_index: int) -> list[str]:
    return list(map(format_canonical_number, cells[:, column_index].tolist())) if column_index else label_texts
