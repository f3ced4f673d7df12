"""Fits and their geometry, compared with scikit-learn."""

from dataclasses import replace
from itertools import compress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import svm
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from endgame_svm.engine.common import FitError
from endgame_svm.engine.playground import (
    EXAMPLES,
    FEATURE_MAPS,
    LESSONS,
    MAX_HEIGHT,
    Z_FORMULAS,
    PlotExtent,
    Scene,
    build_example_scene,
    compute_decision_geometry,
    compute_embedding,
    fit_scene,
    with_svm_type,
)
from endgame_svm.engine.svm import KERNELS, TASKS

EXTENT = PlotExtent(4, 3)
TEST_COORDINATES = np.random.default_rng(0).uniform(-3, 3, (300, 2))


def fit_reference_model(scene):
    """Return scikit-learn's model of `scene`."""
    gamma = 2**scene.log2g
    cost = 2**scene.log2c
    kernel = {
        "rbf": {"kernel": "rbf"},
        "linear": {"kernel": "linear"},
        "polynomial": {"kernel": "poly", "coef0": 1, "degree": scene.degree},
        "sigmoid": {"kernel": "sigmoid", "coef0": -1},
        "laplacian": {"kernel": lambda a, b: np.exp(-gamma * euclidean_distances(a, b))},
    }[scene.kernel] | {"gamma": gamma}
    model = {
        "c-svc": svm.SVC(C=cost, decision_function_shape="ovo", **kernel),
        "nu-svc": svm.NuSVC(nu=scene.nu, decision_function_shape="ovo", **kernel),
        "one-class": svm.OneClassSVM(nu=scene.nu, **kernel),
        "epsilon-svr": svm.SVR(C=cost, epsilon=scene.epsilon, **kernel),
        "nu-svr": svm.NuSVR(C=cost, nu=scene.nu, **kernel),
    }[scene.svm]
    if scene.svm.endswith("svr"):
        return model.fit(scene.coordinates[:, :1], scene.coordinates[:, 1])
    return model.fit(scene.coordinates, scene.labels)


def compute_reference_decisions(scene, coordinates):
    """Return scikit-learn's decision values at `coordinates`, in the shape and sign that the playground uses."""
    model = fit_reference_model(scene)
    if scene.svm.endswith("svr"):
        return model.predict(coordinates[:, :1])[:, None]
    values = model.decision_function(coordinates).reshape(len(coordinates), -1)
    # With exactly two classes, scikit-learn's positive class is the second.
    return -values if len(scene.classes) == 2 else values


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("svm_type", TASKS)
def test_fit_scene_each_type_and_kernel_matches_sklearn(svm_type, kernel):
    scene = replace(with_svm_type(build_example_scene("moons"), svm_type), kernel=kernel, log2c=1, log2g=-2, nu=0.57)
    expected = compute_reference_decisions(scene, TEST_COORDINATES)
    assert fit_scene(scene).compute_decision_values(TEST_COORDINATES) == pytest.approx(
        expected, abs=0.02 * max(1, np.abs(expected).max())
    )


@pytest.mark.parametrize("name", EXAMPLES)
def test_fit_scene_example_support_vectors_match_sklearn(name):
    scene = build_example_scene(name)
    fit = fit_scene(scene)
    support_mask, _, error_mask = fit.compute_point_masks(None)
    assert len(set(np.flatnonzero(support_mask)) ^ set(fit_reference_model(scene).support_)) <= 2
    assert fit.compute_decision_values(TEST_COORDINATES) == pytest.approx(
        compute_reference_decisions(scene, TEST_COORDINATES), abs=0.03, rel=0.01
    )
    assert np.abs(scene.coordinates).max() <= 3.2
    if name in ("separable", "outlier", "xor", "ring", "spiral"):
        assert not error_mask.any()


