"""A finished run, the snapshot of an unfinished search, and lazy calibration of runs stored without it."""

import threading
from dataclasses import dataclass, replace
from datetime import datetime
from enum import Enum
from functools import cached_property

import numpy as np

from ..common import (
    Array,
    ConfidenceInterval,
    FloatArray,
    IntArray,
    Message,
    Metric,
    run_to_completion,
    tr,
    translatable,
)
from ..datasets import Dataset
from ..model_selection import CandidateResult, SearchResults, Split
from ..svm import (
    EPSILON_PARAMETER,
    ClassificationEvaluation,
    Evaluation,
    Kernel,
    ParameterSet,
    PlattCalibrator,
    Predictions,
    compute_log_loss,
    estimate_epsilon,
)
from .data_files import DataFile
from .model import Model
from .partition import NEVER_HELD_OUT, NOT_SEARCHED, collect_data_notes
from .row_selection import ERROR_DRIVEN_SAMPLING, SamplingHistory
from .settings import Settings
from .validation import resolve_positive_class


class SampleRole(Enum):
    """The role of a sample in a run. Each value is an untranslated display name."""

    SUPPORT_VECTOR = translatable("a support vector")
    TRAINING = translatable("a training row")
    TEST = translatable("a test row")
    VERIFIED = translatable("checked, and not trained on")
    UNSELECTED = translatable("not selected by active learning")
    ABSENT = translatable("not in the data")


