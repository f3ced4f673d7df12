"""State that persists when the window is rebuilt (run, search and view state), and the widgets that observe it."""

from ..services import FAST_QUEUE, SLOW_QUEUE, LatestTaskRunner
from .base_widgets import LazyPanel, RowBrowser, RunObserver
from .search_controller import SearchController
from .view_state import BoardSnapshot, DataPageState, TypedRow, get_initial_position
from .workspace import Page, Workspace, prepare_run

__all__ = [
    "FAST_QUEUE",
    "SLOW_QUEUE",
    "BoardSnapshot",
    "DataPageState",
    "LatestTaskRunner",
    "LazyPanel",
    "Page",
    "RowBrowser",
    "RunObserver",
    "SearchController",
    "TypedRow",
    "Workspace",
    "get_initial_position",
    "prepare_run",
]
