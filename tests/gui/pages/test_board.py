"""The Endgames page in set-up mode."""

import os

import chess
import numpy as np
import pytest
from board_support import LEFT_BUTTON, drag_mouse, locate_painted_squares
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from support import start_python_process

from endgame_svm.engine.endgames.endgame import KPK, KQK, KRK
from endgame_svm.engine.endgames.outcomes import format_exact_result
from endgame_svm.engine.endgames.position import Position
from endgame_svm.engine.training import Settings
from endgame_svm.gui.pages.board.page import get_teaching_positions
from endgame_svm.gui.pages.board.predictions import MapMode, compute_decision_map


def assert_drags_reach_every_square(window):
    get_square_point = locate_painted_squares(window.board.view)
    for square in chess.SQUARES:
        king, rook, lone_king = ((square + offset) % 64 for offset in (11, 29, 43))
        window.board.set_position(Position(KRK, (king, rook, lone_king)))
        inset = (0.08, 0.5, 0.92)[square % 3]
        drag_mouse(window, get_square_point(rook), get_square_point(square, inset))
        assert window.board.position.squares == (king, square, lone_king)


def test_drag_reaches_every_square(window, qtbot):
    assert window.devicePixelRatioF() == float(os.environ.get("QT_SCALE_FACTOR", window.devicePixelRatioF()))
    board = window.board
    # The decision map has no effect on hit testing, and would be recomputed for each position.
    board.map_legend.mode_actions[MapMode.NONE].trigger()
    for size in (1280, 690), (1111, 613):
        window.resize(*size)
        qtbot.wait(50)
        assert_drags_reach_every_square(window)
        board.flip_action.trigger()
        assert_drags_reach_every_square(window)


def test_drag_reaches_every_square_at_150_percent_scale():
    node_id = f"{__file__}::test_drag_reaches_every_square"
    with start_python_process("-m", "pytest", "-q", node_id, env=os.environ | {"QT_SCALE_FACTOR": "1.5"}) as process:
        assert "1 passed" in process.communicate()[0]


def test_drag_previews_prediction_and_map(course_window):
    board = course_window.board
    get_square_point = locate_painted_squares(course_window.board.view)
    initial_position = board.position
    drag_mouse(course_window, get_square_point(chess.G1), get_square_point(chess.D4), release=False)
    summary = board.card.summary
    assert summary.prediction_text == "draw"
    assert summary.is_correct is False
    assert board.position == initial_position
    assert summary.exact_result.startswith("mate in")
    assert "wrong" in board.card.accessibleDescription()
    assert len(board.view.square_predictions) == 62
    assert board.view.square_predictions[chess.D4].is_correct is False
    assert board.confidence_bar.draw_fraction > 0.5
    QTest.mouseRelease(course_window.windowHandle(), LEFT_BUTTON, pos=get_square_point(chess.H1, 1.7))
    assert board.position == initial_position
    assert board.card.summary.is_correct is True
    assert board.confidence_bar.draw_fraction < 0.1


def test_click_move_supports_undo_and_redo(window):
    board = window.board
    get_square_point = locate_painted_squares(window.board.view)
    initial_position = board.position
    for square in (chess.G1, chess.F5):
        QTest.mouseClick(window.windowHandle(), LEFT_BUTTON, pos=get_square_point(square))
    assert board.position == initial_position.with_piece_square(1, chess.F5)
    assert board.card.summary.exact_result == "draw: the rook falls"
    drag_mouse(window, get_square_point(chess.F5), get_square_point(chess.E5))
    board.undo_action.trigger()
    assert board.position == initial_position
    assert not board.undo_action.isEnabled()
    board.redo_action.trigger()
    assert board.position == initial_position.with_piece_square(1, chess.F5)


def test_keyboard_moves_piece(window):
    for key in (Qt.Key.Key_Space, Qt.Key.Key_Left, Qt.Key.Key_Up, Qt.Key.Key_Space):
        QTest.keyClick(window.board.view, key)
    assert window.board.position.squares[0] == chess.B4


