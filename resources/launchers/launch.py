"""Keeps the checkout's .venv up to date and runs a command in it. `./run` and every launcher end up here.

It runs before anything is installed, so it uses the standard library alone. It also runs at every start, so what
only an installation needs is imported there.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

USAGE = """\
./run [FILE]         start the app
./run cli ARGS       run the endgame-svm command
./run test [ARGS]    run ruff, mypy, import-linter and pytest, which gets ARGS
./run python ARGS    run the environment's Python in the checkout
./run bundle         build the self-contained bundle in dist/"""

ROOT = Path(__file__).resolve().parents[2]
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
#: The installed extras, the checkout's path and its pyproject.toml. Absent while an installation is under way.
STAMP = VENV / "installed"
#: The Pythons for which pip need not compile LIBSVM, on 64-bit Windows and on macOS 15 or newer.
WITH_LIBSVM_WHEELS = ((3, 14),)
SOURCES = ("engine", "gui", "resources")
#: Its script's first line breaks when the checkout's path is unusual.
LINT_IMPORTS = "from importlinter.cli import lint_imports_command; lint_imports_command(['--no-cache', '--no-logo'])"

INSTALLERS = {"apt": "sudo apt install", "dnf": "sudo dnf install", "pacman": "sudo pacman -S"}
#: One dependency's package names, in the order of INSTALLERS.
Package = tuple[str, str, str]

QT_LIBRARIES: dict[str, Package] = {
    "libEGL.so.1": ("libegl1", "libglvnd-egl", "libglvnd"),
    "libGL.so.1": ("libgl1", "libglvnd-glx", "libglvnd"),
    "libdbus-1.so.3": ("libdbus-1-3", "dbus-libs", "dbus"),
    "libfontconfig.so.1": ("libfontconfig1", "fontconfig", "fontconfig"),
    "libglib-2.0.so.0": ("libglib2.0-0", "glib2", "glib2"),
    "libxkbcommon.so.0": ("libxkbcommon0", "libxkbcommon", "libxkbcommon"),
}
X11_LIBRARIES: dict[str, Package] = {
    "libX11-xcb.so.1": ("libx11-xcb1", "libX11-xcb", "libx11"),
    "libxcb-cursor.so.0": ("libxcb-cursor0", "xcb-util-cursor", "xcb-util-cursor"),
    "libxcb-icccm.so.4": ("libxcb-icccm4", "xcb-util-wm", "xcb-util-wm"),
    "libxcb-image.so.0": ("libxcb-image0", "xcb-util-image", "xcb-util-image"),
    "libxcb-keysyms.so.1": ("libxcb-keysyms1", "xcb-util-keysyms", "xcb-util-keysyms"),
    "libxcb-randr.so.0": ("libxcb-randr0", "libxcb", "libxcb"),
    "libxcb-render-util.so.0": ("libxcb-render-util0", "xcb-util-renderutil", "xcb-util-renderutil"),
    "libxcb-shape.so.0": ("libxcb-shape0", "libxcb", "libxcb"),
    "libxcb-sync.so.1": ("libxcb-sync1", "libxcb", "libxcb"),
    "libxcb-xfixes.so.0": ("libxcb-xfixes0", "libxcb", "libxcb"),
    "libxcb-xkb.so.1": ("libxcb-xkb1", "libxcb", "libxcb"),
    "libxkbcommon-x11.so.0": ("libxkbcommon-x11-0", "libxkbcommon-x11", "libxkbcommon-x11"),
}


def main(arguments: list[str]) -> None:
    """Prepare the environment and run the command in `arguments`; see USAGE."""
    command, command_arguments = (arguments[0], arguments[1:]) if arguments else ("", [])
    if command in ("help", "-h", "--help"):
        print(USAGE)
    elif command == "--suits-windows":
        sys.exit(not is_supported_on_windows())
    elif command == "cli":
        prepare_environment(set(), {})
        exec_python("-P", "-m", "endgame_svm.engine.cli", *command_arguments)
    elif command == "python":
        prepare_environment({"test"}, {})
        os.chdir(ROOT)
        exec_python(*command_arguments)
    elif command == "test":
        if not has_display():
            os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        prepare_environment({"test"}, get_gui_libraries())
        os.chdir(ROOT)
        checks = {
            "ruff check": run_command(PYTHON, "-m", "ruff", "check"),
            "ruff format": run_command(PYTHON, "-m", "ruff", "format", "--check"),
            "mypy": check_types(),
            "import-linter": run_command(PYTHON, "-c", LINT_IMPORTS),
            "pytest": run_command(PYTHON, "-m", "pytest", *(command_arguments or ["--numprocesses=2"])),
        }
        if failed := [name for name, status in checks.items() if status]:
            sys.exit(f"Failed: {', '.join(failed)}.")
    elif command == "bundle":
        prepare_environment({"bundle"}, QT_LIBRARIES | X11_LIBRARIES)
        os.chdir(ROOT)
        exec_python("-m", "PyInstaller", "--noconfirm", *command_arguments, "resources/bundle/endgame-svm.spec")
    else:
        if not (has_display() or os.environ.get("QT_QPA_PLATFORM") or command == "--install-shortcut"):
            sys.exit("There is no display to open the window on; `./run cli --help` needs none.")
        prepare_environment(set(), get_gui_libraries())
        exec_python(str(ROOT / "main.py"), *arguments)


def is_supported_on_windows() -> bool:
    """Return whether endgame-svm.bat should use this Python."""
    if Path(sys.executable).resolve().is_relative_to(VENV):
        return is_usable()  # Otherwise it would have to delete itself, which Windows forbids.
    return sys.maxsize > 2**32 and sys.version_info[:2] in WITH_LIBSVM_WHEELS


def check_types() -> int:
    """Run mypy. It names a package after its directory, so it checks a copy of the source in endgame_svm/."""
    import shutil
    import subprocess

    package_copy = VENV / "typed" / "endgame_svm"
    shutil.rmtree(package_copy, ignore_errors=True)
    for source in [ROOT / "main.py", *(path for name in SOURCES for path in (ROOT / name).rglob("*.py"))]:
        target = package_copy / source.relative_to(ROOT)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(source, target)
    return subprocess.call([PYTHON, "-m", "mypy", "--config-file", ROOT / "pyproject.toml"], cwd=package_copy.parent)


def has_display() -> bool:
    """Return whether a window can be opened. Only Linux can lack a display."""
    return sys.platform != "linux" or bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))


def get_gui_libraries() -> dict[str, Package]:
    """Return the shared libraries that Qt's platform plugin needs, with their packages."""
    platform = os.environ.get("QT_QPA_PLATFORM") or ("wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb")
    return QT_LIBRARIES | X11_LIBRARIES if platform == "xcb" else QT_LIBRARIES


