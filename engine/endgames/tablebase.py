"""Exact results of king and one piece against king, by retrograde analysis.

A set of positions is an array of bitboards: one for each placement of White's king and piece, with a bit for
each square of the black king. A ply of analysis is then a few array operations and a whole ending takes
milliseconds, so no table is stored.
"""

from collections.abc import Iterator
from functools import cache
from itertools import count

import chess
import numpy as np
from numpy.typing import NDArray

from ..common import BoolArray, IntArray
from .endgame import Endgame, get_files, get_ranks, make_squares

#: The values that `probe_dtm` returns instead of a number of plies.
DRAW = -1
ILLEGAL = -2

BitboardArray = NDArray[np.uint64]
#: For each placement of White's pieces: the placement after a move, and the black king squares that allow the move.
MoveTable = tuple[IntArray, BitboardArray]

_KING_SQUARES, _PIECE_SQUARES = np.divmod(np.arange(64 * 64), 64)
_BB_SQUARES = np.array(chess.BB_SQUARES, dtype=np.uint64)
_BB_EMPTY = np.uint64(0)
_BB_ALL = np.uint64(chess.BB_ALL)
_ROOK_DIRECTIONS = ((0, 1), (0, -1), (1, 0), (-1, 0))
_KING_DIRECTIONS = (*_ROOK_DIRECTIONS, (1, 1), (1, -1), (-1, 1), (-1, -1))
# Promoting to a bishop or a knight only draws. A rook wins some positions that a queen stalemates.
_PROMOTION_PIECE_TYPES = (chess.QUEEN, chess.ROOK)


def probe_dtm(endgame: Endgame, positions: IntArray) -> IntArray:
    """Return each position's depth to mate (DTM) in plies, or DRAW, or ILLEGAL."""
    return np.asarray(build_dtm_table(endgame.piece_type)[tuple(positions.T)])


def list_legal_positions(endgame: Endgame) -> IntArray:
    """Return every legal position, with either side to move and without symmetry reduction."""
    return np.argwhere(build_dtm_table(endgame.piece_type) != ILLEGAL).astype(np.int8)


@cache
def build_dtm_table(piece_type: chess.PieceType) -> IntArray:
    """Return the read-only DTM table, indexed by white king, piece, black king and whether White is to move."""
    table = np.full((64, 64, 64, 2), ILLEGAL, dtype=np.int8)
    legal, layers = _run_retrograde_analysis(piece_type)
    for side in (0, 1):
        # The layers are cumulative, so the number that contain a position gives the ply at which it first appears.
        side_layers = layers[side::2]
        layer_counts = np.zeros((64, 64, 64), dtype=np.int8)
        for layer in side_layers:
            layer_counts += _unpack_bitboards(layer)
        plies = np.where(layer_counts > 0, 2 * (len(side_layers) - layer_counts) + side, DRAW)
        table[..., side] = np.where(_unpack_bitboards(legal[side]), plies, ILLEGAL)
    table.flags.writeable = False
    return table


@cache
def _run_retrograde_analysis(
    piece_type: chess.PieceType,
) -> tuple[tuple[BitboardArray, BitboardArray], list[BitboardArray]]:
    """Return the legal positions (Black to move, White to move), and for each n those with mate within n plies."""
    white_king_attacks = _compute_king_attacks(_BB_SQUARES[_KING_SQUARES])
    is_valid_placement = _KING_SQUARES != _PIECE_SQUARES
    if piece_type == chess.PAWN:
        is_valid_placement &= (_PIECE_SQUARES >= chess.A2) & (_PIECE_SQUARES <= chess.H7)
    black_legal = np.where(
        is_valid_placement, ~(white_king_attacks | _BB_SQUARES[_KING_SQUARES] | _BB_SQUARES[_PIECE_SQUARES]), _BB_EMPTY
    )
    white_legal = black_legal & ~_compute_piece_attacks(piece_type)
    capture = _BB_SQUARES[_PIECE_SQUARES] & ~white_king_attacks
    stalemate = white_legal & ~_compute_king_attacks(white_legal | capture)

    moves = [*_iter_king_moves(), *_iter_piece_moves(piece_type)]
    promotion_tables = [
        _run_retrograde_analysis(promotion)[1][::2] for promotion in _PROMOTION_PIECE_TYPES if piece_type == chess.PAWN
    ]
    advanced_squares, on_board = _shift_squares(_PIECE_SQUARES, 0, 1)
    promotion_mask = np.where(on_board & (advanced_squares >= chess.A8), _BB_ALL, _BB_EMPTY)

    layers: list[BitboardArray] = []
    won = np.zeros_like(white_legal)
    for move_number in count():
        lost = black_legal & ~stalemate & ~_compute_king_attacks(white_legal & ~won | capture)
        previous_won = won
        won = won.copy()
        for target, allowed in moves:
            won |= lost[target] & allowed
        for table in promotion_tables:
            won |= table[min(move_number, len(table) - 1)][_KING_SQUARES * 64 + advanced_squares] & promotion_mask
        won &= white_legal
        layers += [lost, won]
        if np.array_equal(won, previous_won) and all(move_number >= len(table) for table in promotion_tables):
            break
    return (black_legal, white_legal), layers


