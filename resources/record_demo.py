"""Record docs/demo.gif from the real window. It needs a display of at least 1280 × 720.

./run python resources/record_demo.py
"""

import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from PIL import Image
from PySide6.QtCore import QEasingCurve, QEventLoop, QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QColor, QCursor, QImage, QPainter, QPen, QPolygonF
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget

from endgame_svm.gui.app import Application
from endgame_svm.gui.services import PLAYGROUND_QUEUE, READ_QUEUE, RENDER_QUEUE, preferences
from endgame_svm.gui.state import FAST_QUEUE, Page
from endgame_svm.gui.tabs.training.curves_panel import CURVE_QUEUE
from endgame_svm.gui.window.main_window import MainWindow

_TARGET = Path(__file__).parents[1] / "docs" / "demo.gif"
_SIZE = (1200, 690)
_FRAME_MILLISECONDS = 80
_COLOR_COUNT = 192
_ARROW = ((0, 0), (0, 17), (4, 13), (7, 20), (10, 19), (7, 12), (12, 12))
_LEFT = Qt.MouseButton.LeftButton


def _wait(milliseconds: int) -> None:
    loop = QEventLoop()
    QTimer.singleShot(milliseconds, loop.quit)
    loop.exec()


class Recorder:
    """It moves the mouse in the window, and takes a frame once the window has caught up with each move."""

    def __init__(self, window: MainWindow) -> None:
        self._window = window
        self._pointer = QPoint(470, 400)
        self._frames: list[Image.Image] = []
        self._durations: list[int] = []

    def wait_until(self, done: Callable[[], bool]) -> None:
        """Process events until `done` returns true."""
        while not done():
            _wait(5)

    def capture_frame(self, milliseconds: int = _FRAME_MILLISECONDS) -> None:
        """Capture the window as a frame that lasts `milliseconds`."""
        _wait(40)
        if self._window.workspace.page == Page.PLAYGROUND:
            self.wait_until(lambda: self._window.playground.canvas.fitter.is_idle)
            _wait(10)
        image = self._window.grab().toImage().convertToFormat(QImage.Format.Format_RGBX8888)
        with QPainter(image) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor("white"), 1.2))
            painter.setBrush(QColor("black"))
            painter.drawPolygon(QPolygonF([QPointF(*corner) + self._pointer for corner in _ARROW]))
        size = image.width(), image.height()
        self._frames.append(Image.frombytes("RGBX", size, bytes(image.constBits())).convert("RGB"))
        self._durations.append(milliseconds)

    def pause(self, milliseconds: int) -> None:
        """Let the tabs catch up, and hold that frame."""
        for _ in range(4):
            _wait(250)
            self.wait_until(
                lambda: all(
                    task_queue.is_idle
                    for task_queue in (PLAYGROUND_QUEUE, READ_QUEUE, FAST_QUEUE, CURVE_QUEUE, RENDER_QUEUE)
                )
            )
        self.capture_frame(milliseconds)

    def move(self, widget: QWidget, position: QPointF | None = None, frames: int = 5) -> None:
        """Move the pointer to `position` in `widget`, by default its centre, over `frames` frames."""
        start = self._pointer
        end = widget.mapTo(self._window, position.toPoint() if position else widget.rect().center())
        for step in range(1, frames + 1):
            self._pointer = start + (end - start) * QEasingCurve(QEasingCurve.Type.InOutSine).valueForProgress(
                step / frames
            )
            QTest.mouseMove(self._window.windowHandle(), self._pointer)
            self.capture_frame()

    def press(self) -> None:
        """Press the left mouse button."""
        QTest.mousePress(self._window.windowHandle(), _LEFT, pos=self._pointer)

    def release(self) -> None:
        """Release the left mouse button."""
        QTest.mouseRelease(self._window.windowHandle(), _LEFT, pos=self._pointer)

    def click(self, widget: QWidget, position: QPointF | None = None) -> None:
        """Move to `widget` and click it."""
        self.move(widget, position)
        self.press()
        self.release()

    def save(self) -> None:
        """With one palette for all frames, a frame stores only the pixels that have changed."""
        sample = self._frames[::6]
        sheet = Image.new("RGB", (sample[0].width, sample[0].height * len(sample)))
        for number, frame in enumerate(sample):
            sheet.paste(frame, (0, number * frame.height))
        palette = sheet.quantize(_COLOR_COUNT, Image.Quantize.MEDIANCUT, kmeans=1)
        first, *other_frames = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in self._frames)
        first.save(_TARGET, save_all=True, append_images=other_frames, duration=self._durations, loop=0, optimize=True)


def record_script(window: MainWindow, recorder: Recorder) -> None:
    """Perform the demonstration in `window`."""
    board = window.board.view
    QCursor.setPos(window.mapToGlobal(QPoint(2, 2)))
    recorder.pause(1200)
    recorder.move(board, board.board_geometry.get_square_rect(window.board.position.squares[1]).center())
    recorder.press()
    for square in (37, 27):
        recorder.move(board, board.board_geometry.get_square_rect(square).center(), 6)
        recorder.pause(900)
    recorder.release()
    recorder.pause(700)
    tabs = window.tabs.tabBar()
    for tab, milliseconds in (window.result_tabs.explanation_tab, 2200), (window.training_tab, 300):
        recorder.click(tabs, QPointF(tabs.tabRect(window.tabs.indexOf(tab)).center()))
        recorder.pause(milliseconds)

    recorder.click(window.top_bar.page_selector.segments[Page.PLAYGROUND])
    playground = window.playground
    plane = playground.canvas.view_2d
    gamma = playground.sliders.sliders["log2g"].slider
    recorder.pause(900)
    recorder.move(plane, plane.get_point_pixel(52))
    recorder.press()
    recorder.move(plane, plane.get_point_pixel(52) + QPointF(55, -10), 7)
    recorder.release()
    recorder.pause(600)
    recorder.move(gamma, QPointF(gamma.width() * 0.47, gamma.height() / 2))
    recorder.press()
    recorder.move(gamma, QPointF(gamma.width() * 0.78, gamma.height() / 2), 8)
    recorder.release()
    recorder.pause(1000)

    playground.scene_controls.example_actions["ring"].trigger()
    playground.set_scene(playground.scene.with_feature_map("x² + y²"))
    recorder.pause(700)
    recorder.click(playground.canvas.dimension_selector.segments[True])
    rising = playground.canvas.view_3d.animation
    recorder.wait_until(playground.canvas.view_3d.isVisible)
    rising.pause()
    for step in range(1, 13):
        rising.setCurrentTime(rising.duration() * step // 12)
        recorder.capture_frame()
    recorder.pause(2000)


def main() -> None:
    """Record the animation, with a temporary data directory."""
    with tempfile.TemporaryDirectory() as home:
        os.environ["ENDGAME_SVM_HOME"] = home
        QApplication()
        for key, value in {"theme": "light", "language": "en", "playground_known": "yes"}.items():
            preferences.set_preference(key, value)
        application = Application()
        window = application.window
        window.resize(*_SIZE)
        record_script(window, recorder := Recorder(window))
        recorder.save()
    print(f"{_TARGET.name}: {_TARGET.stat().st_size:,} bytes")
    sys.stdout.flush()
    os._exit(0)  # As the app does, since a thread may still be at work.


if __name__ == "__main__":
    main()
