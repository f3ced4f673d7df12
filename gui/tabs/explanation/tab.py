"""The tab that explains the prediction for the selected sample."""

from collections.abc import Callable
from functools import partial

import chess
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLayout, QStackedWidget

from ....engine.common import DataError, tr, truncate_name
from ....engine.reporting import ContributionBreakdown, Explanation, get_class_display_names
from ...state import FAST_QUEUE, LatestTaskRunner, LazyPanel, Page, Workspace
from ...widgets import (
    ElidedLabel,
    SegmentedControl,
    TableView,
    ValueComboBox,
    create_button,
    create_container,
    create_hbox,
    create_label,
    create_vbox,
)
from .views import ContributionListView, WaterfallView

_SORT_BY_CONTRIBUTION, _SORT_BY_KERNEL_VALUE, _SHOW_ALL = range(3)


class ExplanationTab(LazyPanel):
    """Shows each support vector's contribution to the decision value of the workspace's selected sample."""

    #: Emitted with the dataset index of a clicked support vector.
    row_selected = Signal(int)
    #: Emitted instead for a chess model, with the support vector's Position as displayed.
    position_selected = Signal(object)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        #: Returns the color of the stronger side on the main board, and whether that board is flipped.
        self.get_orientation: Callable[[], tuple[chess.Color, bool]] = lambda: (chess.WHITE, False)
        self.explanation: Explanation | None = None
        #: The SVM's move that leads to the sample, for the displayed and for the pending explanation.
        self._move_san = self._pending_move_san = ""
        workspace.sample_changed.connect(self._handle_view_changed)

    def build_layout(self) -> QLayout:
        self._other_class_items: dict[int | None, str] = {}
        self.title_label = ElidedLabel("title")
        self.rule_label = create_label(variant="quiet", word_wrap=True)
        self.other_class_combo = ValueComboBox(
            {}, tr("There is a binary classifier for each pair of classes. The closest pair gives the score.")
        )
        self.other_class_combo.setSizeAdjustPolicy(ValueComboBox.SizeAdjustPolicy.AdjustToContents)
        self.order_selector = SegmentedControl(
            {_SORT_BY_CONTRIBUTION: tr("Strongest"), _SORT_BY_KERNEL_VALUE: tr("Most similar"), _SHOW_ALL: tr("All")},
            tr("A support vector's contribution αyK is its coefficient αy times its kernel value K with the sample."),
            compact=True,
        )
        self.contribution_list = ContributionListView()
        self.table = TableView()
        self.waterfall_view = WaterfallView()
        self.warning_label = create_label(variant="quiet", word_wrap=True)
        self.hint_label = create_label(word_wrap=True)
        self.worst_sample_button = create_button(tr("Select the worst-fitted sample"), self._select_worst_sample)
        self._stack = QStackedWidget()
        self.empty_state = create_container(self._build_empty_state())
        heading = create_vbox(
            create_hbox((self.title_label, 1), self.order_selector),
            create_hbox((self.rule_label, 1), self.other_class_combo),
            spacing=4,
        )
        self._content = create_container(
            create_vbox(
                heading,
                (self.contribution_list, 1),
                (self.table, 1),
                self.waterfall_view,
                self.warning_label,
                spacing=8,
            )
        )
        self.table.hide()
        self._stack.addWidget(self.empty_state)
        self._stack.addWidget(self._content)
        self._explanation_runner: LatestTaskRunner[Explanation | str] = LatestTaskRunner(
            self, FAST_QUEUE, self._handle_result, partial(self._show_empty_state, tr("Scoring…"))
        )

        self.order_selector.value_selected.connect(self._handle_order_selected)
        self.other_class_combo.value_selected.connect(self.refresh_view)
        self.contribution_list.contribution_clicked.connect(self._select_support_vector)
        self.contribution_list.breakdown_changed.connect(self._update_waterfall)
        self.table.view.clicked.connect(lambda index: self._select_support_vector(index.row()))
        self.table.view.activated.connect(lambda index: self._select_support_vector(index.row()))
        return create_vbox(self._stack, margin=14)

    def refresh_view(self) -> None:
        workspace = self.workspace
        if (sample := workspace.sample) is None:
            self._explanation_runner.cancel_task()
            self._show_empty_state(self._get_selection_hint(), show_button=True)
            return
        run = workspace.run
        model = workspace.model
        strong_color = self.get_orientation()[0]
        is_one_vs_one = len(model.classes) > 2 and model.task.strategy.is_pairwise
        other_class_items: dict[int | None, str] = {None: tr("Closest pair")}
        if is_one_vs_one:
            for class_index, name in enumerate(get_class_display_names(model.schema)):
                other_class_items[class_index] = tr("Against “{name}”").format(name=truncate_name(name, 16))
        if other_class_items != self._other_class_items:
            self._other_class_items = other_class_items
            self.other_class_combo.set_items(other_class_items)
        self.other_class_combo.setVisible(is_one_vs_one)
        self._pending_move_san = workspace.sample_move
        explain = partial(Explanation, run, model, sample, strong_color, self.other_class_combo.get_value())
        self._explanation_runner.submit_task(object(), partial(_try_explain, explain))

    def handle_board_flipped(self) -> None:
        """Redraw the small boards in the main board's new orientation."""
        self._handle_view_changed()

    def _build_empty_state(self) -> QLayout:
        introduction = tr(
            "An SVM predicts by comparing a sample with its support vectors. Each one contributes its coefficient "
            "times its kernel value, and the contributions and the bias add up to the decision value."
        )
        labels = (
            create_label(tr("Why does it say that?"), "title"),
            create_label(introduction, "quiet", word_wrap=True),
            self.hint_label,
        )
        for label in labels:
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        return create_vbox(
            None, *labels, create_hbox(None, self.worst_sample_button, None), None, margin=30, spacing=12
        )

    def _get_selection_hint(self) -> str:
        if self.workspace.page == Page.PLAYGROUND:
            return tr("Point anywhere in the plane, or click a point.")
        if self.workspace.page == Page.DATA:
            return tr("Choose a row or a point, or type a row under “Predict new rows”.")
        if (endgame := self.workspace.endgame) and not endgame.has_both_turns:
            return tr("The model predicts only a legal position of its ending in which the lone king is to move.")
        return tr("The model predicts only a legal position of its ending.")

    def _show_empty_state(self, hint: str, show_button: bool = False) -> None:
        self.explanation = None
        self.hint_label.setText(hint)
        self.worst_sample_button.setVisible(show_button)
        self._stack.setCurrentWidget(self.empty_state)

    def _handle_result(self, result: Explanation | str) -> None:
        if isinstance(result, str):
            self._show_empty_state(result)
        else:
            self._move_san = self._pending_move_san
            self._show_explanation(result)

    def _show_explanation(self, explanation: Explanation) -> None:
        self.explanation = explanation
        order = self.order_selector.get_value()
        title_template = tr("After the SVM's {move}: {question}") if self._move_san else "{question}"
        self.title_label.setText(title_template.format(move=self._move_san, question=explanation.format_title()))
        self.rule_label.setText(explanation.describe_decision_rule())
        self.warning_label.setText(explanation.get_cancellation_warning())
        self.warning_label.setVisible(bool(self.warning_label.text()))
        self.contribution_list.setVisible(order != _SHOW_ALL)
        self.table.setVisible(order == _SHOW_ALL)
        if order == _SHOW_ALL:
            self.table.show_table(explanation.build_table())
            self._update_waterfall(explanation.compute_breakdown(0))
        else:
            self.contribution_list.show_explanation(
                explanation, order == _SORT_BY_KERNEL_VALUE, self.get_orientation()[1]
            )
        self._stack.setCurrentWidget(self._content)

    def _handle_order_selected(self) -> None:
        if self.explanation:
            self._show_explanation(self.explanation)

    def _update_waterfall(self, breakdown: ContributionBreakdown) -> None:
        if self.explanation:
            self.waterfall_view.show_breakdown(self.explanation, breakdown)

    def _select_support_vector(self, index: int) -> None:
        explanation = self.explanation
        if (
            explanation
            and explanation.run.dataset is self.workspace.run.dataset
            and index < len(explanation.contribution_arrays.support_indices)
        ):
            if position := explanation.get_position(index):
                self.position_selected.emit(position)
            else:
                self.row_selected.emit(int(explanation.contribution_arrays.support_indices[index]))

    def _select_worst_sample(self) -> None:
        evaluation = self.workspace.evaluation
        self.row_selected.emit(int(evaluation.sample_indices[evaluation.margins.argmin()]))


def _try_explain(explain: Callable[[], Explanation]) -> Explanation | str:
    """Return the result of `explain`, or the message of the DataError that it raises."""
    try:
        return explain()
    except DataError as error:
        return str(error)
