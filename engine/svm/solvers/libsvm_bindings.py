"""ctypes bindings for LIBSVM. The structures must match svm.h in field order, type and alignment.

The shared library comes from libsvm-official. That package's Python module is not used: it imports scipy, which takes
longer than a full search on a small dataset, and it falls back to any LIBSVM that is installed on the system.
"""

import os
import sys
from contextlib import ExitStack
from ctypes import CDLL, CFUNCTYPE, POINTER, Structure, c_char_p, c_double, c_int, c_void_p
from importlib.util import find_spec

import numpy as np

#: `struct svm_node`. See `kernel_matrix` for further assumptions about how LIBSVM reads it.
SVM_NODE_DTYPE = np.dtype([("index", np.intc), ("value", np.float64)], align=True)
#: `offsetof(struct svm_node, value)`, in bytes.
SVM_NODE_VALUE_OFFSET = 8
#: The `kernel_type` of a precomputed kernel.
PRECOMPUTED_KERNEL_TYPE = 4
PrintFunction = CFUNCTYPE(None, c_char_p)


class SvmProblem(Structure):
    """`struct svm_problem`: the sample count, `double *` targets and `svm_node **` rows."""

    _fields_ = (("l", c_int), ("y", c_void_p), ("x", c_void_p))


class SvmParameter(Structure):
    """`struct svm_parameter`."""

    _fields_ = (
        *((name, c_int) for name in ("svm_type", "kernel_type", "degree")),
        *((name, c_double) for name in ("gamma", "coef0", "cache_size", "eps", "C")),
        ("nr_weight", c_int),
        ("weight_label", POINTER(c_int)),
        ("weight", POINTER(c_double)),
        *((name, c_double) for name in ("nu", "p")),
        *((name, c_int) for name in ("shrinking", "probability")),
    )


class SvmModel(Structure):
    """The leading fields of `struct svm_model`. The rest differ between releases, and are read through functions."""

    _fields_ = (
        ("param", SvmParameter),
        ("nr_class", c_int),
        ("l", c_int),
        ("SV", c_void_p),
        ("sv_coef", POINTER(c_void_p)),
        ("rho", POINTER(c_double)),
    )


def _load_library() -> CDLL:
    spec = find_spec("libsvm.clib")
    if spec is None:
        raise ImportError("libsvm-official is installed without its compiled library")
    with ExitStack() as dll_directories:
        if sys.platform == "win32" and (qt_spec := find_spec("shiboken6")):
            # LIBSVM needs VCOMP140.DLL, which Qt's wheel includes. Windows, Python and LIBSVM's wheel do not.
            for directory in qt_spec.submodule_search_locations or ():
                dll_directories.enter_context(os.add_dll_directory(directory))
        dll = CDLL(spec.origin)
    for function, result_type, argument_types in (
        (dll.svm_train, POINTER(SvmModel), (POINTER(SvmProblem), POINTER(SvmParameter))),
        (dll.svm_get_sv_indices, None, (POINTER(SvmModel), c_void_p)),
        (dll.svm_free_and_destroy_model, None, (POINTER(POINTER(SvmModel)),)),
        (dll.svm_set_print_string_function, None, (PrintFunction,)),
    ):
        function.restype = result_type
        function.argtypes = argument_types
    return dll


library = _load_library()
