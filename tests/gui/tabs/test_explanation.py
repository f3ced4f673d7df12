"""The explanation tab, the errors by cause, and the settings form's description of feature sets."""

from decimal import Decimal

import chess
import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QDialog
from scipy import sparse
from support import make_blobs, make_wave, select_combo_value, train_on_arrays

from endgame_svm.engine import load
from endgame_svm.engine.api import TrainedModel
from endgame_svm.engine.endgames import FEATURE_SETS, KPK, KRK, Position, get_feature_names
from endgame_svm.engine.inspection import compute_permutation_importance
from endgame_svm.engine.training import PRESETS
from endgame_svm.gui.services import language
from endgame_svm.gui.state import Page, prepare_run
from endgame_svm.gui.widgets import TableView

LEFT_BUTTON = Qt.MouseButton.LeftButton
HANGING_ROOK_FEN = "8/8/8/4k3/3R4/8/8/1K6 b - - 0 1"
ROWS, LABELS = make_blobs((40, 40, 30))
HYPERPARAMETERS = {"c": 4, "gamma": 0.5}
RUN_FACTORIES = {
    "three classes": lambda: train_on_arrays(ROWS, LABELS, **HYPERPARAMETERS),
    "regression": lambda: train_on_arrays(*make_wave(80), svm="epsilon-svr", epsilon=0.1, **HYPERPARAMETERS),
    "outliers": lambda: train_on_arrays(ROWS, svm="one-class"),
    "sparse": lambda: train_on_arrays(
        sparse.random_array((110, 3000), density=0.02, random_state=0), LABELS > 0, c=4, kernel="linear"
    ),
    "precomputed": lambda: train_on_arrays(ROWS @ ROWS.T, LABELS > 0, kernel="precomputed", c=1),
}


@pytest.fixture
def explanation_tab(window, wait_for_tasks):
    window.tabs.setCurrentWidget(window.result_tabs.explanation_tab)
    wait_for_tasks()
    return window.result_tabs.explanation_tab


def get_visible_buttons(explanation_tab):
    return [button for button in explanation_tab.contribution_list.buttons if button.isVisible()]


def get_checked_total(explanation_tab):
    """Assert that the waterfall's terms add up to its total, and return that total for approximate comparison."""
    *terms, displayed_total = (
        Decimal(value.replace("−", "-").replace(",", "")) for _, value in explanation_tab.waterfall_view.rows
    )
    assert explanation_tab.waterfall_view.isVisible()
    assert sum(terms) == displayed_total
    assert not explanation_tab.grab().isNull()
    return pytest.approx(float(displayed_total), rel=0.006)


def click_row(table, row_index):
    QTest.mouseClick(
        table.view.viewport(), LEFT_BUTTON, pos=table.view.visualRect(table.view.model().index(row_index, 0)).center()
    )


