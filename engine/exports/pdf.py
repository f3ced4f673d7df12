"""Rendering of a report as a PDF of A4 pages, with matplotlib.

Each block is laid out as LayoutBoxes, which are then assigned to pages and painted. Text is embedded as text, and plots
as images of about 260 dpi. Lengths are in points, from the top left corner of the page.
"""

import io
import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import batched, product
from typing import NamedTuple

import chess
import numpy as np
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.patches import Rectangle
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D

from ..common import Array, truncate_name
from ..reporting import KeyMetric, format_cell
from ..reporting.plots import LIGHT_PALETTE, draw_on_canvas, use_plot_style
from .report_model import (
    PAGE_WIDTH_INCHES,
    CaptionedDiagram,
    ColumnsBlock,
    DiagramsBlock,
    FigureBlock,
    MetricsBlock,
    Paragraph,
    Report,
    ReportBlock,
    ReportSection,
    TableBlock,
)

#: A4.
PAGE_WIDTH = 595.0
PAGE_HEIGHT = 842.0
_MARGIN = 52.0
_CONTENT_WIDTH = PAGE_WIDTH - 2 * _MARGIN
_CONTENT_HEIGHT = PAGE_HEIGHT - 2 * _MARGIN
_FOOTER_TOP = PAGE_HEIGHT - 36
_COLUMN_GAP = 16.0
_METRIC_GAP = 8.0
_DPI = 210
_DIAGRAMS_PER_ROW = 4
_MAX_CELL_LINES = 6
_LIGHT_SQUARE_COLOR = "#f0dfc0"
_DARK_SQUARE_COLOR = "#bd9a74"
#: A word with its trailing spaces, or one Chinese character with any punctuation that must not begin a line.
_TOKEN_PATTERN = re.compile(r"[“（]?[\u2e80-\u9fff][，。；：、）”！？]*\s*|[^\s\u2e80-\u9fff]+\s*|\s+")


class TextStyle(NamedTuple):
    """The font and color of a line of text. `size` is in points."""

    size: float = 9.5
    color: str = LIGHT_PALETTE.ink
    bold: bool = False
    monospace: bool = False

    @property
    def line_height(self) -> float:
        """The distance between baselines, in points."""
        return 1.5 * self.size

    @property
    def font(self) -> FontProperties:
        """The matplotlib font, with the current plot style's fallback families."""
        font = FontProperties(size=self.size, weight="bold" if self.bold else "normal")
        if self.monospace:
            font.set_family(["DejaVu Sans Mono", *font.get_family()])
        return font


def measure_text_width(text: str, style: TextStyle) -> float:
    """Return the width of `text` in points, ignoring kerning."""
    return sum(_measure_advance(character, style.bold, style.monospace) for character in text) * style.size


def wrap_text(text: str, style: TextStyle, width: float) -> list[str]:
    """Split `text` into lines of at most `width` points, keeping its line breaks. An overlong word is split."""
    lines = []
    for paragraph in text.expandtabs(4).splitlines() or [""]:
        line = ""
        line_width = 0.0
        for token in _iter_tokens(paragraph, style, width):
            if line and line_width + measure_text_width(token.rstrip(), style) > width:
                lines.append(line.rstrip())
                line = ""
                line_width = 0.0
            line += token
            line_width += measure_text_width(token, style)
        lines.append(line.rstrip())
    return lines


