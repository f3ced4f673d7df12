"""A reader's error message, with a button for each option value that it suggests."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout, QPushButton, QWidget

from ....engine.common import (
    Message,
    MessageTemplate,
    OptionReference,
    get_message_parts,
    render_message,
    truncate_name,
)
from ....engine.datasets import ReadOptions
from ...widgets import create_button, create_hbox, create_label, create_vbox, format_option_as_control


class ErrorPrompt(QWidget):
    """Shows an error message and its suggested option values. It is hidden while there is no error."""

    #: Emitted with the option's name and the selected value.
    option_selected = Signal(str, object)

    def __init__(self, option_names: Collection[str], buttons_per_row: int) -> None:
        """Only suggestions for `option_names` get a button."""
        super().__init__()
        self._option_names = option_names
        self._buttons_per_row = buttons_per_row
        self.message_label = create_label(variant="hint", word_wrap=True)
        self.buttons: list[QPushButton] = []
        self._grid = QGridLayout()
        self.setLayout(create_vbox(self.message_label, create_hbox(self._grid, None), spacing=8))
        self.hide()

    def show_error(self, message: Message | None) -> None:
        """Show `message`, or hide the prompt if it is None."""
        for button in self.buttons:
            button.setParent(None)
            button.deleteLater()
        references = dict.fromkeys(
            part for part in get_message_parts(message or "") if isinstance(part, OptionReference)
        )
        self.buttons = [
            self._create_option_button(reference)
            for reference in references
            if reference.option in self._option_names and reference.value is not None
        ]
        for index, button in enumerate(self.buttons):
            row, column = divmod(index, self._buttons_per_row)
            self._grid.addWidget(button, row, column)
        self.message_label.setText(render_message(message or "", format_option_as_control))
        self.setVisible(message is not None)

    def _create_option_button(self, reference: OptionReference) -> QPushButton:
        text = truncate_name(format_option_as_control(reference).strip("“”"), 36).replace("&", "&&")
        button = create_button(text, partial(self.option_selected.emit, reference.option, reference.value))
        button.setAutoDefault(False)
        return button


def resolve_column_names(message: Message, column_names: Sequence[str]) -> MessageTemplate:
    """Replace positional column references in `message`, such as #3, with the names that the window shows."""
    names: dict[object, str] = {f"#{number}": name for number, name in enumerate(column_names, 1)}
    parts = get_message_parts(message)
    return MessageTemplate(
        tuple(
            part if isinstance(part, str) else OptionReference(part.option, names.get(part.value, part.value))
            for part in parts
        )
    )


def with_suggested_option(read_options: ReadOptions, option: str, value: object) -> ReadOptions:
    """Return a copy of `read_options` with `option` set to `value`, or with `value` appended if it is a tuple."""
    previous = getattr(read_options, option)
    changes: dict[str, Any] = {option: (*previous, value) if isinstance(previous, tuple) else value}
    return replace(read_options, **changes)
