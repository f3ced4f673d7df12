"""The user's data directory. It holds copies of training rows, so only its owner may access it."""

import os
import stat
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path

import platformdirs

from ..common import convert_write_errors

HISTORY_DIRECTORY_NAME = "history"
CHECKPOINT_DIRECTORY_NAME = "unfinished"
#: Writers hold this file's lock, so that a cleanup can tell their files from those of a killed process.
_WRITE_LOCK_NAME = "write.lock"
#: After this timeout a writer proceeds without the lock, whose holder may be suspended.
_WRITE_LOCK_TIMEOUT_SECONDS = 2.0


def get_data_directory() -> Path:
    """Return $ENDGAME_SVM_HOME, or by default the platform's user data directory. It may not exist yet."""
    return Path(os.environ.get("ENDGAME_SVM_HOME") or platformdirs.user_data_dir("endgame-svm", appauthor=False))


def create_data_directory() -> None:
    """Create the data directory if it is missing, and restrict it to its owner. Raises WriteError."""
    with convert_write_errors(get_data_directory()):
        get_data_directory().mkdir(stat.S_IRWXU, parents=True, exist_ok=True)
    restrict_data_directory()


def restrict_data_directory() -> None:
    """Remove group and other permissions from the data directory and the subdirectories that hold training rows."""
    root = get_data_directory()
    for directory in root, root / HISTORY_DIRECTORY_NAME, root / CHECKPOINT_DIRECTORY_NAME:
        with suppress(OSError):  # It is missing, another user's, or on a file system without modes.
            mode = stat.S_IMODE(directory.stat().st_mode)
            # ENDGAME_SVM_HOME may name a shared directory such as /tmp, which has the sticky bit.
            if not mode & stat.S_ISVTX and mode & (stat.S_IRWXG | stat.S_IRWXO):
                directory.chmod(mode & stat.S_IRWXU)


@contextmanager
def lock_for_writing(directory: Path) -> Iterator[None]:
    """If `directory` is in the data directory, create it and block cleanups until exit. Raises WriteError."""
    with ExitStack() as stack:
        if directory.parent.resolve() == get_data_directory().resolve():
            create_data_directory()
            with convert_write_errors(directory):
                directory.mkdir(stat.S_IRWXU, exist_ok=True)
            with suppress(OSError):
                stack.enter_context(get_write_lock(_WRITE_LOCK_TIMEOUT_SECONDS))
        yield


def get_write_lock(timeout: float = 0) -> AbstractContextManager[object]:
    """Return the lock of the data directory, as `get_file_lock` does."""
    return get_file_lock(get_data_directory() / _WRITE_LOCK_NAME, timeout)


def get_file_lock(path: Path, timeout: float = 0) -> AbstractContextManager[object]:
    """Return a lock that raises OSError on entry after `timeout` seconds. It is released if its process exits."""
    from filelock import FileLock

    return FileLock(path, timeout=timeout, thread_local=False)
