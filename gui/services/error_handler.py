"""Handling of uncaught exceptions: a UserError shows its message, and an unexpected one is also logged."""

import sys
import traceback
from collections.abc import Callable
from datetime import datetime
from pathlib import Path

from PySide6.QtWidgets import QMessageBox

from ...engine.common import Message, UserError, tr
from ...engine.storage import get_data_directory

_MAX_LOG_BYTES = 1_000_000


def get_log_path() -> Path:
    """Return the path of the log of unexpected exceptions."""
    return get_data_directory() / "errors.log"


def install_excepthook(show_message: Callable[[Message, QMessageBox.Icon], None]) -> None:
    """Set `sys.excepthook` to call `show_message` with a message and an icon for each uncaught exception."""
    sys.excepthook = lambda error_type, error, _: show_message(*_describe_error(error))


def _describe_error(error: BaseException) -> tuple[Message, QMessageBox.Icon]:
    """Return the message and icon for `error`, and log it if it is unexpected."""
    if isinstance(error, UserError):
        return error.message, QMessageBox.Icon.Warning
    if isinstance(error, MemoryError):
        return tr("There is not enough memory for this."), QMessageBox.Icon.Warning
    text = tr("Something unexpected went wrong: {error}").format(error=f"{type(error).__name__}: {error}"[:300])
    try:
        _log_error(error)
        text += "\n\n" + tr("The details are in {path}").format(path=get_log_path())
    except OSError:
        text += "\n\n" + tr("The details could not be written to {path}").format(path=get_log_path())
    return text, QMessageBox.Icon.Critical


def _log_error(error: BaseException) -> None:
    """Append the traceback to the log, which is rotated when it exceeds `_MAX_LOG_BYTES`."""
    path = get_log_path()
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.exists() and path.stat().st_size > _MAX_LOG_BYTES:
        path.replace(path.with_suffix(".old.log"))
    with path.open("a", encoding="utf-8", errors="replace") as log_file:
        log_file.write(f"{datetime.now():%Y-%m-%d %H:%M:%S}\n{''.join(traceback.format_exception(error))}\n")
