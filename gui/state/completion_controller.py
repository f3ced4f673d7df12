"""Background evaluation of the folds that a search pruned, while the window already shows its run."""

import math
import threading
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from ...engine.common import RunFileError, WriteError
from ...engine.model_selection import SearchResults
from ...engine.storage import get_history_directory, open_run, save_run
from ...engine.training import MAX_COMPLETION_SECONDS, Progress, Run, iter_completion
from ..services import SEARCH_QUEUE, WRITE_QUEUE, call_on_gui_thread
from .workspace import LoadedRun, Workspace


@dataclass(eq=False)
class _Job:
    run: Run
    max_seconds: float
    cancel_event: threading.Event = field(default_factory=threading.Event)
    progress: Progress | None = None


class CompletionController(QObject):
    """Runs `iter_completion` on the search thread, and adds its folds to every run of the same search.

    The runs of one search (selected candidates, other thresholds, renamed copies) share a `folds` array.
    """

    changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        #: The latest job. It is kept after it has ended, for runs that were being derived from its run at that time.
        self._job: _Job | None = None
        self._is_suspended = False
        #: Runs whose search results have more folds than their file in the history.
        self._unsaved_runs: set[LoadedRun] = set()
        workspace.run_changed.connect(self._update_runs)
        workspace.history_changed.connect(self._save_unsaved_runs)

    @property
    def is_running(self) -> bool:
        """Whether a job is queued or running."""
        return self._job is not None and not self._job.cancel_event.is_set()

    def is_completing(self, run: Run) -> bool:
        """Return whether the running job adds folds to `run`."""
        return self.is_running and self._job is not None and self._job.run.folds is run.folds

    def get_progress(self) -> Progress | None:
        """Return the latest job's latest progress event, if any."""
        return self._job.progress if self._job else None

    def start(self, run: Run, is_requested: bool = False) -> None:
        """Replace any job by one for `run`. Only a job that the user has requested has no time limit."""
        self._start_job(run, math.inf if is_requested else MAX_COMPLETION_SECONDS)

    def stop(self) -> None:
        """End the job and save the folds received so far."""
        self._is_suspended = False
        if self._job and self.is_running:
            self._job.cancel_event.set()
            self._save_unsaved_runs()
            self.changed.emit()

    def suspend(self) -> None:
        """Free the search thread until `resume`."""
        can_resume = self.is_running or self._is_suspended
        self.stop()
        self._is_suspended = can_resume

    def resume(self) -> None:
        """Continue the suspended job, if there is one."""
        if self._job and self._is_suspended:
            self._start_job(self._job.run, self._job.max_seconds)

    def _start_job(self, run: Run, max_seconds: float) -> None:
        self.stop()
        if run.search_results.has_pruned_candidates():
            job = _Job(run, max_seconds)
            self._job = job
            handle_end = partial(self._handle_end, job)
            SEARCH_QUEUE.submit_task(self, partial(self._run_job, job), on_result=handle_end, on_error=handle_end)
            self.changed.emit()

    def _run_job(self, job: _Job) -> None:
        """Run on the search thread."""
        from ...engine.parallel import CancelledError

        if job.cancel_event.is_set():
            return
        with suppress(CancelledError):
            for progress in iter_completion(job.run, job.cancel_event, job.max_seconds):
                call_on_gui_thread(self, partial(self._handle_progress, job, progress))

    def _handle_progress(self, job: _Job, progress: Progress) -> None:
        if not job.cancel_event.is_set():
            job.progress = progress
            self._update_runs()
            job.run.add_folds(progress.search_results)
            self.changed.emit()

    def _handle_end(self, job: _Job, error: Exception | None) -> None:
        if not job.cancel_event.is_set():
            self.stop()
            if error:
                raise error

    def _update_runs(self) -> None:
        job = self._job
        if not (job and job.progress):
            return
        for loaded_run in dict.fromkeys((self._workspace.loaded_run, *self._workspace.recent_runs)):
            if loaded_run.run.folds is job.run.folds and loaded_run.run.add_folds(job.progress.search_results):
                self._unsaved_runs.add(loaded_run)
        self._save_unsaved_runs()

    def _save_unsaved_runs(self) -> None:
        """Rewrite the history files, once no job is running. A run whose file is being written waits for its path."""
        if self.is_running:
            return
        for loaded_run in self._unsaved_runs:
            if loaded_run.path and loaded_run.path.parent == get_history_directory():
                WRITE_QUEUE.submit_task(
                    self, partial(_save_search_results, loaded_run.path, loaded_run.run.search_results)
                )
        self._unsaved_runs = {
            loaded_run for loaded_run in self._unsaved_runs if not (loaded_run.path or loaded_run.is_temporary)
        }


def _save_search_results(path: Path, search_results: SearchResults) -> None:
    """Replace only the search results, since the run may have been renamed. Skip a deleted or unwritable file."""
    with suppress(RunFileError, WriteError):
        save_run(replace(open_run(path), search_results=search_results), path)
