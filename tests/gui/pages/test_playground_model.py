"""The playground draws the model that the tabs show, and Train uses the current points."""

import threading

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from sklearn.svm import SVC
from window_checks import assert_picture_matches_model

from endgame_svm.engine.storage import list_history_entries, open_run
from endgame_svm.gui.services import SEARCH_QUEUE
from endgame_svm.gui.state import Page

SMALL_GRID = {"log2c": (0, 2, 2), "log2g": -1, "refine": False}


@pytest.fixture
def playground(window, wait_for_tasks):
    window.workspace.show_page(Page.PLAYGROUND)
    wait_for_tasks()
    return window.playground


@pytest.fixture
def search_gate(window):
    """An event that delays every search until it is set."""
    gate = threading.Event()
    SEARCH_QUEUE.submit_task(window, gate.wait)
    yield gate
    gate.set()


def start_search(window, **options):
    form = window.training_tab.form
    form.set_settings(form.get_settings().with_options(**SMALL_GRID | options), form.get_dataset())
    window.training_tab.start_button.click()


def add_point(playground):
    QTest.keyClick(playground.canvas.view_2d, Qt.Key.Key_Space)


def set_log2c(playground, log2c):
    playground.sliders.sliders["log2c"].slider.setValue(round(10 * log2c))


def test_train_after_stop_uses_points_added_during_search(playground, window, search_gate, wait_for_tasks, qtbot):
    start_search(window, folds=3)
    add_point(playground)
    points = playground.scene.points
    qtbot.waitUntil(lambda: len(window.workspace.run.dataset) == 91, timeout=60_000)
    window.search_controller.stop_search()
    search_gate.set()
    wait_for_tasks()
    window.training_tab.start_button.click()
    wait_for_tasks()
    run = window.workspace.run
    assert playground.scene.points == points
    assert len(run.split.train_indices) == 91
    assert run.is_user_selected is False
    assert run.settings.folds == 3


def test_train_immediately_after_edit_uses_new_point(playground, window, wait_for_tasks):
    add_point(playground)
    start_search(window)
    wait_for_tasks()
    assert len(playground.scene.points) == 91
    assert len(window.workspace.run.split.train_indices) == 91
    assert not window.workspace.run.is_user_selected


def test_search_finished_after_edit_keeps_new_points(playground, window, search_gate, wait_for_tasks):
    start_search(window)
    add_point(playground)
    search_gate.set()
    wait_for_tasks()
    (entry,) = list_history_entries()
    searched_run = open_run(entry.path)
    assert len(searched_run.dataset) == 90
    assert len(playground.scene.points) == 91
    assert len(window.workspace.run.dataset) == 91
    assert playground.scene.parameters == searched_run.parameters == window.workspace.run.parameters


@pytest.mark.parametrize(
    "options",
    [
        {"multiclass": "ovr", "scale": "minmax"},
        {"multiclass": "joint"},
        {"class_weights": "square=20", "kernel": "polynomial", "coef0": 3, "degree": 2},
        {"train_size": 30},
        {"kernel": "all"},
    ],
    ids=str,
)
def test_canvas_matches_model_trained_with_form_options(playground, window, wait_for_tasks, options):
    playground.scene_controls.example_actions["three"].trigger()
    playground.scene_controls.kernel_combo.value_selected.emit("rbf")
    wait_for_tasks()
    start_search(window, **options)
    wait_for_tasks()
    trained_run = window.workspace.run
    assert not trained_run.is_user_selected
    assert playground.scene_controls.kernel_combo.get_value() == trained_run.kernel.name
    assert_picture_matches_model(window)

    set_log2c(playground, -1)
    wait_for_tasks()
    assert window.workspace.run.model.task == trained_run.model.task
    assert window.workspace.run.settings.scale == trained_run.settings.scale
    assert_picture_matches_model(window)


