"""A solver's input and output, and prediction with numpy from binary classifiers that share support vectors."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, Self

import numpy as np

from ..common import Array, BoolArray, FloatArray, IntArray, Matrix, is_sparse, to_dense
from .kernels import Kernel, KernelEvaluator
from .multiclass import MulticlassStrategy, Predictions

#: The number of decision values per block, for the linear kernel on sparse samples.
_MAX_BLOCK_DECISIONS = 1 << 18


@dataclass(frozen=True, eq=False)
class Subproblem:
    """The training data of one binary classifier or regressor."""

    #: Indices into the training set, in ascending order.
    sample_indices: IntArray
    #: For each sample: +1 or −1, the regression target, or the class index for Weston–Watkins.
    targets: FloatArray
    #: The multipliers of C for the targets +1 and −1.
    class_weights: tuple[float, float] = (1.0, 1.0)
    #: The scale of the targets, to which the solvers' tolerance is relative.
    target_scale: float = 1.0

    def select_samples(self, mask: BoolArray) -> Subproblem:
        """Return this subproblem restricted to the samples where `mask` is true."""
        return replace(self, sample_indices=self.sample_indices[mask], targets=self.targets[mask])


@dataclass(frozen=True, eq=False)
class SubproblemSolution:
    """The decision function f(x) = Σ dual_coefᵢ·K(xᵢ, x) − rho of one subproblem.

    For Weston–Watkins, `dual_coef` has shape (n_support, n_classes) and `rho` has shape (n_classes,).
    """

    #: The indices of the support vectors in the training set.
    support_indices: IntArray
    #: yα for each support vector, or α − α* for regression.
    dual_coef: FloatArray
    rho: Any
    #: Whether LIBSVM stopped at its iteration limit.
    reached_max_iterations: bool = False
    #: LIBSVM's iteration count, or 0 for a warm start.
    iteration_count: int = 0
    #: Whether it equals the solution at the previous C, or a multiple of it.
    is_extrapolated: bool = False

    @classmethod
    def from_constant(cls, sample_indices: IntArray, decision: float) -> Self:
        """Return f(x) = `decision`.

        `support_indices` is never empty: it holds the first of `sample_indices`, with coefficient 0.
        """
        return cls(sample_indices[:1], dual_coef=np.zeros(1), rho=-decision)


@dataclass(frozen=True, eq=False)
class SvmSolution:
    """The solutions of all subproblems, over the union of their support vectors."""

    strategy: MulticlassStrategy
    #: The indices of the support vectors in the training set, grouped by class.
    support_indices: IntArray
    #: The number of support vectors in each class.
    support_counts: IntArray
    #: Shape (n_support, n_subproblems_per_class). A row's columns follow `strategy.subproblems_by_class` for its class.
    dual_coef: FloatArray
    #: Shape (n_subproblems,).
    rho: FloatArray
    reached_max_iterations: bool

    @classmethod
    def from_subproblems(
        cls, strategy: MulticlassStrategy, solutions: Sequence[SubproblemSolution], labels: Array
    ) -> SvmSolution:
        """Merge the `solutions` of the strategy's subproblems. `labels` are those of the full training set."""
        reached_max_iterations = any(solution.reached_max_iterations for solution in solutions)
        class_indices = strategy.get_class_indices(labels)
        if solutions[0].dual_coef.ndim > 1:
            joint_solution = solutions[0]
            solutions = [
                SubproblemSolution(joint_solution.support_indices, coef, rho)
                for coef, rho in zip(joint_solution.dual_coef.T, joint_solution.rho, strict=True)
            ]

        # The coefficients in coordinate format: a sample, a subproblem and a value for each.
        sample_indices = np.concatenate([solution.support_indices for solution in solutions])
        support_sizes = [len(solution.support_indices) for solution in solutions]
        subproblem_indices = np.repeat(np.arange(len(solutions)), support_sizes)
        values = np.concatenate([solution.dual_coef for solution in solutions])

        unique_indices = np.flatnonzero(np.bincount(sample_indices))
        support_indices = unique_indices[np.argsort(class_indices[unique_indices], kind="stable")]
        row_by_sample = np.empty(len(class_indices), dtype=np.intp)
        row_by_sample[support_indices] = np.arange(len(support_indices))
        column_count = strategy.subproblems_by_class.shape[1]
        # It maps (class, subproblem) to a column of `dual_coef`.
        column_lookup = np.empty((strategy.class_count, len(solutions)), dtype=np.intp)
        np.put_along_axis(column_lookup, strategy.subproblems_by_class, np.arange(column_count), axis=1)

        dual_coef = np.zeros((len(support_indices), column_count))
        columns = column_lookup[class_indices[sample_indices], subproblem_indices]
        dual_coef[row_by_sample[sample_indices], columns] = values
        return cls(
            strategy=strategy,
            support_indices=support_indices,
            support_counts=np.bincount(class_indices[support_indices], minlength=strategy.class_count),
            dual_coef=dual_coef,
            rho=np.array([solution.rho for solution in solutions]),
            reached_max_iterations=reached_max_iterations,
        )

    @cached_property
    def support_blocks(self) -> list[tuple[slice, IntArray]]:
        """Slices of support vectors that belong to the same subproblems, each with those subproblems' indices."""
        if self.dual_coef.shape[1] == len(self.rho):
            return [(slice(0, len(self.support_indices)), self.strategy.subproblems_by_class[0])]
        boundaries = [0, *np.cumsum(self.support_counts).tolist()]
        class_slices = [slice(start, stop) for start, stop in pairwise(boundaries)]
        return list(zip(class_slices, self.strategy.subproblems_by_class, strict=False))

    @property
    def nonzero_support_mask(self) -> BoolArray:
        """For each of `support_indices`, whether it has a nonzero coefficient.

        The placeholder sample of a constant model does not.
        """
        return np.asarray(self.dual_coef.any(axis=1))

    @property
    def coef_subproblem_indices(self) -> IntArray:
        """The subproblem that each entry of `dual_coef` belongs to."""
        return np.repeat(self.strategy.subproblems_by_class[: len(self.support_counts)], self.support_counts, axis=0)

    def get_subproblem_support(self, subproblem_index: int) -> tuple[IntArray, FloatArray]:
        """Return one subproblem's support vectors, as indices into `support_indices`, and their coefficients."""
        rows, columns = np.nonzero((self.coef_subproblem_indices == subproblem_index) & (self.dual_coef != 0))
        return rows, self.dual_coef[rows, columns]

    def compute_decisions(self, kernel_values: FloatArray) -> FloatArray:
        """Map `kernel_values` of shape (n_samples, n_support) to decisions of shape (n_samples, n_subproblems)."""
        if len(self.support_blocks) == 1:
            return np.asarray(kernel_values @ self.dual_coef - self.rho)
        sums = np.zeros((len(kernel_values), len(self.rho)))
        for block, subproblem_indices in self.support_blocks:
            sums[:, subproblem_indices] += kernel_values[:, block] @ self.dual_coef[block]
        return sums - self.rho


