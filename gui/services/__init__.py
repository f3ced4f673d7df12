"""System services for the GUI: task queues, preferences, error handling, language, theme and desktop shortcuts."""

from .desktop_shortcut import install_shortcut
from .language import LANGUAGES
from .latest_task_runner import LatestTaskRunner
from .task_queues import (
    CHESS_FILE_QUEUE,
    FAST_QUEUE,
    PLAYGROUND_QUEUE,
    READ_QUEUE,
    RENDER_QUEUE,
    SEARCH_QUEUE,
    SLOW_QUEUE,
    WRITE_QUEUE,
    call_on_gui_thread,
    raise_on_gui_thread,
)
from .theme import mix_colors

__all__ = [
    "CHESS_FILE_QUEUE",
    "FAST_QUEUE",
    "LANGUAGES",
    "PLAYGROUND_QUEUE",
    "READ_QUEUE",
    "RENDER_QUEUE",
    "SEARCH_QUEUE",
    "SLOW_QUEUE",
    "WRITE_QUEUE",
    "LatestTaskRunner",
    "call_on_gui_thread",
    "install_shortcut",
    "mix_colors",
    "raise_on_gui_thread",
]
