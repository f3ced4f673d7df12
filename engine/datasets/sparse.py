"""Validating sparse rows, and aligning the indices of a LIBSVM file with those of a model."""

import numpy as np

from ..common import DataError, IntArray, Matrix, Message, OptionReference, format_message, is_sparse, tr
from .dataset import ColumnLayout
from .limits import MAX_MAGNITUDE, MAX_SPARSE_DENSITY, MIN_SPARSE_FEATURES

#: Of sparse rows, a layout records unused features only among this many first ones.
_MAX_RECORDED_FEATURES = 1_000
#: New documents contain new words, so this many values at unused indices of sparse rows prove no index shift.
_TOLERATED_UNUSED_VALUES = 20


def to_sparse_rows(matrix: Matrix, shape: tuple[int, int] | None = None, copy: bool = True) -> Matrix:
    """Convert any matrix, or a (data, indices, indptr) triple with its `shape`, to SparseRows."""
    from ..common import SparseRows  # It imports scipy.

    rows = SparseRows(matrix, shape, np.float64, copy)
    rows.sum_duplicates()
    rows.eliminate_zeros()
    return rows


def is_wide_and_sparse(matrix: Matrix) -> bool:
    """Return whether `matrix` has enough features and a low enough density to stay sparse."""
    row_count, feature_count = matrix.shape
    return bool(feature_count >= MIN_SPARSE_FEATURES and matrix.nnz <= MAX_SPARSE_DENSITY * row_count * feature_count)


def is_finite(matrix: Matrix) -> bool:
    """Return whether `matrix` has no NaN, and no magnitude above MAX_MAGNITUDE."""
    values = matrix.data if is_sparse(matrix) else matrix
    return bool(values.max(initial=0) <= MAX_MAGNITUDE and values.min(initial=0) >= -MAX_MAGNITUDE)


def check_finite(matrix: Matrix, lines: IntArray) -> None:
    """Raise DataError, naming the row's entry in `lines`, unless `matrix` satisfies `is_finite`."""
    if not is_finite(matrix):
        entries = to_sparse_rows(matrix).tocoo()
        row_index = entries.coords[0][(abs(entries.data) <= MAX_MAGNITUDE).argmin()]
        template = tr("Line {line} has a value that is missing, or too large to compute with.")
        raise DataError(template.format(line=lines[row_index]))


def find_unused_features(matrix: Matrix, is_stored_sparse: bool) -> tuple[int, ...]:
    """Return the indices of the features that are 0 in every row of the SparseRows `matrix`."""
    feature_count = min(matrix.shape[1], _MAX_RECORDED_FEATURES) if is_stored_sparse else matrix.shape[1]
    is_unused = np.ones(feature_count, dtype=bool)
    is_unused[matrix.indices[matrix.indices < feature_count]] = False
    return tuple(np.flatnonzero(is_unused).tolist())


def align_libsvm_rows(
    matrix: Matrix, first_index: int, shift: int | None, layout: ColumnLayout, feature_count: int
) -> tuple[Matrix, list[Message]]:
    """Return the rows of a LIBSVM file as SparseRows of a model's `feature_count` features, with notes.

    `first_index` is the file's, and `shift` is the option `shift_indices`. Features that the training file lacked
    are dropped if it was a LIBSVM file too; otherwise they raise DataError.
    """
    indices = matrix.indices + (first_index - layout.first_index)
    if shift is None:
        _check_index_base(indices, first_index < layout.first_index, layout, feature_count)
    indices += shift or 0
    is_known = (indices >= 0) & (indices < feature_count)
    indptr = np.cumulative_sum(is_known, dtype=matrix.indptr.dtype, include_initial=True)[matrix.indptr]
    rows = to_sparse_rows((matrix.data[is_known], indices[is_known], indptr), (len(matrix), feature_count), copy=False)
    dropped_count = matrix.nnz - rows.nnz
    if dropped_count and (layout.has_header or layout.label_index or 0 in layout.feature_indices):
        template = tr("The file has indices beyond the {count:,} inputs of the table that the model was trained on.")
        raise DataError(template.format(count=feature_count))
    template = tr("Values at indices that the model does not have are left out: {count:,}.")
    return rows, [template.format(count=dropped_count)] if dropped_count else []


def _check_index_base(indices: IntArray, starts_earlier: bool, layout: ColumnLayout, feature_count: int) -> None:
    """Raise DataError if shifting `indices` by one would put far fewer values on features that training never used."""
    # The first and last entries stand for all indices outside the model's range.
    is_unused = np.zeros(feature_count + 2, dtype=bool)
    is_unused[[0, -1, *(index + 1 for index in layout.unused_features)]] = True
    unused_counts = {shift: int(is_unused.take(indices + (shift + 1), mode="clip").sum()) for shift in (0, 1, -1)}
    shift = 1 if starts_earlier else min(unused_counts, key=unused_counts.__getitem__)
    tolerance = 0 if layout.feature_indices else _TOLERATED_UNUSED_VALUES
    if starts_earlier or 2 * unused_counts[shift] + tolerance < unused_counts[0]:
        template = tr(
            "This file and the training file seem to number their features differently, one from 0 and one from 1: "
            "give {shift} if they do, or {keep} if not."
        )
        raise DataError(
            format_message(
                template, shift=OptionReference("shift_indices", shift), keep=OptionReference("shift_indices", 0)
            )
        )
