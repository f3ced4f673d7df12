"""A cancellable pool of worker threads and processes. It is independent of what the jobs compute."""

from .pool import WORKER_CRASH_REASON, CancelledError, WorkerPool, get_cpu_count
from .worker import JobFinished, block_if_cancelled, raise_if_cancelled, require_process

__all__ = [
    "WORKER_CRASH_REASON",
    "CancelledError",
    "JobFinished",
    "WorkerPool",
    "block_if_cancelled",
    "get_cpu_count",
    "raise_if_cancelled",
    "require_process",
]
