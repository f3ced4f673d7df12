"""Benchmarks against peers: `python -m tests.benchmarks [PART ...]`. Run it on an otherwise idle machine."""

import argparse
import importlib
import os
import platform
import tempfile

from endgame_svm.engine.parallel.pool import get_cpu_count

PARTS = ("search", "other_data", "leave_one_out", "prediction", "memory", "stopping", "window", "reading")
SLOW = ("real_data", "other_types", "sparse_text", "accuracy", "active_learning", "playing")

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument(
    "parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)}; or, only if named, {', '.join(SLOW)}"
)
parts = parser.parse_args().parts or PARTS
print(f"{platform.system()} {platform.machine()}, {get_cpu_count()} cores, Python {platform.python_version()}")
with tempfile.TemporaryDirectory() as home:
    os.environ["ENDGAME_SVM_HOME"] = home
    for part in parts:
        print(f"\n{part}", flush=True)
        importlib.import_module(f"tests.benchmarks.{part}").main()
