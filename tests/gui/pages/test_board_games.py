"""The Endgames page in play mode."""

import io

import chess
import chess.pgn
import pytest
from board_support import LEFT_BUTTON, drag_mouse, locate_painted_squares
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from endgame_svm.engine import load
from endgame_svm.engine.endgames import KPK, KRK, PlayerType, Position
from endgame_svm.gui.pages.board import game as game_module
from endgame_svm.gui.state import Page

START_FEN = "8/8/8/4k3/8/2K5/8/6R1 w"
Key = Qt.Key


@pytest.fixture
def wait_for_moves(application, qtbot, wait_for_tasks, monkeypatch):
    """Remove the players' delays, and return a function that waits until no move is pending."""
    monkeypatch.setattr(game_module, "_REPLY_DELAY_MILLISECONDS", 0)
    monkeypatch.setattr(game_module, "_AUTOPLAY_DELAY_MILLISECONDS", 0)

    def wait_until_idle():
        qtbot.waitUntil(lambda: not application.window.board.game_controls.players.is_busy, timeout=60_000)
        wait_for_tasks()

    return wait_until_idle


@pytest.fixture
def start_game(window, wait_for_moves):
    """Return a function that starts a game from a FEN, and returns the board page."""

    def start_from_fen(fen, white=PlayerType.HUMAN, black=PlayerType.HUMAN):
        window.board.set_position(Position.from_fen(fen))
        wait_for_moves()
        window.board.game_controls.set_players({chess.WHITE: white, chess.BLACK: black})
        QTest.mouseClick(window.board.mode_selector.segments[True], LEFT_BUTTON)
        wait_for_moves()
        return window.board

    return start_from_fen


def play_moves(board, moves):
    """Drag each of `moves`, a string of space-separated UCI moves."""
    get_square_point = locate_painted_squares(board.view)
    for move in map(chess.Move.from_uci, moves.split()):
        drag_mouse(board.window(), get_square_point(move.from_square), get_square_point(move.to_square))


def get_listed_moves(board):
    move_list = board.game_controls.move_list
    return [move_list.item(row).text() for row in range(move_list.count())]


def copy_game(board, wait_for_moves):
    """Copy the game as PGN, and parse it from the clipboard."""
    board.game_controls.copy_action.trigger()
    wait_for_moves()
    return chess.pgn.read_game(io.StringIO(QApplication.clipboard().text()))


def test_play_mode_allows_only_legal_moves(window, start_game):
    board = start_game(START_FEN)
    assert 8 * board.view.board_geometry.square_size >= 400
    play_moves(board, "g1f2 c3d4 e5e4")
    assert get_listed_moves(board) == []
    play_moves(board, "g1g5")
    assert board.view.highlights.check_square == chess.E5
    assert board.view.highlights.last_move.uci() == "g1g5"
    get_square_point = locate_painted_squares(board.view)
    QTest.mouseClick(window.windowHandle(), LEFT_BUTTON, pos=get_square_point(chess.E5))
    assert board.view.unmarked_targets == {chess.D6, chess.E6, chess.F6, chess.E4, chess.F4}
    assert (window.workspace.sample == Position.from_fen("8/8/8/4k1R1/8/2K5/8/8 b").array).all()
    QTest.mouseClick(window.windowHandle(), LEFT_BUTTON, pos=get_square_point(chess.F4))
    assert get_listed_moves(board) == ["1. Rg5+", "Kf4"]
    assert window.workspace.sample_move == board.card.summary.move_san != ""
    drag_mouse(window, get_square_point(chess.G5), get_square_point(chess.G4), release=False)
    assert {mark.piece.symbol() for mark in board.view.visible_move_markers} == {"R"}
    assert board.card.summary.exact_result == "draw: the rook falls"
    assert len(get_listed_moves(board)) == 2
    QTest.mouseRelease(window.windowHandle(), LEFT_BUTTON, pos=get_square_point(chess.G4))


