"""Which column is the label, and whether it holds classes or a continuous target.

The label is inferred only where one answer is possible. Otherwise a DataError lists the candidates.
"""

from collections.abc import Sequence

from ...common import DataError, Message, OptionReference, format_message, join_messages, tr, truncate_name
from ...svm import TargetType
from ..cells import truncate_text
from ..column_names import LABEL_NAMES, format_column_reference, is_target_name
from ..options import ReadOptions
from ..raw_table import ColumnType
from .columns import has_subject_name
from .summary import ColumnSummary, TableSummary

ONE_CLASS_OPTION = OptionReference("svm", "one-class")
_UNLABELLED_OPTION = OptionReference("unlabelled", True)
#: A question describes the values of this many candidates, and names at most the second number.
_DESCRIBED_CANDIDATE_COUNT = 5
_MAX_NAMED_CANDIDATES = 100


class AmbiguousLabelError(DataError):
    """Several columns can be the label."""

    #: Their indices, the likeliest first.
    candidate_indices: Sequence[int] = ()


def find_named_label(
    summary: TableSummary, indices: Sequence[int], target_type: TargetType | None = None
) -> int | None:
    """Return the column among `indices` that has a conventional label name, or None. Raises AmbiguousLabelError."""
    columns = summary.columns
    if len(summary.metadata.label_indices) > 1:
        raise _make_ambiguous_label_error(summary, summary.metadata.label_indices, summary.metadata.label_indices, None)
    end_indices = [*indices[-1:], *indices[:1]]
    for names in LABEL_NAMES:
        named_indices = [index for index in indices if columns[index].name.casefold() in names]
        if not named_indices:
            continue
        # Passengers have a class too: in the middle of a table, the name must have no competitor at either end.
        if target_type == TargetType.CONTINUOUS:
            has_competitor = not columns[named_indices[0]].is_continuous and columns[indices[-1]].is_numeric
        else:
            first_column = columns[indices[0]]
            has_competitor = columns[indices[-1]].can_be_classes or (
                first_column.can_be_classes and first_column.distinct_count == 2
            )
        if len(named_indices) > 1 or (has_competitor and named_indices[0] not in end_indices):
            raise _make_ambiguous_label_error(summary, indices, named_indices, target_type)
        return named_indices[0]
    for index, other_index in zip(end_indices, end_indices[::-1], strict=True):
        column = columns[index]
        # A continuous y beside classes at the other end may be a coordinate.
        is_regression = target_type != TargetType.NONE and column.is_continuous and columns[other_index].is_continuous
        if column.name.casefold() == "y" and (
            target_type == TargetType.CONTINUOUS or column.can_be_classes or is_regression
        ):
            return index
    return None


def infer_unnamed_label(summary: TableSummary, indices: Sequence[int], target_type: TargetType | None) -> int | None:
    """Return the label among `indices`, none of which has a label's name. Raises AmbiguousLabelError.

    Only outlier detection, `TargetType.NONE`, can have no label.
    """
    columns = summary.columns
    class_indices = [index for index in indices if columns[index].can_be_classes]
    end_indices = (indices[-1], indices[0])
    if target_type == TargetType.NONE:
        has_likely_label = any(index in end_indices or columns[index].distinct_count == 2 for index in class_indices)
        if len(indices) == 1 or summary.row_count == 1:
            return None
        if columns[indices[-1]].distinct_count == 1 or not has_likely_label:
            return next((index for index in end_indices if columns[index].distinct_count == 1), None)
    elif len(indices) == 1 or summary.row_count == 1:
        return indices[-1]
    label_index = None
    if target_type == TargetType.CONTINUOUS:
        numeric_indices = [index for index in indices if columns[index].is_numeric]
        label_index = numeric_indices[0] if len(numeric_indices) == 1 and numeric_indices[0] in end_indices else None
    elif len(class_indices) == 1 and class_indices[0] in end_indices:
        last_column = columns[indices[-1]]
        may_be_regression = target_type is None and last_column.is_continuous and is_target_name(last_column.name)
        label_index = None if may_be_regression or has_subject_name(columns[class_indices[0]]) else class_indices[0]
    if label_index is None and not summary.metadata.has_header:
        is_last = _is_last_by_convention([columns[index] for index in indices], target_type)
        label_index = indices[-1] if is_last else None
    if label_index is None or (target_type == TargetType.NONE and columns[label_index].distinct_count != 2):
        raise _make_ambiguous_label_error(summary, indices, (), target_type)
    return label_index


