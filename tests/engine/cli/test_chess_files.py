import csv
import gzip
import json
import random

import chess
import pytest
from chess_games import PAWN_GAME, ROOK_GAME, annotate_game, make_random_game

from endgame_svm.engine.cli.commands import run_command
from endgame_svm.engine.common import DataError
from endgame_svm.engine.datasets import ReadOptions, is_position_list, load_dataset

WIN = "8/8/8/8/8/2k5/8/K6R b - -"
HANGING = "8/8/8/4k3/3R4/8/8/1K6 b - -"
PAWN = "8/8/8/8/k7/8/6P1/7K w - -"
BLACK_WINS = chess.Board(WIN).mirror().epd()


@pytest.fixture
def write_input(tmp_path):
    def write(content):
        (tmp_path / "input").write_bytes(content if isinstance(content, bytes) else content.encode())
        return str(tmp_path / "input")

    return write


@pytest.fixture
def predict(write_input, capsys):
    def run_predict(content, *options, expected_status=0):
        assert run_command(["predict", "--file", write_input(content), "--json", *map(str, options)]) == expected_status
        stdout, stderr = capsys.readouterr()
        return stderr if expected_status else (json.loads(stdout), stderr)

    return run_predict


def select_fields(rows, *names):
    return [tuple(row[name] for name in names) for row in rows]


@pytest.mark.parametrize(
    "encode",
    [
        str.encode,
        lambda text: gzip.compress(text.encode()),
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r").encode("utf-16"),
    ],
)
def test_predict_pgn_lists_covered_positions(predict, write_input, encode):
    content = encode(f"{ROOK_GAME}\n1. e4 e5 *\n\n{PAWN_GAME}")
    rows, notes = predict(content)
    assert select_fields(rows, "game", "line", "move", "after") == [
        *((1, 1, 1, ""), (1, 1, 2, "2. Rh3+"), (1, 1, 3, "3. Ka2")),
        *((3, 12, 50, ""), (3, 12, 51, "50... Kh7"), (3, 12, 51, "51. Kb4"), (3, 12, 52, "51... Kg6")),
    ]
    # The players drew a won ending.
    assert select_fields(rows, "white", "black", "result", "truth")[0] == ("Réti, R.", "=Engine", "1/2-1/2", "win")
    assert rows[-1]["fen"] == "8/6p1/6k1/8/1K6/8/8/8 w - - 3 52"
    assert None not in select_fields(rows, "prediction")[-1]
    assert "covered: 1 of 3" in notes
    assert is_position_list(write_input(content))


def test_predict_pgn_matches_fen_predictions(predict):
    rng = random.Random(2)
    games = [annotate_game(make_random_game(rng), rng) for _ in range(15)]
    expected = []
    for game_number, game in enumerate(games, 1):
        board = game.board()
        for move in game.mainline_moves():
            board.push(move)
            if len(board.piece_map()) == 3 and (board.pawns or board.rooks & board.occupied_co[not board.turn]):
                expected.append((game_number, board.fen()))
    rows, _ = predict("\n\n".join(map(str, games)))
    assert select_fields(rows, "game", "fen") == expected
    assert len(expected) > 20
    fen_rows, _ = predict("\n".join(fen for _, fen in expected))
    assert select_fields(rows, "prediction", "score", "truth") == select_fields(
        fen_rows, "prediction", "score", "truth"
    )


def test_predict_pgn_invalid_game_reported_and_skipped(predict):
    rows, notes = predict(ROOK_GAME.replace("Ka2", "Kb2") + '[Variant "Atomic"]\n' + PAWN_GAME + PAWN_GAME)
    assert [row["game"] for row in rows] == [1, 1, 3, 3, 3, 3]
    assert "Game 1 (line 1): 3. Kb2 is not a legal move" in notes
    assert "Game 2 (line 9): The variant" in notes
    assert "2. Ke3 is not a legal move" in predict("1. e4 e5 2. Ke3 *", expected_status=1)


