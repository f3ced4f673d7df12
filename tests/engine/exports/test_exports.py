import base64
import csv
import io
import re
from dataclasses import replace

import numpy as np
import onnx
import pytest
from libsvm import svmutil
from support import create_onnx_session, make_tabular_dataset, run_libsvm_tool, train_small_run

from endgame_svm.engine.common.errors import WriteError
from endgame_svm.engine.common.messages import truncate_name
from endgame_svm.engine.exports.readme import get_integer_labels
from endgame_svm.engine.exports.registry import export_run
from endgame_svm.engine.reporting import build_confusion_matrix_table
from endgame_svm.engine.reporting.plots.base import LIGHT_PALETTE
from endgame_svm.engine.reporting.plots.classification import ConfusionMatrixPlot, DecisionHistogramPlot, RocPlot
from endgame_svm.engine.reporting.plots.heatmap import ColorScale, HeatmapPlot
from endgame_svm.engine.reporting.plots.rendering import draw_on_canvas, render_plot
from endgame_svm.engine.reporting.tables import Table
from endgame_svm.engine.storage.run_file import open_run
from endgame_svm.engine.training.settings import BUNDLED_RUNS, get_bundled_path

BINARY_DATASET = make_tabular_dataset((70, 90), class_names=("4", "2"))
MULTICLASS_DATASET = make_tabular_dataset((40, 50, 45, 40))
CONSTANT_COLUMN_DATASET = replace(BINARY_DATASET, values=BINARY_DATASET.values * [1, 0, 1] + [0, 5, 0])
SENTINEL_DATASET = replace(
    BINARY_DATASET, values=BINARY_DATASET.values + 999_999_999 * (np.arange(160)[:, None] % [3, 2, 200] == 1)
)
LIBSVM_CASES = [
    *(
        {"dataset": dataset, "kernel": kernel}
        for dataset in (BINARY_DATASET, MULTICLASS_DATASET)
        for kernel in ("rbf", "linear", "polynomial", "sigmoid")
    ),
    {"dataset": CONSTANT_COLUMN_DATASET, "scale": "minmax"},
    {"dataset": BINARY_DATASET, "scale": "none", "threshold": "zero-fp"},
    {"dataset": BINARY_DATASET, "positive": "2", "threshold": "zero-fp", "class_weights": "balanced"},
]
ONNX_ONLY_CASES = [
    {"dataset": MULTICLASS_DATASET, "multiclass": "ovr"},
    {"dataset": BINARY_DATASET, "kernel": "laplacian"},
]
UNSAFE_NAMES = ("<script>alert(1)</script>", "=1+1 $\\x$ 胜")


def get_run(case):
    """Open the bundled run named `case`, or train a small run with the options `case`."""
    return open_run(get_bundled_path(case)) if isinstance(case, str) else train_small_run(**case)


@pytest.mark.parametrize("case", ["course", "krk-best", *LIBSVM_CASES])
def test_export_libsvm_tools_reproduce_test_predictions(case, tmp_path):
    run = get_run(case)
    directory = tmp_path / "模型 1"
    export_run(run, "libsvm", directory, with_rows=True)
    expected = np.array(get_integer_labels(run.model))[run.test_evaluation.y_pred]
    tool_output = run_libsvm_tool("svm-predict", directory / "test.scaled", directory / "model", directory / "exact")
    assert np.loadtxt(directory / "exact").tolist() == expected.tolist()
    assert f"({run.test_evaluation.correct_count}/{len(expected)})" in tool_output

    (directory / "scaled").write_text(run_libsvm_tool("svm-scale", "-r", directory / "range", directory / "test"))
    run_libsvm_tool("svm-predict", directory / "scaled", directory / "model", directory / "rounded")
    is_far_from_boundary = abs(run.test_evaluation.y_score - run.model.threshold) > 1e-3
    assert np.loadtxt(directory / "rounded")[is_far_from_boundary].tolist() == expected[is_far_from_boundary].tolist()


def test_export_libsvm_decision_values_match_svm_predict(course, tmp_path):
    export_run(course, "libsvm", tmp_path)
    labels, rows = svmutil.svm_read_problem(str(tmp_path / "test.scaled"))
    *_, values = svmutil.svm_predict(labels[::5], rows[::5], svmutil.svm_load_model(str(tmp_path / "model")), "-q")
    np.testing.assert_allclose(course.test_evaluation.y_score[::5], np.ravel(values), atol=1e-7)


