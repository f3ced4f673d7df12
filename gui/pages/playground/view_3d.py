"""The 3D view of the mapped points and their separating plane."""

import math

import numpy as np
from PySide6.QtCore import QEasingCurve, QPointF, QRectF, Qt, QVariantAnimation
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen, QShowEvent
from PySide6.QtWidgets import QWidget

from ....engine.common import BoolArray, FloatArray, tr
from ....engine.playground import MAX_HEIGHT, Embedding3D
from ...services import theme
from .painting import compute_point_radius, create_polygon, paint_border, paint_lines, paint_point, render_point

_ROTATION_OFFSETS = {
    Qt.Key.Key_Left: (-12, 0),
    Qt.Key.Key_Right: (12, 0),
    Qt.Key.Key_Up: (0, -12),
    Qt.Key.Key_Down: (0, 12),
}
#: The initial rotation about the vertical axis, and the initial tilt from the top-down view, in radians.
_INITIAL_AZIMUTH = 0.5
_INITIAL_TILT = 1.3
_RADIANS_PER_PIXEL = 0.008


class Embedding3DView(QWidget):
    """Shows an embedding that dragging rotates. It opens with an animation from the flat, top-down 2D view."""

    def __init__(self) -> None:
        super().__init__()
        self.embedding: Embedding3D | None = None
        self.azimuth = _INITIAL_AZIMUTH
        self.tilt = _INITIAL_TILT
        self._last_mouse_position = QPointF()
        self.animation = QVariantAnimation(self, duration=1300, startValue=0.0, endValue=1.0)
        self.animation.setEasingCurve(QEasingCurve.Type.InOutCubic)
        self.animation.valueChanged.connect(lambda _: self.update())
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.SizeAllCursor)
        self.setAccessibleName(tr("Points in three dimensions"))

    def show_embedding(self, embedding: Embedding3D | None) -> None:
        """Display `embedding`, and start the animation if there was none before."""
        if embedding and not self.embedding:
            self.animation.stop()
            self.animation.start()
        self.embedding = embedding
        self.update()

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self.azimuth = _INITIAL_AZIMUTH
            self.tilt = _INITIAL_TILT

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._last_mouse_position = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        offset = event.position() - self._last_mouse_position
        self._last_mouse_position = event.position()
        self._rotate_view(offset.x(), offset.y())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _ROTATION_OFFSETS:
            self._rotate_view(*_ROTATION_OFFSETS[Qt.Key(event.key())])
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        palette = theme.get_palette()
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(palette.surface))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if embedding := self.embedding:
                self._paint_base_plane(painter, embedding)
                progress = self.animation.currentValue()
                # Points behind the translucent plane are painted before it, and those in front of it after.
                camera_side = self._compute_camera_axes()[2] @ embedding.normal
                near_mask = (embedding.points @ embedding.normal + embedding.bias) * camera_side > 0
                painter.setOpacity(progress)
                mesh_color = theme.mix_colors(palette.surface, palette.muted, 0.3)
                paint_lines(painter, map(self._project_to_pixels, embedding.mesh), mesh_color, width=1)
                painter.setOpacity(1)
                self._paint_points(painter, embedding, ~near_mask)
                painter.setOpacity(progress**4)
                self._paint_hyperplane(painter, embedding)
                painter.setOpacity(1)
                self._paint_points(painter, embedding, near_mask)
            paint_border(painter, QRectF(self.rect()), palette)

    def _rotate_view(self, x_pixels: float, y_pixels: float) -> None:
        self.azimuth += x_pixels * _RADIANS_PER_PIXEL
        self.tilt = min(max(self.tilt - y_pixels * _RADIANS_PER_PIXEL, 0), math.pi / 2)
        self.update()

    def _compute_camera_axes(self) -> FloatArray:
        """Return the unit vectors that point right, up and towards the viewer, as the rows of a (3, 3) array."""
        progress = self.animation.currentValue()
        azimuth = self.azimuth * progress
        tilt = self.tilt * progress
        right = np.array([math.cos(azimuth), -math.sin(azimuth), 0])
        forward = np.array([math.sin(azimuth), math.cos(azimuth), 0])
        z_axis = np.array([0, 0, 1])
        up = math.cos(tilt) * forward + math.sin(tilt) * z_axis
        towards_viewer = math.cos(tilt) * z_axis - math.sin(tilt) * forward
        return np.array([right, up, towards_viewer])

    def _project_to_pixels(self, points: FloatArray) -> FloatArray:
        assert self.embedding
        progress = self.animation.currentValue()
        extent = self.embedding.extent
        scale = min(self.width() / (2.1 + 0.85 * progress), self.height() / (2.1 + 0.45 * progress)) / extent
        centered_points = (points - (0, 0, MAX_HEIGHT / 2)) * (1, 1, progress * extent / 3)
        projected = centered_points @ self._compute_camera_axes()[:2].T
        return np.asarray(projected * (scale, -scale) + (self.width() / 2, self.height() * (0.5 + 0.03 * progress)))

    def _paint_base_plane(self, painter: QPainter, embedding: Embedding3D) -> None:
        palette = theme.get_palette()
        xy_mask = np.array([1, 1, 0])
        corners = embedding.extent * np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0]])
        painter.setPen(QColor(palette.line))
        painter.setBrush(QColor(palette.window))
        painter.drawPolygon(create_polygon(self._project_to_pixels(corners)))
        boundary = (self._project_to_pixels(line * xy_mask) for line in embedding.intersection_lines)
        paint_lines(painter, boundary, palette.muted, width=1.2, dashes=(4, 3))
        painter.setPen(QColor(palette.muted))
        axis_label_pixels = self._project_to_pixels(1.1 * embedding.extent * np.array([[0, -1, 0], [-1, 0, 0]]))
        for name, (x, y) in zip("xy", axis_label_pixels, strict=True):
            painter.drawText(QRectF(x - 20, y - 20, 40, 40), Qt.AlignmentFlag.AlignCenter, name)
        base_pixels = self._project_to_pixels(embedding.points * xy_mask)
        for label in embedding.scene.classes:
            color = theme.mix_colors(palette.window, palette.get_class_color(label), 0.45)
            painter.setPen(QPen(color, 4 * theme.get_zoom(), c=Qt.PenCapStyle.RoundCap))
            painter.drawPoints(create_polygon(base_pixels[embedding.scene.labels == label]))

    def _paint_hyperplane(self, painter: QPainter, embedding: Embedding3D) -> None:
        palette = theme.get_palette()
        fill_color = QColor(palette.muted)
        fill_color.setAlphaF(0.22)
        painter.setPen(QPen(QColor(palette.muted), 1))
        painter.setBrush(fill_color)
        painter.drawPolygon(create_polygon(self._project_to_pixels(embedding.plane)))
        paint_lines(painter, map(self._project_to_pixels, embedding.intersection_lines), palette.ink, width=2)

    def _paint_points(self, painter: QPainter, embedding: Embedding3D, mask: BoolArray) -> None:
        palette = theme.get_palette()
        pixel_ratio = self.devicePixelRatioF()
        pixels = self._project_to_pixels(embedding.points).tolist()
        radius = compute_point_radius(min(self.width(), self.height()), len(pixels))
        depth_order = np.argsort(embedding.points @ self._compute_camera_axes()[2])
        for index in depth_order[mask[depth_order]].tolist():
            label = int(embedding.scene.labels[index])
            image = render_point(label, 0, bool(embedding.error_mask[index]), radius, palette, pixel_ratio)
            paint_point(painter, pixels[index][0], pixels[index][1], image)
