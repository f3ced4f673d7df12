"""The tab that lists the positions of a chess file."""

import csv
import gzip
import io

import pytest
from chess_games import PAWN_GAME, ROOK_GAME
from PySide6.QtCore import Qt

from endgame_svm.engine.cli.commands import run_command
from endgame_svm.engine.endgames import KPK, KRK, Position
from endgame_svm.gui.state import Page
from endgame_svm.gui.window.import_dialog import ImportDialog

WIN_FEN = "8/8/8/8/8/2k5/8/K6R b - -"
HANGING_ROOK_FEN = "8/8/8/4k3/3R4/8/8/1K6 b - -"
PAWN_FEN = "8/8/8/8/k7/8/6P1/7K w - -"


@pytest.fixture
def open_positions(window, wait_for_tasks, tmp_path):
    """Return a function that opens a file with the given content and returns the positions tab."""

    def open_file(content):
        (tmp_path / "positions").write_bytes(content if isinstance(content, bytes) else content.encode())
        window.file_menu.open_path(tmp_path / "positions")
        wait_for_tasks()
        assert window.tabs.currentWidget() is window.positions
        return window.positions

    return open_file


def get_cell_texts(tab):
    model = tab.table.view.model()
    return [
        [model.index(row, column).data().strip(" \u2007") for column in range(4)] for row in range(model.rowCount())
    ]


def click_row(qtbot, tab, row_index):
    view = tab.table.view
    qtbot.mouseClick(view.viewport(), Qt.LeftButton, pos=view.visualRect(view.model().index(row_index, 1)).center())


def test_positions_tab_lists_games_and_click_sets_board(window, open_positions, qtbot, wait_for_tasks):
    window.workspace.show_page(Page.DATA)
    tab = open_positions(gzip.compress((ROOK_GAME + "1. e4 e5 *\n" + PAWN_GAME).encode()))
    assert get_cell_texts(tab)[0] == ["1  Réti – =Engine", "start", "win", "mate in 15"]
    assert len(get_cell_texts(tab)) == 7
    assert window.board.position == Position.from_fen(WIN_FEN)
    assert "1 of 3" in tab.notes_label.text()
    click_row(qtbot, tab, 4)
    wait_for_tasks()
    assert window.board.position == Position.from_fen("8/6pk/8/K7/8/8/8/8 w")
    assert window.workspace.endgame == KPK
    assert window.tabs.currentWidget() is tab
    assert tab.table.view.currentIndex().row() == 4
    assert tab.models_label.text() == "Predicted by: Course exercise; Pawn ending"


def test_positions_tab_errors_follow_current_model(window, open_positions, qtbot, wait_for_tasks, course):
    evaluation = course.test_evaluation
    values = course.dataset.values
    y_pred, _ = course.model.predict_with_scores(values[evaluation.sample_indices])
    misclassified = Position.from_row(
        KRK, values[evaluation.sample_indices[y_pred != evaluation.y_true][0]]
    ).with_colors_swapped()
    tab = open_positions(
        f"name,fen\neasy,{WIN_FEN}\nhard,{misclassified.to_fen()}\nother side,{WIN_FEN.replace('b', 'w')}\n"
    )
    assert [row[2][0] == "✕" for row in get_cell_texts(tab)] == [False, True, False]
    assert get_cell_texts(tab)[2][2] == "not covered"
    assert tab.summary_label.text() == "Correct: 1 of 2 (1 more are not evaluated)"
    tab.filter_selector.segments[True].click()
    click_row(qtbot, tab, 0)
    assert [row[0] for row in get_cell_texts(tab)] == ["3  hard"]
    assert window.board.position == misclassified
    window.workspace.set_trial_threshold(-1000)
    wait_for_tasks()
    assert get_cell_texts(tab)[0][:3] == ["2  easy", "Ka1 Rh1 kc3", "✕ draw"]
    assert "trial" in tab.models_label.text()


def test_positions_tab_saved_csv_matches_predict_command(window, open_positions, save_as, wait_for_tasks, tmp_path):
    window.bundled_actions["krk-best"].trigger()
    wait_for_tasks()
    tab = open_positions(f'{WIN_FEN} id "=a";\n{PAWN_FEN} bm Kg1;\n')
    saved = save_as(tab.save_button.click, tmp_path / "saved.csv").read_text()
    assert run_command(["predict", "--file", str(tab.path), "-o", str(tmp_path / "out.csv")]) == 0
    assert saved == (tmp_path / "out.csv").read_text()
    assert [row["id"] for row in csv.DictReader(io.StringIO(saved))] == ["'=a", ""]


def test_positions_tab_read_error_replaces_table(window, open_positions):
    open_positions(WIN_FEN)
    tab = open_positions(f"{WIN_FEN}\n8/8/8/8/8/8/kK6/7R b\n")
    assert tab.summary_label.text().startswith("Line 2: ")
    assert not tab.table.isVisible()
    assert not tab.save_button.isVisible()
    tab.close_button.click()
    assert not window.tabs.isTabVisible(window.tabs.indexOf(tab))
    assert window.tabs.currentWidget() is not tab


def test_positions_tab_labeled_epd_opens_import_dialog(window, open_positions, wait_for_tasks):
    open_positions(f'{WIN_FEN} c9 "1-0";\n{HANGING_ROOK_FEN} c9 "1/2-1/2";\n').train_button.click()
    wait_for_tasks()
    assert window.findChild(ImportDialog).dataset.classes == ("draw", "win")


def test_positions_tab_persists_after_language_change(application, open_positions, wait_for_tasks):
    open_positions(ROOK_GAME)
    application.window.board.set_position(Position.from_fen(HANGING_ROOK_FEN))
    application._switch_language("zh_CN")
    wait_for_tasks()
    window = application.window
    assert window.tabs.currentWidget() is window.positions
    assert len(get_cell_texts(window.positions)) == 3
    assert window.board.position == Position.from_fen(HANGING_ROOK_FEN)
