"""The roles of the columns other than the label: features, row identifiers, the subject and the time order."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from ...common import DataError, Message, OptionReference, format_message, tr
from ..column_names import (
    format_column_reference,
    get_default_column_name,
    is_counter_name,
    is_id_name,
    is_subject_name,
    is_year_name,
)
from ..options import ReadOptions
from ..raw_table import ColumnType, TableMetadata
from .summary import ColumnSummary, TableSummary

#: In a table with no header, a first column of mostly unique integers with this median or more identifies the rows.
_MIN_ID_MEDIAN = 100_000
#: So does a first column of at least this many strictly increasing integers, unless its name is a measurement's.
_MIN_INCREASING_IDS = 20
#: An unnamed column in a table with a header holds remarks if this fraction of it is empty.
_MIN_REMARK_EMPTY_FRACTION = 0.9
#: Fewer distinct values are categories: under a subject's name, and under a name such as store_id.
_MIN_NAMED_SUBJECTS = 3
_MIN_OTHER_SUBJECTS = 5
_MIN_DISTINCT_DATES = 3
_MIN_DISTINCT_YEARS = 10


@dataclass(frozen=True)
class ColumnSelection:
    """The column indices of a table, grouped by what they can be used for."""

    #: The columns that can be features or the label.
    usable_indices: list[int]
    #: The columns that identify the rows, or hold names or dates.
    id_indices: list[int]
    notes: list[Message]


def get_declared_label(metadata: TableMetadata, options: ReadOptions) -> int | None:
    """Return the label column that the options or the format fix, if any. Raises DataError for conflicting options."""
    if options.unlabelled and options.label_column is not None:
        template = tr("{label} and {unlabelled} contradict each other: give one of them.")
        raise DataError(
            format_message(template, label=OptionReference("label_column"), unlabelled=OptionReference("unlabelled"))
        )
    label_index = metadata.label_indices[0] if len(metadata.label_indices) == 1 else None
    if options.label_column is not None:
        label_index = metadata.find_column(options.label_column)
    if metadata.is_libsvm:
        is_option_used = {
            "ignore": bool(options.ignore),
            "keep": bool(options.keep),
            "group": options.group is not None,
            "label_column": bool(label_index),
            "categorical": any(metadata.find_columns(options.categorical)),
        }
        if names := [name for name, is_used in is_option_used.items() if is_used]:
            raise DataError(
                format_message(tr("LIBSVM's format has no columns for {option}."), option=OptionReference(names[0]))
            )
    if label_index is not None and label_index in metadata.find_columns(options.get_excluded_columns()):
        raise DataError(tr("The label, “{name}”, cannot be left out.").format(name=metadata.names[label_index]))
    return label_index


def select_columns(summary: TableSummary, options: ReadOptions) -> ColumnSelection:
    """Leave out the columns that the options or the format exclude, empty ones, identifiers, names and dates."""
    metadata = summary.metadata
    requested_indices = {
        get_declared_label(metadata, options),
        *metadata.find_columns(options.categorical + options.keep),
    }
    if metadata.is_libsvm:
        return ColumnSelection(list(range(len(summary.columns))), [], [])
    ignored_indices = metadata.find_columns(options.get_excluded_columns())
    indices: list[int] = []
    id_indices: list[int] = []
    notes: list[Message] = []
    for index, column in enumerate(summary.columns):
        is_unnamed = column.name == get_default_column_name(index)
        min_empty_fraction = _MIN_REMARK_EMPTY_FRACTION if metadata.has_header and is_unnamed else 1
        if index in requested_indices:
            indices.append(index)
        elif index in metadata.excluded_indices:
            id_indices += [index] if column.type == ColumnType.STRING else []
            notes.append(tr("The file marks “{name}” as no feature, so it is left out.").format(name=column.name))
        elif column.missing_count < min_empty_fraction * summary.row_count:
            indices.append(index)
        elif not is_unnamed:
            notes.append(tr("“{name}” is empty, and is left out.").format(name=column.name))
    end_indices = indices[:1] + indices[-1:]
    remaining_count = len(indices)
    for index in indices:
        column = summary.columns[index]
        if index in requested_indices:
            continue
        if remaining_count > 2 and _is_row_identifier(summary, index, index in end_indices):
            template = tr("“{name}” only identifies the rows, and is left out.")
        elif column.type in (ColumnType.STRING, ColumnType.DATE):
            template = tr("“{name}” holds names, codes, dates or free text, and is left out.")
        else:
            continue
        if column.has_numbers_as_text and index not in ignored_indices:
            template = tr("“{name}” holds numbers that are stored as text: convert it, or give {ignore}.")
            raise DataError(
                format_message(
                    template, name=column.name, ignore=OptionReference("ignore", format_column_reference(index))
                )
            )
        remaining_count -= 1
        id_indices.append(index)
        notes += [] if index in ignored_indices else [template.format(name=column.name)]
    excluded_indices = ignored_indices.union(id_indices)
    return ColumnSelection([index for index in indices if index not in excluded_indices], id_indices, notes)


def has_subject_name(column: ColumnSummary) -> bool:
    """Return whether the column's name and its repeated values suggest subjects, such as patients."""
    if column.type == ColumnType.DATE or (column.is_numeric and not column.is_integer):
        return False
    if is_subject_name(column.name):
        min_count = _MIN_NAMED_SUBJECTS
    elif is_id_name(column.name) and not column.is_mostly_unique:
        min_count = _MIN_OTHER_SUBJECTS
    else:
        return False
    return min_count <= column.distinct_count < column.value_count


