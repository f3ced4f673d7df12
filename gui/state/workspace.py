"""The current page and run, the run's name, and the view settings. They persist across a change of language."""

from dataclasses import dataclass, replace
from enum import StrEnum
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from ...engine import playground
from ...engine.common import Matrix, WriteError, format_number, tr
from ...engine.datasets import Dataset
from ...engine.endgames import KRK, Endgame
from ...engine.inspection import group_errors
from ...engine.playground import PLAYGROUND_DATASET_NAME
from ...engine.storage import Checkpoint, add_to_history, open_run, relocate_settings
from ...engine.svm import Evaluation
from ...engine.training import DEFAULT_RUNS, PRESETS, Model, Run, get_bundled_path, get_preset_title
from ..services import READ_QUEUE, WRITE_QUEUE, LatestTaskRunner
from .view_state import BoardState, DataPageState, PlaygroundState, WindowState, get_initial_position

_INITIAL_RUN_NAME = "course"
_MAX_RECENT_RUNS = 8


class Page(StrEnum):
    """A page on the left side of the window. The values are stored in the preferences."""

    ENDGAMES = "endgames"
    DATA = "data"
    PLAYGROUND = "playground"

    @classmethod
    def from_run(cls, run: Run) -> Page:
        """Return the page that displays `run`."""
        is_playground = not run.settings.data and run.dataset.name == PLAYGROUND_DATASET_NAME
        return cls.PLAYGROUND if is_playground else cls.from_dataset(run.dataset)

    @classmethod
    def from_dataset(cls, dataset: Dataset) -> Page:
        """Return the page for a dataset that does not come from the playground."""
        return cls.ENDGAMES if dataset.encoder.endgame else cls.DATA


def make_user_run_name(run: Run) -> str:
    """Return a name that distinguishes `run` from a bundled run, with the values of any selected candidate."""
    name = run.name
    if run.is_user_selected:
        name = name.rpartition(", ")[0] or name
    if Page.from_run(run) == Page.PLAYGROUND:
        name = f"{tr('Playground')}, {run.model.predictor.kernel.translated_name}"
    if run.is_user_selected:
        parameter_text = ", ".join(
            f"{hyperparameter.symbol} = {format_number(hyperparameter.to_value(coordinate))}"
            for hyperparameter, coordinate in run.parameters.items()
        )
        name = f"{name}, {parameter_text}"
    return _mark_as_user_run(name)


def make_threshold_run_name(run: Run, rule: str | float) -> str:
    """Return the name of `run` after its threshold is replaced by `rule`, a rule name or a number."""
    base_name = run.name.removesuffix(_format_threshold_suffix(run.settings.threshold))
    return _mark_as_user_run(base_name) + _format_threshold_suffix(rule)


def _mark_as_user_run(name: str) -> str:
    preset_name = name.partition(" ")[0].removesuffix(",")
    if preset_name not in PRESETS:
        return name
    # These presets' titles claim zero errors, which may not hold with other parameters or another threshold.
    title_overrides = {
        "krk-perfect": tr("Rook ending, trained on errors"),
        "kpk-perfect": tr("Pawn ending, trained on errors"),
    }
    title = title_overrides.get(preset_name) or get_preset_title(preset_name)
    return tr("{title} (mine)").format(title=title) + name.removeprefix(preset_name)


def _format_threshold_suffix(rule: str | float) -> str:
    if rule == "zero":
        return ""
    return ", " + (rule if isinstance(rule, str) else tr("threshold {value:g}").format(value=rule))


@dataclass(eq=False)
class LoadedRun:
    """A run in memory, with its storage state."""

    run: Run
    #: The run's file, or None until it has been saved.
    path: Path | None = None
    #: Whether the run is excluded from the history until the user saves it.
    is_temporary: bool = False


