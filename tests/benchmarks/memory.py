"""Peak memory of whole runs, over all their processes."""

import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from .timing import ROOT

RUNS = {
    "course, 5,000 rows": "",
    "the same, 64 workers asked for": "jobs=64",
    "depth to mate, 25,250 rows": "preset='krk-depth'",
    # The rook ending has only 28,056 rows. The grid is the part of the course's that holds the most memory.
    "pawn ending, 50,000 rows": "'kpk', train_size=50_000, log2c=(1, 3, 2), log2g=(-3, 1, 2), refine=False",
}


def measure_resident_megabytes(number):
    """Of a process and its descendants. A library that they share counts once for each."""
    total = 0
    with suppress(OSError):
        total += int(Path(f"/proc/{number}/statm").read_text().split()[1]) * 4096 / 2**20
        for children in Path(f"/proc/{number}/task").glob("*/children"):
            total += sum(map(measure_resident_megabytes, children.read_text().split()))
    return total


def measure_peak_memory(*command):
    """Give a command's megabytes and seconds."""
    peak = 0
    start = time.perf_counter()
    with subprocess.Popen(list(map(str, command)), cwd=ROOT, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, measure_resident_megabytes(process.pid))
            time.sleep(0.02)
    assert process.returncode == 0
    return peak, time.perf_counter() - start


def main():
    for name, options in RUNS.items():
        peak, seconds = measure_peak_memory(
            sys.executable, "-c", f"from endgame_svm import engine; engine.train({options})"
        )
        print(f"{name:32} {peak:5.0f} MB   {seconds:.1f} s", flush=True)
