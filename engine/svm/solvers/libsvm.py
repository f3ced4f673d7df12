"""Cold-start fits with LIBSVM's `svm_train`, which no other module calls.

Samples are passed as pointers into the kernel matrix's memory, so a fold needs no copy. The call releases the GIL.
"""

import ctypes
import threading

import numpy as np

from ...common import FitError, IntArray
from ...parallel import block_if_cancelled, raise_if_cancelled
from ..hyperparameters import ParameterSet
from ..predictor import Subproblem, SubproblemSolution
from ..tasks.base import Task
from .kernel_matrix import KernelMatrix
from .libsvm_bindings import PRECOMPUTED_KERNEL_TYPE, PrintFunction, SvmParameter, SvmProblem, library

#: LIBSVM's default bound on the KKT violation. A looser one is faster, but changes error counts.
TOLERANCE = 1e-3
#: A solution whose decision values may have a larger error is noise. It is retried once, with a tighter tolerance.
_MAX_DECISION_ERROR = 0.25
_RETRY_TOLERANCE_FACTOR = 0.01
#: LIBSVM stops after this many iterations, or after 100 per sample if that is more.
_MAX_ITERATIONS = 10_000_000
_WEIGHT_LABELS = (ctypes.c_int * 2)(1, -1)

_thread_state = threading.local()


def _handle_libsvm_message(message: bytes) -> None:
    if message.startswith(b"\noptimization finished"):
        # The iteration count is parsed from "#iter = N", because the model does not store it.
        _thread_state.iteration_count = int(message.rpartition(b"=")[2])
    elif message == b".":  # Printed at least every 1,000 iterations.
        block_if_cancelled()


_PRINT_CALLBACK = PrintFunction(_handle_libsvm_message)


def solve_with_libsvm(
    matrix: KernelMatrix,
    matrix_indices: IntArray,
    subproblem: Subproblem,
    task: Task,
    parameters: ParameterSet,
    tolerance: float,
) -> SubproblemSolution:
    """Solve `subproblem`, whose samples are the rows of `matrix` at `matrix_indices`.

    `tolerance` is in units of `subproblem.target_scale`. Raises FitError with an untranslated reason.
    """
    task.check_feasibility(subproblem, parameters)
    for attempt_tolerance in (tolerance, tolerance * _RETRY_TOLERANCE_FACTOR):
        solution = _call_svm_train(matrix, matrix_indices, subproblem, task, parameters, attempt_tolerance)
        decision_error = attempt_tolerance * task.compute_rescaling_factor(solution, subproblem, parameters)
        if decision_error <= _MAX_DECISION_ERROR:
            return solution
        if decision_error * _RETRY_TOLERANCE_FACTOR > _MAX_DECISION_ERROR:
            break
    raise FitError(task.no_solution_reason)


def _call_svm_train(
    matrix: KernelMatrix,
    matrix_indices: IntArray,
    subproblem: Subproblem,
    task: Task,
    parameters: ParameterSet,
    tolerance: float,
) -> SubproblemSolution:
    raise_if_cancelled()
    kernel = matrix.libsvm_kernel
    # LIBSVM reads both arrays in place: they must be contiguous, and `targets` must be float64.
    row_pointers = matrix.row_pointers[matrix_indices]
    svm_problem = SvmProblem(l=len(row_pointers), y=subproblem.targets.ctypes.data, x=row_pointers.ctypes.data)
    svm_parameter = SvmParameter(
        svm_type=task.libsvm_type,
        kernel_type=kernel.libsvm_type if kernel else PRECOMPUTED_KERNEL_TYPE,
        cache_size=matrix.cache_bytes / 2**20,
        eps=tolerance * subproblem.target_scale,
        nr_weight=2,
        weight_label=_WEIGHT_LABELS,
        weight=(ctypes.c_double * 2)(*subproblem.class_weights),
        shrinking=1,
        **parameters.to_libsvm_params() | (kernel.params if kernel else {}),
    )
    _thread_state.iteration_count = 0
    # The print function is global, and any other user of LIBSVM in this process may have replaced it.
    library.svm_set_print_string_function(_PRINT_CALLBACK)
    model_pointer = library.svm_train(svm_problem, svm_parameter)
    try:
        # With labels +1 and -1, LIBSVM always makes +1 the class of positive decision values.
        model = model_pointer.contents
        one_based_indices = np.empty(model.l, dtype=np.intc)
        library.svm_get_sv_indices(model_pointer, one_based_indices.ctypes.data)
        dual_coef = np.frombuffer(ctypes.string_at(model.sv_coef[0], ctypes.sizeof(ctypes.c_double) * model.l))
        rho = model.rho[0]
    finally:
        library.svm_free_and_destroy_model(model_pointer)
    if not np.isfinite(dual_coef.sum() + rho):
        raise FitError(task.no_solution_reason)
    if not len(dual_coef):  # Every sample is inside the ε-tube.
        return SubproblemSolution.from_constant(subproblem.sample_indices, -rho)
    return SubproblemSolution(
        support_indices=subproblem.sample_indices[one_based_indices - 1],
        dual_coef=dual_coef,
        rho=rho,
        reached_max_iterations=_thread_state.iteration_count >= max(_MAX_ITERATIONS, 100 * len(row_pointers)),
        iteration_count=_thread_state.iteration_count,
    )
