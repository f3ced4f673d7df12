"""Helpers for long-running operations, which are generators that yield periodically and return their result."""

from collections.abc import Generator
from typing import Any


def run_to_completion[T](generator: Generator[Any, None, T]) -> T:
    """Exhaust `generator` and return its return value."""
    while True:
        try:
            next(generator)
        except StopIteration as stop:
            result: T = stop.value
            return result
