from dataclasses import replace

import chess
import numpy as np
import pytest
from support import format_libsvm_options, make_parameters, make_tabular_dataset, predict_with_svmutil, train_small_run

from endgame_svm.engine.common import render_message
from endgame_svm.engine.common.errors import SettingsError
from endgame_svm.engine.datasets.dataset import Dataset
from endgame_svm.engine.endgames.endgame import KRK
from endgame_svm.engine.endgames.position import Position
from endgame_svm.engine.endgames.tablebase import DRAW, list_legal_positions, probe_dtm
from endgame_svm.engine.reporting import build_reproduction_command, format_option_as_flag
from endgame_svm.engine.reporting.json_output import build_json_summary
from endgame_svm.engine.storage import save_run
from endgame_svm.engine.storage.run_file import open_run
from endgame_svm.engine.svm.hyperparameters import C_PARAMETER, GAMMA_PARAMETER
from endgame_svm.engine.training.experiment import Experiment
from endgame_svm.engine.training.progress import Phase
from endgame_svm.engine.training.run import Run
from endgame_svm.engine.training.settings import BUNDLED_RUNS, PRESETS, Settings, get_bundled_path


def has_same_model(first_run, other_run):
    solution = first_run.model.predictor.solution
    expected = other_run.model.predictor.solution
    return (
        first_run.parameters == other_run.parameters
        and np.array_equal(solution.dual_coef, expected.dual_coef)
        and np.array_equal(solution.rho, expected.rho)
    )


def test_course_search_reaches_expected_accuracy(course, stop):
    *progress, run = Experiment(course.dataset, Settings()).run_search(stop)
    assert 0.993 <= run.test_evaluation.accuracy <= 0.9955
    assert (len(run.split.train_indices), len(run.split.test_indices)) == (5000, 23_056)
    assert [len(grid.list_candidates()) for grid in run.search_results.grids] == [110, 121]
    assert list(dict.fromkeys(event.phase for event in progress)) == [
        Phase.COARSE_SEARCH,
        Phase.FINE_SEARCH,
        Phase.REFIT,
    ]
    assert [event.fraction for event in progress] == sorted(event.fraction for event in progress)


def test_bundled_course_run_matches_libsvm(course):
    rows = course.model.encode_features(course.dataset.values)
    train = rows[course.split.train_indices]
    test = rows[course.split.test_indices[::10]]
    train, test = ((part - train.mean(axis=0)) / train.std(axis=0) for part in (train, test))
    options = format_libsvm_options(course.model.predictor.kernel, 2.0 ** course.parameters[C_PARAMETER])
    _, values = predict_with_svmutil(train, course.dataset.labels[course.split.train_indices], options, test)
    np.testing.assert_allclose(course.test_evaluation.y_score[::10], values[:, 0], atol=0.05)


@pytest.mark.parametrize("name", BUNDLED_RUNS)
def test_bundled_run_matches_preset_and_stored_scores(name):
    run = open_run(get_bundled_path(name))
    assert (run.name, run.settings) == (name, PRESETS[name].with_explicit_defaults())
    predicted, scores = run.model.predict_with_scores(run.dataset.values[run.split.test_indices[::7]])
    assert predicted.tolist() == run.test_evaluation.y_pred[::7].tolist()
    np.testing.assert_allclose(scores, run.test_evaluation.y_score[::7], atol=1e-6)


def test_predict_is_invariant_to_symmetry_and_color(course):
    for row in course.dataset.values[::401]:
        board = Position.from_row(KRK, row).to_board()
        boards = [board, board.transform(chess.flip_diagonal)]
        for flip in (chess.flip_horizontal, chess.flip_vertical):
            boards += [variant.transform(flip) for variant in boards]
        boards += [variant.mirror() for variant in boards]
        assert (
            len({course.model.predict_with_scores(Position.from_board(variant).array)[1][0] for variant in boards}) == 1
        )


def test_predict_accuracy_on_all_legal_positions(course):
    positions = list_legal_positions(KRK)
    positions = positions[KRK.get_supported_mask(positions)]
    assert np.mean((course.model.predict_with_scores(positions)[0] == 0) == (probe_dtm(KRK, positions) == DRAW)) > 0.993


@pytest.mark.parametrize("dataset", [None, make_tabular_dataset((40, 50, 45))])
def test_search_is_independent_of_worker_count(dataset):
    first_run, parallel_run = (train_small_run(dataset, jobs=jobs, refine=True) for jobs in (1, 3))
    assert has_same_model(first_run, parallel_run)
    assert build_json_summary(first_run) == build_json_summary(parallel_run)


