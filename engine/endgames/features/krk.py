"""Features for king and rook against king: distances, edges, and the box to which the rook confines the black king."""

from .formulas import Feature, Term, make_one_hot_features, make_thermometer_features

_PIECE_PAIRS = {"kings": ("wk", "bk"), "wk_rook": ("wk", "wr"), "bk_rook": ("bk", "wr")}
_PIECES = ("wk", "wr", "bk")


def _format_conditional(condition: str, if_true: str, if_false: str) -> str:
    return f"{condition} * {if_true} + (1 - {condition}) * {if_false}"


def _make_distance_terms(name: str, first: str, second: str) -> list[Term]:
    distances = f"{name}_files, {name}_ranks"
    return [
        Term(f"{name}_files", f"abs({first}_file - {second}_file)", "files apart"),
        Term(f"{name}_ranks", f"abs({first}_rank - {second}_rank)", "ranks apart"),
        Term(f"{name}_distance", f"max({distances})", "king steps apart"),
        Term(f"{name}_offset", f"min({distances})", "steps from sharing a file or a rank"),
    ]


def _make_edge_terms(name: str) -> list[Term]:
    edge_distances = f"{name}_file_edge, {name}_rank_edge"
    return [
        Term(f"{name}_file_edge", f"min({name}_file - 1, 8 - {name}_file)", "steps to file a or h"),
        Term(f"{name}_rank_edge", f"min({name}_rank - 1, 8 - {name}_rank)", "steps to rank 1 or 8"),
        Term(f"{name}_edge", f"min({edge_distances})", "steps to the nearest edge"),
        Term(f"{name}_corner", f"max({edge_distances})", "steps to the nearest corner"),
    ]


def _make_box_terms(axis: str, other_axis: str, dimension: str) -> list[Term]:
    """Return the terms for how the rook confines the black king along `axis`, "file" or "rank"."""
    wk, wr, bk = (f"{piece}_{axis}" for piece in _PIECES)
    centre = f"centre_{axis}"
    return [
        Term(
            f"box_{dimension}",
            f"max(({bk} >= {wr}) * (8 - {wr}), ({bk} <= {wr}) * ({wr} - 1))",
            f"{axis}s on the black king's side of the rook; on the larger side if they share a {axis}",
        ),
        Term(
            f"{axis}_screened",
            f"({wk} == {wr}) * ((wk_{other_axis} - wr_{other_axis}) * (wk_{other_axis} - bk_{other_axis}) <= 0)",
            f"the white king stands on the rook's {axis}, between the rook and the black king's {other_axis}",
        ),
        Term(f"closed_{dimension}", f"max(box_{dimension}, 8 * {axis}_screened)", f"box_{dimension}, or 8 if screened"),
        Term(centre, f"4 + ({wk} <= {bk})", f"the middle {axis} that leads away from the white king"),
        Term(
            f"inward_{axis}",
            f"{bk} + ({bk} < {centre}) * ({bk} + 1 != {wr}) - ({bk} > {centre}) * ({bk} - 1 != {wr})",
            f"the black king's {axis}, one nearer to that unless it would be the rook's",
        ),
        Term(f"inward_rook_{axis}s", f"abs(inward_{axis} - {wr})", f"{axis}s from there to the rook"),
        Term(
            f"rook_{axis}_inside",
            f"({wr} - {bk}) * (1 - 2 * ({bk} > 4))",
            f"the rook's {axis}, counted from the black king's towards the far edge",
        ),
        Term(
            f"rook_{axis}_forward",
            f"{wr} + ({bk} < {wk}) * (9 - 2 * {wr})",
            f"the rook's {axis}, counted from the edge behind the white king",
        ),
        Term(
            f"wk_{axis}_outside",
            f"({wk} - {wr}) * (1 - 2 * ({bk} > {wr}))",
            f"{axis}s by which the white king is outside the box",
        ),
    ]


TERMS = [
    *(term for name, pair in _PIECE_PAIRS.items() for term in _make_distance_terms(name, *pair)),
    *_make_box_terms("file", "rank", "width"),
    *_make_box_terms("rank", "file", "height"),
    *(term for name in (*_PIECES, "inward") for term in _make_edge_terms(name)),
    Term("box_short", "min(box_width, box_height)", "the box's shorter side"),
    Term("box_long", "max(box_width, box_height)", "its longer side"),
    Term("wk_diagonal", "wk_file == wk_rank", "the white king is on the diagonal of the fold"),
    Term("bk_reach", "max(bk_file, bk_rank)", "how far the black king is from a1, counted from 1"),
    Term("knight_apart", "(kings_distance == 2) * (kings_offset == 1)", "the kings are a knight's move apart"),
    Term("rook_lag", "wk_rook_distance - bk_rook_distance", "how much nearer the rook the black king is"),
    Term("rook_loose", "(bk_rook_distance <= 2) * (rook_lag > 0)", "it is nearer, and within two steps"),
    Term("rook_exposed", "(bk_rook_distance <= 3) * (rook_lag > 0)", "it is nearer, and within three"),
    Term("rook_stranded", "rook_exposed * (rook_lag > 1)", "the same, by two steps or more"),
    Term("loose_edge", "rook_loose * (wr_edge + 1)", "where a loose rook stands; else 0"),
    Term("exposed_edge", "rook_exposed * (wr_edge + 1)", "where an exposed rook stands; else 0"),
    Term("safe_box_long", "max(box_long, 8 * rook_exposed)", "box_long, or 8 if the rook is exposed"),
    Term("low_box_height", "max(box_height, 8 * (bk_rank >= wr_rank))", "8 unless the box is below the rook"),
    Term("inward_lag", "wk_rook_distance - max(inward_rook_files, inward_rook_ranks)", "rook_lag from there"),
    Term("rook_above", "wr_rank - wk_rank", "ranks by which the rook is above the white king"),
    Term("rook_under", "(wk_rook_files == 0) * (rook_above < 0)", "it is straight below the white king"),
    Term("rook_left", "(wk_rook_ranks == 0) * (wr_file < wk_file)", "it is straight to the king's left"),
    Term("edge_is_rank", "bk_rank_edge <= bk_file_edge", "the black king's nearest edge is a rank"),
    Term(
        "rook_along_edge",
        _format_conditional("edge_is_rank", "rook_file_inside", "rook_rank_inside"),
        "the rook's place along that edge",
    ),
    Term("kings_sideways", "kings_files >= kings_ranks", "the kings are no more ranks than files apart"),
    Term(
        "rook_forward",
        _format_conditional("kings_sideways", "rook_file_forward", "rook_rank_forward"),
        "the rook's place in the direction from the white king to the black one",
    ),
    Term("box_narrow", "box_width < box_height", "the rook's file confines more than its rank"),
    Term(
        "wk_outside",
        _format_conditional("box_narrow", "wk_file_outside", "wk_rank_outside"),
        "how far the white king is outside the line that confines more",
    ),
]

