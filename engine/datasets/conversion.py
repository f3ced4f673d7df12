"""Converting the columns of a RawTable, whose roles are known, to features, labels and subject ids."""

import re
from collections import Counter
from collections.abc import Sequence
from hashlib import blake2b

import numpy as np

from ..common import BoolArray, DataError, FloatArray, IntArray, Message, OptionReference, format_message, tr
from .cells import get_natural_sort_key, get_spelling_key, is_missing, parse_number, split_unit, truncate_text
from .column_names import format_column_reference
from .encoders import MISSING_CATEGORY, Column, TableEncoder
from .inference.label import ONE_CLASS_OPTION
from .inference.summary import MAX_MIXED_CATEGORIES, TableSummary
from .limits import MAX_CATEGORIES, MAX_CLASSES, MAX_MAGNITUDE, check_shape
from .raw_table import MAX_EXACT_INTEGER, CategoricalColumn, RawTable

_POSITIVE_CLASS_NAMES = {"draw", "yes", "y", "true", "t", "positive", "pos", "+", "是"}
_BOOLEAN_VALUES = {"false": 0.0, "true": 1.0}


def build_columns(
    table: RawTable, summary: TableSummary, feature_indices: Sequence[int]
) -> tuple[tuple[Column, ...], list[Message]]:
    """Return a Column for each feature, with notes. `table` holds the summarized rows, or those that are kept."""
    columns = []
    notes: list[Message] = []
    for index in feature_indices:
        column_summary = summary.columns[index]
        name = column_summary.name
        if column_summary.is_malformed:
            template = tr(
                "Line {line}: “{text}” in “{name}” is not a plain number: mend it, or give {ignore} or {categorical}."
            )
            _check_cells(table, index, table.is_text[:, index] & ~table.get_missing_mask(index), template)
        if column_summary.is_numeric:
            columns.append(Column(name, unit=column_summary.unit))
            if column_summary.unit:
                notes.append(tr("“{name}” is read as numbers, in {unit}.").format(name=name, unit=column_summary.unit))
            continue
        missing_mask = table.get_missing_mask(index)
        categories = list(column_summary.categories)
        if not categories or len(table) < summary.row_count:
            values = table.get_categories(index).select_rows(~missing_mask)
            categories = (values if table.metadata.keeps_spelling(index) else values.merge_spellings()[0]).categories
        if len(categories) > MAX_CATEGORIES:
            template = tr("“{name}” has {count:,} categories, and the limit is {limit:,}: leave it out with {ignore}.")
            ignore = OptionReference("ignore", format_column_reference(index))
            raise DataError(
                format_message(template, ignore=ignore, name=name, count=len(categories), limit=MAX_CATEGORIES)
            )
        categories = sorted(categories, key=get_natural_sort_key) + ([MISSING_CATEGORY] if missing_mask.any() else [])
        columns.append(Column(name, tuple(categories)))
        template = tr("“{name}” holds categories ({count}): {values}")
        notes += column_summary.spelling_notes[:MAX_MIXED_CATEGORIES]
        notes.append(template.format(name=name, count=len(categories), values=truncate_text(", ".join(categories))))
    return tuple(columns), notes


def convert_features(
    table: RawTable, indices: Sequence[int], encoder: TableEncoder
) -> tuple[FloatArray, list[Message]]:
    """Return the columns at `indices` as the values of `encoder`, with notes on missing values and new categories."""
    check_shape(len(table), sum(len(column.categories) or 1 for column in encoder.columns))
    pending = [
        (position, index, column)
        for position, (index, column) in enumerate(zip(indices, encoder.columns, strict=True))
        if column.categories or column.unit or table.has_text_cells[index]
    ]
    # A contiguous range of numeric columns needs no copy, which halves the memory of a large file.
    is_view = not pending and list(indices) == list(range(indices[0], indices[-1] + 1))
    values = table.cells[:, indices[0] : indices[-1] + 1] if is_view else table.cells.take(indices, axis=1)
    notes: list[Message] = []
    missing_counts: Counter[bool] = Counter()
    for position, index, column in pending:
        if column.categories:
            codes, missing_mask = _match_categories(table, index, column.categories)
            is_unknown = (codes < 0) & ~missing_mask
            if is_unknown.any():
                template = tr("“{name}” has categories that training never saw, such as “{text}”: they match none.")
                text = truncate_text(table.get_text(int(is_unknown.argmax()), index))
                notes.append(template.format(name=table.names[index], text=text))
            missing_code = column.categories.index(MISSING_CATEGORY) if MISSING_CATEGORY in column.categories else -1
            values[:, position] = np.where(missing_mask, missing_code if encoder.missing == "fill" else np.nan, codes)
        else:
            values[:, position] = convert_numbers(table, index, column.unit, column.fill_value)
            missing_mask = np.isnan(values[:, position])
        if encoder.missing == "refuse":
            _check_cells(table, index, missing_mask, tr("Line {line} has a missing value (“{text}”) in “{name}”."))
        missing_counts[bool(column.categories)] += int(missing_mask.sum())
    is_too_large = np.fmax(np.fmax.reduce(values), -np.fmin.reduce(values)) > MAX_MAGNITUDE
    if is_too_large.any():
        position = int(is_too_large.argmax())
        _check_magnitude(table, indices[position], values[:, position])
    for is_categorical, count in missing_counts.items() if encoder.missing == "fill" else ():
        if count and is_categorical:
            notes.append(
                tr("Missing categories ({count:,} in all) count as a category of their own.").format(count=count)
            )
        elif count:
            template = tr("Missing numbers ({count:,} in all) are filled with the training rows' median.")
            notes.append(template.format(count=count))
    return values, notes


