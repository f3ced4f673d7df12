"""The scatter plot with its axis selectors, legend and caption."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtWidgets import QCheckBox, QFrame

from ....engine.common import FloatArray, format_number, tr, truncate_name
from ....engine.datasets import PrecomputedKernelEncoder
from ....engine.svm import TargetType
from ...services import READ_QUEUE
from ...widgets import (
    ERROR_MARKER,
    ElidedLabel,
    Legend,
    ValueComboBox,
    create_hbox,
    create_label,
    create_tool_button,
    create_vbox,
    format_tooltip,
)
from .predictions import DatasetPredictions, QueryPredictions, get_displayed_classes
from .projection import COMPONENT_AXES, DerivedAxis, PlotAxis, Projection
from .scatter_plot import AxisLimits, PointSet, ScatterPlot, build_overlay
from .scatter_view import ScatterView

_PADDING_FRACTION = 0.05
_MIN_ZOOM_FRACTION = 1e-4
_MAX_LISTED_CLASSES = 12


@dataclass(frozen=True, eq=False)
class _PlotRequest:
    """The inputs of one scatter plot."""

    projection: Projection
    predictions: DatasetPredictions | None
    axes: tuple[PlotAxis, PlotAxis]
    limits: AxisLimits | None
    marks_errors: bool
    query: QueryPredictions | None


class ScatterCard(QFrame):
    """Holds a `ScatterView` and its controls, and builds its plots in the background."""

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("card", "raised")
        self.view = ScatterView(self._describe_row)
        self.y_axis_combo, self.x_axis_combo = (
            ValueComboBox({}, tooltip, shrinkable=True) for tooltip in (tr("Vertical axis"), tr("Horizontal axis"))
        )
        self.errors_check_box = QCheckBox(tr("Mark mistakes"))
        self.errors_check_box.setChecked(True)
        self.reset_zoom_button = create_tool_button(tr("Show all"), self._reset_zoom, tr("Undo the zoom"))
        self.reset_zoom_button.hide()
        self.legend = Legend()
        self.caption_label = ElidedLabel("quiet")
        controls = create_hbox(
            (self.y_axis_combo, 1),
            create_label(tr("against"), "quiet"),
            (self.x_axis_combo, 1),
            self.errors_check_box,
            spacing=8,
        )
        layout = create_vbox(
            controls,
            (self.view, 1),
            create_hbox((self.legend, 1), self.reset_zoom_button),
            self.caption_label,
            spacing=2,
        )
        layout.setContentsMargins(14, 12, 14, 10)
        self.setLayout(layout)
        self._projection: Projection | None = None
        self._predictions: DatasetPredictions | None = None
        self._limits: AxisLimits | None = None
        self._query: QueryPredictions | None = None
        self._latest_request: _PlotRequest | None = None
        self._is_building = False
        #: The names of the available axes, and the user's selection, which is kept while those names are unchanged.
        self._user_axes: tuple[dict[PlotAxis, str], tuple[PlotAxis, PlotAxis]] | None = None
        for combo in self.y_axis_combo, self.x_axis_combo:
            combo.value_selected.connect(self._handle_axis_selected)
        self.errors_check_box.clicked.connect(self._request_plot)
        self.view.zoom_requested.connect(self._handle_zoom_requested)
        self.view.zoom_reset_requested.connect(self._reset_zoom)

    def clear_data(self) -> None:
        """Remove the rows, their plot and its legend."""
        self._projection = self._predictions = self._limits = self._query = self._latest_request = None
        self.view.clear()
        self.legend.show_entries([])
        self.caption_label.setText("")
        self.view.setEnabled(False)
        self.view.select_point(None)
        self.view.clear_box()
        self.view.set_query_marker(None)

    def show_projection(self, projection: Projection) -> None:
        """Plot the rows of `projection` on the user's axes if they still apply, or else on the default axes."""
        self._projection = projection
        axis_names = projection.get_axis_names()
        axes = (
            self._user_axes[1]
            if self._user_axes and self._user_axes[0] == axis_names
            else projection.get_default_axes()
        )
        for combo, axis in zip((self.x_axis_combo, self.y_axis_combo), axes, strict=True):
            combo.set_items(axis_names)
            combo.set_value(axis)
        self._request_plot()

    def show_predictions(self, predictions: DatasetPredictions) -> None:
        """Add the errors and the decision overlay of `predictions` to the plot."""
        self._predictions = predictions
        self._request_plot()

    def show_query(self, query: QueryPredictions | None) -> None:
        """Show predicted rows: those of a file in front of the faded dataset, or a marker for a typed row."""
        needs_replot = any(rows and not rows.is_manual for rows in (self._query, query))
        self._query = query
        if needs_replot:
            self.view.select_point(None)
            self._request_plot()
        self._update_query_marker()

    def _get_selected_axes(self) -> tuple[PlotAxis, PlotAxis]:
        return self.x_axis_combo.get_value(), self.y_axis_combo.get_value()

    def _handle_axis_selected(self) -> None:
        if self._projection:
            self._user_axes = self._projection.get_axis_names(), self._get_selected_axes()
            self.view.clear_box()
            self.view.box_selected.emit(None)
            self._reset_zoom()

    def _reset_zoom(self) -> None:
        self._limits = None
        self._request_plot()

    def _handle_zoom_requested(self, x: float, y: float, factor: float) -> None:
        if not (self._projection and isinstance(plot := self.view.displayed_plot, ScatterPlot)):
            return
        center = np.array([[x], [y]])
        full_limits = np.array(_compute_limits(plot.data_points.points))
        limits = center + (np.array(self._limits or plot.limits) - center) * factor
        zoom_fraction = (np.ptp(limits, axis=1) / np.ptp(full_limits, axis=1)).min()
        if zoom_fraction >= 1:
            self._reset_zoom()
        elif zoom_fraction > _MIN_ZOOM_FRACTION:
            (left, right), (bottom, top) = limits.tolist()
            self._limits = (left, right), (bottom, top)
            self._request_plot()

    def _request_plot(self) -> None:
        """Build the plot in the background. Requests that arrive during a build are coalesced into the latest."""
        self.reset_zoom_button.setVisible(self._limits is not None)
        if not self._projection or (DerivedAxis.SCORE in self._get_selected_axes() and not self._predictions):
            return
        query = None if self._query and self._query.is_manual else self._query
        self._latest_request = _PlotRequest(
            projection=self._projection,
            predictions=self._predictions,
            axes=self._get_selected_axes(),
            limits=self._limits,
            marks_errors=self.errors_check_box.isChecked(),
            query=query,
        )
        if not self._is_building:
            self._is_building = True
            READ_QUEUE.submit_task(
                self,
                partial(_build_plot, self._latest_request),
                partial(self._handle_plot_built, self._latest_request),
                self._handle_error,
            )

    def _handle_error(self, error: Exception) -> None:
        self._is_building = False
        raise error

    def _handle_plot_built(self, request: _PlotRequest, plot: ScatterPlot) -> None:
        self._is_building = False
        if request.projection is self._projection:
            self.view.show_plot(plot)
            self.view.setEnabled(True)
            self.legend.show_entries(_build_legend_entries(request))
            self.caption_label.setText(_format_caption(request, plot))
            self.caption_label.setToolTip(format_tooltip(self.caption_label.text() + "\n" + _get_mouse_help()))
            target_type = request.projection.dataset.schema.target_type
            self.errors_check_box.setText(
                tr("Mark large errors") if target_type == TargetType.CONTINUOUS else tr("Mark mistakes")
            )
            self.errors_check_box.setVisible(request.projection.model is not None and target_type != TargetType.NONE)
            self._update_query_marker()
        if request is not self._latest_request:
            self._request_plot()

    def _update_query_marker(self) -> None:
        if self._projection and self._query and self._query.is_manual:
            point_set = _project_query(self._projection, self._get_selected_axes(), self._query)
            self.view.set_query_marker(
                point_set.points[0], int(point_set.targets[0]) if self._projection.dataset.classes else None
            )
        else:
            self.view.set_query_marker(None)

    def _describe_row(self, row_index: int) -> str:
        if not self._projection or row_index >= len(dataset := self._projection.dataset):
            return ""

        def format_target(value: float) -> str:
            return (
                truncate_name(get_displayed_classes(dataset.schema)[int(value)])
                if dataset.classes
                else format_number(value, 5)
            )

        lines = [tr("Line {line}").format(line=dataset.lines[row_index])]
        if dataset.schema.target_type != TargetType.NONE:
            lines.append(tr("True: {answer}").format(answer=format_target(dataset.labels[row_index])))
        if self._predictions:
            lines.append(tr("SVM: {answer}").format(answer=format_target(self._predictions.y_pred[row_index])))
        return "\n".join(lines)


