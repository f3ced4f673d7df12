"""Tests of the application as a whole: error reporting, shutdown, locales, preferences, themes and layout."""

import locale
import shutil

import pytest
from PySide6.QtCore import QLocale, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QComboBox, QLabel
from support import TINY_GRID, start_python_process

from endgame_svm.engine.reporting.plots.base import DARK_PALETTE, LIGHT_PALETTE
from endgame_svm.engine.storage import list_checkpoint_paths, open_checkpoint
from endgame_svm.engine.storage.history import list_history_entries
from endgame_svm.engine.svm.hyperparameters import C_PARAMETER
from endgame_svm.engine.training.settings import Settings, get_bundled_path
from endgame_svm.gui.services import error_handler, preferences, theme
from endgame_svm.gui.tabs.training.settings_form import SettingsForm
from endgame_svm.gui.window.main_window import MainWindow

SMALL_SETTINGS = Settings().with_options(train_size=400, **TINY_GRID)


def test_open_path_truncated_run_keeps_current_run(window, wait_for_tasks, shown_messages, tmp_path):
    original_run = window.workspace.run
    (tmp_path / "cut.esvm").write_bytes(get_bundled_path("course").read_bytes()[:5000])
    window.file_menu.open_path(tmp_path / "cut.esvm")
    wait_for_tasks()
    assert len(shown_messages) == 1
    assert "damaged" in shown_messages[0]
    assert window.workspace.run is original_run


@pytest.mark.only_on("linux")
def test_save_run_full_disk_shows_one_message(window, save_as, shown_messages, tmp_path):
    (tmp_path / "run.esvm").symlink_to("/dev/full")
    save_as(window.file_menu.save_action.trigger, tmp_path / "run.esvm")
    assert len(shown_messages) == 1
    assert "no space left" in shown_messages[0]


def test_search_unwritable_data_directory_keeps_run(window, wait_for_tasks, shown_messages, home, save_as, tmp_path):
    shutil.rmtree(home, ignore_errors=True)
    home.write_text("A file at the directory's path blocks writes even for root.")
    window.search_controller.start_search(SMALL_SETTINGS)
    wait_for_tasks()
    assert len(shown_messages) == 1
    assert "not in the history" in shown_messages[0]
    assert len(window.workspace.run.split.train_indices) == 400
    assert save_as(window.file_menu.save_action.trigger, tmp_path / "run.esvm").exists()
    window.close()


def test_excepthook_shows_message_and_logs_traceback(window, qtbot, shown_messages):
    QTimer.singleShot(0, lambda: 1 / 0)
    qtbot.waitUntil(lambda: bool(shown_messages))
    assert str(error_handler.get_log_path()) in shown_messages[0]
    assert "Traceback" not in shown_messages[0]
    assert "Traceback" in error_handler.get_log_path().read_text()
    error_handler.get_log_path().unlink()


def test_close_during_fit_exits_after_saving(tmp_path):
    script = """if True:
        import time
        from PySide6.QtCore import QTimer
        from endgame_svm.engine.training import Settings
        from endgame_svm.gui import app
        from endgame_svm.gui.services import WRITE_QUEUE
        class Application(app.Application):
            def __init__(self):
                super().__init__()
                self.search_controller.start_search(Settings().with_options(log2c=(0, 30, 30),
                    kernel="linear", solver="libsvm"))
                self.search_controller.state_changed.connect(self.close_after_first_candidate)
            def close_after_first_candidate(self):
                if not (self.search_controller.is_running and self.search_controller.results
                    and self.search_controller.results.candidates):
                    return
                self.search_controller.state_changed.disconnect(self.close_after_first_candidate)
                WRITE_QUEUE.submit_task(self, lambda: time.sleep(0.5))
                self.workspace.add_finished_run(self.workspace.run)
                QTimer.singleShot(0, self.window.close)
        app.Application = Application
        app.run_application()
    """
    with start_python_process("-c", script) as process:
        _, stderr = process.communicate(timeout=60)
    assert process.returncode == 0
    assert "Traceback" not in stderr
    assert len(list_history_entries()) == 1
    candidates = open_checkpoint(*list_checkpoint_paths()).search_results.candidates
    assert [parameters.coordinates for parameters in candidates] == [(0,)]


