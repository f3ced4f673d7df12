"""The training pipeline: from settings and a dataset, through the search and the refit, to a Run."""

import platform
import threading
import time
from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache, partial
from importlib import metadata

import numpy as np

from ..common import Array, FitError, IntArray, Matrix, Message
from ..datasets import Dataset
from ..model_selection import (
    MAX_PRECOMPUTED_ROWS,
    CandidateScorer,
    GridSearch,
    KFoldValidator,
    LeaveOneOutValidator,
    SearchResults,
    Split,
    Trainer,
    assign_folds,
)
from ..parallel import WorkerPool, get_cpu_count
from ..svm import FINE_GRID_SIZE, Grid, Kernel, ParameterSet, PlattCalibrator, Predictions, Task
from .active_learning import SAMPLERS, SamplingPool
from .data_files import DataFile, identify_data_files
from .options import LEAVE_ONE_OUT
from .partition import NOT_SEARCHED, assign_training_folds, collect_data_notes, partition_dataset
from .preprocessing import PreprocessedData, get_backing_arrays, predict_in_parallel
from .progress import INITIAL_SEARCH_FRACTION, Phase, Progress, ProgressReporter
from .row_selection import ERROR_DRIVEN_SAMPLING, RANDOM_SAMPLING, SamplingHistory
from .run import Run, SearchSnapshot
from .settings import Settings, find_preset_name
from .validation import create_task, resolve_ranges, resolve_scaling, resolve_settings


def make_run_name(dataset: Dataset, settings: Settings, kernel_name: str, user_parameters: ParameterSet | None) -> str:
    """Name a run after its preset, or else its data and model. `user_parameters` is a user-selected candidate."""
    name = find_preset_name(replace(settings, seed=0))
    if name is None:
        features = settings.features if "features" in dataset.encoder.options else ""
        parts = [dataset.name, features, "" if settings.svm == Settings().task_type.name else settings.svm, kernel_name]
        parts.append("" if settings.sampling == RANDOM_SAMPLING else f"sampling={settings.sampling}")
        parts.append(f"n={settings.train_size}" if settings.train_size else "")
        name = " ".join(filter(None, parts))
    if settings.seed:
        name += f" seed={settings.seed}"
    if settings.sampling == ERROR_DRIVEN_SAMPLING and settings.threshold != Settings.threshold:
        name += f" threshold={settings.threshold}"  # Sampling used threshold 0, so a preset's title may not hold.
    if user_parameters:
        return f"{name}, " + " ".join(
            f"{hyperparameter.symbol}={hyperparameter.format_coordinate(coordinate)}"
            for hyperparameter, coordinate in user_parameters.items()
        )
    return name


