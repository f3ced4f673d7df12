"""The errors, ROC, support vectors and history tabs, and their links to the board and the data page."""

import csv

import numpy as np
import pytest
from PySide6.QtCore import QItemSelectionModel, QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QInputDialog
from support import make_blobs, select_combo_value, train_small_run

from endgame_svm.engine.endgames.endgame import KRK
from endgame_svm.engine.endgames.position import Position
from endgame_svm.engine.reporting.plots.classification import FULL_ROC_LIMITS
from endgame_svm.engine.storage.history import add_to_history, list_history_entries
from endgame_svm.engine.storage.run_file import open_run
from endgame_svm.engine.training import BUNDLED_RUNS
from endgame_svm.gui.widgets import dialogs
from endgame_svm.gui.window.import_dialog import ImportDialog

LEFT_BUTTON = Qt.MouseButton.LeftButton


def show_tab(window, tab, wait_for_tasks):
    window.tabs.setCurrentWidget(tab)
    wait_for_tasks()
    return tab


def test_confusion_matrix_click_shows_errors_on_board(course_window, course, wait_for_tasks):
    tab = show_tab(course_window, course_window.result_tabs.errors_tab, wait_for_tasks).matrix_panel
    QTest.mouseClick(tab.plot_view, LEFT_BUTTON, pos=tab.plot_view.map_from_data(0, 0, 1).toPoint())
    error_indices = np.flatnonzero((course.test_evaluation.y_true == 1) & (course.test_evaluation.y_score > 0))
    rows_by_confidence = course.test_evaluation.sample_indices[
        error_indices[np.argsort(-course.test_evaluation.y_score[error_indices])]
    ]
    assert tab.row_browser.table.row_count == len(error_indices) > 3
    for row in rows_by_confidence[:3]:
        assert course_window.board.position == Position.from_row(KRK, course.dataset.values[row])
        assert course_window.board.card.summary.is_correct is False
        QTest.keyClick(tab.row_browser.view, Qt.Key.Key_Down)


def test_support_vector_selection_shows_position_on_board(course_window, course, wait_for_tasks):
    tab = show_tab(course_window, course_window.result_tabs.support_vectors_tab, wait_for_tasks)
    tab.vector_table.view.selectRow(7)
    assert tab.vector_table.table.row_count == len(course.support_indices)
    assert course_window.board.card.summary.role_text == "a support vector"


def test_trial_threshold_updates_plots_and_board(course_window, course, wait_for_tasks):
    window = course_window
    bar = course_window.result_tabs.threshold_bar
    show_tab(window, window.result_tabs.roc_tab, wait_for_tasks)
    window.board.set_position(Position.from_fen("8/8/8/4k3/3R4/2K5/8/8 b"))
    assert window.board.card.summary.prediction_text == "draw"
    QTest.mouseClick(bar.snap_buttons["zero-fp"], LEFT_BUTTON)
    evaluation = window.workspace.evaluation
    assert evaluation.confusion_matrix[1, 0] == 0
    assert window.board.card.summary.prediction_text == "win"
    assert (
        window.result_tabs.roc_tab.roc_view.plot.evaluation
        is window.result_tabs.roc_tab.histogram_view.plot.evaluation
        is evaluation
    )
    assert (
        show_tab(window, window.result_tabs.errors_tab, wait_for_tasks).matrix_panel.plot_view.displayed_plot.evaluation
        is evaluation
    )
    QTest.mouseClick(bar.snap_buttons["eer"], LEFT_BUTTON)
    assert 1 - window.workspace.evaluation.recall == pytest.approx([course.test_evaluation.roc_curve.eer] * 2, abs=5e-4)

    matrix = window.workspace.evaluation.confusion_matrix
    bar.positive_class_combo.set_value(1)
    bar.positive_class_combo.value_selected.emit(1)
    assert np.array_equal(window.workspace.evaluation.confusion_matrix, matrix)
    assert window.workspace.evaluation.positive_class == 1
    bar.slider.setValue(bar.slider.maximum())
    assert window.workspace.evaluation.confusion_matrix[:, 1].sum() == 0
    assert window.workspace.run.model.threshold == 0


def test_committed_threshold_uses_cross_validation_and_is_saved(
    course_window, course, wait_for_tasks, save_as, tmp_path
):
    show_tab(course_window, course_window.result_tabs.roc_tab, wait_for_tasks)
    course_window.result_tabs.threshold_bar.rule_actions["zero-fp"].trigger()
    saved = open_run(save_as(course_window.file_menu.save_action.trigger, tmp_path / "kept.esvm"))
    max_win_score = course.cv_predictions.scores[course.dataset.labels[course.split.train_indices] == 1].max()
    next_score = course.cv_predictions.scores[course.cv_predictions.scores > max_win_score].min(initial=np.inf)
    assert max_win_score < saved.model.threshold < next_score


