import hashlib
import re
import tracemalloc

import numpy as np
import pytest

from endgame_svm.engine.endgames.endgame import KPK, KRK
from endgame_svm.engine.endgames.features.feature_sets import (
    FEATURE_SETS,
    build_feature_glossary,
    encode_positions,
    get_feature_names,
)
from endgame_svm.engine.endgames.features.formulas import Feature, FormulaEncoder, Term
from endgame_svm.engine.endgames.outcomes import list_canonical_positions
from endgame_svm.engine.endgames.tablebase import list_legal_positions

parametrize_feature_sets = pytest.mark.parametrize(
    ("endgame", "feature_set"),
    [
        pytest.param(endgame, feature_set, id=f"{endgame.name}-{feature_set}")
        for endgame in (KRK, KPK)
        for feature_set in FEATURE_SETS
    ],
)

#: Run files name their feature set, so these never change. A different set needs a new name.
CHECKSUMS = {
    ("krk", "coordinates"): "c651438944cbc003",
    ("krk", "steps"): "a53c4c7922d635fb",
    ("krk", "geometry"): "620feec4175984ca",
    ("krk", "detailed"): "c53469be0db8fb9f",
    ("kpk", "coordinates"): "f8e15886830f1e08",
    ("kpk", "steps"): "06ee270b1f65374f",
    ("kpk", "geometry"): "569ce758f567de9d",
    ("kpk", "detailed"): "141f10af9cc398f1",
}


def sample_positions(endgame, count):
    positions = list_canonical_positions(endgame)
    return positions[np.random.default_rng(0).choice(len(positions), count, replace=False)]


def list_symmetric_variants(endgame, positions):
    files = positions[:, :3] % 8
    ranks = positions[:, :3] // 8
    boards = [(files, ranks), (7 - files, ranks)]
    if endgame == KRK:
        boards += [(file, 7 - rank) for file, rank in boards]
        boards += [(rank, file) for file, rank in boards]
    return [np.column_stack([file + 8 * rank, positions[:, 3]]) for file, rank in boards]


def make_position(king, piece, lone_king, white_to_move=False):
    squares = ["abcdefgh".index(file) + 8 * (int(rank) - 1) for file, rank in (king, piece, lone_king)]
    return np.array([[*squares, white_to_move]])


