"""Base classes of the pages and tabs, which follow the current run.

To keep tabs cheap, each is built when first shown and computes its contents in the background.
"""

import sys

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLayout, QWidget

from ...engine.common import FloatArray, IntArray
from ...engine.reporting import build_row_predictions_table, with_class_display_names
from ...engine.svm import Evaluation
from ..services import LatestTaskRunner
from ..widgets import PlotView, TableView
from .workspace import Workspace


class RunObserver(QWidget):
    """A widget that refreshes when the workspace changes. While it is hidden, the refresh is deferred."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self._is_stale = True
        workspace.view_changed.connect(self._handle_view_changed)

    def refresh_view(self) -> None:
        """Update the contents from the workspace. Subclasses must implement this."""
        raise NotImplementedError

    def showEvent(self, event: QShowEvent) -> None:
        try:
            self._handle_shown()
        except Exception as error:
            # PySide 6.12 can crash if an exception propagates out of this method.
            sys.excepthook(type(error), error, error.__traceback__)

    def _handle_shown(self) -> None:
        if self._is_stale:
            self._handle_view_changed()

    def _handle_view_changed(self) -> None:
        self._is_stale = not self.isVisible()
        if not self._is_stale:
            self.refresh_view()


class RowBrowser(TableView):
    """A table of dataset rows and their predictions, navigable with the arrow keys."""

    #: Emitted with the row's index in the dataset.
    row_selected = Signal(int)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self.current_row_changed.connect(self._handle_row_activated)
        self.view.clicked.connect(lambda index: self._handle_row_activated(index.row()))

    def show_rows(self, title: str, rows: IntArray, predicted: IntArray, scores: FloatArray) -> None:
        """Show the dataset rows at the indices `rows`. All three arrays have shape (n_rows,)."""
        self._row_indices = rows
        self.show_table(build_row_predictions_table(title, self._workspace.run.dataset, rows, predicted, scores))

    def _handle_row_activated(self, table_row: int) -> None:
        self.row_selected.emit(int(self._row_indices[table_row]))


class LazyPanel(RunObserver):
    """A tab that is built when first shown. Its plots and background results are cleared when the model changes."""

    #: Whether the contents depend on the current model.
    shows_model = True

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._predictor = workspace.run.model.predictor

    def build_layout(self) -> QLayout:
        """Create the child widgets and return their layout. Called once, before the first `refresh_view`."""
        raise NotImplementedError

    @property
    def evaluation(self) -> Evaluation:
        """The workspace's evaluation, with translated class names."""
        return with_class_display_names(self.workspace.evaluation, self.workspace.run.model.schema)

    def _handle_shown(self) -> None:
        if not self.layout():
            self._install_layout()
        super()._handle_shown()

    def _install_layout(self) -> None:
        layout = self.build_layout()
        self.setLayout(layout)
        # Children added during the show event are not shown automatically with their parent.
        for child in self.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly):
            if not (child.isWindow() or child.testAttribute(Qt.WidgetAttribute.WA_WState_ExplicitShowHide)):
                child.show()
        layout.activate()

    def _handle_view_changed(self) -> None:
        if self.layout():
            if self.shows_model:
                self._clear_outdated_results()
            super()._handle_view_changed()

    def _clear_outdated_results(self) -> None:
        predictor = self.workspace.run.model.predictor
        if predictor is not self._predictor:
            self._predictor = predictor
            for view in self.findChildren(PlotView):
                view.clear()
            for runner in self.findChildren(LatestTaskRunner):
                runner.clear()
        elif not self.isVisible():
            # While the tab is visible the image stays, so that dragging the threshold does not flicker.
            for view in self.findChildren(PlotView):
                view.discard_image()
