"""The widgets of the explanation tab: support vectors as boards or rows, and a waterfall chart of the decision value.

The contributions form two groups by sign. Each lists as many support vectors as fit, and a click on one shows it on the
current page.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import accumulate, pairwise
from typing import Self

from PySide6.QtCore import QPoint, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractButton, QSizePolicy, QWidget

from ....engine.common import Matrix, tr
from ....engine.datasets import FeatureEncoder
from ....engine.reporting import ContributionBreakdown, Explanation, format_metric_value
from ....engine.training import Run
from ...services import theme
from ...state import Page
from ...widgets import format_tooltip, paint_marker, paint_small_board


class ThemedPainter(QPainter):
    """A painter with the theme's `palette` and the widget's text `line_height`."""

    def __init__(self, widget: QWidget, run: Run) -> None:
        super().__init__(widget)
        # In the playground, each class keeps its color and marker even if another class has no points.
        original_labels = run.dataset.schema.original_labels if Page.from_run(run) == Page.PLAYGROUND else ()
        self._style_indices = [int(original_label) for original_label in original_labels] or range(
            len(run.model.classes)
        )
        self.setRenderHint(QPainter.RenderHint.Antialiasing)
        self.palette = theme.get_palette()
        self.line_height = widget.fontMetrics().height()
        self._fonts = widget.font(), theme.scale_font(widget.font(), 1, bold=True)

    def __enter__(self) -> Self:
        return self

    def draw_elided_text(
        self, rect: QRectF, text: str, muted: bool = False, bold: bool = False, align_right: bool = False
    ) -> QRectF:
        """Draw `text` on one line, elided to fit, and return the remaining part of `rect`."""
        self.setFont(self._fonts[bold])
        self.setPen(QColor(self.palette.muted if muted else self.palette.ink))
        elided_text = self.fontMetrics().elidedText(
            " ".join(text.split()), Qt.TextElideMode.ElideRight, int(rect.width())
        )
        alignment = Qt.AlignmentFlag.AlignRight if align_right else Qt.AlignmentFlag.AlignLeft
        self.drawText(rect, alignment | Qt.AlignmentFlag.AlignVCenter, elided_text)
        used_width = self.fontMetrics().horizontalAdvance(elided_text) + self.line_height / 3
        return rect.adjusted(0, 0, -used_width, 0) if align_right else rect.adjusted(used_width, 0, 0, 0)

    def draw_labeled_value(self, rect: QRectF, name: str, value: str, muted: bool = False, bold: bool = False) -> None:
        """Draw `value` right-aligned, and `name` in the width that remains to its left."""
        self.draw_elided_text(self.draw_elided_text(rect, value, bold=bold, align_right=True), name, muted, bold)

    def draw_marker(self, rect: QRectF, class_index: int | None) -> QRectF:
        """Draw the marker of `class_index`, unless it is None, and return the remaining part of `rect`."""
        if class_index is None:
            return rect
        center = QPointF(rect.left() + 0.36 * self.line_height, rect.center().y())
        paint_marker(
            self, center, 0.3 * self.line_height, self._style_indices[class_index], self.palette, "transparent"
        )
        return rect.adjusted(self.line_height, 0, 0, 0)

    def draw_bar(self, rect: QRectF, start: float, end: float, color: QColor) -> None:
        """Fill `rect` between the fractions `start` and `end` of its width, at least 1.5 pixels wide."""
        left = rect.left() + min(start, end) * rect.width()
        width = max(abs(end - start) * rect.width(), 1.5)
        self.fillRect(QRectF(left, rect.top(), width, rect.height()), color)

    def get_group_color(self, breakdown: ContributionBreakdown, group_index: int, strength: float = 1.0) -> QColor:
        """Return the color of the class that a group favors, or else the accent if positive and gray if negative."""
        class_index = breakdown.groups[group_index].class_index
        default_colors = (self.palette.accent, self.palette.muted)
        return theme.mix_colors(
            self.palette.surface,
            default_colors[group_index] if class_index is None else self.get_class_color(class_index),
            strength,
        )

    def get_class_color(self, class_index: int) -> str:
        """Return the palette's color for `class_index`."""
        return self.palette.get_class_color(self._style_indices[class_index])


