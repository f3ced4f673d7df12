"""Diagnostic plots: feature importance, residuals, outliers, validation curves, duality and active learning."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from ...common import FloatArray, tr, truncate_name
from ...inspection import DualityAnalysis, LinearWeights, PermutationImportance, ScoreCurve
from ...svm import ACCURACY_SCORER, Evaluation, ParameterSet, RegressionEvaluation, Scorer
from ...training import Model, Run, SamplingRound
from ..active_learning import get_error_count_label
from ..formatting import format_metric_value, format_parameters, get_class_display_names
from ..model_tables import format_importance_label
from .base import Palette, compute_parameter_ticks, create_axes, set_score_ticks

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

#: The minimum and maximum height of a bar's row.
_MIN_BAR_INCHES = 0.22
_MAX_BAR_INCHES = 0.42


@dataclass(frozen=True)
class ImportancePlot:
    """A bar chart of each column's mean permutation importance, with its standard deviation."""

    importance: PermutationImportance

    def __call__(self, figure: Figure, palette: Palette) -> None:
        importance = self.importance
        axes, bar_count = _create_bar_axes(
            figure, tr("Permutation importance"), format_importance_label(importance), importance.column_names
        )
        deviations = importance.score_decreases[:bar_count].std(axis=1)
        error_style = {"ecolor": palette.ink, "lw": 1}
        axes.barh(
            range(bar_count),
            importance.mean_decreases[:bar_count],
            0.66,
            color=palette.accent,
            xerr=deviations,
            error_kw=error_style,
        )
        in_percent = importance.scorer.display_scale == 100 and not importance.scorer.is_ranking_metric
        axes.xaxis.set_major_formatter(
            lambda x, _: format_metric_value(100 * x) + "%" if in_percent else format_metric_value(x)
        )


@dataclass(frozen=True)
class WeightsPlot:
    """A bar chart of one subproblem's largest weights. A classifier's bars have the colour of the favoured class."""

    model: Model
    weights: LinearWeights
    subproblem_index: int = 0

    def __call__(self, figure: Figure, palette: Palette) -> None:
        model = self.model
        weights = self.weights.scaled[self.subproblem_index]
        order = np.argsort(-np.abs(weights), kind="stable")
        names = [model.encoder.get_feature_name(int(feature_index)) for feature_index in order[:100]]
        axes, bar_count = _create_bar_axes(
            figure, tr("Weights on the scaled features"), self._format_x_label(), names, len(order)
        )
        visible_weights: FloatArray = weights[order[:bar_count]]
        positive_color, negative_color = (
            palette.accent if class_index is None else palette.get_class_color(class_index)
            for class_index in self._get_class_pair()
        )
        colors = [negative_color if weight < 0 else positive_color for weight in visible_weights.tolist()]
        axes.barh(range(bar_count), visible_weights, 0.66, color=colors)
        axes.xaxis.set_major_formatter(lambda x, _: format_metric_value(x))

    def _get_class_pair(self) -> tuple[int | None, int | None]:
        model = self.model
        if len(model.classes) == 2:
            return model.positive_class, 1 - model.positive_class
        return model.task.strategy.class_pairs[self.subproblem_index] if model.classes else (None, None)

    def _format_x_label(self) -> str:
        if not self.model.classes:
            return tr("Change in {name}").format(name=truncate_name(self.model.schema.label_name))
        names = get_class_display_names(self.model.schema)
        positive_name, negative_name = (
            tr("the rest") if class_index is None else truncate_name(names[class_index])
            for class_index in self._get_class_pair()
        )
        return f"←  {negative_name}          {positive_name}  →"


def _create_bar_axes(
    figure: Figure, title: str, x_label: str, names: Sequence[str], total_count: int = 0
) -> tuple[Axes, int]:
    """Create axes with a row for each of `names` that fits, and return them with the number of rows."""
    available_inches = figure.get_figheight() - 0.85
    bar_count = min(len(names), max(1, int(available_inches / _MIN_BAR_INCHES)))
    total_count = total_count or len(names)
    if bar_count < total_count:
        title = tr("{title}: the first {count} of {total:,}").format(title=title, count=bar_count, total=total_count)
    axes = create_axes(figure, title, x_label)
    axes.grid(False, axis="y")
    axes.spines["left"].set_visible(False)
    axes.axvline(0, color=axes.xaxis.label.get_color(), lw=0.8)
    axes.set_yticks(range(bar_count), [truncate_name(name, 28) for name in names[:bar_count]], size=9)
    axes.set_ylim(max(bar_count, available_inches / _MAX_BAR_INCHES / 1.6) - 0.4, -0.6)
    return axes, bar_count


