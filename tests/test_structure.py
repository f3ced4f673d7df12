"""Structural rules that import-linter cannot express."""

import ast
import tomllib
from importlib.util import resolve_name

from support import ROOT, start_python_process

PACKAGES = {
    ".".join(("endgame_svm", *path.parent.relative_to(ROOT).parts))
    for directory in ("engine", "gui")
    for path in (ROOT / directory).rglob("__init__.py")
}


def test_engine_packages_import_only_public_interfaces():
    violations = set()
    for path in (*ROOT.glob("engine/**/*.py"), *ROOT.glob("gui/**/*.py")):
        package = ("endgame_svm", *path.parent.relative_to(ROOT).parts)
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.level:
                target = tuple(resolve_name("." * node.level + (node.module or ""), ".".join(package)).split("."))
                if target[1] == "engine" and target[:3] != package[:3] and len(target) > 3:
                    violations.add(".".join(target))
    assert violations == {"endgame_svm.engine.reporting.plots"}


def test_wheel_lists_every_package():
    declared_packages = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["tool"]["setuptools"][
        "packages"
    ]
    assert set(declared_packages) == PACKAGES | {"endgame_svm", "endgame_svm.data", "endgame_svm.resources"}


def test_launch_imports_engine_once_without_solver_or_reader():
    script = """if True:
        import runpy, sys
        sys.argv = ["main.py", "--help"]
        try:
            runpy.run_path("main.py", run_name="__main__")
        except SystemExit:
            print(*sys.modules, file=sys.stderr)
    """
    modules = start_python_process("-c", script).communicate()[1].split()
    assert {"endgame_svm.gui.app", "endgame_svm.engine.training"} <= set(modules)
    assert not [name for name in modules if name.split(".")[0] in ("engine", "gui", "matplotlib", "scipy")]
    assert not [name for name in modules if name.endswith((".libsvm_bindings", ".readers.registry"))]