def prepare_environment(extras: set[str], libraries: dict[str, Package]) -> None:
    """Bring the environment up to date. Extras accumulate, so that alternating commands reinstall nothing."""
    missing = find_missing_libraries(libraries)
    if not is_current(extras):
        with acquire_setup_lock():
            if not is_current(extras):
                require_packages(missing + ([] if is_usable() else find_missing_build_tools()))
                install_project(extras | read_installed_extras())
    require_packages(missing)


def read_stamp() -> str:
    """Return the content of STAMP, or an empty string if no installation is complete."""
    try:
        return STAMP.read_text("utf-8")
    except OSError, UnicodeError:
        return ""


def build_stamp(extras: set[str]) -> str:
    """Return the content of STAMP for an up-to-date environment with `extras`."""
    return f"{' '.join(sorted(extras))}\n{get_environment_key()}\n{(ROOT / 'pyproject.toml').read_text('utf-8')}"


def get_environment_key() -> str:
    """Return the checkout's path and Python's version. A change of either invalidates the environment."""
    return ascii((str(ROOT), sys.version_info[:2]))


def read_installed_extras() -> set[str]:
    """Return the extras that STAMP lists."""
    return set(read_stamp().partition("\n")[0].split())


def is_usable() -> bool:
    """Return whether the environment exists and was made for this checkout and Python version."""
    return PYTHON.exists() and read_stamp().split("\n")[1:2] == [get_environment_key()]


def is_current(extras: set[str]) -> bool:
    """Return whether the environment has `extras` and matches pyproject.toml."""
    return PYTHON.exists() and read_stamp() == build_stamp(extras | read_installed_extras())


def install_project(extras: set[str]) -> None:
    """Install the checkout with `extras`, creating the environment if necessary. Exits on failure."""
    previous_stamp = read_stamp() if is_usable() else ""
    new_stamp = build_stamp(extras)
    print_status(f"{'Updating' if previous_stamp else 'Setting up'} {VENV}. This can take a few minutes.")
    STAMP.unlink(missing_ok=True)
    # sys.executable may lie in the very environment that is being cleared.
    if not previous_stamp and not run_setup_step(os.path.realpath(sys.executable), "-m", "venv", "--clear", VENV):
        sys.exit(f"Could not create {VENV}; the reason is above.")
    if sys.platform == "darwin":
        # LIBSVM's build passes -fopenmp, which Apple's clang refuses. This makes clang drop it; no fit uses OpenMP.
        os.environ.setdefault("CCC_OVERRIDE_OPTIONS", "#x-fopenmp")
    project = f".[{','.join(sorted(extras))}]" if extras else "."
    with get_build_python() as python:
        succeeded = run_setup_step(python, "-m", "pip", "install", "--disable-pip-version-check", "--editable", project)
    if not succeeded:
        if previous_stamp:
            STAMP.write_text(previous_stamp, "utf-8")  # What worked before a failed download still works.
        sys.exit("The installation failed; the reason is above. Fix that and try again.")
    STAMP.write_text(new_stamp, "utf-8")


