"""JSON records and JSON Lines, and the other layouts in which pandas writes a table as JSON."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ...common import DataError, tr
from ..limits import check_shape
from ..raw_table import ColumnType, RawTable
from ..typed_columns import TypedColumn, build_table_from_columns
from .base import FileContent, TextReader

_JSON_START = re.compile(rb'\s*(\[\s*[{\[]|\{\s*"|\[\s*\]\s*$|\[[^\n]*\]\s*\n\s*\[[-\d])')
_ONE_RECORD_LINE = re.compile(rb"\s*(\{[^\n]*\}|\[[^\n]*\])\s*\n\s*[{\[]")


class JsonReader(TextReader):
    """Reads a JSON document of records, or JSON Lines."""

    @classmethod
    def can_read(cls, content: FileContent) -> bool:
        return bool(_JSON_START.match(content.text.data))

    def parse_table(self) -> RawTable:
        text = self.content.text
        if not _ONE_RECORD_LINE.match(text.data):
            return _build_table(_parse_json(text.data.decode(), 1))
        check_shape(text.count_lines(), 0)
        lines = {line: content for line, content in enumerate(text.iter_lines(), 1) if content.strip()}
        table = _build_table([_parse_json(content.rstrip(), line) for line, content in lines.items()])
        return replace(table, lines=np.array(list(lines)))


def _parse_json(text: str, first_line: int) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        line = first_line + getattr(error, "lineno", 1) - 1
        template = tr("Line {line} is not valid JSON: {reason}.")
        raise DataError(template.format(line=line, reason=getattr(error, "msg", error))) from error


def _build_table(document: Any) -> RawTable:
    """Return the table in a parsed document. Its lines count the records from 1."""
    names: Sequence[str] = ()
    if isinstance(document, dict):
        document, names = _extract_records(document)
    if not document:
        raise DataError(tr("The file has no rows of data."))
    if all(isinstance(record, dict) for record in document):
        document = list(map(_flatten_record, document))
        names = list(dict.fromkeys(name for record in document for name in record))
        check_shape(len(document), len(names) - 1)
        columns = [[record.get(name) for record in document] for name in names]
    elif all(isinstance(record, list) and len(record) == len(names or document[0]) for record in document):
        columns = list(map(list, zip(*document, strict=True)))
    else:
        columns = []
    if not columns:
        raise DataError(tr("The JSON file must hold a list of records: objects, or arrays of one length."))
    for name, values in zip(names or range(1, len(columns) + 1), columns, strict=True):
        if any(isinstance(value, list | dict) for value in values):
            raise DataError(tr("“{name}” holds JSON arrays; a column needs one value for each row.").format(name=name))
    return build_table_from_columns(list(map(_to_column, columns)), names).with_metadata(has_spelling_variants=True)


def _extract_records(document: dict[str, Any]) -> tuple[list[Any], Sequence[str]]:
    """Return the records in a top-level object, and their column names if they are arrays."""
    values = list(document.values())
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
        return document["data"], list(map(str, document["columns"]))  # pandas: orient="split"
    record_lists = [value for value in values if isinstance(value, list) and value and isinstance(value[0], dict)]
    if len(record_lists) == 1:
        return record_lists[0], ()
    if all(isinstance(value, list) and len(value) == len(values[0]) for value in values):
        return list(map(list, zip(*values, strict=True))), list(document)
    if all(isinstance(value, dict) for value in values):
        keys = list(dict.fromkeys(key for value in values for key in value))
        if all(map(str.isdecimal, document)) and not all(map(str.isdecimal, keys)):
            return values, ()  # pandas: orient="index"
        check_shape(len(keys), len(values) - 1)
        return [[value.get(key) for value in values] for key in keys], list(document)  # pandas: orient="columns"
    return [document], ()


def _flatten_record(record: dict[str, Any]) -> dict[str, Any]:
    """Turn {"size": {"x": 1}} into {"size.x": 1}."""
    if dict not in set(map(type, record.values())):
        return record
    flat_record: dict[str, Any] = {}
    for name, value in record.items():
        if isinstance(value, dict):
            flat_record |= {f"{name}.{key}": item for key, item in _flatten_record(value).items()}
        else:
            flat_record[name] = value
    return flat_record


def _to_column(values: list[Any]) -> TypedColumn:
    """Declare the type that all of the column's values have, if there is one."""
    value_types = set(map(type, values)) - {type(None)}
    declared_type = None
    if value_types <= {int, float}:
        declared_type = ColumnType.NUMERIC
    elif value_types == {bool}:
        declared_type = ColumnType.BOOLEAN
    elif value_types == {str}:
        declared_type = ColumnType.STRING
    return TypedColumn(np.fromiter(values, dtype=object, count=len(values)), declared_type)
