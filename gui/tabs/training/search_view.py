"""The view of a search: its interactive heatmap, its active learning curve, its result and the suggested actions."""

from collections.abc import Iterable
from functools import partial

from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QCheckBox, QProgressBar, QToolTip, QWidget

from ....engine.common import Message, tr
from ....engine.datasets import Dataset
from ....engine.endgames import ENDGAMES
from ....engine.inspection import compute_training_score
from ....engine.model_selection import CandidateScorer, SearchResults
from ....engine.reporting import (
    build_candidates_table,
    build_grid_edge_hint,
    build_kernels_table,
    build_sampling_rounds_table,
    build_weak_model_hint,
    describe_sampling_outcome,
    format_candidate_details,
    format_candidate_summary,
    format_headline,
    format_parameter_value,
    format_parameters,
    get_error_count_label,
)
from ....engine.reporting.plots import HeatmapPlot, SamplingHistoryPlot, get_third_hyperparameter
from ....engine.svm import OutlierEvaluation, ParameterSet
from ....engine.training import ERROR_DRIVEN_SAMPLING, RANDOM_SAMPLING, Phase, Run, SamplingRound, Settings
from ...state import FAST_QUEUE, LatestTaskRunner, SearchController
from ...widgets import (
    ElidedLabel,
    HintBar,
    PlotView,
    SegmentedControl,
    TableView,
    ValueComboBox,
    create_button,
    create_hbox,
    create_label,
    create_tool_button,
    create_vbox,
    format_tooltip,
)
from .curves_panel import ScoreCurvePanel


class HeatmapView(PlotView):
    """The heatmap of a search, with a tooltip for each candidate."""

    #: Emitted with the candidate's ParameterSet and its kernel's name.
    candidate_clicked = Signal(object, str)

    def __init__(self) -> None:
        super().__init__(tr("Heatmap"))
        self.setMouseTracking(True)
        self._is_live = False

    def show_heatmap(self, plot: HeatmapPlot, is_live: bool, is_completing: bool = False) -> None:
        """Show `plot`. Rendering is throttled if `is_live` or `is_completing`, and clicks are ignored if `is_live`."""
        self._is_live = is_live
        if plot != self.plot:
            if isinstance(self.plot, HeatmapPlot) and not _is_same_search(self.plot.results, plot.results):
                self.clear()
            self.show_plot(plot, partial(build_candidates_table, plot.results), throttled=is_live or is_completing)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        text = ""
        is_clickable = False
        if candidate := self._find_candidate_at(event.position()):
            results, parameters = candidate
            text = format_candidate_details(results, parameters)
            is_clickable = parameters in results.candidates and not self._is_live
            if is_clickable:
                text += "\n" + tr("Click to fit this cell and see its results.")
        self.setCursor(Qt.CursorShape.PointingHandCursor if is_clickable else Qt.CursorShape.ArrowCursor)
        QToolTip.showText(event.globalPosition().toPoint(), format_tooltip(text).replace("<qt>", "<qt><nobr>"), self)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._is_live or event.button() != Qt.MouseButton.LeftButton:
            return
        if candidate := self._find_candidate_at(event.position()):
            results, parameters = candidate
            if parameters in results.candidates:
                self.candidate_clicked.emit(parameters, results.kernel_name)

    def _find_candidate_at(self, position: QPointF) -> tuple[SearchResults, ParameterSet] | None:
        location = self.locate_point(position)
        plot = self.displayed_plot
        if not location or not isinstance(plot, HeatmapPlot):
            return None
        axes_index, x, y = location
        if axes_index >= len(plot.panels):
            return None
        panel = plot.panels[axes_index]
        return (panel.results, panel.find_nearest_candidate(x, y)) if panel.hyperparameters else None


def _is_same_search(previous: SearchResults, current: SearchResults) -> bool:
    """Return whether `current` has the grids and cells of `previous`, with equal errors in the folds that both have."""
    current_searches = current.split_by_kernel()
    for kernel_name, old_results in previous.split_by_kernel().items():
        # A grid that is shown before its search has started has no kernel name.
        new_results = current_searches.get(kernel_name) if kernel_name else current
        if new_results is None or new_results.grids[: len(old_results.grids)] != old_results.grids:
            return False
        candidates = {
            parameters for grid in old_results.grids for parameters in grid.list_candidates()
        } - new_results.failures.keys()
        for parameters in candidates & old_results.candidates.keys():
            if parameters not in new_results.candidates:
                return False
            error_pairs = zip(
                old_results.candidates[parameters].fold_errors,
                new_results.candidates[parameters].fold_errors,
                strict=False,
            )
            if any(old_error != new_error for old_error, new_error in error_pairs):
                return False
    return True


