"""Recognizing and validating a precomputed kernel matrix, and aligning later rows with it."""

from dataclasses import replace

import numpy as np

from ..common import DataError, FloatArray, IntArray, Matrix, to_dense, tr
from ..svm import TargetType
from .conversion import convert_complete_numbers
from .dataset import ColumnLayout
from .inference.layout import ColumnAssignment, assign_columns, describe_inferred_label, find_explicit_label
from .inference.summary import ColumnSummary, TableSummary
from .options import ReadOptions
from .raw_table import RawTable
from .sparse import check_finite

#: K(i, j) and K(j, i) may differ by this fraction of the greatest magnitude, as rounded text does.
_SYMMETRY_TOLERANCE = 1e-4
_SAMPLE_ROW_COUNT = 50
_BLOCK_ROW_COUNT = 256


def is_kernel_file(table: RawTable) -> bool:
    """Return whether a LIBSVM file has serial numbers at index 0, and is square or symmetric by them."""
    if table.metadata.first_index != 0 or table.matrix is None:
        return False
    serial_numbers = to_dense(table.matrix[:, [0]])[:, 0]
    sample_count = table.matrix.shape[1] - 1
    if not _are_serial_numbers(serial_numbers, max(sample_count, len(table))):
        return False
    rows = np.flatnonzero(serial_numbers <= sample_count)[:_SAMPLE_ROW_COUNT]
    block = to_dense(table.matrix[rows][:, serial_numbers[rows].astype(np.int64)])
    is_symmetric = len(rows) > 1 and block.diagonal().all() and not _find_asymmetric_pair(block, np.arange(len(rows)))
    return bool(sample_count == len(table) > 2 or is_symmetric)


def read_kernel_table(
    table: RawTable, summary: TableSummary, options: ReadOptions, required_type: TargetType | None
) -> tuple[ColumnAssignment, FloatArray]:
    """Return the layout and the values of PrecomputedKernelEncoder. Raises DataError.

    A label that nothing names is at whichever end of the table leaves a symmetric matrix.
    """
    metadata = summary.metadata
    excluded_indices = metadata.find_columns(options.get_excluded_columns()) | metadata.excluded_indices
    excluded_indices |= {0} if metadata.has_index_column else set()
    indices = [index for index in range(table.count_used_columns()) if index not in excluded_indices]
    if not indices:
        raise DataError(tr("No column is left to learn from."))
    label_index = find_explicit_label(summary, options, indices, required_type)
    has_row_ids = _has_row_ids(summary.columns[indices[0]])
    label_candidates: list[int | None] = [label_index]
    if label_index is None and not options.unlabelled and len(indices) != len(table) + has_row_ids:
        end_indices = [indices[-1], indices[1 if has_row_ids and len(indices) > 1 else 0]]
        label_candidates = [
            *([index for index in end_indices if not summary.columns[index].is_numeric][:1] or end_indices)
        ]
    errors = []
    for label_index in label_candidates:
        other_indices = [index for index in indices if index != label_index]
        has_row_names = len(other_indices) > len(table) and not summary.columns[other_indices[0]].is_numeric
        try:
            values, feature_indices = _read_kernel_values(table, other_indices[has_row_names:])
        except DataError as error:
            errors.append(error)
            continue
        assignment = assign_columns(summary, options, label_index, feature_indices, required_type)
        id_index = other_indices[0] if len(other_indices) > len(feature_indices) else None
        notes = (
            tr("The rows are those of a precomputed kernel matrix."),
            *describe_inferred_label(summary, options, assignment.layout, required_type),
            *assignment.notes,
        )
        return replace(assignment, layout=replace(assignment.layout, id_index=id_index), notes=notes), values
    raise errors[0]


def align_kernel_rows(table: RawTable, layout: ColumnLayout, sample_count: int) -> FloatArray:
    """Return `table.matrix` as new rows of a kernel model. A serial number before each row's values is skipped."""
    matrix: Matrix = table.matrix
    first_index = table.metadata.first_index
    # A file whose indices start at 0 has serial numbers there, unless the training file had kernel values there too.
    was_trained_from_zero = layout.first_index == 0 and layout.id_index is None
    if first_index is None or was_trained_from_zero:
        has_serial_numbers = matrix.shape[1] == sample_count + 1
    else:
        has_serial_numbers = first_index == 0
    if matrix.shape[1] - has_serial_numbers != sample_count:
        raise make_kernel_width_error(matrix.shape[1] - has_serial_numbers, sample_count)
    values = to_dense(matrix)[:, int(has_serial_numbers) :]
    check_finite(values, table.lines)
    return to_new_kernel_rows(values)


