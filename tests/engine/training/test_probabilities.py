"""Probabilities, against scikit-learn's calibration and `svm-predict -b 1`."""

import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize
from sklearn.calibration import CalibratedClassifierCV
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.svm import SVC
from support import (
    ROOT,
    make_blobs,
    make_wave,
    predict_with_libsvm_tool,
    run_onnx_export,
    save_and_reload,
    train_on_arrays,
)

from endgame_svm import engine
from endgame_svm.engine.api import TrainedModel
from endgame_svm.engine.cli.commands import run_command
from endgame_svm.engine.reporting import build_json_summary
from endgame_svm.engine.storage import open_run
from endgame_svm.engine.svm import PlattCalibrator
from endgame_svm.engine.svm.calibration import _fit_platt_sigmoids
from endgame_svm.engine.svm.multiclass import BinaryStrategy

SINGLE_CANDIDATE = {"log2c": 1, "log2g": -3, "scale": "none"}
CLASSIFIER_CASES = [
    ((300, 500), {}),
    ((300, 500), {"threshold": 0.4, "positive": 0}),
    ((300, 500), {"svm": "nu-svc", "nu": 0.6, "log2c": None}),
    ((200, 300, 250, 150), {}),
    ((200, 300, 250), {"multiclass": "ovr"}),
    ((200, 300, 250), {"multiclass": "joint"}),
]


@pytest.mark.parametrize(("sizes", "options"), CLASSIFIER_CASES)
def test_probabilities_match_sklearn_and_exports(sizes, options, tmp_path):
    rows, labels = make_blobs(sizes, separation=2)
    run = save_and_reload(train_on_arrays(rows, labels, train_size=400, **SINGLE_CANDIDATE | options), tmp_path)
    train = run.split.train_indices
    test = run.split.test_indices
    classes = list(run.model.original_labels)
    actual = engine.load(tmp_path / "run.esvm").predict_proba(rows[test])
    loss = log_loss(labels[test], actual[:, np.argsort(classes)])
    expected = CalibratedClassifierCV(SVC(C=2, gamma=1 / 8), ensemble=False).fit(rows[train], labels[train])
    assert loss < 1.05 * log_loss(labels[test], expected.predict_proba(rows[test]))
    assert build_json_summary(run)["test"]["log_loss"] == pytest.approx(loss, abs=1e-6)
    np.testing.assert_allclose(
        run_onnx_export(run, tmp_path, rows[test], with_probabilities=True)[2], actual, atol=1e-9
    )
    if "multiclass" not in options:
        np.testing.assert_allclose(
            predict_with_libsvm_tool(run, tmp_path / "folder", "-b", 1)[:, 1:], actual, atol=1e-6
        )


def test_probabilities_are_deterministic_and_ignore_test_rows():
    rows, labels = make_blobs((40, 50, 45))
    first = train_on_arrays(rows, labels, jobs=1, **SINGLE_CANDIDATE)
    corrupted = rows.copy()
    corrupted[first.split.test_indices] *= -3
    second = train_on_arrays(corrupted, labels, jobs=2, **SINGLE_CANDIDATE)
    assert np.array_equal(first.model.predict_proba(rows), second.model.predict_proba(rows))


@pytest.mark.parametrize(
    ("sizes", "options"), [((40, 50), {}), ((40, 50, 45), {}), ((40, 50, 45), {"search_rows": 80})]
)
def test_uncalibrated_run_calibrates_on_demand(sizes, options, tmp_path):
    rows, labels = make_blobs(sizes)
    run = train_on_arrays(rows, labels, **SINGLE_CANDIDATE, **options)
    uncalibrated_run = save_and_reload(replace(run, model=replace(run.model, calibrator=None)), tmp_path)
    np.testing.assert_allclose(uncalibrated_run.model.predict_proba(rows), run.model.predict_proba(rows), atol=2e-3)


