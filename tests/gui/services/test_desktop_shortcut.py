"""Tests of the desktop launchers. They start a stub that records its arguments, from paths with special characters."""

import json
import os
import plistlib
import shutil
import subprocess
import sys
import time
from pathlib import Path
from unittest.mock import MagicMock

import pytest
from PIL import Image

from endgame_svm.engine.common.errors import WriteError
from endgame_svm.gui.services import desktop_shortcut

pytestmark = pytest.mark.only_on("linux")
needs_desktop_tools = pytest.mark.skipif(
    not (shutil.which("gio") and shutil.which("desktop-file-validate")),
    reason="needs libglib2.0-bin and desktop-file-utils",
)

ROOT = Path(__file__).parents[3]
DIRECTORY_NAMES = [
    "plain",
    "模型 兵王",
    "100% %f %%",
    "$HOME `id` $(id)",
    'it\'s "so"',
    "a=b; c&d #~",
    "back\\slash\ttab\nline",
]
FILE_NAME = "兵王 1 %f $x 'a' \"b\".esvm"
STUB_SCRIPT = """\
import json, pathlib, sys
temporary = pathlib.Path.home() / "temporary"
temporary.write_text(json.dumps(sys.argv))
temporary.replace(temporary.with_name("started"))
"""


@pytest.fixture(autouse=True)
def home(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Path:
    directory = tmp_path / "用户 home"
    directory.mkdir()
    monkeypatch.setenv("HOME", str(directory))
    for name in [name for name in os.environ if name.startswith(("XDG_", "DBUS_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GIO_USE_VFS", "local")
    return directory


def install_stub(directory: Path, monkeypatch: pytest.MonkeyPatch, frozen: bool = False) -> Path:
    """Install the stub in `directory`, make the launchers point to it, and return its path."""
    directory.mkdir()
    program = directory / ("endgame-svm-gui" if frozen else "main.py")
    if frozen:
        program.write_text(f"#!/usr/bin/env python3\n{STUB_SCRIPT}")
        program.chmod(0o755)
        monkeypatch.setattr(sys, "frozen", True, raising=False)
    else:
        program.write_text(STUB_SCRIPT)
        (directory / "python").symlink_to(sys.executable)
    monkeypatch.setattr(sys, "executable", str(program if frozen else directory / "python"))
    monkeypatch.setattr(desktop_shortcut, "_PROJECT_ROOT", directory)
    return program


def run_launcher(home: Path, *command: str | Path) -> list[str]:
    """Run `command` and return the arguments that the stub recorded."""
    subprocess.run(command, check=True, cwd="/")
    record_path = home / "started"
    deadline = time.monotonic() + 30
    while not record_path.exists() and time.monotonic() < deadline:
        time.sleep(0.01)
    arguments: list[str] = json.loads(record_path.read_text())
    record_path.unlink()
    return arguments


@needs_desktop_tools
@pytest.mark.parametrize("frozen", [False, True])
@pytest.mark.parametrize("name", DIRECTORY_NAMES)
def test_linux_entries_valid_and_launch_app(
    name: str, frozen: bool, home: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    program = install_stub(home / name, monkeypatch, frozen)
    menu, desktop = desktop_shortcut.install_shortcut()
    assert menu == home / ".local/share/applications/endgame-svm.desktop"
    assert desktop == home / "Desktop/endgame-svm.desktop"
    assert os.access(desktop, os.X_OK)
    validation = subprocess.run(["desktop-file-validate", menu, desktop], capture_output=True, text=True)
    assert validation.returncode == 0
    assert validation.stdout == ""
    assert run_launcher(home, "gio", "launch", menu) == [str(program)]
    assert run_launcher(home, "gio", "launch", desktop, home / FILE_NAME) == [str(program), str(home / FILE_NAME)]


def test_install_shortcut_uses_xdg_directories(home: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    (home / ".config").mkdir()
    (home / ".config/user-dirs.dirs").write_text('XDG_DESKTOP_DIR="$HOME/桌面"\n', "utf-8")
    monkeypatch.setenv("XDG_DATA_HOME", str(home / "data"))
    assert [path.parent for path in desktop_shortcut.install_shortcut()] == [home / "data/applications", home / "桌面"]


def test_install_shortcut_option_without_display(home: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    stdout = subprocess.check_output([sys.executable, ROOT / "main.py", "--install-shortcut"], cwd=home, text=True)
    entries = [Path(line).read_text("utf-8") for line in stdout.splitlines()]
    assert len(entries) == 2
    assert all("/main.py" in entry and "Terminal=false" in entry and "/endgame-svm.png" in entry for entry in entries)


@pytest.mark.parametrize("system", ["linux", "darwin"])
def test_install_shortcut_twice_replaces_launchers(system: str, home: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(sys, "platform", system)
    paths = desktop_shortcut.install_shortcut()
    assert desktop_shortcut.install_shortcut() == paths
    assert list((home / "Desktop").iterdir()) == paths[1:]


@pytest.mark.parametrize("system", ["linux", "darwin"])
def test_install_shortcut_unwritable_desktop_raises(system: str, home: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(sys, "platform", system)
    (home / "Desktop").write_text("not a directory")
    with pytest.raises(WriteError, match=r"^Cannot write .*Desktop.*\.$"):
        desktop_shortcut.install_shortcut()


def test_install_shortcut_non_utf8_directory_raises(home: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    install_stub(home / os.fsdecode(b"\xff"), monkeypatch)
    with pytest.raises(WriteError, match="UTF-8"):
        desktop_shortcut.install_shortcut()


@pytest.mark.parametrize("name", DIRECTORY_NAMES)
def test_macos_bundle_launches_app(name: str, home: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    program = install_stub(home / name, monkeypatch)
    monkeypatch.setattr(sys, "platform", "darwin")
    app, link = desktop_shortcut.install_shortcut()
    assert link.resolve() == app
    info = plistlib.loads((link / "Contents/Info.plist").read_bytes())
    assert (link / "Contents/Resources" / info["CFBundleIconFile"]).is_file()
    assert run_launcher(home, link / "Contents/MacOS" / info["CFBundleExecutable"], FILE_NAME) == [
        str(program),
        FILE_NAME,
    ]


class ComError(Exception):
    strerror = "Access is denied."


@pytest.fixture
def shell_link(monkeypatch: pytest.MonkeyPatch) -> MagicMock:
    """A mock of Windows' IShellLink."""
    link = MagicMock()
    pythoncom = MagicMock(com_error=ComError, CoCreateInstance=lambda *_: link)
    for name, module in {"pythoncom": pythoncom, "win32com": MagicMock(), "win32com.shell": MagicMock()}.items():
        monkeypatch.setitem(sys.modules, name, module)
    monkeypatch.setattr(sys, "platform", "win32")
    return link


def test_windows_links_open_no_console(shell_link: MagicMock, home: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    program = install_stub(home / "模型 兵王", monkeypatch)
    program.with_name("pythonw.exe").touch()
    paths = desktop_shortcut.install_shortcut()
    shell_link.SetPath.assert_called_with(str(program.with_name("pythonw.exe")))
    shell_link.SetArguments.assert_called_with(f'"{program}"')
    assert [Path(call.args[0]) for call in shell_link.QueryInterface().Save.call_args_list] == paths


def test_install_shortcut_com_error_raises_write_error(shell_link: MagicMock) -> None:
    shell_link.QueryInterface().Save.side_effect = ComError
    with pytest.raises(WriteError, match=r"Endgame SVM\.lnk: access is denied\.$"):
        desktop_shortcut.install_shortcut()


@pytest.mark.parametrize("suffix", ["png", "ico", "icns"])
def test_icon_file_format_and_size(suffix: str) -> None:
    with Image.open(ROOT / f"resources/icons/endgame-svm.{suffix}") as icon:
        assert icon.format == suffix.upper()
        assert icon.width >= 256
