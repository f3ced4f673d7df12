import hashlib

import chess
import numpy as np
import pytest
from gaviota_tables import probe_gaviota_plies
from support import ROOT

from endgame_svm.engine.datasets.chess.builtin import build_endgame_dataset, format_endgame_table
from endgame_svm.engine.endgames.endgame import KPK, KQK, KRK
from endgame_svm.engine.endgames.outcomes import apply_hanging_rook_rule
from endgame_svm.engine.endgames.position import Position
from endgame_svm.engine.endgames.tablebase import ILLEGAL, list_legal_positions, probe_dtm

parametrize_endgames = pytest.mark.parametrize("endgame", [KRK, KPK, KQK], ids=lambda endgame: endgame.name)


@pytest.mark.parametrize(("endgame", "step"), [(KRK, 1), (KPK, 1), (KQK, 23)], ids=["krk", "kpk", "kqk"])
def test_probe_dtm_matches_gaviota(endgame, step):
    assert (
        probe_dtm(endgame, list_legal_positions(endgame)[::step]).tolist()
        == probe_gaviota_plies(endgame, step).tolist()
    )


@pytest.mark.parametrize(
    ("endgame", "black_to_move_count", "white_to_move_count"),
    [(KRK, 223_944, 175_168), (KPK, 168_024, 163_328), (KQK, 223_944, 144_508)],
)
def test_legal_position_counts(endgame, black_to_move_count, white_to_move_count):
    assert np.bincount(list_legal_positions(endgame)[:, 3]).tolist() == [black_to_move_count, white_to_move_count]


@parametrize_endgames
def test_legality_matches_python_chess(endgame):
    rng = np.random.default_rng(0)
    for _ in range(3000):
        squares = tuple(rng.choice(64, 3, replace=False).tolist())
        position = Position(endgame, squares, bool(rng.integers(2)), bool(rng.integers(2)))
        # A pawn that gives check from its starting rank cannot have moved there, but tablebases include such positions.
        is_valid = not position.to_board().status() & ~chess.STATUS_IMPOSSIBLE_CHECK
        assert (position.plies_to_mate != ILLEGAL) == is_valid == (position.get_illegality_reason() is None), (
            position.to_fen()
        )


def test_krk_table_matches_uci_file():
    text = format_endgame_table(KRK).encode()
    assert hashlib.sha256(text).hexdigest() == "497b61d20d3d9e2ce310f9f4d2ca92dbdb0691d9e449d983ec6f7baf387dc7a9"
    assert (ROOT / "data" / "krkopt.data").read_bytes() == text


def test_kpk_dataset_has_one_position_per_symmetry_class():
    dataset = build_endgame_dataset(KPK, "outcome")
    assert dataset.count_classes() == {"draw": 54_394, "win": 111_282}
    assert len(np.unique(dataset.compute_groups())) == 165_676


def test_hanging_rook_rule_misses_only_nine_stalemates():
    dataset = build_endgame_dataset(KRK, "outcome")
    misclassified = dataset.values[apply_hanging_rook_rule(dataset.values) != dataset.labels]
    assert [Position.from_row(KRK, row).to_board().is_stalemate() for row in misclassified] == [True] * 9
