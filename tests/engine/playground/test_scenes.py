"""Serialization of scenes, their conversion to files and runs, and the background fitter."""

import queue
import threading
from dataclasses import replace

import numpy as np
import pytest

from endgame_svm.engine.common import DataError
from endgame_svm.engine.datasets import ReadOptions, load_dataset
from endgame_svm.engine.playground import (
    EXAMPLES,
    MAX_POINTS,
    BackgroundFitter,
    FitRequest,
    PlotExtent,
    Scene,
    build_example_scene,
    build_scene_from_run,
    fit_scene,
    read_points,
    train_run_from_scene,
    with_svm_type,
    write_points,
)
from endgame_svm.engine.storage import open_run, save_run
from endgame_svm.engine.svm import TASKS

#: LIBSVM takes many seconds to fit this scene.
SLOW_SCENE = replace(build_example_scene("spiral"), kernel="polynomial", degree=8, log2c=15, log2g=2)


@pytest.mark.parametrize("name", EXAMPLES)
def test_scene_round_trips_through_json_and_csv(name, tmp_path):
    scene = build_example_scene(name)
    assert Scene.from_json(scene.to_json()) == scene
    write_points(scene, tmp_path / "points.csv")
    loaded_scene, was_rescaled = read_points(tmp_path / "points.csv", Scene())
    assert loaded_scene.points == scene.points
    assert was_rescaled is False


def test_write_points_output_loads_as_dataset(tmp_path):
    write_points(build_example_scene("three"), tmp_path / "points.csv")
    dataset = load_dataset(ReadOptions(str(tmp_path / "points.csv")))
    assert dataset.count_classes() == {"circle": 24, "square": 24, "triangle": 24}
    assert np.array_equal(dataset.values, build_example_scene("three").coordinates)


@pytest.mark.parametrize("text", ["", "[", '{"svm": "other"}', '{"dots": [[0, 0, 3]]}', '{"nu": 7}'])
def test_scene_from_json_invalid_text_returns_none(text):
    assert Scene.from_json(text) is None


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"x,y\n", "has no points"),
        (b"1,2,a\n3,nan,b\n", "Line 2"),
        (b"x,y,class\n1,2,a\n\n3,4\n", "Line 4"),
        (b"1,2,3,a\n", "Line 1"),
        (b"\x00\xff\n\xfe\n", "Line 2"),
        (b"1,2,a\n1,2,b\n1,2,c\n1,2,d\n", "4 classes"),
        (b"1,2\n" * (MAX_POINTS + 1), "at most 1,000"),
    ],
    ids=range(7),
)
def test_read_points_invalid_file_raises_with_cause(tmp_path, content, cause):
    (tmp_path / "bad.csv").write_bytes(content)
    with pytest.raises(DataError, match=cause):
        read_points(tmp_path / "bad.csv", Scene())


def test_read_points_rescales_large_coordinates_uniformly(tmp_path):
    (tmp_path / "far.csv").write_text("1000,50,no\n3000,50,yes\n2000,1050,no\n")
    scene, was_rescaled = read_points(tmp_path / "far.csv", Scene(svm="one-class"))
    assert was_rescaled
    assert scene.svm == "c-svc"
    assert scene.points == ((-2.7, -1.35, 0), (2.7, -1.35, 1), (0, 1.35, 0))


@pytest.mark.parametrize("svm_type", TASKS)
def test_scene_run_matches_fit_and_round_trips(svm_type, tmp_path):
    scene = replace(with_svm_type(build_example_scene("three"), svm_type), log2c=1.3, kernel="polynomial", degree=2)
    save_run(train_run_from_scene(scene, None, threading.Event()), tmp_path / "run.esvm")
    run = open_run(tmp_path / "run.esvm")
    fit = fit_scene(scene)
    assert set(run.support_indices) == set(np.flatnonzero(fit.compute_point_masks(None)[0]))
    assert run.model.predictor.compute_decisions(run.dataset.values) == pytest.approx(
        fit.compute_decision_values(scene.coordinates), abs=1e-6
    )
    restored_scene = build_scene_from_run(run, Scene())
    assert restored_scene.points == scene.points
    assert restored_scene.svm == svm_type
    assert restored_scene.parameters == scene.parameters
    assert restored_scene.base_kernel == scene.base_kernel


@pytest.mark.parametrize(
    ("example", "fields"),
    [
        ("three", {"multiclass": "ovr", "class_weights": "balanced", "scale": "minmax"}),
        ("three", {"multiclass": "joint"}),
        ("three", {"multiclass": "ovr", "svm": "nu-svc"}),
        ("three", {"class_weights": (1.0, 4.0, 0.5), "kernel": "sigmoid", "coef0": -0.5, "log2g": -3}),
        ("ring", {"feature_map": "x² + y²", "kernel": "linear"}),
        ("wave", {"scale": "zscore"}),
        ("islands", {"scale": "zscore"}),
    ],
)
def test_scene_run_with_form_options_matches_fit_and_round_trips(example, fields, tmp_path):
    scene = replace(build_example_scene(example), **fields)
    save_run(train_run_from_scene(scene, None, threading.Event()), tmp_path / "run.esvm")
    run = open_run(tmp_path / "run.esvm")
    expected = run.model.predictor.compute_decisions(run.model.preprocess_values(run.dataset.values))
    assert fit_scene(scene).compute_decision_values(scene.coordinates) == pytest.approx(expected, abs=1e-6)
    assert build_scene_from_run(run, build_example_scene(example)) == scene == Scene.from_json(scene.to_json())


@pytest.mark.parametrize("svm", ["c-svc", "one-class"])
def test_scene_run_integer_coordinates_stay_features(svm):
    scene = Scene(tuple((index + 1.0, index % 2, index // 10) for index in range(20)), svm=svm)
    assert np.array_equal(train_run_from_scene(scene, None, threading.Event()).dataset.values, scene.coordinates)


def test_background_fitter_aborts_each_superseded_slow_fit():
    responses = queue.SimpleQueue()
    fitter = BackgroundFitter(responses.put, responses.put)
    for fast_scene in build_example_scene("moons"), build_example_scene("ring"):
        fitter.submit_request(FitRequest(SLOW_SCENE, PlotExtent(3, 3)))
        with pytest.raises(queue.Empty):
            responses.get(timeout=0.3)
        fitter.submit_request(FitRequest(fast_scene, PlotExtent(3, 3)))
        preview = responses.get(timeout=60)
        full_resolution = responses.get(timeout=60)
        assert preview.fit.scene == full_resolution.fit.scene == fast_scene
        assert full_resolution.geometry.regions[0].size > preview.geometry.regions[0].size
    fitter.close()
