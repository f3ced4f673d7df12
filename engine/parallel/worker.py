"""The code that runs in a worker: the job loop, the entry point of a worker process, and cancellation.

Unlike a process, a thread cannot be killed, so fits on a thread check for cancellation to release their core.
"""

import os
import pickle
import queue
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import IO, Any, NoReturn

#: A function that maps a job to its results.
JobHandler = Callable[[Any], Iterable[Any]]
#: A function that is called once in each worker, and returns its JobHandler.
WorkerInitializer = Callable[[], JobHandler]
#: A job with its initializer, which is None if it is the same as the previous job's.
JobRequest = tuple[WorkerInitializer | None, Any]

_PARENT_POLL_INTERVAL_SECONDS = 0.1

_thread_state = threading.local()


class JobRequeued(Exception):
    """A worker thread aborted its job, because it was cancelled or the job requires a process."""


@dataclass(frozen=True)
class JobFinished:
    """The last message that a worker sends for a job."""

    has_crashed: bool = False
    error: Exception | None = None


def register_cancel_event(cancel_event: threading.Event) -> None:
    """Mark the current thread as a worker thread, which is cancelled when `cancel_event` is set."""
    _thread_state.cancel_event = cancel_event


def require_process() -> None:
    """Raise JobRequeued on a worker thread. Call it before code that holds the GIL, or loads scipy and its BLAS."""
    if _is_worker_thread():
        raise JobRequeued


def raise_if_cancelled() -> None:
    """Raise JobRequeued on a cancelled worker thread."""
    if _is_cancelled():
        raise JobRequeued


def block_if_cancelled() -> None:
    """Block a cancelled worker thread forever. It is for callbacks: an exception cannot propagate through LIBSVM."""
    if _is_cancelled():
        threading.Event().wait()


def _is_worker_thread() -> bool:
    return hasattr(_thread_state, "cancel_event")


def _is_cancelled() -> bool:
    return _is_worker_thread() and _thread_state.cancel_event.is_set()


def process_jobs(requests: Iterable[JobRequest]) -> Iterator[Any]:
    """For each request, yield the job's results and then a JobFinished."""
    handler: Any = None
    for initializer, job in requests:
        try:
            if initializer:
                handler = None  # Release the previous handler's memory before allocating the next.
                handler = initializer()
            yield from handler(job)
        except Exception as error:
            if not isinstance(error, JobRequeued):
                error.add_note(f"In a worker:\n{traceback.format_exc()}")
            yield JobFinished(error=error)
        else:
            yield JobFinished()


def lower_priority() -> None:
    """Lower the priority of this thread on Linux, or of the whole process on other POSIX systems."""
    if sys.platform != "win32":
        with suppress(OSError):
            os.nice(5)


def run_worker_process(request_stream: IO[bytes], parent_pid: int) -> NoReturn:
    """Run the pickled requests from `request_stream`, and pickle the results to stdout, until the parent exits."""
    result_stream = os.fdopen(os.dup(1), "wb")
    null_descriptor = os.open(os.devnull, os.O_RDWR)
    if sys.platform == "win32":
        # Its DLL queries stdin as it loads, and Windows would queue that behind the read in `read_requests`.
        import scipy.linalg  # noqa: F401
    # Libraries must not consume requests, corrupt results, or fill the stderr pipe, which the parent does not drain.
    for descriptor in (0, 1, 2):
        os.dup2(null_descriptor, descriptor)
    lower_priority()
    requests: queue.SimpleQueue[JobRequest] = queue.SimpleQueue()

    def send_message(message: object) -> None:
        result_stream.write(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))
        result_stream.flush()

    def read_requests() -> None:
        try:
            while True:
                requests.put(pickle.load(request_stream))
        except EOFError:
            pass  # The pipe closes when the parent exits, even if it is killed.
        except Exception as error:
            send_message(JobFinished(error=error))
        finally:
            os._exit(0)

    def exit_with_parent() -> None:
        # A fork of the parent can keep the pipe open after the parent exits.
        while os.getppid() == parent_pid:
            time.sleep(_PARENT_POLL_INTERVAL_SECONDS)
        os._exit(0)

    try:
        send_message(None)  # The handshake: startup succeeded.
        threading.Thread(target=read_requests, daemon=True).start()
        if hasattr(os, "fork"):
            threading.Thread(target=exit_with_parent, daemon=True).start()
        for message in process_jobs(iter(requests.get, None)):
            send_message(message)
    finally:
        os._exit(1)
