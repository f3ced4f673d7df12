"""Each reader matches an independent one, and rejects corrupt content with its line number."""

import bz2
import gzip
import io
import lzma
import re
import zipfile

import numpy as np
import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from libsvm.svmutil import svm_read_problem
from scipy import sparse
from scipy.io import arff, savemat
from scipy.sparse import csr_matrix
from sklearn.datasets import dump_svmlight_file, load_iris, load_svmlight_file
from support import render_dataset_notes

from endgame_svm.engine.common.errors import DataError
from endgame_svm.engine.datasets import limits
from endgame_svm.engine.datasets.loading import load_dataset
from endgame_svm.engine.datasets.options import ReadOptions
from endgame_svm.engine.datasets.preview import preview_file

TABLE = "size,weight,kind\n1.5,20,café\n2.5,-30,tea\n0.25,41,café\n4,52,tea\n"
VALUES = [[1.5, 20], [2.5, -30], [0.25, 41], [4, 52]]
ARFF = "% tea\n@RELATION tea\n@attribute 'cup size'\tREAL\n@attribute n integer\n@attribute class {a, b}\n@data\n"
quickly = settings(
    derandomize=True,
    deadline=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)


def get_names(dataset):
    return [dataset.classes[label] for label in dataset.labels]


def make_xlsx(*sheets, cells=()):
    workbook = openpyxl.Workbook()
    for rows in sheets:
        sheet = workbook.create_sheet()
        for row in rows:
            sheet.append(row)
    for cell in cells:
        sheet[cell] = "stray"
    workbook.save(data := io.BytesIO())
    return data.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        TABLE,
        TABLE.rstrip(),
        TABLE.encode("utf-8-sig"),
        TABLE.encode("utf-16"),
        TABLE.encode("cp1252"),
        TABLE.replace("\n", "\r\n"),
        TABLE.replace("\n", "\r"),
        TABLE.replace("\n", " \n  \n"),
        TABLE.replace("\n", ",\n") + ",,,\n",
        TABLE.replace("\n", ",\n").replace("kind,", "kind"),
        TABLE.replace(",", "\t"),
        TABLE.replace(",", "|"),
        TABLE.replace(",", "，"),
        TABLE.replace(",", "   "),
        TABLE.replace(",", "\t").replace("4\t", "4\t\t"),
        TABLE.replace(",", ", "),
        TABLE.replace(",", ";").replace(".", ","),
        TABLE.replace("-", "−").replace("20", "２０"),
        TABLE.replace("é", "e\u0301", 1),
        TABLE.replace("tea", '"tea"'),
        "sep=;\n" + TABLE.replace(",", ";"),
        "# exported, on Monday\nDrinks\n\n" + TABLE,
        TABLE.replace("kind\n", "kind\ncm,g,\n"),
        "measures,,\n" + TABLE,
        gzip.compress(TABLE.encode(), mtime=0),
        bz2.compress(TABLE.encode()),
        lzma.compress(TABLE.encode("utf-16")),
        "size\tweight\tkind\nc\tcontinuous\tcafé tea\n\t\tclass\n" + TABLE.partition("\n")[2].replace(",", "\t"),
    ],
)
def test_delimited_dialects_load_identically(load, content):
    dataset = load(content)
    assert dataset.values.tolist() == VALUES
    assert get_names(dataset) == ["café", "tea"] * 2
    assert [column.name for column in dataset.encoder.columns] == ["size", "weight"]


@pytest.mark.parametrize(("encoding", "expected_text"), [("gbk", "长度 类别 好 坏"), ("cp1251", "размер класс да нет")])
def test_legacy_encodings_are_decoded(load, encoding, expected_text):
    size, kind, good, bad = expected_text.split()
    dataset = load((f"{size},{kind}\n" + f"1.5,{good}\n2.5,{bad}\n" * 10).encode(encoding))
    assert (dataset.schema.label_name, get_names(dataset)[:2]) == (kind, [good, bad])
    assert "--encoding" in render_dataset_notes(dataset)