@pytest.mark.parametrize(
    ("fen", "expected_message", "has_exact"),
    [
        ("8/8/8/8/8/8/kK6/7R b", "The kings cannot stand next to each other.", False),
        ("8/8/8/8/8/2k5/8/K6Q w", "The model does not cover this ending.", True),
    ],
)
def test_card_unsupported_position_has_no_prediction(window, wait_for_tasks, fen, expected_message, has_exact):
    QApplication.clipboard().setText(fen)
    window.board.paste_action.trigger()
    wait_for_tasks()
    summary = window.board.card.summary
    assert summary.message == expected_message
    assert summary.prediction_text == ""
    assert bool(summary.exact_result) == has_exact
    window.board.copy_action.trigger()
    assert QApplication.clipboard().text() == f"{fen} - - 0 1"


@pytest.mark.parametrize("swap_colors", [False, True])
def test_move_map_strong_side_to_move_covers_legal_moves(window, course, swap_colors):
    position = Position.from_fen("8/8/8/4k3/8/2K5/8/3R4 w")
    page = window.board
    if swap_colors:
        position = position.with_colors_swapped()
    page.set_position(position)
    board = position.to_board()
    move_predictions = page.view.move_predictions
    assert set(move_predictions) == set(board.legal_moves)
    assert window.workspace.sample_move == window.board.card.summary.move_san != ""
    for move, prediction in move_predictions.items():
        board.push(move)
        expected_class = course.model.classes[course.model.predict_with_scores(Position.from_board(board).array)[0][0]]
        is_draw = board.is_stalemate() or any(board.generate_legal_captures())
        assert prediction.text == expected_class
        assert prediction.is_correct == ((expected_class == "draw") == is_draw)
        board.pop()
    misclassified_moves = [
        board.san(move) for move, prediction in move_predictions.items() if not prediction.is_correct
    ]
    assert misclassified_moves == ["Rd5" if swap_colors else "Rd4"]
    assert page.map_legend.legend.entries[-1][1] == "1 wrong"
    assert (
        page.card.summary.prediction_text == move_predictions[board.parse_san(page.card.summary.move_san)].text == "win"
    )
    page.map_legend.mode_actions["errors"].trigger()
    assert [board.san(move) for move in page.view.move_predictions] == misclassified_moves


def test_drag_updates_svm_move_after_debounce(window, qtbot):
    board = window.board
    get_square_point = locate_painted_squares(window.board.view)
    board.set_position(Position.from_fen("4k3/8/4K3/8/8/8/8/4R3 w"))
    assert board.card.summary.exact_result == "mate in 3"
    drag_mouse(window, get_square_point(chess.E1), get_square_point(chess.A2), release=False)
    qtbot.waitUntil(lambda: board.card.summary.exact_result == "mate in 1")
    assert board.position.with_piece_square(1, chess.A2).to_board().parse_san(board.card.summary.move_san)
    QTest.mouseRelease(window.windowHandle(), LEFT_BUTTON, pos=get_square_point(chess.A2))


def test_piece_picker_drop_changes_endgame(window, wait_for_tasks):
    board = window.board
    get_square_point = locate_painted_squares(window.board.view)
    initial_position = board.position
    pawn_button = board.piece_picker.buttons[KPK]
    button_center = pawn_button.mapTo(window, pawn_button.rect().center())
    for invalid_target in get_square_point(chess.E5), get_square_point(chess.H1, 1.2):
        drag_mouse(window, button_center, invalid_target)
        assert board.position == initial_position
        assert board.piece_picker.get_value() == KRK
    drag_mouse(window, button_center, get_square_point(chess.B2))
    wait_for_tasks()
    assert board.position == Position.from_fen("8/8/8/4k3/8/2K5/1P6/8 b")
    assert window.workspace.endgame == KPK
    QTest.keyClick(board.piece_picker.buttons[KRK], Qt.Key.Key_Space)
    assert board.position == initial_position.with_piece_square(1, chess.B2)
    assert window.workspace.run.name == "course"


