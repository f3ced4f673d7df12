"""Tests of the main window: pages, the top bar, menus and keyboard focus."""

from types import SimpleNamespace

import pytest
from PySide6.QtCore import QRect, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel, QMenuBar, QWidget
from support import TINY_GRID, make_tabular_dataset, train_small_run

from endgame_svm.engine.datasets import ReadOptions
from endgame_svm.engine.storage import list_history_entries
from endgame_svm.engine.training import Settings
from endgame_svm.gui.state import Page
from endgame_svm.gui.tabs.report_dialog import ReportDialog
from endgame_svm.gui.widgets import SegmentedControl
from endgame_svm.gui.window.tutorial_dialog import TutorialDialog

SMALL_SETTINGS = Settings().with_options(train_size=400, **TINY_GRID)


def test_show_page_restores_latest_run(window, wait_for_tasks):
    workspace = window.workspace
    course_run = window.workspace.run
    QTest.mouseClick(window.top_bar.page_selector.segments[Page.DATA], Qt.MouseButton.LeftButton)
    assert window.data.isVisible()
    assert not window.tabs.isVisible()
    assert not window.top_bar.export_button.isEnabled()
    table_run = train_small_run(make_tabular_dataset((30, 30)))
    workspace.show_run(table_run)
    assert window.tabs.isVisible()
    assert window.top_bar.export_button.isEnabled()
    workspace.show_page(Page.PLAYGROUND)
    wait_for_tasks()
    playground_run = workspace.run
    for page, run in (Page.ENDGAMES, course_run), (Page.DATA, table_run), (Page.PLAYGROUND, playground_run):
        workspace.show_page(page)
        assert workspace.run is run
        assert window.top_bar.page_selector.get_value() == page
    assert len(playground_run.dataset) == 90


def test_finished_run_does_not_switch_page(window, wait_for_tasks, course):
    window.workspace.show_page(Page.DATA)
    window.workspace.add_finished_run(course)
    wait_for_tasks()
    assert window.workspace.page == Page.DATA
    assert "is trained" in window.findChild(QLabel, "toast").text()
    window.workspace.show_page(Page.ENDGAMES)
    assert window.workspace.run.name == list_history_entries()[0].name == "Course exercise (mine)"


def test_selected_candidate_enters_history_only_when_saved(window, wait_for_tasks):
    window.search_controller.start_search(SMALL_SETTINGS)
    wait_for_tasks()
    search_run = window.workspace.run
    for parameters in list(search_run.search_results.candidates)[:2]:
        window.search_controller.fit_candidate(parameters)
        wait_for_tasks()
    assert len(list_history_entries()) == 1
    assert "2^" not in window.workspace.run.name
    window.workspace.show_recent_run(window.workspace.recent_runs[1])
    QTest.mouseClick(window.top_bar.save_run_button, Qt.MouseButton.LeftButton)
    wait_for_tasks()
    assert list_history_entries()[0].coordinates == next(iter(search_run.search_results.candidates)).to_dict()
    assert not window.top_bar.save_run_button.isVisible()


def test_presentation_mode_scales_and_restores_window(application, wait_for_tasks, monkeypatch):
    original_window = application.window
    screen_rect = QRect(0, 0, 1920, 1080)
    monkeypatch.setattr(original_window, "screen", lambda: SimpleNamespace(geometry=lambda: screen_rect))
    original_window.board.random_action.trigger()
    position = original_window.board.position
    font_size = original_window.font().pointSizeF()
    card_height = original_window.board.card.height()
    original_window.view_menu.presentation_action.trigger()
    wait_for_tasks()
    window = application.window
    assert window.board.position == position
    assert not window.findChild(QMenuBar).isVisible()
    assert (window.font().pointSizeF() / font_size, window.board.card.height() / card_height) == pytest.approx(
        (1.6, 1.6), abs=0.05
    )
    window.view_menu.presentation_action.trigger()
    wait_for_tasks()
    assert not application.window.isFullScreen()
    assert application.window.font().pointSizeF() == font_size


def test_commit_threshold_stores_number(window, wait_for_tasks):
    for threshold in 0.1253, -0.5:
        window.workspace.set_trial_threshold(threshold)
        window.workspace.commit_threshold(threshold)
    wait_for_tasks()
    assert [entry.settings.threshold for entry in list_history_entries()] == [-0.5, 0.1253]
    assert window.workspace.run.name == "Course exercise (mine), threshold -0.5"
    assert not window.workspace.has_trial_threshold


