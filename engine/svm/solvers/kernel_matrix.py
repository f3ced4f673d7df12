"""Kernel matrices of one subproblem, shared by LIBSVM and the Newton solver: on demand, cached or truncated.

Caching pays off for wide data: a kernel value of two text samples takes about 900 ns in LIBSVM, and 20 ns in
KernelEvaluator.

The cached and truncated matrices are passed to LIBSVM as precomputed kernels, in a layout that is not a valid array of
`svm_node`. They assume the following of LIBSVM, which its source satisfies but its API does not promise:

1. `svm_node` is 16 bytes, with `int index` at offset 0 and `double value` at offset 8.
2. With a precomputed kernel, `svm_train` reads a row only in `Kernel::kernel_precomputed`, as
   `x[i][(int) x[j][0].value].value`. So node 0 of a row holds its 1-based row number, and node k holds column k.
3. It never reads `index`, looks for a terminating node, copies a row or writes to one. So the 8 bytes before each
   `value` can hold other rows.

The truncated matrix also assumes a little-endian processor that can load a double from a 4-byte boundary.
"""

import math
from collections.abc import Callable
from functools import cached_property

import numpy as np

from ...common import Array, FloatArray, IntArray, Matrix, is_sparse
from ..kernels import Kernel, KernelEvaluator
from .cost_model import MAX_FREE_COUNT, count_effective_features
from .libsvm_bindings import SVM_NODE_DTYPE, SVM_NODE_VALUE_OFFSET

#: The side length of a computed tile, and the number of values gathered at once. Both fit in the CPU cache.
_TILE_SIZE = 192
_GATHER_BLOCK_VALUES = 1 << 15
#: The same for the truncated matrix, whose values are unpacked instead of gathered.
_TRUNCATED_TILE_SIZE = 768
_UNPACK_BLOCK_VALUES = 1 << 16
#: The number of dense feature values converted to nodes at once.
_NODE_BLOCK_VALUES = 1_000_000
#: Above this fraction of nonzero coefficients, a full product is faster than gathering rows.
_MAX_SPARSE_DENSITY = 0.35


