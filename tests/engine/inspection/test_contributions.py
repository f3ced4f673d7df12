import re
from decimal import Decimal
from functools import cache

import chess
import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC, SVR, NuSVC, OneClassSVM
from support import ROOT, make_blobs, make_wave, train_on_arrays

from endgame_svm.engine import UserError, load
from endgame_svm.engine.api import TrainedModel
from endgame_svm.engine.reporting import Explanation
from endgame_svm.engine.storage import open_run

TWO_CLASSES = make_blobs((50, 70), seed=1)
FOUR_CLASSES = make_blobs((30, 40, 35, 30), seed=2)
WAVE = make_wave()
FIXED_OPTIONS = {"c": 4, "gamma": 0.5, "scale": "none"}
GRAM = rbf_kernel(TWO_CLASSES[0], gamma=0.5)
SPARSE_ROWS = sparse.random_array((120, 3000), density=0.02, random_state=0, format="csr")
HANGING_ROOK_FEN = "8/8/8/4k3/3R4/8/8/1K6 b - - 0 1"
MODELS = {
    "two classes": (*TWO_CLASSES, FIXED_OPTIONS),
    "the other positive class, and a threshold": (*TWO_CLASSES, FIXED_OPTIONS | {"positive": "0", "threshold": 0.4}),
    "a threshold": (*TWO_CLASSES, FIXED_OPTIONS | {"positive": "1", "threshold": -0.4}),
    "nu": (*TWO_CLASSES, {"svm": "nu-svc", "nu": 0.5, "gamma": 0.5}),
    **{strategy: (*FOUR_CLASSES, FIXED_OPTIONS | {"multiclass": strategy}) for strategy in ("ovo", "ovr", "joint")},
    "epsilon-svr": (*WAVE, FIXED_OPTIONS | {"svm": "epsilon-svr", "epsilon": 0.1}),
    "nu-svr": (*WAVE, FIXED_OPTIONS | {"svm": "nu-svr", "nu": 0.4}),
    "one-class": (TWO_CLASSES[0], None, {"svm": "one-class", "nu": 0.2}),
    **{
        f"normal {index}": (*TWO_CLASSES, {"svm": "one-class", "nu": 0.2, "gamma": 0.5, "normal": index})
        for index in "01"
    },
    "linear": (*TWO_CLASSES, {"kernel": "linear", "c": 1}),
    **{
        kernel: (*TWO_CLASSES, {"kernel": kernel, "c": 2, "gamma": 0.25})
        for kernel in ("polynomial", "sigmoid", "laplacian", "rbf+linear", "rbf*polynomial")
    },
    "sparse": (SPARSE_ROWS, TWO_CLASSES[1], {"c": 4, "gamma": 0.125}),
    "sparse and linear": (SPARSE_ROWS, TWO_CLASSES[1], {"c": 4, "kernel": "linear"}),
    "precomputed": (GRAM, TWO_CLASSES[1], {"kernel": "precomputed", "c": 4}),
}


@cache
def train_model(name):
    rows, labels, options = MODELS[name]
    return TrainedModel(train_on_arrays(rows, labels, **options))


def assert_sums_to_score(explanation, score, class_count):
    total = sum(term.contribution for term in explanation.contributions) + explanation.bias
    assert total == pytest.approx(explanation.total, abs=1e-8)
    # Multi-class scores are stored in single precision.
    assert explanation.total == pytest.approx(score, abs=1e-9, rel=1e-7 * (class_count > 2))
    for count, sort_by_kernel_value in ((0, False), (3, False), (4, True), (10_000, False)):
        breakdown = explanation.compute_breakdown(count, sort_by_kernel_value)
        for group in breakdown.groups:
            assert sum(
                map(parse_decimal, [*group.formatted_contributions, group.formatted_remainder or "0"])
            ) == parse_decimal(group.formatted_total)
            last_digit = 10.0 ** min(
                parse_decimal(text).as_tuple().exponent for text in (breakdown.formatted_total, group.formatted_total)
            )
            exact = explanation.contribution_arrays.contributions[group.indices]
            assert [float(parse_decimal(text)) for text in group.formatted_contributions] == pytest.approx(
                exact, abs=1.01 * last_digit
            )
        assert sum(parse_decimal(group.formatted_total) for group in breakdown.groups) + parse_decimal(
            breakdown.formatted_bias
        ) == parse_decimal(breakdown.formatted_total)
        assert float(parse_decimal(breakdown.formatted_total)) == pytest.approx(score, rel=0.006, abs=1e-9)


