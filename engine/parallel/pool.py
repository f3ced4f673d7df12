"""The worker pool, its handles to worker threads and processes, and its limit on BLAS threads.

Workers are threads while the estimated work is small, and processes from then on. The BLAS thread count is global
to the process, so its limit is reference-counted.
"""

import os
import pickle
import queue
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Self

from ..common import FitError, tr, translatable
from .worker import (
    JobFinished,
    JobRequest,
    JobRequeued,
    WorkerInitializer,
    lower_priority,
    process_jobs,
    register_cancel_event,
)

WORKER_CRASH_REASON = translatable("its worker process crashed or was killed")
#: The estimated work above which processes are worth their startup time.
_MIN_SECONDS_FOR_PROCESSES = 1.0
#: The memory limit for all workers together. A single worker may exceed it.
_MEMORY_LIMIT_BYTES = 4 << 30
#: The memory of an idle worker.
_WORKER_OVERHEAD_BYTES = 80 << 20
_POLL_INTERVAL_SECONDS = 0.02
_POLLS_PER_HEARTBEAT = 5

#: It imports the parent's copy of the package, with the parent's `sys.path`, and never the user's main script.
_BOOTSTRAP_SCRIPT = """\
import os, pickle, sys, types
request_stream = open(os.dup(0), "rb")
package = types.ModuleType("endgame_svm")
sys.path[:], package.__path__, parent_pid = pickle.load(request_stream)
sys.modules[package.__name__] = package
from endgame_svm.engine.parallel.worker import run_worker_process
run_worker_process(request_stream, parent_pid)
"""
#: It starts a frozen executable as a worker; see resources/bundle/worker_hook.py.
_BUNDLE_FLAG = "--serve-as-worker"
_THREAD_COUNT_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
#: By default glibc returns each fit's memory to the system, and the next fit incurs page faults to get it back.
_MALLOC_ENVIRONMENT = {"MALLOC_TRIM_THRESHOLD_": str(24 << 20), "MALLOC_MMAP_THRESHOLD_": str(16 << 20)}

#: Pairs of a worker and a message from it, which is a result or a JobFinished.
type ResultQueue = queue.SimpleQueue[tuple[Worker, Any]]

_blas_lock = threading.Lock()
#: One token for each active `limit_blas_threads` context.
_blas_limit_tokens: set[object] = set()
#: By file path, each limited library's controller and its thread count before the first limit.
_original_thread_counts: dict[str, tuple[Any, int]] = {}


class CancelledError(Exception):
    """The pool's cancel event was set."""


def get_cpu_count() -> int:
    """Return the number of CPUs that this process can use."""
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@contextmanager
def limit_blas_threads(controller: Any) -> Iterator[None]:
    """Limit the BLAS libraries of a ThreadpoolController to one thread, until the last overlapping context exits.

    threadpoolctl's own context restores the count that it saw on entry, which is 1 if another thread entered first.
    """
    token = object()
    try:
        with _blas_lock:
            _blas_limit_tokens.add(token)
            for library in controller.select(user_api="blas").lib_controllers:
                _original_thread_counts.setdefault(library.filepath, (library, library.num_threads))
                library.set_num_threads(1)
        yield
    finally:
        with _blas_lock:
            _blas_limit_tokens.discard(token)
            if not _blas_limit_tokens:
                for library, thread_count in _original_thread_counts.values():
                    library.set_num_threads(thread_count)
                _original_thread_counts.clear()


class Worker:
    """A handle to a worker, which runs one job at a time and puts its messages on `result_queue`."""

    def __init__(self, result_queue: ResultQueue) -> None:
        self._result_queue = result_queue
        self._initializer: WorkerInitializer | None = None
        self._job_queue: queue.SimpleQueue[JobRequest | None] = queue.SimpleQueue()
        self._cancel_event = threading.Event()
        threading.Thread(target=self._run_job_loop, name="worker", daemon=True).start()

    def submit_job(self, initializer: WorkerInitializer, job: object) -> None:
        """Queue `job`. `initializer` is sent only if it differs from the previous job's."""
        self._job_queue.put((None if initializer is self._initializer else initializer, job))
        self._initializer = initializer

    def terminate(self) -> None:
        """Stop the worker and release its core, even during a fit."""
        self._cancel_event.set()
        self._job_queue.put(None)

    def _run_job_loop(self) -> None:
        raise NotImplementedError


class ThreadWorker(Worker):
    """A worker that runs jobs on a thread of this process. `threadpool_controller` is from threadpoolctl."""

    def __init__(self, result_queue: ResultQueue, threadpool_controller: Any) -> None:
        self._threadpool_controller = threadpool_controller
        super().__init__(result_queue)

    def _run_job_loop(self) -> None:
        # LIBSVM uses OpenMP, whose thread count is per thread. Without a limit, workers oversubscribe the cores.
        self._threadpool_controller.limit(limits=1, user_api="openmp")
        if sys.platform == "linux":
            lower_priority()
        register_cancel_event(self._cancel_event)
        for message in process_jobs(iter(self._job_queue.get, None)):
            self._result_queue.put((self, message))


