"""The Data page: a scatter plot above a table of all rows, errors, outliers or selected rows."""

from enum import Enum, auto
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QDragEnterEvent, QDragLeaveEvent, QDropEvent
from PySide6.QtWidgets import QHBoxLayout, QSizePolicy, QSplitter, QStackedWidget

from ....engine.common import IntArray, Matrix, tr
from ....engine.datasets import Dataset
from ....engine.reporting import Table, build_row_predictions_table
from ....engine.svm import Predictions, TargetType
from ....engine.training import Run
from ...services import READ_QUEUE
from ...state import LatestTaskRunner, Page, RunObserver, Workspace
from ...widgets import PredictionTable, SegmentedControl, create_button, create_card, create_vbox
from .empty_state import EmptyState
from .predict_form import PredictionPanel
from .predictions import (
    DatasetPredictions,
    QueryPredictions,
    get_displayed_classes,
    get_unpredicted_rows,
    merge_predictions,
)
from .projection import Projection
from .scatter_card import ScatterCard

#: The index of the predicted value in the row predictions table of a labeled dataset.
_PREDICTION_COLUMN = 2


class RowFilter(Enum):
    """The subset of rows that the table lists."""

    ALL = auto()
    MISCLASSIFIED = auto()
    LARGE_ERRORS = auto()
    OUTLIERS = auto()


class DatasetTable(PredictionTable):
    """The dataset's rows and their predictions, filtered by a `RowFilter` and the plot's selection box."""

    #: Emitted with the row's index in the dataset.
    row_selected = Signal(int)
    prediction_requested = Signal()
    #: Emitted when the table drops the box filter to show a row outside it.
    box_filter_cleared = Signal()

    def __init__(self) -> None:
        super().__init__()
        filter_labels = {
            RowFilter.ALL: tr("All"),
            RowFilter.MISCLASSIFIED: tr("Mistakes"),
            RowFilter.LARGE_ERRORS: tr("Large errors"),
            RowFilter.OUTLIERS: tr("Outliers"),
        }
        self.filter_selector = SegmentedControl(
            filter_labels, tr("Which rows to list. The worst, or the most outlying, come first."), compact=True
        )
        self.predict_button = create_button(tr("Predict new rows"), self.prediction_requested.emit)
        # The controls share the title's row, because vertical space is scarce on this page.
        title_layout = self.findChildren(QHBoxLayout)[0]
        title_layout.setSpacing(8)
        title_layout.insertWidget(0, self.filter_selector)
        title_layout.addWidget(self.predict_button)
        self.title_label.setProperty("tone", "quiet")
        self.title_label.setWordWrap(False)
        self.title_label.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        #: The dataset indices of the listed rows.
        self.row_indices: IntArray = np.zeros(0, dtype=np.int64)
        self.predictions: DatasetPredictions | None = None
        self.dataset: Dataset | None = None
        self._box_rows: IntArray | None = None
        self.filter_selector.value_selected.connect(lambda _: self._populate_table())
        self.current_row_changed.connect(lambda table_row: self.row_selected.emit(int(self.row_indices[table_row])))

    def show_rows(self, dataset: Dataset, predictions: DatasetPredictions | None) -> None:
        """List the rows of `dataset`, with `predictions` if they have been computed."""
        is_first_prediction = predictions is not None and self.predictions is None
        if predictions is None:
            self._box_rows = None
            self.row_indices = self.row_indices[:0]
        self.dataset = dataset
        self.predictions = predictions
        target_type = dataset.schema.target_type
        availability = {
            RowFilter.MISCLASSIFIED: target_type == TargetType.CLASSES,
            RowFilter.LARGE_ERRORS: target_type == TargetType.CONTINUOUS,
            RowFilter.OUTLIERS: predictions is not None and predictions.is_outlier_detector,
        }
        for row_filter, is_available in availability.items():
            self.filter_selector.segments[row_filter].setVisible(is_available)
        if is_first_prediction and target_type == TargetType.NONE:
            self.filter_selector.set_value(RowFilter.OUTLIERS)
        elif not availability.get(self.filter_selector.get_value(), True):
            self.filter_selector.set_value(RowFilter.ALL)
        self.filter_selector.setEnabled(predictions is not None)
        self._populate_table()

    def set_box_filter(self, row_indices: IntArray | None) -> None:
        """List only the rows in `row_indices`, or remove the box filter if it is None."""
        self._box_rows = row_indices
        self._populate_table()

    def select_dataset_row(self, row_index: int) -> None:
        """Select the dataset row `row_index`, clearing any filter that excludes it."""
        if self._box_rows is not None and row_index not in self._box_rows:
            self.set_box_filter(None)
            self.box_filter_cleared.emit()
        if row_index not in self.row_indices:
            self.filter_selector.set_value(RowFilter.ALL)
            self._populate_table()
        self.select_row(int((self.row_indices == row_index).argmax()))

    def _populate_table(self) -> None:
        dataset = self.dataset
        predictions = self.predictions
        row_filter = self.filter_selector.get_value()
        if dataset is None:
            return
        current_index = self.view.currentIndex()
        has_selection = 0 <= current_index.row() < len(self.row_indices)
        selected_row = self.row_indices[current_index.row()] if has_selection else -1
        row_indices: IntArray = np.arange(len(dataset))
        if predictions and row_filter != RowFilter.ALL:
            row_indices = predictions.rank_outliers() if row_filter == RowFilter.OUTLIERS else predictions.rank_errors()
        if self._box_rows is not None:
            row_indices = row_indices[np.isin(row_indices, self._box_rows)]
        self.row_indices = row_indices
        template = tr("Rows: {count:,}") if self._box_rows is None else tr("In the box: {count:,}")
        title = template.format(count=len(row_indices))
        if predictions:
            table = _build_predicted_rows_table(title, predictions, row_indices)
            self.show_predictions(
                table, _PREDICTION_COLUMN, lambda table_row: bool(predictions.error_mask[row_indices[table_row]])
            )
        else:
            self.show_predictions(_build_data_rows_table(title, dataset, row_indices), 0, lambda _: False)
        matches = np.flatnonzero(row_indices == selected_row)
        if len(matches):
            with QSignalBlocker(self):
                self.select_row(int(matches[0]))


