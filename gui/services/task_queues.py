"""Background task queues, and the delivery of their results to the GUI thread."""

import queue
import threading
from collections.abc import Callable
from functools import cache, partial

import shiboken6
from PySide6.QtCore import QObject, Qt, Signal


class _GuiThreadDispatcher(QObject):
    """Invokes callbacks on the GUI thread through a queued signal connection."""

    call_posted = Signal(object, object)

    def __init__(self) -> None:
        super().__init__()
        self.call_posted.connect(self._handle_call_posted, Qt.ConnectionType.QueuedConnection)

    def _handle_call_posted(self, owner: QObject, callback: Callable[[], object]) -> None:
        if shiboken6.isValid(owner):
            callback()


@cache
def _get_dispatcher() -> _GuiThreadDispatcher:
    return _GuiThreadDispatcher()


def call_on_gui_thread(owner: QObject, callback: Callable[[], object]) -> None:
    """Schedule `callback` on the GUI thread. It is dropped if `owner` has been deleted by then."""
    _get_dispatcher().call_posted.emit(owner, callback)


def _raise_error(error: Exception) -> None:
    raise error


def raise_on_gui_thread(owner: QObject, error: Exception) -> None:
    """Raise `error` on the GUI thread, where it reaches `sys.excepthook`, unless `owner` has been deleted."""
    call_on_gui_thread(owner, lambda: _raise_error(error))


class TaskQueue:
    """Runs tasks in order on a daemon thread, which unlike a QThread never blocks the exit of the process.

    If `always_reports_errors` is true, an error is reported even when the owner of its task has been deleted.
    """

    def __init__(self, name: str, always_reports_errors: bool = False) -> None:
        self._always_reports_errors = always_reports_errors
        self._tasks: queue.Queue[Callable[[], None]] = queue.Queue()
        self._thread = threading.Thread(target=self._process_tasks, name=name, daemon=True)

    def submit_task[T](
        self,
        owner: QObject,
        task: Callable[[], T],
        on_result: Callable[[T], object] = lambda _: None,
        on_error: Callable[[Exception], object] = _raise_error,
    ) -> None:
        """Queue `task`, then call `on_result` or `on_error` on the GUI thread unless `owner` has been deleted.

        By default, errors reach `sys.excepthook`.
        """

        def run_task() -> None:
            try:
                result = task()
            except Exception as error:
                receiver = _get_dispatcher() if self._always_reports_errors else owner
                call_on_gui_thread(receiver, partial(on_error, error))
            else:
                call_on_gui_thread(owner, partial(on_result, result))

        _get_dispatcher()  # The first call creates the dispatcher, which must belong to the GUI thread.
        self._tasks.put(run_task)
        if not self._thread.is_alive():
            self._thread.start()

    @property
    def is_idle(self) -> bool:
        """Whether no task is queued or running."""
        return not self._tasks.unfinished_tasks

    def wait_until_idle(self) -> None:
        """Block until all queued tasks have finished."""
        self._tasks.join()

    def _process_tasks(self) -> None:
        while True:
            self._tasks.get()()
            self._tasks.task_done()


SEARCH_QUEUE = TaskQueue("search")
READ_QUEUE = TaskQueue("read")
#: Reads and evaluates chess files, so that their thousands of games do not delay the opening of a run.
CHESS_FILE_QUEUE = TaskQueue("chess-file")
#: The application waits for this queue before it exits.
WRITE_QUEUE = TaskQueue("write", always_reports_errors=True)
RENDER_QUEUE = TaskQueue("render")
#: Builds runs from the playground's points, concurrently with any search.
PLAYGROUND_QUEUE = TaskQueue("playground")
#: For analyses that take a fraction of a second.
FAST_QUEUE = TaskQueue("fast")
#: For analyses that can take several seconds.
SLOW_QUEUE = TaskQueue("slow")
