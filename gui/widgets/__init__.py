"""Reusable widgets that do not depend on the workspace: controls, option fields, dialogs, plots and tables."""

from ...engine.reporting import format_option_as_control
from .actions import UndoHistory, UndoStack, create_action
from .base_field import OptionField
from .chess_painting import get_square_color, paint_small_board, render_piece
from .controls import (
    ElidedLabel,
    HintBar,
    MetricTile,
    NumberSpinBox,
    SegmentedControl,
    ValueComboBox,
    create_button,
    create_card,
    create_container,
    create_hbox,
    create_label,
    create_menu_button,
    create_scroll_area,
    create_tool_button,
    create_vbox,
    format_menu_text,
    format_tooltip,
)
from .fields import ChoiceField, ColumnField, FeatureSetField, NameField, create_field
from .glossary import get_term_definitions
from .icons import (
    ERROR_MARKER,
    Legend,
    create_icon_button,
    create_marker_path,
    create_transparent_image,
    paint_marker,
)
from .model_fields import ClassWeightsField, RangeField
from .plot_view import PlotView, ZoomableRocView
from .table_view import PredictionTable, TableView

__all__ = [
    "ERROR_MARKER",
    "ChoiceField",
    "ClassWeightsField",
    "ColumnField",
    "ElidedLabel",
    "FeatureSetField",
    "HintBar",
    "Legend",
    "MetricTile",
    "NameField",
    "NumberSpinBox",
    "OptionField",
    "PlotView",
    "PredictionTable",
    "RangeField",
    "SegmentedControl",
    "TableView",
    "UndoHistory",
    "UndoStack",
    "ValueComboBox",
    "ZoomableRocView",
    "create_action",
    "create_button",
    "create_card",
    "create_container",
    "create_field",
    "create_hbox",
    "create_icon_button",
    "create_label",
    "create_marker_path",
    "create_menu_button",
    "create_scroll_area",
    "create_tool_button",
    "create_transparent_image",
    "create_vbox",
    "format_menu_text",
    "format_option_as_control",
    "format_tooltip",
    "get_square_color",
    "get_term_definitions",
    "paint_marker",
    "paint_small_board",
    "render_piece",
]
