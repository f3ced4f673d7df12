"""Workers: startup, cancellation, crashes, and exit with the parent process."""

import importlib
import os
import subprocess
import sys
import threading
import traceback
from pathlib import Path

import numpy as np
import pytest
from filelock import FileLock
from support import make_blobs, make_parameters, make_tabular_dataset, start_python_process, train_small_run, wait_until

from endgame_svm import engine
from endgame_svm.engine.common import FitError, run_to_completion
from endgame_svm.engine.datasets import load_dataset
from endgame_svm.engine.model_selection import GridSearch, KFoldValidator, Trainer
from endgame_svm.engine.model_selection.search_state import SearchState
from endgame_svm.engine.parallel import WORKER_CRASH_REASON, CancelledError, WorkerPool
from endgame_svm.engine.parallel import pool as pool_module
from endgame_svm.engine.svm import C_PARAMETER, GAMMA_PARAMETER, Grid
from endgame_svm.engine.svm.kernels import RbfKernel
from endgame_svm.engine.svm.tasks.classification import CSvcTask
from endgame_svm.engine.training import Experiment, Settings

#: Windows has no `signal.SIGKILL`, but terminates a process on any signal number.
SIGKILL = 9
CRASHING_PARAMETERS = make_parameters(1, -3)
with_and_without_fork = pytest.mark.parametrize(
    "forked", [False, pytest.param(True, marks=pytest.mark.only_on("linux"))]
)


class WorkerMonitor:
    """Tracks worker processes portably. Each holds a file lock until it exits, and creates a file for each state."""

    def __init__(self, directory):
        self.directory = directory
        self.bootstrap_script = f"""if True:
            import filelock, os, sys, threading, time, traceback
            main_thread_id = threading.get_ident()
            path_stem = os.path.join({str(directory)!r}, str(os.getpid()))
            lock = filelock.FileLock(path_stem + ".lock")
            lock.acquire()
            open(path_stem + ".started", "w").close()
            def report_fitting():
                while "svm_train" not in str(traceback.format_stack(sys._current_frames()[main_thread_id])):
                    time.sleep(0.05)
                open(path_stem + ".fitting", "w").close()
            threading.Thread(target=report_fitting, daemon=True).start()
        \n{pool_module._BOOTSTRAP_SCRIPT}"""

    def get_pids(self, state):
        """Return the workers that have reached `state`, which is "started" or "fitting"."""
        return {int(path.stem) for path in self.directory.glob(f"*.{state}")}

    def have_all_exited(self):
        try:
            for pid in self.get_pids("started"):
                with FileLock(self.directory / f"{pid}.lock", timeout=0):
                    pass
        except OSError:
            return False
        return True


@pytest.fixture
def monitor(tmp_path, monkeypatch):
    monitor = WorkerMonitor(tmp_path)
    monkeypatch.setattr(pool_module, "_BOOTSTRAP_SCRIPT", monitor.bootstrap_script)
    return monitor


class CrashingValidator(KFoldValidator):
    """Kills its process at CRASHING_PARAMETERS, to simulate a crash in LIBSVM."""

    def fit_subproblem(self, warm_start_path, parameters, fold, warm_start_sources):
        if parameters == CRASHING_PARAMETERS:
            os.kill(os.getpid(), SIGKILL)
        return super().fit_subproblem(warm_start_path, parameters, fold, warm_start_sources)


def test_cancel_kills_processes_during_fit(monitor, stop):
    settings = Settings().with_options(kernel="linear", log2c=30, train_size=20_000, jobs=2)
    experiment = Experiment(load_dataset(settings.read_options, settings.dataset_requirements), settings)
    with pytest.raises(CancelledError):
        for _ in experiment.run_search(stop):
            if monitor.get_pids("fitting") and not stop.is_set():
                assert not monitor.have_all_exited()
                stop.set()
    wait_until(monitor.have_all_exited, 5)


