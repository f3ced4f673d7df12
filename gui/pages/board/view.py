"""The board widget. It has no chess rules: its owner sets the pieces and legal targets, and applies the moves."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import chess
from PySide6.QtCore import QEvent, QPointF, Qt, Signal
from PySide6.QtGui import QColor, QHelpEvent, QImage, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QToolTip, QWidget

from ....engine.common import tr
from ...widgets import format_tooltip, render_piece
from .painting import (
    FOREGROUND_COLOR,
    BoardGeometry,
    MoveMarker,
    SquareHighlights,
    paint_arrow,
    paint_error_markers,
    paint_legal_move,
    render_background,
)
from .predictions import PositionPrediction

#: A press that moves fewer pixels than this is a click, not a drag.
MIN_DRAG_DISTANCE = 4
_CURSOR_OFFSETS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, 1), Qt.Key.Key_Down: (0, -1)}
_SELECT_KEYS = (Qt.Key.Key_Space, Qt.Key.Key_Return, Qt.Key.Key_Enter)


@dataclass
class _DragState:
    origin: QPointF
    #: Whether the piece was selected before the press, in which case a click deselects it.
    was_selected: bool
    #: None until the pointer has moved by `MIN_DRAG_DISTANCE`.
    pointer: QPointF | None = None


class BoardView(QWidget):
    """Displays pieces and predictions, and converts mouse and keyboard input to move requests."""

    #: Emitted with the move that dropping the selected piece would make, or None.
    move_previewed = Signal(object)
    move_requested = Signal(object)
    #: Emitted with the square of the selected piece.
    piece_selected = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.pieces: Mapping[chess.Square, chess.Piece] = {}
        #: The legal target squares by source square. With None, any piece can move to any empty square.
        self.legal_targets: Mapping[chess.Square, Collection[chess.Square]] | None = None
        self.is_flipped = False
        #: The decision map.
        self.square_predictions: dict[chess.Square, PositionPrediction] = {}
        #: The prediction for the position after each move.
        self.move_predictions: dict[chess.Move, PositionPrediction] = {}
        self.shows_decision_values = False
        self.highlights = SquareHighlights()
        self.arrow_move: chess.Move | None = None
        self._selected_square: chess.Square | None = None
        self._drag: _DragState | None = None
        self._cursor_square: chess.Square | None = None
        self._target_square: chess.Square | None = None
        self._external_drag: tuple[chess.Piece, QPointF] | None = None
        self._background_cache: tuple[object, QImage] = (None, QImage())
        self.setMinimumSize(220, 220)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)
        self.setAccessibleName(tr("Chess board"))
        self.setAccessibleDescription(tr("Arrow keys move the cursor; Space picks a piece up and puts it down."))

    @property
    def board_geometry(self) -> BoardGeometry:
        """The board's layout at the widget's current size."""
        return BoardGeometry(self.width(), self.height(), self.is_flipped)

    @property
    def visible_move_markers(self) -> list[MoveMarker]:
        """The markers for the selected piece's moves, or for all moves if no piece is selected."""
        return [
            MoveMarker(move.to_square, self.pieces[move.from_square], prediction)
            for move, prediction in self.move_predictions.items()
            if self._selected_square in (None, move.from_square)
        ]

    @property
    def unmarked_targets(self) -> set[chess.Square]:
        """The selected piece's legal targets that have no move marker."""
        if not self.legal_targets or self._selected_square is None:
            return set()
        targets = self.legal_targets.get(self._selected_square, ())
        return set(targets) - {marker.square for marker in self.visible_move_markers}

    def set_pieces(self, pieces: Mapping[chess.Square, chess.Piece]) -> None:
        """Replace the pieces, and clear the selection and the move predictions."""
        self.pieces = pieces
        self.move_predictions = {}
        self._selected_square = self._drag = self._target_square = None
        self.update()

    def set_external_drag(self, piece: chess.Piece | None, point: QPointF) -> None:
        """Show `piece` at `point` while it is dragged in from another widget. None ends the drag."""
        self._external_drag = (piece, point) if piece else None
        self._target_square = self.board_geometry.get_square_at(point) if piece else None
        self.update()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            self._show_tooltip(event)
            return True
        return super().event(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._cursor_square = None
        square = self.board_geometry.get_square_at(event.position())
        if event.button() != Qt.MouseButton.LeftButton:
            self._clear_selection()
        elif self._can_select(square):
            self._drag = _DragState(event.position(), square == self._selected_square)
            self._select_square(square)
        else:
            self._drop_piece(square)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        drag = self._drag
        square = self.board_geometry.get_square_at(event.position())
        if drag is None:
            self.setCursor(Qt.CursorShape.OpenHandCursor if self._can_select(square) else Qt.CursorShape.ArrowCursor)
        elif drag.pointer is not None or (event.position() - drag.origin).manhattanLength() >= MIN_DRAG_DISTANCE:
            drag.pointer = event.position()
            self._set_hovered_square(square)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        drag = self._drag
        self._drag = None
        if drag is None:
            return
        square = self.board_geometry.get_square_at(event.position())
        if drag.pointer is None and drag.was_selected:
            self._clear_selection()
        elif square != self._selected_square:
            self._drop_piece(square)
        else:
            self._set_hovered_square(None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """If `legal_targets` is set, pass the arrow keys to the parent until Space has activated the cursor."""
        key = event.key()
        uses_arrow_keys = self.legal_targets is None or self._cursor_square is not None
        if key == Qt.Key.Key_Escape:
            if self.legal_targets is not None:
                self._cursor_square = None
            self._clear_selection()
            return
        if not (key in _SELECT_KEYS or (uses_arrow_keys and key in _CURSOR_OFFSETS)):
            super().keyPressEvent(event)
            return
        if self._cursor_square is None:
            self._cursor_square = (
                next(iter(self.legal_targets or self.pieces))
                if self._selected_square is None
                else self._selected_square
            )
        if key in _CURSOR_OFFSETS:
            file_offset, rank_offset = (-step if self.is_flipped else step for step in _CURSOR_OFFSETS[Qt.Key(key)])
            file = chess.square_file(self._cursor_square) + file_offset
            rank = chess.square_rank(self._cursor_square) + rank_offset
            if 0 <= file < 8 and 0 <= rank < 8:
                self._cursor_square = chess.square(file, rank)
            self._set_hovered_square(self._cursor_square)
        elif self._can_select(self._cursor_square) and self._cursor_square != self._selected_square:
            self._select_square(self._cursor_square)
        else:
            self._drop_piece(self._cursor_square)

    def paintEvent(self, event: QPaintEvent) -> None:
        geometry = self.board_geometry
        pixel_ratio = self.devicePixelRatioF()
        selected_square = self._selected_square
        background_key = (
            geometry,
            self.square_predictions,
            self.visible_move_markers,
            self.shows_decision_values,
            self.highlights,
            pixel_ratio,
        )
        if background_key != self._background_cache[0]:
            self._background_cache = background_key, render_background(*background_key)
        dragged_piece = self._external_drag
        if selected_square is not None and self._drag and self._drag.pointer is not None:
            dragged_piece = self.pieces[selected_square], self._drag.pointer
        elif selected_square is not None and self._target_square is not None:
            dragged_piece = self.pieces[selected_square], geometry.get_square_rect(self._target_square).center()
        with QPainter(self) as painter:
            painter.drawImage(0, 0, self._background_cache[1])
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            cursor_square = self._cursor_square if self.hasFocus() else None
            for square, color in (
                (selected_square, "white"),
                (self._target_square, "white"),
                (cursor_square, FOREGROUND_COLOR),
            ):
                if square is not None:
                    painter.setPen(QPen(QColor(color), 3))
                    painter.drawRoundedRect(geometry.get_square_rect(square).adjusted(2, 2, -2, -2), 3, 3)
            for square in self.unmarked_targets:
                paint_legal_move(painter, geometry.get_square_rect(square), is_capture=square in self.pieces)
            for square, piece in self.pieces.items():
                painter.setOpacity(0.3 if dragged_piece and square == selected_square else 1)
                painter.drawImage(
                    geometry.get_square_rect(square).topLeft(),
                    render_piece(piece.symbol(), geometry.square_size, pixel_ratio),
                )
            painter.setOpacity(1)
            if self.arrow_move and self._target_square is None:
                paint_arrow(painter, geometry, self.arrow_move)
            error_rects = [
                geometry.get_square_rect(square)
                for square, prediction in self.square_predictions.items()
                if prediction.is_correct is False
            ]
            paint_error_markers(painter, error_rects)
            if dragged_piece:
                piece, center = dragged_piece
                corner = center - QPointF(geometry.square_size, geometry.square_size) / 2
                painter.drawImage(corner, render_piece(piece.symbol(), geometry.square_size, pixel_ratio))

    def _show_tooltip(self, event: QHelpEvent) -> None:
        """Show the predictions for the square under the pointer."""
        square = self.board_geometry.get_square_at(QPointF(event.pos()))
        # SAN has no letter for a pawn.
        entries = [
            (marker.piece.symbol().upper().strip("P"), marker.prediction)
            for marker in self.visible_move_markers
            if marker.square == square
        ]
        if square in self.square_predictions:
            entries.append(("", self.square_predictions[square]))
        square_name = chess.square_name(square or 0)
        lines = [
            f"{letter}{square_name}: {prediction.text}\n{prediction.score_text}".strip()
            for letter, prediction in entries
        ]
        rect = self.board_geometry.get_square_rect(square or 0).toRect()
        QToolTip.showText(event.globalPos(), format_tooltip("\n".join(lines)), self, rect)

    def _can_select(self, square: chess.Square | None) -> bool:
        return square in (self.pieces if self.legal_targets is None else self.legal_targets)

    def _get_move_to(self, square: chess.Square | None) -> chess.Move | None:
        """Return the selected piece's move to `square`, or None if it is not allowed."""
        if self._selected_square is None or square is None:
            return None
        if self.legal_targets is None:
            is_allowed = square not in self.pieces
        else:
            is_allowed = square in self.legal_targets.get(self._selected_square, ())
        return chess.Move(self._selected_square, square) if is_allowed else None

    def _select_square(self, square: chess.Square | None) -> None:
        self._selected_square = square
        self._set_hovered_square(None)
        if square is not None:
            self.piece_selected.emit(square)

    def _clear_selection(self) -> None:
        self._drag = None
        self._select_square(None)

    def _set_hovered_square(self, square: chess.Square | None) -> None:
        move = self._get_move_to(square)
        target = None if move is None else move.to_square
        if target != self._target_square:
            self._target_square = target
            self.move_previewed.emit(move)
        self.update()

    def _drop_piece(self, square: chess.Square | None) -> None:
        """Request the selected piece's move to `square`, or clear the selection if it is not allowed."""
        if move := self._get_move_to(square):
            self._selected_square = self._drag = self._target_square = None
            self.move_requested.emit(move)
        else:
            self._clear_selection()
