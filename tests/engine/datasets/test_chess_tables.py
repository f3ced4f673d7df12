"""Detection of chess tables in every notation, with no false positive on ordinary tables."""

import chess
import numpy as np
import pytest
from support import render_dataset_notes

from endgame_svm.engine.datasets import DatasetRequirements
from endgame_svm.engine.datasets.chess.builtin import build_endgame_dataset, format_endgame_table
from endgame_svm.engine.datasets.loading import load_dataset
from endgame_svm.engine.datasets.options import ReadOptions
from endgame_svm.engine.endgames.endgame import KPK, KRK
from endgame_svm.engine.endgames.outcomes import DEPTH_CLASSES


def format_square_row(row):
    return [row[n] + row[n + 1] for n in (0, 2, 4)]


def format_numeric_row(row):
    return [" abcdefgh".index(cell) if cell.isalpha() else cell for cell in row[:6]]


def board(row, piece="R"):
    board = chess.Board(None)
    for square, symbol in zip(format_square_row(row), f"K{piece}k", strict=True):
        board.set_piece_at(chess.parse_square(square), chess.Piece.from_symbol(symbol))
    board.turn = row[6] == "w"
    return board


def format_outcome_row(row):
    return "draw" if row[-1] == "draw" else "win"


def assert_same(dataset, endgame, step, target="outcome"):
    expected = build_endgame_dataset(endgame, target)
    assert (dataset.encoder.endgame, dataset.encoder.target) == (endgame, target)
    assert dataset.values.dtype == np.int8
    assert np.array_equal(dataset.values, expected.values[::step])
    classes = np.array(dataset.classes)[dataset.labels]
    assert np.array_equal(classes, np.array(expected.classes)[expected.labels[::step]])


@pytest.mark.parametrize("target", ["outcome", "depth"])
def test_shared_samples_load_identically(shared_directory, target):
    paths = [path for path in (shared_directory / "samples").iterdir() if path.suffix != ".md"]
    assert len(paths) == 6
    for path in paths:
        assert_same(load_dataset(ReadOptions(str(path)), DatasetRequirements(target)), KRK, 70, target)


@pytest.mark.parametrize("endgame", [KRK, KPK])
def test_full_endgame_table_loads(load, endgame):
    dataset = load(format_endgame_table(endgame), target="depth")
    assert_same(dataset, endgame, 1, "depth")
    assert dataset.classes == build_endgame_dataset(endgame, "depth").classes


@pytest.mark.parametrize(
    "format_row",
    [
        lambda n, row: [cell.upper() for cell in row],
        lambda n, row: [row[6], *row[:6]],
        lambda n, row: [n + 1, *row],
        lambda n, row: [70 * n + 5, *row],
        lambda n, row: [*format_square_row(row), format_outcome_row(row)],
        lambda n, row: [*format_numeric_row(row), row[6]],
        lambda n, row: [*format_numeric_row(row), DEPTH_CLASSES.index(row[6]) - 1],
        lambda n, row: [1 + (row[6] == "draw"), *format_numeric_row(row)],
        lambda n, row: [*row[:6], "=" if row[6] == "draw" else "1-0"],
        lambda n, row: [board(row).fen(), format_outcome_row(row)],
        lambda n, row: [row[6], board(row).mirror().epd()],
    ],
)
def test_position_notations_load_identically(load, krk_rows, format_row):
    assert_same(load([format_row(n, row) for n, row in enumerate(krk_rows)]), KRK, 70)


def test_libsvm_coordinates_load_as_positions(load, krk_rows):
    pairs = [" ".join(f"{n}:{x}" for n, x in enumerate(format_numeric_row(row), 1)) for row in krk_rows]
    dataset = load([[f"{1 if row[6] == 'draw' else -1} {line}"] for row, line in zip(krk_rows, pairs, strict=True)])
    assert_same(dataset, KRK, 70)
    assert "-1 = win, 1 = draw" in render_dataset_notes(dataset)


