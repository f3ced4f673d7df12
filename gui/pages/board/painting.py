"""The pixel geometry of the board, and the functions that paint it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import chess
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath, QPen, QPolygonF, QRadialGradient

from ....engine.reporting.plots import LIGHT_PALETTE
from ...widgets import (
    ERROR_MARKER,
    create_marker_path,
    create_transparent_image,
    get_square_color,
    paint_marker,
    render_piece,
)
from .predictions import DRAW_CLASS_INDEX, PositionPrediction

# The board's colours are the same in both themes.
_COORDINATE_COLOR = "#6b4e2e"
FOREGROUND_COLOR = "#11151c"
_HIGHLIGHT_COLOR = QColor(155, 199, 0, 105)
_LEGAL_MOVE_COLOR = QColor(20, 85, 30, 130)
_CHECK_COLOR = QColor(120, 40, 200)


@dataclass(frozen=True)
class BoardGeometry:
    """The layout of a board that is centred in a widget of `width` × `height` pixels."""

    width: int
    height: int
    is_flipped: bool

    @property
    def square_size(self) -> int:
        """The side length of one square, in pixels."""
        return max(1, min(self.width, self.height) // 8)

    @property
    def origin(self) -> QPointF:
        """The top left corner of the board."""
        return QPointF((self.width - 8 * self.square_size) // 2, (self.height - 8 * self.square_size) // 2)

    @property
    def outline(self) -> QPainterPath:
        """The board's outline, with rounded corners."""
        path = QPainterPath()
        path.addRoundedRect(self.get_square_rect(chess.A1).united(self.get_square_rect(chess.H8)), 6, 6)
        return path

    def get_square_rect(self, square: chess.Square) -> QRectF:
        """Return the rectangle of `square`, in widget coordinates."""
        row_from_bottom, column = divmod(63 - square if self.is_flipped else square, 8)
        size = self.square_size
        return QRectF(column * size, (7 - row_from_bottom) * size, size, size).translated(self.origin)

    def get_square_at(self, point: QPointF) -> chess.Square | None:
        """Return the square at `point`, or None outside the board."""
        offset = point - self.origin
        column = int(offset.x() // self.square_size)
        row = int(offset.y() // self.square_size)
        if not (0 <= column < 8 and 0 <= row < 8):
            return None
        square = chess.square(column, 7 - row)
        return 63 - square if self.is_flipped else square


@dataclass(frozen=True)
class SquareHighlights:
    """The squares to highlight."""

    #: The square of the piece whose decision map is shown.
    mapped_square: chess.Square | None = None
    last_move: chess.Move | None = None
    #: The square of a king in check.
    check_square: chess.Square | None = None


@dataclass(frozen=True)
class MoveMarker:
    """The prediction for the move of `piece` to `square`."""

    square: chess.Square
    piece: chess.Piece
    prediction: PositionPrediction


def render_background(
    geometry: BoardGeometry,
    predictions: Mapping[chess.Square, PositionPrediction],
    move_markers: Sequence[MoveMarker],
    show_decision_values: bool,
    highlights: SquareHighlights,
    pixel_ratio: float,
) -> QImage:
    """Render everything under the pieces to an image, which the view caches so that dragging is fast."""
    image = create_transparent_image(geometry.width, geometry.height, pixel_ratio)
    with QPainter(image) as painter:
        for square in chess.SQUARES:
            painter.fillRect(geometry.get_square_rect(square), get_square_color(square))
        _paint_highlights(painter, geometry, highlights)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        _paint_coordinates(painter, geometry)
        for square, prediction in predictions.items():
            if square != highlights.mapped_square:
                _paint_prediction(painter, geometry.get_square_rect(square), prediction, show_decision_values)
        _paint_move_markers(painter, geometry, move_markers, show_decision_values, pixel_ratio)
        corners = QPainterPath()
        corners.addRect(0, 0, geometry.width, geometry.height)
        painter.setCompositionMode(QPainter.CompositionMode.CompositionMode_DestinationOut)
        painter.fillPath(corners.subtracted(geometry.outline), QColor(FOREGROUND_COLOR))
    return image


def paint_error_markers(painter: QPainter, rects: Sequence[QRectF]) -> None:
    """Paint an error marker in a corner of each of `rects`, where a piece does not cover it."""
    for rect in rects:
        center = rect.topRight() + QPointF(-0.17, 0.17) * rect.width()
        paint_marker(painter, center, rect.width() * 0.13, ERROR_MARKER, LIGHT_PALETTE)


def paint_legal_move(painter: QPainter, rect: QRectF, is_capture: bool) -> None:
    """Mark a legal target of the selected piece with a dot, or with a ring if `is_capture`."""
    radius = rect.width() * (0.45 if is_capture else 0.14)
    painter.setPen(QPen(_LEGAL_MOVE_COLOR, rect.width() * 0.08) if is_capture else QPen(Qt.PenStyle.NoPen))
    painter.setBrush(QColor("transparent") if is_capture else _LEGAL_MOVE_COLOR)
    painter.drawEllipse(rect.center(), radius, radius)


def _paint_highlights(painter: QPainter, geometry: BoardGeometry, highlights: SquareHighlights) -> None:
    move = highlights.last_move
    squares = (move.from_square, move.to_square) if move else (highlights.mapped_square,)
    for square in squares:
        if square is not None:
            painter.fillRect(geometry.get_square_rect(square), _HIGHLIGHT_COLOR)
    if highlights.check_square is not None:
        # The check colour is purple, because red is reserved for errors.
        gradient = QRadialGradient(
            geometry.get_square_rect(highlights.check_square).center(), geometry.square_size * 0.68
        )
        edge_color = QColor(_CHECK_COLOR)
        edge_color.setAlpha(0)
        gradient.setStops([(0.3, _CHECK_COLOR), (1, edge_color)])
        painter.fillRect(geometry.get_square_rect(highlights.check_square), gradient)


def _paint_move_markers(
    painter: QPainter,
    geometry: BoardGeometry,
    move_markers: Sequence[MoveMarker],
    show_decision_values: bool,
    pixel_ratio: float,
) -> None:
    """Paint `move_markers`. Two on one square get half of it each, with a small image of their piece."""
    for marker in move_markers:
        rect = geometry.get_square_rect(marker.square)
        half_size = geometry.square_size / 2
        if sum(other.square == marker.square for other in move_markers) > 1:
            corner = rect.topLeft() + QPointF(0, 0 if marker.piece.piece_type == chess.KING else half_size)
            piece_image = render_piece(marker.piece.symbol(), round(0.7 * half_size), pixel_ratio)
            painter.drawImage(corner + QPointF(0.15, 0.15) * half_size, piece_image)
            rect = QRectF(corner.x() + 0.6 * half_size, corner.y() - 0.2 * half_size, 1.4 * half_size, 1.4 * half_size)
        _paint_prediction(painter, rect, marker.prediction, show_decision_values)
        if marker.prediction.is_correct is False:
            paint_error_markers(painter, [rect])


def _paint_prediction(
    painter: QPainter, rect: QRectF, prediction: PositionPrediction, show_decision_values: bool
) -> None:
    """Paint the class marker, sized by confidence, so that the square stays visible around it."""
    size = rect.width()
    is_draw = prediction.class_index == DRAW_CLASS_INDEX
    has_text = show_decision_values or prediction.is_move_count or prediction.confidence is None
    if has_text:
        radius = size * (0.22 if prediction.is_move_count else 0.29)
    else:
        radius = size * (0.085 + 0.085 * (prediction.confidence or 0)) * (1.2 if is_draw else 1)
    color = QColor(LIGHT_PALETTE.get_class_color(prediction.class_index))
    if not is_draw:
        color.setAlphaF(0.85 if has_text else 0.72)
    painter.setBrush(color)
    shape = LIGHT_PALETTE.get_class_marker(prediction.class_index)
    if shape == "s":
        painter.setPen(Qt.PenStyle.NoPen)
        half_diagonal = QPointF(radius, radius) * 0.9
        marker_rect = QRectF(rect.center() - half_diagonal, rect.center() + half_diagonal)
        painter.drawRoundedRect(marker_rect, radius / 3, radius / 3)
    else:
        painter.setPen(QPen(QColor("white"), max(1.0, size / 45)))
        painter.drawPath(create_marker_path(shape, rect.center(), radius))
    if has_text:
        pixel_size = size * (0.22 if len(prediction.square_text) < 3 else 0.17)
        _set_text_style(painter, pixel_size, FOREGROUND_COLOR if is_draw else "white")
        painter.drawText(rect, Qt.AlignmentFlag.AlignCenter, prediction.square_text)


def _paint_coordinates(painter: QPainter, geometry: BoardGeometry) -> None:
    _set_text_style(painter, 6 + geometry.square_size * 0.07, _COORDINATE_COLOR)
    edge_index = 7 if geometry.is_flipped else 0
    inset = geometry.square_size * 0.05
    top_left = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignTop
    bottom_right = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignBottom
    for index in range(8):
        rank_rect = geometry.get_square_rect(chess.square(edge_index, index))
        file_rect = geometry.get_square_rect(chess.square(index, edge_index))
        painter.drawText(rank_rect.translated(inset, inset / 2), top_left, chess.RANK_NAMES[index])
        painter.drawText(file_rect.translated(-inset, -inset / 2), bottom_right, chess.FILE_NAMES[index])


def _set_text_style(painter: QPainter, pixel_size: float, color: str) -> None:
    font = painter.font()
    font.setPixelSize(max(8, round(pixel_size)))
    font.setBold(True)
    painter.setFont(font)
    painter.setPen(QColor(color))


def paint_arrow(painter: QPainter, geometry: BoardGeometry, move: chess.Move) -> None:
    """Paint an arrow from the source square of `move` to its target square."""
    start = geometry.get_square_rect(move.from_square).center()
    tip = geometry.get_square_rect(move.to_square).center()
    direction = (tip - start) * (geometry.square_size / QLineF(start, tip).length())
    normal = QPointF(-direction.y(), direction.x())
    tail = start + direction * 0.3
    head_base = tip - direction * 0.32
    # Points on the arrow's axis, each with the arrow's half-width there, in squares.
    profile = [(tail, 0.06), (head_base, 0.06), (head_base, 0.2)]
    right_side = [point + normal * half_width for point, half_width in profile]
    left_side = [point - normal * half_width for point, half_width in reversed(profile)]
    painter.setPen(QPen(QColor(255, 255, 255, 200), 1))
    painter.setBrush(QColor(LIGHT_PALETTE.accent))
    painter.drawPolygon(QPolygonF([*right_side, tip, *left_side]))
