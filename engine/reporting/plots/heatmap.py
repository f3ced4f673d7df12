"""The heatmap of a grid search: the candidates of each panel, the colour scale of scores, and the plot.

The figure's first axes are the panels, in order.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ...common import FloatArray, tr
from ...model_selection import CandidateResult, SearchResults
from ...svm import GAMMA_PARAMETER, INFEASIBLE_NU_REASON, Grid, Hyperparameter, ParameterSet, get_kernel
from ..formatting import format_metric_value, format_parameters
from .base import Palette, compute_parameter_ticks, set_score_ticks

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class HeatmapPanel:
    """One kernel's grid, in which at most two hyperparameters vary."""

    #: The results of one kernel.
    results: SearchResults
    grid: Grid
    title: str
    #: The formatted values at which any further hyperparameters are fixed.
    slice_label: str = ""

    @cached_property
    def hyperparameters(self) -> list[Hyperparameter]:
        """The hyperparameters that vary, in the order x, y."""
        return self.grid.get_varied_hyperparameters()

    @cached_property
    def coordinates(self) -> dict[ParameterSet, tuple[float, float]]:
        """Each candidate's (x, y): its grid indices if two hyperparameters vary, else (its coordinate, 0)."""
        candidates = self.grid.list_candidates()
        if not self.hyperparameters:
            return dict.fromkeys(candidates, (0, 0))
        if len(self.hyperparameters) == 1:
            return {parameters: (parameters[self.hyperparameters[0]], 0) for parameters in candidates}
        x_parameter, y_parameter = self.hyperparameters
        x_indices = {value: index for index, value in enumerate(self.grid.coordinates[x_parameter])}
        y_indices = {value: index for index, value in enumerate(self.grid.coordinates[y_parameter])}
        return {
            parameters: (x_indices[parameters[x_parameter]], y_indices[parameters[y_parameter]])
            for parameters in candidates
        }

    def find_nearest_candidate(self, x: float, y: float) -> ParameterSet:
        """Return the candidate nearest to (x, y) in data coordinates. In a curve, only x counts."""

        def compute_distance(parameters: ParameterSet) -> float:
            candidate_x, candidate_y = self.coordinates[parameters]
            y_distance = abs(candidate_y - y) if len(self.hyperparameters) == 2 else 0
            return abs(candidate_x - x) + y_distance

        return min(self.coordinates, key=compute_distance)


def get_third_hyperparameter(results: SearchResults) -> Hyperparameter | None:
    """Return the hyperparameter that the search varies beyond the two that can be drawn, or None."""
    coarse_grids = (kernel_results.grids[0] for kernel_results in results.split_by_kernel().values())
    return next(
        (hyperparameter for grid in coarse_grids for hyperparameter in grid.get_varied_hyperparameters()[2:]), None
    )


def build_panels(
    results: SearchResults, use_fine_grid: bool = False, slice_coordinate: float | None = None
) -> list[HeatmapPanel]:
    """Return a panel per grid or, if kernels are compared, per kernel with its coarse or fine grid.

    A third hyperparameter is fixed at `slice_coordinate`, or else at its value in the best candidate so far.
    """
    if results.other_kernel_results:
        grid_index = -1 if use_fine_grid else 0
        return [
            _build_panel(
                kernel_results, kernel_results.grids[grid_index], get_kernel(name).translated_name, slice_coordinate
            )
            for name, kernel_results in results.split_by_kernel().items()
        ]
    if len(results.grids[0].get_varied_hyperparameters()) < 2 or len(results.grids) == 1:
        return [_build_panel(results, results.grids[0], "", slice_coordinate)]
    titles = tr("Coarse grid"), tr("Fine grid")
    return [
        _build_panel(results, grid, title, slice_coordinate) for grid, title in zip(results.grids, titles, strict=False)
    ]


