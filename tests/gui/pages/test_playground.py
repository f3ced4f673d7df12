"""The Playground page: editing, controls, files and lessons."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtTest import QTest
from sklearn.svm import SVC

from endgame_svm.engine.playground import LESSONS, build_example_scene
from endgame_svm.engine.storage import list_history_entries
from endgame_svm.gui.services import theme
from endgame_svm.gui.state import Page, SearchController, Workspace
from endgame_svm.gui.widgets import dialogs
from endgame_svm.gui.window.main_window import MainWindow
from endgame_svm.gui.window.tutorial_dialog import TutorialDialog

LEFT_BUTTON = Qt.MouseButton.LeftButton
RIGHT_BUTTON = Qt.MouseButton.RightButton


@pytest.fixture
def playground(window, wait_for_tasks):
    QTest.mouseClick(window.top_bar.page_selector.segments[Page.PLAYGROUND], LEFT_BUTTON)
    wait_for_tasks()
    return window.playground


def get_pixel(playground, x, y):
    return QPointF(*playground.canvas.view_2d.viewport.map_to_pixels(np.array([x, y]))).toPoint()


def click_at(playground, x, y, button=LEFT_BUTTON):
    QTest.mouseClick(playground.canvas.view_2d, button, pos=get_pixel(playground, x, y))


def get_legend_text(playground):
    return playground.canvas.legend.accessibleName()


def test_mouse_edits_update_fit(playground, window, wait_for_tasks):
    view = playground.canvas.view_2d
    canvas = playground.canvas
    playground.scene_controls.kernel_combo.value_selected.emit("linear")
    playground.clear_action.trigger()
    click_at(playground, -1, 0)
    wait_for_tasks()
    assert "another class" in get_legend_text(playground)
    assert not window.workspace.has_run
    playground.tool_selector.tool_actions[1].trigger()
    click_at(playground, 1, 0)
    wait_for_tasks()
    assert canvas.response.fit.subproblems[0].margin == pytest.approx(2, abs=0.03)

    QTest.mousePress(view, LEFT_BUTTON, pos=get_pixel(playground, 1, 0))
    QTest.mouseMove(view, get_pixel(playground, 1.5, 0))
    QTest.mouseMove(view, get_pixel(playground, 2, 0))
    wait_for_tasks()
    assert canvas.response.fit.subproblems[0].margin == pytest.approx(3, abs=0.03)
    QTest.mouseRelease(view, LEFT_BUTTON, pos=get_pixel(playground, 2, 0))
    image = view.grab().toImage()
    palette = theme.get_palette()
    assert image.pixelColor(get_pixel(playground, 2, 0)).name() == palette.get_class_color(1)
    assert (
        min(image.pixelColor(get_pixel(playground, 0.5, 1.5) + QPoint(offset, 0)).lightness() for offset in (-1, 0, 1))
        < 80
    )

    click_at(playground, -1, 0, RIGHT_BUTTON)
    assert playground.scene.classes == (1,)
    for _ in range(2):
        playground.undo_action.trigger()
    assert playground.scene.coordinates == pytest.approx(np.array([[-1, 0], [1, 0]]), abs=0.02)
    playground.redo_action.trigger()
    assert playground.scene.points[1][0] == pytest.approx(2, abs=0.02)


def test_keyboard_edits_points(playground):
    playground.clear_action.trigger()
    for key in (Qt.Key.Key_Space, Qt.Key.Key_Space, Qt.Key.Key_Up, Qt.Key.Key_PageUp, Qt.Key.Key_Delete):
        QTest.keyClick(playground.canvas.view_2d, key)
    ((x, y, _),) = playground.scene.points
    assert x > 0.2
    assert y == pytest.approx(0.1, abs=0.02)


def test_slider_drag_is_one_undo_step_and_updates_run(playground, window, wait_for_tasks):
    slider = playground.sliders.sliders["log2c"].slider
    original = playground.scene
    QTest.mousePress(slider, LEFT_BUTTON, pos=QPoint(slider.width() // 2, 8))
    QTest.mouseMove(slider, QPoint(slider.width() // 4, 8))
    QTest.mouseRelease(slider, LEFT_BUTTON, pos=QPoint(slider.width() // 4, 8))
    wait_for_tasks()
    scene = playground.scene
    expected = SVC(C=2**scene.log2c, gamma=2**scene.log2g).fit(scene.coordinates, scene.labels).support_
    assert scene.log2c < 0
    assert set(window.workspace.run.support_indices) == set(expected)
    assert f"{len(expected)} of 90" in get_legend_text(playground)
    assert not list_history_entries()
    playground.undo_action.trigger()
    assert playground.scene == original


def test_value_edit_accepts_valid_and_rejects_invalid_text(playground, shown_messages):
    value_edit = playground.sliders.sliders["log2c"].value_edit
    for text, expected_c, expected_error_count in (
        ("x", 8, 1),
        ("1e9", 8, 1),
        ("0", 8, 1),
        ("0,5", 0.5, 0),
        ("8,192", 8192, 0),
    ):
        shown_messages.clear()
        value_edit.selectAll()
        QTest.keyClicks(value_edit, text + "\r")
        assert 2**playground.scene.log2c == pytest.approx(expected_c), text
        assert len(shown_messages) == expected_error_count, text


def test_parameter_panel_shows_only_applicable_sliders(playground, wait_for_tasks):
    for svm_type, kernel, expected_names in (
        ("nu-svc", "linear", {"nu"}),
        ("one-class", "rbf", {"nu", "log2g"}),
        ("epsilon-svr", "polynomial", {"log2c", "log2g", "epsilon", "degree"}),
        ("nu-svr", "rbf", {"log2c", "log2g", "nu"}),
    ):
        playground.scene_controls.svm_combo.value_selected.emit(svm_type)
        playground.scene_controls.kernel_combo.value_selected.emit(kernel)
        assert {name for name, slider in playground.sliders.sliders.items() if slider.isVisible()} == expected_names
    wait_for_tasks()
    assert "Outside the tube" in get_legend_text(playground)


def test_search_result_updates_scene_parameters(playground, window, wait_for_tasks):
    points = playground.scene.points
    window.training_tab.start_training()
    wait_for_tasks()
    run = window.workspace.run
    assert not run.is_user_selected
    assert len(run.search_results.candidates) > 50
    assert len(list_history_entries()) == 1
    assert playground.scene.parameters == run.parameters
    assert playground.scene.points == points
    assert window.workspace.page == Page.PLAYGROUND
    playground.scene_controls.example_actions["xor"].trigger()
    wait_for_tasks()
    window.workspace.show_page(Page.ENDGAMES)
    window.workspace.open_run_file(list_history_entries()[0].path)
    wait_for_tasks()
    assert playground.isVisible()
    assert playground.scene.parameters == run.parameters
    assert playground.scene.points == points


def test_three_classes_show_votes_and_binary_classifiers(playground, window, wait_for_tasks):
    playground.scene_controls.example_actions["three"].trigger()
    wait_for_tasks()
    # With no button held, a move sent to a widget only moves the system pointer, so its event is late or lost.
    QTest.mouseMove(window.windowHandle(), playground.canvas.view_2d.mapTo(window, get_pixel(playground, 0, 2.9)))
    assert playground.canvas.legend.entries[-1] == (2, "2")
    assert not playground.view_3d_action.isEnabled()
    QTest.mouseClick(playground.canvas.subproblem_selector.segments[1], LEFT_BUTTON)
    wait_for_tasks()
    assert set(np.unique(playground.canvas.response.geometry.regions[0])) == {0, 2}
    assert "Margin" in get_legend_text(playground)


def test_view_3d_rotates_on_drag(playground, wait_for_tasks):
    playground.scene_controls.example_actions["xor"].trigger()
    playground.view_3d_action.trigger()
    wait_for_tasks()
    view_3d = playground.canvas.view_3d
    view_3d.animation.setCurrentTime(view_3d.animation.duration())
    original = view_3d.grab().toImage()
    QTest.mousePress(view_3d, LEFT_BUTTON, pos=QPoint(200, 200))
    QTest.mouseMove(view_3d, QPoint(300, 230))
    QTest.mouseRelease(view_3d, LEFT_BUTTON, pos=QPoint(300, 230))
    assert view_3d.isVisible()
    assert view_3d.grab().toImage() != original
    assert get_legend_text(playground) == "A plane separates the classes."


def test_slow_fit_keeps_previous_fit_and_responsive_window(playground, qtbot, wait_for_tasks):
    previous_fit = playground.canvas.response.fit
    playground.set_scene(replace(build_example_scene("spiral"), kernel="polynomial", degree=8, log2c=15, log2g=2))
    qtbot.waitUntil(playground.canvas.busy_label.isVisible)
    assert playground.canvas.response.fit is previous_fit
    playground.undo_action.trigger()
    wait_for_tasks()
    assert playground.canvas.is_up_to_date
    assert not playground.canvas.busy_label.isVisible()


def test_points_file_round_trips(playground, save_as, wait_for_tasks, monkeypatch, tmp_path):
    points = playground.scene.points
    path = save_as(playground.save_action.trigger, tmp_path / "mine.csv")
    playground.clear_action.trigger()
    monkeypatch.setattr(dialogs, "prompt_open_path", lambda *_: path)
    playground.open_action.trigger()
    wait_for_tasks()
    assert playground.scene.points == points


def test_scene_persists_across_language_change_and_restart(playground, application, wait_for_tasks, qtbot):
    click_at(playground, 2.5, 2.5)
    scene = playground.scene
    application.window.view_menu.language_selected.emit("zh_CN")
    wait_for_tasks()
    translated_page = application.window.playground
    assert translated_page.isVisible()
    assert translated_page.scene == scene
    assert len(application.workspace.run.dataset) == 91
    workspace = Workspace(application)
    new_window = MainWindow(workspace, SearchController(workspace))
    qtbot.addWidget(new_window)
    assert new_window.playground.scene == scene
    translated_page.undo_action.trigger()
    assert translated_page.scene == build_example_scene("moons")


def test_lesson_opens_its_scene(window, wait_for_tasks):
    for name, lesson in LESSONS.items():
        window.help_menu.tutorial_action.trigger()
        QTest.mouseClick(window.findChildren(TutorialDialog)[-1].buttons[name], LEFT_BUTTON)
        wait_for_tasks()
        assert window.playground.isVisible()
        assert window.playground.scene == lesson.scene
        assert window.playground.canvas.view_3d.isVisible() == lesson.is_3d
        assert lesson.exercise in window.playground.hint_label.text()
        assert window.result_tabs.support_vectors_tab.isVisible()
        window.tabs.setCurrentIndex(0)
