"""The light and dark themes of widgets and plots, their Qt style sheet, and the text size."""

import re
from functools import cache
from pathlib import Path
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QFontInfo, QPalette
from PySide6.QtWidgets import QApplication

from ...engine.reporting.plots import DARK_PALETTE, LIGHT_PALETTE, Palette
from . import preferences

_ICON_DIRECTORY = Path(__file__).parents[2] / "resources" / "icons"

_MIN_FONT_PIXELS = 13

_STYLE_SHEET_TEMPLATE = """
QFrame[card="raised"] { background: $surface; border: 1px solid $line; border-radius: 9px; }
QFrame[card="tile"] { background: $window; border: none; border-radius: 8px; }
QFrame[card="note"] { background: $tint; border: none; border-radius: 8px; }
QFrame[card="bar"] { background: $surface; border: none; border-bottom: 1px solid $line; }
QFrame[card="switch"] { background: $well; border: none; border-radius: 8px; }

QTabWidget::pane { border: none; border-top: 1px solid $line; top: -1px; }
QTabWidget::tab-bar { left: 8px; }
QTabBar { qproperty-drawBase: 0; outline: none; }
QTabBar::tab { padding: 11px 2px 9px 2px; margin: 0 4px; color: $muted; border-bottom: 3px solid transparent; }
QTabBar::tab:hover { color: $ink; }
QTabBar::tab:selected { color: $ink; border-bottom-color: $accent; }
QTabBar QToolButton { padding: 0; border-radius: 0; border: none; }

QPushButton, QToolButton, QComboBox, QLineEdit, QAbstractSpinBox, QPlainTextEdit {
    border: 1px solid $line; border-radius: 6px; background: $surface; color: $ink; outline: none;
}
QPushButton { padding: 6px 12px; }
QToolButton { padding: 3px 5px; }
QComboBox { padding: 6px 4px 6px 10px; combobox-popup: 0; }
QLineEdit, QAbstractSpinBox { padding: 5px 6px; }
QAbstractSpinBox QLineEdit, QComboBox QLineEdit { padding: 0; border: none; }
QPushButton:hover, QToolButton:hover, QComboBox:hover, QLineEdit:hover, QAbstractSpinBox:hover { border-color: $faint; }
QPushButton:focus, QToolButton:focus, QComboBox:focus, QLineEdit:focus, QAbstractSpinBox:focus, QPlainTextEdit:focus {
    border-color: $accent;
}
QLineEdit[quiet="true"] { padding: 3px 4px; font-weight: 600; }
QLineEdit[quiet="true"]:!hover:!focus { border-color: transparent; background: transparent; }
QLineEdit[wrong="true"] { border-color: $wrong; }
QPushButton:pressed, QToolButton:pressed { background: $well; }
QPushButton:checked, QToolButton:checked { background: $tint; border-color: $accent; }
QPushButton[primary="true"] {
    background: $accent; border-color: $accent; color: $surface; font-weight: 600; padding: 6px 22px;
}
QPushButton[primary="true"]:hover, QPushButton[primary="true"]:focus { background: $strong; border-color: $strong; }
QPushButton[quiet="true"], QToolButton[quiet="true"] { border-color: transparent; background: none; color: $muted; }
QPushButton[quiet="true"]:hover, QToolButton[quiet="true"]:hover, QPushButton[quiet="true"]:focus,
QToolButton[quiet="true"]:focus { background: $well; color: $ink; }
QPushButton:disabled, QToolButton:disabled, QComboBox:disabled, QLineEdit:disabled, QAbstractSpinBox:disabled {
    background: $window; border-color: $line; color: $faint;
}
QPushButton[notice="true"] { border-color: $notice; color: $notice; }
QPushButton[menu="true"] { padding: 6px 26px 6px 4px; }
QPushButton::menu-indicator { image: url("$icons/down.svg"); subcontrol-position: right center; right: 9px; }
QToolButton::menu-indicator { image: none; }
QComboBox::drop-down { border: none; width: 22px; }
QComboBox::down-arrow { image: url("$icons/down.svg"); }
QPushButton::menu-indicator, QComboBox::down-arrow { width: 11px; height: 11px; }
QComboBox QAbstractItemView { border: 1px solid $line; background: $surface; padding: 3px; outline: none; }
QComboBox QAbstractItemView::item { padding: 5px 6px; border-radius: 4px; }
QComboBox QAbstractItemView::item:selected { background: $tint; color: $ink; }
QAbstractSpinBox::up-button, QAbstractSpinBox::down-button { border: none; width: 18px; }
QAbstractSpinBox::up-arrow { image: url("$icons/up.svg"); width: 9px; height: 9px; }
QAbstractSpinBox::down-arrow { image: url("$icons/down.svg"); width: 9px; height: 9px; }

QFrame[card="switch"] QPushButton { border-color: transparent; background: none; color: $muted; padding: 4px 14px; }
QFrame[card="switch"] QPushButton[tight="true"] { padding: 4px 8px; }
QFrame[card="switch"] QPushButton:hover { color: $ink; }
QFrame[card="switch"] QPushButton:checked { background: $raised; border-color: $line; color: $ink; }
QFrame[card="switch"] QPushButton:focus { border-color: $accent; }
QFrame[card="switch"] QPushButton:disabled { color: $faint; }

QCheckBox { spacing: 7px; }
QCheckBox::indicator { width: 14px; height: 14px; border: 1px solid $faint; border-radius: 4px; background: $surface; }
QCheckBox::indicator:checked { background: $accent; border-color: $accent; image: url("$icons/tick-$name.svg"); }
QCheckBox::indicator:disabled { background: $line; border-color: $line; }
QSlider:horizontal { min-height: 20px; }
QSlider::groove:horizontal { height: 4px; border-radius: 2px; background: $line; }
QSlider::sub-page:horizontal { border-radius: 2px; background: $accent; }
QSlider::handle:horizontal {
    width: 14px; margin: -7px 0; border: 2px solid $accent; border-radius: 8px; background: $surface;
}
QSlider::handle:horizontal:hover, QSlider::handle:horizontal:focus { background: $accent; }
QSlider::sub-page:horizontal:disabled { background: $line; }
QSlider::handle:horizontal:disabled { border-color: $line; }
QProgressBar { border: none; border-radius: 3px; background: $line; max-height: 6px; }
QProgressBar::chunk { border-radius: 3px; background: $accent; }

QTableView { border: none; selection-background-color: $tint; selection-color: $ink; outline: none; }
QListView[strip="true"] { border: 1px solid $line; border-radius: 6px; padding: 2px; outline: none; }
QListView[strip="true"]:focus { border-color: $accent; }
QListView[strip="true"]::item { padding: 0 2px; border-radius: 4px; }
QListView[strip="true"]::item:hover { background: $well; }
QListView[strip="true"]::item:selected { background: $tint; color: $ink; }
QHeaderView { background: $surface; }
QHeaderView::section {
    background: $surface; color: $muted; border: none; border-bottom: 1px solid $line; padding: 5px;
}
QScrollArea, QScrollArea > QWidget > .QWidget { background: transparent; border: none; }
QAbstractScrollArea::corner { background: transparent; border: none; }
QScrollBar { background: transparent; }
QScrollBar:vertical { width: 11px; }
QScrollBar:horizontal { height: 11px; }
QScrollBar::handle { background: $line; border-radius: 3px; margin: 2px; }
QScrollBar::handle:vertical { min-height: 28px; }
QScrollBar::handle:horizontal { min-width: 28px; }
QScrollBar::handle:hover { background: $faint; }
QScrollBar::add-line, QScrollBar::sub-line { width: 0; height: 0; }
QScrollBar::add-page, QScrollBar::sub-page { background: none; }
QSplitter::handle { background: transparent; }
QFileDialog #backButton { qproperty-icon: url("$icons/left.svg"); }
QFileDialog #forwardButton { qproperty-icon: url("$icons/right.svg"); }
QFileDialog #toParentButton { qproperty-icon: url("$icons/up.svg"); }

QMenuBar { background: $surface; color: $muted; border: none; }
QMenuBar::item { padding: 4px 9px; border-radius: 5px; background: none; }
QMenuBar::item:selected { background: $well; color: $ink; }
QMenu { background: $surface; border: 1px solid $line; padding: 5px; }
QMenu::item { padding: 6px 22px 6px 12px; border-radius: 5px; }
QMenu::item:selected { background: $tint; color: $ink; }
QMenu::item:disabled { color: $faint; }
QMenu::separator { height: 1px; background: $line; margin: 5px 8px; }
QMenu::indicator, QMenu::icon { left: 7px; }
QToolTip { background: $surface; color: $ink; border: 1px solid $faint; padding: 5px; }

QLabel[tone="quiet"] { color: $muted; }
QLabel[tone="hint"] { color: $notice; }
QLabel[tone="wrong"] { color: $wrong; }
QLabel[tone="heading"] { font-weight: 600; }
QLabel[tone="title"] { font-weight: 600; font-size: ${title}pt; }
QLabel[tone="figure"] { font-weight: 600; font-size: ${figure}pt; }
QLabel[tone="toast"] { background: $ink; color: $surface; border-radius: 8px; padding: 9px 16px; }
"""


