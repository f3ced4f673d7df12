import math
import threading
from dataclasses import replace

import numpy as np
import pytest
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.svm import SVC, SVR
from support import make_blobs, make_wave, train_on_arrays

from endgame_svm.engine.inspection import (
    CurveCalculator,
    compute_curve_within_budget,
    compute_training_score,
    get_cached_curve,
    get_curve_coordinates,
)
from endgame_svm.engine.parallel import CancelledError
from endgame_svm.engine.storage import open_run
from endgame_svm.engine.svm import C_PARAMETER, GAMMA_PARAMETER, NU_PARAMETER
from endgame_svm.engine.training import BUNDLED_RUNS, get_bundled_path

GRID = {"log2c": "-1,3,2", "log2g": "-5,3,2", "scale": "none"}


def compute_curve(run, hyperparameter):
    *_, curve = CurveCalculator(run, hyperparameter).iter_partial_curves(threading.Event())
    return curve


@pytest.mark.parametrize("hyperparameter", [GAMMA_PARAMETER, C_PARAMETER])
@pytest.mark.parametrize("is_regression", [False, True])
def test_validation_curve_matches_scikit_learn(hyperparameter, is_regression):
    data = make_wave(100) if is_regression else make_blobs((40, 50, 45))
    run = train_on_arrays(*data, **GRID, refine=True)
    rows, labels = (array[run.split.train_indices] for array in data)
    curve = compute_curve(run, hyperparameter)
    assert run.parameters[hyperparameter] in curve.coordinates
    assert len(curve.coordinates) >= 3
    for coordinate, *scores in zip(curve.coordinates, curve.train_scores, curve.validation_scores, strict=True):
        libsvm_params = run.parameters.with_coordinate(hyperparameter, coordinate).to_libsvm_params()
        model = SVR(epsilon=libsvm_params.pop("p"), **libsvm_params) if is_regression else SVC(**libsvm_params)
        predictions = (
            model.fit(rows, labels).predict(rows),
            cross_val_predict(model, rows, labels, cv=PredefinedSplit(run.folds)),
        )
        expected = [
            np.sqrt(np.mean((y_pred - labels) ** 2)) if is_regression else np.mean(y_pred == labels)
            for y_pred in predictions
        ]
        assert scores == pytest.approx(expected, abs=0.002 if is_regression else 0.01)
    assert curve.train_scores[curve.coordinates.index(run.parameters[hyperparameter])] == pytest.approx(
        compute_training_score(run)
    )


@pytest.mark.parametrize("options", [{}, {"folds": "loo"}, {"search_rows": 60}, {"svm": "one-class", "log2c": None}])
def test_curves_ignore_test_rows_and_learning_curve_ends_at_cv_score(options):
    run = train_on_arrays(*make_blobs((70, 40)), **GRID | options)
    values = run.dataset.values.copy()
    values[run.split.test_indices] = np.nan
    masked_run = replace(run, dataset=replace(run.dataset, values=values))
    learning_curve = compute_curve(masked_run, None)
    assert (learning_curve, compute_curve(masked_run, GAMMA_PARAMETER)) == (
        compute_curve(run, None),
        compute_curve(run, GAMMA_PARAMETER),
    )
    assert list(learning_curve.coordinates) == sorted(set(learning_curve.coordinates))
    assert learning_curve.coordinates[-1] < np.sum(run.folds >= 0)
    tolerance = 0.08 if "folds" in options else 0.015
    assert learning_curve.validation_scores[-1] == pytest.approx(
        run.search_results.candidate_scorer.compute_score(run.candidate), abs=tolerance
    )


def test_curve_is_nan_for_infeasible_nu_and_absent_without_labels():
    curve = compute_curve(train_on_arrays(*make_blobs((80, 20)), svm="nu-svc", nu="0.1,0.7,0.2", gamma=1), NU_PARAMETER)
    assert np.isnan([curve.train_scores, curve.validation_scores]).tolist() == [[False, False, True, True]] * 2
    assert get_curve_coordinates(train_on_arrays(make_blobs((40,))[0], svm="one-class")) == {}


def test_curve_is_not_cached_if_cancelled_or_over_budget():
    run = train_on_arrays(*make_blobs((30, 30), seed=7), **GRID)
    stop = threading.Event()
    stop.set()
    with pytest.raises(CancelledError):
        list(CurveCalculator(run, GAMMA_PARAMETER).iter_partial_curves(stop))
    assert compute_curve_within_budget(run, GAMMA_PARAMETER, 0) is None
    assert (
        compute_curve_within_budget(run, GAMMA_PARAMETER, math.inf)
        == get_cached_curve(run, GAMMA_PARAMETER)
        is not None
    )


@pytest.mark.parametrize("name", BUNDLED_RUNS)
def test_bundled_curves_pass_through_best_candidate(name):
    run = open_run(get_bundled_path(name))
    curves = {hyperparameter: get_cached_curve(run, hyperparameter) for hyperparameter in get_curve_coordinates(run)}
    assert all(curves.values()), "run resources/train_bundled.py"
    best_score = curves[GAMMA_PARAMETER].validation_scores[
        curves[GAMMA_PARAMETER].coordinates.index(run.parameters[GAMMA_PARAMETER])
    ]
    assert best_score == run.search_results.candidate_scorer.compute_score(run.candidate)
