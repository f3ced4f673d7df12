"""The tabs for an ε-SVR with every sample inside its tube, which has no support vectors."""

from support import make_wave, train_on_arrays

from endgame_svm.gui.state import prepare_run
from endgame_svm.gui.widgets import PlotView


def test_result_tabs_constant_model_draw_without_error(window, wait_for_tasks, qtbot, shown_messages):
    run = train_on_arrays(*make_wave(60), epsilon=100, log2c=3, log2g=-2)
    window.workspace.show_run(prepare_run(run))
    window.workspace.run_opened.emit()
    wait_for_tasks()
    window.data.row_table.select_dataset_row(0)
    tabs = window.tabs
    for index in filter(tabs.isTabVisible, range(tabs.count())):
        tabs.setCurrentIndex(index)
        wait_for_tasks()
        plots = [view for view in tabs.currentWidget().findChildren(PlotView) if view.isVisible()]
        qtbot.waitUntil(lambda plots=plots: all(view.is_up_to_date for view in plots), timeout=30_000)
    assert window.result_tabs.support_vectors_tab.vector_table.view.model().rowCount() == 0
    assert window.result_tabs.support_vectors_tab.duality_gap_label.text()
    assert shown_messages == []
