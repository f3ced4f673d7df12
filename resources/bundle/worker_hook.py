"""It runs first in both of the bundle's programs. The bundle has no Python to start as a worker, so they stand in."""

import os
import sys

if sys.argv[1:2] == ["--serve-as-worker"]:
    from endgame_svm.engine.parallel.worker import run_worker_process

    run_worker_process(os.fdopen(os.dup(0), "rb"), int(sys.argv[2]))
