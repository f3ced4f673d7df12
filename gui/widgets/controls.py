"""Small general-purpose widgets and layout helpers: buttons, labels, cards, segmented controls and message bars."""

import html
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import QLocale, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QValidator, QWheelEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QDoubleSpinBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMenu,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QStyledItemDelegate,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from ...engine.common import Message, render_message, tr, truncate_name
from ...engine.reporting import format_option_as_control, get_suggested_options

#: A widget or layout, optionally paired with its stretch factor. None adds a stretchable space.
LayoutItem = QWidget | QLayout | tuple[QWidget | QLayout, int] | None


def create_hbox(*items: LayoutItem, margin: int = 0, spacing: int = 6) -> QBoxLayout:
    """Return a horizontal layout of `items`. `margin` and `spacing` are in pixels."""
    return _populate_layout(QHBoxLayout(), items, margin, spacing)


def create_vbox(*items: LayoutItem, margin: int = 0, spacing: int = 6) -> QBoxLayout:
    """Return a vertical layout of `items`. `margin` and `spacing` are in pixels."""
    return _populate_layout(QVBoxLayout(), items, margin, spacing)


def create_container(layout: QLayout) -> QWidget:
    """Return a plain widget with `layout`."""
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def create_label(text: str = "", variant: str = "", word_wrap: bool = False, tooltip: str = "") -> QLabel:
    """Create a plain-text label, which never interprets its text as HTML.

    `variant` selects a color ("quiet", "hint", "wrong") or, in increasing size, a font ("heading", "title", "figure").
    """
    widget = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=word_wrap)
    widget.setProperty("tone", variant)
    widget.setToolTip(format_tooltip(tooltip))
    if word_wrap:
        # A long file name must not widen the window.
        widget.setMinimumWidth(40)
    return widget


def create_button(text: str, on_click: Callable[[], object], tooltip: str = "", primary: bool = False) -> QPushButton:
    """Create a push button that calls `on_click`. A `primary` button has the accent color."""
    widget = QPushButton(text)
    widget.setProperty("primary", primary)
    widget.setToolTip(format_tooltip(tooltip))
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    widget.clicked.connect(lambda: on_click())
    return widget


def create_menu_button(text: str, menu: QMenu, tooltip: str = "") -> QPushButton:
    """Create a push button that opens `menu`."""
    widget = QPushButton(text)
    widget.setProperty("menu", True)
    widget.setToolTip(format_tooltip(tooltip))
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    widget.setMenu(menu)
    return widget


def create_tool_button(text: str, on_click: Callable[[], object], tooltip: str) -> QToolButton:
    """Create a small borderless button that calls `on_click`."""
    widget = QToolButton()
    widget.setText(text)
    widget.setToolTip(tooltip)
    widget.setProperty("quiet", True)
    widget.clicked.connect(lambda: on_click())
    return widget


def create_scroll_area(content: QWidget) -> QScrollArea:
    """Wrap `content` in a transparent area that scrolls vertically."""
    area = QScrollArea(widgetResizable=True)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setWidget(content)
    content.setAutoFillBackground(False)
    return area


def format_menu_text(name: str) -> str:
    """Truncate `name` for a button or menu, and escape ampersands, which Qt treats as mnemonics."""
    return truncate_name(name).replace("&", "&&")


def format_tooltip(text: str) -> str:
    """Return `text` as escaped rich text, so that the tooltip wraps and shows it literally."""
    return f"<qt>{html.escape(text)}</qt>".replace("\n", "<br>") if text else ""


class ElidedLabel(QLabel):
    """A single-line label that elides its text instead of widening the window."""

    def __init__(self, variant: str = "") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setProperty("tone", variant)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width())
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), text)


class ValueComboBox(QComboBox):
    """A combo box of arbitrary values. `labels` maps each value to its text."""

    #: Emitted with the value that the user selected.
    value_selected = Signal(object)

    def __init__(self, labels: Mapping[Any, str], tooltip: str = "", shrinkable: bool = False) -> None:
        super().__init__()
        self.setItemDelegate(QStyledItemDelegate(self))  # The default one ignores the style sheet.
        self.setMaxVisibleItems(20)
        self.set_items(labels)
        self.setToolTip(format_tooltip(tooltip))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.activated.connect(lambda: self.value_selected.emit(self.get_value()))
        if shrinkable:
            self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            self.setMinimumContentsLength(6)

    def set_items(self, labels: Mapping[Any, str]) -> None:
        """Replace the items. `labels` maps each value to its text."""
        self._values = list(labels)
        self.clear()
        self.addItems(list(labels.values()))

    def get_value(self) -> Any:
        """Return the selected value."""
        return self._values[self.currentIndex()]

    def set_value(self, value: Any) -> None:
        """Select `value`, or the first item if it is not listed, without emitting `value_selected`."""
        self.setCurrentIndex(self._values.index(value) if value in self._values else 0)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # Scrolling a form must not change its settings.


