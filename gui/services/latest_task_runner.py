"""Background computation in which only the result of the latest request is delivered."""

from collections.abc import Callable, Generator
from functools import partial

from PySide6.QtCore import QObject, QTimer

from .task_queues import TaskQueue

#: How long an outdated result stays visible. The delay avoids flicker between two results that arrive quickly.
_STALE_RESULT_TIMEOUT_MILLISECONDS = 200


class LatestTaskRunner[T](QObject):
    """Runs tasks on `task_queue`, and calls `on_result` on the GUI thread with the result of the latest one only.

    Each request has a key, which also serves as its cancellation token: once the key has been replaced, a queued task
    is skipped, a generator stops at its next step, and a finished result is dropped. A result of None is never
    delivered. Exceptions reach `sys.excepthook`.

    `on_stale` should remove the previous result from the screen. It is called by `clear`, and when a new result takes
    longer than `_STALE_RESULT_TIMEOUT_MILLISECONDS`.
    """

    def __init__(
        self,
        owner: QObject,
        task_queue: TaskQueue,
        on_result: Callable[[T], object],
        on_stale: Callable[[], object] = lambda: None,
    ) -> None:
        super().__init__(owner)
        self._owner = owner
        self._task_queue = task_queue
        self._on_result = on_result
        self._on_stale = on_stale
        self._key: object = None
        self._result: T | None = None
        self._stale_timer = QTimer(owner, singleShot=True, interval=_STALE_RESULT_TIMEOUT_MILLISECONDS)
        self._stale_timer.timeout.connect(on_stale)

    @property
    def is_pending(self) -> bool:
        """Whether the latest request has neither been cancelled nor delivered a result."""
        return self._key is not None and self._result is None

    def submit_task(self, key: object, task: Callable[[], T | None]) -> None:
        """Run `task` and deliver its result. If `key` equals the previous key, reuse the result of that request.

        Pass `object()` as the key of a request that must always run.
        """
        if key == self._key:
            if self._result is not None:
                self._on_result(self._result)
            return

        def run_unless_cancelled() -> T | None:
            return task() if key is self._key else None

        self._key = key
        self._result = None
        if not self._stale_timer.isActive():
            self._stale_timer.start()
        self._task_queue.submit_task(self._owner, run_unless_cancelled, partial(self._handle_result, key))

    def submit_generator(self, key: object, create_generator: Callable[[], Generator[None, None, T]]) -> None:
        """Like `submit_task`, for a long computation that can be cancelled at each `yield` and returns its result."""

        def run_generator() -> T | None:
            try:
                generator = create_generator()
                while key == self._key:
                    next(generator)
            except StopIteration as stop:
                result: T = stop.value
                return result
            return None

        self.submit_task(key, run_generator)

    def cancel_task(self) -> None:
        """Cancel the latest request and drop its cached result."""
        self._key = None
        self._result = None
        self._stale_timer.stop()

    def clear(self) -> None:
        """Cancel the latest request, if there is one, and call `on_stale` immediately."""
        if self._key is not None:
            self.cancel_task()
            self._on_stale()

    def _handle_result(self, key: object, result: T | None) -> None:
        if key is self._key and result is not None:
            self._result = result
            self._stale_timer.stop()
            self._on_result(result)
