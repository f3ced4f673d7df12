"""Hyperparameters, their search ranges, candidates and grids.

A search works in coordinates: log₂ of the value for C and γ, and the value itself for ν and ε.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any, NamedTuple

from ..common import OptionReference, OptionType, SettingsError, format_message, tr, translatable

#: The maximum distance of a logarithmic coordinate from its reference, which is 0 except for C in regression.
MAX_EXPONENT = 50
MAX_RANGE_SIZE = 200
#: The number of values per refined hyperparameter in a fine grid.
FINE_GRID_SIZE = 11
#: Coordinates are rounded, so that a candidate that is in two grids compares equal.
_COORDINATE_DECIMALS = 9


class ParameterRange(NamedTuple):
    """Evenly spaced coordinates from `begin` to `end`, inclusive. As in LIBSVM's grid.py, they may be descending."""

    begin: float
    end: float
    step: float

    @classmethod
    def from_value(cls, value: float) -> ParameterRange:
        """Return the range that contains only `value`."""
        return cls(value, value, 1.0)

    def __str__(self) -> str:
        return ",".join(f"{value:.12g}" for value in self)

    def count_values(self) -> int:
        """Return the number of coordinates."""
        if self.begin == self.end:
            return 1
        return math.floor(abs((self.end - self.begin) / self.step) + 10.0**-_COORDINATE_DECIMALS) + 1

    def list_values(self) -> tuple[float, ...]:
        """Return the coordinates in ascending order."""
        step = math.copysign(self.step, self.end - self.begin)
        decimals = _COORDINATE_DECIMALS
        magnitude = max(abs(self.begin), abs(self.end))
        if 0 < magnitude < 0.01:
            # ε is in the target's units, so it can be very small.
            decimals -= math.floor(math.log10(magnitude))
        # Adding 0.0 converts -0.0 to 0.0.
        values = {round(self.begin + index * step, decimals) + 0.0 for index in range(self.count_values())}
        return tuple(sorted(values))


@dataclass(frozen=True)
class Hyperparameter(OptionType):
    """A parameter that a search varies. It is also the value type of the option that sets its ParameterRange."""

    #: The name of that option, and of the coordinate in JSON and in run files.
    name: str
    #: The parameter's name in LIBSVM's `svm_parameter`.
    libsvm_name: str
    symbol: str
    help: str = field(compare=False)
    #: Whether a coordinate is log₂ of the value, rather than the value itself.
    is_logarithmic: bool = True
    #: The bounds on a coordinate, inclusive.
    minimum: float = -MAX_EXPONENT
    maximum: float = MAX_EXPONENT
    example: str = "-5,15,2"
    metavar = "BEGIN,END,STEP"

    @property
    def display_name(self) -> str:
        """The name of the coordinate, such as "log₂ C"."""
        return f"log₂ {self.symbol}" if self.is_logarithmic else self.symbol

    def to_value(self, coordinate: float) -> float:
        """Convert `coordinate` to the value that LIBSVM takes."""
        return 2.0**coordinate if self.is_logarithmic else coordinate

    def format_coordinate(self, coordinate: float, include_value: bool = False) -> str:
        """Format `coordinate` as "2^13", or as "2^13 = 8192" if `include_value` is true."""
        if not self.is_logarithmic:
            return f"{coordinate:g}"
        return f"2^{coordinate:g}" + (f" = {self.to_value(coordinate):.6g}" if include_value else "")

    def describe_valid_values(self) -> str:
        return tr("a number or BEGIN,END,STEP, such as {example}").format(example=self.example)

    def validate_value(self, value: Any) -> ParameterRange:
        """Parse "BEGIN,END,STEP", a 3-tuple, a `range` or one number. A list is ambiguous, so it is rejected."""
        if isinstance(value, range):
            parts: Sequence[Any] = (value[0], value[-1], value.step)
        elif isinstance(value, str):
            parts = value.split(",")
        elif isinstance(value, tuple):
            parts = value
        else:
            parts = [value]
        numbers = [float(part) for part in parts]
        parameter_range = ParameterRange.from_value(numbers[0]) if len(numbers) == 1 else ParameterRange(*numbers)

        begin, end, step = parameter_range
        if not (self.minimum <= begin <= self.maximum and self.minimum <= end <= self.maximum and math.isfinite(step)):
            raise self.make_range_error(self.minimum, self.maximum)
        if begin != end and step == 0:
            template = tr("The step of {option} cannot be 0.")
        elif 0 < abs(end - begin) < abs(step) * (1 - 10.0**-_COORDINATE_DECIMALS):
            template = tr("{option} is BEGIN,END,STEP, not a list of values, and its step is longer than the range.")
        elif abs(end - begin) > abs(step) * (MAX_RANGE_SIZE - 1):
            template = tr("{option} has more than {values} values; use a larger step.")
        else:
            return parameter_range
        raise SettingsError(format_message(template, option=OptionReference(self.name), values=MAX_RANGE_SIZE))

    def make_range_error(self, low: float, high: float) -> SettingsError:
        """Return the error for a coordinate outside [`low`, `high`]."""
        template = tr("{option} must stay between {low:g} and {high:g}.")
        return SettingsError(format_message(template, option=OptionReference(self.name), low=low, high=high))


