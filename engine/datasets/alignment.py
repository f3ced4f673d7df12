"""Aligning new rows with a model's layout: by name where both have a header, otherwise by column order."""

from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np

from ..common import DataError, FloatArray, IntArray, Matrix, Message, OptionReference, format_message, tr
from ..svm import TargetType
from .cells import is_missing, truncate_text
from .chess.builtin import compute_moves_to_mate
from .chess.notation import PositionColumns, is_side_column, order_by_name
from .chess.tables import ChessTable, iter_interpretations
from .column_names import LABEL_NAMES, format_column_reference, get_default_column_name, get_name_key, is_id_name
from .conversion import convert_complete_numbers, convert_features, convert_numbers, convert_subject_ids, match_column
from .dataset import ColumnLayout, DatasetSchema
from .encoders import PrecomputedKernelEncoder, SparseEncoder, TableEncoder
from .inference.columns import get_declared_label, select_columns
from .inference.summary import summarize_table
from .limits import check_shape
from .options import ReadOptions
from .precomputed import align_kernel_rows, make_kernel_width_error, to_new_kernel_rows
from .raw_table import CategoricalColumn, RawTable
from .sparse import align_libsvm_rows, check_finite, to_sparse_rows
from .typed_columns import densify_table

#: A column's index in the new table, by its index in the training table. The key None is never present.
type ColumnMapping = dict[int | None, int]


@dataclass(frozen=True, eq=False)
class AlignedRows:
    """Rows to predict or to test on."""

    #: As in a Dataset with the model's schema.
    values: Matrix
    lines: IntArray
    notes: list[Message]
    #: Each row's true class, if there is a label column: "" if missing, and possibly unknown to the model.
    labels: CategoricalColumn | None = None
    #: For a regression, in place of `labels`: each row's true target, or NaN if it is missing.
    targets: FloatArray | None = None
    #: The source text of the columns that identify the rows, by name.
    id_columns: dict[str, list[str]] = field(default_factory=dict)
    subject_ids: IntArray | None = None


def align_rows(table: RawTable, options: ReadOptions, schema: DatasetSchema) -> AlignedRows:
    """Return the rows of `table` as the model takes them, or raise DataError, which names the mismatch."""
    encoder = schema.encoder
    layout = schema.layout
    if encoder.endgame:
        return _align_positions(densify_table(table), options, schema)
    if table.metadata.is_libsvm or (table.matrix is not None and not isinstance(encoder, TableEncoder)):
        values, notes = _align_matrix(table, options, schema)
        rows = AlignedRows(values, table.lines, [*table.notes, *notes])
        return _with_labels(rows, table, get_declared_label(table.metadata, options), schema)
    table = densify_table(table)
    if isinstance(encoder, SparseEncoder):
        if table.count_used_columns() < encoder.feature_count:
            raise _make_width_error(table.count_used_columns(), encoder.feature_count)
        layout = layout.with_sparse_features(encoder.feature_count)
    elif isinstance(encoder, PrecomputedKernelEncoder):
        options = _ignore_serial_number_column(table, options, schema, encoder.sample_count)
    mapping = _map_columns(table, options, layout)
    _check_features_present(table, layout, mapping)
    label_index = mapping.get(layout.label_index)
    if label_index is not None and options.label_column is None and not _are_both_named(table, layout):
        _check_label_position(table, label_index, schema)
    feature_indices = [mapping[index] for index in layout.feature_indices]
    notes = []
    if isinstance(encoder, TableEncoder):
        values, notes = convert_features(table, feature_indices, encoder)
    elif isinstance(encoder, SparseEncoder):
        values = to_sparse_rows(convert_complete_numbers(table, feature_indices))
    else:
        values = to_new_kernel_rows(convert_complete_numbers(table, feature_indices))
    rows = _with_ids(AlignedRows(values, table.lines, [*table.notes, *notes]), table, layout, mapping)
    return _with_labels(rows, table, label_index, schema)


