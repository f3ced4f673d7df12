"""Selection of the interface language, through Qt's translators."""

from functools import cache
from pathlib import Path

from PySide6.QtCore import QCoreApplication, QLibraryInfo, QLocale, QTranslator

from ...engine.common import set_translator

LANGUAGES = {"en": "English", "zh_CN": "简体中文"}
TRANSLATION_DIRECTORY = Path(__file__).parents[2] / "resources" / "translations"


def apply_language(language_code: str) -> None:
    """Switch to a key of `LANGUAGES`, or to the system language for "". Existing widgets keep their texts."""
    if language_code not in LANGUAGES:
        language_code = "zh_CN" if QLocale.system().uiLanguages()[0].startswith("zh") else "en"
    app_translator, qt_translator = _load_translators()
    if language_code == "en":
        QCoreApplication.removeTranslator(qt_translator)
        set_translator(str)
    else:
        QCoreApplication.installTranslator(qt_translator)
        # lupdate puts the texts of a bare tr() in the empty context.
        set_translator(lambda text: app_translator.translate("", text) or text)


@cache
def _load_translators() -> tuple[QTranslator, QTranslator]:
    """Return the Chinese translators for the application and for Qt's standard dialogs."""
    app_translator = QTranslator()
    qt_translator = QTranslator()
    app_translator.load("zh_CN", str(TRANSLATION_DIRECTORY))
    qt_translator.load("qtbase_zh_CN", QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath))
    return app_translator, qt_translator
