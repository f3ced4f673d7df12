"""The positions of a chess file, with the SVM's prediction beside the true outcome. A click shows one on the board."""

import threading
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Signal

from ...engine.common import UserError, render_message, tr, write_file
from ...engine.datasets import ReadOptions
from ...engine.endgames import ENDGAMES, Endgame, Position
from ...engine.parallel import CancelledError
from ...engine.reporting import PositionPredictions, build_predictions_table
from ...engine.storage import check_output_path, open_run
from ...engine.training import DEFAULT_RUNS, Model, get_bundled_path, get_preset_title
from ..services import CHESS_FILE_QUEUE, call_on_gui_thread
from ..state import LatestTaskRunner, RunObserver, Workspace
from ..widgets import (
    ElidedLabel,
    PredictionTable,
    SegmentedControl,
    create_button,
    create_container,
    create_hbox,
    create_label,
    create_scroll_area,
    create_tool_button,
    create_vbox,
    dialogs,
    format_option_as_control,
)

if TYPE_CHECKING:
    from ...engine.datasets import PositionList

_GAMES_PER_PROGRESS_UPDATE = 200
_MAX_NOTE_LINES = 5
#: Each endgame's model and its name, or None to use the bundled model.
ModelsByEndgame = dict[Endgame, tuple[Model, str] | None]


@dataclass(frozen=True, eq=False)
class _EvaluatedPositions:
    predictions: PositionPredictions
    #: The names of the models that were used.
    model_names: list[str]


