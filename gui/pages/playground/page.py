"""The Playground page, and the synchronization of its scene with the workspace's run and sample."""

import threading
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QAction, QFocusEvent
from PySide6.QtWidgets import QMenu, QWidget

from ....engine.common import UserError, tr
from ....engine.playground import (
    FEATURE_MAPS,
    Lesson,
    Scene,
    SceneModel,
    build_example_scene,
    build_scene_from_run,
    build_scene_model,
    read_points,
    train_run_from_scene,
    with_run_settings,
    with_svm_type,
    write_points,
)
from ....engine.training import Run
from ...services import PLAYGROUND_QUEUE, READ_QUEUE, preferences
from ...state import LatestTaskRunner, Page, Workspace, prepare_run
from ...widgets import (
    UndoStack,
    create_action,
    create_card,
    create_hbox,
    create_icon_button,
    create_label,
    create_vbox,
    dialogs,
)
from .canvas import PlaygroundCanvas
from .controls import OptionsBar, ParameterPanel, SceneControls, ToolSelector
from .view_2d import Scene2DView


class SampleSelectionSync(QObject):
    """Sets the workspace's sample to the pointer's position, or else the selected point, or else the last one."""

    def __init__(self, view: Scene2DView, workspace: Workspace) -> None:
        super().__init__(view)
        self._view = view
        self._workspace = workspace
        self._coordinates: tuple[float, float] | None = None
        view.hovered.connect(self._handle_hovered)
        view.gesture_finished.connect(self.sync_selected_point)
        workspace.run_changed.connect(self._publish_sample)

    def sync_selected_point(self) -> None:
        """Make the view's selected point the workspace's sample."""
        self._handle_hovered(None, None)

    def _handle_hovered(self, coordinates: tuple[float, float] | None, point_index: int | None) -> None:
        if coordinates is None:
            point_index = self._view.selected_index
        if point_index is not None:
            self._coordinates = tuple(self._view.scene.coordinates[point_index])
        elif coordinates is not None:
            self._coordinates = coordinates
        self._publish_sample()

    def _publish_sample(self) -> None:
        workspace = self._workspace
        if self._coordinates and workspace.page == Page.PLAYGROUND and workspace.has_run:
            # The scene can be newer than the run, and have different features.
            run_scene = with_run_settings(Scene(), workspace.run)
            workspace.select_sample(run_scene.compute_features(np.array([self._coordinates], dtype=np.float64)))


_DEBOUNCE_MILLISECONDS = 200


class SceneRunSync(QObject):
    """Trains the workspace's run once the scene stops changing, and reports playground runs from other sources."""

    #: Emitted with a run that comes from a search, a selected candidate or the history.
    run_received = Signal(object)

    def __init__(self, parent: QWidget, workspace: Workspace) -> None:
        super().__init__(parent)
        self._workspace = workspace
        self._state = workspace.playground_state
        if not self._state.is_external_run:
            # Retrain a run that the previous page trained, since its names can be in another language.
            self._state.run_scene = None
        self._is_shut_down = False
        self._requested_scene: Scene | None = None
        #: Aborts the running training.
        self._cancel_event = threading.Event()
        self._training_runner = LatestTaskRunner(parent, PLAYGROUND_QUEUE, self._handle_run_trained, lambda: None)
        self._debounce_timer = QTimer(self, singleShot=True, interval=_DEBOUNCE_MILLISECONDS)
        self._debounce_timer.timeout.connect(self._start_training)
        workspace.run_changed.connect(self.check_workspace_run)

    @property
    def is_idle(self) -> bool:
        """Whether no training is waiting for the debounce timer."""
        return not self._debounce_timer.isActive()

    def shut_down(self) -> None:
        """Cancel any training, and leave later runs to the object that replaces this one."""
        self._is_shut_down = True
        self.cancel_training()

    def cancel_training(self) -> None:
        """Cancel any scheduled or running training."""
        self._debounce_timer.stop()
        self._training_runner.cancel_task()
        self._cancel_event.set()

    def schedule_training(self, scene: Scene, has_fit: bool) -> None:
        """Schedule the training of `scene`, unless the current run represents it. Without a fit, clear the run."""
        if scene != self._state.run_scene:
            self.cancel_training()
            self._requested_scene = scene
            if has_fit:
                self._debounce_timer.start(_DEBOUNCE_MILLISECONDS if self._state.run else 0)
            else:
                self._publish_run(scene, None)

    def set_run_scene(self, scene: Scene) -> None:
        """Record `scene` as the scene that the received run represents."""
        self._state.run_scene = scene

    def get_model(self, scene: Scene) -> SceneModel | None:
        """Return the model that the tabs show, with any trial threshold, or None unless it is that of `scene`."""
        workspace = self._workspace
        is_current = self._has_model_of(workspace.run) and scene == self._state.run_scene
        return build_scene_model(workspace.run, workspace.model) if is_current else None

    def check_workspace_run(self) -> None:
        """Adopt a new playground run from the workspace, and emit `run_received` if it has another model."""
        run = self._workspace.run
        if not self._is_shut_down and Page.from_run(run) == Page.PLAYGROUND and run is not self._state.run:
            # Saving or renaming a run preserves its model, and must not revert an edit whose run is pending.
            is_other_model = not self._has_model_of(run)
            self._state.run = run
            self._state.is_external_run = True
            if is_other_model:
                self.cancel_training()
                self.run_received.emit(run)

    def _has_model_of(self, run: Run) -> bool:
        return self._state.run is not None and run.model.predictor is self._state.run.model.predictor

    def _start_training(self) -> None:
        scene = self._requested_scene
        assert scene
        self._cancel_event = threading.Event()
        train_run = partial(_train_scene_run, scene, self._state.run, self._cancel_event)
        # The key is unique, because a run depends on the previous run as well as on the scene.
        self._training_runner.submit_task(object(), lambda: (scene, train_run()))

    def _handle_run_trained(self, result: tuple[Scene, Run | None]) -> None:
        self._publish_run(*result)

    def _publish_run(self, scene: Scene, run: Run | None) -> None:
        self._state.run = run
        self._state.run_scene = scene
        self._state.is_external_run = False
        self._workspace.set_playground_run(run)