#: The maximum number of a row's values to display.
_MAX_DISPLAYED_VALUES = 24
#: Column widths in line heights: a row's name, each value, and the kernel value, coefficient and contribution.
_NAME_WIDTH_LINES = 8.5
_MIN_VALUE_WIDTH_LINES = 3.5
_MAX_VALUE_WIDTH_LINES = 6.0
_TERM_WIDTHS_LINES = (6.0, 5.2, 6.0)
_PADDING = 4


@dataclass(frozen=True)
class ContributionItem:
    """The support vector at position `rank` in the group `group_index` of `breakdown`."""

    explanation: Explanation
    breakdown: ContributionBreakdown
    group_index: int
    rank: int

    @property
    def index(self) -> int:
        """The index into the explanation's contribution arrays."""
        return self.breakdown.groups[self.group_index].indices[self.rank]

    @property
    def row_index(self) -> int:
        """The index in the dataset."""
        return int(self.explanation.contribution_arrays.support_indices[self.index])

    @property
    def class_index(self) -> int | None:
        """The true class, or None for regression and unlabeled data."""
        if self.explanation.model.classes and self.explanation.format_true_label(self.index):
            return int(self.explanation.run.dataset.labels[self.row_index])
        return None

    @property
    def relative_magnitude(self) -> float:
        """The contribution's magnitude as a fraction of the largest one."""
        contributions = self.explanation.contribution_arrays.contributions
        return abs(float(contributions[self.index] / (contributions[0] or 1)))

    def format_terms(self) -> tuple[str, str, str]:
        """Return the kernel value, the coefficient and the contribution as text."""
        arrays = self.explanation.contribution_arrays
        return (
            format_metric_value(arrays.kernel_values[self.index]),
            format_metric_value(arrays.dual_coef[self.index]),
            self.breakdown.groups[self.group_index].formatted_contributions[self.rank],
        )