class KernelMatrix:
    """The kernel matrix of `X`, of shape (size, size). Values are computed on demand, so `size` is not limited."""

    #: The kernel that LIBSVM computes from the rows at `row_pointers`, or None if they hold precomputed values.
    libsvm_kernel: Kernel | None
    #: The result of `count_effective_features`, or None if the values are cached.
    effective_feature_count: float | None
    #: The size of LIBSVM's own kernel cache.
    cache_bytes = 300 << 20
    #: The maximum number of free support vectors in a solution from which the Newton solver starts.
    max_free_count = MAX_FREE_COUNT

    def __init__(self, kernel: Kernel, X: Matrix) -> None:
        self._kernel = kernel
        self._X = X
        self.size = len(X)
        self.libsvm_kernel = kernel
        self.effective_feature_count = count_effective_features(X)

    @cached_property
    def row_pointers(self) -> Array:
        """The `svm_node *` of each row, valid for the lifetime of this matrix.

        Here a row is in LIBSVM's sparse format: a node per nonzero feature, indexed from 1, then a node with index -1.
        """
        X = self._X
        nonzero_counts = np.diff(X.indptr) if is_sparse(X) else np.count_nonzero(X, axis=1)
        row_ends = np.cumsum(nonzero_counts + 1)
        row_starts = np.concatenate([[0], row_ends[:-1]])
        self._nodes: Array = np.empty(row_ends[-1], dtype=SVM_NODE_DTYPE)
        self._nodes["index"] = -1
        block_size = len(X) if is_sparse(X) else max(1, _NODE_BLOCK_VALUES // X.shape[1])
        for start in range(0, len(X), block_size):
            block = X[start : start + block_size]
            rows, columns = block.nonzero()
            # Adding `rows` skips the terminating node of each preceding row.
            node_indices = row_starts[start] + np.arange(len(rows)) + rows
            self._nodes["index"][node_indices] = columns + 1
            self._nodes["value"][node_indices] = block.data if is_sparse(block) else block[rows, columns]
        return np.asarray(self._nodes.ctypes.data + row_starts * SVM_NODE_DTYPE.itemsize, dtype=np.uintp)

    @cached_property
    def constant_diagonal(self) -> float | None:
        """K(x, x) if it is the same for every x, or else None."""
        if not self._kernel.is_distance_based:
            return None
        origin = np.zeros((1, 1))
        return float(KernelEvaluator(self._kernel, origin).compute_values(origin)[0, 0])

    def make_row_getter(self, column_indices: IntArray) -> Callable[[IntArray], FloatArray]:
        """Return a function that maps row indices to the submatrix of those rows and `column_indices`."""
        evaluator = KernelEvaluator(self._kernel, self._X[column_indices])
        return lambda row_indices: evaluator.compute_values(self._X[row_indices])

    def matvec(self, coef: FloatArray) -> FloatArray:
        """Return K @ `coef`, in time proportional to the number of nonzero coefficients."""
        nonzero_indices = np.flatnonzero(coef)
        if not len(nonzero_indices):
            return np.zeros(len(coef))
        return KernelEvaluator(self._kernel, self._X[nonzero_indices]).matvec(self._X, coef[nonzero_indices])


class CachedKernelMatrix(KernelMatrix):
    """All values of `source` as float64, in 8 bytes each instead of the 16 of an `svm_node`.

    Two rows are interleaved, so that each lies in the other's unused `index` fields: K[i, j] is at
    `_interleaved_values[i // 2, 1 + j, i % 2]`, and column 0 holds the row numbers.

    `reusable_matrix` is a matrix that is no longer needed. Its buffer is overwritten if it is large enough.
    """

    cache_bytes = 100 << 20

    def __init__(self, source: KernelMatrix, reusable_matrix: KernelMatrix | None = None) -> None:
        self.libsvm_kernel = None
        self.effective_feature_count = None
        self.size = source.size
        pair_count = (self.size + 1) // 2
        shape = (pair_count, self.size + 1, 2)
        value_count = math.prod(shape)
        if isinstance(reusable_matrix, CachedKernelMatrix) and reusable_matrix._buffer.size >= value_count:
            self._buffer: FloatArray = reusable_matrix._buffer
        else:
            self._buffer = np.empty(value_count)
        self._interleaved_values: FloatArray = self._buffer[:value_count].reshape(shape)
        self._interleaved_values[:, 0, :] = np.arange(1, 2 * pair_count + 1).reshape(-1, 2)
        # Viewed as the real and imaginary parts of one complex row, two interleaved rows are copied together.
        self._row_pairs: Array = self._interleaved_values.view(np.complex128)[:, :, 0]
        indices = np.arange(self.size)
        #: The index in `_buffer` of each row's node 0.
        self._row_offsets = indices // 2 * 2 * (self.size + 1) + indices % 2

        self._copy_values(source)
        if source.constant_diagonal is not None:
            # LIBSVM's own diagonal is exact. Rounding errors here would change how it breaks ties between variables.
            self._buffer[self._row_offsets + 2 * (indices + 1)] = source.constant_diagonal

    @cached_property
    def row_pointers(self) -> Array:
        value_addresses = self._interleaved_values.ctypes.data + self._buffer.itemsize * self._row_offsets
        return np.asarray(value_addresses - SVM_NODE_VALUE_OFFSET, dtype=np.uintp)

    def make_row_getter(self, column_indices: IntArray) -> Callable[[IntArray], FloatArray]:
        flat_values = self._interleaved_values.reshape(-1)
        column_offsets = 2 * (column_indices + 1)
        return lambda row_indices: flat_values.take(self._row_offsets[row_indices, None] + column_offsets, mode="clip")

    def matvec(self, coef: FloatArray) -> FloatArray:
        if np.count_nonzero(coef) > _MAX_SPARSE_DENSITY * self.size:
            return np.asarray(self._row_pairs @ np.append(0j, coef)).view(np.float64)[: self.size]
        # K is symmetric, so sum the rows of the nonzero coefficients. For coefficients a, b and rows u, v, the real
        # part of (a − bi)(u + vi) is au + bv.
        pair_weights = np.append(coef, [0.0] * (self.size % 2)).view(np.complex128).conj()
        pair_indices = np.flatnonzero(pair_weights)
        block_size = max(8, _GATHER_BLOCK_VALUES // self.size)
        total = np.zeros(self.size + 1, dtype=complex)
        for start in range(0, len(pair_indices), block_size):
            block = pair_indices[start : start + block_size]
            total += pair_weights[block] @ self._row_pairs.take(block, axis=0)
        return total.real[1:].copy()

    def _copy_values(self, source: KernelMatrix) -> None:
        """Compute the tiles of the lower triangle, and write each to both triangles."""
        pair_values = self._row_pairs[:, 1:]
        padded_indices = np.arange(2 * len(pair_values)) % self.size
        for left in range(0, self.size, _TILE_SIZE):
            right = left + _TILE_SIZE
            get_rows = source.make_row_getter(padded_indices[left:right])
            for top in range(left, self.size, _TILE_SIZE):
                bottom = top + _TILE_SIZE
                tile = get_rows(padded_indices[top:bottom])
                pair_values[left // 2 : right // 2, top:bottom] = tile.view(np.complex128)[: self.size - top].T
                if top > left:
                    transposed_tile = np.ascontiguousarray(tile.T)
                    pair_values[top // 2 : bottom // 2, left:right] = transposed_tile.view(np.complex128).T


class TruncatedKernelMatrix(KernelMatrix):
    """The high 32 bits of each float64 value of `source`, which have a relative error of about 1e-6.

    It is for problems too large for CachedKernelMatrix, whose kernel is too expensive to compute in LIBSVM.

    Four rows are interleaved: K[i, j] is at `_interleaved_values[i // 4, 1 + j, i % 4]`. LIBSVM reads the preceding
    word, which belongs to another row, as the low 32 bits. The cast to int discards those bits from a row number.

    The approximate mean is subtracted from all values first, to preserve the digits in which they differ. That does not
    change a solution whose coefficients sum to 0. `reusable_matrix` is as for CachedKernelMatrix.
    """

    cache_bytes = 40 << 20
    max_free_count = 600

    def __init__(self, source: KernelMatrix, reusable_matrix: KernelMatrix | None = None) -> None:
        self.libsvm_kernel = None
        self.effective_feature_count = None
        self.size = source.size
        self._source_matrix = source
        group_count = (self.size + 3) // 4
        shape = (group_count, self.size + 1, 4)
        word_count = 1 + math.prod(shape)  # One leading word is the low half of the first row number.
        if isinstance(reusable_matrix, TruncatedKernelMatrix) and reusable_matrix._buffer.size >= word_count:
            self._buffer: Array = reusable_matrix._buffer
        else:
            self._buffer = np.empty(word_count, dtype=np.uint32)
        self._buffer[0] = 0
        self._interleaved_values = self._buffer[1:word_count].reshape(shape)
        self._interleaved_values[:, 0] = _extract_high_words(np.arange(1.0, 4 * group_count + 1)).reshape(-1, 4)

        padded_indices = np.arange(4 * group_count) % self.size
        sampled_indices = padded_indices[:: self.size // 64 + 1]
        self._value_offset = float(source.make_row_getter(sampled_indices)(sampled_indices).mean())
        for left in range(0, self.size, _TRUNCATED_TILE_SIZE):
            get_rows = source.make_row_getter(padded_indices[left : left + _TRUNCATED_TILE_SIZE])
            for top in range(left, self.size, _TRUNCATED_TILE_SIZE):
                row_indices = padded_indices[top : top + _TRUNCATED_TILE_SIZE]
                high_words = _extract_high_words(get_rows(row_indices) - self._value_offset)
                self._write_tile(high_words, top=top, left=left)
                if top > left:
                    self._write_tile(high_words.T, top=left, left=top)

    @cached_property
    def row_pointers(self) -> Array:
        indices = np.arange(self.size)
        word_offsets = indices // 4 * 4 * (self.size + 1) + indices % 4
        # A little-endian double starts one word before its high word.
        value_addresses = self._interleaved_values.ctypes.data + self._buffer.itemsize * (word_offsets - 1)
        return np.asarray(value_addresses - SVM_NODE_VALUE_OFFSET, dtype=np.uintp)

    def make_row_getter(self, column_indices: IntArray) -> Callable[[IntArray], FloatArray]:
        return self._source_matrix.make_row_getter(column_indices)

    def matvec(self, coef: FloatArray) -> FloatArray:
        block_size = 1 + _UNPACK_BLOCK_VALUES // (4 * self.size)
        products = []
        for start in range(0, len(self._interleaved_values), block_size):
            high_words = self._interleaved_values[start : start + block_size, 1:]
            products.append(coef @ np.left_shift(high_words, 32, dtype=np.uint64).view(np.float64))
        return np.asarray(np.concatenate(products).ravel()[: self.size] + self._value_offset * coef.sum())

    def _write_tile(self, high_words: Array, top: int, left: int) -> None:
        tile = high_words[:, : self.size - left].reshape(len(high_words) // 4, 4, -1).transpose(0, 2, 1)
        self._interleaved_values[top // 4 : top // 4 + len(tile), 1 + left : 1 + left + tile.shape[1]] = tile


def _extract_high_words(values: FloatArray) -> Array:
    """Return the high 32 bits of each little-endian float64."""
    return np.ascontiguousarray(values.view(np.uint32)[..., 1::2])
