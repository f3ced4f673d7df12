"""An input field for each type of option. The settings form and the import dialog are built from them."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QCheckBox, QDialog, QDialogButtonBox, QFormLayout, QMenu, QPushButton

from ...engine.common import (
    BooleanType,
    ChoiceType,
    ColumnListType,
    ColumnNameType,
    FilePathType,
    FloatType,
    IntegerType,
    Option,
    StringType,
    tr,
)
from ...engine.endgames import FEATURE_SETS, KRK, Endgame
from ...engine.reporting import build_features_table
from ...engine.svm import Hyperparameter
from ...engine.training import ClassWeightsType, KernelNameType
from . import dialogs
from .base_field import OptionField
from .controls import (
    NumberSpinBox,
    ValueComboBox,
    create_button,
    create_label,
    create_tool_button,
    create_vbox,
    format_menu_text,
    format_tooltip,
)
from .model_fields import ClassWeightsField, KernelField, RangeField
from .table_view import TableView

_MAX_MENU_COLUMNS = 300


class ChoiceField(OptionField):
    """A combo box of values and their `labels`, with an item for None if the option can be unset."""

    def __init__(self, option: Option, labels: dict[Any, str]) -> None:
        self._unset_item = {None: tr(option.default_description)} if option.default_description else {}
        self.combo_box = ValueComboBox(self._unset_item | labels, shrinkable=True)
        super().__init__(option, self.combo_box)
        self.combo_box.value_selected.connect(lambda _: self.edited.emit())

    def get_value(self) -> Any:
        return self.combo_box.get_value()

    def set_value(self, value: Any) -> None:
        self.combo_box.set_value(value)


class NumberField(OptionField):
    """A spin box. If the option can be unset, `minimum - 1` represents None."""

    def __init__(self, option: Option, minimum: float, maximum: float, decimals: int) -> None:
        if option.default_description:
            minimum -= 1
        self.spin_box = NumberSpinBox(minimum, maximum, decimals)
        super().__init__(option, self.spin_box)
        self.spin_box.setSpecialValueText(option.default_description and tr(option.default_description))
        self.spin_box.valueChanged.connect(lambda _: self.edited.emit())

    def get_value(self) -> float | None:
        with QSignalBlocker(self.spin_box):
            value = self.spin_box.commit_value()
        if self.option.default_description and value == self.spin_box.minimum():
            return None
        return value if self.spin_box.decimals() else int(value)

    def set_value(self, value: float | None) -> None:
        with QSignalBlocker(self.spin_box):
            self.spin_box.setValue(self.spin_box.minimum() if value is None else value)


class CheckBoxField(OptionField):
    """A check box for a boolean option."""

    def __init__(self, option: Option) -> None:
        self.check_box = QCheckBox(tr(option.display_name))
        super().__init__(option, self.check_box)
        self.check_box.clicked.connect(lambda: self.edited.emit())

    def get_value(self) -> bool:
        return self.check_box.isChecked()

    def set_value(self, value: bool) -> None:
        self.check_box.setChecked(value)

    def add_to_form(self, form: QFormLayout) -> None:
        form.addRow(self)


class FileField(OptionField):
    """A button that prompts for a file, and clears the selection when it is clicked again."""

    def __init__(self, option: Option) -> None:
        self.button = create_button("", self._handle_clicked)
        super().__init__(option, self.button)
        self.set_value(None)

    def get_value(self) -> str | None:
        return self._path

    def set_value(self, value: str | None) -> None:
        self._path = value
        self.button.setText(format_menu_text(Path(value).name) + "  ✕" if value else tr("Choose…"))

    def _handle_clicked(self) -> None:
        path = None if self._path else dialogs.prompt_open_path(self, tr(self.option.display_name))
        if path or self._path:
            self.set_value(str(path) if path else None)
            self.edited.emit()


class ColumnField(OptionField):
    """A field whose values are column names of a data file."""

    def set_items(self, columns: Sequence[str], /) -> None:
        """Set the selectable columns. Call `set_value` afterwards."""
        raise NotImplementedError


class NameField(ChoiceField):
    """A choice among names that depend on the data file, such as its sheets."""

    def set_items(self, names: Sequence[str]) -> None:
        """Set the selectable names. Call `set_value` afterwards."""
        self.combo_box.set_items(self._unset_item | {name: name for name in names})


class SingleColumnField(NameField, ColumnField):
    """A combo box that selects one column."""


class MultiColumnField(ColumnField):
    """A button with a checkable menu that selects any number of columns."""

    def __init__(self, option: Option) -> None:
        self.button = QPushButton()
        super().__init__(option, self.button)
        self.button.setProperty("menu", True)
        self.button.setMenu(QMenu(self.button))
        self.set_items(())
        self.set_value(())

    def set_items(self, columns: Sequence[str]) -> None:
        self._columns = columns

    def get_value(self) -> tuple[str, ...]:
        return self._selected_columns

    def set_value(self, value: tuple[str, ...]) -> None:
        self._selected_columns = value
        menu = self.button.menu()
        self.button.setText(format_menu_text(", ".join(value)) or tr("no column"))
        menu.clear()
        for name in self._columns[:_MAX_MENU_COLUMNS]:
            action = menu.addAction(format_menu_text(name), partial(self._toggle_column, name))
            action.setCheckable(True)
            action.setChecked(name in value)

    def _toggle_column(self, name: str) -> None:
        selected = set(self._selected_columns) ^ {name}
        self._selected_columns = tuple(column for column in self._columns if column in selected)
        self.edited.emit()


def create_field(option: Option) -> OptionField:
    """Create the input field for the value type of `option`."""
    match option.value_type:
        case ChoiceType() as choice_type:
            return ChoiceField(option, choice_type.get_display_names())
        case KernelNameType():
            return KernelField(option)
        case ClassWeightsType():
            return ClassWeightsField(option)
        case IntegerType(minimum, maximum):
            return NumberField(option, minimum, maximum, decimals=0)
        case FloatType():
            return NumberField(option, -1e6, 1e6, decimals=9)
        case Hyperparameter() as hyperparameter:
            return RangeField(option, hyperparameter)
        case BooleanType():
            return (
                ChoiceField(option, {True: tr("yes"), False: tr("no")})
                if option.default_description
                else CheckBoxField(option)
            )
        case FilePathType():
            return FileField(option)
        case ColumnNameType():
            return SingleColumnField(option, {})
        case StringType():
            return NameField(option, {})
        case ColumnListType():
            return MultiColumnField(option)
    raise NotImplementedError(f"No input field exists for the value type {option.value_type!r}.")


class FeatureSetField(ChoiceField):
    """Selects a chess feature set, with its description and a button that lists its features."""

    def __init__(self, option: Option) -> None:
        super().__init__(option, {name: tr(feature_set.display_name) for name, feature_set in FEATURE_SETS.items()})
        self._endgame = KRK
        self.summary_label = create_label(variant="quiet", word_wrap=True)
        self.list_button = create_tool_button(tr("List…"), self._show_feature_list, tr("List the features of this set"))
        for index, feature_set in enumerate(FEATURE_SETS.values()):
            self.combo_box.setItemData(index, format_tooltip(tr(feature_set.description)), Qt.ItemDataRole.ToolTipRole)
        self.combo_box.view().setMinimumWidth(self.combo_box.view().sizeHintForColumn(0) + 16)
        if layout := self.layout():
            layout.addWidget(self.list_button)

    def add_to_form(self, form: QFormLayout) -> None:
        super().add_to_form(form)
        form.addRow(self.summary_label)

    def update_summary(self, endgame: Endgame | None) -> None:
        """Show the description of the selected feature set, and use `endgame` for its feature list."""
        self._endgame = endgame or KRK
        self.summary_label.setText(tr(FEATURE_SETS[self.get_value()].description))

    def _show_feature_list(self) -> None:
        dialog = QDialog(self)
        table = TableView()
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setWindowTitle(f"{tr(self.option.display_name)}: {self.combo_box.currentText()}")
        table.show_table(build_features_table(self._endgame, self.get_value()))
        button_box = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        button_box.rejected.connect(dialog.reject)
        notation = tr("“> 1, 2” denotes two binary features, each indicating whether the value exceeds that number.")
        description_label = create_label(self.summary_label.text(), word_wrap=True)
        notation_label = create_label(notation, "quiet", word_wrap=True)
        dialog.setLayout(create_vbox(description_label, (table, 1), notation_label, button_box, margin=16, spacing=10))
        dialog.resize(table.full_width + 4 * self.fontMetrics().height(), 32 * self.fontMetrics().height())
        dialog.open()