@dataclass(frozen=True, eq=False)
class Run:
    """The result of an experiment: its data, settings, search results, model and predictions."""

    name: str
    settings: Settings
    dataset: Dataset
    split: Split
    #: The fold of each training row, or NEVER_HELD_OUT or NOT_SEARCHED, which are negative.
    folds: IntArray
    search_results: SearchResults
    #: The candidate that was refitted.
    parameters: ParameterSet
    #: Whether the user selected that candidate, rather than a finished search.
    is_user_selected: bool
    #: That candidate's leave-one-out results, if `settings.loo_winner` is set.
    leave_one_out_results: SearchResults | None
    model: Model
    #: That candidate's out-of-fold predictions for the training rows that have a fold.
    cv_predictions: Predictions
    test_predictions: Predictions
    created_at: datetime
    elapsed_seconds: float
    versions: dict[str, str]
    #: None unless the training rows were selected by active learning.
    sampling_history: SamplingHistory | None = None
    #: The files that `dataset` was read from.
    data_files: tuple[DataFile, ...] = ()

    @property
    def candidate(self) -> CandidateResult:
        """The cross-validation result of the refitted candidate."""
        return self.search_results.candidates[self.parameters]

    @cached_property
    def notes(self) -> list[Message]:
        """The decisions made in reading and splitting the data."""
        return collect_data_notes(self.dataset, self.split, self.folds, self.settings)

    @property
    def has_test_set(self) -> bool:
        """Whether the split has any test rows."""
        return bool(len(self.split.test_indices))

    @property
    def is_tested_on_training_set(self) -> bool:
        """Whether the test rows are the training rows, as for unlabelled data."""
        return not self.sampling_history and np.array_equal(self.split.test_indices, self.split.train_indices)

    @property
    def is_tested_on_all_samples(self) -> bool:
        """Whether error-driven sampling used every row, so that the test covers all rows and holds none out."""
        return self.settings.sampling == ERROR_DRIVEN_SAMPLING and not self.dataset.test_row_count

    @property
    def has_held_out_set(self) -> bool:
        """Whether there are test rows that had no influence on the model."""
        return self.has_test_set and not self.is_tested_on_training_set and not self.is_tested_on_all_samples

    @property
    def baseline_labels(self) -> Array:
        """The labels of the randomly sampled training rows, from which baseline metrics are computed."""
        return self.dataset.labels[
            self.sampling_history.initial_indices if self.sampling_history else self.split.train_indices
        ]

    @property
    def kernel(self) -> Kernel:
        """The model's kernel, with its fitted parameters."""
        return self.model.predictor.kernel

    @property
    def cv_score(self) -> float:
        """The cross-validation score of the refitted candidate, in the metric of the test's headline."""
        scorer = self.search_results.candidate_scorer
        accuracy = scorer.compute_accuracy(self.candidate) if self.model.task.has_probabilities else None
        return scorer.compute_score(self.candidate) if accuracy is None else accuracy

    @cached_property
    def epsilon(self) -> float | None:
        """The ε of a regression, estimated from the support vectors for ν-SVR. None for a classifier."""
        if self.model.classes:
            return None
        if EPSILON_PARAMETER in self.parameters.hyperparameters:
            return self.parameters[EPSILON_PARAMETER]
        predictor = self.model.predictor
        residuals = np.abs(
            self.dataset.labels[self.support_indices] - predictor.compute_decisions(predictor.support_vectors)[:, 0]
        )
        return estimate_epsilon(self.parameters, predictor.solution.dual_coef[:, 0], residuals)

    @cached_property
    def test_evaluation(self) -> Evaluation:
        """The evaluation on the test rows or, if there are none, on the out-of-fold predictions."""
        return self.build_evaluation(
            cross_validation=False, positive_class=self.model.positive_class, threshold=self.model.threshold
        )

    @property
    def support_count(self) -> int:
        """The number of support vectors. It is 0 for a constant model, whose `support_indices` hold a placeholder."""
        return int(self.model.predictor.solution.nonzero_support_mask.sum())

    @cached_property
    def support_indices(self) -> IntArray:
        """The dataset indices of the support vectors."""
        return self.split.train_indices[self.model.predictor.solution.support_indices]

    @cached_property
    def duplicate_test_count(self) -> int:
        """The number of test rows that the model cannot distinguish from a training row."""
        if not self.has_held_out_set:
            return 0
        return int(np.isin(self._row_hashes[self.split.test_indices], self._row_hashes[self.split.train_indices]).sum())

    def build_evaluation(self, cross_validation: bool, positive_class: int, threshold: float) -> Evaluation:
        """Evaluate the test predictions or, with `cross_validation` or no test rows, the out-of-fold predictions."""
        indices = self.split.test_indices
        predictions = self.test_predictions
        if cross_validation or not len(indices):
            indices = self.split.train_indices[self.folds >= 0]
            predictions = self.cv_predictions
        y_true = self.dataset.labels[indices]
        return self.model.task.evaluation_class(
            self.dataset.classes, indices, y_true, predictions, positive_class, threshold
        )

    def compute_metrics(self, evaluation: Evaluation) -> list[Metric]:
        """Return the metrics of `evaluation`, which must be one of this run's."""
        if not isinstance(evaluation, ClassificationEvaluation):
            return evaluation.compute_metrics(self.baseline_labels)
        probabilities = self.compute_probabilities(evaluation) if self.model.is_calibrated else None
        log_loss = None if probabilities is None else compute_log_loss(evaluation.y_true, probabilities)
        baseline_metrics = self.dataset.encoder.get_baseline_metrics(self.dataset.values, evaluation)
        metrics = [
            *evaluation.compute_metrics(self.baseline_labels, baseline_metrics),
            Metric("log_loss", tr("Log loss"), log_loss),
        ]
        if self.is_tested_on_all_samples and evaluation.sample_indices is self.split.test_indices:
            # A confidence interval describes unseen rows, and there are none.
            return [metric for metric in metrics if not isinstance(metric.value, ConfidenceInterval)]
        return metrics

    def compute_probabilities(self, evaluation: Evaluation) -> FloatArray | None:
        """Return the class probabilities for the rows of one of this run's evaluations, or None if unavailable.

        One-vs-one scores do not determine probabilities, so a multi-class one-vs-one cross-validation has none.
        """
        strategy = self.model.task.strategy
        scores = evaluation.predictions.scores
        if not self.model.calibrator:
            return None
        if strategy.class_count == 2 or not strategy.is_pairwise:
            return self.model.get_calibrator().compute_probabilities(
                strategy, scores.reshape(len(scores), -1).astype(np.float64)
            )
        return self._test_probabilities if evaluation.sample_indices is self.split.test_indices else None

    def precompute_results(self) -> None:
        """Fill the caches that are slow on first access."""
        _ = self.test_evaluation.roc_curves
        _ = self.duplicate_test_count
        _ = self.epsilon
        self.compute_metrics(self.test_evaluation)
        self.get_sample_role(self.dataset.values[:1])
        self.model.predict_with_probability(self.dataset.values[:1])

    def with_threshold(self, positive_name: str | None, rule: str | float) -> Run:
        """Return a copy with another positive class, and a threshold or its rule. Rules use out-of-fold scores only."""
        settings = replace(self.settings, positive=positive_name, threshold=rule)
        positive_class = resolve_positive_class(self.model.task, self.dataset.classes, settings)
        threshold = settings.threshold
        if isinstance(threshold, str):
            roc_curve = None if threshold == "zero" else self.build_evaluation(True, positive_class, 0.0).roc_curve
            threshold = roc_curve.select_threshold(threshold) if roc_curve else 0.0
        return replace(
            self, settings=settings, model=replace(self.model, positive_class=positive_class, threshold=threshold)
        )

    def add_folds(self, source: SearchResults) -> bool:
        """Extend the pruned candidates with the folds of `source`, in place, and return whether any changed.

        This is the only mutation of a run. No cached value depends on a pruned candidate, and every holder of the run,
        such as a pending export, must see the new folds.
        """
        results = self.search_results.with_folds_from(source)
        has_changed = results != self.search_results
        object.__setattr__(self, "search_results", results)
        return has_changed

    def get_sample_role(self, row: Array) -> SampleRole:
        """Return the role in this run of a sample, passed as an array of one row."""
        row_hash = self.dataset.encoder.hash_rows(row)[0]
        return next((role for role, hashes in self._hashes_by_role.items() if row_hash in hashes), SampleRole.ABSENT)

    @cached_property
    def _test_probabilities(self) -> FloatArray:
        return self.model.predict_proba(self.dataset.values[self.split.test_indices])

    @cached_property
    def _row_hashes(self) -> IntArray:
        return self.dataset.encoder.hash_rows(self.dataset.values)

    @cached_property
    def _hashes_by_role(self) -> dict[SampleRole, IntArray]:
        indices_by_role = {
            SampleRole.SUPPORT_VECTOR: self.support_indices[self.model.predictor.solution.nonzero_support_mask],
            SampleRole.TRAINING: self.split.train_indices,
        }
        indices_by_role[SampleRole.VERIFIED if self.is_tested_on_all_samples else SampleRole.TEST] = (
            self.split.test_indices
        )
        if self.sampling_history:
            indices_by_role[SampleRole.UNSELECTED] = np.arange(len(self.dataset))
        return {role: self._row_hashes[indices] for role, indices in indices_by_role.items()}