def test_test_rows_do_not_affect_scaling_search_or_threshold():
    dataset = make_tabular_dataset((60, 80))
    run = train_small_run(dataset, threshold="eer")
    corrupted = dataset.values.copy()
    corrupted[run.split.test_indices] = corrupted[run.split.test_indices] * -50 + 7
    other_run = train_small_run(replace(dataset, values=corrupted), threshold="eer")
    assert has_same_model(run, other_run)
    assert (run.search_results, run.model.threshold) == (other_run.search_results, other_run.model.threshold)
    assert run.model.threshold != 0
    assert other_run.test_evaluation.accuracy != run.test_evaluation.accuracy


@pytest.mark.parametrize("scale", ["zscore", "minmax"])
def test_constant_column_does_not_affect_scores(scale):
    dataset = make_tabular_dataset((40, 40))
    extended_dataset = replace(
        make_tabular_dataset((40, 40), feature_count=4), values=np.column_stack([dataset.values, np.full(80, 0.1)])
    )
    np.testing.assert_allclose(
        train_small_run(extended_dataset, scale=scale).test_evaluation.y_score,
        train_small_run(dataset, scale=scale).test_evaluation.y_score,
    )


def test_split_keeps_symmetric_positions_together(course):
    positions = course.dataset.values[::60]
    mirrored = positions ^ np.array([7, 7, 7, 0], dtype=np.int8)
    labels = np.tile(course.dataset.labels[::60], 2)
    doubled = Dataset(
        "doubled", course.dataset.schema, np.vstack([positions, mirrored]), labels, np.arange(len(labels))
    )
    run = train_small_run(doubled)
    groups = doubled.compute_groups()
    assert not set(groups[run.split.train_indices]) & set(groups[run.split.test_indices])
    assert len(set(zip(groups[run.split.train_indices], run.folds, strict=True))) == len(run.folds) // 2
    with pytest.raises(SettingsError, match="Every test row repeats a training row"):
        train_small_run(replace(doubled, test_row_count=len(positions)))


def test_exhaustive_resume_fits_only_missing_folds(fits):
    pruned_run = train_small_run(solver="libsvm")
    exhaustive_run = train_small_run(solver="libsvm", exhaustive=True)
    fits.clear()
    assert (
        train_small_run(previous_run=pruned_run, solver="libsvm", exhaustive=True).search_results
        == exhaustive_run.search_results
        != pruned_run.search_results
    )
    missing = sum(5 - len(candidate.fold_errors) for candidate in pruned_run.search_results.candidates.values())
    assert 0 < sum(parameters != pruned_run.parameters for parameters in fits) == missing


def test_exhaustive_resume_keeps_fine_grid(stop):
    pruned_run = train_small_run(refine=True)
    *reports, _ = Experiment(
        pruned_run.dataset, replace(pruned_run.settings, exhaustive=True), [pruned_run]
    ).run_search(stop)
    assert {len(report.search_results.grids) for report in reports} == {2}


@pytest.mark.parametrize("options", [{}, {"loo_winner": True}, {"threshold": "eer"}])
def test_subsampled_search_refits_on_all_rows(tmp_path, options):
    run = train_small_run(search_rows=150, **options)
    assert (
        sum(map(sum, run.search_results.candidate_scorer.fold_totals))
        == len(run.build_evaluation(True, 0, 0).sample_indices)
        == 150
    )
    exhaustive_run = train_small_run(**run.parameters.to_dict())
    assert np.array_equal(run.test_predictions.scores, exhaustive_run.test_predictions.scores)
    assert "use 150 of the 400 rows" in str(run.notes)
    assert "--search-rows=150" in build_reproduction_command(run)
    save_run(run, tmp_path / "run.esvm")
    assert np.array_equal(
        open_run(tmp_path / "run.esvm").build_evaluation(True, 0, 0).sample_indices,
        run.build_evaluation(True, 0, 0).sample_indices,
    )
    assert train_small_run(search_rows=400).search_results == train_small_run().search_results


