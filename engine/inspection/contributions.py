"""The decomposition of a decision value: f(x) = Σ coefficient · K(support vector, x) + bias."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..common import DataError, FloatArray, IntArray, Matrix, tr
from ..svm import OneVsOne
from ..training import Model, Run


@dataclass(frozen=True, eq=False)
class ContributionArrays:
    """The terms of one decision value.

    Each array has an entry per support vector of the subproblem that gives the score, by decreasing magnitude of the
    contribution.
    """

    #: Row indices in the dataset.
    support_indices: IntArray
    dual_coef: FloatArray
    #: The kernel value between each support vector and the sample.
    kernel_values: FloatArray
    bias: float
    #: The predicted class index, or the regression value.
    prediction: float
    #: The classes that a positive and a negative value favour. None is "the rest"; for regression both are None.
    class_pair: tuple[int | None, int | None]
    #: For multi-class models, each class's votes under one-vs-one, or else its score.
    class_scores: FloatArray | None = None

    @cached_property
    def contributions(self) -> FloatArray:
        """Each support vector's dual coefficient times its kernel value."""
        return self.dual_coef * self.kernel_values

    @cached_property
    def total(self) -> float:
        """The decision value: the sum of the contributions and the bias."""
        return math.fsum([*self.contributions.tolist(), self.bias])


def compute_contributions(run: Run, model: Model, sample: Matrix, other_class: int | None = None) -> ContributionArrays:
    """Decompose the score of `sample`, one row. `model` is the run's, with any positive class and threshold.

    Under one-vs-one, an `other_class` that differs from the predicted class selects the binary classifier of that pair
    instead of the one that gives the score. Raises DataError if the kernel overflows.
    """
    strategy = model.task.strategy
    solution = model.predictor.solution
    with np.errstate(over="ignore", invalid="ignore"):
        kernel_values = model.predictor.compute_kernel_values(model.preprocess_values(sample))
        decisions = solution.compute_decisions(kernel_values)
    if not np.isfinite(decisions).all():
        raise DataError(tr("The values of this sample are too large: the kernel overflows."))
    scores = strategy.aggregate_decisions(decisions)
    labels = model.task.evaluation_class.apply_decision_rule(scores, model.positive_class, model.threshold)[0]
    prediction = labels.item()

    class_pair: tuple[int | None, int | None]
    if strategy.class_count <= 2:
        subproblem_index = 0
        sign = model.score_sign
        class_pair = (model.positive_class, 1 - model.positive_class) if model.classes else (None, None)
        class_scores = None
    elif isinstance(strategy, OneVsOne):
        # `pair_index` counts the other classes, skipping the predicted one.
        subproblem_indices = strategy.subproblems_by_class[prediction]
        signs = strategy.pair_signs[prediction]
        if other_class is None or other_class == prediction:
            # The predicted class's score is its smallest pairwise decision value.
            pair_index = int((decisions[0, subproblem_indices] * signs).argmin())
        else:
            pair_index = other_class - 1 if other_class > prediction else other_class
        subproblem_index = int(subproblem_indices[pair_index])
        sign = int(signs[pair_index])
        class_pair = (prediction, pair_index + 1 if pair_index >= prediction else pair_index)
        class_scores = strategy.count_votes(decisions[:, strategy.subproblems_by_class])[0]
    else:
        subproblem_index = prediction
        sign = 1
        class_pair = (prediction, None)
        class_scores = decisions[0]

    vector_indices, dual_coef = solution.get_subproblem_support(subproblem_index)
    order = np.argsort(-np.abs(dual_coef * kernel_values[0, vector_indices]), kind="stable")
    return ContributionArrays(
        support_indices=run.support_indices[vector_indices[order]],
        dual_coef=sign * dual_coef[order],
        kernel_values=kernel_values[0, vector_indices[order]],
        bias=-sign * float(solution.rho[subproblem_index]),
        prediction=prediction,
        class_pair=class_pair,
        class_scores=class_scores,
    )
