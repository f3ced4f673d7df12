"""Duality analysis of one subproblem: each support vector's α and slack, and the primal and dual objectives.

The objectives are on LIBSVM's scale. LIBSVM rescales ν-SVC to the C-SVC with the same boundary, and in a one-class SVM
it bounds each α by 1, so that they sum to ν times the number of rows.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from ..common import BoolArray, FloatArray, IntArray
from ..svm import C_PARAMETER, EPSILON_PARAMETER, NU_PARAMETER, DualForm, OneClassTask, OneVsOne, Predictor, SvmSolution
from ..training import Model, Run

#: An α within this relative tolerance of its bound counts as bounded.
_BOUND_TOLERANCE = 1e-9
#: The fractions of the path to the solution at which the objectives are evaluated. They are denser near the end, where
#: the objectives change fastest.
_PATH_FRACTIONS = 1 - np.linspace(1, 0, 41) ** 3
#: LIBSVM's tolerance leaves free support vectors up to 0.001 inside the margin, which a large C penalises heavily. If a
#: classifier's relative duality gap exceeds this, its primal objective is minimised over w and b scaled by
#: `_PRIMAL_SCALE_FACTORS`.
_MAX_RELATIVE_DUALITY_GAP = 0.01
_PRIMAL_SCALE_FACTORS = 1 + np.append(0, np.geomspace(1e-7, 3e-3, 60))


class SupportVectorStatus(IntEnum):
    """A free support vector lies on the edge of the margin or tube; a bounded one has α at its upper bound."""

    FREE = 0
    BOUNDED = 1
    MISCLASSIFIED = 2


@dataclass(frozen=True, eq=False)
class DualityAnalysis:
    """The solution of one subproblem. `support_indices` to `statuses` are per support vector, by decreasing slack."""

    #: Row indices in the dataset.
    support_indices: IntArray
    #: For regression, α − α*. For Weston-Watkins, α and ξ are sums over the row's other classes.
    alpha: FloatArray
    slack: FloatArray
    #: y·f(x) for classification, f(x) for a one-class SVM, and y − f(x) for regression.
    functional_margins: FloatArray
    statuses: IntArray
    #: The number of the subproblem's training rows, and the sum of their slack.
    train_sample_count: int
    total_slack: float
    #: The bound on α, before any class weight.
    alpha_bound: float
    #: NaN for Weston-Watkins, where each class has its own bias.
    bias: float
    #: ‖w‖², which can be negative if the kernel is not positive semi-definite.
    squared_weight_norm: float
    #: The width of the margin or tube; for a one-class SVM, the hyperplane's distance from the origin.
    margin_width: float
    #: Each objective at `_PATH_FRACTIONS` of the line from a trivial feasible point to the solution.
    primal_path: FloatArray
    dual_path: FloatArray

    @property
    def weight_norm(self) -> float:
        """‖w‖, or NaN unless `squared_weight_norm` is positive."""
        return _compute_sqrt_or_nan(self.squared_weight_norm)

    @property
    def primal_objective(self) -> float:
        """The primal objective at the solution."""
        return float(self.primal_path[-1])

    @property
    def dual_objective(self) -> float:
        """The maximum of the dual. LIBSVM prints its negative."""
        return float(self.dual_path[-1])

    def count_support_vectors(self, *statuses: SupportVectorStatus) -> int:
        """Return the number of support vectors that have any of `statuses`."""
        return int(np.isin(self.statuses, statuses).sum())

    @property
    def bounded_count(self) -> int:
        """The number of support vectors whose α is at its bound, including the misclassified ones."""
        return self.count_support_vectors(SupportVectorStatus.BOUNDED, SupportVectorStatus.MISCLASSIFIED)


def get_class_pairs(model: Model) -> list[tuple[int, int | None]]:
    """Return the positive and negative class of each subproblem that has its own objective. None is "the rest"."""
    class_pairs = model.task.strategy.class_pairs
    return class_pairs[:1] if model.task.dual_form is DualForm.WESTON_WATKINS else class_pairs[:]


def analyze_duality(run: Run, subproblem_index: int = 0) -> DualityAnalysis:
    """Analyse the subproblem at `subproblem_index` in `get_class_pairs`.

    This evaluates the model on all of the subproblem's training rows, and ignores any tuned threshold.
    """
    task = run.model.task
    if task.dual_form is DualForm.WESTON_WATKINS:
        return _analyze_weston_watkins(run)
    data = _SubproblemData(run, subproblem_index)
    if isinstance(task, OneClassTask):
        return _analyze_one_class(data)
    return _analyze_classification(data) if run.model.classes else _analyze_regression(data)


class _SubproblemData:
    """A subproblem's training rows, each with its dual coefficient (0 unless a support vector) and decision value."""

    def __init__(self, run: Run, subproblem_index: int) -> None:
        self.run = run
        solution = run.model.predictor.solution
        train_indices = run.split.train_indices
        self.subproblem = run.model.task.build_subproblems(run.dataset.labels[train_indices])[subproblem_index]
        self.sample_indices = train_indices[self.subproblem.sample_indices]
        self.bias = -float(solution.rho[subproblem_index])
        self._support_vector_indices, coef = solution.get_subproblem_support(subproblem_index)
        self._subproblem_support_indices = np.searchsorted(
            self.subproblem.sample_indices, solution.support_indices[self._support_vector_indices]
        )
        self.dual_coef = np.zeros(len(self.sample_indices))
        self.dual_coef[self._subproblem_support_indices] = coef
        self.decision_values = self.compute_kernel_products(self.dual_coef) + self.bias
        self.squared_weight_norm = float(self.dual_coef @ (self.decision_values - self.bias))

    def compute_kernel_products(self, coef: FloatArray) -> FloatArray:
        """Compute Σ coef·K for each row, with coefficients that are 0 except on the support vectors."""
        if not len(self._subproblem_support_indices):
            return np.zeros(len(self.sample_indices))
        model = self.run.model
        support_indices = self._subproblem_support_indices
        counts = np.array([len(support_indices), 0])
        binary_solution = SvmSolution(
            OneVsOne(2), support_indices, counts, coef[support_indices, None], np.zeros(1), False
        )
        predictor = Predictor(
            model.predictor.kernel, binary_solution, model.predictor.support_vectors[self._support_vector_indices]
        )
        return predictor.compute_decisions(model.preprocess_values(self.run.dataset.values[self.sample_indices]))[:, 0]