@pytest.mark.parametrize(
    "case", [*BUNDLED_RUNS, *LIBSVM_CASES, *ONNX_ONLY_CASES, {"dataset": SENTINEL_DATASET, "scale": "none"}]
)
def test_export_onnx_labels_match_on_every_row(case, tmp_path):
    run = get_run(case)
    export_run(run, "onnx", tmp_path / "model.onnx")
    onnx.checker.check_model(tmp_path / "model.onnx", full_check=True)
    session = create_onnx_session(tmp_path / "model.onnx")
    for rows in np.array_split(run.dataset.values, len(run.dataset) // 4000 + 1):
        labels, decisions = session.run(None, {"features": run.model.encode_features(rows)})
        predicted, scores = run.model.predict_with_scores(rows)
        assert labels.tolist() == np.array(get_integer_labels(run.model))[predicted].tolist()
        if run.test_evaluation.has_threshold:
            np.testing.assert_allclose(abs(decisions[:, 0]), abs(scores - run.model.threshold), atol=1e-7)


@pytest.mark.parametrize("case", ONNX_ONLY_CASES)
def test_export_libsvm_unsupported_model_suggests_onnx(case, tmp_path):
    with pytest.raises(WriteError, match="as ONNX"):
        export_run(get_run(case), "libsvm", tmp_path / "export")
    assert not (tmp_path / "export").exists()


def test_export_libsvm_replaces_only_previous_export(tmp_path):
    run = train_small_run(BINARY_DATASET)
    export_run(run, "libsvm", tmp_path)
    export_run(run, "libsvm", tmp_path)
    (tmp_path / "README.md").write_text("My thesis")
    with pytest.raises(WriteError, match="this app did not export"):
        export_run(run, "libsvm", tmp_path)
    assert (tmp_path / "README.md").read_text() == "My thesis"


@pytest.mark.parametrize("name", ["course", "kpk-best"])
def test_export_onnx_worked_example_matches_graph(name, tmp_path):
    export_run(get_run(name), "onnx", tmp_path / "model.onnx")
    text = onnx.load(tmp_path / "model.onnx").doc_string
    example = dict(re.findall(r"^    (position|folded|features|label) +(.*)$", text, re.MULTILINE))
    features = np.array([example["features"].split()], dtype=float)
    labels, _ = create_onnx_session(tmp_path / "model.onnx").run(None, {"features": features})
    assert labels.tolist() == [int(example["label"].split()[0])]
    assert example["position"] != example["folded"]
    assert "mirror the files" in text


def test_export_report_is_self_contained(course, tmp_path):
    export_run(course, "report", tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    images = re.findall(r'(?:src|href)="([^"]*)"', page)
    assert len(images) >= 11 + 12
    assert all(b"<svg" in base64.b64decode(image.removeprefix("data:image/svg+xml;base64,")) for image in images)
    assert f"{course.test_evaluation.accuracy:.2%}" in page
    assert "endgame-svm train krk --seed=0" in page


def test_export_user_names_are_escaped(tmp_path):
    run = replace(train_small_run(make_tabular_dataset((30, 30), class_names=UNSAFE_NAMES)), name="<img src=x>")
    export_run(run, "report", tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "<script" not in page
    assert "<img src=x" not in page
    assert "&lt;script&gt;" in page
    assert "胜" in page
    _, *csv_rows = csv.reader(io.StringIO(build_confusion_matrix_table(run.test_evaluation).to_csv()))
    assert [row[0] for row in csv_rows] == [UNSAFE_NAMES[0], "'" + UNSAFE_NAMES[1]]
    table = Table.from_rows("", ["a"], [["-1"], ["-1+A1"], [-0.5], ["@x"]])
    assert table.to_csv().split() == ["a", "-1", "'-1+A1", "-0.5", "'@x"]


@pytest.mark.filterwarnings("error")
def test_plot_chinese_names_have_glyphs():
    from matplotlib.font_manager import fontManager

    from endgame_svm.engine.reporting.plots.rendering import _CHINESE_FONTS

    if not any(font.name in _CHINESE_FONTS for font in fontManager.ttflist):
        pytest.skip("no Chinese font is installed")
    run = train_small_run(make_tabular_dataset((30, 30), class_names=("和棋", "白胜")))
    with draw_on_canvas(ConfusionMatrixPlot(run.test_evaluation), LIGHT_PALETTE, (4, 4), 72) as canvas:
        canvas.draw()  # A missing glyph is a warning.
        assert canvas.figure.axes[0].get_xticklabels()[0].get_text() == "和棋"


@pytest.mark.parametrize(("suffix", "signature"), [("png", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF")])
def test_render_plot_every_format(suffix, signature):
    run = train_small_run(make_tabular_dataset((30, 30), class_names=UNSAFE_NAMES))
    for plot in (
        HeatmapPlot(run.search_results),
        ConfusionMatrixPlot(run.test_evaluation),
        RocPlot(run.test_evaluation),
        DecisionHistogramPlot(run.test_evaluation),
    ):
        assert render_plot(plot, suffix, (5, 4)).startswith(signature)


def test_color_scale_separates_close_scores():
    low, near, best = ColorScale(0.006, 0.1).compute_intensities(np.array([0.1, 0.008, 0.006]))
    assert (low, best) == pytest.approx((0, 1))
    assert best - near > 0.15


def test_truncate_name_keeps_both_ends():
    assert truncate_name("a very long class name, kind 1", 16) == "a very … kind 1"
    assert truncate_name("一二三四五六七八九十", 16) == "一二三…八九十"
