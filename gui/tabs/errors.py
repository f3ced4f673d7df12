"""The errors tab: a confusion matrix, a chess model's errors by cause, regression residuals, or outliers.

A click on a cell or a cause lists its rows. Selecting a row in a plot or in the list selects it in both.
"""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QLayout, QStackedWidget

from ...engine.common import IntArray, tr, truncate_name
from ...engine.endgames import ErrorCause
from ...engine.inspection import ErrorGroup, group_errors
from ...engine.reporting import build_confusion_matrix_table, build_error_causes_table
from ...engine.reporting.plots import ConfusionMatrixPlot, OutliersPlot, RegressionErrorPlot
from ...engine.svm import ClassificationEvaluation, OutlierEvaluation, RegressionEvaluation
from ..state import LazyPanel, RowBrowser, Workspace
from ..widgets import (
    PlotView,
    SegmentedControl,
    TableView,
    create_button,
    create_container,
    create_hbox,
    create_label,
    create_vbox,
)

#: The table scrolls if it has more rows than this.
_MAX_VISIBLE_ROWS = 5.5


class ErrorCauseTable(TableView):
    """A chess model's error counts by cause. Selecting a cause filters the list of errors."""

    #: Emitted when the user selects a cause.
    cause_selected = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._groups: list[ErrorGroup] = []
        self.selected_cause: ErrorCause | None = None
        self.current_row_changed.connect(self._select_cause)
        workspace.run_changed.connect(self.clear_cause)

    def refresh_view(self) -> None:
        """Group the current evaluation's errors by cause. The table is hidden if there are no groups."""
        self._groups = group_errors(self._workspace.run.dataset, self._workspace.evaluation) or []
        causes = [group.cause for group in self._groups]
        if self.selected_cause not in causes:
            self.selected_cause = None
        self.tooltips.update({tr(cause.display_name): tr(cause.description) for cause in causes})
        scroll_position = self.view.verticalScrollBar().value()
        with QSignalBlocker(self):
            self.show_table(build_error_causes_table(self._groups, compact=True))
            self._limit_height(min(len(self._groups), _MAX_VISIBLE_ROWS))
            self.view.verticalScrollBar().setValue(scroll_position)
            if self.selected_cause:
                self.view.selectRow(causes.index(self.selected_cause))
        self.setVisible(bool(self._groups))

    def filter_by_cause(self, title: str, indices: IntArray) -> tuple[str, IntArray]:
        """Return a title and those of `indices`, into the evaluation, that have the selected cause.

        With no cause selected, return `title` and `indices` unchanged.
        """
        for group in self._groups:
            if group.cause == self.selected_cause:
                title = tr("{cause}: {count:,}").format(
                    cause=tr(group.cause.display_name), count=len(group.error_indices)
                )
                return title[0].upper() + title[1:], indices[np.isin(indices, group.error_indices)]
        return title, indices

    def clear_cause(self) -> None:
        """Deselect the cause without emitting `cause_selected`."""
        self.selected_cause = None

    def _limit_height(self, row_count: float) -> None:
        """Limit the height to `row_count` rows, which may be fractional."""
        view = self.view
        height = (
            round(row_count * view.verticalHeader().defaultSectionSize()) + view.horizontalHeader().sizeHint().height()
        )
        view.setMinimumHeight(self.fontMetrics().height())
        self.setMaximumHeight(self.sizeHint().height() - view.sizeHint().height() + height + 2)

    def _select_cause(self, table_row: int) -> None:
        self.selected_cause = self._groups[table_row].cause
        self.cause_selected.emit()


#: A click selects the nearest point within this many pixels.
_PICK_RADIUS = 14


class _ErrorScatterView(PlotView):
    #: Emitted with the point's index in the evaluation.
    point_clicked = Signal(int)

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.setMinimumWidth(12 * self.fontMetrics().height())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if isinstance(plot := self.displayed_plot, RegressionErrorPlot | OutliersPlot) and self.is_up_to_date:
            x, y = plot.compute_coordinates()
            cursor = self.map_to_data(0, event.position())
            pixel_size = self.map_to_data(0, event.position() + QPointF(1, 1)) - cursor
            pixel_distances = np.hypot((x - cursor.x()) / pixel_size.x(), (y - cursor.y()) / pixel_size.y())
            if pixel_distances.min() <= _PICK_RADIUS:
                self.point_clicked.emit(int(pixel_distances.argmin()))

    def highlight_point(self, index: int) -> None:
        if isinstance(self.plot, RegressionErrorPlot | OutliersPlot):
            self.show_plot(replace(self.plot, selected_index=index), self._build_table)