def test_card_shows_sample_role(course_window, course):
    non_support_indices = np.setdiff1d(course.split.train_indices, course.support_indices)
    for indices, role in (
        (course.support_indices, "a support vector"),
        (non_support_indices, "a training row"),
        (course.split.test_indices, "a test row"),
    ):
        course_window.board.set_position(
            Position.from_row(KRK, course.dataset.values[indices[5]]).with_colors_swapped()
        )
        assert course_window.board.card.summary.role_text == role


@pytest.mark.parametrize("piece_index", range(3))
def test_decision_map_matches_prediction_per_square(course, piece_index):
    position = Position.from_fen("8/8/8/4k3/3R4/2K5/8/8 b").with_colors_swapped()
    maps = {
        mode: compute_decision_map(position, piece_index, course.model, mode) for mode in ("model", "truth", "errors")
    }
    for square in set(chess.SQUARES) - set(position.squares):
        moved_position = position.with_piece_square(piece_index, square)
        assert (square in maps["model"]) == moved_position.to_board().is_valid()
        if square in maps["model"]:
            predicts_draw = course.model.predict_with_scores(moved_position.array)[0][0] == 0
            is_draw = format_exact_result(moved_position).startswith("draw")
            assert (maps["model"][square].text == "draw") == predicts_draw
            assert (maps["truth"][square].text == "draw") == is_draw
            assert maps["model"][square].is_correct == (square not in maps["errors"]) == (predicts_draw == is_draw)


def test_teaching_positions_match_titles():
    results = {name: format_exact_result(position) for name, position in get_teaching_positions().items()}
    assert list(results.values())[:5] == [
        "checkmate",
        "draw: stalemate",
        "draw: the rook falls",
        "mate in 16",
        "draw with best play",
    ]
    assert results["The longest win with a pawn"] == "mate in 28"
    board = get_teaching_positions()["Pawn: promote to a rook"].to_board()
    board.push(next(move for move in board.legal_moves if move.promotion == chess.QUEEN))
    assert board.is_stalemate()


def test_play_best_move_longest_pawn_win_ends_in_mate(window, wait_for_tasks):
    window.board.set_position(get_teaching_positions()["The longest win with a pawn"])
    wait_for_tasks()
    for _ in range(56):
        window.board.play_best_move_action.trigger()
    assert window.board.position.to_board().is_checkmate()
    assert not window.board.play_best_move_action.isEnabled()


def test_endgame_and_model_selection_stay_in_sync(course_window, wait_for_tasks):
    window = course_window
    window.board.piece_picker.endgame_selected.emit(KPK)
    wait_for_tasks()
    assert window.workspace.run.name == "kpk-best"
    assert window.board.card.summary.prediction_text in ("win", "draw")
    window.board.piece_picker.endgame_selected.emit(KRK)
    assert window.workspace.run.name == "course"
    window.board.piece_picker.endgame_selected.emit(KPK)
    window.bundled_actions["krk-depth"].trigger()
    wait_for_tasks()
    assert window.board.position.endgame == KRK
    assert window.board.card.summary.prediction_text.startswith("mate in")


def test_first_launch_shows_course_model_and_map(window):
    assert window.workspace.run.name == "course"
    assert window.top_bar.model_button.model_name == "Course exercise"
    assert window.training_tab.form.get_settings().with_explicit_defaults() == window.workspace.run.settings
    assert len(window.board.view.square_predictions) == 62
    assert window.board.fen_edit.text() == "8/8/8/4k3/8/2K5/8/6R1 b"


def test_board_size_grows_with_window(window, qtbot):
    board_sizes = []
    for size in (1280, 690), (1920, 1050):
        window.resize(*size)
        qtbot.wait(30)
        board_sizes.append(8 * window.board.view.board_geometry.square_size)
    assert board_sizes[0] >= 440
    assert board_sizes[1] >= 790