#: With more points than this, a vector file contains them as one raster image.
_MAX_VECTOR_POINTS = 2000


@dataclass(frozen=True)
class RegressionErrorPlot:
    """Predicted against true values or, with `shows_residuals`, residuals against predictions, with the ε-tube."""

    evaluation: RegressionEvaluation
    epsilon: float
    #: The name of the regression target.
    target_name: str
    shows_residuals: bool = False
    #: The index, in `evaluation`, of the row to highlight.
    selected_index: int | None = None

    def compute_coordinates(self) -> tuple[FloatArray, FloatArray]:
        """Return the x and y of each row's point."""
        evaluation = self.evaluation
        return (
            (evaluation.y_pred, evaluation.residuals)
            if self.shows_residuals
            else (evaluation.y_true, evaluation.y_pred)
        )

    def __call__(self, figure: Figure, palette: Palette) -> None:
        x, y = self.compute_coordinates()
        name = truncate_name(self.target_name, 30)
        predicted_label = tr("Predicted {name}").format(name=name)
        if self.shows_residuals:
            axes = create_axes(figure, tr("Residuals"), predicted_label, tr("True − predicted"))
        else:
            axes = create_axes(
                figure, tr("Predicted against true"), tr("True {name}").format(name=name), predicted_label
            )
        plotted_values = x if self.shows_residuals else np.append(x, y)
        limits = np.array([plotted_values.min(), plotted_values.max()]) + (np.ptp(plotted_values) or 1) * np.array(
            [-0.04, 0.04]
        )
        ideal_line = np.zeros(2) if self.shows_residuals else limits
        is_in_tube = np.abs(self.evaluation.residuals) <= self.epsilon
        tube_label = tr("tube of ε = {width}: {share:.0%} of the rows").format(
            width=format_metric_value(self.epsilon, 3), share=is_in_tube.mean()
        )
        axes.fill_between(
            limits,
            ideal_line - self.epsilon,
            ideal_line + self.epsilon,
            color=palette.accent,
            alpha=0.2,
            lw=0,
            label=tube_label,
        )
        axes.plot(limits, ideal_line, color=palette.accent, lw=1)
        axes.scatter(x, y, color=palette.ink, **_get_scatter_style(len(x)))
        axes.set_xlim(*limits)
        if self.shows_residuals:
            limit = 1.08 * (max(float(np.abs(y).max()), self.epsilon) or 1)
            axes.set_ylim(-limit, limit)
        else:
            axes.set_ylim(*limits)
            axes.legend(loc="upper left").set_in_layout(False)
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter(lambda value, _: format_metric_value(value, 6))
        axes.locator_params(axis="x", nbins=5 if 1e-3 < np.abs(limits).max() < 1e5 else 2)
        _highlight_point(axes, x, y, self.selected_index, palette)


@dataclass(frozen=True)
class OutliersPlot:
    """Each row's score against its rank, the strongest outlier first. x is log10(rank), to spread the outliers."""

    evaluation: Evaluation
    selected_index: int | None = None

    def compute_coordinates(self) -> tuple[FloatArray, FloatArray]:
        """Return the x and y of each row's point."""
        scores = self.evaluation.y_score
        return np.log10(1 + np.argsort(np.argsort(scores, kind="stable"))), scores

    def __call__(self, figure: Figure, palette: Palette) -> None:
        axes = create_axes(figure, tr("Rows by their score"), tr("Rank"), tr("Score"))
        x, y = self.compute_coordinates()
        for class_index, name in enumerate(self.evaluation.classes):
            class_mask = self.evaluation.y_pred == class_index
            style: dict[str, Any] = _get_scatter_style(int(class_mask.sum())) | {
                "marker": palette.get_class_marker(class_index),
                "alpha": 0.9,
            }
            axes.scatter(x[class_mask], y[class_mask], color=palette.get_class_color(class_index), label=name, **style)
        axes.axhline(0, color=palette.ink, lw=1)
        ranks = [rank for power in range(9) for rank in (10**power, 3 * 10**power) if rank <= len(y)]
        if len(ranks) > 7:
            ranks = ranks[::2]
        axes.set_xticks(np.log10(ranks), [f"{rank:,}" for rank in ranks])
        _highlight_point(axes, x, y, self.selected_index, palette)
        axes.legend(loc="upper left")