def _align_matrix(table: RawTable, options: ReadOptions, schema: DatasetSchema) -> tuple[Matrix, list[Message]]:
    """Return `table.matrix` in the form of the model's encoder, with notes."""
    encoder = schema.encoder
    if isinstance(encoder, PrecomputedKernelEncoder):
        return align_kernel_rows(table, schema.layout, encoder.sample_count), []
    if encoder.get_categories():
        raise DataError(tr("The model has categorical columns, which LIBSVM's format cannot hold: give a table."))
    feature_count = encoder.feature_count if isinstance(encoder, SparseEncoder) else len(schema.layout.feature_indices)
    first_index = table.metadata.first_index
    notes: list[Message] = []
    if first_index is None:
        rows = to_sparse_rows(table.matrix)
        if rows.shape[1] != feature_count:
            raise _make_width_error(rows.shape[1], feature_count)
    else:
        rows, notes = align_libsvm_rows(table.matrix, first_index, options.shift_indices, schema.layout, feature_count)
    check_finite(rows, table.lines)
    if isinstance(encoder, SparseEncoder):
        return rows, notes
    check_shape(len(table), feature_count)
    return rows.toarray(), notes


def _make_width_error(column_count: int, feature_count: int) -> DataError:
    template = tr("The rows have {count:,} columns, and the model has {width:,} features.")
    return DataError(template.format(count=column_count, width=feature_count))


def _ignore_serial_number_column(
    table: RawTable, options: ReadOptions, schema: DatasetSchema, sample_count: int
) -> ReadOptions:
    """Rows of kernel values may start with serial numbers even if the training rows did not."""
    layout = schema.layout
    if _are_both_named(table, layout):
        return options
    column_count = table.count_used_columns() - len(options.ignore) - table.metadata.has_index_column
    if column_count < sample_count:
        raise make_kernel_width_error(column_count, sample_count)
    cells = table.cells[:, 0]
    has_numbers = table.get_missing_mask(0).all() or not cells.any() or (len(cells) > 1 and (np.diff(cells) == 1).all())
    has_one_extra_column = column_count == sample_count + 1
    if schema.target_type == TargetType.CLASSES and has_one_extra_column:
        label_index = 0 if layout.label_index == 0 else table.count_used_columns() - 1
        has_numbers = (has_numbers or not (cells % 1).any()) and (
            match_column(table, label_index, schema.classes) < 0
        ).all()
    is_unlabelled = get_declared_label(table.metadata, options) is None
    is_extra = column_count > len(layout.names) or (has_one_extra_column and is_unlabelled and has_numbers)
    if layout.id_index is None and is_extra and not options.ignore:
        return replace(options, ignore=(format_column_reference(0),))
    return options


def _are_both_named(table: RawTable, layout: ColumnLayout) -> bool:
    return table.metadata.has_header and layout.has_header


def _map_columns(table: RawTable, options: ReadOptions, layout: ColumnLayout) -> ColumnMapping:
    """Find the training table's columns in `table`."""
    label_index = get_declared_label(table.metadata, options)
    assigned_indices = {label_index, *table.metadata.find_columns(options.ignore)}
    new_indices = [index for index in range(len(table.names)) if index not in assigned_indices]
    model_indices = [index for index in range(len(layout.names)) if label_index is None or index != layout.label_index]
    map_columns = _map_by_name if _are_both_named(table, layout) else _map_by_order
    mapping = map_columns(table, new_indices, layout, model_indices)
    if label_index is not None and layout.label_index is not None:
        mapping[layout.label_index] = label_index
    return mapping


def _map_by_name(
    table: RawTable, new_indices: list[int], layout: ColumnLayout, model_indices: list[int]
) -> ColumnMapping:
    """A name in another case, or with underscores for spaces, matches if it fits exactly one column."""
    model_names = set(layout.names)
    index_by_name = {table.names[index]: index for index in new_indices}
    indices_by_key = defaultdict(list)
    for name, index in index_by_name.items():
        if name not in model_names:
            indices_by_key[get_name_key(name)].append(index)
            if (repeated_name := name.removesuffix(f" ({index + 1})")) in model_names:
                raise DataError(tr("Two columns are headed “{name}”.").format(name=truncate_text(repeated_name)))
    key_counts = Counter(map(get_name_key, layout.names))
    mapping: ColumnMapping = {}
    for index in model_indices:
        name = layout.names[index]
        key = get_name_key(name)
        if name in index_by_name:
            mapping[index] = index_by_name[name]
        elif len(indices_by_key[key]) == key_counts[key] == 1:
            mapping[index] = indices_by_key[key][0]
    return mapping


