"""The entry points for files: a dataset to train on, with any test rows, and rows to predict."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..common import Array, BoolArray, DataError, Matrix, OptionReference, format_message, is_sparse, tr
from ..endgames import ENDGAMES, Endgame
from ..svm import TargetType
from .alignment import AlignedRows, align_rows
from .building import build_dataset, check_requirements, plan_table, prepare_table
from .cells import truncate_text
from .chess.builtin import build_depth_regression_dataset, build_endgame_dataset, describe_excluded_draws
from .column_names import find_column
from .conversion import describe_unlabelled_rows
from .dataset import Dataset, DatasetSchema
from .encoders import TableEncoder
from .limits import check_shape, check_sparse
from .options import DEFAULT_REQUIREMENTS, TEST_FILE_OPTIONS, DatasetRequirements, ReadOptions
from .readers.base import FileContent
from .readers.registry import create_reader, open_reader


def load_dataset(options: ReadOptions, requirements: DatasetRequirements = DEFAULT_REQUIREMENTS) -> Dataset:
    """Return the built-in endgame or the file that `options.data` names, with any test file. Raises DataError."""
    if endgame := ENDGAMES.get(options.data.lower()):
        return _load_endgame(endgame, options, requirements)
    data = prepare_table(open_reader(options).read_table(), options, requirements)
    dataset = build_dataset(data, plan_table(data, options, requirements), options, requirements)
    return append_test_file(dataset, options)


def read_rows(options: ReadOptions, schema: DatasetSchema) -> AlignedRows:
    """Read the file `options.data` as rows to predict. Raises DataError."""
    table = open_reader(options, schema).read_table()
    rows = align_rows(table, options, schema)
    # svm-predict needs a label on every line, so a file of unknown labels conventionally has 0.
    has_labels = rows.labels is not None or rows.targets is not None
    if table.metadata.is_libsvm and has_labels and not (table.is_text[:, 0] | (table.cells[:, 0] != 0)).any():
        note = tr("Every label is 0, so the labels are taken as placeholders.")
        return replace(rows, labels=None, targets=None, notes=[*rows.notes, note])
    return rows


def parse_rows(text: str, schema: DatasetSchema) -> AlignedRows:
    """Parse rows that are typed as in a file with no header. Any LIBSVM indices are those of the training file."""
    if not text.strip():
        raise DataError(tr("Type or paste the row's values."))
    options = ReadOptions("", header=False, encoding="utf-8", shift_indices=0)
    return align_rows(
        create_reader(FileContent(text.encode(errors="replace"), options, schema)).read_table(), options, schema
    )


def append_test_file(dataset: Dataset, options: ReadOptions) -> Dataset:
    """Append the rows of the file `options.test`, if there is one. Raises DataError."""
    if options.test is None:
        return dataset
    check_can_test(dataset)
    test_options = ReadOptions(options.test, **{name: getattr(options, name) for name in TEST_FILE_OPTIONS})
    with _name_test_file_in_errors(options.test):
        rows = align_rows(open_reader(test_options, dataset.schema).read_table(), test_options, dataset.schema)
        return append_test_rows(dataset, rows, options)


def check_can_test(dataset: Dataset) -> None:
    """Raise DataError if `dataset` has no labels, since a test file could not be scored."""
    if dataset.schema.target_type == TargetType.NONE:
        template = tr("The training rows have no labels, so {option} has nothing to judge: predict that file instead.")
        raise DataError(format_message(template, option=OptionReference("test")))


def append_test_rows(dataset: Dataset, rows: AlignedRows, options: ReadOptions) -> Dataset:
    """Append those of `rows` that have a label and that a model supports. Raises DataError."""
    encoder = dataset.encoder
    labels, has_label = _get_test_labels(rows, dataset.schema)
    if rows.targets is not None and encoder.target:
        label_notes = describe_excluded_draws(has_label)
    else:
        label_notes = describe_unlabelled_rows(has_label, rows.lines, options.missing)
    mask, row_notes = encoder.exclude_unsupported_rows(has_label, encoder.get_supported_mask(rows.values))
    if rows.labels and (is_unknown := (labels < 0) & mask).any():
        row_index = int(is_unknown.argmax())
        template = tr("Line {line} has the class “{label}”, which no training row has.")
        raise DataError(template.format(line=rows.lines[row_index], label=truncate_text(rows.labels[row_index])))
    subject_ids = dataset.subject_ids
    if subject_ids is not None:
        if rows.subject_ids is None and options.group is not None:
            raise DataError(format_message(tr("The column for {option} is missing."), option=OptionReference("group")))
        subject_ids = np.hstack(
            [subject_ids, np.full(mask.sum(), -1) if rows.subject_ids is None else rows.subject_ids[mask]]
        )
    notes = (format_message(tr("Test file: {note}"), note=note) for note in (*rows.notes, *label_notes, *row_notes))
    return replace(
        dataset,
        values=_stack_rows(dataset.values, rows.values[np.flatnonzero(mask)]),
        labels=np.hstack([dataset.labels, labels[mask]]),
        lines=np.hstack([dataset.lines, rows.lines[mask]]),
        subject_ids=subject_ids,
        test_row_count=int(mask.sum()),
        notes=(*dataset.notes, *notes),
    )


def drop_columns(dataset: Dataset, references: Sequence[str]) -> Dataset:
    """Return a table's `dataset` without the features that `references` name, as the option `ignore` would."""
    encoder = dataset.encoder
    assert isinstance(encoder, TableEncoder)
    layout = dataset.schema.layout
    dropped_indices = {find_column(layout.names, reference) for reference in references}
    if layout.label_index in dropped_indices:
        raise DataError(tr("The label, “{name}”, cannot be left out.").format(name=dataset.schema.label_name))
    positions = [position for position, index in enumerate(layout.feature_indices) if index not in dropped_indices]
    if not positions:
        raise DataError(tr("No column is left to learn from, apart from the label."))
    schema = replace(
        dataset.schema,
        encoder=replace(encoder, columns=tuple(encoder.columns[position] for position in positions)),
        layout=replace(layout, feature_indices=tuple(layout.feature_indices[position] for position in positions)),
    )
    return replace(dataset, schema=schema, values=dataset.values.take(positions, axis=1))


