"""Export of a model as a directory of files for LIBSVM's command-line tools.

The files are formatted here because `svm_save_model` fails silently and rounds to eight digits.
"""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..common import FloatArray, Matrix, WriteError, convert_write_errors, delete_file, is_sparse, tr, write_files
from ..storage import check_output_path
from ..svm import PrecomputedKernel
from ..training import Model, Run
from .readme import build_export_calibrator, describe_exported_model, get_integer_labels

_README_TITLE = "# A model exported by Endgame SVM\n"
_README_NAME = "README.md"
#: An export's README mentions in backticks exactly those of these files that the export has.
_FILE_NAMES = ("model", "range", "test", "test.scaled")
_ZERO_BASED_WARNING = "**The training file counts its features from 0, and LIBSVM's tools count from 1.** "
_CONVERSION = """
{warning}Convert a file in LIBSVM's format first. This
command {action}drops `qid:` and comments, sorts the indices, and writes 0 for a label that is not a number:

    awk '{program}' rows > shifted
"""
_AWK_PROGRAM = (
    r'{ sub(/[#\r].*/, "") } NF { n = 0; for (i = 1; i <= NF; i++) if (split($i, p, ":") == 2 && p[1] != "qid") '
    "{ k = p[1] + OFFSET; v[k] = p[2]; for (j = ++n; j > 1 && s[j - 1] > k; j--) s[j] = s[j - 1]; s[j] = k } "
    'printf "%s", ($1 == $1 + 0 ? $1 : 0); for (j = 1; j <= n; j++) printf " %d:%s", s[j], v[s[j]]; print "" }'
)
_SCALED_USAGE = """
`model` is the SVM, and `range` its scaling. The file `rows` has a line for each row: a label, then index:value for
each of the features below, in ascending order. Then scale and predict. `svm-scale` prints six digits, which can change
a prediction that lies on the boundary.

    svm-scale -r range {rows_name} > scaled
    svm-predict scaled model predictions

"""
_SCALED_TEST_USAGE = """\
`test` holds {description}, unscaled. `test.scaled` holds the same rows scaled at full precision, and
reproduces the app's predictions:

    svm-predict test.scaled model predictions

"""
_PRECOMPUTED_USAGE = """
`model` is the SVM. A kernel matrix is not scaled.

    svm-predict rows model predictions

"""
_PRECOMPUTED_TEST_USAGE = """\
`test` holds {description}:

    svm-predict test model predictions

"""
_README_PROBABILITIES = """\
With `-b 1`, `svm-predict` also gives the app's probabilities. It then predicts the most probable class, which near
the decision boundary can differ from the SVM's prediction.

"""


def write_export(run: Run, directory: Path, with_rows: bool = False) -> None:
    """Write the export into `directory`, replacing any previous export. Raises WriteError.

    The test rows of a table are written only if `with_rows` is true.
    """
    # svm-scale prints six digits, too few for a feature with a large offset.
    run = replace(run, model=run.model.center_features())
    model = run.model
    check_libsvm_support(model)
    with_rows = with_rows or not model.encoder.is_private
    contents = {"model": _format_model_file(model), _README_NAME: _format_readme(run, with_rows)}
    if not isinstance(run.kernel, PrecomputedKernel):
        contents["range"] = _format_range_file(model)
    if with_rows:
        contents |= _format_test_files(run)
    previous_names = list_exported_files(directory)
    for name in [*contents, *previous_names]:
        check_output_path(directory / name, [run])
        if name not in previous_names and (directory / name).exists():
            template = tr("{path} already contains “{name}”, which this app did not export; choose another directory.")
            raise WriteError(template.format(path=directory, name=name))
    with convert_write_errors(directory):
        directory.mkdir(parents=True, exist_ok=True)
    write_files({directory / name: text for name, text in contents.items()})
    for name in set(previous_names) - contents.keys():
        delete_file(directory / name)


def list_exported_files(directory: Path) -> list[str]:
    """Return the file names of the export in `directory`, or an empty list if it has none. Raises WriteError."""
    readme_path = directory / _README_NAME
    with convert_write_errors(directory):
        readme = readme_path.read_text("utf-8", errors="replace") if readme_path.is_file() else ""
    if not readme.startswith(_README_TITLE):
        return []
    usage = readme.partition("\n## ")[0]
    return [_README_NAME, *(name for name in _FILE_NAMES if f"`{name}`" in usage)]


def _format_test_files(run: Run) -> dict[str, str]:
    """Return the contents of the test row files, by file name."""
    model = run.model
    y_true = run.dataset.labels[run.split.test_indices]
    if model.classes:
        y_true = np.array(get_integer_labels(model))[y_true]
    labels = list(map(str, y_true.tolist()))
    features = model.encode_features(run.dataset.values[run.split.test_indices])
    if isinstance(run.kernel, PrecomputedKernel):
        return {"test": _format_kernel_rows(labels, features)}
    return {
        "test": _format_sparse_rows(labels, features),
        "test.scaled": _format_sparse_rows(labels, model.scaler.transform(features)),
    }


