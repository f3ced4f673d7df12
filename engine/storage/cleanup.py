"""Deletion of the files that killed processes and abandoned searches leave in the data directory."""

from contextlib import suppress
from pathlib import Path

from ..common import RunFileError, WriteError, delete_file, list_temporary_files
from .archive import read_manifest
from .data_directory import (
    CHECKPOINT_DIRECTORY_NAME,
    HISTORY_DIRECTORY_NAME,
    get_data_directory,
    get_file_lock,
    get_write_lock,
    restrict_data_directory,
)

CHECKPOINT_SUFFIX = ".search"
CELLS_SUFFIX = ".cells"
LOCK_SUFFIX = ".lock"
_CHECKPOINT_SUFFIXES = (CHECKPOINT_SUFFIX, CELLS_SUFFIX, LOCK_SUFFIX)
#: The maximum number of checkpoints to keep. Older ones are also kept while their search is running.
MAX_CHECKPOINT_COUNT = 10


def clean_data_directory() -> None:
    """Restrict the data directory, and delete temporary files and checkpoints that cannot be resumed. Never raises."""
    restrict_data_directory()
    with suppress(OSError, WriteError):
        if _list_leftover_paths():
            with get_write_lock():
                for path in _list_leftover_paths():
                    if path.suffix == CHECKPOINT_SUFFIX:
                        _delete_idle_checkpoint(path)
                    else:
                        delete_file(path)


def delete_excess_checkpoints() -> None:
    """Delete the least recently saved checkpoints beyond MAX_CHECKPOINT_COUNT. Never raises."""
    with suppress(OSError, WriteError):
        cells_paths = (get_data_directory() / CHECKPOINT_DIRECTORY_NAME).glob(f"*{CELLS_SUFFIX}")
        newest_first = sorted(cells_paths, key=lambda path: (path.stat().st_mtime_ns, path), reverse=True)
        for path in newest_first[MAX_CHECKPOINT_COUNT:]:
            _delete_idle_checkpoint(path)


def delete_checkpoint(path: Path) -> None:
    """Delete all files of the checkpoint that `path` belongs to. Raises WriteError."""
    for suffix in _CHECKPOINT_SUFFIXES:
        delete_file(path.with_suffix(suffix))


def is_checkpoint_idle(path: Path) -> bool:
    """Return whether no process is running the search that `path` belongs to."""
    with suppress(OSError), get_file_lock(path.with_suffix(LOCK_SUFFIX)):
        return True
    return False


def _delete_idle_checkpoint(path: Path) -> None:
    if is_checkpoint_idle(path):
        delete_checkpoint(path)


def _list_leftover_paths() -> list[Path]:
    """List the temporary files, and the `.search` path of each checkpoint that is incomplete or corrupt."""
    checkpoint_directory = get_data_directory() / CHECKPOINT_DIRECTORY_NAME
    checkpoint_files = (path for path in checkpoint_directory.glob("*") if path.suffix in _CHECKPOINT_SUFFIXES)
    search_paths = {path.with_suffix(CHECKPOINT_SUFFIX) for path in checkpoint_files}
    return [
        *list_temporary_files(get_data_directory() / HISTORY_DIRECTORY_NAME),
        *list_temporary_files(checkpoint_directory),
        *filter(_is_orphan, search_paths),
    ]


def _is_orphan(search_path: Path) -> bool:
    if not (search_path.exists() and search_path.with_suffix(CELLS_SUFFIX).exists()):
        return True
    try:
        read_manifest(search_path)
    except RunFileError as error:
        return not isinstance(error.__cause__, OSError)  # An OSError may be transient.
    return False
