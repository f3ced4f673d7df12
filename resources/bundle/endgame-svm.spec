# PyInstaller's recipe for dist/endgame-svm/: the window and the command, sharing one set of libraries.
import shutil
import sys
import sysconfig
import tomllib
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, copy_metadata

sys.path.insert(0, SPECPATH)
from licences import write_licences

ROOT = Path(SPECPATH).parents[1]
IN_THE_WHEEL = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"]["package-data"]
DATA = [f"{package.split('.')[1]}/{pattern}" for package, patterns in IN_THE_WHEEL.items() for pattern in patterns]
# Run files and the About box record these versions.
VERSIONED = ["endgame-svm", "libsvm-official", "numpy", "chess"]
# LIBSVM needs it, and the system that builds may have none; see engine/svm/solvers/libsvm_bindings.py.
OPENMP = [(str(path), ".") for path in Path(sysconfig.get_path("platlib")).glob("shiboken6/vcomp140.dll")]

# PyInstaller finds a package by its folder's name, which in a checkout is not endgame_svm.
PACKAGE = Path(workpath, "source", "endgame_svm")
shutil.rmtree(PACKAGE, ignore_errors=True)
for name in ("engine", "gui"):
    shutil.copytree(ROOT / name, PACKAGE / name)
(PACKAGE / "__init__.py").touch()


def analyse(script):
    return Analysis(
        [str(script)],
        pathex=[str(PACKAGE.parent)],
        binaries=OPENMP,
        datas=[
            (str(path), str(PACKAGE.name / path.parent.relative_to(ROOT)))
            for pattern in DATA
            for path in ROOT.glob(pattern)
        ]
        + [entry for name in VERSIONED for entry in copy_metadata(name)]
        + collect_data_files("chardet"),
        # PyInstaller follows neither ctypes, which loads LIBSVM, nor the imports that the engine makes on demand.
        hiddenimports=["libsvm.clib"]
        + [
            ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)
            for path in PACKAGE.glob("engine/**/[!_]*.py")
        ],
        runtime_hooks=[str(Path(SPECPATH, "worker_hook.py"))],
        hooksconfig={"matplotlib": {"backends": ["Agg", "QtAgg", "svg", "pdf"]}},
        # Optional imports of the dependencies, which the app never reaches.
        excludes=[
            *("hypothesis", "mypy", "onnxruntime", "pandas", "polars", "pyarrow"),
            *("pytest", "setuptools", "sklearn", "tkinter"),
        ],
    )


def program(analysis, name, console):
    icon = str(ROOT / "resources/icons/endgame-svm.ico") if sys.platform == "win32" else None
    return EXE(PYZ(analysis.pure), analysis.scripts, exclude_binaries=True, name=name, console=console, icon=icon)


window, command = analyse(ROOT / "main.py"), analyse(Path(SPECPATH, "command.py"))
files = window.binaries + window.datas + command.binaries + command.datas
bundle = COLLECT(
    program(window, "endgame-svm-gui", console=False),
    program(command, "endgame-svm", console=True),
    files,
    name="endgame-svm",
)
sources = [source for _, source, _ in files + window.pure + command.pure + window.scripts if source]
write_licences(sources, Path(bundle.name, "licences"))
print(f"The bundle is {bundle.name}")
