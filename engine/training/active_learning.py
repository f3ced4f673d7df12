"""Pool-based active learning: the pool of rows, and the rounds in which a model selects its training rows.

Labels are not used to separate the pool from the evaluation rows.
"""

import math
import threading
from collections.abc import Generator
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ..common import BoolArray, FloatArray, IntArray, OptionReference, SettingsError, format_message, tr
from ..datasets import ENDGAME_TRAIN_SIZE, Dataset
from ..model_selection import Trainer, make_permutation, split_in_order, split_train_test
from ..parallel import WorkerPool
from ..svm import Grid, Kernel, ParameterSet, Predictions, Task
from .model import Model
from .partition import get_decorrelated_seed, is_ordered_split
from .preprocessing import PreprocessedData, predict_in_parallel
from .row_selection import ERROR_DRIVEN_SAMPLING, UNCERTAINTY_SAMPLING, SamplingHistory, SamplingRound
from .settings import Settings

_TEST_FRACTION = 0.2
_MIN_POOL_SIZE = 40
#: A search on fewer rows often selects useless parameters, and the rounds then query uninformative rows.
_MIN_INITIAL_SIZE = 100
#: A round adds at most `max_train_size` divided by this. The initial sample is at least as large.
_BATCH_SIZE_DIVISOR = 10