def evaluate_glossary(endgame, feature_set, row):
    """Evaluate every term of the glossary for one canonical position, with Python's `exec`."""
    terms = {"white_to_move": int(row[3])} if endgame.has_both_turns else {}
    for piece, square in zip(("wk", "wr" if endgame == KRK else "wp", "bk"), row[:3].tolist(), strict=True):
        terms |= {f"{piece}_file": square % 8 + 1, f"{piece}_rank": square // 8 + 1}
    for line in build_feature_glossary(endgame, feature_set):
        if re.match(r"\w+ = ", line):
            exec(line, {}, terms)
    return terms


@parametrize_feature_sets
def test_features_are_invariant_under_symmetry(endgame, feature_set):
    positions = sample_positions(endgame, 10_000)
    expected = encode_positions(endgame, feature_set, positions)
    for variant in list_symmetric_variants(endgame, positions):
        assert np.array_equal(encode_positions(endgame, feature_set, variant), expected)


@parametrize_feature_sets
def test_published_formulas_reproduce_features(endgame, feature_set):
    positions = sample_positions(endgame, 200)
    formulas = compile(f"[{', '.join(get_feature_names(endgame, feature_set))}]", "formulas", "eval")
    expected = [eval(formulas, evaluate_glossary(endgame, feature_set, row)) for row in positions]
    assert encode_positions(endgame, feature_set, positions).tolist() == expected


@parametrize_feature_sets
def test_feature_set_checksum_is_stable(endgame, feature_set):
    features = encode_positions(endgame, feature_set, list_canonical_positions(endgame))
    digest = hashlib.sha256(features.astype("<f8", copy=False).data).hexdigest()
    assert digest[:16] == CHECKSUMS[endgame.name, feature_set]


@parametrize_feature_sets
def test_features_vary_and_have_unique_names(endgame, feature_set):
    features = encode_positions(endgame, feature_set, sample_positions(endgame, 20_000))
    assert np.ptp(features, axis=0).all()
    assert len(set(get_feature_names(endgame, feature_set))) == features.shape[1]


@parametrize_feature_sets
def test_feature_names_use_piece_letter(endgame, feature_set):
    text = " ".join(get_feature_names(endgame, feature_set) + build_feature_glossary(endgame, feature_set))
    assert set(re.findall(r"\bw[rp](?=_|\b)", text)) == {"wr" if endgame == KRK else "wp"}


@parametrize_feature_sets
def test_encode_positions_treats_rows_independently(endgame, feature_set):
    positions = sample_positions(endgame, 5_000)
    features = encode_positions(endgame, feature_set, positions)
    assert features.dtype == np.float64
    assert features.flags.c_contiguous
    assert np.array_equal(encode_positions(endgame, feature_set, positions[-1:]), features[-1:])
    assert encode_positions(endgame, feature_set, positions[:0]).shape == (0, features.shape[1])


def test_encode_positions_peak_memory_is_near_output_size():
    positions = list_legal_positions(KPK)
    tracemalloc.start()
    try:
        features = encode_positions(KPK, "geometry", positions)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 1.1 * features.nbytes


def test_coordinates_come_from_canonical_position():
    assert encode_positions(KRK, "coordinates", make_position("g8", "a6", "d3")).tolist() == [[2, 1, 8, 3, 5, 6]]
    assert encode_positions(KPK, "coordinates", make_position("g8", "h6", "d3", True)).tolist() == [
        [2, 8, 1, 6, 5, 3, 1]
    ]


@pytest.mark.parametrize("endgame", [KRK, KPK], ids=lambda endgame: endgame.name)
def test_thermometer_squared_distance_equals_l1_distance(endgame):
    positions = sample_positions(endgame, 500)
    bits, coordinates = (
        np.diff(encode_positions(endgame, name, positions), axis=0) for name in ("steps", "coordinates")
    )
    assert np.array_equal((bits**2).sum(axis=1), np.abs(coordinates).sum(axis=1))


@pytest.mark.parametrize(
    ("squares", "term", "value"),
    [
        (("h1", "a4", "f4", False), "pawn_runs", 0),
        (("h1", "a4", "f4", True), "pawn_runs", 1),
        (("h1", "a2", "g2", True), "pawn_runs", 1),
        (("h8", "b2", "b1", False), "pawn_runs", 0),
        (("d5", "d4", "d7", False), "opposition_below", 1),
        (("d5", "d4", "d7", True), "key_lead", 1),
        (("d4", "c5", "e6", True), "key_lead_left", 1),
    ],
)
def test_kpk_terms_match_textbook_positions(squares, term, value):
    assert evaluate_glossary(KPK, "geometry", make_position(*squares)[0])[term] == value


def test_krk_box_terms_match_example_position():
    terms = evaluate_glossary(KRK, "detailed", make_position("d4", "e3", "g1")[0])
    assert (terms["box_width"], terms["box_height"]) == (3, 2)
    assert (terms["inward_file"], terms["inward_rank"]) == (6, 2)


def test_encode_positions_rejects_unknown_feature_set():
    with pytest.raises(ValueError, match="Unknown feature_set 'pixels'"):
        encode_positions(KRK, "pixels", make_position("a1", "b3", "h8"))


def test_formula_encoder_adds_comparisons_as_integers():
    encoder = FormulaEncoder([Term("both", "(x > 0) + (x > 1)", "")], [Feature("both")])
    assert encoder.compute_features({"x": np.arange(3)}).tolist() == [[0], [1], [2]]
