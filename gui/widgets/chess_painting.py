"""Piece images, square colors and board thumbnails. All boards share them, and they are the same in both themes."""

from functools import lru_cache

import chess
import chess.svg
from PySide6.QtCore import QByteArray, QPoint, QRect, QRectF
from PySide6.QtGui import QColor, QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from ...engine.endgames import Position
from .icons import create_transparent_image

_LIGHT_SQUARE_COLOR = "#f1dfbf"
_DARK_SQUARE_COLOR = "#bf9a70"


def get_square_color(square: chess.Square) -> QColor:
    """Return the background color of `square`."""
    return QColor(_LIGHT_SQUARE_COLOR if chess.BB_SQUARES[square] & chess.BB_LIGHT_SQUARES else _DARK_SQUARE_COLOR)


@lru_cache(maxsize=32)
def render_piece(symbol: str, size: int, pixel_ratio: float) -> QImage:
    """Render the piece with the FEN letter `symbol`, `size` pixels wide.

    The artwork is Colin M.L. Burnett's, as shipped with python-chess.
    """
    image = create_transparent_image(size, size, pixel_ratio)
    renderer = QSvgRenderer(QByteArray(chess.svg.piece(chess.Piece.from_symbol(symbol)).encode()))
    with QPainter(image) as painter:
        renderer.render(painter, QRectF(0, 0, size, size))
    return image


def paint_small_board(painter: QPainter, top_left: QPoint, square_size: int, position: Position, flipped: bool) -> None:
    """Paint a thumbnail of `position` with squares of `square_size` pixels, from Black's side if `flipped`."""
    pixel_ratio = painter.device().devicePixelRatioF()
    painter.drawImage(top_left, _render_empty_board(square_size, pixel_ratio))
    # Pieces overflow their squares, since they would be indistinguishable at this size.
    overflow = square_size // 5
    for piece, square in zip(position.pieces, position.squares, strict=True):
        piece_top_left = (
            top_left
            + _get_square_rect(63 - square if flipped else square, square_size).topLeft()
            - QPoint(overflow, overflow)
        )
        painter.drawImage(piece_top_left, render_piece(piece.symbol(), square_size + 2 * overflow, pixel_ratio))


def _get_square_rect(square: chess.Square, square_size: int) -> QRect:
    return QRect(
        chess.square_file(square) * square_size, (7 - chess.square_rank(square)) * square_size, square_size, square_size
    )


@lru_cache(maxsize=2)
def _render_empty_board(square_size: int, pixel_ratio: float) -> QImage:
    image = create_transparent_image(8 * square_size, 8 * square_size, pixel_ratio)
    with QPainter(image) as painter:
        for square in chess.SQUARES:
            painter.fillRect(_get_square_rect(square, square_size), get_square_color(square))
    return image
