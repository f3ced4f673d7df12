"""Text with commas, semicolons, tabs, bars or spaces between the values."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from ...common import DataError, tr
from ...endgames import is_fen_like
from ..cells import parse_any_number
from ..raw_table import RawTable, Record
from .base import FileContent, TextReader
from .header import build_table_below_header, get_mode

_DELIMITERS = "\t;|,，"
_SINGLE_QUOTED_CELL = re.compile(rf"(?:^|[{_DELIMITERS} ])'[^']*'(?:$|[{_DELIMITERS} ])")
_SCORED_COLUMN_COUNT = 100


class _DelimiterScore(NamedTuple):
    """Counts over the sampled rows that have the most frequent width. A greater tuple is a better delimiter."""

    number_count: int
    row_count: int
    column_count: int


class DelimitedReader(TextReader):
    """Reads CSV and other delimited text. It accepts any content, so it is tried last."""

    @classmethod
    def can_read(cls, content: FileContent) -> bool:
        return True

    def iter_records(self) -> Iterator[Record]:
        lines = self.content.text.iter_lines()
        delimiter = self._delimiter
        if any(is_fen_like(cell.strip(' "')) for line in self._head[:5] for cell in line.split(delimiter)):
            lines = ("" if _is_comment(line, delimiter) else line for line in lines)
        records = _split_lines(lines, delimiter, self._quote)
        if self._has_single_quotes:
            return ((line, list(map(_strip_single_quotes, row))) for line, row in records)
        return records

    def parse_table(self) -> RawTable:
        line_count = self.content.text.count_lines()
        return build_table_below_header(self.iter_records(), self.content, line_count, self._delimiter == ";")

    @cached_property
    def _head(self) -> list[str]:
        return self.content.text.get_head()

    @cached_property
    def _has_single_quotes(self) -> bool:
        """Whether most sampled lines have a cell in single quotes. A few are part of the values."""
        return 2 * sum(bool(_SINGLE_QUOTED_CELL.search(line)) for line in self._head) > len(self._head)

    @cached_property
    def _quote(self) -> str:
        return "'" if self._has_single_quotes and not any('"' in line for line in self._head) else '"'

    @cached_property
    def _delimiter(self) -> str:
        """The delimiter that splits most lines alike and leaves the most numbers. Spaces are the last resort."""
        scores = {delimiter: self._score_delimiter(delimiter) for delimiter in _DELIMITERS}
        best = max(scores, key=scores.__getitem__)
        if not scores[best].column_count:
            return "," if any(map(is_fen_like, self._head)) else " "
        if best == "\t":
            # Columns that were aligned by hand have a varying number of tabs between them.
            space_score = self._score_delimiter(" ")
            if space_score.column_count == scores[best].column_count and space_score.row_count > scores[best].row_count:
                return " "
        return best

    def _score_delimiter(self, delimiter: str) -> _DelimiterScore:
        rows: list[list[str]] = []
        lines = iter(self._head)
        # A quoted value can span lines. After a quoting error, splitting continues with the next line.
        for _ in self._head:
            with suppress(DataError):
                for _, row in _split_lines(lines, delimiter, self._quote):
                    rows.append(row)
        column_count = get_mode(map(len, rows))
        if column_count < 2:
            return _DelimiterScore(0, 0, 0)
        rows = [row for row in rows if len(row) == column_count]
        number_count = sum(parse_any_number(cell) is not None for row in rows for cell in row[:_SCORED_COLUMN_COUNT])
        return _DelimiterScore(number_count, len(rows), column_count)


def _split_lines(lines: Iterable[str], delimiter: str, quote: str) -> Iterator[Record]:
    """Yield the rows that are not blank. Raises DataError for a quoting error."""
    if delimiter == " ":
        lines = (line.replace("\t", " ") for line in lines)
    lines = (line.rstrip(" \n") + "\n" for line in lines)  # A quoted value keeps its line breaks.
    reader = csv.reader(lines, delimiter=delimiter, quotechar=quote, skipinitialspace=True, strict=True)
    line_number = 1
    try:
        for row in reader:
            if (len(row) > 1 and row[0]) or "".join(row).strip():
                yield line_number, row
            line_number = reader.line_num + 1
    except csv.Error as error:
        template = tr("Line {line} has a quotation mark that is not closed properly, or an overlong value.")
        raise DataError(template.format(line=line_number)) from error


def _strip_single_quotes(cell: str) -> str:
    return cell[1:-1] if len(cell) > 1 and cell[0] == cell[-1] == "'" else cell


def _is_comment(line: str, delimiter: str) -> bool:
    """In a list of positions, a line that starts with # is a comment, unless its first cell is a name such as #1."""
    first_cell, found_delimiter, _ = line.lstrip().partition(delimiter)
    return first_cell.startswith("#") and (not found_delimiter or " " in first_cell.rstrip())
