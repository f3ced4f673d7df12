import errno
import hashlib
import io
import json
import os
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import numpy as np
import pytest
from support import make_tabular_dataset, start_python_process, train_small_run

from endgame_svm.engine.common.errors import RunFileError, WriteError
from endgame_svm.engine.reporting import build_history_table
from endgame_svm.engine.reporting.json_output import build_json_summary
from endgame_svm.engine.storage import archive, serialization
from endgame_svm.engine.storage.history import (
    add_to_history,
    delete_run,
    get_history_directory,
    list_history_entries,
    read_history_entry,
    rename_run,
)
from endgame_svm.engine.storage.run_file import open_run, save_run
from endgame_svm.engine.storage.serialization import decode_settings, encode_settings
from endgame_svm.engine.svm.hyperparameters import C_PARAMETER, GAMMA_PARAMETER, ParameterRange
from endgame_svm.engine.svm.kernels import KERNELS, PolynomialKernel
from endgame_svm.engine.svm.scaling import Scaler

STORED_DIRECTORY = Path(__file__).parent / "stored"


@pytest.fixture(scope="module")
def small_run():
    return train_small_run(make_tabular_dataset((12, 14), class_names=("猫", "=dog")), folds=3, log2c=1, log2g=-1)


@pytest.fixture
def run_path(small_run, tmp_path):
    save_run(small_run, tmp_path / "run.esvm")
    return tmp_path / "run.esvm"


def rewrite_archive(path, edit_members):
    """Rewrite a run file with a valid checksum, after `edit_members` has modified its members in place."""
    with zipfile.ZipFile(path) as original:
        members = {name: original.read(name) for name in original.namelist()}
        comment = original.comment
    edit_members(members)
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as rewritten:
        rewritten.comment = comment
        for name, content in members.items():
            rewritten.writestr(name, content)
    path.write_bytes(archive.append_checksum(buffer.getvalue()))


def edit_manifest(path, edit):
    """Rewrite a run file after `edit` has modified its parsed manifest in place."""

    def edit_members(members):
        manifest = json.loads(members["run.json"])
        edit(manifest)
        members["run.json"] = json.dumps(manifest)

    rewrite_archive(path, edit_members)


def encode_npy(array):
    buffer = io.BytesIO()
    np.save(buffer, array)
    return buffer.getvalue()


@pytest.mark.parametrize(
    "options",
    [
        {"threshold": "eer", "positive": "win", "refine": True},
        {"data": "kpk", "features": "geometry", "kernel": "laplacian", "loo_winner": True, "train_size": 100},
        {
            "dataset": make_tabular_dataset((20, 30, 25)),
            "multiclass": "ovr",
            "kernel": "polynomial",
            "metric": "balanced",
        },
    ],
)
def test_save_run_round_trip(options, tmp_path):
    run = train_small_run(**options)
    path = tmp_path / "模型" / "兵王 1.esvm"
    path.parent.mkdir()
    save_run(run, path)
    reopened = open_run(path)
    assert reopened.settings == run.settings
    assert reopened.search_results == run.search_results
    assert build_json_summary(reopened) == build_json_summary(run)
    assert reopened.dataset.schema == run.dataset.schema
    assert np.array_equal(reopened.cv_predictions.scores, run.cv_predictions.scores)
    rows = run.dataset.values[::9]
    assert np.array_equal(reopened.model.predict_with_scores(rows), run.model.predict_with_scores(rows))


def get_prediction_inputs(run):
    """Return everything that the predictions for the rows of `run` depend on."""
    model = run.model
    solution = model.predictor.solution
    return [
        (run.dataset.values, model.encoder, model.scaler.center, model.scaler.scale),
        (model.task, model.positive_class, model.threshold),
        (run.kernel, model.predictor.support_vectors, solution.support_counts, solution.dual_coef, solution.rho),
    ]


def drop_new_keys(actual, expected):
    if isinstance(expected, dict):
        return {key: drop_new_keys(actual[key], expected[key]) for key in expected}
    return (
        [drop_new_keys(*pair) for pair in zip(actual, expected, strict=True)] if isinstance(expected, list) else actual
    )