def test_line_numbers_count_blank_and_quoted_lines(load):
    assert load('x,kind\n\n1,"a\nb"\n2,c\n', label_column="kind").lines.tolist() == [3, 5]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("", "no rows"),
        ("a,b,c\n", "only one row"),
        ("1\n2\n3\n", "at least one other column"),
        (TABLE + "1,tea\n", "Line 6 has 2 values where 3"),
        (TABLE + "1,2,tea,4\n", "Line 6 has 4 values where 3"),
        (TABLE + '1,2,"tea\n3,4,tea\n', "Line 6 has a quotation mark"),
        (TABLE.replace(".", ",").replace("4,52", "4,5,52"), "Line 2 has 4 values where 3"),
        (gzip.compress(TABLE.encode(), mtime=0)[:-9], "damaged"),
        (b"\xd0\xcf\x11\xe0", "workbook is damaged"),
        (b"PK\x03\x04 and no more", "damaged"),
        ("1 1:2\n0 1:x\n", "Line 2: “1:x”"),
        ("1 1:2\n1 1:3\n0 1:2:3 4\n", "Line 3: “1:2:3”"),
        ("1 1:2\n0 1:nan\n", "Line 2: the value of “1:nan”"),
        ("1 1:2\n0 2:1 2:3\n", "Line 2: the index of “2:3” comes twice"),
        ("1 1:2\n0,1 1:3\n", "Line 2 must start with one label"),
        ("1 1:2 2:3\n1:3 2:4\n", "Line 2 must start with one label"),
        ("1 1:2\n0 2000000000:1\n", "Line 2: the index"),
        ("1 1:2\n0 99999999999999999999999:1\n", "Line 2"),
        ("1 1:2,5 2:3,5\n0 1:1,5 2:4\n", "Line 1: “1:2,5”"),
        ("".join(f"{n % 2} 0:{n + 1} 1:.5 2:.1 3:.2\n" for n in range(3)), "kernel matrix is symmetric"),
        ("1:2 2:3\n1:3 2:4\n", "No row has a label"),
        (b"MATLAB 7.3".ljust(124) + b"\0\2IM", "version 7.3"),
        (ARFF + "1,2,a\n1,2,c\n", "Line 8 has a value that its @attribute does not list"),
        (ARFF + "1,2,a\n1,b\n", "Line 8 does not have one value for each"),
        (ARFF + "1,2,a\n{9 1}\n", "Line 8"),
        (ARFF.replace("{a, b}", "{" + "a," * 100), "Line 5 is not valid ARFF"),
        (ARFF, "no rows"),
    ],
)
def test_corrupt_content_error_names_cause(get_load_error, content, expected):
    assert expected in get_load_error(content)


def test_directory_or_missing_file_raises(tmp_path):
    for path, cause in (tmp_path, "is a directory"), (tmp_path / "none.csv", "There is no file"):
        with pytest.raises(DataError, match=cause):
            load_dataset(ReadOptions(str(path)))


@pytest.mark.parametrize("zero_based", [True, False])
def test_libsvm_reader_matches_sklearn(load, zero_based):
    rows, labels = load_iris(return_X_y=True)
    rows[rows < 1] = 0
    dump_svmlight_file(rows, labels, data := io.BytesIO(), zero_based=zero_based, comment="iris")
    dataset = load(data.getvalue())
    assert np.array_equal(dataset.values, load_svmlight_file(io.BytesIO(data.getvalue()))[0].toarray())
    assert np.array_equal(dataset.labels, labels)


def test_heart_scale_matches_libsvm(shared_directory):
    path = str(shared_directory / "data" / "heart_scale")
    labels, rows = svm_read_problem(path, return_scipy=True)
    dataset = load_dataset(ReadOptions(path))
    assert np.array_equal(dataset.values, rows.toarray())
    assert list(map(float, get_names(dataset))) == labels.tolist()


def test_libsvm_reader_accepts_empty_rows_and_comments(load):
    dataset = load("+1 2:5 # note\n\n-1\n1.0\t1:2\t3:1e-2\n")
    assert dataset.values.tolist() == [[0, 5, 0], [0, 0, 0], [2, 0, 0.01]]
    assert (get_names(dataset), dataset.lines.tolist()) == (["1", "-1", "1"], [1, 3, 4])


def test_time_values_are_not_libsvm_pairs(load):
    assert load("May 12:30,5,a\nMay 13:30,6,b\n", label_column="3").values[:, 1].tolist() == [5, 6]


