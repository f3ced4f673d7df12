"""The right side of the window: the tabs that apply to the run, and the bar for evaluation rows and threshold."""

import math
from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QLayout, QMenu, QSizePolicy, QSlider, QTabWidget, QWidget

from ...engine.common import tr, truncate_name
from ...engine.reporting import format_metric_value
from ...engine.svm import THRESHOLD_RULES, ClassificationEvaluation, PrecomputedKernel
from ...engine.training import Run, get_all_options
from ..state import LazyPanel, SearchController, Workspace
from ..tabs.errors import ErrorsTab
from ..tabs.explanation.tab import ExplanationTab
from ..tabs.history import HistoryTab
from ..tabs.importance import ImportanceTab
from ..tabs.report_dialog import ReportDialog
from ..tabs.roc import RocTab
from ..tabs.summary import SummaryTab
from ..tabs.support_vectors import SupportVectorsTab
from ..tabs.training.tab import TrainingTab
from ..widgets import (
    ElidedLabel,
    NumberSpinBox,
    SegmentedControl,
    ValueComboBox,
    create_container,
    create_hbox,
    create_label,
    create_menu_button,
    create_tool_button,
    create_vbox,
    get_term_definitions,
)

#: Slider steps per unit of asinh(threshold), a scale that is linear near 0 and logarithmic far from it.
_SLIDER_STEPS_PER_UNIT = 200
_THRESHOLD_DECIMALS = 4


