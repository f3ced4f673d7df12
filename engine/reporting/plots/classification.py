"""Classification plots: ROC, precision-recall, the histogram of decision values, calibration and confusion matrix.

In the confusion matrix, the cell of true class i and predicted class j is at x = j, y = i.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ...common import FloatArray, IntArray, tr, truncate_name
from ...svm import ClassificationEvaluation, Evaluation, RocCurve, compute_log_loss, divide_or_nan
from ..formatting import format_metric_value, format_percent
from ..summary import format_auc
from ..tables import Table
from .base import Palette, create_axes, draw_placeholder

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

#: Left, right, bottom and top, as rates.
RocLimits = tuple[float, float, float, float]
FULL_ROC_LIMITS: RocLimits = (0, 1, 0, 1)
_LINE_STYLES = ("-", "--", "-.", ":")
#: Above this average precision, the legend fits under the precision-recall curve.
_HIGH_AVERAGE_PRECISION = 0.6


def compute_roc_zoom_limits(curves: Sequence[RocCurve]) -> RocLimits:
    """Return limits that zoom in on the top left corner, far enough to show where the curves bend."""
    equal_error_rates = sorted(roc.eer for roc in curves) or [1.0]
    extent = min(1.0, max(0.005, 5 * equal_error_rates[len(equal_error_rates) * 3 // 4]))
    min_class_size = min((min(roc.true_positives[-1], roc.false_positives[-1]) for roc in curves), default=1)
    # A corner that spans only a few rows shows no detail.
    extent = max(extent, 10 / min_class_size)
    return (0, extent, 1 - extent, 1) if extent < 0.5 else FULL_ROC_LIMITS


def find_lowest_auc_class(evaluation: Evaluation) -> int:
    """Return the index of the class with the lowest AUC. With two classes it is the positive one."""
    return min(
        evaluation.roc_curves,
        key=lambda class_index: round(evaluation.roc_curves[class_index].auc, 9),
        default=evaluation.positive_class,
    )


@dataclass(frozen=True)
class RocPlot:
    """One class's one-vs-rest ROC curve, with its EER and the operating point. Other classes' curves are dimmed."""

    evaluation: ClassificationEvaluation
    limits: RocLimits = FULL_ROC_LIMITS
    #: None selects the class by `find_lowest_auc_class`.
    class_index: int | None = None

    def __call__(self, figure: Figure, palette: Palette) -> None:
        evaluation = self.evaluation
        axes = _create_roc_axes(figure, palette, self.limits)
        class_index = find_lowest_auc_class(evaluation) if self.class_index is None else self.class_index
        axes.set_title(
            tr("ROC, with “{name}” positive").format(name=truncate_name(evaluation.classes[class_index])), pad=9
        )
        if not (roc := evaluation.roc_curves.get(class_index)):
            draw_placeholder(axes, tr("A ROC curve needs rows of both classes."), palette)
            return
        _draw_class_curves(
            axes,
            {index: (curve.fpr, curve.tpr) for index, curve in evaluation.roc_curves.items()},
            class_index,
            palette,
        )
        axes.lines[-1].set_label(f"AUC {format_auc(roc.auc)}")
        axes.plot([0, 100], [100, 0], color=palette.muted, lw=0.8, ls=":")
        axes.plot(
            100 * roc.eer, 100 - 100 * roc.eer, "o", color=palette.muted, ms=6, label=f"EER {format_percent(roc.eer)}"
        )
        if evaluation.has_threshold:
            text = tr("{rate} at zero false positives").format(rate=format_percent(roc.tpr_at_zero_fp))
            axes.plot(0, 100 * roc.tpr_at_zero_fp, "s", mfc=palette.surface, color=palette.muted, ms=6, label=text)
        matrix = evaluation.confusion_matrix
        false_positive_rate = (matrix[:, class_index].sum() - matrix[class_index, class_index]) / roc.false_positives[
            -1
        ]
        _draw_operating_point(axes, evaluation, false_positive_rate, evaluation.recall[class_index], palette)
        axes.legend(loc="lower right")


@dataclass(frozen=True)
class PrecisionRecallPlot:
    """One class's precision-recall curve, which unlike the ROC curve reflects class imbalance."""

    evaluation: ClassificationEvaluation
    class_index: int | None = None

    def __call__(self, figure: Figure, palette: Palette) -> None:
        evaluation = self.evaluation
        class_index = find_lowest_auc_class(evaluation) if self.class_index is None else self.class_index
        title = tr("Precision and recall of “{name}”").format(name=truncate_name(evaluation.classes[class_index]))
        axes = create_axes(figure, title, tr("Recall, %"), tr("Precision, %"))
        axes.set(xlim=(-2.5, 102.5), ylim=(-2.5, 102.5))
        if not (roc := evaluation.roc_curves.get(class_index)):
            draw_placeholder(axes, tr("A ROC curve needs rows of both classes."), palette)
            return
        curves = {
            index: (curve.tpr, np.append(curve.precision[0], curve.precision))
            for index, curve in evaluation.roc_curves.items()
        }
        _draw_class_curves(axes, curves, class_index, palette, "steps-pre")
        axes.lines[-1].set_label(f"{tr('Average precision')} {format_auc(roc.average_precision)}")
        prevalence = roc.precision[-1]
        text = tr("Chance level: {rate}").format(rate=format_percent(prevalence, 1))
        axes.axhline(100 * prevalence, color=palette.muted, lw=0.9, ls="--", label=text)
        _draw_operating_point(
            axes, evaluation, evaluation.recall[class_index], evaluation.precision[class_index], palette
        )
        axes.legend(loc="lower left" if roc.average_precision > _HIGH_AVERAGE_PRECISION else "upper right")


