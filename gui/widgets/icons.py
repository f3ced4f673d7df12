"""Class markers, the error marker and icon buttons, painted with Qt. The markers match those of the plots."""

import math
from collections.abc import Sequence
from functools import cache

from PySide6.QtCore import QByteArray, QLineF, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import (
    QAction,
    QColor,
    QImage,
    QPainter,
    QPainterPath,
    QPaintEvent,
    QPen,
    QPolygonF,
    QTransform,
)
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QSizePolicy, QStyle, QStyleOptionToolButton, QToolButton, QWidget

from ...engine.reporting.plots import Palette
from ..services import mix_colors, theme

#: A special class index that selects the marker of a misclassified sample.
ERROR_MARKER = -1

#: By matplotlib marker: the vertex count, the first vertex's angle in degrees from the top, and the vertex radii,
#: which equalize the areas.
_POLYGONS = {
    "s": (4, 45, (1.25,)),
    "^": (3, 0, (1.4,)),
    "D": (4, 0, (1.25,)),
    "v": (3, 180, (1.4,)),
    "<": (3, 270, (1.4,)),
    ">": (3, 90, (1.4,)),
    "p": (5, 0, (1.15,)),
    "*": (10, 0, (1.45, 0.65)),
    "h": (6, 0, (1.1,)),
}


def paint_marker(
    painter: QPainter, center: QPointF, radius: float, label: int, palette: Palette, edge_color: str | None = None
) -> None:
    """Paint the marker of the class index `label`, or a cross on a red disc for `ERROR_MARKER`."""
    is_error = label == ERROR_MARKER
    painter.setPen(QPen(QColor(edge_color or palette.surface), 1))
    painter.setBrush(QColor(palette.wrong if is_error else palette.get_class_color(label)))
    painter.drawPath(create_marker_path("o" if is_error else palette.get_class_marker(label), center, radius))
    if is_error:
        offsets = QPointF(radius, radius) * 0.36, QPointF(radius, -radius) * 0.36
        painter.setPen(QPen(QColor("white"), radius * 0.24, c=Qt.PenCapStyle.RoundCap))
        painter.drawLines([QLineF(center - offset, center + offset) for offset in offsets])


def create_marker_path(marker: str, center: QPointF, radius: float) -> QPainterPath:
    """Return the outline of the matplotlib marker `marker`, scaled to `radius` pixels around `center`."""
    return QTransform(radius, 0, 0, radius, center.x(), center.y()).map(_create_unit_path(marker))


def create_transparent_image(width: int, height: int, pixel_ratio: float) -> QImage:
    """Return a transparent image of `width` × `height` logical pixels at the device pixel ratio `pixel_ratio`."""
    image = QImage(round(width * pixel_ratio), round(height * pixel_ratio), QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(pixel_ratio)
    image.fill(Qt.GlobalColor.transparent)
    return image


class Legend(QWidget):
    """A single-line legend of markers and texts. Text that does not fit is elided."""

    def __init__(self) -> None:
        super().__init__()
        #: Pairs of a marker (a class index, `ERROR_MARKER` or None) and its text.
        self.entries: Sequence[tuple[int | None, str]] = ()
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def show_entries(self, entries: Sequence[tuple[int | None, str]]) -> None:
        """Replace `entries` and repaint."""
        self.entries = entries
        self.setAccessibleName(" ".join(text for _, text in entries))
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(0, self.fontMetrics().height() + 4)

    def paintEvent(self, event: QPaintEvent) -> None:
        palette = theme.get_palette()
        metrics = self.fontMetrics()
        left = 0.0
        size = metrics.ascent()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for label, text in self.entries:
                if left + 3 * size > self.width():
                    break
                if label is not None:
                    center = QPointF(left + size * 0.55, self.height() / 2)
                    radius = 0.55 if label == ERROR_MARKER else 0.42
                    paint_marker(painter, center, size * radius, label, palette, "transparent")
                    left += size * 1.4
                text_rect = QRectF(left, 0, self.width() - left, self.height())
                painter.setPen(QColor(palette.muted))
                elided_text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, int(text_rect.width()))
                painter.drawText(text_rect, Qt.AlignmentFlag.AlignVCenter, elided_text)
                left += metrics.horizontalAdvance(text) + size * 0.9


