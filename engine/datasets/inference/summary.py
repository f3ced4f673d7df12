"""Summarizing each column of a table, once: its type, its missing values and its distinct values."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import chess
import numpy as np

from ...common import BoolArray, FloatArray, Message
from ...endgames import is_fen_like
from ..cells import format_canonical_number, get_date_sort_key, is_date, is_symbol_unit, parse_number, split_unit
from ..column_names import is_date_name
from ..limits import MAX_CATEGORIES, MAX_CLASSES
from ..raw_table import CategoricalColumn, ColumnType, RawTable, TableMetadata

#: With up to this many distinct values, numbers among texts are categories, as in 2, 4, more.
MAX_MIXED_CATEGORIES = 12
#: More distinct integers than this are a continuous target, unless they count from 0 or 1.
_MAX_INTEGER_CLASSES = 30
_MAX_FRACTIONAL_CLASSES = 10
#: A text column with fewer distinct values is categorical, even if they are dates or never repeat.
_MIN_DISTINCT_NAMES = 10
_SAMPLE_SIZE = 20
_TOP_VALUE_COUNT = 4
#: Numeric columns are summarized in blocks of this many values.
_BLOCK_VALUE_COUNT = 1 << 20
#: The smallest number that can be a date, as YYYYMMDD or as a Unix time.
_MIN_NUMERIC_DATE = 10_000_101
#: A functional dependency counts if independent columns would show it with a lower probability than this.
_MAX_DEPENDENCY_P_VALUE = 1e-4
#: Text that is meant as a number, but is none: a number with a symbol or a unit, a time of day, or infinity.
_NUMBER_LIKE_TEXT = re.compile(
    r"([^\w<>]{0,3}|[A-Z]{3} |(USD|EUR|GBP|CNY|RMB|JPY|R\$|US\$|Rs\.?) ?)\d[\d.,' ]*[^\d]{0,6}"
    r"|\d+(:\d\d){1,2}[\d.]*( ?[AaPp][Mm])?|[-+]?(?i:inf(inity)?)"
)


@dataclass(frozen=True)
class ColumnSummary:
    """All that inference knows about a column. The counts and statistics exclude missing values."""

    name: str
    #: NUMERIC, CATEGORICAL, STRING or DATE.
    type: ColumnType
    value_count: int
    missing_count: int
    distinct_count: int
    #: Whether the format or the `categorical` option makes it categorical.
    is_declared_categorical: bool = False
    #: Of a NUMERIC column: the unit of every cell, and whether some cells are not numbers.
    unit: str = ""
    is_malformed: bool = False
    #: Of a NUMERIC column.
    is_integer: bool = False
    minimum: float = np.nan
    median: float = np.nan
    maximum: float = np.nan
    #: Of a NUMERIC or DATE column: 1 if its values never decrease, -1 if they never increase, otherwise 0.
    sort_direction: int = 0
    #: Of a STRING column: whether it holds fractions that the format declares as text.
    has_numbers_as_text: bool = False
    #: Of a CATEGORICAL column: its categories with other spellings merged, and a note for each merged spelling.
    categories: tuple[str, ...] = ()
    spelling_notes: tuple[Message, ...] = ()
    #: The most frequent values and their counts, if the column can be classes.
    top_values: tuple[tuple[str, int], ...] = ()
    #: The columns of a few classes that are constant within each of this column's many repeated values.
    determined_indices: frozenset[int] = frozenset()

    @property
    def is_numeric(self) -> bool:
        """Whether the column's type is NUMERIC."""
        return self.type == ColumnType.NUMERIC

    @property
    def is_mostly_unique(self) -> bool:
        """Whether more than 80% of the column's values are distinct."""
        return self.distinct_count > 0.8 * self.value_count

    @property
    def can_be_classes(self) -> bool:
        """Whether it has few enough values to look like a class label. Fractions look like measurements."""
        if self.is_declared_categorical:
            max_count = MAX_CLASSES
        elif self.type == ColumnType.CATEGORICAL or self.is_malformed:
            max_count = min(MAX_CLASSES, self.value_count * 2 // 3)
        elif self.is_numeric and self.is_integer:
            max_count = min(self._max_integer_classes, self.value_count // 2)
        else:
            return False
        return 2 <= self.distinct_count <= max(2, max_count) and not self.is_continuous

    @property
    def is_continuous(self) -> bool:
        """Whether, as a label, it has too many distinct numbers to be classes."""
        if not self.is_numeric:
            return False
        if self.is_malformed:
            return self.distinct_count > max(_MAX_FRACTIONAL_CLASSES, self.value_count / 2)
        if self.is_integer:
            return self.distinct_count > min(self._max_integer_classes, max(10, self.value_count / 2))
        return self.distinct_count > min(_MAX_FRACTIONAL_CLASSES, max(3, self.value_count / 2))

    @property
    def _max_integer_classes(self) -> int:
        is_counting = self.minimum in (0, 1) and self.maximum < 1.1 * self.distinct_count
        return MAX_CLASSES if is_counting else _MAX_INTEGER_CLASSES


@dataclass(frozen=True)
class TableSummary:
    """All that layout inference knows of a table: its metadata and a summary of each column."""

    metadata: TableMetadata
    row_count: int
    #: One for each of `metadata.names`.
    columns: tuple[ColumnSummary, ...]

    def with_declared_classes(self, column_index: int) -> TableSummary:
        """Return the summary in which a column is categorical, whatever its values."""
        columns = list(self.columns)
        columns[column_index] = replace(
            columns[column_index], type=ColumnType.CATEGORICAL, is_declared_categorical=True
        )
        return replace(self, columns=tuple(columns))


def summarize_table(table: RawTable) -> TableSummary:
    """Summarize every column of `table.cells`."""
    metadata = table.metadata
    is_plain = ~table.has_text_cells
    is_plain[[index for index in metadata.declared_types if _is_declared_non_numeric(metadata, index)]] = False
    plain_indices = np.flatnonzero(is_plain)
    summaries: dict[int, ColumnSummary] = {}
    block_width = max(1, _BLOCK_VALUE_COUNT // len(table))
    for start in range(0, len(plain_indices), block_width):
        indices = plain_indices[start : start + block_width].tolist()
        names = [table.names[index] for index in indices]
        summaries.update(zip(indices, _summarize_numbers(table.cells.T[indices], names, 0), strict=True))
    for index in np.flatnonzero(~is_plain).tolist():
        summaries[index] = _summarize_column(table, index)
    columns = [_with_numeric_date(summaries[index]) for index in range(len(table.names))]
    if not metadata.is_libsvm:
        for index, determined_indices in _iter_dependencies(table, columns):
            columns[index] = replace(columns[index], determined_indices=determined_indices)
    return TableSummary(metadata, len(table), tuple(columns))


def _is_declared_non_numeric(metadata: TableMetadata, column_index: int) -> bool:
    return metadata.is_declared_text(column_index) and metadata.declared_types[column_index] != ColumnType.BOOLEAN


def _summarize_numbers(columns: FloatArray, names: Sequence[str], missing_count: int) -> list[ColumnSummary]:
    """Summarize `columns`, of shape (columns, values), which has no NaN and at least one value."""
    is_ascending = (columns[:, 1:] >= columns[:, :-1]).all(axis=1)
    is_descending = (columns[:, 1:] <= columns[:, :-1]).all(axis=1)
    is_integer = (columns == np.rint(columns)).all(axis=1)
    sorted_columns = np.sort(columns, axis=1)
    distinct_counts = 1 + (sorted_columns[:, 1:] != sorted_columns[:, :-1]).sum(axis=1)
    value_count = columns.shape[1]
    summaries = []
    for index, name in enumerate(names):
        summary = ColumnSummary(
            name=name,
            type=ColumnType.NUMERIC,
            value_count=value_count,
            missing_count=missing_count,
            distinct_count=int(distinct_counts[index]),
            is_integer=bool(is_integer[index]),
            minimum=float(sorted_columns[index, 0]),
            median=float(sorted_columns[index, value_count // 2]),
            maximum=float(sorted_columns[index, -1]),
            sort_direction=int(is_ascending[index]) - int(is_descending[index]),
        )
        if summary.can_be_classes:
            starts = np.flatnonzero(np.diff(sorted_columns[index], prepend=np.nan))
            values = [format_canonical_number(value) for value in sorted_columns[index, starts].tolist()]
            summary = replace(summary, top_values=_get_top_values(values, np.diff(starts, append=value_count).tolist()))
        summaries.append(summary)
    return summaries


def _get_top_values(values: list[str], counts: list[int]) -> tuple[tuple[str, int], ...]:
    return tuple(Counter(dict(zip(values, counts, strict=True))).most_common(_TOP_VALUE_COUNT))


def _summarize_column(table: RawTable, column_index: int) -> ColumnSummary:
    """Summarize a column that has text cells or missing values, or that is declared as text."""
    name = table.names[column_index]
    declared_type = table.metadata.declared_types.get(column_index)
    is_present = ~table.get_missing_mask(column_index)
    missing_count = len(table) - int(is_present.sum())
    if not is_present.any():
        return ColumnSummary(name, ColumnType.NUMERIC, 0, missing_count, 0)
    is_declared_text = _is_declared_non_numeric(table.metadata, column_index)
    is_text = table.is_text[is_present, column_index]
    if not is_declared_text and not is_text.any():
        return _summarize_numbers(table.cells[is_present, column_index][None], [name], missing_count)[0]

    column = table.get_categories(column_index).select_rows(is_present)
    summary = ColumnSummary(name, ColumnType.CATEGORICAL, len(column.codes), missing_count, len(column.categories))
    if declared_type == ColumnType.CATEGORICAL:
        return replace(_with_categories(summary, column), is_declared_categorical=True)
    samples = [column[row_index] for row_index in range(min(summary.value_count, _SAMPLE_SIZE))]
    has_many_values = summary.distinct_count >= _MIN_DISTINCT_NAMES
    if declared_type == ColumnType.DATE or (has_many_values and all(map(is_date, samples))):
        return replace(summary, type=ColumnType.DATE, sort_direction=_get_date_sort_direction(column))
    if parsed := _parse_numbers_with_unit(column, table.metadata.decimal):
        numbers, unit = parsed
        return replace(_summarize_numbers(numbers[None], [name], missing_count)[0], unit=unit)
    numbers = table.cells[is_present, column_index][~is_text]
    if declared_type == ColumnType.NUMERIC or (not is_declared_text and _is_malformed(column, is_text, numbers)):
        return replace(_with_categories(summary, column), type=ColumnType.NUMERIC, is_malformed=True)
    if has_many_values and _has_names(summary, samples):
        has_numbers_as_text = 2 * len(numbers) > summary.value_count and bool((numbers % 1).any())
        return replace(summary, type=ColumnType.STRING, has_numbers_as_text=has_numbers_as_text)
    if is_declared_text and table.metadata.keeps_spelling(column_index):
        return _with_categories(summary, column)
    column, notes = column.merge_spellings()
    return replace(_with_categories(summary, column), spelling_notes=tuple(notes))


def _with_categories(summary: ColumnSummary, column: CategoricalColumn) -> ColumnSummary:
    top_values = _get_top_values(column.categories, column.count_rows().tolist())
    return replace(
        summary, distinct_count=len(column.categories), categories=tuple(column.categories), top_values=top_values
    )


def _with_numeric_date(summary: ColumnSummary) -> ColumnSummary:
    """Treat large numbers under a name such as "date" as dates."""
    is_numeric_date = summary.is_numeric and summary.minimum >= _MIN_NUMERIC_DATE and is_date_name(summary.name)
    return replace(summary, type=ColumnType.DATE) if is_numeric_date else summary


def _has_names(summary: ColumnSummary, samples: list[str]) -> bool:
    """Return whether texts repeat too little, or are too many, to be categories. Chess positions are neither."""
    if any(map(is_fen_like, samples)) or set(map(str.lower, samples)) <= set(chess.SQUARE_NAMES):
        return False
    max_count = min(MAX_CATEGORIES, max(MAX_MIXED_CATEGORIES, summary.value_count / 2))
    return summary.distinct_count == summary.value_count or summary.distinct_count > max_count


def _parse_numbers_with_unit(column: CategoricalColumn, decimal: str | None) -> tuple[FloatArray, str] | None:
    """Return each row's number and their one unit, or None. A few integers with letters, such as 4WD, are codes."""
    numbers = []
    units = set()
    for text in column.categories:
        number_text, unit = split_unit(text)
        number = parse_number(number_text, decimal)
        if number is None:
            return None
        numbers.append(number)
        if unit or number:  # 0 needs no unit.
            units.add(unit)
    if len(units) != 1 or "" in units:
        return None
    unit = units.pop()
    is_measurement = (
        is_symbol_unit(unit) or len(numbers) > MAX_MIXED_CATEGORIES or any(number % 1 for number in numbers)
    )
    return (np.array(numbers)[column.codes], unit) if is_measurement else None


def _is_malformed(column: CategoricalColumn, is_text: BoolArray, numbers: FloatArray) -> bool:
    """Return whether the texts are errors in a numeric column. A typo or mixed units must not make it categorical."""
    is_other_text = is_text & ~column.get_mask(_NUMBER_LIKE_TEXT.fullmatch)
    if 2 * is_other_text.sum() >= len(is_text):
        return False
    is_text_rare = is_text.sum() < max(2, len(is_text) / 20)
    # Integers among many different texts are codes, such as ticket numbers.
    if not is_text_rare and len(np.unique(column.codes[is_other_text])) > 3 and not (numbers % 1).any():
        return False
    has_separators = any(re.search(r"\d[.,:]\d", text) for text in column.categories[:MAX_MIXED_CATEGORIES])
    return bool(is_text_rare or has_separators or len(column.categories) > MAX_MIXED_CATEGORIES)


def _get_date_sort_direction(column: CategoricalColumn) -> int:
    """Return 1 or -1 if the dates are sorted, with the day or with the month first; otherwise 0."""
    run_codes = column.codes[np.diff(column.codes, prepend=-1) != 0].tolist()
    if len(run_codes) != len(column.categories):
        return 0
    for is_day_first in True, False:
        for direction in 1, -1:
            keys: Iterator[Any] = (
                get_date_sort_key(column.categories[code], is_day_first) for code in run_codes[::direction]
            )
            if all(earlier <= later for earlier, later in pairwise(keys)):
                return direction
    return 0


def _iter_dependencies(table: RawTable, columns: list[ColumnSummary]) -> Iterator[tuple[int, frozenset[int]]]:
    """Yield each column that may name subjects, and the class columns that are constant within each subject."""
    class_indices = np.array([index for index, column in enumerate(columns) if column.can_be_classes], dtype=np.intp)
    for index, column in enumerate(columns if len(class_indices) else ()):
        repeat_count = column.value_count - column.distinct_count
        if column.distinct_count <= 6 or column.is_mostly_unique or column.missing_count:
            continue
        cells = table.cells[:, index]
        if column.is_numeric:
            # Integers name subjects only if each one's rows are adjacent.
            if not column.is_integer or np.count_nonzero(np.diff(cells)) + 1 != column.distinct_count:
                continue
        elif column.type == ColumnType.DATE:
            continue
        _, first_rows, codes = np.unique(cells, return_index=True, return_inverse=True)
        first_row_of = first_rows[codes]
        sampled_rows = np.flatnonzero(first_row_of != np.arange(len(cells)))[:_SAMPLE_SIZE]
        is_equal = (
            table.cells[np.ix_(sampled_rows, class_indices)]
            == table.cells[np.ix_(first_row_of[sampled_rows], class_indices)]
        )
        determined_indices = set()
        for other_index in class_indices[is_equal.all(axis=0)].tolist():
            other = columns[other_index]
            labels = table.cells[:, other_index]
            if column.distinct_count > 3 * other.distinct_count and np.array_equal(labels, labels[first_row_of]):
                match_probability = sum((count / other.value_count) ** 2 for _, count in other.top_values)
                if match_probability**repeat_count < _MAX_DEPENDENCY_P_VALUE:
                    determined_indices.add(other_index)
        if determined_indices:
            yield index, frozenset(determined_indices)