class PdfPage:
    """A drawing surface for one page, backed by a matplotlib figure."""

    def __init__(self) -> None:
        self.figure = Figure((PAGE_WIDTH / 72, PAGE_HEIGHT / 72))
        self._transform = Affine2D().scale(1 / PAGE_WIDTH, -1 / PAGE_HEIGHT).translate(0, 1) + self.figure.transFigure

    def draw_text(self, x: float, top: float, text: str, style: TextStyle, align: str = "left") -> None:
        """Draw one line whose line box starts at `top`, aligned to `x` as `align` specifies."""
        baseline = top + 1.1 * style.size
        self.figure.text(
            x,
            baseline,
            _replace_unprintable(text),
            transform=self._transform,
            fontproperties=style.font,
            color=style.color,
            ha=align,
        )

    def fill_rectangle(self, x: float, top: float, width: float, height: float, color: str) -> None:
        """Draw a filled rectangle with no outline."""
        self.figure.add_artist(Rectangle((x, top), width, height, color=color, lw=0, transform=self._transform))

    def draw_image(self, x: float, top: float, width: float, height: float, pixels: Array) -> None:
        """Draw an RGB array of shape (rows, columns, 3), stretched to the given rectangle."""
        axes = self.figure.add_axes(
            (x / PAGE_WIDTH, 1 - (top + height) / PAGE_HEIGHT, width / PAGE_WIDTH, height / PAGE_HEIGHT)
        )
        axes.imshow(pixels, interpolation="none", aspect="auto")
        axes.set_axis_off()


def _iter_tokens(paragraph: str, style: TextStyle, width: float) -> Iterator[str]:
    """Yield the unbreakable pieces of `paragraph`. A token wider than `width` is yielded character by character."""
    for token in _TOKEN_PATTERN.findall(paragraph):
        if measure_text_width(token.rstrip(), style) > width:
            yield from token
        else:
            yield token


def _replace_unprintable(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)


@lru_cache(maxsize=8192)
def _measure_advance(character: str, bold: bool, monospace: bool) -> float:
    """Return the advance width of `character` at font size 1. It is measured between two bars, so a space counts."""
    style = TextStyle(100, bold=bold, monospace=monospace)
    font = style.font
    total_width, _, _ = text_to_path.get_text_width_height_descent(f"|{_replace_unprintable(character)}|", font, False)
    bars_width, _, _ = text_to_path.get_text_width_height_descent("||", font, False)
    return float(total_width - bars_width) / style.size


_CELL_STYLE = TextStyle(8.5)
_HEADER_CELL_STYLE = TextStyle(8.5, LIGHT_PALETTE.muted)
_SMALL_STYLE = TextStyle(7.5, LIGHT_PALETTE.muted)
_PARAGRAPH_STYLES = {
    "plain": TextStyle(),
    "heading": TextStyle(10, bold=True),
    "quiet": TextStyle(8.5, LIGHT_PALETTE.muted),
    "hint": TextStyle(9, LIGHT_PALETTE.notice),
    "code": TextStyle(7.5, monospace=True),
}


class LayoutBox(NamedTuple):
    """A unit of layout that is never split across pages. `paint` takes the page, the left edge and the top."""

    height: float
    paint: Callable[[PdfPage, float, float], object] = lambda *_: None
    #: Whether it must be on the same page as the next box.
    keep_with_next: bool = False


def render_pdf(report: Report) -> bytes:
    """Return `report` as a PDF document."""
    buffer = io.BytesIO()
    metadata = {"Title": report.title, "Author": report.author, "Creator": "Endgame SVM", "CreationDate": None}
    running_title = truncate_name(" · ".join(filter(None, (report.author, report.title))), 56)
    with use_plot_style(LIGHT_PALETTE), PdfPages(buffer, metadata=metadata) as document:
        boxes = list(_lay_out_header(report))
        for section in report.sections:
            boxes += _lay_out_section(section)
        boxes += _lay_out_footer(report)
        pages = _paginate_boxes(boxes)
        for page_number, page_boxes in enumerate(pages, 1):
            page = PdfPage()
            _stack_vertically(page_boxes).paint(page, _MARGIN, _MARGIN)
            page.draw_text(_MARGIN, _FOOTER_TOP, running_title, _SMALL_STYLE)
            page.draw_text(PAGE_WIDTH - _MARGIN, _FOOTER_TOP, f"{page_number} / {len(pages)}", _SMALL_STYLE, "right")
            document.savefig(page.figure)
    return buffer.getvalue()


