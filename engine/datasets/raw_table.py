"""The table that every reader returns: its cells, and what the format declares about them."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cached_property
from itertools import compress, islice
from typing import Any

import numpy as np

from ..common import BoolArray, DataError, FloatArray, IntArray, Matrix, Message, tr
from .cells import (
    format_canonical_number,
    get_spelling_key,
    get_value_key,
    is_missing,
    normalize_text,
    parse_number,
    truncate_text,
)
from .column_names import find_column, get_default_column_name, make_column_names
from .limits import check_shape

#: A row's line number in its file, counted from 1, and the source text of its cells.
type Record = tuple[int, list[str]]

#: Rows are parsed in batches of this many cells, which bounds the strings held and lets other threads run.
_BATCH_CELL_COUNT = 4_000
#: Joins the source text of a column's cells. Decoding removes it from the input.
_CELL_SEPARATOR = "\0"
#: Once one of these markers has occurred, it no longer keeps a numeric column off the fast path.
_COMMON_MISSING_MARKERS = dict.fromkeys(("", "?", "NA", "N/A", "null"), "nan")
MAX_EXACT_INTEGER = 2**53 - 1


class ColumnType(Enum):
    """A column's type, as declared by its format or inferred from its cells."""

    NUMERIC = auto()
    #: Numeric as a feature, and the classes False and True as a label.
    BOOLEAN = auto()
    CATEGORICAL = auto()
    #: As a declaration, text that is never parsed as numbers. In a summary, text that repeats too little to encode.
    STRING = auto()
    DATE = auto()


class NumberCell(str):
    """A cell that its format stores as a number. It has a decimal point, whatever mark the text cells use."""


@dataclass(frozen=True, eq=False)
class CategoricalColumn:
    """A column of text, in which row `i` holds `categories[codes[i]]`."""

    categories: list[str]
    codes: IntArray

    @classmethod
    def from_texts(cls, texts: Sequence[str]) -> CategoricalColumn:
        """Encode `texts`, with the categories in order of first occurrence."""
        code_by_text = {text: code for code, text in enumerate(dict.fromkeys(texts))}
        return cls(list(code_by_text), np.fromiter(map(code_by_text.__getitem__, texts), np.intp, len(texts)))

    def __getitem__(self, row_index: int) -> str:
        return self.categories[int(self.codes[row_index])]

    def map_categories(self, values: Sequence[int]) -> IntArray:
        """Return each row's value, given one value for each category."""
        return np.array(values, dtype=np.int64)[self.codes]

    def get_mask(self, predicate: Callable[[str], object] = bool) -> BoolArray:
        """Mark the rows whose text satisfies `predicate`; by default those that are not empty."""
        return np.asarray(self.map_categories([bool(predicate(category)) for category in self.categories]), dtype=bool)

    def match_names(self, names: Sequence[str]) -> IntArray:
        """Return each row's index in `names`, or -1. Another spelling matches if it fits exactly one name."""
        indices = [-1] * len(self.categories)
        for get_key in get_value_key, get_spelling_key, str:
            keys = list(map(get_key, names))
            key_counts = Counter(keys)
            index_by_key = {key: index for index, key in enumerate(keys) if key_counts[key] == 1}
            pairs = zip(self.categories, indices, strict=True)
            indices = [index_by_key.get(get_key(category), previous_index) for category, previous_index in pairs]
        return self.map_categories(indices)

    def rename_categories(self, names: Sequence[str]) -> CategoricalColumn:
        """Give category `i` the name `names[i]`. Categories that get the same name are merged."""
        renamed = CategoricalColumn.from_texts(names)
        return CategoricalColumn(renamed.categories, renamed.codes[self.codes])

    def merge_spellings(self) -> tuple[CategoricalColumn, list[str]]:
        """Replace each text by its most frequent spelling. Also return a note for each replaced spelling."""
        name_by_key: dict[str, str] = {}
        keys = list(map(get_spelling_key, self.categories))
        for code in np.argsort(-self.count_rows(), kind="stable").tolist():
            name_by_key.setdefault(keys[code], self.categories[code])
        names = [name_by_key[key] for key in keys]
        template = tr("“{text}” is read as “{word}”.")
        replaced = sorted(pair for pair in zip(self.categories, names, strict=True) if pair[0] != pair[1])
        notes = [template.format(text=truncate_text(text), word=truncate_text(name)) for text, name in replaced]
        return self.rename_categories(names), notes

    def count_rows(self) -> IntArray:
        """Return the number of rows of each category."""
        return np.bincount(self.codes, minlength=len(self.categories))

    def select_rows(self, mask: BoolArray) -> CategoricalColumn:
        """Keep the rows in `mask`, and the categories that they have."""
        present_codes, codes = np.unique(self.codes[mask], return_inverse=True)
        return CategoricalColumn([self.categories[code] for code in present_codes.tolist()], codes)

    def to_list(self) -> list[str]:
        """Return each row's category."""
        return [self.categories[code] for code in self.codes.tolist()]


