"""The history tab: every finished run and the bundled runs, with a comparison of those selected."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QApplication, QInputDialog, QLayout, QSplitter, QTableView

from ...engine.common import RunFileError, tr
from ...engine.reporting import (
    EXTRA_METRIC_COLUMN,
    LOWER_IS_BETTER,
    Table,
    build_comparison_table,
    build_history_table,
    build_reproduction_command,
    compute_extra_metric,
    format_numbered_names,
    get_extra_metric_labels,
)
from ...engine.reporting.plots import RocComparisonPlot, compute_roc_zoom_limits
from ...engine.storage import (
    HistoryEntry,
    UnreadableEntry,
    delete_run,
    get_history_directory,
    list_history_entries,
    open_run,
    read_history_entry,
    rename_run,
)
from ...engine.training import BUNDLED_RUNS, Run, get_bundled_path
from ..services import READ_QUEUE, WRITE_QUEUE
from ..state import SLOW_QUEUE, LatestTaskRunner, LazyPanel
from ..widgets import (
    SegmentedControl,
    TableView,
    ValueComboBox,
    ZoomableRocView,
    create_button,
    create_container,
    create_hbox,
    create_label,
    create_tool_button,
    create_vbox,
    dialogs,
)

_MAX_COMPARED_RUNS = 12
#: The name of an extra column, and its value for each run file.
_MetricColumn = tuple[str, dict[Path, float | None]]


class HistoryTab(LazyPanel):
    """Lists the saved runs, to sort, open, rename, delete, compare or report on."""

    #: Emitted with the runs to report on. The first is the report's subject.
    report_requested = Signal(object)
    shows_model = False

    def build_layout(self) -> QLayout:
        self.entries: list[HistoryEntry | UnreadableEntry] = []
        self._unsorted_entries: list[HistoryEntry | UnreadableEntry] = []
        self._sort_order: tuple[int, bool] | None = None
        self._extra_column: _MetricColumn | None = None
        self.run_table = TableView()
        self.run_table.view.setSelectionMode(QTableView.SelectionMode.ExtendedSelection)
        self.run_table.view.horizontalHeader().setSectionsClickable(True)
        self.metric_combo = ValueComboBox(
            {"": tr("Add a metric"), **get_extra_metric_labels()}, tr("An extra column to sort the runs by.")
        )
        self.open_button = create_button(tr("Open"), self._open_selected_run)
        self.rename_button = create_button(tr("Rename…"), self._rename_selected_run)
        self.delete_button = create_button(tr("Delete…"), self._delete_selected_runs)
        self.copy_button = create_tool_button(
            tr("Copy command"), self._copy_command, tr("The command line that repeats this run.")
        )
        self.report_button = create_button(
            tr("Report…"), self._request_report, tr("A report on the first selected run, beside the others.")
        )
        self.hint_label = create_label(tr("Select several runs to compare them."), "quiet", word_wrap=True)
        self.comparison_view = TableView()
        self.roc_view = ZoomableRocView(tr("Comparison"))
        self.view_selector = SegmentedControl({self.comparison_view: tr("Metrics"), self.roc_view: "ROC"}, compact=True)
        self._comparison_panel = create_container(create_vbox(self.comparison_view, self.roc_view))
        actions = create_hbox(
            self.open_button, self.rename_button, self.delete_button, self.report_button, None, self.view_selector
        )
        splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=10)
        splitter.addWidget(
            create_container(
                create_vbox(
                    create_hbox((self.hint_label, 1), self.copy_button, self.metric_combo), (self.run_table, 1), actions
                )
            )
        )
        splitter.addWidget(self._comparison_panel)
        splitter.setSizes([3000, 3000])
        self._metric_runner: LatestTaskRunner[_MetricColumn] = LatestTaskRunner(
            self, SLOW_QUEUE, self._handle_metric_column, partial(self._handle_metric_column, None)
        )
        self._comparison_runner: LatestTaskRunner[tuple[list[Run], Table]] = LatestTaskRunner(
            self, READ_QUEUE, self._handle_comparison_ready, self._set_comparison_visible
        )

        self.run_table.view.activated.connect(self._open_selected_run)
        self.run_table.view.selectionModel().selectionChanged.connect(self._handle_selection_changed)
        self.run_table.view.horizontalHeader().sectionClicked.connect(self._sort_by_column)
        self.view_selector.value_selected.connect(lambda _: self._set_comparison_visible(True, has_curves=True))
        self.metric_combo.value_selected.connect(self._handle_metric_selected)
        self.workspace.history_changed.connect(self.reload_entries)
        self._handle_selection_changed()
        return create_vbox(splitter, margin=14)

    def refresh_view(self) -> None:
        """Do nothing, since the history does not depend on the current run."""

    def reload_entries(self) -> None:
        """Read the history in the background, if the tab is visible."""
        if self.isVisible() and self.layout():
            READ_QUEUE.submit_task(
                self,
                lambda: list_history_entries() + [read_history_entry(get_bundled_path(name)) for name in BUNDLED_RUNS],
                self._handle_entries_loaded,
            )

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.reload_entries()

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.WindowActivate:
            self.reload_entries()  # Another window may have changed the history.
        return super().event(event)

    def _get_selected_entries(self) -> list[HistoryEntry | UnreadableEntry]:
        return [self.entries[index.row()] for index in self.run_table.view.selectionModel().selectedRows()]

    def _handle_entries_loaded(self, entries: list[HistoryEntry | UnreadableEntry]) -> None:
        if entries != self._unsorted_entries:
            self._unsorted_entries = entries
            self._request_metric_column()

    def _handle_metric_selected(self, key: str) -> None:
        self._sort_order = (EXTRA_METRIC_COLUMN, key not in LOWER_IS_BETTER) if key else None
        self._request_metric_column()

    def _request_metric_column(self) -> None:
        """Request the selected extra metric in the background, since it requires reading each run file in full."""
        if key := self.metric_combo.get_value():
            paths = [entry.path for entry in self._unsorted_entries]
            self._metric_runner.submit_task(
                (key, paths),
                lambda: (get_extra_metric_labels()[key], {path: _read_metric(path, key) for path in paths}),
            )
        else:
            self._metric_runner.cancel_task()
            self._extra_column = None
        self._populate_table()

    def _handle_metric_column(self, metric_column: _MetricColumn | None) -> None:
        self._extra_column = metric_column or (tr("Reading…"), {})
        self._populate_table()

    def _sort_by_column(self, column: int) -> None:
        is_descending = column > 0
        if self._sort_order and self._sort_order[0] == column:
            is_descending = not self._sort_order[1]
        self._sort_order = column, is_descending
        self._populate_table()

    def _populate_table(self) -> None:
        table, self.entries = build_history_table(self._unsorted_entries, self._sort_order, self._extra_column)
        sort_column, is_descending = self._sort_order or (-1, False)
        indicator = " ▾" if is_descending else " ▴"
        column_names = [
            name + indicator if index == sort_column else name for index, name in enumerate(table.column_names)
        ]
        self.run_table.show_table(replace(table, column_names=column_names))
        self._handle_selection_changed()

    def _handle_selection_changed(self) -> None:
        selected = self._get_selected_entries()
        is_editable = bool(selected) and all(entry.path.parent == get_history_directory() for entry in selected)
        is_single = len(selected) == 1
        self.open_button.setEnabled(is_single)
        self.copy_button.setEnabled(is_single)
        self.rename_button.setEnabled(is_single and is_editable)
        self.delete_button.setEnabled(is_editable)
        self.report_button.setEnabled(bool(selected))
        if len(paths := self._get_readable_paths()) < 2:
            self._comparison_runner.cancel_task()
            self._set_comparison_visible()
        else:
            self._comparison_runner.submit_task(paths, partial(_load_comparison, paths))

    def _get_readable_paths(self) -> list[Path]:
        paths = [entry.path for entry in self._get_selected_entries() if isinstance(entry, HistoryEntry)]
        return paths[:_MAX_COMPARED_RUNS]

    def _handle_comparison_ready(self, comparison: tuple[list[Run], Table]) -> None:
        runs, table = comparison
        curves = [
            (name, run.test_evaluation.roc_curve)
            for name, run in zip(format_numbered_names(runs), runs, strict=True)
            if run.test_evaluation.roc_curve
        ]
        self.comparison_view.show_table(table)
        self.roc_view.clear()
        self.roc_view.show_plot(RocComparisonPlot(curves, compute_roc_zoom_limits([roc for _, roc in curves])))
        self.view_selector.set_value(self.view_selector.get_value() if curves else self.comparison_view)
        self._set_comparison_visible(True, has_curves=bool(curves))

    def _set_comparison_visible(self, is_visible: bool = False, has_curves: bool = False) -> None:
        self._comparison_panel.setVisible(is_visible)
        self.view_selector.setVisible(has_curves)
        for widget in (self.comparison_view, self.roc_view):
            widget.setVisible(widget is self.view_selector.get_value())

    def _open_selected_run(self) -> None:
        if selected := self._get_selected_entries():
            self.workspace.open_run_file(selected[0].path)

    def _rename_selected_run(self) -> None:
        entry = self._get_selected_entries()[0]
        if isinstance(entry, UnreadableEntry):
            raise RunFileError(entry.error_message)
        name, accepted = QInputDialog.getText(self, tr("Rename the run"), tr("Name"), text=entry.name)
        if accepted and name.strip():
            self._modify_history(partial(rename_run, entry.path, name.strip()))
            self.workspace.update_run_name(entry.path, name.strip())

    def _delete_selected_runs(self) -> None:
        selected = self._get_selected_entries()
        if dialogs.confirm_action(
            self, tr("Permanently delete the selected runs ({count})?").format(count=len(selected))
        ):
            for entry in selected:
                self._modify_history(partial(delete_run, entry.path))

    def _modify_history(self, operation: Callable[[], None]) -> None:
        WRITE_QUEUE.submit_task(self, operation, lambda _: self.reload_entries())

    def _copy_command(self) -> None:
        path = self._get_selected_entries()[0].path
        READ_QUEUE.submit_task(
            self, lambda: build_reproduction_command(open_run(path)) or "", QApplication.clipboard().setText
        )

    def _request_report(self) -> None:
        paths = [entry.path for entry in self._get_selected_entries()[:_MAX_COMPARED_RUNS]]
        READ_QUEUE.submit_task(self, lambda: list(map(open_run, paths)), self.report_requested.emit)


def _load_comparison(paths: list[Path]) -> tuple[list[Run], Table]:
    runs = [open_run(path) for path in paths]
    return runs, build_comparison_table(runs)


@lru_cache(maxsize=4096)
def _read_metric(path: Path, key: str) -> float | None:
    """Return the metric `key` of a run file, or None if it is unreadable. A stored metric never changes."""
    with suppress(RunFileError):
        return compute_extra_metric(open_run(path), key)
    return None