def _build_plot(request: _PlotRequest) -> ScatterPlot:
    projection = request.projection
    predictions = request.predictions
    x_axis, y_axis = request.axes
    dataset = projection.dataset
    target_type = dataset.schema.target_type
    scores = predictions.decision_values if predictions else None
    points = np.column_stack([projection.get_dataset_coordinates(axis, scores) for axis in request.axes])
    query_points = _project_query(projection, request.axes, request.query) if request.query else None
    limits = request.limits or _compute_limits(np.vstack([points, query_points.points]) if query_points else points)
    targets = predictions.y_pred if predictions and target_type == TargetType.NONE else dataset.labels
    target_name = "" if DerivedAxis.TARGET in request.axes else dataset.schema.label_name
    support_indices = None
    if predictions:
        support_indices = predictions.run.support_indices[predictions.run.model.predictor.solution.nonzero_support_mask]
    return ScatterPlot(
        data_points=PointSet(points, targets),
        axis_labels=(projection.format_axis_label(x_axis), projection.format_axis_label(y_axis)),
        limits=limits,
        colorbar_label=target_name if target_type == TargetType.CONTINUOUS else None,
        error_mask=predictions.error_mask if predictions and request.marks_errors else None,
        support_indices=support_indices,
        overlay=build_overlay(projection, predictions, request.axes, limits) if predictions else None,
        query_points=query_points,
    )