def test_undo_after_tablebase_reply_reverts_both_moves(start_game, wait_for_moves):
    board = start_game(START_FEN, black=PlayerType.TABLEBASE)
    play_moves(board, "g1e1")
    wait_for_moves()
    assert len(get_listed_moves(board)) == 2
    assert board.position.plies_to_mate == board.game_controls.node.parent.position.plies_to_mate - 1
    board.undo_action.trigger()
    wait_for_moves()
    assert board.position == Position.from_fen(START_FEN)


def test_move_at_earlier_node_creates_navigable_variation(start_game, wait_for_moves):
    board = start_game(START_FEN)
    play_moves(board, "g1h1 e5e4 h1h4")
    for key in Key.Key_Home, Key.Key_Right:
        QTest.keyClick(board.view, key)
    for key in Key.Key_Space, Key.Key_Up, Key.Key_Space, Key.Key_Escape:
        QTest.keyClick(board.view, key)
    assert get_listed_moves(board) == ["1. Rh1", "Ke6 ▾"]
    for key in Key.Key_Down, Key.Key_End, Key.Key_Left:
        QTest.keyClick(board.view, key)
    assert get_listed_moves(board) == ["1. Rh1", "Ke4 ▾", "2. Rh4+"]
    assert board.game_controls.node.san == "Ke4"
    assert [node.san() for node in copy_game(board, wait_for_moves).next().variations] == ["Ke4", "Ke6"]
    move_list = board.game_controls.move_list
    QTest.mouseClick(move_list.viewport(), LEFT_BUTTON, pos=move_list.visualItemRect(move_list.item(0)).center())
    assert board.view.pieces == chess.Board("8/8/8/4k3/8/2K5/8/7R b").piece_map()


def test_svm_player_loads_depth_model_and_mates(window, start_game, wait_for_moves):
    board = start_game("4k3/8/8/3K4/8/8/8/7R w", black=PlayerType.TABLEBASE)
    board.game_controls.player_combos[chess.WHITE].value_selected.emit(PlayerType.SVM)
    wait_for_moves()
    game = copy_game(board, wait_for_moves)
    depth_model = load("krk-depth")
    assert window.workspace.run.name == "krk-depth"
    assert game.end().board().is_checkmate()
    assert [game.headers[tag] for tag in ("White", "Black", "Result")] == ["SVM", "Perfect play", "1-0"]
    assert all(node.move == depth_model.move(node.parent.board()) for node in list(game.mainline())[::2])
    assert board.card.summary.exact_result == "checkmate"
    assert board.card.summary.role_text == "White wins"
    window.bundled_actions["course"].trigger()
    wait_for_moves()
    board.game_controls.player_combos[chess.BLACK].value_selected.emit(PlayerType.SVM)
    wait_for_moves()
    assert window.workspace.run.name == "course"
    assert board.game_controls.node.board.is_checkmate()


def test_svm_player_after_promotion_names_fallback(window, start_game, wait_for_moves):
    board = start_game("7k/1P6/8/8/1K6/8/8/8 w", white=PlayerType.SVM)
    assert board.card.summary.message == (
        "A fixed rule chose b8=Q+, not the SVM. No model covers the queen, so perfect play has taken over."
    )
    play_moves(board, "h8g7")
    wait_for_moves()
    assert "Perfect play chose" in board.game_controls.move_list.item(2).toolTip()
    assert "perfect play moves for it" in board.map_legend.legend.entries[0][1]
    assert copy_game(board, wait_for_moves).headers["White"] == "Fixed rule and Perfect play"
    window.workspace.show_page(Page.DATA)
    window.workspace.show_page(Page.ENDGAMES)
    assert len(get_listed_moves(board)) == 3
    assert window.workspace.endgame == KPK