def _paginate_boxes(boxes: list[LayoutBox]) -> list[list[LayoutBox]]:
    """Assign `boxes` to pages. `keep_with_next` is honored for groups of up to half a page."""
    pages: list[list[LayoutBox]] = [[]]
    group: list[LayoutBox] = []
    used_height = 0.0
    for box in boxes:
        group.append(box)
        group_height = sum(member.height for member in group)
        if box.keep_with_next and group_height <= _CONTENT_HEIGHT / 2:
            continue
        if used_height + group_height > _CONTENT_HEIGHT and pages[-1]:
            pages.append([])
            used_height = 0.0
        pages[-1] += group
        used_height += group_height
        group = []
    return pages


def _keep_with_next(boxes: Sequence[LayoutBox]) -> list[LayoutBox]:
    return [box._replace(keep_with_next=True) for box in boxes]


def _lay_out_header(report: Report) -> Iterator[LayoutBox]:
    yield from _lay_out_text(report.title, TextStyle(19, bold=True))
    if report.author:
        yield from _lay_out_text(report.author, TextStyle(11.5))
    yield from _lay_out_text(report.subtitle, _PARAGRAPH_STYLES["quiet"])


def _lay_out_footer(report: Report) -> Iterator[LayoutBox]:
    yield LayoutBox(10)
    yield from _lay_out_text("\n".join(report.footer), _SMALL_STYLE)


def _lay_out_section(section: ReportSection) -> Iterator[LayoutBox]:
    def paint_rule(page: PdfPage, x: float, top: float) -> None:
        page.fill_rectangle(x, top, _CONTENT_WIDTH, 1.1, LIGHT_PALETTE.accent)

    title_boxes = _lay_out_text(section.title, TextStyle(12.5, bold=True))
    yield from _keep_with_next([LayoutBox(10), *title_boxes, LayoutBox(7, paint_rule)])
    for index, block in enumerate(section.blocks):
        boxes = _lay_out_block(block)
        if _introduces_plot(section.blocks, index):
            boxes = _keep_with_next(boxes)
        # The spacing is part of the block's last box, so that it cannot end up alone at the top of a page.
        boxes[-1] = boxes[-1]._replace(height=boxes[-1].height + 7)
        yield from boxes


def _introduces_plot(blocks: Sequence[ReportBlock], index: int) -> bool:
    """Return whether `blocks[index]` is among the text and tiles between a section's heading and its first plot."""
    for block_index, block in enumerate(blocks):
        if not isinstance(block, Paragraph | MetricsBlock):
            has_plot = isinstance(block, ColumnsBlock) and any(
                isinstance(column, FigureBlock) for column in block.blocks
            )
            return has_plot and index < block_index
    return False


def _lay_out_block(block: ReportBlock) -> list[LayoutBox]:
    match block:
        case Paragraph(text, style_name):
            boxes = _lay_out_text(text, _PARAGRAPH_STYLES[style_name])
            return _keep_with_next(boxes) if style_name == "heading" else boxes
        case MetricsBlock(metrics):
            width = _compute_column_width(len(metrics), _METRIC_GAP)
            return [_stack_horizontally([_lay_out_metric(metric, width) for metric in metrics], width + _METRIC_GAP)]
        case DiagramsBlock(diagrams):
            width = _compute_column_width(_DIAGRAMS_PER_ROW, _COLUMN_GAP)
            boxes = [_lay_out_diagram(diagram, width) for diagram in diagrams]
            rows = batched(boxes, _DIAGRAMS_PER_ROW, strict=False)
            return [_stack_horizontally(row, width + _COLUMN_GAP) for row in rows]
    return _lay_out_columns(block)


