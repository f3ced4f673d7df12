"""Finding a column that by itself predicts the label almost perfectly, which suggests target leakage."""

import math

import numpy as np

from ..common import Array, FloatArray, IntArray
from ..datasets import TableEncoder
from ..svm import TargetType
from ..training import Run

#: A column leaks if it leaves at most this fraction of the baseline's errors, or of the target's variance.
_MAX_ERROR_RATIO = 0.01
_MAX_VARIANCE_RATIO = 0.001
#: With fewer baseline errors than this, a perfect column can be chance.
_MIN_BASELINE_ERRORS = 8
_MIN_REGRESSION_ROWS = 20
#: At most this many training rows, and this many values, are examined.
_MAX_ROW_COUNT = 5_000
_MAX_VALUE_COUNT = 2_000_000


def find_leaking_column(run: Run) -> int | None:
    """Return the index, in the training table, of a column that alone predicts the training labels, or None.

    Models of one or two columns are not examined: little would be left without that column.
    """
    dataset = run.dataset
    encoder = dataset.encoder
    if not isinstance(encoder, TableEncoder) or len(encoder.columns) < 3 or not dataset.schema.layout.has_header:
        return None
    if dataset.schema.target_type == TargetType.NONE:
        return None
    row_count = min(_MAX_ROW_COUNT, max(100, _MAX_VALUE_COUNT // len(encoder.columns)))
    stride = math.ceil(len(run.split.train_indices) / row_count)
    rows = run.split.train_indices[::stride]
    labels = dataset.labels[rows]
    for column, column_index, values in zip(
        encoder.columns, dataset.schema.layout.feature_indices, dataset.values[rows].T, strict=True
    ):
        # Missing values sort last, as one value: whether a value is missing can leak too.
        _, ranks = np.unique(values, return_inverse=True, equal_nan=True)
        if dataset.classes:
            is_leaking = _predicts_classes(ranks, labels, is_ordinal=not column.categories)
        else:
            is_leaking = not column.categories and _predicts_target(ranks, labels)
        if is_leaking:
            return column_index
    return None


def _predicts_classes(ranks: IntArray, labels: Array, is_ordinal: bool) -> bool:
    """Return whether a lookup by value, or an interval for each class, makes almost no error."""
    baseline_errors = len(labels) - np.bincount(labels).max()
    if baseline_errors < _MIN_BASELINE_ERRORS:
        return False
    class_count = int(labels.max()) + 1
    counts = np.bincount(ranks * class_count + labels, minlength=(ranks.max() + 1) * class_count).reshape(
        -1, class_count
    )
    conflict_count = len(labels) - counts.max(axis=1).sum()
    # A value that occurs once predicts nothing.
    errors = float(conflict_count + np.count_nonzero(counts.sum(axis=1) == 1))
    if is_ordinal:
        # Beyond the changes between intervals, a misplaced row adds two changes of the class along the sorted values.
        change_count = np.count_nonzero(np.diff(counts.argmax(axis=1)))
        errors = min(errors, conflict_count + max(0, int(change_count) - (len(np.unique(labels)) - 1)) / 2)
    return bool(errors <= _MAX_ERROR_RATIO * baseline_errors)


def _predicts_target(ranks: IntArray, targets: FloatArray) -> bool:
    """Return whether the target is almost a monotonic function of the column, by Spearman's correlation."""
    _, target_ranks = np.unique(targets, return_inverse=True)
    if len(targets) < _MIN_REGRESSION_ROWS or not ranks.any() or not target_ranks.any():
        return False
    return bool(1 - np.corrcoef(ranks, target_ranks)[0, 1] ** 2 <= _MAX_VARIANCE_RATIO)
