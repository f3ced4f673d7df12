import json
import re
import threading
from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import make_moons
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC
from support import (
    TINY_GRID,
    make_blobs,
    make_parameters,
    make_tabular_dataset,
    make_wave,
    save_and_reload,
    train_on_arrays,
    train_small_run,
)

from endgame_svm import engine
from endgame_svm.engine.cli.commands import run_command
from endgame_svm.engine.common import SettingsError
from endgame_svm.engine.datasets import format_endgame_table
from endgame_svm.engine.endgames import KRK
from endgame_svm.engine.parallel import CancelledError
from endgame_svm.engine.reporting import (
    build_json_summary,
    build_reproduction_command,
    build_weak_model_hint,
    collect_run_hints,
    format_headline,
    get_suggested_options,
)
from endgame_svm.engine.reporting.command_line import build_reproduction_arguments
from endgame_svm.engine.storage import Checkpoint, open_checkpoint, open_run, save_run
from endgame_svm.engine.training import (
    BUNDLED_RUNS,
    PRESETS,
    Experiment,
    Phase,
    Progress,
    Settings,
    find_preset_name,
    get_bundled_path,
)
from endgame_svm.engine.training.active_learning import SamplingPool
from endgame_svm.engine.training.run import SampleRole

DATASET = make_tabular_dataset((500, 300), separation=3)
SINGLE_CANDIDATE = {"log2c": 3, "log2g": -2}


def make_settings(**options):
    return Settings().with_options(**TINY_GRID | {"sampling": "uncertain", "train_size": 200} | options)


def has_same_model(first_run, other_run):
    return np.array_equal(first_run.split.train_indices, other_run.split.train_indices) and np.array_equal(
        first_run.test_evaluation.y_score, other_run.test_evaluation.y_score
    )


@pytest.fixture(scope="module")
def uncertainty_run():
    return train_small_run(DATASET, sampling="uncertain", train_size=200)


def test_uncertainty_sampling_adds_rows_nearest_sklearn_boundary():
    run = train_small_run(DATASET, sampling="uncertain", train_size=200, scale="none", **SINGLE_CANDIDATE)
    rows = run.sampling_history.initial_indices
    pool = np.setdiff1d(np.arange(len(DATASET)), run.split.test_indices)
    order = SamplingPool.from_dataset(DATASET, run.settings).sample_indices
    errors = []

    def fit_reference(indices):
        return SVC(C=8, gamma=0.25).fit(DATASET.values[indices], DATASET.labels[indices])

    def count_test_errors(model):
        return (model.predict(DATASET.values[run.split.test_indices]) != DATASET.labels[run.split.test_indices]).sum()

    for item in run.sampling_history.rounds:
        assert item.rows == len(rows)
        model = fit_reference(rows)
        remaining_indices = np.setdiff1d(pool, rows)
        errors.append((count_test_errors(model), count_test_errors(fit_reference(order[: len(rows)]))))
        last_round = rows
        rows = np.union1d(
            rows,
            remaining_indices[np.argsort(abs(model.decision_function(DATASET.values[remaining_indices])))[:20]],
        )
    assert len(np.intersect1d(last_round, run.split.train_indices)) >= 196
    np.testing.assert_allclose([item[1:] for item in run.sampling_history.rounds], errors, atol=1)


@pytest.mark.parametrize("seed", range(3))
def test_uncertainty_sampling_ignores_unselected_labels(seed):
    data = make_tabular_dataset((300, 250, 250), separation=3, seed=seed)
    run = train_small_run(data, sampling="uncertain", train_size=150, seed=seed)
    labels = (data.labels + 1) % 3
    labels[run.split.train_indices] = data.labels[run.split.train_indices]
    other_run = train_small_run(replace(data, labels=labels), sampling="uncertain", train_size=150, seed=seed)
    assert has_same_model(run, other_run)
    assert np.array_equal(run.split.test_indices, other_run.split.test_indices)


def test_uncertainty_sampling_ignores_test_rows(uncertainty_run):
    values = DATASET.values.copy()
    values[uncertainty_run.split.test_indices] = 50 * values[uncertainty_run.split.test_indices] - 49 * np.median(
        values, axis=0
    )
    other_run = train_small_run(replace(DATASET, values=values), sampling="uncertain", train_size=200)
    assert len(uncertainty_run.split.test_indices) == 160
    assert not np.intersect1d(uncertainty_run.split.test_indices, uncertainty_run.split.train_indices).size
    assert np.array_equal(
        uncertainty_run.model.predict_with_scores(DATASET.values)[1],
        other_run.model.predict_with_scores(DATASET.values)[1],
    )