#: Whether the rook is lost depends only on short distances, not on direction.
FEATURES = [
    *make_thermometer_features("kings_distance", 2, 4),
    *make_thermometer_features("wk_rook_distance", 1, 4),
    *make_thermometer_features("bk_rook_distance", 1, 4),
    *(feature for name in _PIECE_PAIRS for feature in make_thermometer_features(f"{name}_offset", 0, 4)),
    *(
        feature
        for name in _PIECES
        for target in ("edge", "corner")
        for feature in make_thermometer_features(f"{name}_{target}", 0, 3, 0.5)
    ),
]

#: The depth to mate depends on the exact squares, and mostly on how confined the black king is. A large weight
#: separates the positions on the two sides of a threshold in feature space. The weights come from cross-validation.
DETAILED_FEATURES = [
    # The kings
    *make_thermometer_features("wk_file", 1, 4, 3),
    *make_thermometer_features("wk_rank", 1, 4, 3.5),
    *make_thermometer_features("wk_corner", 0, 3),
    Feature("wk_diagonal", weight=1.25),
    *make_thermometer_features("bk_file", 1, 8, 0.75),
    *make_thermometer_features("bk_rank", 1, 8),
    *make_thermometer_features("bk_reach", 2, 6, 1.5),
    *make_thermometer_features("kings_distance", 2, 4, 0.5),
    Feature("knight_apart", weight=1.25),
    # The black king's path to the centre
    *make_thermometer_features("inward_file", 1, 8),
    *make_thermometer_features("inward_rank", 1, 4, 4.75),
    *make_thermometer_features("inward_rank", 4, 8, 1.25),
    *make_thermometer_features("inward_file_edge", 0, 3, 1.5),
    *make_thermometer_features("inward_edge", 0, 3, 1.75),
    *make_thermometer_features("inward_rook_files", 1, 3, 0.5),
    *make_thermometer_features("inward_rook_ranks", 1, 2),
    # The rook crosses the board in one move, so its exact file and rank matter more than their distance.
    *make_one_hot_features("wr_file", 1, 8),
    *make_one_hot_features("wr_rank", 1, 8, 1.25),
    *make_thermometer_features("wr_file_edge", 2, 3, 1.25),
    *make_thermometer_features("wr_rank_edge", 2, 3, 1.75),
    *make_thermometer_features("rook_along_edge", -3, 3, 0.5),
    *make_thermometer_features("rook_forward", 1, 8, 0.5),
    *make_thermometer_features("rook_above", -3, 3, 0.25),
    *make_thermometer_features("wk_rook_files", 0, 4, 0.25),
    *make_thermometer_features("bk_rook_ranks", 0, 4, 0.25),
    *make_thermometer_features("bk_rook_offset", 0, 6, 0.25),
    # The box
    *make_thermometer_features("box_short", 1, 3, 4.75),
    *make_thermometer_features("box_short", 3, 4, 1.5),
    *make_thermometer_features("box_long", 1, 4, 1.5),
    *make_thermometer_features("box_width", 1, 7),
    *make_thermometer_features("box_height", 1, 7),
    *make_thermometer_features("closed_width", 1, 4, 2.25),
    *make_thermometer_features("closed_height", 1, 4, 1.75),
    *make_thermometer_features("low_box_height", 1, 4, 1.5),
    *make_thermometer_features("safe_box_long", 1, 5, 2),
    *make_thermometer_features("wk_outside", -2, 3, 0.25),
    *map(Feature, ("file_screened", "rank_screened", "rook_under", "rook_left")),
    # Whether the black king can gain a tempo by attacking the rook
    *make_thermometer_features("bk_rook_distance", 1, 3),
    *make_thermometer_features("bk_rook_distance", 3, 7, 0.5),
    *make_thermometer_features("wk_rook_distance", 1, 2),
    *make_thermometer_features("rook_lag", -2, 3, 0.25),
    *make_thermometer_features("inward_lag", -1, 3, 0.5),
    Feature("rook_stranded", weight=1.25),
    *make_thermometer_features("loose_edge", 0, 3, 2),
    *make_thermometer_features("exposed_edge", 0, 4),
]
