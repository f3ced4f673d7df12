"""Position editors: the piece palettes, for changing the ending or promoting a pawn, and the FEN field."""

from contextlib import suppress
from functools import partial

import chess
from PySide6.QtCore import QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFocusEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QAbstractButton, QLineEdit, QSizePolicy, QWidget

from ....engine.common import PositionError, tr
from ....engine.endgames import KPK, KQK, KRK, Endgame, Position
from ...services import theme
from ...widgets import create_vbox, format_tooltip, get_square_color, render_piece
from .view import MIN_DRAG_DISTANCE, BoardView


def get_piece_name(piece: chess.Piece) -> str:
    """Return the translated name of `piece`. Only a king's name includes its colour."""
    return {
        chess.PAWN: tr("Pawn"),
        chess.KNIGHT: tr("Knight"),
        chess.BISHOP: tr("Bishop"),
        chess.ROOK: tr("Rook"),
        chess.QUEEN: tr("Queen"),
        chess.KING: tr("White king") if piece.color == chess.WHITE else tr("Black king"),
    }[piece.piece_type]


class _PieceButton(QAbstractButton):
    """A button that shows a piece on a light square, so that a black piece is visible in both themes."""

    def __init__(self, piece_type: chess.PieceType, parent: QWidget) -> None:
        super().__init__(parent)
        self.piece = chess.Piece(piece_type, chess.WHITE)
        self.setText(get_piece_name(self.piece))
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)

    def sizeHint(self) -> QSize:
        return QSize(1, 1) * round(32 * theme.get_zoom())

    def paintEvent(self, event: QPaintEvent) -> None:
        palette = theme.get_palette()
        is_highlighted = self.isChecked() or self.hasFocus() or self.underMouse()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setBrush(get_square_color(chess.H1))
            if self.hasFocus() and self.isCheckable():
                border_color = palette.ink
            else:
                border_color = palette.accent if is_highlighted else palette.line
            painter.setPen(QPen(QColor(border_color), 2 if is_highlighted else 1))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(1, 1, -1, -1), 6, 6)
            painter.drawImage(2, 2, render_piece(self.piece.symbol(), self.width() - 4, self.devicePixelRatioF()))


class _DraggablePieceButton(_PieceButton):
    """A piece button that can be dragged instead of clicked. Its signals carry the pointer's global position."""

    dragged = Signal(QPointF)
    dropped = Signal(QPointF)
    _drag_origin = QPointF()
    _is_dragging = False

    def nextCheckState(self) -> None:
        """Do nothing: the position on the board determines which button is checked."""

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._drag_origin = event.position()
        super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        distance = (event.position() - self._drag_origin).manhattanLength()
        if self._is_dragging or (self.isDown() and distance >= MIN_DRAG_DISTANCE):
            self._is_dragging = True
            self.dragged.emit(event.globalPosition())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._is_dragging:
            self._is_dragging = False
            self.setDown(self.rect().contains(event.position().toPoint()))
            self.dropped.emit(event.globalPosition())
        super().mouseReleaseEvent(event)


class PiecePicker(QWidget):
    """A palette with one piece for each endgame, which can be clicked or dragged onto the board."""

    endgame_selected = Signal(object)
    #: Both signals carry the endgame of the dragged piece, and its square, or None outside the board.
    drop_previewed = Signal(object, object)
    piece_dropped = Signal(object, object)

    def __init__(self, view: BoardView) -> None:
        super().__init__()
        self._view = view
        self._hovered_square: chess.Square | None = None
        self.buttons = {endgame: _DraggablePieceButton(endgame.piece_type, self) for endgame in (KRK, KPK, KQK)}
        for endgame, button in self.buttons.items():
            button.setCheckable(True)
            button.setCursor(Qt.CursorShape.OpenHandCursor)
            button.setToolTip(
                format_tooltip(endgame.translated_name + "\n" + tr("Drag the piece onto the board, or click it."))
            )
            button.clicked.connect(partial(self._handle_clicked, endgame))
            button.dragged.connect(partial(self._handle_dragged, endgame))
            button.dropped.connect(partial(self._handle_dropped, endgame))
        self.setLayout(create_vbox(*self.buttons.values()))

    def get_value(self) -> Endgame:
        """Return the selected endgame."""
        return next(endgame for endgame, button in self.buttons.items() if button.isChecked())

    def show_endgame(self, endgame: Endgame, color: chess.Color) -> None:
        """Select `endgame`, and draw all pieces in `color`."""
        for button_endgame, button in self.buttons.items():
            button.setChecked(button_endgame == endgame)
            button.piece = chess.Piece(button.piece.piece_type, color)
        self.update()

    def _handle_clicked(self, endgame: Endgame, checked: bool = True) -> None:
        self.endgame_selected.emit(endgame)

    def _handle_dragged(self, endgame: Endgame, global_position: QPointF) -> None:
        point = self._view.mapFromGlobal(global_position)
        self._view.set_external_drag(self.buttons[endgame].piece, point)
        square = self._view.board_geometry.get_square_at(point)
        if square != self._hovered_square:
            self._hovered_square = square
            self.drop_previewed.emit(endgame, square)

    def _handle_dropped(self, endgame: Endgame, global_position: QPointF) -> None:
        point = self._view.mapFromGlobal(global_position)
        self._hovered_square = None
        self._view.set_external_drag(None, point)
        self.piece_dropped.emit(endgame, self._view.board_geometry.get_square_at(point))


