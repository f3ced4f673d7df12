"""Validation and learning curves, the fits that compute them, and their cache.

The fits use the rows and folds of the run's search, and so never a test row.
"""

import hashlib
import json
import math
import threading
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import numpy as np

from ..common import Array, FitError, IntArray, run_to_completion, write_file
from ..svm import (
    C_PARAMETER,
    GAMMA_PARAMETER,
    Evaluation,
    Grid,
    Hyperparameter,
    OutlierEvaluation,
    ParameterSet,
    Predictions,
    Predictor,
    Task,
)
from ..training import LEAVE_ONE_OUT, NOT_SEARCHED, Run, get_bundled_path

if TYPE_CHECKING:
    from ..model_selection import Trainer
    from ..parallel import WorkerPool

_BUNDLED_CURVES_PATH = get_bundled_path("curves").with_suffix(".json")
#: A longer hyperparameter range is subsampled to about this many values.
_MAX_CURVE_POINTS = 12


@dataclass(frozen=True)
class ScoreCurve:
    """Training and cross-validation scores, in the search's metric. A score is NaN if pending or if its fit failed."""

    #: The hyperparameter that varies while the others keep the run's values. None varies the number of training rows,
    #: for a learning curve.
    hyperparameter: Hyperparameter | None
    coordinates: tuple[float, ...]
    train_scores: tuple[float, ...]
    validation_scores: tuple[float, ...]


def get_curve_coordinates(run: Run) -> dict[Hyperparameter | None, tuple[float, ...]]:
    """Return the coordinates of each available curve by hyperparameter, the most informative first.

    A curve spans the coarse grid or, if that has one value, the range that a search would use. The key None is the
    learning curve, which has no fixed coordinates.
    """
    model = run.model
    if model.task.evaluation_class is OutlierEvaluation:
        return {}
    default_ranges = model.task.get_default_ranges(
        run.kernel, model.predictor.support_vectors, run.dataset.labels[run.split.train_indices]
    )
    coordinates: dict[Hyperparameter | None, tuple[float, ...]] = {}
    for hyperparameter in sorted(
        run.parameters.hyperparameters, key=lambda item: (item != GAMMA_PARAMETER, item != C_PARAMETER)
    ):
        default_range = default_ranges[hyperparameter]
        requested_range = run.settings.given_ranges.get(hyperparameter.name, default_range)
        choices = (
            run.search_results.grids[0].coordinates[hyperparameter],
            requested_range.list_values(),
            default_range.list_values(),
        )
        if values := next((choice for choice in choices if len(choice) > 1), None):
            stride = math.ceil(len(values) / _MAX_CURVE_POINTS)
            coordinates[hyperparameter] = tuple(sorted({*values[::stride], values[-1], run.parameters[hyperparameter]}))
    return coordinates | {None: ()}


def get_cached_curve(run: Run, hyperparameter: Hyperparameter | None) -> ScoreCurve | None:
    """Return a curve that was computed in this process or is bundled with the app, or else None."""
    series = _get_curve_cache().get(_compute_cache_key(run, hyperparameter))
    return ScoreCurve(hyperparameter, *map(tuple, series)) if series else None


def cache_curve(run: Run, curve: ScoreCurve) -> None:
    """Store `curve` for `get_cached_curve`, in memory."""
    _get_curve_cache()[_compute_cache_key(run, curve.hyperparameter)] = [
        list(curve.coordinates),
        list(curve.train_scores),
        list(curve.validation_scores),
    ]


def write_bundled_curves(runs: Iterable[Run]) -> None:
    """Write the cached curves of `runs` to the file that is bundled with the app."""
    keys = [
        _compute_cache_key(run, hyperparameter)
        for run in runs
        for hyperparameter in get_curve_coordinates(run)
        if get_cached_curve(run, hyperparameter)
    ]
    lines = [f'"{key}": {json.dumps(_get_curve_cache()[key])}' for key in keys]
    write_file(_BUNDLED_CURVES_PATH, "{\n" + ",\n".join(lines) + "\n}\n")


@cache
def _get_curve_cache() -> dict[str, list[list[float]]]:
    return dict(json.loads(_BUNDLED_CURVES_PATH.read_text(encoding="utf-8")))


def _compute_cache_key(run: Run, hyperparameter: Hyperparameter | None) -> str:
    """Hash the solution and the cross-validation scores, as a fingerprint of the data and the settings."""
    fields = (
        run.kernel.name,
        run.model.task.scorer.json_key,
        run.parameters.to_dict(),
        hyperparameter and run.search_results.grids[0].coordinates[hyperparameter],
    )
    digest = hashlib.sha256(repr(fields).encode())
    for array in (run.model.predictor.solution.rho, run.cv_predictions.scores[:1000], run.folds.astype("<i8")):
        digest.update(array.tobytes())
    return f"{digest.hexdigest()[:16]} {hyperparameter.name if hyperparameter else 'rows'}"