@pytest.fixture
def decimal_comma():
    original_locale = locale.setlocale(locale.LC_ALL)
    try:
        locale.setlocale(locale.LC_ALL, "de_DE.UTF-8")
    except locale.Error:
        pytest.skip("the de_DE locale is not installed")
    QLocale.setDefault(QLocale("de_DE"))
    yield
    QLocale.setDefault(QLocale.system())
    locale.setlocale(locale.LC_ALL, original_locale)


@pytest.mark.parametrize("text", ["0,5", "0.5"])
def test_settings_form_accepts_either_decimal_separator(qtbot, decimal_comma, text):
    form = SettingsForm()
    qtbot.addWidget(form)
    step = form.fields["log2c"].spin_boxes[2]
    step.selectAll()
    QTest.keyClicks(step, text)
    assert form.get_settings().ranges[C_PARAMETER] == (-5, 15, 0.5)


def test_exports_independent_of_locale(window, wait_for_tasks, save_as, tmp_path, request):
    window.search_controller.start_search(SMALL_SETTINGS)
    wait_for_tasks()
    window.tabs.setCurrentWidget(window.result_tabs.summary_tab)

    def export_all(directory):
        directory.mkdir()
        for name, action in window.file_menu.export_actions.items():
            save_as(action.trigger, directory / name)
        save_as(window.result_tabs.summary_tab.scores_view.save_csv, directory / "scores.csv")
        save_as(window.training_tab.heatmap_view.save_plot, directory / "grid.svg")
        return {path.relative_to(directory): path.read_bytes() for path in directory.rglob("*") if path.is_file()}

    expected = export_all(tmp_path / "plain")
    request.getfixturevalue("decimal_comma")
    assert len(expected) == 14
    assert export_all(tmp_path / "german") == expected


def test_preferences_restored_in_new_window(application, wait_for_tasks):
    window = application.window
    window.training_tab.form.set_settings(SMALL_SETTINGS.with_options(kernel="polynomial", seed=9))
    settings = window.training_tab.form.get_settings()
    window.tabs.setCurrentIndex(3)
    window.file_menu.open_path(get_bundled_path("course"))
    wait_for_tasks()
    window.training_tab.form.set_settings(settings)
    window.close()
    application.window = MainWindow(application.workspace, application.search_controller)
    window.deleteLater()
    assert application.window.training_tab.form.get_settings() == settings
    assert application.window.tabs.currentIndex() == 3
    assert preferences.get_recent_files() == [str(get_bundled_path("course"))]


def test_select_theme_updates_plots(window, wait_for_tasks, qtbot):
    view = window.training_tab.heatmap_view
    for name, palette in (("dark", DARK_PALETTE), ("light", LIGHT_PALETTE)):
        theme.select_theme(name)
        qtbot.waitUntil(lambda: view.is_up_to_date, timeout=20_000)
        assert view.grab().toImage().pixelColor(2, 2).name() == palette.surface


def assert_no_clipped_text(window):
    for widget in (*window.findChildren(QLabel), *window.findChildren(QAbstractButton)):
        if not (widget.isVisible() and widget.text()):
            continue
        if isinstance(widget, QLabel) and widget.wordWrap():
            assert widget.heightForWidth(widget.width()) <= widget.height(), widget.text()
        else:
            assert widget.sizeHint().width() <= widget.width(), widget.text()
    for box in window.findChildren(QComboBox):
        if box.isVisible():
            assert box.fontMetrics().horizontalAdvance(box.currentText()) + 24 <= box.width(), box.currentText()


@pytest.mark.parametrize("language", ["en", "zh_CN"])
@pytest.mark.parametrize("run", ["course", "krk-depth", "playground"])
def test_layout_unclipped_at_1280_by_720(application, qtbot, wait_for_tasks, language, run):
    application.window.view_menu.language_selected.emit(language)
    window = application.window
    window.resize(1280, 660)
    if run in window.bundled_actions:
        window.bundled_actions[run].trigger()
    else:
        window.top_bar.page_selector.segments[run].click()
    assert window.training_tab.start_button.text() == {"en": "Train", "zh_CN": "训练"}[language]
    wait_for_tasks()
    for index in filter(window.tabs.isTabVisible, range(window.tabs.count())):
        window.tabs.setCurrentIndex(index)
        wait_for_tasks()
        assert window.width() == 1280
        assert window.height() == 660
        # A background result can change a label just before the check, while its layout is still pending.
        qtbot.waitUntil(lambda: assert_no_clipped_text(window))
