"""Alignment of test files, prediction files and arrays with a model's schema."""

import io
import random

import numpy as np
import pandas
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import dump_svmlight_file, load_digits
from support import render_dataset_notes

from endgame_svm.engine.common.errors import DataError
from endgame_svm.engine.datasets import format_endgame_table
from endgame_svm.engine.datasets.chess.encoder import ChessEncoder
from endgame_svm.engine.datasets.dataset import DatasetSchema
from endgame_svm.engine.datasets.in_memory import align_rows_from_memory, build_dataset_from_memory
from endgame_svm.engine.datasets.loading import read_rows
from endgame_svm.engine.datasets.options import ReadOptions
from endgame_svm.engine.endgames.endgame import KPK, KRK
from endgame_svm.engine.endgames.outcomes import OUTCOME_CLASSES, Target
from endgame_svm.engine.endgames.position import Position
from endgame_svm.engine.endgames.tablebase import list_legal_positions

BODY = "1,0.5,red,yes\n2,1.5,blue,no\n3,2.5,red,no\n4,3.5,blue,yes\n"
TRAIN = "id,size,colour,class\n" + BODY
ROOK = DatasetSchema(ChessEncoder(KRK, Target.OUTCOME), OUTCOME_CLASSES)
FEN = "8/8/8/8/8/1R6/2k5/K7 b - - 0 1"


def dataset_from_arrays(rows, labels):
    return build_dataset_from_memory(rows, labels, ReadOptions(""))


def values_from_array(rows, schema):
    return align_rows_from_memory(rows, schema).values


@pytest.fixture
def read(write_file):
    return lambda content, schema, **options: read_rows(ReadOptions(write_file(content, "rows.txt"), **options), schema)


@pytest.mark.parametrize("train", [TRAIN, BODY])
@pytest.mark.parametrize("test", ["9,7.5,red,no\n", "id,size,colour,class\n9,7.5,red,no\n", "9,7.5,RED,No,\n"])
def test_test_file_is_appended(load, train, test):
    dataset = load(train, test=test)
    assert (len(dataset), dataset.test_row_count, dataset.values[-1].tolist()) == (5, 1, [7.5, 1])
    assert dataset.classes[dataset.labels[-1]] == "no"


def test_test_file_uses_training_label_column(load):
    dataset = load("1,5.5,0\n0,6.5,0\n", test="0,7.5,1\n", label_column="1")
    assert dataset.values[-1].tolist() == [7.5, 1]


@pytest.mark.parametrize(
    ("test", "expected"),
    [
        ("9,7.5,red,no\n9,7.5,red,maybe\n", "Line 2 has the class “maybe”"),
        ("no,9,7.5,red\n", "Column 4 is the label's place, but “red” is no class"),
        ("9,7.5,red\n", "no label column"),
        ("size,colour\n7.5,red\n", "no label column"),
        ("size,class\n7.5,no\n", "“colour” is missing"),
        ("9,big,red,no\n", "“big” in “column 2” is not a number"),
    ],
)
def test_invalid_test_file_error_names_file(get_load_error, test, expected):
    message = get_load_error(TRAIN, test=test)
    assert "test.csv" in message
    assert expected in message


def test_unknown_category_encodes_as_zeros(load):
    dataset = load(TRAIN, test="9,7.5,green,no\n")
    assert dataset.encoder.encode_rows(dataset.values)[-1].tolist() == [7.5, 0, 0]
    assert "training never saw" in render_dataset_notes(dataset)


def test_libsvm_files_may_differ_in_width(load, read):
    narrow = "1 1:1\n0 2:2\n"
    wide = "1 1:3\n0 3:4\n"
    assert load(narrow, test=wide).values.tolist() == [[1, 0], [0, 2], [3, 0], [0, 0]]
    assert "does not have are left out: 1" in render_dataset_notes(load(narrow, test=wide))
    assert load(wide, test=narrow).values.tolist() == [[3, 0, 0], [0, 0, 4], [1, 0, 0], [0, 2, 0]]
    assert read(wide, load(narrow).schema).values.tolist() == [[3, 0], [0, 0]]
    with pytest.raises(DataError, match="beyond the 2 inputs"):
        read(wide, load("a,b,class\n1.5,2.5,1\n3.5,4.5,0\n").schema)
    assert read(narrow, load("1 0:1\n0 2:2\n").schema).values.tolist() == [[0, 1, 0], [0, 0, 2]]


def test_chess_test_file_may_use_other_notation(load, krk_rows):
    for test in f"{FEN},draw\n", "a1,b3,c2,draw\n", "1,1,2,3,3,2,0\n":
        dataset = load(krk_rows, test=test)
        assert (dataset.test_row_count, dataset.values[-1].tolist(), dataset.labels[-1]) == (1, [0, 17, 10, 0], 0)


