"""Running whole processes, ours and the peers'."""

import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from sklearn.datasets import dump_svmlight_file
from sklearn.preprocessing import scale

from endgame_svm.engine.parallel.pool import get_cpu_count
from endgame_svm.engine.storage.run_file import open_run
from endgame_svm.engine.training.settings import get_bundled_path

ROOT = Path(__file__).parents[2]

_GRID_PY = """
import sys
from importlib.machinery import SourceFileLoader
from types import ModuleType
script, trainer, rows, workers = sys.argv[1:]
grid = ModuleType("grid")
grid.__file__ = script
SourceFileLoader("grid", script).exec_module(grid)
grid.nr_local_worker = int(workers)
grid.find_parameters(rows, ["-svmtrain", trainer, "-gnuplot", "null", "-out", "null"])
"""
_GRID_SEARCH_CV = """
import sys
from sklearn.datasets import load_svmlight_file
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.svm import SVC
rows, labels = load_svmlight_file(sys.argv[1])
grid = {"C": [2.0**n for n in range(-5, 16, 2)], "gamma": [2.0**n for n in range(-15, 4, 2)]}
folds = StratifiedKFold(5, shuffle=True, random_state=0)
print(GridSearchCV(SVC(), grid, cv=folds, n_jobs=int(sys.argv[2]), refit=False).fit(rows.toarray(), labels).best_score_)
"""


@dataclass(frozen=True)
class TimedResult:
    seconds: float
    output: str

    def json(self):
        return json.loads(self.output)


def time_command(*command):
    start = time.perf_counter()
    process = subprocess.run(list(map(str, command)), cwd=ROOT, capture_output=True, text=True)
    if process.returncode:
        raise RuntimeError(process.stderr)
    return TimedResult(time.perf_counter() - start, process.stdout)


def time_training(*arguments):
    return time_command(sys.executable, "-m", "endgame_svm.engine.cli", *arguments)


def measure_peak_megabytes_in_process(statement):
    """Of a fresh process. Its own high-water mark is read, since a child's rusage starts from its parent's size."""
    report = "import re; print(re.search(r'VmHWM:\\s*(\\d+)', open('/proc/self/status').read())[1])"
    result = time_command(sys.executable, "-c", f"{statement}\n{report}")
    return int(result.output.split()[-1]) / 1024, result.seconds


def time_grid_py(path):
    """On the default grid, with a worker for every core, as the other peers have."""
    tools = shutil.which("svm-grid"), shutil.which("svm-train")
    return time_command(sys.executable, "-c", _GRID_PY, *tools, path, get_cpu_count()).seconds


def estimate_grid_py_seconds(path, cells=None):
    """Five times what its `svm-train` takes for one fold of every cell, by default of its own grid."""
    lines = path.read_text().splitlines(True)
    fitted = path.with_name("fitted")
    held_out = path.with_name("held-out")
    random.Random(0).shuffle(lines)
    fitted.write_text("".join(lines[len(lines) // 5 :]))
    held_out.write_text("".join(lines[: len(lines) // 5]))

    def fold(cell):
        model = path.with_name(f"model {cell}")
        time_command("svm-train", "-q", "-c", 2 ** cell[0], "-g", 2 ** cell[1], fitted, model)
        time_command("svm-predict", "-q", held_out, model, os.devnull)
        model.unlink()

    start = time.perf_counter()
    with ThreadPoolExecutor(get_cpu_count()) as workers:
        list(workers.map(fold, cells or product(range(-5, 16, 2), range(-15, 4, 2))))
    return 5 * (time.perf_counter() - start)


def time_grid_search_cv(path):
    return time_command(sys.executable, "-c", _GRID_SEARCH_CV, path, get_cpu_count()).seconds


PEERS = (time_grid_py, time_grid_search_cv)
PEER_NAMES = {
    time_grid_py: "grid.py",
    estimate_grid_py_seconds: "grid.py, from one fold,",
    time_grid_search_cv: "GridSearchCV",
}


def write_rows(path, rows, labels):
    dump_svmlight_file(rows, labels, str(path), zero_based=False)
    return path


def load_course_rows():
    """The course's scaled training rows, and their labels."""
    run = open_run(get_bundled_path("course"))
    train = run.split.train_indices
    return run.model.scaler.transform(run.model.encode_features(run.dataset.values[train])), run.dataset.labels[train]


def compare_search(name, path, arguments, peers=PEERS):
    """One line: the peers' times, then ours to the winner and to a complete heatmap."""
    peer_result = {PEER_NAMES[peer]: peer(path) for peer in peers}
    pruned, exhaustive = (
        time_training("train", *arguments, "--no-refine", "--json", *extra_arguments)
        for extra_arguments in ([], ["--exhaustive"])
    )
    assert pruned.json()["best"] == exhaustive.json()["best"]
    faster = min(peer_result.values())
    print(
        f"{name:32}",
        *(f"{peer} {seconds:6.2f} s" for peer, seconds in peer_result.items()),
        f"to the winner {pruned.seconds:6.2f} s ({faster / pruned.seconds:.2f}×)",
        f"exhaustive {exhaustive.seconds:6.2f} s ({faster / exhaustive.seconds:.2f}×)",
        sep="   ",
        flush=True,
    )


def compare_rows(name, rows, labels, peers=PEERS):
    with tempfile.TemporaryDirectory() as directory:
        rows = scale(rows)
        train = write_rows(Path(directory, "train"), rows, labels)
        # A test file makes every row a training row, as it is for the peers.
        test = write_rows(Path(directory, "test"), rows[:50], labels[:50])
        name = f"{name}, {len(rows):,} × {rows.shape[1]:,}"
        compare_search(name, train, [train, "--test", test, "--scale", "none"], peers)