class ProcessWorker(Worker):
    """A worker that runs jobs in a subprocess. Its thread relays pickled messages over the pipes."""

    def __init__(self, result_queue: ResultQueue) -> None:
        # A separate process group does not receive the terminal's Ctrl-C.
        platform_options: dict[str, Any] = {"process_group": 0}
        if sys.platform == "win32":
            platform_options = {"creationflags": subprocess.CREATE_NO_WINDOW | subprocess.BELOW_NORMAL_PRIORITY_CLASS}
        self._is_frozen = getattr(sys, "frozen", False)
        arguments = [_BUNDLE_FLAG, str(os.getpid())] if self._is_frozen else ["-P", "-c", _BOOTSTRAP_SCRIPT]
        self._process = subprocess.Popen(
            [sys.executable, *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=os.environ | dict.fromkeys(_THREAD_COUNT_VARIABLES, "1") | _MALLOC_ENVIRONMENT,
            **platform_options,
        )
        super().__init__(result_queue)

    def terminate(self) -> None:
        super().terminate()
        self._process.kill()

    def _run_job_loop(self) -> None:
        has_started = False
        try:
            if not self._is_frozen:
                package_path = [str(Path(__file__).parents[2])]
                self._send_message((sys.path, package_path, os.getpid()))
            self._receive_message()  # The handshake.
            has_started = True
            for request in iter(self._job_queue.get, None):
                self._send_message(request)
                message = None
                while not isinstance(message, JobFinished):
                    message = self._receive_message()
                    self._result_queue.put((self, message))
        except Exception as error:
            self._process.kill()
            self._result_queue.put((self, self._build_failure_message(error, has_started)))
        with suppress(OSError), self._process:
            pass  # Exiting the context closes the pipes and waits for the process.

    def _build_failure_message(self, error: Exception, has_started: bool) -> JobFinished:
        if not isinstance(error, OSError | EOFError | pickle.UnpicklingError):
            return JobFinished(error=error)
        if not has_started:
            assert self._process.stderr
            stderr = self._process.stderr.read().decode(errors="replace").strip()
            if stderr:
                template = tr("A worker process could not start: {reason}")
                return JobFinished(error=FitError(template.format(reason=stderr.splitlines()[-1])))
        # A process that exits with no error output was killed, even if that was during startup.
        return JobFinished(has_crashed=True)

    def _send_message(self, message: object) -> None:
        assert self._process.stdin
        pickle.dump(message, self._process.stdin, pickle.HIGHEST_PROTOCOL)
        self._process.stdin.flush()

    def _receive_message(self) -> Any:
        assert self._process.stdout
        return pickle.load(self._process.stdout)


class WorkerPool:
    """A pool of up to `max_workers` workers, which are started on demand and terminated when its context exits.

    `dispatch_jobs` and `map_items` raise CancelledError soon after `cancel_event` is set.
    """

    def __init__(self, max_workers: int, cancel_event: threading.Event) -> None:
        self._max_workers = max_workers
        self._cancel_event = cancel_event
        self._result_queue: ResultQueue = queue.SimpleQueue()
        self._workers: dict[int, Worker] = {}
        self._use_processes = False
        self._exit_stack = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        while self._workers:
            _worker_id, worker = self._workers.popitem()
            worker.terminate()
        self._exit_stack.close()

    def get_core_count(self) -> int:
        """Return the number of cores that the pool can use."""
        return min(self._max_workers, get_cpu_count())

    def get_max_workers(self, bytes_per_worker: int) -> int:
        """Return how many workers fit in `_MEMORY_LIMIT_BYTES`, from 1 to the pool size."""
        worker_count = _MEMORY_LIMIT_BYTES // (_WORKER_OVERHEAD_BYTES + bytes_per_worker)
        return max(1, min(self._max_workers, worker_count))

    def dispatch_jobs(
        self,
        initializer: WorkerInitializer,
        get_next_job: Callable[[int], object | None],
        max_workers: int,
        estimate_remaining_seconds: Callable[[], float],
        holds_gil: bool = False,
    ) -> Iterator[tuple[int, Any]]:
        """Run jobs on up to `max_workers` workers, and yield (worker ID, message) until no job is left.

        A message is a result, a JobFinished, or None as a heartbeat after 0.1 s without a message. `get_next_job` maps
        a worker ID to a job, or to None if none is available until more results arrive. If `holds_gil` is true, at most
        one thread is used, because more would only contend for the GIL. An exception in a job is raised here.
        """
        busy_worker_ids: dict[Worker, int] = {}
        empty_poll_count = 0
        next_estimate_time = 0.0
        while not self._cancel_event.is_set():
            # New jobs become available only after a message.
            if not empty_poll_count and len(busy_worker_ids) < max_workers:
                if not self._use_processes and time.monotonic() >= next_estimate_time:
                    self._use_processes = estimate_remaining_seconds() > _MIN_SECONDS_FOR_PROCESSES
                    next_estimate_time = time.monotonic() + _POLLS_PER_HEARTBEAT * _POLL_INTERVAL_SECONDS
                worker_count = 1 if holds_gil and not self._use_processes else max_workers
                idle_ids = sorted(set(range(worker_count)) - set(busy_worker_ids.values()))
                busy_worker_ids |= self._submit_jobs(initializer, get_next_job, idle_ids)
                if not busy_worker_ids:
                    return
            try:
                worker, message = self._result_queue.get(timeout=_POLL_INTERVAL_SECONDS)
            except queue.Empty:
                empty_poll_count += 1
                if empty_poll_count % _POLLS_PER_HEARTBEAT == 0:
                    yield 0, None
                continue
            if worker not in busy_worker_ids:
                # It exited before its first job, or was terminated.
                self._workers = {worker_id: other for worker_id, other in self._workers.items() if other is not worker}
                continue
            empty_poll_count = 0
            worker_id = busy_worker_ids[worker]
            if isinstance(message, JobFinished):
                del busy_worker_ids[worker]
                if message.has_crashed:
                    self._workers.pop(worker_id).terminate()
                elif isinstance(message.error, JobRequeued):
                    self._use_processes = True
                elif message.error:
                    raise message.error
            yield worker_id, message
        raise CancelledError

    def map_items[Item, Result](
        self, function: Callable[[Item], Result], items: Sequence[Item], bytes_per_worker: int, estimated_seconds: float
    ) -> Generator[None, None, list[Result]]:
        """Return `function` applied to each of `items`, which are started in order. Yields periodically until then.

        `estimated_seconds` is for all items together. Raises FitError if a worker crashes twice on the same item.
        """
        pending_indices = deque(range(len(items)))
        assigned_indices: dict[int, int] = {}  # By worker ID.
        crashed_indices: set[int] = set()
        results: dict[int, Result] = {}

        # Items and results are wrapped in tuples, because None has a meaning in `dispatch_jobs`.
        def get_next_job(worker_id: int) -> tuple[Item] | None:
            if not pending_indices:
                return None
            assigned_indices[worker_id] = pending_indices.popleft()
            return (items[assigned_indices[worker_id]],)

        for worker_id, message in self.dispatch_jobs(
            initializer=partial(_make_map_handler, function),
            get_next_job=get_next_job,
            max_workers=min(len(items), self.get_max_workers(bytes_per_worker)),
            estimate_remaining_seconds=lambda: estimated_seconds,
        ):
            if isinstance(message, tuple):
                results[assigned_indices[worker_id]] = message[0]
            elif isinstance(message, JobFinished) and assigned_indices[worker_id] not in results:
                index = assigned_indices[worker_id]
                if index in crashed_indices:
                    raise FitError(WORKER_CRASH_REASON)
                crashed_indices.add(index)
                pending_indices.appendleft(index)
            yield
        return [results[index] for index in range(len(items))]

    def _submit_jobs(
        self, initializer: WorkerInitializer, get_next_job: Callable[[int], object | None], idle_ids: list[int]
    ) -> dict[Worker, int]:
        """Submit a job to each idle worker for which one is available, and return those workers with their IDs."""
        worker_ids = {}
        for worker_id in idle_ids:
            job = get_next_job(worker_id)
            if job is None:
                continue
            # Processes are slow to start, so all of them are started with the first job.
            for required_id in idle_ids if self._use_processes else [worker_id]:
                self._ensure_worker(required_id)
            worker = self._workers[worker_id]
            worker.submit_job(initializer, job)
            worker_ids[worker] = worker_id
        return worker_ids

    def _ensure_worker(self, worker_id: int) -> None:
        """Start the worker with this ID if there is none, or if it is a thread and the pool now uses processes."""
        worker = self._workers.get(worker_id)
        if worker is not None:
            if not (self._use_processes and isinstance(worker, ThreadWorker)):
                return
            worker.terminate()
        if self._use_processes:
            self._workers[worker_id] = ProcessWorker(self._result_queue)
        else:
            self._workers[worker_id] = ThreadWorker(self._result_queue, self._threadpool_controller)

    @cached_property
    def _threadpool_controller(self) -> Any:
        """This process's ThreadpoolController. First use limits BLAS to one thread, as in a worker process."""
        from threadpoolctl import ThreadpoolController

        controller = ThreadpoolController()
        self._exit_stack.enter_context(limit_blas_threads(controller))
        return controller


def _make_map_handler[Item, Result](function: Callable[[Item], Result]) -> Callable[[tuple[Item]], list[tuple[Result]]]:
    return lambda job: [(function(job[0]),)]