def _project_query(projection: Projection, axes: tuple[PlotAxis, PlotAxis], query: QueryPredictions) -> PointSet:
    points = np.column_stack([projection.compute_query_coordinates(axis, query.values, query.scores) for axis in axes])
    return PointSet(np.where(np.isnan(query.scores)[:, None], np.nan, points), query.y_pred)


def _compute_limits(points: FloatArray) -> AxisLimits:
    low = np.nanmin(points, axis=0)
    high = np.nanmax(points, axis=0)
    magnitude = abs(high)
    range_padding = np.maximum(_PADDING_FRACTION * (high - low), magnitude * 1e-9)
    constant_padding = np.maximum(1, magnitude / 10)
    padding = np.where(high > low, range_padding, constant_padding)
    left, bottom = (low - padding).tolist()
    right, top = (high + padding).tolist()
    return (left, right), (bottom, top)


def _build_legend_entries(request: _PlotRequest) -> list[tuple[int | None, str]]:
    predictions = request.predictions
    dataset = request.projection.dataset
    target_type = dataset.schema.target_type
    class_names = () if target_type == TargetType.NONE and not predictions else get_displayed_classes(dataset.schema)
    entries: list[tuple[int | None, str]] = [
        (class_index, truncate_name(name, 16)) for class_index, name in enumerate(class_names[:_MAX_LISTED_CLASSES])
    ]
    if len(class_names) > _MAX_LISTED_CLASSES:
        entries.append((None, "…"))
    if not predictions or not request.marks_errors or request.query or target_type == TargetType.NONE:
        return entries
    counts = {
        "count": int(predictions.error_mask.sum()),
        "tested": int(predictions.error_mask[predictions.test_mask].sum()),
    }
    if target_type == TargetType.CONTINUOUS:
        template = tr("{count:,} off by over {limit}, twice the RMSE (test rows: {tested:,})")
        return [(ERROR_MARKER, template.format(limit=format_number(predictions.large_error_threshold), **counts))]
    template = (
        tr("{count:,} wrong")
        if predictions.run.is_tested_on_all_samples
        else tr("{count:,} wrong (test rows: {tested:,})")
    )
    if predictions.model.rho_offset != predictions.run.model.rho_offset:
        template = tr("{count:,} wrong at the trial threshold")
    error_entry = (ERROR_MARKER, template.format(**counts))
    # The legend is elided at its end, so the error count precedes a long list of classes.
    return [error_entry, *entries] if len(entries) > 3 else [*entries, error_entry]


def _format_caption(request: _PlotRequest, plot: ScatterPlot) -> str:
    if request.query:
        return tr("The new rows with their predictions, over the faded data.")
    if not request.predictions:
        return tr("Scoring…") if request.projection.model else tr("No SVM has been trained on these rows yet.")
    if plot.overlay:
        return plot.overlay.caption + (" " + tr("Rings: support vectors.") if plot.shows_support_vectors else "")
    if set(request.axes) & set(COMPONENT_AXES):
        template = tr("A projection of {count:,} dimensions (PCA), which cannot show the boundary.")
        if not request.projection.dataset.classes:
            template = tr("A projection of {count:,} dimensions (PCA).")
        if isinstance(request.projection.dataset.encoder, PrecomputedKernelEncoder):
            template = tr("A projection of the kernel's space (kernel PCA).")
        return template.format(count=len(request.projection.components.directions))
    return tr("The SVM sees more than these two axes show.")


def _get_mouse_help() -> str:
    return tr("Click a point to find its row, drag a box to list its rows, and turn the wheel to zoom.")
