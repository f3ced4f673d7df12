"""The chess reason why a position is a win or a draw, used to group a model's errors."""

from dataclasses import dataclass
from itertools import product

import chess
import numpy as np

from ..common import BoolArray, IntArray, translatable
from .endgame import (
    LONE_KING,
    PIECE,
    STRONG_KING,
    WHITE_TO_MOVE,
    Endgame,
    compute_square_distances,
    get_files,
    get_ranks,
    make_squares,
)
from .tablebase import DRAW, ILLEGAL, probe_dtm


@dataclass(frozen=True)
class ErrorCause:
    """A category of positions, such as stalemate."""

    #: The identifier in JSON output.
    key: str
    #: Source texts for `tr`. The English `display_name` also appears in JSON output.
    display_name: str
    description: str
    #: Whether its positions are draws.
    is_draw: bool = False


def _make_draw_cause(key: str, display_name: str, description: str) -> ErrorCause:
    return ErrorCause(key, display_name, description, is_draw=True)


_STALEMATE_CAUSE = _make_draw_cause(
    "stalemate", translatable("stalemate"), translatable("The side to move has no legal move and is not in check.")
)
#: A position's cause is the first of its endgame's causes whose condition and outcome match. The last cause of each
#: outcome is unconditional.
_KRK_CAUSES = (
    _STALEMATE_CAUSE,
    _make_draw_cause(
        "rook_hangs",
        translatable("the rook can be taken"),
        translatable("The rook stands next to the black king, and its own king does not guard it."),
    ),
    ErrorCause("checkmate", translatable("checkmate"), translatable("Black is in check, and has no move.")),
    ErrorCause(
        "rook_protected",
        translatable("the rook is protected"),
        translatable("The rook stands next to the black king, but its own king guards it."),
    ),
    ErrorCause(
        "one_move", translatable("almost stalemate"), translatable("Black is not in check, and has just one move.")
    ),
    ErrorCause(
        "rook_near",
        translatable("the rook is just out of reach"),
        translatable("The rook is two squares from the black king."),
    ),
    ErrorCause(
        "rook_far",
        translatable("the rook is far away"),
        translatable("The rook is three or more squares from the black king."),
    ),
)
_KPK_CAUSES = (
    _STALEMATE_CAUSE,
    _make_draw_cause(
        "pawn_hangs",
        translatable("the pawn can be taken"),
        translatable("Black is to move, and only the black king is next to the pawn."),
    ),
    _make_draw_cause(
        "pawn_falls",
        translatable("the pawn falls"),
        translatable("Counting the move, the black king can reach the pawn before the white king can guard it."),
    ),
    _make_draw_cause(
        "rook_pawn",
        translatable("a rook's pawn"),
        translatable("The pawn is on the edge, where a king has only one side to help from."),
    ),
    _make_draw_cause(
        "black_opposition",
        translatable("Black has the opposition"),
        translatable("The kings face each other with one square between them, and White must move."),
    ),
    _make_draw_cause(
        "king_in_front",
        translatable("the king blocks the pawn"),
        translatable("The black king stands on the pawn's file, ahead of it."),
    ),
    _make_draw_cause(
        "king_in_time",
        translatable("the king gets back in time"),
        translatable("Any other draw: the black king is not in the pawn's way yet, but cannot be kept out."),
    ),
    ErrorCause(
        "outside_square",
        translatable("the king is outside the square"),
        translatable("Counting the move and the double step, the black king is too far to catch the pawn."),
    ),
    ErrorCause(
        "on_key_square",
        translatable("White holds a key square"),
        translatable("The white king stands on a key square, from which it can escort the pawn to promotion."),
    ),
    ErrorCause(
        "white_opposition",
        translatable("White has the opposition"),
        translatable("The kings face each other with one square between them, and Black must move."),
    ),
    ErrorCause(
        "key_square_race",
        translatable("White is nearer a key square"),
        translatable("Counting the move, the white king is nearer to a key square than the black king is."),
    ),
    ErrorCause(
        "manoeuvre",
        translatable("White wins by a manoeuvre"),
        translatable("Any other win: White reaches no key square first, and has to outflank the king or gain a tempo."),
    ),
)


def get_error_causes(endgame: Endgame) -> tuple[ErrorCause, ...]:
    """Return the endgame's causes, in order of precedence."""
    return _KPK_CAUSES if endgame.piece_type == chess.PAWN else _KRK_CAUSES


def compute_cause_indices(endgame: Endgame, positions: IntArray) -> IntArray:
    """Return each position's index in `get_error_causes(endgame)`.

    The positions must be legal and satisfy `endgame.get_supported_mask`.
    """
    positions = np.asfortranarray(positions, dtype=np.int8)
    plies = probe_dtm(endgame, positions)
    conditions = (
        _compute_kpk_conditions(endgame, positions)
        if endgame.piece_type == chess.PAWN
        else _compute_krk_conditions(endgame, positions)
    )
    masks = [((plies == DRAW) == cause.is_draw) & conditions[cause.key] for cause in get_error_causes(endgame)]
    return np.select(masks, list(np.arange(len(masks), dtype=np.int8)))


