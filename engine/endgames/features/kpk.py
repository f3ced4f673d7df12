"""Features for king and pawn against king: the rule of the square, key squares and opposition.

Squares are given as (x, y) relative to the pawn. Most terms are a *lead* in tempi: the black king's distance to one
square, minus the white king's distance to another, plus 1 if White is to move. Distances are measured on an empty
board, so each term is only a heuristic, and the SVM has to learn when it decides the game.
"""

from .formulas import Feature, Term, make_thermometer_features

_KEY_SQUARE_FILE_OFFSETS = {"left": -1, "middle": 0, "right": 1}


def _format_absolute_difference(coordinate: str, target: int | str) -> str:
    if target == 0:
        return f"abs({coordinate})"
    if isinstance(target, int) and target < 0:
        return f"abs({coordinate} + {-target})"
    return f"abs({coordinate} - {target})"


def _format_king_distance(king: str, x: int | str, y: int | str) -> str:
    return f"max({_format_absolute_difference(f'{king}_x', x)}, {_format_absolute_difference(f'{king}_y', y)})"


def _format_lead(x: int | str, y: int | str) -> str:
    return f"{_format_king_distance('bk', x, y)} - {_format_king_distance('wk', x, y)} + white_to_move"


def _make_key_lead_term(side: str, x: int) -> Term:
    """Return the term for White's lead to the key square at file offset `x`."""
    # A diagonal is a king's only shortest path, so one obstacle on it costs a step.
    detour = f" - (key_y == 1) * (wk_y < 0) * (wk_x {'+' if x < 0 else '-'} wk_y == 0)" if x else ""
    return Term(
        f"key_lead_{side}",
        _format_lead(x, "key_y") + detour,
        f"White's lead to the {side} key square" + (", less 1 if the pawn is in the way" if x else ""),
    )


def _make_opposition_lead_term(side: str, x: int) -> Term:
    formula = f"{_format_king_distance('bk', x, 3)} - {_format_king_distance('wk', x, 1)} + white_to_move"
    if x:
        sign = "+" if x < 0 else "-"
        formula += f" - (wk_y < 0) * (wk_x {sign} wk_y == 0)"
        formula += f" + (bk_y < 1) * (bk_y {'+' if x < 0 else '-'} bk_x == 2)"
    return Term(
        f"opposition_lead_{side}",
        formula,
        f"White heads for the square below the {side} key square and Black for the one above it"
        + ("; a diagonal that the pawn blocks or attacks costs 1" if x else ""),
    )


_KEY_LEAD_NAMES = ", ".join(f"key_lead_{side}" for side in _KEY_SQUARE_FILE_OFFSETS)
_OPPOSITION_LEAD_NAMES = ", ".join(f"opposition_lead_{side}" for side in _KEY_SQUARE_FILE_OFFSETS)

