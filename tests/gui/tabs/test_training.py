"""Starting, stopping and resuming searches from the training tab."""

import threading

import numpy as np
import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QToolTip
from support import TINY_GRID, make_parameters, run_libsvm_tool, train_small_run

from endgame_svm.engine.endgames.endgame import KPK
from endgame_svm.engine.reporting.plots import HeatmapPlot
from endgame_svm.engine.storage import list_checkpoint_paths
from endgame_svm.engine.storage.history import list_history_entries
from endgame_svm.engine.svm.solvers import dual
from endgame_svm.engine.training.settings import PRESETS, Settings

LEFT_BUTTON = Qt.MouseButton.LeftButton
SMALL_SETTINGS = Settings().with_options(train_size=400, **TINY_GRID)


@pytest.fixture
def fit_barrier(exhaustive_results, on_threads, monkeypatch):
    """Return an event that lets `remaining_fits` fits finish, then blocks later ones until it is set.

    It requests `exhaustive_results` so that their search finishes before any fit is blocked.
    """
    fit_barrier = threading.Event()
    original_solve = dual.solve_with_libsvm
    fit_barrier.remaining_fits = 0
    fit_barrier.is_blocking = False

    def solve_or_block(*arguments):
        fit_barrier.remaining_fits -= 1
        if fit_barrier.remaining_fits < 0:
            fit_barrier.is_blocking = True
            fit_barrier.wait(60)
        return original_solve(*arguments)

    monkeypatch.setattr(dual, "solve_with_libsvm", solve_or_block)
    yield fit_barrier
    fit_barrier.set()


def start_training(window, settings=SMALL_SETTINGS):
    window.training_tab.form.set_settings(settings)
    QTest.mouseClick(window.training_tab.start_button, LEFT_BUTTON)


def test_form_defaults_to_course_and_round_trips_presets(window):
    form = window.training_tab.form
    assert window.workspace.run.name == "course"
    assert form.preset_combo.get_value() == "course"
    for name, preset in PRESETS.items():
        form.preset_combo.value_selected.emit(name)
        assert form.get_settings().get_cache_key() == preset.get_cache_key()
        assert form.get_settings().build_grid() == preset.build_grid()
        assert form.preset_combo.get_value() == name


def test_window_trains_saves_opens_and_exports(window, wait_for_tasks, save_as, tmp_path, shown_messages):
    start_training(window)
    wait_for_tasks()
    run = window.workspace.run
    assert np.array_equal(run.test_evaluation.y_score, train_small_run().test_evaluation.y_score)
    assert [entry.name for entry in list_history_entries()] == [run.name]

    (tmp_path / "模型").mkdir()
    path = save_as(window.file_menu.save_action.trigger, tmp_path / "模型" / "兵王 1.esvm")
    window.bundled_actions["course"].trigger()
    window.file_menu.open_path(path)
    wait_for_tasks()
    assert window.workspace.run is not run
    assert np.array_equal(window.workspace.run.test_evaluation.y_score, run.test_evaluation.y_score)

    exports = {
        name: save_as(window.file_menu.export_actions[name].trigger, tmp_path / name) for name in ("libsvm", "onnx")
    }
    output_directory = exports["libsvm"]
    assert f"({run.test_evaluation.correct_count}/" in run_libsvm_tool(
        "svm-predict", output_directory / "test.scaled", output_directory / "model", output_directory / "out"
    )
    assert exports["onnx"].stat().st_size
    assert shown_messages == []


@pytest.mark.parametrize("button", ["resume_button", "use_best_button"])
def test_stop_during_fit_keeps_finished_candidates(window, qtbot, wait_for_tasks, fit_barrier, button):
    fit_barrier.remaining_fits = 4
    previous_run = window.workspace.run
    start_training(window, SMALL_SETTINGS.with_options(jobs=1))
    qtbot.waitUntil(lambda: fit_barrier.is_blocking)
    QTest.mouseClick(window.training_tab.search_view.stop_button, LEFT_BUTTON)
    assert window.training_tab.start_button.isEnabled()
    wait_for_tasks()
    partial_results = window.search_controller.results
    assert len(partial_results.candidates) >= 4
    assert window.workspace.run is previous_run
    assert "Stopped" in window.training_tab.search_view.status_label.text()
    fit_barrier.set()
    QTest.mouseClick(getattr(window.training_tab.search_view, button), LEFT_BUTTON)
    wait_for_tasks()
    expected = train_small_run().parameters if button == "resume_button" else partial_results.get_provisional_best()
    assert window.workspace.run.parameters == expected
    assert window.workspace.run.is_user_selected == (button == "use_best_button")
    assert not (
        window.search_controller.stopped_job or list_checkpoint_paths() or window.workspace.loaded_run.is_temporary
    )


