"""The scatter plot of rows, with class markers and errors, over the model's predictions as a background.

The background is drawn only where the axes allow it to be exact. Regression values use colors that no class and
no error has.
"""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from ....engine.common import Array, BoolArray, FloatArray, IntArray, tr, truncate_name
from ....engine.reporting.plots import Palette
from ....engine.svm import Predictions, TargetType
from ....engine.training import Model
from .predictions import DatasetPredictions
from .projection import DerivedAxis, PlotAxis, Projection

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.colors import Colormap
    from matplotlib.figure import Figure


def create_target_colormap(palette: Palette) -> Colormap:
    """Return the colormap of regression targets: from a pale accent, through the accent, almost to the text color."""
    from matplotlib.colors import LinearSegmentedColormap

    full_range = LinearSegmentedColormap.from_list("", [palette.surface, palette.accent, palette.ink])
    return LinearSegmentedColormap.from_list("", full_range([0.14, 0.32, 0.5, 0.72, 0.94]))


#: ((x_min, x_max), (y_min, y_max)).
AxisLimits = tuple[tuple[float, float], tuple[float, float]]

#: The prediction grid has as many points as this kernel budget allows, within these limits on its side length.
_MAX_KERNEL_VALUES = 40_000_000
_MIN_GRID_SIZE = 48
_MAX_GRID_SIZE = 200
_CURVE_POINT_COUNT = 400
_REGION_ALPHA = 0.16


class DecisionOverlay(Protocol):
    """The model's predictions, drawn with the points of a scatter plot."""

    @property
    def caption(self) -> str:
        """The text that explains the overlay's lines and shading."""

    def draw(self, axes: Axes, palette: Palette) -> None:
        """Draw the overlay on `axes`."""


def build_overlay(
    projection: Projection, predictions: DatasetPredictions, axes: tuple[PlotAxis, PlotAxis], limits: AxisLimits
) -> DecisionOverlay | None:
    """Return the overlay for `axes` within `limits`, or None if no exact one exists."""
    is_regression = predictions.target_type == TargetType.CONTINUOUS
    if len(projection.input_space_axes) == 2 and set(axes) == set(projection.input_space_axes):
        is_swapped = axes[0] != projection.input_space_axes[0]
        x, y, grid_predictions = _predict_grid(predictions.run.model, is_swapped, limits)
        overlay_class = _SurfaceOverlay if is_regression else _RegionOverlay
        return overlay_class(predictions, x, y, grid_predictions)
    if (
        is_regression
        and axes[1] == DerivedAxis.TARGET
        and (projection.input_space_axes == axes[:1] or axes[0] == DerivedAxis.SCORE)
    ):
        x = np.linspace(*limits[0], _CURVE_POINT_COUNT)
        y_pred = x if axes[0] == DerivedAxis.SCORE else predictions.model.predict_with_scores(x[:, None])[0]
        return _RegressionOverlay(
            x, y_pred, epsilon=predictions.run.epsilon or 0.0, is_diagonal=axes[0] == DerivedAxis.SCORE
        )
    if not is_regression and DerivedAxis.SCORE in axes:
        return _ThresholdOverlay(predictions, is_vertical=axes[0] == DerivedAxis.SCORE)
    return None


