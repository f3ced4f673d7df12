"""Selecting a file's reader by its content, whatever the file's extension."""

import re

from ...common import DataError, tr
from ..cells import truncate_text
from ..dataset import DatasetSchema
from ..options import ReadOptions
from .arff import ArffReader
from .arrays import MatlabReader, NumpyReader
from .base import FileContent, Reader
from .chess_files import EpdReader, PgnReader
from .delimited import DelimitedReader
from .excel import WorkbookReader
from .files import read_bytes
from .frames import ParquetReader
from .json_records import JsonReader
from .libsvm import LibsvmReader

#: The first that can read a file is used. Binary formats come first, since the others decode the content.
READERS: tuple[type[Reader], ...] = (
    NumpyReader,
    WorkbookReader,
    MatlabReader,
    ParquetReader,
    JsonReader,
    ArffReader,
    PgnReader,
    EpdReader,
    LibsvmReader,
    DelimitedReader,
)

#: The first bytes of formats that have no reader, by the format's name.
_UNSUPPORTED_SIGNATURES = {
    "SPSS": rb"\$FL[23]",
    "Stata": rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01\x00",
    "SAS": rb"\x00{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}",
    "R": rb"RD[XAB][23]\n|X\n\x00\x00\x00[\x02\x03]",
    "HDF5": rb"\x89HDF\r\n",
    "Feather": rb"ARROW1\x00|FEA1",
    "SQLite": rb"SQLite format 3\x00",
    "pickle": rb"\x80[\x02-\x05]",
    "PDF": rb"%PDF-\d",
    # Five 32-bit integers (type, rows, columns, is complex, name length) and the name, in either byte order.
    "MATLAB 4": rb"(?:[\x00-\x34]\x00{3}.{8}[\x00\x01]\x00{3}.\x00{3}|\x00\x00[\x03\x04].{9}\x00{3}[\x00\x01]\x00{3}.)"
    rb"[A-Za-z]\w*\x00",
}
_MODEL_SIGNATURES = {"LIBSVM": rb"svm_type \w+\s+kernel_type", "LIBLINEAR": rb"solver_type \w+\s+nr_class"}


def create_reader(content: FileContent) -> Reader:
    """Return the reader of `content`, or raise DataError, which names a format that has none."""
    for format_name, signature in _UNSUPPORTED_SIGNATURES.items():
        if re.match(signature, content.data, re.DOTALL):
            template = tr("The file is in the {format} format, which is not supported: save the table as CSV.")
            raise DataError(template.format(format=format_name))
    for format_name, signature in _MODEL_SIGNATURES.items():
        if re.match(signature, content.data):
            template = tr("The file is a {format} model, not data: give the file that it was trained on.")
            raise DataError(template.format(format=format_name))
    return next(reader_type for reader_type in READERS if reader_type.can_read(content))(content)


def open_reader(options: ReadOptions, schema: DatasetSchema | None = None) -> Reader:
    """Return the reader of the file `options.data`. `schema` is that of the model which the rows are for."""
    reader = create_reader(FileContent(read_bytes(options.data), options, schema))
    if options.sheet is not None and options.sheet not in reader.get_sheet_names():
        template = tr("There is no sheet “{name}”; the file has {names}.")
        names = truncate_text(", ".join(reader.get_sheet_names())) or tr("none")
        raise DataError(template.format(name=options.sheet, names=names))
    return reader
