"""The encoding and scaling of training rows, and parallel prediction."""

import threading
from collections.abc import Generator
from dataclasses import dataclass, replace

from ..common import Array, IntArray, Matrix, is_sparse, tr
from ..datasets import Dataset, DatasetSchema
from ..parallel import WorkerPool
from ..svm import PlattCalibrator, Predictions, Predictor, Scaler, Task, check_magnitude, get_max_magnitude
from .model import Model
from .settings import Settings

_MAX_JOB_ROWS = 4096
_MAX_JOB_KERNEL_VALUES = 10_000_000


@dataclass(frozen=True, eq=False)
class PreprocessedData:
    """Training rows ready to fit. Imputation and scaling are fitted to these rows only."""

    schema: DatasetSchema
    task: Task
    scaler: Scaler
    #: Encoded and scaled.
    X: Matrix
    labels: Array

    @classmethod
    def from_dataset(cls, dataset: Dataset, indices: IntArray, settings: Settings, task: Task) -> PreprocessedData:
        """Encode and scale the rows of `dataset` at `indices`. Raises DataError."""
        values = dataset.values[indices]
        schema = replace(dataset.schema, encoder=dataset.encoder.with_training_rows(values, settings.features))
        features = schema.encoder.encode_rows(values)
        scaler = Scaler.from_samples(features, settings.scale)
        X = scaler.transform(features)
        check_magnitude(get_max_magnitude(X), tr("Features"))
        return cls(schema, task, scaler, X, dataset.labels[indices])

    def build_model(self, predictor: Predictor, calibrator: PlattCalibrator | None = None) -> Model:
        """Combine this preprocessing with a `predictor` that was fitted to `X`."""
        return Model(self.schema, self.task, self.scaler, predictor, calibrator=calibrator)


def get_backing_arrays(X: Matrix) -> tuple[Array, ...]:
    """Return the arrays that store a dense or CSR matrix, its values first."""
    return (X.data, X.indices, X.indptr) if is_sparse(X) else (X,)


def predict_in_parallel(
    model: Model, values: Matrix, indices: IntArray, worker_count: int, stop: threading.Event
) -> Generator[None, None, Predictions]:
    """Predict `values[indices]`, yielding while the workers run. Raises CancelledError soon after `stop` is set."""
    chunk_size = min(_MAX_JOB_ROWS, _MAX_JOB_KERNEL_VALUES // len(model.predictor.support_vectors) + 1)

    def predict_chunk(start: int) -> Predictions:
        return model.compute_predictions(values[indices[start : start + chunk_size]])

    # Prediction releases the GIL and runs in short chunks, so cost estimates of 0 keep it on threads at any size.
    with WorkerPool(worker_count, stop) as pool:
        starts = range(0, len(indices) or 1, chunk_size)
        batches = yield from pool.map_items(predict_chunk, starts, 0, 0)
    return Predictions.from_batches(batches)