def convert_complete_numbers(table: RawTable, indices: Sequence[int]) -> FloatArray:
    """Return the columns at `indices`, or raise DataError unless every cell is a number."""
    return convert_features(table, indices, TableEncoder((Column(""),) * len(indices), "refuse"))[0]


def convert_numbers(table: RawTable, column_index: int, unit: str = "", typical_value: float = 0.0) -> FloatArray:
    """Return a column as numbers, with NaN for a missing value. Raises DataError for text other than `unit`.

    `typical_value` is the training rows' median, by which a workbook's percentages are recognized as fractions.
    """
    is_text = table.is_text[:, column_index]
    numbers = np.where(is_text, np.nan, table.cells[:, column_index])
    may_be_fractions = unit == "%" and table.metadata.stores_percent_as_fraction and not is_text.all()
    if may_be_fractions and np.median(abs(numbers[~is_text])) < abs(typical_value) / 10:
        template = tr("“{name}” was trained in percent, and a workbook stores 11% as 0.11: save the sheet as CSV.")
        raise DataError(template.format(name=table.names[column_index]))
    needs_parsing = is_text & ~table.get_missing_mask(column_index, is_declared=False)
    text_indices, codes = np.unique(table.cells[needs_parsing, column_index], return_inverse=True)
    parsed = []
    for text_index in text_indices.tolist():
        text = table.texts[int(text_index)]
        number_text, cell_unit = split_unit(text)
        number = parse_number(number_text, table.metadata.decimal) if cell_unit == unit else None
        parsed.append(_BOOLEAN_VALUES.get(text.casefold(), np.nan) if number is None else number)
    numbers[needs_parsing] = np.array(parsed, dtype=np.float64)[codes]
    template = tr("Line {line}: “{text}” in “{name}” is not a number.")
    if unit:
        template = tr("Line {line}: “{text}” in “{name}” is not a number in {unit}.")
    _check_cells(table, column_index, needs_parsing & np.isnan(numbers), template, unit=unit)
    _check_magnitude(table, column_index, numbers)
    return numbers


def convert_labels(table: RawTable, column_index: int) -> tuple[CategoricalColumn, list[Message]]:
    """Return a column of class labels, with "" for a missing one, and notes. Declared labels are not merged."""
    column = table.get_categories(column_index)
    if table.metadata.is_declared_text(column_index):
        column = column.rename_categories(["" if is_missing(text, True) else text for text in column.categories])
        if table.metadata.keeps_spelling(column_index):
            return column, []
        column, spelling_notes = column.merge_spellings()
        return column, [*spelling_notes]
    notes: list[Message] = []
    is_na_a_class = False
    other_texts = [text for text in column.categories if not is_missing(text)]
    if "NA" in column.categories and all(parse_number(text) is None for text in other_texts):
        # R writes NA for a missing value. Among codes such as EU, or as frequent as the other classes, it is a class.
        na_count = int(column.count_rows()[column.categories.index("NA")])
        is_among_codes = all(re.fullmatch("[A-Z]{2,4}", text) for text in other_texts)
        is_na_a_class = is_among_codes or 2 * na_count * len(column.categories) >= len(table)
        if is_na_a_class:
            template = tr("“NA” is read as a class; empty those cells if they are missing values.")
        else:
            template = tr("“NA” is read as no label; if it is a class, give {option}.")
        notes.append(
            format_message(template, option=OptionReference("categorical", format_column_reference(column_index)))
        )
    column = column.rename_categories(["" if is_missing(text, is_na_a_class) else text for text in column.categories])
    column, spelling_notes = column.merge_spellings()
    return column, [*notes, *spelling_notes]


