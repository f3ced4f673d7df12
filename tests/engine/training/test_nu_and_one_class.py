"""ν-SVC and the one-class SVM, against scikit-learn and stock LIBSVM."""

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score
from sklearn.svm import NuSVC, OneClassSVM
from support import make_blobs, predict_with_libsvm_tool, run_onnx_export, save_and_reload, train_on_arrays

from endgame_svm import engine
from endgame_svm.engine.cli.terminal import format_run
from endgame_svm.engine.reporting import build_json_summary

RNG = np.random.default_rng(1)
#: 200 ordinary rows, and then 10 far from them.
ROWS_WITH_OUTLIERS = np.vstack([RNG.normal(size=(200, 4)), RNG.choice([-1, 1], (10, 4)) * RNG.uniform(3, 6, (10, 4))])


@pytest.mark.parametrize("sizes", [(50, 60), (30, 40, 35)])
def test_nu_svc_matches_sklearn(sizes, tmp_path):
    rows, labels = make_blobs(sizes, separation=3)
    run = save_and_reload(
        train_on_arrays(rows, labels, svm="nu-svc", nu=(0.3, 0.5, 0.1), log2g=(-3, -1, 2), scale="none"), tmp_path
    )
    expected = NuSVC(**run.parameters.to_libsvm_params(), decision_function_shape="ovo")
    expected.fit(rows[run.split.train_indices], labels[run.split.train_indices])
    actual = run.model.predictor.compute_decisions(rows)
    np.testing.assert_allclose(actual, expected.decision_function(rows).reshape(actual.shape), atol=3e-2)
    predicted = np.array(run.model.original_labels)[run.test_evaluation.y_pred]
    assert (predict_with_libsvm_tool(run, tmp_path / "folder") == predicted).all()
    assert (run_onnx_export(run, tmp_path, rows[run.split.test_indices])[0] == predicted).all()


def test_nu_svc_infeasible_candidates_are_marked(tmp_path):
    rows, labels = make_blobs((125, 25), separation=3)
    run = save_and_reload(train_on_arrays(rows, labels, svm="nu-svc", nu=(0.1, 0.5, 0.1), log2g=-2), tmp_path)
    assert {candidate["nu"]: candidate["infeasible"] for candidate in build_json_summary(run)["cells"]} == {
        nu: nu > 1 / 3 for nu in (0.1, 0.2, 0.3, 0.4, 0.5)
    }
    with pytest.raises(ValueError, match="infeasible"):
        NuSVC(nu=0.4).fit(rows, labels)
    with pytest.raises(engine.UserError, match="ν is infeasible"):
        train_on_arrays(rows, labels, svm="nu-svc", nu=0.9)


def test_nu_svc_default_range_is_feasible_for_rare_class():
    run = train_on_arrays(*make_blobs((380, 20), separation=4), svm="nu-svc", log2g=-2)
    assert len(run.search_results.candidates) >= 9
    assert max(parameters.to_dict()["nu"] for parameters in run.search_results.candidates) < 0.1


@pytest.mark.parametrize("seed", range(4))
def test_nu_svc_zero_margin_candidate_cannot_win(seed):
    rng = np.random.RandomState(seed)
    rows = rng.randn(303, 5)
    _ = rng.rand(303)
    run = train_on_arrays(rows, rows[:, 0] + 0.7 * rng.randn(303) > 1, svm="nu-svc", log2g=(-15, -11, 2), refine=True)
    assert run.test_evaluation.roc_curve.auc > 0.75
    assert "no margin" in str(run.search_results.failures.values())


def test_one_class_subsampled_search_ranks_all_rows():
    assert len(
        train_on_arrays(ROWS_WITH_OUTLIERS, svm="one-class", search_rows=50).test_evaluation.sample_indices
    ) == len(ROWS_WITH_OUTLIERS)


def test_one_class_unlabelled_matches_sklearn(tmp_path):
    run = save_and_reload(train_on_arrays(ROWS_WITH_OUTLIERS, svm="one-class", scale="none"), tmp_path)
    outlier_indices = [outlier["line"] - 1 for outlier in build_json_summary(run)["outliers"]]
    assert (
        outlier_indices
        == np.argsort(run.model.predict_with_scores(ROWS_WITH_OUTLIERS)[1])[
            : run.model.predict_with_scores(ROWS_WITH_OUTLIERS)[0].sum()
        ].tolist()
    )
    assert set(outlier_indices[:10]) == set(range(200, 210))
    assert (predict_with_libsvm_tool(run, tmp_path / "x") < 0).sum() == len(outlier_indices)
    assert "most outlying" in format_run(run)
    assert len(run.split.train_indices) == len(ROWS_WITH_OUTLIERS)
    expected = (
        OneClassSVM(**run.parameters.to_libsvm_params()).fit(ROWS_WITH_OUTLIERS).decision_function(ROWS_WITH_OUTLIERS)
    )
    np.testing.assert_allclose(run.model.predict_with_scores(ROWS_WITH_OUTLIERS)[1], expected, atol=5e-3)
    labels, decisions = run_onnx_export(run, tmp_path, ROWS_WITH_OUTLIERS * 1.01)
    assert (labels == np.where(decisions[:, 0] > 0, 1, -1)).all()
    assert engine.load(tmp_path / "run.esvm").predict([[0, 0, 0, 0], [9, 9, 9, 9]]) == ["normal", "outlier"]


def test_one_class_cv_scores_share_model_scale():
    run = train_on_arrays(ROWS_WITH_OUTLIERS[:200], svm="one-class", nu=0.5, folds=2)
    assert run.cv_predictions.scores.std() == pytest.approx(
        run.model.predict_with_scores(ROWS_WITH_OUTLIERS[:200])[1].std(), rel=0.15
    )


@pytest.mark.parametrize("names", [("ok", "fault"), (1, 0), (0, 1)])
@pytest.mark.parametrize("threshold", ["zero", "balanced"])
def test_one_class_with_labels_fits_normal_class(names, threshold, tmp_path):
    labels = np.repeat(names, [200, 10])
    run = save_and_reload(
        train_on_arrays(ROWS_WITH_OUTLIERS, labels, svm="one-class", scale="none", threshold=threshold), tmp_path
    )
    normal = run.split.train_indices[run.split.train_indices < 200]
    test = run.split.test_indices
    expected = (
        -OneClassSVM(**run.parameters.to_libsvm_params())
        .fit(ROWS_WITH_OUTLIERS[normal])
        .decision_function(ROWS_WITH_OUTLIERS[test])
    )
    np.testing.assert_allclose(run.test_evaluation.y_score, expected, atol=5e-3)
    assert build_json_summary(run)["positive"] == str(names[1])
    assert build_json_summary(run)["test"]["auc"] == pytest.approx(
        roc_auc_score(test >= 200, run.test_evaluation.y_score)
    )
    predicted = np.where(np.array(run.model.original_labels)[run.test_evaluation.y_pred] == names[0], 1, -1)
    assert (predict_with_libsvm_tool(run, tmp_path / "folder") == predicted).all()
    assert set(predicted) == {1, -1}
    assert (run_onnx_export(run, tmp_path, ROWS_WITH_OUTLIERS[test])[0] == predicted).all()


def test_one_class_balanced_labels_require_normal_option():
    rows, labels = make_blobs((40, 40))
    with pytest.raises(engine.UserError, match="normal='1' or normal='0'"):
        train_on_arrays(rows, labels, svm="one-class")
    run = train_on_arrays(rows, labels, svm="one-class", normal=0)
    assert set(labels[run.support_indices]) == {0}
