"""Exact results: as class labels (draw or win, or moves to mate), as text, and as the best move."""

from collections.abc import Iterator
from dataclasses import replace
from enum import StrEnum
from functools import cache

import chess
import numpy as np

from ..common import IntArray, tr
from .endgame import (
    LONE_KING,
    PIECE,
    STRONG_KING,
    WHITE_TO_MOVE,
    Endgame,
    compute_square_distances,
    get_piece_coordinates,
)
from .position import Position
from .symmetry import canonicalize_positions
from .tablebase import DRAW, ILLEGAL, list_legal_positions, probe_dtm


class Target(StrEnum):
    """The label to predict: draw or win, or the number of moves to mate."""

    OUTCOME = "outcome"
    DEPTH = "depth"


OUTCOME_CLASSES = ("draw", "win")


_NUMBER_NAMES = (
    "zero",
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "eleven",
    "twelve",
    "thirteen",
    "fourteen",
    "fifteen",
    "sixteen",
    "seventeen",
    "eighteen",
    "nineteen",
)
#: "draw", then White's moves to mate, spelt as in the UCI file, up to the longest mate in KPK.
DEPTH_CLASSES = ("draw", *_NUMBER_NAMES, "twenty", *(f"twenty-{unit}" for unit in _NUMBER_NAMES[1:9]))


def convert_plies_to_moves[Plies: (int, IntArray)](plies: Plies) -> Plies:
    """Convert plies to mate to the winner's moves to mate, for one position or an array. DRAW stays DRAW."""
    moves: Plies = (plies + 1) // 2 - (plies == DRAW)
    return moves


def get_class_names(target: str) -> tuple[str, ...]:
    """Return the class names of `target`, a `Target` value."""
    return DEPTH_CLASSES if target == Target.DEPTH else OUTCOME_CLASSES


def compute_true_classes(plies: IntArray, target: str) -> IntArray:
    """Return each legal position's index in `get_class_names(target)`, from its plies to mate."""
    return np.where(plies == DRAW, 0, convert_plies_to_moves(plies) + 1 if target == Target.DEPTH else 1)


def compute_true_class_names(plies: IntArray, target: str) -> list[str]:
    """Return each legal position's class name, from its plies to mate."""
    names = get_class_names(target)
    return [names[index] for index in compute_true_classes(plies, target).tolist()]


def apply_hanging_rook_rule(positions: IntArray) -> IntArray:
    """Return the outcome classes of the one-line KRK baseline: a draw if Black can capture an undefended rook."""
    is_attacked = compute_square_distances(positions[:, LONE_KING], positions[:, PIECE]) <= 1
    is_undefended = compute_square_distances(positions[:, STRONG_KING], positions[:, PIECE]) > 1
    return np.where(is_attacked & is_undefended, 0, 1)


def get_moves_to_mate(class_name: str) -> int:
    """Return the moves to mate of one of `DEPTH_CLASSES`, or DRAW."""
    return DEPTH_CLASSES.index(class_name) - 1


@cache
def list_canonical_positions(endgame: Endgame) -> IntArray:
    """Return one position per symmetry class, read-only, sorted by depth and then by the UCI file's columns."""
    positions = list_legal_positions(endgame)
    positions = positions[endgame.get_supported_mask(positions)]
    positions = positions[(canonicalize_positions(endgame, positions) == positions).all(axis=1)]
    sort_keys = [compute_true_classes(probe_dtm(endgame, positions), Target.DEPTH)]
    sort_keys += get_piece_coordinates(positions)
    sorted_positions: IntArray = positions[np.lexsort([positions[:, WHITE_TO_MOVE], *reversed(sort_keys)])]
    sorted_positions.flags.writeable = False
    return sorted_positions


def find_best_move(position: Position) -> tuple[chess.Move, Position] | None:
    """Return the best move and the resulting position, or None if the position is illegal or the game is over.

    The best move is the fastest win, the longest defence or one that holds the draw.
    """
    if position.plies_to_mate == ILLEGAL or position.is_piece_captured:
        return None

    def get_sort_key(successor: tuple[chess.Move, Position]) -> tuple[bool, int, bool]:
        move, next_position = successor
        plies = next_position.plies_to_mate
        if position.turn == position.strong_color:
            return plies != DRAW, -plies, move.from_square == position.squares[PIECE]
        return plies == DRAW, plies, next_position.is_piece_captured

    return max(iter_successors(position), key=get_sort_key, default=None)


def format_exact_result(position: Position) -> str:
    """Return a legal position's tablebase result as text, such as "mate in 12" or "draw: stalemate"."""
    plies = position.plies_to_mate
    if plies != DRAW:
        return format_mate_distance(convert_plies_to_moves(plies))
    if position.is_piece_captured:
        return tr("draw: only the kings are left")
    best = find_best_move(position)
    if best is None:
        return tr("draw: stalemate")
    _, next_position = best
    if not next_position.is_piece_captured:
        return tr("draw with best play")
    return {
        chess.ROOK: tr("draw: the rook falls"),
        chess.PAWN: tr("draw: the pawn falls"),
        chess.QUEEN: tr("draw: the queen falls"),
    }[position.endgame.piece_type]


def format_mate_distance(moves: int) -> str:
    """Return "mate in N", or "checkmate" if `moves` is 0."""
    return tr("mate in {moves}").format(moves=moves) if moves else tr("checkmate")


def iter_successors(position: Position) -> Iterator[tuple[chess.Move, Position]]:
    """Yield each legal move with its resulting position, except promotions to a bishop or a knight."""
    board = position.to_board()
    for move in board.legal_moves:
        if move.promotion in (chess.BISHOP, chess.KNIGHT):
            continue
        if move.to_square == position.squares[PIECE]:
            yield move, replace(position.with_piece_square(LONE_KING, move.to_square), turn=position.strong_color)
        else:
            board.push(move)
            yield move, Position.from_board(board)
            board.pop()
