"""The model's predictions for the run's rows and for new rows, and their tables for display and saving."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ....engine.common import Array, BoolArray, FloatArray, IntArray, Matrix, Message, Percentage, format_number, tr
from ....engine.datasets import DatasetSchema, ReadOptions, read_rows
from ....engine.reporting import Table
from ....engine.svm import Predictions, RegressionEvaluation, TargetType
from ....engine.training import LabelPredictions, Model, Run, predict_file, predict_rows

#: A residual is marked as an error if its magnitude exceeds this multiple of the test RMSE.
LARGE_ERROR_RMSE_FACTOR = 2


def get_unpredicted_rows(run: Run) -> IntArray:
    """Return the indices of the rows for which `run` stores no prediction by its final model."""
    return np.delete(np.arange(len(run.dataset)), run.split.test_indices)


def merge_predictions(run: Run, row_indices: IntArray, batches: list[Predictions]) -> Predictions:
    """Return predictions in dataset order: the stored test predictions, and `batches` for `row_indices`."""
    order = np.empty(len(run.dataset), dtype=np.int64)
    order[np.concatenate([run.split.test_indices, row_indices])] = np.arange(len(order))
    test_batches = [Predictions(run.test_predictions.labels, run.test_predictions.scores)] if run.has_test_set else []
    return Predictions.from_batches([*test_batches, *batches])[order]


def get_test_rmse(run: Run) -> float:
    """Return the held-out RMSE of a regression run."""
    assert isinstance(run.test_evaluation, RegressionEvaluation)
    return run.test_evaluation.rmse


@dataclass(frozen=True, eq=False)
class DatasetPredictions:
    """The predictions for every row of a run's dataset."""

    run: Run
    #: The run's model, with the trial threshold if one is set.
    model: Model
    raw_predictions: Predictions

    @property
    def target_type(self) -> TargetType:
        """The dataset's target type."""
        return self.run.dataset.schema.target_type

    @property
    def y_pred(self) -> Array:
        """The predicted class index or target value of each row, of shape (n_samples,)."""
        return self._thresholded_predictions[0]

    @property
    def decision_values(self) -> FloatArray:
        """The decision value of each row, of shape (n_samples,)."""
        return self._thresholded_predictions[1]

    @property
    def is_outlier_detector(self) -> bool:
        """Whether the model is a one-class SVM."""
        return self.model.task.target_type == TargetType.NONE

    @cached_property
    def large_error_threshold(self) -> float:
        """The absolute residual above which a regression row is marked, to two significant digits."""
        return float(f"{LARGE_ERROR_RMSE_FACTOR * get_test_rmse(self.run):.2g}")

    @cached_property
    def error_mask(self) -> BoolArray:
        """Whether each row is misclassified or has a large residual. All False for unlabeled data."""
        y_true = self.run.dataset.labels
        if self.target_type == TargetType.CONTINUOUS:
            return np.asarray(abs(self.y_pred - y_true) > self.large_error_threshold)
        return np.asarray((self.y_pred != y_true) & (self.target_type == TargetType.CLASSES))

    @cached_property
    def test_mask(self) -> BoolArray:
        """Whether each row is in the test set."""
        mask = np.zeros(len(self.run.dataset), dtype=bool)
        mask[self.run.split.test_indices] = True
        return mask

    def rank_errors(self) -> IntArray:
        """Return the indices of the rows in `error_mask`, the worst first."""
        row_indices = np.flatnonzero(self.error_mask)
        dataset = self.run.dataset
        evaluation = self.model.task.evaluation_class(
            dataset.classes, row_indices, dataset.labels[row_indices], self.raw_predictions[row_indices]
        )
        return row_indices[np.argsort(evaluation.margins, kind="stable")]

    def rank_outliers(self) -> IntArray:
        """Return the indices of the rows outside a one-class boundary, the farthest first."""
        decision_sign = self.model.task.strategy.decision_sign
        normal_class = int(decision_sign < 0)
        row_indices = np.flatnonzero(self.y_pred != normal_class)
        return row_indices[np.argsort(decision_sign * self.raw_predictions.scores[row_indices], kind="stable")]

    @cached_property
    def _thresholded_predictions(self) -> tuple[Array, FloatArray]:
        return self.model.task.evaluation_class.apply_decision_rule(
            self.raw_predictions, self.model.positive_class, self.model.threshold
        )


@dataclass(frozen=True, eq=False)
class QueryPredictions:
    """New rows and their predictions, as the scatter plot needs them."""

    values: Matrix
    #: The predicted class index or target value of each row.
    y_pred: Array
    #: The score of each row, or NaN if the model cannot predict it.
    scores: FloatArray
    #: Whether the query is a single typed row.
    is_manual: bool

    @classmethod
    def from_label_predictions(
        cls, model: Model, values: Matrix, predictions: LabelPredictions, is_manual: bool
    ) -> QueryPredictions:
        """Create an instance from the `predictions` for `values`."""
        class_indices = {label: index for index, label in enumerate(model.original_labels)}
        scores = np.array(predictions.scores, dtype=np.float64)
        y_pred = np.array([class_indices.get(label, 0) for label in predictions.y_pred]) if class_indices else scores
        return cls(values, np.nan_to_num(y_pred), scores, is_manual)