@dataclass(frozen=True, eq=False)
class Predictor:
    """A solution with its kernel and support vectors. Its methods take scaled samples `X`."""

    kernel: Kernel
    solution: SvmSolution
    #: The scaled samples at `solution.support_indices`.
    support_vectors: Matrix

    @cached_property
    def primal_coef(self) -> Matrix:
        """The linear kernel's weights w, of shape (n_features, n_subproblems). Sparse if the support vectors are."""
        from scipy.sparse import csr_array

        subproblem_indices = self.solution.coef_subproblem_indices
        support_count, column_count = subproblem_indices.shape
        vector_indices = np.repeat(np.arange(support_count), column_count)
        coef = csr_array(
            (self.solution.dual_coef.ravel(), (subproblem_indices.ravel(), vector_indices)),
            shape=(len(self.solution.rho), support_count),
        )
        return (coef @ self.support_vectors).T

    def compute_kernel_values(self, X: Matrix) -> FloatArray:
        """Return kernel values of shape (n_samples, n_support)."""
        return self._kernel_evaluator.compute_values(X)

    def compute_decisions(self, X: Matrix) -> FloatArray:
        """Return decision values of shape (n_samples, n_subproblems)."""
        return np.vstack([decisions for _, decisions in self.iter_decision_blocks(X)])

    def predict_samples(self, X: Matrix, y_true: Array | None = None) -> Predictions:
        """Return the predictions for `X`. `y_true` only selects their `pairwise_decisions`."""
        batches = [
            self.solution.strategy.aggregate_decisions(decisions, None if y_true is None else y_true[block])
            for block, decisions in self.iter_decision_blocks(X)
        ]
        return Predictions.from_batches(batches)

    def iter_decision_blocks(self, X: Matrix) -> Iterator[tuple[slice, FloatArray]]:
        """Yield consecutive slices of `X` with their decision values. There is one even if `X` is empty."""
        subproblem_count = len(self.solution.rho)
        if not len(X):
            yield slice(0), np.empty((0, subproblem_count))
        elif self.kernel.is_linear and is_sparse(X):
            block_size = 1 + _MAX_BLOCK_DECISIONS // subproblem_count
            for start in range(0, len(X), block_size):
                block = slice(start, start + block_size)
                yield block, to_dense(X[block] @ self.primal_coef) - self.solution.rho
        else:
            for block, kernel_values in self._kernel_evaluator.iter_blocks(X):
                yield block, self.solution.compute_decisions(kernel_values)

    @cached_property
    def _kernel_evaluator(self) -> KernelEvaluator:
        return KernelEvaluator(self.kernel, self.support_vectors)
