"""The canvas that shows a scene in 2D or 3D, and refits it in the background."""

from functools import partial

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QGridLayout, QWidget

from ....engine.common import tr
from ....engine.playground import Z_FORMULAS, BackgroundFitter, FitRequest, FitResponse, Scene, SceneModel
from ....engine.svm import MULTICLASS_STRATEGIES
from ...services import call_on_gui_thread, raise_on_gui_thread
from ...widgets import Legend, SegmentedControl, create_hbox, create_label, format_tooltip
from . import captions
from .view_2d import Scene2DView
from .view_3d import Embedding3DView

#: The delay before a running fit shows the busy label.
_BUSY_DELAY_MILLISECONDS = 250
#: The marker of each class, as text.
_CLASS_SYMBOLS = "●■▲"


class PlaygroundCanvas(QWidget):
    """Holds the 2D and 3D views and their fitter. While a fit is running, it shows the last finished one."""

    #: Emitted when a response for the current scene has been displayed.
    fit_displayed = Signal()
    mode_3d_changed = Signal(bool)

    def __init__(self, scene: Scene) -> None:
        super().__init__()
        self.view_2d = Scene2DView(scene)
        self.view_3d = Embedding3DView()
        self.legend = Legend()
        self.fitter = BackgroundFitter(self._post_response, partial(raise_on_gui_thread, self))
        self.destroyed.connect(self.fitter.close)
        self.dimension_selector = SegmentedControl(
            {False: "2D", True: "3D"},
            tr("Apply a feature map into 3D, where a plane can separate the classes."),
            compact=True,
        )
        #: The model of the current run, while that run is of the current scene.
        self._model: SceneModel | None = None
        #: The pointer's coordinates, and the index of the point under it, if any.
        self._hover_state: tuple[tuple[float, float], int | None] | None = None
        self.subproblem_selector = SegmentedControl(
            dict.fromkeys((None, *range(len(_CLASS_SYMBOLS))), ""), compact=True
        )
        self.feature_map_selector = SegmentedControl(
            {formula: f"z = {formula}" for formula in Z_FORMULAS},
            tr("With a formula, the model is a linear SVM on x, y and z. With f(x), z is the model's decision value."),
            compact=True,
        )
        self.busy_label = create_label(tr("Fitting…"), "toast")
        self._busy_timer = QTimer(self, singleShot=True, interval=_BUSY_DELAY_MILLISECONDS)
        self._build_layout()

        self._busy_timer.timeout.connect(self.busy_label.show)
        self.view_2d.extent_changed.connect(self._request_fit)
        self.view_2d.hovered.connect(self._handle_hovered)
        self.dimension_selector.value_selected.connect(self.set_3d)
        self.subproblem_selector.value_selected.connect(self._request_fit)

    @property
    def response(self) -> FitResponse | None:
        """The displayed response, which can be for an earlier scene."""
        return self.view_2d.response

    @property
    def is_3d(self) -> bool:
        """Whether the 3D view is selected."""
        return bool(self.dimension_selector.get_value())

    @property
    def is_up_to_date(self) -> bool:
        """Whether the displayed response is for the current scene."""
        return self.response is not None and self.response.request.scene == self.view_2d.scene

    def show_scene(self, scene: Scene, model: SceneModel | None) -> None:
        """Draw `scene` with `model`, or with a new fit if `model` is None."""
        if scene.example != self.view_2d.scene.example:
            self.subproblem_selector.set_value(None)
        self._model = model
        self.feature_map_selector.set_value(scene.z_formula)
        self._update_subproblem_labels(_get_multiclass(scene))
        self.view_2d.show_scene(scene)
        self._hover_state = None
        if self.is_3d and len(scene.classes) != 2:
            self.set_3d(False)
        self._request_fit()

    def show_model(self, model: SceneModel | None) -> None:
        """Draw `model` until the scene changes. With None, draw a fit of the scene."""
        self._model = model
        self._request_fit()

    def set_3d(self, is_3d: bool) -> None:
        """Switch between the 3D and the 2D view. The 3D view requires exactly two classes."""
        self.dimension_selector.set_value(is_3d)
        self.mode_3d_changed.emit(is_3d)
        self._request_fit()

    def _build_layout(self) -> None:
        grid = QGridLayout(self)
        overlay = create_hbox(
            self.subproblem_selector, self.feature_map_selector, None, self.dimension_selector, margin=8
        )
        grid.setContentsMargins(0, 0, 0, 0)
        grid.addWidget(self.view_2d, 0, 0)
        grid.addWidget(self.view_3d, 0, 0)
        grid.addLayout(overlay, 0, 0, Qt.AlignmentFlag.AlignTop)
        grid.addLayout(create_hbox(None, self.busy_label, None, margin=12), 0, 0, Qt.AlignmentFlag.AlignBottom)
        for widget in (
            self.view_3d,
            self.subproblem_selector,
            self.feature_map_selector,
            self.dimension_selector,
            self.busy_label,
        ):
            widget.hide()
            widget.raise_()
        self.setFocusProxy(self.view_2d)

    def _update_subproblem_labels(self, multiclass: str) -> None:
        strategy = MULTICLASS_STRATEGIES[multiclass](len(_CLASS_SYMBOLS))
        for index, class_pair in enumerate(strategy.class_pairs):
            symbols = " ".join(_CLASS_SYMBOLS[label] for label in class_pair if label is not None)
            self.subproblem_selector.segments[index].setText(symbols)
        if strategy.is_pairwise:
            caption = tr("Votes")
            tooltip = tr("Each pair of classes has a binary classifier, and the class with the most votes wins.")
        else:
            caption = tr("Largest f(x)")
            tooltip = tr("Each class has a binary classifier against the rest, and the largest decision value wins.")
        self.subproblem_selector.segments[None].setText(caption)
        self.subproblem_selector.setToolTip(format_tooltip(tooltip))

    def _request_fit(self) -> None:
        scene = self.view_2d.scene
        has_binary_subproblems = len(scene.classes) > 2 and _get_multiclass(scene) != "joint"
        subproblem_index = self.subproblem_selector.get_value() if has_binary_subproblems else None
        is_3d = self.is_3d and len(scene.classes) == 2
        self.subproblem_selector.setVisible(has_binary_subproblems)
        self.dimension_selector.setVisible(len(scene.classes) == 2)
        extent = self.view_2d.viewport.extent
        self.fitter.submit_request(
            FitRequest(scene, extent, subproblem_index=subproblem_index, is_3d=is_3d, model=self._model)
        )
        if not (self._busy_timer.isActive() or self.is_up_to_date):
            self._busy_timer.start()

    def _post_response(self, response: FitResponse) -> None:
        """Pass `response` from the fitter's thread to the GUI thread."""
        call_on_gui_thread(self, partial(self._handle_response, response))

    def _handle_response(self, response: FitResponse) -> None:
        self.view_2d.show_response(response)
        self.view_3d.show_embedding(response.embedding)
        had_focus = self.view_2d.hasFocus() or self.view_3d.hasFocus()
        visible_view, hidden_view = (self.view_3d, self.view_2d) if response.embedding else (self.view_2d, self.view_3d)
        visible_view.show()
        if had_focus:
            visible_view.setFocus()
        hidden_view.hide()
        self.feature_map_selector.setVisible(bool(response.embedding))
        self._busy_timer.stop()
        self._update_legend()
        if self.is_up_to_date:
            self.busy_label.hide()
            self.fit_displayed.emit()
        else:
            self._busy_timer.start()

    def _handle_hovered(self, coordinates: tuple[float, float] | None, point_index: int | None) -> None:
        self._hover_state = None if coordinates is None else (coordinates, point_index)
        self._update_legend()

    def _update_legend(self) -> None:
        response = self.response
        if not response:
            return
        entries = captions.build_fit_legend(response)
        if self._hover_state and response.fit and not response.embedding and self.is_up_to_date:
            coordinates, point_index = self._hover_state
            hover_entries = captions.build_hover_legend(response, coordinates, point_index)
            # The values of a point need the full width of the legend.
            entries = entries + hover_entries if point_index is None else hover_entries
        self.legend.show_entries(entries)


def _get_multiclass(scene: Scene) -> str:
    return str(scene.get_form_options().get("multiclass", Scene.multiclass))