@dataclass(frozen=True)
class TableMetadata:
    """What a format declares about a table, and how the reader decoded it. Later steps never override it."""

    #: One for each column, all different.
    names: tuple[str, ...]
    #: Whether `names` are the table's own.
    has_header: bool = False
    #: The types that the format or the `categorical` option declares, by column index.
    declared_types: Mapping[int, ColumnType] = field(default_factory=dict)
    #: The columns that the format marks as labels, and those that it marks as no features.
    label_indices: tuple[int, ...] = ()
    excluded_indices: frozenset[int] = frozenset()
    #: In LIBSVM's format, the index of the first feature: 0 or 1.
    first_index: int | None = None
    #: "point" or "comma", if the text shows it or an option gives it.
    decimal: str | None = None
    #: Whether declared strings may have been typed by hand, so that Yes and yes are one category, as in CSV.
    has_spelling_variants: bool = False
    #: The file's text encoding, if it was given or is not Unicode.
    encoding: str | None = None
    #: Whether the file stores a column for each sample.
    is_transposed: bool = False
    #: Whether a cell that displays 11% is stored as 0.11, as in a workbook.
    stores_percent_as_fraction: bool = False

    @property
    def is_libsvm(self) -> bool:
        """Whether the table was read from LIBSVM's format."""
        return self.first_index is not None

    @property
    def has_index_column(self) -> bool:
        """Whether the header leaves the first column unnamed, as pandas and R do for the row index."""
        return self.has_header and self.names[0] == get_default_column_name(0)

    def is_declared_text(self, column_index: int) -> bool:
        """Return whether the column's values are text by declaration, even those that look like numbers."""
        return self.declared_types.get(column_index, ColumnType.NUMERIC) != ColumnType.NUMERIC

    def keeps_spelling(self, column_index: int) -> bool:
        """Return whether spellings such as Yes and yes stay separate categories in the column."""
        is_typed_string = self.has_spelling_variants and self.declared_types.get(column_index) == ColumnType.STRING
        return self.is_declared_text(column_index) and not is_typed_string

    def find_column(self, reference: str) -> int:
        """Return the index of the column that `reference` names or numbers. Raises DataError."""
        return find_column(self.names, reference)

    def find_columns(self, references: Iterable[str]) -> set[int]:
        """Return the indices of the columns in `references`. Raises DataError."""
        return set(map(self.find_column, references))