def test_explanation_follows_board_and_click_sets_position(window, explanation_tab, wait_for_tasks):
    model = load("course")
    board = window.board
    for position in (Position.from_fen(HANGING_ROOK_FEN), Position.from_fen(HANGING_ROOK_FEN).with_colors_swapped()):
        board.set_position(position)
        wait_for_tasks()
        positive, negative = model.explain(position.to_fen()).strongest(len(get_visible_buttons(explanation_tab)) // 2)
        contributions = [
            explanation_tab.explanation.get_contribution(button.item.index)
            for button in get_visible_buttons(explanation_tab)
        ]
        assert contributions == positive + negative
        assert len(contributions) >= 4
        assert model.score(position.to_fen()) == get_checked_total(explanation_tab)
        assert explanation_tab.warning_label.isVisible()
    board.flip_action.trigger()
    wait_for_tasks()
    assert all(button.is_flipped for button in get_visible_buttons(explanation_tab))
    QTest.mouseClick(get_visible_buttons(explanation_tab)[-1], LEFT_BUTTON)
    wait_for_tasks()
    assert board.position.to_fen() == negative[-1].fen
    assert model.score(negative[-1].fen) == get_checked_total(explanation_tab)
    explanation_tab.order_selector.segments[1].click()
    assert max(
        explanation_tab.explanation.contribution_arrays.kernel_values[button.item.index]
        for button in get_visible_buttons(explanation_tab)
    ) == pytest.approx(1)
    explanation_tab.order_selector.segments[2].click()
    assert sum(row[-1] for row in explanation_tab.table.table) == get_checked_total(explanation_tab)
    expected = explanation_tab.explanation.contributions[2].fen
    click_row(explanation_tab.table, 2)
    assert board.position.to_fen() == expected


def test_explanation_buttons_are_keyboard_accessible(window, explanation_tab, wait_for_tasks):
    focused_widgets = set()
    for _ in range(80):
        QTest.keyClick(window.focusWidget(), Qt.Key.Key_Tab)
        focused_widgets.add(window.focusWidget())
    assert focused_widgets >= set(get_visible_buttons(explanation_tab))
    expected = explanation_tab.explanation.get_position(get_visible_buttons(explanation_tab)[1].item.index)
    QTest.keyClick(get_visible_buttons(explanation_tab)[1], Qt.Key.Key_Space)
    assert window.board.position == expected


def test_explanation_follows_dragged_piece(window, explanation_tab, wait_for_tasks):
    view = window.board.view
    initial_position = window.board.position
    QTest.mousePress(
        view, LEFT_BUTTON, pos=view.board_geometry.get_square_rect(initial_position.squares[1]).center().toPoint()
    )
    QTest.mouseMove(view, view.board_geometry.get_square_rect(chess.D4).center().toPoint())
    wait_for_tasks()
    assert load("course").score(initial_position.with_piece_square(1, chess.D4).to_fen()) == get_checked_total(
        explanation_tab
    )
    QTest.keyClick(view, Qt.Key.Key_Escape)
    QTest.mouseRelease(view, LEFT_BUTTON)
    wait_for_tasks()
    assert load("course").score(initial_position.to_fen()) == get_checked_total(explanation_tab)


@pytest.mark.parametrize("is_playing", [False, True])
def test_explanation_on_rook_turn_uses_position_after_svm_move(window, explanation_tab, wait_for_tasks, is_playing):
    model = load("course")
    board = chess.Board(HANGING_ROOK_FEN.replace(" b ", " w "))
    for start_board in board, board.mirror():
        window.board.set_position(Position.from_board(start_board))
        if is_playing:
            window.board.load_game(start_board)
        wait_for_tasks()
        next_board = start_board.copy()
        move = model.move(start_board)
        next_board.push(move)
        assert (
            explanation_tab.title_label.text()
            == f"After the SVM's {start_board.san(move)}: Why “{model.predict(next_board)}”?"
        )
        assert model.score(next_board) == get_checked_total(explanation_tab)
    window.board.set_position(Position.from_fen(HANGING_ROOK_FEN))
    wait_for_tasks()
    assert explanation_tab.title_label.text() == "Why “draw”?"


def test_explanation_without_prediction_shows_hint(window, explanation_tab, wait_for_tasks):
    window.board.set_position(Position.from_fen(HANGING_ROOK_FEN.replace("R", "Q")))
    wait_for_tasks()
    assert explanation_tab.empty_state.isVisible()
    assert "legal position" in explanation_tab.hint_label.text()
    explanation_tab.worst_sample_button.click()
    wait_for_tasks()
    assert window.board.position.to_board().is_stalemate()
    assert explanation_tab.title_label.text() == "Why “win”?"


def test_explanation_follows_trial_threshold_and_positive_class(window, explanation_tab, wait_for_tasks):
    window.board.set_position(Position.from_fen(HANGING_ROOK_FEN))
    window.workspace.set_trial_threshold(5)
    wait_for_tasks()
    assert explanation_tab.title_label.text() == "Why “win”?"
    assert "above 5 means “draw”" in explanation_tab.rule_label.text()
    window.workspace.set_evaluation(False, 1)
    wait_for_tasks()
    assert -load("course").score(HANGING_ROOK_FEN) == get_checked_total(explanation_tab)
    assert "above −5 means “win”" in explanation_tab.rule_label.text()


@pytest.mark.parametrize("run_name", RUN_FACTORIES)
def test_explanation_follows_selected_row_and_click_selects_row(window, explanation_tab, wait_for_tasks, run_name):
    window.workspace.show_run(run := prepare_run(RUN_FACTORIES[run_name]()))
    wait_for_tasks()
    assert window.workspace.sample is None
    assert explanation_tab.empty_state.isVisible()
    assert "Choose a row" in explanation_tab.hint_label.text()
    window.data.show_row(7)
    wait_for_tasks()
    assert run.model.predict_with_scores(run.dataset.values[[7]])[1][0] == get_checked_total(explanation_tab)
    assert explanation_tab.other_class_combo.isVisible() == (run_name == "three classes")
    row = get_visible_buttons(explanation_tab)[0].item.row_index
    QTest.mouseClick(get_visible_buttons(explanation_tab)[0], LEFT_BUTTON)
    wait_for_tasks()
    assert window.data.row_table.row_indices[window.data.row_table.view.currentIndex().row()] == row
    assert run.model.predict_with_scores(run.dataset.values[[row]])[1][0] == get_checked_total(explanation_tab)


def test_explanation_of_typed_row_uses_model_of_its_page(window, explanation_tab, wait_for_tasks):
    window.workspace.show_run(run := prepare_run(RUN_FACTORIES["three classes"]()))
    wait_for_tasks()
    window.data.row_table.predict_button.click()
    for field, text in zip(window.data.prediction_panel.form.fields, "120", strict=True):
        field.selectAll()
        QTest.keyClicks(field, text)
    wait_for_tasks()
    assert TrainedModel(run).score([1, 2, 0]) == get_checked_total(explanation_tab)
    other_class = next(
        class_index
        for class_index in range(3)
        if class_index not in explanation_tab.explanation.contribution_arrays.class_pair
    )
    select_combo_value(explanation_tab.other_class_combo, other_class)
    wait_for_tasks()
    assert explanation_tab.explanation.contribution_arrays.class_pair[1] == other_class
    assert "This is the one against" in explanation_tab.rule_label.text()

    # The explanation of the typed row is still pending when the page switches to the board.
    QTest.keyClicks(field, "5")
    window.workspace.show_page(Page.ENDGAMES)
    wait_for_tasks()
    assert load("course").score(window.board.position.to_fen()) == get_checked_total(explanation_tab)
    window.workspace.show_page(Page.DATA)
    wait_for_tasks()
    assert TrainedModel(run).score([1, 2, 5]) == get_checked_total(explanation_tab)
    QTest.keyClicks(field, "x")
    wait_for_tasks()
    assert explanation_tab.empty_state.isVisible()


@pytest.mark.parametrize("svm", ["c-svc", "epsilon-svr"])
def test_explanation_follows_cursor_in_playground(window, wait_for_tasks, svm):
    window.workspace.show_page(Page.PLAYGROUND)
    playground = window.playground
    explanation_tab = window.result_tabs.explanation_tab
    select_combo_value(playground.scene_controls.svm_combo, svm)
    wait_for_tasks()
    window.tabs.setCurrentWidget(explanation_tab)
    view = playground.canvas.view_2d
    run = window.workspace.run
    assert explanation_tab.empty_state.isVisible()
    assert "plane" in explanation_tab.hint_label.text()
    QTest.mouseMove(window.windowHandle(), view.mapTo(window, (view.get_point_pixel(5) + QPointF(1, 1)).toPoint()))
    wait_for_tasks()
    assert np.array_equal(window.workspace.sample, run.dataset.values[[5]])
    assert run.model.predict_with_scores(run.dataset.values[[5]])[1][0] == get_checked_total(explanation_tab)
    row = get_visible_buttons(explanation_tab)[0].item.row_index
    QTest.mouseClick(get_visible_buttons(explanation_tab)[0], LEFT_BUTTON)
    select_combo_value(playground.scene_controls.kernel_combo, "laplacian")
    wait_for_tasks()
    assert view.selected_index == row
    assert explanation_tab.explanation.run is window.workspace.run is not run
    assert window.workspace.run.model.predict_with_scores(run.dataset.values[[row]])[1][0] == get_checked_total(
        explanation_tab
    )


@pytest.mark.parametrize("language_name", ["en", "zh_CN"])
def test_tab_bar_fits_window_during_search(application, wait_for_tasks, language_name):
    application.window.view_menu.language_selected.emit(language_name)
    tabs = application.window.tabs
    application.window.resize(1280, 720)
    wait_for_tasks()
    tabs.setTabText(0, tabs.tabText(0) + " 99%")
    assert tabs.tabBar().sizeHint().width() <= tabs.width()


def test_error_cause_filters_misclassified_rows(window, wait_for_tasks):
    window.tabs.setCurrentWidget(window.result_tabs.errors_tab)
    wait_for_tasks()
    panel = window.result_tabs.errors_tab.matrix_panel
    (_, protected_count, _), (name, stalemate_count, _) = panel.cause_table.table
    assert name == "stalemate"
    assert protected_count + stalemate_count == panel.row_browser.table.row_count
    click_row(panel.cause_table, 1)
    assert panel.row_browser.table.title == f"Stalemate: {stalemate_count}"
    assert panel.row_browser.table.row_count == stalemate_count
    assert window.board.position.to_board().is_stalemate()
    click_row(panel.cause_table, 0)
    board = window.board.position.to_board()
    assert panel.row_browser.table.row_count == protected_count
    assert all(board.is_attacked_by(color, chess.lsb(board.rooks)) for color in chess.COLORS)
    window.workspace.set_trial_threshold(3)
    assert panel.cause_table.selected_cause is None
    assert panel.cause_table.table.get_row(0)[0] == "the rook can be taken"
    window.workspace.show_run(prepare_run(RUN_FACTORIES["three classes"]()))
    wait_for_tasks()
    assert not panel.cause_table.isVisible()


def test_error_cause_filters_depth_regression_rows(window, wait_for_tasks):
    run = train_on_arrays("krk", target="depth", svm="epsilon-svr", train_size=300, c=8, gamma=0.25, epsilon=0.5)
    window.workspace.show_run(prepare_run(run))
    window.tabs.setCurrentWidget(window.result_tabs.errors_tab)
    wait_for_tasks()
    panel = window.result_tabs.errors_tab.residuals_panel
    row_index = [row[0] for row in panel.cause_table.table].index("off by two moves")
    click_row(panel.cause_table, row_index)
    assert panel.row_browser.table.row_count == panel.cause_table.table.get_row(row_index)[1]
    assert all(
        1.5 <= abs(panel.row_browser.table.get_row(index)[3]) <= 2.5
        for index in range(0, panel.row_browser.table.row_count, 50)
    )


@pytest.mark.parametrize(("preset", "endgame"), [("course", KRK), ("kpk-best", KPK)])
def test_settings_form_describes_each_feature_set(window, wait_for_tasks, preset, endgame):
    window.training_tab.expand_settings()
    window.training_tab.form.set_settings(PRESETS[preset])
    field = window.training_tab.form.fields["features"]
    for name, feature_set in FEATURE_SETS.items():
        select_combo_value(field.combo_box, name)
        assert field.summary_label.isVisible()
        assert field.summary_label.text() == feature_set.description
        field.list_button.click()
        dialog = field.findChildren(QDialog)[-1]
        assert sum(row[3] for row in dialog.findChild(TableView).table) == len(get_feature_names(endgame, name))
        dialog.close()


def test_feature_names_are_translated_except_in_exports(application):
    run = train_on_arrays("kpk", features="detailed", train_size=100, **HYPERPARAMETERS)
    english_names = run.model.encoder.get_feature_names()
    assert [name for name, _ in run.model.encoder.get_column_slices()] == english_names
    language.apply_language("zh_CN")
    display_names = [name for name, _ in run.model.encoder.get_column_slices()]
    assert not any(map(str.isascii, display_names))
    assert len(set(display_names)) == len(english_names)
    assert run.model.encoder.get_feature_names() == english_names
    assert "白王所在直线" in compute_permutation_importance(load("course")._run).column_names
