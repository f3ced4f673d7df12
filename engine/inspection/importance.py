"""Feature importance: the weights of a linear model, and permutation importance for any model."""

from collections.abc import Generator
from dataclasses import dataclass

import numpy as np

from ..common import (
    FloatArray,
    IntArray,
    Matrix,
    OptionReference,
    SettingsError,
    format_message,
    is_sparse,
    run_to_completion,
    to_dense,
    tr,
)
from ..svm import ACCURACY_SCORER, OutlierEvaluation, PrecomputedKernel, Predictions, Scorer
from ..training import Model, Run

PERMUTATION_COUNT = 5
#: With more columns than this, only a subset is permuted.
_MAX_UNSCREENED_COLUMNS = 300
#: The size of that subset: the columns with the largest weights in `Predictor.primal_coef`.
_SCREENED_COLUMN_COUNT = 100
#: Rows are subsampled, within these limits, so that the work equals about `_KERNEL_VALUE_BUDGET` kernel evaluations on
#: 30 features.
_MIN_SAMPLE_COUNT = 300
_MAX_SAMPLE_COUNT = 25_000
_KERNEL_VALUE_BUDGET = 5e8


@dataclass(frozen=True, eq=False)
class LinearWeights:
    """A linear model's decision values are `features @ coef.T + intercept`, on unscaled features.

    `coef` and `scaled` have the shape (subproblems, features). `machines` names each subproblem, whose decision value
    is positive for the first class in its name. With two classes, the decision values are the model's scores.
    """

    machines: list[str]
    coef: FloatArray
    intercept: FloatArray
    #: The weights on the scaled features, which can be compared with each other.
    scaled: FloatArray


@dataclass(frozen=True, eq=False)
class PermutationImportance:
    """How much the score degrades when each column is permuted, the most important column first."""

    scorer: Scorer
    column_names: list[str]
    #: Shape (columns, permutations).
    score_decreases: FloatArray
    sample_count: int
    #: Whether the rows are test rows. Training rows overstate the importance of a column that the model overfits.
    is_held_out: bool
    #: The number of columns before screening; `column_names` may be a subset.
    total_column_count: int

    @property
    def mean_decreases(self) -> FloatArray:
        """Each column's mean over the permutations."""
        return np.asarray(self.score_decreases.mean(axis=1))


def compute_linear_weights(model: Model) -> LinearWeights:
    """Return the model's weights. Raises SettingsError unless its kernel is linear."""
    predictor = model.predictor
    strategy = model.task.strategy
    if not predictor.kernel.is_linear:
        template = tr("Only a linear model has a weight for each feature; train one with {option}.")
        raise SettingsError(format_message(template, option=OptionReference("kernel", "linear")))
    scaled = model.score_sign * to_dense(predictor.primal_coef).T
    coef = scaled / model.scaler.divisor
    if not model.classes:
        names = [model.schema.label_name]
    elif strategy.class_count == 2:
        names = [model.classes[model.positive_class]]
    else:
        names = [
            " / ".join(model.classes[index] for index in class_pair if index is not None)
            for class_pair in strategy.class_pairs
        ]
    intercept = -model.score_sign * predictor.solution.rho - coef @ model.scaler.center
    return LinearWeights(machines=names, coef=coef, intercept=intercept, scaled=scaled)


def compute_permutation_importance(run: Run) -> PermutationImportance:
    """Permute each column in turn, using the run's seed. Raises SettingsError for a precomputed kernel."""
    return run_to_completion(iter_importance_steps(run))


