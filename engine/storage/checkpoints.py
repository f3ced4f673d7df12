"""Checkpoints of unfinished searches, in the user's data directory.

A checkpoint has three files. The `.search` file holds the data and the settings, and is written once. The `.cells` file
holds the candidate results, and is replaced periodically. The empty `.lock` file is locked while the search runs.
"""

import secrets
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from datetime import datetime
from pathlib import Path

import msgspec

from ..common import IntArray, SettingsError, WriteError, write_file
from ..datasets import Dataset
from ..model_selection import SearchResults, Split
from ..svm import Task
from ..training import Phase, Progress, Run, SearchSnapshot, Settings, create_task
from . import schema
from .archive import make_corrupt_file_error, read_archive, write_archive
from .cleanup import (
    CELLS_SUFFIX,
    CHECKPOINT_SUFFIX,
    LOCK_SUFFIX,
    delete_checkpoint,
    delete_excess_checkpoints,
    is_checkpoint_idle,
)
from .data_directory import CHECKPOINT_DIRECTORY_NAME, get_data_directory, get_file_lock, lock_for_writing
from .data_locations import deserialize_data_files, serialize_data_files
from .migrations import CHECKPOINT_MIGRATIONS
from .run_file import convert_validation_errors, decode_json, encode_json
from .serialization import (
    deserialize_dataset,
    deserialize_partition,
    deserialize_sampling_history,
    deserialize_search_results,
    deserialize_settings,
    serialize_dataset,
    serialize_partition,
    serialize_sampling_history,
    serialize_search_results,
    serialize_settings,
)
from .validation import ArrayValidator, InconsistentRunError, check_dataset, check_search

_SAVE_INTERVAL_SECONDS = 1.0
#: The phases in which the training set can still change.
_SAMPLING_PHASES = (Phase.INITIAL_SEARCH, Phase.ACTIVE_LEARNING)


class Checkpoint:
    """Persists the results of one search until it completes, so that it can be resumed."""

    def __init__(self, path: Path | None = None) -> None:
        """Continue the checkpoint at `path`, or by default start a new one."""
        self.path = path or _make_checkpoint_path()
        self._snapshot: SearchSnapshot | None = None
        self._saved_snapshot: SearchSnapshot | None = None
        self._saved_results: SearchResults | None = None
        self._lock = threading.Lock()
        #: Holds the file lock that marks the search as running for other processes.
        self._file_lock_stack: ExitStack | None = None

    def save_periodically(
        self, create_snapshot: Callable[[], SearchSnapshot], events: Iterator[Progress | Run]
    ) -> Iterator[Progress | Run]:
        """Yield `events`, and save their results every second on a background thread so that the search never blocks.

        `create_snapshot` is called once the training set is final. Nothing is saved before that.
        """
        self._snapshot = None
        next_save_time = time.monotonic() + _SAVE_INTERVAL_SECONDS
        self._file_lock_stack = ExitStack()
        try:
            for event in events:
                is_training_set_final = isinstance(event, Run) or event.phase not in _SAMPLING_PHASES
                if is_training_set_final and not self._snapshot:
                    self._snapshot = create_snapshot()
                if isinstance(event, Progress) and time.monotonic() > next_save_time and not self._lock.locked():
                    next_save_time = time.monotonic() + _SAVE_INTERVAL_SECONDS
                    threading.Thread(
                        target=self._try_save_results, args=(event.search_results,), name="checkpoint", daemon=True
                    ).start()
                yield event
        finally:
            with self._lock, self._file_lock_stack:
                self._file_lock_stack = None

    def save_results(self, results: SearchResults) -> bool:
        """Save `results` now. Return False if there is nothing to save yet. Raises WriteError."""
        with self._lock:
            snapshot = self._snapshot
            has_candidates = any(kernel_results.candidates for kernel_results in results.split_by_kernel().values())
            if not snapshot or not has_candidates:
                return False
            has_search_file = snapshot is self._saved_snapshot and self.path.exists()
            if has_search_file and results == self._saved_results:
                return True
            results_json = encode_json(serialize_search_results(results))
            with convert_validation_errors(self.path):
                _decode_results(results_json, snapshot.settings, snapshot.dataset, snapshot.split, snapshot.folds)
            is_new = not self.path.exists()
            with lock_for_writing(self.path.parent):
                if not has_search_file:
                    self._write_snapshot(snapshot, results_json)
                    self._saved_snapshot = snapshot
                    self._saved_results = None
                write_file(self.path.with_suffix(CELLS_SUFFIX), results_json)
                self._saved_results = results
                if is_new:
                    delete_excess_checkpoints()
            return True

    def delete_files(self) -> None:
        """Delete the checkpoint's files and stop saving. A failure to delete is ignored."""
        with self._lock, suppress(WriteError):
            self._snapshot = None
            delete_checkpoint(self.path)

    def _try_save_results(self, results: SearchResults) -> None:
        # A full disk must not abort the search. After an interruption, the final `save_results` reports it.
        with suppress(WriteError):
            self.save_results(results)

    def _write_snapshot(self, snapshot: SearchSnapshot, results_json: bytes) -> None:
        if self._file_lock_stack:
            with suppress(OSError):
                self._file_lock_stack.enter_context(get_file_lock(self.path.with_suffix(LOCK_SUFFIX)))
        stored_dataset, arrays = serialize_dataset(snapshot.dataset)
        stored = schema.StoredCheckpoint(
            format=schema.FORMAT_VERSION,
            settings=serialize_settings(snapshot.settings),
            dataset=stored_dataset,
            data_files=serialize_data_files(snapshot, self.path),
            sample=serialize_sampling_history(snapshot.sampling_history),
        )
        manifest_json = encode_json(stored)
        arrays |= serialize_partition(snapshot.split, snapshot.folds, snapshot.sampling_history)
        with convert_validation_errors(self.path):
            _decode_snapshot(manifest_json, ArrayValidator(arrays), results_json, self.path)
        write_archive(self.path, manifest_json, arrays)


