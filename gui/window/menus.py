"""The File, View and Help menus."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QMessageBox, QTabWidget, QWidget

from ...engine.common import tr, write_file
from ...engine.datasets import ReadOptions
from ...engine.exports import export_run, get_privacy_warning, list_exported_files
from ...engine.reporting import get_attribution
from ...engine.storage import RUN_SUFFIX, is_run_file, save_run
from ...engine.training import Run
from ..pages.board.page import BoardTutorial
from ..services import LANGUAGES, READ_QUEUE, WRITE_QUEUE, preferences, theme
from ..state import Workspace
from ..tabs.report_dialog import ReportDialog
from ..widgets import dialogs, get_term_definitions
from .top_bar import get_page_titles


class FileMenu(QMenu):
    """The File menu, which opens runs and data files, and saves and exports the current run."""

    #: Forwards `ImportDialog.data_accepted`.
    data_opened = Signal(object, object, bool, str)
    #: Emitted with the path of a file of chess positions or games.
    positions_opened = Signal(object)

    def __init__(self, window: QWidget, workspace: Workspace) -> None:
        super().__init__(tr("&File"), window)
        self._window = window
        self._workspace = workspace
        self._output_guard = dialogs.OutputGuard(window, self._get_open_runs)
        self.data_opened.connect(self._protect_source)
        self.open_action = self.addAction(tr("Open…"), QKeySequence.StandardKey.Open, self.prompt_open_file)
        self.open_action.setToolTip(tr("Open a run, a data file to train on, or chess positions or games"))
        self.recent_menu = self.addMenu(tr("Open recent"))
        self.aboutToShow.connect(self._populate_recent_menu)
        self.predict_action = self.addAction(tr("Predict positions or games…"), self._prompt_positions_file)
        self.save_action = self.addAction(tr("Save run…"), QKeySequence.StandardKey.Save, self._save_run)
        menu = self.addMenu(tr("Export"))
        self.export_menu = menu
        menu.aboutToShow.connect(self._update_export_actions)
        self.report_action = menu.addAction(tr("Report…"), "Ctrl+E", self._show_report_dialog)
        onnx_file_types = {"onnx": "ONNX"}
        self.export_actions = {
            "libsvm": menu.addAction(tr("Model for LIBSVM…"), partial(self._export_model, "libsvm", {})),
            "libsvm with rows": menu.addAction(
                tr("Model for LIBSVM, with its test rows…"), partial(self._export_model, "libsvm", {}, with_rows=True)
            ),
            "onnx": menu.addAction(tr("Model as ONNX…"), partial(self._export_model, "onnx", onnx_file_types)),
            "onnx with probabilities": menu.addAction(
                tr("Model as ONNX, with probabilities…"),
                partial(self._export_model, "onnx", onnx_file_types, with_probabilities=True),
            ),
        }
        self._export_data_action = menu.addAction(tr("The endgame's data…"), self._export_endgame_data)
        menu.addSeparator()
        menu.addAction(self.save_action)
        self.addSeparator()
        self.addAction(tr("Create desktop shortcut"), self._install_shortcut)
        self.addSeparator()
        self.addAction(tr("Quit"), "Ctrl+Q", window.close)
        workspace.run_changed.connect(self._handle_run_changed)
        self._handle_run_changed()

    def prompt_open_file(self) -> None:
        """Prompt for a file and open it."""
        if path := dialogs.prompt_open_path(self._window, tr("Open a run or a data file")):
            self.open_path(path)

    def open_path(self, path: Path) -> None:
        """Open `path` as a run, a list of chess positions or a data file, depending on its contents."""
        path = path.absolute()
        preferences.add_recent_file(str(path))
        if path.suffix.lower() == RUN_SUFFIX or is_run_file(path):
            self._workspace.open_run_file(path)
        else:
            READ_QUEUE.submit_task(self, partial(_is_prediction_input, path), partial(self._open_data_file, path))

    def show_import_dialog(self, path: Path) -> None:
        """Open the import dialog for the data file at `path`."""
        from .import_dialog import ImportDialog

        dialog = ImportDialog(self._window, path)
        dialog.data_accepted.connect(self.data_opened)
        dialog.open()

    def _get_open_runs(self) -> list[Run]:
        return [self._workspace.run, *(loaded_run.run for loaded_run in self._workspace.recent_runs)]

    def _protect_source(self, read_options: ReadOptions) -> None:
        self._output_guard.input_paths = [Path(name) for name in (read_options.data, read_options.test) if name]

    def _open_data_file(self, path: Path, is_prediction_input: bool) -> None:
        if is_prediction_input:
            self.positions_opened.emit(path)
        else:
            self.show_import_dialog(path)

    def _prompt_positions_file(self) -> None:
        if path := dialogs.prompt_open_path(self._window, tr("Open FENs, EPD or PGN")):
            self.positions_opened.emit(path)

    def _populate_recent_menu(self) -> None:
        self.recent_menu.clear()
        for path in preferences.get_recent_files():
            self.recent_menu.addAction(path.replace("&", "&&"), partial(self.open_path, Path(path)))
        self.recent_menu.setEnabled(not self.recent_menu.isEmpty())

    def _handle_run_changed(self) -> None:
        for action in (
            self.save_action,
            self.export_menu.menuAction(),
            self.report_action,
            *self.export_actions.values(),
        ):
            action.setEnabled(self._workspace.has_run)

    def _update_export_actions(self) -> None:
        self.export_actions["libsvm with rows"].setVisible(self._workspace.run.dataset.encoder.is_private)
        self.export_actions["onnx with probabilities"].setVisible(self._workspace.run.model.calibrator is not None)
        self._export_data_action.setVisible(self._workspace.endgame is not None)

    def _save_run(self) -> None:
        run = self._workspace.run
        if path := dialogs.prompt_save_path(self._window, tr("Save the run"), run.name, {RUN_SUFFIX[1:]: tr("Run")}):
            dialogs.save_in_background(self._window, path, partial(save_run, run, path))
            preferences.add_recent_file(str(path))

    def _show_report_dialog(self) -> None:
        ReportDialog(self._window, [self._workspace.run]).open()

    def _export_model(
        self, file_format: str, file_types: dict[str, str], with_rows: bool = False, with_probabilities: bool = False
    ) -> None:
        run = self._workspace.run
        title = tr("Export") if file_types else tr("Choose a directory for the export")
        path = dialogs.prompt_save_path(self._window, title, run.name, file_types)
        if path and (file_format != "libsvm" or self._confirm_libsvm_directory(path)):
            write = partial(export_run, run, file_format, path, with_rows, with_probabilities)
            dialogs.save_in_background(self._window, path, write, get_privacy_warning(run, file_format))

    def _confirm_libsvm_directory(self, directory: Path) -> bool:
        """Ask before replacing an earlier export, which the dialog for choosing a directory does not."""
        question = tr("{path} already holds an exported model. Replace it?").format(path=directory)
        return not list_exported_files(directory) or dialogs.confirm_action(self._window, question)

    def _export_endgame_data(self) -> None:
        from ...engine.datasets import format_endgame_table

        endgame = self._workspace.endgame
        if endgame is None:
            return
        if path := dialogs.prompt_save_path(self._window, tr("Export"), endgame.name, {"data": tr("Data")}):
            dialogs.save_in_background(self._window, path, lambda: write_file(path, format_endgame_table(endgame)))

    def _install_shortcut(self) -> None:
        from ..services import install_shortcut

        def show_paths(paths: list[Path]) -> None:
            dialogs.show_message(
                "\n".join([tr("The shortcut is here:"), *map(str, paths)]), QMessageBox.Icon.Information
            )

        WRITE_QUEUE.submit_task(self, install_shortcut, show_paths)


def _is_prediction_input(path: Path) -> bool:
    from ...engine.datasets import is_position_list  # The readers are loaded off the GUI thread.

    return is_position_list(str(path))


class ViewMenu(QMenu):
    """The View menu, which selects the page, the tab, presentation mode, the theme and the language."""

    language_selected = Signal(str)
    #: Emitted with whether presentation mode should be on.
    presentation_toggled = Signal(bool)

    def __init__(self, window: QWidget, workspace: Workspace, tabs: QTabWidget, is_presenting: bool) -> None:
        super().__init__(tr("&View"), window)
        for key_number, (page, title) in enumerate(get_page_titles().items(), 2):
            self.addAction(title, f"F{key_number}", partial(workspace.show_page, page))
        self.addSeparator()
        self._tabs = tabs
        self._tab_actions = [
            self.addAction("", f"Ctrl+{index + 1}", partial(tabs.setCurrentIndex, index))
            for index in range(tabs.count())
        ]
        self.addSeparator()
        self.presentation_action = self.addAction(tr("Presentation mode"))
        shortcuts = ("F5", "Esc") if is_presenting else ("F5",)
        self.presentation_action.setShortcuts([QKeySequence(shortcut) for shortcut in shortcuts])
        self.presentation_action.setToolTip(
            tr("Presentation mode: the whole screen and large text, for a projector (F5)")
        )
        self.presentation_action.setData("present")
        self.presentation_action.setCheckable(True)
        self.presentation_action.setChecked(is_presenting)
        self.presentation_action.triggered.connect(self.presentation_toggled)
        system_item = {"": tr("Follow the system")}
        self._add_preference_menu(
            tr("Theme"), "theme", system_item | {"light": tr("Light"), "dark": tr("Dark")}, theme.select_theme
        )
        self._add_preference_menu("Language / 语言", "language", system_item | LANGUAGES, self.language_selected.emit)

    def update_tab_actions(self) -> None:
        """Copy each tab's title and visibility to its action."""
        for index, action in enumerate(self._tab_actions):
            action.setText(self._tabs.tabText(index) if index else tr("Train"))
            action.setVisible(self._tabs.isTabVisible(index))

    def _add_preference_menu(
        self, title: str, key: str, labels: dict[str, str], on_select: Callable[[str], object]
    ) -> QMenu:
        menu = self.addMenu(title)
        current_value = preferences.get_preference(key)
        group = QActionGroup(menu)
        for value, label in labels.items():
            action = group.addAction(menu.addAction(label, partial(on_select, value)))
            action.setCheckable(True)
            action.setChecked(value == current_value)
        return menu