def to_new_kernel_rows(kernel_values: FloatArray) -> FloatArray:
    """Prepend the serial number 0, which marks a row that has no column in the matrix."""
    return np.column_stack([np.zeros(len(kernel_values)), kernel_values])


def make_kernel_width_error(value_count: int, sample_count: int) -> DataError:
    """Return the error for rows of `value_count` kernel values where `sample_count` are expected."""
    template = tr("The rows have {width:,} kernel values, and need one for each of the {size:,} samples of the matrix.")
    return DataError(template.format(width=value_count, size=sample_count))


def _read_kernel_values(table: RawTable, indices: list[int]) -> tuple[FloatArray, list[int]]:
    """Return the rows with their serial numbers, and the matrix's columns. `indices` may start with a column of ids."""
    if not indices:
        raise DataError(tr("No column is left to learn from, apart from the label."))
    row_count = len(table)
    first_index = table.metadata.first_index
    values = convert_complete_numbers(table, indices)
    serial_numbers: FloatArray = np.arange(row_count) + 1.0
    if len(indices) != row_count:
        if _are_serial_numbers(values[:, 0], len(indices) - 1) and first_index != 1:
            serial_numbers = values[:, 0]
        # Any other column before a square matrix can only hold ids, in the order of the rows.
        elif not (len(indices) == row_count + 1 and first_index is None and _are_unique_integers(values[:, 0])):
            raise _make_shape_error(row_count, len(indices) - (first_index == 0))
        values = values[:, 1:]
        indices = indices[1:]
    column_of_row = serial_numbers.astype(np.int64) - 1
    if pair := _find_asymmetric_pair(values, column_of_row):
        row, other_row = pair
        template = tr(
            "A kernel matrix is symmetric, but line {line} has {value:g} for line {other}, which has {back:g} for it."
        )
        message = template.format(
            line=table.lines[row],
            other=table.lines[other_row],
            value=values[row, column_of_row[other_row]],
            back=values[other_row, column_of_row[row]],
        )
        raise DataError(message)
    return np.column_stack([serial_numbers, values]), indices


def _make_shape_error(row_count: int, column_count: int) -> DataError:
    if column_count == row_count:
        template = tr("Each row of a kernel matrix needs a number of its own at index 0, from 1 to {size:,}.")
        return DataError(template.format(size=row_count))
    template = tr("A kernel matrix has a column for each row, but this has {rows:,} rows and {width:,} columns.")
    return DataError(template.format(rows=row_count, width=column_count))


def _has_row_ids(column: ColumnSummary) -> bool:
    """Return whether the column holds unique names, or the numbers from 1 to the row count."""
    if column.missing_count or column.distinct_count < column.value_count:
        return False
    return not column.is_numeric or (column.is_integer and column.minimum == 1 and column.maximum == column.value_count)


def _are_unique_integers(numbers: FloatArray) -> bool:
    return not (numbers % 1).any() and len(np.unique(numbers)) == len(numbers)


def _are_serial_numbers(numbers: FloatArray, sample_count: int) -> bool:
    return _are_unique_integers(numbers) and bool(numbers.min() >= 1 and numbers.max() <= sample_count)


def _find_asymmetric_pair(values: FloatArray, column_of_row: IntArray) -> tuple[int, int] | None:
    """Return two rows that disagree on their kernel value, if there are any."""
    tolerance = _SYMMETRY_TOLERANCE * max(values.max(), -values.min())
    for start in range(0, len(values), _BLOCK_ROW_COUNT):
        rows = slice(start, start + _BLOCK_ROW_COUNT)
        is_asymmetric = abs(values[rows][:, column_of_row] - values[:, column_of_row[rows]].T) > tolerance
        if is_asymmetric.any():
            row, other_row = np.unravel_index(is_asymmetric.argmax(), is_asymmetric.shape)
            return start + int(row), int(other_row)
    return None
