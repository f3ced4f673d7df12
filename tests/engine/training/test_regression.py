"""ε-SVR and ν-SVR, against scikit-learn and stock LIBSVM."""

import json

import numpy as np
import pytest
from sklearn import metrics
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.svm import SVR, NuSVR
from support import (
    get_shared_path,
    make_wave,
    predict_with_libsvm_tool,
    run_libsvm_tool,
    run_onnx_export,
    save_and_reload,
    train_on_arrays,
)

from endgame_svm import engine
from endgame_svm.engine.cli.commands import run_command
from endgame_svm.engine.reporting import build_json_summary, collect_run_hints, get_suggested_options

ROWS, LABELS = make_wave()
GRID = {"log2c": (-1, 7, 4), "log2g": (-4, 0, 2), "scale": "none"}
REFERENCE_ESTIMATORS = {"epsilon-svr": ({"epsilon": 0.05}, SVR), "nu-svr": ({"nu": 0.4}, NuSVR)}


def make_reference_estimator(svm, parameters):
    return REFERENCE_ESTIMATORS[svm][1](
        C=parameters.to_libsvm_params()["C"],
        gamma=parameters.to_libsvm_params()["gamma"],
        **REFERENCE_ESTIMATORS[svm][0],
        tol=1e-5,
    )


@pytest.mark.parametrize("svm", REFERENCE_ESTIMATORS)
def test_svr_candidates_and_model_match_sklearn(svm, tmp_path):
    run = train_on_arrays(ROWS, LABELS, svm=svm, exhaustive=True, **GRID, **REFERENCE_ESTIMATORS[svm][0])
    rows = ROWS[run.split.train_indices]
    labels = LABELS[run.split.train_indices]
    for parameters, candidate in run.search_results.candidates.items():
        expected = cross_val_predict(
            make_reference_estimator(svm, parameters), rows, labels, cv=PredefinedSplit(run.folds)
        )
        assert run.search_results.candidate_scorer.compute_score(candidate) == pytest.approx(
            metrics.root_mean_squared_error(labels, expected), 5e-3
        )
    predicted = run.test_evaluation.y_pred
    truth = LABELS[run.split.test_indices]
    np.testing.assert_allclose(
        predicted,
        make_reference_estimator(svm, run.parameters).fit(rows, labels).predict(ROWS[run.split.test_indices]),
        atol=1e-2,
    )
    test = build_json_summary(save_and_reload(run, tmp_path))["test"]
    assert [test[key] for key in ("rmse", "mae", "r2", "baseline_mae")] == pytest.approx(
        [
            metrics.root_mean_squared_error(truth, predicted),
            metrics.mean_absolute_error(truth, predicted),
            metrics.r2_score(truth, predicted),
            metrics.mean_absolute_error(truth, np.full(len(truth), labels.mean())),
        ]
    )
    np.testing.assert_allclose(predict_with_libsvm_tool(run, tmp_path / "folder"), predicted, atol=1e-9)
    np.testing.assert_allclose(run_onnx_export(run, tmp_path, ROWS[run.split.test_indices])[0], predicted, atol=1e-9)


@pytest.mark.parametrize("svm", REFERENCE_ESTIMATORS)
def test_svr_pruning_keeps_exhaustive_winner(svm):
    pruned_run, exhaustive_run = (
        train_on_arrays(ROWS, LABELS, svm=svm, exhaustive=is_exhaustive, **GRID) for is_exhaustive in (False, True)
    )
    assert (pruned_run.parameters, pruned_run.candidate) == (
        exhaustive_run.parameters,
        exhaustive_run.candidate,
    )
    assert not pruned_run.search_results.is_complete()


@pytest.mark.parametrize("svm", REFERENCE_ESTIMATORS)
@pytest.mark.parametrize(("factor", "offset"), [(2.0**-80, 0), (2.0**70, 0), (1, 1e9)])
def test_svr_defaults_follow_target_scale(svm, factor, offset, tmp_path):
    original_run, transformed_run = (
        train_on_arrays(ROWS, labels, svm=svm, log2g=-2) for labels in (LABELS, LABELS * factor + offset)
    )
    assert save_and_reload(transformed_run, tmp_path).test_evaluation.rmse / factor == pytest.approx(
        original_run.test_evaluation.rmse, rel=0.05
    )
    assert transformed_run.epsilon / factor == pytest.approx(original_run.epsilon, rel=0.1)
    assert original_run.test_evaluation.r2 > 0.9


def test_svr_defaults_ignore_test_rows():
    first = train_on_arrays(ROWS, LABELS, log2g=-2)
    changed = LABELS.copy()
    changed[first.split.test_indices] *= 1000
    second = train_on_arrays(ROWS, changed, log2g=-2)
    assert second.search_results == first.search_results


