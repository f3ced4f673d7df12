"""The explanation of one prediction as the contributions of the support vectors, in numbers, text and a table."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import chess
import numpy as np

from ..common import FloatArray, Matrix, tr, truncate_name
from ..datasets import Label
from ..endgames import Position, find_nearest_symmetric_position
from ..inspection import compute_contributions
from ..svm import TargetType
from ..training import Model, Run
from .formatting import format_metric_value, get_class_display_names
from .tables import Table, TableRow, align_columns

#: The default number of support vectors listed for each sign.
_DEFAULT_TOP_COUNT = 3


class Contribution(NamedTuple):
    """One support vector's term in the decision value: its dual coefficient times its kernel value."""

    #: The support vector's line in the data file, or its row in an array, counted from 1.
    line: int
    #: For a chess model, its position under the board symmetry that is nearest to the sample.
    fen: str | None
    #: Its class or regression target, or None for unlabelled data.
    label: Label | None
    coefficient: float
    #: The kernel value between the support vector and the sample.
    similarity: float
    contribution: float


class ContributionGroup(NamedTuple):
    """The contributions of one sign. The formatted values are rounded so that they sum exactly to the total."""

    title: str
    #: The class that the group favours, or None for regression and for "the rest".
    class_index: int | None
    #: Indices into `Explanation.contribution_arrays` of the listed support vectors.
    indices: list[int]
    formatted_contributions: list[str]
    #: The support vectors that are not listed: a label with their count, and their sum.
    remainder_label: str
    formatted_remainder: str
    remainder: float
    formatted_total: str


class ContributionBreakdown(NamedTuple):
    """A decision value as the sum of the positive group, the negative group and the bias."""

    groups: tuple[ContributionGroup, ContributionGroup]
    formatted_bias: str
    formatted_total: str