def _build_predicted_rows_table(title: str, predictions: DatasetPredictions, row_indices: IntArray) -> Table:
    """Return the row predictions table, with a column after the prediction that names each row's split."""
    base_table = build_row_predictions_table(
        title,
        predictions.run.dataset,
        row_indices,
        predictions.y_pred[row_indices],
        predictions.decision_values[row_indices],
    )
    split_column = 3 if predictions.target_type == TargetType.NONE else 4
    train_mask = np.zeros(len(predictions.test_mask), dtype=bool)
    train_mask[predictions.run.split.train_indices] = True
    test_split_name = tr("checking") if predictions.run.is_tested_on_all_samples else tr("test")

    def get_row(table_row: int) -> list[str | int | float | None]:
        cells = list(base_table.get_row(table_row))
        row_index = row_indices[table_row]
        if predictions.target_type == TargetType.NONE:
            cells[1] = get_displayed_classes(predictions.model.schema)[predictions.y_pred[row_index]]
        if train_mask[row_index]:
            split_name = tr("training")
        elif predictions.test_mask[row_index]:
            split_name = test_split_name
        else:
            split_name = "–"
        cells.insert(split_column, split_name)
        return cells

    return Table(
        title,
        [*base_table.column_names[:split_column], tr("Used for"), *base_table.column_names[split_column:]],
        base_table.row_count,
        get_row,
    )


def _build_data_rows_table(title: str, dataset: Dataset, row_indices: IntArray) -> Table:
    has_labels = dataset.schema.target_type != TargetType.NONE

    def get_row(table_row: int) -> list[str | int | float | None]:
        row_index = row_indices[table_row]
        label = dataset.labels[row_index]
        label_cells = [dataset.classes[label] if dataset.classes else float(label)] if has_labels else []
        return dataset.encoder.format_row(dataset.values[row_index], str(dataset.lines[row_index]), label_cells)

    column_names = dataset.encoder.get_row_header(tr("Line"), [tr("True")] if has_labels else [])
    return Table(title, column_names, len(row_indices), get_row)


#: Rows are predicted in batches of about this many kernel values, so that file reads can run between batches.
_KERNEL_VALUES_PER_BATCH = 20_000_000
_MIN_BATCH_SIZE = 256
_PLOT_HEIGHT_PERCENT = 64
_TABLE_HEIGHT_PERCENT = 36


