"""Errors that the user can fix. Each message is one sentence that names the cause."""

from .messages import Message, OptionReference, get_message_parts


class UserError(ValueError):
    """The base class of errors that are displayed as a message, without a traceback."""

    def __init__(self, message: Message) -> None:
        super().__init__(message)
        self.message = message

    @property
    def options(self) -> tuple[OptionReference, ...]:
        """The options that can resolve the error, each with the value that the message suggests, if any."""
        return tuple(part for part in get_message_parts(self.message) if isinstance(part, OptionReference))


class PositionError(UserError):
    """A FEN or a board that is not a legal position of a supported endgame."""


class DataError(UserError):
    """A data file or an array that cannot be used."""


class SettingsError(UserError):
    """Settings that are invalid, in themselves or for the dataset."""


class FitError(UserError):
    """A fit that failed. The results of previously evaluated candidates stay valid."""


class RunFileError(UserError):
    """A run file that cannot be opened."""


class WriteError(UserError):
    """A file that could not be written, or a model that the export format cannot represent."""
