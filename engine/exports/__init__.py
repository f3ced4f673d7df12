"""Export of a run as a LIBSVM model directory, an ONNX graph or a report."""

from .libsvm import list_exported_files
from .registry import EXPORT_FORMATS, export_run, get_privacy_warning
from .report_model import ReportOptions

__all__ = ["EXPORT_FORMATS", "ReportOptions", "export_run", "get_privacy_warning", "list_exported_files"]
