"""Pruning and warm starts, compared with plain LIBSVM and with the exhaustive search on random problems."""

import threading
from collections import defaultdict
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from support import format_libsvm_options, make_blobs, make_parameters, make_wave, predict_with_svmutil

from endgame_svm.engine.common.errors import FitError
from endgame_svm.engine.model_selection.cross_validation import KFoldValidator, LeaveOneOutValidator
from endgame_svm.engine.model_selection.grid_search import GridSearch
from endgame_svm.engine.model_selection.search_state import SearchState
from endgame_svm.engine.model_selection.split import assign_folds
from endgame_svm.engine.model_selection.trainer import Trainer
from endgame_svm.engine.parallel import CancelledError, WorkerPool
from endgame_svm.engine.svm import EPSILON_PARAMETER, NU_PARAMETER, EpsilonSvrTask
from endgame_svm.engine.svm.hyperparameters import C_PARAMETER, GAMMA_PARAMETER, Grid, ParameterRange
from endgame_svm.engine.svm.kernels import LaplacianKernel, LinearKernel, PolynomialKernel, RbfKernel, SigmoidKernel
from endgame_svm.engine.svm.solvers import dual
from endgame_svm.engine.svm.solvers.cost_model import SolverCostEstimate
from endgame_svm.engine.svm.tasks.classification import CSvcTask
from endgame_svm.engine.svm.tasks.regression import NuSvrTask

PACKAGE = "endgame_svm.engine.model_selection"
FOLD_COUNT = 3
GRID = Grid({C_PARAMETER: ParameterRange(-7, 5, 2).list_values(), GAMMA_PARAMETER: (-6.0, -3.0, 0.0)})
LARGE_C_GRID = Grid({C_PARAMETER: ParameterRange(3, 13, 2).list_values(), GAMMA_PARAMETER: (-6.0, -4.0)})
#: Two solutions that both stop within LIBSVM's tolerance of 0.001 can differ by a few times that.
DECISION_TOLERANCE = 0.02
RBF = RbfKernel()
QUADRATIC = PolynomialKernel(degree=2, coef0=1.0)
CLASS_SIZES = st.sampled_from([(24, 24), (30, 30), (15, 45), (40, 21), (18, 18, 18), (12, 30, 21)])
LIBSVM_KERNELS = st.sampled_from([RBF, LinearKernel(), QUADRATIC, SigmoidKernel(coef0=-1.0)])
CONVEX_KERNELS = st.sampled_from([RBF, LinearKernel(), QUADRATIC, LaplacianKernel()])
MULTICLASS_STRATEGIES = st.sampled_from(["ovo", "ovr"])
CACHE_SIZES = st.sampled_from(["unlimited", "one kernel", "one subproblem"])
SEPARATIONS = st.sampled_from([0.3, 2.0, 8.0])
SEEDS = st.integers(0, 1000)


@pytest.fixture
def warm_start_outcomes(on_threads, monkeypatch):
    """Attempt a warm start on every fit, however small. Return a list that records whether each one succeeded."""
    outcomes = []
    solve_warm_start = dual.solve_warm_start

    def solve_and_record(*args):
        outcomes.append(False)
        solution = solve_warm_start(*args)
        outcomes[-1] = True
        return solution

    monkeypatch.setattr(dual, "solve_warm_start", solve_and_record)
    monkeypatch.setattr(f"{PACKAGE}.trainer._MIN_SMALL_DATA_WARM_START_COST", 0)
    monkeypatch.setattr(SolverCostEstimate, "estimate_step_cost", lambda *_: 0)
    return outcomes


def limit_caches(monkeypatch, cache_size):
    """Unless `cache_size` is "unlimited", treat small data as large: a matrix per subproblem, and tiny caches."""
    is_unlimited = cache_size == "unlimited"
    gigabyte = 1 << 30
    limits = {
        "trainer._SHARED_MATRIX_MAX_SUBPROBLEMS": 45 if is_unlimited else 0,
        "trainer._MULTI_KERNEL_CACHE_BYTES": gigabyte if is_unlimited else 0,
        "trainer._MAX_KERNEL_CACHE_BYTES": 0 if cache_size == "one subproblem" else gigabyte,
        "search_state._MAX_CACHE_BYTES": gigabyte if is_unlimited else 2000,
        "cross_validation._MAX_CACHED_FOLDS": 10 if is_unlimited else 1,
    }
    for name, limit in limits.items():
        monkeypatch.setattr(f"{PACKAGE}.{name}", limit)