class ContributionButton(QAbstractButton):
    """One support vector, drawn as a small board for a chess model or else as a table row."""

    item: ContributionItem

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.is_flipped = False
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def show_item(self, item: ContributionItem, is_flipped: bool) -> None:
        """Show `item`. `is_flipped` is the orientation of its board."""
        self.item = item
        self.is_flipped = is_flipped
        explanation = item.explanation
        equation = tr("kernel value {0} × coefficient {1} = {2}").format(*item.format_terms())
        title_parts = explanation.format_vector_name(item.index), explanation.format_true_label(item.index)
        lines = [" · ".join(filter(None, title_parts))]
        self.setAccessibleName(f"{lines[0]}, {equation}")
        if not (encoder := explanation.model.encoder).endgame:
            self._value_texts = format_values(encoder, explanation.run.dataset.values[item.row_index])
            value_rows = zip(
                get_value_names(encoder), self._value_texts, format_values(encoder, explanation.sample[0]), strict=True
            )
            lines += [tr("{0}: {1} (this sample: {2})").format(*value_row) for value_row in value_rows]
        self.setToolTip(format_tooltip("\n".join(lines)))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with ThemedPainter(self, self.item.explanation.run) as painter:
            if self.underMouse() or self.hasFocus():
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(theme.mix_colors(painter.palette.surface, painter.palette.accent, 0.13))
                painter.drawRoundedRect(self.rect(), 5, 5)
            if self.item.explanation.model.encoder.endgame:
                self._paint_board(painter)
            else:
                self._paint_row(painter)

    def _paint_board(self, painter: ThemedPainter) -> None:
        item = self.item
        position = item.explanation.get_position(item.index)
        assert position
        square_size = int(min(self.height() - 2 * _PADDING, self.width() - 9 * painter.line_height)) // 8
        paint_small_board(
            painter, QPoint(_PADDING, (self.height() - 8 * square_size) // 2), square_size, position, self.is_flipped
        )
        left = 8 * square_size + 3 * _PADDING
        line_spacing = 1.15 * painter.line_height
        top = self.height() / 2 - 2.2 * line_spacing
        width = self.width() - left - _PADDING
        line_rects = [QRectF(left, top + index * line_spacing, width, line_spacing) for index in range(5)]
        remaining_rect = painter.draw_elided_text(
            painter.draw_marker(line_rects[0], item.class_index),
            item.explanation.format_true_label(item.index),
            bold=True,
        )
        if position.endgame.has_both_turns:
            painter.draw_elided_text(
                remaining_rect,
                tr("White to move") if position.turn else tr("Black to move"),
                muted=True,
                align_right=True,
            )
        kernel_value, coefficient, contribution = item.format_terms()
        painter.draw_labeled_value(line_rects[1], tr("Kernel value"), kernel_value, muted=True)
        painter.draw_labeled_value(line_rects[2], "× " + tr("Coefficient"), coefficient, muted=True)
        painter.draw_labeled_value(line_rects[3], "= " + tr("Contribution"), contribution, bold=True)
        painter.draw_bar(
            line_rects[4].adjusted(0, 1, 0, -0.65 * line_spacing),
            0,
            item.relative_magnitude,
            painter.get_group_color(item.breakdown, item.group_index),
        )

    def _paint_row(self, painter: ThemedPainter) -> None:
        item = self.item
        explanation = item.explanation
        name_rect, value_rects, term_rects = compute_row_rects(
            QRectF(self.rect()), painter.line_height, len(self._value_texts)
        )
        painter.draw_bar(
            term_rects[2].adjusted(0, 3, _PADDING, -3),
            1 - item.relative_magnitude,
            1,
            painter.get_group_color(item.breakdown, item.group_index, 0.35),
        )
        remaining_rect = painter.draw_elided_text(
            painter.draw_marker(name_rect, item.class_index), explanation.format_vector_name(item.index)
        )
        true_label = explanation.format_true_label(item.index)
        painter.draw_elided_text(remaining_rect, true_label and f"· {true_label}", muted=True)
        draw_cell_texts(painter, value_rects, self._value_texts)
        draw_cell_texts(painter, term_rects, item.format_terms())


def compute_row_rects(rect: QRectF, line_height: int, value_count: int) -> tuple[QRectF, list[QRectF], list[QRectF]]:
    """Split a row's `rect` into cells for its name, for as many values as fit, and for its three terms."""
    available_width = rect.width() - 2 * _PADDING - line_height * (_NAME_WIDTH_LINES + sum(_TERM_WIDTHS_LINES))
    visible_count = max(min(value_count, int(available_width // (_MIN_VALUE_WIDTH_LINES * line_height))), 0)
    # A single value may be the text of an entire sparse row, so its width is not limited.
    value_width = (
        min(available_width / visible_count, _MAX_VALUE_WIDTH_LINES * line_height)
        if visible_count > 1
        else available_width
    )
    widths = [
        _NAME_WIDTH_LINES * line_height + available_width - visible_count * value_width,
        *[value_width] * visible_count,
        *(line_height * term_width for term_width in _TERM_WIDTHS_LINES),
    ]
    cell_rects = []
    left = rect.left() + _PADDING
    for index, width in enumerate(widths):
        indent = 4 if index else 0
        cell_rects.append(QRectF(left + indent, rect.top(), width - indent, rect.height()))
        left += width
    return cell_rects[0], cell_rects[1:-3], cell_rects[-3:]


def draw_cell_texts(
    painter: ThemedPainter, rects: Sequence[QRectF], texts: Sequence[str], muted: bool = False, bold: bool = False
) -> None:
    """Draw each of `texts` right-aligned in its rectangle. Texts without a rectangle are omitted."""
    for rect, text in zip(rects, texts, strict=False):
        painter.draw_elided_text(rect, text, muted, bold, align_right=True)


def get_value_names(encoder: FeatureEncoder) -> list[str]:
    """Return the names of a row's displayed values."""
    return encoder.get_row_header("", ())[1 : 1 + _MAX_DISPLAYED_VALUES]


def format_values(encoder: FeatureEncoder, row: Matrix) -> list[str]:
    """Return the displayed values of `row` as text."""
    cells = encoder.format_row(row, "", ())[1 : 1 + _MAX_DISPLAYED_VALUES]
    return [cell if isinstance(cell, str) else format_metric_value(cell) for cell in cells]


#: In line heights: the height of a row or heading, and the minimum height of a board.
_ROW_HEIGHT_LINES = 1.4
_MIN_BOARD_HEIGHT_LINES = 5.2
#: In a wide column, a board's minimum size is this fraction of the column's width.
_BOARD_WIDTH_FRACTION = 0.32
_COLUMN_SPACING = 14


class ContributionListView(QWidget):
    """The top support vectors of each group: boards in two columns, or rows below the explained sample."""

    #: Emitted with the clicked support vector's index into the contribution arrays.
    contribution_clicked = Signal(int)
    #: Emitted with the ContributionBreakdown that is now listed.
    breakdown_changed = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.buttons: list[ContributionButton] = []
        self._display_arguments: tuple[Explanation, bool, bool] | None = None
        self._breakdown: ContributionBreakdown | None = None
        #: The rectangles of each group's heading and remainder row.
        self._group_rects: list[tuple[QRectF, QRectF]] = []
        self.setMinimumHeight(round(8 * _ROW_HEIGHT_LINES * self.fontMetrics().height()))

    def show_explanation(self, explanation: Explanation, sort_by_kernel_value: bool, is_flipped: bool) -> None:
        """List the support vectors of `explanation`, ranked by contribution or by kernel value."""
        self._display_arguments = explanation, sort_by_kernel_value, is_flipped
        self._arrange_buttons()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange_buttons()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not (self._display_arguments and self._breakdown):
            return
        with ThemedPainter(self, self._display_arguments[0].run) as painter:
            if not self._display_arguments[0].model.encoder.endgame:
                self._paint_sample(painter, self._display_arguments[0])
            for group, (heading_rect, remainder_rect) in zip(self._breakdown.groups, self._group_rects, strict=True):
                painter.fillRect(
                    QRectF(heading_rect.left(), heading_rect.bottom() - 1, heading_rect.width(), 1),
                    QColor(painter.palette.line),
                )
                painter.draw_labeled_value(
                    painter.draw_marker(heading_rect, group.class_index), group.title, group.formatted_total, bold=True
                )
                remainder_label = (
                    group.remainder_label if group.indices else tr("No support vector contributes in this direction.")
                )
                painter.draw_labeled_value(remainder_rect, remainder_label, group.formatted_remainder, muted=True)

    def _paint_sample(self, painter: ThemedPainter, explanation: Explanation) -> None:
        names = get_value_names(explanation.model.encoder)
        row_height = round(_ROW_HEIGHT_LINES * painter.line_height)
        _, value_rects, term_rects = compute_row_rects(
            QRectF(0, 0, self.width(), row_height), painter.line_height, len(names)
        )
        draw_cell_texts(
            painter,
            [*term_rects, *value_rects],
            (tr("Kernel value"), tr("Coefficient"), tr("Contribution"), *names),
            muted=True,
        )
        name_rect, value_rects, _ = compute_row_rects(
            QRectF(0, row_height, self.width(), row_height), painter.line_height, len(names)
        )
        painter.draw_elided_text(name_rect, tr("This sample"), bold=True)
        draw_cell_texts(
            painter, value_rects, format_values(explanation.model.encoder, explanation.sample[0]), bold=True
        )

    def _arrange_buttons(self) -> None:
        if not self._display_arguments:
            return
        explanation, sort_by_kernel_value, is_flipped = self._display_arguments
        line_height = self.fontMetrics().height()
        row_height = round(_ROW_HEIGHT_LINES * line_height)
        shows_boards = bool(explanation.model.encoder.endgame)
        if shows_boards:
            width = (self.width() - _COLUMN_SPACING) / 2
            available_height = self.height() - 2 * row_height
            min_item_height = max(_MIN_BOARD_HEIGHT_LINES * line_height, _BOARD_WIDTH_FRACTION * width)
            item_count = max(int(available_height // min_item_height), 1)
            item_height = available_height // item_count
        else:
            width = self.width()
            item_height = row_height
            item_count = max((self.height() - 6 * row_height) // (2 * row_height), 1)
            # A group with few support vectors leaves its unused rows to the other.
            groups = explanation.compute_breakdown(item_count).groups
            item_count = 2 * item_count - min(len(group.indices) for group in groups)
        breakdown = explanation.compute_breakdown(item_count, sort_by_kernel_value)
        self._breakdown = breakdown
        self._group_rects = []
        placements = []
        left = 0.0
        top = 0.0 if shows_boards else 2.0 * row_height
        for group_index, group in enumerate(breakdown.groups):
            heading_rect = QRectF(left, top, width, row_height)
            for rank in range(len(group.indices)):
                rect = QRectF(left, heading_rect.bottom() + rank * item_height, width, item_height)
                placements.append((ContributionItem(explanation, breakdown, group_index, rank), rect))
            remainder_rect = heading_rect.translated(0, row_height + len(group.indices) * item_height)
            self._group_rects.append((heading_rect.adjusted(4, 0, -4, 0), remainder_rect.adjusted(4, 0, -4, 0)))
            if shows_boards:
                left += width + _COLUMN_SPACING
            else:
                top = remainder_rect.bottom()
        while len(self.buttons) < len(placements):
            button = ContributionButton(self)
            self.buttons.append(button)
            button.clicked.connect(partial(self._handle_clicked, button))
        for button, (item, rect) in zip(self.buttons, placements, strict=False):
            button.show_item(item, is_flipped)
            button.setGeometry(rect.toRect())
        for index, button in enumerate(self.buttons):
            button.setVisible(index < len(placements))
        self.update()
        self.breakdown_changed.emit(breakdown)

    def _handle_clicked(self, button: ContributionButton, checked: bool = False) -> None:
        self.contribution_clicked.emit(button.item.index)


_BAR_HEIGHT_LINES = 1.3


class WaterfallView(QWidget):
    """A waterfall chart of the two groups' totals, the bias and their sum."""

    def __init__(self) -> None:
        super().__init__()
        self._content: tuple[Explanation, ContributionBreakdown] | None = None
        #: The name and formatted value of each of the four rows.
        self.rows: list[tuple[str, str]] = []
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        tooltip = tr("Each bar starts where the one above it ends. Its solid part is the listed support vectors.")
        self.setToolTip(format_tooltip(tooltip))

    def show_breakdown(self, explanation: Explanation, breakdown: ContributionBreakdown) -> None:
        """Show `breakdown`, which was computed from `explanation`."""
        self._content = explanation, breakdown
        self.rows = [(group.title, group.formatted_total) for group in breakdown.groups]
        self.rows += [
            (tr("Bias"), breakdown.formatted_bias),
            (explanation.get_total_label(), breakdown.formatted_total),
        ]
        self.setAccessibleName(", ".join(map(" ".join, self.rows)))
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(0, 4 * round(_BAR_HEIGHT_LINES * self.fontMetrics().height()) + 2)

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self._content:
            return
        explanation, breakdown = self._content
        with ThemedPainter(self, explanation.run) as painter:
            row_height = round(_BAR_HEIGHT_LINES * painter.line_height)
            metrics = self.fontMetrics()
            name_width = max(metrics.horizontalAdvance(name) for name, _ in self.rows)
            value_width = max(metrics.horizontalAdvance(value) for _, value in self.rows)
            left_margin = min(name_width + 1.5 * painter.line_height, self.width() / 3)
            right_margin = max(1.15 * value_width + painter.line_height, 5 * painter.line_height)
            bar_rects = [
                QRectF(left_margin, index * row_height + 4, self.width() - left_margin - right_margin, row_height - 8)
                for index in range(4)
            ]
            for index, (name, value) in enumerate(self.rows):
                painter.draw_elided_text(
                    QRectF(0, index * row_height, left_margin - 4, row_height), name, muted=index < 3, bold=index == 3
                )
                painter.draw_elided_text(
                    QRectF(0, index * row_height, self.width(), row_height), value, bold=index == 3, align_right=True
                )
            painter.fillRect(QRectF(0, 3 * row_height, self.width(), 1), QColor(painter.palette.line))
            _paint_bars(painter, bar_rects, explanation, breakdown)


def _paint_bars(
    painter: ThemedPainter, bar_rects: list[QRectF], explanation: Explanation, breakdown: ContributionBreakdown
) -> None:
    # The row index, signed length and color of each bar.
    bars = []
    for group_index, group in enumerate(breakdown.groups):
        bars.append(
            (
                group_index,
                float(explanation.contribution_arrays.contributions[group.indices].sum()),
                painter.get_group_color(breakdown, group_index),
            )
        )
        if group.remainder_label:
            bars.append((group_index, group.remainder, painter.get_group_color(breakdown, group_index, 0.45)))
    bars.append((2, explanation.bias, QColor(painter.palette.muted)))
    partial_sums = list(accumulate((length for _, length, _ in bars), initial=0.0))
    low = min(partial_sums)
    span = max(partial_sums) - min(partial_sums) or 1
    fractions = [(end - low) / span for end in partial_sums]
    painter.draw_bar(
        bar_rects[0].united(bar_rects[3]).adjusted(0, -4, 0, 4),
        fractions[0],
        fractions[0],
        QColor(painter.palette.line),
    )
    for (row_index, length, color), (start, end) in zip(bars, pairwise(fractions), strict=True):
        if length:
            painter.draw_bar(bar_rects[row_index], start, end, color)
    total_color = (
        painter.get_class_color(int(explanation.contribution_arrays.prediction))
        if explanation.model.classes
        else painter.palette.accent
    )
    painter.draw_bar(bar_rects[3], fractions[0], fractions[-1], QColor(total_color))