def list_checkpoint_paths() -> list[Path]:
    """Return the `.search` path of each checkpoint whose search is not running, newest first."""
    cells_paths = sorted(_get_checkpoint_directory().glob(f"*{CELLS_SUFFIX}"), reverse=True)
    return [path.with_suffix(CHECKPOINT_SUFFIX) for path in cells_paths if is_checkpoint_idle(path)]


def open_checkpoint(path: Path) -> SearchSnapshot:
    """Read the checkpoint whose `.search` file is `path`. Raises RunFileError."""
    manifest_json, arrays = read_archive(path)
    try:
        return _decode_snapshot(
            manifest_json, ArrayValidator(arrays), path.with_suffix(CELLS_SUFFIX).read_bytes(), path
        )
    except (InconsistentRunError, SettingsError, OSError, msgspec.DecodeError) as error:
        raise make_corrupt_file_error(path, error) from error


def _decode_snapshot(manifest_json: bytes, arrays: ArrayValidator, results_json: bytes, path: Path) -> SearchSnapshot:
    stored = decode_json(manifest_json, path, schema.StoredCheckpoint, CHECKPOINT_MIGRATIONS)
    settings = deserialize_settings(stored.settings)
    dataset = deserialize_dataset(stored.dataset, arrays)
    split, folds = deserialize_partition(arrays, len(dataset))
    check_dataset(dataset, split, folds)
    results, task = _decode_results(results_json, settings, dataset, split, folds)
    sampling_history = deserialize_sampling_history(stored.sample, settings, task, arrays, len(dataset))
    data_files = deserialize_data_files(stored.data_files, settings, path)
    return SearchSnapshot(settings, dataset, split, folds, results, sampling_history, data_files)


def _decode_results(
    results_json: bytes, settings: Settings, dataset: Dataset, split: Split, folds: IntArray
) -> tuple[SearchResults, Task]:
    task = create_task(settings, dataset, dataset.labels[split.train_indices])
    results = deserialize_search_results(msgspec.json.decode(results_json, type=schema.StoredSearchResults), task)
    check_search(results, task, dataset, folds)
    return results, task


def _make_checkpoint_path() -> Path:
    stem = f"{datetime.now():%Y%m%d-%H%M%S}-{secrets.token_hex(2)}"
    return _get_checkpoint_directory() / f"{stem}{CHECKPOINT_SUFFIX}"


def _get_checkpoint_directory() -> Path:
    return get_data_directory() / CHECKPOINT_DIRECTORY_NAME
