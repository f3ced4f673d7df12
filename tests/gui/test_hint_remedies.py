"""The button beside a hint retrains with the options that the hint suggests."""

import numpy as np
import pandas
from PySide6.QtWidgets import QAbstractButton
from support import train_on_arrays

from endgame_svm.gui.state import prepare_run


def test_leak_hint_button_retrains_without_column(window, wait_for_tasks, tmp_path):
    values = np.random.default_rng(0).normal(size=(80, 4))
    frame = pandas.DataFrame(values, columns=["a", "b", "c", "leak"]).assign(label=values[:, 3] > 0)
    frame.to_csv(tmp_path / "rows.csv", index=False)
    window.workspace.show_run(prepare_run(train_on_arrays(tmp_path / "rows.csv", c=1, gamma=0.1)))
    window.workspace.run_opened.emit()
    window.tabs.setCurrentWidget(window.result_tabs.summary_tab)
    wait_for_tasks()
    (button,) = [
        button for button in window.result_tabs.summary_tab.findChildren(QAbstractButton) if button.text() == "Try it"
    ]
    button.click()
    wait_for_tasks()
    assert window.workspace.run.model.encoder.get_feature_names() == ["a", "b", "c"]
