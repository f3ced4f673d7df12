"""Plot widgets, including a zoomable ROC plot. matplotlib renders off the GUI thread, so no plot blocks the window."""

import gc
import time
from dataclasses import dataclass, replace
from functools import cache, partial

from PySide6.QtCore import QEvent, QObject, QPoint, QPointF, QRect, QRectF, QTimer, Signal
from PySide6.QtGui import QColor, QGuiApplication, QImage, QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QRubberBand, QSizePolicy, QWidget

from ...engine.common import WriteError, tr, write_file
from ...engine.reporting import Table
from ...engine.reporting.plots import FULL_ROC_LIMITS, Palette, Plot, RocComparisonPlot, RocLimits, RocPlot
from ..services import RENDER_QUEUE, LatestTaskRunner, theme
from . import dialogs
from .controls import create_tool_button

_DPI = 96
#: The smallest range of rates to which an ROC axis can be zoomed.
_MIN_ZOOM_SPAN = 1e-5
_DRAG_POLL_INTERVAL_MILLISECONDS = 100
_SAVE_BUTTON_EVENTS = (
    QEvent.Type.Resize,
    QEvent.Type.Enter,
    QEvent.Type.Leave,
    QEvent.Type.FocusIn,
    QEvent.Type.FocusOut,
)
_IMAGE_FORMATS = ("png", "svg", "pdf")


@dataclass(frozen=True)
class _RenderRequest:
    plot: Plot
    palette: Palette
    width: int
    height: int
    pixel_ratio: float
    zoom: float

    def is_same_as(self, other: _RenderRequest) -> bool:
        """Return whether both requests give the same image. Plots are compared by identity."""
        return (
            self.plot is other.plot
            and self.palette == other.palette
            and (self.width, self.height) == (other.width, other.height)
            and (self.pixel_ratio, self.zoom) == (other.pixel_ratio, other.zoom)
        )


@dataclass(frozen=True)
class _RenderedPlot:
    request: _RenderRequest
    image: QImage
    #: For each axes: its rectangle in the widget, and the same rectangle in data coordinates.
    axes_rects: list[tuple[QRectF, QRectF]]
    render_seconds: float
    #: The exception that rendering raised, in which case `image` is empty.
    error: Exception | None = None


