"""Tuning by AUC and F1, class weights, and the hint for a model that misses a class."""

import numpy as np
import pytest
from sklearn import metrics
from sklearn.svm import SVC
from support import make_blobs, save_and_reload, train_on_arrays

from endgame_svm import engine
from endgame_svm.engine.reporting import build_json_summary, build_weak_model_hint, get_suggested_options
from endgame_svm.engine.reporting.command_line import build_reproduction_arguments
from endgame_svm.engine.training import Settings

ROWS, LABELS = make_blobs((360, 40), separation=0.6)
GRID = {"log2c": (-3, 7, 2), "log2g": (-5, 1, 2)}


@pytest.mark.parametrize("sizes", [(160, 40), (80, 40, 20)])
@pytest.mark.parametrize("metric", ["auc", "f1"])
def test_metric_matches_sklearn_and_pruning_keeps_best(sizes, metric, tmp_path):
    rows, labels = make_blobs(sizes, separation=2)
    pruned_run, exhaustive_run = (
        train_on_arrays(rows, labels, metric=metric, exhaustive=is_exhaustive, **GRID)
        for is_exhaustive in (False, True)
    )
    summary = build_json_summary(save_and_reload(exhaustive_run, tmp_path))
    evaluation = exhaustive_run.build_evaluation(True, 0, 0)
    assert pruned_run.parameters == exhaustive_run.parameters
    assert summary["best"][f"cv_{metric}"] == pytest.approx(max(cell[f"cv_{metric}"] for cell in summary["cells"]))
    assert summary["best"]["cv_accuracy"] == pytest.approx(evaluation.accuracy)
    if metric == "f1":
        expected = metrics.f1_score(evaluation.y_true, evaluation.y_pred, average=None)
        assert summary["best"]["cv_f1"] == pytest.approx(expected[0] if len(sizes) == 2 else expected.mean())
    else:
        columns = exhaustive_run.cv_predictions.scores.reshape(len(evaluation.sample_indices), -1).T
        folds = [exhaustive_run.folds == fold for fold in range(5)]
        expected = [
            metrics.roc_auc_score(evaluation.y_true[fold_mask] == class_index, class_scores[fold_mask])
            for class_index, class_scores in enumerate(columns)
            for fold_mask in folds
        ]
        assert summary["best"]["cv_auc"] == pytest.approx(np.mean(expected), abs=2e-3)


def test_f1_uses_positive_class():
    run = train_on_arrays(ROWS, LABELS, metric="f1", positive=0, **GRID)
    evaluation = run.build_evaluation(True, run.model.positive_class, 0)
    assert run.search_results.candidate_scorer.compute_score(run.candidate) == pytest.approx(
        evaluation.f1[run.model.classes.index("0")]
    )


def test_auc_tie_prefers_fewer_errors():
    rows, labels = make_blobs((90, 20), separation=30)
    assert train_on_arrays(rows, labels, metric="auc", log2c=(-9, 3, 2), log2g=-5).test_evaluation.accuracy == 1


@pytest.mark.parametrize("weights", ["1=5,0=0.5", {1: 5, 0: 0.5}])
def test_class_weights_match_sklearn(weights, tmp_path):
    run = save_and_reload(
        train_on_arrays(ROWS, LABELS, class_weights=weights, log2c=0, log2g=-2, scale="none"), tmp_path
    )
    expected = SVC(gamma=0.25, class_weight={1: 5, 0: 0.5}).fit(
        ROWS[run.split.train_indices], LABELS[run.split.train_indices]
    )
    np.testing.assert_allclose(run.model.predict_with_scores(ROWS)[1], expected.decision_function(ROWS), atol=1e-2)


def test_class_weights_accept_name_with_comma():
    names = np.array(["a=b, c", "d"])[LABELS]
    run = train_on_arrays(ROWS, names, class_weights={"a=b, c": 0.2}, log2c=0, log2g=-2)
    assert dict(zip(run.model.classes, run.model.task.class_weights, strict=True)) == {"a=b, c": 0.2, "d": 1}


@pytest.mark.parametrize("weights", ["a", "a=0", "a=-1", "a=nan", "a=1,a=2", "=3", "", 5, {}])
def test_invalid_class_weights_raise(weights):
    with pytest.raises(engine.UserError, match="such as a=1,b=5"):
        Settings(class_weights=weights)


def test_precision_recall_curve_matches_sklearn():
    test = train_on_arrays(ROWS, LABELS, **GRID).test_evaluation
    assert test.roc_curve.average_precision == pytest.approx(
        metrics.average_precision_score(test.y_true == 0, test.y_score)
    )
    precision, recall, _ = metrics.precision_recall_curve(test.y_true == 0, test.y_score)
    np.testing.assert_allclose([test.roc_curve.precision, test.roc_curve.tpr[1:]], [precision[-2::-1], recall[-2::-1]])


def test_weak_model_hint_suggests_effective_options():
    rows, labels = make_blobs((540, 60), separation=0.35)
    run = train_on_arrays(rows, labels, **GRID)
    hint = build_weak_model_hint(run)
    assert "no better than the baseline" in str(hint)
    assert "misses most of the class “1”" in str(hint)
    improved_run = train_on_arrays(rows, labels, **GRID, **get_suggested_options(hint))
    assert build_weak_model_hint(improved_run) is None
    assert improved_run.test_evaluation.balanced_accuracy > run.test_evaluation.balanced_accuracy + 0.1


def test_weak_model_hint_absent_for_good_model(course):
    assert build_weak_model_hint(course) is None


def test_numeric_threshold_is_stored_and_reproduced(course):
    run = course.with_threshold(None, 0.1253)
    assert run.model.threshold == 0.1253
    assert "--threshold=0.1253" in build_reproduction_arguments(run)
    assert Settings(threshold="-0.5").threshold == -0.5
