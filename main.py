"""Entry point of the desktop application."""

import gc
import sys
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec
from pathlib import Path

_MB_ICONERROR = 0x10


def main() -> None:
    """Import and run the application. On Windows without a console, report an import error in a message box."""
    gc.disable()  # Startup allocates many objects and no garbage. `run_application` re-enables the collector.
    try:
        from endgame_svm.gui.app import run_application
    except Exception as error:
        if sys.platform == "win32" and sys.stderr is None:
            # A shortcut has no console for the traceback, and Qt itself may be what failed to import.
            import ctypes

            text = f"Endgame SVM cannot start. Run endgame-svm.bat, or install it again.\n\n{error}"
            ctypes.windll.user32.MessageBoxW(None, text, "Endgame SVM", _MB_ICONERROR)
        raise
    run_application()


if __name__ == "__main__":
    if not getattr(sys, "frozen", False):
        # When run as a script, register this directory as the package, whether or not it is installed.
        spec = ModuleSpec("endgame_svm", None, is_package=True)
        spec.submodule_search_locations = [str(Path(__file__).resolve().parent)]
        sys.modules[spec.name] = module_from_spec(spec)
    main()
