"""The composite input fields of a model: its kernel, its class weights and the ranges of its hyperparameters."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from enum import Enum, auto

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QFormLayout, QLineEdit

from ...engine.common import Option, SettingsError, tr, truncate_name
from ...engine.reporting import format_parameter_value
from ...engine.svm import COMPOSITE_OPERATORS, KERNELS, Hyperparameter, ParameterRange, get_kernel
from ...engine.training import ALL_KERNELS, CLASS_WEIGHT_MODES, SCALAR_OPTIONS, ClassWeightsType
from .base_field import OptionField
from .controls import (
    ElidedLabel,
    NumberSpinBox,
    ValueComboBox,
    create_container,
    create_hbox,
    create_label,
    create_vbox,
)

_CUSTOM_WEIGHTS = "own"


class KernelField(OptionField):
    """Selects one kernel, all kernels, or the sum or product of two."""

    def __init__(self, option: Option) -> None:
        kernel_labels = {name: kernel.translated_name for name, kernel in KERNELS.items()}
        operator_labels = dict(zip(COMPOSITE_OPERATORS, (tr("a sum of two"), tr("a product of two")), strict=True))
        self.combo_box = ValueComboBox(
            kernel_labels | operator_labels | {ALL_KERNELS: option.value_type.format_value(ALL_KERNELS)},
            shrinkable=True,
        )
        self.operand_combos = [ValueComboBox(kernel_labels, shrinkable=True) for _ in range(2)]
        self._operator_label = create_label(variant="quiet")
        self.operand_combos[1].set_value("linear")
        self._operand_row = create_container(
            create_hbox((self.operand_combos[0], 1), self._operator_label, (self.operand_combos[1], 1), spacing=4)
        )
        super().__init__(option, create_vbox(self.combo_box, self._operand_row))
        for combo_box in (self.combo_box, *self.operand_combos):
            combo_box.value_selected.connect(self._handle_value_selected)

    def get_value(self) -> str:
        name: str = self.combo_box.get_value()
        return (
            name.join(operand.get_value() for operand in self.operand_combos) if name in COMPOSITE_OPERATORS else name
        )

    def set_value(self, value: str) -> None:
        operator = next((operator for operator in COMPOSITE_OPERATORS if operator in value), None)
        self.combo_box.set_value(operator or value)
        if operator:
            for combo_box, operand in zip(self.operand_combos, get_kernel(value).components, strict=False):
                combo_box.set_value(operand.name)
        self._update_operand_row()

    def _handle_value_selected(self) -> None:
        self._update_operand_row()
        self.edited.emit()

    def _update_operand_row(self) -> None:
        self._operand_row.setVisible(self.combo_box.get_value() in COMPOSITE_OPERATORS)
        self._operator_label.setText("+" if self.combo_box.get_value() == "+" else "×")


class ClassWeightsField(OptionField):
    """Selects a class weighting mode, or a custom weight for each class."""

    def __init__(self, option: Option) -> None:
        self.combo_box = ValueComboBox(
            {mode: tr(label) for mode, label in CLASS_WEIGHT_MODES.items()} | {_CUSTOM_WEIGHTS: tr("custom")},
            shrinkable=True,
        )
        self.spin_boxes: dict[str, NumberSpinBox] = {}
        self._display_names: dict[str, str] = {}
        self._custom_weights: dict[str, float] = {}
        self._weights_form = QFormLayout(verticalSpacing=4)
        self._weights_form.setContentsMargins(0, 0, 0, 0)
        self._weights_container = create_container(self._weights_form)
        super().__init__(option, create_vbox(self.combo_box, self._weights_container))
        self.combo_box.value_selected.connect(self._handle_value_selected)

    def set_classes(self, names: Sequence[str], display_names: Sequence[str]) -> None:
        """Set the classes that can be weighted, by their names and display names."""
        if list(self._display_names) != list(names):
            self._display_names = dict(zip(names, display_names, strict=True))
            self._rebuild_weight_rows()

    def get_value(self) -> str:
        if self.combo_box.get_value() != _CUSTOM_WEIGHTS:
            return str(self.combo_box.get_value())
        weights = {name: spin_box.commit_value() for name, spin_box in self.spin_boxes.items()} or self._custom_weights
        return str(self.option.validate_value(weights or self.option.default))

    def set_value(self, value: str) -> None:
        self._custom_weights = {} if value in CLASS_WEIGHT_MODES else ClassWeightsType.parse_weights(value)
        self.combo_box.set_value(_CUSTOM_WEIGHTS if self._custom_weights else value)
        self._rebuild_weight_rows()

    def _handle_value_selected(self) -> None:
        self._rebuild_weight_rows()
        self.edited.emit()

    def _rebuild_weight_rows(self) -> None:
        while self._weights_form.rowCount():
            self._weights_form.removeRow(0)
        self.spin_boxes = {}
        is_custom = self.combo_box.get_value() == _CUSTOM_WEIGHTS
        if is_custom:
            casefolded_weights = {name.casefold(): weight for name, weight in self._custom_weights.items()}
            for name, display_name in self._display_names.items():
                spin_box = NumberSpinBox(1e-6, 1e6, decimals=6, has_arrows=False)
                spin_box.setValue(self._custom_weights.get(name, casefolded_weights.get(name.casefold(), 1)))
                spin_box.setAccessibleName(display_name)
                spin_box.valueChanged.connect(self.edited)
                self.spin_boxes[name] = spin_box
                self._weights_form.addRow(create_label(truncate_name(display_name, 12), "quiet"), spin_box)
        self._weights_container.setVisible(is_custom)


class RangeMode(Enum):
    """How a `RangeField` specifies its hyperparameter."""

    UNSET = auto()
    RANGE = auto()
    SINGLE_VALUE = auto()


class RangeField(OptionField):
    """Edits a hyperparameter as a range of grid coordinates, as one value such as 4 or 1/13, or as unset.

    An unset range is chosen from the data.
    """

    def __init__(self, option: Option, hyperparameter: Hyperparameter) -> None:
        self._hyperparameter = hyperparameter
        self._default_range = ParameterRange.from_value(0)
        self._single_value_range = ParameterRange.from_value(0)
        modes = {
            RangeMode.UNSET: tr(option.default_description),
            RangeMode.RANGE: tr("a range"),
            RangeMode.SINGLE_VALUE: tr("one value"),
        }
        self.mode_combo = ValueComboBox(modes)
        tooltips = (f"{label}. {tr(option.help)}" for label in (tr("First value"), tr("Last value"), tr("Step")))
        # The limits are wide because `Settings` validates the range and reports the reason.
        self.spin_boxes = [
            NumberSpinBox(-1e15, 1e15, decimals=12, tooltip=tooltip, has_arrows=False) for tooltip in tooltips
        ]
        self.value_edit = QLineEdit()
        self.note_label = ElidedLabel("quiet")
        self.value_edit.setAccessibleName(hyperparameter.symbol)
        self.value_edit.setPlaceholderText(tr("such as 4 or 1/13"))
        begin, end, step = self.spin_boxes
        scale_label = create_label("log₂" if hyperparameter.is_logarithmic else "", "quiet")
        ellipsis_label = create_label("…", "quiet")
        step_label = create_label(tr("by"), "quiet")
        self._range_row = create_container(
            create_hbox(scale_label, (begin, 1), ellipsis_label, (end, 1), step_label, (step, 1), spacing=5)
        )
        scale_label.setVisible(hyperparameter.is_logarithmic)
        super().__init__(
            option, self.mode_combo, (self._range_row, 5), (self.value_edit, 3), (self.note_label, 4), spacing=8
        )
        self.mode_combo.value_selected.connect(self._handle_mode_selected)
        self.value_edit.textEdited.connect(self._handle_edited)
        for spin_box in self.spin_boxes:
            spin_box.valueChanged.connect(self._handle_edited)

    def add_to_form(self, form: QFormLayout) -> None:
        form.addRow(create_label(self._hyperparameter.symbol, tooltip=tr(self.option.help)), self)

    def set_default_range(self, default_range: ParameterRange) -> None:
        """Set the range that the editors start from when the user leaves the unset mode."""
        self._default_range = default_range

    def get_value(self) -> ParameterRange | None:
        """Return the range, or None if it is unset. Raises SettingsError if the single value is not a number."""
        if self.mode_combo.get_value() is RangeMode.SINGLE_VALUE:
            is_edited = self.value_edit.text() != self._format_coordinate(self._single_value_range.begin)
            return self._parse_value_text() if is_edited else self._single_value_range
        with QSignalBlocker(self):
            parameter_range = ParameterRange(*(spin_box.commit_value() for spin_box in self.spin_boxes))
        return parameter_range if self.mode_combo.get_value() is RangeMode.RANGE else None

    def set_value(self, value: ParameterRange | None) -> None:
        self._populate_editors(value or self._default_range)
        if not value:
            mode = RangeMode.UNSET
        elif value.count_values() == 1:
            mode = RangeMode.SINGLE_VALUE
        else:
            mode = RangeMode.RANGE
        self.mode_combo.set_value(mode)
        self._update_editors()

    def _populate_editors(self, parameter_range: ParameterRange) -> None:
        """Initialize both the range editors and the single-value editor from `span`."""
        if parameter_range.begin == parameter_range.end:
            self._single_value_range = parameter_range
            editor_range = self._get_range_around(parameter_range.begin)
        else:
            self._single_value_range = ParameterRange.from_value(
                parameter_range.list_values()[parameter_range.count_values() // 2]
            )
            editor_range = parameter_range
        self.value_edit.setText(self._format_coordinate(self._single_value_range.begin))
        with QSignalBlocker(self):
            for spin_box, value in zip(self.spin_boxes, editor_range, strict=True):
                with QSignalBlocker(spin_box):
                    spin_box.setValue(value)

    def _get_range_around(self, coordinate: float) -> ParameterRange:
        """Return the default range if it has several values, otherwise a range centered on `coordinate`."""
        if self._default_range.count_values() > 1:
            return self._default_range
        radius = 4 if self._hyperparameter.is_logarithmic else coordinate / 2
        return ParameterRange(coordinate - radius, min(coordinate + radius, self._hyperparameter.maximum), radius / 2)

    def _parse_value_text(self) -> ParameterRange:
        text = self.value_edit.text().strip()
        # The window displays numbers as "8,192", so accept that form. Any other comma is a decimal separator.
        text = text.replace(",", "" if re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+", text) else ".")
        scalar_option = next(
            (option for option in SCALAR_OPTIONS.values() if option.display_name == self._hyperparameter.symbol), None
        )
        parameter_range: ParameterRange = (
            ParameterRange.from_value(math.log2(scalar_option.validate_value(text)))
            if scalar_option
            else self.option.validate_value(text)
        )
        return parameter_range

    def _format_coordinate(self, coordinate: float) -> str:
        value = self._hyperparameter.to_value(coordinate)
        is_unit_fraction = (
            self._hyperparameter.is_logarithmic and 1e-9 < value < 1 and math.isclose(1 / value, round(1 / value))
        )
        return f"1/{round(1 / value)}" if is_unit_fraction and len(f"{value:g}") > 5 else f"{value:.7g}"

    def _handle_mode_selected(self) -> None:
        if self._range_row.isHidden() and self.value_edit.isHidden():
            self._populate_editors(self._default_range)
        self._handle_edited()

    def _handle_edited(self) -> None:
        self._update_editors()
        self.edited.emit()

    def _update_editors(self) -> None:
        self._range_row.setVisible(self.mode_combo.get_value() is RangeMode.RANGE)
        self.value_edit.setVisible(self.mode_combo.get_value() is RangeMode.SINGLE_VALUE)
        self.note_label.setText("")
        if self.mode_combo.get_value() is RangeMode.RANGE:
            with suppress(SettingsError):
                values = self._hyperparameter.validate_value(
                    tuple(spin_box.value() for spin_box in self.spin_boxes)
                ).list_values()
                low, high = (format_parameter_value(self._hyperparameter, values[end], 2) for end in (0, -1))
                self.note_label.setText(
                    tr("{low} to {high}, {count} values").format(low=low, high=high, count=len(values))
                )