def _lay_out_columns(block: ColumnsBlock) -> list[LayoutBox]:
    """Lay the columns out side by side or, if they are too tall for a page, in sequence so that tables can break."""
    if len(block.blocks) > 1:
        width = _compute_column_width(len(block.blocks), _COLUMN_GAP)
        columns = [_stack_vertically(_lay_out_column(column, width)) for column in block.blocks]
        row = _stack_horizontally(columns, width + _COLUMN_GAP)
        if row.height < _CONTENT_HEIGHT - 60:
            return [row]
    return [box for column in block.blocks for box in _lay_out_column(column, _CONTENT_WIDTH)]


def _lay_out_column(block: TableBlock | FigureBlock, width: float) -> list[LayoutBox]:
    if isinstance(block, TableBlock):
        return _lay_out_table(block, width)
    width_inches = PAGE_WIDTH_INCHES * width / _CONTENT_WIDTH
    height = block.height_inches * width / width_inches

    def paint(page: PdfPage, x: float, top: float) -> None:
        with draw_on_canvas(block.plot, LIGHT_PALETTE, (width_inches, block.height_inches), _DPI) as canvas:
            canvas.draw()  # type: ignore[no-untyped-call]
            page.draw_image(x, top, width, height, np.array(canvas.buffer_rgba())[..., :3])  # type: ignore[no-untyped-call]

    return [LayoutBox(height, paint)]


def _lay_out_table(block: TableBlock, width: float) -> list[LayoutBox]:
    """Return a box for each row. Cells wrap, and columns that would still be too narrow continue in a table below."""
    table = block.table
    rows = [[format_cell(value) for value in row] for row in table]
    if block.has_header:
        rows.insert(0, list(table.column_names))
    natural_widths = [
        max(measure_text_width(cell, _CELL_STYLE) for cell in column) + 9 for column in zip(*rows, strict=True)
    ]
    boxes = []
    if table.title:
        boxes += _keep_with_next(_lay_out_text(table.title, TextStyle(9, bold=True), width))
    for group_index, columns in enumerate(_group_columns(natural_widths, width)):
        if group_index > 0:
            boxes.append(LayoutBox(8))
        widths = _distribute_widths([natural_widths[column] for column in columns], width)
        for row_index, row in enumerate(rows):
            style = _HEADER_CELL_STYLE if block.has_header and row_index == 0 else _CELL_STYLE
            box = _lay_out_row([row[column] for column in columns], widths, style)
            # A page break inside the table leaves at least four rows before it and three after it.
            allows_page_break = 3 <= row_index < len(rows) - 3 or row_index == len(rows) - 1
            boxes.append(box._replace(keep_with_next=not allows_page_break))
    return boxes


def _group_columns(natural_widths: list[float], width: float) -> list[list[int]]:
    """Split the column indices into groups that fit in `width` when wrapped. Each group repeats column 0."""
    min_widths = [min(natural_width, width / 6) for natural_width in natural_widths]
    groups = [[0]]
    for column in range(1, len(min_widths)):
        if len(groups[-1]) > 1 and sum(min_widths[index] for index in (*groups[-1], column)) > width:
            groups.append([0])
        groups[-1].append(column)
    return groups


def _distribute_widths(natural_widths: list[float], width: float) -> list[float]:
    """Return column widths that sum to `width`. Extra space is shared equally; otherwise the widest columns shrink."""
    column_count = len(natural_widths)
    extra_width = width - sum(natural_widths)
    if extra_width >= 0:
        return [natural_width + extra_width / column_count for natural_width in natural_widths]
    ascending = sorted(natural_widths)
    max_width = max((width - sum(ascending[:index])) / (column_count - index) for index in range(column_count))
    return [min(natural_width, max_width) for natural_width in natural_widths]


def _lay_out_row(cells: list[str], widths: list[float], style: TextStyle) -> LayoutBox:
    """Return a table row whose first cell is left-aligned, and whose other cells are right-aligned."""
    cell_lines = [
        wrap_text(cell, style, width - 8)[:_MAX_CELL_LINES] for cell, width in zip(cells, widths, strict=True)
    ]
    height = style.line_height * max(map(len, cell_lines)) + 2

    def paint(page: PdfPage, x: float, top: float) -> None:
        for column, lines in enumerate(cell_lines):
            align = "left" if column == 0 else "right"
            anchor_x = x if column == 0 else x + sum(widths[: column + 1])
            for line_index, line in enumerate(lines):
                page.draw_text(anchor_x, top + 0.5 + line_index * style.line_height, line, style, align)
        page.fill_rectangle(x, top + height - 0.4, sum(widths), 0.4, LIGHT_PALETTE.line)

    return LayoutBox(height, paint)


