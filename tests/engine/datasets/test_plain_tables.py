"""Inference of the header, label and column types, and the errors for ambiguous tables."""

import re

import numpy as np
import pytest
from sklearn.datasets import load_digits, load_iris, load_wine
from support import render_dataset_notes

from endgame_svm.engine.datasets.options import ReadOptions
from endgame_svm.engine.datasets.preview import preview_file
from endgame_svm.engine.svm import TargetType

ROWS = [[round(n * 0.37 % 5, 2), round(n * 1.3 % 7, 1), "ab"[n % 2]] for n in range(1, 21)]
NUMBERS = [row[:2] for row in ROWS]


def get_column_names(dataset):
    return [column.name for column in dataset.encoder.columns]


@pytest.mark.parametrize("loader", [load_iris, load_wine, load_digits])
@pytest.mark.parametrize("header", [True, False])
def test_sklearn_datasets_load(load, loader, header):
    data = loader()
    rows = [[*row, label] for row, label in zip(data.data[:300], data.target, strict=False)]
    dataset = load([[*data.feature_names, "class"]] * header + rows)
    assert np.array_equal(dataset.values, data.data[:300])
    assert np.array_equal(dataset.labels, data.target[:300])


def test_label_in_first_column_is_inferred(load):
    rows, labels = load_wine(return_X_y=True)
    dataset = load(np.column_stack([labels, rows]).tolist())
    assert np.array_equal(dataset.values, rows)
    assert "“column 1” is taken as the label" in render_dataset_notes(dataset)
    assert load([["Class", "x", "z"]] + [[k, x, int(z) % 2] for x, z, k in ROWS]).schema.label_name == "Class"


@pytest.mark.parametrize(
    "rows",
    [
        [[k, x, int(z) % 3] for x, z, k in ROWS],
        [[n % 3, x, n % 2] for n, (x, _, _) in enumerate(ROWS)],
        [[n % 7, n % 2, n % 3 % 2] for n in range(1, 40)],
        [["sex", "x", "price"]] + [[k, x, z] for x, z, k in ROWS],
    ],
)
def test_ambiguous_label_raises(load, get_load_error, rows):
    assert re.search(r"For “[\w ]+” \(\w: \d+, .*?\), give --label-column '#1'", get_load_error(rows))
    assert len(load(rows, label_column="#1").encoder.columns) == 2


def test_label_column_name_takes_priority_over_index(load, get_load_error):
    rows = [["2", "x", "z"]] + [[k, x, z] for x, z, k in ROWS]
    assert load(rows, label_column="2", header=True).classes == ("a", "b")
    assert load([["3", "x", "z"], *ROWS], label_column="#3", header=True).schema.label_name == "z"
    assert "no column “w”" in get_load_error(rows, label_column="w", header=True)


@pytest.mark.parametrize("first", [["x", 2020, "kind"], ["oops", 1.3, "a"], [400, 410, "kind"]])
def test_ambiguous_header_raises(load, get_load_error, first):
    assert "--header or --no-header" in get_load_error([first, *ROWS])
    assert len(load([first, *ROWS], header=True)) == len(ROWS)


def test_header_of_column_indices_is_detected(load, get_load_error):
    assert len(load([[0, 1, "kind"]] + [[x + 2, z + 2, k] for x, z, k in ROWS])) == len(ROWS)
    assert len(load([[0, 1, 2]] + [[x, z, int(k == "a")] for x, z, k in ROWS])) == len(ROWS)
    assert (
        load([["", 0, 1, 2]] + [[n, x, z, int(k == "a")] for n, (x, z, k) in enumerate(ROWS)]).values.tolist()
        == NUMBERS
    )
    assert "--header" in get_load_error([[1, 2, 3, 4]] + [[x, z, x, int(k == "a")] for x, z, k in ROWS])


def test_headerless_label_is_last_unless_first_column_competes(load, get_load_error):
    assert load([[x, n % 9, n % 2] for n, (x, _, _) in enumerate(ROWS)]).schema.label_name == "column 3"
    for content in "0,0,0\n0,1,1\n1,0,1\n1,1,0\n", [[n % 9, x, n % 2] for n, (x, _, _) in enumerate(ROWS)]:
        assert re.findall("'(#.)'", get_load_error(content))[:2] == ["#3", "#1"]


def test_header_above_text_columns_is_detected(load, get_load_error):
    assert "--header" in get_load_error("colour,kind\nred,a\nblue,b\ngreen,a\n")
    rows = [[["red", "green", "blue"][n % 3], ["no", "yes"][n % 2]] for n in range(12)]
    assert len(load(rows, label_column="#2")) == len(load([["colour", "sold"], *rows], label_column="#2")) == 12