def _analyze_classification(data: _SubproblemData) -> DualityAnalysis:
    parameters = data.run.parameters
    y = data.subproblem.targets
    alpha = np.abs(data.dual_coef)
    if C_PARAMETER in parameters.hyperparameters:
        cost = C_PARAMETER.to_value(parameters[C_PARAMETER])
    else:
        cost = alpha.sum() / (parameters[NU_PARAMETER] * len(alpha))
    bounds = cost * np.where(y > 0, *data.subproblem.class_weights)
    margins = y * data.decision_values

    def compute_objectives(fraction: float) -> tuple[float, float]:
        regularizer = fraction**2 * data.squared_weight_norm / 2
        loss = float(bounds @ _compute_hinge(1 - fraction * margins))
        return regularizer + loss, fraction * alpha.sum() - regularizer

    return _build_analysis(
        sample_indices=data.sample_indices,
        alpha=alpha,
        slack=_compute_hinge(1 - margins),
        functional_margins=margins,
        is_bounded=_is_at_bound(alpha, bounds),
        is_misclassified=margins < 0,
        alpha_bound=cost,
        bias=data.bias,
        squared_weight_norm=data.squared_weight_norm,
        margin_width=2 / _compute_sqrt_or_nan(data.squared_weight_norm),
        compute_objectives=compute_objectives,
    )


def _analyze_regression(data: _SubproblemData) -> DualityAnalysis:
    """The path starts at the constant model that predicts the median target."""
    parameters = data.run.parameters
    y = data.subproblem.targets
    epsilon = data.run.epsilon or 0.0
    cost = C_PARAMETER.to_value(parameters[C_PARAMETER])
    median = float(np.median(y))
    residuals = y - data.decision_values
    # The ε term is in the dual objective of ε-SVR, and in the primal objective of ν-SVR.
    dual_linear_term = data.dual_coef @ (y - median)
    primal_epsilon_term = 0.0
    if EPSILON_PARAMETER in parameters.hyperparameters:
        dual_linear_term -= epsilon * np.abs(data.dual_coef).sum()
    else:
        primal_epsilon_term = cost * parameters[NU_PARAMETER] * len(y) * epsilon

    def compute_objectives(fraction: float) -> tuple[float, float]:
        regularizer = fraction**2 * data.squared_weight_norm / 2
        errors = np.abs(y - median - fraction * (data.decision_values - median))
        loss = cost * _compute_hinge(errors - epsilon).sum()
        return float(regularizer + primal_epsilon_term + loss), fraction * dual_linear_term - regularizer

    return _build_analysis(
        sample_indices=data.sample_indices,
        alpha=data.dual_coef,
        slack=_compute_hinge(np.abs(residuals) - epsilon),
        functional_margins=residuals,
        is_bounded=_is_at_bound(np.abs(data.dual_coef), cost),
        is_misclassified=None,
        alpha_bound=cost,
        bias=data.bias,
        squared_weight_norm=data.squared_weight_norm,
        margin_width=2 * epsilon,
        compute_objectives=compute_objectives,
    )