def _lay_out_metric(metric: KeyMetric, width: float) -> LayoutBox:
    # The font shrinks if the value would not fit on one line.
    font_size = min(17, 17 * (width - 20) / measure_text_width(metric.formatted_value, TextStyle(17, bold=True)))
    texts = (
        (metric.label, _PARAGRAPH_STYLES["quiet"]),
        (metric.formatted_value, TextStyle(font_size, bold=True)),
        (metric.note, _SMALL_STYLE),
    )
    content = _stack_vertically([line for text, style in texts for line in _lay_out_text(text, style, width - 16)])

    def paint(page: PdfPage, x: float, top: float) -> None:
        page.fill_rectangle(x, top, width, content.height + 14, LIGHT_PALETTE.window)
        content.paint(page, x + 10, top + 7)

    return LayoutBox(content.height + 14, paint)


def _lay_out_diagram(diagram: CaptionedDiagram, width: float) -> LayoutBox:
    square_size = width / 8
    caption = _stack_vertically(_lay_out_text("\n".join(diagram.caption_lines), TextStyle(7), width))
    outline_style = TextStyle(square_size * 1.05)
    fill_style = outline_style._replace(color=LIGHT_PALETTE.surface)

    def paint(page: PdfPage, x: float, top: float) -> None:
        page.fill_rectangle(x, top, width, width, _LIGHT_SQUARE_COLOR)
        for row, file in product(range(8), repeat=2):
            if (row + file) % 2:
                square_x = x + file * square_size
                page.fill_rectangle(square_x, top + row * square_size, square_size, square_size, _DARK_SQUARE_COLOR)
        for square, piece in chess.Board(diagram.fen).piece_map().items():
            piece_x = x + (chess.square_file(square) + 0.5) * square_size
            piece_top = top + (6.72 - chess.square_rank(square)) * square_size
            # A white piece's glyph is only an outline, so the solid glyph is drawn in white under it.
            solid_glyph = chess.Piece(piece.piece_type, chess.BLACK).unicode_symbol()
            page.draw_text(piece_x, piece_top, solid_glyph, fill_style, "center")
            page.draw_text(piece_x, piece_top, piece.unicode_symbol(), outline_style, "center")
        caption.paint(page, x, top + width + 2)

    return LayoutBox(width + caption.height + 10, paint)


def _lay_out_text(text: str, style: TextStyle, width: float = _CONTENT_WIDTH) -> list[LayoutBox]:
    def paint_line(line: str, page: PdfPage, x: float, top: float) -> None:
        page.draw_text(x, top, line, style)

    return [LayoutBox(style.line_height, partial(paint_line, line)) for line in wrap_text(text, style, width)]


def _stack_vertically(boxes: Sequence[LayoutBox]) -> LayoutBox:
    def paint(page: PdfPage, x: float, top: float) -> None:
        for box in boxes:
            box.paint(page, x, top)
            top += box.height

    return LayoutBox(sum(box.height for box in boxes), paint)


def _stack_horizontally(boxes: Sequence[LayoutBox], stride: float) -> LayoutBox:
    """Return a box that paints `boxes` side by side, with their left edges `stride` points apart."""

    def paint(page: PdfPage, x: float, top: float) -> None:
        for index, box in enumerate(boxes):
            box.paint(page, x + index * stride, top)

    return LayoutBox(max(box.height for box in boxes), paint)


def _compute_column_width(column_count: int, gap: float) -> float:
    return (_CONTENT_WIDTH + gap) / column_count - gap