def infer_target_type(
    summary: TableSummary, label_index: int | None, options: ReadOptions, required_type: TargetType | None
) -> tuple[TargetType, list[Message]]:
    """Return the label's type, with a note if the data decided it. Raises DataError if it is not `required_type`."""
    if label_index is None or options.unlabelled:
        if required_type != TargetType.NONE:
            template = tr("Rows with no labels can only be searched for outliers: give their labels, or {one_class}.")
            raise DataError(format_message(template, one_class=ONE_CLASS_OPTION))
        if options.unlabelled or not summary.metadata.has_header:
            return TargetType.NONE, []
        template = tr("No column is taken as a label; {option} names one of two classes to judge the model by.")
        return TargetType.NONE, [format_message(template, option=OptionReference("label_column"))]
    column = summary.columns[label_index]
    if required_type == TargetType.CONTINUOUS:
        _check_numeric_label(summary, label_index)
        return required_type, []
    if required_type == TargetType.NONE:
        return _infer_one_class_target_type(summary, label_index)
    if not column.is_continuous:
        return TargetType.CLASSES, []
    if required_type == TargetType.CLASSES:
        template = tr(
            "“{name}” has {count:,} different numbers, so it is a continuous target: give {regression}, "
            "choose another column with {label} or, if they are classes, give {categorical}."
        )
    else:
        template = tr(
            "“{name}” has {count:,} different numbers, so it is learnt by regression; "
            "if they are classes, give {categorical}."
        )
    # Beside a sparse matrix, "#1" would be its first feature.
    is_beside_matrix = len(summary.columns) == 1 and not summary.metadata.is_libsvm
    message = format_message(
        template,
        name=column.name,
        count=column.distinct_count,
        regression=OptionReference("svm", "epsilon-svr"),
        label=OptionReference("label_column"),
        categorical=OptionReference(
            "categorical", column.name if is_beside_matrix else format_column_reference(label_index)
        ),
    )
    if required_type:
        raise DataError(message)
    return TargetType.CONTINUOUS, [message]


def _is_last_by_convention(columns: Sequence[ColumnSummary], target_type: TargetType | None) -> bool:
    """A table with no header has its label last, unless another column competes with it."""
    first = columns[0]
    last = columns[-1]
    competitors = [column for column in columns[:-1] if column.can_be_classes and target_type != TargetType.CONTINUOUS]
    if competitors and (last.missing_count or not last.can_be_classes):
        return False
    if not last.is_numeric:
        return not (first.can_be_classes and first.type == ColumnType.CATEGORICAL and competitors)
    if competitors:
        return competitors[0] is not first and all(column.is_numeric for column in competitors)
    # A target before a spectrum differs from the next column, while the last column resembles the one before it.
    return len(columns) < 4 or _have_similar_values(first, columns[1]) or not _have_similar_values(last, columns[-2])


def _have_similar_values(column: ColumnSummary, other: ColumnSummary) -> bool:
    return other.minimum <= column.median <= other.maximum and column.minimum <= other.median <= column.maximum


def _check_numeric_label(summary: TableSummary, label_index: int) -> None:
    """Raise DataError if a regression's label holds text, and offer the continuous columns."""
    column = summary.columns[label_index]
    if column.type != ColumnType.CATEGORICAL or column.is_declared_categorical:
        return  # Conversion rejects a cell that is not a number, by its line.
    template = tr("Regression needs numbers, and “{name}” holds words such as “{text}”: give {classes} to learn them.")
    message = format_message(
        template, name=column.name, text=truncate_text(column.categories[0]), classes=OptionReference("svm", "c-svc")
    )
    indices = [index for index, other in enumerate(summary.columns) if other.is_continuous]
    offers = [] if summary.metadata.is_libsvm else _offer_labels(summary, indices[::-1])
    raise DataError(join_messages([message, *offers], " "))


def _infer_one_class_target_type(summary: TableSummary, label_index: int) -> tuple[TargetType, list[Message]]:
    """Two classes can evaluate an outlier detector, one class is no label, and more raise DataError."""
    column = summary.columns[label_index]
    if column.distinct_count == 2:
        return TargetType.CLASSES, []
    if column.distinct_count < 2:
        template = tr("“{name}” is “{label}” throughout, so it is left out and the rows count as unlabelled.")
        value = truncate_text(column.categories[0]) if column.categories else f"{column.minimum:g}"
        return TargetType.NONE, [template.format(name=column.name, label=value)] if column.distinct_count else []
    if label_index in summary.metadata.label_indices:
        template = tr("“{name}” has {count:,} values, and outliers are judged by two: give {unlabelled} to do without.")
    else:
        template = tr(
            "“{name}” has {count:,} values, and outliers are judged by two: leave it out with {ignore}, "
            "use it as a feature with {unlabelled}, or choose another column with {label}."
        )
    message = format_message(
        template,
        name=column.name,
        count=column.distinct_count,
        ignore=OptionReference("ignore", format_column_reference(label_index)),
        unlabelled=_UNLABELLED_OPTION,
        label=OptionReference("label_column"),
    )
    raise DataError(message)


