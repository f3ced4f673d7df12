"""From a RawTable to the Dataset that a model is trained on: summarize, infer the layout, convert."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ..common import Array, BoolArray, DataError, Matrix, Message, OptionReference, format_message, tr
from ..endgames import Target
from ..svm import UNLABELED_CLASSES, TargetType
from .base_encoder import FeatureEncoder
from .cells import format_canonical_number
from .chess.builtin import with_moves_to_mate
from .chess.encoder import ChessEncoder
from .chess.tables import ChessTable, recognize_positions
from .conversion import (
    build_columns,
    convert_features,
    convert_labels,
    convert_numbers,
    convert_subject_ids,
    describe_unlabelled_rows,
    order_classes,
)
from .dataset import Dataset, DatasetSchema
from .encoders import PrecomputedKernelEncoder, SparseEncoder, TableEncoder
from .inference.columns import get_declared_label, select_columns
from .inference.layout import (
    ColumnAssignment,
    assign_columns,
    check_column_count,
    find_explicit_label,
    infer_label,
    infer_layout,
)
from .inference.summary import TableSummary, summarize_table
from .options import DatasetRequirements, ReadOptions
from .precomputed import is_kernel_file, read_kernel_table
from .raw_table import CategoricalColumn, ColumnType, RawTable
from .sparse import check_finite, find_unused_features, is_finite, is_wide_and_sparse
from .typed_columns import densify_table


@dataclass(frozen=True, eq=False)
class SummarizedTable:
    """A table in the form in which it is trained on, and its summary."""

    table: RawTable
    summary: TableSummary
    is_kernel_matrix: bool
    #: Of a LIBSVM file, the features that are 0 in every row.
    unused_features: tuple[int, ...]


@dataclass(frozen=True, eq=False)
class TablePlan:
    """How a table becomes a Dataset."""

    assignment: ColumnAssignment
    #: Set if the rows are chess positions.
    chess_table: ChessTable | None = None
    #: The encoder and the values of all rows, if the features are one matrix.
    matrix: tuple[FeatureEncoder, Matrix] | None = None


def prepare_table(table: RawTable, options: ReadOptions, requirements: DatasetRequirements) -> SummarizedTable:
    """Make `table` dense unless it stays sparse, apply the option `categorical`, and summarize it."""
    is_kernel_matrix = requirements.is_precomputed_kernel or is_kernel_file(table)
    stays_sparse = not is_kernel_matrix and _can_stay_sparse(table, options, requirements)
    has_unused_features = table.metadata.is_libsvm and not is_kernel_matrix
    unused_features = find_unused_features(table.matrix, stays_sparse) if has_unused_features else ()
    if not stays_sparse:
        table = densify_table(table)
    categorical_types = dict.fromkeys(table.metadata.find_columns(options.categorical), ColumnType.CATEGORICAL)
    table = table.with_metadata(declared_types={**table.metadata.declared_types, **categorical_types})
    return SummarizedTable(table, summarize_table(table), is_kernel_matrix, unused_features)


def plan_table(
    data: SummarizedTable, options: ReadOptions, requirements: DatasetRequirements, is_in_memory: bool = False
) -> TablePlan:
    """Give each column its role, or raise DataError with the question that the user must answer.

    Of in-memory data, an array has every column used, and outlier detection takes no unnamed column as the label.
    """
    table = data.table
    summary = data.summary
    required_type = requirements.target_type
    if data.is_kernel_matrix:
        assignment, values = read_kernel_table(table, summary, options, required_type)
        return TablePlan(assignment, matrix=(PrecomputedKernelEncoder(values.shape[1] - 1), values))
    if table.matrix is not None:
        return _plan_sparse_table(data, options, required_type)
    if is_in_memory and not summary.metadata.has_header:
        label_index = get_declared_label(summary.metadata, options)
        excluded_indices = {label_index, *summary.metadata.find_columns(options.get_excluded_columns())}
        feature_indices = [index for index in range(len(table.names)) if index not in excluded_indices]
        return TablePlan(assign_columns(summary, options, label_index, feature_indices, required_type))

    selection = select_columns(summary, options)
    indices = selection.usable_indices
    label_index = find_explicit_label(summary, options, indices, required_type)
    check_column_count(summary, selection, required_type)
    label_candidates = [label_index] if label_index is not None or options.unlabelled else [indices[-1], indices[0]]
    label_candidates += [None] if label_index is None and required_type == TargetType.NONE else []
    chess_table = recognize_positions(table, indices, label_candidates)
    if chess_table:
        label_index = chess_table.label_index
    elif label_index is None and not (is_in_memory and required_type == TargetType.NONE):
        label_index = infer_label(summary, options, indices, required_type)
    position_indices = chess_table.columns.indices if chess_table else []
    is_chess = chess_table is not None and not options.plain and not is_in_memory
    if is_chess and label_index is not None:
        # The tablebase validates these labels, and may turn many classes into two, or their names into numbers.
        required_type = TargetType.CONTINUOUS if required_type == TargetType.CONTINUOUS else TargetType.CLASSES
        summary = summary.with_declared_classes(label_index)
    assignment = infer_layout(summary, options, selection, label_index, required_type, position_indices)
    if (
        not chess_table
        and label_index is not None
        and "draw" in map(str.lower, summary.columns[label_index].categories)
    ):
        note = tr("The columns are not recognised as chess positions, so they are ordinary data.")
        assignment = replace(assignment, notes=(note, *assignment.notes))
    return TablePlan(assignment, chess_table if is_chess else None)


def build_dataset(
    data: SummarizedTable,
    plan: TablePlan,
    options: ReadOptions,
    requirements: DatasetRequirements,
    labels: CategoricalColumn | None = None,
) -> Dataset:
    """Apply `plan` to its own table. `labels` replace the label column's classes, where a program has passed them."""
    table = data.table
    target_type = plan.assignment.target_type
    layout = replace(plan.assignment.layout, unused_features=data.unused_features)
    layout = replace(layout, names=layout.names[: table.count_used_columns()])
    notes = [*table.notes, *plan.assignment.notes]
    # Beside a sparse matrix, the label is the table's only column.
    label_index = layout.label_index and (layout.label_index if table.matrix is None else 0)
    if labels is None and label_index is not None and target_type == TargetType.CLASSES:
        labels, label_notes = convert_labels(table, label_index)
        notes += label_notes
    mask, row_notes = _select_rows(table, plan, label_index, labels, options.missing)
    notes += row_notes
    if not mask.all():
        table = table.select_rows(mask)
        labels = labels and labels.select_rows(mask)

    if plan.chess_table:
        schema = DatasetSchema(ChessEncoder(plan.chess_table.endgame, None), (), layout, target_type=target_type)
        dataset = _build_chess_dataset(plan.chess_table.with_table(table), schema, labels, requirements.target)
    else:
        classes, targets = _convert_targets(table, label_index, layout.label_unit, labels)
        if plan.matrix:
            encoder, values = plan.matrix
            values = values if mask.all() else values[np.flatnonzero(mask)]
        else:
            columns, type_notes = build_columns(table, data.summary, layout.feature_indices)
            encoder = TableEncoder(columns, options.missing)
            values, value_notes = convert_features(table, layout.feature_indices, encoder)
            notes += value_notes + type_notes
        dataset = Dataset(
            "", DatasetSchema(encoder, classes, layout, target_type=target_type), values, targets, table.lines
        )
    check_requirements(dataset.schema, requirements)
    subject_ids = None
    if layout.group_index is not None:
        subject_ids = convert_subject_ids(table, layout.group_index, is_required=options.group is not None)
        subject_ids = subject_ids[np.isin(table.lines, dataset.lines)]
    dataset = replace(dataset, source_mask=np.isin(data.table.lines, dataset.lines))
    return replace(dataset, name=Path(options.data).name, notes=(*notes, *dataset.notes), subject_ids=subject_ids)


