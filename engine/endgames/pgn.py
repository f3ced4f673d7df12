"""Parsing the main lines of PGN games with python-chess, and converting clipboard text to a game.

`chess.pgn.read_game` skips tokens that it cannot parse and ends a game at a blank line, so a mistyped move would
silently shift the moves to the other player or truncate the game. The text is therefore tokenised here, and every move
token must be legal.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import chess

from ..common import PositionError, tr, truncate_name
from .position import Position, split_epd

_TAG_PATTERN = r'\[[ \t]*(?P<name>\w[\w+#=:-]{0,80})[ \t]+"(?P<value>.{0,999}?)"[ \t]*\]'
_TOKEN_REGEX = re.compile(
    rf"""(?P<tag>{_TAG_PATTERN})
    | \{{(?:[^}}\n]++|\n(?!\[Event\ ))*+\}} | ;.* | ^[%\#].* | \$\d+ | e\.p\.
    | (?P<unclosed>\{{(?:[^}}\n]++|\n(?!\[Event\ ))*+)
    | (?P<bracket>[()])
    | (?P<result>\*|(?:1[-–]0|0[-–]1|1/2[-–]1/2|½[-–]½)(?!\w))
    | (?P<number>\d++(?:[.…]+|(?<!0000)(?!\S)))
    | (?P<word>--|[\w♔-♟][^\s{{}}();$*]*)""",
    re.VERBOSE | re.MULTILINE,
)
_GAME_START_REGEX = re.compile(rf"\s*(?:{_TAG_PATTERN}|1\.\s*(?:[a-h][34]|N[acfh]3)[!?]*\s+[a-hN{{$(])")
_FIGURINE_TRANSLATION = str.maketrans("♔♕♖♗♘♚♛♜♝♞", "KQRBNKQRBN", "♙♟")
_ANNOTATION_GLYPHS = "!?+-=/±∓⩲⩱∞,"


@dataclass
class PgnGame:
    """One tokenised game, whose moves have not yet been validated."""

    #: The game's ordinal in the file and its first line, both counted from 1.
    game_number: int
    line_number: int
    headers: dict[str, str] = field(default_factory=dict)
    #: The main line's moves, in standard algebraic notation (SAN).
    mainline_sans: list[str] = field(default_factory=list)
    result: str = ""
    #: The syntax error that follows those moves, if any.
    parse_error: str = ""

    def iter_endgame_positions(self) -> Iterator[tuple[chess.Board, Position, str]]:
        """Replay the game, and yield (board, position, move text) at each three-piece position in the tablebase.

        The board is the same object each time. The text is the last move, such as "57... Kxb6", and is empty at the
        start. Raises PositionError, which names the game and the move, at an illegal move or a syntax error.
        """
        board = self._create_start_board()
        move_text = ""
        for san in ("", *self.mainline_sans):
            if san:
                displayed_san = truncate_name(san) if len(san) > 24 else san
                move_text = f"{board.fullmove_number}{'.' if board.turn else '...'} {displayed_san}"
                try:
                    board.push_san(
                        san if san == "--" else san.translate(_FIGURINE_TRANSLATION).rstrip(_ANNOTATION_GLYPHS)
                    )
                except chess.AmbiguousMoveError as error:
                    raise self._make_error(tr("{move} is ambiguous.").format(move=move_text)) from error
                except ValueError as error:
                    raise self._make_error(tr("{move} is not a legal move.").format(move=move_text)) from error
            if board.occupied.bit_count() == 3 and not board.knights | board.bishops:
                try:
                    position = Position.from_board(board)
                except PositionError as error:
                    raise self._make_error(str(error)) from error
                if reason := position.get_illegality_reason():
                    raise self._make_error(f"{move_text or position.to_fen()}: {reason}")
                yield board, position, move_text
        if self.parse_error:
            raise self._make_error(f"{move_text}: {self.parse_error}" if move_text else self.parse_error)

    def _create_start_board(self) -> chess.Board:
        from chess.pgn import Headers

        headers = Headers({name: self.headers[name] for name in ("FEN", "Variant") if self.headers.get(name)})
        try:
            is_standard_chess = headers.variant() is chess.Board
        except ValueError:
            is_standard_chess = False
        if not is_standard_chess:
            raise self._make_error(
                tr("The variant “{name}” is not supported.").format(name=truncate_name(headers["Variant"]))
            )
        try:
            return headers.board()
        except ValueError as error:
            raise self._make_error(
                tr("“{text}” is not a FEN.").format(text=truncate_name(headers["FEN"], 80))
            ) from error

    def _make_error(self, problem: str) -> PositionError:
        template = tr("Game {number} (line {line}): {problem}")
        return PositionError(template.format(number=self.game_number, line=self.line_number, problem=problem))


def is_pgn_start(line: str) -> bool:
    """Return whether `line` starts with a PGN tag pair or with the first moves of a game."""
    return bool(_GAME_START_REGEX.match(line))


def iter_pgn_games(text: str) -> Iterator[PgnGame]:
    """Split PGN text into games, skipping comments, annotation glyphs, variations and text before the first game."""
    game = PgnGame(0, 1)
    in_movetext = False
    variation_depth = 0
    game_offset = 0
    for token in _TOKEN_REGEX.finditer(text):
        if (token_type := token.lastgroup) is None:
            continue
        if token_type == "tag":
            starts_game = not game.game_number or in_movetext or token["name"] in game.headers.keys() & {"Event", "FEN"}
        else:
            starts_game = (not game.game_number or bool(game.result)) and token[0] == "1." and _is_game_start(token)
        if starts_game:
            yield from _finalize_game(game, variation_depth)
            game = PgnGame(game.game_number + 1, game.line_number + text.count("\n", game_offset, token.start()))
            in_movetext = False
            variation_depth = 0
            game_offset = token.start()
        if token_type == "tag":
            game.headers[token["name"]] = re.sub(r'\\(["\\])', r"\1", token["value"]).replace("\r", " ").strip()
            continue
        if game.parse_error:
            in_movetext = in_movetext or token_type in ("number", "result")
            continue
        if token_type == "word" and not in_movetext and text[token.start() - 1 : token.start()] == "[":
            game.parse_error = tr("The tag “{name}” is malformed.").format(name=truncate_name(token[0]))
            continue
        in_movetext = True
        if token_type == "bracket":
            variation_depth += 1 if token[0] == "(" else -1
            game.parse_error = "" if variation_depth >= 0 else tr("A closing parenthesis has no matching variation.")
        elif token_type == "unclosed":
            game.parse_error = tr("A comment is not closed.")
        elif variation_depth or token_type == "number":
            continue
        elif token_type == "result":
            game.result = token[0]
        elif game.result:
            game.parse_error = tr("“{text}” follows the result.").format(text=truncate_name(token[0]))
        elif token[0] != "N":  # "N" marks a novelty.
            game.mainline_sans.append(token[0])
    yield from _finalize_game(game, variation_depth)


def _is_game_start(token: re.Match[str]) -> bool:
    return bool(_GAME_START_REGEX.match(token.string, token.start()))


def _finalize_game(game: PgnGame, variation_depth: int) -> Iterator[PgnGame]:
    if variation_depth and not game.parse_error:
        game.parse_error = tr("A variation is not closed.")
    if game.game_number:
        yield game


def parse_pasted_game(text: str) -> chess.Board:
    """Parse PGN, EPD or a FEN, or raise PositionError.

    For PGN, use the first game that reaches a supported endgame: the board's root is its first such position, and the
    rest of the main line is on the move stack. For a list of positions, use the first, with no moves.
    """
    lines = [line for line in map(str.strip, text.removeprefix("\ufeff").splitlines()) if line[:1] not in "#%"]
    if not any(map(is_pgn_start, lines)):
        first_line = next(iter(lines), "")
        epd = split_epd(first_line)
        return Position.from_fen(epd[0] if epd else first_line).to_board()
    for game in iter_pgn_games("\n".join(text.splitlines())):
        if positions := [(board, len(board.move_stack)) for board, _, _ in game.iter_endgame_positions()]:
            board, start_ply = positions[0]
            return board.copy(stack=len(board.move_stack) - start_ply)
    raise PositionError(tr("No game comes down to two kings and one rook, pawn or queen."))
