"""Atomic file writes: a crash or a full disk never leaves a partial file."""

import os
import secrets
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from .errors import WriteError
from .messages import tr

#: Windows cannot replace or delete a file that is read-only, or open in any program.
_OPEN_FILES_ARE_LOCKED = os.name == "nt"
#: These add up to enough time for a virus scanner, or another window that reads the history, to close a file.
_RETRY_DELAYS_SECONDS = (0.01, 0.02, 0.05, 0.1, 0.3, 0.5)


def write_file(path: Path, content: bytes | str) -> None:
    """Write one file atomically; see `write_files`."""
    write_files({path: content})


def write_files(contents: Mapping[Path, bytes | str]) -> None:
    """Write each file atomically, replacing none until all are synced to disk. Raises WriteError.

    Text is encoded as UTF-8. Devices, pipes and open descriptors such as /dev/stdout are written directly.
    """
    temporary_paths: dict[Path, Path] = {}
    try:
        for path, content in contents.items():
            data = content.encode(errors="replace") if isinstance(content, str) else content
            with convert_write_errors(path):
                descriptor = _find_open_descriptor(path)
                if descriptor is not None:
                    with os.fdopen(os.dup(descriptor), "wb") as stream:
                        stream.write(data)
                elif _is_device(path):
                    path.write_bytes(data)
                else:
                    _check_unlocked(path)
                    temporary_paths[path] = _make_temporary_path(path)
                    _write_temporary_file(temporary_paths[path], data, target_path=path)
        for path, temporary_path in temporary_paths.items():
            with convert_write_errors(path):
                _retry_while_locked(partial(temporary_path.replace, path.resolve()), path)
    finally:
        for temporary_path in temporary_paths.values():
            if os.path.lexists(temporary_path):
                delete_file(temporary_path)


def delete_file(path: Path) -> None:
    """Delete `path` if it exists. Raises WriteError."""
    with convert_write_errors(path):
        _retry_while_locked(partial(path.unlink, missing_ok=True), path)


def check_writable(path: Path) -> None:
    """Raise WriteError if `path` cannot be written, so that a command can fail before a long search."""
    with convert_write_errors(path):
        if path.is_dir():
            raise WriteError(tr("Cannot write {path}: it is a directory.").format(path=path))
        if _find_open_descriptor(path) is not None or _is_device(path):
            return
        _check_unlocked(path)
        probe_path = _make_temporary_path(path)
        probe_path.touch(exist_ok=False)
        try:
            if not path.exists():
                probe_path = probe_path.rename(path.resolve())  # Only the file system can validate the name.
        finally:
            delete_file(probe_path)


def list_temporary_files(directory: Path) -> list[Path]:
    """List the files in `directory` that `write_files` is writing, or that a killed process left."""
    return list(directory.glob(".*.part"))


@contextmanager
def convert_write_errors(path: Path) -> Iterator[None]:
    """Convert an OSError in the block to a WriteError that names `path`."""
    try:
        yield
    except OSError as error:
        template = tr("Cannot write {path}: {reason}.")
        raise WriteError(template.format(path=path, reason=describe_os_error(error))) from error


def describe_os_error(error: OSError) -> str:
    """Return the operating system's message for `error`, with a lowercase first letter for use after a colon."""
    text = error.strerror or str(error)
    return text[:1].lower() + text[1:]


def _make_temporary_path(path: Path) -> Path:
    return path.resolve().with_name(f".{secrets.token_hex(8)}.part")


def _write_temporary_file(temporary_path: Path, data: bytes, target_path: Path) -> None:
    """Create `temporary_path`, with the permissions of `target_path` if that exists, and sync it to disk."""
    with temporary_path.open("xb") as file:
        if target_path.is_file():
            temporary_path.chmod(target_path.stat().st_mode)
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


def _check_unlocked(path: Path) -> None:
    if _OPEN_FILES_ARE_LOCKED and path.is_file():
        _retry_while_locked(lambda: path.open("r+b").close(), path)


def _retry_while_locked(operation: Callable[[], object], path: Path) -> None:
    for delay_seconds in (*_RETRY_DELAYS_SECONDS, 0):
        try:
            operation()
            return
        except PermissionError:
            if not _OPEN_FILES_ARE_LOCKED:
                raise
            time.sleep(delay_seconds)
    raise WriteError(tr("Cannot write {path}: it is read-only, or open in another program.").format(path=path))


def _find_open_descriptor(path: Path) -> int | None:
    """Return the open descriptor that a path such as /dev/stdout refers to, whose file must not be replaced."""
    is_descriptor_path = path.name.isdecimal() and path.parent.resolve() == Path("/dev/fd").resolve()
    descriptors = [int(path.name)] if is_descriptor_path else [1, 2]
    for descriptor in descriptors:
        with suppress(OSError):
            # On Windows, `st_ino` is 0 for anything that is not a file.
            if path.stat().st_ino and os.path.samestat(path.stat(), os.fstat(descriptor)):
                return descriptor
    return None


def _is_device(path: Path) -> bool:
    return path.is_char_device() or path.is_fifo()
