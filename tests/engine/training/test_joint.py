"""One objective for all classes, against a general solver of quadratic programs."""

import numpy as np
import pytest
from scipy.optimize import LinearConstraint, minimize
from sklearn.metrics.pairwise import rbf_kernel
from support import make_blobs, run_onnx_export, save_and_reload, train_on_arrays

from endgame_svm import engine


def solve_weston_watkins(features, labels, cost):
    """Solve the primal problem as it is written: a row of weights for each class, and a slack for each wrong one."""
    class_count = labels.max() + 1
    feature_count = features.shape[1]
    one_hot = np.eye(class_count)
    constraints = [
        np.kron(one_hot[y] - one_hot[j], x)
        for x, y in zip(features, labels, strict=True)
        for j in range(class_count)
        if j != y
    ]
    weight_count = class_count * feature_count
    slack_count = len(constraints)
    result = minimize(
        lambda variables: (
            variables[:weight_count] @ variables[:weight_count] / 2 + cost * variables[weight_count:].sum(),
            np.append(variables[:weight_count], [cost] * slack_count),
        ),
        np.append(np.zeros(weight_count), np.ones(slack_count)),
        jac=True,
        method="SLSQP",
        bounds=[(None, None)] * weight_count + [(0, None)] * slack_count,
        constraints=LinearConstraint(np.hstack([constraints, np.eye(slack_count)]), lb=1),
        options={"maxiter": 500, "ftol": 1e-10},
    )
    return result.x[:weight_count].reshape(class_count, feature_count)


@pytest.mark.parametrize(("kernel", "sizes"), [("linear", (9, 8, 7, 6)), ("rbf", (8, 8, 8))])
def test_joint_model_and_folds_match_qp_solver(kernel, sizes, tmp_path):
    rows, labels = make_blobs(sizes, feature_count=2, separation=2)
    options = {"kernel": kernel, "log2c": 1, "log2g": -1, "scale": "none", "folds": 2}
    run = save_and_reload(train_on_arrays(rows, labels, multiclass="joint", **options), tmp_path)
    sizes, eigenvectors = np.linalg.eigh((rows @ rows.T if kernel == "linear" else rbf_kernel(rows, rows, 0.5)) + 1)
    features = eigenvectors[:, sizes > 1e-9] * np.sqrt(sizes[sizes > 1e-9])
    train = run.split.train_indices
    actual = run.model.predictor.compute_decisions(rows)
    np.testing.assert_allclose(actual, features @ solve_weston_watkins(features[train], labels[train], 2).T, atol=1e-2)
    fit_rows = train[run.folds == 1]
    validation_mask = run.folds == 0
    expected = features[train[validation_mask]] @ solve_weston_watkins(features[fit_rows], labels[fit_rows], 2).T
    np.testing.assert_allclose(run.cv_predictions.scores[validation_mask], expected, atol=1e-2)
    assert (run_onnx_export(run, tmp_path, rows)[0] == actual.argmax(axis=1)).all()


def test_joint_leave_one_out_with_duplicates_matches_qp_solver():
    rows, labels = make_blobs((6, 7, 6), feature_count=2, separation=2)
    rows = np.vstack([rows, rows[:3]])
    labels = np.append(labels, labels[:3])
    options = {"kernel": "linear", "log2c": 0, "scale": "none", "train_size": len(rows)}
    run = train_on_arrays(rows, labels, multiclass="joint", folds="loo", **options)
    features = np.column_stack([rows, [1] * 22])
    for row_index in range(0, len(rows), 4):
        fit_rows = run.folds != run.folds[row_index]
        np.testing.assert_allclose(
            run.cv_predictions.scores[row_index],
            solve_weston_watkins(features[fit_rows], labels[fit_rows], 1) @ features[row_index],
            atol=1e-2,
        )


def test_joint_row_limit_raises():
    with pytest.raises(engine.UserError, match="with 5 classes it takes 1,000 rows, and this has 1,200"):
        train_on_arrays(*make_blobs((300,) * 5), multiclass="joint")
