"""The data directory's permissions and cleanup, and what happens when a run cannot be saved."""

import errno
import os
import stat
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from support import make_tabular_dataset, train_small_run

from endgame_svm import engine
from endgame_svm.engine.cli.commands import run_command
from endgame_svm.engine.common import WriteError
from endgame_svm.engine.storage import (
    Checkpoint,
    add_to_history,
    clean_data_directory,
    list_checkpoint_paths,
    open_checkpoint,
    open_run,
    save_run,
)
from endgame_svm.engine.storage.data_directory import lock_for_writing
from endgame_svm.engine.training import SearchSnapshot

TRAIN_ONE_CELL = ["train", "--train-size", "200", "--c", "1", "--gamma", "0.5"]
TEMPORARY_NAME = ".0123456789abcdef.part"


@pytest.fixture(scope="module")
def run():
    return train_small_run(make_tabular_dataset((12, 14)), data="", folds=3, log2c=1, log2g=-1)


def start_search(run):
    """Return a saved checkpoint of `run`, and the generator that keeps its search running until it is closed."""
    checkpoint = Checkpoint()
    snapshot = SearchSnapshot(run.settings, run.dataset, run.split, run.folds, run.search_results, None)
    events = checkpoint.save_periodically(lambda: snapshot, iter([run]))
    next(events)
    checkpoint.save_results(run.search_results)
    return checkpoint, events


def save_stopped_search(run):
    checkpoint, events = start_search(run)
    events.close()
    return checkpoint.path


def get_mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.mark.only_on("linux", "darwin")
@pytest.mark.parametrize("save", [add_to_history, save_stopped_search])
def test_data_directory_new_is_private(run, home, save):
    assert [get_mode(save(run).parent), get_mode(home)] == [0o700, 0o700]


@pytest.mark.only_on("linux", "darwin")
@pytest.mark.parametrize(("mode", "expected_mode"), [(0o755, 0o700), (0o1777, 0o1777)])
def test_train_restricts_existing_directory_unless_shared(home, mode, expected_mode):
    (home / "history").mkdir(parents=True)
    (home / "history").chmod(0o755)
    home.chmod(mode)
    assert run_command(TRAIN_ONE_CELL) == 0
    assert [get_mode(home), get_mode(home / "history")] == [expected_mode, 0o700]


def test_clean_data_directory_deletes_only_leftovers(run, home):
    run_path = add_to_history(run)
    intact, without_cells, without_search, corrupt = (save_stopped_search(run) for _ in range(4))
    without_cells.with_suffix(".cells").unlink()
    without_search.unlink()
    corrupt.write_bytes(corrupt.read_bytes()[:100])
    for name in f"history/{TEMPORARY_NAME}", f"unfinished/{TEMPORARY_NAME}", "unfinished/old.lock":
        (home / name).touch()
    clean_data_directory()
    assert list(run_path.parent.iterdir()) == [run_path]
    assert {path.stem for path in intact.parent.iterdir()} == {intact.stem}
    assert open_checkpoint(intact).search_results == run.search_results


def test_clean_data_directory_during_write_keeps_temporary_file(home):
    path = home / "history" / TEMPORARY_NAME
    with lock_for_writing(path.parent):
        path.touch()
        clean_data_directory()
        assert path.exists()
    clean_data_directory()
    assert not path.exists()


def test_checkpoint_save_keeps_latest_ten_and_running(run):
    running, events = start_search(run)
    os.utime(running.path.with_suffix(".cells"), (0, 0))
    paths = []
    for index in range(1, 14):
        paths.append(save_stopped_search(run))
        os.utime(paths[-1].with_suffix(".cells"), (index, index))
    assert set(list_checkpoint_paths()) == set(paths[-10:])
    assert {path.stem for path in running.path.parent.iterdir()} == {path.stem for path in (running.path, *paths[-10:])}
    events.close()


@pytest.mark.parametrize("is_data_directory_full", [False, True])
def test_train_full_disk_reports_run_not_saved(tmp_path, home, monkeypatch, capsys, is_data_directory_full):
    open_file = Path.open

    def open_on_full_disk(path, mode="r", *arguments, **options):
        if mode == "xb" and (is_data_directory_full or home.name not in path.parts):
            raise OSError(errno.ENOSPC, "No space left on device")
        return open_file(path, mode, *arguments, **options)

    monkeypatch.setattr(Path, "open", open_on_full_disk)
    output = tmp_path / "mine.esvm"
    assert run_command([*TRAIN_ONE_CELL, "-o", str(output)]) == 1
    *_, checkpoint_line, last_line = capsys.readouterr().err.splitlines()
    assert last_line == f"The run was not saved. Cannot write {output}: no space left on device."
    assert ("could not be saved" if is_data_directory_full else "--resume") in checkpoint_line


@pytest.mark.parametrize(
    "corrupt",
    [
        lambda run: replace(run, model=replace(run.model, threshold=1e300)),
        lambda run: replace(run, search_results=replace(run.search_results, grids=())),
        lambda run: replace(run, dataset=replace(run.dataset, values=np.full_like(run.dataset.values, np.inf))),
        lambda run: replace(run, elapsed_seconds=-1.0),
    ],
    ids=["threshold", "grids", "values", "manifest"],
)
def test_save_run_invalid_keeps_previous_file(run, tmp_path, corrupt):
    path = tmp_path / "run.esvm"
    save_run(run, path)
    with pytest.raises(WriteError, match="would fail validation"):
        save_run(corrupt(run), path)
    assert open_run(path).search_results == run.search_results


def test_checkpoint_save_invalid_keeps_previous_cells(run):
    checkpoint, events = start_search(run)
    events.close()
    with pytest.raises(WriteError, match="would fail validation"):
        checkpoint.save_results(replace(run.search_results, grids=()))
    assert open_checkpoint(checkpoint.path).search_results == run.search_results


def test_train_threshold_out_of_range_rejected_before_search(fits):
    with pytest.raises(engine.UserError, match=r"1e\+150"):
        engine.train("krk", train_size=200, threshold=1e300)
    assert not fits


def test_train_largest_threshold_reopens(tmp_path):
    engine.train("krk", train_size=200, c=1, gamma=0.5, threshold=-1e150).save(tmp_path / "run.esvm")
    assert engine.load(tmp_path / "run.esvm").summary()["threshold"] == -1e150
