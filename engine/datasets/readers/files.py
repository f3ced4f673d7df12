"""Reading a file's bytes, decompressing them, and decoding them as text."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import IO

from ...common import DataError, Message, OptionReference, format_message, join_messages, tr, truncate_name
from .. import limits
from ..cells import truncate_text
from ..options import LEGACY_ENCODINGS

ZIP_SIGNATURE = b"PK\x03\x04"
#: What the standard library raises for corrupt data. DataError is a ValueError too.
DECOMPRESSION_ERRORS = (OSError, EOFError, ValueError, RuntimeError, lzma.LZMAError, zlib.error, zipfile.BadZipFile)
_WORKBOOK_MEMBERS = {"[Content_Types].xml", "content.xml"}
_CHUNK_BYTES = 1 << 22

# A table has too little prose to tell a hundred encodings apart, so chardet considers only these and LEGACY_ENCODINGS.
_UNICODE_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
#: On tables, chardet's wrong answers have at most this confidence.
_MIN_ENCODING_CONFIDENCE = 0.01
_ENCODING_SAMPLE_LINES = 1_000
_HEAD_LINE_COUNT = 40


def read_bytes(path: str, max_bytes: int | None = None) -> bytes:
    """Return a file's decompressed content, or its first `max_bytes`. Raises DataError."""
    file = Path(path)
    try:
        if file.exists() and not file.is_file():
            raise DataError(tr("“{path}” is a directory or a pipe: give a saved file.").format(path=path))
        if not file.is_file():
            raise DataError(tr("There is no file “{path}”.").format(path=path))
        limits.check_bytes(file.stat().st_size)
        data = file.read_bytes()
    except OSError as error:
        raise DataError(tr("“{path}” cannot be read: {reason}.").format(path=path, reason=error.strerror)) from error
    try:
        if stream := _open_compressed_stream(data):
            data = stream.read(max_bytes) if max_bytes else _read_with_limit(stream)
    except DataError:
        raise
    except DECOMPRESSION_ERRORS as error:
        raise DataError(tr("The compressed file is damaged, or has a password.")) from error
    if data[257:263] in (b"ustar\0", b"ustar "):
        raise DataError(tr("The file is a tar archive: unpack it, and give one of its files."))
    return data[:max_bytes]


def is_npz_archive(data: bytes) -> bool:
    """Return whether `data` is a zip archive of .npy files only."""
    if not data.startswith(ZIP_SIGNATURE):
        return False
    return all(name.endswith(".npy") for name in zipfile.ZipFile(io.BytesIO(data)).namelist())


def _open_compressed_stream(data: bytes) -> IO[bytes] | io.BufferedIOBase | None:
    """Return None for data that is not compressed, and for the zip formats that have a reader of their own."""
    if data.startswith(b"\x1f\x8b"):
        return gzip.open(io.BytesIO(data))
    if data.startswith(b"BZh") and data[4:10] == b"1AY&SY":
        return bz2.open(io.BytesIO(data))
    if data.startswith(b"\xfd7zXZ"):
        return lzma.open(io.BytesIO(data))
    if not data.startswith(ZIP_SIGNATURE):
        return None
    archive = zipfile.ZipFile(io.BytesIO(data))
    if _WORKBOOK_MEMBERS.intersection(archive.namelist()) or is_npz_archive(data):
        return None
    # macOS adds hidden files.
    names = [name for name in archive.namelist() if name.rpartition("/")[2][:1] not in ("", ".")]
    if len(names) != 1:
        template = tr("The zip holds {count} files ({names}): unpack it, and give one of them.")
        raise DataError(template.format(count=len(names), names=truncate_text(", ".join(names))))
    return archive.open(names[0])


def _read_with_limit(stream: IO[bytes] | io.BufferedIOBase) -> bytes:
    output = io.BytesIO()
    while output.write(stream.read(_CHUNK_BYTES)):
        if output.tell() > limits.MAX_BYTES:
            template = tr("The file unpacks to more than the limit of {limit:,} bytes.")
            raise DataError(template.format(limit=limits.MAX_BYTES))
    return output.getvalue()


