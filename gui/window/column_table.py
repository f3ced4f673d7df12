"""The preview table of the import dialog, whose headers show each column's role, type and missing value count."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QPoint, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QActionGroup, QColor, QKeyEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import (
    QHeaderView,
    QMenu,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableWidget,
    QTableWidgetItem,
)

from ...engine.common import tr
from ...engine.datasets import ColumnPreview, ColumnRole, Preview, ReadOptions
from ..services import theme
from ..widgets import format_tooltip

_MIN_COLUMN_WIDTH = 108
_MAX_COLUMN_WIDTH = 220
#: The roles of the columns that the model is trained on.
_USED_ROLES = (ColumnRole.LABEL, ColumnRole.FEATURE)


class ColumnTable(QTableWidget):
    """Shows the first rows of a data file. Clicking a column opens a menu for its role and type."""

    #: Emitted with a column's name and its new `ColumnRole`.
    role_selected = Signal(str, object)
    #: Emitted with a column's name and whether it should be categorical.
    type_selected = Signal(str, bool)

    def __init__(self) -> None:
        super().__init__()
        self.setShowGrid(False)
        self.preview = Preview()
        #: The current column is highlighted only after the keyboard has been used.
        self.has_used_keyboard = False
        self._column_widths: list[int] = []
        self.setAccessibleName(tr("The first rows"))
        self.setHorizontalHeader(_ColumnHeader(self))
        self.setItemDelegate(_PreviewCellDelegate(self))
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        self.setHorizontalScrollMode(QTableWidget.ScrollMode.ScrollPerPixel)
        self.setTabKeyNavigation(False)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 8)
        self.horizontalHeader().sectionClicked.connect(self._show_column_menu)
        self.cellClicked.connect(lambda _, column: self._show_column_menu(column))

    def show_preview(self, preview: Preview) -> None:
        """Display `preview`, and size the columns to its contents."""
        self.preview = preview
        self._column_widths = []
        metrics = self.fontMetrics()
        min_width = round(_MIN_COLUMN_WIDTH * theme.get_zoom())
        max_width = round(_MAX_COLUMN_WIDTH * theme.get_zoom())
        self.setRowCount(len(preview.rows))
        self.setColumnCount(len(preview.header))
        for index in range(self.columnCount()):
            header_item = QTableWidgetItem(preview.header[index])
            header_item.setToolTip(format_tooltip(preview.header[index]))
            self.setHorizontalHeaderItem(index, header_item)
            texts = (
                preview.header[index] + "  ",
                _format_column_details(preview.columns[index]) if preview.columns else "",
                *(row[index] for row in preview.rows[:20]),
            )
            width = max(map(metrics.horizontalAdvance, texts)) + 28
            self._column_widths.append(min(max(width, min_width), max_width))
        self._resize_columns()
        self.updateGeometries()
        self.viewport().update()
        self.horizontalHeader().viewport().update()

    def create_column_menu(self, column: int) -> QMenu:
        """Create the menu of roles and types for the column at index `column`."""
        column_preview = self.preview.columns[column]
        name = self.preview.references[column]
        menu = QMenu(self)
        role_group = QActionGroup(menu)
        type_group = QActionGroup(menu)
        for role, description in _get_role_descriptions().items():
            action = role_group.addAction(menu.addAction(description, partial(self.role_selected.emit, name, role)))
            action.setCheckable(True)
            action.setChecked(role == column_preview.role)
        menu.addSeparator()
        for is_categorical, label in (False, tr("Read as numbers")), (True, tr("Read as categories")):
            action = type_group.addAction(menu.addAction(label, partial(self.type_selected.emit, name, is_categorical)))
            action.setCheckable(True)
            action.setChecked(is_categorical == column_preview.is_categorical)
            action.setEnabled((is_categorical or column_preview.can_be_numeric) and column_preview.role in _USED_ROLES)
        menu.aboutToHide.connect(menu.deleteLater)
        return menu

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space:
            self._show_column_menu(max(0, self.currentColumn()))
        else:
            self.has_used_keyboard = True
            super().keyPressEvent(event)
            self.horizontalHeader().viewport().update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._resize_columns()

    def _resize_columns(self) -> None:
        """Distribute extra width evenly. If the rows are unparsed text, the last column gets all of it."""
        column_count = len(self._column_widths)
        extra_width = max(0, self.viewport().width() - sum(self._column_widths))
        for index, width in enumerate(self._column_widths):
            if self.preview.columns:
                width += extra_width // column_count
            elif index == column_count - 1:
                width += extra_width
            self.setColumnWidth(index, width)

    def _show_column_menu(self, column: int) -> None:
        if column in self.preview.label_candidates:
            self.role_selected.emit(self.preview.references[column], ColumnRole.LABEL)
        elif self.preview.references and self.preview.columns:
            header = self.horizontalHeader()
            self.create_column_menu(column).popup(
                header.mapToGlobal(QPoint(max(0, header.sectionViewportPosition(column)), header.height()))
            )


class _ColumnHeader(QHeaderView):
    """Paints each column's name, a chip with its role, and its type and missing value count."""

    def __init__(self, table: ColumnTable) -> None:
        super().__init__(Qt.Orientation.Horizontal, table)
        self._table = table
        self.setSectionsClickable(True)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def sizeHint(self) -> QSize:
        line_height = self.fontMetrics().height()
        return QSize(
            super().sizeHint().width(), 3 * line_height + 32 if self._table.preview.columns else line_height + 12
        )

    def paintSection(self, painter: QPainter, rect: QRect, logicalIndex: int) -> None:
        preview = self._table.preview
        palette = theme.get_palette()
        metrics = self.fontMetrics()
        column_preview = preview.columns[logicalIndex] if preview.columns else None
        line_height = metrics.height()
        is_used = column_preview is None or column_preview.role in _USED_ROLES
        painter.fillRect(rect, _get_background_color(column_preview))
        painter.fillRect(rect.left(), rect.bottom(), rect.width(), 1, QColor(palette.line))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        text_rect = QRectF(rect.left() + 8, rect.top() + 6, rect.width() - 16, line_height)
        painter.setFont(theme.scale_font(self.font(), 1, bold=True))
        _draw_elided_text(painter, text_rect, preview.header[logicalIndex], palette.ink if is_used else palette.muted)
        painter.setFont(self.font())
        if column_preview is None:
            return
        is_candidate = logicalIndex in preview.label_candidates
        label = (
            tr("Use as label")
            if is_candidate
            else _get_role_labels()[column_preview.role] + ("  ▾" if preview.references else "")
        )
        chip_rect = QRectF(
            text_rect.left(),
            text_rect.bottom() + 5,
            min(text_rect.width(), metrics.horizontalAdvance(label) + 18),
            line_height + 6,
        )
        is_focused = (
            self._table.has_used_keyboard and self._table.hasFocus() and self._table.currentColumn() == logicalIndex
        )
        painter.setPen(
            QColor(
                palette.accent
                if is_focused or is_candidate or column_preview.role == ColumnRole.LABEL
                else palette.line
            )
        )
        if column_preview.role == ColumnRole.LABEL:
            background = palette.accent
            foreground = palette.surface
        elif is_used:
            background = palette.surface
            foreground = palette.ink
        else:
            background = palette.window
            foreground = palette.muted
        painter.setBrush(QColor(background))
        painter.drawRoundedRect(chip_rect, 6, 6)
        _draw_elided_text(painter, chip_rect.adjusted(8, 0, -4, 0), label, foreground)
        _draw_elided_text(
            painter,
            text_rect.translated(0, 2 * line_height + 15),
            _format_column_details(column_preview),
            palette.notice if column_preview.missing_count and is_used else palette.muted,
        )