@quickly
@given(arrays(float, st.tuples(st.integers(2, 9), st.integers(1, 5)), elements=st.floats(-1e50, 1e50)))
def test_numbers_round_trip_exactly(load, rows):
    labelled = [[*row, "ab"[n % 2]] for n, row in enumerate(rows.tolist())]
    sparse = "".join(
        f"{n % 2} " + " ".join(f"{i}:{x}" for i, x in enumerate(row, 1)) + "\n" for n, row in enumerate(rows)
    )
    assert np.array_equal(load(sparse).values, rows)
    assert np.array_equal(load(labelled, header=False, label_column=str(len(labelled[0]))).values, rows)


def test_rows_spanning_batches_load(load):
    rows = np.random.default_rng(0).normal(size=(9000, 3))
    labels = np.arange(9000) // 4000
    dump_svmlight_file(rows, labels, data := io.BytesIO(), zero_based=False)
    for content in data.getvalue(), [[*row, f"c{label}"] for row, label in zip(rows, labels, strict=True)]:
        dataset = load(content)
        assert np.allclose(dataset.values, rows, rtol=1e-14, atol=0)
        assert np.array_equal(dataset.labels, labels)
        assert dataset.lines[-1] == 9000


def test_arff_reader_matches_scipy(load):
    content = ARFF + "1.5,2,a\n% a comment\n-3,4,b\n"
    rows, _ = arff.loadarff(io.StringIO(content))
    dataset = load(content)
    assert dataset.values.tolist() == [[size, n] for size, n, _ in rows]
    assert (dataset.encoder.columns[0].name, dataset.lines.tolist()) == ("cup size", [7, 9])


def test_sparse_arff_defaults_to_zero_and_first_category(load):
    dataset = load(ARFF + "{0 1.5}\n{1 2.5, 2 b}\n{}\n")
    assert (dataset.values.tolist(), get_names(dataset)) == ([[1.5, 0], [0, 2.5], [0, 0]], ["a", "b", "a"])


def test_arff_declared_categories_are_kept(load):
    dataset = load(ARFF.replace("integer", "{1,2,3}") + "1,3,a\n2,1,b\n")
    assert dataset.encoder.columns[1].categories == ("1", "3")


def test_workbook_title_notes_and_margin_are_skipped(load):
    rows = [["Drinks"], [], [None, "size", "weight", "hot"], *([None, *row, row[1] > 30] for row in VALUES)]
    dataset = load(make_xlsx([["Read me"], ["One row a drink"]], rows))
    assert (dataset.values.tolist(), dataset.lines.tolist()) == (VALUES, [4, 5, 6, 7])
    assert dataset.classes == ("True", "False")
    assert "“Sheet2” is read" in render_dataset_notes(dataset)


@pytest.mark.parametrize(("column", "row"), [("XFD", 1048576), ("XFD", 5000), ("Z", 1000000)])
def test_workbook_distant_cell_raises_before_reading(get_load_error, column, row):
    assert f"column {column} and row {row}" in get_load_error(
        make_xlsx([[n, n % 2] for n in range(60)], cells=[f"{column}{row}"])
    )


def test_workbook_side_note_is_not_feature(load):
    dataset = load(make_xlsx([["x", "kind"], *([n / 3, "ab"[n % 2]] for n in range(30))], cells=["F9"]))
    assert (dataset.values.shape, dataset.classes) == ((30, 1), ("a", "b"))


