"""Fuzz targets for stored runs. An input's bytes choose a file and changes inside it, and the file is sealed again."""

import io
import json
import math
import zipfile
from functools import cache

import numpy as np
from fuzz_readers import make_zip, select_option, train_table_runs
from support import ROOT, make_tabular_dataset, train_small_run

from endgame_svm.engine.cli.terminal import format_run
from endgame_svm.engine.common import UserError
from endgame_svm.engine.exports import export_run
from endgame_svm.engine.reporting import build_history_table, build_json_summary
from endgame_svm.engine.storage import Checkpoint, decode_settings, open_checkpoint, open_run, save_run
from endgame_svm.engine.storage.archive import _CHECKSUM_PREFIX, append_checksum
from endgame_svm.engine.storage.history import read_history_entry
from endgame_svm.engine.training import Experiment, SearchSnapshot, predict_rows

_VALUES = [
    *(None, True, False, 0, 1, 2, -1, 7, 200, 10**9, 10**30, 0.5, -2000.0, 2000.0, 1e300, math.nan, math.inf),
    *("", "x", "a\ud800", "linear", "sigmoid", "kpk", "depth", "nu-svc", "one-class", "auc", "joint", "none", "rmse"),
    *("0001-01-01T00:00:00+12:00", "2026-01-01T00:00:00", [], {}, [0], [[0]], ["x"]),
]
_ARRAY_CHANGES = [
    *(lambda a: a[:0], lambda a: a[1:], lambda a: a[::-1], lambda a: a[None], np.zeros_like, np.ones_like),
    *(lambda a, kind=kind: a.astype(kind) for kind in ("u1", "i1", "u8", "i8", "f2", "f8", ">f8", "?", "U3")),
]
_NUMBERS = [0, 1, -1, -2, 2, 5, 63, 10**6, 0.5, 1e300, math.nan, math.inf]