def _get_scatter_style(point_count: int) -> dict[str, Any]:
    """Return scatter options that make points smaller and more transparent as `point_count` grows."""
    size = np.interp(np.log10(point_count + 1), (2, 4), (20, 5))
    alpha = np.interp(np.log10(point_count + 1), (2, 4), (0.65, 0.2))
    return {"s": size, "alpha": alpha, "lw": 0, "zorder": 2.5, "rasterized": point_count > _MAX_VECTOR_POINTS}


def _highlight_point(axes: Axes, x: FloatArray, y: FloatArray, index: int | None, palette: Palette) -> None:
    if index is not None:
        axes.plot(x[index], y[index], "o", mfc="none", mec=palette.accent, ms=12, mew=2, zorder=4)


@dataclass(frozen=True)
class ScoreCurvePlot:
    """A validation or learning curve. A gap between the training and cross-validation scores indicates overfitting."""

    curve: ScoreCurve
    scorer: Scorer
    #: The run's hyperparameters, through which the curve passes.
    parameters: ParameterSet

    def __call__(self, figure: Figure, palette: Palette) -> None:
        curve = self.curve
        hyperparameter = self.curve.hyperparameter
        fixed_values = {other: coordinate for other, coordinate in self.parameters.items() if other != hyperparameter}
        fixed_text = format_parameters(ParameterSet.from_mapping(fixed_values))
        x_label = hyperparameter.symbol if hyperparameter else tr("Training rows")
        if fixed_text:
            x_label = tr("{varied}, at {others}").format(varied=x_label, others=fixed_text)
        axes = create_axes(figure, x_label=x_label)
        axes.grid(False, axis="x")
        axes.spines["left"].set_visible(False)
        lines = (
            (curve.train_scores, palette.muted, 1.3, tr("training rows")),
            (curve.validation_scores, palette.accent, 2.1, tr("cross-validation")),
        )
        for scores, color, line_width, label in lines:
            axes.plot(curve.coordinates, scores, "o-", color=color, lw=line_width, ms=3, label=label)
        if hyperparameter:
            axes.axvline(self.parameters[hyperparameter], color=palette.muted, lw=0.9, ls=":")
            # The run's own coordinate gets no tick if it breaks the even spacing.
            ticks = [
                coordinate
                for coordinate in curve.coordinates
                if coordinate != self.parameters[hyperparameter] or np.ptp(np.diff(curve.coordinates)) < 1e-6
            ]
            axes.set_xticks(*compute_parameter_ticks(hyperparameter, ticks, ticks, figure.get_figwidth() - 0.8))
            axes.set_xlim(np.array(curve.coordinates)[[0, -1]] + np.ptp(curve.coordinates) * np.array([-0.03, 0.03]))
        else:
            axes.xaxis.set_major_formatter(lambda x, _: f"{x:,.0f}")
            axes.locator_params(axis="x", integer=True)
            axes.set_xlim(left=0)
        axes.set_ylabel("" if self.scorer == ACCURACY_SCORER else tr(self.scorer.display_name))
        axes.margins(y=0.1)
        set_score_ticks(axes, self.scorer)
        axes.tick_params(labelleft=bool(np.isfinite(curve.validation_scores).any()))
        axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2, frameon=False, borderpad=0, borderaxespad=0.3)


@dataclass(frozen=True)
class DualityPlot:
    """The primal and dual objectives along a path to the solution. By weak duality they meet only at the optimum."""

    analysis: DualityAnalysis

    def __call__(self, figure: Figure, palette: Palette) -> None:
        analysis = self.analysis
        x = np.linspace(0, 1, len(self.analysis.dual_path))
        axes = create_axes(figure)
        axes.grid(False, axis="x")
        axes.spines["left"].set_visible(False)
        axes.plot(x, analysis.primal_path, color=palette.muted, lw=1.6, label=tr("Primal"))
        axes.plot(x, analysis.dual_path, color=palette.accent, lw=2.1, label=tr("Dual"))
        axes.plot(1, analysis.dual_objective, "o", color=palette.ink, ms=5, clip_on=False)
        y_min = min(analysis.dual_path.min(), analysis.primal_path.min())
        # At a large C the primal starts thousands of times higher than it ends.
        y_max = min(
            max(analysis.primal_path.max(), analysis.dual_path.max()),
            analysis.primal_objective + 2 * abs(analysis.primal_objective - y_min),
        )
        if y_max > y_min:
            axes.set_ylim(y_min - (y_max - y_min) / 25, y_max + (y_max - y_min) / 25)
        axes.set_xticks([0, 1], [tr("start"), tr("optimum")])
        axes.get_xticklabels()[1].set_horizontalalignment("right")
        axes.yaxis.set_major_formatter(lambda y, _: format_metric_value(y, 3))
        axes.locator_params(axis="y", nbins=3)
        axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2, frameon=False, borderpad=0, borderaxespad=0.3)


