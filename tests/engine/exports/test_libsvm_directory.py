"""What an export discloses, and that following its description gives the app's predictions."""

import csv
import json
import re
import unicodedata
from pathlib import Path

import numpy as np
import onnx
import pytest
from sklearn.datasets import dump_svmlight_file
from support import make_blobs, make_tabular_dataset, run_libsvm_tool, train_small_run

from endgame_svm.engine.cli.commands import run_command
from endgame_svm.engine.common import WriteError
from endgame_svm.engine.datasets import MISSING_MARKERS
from endgame_svm.engine.exports import export_run

ONE_CELL = ("--c", "4", "--gamma", "0.5")


@pytest.fixture(scope="module")
def run():
    return train_small_run(make_tabular_dataset((20, 20)), log2c=1, log2g=-1)


@pytest.fixture
def export_and_predict(tmp_path, monkeypatch, capsys):
    """Return a function that trains on a file, exports to `out`, and returns the app's predictions for another."""
    monkeypatch.chdir(tmp_path)

    def call(training_name, prediction_name, *options):
        assert run_command(["train", training_name, "--svm", "epsilon-svr", *ONE_CELL, "-o", "run.esvm"]) == 0
        assert run_command(["export", "run.esvm", "--format", "libsvm", "-o", "out"]) == 0
        assert "support vectors are training rows" in capsys.readouterr().err
        assert run_command(["predict", "--model", "run.esvm", "--file", prediction_name, "--json", *options]) == 0
        return [row["prediction"] for row in json.loads(capsys.readouterr().out)]

    return call


def list_names(directory):
    return sorted(path.name for path in directory.iterdir())


def run_readme_commands(readme):
    """Run the README's commands in the export's directory, on its file `rows`, and return the predictions."""
    commands = re.findall(r"^    ((?:awk|svm-scale|svm-predict) .*)$", readme, re.MULTILINE)
    run_libsvm_tool("svm-scale", "-r", "out/range", "/dev/null")  # Skips the test if the tools are missing.
    run_libsvm_tool("sh", "-c", " && ".join(["cd out", *commands]))
    return np.loadtxt("out/predictions")


def get_section_lines(readme, heading):
    section = readme.partition(f"\n## {heading}\n")[2].partition("\n## ")[0]
    return [line.strip() for line in section.splitlines() if line.startswith("    ")]


def parse_number(text):
    if text.lower() in ("true", "false"):
        return float(text.lower() == "true")
    return float(text) if re.fullmatch(r"[-+]?\d+(\.\d*)?", text) else None


def apply_rule_2(text):
    normalized = unicodedata.normalize("NFKC", text)
    key = normalized.casefold().removesuffix(".")
    return normalized if len(key) < 3 and key != "no" else key


def apply_rule_3(text):
    number = parse_number(text)
    return text.casefold() if number is None else number


def match_category(cell, categories):
    """Follow the README's section on categories."""
    number = parse_number(cell)
    if number is not None and number.is_integer() and not cell.isalpha():
        cell = str(int(number))
    for get_key in str, apply_rule_2, apply_rule_3:
        matches = [category for category in categories if get_key(category) == get_key(cell)]
        if len(matches) == 1:
            return matches[0]
    return None


def encode_row(row, readme):
    """Compute the features of a CSV row from the README alone."""
    names = [line.split(maxsplit=1)[1] for line in get_section_lines(readme, "Features")]
    fill_values = [float(line.split()[1]) for line in get_section_lines(readme, "Missing values")]
    missing_markers = ["", *get_section_lines(readme, "Cells")[0].split()]
    features = []
    for name, fill_value in zip(names, fill_values, strict=True):
        column, _, category = name.partition(" = ")
        cell = " ".join(re.sub("[\0\u200b\ufeff]", "", unicodedata.normalize("NFC", row[column])).split())
        is_missing = cell.casefold() in missing_markers
        if not category:
            features.append(fill_value if is_missing else parse_number(cell))
            continue
        categories = [other.partition(" = ")[2] for other in names if other.startswith(f"{column} = ")]
        match = None if cell in ("", "?", "<null>") else match_category(cell, categories)
        features.append(fill_value if match is None and is_missing else float(match == category))
    return features


def write_csv(name, rows):
    with Path(name).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)


