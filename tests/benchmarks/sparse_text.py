"""20,000 made-up texts of 47,000 words, 0.16% filled: time against grid.py, and peak memory."""

import sys
import tempfile
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer

from endgame_svm.engine.storage import open_run

from .memory import peak_of
from .timing import estimate_grid_py_seconds, write_rows

ROWS = 20_000
WORDS = 47_000
LENGTH = 84
#: One column of the default grid, through the best cell. On the whole grid, grid.py would take days.
COSTS, GAMMA = (-1, 5, 2), -3


def make_documents(rows=ROWS):
    """Words are as common as Zipf's law says, and each class favours some. The rows are tf-idf, of length 1."""
    random = np.random.default_rng(2027)
    labels = random.integers(2, size=rows)
    probabilities = 1 / np.arange(3, WORDS + 3)
    words = np.empty((rows, LENGTH), dtype=np.int32)
    for label in 0, 1:
        own = probabilities * random.lognormal(0, 0.35, WORDS)
        words[labels == label] = random.choice(WORDS, ((labels == label).sum(), LENGTH), p=own / own.sum())
    coordinates = np.repeat(np.arange(rows, dtype=np.int32), LENGTH), words.ravel()
    counts = sparse.csr_matrix((np.ones(words.size), coordinates), shape=(rows, WORDS))
    return TfidfTransformer().fit_transform(counts), labels


def main():
    with tempfile.TemporaryDirectory() as directory:
        rows, labels = make_documents()
        path = write_rows(Path(directory, "texts"), rows, labels)
        grid = "--log2c", ",".join(map(str, COSTS)), "--log2g", GAMMA, "--no-refine"
        command = "-m", "endgame_svm.engine.cli", "train", path, *grid, "-o", Path(directory, "run.esvm")
        peak, seconds = peak_of(sys.executable, *command)
        print(f"{rows.nnz / ROWS / WORDS:.2%} filled: ours {seconds:.0f} s, {peak:.0f} MB", flush=True)
        train = open_run(Path(directory, "run.esvm")).split.train_indices
        cells = [(cost, GAMMA) for cost in range(COSTS[0], COSTS[1] + 1, COSTS[2])]
        peer_result = estimate_grid_py_seconds(write_rows(path, rows[train], labels[train]), cells)
        print(f"grid.py, from one fold, {peer_result:.0f} s ({peer_result / seconds:.1f}×)", flush=True)
