"""Conversion of scenes to and from CSV files, datasets and runs."""

import math
import threading
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ..common import DataError, FloatArray, describe_os_error, tr, write_file
from ..datasets import Dataset, DatasetRequirements, DelimitedReader, FileContent, ReadOptions, Record
from ..svm import KERNELS, TargetType
from ..training import Model, Run, Settings
from .fitting import SceneModel
from .scene import (
    CLASS_NAMES,
    DEFAULT_EXTENT,
    FEATURE_MAPS,
    MAX_POINTS,
    PLAYGROUND_DATASET_NAME,
    LabeledPoint,
    Scene,
    check_point_count,
    make_labeled_point,
)

_MAX_FILE_BYTES = 200 * MAX_POINTS
#: Points are centred and rescaled if their largest absolute coordinate is outside this range.
_MAX_UNSCALED_EXTENT = 3 * DEFAULT_EXTENT
_MIN_UNSCALED_EXTENT = DEFAULT_EXTENT / 30


def write_points(scene: Scene, path: Path) -> None:
    """Write a CSV file of x, y and, unless all points are of the first class, the class. Raises WriteError."""
    column_count = 3 if any(label for _, _, label in scene.points) else 2
    rows = [("x", "y", "class")]
    rows += [(repr(x), repr(y), CLASS_NAMES[label]) for x, y, label in scene.points]
    write_file(path, "".join(",".join(row[:column_count]) + "\n" for row in rows).encode())


def read_points(path: Path, scene: Scene) -> tuple[Scene, bool]:
    """Return `scene` with the points of a CSV file, and whether they were rescaled. Raises DataError."""
    records = _read_records(path)
    has_header = bool(records) and _parse_coordinates(records[0][1]) is None
    if has_header:
        records = records[1:]
    if not records:
        raise DataError(tr("{name} has no points.").format(name=path.name))
    check_point_count(len(records))
    column_count = min(len(records[0][1]), 3)
    for line_number, cells in records:
        if _parse_coordinates(cells) is None or len(cells) != column_count:
            message = tr("Line {line} of {name} is not a point: x, y and, in every line or in none, a class.")
            raise DataError(message.format(line=line_number, name=path.name))
    coordinates = np.array([_parse_coordinates(cells) for _, cells in records])
    labels = _encode_labels([cells[2].strip() if len(cells) > 2 else "" for _, cells in records], path)
    needs_rescaling = not _MIN_UNSCALED_EXTENT <= np.abs(coordinates).max() <= _MAX_UNSCALED_EXTENT
    if needs_rescaling:
        coordinates = _rescale_coordinates(coordinates)
    points = tuple(make_labeled_point(x, y, label) for (x, y), label in zip(coordinates, labels, strict=True))
    if any(labels) and scene.target_type != TargetType.CLASSES:
        scene = replace(scene, svm=Scene.svm)
    return replace(scene, points=points, example=""), needs_rescaling


def _rescale_coordinates(coordinates: FloatArray) -> FloatArray:
    """Centre `coordinates`, and scale both axes by one factor to fit within `DEFAULT_EXTENT`."""
    # Dividing first prevents overflow in the sum below.
    coordinates = coordinates / (np.abs(coordinates).max() or 1)
    coordinates -= (coordinates.min(axis=0) + coordinates.max(axis=0)) / 2
    coordinates *= 0.9 * DEFAULT_EXTENT / (np.abs(coordinates).max() or 1)
    return coordinates


def _read_records(path: Path) -> list[Record]:
    """Return the line number and the cells of each non-blank line. Raises DataError."""
    try:
        with path.open("rb") as file:
            data = file.read(_MAX_FILE_BYTES + 1)
    except OSError as error:
        message = tr("{name} cannot be read: {reason}.")
        raise DataError(message.format(name=path.name, reason=describe_os_error(error))) from error
    if len(data) > _MAX_FILE_BYTES:
        check_point_count(MAX_POINTS + 1)
    # Class names only have to stay distinct, so invalid UTF-8 is escaped. The playground has no encoding option.
    data = data.decode("utf-8", "backslashreplace").encode()
    content = FileContent(data, ReadOptions(str(path), encoding="utf-8"))
    return list(DelimitedReader(content).iter_records())


def _parse_coordinates(cells: list[str]) -> tuple[float, float] | None:
    """Return the first two cells as x and y, or None unless both are finite numbers."""
    try:
        x, y = map(float, cells[:2])
    except ValueError:
        return None
    return (x, y) if math.isfinite(x) and math.isfinite(y) else None


def _encode_labels(names: list[str], path: Path) -> list[int]:
    """Return the class index of each of `names`. Raises DataError if there are too many classes."""
    class_names = list(CLASS_NAMES) if set(names) <= set(CLASS_NAMES) else sorted(set(names))
    if len(class_names) > len(CLASS_NAMES):
        message = tr("{name} has {count:,} classes, but the playground supports at most 3.")
        raise DataError(message.format(name=path.name, count=len(class_names)))
    return [class_names.index(name) for name in names]


#: Search ranges by kernel. At this coordinate scale, most candidates of the default ranges are useless.
_SEARCH_RANGES: dict[str, dict[str, Any]] = {"rbf": {"log2c": (-3, 11, 2), "log2g": (-7, 5, 2)}}


def train_run_from_scene(scene: Scene, previous_run: Run | None, cancel_event: threading.Event) -> Run:
    """Cross-validate and fit `scene` at its own parameters.

    The candidates of `previous_run` are kept if it has the same points. Raises UserError if there are too few points,
    and CancelledError if `cancel_event` is set.
    """
    from ..training import Experiment

    experiment = Experiment(build_dataset(scene), build_settings(scene), [previous_run])
    *_, run = experiment.fit_candidate(scene.parameters, cancel_event)
    assert isinstance(run, Run)
    return run


