"""Finding where the data starts in records that may have a title and a header above them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum, auto
from itertools import chain, islice, pairwise

from ...common import DataError, OptionReference, format_message, tr
from ...endgames import is_fen_like
from ..cells import (
    detect_decimal_mark,
    get_natural_sort_key,
    is_missing,
    is_symbol_unit,
    may_separate_thousands,
    normalize_text,
    parse_any_number,
    split_unit,
    truncate_text,
)
from ..column_names import LABEL_NAMES, get_name_key, make_column_names
from ..dataset import DatasetSchema
from ..limits import check_shape
from ..raw_table import NumberCell, RawTable, Record, build_table
from .base import FileContent
from .orange import OrangeHeader

#: Only this many first rows and columns are examined.
_SAMPLE_ROW_COUNT = 200
_SAMPLE_COLUMN_COUNT = 50
_TOTAL_ROW_NAMES = {"total", "totals", "grand total", "sum", "合计", "总计"}


class _HeaderEvidence(Enum):
    """How a cell of the first row compares with the column below it."""

    TEXT_ABOVE_NUMBERS = auto()
    UNSEEN_CATEGORY = auto()
    OUT_OF_RANGE_NUMBER = auto()
    TYPICAL_VALUE = auto()


def get_mode(values: Iterable[int]) -> int:
    """Return the most frequent value, the greater one in a tie, or 0 if there is none."""
    return max(((count, value) for value, count in Counter(values).items()), default=(0, 0))[1]


def build_table_below_header(
    records: Iterator[Record], content: FileContent, line_count: int = 0, has_semicolons: bool = False
) -> RawTable:
    """Build the table below any title and header. Raises DataError if the header or the decimal mark is ambiguous.

    `line_count` estimates the rows, to reject an oversized file early. Files with semicolons often group digits with
    points.
    """
    head = list(islice(records, _SAMPLE_ROW_COUNT))
    if not head:
        raise DataError(tr("The file has no rows of data."))
    if orange_header := OrangeHeader.find(head):
        head = [record for record in head if record[0] > orange_header.last_line]
        decimal = _choose_decimal_mark(head, orange_header.names, content, has_semicolons)
        return orange_header.build_table(chain(head, records), decimal)
    skipped_records = _pop_titles(head)
    column_count = get_mode(len(row) for _, row in head[1:] or head)
    check_shape(line_count, column_count - 1)
    has_header = content.options.header
    if has_header is None:
        has_header = _is_header(head, column_count, content.schema)
    header = [""] * column_count
    notes = [tr("There is no header: line {line} is the first row of data.").format(line=head[0][0])]
    if has_header:
        header_records = [head.pop(0)]
        evidence = set(_collect_evidence(head, column_count)) if len(head) > 2 else set()
        if evidence - {_HeaderEvidence.UNSEEN_CATEGORY} == {_HeaderEvidence.TEXT_ABOVE_NUMBERS}:
            header_records.append(head.pop(0))
        header_line, header = _merge_header_rows(header_records)
        skipped_records += [record for record in header_records if record[0] != header_line]
        header = _align_header(header, [row for _, row in head if len(row) == column_count], column_count)
        notes = [tr("Line {line} is the header.").format(line=header_line)]
    if skipped_records:
        template = tr("Skipped above the data: line {lines} (“{text}”).")
        lines = truncate_text(", ".join(str(line) for line, _ in skipped_records))
        notes.append(template.format(lines=lines, text=truncate_text(" ".join(skipped_records[0][1]))))
    decimal = _choose_decimal_mark(head, header, content, has_semicolons)
    if decimal == "comma":
        notes.append(tr("Numbers are read with a decimal comma."))
    return _drop_total_row(build_table(chain(head, records), header, decimal)).with_notes(notes)


def _merge_header_rows(header_records: list[Record]) -> tuple[int, list[str]]:
    """Return the line and the names of a header of one or two rows.

    Group names above the column names, and units below them, are fewer or repeat. They fill only the empty names.
    """
    line, names = max(header_records, key=lambda record: len(set(record[1]) - {""}))
    if len(header_records) > 1 and line == header_records[1][0]:
        upper_names = dict(enumerate(header_records[0][1]))
        names = [name or upper_names.get(index, "") for index, name in enumerate(names)]
    return line, names


def _drop_total_row(table: RawTable) -> RawTable:
    is_like_last = table.is_text[:, 0] & (table.cells[:, 0] == table.cells[-1, 0])
    if table.get_text(-1, 0).casefold().rstrip(":") not in _TOTAL_ROW_NAMES or is_like_last.sum() > 1 or len(table) < 3:
        return table
    note = tr("Line {line} holds totals, and is left out.").format(line=table.lines[-1])
    return table.select_rows(~is_like_last).with_notes([note])


def _choose_decimal_mark(
    head: list[Record], header: Sequence[str], content: FileContent, has_semicolons: bool
) -> str | None:
    """Return the mark of the options, of the text cells or of the training file. Raise DataError if it is ambiguous."""
    if content.options.decimal:
        return content.options.decimal
    names = make_column_names(header[:_SAMPLE_COLUMN_COUNT])
    cells = [
        (line, name, *split_unit(normalize_text(cell)))
        for line, row in head
        for name, cell in zip(names, row, strict=False)
        if not isinstance(cell, NumberCell)
    ]
    model_decimal = content.schema.layout.decimal if content.schema else None
    if decimal := detect_decimal_mark([text for _, _, text, _ in cells]) or model_decimal:
        return decimal
    short_integer_columns = {name for _, name, text, _ in cells if text.isdecimal() and len(text) <= 3}
    for line, name, text, unit in cells:
        is_currency = is_symbol_unit(unit) and "%" not in unit
        may_group_with_points = is_currency or (has_semicolons and name in short_integer_columns)
        if may_separate_thousands(text, ",") or (may_group_with_points and may_separate_thousands(text, ".")):
            template = tr("Line {line}: “{text}” in “{name}” may be a fraction or thousands: give {point} or {comma}.")
            marks = {mark: OptionReference("decimal", mark) for mark in ("point", "comma")}
            raise DataError(format_message(template, line=line, text=text, name=name, **marks))
    return None


def _pop_titles(head: list[Record]) -> list[Record]:
    """Remove and return the leading comments, and the lines of text that fill too few columns to be rows."""
    filled_count = get_mode(len(row) - row.count("") for _, row in head)
    column_count = get_mode(len(row) for _, row in head)
    titles = []
    while len(head) > 1:
        first_row = head[0][1]
        cells = [cell for cell in first_row if cell]
        is_comment = cells[0].startswith(("#", "%")) and not len(cells) == filled_count > 1
        is_short = 2 * len(cells) <= filled_count and (
            parse_any_number(cells[0]) is None
            or (len(first_row) < column_count and parse_any_number(cells[-1]) is None)
        )
        # A row that has lost values is no title, and must be reported.
        resembles_data = any(first_row[column_count - 1 :]) or any(row[0] == cells[0] for _, row in head[1:])
        if not is_comment and (not is_short or resembles_data):
            break
        titles.append(head.pop(0))
    return titles


def _align_header(names: list[str], rows: list[list[str]], column_count: int) -> list[str]:
    """Return a name, or "", for each column. A header that cannot be aligned is returned as it is, to be rejected."""
    if not any(any(row[len(names) :]) for row in rows) and not any(names[column_count:]):
        return (names + [""] * column_count)[:column_count]
    if len(names) != column_count - 1:
        return names
    # The unnamed column is R's row names or a label. Numbers at both ends may be a decimal comma's extra cell.
    first_cells = [row[0] for row in rows]
    is_counting = all(map(str.isdecimal, first_cells)) and first_cells == sorted(
        set(first_cells), key=get_natural_sort_key
    )
    if is_counting or all(parse_any_number(cell) is None for cell in first_cells):
        return ["", *names]
    return [*names, ""] if all(parse_any_number(row[-1]) is None for row in rows) and len(rows) > 10 else names


def _is_header(head: list[Record], column_count: int, schema: DatasetSchema | None) -> bool:
    """Return whether the first record holds column names, or raise DataError if the evidence is mixed."""
    line, first_row = head[0]
    cells = [normalize_text(cell).casefold() for cell in first_row if cell]
    numbers = [number for number in map(parse_any_number, cells) if number is not None]
    if any(map(is_fen_like, cells)):
        return False
    if "fen" in cells or _has_name_above_fens(head):
        return True
    if schema and (is_model_header := _is_header_for_model(cells, len(numbers), len(head), schema)) is not None:
        return is_model_header
    evidence = _collect_evidence(head, column_count)
    name_count = evidence[_HeaderEvidence.TEXT_ABOVE_NUMBERS]
    text_count = name_count + evidence[_HeaderEvidence.UNSEEN_CATEGORY]
    out_of_range_count = evidence[_HeaderEvidence.OUT_OF_RANGE_NUMBER]
    typical_count = evidence[_HeaderEvidence.TYPICAL_VALUE]
    if (text_count and not out_of_range_count and not typical_count) or (not numbers and name_count > typical_count):
        return True
    if text_count and LABEL_NAMES[0].intersection(cells):
        return True
    # pandas names unnamed columns 0, 1, 2 …, and spectra have evenly spaced wavelengths.
    steps = {round(second - first, 6) for first, second in pairwise(numbers)}
    is_counting = steps == {1} and numbers[0] in (0, 1)
    if text_count and len(numbers) > 3 and len(steps) == 1 and steps != {0}:
        return True
    unseen_count = sum(
        all(row[index : index + 1] != [cell] for _, row in head[1:])
        for index, cell in enumerate(first_row[:_SAMPLE_COLUMN_COUNT])
    )
    is_numeric_row = len(numbers) == len(cells)
    is_pandas_header = numbers[:1] == [0] and (
        not first_row[0] or (len(head) > 10 and is_numeric_row and len(cells) > 2 and unseen_count > 1)
    )
    if is_counting and (name_count or is_pandas_header or (out_of_range_count and (text_count or not first_row[0]))):
        return True
    is_out_of_range = out_of_range_count > 2 and not typical_count and len(head) > 10
    is_only_counting = is_counting and is_numeric_row and len(cells) > (2 if out_of_range_count else 3)
    # A few rows of texts that never repeat give no evidence.
    is_only_text = not (evidence or schema) and len(head) > 2 and len(cells) > 1 and "".join(cells).isalpha()
    if name_count or text_count > typical_count or is_out_of_range or is_only_counting or is_only_text:
        template = tr("Line {line} (“{text}”) may be a header or a row of data: give {yes} or {no}.")
        answers = {"yes": OptionReference("header", True), "no": OptionReference("header", False)}
        raise DataError(format_message(template, line=line, text=truncate_text(",".join(first_row)), **answers))
    return False


def _is_header_for_model(cells: list[str], number_count: int, row_count: int, schema: DatasetSchema) -> bool | None:
    """Decide from a model's column names and categories, or return None. `cells` are case-folded."""
    layout = schema.layout
    cell_keys = set(map(get_name_key, cells))
    name_keys = list(map(get_name_key, layout.names))
    has_only_model_names = len(cell_keys.intersection(name_keys)) == len(cells)
    has_all_features = cell_keys.issuperset(name_keys[index] for index in layout.feature_indices)
    if layout.has_header and (has_only_model_names or has_all_features):
        return True
    known_values = {text.casefold() for text in (*schema.classes, *schema.encoder.get_categories(), "true", "false")}
    texts = [cell for cell in cells if parse_any_number(split_unit(cell)[0]) is None]
    unknown_count = sum(not (text in known_values or is_missing(text)) for text in texts)
    if number_count < len(cells) and not unknown_count:
        return False
    return True if unknown_count == len(cells) and row_count > 1 and not schema.encoder.endgame else None