def test_untrained_file_persists_across_page_switch(window):
    dataset = make_tabular_dataset((30, 30))
    window.file_menu.data_opened.emit(ReadOptions(""), dataset, False, "auto")
    window.workspace.show_page(Page.ENDGAMES)
    assert window.training_tab.form.get_settings().data == "krk"
    window.workspace.show_page(Page.DATA)
    assert window.tabs.isVisible()
    assert window.training_tab.form.get_dataset() is dataset


def test_export_report_uses_current_run(window, save_as, tmp_path):
    window.file_menu.report_action.trigger()
    dialog = window.findChild(ReportDialog)
    dialog.format_selector.set_value("html")
    assert "99.38%" in save_as(dialog.save_button.click, tmp_path / "report.html").read_text(encoding="utf-8")


def test_view_menu_lists_applicable_tabs(window, wait_for_tasks):
    window.workspace.show_page(Page.PLAYGROUND)
    window.playground.scene_controls.example_actions["wave"].trigger()
    wait_for_tasks()
    titles = [action.text() for action in window.view_menu.actions() if action.isVisible()]
    assert "Residuals" in titles
    assert "ROC" not in titles


def test_model_menu_repopulates_on_each_show(window, wait_for_tasks):
    menu = window.top_bar.model_menu
    course = window.workspace.run
    for count in range(3):
        menu.aboutToShow.emit()
        entries = [action for action in menu.actions() if not action.isSeparator()]
        assert len(entries) == len(window.bundled_actions) + count + 1
        assert entries[-1] is window.file_menu.open_action
        assert entries[len(window.bundled_actions) if count else 0].isChecked()
        window.workspace.show_run(course)
    oldest = window.workspace.recent_runs[-1]
    entries[-2].trigger()
    assert window.workspace.loaded_run is oldest


def test_tutorial_opens_board_topics(window, wait_for_tasks):
    def show_topic(name):
        window.workspace.show_page(Page.DATA)
        window.help_menu.tutorial_action.trigger()
        window.findChildren(TutorialDialog)[-1].buttons[name].click()
        wait_for_tasks()

    show_topic("why")
    assert window.result_tabs.explanation_tab.isVisible()
    assert window.workspace.sample is not None
    show_topic("active learning")
    assert window.training_tab.search_view.sampling_view.isVisible()
    for _ in range(2):
        show_topic("play")
        assert window.board.game_controls.navigation_bar.isVisible()


@pytest.mark.parametrize("page", Page)
def test_tab_key_reaches_every_control(window, wait_for_tasks, page):
    window.workspace.show_run(train_small_run(make_tabular_dataset((30, 30))))
    window.workspace.show_page(page)
    wait_for_tasks()
    window.tabs.setCurrentWidget(window.training_tab)
    window.training_tab.expand_settings()
    controls = {
        widget
        for widget in window.findChildren(QWidget)
        if widget.isVisible() and widget.isEnabled() and not widget.focusProxy()
        if widget.focusPolicy().value & Qt.FocusPolicy.TabFocus.value
    }
    reached = set()
    for _ in range(2 * len(controls)):
        window.focusNextChild()
        widget = window.focusWidget()
        reached.add(widget)
        # In an active window, Qt makes a group of exclusive buttons one tab stop, and the arrow keys move within it.
        if isinstance(widget.parent(), SegmentedControl):
            reached.update(widget.parent().segments.values())
    assert len(controls) > 20
    assert [type(widget.parent()).__name__ for widget in controls - reached] == []


def test_show_page_moves_keyboard_focus(window, qtbot):
    window.activateWindow()
    qtbot.waitUntil(window.isActiveWindow)
    window.workspace.show_page(Page.PLAYGROUND)
    assert window.focusWidget() is window.playground.canvas.view_2d
    window.workspace.show_page(Page.ENDGAMES)
    assert window.focusWidget() is window.board.view


@pytest.mark.parametrize("has_list_tab", [False, True])
def test_tab_bar_fits_at_1366_by_768(window, wait_for_tasks, has_list_tab):
    window.resize(1366, 768)
    wait_for_tasks()
    if has_list_tab:
        window.result_tabs.set_optional_tab_visible(window.positions, True)
    window.tabs.setTabText(0, "Train 50%")  # The title during a search.
    wait_for_tasks()
    tab_bar = window.tabs.tabBar()
    assert tab_bar.sizeHint().width() <= tab_bar.width()
