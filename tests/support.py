"""Shared test helpers: small datasets, training shortcuts and reference results from stock LIBSVM."""

import json
import shutil
import subprocess
import sys
import threading
import time
import warnings
from pathlib import Path

import numpy as np
import pytest
from libsvm import svmutil

from endgame_svm import engine
from endgame_svm.engine.common import to_dense
from endgame_svm.engine.common.messages import render_message
from endgame_svm.engine.datasets import ColumnLayout
from endgame_svm.engine.datasets.chess.builtin import build_endgame_dataset
from endgame_svm.engine.datasets.dataset import Dataset, DatasetSchema
from endgame_svm.engine.datasets.encoders import Column, TableEncoder
from endgame_svm.engine.endgames.endgame import ENDGAMES
from endgame_svm.engine.exports import export_run
from endgame_svm.engine.reporting.command_line import format_option_as_flag
from endgame_svm.engine.storage import open_run, save_run
from endgame_svm.engine.svm.hyperparameters import C_PARAMETER, GAMMA_PARAMETER, ParameterSet
from endgame_svm.engine.training.experiment import Experiment
from endgame_svm.engine.training.settings import Settings

ROOT = Path(__file__).parents[1]
TINY_GRID = {"log2c": "1,5,2", "log2g": "-3,-1,2", "refine": False}


def get_shared_path(name):
    path = ROOT.parent / "shared" / name
    if not path.exists():
        pytest.skip(f"../shared/{name} is missing")
    return path


def run_libsvm_tool(name, *arguments):
    if not shutil.which(name):
        pytest.skip(f"{name} is not installed")
    return subprocess.run([name, *map(str, arguments)], check=True, capture_output=True, text=True).stdout


def start_python_process(*arguments, **options):
    """Start a Python process in the checkout."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8", "errors": "replace"}
    return subprocess.Popen([sys.executable, *map(str, arguments)], **pipes | {"cwd": ROOT} | options)


def split_shell_arguments(line):
    """Return the arguments that a program gets when `line` is typed after its name in this system's shell."""
    program = f'"{sys.executable}" -c "import json, sys; print(json.dumps(sys.argv[1:]))"'
    return json.loads(subprocess.check_output(f"{program} {line}", shell=True))


def render_cli_message(message):
    """Render `message` as the command does, with the same quotes on every platform."""
    return render_message(message, lambda mention: format_option_as_flag(mention).replace('"', "'"))


def make_parameters(log2c, log2g):
    return ParameterSet.from_mapping({C_PARAMETER: log2c, GAMMA_PARAMETER: log2g})


def make_blobs(sizes, feature_count=3, separation=1.5, seed=0):
    """Return shuffled rows and labels of Gaussian classes with the given `sizes`."""
    random = np.random.default_rng(seed)
    labels = random.permutation(np.repeat(np.arange(len(sizes)), sizes))
    centres = random.normal(size=(len(sizes), feature_count)) * separation / np.sqrt(feature_count)
    return centres[labels] + random.normal(size=(len(labels), feature_count)), labels


def make_tabular_dataset(sizes, class_names=None, **options):
    rows, labels = make_blobs(sizes, **options)
    columns = tuple(Column(f"x{n}") for n in range(rows.shape[1]))
    layout = ColumnLayout(
        (*(column.name for column in columns), "class"), True, len(columns), tuple(range(len(columns)))
    )
    schema = DatasetSchema(TableEncoder(columns), tuple(class_names or "abcdefgh"[: len(sizes)]), layout)
    return Dataset("blobs", schema, rows * 3 + 10, labels, np.arange(1, len(labels) + 1))


def make_wave(rows=160, seed=0, noise=0.1):
    """Return rows of three features, and a regression target that depends on the first two."""
    random = np.random.default_rng(seed)
    features = random.uniform(-2, 2, (rows, 3))
    return features, np.sin(2 * features[:, 0]) + features[:, 1] / 2 + noise * random.normal(size=rows)


def train_on_arrays(rows, labels=None, **options):
    """Return the run of `engine.train`, by default without a fine grid."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", engine.DataNote)
        return engine.train(rows, labels, **{"refine": False} | options)._run


def save_and_reload(run, directory):
    save_run(run, directory / "run.esvm")
    return open_run(directory / "run.esvm")


def predict_with_libsvm_tool(run, directory, *flags):
    """Return svm-predict's output on the run's export, with one row for each test row."""
    export_run(run, "libsvm", directory, with_rows=True)
    test = directory / ("test.scaled" if (directory / "test.scaled").exists() else "test")
    run_libsvm_tool("svm-predict", *flags, test, directory / "model", directory / "out")
    return np.loadtxt(directory / "out", comments="labels")


def create_onnx_session(path):
    return pytest.importorskip("onnxruntime").InferenceSession(path)


def run_onnx_export(run, directory, values, **options):
    import onnx

    export_run(run, "onnx", directory / "model.onnx", **options)
    onnx.checker.check_model(directory / "model.onnx", full_check=True)
    features = to_dense(run.model.encode_features(values))
    return create_onnx_session(directory / "model.onnx").run(None, {"features": features})


def train_small_run(dataset=None, previous_run=None, **options):
    """Return a run on TINY_GRID. If `dataset` is None, it uses 400 rows of the endgame in `options`."""
    settings = Settings().with_options(**TINY_GRID | ({} if dataset else {"train_size": 400}) | options)
    dataset = dataset or build_endgame_dataset(ENDGAMES[settings.data], settings.target)
    *_, run = Experiment(dataset, settings, [previous_run]).run_search(threading.Event())
    return run


def format_libsvm_options(kernel, c):
    kernel_type = ("linear", "polynomial", "rbf", "sigmoid").index(kernel.name)
    flags = {"gamma": "g", "degree": "d", "coef0": "r"}
    return f"-q -t {kernel_type} -c {c!r}" + "".join(f" -{flags[name]} {value}" for name, value in vars(kernel).items())


def predict_with_svmutil(rows, labels, options, test_rows):
    """Return labels and decision values from LIBSVM's own Python interface, with its classes in ascending order."""
    order = np.argsort(labels, kind="stable")
    model = svmutil.svm_train(labels[order].tolist(), rows[order].tolist(), options)
    predicted, _, values = svmutil.svm_predict([], test_rows.tolist(), model, "-q")
    return np.array(predicted), np.array(values)


def render_dataset_notes(dataset):
    return " ".join(map(render_cli_message, dataset.notes))


def select_combo_value(box, value):
    """Select a value in a combo box, as the user does."""
    box.set_value(value)
    assert box.get_value() == value
    box.value_selected.emit(value)


def wait_until(condition, timeout_seconds=60):
    """Poll `condition` and return its first true result."""
    deadline = time.monotonic() + timeout_seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"The condition was still false after {timeout_seconds} s."
        time.sleep(0.01)
    return result