def _map_by_order(
    table: RawTable, new_indices: list[int], layout: ColumnLayout, model_indices: list[int]
) -> ColumnMapping:
    """The columns are those of the training table, with or without the label, or else only its features."""
    if table.metadata.has_index_column and layout.id_index != 0:
        new_indices = [index for index in new_indices if index]
    used_count = table.count_used_columns()
    while len(new_indices) > len(model_indices) and new_indices[-1] >= used_count:
        new_indices = new_indices[:-1]
    unlabelled_indices = [index for index in model_indices if index != layout.label_index]
    for indices in model_indices, unlabelled_indices, sorted(layout.feature_indices):
        if len(indices) == len(new_indices):
            return dict(zip(indices, new_indices, strict=True))
    message = format_message(
        tr("The rows have {count} columns, and training had {width}, of which {inputs} were inputs: {advice}."),
        count=len(new_indices),
        width=len(layout.names),
        inputs=len(layout.feature_indices),
        advice=_describe_layout_options(),
    )
    raise DataError(message)


def _describe_layout_options() -> Message:
    template = tr("lay the rows out as in training or, to predict, name the extra columns with {label} and {ignore}")
    return format_message(template, label=OptionReference("label_column"), ignore=OptionReference("ignore"))


def _check_features_present(table: RawTable, layout: ColumnLayout, mapping: ColumnMapping) -> None:
    if missing_names := [layout.names[index] for index in layout.feature_indices if index not in mapping]:
        template = tr("The column “{name}” is missing; the headings are {names}.")
        raise DataError(
            template.format(name=truncate_text(missing_names[0]), names=truncate_text(", ".join(table.names)))
        )


def _check_label_position(table: RawTable, label_index: int, schema: DatasetSchema) -> None:
    """Raise DataError if most values in the label's position are no classes: the columns are then in another order."""
    if schema.target_type != TargetType.CLASSES:
        return
    is_unknown = (match_column(table, label_index, schema.classes) < 0) & ~table.get_missing_mask(label_index)
    if is_unknown.mean() > 0.5:
        template = tr("Column {number} is the label's place, but “{text}” is no class of the model: {advice}.")
        text = truncate_text(table.get_text(int(is_unknown.argmax()), label_index))
        raise DataError(format_message(template, number=label_index + 1, text=text, advice=_describe_layout_options()))


def _with_ids(rows: AlignedRows, table: RawTable, layout: ColumnLayout, mapping: ColumnMapping) -> AlignedRows:
    """Add the rows' subjects, and the training table's id column or else any unused column with an id's name."""
    if layout.group_index in mapping:
        rows = replace(rows, subject_ids=convert_subject_ids(table, mapping[layout.group_index], is_required=False))
    used_indices = {mapping.get(index) for index in (*layout.feature_indices, layout.label_index)}
    named_indices = (index for index, name in enumerate(table.names) if index not in used_indices and is_id_name(name))
    id_index = mapping.get(layout.id_index, next(named_indices, None))
    if id_index is None:
        return rows
    name = "id" if table.names[id_index] == get_default_column_name(id_index) else table.names[id_index]
    return replace(rows, id_columns={name: table.get_source_texts(id_index)})


def _with_labels(rows: AlignedRows, table: RawTable, label_index: int | None, schema: DatasetSchema) -> AlignedRows:
    """Add the labels, spelt as the model's classes. Rows to predict often keep the column, empty or full of "?"."""
    if label_index is None or schema.target_type == TargetType.NONE:
        return rows
    if schema.target_type == TargetType.CONTINUOUS:
        targets = convert_numbers(table, label_index, schema.layout.label_unit)
        return rows if np.isnan(targets).all() else replace(rows, targets=targets)
    class_indices = match_column(table, label_index, schema.classes)
    column = table.get_categories(label_index)
    names = [*schema.classes, *("" if is_missing(text) else text for text in column.categories)]
    labels = CategoricalColumn(names, np.where(class_indices >= 0, class_indices, len(schema.classes) + column.codes))
    labels = labels.rename_categories(names).select_rows(np.ones(len(table), dtype=bool))
    return replace(rows, labels=labels) if any(labels.categories) else rows