def test_column_name_may_equal_class_name(load):
    assert load([["x", "z", "a"], *ROWS]).schema.label_name == "a"


def test_rare_class_in_first_row_is_not_header(load):
    assert len(load([[1.1, 2.2, "rare"], *ROWS])) == len(ROWS) + 1


def test_short_first_row_is_not_title(get_load_error):
    assert "Line 1 has 1 values" in get_load_error([["a"]] + [[k, x, z] for x, z, k in ROWS])
    assert "Line 1 has a missing value" in get_load_error(
        [["Ann", "", "", "a"]] + [["Bo", *row] for row in ROWS], label_column="4", missing="refuse"
    )


@pytest.mark.parametrize(
    ("header", "numbers"),
    [
        ([], range(1, 21)),
        ([], np.random.default_rng(0).permutation(20)),
        ([["", "x", "z", "k"]], range(5, 45, 2)),
        ([["x", "z", "k"]], range(1, 21)),
        ([["ID", "x", "z", "k"]], range(9000, 9100, 5)),
        ([["name", "x", "z", "k"]], [f"patient {n}" for n in range(20)]),
    ],
)
def test_identifier_columns_are_excluded_with_note(load, header, numbers):
    dataset = load(header + [[n, *row] for n, row in zip(numbers, ROWS, strict=True)])
    assert dataset.values.tolist() == NUMBERS
    assert "left out" in render_dataset_notes(dataset)


def test_possible_identifier_gets_note(load):
    rows = [[100 + 3 * (n * 7 % 20), *row] for n, row in enumerate(ROWS)]
    assert "--ignore" in render_dataset_notes(load(rows))
    assert load(rows, ignore=("1",)).values.tolist() == NUMBERS


@pytest.mark.parametrize("cell", ["inf", "1e999", "1e200", "3 cm", "1_0", "O.5"])
def test_invalid_number_error_names_line(get_load_error, cell):
    message = get_load_error([["x", "z", "k"], *ROWS, [1, cell, "a"]])
    assert "Line 22" in message
    assert "“z”" in message


def test_ambiguous_comma_raises(get_load_error):
    assert "“1,100”" in get_load_error("x;k\n1,100;a\n2,200;b\n1,100;a\n3,300;b\n", label_column="k")


def test_categories_are_one_hot_encoded(load):
    dataset = load([["x", "doors", "class"]] + [[x, [2, 4, "more"][n % 3], k] for n, (x, _, k) in enumerate(ROWS)])
    assert dataset.encoder.get_feature_names() == ["x", "doors = 2", "doors = 4", "doors = more"]
    assert dataset.values[:4, 1].tolist() == [0, 1, 2, 0]


def test_categorical_option_accepts_numbers_and_question_marks(load):
    dataset = load([[x, [10, 9, "?"][n % 3], k] for n, (x, _, k) in enumerate(ROWS)], categorical=("2",))
    assert dataset.encoder.columns[1].categories == ("9", "10", "?")


def test_constant_empty_and_duplicate_columns_load(load):
    dataset = load([["x", "x", "blank", "k"]] + [[x, 7, "", k] for x, _, k in ROWS])
    assert get_column_names(dataset) == ["x", "x (2)"]


@pytest.mark.parametrize(
    ("labels", "classes"),
    [
        ("-1 +1 1.0 1", ("1", "-1")),
        ("0 -0.0 2 2", ("2", "0")),
        ("no yes yes yes", ("yes", "no")),
        ("win draw draw draw", ("draw", "win")),
        ("ham ham spam ham", ("spam", "ham")),
        ("10 9 2 2", ("2", "9", "10")),
        ("c10 c9 b b", ("b", "c9", "c10")),
        ("1_2 12 12 12", ("1_2", "12")),
        ("good GOOD good. good bad", ("bad", "good")),
        ("1.1 1.10 1.2 1.1", ("1.1", "1.10", "1.2")),
        ("EU NA AS EU EU EU EU EU", ("AS", "EU", "NA")),
        ("Europe NA Europe NA", ("Europe", "NA")),
        ("m² m² ℃ ℃ ℃", ("m²", "℃")),
        ("AA Aa aa aa", ("AA", "Aa", "aa")),
    ],
)
def test_class_names_are_normalized_and_ordered(load, labels, classes):
    assert load([[n / 3, label] for n, label in enumerate(labels.split())], header=False).classes == classes


