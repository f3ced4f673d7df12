"""The mapping between data coordinates and pixels, and the functions that paint fits and points."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath, QPen, QPolygonF

from ....engine.common import FloatArray, IntArray
from ....engine.playground import DecisionGeometry, PlotExtent
from ....engine.reporting.plots import Palette
from ...services import theme
from ...widgets import ERROR_MARKER, create_transparent_image, paint_marker

#: The opacity of a class's colour at the highest confidence.
_MAX_REGION_OPACITY = 0.3


@dataclass(frozen=True)
class Viewport:
    """A widget's size in pixels, with the data origin at its centre and y pointing up."""

    width: int
    height: int
    #: Pixels per data unit.
    scale: float

    @property
    def extent(self) -> PlotExtent:
        """The visible area, in data units."""
        return PlotExtent(self.width / 2 / self.scale, self.height / 2 / self.scale)

    def map_to_pixels(self, coordinates: FloatArray) -> FloatArray:
        """Convert data `coordinates` of shape (..., 2) to pixels."""
        return np.asarray(coordinates * (self.scale, -self.scale) + (self.width / 2, self.height / 2))

    def map_from_pixel(self, pixel: QPointF) -> tuple[float, float]:
        """Convert `pixel` to data coordinates, clipped so that a point there is still visible."""
        x = min(max(pixel.x(), 8), self.width - 8)
        y = min(max(pixel.y(), 8), self.height - 8)
        return (x - self.width / 2) / self.scale, (self.height / 2 - y) / self.scale


def create_polygon(pixels: FloatArray) -> QPolygonF:
    """Return a polygon with the vertices `pixels`, of shape (vertex_count, 2)."""
    return QPolygonF([QPointF(x, y) for x, y in pixels.tolist()])


def paint_lines(
    painter: QPainter, lines: Iterable[FloatArray], color: QColor | str, width: float, dashes: tuple[float, ...] = ()
) -> None:
    """Paint polylines whose vertices are in pixels. `width` is scaled by the theme's zoom."""
    pen = QPen(QColor(color), width * theme.get_zoom(), c=Qt.PenCapStyle.FlatCap, j=Qt.PenJoinStyle.BevelJoin)
    if dashes:
        pen.setDashPattern(dashes)
    painter.setPen(pen)
    for line in lines:
        painter.drawPolyline(create_polygon(line))


def paint_border(painter: QPainter, rect: QRectF, palette: Palette) -> None:
    """Paint a card's rounded border over the contents of `rect`."""
    corners = QPainterPath()
    border_rect = rect.adjusted(0.5, 0.5, -0.5, -0.5)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    corners.addRect(rect)
    corners.addRoundedRect(border_rect, 9, 9)
    painter.fillPath(corners, QColor(palette.window))
    painter.setPen(QColor(palette.line))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRoundedRect(border_rect, 9, 9)


def paint_grid(painter: QPainter, viewport: Viewport, palette: Palette) -> None:
    """Paint a faint line at each integer coordinate, so that the margin's width can be measured."""
    color = QColor(palette.ink)
    color.setAlpha(13)
    painter.setPen(color)
    x_offsets, y_offsets = (
        np.arange(-int(half_size), int(half_size) + 1) * viewport.scale for half_size in viewport.extent
    )
    painter.drawLines([QLineF(x, 0, x, viewport.height) for x in (x_offsets + viewport.width // 2).tolist()])
    painter.drawLines([QLineF(0, y, viewport.width, y) for y in (y_offsets + viewport.height // 2).tolist()])


def paint_regions(painter: QPainter, viewport: Viewport, geometry: DecisionGeometry, palette: Palette) -> None:
    """Shade the decision regions of `geometry`, if it has any."""
    if geometry.regions is None:
        return
    image = _render_regions(*geometry.regions, palette)
    left, top = viewport.map_to_pixels(np.array(geometry.extent) * (-1, 1))
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
    # The outermost samples lie on the extent's edges, so half of each outermost pixel is outside it.
    source_rect = QRectF(0.5, 0.5, image.width() - 1, image.height() - 1)
    painter.drawImage(QRectF(left, top, viewport.width - 2 * left, viewport.height - 2 * top), image, source_rect)
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)


def paint_boundaries(painter: QPainter, viewport: Viewport, geometry: DecisionGeometry, palette: Palette) -> None:
    """Paint the boundaries, the margins or ε-tube, and the slack segments of `geometry`."""
    if geometry.regions is None:
        lower, upper = geometry.margins
        tube_color = QColor(palette.get_class_color(0))
        tube_color.setAlphaF(0.2)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(tube_color)
        painter.drawPolygon(create_polygon(viewport.map_to_pixels(np.vstack([lower, upper[::-1]]))))
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    pairwise_color = theme.mix_colors(palette.surface, palette.muted, 0.55)
    paint_lines(painter, map(viewport.map_to_pixels, geometry.pairwise_boundaries), pairwise_color, width=1)
    paint_lines(painter, map(viewport.map_to_pixels, geometry.slack_segments), palette.muted, width=1)
    paint_lines(painter, map(viewport.map_to_pixels, geometry.margins), palette.muted, width=1, dashes=(5, 4))
    paint_lines(painter, map(viewport.map_to_pixels, geometry.boundary), palette.ink, width=2.2)


@lru_cache(maxsize=128)
def render_point(
    label: int, ring_level: int, is_error: bool, radius: float, palette: Palette, pixel_ratio: float
) -> QImage:
    """Render a point's marker, centred in a square image.

    `ring_level` is 0 for no ring, 1 for a support vector, and 2 for a support vector with slack.
    """
    size = 2 * round(2.9 * radius)
    image = create_transparent_image(size, size, pixel_ratio)
    center = QPointF(size, size) / 2
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if ring_level:
            ring_color = QColor(palette.wrong if is_error else palette.ink)
            painter.setPen(QPen(ring_color, radius * (0.19 if ring_level == 1 else 0.38)))
            painter.drawEllipse(center, 1.85 * radius, 1.85 * radius)
        paint_marker(painter, center, radius, label, palette)
        if is_error:
            paint_marker(painter, center + QPointF(1.5, -1.5) * radius, 0.95 * radius, ERROR_MARKER, palette)
    return image


def paint_point(painter: QPainter, x: float, y: float, image: QImage) -> None:
    """Paint an `image` from `render_point`, centred on the pixel (`x`, `y`)."""
    half_size = image.deviceIndependentSize().width() / 2
    painter.drawImage(QPointF(x - half_size, y - half_size), image)


def compute_point_radius(view_size: int, point_count: int) -> float:
    """Return the marker radius in pixels, which grows with `view_size` and shrinks for many points."""
    return round(max(3.5 * theme.get_zoom(), (3.2 + view_size / 220) * (0.85 if point_count > 150 else 1)), 1)


def _render_regions(labels: IntArray, confidence: FloatArray, palette: Palette) -> QImage:
    colors = [QColor(name).toRgb() for name in (palette.surface, *palette.classes[:3])]
    rgb = np.array([[color.red(), color.green(), color.blue()] for color in colors])
    background = rgb[0]
    class_offsets = rgb[1:] - background
    # The grid's first row is at the bottom, and the image's at the top.
    opacity = _MAX_REGION_OPACITY * confidence[::-1, :, None]
    pixels = (background + 0.5 + opacity * class_offsets[labels[::-1]]).astype(np.uint8)
    height, width, _ = pixels.shape
    image = QImage(pixels.tobytes(), width, height, 3 * width, QImage.Format.Format_RGB888)
    return image.convertToFormat(QImage.Format.Format_RGB32)
