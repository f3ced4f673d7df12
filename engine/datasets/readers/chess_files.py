"""Chess files: a FEN or an EPD record on each line, and PGN games."""

from collections.abc import Iterator
from itertools import dropwhile

from ...common import DataError, tr
from ...endgames import PgnGame, is_pgn_start, iter_pgn_games, split_epd
from ..game_results import has_results
from ..raw_table import RawTable, Record, build_table
from .base import FileContent, TextReader

_MAX_OPCODES = 100


class EpdReader(TextReader):
    """Each EPD operation becomes a column that is no feature. The first that holds results is the label."""

    @classmethod
    def can_read(cls, content: FileContent) -> bool:
        head = content.text.get_head()
        return 2 * sum(bool(split_epd(line)) for line in head) >= len(head) > 0

    def iter_records(self) -> Iterator[Record]:
        """Skip comments, and any title or header."""
        records = ((line, row) for line, row in super().iter_records() if row[0][:1] not in "#%")
        return dropwhile(lambda record: record[1][0].count("/") < 3, records)

    def parse_table(self) -> RawTable:
        opcodes: dict[str, None] = {}
        # A FEN list has no semicolon, and needs no pass to collect opcodes.
        for _, _, operations in self._iter_positions() if b";" in self.content.text.data else ():
            opcodes |= dict.fromkeys(operations)
            if len(opcodes) > _MAX_OPCODES:
                template = tr("The file has more than {limit:,} kinds of EPD operation, which is the limit.")
                raise DataError(template.format(limit=_MAX_OPCODES))
        records = (
            (line, [fen, *(operations.get(opcode, "") for opcode in opcodes)])
            for line, fen, operations in self._iter_positions()
        )
        table = build_table(records, ["fen", *opcodes])
        operation_indices = range(1, len(opcodes) + 1)
        result_indices = tuple(index for index in operation_indices if has_results(table, index))
        return table.with_metadata(label_indices=result_indices[:1], excluded_indices=frozenset(operation_indices))

    def _iter_positions(self) -> Iterator[tuple[int, str, dict[str, str]]]:
        """Yield each line's number, FEN and operations. An invalid line is yielded whole, to be rejected as a FEN."""
        return ((line, *(split_epd(text) or (text, {}))) for line, (text,) in self.iter_records())


class PgnReader(TextReader):
    """Reads the endgame positions that occur in PGN games."""

    @classmethod
    def can_read(cls, content: FileContent) -> bool:
        return any(map(is_pgn_start, content.text.get_head()))

    def parse_table(self) -> RawTable:
        message = tr(
            "The file holds chess games, whose positions can be predicted by a model of an endgame. A game's result "
            "is not the truth of a position, so there is nothing to train or test on."
        )
        raise DataError(message)

    def iter_games(self) -> Iterator[PgnGame]:
        """Yield the file's games in order."""
        return iter_pgn_games("".join(self.content.text.iter_lines()))