def parse_decimal(text):
    return Decimal(text.replace("−", "-").replace(",", ""))


@pytest.mark.parametrize("name", MODELS)
def test_contributions_and_bias_sum_to_score(name):
    model = train_model(name)
    rows = MODELS[name][0]
    for index in range(0, 120, 8):
        sample = rows[[index]]
        explanation = model.explain(sample)
        assert [explanation.prediction] == pytest.approx(model.predict(sample))
        assert_sums_to_score(explanation, model.score(sample)[0], len(model.classes))
        magnitudes = [abs(term.coefficient * term.similarity) for term in explanation.contributions]
        assert (
            magnitudes
            == sorted(magnitudes, reverse=True)
            == [abs(term.contribution) for term in explanation.contributions]
        )
        assert explanation.format_title() in str(explanation)
        assert explanation.build_table().get_row(len(magnitudes))[-1] == explanation.bias


@pytest.mark.parametrize(
    ("name", "reference"),
    [
        ("two classes", SVC(C=4, gamma=0.5, tol=1e-7)),
        ("the other positive class, and a threshold", SVC(C=4, gamma=0.5, tol=1e-7)),
        ("epsilon-svr", SVR(C=4, gamma=0.5, epsilon=0.1, tol=1e-7)),
        ("nu", NuSVC(nu=0.5, gamma=0.5, tol=1e-7)),
        ("one-class", OneClassSVM(nu=0.2, tol=1e-7)),
        ("ovo", SVC(C=4, gamma=0.5, tol=1e-7)),
        ("ovr", SVC(C=4, gamma=0.5, tol=1e-7)),
    ],
)
def test_contributions_match_scikit_learn(name, reference):
    model = train_model(name)
    rows, labels, _ = MODELS[name]
    run = model._run
    scaled = model._run.model.preprocess_values(rows)
    reference.set_params(gamma=run.kernel.gamma)
    for sample in (3, 40, 77):
        explanation = model.explain(rows[sample])
        train_indices = run.split.train_indices
        targets = labels
        if labels is not None and model.classes:
            train_indices = (
                train_indices
                if explanation.against is None
                else train_indices[np.isin(labels[train_indices], (explanation.towards, explanation.against))]
            )
            targets = labels == explanation.towards
        reference.fit(scaled[train_indices], None if labels is None else targets[train_indices])
        expected, actual = np.zeros((2, len(rows)))
        expected[train_indices[reference.support_]] = reference.dual_coef_[0]
        support_indices = [term.line - 1 for term in explanation.contributions]
        actual[support_indices] = [term.coefficient for term in explanation.contributions]
        assert actual == pytest.approx(expected, abs=0.02 * np.abs(expected).max())
        assert explanation.bias == pytest.approx(reference.intercept_[0], abs=0.01)
        kernel_values = rbf_kernel(scaled[[sample]], scaled[support_indices], gamma=run.kernel.gamma)[0]
        assert [term.similarity for term in explanation.contributions] == pytest.approx(kernel_values, abs=1e-12)
        assert [term.label for term in explanation.contributions] == (
            [None] * len(support_indices) if labels is None else list(labels[support_indices])
        )


