"""Tables of a run's results: evaluation, grid search, error causes, feature sets and predictions."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from ..common import Array, FloatArray, IntArray, Percentage, format_number, tr, truncate_name
from ..datasets import Dataset
from ..endgames import (
    DEPTH_CLASSES,
    Endgame,
    Position,
    convert_plies_to_moves,
    format_mate_distance,
    get_moves_to_mate,
    group_features_by_term,
)
from ..inspection import ErrorGroup, ScoreCurve
from ..model_selection import SearchResults
from ..svm import ClassificationEvaluation, Evaluation, TargetType, get_kernel
from ..training import Run
from .formatting import format_parameters, get_class_display_names
from .summary import format_auc
from .tables import Table, TableRow

if TYPE_CHECKING:
    from ..datasets import PositionList
    from ..training import LabelPredictions, Model


def build_class_metrics_table(evaluation: ClassificationEvaluation) -> Table:
    """Return a table of each class's row count, precision, recall and F1."""
    class_sizes = evaluation.confusion_matrix.sum(axis=1)
    columns = zip(evaluation.classes, class_sizes, evaluation.precision, evaluation.recall, evaluation.f1, strict=True)
    rows: list[TableRow] = [(name, int(size), *map(Percentage, rates)) for name, size, *rates in columns]
    return Table.from_rows(tr("By class"), (tr("Class"), tr("Rows"), tr("Precision"), tr("Recall"), "F1"), rows)


def build_confusion_matrix_table(evaluation: ClassificationEvaluation) -> Table:
    """Return the confusion matrix, with a row per true class and a column per predicted class."""
    rows = [
        (name, *counts) for name, counts in zip(evaluation.classes, evaluation.confusion_matrix.tolist(), strict=True)
    ]
    return Table.from_rows(tr("Confusion matrix"), (tr("True class / predicted class"), *evaluation.classes), rows)


def build_roc_table(evaluation: Evaluation) -> Table:
    """Return the points of every class's one-vs-rest ROC curve."""
    rows = [
        (evaluation.classes[label], *point)
        for label, roc in evaluation.roc_curves.items()
        for point in zip(roc.thresholds.tolist(), roc.fpr.tolist(), roc.tpr.tolist(), strict=True)
    ]
    return Table.from_rows("ROC", (tr("Positive class"), tr("Threshold"), "FPR", "TPR"), rows)


def build_precision_recall_table(evaluation: Evaluation) -> Table:
    """Return the points of every class's precision-recall curve."""
    rows = [
        (evaluation.classes[label], *point)
        for label, roc in evaluation.roc_curves.items()
        for point in zip(roc.thresholds[1:].tolist(), roc.tpr[1:].tolist(), roc.precision.tolist(), strict=True)
    ]
    return Table.from_rows(
        tr("Precision and recall"), (tr("Positive class"), tr("Threshold"), tr("Recall"), tr("Precision")), rows
    )


def build_auc_table(evaluation: Evaluation) -> Table:
    """Return the one-vs-rest AUC of each class that has a ROC curve."""
    rows = [(evaluation.classes[label], format_auc(roc.auc)) for label, roc in evaluation.roc_curves.items()]
    return Table.from_rows(tr("Classes"), (tr("Class"), "AUC"), rows)


def build_row_predictions_table(
    title: str,
    dataset: Dataset,
    sample_indices: IntArray,
    y_pred: Array,
    y_score: FloatArray,
    include_values: bool = True,
) -> Table:
    """Return a table of the dataset's rows at `sample_indices` with their predictions.

    `y_pred` and `y_score` are aligned with `sample_indices`. `include_values` adds each row's feature values.
    """
    target_type = dataset.schema.target_type
    class_names = get_class_display_names(dataset.schema)
    # Unlabelled data has no true label to show.
    first_column = 1 if target_type is TargetType.NONE else 0

    def build_row(index: int) -> TableRow:
        sample_index = sample_indices[index]
        true_label = dataset.labels[sample_index]
        prediction = y_pred[index]
        cells: TableRow
        if target_type is TargetType.CONTINUOUS:
            cells = float(true_label), float(f"{prediction:.5g}"), float(f"{true_label - prediction:.4g}")
        else:
            cells = class_names[true_label], class_names[prediction], float(f"{y_score[index]:.4g}")
        cells = cells[first_column:]
        line = str(dataset.lines[sample_index])
        if include_values:
            return dataset.encoder.format_row(dataset.values[sample_index], line, cells)
        return [line, *cells]

    score_name = tr("Residual") if target_type is TargetType.CONTINUOUS else tr("Score")
    result_names = (tr("True"), tr("SVM"), score_name)[first_column:]
    if include_values:
        return Table(title, dataset.encoder.get_row_header(tr("Line"), result_names), len(sample_indices), build_row)
    return Table(title, [tr("Line"), *result_names], len(sample_indices), build_row)


def build_worst_errors_table(run: Run, max_rows: int, include_values: bool = True) -> Table:
    """Return a table of the most confident misclassifications, the largest residuals or the strongest outliers."""
    evaluation = run.test_evaluation
    indices = evaluation.get_worst_indices()[:max_rows]
    return build_row_predictions_table(
        "",
        run.dataset,
        evaluation.sample_indices[indices],
        evaluation.y_pred[indices],
        evaluation.y_score[indices],
        include_values,
    )