def infer_subject(
    summary: TableSummary, options: ReadOptions, label_index: int | None, reserved_indices: Collection[int]
) -> int | None:
    """Return the column whose values group the rows in every split, if there is one outside `reserved_indices`.

    It has a subject's name, or many repeated values that each have one class. A model would memorize either.
    """
    metadata = summary.metadata
    kept_indices = {label_index, *reserved_indices, *metadata.find_columns(options.keep + options.categorical)}
    priorities = {
        index: (is_subject_name(column.name), label_index in column.determined_indices, column.distinct_count)
        for index, column in enumerate(summary.columns)
        if index not in kept_indices and (label_index in column.determined_indices or has_subject_name(column))
    }
    return max(priorities, key=priorities.__getitem__, default=None)


def infer_time_order(summary: TableSummary, label_index: int | None) -> int | None:
    """Return the first column of dates or years by which the rows are sorted, if there is one."""
    for index, column in enumerate(summary.columns):
        has_dates = column.type == ColumnType.DATE and column.distinct_count >= _MIN_DISTINCT_DATES
        has_years = column.distinct_count >= _MIN_DISTINCT_YEARS and is_year_name(column.name)
        if column.sort_direction and index != label_index and (has_dates or has_years):
            return index
    return None


def describe_possible_identifiers(summary: TableSummary, feature_indices: Sequence[int]) -> list[Message]:
    """Return a note for each feature of mostly unique integers that is first, or nearly consecutive."""
    notes: list[Message] = []
    for index in () if summary.metadata.is_libsvm or summary.row_count < 10 else feature_indices:
        column = summary.columns[index]
        is_suspect = index == feature_indices[0] or column.maximum - column.minimum < 2 * summary.row_count
        if is_suspect and column.is_integer and column.is_mostly_unique and not column.unit:
            template = tr("“{name}” is used as a feature; if it only identifies the rows, give {option}.")
            notes.append(
                format_message(
                    template, name=column.name, option=OptionReference("ignore", format_column_reference(index))
                )
            )
    return notes


def _is_row_identifier(summary: TableSummary, column_index: int, is_at_end: bool) -> bool:
    column = summary.columns[column_index]
    is_first = column_index == 0
    if not column.is_mostly_unique or (column.is_numeric and not column.is_integer):
        return False
    if is_id_name(column.name) or is_subject_name(column.name) or (is_first and summary.metadata.has_index_column):
        return True
    if (
        not (is_at_end and column.is_numeric and column.unit in ("", "#"))
        or column.missing_count
        or summary.row_count < 4
    ):
        return False
    if is_first and not summary.metadata.has_header and summary.row_count >= 10 and column.median >= _MIN_ID_MEDIAN:
        return True
    if column.distinct_count < summary.row_count:
        return False
    is_increasing = is_first and column.sort_direction == 1 and summary.row_count >= _MIN_INCREASING_IDS
    is_counting = column.minimum in (0, 1) and column.maximum - column.minimum == summary.row_count - 1
    return is_counting or (is_increasing and (is_counter_name(column.name) or not summary.metadata.has_header))