def check_requirements(schema: DatasetSchema, requirements: DatasetRequirements) -> None:
    """Raise DataError if rows with this schema cannot be learnt as `requirements` ask."""
    if (
        requirements.target == Target.DEPTH != schema.encoder.target
        and requirements.target_type != TargetType.CONTINUOUS
    ):
        template = tr("{option} needs chess positions labelled with their depths, and the file has none.")
        raise DataError(format_message(template, option=OptionReference("target", "depth")))
    if requirements.target_type == TargetType.NONE and len(schema.classes) > 2:
        template = tr("These positions have {count} classes, and outliers are judged by two.")
        raise DataError(template.format(count=len(schema.classes)))


def _can_stay_sparse(table: RawTable, options: ReadOptions, requirements: DatasetRequirements) -> bool:
    """A matrix that has missing values, or whose columns the options refer to, is read as a dense table."""
    if table.matrix is None or not is_wide_and_sparse(table.matrix):
        return False
    if table.metadata.is_libsvm:
        return True
    refers_to_features = (
        options.get_excluded_columns() or options.label_column or set(options.categorical) - set(table.names)
    )
    has_labels = bool(table.metadata.label_indices)
    return (
        not refers_to_features
        and (has_labels or requirements.target_type == TargetType.NONE)
        and is_finite(table.matrix)
    )


def _plan_sparse_table(data: SummarizedTable, options: ReadOptions, required_type: TargetType | None) -> TablePlan:
    matrix: Matrix = data.table.matrix
    metadata = data.summary.metadata
    row_count, feature_count = matrix.shape
    check_finite(matrix, data.table.lines)
    assignment = assign_columns(data.summary, options, get_declared_label(metadata, options), None, required_type)
    layout = assignment.layout
    if layout.label_index is None:
        layout = replace(layout, names=())
    elif not metadata.is_libsvm:
        layout = replace(layout, label_index=feature_count)
    template = tr("Only {share:.2g}% of the values are not 0, so the rows are kept sparse.")
    notes = [*assignment.notes, template.format(share=100 * matrix.nnz / feature_count / row_count)]
    if metadata.first_index == 0:
        notes.append(tr("Tables and exports number the features from 1, so index 0 is feature 1."))
    return TablePlan(
        replace(assignment, layout=layout, notes=tuple(notes)), matrix=(SparseEncoder(feature_count), matrix)
    )


