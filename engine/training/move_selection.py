"""Move selection by a chess model. It never probes the tablebase, and does not search for mate or stalemate."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import chess
import numpy as np

from ..common import BoolArray, DataError, FloatArray, PositionError, tr
from ..endgames import PlayerType, Position, Target, get_game_outcome, get_moves_to_mate, iter_successors
from .model import Model


class _PositionEstimate(NamedTuple):
    """A model's evaluation of a position. Lower is better for the stronger side."""

    #: Infinite for a draw. It is 0 for every win if the model does not predict depth.
    moves_to_mate: float
    #: The tie-breaker: the best score of a longer outcome, minus that of a shorter one.
    longer_game_score: float


def can_play(model: Model, position: Position) -> bool:
    """Return whether `model` was trained on the outcomes of the endgame of `position`."""
    return model.encoder.endgame == position.endgame and model.encoder.target is not None


def select_move(model: Model, board: chess.Board) -> tuple[chess.Move, PlayerType]:
    """Return a move for the side to move, and whether the SVM or a fixed rule selected it.

    The rule covers the moves that leave the model's endgame: capture, and promote as soon as that is safe.
    Raises a UserError if the game is over or the model cannot play the position.
    """
    position = _validate_position(model, board)
    if move := _find_rule_move(board):
        return move, PlayerType.RULE
    successors = [(move, successor) for move, successor in iter_successors(position) if not move.promotion]
    if position.turn == position.strong_color:
        index = _select_attacking_move(model, board, successors)
    else:
        index = _select_defending_move(model, successors)
    move, _ = successors[index]
    return move, PlayerType.SVM


def _validate_position(model: Model, board: chess.Board) -> Position:
    endgame = model.encoder.endgame
    if not endgame:
        raise DataError(tr("This model was trained on plain data, so it cannot play chess."))
    if not model.encoder.target:
        raise DataError(tr("This model has not learnt the results of positions, so it cannot choose a move."))
    if board.is_valid() and (outcome := get_game_outcome(board, claim_draw=False)):
        raise PositionError(tr("The game is over: {cause}.").format(cause=outcome.termination))
    position = Position.from_board(board)
    if not board.is_valid() and (reason := position.get_illegality_reason()):
        raise PositionError(f"{position.to_fen()}: {reason}")
    if not can_play(model, position):
        message = tr("This model plays only its own ending: {own}. The position is of another: {other}.")
        raise PositionError(message.format(own=endgame.translated_name, other=position.endgame.translated_name))
    return position


def _find_rule_move(board: chess.Board) -> chess.Move | None:
    """Find a capture, or else a promotion that neither loses the new piece nor stalemates. A queen comes first."""
    for move in sorted(board.legal_moves, key=lambda move: move.promotion != chess.QUEEN):
        if board.is_capture(move):
            return move
        if move.promotion in (chess.QUEEN, chess.ROOK):
            next_board = board.copy(stack=False)
            next_board.push(move)
            if not next_board.is_stalemate() and not any(next_board.generate_legal_captures()):
                return move
    return None


def _select_attacking_move(model: Model, board: chess.Board, successors: Sequence[tuple[chess.Move, Position]]) -> int:
    """Return the index of the move that keeps the win, then avoids repetition, then mates fastest."""
    estimates = _estimate_positions(model, [successor for _, successor in successors])
    repetition_counts = Counter[Position]()
    previous_board = board.copy()
    for _ in range(min(board.halfmove_clock, len(board.move_stack))):
        previous_board.pop()
        repetition_counts[Position.from_board(previous_board)] += 1

    def get_sort_key(index: int) -> tuple[bool, int, float, bool, float]:
        move, successor = successors[index]
        estimate = estimates[index]
        is_draw = estimate.moves_to_mate == math.inf
        # Among winning moves of equal depth, a pawn move makes progress.
        is_progress = not is_draw and board.is_zeroing(move)
        return (
            is_draw,
            repetition_counts[successor],
            estimate.moves_to_mate,
            not is_progress,
            estimate.longer_game_score,
        )

    return min(range(len(successors)), key=get_sort_key)


def _select_defending_move(model: Model, successors: Sequence[tuple[chess.Move, Position]]) -> int:
    """Return the index of the move that delays mate longest.

    If the model does not cover the opponent's turn, it looks one ply further and assumes the best reply.
    """
    leaves_by_move = [
        [successor] if successor.endgame.has_both_turns else [leaf for _, leaf in iter_successors(successor)]
        for _, successor in successors
    ]
    estimates = iter(_estimate_positions(model, [leaf for leaves in leaves_by_move for leaf in leaves]))
    worst_estimates = [min(next(estimates) for _ in leaves) for leaves in leaves_by_move]
    return worst_estimates.index(max(worst_estimates))


def _estimate_positions(model: Model, positions: Sequence[Position]) -> list[_PositionEstimate]:
    predictions = model.compute_predictions(np.vstack([position.array for position in positions]))
    predicted, _ = model.task.evaluation_class.apply_decision_rule(predictions, model.positive_class, model.threshold)
    if not model.classes:
        return [_PositionEstimate(moves_to_mate, 0) for moves_to_mate in predicted.tolist()]
    predicts_depth = model.encoder.target == Target.DEPTH
    class_depths = np.array(
        [math.inf if name == "draw" else get_moves_to_mate(name) if predicts_depth else 0 for name in model.classes]
    )
    scores = predictions.scores
    if scores.ndim == 1:
        scores = np.column_stack([scores, -scores]) / 2

    def get_max_scores(class_mask: BoolArray) -> FloatArray:
        return np.where(class_mask.any(axis=1), np.where(class_mask, scores, -np.inf).max(axis=1), 0)

    depths = class_depths[predicted]
    longer_game_scores = get_max_scores(class_depths > depths[:, None]) - get_max_scores(class_depths < depths[:, None])
    return list(map(_PositionEstimate, depths.tolist(), longer_game_scores.tolist(), strict=True))