class SamplingHistoryView(PlotView):
    """The error count after each round of active learning."""

    def __init__(self) -> None:
        super().__init__(tr("Active learning"))

    def show_job(
        self, settings: Settings, rounds: tuple[SamplingRound, ...], dataset: Dataset | None, is_live: bool
    ) -> None:
        """Show the finished `rounds` of a job. Rendering is throttled if `is_live`."""
        is_chess = bool(dataset.encoder.endgame) if dataset else settings.data.lower() in ENDGAMES
        y_label = get_error_count_label(settings.sampling == ERROR_DRIVEN_SAMPLING and settings.test is None, is_chess)
        self._show_if_changed(SamplingHistoryPlot(rounds, y_label), is_live)

    def show_run(self, run: Run) -> None:
        """Show the rounds of a finished run."""
        self._show_if_changed(SamplingHistoryPlot.from_run(run), False)

    def _show_if_changed(self, plot: SamplingHistoryPlot, is_live: bool) -> None:
        if plot != self.plot:
            if isinstance(self.plot, SamplingHistoryPlot) and plot.rounds[: len(self.plot.rounds)] != self.plot.rounds:
                self.clear()
            self.show_plot(plot, partial(build_sampling_rounds_table, plot.rounds), throttled=is_live)


class SearchView(QWidget):
    """Shows an empty grid, a running or stopped job, or a finished run, with the actions that apply to it."""

    #: Emitted when the user switches between the active learning curve and the heatmap.
    phase_selected = Signal()

    def __init__(self, controller: SearchController) -> None:
        super().__init__()
        self._search_controller = controller
        self._results = SearchResults((), {}, CandidateScorer(()), None)
        self._run: Run | None = None
        self._slice_coordinates: tuple[float, ...] = ()
        self._phase_key: object = None
        self._shows_sampling = False
        self._shows_best_so_far = False
        self.heatmap_view = HeatmapView()
        self.curve_panel = ScoreCurvePanel()
        self.kernel_table = TableView()
        self.sampling_view = SamplingHistoryView()
        self.phase_selector = SegmentedControl(
            {self.sampling_view: tr("Active learning"), self.heatmap_view: tr("Grid search")}, compact=True
        )
        self.status_label = create_label(variant="heading", word_wrap=True)
        self.detail_label = create_label(variant="quiet", word_wrap=True)
        self.hint_bar = HintBar()
        self.heatmap_view.setMinimumHeight(9 * self.fontMetrics().height())
        self.scores_check_box = QCheckBox(tr("Values"))
        self.slice_combo = ValueComboBox({})
        self.slice_combo.setSizeAdjustPolicy(ValueComboBox.SizeAdjustPolicy.AdjustToContents)
        self.grid_selector = SegmentedControl({False: tr("Coarse"), True: tr("Fine")}, compact=True)
        self.bottom_view_selector = SegmentedControl(
            {self.kernel_table: tr("Kernels"), self.curve_panel: tr("Curves")}, compact=True
        )
        self.progress_bar = QProgressBar(maximum=1000, textVisible=False)
        self.stop_button = create_button(tr("Stop"), controller.stop_search, tr("The finished cells are kept."))
        self.resume_button = create_button(tr("Resume"), controller.resume_search, tr("Resume the stopped search."))
        self.use_best_button = create_button(tr("Use the best so far"), self._fit_best_candidate)
        self.discard_button = create_button(
            tr("Discard"), controller.discard_stopped_search, tr("Discard the stopped search and its cells.")
        )
        self.subsample_button = create_button(
            "", controller.restart_on_subsample, tr("The best cell is then fitted to all the training rows.")
        )
        self.complete_button = create_tool_button(
            tr("Complete all cells"),
            controller.complete_pruned_candidates,
            tr("Run the remaining folds of the pruned cells."),
        )
        self.stop_completion_button = create_tool_button(
            tr("Stop"), controller.stop_search, tr("The finished cells are kept.")
        )
        #: Names the heatmap's run while the form holds different settings.
        self.caption_label = ElidedLabel("hint")
        self._training_score_runner: LatestTaskRunner[str] = LatestTaskRunner(
            self, FAST_QUEUE, self.detail_label.setText, partial(self.detail_label.setText, _get_click_hint())
        )

        selector_row = create_hbox(
            self.phase_selector, self.slice_combo, self.grid_selector, None, self.bottom_view_selector, spacing=10
        )
        action_row = create_hbox(
            (self.progress_bar, 1),
            self.subsample_button,
            self.stop_button,
            self.resume_button,
            self.use_best_button,
            self.discard_button,
            spacing=8,
        )
        detail_row = create_hbox((self.detail_label, 1), self.complete_button, self.stop_completion_button)
        text_layout = create_vbox(create_hbox((self.status_label, 1), self.scores_check_box), detail_row, spacing=0)
        self.setLayout(
            create_vbox(
                self.caption_label,
                (self.heatmap_view, 8),
                (self.sampling_view, 8),
                selector_row,
                text_layout,
                self.hint_bar,
                action_row,
                (self.kernel_table, 9),
                (self.curve_panel, 5),
            )
        )

        # Hide the other children until they have content, so that they do not widen the window.
        for widget in self.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly):
            widget.setVisible(widget in (self.heatmap_view, self.status_label, self.detail_label))

        self.heatmap_view.candidate_clicked.connect(controller.fit_candidate)
        self.heatmap_view.image_changed.connect(self._show_best_so_far)
        for signal in (
            self.scores_check_box.toggled,
            self.grid_selector.value_selected,
            self.slice_combo.value_selected,
            self.bottom_view_selector.value_selected,
        ):
            signal.connect(self._update_plots)
        self.phase_selector.value_selected.connect(lambda _: self.phase_selected.emit())

    def show_caption(self, text: str) -> None:
        """Show `text` above the heatmap, or nothing if it is empty."""
        self.caption_label.setText(text)
        self.caption_label.setVisible(bool(text))

    def show_empty_grid(self, settings: Settings | None, status: str, run: Run | None = None) -> None:
        """Show the grid that Train would search. `run` is a model that was fitted with no search."""
        self._show_phase(None, False)
        self._show_results(run, _create_empty_results(settings or Settings()), status)
        self.detail_label.setText(tr("Each cell is one choice of the parameters, which cross-validation then scores."))
        self.hint_bar.show_hint(None)

    def show_job(self) -> None:
        """Show the controller's running or stopped job."""
        controller = self._search_controller
        job = controller.current_job
        assert job
        results = controller.results or _create_empty_results(job.settings)
        progress = job.progress
        status = progress.format_status() if progress else tr("Preparing the data")
        rounds = job.rounds
        uses_active_learning = job.settings.sampling != RANDOM_SAMPLING
        is_sampling = uses_active_learning and not results.candidates and not job.parameters
        shows_sampling = self._show_phase((job, is_sampling) if uses_active_learning else None, is_sampling)
        self._show_results(None, results, status if controller.is_running else tr("Stopped"))
        self._shows_best_so_far = not job.parameters and not shows_sampling
        self._show_best_so_far()
        if job.parameters:
            self.detail_label.setText(tr("Your pick: {cell}").format(cell=format_parameters(job.parameters)))
        if shows_sampling:
            self.sampling_view.show_job(job.settings, rounds, job.dataset, controller.is_running)
            self.detail_label.setText(describe_sampling_outcome(rounds) if rounds else " ")
        self.progress_bar.setValue(round(1000 * progress.fraction) if progress else 0)
        hint = None
        if progress and progress.suggested_search_rows and controller.is_running:
            hint = tr("This is a long search. On a sample of the rows it would take a minute or so.")
            self.subsample_button.setText(tr("Search on {rows:,} rows").format(rows=progress.suggested_search_rows))
        elif job.restored_snapshot:
            hint = tr("This search of {data} was left unfinished.").format(data=job.restored_snapshot.dataset.name)
        self.hint_bar.show_hint(hint)

    def show_run(self, run: Run) -> None:
        """Show the search results of a finished run, and any hint for improving it."""
        results = run.search_results
        has_search = bool(results.grids[0].get_varied_hyperparameters() or results.other_kernel_results)
        is_error_driven = run.settings.sampling == ERROR_DRIVEN_SAMPLING
        if is_error_driven and not run.is_user_selected:
            template = tr("Trained at: {cell}")
        elif not has_search:
            template = "{cell}"
        elif run.is_user_selected:
            template = tr("Your pick: {cell}")
        else:
            template = tr("Best: {cell}")
        shows_sampling = self._show_phase(run if run.sampling_history else None, not run.is_user_selected)
        self._show_results(run, results, template.format(cell=format_candidate_summary(results, run.parameters)))
        if run.sampling_history and shows_sampling:
            self._training_score_runner.cancel_task()
            self.sampling_view.show_run(run)
            self.status_label.setText(format_headline(run))
            self.detail_label.setText(describe_sampling_outcome(run.sampling_history.rounds))
        elif self._search_controller.completion.is_completing(run):
            self._training_score_runner.cancel_task()
            progress = self._search_controller.completion.get_progress()
            self.detail_label.setText(progress.format_status() if progress else tr(Phase.COMPLETE.value))
        else:
            self._training_score_runner.submit_task(run, partial(_describe_training_score, run, has_search))
        hint: Message | None
        if self._search_controller.stopped_job:
            hint = tr("A stopped search is waiting: resume it or discard it.")
        else:
            hint = build_weak_model_hint(run)
        shows_search_winner = not (run.is_user_selected or is_error_driven or shows_sampling)
        if not hint and shows_search_winner and results.grids[0].find_boundary_hyperparameters(run.parameters):
            hint = build_grid_edge_hint(results)
        self.hint_bar.show_hint(hint)

    def _show_best_so_far(self) -> None:
        """Describe the displayed heatmap, which lags behind the search, so that the text agrees with its scale."""
        if not self._shows_best_so_far:
            return
        plot = self.heatmap_view.displayed_plot
        if isinstance(plot, HeatmapPlot) and (best_parameters := plot.results.get_provisional_best()):
            self.detail_label.setText(
                tr("Best so far: {cell}").format(cell=format_candidate_summary(plot.results, best_parameters))
            )
        else:
            self.detail_label.setText(" ")

    def _show_phase(self, phase_key: object, prefer_sampling: bool) -> bool:
        """Show the active learning curve or the heatmap, and return whether it is the curve.

        The user's selection is kept while `phase_key` is unchanged. A `phase_key` of None means that there is no active
        learning.
        """
        if phase_key != self._phase_key:
            self._phase_key = phase_key
            self.phase_selector.set_value(self.sampling_view if phase_key and prefer_sampling else self.heatmap_view)
        self._shows_sampling = bool(phase_key) and self.phase_selector.get_value() is self.sampling_view
        self.phase_selector.setVisible(bool(phase_key))
        _show_only(
            self.sampling_view if self._shows_sampling else self.heatmap_view, (self.heatmap_view, self.sampling_view)
        )
        return self._shows_sampling

    def _show_results(self, run: Run | None, results: SearchResults, status: str) -> None:
        controller = self._search_controller
        job = controller.current_job
        is_running = controller.is_running
        progress = job.progress if job else None
        is_completing = run is not None and controller.completion.is_completing(run)
        self._shows_best_so_far = False
        if run is not self._run or not results.candidates:
            self._training_score_runner.clear()
        self._run = run
        self._results = results
        self.status_label.setText(status)
        for widget, is_visible in (
            (self.progress_bar, is_running),
            (self.stop_button, is_running),
            (self.subsample_button, is_running and progress and progress.suggested_search_rows),
            (self.resume_button, controller.stopped_job and not is_running),
            (self.use_best_button, job and not is_running),
            (self.discard_button, controller.stopped_job and job in (None, controller.stopped_job) and not is_running),
            (
                self.complete_button,
                run and results.candidates and not (results.is_complete() or self._shows_sampling or is_completing),
            ),
            (self.stop_completion_button, is_completing),
        ):
            widget.setVisible(bool(is_visible))
        if self._shows_sampling:
            self.curve_panel.stop_computation()
            for grid_widget in (
                self.slice_combo,
                self.grid_selector,
                self.bottom_view_selector,
                self.scores_check_box,
                self.kernel_table,
                self.curve_panel,
            ):
                grid_widget.hide()
        else:
            self._populate_slice_combo()
            self._update_plots()

    def _populate_slice_combo(self) -> None:
        axis = get_third_hyperparameter(self._results)
        self.slice_combo.setVisible(axis is not None and bool(self._results.candidates))
        coordinates = self._results.grids[0].coordinates.get(axis, ()) if axis else ()
        if axis and coordinates != self._slice_coordinates:
            items: dict[float | None, str] = {None: tr("{symbol} of this model").format(symbol=axis.symbol)}
            for coordinate in coordinates:
                items[coordinate] = f"{axis.symbol} = {format_parameter_value(axis, coordinate)}"
            self.slice_combo.set_items(items)
        self._slice_coordinates = coordinates

    def _update_plots(self) -> None:
        results = self._results
        run = self._run
        axis = get_third_hyperparameter(results)
        selected_parameters = run.parameters if run and results.candidates else None
        slice_coordinate = self.slice_combo.get_value() if self._slice_coordinates else None
        if slice_coordinate is None and axis and selected_parameters and axis in selected_parameters.hyperparameters:
            slice_coordinate = selected_parameters[axis]
        plot = HeatmapPlot(
            results,
            selected_parameters,
            self.scores_check_box.isChecked(),
            self.grid_selector.get_value(),
            slice_coordinate,
        )
        self.heatmap_view.show_heatmap(
            plot, self._search_controller.is_running, self._search_controller.completion.is_running
        )
        compares_kernels = bool(results.other_kernel_results)
        has_curves = run is not None and not isinstance(run.test_evaluation, OutlierEvaluation)
        kernel_grids = [kernel_results.grids for kernel_results in results.split_by_kernel().values()]
        self.scores_check_box.setVisible(
            bool(results.candidates) and any(len(grids[0].get_varied_hyperparameters()) > 1 for grids in kernel_grids)
        )
        self.grid_selector.setVisible(compares_kernels and any(len(grids) > 1 for grids in kernel_grids))
        job = self._search_controller.current_job
        if job and job.parameters and self._search_controller.is_running:
            # Keep the curves while a clicked candidate is fitted, so that the heatmap does not move under the cursor.
            self.curve_panel.stop_computation()
            return
        self.bottom_view_selector.setVisible(compares_kernels and has_curves)
        shows_kernel_table = compares_kernels and (
            not has_curves or self.bottom_view_selector.get_value() is self.kernel_table
        )
        if shows_kernel_table:
            self.kernel_table.show_table(build_kernels_table(results))
            self.kernel_table.setMaximumHeight(
                (len(results.other_kernel_results) + 3) * self.kernel_table.view.rowHeight(0) + 12
            )
        if run and has_curves:
            self.curve_panel.show_run(run, auto_compute=bool(results.candidates))
        bottom_view = self.kernel_table if shows_kernel_table else self.curve_panel if has_curves else None
        _show_only(bottom_view, (self.kernel_table, self.curve_panel))

    def _fit_best_candidate(self) -> None:
        if parameters := self._results.get_provisional_best():
            self._search_controller.fit_candidate(parameters, self._results.kernel_name, is_final=True)