@pytest.mark.parametrize("path", sorted(STORED_DIRECTORY.glob("format-1-*.esvm")), ids=lambda path: path.stem)
def test_open_run_format_1_keeps_summary_and_predictions(path, tmp_path):
    expected = json.loads(path.with_suffix(".json").read_text(encoding="utf-8"))
    del expected["summary"]["command"]
    # That release gave this hint for a large fraction of support vectors alone.
    expected["summary"]["hints"] = [hint for hint in expected["summary"]["hints"] if "far above 20%" not in hint]
    # The last digit of a long sum depends on numpy's version and on the processor.
    expected["summary"]["test"]["auc"] = pytest.approx(expected["summary"]["test"]["auc"], abs=1e-12)
    migrated = open_run(path)
    save_run(migrated, tmp_path / "resaved.esvm")
    resaved = open_run(tmp_path / "resaved.esvm")
    for run in migrated, resaved:
        assert drop_new_keys(build_json_summary(run), expected["summary"]) == expected["summary"]
        if path.stem != "format-1-krk-depth":  # Refitting its fold for calibration takes 15 seconds.
            probabilities = run.model.predict_proba(run.dataset.values[run.split.test_indices][:2000])
            assert (probabilities.argmax(axis=1) == run.test_evaluation.y_pred[:2000]).mean() > 0.9
        _, scores = run.model.predict_with_scores(run.dataset.values[:: expected["step"]])
        np.testing.assert_allclose(scores, expected["scores"], atol=1e-6)
        assert read_history_entry(path).test_score == run.test_evaluation.accuracy
    # Predicting every row is slow, and identical inputs make it unnecessary for both runs.
    np.testing.assert_equal(get_prediction_inputs(resaved), get_prediction_inputs(migrated))
    labels, _ = resaved.model.predict_with_scores(resaved.dataset.values)
    assert hashlib.sha256(labels.astype(np.int16).tobytes()).hexdigest() == expected["predictions_sha256"]


@pytest.mark.parametrize("is_format_1", [True, False])
def test_open_run_changed_defaults_keep_model(is_format_1, tmp_path, monkeypatch):
    path = STORED_DIRECTORY / "format-1-table.esvm" if is_format_1 else tmp_path / "run.esvm"
    if not is_format_1:
        save_run(train_small_run(make_tabular_dataset((20, 30)), kernel="polynomial"), path)
    before = open_run(path)

    @dataclass(frozen=True)
    class ChangedKernel(PolynomialKernel):
        default_ranges: ClassVar = {C_PARAMETER: ParameterRange(0, 1, 1), GAMMA_PARAMETER: ParameterRange(0, 1, 1)}
        degree: int = 2
        coef0: float = -7.0

    monkeypatch.setitem(KERNELS, "polynomial", ChangedKernel())
    after = open_run(path)
    rows = before.dataset.values
    assert np.array_equal(after.model.predict_with_scores(rows), before.model.predict_with_scores(rows))
    assert (after.settings.build_kernels()[0].coef0, after.settings.ranges) == (1, before.settings.ranges)


