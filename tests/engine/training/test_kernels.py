"""Comparing kernels, sums and products of two, and precomputed ones."""

import threading

import numpy as np
import pytest
from sklearn.metrics.pairwise import linear_kernel, polynomial_kernel, rbf_kernel
from sklearn.svm import SVC, SVR
from support import (
    make_blobs,
    make_tabular_dataset,
    make_wave,
    predict_with_libsvm_tool,
    run_libsvm_tool,
    run_onnx_export,
    save_and_reload,
    train_on_arrays,
)

from endgame_svm import engine
from endgame_svm.engine.cli.terminal import format_run
from endgame_svm.engine.reporting import build_json_summary, collect_run_hints
from endgame_svm.engine.storage import Checkpoint, open_checkpoint
from endgame_svm.engine.svm import KERNELS
from endgame_svm.engine.training import Experiment, Settings

ROWS, LABELS = make_blobs((45, 55, 40), separation=2.5)
SMALL_GRID = {"log2c": (-1, 3, 2), "log2g": (-4, -2, 2)}


def test_kernel_comparison_matches_separate_searches(tmp_path):
    run = save_and_reload(train_on_arrays(ROWS, LABELS, kernel="all", **SMALL_GRID), tmp_path)
    single_kernel_runs = {name: train_on_arrays(ROWS, LABELS, kernel=name, **SMALL_GRID) for name in KERNELS}
    assert {name: result.candidates for name, result in run.search_results.split_by_kernel().items()} == {
        name: result.search_results.candidates for name, result in single_kernel_runs.items()
    }
    best = max(single_kernel_runs.values(), key=lambda item: item.cv_score)
    assert run.kernel == best.kernel
    assert np.array_equal(run.test_evaluation.y_score, best.test_evaluation.y_score)
    assert [item["kernel"] for item in build_json_summary(run)["kernels"]] == list(KERNELS)
    assert "Laplacian" in format_run(run)


def test_kernel_comparison_resumes_and_fits_any_kernel(fits, stop):
    dataset = make_tabular_dataset((40, 40))
    settings = Settings().with_options(kernel="all", refine=False, **SMALL_GRID)
    first = Experiment(dataset, settings)
    checkpoint = Checkpoint()
    *_, run = checkpoint.save_periodically(first.create_snapshot, first.run_search(stop))
    assert checkpoint.save_results(first.search_results)
    fit_count = len(fits)
    second = Experiment(dataset, settings, [open_checkpoint(checkpoint.path)])
    *_, repeated_run = second.run_search(stop)
    assert repeated_run.search_results == run.search_results
    assert len(fits) - fit_count < fit_count / 5
    *_, selected_run = second.fit_candidate(
        run.search_results.split_by_kernel()["sigmoid"].best_parameters, threading.Event(), "sigmoid"
    )
    assert selected_run.kernel.name == selected_run.search_results.kernel_name == "sigmoid"


def test_kernel_comparison_skips_kernel_over_row_limit(monkeypatch):
    monkeypatch.setattr("endgame_svm.engine.training.experiment.MAX_PRECOMPUTED_ROWS", 10)
    assert "Laplacian kernel was not compared" in str(
        collect_run_hints(train_on_arrays(ROWS, LABELS, kernel="all", **SMALL_GRID))
    )


@pytest.mark.parametrize(
    ("name", "formula"),
    [
        ("rbf+linear", lambda x, v: rbf_kernel(x, v, 0.25) + linear_kernel(x, v)),
        ("Polynomial * RBF", lambda x, v: polynomial_kernel(x, v, 3, 0.25, 1) * rbf_kernel(x, v, 0.25)),
    ],
)
def test_composite_kernel_matches_sklearn(name, formula, tmp_path):
    run = save_and_reload(train_on_arrays(ROWS, LABELS, kernel=name, log2c=1, log2g=-2, scale="none"), tmp_path)
    train = ROWS[run.split.train_indices]
    expected = SVC(C=2, kernel="precomputed", decision_function_shape="ovo").fit(
        formula(train, train), LABELS[run.split.train_indices]
    )
    actual = run.model.predictor.compute_decisions(ROWS)
    np.testing.assert_allclose(actual, expected.decision_function(formula(ROWS, train)), atol=1e-2)
    np.testing.assert_allclose(run_onnx_export(run, tmp_path, ROWS)[1], actual, atol=1e-9)
    with pytest.raises(engine.UserError, match="export this model as ONNX"):
        engine.load(tmp_path / "run.esvm").export("libsvm", tmp_path / "folder")


def write_kernel_matrix(path, labels, values):
    lines = (
        " ".join([str(label), f"0:{n}", *(f"{k}:{value!r}" for k, value in enumerate(row.tolist(), 1))])
        for n, (label, row) in enumerate(zip(labels, values, strict=True), 1)
    )
    path.write_text("\n".join(lines) + "\n")
    return path


def test_precomputed_file_matches_libsvm(tmp_path):
    values = rbf_kernel(ROWS, ROWS[:100], 0.3)
    train = write_kernel_matrix(tmp_path / "a", LABELS[:100], values[:100])
    test = write_kernel_matrix(tmp_path / "b", LABELS[100:], values[100:])
    run = save_and_reload(train_on_arrays(train, test=test, log2c=2), tmp_path)
    run_libsvm_tool("svm-train", "-t", 4, "-c", 4, train, tmp_path / "model")
    run_libsvm_tool("svm-predict", test, tmp_path / "model", tmp_path / "theirs")
    predicted = np.array(run.model.classes, dtype=int)[run.test_evaluation.y_pred]
    assert (predicted == np.loadtxt(tmp_path / "theirs")).all()
    assert run.kernel.name == "precomputed"
    assert (predict_with_libsvm_tool(run, tmp_path / "folder") == predicted).all()
    assert (run_onnx_export(run, tmp_path, run.dataset.values[run.split.test_indices])[0] == predicted).all()


def test_precomputed_kernel_excludes_test_rows():
    rows, labels = make_wave(80)
    values = rbf_kernel(rows, rows, 0.3)
    run = train_on_arrays(values, labels, kernel="precomputed", log2c=2, epsilon=0.1)
    train = run.split.train_indices
    test = run.split.test_indices
    expected = SVR(C=4, kernel="precomputed").fit(values[np.ix_(train, train)], labels[train])
    np.testing.assert_allclose(run.test_evaluation.y_pred, expected.predict(values[np.ix_(test, train)]), atol=1e-2)
