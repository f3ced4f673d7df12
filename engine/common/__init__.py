"""Shared utilities: errors, messages and translation, option types, array types and atomic file writes."""

from typing import TYPE_CHECKING

import lazy_loader

from .arrays import Array, BoolArray, FloatArray, IntArray, Matrix, is_sparse, to_dense
from .errors import DataError, FitError, PositionError, RunFileError, SettingsError, UserError, WriteError
from .files import (
    check_writable,
    convert_write_errors,
    delete_file,
    describe_os_error,
    list_temporary_files,
    write_file,
    write_files,
)
from .generators import run_to_completion
from .messages import (
    ConfidenceInterval,
    Message,
    MessageTemplate,
    Metric,
    OptionReference,
    Percentage,
    format_message,
    format_number,
    get_message_parts,
    join_messages,
    render_message,
    set_translator,
    tr,
    translatable,
    truncate_name,
)
from .options import (
    BooleanType,
    ChoiceType,
    ColumnListType,
    ColumnNameType,
    FilePathType,
    FloatType,
    IntegerType,
    Option,
    OptionType,
    StringType,
    declare_option,
    get_declared_options,
)

if TYPE_CHECKING:
    from .sparse import SparseRows
else:
    __getattr__, _, _ = lazy_loader.attach(__name__, submod_attrs={"sparse": ["SparseRows"]})

__all__ = [
    "Array",
    "BoolArray",
    "BooleanType",
    "ChoiceType",
    "ColumnListType",
    "ColumnNameType",
    "ConfidenceInterval",
    "DataError",
    "FilePathType",
    "FitError",
    "FloatArray",
    "FloatType",
    "IntArray",
    "IntegerType",
    "Matrix",
    "Message",
    "MessageTemplate",
    "Metric",
    "Option",
    "OptionReference",
    "OptionType",
    "Percentage",
    "PositionError",
    "RunFileError",
    "SettingsError",
    "SparseRows",
    "StringType",
    "UserError",
    "WriteError",
    "check_writable",
    "convert_write_errors",
    "declare_option",
    "delete_file",
    "describe_os_error",
    "format_message",
    "format_number",
    "get_declared_options",
    "get_message_parts",
    "is_sparse",
    "join_messages",
    "list_temporary_files",
    "render_message",
    "run_to_completion",
    "set_translator",
    "to_dense",
    "tr",
    "translatable",
    "truncate_name",
    "write_file",
    "write_files",
]
