"""Weka's ARFF format, dense or sparse, and KEEL's, which adds @inputs and @outputs to it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from ...common import DataError, tr
from ..cells import normalize_text, truncate_text
from ..limits import check_shape
from ..raw_table import CategoricalColumn, ColumnType, RawTable, build_table
from .base import FileContent, TextReader

_QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
_ATTRIBUTE = re.compile(
    rf"@attribute\s+(?P<name>{_QUOTED}|[^\s{{]+(?=[\s{{]))\s*(?:\{{(?P<values>.*)\}}|(?!relational)(?P<type>[a-z]+))",
    re.IGNORECASE,
)
_TOKEN = re.compile(rf"{_QUOTED}|%.*|[{{}}]|[^\s,{{}}%]+")
_SPECIAL_CHARACTER = re.compile(r"""['"%{\t]""")
_TYPES = {"string": ColumnType.STRING, "date": ColumnType.DATE}


@dataclass(frozen=True)
class _Attribute:
    name: str
    column_type: ColumnType
    #: The values of a nominal attribute.
    values: list[str]


class ArffReader(TextReader):
    """Reads Weka's ARFF, dense or sparse, and KEEL's variant of it."""

    @classmethod
    def can_read(cls, content: FileContent) -> bool:
        return any(line.lstrip().lower().startswith(("@relation", "@attribute")) for line in content.text.get_head())

    def parse_table(self) -> RawTable:
        text = self.content.text
        stripped_lines = enumerate(map(str.strip, text.iter_lines()), 1)
        lines = ((line, content) for line, content in stripped_lines if content[:1] not in "%")
        attributes: list[_Attribute] = []
        output_names: list[str] = []
        line = 0
        for line, declaration in _iter_declarations(lines):
            keyword, *arguments = declaration.split(maxsplit=1)
            if match := _ATTRIBUTE.match(declaration):
                attributes.append(_parse_attribute(match))
            elif keyword.lower() in ("@output", "@outputs"):
                output_names = _split_values("".join(arguments))
            elif keyword.lower() not in ("@relation", "@input", "@inputs"):
                raise _make_line_error(tr("Line {line} is not valid ARFF: “{text}”."), line, declaration)
        check_shape(text.count_lines() - line - 1, len(attributes) - 1)
        defaults = [(attribute.values or ["0"])[0] for attribute in attributes]
        records = ((line, _split_row(line, content, defaults)) for line, content in lines)
        table = build_table(records, [attribute.name for attribute in attributes])
        label_indices = tuple(index for index, attribute in enumerate(attributes) if attribute.name in output_names)
        table = table.with_notes([tr("The file is in ARFF format.")]).with_metadata(
            declared_types={index: attribute.column_type for index, attribute in enumerate(attributes)},
            label_indices=label_indices,
            excluded_indices=frozenset(label_indices),
        )
        return _with_nominal_values(table, attributes)


def _iter_declarations(lines: Iterator[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """Consume `lines` up to @data, and yield each declaration with its first line number. It may span lines."""
    first_line = 0
    parts: list[str] = []
    for line, content in lines:
        if content.startswith("@") or not parts:
            if parts:
                yield first_line, " ".join(parts)
            first_line = line
            parts = []
        if content.lower().startswith("@data"):
            return
        parts.append(content)
    if parts:
        yield first_line, " ".join(parts)


def _parse_attribute(match: re.Match[str]) -> _Attribute:
    name = _unquote(match["name"])
    if match["values"] is None:
        return _Attribute(name, _TYPES.get(match["type"].lower(), ColumnType.NUMERIC), [])
    return _Attribute(name, ColumnType.CATEGORICAL, list(map(normalize_text, _split_values(match["values"]))))


def _with_nominal_values(table: RawTable, attributes: list[_Attribute]) -> RawTable:
    """Give each nominal value its declared spelling, or raise DataError if it matches no declared value."""
    declared_columns: dict[int, CategoricalColumn] = {}
    for column_index, attribute in enumerate(attributes):
        if not attribute.values:
            continue
        column = table.get_source_categories(column_index)
        values = list(dict.fromkeys(attribute.values))
        codes = column.match_names(values)
        is_undeclared = (codes < 0) & ~table.get_missing_mask(column_index, is_declared=False)
        if is_undeclared.any():
            row_index = int(is_undeclared.argmax())
            template = tr("Line {line} has a value that its @attribute does not list: “{text}”.")
            raise _make_line_error(template, table.lines[row_index], column[row_index])
        declared_columns[column_index] = CategoricalColumn([*values, "?"], codes)
    cells = table.cells.copy()
    texts = list(table.texts)
    for column_index, column in declared_columns.items():
        is_text = table.is_text[:, column_index]
        cells[is_text, column_index] = len(texts) + column.codes[is_text] % len(column.categories)
        texts += column.categories

    def read_source_texts(column_index: int) -> list[str]:
        column = declared_columns.get(column_index)
        return column.to_list() if column else table.read_source_texts(column_index)

    return replace(table, cells=cells, texts=texts, read_source_texts=read_source_texts)


def _split_row(line: int, content: str, defaults: list[str]) -> list[str]:
    """Split a line of data. `defaults` holds the value of each attribute that a sparse row omits."""
    if not _SPECIAL_CHARACTER.search(content) and len(row := content.split(",")) == len(defaults):
        return row
    tokens = _split_tokens(content)
    if content.startswith("{") and tokens[-1] == "}" and len(tokens) % 2 == 0:
        row = list(defaults)
        for index, value in zip(tokens[1:-1:2], tokens[2:-1:2], strict=True):
            if not (index.isdecimal() and len(index) < 10 and int(index) < len(row)):
                raise _make_line_error(tr("Line {line} is not valid ARFF: “{text}”."), line, content)
            row[int(index)] = value
        return row
    if len(tokens) != len(defaults) or content.startswith("{"):
        raise _make_line_error(tr("Line {line} does not have one value for each @attribute: “{text}”."), line, content)
    return tokens


def _split_values(text: str) -> list[str]:
    """Split a list in the header. Many files leave a value that contains a space unquoted."""
    if "," in text and not re.search("['\"]", text):
        return [value.strip() for value in text.split(",")]
    return _split_tokens(text)


def _split_tokens(text: str) -> list[str]:
    return [_unquote(token) for token in _TOKEN.findall(text) if token[0] != "%"]


def _unquote(token: str) -> str:
    return re.sub(r"\\([^nrt])", r"\1", token[1:-1]) if token[0] in "'\"" and token[-1] == token[0] else token


def _make_line_error(template: str, line: int, text: str) -> DataError:
    return DataError(template.format(line=line, text=truncate_text(text)))
