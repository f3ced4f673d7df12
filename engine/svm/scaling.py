"""Feature scaling, fitted to the training samples only."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..common import DataError, FloatArray, Matrix, is_sparse, to_dense, tr, translatable

SCALINGS = {
    "zscore": translatable("z-score"),
    "minmax": translatable("min-max"),
    "maxabs": translatable("max-abs"),
    "none": translatable("none"),
}
#: The scalings that map 0 to 0, and so preserve sparsity.
SPARSE_SAFE_SCALINGS = ("maxabs", "none")
#: Sparse samples stay sparse if at most this fraction of the features has a nonzero center.
_MAX_CENTERED_FRACTION = 0.1
#: Squares of values within this range, and the corresponding γ, neither underflow nor overflow.
_MIN_MAGNITUDE = 1e-140
_MAX_MAGNITUDE = 1e140


@dataclass(frozen=True, eq=False)
class Scaler:
    """The map x → (x − center) / scale, as in a range file of `svm-scale`. Both fields have shape (n_features,)."""

    center: FloatArray
    #: 0 for a feature that was constant in training, up to rounding errors; it then scales to 0 whatever its value.
    scale: FloatArray

    @classmethod
    def from_samples(cls, X: Matrix, scaling: str) -> Scaler:
        """Fit the scaler of type `scaling`, a key of SCALINGS, to `X`."""
        if scaling == "none":
            return cls(np.zeros(X.shape[1]), np.ones(X.shape[1]))
        if scaling == "maxabs":
            return cls(np.zeros(X.shape[1]), to_dense(abs(X).max(axis=0)).ravel())
        X = to_dense(X)
        low = X.min(axis=0)
        high = X.max(axis=0)
        mean = X.mean(axis=0)
        deviation = _compute_standard_deviation(X, mean, high - low)
        is_constant = (low == high) | (deviation <= compute_rounding_error(len(X), mean))
        if scaling == "minmax":
            return cls((low + high) / 2, np.where(is_constant, 0, (high - low) / 2))
        return cls(mean, np.where(is_constant, 0, deviation))

    @cached_property
    def divisor(self) -> FloatArray:
        """`scale`, with infinity for a constant feature."""
        return np.where(self.scale == 0, np.inf, self.scale)

    @cached_property
    def _keeps_sparsity(self) -> bool:
        return bool(np.count_nonzero(self.center) <= _MAX_CENTERED_FRACTION * len(self.center))

    @cached_property
    def _sparse_center(self) -> Matrix:
        from ..common import SparseRows

        return SparseRows(self.center[None])

    def transform(self, X: Matrix) -> Matrix:
        """Return a scaled copy of `X`. It is sparse if `X` is, unless centering would fill many columns."""
        if is_sparse(X) and self._keeps_sparsity:
            scaled = X - self._sparse_center[np.zeros(len(X), dtype=np.intp)]
            scaled.data /= self.divisor[scaled.indices]
            scaled.eliminate_zeros()
        else:
            scaled = to_dense(X) - self.center
            scaled /= self.divisor
        return scaled


def compute_total_variance(X: Matrix) -> float:
    """Return the sum of the features' variances, which is half the mean squared distance between two samples."""
    if is_sparse(X):
        means = X.mean(axis=0)
        zero_counts = len(X) - np.bincount(X.indices, minlength=len(means))
        deviations = X.data - means[X.indices]
        return float((deviations @ deviations + zero_counts @ means**2) / len(X))
    return float(X.var(axis=0).sum())


def compute_rounding_error(row_count: int, mean: FloatArray | float) -> FloatArray:
    """Return the standard deviation up to which scikit-learn's StandardScaler treats a column as constant."""
    return np.asarray(row_count * np.finfo(np.float64).eps * np.abs(mean))


def check_magnitude(magnitude: float, name: str) -> None:
    """Raise DataError if squaring `magnitude`, the size of the values called `name`, would underflow or overflow."""
    if magnitude and not _MIN_MAGNITUDE <= magnitude <= _MAX_MAGNITUDE:
        message = tr("{name}: values of magnitude {value:.3g} are outside the range {low:g} to {high:g}; rescale them.")
        raise DataError(message.format(name=name, value=magnitude, low=_MIN_MAGNITUDE, high=_MAX_MAGNITUDE))


def get_max_magnitude(X: Matrix) -> float:
    """Return the largest absolute value in `X`, or 0 if there is none."""
    values = X.data if is_sparse(X) else X
    return float(max(values.max(initial=0), -values.min(initial=0)))


def get_mean_nonzero_count(X: Matrix) -> float:
    """Return the mean number of nonzero features per sample."""
    return float((X.nnz if is_sparse(X) else np.count_nonzero(X)) / len(X))


def _compute_standard_deviation(X: FloatArray, mean: FloatArray, value_range: FloatArray) -> FloatArray:
    """Return `X.std(axis=0)`. Each column is scaled by a power of two, so that its squares cannot underflow."""
    _, exponents = np.frexp(value_range)
    deviations = X - mean
    np.ldexp(deviations, -exponents, out=deviations)
    np.square(deviations, out=deviations)
    scaled_variance = deviations.mean(axis=0)
    scaled_std = np.sqrt(scaled_variance)
    std: FloatArray = np.ldexp(scaled_std, exponents)
    return std
