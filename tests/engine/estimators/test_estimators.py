"""TunedSVC and TunedSVR, against GridSearchCV."""

import pickle

import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import GridSearchCV, GroupKFold, ShuffleSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR
from sklearn.utils.estimator_checks import check_class_weight_classifiers, check_estimator
from support import make_blobs, make_wave, start_python_process

from endgame_svm.engine.estimators import TunedSVC, TunedSVR

GRID = {"C": [0.1, 1, 10], "gamma": [0.03, "scale"]}
BINARY_DATA = make_blobs((100, 50), separation=2)
MULTICLASS_DATA = make_blobs((50, 50, 50), separation=2)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("estimator", [TunedSVC({"C": [1, 10]}), TunedSVR({"C": [1, 10]})])
def test_estimator_passes_sklearn_checks(estimator):
    check_estimator(estimator)


def test_default_grid_respects_class_weights():
    """This is the only scikit-learn check that depends on the grid. All of them would take minutes on this one."""
    check_class_weight_classifiers("TunedSVC", TunedSVC(exhaustive=False))


@pytest.mark.parametrize(
    ("data", "grid", "options"),
    [
        (BINARY_DATA, GRID, {}),
        (BINARY_DATA, GRID, {"scoring": "roc_auc"}),
        (BINARY_DATA, GRID, {"scoring": "balanced_accuracy", "class_weight": {1: 3}}),
        (BINARY_DATA, {"C": [1, 10], "class_weight": [None, {1: 4}]}, {"scoring": "f1"}),
        (MULTICLASS_DATA, [{"C": [1], "gamma": [1]}, {"C": [2], "gamma": [0.1]}], {"scoring": "f1_macro"}),
        (make_wave(), GRID, {}),
        (
            MULTICLASS_DATA,
            [{"kernel": ["poly"], "degree": [2, 3], "C": [1, 4]}, {"kernel": ["linear"], "C": [0.01, 1]}],
            {},
        ),
        (make_wave(), GRID | {"epsilon": [0.05, 0.3]}, {"scoring": "neg_mean_squared_error"}),
    ],
)
def test_fit_explicit_grid_matches_grid_search_cv(data, grid, options):
    rows, labels = data
    tuned_class, svm_class = (TunedSVR, SVR) if labels.dtype.kind == "f" else (TunedSVC, SVC)
    svm = svm_class(**{name: value for name, value in options.items() if name != "scoring"})
    expected = GridSearchCV(svm, grid, scoring=options.get("scoring")).fit(rows, labels)
    actual = tuned_class(grid, **options).fit(rows, labels)
    assert actual.cv_results_["params"] == expected.cv_results_["params"]
    assert actual.best_params_ == expected.best_params_
    assert actual.score(rows, labels) == pytest.approx(expected.score(rows, labels), abs=1e-3)
    for key in "mean_test_score", "std_test_score", "split3_test_score":
        np.testing.assert_allclose(actual.cv_results_[key], expected.cv_results_[key], atol=3e-3)
    assert actual.cv_results_["rank_test_score"][actual.best_index_] == 1
    expected_predictions = svm.set_params(**actual.best_params_).fit(rows, labels).predict(rows)
    np.testing.assert_allclose(pickle.loads(pickle.dumps(actual)).predict(rows), expected_predictions, atol=1e-2)


def test_fit_default_grid_in_pipeline():
    rows, labels = MULTICLASS_DATA
    names = np.array(["c", "a", "b"])[labels]
    pipeline = make_pipeline(StandardScaler(), TunedSVC(exhaustive=False, probability=True)).fit(
        rows * [1, 1e3, 1e-3], names
    )
    tuned = pipeline[-1]
    scaled = pipeline[0].transform(rows * [1, 1e3, 1e-3])
    assert (tuned.predict(scaled) == SVC(**tuned.best_params_).fit(scaled, names).predict(scaled)).all()
    assert tuned.best_score_ == np.nanmax(tuned.cv_results_["mean_test_score"])
    assert (tuned.classes_[tuned.predict_proba(scaled).argmax(axis=1)] == tuned.predict(scaled)).mean() > 0.9


def test_default_grid_is_scale_invariant():
    rows, labels = make_wave(90)
    original = TunedSVR(exhaustive=False).fit(rows, labels)
    rescaled = TunedSVR(exhaustive=False).fit(rows * 1e4, labels * 1e-7)
    assert rescaled.best_score_ == pytest.approx(original.best_score_, abs=0.02)
    assert original.best_score_ > 0.8


def test_fit_sparse_and_precomputed_with_groups_match_grid_search_cv():
    rows, labels = BINARY_DATA
    groups = np.arange(len(rows)) // 10
    grid = {"C": [0.1, 10], "gamma": [0.2]}
    expected = GridSearchCV(SVC(), grid, cv=GroupKFold(3)).fit(rows, labels, groups=groups)
    sparse_search = TunedSVC(grid, cv=GroupKFold(3)).fit(sparse.csc_matrix(rows), labels, groups)
    kernel_matrix = rbf_kernel(rows, gamma=0.2)
    precomputed_search = TunedSVC({"C": grid["C"]}, kernel="precomputed", cv=GroupKFold(3)).fit(
        kernel_matrix, labels, groups
    )
    for decisions in sparse_search.decision_function(rows), precomputed_search.decision_function(kernel_matrix):
        np.testing.assert_allclose(decisions, expected.decision_function(rows), atol=1e-2)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"param_grid": {"tol": [1]}}, "cannot vary “tol”"),
        ({"param_grid": {"C": [0]}}, "positive number"),
        ({"param_grid": {"kernel": ["precomputed"]}}, "not in param_grid"),
        ({"scoring": "recall"}, "scoring must be one of"),
        ({"class_weight": {7: 2}}, "not a class of y"),
        ({"cv": ShuffleSplit(random_state=0)}, "at most once"),
    ],
)
def test_fit_unsupported_option_raises(options, message):
    with pytest.raises(ValueError, match=message):
        TunedSVC(**options).fit(*BINARY_DATA)


def test_train_without_sklearn_installed():
    script = "import sys; sys.modules['sklearn'] = None; from endgame_svm.engine import train; "
    process = start_python_process("-c", script + "print(train('krk', train_size=200, log2c=1, log2g=-1).classes)")
    assert process.communicate()[0] == "('draw', 'win')\n"
