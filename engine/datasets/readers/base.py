"""The interface of a format's reader."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from ..dataset import DatasetSchema
from ..options import ReadOptions
from ..raw_table import RawTable, Record
from .files import DecodedText


@dataclass(frozen=True)
class FileContent:
    """A file's decompressed bytes, which are decoded only if a reader asks for text."""

    data: bytes
    options: ReadOptions
    #: The schema of the model that the rows are for. None for a training file.
    schema: DatasetSchema | None = None

    @cached_property
    def text(self) -> DecodedText:
        """The content as text. Raises DataError if it cannot be decoded."""
        schema = self.schema
        if not schema or not schema.layout.encoding:
            return DecodedText.from_bytes(self.data, self.options.encoding)
        model_texts = [*schema.encoder.get_categories(), *schema.classes, *schema.layout.names]
        return DecodedText.from_bytes(self.data, self.options.encoding, schema.layout.encoding, model_texts)


class Reader(ABC):
    """The base class of the file formats. A reader turns a file's content into a RawTable."""

    def __init__(self, content: FileContent) -> None:
        self.content = content

    @classmethod
    @abstractmethod
    def can_read(cls, content: FileContent) -> bool:
        """Return whether `content` is in this format."""

    @abstractmethod
    def read_table(self) -> RawTable:
        """Read the whole file, or raise DataError."""

    def iter_records(self) -> Iterator[Record]:
        """Yield the rows as they are written, to display a file that `read_table` rejects."""
        return iter(())

    def get_sheet_names(self) -> list[str]:
        """Return the values of the option `sheet`, in a format that can hold several tables."""
        return []


class TextReader(Reader):
    """The reader of a text format. It adds the encoding, and any note on it, to the table."""

    @abstractmethod
    def parse_table(self) -> RawTable:
        """Parse `content.text`, or raise DataError."""

    def read_table(self) -> RawTable:
        text = self.content.text
        return self.parse_table().with_metadata(encoding=text.encoding).with_notes(text.notes)

    def iter_records(self) -> Iterator[Record]:
        return ((line, [text.strip()]) for line, text in enumerate(self.content.text.iter_lines(), 1))