def test_cancel_blocks_thread_during_fit(on_threads, stop):
    initial_threads = set(threading.enumerate())
    dataset = make_tabular_dataset((200, 200), separation=0.1)
    experiment = Experiment(dataset, Settings().with_options(kernel="linear", log2c=30))
    with pytest.raises(CancelledError):
        for event_index, _ in enumerate(experiment.run_search(stop)):
            if event_index == 2:
                stop.set()
    (thread,) = set(threading.enumerate()) - initial_threads

    def get_frame():
        return sys._current_frames()[thread.ident]

    wait_until(lambda: "block_if_cancelled" in "".join(traceback.format_stack(get_frame())), 5)
    wait_until(lambda: get_frame().f_code.co_name == "wait", 5)


def test_small_search_starts_no_process(monkeypatch):
    # Use only the prior estimate, which does not depend on the speed of this computer.
    monkeypatch.setattr("endgame_svm.engine.model_selection.scheduler._PRIOR_WEIGHT", 1e12)
    monkeypatch.setattr("subprocess.Popen", None)
    assert train_small_run(make_tabular_dataset((40, 40))).search_results.best_parameters


def test_repeated_crash_fails_only_one_candidate(in_processes, stop, monkeypatch):
    # Workers unpickle the validator, so its module must be importable by name.
    monkeypatch.syspath_prepend(Path(__file__).parent)
    validator_class = importlib.import_module("test_workers").CrashingValidator
    X, y = make_blobs((30, 30))
    folds = np.arange(60) % 3
    search = GridSearch(validator_class(Trainer(X, y, CSvcTask(2), RbfKernel()), folds))
    grid = Grid({C_PARAMETER: (-1.0, 1.0, 3.0), GAMMA_PARAMETER: (-3.0, -1.0)})
    with WorkerPool(2, stop) as pool:
        list(search.search_grid((grid,), True, pool))
    results = search.get_results()
    assert results.failures == {CRASHING_PARAMETERS: WORKER_CRASH_REASON}
    assert len(results.candidates) == 5
    assert results.is_complete()


def test_single_crash_leaves_results_unchanged(in_processes, monitor, stop):
    expected = train_small_run(train_size=1500, exhaustive=True)
    previous_pids = monitor.get_pids("started")
    killed_pid = None
    for event in Experiment(expected.dataset, expected.settings).run_search(stop):
        if killed_pid is None and (new_pids := monitor.get_pids("started") - previous_pids):
            killed_pid = new_pids.pop()
            os.kill(killed_pid, SIGKILL)
        results = event.search_results
    assert killed_pid is not None
    assert results == expected.search_results


def test_crash_at_startup_replaces_busy_and_idle_workers(in_processes, monkeypatch, tmp_path):
    expected = train_small_run(kernel="linear", log2g=None)
    monkeypatch.chdir(tmp_path)
    crash_script = "import os\nif len(os.listdir()) < 3:\n    os.mkdir(str(os.getpid()))\n    os._exit(9)\n"
    monkeypatch.setattr(pool_module, "_BOOTSTRAP_SCRIPT", crash_script + pool_module._BOOTSTRAP_SCRIPT)
    actual = train_small_run(kernel="linear", log2g=None, jobs=3)
    assert actual.search_results == expected.search_results
    assert len(list(tmp_path.iterdir())) >= 3


def test_startup_error_includes_cause(in_processes, monkeypatch):
    monkeypatch.setattr(pool_module, "_BOOTSTRAP_SCRIPT", "import no_such_module")
    with pytest.raises(FitError, match=r"could not start: .*no_such_module"):
        train_small_run()


def test_map_items_propagates_worker_exception(in_processes, stop):
    with WorkerPool(2, stop) as pool, pytest.raises(ValueError, match="In a worker"):
        run_to_completion(pool.map_items(int, ["1", "one"], bytes_per_worker=0, estimated_seconds=1))


def test_get_max_workers_is_limited_by_memory(stop):
    def estimate_bytes(class_size):
        return Trainer(*make_blobs((class_size, class_size)), CSvcTask(2), RbfKernel()).estimate_worker_bytes()

    assert WorkerPool(8, stop).get_max_workers(estimate_bytes(50)) == 8
    assert 1 < WorkerPool(256, stop).get_max_workers(estimate_bytes(4000)) < 8