class PlotView(QWidget):
    """Displays a `Plot`. The previous image stays until the next is rendered, or `discard_image` is called."""

    #: `displayed_plot` has changed.
    image_changed = Signal()

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setMinimumSize(240, 170)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.plot: Plot | None = None
        self._build_table: partial[Table] | None = None
        self._rendered_plot: _RenderedPlot | None = None

        self._render_runner: LatestTaskRunner[_RenderedPlot] = LatestTaskRunner(
            self, RENDER_QUEUE, self._handle_rendered
        )
        self._is_throttled = False
        self._render_timer = QTimer(self, singleShot=True)
        self._render_timer.timeout.connect(self._render_if_stale)
        self._save_button = create_tool_button(tr("Save…"), self.save_plot, tr("Save this plot as PNG, SVG or PDF"))
        self._save_button.setProperty("quiet", False)
        self._save_button.setParent(self)
        for widget in (self, self._save_button):
            widget.installEventFilter(self)

    def show_plot(self, plot: Plot, table: partial[Table] | None = None, throttled: bool = False) -> None:
        """Display `plot`. `table` builds its data for saving as CSV.

        If `throttled` is true, rendering is rate-limited to leave CPU time to a search, and paused during a drag.
        """
        self.plot = plot
        self._build_table = table
        self._is_throttled = throttled
        if not (throttled and self._render_timer.isActive()):
            self._render_timer.start(0)

    def clear(self) -> None:
        """Remove the plot and its image. Call it when the next plot is of another model."""
        self.plot = self._build_table = None
        self.discard_image()

    def discard_image(self) -> None:
        """Show a blank area until `plot` has been rendered again, and cancel any rendering in progress."""
        self._rendered_plot = None
        self._render_runner.cancel_task()
        self._render_timer.stop()
        self.update()
        self.image_changed.emit()

    @property
    def is_up_to_date(self) -> bool:
        """Whether the displayed image matches the current plot, size and theme."""
        request = self._build_request()
        return bool(request and self._rendered_plot and self._rendered_plot.request.is_same_as(request))

    @property
    def displayed_plot(self) -> Plot | None:
        """The plot that is on the screen, which may lag behind `plot`."""
        return self._rendered_plot.request.plot if self._rendered_plot else None

    def locate_point(self, point: QPointF) -> tuple[int, float, float] | None:
        """Return the index of the axes under the widget position `point` and its data coordinates, or None."""
        if self._rendered_plot is None:
            return None
        for axes_index, (widget_rect, _) in enumerate(self._rendered_plot.axes_rects):
            if widget_rect.contains(point):
                data_point = self.map_to_data(axes_index, point)
                return axes_index, data_point.x(), data_point.y()
        return None

    def map_to_data(self, axes_index: int, point: QPointF) -> QPointF:
        """Convert a widget position to the data coordinates of the axes at `axes_index`."""
        assert self._rendered_plot
        return _map_point(point, *self._rendered_plot.axes_rects[axes_index])

    def map_from_data(self, axes_index: int, x: float, y: float) -> QPointF:
        """Convert data coordinates of the axes at `axes_index` to a widget position."""
        assert self._rendered_plot
        widget_rect, data_rect = self._rendered_plot.axes_rects[axes_index]
        return _map_point(QPointF(x, y), data_rect, widget_rect)

    def save_plot(self) -> None:
        """Prompt for a path, and save the plot as an image or its data as CSV."""
        plot = self.plot
        table = self._build_table
        file_types = {suffix: suffix.upper() for suffix in _IMAGE_FORMATS} | ({"csv": tr("Plot data")} if table else {})
        if plot is None:
            return
        path = dialogs.prompt_save_path(self, tr("Save the plot"), self.accessibleName(), file_types)
        if path is None:
            return
        suffix = path.suffix[1:].lower()
        inches = (max(self.width() / _DPI, 6), max(self.height() / _DPI, 4.5))
        if suffix not in file_types:
            raise WriteError(tr("The name must end in one of: {suffixes}.").format(suffixes=", ".join(file_types)))

        def write() -> None:
            from ...engine.reporting.plots import render_plot

            write_file(path, table().to_csv() if table and suffix == "csv" else render_plot(plot, suffix, inches))

        dialogs.save_in_background(self, path, write)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.get_palette().surface))
            if self._rendered_plot:
                painter.drawImage(0, 0, self._rendered_plot.image)
        if not self._render_timer.isActive() and not self.is_up_to_date:
            self._render_timer.start(0)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Move the save button out of view unless hovered or focused. Hiding it would remove it from the tab order."""
        if event.type() in _SAVE_BUTTON_EVENTS:
            size = self._save_button.sizeHint()
            is_visible = self.underMouse() or self._save_button.hasFocus()
            self._save_button.resize(size)
            self._save_button.move(self.width() - size.width(), 0 if is_visible else -size.height())
        return False

    def _build_request(self) -> _RenderRequest | None:
        if self.plot is None:
            return None
        return _RenderRequest(
            self.plot, theme.get_palette(), self.width(), self.height(), self.devicePixelRatioF(), theme.get_zoom()
        )

    def _render_if_stale(self) -> None:
        request = self._build_request()
        if self._is_throttled and QGuiApplication.mouseButtons():
            # Freeing a figure holds the GIL for most of a frame, which would make a drag stutter.
            self._render_timer.start(_DRAG_POLL_INTERVAL_MILLISECONDS)
        elif request and self.isVisible() and not self._render_runner.is_pending and not self.is_up_to_date:
            self._render_runner.submit_task(object(), partial(_try_render_request, request))
            # A figure is thousands of objects in reference cycles. Collecting several at once causes a long pause.
            RENDER_QUEUE.submit_task(self, gc.collect)

    def _handle_rendered(self, rendered_plot: _RenderedPlot) -> None:
        self._rendered_plot = rendered_plot
        # When throttled, wait five times as long as the rendering took.
        delay_milliseconds = round(min(5000 * rendered_plot.render_seconds, 700)) if self._is_throttled else 0
        self._render_timer.start(delay_milliseconds)
        self.update()
        self.image_changed.emit()
        if rendered_plot.error:
            raise rendered_plot.error


def _map_point(point: QPointF, source: QRectF, target: QRectF) -> QPointF:
    x_fraction = (point.x() - source.x()) / source.width()
    y_fraction = (point.y() - source.y()) / source.height()
    return QPointF(target.x() + x_fraction * target.width(), target.y() + y_fraction * target.height())


@cache
def _freeze_libraries() -> None:
    """Exclude matplotlib's modules from garbage collection, whose traversal of them would block every thread."""
    gc.freeze()


