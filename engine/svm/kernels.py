"""Kernel definitions, and the blockwise computation of kernel values through BLAS.

Each kernel is one dataclass, from which its options, its values and its exports are derived.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np

from ..common import BoolArray, FloatArray, Matrix, is_sparse, to_dense, tr, translatable
from .hyperparameters import C_PARAMETER, GAMMA_PARAMETER, Hyperparameter, ParameterRange, ParameterSet

#: One step of a formula: the name of an elementwise ONNX operator, and its second operand if it takes one.
ElementwiseOperation = tuple[str, float | None]
#: A feature has an offset if its values are more than this many times their range.
_OFFSET_TO_RANGE_RATIO = 1000


@dataclass(frozen=True)
class Kernel:
    """The base class of kernels. K(x, y) is the result of applying `operations` in order to `input_scale` · t.

    t is ‖x−y‖² if `is_distance_based`, and x·y otherwise. A subclass's fields are all the parameters of its formula.
    Each is named after a hyperparameter's `libsvm_name` or an option, and is stored in run files under that name.
    """

    #: LIBSVM's `kernel_type`. If None, LIBSVM is given precomputed values, and its model file cannot hold the kernel.
    libsvm_type: ClassVar[int | None] = None
    is_distance_based: ClassVar[bool] = False
    #: Whether it is x·y, so that a decision function has one weight per feature.
    is_linear: ClassVar[bool] = False
    #: γ scales inversely with this power of a squared length: 1, or ½ if γ multiplies a distance.
    gamma_power: ClassVar[float] = 1.0

    @property
    def name(self) -> str:
        """The value of the `kernel` option."""
        raise NotImplementedError

    @property
    def display_name(self) -> str:
        """The untranslated name for display."""
        raise NotImplementedError

    @property
    def translated_name(self) -> str:
        """The name for display, in the interface language."""
        return tr(self.display_name)

    @property
    def default_ranges(self) -> Mapping[Hyperparameter, ParameterRange]:
        """The default search ranges of C and of the kernel's hyperparameters."""
        raise NotImplementedError

    @property
    def kernel_parameter_ranges(self) -> dict[Hyperparameter, ParameterRange]:
        """`default_ranges` without C."""
        return {parameter: values for parameter, values in self.default_ranges.items() if parameter != C_PARAMETER}

    @property
    def params(self) -> dict[str, Any]:
        """The kernel's parameters, by the names that LIBSVM and the options use."""
        return dict(vars(self))

    @property
    def components(self) -> tuple[Kernel, ...]:
        """The kernels whose values `composite_operator` combines."""
        return (self,)

    @property
    def composite_operator(self) -> str:
        """The ONNX operator that combines the values of `components`."""
        return "Add"

    @property
    def input_scale(self) -> float:
        """The factor applied to x·y or ‖x−y‖² before `operations`."""
        return 1.0

    @property
    def operations(self) -> tuple[ElementwiseOperation, ...]:
        """The elementwise operations of the formula, in order."""
        return ()

    @property
    def is_positive_semidefinite(self) -> bool:
        """Whether every kernel matrix is positive semidefinite, so that the dual problem is convex."""
        return True

    @property
    def max_feature_range(self) -> float:
        """The range of a feature beyond which expanding (x−y)² into products causes catastrophic cancellation."""
        return float((1e7 / abs(self.input_scale)) ** 0.5)

    def find_large_range_features(self, vectors: FloatArray) -> BoolArray:
        """Return a mask of the features whose range in `vectors` exceeds `max_feature_range`."""
        return np.asarray(np.ptp(vectors, axis=0) > self.max_feature_range)

    def find_offsets(self, X: Matrix) -> FloatArray:
        """Return the amount to subtract from each feature so that expanding (x−y)² keeps its precision.

        It is 0 for a feature with no large offset, and for all features unless the kernel is translation-invariant.
        """
        offsets = np.zeros(X.shape[1])
        if self.is_distance_based:
            first_row = to_dense(X[:1]).ravel()
            columns = np.flatnonzero(np.abs(first_row) > self.max_feature_range)
            value_ranges = np.ptp(to_dense(X[:, columns]), axis=0)
            columns = columns[np.abs(first_row[columns]) > _OFFSET_TO_RANGE_RATIO * value_ranges]
            offsets[columns] = first_row[columns]
        return offsets

    def with_parameter_set(self, parameters: ParameterSet) -> Self:
        """Return a copy with the kernel parameters of the candidate `parameters`."""
        return self.with_params(parameters.to_libsvm_params())

    def with_params(self, values: Mapping[str, Any]) -> Self:
        """Return a copy with its parameters updated from `values`. Other keys are ignored."""
        return replace(self, **{name: value for name, value in values.items() if name in vars(self)})


