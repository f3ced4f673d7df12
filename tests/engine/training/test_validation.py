"""Options that conflict with each other or with the data raise a one-line error that names them."""

import pytest
from support import make_blobs, make_wave, train_on_arrays

from endgame_svm import engine
from endgame_svm.engine.training import PRESETS

BINARY = make_blobs((20, 25))
MULTICLASS = make_blobs((20, 20, 20))
REGRESSION = make_wave(50)
UNLABELLED = (BINARY[0], None)


@pytest.mark.parametrize(
    ("data", "options", "expected_text"),
    [
        (BINARY, {"nu": 0.3}, "`nu` has no effect with svm='c-svc'"),
        (BINARY, {"epsilon": 0.3}, "`epsilon` has no effect"),
        (BINARY, {"normal": 0}, "`normal` has no effect"),
        (BINARY, {"svm": "nu-svc", "log2c": 3}, "`log2c` has no effect"),
        (BINARY, {"svm": "nu-svc", "class_weights": "balanced"}, "`class_weights` has no effect"),
        (BINARY, {"svm": "nu-svc", "nu": 1.5}, "`nu` must stay between"),
        (BINARY, {"log2c": 60}, "`log2c` must stay between -50 and 50"),
        (BINARY, {"class_weights": "cat=2"}, "no class “cat”"),
        (BINARY, {"metric": "auc", "folds": "loo", "log2c": 1}, "leave-one-out has one in each"),
        (BINARY, {"kernel": "rbf+all"}, "two of those joined by"),
        (BINARY, {"kernel": "rbf+linear+rbf"}, "two of those joined by"),
        (BINARY, {"kernel": "rbf+linear", "degree": 2}, "`degree` has no effect"),
        (BINARY, {"kernel": "precomputed"}, "a column for each row"),
        (BINARY, {"svm": "one-class", "kernel": "linear"}, "from the origin"),
        (BINARY, {"kernel": "linear", "gamma": 5}, "`gamma` has no effect"),
        (BINARY, {"svm": "one-class", "c": 5}, "`c` has no effect"),
        (BINARY, {"class_weights": "1=2,1.0=5"}, "one class twice"),
        (BINARY, {"metric": "auc", "loo_winner": True}, "leave-one-out has one in each"),
        (BINARY, {"c": 4, "log2c": 2}, "not both"),
        (BINARY, {"gamma": "1/0"}, "a number above 0"),
        (BINARY, {"threshold": "nan"}, "or a number from"),
        (MULTICLASS, {"multiclass": "joint", "svm": "nu-svc"}, "cannot be used together"),
        (MULTICLASS, {"multiclass": "joint", "class_weights": "balanced"}, "cannot be used together"),
        (MULTICLASS, {"threshold": 0.5}, "only to two classes"),
        (REGRESSION, {"metric": "f1"}, "`metric` has no effect with svm='epsilon-svr'"),
        (REGRESSION, {"svm": "nu-svr", "epsilon": 1}, "`epsilon` has no effect"),
        (REGRESSION, {"epsilon": -1}, "`epsilon` must stay between"),
        (REGRESSION, {"threshold": "eer"}, "only to two classes"),
        (UNLABELLED, {"svm": "one-class", "nu": (0.1, 0.3, 0.1)}, "give `nu` one value"),
        (UNLABELLED, {"svm": "one-class", "kernel": "all"}, "choose one with `kernel`"),
        (UNLABELLED, {"svm": "one-class", "normal": "a"}, "needs rows with labels"),
    ],
)
def test_incompatible_options_raise_single_line_error(data, options, expected_text):
    with pytest.raises(engine.UserError) as exception_info:
        train_on_arrays(*data, **options)
    assert expected_text in str(exception_info.value)
    assert "\n" not in str(exception_info.value)


def test_with_options_same_svm_type_keeps_preset_grid():
    preset = PRESETS["krk-best"]
    assert preset.with_options(svm="c-svc").ranges == preset.ranges


def test_with_options_new_svm_type_resets_dependent_options():
    previous = PRESETS["krk-best"].with_options(class_weights="balanced", metric="f1", threshold="eer")
    changed = previous.with_options(svm="epsilon-svr")
    assert (changed.class_weights, changed.metric, changed.threshold, changed.given_ranges) == (
        "equal",
        "auto",
        "zero",
        {},
    )
