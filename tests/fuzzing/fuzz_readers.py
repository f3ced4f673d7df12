"""Fuzz targets for what reads a user's data or options. Each takes any bytes, and may raise only a UserError."""

import bz2
import gzip
import io
import lzma
import zipfile
from contextlib import suppress
from functools import cache

import chess
import numpy as np
import pandas
from chess_games import PAWN_GAME, ROOK_GAME
from scipy import sparse
from scipy.io import savemat
from support import ROOT, train_small_run

from endgame_svm.engine.common import UserError, to_dense
from endgame_svm.engine.datasets import (
    DatasetRequirements,
    ReadOptions,
    is_position_list,
    load_dataset,
    parse_rows,
    preview_file,
)
from endgame_svm.engine.endgames import parse_pasted_game
from endgame_svm.engine.playground import Scene, read_points
from endgame_svm.engine.storage import decode_settings, encode_settings, is_run_file, open_run
from endgame_svm.engine.svm import TargetType
from endgame_svm.engine.training import (
    SCALAR_OPTIONS,
    Settings,
    get_all_options,
    get_bundled_path,
    predict_file,
    predict_rows,
)

ROWS = [(n + 1, round(n * 0.37 % 3, 2), n * 7 % 5, "uv"[n % 3 > 0], ("no", "yes")[n % 2]) for n in range(14)]
FRAME = pandas.DataFrame(ROWS, columns=["id", "a", "b", "kind", "label"])
CSV = FRAME.to_csv(index=False)
UNLABELLED = FRAME.to_csv(index=False, header=False)
LIBSVM = "".join(f"{n % 2} 1:{a} 2:{b}\n" for n, a, b, *_ in ROWS)
WIDE = "".join(f"{n % 2} qid:1 {n}:{a} {n * 20}:{b} # c\n" for n, a, b, *_ in ROWS)
KERNEL = "".join(
    f"{n % 2} 0:{n} " + " ".join(f"{m}:{2.0 ** -abs(n - m)}" for m in range(1, 9)) + "\n" for n in range(1, 9)
)
REGRESSION = "a,b,y\n" + "".join(f"{a},{b},{a * b + n / 7:.2f}\n" for n, a, b, *_ in ROWS)
WIN = "8/8/8/8/8/2k5/8/K6R b - -"
DRAWN = "8/8/8/4k3/3R4/8/8/1K6 b - -"
PAWN = "8/8/8/8/k7/8/6P1/7K w - -"
SQUARES = "".join((ROOT / "data/krkopt.data").read_text().splitlines(keepends=True)[:5600:300])
_SOURCES = [
    *[{}] * 6,
    *({"header": True}, {"header": False}, {"label_column": "#1"}, {"label_column": "#2"}, {"ignore": ("#2",)}),
    *({"missing": "drop"}, {"missing": "refuse"}, {"decimal": "comma"}, {"categorical": ("#3",)}, {"group": "#1"}),
    *({"unlabelled": True}, {"plain": True}, {"keep": ("#1",)}, {"shift_indices": -1}, {"encoding": "cp1252"}),
]
_REQUIREMENTS = [
    *[DatasetRequirements()] * 3,
    *(DatasetRequirements(target_type=kind) for kind in TargetType),
    DatasetRequirements("depth"),
    DatasetRequirements(is_precomputed_kernel=True),
]


def select_option(choices, data, index):
    return choices[data[index] % len(choices) if len(data) > index else 0]


def _make_seeds(*contents):
    """The first two bytes of an input choose the options."""
    return [b"\0\0" + (item.encode() if isinstance(item, str) else item) for item in contents]


def _make_read_options(data, directory, content=None, **extra_options):
    (directory / "given").write_bytes(data[2:] if content is None else content)
    return ReadOptions(str(directory / "given"), **select_option(_SOURCES, data, 0), **extra_options)


