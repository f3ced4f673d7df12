import pytest
from sklearn import datasets
from sklearn.preprocessing import scale
from sklearn.svm import SVC
from support import train_on_arrays

from endgame_svm.engine.reporting import collect_run_hints

WINE = datasets.load_wine(return_X_y=True)
BLOBS = datasets.make_blobs(300, centers=4, cluster_std=2, random_state=1)


def find_overfitting_hints(run):
    return [str(hint) for hint in collect_run_hints(run) if "support vectors" in str(hint)]


@pytest.mark.parametrize(
    ("data", "log2c", "log2g"),
    [(WINE, -2, -5.5), (BLOBS, -1, -5), (WINE, -5, -9)],
    ids=["accurate", "overlapping", "underfitted"],
)
def test_overfitting_hint_many_support_vectors_alone_is_absent(data, log2c, log2g):
    run = train_on_arrays(*data, log2c=log2c, log2g=log2g)
    assert len(run.support_indices) > 0.6 * len(run.split.train_indices)
    assert not find_overfitting_hints(run)


def test_overfitting_hint_large_gamma_reports_sklearn_figures():
    rows, labels = WINE
    run = train_on_arrays(rows, labels, log2c=5, log2g=3)
    train_rows = scale(rows[run.split.train_indices])
    train_labels = labels[run.split.train_indices]
    expected = SVC(C=32, gamma=8).fit(train_rows, train_labels)
    (hint,) = find_overfitting_hints(run)
    assert f"{len(expected.support_) / len(train_rows):.0%} of the training rows" in hint
    assert f"{expected.score(train_rows, train_labels):.0%} in training but {run.cv_score:.0%}" in hint