def test_stopped_search_stays_resumable_after_fitting_candidates(window, qtbot, wait_for_tasks, fit_barrier):
    fit_barrier.remaining_fits = 4
    search_view = window.training_tab.search_view
    start_training(window, SMALL_SETTINGS.with_options(jobs=1))
    qtbot.waitUntil(lambda: fit_barrier.is_blocking)
    window.search_controller.stop_search()
    wait_for_tasks()
    fit_barrier.set()
    for parameters in list(window.search_controller.results.candidates)[:2]:
        window.search_controller.fit_candidate(parameters)
        wait_for_tasks()
        assert window.workspace.run.parameters == parameters
        assert window.workspace.loaded_run.is_temporary
        assert search_view.resume_button.isVisible()
        assert len(list_checkpoint_paths()) == 1
    QTest.mouseClick(search_view.resume_button, LEFT_BUTTON)
    wait_for_tasks()
    run = window.workspace.run
    expected_run = train_small_run()
    assert run.parameters == expected_run.parameters
    assert not run.is_user_selected
    assert run.search_results.candidates.keys() == expected_run.search_results.candidates.keys()
    assert not list_checkpoint_paths()


def test_repeated_start_and_stop_leaks_no_threads(window, qtbot, wait_for_tasks, shown_messages, exhaustive_results):
    start_training(window, Settings())
    qtbot.waitUntil(lambda: window.search_controller.results is not None, timeout=30_000)
    initial_thread_count = threading.active_count()
    for iteration in range(50):
        QTest.mouseClick(window.training_tab.search_view.stop_button, LEFT_BUTTON)
        QTest.mouseClick(window.training_tab.start_button, LEFT_BUTTON)
        qtbot.wait(iteration % 5 * 10)
    QTest.mouseClick(window.training_tab.search_view.stop_button, LEFT_BUTTON)
    start_training(window)
    wait_for_tasks()
    assert threading.active_count() <= initial_thread_count + 3
    assert window.workspace.run.search_results == exhaustive_results
    assert len(list_history_entries()) == 1
    assert shown_messages == []


def test_search_continues_after_run_and_language_change(
    application, qtbot, wait_for_tasks, fit_barrier, shown_messages, exhaustive_results
):
    start_training(application.window)
    qtbot.waitUntil(lambda: fit_barrier.is_blocking)
    application.window.board.piece_picker.endgame_selected.emit(KPK)
    qtbot.waitUntil(lambda: application.workspace.run.name == "kpk-best")
    application.window.bundled_actions["course"].trigger()
    qtbot.waitUntil(lambda: application.workspace.run.name == "course")
    application.window.view_menu.language_selected.emit("zh_CN")
    assert application.window.training_tab.search_view.stop_button.isEnabled()
    assert application.window.training_tab.form.get_settings().train_size == 400
    fit_barrier.set()
    wait_for_tasks()
    assert application.workspace.run.search_results == exhaustive_results
    assert shown_messages == []


def test_heatmap_hover_shows_folds_and_click_fits_candidate(window, wait_for_tasks, qtbot, exhaustive_results):
    start_training(window)
    wait_for_tasks()
    view = window.training_tab.heatmap_view
    searched_run = window.workspace.run
    assert "edge" in window.training_tab.search_view.hint_bar.message_label.text()
    qtbot.waitUntil(lambda: view.is_up_to_date)
    position = view.map_from_data(0, 1, 0)
    no_button = Qt.MouseButton.NoButton
    QApplication.sendEvent(
        view,
        QMouseEvent(
            QEvent.Type.MouseMove,
            position,
            view.mapToGlobal(position),
            no_button,
            no_button,
            Qt.KeyboardModifier.NoModifier,
        ),
    )
    first_fold_score = searched_run.search_results.candidate_scorer.compute_fold_scores(
        searched_run.search_results.candidates[make_parameters(3, -3)]
    )[0]
    assert f"Folds: {first_fold_score:.2%}" in QToolTip.text()
    QTest.mouseClick(view, LEFT_BUTTON, pos=position.toPoint())
    wait_for_tasks()
    assert window.workspace.run.parameters == make_parameters(3, -3)
    assert window.workspace.run.search_results.best_parameters == searched_run.parameters
    assert window.workspace.run.search_results == exhaustive_results
    assert window.training_tab.search_view.complete_button.isHidden()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"train_size": 99_999}, "only 28,056 rows"),
        ({"kernel": "polynomial", "degree": 10, "log2c": 0, "log2g": 50}, "failed"),
    ],
)
def test_failed_search_shows_one_message_and_keeps_run(window, wait_for_tasks, shown_messages, options, cause):
    previous_run = window.workspace.run
    start_training(window, SMALL_SETTINGS.with_options(**options))
    wait_for_tasks()
    assert len(shown_messages) == 1
    assert cause in shown_messages[0]
    assert window.workspace.run is previous_run
    assert window.training_tab.start_button.isEnabled()