def _compute_krk_conditions(endgame: Endgame, positions: IntArray) -> dict[str, BoolArray | bool]:
    move_counts = _count_black_moves(endgame, positions)
    rook_distance = compute_square_distances(positions[:, LONE_KING], positions[:, PIECE])
    # White cannot be to move while Black is in check.
    is_check = probe_dtm(endgame, np.column_stack([positions[:, :3], np.ones_like(rook_distance)])) == ILLEGAL
    return {
        "stalemate": move_counts == 0,
        "rook_hangs": True,
        "checkmate": move_counts == 0,
        "rook_protected": rook_distance == 1,
        "one_move": (move_counts == 1) & ~is_check,
        "rook_near": rook_distance == 2,
        "rook_far": True,
    }


def _compute_kpk_conditions(endgame: Endgame, positions: IntArray) -> dict[str, BoolArray | bool]:
    king, pawn, lone_king, tempo = (positions[:, column] for column in (STRONG_KING, PIECE, LONE_KING, WHITE_TO_MOVE))
    is_white_turn = tempo == 1
    file = get_files(pawn)
    rank = get_ranks(pawn)
    is_rook_pawn = file % 7 == 0
    key_squares = _compute_key_squares(pawn)
    defender_distance = compute_square_distances(king, pawn)
    attacker_distance = compute_square_distances(lone_king, pawn)
    in_opposition = (compute_square_distances(king, lone_king) == 2) & np.isin(abs(king - lone_king), (2, 16))
    # White is stalemated only in the corner, in front of its own pawn.
    is_white_trapped = (
        is_rook_pawn
        & (rank == 6)
        & (king == pawn + 8)
        & (abs(get_files(lone_king) - file) == 2)
        & (lone_king >= chess.A7)
    )
    # Black can be stalemated only on the eighth rank, so moves are counted only there.
    is_black_stalemated = ~is_white_turn & (get_ranks(lone_king) == 7)
    is_black_stalemated[is_black_stalemated] = _count_black_moves(endgame, positions[is_black_stalemated]) == 0
    return {
        "stalemate": is_black_stalemated | is_white_turn & is_white_trapped,
        "pawn_hangs": ~is_white_turn & (attacker_distance == 1) & (defender_distance > 1),
        "pawn_falls": attacker_distance + tempo < defender_distance,
        "rook_pawn": is_rook_pawn,
        "black_opposition": in_opposition & is_white_turn,
        "king_in_front": (get_files(lone_king) == file) & (lone_king > pawn),
        "king_in_time": True,
        "outside_square": compute_square_distances(lone_king, file + chess.A8) + tempo > 8 - np.maximum(rank, 2),
        "on_key_square": (key_squares == king).any(axis=0),
        "white_opposition": in_opposition & ~is_white_turn,
        "key_square_race": (
            compute_square_distances(key_squares, king) < compute_square_distances(key_squares, lone_king) + tempo
        ).any(axis=0),
        "manoeuvre": True,
    }


def _compute_key_squares(pawn: IntArray) -> IntArray:
    """Return each pawn's key squares, of shape (6, n) with repeats. A safe pawn promotes if its king reaches one."""
    file = get_files(pawn)
    rank = get_ranks(pawn)
    is_rook_pawn = file % 7 == 0
    far_rank = np.minimum(rank + 2, 7)
    near_rank = np.where(rank < 4, far_rank, np.minimum(rank + 1, 6))
    key_squares = [
        make_squares(
            np.where(is_rook_pawn, np.clip(file, 1, 6), file + file_offset),
            np.where(is_rook_pawn, rook_pawn_key_rank, key_rank),
        )
        for file_offset in (-1, 0, 1)
        for key_rank, rook_pawn_key_rank in ((near_rank, np.int8(6)), (far_rank, np.int8(7)))
    ]
    # On the seventh rank, the pawn's own square is not a key square.
    return np.array([np.where(square == pawn, square + 8, square) for square in key_squares])


def _count_black_moves(endgame: Endgame, positions: IntArray) -> IntArray:
    """Count the black king's legal moves, as if it were to move."""
    king, piece, lone_king = positions.T[:3]
    can_capture = (compute_square_distances(lone_king, piece) == 1) & (compute_square_distances(king, piece) > 1)
    move_counts: IntArray = can_capture.astype(np.int8)
    for file_offset, rank_offset in set(product((-1, 0, 1), repeat=2)) - {(0, 0)}:
        to_square = (lone_king + file_offset + 8 * rank_offset) % 64
        next_positions = np.column_stack([king, piece, to_square, np.ones_like(to_square)])
        move_counts += (compute_square_distances(lone_king, to_square) == 1) & (
            probe_dtm(endgame, next_positions) != ILLEGAL
        )
    return move_counts
