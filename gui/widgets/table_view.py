"""Table widgets: a titled table that can be saved as CSV, and a table of predictions with the errors in red."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QColor, QPalette, QResizeEvent
from PySide6.QtWidgets import (
    QHeaderView,
    QSizePolicy,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QToolButton,
    QWidget,
)

from ...engine.common import tr, write_file
from ...engine.reporting import Table, format_cell
from ..services import theme
from . import dialogs
from .controls import create_hbox, create_label, create_tool_button, create_vbox, format_tooltip

ModelIndex = QModelIndex | QPersistentModelIndex
_NO_PARENT = QModelIndex()
_DISPLAY_ROLE = int(Qt.ItemDataRole.DisplayRole)
_ALIGNMENT_ROLE = int(Qt.ItemDataRole.TextAlignmentRole)
_TOOLTIP_ROLE = int(Qt.ItemDataRole.ToolTipRole)
_ALIGN_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_ALIGN_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_ERROR_PREFIX = "✕ "
#: Blank space of about the width of `_ERROR_PREFIX`.
_ERROR_PREFIX_PADDING = " " * 4
#: A space as wide as a digit.
_FIGURE_SPACE = "\u2007"
_MAX_MEASURED_ROWS = 40
_MAX_VALUE_COLUMN_WIDTH = 160
_MIN_FIRST_COLUMN_WIDTH = 190
_MAX_COLUMN_WIDTH = 300


class _TableModel(QAbstractTableModel):
    """A Qt model of a `Table`, which formats rows on demand."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        #: Tooltips, by the text of a row's first cell.
        self.tooltips: dict[str, str] = {}
        self.set_table(Table.from_rows("", (), ()))

    def set_table(self, table: Table) -> None:
        self.beginResetModel()
        self.table = table
        self.format_row = lru_cache(256)(lambda row_index: [format_cell(value) for value in table.get_row(row_index)])
        self.endResetModel()

    def rowCount(self, parent: ModelIndex = _NO_PARENT) -> int:
        return self.table.row_count

    def columnCount(self, parent: ModelIndex = _NO_PARENT) -> int:
        return len(self.table.column_names)

    def data(self, index: ModelIndex, role: int = _DISPLAY_ROLE) -> Any:
        if role == _DISPLAY_ROLE:
            return self.format_row(index.row())[index.column()]
        if role == _ALIGNMENT_ROLE:
            return _ALIGN_RIGHT if index.column() else _ALIGN_LEFT
        if role == _TOOLTIP_ROLE:
            texts = self.format_row(index.row())
            return format_tooltip(self.tooltips.get(texts[0]) or texts[index.column()])
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY_ROLE) -> Any:
        if role == _DISPLAY_ROLE:
            return self.table.column_names[section] if orientation == Qt.Orientation.Horizontal else ""
        if role == _ALIGNMENT_ROLE:
            return _ALIGN_RIGHT if section else _ALIGN_LEFT
        return None