def build_scene_from_run(run: Run, base_scene: Scene) -> Scene:
    """Return `base_scene` with the points and settings of `run`, which was trained on a playground dataset."""
    if not has_same_points(run, base_scene):
        base_scene = replace(base_scene, points=_get_points(run), example="")
    return with_run_settings(base_scene, run)


def has_same_points(run: Run, scene: Scene) -> bool:
    """Return whether `run` was made from the points of `scene`. A run without classes ignores the points' classes."""
    points = _get_points(run)
    if run.dataset.schema.target_type == TargetType.CLASSES:
        return points == scene.points
    return [point[:2] for point in points] == [point[:2] for point in scene.points]


def with_run_settings(scene: Scene, run: Run) -> Scene:
    """Return `scene` with the SVM type, features, kernel, parameters and form options of `run`."""
    kernel_params = run.kernel.params
    coef0 = kernel_params.get("coef0")
    feature_names = run.dataset.encoder.get_feature_names()
    parameters: dict[str, Any] = run.parameters.to_dict()
    class_weights: Any = getattr(run.model.task, "class_weights", Scene.class_weights)
    if not isinstance(class_weights, str):
        weights_by_label = dict(zip(run.dataset.schema.original_labels, class_weights, strict=True))
        class_weights = tuple(weights_by_label.get(label, 1.0) for label in range(len(CLASS_NAMES)))
    return replace(
        scene,
        svm=run.model.task.name,
        kernel=run.kernel.name,
        degree=kernel_params.get("degree", scene.degree),
        coef0=None if coef0 == KERNELS[run.kernel.name].params.get("coef0") else coef0,
        feature_map=next((name for name in feature_names if name in FEATURE_MAPS), ""),
        multiclass=run.settings.multiclass,
        class_weights=class_weights,
        scale=run.settings.scale,
        **parameters,
    )


def build_scene_model(run: Run, model: Model) -> SceneModel:
    """Return the SceneModel of `model`, which is the model of `run` with any threshold applied."""
    return SceneModel(
        task=model.task,
        scaler=model.scaler,
        predictor=model.predictor,
        train_indices=run.split.train_indices,
        offset=model.rho_offset,
        threshold=model.threshold,
    )


def build_settings(scene: Scene) -> Settings:
    """Return the settings that train the model of `scene` on all its points, with the playground's default grid."""
    options = {"data": "", "svm": scene.svm, "kernel": scene.kernel, "scale": "none", "train_size": len(scene.points)}
    options |= {name: value for name, value in scene.base_kernel.params.items() if name == "degree"}
    options |= scene.get_form_options()
    if isinstance(weights := options.get("class_weights"), tuple):
        options["class_weights"] = {tr(CLASS_NAMES[label]): weights[label] for label in scene.classes}
    if scene.target_type == TargetType.NONE:
        # Without labels, there is no score to search by.
        return Settings.from_dict(options | scene.parameters.to_dict())
    search_ranges = dict(_SEARCH_RANGES.get(scene.kernel, {}))
    if scene.target_type == TargetType.CONTINUOUS:
        search_ranges["epsilon"] = scene.epsilon
    options |= {name: value for name, value in search_ranges.items() if name in scene.parameters.to_dict()}
    return Settings.from_dict(options)


def build_dataset(scene: Scene) -> Dataset:
    """Return the points of `scene` as a dataset of `Scene.compute_features`. Raises UserError if it is invalid."""
    from ..datasets import build_dataset_from_memory

    features = scene.compute_features(scene.coordinates)
    columns: dict[str, Any] = dict(zip(("x", "y", scene.feature_map), features.T, strict=False))
    # `keep` prevents a feature from being inferred as a row index or as the label.
    read_options = ReadOptions("", keep=tuple(columns))
    if scene.target_type == TargetType.NONE:
        read_options = replace(read_options, unlabelled=True)
    elif scene.target_type == TargetType.CONTINUOUS:
        columns["y"] = scene.coordinates[:, 1]
        read_options = replace(read_options, label_column="y")
    else:
        columns["class"] = scene.labels
        read_options = replace(read_options, label_column="class")
    dataset = build_dataset_from_memory(columns, None, read_options, DatasetRequirements(target_type=scene.target_type))
    dataset = replace(dataset, name=PLAYGROUND_DATASET_NAME, notes=())
    if scene.target_type != TargetType.CLASSES:
        return dataset
    # Preserve the class order, which determines the colours.
    names = tuple(tr(CLASS_NAMES[label]) for label in scene.classes)
    schema = replace(dataset.schema, classes=names, original_labels=scene.classes)
    labels = np.searchsorted(scene.classes, scene.labels).astype(dataset.labels.dtype)
    return replace(dataset, schema=schema, labels=labels)


def _get_points(run: Run) -> tuple[LabeledPoint, ...]:
    dataset = run.dataset
    target_type = dataset.schema.target_type
    values = np.asarray(dataset.values, dtype=float)
    coordinates = np.column_stack([values, dataset.labels]) if target_type == TargetType.CONTINUOUS else values[:, :2]
    labels = np.zeros(len(values), int)
    if target_type == TargetType.CLASSES:
        labels = np.array(dataset.schema.original_labels)[dataset.labels]
    return tuple(make_labeled_point(x, y, label) for (x, y), label in zip(coordinates, labels.tolist(), strict=True))