class NumberSpinBox(QDoubleSpinBox):
    """A spin box that accepts a decimal point or comma in any locale, and shows no trailing zeros."""

    def __init__(
        self, minimum: float, maximum: float, decimals: int = 0, tooltip: str = "", has_arrows: bool = True
    ) -> None:
        super().__init__(decimals=decimals, minimum=minimum, maximum=maximum)
        self.setKeyboardTracking(False)
        self.setLocale(QLocale.c())
        self.setToolTip(format_tooltip(tooltip))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCorrectionMode(QDoubleSpinBox.CorrectionMode.CorrectToNearestValue)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setMinimumWidth(42)
        if not has_arrows:
            self.setButtonSymbols(QDoubleSpinBox.ButtonSymbols.NoButtons)

    def validate(self, text: str, position: int) -> tuple[QValidator.State, str, int]:
        # In an integer, a comma or a point can only be a thousands separator.
        normalized_text = text.replace(",", ".") if self.decimals() else text.replace(",", "").replace(".", "")
        if text == self.specialValueText():
            normalized_text = text
        return super().validate(normalized_text, min(position, len(normalized_text)))

    def textFromValue(self, value: float) -> str:
        if not self.decimals():
            return f"{value:.0f}"
        # Adding 0.0 converts -0.0 to 0.0.
        return f"{value + 0.0:.{self.decimals()}f}".rstrip("0").rstrip(".")

    def commit_value(self) -> float:
        """Apply any text that is still being edited, and return the value."""
        self.interpretText()
        return self.value()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


def _populate_layout(layout: QBoxLayout, items: tuple[LayoutItem, ...], margin: int, spacing: int) -> QBoxLayout:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(spacing)
    for item in items:
        child, stretch = item if isinstance(item, tuple) else (item, 0)
        if child is None:
            layout.addStretch(1)
        elif isinstance(child, QWidget):
            layout.addWidget(child, stretch)
        else:
            layout.addLayout(child, stretch)
    return layout


def create_card(layout: QLayout, kind: str = "raised") -> QFrame:
    """Wrap `layout` in a styled frame. `kind` is "raised" for a card on the window, or "tile" for one on a card."""
    frame = QFrame()
    frame.setProperty("card", kind)
    frame.setLayout(layout)
    return frame


class MetricTile(QFrame):
    """A tile that shows a metric's value in large type, between its title and a note."""

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("card", "tile")
        self.title_label = ElidedLabel("quiet")
        self.value_label = ElidedLabel("figure")
        self.note_label = ElidedLabel("quiet")
        layout = create_vbox(self.title_label, self.value_label, self.note_label, spacing=1)
        layout.setContentsMargins(14, 10, 10, 10)
        self.setLayout(layout)

    def show_metric(self, title: str, value_text: str, note: str = "", tooltip: str = "") -> None:
        """Set the texts and the tooltip."""
        self.title_label.setText(title)
        self.value_label.setText(value_text)
        self.note_label.setText(note)
        self.setToolTip(format_tooltip(tooltip))


class SegmentedControl(QFrame):
    """A row of exclusive buttons with the interface of `ValueComboBox`, for a few values that should all be visible."""

    #: Emitted with the value that the user selected.
    value_selected = Signal(object)

    def __init__(self, labels: Mapping[Any, str], tooltip: str = "", compact: bool = False) -> None:
        super().__init__()
        self.setProperty("card", "switch")
        self.setToolTip(format_tooltip(tooltip))
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.segments = {value: QPushButton(format_menu_text(label)) for value, label in labels.items()}
        for value, segment in self.segments.items():
            segment.setCheckable(True)
            segment.setAutoExclusive(True)
            segment.setAutoDefault(False)
            segment.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            segment.setProperty("tight", compact)
            segment.clicked.connect(partial(self._handle_clicked, value))
        self.setLayout(create_hbox(*self.segments.values(), margin=2, spacing=0))
        self.set_value(next(iter(labels)))

    def get_value(self) -> Any:
        """Return the selected value."""
        return next(value for value, segment in self.segments.items() if segment.isChecked())

    def set_value(self, value: Any) -> None:
        """Select `value`, or the first segment if it is not listed, without emitting `value_selected`."""
        self.segments.get(value, next(iter(self.segments.values()))).setChecked(True)

    def _handle_clicked(self, value: Any, checked: bool = True) -> None:
        self.value_selected.emit(value)


class HintBar(QFrame):
    """A bar that shows a hint, with a button that applies the options it suggests."""

    #: Emitted with the suggested options, as a dict of names and values.
    suggestion_accepted = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("card", "tile")
        self._suggested_options: dict[str, Any] = {}
        self.message_label = create_label(variant="hint", word_wrap=True)
        self.apply_button = create_button(tr("Try it"), lambda: self.suggestion_accepted.emit(self._suggested_options))
        layout = create_hbox((self.message_label, 1), self.apply_button, spacing=10)
        self.setLayout(layout)
        layout.setContentsMargins(12, 6, 8, 6)
        self.hide()

    def show_hint(self, hint: Message | None) -> None:
        """Show `hint`, or hide the bar if it is None."""
        self._suggested_options = get_suggested_options(hint or "")
        self.message_label.setText(render_message(hint or "", format_option_as_control))
        self.apply_button.setVisible(bool(self._suggested_options))
        self.setVisible(bool(hint))
