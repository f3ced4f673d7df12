"""Files of named arrays, from MATLAB (.mat) and numpy (.npy, .npz): a feature matrix, and usually its labels."""

import io
import math
import threading
import zipfile
from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property, partial

import numpy as np

from ...common import (
    Array,
    DataError,
    Matrix,
    OptionReference,
    format_message,
    is_sparse,
    join_messages,
    run_to_completion,
    to_dense,
    tr,
)
from ..cells import truncate_text
from ..column_names import make_column_names
from ..limits import check_bytes, check_shape
from ..raw_table import ColumnType, RawTable
from ..typed_columns import TypedColumn, build_table_from_columns, build_table_from_matrix
from .base import FileContent, Reader
from .files import is_npz_archive

_NPY_SIGNATURE = b"\x93NUMPY"
_MATLAB_SPARSE_CLASSES = ("sparse", "logical")  # whosmat lists a sparse logical matrix as logical.
_LABEL_ARRAY_NAMES = ("y", "label", "labels", "target", "targets")


class ArrayFileReader(Reader):
    """Selects the feature matrix and the labels among a file's arrays."""

    #: The class that the first column of a one-hot label matrix stands for.
    first_class: int

    @abstractmethod
    def load_arrays(self) -> dict[str, Matrix]:
        """Return the file's arrays by name, or raise DataError."""

    def get_sheet_names(self) -> list[str]:
        """Name the arrays that can hold the features. A one-hot matrix beside another matrix holds labels."""
        arrays = self._arrays
        names = [name for name in arrays if _is_matrix(arrays[name]) or name.lower() == "x"]
        return [name for name in names if name.lower().startswith("x") or not _is_one_hot(arrays[name])] or names

    def read_table(self) -> RawTable:
        names = self.get_sheet_names() or list(self._arrays)
        name = self.content.options.sheet or self._select_array(names, ("x",), can_choose=True)
        matrix = self._arrays[name]
        if not is_sparse(matrix) and matrix.dtype.names and matrix.ndim == 1 and matrix.size:
            return build_table_from_columns(
                [_to_column(matrix[field]) for field in matrix.dtype.names], matrix.dtype.names
            )
        if matrix.ndim not in (1, 2) or 0 in matrix.shape:
            template = tr("The array “{name}” has the shape {shape}; a table needs the shape (rows, features).")
            raise DataError(template.format(name=name, shape=matrix.shape))
        matrix = matrix[:, None] if matrix.ndim == 1 else matrix
        is_transposed = self._is_transposed(name, matrix.shape)
        matrix = matrix.T if is_transposed else matrix
        candidates = self._find_labels(name, matrix.shape[0])
        preferred_names = (name.lower().replace("x", "y"), *_LABEL_ARRAY_NAMES)
        label_names = [self._select_array(list(candidates), preferred_names, can_choose=False)] if candidates else []
        labels = [_to_column(candidates[label_name]) for label_name in label_names]
        if is_sparse(matrix) and matrix.dtype.kind != "c":
            table = (
                build_table_from_matrix(matrix, labels[0], label_names[0])
                if labels
                else build_table_from_matrix(matrix)
            )
        else:
            check_shape(*matrix.shape)
            feature_count = matrix.shape[1]
            table = build_table_from_columns([*map(TypedColumn, to_dense(matrix).T), *labels]).with_metadata(
                names=make_column_names([*[""] * feature_count, *label_names]),
                label_indices=(feature_count,) * len(labels),
            )
        note = tr("The arrays that are read are: {names}.").format(names=", ".join([name, *label_names]))
        return table.with_metadata(is_transposed=is_transposed).with_notes([note] if len(self._arrays) > 1 else [])

    @cached_property
    def _arrays(self) -> dict[str, Matrix]:
        return self.load_arrays()

    def _is_transposed(self, name: str, shape: tuple[int, int]) -> bool:
        """Return whether the samples are columns: by the model's number of features, or else by the labels' length."""
        if schema := self.content.schema:
            layout = schema.layout
            feature_count = len(layout.feature_indices) or len(schema.encoder.get_feature_names())
            fits = [length in (feature_count, max(feature_count, len(layout.names))) for length in shape]
            return fits[0] if fits[0] != fits[1] else layout.is_transposed
        return not self._find_labels(name, shape[0]) and bool(self._find_labels(name, shape[1]))

    def _find_labels(self, feature_name: str, row_count: int) -> dict[str, Array]:
        """Return a label vector for each other array that has `row_count` values, or as many one-hot vectors."""
        candidates = {}
        feature_names = {feature_name, *self.get_sheet_names()}
        for name, array in self._arrays.items():
            if name in feature_names or row_count not in array.shape or array.ndim > 2:
                continue
            if not _is_matrix(array):
                if math.prod(array.shape) == row_count:
                    candidates[name] = to_dense(array).ravel()
                continue
            for one_hot in array, array.T:
                if one_hot.shape[0] == row_count and _has_one_hot_rows(one_hot):
                    candidates.setdefault(name, to_dense(one_hot).argmax(axis=1) + self.first_class)
        return candidates

    def _select_array(self, names: list[str], preferred_names: tuple[str, ...], can_choose: bool) -> str:
        """Return the only name, or a preferred one. Otherwise raise DataError, offering `sheet` if `can_choose`."""
        for preferred_name in preferred_names:
            if matching_names := [name for name in names if name.lower() == preferred_name]:
                return matching_names[0]
        if len(names) == 1:
            return names[0]
        all_names = truncate_text(", ".join(self._arrays)) or tr("none")
        if can_choose and (sheet_names := self.get_sheet_names()):
            choices = join_messages(
                [format_message("{option}", option=OptionReference("sheet", name)) for name in sheet_names], ", "
            )
            template = tr("Several arrays can hold the features ({names}): give one of {options}.")
            raise DataError(format_message(template, names=all_names, options=choices))
        template = tr("One feature matrix and one label vector are needed, among {names}: name them X and y.")
        raise DataError(template.format(names=all_names))