class TableView(QWidget):
    """A `Table` with its title and a button that saves it as CSV.

    If `fits_contents` is true, the widget is as tall as its rows, for use inside a scroll area.
    """

    #: Emitted with the index of the row that the keyboard or the mouse moved to.
    current_row_changed = Signal(int)

    def __init__(self, has_header: bool = True, fits_contents: bool = False) -> None:
        super().__init__()
        self._fits_contents = fits_contents
        self._model = _TableModel(self)
        self._column_widths: list[int] = []
        self.tooltips = self._model.tooltips
        view = QTableView(self, showGrid=False, wordWrap=False)
        self.view = view
        view.setAlternatingRowColors(True)
        view.setModel(self._model)
        view.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        view.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        view.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        view.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        view.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideMiddle)
        view.setTabKeyNavigation(False)
        view.verticalHeader().hide()
        view.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        view.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 10)
        view.horizontalHeader().setVisible(has_header)
        view.horizontalHeader().setHighlightSections(False)
        view.horizontalHeader().setSectionsClickable(False)
        view.selectionModel().currentRowChanged.connect(self._handle_current_row_changed)
        view.verticalScrollBar().rangeChanged.connect(self._resize_columns)
        self.title_label = create_label(variant="heading", word_wrap=True)
        save_button = create_tool_button("CSV…", self.save_csv, tr("Save this table as CSV"))
        self.setLayout(create_vbox(create_hbox((self.title_label, 1), save_button), view, spacing=4))
        if fits_contents:
            view.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
            view.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
            self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)

    @property
    def table(self) -> Table:
        """The displayed table."""
        return self._model.table

    @property
    def full_width(self) -> int:
        """The width in pixels at which no text is elided."""
        return sum(self._column_widths) + 2

    def show_table(self, table: Table) -> None:
        """Display `table`, and size the columns to its contents."""
        self._model.set_table(table)
        self.title_label.setText(table.title)
        self.view.setAccessibleName(table.title)
        self._column_widths = self._measure_column_widths(table)
        if self._fits_contents:
            header = self.view.horizontalHeader()
            header_height = 0 if header.isHidden() else header.sizeHint().height()
            row_height = self.view.verticalHeader().defaultSectionSize()
            self.view.setFixedHeight(table.row_count * row_height + header_height + 2)
        self._resize_columns()

    def save_csv(self) -> None:
        """Prompt for a path, and save the table as CSV in the background."""
        table = self.table
        if path := dialogs.prompt_save_path(self, tr("Save the table"), table.title, {"csv": "CSV"}):
            dialogs.save_in_background(self, path, lambda: write_file(path, table.to_csv()))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._resize_columns()

    def _handle_current_row_changed(self, current: QModelIndex) -> None:
        if current.isValid():
            self.current_row_changed.emit(current.row())

    def _measure_column_widths(self, table: Table) -> list[int]:
        """Return each column's width in pixels, from its header and the three longest texts of the first rows."""
        metrics = self.fontMetrics()
        zoom = theme.get_zoom()
        rows = [self._model.format_row(index) for index in range(min(table.row_count, _MAX_MEASURED_ROWS))]
        widths = []
        for index, texts in enumerate(zip(table.column_names, *rows, strict=True)):
            measured_texts = [texts[0], *sorted(texts, key=len)[-3:]]
            width = max(map(metrics.horizontalAdvance, measured_texts)) + round(14 * zoom)
            max_width = _MAX_COLUMN_WIDTH if index == 0 or self._fits_contents else _MAX_VALUE_COLUMN_WIDTH
            widths.append(min(width, round(max_width * zoom)))
        return widths

    def _resize_columns(self) -> None:
        """Distribute extra width evenly. If the columns do not fit, shrink the first one before scrolling."""
        scroll_bar = self.view.verticalScrollBar()
        scroll_bar_width = scroll_bar.sizeHint().width() if scroll_bar.maximum() and not self._fits_contents else 0
        extra_width = self.width() - 2 - scroll_bar_width - sum(self._column_widths)
        min_first_width = 0 if self._fits_contents else _MIN_FIRST_COLUMN_WIDTH
        for index, width in enumerate(self._column_widths):
            if extra_width >= 0:
                width += extra_width // len(self._column_widths)
            elif index == 0 and width > min_first_width:
                width = max(width + extra_width, min_first_width)
            self.view.setColumnWidth(index, width)


class PredictionTable(TableView):
    """A table that marks misclassified rows with a red cross.

    `hides_title` hides the title and the CSV button, for a page that provides its own.
    """

    def __init__(self, hides_title: bool = False) -> None:
        super().__init__()
        if hides_title:
            for widget in (self.title_label, *self.findChildren(QToolButton)):
                widget.hide()
        self._source_table = super().table
        self._error_delegate = _ErrorHighlightDelegate(self)
        self.view.setItemDelegate(self._error_delegate)

    @property
    def table(self) -> Table:
        """The table without error marks, as it is saved."""
        return self._source_table

    def show_predictions(self, table: Table, column: int, is_misclassified: Callable[[int], bool]) -> None:
        """Display `table`, whose predictions are in `column`. `is_misclassified` takes a row index."""
        # Only the first rows are measured, so padding reserves width for longer line numbers and later error marks.
        digit_count = len(str(table.get_row(table.row_count - 1)[0])) if table.row_count else 0
        padding = _ERROR_PREFIX_PADDING if column else ""

        def get_marked_row(row_index: int) -> list[str | int | float | None]:
            cells = list(table.get_row(row_index))
            cells[0] = str(cells[0]).ljust(digit_count, _FIGURE_SPACE)
            cells[column] = (_ERROR_PREFIX if is_misclassified(row_index) else padding) + format_cell(cells[column])
            return cells

        self._source_table = table
        self._error_delegate.prediction_column = column
        self._error_delegate.is_misclassified = is_misclassified
        self.show_table(replace(table, get_row=get_marked_row))
        self.view.scrollToTop()

    def select_row(self, row_index: int) -> None:
        """Select a row and scroll to it."""
        index = self.view.model().index(row_index, max(0, self.view.columnAt(0)))
        self.view.setCurrentIndex(index)
        self.view.scrollTo(index, self.view.ScrollHint.PositionAtCenter)


class _ErrorHighlightDelegate(QStyledItemDelegate):
    def __init__(self, parent: TableView) -> None:
        super().__init__(parent)
        self.prediction_column = 0
        self.is_misclassified: Callable[[int], bool] = lambda _: False

    def initStyleOption(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex) -> None:
        super().initStyleOption(option, index)
        if index.column() == self.prediction_column and self.is_misclassified(index.row()):
            for role in QPalette.ColorRole.Text, QPalette.ColorRole.HighlightedText:
                option.palette.setColor(role, QColor(theme.get_palette().wrong))