@dataclass(frozen=True, eq=False)
class PredictionTableData:
    """The predictions for new rows as a table, for display and saving."""

    #: Its title summarizes the predictions.
    table: Table
    query: QueryPredictions
    #: The index of the query row in each table row.
    row_order: IntArray
    notes: tuple[Message, ...]
    #: Whether each query row has a label that differs from its prediction.
    error_mask: list[bool]
    #: The index of the table's prediction column.
    prediction_column: int


def tabulate_file_predictions(model: Model, read_options: ReadOptions) -> PredictionTableData:
    """Predict the rows of the file in `read_options`. Raise UserError if it cannot be read."""
    predictions, notes = predict_file(read_options, lambda _: model)
    return _build_table_data(model, read_rows(read_options, model.schema).values, predictions, notes, is_manual=False)


def tabulate_manual_predictions(model: Model, values: Matrix) -> PredictionTableData:
    """Predict the typed rows `values`, with probabilities if the model has them."""
    predictions = predict_rows(model, values, with_probability=True)
    predictions = replace(predictions, source_columns={"line": list(range(1, len(values) + 1))})
    return _build_table_data(model, values, predictions, (), is_manual=True)


def _build_table_data(
    model: Model, values: Matrix, predictions: LabelPredictions, notes: tuple[Message, ...], is_manual: bool
) -> PredictionTableData:
    """Tabulate `predictions`. The rows of a one-class model are sorted with the most outlying first."""
    query = QueryPredictions.from_label_predictions(model, values, predictions, is_manual)
    columns = predictions.to_columns()
    order = np.arange(len(values))
    if model.task.target_type == TargetType.NONE:
        order = np.argsort(query.scores * model.score_sign, kind="stable")
    if not model.classes:
        del columns["score"]  # In regression the score equals the prediction.
    y_true = predictions.y_true or [None] * len(predictions)
    error_mask = [
        bool(model.classes) and prediction is not None and label is not None and prediction != label
        for prediction, label in zip(predictions.y_pred, y_true, strict=True)
    ]
    columns = _format_columns(model, columns)
    display_names = {
        "line": tr("Line"),
        "prediction": tr("SVM"),
        "score": tr("Score"),
        "truth": tr("True"),
        "probability": tr("Probability"),
    }
    column_names = [display_names.get(name, name) for name in columns]

    def get_row(table_row: int) -> list[Any]:
        row_index = order[table_row]
        line_text, *prediction_cells = (cells[row_index] for cells in columns.values())
        return model.encoder.format_row(values[row_index], line_text, prediction_cells)

    table = Table(
        _format_summary(model, query, predictions),
        model.encoder.get_row_header(column_names[0], column_names[1:]),
        len(order),
        get_row,
    )
    return PredictionTableData(
        table=table,
        query=query,
        row_order=order,
        notes=notes,
        error_mask=error_mask,
        prediction_column=list(columns).index("prediction"),
    )


def get_displayed_classes(schema: DatasetSchema) -> tuple[str, ...]:
    """Return the class names to display. Those of unlabeled data are the app's own, so they are translated."""
    return (tr("normal"), tr("outlier")) if schema.target_type == TargetType.NONE else schema.classes


def _format_columns(model: Model, columns: dict[str, list[Any]]) -> dict[str, list[Any]]:
    """Return `columns` with their values formatted for display, and the result columns last."""
    display_names = dict(zip(model.original_labels, get_displayed_classes(model.schema), strict=True))
    formatted = columns | {"line": list(map(str, columns["line"]))}
    if display_names:
        for name in {"prediction", "truth"} & columns.keys():
            formatted[name] = [display_names.get(label, label) for label in columns[name]]
    if "probability" in columns:
        formatted["probability"] = [
            None if probability is None else Percentage(probability) for probability in columns["probability"]
        ]
    result_names = [name for name in ("prediction", "probability", "score", "truth") if name in formatted]
    other_names = [name for name in formatted if name not in result_names]
    return {name: formatted[name] for name in (*other_names, *result_names)}


def _format_summary(model: Model, query: QueryPredictions, predictions: LabelPredictions) -> str:
    labeled_count = len(predictions.labeled_pairs)
    if labeled_count and model.classes:
        return tr("Correct: {count:,} of {rows:,}").format(count=predictions.correct_count, rows=labeled_count)
    if labeled_count:
        rmse = predictions.evaluate_regression().rmse
        return tr("RMSE {error} on {rows:,} rows").format(error=format_number(rmse, 3), rows=labeled_count)
    if model.schema.target_type == TargetType.NONE:
        return tr("Outliers: {count:,} of {rows:,}").format(count=int(query.y_pred.sum()), rows=len(predictions))
    return tr("Rows: {count:,}").format(count=len(predictions))