def _load_endgame(endgame: Endgame, options: ReadOptions, requirements: DatasetRequirements) -> Dataset:
    if names := options.get_changed_options():
        raise DataError(
            format_message(tr("{option} needs a data file, not a built-in endgame."), option=OptionReference(names[0]))
        )
    if requirements.is_precomputed_kernel:
        raise DataError(tr("A precomputed kernel needs a file that holds its matrix, not a built-in endgame."))
    if requirements.target_type == TargetType.CONTINUOUS:
        return build_depth_regression_dataset(endgame)
    dataset = build_endgame_dataset(endgame, requirements.target)
    check_requirements(dataset.schema, requirements)
    return dataset


@contextmanager
def _name_test_file_in_errors(path: str) -> Iterator[None]:
    try:
        yield
    except DataError as error:
        template = tr("In the test file “{name}”: {problem}")
        raise DataError(format_message(template, name=Path(path).name, problem=error.message)) from error


def _get_test_labels(rows: AlignedRows, schema: DatasetSchema) -> tuple[Array, BoolArray]:
    """Return the labels as a Dataset holds them, with -1 for an unknown class, and the mask of labelled rows."""
    if rows.targets is not None:
        return rows.targets, ~np.isnan(rows.targets)
    if rows.labels is None:
        template = tr("There is no label column “{name}”, so the model cannot be tested on it.")
        raise DataError(template.format(name=schema.label_name))
    return rows.labels.match_names(schema.classes), rows.labels.get_mask()


def _stack_rows(upper: Matrix, lower: Matrix) -> Matrix:
    if is_sparse(upper):
        check_sparse(len(upper) + len(lower), upper.shape[1], upper.nnz + lower.nnz)
        return upper.from_blocks([upper, lower])
    check_shape(len(upper) + len(lower), upper.shape[1])
    return np.vstack([upper, lower])