def _create_empty_results(settings: Settings) -> SearchResults:
    """Return results with the grid of `settings` and no evaluated candidates."""
    return SearchResults((settings.build_grid(),), {}, CandidateScorer(()), None)


def _show_only(visible_widget: QWidget | None, widgets: Iterable[QWidget]) -> None:
    """Show `visible_widget` after hiding the other `widgets`. If two were visible at once, the window would grow."""
    for widget in widgets:
        if widget is not visible_widget:
            widget.hide()
    if visible_widget is not None:
        visible_widget.show()


def _get_click_hint() -> str:
    return tr("Click any cell to try it.")


def _describe_training_score(run: Run, has_search: bool) -> str:
    """Return sentences on the model's training score. This predicts every training row, so run it on a task queue."""
    scorer = run.model.task.scorer
    sentences = [
        tr("On its training rows: {score}.").format(score=scorer.format_named_score(compute_training_score(run)))
    ]
    if run.sampling_history:
        sentences.insert(0, tr("Active learning selects hard rows, so the scores are low."))
    if loo_results := run.leave_one_out_results:
        loo_score = loo_results.candidate_scorer.compute_score(loo_results.candidates[run.parameters])
        sentences.append(tr("Leave-one-out: {score}.").format(score=scorer.format_named_score(loo_score)))
    if has_search:
        sentences.append(_get_click_hint())
    return " ".join(sentences)