def test_predict_csv_escapes_formula_in_player_name(predict, tmp_path):
    predict(ROOK_GAME, "-o", tmp_path / "out.csv")
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert select_fields(rows, "white", "black", "move")[2] == ("Réti, R.", "'=Engine", "3")


def test_predict_epd_keeps_operations(predict):
    text = f'Four studies, 1/2/2026\n{WIN} bm Kb3; id "a, b";\n{chess.STARTING_FEN} id "x";\n'
    text += f"{PAWN} id 007; score 1;\n{HANGING} # loose"
    rows, notes = predict(text)
    assert select_fields(rows, "line", "id", "bm", "score (file)", "fen", "prediction") == [
        (2, "a, b", "Kb3", "", WIN, "win"),
        (4, "007", "", "1", PAWN, "win"),
        (5, "", "", "", HANGING, "draw"),
    ]
    assert "other pieces: line 3 " in notes
    assert "bm" not in predict(text, "--ignore", "bm")[0][0]


@pytest.mark.parametrize("header", ["name,fen\n", "Study,Position\n", ""])
@pytest.mark.parametrize("delimiter", ",;\t")
def test_predict_table_with_mixed_endgames(predict, write_input, header, delimiter):
    text = f"{header}#1,{WIN}\n# a remark, of course\npawn race,{PAWN}\nloose,{HANGING}\n".replace(",", delimiter)
    rows, _ = predict(text)
    assert [list(row.values())[1] for row in rows] == ["#1", "pawn race", "loose"]
    assert select_fields(rows, "prediction", "truth") == [("win", "win"), ("win", "win"), ("draw", "draw")]
    assert is_position_list(write_input(text))


@pytest.mark.parametrize(
    "invalid_line", ["8/8/8/8/8/8/kK6/7R b", "8/8/8/8/2k5/8/K6R b", "8/8/8/8/8/2k5/8/K6R", "hello"]
)
def test_predict_invalid_line_reports_line_number(predict, invalid_line):
    assert predict(f"{WIN}\n{invalid_line}\n{PAWN}\n", expected_status=1).startswith("Line 2: ")


@pytest.mark.parametrize("line_template", ["{},{}\n", "{};{}\n", '{} id "x"; c9 "{}";\n'])
@pytest.mark.parametrize("draw_result", ["1/2-1/2", "½–½"])
def test_load_dataset_game_results_as_labels(predict, write_input, line_template, draw_result):
    def format_rows(black_win_result):
        return "".join(
            line_template.format(*row)
            for row in [(WIN, "1-0"), (HANGING, draw_result), (BLACK_WINS, black_win_result)] * 2
        )

    dataset = load_dataset(ReadOptions(write_input(format_rows("0-1")), encoding="utf-8"))
    assert [dataset.classes[label] for label in dataset.labels[:3]] == ["win", "draw", "win"]
    assert "best play" not in predict(format_rows("0-1"))[1]
    with pytest.raises(DataError, match="Wrong result at line 3, 6 "):
        load_dataset(ReadOptions(write_input(format_rows("1-0")), encoding="utf-8"))
    rows, notes = predict(format_rows(draw_result))
    assert rows[2]["truth"] == "win"
    assert "best play at line 3, 6 " in notes


def test_load_dataset_square_columns_with_results(write_input):
    dataset = load_dataset(ReadOptions(write_input("a1,h1,c3,1-0\nb1,d4,e5,1/2-1/2\n" * 2)))
    assert [dataset.classes[label] for label in dataset.labels[:2]] == ["win", "draw"]


@pytest.mark.parametrize(("text", "cause"), [(ROOK_GAME, "not the truth"), (f'{WIN} id "a";', "no results to learn")])
def test_load_dataset_unlabeled_chess_file_rejected(write_input, text, cause):
    with pytest.raises(DataError, match=cause):
        load_dataset(ReadOptions(write_input(text)))


@pytest.mark.parametrize("text", [f"{WIN},win\n{HANGING},draw\n" * 3, "1.e4,2\n3,4\n", "a,b\n", ""])
def test_is_position_list_training_table_false(write_input, text):
    assert not is_position_list(write_input(text))
