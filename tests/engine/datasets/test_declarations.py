"""What a format or a data frame declares is kept, and ordinary variations of a format are read."""

import io
import json
import sys
from dataclasses import replace

import numpy as np
import openpyxl
import pandas
import polars
import pyarrow
import pytest
from scipy import sparse
from scipy.io import savemat
from support import render_dataset_notes

from endgame_svm.engine.common import DataError
from endgame_svm.engine.datasets import ReadOptions, align_rows_from_memory, build_dataset_from_memory

FEATURES = np.random.default_rng(0).normal(size=(30, 3)).round(3)
LABELS = np.arange(30) % 3
FRAME = pandas.DataFrame(FEATURES, columns=["a", "b", "c"]).assign(label=LABELS)


def get_label_texts(dataset):
    return [dataset.classes[label] for label in dataset.labels]


def serialize(write_file, *arguments, **keywords):
    """Return the bytes that `write` puts in the stream that is its first argument."""
    stream = io.BytesIO()
    write_file(stream, *arguments, **keywords)
    return stream.getvalue()


def make_workbook(rows, merged_ranges=()):
    workbook = openpyxl.Workbook()
    for row in rows:
        workbook.active.append(row)
    for cell_range in merged_ranges:
        workbook.active.merge_cells(cell_range)
    return serialize(workbook.save)


def test_workbook_numbers_ignore_decimal_comma_of_training(load, read_new_rows):
    dataset = load("x;z;class\n1,5;2;a\n2,5;4;b\n")
    workbook = make_workbook([["x", "z"], [4.125, "1.250"], [1.5, "2,5"]])
    assert read_new_rows(dataset, workbook).values.tolist() == [[4.125, 1250], [1.5, 2.5]]


def test_workbook_percent_fractions_are_rejected_for_percent_model(load, read_new_rows):
    dataset = load("rate,x,class\n11.5%,2,a\n13.5%,4,b\n")
    encoder = dataset.encoder.with_training_rows(dataset.values, "")
    dataset = replace(dataset, schema=replace(dataset.schema, encoder=encoder))
    assert read_new_rows(dataset, make_workbook([["rate", "x"], [12.5, 1]])).values.tolist() == [[12.5, 1]]
    with pytest.raises(DataError, match="trained in percent"):
        read_new_rows(dataset, make_workbook([["rate", "x"], [0.125, 1]]))


