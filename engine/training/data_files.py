"""The identity of the files that a dataset was read from."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from ..endgames import ENDGAMES
from .settings import Settings


@dataclass(frozen=True)
class DataFile:
    """A training or test file, identified independently of the working directory."""

    #: The setting that names the file: "data" or "test".
    option: str
    #: The absolute path when it was read, with symlinks resolved. None if an older format stored a relative path.
    resolved_path: Path | None
    #: Its path if it has kept its location relative to the run file. Its last component may be a symlink.
    expected_path: Path | None
    #: Its size and SHA-256 when it was read. None if they were not recorded.
    byte_count: int | None
    sha256: str | None


def get_data_paths(settings: Settings) -> dict[str, Path]:
    """Return the paths of the training and test files as given, by option. Endgames and arrays have none."""
    names = {"data": None if settings.data.lower() in ENDGAMES else settings.data, "test": settings.test}
    return {option: Path(name) for option, name in names.items() if name}


def identify_data_files(settings: Settings) -> tuple[DataFile, ...]:
    """Record the files that `settings` names from the current working directory."""
    return tuple(_identify_file(option, path) for option, path in get_data_paths(settings).items())


def compute_sha256(path: Path) -> str:
    """Return the hexadecimal SHA-256 of a file. Raises OSError."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _identify_file(option: str, path: Path) -> DataFile:
    expected_path = path.parent.resolve() / path.name
    try:
        if path.is_file():
            return DataFile(option, path.resolve(), expected_path, path.stat().st_size, compute_sha256(path))
    except OSError:
        pass  # The rows are already in memory, so an unreadable file only lacks a checksum.
    return DataFile(option, path.resolve(), expected_path, None, None)
