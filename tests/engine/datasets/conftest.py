from pathlib import Path

import pytest
from support import render_cli_message

from endgame_svm.engine.common.errors import DataError
from endgame_svm.engine.datasets import DatasetRequirements
from endgame_svm.engine.datasets.chess.builtin import format_endgame_table
from endgame_svm.engine.datasets.loading import load_dataset, read_rows
from endgame_svm.engine.datasets.options import ReadOptions
from endgame_svm.engine.endgames.endgame import KPK, KRK


@pytest.fixture
def write_file(tmp_path):
    """Return a function that writes text, bytes or rows to a file and returns its path."""

    def write_file(content, name="data.csv"):
        if isinstance(content, list):
            content = "".join(",".join(map(str, row)) + "\n" for row in content)
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return str(tmp_path / name)

    return write_file


@pytest.fixture
def load(write_file):
    def load(content, test=None, target="outcome", labels=None, matrix=False, **options):
        source = ReadOptions(write_file(content), test=test and write_file(test, "test.csv"), **options)
        return load_dataset(source, DatasetRequirements(target, labels, matrix))

    return load


@pytest.fixture
def read_new_rows(write_file):
    """Return a function that reads content as rows to predict, against a dataset's schema."""
    return lambda dataset, content, **options: read_rows(
        ReadOptions(write_file(content, "new"), **options), dataset.schema
    )


@pytest.fixture
def get_load_error(load):
    """Return a function that loads invalid content and returns the DataError as the command renders it."""

    def get_load_error(content, **options):
        with pytest.raises(DataError) as error:
            load(content, **options)
        return render_cli_message(error.value.message)

    return get_load_error


@pytest.fixture
def shared_directory():
    directory = Path(__file__).parents[4] / "shared"
    if not directory.is_dir():
        pytest.skip("../shared is missing")
    return directory


@pytest.fixture(scope="session")
def krk_rows():
    return [line.split(",") for line in format_endgame_table(KRK).splitlines()[::70]]


@pytest.fixture(scope="session")
def kpk_rows():
    return [line.split(",") for line in format_endgame_table(KPK).splitlines()[::401]]