def _try_render_request(request: _RenderRequest) -> _RenderedPlot:
    """Render `request`. A failure gives an empty image, so that the same request is not retried."""
    try:
        return _render_request(request)
    except Exception as error:
        return _RenderedPlot(request, QImage(), axes_rects=[], render_seconds=0, error=error)


def _render_request(request: _RenderRequest) -> _RenderedPlot:
    from ...engine.reporting.plots import draw_on_canvas

    ratio = request.pixel_ratio
    dpi = _DPI * request.zoom
    inches = (request.width / dpi, request.height / dpi)
    _freeze_libraries()
    start = time.perf_counter()
    with draw_on_canvas(request.plot, request.palette, inches, dpi * ratio) as canvas:
        canvas.draw()  # type: ignore[no-untyped-call]
        pixels = canvas.buffer_rgba()  # type: ignore[no-untyped-call]
        height, width, _ = pixels.shape
        image = QImage(pixels, width, height, QImage.Format.Format_RGBA8888).convertToFormat(QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(ratio)
        axes_rects = []
        for axes in canvas.figure.axes:
            box = axes.bbox
            (left, right) = axes.get_xlim()
            (bottom, top) = axes.get_ylim()
            widget_rect = QRectF(box.x0 / ratio, (height - box.y1) / ratio, box.width / ratio, box.height / ratio)
            axes_rects.append((widget_rect, QRectF(left, top, right - left, bottom - top)))
    return _RenderedPlot(request, image, axes_rects, time.perf_counter() - start)


class ZoomableRocView(PlotView):
    """An ROC plot that zooms with the wheel or a rubber band, and resets on a double click."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._rubber_band = QRubberBand(QRubberBand.Shape.Rectangle, self)
        self._drag_origin: QPoint | None = None

    @property
    def limits(self) -> RocLimits:
        """The visible range as (left, right, bottom, top), in rates from 0 to 1."""
        return self.plot.limits if isinstance(self.plot, RocPlot | RocComparisonPlot) else FULL_ROC_LIMITS

    def set_limits(self, limits: RocLimits) -> None:
        """Zoom to `limits`, clipped to [0, 1]. A range narrower than `_MIN_ZOOM_SPAN` is ignored."""
        left, right, bottom, top = (min(max(edge, 0.0), 1.0) for edge in limits)
        if isinstance(self.plot, RocPlot | RocComparisonPlot) and min(right - left, top - bottom) >= _MIN_ZOOM_SPAN:
            self.show_plot(replace(self.plot, limits=(left, right, bottom, top)), self._build_table)

    def wheelEvent(self, event: QWheelEvent) -> None:
        location = self.locate_point(event.position())
        if location is None:
            return
        _, x_percent, y_percent = location
        x = x_percent / 100
        y = y_percent / 100
        factor = 0.7 ** (event.angleDelta().y() / 120)
        left, right, bottom, top = (
            center + (edge - center) * factor for center, edge in zip((x, x, y, y), self.limits, strict=True)
        )
        self.set_limits((left, right, bottom, top))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._drag_origin = event.position().toPoint()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._drag_origin is not None:
            self._rubber_band.setGeometry(QRect(self._drag_origin, event.position().toPoint()).normalized())
            self._rubber_band.show()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        box = self._rubber_band.geometry().toRectF()
        was_dragged = self._rubber_band.isVisible()
        self._drag_origin = None
        self._rubber_band.hide()
        if was_dragged and self.displayed_plot and min(box.width(), box.height()) > 8:
            bottom_left = self.map_to_data(0, box.bottomLeft()) / 100
            top_right = self.map_to_data(0, box.topRight()) / 100
            self.set_limits((bottom_left.x(), top_right.x(), bottom_left.y(), top_right.y()))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.set_limits(FULL_ROC_LIMITS)
