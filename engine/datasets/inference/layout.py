"""The layout of a training table, as a pure function of its summary and the options."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ...common import DataError, Message, OptionReference, format_message, tr
from ...endgames import is_fen_like
from ...svm import TargetType
from ..column_names import format_column_reference, is_id_name
from ..dataset import ColumnLayout
from ..options import ReadOptions
from ..raw_table import ColumnType
from .columns import ColumnSelection, describe_possible_identifiers, get_declared_label, infer_subject, infer_time_order
from .label import ONE_CLASS_OPTION, find_named_label, infer_target_type, infer_unnamed_label
from .summary import TableSummary


@dataclass(frozen=True)
class ColumnAssignment:
    """A table's layout, its target type, and a note on each inference."""

    layout: ColumnLayout
    target_type: TargetType
    notes: tuple[Message, ...]


def find_explicit_label(
    summary: TableSummary, options: ReadOptions, indices: Sequence[int], target_type: TargetType | None
) -> int | None:
    """Return the label that the options, the format or a conventional name among `indices` states, if any."""
    label_index = get_declared_label(summary.metadata, options)
    candidate_indices = _get_label_candidates(summary, options, indices)
    if label_index is not None or not candidate_indices:
        return label_index
    return find_named_label(summary, candidate_indices, target_type)


def infer_label(
    summary: TableSummary, options: ReadOptions, indices: Sequence[int], target_type: TargetType | None
) -> int | None:
    """Return the label among `indices` when `find_explicit_label` finds none. Raises AmbiguousLabelError."""
    candidate_indices = _get_label_candidates(summary, options, indices)
    return infer_unnamed_label(summary, candidate_indices, target_type) if candidate_indices else None


def infer_layout(
    summary: TableSummary,
    options: ReadOptions,
    selection: ColumnSelection,
    label_index: int | None,
    required_type: TargetType | None,
    reserved_indices: Sequence[int] = (),
) -> ColumnAssignment:
    """Assign the selected columns, and find the subject and the time order. `reserved_indices` stay features."""
    feature_indices = [index for index in selection.usable_indices if index != label_index]
    notes: list[Message] = []
    group_index = None
    if options.group is None and not summary.metadata.is_libsvm:
        only_feature = feature_indices if len(feature_indices) == 1 else []
        group_index = infer_subject(summary, options, label_index, [*reserved_indices, *only_feature])
    if group_index is not None:
        feature_indices = [index for index in feature_indices if index != group_index]
        template = tr(
            "“{name}” names subjects, so each one's rows stay on one side of every split; {option} undoes that."
        )
        option = OptionReference("keep", format_column_reference(group_index))
        notes.append(format_message(template, name=summary.columns[group_index].name, option=option))
    assignment = assign_columns(summary, options, label_index, feature_indices, required_type)
    id_indices = sorted(selection.id_indices, key=lambda index: not is_id_name(summary.columns[index].name))
    layout = replace(assignment.layout, id_index=next(iter(id_indices), None))
    if group_index is not None:
        layout = replace(layout, group_index=group_index)
    time_index = infer_time_order(summary, label_index)
    if time_index is not None:
        layout = replace(
            layout, time_index=time_index, is_time_descending=summary.columns[time_index].sort_direction < 0
        )
    notes = [
        *selection.notes,
        *describe_inferred_label(summary, options, layout, required_type),
        *notes,
        *assignment.notes,
    ]
    notes += [] if reserved_indices else describe_possible_identifiers(summary, feature_indices)
    return ColumnAssignment(layout, assignment.target_type, tuple(notes))


def assign_columns(
    summary: TableSummary,
    options: ReadOptions,
    label_index: int | None,
    feature_indices: Sequence[int] | None,
    required_type: TargetType | None,
) -> ColumnAssignment:
    """Return the layout of columns whose roles are known. `feature_indices` is None if they are a sparse matrix."""
    if feature_indices is not None and not feature_indices:
        raise DataError(tr("No column is left to learn from, apart from the label."))
    metadata = summary.metadata
    target_type, notes = infer_target_type(summary, label_index, options, required_type)
    label_index = None if target_type == TargetType.NONE else label_index
    is_continuous = label_index is not None and target_type == TargetType.CONTINUOUS
    layout = ColumnLayout(
        names=metadata.names,
        has_header=metadata.has_header,
        label_index=label_index,
        feature_indices=tuple(feature_indices or ()),
        group_index=None if options.group is None else metadata.find_column(options.group),
        label_unit=summary.columns[label_index or 0].unit if is_continuous else "",
        decimal=metadata.decimal,
        encoding=metadata.encoding,
        is_transposed=metadata.is_transposed,
        first_index=1 if metadata.first_index is None else metadata.first_index,
    )
    return ColumnAssignment(layout, target_type, tuple(notes))


def describe_inferred_label(
    summary: TableSummary, options: ReadOptions, layout: ColumnLayout, required_type: TargetType | None
) -> list[Message]:
    """Return a note that names the label, unless the options or the format declared it."""
    if layout.label_index is None or get_declared_label(summary.metadata, options) is not None:
        return []
    if required_type == TargetType.NONE:
        template = tr("“{name}” is taken as the label; {option} chooses another, and {unlabelled} makes it a feature.")
    else:
        template = tr("“{name}” is taken as the label; {option} chooses another.")
    name = summary.columns[layout.label_index].name
    return [
        format_message(
            template, name=name, option=OptionReference("label_column"), unlabelled=OptionReference("unlabelled", True)
        )
    ]


def check_column_count(summary: TableSummary, selection: ColumnSelection, required_type: TargetType | None) -> None:
    """Raise DataError, naming the cause, unless a feature and any required label are left."""
    indices = selection.usable_indices
    if len(indices) >= (1 if required_type == TargetType.NONE else 2):
        return
    columns = summary.columns
    if indices and any(map(is_fen_like, columns[indices[0]].categories[:1])):
        raise DataError(tr("The positions have no results to learn: predict them, or train on a built-in endgame."))
    if text_indices := [index for index in selection.id_indices if columns[index].type != ColumnType.NUMERIC]:
        template = tr("Only “{name}” is left, and learning from names, dates or free text is not supported.")
        raise DataError(template.format(name=columns[text_indices[-1]].name))
    if not indices:
        raise DataError(tr("No column is left to learn from."))
    template = tr(
        "The file needs a label and at least one other column, but has only “{name}”; {one_class} needs no label."
    )
    raise DataError(format_message(template, name=columns[indices[0]].name, one_class=ONE_CLASS_OPTION))


def _get_label_candidates(summary: TableSummary, options: ReadOptions, indices: Sequence[int]) -> list[int]:
    kept_indices = summary.metadata.find_columns(options.keep)
    return [] if options.unlabelled else [index for index in indices if index not in kept_indices]
