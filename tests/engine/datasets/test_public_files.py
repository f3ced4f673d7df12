"""Public data files from ../shared load with default options, or after one suggested option."""

import pytest
from support import TINY_GRID, get_shared_path, render_dataset_notes

from endgame_svm import engine
from endgame_svm.engine.datasets import PrecomputedKernelEncoder, ReadOptions, load_dataset

pytestmark = pytest.mark.filterwarnings("ignore::endgame_svm.engine.api.DataNote")

#: The first option that their question offers is the right one.
AMBIGUOUS_LABEL_FILES = (
    "real/breast-cancer-wisconsin.data",
    "real/lenses.txt",
    "real/weather.nominal.arff",
    "awkward/label-first-letters.data",
    "awkward/tiny-textbook.csv",
)


@pytest.mark.parametrize(
    ("name", "sizes", "inputs", "note"),
    [
        ("real/breast-cancer-wisconsin.data", [458, 241], 9, "numbers (16 in all)"),
        ("real/wdbc.data", [357, 212], 30, "“column 2” is taken as the label"),
        ("real/ecoli.data", [143, 77, 52, 35, 20, 5, 2, 2], 7, "“column 1” holds names"),
        ("real/lenses.txt", [15, 5, 4], 4, "no header"),
        ("real/vote.arff", [267, 168], 16, "categories (392 in all)"),
        ("real/labor.arff", [37, 20], 16, "numbers (139 in all)"),
        ("real/weather.nominal.arff", [9, 5], 4, "ARFF"),
        ("real/iris.tab", [50, 50, 50], 4, "Orange"),
        ("real/penguins.csv", [152, 124, 68], 6, "“species” is taken as the label"),
        ("real/ex6data2.mat", [480, 383], 2, "X, y"),
        ("real/krkopt.tsv.gz", [25260, 2796], 6, "0 = draw, 1 = eight"),
        ("real/kr-vs-k-zero_vs_eight.dat", [1433, 27], 6, "chess positions"),
        ("awkward/missing-values.csv", [15, 15], 3, "numbers (3 in all)"),
        ("awkward/missing-nominal.arff", [15, 15], 3, "categories (8 in all)"),
        ("awkward/label-first-letters.data", [13, 13, 13], 4, "no header"),
        ("awkward/id-then-label.data", [20, 20], 3, "“column 2” is taken as the label"),
        ("awkward/id-no-header.data", [20, 20], 2, "“column 1” only identifies"),
        ("awkward/mixed-code-column.csv", [20, 20], 2, "“voucher” holds names, codes"),
        ("awkward/tiny-textbook.csv", [9, 5], 2, "Line 1 is the header"),
        ("awkward/rare-class.csv", [15, 15, 2], 2, "“class” is taken as the label"),
        ("awkward/orange-three-line-header.tab", [15, 15], 2, "Orange"),
        ("awkward/two-depths-coded.csv", [20, 20], 6, "chess positions"),
        ("awkward/chess-files-from-zero.tsv", [20, 20], 6, "0 = draw, 1 = win"),
        ("awkward/unsorted-indices.svm", [15, 15], 2, "LIBSVM"),
        ("awkward/qid.svm", [15, 15], 2, "qid"),
        ("awkward/repeated-subjects.csv", [20, 20], 2, "--keep '#1'"),
    ],
)
def test_public_file_trains_with_defaults(name, sizes, inputs, note):
    answer = {}
    if name in AMBIGUOUS_LABEL_FILES:
        with pytest.raises(engine.UserError, match="Which column is the label") as error:
            load_dataset(ReadOptions(str(get_shared_path(name))))
        answer = {"label_column": error.value.options[0].value}
    dataset = load_dataset(ReadOptions(str(get_shared_path(name)), **answer))
    assert sorted(dataset.count_classes().values(), reverse=True) == sizes
    assert len(dataset.schema.layout.feature_indices) == inputs
    assert note in render_dataset_notes(dataset)
    result = engine.train(get_shared_path(name), **TINY_GRID | {"log2c": 3} | answer).summary()
    assert result["train_rows"] + result["test"]["rows"] == sum(sizes)


@pytest.mark.parametrize(
    ("name", "shape", "first"),
    [
        ("real/cpu.arff", (209, 6), 198),
        ("real/housing_scale", (506, 13), 24),
        ("awkward/regression.svm", (40, 2), 24.12),
    ],
)
def test_continuous_target_loads_as_regression(name, shape, first):
    dataset = load_dataset(ReadOptions(str(get_shared_path(name))))
    assert (dataset.values.shape, dataset.labels[0], dataset.classes) == (shape, first, ())


@pytest.mark.parametrize(
    ("name", "offered"),
    [("label-second-named.csv", ["Returned", "Gate"]), ("numeric-header-label-first.csv", ["0", "3"])],
)
def test_suggested_option_resolves_error(name, offered):
    with pytest.raises(engine.UserError, match="Which column is the label") as exception_info:
        engine.train(get_shared_path(f"awkward/{name}"))
    models = [
        engine.train(get_shared_path(f"awkward/{name}"), **{option.option: option.value}, **TINY_GRID)
        for option in exception_info.value.options
    ]
    assert [model.label for model in models[:2]] == offered
    assert [20, 20] in [list(model.summary()["classes"].values()) for model in models[:2]]


def test_free_text_raises():
    with pytest.raises(engine.UserError, match="free text is not supported"):
        engine.train(get_shared_path("awkward/free-text.arff"))


def test_precomputed_kernel_is_detected():
    dataset = load_dataset(ReadOptions(str(get_shared_path("awkward/precomputed-kernel.svm"))))
    assert (dataset.encoder, dataset.values[1, :3].tolist()) == (PrecomputedKernelEncoder(20), [2, 1.33, 10.07])