def _select_rows(
    table: RawTable, plan: TablePlan, label_index: int | None, labels: CategoricalColumn | None, missing: str
) -> tuple[BoolArray, list[Message]]:
    """Mark the rows that have a label if one is needed, and no missing value if `missing` is "drop"."""
    mask = np.ones(len(table), dtype=bool)
    notes: list[Message] = []
    if label_index is not None:
        mask = labels.get_mask() if labels else ~table.get_missing_mask(label_index, is_declared=False)
        notes = describe_unlabelled_rows(mask, table.lines, missing)
    if missing == "drop" and not (plan.chess_table or plan.matrix):
        is_complete = np.ones(len(table), dtype=bool)
        for index in plan.assignment.layout.feature_indices:
            is_complete &= ~table.get_missing_mask(index)
        mask, dropped_notes = TableEncoder(()).exclude_unsupported_rows(mask, is_complete)
        notes += dropped_notes
    return mask, notes


def _convert_targets(
    table: RawTable, label_index: int | None, unit: str, labels: CategoricalColumn | None
) -> tuple[tuple[str, ...], Array]:
    """Return the classes and the `labels` of a Dataset."""
    if label_index is None:
        if len(table) == 1:
            raise DataError(tr("There is only one row, and outliers can only be told among several."))
        return UNLABELED_CLASSES, np.zeros(len(table), dtype=np.int64)
    if labels is None:
        targets = convert_numbers(table, label_index, unit)
        _check_not_constant(targets, table.names[label_index])
        return (), targets
    classes = order_classes(labels, table.names[label_index])
    return classes, labels.match_names(classes)


def _check_not_constant(targets: Array, label_name: str) -> None:
    if targets.min() == targets.max():
        template = tr("“{name}” is {value} in every row, so there is no target to learn.")
        raise DataError(template.format(name=label_name, value=format_canonical_number(float(targets[0]))))


def _build_chess_dataset(
    chess_table: ChessTable, schema: DatasetSchema, labels: CategoricalColumn | None, requested_target: str
) -> Dataset:
    """Validate the positions and their labels against the tablebase. `labels` are set if they are classes."""
    table = chess_table.columns.table
    layout = schema.layout
    advice = format_message(
        tr("mend such rows, or give {plain} to train on the table as ordinary data"),
        plain=OptionReference("plain", True),
    )
    chess_table.check_positions(advice)
    notes = [tr("The rows are chess positions: {title}.").format(title=chess_table.endgame.translated_name)]
    target = None
    if layout.label_index is not None:
        chess_table.check_labels(advice)
        target = _choose_chess_target(chess_table, schema.target_type, requested_target)
        notes += [chess_table.describe_labels()] if labels or target else []
    template = tr("“{name}” is no part of the position, and is left out.")
    position_indices = tuple(chess_table.columns.indices)
    notes += [
        template.format(name=table.names[index]) for index in layout.feature_indices if index not in position_indices
    ]
    encoder = ChessEncoder(chess_table.endgame, target)
    mask, row_notes = encoder.exclude_unsupported_rows(
        np.ones(len(table), dtype=bool), encoder.get_supported_mask(chess_table.positions)
    )
    layout = replace(layout, feature_indices=position_indices, board_origin=chess_table.columns.board_origin)
    schema = replace(schema, encoder=encoder, layout=layout)
    dataset = Dataset(
        "", schema, chess_table.positions[mask], np.empty(0), table.lines[mask], notes=(*notes, *row_notes)
    )
    if target and labels is None:
        dataset = with_moves_to_mate(dataset, chess_table.plies[mask])
        _check_not_constant(dataset.labels, schema.label_name)
        return dataset
    if labels:
        labels = (chess_table.get_true_classes(target) if target else labels).select_rows(mask)
    classes, targets = _convert_targets(table.select_rows(mask), layout.label_index, layout.label_unit, labels)
    if target and labels:
        # Tablebase classes keep their own order.
        classes = tuple(labels.categories)
        targets = labels.codes
    return replace(dataset, schema=replace(schema, classes=classes), labels=targets)


def _choose_chess_target(chess_table: ChessTable, target_type: TargetType, requested_target: str) -> Target | None:
    """Return what is learnt of each position, or None if the labels are not tablebase results."""
    if chess_table.finest_target is None:
        return None
    if target_type == TargetType.CONTINUOUS:
        return Target.DEPTH
    target = Target.OUTCOME if chess_table.finest_target == Target.OUTCOME else Target(requested_target)
    # Labels that only tell wins from other wins stay the classes themselves.
    return target if len(chess_table.get_true_classes(target).categories) > 1 else None