class ThresholdBar(LazyPanel):
    """Selects the evaluation rows, the positive class and the decision threshold."""

    def build_layout(self) -> QLayout:
        workspace = self.workspace
        tooltip = tr("The rows on which the tabs evaluate the model.")
        self.split_selector = SegmentedControl(
            {False: tr("Test rows"), True: tr("Cross-validation")}, tooltip, compact=True
        )
        self.positive_class_combo = ValueComboBox({}, tr(get_all_options()["positive"].help), shrinkable=True)
        self.positive_class_combo.setMinimumContentsLength(12)
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setAccessibleName(tr("Threshold"))
        self.slider.setPageStep(_SLIDER_STEPS_PER_UNIT // 5)
        self.spin_box = NumberSpinBox(-1e9, 1e9, _THRESHOLD_DECIMALS, has_arrows=False)
        self.spin_box.setSingleStep(0.05)
        self.spin_box.setFixedWidth(self.fontMetrics().horizontalAdvance("-00.0000") + 20)
        self.spin_box.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.snap_buttons = {
            "eer": create_tool_button("EER", partial(self._snap_threshold, "eer"), get_term_definitions()["EER"]),
            "zero-fp": create_tool_button(
                tr("Zero FP"),
                partial(self._snap_threshold, "zero-fp"),
                tr("The lowest threshold with no false positive."),
            ),
            "reset": create_tool_button(
                tr("Reset"), workspace.reset_threshold, tr("Back to the model's own threshold.")
            ),
        }
        menu = QMenu(self)
        self.commit_value_action = menu.addAction(
            "", lambda: workspace.commit_threshold(workspace.evaluation.threshold)
        )
        menu.addSeparator()
        self.rule_actions = {
            rule: menu.addAction(tr(label), partial(workspace.commit_threshold, rule))
            for rule, label in THRESHOLD_RULES.items()
        }
        tooltip = tr(
            "Store a threshold with the model. Choosing it on the test rows makes the test metrics optimistically "
            "biased."
        )
        self.commit_button = create_menu_button(tr("Keep"), menu, tooltip)
        self.summary_label = ElidedLabel("quiet")
        heading = create_label(tr("Threshold"), tooltip=get_term_definitions()[tr("Threshold")])
        self._threshold_row = create_container(
            create_hbox(
                heading, (self.slider, 1), self.spin_box, *self.snap_buttons.values(), self.commit_button, spacing=4
            )
        )

        self.split_selector.value_selected.connect(self._update_evaluation)
        self.positive_class_combo.value_selected.connect(self._update_evaluation)
        self.slider.valueChanged.connect(
            lambda step: workspace.set_trial_threshold(
                round(math.sinh(step / _SLIDER_STEPS_PER_UNIT), _THRESHOLD_DECIMALS)
            )
        )
        self.spin_box.valueChanged.connect(workspace.set_trial_threshold)
        layout = create_vbox(
            self._threshold_row,
            create_hbox(self.split_selector, self.positive_class_combo, (self.summary_label, 1), spacing=8),
        )
        layout.setContentsMargins(14, 4, 14, 10)
        return layout

    def refresh_view(self) -> None:
        evaluation = self.evaluation
        has_trial_threshold = self.workspace.has_trial_threshold
        self._threshold_row.setVisible(evaluation.has_threshold)
        self.positive_class_combo.setVisible(evaluation.has_threshold)
        self.split_selector.set_value(self.workspace.uses_cross_validation)
        self.split_selector.segments[False].setText(
            tr("Test rows") if self.workspace.run.has_held_out_set else tr("All rows")
        )
        self.split_selector.setVisible(self.workspace.run.has_test_set)
        self.summary_label.setText(evaluation.format_summary())
        if not evaluation.has_threshold:
            return
        text = tr("Positive: {name}")
        self.positive_class_combo.set_items(
            {index: text.format(name=truncate_name(name)) for index, name in enumerate(evaluation.classes)}
        )
        self.positive_class_combo.set_value(evaluation.positive_class)
        min_step, max_step = (
            math.asinh(value) * _SLIDER_STEPS_PER_UNIT for value in (evaluation.y_score.min(), evaluation.y_score.max())
        )
        with QSignalBlocker(self.slider), QSignalBlocker(self.spin_box):
            self.slider.setRange(min(0, math.floor(min_step) - 1), max(0, math.ceil(max_step) + 1))
            self.slider.setValue(round(math.asinh(evaluation.threshold) * _SLIDER_STEPS_PER_UNIT))
            self.spin_box.setValue(evaluation.threshold)
        for rule, button in self.snap_buttons.items():
            button.setEnabled(has_trial_threshold if rule == "reset" else evaluation.roc_curve is not None)
        self.commit_value_action.setText(
            tr("This value, {value}").format(value=format_metric_value(evaluation.threshold, 6))
        )

    def _update_evaluation(self) -> None:
        evaluation = self.workspace.evaluation
        self.workspace.set_evaluation(
            self.split_selector.get_value(),
            self.positive_class_combo.get_value() if evaluation.has_threshold else evaluation.positive_class,
        )

    def _snap_threshold(self, rule: str) -> None:
        roc = self.workspace.evaluation.roc_curve
        self.workspace.set_trial_threshold(roc.select_threshold(rule) if roc else 0.0)


class ResultTabs(QWidget):
    """The tab widget, with the threshold bar below it."""

    #: Emitted with the dataset index of a row that the user selected in any tab.
    row_selected = Signal(int)

    def __init__(self, workspace: Workspace, search_controller: SearchController) -> None:
        super().__init__()
        self._workspace = workspace
        self._search_controller = search_controller
        self.training_tab = TrainingTab(workspace, search_controller)
        self.summary_tab = SummaryTab(workspace)
        self.errors_tab = ErrorsTab(workspace)
        self.roc_tab = RocTab(workspace)
        self.importance_tab = ImportanceTab(workspace)
        self.support_vectors_tab = SupportVectorsTab(workspace)
        self.history_tab = HistoryTab(workspace)
        self.threshold_bar = ThresholdBar(workspace)
        self.explanation_tab = ExplanationTab(workspace)
        self.tabs = QTabWidget()
        for tab, title in (
            (self.training_tab, tr("Train")),
            (self.summary_tab, tr("Summary")),
            (self.errors_tab, self.errors_tab.select_panel()),
            (self.explanation_tab, tr("Why?")),
            (self.roc_tab, "ROC"),
            (self.importance_tab, tr("Feature importance")),
            (self.support_vectors_tab, tr("Support vectors")),
            (self.history_tab, tr("History")),
        ):
            self.tabs.addTab(tab, title)
        self.setLayout(create_vbox((self.tabs, 1), self.threshold_bar, spacing=0))

        self.tabs.currentChanged.connect(self._handle_tab_changed)
        self.errors_tab.row_selected.connect(self.row_selected)
        self.explanation_tab.row_selected.connect(self.row_selected)
        self.support_vectors_tab.row_selected.connect(self.row_selected)
        self.summary_tab.suggestion_accepted.connect(self._apply_suggestion)
        self.history_tab.report_requested.connect(self._show_report_dialog)
        search_controller.state_changed.connect(self._handle_search_changed)
        self._handle_search_changed()

    def set_optional_tab_visible(self, tab: QWidget, is_visible: bool) -> None:
        """Show or hide an optional tab. While it is visible, the tab margins shrink so that all tabs fit."""
        index = self.tabs.indexOf(tab)
        if is_visible != self.tabs.isTabVisible(index):
            self.tabs.setTabVisible(index, is_visible)
            self.tabs.tabBar().setStyleSheet("QTabBar::tab { margin: 0 2px; }" if is_visible else "")

    def show_applicable_tabs(self) -> None:
        """Show the tabs that apply to the current run, and leave the current tab if it does not."""
        run = self._workspace.run
        has_run = self._workspace.has_run
        tabs = self.tabs
        tabs.setTabText(tabs.indexOf(self.errors_tab), self.errors_tab.select_panel())
        visibility: dict[QWidget, bool] = dict.fromkeys(
            (self.summary_tab, self.errors_tab, self.explanation_tab, self.support_vectors_tab), has_run
        )
        visibility[self.roc_tab] = has_run and isinstance(run.test_evaluation, ClassificationEvaluation)
        visibility[self.importance_tab] = has_run and not isinstance(run.kernel, PrecomputedKernel)
        if not visibility.get(tabs.currentWidget(), True):
            tabs.setCurrentWidget(self.summary_tab if has_run else self.training_tab)
        for tab, is_visible in visibility.items():
            index = tabs.indexOf(tab)
            if is_visible != tabs.isTabVisible(index):
                tabs.setTabVisible(index, is_visible)
        self._handle_tab_changed()

    def _handle_search_changed(self) -> None:
        job = self._search_controller.current_job
        progress_text = (
            f" {job.progress.fraction:.0%}" if self._search_controller.is_running and job and job.progress else ""
        )
        self.tabs.setTabText(0, tr("Train") + progress_text)

    def _handle_tab_changed(self) -> None:
        shows_evaluation = self.tabs.currentWidget() in (self.summary_tab, self.errors_tab, self.roc_tab)
        run = self._workspace.run
        self.threshold_bar.setVisible(shows_evaluation and (run.has_test_set or run.test_evaluation.has_threshold))

    def _apply_suggestion(self, options: dict[str, Any]) -> None:
        self.training_tab.apply_suggestion(options)
        if "threshold" not in options:
            self.tabs.setCurrentWidget(self.training_tab)

    def _show_report_dialog(self, runs: list[Run]) -> None:
        ReportDialog(self, runs).open()
