"""Files of formats 2 and 3 open without loss. The files in `stored` never change: a new format adds its own."""

import json
from pathlib import Path

import msgspec
import numpy as np
import pytest

from endgame_svm.engine.playground import Scene
from endgame_svm.engine.reporting import build_json_summary
from endgame_svm.engine.storage import decode_settings, open_checkpoint, open_run, read_history_entry, save_run, schema
from endgame_svm.engine.training import BUNDLED_RUNS, Experiment, Phase, get_all_options, get_bundled_path

STORED_DIRECTORY = Path(__file__).parent / "stored"
RUN_PATHS = sorted(STORED_DIRECTORY.glob("format-[23]-*.esvm"))


def read_stored_json(name):
    return json.loads((STORED_DIRECTORY / f"{name}.json").read_text(encoding="utf-8"))


def describe_schema():
    """Return the field names of each stored struct, and the option names. A file states all of them."""
    structs = [
        struct for struct in vars(schema).values() if isinstance(struct, type) and issubclass(struct, msgspec.Struct)
    ]
    fields = {struct.__name__: sorted(struct.__struct_fields__) for struct in structs if struct.__struct_fields__}
    return fields | {"options": sorted(get_all_options())}


def assert_contains(actual, expected, location=""):
    """Compare recursively, allowing for keys that later releases add and for rounding differences between machines."""
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert_contains(actual[key], value, f"{location}/{key}")
    elif isinstance(expected, list):
        for index, pair in enumerate(zip(actual, expected, strict=True)):
            assert_contains(*pair, f"{location}/{index}")
    elif isinstance(expected, float):
        assert actual == pytest.approx(expected, rel=1e-5, abs=1e-6), location
    else:
        assert actual == expected, location


def test_schema_matches_frozen_format():
    assert describe_schema() == read_stored_json(f"format-{schema.FORMAT_VERSION}-schema")
    assert len(RUN_PATHS) == 14


@pytest.mark.parametrize("path", RUN_PATHS, ids=lambda path: path.stem)
def test_open_run_frozen_file_keeps_summary_and_predictions(path, tmp_path):
    save_run(open_run(path), tmp_path / "again.esvm")
    for run in open_run(path), open_run(tmp_path / "again.esvm"):
        rows = run.dataset.values[::4]
        predictions, scores = run.model.predict_with_scores(rows)
        actual = {"summary": build_json_summary(run), "answers": predictions.tolist(), "scores": scores.tolist()}
        actual["probabilities"] = run.model.calibrator and run.model.predict_proba(rows).tolist()
        assert_contains(actual, read_stored_json(path.stem))
    assert read_history_entry(path).name == run.name


@pytest.mark.parametrize("name", BUNDLED_RUNS)
def test_bundled_run_has_every_fold(name):
    assert open_run(get_bundled_path(name)).search_results.is_complete()


def test_open_checkpoint_format_2_resumes(stop):
    snapshot = open_checkpoint(STORED_DIRECTORY / "format-2-stopped.search")
    expected = open_run(STORED_DIRECTORY / "format-2-uncertain.esvm")
    *events, run = Experiment(snapshot.dataset, snapshot.settings, [snapshot]).run_search(stop)
    assert Phase.ACTIVE_LEARNING not in {event.phase for event in events}
    assert run.parameters == expected.parameters
    assert np.array_equal(run.split.train_indices, expected.split.train_indices)


def test_stored_preferences_format_2_decoded():
    preferences = read_stored_json("format-2-remembered")
    assert decode_settings(preferences["form"]) == open_run(STORED_DIRECTORY / "format-2-table.esvm").settings
    assert (
        json.loads(Scene.from_json(preferences["playground"]).to_json())["dots"]
        == json.loads(preferences["playground"])["dots"]
    )
