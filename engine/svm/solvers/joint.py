"""The multi-class SVM of Weston and Watkins (1999), reduced to a binary problem for LIBSVM.

It minimizes ½Σ‖w_k‖² + CΣξᵢⱼ subject to w·zᵢⱼ ≥ 1 − ξᵢⱼ and ξᵢⱼ ≥ 0, for each sample i and each class j ≠ yᵢ, where
zᵢⱼ = φ(xᵢ) ⊗ (e_yᵢ − e_j). LIBSVM is given z as a positive sample and −z as a negative one, each with the bound C/2.
By symmetry its bias is 0, so 1 is added to the kernel to give each class a bias, which is regularized like w.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ...common import Array, BoolArray, FloatArray, IntArray
from ..hyperparameters import ParameterSet
from ..predictor import Subproblem, SubproblemSolution
from .dual import DualSolution, DualSolver
from .kernel_matrix import KernelMatrix
from .libsvm import solve_with_libsvm
from .newton import DualProblem, Iterate


def _list_other_classes(labels: IntArray, class_count: int) -> IntArray:
    """Return the classes other than each label, in ascending order, with shape (n_samples, class_count − 1)."""
    columns = np.arange(class_count - 1)
    is_after_label = columns >= labels[:, None]
    return columns + is_after_label


class WestonWatkinsMatrix(KernelMatrix):
    """The Gram matrix of the vectors ±zᵢⱼ, ordered by sample i, then by class j, with z before −z."""

    def __init__(self, base_matrix: KernelMatrix, labels: IntArray, class_count: int) -> None:
        sample_indices = np.arange(base_matrix.size)
        one_hot = np.eye(class_count)
        contrasts = one_hot[labels, None] - one_hot[_list_other_classes(labels, class_count)]
        self._base_values = base_matrix.make_row_getter(sample_indices)(sample_indices) + 1
        #: For each variable, ±(e_yᵢ − e_j) and i.
        self._contrasts = np.stack([contrasts, -contrasts], axis=2).reshape(-1, class_count)
        self._sample_indices = np.repeat(sample_indices, 2 * (class_count - 1))
        self.size = len(self._contrasts)
        self.constant_diagonal = None

    def make_row_getter(self, column_indices: IntArray) -> Callable[[IntArray], FloatArray]:
        base_columns = self._base_values.take(self._sample_indices[column_indices], axis=1)
        column_contrasts = self._contrasts[column_indices].T

        def get_rows(row_indices: IntArray) -> FloatArray:
            contrast_products = self._contrasts[row_indices] @ column_contrasts
            return np.asarray(base_columns[self._sample_indices[row_indices]] * contrast_products)

        return get_rows


class WestonWatkinsSolver(DualSolver):
    """The solver for a kernel matrix with a WestonWatkinsMatrix's values. Its solutions have a column per class."""

    def get_dual_coef(self, solution: SubproblemSolution) -> FloatArray:
        class_coef = np.zeros((len(self._labels), self._task.class_count))
        np.add.at(class_coef, self.matrix_indices[solution.support_indices], solution.dual_coef)
        negative_alphas = np.take_along_axis(class_coef, self._other_classes, axis=1)
        return np.repeat(negative_alphas.ravel(), 2) * self.signs / -2

    def compute_decisions(self, dual_solution: DualSolution, sample_indices: IntArray) -> FloatArray:
        # Kβ holds the margins f_yᵢ(xᵢ) − f_j(xᵢ). They determine f, because the decision values sum to 0 over classes.
        row_indices = self.matrix_indices[sample_indices]
        all_margins = dual_solution.kernel_products[::2].reshape(self._other_classes.shape)
        margins = np.zeros((len(sample_indices), self._task.class_count))
        np.put_along_axis(margins, self._other_classes[row_indices], all_margins[row_indices], axis=1)
        return np.asarray(margins.mean(axis=1, keepdims=True) - margins)

    def _build_dual(self, labels: FloatArray, parameters: ParameterSet) -> None:
        self._labels = labels.astype(np.intp)
        self._other_classes = _list_other_classes(self._labels, self._task.class_count)
        self.dual_matrix = self.kernel_matrix
        self.signs = np.tile([1.0, -1.0], self._other_classes.size)
        self.targets = self.signs
        self.variables_per_sample = 2 * self._other_classes.shape[1]

    def _compute_unit_bounds(self, duplicate_counts: Array) -> FloatArray:
        return np.asarray(np.repeat(duplicate_counts, self.variables_per_sample) / 2)

    def _build_newton_problems(
        self, parameters: ParameterSet, train_mask: BoolArray, start: DualSolution
    ) -> list[tuple[DualProblem, Iterate]]:
        iterate = Iterate(start.dual_coef, start.kernel_products, bias=np.zeros(1))
        return [(self._build_dual_problem(parameters, train_mask), iterate)]

    def _build_solution(self, dual_coef: Array, bias: FloatArray) -> SubproblemSolution:
        alphas = (dual_coef[::2] - dual_coef[1::2]).reshape(self._other_classes.shape)
        class_coef = np.zeros((len(alphas), self._task.class_count))
        np.put_along_axis(class_coef, self._other_classes, -alphas, axis=1)
        class_coef[np.arange(len(alphas)), self._labels] = alphas.sum(axis=1)
        support_rows = np.flatnonzero(alphas.any(axis=1))
        return SubproblemSolution(
            self._representative_indices[support_rows], class_coef[support_rows], rho=-class_coef.sum(axis=0)
        )

    def _solve_with_libsvm(
        self, parameters: ParameterSet, train_mask: BoolArray, tolerance: float
    ) -> SubproblemSolution:
        first_variables = self._subproblem_matrix_indices[train_mask, None] * self.variables_per_sample
        variable_indices = (first_variables + np.arange(self.variables_per_sample)).ravel()
        binary_solution = solve_with_libsvm(
            self.kernel_matrix,
            matrix_indices=variable_indices,
            subproblem=Subproblem(variable_indices, self.signs[variable_indices], class_weights=(0.5, 0.5)),
            task=self._task,
            parameters=parameters,
            tolerance=tolerance,
        )
        dual_coef = np.bincount(
            binary_solution.support_indices, weights=binary_solution.dual_coef, minlength=self.kernel_matrix.size
        )
        return replace(
            self._build_solution(dual_coef, bias=np.zeros(1)),
            reached_max_iterations=binary_solution.reached_max_iterations,
            iteration_count=binary_solution.iteration_count,
        )