@dataclass(frozen=True)
class RbfKernel(Kernel):
    """exp(−γ‖x−y‖²). The default ranges are those of LIBSVM's grid.py."""

    name = "rbf"
    display_name = translatable("RBF")
    libsvm_type = 2
    is_distance_based = True
    default_ranges = {C_PARAMETER: ParameterRange(-5, 15, 2), GAMMA_PARAMETER: ParameterRange(-15, 3, 2)}  # noqa: RUF012
    gamma: float = 1.0

    @property
    def input_scale(self) -> float:
        return -self.gamma

    @property
    def operations(self) -> tuple[ElementwiseOperation, ...]:
        return (("Exp", None),)


@dataclass(frozen=True)
class LinearKernel(Kernel):
    """x·y. At grid.py's largest C, LIBSVM would not converge with this kernel or the polynomial one."""

    name = "linear"
    display_name = translatable("linear")
    libsvm_type = 0
    is_linear = True
    default_ranges = {C_PARAMETER: ParameterRange(-9, 3, 2)}  # noqa: RUF012


@dataclass(frozen=True)
class PolynomialKernel(Kernel):
    """(γ x·y + coef0)^degree. coef0 defaults to 1, because LIBSVM's default of 0 drops all lower-order terms."""

    name = "polynomial"
    display_name = translatable("polynomial")
    libsvm_type = 1
    default_ranges = {C_PARAMETER: ParameterRange(-5, 7, 2), GAMMA_PARAMETER: ParameterRange(-9, -1, 2)}  # noqa: RUF012
    degree: int = 3
    gamma: float = 1.0
    coef0: float = 1.0

    @property
    def input_scale(self) -> float:
        return self.gamma

    @property
    def operations(self) -> tuple[ElementwiseOperation, ...]:
        return ("Add", self.coef0), ("Pow", self.degree)

    @property
    def is_positive_semidefinite(self) -> bool:
        return self.coef0 >= 0


@dataclass(frozen=True)
class SigmoidKernel(Kernel):
    """tanh(γ x·y + coef0)."""

    name = "sigmoid"
    display_name = translatable("sigmoid")
    libsvm_type = 3
    default_ranges = {C_PARAMETER: ParameterRange(-3, 11, 2), GAMMA_PARAMETER: ParameterRange(-11, -1, 2)}  # noqa: RUF012
    gamma: float = 1.0
    coef0: float = -1.0

    @property
    def input_scale(self) -> float:
        return self.gamma

    @property
    def operations(self) -> tuple[ElementwiseOperation, ...]:
        return ("Add", self.coef0), ("Tanh", None)

    @property
    def is_positive_semidefinite(self) -> bool:
        return False


@dataclass(frozen=True)
class LaplacianKernel(Kernel):
    """exp(−γ‖x−y‖)."""

    name = "laplacian"
    display_name = translatable("Laplacian")
    is_distance_based = True
    gamma_power = 0.5
    default_ranges = {C_PARAMETER: ParameterRange(-1, 11, 2), GAMMA_PARAMETER: ParameterRange(-9, 1, 2)}  # noqa: RUF012
    gamma: float = 1.0

    @property
    def operations(self) -> tuple[ElementwiseOperation, ...]:
        return ("Max", 0.0), ("Sqrt", None), ("Mul", -self.gamma), ("Exp", None)

    @property
    def max_feature_range(self) -> float:
        return 100 / self.gamma


@dataclass(frozen=True)
class PrecomputedKernel(Kernel):
    """A kernel given as data, in LIBSVM's format: each row has its 1-based number, then a value per training sample."""

    name = "precomputed"
    display_name = translatable("precomputed")
    default_ranges = {C_PARAMETER: ParameterRange(-5, 11, 2)}  # noqa: RUF012

    @property
    def is_positive_semidefinite(self) -> bool:
        return False


@dataclass(frozen=True)
class CompositeKernel(Kernel):
    """The sum or the product of two kernels, which share any parameter that both have. `sign` is "+" or "*"."""

    first: Kernel
    sign: str
    second: Kernel

    @property
    def name(self) -> str:
        return self.first.name + self.sign + self.second.name

    @property
    def translated_name(self) -> str:
        return f"{self.first.translated_name} {self.sign.replace('*', '×')} {self.second.translated_name}"

    @property
    def default_ranges(self) -> Mapping[Hyperparameter, ParameterRange]:
        """γ takes the component range with the lower maximum, because a polynomial would not converge above it."""
        ranges = {C_PARAMETER: ParameterRange(-5, 9, 2)}
        gamma_ranges = [values for kernel in self.components for values in kernel.kernel_parameter_ranges.values()]
        if gamma_ranges:
            ranges[GAMMA_PARAMETER] = min(gamma_ranges, key=lambda values: (values.end, values))
        return ranges

    @property
    def params(self) -> dict[str, Any]:
        return self.second.params | self.first.params

    @property
    def components(self) -> tuple[Kernel, ...]:
        return self.first, self.second

    @property
    def composite_operator(self) -> str:
        return COMPOSITE_OPERATORS[self.sign]

    @property
    def is_positive_semidefinite(self) -> bool:
        return self.first.is_positive_semidefinite and self.second.is_positive_semidefinite

    def with_params(self, values: Mapping[str, Any]) -> Self:
        return replace(self, first=self.first.with_params(values), second=self.second.with_params(values))


