"""The launchers' choice of Python and their prerequisite checks, on simulated platforms."""

import ctypes
import platform
import runpy
import shutil
import subprocess
import sys
from importlib.util import module_from_spec, spec_from_file_location
from types import SimpleNamespace
from unittest.mock import MagicMock

import pytest
from support import ROOT


@pytest.fixture
def launch():
    spec = spec_from_file_location("launch", ROOT / "resources/launchers/launch.py")
    spec.loader.exec_module(module := module_from_spec(spec))
    module.sys = SimpleNamespace(**vars(sys))
    return module


@pytest.mark.parametrize(
    ("version", "bits", "expected"),
    [((3, 13), 64, False), ((3, 14), 64, True), ((3, 15), 64, False), ((3, 14), 32, False)],
)
def test_windows_selects_python_with_libsvm_wheel(launch, tmp_path, version, bits, expected):
    vars(launch.sys).update(version_info=version, maxsize=2 ** (bits - 1) - 1, executable=tmp_path / "python.exe")
    assert launch.is_supported_on_windows() == expected


def test_windows_selects_venv_python_unless_checkout_moved(launch, tmp_path):
    launch.VENV, launch.STAMP = tmp_path, tmp_path / "installed"
    launch.PYTHON = launch.sys.executable = tmp_path / "python.exe"
    launch.PYTHON.touch()
    launch.STAMP.write_text(launch.build_stamp(set()), "utf-8")
    assert launch.is_supported_on_windows()
    launch.ROOT = tmp_path
    assert not launch.is_supported_on_windows()


@pytest.mark.only_on("linux", "darwin")
@pytest.mark.parametrize(
    ("installed_commands", "environment_version", "expected_command"),
    [
        (["python3", "python3.14", "python3.15"], None, "python3.14"),
        (["python3.15"], None, "python3.15"),
        (["python3.14"], "3.11", "python3.14"),
        (["python3.14"], "3.15", "python"),
    ],
)
def test_run_script_selects_python(tmp_path, installed_commands, environment_version, expected_command):
    def write_python_stub(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text('#!/bin/sh\necho "$0"\n')
        path.chmod(0o755)

    for name in "run", ".python-version":
        shutil.copy(ROOT / name, tmp_path)
    for command in installed_commands:
        write_python_stub(tmp_path / "bin" / command)
    (tmp_path / "bin/dirname").symlink_to(shutil.which("dirname"))
    if environment_version:
        write_python_stub(tmp_path / ".venv/bin/python")
        (tmp_path / ".venv/installed").touch()
        (tmp_path / f".venv/lib/python{environment_version}").mkdir(parents=True)
    output = subprocess.check_output(
        [shutil.which("bash"), tmp_path / "run"], env={"PATH": tmp_path / "bin"}, text=True
    )
    assert output.strip().rpartition("/")[2] == expected_command


def test_macos_requires_compiler_only_without_wheel(launch, monkeypatch):
    def needs(darwin, version):
        monkeypatch.setattr(platform, "release", lambda: darwin)
        vars(launch.sys).update(platform="darwin", version_info=version)
        return launch.find_missing_build_tools()

    launch.run_setup_step = lambda *_: False
    assert needs("24.1.0", (3, 14)) == []
    for missing_tools in ("23.6.0", (3, 14)), ("24.1.0", (3, 15)):
        with pytest.raises(SystemExit, match="xcode-select --install"):
            needs(*missing_tools)


def test_import_error_without_console_shows_message_box(monkeypatch):
    main = runpy.run_path(ROOT / "main.py")["main"]
    windows = MagicMock()
    main.__globals__.update(sys=SimpleNamespace(platform="win32", stderr=None), gc=MagicMock())
    monkeypatch.setattr(ctypes, "windll", windows, raising=False)
    monkeypatch.setitem(sys.modules, "endgame_svm.gui.app", None)
    with pytest.raises(ImportError) as failure:
        main()
    assert str(failure.value) in windows.user32.MessageBoxW.call_args.args[1]
