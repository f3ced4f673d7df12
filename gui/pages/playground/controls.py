"""The playground's controls: example, SVM type, kernel, drawing tool, view, and a slider for each hyperparameter."""

import math
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QActionGroup, QMouseEvent
from PySide6.QtWidgets import QGridLayout, QLineEdit, QMenu, QSlider, QStyle, QWidget

from ....engine.common import SettingsError, format_number, tr
from ....engine.playground import CLASS_NAMES, EXAMPLES, Scene, build_settings
from ....engine.svm import HYPERPARAMETERS, KERNELS, TASKS, TargetType
from ....engine.training import get_all_options
from ...services import theme
from ...widgets import (
    ElidedLabel,
    ValueComboBox,
    create_action,
    create_hbox,
    create_icon_button,
    create_label,
    create_menu_button,
    create_tool_button,
    create_vbox,
    format_tooltip,
)
from .view_2d import ERASER_TOOL


class SceneControls(QWidget):
    """The selectors of the example, the SVM type and the kernel."""

    example_selected = Signal(str)

    def __init__(self, examples_menu: QMenu) -> None:
        super().__init__()
        self.example_actions = {
            name: examples_menu.addAction(tr(example.title), partial(self.example_selected.emit, name))
            for name, example in EXAMPLES.items()
        }
        self.example_button = create_menu_button("", examples_menu, tr("Start from an example."))
        self.svm_combo = ValueComboBox(
            {name: tr(task.display_name) for name, task in TASKS.items()}, tr(get_all_options()["svm"].help)
        )
        kernel_texts = {
            name: tr("{name} kernel").format(name=kernel.translated_name) for name, kernel in KERNELS.items()
        }
        self.kernel_combo = ValueComboBox({name: text[0].upper() + text[1:] for name, text in kernel_texts.items()})
        self.svm_combo.setAccessibleName(tr(get_all_options()["svm"].display_name))
        self.kernel_combo.setAccessibleName(tr(get_all_options()["kernel"].display_name))
        self.setLayout(create_hbox((self.example_button, 1), (self.svm_combo, 1), (self.kernel_combo, 1)))

    def show_scene(self, scene: Scene) -> None:
        """Select the example, the SVM type and the kernel of `scene`."""
        self.example_button.setText(tr(EXAMPLES[scene.example].title) if scene.example in EXAMPLES else tr("Examples"))
        self.svm_combo.set_value(scene.svm)
        self.kernel_combo.set_value(scene.kernel)


class OptionsBar(QWidget):
    """Lists the model's settings that have no control in the playground. It is hidden while they are the defaults."""

    reset_requested = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.summary_label = ElidedLabel("quiet")
        self.reset_button = create_tool_button(
            tr("Reset"), self.reset_requested.emit, tr("Back to the playground's defaults.")
        )
        self.setLayout(create_hbox((self.summary_label, 1), self.reset_button))

    def show_scene(self, scene: Scene) -> None:
        """List the feature map and the form options of `scene`."""
        parts = [f"z = {scene.feature_map}"] if scene.feature_map else []
        if len(scene.points) >= 2:
            for name in scene.get_form_options():
                option = get_all_options()[name]
                value = option.value_type.format_value(getattr(build_settings(scene), name))
                parts.append(f"{tr(option.display_name)}: {value}")
        self.summary_label.setText(" · ".join(parts))
        self.summary_label.setToolTip(format_tooltip(self.summary_label.text()))
        self.setVisible(bool(parts))


class ToolSelector(QWidget):
    """Selects what a click on the canvas does: add a point of one class, or delete points."""

    #: Emitted with a class index or ERASER_TOOL.
    tool_selected = Signal(int)

    def __init__(self, menu: QMenu) -> None:
        super().__init__()
        texts = [tr("Add a {shape}").format(shape=tr(name)) for name in CLASS_NAMES]
        self.tool_actions = {
            label: create_action(menu, text, partial(self.select_tool, label), str(label + 1), label)
            for label, text in enumerate(texts)
        }
        self.tool_actions[ERASER_TOOL] = create_action(
            menu, tr("Delete points"), partial(self.select_tool, ERASER_TOOL), "0", "erase"
        )
        group = QActionGroup(self)
        buttons = []
        for action in self.tool_actions.values():
            group.addAction(action)
            action.setCheckable(True)
            buttons.append(create_icon_button(action))
        self.setLayout(create_vbox(*buttons))
        self.tool_actions[0].setChecked(True)

    def select_tool(self, tool: int) -> None:
        """Select `tool`, which is a class index or ERASER_TOOL."""
        self.tool_actions[tool].setChecked(True)
        self.tool_selected.emit(tool)

    def show_scene(self, scene: Scene) -> None:
        """Enable the tools of the second and third class only if `scene` is a classification."""
        for label in range(1, len(CLASS_NAMES)):
            self.tool_actions[label].setEnabled(scene.target_type == TargetType.CLASSES)
            if self.tool_actions[label].isChecked() and scene.target_type != TargetType.CLASSES:
                self.select_tool(0)


@dataclass(frozen=True)
class _SliderScale:
    """A slider's range and resolution, in coordinates: log₂ of the value if `is_logarithmic`, or else the value."""

    minimum: float
    maximum: float
    steps_per_unit: int
    is_logarithmic: bool = False

    def to_value(self, coordinate: float) -> float:
        """Convert a slider coordinate to the parameter's value."""
        return 2**coordinate if self.is_logarithmic else coordinate


