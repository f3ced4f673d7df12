"""Array type aliases, and helpers for matrices that may be dense or sparse."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

FloatArray = NDArray[np.floating[Any]]
IntArray = NDArray[np.integer[Any]]
BoolArray = NDArray[np.bool_]
Array = NDArray[Any]
#: A numpy array or SparseRows, of shape (n_samples, n_features).
Matrix = Any


def is_sparse(matrix: Matrix) -> bool:
    """Return whether `matrix` is sparse, without importing scipy."""
    return not isinstance(matrix, np.ndarray)


def to_dense(matrix: Matrix) -> Array:
    """Return `matrix` as a numpy array. A dense one is not copied."""
    return np.asarray(matrix.toarray() if is_sparse(matrix) else matrix)