def _make_ambiguous_label_error(
    summary: TableSummary, indices: Sequence[int], named_indices: Sequence[int], target_type: TargetType | None
) -> AmbiguousLabelError:
    """List every column among `indices` that can be a label of `target_type`, the likeliest first."""
    columns = summary.columns
    end_indices = (indices[-1], indices[0])

    def can_be_label(column: ColumnSummary) -> bool:
        if target_type == TargetType.NONE:
            return column.can_be_classes and column.distinct_count == 2
        is_wrong_type = (
            not column.is_numeric if target_type == TargetType.CONTINUOUS else target_type and column.is_continuous
        )
        return column.distinct_count > 1 and not is_wrong_type

    def get_rank_key(index: int) -> tuple[bool, bool, bool, int, bool]:
        column = columns[index]
        has_classes = column.can_be_classes and target_type != TargetType.CONTINUOUS
        is_unlikely = has_subject_name(column) or not (index in end_indices or has_classes)
        class_count = column.distinct_count if has_classes else summary.row_count
        return index not in named_indices, is_unlikely, index not in end_indices, class_count, index != indices[-1]

    candidate_indices = sorted((index for index in indices if can_be_label(columns[index])), key=get_rank_key)
    if target_type == TargetType.NONE:
        sentences = [tr("Is one of the columns a label?"), *_offer_labels(summary, candidate_indices)]
        for index in dict.fromkeys([*named_indices, *end_indices]):
            if columns[index].can_be_classes and index not in candidate_indices:
                template = tr("To leave “{name}” ({values}) out, give {option}.")
                option = OptionReference("ignore", format_column_reference(index))
                sentences.append(
                    format_message(
                        template, name=columns[index].name, values=_describe_values(columns[index]), option=option
                    )
                )
        sentences.append(format_message(tr("To use every column, give {option}."), option=_UNLABELLED_OPTION))
    else:
        candidate_indices = candidate_indices or list(dict.fromkeys(end_indices))
        sentences = [tr("Which column is the label?"), *_offer_labels(summary, candidate_indices)]
    error = AmbiguousLabelError(join_messages(sentences, " "))
    error.candidate_indices = candidate_indices
    return error


def _offer_labels(summary: TableSummary, indices: Sequence[int]) -> list[Message]:
    """Return sentences that give the value of `label_column` for each of `indices`."""
    sentences: list[Message] = []
    other_offers: list[Message] = []
    for rank, index in enumerate(indices[:_MAX_NAMED_CANDIDATES]):
        column = summary.columns[index]
        option = OptionReference("label_column", format_column_reference(index))
        if rank < _DESCRIBED_CANDIDATE_COUNT:
            template = tr("For “{name}” ({values}), give {option}.")
            sentences.append(format_message(template, name=column.name, values=_describe_values(column), option=option))
        else:
            other_offers.append(format_message("“{name}” {option}", name=column.name, option=option))
    if other_offers:
        sentences.append(format_message(tr("Other candidates: {options}."), options=join_messages(other_offers, "; ")))
    if len(indices) > _MAX_NAMED_CANDIDATES:
        template = tr("{count:,} more can be given by name or as '#N'.")
        sentences.append(template.format(count=len(indices) - _MAX_NAMED_CANDIDATES))
    return sentences


def _describe_values(column: ColumnSummary) -> str:
    if column.top_values and not column.is_continuous:
        counts = [f"{truncate_name(value)}: {count:,}" for value, count in column.top_values]
        counts += ["…"] if column.distinct_count > len(counts) else []
        return ", ".join(counts + ([f"?: {column.missing_count:,}"] if column.missing_count else []))
    if column.is_malformed or not column.is_numeric or not column.value_count:
        return tr("{count:,} distinct values").format(count=column.distinct_count)
    return tr("continuous, from {low:g} to {high:g}").format(low=column.minimum, high=column.maximum)
