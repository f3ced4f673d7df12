"""Probability calibration: Platt scaling of each binary classifier, fitted to out-of-fold decision values.

The sigmoids and the pairwise coupling are LIBSVM's, so `svm-predict -b 1` gives the same probabilities.
"""

from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from ..common import Array, BoolArray, FloatArray, IntArray, Matrix
from .multiclass import MulticlassStrategy, Predictions
from .predictor import Predictor

#: A binary classifier's probability is clipped to this distance from 0 and 1.
MIN_PROBABILITY = 1e-7
#: Pairwise coupling stops when its error is below this divided by the class count.
COUPLING_TOLERANCE = 0.005
MAX_COUPLING_ITERATIONS = 100
#: The size of the arrays in one block of pairwise coupling.
_COUPLING_BLOCK_VALUES = 1 << 19
#: Above this many decision values, the sigmoids are fitted to a subsample.
_MAX_DECISION_VALUES = 2_000_000
#: The number of samples on which the final model is compared with the fold models.
_SHIFT_SAMPLE_COUNT = 2000
#: The approximate error of LIBSVM's decision values, which is the minimum shift.
_SOLVER_TOLERANCE = 1e-3
_MAX_NEWTON_STEPS = 100
_MAX_BACKTRACKING_STEPS = 30


@dataclass(frozen=True, eq=False)
class PlattCalibrator:
    """One sigmoid per binary classifier: P(positive | f) = 1 / (1 + exp(slope · f + offset)).

    `slopes` and `offsets` have shape (n_subproblems,), and are LIBSVM's `probA` and `probB`.
    """

    slopes: FloatArray
    offsets: FloatArray

    @classmethod
    def from_predictions(cls, predictor: Predictor, X: Matrix, y_true: IntArray, predictions: Predictions) -> Self:
        """Fit to the out-of-fold `predictions` for the scaled samples `X`. One-vs-one requires `pairwise_decisions`.

        The sigmoids are for the final `predictor`, whose decision values are shifted from those of the fold models. At
        a very small C, the shift can exceed the variation between samples. So each value is used twice, at ±shift.
        """
        strategy = predictor.solution.strategy
        positive_classes = np.array([positive_class for positive_class, _ in strategy.class_pairs])
        subproblem_count = len(positive_classes)
        subproblem_indices = strategy.subproblems_by_class[y_true]
        fold_decisions = _get_decision_values(predictions, subproblem_indices.shape[1])

        fit_rows = slice(None, None, 1 + fold_decisions.size // _MAX_DECISION_VALUES)
        is_positive = positive_classes[subproblem_indices[fit_rows]] == y_true[fit_rows, None]
        fit_sigmoids = partial(
            _fit_platt_sigmoids,
            subproblem_indices[fit_rows].ravel(),
            fold_decisions[fit_rows].ravel(),
            is_positive.ravel(),
        )
        slopes, offsets = fit_sigmoids(np.full(subproblem_count, _SOLVER_TOLERANCE))

        # The shift is a mean weighted by p(1 − p). Far from the decision boundary, it can be large and have no effect.
        shift_rows = slice(None, None, 1 + len(y_true) // _SHIFT_SAMPLE_COUNT)
        indices = subproblem_indices[shift_rows]
        final_predictions = predictor.predict_samples(X[shift_rows], y_true[shift_rows])
        differences = _get_decision_values(final_predictions, indices.shape[1]) - fold_decisions[shift_rows]
        probabilities = _compute_logistic_complement(fold_decisions[shift_rows] * slopes[indices] + offsets[indices])
        weights = probabilities * (1 - probabilities)
        weighted_sums = np.bincount(indices.ravel(), (weights * differences).ravel(), minlength=subproblem_count)
        weight_sums = np.bincount(indices.ravel(), weights.ravel(), minlength=subproblem_count)
        shifts = weighted_sums / (weight_sums + 1e-12)
        return cls(*fit_sigmoids(np.hypot(shifts, _SOLVER_TOLERANCE)))

    @property
    def is_ready(self) -> bool:
        """Always True. This and `fitted_calibrator` are the interface shared with a lazily fitted calibrator."""
        return True

    @property
    def fitted_calibrator(self) -> Self:
        """This calibrator."""
        return self

    def compute_probabilities(self, strategy: MulticlassStrategy, decisions: FloatArray) -> FloatArray:
        """Map `decisions` of shape (n_samples, n_subproblems) to probabilities of shape (n_samples, n_classes)."""
        probabilities = _compute_logistic_complement(decisions * self.slopes + self.offsets)
        probabilities = np.clip(probabilities, MIN_PROBABILITY, 1 - MIN_PROBABILITY)
        if not strategy.is_pairwise:
            return np.asarray(probabilities / probabilities.sum(axis=1, keepdims=True))
        if strategy.class_count == 2:
            return np.hstack([probabilities, 1 - probabilities])
        block_size = max(16, _COUPLING_BLOCK_VALUES // strategy.class_count**2)
        blocks = [
            _couple_pairwise_probabilities(probabilities[start : start + block_size], strategy.class_count)
            for start in range(0, max(len(probabilities), 1), block_size)
        ]
        return np.vstack(blocks)


def compute_log_loss(y_true: IntArray, probabilities: FloatArray) -> float:
    """Return the mean negative log-probability of the true classes. `probabilities` has a column per class."""
    true_class_probabilities = probabilities[np.arange(len(y_true)), y_true]
    return float(-np.log(np.maximum(true_class_probabilities, 1e-15)).mean())


def _get_decision_values(predictions: Predictions, subproblems_per_class: int) -> FloatArray:
    """Return each sample's decision values in the subproblems that include its class."""
    values = predictions.scores if predictions.pairwise_decisions is None else predictions.pairwise_decisions
    return values.astype(np.float64).reshape(-1, subproblems_per_class)


def _compute_logistic_complement(exponents: FloatArray) -> FloatArray:
    """Compute 1 / (1 + exp(x)), without overflow."""
    return np.asarray(0.5 - 0.5 * np.tanh(exponents / 2))


def _fit_platt_sigmoids(
    subproblem_indices: IntArray, decisions: FloatArray, is_positive: BoolArray, shifts: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """Return every subproblem's slope and offset, by Newton's method with backtracking (Lin, Lin and Weng, 2007).

    `shifts` has an entry per subproblem, and the other arguments have an entry per decision value.
    """
    subproblem_count = len(shifts)
    # A class with no out-of-fold sample gets one synthetic sample on its margin.
    class_sizes = np.bincount(2 * subproblem_indices + is_positive, minlength=2 * subproblem_count)
    missing_subproblems, missing_is_positive = np.divmod(np.flatnonzero(class_sizes == 0), 2)
    indices = np.append(subproblem_indices, missing_subproblems)
    is_positive = np.append(is_positive, missing_is_positive == 1)
    decisions = np.append(decisions, 2 * missing_is_positive - 1)
    negative_counts = np.maximum(class_sizes[::2], 1)
    positive_counts = np.maximum(class_sizes[1::2], 1)
    sample_counts = negative_counts + positive_counts

    # Platt's smoothed targets.
    positive_targets = (positive_counts + 1) / (positive_counts + 2)
    negative_targets = 1 / (negative_counts + 2)
    targets = np.where(is_positive, positive_targets[indices], negative_targets[indices])

    # Each value is used twice, at ±shift, with weight ½.
    decisions = np.append(decisions + shifts[indices], decisions - shifts[indices])
    indices = np.tile(indices, 2)
    targets = np.tile(targets, 2)

    def sum_by_subproblem(terms: FloatArray) -> FloatArray:
        return np.asarray(np.bincount(indices, weights=terms, minlength=subproblem_count) / 2)

    # At a very small C the decision values are nearly equal, so they are standardized.
    means = sum_by_subproblem(decisions) / sample_counts
    deviations = np.sqrt(sum_by_subproblem((decisions - means[indices]) ** 2) / sample_counts)
    decisions = (decisions - means[indices]) / deviations[indices]

    def compute_exponents(coef: FloatArray) -> FloatArray:
        slopes, offsets = coef
        return np.asarray(decisions * slopes[indices] + offsets[indices])

    def compute_losses(coef: FloatArray) -> FloatArray:
        exponents = compute_exponents(coef)
        return sum_by_subproblem(np.logaddexp(0, exponents) + (targets - 1) * exponents)

    coef = np.array([np.zeros(subproblem_count), np.log((negative_counts + 1) / (positive_counts + 1))])
    losses = compute_losses(coef)
    for _ in range(_MAX_NEWTON_STEPS):
        probabilities = _compute_logistic_complement(compute_exponents(coef))
        residuals = targets - probabilities
        variances = probabilities * (1 - probabilities)
        # The gradient (g1, g2) and the regularized Hessian [[h11, h21], [h21, h22]], named as in the paper.
        g1 = sum_by_subproblem(residuals * decisions)
        g2 = sum_by_subproblem(residuals)
        h11 = sum_by_subproblem(variances * decisions**2) + 1e-9
        h21 = sum_by_subproblem(variances * decisions)
        h22 = sum_by_subproblem(variances) + 1e-9
        step = np.array([h21 * g2 - h22 * g1, h21 * g1 - h11 * g2]) / (h11 * h22 - h21 * h21)
        newton_decrements = -(step[0] * g1 + step[1] * g2)
        if newton_decrements.max() < 1e-9:
            break
        for _ in range(_MAX_BACKTRACKING_STEPS):
            new_losses = compute_losses(coef + step)
            is_accepted = new_losses <= losses + 1e-9
            if is_accepted.all():
                break
            step[:, ~is_accepted] /= 2
        coef = coef + step
        losses = new_losses
    slopes, offsets = coef
    return slopes / deviations, offsets - slopes * means / deviations


def _couple_pairwise_probabilities(pair_probabilities: FloatArray, class_count: int) -> FloatArray:
    """Map (n_samples, n_pairs) to (n_samples, n_classes), by the second method of Wu, Lin and Weng (2004).

    It minimizes pᵀQp subject to Σp = 1, where r[i, j] = P(i | i or j). The iterations and the names are those of
    LIBSVM's `multiclass_probability`, vectorized over a last axis of samples.
    """
    sample_count = len(pair_probabilities)
    first_classes, second_classes = np.triu_indices(class_count, 1)
    r = np.zeros((class_count, class_count, sample_count))
    r[first_classes, second_classes] = pair_probabilities.T
    r[second_classes, first_classes] = 1 - pair_probabilities.T
    Q = -r * r.transpose(1, 0, 2)
    Q[range(class_count), range(class_count)] = (r**2).sum(axis=0)

    result = np.full((class_count, sample_count), 1 / class_count)
    p: Array = result.copy()
    sample_indices: Array = np.arange(sample_count)
    for _ in range(max(MAX_COUPLING_ITERATIONS, class_count)):
        Qp = np.einsum("ijn,jn->in", Q, p)
        pQp = (Qp * p).sum(axis=0)
        is_unconverged = np.abs(Qp - pQp).max(axis=0) >= COUPLING_TOLERANCE / class_count
        if not is_unconverged.any():
            break
        if not is_unconverged.all():
            Q, p, Qp, pQp, sample_indices = (array[..., is_unconverged] for array in (Q, p, Qp, pQp, sample_indices))
        for t in range(class_count):
            change = (pQp - Qp[t]) / Q[t, t]
            pQp = (pQp + change * (change * Q[t, t] + 2 * Qp[t])) / (1 + change) ** 2
            Qp = (Qp + change * Q[t]) / (1 + change)
            p[t] += change
            p = p / (1 + change)
        result[:, sample_indices] = p
    return result.T