def build_kernels_table(results: SearchResults) -> Table:
    """Return a table of each compared kernel's best candidate, the best kernel first."""
    candidate_scorer = results.candidate_scorer
    rows: list[TableRow] = []
    for name, kernel_results in sorted(results.split_by_kernel().items(), key=lambda item: _get_best_loss(item[1])):
        kernel_name = get_kernel(name).translated_name
        if kernel_results.best_parameters is None:
            has_failed = len(kernel_results.failures) >= len(kernel_results.grids[0].list_candidates())
            rows.append((kernel_name, math.nan, math.nan, tr("could not be fitted") if has_failed else "…"))
            continue
        candidate = kernel_results.candidates[kernel_results.best_parameters]
        score = candidate_scorer.compute_score(candidate)
        fold_std = math.nan
        if not candidate_scorer.is_leave_one_out:
            fold_std = float(f"{np.std(candidate_scorer.compute_fold_scores(candidate)):.2g}")
        # The deviation is a Percentage if the score is one.
        rows.append((kernel_name, score, type(score)(fold_std), format_parameters(kernel_results.best_parameters)))
    score_name = tr("CV {measure}").format(measure=tr(candidate_scorer.scorer.display_name))
    return Table.from_rows(tr("Kernels"), (tr("Kernel"), score_name, tr("± between folds"), tr("Best cell")), rows)


def _get_best_loss(results: SearchResults) -> float:
    if not results.best_parameters:
        return math.inf
    return results.candidate_scorer.compute_loss(results.candidates[results.best_parameters])


def build_score_curve_table(curve: ScoreCurve) -> Table:
    """Return the training and cross-validation scores of a validation curve or a learning curve."""
    if curve.hyperparameter:
        x_name = curve.hyperparameter.symbol
        x_values = tuple(map(curve.hyperparameter.to_value, curve.coordinates))
    else:
        x_name = tr("Rows")
        x_values = curve.coordinates
    rows = list(zip(x_values, curve.train_scores, curve.validation_scores, strict=True))
    return Table.from_rows(tr("Under- and overfitting"), (x_name, tr("training rows"), tr("cross-validation")), rows)


def build_candidates_table(results: SearchResults) -> Table:
    """Return a table of every started candidate of every kernel. Partial scores have their own column."""
    candidate_scorer = results.candidate_scorer
    results_by_kernel = results.split_by_kernel()
    grids = [grid for kernel_results in results_by_kernel.values() for grid in kernel_results.grids]
    hyperparameters = list(dict.fromkeys(hyperparameter for grid in grids for hyperparameter in grid.coordinates))
    rows: list[TableRow] = []
    for kernel_name, kernel_results in results_by_kernel.items():
        for candidate in kernel_results.candidates.values():
            if not candidate.fold_errors:
                continue
            coordinates = dict(candidate.parameters.items())
            score = candidate_scorer.compute_score(candidate)
            is_finished = candidate_scorer.is_finished(candidate)
            row = (
                *map(coordinates.get, hyperparameters),
                score if is_finished else None,
                None if is_finished else score,
                candidate_scorer.count_finished_folds(candidate),
                tr("yes") if candidate.reached_max_iterations else tr("no"),
            )
            rows.append((kernel_name, *row) if results.other_kernel_results else row)
    column_names = [tr("Kernel")] if results.other_kernel_results else []
    for hyperparameter in hyperparameters:
        column_names.append(
            f"log2 {hyperparameter.libsvm_name}" if hyperparameter.is_logarithmic else hyperparameter.name
        )
    column_names += [tr("Score"), tr("Partial score"), tr("Folds run"), tr("Iteration limit")]
    return Table.from_rows(tr("Grid"), column_names, rows)


def build_error_causes_table(groups: Sequence[ErrorGroup], compact: bool = False) -> Table:
    """Return a table of the error count per cause. Unless `compact`, it includes each cause's true outcome."""
    rows: list[TableRow] = []
    for group in groups:
        outcome = tr("draw") if group.cause.is_draw else tr("win")
        outcome_cells = [] if compact else [outcome]
        rows.append((tr(group.cause.display_name), *outcome_cells, len(group.error_indices), group.sample_count))
    outcome_names = [] if compact else [tr("True")]
    return Table.from_rows(tr("Errors by cause"), (tr("Cause"), *outcome_names, tr("Wrong"), tr("Out of")), rows)


def build_error_causes_json(groups: Sequence[ErrorGroup] | None) -> list[dict[str, Any]] | None:
    """Return the error groups as JSON values, or None if `groups` is None."""
    if groups is None:
        return None
    return [
        {
            "cause": group.cause.key,
            "text": group.cause.display_name,
            "truth": "draw" if group.cause.is_draw else "win",
            "mistakes": len(group.error_indices),
            "rows": group.sample_count,
        }
        for group in groups
    ]