@dataclass(frozen=True, eq=False)
class RawTable:
    """Cells that have been split and parsed, but have no roles yet."""

    metadata: TableMetadata
    #: Shape (rows, columns): a number or, where `is_text` is set, an index in `texts`.
    cells: FloatArray
    is_text: BoolArray
    texts: list[str]
    #: Each row's line number in its file.
    lines: IntArray
    #: Returns a column's cells as they were written, which tells 007 from 7.
    read_source_texts: Callable[[int], list[str]]
    notes: tuple[Message, ...] = ()
    #: The features, if they are held as one matrix. The only column of `cells` is then the label.
    matrix: Matrix | None = None

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def names(self) -> tuple[str, ...]:
        """The column names."""
        return self.metadata.names

    @cached_property
    def has_text_cells(self) -> BoolArray:
        """For each column, whether any cell is not a number. Missing values count."""
        return np.asarray(self.is_text.any(axis=0))

    def get_text(self, row_index: int, column_index: int) -> str:
        """Return one cell as text, with a number in its canonical format."""
        cell = float(self.cells[row_index, column_index])
        return self.texts[int(cell)] if self.is_text[row_index, column_index] else format_canonical_number(cell)

    def get_source_texts(self, column_index: int) -> list[str]:
        """Return each cell of a column as the file spells it."""
        return self.get_source_categories(column_index).to_list()

    def get_source_categories(self, column_index: int) -> CategoricalColumn:
        """Return a column as it was written, without padding."""
        column = CategoricalColumn.from_texts(self.read_source_texts(column_index))
        return column.rename_categories(list(map(normalize_text, column.categories)))

    def get_categories(self, column_index: int) -> CategoricalColumn:
        """Return a column as text. Unless it is declared as text, +1, 01 and 1.0 are one category."""
        cells = self.cells[:, column_index]
        is_text = self.is_text[:, column_index]
        numbers = np.unique(cells[~is_text])
        if len(numbers) and self.metadata.is_declared_text(column_index):
            return self.get_source_categories(column_index)
        # 1.1 and 1.10 may be two codes, and so may two long integers that round to the same float.
        if (numbers % 1).any() or (abs(numbers) > MAX_EXACT_INTEGER).any():
            is_integer = ~is_text & (cells % 1 == 0) & (abs(cells) <= MAX_EXACT_INTEGER)
            texts = self.get_source_texts(column_index)
            for row_index in np.flatnonzero(is_integer).tolist():
                texts[row_index] = format_canonical_number(float(cells[row_index]))
            return CategoricalColumn.from_texts(texts)
        text_indices = np.unique(cells[is_text])
        codes = numbers.searchsorted(cells)
        if len(text_indices):
            codes = np.where(is_text, len(numbers) + text_indices.searchsorted(cells), codes)
        categories = list(map(format_canonical_number, numbers.tolist()))
        return CategoricalColumn(categories + [self.texts[int(index)] for index in text_indices.tolist()], codes)

    def get_missing_mask(self, column_index: int, is_declared: bool | None = None) -> BoolArray:
        """Mark the rows that have no value. `is_declared` is as in `is_missing`, and by default the column's own."""
        if not self.has_text_cells[column_index]:
            return np.zeros(len(self), dtype=bool)
        if is_declared is None:
            is_declared = self.metadata.is_declared_text(column_index)
        text_indices = [index for index in self._missing_text_indices if is_missing(self.texts[index], is_declared)]
        return np.asarray(self.is_text[:, column_index] & np.isin(self.cells[:, column_index], text_indices))

    def has_text_values(self, column_index: int) -> bool:
        """Return whether the column has text other than missing values."""
        if not self.has_text_cells[column_index]:
            return False
        return bool((self.is_text[:, column_index] & ~self.get_missing_mask(column_index)).any())

    def count_used_columns(self) -> int:
        """Count the columns without the empty ones at the end, which a delimiter after each row creates."""
        for column_index in range(len(self.names) - 1, 0, -1):
            is_named = self.names[column_index] != get_default_column_name(column_index)
            if is_named or self.get_text(0, column_index) or any(self.read_source_texts(column_index)):
                return column_index + 1
        return 1

    def select_rows(self, mask: BoolArray) -> RawTable:
        return replace(
            self,
            cells=self.cells[mask],
            is_text=self.is_text[mask],
            lines=self.lines[mask],
            read_source_texts=lambda column_index: list(compress(self.read_source_texts(column_index), mask)),
            matrix=None if self.matrix is None else self.matrix[np.flatnonzero(mask)],
        )

    def with_metadata(self, **changes: Any) -> RawTable:
        """Return a copy with the given metadata fields replaced."""
        return replace(self, metadata=replace(self.metadata, **changes))

    def with_notes(self, notes: Sequence[Message]) -> RawTable:
        """Put `notes` before the table's own."""
        return replace(self, notes=(*notes, *self.notes))

    @cached_property
    def _missing_text_indices(self) -> list[int]:
        return [index for index, text in enumerate(self.texts) if is_missing(text)]


