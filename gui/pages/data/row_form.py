"""The forms in which the user types one new row."""

import math

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from ....engine.common import DataError, Matrix, is_sparse, tr, truncate_name
from ....engine.datasets import (
    AlignedRows,
    Column,
    DatasetSchema,
    PrecomputedKernelEncoder,
    TableEncoder,
    align_rows_from_memory,
    format_canonical_number,
    parse_number,
    parse_rows,
)
from ...state import TypedRow
from ...widgets import ValueComboBox, create_label, create_vbox

#: A row with more columns than this is entered as one line of text.
_MAX_FIELDS = 60


class RowForm(QWidget):
    """Base class of the forms for one row of `schema`."""

    edited = Signal()

    def __init__(self, schema: DatasetSchema) -> None:
        super().__init__()
        self.schema = schema

    def set_row(self, row: Matrix) -> None:
        """Fill the form from `row`, a matrix of shape (1, n_columns)."""
        raise NotImplementedError

    def get_typed_row(self) -> TypedRow:
        """Return the unparsed contents of the form, which may be invalid."""
        return TypedRow(
            texts=tuple(line_edit.text() for line_edit in self.findChildren(QLineEdit)),
            combo_values=tuple(combo.get_value() for combo in self.findChildren(ValueComboBox)),
        )

    def set_typed_row(self, typed_row: TypedRow) -> None:
        """Fill the form from `typed_row`, the contents of a form for the same inputs."""
        for line_edit, text in zip(self.findChildren(QLineEdit), typed_row.texts, strict=True):
            line_edit.setText(text)
        for combo, value in zip(self.findChildren(ValueComboBox), typed_row.combo_values, strict=True):
            combo.set_value(value)

    def parse_rows(self) -> AlignedRows:
        """Return the row aligned to the schema. Raise DataError if a value is invalid."""
        raise NotImplementedError


def create_row_form(schema: DatasetSchema) -> RowForm:
    """Return a `ColumnsForm` for a table of up to `_MAX_FIELDS` columns, or else a `LineForm`."""
    encoder = schema.encoder
    if isinstance(encoder, TableEncoder) and len(encoder.columns) <= _MAX_FIELDS:
        return ColumnsForm(schema, encoder)
    return LineForm(schema)


class ColumnsForm(RowForm):
    """A form with one field for each input column."""

    def __init__(self, schema: DatasetSchema, encoder: TableEncoder) -> None:
        super().__init__(schema)
        self._columns = encoder.columns
        self.fields = [self._create_field(column, encoder.missing == "fill") for column in encoder.columns]
        form = QFormLayout(verticalSpacing=4, horizontalSpacing=10)
        form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        form.setContentsMargins(0, 0, 6, 0)
        for column, field in zip(encoder.columns, self.fields, strict=True):
            field.setAccessibleName(column.name)
            form.addRow(create_label(truncate_name(column.name, 20), tooltip=column.name), field)
        self.setLayout(form)

    def set_row(self, row: Matrix) -> None:
        for field, value in zip(self.fields, row[0].tolist(), strict=True):
            if isinstance(field, ValueComboBox):
                field.setCurrentIndex(int(value) if value >= 0 else 0)
            else:
                field.setText("" if math.isnan(value) else format_canonical_number(value))
                field.setCursorPosition(0)

    def parse_rows(self) -> AlignedRows:
        pairs = zip(self._columns, self.fields, strict=True)
        cells = [
            field.get_value() if isinstance(field, ValueComboBox) else _parse_number(column, field.text())
            for column, field in pairs
        ]
        if self.schema.layout.has_header:
            return align_rows_from_memory(
                [{column.name: cell for column, cell in zip(self._columns, cells, strict=True)}], self.schema
            )
        return align_rows_from_memory([cells], self.schema)

    def _create_field(self, column: Column, is_imputed: bool) -> ValueComboBox | QLineEdit:
        if column.categories:
            combo = ValueComboBox(
                {name: tr("missing") if name == "?" else name for name in column.categories}, shrinkable=True
            )
            combo.value_selected.connect(lambda _: self.edited.emit())
            return combo
        line_edit = QLineEdit()
        line_edit.setPlaceholderText(tr("missing: {median:g}").format(median=column.fill_value) if is_imputed else "")
        line_edit.textEdited.connect(lambda _: self.edited.emit())
        return line_edit


class LineForm(RowForm):
    """A form with one line of text, in the data file's format."""

    def __init__(self, schema: DatasetSchema) -> None:
        super().__init__(schema)
        self.line_edit = QLineEdit(maxLength=5_000_000)
        self.line_edit.setAccessibleName(tr("The row's values"))
        self.line_edit.textEdited.connect(lambda _: self.edited.emit())
        if isinstance(schema.encoder, PrecomputedKernelEncoder):
            hint = tr("Paste the row's kernel value with each of the {count:,} samples.").format(
                count=schema.encoder.sample_count
            )
        elif isinstance(schema.encoder, TableEncoder):
            hint = tr("Paste the row's {count:,} values, with commas between.").format(
                count=len(schema.encoder.columns)
            )
        else:
            hint = tr("Type the values that are not 0, numbered as in the data file, such as 3:1 17:0.5.")
        self.setLayout(create_vbox(create_label(hint, "quiet", word_wrap=True), self.line_edit, None))

    def set_row(self, row: Matrix) -> None:
        encoder = self.schema.encoder
        first_index = self.schema.layout.first_index
        if is_sparse(row):
            pairs = zip(row.indices.tolist(), row.data.tolist(), strict=True)
            self.line_edit.setText(
                " ".join(f"{index + first_index}:{format_canonical_number(value)}" for index, value in pairs)
            )
        elif isinstance(encoder, TableEncoder):
            self.line_edit.setText(",".join(map(_format_csv_cell, encoder.columns, row[0].tolist(), strict=False)))
        else:
            self.line_edit.setText(",".join(map(format_canonical_number, row[0, 1:].tolist())))
        self.line_edit.setCursorPosition(0)

    def parse_rows(self) -> AlignedRows:
        return parse_rows(self.line_edit.text(), self.schema)


def _format_csv_cell(column: Column, value: float) -> str:
    if math.isnan(value) or (column.categories and value < 0):
        return "?"
    if column.categories:
        escaped = column.categories[int(value)].replace('"', '""')
        return f'"{escaped}"'
    return format_canonical_number(value)


def _parse_number(column: Column, text: str) -> float | None:
    """Parse `text` with a decimal point or comma, or return None if it is blank.

    Raise DataError if it is not a number, or if its comma could be a thousands separator.
    """
    if not text.strip():
        return None
    decimal_marks = ("point", "comma") if "," in text else ("point",)
    candidates = {parse_number(text.strip(), mark) for mark in decimal_marks} - {None}
    if len(candidates) != 1:
        raise DataError(
            tr("“{text}” in “{name}” is not a plain number.").format(text=truncate_name(text), name=column.name)
        )
    return candidates.pop()