def iter_importance_steps(run: Run) -> Generator[None, None, PermutationImportance]:
    """Run `compute_permutation_importance` as a generator that yields after each permutation."""
    model = run.model
    task = model.task
    if isinstance(model.predictor.kernel, PrecomputedKernel):
        raise SettingsError(
            tr("Feature importance is not available for a precomputed kernel, which has no feature columns.")
        )
    random_state = np.random.RandomState(run.settings.seed)
    columns, total_column_count = _select_columns(model)
    sample_count = _get_sample_count_within_budget(model, len(columns))
    sample_indices = run.split.test_indices if len(run.split.test_indices) else run.split.train_indices
    sample_indices = np.sort(random_state.permutation(sample_indices)[:sample_count])
    X = model.preprocess_values(run.dataset.values[sample_indices])
    baseline = model.predictor.predict_samples(X)
    y_true = run.dataset.labels[sample_indices]
    scorer = task.scorer
    if task.evaluation_class is OutlierEvaluation:
        # Without labels, the importance is the fraction of predictions that change.
        y_true = baseline.labels
        scorer = ACCURACY_SCORER

    def compute_score_gap(predictions: Predictions) -> float:
        if model.threshold:
            labels = task.evaluation_class.apply_decision_rule(predictions, model.positive_class, model.threshold)[0]
            predictions = Predictions(labels, predictions.scores)
        errors = scorer.count_errors(y_true, predictions, task.class_count)
        totals = scorer.count_totals(y_true, task.class_count)
        return abs(scorer.perfect_score - scorer.score_from_counts(errors, totals))

    permutations = [random_state.permutation(len(sample_indices)) for _ in range(PERMUTATION_COUNT)]
    decreases = np.full((len(columns), PERMUTATION_COUNT), -compute_score_gap(baseline))
    for column_index, (_, feature_slice) in enumerate(columns):
        for repeat, permutation in enumerate(permutations):
            predictions = _predict_permuted(model, X, baseline, feature_slice, permutation)
            decreases[column_index, repeat] += compute_score_gap(predictions)
            yield
    order = np.argsort(-decreases.mean(axis=1), kind="stable")
    return PermutationImportance(
        scorer=scorer,
        column_names=[columns[index][0] for index in order],
        score_decreases=decreases[order],
        sample_count=len(sample_indices),
        is_held_out=run.has_held_out_set,
        total_column_count=total_column_count,
    )


def _select_columns(model: Model) -> tuple[list[tuple[str, slice]], int]:
    """Return the name and feature slice of each column to permute, and the total number of columns."""
    column_slices = model.encoder.get_column_slices()
    column_count = len(column_slices) or model.feature_count
    selected: range | IntArray = range(column_count)
    if column_count > _MAX_UNSCREENED_COLUMNS:
        weights = to_dense(abs(model.predictor.primal_coef).max(axis=1)).ravel()
        weights = (
            np.array([weights[feature_slice].max() for _, feature_slice in column_slices]) if column_slices else weights
        )
        selected = np.argsort(-weights, kind="stable")[:_SCREENED_COLUMN_COUNT]
    if column_slices:
        return [column_slices[index] for index in selected], column_count
    return [(model.encoder.get_feature_name(int(index)), slice(index, index + 1)) for index in selected], column_count


def _get_sample_count_within_budget(model: Model, column_count: int) -> int:
    support_vectors = model.predictor.support_vectors
    # Shuffling a sparse column changes few rows.
    cost_per_row = len(support_vectors) * (1 if is_sparse(support_vectors) else 0.7 + model.feature_count / 100)
    return int(
        np.clip(
            _KERNEL_VALUE_BUDGET / (PERMUTATION_COUNT * column_count * cost_per_row),
            _MIN_SAMPLE_COUNT,
            _MAX_SAMPLE_COUNT,
        )
    )


def _predict_permuted(
    model: Model, X: Matrix, baseline: Predictions, feature_slice: slice, permutation: IntArray
) -> Predictions:
    """Predict `X` with the features in `feature_slice` permuted. Unchanged rows keep their `baseline` prediction."""
    original = to_dense(X[:, feature_slice])
    changed_rows = np.flatnonzero((original[permutation] != original).any(axis=1))
    if is_sparse(X):
        indices = np.arange(len(changed_rows)), np.full(len(changed_rows), feature_slice.start)
        differences = (original[permutation] - original)[changed_rows, 0]
        X_permuted = X[changed_rows] + type(X)((differences, indices), shape=(len(changed_rows), X.shape[1]))
    else:
        X_permuted = X[changed_rows]
        X_permuted[:, feature_slice] = original[permutation[changed_rows]]
    predictions = baseline[np.arange(len(permutation))]
    changed_predictions = model.predictor.predict_samples(X_permuted)
    predictions.labels[changed_rows] = changed_predictions.labels
    predictions.scores[changed_rows] = changed_predictions.scores
    return predictions