@pytest.mark.only_on("linux", "darwin")
def test_readme_table_rules_reproduce_predictions(export_and_predict):
    answers = ["Yes", "Yes", "YES", "no", "Café au lait", "", "7"]
    codes = ["Aa", "AA", "f"]
    sizes = np.random.default_rng(0).normal(size=84).round(2)
    rows = [
        [answers[index % 7], codes[index % 3], size, index % 7 + 2 * (index % 3) + size]
        for index, size in enumerate(sizes)
    ]
    write_csv("train.csv", [["answer", "code", "size", "target"], *rows])
    new_answers = [
        "YES",
        " yes. ",
        "Ｙｅｓ",
        "No",
        "NO.",
        "cafe\u0301  au lait",
        "y\u200bes",
        "maybe",
        "N/A",
        "?",
        "07.0",
    ]
    new_rows = [
        [answer, code, size]
        for answer in new_answers
        for code, size in (("Aa", "0.5"), ("aa", "NA"), ("F", "TRUE"), ("null", "-1"))
    ]
    write_csv("new.csv", [["answer", "code", "size"], *new_rows])
    expected = export_and_predict("train.csv", "new.csv")

    readme = Path("out/README.md").read_text("utf-8")
    assert "`Yes`, `YES` and `yes.`" in readme
    with Path("new.csv").open(encoding="utf-8", newline="") as file:
        features = np.array([encode_row(row, readme) for row in csv.DictReader(file)])
    dump_svmlight_file(features, np.zeros(len(features)), "out/rows", zero_based=False)
    np.testing.assert_allclose(run_readme_commands(readme), expected, atol=1e-3)


@pytest.mark.only_on("linux", "darwin")
@pytest.mark.parametrize("zero_based", [True, False])
@pytest.mark.parametrize("label", ["1.5 ", ""])
def test_readme_awk_line_reproduces_predictions(export_and_predict, zero_based, label):
    features = make_blobs((40,))[0] * [1, 10, 100]
    targets = features @ [1, 0.1, 0.01]
    dump_svmlight_file(features, targets, "train", zero_based=zero_based, query_id=np.arange(40) // 10 + 5)
    first, second, third = range(3) if zero_based else range(1, 4)
    text = (
        "# written at 12:30\n"
        f"{label}qid:5 {first}:0.5 {second}:-3 {third}:40 # 1:2\n"
        "\r\n"
        f"{label}qid:6 {third}:-70 {first}:1\r\n"
    )
    Path("new").write_text(text, newline="")
    expected = export_and_predict("train", "new", "--shift-indices", "0")
    Path("new").rename("out/rows")
    np.testing.assert_allclose(run_readme_commands(Path("out/README.md").read_text("utf-8")), expected, atol=1e-3)


def test_readme_lists_every_missing_marker(run, tmp_path):
    export_run(run, "libsvm", tmp_path)
    (line,) = get_section_lines((tmp_path / "README.md").read_text("utf-8"), "Cells")
    assert {"", *line.split()} == MISSING_MARKERS


def test_export_libsvm_test_rows_only_with_rows(run, tmp_path):
    export_run(run, "libsvm", tmp_path, with_rows=True)
    assert list_names(tmp_path) == ["README.md", "model", "range", "test", "test.scaled"]
    export_run(run, "libsvm", tmp_path)
    assert list_names(tmp_path) == ["README.md", "model", "range"]


def test_export_libsvm_keeps_user_file_named_test(run, tmp_path):
    export_run(run, "libsvm", tmp_path)
    (tmp_path / "test").write_text("1 1:0.5\n")
    export_run(run, "libsvm", tmp_path)
    with pytest.raises(WriteError, match="“test”, which this app did not export"):
        export_run(run, "libsvm", tmp_path, with_rows=True)
    assert (tmp_path / "test").read_text() == "1 1:0.5\n"


def test_export_states_support_vectors_are_training_rows(run, tmp_path):
    export_run(run, "libsvm", tmp_path)
    export_run(run, "onnx", tmp_path / "model.onnx")
    for text in (tmp_path / "README.md").read_text("utf-8"), onnx.load(tmp_path / "model.onnx").doc_string:
        assert f"**Support vectors are training rows.** This model has {len(run.support_indices)}." in text