@dataclass(frozen=True)
class DecodedText:
    """A text file's content, converted to UTF-8."""

    #: UTF-8, with no byte-order mark and no NUL.
    data: bytes
    #: The file's encoding, if it was given or is not Unicode.
    encoding: str | None
    notes: tuple[Message, ...]

    @classmethod
    def from_bytes(
        cls, data: bytes, encoding: str | None, model_encoding: str | None = None, model_texts: Sequence[str] = ()
    ) -> DecodedText:
        """Decode `data` as `encoding` or, if that is None, as Unicode, `model_encoding` or chardet's guess.

        `model_encoding` is that of the training file, when `data` holds later rows. A few characters in it can
        also be valid UTF-8, so the categories and names of that file, `model_texts`, decide. Raises DataError.
        """
        notes: tuple[Message, ...] = ()
        codec = encoding
        if codec is None:
            codec, confidence = _detect_encoding(data)
            if model_encoding and codec == "utf-8":
                sample = _sample_non_ascii_cells(data)
                codec = max(codec, model_encoding, key=lambda name: _count_matches(sample, name, model_texts))
            if codec.lower() not in _UNICODE_ENCODINGS:
                if not model_encoding:
                    notes = (_describe_guess(data, codec, confidence),)
                codec = encoding = model_encoding or codec
        try:
            text = data.decode(codec)
        except (LookupError, ValueError) as error:
            template = tr("The file is not text in the encoding “{name}”: give the right one with {option}.")
            raise DataError(format_message(template, name=codec, option=OptionReference("encoding"))) from error
        if not (text.isascii() and len(text) == len(data) and "\0" not in text):  # Otherwise `data` needs no copy.
            data = text.removeprefix("\ufeff").replace("\0", "").encode(errors="replace")
        return cls(data, encoding, notes)

    def iter_lines(self) -> Iterator[str]:
        """Yield the lines, with every line ending converted to a newline."""
        return io.TextIOWrapper(io.BytesIO(self.data), "utf-8")

    def get_head(self) -> list[str]:
        """Return the first lines that are not blank or comments. If every row starts with # or %, none is a comment."""
        lines = (line.rstrip(" \n") for line in self.iter_lines())
        head = list(islice((line for line in lines if line.strip()[:1] not in "#%"), _HEAD_LINE_COUNT))
        if len(head) <= 1:
            lines = (line.rstrip(" \n") for line in self.iter_lines() if line.strip())
            all_lines = list(islice(lines, _HEAD_LINE_COUNT))
            head = all_lines if not head or all_lines[:1] == head else head
        if any(len(line) > limits.MAX_LINE_LENGTH for line in head):
            template = tr("A line is longer than the limit of {limit:,} characters.")
            raise DataError(template.format(limit=limits.MAX_LINE_LENGTH))
        return head

    def count_lines(self) -> int:
        """Count the newlines, in chunks so that other threads can run. It serves to reject an oversized file early."""
        starts = range(0, len(self.data), _CHUNK_BYTES)
        return sum(self.data.count(b"\n", start, start + _CHUNK_BYTES) for start in starts)


def _sample_non_ascii_cells(data: bytes) -> bytes:
    lines = islice((line for line in io.BytesIO(data) if not line.isascii()), _ENCODING_SAMPLE_LINES)
    cells = dict.fromkeys(re.split(rb"[\r\n,;\t]", b"".join(lines)))
    return b" ".join(cell for cell in cells if not cell.isascii())


def _count_matches(sample: bytes, encoding: str, texts: Sequence[str]) -> int:
    """Return how many of the non-ASCII `texts` occur in `sample` when it is decoded as `encoding`."""
    decoded = sample.decode(encoding, errors="replace")
    return sum(text in decoded for text in texts if not text.isascii())


def _detect_encoding(data: bytes) -> tuple[str, float]:
    """Return chardet's encoding and confidence. ASCII cells would dilute both, so only UTF-16 and UTF-32 go whole."""
    sample = data if b"\0" in data else _sample_non_ascii_cells(data)
    if not sample:
        return "ascii", 1.0
    import chardet

    result = chardet.detect(sample, include_encodings=[*_UNICODE_ENCODINGS, *LEGACY_ENCODINGS])
    return result["encoding"] or "utf-8", result["confidence"]


def _describe_guess(data: bytes, encoding: str, confidence: float) -> Message:
    """Return the note on a guessed `encoding`. If `confidence` is too low, raise DataError with the alternatives."""
    if confidence > _MIN_ENCODING_CONFIDENCE:
        template = tr("The text is read as {encoding}, which is a guess; if words look wrong, give {option}.")
        return format_message(template, encoding=encoding, option=OptionReference("encoding"))
    sample = _sample_non_ascii_cells(data)
    sentences: list[Message] = [tr("The text encoding is ambiguous.")]
    for candidate in LEGACY_ENCODINGS:
        with suppress(UnicodeError):
            text = truncate_name(sample.decode(candidate))
            sentences.append(
                format_message(
                    tr("For “{text}”, give {option}."), text=text, option=OptionReference("encoding", candidate)
                )
            )
    raise DataError(join_messages(sentences, " "))
