import re

import numpy as np
import pytest
from gaviota_tables import probe_gaviota_plies
from support import create_onnx_session, run_libsvm_tool

from endgame_svm.engine import api
from endgame_svm.engine.cli.terminal import format_run
from endgame_svm.engine.endgames import DRAW, compute_symmetry_classes
from endgame_svm.engine.endgames.tablebase import list_legal_positions
from endgame_svm.engine.exports import export_run
from endgame_svm.engine.exports.readme import get_integer_labels
from endgame_svm.engine.reporting import build_history_table, build_json_summary, describe_method
from endgame_svm.engine.storage import open_run, read_history_entry
from endgame_svm.engine.training import get_bundled_path

CLAIMS = {"krk-perfect": (223_944, 1500), "kpk-perfect": (331_352, 2500)}


@pytest.fixture(scope="module", params=CLAIMS)
def run(request):
    return open_run(get_bundled_path(request.param))


@pytest.fixture
def supported_positions(run):
    """Return every legal position that the model supports, symmetric copies included, and Gaviota's classes."""
    endgame = run.model.encoder.endgame
    positions = list_legal_positions(endgame)
    truth = np.where(probe_gaviota_plies(endgame, 1) == DRAW, *map(run.model.classes.index, ("draw", "win")))
    return positions[endgame.get_supported_mask(positions)], truth[endgame.get_supported_mask(positions)]


def test_model_matches_gaviota_on_all_positions(run, supported_positions):
    positions, truth = supported_positions
    position_count, max_train_size = CLAIMS[run.name]
    predicted, scores = run.model.predict_with_scores(positions)
    assert len(positions) == position_count
    assert len(run.split.train_indices) <= max_train_size
    assert np.array_equal(predicted, truth)
    assert np.array_equal(scores > 0, truth == 0)
    assert abs(scores).min() >= 0.01


def test_onnx_export_matches_gaviota(run, supported_positions, tmp_path):
    export_run(run, "onnx", tmp_path / "model.onnx")
    session = create_onnx_session(tmp_path / "model.onnx")
    (positions, truth) = supported_positions
    blocks = np.array_split(positions, 100)
    labels = np.hstack([session.run(["label"], {"features": run.model.encode_features(rows)})[0] for rows in blocks])
    assert np.array_equal(labels, np.array(get_integer_labels(run.model))[truth])


def test_libsvm_export_matches_gaviota(run, supported_positions, tmp_path):
    """The export holds one position of each symmetry class, and svm-scale rounds it to six digits."""
    export_run(run, "libsvm", tmp_path)
    (tmp_path / "scaled").write_text(run_libsvm_tool("svm-scale", "-r", tmp_path / "range", tmp_path / "test"))
    run_libsvm_tool("svm-predict", tmp_path / "scaled", tmp_path / "model", tmp_path / "out")
    (positions, truth) = supported_positions
    endgame = run.model.encoder.endgame
    predicted = dict(
        zip(compute_symmetry_classes(endgame, run.dataset.values).tolist(), np.loadtxt(tmp_path / "out"), strict=True)
    )
    labels = [predicted[symmetry_class] for symmetry_class in compute_symmetry_classes(endgame, positions).tolist()]
    assert np.array_equal(labels, np.array(get_integer_labels(run.model))[truth])
    assert "none was held out" in (tmp_path / "README.md").read_text(encoding="utf-8")


def test_verification_is_not_reported_as_test(tmp_path):
    model = api.load("krk-perfect")
    claim = "checked on all 28,056 positions"
    model.export("report", tmp_path / "report.html")
    report = re.sub(r"<(style|svg).*?</\1>|<[^>]*>", " ", (tmp_path / "report.html").read_text("utf-8"), flags=re.S)
    for text in repr(model), format_run(model._run), describe_method(model._run), report:
        assert claim in text.lower()
        assert not re.search(r"(?<!no )\btest\b|95% interval", text, re.I)
    summary = build_json_summary(model._run)
    assert (summary["test"]["accuracy"], summary["test"]["rows"]) == (None, 0)
    assert (summary["checked"]["correct"], summary["checked"]["rows"]) == (28_056, 28_056)
    assert summary["checked"]["baseline"] == pytest.approx(0.9003, abs=1e-4)
    assert (
        build_history_table([read_history_entry(get_bundled_path("krk-perfect"))])[0].get_row(0)[1] == "checked: 100%"
    )
