import html
import re

import pytest
from click.testing import CliRunner
from support import make_blobs, make_tabular_dataset, make_wave, train_on_arrays, train_small_run

from endgame_svm import engine
from endgame_svm.engine.cli.commands import command_group
from endgame_svm.engine.common import WriteError, set_translator
from endgame_svm.engine.exports import ReportOptions, export_run, pdf
from endgame_svm.engine.exports.pdf import TextStyle, measure_text_width, wrap_text
from endgame_svm.engine.exports.report import build_report
from endgame_svm.engine.exports.report_model import ColumnsBlock, FigureBlock, Paragraph, ReportSection
from endgame_svm.engine.reporting.plots import LIGHT_PALETTE, use_plot_style
from endgame_svm.engine.storage import save_run

FIXED_PARAMETERS = {"c": 2, "gamma": 0.5}
RUN_FACTORIES = {
    "Residuals": lambda: train_on_arrays(*make_wave(60), **FIXED_PARAMETERS),
    "Outliers": lambda: train_on_arrays(make_blobs((60,))[0], svm="one-class"),
    "ROC and other curves": lambda: train_on_arrays(*make_blobs((60, 20)), svm="one-class", gamma=0.5),
    "Confusion matrix": lambda: train_on_arrays(
        *make_blobs((20, 20, 20)), kernel="all", log2c="0,2,2", log2g="-3,-1,2"
    ),
}


def read_visible_text(path):
    return html.unescape(re.sub(r"<style>.*?</style>|<[^>]*>", " ", path.read_text(encoding="utf-8"), flags=re.S))


@pytest.mark.parametrize("section_title", RUN_FACTORIES)
def test_report_each_task_has_its_sections_and_pdf(section_title, tmp_path):
    run = RUN_FACTORIES[section_title]()
    titles = [section.title for section in build_report(run, ReportOptions(), with_rows=False).sections]
    assert {section_title, "Method", "Support vectors", "Feature importance"} <= set(titles)
    assert ("Confusion matrix" in titles) == bool(run.dataset.count_classes())
    export_run(
        run,
        "report",
        tmp_path / "r.PDF",
        report_options=ReportOptions("第 3 次作业 $x^$", "Ann", "one\n\ttwo\x00" + "long" * 200),
    )
    document = (tmp_path / "r.PDF").read_bytes()
    assert document.startswith(b"%PDF")
    assert b"/Author (Ann)" in document
    assert document.count(b"/Type /Page ") >= 2


@pytest.mark.parametrize(
    "introduction", [[], [Paragraph("One sentence.")], [Paragraph("Many words. " * 40), Paragraph("More.")]]
)
@pytest.mark.parametrize("plot_inches", [2.4, 7])
def test_paginate_heading_stays_with_first_plot(introduction, plot_inches):
    section = ReportSection("Heading", [*introduction, ColumnsBlock([FigureBlock(None, "plot", plot_inches)])])
    with use_plot_style(LIGHT_PALETTE):
        boxes = list(pdf._lay_out_section(section))
    for used_height in range(10, 738, 10):
        last_page = pdf._paginate_boxes([pdf.LayoutBox(used_height), *boxes])[-1]
        assert last_page[-len(boxes) :] == boxes
        assert sum(box.height for box in last_page) <= pdf._CONTENT_HEIGHT


def test_export_command_report_options_are_escaped(tmp_path):
    for seed in (1, 2):
        save_run(train_small_run(make_tabular_dataset((30, 30)), seed=seed), tmp_path / f"{seed}.esvm")
    flags = ["--title", "<i>Mine</i>", "--author", "A & B", "--comments", "<script>x</script>"]
    arguments = ["export", tmp_path / "1.esvm", "--format", "report", *flags, "--compare", tmp_path / "2.esvm", "-o"]
    assert CliRunner().invoke(command_group, list(map(str, [*arguments, tmp_path / "r.html"]))).exit_code == 0
    assert "<script" not in (tmp_path / "r.html").read_text(encoding="utf-8")
    visible_text = read_visible_text(tmp_path / "r.html")
    assert all(
        text in visible_text for text in (*flags[1::2], "2. blobs rbf seed=2", "5-fold cross-validation on 48 rows")
    )
    assert "is an input" in CliRunner().invoke(command_group, list(map(str, [*arguments, tmp_path / "2.esvm"]))).output


def test_api_export_report_options_only_for_report(tmp_path):
    model = engine.train(*make_blobs((20, 20)), **FIXED_PARAMETERS)
    model.export("report", tmp_path / "r.html", author="Ann", compare=[model])
    assert "Ann" in read_visible_text(tmp_path / "r.html")
    assert "Runs compared" in read_visible_text(tmp_path / "r.html")
    with pytest.raises(WriteError, match="`title` applies only"):
        model.export("onnx", tmp_path / "m.onnx", title="Mine")


def test_report_linear_weights_hide_categories_by_default():
    rows, labels = make_blobs((20, 20))
    run = train_on_arrays(
        [[*row, ("Ann", "Bob")[index % 2]] for index, row in enumerate(rows.tolist())], labels, kernel="linear", c=1
    )
    for with_rows, expected_block_count in (False, 2), (True, 3):
        sections = build_report(run, ReportOptions(), with_rows).sections
        (section,) = (section for section in sections if section.title == "Feature importance")
        assert len(section.blocks) == expected_block_count


def test_report_all_text_is_translated(course):
    set_translator(lambda text: "«" + text + "»")
    try:
        sections = build_report(course, ReportOptions(), with_rows=False).sections
    finally:
        set_translator(str)
    prose = [
        block.text
        for section in sections
        for block in section.blocks
        if isinstance(block, Paragraph) and block.style != "code"
    ]
    lines = [section.title for section in sections] + "\n".join(prose).splitlines()
    assert [line for line in lines if "«" not in line] == []


@pytest.mark.parametrize("text", ["some words " * 40, "支持向量机，" * 40, "x" * 300])
def test_wrap_text_fits_width_and_keeps_text(text):
    with use_plot_style(LIGHT_PALETTE):
        lines = wrap_text(text, TextStyle(), 200)
    assert all(100 < measure_text_width(line, TextStyle()) <= 200 for line in lines[:-1])
    assert len(lines) > 3
    assert "".join(lines).replace(" ", "") == text.replace(" ", "")
    assert not any(line[0] == "，" for line in lines)