def test_nu_svr_epsilon_matches_libsvm(tmp_path):
    path = get_shared_path("real/housing_scale")
    options = {"log2c": 4, "log2g": -1, "nu": 0.3, "scale": "none"}
    run = train_on_arrays(path, svm="nu-svr", train_size=506, **options)
    predicted = run_libsvm_tool("svm-train", "-s", 4, "-c", 16, "-g", 0.5, "-n", 0.3, path, tmp_path / "model")
    assert run.epsilon == pytest.approx(float(predicted.partition("epsilon = ")[2].split()[0]), abs=2e-3)
    assert f"nSV = {len(run.support_indices)}," in predicted


def test_regression_command_trains_predicts_and_shows(tmp_path, capsys):
    data = str(get_shared_path("real/cpu.arff"))
    run_path = str(tmp_path / "cpu.esvm")
    assert run_command(["train", data, "--no-refine", "-o", run_path, "--json"]) == 0
    summary = json.loads(capsys.readouterr().out)
    assert summary["svm"] == "epsilon-svr"
    assert summary["test"]["rmse"] < summary["test"]["baseline_rmse"] / 2
    assert run_command(["predict", "--model", run_path, "--file", data, "--json"]) == 0
    output = capsys.readouterr()
    first = json.loads(output.out)[0]
    assert (type(first["prediction"]), first["truth"]) == (float, 198)
    assert "RMSE" in output.err
    assert run_command(["show", run_path]) == 0
    assert "Baseline RMSE (mean)" in capsys.readouterr().out


def test_moves_to_mate_regression_fits_depth():
    with pytest.warns(engine.DataNote, match="Draws have no moves to mate"):
        model = engine.train("krk", svm="epsilon-svr", features="detailed", train_size=800, log2c=5, log2g=-6)
    assert model.classes == ()
    assert model.summary()["test"]["r2"] > 0.7
    assert model.predict("k7/8/1K6/8/8/8/8/7R b - - 0 1") < 10 < model.predict("8/8/8/4k3/8/8/8/KR6 b - - 0 1")


def test_svr_all_rows_in_tube_matches_sklearn_intercept(tmp_path):
    run = save_and_reload(train_on_arrays(ROWS, LABELS, log2c=1, log2g=-2, epsilon=50), tmp_path)
    expected = SVR(epsilon=50).fit(ROWS[run.split.train_indices], LABELS[run.split.train_indices]).intercept_[0]
    np.testing.assert_allclose(
        [run.test_evaluation.y_pred, predict_with_libsvm_tool(run, tmp_path / "folder")], expected
    )
    assert "epsilon" in get_suggested_options(collect_run_hints(run)[0])


def test_svr_defaults_ignore_outlier_target():
    original_run = train_on_arrays(ROWS, LABELS, log2g=-2)
    labels = LABELS.copy()
    labels[original_run.split.train_indices[0]] = 9999
    assert train_on_arrays(ROWS, labels, log2g=-2).epsilon < 3 * original_run.epsilon


def test_resume_on_new_data_recomputes_defaults(tmp_path, capsys):
    for name, factor in ("a", 1e-9), ("b", 1):
        np.savetxt(tmp_path / name, np.column_stack([ROWS, LABELS * factor]), delimiter=",")
    assert run_command(["train", str(tmp_path / "a"), "--no-refine", "-o", str(tmp_path / "a.esvm")]) == 0
    capsys.readouterr()
    assert run_command(["train", str(tmp_path / "b"), "--resume", str(tmp_path / "a.esvm"), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["test"]["r2"] > 0.9


def test_wide_tube_hint_suggests_effective_epsilon():
    rows, labels = make_wave(400, noise=0)
    run = train_on_arrays(rows, labels, log2c=7, log2g=-2)
    assert (
        train_on_arrays(
            rows, labels, log2c=7, log2g=-2, **get_suggested_options(collect_run_hints(run)[0])
        ).test_evaluation.rmse
        < run.test_evaluation.rmse / 2
    )


@pytest.mark.parametrize("svm", REFERENCE_ESTIMATORS)
def test_svr_leave_one_out_matches_sklearn(svm):
    run = train_on_arrays(
        ROWS[:40], LABELS[:40], svm=svm, folds="loo", log2c=3, log2g=-2, scale="none", **REFERENCE_ESTIMATORS[svm][0]
    )
    rows = ROWS[run.split.train_indices]
    labels = LABELS[run.split.train_indices]
    expected = cross_val_predict(make_reference_estimator(svm, run.parameters), rows, labels, cv=len(rows))
    np.testing.assert_allclose(run.cv_predictions.scores, expected, atol=1e-2)
