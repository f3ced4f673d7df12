"""The training pipeline: options and settings, data partitioning, the experiment, and its model and run."""

from typing import TYPE_CHECKING

import lazy_loader

from .data_files import DataFile, compute_sha256, get_data_paths, identify_data_files
from .model import Model, is_position_sequence, normalize_samples, select_endgame_positions
from .move_selection import can_play, select_move
from .options import (
    ALL_KERNELS,
    AUTOMATIC,
    CLASS_WEIGHT_MODES,
    LEAVE_ONE_OUT,
    ClassWeightsType,
    KernelNameType,
    OptionContext,
)
from .partition import NEVER_HELD_OUT, NOT_SEARCHED, is_ordered_split
from .progress import Phase, Progress, ProgressReporter, format_duration
from .row_selection import ERROR_DRIVEN_SAMPLING, RANDOM_SAMPLING, SamplingHistory, SamplingRound
from .run import Run, SearchSnapshot, with_lazy_calibration
from .settings import (
    BUNDLED_RUNS,
    DEFAULT_RUNS,
    PRESETS,
    SCALAR_OPTIONS,
    Settings,
    find_preset_name,
    get_all_options,
    get_bundled_path,
    get_hyperparameters,
    get_model_dependent_option_names,
    get_preset,
    get_preset_title,
    get_training_options,
)
from .validation import create_task, restore_auto_scaling

if TYPE_CHECKING:
    from .completion import MAX_COMPLETION_SECONDS, complete_run, iter_completion
    from .experiment import Experiment, KernelSearches
    from .prediction import LabelPredictions, predict_file, predict_position_list, predict_positions, predict_rows
else:
    __getattr__, _, _ = lazy_loader.attach(
        __name__,
        submod_attrs={
            "completion": ["MAX_COMPLETION_SECONDS", "complete_run", "iter_completion"],
            "experiment": ["Experiment", "KernelSearches"],
            "prediction": [
                "LabelPredictions",
                "predict_file",
                "predict_position_list",
                "predict_positions",
                "predict_rows",
            ],
        },
    )

__all__ = [
    "ALL_KERNELS",
    "AUTOMATIC",
    "BUNDLED_RUNS",
    "CLASS_WEIGHT_MODES",
    "DEFAULT_RUNS",
    "ERROR_DRIVEN_SAMPLING",
    "LEAVE_ONE_OUT",
    "MAX_COMPLETION_SECONDS",
    "NEVER_HELD_OUT",
    "NOT_SEARCHED",
    "PRESETS",
    "RANDOM_SAMPLING",
    "SCALAR_OPTIONS",
    "ClassWeightsType",
    "DataFile",
    "Experiment",
    "KernelNameType",
    "KernelSearches",
    "LabelPredictions",
    "Model",
    "OptionContext",
    "Phase",
    "Progress",
    "ProgressReporter",
    "Run",
    "SamplingHistory",
    "SamplingRound",
    "SearchSnapshot",
    "Settings",
    "can_play",
    "complete_run",
    "compute_sha256",
    "create_task",
    "find_preset_name",
    "format_duration",
    "get_all_options",
    "get_bundled_path",
    "get_data_paths",
    "get_hyperparameters",
    "get_model_dependent_option_names",
    "get_preset",
    "get_preset_title",
    "get_training_options",
    "identify_data_files",
    "is_ordered_split",
    "is_position_sequence",
    "iter_completion",
    "normalize_samples",
    "predict_file",
    "predict_position_list",
    "predict_positions",
    "predict_rows",
    "restore_auto_scaling",
    "select_endgame_positions",
    "select_move",
    "with_lazy_calibration",
]