class _PreviewCellDelegate(QStyledItemDelegate):
    """Paints cells from the preview, dimming unused columns and highlighting missing values."""

    def __init__(self, table: ColumnTable) -> None:
        super().__init__(table)
        self._table = table

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        preview = self._table.preview
        palette = theme.get_palette()
        text_rect = QRectF(option.rect).adjusted(8, 0, -8, 0)
        column_preview = preview.columns[index.column()] if preview.columns else None
        painter.fillRect(option.rect, _get_background_color(column_preview))
        if column_preview and index.row() in column_preview.missing_rows:
            painter.fillRect(
                option.rect.adjusted(3, 1, -3, -1), theme.mix_colors(palette.surface, palette.notice, 0.16)
            )
            _draw_elided_text(painter, text_rect, tr("missing"), palette.notice)
        else:
            is_used = column_preview is None or column_preview.role in _USED_ROLES
            _draw_elided_text(
                painter, text_rect, preview.rows[index.row()][index.column()], palette.ink if is_used else palette.muted
            )


def with_column_role(read_options: ReadOptions, preview: Preview, name: str, role: ColumnRole) -> ReadOptions:
    """Return `read_options` with `role` as the only role of the column `name`."""
    previous_role = preview.columns[preview.references.index(name)].role
    ignore, keep = (
        tuple(other for other in names if other != name) for names in (read_options.ignore, read_options.keep)
    )
    # `keep` also prevents an excluded column from being inferred as the group column.
    needs_keep = (role == ColumnRole.FEATURE and (previous_role != role or name in read_options.keep)) or (
        role == ColumnRole.EXCLUDED and previous_role == ColumnRole.SUBJECT
    )
    label_column = None if read_options.label_column == name else read_options.label_column
    group = None if read_options.group == name else read_options.group
    return replace(
        read_options,
        label_column=name if role == ColumnRole.LABEL else label_column,
        unlabelled=read_options.unlabelled and role != ColumnRole.LABEL,
        group=name if role == ColumnRole.SUBJECT else group,
        ignore=(*ignore, name) if role == ColumnRole.EXCLUDED else ignore,
        keep=(*keep, name) if needs_keep else keep,
    )


