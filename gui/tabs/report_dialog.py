"""The dialog that exports a PDF or HTML report on one or more runs."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import shiboken6
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QDialog, QFormLayout, QLineEdit, QPlainTextEdit, QWidget

from ...engine.common import tr, truncate_name
from ...engine.exports import ReportOptions, export_run
from ...engine.training import Run, get_preset_title
from ..services import WRITE_QUEUE, preferences
from ..widgets import SegmentedControl, ValueComboBox, create_button, create_hbox, create_label, create_vbox, dialogs

_REPORT_FORMATS = {"pdf": "PDF", "html": "HTML"}


class ReportDialog(QDialog):
    """Prompts for a report's subject, title, author, comments and format, and writes it in the background."""

    def __init__(self, parent: QWidget, runs: Sequence[Run]) -> None:
        """The report describes one of `runs`, by default the first, and compares it with the others."""
        super().__init__(parent)
        self.setWindowTitle(tr("Report"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._owner = parent.window()
        self._runs = runs
        self.run_combo = ValueComboBox(
            {index: truncate_name(get_preset_title(run.name), 60) for index, run in enumerate(runs)}, shrinkable=True
        )
        self.title_edit = QLineEdit()
        self.author_edit = QLineEdit(preferences.get_preference("report_author"))
        self.comments_edit = QPlainTextEdit(tabChangesFocus=True)
        self.comments_edit.setPlaceholderText(tr("What you found, in your own words. It comes first in the report."))
        self.format_selector = SegmentedControl(_REPORT_FORMATS)
        self.with_rows_check_box = QCheckBox(tr("Show the values of the worst rows"))
        self.format_selector.set_value(preferences.get_preference("report_format"))
        self.save_button = create_button(tr("Save…"), self._save_report, primary=True)
        cancel_button = create_button(tr("Cancel"), self.reject)
        cancel_button.setAutoDefault(False)
        self.save_button.setDefault(True)
        form = QFormLayout(verticalSpacing=8, horizontalSpacing=12)
        for label, field in (
            (tr("About"), self.run_combo),
            (tr("Title"), self.title_edit),
            (tr("Your name"), self.author_edit),
            (tr("Comments"), self.comments_edit),
            (tr("Format"), self.format_selector),
            ("", self.with_rows_check_box),
        ):
            form.addRow(label, field)
        self._form = form
        form.setRowVisible(self.run_combo, len(runs) > 1)
        if len(runs) > 1:
            note = tr("The report compares all {count} runs, and goes into this one in full.").format(count=len(runs))
        else:
            note = tr("To compare several runs in one report, select them in History.")
        self.setLayout(
            create_vbox(
                (form, 1),
                create_label(note, "quiet", word_wrap=True),
                create_hbox(None, cancel_button, self.save_button),
                margin=18,
                spacing=12,
            )
        )
        self.resize(34 * self.fontMetrics().height(), 24 * self.fontMetrics().height())
        self.run_combo.value_selected.connect(self._handle_run_selected)
        self._handle_run_selected(0)
        self.title_edit.setFocus()

    def _handle_run_selected(self, run_index: int) -> None:
        run = self._runs[run_index]
        self.title_edit.setPlaceholderText(get_preset_title(run.name))
        self._form.setRowVisible(self.with_rows_check_box, run.dataset.encoder.is_private)

    def _save_report(self) -> None:
        """Write the report. The dialog stays open until it succeeds, so that a failure does not lose the comments."""
        run = self._runs[self.run_combo.get_value()]
        suffix = self.format_selector.get_value()
        other_runs = [other_run for index, other_run in enumerate(self._runs) if index != self.run_combo.get_value()]
        report_options = ReportOptions(
            self.title_edit.text(), self.author_edit.text(), self.comments_edit.toPlainText(), other_runs
        )
        name = report_options.title.strip() or get_preset_title(run.name)
        if path := dialogs.prompt_save_path(self, tr("Save the report"), name, {suffix: _REPORT_FORMATS[suffix]}):
            preferences.set_preference("report_author", report_options.author)
            preferences.set_preference("report_format", suffix)
            self._set_writing(True)
            write = partial(
                export_run, run, "report", path, self.with_rows_check_box.isChecked(), report_options=report_options
            )
            WRITE_QUEUE.submit_task(self._owner, write, partial(self._handle_saved, path), self._handle_error)

    def _set_writing(self, is_writing: bool) -> None:
        self.save_button.setEnabled(not is_writing)
        self.save_button.setText(tr("Writing…") if is_writing else tr("Save…"))

    def _handle_saved(self, path: Path, _: None) -> None:
        dialogs.show_toast(self._owner, tr("Saved {path}").format(path=path))
        if shiboken6.isValid(self):
            self.accept()

    def _handle_error(self, error: Exception) -> None:
        if shiboken6.isValid(self):
            self._set_writing(False)
        raise error
