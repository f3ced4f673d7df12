"""The axes along which rows can be plotted, including two principal components of the SVM's input."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from ....engine.common import FloatArray, Matrix, format_number, is_sparse, to_dense, tr, truncate_name
from ....engine.datasets import Dataset, PrecomputedKernelEncoder, TableEncoder
from ....engine.svm import Scaler, TargetType
from ....engine.training import Model

#: The maximum number of rows that PCA is fitted to.
_MAX_FIT_ROWS = 800
_VALUES_PER_CHUNK = 1 << 20


@dataclass(frozen=True, eq=False)
class PrincipalComponents:
    """The first two principal components. For a precomputed kernel they are those of kernel PCA."""

    #: Maps a dataset's values to scaled features.
    preprocess: Callable[[Matrix], Matrix]
    #: The components, of shape (n_features, 2).
    directions: FloatArray
    #: The mean projection, of shape (2,), which is subtracted to center the result.
    offset: FloatArray
    #: The fraction of the variance along each component, of shape (2,).
    explained_variance_ratio: FloatArray

    @classmethod
    def from_dataset(cls, dataset: Dataset, preprocess: Callable[[Matrix], Matrix]) -> PrincipalComponents:
        """Fit the components to a fixed random sample of `dataset`, after `preprocess`."""
        # The rows of a separate test file come last, and have no columns in a kernel matrix.
        row_indices = np.random.default_rng(0).permutation(len(dataset) - dataset.test_row_count)[:_MAX_FIT_ROWS]
        features = preprocess(dataset.values[np.sort(row_indices)])
        if isinstance(dataset.encoder, PrecomputedKernelEncoder):
            kernel_columns = features[:, 0].astype(np.int64)
            weights, variance_ratios = _compute_top_components(features[:, kernel_columns])
            directions = np.zeros((features.shape[1], 2))
            directions[kernel_columns] = weights
        else:
            centered = features if is_sparse(features) else features - features.mean(axis=0)
            weights, variance_ratios = _compute_top_components(to_dense(centered @ centered.T))
            directions = centered.T @ weights
        return cls(preprocess, directions, (features @ directions).mean(axis=0), variance_ratios)

    def transform(self, values: Matrix) -> FloatArray:
        """Return the projection of `values`, of shape (n_samples, 2)."""
        chunk_size = len(values) if is_sparse(values) else max(1, _VALUES_PER_CHUNK // len(self.directions))
        chunks = [
            self.preprocess(values[start : start + chunk_size]) @ self.directions
            for start in range(0, len(values), chunk_size)
        ]
        return np.asarray(np.vstack(chunks) - self.offset)


def _compute_top_components(gram_matrix: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return the rows' weights in the top two components, of shape (n_samples, 2), and their variance ratios."""
    centered = gram_matrix - gram_matrix.mean(axis=0) - gram_matrix.mean(axis=1)[:, None] + gram_matrix.mean()
    variances, eigenvectors = np.linalg.eigh(centered)
    total_variance = variances[variances > 0].sum()
    # eigh returns ascending eigenvalues, so these are the two largest.
    variances = variances[:-3:-1]
    eigenvectors = eigenvectors[:, :-3:-1]
    is_nonzero = variances > 1e-10 * total_variance
    # An eigenvector's sign is arbitrary, so it is fixed to keep the plot from flipping between runs.
    signs = np.where((eigenvectors**3).sum(axis=0) < 0, -1, 1)
    weights = eigenvectors * signs * is_nonzero / np.sqrt(np.where(is_nonzero, variances, 1))
    return weights, variances * is_nonzero / (total_variance or 1)


_MAX_LISTED_COLUMNS = 200
#: Components that explain less variance than this, as is typical of text data, are uninformative on their own.
_MIN_EXPLAINED_VARIANCE = 0.1


class DerivedAxis(Enum):
    """A plot axis that is not an input column."""

    FIRST_COMPONENT = auto()
    SECOND_COMPONENT = auto()
    SCORE = auto()
    TARGET = auto()
    LINE_NUMBER = auto()


#: The index of an input column, or a derived axis.
PlotAxis = int | DerivedAxis
COMPONENT_AXES = (DerivedAxis.FIRST_COMPONENT, DerivedAxis.SECOND_COMPONENT)


