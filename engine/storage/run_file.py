"""Saving and opening runs. docs/file-formats.md describes what is stored."""

import json
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

import msgspec
import numpy as np

from ..common import Array, IntArray, RunFileError, SettingsError, WriteError, tr
from ..datasets import Dataset
from ..model_selection import Split
from ..svm import PlattCalibrator, Predictions, Predictor, Scaler, SvmSolution, TargetType
from ..training import BUNDLED_RUNS, Model, Run, Settings, get_bundled_path, with_lazy_calibration
from . import schema
from .archive import make_corrupt_file_error, read_archive, write_archive
from .data_locations import check_output_path, deserialize_data_files, serialize_data_files
from .migrations import RUN_MIGRATIONS, Migrations, apply_migrations
from .schema import FORMAT_VERSION
from .serialization import (
    deserialize_dataset,
    deserialize_encoder,
    deserialize_kernel,
    deserialize_parameters,
    deserialize_partition,
    deserialize_sampling_history,
    deserialize_search_results,
    deserialize_settings,
    deserialize_task,
    serialize_dataset,
    serialize_encoder,
    serialize_kernel,
    serialize_partition,
    serialize_sampling_history,
    serialize_search_results,
    serialize_settings,
    serialize_task,
)
from .validation import (
    ArrayValidator,
    InconsistentRunError,
    check_dataset,
    check_encoder,
    check_manifest,
    check_run,
    require_consistent,
)

RUN_SUFFIX = ".esvm"


def save_run(run: Run, path: Path) -> None:
    """Write a run file in the current format. Raises WriteError, also for a run that `open_run` would reject."""
    check_output_path(path, [run])
    stored_dataset, arrays = serialize_dataset(run.dataset)
    arrays |= _collect_run_arrays(run)
    manifest_json = encode_json(_build_manifest(run, stored_dataset, path))
    with convert_validation_errors(path):
        manifest, settings = decode_manifest(manifest_json, path)
        _deserialize_run(manifest, settings, ArrayValidator(arrays), path)
    write_archive(path, manifest_json, arrays)


def _build_manifest(run: Run, stored_dataset: schema.StoredDataset, path: Path) -> schema.Manifest:
    model = run.model
    return schema.Manifest(
        format=FORMAT_VERSION,
        name=run.name,
        created=run.created_at,
        seconds=run.elapsed_seconds,
        versions=run.versions,
        headline=_build_summary(run),
        settings=serialize_settings(run.settings),
        dataset=stored_dataset,
        data_files=serialize_data_files(run, path),
        search=serialize_search_results(run.search_results),
        leave_one_out=serialize_search_results(run.leave_one_out_results) if run.leave_one_out_results else None,
        point=run.parameters.to_dict(),
        picked=run.is_user_selected,
        sample=serialize_sampling_history(run.sampling_history),
        model=schema.StoredModel(
            inputs=serialize_encoder(model.encoder),
            task=serialize_task(model.task),
            kernel=serialize_kernel(run.kernel),
            positive=model.positive_class,
            threshold=model.threshold,
            capped=model.predictor.solution.reached_max_iterations,
            calibrated=model.is_calibrated,
        ),
    )


def _build_summary(run: Run) -> schema.StoredSummary:
    metric_key, _, test_score = run.test_evaluation.primary_metric
    return schema.StoredSummary(
        train_rows=len(run.split.train_indices),
        kernel=run.kernel.name,
        measure=cast(Any, metric_key),
        cv_score=None if math.isnan(run.cv_score) else float(run.cv_score),
        test_score=float(test_score) if run.has_test_set and not math.isnan(test_score) else None,
        checked_rows=len(run.split.test_indices) if run.is_tested_on_all_samples else 0,
    )


def _collect_run_arrays(run: Run) -> dict[str, Array]:
    """Return the arrays of the partition, the model and the predictions, by stored name."""
    model = run.model
    solution = model.predictor.solution
    arrays = {
        **serialize_partition(run.split, run.folds, run.sampling_history),
        "centre": model.scaler.center,
        "spread": model.scaler.scale,
        "support": solution.support_indices,
        "coef": solution.dual_coef,
        "rho": solution.rho,
        "cv_labels": run.cv_predictions.labels,
        "cv_values": run.cv_predictions.scores,
        "test_labels": run.test_predictions.labels,
        "test_values": run.test_predictions.scores,
    }
    if model.is_calibrated:
        calibrator = model.get_calibrator()
        arrays |= {"slopes": calibrator.slopes, "offsets": calibrator.offsets}
    return arrays


@contextmanager
def convert_validation_errors(path: Path) -> Iterator[None]:
    """Convert errors from validating the content that is about to be written to `path` to WriteError."""
    try:
        yield
    except (RunFileError, InconsistentRunError, SettingsError, msgspec.DecodeError) as error:
        cause = error.__cause__ if isinstance(error, RunFileError) else error
        template = tr("Cannot write {path}: the file would fail validation when opened: {detail}.")
        raise WriteError(template.format(path=path, detail=str(cause).rstrip(".。"))) from error


def encode_json(stored: object) -> bytes:
    """Return a stored struct as JSON bytes."""
    # A path may contain invalid UTF-8, which `json` escapes and msgspec rejects.
    return json.dumps(msgspec.to_builtins(stored)).encode()


def open_run(path: Path) -> Run:
    """Read a run file of the current or an earlier format. Raises RunFileError."""
    manifest_json, arrays = read_archive(path)
    manifest, settings = decode_manifest(manifest_json, path)
    try:
        return _deserialize_run(manifest, settings, ArrayValidator(arrays), path)
    except (InconsistentRunError, SettingsError) as error:
        raise make_corrupt_file_error(path, error) from error


