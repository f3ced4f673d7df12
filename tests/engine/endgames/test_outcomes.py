import numpy as np
import pytest

from endgame_svm.engine.common.errors import PositionError
from endgame_svm.engine.endgames.endgame import KPK, KRK
from endgame_svm.engine.endgames.outcomes import find_best_move, format_exact_result
from endgame_svm.engine.endgames.position import Position
from endgame_svm.engine.endgames.tablebase import DRAW, list_legal_positions


@pytest.mark.parametrize("endgame", [KRK, KPK])
def test_best_move_mates_in_dtm_plies_or_holds_draw(endgame):
    for index, row in enumerate(np.random.default_rng(1).choice(list_legal_positions(endgame), 60)):
        position = Position.from_row(endgame, row)
        position = position.with_colors_swapped() if index % 2 else position
        board = position.to_board()
        plies = position.plies_to_mate
        for _ in range(6 if plies == DRAW else plies):
            if best := find_best_move(position):
                move, position = best
                assert move in board.legal_moves
                board.push(move)
                assert position.to_board().board_fen() == board.board_fen()
        assert position.plies_to_mate == DRAW if plies == DRAW else board.is_checkmate()


@pytest.mark.parametrize(
    ("fen", "expected"),
    [
        ("R3k3/8/4K3/8/8/8/8/8 b", "checkmate"),
        ("4k3/8/4K3/8/8/8/8/R7 w", "mate in 1"),
        ("k7/1R6/2K5/8/8/8/8/8 b", "draw: stalemate"),
        ("8/8/8/4k3/3R4/8/8/1K6 b", "draw: the rook falls"),
        ("8/8/8/4K3/3r4/8/8/1k6 w", "draw: the rook falls"),
        ("8/8/8/4k3/3P4/8/8/1K6 b", "draw: the pawn falls"),
        ("8/4k3/8/4K3/4P3/8/8/8 w", "draw with best play"),
    ],
)
def test_format_exact_result_describes_outcome(fen, expected):
    assert format_exact_result(Position.from_fen(fen)) == expected


@pytest.mark.parametrize(
    ("fen", "message"),
    [
        ("8/8/8/8/8/8/kK6/7R b", "next to each other"),
        ("k6R/8/8/8/8/8/8/K7 w", "Black is in check"),
        ("K6r/8/8/8/8/8/8/k7 b", "White is in check"),
        ("k7/8/8/8/8/8/8/K6P b", "first or the last rank"),
    ],
)
def test_illegality_reason_names_cause(fen, message):
    assert message in Position.from_fen(fen).get_illegality_reason()


@pytest.mark.parametrize("fen", ["", "hello", "8/8/8/8/8/8/8/8 w", "k7/8/8/8/8/8/8/K6B b", "k7/8/8/8/8/8/8/K6R"])
def test_from_fen_rejects_unsupported_text(fen):
    with pytest.raises(PositionError):
        Position.from_fen(fen)
