"""The label, subjects, row identifiers and time order that are inferred from column summaries."""

import re
from datetime import date, timedelta

import numpy as np
import pytest
from support import render_dataset_notes

from endgame_svm.engine.common import DataError
from endgame_svm.engine.datasets import ReadOptions, preview_file
from endgame_svm.engine.svm import TargetType

ROW_COUNT = 60
RANDOM = np.random.default_rng(0)
MEASUREMENTS = RANDOM.normal(size=(ROW_COUNT, 4)).round(3).T.tolist()
CLASSES = ["ab"[index % 2] for index in range(ROW_COUNT)]
GRADES = [index % 3 for index in range(ROW_COUNT)]
SUBJECTS = [index // 4 + 101 for index in range(ROW_COUNT)]
SUBJECT_CLASSES = ["ab"[subject * 7 % 5 % 2] for subject in SUBJECTS]
DATES = [date(2021, 11, 20) + timedelta(days=3 * index) for index in range(ROW_COUNT)]


def make_table(has_header=True, **columns):
    return [list(columns)] * has_header + list(map(list, zip(*columns.values(), strict=True)))


def get_offered_labels(message):
    return re.findall(r"--label-column '(#\d+)'", message)


@pytest.mark.parametrize("is_first", [True, False])
def test_only_class_column_at_either_end_is_label(load, is_first):
    columns = {"u": MEASUREMENTS[0], "v": MEASUREMENTS[1]}
    dataset = load(make_table(**({"kind": CLASSES} | columns if is_first else columns | {"kind": CLASSES})))
    assert dataset.schema.label_name == "kind"


@pytest.mark.parametrize(
    "columns",
    [
        {"u": MEASUREMENTS[0], "kind": CLASSES, "v": MEASUREMENTS[1]},
        {"u": MEASUREMENTS[0], "grade": GRADES, "kind": CLASSES},
        {"u": MEASUREMENTS[0], "v": MEASUREMENTS[1], "w": MEASUREMENTS[2]},
        {"kind": CLASSES, "u": MEASUREMENTS[0], "sale price": MEASUREMENTS[1]},
        {"patient": SUBJECTS, "u": MEASUREMENTS[0], "v": MEASUREMENTS[1]},
    ],
)
def test_ambiguous_label_offers_every_column(load, get_load_error, columns):
    table = make_table(**columns)
    offered = get_offered_labels(get_load_error(table))
    assert sorted(offered) == ["#1", "#2", "#3"]
    assert {load(table, label_column=reference).schema.label_name for reference in offered} == set(columns)


def test_wide_question_lists_every_column_on_one_line(get_load_error, write_file):
    table = make_table(**{f"band{index}": RANDOM.normal(size=ROW_COUNT).round(3) for index in range(40)})
    for target_type in None, TargetType.CONTINUOUS:
        message = get_load_error(table, labels=target_type)
        assert len(set(get_offered_labels(message))) == 40
        assert "\n" not in message
    assert preview_file(ReadOptions(write_file(table))).label_candidates[:2] == (39, 0)


def test_headerless_label_before_pixels_is_offered_first(get_load_error):
    pixels = RANDOM.integers(1, 256, (20, ROW_COUNT)) * (RANDOM.random((20, ROW_COUNT)) < 0.2)
    table = np.vstack([GRADES, pixels, np.zeros(ROW_COUNT, dtype=int)]).T.tolist()
    assert get_offered_labels(get_load_error(table))[0] == "#1"


def test_headerless_target_before_spectrum_is_ambiguous(get_load_error):
    assert "#1" in get_offered_labels(
        get_load_error(np.vstack([10 + np.array(MEASUREMENTS[0]), *MEASUREMENTS]).T.tolist())
    )


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("patient_id", SUBJECTS),
        ("Subject", [f"s{subject}" for subject in SUBJECTS]),
        ("storeId", SUBJECTS),
        ("mouse", [f"m{subject}" for subject in SUBJECTS]),
        ("mouse", SUBJECTS),
    ],
)
def test_subject_column_groups_rows_unless_kept(load, name, values):
    table = make_table(u=MEASUREMENTS[0], **{name: values}, v=MEASUREMENTS[1], label=SUBJECT_CLASSES)
    for options in {}, {"ignore": (name,)}:
        dataset = load(table, **options)
        assert dataset.encoder.get_feature_names() == ["u", "v"]
        assert "--keep '#2'" in render_dataset_notes(dataset)
        assert (
            len(set(zip(dataset.compute_groups(), SUBJECTS, strict=True))) == len(set(dataset.compute_groups())) == 15
        )
    kept = load(table, keep=(name,))
    assert kept.subject_ids is None
    assert len(kept.encoder.columns) == 3