#: The ticks in each decade, and the maximum number of decades for which all of them fit.
_TICK_MULTIPLES = (1, 2, 5)
_MAX_DENSE_TICK_DECADES = 2.5


@dataclass(frozen=True)
class SamplingHistoryPlot:
    """Errors against training set size, for active learning and random sampling. y is symlog, to include 0."""

    rounds: tuple[SamplingRound, ...]
    y_label: str
    #: The error count of the run's final model, if it differs from that of the last round.
    final_error_count: int | None = None

    @classmethod
    def from_run(cls, run: Run) -> SamplingHistoryPlot:
        """Create the plot for a run that has a sampling history."""
        assert run.sampling_history
        y_label = get_error_count_label(run.is_tested_on_all_samples, bool(run.dataset.encoder.endgame))
        error_count = len(run.test_evaluation.get_worst_indices())
        return cls(
            run.sampling_history.rounds,
            y_label,
            final_error_count=None if error_count == run.sampling_history.rounds[-1].errors else error_count,
        )

    def __call__(self, figure: Figure, palette: Palette) -> None:
        axes = create_axes(figure, x_label=tr("Training rows"), y_label=self.y_label)
        axes.spines["left"].set_visible(False)
        row_counts = [sampling_round.rows for sampling_round in self.rounds]
        active_errors = [sampling_round.errors for sampling_round in self.rounds]
        random_errors = [sampling_round.random_errors for sampling_round in self.rounds]
        all_errors = active_errors + random_errors
        lines = (
            (random_errors, palette.muted, "s--", 1.3, tr("random sampling")),
            (active_errors, palette.accent, "o-", 2.2, tr("active learning")),
        )
        end_points = []
        for errors, color, style, line_width, label in lines:
            axes.plot(row_counts, errors, style, color=color, lw=line_width, ms=4, label=label, clip_on=False)
            if errors:
                end_points.append((errors[-1], color))
        if self.final_error_count is not None:
            label = tr("the final model")
            axes.plot(row_counts[-1], self.final_error_count, "*", color=palette.ink, ms=11, label=label, clip_on=False)
            end_points.append((self.final_error_count, palette.ink))
            all_errors.append(self.final_error_count)

        axes.set_yscale("symlog", linthresh=1, linscale=0.3)
        # If no count is near 0, the axis starts just below the smallest.
        min_errors = min(all_errors, default=0)
        y_min = 0.6 * min_errors if min_errors > 3 else 0
        y_max = max(10, 1.6 * max(all_errors, default=0))
        axes.set_ylim(y_min, y_max)
        multiples = _TICK_MULTIPLES if y_max < max(y_min, 1) * 10**_MAX_DENSE_TICK_DECADES else _TICK_MULTIPLES[:1]
        ticks = [0, *(multiple * 10**power for power in range(9) for multiple in multiples)]
        ticks = [tick for tick in ticks if y_min <= tick <= y_max]
        axes.set_yticks(ticks, [f"{tick:,}" for tick in ticks])
        axes.minorticks_off()
        axes.set_xlim(0, 1.12 * max([*row_counts, 10]))
        axes.xaxis.set_major_formatter(lambda x, _: f"{x:,.0f}")

        # Label the end points from the bottom up, at least one line apart. Heights are fractions of the axes.
        line_height = 1.25 * 10 / 72 / max(1, figure.get_figheight() - 0.9)
        min_label_y = 0.0
        for error_count, color in sorted(end_points):
            label_y = max(min_label_y, (axes.transScale + axes.transLimits).transform((0, error_count))[1])
            min_label_y = label_y + line_height
            axes.annotate(
                f"{error_count:,}",
                xy=(row_counts[-1], label_y),
                xytext=(9, 0 if error_count else 5),
                xycoords=axes.get_xaxis_transform(),
                textcoords="offset points",
                color=color,
                weight="bold",
                va="center",
            )
        axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=3, frameon=False, borderpad=0, borderaxespad=0.3)
