"""The result tabs for each task type, the score curves, and the history's sorting and reports."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from support import make_blobs, make_tabular_dataset, make_wave, select_combo_value, train_on_arrays, train_small_run

from endgame_svm.engine.inspection import get_cached_curve
from endgame_svm.engine.storage import add_to_history
from endgame_svm.engine.svm import GAMMA_PARAMETER
from endgame_svm.gui.state import prepare_run
from endgame_svm.gui.tabs.report_dialog import ReportDialog
from endgame_svm.gui.tabs.roc import CurveType
from endgame_svm.gui.tabs.training import curves_panel
from endgame_svm.gui.widgets import PlotView

LEFT_BUTTON = Qt.MouseButton.LeftButton
GRID = {"log2c": "-1,3,2", "log2g": "-3,-1,2"}
#: The keys are the titles of the tabs that depend on the task type.
RUN_FACTORIES = {
    ("Residuals",): lambda: train_on_arrays(*make_wave(80), svm="nu-svr", kernel="linear"),
    ("Outliers",): lambda: train_on_arrays(make_blobs((80,))[0], svm="one-class"),
    ("Confusion matrix", "ROC"): lambda: train_on_arrays(*make_blobs((80, 20)), svm="one-class", gamma=0.5),
}


@pytest.fixture
def show_run(window, wait_for_tasks):
    """Return a function that shows a run and then selects a tab."""

    def show(run, tab=None):
        window.workspace.show_run(prepare_run(run))
        window.workspace.run_opened.emit()
        window.tabs.setCurrentWidget(tab or window.training_tab)
        wait_for_tasks()
        return run

    return show


@pytest.mark.parametrize("task_tab_titles", RUN_FACTORIES)
def test_result_tabs_show_and_draw_only_applicable_tabs(
    window, show_run, wait_for_tasks, qtbot, task_tab_titles, shown_messages
):
    show_run(RUN_FACTORIES[task_tab_titles](), window.result_tabs.roc_tab)
    tabs = window.tabs
    visible_indices = [index for index in range(tabs.count()) if tabs.isTabVisible(index)]
    assert list(map(tabs.tabText, visible_indices)) == [
        "Train",
        "Summary",
        task_tab_titles[0],
        "Why?",
        *task_tab_titles[1:],
        "Feature importance",
        "Support vectors",
        "History",
    ]
    for index in visible_indices:
        tabs.setCurrentIndex(index)
        wait_for_tasks()
        plots = [view for view in tabs.currentWidget().findChildren(PlotView) if view.isVisible()]
        qtbot.waitUntil(lambda plots=plots: all(view.is_up_to_date for view in plots))
        assert window.result_tabs.minimumSizeHint().width() <= 480
        assert not QApplication.activePopupWidget()
    assert shown_messages == []


def test_result_tabs_at_launch_are_not_built_or_fitted(window, wait_for_tasks, course):
    wait_for_tasks()
    result_tabs = window.result_tabs
    panel = window.training_tab.search_view.curve_panel
    assert not any(
        tab.layout()
        for tab in (
            result_tabs.summary_tab,
            result_tabs.roc_tab,
            result_tabs.support_vectors_tab,
            result_tabs.history_tab,
        )
    )
    assert panel.plot_view.plot.curve == get_cached_curve(course, GAMMA_PARAMETER)
    assert panel.stop_button.isHidden()


def test_heatmap_click_on_other_kernel_fits_that_kernel(window, show_run, wait_for_tasks, qtbot):
    show_run(train_small_run(make_tabular_dataset((30, 30)), kernel="all", **GRID))
    view = window.training_tab.heatmap_view
    results = window.workspace.run.search_results
    assert window.training_tab.search_view.kernel_table.table.row_count == len(view.plot.panels) == 5
    axes_index, panel = next(
        (index, panel)
        for index, panel in enumerate(view.plot.panels)
        if len(panel.hyperparameters) > 1 and panel.results.kernel_name != results.kernel_name
    )
    qtbot.waitUntil(lambda: view.is_up_to_date)
    QTest.mouseClick(view, LEFT_BUTTON, pos=view.map_from_data(axes_index, 2, 1).toPoint())
    wait_for_tasks()
    run = window.workspace.run
    assert run.kernel.name == panel.results.kernel_name
    assert run.parameters.coordinates == (3, -1)
    assert "Your pick" in window.training_tab.search_view.status_label.text()


def test_curve_panel_computes_automatically_or_on_request_and_stops(window, show_run, qtbot, monkeypatch):
    panel = window.training_tab.search_view.curve_panel
    run = show_run(train_on_arrays(*make_blobs((40, 40), seed=11), **GRID))
    qtbot.waitUntil(
        lambda: bool(get_cached_curve(run, GAMMA_PARAMETER)) and panel.stop_button.isHidden(), timeout=30_000
    )
    assert panel.plot_view.plot.curve == get_cached_curve(run, GAMMA_PARAMETER)
    assert get_cached_curve(run, None) is None
    monkeypatch.setattr(curves_panel, "_AUTO_COMPUTE_BUDGET_SECONDS", 0)
    panel.axis_selector.segments[None].click()
    qtbot.waitUntil(panel.compute_button.isVisible)
    panel.compute_button.click()
    panel.stop_button.click()
    assert panel.compute_button.isVisible()
    panel.compute_button.click()
    qtbot.waitUntil(lambda: panel.stop_button.isHidden() and panel.compute_button.isHidden(), timeout=30_000)
    assert panel.plot_view.plot.curve.coordinates[-1] == 51


def test_summary_hint_retrains_weak_model_with_balanced_weights(window, show_run, wait_for_tasks):
    weak_run = show_run(
        train_on_arrays(*make_blobs((180, 20), separation=1), c=0.1, gamma=0.1), window.result_tabs.summary_tab
    )
    assert weak_run.test_evaluation.recall.min() == 0
    assert "misses most" in window.result_tabs.summary_tab.hint_bar.message_label.text()
    QTest.mouseClick(window.result_tabs.summary_tab.hint_bar.apply_button, LEFT_BUTTON)
    wait_for_tasks()
    run = window.workspace.run
    assert run.settings.class_weights == "balanced"
    assert run.model.task.metric == "balanced"
    assert run.test_evaluation.recall.min() > 0


def test_residuals_panel_point_click_selects_row(window, show_run, qtbot):
    run = show_run(train_on_arrays(*make_wave(), c=1, gamma=1), window.result_tabs.errors_tab)
    selected_rows = []
    panel = window.result_tabs.errors_tab.residuals_panel
    index = int(np.abs(run.test_evaluation.residuals).argmax())
    window.result_tabs.row_selected.connect(selected_rows.append)
    qtbot.waitUntil(lambda: panel.plot_views[0].is_up_to_date)
    point = panel.plot_views[0].map_from_data(0, run.test_evaluation.y_true[index], run.test_evaluation.y_pred[index])
    QTest.mouseClick(panel.plot_views[0], LEFT_BUTTON, pos=point.toPoint())
    assert selected_rows == [run.test_evaluation.sample_indices[index]]
    assert panel.row_browser.view.currentIndex().row() == 0
    assert panel.plot_views[1].plot.selected_index == index


def test_roc_tab_class_table_selects_curve(window, show_run, wait_for_tasks):
    tab = window.result_tabs.roc_tab
    show_run(train_on_arrays(*make_blobs((30, 30, 30)), c=1, gamma=1), tab)
    for class_index in range(3):
        tab.class_table.view.selectRow(class_index)
        assert tab.roc_view.plot.class_index == class_index
    tab.curve_selector.segments[CurveType.PRECISION_RECALL].click()
    assert tab.secondary_view.plot.class_index == 2
    tab.curve_selector.segments[CurveType.CALIBRATION].click()
    window.result_tabs.threshold_bar.split_selector.segments[True].click()
    wait_for_tasks()
    assert "test rows only" in tab.secondary_view.plot.text


def test_trial_threshold_is_labeled_until_committed(window, wait_for_tasks):
    summary = window.result_tabs.summary_tab
    bar = window.result_tabs.threshold_bar
    window.tabs.setCurrentWidget(summary)
    bar.spin_box.setValue(0.1253)
    assert "0.1253" in summary.trial_threshold_label.text()
    assert "0.1253" in bar.commit_value_action.text()
    bar.commit_value_action.trigger()
    wait_for_tasks()
    assert window.workspace.run.model.threshold == 0.1253
    assert summary.trial_threshold_label.text() == ""


def test_history_sorts_by_metric_and_reports_on_selected_runs(window, wait_for_tasks, save_as, tmp_path):
    runs = [train_small_run(make_tabular_dataset((40, 40)), seed=seed) for seed in (1, 2, 3)]
    paths = list(map(add_to_history, runs))
    tab = window.result_tabs.history_tab
    window.tabs.setCurrentWidget(tab)
    wait_for_tasks()
    header = tab.run_table.view.horizontalHeader()
    for descending in (True, False):
        QTest.mouseClick(header.viewport(), LEFT_BUTTON, pos=QPoint(header.sectionViewportPosition(1) + 12, 8))
        # An exhaustive verification is not a test score, so it sorts below the test scores.
        scores = [(not entry.verified_row_count, entry.test_score) for entry in tab.entries]
        assert scores == sorted(scores, reverse=descending)
    select_combo_value(tab.metric_combo, "support_vectors")
    wait_for_tasks()
    assert [len(run.support_indices) for run in sorted(runs, key=lambda run: len(run.support_indices))] == [
        row[3] for row, entry in zip(tab.run_table.table, tab.entries, strict=True) if entry.path in paths
    ]
    tab.run_table.view.selectRow(0)
    QTest.keyClick(tab.run_table.view, Qt.Key.Key_Down, Qt.KeyboardModifier.ShiftModifier)
    tab.report_button.click()
    wait_for_tasks()
    dialog = window.findChild(ReportDialog)
    dialog.author_edit.setText("Ann")
    dialog.format_selector.set_value("html")
    html = save_as(dialog.save_button.click, tmp_path / "r.html").read_text(encoding="utf-8")
    assert "Ann" in html
    assert f"2. {tab.entries[1].name}" in html
    assert ReportDialog(window, runs).author_edit.text() == "Ann"


def test_report_dialog_write_error_keeps_comments(window, course, save_as, tmp_path, shown_messages):
    dialog = ReportDialog(window, [course])
    dialog.open()
    dialog.comments_edit.setPlainText("An hour's work")
    save_as(dialog.save_button.click, tmp_path / "absent" / "r.pdf")
    assert len(shown_messages) == 1
    assert dialog.isVisible()
    assert dialog.save_button.isEnabled()
    assert dialog.comments_edit.toPlainText()
