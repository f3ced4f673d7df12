"""Chess endgames of three pieces: positions, their symmetry, exact results, best play and features for an SVM."""

from typing import TYPE_CHECKING

import lazy_loader

from .endgame import ENDGAMES, KPK, KQK, KRK, LONE_KING, MIRROR_RANKS, PIECE, STRONG_KING, Endgame
from .error_causes import ErrorCause, compute_cause_indices, get_error_causes
from .features.feature_sets import (
    FEATURE_SETS,
    build_feature_glossary,
    encode_positions,
    get_feature_names,
    get_feature_titles,
    group_features_by_term,
)
from .games import GameNode, GameOutcome, PlayerType, get_game_outcome
from .outcomes import (
    DEPTH_CLASSES,
    Target,
    apply_hanging_rook_rule,
    compute_true_class_names,
    compute_true_classes,
    convert_plies_to_moves,
    find_best_move,
    format_exact_result,
    format_mate_distance,
    get_class_names,
    get_moves_to_mate,
    iter_successors,
    list_canonical_positions,
)
from .position import Position, group_by_endgame, is_fen_like, parse_fens, parse_legal_position, split_epd
from .symmetry import (
    canonicalize_positions,
    compute_symmetry_classes,
    describe_canonicalization,
    find_nearest_symmetric_position,
)
from .tablebase import DRAW, ILLEGAL, build_dtm_table, probe_dtm

if TYPE_CHECKING:
    from .pgn import PgnGame, is_pgn_start, iter_pgn_games, parse_pasted_game
else:
    __getattr__, _, _ = lazy_loader.attach(
        __name__, submod_attrs={"pgn": ["PgnGame", "is_pgn_start", "iter_pgn_games", "parse_pasted_game"]}
    )

__all__ = [
    "DEPTH_CLASSES",
    "DRAW",
    "ENDGAMES",
    "FEATURE_SETS",
    "ILLEGAL",
    "KPK",
    "KQK",
    "KRK",
    "LONE_KING",
    "MIRROR_RANKS",
    "PIECE",
    "STRONG_KING",
    "Endgame",
    "ErrorCause",
    "GameNode",
    "GameOutcome",
    "PgnGame",
    "PlayerType",
    "Position",
    "Target",
    "apply_hanging_rook_rule",
    "build_dtm_table",
    "build_feature_glossary",
    "canonicalize_positions",
    "compute_cause_indices",
    "compute_symmetry_classes",
    "compute_true_class_names",
    "compute_true_classes",
    "convert_plies_to_moves",
    "describe_canonicalization",
    "encode_positions",
    "find_best_move",
    "find_nearest_symmetric_position",
    "format_exact_result",
    "format_mate_distance",
    "get_class_names",
    "get_error_causes",
    "get_feature_names",
    "get_feature_titles",
    "get_game_outcome",
    "get_moves_to_mate",
    "group_by_endgame",
    "group_features_by_term",
    "is_fen_like",
    "is_pgn_start",
    "iter_pgn_games",
    "iter_successors",
    "list_canonical_positions",
    "parse_fens",
    "parse_legal_position",
    "parse_pasted_game",
    "probe_dtm",
    "split_epd",
]
