"""Locating a run's data files from any working directory, and rejecting outputs that would overwrite them."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..common import DataError, WriteError, tr
from ..datasets import ReadOptions
from ..training import DataFile, Run, SearchSnapshot, Settings, compute_sha256, get_data_paths
from . import schema
from .validation import require_consistent

#: A file at another path is the run's data file if it has more than this fraction of the stored rows on the same lines.
_MIN_MATCHING_FRACTION = 0.5


def find_data_file(run: Run | SearchSnapshot, data_file: DataFile) -> Path | None:
    """Return the current path of one of `run.data_files`, or None if it cannot be found.

    A file that was moved or copied with the run file takes precedence over the one at the recorded path.
    """
    for candidate in _iter_candidate_paths(run, data_file):
        if _is_same_file(candidate, data_file.resolved_path) or _has_run_data(candidate, run, data_file):
            return candidate
    recorded_path = data_file.resolved_path
    return recorded_path if recorded_path and recorded_path.is_file() else None


def relocate_settings(run: Run | SearchSnapshot, run_path: Path) -> Settings:
    """Return `run.settings` with data paths that resolve, from the working directory, to the run's files.

    If a file is missing and an unrelated file exists at its given path, the path is replaced so that the unrelated file
    is never read: by the recorded path, or else by a nonexistent path under `run_path`.
    """
    settings = run.settings
    given_paths = get_data_paths(settings)
    for data_file in run.data_files:
        given_path = given_paths[data_file.option]
        path = find_data_file(run, data_file)
        if path is None and given_path.is_file():
            path = data_file.resolved_path or run_path.absolute() / given_path.name
        if path and not _is_same_file(path, given_path):
            settings = Settings.from_dict(settings.to_dict() | {data_file.option: str(path)})
    return settings


def check_output_path(
    output: Path, runs: Iterable[Run | SearchSnapshot] = (), input_paths: Iterable[Path] = ()
) -> None:
    """Raise WriteError if writing `output` would overwrite a data file of one of `runs`, or one of `input_paths`."""
    if not output.is_file():
        return
    is_input = any(_is_same_file(output, path) for path in input_paths)
    if is_input or any(_is_data_file(output, run, data_file) for run in runs for data_file in run.data_files):
        raise WriteError(tr("{path} holds the run's data; choose another output.").format(path=output))


def serialize_data_files(run: Run | SearchSnapshot, run_path: Path) -> list[schema.StoredDataFile]:
    """Convert `run.data_files` for a file that is written at `run_path`."""
    stored_files = []
    for data_file in run.data_files:
        current_path = find_data_file(run, data_file)
        resolved_path = current_path.resolve() if current_path else data_file.resolved_path
        relative_path = None
        if expected_path := current_path or data_file.expected_path:
            with suppress(ValueError):  # Windows has no relative path between drives.
                relative_path = Path(os.path.relpath(expected_path, run_path.resolve().parent)).as_posix()
        stored_file = schema.StoredDataFile(
            option=data_file.option,
            resolved_path=str(resolved_path) if resolved_path else None,
            relative_path=relative_path,
            byte_count=data_file.byte_count,
            sha256=data_file.sha256,
        )
        stored_files.append(stored_file)
    return stored_files


def deserialize_data_files(
    stored_files: list[schema.StoredDataFile], settings: Settings, run_path: Path
) -> tuple[DataFile, ...]:
    """Convert the data files of a file that was read from `run_path`. No data file is accessed."""
    require_consistent(
        [stored_file.option for stored_file in stored_files] == list(get_data_paths(settings)), "data_files"
    )
    run_directory = run_path.resolve().parent
    return tuple(
        DataFile(
            option=stored_file.option,
            resolved_path=Path(stored_file.resolved_path) if stored_file.resolved_path else None,
            expected_path=Path(os.path.normpath(run_directory / stored_file.relative_path))
            if stored_file.relative_path
            else None,
            byte_count=stored_file.byte_count,
            sha256=stored_file.sha256,
        )
        for stored_file in stored_files
    )


def _iter_candidate_paths(run: Run | SearchSnapshot, data_file: DataFile) -> Iterator[Path]:
    """Yield the paths that the file may have moved to. Each needs verifying."""
    given_path = get_data_paths(run.settings)[data_file.option]
    if data_file.expected_path:
        yield data_file.expected_path
    if data_file.resolved_path and data_file.resolved_path.is_file():
        return
    # The working directory of the training is unknown, and often an ancestor of the run file.
    if data_file.expected_path and not given_path.is_absolute():
        yield from (directory / given_path for directory in data_file.expected_path.parents[1:])
    yield given_path.absolute()


def _is_data_file(path: Path, run: Run | SearchSnapshot, data_file: DataFile) -> bool:
    current_path = find_data_file(run, data_file)
    if _is_same_file(path, data_file.resolved_path) or _is_same_file(path, current_path):
        return True
    if current_path and data_file.resolved_path:
        return False
    # The file has moved, or its directory was never recorded: only the contents can identify it.
    if data_file.resolved_path is None and current_path is None and _is_same_file(path, data_file.expected_path):
        return True
    if get_data_paths(run.settings)[data_file.option].name in (path.name, path.resolve().name):
        return _has_run_data(path, run, data_file)
    return _has_same_checksum(path, data_file)


def _is_same_file(path: Path, other_path: Path | None) -> bool:
    with suppress(OSError, ValueError):
        return other_path is not None and path.is_file() and path.samefile(other_path)
    return False


def _has_run_data(path: Path, run: Run | SearchSnapshot, data_file: DataFile) -> bool:
    return path.is_file() and (_has_same_checksum(path, data_file) or _has_stored_rows(path, run, data_file.option))


def _has_same_checksum(path: Path, data_file: DataFile) -> bool:
    with suppress(OSError):
        return path.stat().st_size == data_file.byte_count and compute_sha256(path) == data_file.sha256
    return False


def _has_stored_rows(path: Path, run: Run | SearchSnapshot, option: str) -> bool:
    """Return whether `path` is, perhaps after edits, the file whose rows the run stored for `option`."""
    from ..datasets import read_rows  # The readers are slow to import.

    dataset = run.dataset
    source = run.settings.read_options
    first_test_index = len(dataset) - dataset.test_row_count
    if option == "data":
        source = replace(source, data=str(path), test=None, shift_indices=0)
        indices = np.arange(first_test_index)
    else:
        shared_options = ("header", "encoding", "decimal", "shift_indices")
        source = ReadOptions(str(path), **{name: getattr(source, name) for name in shared_options})
        indices = np.arange(first_test_index, len(dataset))
    try:
        rows = read_rows(source, dataset.schema)
    except DataError:
        return False
    _, stored_indices, file_indices = np.intersect1d(dataset.lines[indices], rows.lines, return_indices=True)
    if not len(stored_indices):
        return False
    stored_hashes = dataset.encoder.hash_rows(dataset.values[indices[stored_indices]])
    file_hashes = dataset.encoder.hash_rows(rows.values[file_indices])
    return bool(np.count_nonzero(stored_hashes == file_hashes) > _MIN_MATCHING_FRACTION * len(indices))