def _build_panel(results: SearchResults, grid: Grid, title: str, slice_coordinate: float | None) -> HeatmapPanel:
    coordinates = dict(grid.coordinates)
    varied = results.grids[0].get_varied_hyperparameters()
    best_parameters = results.get_provisional_best()
    if len(varied) == 1:
        # One curve shows both the coarse and the fine grid.
        all_values = {value for search_grid in results.grids for value in search_grid.coordinates[varied[0]]}
        coordinates[varied[0]] = tuple(sorted(all_values))
    fixed_values = {}
    for hyperparameter in varied[2:]:
        available = coordinates[hyperparameter]
        preferred = (slice_coordinate, best_parameters and best_parameters[hyperparameter], available[0])
        fixed_values[hyperparameter] = next(value for value in preferred if value is not None and value in available)
        coordinates[hyperparameter] = (fixed_values[hyperparameter],)
    return HeatmapPanel(results, Grid(coordinates), title, format_parameters(ParameterSet.from_mapping(fixed_values)))


#: The intensity used when all candidates have the same score.
_TIED_INTENSITY = 0.2


@dataclass(frozen=True)
class ColorScale:
    """A colour scale that is logarithmic in the distance from the best score, to resolve the top candidates.

    It maps score gaps, the distances from a perfect score, so it works whether higher or lower scores are better.
    """

    best_gap: float
    worst_gap: float
    #: The score gaps of the finished candidates. An end of the scale that is not among them is a partial score.
    finished: frozenset[float] = frozenset()

    @classmethod
    def from_results(cls, results: SearchResults) -> ColorScale:
        """Create one scale for all kernels. An unbounded error is clipped at its 90th percentile."""
        candidate_scorer = results.candidate_scorer
        candidates = _list_started_candidates(results)
        finite_gaps = list(filter(math.isfinite, map(candidate_scorer.get_score_gap, candidates)))
        if not finite_gaps:
            return cls(0, 1)
        finished_gaps = frozenset(
            map(candidate_scorer.get_score_gap, filter(candidate_scorer.is_finished, candidates))
        ) - {math.inf}
        best_gap = min(finished_gaps or finite_gaps)
        worst_gap = (
            max(finite_gaps)
            if candidate_scorer.scorer.perfect_score
            else float(np.quantile(finite_gaps, 0.9, method="higher"))
        )
        return cls(best_gap, max(best_gap, worst_gap), finished_gaps)

    def compute_intensities(self, score_gaps: FloatArray) -> FloatArray:
        """Map score gaps to intensities, from 0 for the worst to 1 for the best."""
        if self.best_gap == self.worst_gap:
            return np.full(len(score_gaps), _TIED_INTENSITY)
        linear_range = max(self.best_gap / 4, (self.worst_gap - self.best_gap) / 100, 1e-300)
        log_range = np.log1p(max(self.worst_gap - self.best_gap, linear_range) / linear_range)
        return np.asarray(
            np.clip(1 - np.log1p(np.maximum(score_gaps - self.best_gap, 0) / linear_range) / log_range, 0, 1)
        )


def map_intensities_to_colors(intensities: FloatArray, palette: Palette) -> FloatArray:
    """Return RGBA colours of shape (n, 4) in the accent hue, which no class uses. Contrast rises with intensity."""
    from matplotlib.colors import to_rgba_array

    surface, accent, foreground = to_rgba_array([palette.surface, palette.accent, palette.ink])
    # The lowest intensity keeps some hue, to distinguish it from an empty cell.
    lowest, low = (surface + fraction * (accent - surface) for fraction in (0.2, 0.44))
    stops = np.array([lowest, low, accent, 0.58 * accent + 0.42 * foreground])
    return np.column_stack([np.interp(intensities, (0, 0.3, 0.75, 1), channel) for channel in stops.T]).clip(0, 1)


#: A panel's left, right, top and bottom margins in inches. A layout engine would double the cost of a live plot.
_DEFAULT_MARGINS = (0.64, 0.1, 0.3, 0.4)
_COMPACT_MARGINS = (0.2, 0.04, 0.62, 0.24)
_LEGEND_HEIGHT_INCHES = 0.24
#: The minimum side of a panel that has tick labels.
_MIN_PANEL_INCHES = 1.2
#: A corner is labelled as underfitting or overfitting only if its intensity is below this.
_POOR_SCORE_INTENSITY = 0.4
_MAX_CELL_LABELS = 1000


