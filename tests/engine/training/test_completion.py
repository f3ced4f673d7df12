"""Completing pruned cells, compared with the exhaustive search and with scikit-learn."""

import threading
from dataclasses import replace

import numpy as np
import pytest
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.svm import SVC
from support import make_blobs, make_wave, save_and_reload, train_on_arrays, train_small_run

from endgame_svm.engine.exports import ReportOptions
from endgame_svm.engine.exports.report import build_report
from endgame_svm.engine.model_selection import CandidateResult
from endgame_svm.engine.parallel import CancelledError
from endgame_svm.engine.reporting.plots import HeatmapPlot
from endgame_svm.engine.svm import C_PARAMETER, GAMMA_PARAMETER
from endgame_svm.engine.training import Experiment, complete_run, completion, iter_completion

GRID = {"log2c": "-5,7,4", "log2g": "-7,1,4"}
CLASSES = make_blobs((40, 30), separation=1.0)


@pytest.mark.parametrize(
    ("data", "options"),
    [
        (CLASSES, {"refine": True, "log2c": "-5,7,4", "log2g": -1}),
        (CLASSES, GRID | {"kernel": "all"}),
        (CLASSES, GRID | {"metric": "f1"}),
        (CLASSES, GRID | {"search_rows": 40}),
        (CLASSES, GRID | {"folds": "loo"}),
        (CLASSES, {"svm": "nu-svc", "nu": "0.1,0.9,0.2", "log2g": "-7,1,4"}),
        (make_blobs((20, 20, 20), separation=1.0), GRID),
        (make_wave(60), GRID),
    ],
)
def test_complete_run_matches_exhaustive_search(data, options, tmp_path, on_threads):
    run = save_and_reload(train_on_arrays(*data, **options), tmp_path)
    assert run.search_results.has_pruned_candidates()
    assert run.search_results.is_decided()
    completed_run = save_and_reload(complete_run(run), tmp_path)
    assert completed_run.search_results == train_on_arrays(*data, **options, exhaustive=True).search_results
    assert completed_run.search_results.best_parameters == run.parameters


def test_complete_run_scores_match_sklearn(on_threads):
    run = complete_run(train_on_arrays(*CLASSES, **GRID, solver="libsvm"))
    rows = run.model.preprocess_values(run.dataset.values[run.split.train_indices])
    labels = run.dataset.labels[run.split.train_indices]
    for point, cell in run.search_results.candidates.items():
        classifier = SVC(C=2 ** point[C_PARAMETER], gamma=2 ** point[GAMMA_PARAMETER])
        predicted = cross_val_predict(classifier, rows, labels, cv=PredefinedSplit(run.folds))
        assert run.search_results.candidate_scorer.compute_score(cell) == pytest.approx(np.mean(predicted == labels))


def test_complete_run_keeps_off_grid_cell(on_threads):
    searched_run = train_small_run()
    point = searched_run.parameters.with_coordinate(C_PARAMETER, 0.25)
    experiment = Experiment(searched_run.dataset, searched_run.settings, [searched_run])
    *_, run = experiment.fit_candidate(point, threading.Event())
    heatmap = complete_run(run).search_results
    assert heatmap.is_complete()
    assert heatmap.candidates[point] == run.candidate


def test_complete_run_without_pruned_cells_fits_nothing(fits):
    run = train_small_run(exhaustive=True)
    fits.clear()
    assert complete_run(run) is run
    assert not fits


def test_complete_run_over_time_limit_keeps_partial_cells(fits, monkeypatch):
    run = train_small_run()
    fits.clear()
    monkeypatch.setattr(completion, "_GRACE_SECONDS", 0)
    monkeypatch.setattr(
        "endgame_svm.engine.model_selection.grid_search.GridSearch.estimate_remaining_seconds", lambda *_: 600
    )
    assert complete_run(run).search_results == run.search_results
    assert not fits
    assert complete_run(run, max_seconds=601).search_results.is_complete()


def test_complete_run_ignores_brief_high_estimate(on_threads, monkeypatch):
    run = train_small_run()
    estimates = iter([600])
    monkeypatch.setattr(
        "endgame_svm.engine.model_selection.grid_search.GridSearch.estimate_remaining_seconds",
        lambda *_: next(estimates, 1),
    )
    assert complete_run(run).search_results.is_complete()


def test_iter_completion_after_stop_raises(stop):
    events = iter_completion(train_small_run(), stop)
    next(events)
    stop.set()
    with pytest.raises(CancelledError):
        list(events)


def test_with_folds_from_ignores_cell_with_other_errors():
    heatmap = train_small_run().search_results
    point = heatmap.get_pruned_candidates()[0]
    perfect_cell = CandidateResult(point, ((0, 0),) * len(heatmap.candidate_scorer.fold_totals))
    assert heatmap.with_folds_from(replace(heatmap, candidates={point: perfect_cell})) == heatmap


def test_report_heatmap_is_complete():
    run = train_small_run()
    parts = [part for section in build_report(run, ReportOptions(), False).sections for part in section.blocks]
    plots = [getattr(item, "plot", None) for part in parts for item in getattr(part, "blocks", ())]
    (plot,) = [plot for plot in plots if isinstance(plot, HeatmapPlot)]
    assert not run.search_results.is_complete()
    assert plot.results == train_small_run(exhaustive=True).search_results
