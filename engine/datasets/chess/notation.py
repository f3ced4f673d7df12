"""The notations in which columns give a position: files and ranks, squares, or a FEN."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import chess
import numpy as np

from ...common import BoolArray, IntArray
from ...endgames import Endgame, is_fen_like, parse_fens
from ..raw_table import RawTable

_FILES = {name: index for index, name in enumerate(chess.FILE_NAMES)}
_SQUARES = {name: index for index, name in enumerate(chess.SQUARE_NAMES)}
_SIDE_NAMES = {"b": 0, "black": 0, "w": 1, "white": 1}
_SIDES = _SIDE_NAMES | {"0": 0, "1": 1}
_COORDINATE_TEXTS = {*_FILES, *"012345678", *_SQUARES, *_SIDES}
#: Patterns in the column names of the white king, the piece, the black king and the side to move.
_NAME_PATTERNS = (r"^wk|white.?k|白王", r"^w[rp]|rook|pawn|车|兵", r"^bk|black.?k|黑王", r"side|turn|move|stm")
_RANK_NAME_PATTERN = r"rank|row|行|[^a-z][ry]$|^..[ry]$"
_SAMPLE_ROW_COUNT = 20
_MAX_COLUMN_COUNT = 30


@dataclass(frozen=True)
class PositionColumns:
    """The columns of a table that may spell a chess position."""

    table: RawTable
    #: The columns of a FEN; or of the white king, the piece, the black king and perhaps the side to move.
    indices: list[int]
    #: The numbers that stand for the first file and the first rank.
    board_origin: tuple[int, int] = (1, 1)

    @property
    def is_fen(self) -> bool:
        """Whether one column holds the whole position."""
        return len(self.indices) == 1

    @property
    def has_side_to_move(self) -> bool:
        """Whether the columns state the side to move."""
        return len(self.indices) not in (3, 6)

    @property
    def is_numeric(self) -> bool:
        """Whether most sampled cells of every column are numbers."""
        return all(self.table.is_text[:_SAMPLE_ROW_COUNT, index].mean() < 0.5 for index in self.indices)

    def parse_positions(self, endgame: Endgame) -> IntArray:
        """Return the positions in array form. An unreadable row gets all its pieces on a1, which is illegal."""
        if self.is_fen:
            fens = self.table.get_categories(self.indices[0])
            return parse_fens(fens.categories, endgame)[fens.codes]
        fields = []
        for index, value_by_text in self._pair_with_vocabularies():
            column = self.table.get_categories(index)
            values = [value_by_text.get(text.lower(), -1) for text in column.categories]
            fields.append(column.map_categories(values).astype(np.int8))
        is_readable = np.min(fields, axis=0) >= 0
        if len(fields) >= 6:
            fields[:6] = [fields[file_index] + 8 * fields[file_index + 1] for file_index in (0, 2, 4)]
        if not self.has_side_to_move:
            fields.append(np.zeros_like(fields[0]))
        positions: IntArray = np.column_stack(fields)
        positions[~is_readable] = 0
        return positions

    def get_black_piece_mask(self) -> BoolArray | bool:
        """Mark the rows in which Black has the piece, which only a FEN can state."""
        if not self.is_fen:
            return False
        return self.table.get_categories(self.indices[0]).get_mask(lambda fen: {"r", "p"} & set(fen.partition(" ")[0]))

    def is_readable(self) -> bool:
        """Return whether most of the first rows are in this notation."""
        if self.is_fen:
            return _is_mostly(self.table, self.indices[0], is_fen_like)
        return all(_is_mostly(self.table, index, texts.__contains__) for index, texts in self._pair_with_vocabularies())

    def format_row(self, row_index: int) -> str:
        return ",".join(self.table.get_text(row_index, index) for index in self.indices)

    def _pair_with_vocabularies(self) -> list[tuple[int, dict[str, int]]]:
        """Return each column's index, and the value of each text that it may hold."""
        files, ranks = ({str(first + value): value for value in range(8)} for first in self.board_origin)
        vocabularies = [_FILES | files, ranks] * 3 if len(self.indices) >= 6 else [_SQUARES] * 3
        return list(zip(self.indices, [*vocabularies, _SIDES], strict=False))


def find_position_columns(
    table: RawTable, indices: list[int], default_origin: tuple[int, int]
) -> PositionColumns | None:
    """Return the columns among `indices` in which most of the first rows give a position, if there are any."""
    if len(indices) > _MAX_COLUMN_COUNT:
        return None
    if (fen_index := find_fen_column(table, indices)) is not None:
        return PositionColumns(table, [fen_index])
    coordinate_indices = [index for index in indices if _is_mostly(table, index, _COORDINATE_TEXTS.__contains__)]
    other_indices = [index for index in indices if index not in coordinate_indices]
    for subset in indices, indices[1:], coordinate_indices:
        if len(subset) not in (3, 4, 6, 7):
            continue
        ordered = order_by_name(table, subset) or subset
        # The side to move may come first.
        orders = [ordered, [*ordered[1:], ordered[0]]] if len(ordered) in (4, 7) else [ordered]
        for order in orders:
            columns = PositionColumns(table, order, _infer_board_origin(table, order, default_origin))
            # Further numeric columns beside numeric coordinates are engineered features.
            has_engineered_features = (
                subset is coordinate_indices and columns.is_numeric and not table.is_text[0, other_indices].all()
            )
            if columns.is_readable() and not has_engineered_features:
                return columns
    return None


def find_fen_column(table: RawTable, indices: Iterable[int]) -> int | None:
    """Return the first of `indices` whose first rows are mostly FENs."""
    return next((index for index in indices if _is_mostly(table, index, is_fen_like)), None)


def is_side_column(table: RawTable, column_index: int) -> bool:
    """Return whether the column's first cell names a side to move."""
    return table.get_text(0, column_index).lower() in _SIDE_NAMES


def order_by_name(table: RawTable, indices: list[int]) -> list[int]:
    """Return `indices` in the order of the UCI file, or [] unless the names tell all of the columns apart."""
    index_by_key = {}
    for index in indices:
        name = table.names[index].casefold()
        is_rank = len(indices) >= 6 and bool(re.search(_RANK_NAME_PATTERN, name))
        for piece_index, pattern in enumerate(_NAME_PATTERNS):
            if re.search(pattern, name):
                index_by_key[piece_index, is_rank] = index
                break
    return [index_by_key[key] for key in sorted(index_by_key)] if len(index_by_key) == len(indices) else []


def _is_mostly(table: RawTable, column_index: int, predicate: Callable[[str], bool]) -> bool:
    row_count = min(len(table), _SAMPLE_ROW_COUNT)
    return (
        2 * sum(predicate(table.get_text(row_index, column_index).lower()) for row_index in range(row_count))
        >= row_count
    )


def _infer_board_origin(table: RawTable, indices: list[int], default_origin: tuple[int, int]) -> tuple[int, int]:
    """Files, and ranks, count from 0 if enough rows have a 0 and none has an 8, and from 1 in the opposite case."""

    def infer_first_number(axis: int) -> int:
        numbers = np.hstack([table.cells[~table.is_text[:, index], index] for index in indices[axis:6:2]])
        has_zero = (numbers == 0).any()
        has_eight = (numbers == 8).any()
        return int(has_eight) if has_zero != has_eight and len(table) >= _SAMPLE_ROW_COUNT else default_origin[axis]

    return infer_first_number(0), infer_first_number(1)