_training_prediction_cache: WeakKeyDictionary[Predictor, Predictions] = WeakKeyDictionary()


def evaluate_training_set(run: Run) -> Evaluation:
    """Evaluate the model, with its threshold, on its training rows. The predictions are cached per predictor."""
    model = run.model
    train_indices = run.split.train_indices
    if model.predictor not in _training_prediction_cache:
        _training_prediction_cache[model.predictor] = model.compute_predictions(run.dataset.values[train_indices])
    y_true = run.dataset.labels[train_indices]
    predictions = _training_prediction_cache[model.predictor]
    return model.task.evaluation_class(
        run.dataset.classes, train_indices, y_true, predictions, model.positive_class, model.threshold
    )


def compute_training_score(run: Run) -> float:
    """Return the search's metric on the training rows."""
    evaluation = evaluate_training_set(run)
    return score_predictions(run.model.task, evaluation.y_true, evaluation.predictions)


def score_predictions(task: Task, y_true: Array, predictions: Predictions) -> float:
    """Return the score of `predictions` by the task's scorer."""
    return task.scorer.score_from_counts(task.count_errors(y_true, predictions), task.count_totals(y_true))


#: A learning curve fits these fractions of each fold's training rows. Folds are merged to at most `_MAX_FOLD_COUNT`.
_TRAIN_FRACTIONS = (0.05, 0.1, 0.2, 0.35, 0.5, 0.75, 1.0)
_MAX_FOLD_COUNT = 10
#: The training row count and training score of a fit, then the error counts and totals of its validation fold.
_LearningCurvePoint = tuple[int, float, tuple[int, ...], tuple[int, ...]]


class CurveCalculator:
    """Computes one of the curves in `get_curve_coordinates(run)`."""

    def __init__(self, run: Run, hyperparameter: Hyperparameter | None) -> None:
        from ..training import KernelSearches

        self._run = run
        self._hyperparameter = hyperparameter
        self._coordinates = get_curve_coordinates(run)[hyperparameter]
        model = run.model
        search_mask = run.folds != NOT_SEARCHED
        sample_indices = run.split.train_indices[search_mask]
        self._folds = run.folds[search_mask]
        kernel_searches = KernelSearches(
            model.preprocess_values(run.dataset.values[sample_indices]),
            run.dataset.labels[sample_indices],
            self._folds,
            model.task,
            [run.kernel],
            leave_one_out=run.settings.folds == LEAVE_ONE_OUT,
            warm_start=run.settings.solver == "auto",
            previous_results=run.search_results,
        )
        self._search = kernel_searches.searches[run.kernel.name]
        self._trainer = self._search.trainer
        self._fold_count = min(int(self._folds.max()) + 1, _MAX_FOLD_COUNT)

    @property
    def estimated_cpu_seconds(self) -> float:
        """A rough estimate of the CPU time for the whole curve."""
        if self._hyperparameter is None:
            return self._fold_count * sum(map(self._trainer.estimate_fit_seconds, _TRAIN_FRACTIONS))
        return (
            len(self._coordinates)
            * (1 + len(self._search.candidate_scorer.fold_totals))
            * self._trainer.estimate_fit_seconds(1)
        )

    def iter_partial_curves(self, stop: threading.Event) -> Iterator[ScoreCurve]:
        """Yield the curve after each update, and cache it when complete. Raises Stopped after `stop` is set."""
        from ..parallel import WorkerPool, get_cpu_count

        with WorkerPool(self._run.settings.jobs or get_cpu_count(), stop) as pool:
            if self._hyperparameter:
                curves = self._iter_validation_curve(self._hyperparameter, pool)
            else:
                curves = self._iter_learning_curve(pool)
            for curve in curves:
                yield curve
        cache_curve(self._run, curve)

    def _iter_validation_curve(self, hyperparameter: Hyperparameter, pool: WorkerPool) -> Iterator[ScoreCurve]:
        search = self._search
        candidate_scorer = search.candidate_scorer
        grid = Grid({**Grid.from_parameters(self._run.parameters).coordinates, hyperparameter: self._coordinates})
        parameter_sets = grid.list_candidates()
        pending_scores = (math.nan,) * len(self._coordinates)
        curve = ScoreCurve(hyperparameter, self._coordinates, pending_scores, pending_scores)

        def iter_search_steps() -> Iterator[None]:
            with suppress(FitError):
                yield from search.search_grid((grid,), True, pool)
            yield

        finished_count = -1
        for _ in iter_search_steps():
            finished = {
                parameters: candidate
                for parameters, candidate in search.get_results().candidates.items()
                if candidate_scorer.is_finished(candidate)
            }
            if len(finished) > finished_count:
                finished_count = len(finished)
                scores = [
                    float(candidate_scorer.compute_score(finished[parameters])) if parameters in finished else math.nan
                    for parameters in parameter_sets
                ]
                curve = replace(curve, validation_scores=tuple(scores))
                yield curve
        fit_steps = pool.map_items(
            partial(_fit_and_score, self._trainer),
            parameter_sets,
            self._trainer.estimate_worker_bytes(),
            self.estimated_cpu_seconds / self._fold_count,
        )
        yield replace(curve, train_scores=tuple(run_to_completion(fit_steps)))

    def _iter_learning_curve(self, pool: WorkerPool) -> Iterator[ScoreCurve]:
        trainer = self._trainer
        folds = np.where(self._folds < 0, self._folds, self._folds % _MAX_FOLD_COUNT)
        evaluate = partial(_evaluate_training_fraction, trainer, folds, self._run.parameters, self._run.settings.seed)
        curve = ScoreCurve(None, (), (), ())
        for fraction in _TRAIN_FRACTIONS:
            jobs = [(fraction, fold) for fold in range(self._fold_count)]
            fit_steps = pool.map_items(evaluate, jobs, trainer.estimate_worker_bytes(), self.estimated_cpu_seconds)
            fold_results = [result for result in run_to_completion(fit_steps) if result]
            if fold_results:
                row_counts, train_scores, fold_errors, fold_totals = zip(*fold_results, strict=True)
                errors = tuple(map(sum, zip(*fold_errors, strict=True)))
                totals = tuple(map(sum, zip(*fold_totals, strict=True)))
                validation_score = trainer.task.scorer.score_from_counts(errors, totals)
                row_count = round(float(np.mean(row_counts)))
                if row_count not in curve.coordinates:
                    curve = ScoreCurve(
                        hyperparameter=None,
                        coordinates=(*curve.coordinates, row_count),
                        train_scores=(*curve.train_scores, float(np.mean(train_scores))),
                        validation_scores=(*curve.validation_scores, float(validation_score)),
                    )
            yield curve


