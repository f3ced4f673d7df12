"""Starting, stopping and resuming searches in the background. This state persists when the window is rebuilt."""

import threading
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from ...engine.common import RunFileError
from ...engine.datasets import Dataset
from ...engine.model_selection import SearchResults
from ...engine.storage import (
    Checkpoint,
    clean_data_directory,
    list_checkpoint_paths,
    open_checkpoint,
    relocate_settings,
)
from ...engine.svm import ParameterSet
from ...engine.training import DataFile, Phase, Progress, Run, SamplingRound, SearchSnapshot, Settings
from ..services import READ_QUEUE, SEARCH_QUEUE, WRITE_QUEUE, call_on_gui_thread
from .completion_controller import CompletionController
from .workspace import Workspace, prepare_run

if TYPE_CHECKING:
    from ...engine.training import Experiment


@dataclass(eq=False)
class SearchJob:
    """A search, or the fit of one selected candidate, from its start until it has produced a run."""

    settings: Settings
    dataset: Dataset | None
    #: Earlier jobs and runs whose evaluated candidates can be reused.
    previous_searches: list[SearchJob | Run]
    #: The candidate to fit, or None for a search.
    parameters: ParameterSet | None = None
    progress: Progress | None = None
    #: The kernel of `parameters`, where several are compared.
    kernel: str | None = None
    #: Whether the run of `parameters` replaces the stopped search, which otherwise remains resumable.
    is_final: bool = False
    cancel_event: threading.Event = field(default_factory=threading.Event)
    #: Accessed only on the search thread.
    experiment: Experiment | None = None
    #: Stores the evaluated candidates on disk. A job that resumes this one inherits it.
    checkpoint: Checkpoint | None = None
    #: The snapshot loaded from disk, if the search was started by an earlier process.
    restored_snapshot: SearchSnapshot | None = None
    #: The rounds of active learning completed so far.
    rounds: tuple[SamplingRound, ...] = ()
    #: The files that `dataset` was read from, or None until they are identified.
    data_files: tuple[DataFile, ...] | None = None

    def iter_events(self) -> Iterator[Progress | Run]:
        """Run the job on the calling thread, yielding progress events and finally the run."""
        from ...engine.datasets import load_dataset
        from ...engine.parallel import CancelledError
        from ...engine.training import Experiment

        dataset = self.dataset or load_dataset(self.settings.read_options, self.settings.dataset_requirements)
        sources = [
            (search.experiment or search.restored_snapshot) if isinstance(search, SearchJob) else search
            for search in self.previous_searches
        ]
        experiment = Experiment(dataset, self.settings, sources, self.data_files)
        self.experiment = experiment
        self.data_files = experiment.data_files
        resumed = None if experiment.resumed_index is None else self.previous_searches[experiment.resumed_index]
        inherited_checkpoint = resumed.checkpoint if isinstance(resumed, SearchJob) else None
        checkpoint = inherited_checkpoint or Checkpoint()
        self.checkpoint = checkpoint
        try:
            if self.parameters:
                yield from experiment.fit_candidate(self.parameters, self.cancel_event, self.kernel)
            else:
                yield from checkpoint.save_periodically(
                    experiment.create_snapshot, experiment.run_search(self.cancel_event)
                )
        except Exception as error:
            yield Progress(Phase.COARSE_SEARCH, experiment.search_results, 0, None)
            if not isinstance(error, CancelledError):
                raise

    def save_checkpoint(self) -> None:
        """Save the search results that have reached the GUI thread. Raises WriteError on failure."""
        if self.checkpoint and self.progress and not self.parameters:
            self.checkpoint.save_results(self.progress.search_results)


