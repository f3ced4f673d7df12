import io
import random

import chess
import chess.pgn
import pytest
from chess_games import PAWN_GAME, ROOK_GAME, annotate_game, make_random_game

from endgame_svm.engine.common import PositionError
from endgame_svm.engine.endgames import iter_pgn_games, parse_pasted_game, split_epd

ROOK_EPD = "8/8/8/8/8/2k5/8/K6R b - -"


def list_endgame_fens(text):
    return [[board.fen() for board, _, _ in game.iter_endgame_positions()] for game in iter_pgn_games(text)]


def is_supported_endgame(board):
    return len(board.piece_map()) == 3 and bool(board.rooks | board.pawns | board.queens)


def test_mainlines_match_python_chess():
    rng = random.Random(1)
    text = "\n\n".join(str(annotate_game(make_random_game(rng), rng)) for _ in range(12))
    stream = io.StringIO(text)
    expected = []
    while game := chess.pgn.read_game(stream):
        board = game.board()
        fens = []
        for move in game.mainline_moves():
            board.push(move)
            if is_supported_endgame(board):
                fens.append(board.fen())
        expected.append(fens)
    assert list_endgame_fens(text) == expected
    assert sum(map(bool, expected)) > 3


@pytest.mark.parametrize(
    "transform",
    [
        lambda text: text.replace("\n\n", "\n"),
        lambda text: text.replace("\n", " "),
        lambda text: text.replace(" 2.", "\n\n2."),
        lambda text: text.replace(". ", "."),
        lambda text: text.replace("Kb3", "♚b3!? +- $14 N"),
        lambda text: "My 2 best games (2026)\n\n" + text,
        lambda text: text.replace(" 2.", ' {as in\n[Site "x"] 1-0 (} ; Kb1\n% Kb1\n2.'),
    ],
)
def test_iter_pgn_games_accepts_formatting_variants(transform):
    text = ROOK_GAME + "\n" + PAWN_GAME
    assert transform(text) != text
    assert list_endgame_fens(transform(text)) == list_endgame_fens(text)
    assert list(map(len, list_endgame_fens(text))) == [5, 4]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("Rh3+", "Rz9", "2. Rz9 is not a legal move"),
        ("Rh3+", "Rg3", "2. Rg3 is not a legal move"),
        ("Rh3+", "Rh3+ {so", "2. Rh3+: A comment is not closed"),
        ("Rh3+", "Rh3+ (2. Kb1", "2. Rh3+: A variation is not closed"),
        ("Rh3+", "Rh3+ )", "no matching variation"),
        ("Rh3+", "Rh3+ 1-0", "“Kc2” follows the result"),
        ("Rh3+", "Rh3+ --", "Black is in check"),
        ("[SetUp", '[Variant "Atomic"]\n[SetUp', "variant “Atomic”"),
        ("[SetUp", '[Variant "Duck"]\n[SetUp', "variant “Duck”"),
        ("K6R", "K7R", "is not a FEN"),
        ('[FEN "', "[FEN ", "tag “FEN”"),
    ],
)
def test_invalid_game_is_named_and_does_not_affect_others(old, new, message):
    first, second, third = iter_pgn_games("\n".join([PAWN_GAME, ROOK_GAME.replace(old, new), PAWN_GAME + "{end}"]))
    with pytest.raises(PositionError, match=r"^Game 2 \(line 10\)") as error_info:
        list(second.iter_endgame_positions())
    assert message in str(error_info.value)
    assert len(list(first.iter_endgame_positions())) == len(list(third.iter_endgame_positions())) == 4


def test_iter_pgn_games_splits_games_without_tags():
    assert [game.mainline_sans for game in iter_pgn_games("1. e4 e5 1-0\n\n1.d4 Nf6 *")] == [
        ["e4", "e5"],
        ["d4", "Nf6"],
    ]


def test_split_epd_reads_python_chess_operations():
    board = chess.Board(ROOK_EPD)
    line = board.epd(operations={"id": 'a; "b" # c\\', "bm": [chess.Move.from_uci("c3b3")], "ce": -5, "noop": None})
    assert split_epd(line) == (ROOK_EPD, {"id": 'a; "b" # c\\', "bm": "Kb3", "ce": "-5", "noop": ""})


@pytest.mark.parametrize(
    ("suffix", "operations"),
    [
        (" # why; not", {}),
        (" id first one; bm Rh8#; # c0 x;", {"id": "first one", "bm": "Rh8#"}),
        ('; id "x"', {"id": "x"}),
        (' id "open # still; ce 1;', {"id": '"open # still; ce 1;'}),
        (" ;D1 5 ;D2 70", {"D1": "5", "D2": "70"}),
    ],
)
def test_split_epd_accepts_nonstandard_syntax(suffix, operations):
    assert split_epd(f"{ROOK_EPD} 0 1{suffix}") == (f"{ROOK_EPD} 0 1", operations)


def test_parse_pasted_game_starts_at_endgame():
    text = '1. e4 e5 *\n[FEN "8/8/8/8/8/2k5/7n/K6R w - - 0 40"]\n40. Rxh2 Kb3 41. Rh3+ *'
    board = parse_pasted_game("\ufeff" + text.replace("\n", "\r\n"))
    assert board.root().fen() == "8/8/8/8/8/2k5/7R/K7 b - - 0 40"
    assert [move.uci() for move in board.move_stack] == ["c3b3", "h2h3"]
    assert parse_pasted_game(f'# one\n{ROOK_EPD} id "x";').epd() == parse_pasted_game(ROOK_EPD[:-4]).epd() == ROOK_EPD


@pytest.mark.parametrize(
    ("text", "message"),
    [("1. e4 e5 *", "No game"), ("hello", "not a FEN"), ("", "not a FEN"), (ROOK_GAME.replace("Kc2", "Ka2"), "Ka2")],
)
def test_parse_pasted_game_rejects_text_without_endgame(text, message):
    with pytest.raises(PositionError, match=message):
        parse_pasted_game(text)
