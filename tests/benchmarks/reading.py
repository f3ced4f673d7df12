"""Time and peak memory of reading files, against LIBSVM's `svm_read_problem` on the same rows."""

import tempfile
import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from libsvm.svmutil import svm_read_problem

from endgame_svm.engine.datasets.chess.builtin import build_endgame_dataset, format_endgame_table
from endgame_svm.engine.datasets.loading import load_dataset, read_rows
from endgame_svm.engine.datasets.options import ReadOptions
from endgame_svm.engine.endgames.endgame import KRK
from endgame_svm.engine.endgames.position import Position

SIZES = (28_000, 280_000)
WIDE_SIZES = (2_000, 20_000)
REPEATS = 5


def format_libsvm_line(label: object, values: list[object]) -> str:
    return " ".join([str(label), *(f"{index}:{value}" for index, value in enumerate(values, 1))])


def make_samples() -> dict[str, tuple[list[str], list[str]]]:
    """For each kind of file, its lines and the same rows in LIBSVM's format."""
    random = np.random.default_rng(0)
    rows = random.normal(size=(SIZES[0], 10)).round(6).tolist()
    sparse = [format_libsvm_line(int(row[0] > 0), row) for row in rows]
    krk = build_endgame_dataset(KRK, "outcome")
    coordinates = krk.encoder.encode_rows(krk.values).astype(int).tolist()
    sparse_chess = list(map(format_libsvm_line, krk.labels, coordinates, strict=False))
    order = random.permutation(len(krk))[: SIZES[0]]
    table = format_endgame_table(KRK).splitlines()
    fens = [Position.from_row(KRK, row).to_fen() for row in krk.values]
    return {
        "CSV": ([",".join(map(str, [*row, int(row[0] > 0)])) for row in rows], sparse),
        "CSV, gaps": (
            [",".join([*("?" if x > 2 else str(x) for x in row), str(int(row[0] > 0))]) for row in rows],
            sparse,
        ),
        "LIBSVM": (sparse, sparse),
        "wide LIBSVM": (wide := make_wide_lines(), wide),
        "chess table": ([table[n] for n in order], [sparse_chess[n] for n in order]),
        # Move numbers are added on writing, so that no two lines are the same.
        "FEN list": ([fens[n][:-1] + "{}" for n in order], [sparse_chess[n] for n in order]),
    }


def make_wide_lines() -> list[str]:
    """Rows of 47,000 features, 0.16% of which are not 0, like the words of news stories."""
    random = np.random.default_rng(0)
    rows = (np.unique(random.integers(1, 47_001, 75)).tolist() for _ in range(WIDE_SIZES[0]))
    return [" ".join([str(n % 2), *(f"{i}:{random.random():.7f}" for i in row)]) for n, row in enumerate(rows)]


def write_lines(path: Path, lines: list[str], rows: int) -> str:
    path.write_text("".join(lines[n % len(lines)].format(n + 1) + "\n" for n in range(rows)), encoding="utf-8")
    return str(path)


def measure_cpu_seconds(read: Callable[[], object]) -> float:
    """Processor time, which other programs disturb less than the clock."""
    start = time.process_time()
    read()
    return time.process_time() - start


def measure_peak_megabytes(read: Callable[[], object]) -> float:
    tracemalloc.start()
    read()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def main() -> None:
    print(f"{'file':12}{'rows':>9}{'seconds':>9}{'LIBSVM':>8}{'ratio':>7}{'peak MB':>9}  growth")
    schema = build_endgame_dataset(KRK, "outcome").schema
    with tempfile.TemporaryDirectory() as directory:
        for name, (lines, sparse) in make_samples().items():
            before = None
            for rows in WIDE_SIZES if name == "wide LIBSVM" else SIZES:
                source = ReadOptions(write_lines(Path(directory, "ours"), lines, rows))
                our_reader = partial(read_rows, source, schema) if name == "FEN list" else partial(load_dataset, source)
                peer_reader = partial(svm_read_problem, write_lines(Path(directory, "theirs"), sparse, rows))
                our_seconds, reference = np.min(
                    [(measure_cpu_seconds(our_reader), measure_cpu_seconds(peer_reader)) for _ in range(REPEATS)],
                    axis=0,
                )
                peak = measure_peak_megabytes(our_reader)
                growth = f"time ×{our_seconds / before[0]:.1f}, memory ×{peak / before[1]:.1f}" if before else ""
                times = f"{our_seconds:9.3f}{reference:8.3f}{our_seconds / reference:7.2f}"
                print(f"{name:12}{rows:9,}{times}{peak:9.1f}  {growth}")
                before = our_seconds, peak
