"""The feature importance tab: permutation importance, and a linear model's weights."""

from functools import partial

from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QLayout

from ...engine.common import tr
from ...engine.inspection import LinearWeights, PermutationImportance, compute_linear_weights, iter_importance_steps
from ...engine.reporting import build_importance_table, build_weights_table, describe_importance_method
from ...engine.reporting.plots import ImportancePlot, WeightsPlot
from ...engine.svm import PrecomputedKernel
from ...engine.training import Model
from ..state import FAST_QUEUE, SLOW_QUEUE, LatestTaskRunner, LazyPanel
from ..widgets import PlotView, SegmentedControl, ValueComboBox, create_hbox, create_label, create_vbox


class ImportanceTab(LazyPanel):
    """Shows each column's permutation importance or, for a linear kernel, each feature's weight."""

    def build_layout(self) -> QLayout:
        self._subproblem_names: list[str] = []
        self.view_selector = SegmentedControl({False: tr("Permutation"), True: tr("Weights")})
        self.subproblem_combo = ValueComboBox({})
        self.plot_view = PlotView(tr("Feature importance"))
        self.note_label = create_label(variant="quiet", word_wrap=True)
        self.subproblem_combo.setSizeAdjustPolicy(ValueComboBox.SizeAdjustPolicy.AdjustToContents)
        self._importance_runner: LatestTaskRunner[PermutationImportance] = LatestTaskRunner(
            self, SLOW_QUEUE, self._show_importance, self._show_busy_state
        )
        self._weights_runner: LatestTaskRunner[tuple[Model, LinearWeights]] = LatestTaskRunner(
            self, FAST_QUEUE, self._show_weights, self._show_busy_state
        )
        self.view_selector.value_selected.connect(self.refresh_view)
        self.subproblem_combo.value_selected.connect(self.refresh_view)
        return create_vbox(
            create_hbox(self.view_selector, self.subproblem_combo, None, spacing=8),
            (self.plot_view, 1000),
            self.note_label,
            None,
            margin=14,
        )

    def refresh_view(self) -> None:
        run = self.workspace.run
        model = run.model
        shows_weights = run.kernel.is_linear and self.view_selector.get_value()
        self.view_selector.setVisible(run.kernel.is_linear)
        self.subproblem_combo.hide()
        if shows_weights:
            self._importance_runner.cancel_task()
            self._weights_runner.submit_task(model, lambda: (model, compute_linear_weights(model)))
        elif not isinstance(run.kernel, PrecomputedKernel):
            self._weights_runner.cancel_task()
            self._importance_runner.submit_generator(model, partial(iter_importance_steps, run))

    def hideEvent(self, event: QHideEvent) -> None:
        """Cancel a pending computation, which takes seconds on every core that a search may need."""
        if self.layout() and self._importance_runner.is_pending:
            self._importance_runner.cancel_task()
            self._is_stale = True

    def _show_importance(self, importance: PermutationImportance) -> None:
        self.plot_view.show_plot(
            ImportancePlot(importance), partial(build_importance_table, importance), throttled=True
        )
        self.plot_view.show()
        self.note_label.setText(describe_importance_method(importance))

    def _show_weights(self, result: tuple[Model, LinearWeights]) -> None:
        model, weights = result
        if weights.machines != self._subproblem_names:
            self._subproblem_names = weights.machines
            self.subproblem_combo.set_items(dict(enumerate(weights.machines)))
        self.subproblem_combo.setVisible(len(weights.machines) > 1)
        self.plot_view.show_plot(
            WeightsPlot(model, weights, self.subproblem_combo.get_value()), partial(build_weights_table, model, weights)
        )
        self.plot_view.show()
        self.note_label.setText(
            tr("The decision value is the sum of the scaled features, each times its weight, plus b.")
        )

    def _show_busy_state(self) -> None:
        self.plot_view.hide()
        self.note_label.setText(tr("Permuting each column in turn…"))
