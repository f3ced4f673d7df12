"""The background completion of pruned candidates after a search."""

import threading

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from support import TINY_GRID, make_parameters, train_small_run

from endgame_svm.engine.storage import delete_run, list_history_entries, open_run, rename_run, save_run
from endgame_svm.engine.training import Settings, iter_completion
from endgame_svm.gui.services import WRITE_QUEUE
from endgame_svm.gui.state import completion_controller

LEFT_BUTTON = Qt.MouseButton.LeftButton
SETTINGS = Settings().with_options(train_size=400, **TINY_GRID)


@pytest.fixture
def release_event(window, qtbot, on_threads, monkeypatch):
    """Run a search whose completion blocks after its first event, until it is stopped or this event is set."""
    release_event = threading.Event()

    def iter_blocking(run, cancel_event, max_seconds):
        for progress in iter_completion(run, cancel_event, max_seconds):
            yield progress
            while not (release_event.is_set() or cancel_event.is_set()):
                release_event.wait(0.01)

    monkeypatch.setattr(completion_controller, "iter_completion", iter_blocking)
    window.search_controller.start_search(SETTINGS)
    qtbot.waitUntil(
        lambda: bool(window.search_controller.completion.get_progress() and window.workspace.path), timeout=60_000
    )
    yield release_event
    release_event.set()


def test_completion_follows_winner_and_updates_history_and_saves(
    window, release_event, wait_for_tasks, save_as, tmp_path, exhaustive_results
):
    run = window.workspace.run
    search_view = window.training_tab.search_view
    assert run.search_results == train_small_run().search_results != exhaustive_results
    assert window.training_tab.start_button.isEnabled()
    assert search_view.stop_completion_button.isVisible()
    assert "remaining folds" in search_view.detail_label.text()
    assert search_view.complete_button.isHidden()
    release_event.set()
    wait_for_tasks()
    (entry,) = list_history_entries()
    saved_path = save_as(window.file_menu.save_action.trigger, tmp_path / "saved.esvm")
    assert window.workspace.run is run
    assert search_view.stop_completion_button.isHidden()
    assert search_view.heatmap_view.plot.results == open_run(entry.path).search_results == exhaustive_results
    assert open_run(saved_path).search_results == exhaustive_results


def test_completion_stop_then_complete_button(window, release_event, wait_for_tasks, exhaustive_results):
    search_view = window.training_tab.search_view
    QTest.mouseClick(search_view.stop_completion_button, LEFT_BUTTON)
    wait_for_tasks()
    assert not window.workspace.run.search_results.is_complete()
    assert not window.search_controller.stopped_job
    release_event.set()
    QTest.mouseClick(search_view.complete_button, LEFT_BUTTON)
    wait_for_tasks()
    assert [open_run(entry.path).search_results for entry in list_history_entries()] == [exhaustive_results]


def test_completion_yields_to_new_search(window, release_event, qtbot):
    window.search_controller.start_search(SETTINGS.with_options(seed=7))
    qtbot.waitUntil(lambda: window.workspace.run.settings.seed == 7, timeout=60_000)
    assert window.search_controller.completion.is_completing(window.workspace.run)


def test_completion_ends_on_close(application, release_event, wait_for_tasks):
    application.shut_down()
    wait_for_tasks()
    assert [open_run(entry.path).search_results for entry in list_history_entries()] == [
        train_small_run().search_results
    ]


def test_completion_reaches_picked_and_threshold_runs(window, release_event, qtbot, wait_for_tasks, exhaustive_results):
    workspace = window.workspace
    workspace.commit_threshold(0.25)
    window.search_controller.fit_candidate(make_parameters(3, -3))
    qtbot.waitUntil(lambda: workspace.run.is_user_selected, timeout=60_000)
    workspace.save_temporary_run()
    release_event.set()
    wait_for_tasks()
    assert [loaded_run.run.search_results for loaded_run in workspace.recent_runs] == [exhaustive_results] * 3
    assert [open_run(entry.path).search_results for entry in list_history_entries()] == [exhaustive_results] * 3


def test_completion_continues_behind_other_run(window, release_event, wait_for_tasks, course, exhaustive_results):
    path = window.workspace.path
    course_results = course.search_results
    window.workspace.show_run(course)
    rename_run(path, "renamed")
    release_event.set()
    wait_for_tasks()
    assert open_run(path).name == "renamed"
    assert open_run(path).search_results == exhaustive_results
    assert course.search_results is course_results


def test_completion_does_not_restore_deleted_run(window, release_event, wait_for_tasks):
    delete_run(window.workspace.path)
    release_event.set()
    wait_for_tasks()
    assert list_history_entries() == []


def test_complete_button_leaves_opened_file_unchanged(window, wait_for_tasks, tmp_path, exhaustive_results):
    save_run(train_small_run(), path := tmp_path / "mine.esvm")
    window.workspace.open_run_file(path)
    wait_for_tasks()
    QTest.mouseClick(window.training_tab.search_view.complete_button, LEFT_BUTTON)
    wait_for_tasks()
    WRITE_QUEUE.wait_until_idle()
    assert window.workspace.run.search_results == exhaustive_results
    assert open_run(path).search_results == train_small_run().search_results