def test_options_bar_reset_restores_defaults(playground, window, wait_for_tasks):
    start_search(window, scale="zscore")
    wait_for_tasks()
    assert playground.options_bar.isVisible()
    assert playground.options_bar.summary_label.text() == "Scaling: z-score"
    playground.options_bar.reset_button.click()
    wait_for_tasks()
    assert window.workspace.run.settings.scale == "none"
    assert not playground.options_bar.isVisible()


@pytest.mark.parametrize("positive", [0, 1])
def test_boundary_follows_trial_and_committed_threshold(playground, window, wait_for_tasks, positive):
    scene = playground.scene
    expected = SVC(C=2**scene.log2c, gamma=2**scene.log2g).fit(scene.coordinates, scene.labels == positive)
    window.tabs.setCurrentWidget(window.result_tabs.roc_tab)
    wait_for_tasks()
    window.workspace.set_evaluation(True, positive)
    window.result_tabs.threshold_bar.spin_box.setValue(0.8)
    for action in (lambda: None, window.result_tabs.threshold_bar.commit_value_action.trigger):
        action()
        wait_for_tasks()
        boundary = np.vstack(playground.canvas.response.geometry.boundary)
        assert expected.decision_function(boundary) == pytest.approx(0.8, abs=0.02)
        assert "Threshold: 0.8" in playground.canvas.legend.accessibleName()
        assert_picture_matches_model(window)
    playground.view_3d_action.trigger()
    wait_for_tasks()
    intersection = np.vstack(playground.canvas.view_3d.embedding.intersection_lines)
    assert expected.decision_function(intersection[:, :2]) == pytest.approx(0.8, abs=0.05)


def test_feature_map_plane_follows_slider_and_tabs(playground, window, wait_for_tasks):
    playground.scene_controls.example_actions["ring"].trigger()
    playground.view_3d_action.trigger()
    wait_for_tasks()
    playground.canvas.feature_map_selector.segments["x² + y²"].click()
    assert [name for name, slider in playground.sliders.sliders.items() if slider.isVisible()] == ["log2c"]
    scene = playground.scene
    features = np.column_stack([scene.coordinates, (scene.coordinates**2).sum(axis=1)])
    for log2c in (-6, 2):
        set_log2c(playground, log2c)
        wait_for_tasks()
        expected = SVC(kernel="linear", C=2**log2c).fit(features, scene.labels).decision_function(features)
        embedding = playground.canvas.view_3d.embedding
        assert embedding.points @ embedding.normal + embedding.bias == pytest.approx(-expected, abs=0.02)
        assert window.workspace.run.model.predict_with_scores(features)[1] == pytest.approx(-expected, abs=0.02)
    playground.canvas.feature_map_selector.segments["f(x)"].click()
    assert playground.scene.kernel == "rbf"
    assert playground.scene.feature_map == ""


def test_saved_run_after_slider_moves_reopens(playground, window, wait_for_tasks):
    for log2c in (8.5, 5.5, 2.5):
        set_log2c(playground, log2c)
        wait_for_tasks()
    window.top_bar.save_run_button.click()
    wait_for_tasks()
    set_log2c(playground, 8)
    wait_for_tasks()
    (entry,) = list_history_entries()
    assert open_run(entry.path).parameters.to_dict()["log2c"] == 2.5
    assert window.workspace.run.parameters.to_dict()["log2c"] == 8


def test_current_tab_persists_across_pages_without_run(playground, window, wait_for_tasks):
    window.tabs.setCurrentWidget(window.result_tabs.roc_tab)
    playground.clear_action.trigger()
    wait_for_tasks()
    assert not window.workspace.has_run
    playground.undo_action.trigger()
    wait_for_tasks()
    assert window.result_tabs.roc_tab.isVisible()
    window.workspace.show_page(Page.DATA)
    window.workspace.show_page(Page.PLAYGROUND)
    assert window.result_tabs.roc_tab.isVisible()


def test_save_run_immediately_after_edit_keeps_new_point(playground, window, wait_for_tasks):
    add_point(playground)
    window.top_bar.save_run_button.click()
    wait_for_tasks()
    assert len(playground.scene.points) == len(window.workspace.run.dataset) == 91