def test_workbook_size_is_checked_before_decompression(get_load_error, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 100_000)
    data = io.BytesIO(make_xlsx(VALUES))
    with zipfile.ZipFile(data, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/more.xml", " " * 100_000)
    assert "limit is 100,000" in get_load_error(data.getvalue())


def test_input_over_limit_raises(get_load_error, monkeypatch):
    assert "between 0 and 5,000,000" in get_load_error("1 5000001:1\n0 1:1\n")
    assert "limit is 100,000" in get_load_error("1," * 100_001 + "a\n")
    assert "limit is 200" in get_load_error([[n % 7 / 2, f"class {n // 2}"] for n in range(402)], label_column="2")
    assert "limit is 1,000" in get_load_error(
        [[f"town {n // 2}", n % 2] for n in range(2002)], label_column="2", keep=("1",)
    )
    monkeypatch.setattr(limits, "MAX_VALUES", 20)
    assert "limit of 20 values" in get_load_error("1 9:1\n0 1:1\n0 1:1\n")
    assert "21 values, and the limit is 20" in get_load_error("1 900:1\n" * 21)
    monkeypatch.setattr(limits, "MAX_ROWS", 3)
    for content in TABLE, "1 1:1\n" * 4, ARFF + "1,2,a\n" * 4, make_xlsx(VALUES):
        assert "more than 3 rows" in get_load_error(content)
    monkeypatch.setattr(limits, "MAX_BYTES", 10)
    assert "limit is 10" in get_load_error(TABLE)


@quickly
@given(st.sampled_from([TABLE, ARFF + "1,2,a\n{0 1, 2 b}\n", "1 1:2 3:4\n0 2:1\n"]), st.data())
def test_mutated_file_loads_or_raises_data_error(write_file, content, data):
    start = data.draw(st.integers(0, len(content)))
    insert = data.draw(st.text(',;:"{}\n 1a?#', max_size=4))
    preview = preview_file(
        ReadOptions(write_file(content[:start] + insert + content[start + data.draw(st.integers(0, 9)) :]))
    )
    assert (preview.dataset is None) != (preview.error is None)


def make_zip(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def test_zip_requires_single_member(load, get_load_error):
    assert load(make_zip({"tea/": "", "tea/a.csv": TABLE, "__MACOSX/._a.csv": "x"})).values.tolist() == VALUES
    assert "2 files (a.csv, b.csv)" in get_load_error(make_zip({"a.csv": TABLE, "b.csv": TABLE}))


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress, lambda data: make_zip({"a": data})])
def test_size_limit_applies_after_decompression(get_load_error, monkeypatch, pack):
    monkeypatch.setattr(limits, "MAX_BYTES", 5000)
    assert "unpacks to more than the limit of 5,000" in get_load_error(pack(TABLE.encode() * 100))


def test_workbook_defaults_to_first_sheet_with_table(load, get_load_error):
    workbook = make_xlsx([[1.5, "a"], [2.5, "b"]], [[n / 3, "cd"[n % 2]] for n in range(30)])
    assert (load(workbook).classes, load(workbook, sheet="Sheet2").classes) == (("a", "b"), ("c", "d"))
    assert "--sheet" in render_dataset_notes(load(workbook))
    assert "no sheet “Totals”; the file has Sheet, Sheet1, Sheet2" in get_load_error(workbook, sheet="Totals")


def test_ods_workbook_loads(load):
    def cell(text):
        number = f'"float" office:value="{text}"' if text[-1].isdigit() else '"string"'
        return f"<table:table-cell office:value-type={number}><text:p>{text}</text:p></table:table-cell>"

    rows = "".join(
        f"<table:table-row>{''.join(map(cell, line.split(',')))}</table:table-row>" for line in TABLE.split()
    )
    sheet = f'<office:spreadsheet><table:table table:name="a">{rows}</table:table></office:spreadsheet>'
    parts = {
        "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
        "META-INF/manifest.xml": "<manifest:manifest/>",
        "content.xml": f"<office:document-content><office:body>{sheet}</office:body></office:document-content>",
    }
    dataset = load(make_zip(parts))
    assert (dataset.values.tolist(), get_names(dataset)) == (VALUES, ["café", "tea"] * 2)


def make_mat(**variables):
    savemat(data := io.BytesIO(), variables, do_compression=True)
    return data.getvalue()


@pytest.mark.parametrize(
    "variables",
    [
        {"X": VALUES, "y": [[0], [1], [0], [1]]},
        {"X": VALUES, "y": [0, 1, 0, 1], "Xval": np.eye(4), "yval": [1, 1, 0, 0], "sigma": 0.1},
        {"fea": csr_matrix(VALUES), "gnd": [False, True, False, True]},
        {"data": np.transpose(VALUES), "labels": np.array(["0", "1", "0", "1"], dtype=object)},
        {"table": np.column_stack([VALUES, [0, 1, 0, 1]])},
    ],
)
def test_matlab_variables_load(load, variables):
    dataset = load(make_mat(**variables))
    assert (dataset.values.tolist(), get_names(dataset)) == (VALUES, ["0", "1", "0", "1"])