def test_uncertainty_sampling_keeps_subjects_together():
    run = train_small_run(replace(DATASET, subject_ids=np.arange(800) // 8), sampling="uncertain", train_size=200)
    assert not np.intersect1d(run.split.train_indices // 8, run.split.test_indices // 8).size


def test_uncertainty_sampling_beats_random_sampling():
    last_round = train_small_run(
        sampling="uncertain", train_size=1500, data="kpk", features="geometry", scale="none", log2c=8, log2g=-6
    ).sampling_history.rounds[-1]
    assert last_round.rows == 1500
    assert last_round.errors < 0.7 * last_round.random_errors


def test_error_sampling_baseline_and_hints_use_random_rows():
    run = train_small_run(sampling="mistakes", train_size=400, log2c=-3, log2g=3)
    assert np.bincount(run.dataset.labels[run.split.train_indices]).argmax() == run.dataset.classes.index("draw")
    assert build_json_summary(run)["checked"]["baseline"] == pytest.approx(0.9003, abs=1e-4)
    assert get_suggested_options(build_weak_model_hint(run)) == {"train_size": 800}
    assert not any("support vectors" in str(hint) for hint in collect_run_hints(run))


def test_error_sampling_advances_grid_until_no_errors():
    rows, labels = make_moons(1500, noise=0.13, random_state=3)
    run = train_on_arrays(rows, labels, sampling="mistakes", log2c="-1,15,2", log2g="-1,3,2")
    assert run.test_evaluation.correct_count == 1500 == len(run.test_evaluation.sample_indices)
    assert len(run.split.train_indices) < 400
    assert run.parameters == run.sampling_history.parameters
    assert run.sampling_history.rounds[-1].errors == 0 < run.sampling_history.rounds[-1].random_errors
    assert format_headline(run) == "100%, checked on all 1,500 rows"
    assert "new rows" in str(collect_run_hints(run)[0])
    assert run.get_sample_role(rows[np.setdiff1d(np.arange(1500), run.split.train_indices)[:1]]) is SampleRole.VERIFIED


def test_error_sampling_contradictory_labels_terminates():
    rows, labels = make_blobs((60, 60), separation=20)
    run = train_on_arrays(np.vstack([rows, rows[:1]]), [*labels, 1 - labels[0]], sampling="mistakes", **TINY_GRID)
    assert run.test_evaluation.correct_count == 120
    assert run.parameters == make_parameters(5, -1)
    assert "Training rows that remain misclassified" in build_weak_model_hint(run)


def test_active_learning_keeps_test_file_held_out(tmp_path):
    rows, labels = make_moons(600, noise=0.1, random_state=1)
    for name, part in ("train", slice(400)), ("test", slice(400, None)):
        np.savetxt(tmp_path / f"{name}.csv", np.c_[rows, labels][part], "%g", ",", header="x,y,label", comments="")
    for sampling in "uncertain", "mistakes":
        run = train_on_arrays(tmp_path / "train.csv", test=tmp_path / "test.csv", sampling=sampling, **TINY_GRID)
        assert run.has_held_out_set
        assert run.split.train_indices.max() < 400
        assert format_headline(run).endswith("on 200 test rows")


@pytest.mark.parametrize("sampling", ["uncertain", "mistakes"])
@pytest.mark.parametrize("variant", ["sparse", "precomputed", "ovr", "joint", "all", "gaps", "loo", "search_rows"])
def test_active_learning_supports_all_classifier_variants(variant, sampling, tmp_path):
    rows, labels = make_blobs((70, 70, 60), feature_count=6, separation=4, seed=1)
    options = {
        "precomputed": {"kernel": variant, "log2g": None},
        "ovr": {"multiclass": variant},
        "joint": {"multiclass": variant},
        "all": {"kernel": variant},
        "loo": {"folds": variant},
        "search_rows": {"search_rows": 15},
    }.get(variant, {})
    if variant == "gaps":
        rows[::9, 0] = np.nan
    inputs = sparse.csr_array(rows) if variant == "sparse" else rbf_kernel(rows) if variant == "precomputed" else rows
    run = train_on_arrays(inputs, labels, sampling=sampling, **TINY_GRID | options)
    stored = save_and_reload(run, tmp_path)
    assert run.test_evaluation.accuracy > 0.75
    assert build_json_summary(stored) == build_json_summary(run)
    assert sampling == "uncertain" or run.sampling_history.rounds[-1].errors == 200 - run.test_evaluation.correct_count


def test_uncertainty_sampling_batch_excludes_duplicates():
    rows, labels = make_blobs((100, 100), separation=3)
    run = train_on_arrays(
        np.repeat(rows, 5, axis=0), np.repeat(labels, 5), sampling="uncertain", train_size=100, **SINGLE_CANDIDATE
    )
    assert len(np.unique(run.split.train_indices // 5)) > 45


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (make_wave(), {}, "svm='epsilon-svr'"),
        (make_blobs((90, 90)), {"svm": "nu-svc"}, "svm='nu-svc'"),
        (make_blobs((90, 90)), {"split": "first"}, "split='first'"),
        (make_blobs((15, 15)), {}, "needs 40 rows"),
        (make_blobs((90, 90)), {"train_size": 170}, "only 144 rows to choose from"),
        (make_blobs((900, 900, 1)), {"train_size": 30}, "“2” did not come up in 30 rows"),
    ],
)
def test_active_learning_unsupported_settings_raise(data, options, message):
    with pytest.raises(SettingsError, match=message):
        train_on_arrays(*data, sampling="uncertain", **options)


@pytest.mark.parametrize("sampling", ["uncertain", "mistakes"])
def test_reproduction_command_is_independent_of_worker_count(sampling, tmp_path):
    run = train_small_run(sampling=sampling, train_size=300, seed=4, jobs=1)
    assert run_command([*build_reproduction_arguments(run), "--jobs", "3", "-o", str(tmp_path / "again.esvm")]) == 0
    repeated_run = open_run(tmp_path / "again.esvm")
    assert has_same_model(run, repeated_run)
    assert repeated_run.sampling_history.rounds == run.sampling_history.rounds


def test_fit_candidate_keeps_rows_and_new_grid_resamples(uncertainty_run, stop):
    *events, selected_run = Experiment(DATASET, uncertainty_run.settings, [uncertainty_run]).fit_candidate(
        make_parameters(1, -1), stop
    )
    assert np.array_equal(selected_run.split.train_indices, uncertainty_run.split.train_indices)
    assert selected_run.sampling_history is uncertainty_run.sampling_history
    assert Phase.ACTIVE_LEARNING not in {event.phase for event in events}
    assert build_reproduction_command(selected_run) is None
    shifted_options = {"sampling": "uncertain", "train_size": 200, "log2g": "1,3,2"}
    assert has_same_model(
        train_small_run(DATASET, uncertainty_run, **shifted_options), train_small_run(DATASET, **shifted_options)
    )


@pytest.mark.parametrize("phase", [Phase.INITIAL_SEARCH, Phase.ACTIVE_LEARNING, Phase.REFIT])
def test_cancelled_run_resumes_to_same_model(phase, uncertainty_run):
    first = Experiment(DATASET, make_settings(), [])
    stop = threading.Event()
    checkpoint = Checkpoint()
    with pytest.raises(CancelledError):
        for event in checkpoint.save_periodically(first.create_snapshot, first.run_search(stop)):
            if isinstance(event, Progress) and event.phase is phase:
                stop.set()
    assert checkpoint.save_results(first.search_results) == (phase is Phase.REFIT)
    previous = open_checkpoint(checkpoint.path) if phase is Phase.REFIT else first
    *events, run = Experiment(DATASET, make_settings(), [previous]).run_search(threading.Event())
    assert has_same_model(run, uncertainty_run)
    assert run.sampling_history.rounds == uncertainty_run.sampling_history.rounds == events[-1].rounds
    assert (Phase.ACTIVE_LEARNING in {event.phase for event in events}) == (phase is not Phase.REFIT)


def test_fit_candidate_before_rounds_runs_them_first(uncertainty_run, stop, tmp_path):
    *_, selected_run = Experiment(DATASET, make_settings()).fit_candidate(make_parameters(1, -1), stop)
    assert np.array_equal(
        save_and_reload(selected_run, tmp_path).split.train_indices, uncertainty_run.split.train_indices
    )
    assert selected_run.parameters == make_parameters(1, -1)


def test_fit_candidate_accepts_other_kernel(stop, tmp_path):
    comparison_settings = make_settings(kernel="all", sampling="mistakes", train_size=60, **SINGLE_CANDIDATE)
    for kernel in "rbf", "polynomial":
        *_, selected_run = Experiment(DATASET, comparison_settings).fit_candidate(make_parameters(3, -2), stop, kernel)
        stored = save_and_reload(selected_run, tmp_path)
        assert stored.kernel.name == kernel
        assert stored.sampling_history.parameters == selected_run.sampling_history.parameters


def test_interrupt_after_rounds_discards_initial_candidates(uncertainty_run, stop, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    first = Experiment(DATASET, make_settings())
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(first, "_prepare_search", interrupt)
        list(first.run_search(stop))
    *_, run = Experiment(DATASET, make_settings(), [first.create_snapshot()]).run_search(stop)
    assert run.search_results.candidates == uncertainty_run.search_results.candidates


def test_headline_distinguishes_partial_from_full_verification(tmp_path):
    lines = format_endgame_table(KRK).splitlines()
    (tmp_path / "some.data").write_text("\n".join(lines[::70]))
    run = train_on_arrays(tmp_path / "some.data", preset="krk-perfect")
    assert format_headline(run) == "100%, checked on all 401 rows"
    assert "new rows" in str(collect_run_hints(run)[0])
    exhaustive_run = open_run(get_bundled_path("krk-perfect"))
    exhaustive_run = replace(exhaustive_run, settings=replace(exhaustive_run.settings, data="krkopt.data"))
    assert format_headline(exhaustive_run).endswith("28,056 positions")
    assert "new rows" not in str(collect_run_hints(exhaustive_run)[0])


def test_error_sampling_advances_grid_when_pool_is_empty():
    rows, labels = make_moons(60, noise=0.3, random_state=0)
    rows[0] = (4, 4)
    labels[0] = 2
    seed = next(n for n in range(999) if np.random.RandomState(n).permutation(60)[0] == 59)
    run = train_on_arrays(rows, labels, sampling="mistakes", seed=seed, log2c="0,16,4", log2g=1)
    assert run.sampling_history.rounds[0].rows == 60
    assert run.sampling_history.rounds[0].errors > 0 == run.sampling_history.rounds[-1].errors


def test_sampling_notes_are_reported_once(tmp_path, capsys):
    np.savetxt(path := tmp_path / "rows.csv", np.c_[make_blobs((90, 90))], "%g", ",")
    options = {"sampling": "uncertain", "search_rows": 20, **SINGLE_CANDIDATE}
    note = "use 20 of the 72 rows"
    with pytest.warns(engine.DataNote) as warning_records:
        run = engine.train(path, **options)._run
    assert sum(note in str(item.message) for item in warning_records) == 1
    assert run_command(build_reproduction_arguments(run)) == 0
    assert capsys.readouterr().err.count(note) == 1


def test_changing_svm_type_resets_preset_sampling():
    perfect = PRESETS["krk-perfect"]
    assert perfect.with_options(svm="epsilon-svr").sampling == "random"
    assert perfect.with_options(svm="c-svc", kernel="linear").sampling == "mistakes"
    assert find_preset_name(perfect.with_options(refine=True)) == "krk-perfect"


def test_resume_keeps_explicit_scaling(tmp_path):
    rows, labels = make_blobs((150, 150), separation=20)
    rows /= abs(rows).max()
    last_index = SamplingPool.from_dataset(
        replace(DATASET, values=rows, labels=labels), make_settings(sampling="mistakes", train_size=300)
    ).sample_indices[-1]
    rows[last_index] = 1000 * rows[labels != labels[last_index]].mean(axis=0)
    wide = sparse.hstack([sparse.csr_array(rows), sparse.eye_array(300, 9000) / 1000])
    run = train_on_arrays(wide, labels, sampling="mistakes", scale="maxabs", kernel="linear", log2c=3)
    save_run(run, tmp_path / "a")
    assert run_command(["train", "--resume", str(tmp_path / "a"), "-o", str(tmp_path / "b")]) == 0
    assert last_index in run.split.train_indices
    assert open_run(tmp_path / "b").settings.scale == "maxabs"


@pytest.mark.parametrize("sampling", ["uncertain", "mistakes"])
def test_importance_reports_held_out_flag(sampling, tmp_path, capsys):
    save_run(
        train_on_arrays(*make_blobs((60, 60), separation=9), sampling=sampling, **SINGLE_CANDIDATE), tmp_path / "a"
    )
    assert run_command(["importance", str(tmp_path / "a"), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["held_out"] == (sampling == "uncertain")


def test_help_lists_all_bundled_runs(capsys):
    run_command(["--help"])
    assert set(BUNDLED_RUNS) <= set(re.findall(r"[\w-]+", capsys.readouterr().out))
