"""The playground's part of the window benchmark: from a move of the mouse until its fit is on the screen."""

import math
import time
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QEventLoop, QPoint, Qt
from PySide6.QtTest import QTest

from endgame_svm.engine.playground import Scene, build_example_scene
from endgame_svm.gui.state import Page

LEFT = Qt.MouseButton.LeftButton
STEPS = 150


def make_scenes():
    """Each has 200 points."""
    random = np.random.default_rng(0)
    spiral = build_example_scene("spiral")
    noisy = tuple((*random.normal(n % 2 - 0.5, 1, 2).clip(-3, 3).tolist(), n % 2) for n in range(200))
    three = tuple((*random.normal((n % 3 - 1, n % 3 % 2), 0.8).clip(-3, 3).tolist(), n % 3) for n in range(200))
    wave = tuple((x, math.sin(2 * x) + random.normal(0, 0.4), 0) for x in np.linspace(-3, 3, 200).tolist())
    return {
        "spiral": spiral,
        "spiral, ν-SVC": replace(spiral, svm="nu-svc"),
        "overlapping": Scene(noisy),
        "overlapping, linear": Scene(noisy, kernel="linear"),
        "overlapping, γ = 32": Scene(noisy, log2g=5),
        "three classes": Scene(three),
        "one-class": Scene(noisy, svm="one-class"),
        "ε-SVR": Scene(wave, svm="epsilon-svr"),
        "ν-SVR": Scene(wave, svm="nu-svr"),
    }


def exercise_playground(window, wait, stall):
    window.workspace.show_page(Page.PLAYGROUND)
    wait(2)
    stall("opening the playground")
    panel = window.playground
    plane = panel.canvas.view_2d
    slider = panel.sliders.sliders["log2c"].slider
    loop = QEventLoop()
    panel.canvas.fit_displayed.connect(loop.quit)

    def drag(name, widget, handle_position, path):
        times = []
        processor = time.process_time()
        QTest.mousePress(widget, LEFT, pos=handle_position)
        for offset in path:
            start = time.perf_counter()
            QTest.mouseMove(widget, handle_position + offset)
            if not panel.canvas.is_up_to_date:
                loop.exec()
                plane.repaint()
                times.append(1000 * (time.perf_counter() - start))
        QTest.mouseRelease(widget, LEFT, pos=handle_position)
        (median, high) = np.percentile(times, (50, 95))
        work = 1000 * (time.process_time() - processor) / len(times)
        print(
            f"playground update, {name}: median {median:.1f} ms, 95th percentile {high:.1f}, "
            f"longest {max(times):.1f}; processor time {work:.1f}"
        )

    circle = [QPoint(round(70 * math.sin(n / 8)), round(70 * math.cos(n / 8) - 70)) for n in range(1, STEPS)]
    for size in (1280, 690), (1920, 1050):
        window.resize(*size)
        print("in a window of {} × {}".format(*size))
        for name, scene in make_scenes().items():
            panel.load_scene(scene)
            wait(1.5)
            drag(name, plane, plane.get_point_pixel(100).toPoint(), circle)
        panel.load_scene(build_example_scene("spiral"))
        wait(1.5)
        sweep = [QPoint(n * slider.width() // 2 // STEPS, 0) for n in range(STEPS)]
        drag("spiral, C from 0.04 to 64", slider, QPoint(slider.width() // 8, 8), sweep)
    stall("every drag in the playground, and resizing the window")

    panel.load_scene(replace(build_example_scene("spiral"), kernel="polynomial", degree=8, log2c=15, log2g=2))
    handle_position = plane.get_point_pixel(100).toPoint()
    QTest.mousePress(plane, LEFT, pos=handle_position)
    for offset in circle[:40]:
        QTest.mouseMove(plane, handle_position + offset)
        wait(0.1)
    QTest.mouseRelease(plane, LEFT, pos=handle_position)
    stall("a drag under a fit that takes LIBSVM many seconds")
    start = time.perf_counter()
    panel.load_scene(build_example_scene("spiral"))
    loop.exec()
    print(f"from that fit back to an easy one: {time.perf_counter() - start:.2f} s")
