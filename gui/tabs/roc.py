"""The ROC tab: a classifier's ROC, precision-recall and calibration curves."""

import math
from enum import Enum, auto
from functools import partial

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QLayout

from ...engine.common import FloatArray, IntArray, tr
from ...engine.reporting import build_auc_table, build_precision_recall_table, build_roc_table
from ...engine.reporting.plots import (
    FULL_ROC_LIMITS,
    CalibrationPlot,
    DecisionHistogramPlot,
    PlaceholderPlot,
    PrecisionRecallPlot,
    RocLimits,
    RocPlot,
    compute_roc_zoom_limits,
    find_lowest_auc_class,
)
from ...engine.svm import ClassificationEvaluation
from ..state import SLOW_QUEUE, LatestTaskRunner, LazyPanel
from ..widgets import (
    PlotView,
    SegmentedControl,
    TableView,
    ZoomableRocView,
    create_hbox,
    create_label,
    create_tool_button,
    create_vbox,
    format_tooltip,
    get_term_definitions,
)


class CurveType(Enum):
    """The curve that the tab shows."""

    ROC = auto()
    PRECISION_RECALL = auto()
    CALIBRATION = auto()


class _HistogramView(PlotView):
    """The histogram of decision values, on an asinh axis. A click or drag selects a threshold."""

    threshold_selected = Signal(float)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if location := self.locate_point(event.position()):
            _, x, _ = location
            self.threshold_selected.emit(round(math.sinh(x), 4))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)


class RocTab(LazyPanel):
    """Shows one curve, beside the decision value histogram if binary or a table of classes if multi-class."""

    def build_layout(self) -> QLayout:
        self._curves: object = None
        self._class_index = 0
        self.curve_selector = SegmentedControl(
            {
                CurveType.ROC: "ROC",
                CurveType.PRECISION_RECALL: tr("Precision and recall"),
                CurveType.CALIBRATION: tr("Calibration"),
            }
        )
        self.roc_view = ZoomableRocView("ROC")
        self.secondary_view = PlotView(tr("Curves"))
        self.class_table = TableView()
        self.roc_view.setToolTip(format_tooltip("\n".join(get_term_definitions()[term] for term in ("AUC", "EER"))))
        self.histogram_view = _HistogramView(tr("Decision values"))
        self.histogram_view.setMinimumWidth(10 * self.fontMetrics().height())
        self.histogram_view.setCursor(Qt.CursorShape.SplitHCursor)
        self.zoom_corner_button = create_tool_button(
            tr("Corner"), lambda: self.roc_view.set_limits(self._compute_zoom_limits()), ""
        )
        self.reset_zoom_button = create_tool_button(
            tr("Whole curve"), partial(self.roc_view.set_limits, FULL_ROC_LIMITS), ""
        )
        self.note_label = create_label(variant="quiet", word_wrap=True)
        show_busy_state = partial(self._show_placeholder, tr("Scoring…"))
        self._probability_runner: LatestTaskRunner[tuple[IntArray, FloatArray | None]] = LatestTaskRunner(
            self, SLOW_QUEUE, self._show_calibration, show_busy_state
        )
        self.secondary_view.hide()
        self.class_table.hide()
        self.histogram_view.threshold_selected.connect(self.workspace.set_trial_threshold)
        self.curve_selector.value_selected.connect(self.refresh_view)
        self.class_table.current_row_changed.connect(self._handle_class_selected)
        plots = create_hbox(
            (self.roc_view, 6), (self.secondary_view, 6), (self.histogram_view, 5), (self.class_table, 3), spacing=10
        )
        return create_vbox(
            self.curve_selector,
            (plots, 1),
            create_hbox((self.note_label, 1), self.zoom_corner_button, self.reset_zoom_button),
            margin=14,
            spacing=8,
        )

    def refresh_view(self) -> None:
        if not isinstance(evaluation := self.evaluation, ClassificationEvaluation):
            return
        run = self.workspace.run
        is_binary = evaluation.has_threshold
        self.curve_selector.segments[CurveType.CALIBRATION].setVisible(bool(run.model.calibrator))
        if self.curve_selector.get_value() is CurveType.CALIBRATION and not run.model.calibrator:
            self.curve_selector.set_value(CurveType.ROC)
        curve_type = self.curve_selector.get_value()
        limits = self.roc_view.limits
        # A threshold change keeps the same curves, so the zoom is kept too.
        if evaluation.roc_curves is not self._curves:
            self._curves = evaluation.roc_curves
            self._class_index = find_lowest_auc_class(evaluation)
            limits = self._compute_zoom_limits()
            if not is_binary:
                self.class_table.show_table(build_auc_table(evaluation))
                class_indices = list(evaluation.roc_curves)
                if self._class_index in class_indices:
                    with QSignalBlocker(self.class_table):
                        self.class_table.view.selectRow(class_indices.index(self._class_index))
        self.roc_view.show_plot(RocPlot(evaluation, limits, self._class_index), partial(build_roc_table, evaluation))
        note = tr("Scroll or drag a box to zoom.")
        if curve_type is not CurveType.CALIBRATION:
            self._probability_runner.cancel_task()
        if curve_type is CurveType.PRECISION_RECALL:
            self.secondary_view.show_plot(
                PrecisionRecallPlot(evaluation, self._class_index), partial(build_precision_recall_table, evaluation)
            )
            note = tr(
                "Precision is the fraction of positive predictions that are correct; recall, of positive rows found."
            )
        elif curve_type is CurveType.CALIBRATION:
            uses_cross_validation = self.workspace.uses_cross_validation
            self._probability_runner.submit_task(
                (run.model.predictor, uses_cross_validation),
                lambda: (evaluation.sample_indices, run.compute_probabilities(evaluation)),
            )
            note = tr("On the diagonal, a prediction with probability 80% is correct 80% of the time.")
            if uses_cross_validation:
                note += " " + tr("The probabilities were fitted to these very scores.")
        if is_binary:
            self.histogram_view.show_plot(DecisionHistogramPlot(evaluation))
        self.note_label.setText(note)
        for widget in (self.roc_view, self.zoom_corner_button, self.reset_zoom_button):
            widget.setVisible(curve_type is CurveType.ROC)
        self.secondary_view.setVisible(curve_type is not CurveType.ROC)
        self.histogram_view.setVisible(is_binary and curve_type is not CurveType.CALIBRATION)
        self.class_table.setVisible(not is_binary and curve_type is not CurveType.CALIBRATION)

    def _show_calibration(self, result: tuple[IntArray, FloatArray | None]) -> None:
        sample_indices, probabilities = result
        evaluation = self.evaluation
        if not np.array_equal(sample_indices, evaluation.sample_indices):
            return  # The run has changed while the tab was hidden.
        if probabilities is None:
            self._show_placeholder(tr("One against one has probabilities for test rows only."))
        else:
            plot = CalibrationPlot(
                evaluation, probabilities, evaluation.positive_class if evaluation.has_threshold else None
            )
            self.secondary_view.show_plot(plot, partial(plot.build_table))

    def _show_placeholder(self, text: str) -> None:
        self.secondary_view.show_plot(PlaceholderPlot(text))

    def _compute_zoom_limits(self) -> RocLimits:
        curve = self.workspace.evaluation.roc_curves.get(self._class_index)
        return compute_roc_zoom_limits([curve] if curve else [])

    def _handle_class_selected(self, table_row: int) -> None:
        self._class_index = list(self.workspace.evaluation.roc_curves)[table_row]
        self.roc_view.set_limits(self._compute_zoom_limits())
        self.refresh_view()
