"""The export formats. Each one's library is imported only when that format is written."""

from importlib import import_module
from pathlib import Path

from ..common import OptionReference, WriteError, format_message, tr
from ..storage import check_output_path
from ..svm import PrecomputedKernel
from ..training import Run
from .report_model import ReportOptions

#: The module that defines `write_export(run, path, ...)` for each format, by format name.
EXPORT_FORMATS = {"libsvm": "libsvm", "onnx": "onnx", "report": "report"}
#: The formats that support each flag of `export_run`. The fields of ReportOptions apply only to a report.
_FORMATS_BY_FLAG = {"with_rows": ("libsvm", "report"), "with_probabilities": ("onnx",)}


def export_run(
    run: Run,
    file_format: str,
    path: Path,
    with_rows: bool = False,
    with_probabilities: bool = False,
    report_options: ReportOptions | None = None,
) -> None:
    """Write the run in one of EXPORT_FORMATS, or raise WriteError. A report whose path ends in .pdf is a PDF.

    `with_rows` includes a table's rows: the test rows for LIBSVM, and the worst rows in a report.
    `with_probabilities` adds a probabilities output to an ONNX graph.
    """
    if file_format not in EXPORT_FORMATS:
        template = tr("There is no format “{name}”; choose from {choices}.")
        raise WriteError(template.format(name=file_format, choices=", ".join(EXPORT_FORMATS)))
    flags = {"with_rows": with_rows, "with_probabilities": with_probabilities}
    enabled_flags = {name: True for name, is_enabled in flags.items() if is_enabled}
    report_fields = [name for name, value in vars(report_options or ReportOptions()).items() if value]
    for name in [*enabled_flags, *report_fields]:
        formats = _FORMATS_BY_FLAG.get(name, ("report",))
        if file_format not in formats:
            template = tr("{option} applies only to these formats: {names}.")
            raise WriteError(format_message(template, option=OptionReference(name), names=", ".join(formats)))
    check_output_path(path, [run, *(report_options.compare if report_options else ())])
    options = {**enabled_flags, "report_options": report_options} if report_options else enabled_flags
    exporter = import_module(f".{EXPORT_FORMATS[file_format]}", __package__)
    exporter.write_export(run, path, **options)


def get_privacy_warning(run: Run, file_format: str) -> str:
    """Return a warning if exporting `run` as `file_format` discloses a table's training rows, and else ""."""
    if file_format == "report" or not run.dataset.encoder.is_private or isinstance(run.kernel, PrecomputedKernel):
        return ""
    return tr("The model's support vectors are training rows: share it only as you would share the data.")
