"""The 2D view, in which points are added, dragged and deleted."""

import random
from enum import Enum, auto

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from ....engine.common import tr
from ....engine.playground import DEFAULT_EXTENT, MAX_POINTS, FitResponse, Scene
from ...services import theme
from . import painting
from .painting import Viewport

#: The tool that deletes points. Every other tool is a class index.
ERASER_TOOL = -1
_ARROW_KEY_OFFSETS = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, 1),
    Qt.Key.Key_Down: (0, -1),
}
_SELECTION_OFFSETS = {Qt.Key.Key_PageDown: 1, Qt.Key.Key_PageUp: -1}
#: The distance between sprayed points, in pixels.
_SPRAY_SPACING = 22
#: A press that moves fewer pixels than this is a click, not a drag.
_MIN_DRAG_DISTANCE = 3


class _Gesture(Enum):
    """The effect of moving the mouse while a button is pressed."""

    ERASE = auto()
    SPRAY = auto()
    #: A point is pressed, and the pointer has not yet moved by `_MIN_DRAG_DISTANCE`.
    PRESS = auto()
    DRAG = auto()


class Scene2DView(QWidget):
    """Edits a scene's points by mouse and keyboard. It does no fitting, and paints the response that it is given."""

    #: Emitted with the scene after each change by the user.
    scene_edited = Signal(object)
    #: Emitted when the mouse button or the key is released.
    gesture_finished = Signal()
    #: Emitted with the pointer's coordinates or None, and the index of the point under it or None.
    hovered = Signal(object, object)
    extent_changed = Signal()

    def __init__(self, scene: Scene) -> None:
        super().__init__()
        self.scene = scene
        self.response: FitResponse | None = None
        #: The class of new points, or ERASER_TOOL.
        self.tool = 0
        #: The index of the highlighted point, which the keys act on.
        self.selected_index: int | None = None
        self._data_extent = (DEFAULT_EXTENT, DEFAULT_EXTENT)
        #: None while no button is pressed.
        self._gesture: _Gesture | None = None
        #: The pixel of the press, or of the last sprayed point.
        self._gesture_origin = QPointF()
        self._drag_offset = QPointF()
        self.setMinimumSize(240, 200)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        self.setMouseTracking(True)
        self.setAccessibleName(tr("Points in the plane"))
        self.setAccessibleDescription(get_keyboard_help())

    @property
    def viewport(self) -> Viewport:
        """The mapping between data coordinates and pixels at the current size."""
        half_width, half_height = self._data_extent
        scale = min((self.width() - 16) / half_width, (self.height() - 16) / half_height) / 2
        return Viewport(self.width(), self.height(), scale)

    def show_scene(self, scene: Scene) -> None:
        """Display the points of `scene`. The selection is cleared if the number of points has changed."""
        if len(scene.points) != len(self.scene.points):
            self.selected_index = None
        self.scene = scene
        self.update()

    def show_response(self, response: FitResponse) -> None:
        """Display the fit in `response`, which can be for an earlier scene."""
        self.response = response
        self.update()

    def zoom_to_fit(self) -> None:
        """Set the smallest extent that contains all points, but at least `DEFAULT_EXTENT`."""
        half_width, half_height = np.abs(self.scene.coordinates).max(axis=0, initial=DEFAULT_EXTENT).tolist()
        self._data_extent = half_width, half_height
        self.extent_changed.emit()

    def get_point_pixel(self, index: int) -> QPointF:
        """Return the pixel position of the point at `index`."""
        return QPointF(*self.viewport.map_to_pixels(self.scene.coordinates[index]))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.zoom_to_fit()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        pixel = event.position()
        self._gesture_origin = pixel
        self.selected_index = self._find_point_at(pixel)
        if event.button() == Qt.MouseButton.RightButton or self.tool == ERASER_TOOL:
            self._gesture = _Gesture.ERASE
            self._remove_point(self.selected_index)
        elif event.button() == Qt.MouseButton.LeftButton:
            is_spraying = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
            if is_spraying or self.selected_index is None:
                self._add_point(pixel)
            self._gesture = _Gesture.SPRAY if is_spraying else _Gesture.PRESS
            self._drag_offset = self.get_point_pixel(self.selected_index or 0) - pixel
        self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        pixel = event.position()
        distance = (pixel - self._gesture_origin).manhattanLength()
        hovered_index = self._find_point_at(pixel)
        if self._gesture == _Gesture.ERASE:
            self._remove_point(hovered_index)
        elif self._gesture == _Gesture.SPRAY:
            if distance >= _SPRAY_SPACING and len(self.scene.points) < MAX_POINTS:
                self._gesture_origin = pixel
                jitter = QPointF(random.gauss(0, _SPRAY_SPACING / 2), random.gauss(0, _SPRAY_SPACING / 2))
                self._add_point(pixel + jitter)
        elif self._gesture == _Gesture.DRAG or (self._gesture == _Gesture.PRESS and distance >= _MIN_DRAG_DISTANCE):
            self._gesture = _Gesture.DRAG
            self._move_selected_point(pixel + self._drag_offset)
        elif not self._gesture:
            can_drag = hovered_index is not None and self.tool != ERASER_TOOL
            self.setCursor(Qt.CursorShape.OpenHandCursor if can_drag else Qt.CursorShape.CrossCursor)
            self.hovered.emit(self.viewport.map_from_pixel(pixel), hovered_index)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._gesture = None
        self.gesture_finished.emit()

    def leaveEvent(self, event: QEvent) -> None:
        self.hovered.emit(None, None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = event.key()
        point_count = len(self.scene.points)
        pixel = (
            QPointF(self.rect().center()) if self.selected_index is None else self.get_point_pixel(self.selected_index)
        )
        if key in _ARROW_KEY_OFFSETS:
            x_offset, y_offset = _ARROW_KEY_OFFSETS[Qt.Key(key)]
            self._move_selected_point(pixel + QPointF(x_offset, -y_offset) * self.viewport.scale / 10)
        elif key in _SELECTION_OFFSETS and point_count:
            offset = _SELECTION_OFFSETS[Qt.Key(key)]
            self.selected_index = 0 if self.selected_index is None else (self.selected_index + offset) % point_count
        elif key == Qt.Key.Key_Space and self.tool != ERASER_TOOL:
            self._add_point(pixel if self.selected_index is None else pixel + QPointF(_SPRAY_SPACING, 0))
        elif key in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self._remove_point(self.selected_index)
        else:
            super().keyPressEvent(event)
        self.update()

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if not (event.isAutoRepeat() or self._gesture):
            self.gesture_finished.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        palette = theme.get_palette()
        viewport = self.viewport
        geometry = self.response.geometry if self.response else None
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(palette.surface))
            if geometry:
                painting.paint_regions(painter, viewport, geometry, palette)
            painting.paint_grid(painter, viewport, palette)
            if geometry:
                painting.paint_boundaries(painter, viewport, geometry, palette)
            self._paint_points(painter)
            if not self.scene.points:
                painter.setPen(QColor(palette.muted))
                painter.setFont(theme.scale_font(self.font(), 1.3))
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, tr("Click anywhere to add a point."))
            painting.paint_border(painter, QRectF(self.rect()), palette)

    def _paint_points(self, painter: QPainter) -> None:
        scene = self.scene
        response = self.response
        palette = theme.get_palette()
        pixel_ratio = self.devicePixelRatioF()
        ring_levels = np.zeros(len(scene.points), dtype=int)
        error_mask = np.zeros(len(scene.points), dtype=bool)
        training_mask = np.ones(len(scene.points), dtype=bool)
        # A response from before a deletion has different point indices.
        if response and response.fit and len(response.fit.scene.points) <= len(scene.points):
            fitted_count = len(response.fit.scene.points)
            support_mask, slack_mask, fit_error_mask = response.fit.compute_point_masks(
                response.request.subproblem_index
            )
            error_mask[:fitted_count] = fit_error_mask
            ring_levels[:fitted_count] = support_mask.astype(int) + slack_mask
            training_mask[:fitted_count] = response.fit.get_training_mask(response.request.subproblem_index)
        radius = self._get_point_radius()
        pixels = self.viewport.map_to_pixels(scene.coordinates).tolist()
        if self.selected_index is not None:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(theme.mix_colors(palette.surface, palette.accent, 0.4))
            painter.drawEllipse(QPointF(*pixels[self.selected_index]), 2.9 * radius, 2.9 * radius)
        labels = scene.labels.tolist()
        # Support vectors and errors are painted last, on top of the other points.
        for index in np.argsort(ring_levels + error_mask, kind="stable").tolist():
            image = painting.render_point(
                labels[index], int(ring_levels[index]), bool(error_mask[index]), radius, palette, pixel_ratio
            )
            painter.setOpacity(1 if training_mask[index] else 0.25)
            painting.paint_point(painter, pixels[index][0], pixels[index][1], image)
        painter.setOpacity(1)

    def _get_point_radius(self) -> float:
        return painting.compute_point_radius(min(self.width(), self.height()), len(self.scene.points))

    def _find_point_at(self, pixel: QPointF) -> int | None:
        offsets = self.viewport.map_to_pixels(self.scene.coordinates) - (pixel.x(), pixel.y())
        distances = np.hypot(offsets[:, 0], offsets[:, 1])
        if len(distances) and distances.min() <= 2 * self._get_point_radius():
            return int(distances.argmin())
        return None

    def _add_point(self, pixel: QPointF) -> None:
        self.scene_edited.emit(self.scene.with_point(*self.viewport.map_from_pixel(pixel), self.tool))
        self.selected_index = len(self.scene.points) - 1

    def _move_selected_point(self, pixel: QPointF) -> None:
        if self.selected_index is not None:
            x, y = self.viewport.map_from_pixel(pixel)
            self.scene_edited.emit(self.scene.with_moved_point(self.selected_index, x, y))

    def _remove_point(self, index: int | None) -> None:
        self.selected_index = None
        if index is not None:
            self.scene_edited.emit(self.scene.without_point(index))


def get_keyboard_help() -> str:
    """Return the translated description of the playground's keys."""
    return tr(
        "In the playground, 1, 2 and 3 choose a class and Space adds a point. Page Up and Page Down choose a point, "
        "the arrow keys move it, and Delete removes it."
    )
