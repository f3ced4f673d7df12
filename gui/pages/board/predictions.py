"""Predictions and true results of positions, in one form for every type of model, as text and as decision maps.

A decision map covers one piece on each square in turn, or the position after each legal move.
"""

import math
from dataclasses import dataclass, replace
from enum import StrEnum

import chess
import numpy as np

from ....engine.common import IntArray, format_number, tr
from ....engine.endgames import (
    DRAW,
    ILLEGAL,
    MIRROR_RANKS,
    Position,
    Target,
    compute_true_class_names,
    convert_plies_to_moves,
    format_exact_result,
    format_mate_distance,
    get_moves_to_mate,
    iter_successors,
    probe_dtm,
)
from ....engine.svm import TargetType
from ....engine.training import Model, Run, can_play, select_move

#: The class indices that determine the board's colours, regardless of the model's class order.
DRAW_CLASS_INDEX = 0
WIN_CLASS_INDEX = 1


@dataclass(frozen=True)
class PositionPrediction:
    """The predicted or true result of one position, formatted for display."""

    #: The index of the class that determines its colour and marker.
    class_index: int
    text: str
    #: From 0, on the decision boundary, to 1. None for a regression.
    confidence: float | None
    #: The short text drawn on its square.
    square_text: str
    #: Whether `square_text` is the prediction itself, as moves to mate, rather than a decision value.
    is_move_count: bool = False
    #: The formatted decision value, or a regression's error.
    score_text: str = ""
    #: The probability of the predicted class, if the model is calibrated.
    probability: float | None = None
    #: None if there is no true label to compare with.
    is_correct: bool | None = None


def build_exact_predictions(plies: IntArray) -> list[PositionPrediction]:
    """Return the true results of positions whose depths to mate are `plies`."""
    return [_make_depth_prediction(moves) for moves in convert_plies_to_moves(plies).tolist()]


def compute_model_predictions(model: Model, rows: IntArray, plies: IntArray) -> list[PositionPrediction]:
    """Predict `rows`, which are legal positions that `model` supports, with true depths to mate `plies`."""
    outputs, scores, probabilities = model.predict_with_probability(rows)
    target = model.encoder.target
    if model.schema.target_type == TargetType.CONTINUOUS:
        true_moves = convert_plies_to_moves(plies).tolist()
        return [
            _make_regression_prediction(value, moves if target else None)
            for value, moves in zip(outputs.tolist(), true_moves, strict=True)
        ]
    predictions = [
        _make_class_prediction(model, label, score)
        for label, score in zip(outputs.tolist(), scores.tolist(), strict=True)
    ]
    if target:
        correct_flags = [
            model.classes[label] == name
            for label, name in zip(outputs, compute_true_class_names(plies, target), strict=True)
        ]
        predictions = [
            replace(prediction, is_correct=is_correct)
            for prediction, is_correct in zip(predictions, correct_flags, strict=True)
        ]
    if probabilities is not None:
        predictions = [
            replace(prediction, probability=probability)
            for prediction, probability in zip(predictions, probabilities.tolist(), strict=True)
        ]
    return predictions


def _make_class_prediction(model: Model, label: int, score: float) -> PositionPrediction:
    class_name = model.classes[label]
    target = model.encoder.target
    score_text = tr("decision value {value:+.3f}").format(value=score)
    if target == Target.DEPTH:
        prediction = _make_depth_prediction(get_moves_to_mate(class_name))
        return replace(prediction, confidence=math.tanh(max(score, 0)), score_text=score_text)
    class_index, text = _get_outcome_class(class_name) if target else (label, class_name)
    decimals = 1 if abs(score) < 10 else 0
    return PositionPrediction(
        class_index,
        text,
        confidence=math.tanh(abs(score - model.threshold) / 3),
        square_text=f"{score:+.{decimals}f}",
        score_text=score_text,
    )


