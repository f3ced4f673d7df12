"""TunedSVC and TunedSVR compared with GridSearchCV, on folds that lack a class or have a constant target."""

import warnings

import numpy as np
import pytest
import sklearn
from sklearn.base import clone
from sklearn.datasets import load_iris
from sklearn.metrics import accuracy_score, r2_score
from sklearn.model_selection import (
    GridSearchCV,
    GroupKFold,
    KFold,
    LeaveOneGroupOut,
    LeaveOneOut,
    PredefinedSplit,
    cross_validate,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR
from support import make_blobs, make_wave

from endgame_svm.engine.estimators import TunedSVC, TunedSVR

GRID = {"C": [0.3, 3, 30], "gamma": [0.05, 0.5]}
CLASSIFICATION_SCORINGS = ("accuracy", "balanced_accuracy", "f1", "f1_macro", "roc_auc")
REGRESSION_SCORINGS = ("r2", "neg_mean_squared_error", "neg_root_mean_squared_error")
SPLIT_KINDS = ("unshuffled", "shuffled", "grouped", "predefined")


def make_targets(scoring, rng):
    """Return rows, targets and a mask: the rows of a rare class, or those that share one target value."""
    seed = rng.integers(1000)
    if scoring in REGRESSION_SCORINGS:
        rows, targets = make_wave(48, seed)
        is_constant = rows[:, 1] < np.sort(rows[:, 1])[16]
        return rows, np.where(is_constant, -1.0, targets), is_constant
    class_count = 2 if scoring in ("f1", "roc_auc") else rng.integers(3, 6)
    class_sizes = [*rng.integers(12, 24, class_count - 1), rng.integers(3, 14)]
    rows, labels = make_blobs(class_sizes, separation=2.5, seed=seed)
    return rows, labels, labels == class_count - 1


def make_splits(split_kind, mask, rng):
    """Return train and test indices, with the rows of `mask` concentrated in few folds unless they are shuffled."""
    if split_kind == "unshuffled":
        order = np.roll(np.argsort(~mask, kind="stable"), rng.integers(2) * (len(mask) // 4 - 2))
        return [(order[train], order[test]) for train, test in KFold(4).split(order)]
    if split_kind == "shuffled":
        return list(KFold(4, shuffle=True, random_state=rng.integers(1000)).split(mask))
    groups = np.where(mask, rng.integers(rng.integers(1, 3), size=len(mask)), rng.integers(4, size=len(mask)))
    if split_kind == "grouped":
        return list(LeaveOneGroupOut().split(mask, groups=groups))
    return list(PredefinedSplit(groups - 1).split())


def fit_reference(estimator, rows, targets, **options):
    with warnings.catch_warnings(action="ignore"):  # It warns of every undefined score and failed fit.
        return GridSearchCV(estimator, GRID, **options).fit(rows, targets)


def get_split_scores(search):
    return np.array([search.cv_results_[f"split{index}_test_score"] for index in range(search.n_splits_)])


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("split_kind", SPLIT_KINDS)
@pytest.mark.parametrize("scoring", CLASSIFICATION_SCORINGS + REGRESSION_SCORINGS)
def test_search_degenerate_folds_matches_grid_search_cv(scoring, split_kind, seed, on_threads):
    rng = np.random.default_rng([seed, *scoring.encode(), *split_kind.encode()])
    rows, targets, mask = make_targets(scoring, rng)
    options = {"scoring": scoring, "cv": make_splits(split_kind, mask, rng)}
    tuned_type, svm_type = (TunedSVR, SVR) if scoring in REGRESSION_SCORINGS else (TunedSVC, SVC)
    expected = fit_reference(svm_type(tol=1e-6), rows, targets, **options)
    if np.isnan(expected.best_score_):
        with pytest.raises(ValueError, match="No candidate has a finite mean score"):
            tuned_type(GRID, **options).fit(rows, targets)
        return
    actual = tuned_type(GRID, **options).fit(rows, targets)
    tolerance = 5e-3 if scoring in REGRESSION_SCORINGS else 1e-12
    np.testing.assert_allclose(get_split_scores(actual), get_split_scores(expected), rtol=tolerance, atol=tolerance)
    assert actual.best_params_ == expected.best_params_
    pruned = tuned_type(GRID, exhaustive=False, **options).fit(rows, targets)
    assert pruned.best_score_ == pytest.approx(actual.best_score_, abs=1e-12)


@pytest.mark.parametrize("fold_count", [2, 3])
def test_search_sorted_iris_keeps_folds_and_probability_order(fold_count):
    rows, labels = load_iris(return_X_y=True)
    actual = TunedSVC(GRID, cv=KFold(fold_count), probability=True).fit(rows, labels)
    expected = fit_reference(SVC(), rows, labels, cv=KFold(fold_count))
    np.testing.assert_allclose(get_split_scores(actual), get_split_scores(expected))
    assert accuracy_score(labels, actual.predict_proba(rows).argmax(axis=1)) > 0.85


def test_search_warm_start_missing_classes_matches_grid_search_cv(on_threads, monkeypatch):
    monkeypatch.setattr("endgame_svm.engine.model_selection.trainer._SMALL_DATA_MAX_SAMPLES", 0)
    monkeypatch.setattr("endgame_svm.engine.model_selection.trainer._MIN_WARM_START_COST", 1)
    monkeypatch.setattr(
        "endgame_svm.engine.svm.solvers.cost_model.SolverCostEstimate.estimate_newton_cost", lambda _: 0
    )
    rows, labels = make_blobs((15, 15, 60, 60, 15), separation=3)
    folds = np.select([labels < 2, labels == 4], [0, 1], np.arange(len(labels)) % 3)
    actual = TunedSVC(GRID, cv=PredefinedSplit(folds)).fit(rows, labels)
    expected = fit_reference(SVC(tol=1e-6), rows, labels, cv=PredefinedSplit(folds))
    np.testing.assert_allclose(get_split_scores(actual), get_split_scores(expected))


def test_search_single_split_in_processes_matches_grid_search_cv(in_processes):
    rows, targets = make_wave(40)
    cv = PredefinedSplit(np.repeat([-1, 0], 20))
    expected = fit_reference(SVR(), rows, targets, cv=cv)
    assert TunedSVR(GRID, cv=cv, n_jobs=1).fit(rows, targets).best_score_ == pytest.approx(expected.best_score_, 1e-2)


def test_fit_leave_one_out_r2_raises():
    with pytest.raises(ValueError, match="R² is undefined on split 0"):
        TunedSVR(GRID, cv=LeaveOneOut()).fit(*make_wave(10))


@pytest.mark.parametrize(
    ("search", "data", "default_metric"),
    [
        (TunedSVC(GRID, scoring="roc_auc"), make_blobs((40, 20)), accuracy_score),
        (TunedSVR(GRID, scoring="neg_mean_squared_error"), make_wave(40), r2_score),
    ],
)
def test_best_estimator_uses_default_score_and_best_params(search, data, default_metric):
    rows, targets = data
    predicted = search.fit(rows, targets).predict(rows)
    assert search.best_estimator_.score(rows, targets) == default_metric(targets, predicted)
    assert search.score(rows, targets) != default_metric(targets, predicted)
    refitted = clone(search.best_estimator_).fit(rows, targets)
    assert refitted.cv_results_["params"] == [search.best_params_]
    np.testing.assert_array_equal(refitted.predict(rows), predicted)


@pytest.mark.parametrize("groups_alias", ["groups", "subjects"])
def test_fit_metadata_routing_passes_groups_to_splitter(groups_alias):
    rows, labels = make_blobs((30, 30))
    metadata = {groups_alias: np.arange(60) // 6}
    with sklearn.config_context(enable_metadata_routing=True):
        cv = GroupKFold(3).set_split_request(groups=groups_alias)
        searches = []
        for search in TunedSVC(GRID, cv=cv), GridSearchCV(SVC(), GRID, cv=cv):
            pipeline = make_pipeline(StandardScaler(), search)
            results = cross_validate(pipeline, rows, labels, cv=2, params=metadata, return_estimator=True)
            searches.append(results["estimator"][0][-1])
    np.testing.assert_allclose(*map(get_split_scores, searches))


@pytest.mark.parametrize("is_routing_enabled", [False, True])
def test_fit_sample_weight_raises(is_routing_enabled):
    with sklearn.config_context(enable_metadata_routing=is_routing_enabled), pytest.raises(TypeError, match="weight"):
        TunedSVC(GRID).fit(*make_blobs((10, 10)), sample_weight=np.ones(20))
