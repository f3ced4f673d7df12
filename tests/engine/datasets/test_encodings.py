import pytest
from support import render_dataset_notes

from endgame_svm.engine.datasets.loading import load_dataset
from endgame_svm.engine.datasets.options import ReadOptions


@pytest.mark.parametrize(
    ("word", "encoding"),
    [
        *((word, "utf-8") for word in ("狗", "é", "да", "猫咪", "ß", "✓", "고양이")),
        ("白方胜利", "gbk"),
        ("café", "cp1252"),
        ("собака", "cp1251"),
    ],
)
def test_single_non_ascii_word_is_decoded(tmp_path, word, encoding):
    rows = "".join(f"{n * 0.37:.3f},{-n * 1.91:.3f},{('cat', word)[n % 2]}\n" for n in range(90))
    (tmp_path / "pets.csv").write_text("a,b,class\n" + rows, encoding=encoding)
    assert set(load_dataset(ReadOptions(str(tmp_path / "pets.csv"))).classes) == {"cat", word}


@pytest.mark.parametrize(
    "content",
    [
        "x,class\n1.5,狗\n2.5,cat\n",
        "@relation r\n@attribute x real\n@attribute k {狗,cat}\n@data\n1.5,狗\n2.5,cat\n",
        "x\tk\nc\td\n\tclass\n1.5\t狗\n2.5\tcat\n",
        "狗 1:1.5\ncat 1:2.5\n",
    ],
)
def test_detected_encoding_is_noted_and_overridable(load, get_load_error, content):
    assert "--encoding" in render_dataset_notes(load(content.encode("gbk")))
    note = load(content.encode("gbk"), encoding="gbk")
    assert set(note.classes) == {"狗", "cat"}
    assert "--encoding" not in render_dataset_notes(note)
    for with_bom in "utf-8-sig", "utf-16", "utf-32":
        for dataset in (
            load(content.encode(with_bom)),
            load(content.encode(with_bom), encoding=with_bom.removesuffix("-sig")),
        ):
            assert (set(dataset.classes), dataset.values.tolist()) == ({"狗", "cat"}, [[1.5], [2.5]])
    for misdecoded in "utf-8", "klingon", "zip":
        assert f"not text in the encoding “{misdecoded}”" in get_load_error(content.encode("gbk"), encoding=misdecoded)