def build_style_sheet(theme_name: str, font_points: float, zoom: float, colors: dict[str, object]) -> str:
    """Return the style sheet of the theme "light" or "dark".

    `font_points` is the size of body text, `zoom` scales lengths of 3 pixels or more, and `colors` provides the
    template's color variables.
    """
    font_sizes = {"title": round(1.3 * font_points), "figure": round(1.9 * font_points)}
    template = re.sub(r"\b([3-9]|\d\d)px", lambda match: f"{round(int(match[1]) * zoom)}px", _STYLE_SHEET_TEMPLATE)
    return Template(template).substitute(colors, name=theme_name, icons=_ICON_DIRECTORY.as_posix(), **font_sizes)


def get_palette() -> Palette:
    """Return the palette of the active theme."""
    return DARK_PALETTE if QApplication.palette().window().color().name() == DARK_PALETTE.window else LIGHT_PALETTE


def get_zoom() -> float:
    """Return the ratio of the current font size to the default. Custom painting should scale by it too."""
    return QApplication.font().pointSizeF() / _get_base_font().pointSizeF()


def select_theme(name: str) -> None:
    """Store and apply the theme "light" or "dark", or "" to follow the system."""
    preferences.set_preference("theme", name)
    apply_theme(name, get_zoom())


def apply_theme(name: str, zoom: float = 1.0) -> None:
    """Set the application's font, palette and style sheet for the theme `name`, scaled by `zoom`."""
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    is_dark = name == "dark" or (name != "light" and app.styleHints().colorScheme() == Qt.ColorScheme.Dark)
    colors = DARK_PALETTE if is_dark else LIGHT_PALETTE
    role = QPalette.ColorRole
    shades = {
        "faint": mix_colors(colors.window, colors.muted, 0.6),
        "well": mix_colors(colors.window, colors.line, 0.6 if is_dark else 0.45),
        "raised": mix_colors(colors.line, colors.muted, 0.1) if is_dark else QColor(colors.surface),
        "tint": mix_colors(colors.surface, colors.accent, 0.22 if is_dark else 0.13),
        "strong": mix_colors(colors.accent, colors.ink, 0.22),
    }
    palette = QPalette(QColor(colors.surface), QColor(colors.window))
    for color, roles in (
        (colors.ink, (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)),
        (colors.surface, (role.Base, role.Button, role.ToolTipBase, role.HighlightedText)),
        (colors.accent, (role.Highlight, role.Link, role.Accent)),
        (colors.muted, (role.PlaceholderText,)),
        (mix_colors(colors.surface, colors.window, 0.6), (role.AlternateBase,)),
    ):
        for color_role in roles:
            palette.setColor(color_role, QColor(color))
    for color_role in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, color_role, shades["faint"])
    font = scale_font(_get_base_font(), zoom)
    app.setFont(font)
    app.setPalette(palette)
    template_colors = vars(colors) | {key: shade.name() for key, shade in shades.items()}
    app.setStyleSheet(build_style_sheet("dark" if is_dark else "light", font.pointSizeF(), zoom, template_colors))


def scale_font(font: QFont, factor: float, bold: bool = False) -> QFont:
    """Return a copy of `font` with its size multiplied by `factor`, in demibold or normal weight."""
    scaled_font = QFont(font)
    scaled_font.setPointSizeF(font.pointSizeF() * factor)
    scaled_font.setWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
    return scaled_font


def mix_colors(base: str, tint: str, amount: float) -> QColor:
    """Interpolate linearly in RGB from `base` (at `amount` 0) to `tint` (at `amount` 1)."""
    start = QColor(base)
    end = QColor(tint)
    channels = ((start.red(), end.red()), (start.green(), end.green()), (start.blue(), end.blue()))
    red, green, blue = (round(first + (last - first) * amount) for first, last in channels)
    return QColor(red, green, blue)


@cache
def _get_base_font() -> QFont:
    """Return the system font, enlarged to at least `_MIN_FONT_PIXELS`."""
    font = QApplication.font()
    font_info = QFontInfo(font)
    font.setPointSizeF(font_info.pointSizeF() * max(1, _MIN_FONT_PIXELS / font_info.pixelSize()))
    return font