def _make_regression_prediction(value: float, true_moves: int | None) -> PositionPrediction:
    """Describe a regression's `value`, which is a depth to mate unless `true_moves` is None.

    A depth regression is trained without draws, so it is not evaluated on them.
    """
    if true_moves is None:
        return PositionPrediction(
            WIN_CLASS_INDEX, format_number(value), confidence=None, square_text=format_number(value, 2)
        )
    text = tr("mate in {moves}").format(moves=f"{value:.1f}")
    prediction = PositionPrediction(
        WIN_CLASS_INDEX, text, confidence=None, square_text=str(round(value)), is_move_count=True
    )
    if true_moves == DRAW:
        return replace(prediction, score_text=tr("draws were not in its data"))
    absolute_error = abs(value - true_moves)
    score_text = tr("off by {moves:.1f}").format(moves=absolute_error)
    return replace(prediction, score_text=score_text, is_correct=absolute_error <= 1)


def _get_outcome_class(name: str) -> tuple[int, str]:
    return (DRAW_CLASS_INDEX, tr("draw")) if name == "draw" else (WIN_CLASS_INDEX, tr("win"))


def _make_depth_prediction(moves: int) -> PositionPrediction:
    if moves == DRAW:
        return PositionPrediction(DRAW_CLASS_INDEX, tr("draw"), confidence=1, square_text="=", is_move_count=True)
    return PositionPrediction(
        WIN_CLASS_INDEX, format_mate_distance(moves), confidence=1, square_text=str(moves), is_move_count=True
    )


@dataclass(frozen=True)
class PositionSummary:
    """The contents of the prediction card for one position."""

    #: The model's prediction, if it has one.
    prediction: PositionPrediction | None = None
    #: The reason that there is no prediction.
    message: str = ""
    exact_result: str = ""
    #: The position's role in the run, the quality of `move_san`, or the description of `game_result`.
    role_text: str = ""
    #: Whether `prediction` uses a trial threshold that has not been committed.
    has_trial_threshold: bool = False
    #: The SVM's move in SAN, if `prediction` is for `position_after_move`.
    move_san: str = ""
    #: The position that `move_san` leads to.
    position_after_move: Position | None = None
    #: The result of a finished game, such as "1-0". `exact_result` then holds its termination.
    game_result: str = ""

    @property
    def prediction_text(self) -> str:
        """The text of `prediction`, or "" if there is none."""
        return self.prediction.text if self.prediction else ""

    @property
    def is_correct(self) -> bool | None:
        """Whether `prediction` is correct, or None if that is undefined."""
        return self.prediction.is_correct if self.prediction else None


def is_position_supported(model: Model, position: Position) -> bool:
    """Return whether `model` covers the endgame and the side to move of `position`."""
    is_model_endgame = model.encoder.endgame == position.endgame and not position.is_piece_captured
    return is_model_endgame and bool(position.endgame.get_supported_mask(position.array)[0])


def summarize_position(
    position: Position,
    run: Run,
    model: Model,
    cached_prediction: PositionPrediction | None = None,
    history: chess.Board | None = None,
) -> PositionSummary:
    """Return the prediction and the true result for `position`, reusing `cached_prediction` if it is given.

    If `model` supports only the other side to move, the summary is of its move, which may depend on the game's
    `history`.
    """
    if illegality_reason := position.get_illegality_reason():
        return PositionSummary(message=illegality_reason)
    exact_result = format_exact_result(position)
    if position.is_piece_captured or model.encoder.endgame != position.endgame:
        return PositionSummary(message=tr("The model does not cover this ending."), exact_result=exact_result)
    has_trial_threshold = model.rho_offset != run.model.rho_offset
    if is_position_supported(model, position):
        return PositionSummary(
            prediction=cached_prediction or _predict_position(model, position),
            exact_result=exact_result,
            role_text=tr(run.get_sample_role(position.array).value),
            has_trial_threshold=has_trial_threshold,
        )
    board = history or position.to_board()
    if not can_play(model, position) or board.is_game_over():
        message = (
            tr("The model covers Black to move.")
            if position.strong_color
            else tr("The model covers White to move here.")
        )
        return PositionSummary(message=message, exact_result=exact_result)
    move = select_move(model, board)[0]
    successor = dict(iter_successors(position))[move]
    move_san = board.san(move)
    return PositionSummary(
        prediction=_predict_position(model, successor),
        exact_result=exact_result,
        role_text=_describe_move_quality(position, move_san, successor),
        has_trial_threshold=has_trial_threshold,
        move_san=move_san,
        position_after_move=successor,
    )