def test_equal_rows_do_not_chain_subjects_into_one_group(load):
    rows = np.array(MEASUREMENTS)[:2, (np.arange(ROW_COUNT) + 1) // 2]
    dataset = load(make_table(patient=SUBJECTS, u=rows[0], v=rows[1], label=SUBJECT_CLASSES))
    assert len(set(dataset.compute_groups())) == 15


def test_ordinary_categories_are_no_subjects(load):
    towns = [f"town {index % 9}" for index in range(ROW_COUNT)]
    assert load(make_table(town=towns, type_id=GRADES, u=MEASUREMENTS[0], label=CLASSES)).subject_ids is None


def test_missing_inferred_subjects_are_separate_groups(load):
    table = make_table(patient=["", "", *SUBJECTS[2:]], u=MEASUREMENTS[0], v=MEASUREMENTS[1], label=CLASSES)
    dataset = load(table, test=make_table(u=MEASUREMENTS[2], v=MEASUREMENTS[3], label=CLASSES))
    assert len(set(dataset.compute_groups())) == 15 + 2 + ROW_COUNT


@pytest.mark.parametrize("name", ["rownames", "row.names", "Unnamed: 0", "X", ""])
def test_row_index_from_any_start_is_left_out(load, name):
    table = make_table(**{name: range(140, 260, 2)}, u=MEASUREMENTS[0], v=MEASUREMENTS[1], label=sorted(CLASSES))
    assert load(table).encoder.get_feature_names() == ["u", "v"]


def test_over_thousand_repeating_names_are_left_out(load):
    rows = [[f"name {index % 1100}", index / 7, index % 13, "ab"[index % 7 % 2]] for index in range(3300)]
    assert load([["shop", "u", "v", "label"], *rows]).encoder.get_feature_names() == ["u", "v"]


@pytest.mark.parametrize(
    "date_format",
    ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%d %b %Y", "%B %d %Y", "%Y%m%d", "%Y-%m-%dT03:00:00"],
)
def test_sorted_dates_give_time_order(load, date_format):
    def load_layout(dates):
        texts = [value.strftime(date_format) for value in dates]
        return load(make_table(u=MEASUREMENTS[0], date=texts, v=MEASUREMENTS[1], label=CLASSES)).schema.layout

    ascending, descending, shuffled = map(load_layout, (DATES, DATES[::-1], RANDOM.permutation(DATES)))
    assert (ascending.time_index, ascending.is_time_descending, ascending.feature_indices) == (1, False, (0, 2))
    assert (descending.time_index, descending.is_time_descending) == (1, True)
    assert shuffled.time_index is None


@pytest.mark.parametrize(
    ("template", "scale"),
    [("{:.2f}%", 1), ('"${:,.0f}"', 1000), ("{:.1f} kg", 1), ("USD {:.2f}", 1), ("({:.2f} €)", -1), ("{:_.1f}", 1000)],
)
def test_numbers_with_one_unit_are_features_and_targets(load, read_new_rows, template, scale):
    numbers = [abs(scale) * (10 + index / 2) for index in range(ROW_COUNT)]
    texts = [template.format(number).replace("_", " ") for number in numbers]
    expected = np.sign(scale) * np.array(numbers)
    table = make_table(u=MEASUREMENTS[0], amount=texts, target=texts)
    dataset = load(table)
    assert np.array_equal(dataset.values[:, 1], expected)
    assert np.array_equal(dataset.labels, expected)
    rows = read_new_rows(dataset, table[:3])
    assert np.array_equal(rows.values[:, 1], expected[:2])
    assert np.array_equal(rows.targets, expected[:2])


def test_other_unit_in_new_rows_is_rejected(load, read_new_rows):
    dataset = load(make_table(mass=[f"{value} kg" for value in MEASUREMENTS[0]], u=MEASUREMENTS[1], label=CLASSES))
    assert read_new_rows(dataset, "mass,u\n2.5,1\n").values.tolist() == [[2.5, 1]]
    with pytest.raises(DataError, match=r"“2\.5 lb” in “mass” is not a number in kg"):
        read_new_rows(dataset, "mass,u\n2.5 lb,1\n")


def test_few_codes_with_letters_stay_categories(load):
    dataset = load(make_table(drive=[f"{2 + 2 * (grade % 2)}WD" for grade in GRADES], label=CLASSES))
    assert dataset.encoder.get_feature_names() == ["drive = 2WD", "drive = 4WD"]