#: The built-in kernels that have a formula, by name.
KERNELS: dict[str, Kernel] = {
    kernel.name: kernel
    for kernel in (RbfKernel(), LinearKernel(), PolynomialKernel(), SigmoidKernel(), LaplacianKernel())
}
#: The ONNX operator for each symbol that can join two kernel names.
COMPOSITE_OPERATORS = {"+": "Add", "*": "Mul"}


def get_kernel(name: str) -> Kernel:
    """Return a kernel with default parameters: one of KERNELS, "precomputed", or a composite such as "rbf+linear".

    Raises KeyError for any other `name`.
    """
    for symbol in COMPOSITE_OPERATORS:
        if symbol in name:
            first_name, second_name = name.split(symbol, maxsplit=1)
            kernel = CompositeKernel(KERNELS[first_name], symbol, KERNELS[second_name])
            return kernel.with_params(kernel.params)  # Gives shared parameters the first kernel's defaults.
    return PrecomputedKernel() if name == PrecomputedKernel.name else KERNELS[name]


#: The number of kernel values per block, small enough to stay in the CPU cache between operations.
_MAX_BLOCK_VALUES = 1 << 16
#: Sparse blocks have this many rows, subject to the limit on their values.
_SPARSE_BLOCK_ROWS = 256
_MAX_SPARSE_BLOCK_VALUES = 1 << 20
#: A sparse column is densified for BLAS if it is nonzero in at least this fraction and this number of vectors.
_DENSE_COLUMN_MIN_FRACTION = 0.04
_DENSE_COLUMN_MIN_COUNT = 8


def _compute_integer_power(values: FloatArray, degree: int, out: FloatArray) -> None:
    """Raise `values`, which must be `out`, to `degree`. Repeated multiplication is much faster than `np.power`."""
    base = values.copy()
    for _ in range(degree - 1):
        out *= base


def _compute_clipped_exp(values: FloatArray, out: FloatArray) -> None:
    """Compute exp with the exponent clipped, because underflow makes `np.exp` ten times slower."""
    np.exp(np.maximum(values, -700.0, out=out), out=out)


_OPERATORS: dict[str, Callable[..., Any]] = {
    "Add": np.add,
    "Div": np.divide,
    "Exp": _compute_clipped_exp,
    "Log": np.log,
    "Max": np.maximum,
    "Mul": np.multiply,
    "Pow": _compute_integer_power,
    "Reciprocal": np.reciprocal,
    "Sqrt": np.sqrt,
    "Tanh": np.tanh,
}


