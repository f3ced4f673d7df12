"""Data frames, labels, missing values and notes through the Python API."""

import warnings

import numpy as np
import pandas
import pytest
from sklearn.datasets import load_wine
from support import TINY_GRID, create_onnx_session, make_blobs

from endgame_svm import engine
from endgame_svm.engine.cli.commands import run_command

pytestmark = pytest.mark.filterwarnings("ignore::endgame_svm.engine.api.DataNote")


@pytest.fixture(scope="module")
def wine():
    frame, labels = load_wine(return_X_y=True, as_frame=True)
    return frame, labels, engine.train(frame, labels, **TINY_GRID)


def test_predict_matches_columns_by_name(wine):
    frame, labels, model = wine
    scores = model.score(frame)
    shuffled = frame[sorted(frame.columns)]
    assert (model.predict(shuffled) == labels).mean() > 0.98
    assert model.label == "target"
    for equivalent_input in (
        shuffled,
        shuffled.assign(more=1),
        shuffled.to_dict("records"),
        shuffled.to_dict("list"),
        frame.to_numpy(),
    ):
        assert model.score(equivalent_input) == scores
    assert model.score(shuffled.to_records(index=False)) == scores
    assert model.score(shuffled.iloc[5]) == model.score(shuffled.iloc[5].to_dict()) == pytest.approx(scores[5])
    assert np.array_equal(model.features(shuffled), frame)
    assert model.predict(frame[:0]) == []
    with pytest.raises(engine.UserError, match="“hue” is missing"):
        model.predict(frame.rename(columns={"hue": "tint"}))


def test_save_keeps_column_names(wine, tmp_path):
    frame, labels, model = wine
    run_path = tmp_path / "run.esvm"
    csv_path = tmp_path / "rows.csv"
    model.save(run_path)
    frame[sorted(frame.columns)].assign(target=labels).to_csv(csv_path)
    assert (
        run_command(["predict", "--model", str(run_path), "--file", str(csv_path), "-o", str(tmp_path / "out.csv")])
        == 0
    )
    output = pandas.read_csv(tmp_path / "out.csv")
    assert output["prediction"].tolist() == model.predict(frame)
    assert output["truth"].tolist() == labels.tolist()


def test_train_frame_with_label_and_group_columns(wine):
    frame, labels, _ = wine
    full_frame = frame.assign(
        cask=frame.index // 2, grape=labels, day=pandas.date_range("2020-01-01", periods=len(frame))
    )
    model = engine.train(full_frame, label_column="grape", group="cask", ignore="ash", **TINY_GRID)
    assert (model.label, model.classes, model.summary()["features"]) == ("grape", (0, 1, 2), 12)


@pytest.mark.parametrize("values", [(3, 1000), (False, True), (0.5, 2.0), ("NA", "nan"), ("01", "1"), (" a", "a")])
def test_predict_returns_original_labels(values, tmp_path):
    rows, codes = make_blobs((20, 20), separation=12)
    labels = [values[code] for code in codes]
    engine.train(rows, np.array(labels), **TINY_GRID).save(tmp_path / "run.esvm")
    predicted = engine.load(tmp_path / "run.esvm").predict(rows)
    assert predicted == labels
    assert type(predicted[0]) is type(labels[0])


def test_predict_matches_booleans_and_category_case(tmp_path):
    lines = [f"{20 + index % 7},{index % 2 == 0},{'FM'[index % 3 % 2]},{'ab'[index % 2]}\n" for index in range(40)]
    (tmp_path / "d.csv").write_text("age,member,sex,class\n" + "".join(lines))
    with pytest.warns(engine.DataNote, match="“class” is taken as the label; `label_column` chooses"):
        model = engine.train(tmp_path / "d.csv", **TINY_GRID)
    assert model.features([[40, True, "f"]]).tolist() == [[40, 0, 1, 1, 0]]
    assert model.predict([[23, True, "F"], [23, False, "F"]]) == ["a", "b"]
    with warnings.catch_warnings(record=True) as records:
        warnings.simplefilter("default")
        for _ in range(2):
            model.predict([23, True, "X"])
    assert [("“X”" in str(record.message), record.filename) for record in records] == [(True, __file__)] * 2


def test_imputation_uses_training_median_in_model_and_exports(tmp_path):
    rows, labels = make_blobs((30, 30), separation=4)
    rows[::7, 0] = np.nan
    engine.train(rows, labels, **TINY_GRID).save(tmp_path / "run.esvm")
    model = engine.load(tmp_path / "run.esvm")
    train_rows = rows[model._run.split.train_indices]
    medians = np.nanmedian(train_rows, axis=0)
    assert medians[0] != np.nanmedian(rows[:, 0])
    assert model.features([None, np.nan, pandas.NA]).tolist() == [medians.tolist()]
    model.export("onnx", tmp_path / "m.onnx")
    _, decisions = create_onnx_session(tmp_path / "m.onnx").run(None, {"features": rows})
    np.testing.assert_allclose(decisions[:, 0], model.score(rows), atol=1e-9)
    model.export("libsvm", tmp_path / "libsvm", with_rows=True)
    assert repr(float(medians[0])) in (tmp_path / "libsvm" / "README.md").read_text()
    assert "nan" not in (tmp_path / "libsvm" / "test").read_text()


def test_predict_applies_training_missing_policy():
    rows, labels = make_blobs((30, 30))
    new_rows = [[0, 0, 0], [0, None, 0]]
    predictions = engine.train(rows, labels, missing="drop", **TINY_GRID).predict(new_rows)
    assert [prediction is None for prediction in predictions] == [False, True]
    with pytest.raises(engine.UserError, match="Line 2 has a missing value"):
        engine.train(rows, labels, missing="refuse", **TINY_GRID).predict(new_rows)


def test_train_xor_without_test_set(tmp_path):
    rows = [[0, 0], [0, 1], [1, 0], [1, 1]]
    labels = [0, 1, 1, 0]
    engine.train(rows, labels).save(tmp_path / "run.esvm")
    model = engine.load(tmp_path / "run.esvm")
    assert model.predict(rows) == labels
    assert (model.summary()["test"]["rows"], model.summary()["test"]["accuracy"]) == (0, None)
    assert "No row can be spared" in model.notes[0]
    assert "so 2 are used" in model.notes[1]
    for file_format in "report", "onnx", "libsvm":
        model.export(file_format, tmp_path / file_format)
    assert "On the test rows" not in (tmp_path / "report").read_text(encoding="utf-8")


@pytest.mark.parametrize("method", ["predict", "score", "predict_proba", "features", "explain"])
def test_prediction_methods_file_name_raises(method, tmp_path):
    model = engine.train(*make_blobs((20, 20)), **TINY_GRID)
    for name in "new.csv", tmp_path / "new.csv":
        with pytest.raises(engine.UserError, match="For the rows of a file"):
            getattr(model, method)(name)
