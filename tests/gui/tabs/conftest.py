"""Fixtures for the tests of the tabs."""

from functools import cache

import pytest
from support import train_small_run

from endgame_svm.gui.state import FAST_QUEUE, SLOW_QUEUE


@pytest.fixture
def wait_for_tasks(wait_for_tasks, qtbot):
    """Extend the base fixture to wait for the tabs' task queues too, except that of the score curves."""

    def wait():
        wait_for_tasks()
        qtbot.waitUntil(lambda: FAST_QUEUE.is_idle and SLOW_QUEUE.is_idle, timeout=60_000)
        wait_for_tasks()

    return wait


@cache
def _compute_exhaustive_results():
    return train_small_run(exhaustive=True).search_results


@pytest.fixture
def exhaustive_results():
    """The results of the small search without pruning. They are computed once, within a test's temporary home."""
    return _compute_exhaustive_results()
