import chess
import numpy as np
import pytest

from endgame_svm.engine.endgames import (
    DRAW,
    KPK,
    KRK,
    Position,
    canonicalize_positions,
    compute_cause_indices,
    find_nearest_symmetric_position,
    get_error_causes,
    probe_dtm,
)
from endgame_svm.engine.endgames.tablebase import list_legal_positions


def list_supported_positions(endgame):
    positions = list_legal_positions(endgame)
    return positions[endgame.get_supported_mask(positions)]


def can_capture(board):
    return any(map(board.is_capture, board.legal_moves))


def get_krk_cause(board):
    king = board.king(chess.BLACK)
    rook = chess.lsb(board.rooks)
    conditions = {
        "stalemate": board.is_stalemate(),
        "rook_hangs": can_capture(board),
        "checkmate": board.is_checkmate(),
        "rook_protected": board.is_attacked_by(chess.BLACK, rook) and board.is_attacked_by(chess.WHITE, rook),
        "one_move": board.legal_moves.count() == 1 and not board.is_check(),
        "rook_near": chess.square_distance(king, rook) == 2,
    }
    return next((name for name, is_true in conditions.items() if is_true), "rook_far")


def get_key_squares(pawn):
    file, rank = chess.square_name(pawn)
    if file in "ah":
        names = ("b7", "b8") if file == "a" else ("g7", "g8")
    else:
        ranks = {"2": "4", "3": "5", "4": "6", "5": "67", "6": "78", "7": "78"}[rank]
        names = [chr(ord(file) + file_offset) + key_rank for file_offset in (-1, 0, 1) for key_rank in ranks]
    return set(map(chess.parse_square, names)) - {pawn}


def is_outside_square(board):
    """Return whether the pawn promotes on an empty board before the black king reaches the promotion square."""
    pawn = chess.lsb(board.pawns)
    moves = 0
    while chess.square_rank(pawn) < 7:
        pawn = pawn + (16 if pawn <= chess.H2 else 8)
        moves = moves + 1
    return chess.square_distance(board.king(chess.BLACK), pawn) > moves + (board.turn == chess.BLACK)


def get_kpk_cause(board, is_draw):
    white = board.king(chess.WHITE)
    black = board.king(chess.BLACK)
    pawn = chess.lsb(board.pawns)
    distance = chess.square_distance
    in_opposition = distance(white, black) == chess.square_manhattan_distance(white, black) == 2
    if is_draw:
        defense_moves = distance(white, pawn) - 1
        capture_moves = distance(black, pawn)
        conditions = {
            "stalemate": board.is_stalemate(),
            "pawn_hangs": can_capture(board),
            "pawn_falls": capture_moves < defense_moves
            or (capture_moves == defense_moves and board.turn == chess.BLACK),
            "rook_pawn": chess.square_name(pawn)[0] in "ah",
            "black_opposition": in_opposition and board.turn == chess.WHITE,
            "king_in_front": black in range(pawn + 8, 64, 8),
            "king_in_time": True,
        }
    else:
        leads = [distance(black, key) - distance(white, key) for key in get_key_squares(pawn)]
        conditions = {
            "outside_square": is_outside_square(board),
            "on_key_square": white in get_key_squares(pawn),
            "white_opposition": in_opposition and board.turn == chess.BLACK,
            "key_square_race": max(leads) >= (0 if board.turn == chess.WHITE else 1),
            "manoeuvre": True,
        }
    return next(name for name, is_true in conditions.items() if is_true)


@pytest.mark.parametrize("endgame", [KRK, KPK], ids=["rook", "pawn"])
def test_cause_indices_match_python_chess(endgame):
    positions = list_supported_positions(endgame)
    rng = np.random.default_rng(0)
    cause_indices = compute_cause_indices(endgame, positions)
    causes = get_error_causes(endgame)
    is_draw = probe_dtm(endgame, positions) == DRAW
    assert np.array_equal(np.array([cause.is_draw for cause in causes])[cause_indices], is_draw)
    for cause_index, cause in enumerate(causes):
        members = np.flatnonzero(cause_indices == cause_index)
        assert len(members), cause.key
        for index in rng.permutation(members)[:400]:
            board = Position.from_row(endgame, positions[index]).to_board()
            assert (get_krk_cause(board) if endgame == KRK else get_kpk_cause(board, is_draw[index])) == cause.key, (
                board.fen()
            )


def test_cause_indices_find_every_kpk_stalemate():
    positions = list_supported_positions(KPK)
    # A stalemated king is on the edge, two squares from the other king.
    moving_king = np.where(positions[:, 3], positions[:, 0], positions[:, 2])
    is_two_apart = np.array([chess.square_distance(a, b) == 2 for a in range(64) for b in range(64)]).reshape(64, 64)
    is_on_edge = np.isin(moving_king % 8, (0, 7)) | np.isin(moving_king // 8, (0, 7))
    positions = positions[
        is_on_edge & is_two_apart[positions[:, 0], positions[:, 2]] & (probe_dtm(KPK, positions) == DRAW)
    ]
    stalemates = [Position.from_row(KPK, row).to_board().is_stalemate() for row in positions]
    assert (compute_cause_indices(KPK, positions) == 0).tolist() == stalemates
    assert sum(stalemates) == 22


@pytest.mark.parametrize("endgame", [KRK, KPK], ids=["rook", "pawn"])
def test_nearest_symmetric_position_is_equivalent_and_finds_exact_match(endgame):
    positions, references = (
        np.random.default_rng(1).permutation(list_supported_positions(endgame))[:400].reshape(2, 200, 4)
    )
    nearest = np.array(
        [find_nearest_symmetric_position(endgame, *pair) for pair in zip(positions, references, strict=True)]
    )
    assert np.array_equal(canonicalize_positions(endgame, nearest), canonicalize_positions(endgame, positions))
    assert np.array_equal(
        [
            find_nearest_symmetric_position(endgame, *pair)
            for pair in zip(canonicalize_positions(endgame, positions), positions, strict=True)
        ],
        positions,
    )
