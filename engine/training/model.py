"""A trained model with its preprocessing, and the normalization of the samples passed to it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Protocol

import chess
import numpy as np

from ..common import Array, FloatArray, IntArray, Matrix, SettingsError, is_sparse, tr
from ..datasets import DatasetSchema, FeatureEncoder, Label
from ..endgames import Endgame, group_by_endgame, is_fen_like
from ..svm import PlattCalibrator, Predictions, Predictor, Scaler, Task

#: The maximum features, or decision values, in one chunk. Chunks bound the memory of a bulk prediction.
_MAX_CHUNK_VALUES = 1 << 19
_MIN_CHUNK_ROWS = 64
_SPARSE_CHUNK_ROWS = 4096


class CalibratorProvider(Protocol):
    """A Platt calibrator, which may be fitted on first access."""

    @property
    def fitted_calibrator(self) -> PlattCalibrator:
        """The calibrator, fitted now if necessary."""

    @property
    def is_ready(self) -> bool:
        """Whether `fitted_calibrator` returns in negligible time."""


@dataclass(frozen=True, eq=False)
class Model:
    """The fitted pipeline: encoder, scaler, SVM, threshold and calibrator.

    Its methods take `values`: unencoded rows, as a Dataset with the same `schema` stores them.
    """

    schema: DatasetSchema
    task: Task
    scaler: Scaler
    predictor: Predictor
    #: For binary tasks: the index of the positive class, and the score above which it is predicted.
    positive_class: int = 0
    threshold: float = 0.0
    #: None unless `task.has_probabilities`.
    calibrator: CalibratorProvider | None = None

    @property
    def encoder(self) -> FeatureEncoder:
        """The encoder from rows to features."""
        return self.schema.encoder

    @property
    def classes(self) -> tuple[str, ...]:
        """The class names; empty for regression."""
        return self.schema.classes

    @property
    def original_labels(self) -> tuple[Label, ...]:
        """The labels as they were passed to the API, or else `classes`."""
        return self.schema.original_labels or self.classes

    @property
    def is_calibrated(self) -> bool:
        """Whether probabilities are available at once. A large run stored without them is calibrated on request."""
        return bool(self.calibrator and self.calibrator.is_ready)

    @property
    def feature_count(self) -> int:
        """The number of encoded features."""
        return len(self.scaler.center)

    @property
    def rho_offset(self) -> float:
        """The threshold, as an offset to add to rho."""
        return self.get_threshold(0) * self.task.strategy.decision_sign + 0.0

    @property
    def score_sign(self) -> int:
        """The factor, 1 or -1, that converts a binary model's decision value into its score."""
        return self.task.strategy.decision_sign * (-1 if self.positive_class else 1)

    def get_threshold(self, positive_class: int) -> float:
        """Return the threshold that gives the same predictions with `positive_class` as the positive class."""
        return self.threshold if positive_class == self.positive_class else 0.0 - self.threshold

    def center_features(self) -> Model:
        """Return an equivalent model whose scaler subtracts any large offsets, so that scaled rows can be rounded."""
        offsets = self.predictor.kernel.find_offsets(self.predictor.support_vectors)
        if not offsets.any():
            return self
        scaler = Scaler(self.scaler.center + offsets * self.scaler.scale, self.scaler.scale)
        support_vectors = Scaler(offsets, np.ones(self.feature_count)).transform(self.predictor.support_vectors)
        return replace(self, scaler=scaler, predictor=replace(self.predictor, support_vectors=support_vectors))

    def encode_features(self, values: Matrix) -> Matrix:
        """Return the unscaled features, which are the input of an exported model."""
        return self.encoder.encode_rows(values)

    def preprocess_values(self, values: Matrix) -> Matrix:
        """Return the encoded and scaled features, which are the input of `predictor`."""
        return self.scaler.transform(self.encode_features(values))

    def compute_predictions(self, values: Matrix) -> Predictions:
        """Return the SVM's predictions, before `positive_class` and `threshold` are applied."""
        distinct_values, inverse_indices = self.encoder.deduplicate_rows(values)
        batches = list(map(self.task.strategy.aggregate_decisions, self._iter_decision_blocks(distinct_values)))
        return Predictions.from_batches(batches)[inverse_indices]

    def predict_with_scores(self, values: Matrix) -> tuple[Array, FloatArray]:
        """Return each row's prediction (an index into `classes`, or the regression value) and its score."""
        return self._apply_decision_rule(self.compute_predictions(values))

    def predict_proba(self, values: Matrix) -> FloatArray:
        """Return probabilities of shape (n_samples, n_classes). Raises SettingsError if the model has none."""
        calibrator = self.get_calibrator()
        distinct_values, inverse_indices = self.encoder.deduplicate_rows(values)
        blocks = [
            calibrator.compute_probabilities(self.task.strategy, decisions)
            for decisions in self._iter_decision_blocks(distinct_values)
        ]
        return np.vstack(blocks)[inverse_indices]

    def predict_with_probability(self, values: Matrix) -> tuple[Array, FloatArray, FloatArray | None]:
        """Return `predict_with_scores` and, in one pass, each prediction's probability (None unless calibrated)."""
        if not self.is_calibrated:
            return *self.predict_with_scores(values), None
        strategy = self.task.strategy
        distinct_values, inverse_indices = self.encoder.deduplicate_rows(values)
        blocks = []
        for decisions in self._iter_decision_blocks(distinct_values):
            labels, scores = self._apply_decision_rule(strategy.aggregate_decisions(decisions))
            probabilities = self.get_calibrator().compute_probabilities(strategy, decisions)
            blocks.append((labels, scores, probabilities[np.arange(len(labels)), labels]))
        labels, scores, probabilities = (
            np.concatenate(column)[inverse_indices] for column in zip(*blocks, strict=True)
        )
        return labels, scores, probabilities

    def get_calibrator(self) -> PlattCalibrator:
        """Return the calibrator, fitting it if necessary. Raises SettingsError if the model has none."""
        if not self.calibrator:
            message = tr("Only a classifier has probabilities, and this model's type is {name}.")
            raise SettingsError(message.format(name=self.task.name))
        return self.calibrator.fitted_calibrator

    def _apply_decision_rule(self, predictions: Predictions) -> tuple[Array, FloatArray]:
        return self.task.evaluation_class.apply_decision_rule(predictions, self.positive_class, self.threshold)

    def _iter_decision_blocks(self, values: Matrix) -> Iterator[FloatArray]:
        """Yield the decision values chunk by chunk. Empty input yields one empty block."""
        if is_sparse(self.predictor.support_vectors):
            chunk_size = _SPARSE_CHUNK_ROWS
        else:
            chunk_size = _MAX_CHUNK_VALUES // self.feature_count
        decision_count = len(self.predictor.solution.rho)
        chunk_size = max(_MIN_CHUNK_ROWS, min(chunk_size, _MAX_CHUNK_VALUES // decision_count))
        for start in range(0, max(len(values), 1), chunk_size):
            yield self.predictor.compute_decisions(self.preprocess_values(values[start : start + chunk_size]))


def normalize_samples(samples: Any) -> tuple[Any, bool]:
    """Return `samples` as a collection of rows or positions, and whether it was a single sample."""
    if isinstance(samples, str | chess.Board):
        return [samples], True
    if hasattr(samples, "columns"):
        return samples, False
    if hasattr(samples, "toarray"):
        return _to_sparse_rows(samples), False
    items = list(samples.values()) if isinstance(samples, Mapping) else samples
    if not isinstance(items, list | tuple):
        items = np.atleast_1d(items)
    is_record_array = bool(getattr(getattr(items, "dtype", None), "names", None))
    if not len(items) or is_position_sequence(items) or is_record_array:
        return items, False
    is_single = not hasattr(items[0], "keys") and np.ndim(np.asarray(items[0], dtype=object)) == 0
    if hasattr(samples, "keys"):
        items = samples  # A dictionary, or a row of a data frame, keeps its column names.
    return ([items] if is_single else items), is_single


def _to_sparse_rows(matrix: Any) -> Matrix:
    from ..common import SparseRows

    return SparseRows(matrix.reshape(-1, matrix.shape[-1]))


def is_position_sequence(samples: Any) -> bool:
    """Return whether the first of the non-empty `samples` is a board or looks like a FEN."""
    first = None if any(hasattr(samples, name) for name in ("keys", "columns", "toarray")) else samples[0]
    return isinstance(first, chess.Board) or (isinstance(first, str) and is_fen_like(first.strip()))


def select_endgame_positions(endgame: Endgame, positions: Any) -> tuple[IntArray, Matrix]:
    """Return the ascending indices of the `positions` of `endgame`, and their rows (None if there are none)."""
    groups = [
        (indices, rows)
        for group_endgame, indices, rows in group_by_endgame(list(positions))
        if group_endgame == endgame
    ]
    if not groups:
        return np.zeros(0, dtype=np.intp), None
    indices = np.concatenate([group_indices for group_indices, _ in groups])
    values = np.vstack([rows for _, rows in groups])
    return np.sort(indices), values[np.argsort(indices)]
