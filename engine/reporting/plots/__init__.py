"""Plots, for the window and the report alike. Importing a plot does not import matplotlib; drawing it does."""

from typing import TYPE_CHECKING

import lazy_loader

from .base import DARK_PALETTE, LIGHT_PALETTE, Palette, PlaceholderPlot, Plot
from .classification import (
    FULL_ROC_LIMITS,
    CalibrationPlot,
    ConfusionMatrixPlot,
    DecisionHistogramPlot,
    PrecisionRecallPlot,
    RocComparisonPlot,
    RocLimits,
    RocPlot,
    compute_roc_zoom_limits,
    find_lowest_auc_class,
)
from .diagnostics import (
    DualityPlot,
    ImportancePlot,
    OutliersPlot,
    RegressionErrorPlot,
    SamplingHistoryPlot,
    ScoreCurvePlot,
    WeightsPlot,
)
from .heatmap import HeatmapPlot, get_third_hyperparameter

if TYPE_CHECKING:
    from .rendering import draw_on_canvas, render_plot, use_plot_style
else:
    __getattr__, _, _ = lazy_loader.attach(
        __name__, submod_attrs={"rendering": ["draw_on_canvas", "render_plot", "use_plot_style"]}
    )

__all__ = [
    "DARK_PALETTE",
    "FULL_ROC_LIMITS",
    "LIGHT_PALETTE",
    "CalibrationPlot",
    "ConfusionMatrixPlot",
    "DecisionHistogramPlot",
    "DualityPlot",
    "HeatmapPlot",
    "ImportancePlot",
    "OutliersPlot",
    "Palette",
    "PlaceholderPlot",
    "Plot",
    "PrecisionRecallPlot",
    "RegressionErrorPlot",
    "RocComparisonPlot",
    "RocLimits",
    "RocPlot",
    "SamplingHistoryPlot",
    "ScoreCurvePlot",
    "WeightsPlot",
    "compute_roc_zoom_limits",
    "draw_on_canvas",
    "find_lowest_auc_class",
    "get_third_hyperparameter",
    "render_plot",
    "use_plot_style",
]
