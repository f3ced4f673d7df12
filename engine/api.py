"""The public Python API, documented in docs/python-api.md."""

import os
import sys
import threading
import warnings
from collections import deque
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import chess
import numpy as np

from .common import DataError, FloatArray, IntArray, Matrix, Message, to_dense, tr
from .datasets import (
    Label,
    align_rows_from_memory,
    append_test_data,
    build_dataset_from_memory,
    load_dataset,
    with_subjects,
)
from .endgames import is_fen_like, parse_legal_position
from .exports import ReportOptions, export_run
from .inspection import LinearWeights, compute_linear_weights, compute_permutation_importance
from .reporting import Explanation, build_json_summary, format_headline
from .storage import locate_run, open_run, save_run
from .training import (
    LabelPredictions,
    Run,
    SearchSnapshot,
    get_preset,
    is_position_sequence,
    normalize_samples,
    predict_positions,
    predict_rows,
    select_endgame_positions,
    select_move,
)

StrPath = str | os.PathLike[str]
#: The snapshot of the latest call of `train`, if it was interrupted. A call with the same problem resumes from it.
_interrupted_searches: list[SearchSnapshot] = []


class DataNote(UserWarning):
    """A warning that lists the decisions made in reading data, one per line, such as imputed missing values."""


class TrainedModel:
    """A trained SVM with its preprocessing, as returned by `load` and `train`.

    The prediction methods accept one sample or a collection of samples (a list, array, sparse matrix or data frame).
    A sample is a FEN, a `chess.Board`, or a row like those of the training data. Named columns are matched by name.
    Invalid input raises `UserError`.
    """

    def __init__(self, run: Run) -> None:
        self._run = run

    def __repr__(self) -> str:
        return f"<TrainedModel {self._run.name!r}: {format_headline(self._run)}>"

    @property
    def classes(self) -> tuple[Label, ...]:
        """The class labels, in the column order of `predict_proba`. Empty for regression."""
        return self._run.model.original_labels

    @property
    def label(self) -> str:
        """The name of the target column."""
        return self._run.dataset.schema.label_name

    @property
    def notes(self) -> list[str]:
        """The decisions made in reading and splitting the training data."""
        return list(map(str, self._run.notes))

    def predict(self, cases: Any) -> Any:
        """Predict the class or the regression value.

        Parameters
        ----------
        cases : sample or collection of samples

        Returns
        -------
        label, float or None, or a list of them for a collection
            None for a sample that the model does not cover, such as a position of another endgame.
        """
        return self._predict_column(cases, lambda predictions: predictions.y_pred)

    def score(self, cases: Any) -> Any:
        """Compute the decision value; for multi-class, that of the predicted class.

        Unlike scikit-learn's `score`, this is not a metric: it corresponds to `decision_function`.

        Parameters
        ----------
        cases : sample or collection of samples

        Returns
        -------
        float or None, or a list of them for a collection
            None for a sample that the model does not cover.
        """
        return self._predict_column(cases, lambda predictions: predictions.scores)

    def predict_proba(self, cases: Any) -> FloatArray:
        """Compute calibrated class probabilities.

        Parameters
        ----------
        cases : sample or collection of samples

        Returns
        -------
        ndarray of shape (n_samples, n_classes), or (n_classes,) for one sample
            The columns follow `classes`. The row of a sample that the model does not cover is NaN.

        Raises
        ------
        UserError
            If the model is a regression or a one-class SVM.
        """
        model = self._run.model
        samples, is_single = self._normalize_samples(cases)
        model.get_calibrator()  # Raises if the model has no probabilities, even for empty input.
        probabilities = np.full((len(samples), len(model.classes)), np.nan)
        if len(samples):
            indices, values = self._select_supported_samples(samples, as_positions=isinstance(cases, str))
            if len(indices):
                probabilities[indices] = model.predict_proba(values)
        return probabilities[0] if is_single else probabilities

    def explain(self, case: Any) -> Explanation:
        """Decompose the score of one sample into the support vectors' contributions and the bias.

        Parameters
        ----------
        case : sample

        Returns
        -------
        Explanation
            With `contributions`, `bias`, `total`, `prediction`, `towards`, `against` and `strongest(count)`.

        Raises
        ------
        UserError
            If `case` is not exactly one sample, or the model does not cover it.
        """
        model = self._run.model
        samples, _ = self._normalize_samples(case)
        if len(samples) != 1:
            raise DataError(
                tr("One case can be explained at a time, and these are {count:,}.").format(count=len(samples))
            )
        position = parse_legal_position(samples[0]) if isinstance(case, str) or is_position_sequence(samples) else None
        if position and not model.encoder.endgame:
            raise DataError(tr("This model was trained on plain data, so it takes rows, not positions."))
        indices, values = self._select_supported_samples(samples, as_positions=bool(position))
        if not len(indices):
            raise DataError(tr("The model does not cover this sample, so there is no prediction to explain."))
        return Explanation(self._run, model, values, position.strong_color if position else chess.WHITE)

    def move(self, board: chess.Board | str) -> chess.Move:
        """Select a move for the side to move, from the model's predictions rather than the tablebase.

        Parameters
        ----------
        board : chess.Board or str
            A board or a FEN. A board's move stack is used to avoid repetitions.

        Returns
        -------
        chess.Move

        Raises
        ------
        UserError
            If the game is over, or the model was not trained on the outcomes of this endgame.
        """
        if not isinstance(board, chess.Board):
            board = parse_legal_position(board).to_board()
        move, _ = select_move(self._run.model, board)
        return move

    def weights(self) -> LinearWeights:
        """Compute the primal weights of a linear model.

        Returns
        -------
        LinearWeights
            `coef` and `intercept` apply to the output of `features`; `scaled` applies to the scaled features.

        Raises
        ------
        UserError
            If the kernel is not linear.
        """
        return compute_linear_weights(self._run.model)

    def importance(self) -> dict[str, float]:
        """Compute the permutation importance of each column.

        Returns
        -------
        dict of str to float
            The mean decrease in score when a column is shuffled, by column name, in descending order.
        """
        result = compute_permutation_importance(self._run)
        return dict(zip(result.column_names, result.mean_decreases.tolist(), strict=True))

    def features(self, cases: Any) -> FloatArray:
        """Compute the unscaled features, which are the input of an exported model.

        Parameters
        ----------
        cases : sample or collection of samples

        Returns
        -------
        ndarray of shape (n_samples, n_features)
            Two-dimensional even for one sample.

        Raises
        ------
        UserError
            If the model does not cover every sample.
        """
        samples, _ = self._normalize_samples(cases)
        indices, values = self._select_supported_samples(samples, as_positions=False)
        if len(indices) < len(samples):
            raise DataError(tr("The model does not cover all of these samples."))
        return to_dense(self._run.model.encode_features(values))

    def summary(self) -> dict[str, Any]:
        """Return the settings and metrics of the run, as `endgame-svm show --json` prints them."""
        return build_json_summary(self._run)

    def save(self, path: StrPath) -> None:
        """Write the run to `path`, conventionally an .esvm file, from which `load` restores it."""
        save_run(self._run, Path(path))

    def export(
        self,
        format: str,
        path: StrPath,
        *,
        with_rows: bool = False,
        with_probabilities: bool = False,
        title: str = "",
        author: str = "",
        comments: str = "",
        compare: Sequence[TrainedModel | StrPath] = (),
    ) -> None:
        """Export the model for other software, or write a report.

        Parameters
        ----------
        format : {"libsvm", "onnx", "report"}
            A report is a PDF if `path` ends in .pdf, and otherwise HTML.
        path : str or path-like
            The output file; for "libsvm", the output directory.
        with_rows : bool, default=False
            Include rows of a table: the worst errors in a report, or the test rows in a LIBSVM export.
        with_probabilities : bool, default=False
            Add the class probabilities to an ONNX model, as a third output.
        title, author, comments : str, default=""
            Text for a report. The default title is the name of the run.
        compare : sequence of TrainedModel, str or path-like, default=()
            Other models, run files or names of bundled runs, to compare in a report.
        """
        others = [compare] if isinstance(compare, TrainedModel | str | os.PathLike) else compare
        runs = [(other if isinstance(other, TrainedModel) else load(other))._run for other in others]
        report_options = ReportOptions(title, author, comments, runs)
        export_run(self._run, format, Path(path), with_rows, with_probabilities, report_options)

    def _normalize_samples(self, cases: Any) -> tuple[Any, bool]:
        if isinstance(cases, str | os.PathLike) and not self._run.model.encoder.endgame and not is_fen_like(str(cases)):
            message = tr(
                "This model takes rows, such as a list or a data frame, and not a text. For the rows of a file, "
                "read it first, or use the command: endgame-svm predict --file."
            )
            raise DataError(message)
        return normalize_samples(cases)

    def _select_supported_samples(self, samples: Any, as_positions: bool) -> tuple[IntArray, Matrix]:
        """Return the indices and the rows of the samples that the model covers."""
        encoder = self._run.model.encoder
        if encoder.endgame and len(samples) and (as_positions or is_position_sequence(samples)):
            indices, values = select_endgame_positions(encoder.endgame, samples)
            if not len(indices):
                return indices, values
        else:
            values = self._align_samples(samples)
            indices = np.arange(len(values))
        is_supported = encoder.get_supported_mask(values)
        return indices[is_supported], values[is_supported]

    def _align_samples(self, samples: Any) -> Matrix:
        rows = align_rows_from_memory(samples, self._run.model.schema)
        _warn_data_notes(rows.notes)
        return rows.values

    def _predict_column(self, cases: Any, get_column: Callable[[LabelPredictions], list[Any]]) -> Any:
        model = self._run.model
        samples, is_single = self._normalize_samples(cases)
        if not len(samples):
            return []
        if isinstance(cases, str) or is_position_sequence(samples):
            predictions = predict_positions(list(samples), lambda _: model)
        else:
            predictions = predict_rows(model, self._align_samples(samples))
        column = get_column(predictions)
        return column[0] if is_single else column


