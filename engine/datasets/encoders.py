"""The encoders of tables, sparse rows and precomputed kernel matrices."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise
from typing import Any, Self

import numpy as np

from ..common import Array, BoolArray, FloatArray, IntArray, Matrix, tr
from .base_encoder import FeatureEncoder
from .column_names import get_default_feature_name
from .limits import MIN_SPARSE_FEATURES

#: The category of a row whose value is missing.
MISSING_CATEGORY = "?"
_MAX_DISPLAYED_COLUMNS = 200
_MAX_DISPLAYED_VALUES = 50
#: With fewer distinct rows than this, duplicates are not grouped, since too few groups would be left to split.
_MIN_DISTINCT_ROWS = 10
#: Medians are computed in blocks of this many values.
_BLOCK_VALUE_COUNT = 1 << 20
#: A wide table with at most this fraction of nonzero values is scaled as sparse rows are.
_MAX_UNSCALED_DENSITY = 0.2
#: Sparse rows are left unscaled, unless a magnitude exceeds this.
_MAX_UNSCALED_MAGNITUDE = 100


@dataclass(frozen=True)
class Column:
    """A feature column of a table."""

    name: str
    #: Empty for a numeric column.
    categories: tuple[str, ...] = ()
    #: What a missing number is imputed with: the median of the training rows, once a model has been trained.
    fill_value: float = 0.0
    #: The unit that is removed from a numeric column's cells, such as "%" or "$".
    unit: str = ""


@dataclass(frozen=True)
class TableEncoder(FeatureEncoder):
    """A row has a float64 for each column: a number, a category's index (-1 if unknown), or NaN if missing."""

    columns: tuple[Column, ...]
    #: How a missing value is handled: "fill", "drop" or "refuse".
    missing: str = "fill"
    endgame = target = None

    def with_training_rows(self, training_values: Array, feature_set: str) -> Self:
        block_count = min(len(self.columns), 1 + training_values.size // _BLOCK_VALUE_COUNT)
        medians = np.hstack(list(map(_compute_medians, np.array_split(training_values, block_count, axis=1))))
        columns = (
            column if column.categories else replace(column, fill_value=median)
            for column, median in zip(self.columns, medians.tolist(), strict=True)
        )
        return replace(self, columns=tuple(columns))

    def get_default_scaling(self, training_values: Array) -> str:
        """A z-score would inflate the rare features of wide, sparse rows, such as word counts."""
        is_wide = len(self.columns) >= MIN_SPARSE_FEATURES and not self.get_categories()
        if not is_wide or np.count_nonzero(training_values) > _MAX_UNSCALED_DENSITY * training_values.size:
            return "zscore"
        magnitude = max(np.nanmax(training_values), -np.nanmin(training_values))
        return "minmax" if magnitude > _MAX_UNSCALED_MAGNITUDE else "none"

    def get_fill_values(self) -> list[float] | None:
        if self.missing != "fill":
            return None
        return [
            value
            for column in self.columns
            for value in [float(category == MISSING_CATEGORY) for category in column.categories] or [column.fill_value]
        ]

    def get_categories(self) -> list[str]:
        return [category for column in self.columns for category in column.categories]

    def get_supported_mask(self, values: Array) -> BoolArray | slice:
        return np.asarray(~np.isnan(values).any(axis=1)) if self.missing == "drop" else slice(None)

    def encode_rows(self, values: Array) -> FloatArray:
        """Impute missing numbers, and one-hot encode the categorical columns."""
        missing_mask = np.isnan(values)
        if missing_mask.any():
            values = np.where(missing_mask, [column.fill_value for column in self.columns], values)
        if not any(column.categories for column in self.columns):
            return values
        blocks = [
            values[:, [index]] == np.arange(len(column.categories)) if column.categories else values[:, [index]]
            for index, column in enumerate(self.columns)
        ]
        return np.hstack(blocks, dtype=np.float64)

    def get_feature_names(self) -> list[str]:
        return [
            name
            for column in self.columns
            for name in [f"{column.name} = {category}" for category in column.categories] or [column.name]
        ]

    def get_column_slices(self) -> list[tuple[str, slice]]:
        bounds = pairwise(accumulate((len(column.categories) or 1 for column in self.columns), initial=0))
        return [(column.name, slice(start, end)) for column, (start, end) in zip(self.columns, bounds, strict=True)]

    def hash_rows(self, values: Array) -> IntArray:
        return _hash_dense_rows(values)

    def has_meaningful_duplicates(self, distinct_values: Array) -> bool:
        if len(distinct_values) < _MIN_DISTINCT_ROWS:
            return False
        match_probability = 1.0
        for column in distinct_values.T:
            match_probability *= ((np.unique(column, return_counts=True)[1] / len(column)) ** 2).sum()
            if not _has_chance_duplicates(len(column), match_probability):
                return True
        return False

    def describe_size(self, row_count: int) -> str:
        return tr("{rows:,} rows; input columns: {columns:,}.").format(rows=row_count, columns=len(self.columns))

    def get_row_header(self, line_name: str, prediction_names: Sequence[str]) -> list[str]:
        return [line_name, *prediction_names, *(column.name for column in self.columns[:_MAX_DISPLAYED_COLUMNS])]

    def format_row(self, row: Array, line: str, predictions: Sequence[Any]) -> list[Any]:
        cells = [
            (column.categories[int(value)] if value >= 0 else MISSING_CATEGORY) if column.categories else value
            for column, value in zip(self.columns, row[:_MAX_DISPLAYED_COLUMNS].tolist(), strict=False)
        ]
        return [line, *predictions, *cells]


@dataclass(frozen=True)
class SparseEncoder(FeatureEncoder):
    """`values` are SparseRows, with no missing values. Features are numbered from 1, as in an export."""

    feature_count: int
    endgame = target = None

    def get_default_scaling(self, training_values: Matrix) -> str:
        """A z-score would make the rows dense, and inflate their rare features."""
        return "maxabs" if (abs(training_values.data) > _MAX_UNSCALED_MAGNITUDE).any() else "none"

    def encode_rows(self, values: Matrix) -> Matrix:
        return values

    def get_feature_names(self) -> list[str]:
        return list(map(self.get_feature_name, range(self.feature_count)))

    def get_feature_name(self, index: int) -> str:
        return get_default_feature_name(index + 1)

    def hash_rows(self, values: Matrix) -> IntArray:
        indices = values.indices.astype(np.int64)
        bounds = pairwise(values.indptr.tolist())
        return np.array(
            [hash((indices[start:end].tobytes(), values.data[start:end].tobytes())) for start, end in bounds]
        )

    def has_meaningful_duplicates(self, distinct_values: Matrix) -> bool:
        row_count = distinct_values.shape[0]
        if row_count < _MIN_DISTINCT_ROWS:
            return False
        if (distinct_values.data % 1).any():
            return True
        # A complex number pairs a feature's index with its value.
        pairs, counts = np.unique(distinct_values.indices + 1j * distinct_values.data, return_counts=True)
        _, feature_of_pair = np.unique(pairs.real, return_inverse=True)
        fractions = counts / row_count
        zero_fractions = 1 - np.bincount(feature_of_pair, fractions)
        match_probabilities = np.bincount(feature_of_pair, fractions**2) + zero_fractions**2
        return not _has_chance_duplicates(row_count, float(match_probabilities.prod()))

    def describe_size(self, row_count: int) -> str:
        return tr("{rows:,} sparse rows of {features:,} features.").format(rows=row_count, features=self.feature_count)

    def get_row_header(self, line_name: str, prediction_names: Sequence[str]) -> list[str]:
        return [line_name, *prediction_names, tr("Values that are not 0")]

    def format_row(self, row: Matrix, line: str, predictions: Sequence[Any]) -> list[Any]:
        return [line, *predictions, format_sparse_row(row)]


@dataclass(frozen=True)
class PrecomputedKernelEncoder(FeatureEncoder):
    """A row is its serial number in the matrix (from 1; 0 for a new row), then its kernel value with each sample."""

    sample_count: int
    endgame = target = None

    def get_default_scaling(self, training_values: Array) -> str:
        return "none"

    def encode_rows(self, values: Array) -> FloatArray:
        return values

    def get_feature_names(self) -> list[str]:
        return list(map(self.get_feature_name, range(self.sample_count + 1)))

    def get_feature_name(self, index: int) -> str:
        return f"K(x, x{index})" if index else "number"

    def hash_rows(self, values: Array) -> IntArray:
        return _hash_dense_rows(values[:, 1:])

    def has_meaningful_duplicates(self, distinct_values: Array) -> bool:
        return len(distinct_values) >= _MIN_DISTINCT_ROWS

    def describe_size(self, row_count: int) -> str:
        return tr("{rows:,} rows of a kernel matrix of {size:,} samples.").format(
            rows=row_count, size=self.sample_count
        )

    def get_row_header(self, line_name: str, prediction_names: Sequence[str]) -> list[str]:
        indices = range(1, 1 + min(self.sample_count, _MAX_DISPLAYED_VALUES))
        return [line_name, *prediction_names, *map(self.get_feature_name, indices)]

    def format_row(self, row: Array, line: str, predictions: Sequence[Any]) -> list[Any]:
        return [line, *predictions, *row[1 : 1 + _MAX_DISPLAYED_VALUES].tolist()]


def format_sparse_row(row: Matrix, first_index: int = 1) -> str:
    """Format the first values of one sparse row, of one or two dimensions, as LIBSVM's index:value pairs."""
    entries = row.tocoo()
    pairs = zip(entries.coords[-1][:_MAX_DISPLAYED_VALUES].tolist(), entries.data.tolist(), strict=False)
    text = " ".join(f"{index + first_index}:{value:g}" for index, value in pairs)
    return f"{text} …" if entries.nnz > _MAX_DISPLAYED_VALUES else text


def _hash_dense_rows(values: FloatArray) -> IntArray:
    # Adding 0.0 turns -0.0 into 0.0.
    return np.array([hash((row + 0.0).tobytes()) for row in values])


def _has_chance_duplicates(distinct_row_count: int, match_probability: float) -> bool:
    """Return whether independent rows would often be equal, given the probability that two rows match."""
    return bool(distinct_row_count * match_probability > 0.5)


def _compute_medians(values: FloatArray) -> FloatArray:
    """Return each column's median, or 0 if all its values are NaN. np.nanmedian is slow on wide arrays."""
    sorted_values = np.sort(values, axis=0)
    counts = (~np.isnan(values)).sum(axis=0)
    middle_values = np.take_along_axis(sorted_values, np.array([(counts - 1) // 2, counts // 2]), axis=0)
    return np.asarray(np.nan_to_num(middle_values.mean(axis=0)))