def test_roc_view_zooms_to_dragged_box(course_window, wait_for_tasks):
    tab = show_tab(course_window, course_window.result_tabs.roc_tab, wait_for_tasks)
    assert tab.roc_view.limits[1] < 0.1
    QTest.mouseClick(tab.reset_zoom_button, LEFT_BUTTON)
    wait_for_tasks()
    assert tab.roc_view.limits == FULL_ROC_LIMITS
    start, end = (tab.roc_view.map_from_data(0, *corner).toPoint() for corner in ((10, 90), (50, 40)))
    QTest.mousePress(tab.roc_view, LEFT_BUTTON, pos=start)
    QTest.mouseMove(tab.roc_view, end)
    QTest.mouseRelease(tab.roc_view, LEFT_BUTTON, pos=end)
    assert tab.roc_view.limits == pytest.approx((0.1, 0.5, 0.4, 0.9), abs=0.01)


def test_plot_and_table_save_to_files(course_window, course, wait_for_tasks, save_as, tmp_path):
    tab = show_tab(course_window, course_window.result_tabs.errors_tab, wait_for_tasks).matrix_panel
    assert save_as(tab.plot_view.save_plot, tmp_path / "matrix.pdf").read_bytes().startswith(b"%PDF")
    rows = list(csv.reader(save_as(tab.plot_view.save_plot, tmp_path / "matrix.csv").read_text().splitlines()))
    assert [list(map(int, row[1:])) for row in rows[1:]] == course.test_evaluation.confusion_matrix.tolist()
    assert (
        len(save_as(tab.row_browser.save_csv, tmp_path / "rows.csv").read_text().splitlines())
        == 1 + tab.row_browser.table.row_count
    )


def test_history_opens_compares_renames_and_deletes(window, wait_for_tasks, monkeypatch):
    runs = [train_small_run(seed=seed) for seed in (1, 2)]
    for run in runs:
        add_to_history(run)
    tab = show_tab(window, window.result_tabs.history_tab, wait_for_tasks)
    assert tab.run_table.table.row_count == 2 + len(BUNDLED_RUNS)
    tab.run_table.view.selectRow(0)
    tab.run_table.view.selectionModel().select(
        tab.run_table.view.model().index(1, 0),
        QItemSelectionModel.SelectionFlag.Select | QItemSelectionModel.SelectionFlag.Rows,
    )
    wait_for_tasks()
    table = {row[0]: row[1:] for row in tab.comparison_view.table}
    assert table["Accuracy"] == (runs[1].test_evaluation.accuracy, runs[0].test_evaluation.accuracy)
    assert len(tab.roc_view.plot.curves) == 2

    tab.run_table.view.selectRow(1)
    monkeypatch.setattr(QInputDialog, "getText", lambda *_, **__: ("<b>mine</b>", True))
    tab.rename_button.click()
    wait_for_tasks()
    tab.run_table.view.selectRow(1)
    tab.open_button.click()
    wait_for_tasks()
    assert window.workspace.run.name == "<b>mine</b>"
    assert window.training_tab.form.get_settings().seed == 1
    monkeypatch.setattr(QInputDialog, "getText", lambda *_, **__: ("homework", True))
    tab.rename_button.click()
    wait_for_tasks()
    assert window.workspace.run.name == "homework"
    tab.run_table.view.selectRow(1)
    monkeypatch.setattr(dialogs, "confirm_action", lambda *_: True)
    tab.delete_button.click()
    wait_for_tasks()
    assert [entry.settings.seed for entry in list_history_entries()] == [2]
    tab.run_table.view.selectRow(1)
    assert not tab.delete_button.isEnabled()


def test_dropped_file_is_previewed_trained_and_browsed(window, wait_for_tasks, tmp_path, shown_messages):
    rows, labels = make_blobs((30, 40, 35), feature_count=2)
    lines = [
        f"{'ABC'[label]};{a:.2f};{b:.2f};{'xy'[index % 2]}\n"
        for index, ((a, b), label) in enumerate(zip(rows, labels, strict=True))
    ]
    (tmp_path / "花.csv").write_text("kind;length;width;plot\n" + "".join(lines))
    mime_data = QMimeData()
    mime_data.setUrls([QUrl.fromLocalFile(tmp_path / "花.csv")])
    window.dropEvent(
        QDropEvent(
            QPointF(QPoint(9, 9)), Qt.DropAction.CopyAction, mime_data, LEFT_BUTTON, Qt.KeyboardModifier.NoModifier
        )
    )
    wait_for_tasks()
    dialog = window.findChild(ImportDialog)
    select_combo_value(dialog.fields["label_column"].combo_box, "kind")
    wait_for_tasks()
    assert "105 rows" in dialog.size_label.text()
    assert "B (40)" in dict(dialog.class_legend.entries).values()
    dialog.train_button.click()
    wait_for_tasks()
    assert window.workspace.run.dataset.classes == ("A", "B", "C")
    assert window.data.isVisible()
    assert not window.board.isVisible()
    assert window.data.row_table.table.row_count == 105
    for index in range(window.tabs.count()):
        show_tab(window, window.tabs.widget(index), wait_for_tasks)
    vector_table = show_tab(window, window.result_tabs.support_vectors_tab, wait_for_tasks).vector_table
    vector_table.view.selectRow(0)
    assert (
        str(window.workspace.run.dataset.lines[window.data.scatter_card.view.selected_index])
        == vector_table.table.get_row(0)[0]
    )
    assert shown_messages == []
