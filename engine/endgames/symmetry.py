"""Board symmetries, and the canonical position that represents each symmetry class in the data."""

import chess
import numpy as np

from ..common import IntArray, translatable
from .endgame import (
    LONE_KING,
    MIRROR_FILES,
    MIRROR_RANKS,
    PIECE,
    STRONG_KING,
    Endgame,
    get_files,
    get_ranks,
    make_squares,
)


def canonicalize_positions(endgame: Endgame, positions: IntArray) -> IntArray:
    """Return the representative of each position's symmetry class, by the rule in `describe_canonicalization`."""
    canonical = positions.astype(np.int8)
    squares = canonical[:, :3]
    if endgame.piece_type == chess.PAWN:
        squares[get_files(squares[:, PIECE]) > 3] ^= MIRROR_FILES
        return canonical
    squares[get_files(squares[:, STRONG_KING]) > 3] ^= MIRROR_FILES
    squares[get_ranks(squares[:, STRONG_KING]) > 3] ^= MIRROR_RANKS
    diagonal_side = np.sign(get_ranks(squares) - get_files(squares))
    # The weights let the first piece that is off the diagonal decide.
    needs_transpose = 4 * diagonal_side[:, STRONG_KING] + 2 * diagonal_side[:, LONE_KING] + diagonal_side[:, PIECE] > 0
    squares[needs_transpose] = make_squares(get_ranks(squares[needs_transpose]), get_files(squares[needs_transpose]))
    return canonical


def compute_symmetry_classes(endgame: Endgame, positions: IntArray) -> IntArray:
    """Return an integer per position that is equal exactly for symmetric positions."""
    return np.asarray(np.ravel_multi_index(tuple(canonicalize_positions(endgame, positions).T), (64, 64, 64, 2)))


def find_nearest_symmetric_position(endgame: Endgame, position: IntArray, reference: IntArray) -> IntArray:
    """Return the symmetric variant of `position` that is nearest to `reference`.

    The distance is the sum of squared differences in the pieces' coordinates, both absolute and relative to each other.
    """
    squares = position[:3].astype(np.int64)
    variants = np.array([squares, squares ^ MIRROR_FILES])
    if endgame.piece_type != chess.PAWN:
        variants = np.vstack([variants, variants ^ MIRROR_RANKS])
        variants = np.vstack([variants, make_squares(get_ranks(variants), get_files(variants))])
    offsets = np.array(
        [get_coordinates(variants) - get_coordinates(reference[:3]) for get_coordinates in (get_files, get_ranks)]
    )
    distances = (offsets**2 + (offsets - np.roll(offsets, 1, axis=2)) ** 2).sum(axis=(0, 2))
    return np.append(variants[distances.argmin()], position[3:])


def describe_canonicalization(endgame: Endgame) -> list[str]:
    """Return the steps of `canonicalize_positions` as source texts for `tr`, for users who reimplement them."""
    if endgame.piece_type == chess.PAWN:
        return [translatable("If the pawn is on files e to h, mirror the files (a and h change places).")]
    return [
        translatable("If the white king is on files e to h, mirror the files (a and h change places)."),
        translatable("If the white king is on ranks 5 to 8, mirror the ranks (1 and 8 change places)."),
        translatable(
            "Take the first of white king, black king and rook that is off the a1-h8 diagonal. If it is above "
            "the diagonal (its rank is greater than its file), swap every piece's file and rank."
        ),
    ]