class KernelSearches:
    """One grid search per kernel, on the same scaled rows and folds. Its dictionaries are keyed by kernel name."""

    def __init__(
        self,
        X: Matrix,
        labels: Array,
        folds: IntArray,
        task: Task,
        kernels: Sequence[Kernel],
        leave_one_out: bool = False,
        warm_start: bool = True,
        previous_results: SearchResults | None = None,
        is_deterministic: bool = True,
    ) -> None:
        """`previous_results` and `is_deterministic` are passed to each GridSearch."""
        #: These hold all training rows, for the refit. A search may use a subsample.
        self.trainers = {kernel.name: Trainer(X, labels, task, kernel, warm_start) for kernel in kernels}
        self.searches: dict[str, GridSearch] = {}
        self._coarse_grids: Mapping[str, Grid] = {}
        is_searched = folds != NOT_SEARCHED
        previous_by_kernel = previous_results.split_by_kernel() if previous_results else {}
        validator_class = LeaveOneOutValidator if leave_one_out else KFoldValidator
        for name, trainer in self.trainers.items():
            if not is_searched.all():
                trainer = Trainer(X[is_searched], labels[is_searched], task, trainer.kernel, warm_start)
            validator = validator_class(trainer, folds[is_searched])
            self.searches[name] = GridSearch(validator, previous_by_kernel.get(name), is_deterministic)

    def get_results(self, deterministic: bool = False, kernel_name: str | None = None) -> SearchResults:
        """Return the results of `kernel_name`, by default the best kernel, with the rest in `other_kernel_results`."""
        results_by_kernel = {name: search.get_results(deterministic) for name, search in self.searches.items()}
        for name, grid in self._coarse_grids.items():
            results_by_kernel[name] = replace(results_by_kernel[name], grids=results_by_kernel[name].grids or (grid,))
        results = results_by_kernel.pop(
            kernel_name or min(results_by_kernel, key=lambda name: _get_kernel_rank_key(results_by_kernel[name]))
        )
        return replace(
            results, other_kernel_results=tuple(other for other in results_by_kernel.values() if other.grids)
        )

    def search_grids(
        self,
        grids: Mapping[str, Grid],
        refine: bool,
        exhaustive: bool,
        pool: WorkerPool,
        reporter: ProgressReporter,
        suggest_search_rows: Callable[[float], int | None] = lambda _: None,
    ) -> Generator[Progress, None, tuple[str, ParameterSet]]:
        """Search each kernel's grid and, with `refine`, a fine grid around its best candidate.

        Return the name of the best kernel and its best candidate. Raises FitError if every candidate fails.
        """
        self._coarse_grids = grids
        first_error = None
        fine_counts = {name: _count_fine_candidates(grid) if refine else 0 for name, grid in grids.items()}
        later_count = sum(len(grid.list_candidates()) for grid in grids.values()) + sum(fine_counts.values())
        for name, coarse_grid in grids.items():
            search = self.searches[name]
            fine_count = fine_counts[name]
            later_count -= len(coarse_grid.list_candidates()) + fine_count
            track_phase = partial(
                reporter.track_phase,
                get_results=self.get_results,
                subsequent_seconds=self.trainers[name].estimate_refit_seconds(pool),
                suggest_search_rows=suggest_search_rows,
            )
            try:
                steps = search.search_grid((coarse_grid,), exhaustive, pool, is_last_grid=not fine_count)
                estimate_seconds = partial(search.estimate_remaining_seconds, fine_count + later_count)
                yield from track_phase(Phase.COARSE_SEARCH, steps, get_remaining_seconds=estimate_seconds)
                if fine_count and search.best_parameters:
                    fine_grid = coarse_grid.refine_around(search.best_parameters)
                    steps = search.search_grid((coarse_grid, fine_grid), exhaustive, pool)
                    estimate_seconds = partial(search.estimate_remaining_seconds, later_count)
                    yield from track_phase(Phase.FINE_SEARCH, steps, get_remaining_seconds=estimate_seconds)
            except FitError as error:
                first_error = first_error or error
        results = self.get_results()
        if results.best_parameters is None:
            assert first_error
            raise first_error
        return results.kernel_name, results.best_parameters


def _get_kernel_rank_key(results: SearchResults) -> tuple[int, float]:
    """Rank kernels that have a finished candidate first, then by loss. `min` gives a tie to the earlier kernel."""
    if results.best_parameters in results.candidates:
        return 0, results.candidate_scorer.compute_loss(results.candidates[results.best_parameters])
    return 1, min(map(results.candidate_scorer.get_score_gap, results.candidates.values()), default=float("inf"))


def _count_fine_candidates(coarse_grid: Grid) -> int:
    varied_count = len(coarse_grid.get_varied_hyperparameters())
    return int(FINE_GRID_SIZE ** min(2, varied_count)) if varied_count else 0


ExperimentEvents = Generator[Progress | Run]
#: For a search with more time left than this, a subsample is suggested.
_LONG_SEARCH_SECONDS = 300
#: The intended duration of the search on that subsample.
_TARGET_SEARCH_SECONDS = 60