def test_matlab_multiple_matrices_are_ambiguous(load, get_load_error):
    content = make_mat(Xa=VALUES, ya=[0, 1, 0, 1], Xb=np.eye(4), yb=[5, 5, 6, 6])
    assert "--sheet" in get_load_error(content)
    assert get_names(load(content, sheet="Xb")) == ["5", "5", "6", "6"]


def test_orange_header_declares_types_and_roles(load, get_load_error):
    content = "kind\tname\tlegs\tmass\nd\tstring\td\tc\nclass\tmeta\n" + "1\tAl\t2\t?\n0\tBo\t4\t2.5\n" * 2
    dataset = load(content)
    assert (dataset.schema.label_name, dataset.encoder.get_feature_names()) == (
        "kind",
        ["legs = 2", "legs = 4", "mass"],
    )
    multiple_matrices = content.replace("meta", "meta\tclass")
    assert re.findall("--label-column '(#.)'", get_load_error(multiple_matrices)) == ["#3", "#1"]
    assert load(multiple_matrices, label_column="#3").encoder.get_feature_names() == ["mass"]


@pytest.mark.parametrize("rows", ["1.5\t2\ta\n-3 \t 4\tb\n", "1.5,2,a % it's first\n-3, 4, 'b'%\n", "1.5 2 a\n-3 4 b"])
def test_arff_syntax_variants_load(load, rows):
    dataset = load(ARFF + rows)
    assert (dataset.values.tolist(), get_names(dataset)) == ([[1.5, 2], [-3, 4]], ["a", "b"])


def test_keel_output_attribute_is_label(load):
    head = "@relation r\n@attribute k{a, b}\n@attribute x real[0.0,9.0]\n@attribute n {1,2}\n@inputs x, n\n@outputs k\n"
    dataset = load(head + "@data\na, <null>, 1\nb, 2.5, 2\n")
    assert (get_names(dataset), dataset.encoder.get_feature_names()) == (["a", "b"], ["x", "n = 1", "n = 2"])


def test_libsvm_reader_accepts_unsorted_indices_and_qid(load):
    dataset = load("1 qid:7 2:5 1:4\n0 qid:7 1:3\n")
    assert dataset.values.tolist() == [[4, 5], [3, 0]]
    assert "qid" in render_dataset_notes(dataset)


def test_trailing_time_is_not_libsvm_pair(load):
    rows = [[n / 3, "ab"[n % 2], f"2010/01/{n + 1:02} 00:00:00"] for n in range(20)]
    assert load(rows).values.shape == (20, 1)


@pytest.mark.parametrize(
    "marks", ["c;c;d\n;;class\n", "\n;;class\n", "c;c;d\n\n", "c;c;d\n\n;;c\n", "c;;d\nunit=cm;;class\n"]
)
@pytest.mark.parametrize("title", ["", "Drinks\n\n"])
def test_orange_header_is_recognized_in_any_format(load, marks, title):
    content = title + TABLE.replace(",", ";").replace("kind\n", "kind\n" + marks)
    for formatted in content.replace(".", ","), make_xlsx([line.split(";") for line in content.splitlines()]):
        dataset = load(formatted)
        assert (dataset.values.tolist(), get_names(dataset)) == (VALUES, ["café", "tea"] * 2)


def test_letter_rows_are_not_orange_header(load):
    assert len(load("c,d,s\nd,c,t\nc,c,c\ns,t,c\n" * 5, label_column="#3")) == 20


@pytest.mark.parametrize(("matrix", "index"), [(np.ones((3, 2)), 176), (sparse.eye(3, 2, format="csc"), 187)])
def test_matlab_file_crashing_scipy_raises(load, matrix, index):
    savemat(data := io.BytesIO(), {"X": matrix, "y": [0, 1, 0]})
    data.getbuffer()[index] = 14  # The values' type, or the top byte of a row's number.
    with pytest.raises(DataError, match="damaged"):
        load(data.getvalue())


def test_quoted_line_break_becomes_space(load):
    assert load('x,label\n1,"big\ncat"\n2,big cat\n3,dog\n4,dog\n').classes == ("big cat", "dog")


def test_zip_negative_member_offset_raises(load):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr("a.csv", "1,2")
    data.getbuffer()[-6] += 100  # Where the directory is said to start.
    with pytest.raises(DataError, match="damaged"):
        load(data.getvalue())
