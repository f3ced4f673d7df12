"""The base class of the input fields for options."""

from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFormLayout, QWidget

from ...engine.common import Option, tr
from .controls import LayoutItem, create_hbox, create_label, format_tooltip


class OptionField(QWidget):
    """An input field for `option`, which lays out `controls` in a row. The first control receives the focus."""

    #: Emitted when the user changes the value. `set_value` does not emit it.
    edited = Signal()

    def __init__(self, option: Option, *controls: LayoutItem, spacing: int = 3) -> None:
        super().__init__()
        self.option = option
        self.setLayout(create_hbox(*controls, spacing=spacing))
        self.setToolTip(format_tooltip(tr(option.help)))
        first_control = self.findChildren(QWidget)[0]
        first_control.setAccessibleName(tr(option.display_name))
        self.setFocusProxy(first_control)

    def get_value(self) -> Any:
        """Return the option value that the controls represent."""
        raise NotImplementedError

    def set_value(self, value: Any) -> None:
        """Display `value` without emitting `edited`."""
        raise NotImplementedError

    def add_to_form(self, form: QFormLayout) -> None:
        """Append this field and its label to `form`."""
        label = create_label(tr(self.option.display_name), tooltip=tr(self.option.help))
        label.setBuddy(self)
        form.addRow(label, self)