def test_one_vs_one_explains_closest_pair():
    model = train_model("ovo")
    rows, labels = FOUR_CLASSES
    train_indices = model._run.split.train_indices
    reference = SVC(C=4, gamma=0.5, decision_function_shape="ovo").fit(rows[train_indices], labels[train_indices])
    for row, values in zip(rows[:40], reference.decision_function(rows[:40]), strict=True):
        explanation = model.explain(row)
        pairwise_decisions = np.zeros((4, 4))
        pairwise_decisions[np.triu_indices(4, 1)] = values
        decisions = np.where(
            np.arange(4) == explanation.prediction,
            np.inf,
            (pairwise_decisions - pairwise_decisions.T)[explanation.prediction],
        )
        assert explanation.towards == explanation.prediction
        assert decisions[explanation.against] == pytest.approx(decisions.min(), abs=0.005)
        assert re.search(
            rf"wins {(decisions > 0).sum() - 1} of its 3 pairwise votes.* “{explanation.against}”",
            explanation.describe_decision_rule(),
        )
        for other_class in set(range(4)) - {explanation.prediction}:
            other = Explanation(explanation.run, explanation.model, explanation.sample, other_class=other_class)
            assert (other.against, other.total) == (other_class, pytest.approx(decisions[other_class], abs=0.005))


@pytest.mark.parametrize(
    "path", sorted((ROOT / "tests/engine/storage/stored").glob("format-1-*.esvm")), ids=lambda path: path.stem
)
def test_explanation_supports_format_1_runs(path):
    run = open_run(path)
    sample = run.dataset.values[run.split.test_indices[:1]]
    assert_sums_to_score(
        Explanation(run, run.model, sample), run.model.predict_with_scores(sample)[1][0], len(run.model.classes)
    )


def test_explanation_uses_colors_and_symmetry_of_position():
    model = load("course")
    explanation = model.explain(HANGING_ROOK_FEN)
    assert_sums_to_score(explanation, model.score(HANGING_ROOK_FEN), 2)
    positive, negative = explanation.strongest(2)
    assert {term.label for term in positive} == {explanation.towards} == {"draw"}
    assert {term.label for term in negative} == {"win"}
    assert positive[0].contribution == max(term.contribution for term in explanation.contributions)
    assert negative[0].contribution == min(term.contribution for term in explanation.contributions)
    assert "nearly cancel" in str(explanation)
    assert "nearly cancel" not in str(load("krk-best").explain(HANGING_ROOK_FEN))
    for transform in (chess.Board.mirror, lambda board: board.transform(chess.flip_horizontal)):
        transformed = model.explain(transform(chess.Board(HANGING_ROOK_FEN)))
        assert transformed.total == explanation.total
        assert transformed.contributions[0].fen == transform(chess.Board(explanation.contributions[0].fen)).fen()
    assert model.explain(positive[0].fen).compute_breakdown(1, sort_by_kernel_value=True).groups[0].indices
    assert max(term.similarity for term in model.explain(positive[0].fen).contributions) == pytest.approx(1)


@pytest.mark.parametrize(
    ("sample", "message"),
    [
        (HANGING_ROOK_FEN.replace(" b ", " w "), "does not cover"),
        ("8/4k3/8/8/5K2/6P1/8/8 w - - 0 1", "does not cover"),
        ([HANGING_ROOK_FEN, HANGING_ROOK_FEN], "One case can be explained at a time, and these are 2"),
        ([], "these are 0"),
        ("8/8/8/8/8/8/kK6/7R b - - 0 1", "kings cannot stand"),
        ("rook", "not a FEN"),
    ],
)
def test_explain_rejects_unsupported_sample(sample, message):
    with pytest.raises(UserError, match=message):
        load("krk-best").explain(sample)


def test_explain_rejects_position_for_tabular_model():
    with pytest.raises(UserError, match="takes rows, not positions"):
        train_model("linear").explain(HANGING_ROOK_FEN)


def test_explain_abbreviates_or_rejects_huge_values():
    model = TrainedModel(train_on_arrays(*TWO_CLASSES, kernel="polynomial", degree=9, c=1, gamma=0.25))
    assert float(parse_decimal(model.explain([1e9, 0, 0]).compute_breakdown().formatted_total)) == pytest.approx(
        model.score([1e9, 0, 0]), rel=1e-5
    )
    assert max(map(len, str(model.explain([1e9, 0, 0])).splitlines())) < 120
    with pytest.raises(UserError, match="too large"):
        model.explain([1e99, 0, 0])
