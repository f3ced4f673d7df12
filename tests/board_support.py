"""Mouse input helpers for tests of the chess board."""

import chess
import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

LEFT_BUTTON = Qt.MouseButton.LeftButton


def locate_painted_squares(view):
    """Return a function that maps a square to a point in the window.

    The board is located from the painted pixels, so that the result is independent of the view's own geometry.
    """
    image = view.grab().toImage()
    pixels = np.frombuffer(image.constBits(), np.uint32).reshape(image.height(), -1) & 0xFFFFFF
    board_mask = np.isin(pixels, (0xF1DFBF, 0xBF9A70))
    ys, xs = (np.flatnonzero(board_mask.sum(axis=axis) > 100) / image.devicePixelRatio() for axis in (1, 0))
    square_size = (xs[-1] - xs[0]) / 8
    view_origin = view.mapTo(view.window(), QPoint())

    def get_square_point(square, inset=0.5):
        """Return the point at the fraction `inset` of the diagonal of `square`, from its top left corner."""
        file = chess.square_file(square)
        rank = 7 - chess.square_rank(square)
        column, row = (7 - file, 7 - rank) if view.is_flipped else (file, rank)
        return view_origin + QPoint(
            round(xs[0] + (column + inset) * square_size), round(ys[0] + (row + inset) * square_size)
        )

    return get_square_point


def drag_mouse(window, start, end, release=True):
    """Press the left button at `start`, move to `end`, and release it if `release` is set."""
    window_handle = window.windowHandle()
    QTest.mousePress(window_handle, LEFT_BUTTON, pos=start)
    QTest.mouseMove(window_handle, (start + end) / 2)
    QTest.mouseMove(window_handle, end)
    if release:
        QTest.mouseRelease(window_handle, LEFT_BUTTON, pos=end)