@dataclass(frozen=True, eq=False)
class SearchSnapshot:
    """The state from which an experiment can resume an unfinished search. The fields are those of Run."""

    settings: Settings
    dataset: Dataset
    split: Split
    folds: IntArray
    search_results: SearchResults
    sampling_history: SamplingHistory | None
    data_files: tuple[DataFile, ...] = ()


#: Lazy calibration refits folds until they hold out this many rows.
_CALIBRATION_SAMPLE_COUNT = 5000
#: More folds than this, as under leave-one-out, are merged first.
_MAX_CALIBRATION_FOLDS = 10
#: Up to this many training rows, the refit takes negligible time.
_MAX_FAST_CALIBRATION_SAMPLES = 3000


def with_lazy_calibration(run: Run) -> Run:
    """Return a copy of `run` whose calibrator is fitted on first use."""
    return replace(run, model=replace(run.model, calibrator=LazyPlattCalibrator(run)))


@dataclass(frozen=True, eq=False)
class LazyPlattCalibrator:
    """A CalibratorProvider that fits Platt scaling to the out-of-fold predictions of `run` on first access."""

    run: Run

    @property
    def is_ready(self) -> bool:
        """Whether the calibrator is already fitted, or can be fitted in negligible time."""
        return (
            "fitted_calibrator" in vars(self)
            or not self._is_refit_required
            or len(self.run.split.train_indices) <= _MAX_FAST_CALIBRATION_SAMPLES
        )

    @cached_property
    def fitted_calibrator(self) -> PlattCalibrator:
        """The calibrator. The first access may refit some folds."""
        run = self.run
        model = run.model
        is_searched = run.folds != NOT_SEARCHED
        indices = run.split.train_indices[is_searched]
        folds = run.folds[is_searched]
        X = model.preprocess_values(run.dataset.values[indices])
        labels = run.dataset.labels[indices]
        predictions = run.cv_predictions
        if self._is_refit_required:
            from ..model_selection import GridSearch, KFoldValidator, Trainer
            from ..parallel import WorkerPool, get_cpu_count

            folds = np.where(folds < 0, folds, folds % _MAX_CALIBRATION_FOLDS)
            last_fold = np.searchsorted(np.cumsum(np.bincount(folds[folds >= 0])), _CALIBRATION_SAMPLE_COUNT)
            folds[folds > last_fold] = NEVER_HELD_OUT
            search = GridSearch(KFoldValidator(Trainer(X, labels, model.task, model.predictor.kernel), folds))
            with WorkerPool(get_cpu_count(), threading.Event()) as pool:
                run_to_completion(search.evaluate_candidate(run.parameters, pool))
            predictions = search.get_out_of_fold_predictions(run.parameters)
        return PlattCalibrator.from_predictions(model.predictor, X[folds >= 0], labels[folds >= 0], predictions)

    @property
    def _is_refit_required(self) -> bool:
        """Whether the stored scores lack the pairwise decision values, as for multi-class one-vs-one."""
        strategy = self.run.model.task.strategy
        return strategy.class_count > 2 and strategy.is_pairwise
