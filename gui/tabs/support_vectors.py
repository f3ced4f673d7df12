"""The support vectors tab: a subproblem's margin, primal and dual objectives, and each support vector's α and slack."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QLayout

from ...engine.common import tr
from ...engine.inspection import DualityAnalysis, analyze_duality
from ...engine.reporting import (
    build_objectives_table,
    build_support_vectors_table,
    compute_duality_metrics,
    describe_duality_gap,
    format_subproblem_names,
)
from ...engine.reporting.plots import DualityPlot
from ...engine.training import Run
from ..state import FAST_QUEUE, LatestTaskRunner, LazyPanel
from ..widgets import (
    MetricTile,
    PlotView,
    TableView,
    ValueComboBox,
    create_container,
    create_hbox,
    create_label,
    create_vbox,
)

_OBJECTIVE_ROW_COUNT = 5


class SupportVectorsTab(LazyPanel):
    """Shows the duality analysis of one subproblem of the current model."""

    row_selected = Signal(int)

    def build_layout(self) -> QLayout:
        self._subproblem_names: list[str] = []
        self.subproblem_combo = ValueComboBox(
            {}, tr("With more than two classes, the model consists of several binary classifiers.")
        )
        self.subproblem_combo.setSizeAdjustPolicy(ValueComboBox.SizeAdjustPolicy.AdjustToContents)
        self.tiles = [MetricTile() for _ in range(3)]
        self.plot_view = PlotView(tr("Duality"))
        self.vector_table = TableView()
        self.plot_view.setMinimumSize(10 * self.fontMetrics().height(), 7 * self.fontMetrics().height())
        self.objective_labels = [
            (create_label(variant="quiet"), create_label(variant="heading")) for _ in range(_OBJECTIVE_ROW_COUNT)
        ]
        grid = QGridLayout()
        grid.setSpacing(2)
        for row, (name_label, value_label) in enumerate(self.objective_labels):
            grid.addWidget(name_label, row, 0)
            grid.addWidget(value_label, row, 1, Qt.AlignmentFlag.AlignRight)
        self.duality_gap_label = create_label(variant="quiet", word_wrap=True)
        self._busy_label = create_label(tr("Scoring…"), "quiet")
        self._subproblem_row = create_container(
            create_hbox(create_label(tr("Binary classifier")), self.subproblem_combo, None)
        )
        duality_layout = create_hbox(
            (create_vbox(None, grid, self.duality_gap_label, None), 1), (self.plot_view, 1), spacing=16
        )
        tiles = create_hbox(*((tile, 1) for tile in self.tiles), spacing=10)
        self._content = create_container(create_vbox(tiles, (duality_layout, 1), (self.vector_table, 2), spacing=8))
        self._analysis_runner: LatestTaskRunner[tuple[Run, DualityAnalysis]] = LatestTaskRunner(
            self, FAST_QUEUE, self._show_analysis, partial(self._set_busy, True)
        )
        self._content.hide()
        self._busy_label.hide()
        self.subproblem_combo.value_selected.connect(self.refresh_view)
        self.vector_table.current_row_changed.connect(self._handle_row_activated)
        self.vector_table.view.clicked.connect(lambda index: self._handle_row_activated(index.row()))
        return create_vbox(self._subproblem_row, self._busy_label, (self._content, 1000), None, margin=14, spacing=8)

    def refresh_view(self) -> None:
        run = self.workspace.run
        if (subproblem_names := format_subproblem_names(run)) != self._subproblem_names:
            self._subproblem_names = subproblem_names
            self.subproblem_combo.set_items(dict(enumerate(subproblem_names)))
        self._subproblem_row.setVisible(len(subproblem_names) > 1)
        subproblem_index = self.subproblem_combo.get_value()
        self._analysis_runner.submit_task(
            (run.model.predictor, subproblem_index), lambda: (run, analyze_duality(run, subproblem_index))
        )

    def _show_analysis(self, result: tuple[Run, DualityAnalysis]) -> None:
        run, analysis = result
        self._run = run
        self._analysis = analysis
        for tile, metric in zip(self.tiles, compute_duality_metrics(run, analysis), strict=True):
            tile.show_metric(*metric)
        objectives = iter(build_objectives_table(run, analysis))
        for labels in self.objective_labels:
            for label, text in zip(labels, next(objectives, ("", "")), strict=True):
                label.setText(str(text))
        self.duality_gap_label.setText(describe_duality_gap(run, analysis))
        self.plot_view.show_plot(DualityPlot(analysis), partial(build_objectives_table, run, analysis), throttled=True)
        self.vector_table.show_table(build_support_vectors_table(run, analysis))
        self._set_busy(False)

    def _set_busy(self, is_busy: bool) -> None:
        self._content.setVisible(not is_busy)
        self._busy_label.setVisible(is_busy)

    def _handle_row_activated(self, table_row: int) -> None:
        if self._run.dataset is self.workspace.run.dataset:
            self.row_selected.emit(int(self._analysis.support_indices[table_row]))