C_PARAMETER = Hyperparameter(
    name="log2c",
    libsvm_name="C",
    symbol="C",
    help=translatable("C is the penalty for a training error: a large C bends the boundary to fit every row."),
    minimum=-8 * MAX_EXPONENT,
    maximum=8 * MAX_EXPONENT,
)
GAMMA_PARAMETER = Hyperparameter(
    name="log2g",
    libsvm_name="gamma",
    symbol="γ",
    help=translatable("γ sets how fast the kernel value falls with distance: a large γ gives a complex boundary."),
)
NU_PARAMETER = Hyperparameter(
    name="nu",
    libsvm_name="nu",
    symbol="ν",
    help=translatable("ν is the maximum fraction of training rows that violate the margin, or lie outside the ε-tube."),
    is_logarithmic=False,
    minimum=1e-6,
    maximum=1,
    example="0.1,0.5,0.1",
)
EPSILON_PARAMETER = Hyperparameter(
    name="epsilon",
    libsvm_name="p",
    symbol="ε",
    help=translatable("ε is the largest error with no penalty, in the label's units: half the width of the ε-tube."),
    is_logarithmic=False,
    minimum=0,
    maximum=1e100,
    example="0.1,0.5,0.1",
)
HYPERPARAMETERS = {
    hyperparameter.name: hyperparameter
    for hyperparameter in (C_PARAMETER, GAMMA_PARAMETER, NU_PARAMETER, EPSILON_PARAMETER)
}


@dataclass(frozen=True, order=True, slots=True)
class ParameterSet:
    """A candidate: one coordinate per hyperparameter. The sort order breaks ties: smaller C first, then smaller γ."""

    coordinates: tuple[float, ...]
    hyperparameters: tuple[Hyperparameter, ...]

    @classmethod
    def from_mapping(cls, coordinates: Mapping[Hyperparameter, float]) -> ParameterSet:
        """Return the candidate with these `coordinates`, in the mapping's order."""
        return cls(tuple(coordinates.values()), tuple(coordinates))

    def __hash__(self) -> int:
        return hash(self.coordinates)

    def __getitem__(self, hyperparameter: Hyperparameter) -> float:
        return self.coordinates[self.hyperparameters.index(hyperparameter)]

    def __str__(self) -> str:
        return ", ".join(f"{parameter.display_name} = {coordinate:g}" for parameter, coordinate in self.items())

    def items(self) -> list[tuple[Hyperparameter, float]]:
        """Return (hyperparameter, coordinate) pairs."""
        return list(zip(self.hyperparameters, self.coordinates, strict=True))

    def with_coordinate(self, hyperparameter: Hyperparameter, coordinate: float) -> ParameterSet:
        """Return a copy with `hyperparameter` set to `coordinate`."""
        return ParameterSet.from_mapping(dict(self.items()) | {hyperparameter: coordinate})

    def to_dict(self) -> dict[str, float]:
        """Return the coordinates by option name, such as {"log2c": 3.0}."""
        return {parameter.name: coordinate for parameter, coordinate in self.items()}

    def to_libsvm_params(self) -> dict[str, float]:
        """Return the values by LIBSVM's names, such as {"C": 8.0}."""
        return {parameter.libsvm_name: parameter.to_value(coordinate) for parameter, coordinate in self.items()}


@dataclass(frozen=True)
class Grid:
    """The Cartesian product of each hyperparameter's coordinates."""

    #: Each hyperparameter's coordinates, in ascending order.
    coordinates: Mapping[Hyperparameter, tuple[float, ...]]

    @classmethod
    def from_ranges(cls, ranges: Mapping[Hyperparameter, ParameterRange]) -> Grid:
        """Return the grid of all values in `ranges`."""
        return cls({parameter: parameter_range.list_values() for parameter, parameter_range in ranges.items()})

    @classmethod
    def from_parameters(cls, parameters: ParameterSet) -> Grid:
        """Return the grid whose only candidate is `parameters`."""
        return cls({parameter: (coordinate,) for parameter, coordinate in parameters.items()})

    def list_candidates(self) -> list[ParameterSet]:
        """Return the candidates in ascending order."""
        hyperparameters = tuple(self.coordinates)
        return [ParameterSet(coordinates, hyperparameters) for coordinates in product(*self.coordinates.values())]

    def get_varied_hyperparameters(self) -> list[Hyperparameter]:
        """Return the hyperparameters that have more than one coordinate."""
        return [parameter for parameter, values in self.coordinates.items() if len(values) > 1]

    def refine_around(self, best_parameters: ParameterSet) -> Grid:
        """Return the fine grid, which extends from `best_parameters` halfway to each end of this grid.

        Only the first two varied hyperparameters are refined. The others are fixed at their best coordinate.
        """
        coordinates: dict[Hyperparameter, tuple[float, ...]] = {
            parameter: (best_parameters[parameter],) for parameter in self.coordinates
        }
        for parameter in self.get_varied_hyperparameters()[:2]:
            low = (self.coordinates[parameter][0] + best_parameters[parameter]) / 2
            high = (self.coordinates[parameter][-1] + best_parameters[parameter]) / 2
            coordinates[parameter] = ParameterRange(low, high, (high - low) / (FINE_GRID_SIZE - 1)).list_values()
        return Grid(coordinates)

    def find_boundary_hyperparameters(self, parameters: ParameterSet) -> list[Hyperparameter]:
        """Return the varied hyperparameters for which `parameters` has the lowest or the highest coordinate."""
        return [
            parameter
            for parameter in self.get_varied_hyperparameters()
            if parameters[parameter] in (self.coordinates[parameter][0], self.coordinates[parameter][-1])
        ]