@dataclass(frozen=True)
class HeatmapPlot:
    """Search scores: a heatmap for two varied hyperparameters, a curve for one, and the fold scores for none."""

    results: SearchResults
    #: The candidate whose results are displayed, if it may differ from the best.
    selected_parameters: ParameterSet | None = None
    #: Whether each cell is labelled with its score.
    shows_scores: bool = False
    #: See `build_panels`.
    shows_fine_grid: bool = False
    slice_coordinate: float | None = None

    @cached_property
    def panels(self) -> list[HeatmapPanel]:
        """The panels, in the order of the figure's axes."""
        return build_panels(self.results, self.shows_fine_grid, self.slice_coordinate)

    def __call__(self, figure: Figure, palette: Palette) -> None:
        width, height = figure.get_size_inches()
        scale = ColorScale.from_results(self.results)
        bounds = _compute_panel_bounds(len(self.panels), width, height, _DEFAULT_MARGINS)
        # Small panels omit their tick labels; the tooltip still shows the values.
        is_compact = len(bounds) > 2 and min(bounds[0][2:]) < _MIN_PANEL_INCHES
        if is_compact:
            bounds = _compute_panel_bounds(len(self.panels), width, height, _COMPACT_MARGINS)
        for panel, (left, bottom, panel_width, panel_height) in zip(self.panels, bounds, strict=True):
            axes = figure.add_axes((left / width, bottom / height, panel_width / width, panel_height / height))
            axes.tick_params(length=0, pad=4)
            axes.set_title(
                self._format_title(panel, "\n" if is_compact else "  "), pad=7, size=9.5 if len(bounds) < 3 else 8.5
            )
            if len(panel.hyperparameters) == 2:
                self._draw_grid(axes, panel, scale, palette, (panel_width, panel_height))
            elif panel.hyperparameters:
                self._draw_curve(axes, panel, palette, (panel_width, panel_height))
            else:
                self._draw_folds(axes, panel, palette)
            axes.xaxis.set_label_coords(0.5, (-0.05 if is_compact else -0.22) / panel_height)
            if is_compact:
                axes.tick_params(labelleft=False, labelbottom=False)
                axes.yaxis.set_label_coords(-0.04 / panel_width, 0.45)
        self._draw_legend(figure, scale, palette)

    def _format_title(self, panel: HeatmapPanel, separator: str) -> str:
        results = panel.results
        if self.results.other_kernel_results:
            best_score = ""
            if results.best_parameters:
                score = results.candidate_scorer.compute_score(results.candidates[results.best_parameters])
                best_score = results.candidate_scorer.scorer.format_score(score)
            return panel.title + separator + best_score
        if not panel.hyperparameters:
            return tr("Each fold at {cell}").format(cell=format_parameters(panel.grid.list_candidates()[0]))
        title = panel.title or (tr("Grid") if len(panel.hyperparameters) > 1 else tr("Cross-validation"))
        return f"{title}, {panel.slice_label}" if panel.slice_label else title

    def _get_highlighted_candidates(self, panel: HeatmapPanel) -> list[tuple[ParameterSet, bool]]:
        """Return the best and the selected candidate of `panel`, each with whether it is the best."""
        best = panel.results.best_parameters
        selected = self.selected_parameters
        highlighted = [(best, True)] if best else []
        if selected and selected != best and panel.results.kernel_name == self.results.kernel_name:
            highlighted.append((selected, False))
        return highlighted

    def _draw_grid(
        self, axes: Axes, panel: HeatmapPanel, scale: ColorScale, palette: Palette, size: tuple[float, float]
    ) -> None:
        """Draw finished candidates as filled cells, and others as frames, with a dot for a partial score."""
        from matplotlib.colors import to_rgba

        from .cell_grid import draw_cell_labels, draw_cells, draw_dots, draw_frames, outline_cell

        results = panel.results
        candidate_scorer = results.candidate_scorer
        x_parameter, y_parameter = panel.hyperparameters
        x_values = panel.grid.coordinates[x_parameter]
        y_values = panel.grid.coordinates[y_parameter]
        width, height = size
        cell_width = width / len(x_values)
        cells = {parameters: (int(x), int(y)) for parameters, (x, y) in panel.coordinates.items()}
        started = {
            cells[parameters]: candidate
            for parameters, candidate in results.candidates.items()
            if parameters in cells and candidate.fold_errors
        }
        intensities = scale.compute_intensities(np.array(list(map(candidate_scorer.get_score_gap, started.values()))))
        score_colors = map_intensities_to_colors(intensities, palette)

        fill_colors = np.full((len(y_values), len(x_values), 4), to_rgba(palette.surface))
        finished_intensities = {}
        dot_colors = {}
        texts = {}
        for ((x, y), candidate), intensity, color in zip(started.items(), intensities, score_colors, strict=True):
            text = "!" if candidate.reached_max_iterations else ""
            if candidate_scorer.is_finished(candidate):
                fill_colors[y, x] = color
                finished_intensities[x, y] = intensity
                if self.shows_scores:
                    text = self._format_score(candidate_scorer.compute_score(candidate), cell_width) + text
            else:
                dot_colors[x, y] = color
            if text:
                texts[x, y] = text
        failure_symbols = {
            cells[parameters]: _get_failure_symbol(reason)
            for parameters, reason in results.failures.items()
            if parameters in cells
        }

        draw_cells(axes, fill_colors, texts if len(cells) <= _MAX_CELL_LABELS else {}, 8.5, palette.surface)
        draw_frames(axes, [cell for cell in cells.values() if cell not in finished_intensities], palette.line)
        if dot_colors:
            draw_dots(axes, dot_colors, min(cell_width, height / len(y_values)))
        if failure_symbols:
            draw_cell_labels(axes, failure_symbols, [palette.muted], 9)
        for parameters, is_best in self._get_highlighted_candidates(panel):
            if parameters in cells:
                outline_cell(axes, cells[parameters], palette.surface, 4.2)
                outline_cell(axes, cells[parameters], palette.ink, 2, "-" if is_best else (0, (1.6, 1.1)))
            elif self.results.other_kernel_results and _is_in_slice(parameters, panel.grid):
                # The candidate belongs to the kernel's other grid, so it lies between this grid's cells.
                marker_x = np.interp(parameters[x_parameter], x_values, range(len(x_values)))
                marker_y = np.interp(parameters[y_parameter], y_values, range(len(y_values)))
                axes.plot(marker_x, marker_y, "o", mfc=palette.surface, mec=palette.ink, ms=6, mew=1.5, clip_on=False)
        is_main_panel = panel is self.panels[0] and not self.results.other_kernel_results
        if is_main_panel and y_parameter == GAMMA_PARAMETER and results.best_parameters and not self.shows_scores:
            self._annotate_corners(axes, finished_intensities, (len(x_values) - 1, len(y_values) - 1), palette)

        axes.set_xticks(*compute_parameter_ticks(x_parameter, x_values, range(len(x_values)), width))
        axes.set_yticks(*compute_parameter_ticks(y_parameter, y_values, range(len(y_values)), height, horizontal=False))
        axes.set_xlabel(x_parameter.symbol)
        axes.set_ylabel(y_parameter.symbol, rotation=0, ha="right", va="bottom")
        axes.yaxis.set_label_coords(-0.08 / width, 1 + 0.07 / height)

    def _annotate_corners(
        self, axes: Axes, intensities: dict[tuple[int, int], float], last_cell: tuple[int, int], palette: Palette
    ) -> None:
        """Label the corners where small C and γ underfit and large ones overfit, for distance-based kernels."""
        if (
            not get_kernel(self.results.kernel_name or "rbf").is_distance_based
            or self.panels[0].hyperparameters[0].minimum > 0
        ):
            return
        if all(intensities.get((x, 0), 1) < _POOR_SCORE_INTENSITY for x in range(4)):
            axes.text(-0.3, 0, tr("underfitting"), va="center", color=palette.muted, size=8.5)
        if all(intensities.get((last_cell[0] - x, last_cell[1]), 1) < _POOR_SCORE_INTENSITY for x in range(4)):
            axes.text(
                last_cell[0] + 0.3,
                last_cell[1],
                tr("overfitting"),
                ha="right",
                va="center",
                color=palette.muted,
                size=8.5,
            )

    def _format_score(self, score: float, cell_width_inches: float) -> str:
        if self.results.candidate_scorer.scorer.display_scale == 1:
            if score < 1e3:
                return f"{score:.3g}"
            return f"{score:.0f}" if score < 1e5 else f"{score:.1e}".replace("+0", "")
        decimals = 2 if cell_width_inches > 0.36 else 1
        # Only a perfect score may be shown as 100.
        max_percent = 100 - 1 / 10**decimals if score < 1 else 100
        return f"{min(100 * score, max_percent):.{decimals}f}".replace("100." + "0" * decimals, "100")

    def _draw_curve(self, axes: Axes, panel: HeatmapPanel, palette: Palette, size: tuple[float, float]) -> None:
        """Draw a line through the finished candidates, and each partial score as a hollow grey point."""
        results = panel.results
        candidate_scorer = results.candidate_scorer
        hyperparameter = panel.hyperparameters[0]
        candidates = [
            candidate
            for parameters in panel.coordinates
            if (candidate := results.candidates.get(parameters)) and candidate.fold_errors
        ]
        x = np.array([candidate.parameters[hyperparameter] for candidate in candidates])
        y = np.array(list(map(candidate_scorer.compute_score, candidates)))
        is_finished = np.array(list(map(candidate_scorer.is_finished, candidates)), dtype=bool)
        axes.plot(x[is_finished], y[is_finished], "o-", color=palette.accent, lw=1.8, ms=4.5)
        axes.scatter(x[~is_finished], y[~is_finished], 20, "none", edgecolors=palette.muted, linewidths=1, zorder=3)
        for parameters, is_best in self._get_highlighted_candidates(panel):
            if parameters in results.candidates:
                position = parameters[hyperparameter], candidate_scorer.compute_score(results.candidates[parameters])
                axes.scatter(
                    *position, 150, "none", edgecolors=palette.ink, lw=1.8, ls="-" if is_best else ":", zorder=4
                )
        for parameters, reason in results.failures.items():
            symbol = _get_failure_symbol(reason)
            axes.text(
                parameters[hyperparameter],
                0.03,
                symbol,
                ha="center",
                color=palette.muted,
                transform=axes.get_xaxis_transform(),
            )
        coarse_values = results.grids[0].coordinates[hyperparameter]
        axes.set_xticks(*compute_parameter_ticks(hyperparameter, coarse_values, coarse_values, size[0]))
        padding = (coarse_values[-1] - coarse_values[0]) / 25
        axes.set(xlim=(coarse_values[0] - padding, coarse_values[-1] + padding), xlabel=hyperparameter.symbol)
        axes.margins(y=0.14)
        self._configure_score_axis(axes, bool(candidates))

    def _draw_folds(self, axes: Axes, panel: HeatmapPanel, palette: Palette) -> None:
        candidate_scorer = panel.results.candidate_scorer
        candidate = panel.results.candidates.get(panel.grid.list_candidates()[0])
        scores = candidate_scorer.compute_fold_scores(candidate) if candidate else []
        axes.plot(range(1, len(scores) + 1), scores, "o", color=palette.accent, ms=7, clip_on=False)
        if candidate and candidate_scorer.is_finished(candidate):
            axes.axhline(candidate_scorer.compute_score(candidate), color=palette.muted, lw=1, ls="--")
        axes.set(xlim=(0.5, max(len(candidate_scorer.fold_totals), 1) + 0.5), xlabel=tr("Fold"))
        axes.locator_params(axis="x", integer=True)
        axes.margins(y=0.3)
        self._configure_score_axis(axes, bool(candidate))

    def _configure_score_axis(self, axes: Axes, has_scores: bool) -> None:
        set_score_ticks(axes, self.results.candidate_scorer.scorer)
        axes.grid(axis="y", lw=0.6)
        axes.set_axisbelow(True)
        axes.spines["left"].set_visible(False)
        axes.tick_params(labelleft=has_scores)

    def _draw_legend(self, figure: Figure, scale: ColorScale, palette: Palette) -> None:
        """Draw one line at the bottom: the metric, its colour bar, and the symbols that appear in the plot."""
        results = self.results
        candidate_scorer = results.candidate_scorer
        width, height = figure.get_size_inches()
        candidates = _list_started_candidates(results)
        failure_reasons = {
            reason
            for kernel_results in results.split_by_kernel().values()
            for reason in kernel_results.failures.values()
        }
        has_grid = any(len(panel.hyperparameters) > 1 for panel in self.panels)

        entries = []
        if results.other_kernel_results:
            entries += sorted({panel.slice_label for panel in self.panels if panel.slice_label})
        if not all(map(candidate_scorer.is_finished, candidates)):
            entries.append(("● " if has_grid else "○ ") + tr("some folds only"))
        if any(candidate.reached_max_iterations for candidate in candidates):
            entries.append("! " + tr("iteration limit"))
        if INFEASIBLE_NU_REASON in failure_reasons:
            entries.append("∅ " + tr("ν is infeasible"))
        if failure_reasons - {INFEASIBLE_NU_REASON}:
            entries.append("× " + tr("could not be fitted"))
        style = {"color": palette.muted, "size": 8, "va": "center"}
        figure.text(1 - _DEFAULT_MARGINS[1] / width, 0.11 / height, "    ".join(entries), style, ha="right")
        if not candidates:
            return

        metric_name = tr(candidate_scorer.scorer.display_name)
        metric_name = metric_name[:1].upper() + metric_name[1:]
        if not has_grid:
            figure.text(_DEFAULT_MARGINS[0] / width, 0.11 / height, metric_name, style)
            return
        score_type = type(candidate_scorer.compute_score(candidates[0]))

        def format_limit(score_gap: float) -> str:
            text = format_metric_value(score_type(abs(candidate_scorer.scorer.perfect_score - score_gap)))
            return text if score_gap in scale.finished else f"≈{text}"

        worst_label = format_limit(scale.worst_gap)
        best_label = format_limit(scale.best_gap)
        left = max(_DEFAULT_MARGINS[0] + 0.02, 0.1 + 0.075 * len(worst_label))
        color_bar = figure.add_axes((left / width, 0.07 / height, 0.8 / width, 0.09 / height))
        color_bar.pcolormesh(map_intensities_to_colors(np.linspace(0, 1, 24), palette)[None], edgecolors="face")
        color_bar.set_axis_off()
        color_bar.text(-0.06, 0.45, worst_label, style, ha="right", transform=color_bar.transAxes)
        color_bar.text(1.06, 0.45, f"{best_label}   {metric_name}", style, transform=color_bar.transAxes)


