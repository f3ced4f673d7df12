"""The positions of a chess file, which may be of several endgames: FENs, EPD, a table with FENs, or PGN."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any

import chess
import numpy as np

from ...common import DataError, IntArray, Message, PositionError, join_messages, tr
from ...endgames import ENDGAMES, PgnGame, is_fen_like
from ..cells import truncate_text
from ..game_results import has_results
from ..limits import check_shape
from ..options import ReadOptions
from ..raw_table import RawTable
from ..readers.base import FileContent, Reader
from ..readers.chess_files import EpdReader, PgnReader
from ..readers.files import read_bytes
from ..readers.registry import create_reader, open_reader
from .notation import PositionColumns, find_fen_column
from .tables import ChessTable, format_line_numbers

#: The fields of each position of a game.
GAME_FIELDS = ("game", "white", "black", "result", "move", "after")
_MAX_LISTED_ERRORS = 20
_HEAD_ROW_COUNT = 40
_HEAD_BYTE_COUNT = 1 << 16
_NON_ASCII_BYTES = bytes([0, *range(128, 256)])


@dataclass(frozen=True, eq=False)
class PositionList:
    """The positions of a FEN, EPD or PGN file."""

    fens: list[str]
    #: Each position's line number in the file, or that of the start of its game.
    lines: IntArray
    #: The file's other values for each position, by column name.
    fields: dict[str, list[Any]]
    notes: tuple[Message, ...]
    #: Whether the positions come from games. The fields are then GAME_FIELDS.
    is_from_games: bool = False
    #: Whether a field names results, on which a model could be trained.
    has_labels: bool = False


def read_positions(options: ReadOptions, report_progress: Callable[[int], object] = int) -> PositionList | None:
    """Read a file's positions, or return None if it has no FENs and no games. Raises DataError.

    `report_progress` is called with the number of each game before it is replayed, and may raise to cancel.
    """
    reader = open_reader(options)
    if isinstance(reader, PgnReader):
        return _read_games(reader, report_progress)
    if not _read_head_rows_with_fens(reader):
        return None
    table = reader.read_table()
    fen_index = find_fen_column(table, range(len(table.names)))
    return None if fen_index is None else _read_fen_table(table, fen_index, options)


def is_position_list(path: str) -> bool:
    """Return whether a file's start shows positions or games to predict, and not a table with classes to learn."""
    with suppress(DataError):
        # The ASCII characters show the format, and a cut through any other character would break the decoding.
        head = read_bytes(path, _HEAD_BYTE_COUNT).translate(None, _NON_ASCII_BYTES)
        reader = create_reader(FileContent(head, ReadOptions(path, encoding="ascii")))
        if isinstance(reader, PgnReader | EpdReader):
            return True
        if rows := _read_head_rows_with_fens(reader):
            columns = ([cell for cell in cells if cell and not is_fen_like(cell)] for cells in zip(*rows, strict=False))
            return not any(len(cells) >= 2 * len(set(cells)) > 2 for cells in columns)
    return False


def _read_head_rows_with_fens(reader: Reader) -> list[list[str]]:
    rows = []
    with suppress(DataError):  # Reading the whole file reports it.
        for _, row in islice(reader.iter_records(), _HEAD_ROW_COUNT):
            if any(map(is_fen_like, row)):
                rows.append(row)
    return rows


def _read_fen_table(table: RawTable, fen_index: int, options: ReadOptions) -> PositionList:
    notes = list(table.notes)
    is_unsupported = table.get_categories(fen_index).get_mask(_has_unsupported_material)
    if is_unsupported.all():
        raise DataError(tr("No position has two kings and one rook or one pawn, and nothing else."))
    if is_unsupported.any():
        template = tr("Left out, as they have other pieces: line {lines} ({count:,} in all).")
        notes.append(
            template.format(lines=format_line_numbers(table.lines[is_unsupported]), count=is_unsupported.sum())
        )
        table = table.select_rows(~is_unsupported)
    skipped_indices = {fen_index, *table.metadata.find_columns(options.ignore)}
    field_indices = [index for index in range(table.count_used_columns()) if index not in skipped_indices]
    result_indices = [index for index in field_indices if has_results(table, index)]
    for index in result_indices:
        interpretations = (
            ChessTable(PositionColumns(table, [fen_index]), endgame, index) for endgame in ENDGAMES.values()
        )
        is_incorrect = np.any([interpretation.is_incorrect for interpretation in interpretations], axis=0)
        if is_incorrect.any():
            template = tr("“{name}” is not the result with best play at line {lines} ({count:,} in all).")
            lines = format_line_numbers(table.lines[is_incorrect])
            notes.append(template.format(name=truncate_text(table.names[index]), lines=lines, count=is_incorrect.sum()))
    fields = {table.names[index]: table.get_source_texts(index) for index in field_indices}
    fens = table.get_categories(fen_index).to_list()
    return PositionList(fens, table.lines, fields, tuple(notes), has_labels=bool(result_indices))


def _has_unsupported_material(fen: str) -> bool:
    """Return whether `fen` is valid, but of no solved endgame."""
    pieces = fen.partition(" ")[0].translate(str.maketrans("", "", "12345678/Kk"))
    if len(pieces) == 1 and pieces in "RrPpQq":
        return False
    try:
        return bool(chess.Board(fen).kings.bit_count() == 2)
    except ValueError:
        return False


def _read_games(reader: PgnReader, report_progress: Callable[[int], object]) -> PositionList:
    rows: list[tuple[Any, ...]] = []
    errors: list[Message] = []
    game_count = empty_game_count = 0
    for game in reader.iter_games():
        game_count = game.game_number
        report_progress(game_count)
        previous_row_count = len(rows)
        try:
            rows.extend(_iter_game_rows(game))  # It keeps the rows before an error.
        except PositionError as error:
            errors.append(error.message)
        else:
            empty_game_count += len(rows) == previous_row_count
        check_shape(len(rows), 0)
    notes = list(reader.content.text.notes)
    if empty_game_count:
        template = tr("Games that reach no position of a rook or pawn ending that is covered: {count:,} of {games:,}.")
        notes.append(template.format(count=empty_game_count, games=game_count))
    if errors:
        template = tr("Games that are read only as far as a fault: {count:,} of {games:,}.")
        notes += [template.format(count=len(errors), games=game_count), *errors[:_MAX_LISTED_ERRORS]]
    if not rows:
        raise DataError(join_messages([tr("The file has no position to predict."), *notes[:5]], " "))
    fens, lines, *fields = map(list, zip(*rows, strict=True))
    return PositionList(
        fens, np.array(lines), dict(zip(GAME_FIELDS, fields, strict=True)), tuple(notes), is_from_games=True
    )


def _iter_game_rows(game: PgnGame) -> Iterator[tuple[Any, ...]]:
    """Yield the FEN, the line number and the GAME_FIELDS of each supported position."""
    players = game.headers.get("White", "?"), game.headers.get("Black", "?")
    result = game.result or game.headers.get("Result", "*")
    for board, position, move in game.iter_endgame_positions():
        if position.endgame.name in ENDGAMES and position.endgame.get_supported_mask(position.array)[0]:
            yield board.fen(), game.line_number, game.game_number, *players, result, board.fullmove_number, move