def _train_scene_run(scene: Scene, previous_run: Run | None, cancel_event: threading.Event) -> Run | None:
    """Return the run of `scene`, or None if it has too few points to cross-validate or training is cancelled."""
    from ....engine.parallel import CancelledError

    with suppress(UserError, CancelledError):
        run = train_run_from_scene(scene, previous_run, cancel_event)
        return prepare_run(replace(run, name=tr("Playground")))
    return None


_DEFAULT_EXAMPLE = "moons"


class PlaygroundPage(QWidget):
    """The page on which the user edits a scene, with undo, and sees its fit."""

    #: Emitted after an edit, with the scene and whether only its points changed.
    scene_committed = Signal(object, bool)

    def __init__(self, workspace: Workspace, menu: QMenu) -> None:
        """Create the page, and add its actions to `menu`."""
        super().__init__()
        self._workspace = workspace
        self._state = workspace.playground_state
        #: The kernel that a feature map has replaced.
        self._unmapped_kernel = Scene.kernel
        self.scene: Scene = (
            self._state.scene
            or Scene.from_json(preferences.get_preference("playground"))
            or build_example_scene(_DEFAULT_EXAMPLE)
        )
        #: The scene before the current gesture, or None if no gesture is in progress.
        self._scene_before_gesture: Scene | None = None
        self.canvas = PlaygroundCanvas(self.scene)
        self.sliders = ParameterPanel()
        self.run_sync = SceneRunSync(self, workspace)
        self._sample_sync = SampleSelectionSync(self.canvas.view_2d, workspace)
        self.options_bar = OptionsBar()
        self._populate_menu(menu)
        self._build_layout()

        self.canvas.view_2d.scene_edited.connect(self._edit_scene)
        self.canvas.view_2d.gesture_finished.connect(self._end_gesture)
        self.canvas.mode_3d_changed.connect(self.view_3d_action.setChecked)
        self.canvas.fit_displayed.connect(self._sync_run)
        for slider in self.sliders.sliders.values():
            slider.value_changed.connect(lambda name, value: self._edit_scene(replace(self.scene, **{name: value})))
            slider.editing_finished.connect(self._end_gesture)
        self.scene_controls.example_selected.connect(lambda name: self.load_scene(build_example_scene(name)))
        self.scene_controls.svm_combo.value_selected.connect(lambda svm: self.set_scene(with_svm_type(self.scene, svm)))
        self.scene_controls.kernel_combo.value_selected.connect(
            lambda kernel: self.set_scene(self.scene.with_kernel(kernel))
        )
        self.tool_selector.tool_selected.connect(self._handle_tool_selected)
        self.canvas.feature_map_selector.value_selected.connect(self._set_z_formula)
        self.options_bar.reset_requested.connect(self._reset_options)
        self.run_sync.run_received.connect(self._handle_run_received)
        workspace.view_changed.connect(self._show_model)
        workspace.outdated_run_finished.connect(self._adopt_settings)
        self._show_scene(self.scene)
        if self._state.is_3d:
            self.canvas.set_3d(True)
        self._show_hint()
        # Deferred until the window has connected `scene_committed`, which adopting a run can emit.
        QTimer.singleShot(0, self, self.run_sync.check_workspace_run)

    def set_scene(self, scene: Scene) -> None:
        """Replace the scene, as one undoable step."""
        self._edit_scene(scene)
        self._end_gesture()

    def load_scene(self, scene: Scene) -> None:
        """Replace the scene, zoom to its points and reset the hint."""
        self.set_scene(scene)
        self.canvas.view_2d.zoom_to_fit()
        self._show_hint()

    def show_lesson(self, lesson: Lesson) -> None:
        """Load the scene of `lesson`, and show its exercise as the hint."""
        self.load_scene(lesson.scene)
        self.canvas.set_3d(lesson.is_3d)
        self._show_hint(f"{tr(lesson.title)}: {tr(lesson.exercise)}")

    def show_row(self, row_index: int) -> None:
        """Select the point at `row_index` in the current run's dataset."""
        if row_index < len(self.scene.points):
            self.canvas.set_3d(False)
            self.canvas.view_2d.selected_index = row_index
            self.canvas.view_2d.update()
            self._sample_sync.sync_selected_point()

    def save_state(self) -> None:
        """Write the 3D switch to the workspace."""
        self._state.is_3d = self.canvas.is_3d

    def shut_down(self) -> None:
        """Stop all background work and stop writing to the workspace's state. Call it when the page is replaced."""
        self._workspace.outdated_run_finished.disconnect(self._adopt_settings)
        self.canvas.fit_displayed.disconnect(self._sync_run)
        self.run_sync.shut_down()
        self.canvas.fitter.close()

    def focusInEvent(self, event: QFocusEvent) -> None:
        """Forward the focus to the canvas. A focus proxy would make Tab skip the controls above it."""
        self.canvas.setFocus()

    def _populate_menu(self, menu: QMenu) -> None:
        self._undo_stack = UndoStack(menu, self._state.undo_history, lambda: self.scene, self._restore_scene)
        self.undo_action = self._undo_stack.undo_action
        self.redo_action = self._undo_stack.redo_action
        menu.addSeparator()
        self.tool_selector = ToolSelector(menu)
        self.clear_action = create_action(menu, tr("Clear all points"), self._clear_points, icon="clear")
        menu.addSeparator()
        self.view_3d_action = create_action(
            menu,
            tr("Feature map into 3D"),
            lambda: self.canvas.set_3d(self.view_3d_action.isChecked()),
            "Ctrl+L",
        )
        self.view_3d_action.setCheckable(True)
        self.examples_menu = menu.addMenu(tr("Examples"))
        self.scene_controls = SceneControls(self.examples_menu)
        menu.addSeparator()
        self.open_action = create_action(menu, tr("Open points…"), self._open_points)
        self.save_action = create_action(menu, tr("Save points…"), self._save_points)
        self.examples_menu.addSeparator()
        self.examples_menu.addActions([self.open_action, self.save_action])

    def _build_layout(self) -> None:
        dismiss_action = QAction(tr("Close"), self)
        dismiss_action.setData("close")
        self.hint_label = create_label(word_wrap=True)
        hint_layout = create_hbox((self.hint_label, 1), create_icon_button(dismiss_action, flat=True))
        hint_layout.setContentsMargins(12, 4, 4, 4)
        self._hint_card = create_card(hint_layout, "note")
        dismiss_action.triggered.connect(self._dismiss_hint)
        edit_buttons = map(create_icon_button, (self.undo_action, self.redo_action, self.clear_action))
        tool_layout = create_vbox(self.tool_selector, None, *edit_buttons)
        bottom_layout = create_vbox(self.canvas.legend, self.options_bar, self.sliders, spacing=4)
        self.setLayout(
            create_vbox(
                self.scene_controls,
                self._hint_card,
                (create_hbox((self.canvas, 1), tool_layout, spacing=8), 1),
                bottom_layout,
                spacing=8,
            )
        )

    def _edit_scene(self, scene: Scene) -> None:
        self._scene_before_gesture = self._scene_before_gesture or self.scene
        self.run_sync.cancel_training()
        self._show_scene(scene)

    def _end_gesture(self) -> None:
        previous_scene = self._scene_before_gesture
        self._scene_before_gesture = None
        if previous_scene and previous_scene != self.scene:
            self._undo_stack.push_state(previous_scene)
            self._commit_scene(previous_scene)
        if previous_scene:
            self._sync_run()

    def _restore_scene(self, scene: Scene) -> None:
        previous_scene = self._scene_before_gesture or self.scene
        self._scene_before_gesture = None
        self.run_sync.cancel_training()
        self._show_scene(scene)
        self.canvas.view_2d.zoom_to_fit()
        self._commit_scene(previous_scene)

    def _commit_scene(self, previous_scene: Scene) -> None:
        preferences.set_preference("playground", self.scene.to_json())
        only_points_changed = replace(previous_scene, points=self.scene.points) == self.scene
        self.scene_committed.emit(self.scene, only_points_changed)

    def _show_scene(self, scene: Scene) -> None:
        self.scene = scene
        self._state.scene = scene
        if not scene.feature_map:
            self._unmapped_kernel = scene.kernel
        for widget in (self.sliders, self.scene_controls, self.tool_selector, self.options_bar):
            widget.show_scene(scene)
        self.canvas.show_scene(scene, self.run_sync.get_model(scene))
        self.view_3d_action.setEnabled(len(scene.classes) == 2)
        self.clear_action.setEnabled(bool(scene.points))
        self.save_action.setEnabled(bool(scene.points))

    def _show_model(self) -> None:
        if self._workspace.page == Page.PLAYGROUND:
            self.canvas.show_model(self.run_sync.get_model(self.scene))

    def _set_z_formula(self, formula: str) -> None:
        if formula in FEATURE_MAPS:
            self.set_scene(self.scene.with_feature_map(formula))
        elif formula != self.scene.z_formula:
            self.set_scene(self._remove_feature_map())

    def _reset_options(self) -> None:
        self.set_scene(self._remove_feature_map().with_default_options())

    def _remove_feature_map(self) -> Scene:
        return replace(self.scene.with_kernel(self._unmapped_kernel), feature_map="")

    def _sync_run(self) -> None:
        """Schedule the training of the tabs' run, once the gesture has ended and the fit is up to date."""
        if self._scene_before_gesture is None and self.canvas.is_up_to_date and (response := self.canvas.response):
            self.run_sync.schedule_training(self.scene, has_fit=response.fit is not None)

    def _handle_run_received(self, run: Run) -> None:
        scene = build_scene_from_run(run, self.scene)
        self.run_sync.set_run_scene(scene)
        points_changed = scene.points != self.scene.points
        self.set_scene(scene)
        if points_changed:
            self.canvas.view_2d.zoom_to_fit()
            self._show_hint(tr("These are the points of the current run. Undo restores the previous points."))

    def _adopt_settings(self, run: Run) -> None:
        """Apply the result of a search on earlier points, unless the SVM type or the classes have changed."""
        if (
            run.model.task.name == self.scene.svm
            and build_scene_from_run(run, self.scene).classes == self.scene.classes
        ):
            self.set_scene(with_run_settings(self.scene, run))
            self._show_hint(tr("The points have changed since the search began. Its parameters now apply to these."))

    def _show_hint(self, text: str = "") -> None:
        """Show `text` above the canvas. The default is the introductory hint, unless the user has dismissed it."""
        if not (text or preferences.get_preference("playground_known")):
            text = tr(
                "Click to add a point, drag to move one, right-click to delete. Circled points are support vectors."
            )
        self.hint_label.setText(text)
        self._hint_card.setVisible(bool(text))

    def _dismiss_hint(self) -> None:
        preferences.set_preference("playground_known", "yes")
        self._show_hint()

    def _handle_tool_selected(self, tool: int) -> None:
        self.canvas.view_2d.tool = tool
        self.canvas.set_3d(False)

    def _clear_points(self) -> None:
        self.load_scene(replace(self.scene, points=(), example=""))
        self.tool_selector.select_tool(0)

    def _open_points(self) -> None:
        if path := dialogs.prompt_open_path(self, tr("Open points")):
            READ_QUEUE.submit_task(
                self, partial(read_points, path, self.scene), partial(self._handle_points_loaded, path)
            )

    def _handle_points_loaded(self, path: Path, result: tuple[Scene, bool]) -> None:
        scene, was_rescaled = result
        self.load_scene(scene)
        if was_rescaled:
            self._show_hint(tr("The points of {name} have been moved and scaled to fit.").format(name=path.name))

    def _save_points(self) -> None:
        default_name = self.scene.example or "points"
        if path := dialogs.prompt_save_path(self, tr("Save the points"), default_name, {"csv": "CSV"}):
            dialogs.save_in_background(self, path, partial(write_points, self.scene, path))
