"""Bulk prediction for rows, positions and files, with the true label where it is known."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import chess
import numpy as np

from ..common import Array, DataError, IntArray, Matrix, Message, tr, truncate_name
from ..datasets import AlignedRows, ChessEncoder, PositionList, ReadOptions, read_positions, read_rows
from ..endgames import ENDGAMES, KRK, Endgame, convert_plies_to_moves, group_by_endgame
from ..svm import Predictions, RegressionEvaluation, TargetType
from .model import Model


@dataclass(frozen=True)
class LabelPredictions:
    """Predictions as users see them. Each list has one item for each row, which is None where it is unknown."""

    #: The predicted label or regression value, or None where the model does not support the row.
    y_pred: list[Any]
    scores: list[float | None]
    #: The true labels, if the rows have any. For chess they are the tablebase's.
    y_true: list[Any] | None = None
    #: For chess, the tablebase's plies to mate, or None for a draw.
    plies: list[int | None] | None = None
    #: The probability of each predicted class, if it was requested and the model is calibrated.
    probabilities: list[float | None] | None = None
    #: By column name, what identifies each row: its line number, FEN or identifiers.
    source_columns: Mapping[str, list[Any]] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.y_pred)

    @cached_property
    def labeled_pairs(self) -> list[tuple[Any, Any]]:
        """The (predicted, true) labels of the rows that have both."""
        return [pair for pair in zip(self.y_pred, self.y_true or (), strict=False) if None not in pair]

    @property
    def correct_count(self) -> int:
        """The number of `labeled_pairs` whose labels are equal."""
        return sum(predicted == true_label for predicted, true_label in self.labeled_pairs)

    def evaluate_regression(self) -> RegressionEvaluation:
        """Return the regression metrics of `labeled_pairs`, which must not be empty."""
        y_pred, y_true = np.array(self.labeled_pairs, dtype=np.float64).T
        indices = np.arange(len(y_true))
        return RegressionEvaluation((), indices, y_true, Predictions(indices, y_pred))

    def with_source_columns(self, columns: Mapping[str, list[Any]], lines: IntArray, suffix: str) -> Self:
        """Return a copy that starts with `lines` and `columns`. A name that is already in use gets `suffix`."""
        reserved_names = {"line", *self.to_columns()}
        renamed = {f"{name} ({suffix})" if name in reserved_names else name: values for name, values in columns.items()}
        return replace(self, source_columns={"line": lines.tolist(), **renamed, **self.source_columns})

    def to_columns(self, exact_results: list[str] | None = None) -> dict[str, list[Any]]:
        """Return the columns that are present, under the names and in the order of the CSV and JSON output."""
        result_columns: dict[str, list[Any] | None] = {
            "prediction": self.y_pred,
            "score": self.scores,
            "truth": self.y_true,
            "plies": self.plies,
            "exact": exact_results,
            "probability": self.probabilities,
        }
        present_columns = {name: values for name, values in result_columns.items() if values is not None}
        return {**self.source_columns, **present_columns}


def predict_rows(model: Model, values: Matrix, with_probability: bool = False) -> LabelPredictions:
    """Predict rows as a Dataset stores them. `with_probability` adds each prediction's probability."""
    is_supported = model.encoder.get_supported_mask(values)
    probabilities = None
    if with_probability:
        predicted, scores, probabilities = model.predict_with_probability(values[is_supported])
    else:
        predicted, scores = model.predict_with_scores(values[is_supported])

    def make_column(supported_values: Array) -> list[Any]:
        column = np.full(len(values), None)
        column[is_supported] = supported_values
        return list(column.tolist())

    y_true: list[Any] | None = None
    plies = None
    if isinstance(model.encoder, ChessEncoder):
        y_true, plies = model.encoder.probe_exact_results(values)
        if not model.classes:
            y_true = [None if count is None else convert_plies_to_moves(count) for count in plies]
    if model.classes:
        predicted = np.array(model.original_labels, dtype=object)[predicted]
    return LabelPredictions(
        y_pred=make_column(predicted),
        scores=make_column(scores),
        y_true=y_true,
        plies=plies,
        probabilities=None if probabilities is None else make_column(probabilities),
    )


