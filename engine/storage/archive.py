"""The container of a run file: a zip of a JSON manifest and numpy arrays, with a checksum of all its bytes."""

import hashlib
import io
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from ..common import Array, RunFileError, WriteError, describe_os_error, tr, write_file

MAX_ARCHIVE_BYTES = 1536 << 20
_MAX_MANIFEST_BYTES = 64 << 20
_MANIFEST_NAME = "run.json"
#: The zip comment, which ends the file, is this prefix and then the hex SHA-256 digest of all preceding bytes.
_CHECKSUM_PREFIX = b"endgame-svm sha256 "
_DIGEST_LENGTH = 64
#: An upper bound on the size of a `.npy` header.
_NPY_HEADER_BYTES = 256


def write_archive(path: Path, manifest_json: bytes, arrays: Mapping[str, Array]) -> None:
    """Write the manifest and the arrays to `path` atomically. Raises WriteError."""
    array_bytes = sum(array.nbytes + _NPY_HEADER_BYTES for array in arrays.values())
    if len(manifest_json) > _MAX_MANIFEST_BYTES or len(manifest_json) + array_bytes > MAX_ARCHIVE_BYTES:
        raise WriteError(tr("Cannot write {path}: the run is too large for a run file.").format(path=path))
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as archive:
        archive.writestr(_MANIFEST_NAME, manifest_json)
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w") as member:
                np.save(member, array, allow_pickle=False)
        archive.comment = _CHECKSUM_PREFIX + bytes(_DIGEST_LENGTH)
    write_file(path, append_checksum(buffer.getvalue()))


def append_checksum(data: bytes) -> bytes:
    """Return `data` with its last 64 bytes replaced by the hex digest of the rest."""
    body = data[:-_DIGEST_LENGTH]
    return body + _compute_digest(body)


def read_archive(path: Path) -> tuple[bytes, dict[str, Array]]:
    """Verify the checksum, and return the manifest's JSON and the arrays by name. Raises RunFileError."""
    with _convert_read_errors(path):
        if path.stat().st_size > MAX_ARCHIVE_BYTES:
            raise _make_too_large_error(path)
        with path.open("rb") as file:
            data = file.read(path.stat().st_size)
        if not (data.startswith(b"PK") or data[:-_DIGEST_LENGTH].endswith(_CHECKSUM_PREFIX)):
            raise RunFileError(tr("{path} is not an Endgame SVM run file.").format(path=path))
        if _compute_digest(memoryview(data)[:-_DIGEST_LENGTH]) != data[-_DIGEST_LENGTH:]:
            raise make_corrupt_file_error(path)
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            manifest = _read_manifest_member(archive, path)
            names = [name for name in archive.namelist() if name != _MANIFEST_NAME]
            return manifest, {Path(name).stem: np.lib.format.read_array(archive.open(name)) for name in names}


def is_run_file(path: Path) -> bool:
    """Return whether `path` is a zip with a run file's checksum comment, regardless of its suffix."""
    try:
        with _convert_read_errors(path), zipfile.ZipFile(path) as archive:
            return archive.comment.startswith(_CHECKSUM_PREFIX)
    except RunFileError:
        return False


def read_manifest(path: Path) -> bytes:
    """Return the manifest's JSON. The checksum is not verified, so that a long history is listed quickly."""
    with _convert_read_errors(path), zipfile.ZipFile(path) as archive:
        return _read_manifest_member(archive, path)


def make_corrupt_file_error(path: Path, detail: object = None) -> RunFileError:
    """Return the error for a corrupt file at `path`, with `detail` as the cause if given."""
    if detail is None:
        return RunFileError(tr("{path} is damaged or incomplete, so it was not opened.").format(path=path))
    message = tr("{path} is not a valid run file, so it was not opened: {detail}.")
    return RunFileError(message.format(path=path, detail=str(detail).rstrip(".。")))


@contextmanager
def _convert_read_errors(path: Path) -> Iterator[None]:
    """Convert the exceptions that the OS, zipfile and numpy raise for an invalid file to RunFileError."""
    try:
        yield
    except RunFileError:
        raise
    except OSError as error:
        message = tr("Cannot open {path}: {reason}.")
        raise RunFileError(message.format(path=path, reason=describe_os_error(error))) from error
    except (ValueError, KeyError, EOFError, MemoryError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        raise make_corrupt_file_error(path) from error


def _read_manifest_member(archive: zipfile.ZipFile, path: Path) -> bytes:
    # zipfile never returns more bytes than a member's declared size.
    total_bytes = sum(member.file_size for member in archive.infolist())
    if total_bytes > MAX_ARCHIVE_BYTES or archive.getinfo(_MANIFEST_NAME).file_size > _MAX_MANIFEST_BYTES:
        raise _make_too_large_error(path)
    return archive.read(_MANIFEST_NAME)


def _make_too_large_error(path: Path) -> RunFileError:
    return RunFileError(tr("{path} exceeds the maximum uncompressed size of a run file.").format(path=path))


def _compute_digest(data: bytes | memoryview) -> bytes:
    return hashlib.sha256(data).hexdigest().encode()