def _has_name_above_fens(head: list[Record]) -> bool:
    """A cell with a slash above a FEN is more likely a mistyped FEN than a name."""
    if len(head) < 2:
        return False
    return any(is_fen_like(cell) and "/" not in name for name, cell in zip(head[0][1], head[1][1], strict=False))


def _collect_evidence(head: list[Record], column_count: int) -> Counter[_HeaderEvidence]:
    """Compare the first record with the rest, in the sampled columns and the last one."""
    rows = [row for _, row in head[1:] if len(row) == column_count]
    first_row = _align_header(head[0][1], rows, column_count)
    last_index = min(column_count, len(first_row)) - 1
    evidence = (
        _compare_with_column(
            normalize_text(first_row[index]), Counter(normalize_text(row[index]) for row in rows if row[index])
        )
        for index in {*range(min(last_index, _SAMPLE_COLUMN_COUNT)), last_index}
    )
    return Counter(filter(None, evidence))


def _compare_with_column(cell: str, value_counts: Counter[str]) -> _HeaderEvidence | None:
    if is_missing(cell) or not value_counts:
        return None
    if cell in value_counts:
        return _HeaderEvidence.TYPICAL_VALUE
    numbers = [number for number in map(parse_any_number, value_counts.elements()) if number is not None]
    if 2 * len(numbers) <= value_counts.total():
        return _HeaderEvidence.UNSEEN_CATEGORY if 2 * len(value_counts) <= value_counts.total() else None
    number = parse_any_number(cell)
    if number is None:
        return _HeaderEvidence.TEXT_ABOVE_NUMBERS
    return (
        _HeaderEvidence.TYPICAL_VALUE if min(numbers) <= number <= max(numbers) else _HeaderEvidence.OUT_OF_RANGE_NUMBER
    )
