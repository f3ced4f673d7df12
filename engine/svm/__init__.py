"""Support vector machines on arrays: kernels, tasks, solvers and metrics. Independent of chess and files."""

from typing import TYPE_CHECKING

import lazy_loader

from .calibration import COUPLING_TOLERANCE, MAX_COUPLING_ITERATIONS, MIN_PROBABILITY, PlattCalibrator, compute_log_loss
from .hyperparameters import (
    C_PARAMETER,
    EPSILON_PARAMETER,
    FINE_GRID_SIZE,
    GAMMA_PARAMETER,
    HYPERPARAMETERS,
    MAX_EXPONENT,
    NU_PARAMETER,
    Grid,
    Hyperparameter,
    ParameterRange,
    ParameterSet,
)
from .kernels import COMPOSITE_OPERATORS, KERNELS, Kernel, KernelEvaluator, PrecomputedKernel, get_kernel
from .metrics import THRESHOLD_RULES, ClassificationEvaluation, Evaluation, RocCurve, divide_or_nan
from .multiclass import MULTICLASS_STRATEGIES, MulticlassStrategy, OneVsOne, Predictions
from .predictor import Predictor, SubproblemSolution, SvmSolution
from .scaling import (
    SCALINGS,
    SPARSE_SAFE_SCALINGS,
    Scaler,
    check_magnitude,
    compute_total_variance,
    get_max_magnitude,
    get_mean_nonzero_count,
)
from .scorers import ACCURACY_SCORER, PREDICTION_OVERFLOW_REASON, SCORERS, Counts, Scorer, sum_counts
from .tasks.base import UNLABELED_CLASSES, DualForm, TargetType, Task
from .tasks.classification import INFEASIBLE_NU_REASON, ClassificationTask, CSvcTask
from .tasks.fold_scorers import REGRESSION_SCORINGS, FoldMeanCSvcTask, FoldMeanEpsilonSvrTask
from .tasks.one_class import OneClassTask, OutlierEvaluation
from .tasks.registry import TASKS, get_default_task_type
from .tasks.regression import EpsilonSvrTask, RegressionEvaluation, RegressionTask, estimate_epsilon

if TYPE_CHECKING:
    from .solvers.cost_model import count_effective_features, estimate_kernel_value_cost, estimate_mean_fit_cost
    from .solvers.dual import DualSolution, DualSolver, EpsilonSvrSolver, NuSvrSolver
    from .solvers.joint import WestonWatkinsMatrix, WestonWatkinsSolver
    from .solvers.kernel_matrix import CachedKernelMatrix, KernelMatrix, TruncatedKernelMatrix
    from .solvers.warm_start import MAX_WORKING_SET_BYTES
else:
    __getattr__, _, _ = lazy_loader.attach(
        __name__,
        submod_attrs={
            "solvers.cost_model": ["count_effective_features", "estimate_kernel_value_cost", "estimate_mean_fit_cost"],
            "solvers.dual": ["DualSolution", "DualSolver", "EpsilonSvrSolver", "NuSvrSolver"],
            "solvers.joint": ["WestonWatkinsMatrix", "WestonWatkinsSolver"],
            "solvers.kernel_matrix": ["CachedKernelMatrix", "KernelMatrix", "TruncatedKernelMatrix"],
            "solvers.warm_start": ["MAX_WORKING_SET_BYTES"],
        },
    )

__all__ = [
    "ACCURACY_SCORER",
    "COMPOSITE_OPERATORS",
    "COUPLING_TOLERANCE",
    "C_PARAMETER",
    "EPSILON_PARAMETER",
    "FINE_GRID_SIZE",
    "GAMMA_PARAMETER",
    "HYPERPARAMETERS",
    "INFEASIBLE_NU_REASON",
    "KERNELS",
    "MAX_COUPLING_ITERATIONS",
    "MAX_EXPONENT",
    "MAX_WORKING_SET_BYTES",
    "MIN_PROBABILITY",
    "MULTICLASS_STRATEGIES",
    "NU_PARAMETER",
    "PREDICTION_OVERFLOW_REASON",
    "REGRESSION_SCORINGS",
    "SCALINGS",
    "SCORERS",
    "SPARSE_SAFE_SCALINGS",
    "TASKS",
    "THRESHOLD_RULES",
    "UNLABELED_CLASSES",
    "CSvcTask",
    "CachedKernelMatrix",
    "ClassificationEvaluation",
    "ClassificationTask",
    "Counts",
    "DualForm",
    "DualSolution",
    "DualSolver",
    "EpsilonSvrSolver",
    "EpsilonSvrTask",
    "Evaluation",
    "FoldMeanCSvcTask",
    "FoldMeanEpsilonSvrTask",
    "Grid",
    "Hyperparameter",
    "Kernel",
    "KernelEvaluator",
    "KernelMatrix",
    "MulticlassStrategy",
    "NuSvrSolver",
    "OneClassTask",
    "OneVsOne",
    "OutlierEvaluation",
    "ParameterRange",
    "ParameterSet",
    "PlattCalibrator",
    "PrecomputedKernel",
    "Predictions",
    "Predictor",
    "RegressionEvaluation",
    "RegressionTask",
    "RocCurve",
    "Scaler",
    "Scorer",
    "SubproblemSolution",
    "SvmSolution",
    "TargetType",
    "Task",
    "TruncatedKernelMatrix",
    "WestonWatkinsMatrix",
    "WestonWatkinsSolver",
    "check_magnitude",
    "compute_log_loss",
    "compute_total_variance",
    "count_effective_features",
    "divide_or_nan",
    "estimate_epsilon",
    "estimate_kernel_value_cost",
    "estimate_mean_fit_cost",
    "get_default_task_type",
    "get_kernel",
    "get_max_magnitude",
    "get_mean_nonzero_count",
    "sum_counts",
]