class DataPage(RunObserver):
    """Shows the current tabular run or an imported dataset, or an empty state if there is neither."""

    #: Emitted when the user asks to open a data file.
    open_requested = Signal()
    #: Emitted with the Path of a dropped file or a sample dataset.
    file_selected = Signal(object)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.empty_state = EmptyState()
        self.scatter_card = ScatterCard()
        self.row_table = DatasetTable()
        self.prediction_panel = PredictionPanel(workspace.data_page_state)
        self._bottom_stack = QStackedWidget()
        self._stack = QStackedWidget()
        self._bottom_stack.addWidget(self.row_table)
        self._bottom_stack.addWidget(self.prediction_panel)
        if workspace.data_page_state.is_predicting:
            self._bottom_stack.setCurrentWidget(self.prediction_panel)
        self._splitter = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=10)
        self._splitter.addWidget(self.scatter_card)
        self._splitter.addWidget(create_card(create_vbox(self._bottom_stack, margin=10)))
        self._splitter.setSizes([100 * _PLOT_HEIGHT_PERCENT, 100 * _TABLE_HEIGHT_PERCENT])
        self._stack.addWidget(self.empty_state)
        self._stack.addWidget(self._splitter)
        self.setLayout(create_vbox(self._stack))
        self.setAcceptDrops(True)
        #: A dataset that was imported while the page had no run.
        self._imported_dataset: Dataset | None = None
        #: The displayed run or dataset, and the predictions for all its rows once they are computed.
        self._content: Run | Dataset | None = None
        self._predictions: Predictions | None = None
        self._selected_row: int | None = None
        self._unpredicted_rows: IntArray = np.zeros(0, dtype=np.int64)
        self._projection_runner: LatestTaskRunner[Projection] = LatestTaskRunner(
            self, READ_QUEUE, self._handle_projection_ready, lambda: None
        )
        self._batch_runner: LatestTaskRunner[list[Predictions]] = LatestTaskRunner(
            self, READ_QUEUE, self._predict_next_batch, lambda: None
        )

        self.empty_state.open_requested.connect(self.open_requested)
        self.empty_state.file_selected.connect(self.file_selected)
        self.scatter_card.view.point_clicked.connect(self._handle_point_clicked)
        self.scatter_card.view.box_selected.connect(self.row_table.set_box_filter)
        self.row_table.box_filter_cleared.connect(self.scatter_card.view.clear_box)
        self.row_table.row_selected.connect(self._select_row)
        self.row_table.prediction_requested.connect(self._open_prediction_panel)
        self.prediction_panel.closed.connect(self._close_prediction_panel)
        self.prediction_panel.query_predicted.connect(self._handle_query_predicted)
        self.prediction_panel.row_selected.connect(self._select_query_row)

    def show_dataset(self, dataset: Dataset) -> None:
        """Plot `dataset` until the page has a run."""
        self._imported_dataset = dataset
        self._handle_view_changed()

    def show_row(self, row_index: int) -> None:
        """Select the dataset row `row_index` in the plot and in the table."""
        if self._content is not None:
            self._close_prediction_panel()
            self.row_table.select_dataset_row(row_index)
            self._select_row(row_index)

    def save_state(self) -> None:
        """Write the prediction panel's input and visibility to the workspace."""
        self.prediction_panel.save_state()
        self.workspace.data_page_state.is_predicting = self._is_predicting

    def refresh_view(self) -> None:
        run = self.workspace.run if Page.from_run(self.workspace.run) == Page.DATA else None
        if run:
            self._imported_dataset = None
        content = run or self._imported_dataset
        self._stack.setCurrentWidget(self.empty_state if content is None else self._splitter)
        if content is not self._content:
            self._set_content(content)
        self._show_predictions()
        if run and self._is_predicting:
            self.prediction_panel.set_model(run, self.workspace.model)
        elif self.workspace.sample is None:
            self._publish_selected_row()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(any(url.isLocalFile() for url in event.mimeData().urls()))
        self.empty_state.drop_target.set_highlighted(event.isAccepted())

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        self.empty_state.drop_target.set_highlighted(False)

    def dropEvent(self, event: QDropEvent) -> None:
        self.empty_state.drop_target.set_highlighted(False)
        path = Path(next(url.toLocalFile() for url in event.mimeData().urls() if url.isLocalFile()))
        if self._is_predicting and self._content is not None:
            self.prediction_panel.predict_file(path)
        else:
            self.file_selected.emit(path)

    @property
    def _is_predicting(self) -> bool:
        return self._bottom_stack.currentWidget() is self.prediction_panel

    def _set_content(self, content: Run | Dataset | None) -> None:
        self._content = content
        self._predictions = None
        self._selected_row = None
        self._projection_runner.cancel_task()
        self._batch_runner.cancel_task()
        self.scatter_card.clear_data()
        if not isinstance(content, Run):
            self._close_prediction_panel()
        if content is not None:
            dataset = content.dataset if isinstance(content, Run) else content
            model = content.model if isinstance(content, Run) else None
            self.row_table.show_rows(dataset, None)
            self.row_table.predict_button.setEnabled(model is not None)
            self._projection_runner.submit_task(object(), partial(Projection.from_dataset, dataset, model))

    def _handle_projection_ready(self, projection: Projection) -> None:
        self.scatter_card.show_projection(projection)
        if isinstance(self._content, Run):
            self._unpredicted_rows = get_unpredicted_rows(self._content)
            self._predict_next_batch([])

    def _predict_next_batch(self, batches: list[Predictions]) -> None:
        """Submit the batch that follows the finished `batches`, or show the predictions if none remains."""
        run = self._content
        assert isinstance(run, Run)
        batch_size = max(_MIN_BATCH_SIZE, _KERNEL_VALUES_PER_BATCH // len(run.support_indices))
        start = len(batches) * batch_size
        row_indices = self._unpredicted_rows[start : start + batch_size]
        if len(row_indices):
            self._batch_runner.submit_task(
                object(), lambda: [*batches, run.model.compute_predictions(run.dataset.values[row_indices])]
            )
        else:
            self._predictions = merge_predictions(run, self._unpredicted_rows, batches)
            self._show_predictions()

    def _show_predictions(self) -> None:
        run = self._content
        if isinstance(run, Run) and run is self.workspace.run and self._predictions is not None:
            predictions = DatasetPredictions(run, self.workspace.model, self._predictions)
            self.scatter_card.show_predictions(predictions)
            self.row_table.show_rows(run.dataset, predictions)

    def _handle_point_clicked(self, row_index: int) -> None:
        if not self._is_predicting:
            self.show_row(row_index)
        elif self.prediction_panel.is_manual:
            self.prediction_panel.load_dataset_row(row_index)
        else:
            self.prediction_panel.select_row(row_index)

    def _select_row(self, row_index: int) -> None:
        self._selected_row = row_index
        self.scatter_card.view.select_point(row_index)
        self._publish_selected_row()

    def _handle_query_predicted(self, query: QueryPredictions | None) -> None:
        self.scatter_card.show_query(query if self._is_predicting else None)
        if self._is_predicting:
            self._publish_sample(query.values if query and query.is_manual else None)

    def _select_query_row(self, row_index: int) -> None:
        self.scatter_card.view.select_point(row_index)
        if table_data := self.prediction_panel.table_data:
            self._publish_sample(table_data.query.values[[row_index]])

    def _publish_selected_row(self) -> None:
        if isinstance(run := self._content, Run):
            self._publish_sample(None if self._selected_row is None else run.dataset.values[[self._selected_row]])

    def _publish_sample(self, sample: Matrix | None) -> None:
        """Select `sample` in the workspace, unless the workspace has switched to another run."""
        if self._content is self.workspace.run:
            self.workspace.select_sample(sample)

    def _open_prediction_panel(self) -> None:
        self._bottom_stack.setCurrentWidget(self.prediction_panel)
        self.scatter_card.view.select_point(None)
        self.prediction_panel.set_model(self.workspace.run, self.workspace.model)
        if self._selected_row is not None:
            self.prediction_panel.load_dataset_row(self._selected_row)

    def _close_prediction_panel(self) -> None:
        if self._is_predicting:
            self._bottom_stack.setCurrentWidget(self.row_table)
            self.scatter_card.show_query(None)
            self.scatter_card.view.select_point(self._selected_row)
            self._publish_selected_row()