def test_invalid_form_shows_one_message(window, shown_messages):
    window.training_tab.form.fields["log2c"].spin_boxes[2].setValue(0)
    QTest.mouseClick(window.training_tab.start_button, LEFT_BUTTON)
    assert shown_messages == ["The step of “log₂ C” cannot be 0."]
    assert not window.search_controller.is_running


def test_stopped_search_and_form_persist_after_failed_start_and_run_change(
    window, qtbot, wait_for_tasks, fit_barrier, shown_messages, exhaustive_results
):
    fit_barrier.remaining_fits = 4
    start_training(window, SMALL_SETTINGS.with_options(jobs=1))
    qtbot.waitUntil(lambda: fit_barrier.is_blocking)
    window.search_controller.stop_search()
    wait_for_tasks()
    fit_barrier.set()
    partial_results = window.search_controller.results
    start_training(window, SMALL_SETTINGS.with_options(train_size=50_000))
    wait_for_tasks()
    assert len(shown_messages) == 1
    assert window.search_controller.results == partial_results
    window.board.piece_picker.endgame_selected.emit(KPK)
    wait_for_tasks()
    assert window.workspace.run.name == "kpk-best"
    assert window.training_tab.form.get_settings().train_size == 50_000
    QTest.mouseClick(window.training_tab.search_view.resume_button, LEFT_BUTTON)
    wait_for_tasks()
    assert window.workspace.run.search_results == exhaustive_results
    assert window.training_tab.form.get_settings().train_size == 400
    assert window.training_tab.search_view.resume_button.isHidden()


def test_interrupted_search_is_restored_from_checkpoint(
    application, qtbot, wait_for_tasks, fit_barrier, exhaustive_results
):
    fit_barrier.remaining_fits = 4
    window = application.window
    start_training(window, SMALL_SETTINGS.with_options(jobs=1))
    qtbot.waitUntil(lambda: fit_barrier.is_blocking and len(window.search_controller.results.candidates) >= 4)
    application.shut_down()
    wait_for_tasks()
    fit_barrier.set()
    partial_results = window.search_controller.results
    window.search_controller.stopped_job = None
    window.search_controller.current_job = None
    window.training_tab.form.set_settings(Settings())

    window.search_controller.restore_checkpoint()
    wait_for_tasks()
    assert window.search_controller.results == partial_results
    assert "left unfinished" in window.training_tab.search_view.hint_bar.message_label.text()
    QTest.mouseClick(window.training_tab.search_view.resume_button, LEFT_BUTTON)
    wait_for_tasks()
    assert window.workspace.run.search_results == exhaustive_results
    assert window.training_tab.form.get_settings().train_size == 400
    assert not list_checkpoint_paths()


def test_discard_stopped_search_deletes_checkpoint(window, qtbot, wait_for_tasks, fit_barrier, home):
    fit_barrier.remaining_fits = 4
    start_training(window, SMALL_SETTINGS.with_options(jobs=1))
    qtbot.waitUntil(lambda: fit_barrier.is_blocking)
    window.search_controller.stop_search()
    wait_for_tasks()
    assert len(list_checkpoint_paths()) == 1
    QTest.mouseClick(window.training_tab.search_view.discard_button, LEFT_BUTTON)
    wait_for_tasks()
    assert not list((home / "unfinished").iterdir())
    assert window.training_tab.search_view.resume_button.isHidden()
    assert window.search_controller.results == window.workspace.run.search_results


def test_long_search_suggests_subsample(window, qtbot):
    start_training(window, Settings().with_options(data="kpk", train_size=100_000))
    qtbot.waitUntil(window.training_tab.search_view.subsample_button.isVisible, timeout=60_000)
    subsample_size = window.search_controller.current_job.progress.suggested_search_rows
    assert "left" in window.training_tab.search_view.status_label.text()
    assert f"{subsample_size:,}" in window.training_tab.search_view.subsample_button.text()
    QTest.mouseClick(window.training_tab.search_view.subsample_button, LEFT_BUTTON)
    qtbot.waitUntil(lambda: window.search_controller.results is not None, timeout=60_000)
    assert (
        sum(map(sum, window.search_controller.results.candidate_scorer.fold_totals))
        == window.training_tab.form.get_settings().search_rows
        == subsample_size
    )


def test_live_heatmap_defers_rendering_during_drag(window, qtbot, wait_for_tasks):
    view = window.training_tab.heatmap_view
    board = window.board.view
    qtbot.waitUntil(lambda: view.is_up_to_date)
    QTest.mousePress(board, LEFT_BUTTON)
    view.show_heatmap(HeatmapPlot(train_small_run().search_results), is_live=True)
    wait_for_tasks()
    assert not view.is_up_to_date
    QTest.mouseRelease(board, LEFT_BUTTON)
    qtbot.waitUntil(lambda: view.is_up_to_date)
