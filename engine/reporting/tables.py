"""Tables of text and numbers, shown in the window, the terminal and the report, and saved as CSV."""

import csv
import io
import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from ..common import Percentage
from .formatting import format_percent

CellValue = str | int | float | None
TableRow = Sequence[CellValue]

_NUMBER_PATTERN = re.compile(r"[-+]?\d+(\.\d*)?([eE][-+]?\d+)?")


@dataclass(frozen=True)
class Table:
    """A table whose rows are built on demand, so that a view of a large one computes only the visible rows."""

    title: str
    column_names: Sequence[str]
    row_count: int
    get_row: Callable[[int], TableRow]

    @classmethod
    def from_rows(cls, title: str, column_names: Sequence[str], rows: Sequence[TableRow]) -> Table:
        """Create a table from rows that are already computed."""
        return cls(title, column_names, len(rows), rows.__getitem__)

    def __iter__(self) -> Iterator[TableRow]:
        return map(self.get_row, range(self.row_count))

    def to_csv(self) -> str:
        """Return CSV text, independent of the locale: numbers at full precision, and percentages as fractions."""
        buffer = io.StringIO()
        writer = csv.writer(buffer)
        writer.writerow(map(_to_csv_field, self.column_names))
        writer.writerows(map(_to_csv_field, row) for row in self)
        text = buffer.getvalue()
        # Without a byte order mark, Excel decodes non-ASCII text in the system encoding.
        return text if text.isascii() else "\ufeff" + text


def format_cell(value: CellValue) -> str:
    """Format a cell for display. NaN becomes a dash, and None an empty string."""
    if isinstance(value, Percentage):
        return format_percent(value, 3 if 0 < min(value, 1 - value) < 0.001 else 2)
    if isinstance(value, float):
        return "–" if math.isnan(value) else f"{value:.6g}"
    if isinstance(value, int):
        return f"{value:,}"
    return value or ""


def align_columns(rows: Sequence[Sequence[str]], right_align_from: int | None = None) -> str:
    """Lay out `rows` as terminal text. Columns from the index `right_align_from` on are right-aligned."""
    cells = [list(map(escape_control_characters, row)) for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    left_aligned_count = len(widths) if right_align_from is None else right_align_from
    lines = []
    for row in cells:
        padded = [
            cell.ljust(width) if index < left_aligned_count else cell.rjust(width)
            for index, (cell, width) in enumerate(zip(row, widths, strict=True))
        ]
        lines.append("  " + "  ".join(padded).rstrip())
    return "\n".join(lines)


def escape_control_characters(text: str) -> str:
    """Escape control characters, so that names from user data cannot inject terminal sequences."""
    return text if text.isprintable() else repr(text)[1:-1]


def _to_csv_field(value: CellValue) -> CellValue:
    if isinstance(value, float):
        return None if math.isnan(value) else float(value)
    if (
        isinstance(value, str)
        and value.lstrip().startswith(("=", "+", "-", "@"))
        and not _NUMBER_PATTERN.fullmatch(value)
    ):
        return "'" + value  # A spreadsheet would run it as a formula.
    return value
