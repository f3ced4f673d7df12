"""Tests of the light and dark themes."""

import numpy as np
import pytest
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QFileDialog, QToolButton

from endgame_svm.gui.services import theme


@pytest.mark.parametrize("theme_name", ["dark", "light"])
def test_file_dialog_arrows_contrast_with_background(qtbot, tmp_path, theme_name):
    theme.apply_theme(theme_name)
    dialog = QFileDialog(None, "", str(tmp_path), options=QFileDialog.Option.DontUseNativeDialog)
    qtbot.addWidget(dialog)
    dialog.show()
    for name in ("backButton", "forwardButton", "toParentButton"):
        button = dialog.findChild(QToolButton, name)
        button.setEnabled(True)
        image = button.grab(button.rect().adjusted(5, 5, -5, -5)).toImage()
        image.convertTo(QImage.Format.Format_RGB32)
        green = np.frombuffer(image.constBits(), np.uint8)[1::4]
        assert np.ptp(green) > 80, name
