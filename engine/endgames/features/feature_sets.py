"""The named feature sets that encode positions for an SVM.

Features depend only on the pieces' squares and the side to move: none generates moves or probes a tablebase.
Run files name their feature set, so a released set's values and order never change; a different one gets a new name.
"""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import chess

from ...common import FloatArray, IntArray, translatable
from ..endgame import WHITE_TO_MOVE, Endgame, get_piece_coordinates
from ..symmetry import canonicalize_positions
from . import kpk, krk
from .formulas import FORMULA_NOTATION, Feature, FormulaEncoder, make_thermometer_features


class FeatureSet(NamedTuple):
    """A feature set's display name and one-sentence description, both source texts for `tr`."""

    display_name: str
    description: str


FEATURE_SETS = {
    "coordinates": FeatureSet(
        translatable("plain coordinates"),
        translatable("Each piece's file and rank as a number, as in the course."),
    ),
    "steps": FeatureSet(
        translatable("coordinates in steps"),
        translatable("Each file and rank in thermometer encoding: one bit for each file or rank that it exceeds."),
    ),
    "geometry": FeatureSet(
        translatable("geometry"),
        translatable("Chess concepts such as distances, edges and king races. Designed to separate wins from draws."),
    ),
    "detailed": FeatureSet(
        translatable("detailed geometry"),
        translatable("Geometry together with the exact squares. Designed to predict the number of moves to mate."),
    ),
}

#: The coordinates whose range in a canonical position is not 1 to 8.
_KRK_COORDINATE_RANGES = {"wk_file": (1, 4), "wk_rank": (1, 4)}
_KPK_COORDINATE_RANGES = {"wp_file": (1, 4), "wp_rank": (2, 7)}


def encode_positions(endgame: Endgame, feature_set: str, positions: IntArray) -> FloatArray:
    """Return float64 features of shape (positions, features). The positions need not be canonical."""
    canonical = canonicalize_positions(endgame, positions)
    coordinates = [coordinate + 1 for coordinate in get_piece_coordinates(canonical)]
    inputs = dict(
        zip(_get_coordinate_names(endgame), coordinates, strict=True), white_to_move=canonical[:, WHITE_TO_MOVE]
    )
    return _get_encoder(endgame, feature_set).compute_features(inputs)


def get_feature_names(endgame: Endgame, feature_set: str) -> list[str]:
    """Return the formula of each column of `encode_positions`, in the terms that `build_feature_glossary` defines."""
    return [feature.formula for feature in _get_encoder(endgame, feature_set).features]


def get_feature_titles(endgame: Endgame, feature_set: str) -> list[str]:
    """Return the display name of each column of `encode_positions`, in the user's language."""
    return [feature.translated_name for feature in _get_encoder(endgame, feature_set).features]


def group_features_by_term(endgame: Endgame, feature_set: str) -> dict[str, list[Feature]]:
    """Return a set's features, grouped by the name of the term that they encode."""
    features_by_term: dict[str, list[Feature]] = {}
    for feature in _get_encoder(endgame, feature_set).features:
        features_by_term.setdefault(feature.term, []).append(feature)
    return features_by_term


def build_feature_glossary(endgame: Endgame, feature_set: str, translate: Callable[[str], str] = str) -> list[str]:
    """Return the lines that define the terms of `get_feature_names` for a canonical position, in dependency order.

    The formulas' comments exist only in English, so they are omitted if `translate` translates the other lines.
    """
    kpk_legend = translatable("wk is the white king, wp the white pawn and bk the black king.")
    krk_legend = translatable("wk is the white king, wr the white rook and bk the black king.")
    coordinates_template = translatable("{names} are their files (a is 1, h is 8) and ranks (1 to 8) after folding.")
    lines = [
        translate(kpk_legend if endgame.piece_type == chess.PAWN else krk_legend),
        translate(coordinates_template).format(names=", ".join(_get_coordinate_names(endgame))),
    ]
    if endgame.has_both_turns:
        lines.append(translate(translatable("white_to_move is 1 if White is to move and 0 if Black is.")))
    if feature_set != "coordinates":
        lines.append(translate(FORMULA_NOTATION))
    is_english = translate(FORMULA_NOTATION) == FORMULA_NOTATION
    for term in _get_encoder(endgame, feature_set).terms:
        comment = f"  # {term.description}" if is_english else ""
        lines.append(f"{term.name} = {term.formula}{comment}")
    return lines


def _get_coordinate_names(endgame: Endgame) -> list[str]:
    """Return the names of the files and ranks, in which the white piece has its FEN letter: wr or wp."""
    pieces = ("wk", f"w{chess.piece_symbol(endgame.piece_type)}", "bk")
    return [f"{piece}_{axis}" for piece in pieces for axis in ("file", "rank")]


@cache
def _get_encoder(endgame: Endgame, feature_set: str) -> FormulaEncoder:
    turn_features = [Feature("white_to_move")] if endgame.has_both_turns else []
    ranges = _KPK_COORDINATE_RANGES if endgame.piece_type == chess.PAWN else _KRK_COORDINATE_RANGES
    coordinate_names = _get_coordinate_names(endgame)
    thermometer_features = [
        feature for name in coordinate_names for feature in make_thermometer_features(name, *ranges.get(name, (1, 8)))
    ]
    match feature_set, endgame.piece_type:
        case "coordinates", _:
            return FormulaEncoder((), [*map(Feature, coordinate_names), *turn_features])
        case "steps", _:
            return FormulaEncoder((), thermometer_features + turn_features)
        case "geometry", chess.ROOK:
            return FormulaEncoder(krk.TERMS, krk.FEATURES)
        case "detailed", chess.ROOK:
            return FormulaEncoder(krk.TERMS, krk.DETAILED_FEATURES)
        case "geometry", chess.PAWN:
            return FormulaEncoder(kpk.TERMS, kpk.FEATURES)
        case "detailed", chess.PAWN:
            existing = {(feature.term, feature.threshold) for feature in kpk.FEATURES}
            extra_features = [
                feature for feature in thermometer_features if (feature.term, feature.threshold) not in existing
            ]
            return FormulaEncoder(kpk.TERMS, kpk.FEATURES + extra_features)
    raise ValueError(f"Unknown feature_set {feature_set!r} for the endgame {endgame.name!r}.")