@pytest.mark.parametrize(
    ("corrupt", "cause"),
    [
        (lambda manifest: manifest["model"].update(colour="red"), "unknown field `colour`"),
        (lambda manifest: manifest["settings"].update(colour="red"), "no setting called “colour”"),
        (lambda manifest: manifest["model"].pop("threshold"), "missing required field `threshold`"),
        (lambda manifest: manifest["model"]["kernel"].update(name="cubic"), "“cubic” is unknown"),
        (
            lambda manifest: manifest["model"]["kernel"]["parameters"].clear(),
            r"parameters \['gamma'\] for “rbf”, got \[\]",
        ),
        (
            lambda manifest: manifest["model"]["kernel"]["parameters"].update(gamma="x"),
            "`gamma` must be a finite number",
        ),
        (
            lambda manifest: manifest["model"]["task"]["parameters"].pop("metric"),
            "expected the parameters .* for “c-svc”",
        ),
        (lambda manifest: manifest["model"]["task"]["parameters"].update(metric="cubic"), "“task” is inconsistent"),
        (lambda manifest: manifest["model"]["task"]["parameters"].update(detected="x"), "“task” is inconsistent"),
        (lambda manifest: manifest["point"].update(log2c=44), "“point” is inconsistent"),
        (lambda manifest: manifest["model"]["kernel"]["parameters"].update(gamma=None), "“kernel” is inconsistent"),
        (lambda manifest: manifest["settings"].update(data=None), "“data” is inconsistent"),
        (lambda manifest: manifest["search"]["cells"][0]["errors"][0].pop(), "“errors” is inconsistent"),
        (lambda manifest: manifest["search"]["cells"][0]["errors"].append([0, 0]), "“errors” is inconsistent"),
        (lambda manifest: manifest["search"]["best"].update(log2c=2), "“best” is inconsistent"),
        (lambda manifest: manifest["search"].update(kernel="linear"), "“grids” is inconsistent"),
        (lambda manifest: manifest["model"]["inputs"]["columns"].pop(), "“inputs” is inconsistent"),
        (lambda manifest: manifest["model"].update(threshold=float("nan")), "“threshold” is inconsistent"),
        (lambda manifest: manifest["dataset"].update(test_rows=10**30), "“dataset” is inconsistent"),
    ],
)
def test_open_run_invalid_manifest_names_cause(run_path, corrupt, cause):
    edit_manifest(run_path, corrupt)
    with pytest.raises(RunFileError, match=cause):
        open_run(run_path)


@pytest.mark.parametrize(
    ("name", "value"),
    [("coef", np.nan), ("coef", 0), ("spread", np.inf), ("values", 1e300), ("folds", -1), ("train", 0)],
)
def test_open_run_invalid_array_values_rejected(run_path, name, value):
    def edit_members(members):
        array = np.load(io.BytesIO(members[f"{name}.npy"]))
        members[f"{name}.npy"] = encode_npy(np.full_like(array, value))

    rewrite_archive(run_path, edit_members)
    with pytest.raises(RunFileError, match=f"“{name}.npy” is inconsistent"):
        open_run(run_path)


@pytest.mark.parametrize(
    "corrupt",
    [
        lambda manifest: manifest["point"].update(log2c=2000),
        lambda manifest: manifest["headline"].update(kernel="cubic"),
        lambda manifest: manifest.update(created="0001-01-01T00:00:00+12:00"),
    ],
)
def test_history_invalid_entry_listed_as_unreadable(small_run, corrupt):
    add_to_history(small_run)
    edit_manifest(add_to_history(small_run), corrupt)
    table, _ = build_history_table(list_history_entries())
    assert [row[1] == "cannot be opened" for row in table] == [True, False]


def test_open_run_programming_error_propagates(run_path, monkeypatch):
    monkeypatch.setattr(Scaler, "transform", lambda *_: [][0])
    with pytest.raises(IndexError):
        open_run(run_path)


def test_decode_settings_format_1():
    stored_settings = json.loads(zipfile.ZipFile(STORED_DIRECTORY / "format-1-table.esvm").read("run.json"))["settings"]
    settings = decode_settings(json.dumps(stored_settings))
    assert (settings.kernel, settings.coef0, settings.ranges[C_PARAMETER]) == ("polynomial", 1, (1, 5, 2))
    assert decode_settings(encode_settings(settings)) == settings
    assert decode_settings("") is decode_settings("[]") is None


def test_open_run_flipped_bit_or_truncation_rejected(run_path):
    original_bytes = run_path.read_bytes()

    def assert_rejected():
        with pytest.raises(RunFileError, match=r"damaged|not an Endgame SVM run"):
            open_run(run_path)

    # Editing the file in place is much faster than rewriting it for each byte.
    with run_path.open("r+b", buffering=0) as file:
        for offset, byte in enumerate(original_bytes):
            file.seek(offset)
            file.write(bytes([byte ^ 1]))
            assert_rejected()
            file.seek(offset)
            file.write(bytes([byte]))
        assert run_path.read_bytes() == original_bytes
        for size in reversed(range(len(original_bytes))):
            file.truncate(size)
            assert_rejected()