@pytest.mark.parametrize(
    ("content", "labels"),
    [
        ("7.5,red\n", None),
        ("9,7.5,red,?\n", None),
        ("9,7.5,red\n", None),
        ("1,7.5,red,maybe\n2,7.5,red,No\n3,7.5,red,no\n", ["maybe", "no", "no"]),
        ("Colour,remark,Size\nred,new,7.5\n", None),
        ("class,colour,size\nyes,red,7.5\n", ["yes"]),
    ],
)
def test_read_rows_aligns_with_schema(load, read, content, labels):
    rows = read(content, load(TRAIN).schema)
    assert (rows.values[0].tolist(), rows.labels and rows.labels.to_list()) == ([7.5, 1], labels)


def test_headerless_model_accepts_file_with_header(load, read):
    rows = read(",a,b\n0,7.5,1\n1,8.5,2\n", load("0.5,2,x\n1.5,3,y\n").schema)
    assert rows.values.tolist() == [[7.5, 1], [8.5, 2]]


def test_extra_column_is_ambiguous(load, read):
    schema = load(TRAIN).schema
    with pytest.raises(DataError, match="5 columns, and training had 4, of which 2 were inputs"):
        read("x,9,7.5,red,no\n", schema)
    assert read("x,9,7.5,red,no\n", schema, ignore=("1",)).values.tolist() == [[7.5, 1]]


@pytest.mark.parametrize("endgame", [KRK, KPK])
def test_fen_rows_match_python_chess(read, endgame):
    rows = random.Random(0).choices(list_legal_positions(endgame), k=600)
    positions = [Position.from_row(endgame, row) for row in rows]
    fens = [(p.with_colors_swapped() if n % 2 else p).to_fen() for n, p in enumerate(positions)]
    actual = read("\n".join(["FEN", *fens]), DatasetSchema(ChessEncoder(endgame, Target.OUTCOME), OUTCOME_CLASSES))
    assert np.array_equal(actual.values, np.vstack([Position.from_fen(fen).array for fen in fens]))
    assert (actual.id_columns["fen"], actual.labels, actual.lines[0]) == (fens, None, 2)


@pytest.mark.parametrize(
    ("fen", "expected_message"),
    [
        (FEN.replace("R", "P"), "not of the endgame"),
        (FEN.replace("R", "N"), "one rook or one pawn"),
        (FEN.replace("1R6", "RR6"), "one rook or one pawn"),
        (FEN.replace("2k5", "k7"), "kings cannot stand"),
        (FEN.replace("1R6/2k5", "1R7/2k4"), "not a FEN"),
        (FEN.split()[0], "who is to move"),
        ("hello", "not a FEN"),
    ],
)
def test_invalid_fen_error_names_line(read, fen, expected_message):
    with pytest.raises(DataError, match=f"line 3 .*{expected_message}"):
        read(f"{FEN}\n\n{fen}\n{FEN}\n", ROOK)


def test_read_rows_accepts_chess_tables(read, krk_rows):
    assert read(krk_rows, ROOK).labels.to_list() == ["draw"] * 40 + ["win"] * 361
    assert read([row[:6] for row in krk_rows], ROOK).labels is None
    assert read("a,1,b,3,h,8,w\n", ROOK).values.tolist() == [[0, 17, 63, 1]]


def test_arrays_load():
    dataset = dataset_from_arrays([[0.5, "red"], [1.5, "blue"]], np.array([-1.0, 1.0]))
    assert (dataset.values.tolist(), dataset.classes) == ([[0.5, 1], [1.5, 0]], ("1", "-1"))
    assert values_from_array([[2, "blue"], [3, "green"]], dataset.schema).tolist() == [[2, 0], [3, -1]]
    for rows in [[1, 1, 2, 3, 3, 2]], [list("a1b3c2")], [[FEN]]:
        assert values_from_array(rows, ROOK).tolist() == [[0, 17, 10, 0]]


def test_array_columns_are_never_excluded():
    rows = [[n, f"name {n}"] for n in range(12)]
    assert dataset_from_arrays(rows, [True, False] * 6).values.shape == (12, 2)


@pytest.mark.parametrize(
    "rows",
    [[1, 2], [[1]], [[1, 2], [3]], [[np.inf, 1]], [[1, "a"]], [], None, "12"],
)
def test_invalid_arrays_raise(rows):
    for schema in dataset_from_arrays(np.eye(2), [0, 1]).schema, ROOK:
        with pytest.raises(DataError):
            values_from_array(rows, schema)


