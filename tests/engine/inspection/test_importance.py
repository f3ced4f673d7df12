"""The weights of a linear model, and permutation importance."""

import json

import numpy as np
import pandas
import pytest
from scipy import sparse
from sklearn.inspection import permutation_importance
from sklearn.svm import SVC, SVR
from support import make_blobs, make_wave, train_on_arrays

from endgame_svm import engine
from endgame_svm.engine.api import TrainedModel
from endgame_svm.engine.cli.commands import run_command


@pytest.mark.parametrize("options", [{}, {"positive": 0}])
def test_weights_reproduce_scores_from_unscaled_features(options):
    rows, labels = make_blobs((60, 50))
    rows = rows * [1, 100, 0.01] + 7
    model = TrainedModel(train_on_arrays(rows, labels, kernel="linear", log2c=0, **options))
    weights = model.weights()
    np.testing.assert_allclose(rows @ weights.coef[0] + weights.intercept, model.score(rows), atol=1e-9)


def test_pairwise_weights_match_scikit_learn():
    rows, labels = make_blobs((40, 50, 45))
    run = train_on_arrays(rows, labels, kernel="linear", log2c=0, scale="none")
    actual = TrainedModel(run).weights()
    expected = SVC(kernel="linear").fit(rows[run.split.train_indices], labels[run.split.train_indices])
    np.testing.assert_allclose(actual.coef, expected.coef_, atol=1e-2)
    assert actual.machines == ["0 / 1", "0 / 2", "1 / 2"]
    with pytest.raises(engine.UserError, match="kernel='linear'"):
        engine.load("course").weights()


def test_importance_matches_scikit_learn():
    rows, labels = make_wave(1500)
    run = train_on_arrays(rows, labels, log2c=2, log2g=-1, epsilon=0.1, scale="none", train_size=300)
    reference = SVR(C=4, gamma=0.5).fit(rows[run.split.train_indices], labels[run.split.train_indices])
    test_indices = run.split.test_indices
    expected = permutation_importance(
        reference, rows[test_indices], labels[test_indices], scoring="neg_root_mean_squared_error", random_state=0
    )
    actual = TrainedModel(run).importance()
    assert list(actual) == ["column 1", "column 2", "column 3"]
    np.testing.assert_allclose(list(actual.values()), expected.importances_mean, atol=0.03)


def test_importance_permutes_categorical_column_as_a_unit(tmp_path, capsys):
    rng = np.random.default_rng(0)
    frame = pandas.DataFrame({"noise": rng.normal(size=200), "colour": rng.choice(list("rgby"), 200)})
    TrainedModel(train_on_arrays(frame, frame["colour"].isin(list("rg")).to_numpy(), kernel="linear")).save(
        tmp_path / "a.esvm"
    )
    assert run_command(["importance", str(tmp_path / "a.esvm"), "--json"]) == 0
    output = json.loads(capsys.readouterr().out)
    assert [(entry["column"], round(entry["mean"] * 2)) for entry in output["importance"]] == [
        ("colour", 1),
        ("noise", 0),
    ]
    assert output["weights"]["features"][1] == "colour = b"
    assert run_command(["importance", str(tmp_path / "a.esvm")]) == 0
    assert "Decrease in accuracy" in capsys.readouterr().out


def test_importance_finds_informative_column_in_wide_sparse_data():
    rows = sparse.random_array((300, 5000), density=0.004, random_state=0).tolil()
    labels = np.arange(300) % 2
    rows[:, 1234] = 3.0 * labels[:, None]
    importance = TrainedModel(train_on_arrays(rows.tocsr(), labels, log2c=2, log2g=-5)).importance()
    assert len(importance) == 100
    assert next(iter(importance)).endswith("1235")
    assert max(importance.values()) > 0.3