def test_open_run_newer_format_rejected(run_path):
    rewrite_archive(run_path, lambda members: members.update({"run.json": json.dumps({"format": 99})}))
    with pytest.raises(RunFileError, match=r"newer Endgame SVM \(format 99\)"):
        open_run(run_path)


def test_open_run_oversized_member_rejected(run_path, monkeypatch):
    monkeypatch.setattr(archive, "MAX_ARCHIVE_BYTES", 1 << 20)
    rewrite_archive(run_path, lambda members: members.update({"values.npy": bytes(2 << 20)}))
    with pytest.raises(RunFileError, match="maximum uncompressed size"):
        open_run(run_path)


def test_open_run_invalid_member_with_valid_checksum_rejected(run_path):
    original_bytes = run_path.read_bytes()
    oversized_npy = encode_npy(np.zeros(1)).replace(b"(1,), }" + b" " * 14, b"(999999999999999,), }")
    for name in zipfile.ZipFile(run_path).namelist():
        for content in (b"", b"[]", oversized_npy, encode_npy(np.array([None])), encode_npy(np.full((3, 5), 10**6))):
            run_path.write_bytes(original_bytes)
            rewrite_archive(run_path, lambda members, name=name, content=content: members.update({name: content}))
            with pytest.raises(RunFileError, match=r"damaged|not a valid run file"):
                open_run(run_path)


@pytest.mark.parametrize("error_number", [errno.ENOSPC, errno.EROFS])
def test_save_run_write_failure_keeps_only_previous_file(course, run_path, monkeypatch, error_number):
    def raise_os_error(_):
        raise OSError(error_number, os.strerror(error_number))

    before = run_path.read_bytes()
    monkeypatch.setattr(os, "fsync", raise_os_error)
    with pytest.raises(WriteError, match=os.strerror(error_number)[1:]):
        save_run(course, run_path)
    assert (run_path.read_bytes(), list(run_path.parent.iterdir())) == (before, [run_path])


def test_save_run_killed_process_keeps_previous_file(run_path):
    before = run_path.read_bytes()
    script = (
        "import os, sys; from endgame_svm import engine; "
        "os.fsync = lambda _: os.kill(os.getpid(), 9); engine.load('course').save(sys.argv[1])"
    )
    with start_python_process("-c", script, run_path) as process:
        assert process.wait() in (9, -9)
    assert run_path.read_bytes() == before


def test_history_list_rename_delete(small_run):
    first = add_to_history(small_run)
    second = add_to_history(small_run)
    (get_history_directory() / "broken.esvm").write_text("no run")
    rename_run(first, "第一")
    broken, *entries = list_history_entries()
    assert [(entry.path, entry.name) for entry in entries] == [(second, small_run.name), (first, "第一")]
    assert entries[0].test_score == small_run.test_evaluation.accuracy
    assert "damaged" in broken.error_message
    delete_run(broken.path)
    delete_run(second)
    delete_run(second)
    assert [entry.path for entry in list_history_entries()] == [first]


def test_history_concurrent_processes(run_path):
    script = (
        "import sys, pathlib; from endgame_svm.engine.storage import *; run = open_run(pathlib.Path(sys.argv[1]))\n"
        "for _ in range(25): add_to_history(run); list_history_entries()"
    )
    processes = [start_python_process("-c", script, run_path) for _ in range(2)]
    assert [process.communicate()[1] for process in processes] == ["", ""]
    assert len([open_run(entry.path) for entry in list_history_entries()]) == 50


def test_open_run_format_2_failure_survives_reworded_message(monkeypatch, tmp_path):
    monkeypatch.setitem(serialization._FAILURE_REASONS, "infeasible_nu", "reworded")
    monkeypatch.setitem(serialization._FAILURE_CODES, "reworded", "infeasible_nu")
    run = open_run(Path(__file__).parent / "stored" / "format-2-nu-svc.esvm")
    assert list(run.search_results.failures.values()) == ["reworded"] * 2
    save_run(run, tmp_path / "run.esvm")
    with zipfile.ZipFile(tmp_path / "run.esvm") as run_file:
        failures = json.loads(run_file.read("run.json"))["search"]["failed"]
    assert [failure["reason"] for failure in failures] == ["infeasible_nu"] * 2