@settings(max_examples=30)
@given(st.integers(0, 999), st.integers(3, 60), st.sampled_from([1e-5, 1, 1e4]), st.floats(0, 5))
def test_platt_sigmoid_minimizes_loss(seed, size, scale, separation):
    rng = np.random.default_rng(seed)
    truth = np.append([0, 1], rng.integers(2, size=size))
    unscaled_values = rng.normal(size=len(truth)) - separation * truth
    values = unscaled_values * scale - 1
    (positive_count, negative_count) = np.bincount(truth)
    drift = np.array([scale / 5])
    targets = np.where(truth == 0, (positive_count + 1) / (positive_count + 2), 1 / (negative_count + 2))

    def loss(slope, offset):
        exponents = slope * (unscaled_values + np.array([[-0.2], [0.2]])) + offset
        return (np.logaddexp(0, exponents) + (targets - 1) * exponents).sum()

    (slope,), (offset,) = _fit_platt_sigmoids(np.zeros(len(truth), dtype=int), values, truth == 0, drift)
    assert loss(slope * scale, offset - slope) < minimize(lambda x: loss(*x), [0, 0]).fun + 1e-6


@pytest.mark.parametrize(("seed", "options"), [(3, {"refine": True, "log2c": (-5, 5, 2)}), (0, {"metric": "auc"})])
def test_uninformative_model_predicts_class_priors(seed, options):
    rng = np.random.RandomState(seed)
    rows = rng.randn(303, 5)
    run = train_on_arrays(rows, rng.rand(303) < 0.12 + 0.05 * (rows[:, 0] > 0), **options)
    class_priors = np.bincount(run.dataset.labels) / len(rows)
    assert build_json_summary(run)["test"]["log_loss"] < -1.05 * np.log(class_priors[run.test_evaluation.y_true]).mean()


def test_course_calibration_matches_logistic_regression(course):
    evaluation = course.build_evaluation(True, 0, 0)
    rows = course.split.train_indices
    actual = PlattCalibrator.from_predictions(
        course.model.predictor,
        course.model.preprocess_values(course.dataset.values[rows]),
        evaluation.y_true,
        evaluation.predictions,
    )
    expected = LogisticRegression(alpha=1e-6).fit(evaluation.y_score[:, None], evaluation.y_true)
    values = course.test_evaluation.y_score[:, None]
    truth = course.test_evaluation.y_true
    assert log_loss(truth, actual.compute_probabilities(BinaryStrategy(2), values)) < 1.05 * log_loss(
        truth, expected.predict_proba(values)
    )
    np.testing.assert_allclose(course.model.get_calibrator().slopes, actual.slopes)


def test_large_format_1_run_calibrates_lazily(monkeypatch, tmp_path):
    monkeypatch.setattr("endgame_svm.engine.training.run._MAX_FAST_CALIBRATION_SAMPLES", 0)
    path = ROOT / "tests/engine/storage/stored/format-1-table.esvm"
    run = save_and_reload(open_run(path), tmp_path)
    run.precompute_results()
    assert build_json_summary(run)["test"]["log_loss"] is None
    assert not run.model.is_calibrated
    run.model.predict_proba(run.dataset.values)
    assert build_json_summary(save_and_reload(run, tmp_path))["test"]["log_loss"] > 0


def test_class_absent_from_validation_has_probability():
    rows, labels = make_blobs((30, 30, 1), separation=4)
    probabilities = train_on_arrays(rows, labels, **SINGLE_CANDIDATE).model.predict_proba(rows)
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    assert probabilities[labels < 2, 2].max() < 0.2


def test_predict_command_reports_predicted_class_probability(capsys):
    fens = ["8/8/8/4k3/3R4/8/8/1K6 b - - 0 1", "8/8/8/8/8/2k5/8/K6R b - - 0 1", "8/8/8/8/8/2k5/8/K6R w - - 0 1"]
    assert run_command(["predict", "--model", "course", "--json", *fens]) == 0
    predictions = json.loads(capsys.readouterr().out)
    probabilities = engine.load("course").predict_proba(fens)
    assert [prediction["probability"] for prediction in predictions] == pytest.approx(
        [probabilities[0, 0], probabilities[1, 1], None]
    )
    assert np.isnan(probabilities[2]).all()
    assert engine.load("course").predict_proba(fens[0]).shape == (2,)


def test_regression_probabilities_raise(tmp_path):
    model = TrainedModel(train_on_arrays(*make_wave(40), log2c=1, log2g=-1))
    for request_probabilities in (
        lambda: model.predict_proba([0, 0, 0]),
        lambda: model.export("onnx", tmp_path / "x", with_probabilities=True),
    ):
        with pytest.raises(engine.UserError, match="Only a classifier has probabilities"):
            request_probabilities()
