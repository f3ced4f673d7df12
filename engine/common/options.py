"""Option declarations and value types. The settings form, the command and the API are generated from them."""

import math
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cache
from numbers import Integral, Real
from typing import Any

import numpy as np

from .errors import SettingsError, UserError
from .messages import OptionReference, format_message, tr, truncate_name

_MAX_QUOTED_LENGTH = 60


class OptionType:
    """The base class of option value types, which validate and format values."""

    #: The placeholder for the value in the command's help.
    metavar = "TEXT"

    def describe_valid_values(self) -> str:
        """Return a translated phrase that completes "{option} must be …"."""
        raise NotImplementedError

    def validate_value(self, value: Any) -> Any:
        """Return `value` in canonical form. Raises ValueError or TypeError if it is invalid."""
        raise NotImplementedError

    def format_value(self, value: Any) -> str:
        """Format a valid value for display."""
        return str(value)


@dataclass(frozen=True)
class ChoiceType(OptionType):
    """One of the keys of `choices`."""

    #: Each value is a display name, or an object with a `display_name`. It is not copied, so a registry can grow later.
    choices: Mapping[str, Any]

    def get_display_names(self) -> dict[str, str]:
        """Return the translated display name of each choice."""
        return {name: tr(getattr(choice, "display_name", choice)) for name, choice in self.choices.items()}

    def describe_valid_values(self) -> str:
        return tr("one of {choices}").format(choices=", ".join(self.choices))

    def validate_value(self, value: Any) -> str:
        if value not in self.choices:
            raise ValueError
        return str(value)

    def format_value(self, value: Any) -> str:
        return self.get_display_names()[value]


@dataclass(frozen=True)
class IntegerType(OptionType):
    """An integer from `minimum` to `maximum`, inclusive, or the string `keyword` if that is set."""

    minimum: int
    maximum: int
    keyword: str | None = None
    metavar = "N"

    def describe_valid_values(self) -> str:
        description = tr("an integer from {low:,} to {high:,}").format(low=self.minimum, high=self.maximum)
        return tr("{one} or {other}").format(one=description, other=self.keyword) if self.keyword else description

    def validate_value(self, value: Any) -> int | str:
        if self.keyword and isinstance(value, str):
            return self.keyword if value.lower() == self.keyword else self.validate_value(int(value))
        if isinstance(value, bool) or not isinstance(value, Integral) or not self.minimum <= int(value) <= self.maximum:
            raise ValueError
        return int(value)


class FloatType(OptionType):
    """A finite number."""

    metavar = "NUMBER"

    def describe_valid_values(self) -> str:
        return tr("a finite number")

    def validate_value(self, value: Any) -> float:
        if isinstance(value, bool) or not isinstance(value, Real) or not math.isfinite(value):
            raise ValueError
        return float(value)


class BooleanType(OptionType):
    """True or False. If the option's default is None, that selects the value automatically."""

    def describe_valid_values(self) -> str:
        return tr("{one} or {other}").format(one=True, other=False)

    def validate_value(self, value: Any) -> bool:
        if not isinstance(value, Integral | np.bool_) or value not in (0, 1):
            raise ValueError
        return bool(value)

    def format_value(self, value: Any) -> str:
        return tr("yes") if value else tr("no")


class StringType(OptionType):
    """A name in the dataset, such as a class name. A number is converted to a string."""

    metavar = "NAME"

    def describe_valid_values(self) -> str:
        return tr("a name")

    def validate_value(self, value: Any) -> str:
        if not isinstance(value, str | Real | np.generic):
            raise TypeError
        return str(value)


class ColumnNameType(StringType):
    """One column of a table."""

    metavar = "COLUMN"


class ColumnListType(OptionType):
    """Any number of columns of a table."""

    metavar = "COLUMN"

    def describe_valid_values(self) -> str:
        return tr("a name or a list of names")

    def validate_value(self, value: Any) -> tuple[str, ...]:
        is_collection = isinstance(value, Iterable) and not isinstance(value, str)
        names = value if is_collection else [value]
        return tuple(ColumnNameType().validate_value(name) for name in names)


class FilePathType(OptionType):
    """The path of a file to read."""

    metavar = "FILE"

    def describe_valid_values(self) -> str:
        return tr("a file path")

    def validate_value(self, value: Any) -> str:
        return os.fsdecode(value)


@dataclass(frozen=True)
class Option:
    """A user-configurable setting.

    `display_name`, `help` and `default_description` are translated when they are displayed.
    """

    #: The name in the Python API and in run files. The command-line flag has hyphens in place of underscores.
    name: str
    value_type: OptionType
    default: Any
    display_name: str
    help: str
    #: The meaning of a default of None, such as "all cores".
    default_description: str = ""
    #: A predicate for whether the option has any effect in a given configuration; see `training.options`.
    is_applicable: Callable[[Any], bool] = lambda _: True
    #: False if cross-validation results stay valid when only this option changes. True is the safe default.
    affects_cv_results: bool = True

    def validate_value(self, value: Any) -> Any:
        """Return `value` in canonical form, or raise SettingsError. None is valid only if it is the default."""
        if value is None and self.default is None:
            return None
        try:
            return self.value_type.validate_value(value)
        except UserError:
            raise
        except (TypeError, ValueError, IndexError) as error:
            message = format_message(
                tr("{option} must be {expected}, not “{value}”."),
                option=OptionReference(self.name),
                expected=self.value_type.describe_valid_values(),
                value=truncate_name(str(value), _MAX_QUOTED_LENGTH),
            )
            raise SettingsError(message) from error


def declare_option[T](default: T, value_type: OptionType, display_name: str, help: str, **option_fields: Any) -> T:
    """Return a dataclass field that declares an Option, which takes its name from the field."""
    option = Option(
        name="", value_type=value_type, default=default, display_name=display_name, help=help, **option_fields
    )
    return field(default=default, metadata={"option": option})


@cache
def get_declared_options(dataclass_type: Any) -> dict[str, Option]:
    """Return the options that the fields of `dataclass_type` declare, by name."""
    return {
        option_field.name: replace(option_field.metadata["option"], name=option_field.name)
        for option_field in fields(dataclass_type)
        if option_field.metadata
    }
