"""Orange's headers, in delimited text or a workbook: lines of types and roles below the names, or `cD#name`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from ...common import tr
from ..raw_table import ColumnType, RawTable, Record, build_table

_TYPES = {
    **dict.fromkeys(("c", "continuous", "numeric", "n"), ColumnType.NUMERIC),
    **dict.fromkeys(("d", "discrete", "categorical"), ColumnType.CATEGORICAL),
    **dict.fromkeys(("s", "string", "text", "basket"), ColumnType.STRING),
    **dict.fromkeys(("t", "time"), ColumnType.DATE),
}
_LABEL_ROLES = {"c", "class"}
_ROLES = _LABEL_ROLES | {"m", "meta", "i", "ignore", "w", "weight"}
_MISSING_MARKERS = dict.fromkeys(("~", ".", "NA", "nan"), "")
#: A lower-case role, an upper-case type or both, before "#" and the name.
_PREFIXED_NAME = re.compile(r"(?=[^#])([cmiw]?)([CNDST]?)([cmiw]?)#(.+)", re.DOTALL)
_SEARCHED_ROW_COUNT = 8


@dataclass(frozen=True)
class OrangeHeader:
    """The names, types and flags that an Orange header declares."""

    names: list[str]
    #: Either list may be shorter than `names`.
    types: list[str]
    roles: list[str]
    last_line: int

    @classmethod
    def find(cls, head: list[Record]) -> OrangeHeader | None:
        """Return the header among the first records, below any title, or None."""
        for index, (line, names) in enumerate(head[: _SEARCHED_ROW_COUNT - 1]):
            if header := cls._from_three_lines(line, names, head[index + 1 : index + 3]):
                return header
            if len(names) > 1 and any(map(_PREFIXED_NAME.fullmatch, names)):
                return cls._from_one_line(line, names, [row for _, row in head[index + 1 :]])
        return None

    def build_table(self, records: Iterator[Record], decimal: str | None) -> RawTable:
        """Parse the rows below the header, and declare its types and roles. Orange omits empty cells at a row's end."""
        column_count = len(self.names)
        rows = (
            (line, [_MISSING_MARKERS.get(cell, cell) for cell in row] + [""] * (column_count - len(row)))
            for line, row in records
        )
        # A list of values with spaces between them declares a categorical column.
        declared_types = {
            index: _TYPES.get(name, ColumnType.CATEGORICAL)
            for index, name in enumerate(self.types[:column_count])
            if name
        }
        roles = [set(role.split()) for role in self.roles[:column_count]]
        label_indices = tuple(index for index, flags in enumerate(roles) if _LABEL_ROLES & flags)
        excluded_indices = {index for index, flags in enumerate(roles) if _ROLES & flags}
        excluded_indices |= {index for index, declared in declared_types.items() if declared == ColumnType.STRING}
        table = build_table(rows, self.names, decimal).with_notes([tr("The file is in Orange's format.")])
        return table.with_metadata(
            declared_types=declared_types, label_indices=label_indices, excluded_indices=frozenset(excluded_indices)
        )

    @classmethod
    def _from_three_lines(cls, line: int, names: list[str], records_below: list[Record]) -> OrangeHeader | None:
        if len(records_below) < 2:
            return None
        (second_line, types), (last_line, roles) = records_below
        # The line of types or of roles may be blank, and is then no record.
        if not _is_type_row(types):
            roles = types
            types = []
            last_line = second_line
        elif not _is_role_row(roles) and second_line == line + 1 < last_line - 1:
            roles = []
            last_line = second_line
        # Rows of data may consist of such letters too, but have no empty cells.
        has_types = any(name in _TYPES for name in types) and sum(map(bool, roles)) < len(types)
        if _is_role_row(roles) and (has_types or ("class" in roles and (types or "" in roles))):
            return cls(names, types, roles, last_line)
        return None

    @classmethod
    def _from_one_line(cls, line: int, cells: list[str], rows_below: list[list[str]]) -> OrangeHeader | None:
        """Return None if the rows below have such prefixes too, as the note C#4 or the flat D#12 does."""
        if any(_PREFIXED_NAME.fullmatch(cell) for row in rows_below for cell in row[:100]):
            return None
        matches = list(map(_PREFIXED_NAME.fullmatch, cells))
        names = [match[4] if match else cell for match, cell in zip(matches, cells, strict=True)]
        types = [match[2].lower() if match else "" for match in matches]
        roles = [match[1] or match[3] if match else "" for match in matches]
        return cls(names, types, roles, line)


def _is_type_row(row: list[str]) -> bool:
    return all(name in _TYPES or " " in name or not name for name in row)


def _is_role_row(row: list[str]) -> bool:
    return all(flag in _ROLES or "=" in flag for role in row for flag in re.split(r"(?<!\\) +", role) if flag)
