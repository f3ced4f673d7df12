"""A run's data files are found, and protected from outputs, from any working directory."""

import json
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest
from support import make_blobs

from endgame_svm.engine import load
from endgame_svm.engine.cli.commands import run_command
from endgame_svm.engine.common import WriteError
from endgame_svm.engine.storage import open_run, relocate_settings
from endgame_svm.engine.storage.archive import read_archive, write_archive

ONE_CELL = ("--c", "1", "--gamma", "0.5")
OWN_ROW_COUNT = 40
OTHER_ROW_COUNT = 60


def write_table(path, row_count, offset=0):
    rows, labels = make_blobs((row_count // 2, row_count // 2), separation=3)
    lines = [f"{x:.4f},{y:.4f},{z:.4f},{'ab'[label]}\n" for (x, y, z), label in zip(rows + offset, labels, strict=True)]
    path.parent.mkdir(exist_ok=True)
    path.write_text("x,y,z,class\n" + "".join(lines))


def append_row(path):
    path.write_text(path.read_text() + "0.5,0.5,0.5,a\n")


def keep_relative_paths_only(path):
    """Reduce each data file record to the fields that the migration from format 2 provides."""
    text, arrays = read_archive(path)
    manifest = json.loads(text)
    for data_file in manifest["data_files"]:
        given_path = manifest["settings"][data_file["option"]]
        data_file.update(resolved_path=None, relative_path=given_path, byte_count=None, sha256=None)
    write_archive(path, json.dumps(manifest).encode(), arrays)


def export_onnx(run_path, output):
    return run_command(["export", str(run_path), "--format", "onnx", "-o", str(output)])


def resume_without_x(run_path):
    assert run_command(["train", "--resume", str(run_path), "--ignore", "x", "-o", "resumed.esvm"]) == 0
    dataset = open_run(Path("resumed.esvm")).dataset
    assert dataset.encoder.get_feature_names() == ["y", "z"]
    return dataset


@pytest.fixture(params=["format 3", "relative path only"])
def project(request, tmp_path, monkeypatch):
    """Directory A, which has a run on data.csv and test.csv. The working directory B has other files of those names."""
    write_table(tmp_path / "A/data.csv", OWN_ROW_COUNT - 10)
    write_table(tmp_path / "A/test.csv", 10, offset=0.1)
    write_table(tmp_path / "B/data.csv", OTHER_ROW_COUNT, offset=1)
    write_table(tmp_path / "B/test.csv", 10, offset=2)
    monkeypatch.chdir(tmp_path / "A")
    assert run_command(["train", "data.csv", "--test", "test.csv", *ONE_CELL, "-o", "run.esvm"]) == 0
    if request.param == "relative path only":
        keep_relative_paths_only(tmp_path / "A/run.esvm")
    monkeypatch.chdir(tmp_path / "B")
    return tmp_path / "A"


@pytest.mark.parametrize("name", ["data.csv", "test.csv"])
def test_outputs_own_file_rejected(project, name, capsys):
    content = (project / name).read_bytes()
    for command in (
        ["export", "../A/run.esvm", "--format", "onnx"],
        ["export", "../A/run.esvm", "--format", "report"],
        ["export", "course", "--format", "report", "--compare", "../A/run.esvm"],
        ["predict", "--model", "../A/run.esvm", "--file", "data.csv"],
        ["train", "--resume", "../A/run.esvm"],
    ):
        assert run_command([*command, "-o", f"../A/{name}"]) == 1
        assert "holds the run's data" in capsys.readouterr().err
    with pytest.raises(WriteError, match="holds the run's data"):
        load("../A/run.esvm").save(project / name)
    assert (project / name).read_bytes() == content


def test_outputs_other_file_of_same_name_written(project, tmp_path):
    write_table(tmp_path / "C/data.csv", 20, offset=3)
    assert export_onnx("../A/run.esvm", "../C/data.csv") == 0
    assert export_onnx("../A/run.esvm", "test.csv") == 0
    assert run_command(["train", "--resume", "../A/run.esvm", "-o", "data.csv"]) == 0
    assert zipfile.is_zipfile("data.csv")


def test_export_rewritten_own_file_rejected(project):
    write_table(project / "data.csv", 20, offset=5)
    assert export_onnx("../A/run.esvm", "../A/data.csv") == 1


@pytest.mark.parametrize("transfer", [shutil.move, shutil.copytree])
def test_transferred_project_uses_its_edited_file(project, tmp_path, transfer):
    transfer(project, tmp_path / "C")
    append_row(tmp_path / "C/data.csv")
    assert export_onnx("../C/run.esvm", "../C/data.csv") == 1
    assert len(resume_without_x("../C/run.esvm")) == OWN_ROW_COUNT + 1
    if project.exists():
        assert export_onnx("../C/run.esvm", "../A/data.csv") == 1


def test_run_file_copied_beside_other_file_keeps_own_rows(project):
    shutil.copy(project / "run.esvm", "run.esvm")
    assert len(resume_without_x("run.esvm")) == OWN_ROW_COUNT
    assert export_onnx("run.esvm", "../A/data.csv") == 1


@pytest.mark.only_on("linux", "darwin")
def test_export_link_to_own_file_rejected(project):
    Path("symbolic").symlink_to(project / "data.csv")
    Path("hard").hardlink_to(project / "data.csv")
    Path("linked.esvm").symlink_to(project / "run.esvm")
    assert [export_onnx("linked.esvm", output) for output in ("symbolic", "hard")] == [1, 1]


def test_resume_reads_own_file(project):
    append_row(project / "data.csv")
    assert len(resume_without_x("../A/run.esvm")) == OWN_ROW_COUNT + 1
    assert export_onnx("resumed.esvm", "../A/data.csv") == 1


def test_resume_own_file_missing_uses_stored_rows(project, capsys):
    expected = resume_without_x("../A/run.esvm")
    (project / "data.csv").unlink()
    dataset = resume_without_x("../A/run.esvm")
    assert "rows stored in the run are used" in capsys.readouterr().err
    assert dataset.schema == expected.schema
    assert np.array_equal(dataset.values, expected.values)
    assert run_command(["train", "--resume", "../A/run.esvm", "--label-column", "x"]) == 1
    assert "“data.csv”, which was not found" in capsys.readouterr().err


def test_relocate_settings_own_file_missing_names_no_file(project):
    (project / "data.csv").unlink()
    settings = relocate_settings(open_run(project / "run.esvm"), project / "run.esvm")
    assert Path(settings.data).name == "data.csv"
    assert not Path(settings.data).exists()
    assert Path(settings.test).samefile(project / "test.csv")


def test_export_renamed_data_file_rejected(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_table(tmp_path / "data.csv", OWN_ROW_COUNT)
    assert run_command(["train", "data.csv", *ONE_CELL, "-o", "run.esvm"]) == 0
    Path("data.csv").rename("renamed.csv")
    assert export_onnx("run.esvm", "renamed.csv") == 1


def test_exports_contain_no_directory(project, tmp_path):
    resume_without_x("../A/run.esvm")
    for file_format, output in ("report", "report.html"), ("onnx", "model.onnx"), ("libsvm", "libsvm"):
        assert run_command(["export", "resumed.esvm", "--format", file_format, "-o", output]) == 0
    for path in Path("report.html"), Path("model.onnx"), *Path("libsvm").iterdir():
        assert tmp_path.name.encode() not in path.read_bytes()