def _format_readme(run: Run, with_rows: bool) -> str:
    model = run.model
    if isinstance(run.kernel, PrecomputedKernel):
        usage = _PRECOMPUTED_USAGE
        test_usage = _PRECOMPUTED_TEST_USAGE
    else:
        conversion = _format_conversion(model)
        usage = conversion + _SCALED_USAGE.format(rows_name="shifted" if conversion else "rows")
        test_usage = _SCALED_TEST_USAGE
    if with_rows:
        description = (
            "the held-out rows" if run.has_held_out_set else "the rows that it was checked on (none was held out)"
        )
        usage += test_usage.format(description=description)
    if model.calibrator:
        usage += _README_PROBABILITIES
    return _README_TITLE + usage + describe_exported_model(model)


def _format_conversion(model: Model) -> str:
    """Return the README step that normalizes a LIBSVM-format file, or "" if the model cannot take such files."""
    layout = model.schema.layout
    if layout.has_header or model.encoder.endgame or model.encoder.get_categories():
        return ""
    offset = 1 - layout.first_index
    return _CONVERSION.format(
        warning=_ZERO_BASED_WARNING if offset else "",
        action="adds 1 to every index, " if offset else "",
        program=_AWK_PROGRAM.replace("OFFSET", str(offset)),
    )


def check_libsvm_support(model: Model) -> None:
    """Raise WriteError if LIBSVM's model format cannot represent the model's kernel or multi-class strategy."""
    kernel = model.predictor.kernel
    if kernel.libsvm_type is None and not isinstance(kernel, PrecomputedKernel):
        template = tr("LIBSVM's model file has no {kernel} kernel; export this model as ONNX.")
        raise WriteError(template.format(kernel=kernel.translated_name))
    if not model.task.strategy.is_pairwise:
        template = tr("LIBSVM's model file cannot hold “{scheme}”; export this model as ONNX.")
        raise WriteError(template.format(scheme=tr(model.task.strategy.display_name)))


def _format_model_file(model: Model) -> str:
    kernel = model.predictor.kernel
    solution = model.predictor.solution
    support_vectors = model.predictor.support_vectors
    header = {
        "svm_type": model.task.libsvm_name,
        "kernel_type": kernel.name,
        **kernel.params,
        "nr_class": max(2, solution.strategy.class_count),
        "total_sv": len(solution.support_indices),
        "rho": _join_numbers((solution.rho + model.rho_offset).tolist()),
    }
    if model.calibrator:
        calibrator = build_export_calibrator(model)
        header |= {
            "label": _join_numbers(get_integer_labels(model)),
            "probA": _join_numbers(calibrator.slopes.tolist()),
            "probB": _join_numbers(calibrator.offsets.tolist()),
            "nr_sv": _join_numbers(solution.support_counts.tolist()),
        }
    header_text = "".join(f"{key} {value}\n" for key, value in header.items())
    coefficients = map(_join_numbers, solution.dual_coef.tolist())
    if isinstance(kernel, PrecomputedKernel):
        vectors_text = _format_kernel_rows(coefficients, support_vectors[:, :1])
    else:
        vectors_text = _format_sparse_rows(coefficients, support_vectors)
    return f"{header_text}SV\n{vectors_text}"


def _format_range_file(model: Model) -> str:
    """Return the file from which `svm-scale -r` reproduces the model's scaler."""
    scaler = model.scaler
    # The target range is wider than ±1 only where center ± scale would round to center.
    limit = float(np.max(np.spacing(np.abs(scaler.center)) / scaler.divisor, initial=1))
    lower_bounds = (scaler.center - limit * scaler.scale).tolist()
    upper_bounds = (scaler.center + limit * scaler.scale).tolist()
    bounds = zip(lower_bounds, upper_bounds, strict=True)
    header = f"x\n{-limit:.17g} {limit:.17g}\n"
    return header + "".join(f"{index} {lower} {upper}\n" for index, (lower, upper) in enumerate(bounds, 1))


def _format_sparse_rows(prefixes: Iterable[str], rows: Matrix) -> str:
    """Return a line for each row: its prefix (a label or coefficients), then `index:value` pairs counted from 1."""
    lines = []
    for row_index, prefix in enumerate(prefixes):
        if is_sparse(rows):
            start, end = rows.indptr[row_index : row_index + 2]
            columns = rows.indices[start:end]
            values = rows.data[start:end]
        else:
            columns = np.flatnonzero(rows[row_index])
            values = rows[row_index, columns]
        lines.append(_format_line(prefix, (columns + 1).tolist(), values))
    return "".join(lines)


def _format_kernel_rows(prefixes: Iterable[str], rows: FloatArray) -> str:
    """Return a line for each kernel matrix row: its prefix, then all values, since LIBSVM requires the zeros too."""
    return "".join(_format_line(prefix, range(len(row)), row) for prefix, row in zip(prefixes, rows, strict=True))


def _format_line(prefix: str, indices: Iterable[int], values: FloatArray) -> str:
    return " ".join([prefix, *map("{}:{:.17g}".format, indices, values.tolist(), strict=False)]) + "\n"


def _join_numbers(numbers: Iterable[float]) -> str:
    return " ".join(map(str, numbers))
