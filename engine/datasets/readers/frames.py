"""Data frames of any library that narwhals supports, Parquet files, and Python's own lists, arrays and dictionaries."""

import io
import sys
from collections.abc import Mapping
from typing import Any

import numpy as np

from ...common import Array, DataError, tr
from ..limits import check_shape
from ..raw_table import ColumnType, RawTable
from ..typed_columns import TypedColumn, build_table_from_columns
from .base import FileContent, Reader

_PLAIN_TYPES = (list, tuple, np.ndarray, Mapping)


class ParquetReader(Reader):
    """Reads Parquet with pyarrow, which is an optional dependency."""

    @classmethod
    def can_read(cls, content: FileContent) -> bool:
        return content.data.startswith(b"PAR1") and (content.data.endswith(b"PAR1") or b"\0" in content.data)

    def read_table(self) -> RawTable:
        try:
            import pyarrow
            from pyarrow import parquet
        except ImportError as error:
            template = tr("Reading Parquet needs pyarrow. Install it with: {command}")
            raise DataError(template.format(command=f'"{sys.executable}" -m pip install pyarrow')) from error
        try:
            file = parquet.ParquetFile(io.BytesIO(self.content.data))
            check_shape(file.metadata.num_rows, file.metadata.num_columns - 1)
            frame = file.read()
            # pandas stores its row index as ordinary columns, and lists them in the metadata.
            index_names = (frame.schema.pandas_metadata or {}).get("index_columns", [])
            columns, names = read_columns(frame)
        except DataError:
            raise
        except (pyarrow.ArrowException, OSError, ValueError, OverflowError) as error:
            raise DataError(tr("The Parquet file is damaged ({reason}).").format(reason=error)) from error
        excluded_indices = frozenset(index for index, name in enumerate(names) if name in index_names)
        return build_table_from_columns(columns, names).with_metadata(excluded_indices=excluded_indices)


def read_columns(rows: Any) -> tuple[list[TypedColumn], list[str]]:
    """Return the columns of a data frame, a dictionary, or a list or an array of rows, and their names if any."""
    if isinstance(rows, list | tuple) and rows and all(hasattr(row, "keys") for row in rows):
        names = list(rows[0].keys())
        if any(set(row.keys()) != set(names) for row in rows):
            raise DataError(tr("The rows do not all have the same names."))
        columns = [read_column([row[name] for row in rows]) for name in names]
    elif isinstance(rows, Mapping):
        names = list(rows)
        columns = list(map(read_column, rows.values()))
    elif isinstance(rows, np.ndarray) and rows.dtype.names:
        names = list(rows.dtype.names)
        columns = [read_column(rows[name]) for name in names]
    elif (frame := _wrap_frame(rows)) is not None:
        names = frame.columns
        check_shape(len(frame), len(names) - 1)
        columns = list(map(_convert_series, frame.iter_columns()))
    else:
        return list(map(TypedColumn, _to_array(rows, 2).T)), []
    if len({len(column.values) for column in columns}) != 1:
        raise DataError(tr("The columns are not all of one length."))
    return columns, list(map(str, names))


def read_column(values: Any) -> TypedColumn:
    """Return a series, a list or an array as a column. Only a series declares a type."""
    if not isinstance(values, _PLAIN_TYPES):
        import narwhals

        series = narwhals.from_native(values, series_only=True, pass_through=True)
        if isinstance(series, narwhals.Series):
            return _convert_series(series)
    return TypedColumn(_to_array(values, 1))


def _wrap_frame(rows: Any) -> Any:
    """Return `rows` as a narwhals DataFrame, or None if they are no data frame."""
    if isinstance(rows, _PLAIN_TYPES) or hasattr(rows, "toarray"):
        return None
    import narwhals

    try:
        frame = narwhals.from_native(rows, pass_through=True)
    except narwhals.exceptions.DuplicateError as error:
        raise DataError(tr("The data frame has two columns with the same name.")) from error
    if isinstance(frame, narwhals.LazyFrame):
        return frame.collect()
    return frame if isinstance(frame, narwhals.DataFrame) else None


def _convert_series(series: Any) -> TypedColumn:
    import narwhals

    dtype = series.dtype
    if dtype == narwhals.Duration:
        series = series.dt.total_microseconds() / 1e6
    elif dtype.is_decimal():
        series = series.cast(narwhals.Float64)
    declared_type = None
    if series.dtype.is_numeric():
        declared_type = ColumnType.NUMERIC
    elif dtype == narwhals.Boolean:
        declared_type = ColumnType.BOOLEAN
    elif dtype in (narwhals.Categorical, narwhals.Enum):
        declared_type = ColumnType.CATEGORICAL
    elif dtype in (narwhals.Date, narwhals.Datetime):
        declared_type = ColumnType.DATE
    elif dtype == narwhals.String or dtype.is_nested():
        declared_type = ColumnType.STRING
    # to_numpy() would turn integers with missing values into floats.
    if series.dtype.is_float() or (series.dtype.is_integer() and not series.null_count()):
        values = series.to_numpy()
    else:
        values = np.fromiter(series.to_list(), dtype=object, count=len(series))
    return TypedColumn(_to_array(values, 1), declared_type)


def _to_array(data: Any, dimension_count: int) -> Array:
    if hasattr(data, "toarray"):
        check_shape(data.shape[0], data.shape[-1])
        data = data.toarray()
    # Without dtype=object, numpy would give all values of a list one type.
    array = np.asarray(data, dtype=object if isinstance(data, list | tuple) else None)
    if array.ndim < dimension_count and array.size and isinstance(array.flat[0], list | tuple | np.ndarray):
        raise DataError(tr("The rows are not all of one length."))
    if array.ndim != dimension_count or not array.size:
        template = tr("A {dimensions}-dimensional array with at least one value is needed, not one of shape {shape}.")
        raise DataError(template.format(dimensions=dimension_count, shape=array.shape))
    check_shape(len(array), array.size // len(array))
    return array