def make_validator(
    class_sizes=(25, 50),
    kernel=RBF,
    separation=2.0,
    seed=0,
    is_weighted=False,
    multiclass="ovo",
    metric="accuracy",
    has_duplicates=False,
    warm_start=True,
):
    X, labels = make_blobs(class_sizes, separation=separation, seed=seed)
    if has_duplicates:
        X = X[np.arange(len(X)) // 3]  # Some duplicates have different labels.
    task = CSvcTask(len(class_sizes), multiclass, metric, class_weights="balanced" if is_weighted else "equal")
    trainer = Trainer((X - X.mean(axis=0)) / X.std(axis=0), labels, task, kernel, warm_start)
    return KFoldValidator(trainer, assign_folds(labels, np.arange(len(labels)), FOLD_COUNT, seed))


def run_search(validator, *, exhaustive, worker_count=1, grid=GRID, search=None):
    search = search or GridSearch(validator)
    with WorkerPool(worker_count, threading.Event()) as pool:
        list(search.search_grid((grid,), exhaustive, pool))
    return search


def run_recorded_search(validator, worker_count=1, grid=GRID):
    """Return an exhaustive search and the out-of-fold predictions of all its candidates.

    A search retains only those of the best candidate, and recording the others avoids fitting everything twice.
    """
    fold_predictions = defaultdict(dict)
    record_result = SearchState.record_result

    def record_predictions(state, result):
        fold_predictions[result.parameters][result.fold] = result.predictions
        record_result(state, result)

    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setattr(SearchState, "record_result", record_predictions)
        search = run_search(validator, exhaustive=True, worker_count=worker_count, grid=grid)
    return search, {
        candidate: validator.merge_fold_predictions([fold_predictions[candidate][fold] for fold in range(FOLD_COUNT)])
        for candidate in grid.list_candidates()
    }


def run_until_started(search, pool, candidate_count):
    """Advance a pruned search until `candidate_count` candidates have started, then abandon it."""
    steps = search.search_grid((GRID,), exhaustive=False, pool=pool)
    while len(search.get_results().candidates) < candidate_count:
        next(steps)
    steps.close()


def predict_out_of_fold(search, candidate, worker_count=1):
    with WorkerPool(worker_count, threading.Event()) as pool:
        list(search.evaluate_candidate(candidate, pool))
    return search.get_out_of_fold_predictions(candidate)


def predict_reference(trainer, candidate, is_held_out, is_weighted):
    """Return the labels and decision values of LIBSVM's own interface for one fold."""
    options = format_libsvm_options(trainer.kernel.with_parameter_set(candidate), 2.0 ** candidate[C_PARAMETER])
    if is_weighted:
        class_sizes = np.bincount(trainer.labels)
        weights = class_sizes.sum() / len(class_sizes) / class_sizes
        options += "".join(f" -w{label} {weight:.17g}" for label, weight in enumerate(weights))
    return predict_with_svmutil(trainer.X[~is_held_out], trainer.labels[~is_held_out], options, trainer.X[is_held_out])


def assert_predictions_close(strategy, actual, expected_labels, expected_decisions):
    expected_scores = strategy.aggregate_decisions(expected_decisions).scores
    np.testing.assert_allclose(actual.scores, expected_scores, rtol=DECISION_TOLERANCE / 2, atol=DECISION_TOLERANCE)
    is_unambiguous = abs(expected_decisions).min(axis=1) > DECISION_TOLERANCE
    assert actual.labels[is_unambiguous].tolist() == expected_labels[is_unambiguous].tolist()


@pytest.mark.usefixtures("warm_start_outcomes")
@settings(max_examples=30)
@given(CLASS_SIZES, LIBSVM_KERNELS, SEPARATIONS, SEEDS, st.booleans(), st.booleans())
@example((30, 30), RBF, 0.3, 0, False, True)
@example((15, 45), RBF, 0.3, 0, True, True)
def test_search_matches_libsvm(monkeypatch, class_sizes, kernel, separation, seed, is_weighted, is_cached):
    # A non-convex problem has many optima, and the last digit of a cached kernel value can lead LIBSVM to another.
    max_cached_rows = 1000 if is_cached and kernel.is_positive_semidefinite else 0
    monkeypatch.setattr(f"{PACKAGE}.trainer._MAX_CACHED_ROWS", max_cached_rows)
    validator = make_validator(class_sizes, kernel, separation, seed, is_weighted)
    trainer = validator.trainer
    search, predictions = run_recorded_search(validator, worker_count=2)
    min_errors = defaultdict(int)
    max_errors = defaultdict(int)
    for candidate in GRID.list_candidates():
        for fold in range(FOLD_COUNT):
            is_held_out = validator.folds == fold
            labels, decisions = predict_reference(trainer, candidate, is_held_out, is_weighted)
            assert_predictions_close(trainer.task.strategy, predictions[candidate][is_held_out], labels, decisions)
            is_misclassified = labels != trainer.labels[is_held_out]
            is_ambiguous = abs(decisions).min(axis=1) <= DECISION_TOLERANCE
            min_errors[candidate] += (is_misclassified & ~is_ambiguous).sum()
            max_errors[candidate] += (is_misclassified | is_ambiguous).sum()
    assert min_errors[search.best_parameters] <= min(max_errors.values())


@settings(max_examples=30)
@given(
    CLASS_SIZES, CONVEX_KERNELS, SEPARATIONS, SEEDS, st.booleans(), MULTICLASS_STRATEGIES, st.booleans(), CACHE_SIZES
)
@example((12, 30, 21), RBF, 2.0, 0, True, "ovo", True, "one subproblem")
@example((12, 30, 21), RBF, 2.0, 0, False, "ovo", False, "one kernel")
def test_warm_start_matches_cold_start(
    warm_start_outcomes,
    monkeypatch,
    class_sizes,
    kernel,
    separation,
    seed,
    is_weighted,
    multiclass,
    has_duplicates,
    cache_size,
):
    limit_caches(monkeypatch, cache_size)
    # At the default tolerance, a polynomial kernel's decision values for distant rows can differ by 0.1.
    for module in "warm_start", "dual":
        monkeypatch.setattr(f"endgame_svm.engine.svm.solvers.{module}.TOLERANCE", 1e-4)
    problem = class_sizes, kernel, separation, seed, is_weighted, multiclass
    search, actual = run_recorded_search(make_validator(*problem, has_duplicates=has_duplicates))
    _, expected = run_recorded_search(make_validator(*problem, has_duplicates=has_duplicates, warm_start=False))
    assert sum(warm_start_outcomes) > 0.9 * len(warm_start_outcomes) > 0
    for candidate in GRID.list_candidates():
        np.testing.assert_allclose(actual[candidate].scores, expected[candidate].scores, atol=DECISION_TOLERANCE)
    # Evicted predictions are recomputed. The largest C has the longest chain of warm starts to rebuild.
    candidate = make_parameters(5, -3)
    np.testing.assert_array_equal(predict_out_of_fold(search, candidate).scores, actual[candidate].scores)


@pytest.mark.usefixtures("warm_start_outcomes")
@settings(max_examples=40)
@given(
    CLASS_SIZES,
    LIBSVM_KERNELS,
    SEPARATIONS,
    SEEDS,
    st.booleans(),
    MULTICLASS_STRATEGIES,
    st.sampled_from(["accuracy", "balanced"]),
    CACHE_SIZES,
)
@example((12, 30, 21), RBF, 2.0, 0, False, "ovo", "accuracy", "one subproblem")
def test_pruning_selects_exhaustive_best_with_any_worker_count(
    monkeypatch, class_sizes, kernel, separation, seed, is_weighted, multiclass, metric, cache_size
):
    limit_caches(monkeypatch, cache_size)
    validator = make_validator(class_sizes, kernel, separation, seed, is_weighted, multiclass, metric)
    exhaustive = run_search(validator, exhaustive=True, worker_count=2).get_results(deterministic=True)
    pruned = run_search(validator, exhaustive=False).get_results(deterministic=True)
    assert pruned == run_search(validator, exhaustive=False, worker_count=4).get_results(deterministic=True)
    scores = {
        candidate: round(exhaustive.candidate_scorer.compute_score(result), 12)
        for candidate, result in exhaustive.candidates.items()
    }
    expected_best = min(scores, key=lambda candidate: (-scores[candidate], candidate))
    assert pruned.best_parameters == exhaustive.best_parameters == expected_best
    for candidate, result in pruned.candidates.items():
        assert result.fold_errors
        assert result.fold_errors == exhaustive.candidates[candidate].fold_errors[: len(result.fold_errors)]


def test_search_is_bit_identical_in_processes_and_threads(request):
    def compute_outcome(exhaustive, worker_count):
        validator = make_validator((500, 400), separation=1.0)
        search = run_search(validator, exhaustive=exhaustive, worker_count=worker_count, grid=LARGE_C_GRID)
        scores = predict_out_of_fold(search, search.best_parameters, worker_count).scores.tolist()
        return search.best_parameters, scores, search.get_results(deterministic=True)

    pruned = compute_outcome(exhaustive=False, worker_count=3)
    exhaustive = compute_outcome(exhaustive=True, worker_count=2)
    request.getfixturevalue("on_threads")
    assert pruned == compute_outcome(exhaustive=False, worker_count=1)
    assert exhaustive == compute_outcome(exhaustive=True, worker_count=1)
    assert pruned[:2] == exhaustive[:2]


def test_search_uses_libsvm_for_smallest_c_and_warm_starts_expensive_fits(fits):
    run_search(make_validator((500, 400), separation=1.0), exhaustive=True, grid=LARGE_C_GRID)
    assert {make_parameters(3, -6), make_parameters(3, -4)} <= set(fits)
    assert max(candidate[C_PARAMETER] for candidate in fits) <= 9


def test_warm_start_failure_falls_back_to_libsvm(warm_start_outcomes, fits, monkeypatch):
    monkeypatch.setattr("endgame_svm.engine.svm.solvers.warm_start.compute_bias_if_optimal", lambda *_: None)
    validator = make_validator()
    candidate = make_parameters(3, -3)
    predictions = predict_out_of_fold(run_search(validator, exhaustive=True), candidate)
    assert not any(warm_start_outcomes)
    assert fits.count(candidate) >= FOLD_COUNT
    is_held_out = validator.folds == 1
    labels, decisions = predict_reference(validator.trainer, candidate, is_held_out, is_weighted=False)
    assert_predictions_close(validator.trainer.task.strategy, predictions[is_held_out], labels, decisions)


@pytest.mark.parametrize(
    ("class_sizes", "separation", "candidate"),
    [
        ((25, 50), 0.3, make_parameters(-5, -6)),
        ((30, 30), 0.3, make_parameters(-5, -6)),
        ((25, 50), 30, make_parameters(5, 0)),
    ],
)
def test_search_saturated_class_or_hard_margin_skips_fit(fits, class_sizes, separation, candidate):
    search = run_search(make_validator(class_sizes, separation=separation), exhaustive=True)
    assert search.get_results().is_complete()
    assert fits
    assert candidate not in fits


@pytest.mark.parametrize("options", [{"kernel": SigmoidKernel(coef0=-1.0)}, {"warm_start": False}])
def test_search_non_convex_or_without_warm_start_uses_only_libsvm(warm_start_outcomes, fits, options):
    run_search(make_validator(**options), exhaustive=True)
    assert sorted(fits) == sorted(FOLD_COUNT * GRID.list_candidates())
    assert warm_start_outcomes == []


def test_scheduler_runs_all_first_folds_first(on_threads, stop):
    search = GridSearch(make_validator())
    candidate_count = len(GRID.list_candidates())
    with WorkerPool(1, stop) as pool:
        run_until_started(search, pool, candidate_count)
    assert [len(result.fold_errors) for result in search.get_results().candidates.values()] == [1] * candidate_count


def test_search_resumed_completed_and_widened_repeats_no_fit(fits, stop):
    validator = make_validator(warm_start=False)
    expected = run_search(validator, exhaustive=True).get_results(deterministic=True)
    search = GridSearch(validator)
    with pytest.raises(CancelledError), WorkerPool(1, stop) as pool:
        for _ in search.search_grid((GRID,), exhaustive=False, pool=pool):
            if len(search.get_results().candidates) == 12:
                stop.set()
    interrupted = search.get_results()
    fits.clear()
    run_search(validator, exhaustive=False, search=search)
    assert not search.get_results().is_complete()
    run_search(validator, exhaustive=True, search=search)
    assert search.get_results(deterministic=True) == expected
    for candidate, result in interrupted.candidates.items():
        assert fits.count(candidate) == FOLD_COUNT - len(result.fold_errors)

    fits.clear()
    wider_grid = Grid(GRID.coordinates | {GAMMA_PARAMETER: (*GRID.coordinates[GAMMA_PARAMETER], 2.0)})
    run_search(validator, exhaustive=True, grid=wider_grid, search=search)
    assert search.get_results().is_complete()
    assert {candidate[GAMMA_PARAMETER] for candidate in fits} == {2.0}


@pytest.mark.usefixtures("warm_start_outcomes")
@pytest.mark.parametrize("started_count", [3, 12, 21])
def test_search_resumed_from_results_matches_uninterrupted(stop, started_count):
    validator = make_validator((40, 21), separation=1.0)
    expected = run_search(validator, exhaustive=False)
    interrupted = GridSearch(validator)
    with WorkerPool(2, stop) as pool:
        run_until_started(interrupted, pool, started_count)
    resumed = GridSearch(validator, interrupted.get_results(), is_deterministic=False)
    run_search(validator, exhaustive=False, search=resumed)
    assert resumed.get_results(deterministic=True) == expected.get_results(deterministic=True)
    np.testing.assert_array_equal(
        predict_out_of_fold(resumed, resumed.best_parameters).scores,
        predict_out_of_fold(expected, expected.best_parameters).scores,
    )


def test_evaluate_candidate_keeps_previous_errors_and_rank():
    validator = make_validator()
    results = run_search(validator, exhaustive=True).get_results()
    best = results.best_parameters
    perfect_result = replace(results.candidates[best], fold_errors=((0, 0),) * FOLD_COUNT)
    previous_results = replace(results, candidates=results.candidates | {best: perfect_result})
    search = GridSearch(validator, previous_results)
    assert (predict_out_of_fold(search, best).labels != validator.trainer.labels).any()
    assert search.get_results() == previous_results


def test_search_failed_fit_affects_only_its_candidate():
    validator = make_validator(kernel=PolynomialKernel(degree=10, coef0=1.0))
    grid = Grid({C_PARAMETER: (0.0,), GAMMA_PARAMETER: (-6.0, -5.0, 40.0)})
    results = run_search(validator, exhaustive=True, grid=grid).get_results()
    assert set(results.candidates) == {make_parameters(0, -6), make_parameters(0, -5)}
    assert set(results.failures) == {make_parameters(0, 40)}
    assert results.is_complete()
    with pytest.raises(FitError, match="log₂ C = 0, log₂ γ = 40 failed: the kernel's values overflow"):
        run_search(validator, exhaustive=True, grid=Grid({C_PARAMETER: (0.0, 1.0), GAMMA_PARAMETER: (40.0,)}))


@pytest.mark.usefixtures("warm_start_outcomes")
@settings(max_examples=20)
@given(
    CLASS_SIZES,
    LIBSVM_KERNELS,
    SEPARATIONS,
    SEEDS,
    st.booleans(),
    st.sampled_from([make_parameters(-6, -3), make_parameters(2, -2)]),
)
@example((40, 41), LinearKernel(), 5.0, 3, False, make_parameters(2, -2))
@example((12, 30, 21), QUADRATIC, 6.0, 1, True, make_parameters(5, -2))
def test_leave_one_out_matches_refit_per_row(class_sizes, kernel, separation, seed, is_weighted, candidate):
    trainer = make_validator(class_sizes, kernel, separation, seed, is_weighted).trainer
    groups = np.random.default_rng(seed).permutation(len(trainer.labels))
    actual = predict_out_of_fold(GridSearch(LeaveOneOutValidator(trainer, groups)), candidate, worker_count=2)
    references = [predict_reference(trainer, candidate, groups == group, is_weighted) for group in groups]
    labels, decisions = map(np.concatenate, zip(*references, strict=True))
    assert_predictions_close(trainer.task.strategy, actual, labels, decisions)


def test_leave_one_out_refits_only_support_vectors(fits):
    trainer = make_validator(separation=6).trainer
    candidate = make_parameters(3, -3)
    predict_out_of_fold(GridSearch(LeaveOneOutValidator(trainer, np.arange(75))), candidate)
    assert len(fits) == 1 + len(trainer.fit_subproblem(candidate, 0).support_indices) < 40


def test_refine_around_extends_halfway_to_each_end():
    coarse = Grid.from_ranges({C_PARAMETER: ParameterRange(-5, 15, 2), GAMMA_PARAMETER: ParameterRange(3, -15, -2)})
    fine = coarse.refine_around(make_parameters(11, -5))
    assert fine.coordinates[C_PARAMETER] == tuple(range(3, 14))
    assert fine.coordinates[GAMMA_PARAMETER] == pytest.approx(np.linspace(-10, -1, 11))
    single_gamma = Grid({C_PARAMETER: (1.0, 3.0), GAMMA_PARAMETER: (0.0,)})
    assert single_gamma.refine_around(make_parameters(1, 0)).coordinates[GAMMA_PARAMETER] == (0,)


@settings(max_examples=24)
@given(st.sampled_from(["epsilon", "nu", "joint"]), st.sampled_from([RBF, LaplacianKernel()]), SEEDS, st.booleans())
def test_warm_start_svr_and_weston_watkins_match_cold_start(
    warm_start_outcomes, monkeypatch, dual_form, kernel, seed, is_cached
):
    monkeypatch.setattr(f"{PACKAGE}.trainer._MAX_CACHED_ROWS", 1000 if is_cached else 0)
    X, labels = make_blobs((20, 25, 15), seed=seed) if dual_form == "joint" else make_wave(60, seed, noise=0.3)
    # Six rows are duplicated, and the regression targets are far from unit scale.
    indices = np.arange(66) % 60
    X = X[indices]
    labels = labels[indices] * (1 if dual_form == "joint" else 0.001)
    task, task_coordinates = {
        "epsilon": (EpsilonSvrTask.from_labels(0, labels), {EPSILON_PARAMETER: (1e-4,)}),
        "nu": (NuSvrTask.from_labels(0, labels), {NU_PARAMETER: (0.4,)}),
        "joint": (CSvcTask(3, "joint"), {}),
    }[dual_form]
    log2c_values = tuple(task.reference_log2c + offset for offset in (-2.0, 0.0, 2.0, 4.0))
    grid = Grid({C_PARAMETER: log2c_values, GAMMA_PARAMETER: (-3.0,), **task_coordinates})
    folds = np.arange(66) % FOLD_COUNT
    warm_start_outcomes.clear()
    _, actual = run_recorded_search(KFoldValidator(Trainer(X, labels, task, kernel), folds), grid=grid)
    cold_trainer = Trainer(X, labels, task, kernel, warm_start=False)
    _, expected = run_recorded_search(KFoldValidator(cold_trainer, folds), grid=grid)
    assert sum(warm_start_outcomes) >= 3
    tolerance = DECISION_TOLERANCE * 2.0**task.reference_log2c
    for candidate in grid.list_candidates():
        np.testing.assert_allclose(actual[candidate].scores, expected[candidate].scores, atol=tolerance)