class PositionsTab(RunObserver):
    """Reads a file of FENs or games, and predicts each position with its endgame's current model."""

    position_selected = Signal(object)
    #: Emitted with the file's Path when the user asks to train on it.
    training_requested = Signal(object)
    closed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.path: Path | None = None
        self.predictions: PositionPredictions | None = None
        self._positions: PositionList | None = None
        self._evaluation_runner: LatestTaskRunner[_EvaluatedPositions | UserError] = LatestTaskRunner(
            self, CHESS_FILE_QUEUE, self._handle_result, lambda: None
        )
        self._selects_first_position = True
        #: The request key holds these models' `id`s, which must not be reused while it is current.
        self._models: ModelsByEndgame = {}
        self._row_indices: list[int] | range = []
        self._cancel_event = threading.Event()
        self.file_name_label = ElidedLabel("heading")
        self.models_label = ElidedLabel("quiet")
        self.summary_label = create_label(word_wrap=True)
        self.filter_selector = SegmentedControl({False: tr("All"), True: tr("Wrong only")}, compact=True)
        self.table = PredictionTable(hides_title=True)
        self.notes_label = create_label(variant="quiet", word_wrap=True)
        self.save_button = create_button(
            tr("Save predictions…"), self._save_predictions, tr("Save the predictions as CSV")
        )
        self.train_button = create_button(tr("Train on it…"), lambda: self.training_requested.emit(self.path))
        self.close_button = create_tool_button(tr("Close"), self._close_file, tr("Close this list"))
        self._notes_area = create_scroll_area(create_container(create_vbox(self.notes_label, None)))
        title_row = create_hbox((self.file_name_label, 1), self.close_button)
        summary_row = create_hbox((self.summary_label, 1), self.filter_selector)
        button_row = create_hbox((self.models_label, 1), self.train_button, self.save_button, spacing=8)
        self.setLayout(
            create_vbox(
                title_row, summary_row, (self.table, 100), self._notes_area, None, button_row, margin=14, spacing=8
            )
        )

        self.filter_selector.value_selected.connect(self._populate_table)
        self.table.current_row_changed.connect(self._handle_row_activated)
        self.table.view.clicked.connect(lambda index: self._handle_row_activated(index.row()))

    def open_file(self, path: Path, select_first: bool = True) -> None:
        """Read `path` in the background and, if `select_first`, show its first position on the board."""
        self._reset_state()
        self._selects_first_position = select_first
        self.path = path
        self._cancel_event = threading.Event()
        self.file_name_label.setText(path.name)
        self.summary_label.setText(tr("Reading…"))
        cancel_event = self._cancel_event
        self.destroyed.connect(lambda: cancel_event.set())
        CHESS_FILE_QUEUE.submit_task(
            self,
            partial(self._read_positions, path, cancel_event),
            partial(self._handle_positions_loaded, cancel_event),
            partial(self._handle_error, cancel_event),
        )

    def refresh_view(self) -> None:
        """Predict again if a model has changed. Switching between two endgames' runs changes none."""
        if not self._positions:
            return
        models = {endgame: self._get_model(endgame) for endgame in ENDGAMES.values()}
        key = [entry and (id(entry[0].predictor), entry[0].rho_offset) for entry in models.values()]
        self._models = models
        self._evaluation_runner.submit_task(key, partial(_evaluate_positions, self._positions, models))

    def _get_model(self, endgame: Endgame) -> tuple[Model, str] | None:
        """Return the model that the board would use for `endgame` and its name, or None for the bundled model."""
        workspace = self.workspace
        if endgame == workspace.endgame:
            name = get_preset_title(workspace.run.name)
            if workspace.has_trial_threshold:
                name = tr("{name}, at the trial threshold").format(name=name)
            return workspace.model, name
        return (run.model, get_preset_title(run.name)) if (run := workspace.get_latest_run(endgame)) else None

    def _reset_state(self) -> None:
        self._cancel_event.set()
        self._evaluation_runner.cancel_task()
        self.path = self.predictions = self._positions = None
        self.filter_selector.set_value(False)
        self.models_label.setText("")
        for widget in self.table, self.filter_selector, self.save_button, self.train_button, self._notes_area:
            widget.hide()

    def _close_file(self) -> None:
        self._reset_state()
        self.closed.emit()

    def _read_positions(self, path: Path, cancel_event: threading.Event) -> PositionList:
        """Read `path` on the task queue's thread. Raise CancelledError once `cancel_event` is set."""
        from ...engine.datasets import read_positions

        def report_progress(game_number: int) -> None:
            if cancel_event.is_set():
                raise CancelledError
            if game_number % _GAMES_PER_PROGRESS_UPDATE == 0:
                text = tr("Reading game {number:,}…").format(number=game_number)
                call_on_gui_thread(self, lambda: None if cancel_event.is_set() else self.summary_label.setText(text))

        if positions := read_positions(ReadOptions(str(path)), report_progress):
            return positions
        raise UserError(tr("The file has no FENs and no games."))

    def _handle_positions_loaded(self, cancel_event: threading.Event, positions: PositionList) -> None:
        if not cancel_event.is_set():
            self._positions = positions
            self.refresh_view()

    def _handle_error(self, cancel_event: threading.Event, error: Exception) -> None:
        if cancel_event.is_set():
            return
        if not isinstance(error, UserError):
            raise error
        self._show_error(error)

    def _handle_result(self, result: _EvaluatedPositions | UserError) -> None:
        if isinstance(result, UserError):
            self._show_error(result)
        elif result.predictions is not self.predictions:
            self._show_predictions(result)

    def _show_error(self, error: UserError) -> None:
        self.summary_label.setText(render_message(error.message, format_option_as_control))

    def _show_predictions(self, result: _EvaluatedPositions) -> None:
        previous = self.predictions
        predictions = result.predictions
        self.predictions = predictions
        self.summary_label.setText(predictions.format_summary())
        self.models_label.setText(tr("Predicted by: {names}").format(names="; ".join(result.model_names)))
        self.notes_label.setText(
            "\n".join(render_message(note, format_option_as_control) for note in predictions.positions.notes)
        )
        for widget in self.table, self.filter_selector, self.save_button:
            widget.show()
        self.train_button.setVisible(predictions.positions.has_labels)
        height = self.notes_label.heightForWidth(self.width() - 48)
        max_height = _MAX_NOTE_LINES * self.fontMetrics().lineSpacing()
        self._notes_area.setFixedHeight(min(height, max_height) + 2)
        self._notes_area.setVisible(bool(predictions.positions.notes))
        if not previous or previous.labels.y_pred != predictions.labels.y_pred:
            self._populate_table()
        if not previous and self._selects_first_position and self.isVisible():
            self.table.select_row(0)
            self.table.view.setFocus()

    def _populate_table(self) -> None:
        predictions = self.predictions
        if not predictions:
            return
        errors_only = self.filter_selector.get_value()
        row_indices = predictions.error_indices if errors_only else range(predictions.table.row_count)
        self._row_indices = row_indices
        table = replace(
            predictions.table,
            row_count=len(row_indices),
            get_row=lambda table_row: predictions.table.get_row(row_indices[table_row]),
        )
        self.table.show_predictions(
            table, predictions.prediction_column, lambda table_row: predictions.is_misclassified(row_indices[table_row])
        )

    def _handle_row_activated(self, table_row: int) -> None:
        if self._positions:
            self.position_selected.emit(Position.from_fen(self._positions.fens[self._row_indices[table_row]]))

    def _save_predictions(self) -> None:
        if not (self.predictions and self.path):
            return
        name = tr("{name} predictions").format(name=self.path.stem)
        if path := dialogs.prompt_save_path(self, tr("Save the predictions"), name, {"csv": "CSV"}):
            dialogs.save_in_background(self, path, partial(_write_predictions, self.predictions, path, self.path))


@cache
def _load_bundled_model(endgame: Endgame) -> tuple[Model, str]:
    name = DEFAULT_RUNS[endgame.name]
    return open_run(get_bundled_path(name)).model, get_preset_title(name)


def _evaluate_positions(positions: PositionList, models: ModelsByEndgame) -> _EvaluatedPositions | UserError:
    """Predict `positions` with `models`. A UserError is returned, so that a superseded request drops it too."""
    model_names: dict[Endgame, str] = {}

    def get_model(endgame: Endgame) -> Model:
        endgame = endgame if endgame in models else next(iter(models))
        model, model_names[endgame] = models[endgame] or _load_bundled_model(endgame)
        return model

    try:
        predictions = PositionPredictions.from_positions(positions, get_model)
    except UserError as error:
        return error
    return _EvaluatedPositions(predictions, list(model_names.values()))


def _write_predictions(predictions: PositionPredictions, path: Path, input_path: Path) -> None:
    check_output_path(path, input_paths=[input_path])
    write_file(path, build_predictions_table(predictions.labels.to_columns()).to_csv())
