"""Tests that the Chinese translation covers the source and is compiled."""

import ast
from string import Formatter
from xml.etree import ElementTree

from support import ROOT

from endgame_svm.engine.common.messages import tr
from endgame_svm.gui.services import language


def iter_source_texts():
    for path in (*ROOT.glob("engine/**/*.py"), *ROOT.glob("gui/**/*.py")):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if (
                isinstance(node, ast.Call)
                and getattr(node.func, "id", None) in ("tr", "translatable")
                and isinstance(node.args[0], ast.Constant)
            ):
                yield node.args[0].value


def get_format_fields(text):
    return sorted((name, spec) for _, name, spec, _ in Formatter().parse(text) if name)


def test_translations_complete_and_compiled(qapp):
    messages = ElementTree.parse(language.TRANSLATION_DIRECTORY / "zh_CN.ts").iter("message")
    translations = {message.findtext("source"): message.findtext("translation") for message in messages}
    assert set(iter_source_texts()) == set(translations)
    language.apply_language("zh_CN")
    try:
        assert {text: tr(text) for text in translations} == translations
    finally:
        language.apply_language("en")
    assert [text for text in translations if get_format_fields(text) != get_format_fields(translations[text])] == []
    assert tr("Start") == "Start"