def _read_members(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def _write_archive(members, path):
    with zipfile.ZipFile(buffer := io.BytesIO(make_zip(members)), "a") as archive:
        archive.comment = _CHECKSUM_PREFIX + bytes(64)
    path.write_bytes(append_checksum(buffer.getvalue()))
    return path


def _list_json_paths(value):
    for key in list(value) if isinstance(value, dict) else range(min(len(value), 3)) if isinstance(value, list) else ():
        yield value, key
        yield from _list_json_paths(value[key])


def _mutate_json(text, index, operation):
    slots = list(_list_json_paths(stored := json.loads(text)))
    container, key = slots[index % len(slots)]
    if operation < 216:
        container[key] = _VALUES[operation % len(_VALUES)]
    elif operation < 236:
        del container[key]
    elif isinstance(container, list):
        container.append(container[key])
    else:
        other, other_key = slots[(index + operation) % len(slots)]
        container[key] = json.loads(json.dumps(other[other_key]))
    return json.dumps(stored).encode()


def _mutate_array(content, index, operation):
    with np.errstate(all="ignore"):
        array = np.load(io.BytesIO(content))
        if operation < 100 and array.dtype.kind != "U":
            array = _ARRAY_CHANGES[operation % len(_ARRAY_CHANGES)](array)
        elif array.size:
            array.flat[index % array.size] = np.array(_NUMBERS[operation % len(_NUMBERS)]).astype(array.dtype)
    np.save(buffer := io.BytesIO(), array)
    return buffer.getvalue()


def mutate_archive(members, data):
    """Each four bytes after the first make one change, unless they are all 0."""
    members = dict(members)
    for start in range(1, min(len(data) - 3, 13), 4):
        which, high, low, operation = data[start : start + 4]
        if not (which or high or low or operation):
            continue
        names = [name for name in members if name.endswith(".npy") == (which >= 160)] or list(members)
        name = names[which % len(names)]
        change = _mutate_array if name.endswith(".npy") else _mutate_json
        members[name] = change(members[name], high * 256 + low, operation)
    return members


@cache
def _make_runs(directory):
    table = train_table_runs(directory)[0].dataset
    others = [
        {"svm": "one-class", "nu": 0.5, "log2c": None},
        {"kernel": "all"},
        {"metric": "auc"},
        {"loo_winner": True},
    ]
    sampled = [
        train_small_run(
            make_tabular_dataset((40, 40)),
            data="",
            sampling="uncertain",
            train_size=30,
            log2c=1,
            log2g=-1,
            jobs=1,
            folds=2,
        )
    ]
    return [
        *train_table_runs(directory),
        *sampled,
        *(train_small_run(table, data="", jobs=1, folds=2, **options) for options in others),
    ]


@cache
def _load_stored_files(directory, version):
    if names := {1: ("chess", "table"), 2: ("sparse", "table")}.get(version):
        return [_read_members(ROOT / f"tests/engine/storage/stored/format-{version}-{name}.esvm") for name in names]
    return [
        save_run(run, directory / "sound.esvm") or _read_members(directory / "sound.esvm")
        for run in _make_runs(directory)
    ]


def _exercise_run(run, directory):
    """Do what the command and the window do with a run that has opened. Only an export or a search may refuse."""
    try:
        run.precompute_results(), format_run(run), json.dumps(build_json_summary(run), allow_nan=False)
        run.compute_metrics(run.build_evaluation(True, run.model.positive_class, 0.0))
        for heatmap in run.search_results.split_by_kernel().values():
            [
                (heatmap.candidate_scorer.format_named_score(cell), heatmap.candidate_scorer.compute_fold_scores(cell))
                for cell in heatmap.candidates.values()
            ]
        scores = predict_rows(run.model, run.dataset.values[:20], with_probability=True).scores
        assert all(score is None or math.isfinite(score) for score in scores)
        save_run(run, directory / "again.esvm")
    except UserError as error:
        raise AssertionError("it was refused only after it had opened") from error
    Experiment(run.dataset, run.settings, [run])
    export_run(run, "libsvm", directory / "export")


def open_stored(version):
    def target(data, directory):
        _exercise_run(
            open_run(
                _write_archive(
                    mutate_archive(select_option(_load_stored_files(directory, version), data, 0), data),
                    directory / "run.esvm",
                )
            ),
            directory,
        )

    return target


def list_history(data, directory):
    members = mutate_archive(
        {
            "run.json": select_option(_load_stored_files(directory, 1) + _load_stored_files(directory, 2), data, 0)[
                "run.json"
            ]
        },
        data,
    )
    decode_settings(json.dumps(json.loads(members["run.json"])))
    entry = read_history_entry(_write_archive(members, directory / "run.esvm"))
    list(build_history_table([entry, entry], (1, True))[0])


def read_envelope(data, directory):
    """The bytes are those of a zip. The history reads it without the seal, and opening with it."""
    (directory / "run.esvm").write_bytes(append_checksum(data.ljust(64)))
    read_history_entry(directory / "run.esvm")
    open_run(directory / "run.esvm")


@cache
def _make_checkpoints(directory):
    entries = []
    for run in _make_runs(directory):
        checkpoint = Checkpoint(directory / "sound.search")
        search = SearchSnapshot(
            run.settings, run.dataset, run.split, run.folds, run.search_results, run.sampling_history
        )
        list(checkpoint.save_periodically(lambda search=search: search, iter([run])))
        checkpoint.save_results(run.search_results)
        entries.append(_read_members(checkpoint.path) | {"cells": (directory / "sound.cells").read_bytes()})
    return entries


def resume(data, directory):
    members = mutate_archive(select_option(_make_checkpoints(directory), data, 0), data)
    (directory / "left.cells").write_bytes(members.pop("cells"))
    left = open_checkpoint(_write_archive(members, directory / "left.search"))
    heatmap = Experiment(left.dataset, left.settings, [left]).search_results
    for item in (*left.search_results.split_by_kernel().values(), heatmap):
        (
            item.get_provisional_best(),
            item.is_complete(),
            [item.candidate_scorer.format_named_score(cell) for cell in item.candidates.values()],
        )


def _make_mutation_seeds():
    return [bytes([n, 0, 0, 0, 0]) for n in range(12)]


def _make_envelope_seeds():
    members = _read_members(ROOT / "tests/engine/storage/stored/format-1-table.esvm")
    return [make_zip(members)[:-2] + bytes([len(_CHECKSUM_PREFIX) + 64, 0]) + _CHECKSUM_PREFIX + bytes(64)]


TARGETS = {
    "format 1": (open_stored(1), _make_mutation_seeds),
    "format 2": (open_stored(2), _make_mutation_seeds),
    "format 3": (open_stored(3), _make_mutation_seeds),
    "history": (list_history, _make_mutation_seeds),
    "envelope": (read_envelope, _make_envelope_seeds),
    "checkpoints": (resume, _make_mutation_seeds),
}
