"""The summary tab: the key metrics, diagnostic hints, and tables of all metrics and model properties."""

from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QApplication, QBoxLayout, QLayout

from ...engine.common import Message, render_message, tr
from ...engine.reporting import (
    build_class_metrics_table,
    build_model_table,
    build_reproduction_command,
    build_scores_table,
    build_weak_model_hint,
    collect_run_hints,
    compute_key_metrics,
    describe_evaluation_rows,
    format_metric_value,
)
from ...engine.svm import ClassificationEvaluation
from ..state import FAST_QUEUE, LatestTaskRunner, LazyPanel
from ..widgets import (
    HintBar,
    MetricTile,
    TableView,
    create_container,
    create_hbox,
    create_label,
    create_scroll_area,
    create_tool_button,
    create_vbox,
    dialogs,
    format_option_as_control,
    get_term_definitions,
)

#: The total width in pixels of the margins, the scroll bar and the spacing between the two tables.
_HORIZONTAL_MARGINS = 56


class SummaryTab(LazyPanel):
    """Summarizes the current run's evaluation."""

    #: Emitted with the options to retrain with.
    suggestion_accepted = Signal(object)

    def build_layout(self) -> QLayout:
        self.heading_label = create_label(variant="heading")
        self.trial_threshold_label = create_label(variant="hint")
        self.tiles = [MetricTile() for _ in range(3)]
        self.hint_bar = HintBar()
        self.scores_view = TableView(has_header=False, fits_contents=True)
        self.model_view = TableView(has_header=False, fits_contents=True)
        self.class_table = TableView(fits_contents=True)
        for table in (self.scores_view, self.model_view):
            table.tooltips.update(get_term_definitions())
        self.hints_label = create_label(variant="hint", word_wrap=True)
        self._notes_label = create_label(variant="quiet", word_wrap=True)
        self.copy_button = create_tool_button(
            tr("Copy command"), self._copy_command, tr("The command line that repeats this run.")
        )
        self._hints_runner: LatestTaskRunner[tuple[Message | None, list[Message]]] = LatestTaskRunner(
            self, FAST_QUEUE, self._show_hints, lambda: self._show_hints((None, []))
        )
        self.hint_bar.suggestion_accepted.connect(self.suggestion_accepted)
        self.hints_label.hide()
        header = create_vbox(
            create_hbox(self.heading_label, self.trial_threshold_label, None, self.copy_button),
            create_hbox(*((tile, 1) for tile in self.tiles), spacing=10),
        )
        self._tables_layout = tables = create_hbox(
            create_vbox(self.scores_view, None), create_vbox(self.model_view, None), spacing=14
        )
        content_layout = create_vbox(
            header,
            self.hint_bar,
            self.hints_label,
            tables,
            self.class_table,
            self._notes_label,
            (create_vbox(None), 1),
            margin=14,
            spacing=10,
        )
        return create_vbox(create_scroll_area(create_container(content_layout)))

    def refresh_view(self) -> None:
        run = self.workspace.run
        evaluation = self.evaluation
        self.heading_label.setText(describe_evaluation_rows(run, evaluation))
        trial_text = tr("at the trial threshold {value}").format(value=format_metric_value(evaluation.threshold))
        self.trial_threshold_label.setText(trial_text if self.workspace.has_trial_threshold else "")
        for tile, metric in zip(self.tiles, compute_key_metrics(run, evaluation), strict=True):
            tile.show_metric(*metric)
        self.scores_view.show_table(replace(build_scores_table(run, self.workspace.evaluation), title=tr("Scores")))
        self.model_view.show_table(build_model_table(run, compact=True))
        self._arrange_tables()
        self.class_table.setVisible(isinstance(evaluation, ClassificationEvaluation))
        if isinstance(evaluation, ClassificationEvaluation):
            self.class_table.show_table(build_class_metrics_table(evaluation))
        self._notes_label.setText("\n".join(render_message(note, format_option_as_control) for note in run.notes))
        self.copy_button.setVisible(bool(build_reproduction_command(run)))
        self._hints_runner.submit_task(run, lambda: (build_weak_model_hint(run), collect_run_hints(run)))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange_tables()

    def _arrange_tables(self) -> None:
        """Place the two tables side by side if they fit, or else one above the other."""
        if self.layout():
            is_narrow = self.width() < self.scores_view.full_width + self.model_view.full_width + _HORIZONTAL_MARGINS
            for index, table in enumerate((self.scores_view, self.model_view)):
                self._tables_layout.setStretch(index, 0 if is_narrow else table.full_width)
            self._tables_layout.setDirection(
                QBoxLayout.Direction.TopToBottom if is_narrow else QBoxLayout.Direction.LeftToRight
            )

    def _show_hints(self, result: tuple[Message | None, list[Message]]) -> None:
        weak_model_hint, hints = result
        self.hint_bar.show_hint(weak_model_hint)
        self.hints_label.setText(
            "\n".join(render_message(hint, format_option_as_control) for hint in hints if hint != weak_model_hint)
        )
        self.hints_label.setVisible(bool(self.hints_label.text()))

    def _copy_command(self) -> None:
        QApplication.clipboard().setText(build_reproduction_command(self.workspace.run) or "")
        dialogs.show_toast(self, tr("The command is on the clipboard."))
