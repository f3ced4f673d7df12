"""The training tab: the Train button, above the search view or the settings form."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from ....engine.common import SettingsError, tr
from ....engine.datasets import Dataset, TableEncoder
from ....engine.endgames import ENDGAMES
from ....engine.training import AUTOMATIC, Run, Settings, get_preset_title
from ...services import READ_QUEUE
from ...state import Page, SearchController, Workspace
from ...widgets import ElidedLabel, create_button, create_hbox, create_scroll_area, create_vbox, format_tooltip
from .search_view import SearchView
from .settings_form import SettingsForm


@dataclass(frozen=True)
class _FormState:
    """The form's contents when the user left a page, and that page's run."""

    run: Run
    settings: Settings
    dataset: Dataset | None
    synced_settings: Settings | None


class TrainingTab(QWidget):
    """Starts searches from the settings form, and keeps the form in sync with the current run."""

    def __init__(self, workspace: Workspace, controller: SearchController) -> None:
        super().__init__()
        self._workspace = workspace
        self._search_controller = controller
        self._is_loading = False
        #: The form's settings when it was last in sync with the current run, and when Train was last pressed.
        self._synced_settings: Settings | None = None
        self._submitted_settings: Settings | None = None
        self._synced_run: Run | None = None
        self._form_states: dict[Page, _FormState] = {}
        self._current_page_and_run = workspace.page, workspace.run
        self.form = SettingsForm()
        self.search_view = SearchView(controller)
        self.summary_label = ElidedLabel("quiet")
        self.heatmap_view = self.search_view.heatmap_view
        self.settings_button = create_button(tr("Settings"), self._handle_settings_toggled)
        self.settings_button.setCheckable(True)
        self.start_button = create_button(tr("Train"), self.start_training, primary=True)
        self._stack = QStackedWidget()
        self._stack.addWidget(self.search_view)
        self._stack.addWidget(create_scroll_area(self.form))
        header = create_hbox(
            self.form.preset_combo, (self.summary_label, 1), self.settings_button, self.start_button, spacing=8
        )
        layout = create_vbox(header, (self._stack, 1), spacing=8)
        layout.setContentsMargins(16, 12, 16, 8)
        self.setLayout(layout)

        self.search_view.hint_bar.suggestion_accepted.connect(self.apply_suggestion)
        for button in (self.search_view.resume_button, self.search_view.subsample_button):
            button.clicked.connect(self._sync_form_with_job)
        self.form.settings_changed.connect(self._refresh_view)
        self.search_view.phase_selected.connect(self._refresh_view)
        workspace.page_changed.connect(self._handle_page_changed)
        workspace.run_opened.connect(self._sync_form_with_run)
        workspace.run_changed.connect(self._handle_run_changed)
        controller.state_changed.connect(self._refresh_view)
        self._sync_form_with_run()
        if controller.is_running:
            self._sync_form_with_job()

    def start_training(self) -> None:
        """Reload the data file and start a search. The cached dataset is used only if the file no longer exists."""
        settings = self.form.get_settings()
        cached_dataset = self.form.get_dataset()
        if isinstance(settings.threshold, float) and settings != self._synced_settings:
            # A threshold rule applies to any model, but a numeric threshold only to the model that it was chosen for.
            settings = replace(settings, threshold="zero")
        paths = [Path(name) for name in (settings.data, settings.test) if name is not None]
        if self._is_loading or self._search_controller.is_running:
            return
        if settings.data.lower() in ENDGAMES or not all(path.is_file() for path in paths):
            if cached_dataset and settings.ignore and isinstance(cached_dataset.encoder, TableEncoder):
                from ....engine.datasets import drop_columns

                cached_dataset = drop_columns(cached_dataset, settings.ignore)
            self._start_search(settings, cached_dataset)
            return

        def read_dataset() -> Dataset:
            from ....engine.datasets import load_dataset

            return load_dataset(settings.read_options, settings.dataset_requirements)

        self._set_loading(True)
        READ_QUEUE.submit_task(self, read_dataset, partial(self._start_search, settings), self._handle_load_error)

    def apply_suggestion(self, options: dict[str, Any]) -> None:
        """Retrain the current run with `options`. A threshold alone is applied without training."""
        run = self._workspace.run
        if list(options) == ["threshold"]:
            self._workspace.commit_threshold(options["threshold"])
        elif not self._search_controller.is_running:
            self.form.set_settings(run.settings.with_options(**options), run.dataset)
            self.start_training()

    def expand_settings(self) -> None:
        """Show the settings form instead of the search view."""
        self.settings_button.setChecked(True)
        self._handle_settings_toggled()

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh_view()

    def _start_search(self, settings: Settings, dataset: Dataset | None) -> None:
        self._submitted_settings = settings
        self._search_controller.start_search(settings, dataset)
        self.settings_button.setChecked(False)
        self._handle_settings_toggled()
        self._set_loading(False)
        self.search_view.stop_button.setFocus()

    def _handle_load_error(self, error: Exception) -> None:
        self._set_loading(False)
        raise error

    def _set_loading(self, is_loading: bool) -> None:
        self._is_loading = is_loading
        self._refresh_view()

    def _handle_settings_toggled(self) -> None:
        self._stack.setCurrentIndex(self.settings_button.isChecked())
        self._refresh_view()

    def _get_valid_settings(self) -> Settings | None:
        try:
            return self.form.get_settings()
        except SettingsError:
            return None

    def _sync_form_with_job(self) -> None:
        if job := self._search_controller.current_job:
            self.form.set_settings(job.settings, job.dataset)
            self._submitted_settings = self._get_valid_settings()

    def _sync_form_with_run(self) -> None:
        run = self._workspace.run
        if not self._search_controller.is_running and (
            run is not self._synced_run or self._get_valid_settings() != self._synced_settings
        ):
            self._load_run_settings(run)

    def _load_run_settings(self, run: Run) -> None:
        self.form.set_settings(run.settings, run.dataset)
        self._synced_run = run
        self._synced_settings = self._get_valid_settings()

    def _handle_page_changed(self) -> None:
        """Swap in the new page's form state, so that Train always applies to the displayed data."""
        previous_page, previous_run = self._current_page_and_run
        run = self._workspace.run
        if settings := self._get_valid_settings():
            self._form_states[previous_page] = _FormState(
                previous_run, settings, self.form.get_dataset(), self._synced_settings
            )
        if (state := self._form_states.pop(self._workspace.page, None)) and state.run is run:
            self.form.set_settings(state.settings, state.dataset)
            self._synced_run = run
            self._synced_settings = state.synced_settings
        else:
            self._load_run_settings(run)

    def _handle_run_changed(self) -> None:
        """Load the new run's settings into the form, unless the user has edited it."""
        run = self._workspace.run
        settings = self._get_valid_settings()
        self._current_page_and_run = self._workspace.page, run
        is_unedited = settings == self._synced_settings
        if run.settings.read_options == self.form.read_options:
            self.form.copy_decision_rule(run)
        if _is_same_search(settings, run.settings, run.dataset):
            if is_unedited or settings == self._submitted_settings:
                self._synced_run = None
                self._synced_settings = self._get_valid_settings()
        elif is_unedited and not self._search_controller.is_running:
            self._load_run_settings(run)

    def _refresh_view(self) -> None:
        controller = self._search_controller
        run = self._workspace.run
        self.start_button.setEnabled(not controller.is_running and not self._is_loading)
        if not self.isVisible():
            return
        self.summary_label.setText(self.form.format_summary())
        self.summary_label.setToolTip(format_tooltip(self.summary_label.text()))
        self.search_view.show_caption(self._get_caption())
        prompt = tr("Press Train to search this grid.")
        if self._is_loading:
            self.search_view.show_empty_grid(self._get_valid_settings(), tr("Reading…"))
        elif controller.current_job:
            self.search_view.show_job()
        elif self.is_awaiting_first_run():
            self.search_view.show_empty_grid(self._get_valid_settings(), prompt)
        elif _has_no_search(run):
            self.search_view.show_empty_grid(self._get_valid_settings(), prompt, run)
        else:
            self.search_view.show_run(run)

    def _get_caption(self) -> str:
        """Return the text that identifies the displayed search if the form holds other settings, or else ""."""
        job = self._search_controller.current_job
        run = self._workspace.run
        settings = self._get_valid_settings()
        if self._is_loading:
            return ""
        # A job that fits a candidate of the current run shows that run's grid.
        if job and (job.settings is not run.settings or not job.parameters):
            is_described = settings == self._submitted_settings or _is_same_search(settings, job.settings, job.dataset)
            return "" if is_described else tr("This search has other settings than those above.")
        if self.is_awaiting_first_run() or _has_no_search(run) or _is_same_search(settings, run.settings, run.dataset):
            return ""
        if run is self._synced_run and settings == self._synced_settings:
            return ""
        return tr("This is the search of “{name}”, not of the settings above.").format(name=get_preset_title(run.name))

    def is_awaiting_first_run(self) -> bool:
        """Return whether there is no run yet, or the form holds a file other than the current run's."""
        read_options = self.form.read_options
        is_new_file = (
            read_options.data.lower() not in ENDGAMES and read_options != self._workspace.run.settings.read_options
        )
        return is_new_file or not self._workspace.has_run


def _has_no_search(run: Run) -> bool:
    return (
        run.is_user_selected
        and not (run.search_results.grids and run.search_results.grids[0].get_varied_hyperparameters())
        and not run.search_results.other_kernel_results
    )


def _is_same_search(form_settings: Settings | None, search_settings: Settings, dataset: Dataset | None) -> bool:
    """Return whether training `dataset` with `form_settings` would search the same cells as `search_settings` did."""
    if form_settings is None or form_settings.read_options != search_settings.read_options:
        return False
    if form_settings.scale == AUTOMATIC:
        form_settings = replace(form_settings, scale=search_settings.scale)
    try:
        form_key, search_key = (
            (settings.get_cache_key(), settings.get_sampling_key(), settings.refine)
            for settings in (form_settings.resolve_for_dataset(dataset), search_settings.resolve_for_dataset(dataset))
        )
    except SettingsError:
        return False
    return form_key == search_key
