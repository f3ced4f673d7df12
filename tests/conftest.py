import gc
import os
import sys
import threading

import pytest
from hypothesis import HealthCheck, settings

from endgame_svm.engine.storage.run_file import open_run
from endgame_svm.engine.training.settings import get_bundled_path

if sys.platform == "linux" and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

# The reference fits are tiny, and LIBSVM's OpenMP threads would only slow them down.
os.environ["OMP_NUM_THREADS"] = "1"

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

_PLATFORM_SKIP_REASON = "it tests what exists only on"


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        # CI_LACKS lists the dependencies that a runner cannot have, each by a word of the skip reason.
        allowed_reasons = [_PLATFORM_SKIP_REASON, *os.environ.get("CI_LACKS", "").split()]
        if sys.version_info >= (3, 15):
            allowed_reasons.append("onnxruntime")  # It has no build for Python 3.15.
        if not any(reason in report.longrepr[2] for reason in allowed_reasons):
            report.outcome, report.longrepr = "failed", f"CI may not skip this: {report.longrepr}"
    return report


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Assign all window tests to one xdist worker, since they share the display's focus and clipboard."""
    for item in items:
        item.add_marker(pytest.mark.xdist_group("gui" if "gui" in item.nodeid.split("/") else item.path.stem))


def pytest_runtest_setup(item):
    if item.get_closest_marker("hypothesis"):
        gc.unfreeze()  # Hypothesis looks up the referrers of its generator, which the window's gc.freeze() hides.
    for mark in item.iter_markers("only_on"):
        if sys.platform not in mark.args:
            pytest.skip(f"{_PLATFORM_SKIP_REASON} {' and '.join(mark.args)}")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Redirect the app's data directory, so that no test touches the user's."""
    monkeypatch.setenv("ENDGAME_SVM_HOME", str(tmp_path / "app-data"))
    return tmp_path / "app-data"


@pytest.fixture(scope="session")
def course():
    return open_run(get_bundled_path("course"))


@pytest.fixture
def stop():
    return threading.Event()


@pytest.fixture
def on_threads(monkeypatch):
    """Run every fit in this process, where a test can observe it, in an order that is independent of timing."""
    monkeypatch.setattr("endgame_svm.engine.parallel.pool._MIN_SECONDS_FOR_PROCESSES", float("inf"))
    monkeypatch.setattr("endgame_svm.engine.model_selection.scheduler._EXPENSIVE_SETUP_SECONDS", float("inf"))
    monkeypatch.setattr("endgame_svm.engine.svm.solvers.dual.require_process", lambda: None)


@pytest.fixture
def in_processes(monkeypatch):
    """Run even the smallest search in worker processes."""
    monkeypatch.setattr("endgame_svm.engine.parallel.pool._MIN_SECONDS_FOR_PROCESSES", 0)


@pytest.fixture
def fits(on_threads, monkeypatch):
    """Return a list that records the parameters of each LIBSVM fit of a search."""
    from endgame_svm.engine.parallel import worker
    from endgame_svm.engine.svm.solvers import dual

    fitted_parameters = []
    solve = dual.solve_with_libsvm

    def record_fit(*arguments):
        fit = solve(*arguments)
        worker.raise_if_cancelled()  # The fit of a cancelled search is not recorded.
        fitted_parameters.append(arguments[4])
        return fit

    monkeypatch.setattr(dual, "solve_with_libsvm", record_fit)
    return fitted_parameters
