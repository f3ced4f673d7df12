"""Train the bundled runs, or those that are named, with every fold of every cell and their curves."""

import math
import sys

from endgame_svm.engine import api
from endgame_svm.engine.inspection import compute_curve_within_budget, get_curve_coordinates, write_bundled_curves
from endgame_svm.engine.storage import open_run, save_run
from endgame_svm.engine.training import BUNDLED_RUNS, complete_run, get_bundled_path

if __name__ == "__main__":
    for name in sys.argv[1:] or BUNDLED_RUNS:
        print(model := api.train(preset=name), flush=True)
        model.save(path := get_bundled_path(name))
        # `exhaustive=True` would give the same cells, but would also be stored as a setting of the preset's run.
        save_run(complete_run(open_run(path), math.inf), path)
    runs = [open_run(get_bundled_path(name)) for name in BUNDLED_RUNS]
    for run in runs:
        for axis in get_curve_coordinates(run):
            print(run.name, axis.symbol if axis else "rows", flush=True)
            compute_curve_within_budget(run, axis, math.inf)
    write_bundled_curves(runs)