def read_table(data, directory, content=None):
    """`preview` shows every refusal, so it raises nothing."""
    source = _make_read_options(
        data, directory, content, test=select_option([None, None, str(directory / "given")], data, 1)
    )
    is_run_file(directory / "given"), is_position_list(source.data)
    if dataset := preview_file(source, select_option(_REQUIREMENTS, data, 1)).dataset:
        assert dataset.values.shape[0] == len(dataset.labels) == len(dataset.lines) > 0
        inputs = dataset.encoder.with_training_rows(dataset.values, "coordinates")
        assert np.isfinite(to_dense(inputs.encode_rows(dataset.values[:3]))).all()
        assert not dataset.classes or 0 <= dataset.labels.min() <= dataset.labels.max() < len(dataset.classes)
        dataset.compute_groups()


@cache
def _make_workbook():
    FRAME.to_excel(buffer := io.BytesIO(), index=False)
    with zipfile.ZipFile(buffer) as book:
        return {name: book.read(name) for name in book.namelist()}


def make_zip(members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def read_sheet(data, directory):
    read_table(data, directory, make_zip(_make_workbook() | {"xl/worksheets/sheet1.xml": data[2:]}))


def _make_matlab_file(**variables):
    savemat(buffer := io.BytesIO(), variables)
    return buffer.getvalue()


def _make_numpy_files():
    streams = [io.BytesIO() for _ in range(3)]
    np.save(streams[0], FRAME[["a", "b", "id"]].to_numpy())
    np.save(streams[1], FRAME[["a", "b", "id"]].to_records(index=False))
    np.savez(streams[2], X=FRAME[["a", "b"]].to_numpy(), y=FRAME["label"].to_numpy(str))
    return [stream.getvalue() for stream in streams]


@cache
def train_table_runs(directory):
    runs = []
    for text in CSV, UNLABELLED, LIBSVM, WIDE, KERNEL, REGRESSION, SQUARES:
        (directory / "training").write_text(text)
        dataset = load_dataset(ReadOptions(str(directory / "training")))
        runs.append(
            train_small_run(dataset, data="", log2c="1,3,2", log2g=None if text == KERNEL else -1, jobs=1, folds=2)
        )
    return runs


@cache
def _load_bundled_models(name):
    return open_run(get_bundled_path(name)).model


def _check_predictions(predictions):
    columns = predictions.to_columns()
    assert len(set(map(len, columns.values()))) == 1
    assert all(score is None or np.isfinite(score) for score in columns["score"])


def match_rows(data, directory):
    model = select_option(train_table_runs(directory), data, 1).model
    with suppress(UserError):
        _check_predictions(predict_rows(model, parse_rows(data[2:].decode(errors="replace"), model.schema).values))
    _check_predictions(predict_file(_make_read_options(data, directory), lambda _: model)[0])


def predict_chess(data, directory):
    with suppress(UserError):
        assert len(parse_pasted_game(data[2:].decode(errors="replace")).root().piece_map()) == 3
    models = {"kpk": "kpk-best"}
    predictions, _ = predict_file(
        _make_read_options(data, directory), lambda endgame: _load_bundled_models(models.get(endgame.name, "krk-best"))
    )
    _check_predictions(predictions)
    assert all(len(chess.Board(fen).piece_map()) == 3 for fen in predictions.source_columns.get("fen", ()))


def read_playground(data, directory):
    (directory / "given").write_bytes(data)
    assert np.isfinite(read_points(directory / "given", Scene())[0].points).all()


def read_options(data, directory):
    """Each line is a byte that chooses an option, and its text."""
    known = get_all_options() | SCALAR_OPTIONS
    option_values = {}
    for line in filter(None, data.split(b"\n")):
        name = select_option(list(known), line, 0)
        text = line[1:].decode(errors="replace")
        option_values[name] = int(text) if text.isascii() and text.isdigit() and len(text) < 999 else text
    settings = Settings().with_options(**option_values).with_explicit_defaults()
    assert settings.build_grid().list_candidates()
    assert settings.build_kernels()
    for name, value in settings.to_dict().items():
        assert name == "data" or value is None or isinstance(known[name].value_type.format_value(value), str)
    assert decode_settings(encode_settings(settings)) == settings


def _make_option_seeds(**texts):
    names = list(get_all_options() | SCALAR_OPTIONS)
    return b"\n".join(bytes([names.index(name) + len(names)]) + text.encode() for name, text in texts.items())


#: Each target's function, and what makes its first inputs.
TARGETS = {
    "delimited": (
        read_table,
        lambda: _make_seeds(
            *(CSV, UNLABELLED, REGRESSION, CSV.replace(",", ";").replace(".", ","), UNLABELLED.replace(",", " ")),
            "Title\n\n" + CSV.replace("u,", '"?",') + "Total,1,2,,\n",
            CSV.replace("\n", "\nc,c,c,d,d\nmeta,,,,class\n", 1).replace(",", "\t"),
        ),
    ),
    "libsvm": (read_table, lambda: _make_seeds(LIBSVM, WIDE, KERNEL)),
    "arff": (
        read_table,
        lambda: _make_seeds(
            "@relation r\n@attribute id integer\n@attribute 'a a' real\n@attribute b numeric\n@attribute k {u,v}\n"
            f"@attribute c {{no,'yes'}}\n@outputs c\n@data\n{UNLABELLED}{{1 2, 3 v}}\n1,?,2,'u',no % so\n"
        ),
    ),
    "sheet": (read_sheet, lambda: _make_seeds(_make_workbook()["xl/worksheets/sheet1.xml"])),
    "packed": (
        read_table,
        lambda: _make_seeds(
            *(pack(CSV.encode()) for pack in (gzip.compress, bz2.compress, lzma.compress)),
            *(make_zip({"a.csv": CSV}), make_zip(_make_workbook()), CSV.encode("utf-16")),
        ),
    ),
    "matlab": (
        read_table,
        lambda: _make_seeds(
            _make_matlab_file(X=FRAME[["a", "b"]].to_numpy(), y=np.arange(14) % 2),
            _make_matlab_file(X=sparse.eye(14, 120, format="csc"), y=FRAME["label"].to_numpy(object)),
        ),
    ),
    "json": (
        read_table,
        lambda: _make_seeds(
            FRAME.to_json(orient="records", lines=True),
            *(FRAME.to_json(orient=orient) for orient in ("records", "split", "columns")),
        ),
    ),
    "numpy": (read_table, lambda: _make_seeds(*_make_numpy_files())),
    "parquet": (read_table, lambda: _make_seeds(FRAME.to_parquet())),
    "chess tables": (
        read_table,
        lambda: _make_seeds(
            *(SQUARES, f"fen,result\n{WIN},1-0\n{DRAWN},1/2-1/2\n", f'{WIN} c9 "1-0";\n{DRAWN} id x; c9 "1/2";\n'),
            *("wk,wp,bk,side,y\nh1,g2,a4,w,win\nh1,g2,g3,b,draw\n", "1,1,8,1,3,3,win\n2,1,4,4,5,5,draw\n" * 11),
        ),
    ),
    "matching": (
        match_rows,
        lambda: [
            bytes([0, n]) + t.encode()
            for n, t in enumerate((CSV, UNLABELLED, LIBSVM, WIDE, KERNEL, REGRESSION, SQUARES))
        ],
    ),
    "pgn": (
        predict_chess,
        lambda: _make_seeds(
            ROOK_GAME + PAWN_GAME, ROOK_GAME.replace(" 2.", " {a} $1 (1... Kc2!) ; b\n2.") + "1. e4 e5 *"
        ),
    ),
    "epd": (
        predict_chess,
        lambda: _make_seeds(
            f'# a\n{WIN} bm Kb3; id "a";\n{PAWN} 0 1 # b\n', f"name,fen,r\na,{WIN},1-0\nb,{PAWN},win\n", SQUARES
        ),
    ),
    "playground": (read_playground, lambda: [b"x,y,class\n0.5,1,a\n-1,2e1,b\n", b"1,2\n3,4\n"]),
    "options": (
        read_options,
        lambda: [
            _make_option_seeds(log2c="-5,15,2", log2g="3", kernel="rbf+linear", threshold="0.125", folds="loo"),
            _make_option_seeds(class_weights='a=1,"b,c=5"', kernel="polynomial", degree="3", threshold="eer"),
            _make_option_seeds(svm="nu-svr", nu="0.1,0.5,0.1"),
            _make_option_seeds(svm="epsilon-svr", epsilon="1e-9,1e-8,1e-9", gamma="1/13"),
        ],
    ),
}