def _warn_data_notes(notes: Sequence[Message]) -> None:
    """Emit a DataNote at the caller's line. No registry is passed, since it would suppress repeated warnings."""
    if notes:
        frame = sys._getframe()
        while frame.f_back and frame.f_globals is globals():
            frame = frame.f_back
        text = "\n".join(map(str, notes))
        module = frame.f_globals.get("__name__", "")
        warnings.warn_explicit(text, DataNote, frame.f_code.co_filename, frame.f_lineno, module)


def load(path: StrPath = "krk-best") -> TrainedModel:
    """Load a trained model.

    Parameters
    ----------
    path : str or path-like, default="krk-best"
        A run file, or the name of a bundled run.

    Returns
    -------
    TrainedModel

    Raises
    ------
    UserError
        If the run does not exist or cannot be read.
    """
    return TrainedModel(open_run(locate_run(Path(path))))


def train(data: Any = None, labels: Any = None, *, preset: str = "course", **options: Any) -> TrainedModel:
    """Tune an SVM by cross-validated grid search, refit the best candidate, and test it.

    After a KeyboardInterrupt, repeating the call resumes the search.

    Parameters
    ----------
    data : str, path-like, data frame, array-like or sparse matrix, default=None
        The name of an endgame such as "krk", a data file, or rows in memory. None selects the preset's data.
    labels : array-like of shape (n_samples,), default=None
        The targets of rows in memory. A data frame may instead contain them as a column.
    preset : str, default="course"
        The name of the settings that `options` override.
    **options
        The options of `endgame-svm train`, spelled with underscores. `test` may also be a data frame or a
        `(rows, labels)` pair, and `group` an array with each row's group.

    Returns
    -------
    TrainedModel

    Raises
    ------
    UserError
        If the data or an option is invalid, or no candidate can be fitted.

    Warns
    -----
    DataNote
        With the decisions made in reading and splitting the data.
    """
    from .training import Experiment  # Only training needs LIBSVM.

    in_memory = labels is not None or not isinstance(data, str | os.PathLike | None)
    # Settings hold only paths and column names, so arrays are applied to the dataset.
    test_data = None if isinstance(options.get("test"), str | bytes | os.PathLike) else options.pop("test", None)
    groups = None if np.isscalar(options.get("group")) else options.pop("group", None)
    settings = get_preset(preset).with_options(data="" if in_memory else data and os.fspath(data), **options)
    if in_memory:
        dataset = build_dataset_from_memory(data, labels, settings.read_options, settings.dataset_requirements)
    else:
        dataset = load_dataset(settings.read_options, settings.dataset_requirements)
    if groups is not None:
        dataset = with_subjects(dataset, groups)
    if test_data is not None:
        dataset = append_test_data(dataset, test_data, settings.read_options)
    experiment = Experiment(dataset, settings, _interrupted_searches)
    _interrupted_searches.clear()
    initial_notes = experiment.notes
    _warn_data_notes(initial_notes)
    try:
        (run,) = deque(experiment.run_search(threading.Event()), maxlen=1)
    except KeyboardInterrupt:
        _interrupted_searches.append(experiment.create_snapshot())
        raise
    assert isinstance(run, Run)
    _warn_data_notes(run.notes[len(initial_notes) :])  # The notes added by active learning.
    return TrainedModel(run)