class Experiment:
    """The search, refit and test of one type of SVM on one split of a dataset.

    Finished folds are retained between searches. With active learning, `split` holds the initial sample until the
    rounds have selected the training rows.
    """

    def __init__(
        self,
        dataset: Dataset,
        settings: Settings,
        previous_searches: Sequence[PreviousSearch | None] = (),
        data_files: tuple[DataFile, ...] | None = None,
    ) -> None:
        """Resume from the first of `previous_searches` with the same problem: its folds and its selected rows.

        `data_files` are those of a stored `dataset`. By default it has just been read from the paths in `settings`.
        Raises SettingsError or DataError if `settings` cannot be applied to `dataset`.
        """
        self.data_files = identify_data_files(settings) if data_files is None else data_files
        self.dataset = dataset
        settings = resolve_settings(settings, dataset).with_explicit_defaults()
        self._worker_count = settings.jobs or get_cpu_count()
        self._progress_reporter = ProgressReporter()
        sampling_pool = None if settings.sampling == RANDOM_SAMPLING else SamplingPool.from_dataset(dataset, settings)
        if sampling_pool:
            initial_indices = sampling_pool.draw_initial_indices(dataset)
            self.split, self.folds = _partition_selected_samples(dataset, settings, initial_indices, sampling_pool)
        else:
            self.split, self.folds = partition_dataset(dataset, settings)
        task = create_task(settings, dataset, dataset.labels[self.split.train_indices])
        self.settings = replace(
            settings, scale=resolve_scaling(settings, dataset, dataset.values[self.split.train_indices])
        )
        self._sampler = (
            SAMPLERS[settings.sampling](dataset, self.settings, task, sampling_pool, self._worker_count)
            if sampling_pool
            else None
        )
        #: The index in `previous_searches` of the search that this one resumes, or None.
        self.resumed_index = next(
            (index for index, other in enumerate(previous_searches) if other and self._can_resume_from(other)), None
        )
        previous = None if self.resumed_index is None else previous_searches[self.resumed_index]
        self.sampling_history: SamplingHistory | None = previous.sampling_history if previous else None
        if previous:
            self.split = previous.split
            self.folds = previous.folds
        self._progress_reporter.rounds = self.sampling_history.rounds if self.sampling_history else ()
        self._prepare_search(task, previous)

    @property
    def search_results(self) -> SearchResults:
        """The results so far. They stay empty during active learning, whose initial search is not reported."""
        if self._sampler and not self.sampling_history:
            return SearchResults((next(iter(self._grids.values())),), {}, CandidateScorer(()), None)
        return self._kernel_searches.get_results()

    @property
    def notes(self) -> list[Message]:
        """The decisions made in reading and splitting the data."""
        if self._sampler and not self.sampling_history:
            return list(self.dataset.notes)
        return collect_data_notes(self.dataset, self.split, self.folds, self.settings)

    def create_snapshot(self) -> SearchSnapshot:
        """Return the current state, from which another experiment can resume."""
        return SearchSnapshot(
            self.settings,
            self.dataset,
            self.split,
            self.folds,
            self.search_results,
            self.sampling_history,
            self.data_files,
        )

    def run_search(self, stop: threading.Event) -> ExperimentEvents:
        """Run any active learning, then search, refit and test. Yield progress, and finally the Run.

        Raises CancelledError soon after `stop` is set.
        """
        with WorkerPool(self._worker_count, stop) as pool:
            yield from self._run_active_learning(pool, stop)
            last_round = self.sampling_history if self._sampler and self._sampler.has_fixed_parameters else None
            kernel_name, parameters = yield from self._kernel_searches.search_grids(
                self._grids,
                refine=self.settings.refine and not last_round,
                exhaustive=self.settings.exhaustive,
                pool=pool,
                reporter=self._progress_reporter,
                suggest_search_rows=self._suggest_search_rows,
            )
            if last_round:
                kernel_name = last_round.kernel_name
                parameters = last_round.parameters
            yield from self._refit_and_test(kernel_name, parameters, self.settings, pool, stop, is_user_selected=False)

    def fit_candidate(
        self, parameters: ParameterSet, stop: threading.Event, kernel_name: str | None = None
    ) -> ExperimentEvents:
        """Refit and test a user-selected candidate, yielding as `run_search` does.

        When kernels are compared, `kernel_name` selects one; the default is the best so far.
        """
        settings = replace(self.settings, loo_winner=False)
        with WorkerPool(self._worker_count, stop) as pool:
            yield from self._run_active_learning(pool, stop)
            kernel_name = kernel_name or self.search_results.kernel_name
            yield from self._refit_and_test(kernel_name, parameters, settings, pool, stop, is_user_selected=True)

    def _prepare_search(self, task: Task, previous: PreviousSearch | None) -> None:
        settings = self.settings
        if isinstance(previous, Experiment):
            self._preprocessed_data: PreprocessedData = previous._preprocessed_data
            self._kernel_searches: KernelSearches = previous._kernel_searches
        else:
            data = PreprocessedData.from_dataset(self.dataset, self.split.train_indices, settings, task)
            self._preprocessed_data = data
            self._kernel_searches = KernelSearches(
                data.X,
                data.labels,
                self.folds,
                task,
                kernels=_get_usable_kernels(settings, task, data.labels),
                leave_one_out=settings.folds == LEAVE_ONE_OUT,
                warm_start=settings.solver == "auto",
                previous_results=previous.search_results if previous else None,
                is_deterministic=isinstance(previous, Run),
            )
        # Data-dependent ranges are not written to the settings, so that the settings apply to other data too.
        self._grids = {
            name: Grid.from_ranges(
                resolve_ranges(settings, task, trainer.kernel, trainer.X, self._preprocessed_data.labels)
            )
            for name, trainer in self._kernel_searches.trainers.items()
        }

    def _run_active_learning(self, pool: WorkerPool, stop: threading.Event) -> ExperimentEvents:
        """If the training rows are yet to be selected, tune on the initial sample and then run the rounds."""
        sampler = self._sampler
        if not sampler or self.sampling_history:
            return
        empty_results = self.search_results
        yield Progress(Phase.INITIAL_SEARCH, empty_results, 0, None)
        events = self._kernel_searches.search_grids(
            self._grids, refine=False, exhaustive=False, pool=pool, reporter=ProgressReporter()
        )
        with closing(events):
            for event in events:
                yield Progress(Phase.INITIAL_SEARCH, empty_results, INITIAL_SEARCH_FRACTION * event.fraction, None)
        results = self._kernel_searches.get_results()
        assert results.best_parameters
        steps = sampler.select_training_samples(
            initial_indices=self.split.train_indices,
            kernel=self._kernel_searches.trainers[results.kernel_name].kernel,
            parameters=results.best_parameters,
            grid=self._grids[results.kernel_name],
            worker_pool=pool,
            stop=stop,
        )
        train_indices, history = yield from self._progress_reporter.track_sampling(
            steps, empty_results, lambda: sampler.rounds, sampler.sampling_pool.max_train_size
        )
        self.split, self.folds = _partition_selected_samples(
            self.dataset, self.settings, train_indices, sampler.sampling_pool
        )
        self._prepare_search(self._preprocessed_data.task, None)
        # Set last, so that after Ctrl-C the initial sample's results cannot be mistaken for the selected rows'.
        self.sampling_history = history
        self._progress_reporter.rounds = history.rounds

    def _can_resume_from(self, other: PreviousSearch) -> bool:
        """Return whether `other` has the same data, partition and result-affecting settings."""
        arrays = [*get_backing_arrays(self.dataset.values), self.dataset.labels]
        other_arrays = [*get_backing_arrays(other.dataset.values), other.dataset.labels]
        if not self._sampler:
            arrays += [self.split.train_indices, self.folds]
            other_arrays += [other.split.train_indices, other.folds]
        elif other.sampling_history and self.settings.get_sampling_key() == other.settings.get_sampling_key():
            arrays += [self.split.train_indices, self.split.test_indices]
            other_arrays += [other.sampling_history.initial_indices, other.split.test_indices]
        else:
            return False
        return (
            self.settings.get_cache_key() == other.settings.get_cache_key()
            and self.dataset.schema == other.dataset.schema
            and all(map(partial(np.array_equal, equal_nan=True), arrays, other_arrays, strict=False))
        )

    def _refit_and_test(
        self,
        kernel_name: str,
        parameters: ParameterSet,
        settings: Settings,
        pool: WorkerPool,
        stop: threading.Event,
        *,
        is_user_selected: bool,
    ) -> ExperimentEvents:
        """Cross-validate, refit, calibrate and test one candidate. Yield progress, and finally the Run."""
        trainer = self._kernel_searches.trainers[kernel_name]
        search = self._kernel_searches.searches[kernel_name]
        track_refit = partial(
            self._progress_reporter.track_phase, Phase.REFIT, get_results=self._kernel_searches.get_results
        )
        refit_seconds = trainer.estimate_refit_seconds(pool)
        yield from track_refit(
            search.evaluate_candidate(parameters, pool),
            get_remaining_seconds=search.estimate_remaining_seconds,
            subsequent_seconds=refit_seconds,
        )
        cv_predictions = search.get_out_of_fold_predictions(parameters)
        leave_one_out_results = None
        if settings.loo_winner and settings.folds != LEAVE_ONE_OUT:
            leave_one_out_results, cv_predictions = yield from self._run_leave_one_out(search.trainer, parameters, pool)

        end_time = time.monotonic() + refit_seconds
        predictor = yield from track_refit(
            trainer.refit_predictor(parameters, pool),
            get_remaining_seconds=lambda: max(0, end_time - time.monotonic()) or None,
        )
        calibrator = None
        if trainer.task.has_probabilities:
            held_out = np.flatnonzero(self.folds >= 0)
            calibrator = PlattCalibrator.from_predictions(
                predictor, trainer.X[held_out], trainer.labels[held_out], cv_predictions
            )
        model = self._preprocessed_data.build_model(predictor, calibrator)

        steps = predict_in_parallel(model, self.dataset.values, self.split.test_indices, self._worker_count, stop)
        test_predictions = yield from track_refit(steps, get_remaining_seconds=lambda: None)
        run = Run(
            name=make_run_name(self.dataset, settings, kernel_name, parameters if is_user_selected else None),
            settings=settings,
            dataset=self.dataset,
            split=self.split,
            folds=self.folds,
            search_results=self._kernel_searches.get_results(deterministic=True, kernel_name=kernel_name),
            parameters=parameters,
            is_user_selected=is_user_selected,
            leave_one_out_results=leave_one_out_results,
            model=model,
            cv_predictions=replace(cv_predictions, pairwise_decisions=None),
            test_predictions=test_predictions,
            created_at=datetime.now(UTC).replace(microsecond=0),
            elapsed_seconds=time.monotonic() - self._progress_reporter.start_time,
            versions=_get_package_versions(),
            sampling_history=self.sampling_history,
            data_files=self.data_files,
        )
        yield run.with_threshold(settings.positive, settings.threshold)

    def _run_leave_one_out(
        self, trainer: Trainer, parameters: ParameterSet, pool: WorkerPool
    ) -> Generator[Progress, None, tuple[SearchResults, Predictions]]:
        """Return the leave-one-out results of one candidate, and its predictions for the rows that have a fold."""
        is_searched = self.folds != NOT_SEARCHED
        class_indices = trainer.task.strategy.get_class_indices(trainer.labels)
        groups = self.dataset.compute_groups()[self.split.train_indices[is_searched]]
        folds = assign_folds(class_indices, groups, fold_count=None, seed=self.settings.seed)
        search = GridSearch(LeaveOneOutValidator(trainer, folds))
        steps = search.search_grid((Grid.from_parameters(parameters),), exhaustive=True, pool=pool)
        yield from ProgressReporter().track_phase(
            Phase.LEAVE_ONE_OUT, steps, self._kernel_searches.get_results, search.estimate_remaining_seconds
        )
        held_out = np.flatnonzero(self.folds[is_searched] >= 0)
        return search.get_results(), search.get_out_of_fold_predictions(parameters)[held_out]

    def _suggest_search_rows(self, remaining_seconds: float) -> int | None:
        """Return a round subsample size that would make a long search short, or None if there is no need or gain."""
        if remaining_seconds < _LONG_SEARCH_SECONDS:
            return None
        row_count = np.count_nonzero(self.folds != NOT_SEARCHED)
        # The time grows slightly faster than quadratically in the row count.
        sample_size = max(500, int(float(f"{row_count * (_TARGET_SEARCH_SECONDS / remaining_seconds) ** 0.45:.1g}")))
        return sample_size if sample_size < 0.7 * row_count else None


#: An object from which an experiment can resume.
PreviousSearch = Experiment | Run | SearchSnapshot


def _partition_selected_samples(
    dataset: Dataset, settings: Settings, train_indices: IntArray, sampling_pool: SamplingPool
) -> tuple[Split, IntArray]:
    folds = assign_training_folds(dataset, settings, train_indices, dataset.compute_groups())
    return Split(train_indices, sampling_pool.evaluation_indices), folds


def _get_usable_kernels(settings: Settings, task: Task, labels: Array) -> list[Kernel]:
    """Return the kernels to search. A comparison skips those that exceed MAX_PRECOMPUTED_ROWS."""
    kernels = settings.build_kernels()
    if len(kernels) == 1:
        return kernels
    max_row_count = max(len(subproblem.sample_indices) for subproblem in task.build_subproblems(labels))
    return [kernel for kernel in kernels if kernel.libsvm_type is not None or max_row_count <= MAX_PRECOMPUTED_ROWS]


@cache
def _get_package_versions() -> dict[str, str]:
    packages = ("libsvm-official", "numpy", "chess")
    return {"python": platform.python_version()} | {name: metadata.version(name) for name in packages}