class HelpMenu(QMenu):
    """The Help menu: the tutorial, term definitions, keyboard help and the About box."""

    #: Emitted with the `Lesson` to show in the playground.
    lesson_selected = Signal(object)
    board_tutorial_selected = Signal(object)

    def __init__(self, window: QWidget) -> None:
        super().__init__(tr("&Help"), window)
        self._window = window
        self.tutorial_action = self.addAction(tr("How an SVM works"), "F1", self._show_tutorial_dialog)
        self.addAction(tr("What the scores mean"), _show_term_definitions)
        self.addAction(tr("Keyboard"), _show_keyboard_help)
        self.addAction(tr("About Endgame SVM"), _show_about)

    def _show_tutorial_dialog(self) -> None:
        from .tutorial_dialog import TutorialDialog

        dialog = TutorialDialog(self._window)
        dialog.topic_selected.connect(self._handle_topic_selected)
        dialog.open()

    def _handle_topic_selected(self, topic: object) -> None:
        if isinstance(topic, BoardTutorial):
            self.board_tutorial_selected.emit(topic)
        else:
            self.lesson_selected.emit(topic)


def _show_paragraphs(*paragraphs: str) -> None:
    dialogs.show_message("\n\n".join(paragraphs), QMessageBox.Icon.NoIcon)


def _show_term_definitions() -> None:
    terms = tr("Folds"), tr("Balanced accuracy"), tr("95% interval"), "F1", "AUC", "EER", tr("Threshold")
    _show_paragraphs(*(f"{term}: {get_term_definitions()[term]}" for term in terms))


def _show_keyboard_help() -> None:
    from ..pages.playground.view_2d import get_keyboard_help

    _show_paragraphs(
        tr("On the board, the arrow keys move a cursor, Space picks up and puts down, and Escape lets go."),
        tr("In a game, the arrow keys step through its moves and variations, until Space calls the cursor."),
        get_keyboard_help(),
        tr("In a list of rows, the arrow keys walk through them on the board."),
        tr("In the Why? tab, Tab moves between the support vectors, and Space shows the focused one on the left."),
        tr("The menus show every other shortcut."),
    )


def _show_about() -> None:
    from importlib.metadata import version

    _show_paragraphs(
        f"Endgame SVM {version('endgame-svm')}",
        tr("Free software under the GNU General Public License, version 3 or later."),
        tr("Built with LIBSVM by Chih-Chung Chang and Chih-Jen Lin, python-chess, Qt, numpy and matplotlib."),
        get_attribution(),
    )
