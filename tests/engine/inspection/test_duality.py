import re
from itertools import combinations

import numpy as np
import pytest
from sklearn.svm import SVC
from support import get_shared_path, make_blobs, make_wave, run_libsvm_tool, train_on_arrays

from endgame_svm.engine.inspection import SupportVectorStatus, analyze_duality, get_class_pairs
from endgame_svm.engine.reporting import build_json_summary

TWO_CLASSES = make_blobs((50, 70), seed=1)
THREE_CLASSES = make_blobs((30, 40, 35), seed=2)
FIXED_OPTIONS = {"gamma": 0.5, "scale": "none"}
#: For each SVM type: its data, its options, and the equivalent svm-train flags.
SVM_TYPES = {
    "c-svc": (TWO_CLASSES, {"c": 4, "class_weights": {0: 3, 1: 1}}, "-s 0 -c 4 -w0 3"),
    "nu-svc": (TWO_CLASSES, {"nu": 0.5}, "-s 1 -n 0.5"),
    "one-class": ((TWO_CLASSES[0], None), {"nu": 0.2}, "-s 2 -n 0.2"),
    "epsilon-svr": (make_wave(), {"c": 2, "epsilon": 0.1}, "-s 3 -c 2 -p 0.1"),
    "nu-svr": (make_wave(), {"c": 2, "nu": 0.4}, "-s 4 -c 2 -n 0.4"),
}


def test_duality_matches_libsvm_output_on_heart_scale():
    run = train_on_arrays(
        get_shared_path("data/heart_scale"), split="first", train_size=200, scale="none", c=4, gamma="1/13"
    )
    summary = build_json_summary(run)
    dual = summary["dual"]
    assert (summary["test"]["correct"], summary["support_vectors"], dual["bounded"]) == (59, 91, 49)
    assert (dual["objective"], dual["b"]) == pytest.approx((-225.628984, -0.636110), abs=1e-3)
    assert dual["primal"] == pytest.approx(225.628984, rel=1e-3)
    assert dual["primal"] >= -dual["objective"]


@pytest.mark.parametrize("svm", SVM_TYPES)
def test_objectives_match_svm_train_for_each_svm_type(svm, tmp_path):
    data, options, flags = SVM_TYPES[svm]
    run = train_on_arrays(*data, svm=svm, **FIXED_OPTIONS, **options)
    labels = np.ones(len(data[0])) if data[1] is None else data[1]
    lines = [
        f"{labels[row_index]} "
        + " ".join(f"{feature_index}:{value}" for feature_index, value in enumerate(data[0][row_index], 1))
        for row_index in run.split.train_indices
    ]
    (tmp_path / "rows").write_text("\n".join(lines) + "\n")
    output = run_libsvm_tool("svm-train", *flags.split(), "-g", 0.5, tmp_path / "rows", tmp_path / "model")
    expected = {name: float(value) for name, value in re.findall(r"(\w+) = ([-\d.]+)", output)}
    analysis = analyze_duality(run)
    # For ν-SVC, LIBSVM prints the first term alone.
    objective = analysis.squared_weight_norm / 2 if svm == "nu-svc" else -analysis.dual_objective
    assert (objective, abs(analysis.bias)) == pytest.approx((expected["obj"], abs(expected["rho"])), rel=5e-3, abs=2e-3)
    assert (len(analysis.support_indices), analysis.bounded_count) == pytest.approx(
        (expected["nSV"], expected["nBSV"]), abs=1
    )
    assert analysis.alpha_bound == pytest.approx(expected.get("C", analysis.alpha_bound), rel=5e-3)
    assert analysis.primal_objective == pytest.approx(analysis.dual_objective, rel=5e-3)
    assert analysis.primal_path.min() >= analysis.dual_path.max() - 1e-6


@pytest.mark.parametrize("strategy", ["ovo", "ovr", "joint"])
@pytest.mark.parametrize("kernel", ["rbf", "laplacian", "rbf+linear"])
def test_subproblems_satisfy_kkt_conditions(strategy, kernel):
    run = train_on_arrays(*THREE_CLASSES, multiclass=strategy, kernel=kernel, c=2, **FIXED_OPTIONS)
    assert len(get_class_pairs(run.model)) == (1 if strategy == "joint" else 3)
    for subproblem_index in range(len(get_class_pairs(run.model))):
        analysis = analyze_duality(run, subproblem_index)
        is_free = analysis.statuses == SupportVectorStatus.FREE
        assert analysis.primal_objective == pytest.approx(analysis.dual_objective, rel=5e-3)
        assert 0 < analysis.bounded_count < len(analysis.support_indices)
        assert analysis.functional_margins[is_free] == pytest.approx(1, abs=5e-3)
        assert (analysis.alpha[~is_free] >= 2 - 1e-6).all()
        assert ((analysis.functional_margins < 0) == (analysis.statuses == SupportVectorStatus.MISCLASSIFIED)).all()


def test_pairwise_margin_and_alpha_match_scikit_learn():
    run = train_on_arrays(*THREE_CLASSES, kernel="linear", c=1, scale="none")
    rows, labels = THREE_CLASSES
    for subproblem_index, pair in enumerate(combinations(range(3), 2)):
        pair_indices = run.split.train_indices[np.isin(labels[run.split.train_indices], pair)]
        reference = SVC(kernel="linear", tol=1e-6).fit(rows[pair_indices], labels[pair_indices])
        analysis = analyze_duality(run, subproblem_index)
        assert analysis.margin_width == pytest.approx(2 / np.linalg.norm(reference.coef_), rel=5e-3)
        alphas = dict(zip(pair_indices[reference.support_].tolist(), np.abs(reference.dual_coef_[0]), strict=True))
        assert analysis.alpha == pytest.approx(
            [alphas.get(row, 0) for row in analysis.support_indices.tolist()], abs=0.03
        )


def test_json_summary_has_train_accuracy_and_dual_only_if_binary():
    run = train_on_arrays(*THREE_CLASSES, c=8, **FIXED_OPTIONS)
    rows, labels = (array[run.split.train_indices] for array in THREE_CLASSES)
    summary = build_json_summary(run)
    assert summary["train_accuracy"] == pytest.approx(SVC(C=8, gamma=0.5).fit(rows, labels).score(rows, labels))
    assert "dual" not in summary
    assert build_json_summary(train_on_arrays(*make_wave(), c=1, gamma=1))["train_accuracy"] is None


def test_duality_gap_is_small_for_hard_margin():
    analysis = analyze_duality(train_on_arrays(*make_blobs((20, 20), separation=20), c=1e6, gamma=0.1))
    assert analysis.bounded_count == 0
    assert analysis.dual_objective <= analysis.primal_objective <= 1.01 * analysis.dual_objective
