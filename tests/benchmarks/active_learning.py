"""The presets that choose their rows, on four seeds, beside gradient boosting that chooses its own in the same way."""

import statistics
import tempfile
from pathlib import Path

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier

from endgame_svm.engine.storage import open_run
from endgame_svm.engine.training import ERROR_DRIVEN_SAMPLING
from endgame_svm.engine.training.active_learning import SamplingPool

from .timing import time_training

#: Its defaults, and leaves so small that it can learn a single row. The better of the two counts.
BOOSTERS = ({}, {"min_samples_leaf": 1, "l2_regularization": 0.01})
#: That of the bundled runs, and three that had no part in choosing the presets.
SEEDS = (0, 4, 5, 6)


def run_boosting(run, options):
    """Give its errors and its rows, from the same first rows, with the same features, batches and limit."""
    features = run.model.encode_features(run.dataset.values)
    labels = run.dataset.labels
    pool = SamplingPool.from_dataset(run.dataset, run.settings)
    rows = run.sampling_history.initial_indices
    while True:
        model = HistGradientBoostingClassifier(random_state=0, **options).fit(features[rows], labels[rows])
        scores = model.decision_function(features)
        error_mask = (scores > 0) != labels
        remaining_indices = pool.sample_indices[~np.isin(pool.sample_indices, rows)]
        batch_size = (
            remaining_indices[error_mask[remaining_indices]]
            if run.settings.sampling == ERROR_DRIVEN_SAMPLING
            else remaining_indices[np.argsort(abs(scores[remaining_indices]))]
        )
        if not len(batch := batch_size[: min(pool.batch_size, pool.max_train_size - len(rows))]):
            return int(error_mask[pool.evaluation_indices].sum()), len(rows)
        rows = np.union1d(rows, batch)


def main():
    with tempfile.TemporaryDirectory() as directory:
        for preset in ("krk-perfect", "kpk-perfect", "kpk-active"):
            results = []
            path = Path(directory, "run.esvm")
            for seed in SEEDS:
                seconds = time_training("train", "--preset", preset, "--seed", seed, "-o", path).seconds
                run = open_run(path)
                own = (
                    len(run.test_evaluation.get_worst_indices()),
                    len(run.split.train_indices),
                    run.sampling_history.rounds[-1].random_errors,
                )
                results.append((*own, *min(run_boosting(run, options) for options in BOOSTERS)))
                text = "{} errors from {} rows; from random rows {}; boosting {} errors from {} rows"
                print(f"{preset}, seed {seed}, {seconds:.0f} s: {text.format(*results[-1])}", flush=True)
            medians = map(statistics.median, zip(*results[1:], strict=True))
            print(
                f"{preset}, medians of the other seeds, on {len(run.test_evaluation.sample_indices):,} "
                f"rows: {text.format(*medians)}"
            )
