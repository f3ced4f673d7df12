"""The engine, which imports no Qt. Its public API is `load`, `train`, `TrainedModel`, `DataNote` and `UserError`."""

from typing import TYPE_CHECKING

import lazy_loader

from .common import UserError

if TYPE_CHECKING:
    from .api import DataNote, TrainedModel, load, train
else:
    __getattr__, _, _ = lazy_loader.attach(
        __name__, submod_attrs={"api": ["DataNote", "TrainedModel", "load", "train"]}
    )

__all__ = ["DataNote", "TrainedModel", "UserError", "load", "train"]
