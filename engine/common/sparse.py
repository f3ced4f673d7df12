"""The sparse sample matrix. Importing this module imports scipy."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from scipy.sparse import csr_array, vstack

from .arrays import Array


class SparseRows(csr_array):  # type: ignore[misc]
    """A CSR matrix with float64 values, sorted indices and no stored zeros, which supports `len` and `nbytes`."""

    @classmethod
    def from_blocks(cls, blocks: Sequence[SparseRows]) -> Self:
        """Stack `blocks` vertically."""
        return cls(vstack(blocks, format="csr"))

    def __len__(self) -> int:
        return int(self.shape[0])

    def __array__(self, dtype: object = None, copy: bool | None = None) -> Array:
        """Return a 0-d object array, as for scipy's matrices. Given `__len__`, numpy would iterate over all entries."""
        wrapper = np.empty((), dtype=object)
        wrapper[()] = self
        return wrapper

    @property
    def nbytes(self) -> int:
        """The total size of the data and index arrays."""
        return int(self.data.nbytes + self.indices.nbytes + self.indptr.nbytes)