def _analyze_one_class(data: _SubproblemData) -> DualityAnalysis:
    """Σα is constrained, so the path starts with that sum divided equally among the support vectors."""
    alpha_sum = data.dual_coef.sum()
    is_support = data.dual_coef > 0
    initial_alpha = is_support * alpha_sum / is_support.sum()
    initial_products = data.compute_kernel_products(initial_alpha)
    final_products = data.decision_values - data.bias
    initial_rho = float(np.quantile(initial_products, data.run.parameters[NU_PARAMETER]))

    def compute_objectives(fraction: float) -> tuple[float, float]:
        products = initial_products + fraction * (final_products - initial_products)
        rho = initial_rho - fraction * (data.bias + initial_rho)
        regularizer = (initial_alpha + fraction * (data.dual_coef - initial_alpha)) @ products / 2
        return regularizer + _compute_hinge(rho - products).sum() - alpha_sum * rho, -regularizer

    return _build_analysis(
        sample_indices=data.sample_indices,
        alpha=data.dual_coef,
        slack=_compute_hinge(-data.decision_values),
        functional_margins=data.decision_values,
        is_bounded=_is_at_bound(data.dual_coef, 1),
        is_misclassified=None,
        alpha_bound=1.0,
        bias=data.bias,
        squared_weight_norm=data.squared_weight_norm,
        margin_width=-data.bias / _compute_sqrt_or_nan(data.squared_weight_norm),
        compute_objectives=compute_objectives,
    )


def _analyze_weston_watkins(run: Run) -> DualityAnalysis:
    """Each row has an α and a slack for every other class, and the biases are regularised as part of w."""
    model = run.model
    train_indices = run.split.train_indices
    cost = C_PARAMETER.to_value(run.parameters[C_PARAMETER])
    decisions = model.predictor.compute_decisions(model.preprocess_values(run.dataset.values[train_indices]))
    is_true_class = np.eye(decisions.shape[1], dtype=bool)[run.dataset.labels[train_indices]]
    dual_coef = np.zeros_like(decisions)
    dual_coef[model.predictor.solution.support_indices] = model.predictor.solution.dual_coef
    squared_weight_norm = float(np.vdot(dual_coef, decisions))
    # Both have the shape (rows, classes - 1).
    alpha = -dual_coef[~is_true_class].reshape(len(train_indices), -1)
    margins = decisions[is_true_class][:, None] - decisions[~is_true_class].reshape(alpha.shape)

    def compute_objectives(fraction: float) -> tuple[float, float]:
        regularizer = fraction**2 * squared_weight_norm / 2
        loss = cost * _compute_hinge(1 - fraction * margins).sum()
        return float(regularizer + loss), float(fraction * alpha.sum() - regularizer)

    min_margins = margins.min(axis=1)
    return _build_analysis(
        sample_indices=train_indices,
        alpha=alpha.sum(axis=1),
        slack=_compute_hinge(1 - margins).sum(axis=1),
        functional_margins=min_margins,
        is_bounded=_is_at_bound(alpha.max(axis=1), cost),
        is_misclassified=min_margins < 0,
        alpha_bound=cost,
        bias=math.nan,
        squared_weight_norm=squared_weight_norm,
        margin_width=2 / _compute_sqrt_or_nan(squared_weight_norm),
        compute_objectives=compute_objectives,
    )


def _build_analysis(
    *,
    sample_indices: IntArray,
    alpha: FloatArray,
    slack: FloatArray,
    functional_margins: FloatArray,
    is_bounded: BoolArray,
    is_misclassified: BoolArray | None,
    alpha_bound: float,
    bias: float,
    squared_weight_norm: float,
    margin_width: float,
    compute_objectives: Callable[[float], tuple[float, float]],
) -> DualityAnalysis:
    """Select and sort the support vectors from arrays that cover all of a subproblem's rows.

    `is_misclassified` is None unless the model is a classifier. `compute_objectives` returns the primal and the dual
    objective at a fraction of the path to the solution.
    """
    statuses = np.where(is_bounded, SupportVectorStatus.BOUNDED, SupportVectorStatus.FREE)
    if is_misclassified is not None:
        statuses[is_bounded & is_misclassified] = SupportVectorStatus.MISCLASSIFIED
    support = np.flatnonzero(alpha)
    # Bounded support vectors first, then by decreasing slack, then by decreasing |α|.
    support = support[np.lexsort((-np.abs(alpha[support]), -(slack * is_bounded)[support], ~is_bounded[support]))]
    primal_path, dual_path = np.array([compute_objectives(fraction) for fraction in _PATH_FRACTIONS]).T
    if is_misclassified is not None and primal_path[-1] > (1 + _MAX_RELATIVE_DUALITY_GAP) * dual_path[-1]:
        primal_path[-1] = min(compute_objectives(factor)[0] for factor in _PRIMAL_SCALE_FACTORS)
    return DualityAnalysis(
        support_indices=sample_indices[support],
        alpha=alpha[support],
        slack=slack[support],
        functional_margins=functional_margins[support],
        statuses=statuses[support],
        train_sample_count=len(sample_indices),
        total_slack=float(slack.sum()),
        alpha_bound=float(alpha_bound),
        bias=float(bias),
        squared_weight_norm=float(squared_weight_norm),
        margin_width=float(margin_width),
        primal_path=primal_path,
        dual_path=dual_path,
    )


def _compute_hinge(values: FloatArray) -> FloatArray:
    return np.maximum(values, 0)


def _is_at_bound(alpha: FloatArray, bound: FloatArray | float) -> BoolArray:
    return np.asarray(alpha >= bound * (1 - _BOUND_TOLERANCE))


def _compute_sqrt_or_nan(value: float) -> float:
    return math.sqrt(value) if value > 0 else math.nan
