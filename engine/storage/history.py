"""The run history: a directory of run files in the user's data directory.

There is no index that could become stale, so any number of windows can share one history.
"""

import secrets
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from ..common import Message, RunFileError, delete_file
from ..training import Run, Settings
from . import schema
from .archive import read_manifest
from .data_directory import HISTORY_DIRECTORY_NAME, get_data_directory, lock_for_writing
from .run_file import RUN_SUFFIX, decode_manifest, open_run, save_run


@dataclass(frozen=True)
class HistoryEntry:
    """The summary of a run in the history, read without loading its arrays."""

    path: Path
    name: str
    created_at: datetime
    settings: Settings
    dataset_name: str
    #: The feature set, if the rows are positions.
    feature_set: str | None
    #: The grid coordinates of the refitted candidate, by hyperparameter name.
    coordinates: dict[str, float]
    train_row_count: int
    #: The best kernel, if several were compared.
    kernel_name: str
    #: The metric of both scores: "accuracy", "auc", "rmse" or "outlier_share".
    metric_key: str
    cv_score: float | None
    test_score: float | None
    #: The row count if `test_score` covers all rows because none was held out; otherwise 0.
    verified_row_count: int


@dataclass(frozen=True)
class UnreadableEntry:
    """A history file that cannot be opened. It is listed so that the user can see the error and delete it."""

    path: Path
    error_message: Message


def get_history_directory() -> Path:
    """Return the history directory, which may not exist yet."""
    return get_data_directory() / HISTORY_DIRECTORY_NAME


def add_to_history(run: Run) -> Path:
    """Save `run` in the history under a unique name, and return its path. Raises WriteError."""
    path = get_history_directory() / f"{datetime.now():%Y%m%d-%H%M%S-%f}-{secrets.token_hex(3)}{RUN_SUFFIX}"
    with lock_for_writing(path.parent):
        save_run(run, path)
    return path


def list_history_entries() -> list[HistoryEntry | UnreadableEntry]:
    """Return the history's entries, newest first. A file that is deleted concurrently is skipped."""
    entries: list[HistoryEntry | UnreadableEntry] = []
    for path in sorted(get_history_directory().glob(f"*{RUN_SUFFIX}"), reverse=True):
        try:
            entries.append(read_history_entry(path))
        except RunFileError as error:
            if path.exists():
                entries.append(UnreadableEntry(path, error.message))
    return entries


def read_history_entry(path: Path) -> HistoryEntry:
    """Read a run file's summary from its manifest alone. Raises RunFileError."""
    manifest, settings = decode_manifest(read_manifest(path), path)
    encoder = manifest.model.inputs
    summary = manifest.headline
    return HistoryEntry(
        path=path,
        name=manifest.name,
        created_at=manifest.created,
        settings=settings,
        dataset_name=manifest.dataset.name,
        feature_set=encoder.feature_set if isinstance(encoder, schema.StoredChessEncoder) else None,
        coordinates=manifest.point,
        train_row_count=summary.train_rows,
        kernel_name=summary.kernel,
        metric_key=summary.measure,
        cv_score=summary.cv_score,
        test_score=summary.test_score,
        verified_row_count=summary.checked_rows,
    )


def rename_run(path: Path, name: str) -> None:
    """Set the display name of the run at `path`. The file name is unchanged. Raises RunFileError or WriteError."""
    run = replace(open_run(path), name=name)
    with lock_for_writing(path.parent):
        save_run(run, path)


def delete_run(path: Path) -> None:
    """Delete the run file at `path` if it exists. Raises WriteError."""
    delete_file(path)