def decode_manifest(manifest_json: bytes, path: Path) -> tuple[schema.Manifest, Settings]:
    """Parse and validate a run's manifest, and return it with its settings. Raises RunFileError."""
    manifest = decode_json(manifest_json, path, schema.Manifest, RUN_MIGRATIONS)
    try:
        check_manifest(manifest)
        return manifest, deserialize_settings(manifest.settings)
    except (InconsistentRunError, SettingsError) as error:
        raise make_corrupt_file_error(path, error) from error


def decode_json[T](encoded: bytes, path: Path, struct_type: type[T], migrations: Migrations) -> T:
    """Parse the JSON read from `path`, migrate it, and validate it as `struct_type`. Raises RunFileError."""
    try:
        document: dict[str, Any] = json.loads(encoded)
        version = document["format"]
        if version <= FORMAT_VERSION:
            return msgspec.convert(apply_migrations(document, version, migrations), struct_type)
    except msgspec.ValidationError as error:
        raise make_corrupt_file_error(path, error) from error
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError) as error:
        raise make_corrupt_file_error(path, f"run.json: {error!r}") from error
    message = tr("{path} was saved by a newer Endgame SVM (format {version}); update the app to open it.")
    raise RunFileError(message.format(path=path, version=version))


def locate_run(name: str | Path) -> Path:
    """Return the path for a file name or a bundled run's name. An existing file takes precedence."""
    if str(name) in BUNDLED_RUNS and not Path(name).is_file():
        return get_bundled_path(str(name))
    return Path(name)


def _deserialize_run(manifest: schema.Manifest, settings: Settings, arrays: ArrayValidator, path: Path) -> Run:
    dataset = deserialize_dataset(manifest.dataset, arrays)
    split, folds = deserialize_partition(arrays, len(dataset))
    check_dataset(dataset, split, folds)
    model = _deserialize_model(manifest.model, dataset, split, arrays)
    search_results = deserialize_search_results(manifest.search, model.task)
    parameters = deserialize_parameters(manifest.point, tuple(search_results.grids[0].coordinates))
    require_consistent(parameters in search_results.candidates, "point")
    # Predicting one row verifies that the model is usable, and gives the shape of its scores.
    with np.errstate(all="ignore"):
        probe_scores = model.compute_predictions(dataset.values[split.train_indices[:1]]).scores
    require_consistent(np.isfinite(probe_scores).all(), "model")

    def read_predictions(prefix: str, row_indices: IntArray) -> Predictions:
        labels = arrays.get_indices(f"{prefix}_labels", model.task.strategy.class_count, row_indices.shape)
        shape = row_indices.shape + probe_scores.shape[1:]
        return Predictions(labels, arrays.get_floats(f"{prefix}_values", shape, allow_nan=True, max_magnitude=math.inf))

    leave_one_out_results = None
    if manifest.leave_one_out:
        leave_one_out_results = deserialize_search_results(manifest.leave_one_out, model.task)
    run = Run(
        name=manifest.name,
        settings=settings,
        dataset=dataset,
        split=split,
        folds=folds,
        search_results=search_results,
        parameters=parameters,
        is_user_selected=manifest.picked,
        leave_one_out_results=leave_one_out_results,
        model=model,
        cv_predictions=read_predictions("cv", split.train_indices[folds >= 0]),
        test_predictions=read_predictions("test", split.test_indices),
        created_at=manifest.created,
        elapsed_seconds=manifest.seconds,
        versions=manifest.versions,
        sampling_history=deserialize_sampling_history(manifest.sample, settings, model.task, arrays, len(dataset)),
        data_files=deserialize_data_files(manifest.data_files, settings, path),
    )
    check_run(run)
    return with_lazy_calibration(run) if model.task.has_probabilities and not model.calibrator else run


def _deserialize_model(stored: schema.StoredModel, dataset: Dataset, split: Split, arrays: ArrayValidator) -> Model:
    encoder = deserialize_encoder(stored.inputs)
    kernel = deserialize_kernel(stored.kernel)
    check_encoder(encoder, dataset)
    task = deserialize_task(stored.task, len(dataset.classes))
    require_consistent((task.target_type is TargetType.CONTINUOUS) != bool(dataset.classes), "task")

    strategy = task.strategy
    support_indices = arrays.get_indices("support", len(split.train_indices))
    support_rows = split.train_indices[support_indices]
    support_classes = strategy.get_class_indices(dataset.labels[support_rows])
    solution = SvmSolution(
        strategy=strategy,
        support_indices=support_indices,
        support_counts=np.bincount(support_classes, minlength=strategy.class_count),
        dual_coef=arrays.get_floats("coef", support_indices.shape + strategy.subproblems_by_class.shape[1:]),
        rho=arrays.get_floats("rho", (len(strategy.class_pairs),)),
        reached_max_iterations=stored.capped,
    )
    features = encoder.encode_rows(dataset.values[support_rows])
    scaler = Scaler(arrays.get_floats("centre", features.shape[1:]), arrays.get_floats("spread", features.shape[1:]))
    calibrator = None
    if stored.calibrated:
        slopes = arrays.get_floats("slopes", solution.rho.shape)
        offsets = arrays.get_floats("offsets", solution.rho.shape)
        calibrator = PlattCalibrator(slopes, offsets)
    return Model(
        schema=replace(dataset.schema, encoder=encoder),
        task=task,
        scaler=scaler,
        predictor=Predictor(kernel, solution, scaler.transform(features)),
        positive_class=stored.positive,
        threshold=stored.threshold,
        calibrator=calibrator,
    )
