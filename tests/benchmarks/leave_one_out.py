"""Leave-one-out at the course's best cell. `svm-train -v 5000` is estimated from a sample of its 5,000 fits."""

import tempfile
from pathlib import Path

import numpy as np

from endgame_svm.engine.storage.run_file import open_run
from endgame_svm.engine.training.settings import get_bundled_path

from .timing import load_course_rows, time_command, time_training, write_rows

SAMPLE = 20


def main():
    rows, labels = load_course_rows()
    run = open_run(get_bundled_path("course"))
    coarse = (run.search_results.candidates[parameters] for parameters in run.search_results.grids[0].list_candidates())
    finished = [cell for cell in coarse if run.search_results.candidate_scorer.is_finished(cell)]
    coarse_best = min(
        finished, key=lambda cell: (-run.search_results.candidate_scorer.compute_score(cell), cell.parameters)
    ).parameters
    for name, (log2c, log2g) in (
        ("best coarse cell", coarse_best.coordinates),
        ("best cell", run.parameters.coordinates),
    ):
        fits = []
        with tempfile.TemporaryDirectory() as directory:
            for left_out in np.random.default_rng(0).choice(len(rows), SAMPLE, replace=False):
                fit_rows = np.arange(len(rows)) != left_out
                path = write_rows(Path(directory, "rows"), rows[fit_rows], labels[fit_rows])
                fit = time_command("svm-train", "-q", "-c", 2**log2c, "-g", 2**log2g, path, Path(directory, "model"))
                # -v starts and reads the file once, so that is taken off. This option stops after reading.
                fits.append(fit.seconds - time_command("sh", "-c", f"svm-train -c 0 '{path}' || true").seconds)
        peer_result = np.mean(fits) * len(rows)
        our_seconds = time_training("train", "--folds", "loo", "--log2c", log2c, "--log2g", log2g, "--json")
        print(
            f"{name} ({log2c:g}, {log2g:g}), {our_seconds.json()['support_vectors']} support vectors: "
            f"svm-train about {peer_result:.0f} s from {SAMPLE} fits, "
            f"ours {our_seconds.seconds:.1f} s ({peer_result / our_seconds.seconds:.1f}×)",
            flush=True,
        )