class KernelEvaluator:
    """A kernel with its second argument fixed to `vectors`. Samples `X` must be sparse if `vectors` is."""

    def __init__(self, kernel: Kernel, vectors: Matrix) -> None:
        self._kernel = kernel
        self._sparse_linear_vectors = vectors if is_sparse(vectors) and kernel.is_linear else None
        self._terms = [(component, _make_term(component, vectors)) for component in kernel.components]
        vector_count, feature_count = vectors.shape
        if is_sparse(vectors):
            sparse_row_count = min(_SPARSE_BLOCK_ROWS, _MAX_SPARSE_BLOCK_VALUES // vector_count)
            self._block_row_count = max(8, sparse_row_count, _MAX_BLOCK_VALUES // vector_count)
        else:
            # Many features need blocks of more rows, or BLAS is limited by rereading the vectors.
            min_row_count = min(2 * feature_count + 4, 256)
            self._block_row_count = max(8, min_row_count, _MAX_BLOCK_VALUES // max(vector_count, feature_count + 2))

    def iter_blocks(self, X: Matrix) -> Iterator[tuple[slice, FloatArray]]:
        """Yield consecutive slices of `X` with their kernel values."""
        for start in range(0, len(X), self._block_row_count):
            block = slice(start, min(start + self._block_row_count, len(X)))
            yield block, self.compute_values(X[block])

    def matvec(self, X: Matrix, weights: FloatArray) -> FloatArray:
        """Return K(X, vectors) @ `weights`, without storing the full matrix."""
        if self._sparse_linear_vectors is not None:
            return np.asarray(X @ (self._sparse_linear_vectors.T @ weights))
        return np.concatenate([values @ weights for _, values in self.iter_blocks(X)])

    def compute_values(self, X: Matrix) -> FloatArray:
        """Return K(X, vectors), of shape (n_samples, n_vectors)."""
        component_values = []
        for component, compute_term in self._terms:
            values = compute_term(X)
            for operator, operand in component.operations:
                operands = () if operand is None else (operand,)
                _OPERATORS[operator](values, *operands, out=values)
            component_values.append(values)
        result = component_values[0]
        for values in component_values[1:]:
            _OPERATORS[self._kernel.composite_operator](result, values, out=result)
        return result


def _make_term(kernel: Kernel, vectors: Matrix) -> Callable[[Matrix], FloatArray]:
    """Return the function that computes the input of the kernel's `operations`."""
    if isinstance(kernel, PrecomputedKernel):
        return _PrecomputedTerm(vectors)
    return _SparseTerm(kernel, vectors) if is_sparse(vectors) else _DenseTerm(kernel, vectors)


class _DenseTerm:
    """The kernel's `input_scale` times x·v or ‖x−v‖², for each v in `vectors`."""

    def __init__(self, kernel: Kernel, vectors: FloatArray) -> None:
        self._kernel = kernel
        self._origin = vectors[0]
        if kernel.is_distance_based:
            # ‖x−v‖² is the dot product of [x, 1, ‖x‖²] and [−2v, ‖v‖², 1]. Centering on one of the vectors avoids
            # cancellation from a large common offset. Features with a large range are subtracted directly instead.
            centered = vectors - self._origin
            self._large_range_features = np.flatnonzero(kernel.find_large_range_features(vectors))
            self._large_range_values = vectors[:, self._large_range_features].T.copy()
            centered[:, self._large_range_features] = 0
            squared_norms = np.einsum("ij,ij->i", centered, centered)
            vectors = np.column_stack([-2 * centered, squared_norms, np.ones(len(centered))])
        self._right_operand = (vectors * kernel.input_scale).T

    def __call__(self, X: FloatArray) -> FloatArray:
        if not self._kernel.is_distance_based:
            return np.asarray(X @ self._right_operand)
        left_operand = np.empty((len(X), X.shape[1] + 2))
        centered = np.subtract(X, self._origin, out=left_operand[:, :-2])
        centered[:, self._large_range_features] = 0
        left_operand[:, -2] = 1
        left_operand[:, -1] = np.einsum("ij,ij->i", centered, centered)
        values: FloatArray = left_operand @ self._right_operand
        for feature, vector_values in zip(self._large_range_features, self._large_range_values, strict=True):
            values += (X[:, [feature]] - vector_values) ** 2 * self._kernel.input_scale
        return values


class _SparseTerm:
    """_DenseTerm for sparse samples. In text, a few frequent columns account for most products, so those are dense."""

    def __init__(self, kernel: Kernel, vectors: Matrix) -> None:
        self._kernel = kernel
        nonzero_counts = np.bincount(vectors.indices, minlength=vectors.shape[1])
        is_dense = nonzero_counts >= max(_DENSE_COLUMN_MIN_COUNT, _DENSE_COLUMN_MIN_FRACTION * len(vectors))
        if kernel.is_distance_based:
            is_dense[vectors.indices[np.abs(vectors.data) > kernel.max_feature_range]] = True
        self._dense_columns = np.flatnonzero(is_dense)
        self._sparse_column_mask = ~is_dense
        self._dense_term = _DenseTerm(kernel, vectors[:, self._dense_columns].toarray())
        product_scale = -2 * kernel.input_scale if kernel.is_distance_based else kernel.input_scale
        sparse_part = vectors.copy()
        sparse_part.data *= self._sparse_column_mask[sparse_part.indices] * product_scale
        sparse_part.eliminate_zeros()
        self._right_operand = sparse_part.T.tocsr()
        self._squared_norms = self._compute_sparse_squared_norms(vectors)

    def __call__(self, X: Matrix) -> FloatArray:
        values = self._dense_term(X[:, self._dense_columns].toarray())
        values += (X @ self._right_operand).toarray()
        if self._kernel.is_distance_based:
            values += self._squared_norms
            values += self._compute_sparse_squared_norms(X)[:, None]
        return values

    def _compute_sparse_squared_norms(self, X: Matrix) -> FloatArray:
        """Return `input_scale` times each row's squared norm over the sparse columns."""
        row_indices = np.repeat(np.arange(len(X)), np.diff(X.indptr))
        squares = X.data**2 * self._sparse_column_mask[X.indices]
        return np.bincount(row_indices, weights=squares, minlength=len(X)) * self._kernel.input_scale


class _PrecomputedTerm:
    """The columns of a precomputed kernel that belong to `vectors`, whose first entries are their column indices."""

    def __init__(self, vectors: FloatArray) -> None:
        self._column_indices = vectors[:, 0].astype(np.intp)

    def __call__(self, X: FloatArray) -> FloatArray:
        return X.take(self._column_indices, axis=1)