class Workspace(QObject):
    """The current page, run, evaluation and selected sample, which all pages and tabs observe.

    It also owns the state of the pages and the main window, so that a rebuilt window resumes from it.
    """

    run_changed = Signal()
    #: A run that the user opened has become the current run.
    run_opened = Signal()
    #: The run, its threshold, its positive class or its evaluation rows have changed.
    view_changed = Signal()
    history_changed = Signal()
    page_changed = Signal()
    sample_changed = Signal()
    #: Emitted with a run that finished after the user had left its page, and is therefore not shown.
    background_run_finished = Signal(object)
    #: Emitted with a run that finished after the playground's points had changed. Showing it would replace them.
    outdated_run_finished = Signal(object)

    loaded_run: LoadedRun
    evaluation: Evaluation

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.page = Page.ENDGAMES
        #: The non-bundled runs that have been shown, most recent first.
        self.recent_runs: list[LoadedRun] = []
        self._latest_runs: dict[Endgame | Page, LoadedRun] = {}
        self._run_loader: LatestTaskRunner[tuple[LoadedRun, bool]] = LatestTaskRunner(
            self, READ_QUEUE, self._handle_run_loaded
        )
        #: The position or row selected on the page, as one dataset row, or None if the model does not support it.
        self.sample: Matrix | None = None
        #: The SVM's move, if `sample` is the position after that move instead of the one on the board.
        self.sample_move = ""
        #: Whether the user has switched pages since the latest search was started.
        self.has_left_search_page = False
        self.playground_state = PlaygroundState()
        self.data_page_state = DataPageState()
        self.window_state = WindowState()
        path = get_bundled_path(_INITIAL_RUN_NAME)
        self.show_run(open_run(path), path)
        endgame = self.endgame or KRK
        self.board_state = BoardState(get_initial_position(endgame), endgame)

    @property
    def run(self) -> Run:
        """The current run."""
        return self.loaded_run.run

    @property
    def path(self) -> Path | None:
        """The current run's file, or None if it has not been saved."""
        return self.loaded_run.path

    @property
    def endgame(self) -> Endgame | None:
        """The current run's endgame, or None for other data."""
        return self.run.dataset.encoder.endgame

    @property
    def has_run(self) -> bool:
        """Whether `run` belongs to the current page. On a page without a run, `run` is the endgames page's."""
        return Page.from_run(self.run) == self.page

    @property
    def uses_cross_validation(self) -> bool:
        """Whether `evaluation` uses out-of-fold predictions instead of the test rows."""
        return self.evaluation.sample_indices is not self.run.split.test_indices

    @property
    def model(self) -> Model:
        """The run's model, with the current positive class and trial threshold."""
        return replace(
            self.run.model, positive_class=self.evaluation.positive_class, threshold=self.evaluation.threshold
        )

    @property
    def has_trial_threshold(self) -> bool:
        """Whether the active threshold differs from the one stored in the model."""
        return self.model.rho_offset != self.run.model.rho_offset

    def show_run(self, run: Run, path: Path | None = None) -> None:
        """Make `run` current and switch to its page. `path` is its file, if it has one."""
        self._activate_run(LoadedRun(run, path))

    def show_recent_run(self, loaded_run: LoadedRun) -> None:
        """Make an entry of `recent_runs` current."""
        self._activate_run(loaded_run)
        self.run_opened.emit()

    def open_run_file(self, path: Path, user_initiated: bool = True) -> None:
        """Load the run at `path` in the background and show it. If loading fails, the current run stays."""
        self._run_loader.submit_task(object(), lambda: (LoadedRun(_load_and_prepare_run(path), path), user_initiated))

    def update_run_name(self, path: Path, name: str) -> None:
        """Rename the loaded runs whose file is `path`."""
        for loaded_run in (*self._latest_runs.values(), *self.recent_runs):
            if loaded_run.path == path:
                loaded_run.run = replace(loaded_run.run, name=name)
        if self.path == path:
            self._activate_run(self.loaded_run, self.page)

    def select_sample(self, sample: Matrix | None, move: str = "") -> None:
        """Select a sample of shape (1, n_columns), or None.

        Showing a run resets the selection, so the page must select the sample again if it still applies.
        """
        is_supported = sample is not None and len(sample[self.run.model.encoder.get_supported_mask(sample)]) > 0
        self.sample = sample if is_supported else None
        self.sample_move = move
        self.sample_changed.emit()

    def show_page(self, page: Page) -> None:
        """Switch to `page` and show its latest run."""
        if page != self.page:
            self.has_left_search_page = True
            self._activate_run(self._latest_runs.get(page) or self._latest_runs[Page.ENDGAMES], page)

    def clear_page(self, page: Page) -> None:
        """Detach the latest run from `page`, for data that has no run yet. The run stays in `recent_runs`."""
        if self._latest_runs.pop(page, None) and self.page == page:
            self._activate_run(self._latest_runs[Page.ENDGAMES], page)

    def switch_endgame(self, endgame: Endgame) -> None:
        """Show the run last shown for `endgame`, or its best bundled one."""
        if endgame == self.endgame:
            self._run_loader.cancel_task()
        elif endgame in self._latest_runs:
            self._activate_run(self._latest_runs[endgame])
        else:
            self.open_run_file(get_bundled_path(DEFAULT_RUNS[endgame.name]), user_initiated=False)

    def get_latest_run(self, endgame: Endgame) -> Run | None:
        """Return the run last shown for `endgame`, or None."""
        loaded_run = self._latest_runs.get(endgame)
        return loaded_run.run if loaded_run else None

    def add_finished_run(self, run: Run, checkpoint: Checkpoint | None = None) -> None:
        """Show a new run and add it to the history. `checkpoint` is deleted only after the run has been saved.

        The run of a selected candidate is temporary, unless it is all that will remain of a stopped search.
        """
        is_temporary = run.is_user_selected and not (checkpoint and checkpoint.path.exists())
        loaded_run = LoadedRun(replace(run, name=make_user_run_name(run)), is_temporary=is_temporary)
        if self._is_outdated(run):
            self._add_to_recent(loaded_run)
            self.outdated_run_finished.emit(loaded_run.run)
        elif Page.from_run(run) != self.page and self.has_left_search_page:
            self._register_run(loaded_run)
            self.background_run_finished.emit(loaded_run.run)
        else:
            self._activate_run(loaded_run)
        if not is_temporary:
            self._save_to_history(loaded_run, checkpoint)

    def set_playground_run(self, run: Run | None) -> None:
        """Set the run of the playground's current scene, or None if its points cannot be trained on."""
        if run:
            self._latest_runs[Page.PLAYGROUND] = LoadedRun(run, is_temporary=True)
        else:
            self._latest_runs.pop(Page.PLAYGROUND, None)
        if self.page == Page.PLAYGROUND:
            self._activate_run(self._latest_runs[Page.PLAYGROUND if run else Page.ENDGAMES], self.page)
            if run:
                self.run_opened.emit()

    def save_temporary_run(self) -> None:
        """Add the current run to the history, if it is temporary."""
        if self.loaded_run.is_temporary:
            if self.page == Page.PLAYGROUND:
                self.loaded_run.run = replace(self.run, name=make_user_run_name(self.run))
            self._save_to_history(self.loaded_run)
            self._activate_run(self.loaded_run)

    def set_trial_threshold(self, threshold: float) -> None:
        """Evaluate with the decision threshold `threshold`, without changing the run."""
        self.evaluation = self.evaluation.with_threshold(threshold)
        self.view_changed.emit()

    def reset_threshold(self) -> None:
        """Restore the threshold stored in the model."""
        self.set_trial_threshold(self.run.model.get_threshold(self.evaluation.positive_class))

    def set_evaluation(self, cross_validation: bool, positive_class: int) -> None:
        """Evaluate on out-of-fold or test predictions, with the class at index `positive_class` as positive.

        The model's predicted labels do not change.
        """
        self.evaluation = self.run.build_evaluation(
            cross_validation, positive_class, self.model.get_threshold(positive_class)
        )
        self.view_changed.emit()

    def commit_threshold(self, rule: str | float) -> None:
        """Derive and save a run with the current positive class and the threshold `rule`, a number or a rule name."""
        positive_class = self.evaluation.positive_class
        is_default_class = positive_class == self.run.model.task.default_positive_class
        run = self.run.with_threshold(None if is_default_class else self.evaluation.classes[positive_class], rule)
        if run.settings == self.run.settings:
            self._activate_run(self.loaded_run)
        else:
            loaded_run = LoadedRun(replace(run, name=make_threshold_run_name(self.run, rule)))
            self._activate_run(loaded_run)
            self._save_to_history(loaded_run)

    def _register_run(self, loaded_run: LoadedRun) -> None:
        page = Page.from_run(loaded_run.run)
        self._latest_runs[page] = loaded_run
        if endgame := loaded_run.run.dataset.encoder.endgame:
            self._latest_runs[endgame] = loaded_run
        self._add_to_recent(loaded_run)

    def _is_outdated(self, run: Run) -> bool:
        scene = self.playground_state.scene
        return (
            Page.from_run(run) == Page.PLAYGROUND and scene is not None and not playground.has_same_points(run, scene)
        )

    def _add_to_recent(self, loaded_run: LoadedRun) -> None:
        is_playground_preview = loaded_run.is_temporary and Page.from_run(loaded_run.run) == Page.PLAYGROUND
        if not is_playground_preview and loaded_run.path != get_bundled_path(loaded_run.run.name):
            others = [
                other
                for other in self.recent_runs
                if other is not loaded_run and (not other.path or other.path != loaded_run.path)
            ]
            self.recent_runs = [loaded_run, *others][:_MAX_RECENT_RUNS]

    def _activate_run(self, loaded_run: LoadedRun, page: Page | None = None) -> None:
        self._run_loader.cancel_task()
        self.loaded_run = loaded_run
        self.sample = None
        self.evaluation = loaded_run.run.test_evaluation
        self._register_run(loaded_run)
        previous_page = self.page
        self.page = page or Page.from_run(loaded_run.run)
        if self.page != previous_page:
            self.page_changed.emit()
        self.run_changed.emit()
        self.view_changed.emit()

    def _save_to_history(self, loaded_run: LoadedRun, checkpoint: Checkpoint | None = None) -> None:
        def save_and_delete_checkpoint(run: Run) -> Path:
            path = add_to_history(run)
            if checkpoint:
                checkpoint.delete_files()
            return path

        loaded_run.is_temporary = False
        WRITE_QUEUE.submit_task(
            self,
            partial(save_and_delete_checkpoint, loaded_run.run),
            partial(self._handle_run_saved, loaded_run),
            _handle_history_error,
        )

    def _handle_run_saved(self, loaded_run: LoadedRun, path: Path) -> None:
        loaded_run.path = path
        self.history_changed.emit()

    def _handle_run_loaded(self, result: tuple[LoadedRun, bool]) -> None:
        loaded_run, user_initiated = result
        self._activate_run(loaded_run)
        if user_initiated:
            self.run_opened.emit()


def prepare_run(run: Run) -> Run:
    """Precompute the results that the tabs and the board need, and return `run`. Call it off the GUI thread."""
    run.precompute_results()
    group_errors(run.dataset, run.test_evaluation)  # This also builds the endgame's tablebase.
    return run


def _load_and_prepare_run(path: Path) -> Run:
    run = open_run(path)
    return prepare_run(replace(run, settings=relocate_settings(run, path)))


def _handle_history_error(error: Exception) -> None:
    if isinstance(error, WriteError):
        raise WriteError(
            tr("The run is not in the history, so save it from the File menu. {reason}").format(reason=error)
        )
    raise error
