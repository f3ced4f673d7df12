"""Persistence of runs: the stored schema, its migrations, the run file, the history and search checkpoints."""

from .archive import is_run_file
from .checkpoints import Checkpoint, list_checkpoint_paths, open_checkpoint
from .cleanup import CHECKPOINT_SUFFIX, clean_data_directory
from .data_directory import create_data_directory, get_data_directory
from .data_locations import check_output_path, relocate_settings
from .history import (
    HistoryEntry,
    UnreadableEntry,
    add_to_history,
    delete_run,
    get_history_directory,
    list_history_entries,
    read_history_entry,
    rename_run,
)
from .run_file import RUN_SUFFIX, locate_run, open_run, save_run
from .serialization import decode_settings, encode_settings

__all__ = [
    "CHECKPOINT_SUFFIX",
    "RUN_SUFFIX",
    "Checkpoint",
    "HistoryEntry",
    "UnreadableEntry",
    "add_to_history",
    "check_output_path",
    "clean_data_directory",
    "create_data_directory",
    "decode_settings",
    "delete_run",
    "encode_settings",
    "get_data_directory",
    "get_history_directory",
    "is_run_file",
    "list_checkpoint_paths",
    "list_history_entries",
    "locate_run",
    "open_checkpoint",
    "open_run",
    "read_history_entry",
    "relocate_settings",
    "rename_run",
    "save_run",
]