class MatlabReader(ArrayFileReader):
    """Reads the matrices of a MATLAB .mat file."""

    first_class = 1

    @classmethod
    def can_read(cls, content: FileContent) -> bool:
        return content.data.startswith(b"MATLAB ") and content.data[126:128] in (b"IM", b"MI")

    def load_arrays(self) -> dict[str, Matrix]:
        """Load in a subprocess, since one wrong byte can crash scipy's reader."""
        from scipy.io import whosmat

        from ...parallel import WorkerPool

        message = tr("The MATLAB file is damaged, or of version 7.3: save it with the option -v7.")
        with _convert_errors(message):
            variables = [variable for variable in whosmat(io.BytesIO(self.content.data)) if variable[2] != "struct"]
            check_bytes(sum(math.prod(shape) for _, shape, kind in variables if kind not in _MATLAB_SPARSE_CLASSES))
            for _, shape, kind in variables:
                if kind not in _MATLAB_SPARSE_CLASSES and len(shape) == 2:
                    check_shape(max(shape), min(shape))
            names = [name for name, _, _ in variables]
            with WorkerPool(1, threading.Event()) as pool:
                return run_to_completion(
                    pool.map_items(partial(_load_matlab_variables, self.content.data), [names], 0, math.inf)
                )[0]


class NumpyReader(ArrayFileReader):
    """Reads the arrays of a .npy or .npz file."""

    first_class = 0

    @classmethod
    def can_read(cls, content: FileContent) -> bool:
        with _convert_errors(tr("The compressed file is damaged, or has a password.")):
            return content.data.startswith(_NPY_SIGNATURE) or is_npz_archive(content.data)

    def load_arrays(self) -> dict[str, Matrix]:
        data = self.content.data
        message = tr("The numpy file is damaged, or holds Python objects, which are not loaded: save plain arrays.")
        with _convert_errors(message):
            if data.startswith(_NPY_SIGNATURE):
                return {"X": np.load(io.BytesIO(data), allow_pickle=False)}
            check_bytes(sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(data)).infolist()))
            with np.load(io.BytesIO(data), allow_pickle=False) as archive:
                if {"format", "shape", "data"} <= set(archive):
                    from scipy.sparse import load_npz

                    return {"X": _validate_sparse(load_npz(io.BytesIO(data)))}
                return {name: np.asarray(array) for name, array in archive.items()}


def _load_matlab_variables(data: bytes, names: list[str]) -> dict[str, Matrix]:
    from scipy.io import loadmat

    variables = loadmat(io.BytesIO(data), variable_names=names, spmatrix=False)
    arrays = {}
    for name in names:
        array = variables[name]
        if hasattr(array, "toarray"):
            array = _validate_sparse(array)
        elif array.dtype.kind == "O":
            # Each element of a cell array is an array itself.
            items = [item.item() if item.size == 1 else None for item in map(np.asarray, array.flat)]
            array = np.array(items, dtype=object).reshape(array.shape)
        arrays[name] = array
    return arrays


def _validate_sparse(matrix: Matrix) -> Matrix:
    """Return `matrix` in a compressed format, or raise ValueError for an index outside its shape."""
    matrix = matrix if matrix.format in ("csr", "csc") else matrix.tocsr()
    matrix.check_format(full_check=True)
    return matrix


def _is_matrix(array: Matrix) -> bool:
    return bool(array.ndim >= 2 and sum(length > 1 for length in array.shape) > 1)


def _is_one_hot(array: Matrix) -> bool:
    return _has_one_hot_rows(array) or _has_one_hot_rows(array.T)


def _has_one_hot_rows(array: Matrix) -> bool:
    """Return whether each row has one 1, and otherwise 0 or -1."""
    if array.ndim != 2 or array.dtype.kind not in "biuf":
        return False
    values = array.data if is_sparse(array) else array
    return bool(((array == 1).sum(axis=1) == 1).all() and np.isin(values, (-1, 0, 1)).all())


def _to_column(values: Array) -> TypedColumn:
    if values.ndim != 1:
        raise DataError(tr("Each field of a structured array must hold one value for each row."))
    if values.dtype.kind == "S":
        values = np.strings.decode(values, "utf-8", "replace")
    declared_types = {"U": ColumnType.STRING, "b": ColumnType.BOOLEAN, "M": ColumnType.DATE}
    return TypedColumn(values, declared_types.get(values.dtype.kind))


@contextmanager
def _convert_errors(message: str) -> Iterator[None]:
    try:
        yield
    except DataError:
        raise
    except Exception as error:  # scipy and numpy raise many exception types for a corrupt file.
        raise DataError(message) from error