@pytest.mark.parametrize("labels", [[0], [1, 1], [0, np.nan], [[0, 1]], ["a", None], [1, "1"], [{}, {}]])
def test_invalid_labels_raise(labels):
    with pytest.raises(DataError):
        dataset_from_arrays(np.eye(2), labels)


def test_unlabelled_file_uses_training_layout(load, read):
    schema = load([[n + 1, n / 3, n / 7, n % 3 // 2, n % 2] for n in range(20)]).schema
    rows = read("41,0.5,1.5,1\n42,2.5,3.5,0\n", schema)
    assert (rows.values.tolist(), rows.labels, rows.id_columns) == (
        [[0.5, 1.5, 1], [2.5, 3.5, 0]],
        None,
        {"id": ["41", "42"]},
    )


@pytest.mark.parametrize("header", [True, False])
def test_ignored_column_is_not_used_as_label(load, read, get_load_error, header):
    rows = [["x", "sex", "class"]] * header + [[n / 3, n % 3 // 2, n % 2] for n in range(20)]
    unlabelled = [row[:2] for row in rows]
    assert read(unlabelled, load(rows, ignore=("#2",)).schema).labels is None
    assert "no label column" in get_load_error(rows, ignore=("#2",), test=unlabelled)


def test_libsvm_like_header_matches_by_name(load, read):
    schema = load("feature 1,feature 2,label\n1.5,2.5,a\n3.5,4.5,b\n").schema
    with pytest.raises(DataError, match="“feature 1” is missing"):
        read("height,width\n1.5,2.5\n3.5,4.5\n", schema)


def test_new_file_uses_training_decimal_mark(load, read):
    schema = load("x;z;class\n1,5;2;a\n2,5;4;b\n").schema
    assert read("x;z\n1,250;4.396\n", schema).values.tolist() == [[1.25, 4396]]


@pytest.mark.parametrize("trained_from_zero", [True, False])
def test_other_coordinate_origin_is_ambiguous(load, read, trained_from_zero):
    rows, labels = load_digits(return_X_y=True)
    files = {zero: io.BytesIO() for zero in (True, False)}
    for zero, file in files.items():
        dump_svmlight_file(rows[:500], labels[:500], file, zero_based=zero)
    dataset = load(files[trained_from_zero].getvalue())
    other = files[not trained_from_zero].getvalue()
    with pytest.raises(DataError, match="one from 0 and one from 1") as exception_info:
        read(other, dataset.schema)
    assert np.array_equal(
        read(other, dataset.schema, shift_indices=exception_info.value.options[0].value).values, dataset.values
    )


def test_libsvm_rows_to_predict_need_no_labels(load, read):
    rows = read("1:3 2:4\n2:5\n", load("1 1:1\n0 2:2\n").schema)
    assert (rows.values.tolist(), rows.labels) == ([[3, 4], [0, 5]], None)
    assert read("1:3\n2:5\n", load("1 1:1\n0 2:2\n").schema).values.tolist() == [[3, 0], [0, 5]]


NAMED = {
    "numbers": [["a", "b", "c", "class"], *([n / 3, n / 7, n % 3, n % 2] for n in range(1, 13))],
    "numbered": [["0", "1", "2", "3"], *([n / 3, n / 7, n / 9, "ab"[n % 2]] for n in range(20, 32))],
    "words": [
        ["a", "b", "c", "class"],
        *(["xy"[n % 2], "xyz"[n % 3], "yx"[n % 5 % 2], "xy"[n // 7]] for n in range(12)),
    ],
    "chess": [[*"pqrstu", "class"], *(line.split(",") for line in format_endgame_table(KRK).splitlines()[::1400])],
}


@settings(max_examples=150)
@given(st.sampled_from(sorted(NAMED)), st.booleans(), st.data())
def test_changed_named_columns_give_same_rows_or_raise(load, read, kind, as_frame, data):
    header, *body = NAMED[kind]
    dataset = load(NAMED[kind], header=True)
    kept = data.draw(st.permutations(range(len(header))))[data.draw(st.integers(0, 2)) :]
    renamings = st.sampled_from([str, str, str, str, str, str.upper, "new {}".format])
    names = [data.draw(renamings)(header[n]) for n in kept]
    rows = [[row[n] for n in kept] for row in body]
    complete = set(header[:-1]) <= set(map(str.lower, names))
    try:
        if as_frame:
            actual = align_rows_from_memory(pandas.DataFrame(rows, columns=names), dataset.schema)
        else:
            actual = read([names, *rows], dataset.schema)
    except DataError:
        assert not complete
    else:
        assert complete
        assert np.array_equal(actual.values, dataset.values)
