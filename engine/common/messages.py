"""User-facing text: the translation hook, messages that refer to options, and formatted names and numbers.

The window installs Qt's translator in the hook. An option reference is rendered as a flag by the command, as an
argument by the API and as a control by the window.
"""

from bisect import bisect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from string import Formatter
from typing import Any, NamedTuple
from unicodedata import east_asian_width

_translator: Callable[[str], str] = str


def tr(text: str) -> str:
    """Return `text` in the interface language. Pass a literal and format the result, so that lupdate can extract it."""
    return _translator(text)


def translatable(text: str) -> str:
    """Mark a literal for extraction and return it unchanged. The code that displays it must call `tr`."""
    return text


def set_translator(translate: Callable[[str], str]) -> None:
    """Set the function that `tr` calls."""
    global _translator
    _translator = translate


@dataclass(frozen=True)
class OptionReference:
    """A reference to an option by its name in the Python API, with an optional suggested value."""

    option: str
    value: str | bool | int | None = None


#: A function that renders an option reference for one interface.
OptionFormatter = Callable[[OptionReference], str]


@dataclass(frozen=True)
class MessageTemplate:
    """Text that contains option references. `str` renders it for the Python API."""

    parts: tuple[str | OptionReference, ...]

    def __str__(self) -> str:
        return render_message(self, format_as_argument)


#: A `str` is a message with no option references.
Message = str | MessageTemplate


def format_message(template: str, /, **fields: object) -> MessageTemplate:
    """Format `template` like `str.format`. A field may also be an OptionReference or a MessageTemplate."""
    parts: list[str | OptionReference] = []
    for literal, field_name, format_spec, _ in Formatter().parse(template):
        parts.append(literal)
        if not field_name:
            continue
        value = fields[field_name]
        if isinstance(value, MessageTemplate):
            parts.extend(value.parts)
        elif isinstance(value, OptionReference):
            parts.append(value)
        else:
            parts.append(format(value, format_spec or ""))
    return MessageTemplate(tuple(part for part in parts if part))


def join_messages(messages: Sequence[Message], separator: str) -> MessageTemplate:
    """Concatenate `messages` with `separator` between them, preserving their option references."""
    parts: list[str | OptionReference] = []
    for index, message in enumerate(messages):
        if index > 0:
            parts.append(separator)
        parts.extend(get_message_parts(message))
    return MessageTemplate(tuple(parts))


def get_message_parts(message: Message) -> tuple[str | OptionReference, ...]:
    """Return the strings and option references of `message`, in order."""
    return (message,) if isinstance(message, str) else message.parts


def render_message(message: Message, format_option: OptionFormatter) -> str:
    """Return `message` as text, with each option reference rendered by `format_option`."""
    return "".join(part if isinstance(part, str) else format_option(part) for part in get_message_parts(message))


def format_as_argument(reference: OptionReference) -> str:
    """Format an option reference as a Python keyword argument, such as label_column='#3'."""
    return f"`{reference.option}`" if reference.value is None else f"{reference.option}={reference.value!r}"


def format_number(value: float, digits: int = 3) -> str:
    """Format `value` to `digits` significant digits ("0.0032"), or as an integer ("8,192") if that has more digits."""
    if 10**digits - 0.5 <= abs(value) < 1e15:
        return f"{value:,.0f}"
    return f"{value + 0.0:.{digits}g}"  # Adding 0.0 converts -0.0 to 0.0.


def truncate_name(name: str, max_width: int = 24) -> str:
    """Return `name` on one line of about `max_width` columns. A wide East Asian character takes two.

    The middle is elided, because names often differ only at the start or the end.
    """
    line = " ".join(name.split())
    widths = [2 if east_asian_width(character) in "WF" else 1 for character in line]
    if sum(widths) <= max_width:
        return line
    half_width = (max_width - 1) // 2
    prefix_length = bisect(list(accumulate(widths)), half_width)
    suffix_length = bisect(list(accumulate(reversed(widths))), half_width)
    return f"{line[:prefix_length]}…{line[-suffix_length:]}"


class Percentage(float):
    """A fraction that is displayed as a percentage."""


class ConfidenceInterval(NamedTuple):
    """The bounds of a confidence interval for a rate."""

    low: float
    high: float


class Metric(NamedTuple):
    """A named result. Tables include it if it has a `display_name` and a `value`, and JSON if it has a `key`."""

    key: str | None
    display_name: str | None
    value: Any