@settings(max_examples=25)
@given(st.integers(0, 10_000), st.integers(-3, 5), st.sampled_from([(0, 1), (0, 2), (1, 2)]))
def test_fit_scene_margin_and_slack_close_duality_gap(seed, log2c, classes):
    rng = np.random.default_rng(seed)
    points = tuple((*rng.normal(index % 2, 1, 2).tolist(), classes[index % 2]) for index in range(30))
    (subproblem,) = fit_scene(Scene(points, log2c=log2c)).subproblems
    half_squared_norm = 2 / subproblem.margin**2
    primal = half_squared_norm + 2**log2c * subproblem.slack.sum()
    dual = np.abs(subproblem.coef).sum() - half_squared_norm
    assert subproblem.classes == classes
    assert primal == pytest.approx(dual, rel=5e-3)


def test_count_votes_three_classes_matches_sklearn():
    scene = build_example_scene("three")
    fit = fit_scene(scene)
    model = fit_reference_model(scene)
    assert [subproblem.classes for subproblem in fit.subproblems] == [(0, 1), (0, 2), (1, 2)]
    assert (fit.error_mask == (model.predict(scene.coordinates) != scene.labels)).all()
    votes = [fit.count_votes(*point) for point in TEST_COORDINATES]
    assert [max(counts, key=counts.get) for counts in votes] == model.predict(TEST_COORDINATES).tolist()
    assert not fit.compute_point_masks(0)[0][scene.labels == 2].any()


@pytest.mark.parametrize(("name", "subproblem_index"), [("moons", None), ("separable", None), ("three", 1)])
def test_geometry_contours_are_at_levels_0_and_1(name, subproblem_index):
    scene = build_example_scene(name)
    geometry = compute_decision_geometry(fit_scene(scene), EXTENT, subproblem_index, 150)
    for lines, level in (geometry.boundary, 0), (geometry.margins, 1):
        assert np.abs(compute_reference_decisions(scene, np.vstack(lines))[:, subproblem_index or 0]) == pytest.approx(
            level, abs=0.02
        )


def test_geometry_linear_slack_segments_end_on_margin():
    scene = build_example_scene("overlapping")
    endpoints = np.array(compute_decision_geometry(fit_scene(scene), EXTENT, None, 20).slack_segments)[:, 1]
    assert len(endpoints) > 5
    assert np.abs(compute_reference_decisions(scene, endpoints)) == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize("svm_type", ["epsilon-svr", "nu-svr"])
def test_geometry_tube_edges_contain_free_support_vectors(svm_type):
    scene = replace(build_example_scene("wave"), svm=svm_type)
    model = fit_reference_model(scene)
    fit = fit_scene(scene)
    free_support_vectors = scene.coordinates[model.support_[np.abs(model.dual_coef_[0]) < 0.999 * model.C]]
    lower, upper = compute_decision_geometry(fit, EXTENT, None, 20).margins
    absolute_errors = np.abs(free_support_vectors[:, 1] - model.predict(free_support_vectors[:, :1]))
    assert len(free_support_vectors)
    assert absolute_errors == pytest.approx((upper - lower)[0, 1] / 2, abs=0.005)


@pytest.mark.parametrize(("name", "expected"), [("ring", [True, False, True]), ("xor", [False, True, True])])
def test_embedding_separates_classes_under_matching_height(name, expected):
    scene = build_example_scene(name)
    scenes = [*map(scene.with_feature_map, FEATURE_MAPS), scene]
    embeddings = [compute_embedding(fit_scene(mapped_scene)) for mapped_scene in scenes]
    assert tuple(mapped_scene.z_formula for mapped_scene in scenes) == Z_FORMULAS
    assert [not embedding.error_mask.any() for embedding in embeddings] == expected
    for embedding in compress(embeddings, expected):
        assert embedding.plane @ embedding.normal + embedding.bias == pytest.approx(0, abs=1e-9)
        assert np.vstack(embedding.intersection_lines) @ embedding.normal + embedding.bias == pytest.approx(0, abs=0.05)
        assert embedding.points[:, 2].min() > 0
        assert embedding.points[:, 2].max() < MAX_HEIGHT