def build_features_table(endgame: Endgame, feature_set: str) -> Table:
    """Return a table of a feature set's terms, each with its identifier in exported formulas and its encoding."""
    features_by_term = group_features_by_term(endgame, feature_set)
    rows: list[TableRow] = []
    for term, features in features_by_term.items():
        first_feature = features[0]
        thresholds = [str(feature.threshold).replace("-", "−") for feature in features]
        if len(thresholds) > 3:
            thresholds = [thresholds[0], "…", thresholds[-1]]
        if first_feature.threshold is None:
            encoding = tr("numeric")
        else:
            encoding = f"{first_feature.comparison_operator} {', '.join(thresholds)}"
        rows.append((first_feature.term_title, term, encoding, len(features)))
    feature_count = sum(map(len, features_by_term.values()))
    title = tr("{endgame}: {count} features").format(endgame=endgame.translated_name, count=feature_count)
    return Table.from_rows(title, (tr("Variable"), tr("In formulas"), tr("Encoding"), tr("Features")), rows)


_MAX_NAME_LENGTH = 28


def build_predictions_table(predictions: dict[str, list[Any]]) -> Table:
    """Return a table of the columns in `predictions`. Integer class labels are shown as names, not as numbers."""
    columns = [
        [str(value) if isinstance(value, int) else value for value in values]
        if name in ("prediction", "truth")
        else values
        for name, values in predictions.items()
    ]
    return Table("", list(predictions), len(columns[0]), lambda index: [values[index] for values in columns])


@dataclass(frozen=True, eq=False)
class PositionPredictions:
    """The predictions for the positions of a chess file."""

    positions: PositionList
    labels: LabelPredictions
    #: Indices of the misclassified positions.
    error_indices: list[int]
    #: The number of predictions that can be compared with the true result.
    evaluated_count: int

    @classmethod
    def from_positions(cls, positions: PositionList, get_model: Callable[[Endgame], Model]) -> Self:
        """Predict each position with the model that `get_model` returns for its endgame."""
        from ..training import predict_position_list

        predictions = predict_position_list(positions, get_model)
        correctness = list(map(_is_correct, predictions.y_pred, predictions.y_true or (), strict=False))
        error_indices = [index for index, is_correct in enumerate(correctness) if is_correct is False]
        return cls(positions, predictions, error_indices, len(correctness) - correctness.count(None))

    def is_misclassified(self, index: int) -> bool:
        """Return whether the prediction at `index` can be evaluated and is incorrect."""
        assert self.labels.y_true is not None
        return _is_correct(self.labels.y_pred[index], self.labels.y_true[index]) is False

    def format_summary(self) -> str:
        """Return the number of correct predictions, or the number of positions if none can be evaluated."""
        count = len(self.positions.fens)
        if not self.evaluated_count:
            return tr("Positions: {count:,}").format(count=count)
        summary = tr("Correct: {count:,} of {rows:,}").format(
            count=self.evaluated_count - len(self.error_indices), rows=self.evaluated_count
        )
        if self.evaluated_count == count:
            return summary
        return tr("{tally} ({count:,} more are not evaluated)").format(
            tally=summary, count=count - self.evaluated_count
        )

    @property
    def prediction_column(self) -> int:
        """The index of the predictions' column in `table`."""
        return len(self.table.column_names) - 2

    @cached_property
    def table(self) -> Table:
        """A row per position: its source, the prediction and the true result."""
        source_names = [tr("Game"), tr("After")] if self.positions.is_from_games else [tr("Line"), tr("Position")]
        return Table(
            tr("Positions"), [*source_names, tr("SVM"), tr("Truth")], len(self.positions.fens), self._build_row
        )

    def _build_row(self, index: int) -> TableRow:
        fields = {name: values[index] for name, values in self.positions.fields.items()}
        if self.positions.is_from_games:
            players = " – ".join(
                truncate_name(fields[color].partition(",")[0], _MAX_NAME_LENGTH // 2) for color in ("white", "black")
            )
            source_cells = [f"{fields['game']}  {players.replace('? – ?', '')}", fields["after"] or tr("start")]
        else:
            name = truncate_name(fields.get("id") or next(iter(fields.values()), ""), _MAX_NAME_LENGTH)
            source_cells = [
                f"{self.positions.lines[index]}  {name}",
                Position.from_fen(self.positions.fens[index]).format_short_notation(),
            ]
        assert self.labels.plies is not None
        plies = self.labels.plies[index]
        true_label = tr("draw") if plies is None else format_mate_distance(convert_plies_to_moves(plies))
        return [*source_cells, _format_prediction(self.labels.y_pred[index]), true_label]


def _is_correct(prediction: Any, true_label: Any) -> bool | None:
    """Return whether `prediction` is correct, or None if it is a regression value or not a chess result."""
    return bool(prediction == true_label) if prediction == "win" or prediction in DEPTH_CLASSES else None


def _format_prediction(prediction: Any) -> str:
    if prediction is None:
        return tr("not covered")
    if isinstance(prediction, float):
        return format_number(prediction)
    if prediction in DEPTH_CLASSES[1:]:
        return format_mate_distance(get_moves_to_mate(prediction))
    return {"draw": tr("draw"), "win": tr("win")}.get(prediction, str(prediction))