@cache
def _create_unit_path(marker: str) -> QPainterPath:
    path = QPainterPath()
    if marker == "o":
        path.addEllipse(QPointF(), 1, 1)
    elif marker == "P":
        path.setFillRule(Qt.FillRule.WindingFill)
        path.addRect(-1.2, -0.42, 2.4, 0.84)
        path.addRect(-0.42, -1.2, 0.84, 2.4)
        path = path.simplified()
    else:
        vertex_count, start_degrees, radii = _POLYGONS[marker]
        vertices = []
        for index in range(vertex_count):
            angle = math.radians(start_degrees + 360 * index / vertex_count)
            vertices.append(QPointF(math.sin(angle), -math.cos(angle)) * radii[index % len(radii)])
        path.addPolygon(QPolygonF(vertices))
        path.closeSubpath()
    return path


#: SVG path data in a 24 × 24 view box.
_ICON_SVG_PATHS = {
    "undo": "M9 5 4 10l5 5M4 10h10.5a5 5 0 0 1 0 10H11",
    "redo": "m15 5 5 5-5 5M20 10H9.5a5 5 0 0 0 0 10H13",
    "flip": "M8 20V4M4 8l4-4 4 4M16 4v16m-4-4 4 4 4-4",
    "dice": "M7 4h10a3 3 0 0 1 3 3v10a3 3 0 0 1-3 3H7a3 3 0 0 1-3-3V7a3 3 0 0 1 3-3z"
    "M8 8.5h1v.5H8zM11.5 11.75h1v.5h-1zM15 15h1v.5h-1z",
    "arrow": "M5 19 19 5M9 5h10v10",
    "step": "M6 5v14l10-7zM19 5v14",
    "first": "m18 6-6 6 6 6M7 6v12",
    "back": "m15 6-6 6 6 6",
    "forward": "m9 6 6 6-6 6",
    "last": "m6 6 6 6-6 6M17 6v12",
    "autoplay": "M3 6v12l9-6zM12 6v12l9-6z",
    "pause": "M8 5v14M16 5v14",
    "copy": "M9 9h11v11H9zM5 15H4V4h11v1",
    "present": "M3 4h18M5 4v11h14V4M12 15v3m-4 3 4-3 4 3",
    "erase": "m8 20-4.5-4.5L14 5l6.5 6.5L12 20zM8.5 10.5 15 17M12 20h8",
    "clear": "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13M10 11v5m4-5v5",
    "close": "M6 6l12 12M18 6 6 18",
}


def create_icon_button(action: QAction, flat: bool = False) -> QToolButton:
    """Create a square button for `action`, whose `data()` is a key of `_ICON_SVG_PATHS` or a class index."""
    button = _IconButton()
    button.setDefaultAction(action)
    button.setProperty("quiet", flat)
    button.setAccessibleName(action.text())
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    button.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
    return button


class _IconButton(QToolButton):
    def sizeHint(self) -> QSize:
        return QSize(1, 1) * round(32 * theme.get_zoom())

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def paintEvent(self, event: QPaintEvent) -> None:
        palette = theme.get_palette()
        option = QStyleOptionToolButton()
        inset = self.width() * 0.22
        self.initStyleOption(option)
        option.text = ""
        foreground = palette.accent if self.isChecked() else palette.muted
        if not self.isEnabled():
            foreground = mix_colors(palette.window, foreground, 0.4).name()
        with QPainter(self) as painter:
            self.style().drawComplexControl(QStyle.ComplexControl.CC_ToolButton, option, painter, self)
            icon_rect = QRectF(self.rect()).adjusted(inset, inset, -inset, -inset)
            if isinstance(icon := self.defaultAction().data(), str):
                _create_icon_renderer(icon, foreground).render(painter, icon_rect)
            else:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setOpacity(1 if self.isEnabled() else 0.25)
                paint_marker(painter, icon_rect.center(), icon_rect.width() * 0.4, icon, palette, "transparent")


@cache
def _create_icon_renderer(name: str, color: str) -> QSvgRenderer:
    stroke = f'fill="none" stroke="{color}" stroke-width="2" stroke-linecap="round" stroke-linejoin="round"'
    return QSvgRenderer(
        QByteArray(f'<svg viewBox="0 0 24 24"><path d="{_ICON_SVG_PATHS[name]}" {stroke}/></svg>'.encode())
    )