def test_long_search_reports_estimate_before_first_fit(stop):
    first = next(Experiment(make_tabular_dataset((50_000, 50_000)), Settings()).run_search(stop))
    assert not first.search_results.candidates
    assert first.remaining_seconds > 3600
    assert f"--search-rows {first.suggested_search_rows} " in render_message(first.get_hint(), format_option_as_flag)
    assert (
        next(
            Experiment(
                make_tabular_dataset((50_000, 50_000)), Settings(search_rows=first.suggested_search_rows)
            ).run_search(stop)
        ).suggested_search_rows
        is None
    )


@pytest.mark.parametrize(
    "changed_options",
    [
        *({"kernel": "laplacian"}, {"class_weights": "balanced"}, {"folds": 4}, {"seed": 1}, {"scale": "none"}),
        *({"features": "steps"}, {"train_size": 401}, {"metric": "balanced"}, {"data": "kpk"}),
        {"search_rows": 200},
    ],
)
def test_changed_problem_reuses_no_candidate(changed_options):
    other_run = train_small_run(**changed_options)
    baseline_run = train_small_run()
    assert not Experiment(baseline_run.dataset, baseline_run.settings, [other_run]).search_results.candidates
    assert (
        train_small_run(previous_run=other_run).search_results
        == baseline_run.search_results
        != other_run.search_results
    )


@pytest.mark.parametrize("changed_options", [{"degree": 2}, {"coef0": 2}, {"multiclass": "ovr"}, {"solver": "libsvm"}])
def test_changed_kernel_constants_reuse_no_candidate(changed_options):
    run = train_small_run(make_tabular_dataset((20, 20, 20)), kernel="polynomial")
    assert not Experiment(run.dataset, run.settings.with_options(**changed_options), [run]).search_results.candidates


@pytest.mark.parametrize(
    "changed_options", [{"jobs": 1}, {"log2c": "1,9,2"}, {"exhaustive": True}, {"threshold": "eer"}]
)
def test_same_problem_reuses_all_candidates(changed_options):
    run = train_small_run()
    assert (
        Experiment(run.dataset, run.settings.with_options(**changed_options), [run]).search_results
        == run.search_results
    )


def test_fit_candidate_matches_single_candidate_search(stop):
    run = train_small_run()
    *_, selected_run = Experiment(run.dataset, run.settings, [run]).fit_candidate(make_parameters(1, -3), stop)
    assert isinstance(selected_run, Run)
    assert selected_run.is_user_selected
    assert selected_run.search_results.best_parameters == run.parameters != selected_run.parameters
    assert has_same_model(selected_run, train_small_run(log2c=1, log2g=-3))


def test_leave_one_out_without_grid_scores_kfold_winner():
    settings = Settings().with_options(folds="loo")
    assert (settings.folds, settings.loo_winner) == (5, True)
    dataset = make_tabular_dataset((30, 40))
    winner = train_small_run(dataset, loo_winner=True)
    single_candidate_run = train_small_run(
        dataset, folds="loo", log2c=winner.parameters[C_PARAMETER], log2g=winner.parameters[GAMMA_PARAMETER]
    )
    assert (
        build_json_summary(winner)["cells"]
        == build_json_summary(single_candidate_run)["cells"]
        == [build_json_summary(winner)["best"]]
    )
    assert build_json_summary(winner)["best"]["folds_done"] == 56


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"train_size": 28_057}, "only 28,056 rows"),
        ({"log2c": "1,10,100"}, "not a list of values"),
        ({"degree": 2}, "`degree` has no effect with kernel='rbf'"),
        ({"kernel": "linear", "coef0": 1}, "`coef0` has no effect"),
        ({"folds": 1}, "`folds` must be"),
        ({"seed": -1}, "`seed` must be"),
        ({"jobs": 0}, "`jobs` must be"),
        ({"log2c": "1,5,0"}, "cannot be 0"),
        ({"log2c": "1,5"}, "BEGIN,END,STEP"),
        ({"log2g": "nan,5,1"}, "between -50 and 50"),
        ({"log2c": "0,1,1e-300"}, "more than 200 values"),
        ({"log2c": "0,15,0.1", "log2g": "0,15,0.1"}, "limit is 10,000"),
        ({"kernel": "cubic"}, "must be one of"),
        ({"positive": "loss"}, "no class “loss”"),
        ({"target": "depth", "threshold": "eer"}, "only to two classes"),
        ({"data": "kpk", "target": "depth"}, "for the rook ending"),
        ({"colour": "red"}, "no setting called"),
    ],
)
def test_invalid_settings_error_names_cause(options, message):
    with pytest.raises(SettingsError, match=message):
        train_small_run(**options)
