"""File dialogs, message boxes, toasts and background saving."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtWidgets import QApplication, QFileDialog, QLabel, QMainWindow, QMessageBox, QWidget

from ...engine.common import Message, render_message, tr
from ...engine.reporting import format_option_as_control
from ...engine.storage import check_output_path
from ...engine.training import Run
from ..services import WRITE_QUEUE, preferences
from .controls import create_label

_TOAST_MILLISECONDS = 5000
#: A message box has no parent when no window is visible, so this list keeps it alive.
_message_boxes: list[QMessageBox] = []


class OutputGuard(QObject):
    """Stops `save_in_background`, for any widget in `window`, from overwriting the data of the runs in that window."""

    def __init__(self, window: QWidget, get_runs: Callable[[], list[Run]]) -> None:
        super().__init__(window)
        self.get_runs = get_runs
        #: Data files that were opened, and may have no run yet.
        self.input_paths: list[Path] = []


def show_message(message: Message, icon: QMessageBox.Icon = QMessageBox.Icon.Warning) -> None:
    """Show `message` in a non-blocking message box, unless the same text is already visible."""
    text = render_message(message, format_option_as_control)
    visible_boxes = _get_visible_message_boxes()
    if all(box.text() != text for box in visible_boxes):
        box = _create_message_box(_get_active_window(), icon, text, QMessageBox.StandardButton.Ok)
        _message_boxes[:] = [*visible_boxes, box]
        box.open()


def show_toast(owner: QWidget, text: str) -> None:
    """Show a temporary message at the bottom of the window that contains `owner`."""
    window = owner.window()
    toast = create_label(variant="toast")
    for previous_toast in window.findChildren(QLabel, "toast"):
        previous_toast.hide()
    toast.setParent(window)
    toast.setObjectName("toast")
    toast.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
    metrics = toast.fontMetrics()
    lines = (metrics.elidedText(line, Qt.TextElideMode.ElideMiddle, window.width() - 80) for line in text.splitlines())
    toast.setText("\n".join(lines))
    toast.adjustSize()
    toast.move((window.width() - toast.width()) // 2, window.height() - toast.height() - 60)
    toast.show()
    QTimer.singleShot(_TOAST_MILLISECONDS, toast, toast.deleteLater)


def wait_until_messages_closed() -> None:
    """Block until the user has closed every message box."""
    while boxes := _get_visible_message_boxes():
        boxes[0].exec()


def confirm_action(parent: QWidget, question: str) -> bool:
    """Ask `question` in a modal dialog, and return whether the user chose Yes."""
    buttons = QMessageBox.StandardButton.Yes | QMessageBox.StandardButton.Cancel
    box = _create_message_box(parent, QMessageBox.Icon.Question, question, buttons)
    return box.exec() == QMessageBox.StandardButton.Yes


def prompt_open_path(parent: QWidget, title: str) -> Path | None:
    """Prompt for a file to open. Return None if the user cancels."""
    patterns = "*.esvm *.csv *.tsv *.txt *.data *.dat *.arff *.tab *.xlsx *.xls *.ods *.mat *.libsvm *.svm"
    patterns += " *.pgn *.epd *.fen *.gz *.bz2 *.xz *.zip"
    filters = tr("All files") + " (*);;" + tr("Runs and data") + f" ({patterns})"
    name, _ = QFileDialog.getOpenFileName(parent, title, preferences.get_preference("folder"), filters)
    return _accept_path(name)


def prompt_save_path(parent: QWidget, title: str, default_name: str, file_types: Mapping[str, str]) -> Path | None:
    """Prompt for an output path, suggesting `default_name`. Return None if the user cancels.

    `file_types` maps each suffix to its description. If it is empty, prompt for a directory.
    """
    if not file_types:
        return _accept_path(QFileDialog.getExistingDirectory(parent, title, preferences.get_preference("folder")))
    filters = {f"{description} (*.{suffix})": suffix for suffix, description in file_types.items()}
    dialog = QFileDialog(parent, title, preferences.get_preference("folder"), ";;".join(filters))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(next(iter(file_types)))
    dialog.filterSelected.connect(lambda name_filter: dialog.setDefaultSuffix(filters.get(name_filter, "")))
    dialog.selectFile(re.sub(r'[\\/:*?"<>|^=,.\s]+', "-", default_name).strip("-"))
    accepted = dialog.exec()
    dialog.deleteLater()
    path = _accept_path(dialog.selectedFiles()[0] if accepted else "")
    if path and not re.fullmatch(r"\.[A-Za-z]{2,4}", path.suffix):
        # Qt treats the ".2" of "model v1.2" as a suffix, and does not append the default one.
        path = path.with_name(f"{path.name}.{filters.get(dialog.selectedNameFilter(), next(iter(file_types)))}")
        if path.exists() and not confirm_action(parent, tr("Replace {path}?").format(path=path)):
            return None
    return path


def save_in_background(owner: QWidget, path: Path, write: Callable[[], object], warning: str = "") -> None:
    """Call `write` off the GUI thread, unless `path` is a data file of a run in the window of `owner`.

    Any `warning` is shown under the message that the file is saved.
    """
    root = owner
    while parent := root.parentWidget():
        root = parent
    guard = root.findChild(OutputGuard)
    runs = guard.get_runs() if guard else []
    input_paths = list(guard.input_paths) if guard else []

    def check_and_write() -> None:
        check_output_path(path, runs, input_paths)
        write()

    message = "\n".join(filter(None, (tr("Saved {path}").format(path=path), warning)))
    WRITE_QUEUE.submit_task(owner, check_and_write, lambda _: show_toast(owner, message))


def _accept_path(name: str) -> Path | None:
    """Store the parent directory of `name` for the next dialog, and return the path, or None for ""."""
    if not name:
        return None
    preferences.set_preference("folder", str(Path(name).parent))
    return Path(name)


def _create_message_box(
    parent: QWidget | None, icon: QMessageBox.Icon, text: str, buttons: QMessageBox.StandardButton
) -> QMessageBox:
    box = QMessageBox(icon, "Endgame SVM", text, buttons, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.finished.connect(box.deleteLater)
    return box


def _get_visible_message_boxes() -> list[QMessageBox]:
    return [box for box in QApplication.topLevelWidgets() if isinstance(box, QMessageBox) and box.isVisible()]


def _get_active_window() -> QWidget | None:
    windows = (
        widget for widget in QApplication.topLevelWidgets() if isinstance(widget, QMainWindow) and widget.isVisible()
    )
    return QApplication.activeModalWidget() or next(windows, None)