@dataclass(frozen=True)
class RocComparisonPlot:
    """The ROC curves of several runs. Hues are reserved for classes, so these differ in line style and shade."""

    curves: Sequence[tuple[str, RocCurve]]
    limits: RocLimits = FULL_ROC_LIMITS

    def __call__(self, figure: Figure, palette: Palette) -> None:
        axes = _create_roc_axes(figure, palette, self.limits)
        colors = (palette.accent, palette.ink, palette.muted)
        axes.set_title("ROC", pad=9)
        for index, (name, roc) in enumerate(self.curves):
            text = f"{truncate_name(name)}  {format_auc(roc.auc)}"
            axes.plot(
                100 * roc.fpr, 100 * roc.tpr, color=colors[index % 3], lw=1.6, ls=_LINE_STYLES[index % 4], label=text
            )
        if self.curves:
            axes.legend(title="AUC", loc="lower right")


@dataclass(frozen=True)
class DecisionHistogramPlot:
    """A histogram of two classes' decision values, with the threshold. x is their asinh, to resolve those near 0."""

    evaluation: Evaluation

    def __call__(self, figure: Figure, palette: Palette) -> None:
        from matplotlib.ticker import NullLocator, StrMethodFormatter

        evaluation = self.evaluation
        axes = create_axes(figure, tr("Decision values"), tr("Decision value"), tr("Rows"))
        axes.set_yscale("log")
        axes.grid(False)
        x = np.arcsinh(evaluation.y_score)
        edges = np.histogram_bin_edges(np.append(x, 0), int(np.clip(2 * np.sqrt(len(x)), 12, 60)))
        if np.ptp(edges) < 2:
            ticks = np.array([0.1, 0.3, 1])
        elif np.ptp(edges) > 9:
            ticks = np.array([1.0, 10, 100])
        else:
            ticks = np.array([1.0, 3, 10, 30, 100, 1000])
        ticks = np.concatenate([-ticks[::-1], [0], ticks])
        axes.set_xticks(np.arcsinh(ticks), [f"{tick:g}".replace("-", "−") for tick in ticks])
        axes.set_xlim(1.03 * edges[0] - 0.03 * edges[-1], 1.03 * edges[-1] - 0.03 * edges[0])
        patches = []
        for class_index in range(2):
            counts, _ = np.histogram(x[evaluation.y_true == class_index], edges)
            patches.append(
                axes.stairs(counts, edges, fill=True, color=palette.get_class_color(class_index), alpha=0.65)
            )
        threshold_line = axes.axvline(np.arcsinh(evaluation.threshold), color=palette.ink, lw=1.4)
        axes.set_ylim(0.7, 3 * len(evaluation.sample_indices))
        axes.yaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
        axes.yaxis.set_minor_locator(NullLocator())
        axes.legend(
            [*patches, threshold_line], [*map(truncate_name, evaluation.classes), tr("Threshold")], loc="upper left"
        )


