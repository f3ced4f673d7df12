"""Workbooks: xlsx, xls and ods."""

import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property, reduce
from itertools import chain, islice
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from ...common import DataError, OptionReference, format_message, tr
from ..cells import format_canonical_number
from ..limits import check_bytes, check_shape
from ..raw_table import NumberCell, RawTable, Record
from .base import FileContent, Reader
from .files import DECOMPRESSION_ERRORS, ZIP_SIGNATURE
from .header import build_table_below_header

#: The first and the last cell of a merged range, each as (row, column) counted from 0.
type CellRange = tuple[tuple[int, int], tuple[int, int]]

_XLS_SIGNATURE = b"\xd0\xcf\x11\xe0"
_SAMPLE_ROW_COUNT = 50
_FILLED_CELL = re.compile(rb'<c r="([A-Z]{1,3})(\d{1,7})"[^>/]*><[^/]')
_MAX_EMPTY_CELLS = 2_000_000
_MAX_EMPTY_CELLS_PER_FILLED_CELL = 20


class WorkbookReader(Reader):
    """Reads one sheet of an Excel or OpenDocument workbook."""

    @classmethod
    def can_read(cls, content: FileContent) -> bool:
        return content.data.startswith((ZIP_SIGNATURE, _XLS_SIGNATURE))

    def get_sheet_names(self) -> list[str]:
        return [
            sheet.name
            for sheet in self._workbook.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
        ]

    def iter_records(self) -> Iterator[Record]:
        return self._select_sheet()[1]

    def read_table(self) -> RawTable:
        sheet_name, records = self._select_sheet()
        table = build_table_below_header(records, self.content).with_metadata(stores_percent_as_fraction=True)
        sheet_count = len(self.get_sheet_names())
        template = tr("Of the workbook's {count} sheets, “{name}” is read; {option} chooses another.")
        note = format_message(template, count=sheet_count, name=sheet_name, option=OptionReference("sheet"))
        return table.with_notes([note]) if sheet_count > 1 else table

    @cached_property
    def _archive(self) -> zipfile.ZipFile | None:
        data = self.content.data
        return zipfile.ZipFile(io.BytesIO(data)) if data.startswith(ZIP_SIGNATURE) else None

    @cached_property
    def _workbook(self) -> CalamineWorkbook:
        with _convert_errors():
            if self._archive:
                _check_size(self._archive)
            return CalamineWorkbook.from_filelike(io.BytesIO(self.content.data))

    def _select_sheet(self) -> tuple[str, Iterator[Record]]:
        """Return the name and the rows of the requested sheet, or else of the first that holds a table."""
        requested_name = self.content.options.sheet
        names = self.get_sheet_names() if requested_name is None else [requested_name]
        for name in names:
            records = self._iter_sheet_records(name)
            head = list(islice(records, _SAMPLE_ROW_COUNT))
            if sum(len(row) - row.count("") > 1 for _, row in head) > 1:
                return name, chain(head, records)
        return (names[0], self._iter_sheet_records(names[0])) if names else ("", iter(()))

    def _iter_sheet_records(self, name: str) -> Iterator[Record]:
        with _convert_errors():
            # python-calamine does not read the merged cells of ods.
            is_ods = self._archive is not None and "content.xml" in self._archive.namelist()
            sheet = self._workbook.get_sheet_by_name(name, load_merged_cells=not is_ods)
            check_shape(sheet.height, sheet.width - 1)
            if not sheet.start:
                return
            # Rows are yielded from the sheet's first row, and hold the used columns last.
            rows = (list(map(_format_cell, cells[-sheet.width :])) for cells in sheet.iter_rows())
            filled_rows = _fill_merged_cells(rows, [] if is_ods else sheet.merged_cell_ranges, sheet.start[1])
            yield from ((line, row) for line, row in enumerate(filled_rows, 1) if any(row))


def _format_cell(value: Any) -> str:
    return NumberCell(format_canonical_number(value)) if isinstance(value, float) else str(value).strip()


def _fill_merged_cells(rows: Iterator[list[str]], ranges: list[CellRange], first_column: int) -> Iterator[list[str]]:
    """Give each cell of a merged range the value of the range's first cell. `first_column` is that of `rows`.

    Text is not repeated across a row that has no number, where it is a title or a group name.
    """
    ranges_by_first_row = defaultdict(list)
    for (top, left), (bottom, right) in ranges:
        if left >= first_column:
            ranges_by_first_row[top].append((bottom, left - first_column, right - first_column))
    open_ranges: list[tuple[int, int, int, str]] = []
    for row_index, row in enumerate(rows):
        open_ranges = [cell_range for cell_range in open_ranges if cell_range[0] >= row_index]
        for bottom, left, right in ranges_by_first_row.get(row_index, ()):
            if left < len(row):
                open_ranges.append((bottom, left, min(right, len(row) - 1), row[left]))
        if open_ranges and any(row):
            is_data_row = any(isinstance(cell, NumberCell) for cell in row)
            for _, left, right, value in open_ranges:
                end = right + 1 if is_data_row else left + 1
                row[left:end] = [value] * (end - left)
        yield row


def _check_size(archive: zipfile.ZipFile) -> None:
    """Reject an xlsx sheet with a distant cell before reading it, as calamine allocates every cell up to that one."""
    check_bytes(sum(member.file_size for member in archive.infolist()))
    for name in filter(re.compile(r".*/worksheets/[^/]*").fullmatch, archive.namelist()):
        filled_count = 0
        last_row = b"0"
        column_letters = set()
        for match in _FILLED_CELL.finditer(archive.read(name)):
            filled_count += 1
            column_letters.add(match[1])
            last_row = match[2]
        last_column = max(column_letters, key=lambda letters: (len(letters), letters), default=b"")
        column_count = reduce(lambda count, letter: 26 * count + letter - ord("A") + 1, last_column, 0)
        if column_count * int(last_row) > _MAX_EMPTY_CELLS + _MAX_EMPTY_CELLS_PER_FILLED_CELL * filled_count:
            template = tr(
                "A sheet reaches to column {column} and row {row}, far past its table: delete the stray cell."
            )
            raise DataError(template.format(column=last_column.decode(), row=int(last_row)))


@contextmanager
def _convert_errors() -> Iterator[None]:
    try:
        yield
    except DataError:
        raise
    except (CalamineError, *DECOMPRESSION_ERRORS) as error:
        template = tr("The workbook is damaged, or has a password ({reason}).")
        raise DataError(template.format(reason=str(error))) from error
