"""Rendering of plots to an Agg canvas or to PNG, SVG or PDF bytes."""

import io
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import matplotlib
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager

from .base import LIGHT_PALETTE, Palette, Plot

#: In order of preference. The first that is installed is the fallback font.
_CHINESE_FONTS = (
    "Microsoft YaHei",
    "PingFang SC",
    "Hiragino Sans GB",
    "Noto Sans CJK SC",
    "Noto Sans SC",
    "Source Han Sans SC",
    "Noto Sans CJK JP",
    "WenQuanYi Micro Hei",
    "WenQuanYi Zen Hei",
    "SimHei",
    "Heiti TC",
    "Droid Sans Fallback",
)
#: matplotlib's settings and font caches are global.
_matplotlib_lock = threading.RLock()

warnings.filterwarnings("ignore", "Glyph .* missing from font|constrained_layout not applied", UserWarning)


@contextmanager
def use_plot_style(palette: Palette) -> Iterator[None]:
    """Hold the matplotlib lock, and apply the app's fonts and the colours of `palette`."""
    with _matplotlib_lock, matplotlib.rc_context(_build_rc_params(palette)):
        yield


@contextmanager
def draw_on_canvas(
    plot: Plot, palette: Palette, size_inches: tuple[float, float], dpi: float
) -> Iterator[FigureCanvasAgg]:
    """Add `plot` to a new figure of (width, height) `size_inches`, and yield its canvas with the style applied."""
    with use_plot_style(palette):
        figure = Figure(size_inches, dpi)
        canvas = FigureCanvasAgg(figure)
        plot(figure, palette)
        yield canvas


def render_plot(plot: Plot, file_format: str, size_inches: tuple[float, float]) -> bytes:
    """Return `plot` as "png", "svg" or "pdf" bytes, in the light palette."""
    buffer = io.BytesIO()
    with draw_on_canvas(plot, LIGHT_PALETTE, size_inches, 200) as canvas:
        canvas.figure.savefig(
            buffer, format=file_format, dpi=200, metadata={"Date": None} if file_format == "svg" else None
        )
    return buffer.getvalue()


@cache
def _build_rc_params(palette: Palette) -> dict[Any, Any]:
    installed_fonts = {font.name for font in fontManager.ttflist}
    return {
        **{key: value for key, value in matplotlib.rcParamsDefault.items() if key != "backend"},
        "font.family": ["DejaVu Sans", *[name for name in _CHINESE_FONTS if name in installed_fonts][:1]],
        "font.size": 9,
        # Dollar signs in class names must not start mathtext.
        "text.parse_math": False,
        # A fixed salt, and no date in the metadata, make SVG output reproducible.
        "svg.hashsalt": "endgame-svm",
        "axes.titlesize": 9.5,
        "axes.titlelocation": "left",
        "axes.titleweight": "bold",
        "axes.titley": 1.0,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "legend.fontsize": 8.5,
        "legend.framealpha": 0.9,
        **dict.fromkeys(("xtick.labelsize", "ytick.labelsize"), 8),
        **dict.fromkeys(("figure.facecolor", "axes.facecolor"), palette.surface),
        "text.color": palette.ink,
        **dict.fromkeys(("xtick.color", "ytick.color", "axes.labelcolor"), palette.muted),
        **dict.fromkeys(("axes.edgecolor", "grid.color", "legend.edgecolor"), palette.line),
    }