def _shift_squares(squares: IntArray, file_offset: int, rank_offset: int) -> tuple[IntArray, BoolArray]:
    """Return the shifted squares (unchanged where the shift leaves the board), and a mask of those that stay on it."""
    file = get_files(squares) + file_offset
    rank = get_ranks(squares) + rank_offset
    on_board = (file >= 0) & (file < 8) & (rank >= 0) & (rank < 8)
    return np.where(on_board, make_squares(file, rank), squares), on_board


def _iter_king_moves() -> Iterator[MoveTable]:
    for direction in _KING_DIRECTIONS:
        target, on_board = _shift_squares(_KING_SQUARES, *direction)
        yield target * 64 + _PIECE_SQUARES, np.where(on_board, _BB_ALL, _BB_EMPTY)


def _iter_piece_moves(piece_type: chess.PieceType) -> Iterator[MoveTable]:
    directions = {chess.PAWN: ((0, 1),), chess.ROOK: _ROOK_DIRECTIONS, chess.QUEEN: _KING_DIRECTIONS}[piece_type]
    max_distance = (
        np.where(_PIECE_SQUARES <= chess.H2, 2, 1) if piece_type == chess.PAWN else np.full(_PIECE_SQUARES.shape, 7)
    )
    for direction in directions:
        square: IntArray = _PIECE_SQUARES
        allowed = np.full(_PIECE_SQUARES.shape, _BB_ALL)
        for distance in range(max_distance.max()):
            square, on_board = _shift_squares(square, *direction)
            allowed = np.where(on_board & (square != _KING_SQUARES) & (distance < max_distance), allowed, _BB_EMPTY)
            yield _KING_SQUARES * 64 + square, allowed
            allowed = allowed & ~_BB_SQUARES[square]


def _compute_piece_attacks(piece_type: chess.PieceType) -> BitboardArray:
    """Return the squares that the piece attacks. The black king blocks no ray, since it cannot retreat along it."""
    if piece_type == chess.PAWN:
        return np.array(chess.BB_PAWN_ATTACKS[chess.WHITE], dtype=np.uint64)[_PIECE_SQUARES]
    attacked = np.zeros(_PIECE_SQUARES.shape, dtype=np.uint64)
    for target, allowed in _iter_piece_moves(piece_type):
        attacked |= allowed & _BB_SQUARES[target % 64]
    return attacked


def _compute_king_attacks(bitboards: BitboardArray) -> BitboardArray:
    """Return the squares that are one king move from any square of each bitboard."""
    horizontal = (bitboards & ~np.uint64(chess.BB_FILE_H)) << 1 | (bitboards & ~np.uint64(chess.BB_FILE_A)) >> 1
    row = horizontal | bitboards
    return np.asarray(horizontal | row << 8 | row >> 8, dtype=np.uint64)


def _unpack_bitboards(bitboards: BitboardArray) -> BoolArray:
    return np.unpackbits(bitboards.astype("<u8").view(np.uint8), bitorder="little").reshape(64, 64, 64).view(bool)
