"""A chess model's errors, grouped by cause."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from ..common import IntArray, translatable
from ..datasets import Dataset
from ..endgames import DRAW, ErrorCause, Target, compute_cause_indices, get_error_causes
from ..svm import Evaluation

#: The ways to mispredict a win's moves to mate. The keys and names appear in the JSON output.
_DEPTH_ERROR_CAUSES = (
    ErrorCause(
        "one_too_few", translatable("one move too few"), translatable("The mate takes one move more than predicted.")
    ),
    ErrorCause(
        "one_too_many", translatable("one move too many"), translatable("The mate takes one move fewer than predicted.")
    ),
    ErrorCause(
        "off_by_two",
        translatable("off by two moves"),
        translatable("The predicted distance to mate is off by two moves."),
    ),
    ErrorCause(
        "off_by_more",
        translatable("off by more"),
        translatable("The predicted distance to mate is off by more than two moves."),
    ),
)
_cause_index_cache: WeakKeyDictionary[Dataset, IntArray] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class ErrorGroup:
    """The errors of an evaluation that share one cause."""

    cause: ErrorCause
    #: Indices into the evaluation's rows.
    error_indices: IntArray
    #: The number of the evaluation's rows to which the cause applies.
    sample_count: int


def group_errors(dataset: Dataset, evaluation: Evaluation) -> list[ErrorGroup] | None:
    """Return the causes that have errors, the most frequent first, or None unless the labels are endgame results.

    Confusing a win with a draw is attributed to the cause of the position. Regression predictions are rounded to whole
    moves.
    """
    encoder = dataset.encoder
    if not (encoder.endgame and encoder.target):
        return None
    if dataset not in _cause_index_cache:
        _cause_index_cache[dataset] = compute_cause_indices(encoder.endgame, dataset.values)
    causes = get_error_causes(encoder.endgame)
    cause_indices = _cause_index_cache[dataset][evaluation.sample_indices]
    sample_counts = np.bincount(cause_indices, minlength=len(causes)).tolist()
    is_error = evaluation.y_pred != evaluation.y_true
    if encoder.target == Target.DEPTH:
        if dataset.classes:
            moves_by_class = np.array(encoder.get_class_numbers(dataset.classes))
            true_moves = moves_by_class[evaluation.y_true]
            predicted_moves = moves_by_class[evaluation.y_pred]
        else:
            true_moves = evaluation.y_true
            predicted_moves = np.maximum(np.rint(evaluation.y_pred), 0).astype(np.int64)
        is_error = predicted_moves != true_moves
        difference = predicted_moves - true_moves
        depth_cause_indices = np.select([difference == -1, difference == 1, abs(difference) == 2], [0, 1, 2], 3)
        both_are_wins = (true_moves != DRAW) & (predicted_moves != DRAW)
        cause_indices = np.where(both_are_wins, len(causes) + depth_cause_indices, cause_indices).astype(np.int64)
        causes += _DEPTH_ERROR_CAUSES
        sample_counts += [int((true_moves != DRAW).sum())] * len(_DEPTH_ERROR_CAUSES)
    error_indices = np.flatnonzero(is_error)
    error_cause_indices = cause_indices[error_indices]
    groups = [
        ErrorGroup(cause, error_indices[error_cause_indices == index], sample_counts[index])
        for index, cause in enumerate(causes)
    ]
    return sorted((group for group in groups if len(group.error_indices)), key=lambda group: -len(group.error_indices))
