"""The public API: the manual's examples, chess positions and arrays."""

import doctest

import chess
import numpy as np
import pytest
from scipy.sparse import csr_matrix
from support import ROOT, TINY_GRID, make_blobs, start_python_process

from endgame_svm import engine

WIN_FEN = "8/8/8/8/8/2k5/8/K6R b"


@pytest.mark.parametrize(("page", "min_example_count"), [("python-api.md", 15), ("scikit-learn.md", 5)])
def test_manual_examples_pass(page, min_example_count, tmp_path, monkeypatch):
    if page == "python-api.md":
        pytest.importorskip("onnxruntime")
    monkeypatch.chdir(tmp_path)
    text = (ROOT / "docs" / page).read_text(encoding="utf-8").replace("```", "")
    examples = doctest.DocTestParser().get_doctest(text, {}, page, None, 0)
    failed, attempted = doctest.DocTestRunner().run(examples)
    assert failed == 0
    assert attempted > min_example_count


def test_engine_import_loads_no_qt():
    script = (
        "import importlib, pkgutil, sys; from endgame_svm import engine\n"
        "for module in pkgutil.walk_packages(engine.__path__, 'endgame_svm.engine.'):\n"
        "    module.name.endswith('__main__') or importlib.import_module(module.name)\n"
        "print('endgame_svm.engine.cli' in sys.modules, 'PySide6' in sys.modules)"
    )
    assert start_python_process("-c", script).communicate() == ("True False\n", "")


def test_score_same_for_every_position_format():
    model = engine.load("course")
    board = chess.Board(WIN_FEN)
    single_samples = [
        WIN_FEN,
        board,
        board.mirror(),
        [1, 1, 8, 1, 3, 3],
        np.array([8, 8, 1, 8, 6, 6]),
        ["a", 1, "h", 1, "c", 3],
    ]
    assert [model.score(sample) for sample in single_samples] == [model.score(WIN_FEN)] * 6
    for batch in ([WIN_FEN, board], np.array([WIN_FEN, WIN_FEN]), np.array([[1, 1, 8, 1, 3, 3]] * 2)):
        assert model.score(batch) == [model.score(WIN_FEN)] * 2
    assert model.predict([]) == []


@pytest.mark.parametrize(
    "sample", ["nonsense", "8/8/8/8/8/8/kK6/7R b", [WIN_FEN, "k7/8"], [WIN_FEN, 3], [1, 2, 3], [[np.nan] * 6], None]
)
def test_predict_invalid_sample_raises(sample):
    with pytest.raises(engine.UserError):
        engine.load("course").predict(sample)


def test_train_arrays_round_trip(tmp_path):
    rows, labels = make_blobs((50, 60), separation=12)
    model = engine.train(rows, labels, log2c=(0, 2, 1), log2g=-2)
    model.save(tmp_path / "run.esvm")
    assert engine.load(tmp_path / "run.esvm").predict(rows) == labels.tolist()
    assert model.predict(rows[0]) == labels[0]


def test_train_accepts_numpy_scalars_ranges_and_sparse_rows(tmp_path):
    rows, labels = make_blobs((30, 30))
    options = {"seed": np.int64(1), "refine": np.False_, "kernel": "polynomial", "coef0": np.float32(1)}
    model = engine.train(csr_matrix(rows), labels, log2c=range(-1, 5, 2), log2g=-2, positive=0.0, **options)
    model.save(tmp_path / "run.esvm")
    assert [candidate["log2c"] for candidate in model.summary()["cells"]] == [-1, 1, 3]
    assert model.summary()["positive"] == "0"
    assert model.predict(csr_matrix(rows)) == model.predict(rows)


@pytest.mark.parametrize(
    "options", [{"log2c": [1, 3, 5]}, {"test": "more.csv"}, {"target": "depth"}, {"coef0": "1"}, {"sheet": "a"}]
)
def test_train_ambiguous_or_unused_option_raises(options):
    with pytest.raises(engine.UserError):
        engine.train(*make_blobs((30, 30)), **options)


@pytest.mark.parametrize("names", [("1.1", "1.10", "2"), ("Bush", "bush", "tree")])
def test_train_similar_labels_stay_distinct(names):
    rows, labels = make_blobs((20, 20, 20))
    assert set(engine.train(rows, np.array(names)[labels], **TINY_GRID).classes) == set(names)


def test_features_keeps_order_and_rejects_unsupported_positions():
    model = engine.load("course")
    hanging_rook = chess.Board("8/8/8/4k3/3R4/8/8/1K6 b")
    assert model.features([hanging_rook, WIN_FEN]).tolist() == [[2, 1, 4, 4, 5, 5], [1, 1, 8, 1, 3, 3]]
    for unsupported_fen in (WIN_FEN.replace(" b", " w"), "8/8/8/8/k7/8/6P1/7K b"):
        with pytest.raises(engine.UserError, match="does not cover"):
            model.features([WIN_FEN, unsupported_fen])