def predict_positions(
    positions: Sequence[str | chess.Board],
    get_model: Callable[[Endgame], Model],
    lines: IntArray | None = None,
    with_probability: bool = False,
) -> LabelPredictions:
    """Predict positions of any endgames. `lines` are their line numbers in a file, for error messages."""
    y_pred, scores, y_true, plies, probabilities = np.full((5, len(positions)), None)
    has_probabilities = False
    for endgame, indices, rows in group_by_endgame(positions, lines):
        model = get_model(endgame)
        if not model.encoder.endgame:
            raise DataError(tr("This model was trained on plain data, so it takes rows, not positions."))
        if model.encoder.endgame != endgame:
            y_true[indices], plies[indices] = ChessEncoder(endgame, model.encoder.target).probe_exact_results(rows)
            continue
        predictions = predict_rows(model, rows, with_probability)
        y_pred[indices] = predictions.y_pred
        scores[indices] = predictions.scores
        y_true[indices] = predictions.y_true
        plies[indices] = predictions.plies
        if predictions.probabilities is not None:
            probabilities[indices] = predictions.probabilities
            has_probabilities = True
    return LabelPredictions(
        y_pred=y_pred.tolist(),
        scores=scores.tolist(),
        y_true=y_true.tolist(),
        plies=plies.tolist(),
        probabilities=probabilities.tolist() if has_probabilities else None,
    )


def predict_position_list(position_list: PositionList, get_model: Callable[[Endgame], Model]) -> LabelPredictions:
    """Predict a chess file's positions. The file's own columns come first, and the true labels are the tablebase's."""
    predictions = predict_positions(position_list.fens, get_model, position_list.lines, with_probability=True)
    predictions = replace(predictions, source_columns={"fen": position_list.fens})
    return predictions.with_source_columns(position_list.fields, position_list.lines, "file")


def predict_file(
    read_options: ReadOptions, get_model: Callable[[Endgame], Model]
) -> tuple[LabelPredictions, tuple[Message, ...]]:
    """Predict a chess file or a data file, whose labels become `y_true`. Also return the reader's notes."""
    encoder = get_model(KRK).encoder
    # If the classes are not game outcomes, the true labels come from the table rather than the tablebase.
    if (
        encoder.endgame
        and (position_list := read_positions(read_options))
        and (encoder.target or position_list.is_from_games or not position_list.fields)
    ):
        return predict_position_list(position_list, get_model), position_list.notes
    errors: dict[Model, DataError] = {}
    # Use the model of the first endgame whose schema matches the table.
    for model in map(get_model, ENDGAMES.values()):
        if model in errors:
            continue
        try:
            rows = read_rows(read_options, model.schema)
        except DataError as error:
            errors[model] = error
        else:
            return _predict_aligned_rows(model, rows)
    raise next(iter(errors.values()))


def _predict_aligned_rows(model: Model, rows: AlignedRows) -> tuple[LabelPredictions, tuple[Message, ...]]:
    predictions = predict_rows(model, rows.values, with_probability=True)
    notes = list(rows.notes)
    y_true = predictions.y_true
    if rows.targets is not None:
        y_true = [None if math.isnan(value) else value for value in rows.targets.tolist()]
    elif rows.labels and model.schema.target_type is TargetType.CLASSES:
        label_by_class = dict(zip(model.classes, model.original_labels, strict=True))
        y_true = [label_by_class.get(text, text or None) for text in rows.labels.to_list()]
        message = tr("The model has no class “{name}”, so those rows count as mistakes.")
        unknown_names = [name for name in rows.labels.categories if name and name not in label_by_class]
        if unknown_names:
            notes.append(message.format(name=truncate_name(unknown_names[0])))
    return replace(predictions, y_true=y_true).with_source_columns(rows.id_columns, rows.lines, "id"), tuple(notes)
