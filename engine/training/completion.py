"""Runs the remaining folds of a run's pruned candidates. The best candidate and the model do not change."""

import threading
import time
from collections import deque
from collections.abc import Generator
from contextlib import closing
from dataclasses import replace
from functools import partial

from ..model_selection import SearchResults
from .options import LEAVE_ONE_OUT
from .progress import Phase, Progress, ProgressReporter
from .run import Run

#: The default for `max_seconds`: work that the user did not ask for must not take minutes.
MAX_COMPLETION_SECONDS = 120.0
#: The estimate must exceed the limit for this long: the first folds also refit warm starts, which inflates it.
_GRACE_SECONDS = 15.0


def iter_completion(
    run: Run, stop: threading.Event, max_seconds: float = MAX_COMPLETION_SECONDS
) -> Generator[Progress]:
    """Run the remaining folds of every pruned candidate and yield progress. The last event has the results.

    It ends early, with the folds finished so far, if the estimated remaining time stays above `max_seconds` or
    the elapsed time exceeds twice that. Raises CancelledError soon after `stop` is set.
    """
    # The window imports this module at launch, when it needs neither the worker pool nor LIBSVM.
    from ..parallel import WorkerPool, get_cpu_count
    from .experiment import KernelSearches

    results = run.search_results
    pruned_candidates = {
        name: candidates
        for name, kernel_results in results.split_by_kernel().items()
        if (candidates := kernel_results.get_pruned_candidates())
    }
    if not pruned_candidates:
        return
    kernels = {kernel.name: kernel for kernel in (*run.settings.build_kernels(), run.kernel)}
    kernel_searches = KernelSearches(
        run.model.preprocess_values(run.dataset.values[run.split.train_indices]),
        run.dataset.labels[run.split.train_indices],
        run.folds,
        run.model.task,
        [kernels[name] for name in pruned_candidates],
        leave_one_out=run.settings.folds == LEAVE_ONE_OUT,
        warm_start=run.settings.solver == "auto",
        previous_results=results,
    )

    def get_results() -> SearchResults:
        return results.with_folds_from(kernel_searches.get_results())

    reporter = ProgressReporter()
    last_within_limit = reporter.start_time
    later_candidate_count = sum(map(len, pruned_candidates.values()))
    with WorkerPool(run.settings.jobs or get_cpu_count(), stop) as pool:
        for name, candidates in pruned_candidates.items():
            search = kernel_searches.searches[name]
            later_candidate_count -= len(candidates)
            steps = search.complete_candidates(candidates, pool)
            estimate_seconds = partial(search.estimate_remaining_seconds, later_candidate_count)
            with closing(reporter.track_phase(Phase.COMPLETE, steps, get_results, estimate_seconds)) as events:
                for progress in events:
                    yield progress
                    now = time.monotonic()
                    if (progress.remaining_seconds or 0) <= max_seconds:
                        last_within_limit = now
                    if now - last_within_limit > _GRACE_SECONDS or now - reporter.start_time > 2 * max_seconds:
                        return
    yield Progress(Phase.COMPLETE, get_results(), 1.0, None)


def complete_run(run: Run, max_seconds: float = MAX_COMPLETION_SECONDS) -> Run:
    """Return `run` with the results of `iter_completion`, or `run` itself if it has no pruned candidate."""
    last_events = deque(iter_completion(run, threading.Event(), max_seconds), maxlen=1)
    return replace(run, search_results=last_events[0].search_results) if last_events else run