def _draw_class_curves(
    axes: Axes,
    curves: dict[int, tuple[FloatArray, FloatArray]],
    class_index: int,
    palette: Palette,
    draw_style: str = "default",
) -> None:
    """Draw the curve of `class_index` on top in its class colour, and the others in grey."""
    for index in sorted(curves, key=lambda index: index == class_index):
        color, width, alpha = (
            (palette.get_class_color(class_index), 2.2, 1) if index == class_index else (palette.muted, 0.8, 0.3)
        )
        axes.plot(*(100 * rates for rates in curves[index]), color=color, lw=width, alpha=alpha, drawstyle=draw_style)


def _draw_operating_point(axes: Axes, evaluation: Evaluation, x: float, y: float, palette: Palette) -> None:
    name = tr("Threshold") if evaluation.has_threshold else tr("Operating point")
    axes.plot(100 * x, 100 * y, "+", color=palette.ink, ms=13, mew=1.8, label=name)


def _create_roc_axes(figure: Figure, palette: Palette, limits: RocLimits) -> Axes:
    """Create ROC axes in percent, with the chance diagonal."""
    axes = create_axes(figure, "", tr("False-positive rate, %"), tr("True-positive rate, %"))
    left, right, bottom, top = (100 * edge for edge in limits)
    x_padding = (right - left) / 40
    y_padding = (top - bottom) / 40
    axes.set(xlim=(left - x_padding, right + x_padding), ylim=(bottom - y_padding, top + y_padding))
    axes.ticklabel_format(useOffset=False, style="plain")
    axes.plot([0, 100], [0, 100], color=palette.line, lw=1)
    return axes


#: A calibration plot has fewer bins below `_SMALL_SAMPLE_ROW_COUNT` rows.
_BIN_COUNT = 10
_SMALL_SAMPLE_BIN_COUNT = 5
_SMALL_SAMPLE_ROW_COUNT = 300


@dataclass(frozen=True)
class CalibrationPlot:
    """A reliability diagram: the observed frequency against the predicted probability."""

    evaluation: Evaluation
    #: Shape (rows of `evaluation`, classes).
    probabilities: FloatArray
    #: The class whose probability is plotted, or None for each row's most probable class.
    class_index: int | None

    def compute_bins(self) -> tuple[FloatArray, FloatArray, IntArray]:
        """Return the mean probability, the observed frequency and the row count of each non-empty equal-width bin."""
        y_true = self.evaluation.y_true
        labels = (
            self.probabilities.argmax(axis=1) if self.class_index is None else np.full(len(y_true), self.class_index)
        )
        probabilities = self.probabilities[np.arange(len(y_true)), labels]
        bin_count = _BIN_COUNT if len(y_true) >= _SMALL_SAMPLE_ROW_COUNT else _SMALL_SAMPLE_BIN_COUNT
        bin_indices = np.searchsorted(np.linspace(0, 1, bin_count + 1)[1:-1], probabilities)
        nonempty_bins = np.unique(bin_indices)
        sizes = np.bincount(bin_indices)[nonempty_bins]
        mean_probabilities = np.bincount(bin_indices, probabilities)[nonempty_bins] / sizes
        frequencies = np.bincount(bin_indices, y_true == labels)[nonempty_bins] / sizes
        return mean_probabilities, frequencies, sizes

    def build_table(self) -> Table:
        """Return `compute_bins` as a table."""
        rows = list(zip(*(column.tolist() for column in self.compute_bins()), strict=True))
        return Table.from_rows(tr("Calibration"), (tr("Probability"), tr("Observed frequency"), tr("Rows")), rows)

    def __call__(self, figure: Figure, palette: Palette) -> None:
        evaluation = self.evaluation
        probabilities, frequencies, sizes = self.compute_bins()
        if self.class_index is None:
            x_label = tr("Probability of the likeliest class, %")
            color = palette.accent
        else:
            x_label = tr("Probability of “{name}”, %").format(name=truncate_name(evaluation.classes[self.class_index]))
            color = palette.get_class_color(self.class_index)
        log_loss = format_metric_value(compute_log_loss(evaluation.y_true, self.probabilities), 3)
        axes = create_axes(
            figure, tr("Calibration: log loss {loss}").format(loss=log_loss), x_label, tr("Observed frequency, %")
        )
        axes.plot([0, 100], [0, 100], color=palette.muted, lw=0.9, ls="--", label=tr("perfect calibration"))
        axes.plot(100 * probabilities, 100 * frequencies, color=color, lw=1.8)
        axes.scatter(
            100 * probabilities, 100 * frequencies, 16 + 130 * np.sqrt(sizes / sizes.max()), color, zorder=3, lw=0
        )
        axes.scatter([], [], 50, color, lw=0, label=tr("a larger dot has more rows"))
        axes.set(xlim=(-4, 104), ylim=(-4, 104))
        axes.legend(loc="lower right")


