import csv
import json
import re
import shutil

import pandas
import pytest
from sklearn.datasets import dump_svmlight_file
from support import (
    ROOT,
    get_shared_path,
    make_blobs,
    make_parameters,
    run_libsvm_tool,
    split_shell_arguments,
    start_python_process,
    wait_until,
)

from endgame_svm.engine.cli.commands import run_command
from endgame_svm.engine.reporting.command_line import build_reproduction_arguments
from endgame_svm.engine.storage import list_checkpoint_paths, open_checkpoint
from endgame_svm.engine.storage.run_file import open_run
from endgame_svm.engine.training import PRESETS
from endgame_svm.engine.training.experiment import Experiment

SMALL_GRID = ("--log2c", "1,5,2", "--log2g", "-3,-1,2", "--no-refine")
WIN = "8/8/8/8/8/2k5/8/K6R b"
HANGING = "8/8/8/4k3/3R4/8/8/1K6 b"
PAWN = "8/8/8/8/k7/8/6P1/7K w"


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Return a function that runs the command, and returns stderr on failure, or else stdout (parsed for --json)."""
    monkeypatch.chdir(tmp_path)

    def invoke(*arguments, expected_status=0):
        assert run_command(list(map(str, arguments))) == expected_status
        stdout, stderr = capsys.readouterr()
        if expected_status:
            return stderr
        return json.loads(stdout) if "--json" in arguments else stdout

    return invoke


@pytest.fixture
def table_path(tmp_path):
    rows, labels = make_blobs((40, 50), separation=3)
    lines = [f"{('cat', '狗')[label]},{a:.3f},{b:.3f},{c:.3f}\n" for (a, b, c), label in zip(rows, labels, strict=True)]
    (tmp_path / "my pets; $HOME.csv").write_text("kind,a,b,c\n" + "".join(lines), encoding="utf-8")
    return "my pets; $HOME.csv"


def start_interruptible_command(trigger, *arguments):
    """Start the command. It raises SIGINT once the file `trigger` exists, since Windows cannot signal one process."""
    script = """if True:
        import os, signal, sys, threading, time
        from endgame_svm.engine.cli import main
        from endgame_svm.engine.storage import checkpoints
        checkpoints._SAVE_INTERVAL_SECONDS = 0.1  # So that a short search is saved long before it ends.
        def send_sigint(trigger):
            while not os.path.exists(trigger):
                time.sleep(0.01)
            signal.raise_signal(signal.SIGINT)
        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Thread(target=send_sigint, args=[sys.argv.pop(1)], daemon=True).start()
        main()
    """
    return start_python_process("-c", script, trigger, *arguments)


def test_train_and_show_print_same_json(cli):
    result = cli("train", "--train-size", 400, *SMALL_GRID, "-o", "run.esvm", "--json")
    assert result == cli("show", "run.esvm", "--json")
    assert (result["classes"], result["train_rows"]) == ({"draw": 2796, "win": 25260}, 400)
    assert result["test"]["accuracy"] == result["test"]["correct"] / 27_656
    assert {(cell["cv_accuracy"] is None, cell["folds_done"] < 5) for cell in result["cells"]} == {
        (True, True),
        (False, False),
    }
    assert f"{result['test']['accuracy']:.2%}" in cli("show", "run.esvm")
    completed = cli("train", "--resume", "run.esvm", "--exhaustive", "--json")
    assert ({cell["folds_done"] for cell in completed["cells"]}, completed["best"]) == ({5}, result["best"])


@pytest.mark.parametrize(
    "options",
    [
        ("--kernel", "polynomial", "--degree", 2, "--coef0", -0.5, "--scale", "minmax", "--seed", 7, *SMALL_GRID),
        ("--kernel", "linear", "--ignore", "b", "--positive", "狗", "--threshold", "eer", "--folds", "loo"),
        ("--folds", "loo", "--class-weights", "balanced", "--metric", "balanced", *SMALL_GRID),
    ],
)
def test_train_printed_command_reproduces_run(cli, table_path, options):
    first = cli("train", table_path, "--label-column", "kind", *options, "--json")
    assert cli(*split_shell_arguments(first["command"])[1:], "--json") == first


def test_reproduction_command_selected_candidate(cli, stop, tmp_path):
    cli("train", "--train-size", 400, *SMALL_GRID, "-o", "run.esvm")
    run = open_run(tmp_path / "run.esvm")
    *_, selected_run = Experiment(run.dataset, run.settings, [run]).fit_candidate(make_parameters(3, -3), stop)
    assert (
        cli(*build_reproduction_arguments(selected_run), "--json")["test"]["auc"]
        == selected_run.test_evaluation.roc_curve.auc
    )


def test_train_sample_formats_give_same_run(cli):
    files = [path for path in get_shared_path("samples").iterdir() if path.suffix != ".md"]
    results = [cli("train", path, *SMALL_GRID, "--json") for path in files]
    assert len(results) == 6
    assert results[0]["classes"] == {"draw": 40, "win": 361}
    assert len({json.dumps([result[key] for key in ("classes", "best", "cells", "test")]) for result in results}) == 1


def test_predict_positions(cli):
    win, draw, white, pawn = cli("predict", WIN, HANGING, WIN.replace(" b", " w"), PAWN, "--json")
    assert (win["prediction"], win["truth"], win["plies"], win["score"] < 0) == ("win", "win", 30, True)
    assert (draw["prediction"], draw["truth"], draw["plies"], draw["score"] > 0) == ("draw", "draw", None, True)
    assert (white["prediction"], white["score"], white["plies"]) == (None, None, 27)
    assert (pawn["prediction"], pawn["truth"]) == ("win", "win")
    assert cli("predict", "--model", "course", PAWN, "--json")[0]["prediction"] is None
    assert cli("predict", "--model", "krk-depth", WIN, "--json")[0]["truth"] == "fifteen"


def test_predict_fen_file_with_mixed_endgames(cli, tmp_path):
    (tmp_path / "fens.txt").write_text(f"{WIN}\n\n{PAWN}\n{HANGING}\n")
    file_rows = cli("predict", "--file", "fens.txt", "--json")
    argument_rows = cli("predict", WIN, PAWN, HANGING, "--json")
    assert [row["line"] for row in file_rows] == [1, 3, 4]
    for key in ("fen", "prediction", "truth", "plies"):
        assert [row[key] for row in file_rows] == [row[key] for row in argument_rows]


def test_predict_data_file_to_csv(cli, table_path, tmp_path):
    result = cli("train", table_path, "--label-column", 1, *SMALL_GRID, "-o", "run.esvm", "--json")
    cli("predict", "--model", "run.esvm", "--file", table_path, "-o", "out.csv")
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text(encoding="utf-8-sig").splitlines()))
    held_out = [rows[index] for index in open_run(tmp_path / "run.esvm").split.test_indices]
    assert sum(row["prediction"] == row["truth"] for row in held_out) == result["test"]["correct"]


def test_dataset_matches_bundled_file(cli, tmp_path):
    cli("dataset", "krk", "-o", "krk.data")
    assert (tmp_path / "krk.data").read_bytes() == (ROOT / "data" / "krkopt.data").read_bytes()
    assert cli("train", "krk.data", "--c", 2, "--gamma", 0.5, "--folds", 2, "--json")["train_rows"] == 5000


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["train", "nowhere.csv"], "nowhere.csv"),
        (["train", "--folds", "many"], "folds must be"),
        (["train", "--kernel", "cubic"], "cubic"),
        (["train", "-o", "no/such/directory/run.esvm"], "Cannot write"),
        (["train", "-o", "."], "it is a directory"),
        (["show", "nowhere.esvm"], "Cannot open"),
        (["show", ROOT / "pyproject.toml"], "not an Endgame SVM run"),
        (["predict"], "Give FENs"),
        (["predict", "hello"], "not a FEN"),
        (["predict", "8/8/8/8/8/8/kK6/7R b"], "next to each other"),
        (["export", "course", "-o", "x"], "--format"),
        (["export", "course", "--format", "onnx", "-o", "no/such/x"], "Cannot write"),
    ],
)
def test_run_command_user_error_is_one_line(cli, capsys, arguments, cause):
    assert run_command(list(map(str, arguments))) != 0
    stdout, stderr = capsys.readouterr()
    assert (stdout, stderr.count("\n")) == ("", 1)
    assert cause in stderr


def test_train_output_equal_to_input_rejected(cli, table_path):
    assert "is an input" in cli("train", table_path, "-o", table_path, expected_status=2)


def test_train_ctrl_c_keeps_previous_output(tmp_path):
    (tmp_path / "run.esvm").write_text("earlier")
    slow_options = ("--kernel", "linear", "--log2c", 30, "--train-size", 20_000, "-o", tmp_path / "run.esvm")
    with start_interruptible_command(tmp_path / "ctrl-c", "train", *slow_options) as process:
        assert "Searching" in process.stderr.readline()
        (tmp_path / "ctrl-c").touch()
        stdout, stderr = process.communicate(timeout=20)
    assert (process.returncode, stdout, stderr.strip()) == (130, "", "Stopped.")
    assert (tmp_path / "run.esvm").read_text() == "earlier"


def test_train_failed_fit_reported_and_search_continues(cli, tmp_path):
    overflow_options = ("--kernel", "polynomial", "--degree", 10, "--log2c", 0, "--log2g", "-50,50,50", "--jobs", 1)
    hints = cli("train", "--train-size", 200, *overflow_options, "--no-refine", "--json", "-o", "run.esvm")["hints"]
    assert any("log₂ γ = 50 failed" in hint for hint in hints)
    results = open_run(tmp_path / "run.esvm").search_results
    assert (len(results.candidates), [parameters.coordinates for parameters in results.failures]) == (2, [(0, 50)])


def test_resume_explicit_file_is_reread(cli, table_path, tmp_path):
    cli("train", table_path, "--label-column", 1, *SMALL_GRID, "-o", "run.esvm")
    lines = (tmp_path / table_path).read_bytes().splitlines(keepends=True)
    (tmp_path / table_path).write_bytes(b"".join(lines[:61]))
    assert cli("train", "--resume", "run.esvm", "--json")["train_rows"] == 72
    assert cli("train", table_path, "--resume", "run.esvm", "--json")["train_rows"] == 48


def test_train_test_file_equal_to_training_file_is_rejected(cli, table_path):
    arguments = ("train", table_path, "--label-column", 1, *SMALL_GRID, "--json")
    assert "Every test row repeats a training row" in cli(*arguments, "--test", table_path, expected_status=1)
    assert "same values" not in " ".join(cli(*arguments)["hints"])


def test_predict_different_column_names_rejected(cli, table_path, tmp_path):
    cli("train", table_path, "--label-column", 1, *SMALL_GRID, "-o", "run.esvm")
    (tmp_path / "other.csv").write_text("z,y,x\n1.5,2.5,3.5\n0.5,0.1,0.2\n")
    assert "“a” is missing" in cli("predict", "--model", "run.esvm", "--file", "other.csv", expected_status=1)


@pytest.mark.parametrize(("train_file", "other_file"), [("one", "zero"), ("zero", "one")])
def test_sparse_files_different_index_base_rejected(cli, train_file, other_file):
    rows, labels = make_blobs((20, 20))
    for name in ("one", "zero"):
        dump_svmlight_file(rows, labels, name, zero_based=name == "zero")
    cli("train", train_file, *SMALL_GRID, "-o", "run.esvm")
    assert "from 0 and one from 1" in cli("predict", "--model", "run.esvm", "--file", other_file, expected_status=1)
    assert "from 0 and one from 1" in cli("train", train_file, "--test", other_file, expected_status=1)


def test_predict_unknown_class_reported(cli, table_path, tmp_path, capsys):
    cli("train", table_path, "--label-column", 1, *SMALL_GRID, "-o", "run.esvm")
    (tmp_path / "other.csv").write_text("kind,a,b,c\nfox,1.5,2.5,3.5\ncat,0.5,0.1,0.2\n")
    assert run_command(["predict", "--model", "run.esvm", "--file", "other.csv"]) == 0
    assert "no class “fox”" in capsys.readouterr().err


@pytest.mark.parametrize(("name", "features", "note"), [("patient_id", 2, "left out"), ("ticket", 3, "--ignore")])
def test_train_identifier_column_reported(cli, tmp_path, name, features, note):
    rows = "".join(
        f"{a:.2f},{1001 + index},{b:.2f},{index // 20}\n" for index, (a, b, _) in enumerate(make_blobs((20, 20))[0])
    )
    (tmp_path / "sorted.csv").write_text(f"age,{name},dose,label\n{rows}")
    result = cli("train", "sorted.csv", *SMALL_GRID, "--json")
    assert result["features"] == features
    assert any(name in text and note in text for text in result["notes"])


def test_resume_keeps_read_options(cli, table_path):
    cli("train", table_path, "--label-column", "#1", "--ignore", "a", *SMALL_GRID, "-o", "run.esvm")
    resumed = cli("train", f"./{table_path}", "--resume", "run.esvm", "--json")
    assert (resumed["label"], resumed["features"]) == ("kind", 2)
    assert cli("train", "--resume", "run.esvm", "--ignore", "b", "--json")["features"] == 1


def test_chess_preset_requires_chess_and_keeps_train_size(cli, table_path):
    assert "for chess positions" in cli(
        "train", table_path, "--label-column", 1, "--preset", "krk-best", expected_status=1
    )
    assert PRESETS["krk-depth"].with_options(data="krkopt.data").train_size == 25_250


def test_predict_workbook_keeps_id_and_reports_sheet(cli, tmp_path, capsys):
    frame = pandas.DataFrame(make_blobs((20, 20))[0], columns=list("abc")).assign(label=make_blobs((20, 20))[1])
    frame.insert(0, "sample_id", [f"{index:05}" for index in range(40)])
    frame.to_csv("d.csv", index=False)
    with pandas.ExcelWriter("new.xlsx") as workbook:
        frame[5:8].to_excel(workbook, sheet_name="few", index=False)
        frame.to_excel(workbook, sheet_name="all", index=False)
    cli("train", "d.csv", *SMALL_GRID, "-o", "run.esvm")
    predict = ["predict", "--model", "run.esvm", "--file", "new.xlsx", "--json"]
    assert run_command(predict) == 0
    stdout, stderr = capsys.readouterr()
    assert [row["sample_id"] for row in json.loads(stdout)] == ["00005", "00006", "00007"]
    assert "“few” is read; --sheet chooses another" in stderr
    assert len(cli(*predict, "--sheet", "all")) == 40


def test_predict_epd_skips_operations_and_comments(cli, tmp_path):
    (tmp_path / "a.epd").write_text(f'# two\n{WIN} - - hmvc 0; id "a, b";\n{HANGING} - -\n')
    assert [row["prediction"] for row in cli("predict", "--file", "a.epd", "--json")] == ["win", "draw"]


def test_commands_output_equal_to_run_data_rejected(cli, table_path, tmp_path, monkeypatch):
    before = (tmp_path / table_path).read_bytes()
    cli("train", table_path, "--label-column", 1, *SMALL_GRID, "-o", "run.esvm")
    assert "holds the run's data" in cli(
        "export", "run.esvm", "--format", "report", "-o", table_path, expected_status=1
    )
    (tmp_path / "below").mkdir()
    monkeypatch.chdir("below")
    for command in ("export", "--format", "onnx"), ("predict", WIN, "--model"), ("train", "--resume"):
        assert "holds the run's data" in cli(*command, "../run.esvm", "-o", f"../{table_path}", expected_status=1)
    assert (tmp_path / table_path).read_bytes() == before


@pytest.mark.only_on("linux", "darwin")
@pytest.mark.parametrize("stream", ["/dev/stdout", "/dev/fd/1"])
def test_predict_output_to_stdout_appends(tmp_path, stream):
    (tmp_path / "log").write_text("earlier\n")
    with (tmp_path / "log").open("a") as log:
        start_python_process("-m", "endgame_svm.engine.cli", "predict", WIN, "-o", stream, stdout=log).communicate()
    assert (tmp_path / "log").read_text().startswith("earlier\nfen,prediction")


def test_export_report_hides_rows_and_directories_by_default(cli, tmp_path):
    rows = "".join(
        f"{('Ann Lee', 'Bo Wu', 'Cy Ng')[index % 3]},{71_234.5 + index},{'ab'[index // 3 % 2]}\n" for index in range(60)
    )
    (tmp_path / "staff.csv").write_text("name,salary,class\n" + rows)
    cli("train", tmp_path / "staff.csv", *SMALL_GRID, "-o", "run.esvm")
    for flags, expects_rows in ((), False), (("--with-rows",), True):
        cli("export", "run.esvm", "--format", "report", "-o", "r.html", *flags)
        page = re.sub(r'src="[^"]*"', "", (tmp_path / "r.html").read_text(encoding="utf-8"))
        assert [("Bo Wu" in page), bool(re.search(r"712\d\d\.5", page))] == [expects_rows] * 2
        assert "train staff.csv" in page
        assert tmp_path.name not in page


@pytest.mark.only_on("linux", "darwin")
def test_export_libsvm_readme_converts_zero_based_rows(cli, tmp_path):
    rows, labels = make_blobs((40, 40), separation=8)
    dump_svmlight_file(rows * [1, 10, 100], labels, "rows", zero_based=True, comment="at 12:30")
    cli("train", "rows", *SMALL_GRID, "-o", "run.esvm")
    cli("export", "run.esvm", "--format", "libsvm", "-o", "out")
    first_lines = (tmp_path / "out" / "README.md").read_text("utf-8").splitlines()[:7]
    run_libsvm_tool("sh", "-c", next(line for line in first_lines if "awk" in line))
    (tmp_path / "scaled").write_text(run_libsvm_tool("svm-scale", "-r", "out/range", "shifted"))
    assert "100%" in run_libsvm_tool("svm-predict", "scaled", "out/model", "answers")


@pytest.mark.parametrize("killed", [False, True])
def test_resume_interrupted_search_matches_uninterrupted(cli, home, tmp_path, killed):
    data_path = tmp_path / "rows.data"
    shutil.copy(ROOT / "data" / "krkopt.data", data_path)
    options = ("--train-size", 700, "--no-refine", "--jobs", 1, "--json")
    with start_interruptible_command(
        tmp_path / "ctrl-c", "train", data_path, *options, "--exhaustive", "-o", tmp_path / "my run.esvm"
    ) as process:
        wait_until(lambda: list(home.glob("unfinished/*.cells")))
        assert not list_checkpoint_paths()  # It is still running.
        if killed:
            process.kill()
        else:
            (tmp_path / "ctrl-c").touch()
        _, stderr = process.communicate(timeout=20)
    data_path.unlink()
    (path,) = wait_until(list_checkpoint_paths, 10)
    saved_results = open_checkpoint(path).search_results
    resume_arguments = ["train", "--resume", str(path), "-o", str(tmp_path / "my run.esvm"), "--json"]
    assert saved_results.candidates
    assert not saved_results.is_complete()
    if not killed:
        assert split_shell_arguments(re.search("To resume: endgame-svm (.*)", stderr)[1]) == resume_arguments
    assert cli(*resume_arguments)["cells"] == cli("train", *options, "--exhaustive", "--jobs", 2)["cells"]
    assert (tmp_path / "my run.esvm").exists()
    assert not list(path.parent.iterdir())