#: The scale of each slider, by the name of its field in Scene.
_SLIDER_SCALES = {
    "log2c": _SliderScale(-7, 15, 10, is_logarithmic=True),
    "nu": _SliderScale(0.01, 0.99, 100),
    "log2g": _SliderScale(-7, 6, 20, is_logarithmic=True),
    "epsilon": _SliderScale(0, 1.5, 100),
    "degree": _SliderScale(1, 8, 1),
}


class _JumpSlider(QSlider):
    """A slider whose handle jumps to the pointer on a press, instead of moving by a page step."""

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.setSliderDown(True)
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.isSliderDown():
            handle_width = round(18 * theme.get_zoom())
            position = round(event.position().x()) - handle_width // 2
            span = self.width() - handle_width
            self.setValue(QStyle.sliderValueFromPosition(self.minimum(), self.maximum(), position, span))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.setSliderDown(False)


class ParameterSlider(QWidget):
    """A slider and a text field for the Scene field `name`."""

    #: Emitted with the name of the Scene field and its new value.
    value_changed = Signal(str, object)
    editing_finished = Signal()

    def __init__(self, name: str) -> None:
        super().__init__()
        self._name = name
        self._scale = _SLIDER_SCALES[name]
        option = get_all_options()[name]
        self._symbol = HYPERPARAMETERS[name].symbol if name in HYPERPARAMETERS else tr(option.display_name)
        self.slider = _JumpSlider(Qt.Orientation.Horizontal)
        scale = self._scale
        self.slider.setRange(round(scale.minimum * scale.steps_per_unit), round(scale.maximum * scale.steps_per_unit))
        self.slider.setPageStep(scale.steps_per_unit if scale.is_logarithmic else 1 + scale.steps_per_unit // 10)
        self.slider.setAccessibleName(self._symbol)
        self.value_edit = QLineEdit(maxLength=12)
        self.value_edit.setProperty("quiet", True)
        self.value_edit.setAccessibleName(self._symbol)
        self.value_edit.setFixedWidth(round(70 * theme.get_zoom()))
        symbol_label = create_label(self._symbol, "heading")
        symbol_label.setMinimumWidth(round(16 * theme.get_zoom()))
        self.setToolTip(format_tooltip(tr(option.help)))
        self.setLayout(create_hbox(symbol_label, (self.slider, 1), self.value_edit))
        self._displayed_text = ""

        self.slider.valueChanged.connect(self._handle_slider_changed)
        self.slider.sliderReleased.connect(self.editing_finished)
        self.value_edit.editingFinished.connect(self._handle_text_entered)

    def show_value(self, coordinate: float) -> None:
        """Display `coordinate`, which is the field's value in the scene, without emitting `value_changed`."""
        with QSignalBlocker(self.slider):
            self.slider.setValue(round(coordinate * self._scale.steps_per_unit))
        self._displayed_text = format_number(self._scale.to_value(coordinate))
        self.value_edit.setText(self._displayed_text)

    def _handle_slider_changed(self, step: int) -> None:
        self.value_changed.emit(self._name, step if self._name == "degree" else step / self._scale.steps_per_unit)
        if not self.slider.isSliderDown():
            self.editing_finished.emit()

    def _handle_text_entered(self) -> None:
        text = self.value_edit.text().strip()
        scale = self._scale
        if text == self._displayed_text:
            return
        self.value_edit.setText(self._displayed_text)
        value = _parse_number(text)
        low = scale.to_value(scale.minimum)
        high = scale.to_value(scale.maximum)
        if not low <= value <= high:
            message = tr("{name} must be a number from {low} to {high}.")
            raise SettingsError(message.format(name=self._symbol, low=format_number(low, 4), high=format_number(high)))
        coordinate = math.log2(value) if scale.is_logarithmic else value
        self.value_changed.emit(self._name, round(value) if self._name == "degree" else coordinate)
        self.editing_finished.emit()


class ParameterPanel(QWidget):
    """The sliders of the applicable parameters. It always has two rows, so that the canvas keeps its size."""

    def __init__(self) -> None:
        super().__init__()
        self.sliders = {name: ParameterSlider(name) for name in _SLIDER_SCALES}
        self._grid = QGridLayout(self)
        self._grid.setSpacing(2)
        self._grid.setContentsMargins(2, 0, 0, 0)
        self._visible_names: list[str] = []
        for slider in self.sliders.values():
            slider.setParent(self)
        height = self.sliders["nu"].sizeHint().height()
        self.setFixedHeight(2 * height + 2)
        for row in range(2):
            self._grid.setRowMinimumHeight(row, height)

    def show_scene(self, scene: Scene) -> None:
        """Show the sliders that apply to `scene`, at its values."""
        applicable_parameters = scene.parameters.to_dict() | scene.base_kernel.params
        names = [name for name in _SLIDER_SCALES if name in applicable_parameters]
        if names != self._visible_names:
            self._visible_names = names
            for name, slider in self.sliders.items():
                self._grid.removeWidget(slider)
                slider.setVisible(name in names)
            for index, name in enumerate(names):
                column, row = divmod(index, 2)
                self._grid.addWidget(self.sliders[name], row, column)
            self._grid.setColumnStretch(0, 1)
            self._grid.setColumnStretch(1, int(len(names) > 2))
        for name in names:
            self.sliders[name].show_value(getattr(scene, name))


def _parse_number(text: str) -> float:
    """Parse `text` in the forms "0.5", "0,5" and "8,192". Return NaN if it is not a number."""
    prefix, comma, suffix = text.partition(",")
    is_thousands_separator = comma and len(suffix) == 3 and prefix.strip("0")
    try:
        return float(text.replace(",", "" if is_thousands_separator else "."))
    except ValueError:
        return math.nan