class _ErrorScatterPanel(LazyPanel):
    """Base class of the panels that show scatter plots above a list of the evaluation's rows."""

    row_selected = Signal(int)

    def build_scatter_layout(self, *plot_names: str) -> QLayout:
        """Return a layout with one plot view for each of `plot_names`."""
        self.plot_views = [_ErrorScatterView(name) for name in plot_names]
        self.row_browser = RowBrowser(self.workspace)
        self.cause_table = ErrorCauseTable(self.workspace)
        self._show_all_button = create_button(tr("All rows"), self._show_all_rows)
        self.cause_table.cause_selected.connect(self._handle_cause_selected)
        self.row_browser.row_selected.connect(self.row_selected)
        self.row_browser.current_row_changed.connect(self._highlight_row)
        for view in self.plot_views:
            view.point_clicked.connect(self._handle_point_clicked)
        self._cause_panel = create_container(create_vbox((self.cause_table, 100), self._show_all_button, None))
        tables = create_hbox((self._cause_panel, 1), (self.row_browser, 1), spacing=14)
        return create_vbox((create_hbox(*self.plot_views, spacing=10), 3), (tables, 2), margin=14)

    def show_plots(self, title: str, *plots: RegressionErrorPlot | OutliersPlot) -> None:
        """Show `plots`, one in each view, and list the rows under `title` with the smallest margin first."""
        evaluation = self.evaluation
        self.cause_table.refresh_view()
        self._cause_panel.setVisible(not self.cause_table.isHidden())
        self._show_all_button.setVisible(bool(self.cause_table.selected_cause))
        title, order = self.cause_table.filter_by_cause(title, np.argsort(evaluation.margins, kind="stable"))
        self._row_order = order
        self.row_browser.show_rows(
            title, evaluation.sample_indices[order], evaluation.y_pred[order], evaluation.y_score[order]
        )
        for view, plot in zip(self.plot_views, plots, strict=True):
            view.show_plot(plot, partial(getattr, self.row_browser, "table"))

    def _highlight_row(self, table_row: int) -> None:
        for view in self.plot_views:
            view.highlight_point(int(self._row_order[table_row]))

    def _handle_cause_selected(self) -> None:
        self.refresh_view()
        self.row_browser.view.selectRow(0)

    def _show_all_rows(self) -> None:
        self.cause_table.clear_cause()
        self.refresh_view()

    def _handle_point_clicked(self, index: int) -> None:
        if index not in self._row_order:
            self._show_all_rows()
        self.row_browser.view.selectRow(int(np.argmax(self._row_order == index)))
        self.row_browser.view.setFocus()


class ResidualsPanel(_ErrorScatterPanel):
    """A regression's predicted values and residuals."""

    def build_layout(self) -> QLayout:
        return self.build_scatter_layout(tr("Predicted against true"), tr("Residuals"))

    def refresh_view(self) -> None:
        if isinstance(evaluation := self.evaluation, RegressionEvaluation):
            plot = RegressionErrorPlot(
                evaluation, self.workspace.run.epsilon or 0, self.workspace.run.model.schema.label_name
            )
            self.show_plots(tr("Rows, the largest error first"), plot, replace(plot, shows_residuals=True))


class OutliersPanel(_ErrorScatterPanel):
    """A one-class model's decision values on unlabeled rows."""

    def build_layout(self) -> QLayout:
        return self.build_scatter_layout(tr("Outliers"))

    def refresh_view(self) -> None:
        if isinstance(evaluation := self.evaluation, OutlierEvaluation):
            self.show_plots(tr("Rows, the most outlying first"), OutliersPlot(evaluation))


#: In line heights. A cause table that is wider than this takes some of the matrix's width.
_NARROW_TABLE_WIDTH_LINES = 17


class _ConfusionMatrixView(PlotView):
    #: Emitted with the true and the predicted class index.
    cell_clicked = Signal(int, int)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if location := self.locate_point(event.position()):
            _, column, row = location
            self.cell_clicked.emit(round(row), round(column))