def test_unusable_labels_raise(get_load_error):
    assert "Every row has the class “a”" in get_load_error([[k, x, "a"] for x, _, k in ROWS], label_column="#3")
    assert "Line 21 has no label" in get_load_error([*ROWS, [1, 2, ""]], missing="refuse")
    assert "it is a continuous target" in get_load_error(NUMBERS, labels=TargetType.CLASSES)
    assert "--target depth" in get_load_error(ROWS, target="depth")
    assert "cannot be left out" in get_load_error(ROWS, label_column="3", ignore=("3",))


def test_preview_shows_table_and_label(write_file):
    preview = preview_file(ReadOptions(write_file([["x", "z", "k"], *ROWS * 3])))
    assert (preview.references, preview.label_index, preview.error) == (("x", "z", "k"), 2, None)
    assert (len(preview.rows), preview.rows[0], len(preview.dataset)) == (50, ("0.37", "1.3", "b"), 60)
    assert preview_file(ReadOptions(write_file("1 2:3\n0 1:1\n"))).references == ()


@pytest.mark.parametrize("rows", [[["x", 2020, "kind"], *ROWS], [[k, x, int(z) % 3] for x, z, k in ROWS]])
def test_preview_error_offers_options(write_file, rows):
    preview = preview_file(ReadOptions(write_file(rows)))
    assert preview.error
    assert len(preview.rows) == len(rows)
    assert preview_file(
        ReadOptions(write_file(rows), header=False, label_column=preview.references[2], ignore=preview.references[:1])
    ).dataset


@pytest.mark.parametrize("missing_marker", ["", "?", "NA", "NaN", "n/a", "#DIV/0!"])
def test_missing_values_are_imputed_dropped_or_rejected(load, get_load_error, missing_marker):
    rows = [["x", "town", "class"], *([x, ["Ely", "Rye"][n % 3 % 2], k] for n, (x, _, k) in enumerate(ROWS))]
    rows += [[missing_marker, "Ely", "a"], [1.5, missing_marker, "b"], [2.5, "Rye", missing_marker]]
    filled = load(rows)
    assert (len(filled), filled.encoder.get_feature_names()) == (22, ["x", "town = Ely", "town = Rye", "town = ?"])
    for note in "numbers (1 in all)", "categories (1 in all)", "no label are left out: 1.":
        assert note in render_dataset_notes(filled)
    dropped = load(rows, missing="drop")
    assert (len(dropped), len(dropped.encoder.get_feature_names())) == (20, 3)
    assert "missing are left out: 2." in render_dataset_notes(dropped)
    assert f"Line 22 has a missing value (“{missing_marker}”) in “x”" in get_load_error(rows[:-1], missing="refuse")


def test_last_column_with_missing_values_is_not_default_label(get_load_error):
    rows = [[x, n % 3, k] for n, (x, _, k) in enumerate(ROWS)] + [[1.5, 2, ""]]
    assert "For “column 3” (b: 10, a: 10, ?: 1), give --label-column '#3'. For “column 1”" in get_load_error(rows)


@pytest.mark.parametrize(
    ("format_number", "name"),
    [
        (lambda n: ("747", f"4.{n + 300}")[n % 2], "4.301"),
        (lambda n: f"{('USD', 'EUR')[n % 2]} {n + 1598}", "USD"),
        (lambda n: f"18:{n + 10}", "18:"),
    ],
)
def test_formatted_numbers_parse_correctly_or_raise(get_load_error, format_number, name):
    message = get_load_error(
        "n;price;class\n" + "".join(f"{n % 7};{format_number(n)};{'ab'[n % 2]}\n" for n in range(40))
    )
    assert name in message
    assert "“price”" in message


def test_decimal_option_overrides_inference(load):
    content = "price;class\n747;a\n4.396;b\n"
    assert [load(content, decimal=mark).values[1, 0] for mark in ("point", "comma")] == [4.396, 4396]
    assert load('x,class\n0.5,a\n"1,234.5",b\n').values[1, 0] == 1234.5


def test_numeric_label_is_classes_only_if_consecutive_or_declared(load, get_load_error):
    assert len(load([[n / 3, n % 40] for n in range(200)]).classes) == 40
    minutes = [[n / 3, 43 + n % 40] for n in range(200)]
    assert load(minutes).classes == ()
    assert "--categorical '#2'" in render_dataset_notes(load(minutes))
    assert len(load(minutes, categorical=("#2",)).classes) == 40
    assert len(load("".join(f"{k} 1:{x}\n" for x, k in minutes), categorical=("#1",)).classes) == 40


def test_totals_row_is_excluded(load):
    dataset = load([["class", "x", "z"], *([k, x, z] for x, z, k in ROWS), ["Total", 50.2, 70.1]])
    assert dataset.values.tolist() == NUMBERS
    assert "Line 22 holds totals" in render_dataset_notes(dataset)
