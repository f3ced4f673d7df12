"""Multi-class strategies: which binary classifiers a model has, and how their decision values are aggregated."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import ClassVar

import numpy as np

from ..common import Array, FloatArray, IntArray, translatable


@dataclass(frozen=True, eq=False)
class Predictions:
    """A model's predictions for a batch of samples."""

    #: The predicted class indices, of shape (n_samples,).
    labels: IntArray
    #: Binary: the decision value, positive for class 0, of shape (n_samples,). Regression: the predicted target.
    #: Multi-class: shape (n_samples, n_classes), with each class's one-vs-rest value or its minimum one-vs-one value.
    scores: FloatArray
    #: For one-vs-one with `y_true` given: the decision values of the classifiers that involve each sample's true
    #: class, of shape (n_samples, n_classes − 1).
    pairwise_decisions: FloatArray | None = None

    def __getitem__(self, indices: IntArray | slice) -> Predictions:
        pairwise_decisions = None if self.pairwise_decisions is None else self.pairwise_decisions[indices]
        return Predictions(self.labels[indices], self.scores[indices], pairwise_decisions)

    @staticmethod
    def from_batches(batches: Sequence[Predictions]) -> Predictions:
        """Concatenate one or more batches."""
        pairwise_decisions = [batch.pairwise_decisions for batch in batches if batch.pairwise_decisions is not None]
        return Predictions(
            labels=np.concatenate([batch.labels for batch in batches]),
            scores=np.concatenate([batch.scores for batch in batches]),
            pairwise_decisions=np.concatenate(pairwise_decisions) if pairwise_decisions else None,
        )


@dataclass(frozen=True)
class MulticlassStrategy:
    """A decomposition of a problem with `class_count` classes into binary subproblems."""

    display_name: ClassVar[str]
    #: Whether LIBSVM's model file can represent it: there is one subproblem per pair of classes, or only one.
    is_pairwise: ClassVar[bool]
    class_count: int

    @property
    def decision_sign(self) -> int:
        """For a single subproblem: 1 if a positive decision value predicts class 0, or else −1."""
        return 1

    @cached_property
    def class_pairs(self) -> list[tuple[int, int | None]]:
        """The positive and negative class of each subproblem. None means all other classes."""
        raise NotImplementedError

    @cached_property
    def subproblems_by_class(self) -> IntArray:
        """The indices of the subproblems that include each class, of shape (n_classes, n_subproblems_per_class)."""
        raise NotImplementedError

    def aggregate_decisions(self, decisions: FloatArray, y_true: Array | None = None) -> Predictions:
        """Convert `decisions` of shape (n_samples, n_subproblems). `y_true` only selects `pairwise_decisions`."""
        raise NotImplementedError

    def get_class_indices(self, labels: Array) -> IntArray:
        """Return the class under which each sample is grouped as a support vector."""
        return labels


class OneVsOne(MulticlassStrategy):
    """One binary classifier per pair of classes, with LIBSVM's order of pairs and its voting rule."""

    display_name = translatable("one-vs-one")
    is_pairwise = True

    @cached_property
    def class_pairs(self) -> list[tuple[int, int | None]]:
        return list(combinations(range(self.class_count), 2))

    @cached_property
    def subproblems_by_class(self) -> IntArray:
        # Entry k of the flattened pairs belongs to subproblem k // 2.
        entries_by_class = np.argsort(np.ravel(np.array(self.class_pairs)), kind="stable")
        return entries_by_class.reshape(self.class_count, -1) // 2

    @cached_property
    def pair_signs(self) -> IntArray:
        """For each entry of `subproblems_by_class`, +1 if the class is that subproblem's positive class, or else −1."""
        return np.where(np.arange(self.class_count - 1) >= np.arange(self.class_count)[:, None], 1, -1)

    def count_votes(self, class_decisions: FloatArray) -> Array:
        """Return votes of shape (n_samples, n_classes), given `decisions[:, subproblems_by_class]`."""
        return np.asarray(((class_decisions > 0) == (self.pair_signs > 0)).sum(axis=2))

    def aggregate_decisions(self, decisions: FloatArray, y_true: Array | None = None) -> Predictions:
        class_decisions = decisions[:, self.subproblems_by_class]
        labels = self.count_votes(class_decisions).argmax(axis=1)
        scores = (class_decisions * self.pair_signs).min(axis=2)
        pairwise_decisions = None
        if y_true is not None:
            pairwise_decisions = class_decisions[np.arange(len(decisions)), y_true].astype(np.float32)
        return Predictions(labels.astype(np.int16), scores.astype(np.float32), pairwise_decisions)


class BinaryStrategy(OneVsOne):
    """The single classifier for two classes."""

    def aggregate_decisions(self, decisions: FloatArray, y_true: Array | None = None) -> Predictions:
        scores = self.decision_sign * decisions[:, 0]
        return Predictions((scores <= 0).astype(np.int16), scores)


@dataclass(frozen=True)
class OneClassStrategy(BinaryStrategy):
    """A single classifier trained only on `normal_class`, for which its decision value is positive."""

    normal_class: int = 0

    @property
    def decision_sign(self) -> int:
        return -1 if self.normal_class else 1


class RegressionStrategy(MulticlassStrategy):
    """A single subproblem, whose decision value is the prediction. All samples belong to class 0."""

    is_pairwise = True

    @cached_property
    def class_pairs(self) -> list[tuple[int, int | None]]:
        return [(0, None)]

    @cached_property
    def subproblems_by_class(self) -> IntArray:
        return np.zeros((1, 1), dtype=np.intp)

    def aggregate_decisions(self, decisions: FloatArray, y_true: Array | None = None) -> Predictions:
        return Predictions(np.zeros(len(decisions), dtype=np.int16), decisions[:, 0])

    def get_class_indices(self, labels: Array) -> IntArray:
        return np.zeros(len(labels), dtype=np.intp)


class OneVsRest(MulticlassStrategy):
    """One binary classifier per class. The class with the largest decision value is predicted."""

    display_name = translatable("one-vs-rest")
    is_pairwise = False

    @cached_property
    def class_pairs(self) -> list[tuple[int, int | None]]:
        return [(label, None) for label in range(self.class_count)]

    @cached_property
    def subproblems_by_class(self) -> IntArray:
        return np.tile(np.arange(self.class_count), (self.class_count, 1))

    def aggregate_decisions(self, decisions: FloatArray, y_true: Array | None = None) -> Predictions:
        return Predictions(decisions.argmax(axis=1).astype(np.int16), decisions.astype(np.float32))


class WestonWatkins(OneVsRest):
    """One decision function per class, as in OneVsRest, but fitted jointly to a single objective."""

    display_name = translatable("joint (Weston–Watkins)")


MULTICLASS_STRATEGIES: dict[str, type[MulticlassStrategy]] = {"ovo": OneVsOne, "ovr": OneVsRest, "joint": WestonWatkins}