@pytest.mark.parametrize(
    ("piece", "expected_result", "endgame"),
    [(chess.QUEEN, "stalemate", KPK), (chess.ROOK, "mate in 6", KRK), (chess.KNIGHT, "insufficient material", KPK)],
)
def test_promotion_picker_selects_or_cancels(window, start_game, wait_for_moves, piece, expected_result, endgame):
    board = start_game("8/1P6/k7/8/1K6/8/8/8 w")
    get_square_point = locate_painted_squares(board.view)
    play_moves(board, "b7b8")
    QTest.mouseClick(window.windowHandle(), LEFT_BUTTON, pos=get_square_point(chess.H1))
    assert get_listed_moves(board) == []
    assert not board.promotion_picker.isVisible()
    play_moves(board, "b7b8")
    QTest.mouseClick(window.windowHandle(), LEFT_BUTTON, pos=get_square_point(chess.B8 - 8 * (chess.QUEEN - piece)))
    wait_for_moves()
    assert board.view.pieces[chess.B8] == chess.Piece(piece, chess.WHITE)
    assert board.card.summary.exact_result == expected_result
    assert window.workspace.endgame == endgame
    assert len(get_listed_moves(board)) == 1


def test_game_ends_on_threefold_repetition(start_game):
    board = start_game(START_FEN)
    play_moves(board, "g1h1 e5e6 h1g1 e6e5 " * 2 + "g1g2")
    assert len(get_listed_moves(board)) == 8
    assert board.map_legend.legend.entries[0][1] == "The game is over: repetition."
    assert board.card.summary.game_result == "1/2-1/2"
    assert board.card.summary.move_san == ""


def test_autoplay_pauses_on_other_page_and_finishes_game(window, start_game, wait_for_moves, wait_for_tasks):
    board = start_game("4k3/8/8/3K4/8/8/8/7R w")
    plies = board.position.plies_to_mate
    board.game_controls.autoplay_action.trigger()
    window.workspace.show_page(Page.DATA)
    wait_for_tasks()
    assert get_listed_moves(board) == []
    window.workspace.show_page(Page.ENDGAMES)
    wait_for_moves()
    assert board.game_controls.node.board.is_checkmate()
    assert len(get_listed_moves(board)) == plies
    assert not board.game_controls.autoplay_action.isChecked()


def test_game_persists_across_language_mode_and_position_changes(application, start_game, wait_for_moves):
    previous_board = start_game(START_FEN, black=PlayerType.TABLEBASE)
    play_moves(previous_board, "g1h1")
    application.window.view_menu.language_selected.emit("zh_CN")
    wait_for_moves()
    board = application.window.board
    moves = get_listed_moves(board)
    assert board is not previous_board
    assert board.mode_selector.get_value()
    assert len(moves) == 2
    assert moves[0] == "1. Rh1"
    assert board.view.width() == 8 * board.view.board_geometry.square_size
    for _ in range(2):
        board.play_mode_action.trigger()
    board.set_position(Position.from_fen(START_FEN))
    assert not board.mode_selector.get_value()
    board.undo_action.trigger()
    assert board.mode_selector.get_value()
    assert get_listed_moves(board) == moves


def test_play_mode_rejects_illegal_position(start_game, shown_messages):
    board = start_game("8/8/8/8/8/8/kK6/7R b")
    assert shown_messages == ["The kings cannot stand next to each other."]
    assert not board.mode_selector.get_value()


def test_paste_accepts_pgn_and_epd(window, wait_for_moves):
    board = window.board
    QApplication.clipboard().setText('[FEN "7k/1P6/8/8/1K6/8/8/8 w - - 0 41"]\n\n41. b8=Q+ Kg7 *')
    board.paste_action.trigger()
    wait_for_moves()
    board.game_controls.last_action.trigger()
    wait_for_moves()
    assert get_listed_moves(board) == ["41. b8=Q+", "Kg7"]
    assert window.workspace.endgame == KPK
    QApplication.clipboard().setText(f'{START_FEN} - - bm Rg5+; id "one";')
    board.paste_action.trigger()
    wait_for_moves()
    assert board.position == Position.from_fen(START_FEN)
    assert get_listed_moves(board) == []