def _list_started_candidates(results: SearchResults) -> list[CandidateResult]:
    """Return the candidates of all kernels that have a result for at least one fold."""
    return [
        candidate
        for kernel_results in results.split_by_kernel().values()
        for candidate in kernel_results.candidates.values()
        if candidate.fold_errors
    ]


def _get_failure_symbol(reason: str) -> str:
    return "∅" if reason == INFEASIBLE_NU_REASON else "×"


def _is_in_slice(parameters: ParameterSet, grid: Grid) -> bool:
    """Return whether `parameters` matches every hyperparameter that `grid` fixes at one value."""
    return all(
        parameters[hyperparameter] == values[0]
        for hyperparameter, values in grid.coordinates.items()
        if len(values) == 1
    )


def _compute_panel_bounds(
    panel_count: int, width: float, height: float, margins: tuple[float, ...]
) -> list[tuple[float, ...]]:
    """Return each panel's (left, bottom, width, height) in inches, using the column count that maximises them."""
    left, right, top, bottom = margins

    def compute_panel_size(column_count: int) -> tuple[float, float]:
        row_count = math.ceil(panel_count / column_count)
        return width / column_count - left - right, (height - _LEGEND_HEIGHT_INCHES) / row_count - top - bottom

    def compute_limiting_side(column_count: int) -> float:
        panel_width, panel_height = compute_panel_size(column_count)
        return min(panel_width, 1.3 * panel_height)

    column_count = max(range(panel_count, 0, -1), key=compute_limiting_side)
    panel_width, panel_height = (max(side, 0.1) for side in compute_panel_size(column_count))
    bounds: list[tuple[float, ...]] = []
    for index in range(panel_count):
        row, column = divmod(index, column_count)
        x = column * width / column_count + left
        y = height - (row + 1) * (panel_height + top + bottom) + bottom
        bounds.append((x, y, panel_width, panel_height))
    return bounds