def test_fen_edit_applies_valid_and_reports_invalid_text(window, shown_messages):
    board = window.board
    fen = "8/8/8/8/8/2k5/7Q/K7 b"
    board.fen_edit.selectAll()
    QTest.keyClicks(board.fen_edit, fen)
    assert board.position == Position.from_fen(fen)
    assert board.piece_picker.get_value() == KQK
    assert board.card.summary.prediction_text == ""
    assert board.map_legend.legend.entries[0][1] == "Queen there, it is a"
    QTest.keyClicks(board.fen_edit, "x\r")
    assert shown_messages == [f"“{fen}x” is not a FEN."]
    assert board.position == Position.from_fen(fen)
    QTest.keyClick(board.fen_edit, Qt.Key.Key_Escape)
    assert board.fen_edit.text() == fen


@pytest.mark.parametrize("swap_colors", [False, True])
def test_drag_pawn_to_last_rank_promotes(window, wait_for_tasks, swap_colors):
    initial_position = Position.from_fen("7k/1P6/8/8/1K6/8/8/8 w")
    promoted_position = Position.from_fen("1Q5k/8/8/8/1K6/8/8/8 b")
    if swap_colors:
        initial_position = initial_position.with_colors_swapped()
        promoted_position = promoted_position.with_colors_swapped()
    window.board.set_position(initial_position)
    wait_for_tasks()
    get_square_point = locate_painted_squares(window.board.view)
    drag_mouse(window, get_square_point(initial_position.squares[1]), get_square_point(promoted_position.squares[1]))
    assert window.board.position == promoted_position
    assert window.board.piece_picker.get_value() == KQK
    assert window.board.card.summary.exact_result.startswith("mate in")
    window.board.undo_action.trigger()
    assert window.board.position == initial_position


def test_trial_threshold_is_indicated_until_cleared(window):
    window.board.set_position(Position.from_fen("8/8/8/4k3/3R4/2K5/8/8 b"))
    window.workspace.set_trial_threshold(2.5)
    assert window.top_bar.trial_threshold_button.isVisible()
    assert "2.5" in window.top_bar.trial_threshold_button.text()
    assert window.board.card.summary.prediction_text == "win"
    assert window.board.card.summary.has_trial_threshold is True
    QTest.mouseClick(window.top_bar.trial_threshold_button, LEFT_BUTTON)
    assert window.board.card.summary.prediction_text == "draw"
    assert window.board.card.summary.has_trial_threshold is False
    assert not window.top_bar.trial_threshold_button.isVisible()


def test_card_shows_predicted_class_probability(window, course):
    position = Position.from_fen("8/8/8/4k3/3R4/8/8/1K6 b")
    window.board.set_position(position)
    prediction = window.board.card.summary.prediction
    assert prediction.text == "draw"
    assert prediction.probability == pytest.approx(course.model.predict_proba(position.array)[0, 0])


def test_card_regression_shows_depth_and_ignores_draws(window, wait_for_tasks):
    window.search_controller.start_search(
        Settings().with_options(svm="epsilon-svr", train_size=100, log2c=3, log2g=-2, epsilon=0.5, refine=False)
    )
    wait_for_tasks()
    board = window.board
    (value,), _ = window.workspace.model.predict_with_scores(board.position.array)
    assert board.card.summary.prediction_text == f"mate in {value:.1f}"
    assert board.card.summary.is_correct == (12 <= value <= 14)
    draw_prediction = board.view.square_predictions[chess.F5]
    assert draw_prediction.is_correct is None
    assert draw_prediction.score_text == "draws were not in its data"
    assert board.confidence_bar.draw_fraction is None


def test_map_one_class_model_shows_predicted_classes(window, wait_for_tasks):
    window.search_controller.start_search(
        Settings().with_options(svm="one-class", train_size=100, nu=0.2, log2g=-2, refine=False)
    )
    wait_for_tasks()
    board = window.board
    model = window.workspace.model
    for square, prediction in board.view.square_predictions.items():
        labels, _ = model.predict_with_scores(board.position.with_piece_square(1, square).array)
        assert prediction.text == model.classes[labels[0]]
    assert board.card.summary.prediction.probability is None
    assert board.confidence_bar.draw_fraction is not None