def _get_role_labels() -> dict[ColumnRole, str]:
    return {
        ColumnRole.LABEL: tr("Label"),
        ColumnRole.FEATURE: tr("Feature"),
        ColumnRole.SUBJECT: tr("Subject"),
        ColumnRole.EXCLUDED: tr("Left out"),
    }


def _get_role_descriptions() -> dict[ColumnRole, str]:
    return {
        ColumnRole.LABEL: tr("Label: learn to predict it"),
        ColumnRole.FEATURE: tr("Feature: learn from it"),
        ColumnRole.SUBJECT: tr("Subject: keep its rows together"),
        ColumnRole.EXCLUDED: tr("Leave it out"),
    }


def _format_column_details(column_preview: ColumnPreview) -> str:
    if column_preview.role not in _USED_ROLES and not column_preview.can_be_numeric:
        type_name = tr("text")
    elif not column_preview.is_categorical:
        type_name = tr("numbers")
    elif column_preview.role == ColumnRole.LABEL:
        type_name = tr("classes")
    else:
        type_name = tr("categories")
    return (
        tr("{kind}, missing: {count:,}").format(kind=type_name, count=column_preview.missing_count)
        if column_preview.missing_count
        else type_name
    )


def _get_background_color(column_preview: ColumnPreview | None) -> QColor:
    palette = theme.get_palette()
    if column_preview and column_preview.role in (ColumnRole.EXCLUDED, ColumnRole.SUBJECT):
        return theme.mix_colors(palette.surface, palette.window, 0.7)
    return theme.mix_colors(
        palette.surface, palette.accent, 0.08 if column_preview and column_preview.role == ColumnRole.LABEL else 0
    )


def _draw_elided_text(painter: QPainter, text_rect: QRectF, text: str, color: str) -> None:
    painter.setPen(QColor(color))
    elided_text = painter.fontMetrics().elidedText(text[:1000], Qt.TextElideMode.ElideRight, int(text_rect.width()))
    painter.drawText(text_rect, Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine, elided_text)
