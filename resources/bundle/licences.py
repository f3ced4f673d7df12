"""Gathers the licence texts of everything that goes into the bundle."""

import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path

_BUNDLE_DIRECTORY = Path(__file__).parent
_LICENCE_NAME = re.compile(r"licen[cs]e|copying|copyright|notice", re.IGNORECASE)


def write_licences(sources: Iterable[str], output_directory: Path) -> None:
    """Write the licences to `output_directory`, given the source paths of the bundled files."""
    bundled = {Path(source).resolve() for source in sources}
    _copy_file(_BUNDLE_DIRECTORY.parents[1] / "LICENSE", output_directory / "endgame-svm" / "LICENSE")
    _copy_file(_find_python_licence(), output_directory / "Python" / "LICENSE.txt")
    # For the components whose packages carry no text of their own.
    for text in (_BUNDLE_DIRECTORY / "texts").iterdir():
        _copy_file(text, output_directory / text.name)
    for package in metadata.distributions():
        files = {Path(str(file.locate())).resolve(): file for file in package.files or ()}
        if package.name != "endgame-svm" and not bundled.isdisjoint(files):
            bundled -= files.keys()
            _write_package(package, files.values(), output_directory / f"{package.name}-{package.version}")
    if shutil.which("dpkg-query"):
        _write_debian_libraries([path for path in bundled if ".so" in path.suffixes], output_directory / "system")


def _find_python_licence() -> Path:
    locations = [Path(sysconfig.get_path("stdlib")), Path(sys.base_prefix)]
    # The second name is conda's on Windows.
    for path in (location / name for location in locations for name in ("LICENSE.txt", "LICENSE_PYTHON.txt")):
        if path.is_file():
            return path
    sys.exit(f"Python's LICENSE.txt is in neither {locations[0]} nor {locations[1]}, and the bundle must carry it.")


def _write_package(
    package: metadata.Distribution, files: Iterable[metadata.PackagePath], output_directory: Path
) -> None:
    """Its licence files, and its metadata, which names the authors, the licence and where the source is."""
    for file in files:
        is_code = file.suffix in (".py", ".pyc", ".pyi")
        if file.name == "METADATA" or (_LICENCE_NAME.search(str(file)) and not is_code):
            parts = [part for part in file.parts if part != ".." and not part.endswith(".dist-info")]
            _copy_file(Path(str(package.locate_file(file))), output_directory.joinpath(*parts))


def _write_debian_libraries(libraries: list[Path], output_directory: Path) -> None:
    patterns = [f"*/{library.name}" for library in libraries]
    owners = subprocess.run(["dpkg-query", "--search", *patterns], capture_output=True, text=True).stdout
    for name in set(re.findall(r"^([a-z0-9.+-]+)(?::\w+)?: /(?:usr/)?lib", owners, re.MULTILINE)):
        if (text := Path("/usr/share/doc", name, "copyright")).is_file():
            _copy_file(text, output_directory / f"{name}.txt")
    # Those files refer to these instead of repeating them.
    shutil.copytree("/usr/share/common-licenses", output_directory / "common-licenses")


def _copy_file(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(source, target)
