"""Creation of launchers for this installation, on the desktop and in the application menu."""

import os
import platform
import plistlib
import shlex
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import platformdirs

from ...engine.common import WriteError, convert_write_errors, tr, write_file

_APP_NAME = "Endgame SVM"
_APP_ID = "endgame-svm"
_PROJECT_ROOT = Path(__file__).resolve().parents[2]
_ICON_STEM = _PROJECT_ROOT / "resources" / "icons" / _APP_ID


def install_shortcut() -> list[Path]:
    """Create or replace the launchers and return their paths. Raises WriteError on failure."""
    installers = {"win32": _install_windows_links, "darwin": _install_macos_app}
    install = installers.get(sys.platform, _install_desktop_entries)
    return install(platformdirs.user_applications_path(), platformdirs.user_desktop_path())


def _build_launch_command() -> list[str]:
    if getattr(sys, "frozen", False):
        return [sys.executable]
    # Do not resolve the path: a virtual environment's Python is a symlink whose target lacks the packages.
    python = Path(sys.executable)
    pythonw = python.with_name("pythonw.exe")
    return [str(pythonw if pythonw.exists() else python), str(_PROJECT_ROOT / "main.py")]


def _get_description() -> str:
    return tr("Train, tune and see support vector machines")


def _write_launcher_file(path: Path, content: bytes, mode: int = 0o644) -> None:
    with convert_write_errors(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_file(path, content)
        path.chmod(mode)


def _install_desktop_entries(menu_directory: Path, desktop_directory: Path) -> list[Path]:
    """Write launchers that follow the freedesktop.org Desktop Entry Specification."""
    # Launch through sh: the executable's path must not contain "=", and GLib cannot find one that contains "%".
    command = ["/bin/sh", "-c", 'exec "$0" "$@"', *_build_launch_command()]
    fields = {
        "Type": "Application",
        "Name": _APP_NAME,
        "Comment": _get_description(),
        "Exec": " ".join(map(_quote_exec_argument, command)) + " %f",
        "Icon": str(_ICON_STEM.with_suffix(".png")),
        "Terminal": "false",
        "Categories": "Science;ArtificialIntelligence;",
        "StartupWMClass": _APP_NAME,
    }
    escapes = str.maketrans({"\\": r"\\", "\n": r"\n", "\r": r"\r", "\t": r"\t"})
    lines = ["[Desktop Entry]", *(f"{key}={value.translate(escapes)}" for key, value in fields.items()), ""]
    try:
        entry = "\n".join(lines).encode()
    except UnicodeEncodeError:
        raise WriteError(tr("A shortcut cannot point into a directory whose name is not valid UTF-8.")) from None
    paths = [directory / f"{_APP_ID}.desktop" for directory in (menu_directory, desktop_directory)]
    for path in paths:
        _write_launcher_file(path, entry, 0o755)
    # GNOME's desktop starts only trusted launchers. If this command fails, it offers "Allow Launching" instead.
    with suppress(OSError, subprocess.TimeoutExpired):
        # The bundle points LD_LIBRARY_PATH at its own GLib, which the system's gio must not load.
        environment = {name: value for name, value in os.environ.items() if name != "LD_LIBRARY_PATH"}
        subprocess.run(
            ["gio", "set", paths[1], "metadata::trusted", "true"], env=environment, capture_output=True, timeout=5
        )
    return paths


def _quote_exec_argument(argument: str) -> str:
    escapes = str.maketrans({"%": "%%"} | {character: f"\\{character}" for character in '"`$\\'})
    return f'"{argument.translate(escapes)}"'


def _install_macos_app(menu_directory: Path, desktop_directory: Path) -> list[Path]:
    """Write a minimal application bundle in ~/Applications, and a symlink to it on the desktop."""
    app = menu_directory / f"{_APP_NAME}.app"
    link = desktop_directory / f"{_APP_NAME}.app"
    info = {
        "CFBundleName": _APP_NAME,
        "CFBundleIdentifier": f"local.{_APP_ID}",
        "CFBundlePackageType": "APPL",
        "CFBundleExecutable": _APP_ID,
        "CFBundleIconFile": f"{_APP_ID}.icns",
        "NSHighResolutionCapable": True,
        # A script has no architecture of its own, and would be started under Rosetta.
        "LSArchitecturePriority": [platform.machine()],
    }
    script = f'#!/bin/sh\nexec {shlex.join(_build_launch_command())} "$@"\n'
    _write_launcher_file(app / "Contents" / "Info.plist", plistlib.dumps(info))
    _write_launcher_file(app / "Contents" / "MacOS" / _APP_ID, os.fsencode(script), 0o755)
    _write_launcher_file(
        app / "Contents" / "Resources" / f"{_APP_ID}.icns", _ICON_STEM.with_suffix(".icns").read_bytes()
    )
    with convert_write_errors(link):
        desktop_directory.mkdir(parents=True, exist_ok=True)
        if link.is_symlink():
            link.unlink()
        link.symlink_to(app)
    return [app, link]


def _install_windows_links(menu_directory: Path, desktop_directory: Path) -> list[Path]:
    """Write .lnk files through IShellLink, which unlike WScript.Shell accepts paths outside the system code page."""
    import pythoncom
    from win32com.shell import shell

    program, *arguments = _build_launch_command()
    paths = [directory / f"{_APP_NAME}.lnk" for directory in (menu_directory, desktop_directory)]
    pythoncom.CoInitialize()  # The window calls this on a worker thread.
    for path in paths:
        with convert_write_errors(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            try:
                link = pythoncom.CoCreateInstance(
                    shell.CLSID_ShellLink, None, pythoncom.CLSCTX_INPROC_SERVER, shell.IID_IShellLink
                )
                link.SetPath(program)
                link.SetArguments(subprocess.list2cmdline(arguments))
                link.SetWorkingDirectory(str(Path.home()))
                link.SetDescription(_get_description())
                link.SetIconLocation(str(_ICON_STEM.with_suffix(".ico")), 0)
                link.QueryInterface(pythoncom.IID_IPersistFile).Save(str(path), 0)
            except pythoncom.com_error as error:
                raise OSError(str(error.strerror).rstrip(".")) from error
    return paths