def _align_positions(table: RawTable, options: ReadOptions, schema: DatasetSchema) -> AlignedRows:
    """Read the training table's own columns or, failing that, any notation of a position that identifies itself."""
    layout = schema.layout
    endgame = schema.encoder.endgame
    assert endgame
    mapping: ColumnMapping = {}
    if layout.feature_indices and not table.metadata.is_libsvm:
        with suppress(DataError):
            mapping = _map_columns(table, options, layout)
    declared_label = get_declared_label(table.metadata, options)
    label_index = mapping.get(layout.label_index, declared_label)
    chess_table = None
    has_all_columns = layout.feature_indices and mapping.keys() >= set(layout.feature_indices)
    if has_all_columns and not (label_index and is_side_column(table, label_index)):
        columns = PositionColumns(table, [mapping[index] for index in layout.feature_indices], layout.board_origin)
        chess_table = ChessTable(columns, endgame, label_index) if columns.is_readable() else None
    if chess_table is None:
        chess_table = _recognize_new_positions(
            table, options, schema, label_index if table.metadata.has_header else declared_label
        )
        if _are_both_named(table, layout) and not (
            chess_table.columns.is_fen or order_by_name(table, chess_table.columns.indices)
        ):
            _check_features_present(table, layout, mapping)
    chess_table.check_positions()
    rows = _with_ids(AlignedRows(chess_table.positions, table.lines, list(table.notes)), table, layout, mapping)
    if chess_table.columns.is_fen:
        fens = table.get_categories(chess_table.columns.indices[0]).to_list()
        rows = replace(rows, id_columns=rows.id_columns | {"fen": fens})
    return _with_chess_labels(rows, chess_table, schema)


def _with_chess_labels(rows: AlignedRows, chess_table: ChessTable, schema: DatasetSchema) -> AlignedRows:
    """Add the labels. Results are validated against the tablebase, and then taken from it."""
    table = chess_table.columns.table
    target = schema.encoder.target
    if target is None or chess_table.label_index is None:
        return _with_labels(rows, table, chess_table.label_index, schema)
    has_label = ~table.get_missing_mask(chess_table.label_index)
    if not has_label.any():
        return rows
    advice = format_message(
        tr("mend such rows, or leave the column out with {ignore}"), ignore=OptionReference("ignore")
    )
    chess_table.with_table(table if has_label.all() else table.select_rows(has_label)).check_labels(
        advice, must_be_results=True
    )
    if schema.target_type == TargetType.CONTINUOUS:
        return replace(rows, targets=compute_moves_to_mate(chess_table.plies))
    return replace(rows, labels=chess_table.get_true_classes(target))


def _recognize_new_positions(
    table: RawTable, options: ReadOptions, schema: DatasetSchema, label_index: int | None
) -> ChessTable:
    """Return the best interpretation, of all the columns or of those that are no identifiers. Raises DataError."""
    ignored_indices = table.metadata.find_columns(options.ignore)
    all_indices = [index for index in range(table.count_used_columns()) if index not in ignored_indices]
    subsets = [all_indices]
    if len(all_indices) > 1:
        usable_indices = select_columns(summarize_table(table), options).usable_indices
        subsets += [] if usable_indices == all_indices else [usable_indices]
    interpretations: list[ChessTable] = []
    for indices in subsets:
        named_indices = (index for names in LABEL_NAMES for index in indices if table.names[index].casefold() in names)
        explicit_label = next(named_indices, None) if label_index is None else label_index
        end_indices = [index for index in indices[-1:] + indices[:1] if not is_side_column(table, index)]
        label_candidates = [*end_indices, None] if explicit_label is None else [explicit_label]
        interpretations += iter_interpretations(
            table, indices, label_candidates, schema.encoder.endgame, schema.layout.board_origin
        )
    if not interpretations:
        template = tr("Line {line} is no position of the model's endgame: give one FEN a line, or a table of squares.")
        raise DataError(template.format(line=table.lines[0]))
    return max(interpretations, key=ChessTable.compute_score) if len(interpretations) > 1 else interpretations[0]