@dataclass(frozen=True, eq=False)
class Projection:
    """The coordinates of a dataset's rows on each plot axis. It is slow to create, so do that off the GUI thread."""

    dataset: Dataset
    #: None until a model has been trained on the dataset.
    model: Model | None
    components: PrincipalComponents
    component_scores: FloatArray

    @classmethod
    def from_dataset(cls, dataset: Dataset, model: Model | None) -> Projection:
        """Project `dataset` with the preprocessing of `model`, or with the default preprocessing if it is None."""
        components = PrincipalComponents.from_dataset(
            dataset, model.preprocess_values if model else _fit_default_preprocessor(dataset)
        )
        return cls(dataset, model, components, components.transform(dataset.values))

    @property
    def numeric_columns(self) -> dict[int, str]:
        """The names of the numeric input columns, by index."""
        encoder = self.dataset.encoder
        columns = encoder.columns[:_MAX_LISTED_COLUMNS] if isinstance(encoder, TableEncoder) else ()
        return {index: column.name for index, column in enumerate(columns) if not column.categories}

    @property
    def input_space_axes(self) -> tuple[PlotAxis, ...]:
        """The input columns if there are at most two and all are numeric, or else an empty tuple."""
        column_count = self.dataset.values.shape[1]
        return tuple(self.numeric_columns) if len(self.numeric_columns) == column_count <= 2 else ()

    def get_axis_names(self) -> dict[PlotAxis, str]:
        """Return the display name of each available axis."""
        schema = self.dataset.schema
        axis_names: dict[PlotAxis, str] = {}
        if not self.input_space_axes:
            axis_names |= {
                axis: tr("Component {number}").format(number=index) for index, axis in enumerate(COMPONENT_AXES, 1)
            }
        if schema.target_type == TargetType.CONTINUOUS:
            axis_names[DerivedAxis.TARGET] = truncate_name(schema.label_name, 40)
        if self.model and len(schema.classes) <= 2:
            axis_names[DerivedAxis.SCORE] = tr("SVM's score") if schema.classes else tr("SVM's prediction")
        axis_names |= {index: truncate_name(name, 40) for index, name in self.numeric_columns.items()}
        return axis_names | {DerivedAxis.LINE_NUMBER: tr("Line in the file")}

    def format_axis_label(self, axis: PlotAxis) -> str:
        """Return the name of `axis`, with the explained variance if it is a principal component."""
        if axis not in COMPONENT_AXES:
            return self.get_axis_names()[axis]
        index = COMPONENT_AXES.index(axis)
        ratio = self.components.explained_variance_ratio[index]
        percentage = format_number(100 * ratio, 3 if ratio > 0.99 else 2)
        return tr("Component {number}: {share}% of the variance").format(number=index + 1, share=percentage)

    def get_default_axes(self) -> tuple[PlotAxis, PlotAxis]:
        """Return the most informative x and y axes."""
        if len(self.input_space_axes) == 1:
            y_candidates = (DerivedAxis.TARGET, DerivedAxis.SCORE, DerivedAxis.LINE_NUMBER)
            return self.input_space_axes[0], next(axis for axis in y_candidates if axis in self.get_axis_names())
        if self.input_space_axes:
            return self.input_space_axes[0], self.input_space_axes[1]
        encoder = self.dataset.encoder
        axis_names = self.get_axis_names()
        # With categorical columns, the components mostly show one cluster for each category.
        has_categories = isinstance(encoder, TableEncoder) and any(column.categories for column in encoder.columns)
        has_low_variance = self.components.explained_variance_ratio.sum() < _MIN_EXPLAINED_VARIANCE
        if (has_categories or has_low_variance) and DerivedAxis.SCORE in axis_names:
            if DerivedAxis.TARGET in axis_names:
                return DerivedAxis.SCORE, DerivedAxis.TARGET
            return DerivedAxis.FIRST_COMPONENT, DerivedAxis.SCORE
        return COMPONENT_AXES

    def get_dataset_coordinates(self, axis: PlotAxis, scores: FloatArray | None) -> FloatArray:
        """Return the coordinate of each dataset row on `axis`. Only `DerivedAxis.SCORE` needs `scores`."""
        if axis in COMPONENT_AXES:
            return self.component_scores[:, COMPONENT_AXES.index(axis)]
        if isinstance(axis, int):
            return self._impute_column(axis, self.dataset.values)
        coordinates_by_axis = {
            DerivedAxis.SCORE: scores,
            DerivedAxis.TARGET: self.dataset.labels,
            DerivedAxis.LINE_NUMBER: self.dataset.lines,
        }
        return np.asarray(coordinates_by_axis[axis], dtype=np.float64)

    def compute_query_coordinates(self, axis: PlotAxis, values: Matrix, scores: FloatArray) -> FloatArray:
        """Return the coordinate of each new row on `axis`, or NaN if it has none. The target is the predicted one."""
        if axis in COMPONENT_AXES:
            return self.components.transform(values)[:, COMPONENT_AXES.index(axis)]
        if isinstance(axis, int):
            return self._impute_column(axis, values)
        return np.full(len(values), np.nan) if axis == DerivedAxis.LINE_NUMBER else scores

    def _impute_column(self, column_index: int, values: FloatArray) -> FloatArray:
        """Return one column of `values`, with missing values imputed as the model does, or else by the median."""
        encoder = (self.model or self.dataset).encoder
        column = values[:, column_index]
        assert isinstance(encoder, TableEncoder)
        missing_mask = np.isnan(column)
        if not missing_mask.any():
            return column
        fill_value = encoder.columns[column_index].fill_value if self.model else np.median(column[~missing_mask])
        return np.where(missing_mask, fill_value, column)


def _fit_default_preprocessor(dataset: Dataset) -> Callable[[Matrix], Matrix]:
    encoder = dataset.encoder.with_training_rows(dataset.values, "")
    scaler = Scaler.from_samples(encoder.encode_rows(dataset.values), encoder.get_default_scaling(dataset.values))
    return lambda values: scaler.transform(encoder.encode_rows(values))