TERMS = [
    *(
        Term(f"{king}_{offset}", f"{king}_{axis} - wp_{axis}", f"{axis}s {direction} the pawn")
        for king in ("wk", "bk")
        for offset, axis, direction in (("x", "file", "to the right of"), ("y", "rank", "ahead of"))
    ),
    Term("rook_pawn", "wp_file == 1", "the pawn is on the edge"),
    Term("wk_aside", "abs(wk_x)", "files between the white king and the pawn"),
    Term("bk_aside", "abs(bk_x)", "files between the black king and the pawn"),
    Term("same_side", "(wk_x * bk_x > 0) - (wk_x * bk_x < 0)", "1 if the kings share a side, -1 if opposite"),
    Term("wk_to_pawn", "max(wk_aside, abs(wk_y))", "king steps"),
    Term("bk_to_pawn", "max(bk_aside, abs(bk_y))", "king steps"),
    Term("wk_in_front", "(wk_x == 0) * (wk_y > 0)", "the white king stands in its pawn's way"),
    Term("bk_in_front", "(bk_x == 0) * (bk_y > 0)", "the black king stands in the pawn's way"),
    # The rule of the square
    Term(
        "outside_square",
        "max(bk_aside, 8 - bk_rank) - (8 - max(wp_rank, 3)) - 1 + white_to_move",
        "steps by which the black king misses the pawn's square, counting the move and the double step",
    ),
    Term(
        "behind_pawn",
        "white_to_move - 1 - bk_y + (wp_rank == 2)",
        "the same, counting ranks alone",
    ),
    Term(
        "pawn_hangs",
        "(bk_to_pawn == 1) * (wk_to_pawn > 1) * (1 - white_to_move)",
        "Black is to move, and only the black king is next to the pawn",
    ),
    Term("pawn_runs", "(outside_square > 0) * (1 - pawn_hangs)", "the rule of the square favours White"),
    # The race to the pawn
    Term(
        "pawn_lead",
        "bk_to_pawn + (bk_aside == bk_y) * (bk_y > 1) - wk_to_pawn + white_to_move",
        "White's lead to the pawn, plus 1 if the black king's diagonal crosses a square that it attacks",
    ),
    Term(
        "guard_lead",
        f"max(pawn_lead, {_format_lead(0, 2)} - 1 - 16 * max(wp_rank > 2, pawn_hangs))",
        "the better of that and, where a double step is possible, the lead to the pawn after it",
    ),
    Term("pawn_caught", "(guard_lead < 0) * (1 - pawn_runs)", "the pawn neither runs nor is guarded in time"),
    Term("wk_to_escort", "max(abs(wk_aside - 1), abs(wk_y - 1))", "steps to a square that the pawn attacks"),
    Term("escort_lead", "bk_to_pawn - wk_to_escort + white_to_move", "that against Black's way to the pawn"),
    # Key squares
    Term(
        "key_y",
        "2 - (wp_rank > 4) - (wp_rank > 6)",
        "how far ahead of the pawn its three key squares lie",
    ),
    *(_make_key_lead_term(side, x) for side, x in _KEY_SQUARE_FILE_OFFSETS.items()),
    Term("key_lead", f"max({_KEY_LEAD_NAMES})", "White's best lead to a key square"),
    Term("worst_key_lead", f"min({_KEY_LEAD_NAMES})", "White's worst lead to a key square"),
    Term("bk_above_keys", "bk_y - key_y", "ranks by which the black king is beyond the key squares"),
    Term("sixth_y", "max(key_y, 6 - wp_rank)", "how far ahead the sixth rank, or a later key square, lies"),
    Term(
        "sixth_lead",
        f"max({', '.join(_format_lead(x, 'sixth_y') for x in _KEY_SQUARE_FILE_OFFSETS.values())})",
        "White's best lead to the three squares there",
    ),
    Term(
        "corner_lead",
        "max(bk_file - 3, 8 - bk_rank) - max(abs(wk_file - 2), 7 - wk_rank) + white_to_move",
        "White heads for b7 or b8 and Black for a8, b8 or c8",
    ),
    Term("rook_pawn_lead", "rook_pawn * (min(corner_lead, 3) - 3) + 3", "that, up to 3; 3 for other pawns"),
    # Opposition and shouldering
    *(_make_opposition_lead_term(side, x) for side, x in _KEY_SQUARE_FILE_OFFSETS.items()),
    Term(
        "opposition_lead",
        f"(key_y == 2) * (1 - rook_pawn) * max({_OPPOSITION_LEAD_NAMES})",
        "the best of the three, for a pawn in its own half and off the edge",
    ),
    Term("file_gap", "abs(wk_file - bk_file)", "files between the kings"),
    Term("rank_gap", "abs(wk_rank - bk_rank)", "ranks between the kings"),
    *(
        Term(
            f"opposition_{name}",
            f"(max(file_gap, abs(bk_y - wk_y {sign} 2)) <= white_to_move) * (bk_above_keys {side} 0)",
            f"White has the opposition from {name}, or is a step from it and to move, facing the key squares",
        )
        for name, sign, side in (("below", "-", ">"), ("above", "+", "<"))
    ),
    Term(
        "distant_opposition",
        "(file_gap <= white_to_move) * (rank_gap % 2 == white_to_move)",
        "the same at any distance, anywhere",
    ),
    Term("file_lead", "bk_aside - wk_aside + white_to_move", "White's lead to the pawn's file"),
    Term(
        "rank_lead",
        "abs(bk_above_keys) - abs(wk_y - key_y) + white_to_move",
        "White's lead to the key squares' rank",
    ),
    Term(
        "shoulder",
        "(same_side > 0) * min(rank_lead, file_lead + 1)",
        "how well the white king keeps the black one away, when both come from one side",
    ),
]

# A weight of 2 marks the threshold at which a textbook rule changes its predicted outcome.
FEATURES = [
    Feature("white_to_move"),
    Feature("rook_pawn"),
    *make_thermometer_features("wp_rank", 2, 7, 1.5),
    *make_thermometer_features("wk_aside", 0, 3),
    *make_thermometer_features("bk_aside", 0, 3),
    *make_thermometer_features("same_side", -1, 1),
    *make_thermometer_features("bk_y", 0, 1),
    *make_thermometer_features("bk_rank", 7, 8),
    *make_thermometer_features("bk_to_pawn", 1, 4),
    Feature("wk_in_front", weight=1.5),
    Feature("bk_in_front"),
    *make_thermometer_features("outside_square", -2, 2),
    *make_thermometer_features("behind_pawn", -1, 2),
    Feature("pawn_hangs", weight=2),
    Feature("pawn_runs", weight=3),
    *make_thermometer_features("pawn_lead", -2, 2),
    *make_thermometer_features("guard_lead", -2, 1),
    Feature("pawn_caught", weight=2),
    *make_thermometer_features("escort_lead", -2, 2, 1.5),
    *make_thermometer_features("key_lead", -1, 1),
    *make_thermometer_features("key_lead", 1, 2, 2),
    *make_thermometer_features("worst_key_lead", -1, 2),
    *make_thermometer_features("bk_above_keys", -2, 2),
    *make_thermometer_features("sixth_lead", 0, 3),
    *make_thermometer_features("rook_pawn_lead", -1, 0),
    *make_thermometer_features("rook_pawn_lead", 0, 1, 2),
    *make_thermometer_features("rook_pawn_lead", 1, 3),
    *make_thermometer_features("opposition_lead", 0, 1),
    *make_thermometer_features("opposition_lead", 1, 2, 2),
    *make_thermometer_features("file_gap", 0, 3),
    Feature("opposition_below", weight=2),
    Feature("opposition_above", weight=1.5),
    Feature("distant_opposition"),
    *make_thermometer_features("file_lead", -2, 3),
    *make_thermometer_features("rank_lead", -1, 3),
    *make_thermometer_features("shoulder", 0, 3),
]