@dataclass(frozen=True, eq=False)
class SamplingPool:
    """The rows that active learning can query, and the rows on which each round is evaluated."""

    #: The dataset indices of the rows that can be queried, in random order.
    sample_indices: IntArray
    #: The ascending indices of the test rows; of all rows under error-driven sampling without a test file.
    evaluation_indices: IntArray
    max_train_size: int

    @classmethod
    def from_dataset(cls, dataset: Dataset, settings: Settings) -> SamplingPool:
        """Split `dataset` into the pool and the evaluation rows. Raises SettingsError if the pool is too small."""
        row_count = len(dataset) - dataset.test_row_count
        groups = dataset.compute_groups()
        seed = get_decorrelated_seed(dataset.values[:row_count], settings.seed)
        if dataset.test_row_count:
            evaluation_indices: IntArray = np.arange(row_count, len(dataset))
            pool_indices: IntArray = np.flatnonzero(~np.isin(groups[:row_count], groups[evaluation_indices]))
        elif settings.sampling == ERROR_DRIVEN_SAMPLING:
            pool_indices = evaluation_indices = np.arange(row_count)
        else:
            pool_size = row_count - round(row_count * _TEST_FRACTION)
            if is_ordered_split(dataset, settings):
                split = split_in_order(groups, pool_size, dataset.schema.layout.is_time_descending)
            else:
                split = split_train_test(np.zeros(row_count, dtype=np.intp), groups, pool_size, seed)
            pool_indices = split.train_indices
            evaluation_indices = split.test_indices
        if len(pool_indices) < _MIN_POOL_SIZE or not len(evaluation_indices):
            message = tr("{option} needs {least} rows to choose from besides the test rows, and there are {rows:,}.")
            option = OptionReference("sampling", settings.sampling)
            raise SettingsError(format_message(message, option=option, least=_MIN_POOL_SIZE, rows=len(pool_indices)))
        max_train_size = _get_max_train_size(settings, len(pool_indices))
        if max_train_size > len(pool_indices):
            message = tr("The training size is {size:,}, but there are only {rows:,} rows to choose from.")
            raise SettingsError(message.format(size=max_train_size, rows=len(pool_indices)))
        order = np.argsort(make_permutation(row_count, seed)[pool_indices])
        return cls(pool_indices[order], evaluation_indices, max_train_size)

    @property
    def batch_size(self) -> int:
        """The maximum number of rows that one round adds."""
        return math.ceil(self.max_train_size / _BATCH_SIZE_DIVISOR)

    def draw_initial_indices(self, dataset: Dataset) -> IntArray:
        """Return the ascending indices of a random initial sample, extended until each class has two rows if it can.

        Raises SettingsError if a class is absent from the first `max_train_size` rows of the pool.
        """
        labels = dataset.labels[self.sample_indices[: self.max_train_size]]
        initial_size = max(self.batch_size, min(_MIN_INITIAL_SIZE, self.max_train_size // 2))
        for label, name in enumerate(dataset.classes):
            class_indices = np.flatnonzero(labels == label)
            if not len(class_indices):
                message = tr(
                    "The class “{name}” did not come up in {size:,} rows drawn at random: raise {size_option}, "
                    "or give {option}."
                )
                options = {
                    "size_option": OptionReference("train_size"),
                    "option": OptionReference("sampling", "random"),
                }
                raise SettingsError(format_message(message, name=name, size=self.max_train_size, **options))
            last_required_index = class_indices[min(1, len(class_indices) - 1)]
            initial_size = max(initial_size, int(last_required_index) + 1)
        return np.sort(self.sample_indices[:initial_size])


def _get_max_train_size(settings: Settings, pool_size: int) -> int:
    """Error-driven sampling treats the training size as a limit. Uncertainty sampling must leave rows unselected."""
    if settings.sampling == ERROR_DRIVEN_SAMPLING:
        return min(settings.train_size or ENDGAME_TRAIN_SIZE, pool_size)
    return settings.train_size or min(ENDGAME_TRAIN_SIZE, pool_size // 2)


#: A correct row with less confidence than this counts as an error, so that rounding in an export cannot flip it.
_MIN_MARGIN = 0.01


class Sampler:
    """The active learning loop. Each round refits as a run would, then adds the rows that a subclass queries."""

    #: Whether the final model keeps the last round's parameters, whichever candidate the search then selects.
    has_fixed_parameters: ClassVar[bool] = False

    def __init__(
        self, dataset: Dataset, settings: Settings, task: Task, sampling_pool: SamplingPool, worker_count: int
    ) -> None:
        self._dataset = dataset
        self._settings = settings
        self._task = task
        self.sampling_pool = sampling_pool
        self._worker_count = worker_count
        self.rounds: tuple[SamplingRound, ...] = ()

    def select_training_samples(
        self,
        initial_indices: IntArray,
        kernel: Kernel,
        parameters: ParameterSet,
        grid: Grid,
        worker_pool: WorkerPool,
        stop: threading.Event,
    ) -> Generator[None, None, tuple[IntArray, SamplingHistory]]:
        """Run the rounds, starting at the candidate `parameters` of `grid`.

        Return the ascending indices of the training rows, and the history of the rounds.
        """
        dataset = self._dataset
        pool = self.sampling_pool
        train_indices = initial_indices
        self.rounds = ()

        def fit_model(indices: IntArray) -> Generator[None, None, Model]:
            data = PreprocessedData.from_dataset(dataset, indices, self._settings, self._task)
            trainer = Trainer(data.X, data.labels, self._task, kernel)
            predictor = yield from trainer.refit_predictor(parameters, worker_pool)
            return data.build_model(predictor)

        def predict_rows(model: Model, indices: IntArray) -> Generator[None, None, Predictions]:
            return predict_in_parallel(model, dataset.values, indices, self._worker_count, stop)

        def count_errors(predictions: Predictions) -> int:
            return int((predictions.labels != dataset.labels[pool.evaluation_indices]).sum())

        while True:
            model = yield from fit_model(train_indices)
            predictions = yield from predict_rows(model, pool.evaluation_indices)
            baseline_predictions = predictions
            if train_indices is not initial_indices:
                baseline_model = yield from fit_model(np.sort(pool.sample_indices[: len(train_indices)]))
                baseline_predictions = yield from predict_rows(baseline_model, pool.evaluation_indices)
            self.rounds += (
                SamplingRound(len(train_indices), count_errors(predictions), count_errors(baseline_predictions)),
            )

            remaining_count = pool.max_train_size - len(train_indices)
            if not remaining_count and not self.has_fixed_parameters:
                break
            if len(pool.evaluation_indices) == len(dataset):
                pool_predictions = predictions[pool.sample_indices]
            else:
                pool_predictions = yield from predict_rows(model, pool.sample_indices)
            in_training_set = np.isin(pool.sample_indices, train_indices)
            query_indices = self._rank_queries(pool_predictions, in_training_set)
            next_parameters = self._get_next_parameters(pool_predictions, in_training_set, parameters, grid)
            # With nothing left to query, only other parameters can help, and they need no further rows.
            is_finished = not remaining_count if len(query_indices) else next_parameters == parameters
            if is_finished:
                break
            batch_indices = self._select_batch(query_indices, min(pool.batch_size, remaining_count))
            train_indices = np.union1d(train_indices, batch_indices)
            parameters = next_parameters
        return train_indices, SamplingHistory(initial_indices, self.rounds, kernel.name, parameters)

    def _rank_queries(self, predictions: Predictions, in_training_set: BoolArray) -> IntArray:
        """Return the dataset indices to query, in descending priority. Both arguments are in the pool's order."""
        raise NotImplementedError

    def _get_next_parameters(
        self, predictions: Predictions, in_training_set: BoolArray, parameters: ParameterSet, grid: Grid
    ) -> ParameterSet:
        return parameters

    def _select_batch(self, query_indices: IntArray, batch_size: int) -> IntArray:
        """Return the first `batch_size` queries, taking duplicate rows last."""
        if not len(query_indices):
            return query_indices
        row_hashes = self._dataset.encoder.hash_rows(self._dataset.values[query_indices])
        _, first_indices = np.unique(row_hashes, return_index=True)
        is_duplicate = np.ones(len(query_indices), dtype=bool)
        is_duplicate[first_indices] = False
        return query_indices[np.argsort(is_duplicate, kind="stable")[:batch_size]]


class UncertaintySampler(Sampler):
    """Uncertainty sampling: queries the rows nearest the decision boundary, so it needs no unselected row's label."""

    def _rank_queries(self, predictions: Predictions, in_training_set: BoolArray) -> IntArray:
        order = np.argsort(_compute_confidence(predictions), kind="stable")
        return self.sampling_pool.sample_indices[order[~in_training_set[order]]]


class ErrorDrivenSampler(Sampler):
    """Queries a random batch of the misclassified rows, which is more diverse than the worst errors would be."""

    has_fixed_parameters = True

    def _rank_queries(self, predictions: Predictions, in_training_set: BoolArray) -> IntArray:
        return self.sampling_pool.sample_indices[self._get_error_mask(predictions) & ~in_training_set]

    def _get_next_parameters(
        self, predictions: Predictions, in_training_set: BoolArray, parameters: ParameterSet, grid: Grid
    ) -> ParameterSet:
        """While a training row is misclassified, step up the grid: in C, and in γ once C is at its maximum."""
        if (self._get_error_mask(predictions) & in_training_set).any():
            for hyperparameter, coordinate in parameters.items():
                if higher_coordinates := [value for value in grid.coordinates[hyperparameter] if value > coordinate]:
                    return ParameterSet.from_mapping(dict(parameters.items()) | {hyperparameter: higher_coordinates[0]})
        return parameters

    def _get_error_mask(self, predictions: Predictions) -> BoolArray:
        return np.asarray(
            (predictions.labels != self._dataset.labels[self.sampling_pool.sample_indices])
            | (_compute_confidence(predictions) < _MIN_MARGIN)
        )


SAMPLERS: dict[str, type[Sampler]] = {
    UNCERTAINTY_SAMPLING: UncertaintySampler,
    ERROR_DRIVEN_SAMPLING: ErrorDrivenSampler,
}


def _compute_confidence(predictions: Predictions) -> FloatArray:
    """Return each decision value's magnitude or, for multi-class, the difference between the top two scores."""
    if predictions.scores.ndim == 1:
        return np.abs(predictions.scores)
    top_two_scores = np.partition(predictions.scores, -2, axis=1)[:, -2:]
    return np.asarray(np.ptp(top_two_scores, axis=1))
