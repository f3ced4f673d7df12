"""Fixtures that start the application and wait for its background tasks."""

import sys

import pytest
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication, QDialog

from endgame_svm.engine.common.messages import render_message
from endgame_svm.engine.reporting import format_option_as_control
from endgame_svm.gui.app import Application
from endgame_svm.gui.services import language
from endgame_svm.gui.services.task_queues import (
    CHESS_FILE_QUEUE,
    PLAYGROUND_QUEUE,
    READ_QUEUE,
    RENDER_QUEUE,
    SEARCH_QUEUE,
    WRITE_QUEUE,
)
from endgame_svm.gui.widgets import dialogs


@pytest.fixture
def shown_messages(monkeypatch):
    """The list of messages that the application has shown in message boxes."""
    messages = []
    monkeypatch.setattr(
        dialogs, "show_message", lambda text, *_: messages.append(render_message(text, format_option_as_control))
    )
    return messages


@pytest.fixture
def wait_for_tasks(qtbot):
    """A function that waits until the task queues, other than FAST_QUEUE and SLOW_QUEUE, have delivered all results."""

    def iter_workers():
        yield from (SEARCH_QUEUE, PLAYGROUND_QUEUE, READ_QUEUE, CHESS_FILE_QUEUE, WRITE_QUEUE, RENDER_QUEUE)
        for window in QApplication.topLevelWidgets():
            if playground := vars(window).get("playground"):
                yield from (playground.canvas.fitter, playground.run_sync)

    def wait():
        for _ in range(3):
            qtbot.waitUntil(lambda: all(worker.is_idle for worker in iter_workers()), timeout=120_000)
            qtbot.wait(5)

    return wait


@pytest.fixture
def application(qtbot, shown_messages, wait_for_tasks, home, monkeypatch):
    """The application as main.py starts it. An unexpected exception in it fails the test."""
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    switch_interval = sys.getswitchinterval()
    application = Application()
    application.window.resize(1280, 690)
    qtbot.waitExposed(application.window)
    yield application
    application.search_controller.stop_search()
    wait_for_tasks()
    for dialog in application.window.findChildren(QDialog):
        dialog.close()
    application.window.deleteLater()
    application.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    language.apply_language("en")
    sys.setswitchinterval(switch_interval)
    log_path = home / "errors.log"
    assert not log_path.exists(), log_path.read_text("utf-8")


@pytest.fixture
def window(application):
    """The application's main window."""
    return application.window


@pytest.fixture
def course_window(window, wait_for_tasks):
    """The main window, showing the bundled course run."""
    window.bundled_actions["course"].trigger()
    wait_for_tasks()
    return window


@pytest.fixture
def save_as(monkeypatch, wait_for_tasks):
    """A function that triggers a save action, answers its file dialog with `path`, and waits for the write."""

    def save(trigger, path):
        monkeypatch.setattr(dialogs, "prompt_save_path", lambda *_: path)
        trigger()
        wait_for_tasks()
        return path

    return save