class Explanation:
    """The decomposition of one sample's score: `contributions` and `bias` sum to `total`."""

    def __init__(
        self,
        run: Run,
        model: Model,
        sample: Matrix,
        strong_color: chess.Color = chess.WHITE,
        other_class: int | None = None,
    ) -> None:
        """Explain `sample`, one row that `model` supports.

        For a chess model, `strong_color` is the colour that has the piece. See `compute_contributions` for the other
        parameters.
        """
        self.run = run
        self.model = model
        self.sample = sample
        self._strong_color = strong_color
        arrays = compute_contributions(run, model, sample, other_class)
        self.contribution_arrays = arrays
        self._is_other_class_requested = other_class is not None and other_class == arrays.class_pair[1]
        self.bias = arrays.bias
        self.total = arrays.total
        self.prediction: Label = model.original_labels[int(arrays.prediction)] if model.classes else arrays.prediction
        #: The classes that a positive and a negative contribution favour.
        self.towards, self.against = (
            None if index is None else model.original_labels[index] for index in arrays.class_pair
        )
        self._positions: dict[int, Position] = {}
        self._class_names = [truncate_name(name) for name in get_class_display_names(model.schema)]

    @cached_property
    def contributions(self) -> list[Contribution]:
        """One entry per support vector of the subproblem that gives the score, by decreasing magnitude."""
        return list(map(self.get_contribution, range(len(self.contribution_arrays.support_indices))))

    def strongest(self, count: int = _DEFAULT_TOP_COUNT) -> tuple[list[Contribution], list[Contribution]]:
        """Return the `count` largest positive contributions and the `count` largest negative ones."""
        positive, negative = self.compute_breakdown(count).groups
        return list(map(self.get_contribution, positive.indices)), list(map(self.get_contribution, negative.indices))

    def get_contribution(self, index: int) -> Contribution:
        """Return the contribution at `index` in `contribution_arrays`."""
        arrays = self.contribution_arrays
        dataset = self.run.dataset
        sample_index = arrays.support_indices[index]
        position = self.get_position(index)
        label = dataset.labels[sample_index].item()
        if dataset.schema.target_type is TargetType.CLASSES:
            label = self.model.original_labels[label]
        elif dataset.schema.target_type is TargetType.NONE:
            label = None
        return Contribution(
            line=int(dataset.lines[sample_index]),
            fen=position.to_fen() if position else None,
            label=label,
            coefficient=float(arrays.dual_coef[index]),
            similarity=float(arrays.kernel_values[index]),
            contribution=float(arrays.contributions[index]),
        )

    def get_position(self, index: int) -> Position | None:
        """Return a support vector's position, in the sample's colours and nearest symmetry; None unless chess."""
        if not (endgame := self.model.encoder.endgame):
            return None
        if index not in self._positions:
            row = self.run.dataset.values[self.contribution_arrays.support_indices[index]]
            position = Position.from_row(endgame, find_nearest_symmetric_position(endgame, row, self.sample[0]))
            self._positions[index] = position if self._strong_color == chess.WHITE else position.with_colors_swapped()
        return self._positions[index]

    def format_vector_name(self, index: int) -> str:
        """Return a support vector's position in short notation, or else its line number."""
        if position := self.get_position(index):
            return position.format_short_notation()
        return tr("Line {line}").format(line=self.run.dataset.lines[self.contribution_arrays.support_indices[index]])

    def format_true_label(self, index: int) -> str:
        """Return a support vector's label as text, or "" for unlabelled data."""
        if self.model.schema.target_type is TargetType.NONE:
            return ""
        label = self.run.dataset.labels[self.contribution_arrays.support_indices[index]]
        return self._class_names[label] if self._class_names else format_metric_value(float(label))

    def compute_breakdown(
        self, count: int = _DEFAULT_TOP_COUNT, sort_by_kernel_value: bool = False
    ) -> ContributionBreakdown:
        """List `count` support vectors of each sign, by contribution or by kernel value, and sum the rest."""
        arrays = self.contribution_arrays
        values = arrays.contributions
        count = max(count, 0)
        order = np.argsort(-arrays.kernel_values, kind="stable") if sort_by_kernel_value else np.arange(len(values))
        is_positive = np.where(values == 0, arrays.dual_coef, values)[order] > 0
        group_indices = (order[is_positive], order[~is_positive])

        # Rounded values are integers, in units of the last decimal.
        decimals = self._decimal_count
        scale = 10**decimals
        total = round(self.total * scale)
        terms = np.array([*(values[indices].sum() for indices in group_indices), self.bias])
        *group_totals, bias = _round_preserving_sum(total, terms * scale)

        groups = []
        for indices, group_total, title, class_index in zip(
            group_indices, group_totals, self._get_group_titles(), arrays.class_pair, strict=True
        ):
            listed_indices = indices[:count]
            remainder = values[indices[count:]]
            parts = np.append(values[listed_indices], [remainder.sum()] if len(remainder) else [])
            texts = [_format_signed(units, decimals) for units in _round_preserving_sum(group_total, parts * scale)]
            group = ContributionGroup(
                title=title,
                class_index=class_index,
                indices=listed_indices.tolist(),
                formatted_contributions=texts[: len(listed_indices)],
                remainder_label=tr("the other {count:,}").format(count=len(remainder)) if len(remainder) else "",
                formatted_remainder=texts[-1] if len(remainder) else "",
                remainder=remainder.sum(),
                formatted_total=_format_signed(group_total, decimals),
            )
            groups.append(group)
        return ContributionBreakdown(
            (groups[0], groups[1]), _format_signed(bias, decimals), _format_signed(total, decimals)
        )

    def format_title(self) -> str:
        """Return the heading, which names the predicted class or value."""
        if not self._class_names:
            return tr("Why {value}?").format(value=format_metric_value(self.total))
        return tr("Why “{name}”?").format(name=self._class_names[int(self.contribution_arrays.prediction)])

    def get_total_label(self) -> str:
        """Return the name of `total`: the decision value, or for regression the prediction."""
        return tr("Decision value") if self._class_names else tr("Prediction")

    def describe_decision_rule(self) -> str:
        """Return a sentence on how `total` determines the prediction."""
        first, second = self.contribution_arrays.class_pair
        class_scores = self.contribution_arrays.class_scores
        names = self._class_names
        if first is None:
            return tr("The prediction is the sum of every support vector's contribution and the bias.")
        if class_scores is None:
            template = tr("A sum above {threshold} means “{one}”, and one below it “{other}”.")
            return template.format(
                threshold=format_metric_value(self.model.threshold), one=names[first], other=names[1 - first]
            )
        if second is not None:
            template = tr("“{one}” wins {votes} of its {duels} pairwise votes. This is the closest, against “{other}”.")
            if self._is_other_class_requested:
                template = tr("“{one}” wins {votes} of its {duels} pairwise votes. This is the one against “{other}”.")
            elif self.total < 0:
                template = tr(
                    "“{one}” wins {votes} of its {duels} pairwise votes. This is its worst, lost to “{other}”."
                )
            return template.format(
                one=names[first], votes=class_scores[first], duels=len(names) - 1, other=names[second]
            )
        runner_up = int(np.where(np.arange(len(names)) == first, -np.inf, class_scores).argmax())
        template = tr(
            "Each class has a binary classifier, and that of “{one}” scores highest. Next is “{other}”, with {score}."
        )
        return template.format(
            one=names[first], other=names[runner_up], score=format_metric_value(float(class_scores[runner_up]))
        )

    def get_cancellation_warning(self) -> str:
        """Return a warning if the contributions are far larger than their sum, so no few explain it; else ""."""
        values = self.contribution_arrays.contributions
        cancelled_sum = min(values[values > 0].sum(), -values[values < 0].sum())
        if cancelled_sum < 100 * max(abs(self.total), abs(self.total - self.bias), 1 if self._class_names else 0):
            return ""
        return tr(
            "The positive and negative contributions nearly cancel, so the prediction depends on all of them, not"
            " only the largest."
        )

    def build_table(self) -> Table:
        """Return a table with a row per support vector, followed by the bias."""
        vector_count = len(self.contribution_arrays.support_indices)
        has_labels = self.model.schema.target_type is not TargetType.NONE

        def build_row(index: int) -> TableRow:
            if index == vector_count:
                return tr("Bias"), *([""] if has_labels else []), None, None, self.bias
            term = self.get_contribution(index)
            label_cells = [self.format_true_label(index)] if has_labels else []
            return self.format_vector_name(index), *label_cells, term.coefficient, term.similarity, term.contribution

        label_names = [tr("True")] if has_labels else []
        column_names = tr("Support vector"), *label_names, tr("Coefficient"), tr("Kernel value"), tr("Contribution")
        return Table(tr("All contributions, the largest first"), column_names, vector_count + 1, build_row)

    def __repr__(self) -> str:
        return (
            f"<Explanation of {self.prediction!r}: {self.total:+.4g} from "
            f"{len(self.contribution_arrays.support_indices):,} support vectors>"
        )

    def __str__(self) -> str:
        breakdown = self.compute_breakdown()
        arrays = self.contribution_arrays
        rows: list[Sequence[str]] = [
            ("", tr("True"), tr("Coefficient"), tr("Kernel value"), tr("Contribution"), tr("Sum"))
        ]
        for group in breakdown.groups:
            rows.append((group.title, "", "", "", "", group.formatted_total))
            for index, contribution in zip(group.indices, group.formatted_contributions, strict=True):
                factors = format_metric_value(arrays.dual_coef[index]), format_metric_value(arrays.kernel_values[index])
                rows.append(
                    (f"  {self.format_vector_name(index)}", self.format_true_label(index), *factors, contribution, "")
                )
            if group.remainder_label:
                rows.append((f"  {group.remainder_label}", "", "", "", group.formatted_remainder, ""))
        rows += [
            (tr("Bias"), "", "", "", "", breakdown.formatted_bias),
            (self.get_total_label(), "", "", "", "", breakdown.formatted_total),
        ]
        sections = (
            f"{self.format_title()} {self.describe_decision_rule()}",
            align_columns(rows, right_align_from=2),
            self.get_cancellation_warning(),
        )
        return "\n".join(filter(None, sections))

    @property
    def _decimal_count(self) -> int:
        """The decimals needed for three significant digits of the total, or of the largest contribution if smaller."""
        largest_contribution = np.abs(self.contribution_arrays.contributions).max(initial=0)
        magnitude = min((value for value in (abs(self.total), largest_contribution) if value > 1e-9), default=1)
        return min(max(2 - math.floor(math.log10(magnitude)), 0), 9)

    def _get_group_titles(self) -> tuple[str, str]:
        first, second = self.contribution_arrays.class_pair
        if first is None:
            return tr("Positive contributions"), tr("Negative contributions")
        template = tr("Towards “{name}”")
        other = tr("Towards the rest") if second is None else template.format(name=self._class_names[second])
        return template.format(name=self._class_names[first]), other


def _round_preserving_sum(total: int, parts: FloatArray) -> list[int]:
    """Round `parts` to integers that sum to `total`, by the largest remainder method."""
    rounded = [math.floor(part) for part in parts.tolist()]
    for index in np.argsort(np.floor(parts) - parts, kind="stable")[: max(total - sum(rounded), 0)]:
        rounded[index] += 1
    return rounded


def _format_signed(units: int, decimals: int) -> str:
    """Format `units / 10**decimals` with its sign. Beyond float precision, use six significant digits."""
    format_spec = f"+,.{decimals}f" if abs(units) < 2**53 else "+.6g"
    return format(units / 10**decimals, format_spec).replace("-", "−") if units else "0"