def build_table(records: Iterator[Record], header: Sequence[str], decimal: str | None = None) -> RawTable:
    """Parse `records`, each of which must have a cell for each name in `header`. Raises DataError."""
    column_count = len(header)
    check_shape(0, column_count - 1)
    index_by_text: dict[str, int] = {}
    cell_batches = []
    is_text_batches = []
    line_batches = []
    source_batches: list[list[str]] = [[] for _ in header]
    row_count = 0
    while batch := list(islice(records, max(64, _BATCH_CELL_COUNT // max(column_count, 1)))):
        row_count += len(batch)
        check_shape(row_count, column_count - 1)
        lines, rows = zip(*batch, strict=True)
        if set(map(len, rows)) != {column_count}:
            rows = tuple(_trim_row(line, row, column_count) for line, row in batch)
        cells = np.empty((len(rows), column_count))
        is_text = np.empty(cells.shape, dtype=bool)
        for column_index, column in enumerate(zip(*rows, strict=True)):
            cells[:, column_index], is_text[:, column_index] = parse_cells(column, index_by_text, decimal)
            source_batches[column_index].append(_CELL_SEPARATOR.join(column))
        cell_batches.append(cells)
        is_text_batches.append(is_text)
        line_batches.append(np.array(lines))
    if not row_count:
        raise DataError(tr("The file has no rows of data."))
    return RawTable(
        metadata=TableMetadata(make_column_names(header), has_header=any(header), decimal=decimal),
        cells=np.vstack(cell_batches),
        is_text=np.vstack(is_text_batches),
        texts=list(index_by_text),
        lines=np.hstack(line_batches),
        read_source_texts=lambda index: _CELL_SEPARATOR.join(source_batches[index]).split(_CELL_SEPARATOR),
    )


def parse_cells(
    column: Sequence[str], index_by_text: dict[str, int], decimal: str | None = None
) -> tuple[FloatArray, BoolArray]:
    """Return the `cells` and `is_text` of one column of a RawTable. New texts are added to `index_by_text`."""
    has_decimal_comma = decimal == "comma"
    if has_decimal_comma and NumberCell in set(map(type, column)):
        column = [cell.replace(".", ",") if isinstance(cell, NumberCell) else cell for cell in column]
    joined_column = "".join(column)
    # float() is much faster than `parse_number`, and agrees with it under these conditions.
    if "_" not in joined_column and not (has_decimal_comma and "." in joined_column):
        texts: Iterable[str] = [cell.replace(",", ".") for cell in column] if has_decimal_comma else column
        if any(marker in index_by_text for marker in _COMMON_MISSING_MARKERS):
            texts = map(_COMMON_MISSING_MARKERS.get, texts, texts, strict=True)
        with suppress(ValueError):
            cells = np.fromiter(map(float, texts), np.float64)
            is_text = ~np.isfinite(cells)
            markers = (normalize_text(column[row_index]) for row_index in np.flatnonzero(is_text).tolist())
            cells[is_text] = [index_by_text.setdefault(marker, len(index_by_text)) for marker in markers]
            return cells, is_text
    encoded = CategoricalColumn.from_texts(column)
    parsed = []
    for text in map(normalize_text, encoded.categories):
        number = parse_number(text, decimal)
        parsed.append((index_by_text.setdefault(text, len(index_by_text)), True) if number is None else (number, False))
    rows = np.array(parsed, dtype=np.float64)[encoded.codes]
    return rows[:, 0], rows[:, 1] > 0


def _trim_row(line: int, row: list[str], column_count: int) -> list[str]:
    """Drop empty cells after the last column, or raise DataError if the row has another length."""
    if len(row) < column_count or any(map(normalize_text, row[column_count:])):
        template = tr("Line {line} has {count} values where {width} are expected: “{text}”.")
        raise DataError(
            template.format(line=line, count=len(row), width=column_count, text=truncate_text(",".join(row)))
        )
    return row[:column_count]
