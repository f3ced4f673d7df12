"""Runs of successive scenes, each of which reuses the candidates of the previous run."""

import threading
from dataclasses import replace

import pytest

from endgame_svm.engine.playground import build_example_scene, train_run_from_scene
from endgame_svm.engine.storage import open_run, save_run
from endgame_svm.engine.svm import Grid
from endgame_svm.engine.training import Experiment

MOONS = build_example_scene("moons")
LOG2C_VALUES = (8.5, 5.5, 2.5, 8.0, -3.5, 9.0, 0.5, 8.5)


def iter_runs(previous_run):
    for log2c in LOG2C_VALUES:
        previous_run = train_run_from_scene(replace(MOONS, log2c=log2c), previous_run, threading.Event())
        yield previous_run


@pytest.fixture(scope="module")
def searched_run():
    run = train_run_from_scene(MOONS, None, threading.Event())
    *_, final_run = Experiment(run.dataset, run.settings, [run]).run_search(threading.Event())
    return final_run


@pytest.mark.parametrize("after_search", [False, True])
def test_scene_run_after_slider_moves_reopens(after_search, searched_run, tmp_path):
    for run in iter_runs(searched_run if after_search else None):
        save_run(run, tmp_path / "run.esvm")
        assert open_run(tmp_path / "run.esvm").search_results == run.search_results


def test_scene_run_without_search_has_only_own_candidate():
    for run in iter_runs(None):
        assert run.search_results.grids == (Grid.from_parameters(run.parameters),)
        assert list(run.search_results.candidates) == [run.parameters]
        assert run.search_results.best_parameters == run.parameters


def test_scene_run_after_search_keeps_grid_and_ranks_listed_candidates(searched_run):
    for run in iter_runs(searched_run):
        results = run.search_results
        assert results.grids == searched_run.search_results.grids
        assert results.candidates.keys() == searched_run.search_results.candidates.keys() | {run.parameters}
        finished_candidates = filter(results.candidate_scorer.is_finished, results.candidates.values())
        _, expected = min(
            (results.candidate_scorer.compute_loss(candidate), candidate.parameters)
            for candidate in finished_candidates
        )
        assert results.best_parameters == expected