def _predict_position(model: Model, position: Position) -> PositionPrediction:
    return compute_model_predictions(model, position.array, probe_dtm(position.endgame, position.array))[0]


def _describe_move_quality(position: Position, move_san: str, successor: Position) -> str:
    """Describe how the winning side's move to `successor` changes the depth to mate."""
    if successor.plies_to_mate == DRAW:
        return tr("{move} gives the win away").format(move=move_san)
    if successor.plies_to_mate < position.plies_to_mate:
        return tr("{move} is a best move").format(move=move_san)
    return tr("{move} delays it to {moves}").format(
        move=move_san, moves=convert_plies_to_moves(successor.plies_to_mate + 1)
    )


class MapMode(StrEnum):
    """What the squares show. The preferences store these values."""

    MODEL = "model"
    TRUTH = "truth"
    ERRORS = "errors"
    NONE = ""


def compute_decision_map(
    position: Position, piece_index: int, model: Model | None, mode: MapMode
) -> dict[chess.Square, PositionPrediction]:
    """Predict `position` with the piece at `piece_index` on each square, omitting illegal positions.

    If `model` is None, the map holds the true results. Otherwise it marks the model's errors, even in `MapMode.TRUTH`.
    """
    rows = np.repeat(position.array, 64, axis=0)
    rows[:, piece_index] = np.arange(64) if position.strong_color else np.arange(64) ^ MIRROR_RANKS
    plies = probe_dtm(position.endgame, rows)
    squares = np.flatnonzero(plies != ILLEGAL)
    return _predict_by_key(squares.tolist(), rows[squares], plies[squares], model, mode)


def compute_move_map(position: Position, model: Model, mode: MapMode) -> dict[chess.Move, PositionPrediction]:
    """Predict the position after each legal move. Unsupported positions are included only in `MapMode.TRUTH`."""
    successors = {move: successor for move, successor in iter_successors(position) if move.promotion != chess.ROOK}
    supported_moves = [move for move, successor in successors.items() if is_position_supported(model, successor)]
    unsupported_moves = [move for move in successors if mode == MapMode.TRUTH and move not in supported_moves]
    predictions: dict[chess.Move, PositionPrediction] = {}
    for moves, source_model in (supported_moves, model), (unsupported_moves, None):
        rows = [successors[move].array[0] for move in moves]
        plies = [successors[move].plies_to_mate for move in moves]
        predictions |= _predict_by_key(moves, np.array(rows), np.array(plies), source_model, mode)
    return predictions


def _predict_by_key[Key](
    keys: list[Key], rows: IntArray, plies: IntArray, model: Model | None, mode: MapMode
) -> dict[Key, PositionPrediction]:
    """Map each of `keys` to the result that `mode` shows for the corresponding row."""
    if mode == MapMode.NONE or not len(rows):
        return {}
    predictions = compute_model_predictions(model, rows, plies) if model else build_exact_predictions(plies)
    if model and mode == MapMode.TRUTH:
        predictions = [
            replace(exact_prediction, is_correct=prediction.is_correct)
            for exact_prediction, prediction in zip(build_exact_predictions(plies), predictions, strict=True)
        ]
    return {
        key: prediction
        for key, prediction in zip(keys, predictions, strict=True)
        if mode != MapMode.ERRORS or prediction.is_correct is False
    }