@lru_cache(1)
def _predict_grid(model: Model, is_swapped: bool, limits: AxisLimits) -> tuple[FloatArray, FloatArray, Predictions]:
    """Return a grid's x and y coordinates and its predictions. If `is_swapped`, x is the second feature."""
    affordable_size = math.isqrt(_MAX_KERNEL_VALUES // len(model.predictor.support_vectors))
    grid_size = min(max(_MIN_GRID_SIZE, affordable_size), _MAX_GRID_SIZE)
    x = np.linspace(*limits[0], grid_size)
    y = np.linspace(*limits[1], grid_size)
    points = np.column_stack([coordinates.ravel() for coordinates in np.meshgrid(x, y)])
    return x, y, model.compute_predictions(points[:, ::-1] if is_swapped else points)


@dataclass(frozen=True, eq=False)
class _GridOverlay:
    predictions: DatasetPredictions
    x: FloatArray
    y: FloatArray
    grid_predictions: Predictions

    def reshape_to_grid(self, values: FloatArray) -> FloatArray:
        return values.reshape(len(self.y), len(self.x))


class _RegionOverlay(_GridOverlay):
    """The decision regions, boundary and margins of a classifier with two features."""

    @property
    def caption(self) -> str:
        return _get_boundary_caption(self.predictions)

    def draw(self, axes: Axes, palette: Palette) -> None:
        model = self.predictions.model
        scores = self.grid_predictions.scores
        y_pred, _ = model.task.evaluation_class.apply_decision_rule(
            self.grid_predictions, model.positive_class, model.threshold
        )
        if scores.ndim == 1:
            boundary_distance = abs(scores - model.get_threshold(0))
        else:
            boundary_distance = np.diff(np.partition(scores, -2, axis=1)[:, -2:], axis=1)[:, 0]
        for class_index in np.unique(y_pred).tolist():
            # The sign encodes the prediction. The magnitude only interpolates the contour between grid points.
            signed_distance = self.reshape_to_grid(
                np.where(y_pred == class_index, 1, -1) * (boundary_distance.astype(np.float64) + 1e-12)
            )
            axes.contourf(
                self.x,
                self.y,
                signed_distance,
                [0, np.inf],
                colors=[palette.get_class_color(class_index)],
                alpha=_REGION_ALPHA,
            )
            if signed_distance.min() < 0:
                axes.contour(self.x, self.y, signed_distance, [0], colors=palette.ink, linewidths=1.2, zorder=3)
        margin_levels = [level for level in (-1, 1) if scores.min() < level < scores.max()]
        if _has_margins(self.predictions) and margin_levels:
            axes.contour(
                self.x,
                self.y,
                self.reshape_to_grid(scores),
                margin_levels,
                colors=palette.muted,
                linewidths=0.7,
                linestyles="dashed",
                zorder=3,
            )


class _SurfaceOverlay(_GridOverlay):
    """The predicted surface of a regression with two features."""

    @property
    def caption(self) -> str:
        return tr("Shading: the SVM's prediction.")

    def draw(self, axes: Axes, palette: Palette) -> None:
        y_true = self.predictions.run.dataset.labels
        levels = np.linspace(y_true.min(), y_true.max(), 13)
        colormap = create_target_colormap(palette)
        axes.contourf(
            self.x,
            self.y,
            self.reshape_to_grid(self.grid_predictions.scores),
            levels,
            cmap=colormap,
            alpha=0.4,
            extend="both",
            antialiased=False,
        )


@dataclass(frozen=True, eq=False)
class _RegressionOverlay:
    """The regression curve, or the diagonal of exact predictions, with its ε-tube."""

    x: FloatArray
    y_pred: FloatArray
    epsilon: float
    is_diagonal: bool

    @property
    def caption(self) -> str:
        if self.is_diagonal:
            return tr("Line: an exact prediction. Band: the ε-tube.")
        return tr("Line: the SVM's prediction. Band: its ε-tube.")

    def draw(self, axes: Axes, palette: Palette) -> None:
        tube_bounds = self.y_pred - self.epsilon, self.y_pred + self.epsilon
        axes.fill_between(self.x, *tube_bounds, color=palette.accent, alpha=0.22, linewidth=0)
        axes.plot(self.x, self.y_pred, color=palette.ink, linewidth=1.6, zorder=3)


@dataclass(frozen=True, eq=False)
class _ThresholdOverlay:
    """The threshold and margins, as lines across the score axis."""

    predictions: DatasetPredictions
    is_vertical: bool

    @property
    def caption(self) -> str:
        return _get_boundary_caption(self.predictions)

    def draw(self, axes: Axes, palette: Palette) -> None:
        draw_line = axes.axvline if self.is_vertical else axes.axhline
        draw_line(self.predictions.model.threshold, color=palette.ink, linewidth=1.2, zorder=3)
        if _has_margins(self.predictions):
            for level in (-1, 1):
                draw_line(level, color=palette.muted, linewidth=0.7, linestyle="dashed", zorder=3)


def _get_boundary_caption(predictions: DatasetPredictions) -> str:
    if _has_margins(predictions):
        return tr("Line: the SVM's boundary. Dashes: its margins.")
    return tr("Line: the SVM's boundary.")


def _has_margins(predictions: DatasetPredictions) -> bool:
    return len(predictions.model.classes) == 2 and not predictions.is_outlier_detector


#: Decimation draws one point for each class in each cell of a grid with this side length.
_DECIMATION_GRID_SIZE = 260
#: Drawing in batches lets the GUI thread run between them, and keeps one class from covering the others.
_POINTS_PER_BATCH = 2_500
_COLOR_LEVEL_COUNT = 16
#: With at most this many visible points, markers have outlines and errors have badges.
_MAX_DETAILED_POINTS = 1_500
_MAX_CIRCLED_SUPPORT_VECTORS = 250
#: The space above the axes for the view's button.
_TOP_MARGIN_INCHES = 0.2


@dataclass(frozen=True, eq=False)
class PointSet:
    """Points to plot, with the targets that determine their markers."""

    #: The x and y coordinates, of shape (n_points, 2).
    points: FloatArray
    #: The class index or target value of each point.
    targets: Array


@dataclass(frozen=True, eq=False)
class ScatterPlot:
    """A scatter plot of a dataset. Calling it draws it on a figure."""

    data_points: PointSet
    axis_labels: tuple[str, str]
    limits: AxisLimits
    #: The name of the continuous target that colors the points: "" if an axis shows it, and None for classes.
    colorbar_label: str | None
    error_mask: BoolArray | None = None
    support_indices: IntArray | None = None
    overlay: DecisionOverlay | None = None
    #: Newly predicted rows. If present, `data_points` are faded.
    query_points: PointSet | None = None

    def __call__(self, figure: Figure, palette: Palette) -> None:
        figure.set_layout_engine("constrained", rect=(0, 0, 1, 1 - _TOP_MARGIN_INCHES / figure.get_figheight()))
        axes = figure.add_subplot(xlim=self.limits[0], ylim=self.limits[1])
        axes.set_xlabel(self.axis_labels[0], color=palette.muted)
        axes.set_ylabel(self.axis_labels[1], color=palette.muted)
        axes.locator_params(nbins=6)
        axes.tick_params(length=0)
        if self.overlay:
            self.overlay.draw(axes, palette)
        visible_count = int(self._get_visible_mask(self.data_points.points).sum())
        is_detailed = visible_count <= _MAX_DETAILED_POINTS
        figure_scale = min(1.4, max(1, figure.get_figheight() / 4.5))
        marker_size = float(np.clip(24 / max(visible_count, 1) ** 0.25, 1.8, 7)) * figure_scale
        self._draw_point_set(
            axes,
            palette,
            self.data_points,
            markersize=marker_size,
            alpha=0.25 if self.query_points else 1,
            markeredgecolor=palette.surface,
            markeredgewidth=0.5 if is_detailed else 0,
        )
        if self.query_points:
            is_query_detailed = len(self.query_points.points) <= _MAX_DETAILED_POINTS
            self._draw_point_set(
                axes,
                palette,
                self.query_points,
                markersize=6.5 if is_query_detailed else 2.5,
                markeredgecolor=palette.ink,
                markeredgewidth=0.9 if is_query_detailed else 0,
            )
        else:
            self._draw_annotations(figure, axes, palette, marker_size, is_detailed)
        if self.colorbar_label:
            self._draw_colorbar(figure, axes, palette)

    @property
    def shows_support_vectors(self) -> bool:
        """Whether the support vectors are circled. They are not if there are enough to clutter the plot."""
        if self.support_indices is None or self.overlay is None or self.query_points:
            return False
        return len(self.support_indices) <= min(_MAX_CIRCLED_SUPPORT_VECTORS, len(self.data_points.points) / 2)

    def _get_visible_mask(self, points: FloatArray) -> BoolArray:
        low, high = np.transpose(self.limits)
        return np.asarray(((points >= low) & (points <= high)).all(axis=1))

    def _decimate_points(
        self, points: FloatArray, group_indices: IntArray, grid_size: int = _DECIMATION_GRID_SIZE
    ) -> IntArray:
        """Return the index of one visible point for each group and grid cell, in a fixed random order."""
        visible_indices = np.flatnonzero(self._get_visible_mask(points))
        low, high = np.transpose(self.limits)
        cell_x, cell_y = ((points[visible_indices] - low) / (high - low) * (grid_size - 1)).astype(np.int64).T
        _, first_indices = np.unique(
            (group_indices[visible_indices] * grid_size + cell_x) * grid_size + cell_y, return_index=True
        )
        return np.asarray(visible_indices[np.random.default_rng(0).permutation(first_indices)])

    def _draw_point_set(self, axes: Axes, palette: Palette, point_set: PointSet, **style: Any) -> None:
        group_indices = (
            point_set.targets.astype(np.int64)
            if self.colorbar_label is None
            else self._quantize_targets(point_set.targets)
        )
        point_indices = self._decimate_points(point_set.points, group_indices)
        colormap = create_target_colormap(palette)
        for start in range(0, len(point_indices), _POINTS_PER_BATCH):
            batch = point_indices[start : start + _POINTS_PER_BATCH]
            for group_index in np.unique(group_indices[batch]).tolist():
                if self.colorbar_label is None:
                    color = palette.get_class_color(group_index)
                    marker = palette.get_class_marker(group_index)
                else:
                    color = (
                        colormap((group_index + 0.5) / _COLOR_LEVEL_COUNT) if self.colorbar_label else palette.accent
                    )
                    marker = "o"
                is_in_group = group_indices[batch] == group_index
                point_indices = batch[is_in_group]
                points = point_set.points[point_indices]
                _draw_points(axes, points, marker, color=color, **style)

    def _quantize_targets(self, targets: FloatArray) -> IntArray:
        """Return the color level of each target, or zeros if there is no colorbar."""
        low = self.data_points.targets.min()
        extent = np.ptp(self.data_points.targets)
        levels = np.clip((targets - low) / extent * _COLOR_LEVEL_COUNT, 0, _COLOR_LEVEL_COUNT - 1).astype(np.int64)
        return np.asarray(levels) if self.colorbar_label else np.zeros_like(levels)

    def _draw_annotations(
        self, figure: Figure, axes: Axes, palette: Palette, marker_size: float, is_detailed: bool
    ) -> None:
        if self.shows_support_vectors:
            ring_style = {"markerfacecolor": "none", "markeredgecolor": palette.ink, "markeredgewidth": 0.6}
            _draw_points(
                axes, self.data_points.points[self.support_indices], "o", markersize=marker_size + 4.5, **ring_style
            )
        if self.error_mask is None:
            return
        points = self.data_points.points[self.error_mask]
        if is_detailed:
            _draw_error_badges(figure, axes, palette, points, marker_size)
        else:
            points = points[
                self._decimate_points(points, np.zeros(len(points), dtype=np.int64), _DECIMATION_GRID_SIZE // 3)
            ]
            for start in range(0, len(points), _POINTS_PER_BATCH):
                cross_style = {"color": palette.wrong, "markersize": marker_size + 2, "markeredgewidth": 1}
                _draw_points(axes, points[start : start + _POINTS_PER_BATCH], "x", **cross_style)

    def _draw_colorbar(self, figure: Figure, axes: Axes, palette: Palette) -> None:
        from matplotlib.cm import ScalarMappable
        from matplotlib.colors import Normalize

        mappable = ScalarMappable(
            Normalize(self.data_points.targets.min(), self.data_points.targets.max()), create_target_colormap(palette)
        )
        colorbar = figure.colorbar(mappable, ax=axes, aspect=28, shrink=0.8, pad=0.02)
        colorbar.set_label(truncate_name(self.colorbar_label or "", 30), color=palette.muted)
        colorbar.ax.tick_params(length=0)
        colorbar.ax.set_frame_on(False)


def _draw_error_badges(figure: Figure, axes: Axes, palette: Palette, points: FloatArray, marker_size: float) -> None:
    """Draw a cross on a red disc at the upper right of each point, so that its class marker stays visible."""
    from matplotlib.markers import MarkerStyle
    from matplotlib.transforms import offset_copy

    offset_transform = offset_copy(axes.transData, figure, 0.75 * marker_size, 0.75 * marker_size, "points")
    # Discs and crosses alternate, so that overlapping badges cover each other completely.
    badges = axes.scatter(*np.repeat(points, 2, axis=0).T, transform=offset_transform, zorder=4, in_layout=False)
    badges.set_paths([style.get_path().transformed(style.get_transform()) for style in map(MarkerStyle, "ox")])
    badges.set_sizes(np.array([marker_size + 2.5, marker_size * 0.5]) ** 2)
    badges.set(facecolor=palette.wrong, edgecolor=[palette.surface, "white"], linewidth=[0.4, 0.9])


def _draw_points(axes: Axes, points: FloatArray, marker: str, **style: Any) -> None:
    axes.plot(*points.T, linestyle="none", marker=marker, scalex=False, scaley=False, in_layout=False, **style)
