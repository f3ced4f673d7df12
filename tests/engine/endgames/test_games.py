import io

import chess
import chess.pgn
import pytest

from endgame_svm.engine.common import PositionError
from endgame_svm.engine.endgames import GameNode, PlayerType, get_game_outcome

START_FEN = "8/8/8/4k3/8/2K5/8/6R1 w - - 0 1"


def play_moves(fen, moves):
    board = chess.Board(fen)
    for san in moves.split():
        board.push_san(san)
    return board


@pytest.mark.parametrize(
    ("fen", "moves", "termination"),
    [
        ("4k3/8/4K3/8/8/8/8/R7 w", "Ra8", "checkmate"),
        ("r7/8/8/8/8/4k3/8/4K3 b", "Ra1", "checkmate"),
        ("8/1P6/k7/8/1K6/8/8/8 w", "b8=N", "insufficient material"),
        ("k7/7R/2K5/8/8/8/8/8 w", "Rb7", "stalemate"),
        ("8/8/8/4k3/3R4/8/8/1K6 b", "Kxd4", "bare kings"),
        (START_FEN, "Rh1 Ke6 Rg1 Ke5 Rh1 Ke6 Rg1 Ke5", "repetition"),
        ("8/8/8/4k3/8/2K5/8/6R1 w - - 99 70", "Rh1", "fifty-move rule"),
        ("4k3/8/4K3/8/8/8/8/R7 w - - 99 70", "Ra8", "checkmate"),
    ],
)
def test_game_outcome_appears_only_after_last_move(fen, moves, termination):
    board = play_moves(fen, moves)
    outcome = get_game_outcome(GameNode.from_board(board).build_board_with_history())
    assert (outcome.termination, outcome.result) == (termination, board.result(claim_draw=True))
    board.pop()
    assert get_game_outcome(board) is None


def test_to_pgn_includes_variations_and_fallback_comments():
    root = GameNode.from_board(chess.Board("7k/1P6/8/8/1K6/8/8/8 w - - 0 1"))
    first_variation = root.play_move(chess.Move.from_uci("b4b5"), PlayerType.SVM)
    last_node = root
    for uci, player_type, is_fallback in (
        ("b7b8q", PlayerType.RULE, True),
        ("h8g7", PlayerType.HUMAN, False),
        ("b8e8", PlayerType.TABLEBASE, True),
    ):
        last_node = last_node.play_move(chess.Move.from_uci(uci), player_type, is_fallback)
    game = chess.pgn.read_game(io.StringIO(root.to_pgn()))
    assert not game.errors
    assert game.end().board() == last_node.board
    assert game.variations[1].move == first_variation.move
    assert [game.headers[tag] for tag in ("White", "Black", "Result")] == ["Fixed rule and Perfect play", "Player", "*"]
    assert [node.comments for node in game.mainline()] == [
        ["Fixed rule, not the SVM"],
        [],
        ["Perfect play, not the SVM"],
    ]
    first_variation.promote_to_mainline()
    assert root.get_mainline() == [root, first_variation]
    assert first_variation.numbered_san == "1. Kb5"
    assert last_node.parent.numbered_san == "1… Kg7"


@pytest.mark.parametrize("board", [chess.Board(), chess.Board("k6R/8/8/8/8/8/8/K7 w"), play_moves(START_FEN, "Rh1 --")])
def test_from_board_rejects_unsupported_games(board):
    with pytest.raises(PositionError):
        GameNode.from_board(board)
