"""Bulk prediction, against LIBSVM's Python `svm_predict` on the same model."""

import tempfile
import time
import tracemalloc
from pathlib import Path

import numpy as np
from libsvm.svmutil import svm_load_model, svm_predict
from scipy.sparse import csr_matrix

from endgame_svm import engine
from endgame_svm.engine.endgames.endgame import KRK
from endgame_svm.engine.endgames.position import Position
from endgame_svm.engine.endgames.tablebase import list_legal_positions
from endgame_svm.engine.storage.run_file import open_run
from endgame_svm.engine.training.settings import get_bundled_path

from .timing import measure_peak_megabytes_in_process, time_training

_WHOLE_BOARD = """
import numpy as np
from endgame_svm import engine
from endgame_svm.engine.endgames.tablebase import list_legal_positions
from endgame_svm.engine.endgames import KRK
positions = list_legal_positions(KRK)
squares = positions[KRK.get_supported_mask(positions)].T[:3]
engine.load("course").predict(np.column_stack([part + 1 for each in squares for part in (each & 7, each >> 3)]))
"""


def seconds(work, repeats=3):
    durations = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        durations.append(time.perf_counter() - start)
    return min(durations)


def compare_with_libsvm(name, model, cases, scaled, directory):
    model.export("libsvm", directory)
    peer_result = svm_load_model(str(directory / "model"))
    sparse = csr_matrix(scaled)
    reference = seconds(lambda: svm_predict([], sparse, peer_result, "-q"), 1)
    durations = seconds(lambda: model.predict(cases))
    tracemalloc.start()
    model.predict(cases)
    peak = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    speedup = reference / durations
    print(f"{name:32} svm_predict {reference:6.2f} s   ours {durations:6.3f} s ({speedup:.0f}×), {peak:.0f} MB")


def main():
    positions = list_legal_positions(KRK)
    positions = positions[KRK.get_supported_mask(positions)]
    course = open_run(get_bundled_path("course")).model
    random = np.random.default_rng(0)
    scaled = course.scaler.transform(course.encode_features(positions))
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        coordinates = np.column_stack([part + 1 for square in positions.T[:3] for part in (square & 7, square >> 3)])
        compare_with_libsvm(f"{len(positions):,} positions", engine.load("course"), coordinates, scaled, directory)
        fens = [Position.from_row(KRK, row).to_fen() for row in positions]
        compare_with_libsvm("the same as FENs", engine.load("course"), fens, scaled, directory)
        (directory / "fens").write_text("\n".join(fens))
        command = time_training(
            "predict", "--model", "course", "--file", directory / "fens", "-o", directory / "out.csv"
        )
        print(f"the same from a file to CSV, whole process: {command.seconds:.2f} s")
        print(
            f"peak memory of a process that predicts them: {measure_peak_megabytes_in_process(_WHOLE_BOARD)[0]:.0f} MB"
        )

        rows = random.normal(size=(280_000, 10))
        labels = (rows[:, :3] ** 2).sum(axis=1) > 2.4
        plain = engine.train(rows[:2500], labels[:2500], scale="none", log2c=3, log2g=-4)
        for count in (28_000, 280_000):
            compare_with_libsvm(f"{count:,} rows of 10 numbers", plain, rows[:count], rows[:count], directory)