@dataclass(frozen=True)
class ConfusionMatrixPlot:
    """The confusion matrix, with correct predictions in the accent colour and errors in the error colour."""

    evaluation: ClassificationEvaluation
    #: Whether to show each count as a fraction of its true class.
    normalize: bool = False
    #: The (true, predicted) class indices of the cell to outline.
    selected_cell: tuple[int, int] | None = None

    def __call__(self, figure: Figure, palette: Palette) -> None:
        from matplotlib.colors import to_rgba

        from .cell_grid import draw_cells, get_contrast_color, outline_cell

        figure.set_layout_engine("constrained")
        axes = figure.add_subplot()
        axes.set_title(tr("Share of each true class") if self.normalize else tr("Number of rows"), pad=10)
        counts = self.evaluation.confusion_matrix
        class_count = len(self.evaluation.classes)
        fractions = np.nan_to_num(divide_or_nan(counts, counts.sum(axis=1, keepdims=True)))
        base_colors = np.where(
            np.eye(class_count, dtype=bool)[..., None], to_rgba(palette.accent), to_rgba(palette.wrong)
        )
        # The square root and the minimum opacity keep a single error visible beside thousands of correct predictions.
        opacity = np.where(counts > 0, 0.14 + 0.8 * np.sqrt(fractions), 0)[..., None]
        colors = np.clip(opacity * base_colors + (1 - opacity) * to_rgba(palette.window), 0, 1)
        is_small = class_count <= 6
        texts = {}
        for y, x in np.argwhere((counts > 0) | is_small).tolist():
            if self.normalize:
                texts[x, y] = format_percent(fractions[y, x], 2 if is_small else 0)
            else:
                texts[x, y] = f"{counts[y, x]:,}" if is_small else str(counts[y, x])
        draw_cells(axes, colors, texts, 17 if is_small else 9, palette.surface)
        if self.evaluation.has_threshold:
            positive = self.evaluation.positive_class
            for y, x in np.ndindex(2, 2):
                abbreviation, full_name = _get_quadrant_labels()[x == y, x == positive]
                style = {"ha": "center", "va": "center", "color": get_contrast_color(colors[y, x])}
                axes.text(x, y - 0.26, abbreviation, style, weight="bold", size=10)
                axes.text(x, y + 0.26, full_name, style, size=8)
        if self.selected_cell:
            outline_cell(axes, self.selected_cell[::-1], palette.ink)
        ticks = range(0, class_count, class_count // 31 + 1)
        names = [truncate_name(self.evaluation.classes[index], 16) for index in ticks]
        is_rotated = sum(map(len, names)) > 36
        font_size = 10 if is_small else 8
        axes.set_xticks(
            ticks,
            names,
            size=font_size,
            rotation=50 if is_rotated else 0,
            ha="right" if is_rotated else "center",
            rotation_mode="anchor",
        )
        axes.set_yticks(ticks, names, size=font_size)
        axes.set(xlabel=tr("Predicted class"), ylabel=tr("True class"), ylim=(class_count - 0.5, -0.5), box_aspect=1)


def _get_quadrant_labels() -> dict[tuple[bool, bool], tuple[str, str]]:
    """Return the names of a binary confusion matrix's cells, keyed by (is correct, is predicted positive)."""
    return {
        (True, True): ("TP", tr("true positives")),
        (False, False): ("FN", tr("false negatives")),
        (False, True): ("FP", tr("false positives")),
        (True, False): ("TN", tr("true negatives")),
    }
