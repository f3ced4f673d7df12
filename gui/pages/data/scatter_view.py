"""The interactive scatter plot: a click selects a row, a drag selects a box of rows, and the wheel zooms."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent, QPen, QWheelEvent

from ....engine.common import FloatArray, tr
from ...services import theme
from ...widgets import PlotView, format_tooltip, paint_marker
from .scatter_plot import ScatterPlot

#: The maximum distance in pixels between the mouse and the point that it selects.
_PICK_RADIUS = 12
#: The distance in pixels that the mouse must move to start a drag.
_MIN_DRAG_DISTANCE = 6
_ZOOM_PER_WHEEL_STEP = 0.8


class ScatterView(PlotView):
    """Shows a `ScatterPlot`. Point indices refer to its query rows if it has any, or else to the dataset."""

    #: Emitted with the index of the clicked point.
    point_clicked = Signal(int)
    #: Emitted with the indices of the points in the box, or with None when the box is cleared.
    box_selected = Signal(object)
    #: Emitted with the zoom center in data coordinates, and the factor to scale the limits by.
    zoom_requested = Signal(float, float, float)
    zoom_reset_requested = Signal()

    def __init__(self, describe_row: Callable[[int], str]) -> None:
        """`describe_row` returns the tooltip for a dataset row index."""
        super().__init__(tr("Scatter plot"))
        self.setMouseTracking(True)
        self._describe_row = describe_row
        self.selected_index: int | None = None
        self._hovered_index: int | None = None
        self._press_position: QPointF | None = None
        #: Whether the press is the second of a double click, which can still become a drag.
        self._is_double_click = False
        #: In data coordinates.
        self._selection_box: QRectF | None = None
        self._query_marker: tuple[FloatArray, int | None] | None = None

    def select_point(self, index: int | None) -> None:
        """Highlight the point `index`, or no point if it is None."""
        self.selected_index = index
        self.update()

    def clear_box(self) -> None:
        """Remove the selection box without emitting `box_selected`."""
        self._selection_box = None
        self.update()

    def set_query_marker(self, point: FloatArray | None, class_index: int | None = None) -> None:
        """Mark a typed row at `point` with its predicted class. A point outside the limits is clamped to them."""
        self._query_marker = None if point is None or np.isnan(point).any() else (point, class_index)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if (plot := self._get_scatter_plot()) is None:
            return
        palette = theme.get_palette()
        zoom = theme.get_zoom()
        points = (plot.query_points or plot.data_points).points
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self._query_marker:
                self._paint_query_marker(painter, plot, *self._query_marker)
            axes_rect = self._map_rect_from_data(_get_data_rect(plot))
            painter.setClipRect(axes_rect.adjusted(-12, -12, 12, 12))
            if self._selection_box is not None:
                fill_color = QColor(palette.accent)
                fill_color.setAlphaF(0.12)
                painter.setPen(QColor(palette.accent))
                painter.setBrush(fill_color)
                painter.drawRect(self._map_rect_from_data(self._selection_box) & axes_rect)
            painter.setBrush(Qt.BrushStyle.NoBrush)
            for index, color, width in (
                (self._hovered_index, palette.muted, 1.5),
                (self.selected_index, palette.accent, 3),
            ):
                if index is not None and index < len(points) and np.isfinite(points[index]).all():
                    for pen in QPen(QColor(palette.surface), width + 3), QPen(QColor(color), width):
                        painter.setPen(pen)
                        painter.drawEllipse(self.map_from_data(0, *points[index]), 11 * zoom, 11 * zoom)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        starts_selection = event.button() == Qt.MouseButton.LeftButton and self._get_scatter_plot()
        self._press_position = event.position() if starts_selection else None
        self._is_double_click = event.type() == QEvent.Type.MouseButtonDblClick

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        plot = self._get_scatter_plot()
        if plot and not plot.query_points and self._press_position is not None and self._is_drag(event):
            self._selection_box = QRectF(
                self.map_to_data(0, self._press_position), self.map_to_data(0, event.position())
            ).normalized()
            self._set_hovered_point(None)
            self.update()
        else:
            self._set_hovered_point(self._find_nearest_point(event.position()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        plot = self._get_scatter_plot()
        is_drag = self._is_drag(event)
        if self._press_position is None or plot is None:
            return
        self._press_position = None
        if is_drag and (box := self._selection_box) is not None:
            points = plot.data_points.points
            is_inside = (points >= (box.left(), box.top())) & (points <= (box.right(), box.bottom()))
            self.box_selected.emit(np.flatnonzero(is_inside.all(axis=1)))
        elif self._is_double_click:
            self.zoom_reset_requested.emit()
        elif (index := self._find_nearest_point(event.position())) is not None:
            self.point_clicked.emit(index)
        elif self._selection_box is not None:
            self.clear_box()
            self.box_selected.emit(None)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if location := self.locate_point(event.position()):
            axes_index, x, y = location
            if axes_index == 0:
                self.zoom_requested.emit(x, y, _ZOOM_PER_WHEEL_STEP ** (event.angleDelta().y() / 120))

    def leaveEvent(self, event: QEvent) -> None:
        self._set_hovered_point(None)

    def _get_scatter_plot(self) -> ScatterPlot | None:
        """Return the displayed plot, or None if there is none."""
        return self.displayed_plot if isinstance(self.displayed_plot, ScatterPlot) else None

    def _is_drag(self, event: QMouseEvent) -> bool:
        return (
            self._press_position is not None
            and (event.position() - self._press_position).manhattanLength() > _MIN_DRAG_DISTANCE
        )

    def _map_rect_from_data(self, box: QRectF) -> QRectF:
        return QRectF(self.map_from_data(0, box.left(), box.bottom()), self.map_from_data(0, box.right(), box.top()))

    def _find_nearest_point(self, position: QPointF) -> int | None:
        if (plot := self._get_scatter_plot()) is None:
            return None
        data_rect = _get_data_rect(plot)
        points = (plot.query_points or plot.data_points).points
        pixel_rect = self._map_rect_from_data(data_rect)
        cursor = self.map_to_data(0, position)
        dx = (points[:, 0] - cursor.x()) * (pixel_rect.width() / data_rect.width())
        dy = (points[:, 1] - cursor.y()) * (pixel_rect.height() / data_rect.height())
        squared_distances = dx * dx + dy * dy
        nearby_indices = np.flatnonzero(squared_distances <= (_PICK_RADIUS * theme.get_zoom()) ** 2)
        return int(nearby_indices[squared_distances[nearby_indices].argmin()]) if len(nearby_indices) else None

    def _set_hovered_point(self, index: int | None) -> None:
        if index != self._hovered_index:
            self._hovered_index = index
            plot = self._get_scatter_plot()
            self.setCursor(Qt.CursorShape.ArrowCursor if index is None else Qt.CursorShape.PointingHandCursor)
            self.setToolTip(
                "" if index is None or not plot or plot.query_points else format_tooltip(self._describe_row(index))
            )
            self.update()

    def _paint_query_marker(
        self, painter: QPainter, plot: ScatterPlot, point: FloatArray, class_index: int | None
    ) -> None:
        palette = theme.get_palette()
        zoom = theme.get_zoom()
        center = self.map_from_data(0, *np.clip(point, *np.transpose(plot.limits)))
        axes_rect = self._map_rect_from_data(_get_data_rect(plot))
        painter.setPen(theme.mix_colors(palette.surface, palette.accent, 0.55))
        painter.drawLine(QPointF(axes_rect.left(), center.y()), QPointF(axes_rect.right(), center.y()))
        painter.drawLine(QPointF(center.x(), axes_rect.top()), QPointF(center.x(), axes_rect.bottom()))
        painter.setPen(QPen(QColor(palette.accent), 2.5))
        painter.setBrush(QColor(palette.surface))
        painter.drawEllipse(center, 11 * zoom, 11 * zoom)
        if class_index is None:
            painter.setBrush(QColor(palette.accent))
            painter.drawEllipse(center, 4 * zoom, 4 * zoom)
        else:
            paint_marker(painter, center, 6 * zoom, class_index, palette)


def _get_data_rect(plot: ScatterPlot) -> QRectF:
    (left, right), (bottom, top) = plot.limits
    return QRectF(left, bottom, right - left, top - bottom)
