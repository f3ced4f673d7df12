"""Atomic writes when the file system raises errors. Windows file locking is mocked, and also tested on Windows."""

import errno
import sys
import threading
from pathlib import Path

import pytest

from endgame_svm.engine.common import WriteError, check_writable, delete_file, write_file, write_files


@pytest.fixture
def existing_path(tmp_path):
    path = tmp_path / "existing.csv"
    write_file(path, "original")
    return path


def read_directory(directory):
    return {path: path.read_text() for path in directory.iterdir()}


def test_check_writable_leaves_directory_unchanged(existing_path, tmp_path):
    check_writable(existing_path)
    check_writable(tmp_path / "new.csv")
    assert read_directory(tmp_path) == {existing_path: "original"}


@pytest.mark.parametrize(
    "name",
    [
        pytest.param("x" * 300, id="too-long"),
        pytest.param("a?b.esvm", marks=pytest.mark.only_on("win32")),
        pytest.param("a|b.esvm", marks=pytest.mark.only_on("win32")),
    ],
)
def test_check_writable_rejects_invalid_name(tmp_path, name):
    with pytest.raises(WriteError, match="Cannot write"):
        check_writable(tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_check_writable_tries_unwritable_directory_once(tmp_path, monkeypatch):
    attempted_paths = []

    def raise_permission_error(path, *_):
        attempted_paths.append(path)
        assert len(attempted_paths) == 1
        raise PermissionError(errno.EACCES, "Permission denied")

    with monkeypatch.context() as patch, pytest.raises(WriteError, match="permission denied"):
        patch.setattr("os.open", raise_permission_error)
        check_writable(tmp_path / "run.esvm")


@pytest.mark.parametrize(
    ("method_name", "operation", "expected_contents"),
    [("replace", lambda path: write_file(path, ""), [""]), ("unlink", delete_file, [])],
)
def test_write_and_delete_retry_while_locked(existing_path, monkeypatch, method_name, operation, expected_contents):
    errors = [PermissionError(), PermissionError()]
    original_method = getattr(Path, method_name)

    def fail_twice(*args, **kwargs):
        if errors:
            raise errors.pop()
        return original_method(*args, **kwargs)

    monkeypatch.setattr(sys.modules[write_file.__module__], "_OPEN_FILES_ARE_LOCKED", True)
    monkeypatch.setattr(Path, method_name, fail_twice)
    operation(existing_path)
    assert list(read_directory(existing_path.parent).values()) == expected_contents


@pytest.mark.only_on("win32")
def test_write_and_delete_fail_while_file_stays_open(existing_path):
    with existing_path.open() as reader:
        with pytest.raises(WriteError, match="open in another program"):
            write_file(existing_path, "updated")
        with pytest.raises(WriteError, match="open in another program"):
            delete_file(existing_path)
        assert read_directory(existing_path.parent) == {existing_path: "original"}
        threading.Timer(0.1, reader.close).start()
        write_file(existing_path, "updated")
    assert existing_path.read_text() == "updated"


@pytest.mark.only_on("win32")
def test_write_files_replaces_nothing_if_one_file_is_locked(existing_path):
    import win32file

    other_path = existing_path.with_name("other.csv")
    write_file(other_path, "original")
    # The access and share modes with which a spreadsheet opens a file.
    handle = win32file.CreateFile(
        str(existing_path), win32file.GENERIC_WRITE, win32file.FILE_SHARE_READ, None, win32file.OPEN_EXISTING, 0, None
    )
    with pytest.raises(WriteError, match="open in another program"):
        check_writable(existing_path)
    with pytest.raises(WriteError, match="open in another program"):
        write_files({other_path: "updated", existing_path: "updated"})
    handle.close()
    assert read_directory(existing_path.parent) == {existing_path: "original", other_path: "original"}