def test_header_sets_column_order_and_extra_columns_are_excluded(load, krk_rows):
    header = ["wk_file", "wk_rank", "wr_file", "wr_rank", "bk_file", "bk_rank", "result"]
    assert_same(load([row[::-1] for row in [header, *krk_rows]]), KRK, 70)
    dataset = load([[*header, "remark"]] + [[*row, "checked"] for row in krk_rows])
    assert_same(dataset, KRK, 70)
    assert "“remark” is no part of the position" in render_dataset_notes(dataset)


@pytest.mark.parametrize(
    "format_row",
    [
        lambda row: [*format_square_row(row), *row[6:]],
        lambda row: [*format_numeric_row(row), int(row[6] == "w"), int(row[7] == "draw")],
        lambda row: [board(row, "P").fen(), row[7]],
    ],
)
def test_pawn_notations_load_identically(load, kpk_rows, format_row):
    assert_same(load(list(map(format_row, kpk_rows))), KPK, 401)


def test_symmetric_positions_share_group(load, krk_rows):
    mirrored = [[board(row).transform(chess.flip_horizontal).fen(), row[6]] for row in krk_rows]
    groups = load([[board(row).fen(), row[6]] for row in krk_rows] + mirrored).compute_groups()
    assert np.array_equal(groups[:401], groups[401:])


def test_rook_to_move_rows_are_excluded(load, krk_rows):
    dataset = load(
        [[board(row).fen(), format_outcome_row(row)] for row in krk_rows] + [["7k/8/8/8/8/8/8/KR6 w", "win"]]
    )
    assert_same(dataset, KRK, 70)
    assert "left out: 1" in render_dataset_notes(dataset)


def test_inconsistent_result_codes_stay_plain_classes(load, get_load_error, krk_rows):
    rows = [[*row[:6], int(row[6] == "draw" or n == 300)] for n, row in enumerate(krk_rows)]
    schema = load(rows).schema
    assert (schema.encoder.endgame, schema.encoder.target, schema.classes) == (KRK, None, ("1", "0"))
    assert "--target depth" in get_load_error(rows, target="depth")


def test_depth_target_without_depths_raises(get_load_error, krk_rows):
    assert "--target depth" in get_load_error([[*row[:6], format_outcome_row(row)] for row in krk_rows], target="depth")


@pytest.mark.parametrize("format_row", [lambda row: row[:6], format_numeric_row])
@pytest.mark.parametrize(
    ("invalid_row", "expected_message"),
    [
        ("a,1,b,3,a,2,draw", "kings cannot stand next to each other"),
        ("a,1,a,1,c,2,draw", "three different squares"),
        ("a,1,c,2,c,2,draw", "three different squares"),
        ("a,9,b,3,c,2,draw", "squares of the board"),
        ("a,1,b,3,c,2,ten", "labelled “ten”, but the tablebase says “draw”"),
        ("a,1,b,3,c,2,drw", "labelled “drw”"),
    ],
)
def test_invalid_rows_are_listed_by_line(load, get_load_error, krk_rows, format_row, invalid_row, expected_message):
    rows = [[*format_row(row), row[6]] for row in krk_rows + [invalid_row.split(",")] * 7]
    message = get_load_error(rows)
    for part in "line 402, 403, 404, 405, 406, … (7 in all)", expected_message, "--plain":
        assert part in message
    assert load(rows, plain=True).encoder.endgame is None


@pytest.mark.parametrize("count", [12, 40, 500])
@pytest.mark.parametrize("max_value", [3, 5, 8])
@pytest.mark.parametrize("classes", [(0, 1), ("win", "draw"), ("win", "draw", "loss"), ("one", "two")])
def test_six_small_integers_load_as_tabular(load, count, max_value, classes):
    rows = np.random.default_rng(count).integers(1, max_value + 1, (count, 6)).tolist()
    dataset = load([[*row, classes[n % len(classes)]] for n, row in enumerate(rows)], label_column="7")
    assert (dataset.encoder.endgame, dataset.values.tolist()) == (None, rows)
