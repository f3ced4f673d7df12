"""Launch time, drag steps and event-loop stalls, in a real window. It needs a display."""

import os
import statistics
import subprocess
import sys
import time
from itertools import cycle

from .timing import ROOT, time_command

_PAINTED = """
import os
def after_paint(widget_class):
    paint = widget_class.paintEvent
    def painted(self, event):
        paint(self, event)
        QTimer.singleShot(0, lambda: (print(flush=True), os._exit(0)))
    widget_class.paintEvent = painted
from PySide6.QtCore import QTimer
"""
_BARE = f"""{_PAINTED}
from PySide6.QtWidgets import QApplication, QMainWindow
from matplotlib.backends.backend_qtagg import FigureCanvasQTAgg
from matplotlib.figure import Figure
after_paint(FigureCanvasQTAgg)
app, window = QApplication(), QMainWindow()
window.setCentralWidget(FigureCanvasQTAgg(Figure()))
window.show()
app.exec()
"""
_OURS = f"""{_PAINTED}
from endgame_svm import main
from endgame_svm.gui.pages.board.indicators import PredictionCard
after_paint(PredictionCard)
main.main()
"""


def measure_launch_seconds(script):
    start = time.perf_counter()
    with subprocess.Popen([sys.executable, "-c", script], cwd=ROOT, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline()
        return time.perf_counter() - start


def main():
    baseline_seconds, our_seconds = map(
        statistics.median,
        zip(*[(measure_launch_seconds(_BARE), measure_launch_seconds(_OURS)) for _ in range(9)], strict=True),
    )
    ratio = our_seconds / baseline_seconds
    print(f"launch: bare window {baseline_seconds:.3f} s, first verdict {our_seconds:.3f} s ({ratio:.2f} of it)")
    print(time_command(sys.executable, "-m", "tests.benchmarks.window").output, end="")


def exercise_app():
    """Drag without pause under each bundled model, and through a whole course run; then visit every tab."""
    from PySide6.QtCore import QEventLoop, Qt, QTimer
    from PySide6.QtTest import QTest
    from PySide6.QtWidgets import QApplication

    from endgame_svm.gui.app import Application

    from .playground import exercise_playground

    QApplication()
    application = Application()
    window = application.window
    view = application.window.board.view
    squares = cycle(range(0, 64 * 5, 5))
    steps = []
    intervals = []
    last = [time.perf_counter()]

    def record_heartbeat():
        intervals.append(time.perf_counter() - last[0])
        last[0] = time.perf_counter()

    def step():
        start = time.perf_counter()
        QTest.mouseMove(view, view.board_geometry.get_square_rect(next(squares) % 64).center().toPoint())
        view.repaint()
        window.board.card.repaint()
        steps.append(time.perf_counter() - start)

    def wait(seconds=0.0, busy=lambda: False):
        while seconds > 0 or busy():
            loop = QEventLoop()
            QTimer.singleShot(100, loop.quit)
            loop.exec()
            seconds -= 0.1

    def drag(name, **how_long):
        steps.clear()
        handle_position = view.board_geometry.get_square_rect(window.board.position.squares[1]).center().toPoint()
        QTest.mousePress(view, Qt.MouseButton.LeftButton, pos=handle_position)
        dragging.start(16)
        wait(**how_long)
        dragging.stop()
        QTest.keyClick(view, Qt.Key.Key_Escape)
        QTest.mouseRelease(view, Qt.MouseButton.LeftButton, pos=handle_position)
        ranked = sorted(1000 * seconds for seconds in steps)
        results = (ranked[len(ranked) // 2], ranked[len(ranked) * 99 // 100], ranked[-1])
        print("drag step, {}: median {:.1f} ms, 99th percentile {:.1f}, longest {:.1f}".format(name, *results))

    def stall(name):
        print(f"longest stall, {name}: {1000 * max(intervals):.0f} ms")
        intervals.clear()

    def visit_tabs():
        for index in filter(window.tabs.isTabVisible, (*range(1, window.tabs.count()), 0)):
            window.tabs.setCurrentIndex(index)
            wait(0.6)

    heartbeat_timer = QTimer(timerType=Qt.TimerType.PreciseTimer)
    dragging = QTimer()
    heartbeat_timer.timeout.connect(record_heartbeat)
    dragging.timeout.connect(step)
    wait(1.5)
    last[0] = time.perf_counter()
    heartbeat_timer.start(1)
    window.training_tab.start_training()
    drag("during the course run", busy=lambda: application.search_controller.is_running)
    visit_tabs()
    stall("course run from Start through every tab")
    for name, action in window.bundled_actions.items():
        action.trigger()
        wait(0.1, lambda name=name: application.workspace.run.name != name)
        drag(name, seconds=2)
        visit_tabs()
        stall(f"opening {name} and every tab")
    window.bundled_actions["course"].trigger()
    wait(0.5, lambda: application.workspace.run.name != "course")
    window.training_tab.start_training()
    wait(busy=lambda: application.search_controller.is_running)
    stall("course run left alone, with the heatmap filling")
    print(f"course run in the window, left alone: {application.workspace.run.elapsed_seconds:.1f} s")

    exercise_playground(window, wait, stall)
    application.shut_down()
    sys.stdout.flush()
    os._exit(0)  # As the app does, since a plot may still be drawing.


if __name__ == "__main__":
    exercise_app()
