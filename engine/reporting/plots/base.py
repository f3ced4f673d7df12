"""What all plots share: colours, markers and the setup of axes.

Each colour and marker has one meaning everywhere: a class, an error, or a clickable element.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ...svm import Hyperparameter, Scorer
from ..formatting import format_metric_value, format_parameter_value

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

#: A matplotlib marker for each class. The cross is excluded, since it marks an error.
MARKERS = ("o", "s", "^", "D", "v", "P", "<", ">", "p", "*", "h")


@dataclass(frozen=True)
class Palette:
    """The colours of a theme, as hex strings. The window's style sheet uses them too."""

    window: str
    surface: str
    ink: str
    muted: str
    line: str
    #: Clickable and selected elements, and the main line of a plot that is not about a class.
    accent: str
    #: Reserved for errors.
    wrong: str
    #: Text that needs attention: a hint, or a threshold that is being previewed.
    notice: str
    #: A colour for each class. The first two, draw and win, are distinguishable with red-green colour blindness.
    classes: tuple[str, ...]

    def get_class_color(self, class_index: int) -> str:
        """Return the colour of a class. Colours repeat after ten classes."""
        return self.classes[class_index % len(self.classes)]

    def get_class_marker(self, class_index: int) -> str:
        """Return the marker of a class. Together with the colour, it distinguishes 110 classes."""
        return MARKERS[class_index % len(MARKERS)]


LIGHT_PALETTE = Palette(
    window="#f3f4f6",
    surface="#ffffff",
    ink="#1b222e",
    muted="#5b6678",
    line="#dde1e7",
    accent="#0b7a6e",
    wrong="#d3233a",
    notice="#8a5a00",
    classes=(
        *("#e89c0e", "#2b6fd6", "#a550c4", "#57a639", "#21b2d0"),
        *("#8d6140", "#e884c0", "#6b7a90", "#b3b326", "#33348e"),
    ),
)
DARK_PALETTE = Palette(
    window="#15181d",
    surface="#20242b",
    ink="#e9ecf1",
    muted="#9fa9b8",
    line="#363c47",
    accent="#3cc4b2",
    wrong="#ff5c6c",
    notice="#e6c27a",
    classes=(
        *("#f2ae2e", "#5c9cf5", "#c583e0", "#7cc75e", "#55d3ec"),
        *("#bb8d68", "#f5a3d4", "#97a5ba", "#d2d24e", "#8c8df0"),
    ),
)

#: A callable that draws on an empty figure.
type Plot = Callable[[Figure, Palette], None]


#: The space that a tick label needs: the width of a character and the height of a line.
_CHARACTER_WIDTH_INCHES = 0.075
_LINE_HEIGHT_INCHES = 0.26


def create_axes(figure: Figure, title: str = "", x_label: str = "", y_label: str = "") -> Axes:
    """Fill `figure` with one Axes that has a light grid."""
    figure.set_layout_engine("constrained")
    axes = figure.add_subplot(xlabel=x_label, ylabel=y_label)
    axes.set_title(title, pad=9)
    axes.grid(lw=0.6)
    axes.set_axisbelow(True)
    axes.tick_params(length=0, pad=5)
    axes.locator_params(nbins=6)
    return axes


def draw_placeholder(axes: Axes, text: str, palette: Palette) -> None:
    """Draw `text` in the centre of axes that have no data."""
    axes.text(0.5, 0.5, text, ha="center", va="center", color=palette.muted, transform=axes.transAxes, wrap=True)


@dataclass(frozen=True)
class PlaceholderPlot:
    """A message shown instead of a plot that cannot be drawn."""

    text: str

    def __call__(self, figure: Figure, palette: Palette) -> None:
        axes = figure.add_subplot()
        axes.set_axis_off()
        draw_placeholder(axes, self.text, palette)


def compute_parameter_ticks(
    hyperparameter: Hyperparameter,
    coordinates: Sequence[float],
    positions: Sequence[float],
    length_inches: float,
    horizontal: bool = True,
) -> tuple[list[float], list[str]]:
    """Return tick positions and labels for the hyperparameter's `coordinates`, thinned to fit `length_inches`."""
    labels = [format_parameter_value(hyperparameter, coordinate, 2) for coordinate in coordinates]
    if len(set(labels)) < len(labels):
        labels = [format_parameter_value(hyperparameter, coordinate, 4) for coordinate in coordinates]
    label_inches = _CHARACTER_WIDTH_INCHES * (max(map(len, labels)) + 1.5) if horizontal else _LINE_HEIGHT_INCHES
    step = int(np.ceil(len(coordinates) * label_inches / max(length_inches, label_inches)))
    return list(positions[::step]), labels[::step]


def set_score_ticks(axes: Axes, scorer: Scorer) -> None:
    """Format the y-axis ticks as values of `scorer`."""
    in_percent = scorer.display_scale == 100 and not scorer.is_ranking_metric
    axes.yaxis.set_major_formatter(lambda y, _: f"{100 * y:.6g}%" if in_percent else format_metric_value(y))
    axes.locator_params(axis="y", nbins=4)
