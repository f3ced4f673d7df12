"""Regression, ν-SVC, AUC and the estimators, each against GridSearchCV on the grid that we searched."""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np
from sklearn import datasets
from sklearn.preprocessing import scale

from endgame_svm.engine.datasets import DatasetRequirements, ReadOptions, load_dataset
from endgame_svm.engine.svm import TargetType

from .timing import get_cpu_count, time_command, time_training, write_rows

_PEER = """
import json, sys
from sklearn import svm
from sklearn.datasets import load_svmlight_file
from sklearn.model_selection import GridSearchCV, KFold, StratifiedKFold
path, kind, scoring, grid, jobs = sys.argv[1:]
rows, labels = load_svmlight_file(path)
folds = (KFold if kind.endswith("R") else StratifiedKFold)(5, shuffle=True, random_state=0)
if kind.startswith("Tuned"):
    from endgame_svm.engine import estimators
    search = getattr(estimators, kind)(json.loads(grid), scoring=scoring, cv=folds)
else:
    search = GridSearchCV(getattr(svm, kind)(), json.loads(grid), scoring=scoring, cv=folds, n_jobs=int(jobs))
print(search.fit(rows.toarray(), labels).best_score_)
"""
_KINDS = {"c-svc": "SVC", "nu-svc": "NuSVC", "epsilon-svr": "SVR", "nu-svr": "NuSVR"}


def build_peer_grid(summary):
    """The cells that we fitted, as scikit-learn spells them."""
    names = {"log2c": "C", "log2g": "gamma", "nu": "nu", "epsilon": "epsilon"}
    cells = [cell for cell in summary["cells"] if not cell["infeasible"]]
    values = {key: sorted({cell[key] for cell in cells}) for key in names if cells[0].get(key) is not None}
    return json.dumps({names[key]: [2.0**v if key[:4] == "log2" else v for v in own] for key, own in values.items()})


def compare_with_peer(name, rows, labels, *options):
    with tempfile.TemporaryDirectory() as directory:
        path = write_rows(Path(directory, "rows"), scale(rows), labels)
        arguments = "train", path, "--train-size", len(rows), "--scale", "none", "--no-refine", "--json", *options
        times = {"to the winner": time_training(*arguments), "exhaustive": time_training(*arguments, "--exhaustive")}
        summary = times["exhaustive"].json()
        kind = _KINDS[summary["svm"]]
        scoring = "neg_mean_squared_error" if kind[-1] == "R" else "roc_auc" if "auc" in options else "accuracy"

        def run(kind):
            return time_command(
                sys.executable, "-c", _PEER, path, kind, scoring, build_peer_grid(summary), get_cpu_count()
            )

        if not kind.startswith("Nu"):
            times[f"Tuned{kind}"] = run(f"Tuned{kind}")
        peer_result = run(kind).seconds
    print(
        f"{name}, {len(rows):,} × {rows.shape[1]}, {summary['svm']}".ljust(46),
        f"GridSearchCV {peer_result:6.1f} s",
        *(
            f"{description} {own.seconds:5.1f} s ({peer_result / own.seconds:.1f}×)"
            for description, own in times.items()
        ),
        sep="   ",
        flush=True,
    )


def load_moves_to_mate(count):
    data = load_dataset(ReadOptions("krk"), DatasetRequirements(target_type=TargetType.CONTINUOUS))
    chosen = np.random.RandomState(0).permutation(len(data))[:count]
    return data.encoder.encode_rows(data.values[chosen]), data.labels[chosen]


def main():
    regression_data = {
        "diabetes": datasets.load_diabetes(return_X_y=True),
        "Friedman 1": datasets.make_friedman1(1000, noise=1, random_state=2027),
        "moves to mate": load_moves_to_mate(1000),
    }
    for name, (rows, labels) in regression_data.items():
        for svm in "epsilon-svr", "nu-svr":
            compare_with_peer(name, rows, labels, "--svm", svm)
    balanced = datasets.make_classification(3000, 10, n_informative=6, random_state=2027)
    rare = datasets.make_classification(3000, 10, n_informative=6, weights=[0.93], random_state=2027)
    compare_with_peer("balanced", *balanced, "--svm", "nu-svc")
    compare_with_peer("7% rare, by AUC", *rare, "--metric", "auc")