class PromotionPicker(QWidget):
    """An overlay that lists the promotion pieces on the pawn's file. Escape or a click elsewhere cancels the move."""

    #: The move, with its promotion.
    move_selected = Signal(object)

    def __init__(self, view: BoardView) -> None:
        super().__init__(view)
        self._view = view
        self._move = chess.Move.null()
        self.buttons = {
            piece_type: _PieceButton(piece_type, self)
            for piece_type in (chess.QUEEN, chess.ROOK, chess.BISHOP, chess.KNIGHT)
        }
        for piece_type, button in self.buttons.items():
            button.setToolTip(button.text())
            button.clicked.connect(partial(self._select_piece_type, piece_type))
        self.hide()

    def prompt_promotion(self, move: chess.Move, color: chess.Color) -> None:
        """Show the promotion pieces of `color` for `move`."""
        self._move = move
        self.setGeometry(self._view.rect())
        rank_step = -8 if color == chess.WHITE else 8
        for index, (piece_type, button) in enumerate(self.buttons.items()):
            button.piece = chess.Piece(piece_type, color)
            square = move.to_square + index * rank_step
            button.setGeometry(self._view.board_geometry.get_square_rect(square).toRect())
        self.show()
        self.buttons[chess.QUEEN].setFocus()

    def dismiss(self) -> None:
        """Hide the overlay and return the focus to the board."""
        if not self.isHidden():
            self._view.setFocus()
            self.hide()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.dismiss()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        buttons_by_symbol = {chess.piece_symbol(piece_type): button for piece_type, button in self.buttons.items()}
        focused_widget = self.focusWidget() if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) else None
        target_widget = buttons_by_symbol.get(event.text().lower(), focused_widget)
        if isinstance(target_widget, QAbstractButton):
            target_widget.click()
        elif event.key() == Qt.Key.Key_Escape:
            self.dismiss()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillPath(self._view.board_geometry.outline, QColor(0, 0, 0, 120))

    def _select_piece_type(self, piece_type: chess.PieceType, checked: bool = False) -> None:
        self.dismiss()
        self.move_selected.emit(chess.Move(self._move.from_square, self._move.to_square, piece_type))


class FenEdit(QLineEdit):
    """A FEN field that emits `position_entered` whenever its text is valid. Enter reports why a text is invalid."""

    position_entered = Signal(object)

    def __init__(self) -> None:
        super().__init__(placeholderText="FEN", maxLength=200)
        self._fen = ""
        self.setAccessibleName("FEN")
        self.setToolTip(format_tooltip(tr("The position as a FEN. Type or paste another.")))
        self.textEdited.connect(self._handle_text_edited)
        self.returnPressed.connect(self._handle_return_pressed)

    def show_position(self, position: Position) -> None:
        """Show the FEN of `position`, unless the text being edited already describes that position."""
        self._fen = " ".join(position.to_fen().split()[:2])
        if not (self.isModified() and self._parse_position() == position):
            self._revert_text()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._revert_text()
        else:
            super().keyPressEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if self._parse_position():
            self._revert_text()

    def _parse_position(self) -> Position | None:
        with suppress(PositionError):
            return Position.from_fen(self.text())
        return None

    def _handle_text_edited(self) -> None:
        self._set_invalid(is_invalid=False)
        if position := self._parse_position():
            self.position_entered.emit(position)

    def _handle_return_pressed(self) -> None:
        self._set_invalid(is_invalid=not self._parse_position())
        # An invalid FEN raises PositionError, which the application displays.
        self.position_entered.emit(Position.from_fen(self.text()))

    def _revert_text(self) -> None:
        self.setText(self._fen)
        self.setCursorPosition(0)
        self._set_invalid(is_invalid=False)

    def _set_invalid(self, is_invalid: bool) -> None:
        if is_invalid != bool(self.property("wrong")):
            self.setProperty("wrong", is_invalid)
            self.style().polish(self)
