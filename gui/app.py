"""Application startup and shutdown."""

import argparse
import gc
import os
import signal
import sys
from contextlib import suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import NoReturn

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtGui import QFileOpenEvent, QIcon
from PySide6.QtWidgets import QApplication

from ..engine.common import UserError, WriteError
from ..engine.storage import create_data_directory
from ..engine.training import Run
from .services import WRITE_QUEUE, error_handler, language, preferences, theme
from .state import FAST_QUEUE, SearchController, Workspace
from .state.workspace import prepare_run
from .widgets import dialogs
from .window.main_window import MainWindow

_ICON_PATH = Path(__file__).parents[1] / "resources" / "icons" / "endgame-svm.png"
#: Plots are rendered by Python code on another thread. The GUI thread waits this long for the GIL, instead of 5 ms.
_THREAD_SWITCH_INTERVAL_SECONDS = 0.0002
#: Long enough for the first plots to be rendered.
_PRELOAD_DELAY_MILLISECONDS = 1000


class Application(QObject):
    """Owns the main window, the workspace and the search controller.

    A change of language or text size rebuilds the window; the current run and any running search are preserved.
    """

    def __init__(self) -> None:
        super().__init__()
        sys.setswitchinterval(_THREAD_SWITCH_INTERVAL_SECONDS)
        self._zoom = 1.0
        error_handler.install_excepthook(lambda message, icon: dialogs.show_message(message, icon))
        with suppress(WriteError):  # The first save into it reports the error.
            create_data_directory()
        QApplication.setStyle("Fusion")
        QApplication.setApplicationName("Endgame SVM")
        QApplication.setDesktopFileName("endgame-svm")
        QApplication.setWindowIcon(QIcon(str(_ICON_PATH)))
        QApplication.styleHints().colorSchemeChanged.connect(self._apply_theme)
        self._apply_theme()
        language.apply_language(preferences.get_preference("language"))
        self.workspace = Workspace(self)
        self.search_controller = SearchController(self.workspace)
        self.window = self._create_window()
        self.window.show()
        self.search_controller.restore_checkpoint()
        QTimer.singleShot(_PRELOAD_DELAY_MILLISECONDS, self, self._start_preload)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Open a file dropped on the application icon, which macOS delivers as an event instead of an argument."""
        if isinstance(event, QFileOpenEvent):
            self.window.file_menu.open_path(Path(event.file()))
        return isinstance(event, QFileOpenEvent)

    def shut_down(self) -> None:
        """Stop the search and wait for pending writes. If one fails, wait until its error message is closed."""
        self.search_controller.shut_down()
        WRITE_QUEUE.wait_until_idle()
        QApplication.sendPostedEvents(None, QEvent.Type.MetaCall)
        dialogs.wait_until_messages_closed()

    def _start_preload(self) -> None:
        # Errors are ignored here: they recur on first use, and are reported then.
        FAST_QUEUE.submit_task(self, partial(_preload_modules, self.workspace.run), on_error=lambda _: None)

    def _apply_theme(self) -> None:
        theme.apply_theme(preferences.get_preference("theme"), self._zoom)

    def _create_window(self, is_presenting: bool = False) -> MainWindow:
        window = MainWindow(self.workspace, self.search_controller, is_presenting)
        window.view_menu.language_selected.connect(self._switch_language)
        window.view_menu.presentation_toggled.connect(self._rebuild_window)
        return window

    def _switch_language(self, language_code: str) -> None:
        preferences.set_preference("language", language_code)
        language.apply_language(language_code)
        self._rebuild_window(self.window.is_presenting)

    def _rebuild_window(self, is_presenting: bool) -> None:
        old_window = self.window
        screen_geometry = self.window.screen().geometry()
        old_window.save_layout()
        old_window.save_state()
        # Use the largest zoom at which the minimum layout, 1200 × 660 pixels, fits the screen.
        self._zoom = max(1, min(screen_geometry.width() / 1200, screen_geometry.height() / 660)) if is_presenting else 1
        self._apply_theme()
        self.window = self._create_window(is_presenting)
        old_window.shut_down()
        if is_presenting:
            self.window.setGeometry(screen_geometry)
            self.window.showFullScreen()
        else:
            self.window.show()
        old_window.hide()
        old_window.deleteLater()


def _preload_modules(run: Run) -> None:
    """Do the imports and precomputation that startup skipped, so that the first click does not wait for them."""
    prepare_run(run)
    for module_name in ("..engine.training.experiment", ".pages.playground.page", ".pages.data.page"):
        import_module(module_name, __package__)
    gc.freeze()  # The collector runs after each plot, and would otherwise traverse all of these modules.


def run_application() -> NoReturn:
    """Parse the command line, run the Qt event loop, and exit the process."""
    parser = argparse.ArgumentParser(prog="endgame-svm-gui", description="The Endgame SVM window.")
    parser.add_argument("file", nargs="?", type=Path, help="a run file or a data file to open")
    parser.add_argument("--install-shortcut", action="store_true", help="put a launcher on the desktop and in the menu")
    arguments = parser.parse_args()
    if arguments.install_shortcut:
        _install_shortcut()

    signal.signal(signal.SIGINT, signal.SIG_DFL)
    app = QApplication(sys.argv[:1])
    try:
        application = Application()
    except Exception as error:
        sys.excepthook(type(error), error, None)
        sys.exit(app.exec() or 1)  # The event loop runs until the error message is closed.
    if sys.platform == "darwin":
        app.installEventFilter(application)
    if arguments.file:
        QTimer.singleShot(0, partial(application.window.file_menu.open_path, arguments.file))
    gc.freeze()
    gc.enable()
    exit_code = app.exec()
    application.shut_down()
    # A thread may still be fitting or rendering, so exit without finalizing the libraries that it uses.
    os._exit(exit_code)


def _install_shortcut() -> NoReturn:
    from .services import install_shortcut

    try:
        print(*install_shortcut(), sep="\n")
    except UserError as error:
        sys.exit(str(error))
    sys.exit()
