"""A grid of coloured, labelled cells, shared by the heatmap and the confusion matrix."""

from collections.abc import Mapping
from functools import lru_cache

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.collections import PathCollection, PolyCollection
from matplotlib.patches import Rectangle
from matplotlib.path import Path
from matplotlib.textpath import TextPath
from matplotlib.transforms import IdentityTransform
from matplotlib.typing import LineStyleType

from ...common import FloatArray

#: A cell's column and row.
CellIndex = tuple[int, int]
_MIN_FONT_SIZE = 4.5


def draw_cells(
    axes: Axes, colors: FloatArray, texts: Mapping[CellIndex, str], font_size: float, edge_color: str
) -> None:
    """Draw cells with the RGBA `colors` of shape (rows, columns, 4). `texts` shrink from `font_size` to fit."""
    row_count, column_count = colors.shape[:2]
    edges = (np.arange(column_count + 1) - 0.5, np.arange(row_count + 1) - 0.5)
    line_width = float(
        np.clip(5 * min(axes.bbox.width / column_count, axes.bbox.height / row_count) / axes.figure.dpi, 0.5, 1.4)
    )
    axes.pcolormesh(
        *edges, colors, edgecolors=edge_color, linewidth=line_width if max(row_count, column_count) < 40 else 0
    )
    axes.set(xlim=(-0.5, column_count - 0.5), ylim=(-0.5, row_count - 0.5))
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    if texts:
        draw_cell_labels(axes, texts, [get_contrast_color(colors[row, column]) for column, row in texts], font_size)


def draw_frames(axes: Axes, positions: list[CellIndex], color: str) -> None:
    """Draw an empty frame inside each cell at `positions`."""
    corners = 0.42 * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
    frames = [corners + position for position in positions]
    axes.add_collection(PolyCollection(frames, facecolors="none", edgecolors=color, lw=0.7), autolim=False)


def draw_dots(axes: Axes, colors: Mapping[CellIndex, FloatArray], tile_inches: float) -> None:
    """Draw a dot in each cell of `colors`. `tile_inches` is the shorter side of a cell."""
    diameter_points = 72 * min(0.55 * tile_inches, 0.25)
    x, y = np.transpose(list(colors))
    axes.scatter(x, y, s=diameter_points**2, c=np.array(list(colors.values())), lw=0, zorder=2)


def draw_cell_labels(axes: Axes, texts: Mapping[CellIndex, str], text_colors: list[str], font_size: float) -> None:
    """Draw `texts` centred in their cells, at `font_size` points or less."""
    axes.add_collection(_TextCollection(axes, texts, text_colors, font_size), autolim=False)


def outline_cell(axes: Axes, cell: CellIndex, color: str, width: float = 2.2, style: LineStyleType = "-") -> None:
    """Draw a border of `width` points around `cell`."""
    corner = (cell[0] - 0.5, cell[1] - 0.5)
    axes.add_patch(Rectangle(corner, 1, 1, fill=False, ec=color, lw=width, ls=style, zorder=4, clip_on=False))


def get_contrast_color(color: FloatArray) -> str:
    """Return black or white, whichever is legible on the RGBA background `color`, by its luma."""
    return "#11151c" if color[:3] @ (0.299, 0.587, 0.114) > 0.52 else "#ffffff"


class _TextCollection(PathCollection):
    """Hundreds of short texts as one artist, which draws many times faster than a Text for each."""

    def __init__(self, axes: Axes, texts: Mapping[CellIndex, str], text_colors: list[str], font_size: float) -> None:
        paths = [_build_text_path(text) for text in texts.values()]
        super().__init__(
            paths, offsets=list(texts), offset_transform=axes.transData, facecolors=text_colors, lw=0, zorder=3
        )
        self.set_transform(IdentityTransform())
        self._cell_axes = axes
        self._max_font_size = font_size
        self._max_text_width = max(2 * float(np.max(np.asarray(path.vertices)[:, 0])) for path in paths)

    def draw(self, renderer: RendererBase) -> None:
        corners = self._cell_axes.transData.transform([(0, 0), (1, 1)])
        width, height = np.abs(corners[1] - corners[0]) / renderer.points_to_pixels(1)
        font_size = min(self._max_font_size, 0.84 * width / self._max_text_width, 0.8 * height)
        if font_size >= _MIN_FONT_SIZE:
            self.set_sizes(np.array([font_size**2]))
            super().draw(renderer)


@lru_cache(maxsize=4096)
def _build_text_path(text: str) -> Path:
    """Return the outline of `text` at a font size of 1, centred on the origin."""
    path = TextPath((0, 0), text, size=1)
    vertices = np.asarray(path.vertices)
    return Path(vertices - (vertices[:, 0].max() / 2, 0.365), path.codes)
