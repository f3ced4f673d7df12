"""A kernel or option is declared once, and is then supported by every interface and the run file."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.svm import SVC
from support import ROOT, create_onnx_session, make_blobs

from endgame_svm import engine
from endgame_svm.engine.cli.commands import build_flags, command_group
from endgame_svm.engine.common.messages import OptionReference, render_message
from endgame_svm.engine.exports.registry import export_run
from endgame_svm.engine.reporting.command_line import format_flag, format_option_as_flag
from endgame_svm.engine.storage.run_file import open_run
from endgame_svm.engine.svm.hyperparameters import C_PARAMETER, GAMMA_PARAMETER, ParameterRange
from endgame_svm.engine.svm.kernels import KERNELS, Kernel
from endgame_svm.engine.training.settings import get_all_options

#: A worker process would not know the classes of this file.
pytestmark = pytest.mark.usefixtures("on_threads")
ROWS, LABELS = make_blobs((50, 60), separation=3)


@dataclass(frozen=True)
class Cauchy(Kernel):
    name = "cauchy"
    display_name = "Cauchy"
    is_distance_based = True
    default_ranges: ClassVar = {C_PARAMETER: ParameterRange(0, 4, 2), GAMMA_PARAMETER: ParameterRange(-3, 1, 2)}
    gamma: float = 1.0
    operations = (("Add", 1.0), ("Reciprocal", None))
    input_scale = property(lambda self: self.gamma)


@pytest.fixture
def train_and_reload(tmp_path, monkeypatch):
    monkeypatch.setitem(KERNELS, Cauchy.name, Cauchy())

    def train_and_reload(**options):
        engine.train(ROWS, LABELS, scale="none", refine=False, **options).save(tmp_path / "run.esvm")
        run = open_run(tmp_path / "run.esvm")
        for file_format in ("onnx", "report"):
            export_run(run, file_format, tmp_path / file_format)
        _, decisions = create_onnx_session(tmp_path / "onnx").run(None, {"features": ROWS})
        np.testing.assert_allclose(decisions[:, 0], run.model.predict_with_scores(ROWS)[1], atol=1e-9)
        return run

    return train_and_reload


def test_registered_kernel_trains_saves_and_exports(train_and_reload):
    run = train_and_reload(kernel="cauchy")
    values = run.parameters.to_libsvm_params()
    train = run.split.train_indices
    kernel = 1 / (1 + values["gamma"] * cdist(ROWS, ROWS[train], "sqeuclidean"))
    expected = SVC(C=values["C"], kernel="precomputed").fit(kernel[train], LABELS[train])
    np.testing.assert_allclose(run.model.predict_with_scores(ROWS)[1], expected.decision_function(kernel), atol=5e-3)
    assert "cauchy" in next(option for option in build_flags(get_all_options()) if option.name == "kernel").metavar


def test_options_are_in_command_and_manual():
    flag_names = {option.name for option in command_group.commands["train"].params}
    manual = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "docs").glob("*.md"))
    assert set(get_all_options()) <= flag_names
    assert [name for name in get_all_options() if f"`{format_flag(name)}" not in manual] == []


def test_error_option_is_rendered_per_interface(tmp_path):
    (tmp_path / "data.csv").write_text("x,2020,kind\n" + "".join(f"{n / 3},{n / 7},{'ab'[n % 2]}\n" for n in range(20)))
    with pytest.raises(engine.UserError, match="give header=True or header=False") as exception_info:
        engine.train(tmp_path / "data.csv")
    assert exception_info.value.options == (OptionReference("header", True), OptionReference("header", False))
    assert "give --header or --no-header" in render_message(exception_info.value.message, format_option_as_flag)
