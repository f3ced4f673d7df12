"""Tests that LatestTaskRunner delivers only the result of the latest request."""

import threading

import pytest
from PySide6.QtCore import QObject

from endgame_svm.gui.services import FAST_QUEUE, LatestTaskRunner


@pytest.fixture
def results():
    return []


@pytest.fixture
def runner(qapp, results):
    owner = QObject()
    yield LatestTaskRunner(owner, FAST_QUEUE, results.append)
    FAST_QUEUE.wait_until_idle()


def test_submit_task_skips_superseded_task(runner, results, qtbot):
    calls = []
    queue_released = threading.Event()
    FAST_QUEUE.submit_task(runner, queue_released.wait)
    runner.submit_task("old", lambda: calls.append("old"))
    runner.submit_task("new", lambda: 2)
    queue_released.set()
    qtbot.waitUntil(lambda: not runner.is_pending)
    assert calls == []
    assert results == [2]


def test_submit_task_same_key_reuses_result(runner, results, qtbot):
    runner.submit_task("key", lambda: 1)
    qtbot.waitUntil(lambda: not runner.is_pending)
    runner.submit_task("key", lambda: 2)
    assert results == [1, 1]


def test_cancel_task_drops_finished_result(runner, results, qapp):
    runner.submit_task("key", lambda: 1)
    FAST_QUEUE.wait_until_idle()
    runner.cancel_task()
    qapp.processEvents()
    assert results == []
    assert not runner.is_pending