def compute_curve_within_budget(
    run: Run, hyperparameter: Hyperparameter | None, max_cpu_seconds: float
) -> ScoreCurve | None:
    """Return a curve if it is cached or can be computed in about `max_cpu_seconds`, or else None."""
    if not get_cached_curve(run, hyperparameter):
        calculator = CurveCalculator(run, hyperparameter)
        if calculator.estimated_cpu_seconds <= max_cpu_seconds:
            for _ in calculator.iter_partial_curves(threading.Event()):
                pass  # The generator caches the curve when it is exhausted.
    return get_cached_curve(run, hyperparameter)


def _fit_predictor(trainer: Trainer, parameters: ParameterSet) -> Predictor:
    solutions = [trainer.fit_subproblem(parameters, index) for index in range(len(trainer.subproblems))]
    return trainer.build_predictor(parameters, solutions)


def _fit_and_score(trainer: Trainer, parameters: ParameterSet) -> float:
    try:
        predictions = _fit_predictor(trainer, parameters).predict_samples(trainer.X)
        return float(score_predictions(trainer.task, trainer.labels, predictions))
    except FitError:
        return math.nan


def _evaluate_training_fraction(
    full_trainer: Trainer, folds: IntArray, parameters: ParameterSet, seed: int, job: tuple[float, int]
) -> _LearningCurvePoint | None:
    """Fit a stratified fraction of one fold's training rows, and score it. Return None if the fit fails.

    `job` is (fraction, fold). The subsets are nested: a larger fraction contains the rows of a smaller one.
    """
    fraction, fold = job
    task = full_trainer.task
    shuffled_indices = np.random.RandomState(seed).permutation(np.flatnonzero(folds != fold))
    class_indices = task.strategy.get_class_indices(full_trainer.labels)[shuffled_indices]
    class_subsets = []
    for class_index in np.unique(class_indices):
        members = shuffled_indices[class_indices == class_index]
        class_subsets.append(members[: max(2, round(fraction * len(members)))])
    train_indices = np.sort(np.concatenate(class_subsets))
    validation_indices = np.flatnonzero(folds == fold)
    trainer = type(full_trainer)(
        full_trainer.X[train_indices], full_trainer.labels[train_indices], task, full_trainer.kernel
    )
    y_true = full_trainer.labels[validation_indices]
    try:
        predictor = _fit_predictor(trainer, parameters)
        train_score = score_predictions(task, trainer.labels, predictor.predict_samples(trainer.X))
        errors = task.count_errors(y_true, predictor.predict_samples(full_trainer.X[validation_indices]))
    except FitError:
        return None
    return len(train_indices), train_score, errors, task.count_totals(y_true)
