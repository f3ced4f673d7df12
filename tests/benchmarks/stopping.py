"""How soon a search gives an estimate, and how soon Stop frees every core."""

import os
import threading
import time
from contextlib import suppress

from endgame_svm.engine.datasets import load_dataset
from endgame_svm.engine.parallel import CancelledError
from endgame_svm.engine.training import Experiment, Settings


def has_workers():
    with suppress(ChildProcessError):
        os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOHANG | os.WNOWAIT)
        return True
    return False


def measure_stop(rows):
    start = time.perf_counter()
    stop = threading.Event()
    stop_time = []
    settings = Settings(data="kpk", train_size=rows)
    events = Experiment(load_dataset(settings.read_options, settings.dataset_requirements), settings).run_search(stop)
    estimate = next(events).remaining_seconds
    estimate_time = time.perf_counter() - start
    threading.Timer(4, lambda: (stop_time.append(time.perf_counter()), stop.set())).start()
    with suppress(CancelledError):
        list(events)
    while has_workers():
        time.sleep(0.001)
    print(
        f"{rows:7,} rows: an estimate of {estimate:,.0f} s after {estimate_time:.1f} s; "
        f"every worker gone {1000 * (time.perf_counter() - stop_time[0]):.0f} ms after Stop"
    )


def main():
    for rows in (8_000, 20_000, 160_000):
        measure_stop(rows)
