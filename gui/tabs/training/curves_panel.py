"""Validation and learning curves at the run's hyperparameters, computed in the background."""

import math
import threading
from contextlib import suppress
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from ....engine.common import tr
from ....engine.inspection import CurveCalculator, ScoreCurve, get_cached_curve, get_curve_coordinates
from ....engine.reporting import build_score_curve_table
from ....engine.reporting.plots import ScoreCurvePlot
from ....engine.svm import Hyperparameter
from ....engine.training import Run, get_hyperparameters
from ...services import call_on_gui_thread
from ...services.task_queues import TaskQueue
from ...widgets import ElidedLabel, PlotView, SegmentedControl, create_button, create_hbox, create_label, create_vbox

CURVE_QUEUE = TaskQueue("curves")
#: A curve with a higher estimated CPU time than this is computed only on request.
_AUTO_COMPUTE_BUDGET_SECONDS = 12
#: The delay before an automatic computation, in case the user clicks another candidate.
_DEBOUNCE_MILLISECONDS = 400


class ScoreCurvePanel(QWidget):
    """Plots training and cross-validation scores along one axis. It fits no models while it is hidden."""

    def __init__(self) -> None:
        super().__init__()
        self._run: Run | None = None
        self._auto_compute = False
        #: Cancels the running computation. None if there is none.
        self._cancel_event: threading.Event | None = None
        self._coordinates_by_axis: dict[Hyperparameter | None, tuple[float, ...]] = {}
        axis_labels: dict[Hyperparameter | None, str] = {axis: axis.symbol for axis in get_hyperparameters()}
        tooltip = tr("What varies along the curve, while the rest stays as it is in this model.")
        self.axis_selector = SegmentedControl(axis_labels | {None: tr("Learning curve")}, tooltip, compact=True)
        self.plot_view = PlotView(tr("Under- and overfitting"))
        self.status_label = ElidedLabel("quiet")
        self.plot_view.setMinimumHeight(7 * self.fontMetrics().height())
        self.compute_button = create_button(
            tr("Draw it"), partial(self._compute_curve, True), tr("It takes some more fits, in the background.")
        )
        self.stop_button = create_button(tr("Stop"), self.stop_computation)
        self._debounce_timer = QTimer(self, singleShot=True, interval=_DEBOUNCE_MILLISECONDS)
        self._debounce_timer.timeout.connect(partial(self._compute_curve, False))
        heading = create_label(tr("Under- and overfitting"), "heading", tooltip=_get_help_text())
        header = create_hbox(
            heading, (self.status_label, 1), self.compute_button, self.stop_button, self.axis_selector, spacing=8
        )
        self.setLayout(create_vbox(header, (self.plot_view, 1), spacing=0))
        self.axis_selector.value_selected.connect(partial(self._refresh_view, True))

    def show_run(self, run: Run, auto_compute: bool) -> None:
        """Show the curves of `run`. Unless `auto_compute`, an uncached curve is computed only on request."""
        if self._run and run.model.predictor is self._run.model.predictor:
            return
        self.plot_view.clear()
        previous_axes = list(self._coordinates_by_axis)
        self._run = run
        self._auto_compute = auto_compute
        self._coordinates_by_axis = get_curve_coordinates(run)
        for axis, segment in self.axis_selector.segments.items():
            segment.setVisible(axis in self._coordinates_by_axis)
        if self._coordinates_by_axis and (
            previous_axes != list(self._coordinates_by_axis) or self.axis_selector.get_value() is None
        ):
            self.axis_selector.set_value(next(iter(self._coordinates_by_axis)))
        self._refresh_view()

    def stop_computation(self) -> None:
        """Cancel any running computation, which frees its cores."""
        self._cancel_task()
        self._set_state(
            is_computing=False,
            is_missing=not (self._run and get_cached_curve(self._run, self.axis_selector.get_value())),
        )

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh_view()

    def hideEvent(self, event: QHideEvent) -> None:
        self._cancel_task()

    def _refresh_view(self, is_user_selected: bool = False, _: object = None) -> None:
        self._cancel_task()
        run = self._run
        axis = self.axis_selector.get_value()
        if not (run and self._coordinates_by_axis and self.isVisible()):
            return
        curve = get_cached_curve(run, axis)
        nan_scores = (math.nan,) * len(self._coordinates_by_axis[axis])
        self._show_curve(run, curve or ScoreCurve(axis, self._coordinates_by_axis[axis], nan_scores, nan_scores))
        should_compute = not curve and (is_user_selected or (self._auto_compute and axis is not None))
        self._set_state(is_computing=should_compute, is_missing=not curve)
        if should_compute:
            self._debounce_timer.start(0 if is_user_selected else _DEBOUNCE_MILLISECONDS)

    def _compute_curve(self, is_requested: bool) -> None:
        run = self._run
        axis = self.axis_selector.get_value()
        cancel_event = threading.Event()
        assert run

        def compute_curves() -> None:
            from ....engine.parallel import CancelledError

            if cancel_event.is_set():
                return
            calculator = CurveCalculator(run, axis)
            if is_requested or calculator.estimated_cpu_seconds <= _AUTO_COMPUTE_BUDGET_SECONDS:
                with suppress(CancelledError):
                    for curve in calculator.iter_partial_curves(cancel_event):
                        call_on_gui_thread(self, partial(self._handle_curve_updated, cancel_event, run, curve))

        self._cancel_event = cancel_event
        self.destroyed.connect(lambda: cancel_event.set())
        self._set_state(is_computing=True, is_missing=True)
        CURVE_QUEUE.submit_task(
            self,
            compute_curves,
            partial(self._handle_finished, cancel_event),
            partial(self._handle_finished, cancel_event),
        )

    def _handle_curve_updated(self, cancel_event: threading.Event, run: Run, curve: ScoreCurve) -> None:
        if cancel_event is self._cancel_event:
            self._show_curve(run, curve, throttled=True)

    def _handle_finished(self, cancel_event: threading.Event, error: Exception | None) -> None:
        if cancel_event is self._cancel_event:
            self.stop_computation()
        if error:
            raise error

    def _cancel_task(self) -> None:
        self._debounce_timer.stop()
        if self._cancel_event:
            self._cancel_event.set()
            self._cancel_event = None

    def _show_curve(self, run: Run, curve: ScoreCurve, throttled: bool = False) -> None:
        self.plot_view.show_plot(
            ScoreCurvePlot(curve, run.model.task.scorer, run.parameters),
            partial(build_score_curve_table, curve),
            throttled,
        )

    def _set_state(self, is_computing: bool, is_missing: bool) -> None:
        self.status_label.setText(tr("Fitting…") if is_computing else "")
        self.stop_button.setVisible(is_computing)
        self.compute_button.setVisible(is_missing and not is_computing)


def _get_help_text() -> str:
    return tr(
        "Where both scores are poor, the model is too simple: it underfits. "
        "Where it does much better on its training rows than in cross-validation, it overfits."
    )
