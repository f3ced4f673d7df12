"""User preferences, stored in `preferences.ini` in the data directory."""

from PySide6.QtCore import QSettings

from ...engine.storage import get_data_directory

_MAX_RECENT_FILES = 8


def _open_settings() -> QSettings:
    return QSettings(str(get_data_directory() / "preferences.ini"), QSettings.Format.IniFormat)


def get_preference(key: str, default: str = "") -> str:
    """Return the string stored under `key`, or `default` if there is none."""
    value = _open_settings().value(key)
    return value if isinstance(value, str) else default


def set_preference(key: str, value: str) -> None:
    """Store `value` under `key`."""
    _open_settings().setValue(key, value)


def get_recent_files() -> list[str]:
    """Return the paths of the recently used files, most recent first."""
    return [path for path in get_preference("recent").split("\n") if path]


def add_recent_file(path: str) -> None:
    """Move `path` to the front of the recent files."""
    paths = list(dict.fromkeys([path, *get_recent_files()]))
    set_preference("recent", "\n".join(paths[:_MAX_RECENT_FILES]))
