"""A score over some of the folds must never look like a cross-validation score."""

from dataclasses import replace

import numpy as np
import pytest
from matplotlib.colors import to_rgb
from support import make_parameters

from endgame_svm.engine.model_selection import CandidateResult, CandidateScorer, SearchResults
from endgame_svm.engine.reporting import build_candidates_table, format_candidate_details, format_candidate_summary
from endgame_svm.engine.reporting.plots import DARK_PALETTE, LIGHT_PALETTE, HeatmapPlot, draw_on_canvas
from endgame_svm.engine.svm import C_PARAMETER, GAMMA_PARAMETER, Grid

#: Two folds of 100 rows. BEST scores 98%, WORST 90%, and PARTIAL 99% in its first fold.
BEST = make_parameters(0, 0)
WORST = make_parameters(1, 0)
PARTIAL = make_parameters(0, 1)
PENDING = make_parameters(1, 1)
CANDIDATES = [
    CandidateResult(BEST, ((1, 1), (1, 1))),
    CandidateResult(WORST, ((5, 5), (5, 5))),
    CandidateResult(PARTIAL, ((1, 0),)),
]
RESULTS = SearchResults(
    (Grid({C_PARAMETER: (0.0, 1.0), GAMMA_PARAMETER: (0.0, 1.0)}),),
    {candidate.parameters: candidate for candidate in CANDIDATES},
    CandidateScorer(((50, 50), (50, 50))),
    BEST,
    kernel_name="rbf",
)


def get_scale_labels(results):
    with draw_on_canvas(HeatmapPlot(results), LIGHT_PALETTE, (6, 4), 72) as canvas:
        return [text.get_text().split()[0] for text in canvas.figure.axes[-1].texts]


@pytest.mark.parametrize("palette", [LIGHT_PALETTE, DARK_PALETTE])
def test_heatmap_fills_only_finished_cells(palette):
    with draw_on_canvas(HeatmapPlot(RESULTS), palette, (6, 4), 72) as canvas:
        canvas.draw()
        pixels = np.asarray(canvas.buffer_rgba())[::-1, :, :3] / 255
        to_pixel = canvas.figure.axes[0].transData.transform

    def is_coloured(parameters, offset):
        x, y = to_pixel((parameters[C_PARAMETER] + offset, parameters[GAMMA_PARAMETER] + offset)).astype(int)
        return np.abs(pixels[y, x] - to_rgb(palette.surface)).max() > 0.1

    parameter_sets = BEST, WORST, PARTIAL, PENDING
    assert [is_coloured(parameters, 0) for parameters in parameter_sets] == [True, True, True, False]
    assert [is_coloured(parameters, 0.3) for parameters in parameter_sets] == [True, True, False, False]


def test_color_scale_ends_at_best_finished_candidate():
    assert get_scale_labels(RESULTS) == ["90.00%", "98.00%"]


def test_color_scale_marks_partial_limits():
    candidates = {
        PARTIAL: RESULTS.candidates[PARTIAL],
        WORST: CandidateResult(WORST, ((5, 5),)),
        PENDING: CandidateResult(PENDING),
    }
    assert get_scale_labels(replace(RESULTS, candidates=candidates, best_parameters=None)) == ["≈90.00%", "≈99.00%"]


def test_heatmap_curve_joins_only_finished_candidates():
    candidates = RESULTS.candidates | {make_parameters(2, 0): CandidateResult(make_parameters(2, 0), ((9, 9),))}
    results = replace(
        RESULTS, grids=(Grid({C_PARAMETER: (0.0, 1.0, 2.0), GAMMA_PARAMETER: (0.0,)}),), candidates=candidates
    )
    with draw_on_canvas(HeatmapPlot(results), LIGHT_PALETTE, (6, 4), 72) as canvas:
        (line,) = canvas.figure.axes[0].lines
    assert line.get_xydata() == pytest.approx(np.array([(0, 0.98), (1, 0.9)]))


@pytest.mark.parametrize("describe", [format_candidate_summary, format_candidate_details])
def test_candidate_description_gives_fold_count_if_partial(describe):
    text = describe(RESULTS, PARTIAL)
    assert "99.00% over only 1 of 2 folds" in text
    assert "cross-validation" not in text
    assert "only" not in describe(RESULTS, BEST)


def test_candidates_table_separates_partial_scores():
    table = build_candidates_table(RESULTS)
    assert list(table.column_names[2:4]) == ["Score", "Partial score"]
    assert [tuple(row[2:4]) for row in table] == [(0.98, None), (0.9, None), (None, 0.99)]