@with_and_without_fork
def test_workers_exit_when_parent_is_killed(monitor, forked):
    script = f"""if True:
        import glob, os, sys, threading, time
        from endgame_svm import engine
        from endgame_svm.engine.parallel import pool
        pool._BOOTSTRAP_SCRIPT = {monitor.bootstrap_script!r}
        # One fit with these options takes minutes.
        options = dict(kernel="linear", log2c=30, train_size=20_000, jobs=2, solver="libsvm")
        threading.Thread(target=lambda: engine.train(**options)).start()
        while not glob.glob("*.fitting"):
            time.sleep(0.05)
        if {forked} and not os.fork():
            sys.stdin.read()  # The fork keeps the workers' pipes open.
            os._exit(0)
        print(os.getpid(), flush=True)
    """
    with start_python_process("-c", script, stdin=subprocess.PIPE, cwd=monitor.directory) as process:
        parent_pid = int(process.stdout.readline())
        assert not monitor.have_all_exited()
        os.kill(parent_pid, SIGKILL)
        wait_until(monitor.have_all_exited, 5)


@with_and_without_fork
def test_script_without_main_guard_trains_twice(tmp_path, forked):
    (tmp_path / "pickle.py").write_text("raise SystemExit('imported from the working directory')")
    script_path = tmp_path / "scripts" / "script.py"
    script_path.parent.mkdir()
    script_path.write_text(
        f"""if True:
        import os
        from endgame_svm import engine
        from endgame_svm.engine.parallel import pool
        pool._MIN_SECONDS_FOR_PROCESSES = 0
        options = dict(train_size=300, log2c=(9, 13, 2), log2g=(-7, -5, 2), refine=False, jobs=2)
        print(engine.train(**options).summary()["best"], flush=True)
        if {forked} and os.fork():
            os.wait()
        else:
            print(engine.train(**options).summary()["best"])
        """
    )
    # Python warns about any fork after BLAS has started its threads.
    with start_python_process("-W", "ignore:This process:DeprecationWarning", script_path, cwd=tmp_path) as process:
        stdout, stderr = process.communicate(timeout=120)
    assert stderr == ""
    first_output, second_output = stdout.splitlines()
    assert first_output == second_output
    assert "log2c" in first_output


def test_train_resumes_after_keyboard_interrupt(fits, monkeypatch):
    options = {"train_size": 400, "log2c": (1, 5, 2), "log2g": -3, "refine": False, "solver": "libsvm"}
    record_result = SearchState.record_result

    def record_or_interrupt(state, result):
        if len(state.candidates) == 3:
            raise KeyboardInterrupt
        record_result(state, result)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(SearchState, "record_result", record_or_interrupt)
        engine.train(**options, exhaustive=True, jobs=1)
    fits.clear()
    best_log2c = engine.train(**options, exhaustive=True, jobs=1).summary()["best"]["log2c"]
    assert [fits.count(make_parameters(log2c, -3)) for log2c in (1, 3, 5) if log2c != best_log2c] == [4, 4]


def test_overlapping_pools_restore_blas_threads():
    # The limit is global to the process, where background tasks of earlier tests can still hold it.
    script = """if True:
        import threading
        from contextlib import ExitStack
        from threadpoolctl import ThreadpoolController
        from endgame_svm.engine.common import run_to_completion
        from endgame_svm.engine.parallel import WorkerPool

        blas = ThreadpoolController().select(user_api="blas")
        with blas.limit(limits=3), ExitStack() as second_scope:
            with WorkerPool(1, threading.Event()) as first_pool:
                second_pool = second_scope.enter_context(WorkerPool(1, threading.Event()))
                for pool in (first_pool, second_pool):
                    run_to_completion(pool.map_items(abs, [1], bytes_per_worker=0, estimated_seconds=0))
            print({library["num_threads"] for library in blas.info()})
            second_scope.close()
            print({library["num_threads"] for library in blas.info()})
    """
    with start_python_process("-c", script) as process:
        stdout, stderr = process.communicate(timeout=120)
    assert stdout.split() == ["{1}", "{3}"], stderr