def order_classes(labels: CategoricalColumn, label_name: str) -> tuple[str, ...]:
    """Return the classes in the order of `DatasetSchema.classes`. Raises DataError for one class, or too many."""
    classes = sorted(labels.categories, key=get_natural_sort_key)
    option = OptionReference("label_column")
    if len(labels.codes) == 1:
        raise DataError(tr("There is only one row, and training needs rows of at least two classes."))
    if len(classes) == 1:
        template = tr(
            "Every row has the class “{label}” in “{name}”, and training needs at least two classes: "
            "add rows, choose another column with {option}, or look for outliers with {one_class}."
        )
        label = truncate_text(classes[0])
        raise DataError(
            format_message(template, option=option, one_class=ONE_CLASS_OPTION, label=label, name=label_name)
        )
    if len(classes) > MAX_CLASSES:
        template = tr("“{name}” has {count:,} classes, and the limit is {limit}: is {option} right?")
        raise DataError(format_message(template, option=option, name=label_name, count=len(classes), limit=MAX_CLASSES))
    if len(classes) == 2 and None not in map(parse_number, classes):
        classes.reverse()
    elif len(classes) == 2:
        counts = dict(zip(labels.categories, labels.count_rows().tolist(), strict=True))
        classes.sort(key=lambda label: (label.casefold() not in _POSITIVE_CLASS_NAMES, counts[label]))
    return tuple(classes)


def describe_unlabelled_rows(has_label: BoolArray, lines: IntArray, missing: str) -> list[Message]:
    """Return a note on the rows that are left out for having no label. Raises DataError if `missing` is "refuse"."""
    if not has_label.any():
        template = tr("No row has a label, so the rows can only be predicted, or searched for outliers with {option}.")
        raise DataError(format_message(template, option=ONE_CLASS_OPTION))
    if has_label.all():
        return []
    if missing == "refuse":
        raise DataError(
            tr("Line {line} has no label: fill it in or remove the row.").format(line=lines[has_label.argmin()])
        )
    return [tr("Rows with no label are left out: {count:,}.").format(count=(~has_label).sum())]


def convert_subject_ids(table: RawTable, column_index: int, is_required: bool) -> IntArray:
    """Return a hash of each row's subject, the same in every file. A missing one is -1, or an error if required."""
    missing_mask = table.get_missing_mask(column_index, is_declared=True)
    if is_required:
        _check_cells(
            table, column_index, missing_mask, tr("Line {line} has no value in “{name}”, so its group is unknown.")
        )
    column = table.get_categories(column_index)
    # A subject such as 007 or Ann may be written 7 or ANN in another file.
    keys = (get_spelling_key(_format_as_read(category)) for category in column.categories)
    hashes = [int.from_bytes(blake2b(key.encode(errors="replace"), digest_size=7).digest()) for key in keys]
    return np.where(missing_mask, -1, column.map_categories(hashes))


def _match_categories(table: RawTable, column_index: int, categories: Sequence[str]) -> tuple[IntArray, BoolArray]:
    """Return each row's index in `categories` or -1, and the missing mask. A marker such as NA may be a category."""
    codes = match_column(table, column_index, categories)
    is_missing_marker = table.get_missing_mask(column_index, is_declared=False)
    return codes, is_missing_marker & ((codes < 0) | table.get_missing_mask(column_index, is_declared=True))


def match_column(table: RawTable, column_index: int, names: Sequence[str]) -> IntArray:
    """Return each row's index in `names`, or -1. A cell's source text takes priority, which tells 01 from 1."""
    codes = table.get_categories(column_index).match_names(names)
    if table.is_text[:, column_index].all() or all(name == _format_as_read(name) for name in names):
        return codes
    source = table.get_source_categories(column_index)
    index_by_name = {name: index for index, name in enumerate(names)}
    exact_codes = source.map_categories([index_by_name.get(text, -1) for text in source.categories])
    return np.where(exact_codes >= 0, exact_codes, codes)


def _format_as_read(name: str) -> str:
    """Return the category that `RawTable.get_categories` gives an undeclared cell with this text."""
    number = parse_number(name)
    return name if number is None or number % 1 or abs(number) > MAX_EXACT_INTEGER else str(int(number))


def _check_magnitude(table: RawTable, column_index: int, numbers: FloatArray) -> None:
    template = tr("Line {line}: {text} in “{name}” is too large to compute with.")
    _check_cells(table, column_index, abs(numbers) > MAX_MAGNITUDE, template)


def _check_cells(table: RawTable, column_index: int, is_invalid: BoolArray, template: str, **fields: str) -> None:
    """Raise DataError if any cell is invalid, filling `template` with the first one's line, text and column."""
    if not is_invalid.any():
        return
    row_index = int(is_invalid.argmax())
    message = format_message(
        template,
        line=table.lines[row_index],
        text=truncate_text(table.get_text(row_index, column_index)),
        name=table.names[column_index],
        ignore=OptionReference("ignore", format_column_reference(column_index)),
        categorical=OptionReference("categorical", format_column_reference(column_index)),
        **fields,
    )
    raise DataError(message)
