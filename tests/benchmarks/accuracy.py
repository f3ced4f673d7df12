"""Each preset on four seeds, beside scikit-learn's gradient boosting on the same rows and features."""

import statistics
import tempfile
from pathlib import Path

from sklearn.ensemble import HistGradientBoostingClassifier

from endgame_svm.engine.reporting.json_output import build_json_summary
from endgame_svm.engine.storage.run_file import open_run

from .timing import time_training


def count_boosting_errors(run):
    """Its defaults diverge on classes of a few dozen rows, so it also gets a try with L2, and the better counts."""
    rows = run.model.encode_features(run.dataset.values)
    labels = run.dataset.labels
    split = run.split
    models = (HistGradientBoostingClassifier(l2_regularization=l2, random_state=0) for l2 in (0, 1))
    predictions = (
        model.fit(rows[split.train_indices], labels[split.train_indices]).predict(rows[split.test_indices])
        for model in models
    )
    return min(int((predicted != labels[split.test_indices]).sum()) for predicted in predictions)


def main():
    with tempfile.TemporaryDirectory() as directory:
        for preset in ("course", "krk-best", "kpk-best", "krk-depth"):
            errors = []
            for seed in range(4):
                path = Path(directory, "run.esvm")
                seconds = time_training("train", "--preset", preset, "--seed", seed, "-o", path).seconds
                run = open_run(path)
                test = run.test_evaluation
                results = build_json_summary(run)["test"]
                errors.append((len(test.sample_indices) - test.correct_count, count_boosting_errors(run)))
                print(
                    f"{preset}, seed {seed}: {errors[-1][0]} errors in "
                    f"{len(test.sample_indices):,} ({test.accuracy:.3%}) in "
                    f"{seconds:.0f} s; boosting {errors[-1][1]}; one-line rule {results['one_line_rule']}; "
                    f"within one move {results['within_one_move']}",
                    flush=True,
                )
            svm, boosting = map(statistics.median, zip(*errors[1:], strict=True))
            print(f"{preset}, median of seeds 1 to 3: {svm} errors; boosting {boosting}")