@contextmanager
def get_build_python() -> Iterator[Path]:
    """Yield the Python for pip: a symlink if the path has "$" or braces, which setuptools expands as variables."""
    import tempfile

    if set("${}").isdisjoint(str(VENV)):
        yield PYTHON
        return
    with tempfile.TemporaryDirectory() as directory:
        link = Path(directory, "venv")
        link.symlink_to(VENV, target_is_directory=True)
        yield link / PYTHON.relative_to(VENV)


@contextmanager
def acquire_setup_lock() -> Iterator[None]:
    """Hold a file lock, so that a second launch waits for the first installation. It ends with the process."""
    import time

    with Path(__file__).open("rb") as file:
        if not try_lock(file.fileno()):
            print_status("Waiting for another set-up of this checkout to finish.")
            while not try_lock(file.fileno()):
                time.sleep(0.5)
        yield


def try_lock(descriptor: int) -> bool:
    """Lock the file without blocking. Return False if another process holds the lock."""
    # Any other error means a file system without locks, where it is better to go on than to fail.
    with suppress(OSError):
        try:
            if sys.platform == "win32":
                import msvcrt

                os.lseek(descriptor, 1 << 30, os.SEEK_SET)  # Past the end, since locked bytes cannot be read.
                msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
            else:
                import fcntl

                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError, PermissionError:
            return False
    return True


def find_missing_libraries(libraries: dict[str, Package]) -> list[Package]:
    """Return the packages of those `libraries` that cannot be loaded."""
    if sys.platform != "linux" or not libraries:
        return []
    import ctypes

    missing = []
    for name, package in libraries.items():
        try:
            ctypes.CDLL(name)
        except OSError:
            missing.append(package)
    return missing


def find_missing_build_tools() -> list[Package]:
    """Return the missing system packages that pip needs to compile LIBSVM."""
    import importlib.util
    import shutil
    import sysconfig

    if sys.platform == "darwin" and not has_macos_wheel() and not run_setup_step("xcode-select", "--print-path"):
        sys.exit("Endgame SVM needs a C++ compiler. Install it, then try again:\n  xcode-select --install")
    if sys.platform != "linux":
        return []
    python = f"python3.{sys.version_info.minor}"
    compiler = (os.environ.get("CXX") or sysconfig.get_config_var("CXX") or "g++").split()[0]
    availability = {
        (f"{python}-venv", "python3-libs", "python"): importlib.util.find_spec("ensurepip"),
        (f"{python}-dev", "python3-devel", "python"): Path(sysconfig.get_path("include"), "Python.h").exists(),
        ("g++", "gcc-c++", "gcc"): shutil.which(compiler),
    }
    return [package for package, present in availability.items() if not present]


def has_macos_wheel() -> bool:
    """Return whether LIBSVM has a wheel for this macOS and Python version."""
    import platform

    # Darwin 24 is macOS 15. To a Python built long ago, macOS itself gives its version as 10.16.
    return int(platform.release().split(".")[0]) >= 24 and sys.version_info[:2] in WITH_LIBSVM_WHEELS


def require_packages(missing: list[Package]) -> None:
    """Exit with the command that installs the `missing` system packages, if there are any."""
    if not missing:
        return
    import shutil

    lines = {
        program: f"  {command} {' '.join(dict.fromkeys(names))}"
        for (program, command), names in zip(INSTALLERS.items(), zip(*missing, strict=True), strict=True)
    }
    commands = [line for program, line in lines.items() if shutil.which(program)] or lines.values()
    sys.exit(
        "\n".join(["Endgame SVM needs system packages that are missing. Install them, then try again:", *commands])
    )


def print_status(text: str) -> None:
    """Print `text` to standard error, since standard output belongs to the user's command."""
    print(text, file=sys.stderr, flush=True)


def run_command(*command: str | Path) -> int:
    """Run `command` and return its exit status."""
    import subprocess

    return subprocess.call(command)


def run_setup_step(*command: str | Path) -> bool:
    """Run a set-up step, and return whether it succeeded. Standard input and output belong to the user's command."""
    import subprocess

    return subprocess.call(command, cwd=ROOT, stdin=subprocess.DEVNULL, stdout=sys.stderr) == 0


def exec_python(*arguments: str) -> None:
    """Replace this process with the environment's Python, run with `arguments`."""
    if sys.platform == "win32":
        import signal

        # There, exec neither quotes nor waits. Ctrl-C reaches both, and the command must have time to save its cells.
        signal.signal(signal.SIGINT, lambda *_: None)
        sys.exit(run_command(PYTHON, *arguments))
    os.execv(PYTHON, [str(PYTHON), *arguments])


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
    except OSError as error:
        sys.exit(f"Could not set up or start Endgame SVM: {error}")