class ConfusionMatrixPanel(LazyPanel):
    """A classifier's confusion matrix, beside the rows of the selected cell or error cause."""

    row_selected = Signal(int)

    def build_layout(self) -> QLayout:
        self._selected_cell: tuple[int, int] | None = None
        self.plot_view = _ConfusionMatrixView(tr("Confusion matrix"))
        self.plot_view.setCursor(Qt.CursorShape.PointingHandCursor)
        self.normalize_selector = SegmentedControl(
            {False: tr("Counts"), True: tr("Rates")}, tr("A rate is a fraction of the true class."), compact=True
        )
        self.row_browser = RowBrowser(self.workspace)
        self.cause_table = ErrorCauseTable(self.workspace)
        self.row_browser.setMinimumWidth(11 * self.fontMetrics().height())
        self._show_all_button = create_button(tr("All mistakes"), partial(self._select_cell, None))
        self._hint_label = create_label(variant="quiet", word_wrap=True)
        matrix_layout = create_vbox(
            create_hbox(self.normalize_selector, None, self._show_all_button), (self.plot_view, 1), self._hint_label
        )
        self.cause_table.cause_selected.connect(self._handle_cause_selected)
        self.row_browser.row_selected.connect(self.row_selected)
        self.normalize_selector.value_selected.connect(self.refresh_view)
        self.plot_view.cell_clicked.connect(self._handle_cell_clicked)
        self.workspace.run_changed.connect(self._clear_selected_cell)
        tables = create_vbox((self.cause_table, 1), (self.row_browser, 1), spacing=8)
        self._columns_layout = create_hbox((matrix_layout, 5), (tables, 4), margin=14, spacing=14)
        return self._columns_layout

    def refresh_view(self) -> None:
        if not isinstance(evaluation := self.evaluation, ClassificationEvaluation):
            return
        self.cause_table.refresh_view()
        self._columns_layout.setStretch(
            1, 6 if self.cause_table.full_width > _NARROW_TABLE_WIDTH_LINES * self.fontMetrics().height() else 4
        )
        hint_with_causes = tr("Click a cell or a cause to list its rows.")
        self._hint_label.setText(
            tr("Click a cell to list its rows.") if self.cause_table.isHidden() else hint_with_causes
        )
        self.plot_view.show_plot(
            ConfusionMatrixPlot(evaluation, self.normalize_selector.get_value(), self._selected_cell),
            partial(build_confusion_matrix_table, evaluation),
        )
        if self._selected_cell:
            indices = evaluation.sort_by_confidence(
                (evaluation.y_true == self._selected_cell[0]) & (evaluation.y_pred == self._selected_cell[1])
            )
            true_class, predicted_class = (
                truncate_name(evaluation.classes[class_index]) for class_index in self._selected_cell
            )
            title = tr("“{true_class}” predicted as “{predicted_class}”: {count:,}").format(
                true_class=true_class, predicted_class=predicted_class, count=len(indices)
            )
        else:
            indices = evaluation.sort_by_confidence(evaluation.y_true != evaluation.y_pred)
            title = tr("Mistakes, most confident first: {count:,}").format(count=len(indices))
            title, indices = self.cause_table.filter_by_cause(title, indices)
        self.row_browser.show_rows(
            title, evaluation.sample_indices[indices], evaluation.y_pred[indices], evaluation.y_score[indices]
        )
        self._show_all_button.setVisible(bool(self._selected_cell or self.cause_table.selected_cause))

    def _handle_cell_clicked(self, true_class: int, predicted_class: int) -> None:
        if self.plot_view.is_up_to_date and max(true_class, predicted_class) < len(self.workspace.evaluation.classes):
            self._select_cell((true_class, predicted_class))

    def _select_cell(self, cell: tuple[int, int] | None) -> None:
        self._selected_cell = cell
        self.cause_table.clear_cause()
        self.refresh_view()
        self.row_browser.view.selectRow(0)
        self.row_browser.view.setFocus()

    def _handle_cause_selected(self) -> None:
        self._selected_cell = None
        self.refresh_view()
        self.row_browser.view.selectRow(0)

    def _clear_selected_cell(self) -> None:
        self._selected_cell = None


class ErrorsTab(QStackedWidget):
    """Shows the confusion matrix, residuals or outliers panel, according to the evaluation's type."""

    row_selected = Signal(int)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.matrix_panel = ConfusionMatrixPanel(workspace)
        self.residuals_panel = ResidualsPanel(workspace)
        self.outliers_panel = OutliersPanel(workspace)
        for panel in (self.matrix_panel, self.residuals_panel, self.outliers_panel):
            self.addWidget(panel)
            panel.row_selected.connect(self.row_selected)

    def select_panel(self) -> str:
        """Switch to the panel for the current run and return its title."""
        match self._workspace.evaluation:
            case ClassificationEvaluation():
                self.setCurrentWidget(self.matrix_panel)
                return tr("Confusion matrix")
            case RegressionEvaluation():
                self.setCurrentWidget(self.residuals_panel)
                return tr("Residuals")
        self.setCurrentWidget(self.outliers_panel)
        return tr("Outliers")