class SearchController(QObject):
    """Runs one `SearchJob` at a time on the search thread, and adds the resulting run to the workspace."""

    state_changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        #: The job whose results are displayed instead of the current run's.
        self.current_job: SearchJob | None = None
        #: The latest search that stopped or failed with partial results. It is kept while other runs are viewed.
        self.stopped_job: SearchJob | None = None
        #: Evaluates the folds that a finished search pruned. `is_running` does not include it.
        self.completion = CompletionController(workspace)
        self.completion.changed.connect(self.state_changed)
        workspace.run_changed.connect(self._handle_run_changed)

    @property
    def is_running(self) -> bool:
        """Whether a job is queued or running, and has not been cancelled."""
        return self.current_job is not None and not self.current_job.cancel_event.is_set()

    @property
    def results(self) -> SearchResults | None:
        """The search results to display: the current job's if there is one, otherwise the current run's."""
        if self.current_job is None:
            return self._workspace.run.search_results
        return self.current_job.progress.search_results if self.current_job.progress else None

    @property
    def settings(self) -> Settings:
        """The settings that `results` belongs to."""
        return (self.current_job or self._workspace.run).settings

    def start_search(self, settings: Settings, dataset: Dataset | None = None) -> None:
        """Start a search that reuses evaluated candidates. Repeating the current run's search recomputes it."""
        run = self._workspace.run
        has_same_grid = (run.settings.ranges, run.settings.refine) == (settings.ranges, settings.refine)
        extends_run = settings.exhaustive > run.settings.exhaustive or settings.loo_winner > run.settings.loo_winner
        is_repeat = has_same_grid and not extends_run and not run.is_user_selected
        sources: list[SearchJob | Run | None] = [self.current_job, self.stopped_job, None if is_repeat else run]
        self._launch_job(SearchJob(settings, dataset, previous_searches=[source for source in sources if source]))

    def resume_search(self) -> None:
        """Continue the stopped search, if there is one."""
        if job := self.stopped_job:
            self._launch_job(SearchJob(job.settings, job.dataset, previous_searches=[job], progress=job.progress))

    def complete_pruned_candidates(self) -> None:
        """Evaluate all remaining folds of the current run. If a candidate can still win, start a new search."""
        run = self._workspace.run
        if not run.search_results.is_decided():
            self._launch_job(self._create_job_from_run(replace(run.settings, exhaustive=True)))
        elif not self.is_running:
            self.completion.start(run, is_requested=True)

    def fit_candidate(self, parameters: ParameterSet, kernel: str | None = None, is_final: bool = False) -> None:
        """Fit and test one candidate of `results`, or of the results for `kernel` if several were compared.

        If `is_final` is true, the resulting run replaces the stopped search.
        """
        if job := self.current_job:
            self._launch_job(
                SearchJob(
                    job.settings,
                    job.dataset,
                    previous_searches=[job],
                    parameters=parameters,
                    progress=job.progress,
                    kernel=kernel,
                    is_final=is_final,
                )
            )
        else:
            self._launch_job(self._create_job_from_run(self._workspace.run.settings, parameters, kernel))

    def stop_search(self) -> None:
        """Cancel the current job and the completion of pruned candidates."""
        if self.current_job:
            self.current_job.cancel_event.set()
            self.state_changed.emit()
        self.completion.stop()

    def restart_on_subsample(self) -> None:
        """Replace a long search by one on the subsample size that it suggested."""
        job = self.current_job
        if job and job.progress and job.progress.suggested_search_rows:
            settings = replace(job.settings, search_rows=job.progress.suggested_search_rows)
            self.stop_search()
            self._launch_job(SearchJob(settings, job.dataset, previous_searches=[]))

    def restore_checkpoint(self) -> None:
        """Load the latest unfinished search, from the GUI or the command line, as the stopped job."""
        READ_QUEUE.submit_task(self, _load_latest_checkpoint, self._handle_checkpoint_loaded)

    def discard_stopped_search(self) -> None:
        """Drop the stopped search and delete its checkpoint."""
        if (job := self.stopped_job) and not self.is_running:
            self.stopped_job = self.current_job = None
            if job.checkpoint:
                WRITE_QUEUE.submit_task(self, job.checkpoint.delete_files, lambda _: self.restore_checkpoint())
            self.state_changed.emit()

    def shut_down(self) -> None:
        """Stop searching, and queue the unsaved checkpoints on `WRITE_QUEUE`."""
        self.stop_search()
        for job in dict.fromkeys(filter(None, (self.stopped_job, self.current_job))):
            WRITE_QUEUE.submit_task(self, job.save_checkpoint)

    def _handle_checkpoint_loaded(self, job: SearchJob | None) -> None:
        if job and not (self.current_job or self.stopped_job):
            self.current_job = self.stopped_job = job
            self.state_changed.emit()

    def _create_job_from_run(
        self, settings: Settings, parameters: ParameterSet | None = None, kernel: str | None = None
    ) -> SearchJob:
        run = self._workspace.run
        progress = Progress(Phase.REFIT, run.search_results, 0, None)
        return SearchJob(
            settings, run.dataset, previous_searches=[run], parameters=parameters, progress=progress, kernel=kernel
        )

    def _launch_job(self, job: SearchJob) -> None:
        """Queue `job`, unless another job is running."""
        if self.is_running:
            return
        job.data_files = self._find_data_files(job.dataset)
        if job.parameters:
            self.completion.suspend()
        else:
            self.completion.stop()
        self.current_job = job
        self._workspace.has_left_search_page = False
        self.state_changed.emit()
        handle_finished = partial(self._handle_job_finished, job)
        SEARCH_QUEUE.submit_task(self, partial(self._run_job, job), on_result=handle_finished, on_error=handle_finished)

    def _run_job(self, job: SearchJob) -> None:
        """Run `job` on the search thread, and forward its events to the GUI thread."""
        if job.cancel_event.is_set():
            return
        for event in job.iter_events():
            if isinstance(event, Run):
                prepare_run(event)
            call_on_gui_thread(self, partial(self._handle_event, job, event))

    def _find_data_files(self, dataset: Dataset | None) -> tuple[DataFile, ...] | None:
        """Return the files of `dataset` if it is that of an earlier run or search, and None if it was just read."""
        recent_runs = [loaded_run.run for loaded_run in self._workspace.recent_runs]
        owners: list[SearchJob | Run | None] = [self.current_job, self.stopped_job, self._workspace.run, *recent_runs]
        return next((owner.data_files for owner in owners if dataset and owner and owner.dataset is dataset), None)

    def _handle_event(self, job: SearchJob, event: Progress | Run) -> None:
        if isinstance(event, Progress):
            job.progress = event if event.search_results.grids else job.progress
            job.rounds = event.rounds or job.rounds
            self.state_changed.emit()
        elif not job.cancel_event.is_set():
            checkpoint = job.checkpoint if job.is_final or not job.parameters else None
            if checkpoint and self.stopped_job and self.stopped_job.checkpoint is checkpoint:
                self.stopped_job = None  # The run now contains its results.
            job.progress = self.current_job = None
            self._workspace.add_finished_run(event, checkpoint)
            if not job.parameters:
                self.completion.start(event)

    def _handle_job_finished(self, job: SearchJob, error: Exception | None) -> None:
        was_cancelled = job.cancel_event.is_set()
        job.cancel_event.set()
        job.previous_searches = []
        searches = job.progress.search_results.split_by_kernel().values() if job.progress else ()
        if job.experiment and any(kernel_results.candidates for kernel_results in searches) and not job.parameters:
            self.stopped_job = job
            # If saving fails, the results remain in memory, and `shut_down` retries.
            WRITE_QUEUE.submit_task(self, job.save_checkpoint, on_error=lambda _: None)
        elif job is self.current_job:
            self.current_job = self.stopped_job
        if not self.is_running:
            self.completion.resume()
        self.state_changed.emit()
        if error and not was_cancelled:
            raise error

    def _handle_run_changed(self) -> None:
        if not self.is_running:
            self.current_job = None
        self.state_changed.emit()


def _load_latest_checkpoint() -> SearchJob | None:
    clean_data_directory()
    for path in list_checkpoint_paths():
        # Skip an unreadable checkpoint, which would otherwise show an error at every startup.
        with suppress(RunFileError):
            snapshot = open_checkpoint(path)
            snapshot = replace(snapshot, settings=relocate_settings(snapshot, path))
            progress = Progress(Phase.COARSE_SEARCH, snapshot.search_results, 0, None)
            job = SearchJob(
                snapshot.settings,
                snapshot.dataset,
                previous_searches=[],
                progress=progress,
                checkpoint=Checkpoint(path),
                restored_snapshot=snapshot,
            )
            job.rounds = snapshot.sampling_history.rounds if snapshot.sampling_history else ()
            job.data_files = snapshot.data_files
            job.cancel_event.set()
            return job
    return None