@pytest.mark.parametrize("log2c", [-7, 0, 6])
@pytest.mark.parametrize("scale", ["none", "zscore"])
def test_embedding_plane_under_feature_map_matches_sklearn(log2c, scale):
    scene = replace(build_example_scene("ring").with_feature_map("x² + y²"), log2c=log2c, scale=scale)
    features = np.column_stack([scene.coordinates, (scene.coordinates**2).sum(axis=1)])
    if scale == "zscore":
        features = StandardScaler().fit_transform(features)
    expected = -svm.SVC(kernel="linear", C=2**log2c).fit(features, scene.labels).decision_function(features)
    embedding = compute_embedding(fit_scene(scene))
    assert embedding.points @ embedding.normal + embedding.bias == pytest.approx(expected, abs=0.02)


def test_geometry_one_vs_rest_matches_sklearn():
    scene = replace(build_example_scene("three"), multiclass="ovr")
    expected = OneVsRestClassifier(svm.SVC(kernel="linear", C=1)).fit(scene.coordinates, scene.labels)
    fit = fit_scene(scene)
    boundary = np.vstack(compute_decision_geometry(fit, EXTENT, None, 150).boundary)
    sorted_decisions = np.sort(expected.decision_function(boundary), axis=1)
    assert sorted_decisions[:, -1] == pytest.approx(sorted_decisions[:, -2], abs=0.06)
    assert (fit.error_mask == (expected.predict(scene.coordinates) != scene.labels)).all()
    for index, estimator in enumerate(expected.estimators_):
        boundary = np.vstack(compute_decision_geometry(fit, EXTENT, index, 50).boundary)
        assert estimator.decision_function(boundary) == pytest.approx(0, abs=0.02)
        assert fit.subproblems[index].margin == pytest.approx(2 / np.linalg.norm(estimator.coef_), rel=0.01)


def test_geometry_scaled_weighted_slack_segments_end_on_sklearn_margin():
    scene = replace(build_example_scene("overlapping"), scale="zscore", class_weights=(1.0, 5.0, 1.0))
    expected = make_pipeline(StandardScaler(), svm.SVC(kernel="linear", C=0.5, class_weight={1: 5}))
    expected.fit(scene.coordinates, scene.labels)
    endpoints = np.array(compute_decision_geometry(fit_scene(scene), EXTENT, None, 20).slack_segments)[:, 1]
    assert np.abs(expected.decision_function(endpoints)) == pytest.approx(1, abs=0.01)


def test_fit_scene_infeasible_nu_raises():
    with pytest.raises(FitError, match="infeasible"):
        fit_scene(replace(build_example_scene("ring"), svm="nu-svc", nu=0.9))


def test_with_svm_type_replaces_only_unedited_example():
    moons = build_example_scene("moons")
    assert with_svm_type(moons, "nu-svr").points == build_example_scene("wave").points
    assert with_svm_type(moons, "nu-svc").points == moons.points
    assert with_svm_type(moons.without_point(0), "nu-svr").points == moons.points[1:]


def test_lesson_scenes_match_their_texts():
    def fit_lesson(name, **changes):
        return fit_scene(replace(LESSONS[name].scene, **changes)).subproblems[0]

    assert fit_lesson("margin").slack.max() < 0.01 < 1 < fit_lesson("slack").slack.max()
    assert fit_lesson("C", log2c=-2).margin > 2 * fit_lesson("C").margin
    assert fit_lesson("C").error_mask.sum() == 0
    assert fit_lesson("C", log2c=-2).error_mask.sum() == 1
    assert np.count_nonzero(fit_lesson("gamma").coef) > 2 * np.count_nonzero(fit_lesson("gamma", log2g=-1).coef)
