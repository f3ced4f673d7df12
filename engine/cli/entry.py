"""Process startup and exit for the command."""

import gc
import io
import os
import sys


def main() -> None:
    """Run the command in `sys.argv`, and exit the process with its status."""
    # Imports allocate many objects but no garbage. Collecting would take a tenth of a short command's time.
    gc.disable()
    from .commands import run_command

    gc.freeze()
    gc.enable()
    # Windows encodes redirected output in a code page that may lack γ or the characters of a class name.
    encoding = "utf-8" if sys.platform == "win32" and not os.environ.get("PYTHONIOENCODING") else None
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    status = run_command()
    # All output is flushed. Skip interpreter shutdown, which would unload libraries that a fit thread may still use.
    os._exit(status)