def test_workbook_merged_cells_have_merged_value(load):
    rows = [[None, "label", "measurements", None], [None, None, "dose", "size"]]
    rows += [[None, "ab"[index // 3], 5.5 * (index // 3 + 1), index / 4] for index in range(6)]
    dataset = load(make_workbook(rows, ["B1:B2", "C1:D1", "B3:B5", "B6:B8", "C3:C5", "C6:C8"]))
    assert (dataset.schema.label_name, get_label_texts(dataset)) == ("label", list("aaabbb"))
    assert dataset.encoder.get_feature_names() == ["dose", "size"]
    assert dataset.values[:, 0].tolist() == [5.5] * 3 + [11] * 3


def test_legacy_encoding_is_stored_for_later_files(load, read_new_rows):
    content = "age,sex,label\n" + "".join(f"{20 + index},{'男女'[index % 2]},{index % 3 % 2}\n" for index in range(40))
    dataset = load(content.encode("gbk"))
    assert dataset.encoder.get_categories() == ["女", "男"]
    for encoding in "gbk", "utf-8", "utf-16":
        assert read_new_rows(dataset, "age,sex\n30,女\n".encode(encoding)).values.tolist() == [[30, 0]], encoding


def test_uncertain_encoding_is_asked_for(load, get_load_error):
    content = "x,class\n1.5,犬\n2.5,cat\n".encode("cp932")
    assert "For “犬”, give --encoding cp932" in get_load_error(content)
    assert "犬" in load(content, encoding="cp932").classes


@pytest.mark.parametrize("convert", [lambda frame: frame, polars.from_pandas, pyarrow.Table.from_pandas])
def test_frame_types_are_kept(convert):
    codes = ["007", "7", "07"] * 10
    frame = FRAME.assign(code=codes, flag=LABELS > 0, count=pandas.array([None, *range(29)], dtype="Int64"))
    dataset = build_dataset_from_memory(convert(frame), None, ReadOptions(""))
    names = ["a", "b", "c", "code = 007", "code = 07", "code = 7", "flag", "count"]
    assert (dataset.encoder.get_feature_names(), dataset.schema.original_labels) == (names, (0, 1, 2))
    for rows in convert(frame), frame.to_dict("records"):
        assert np.array_equal(align_rows_from_memory(rows, dataset.schema).values, dataset.values, equal_nan=True)


def test_pandas_integer_category_is_categorical():
    frame = FRAME.assign(a=pandas.Categorical([10, 20, 30] * 10), label=pandas.Categorical(np.arange(30) // 2 * 7 + 50))
    dataset = build_dataset_from_memory(frame, None, ReadOptions(""))
    assert dataset.encoder.columns[0].categories == ("10", "20", "30")
    assert len(dataset.classes) == 15


def test_frame_measurements_stored_as_text_are_rejected():
    with pytest.raises(DataError, match="“a” holds numbers that are stored as text"):
        build_dataset_from_memory(FRAME.assign(a=FRAME.a.astype(str)), None, ReadOptions(""))


def test_arff_declarations_are_kept(load, read_new_rows):
    header = "@relation r\n@attribute zip string\n@attribute day date yyyyMMdd\n@attribute x real\n"
    header += "@attribute class\n{AABB,aabb,\n01,1}\n@data\n"
    classes = ["AABB", "aabb", "01", "1"] * 3
    content = header + "".join(
        f"0{index % 2},202101{index + 10},{index / 2},{name}\n" for index, name in enumerate(classes)
    )
    dataset = load(content)
    assert dataset.encoder.get_feature_names() == ["zip = 00", "zip = 01", "x"]
    assert get_label_texts(dataset) == classes
    assert dataset.schema.layout.time_index == 1
    csv_rows = read_new_rows(dataset, [["zip", "x", "class"], *(["01", 1, name] for name in classes)])
    assert csv_rows.labels.to_list() == classes
    assert set(csv_rows.values[:, 0]) == {1}


def test_categorical_option_merges_nothing(load):
    values = ["01", "1", "1.0", "Yes", "YES"]
    dataset = load(
        [["code", "class"], *([value, value] for value in values)], categorical=("code", "class"), header=True
    )
    assert sorted(dataset.classes) == sorted(dataset.encoder.get_categories()) == sorted(values)
    assert len(set(dataset.values[:, 0])) == len(values)


@pytest.mark.parametrize("row_count", [1, 3, 5])
def test_matlab_rows_are_transposed_as_in_training(load, read_new_rows, row_count):
    dataset = load(serialize(savemat, {"X": FEATURES.T, "y": LABELS}))
    rows = read_new_rows(dataset, serialize(savemat, {"X": FEATURES[:row_count].T}))
    assert np.array_equal(rows.values, FEATURES[:row_count])


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        (np.array(["cat", "dog", "ox"])[LABELS], ["cat", "dog", "ox"]),
        (np.eye(3)[LABELS], "123"),
        (np.eye(3)[LABELS].T, "123"),
    ],
)
def test_matlab_char_and_one_hot_labels(load, labels, expected):
    dataset = load(serialize(savemat, {"inputs": FEATURES, "targets": labels}))
    assert np.array_equal(dataset.values, FEATURES)
    assert get_label_texts(dataset) == list(expected) * 10


@pytest.mark.parametrize(
    "header",
    [
        "cD#kind\tD#legs\tmS#name\tC#mass\n",
        "kind\tlegs\tname\tmass\ncategorical\tcategorical\tstring\tnumeric\nclass\t\tmeta\t\n",
    ],
)
def test_orange_header_and_missing_marker(load, header):
    dataset = load(header + "1\t2\tAl\t~\n0\t4\tBo\t2.5\n~\t4\tCy\t1.5\n")
    assert (dataset.classes, dataset.encoder.get_feature_names()) == (("1", "0"), ["legs = 2", "legs = 4", "mass"])
    assert np.isnan(dataset.values[0, 1])


@pytest.mark.parametrize("marker", ["#NAME?", "#NULL!", "#SPILL!", "#CALC!"])
def test_excel_errors_are_missing(load, marker):
    dataset = load(f"x,class\n1.5,a\n{marker},b\n2.5,{marker}\n")
    assert dataset.classes == ("a", "b")
    assert np.isnan(dataset.values[1, 0])


def test_zero_libsvm_labels_are_placeholders(load, read_new_rows):
    for content in "-1 1:1\n1 1:2\n", "0 1:1\n1 1:2\n":
        dataset = load(content)
        assert read_new_rows(dataset, "0 1:3\n0 1:4\n").labels is None
        assert read_new_rows(dataset, "1 1:3\n1 1:4\n").labels.to_list() == ["1", "1"]


@pytest.mark.parametrize(
    "content",
    [
        FRAME.to_csv(index=False, header=False, quotechar="'", quoting=1),
        "".join(
            f"#{index},{line}" for index, line in enumerate(FRAME.to_csv(index=False, header=False).splitlines(True))
        ),
        FRAME.assign(remark=[f"line {index}\nand more" for index in range(30)]).to_csv(index=False),
        FRAME.set_axis([f"s{index}" for index in range(30)])
        .rename(columns={"a": 2, "b": 3, "c": 4, "label": "labels"})
        .iloc[:, [3, 0, 1, 2]]
        .to_csv(),
        *(FRAME.to_json(orient=orient, indent=1) for orient in ("records", "columns", "index", "split", "values")),
        FRAME.to_json(orient="records", lines=True),
        json.dumps({"count": 30, "rows": FRAME.to_dict("records")}),
        json.dumps(FRAME.to_dict("list")),
        serialize(np.save, FRAME.to_numpy()),
        serialize(np.save, FRAME.to_records(index=False)),
        serialize(np.savez_compressed, X=FEATURES, y=LABELS),
        serialize(np.savez, FEATURES, np.eye(3)[LABELS]),
        serialize(sparse.save_npz, sparse.csr_array(FRAME.to_numpy())),
        FRAME.set_axis(np.arange(30)[::-1] ** 2).to_parquet(),
    ],
    ids=lambda content: repr(content[:24]),
)
def test_format_gives_same_dataset(load, read_new_rows, content):
    dataset = load(content)
    assert np.array_equal(dataset.values, FEATURES)
    assert get_label_texts(dataset) == list(map(str, LABELS))
    assert np.array_equal(read_new_rows(dataset, content).values, FEATURES)


def test_header_one_name_short_leaves_label_unnamed(load):
    rows = [["ab"[index % 2], *row] for index, row in enumerate(FEATURES.tolist())]
    for table in rows, [[*row[1:], row[0]] for row in rows]:
        dataset = load([["u", "v", "w"], *table])
        assert dataset.encoder.get_feature_names() == ["u", "v", "w"]
        assert np.array_equal(dataset.values, FEATURES)


def test_json_spelling_variants_match_csv(load):
    frame = FRAME.assign(b=["Low", "low", "high"] * 10, label=["Yes", "yes", "no"] * 10)
    actual = load(frame.to_json(orient="records"))
    expected = load(frame.to_csv(index=False))
    assert actual.classes == expected.classes == ("Yes", "no")
    assert actual.encoder.get_categories() == expected.encoder.get_categories() == ["high", "Low"]


def test_json_keeps_strings_and_fills_absent_keys(load):
    records = [{"code": f"0{index % 2}", "size": {"x": index / 2}, "label": index % 3 == 0} for index in range(12)]
    del records[5]["size"]
    dataset = load(json.dumps(records))
    assert dataset.encoder.get_feature_names() == ["code = 00", "code = 01", "size.x"]
    assert dataset.classes == ("True", "False")
    assert "numbers (1 in all)" in render_dataset_notes(dataset)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (b"$FL2@(#) IBM SPSS STATISTICS\xff\0", "SPSS"),
        *((serialize(FRAME.to_stata, version=version), "Stata") for version in (114, 118)),
        (serialize(savemat, {"X": FEATURES}, format="4"), "MATLAB 4"),
        ("svm_type c_svc\nkernel_type rbf\ngamma 0.5\nSV\n1 1:2\n", "LIBSVM model"),
        (serialize(np.save, np.array([{}], dtype=object)), "Python objects"),
        (serialize(np.save, np.ones((4, 3, 2))), "shape (4, 3, 2)"),
        ('{"a": 1}\n{"a": 2,\n', "Line 2 is not valid JSON"),
        ('[{"a": [1, 2], "label": 0}]', "“a” holds JSON arrays"),
        (FRAME.to_parquet()[:-20], "Parquet file is damaged"),
    ],
    ids=lambda value: repr(value[:16]),
)
def test_unsupported_content_is_named(get_load_error, content, expected):
    assert expected in get_load_error(content)


def test_parquet_without_pyarrow_gives_install_command(get_load_error, monkeypatch):
    content = FRAME.to_parquet()
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    assert "pip install pyarrow" in get_load_error(content)
