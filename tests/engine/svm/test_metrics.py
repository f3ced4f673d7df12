"""Classification metrics against scikit-learn and scipy, and the stratification of splits and folds."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import brentq
from scipy.stats import binomtest
from sklearn import metrics

from endgame_svm.engine.model_selection.split import assign_folds, split_train_test
from endgame_svm.engine.svm.metrics import BinaryEvaluation
from endgame_svm.engine.svm.multiclass import Predictions

SEEDS = st.integers(0, 1000)


def make_evaluation(seed, positive_class, decimals=1):
    """Return a random evaluation with both classes. Fewer `decimals` give more tied scores."""
    rng = np.random.default_rng(seed)
    y_true = np.concatenate([rng.permutation(2), rng.integers(2, size=80)])
    scores = np.round(0.5 - y_true + rng.normal(size=len(y_true)), decimals) + 0.01
    predictions = Predictions(scores <= 0, scores)
    return BinaryEvaluation(("a", "b"), np.arange(len(y_true)), y_true, predictions, positive_class)


@given(SEEDS, st.sampled_from([0, 1]), st.sampled_from([0, 1, 8]))
def test_binary_evaluation_matches_scikit_learn(seed, positive_class, decimals):
    evaluation = make_evaluation(seed, positive_class, decimals)
    y_true = evaluation.y_true
    y_pred = (evaluation.predictions.scores <= 0).astype(int)
    y_score = evaluation.predictions.scores * (-1 if positive_class else 1)

    roc = evaluation.roc_curve
    fpr, tpr, _ = metrics.roc_curve(y_true, y_score, pos_label=positive_class, drop_intermediate=False)
    assert roc.fpr.tolist() == fpr.tolist()
    assert roc.tpr.tolist() == tpr.tolist()
    assert roc.auc == pytest.approx(metrics.roc_auc_score(y_true == positive_class, y_score))
    assert roc.eer == pytest.approx(brentq(lambda x: 1 - x - np.interp(x, fpr, tpr), 0, 1), abs=1e-9)

    assert evaluation.confusion_matrix.tolist() == metrics.confusion_matrix(y_true, y_pred).tolist()
    expected = metrics.precision_recall_fscore_support(y_true, y_pred, average=None)[:3]
    np.testing.assert_allclose([evaluation.precision, evaluation.recall, evaluation.f1], expected)
    assert evaluation.balanced_accuracy == pytest.approx(metrics.balanced_accuracy_score(y_true, y_pred))
    expected_interval = binomtest(evaluation.correct_count, len(y_true)).proportion_ci(method="wilson")
    assert evaluation.accuracy_interval == pytest.approx(expected_interval)


@given(SEEDS, st.sampled_from([0, 1]))
def test_roc_thresholds_reproduce_curve_points(seed, positive_class):
    evaluation = make_evaluation(seed, positive_class)
    negative_class = 1 - positive_class
    roc = evaluation.roc_curve
    matrices = np.array([evaluation.with_threshold(threshold).confusion_matrix for threshold in roc.thresholds])
    assert matrices[:, negative_class, positive_class].tolist() == roc.false_positives.tolist()
    assert matrices[:, positive_class, positive_class].tolist() == roc.true_positives.tolist()

    zero_fp_evaluation = evaluation.with_threshold(roc.select_threshold("zero-fp"))
    assert zero_fp_evaluation.confusion_matrix[negative_class, positive_class] == 0
    assert zero_fp_evaluation.recall[positive_class] == roc.tpr_at_zero_fp

    best_evaluation = evaluation.with_threshold(roc.select_threshold("accuracy"))
    assert best_evaluation.correct_count == max(np.trace(matrix) for matrix in matrices)


def test_binary_evaluation_with_one_class_has_no_roc_curve():
    y_true = np.zeros(2, dtype=int)
    evaluation = BinaryEvaluation(("a", "b"), np.arange(2), y_true, Predictions(y_true, np.ones(2)))
    assert evaluation.roc_curve is None
    assert evaluation.accuracy == 1
    assert evaluation.balanced_accuracy == 1


@given(st.lists(st.integers(5, 60), min_size=2, max_size=5), SEEDS)
def test_split_and_folds_are_stratified(class_sizes, seed):
    labels = np.repeat(np.arange(len(class_sizes)), class_sizes)
    groups = np.arange(len(labels))
    train_size = len(labels) * 2 // 3
    split = split_train_test(labels, groups, train_size, seed)
    assert len(split.train_indices) == train_size
    assert sorted([*split.train_indices, *split.test_indices]) == list(range(len(labels)))
    expected_counts = np.array(class_sizes) * train_size / len(labels)
    assert abs(np.bincount(labels[split.train_indices]) - expected_counts).max() < 1

    counts_by_class_and_fold = metrics.cluster.contingency_matrix(labels, assign_folds(labels, groups, 5, seed))
    assert np.ptp(counts_by_class_and_fold, axis=1).max() <= 1
    assert np.ptp(counts_by_class_and_fold.sum(axis=0)) <= 1


@given(SEEDS)
def test_split_and_folds_keep_groups_together(seed):
    groups = np.random.default_rng(seed).integers(60, size=200)
    labels = groups % 2
    split = split_train_test(labels, groups, 150, seed)
    assert set(groups[split.train_indices]).isdisjoint(groups[split.test_indices])
    folds = assign_folds(labels, groups, 5, seed)
    assert len(set(zip(groups, folds, strict=True))) == len(set(groups))
