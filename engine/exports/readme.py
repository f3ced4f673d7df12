"""The documentation of an exported model: its labels, its input features and a worked example."""

import re
from collections.abc import Callable, Sequence

from ..common import tr, translatable
from ..datasets import MISSING_MARKERS, TableEncoder, format_literal_block
from ..reporting import get_class_display_names
from ..svm import OneClassTask, PlattCalibrator, PrecomputedKernel
from ..training import Model

#: Unnamed features are listed only up to this count.
_MAX_LISTED_FEATURES = 1000
_SUPPORT_VECTOR_NOTICE = """\
**Support vectors are training rows.** This model has {count:,}. Where an export lists their features, anyone who has it
can undo the scaling and read those rows, so share it only as you would share the data.

"""
_CELL_RULES = """\
Normalize the text of each cell to Unicode NFC, delete U+0000, U+200B and U+FEFF, trim it, and replace each run of
whitespace by one space. In a column of numbers, True is 1 and False is 0, in any case. The decimal mark is a {decimal};
the other mark, a space or an apostrophe between groups of digits is dropped.
A cell is missing if it is empty or, in any case, one of:"""
_CATEGORY_RULES = """\
A column of categories has a feature `column = category` for each: 1 for the category that the cell matches, and 0 for
the others. A cell that is empty, `?`, `<null>` or a marker with `#` is missing. Any other matches by the first rule
that gives exactly one of the column's categories:

1. The texts are equal. Failing that, a whole number is written plainly: `01` and `1.0` are `1`.
2. They are equal after NFKC normalization, case folding and removing one final full stop, so `Yes`, `YES` and `yes.`
   are one category. A text that this leaves with under three characters, except `no`, is only normalized.
3. They are equal after case folding, or as numbers, where True is 1 and False is 0.

A cell that matches none is missing if it is in the list above. Otherwise all of the column's features are 0."""


def get_integer_labels(model: Model) -> list[int]:
    """Return each class's exported label. Integer class names keep their value; one-class uses LIBSVM's 1 and −1."""
    classes = model.classes
    if isinstance(model.task, OneClassTask):
        return [1, -1][:: model.task.strategy.decision_sign]
    if class_numbers := model.encoder.get_class_numbers(classes):
        return class_numbers
    if all(re.fullmatch(r"0|-?[1-9][0-9]{0,8}", name) for name in classes):
        return [int(name) for name in classes]
    return [1, -1] if len(classes) == 2 else list(range(len(classes)))


def build_export_calibrator(model: Model) -> PlattCalibrator:
    """Return the calibrator for exported decision values, from which the decision threshold has been subtracted."""
    calibrator = model.get_calibrator()
    return PlattCalibrator(calibrator.slopes, calibrator.offsets + calibrator.slopes * model.rho_offset)


def describe_exported_model(model: Model) -> str:
    """Return the Markdown that accompanies a model file: a privacy notice, then the result of `build_readme`."""
    return _SUPPORT_VECTOR_NOTICE.format(count=len(model.predictor.solution.support_indices)) + build_readme(model)


def build_readme(model: Model, translate: Callable[[str], str] = str) -> str:
    """Return Markdown that describes the model's labels and features, with a worked example.

    It is in English, like all exported files, unless `translate` is given. User-supplied names appear only in
    indented code blocks, where Markdown does not interpret them.
    """
    encoder = model.encoder
    class_names = get_class_display_names(model.schema) if translate is tr else model.classes
    paragraphs = [
        *_describe_labels(model, class_names, translate),
        *encoder.describe_encoding(translate),
        "## " + translate(translatable("Features")),
        *_describe_features(model),
    ]
    if isinstance(encoder, TableEncoder):
        paragraphs += _describe_cells(encoder, model.schema.layout.decimal or "point")
    if fill_values := encoder.get_fill_values():
        paragraphs += [
            "## Missing values",
            "Where a value is missing, its features take these numbers: for a number, the training rows' median.",
            format_literal_block([f"{index:>4}  {value!r}" for index, value in enumerate(fill_values, 1)]),
        ]
    paragraphs += _describe_example(model, class_names, translate)
    return "\n\n".join(paragraphs) + "\n"


def _describe_labels(model: Model, class_names: Sequence[str], translate: Callable[[str], str]) -> list[str]:
    if not model.classes:
        return [
            "## " + translate(translatable("Label")),
            translate(translatable("The prediction is a number in the units of:")),
            format_literal_block([model.schema.label_name]),
        ]
    integer_labels = get_integer_labels(model)
    lines = [f"{label:>4}  {name}" for label, name in zip(integer_labels, class_names, strict=True)]
    paragraphs = ["## " + translate(translatable("Labels")), format_literal_block(lines)]
    if len(model.classes) == 2:
        template = translate(translatable("A positive decision value means label {label}."))
        if model.threshold:
            template += " " + translate(
                translatable("The decision threshold is included: {offset!r} was added to rho.")
            )
        positive_index = 1 if model.task.strategy.decision_sign < 0 else 0
        paragraphs.append(template.format(label=integer_labels[positive_index], offset=model.rho_offset))
    return paragraphs


def _describe_features(model: Model) -> list[str]:
    if isinstance(model.predictor.kernel, PrecomputedKernel):
        return [
            "A row has any number, as at `0:` in LIBSVM's files, and then its kernel values against the "
            f"{model.feature_count - 1:,} rows of the matrix that the model was trained on."
        ]
    if model.feature_count > _MAX_LISTED_FEATURES and not model.encoder.get_column_slices():
        paragraphs = [f"They are the {model.feature_count:,} features of the training rows, in their order."]
        if model.schema.layout.first_index == 0:
            paragraphs.append("The first has the index 0 in the training file.")
        return paragraphs
    feature_names = model.encoder.get_feature_names()
    return [format_literal_block([f"{index:>4}  {name}" for index, name in enumerate(feature_names, 1)])]


def _describe_example(model: Model, class_names: Sequence[str], translate: Callable[[str], str]) -> list[str]:
    example = model.encoder.get_example(translate)
    if not example:
        return []
    (class_index,), (score,) = model.predict_with_scores(example.row)
    if model.classes:
        template = translate(translatable("label     {number}   ({name}; the app shows the score {score:.4f})"))
        integer_label = get_integer_labels(model)[class_index]
        prediction_line = template.format(number=integer_label, name=class_names[class_index], score=score)
    else:
        prediction_line = translate(translatable("value     {score:.6g}")).format(score=score)
    values = " ".join(f"{value:.17g}" for value in model.encode_features(example.row)[0])
    features_line = translate(translatable("features  {values}")).format(values=values)
    return [
        "## " + translate(translatable("Worked example")),
        format_literal_block([*example.steps, features_line, prediction_line]),
    ]


def _describe_cells(encoder: TableEncoder, decimal: str) -> list[str]:
    """Return the paragraphs on how the app converts the cells of a table into features."""
    paragraphs = [
        "## Cells",
        _CELL_RULES.format(decimal=decimal),
        format_literal_block(["  ".join(sorted(MISSING_MARKERS - {""}))]),
    ]
    if units := [f"{column.name}: {column.unit}" for column in encoder.columns if column.unit]:
        explanation = "Drop the unit of these columns without rescaling: 11.5% is 11.5. Parentheses mean a minus sign."
        paragraphs += ["## Units", explanation, format_literal_block(units)]
    if encoder.missing != "fill":
        paragraphs.append("The app gives no prediction for a row with a missing cell.")
    if encoder.get_categories():
        paragraphs += ["## Categories", _CATEGORY_RULES]
    return paragraphs
