"""Consistency checks of a stored run or checkpoint, so that one that opens cannot cause an error later.

Each `check_*` function raises InconsistentRunError, which names the stored field or array.
"""

import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from ..common import Array, IntArray, tr
from ..datasets import ChessEncoder, Dataset, FeatureEncoder, TableEncoder
from ..endgames import ILLEGAL, Target, get_class_names, probe_dtm
from ..model_selection import SearchResults, Split
from ..svm import HYPERPARAMETERS, KERNELS, Hyperparameter, Kernel, TargetType, Task, get_kernel
from ..training import Run
from . import schema

#: The largest absolute value allowed in a model. Its square is still finite in float64.
MAX_MAGNITUDE = 1e150


class InconsistentRunError(ValueError):
    """The parts of a stored run are well formed, but contradict each other or name something unknown."""


def get_registered[T](registry: Mapping[str, T], name: str) -> T:
    """Return `registry[name]`, or raise InconsistentRunError."""
    if name not in registry:
        raise InconsistentRunError(tr("“{name}” is unknown to this version").format(name=name))
    return registry[name]


def get_registered_kernel(name: str) -> Kernel:
    """Return the kernel called `name`, which may be composite, or raise InconsistentRunError."""
    try:
        return get_kernel(name)
    except KeyError:
        return get_registered(KERNELS, name)


def make_inconsistency_error(name: str) -> InconsistentRunError:
    """Return the error for an inconsistent stored field or array `name`."""
    return InconsistentRunError(tr("“{name}” is inconsistent with the rest of the file").format(name=name))


def require_consistent(condition: object, name: str) -> None:
    """Raise InconsistentRunError for the stored field or array `name` unless `condition` is true."""
    if not condition:
        raise make_inconsistency_error(name)


class ArrayValidator:
    """A file's arrays, each validated on access, so that an invalid one is reported when the file is opened."""

    def __init__(self, arrays: Mapping[str, Array]) -> None:
        self._arrays = arrays

    def get_floats(
        self, name: str, shape: tuple[int, ...], allow_nan: bool = False, max_magnitude: float = MAX_MAGNITUDE
    ) -> Array:
        """Return the float array `name`, checking its shape, its magnitude and, unless `allow_nan`, for NaN."""
        array = self._get_array(name, shape)
        array = array.astype(np.float32 if array.dtype == np.float32 else np.float64, copy=False)
        # fmin and fmax ignore NaN. minimum and maximum propagate it, and it then fails the comparison.
        ufuncs: tuple[Any, Any] = (np.fmin, np.fmax) if allow_nan else (np.minimum, np.maximum)
        for ufunc in ufuncs:
            extreme = float(ufunc.reduce(array, axis=None, initial=0))
            require_consistent(abs(extreme) <= max_magnitude, f"{name}.npy")
        return array

    def get_indices(self, name: str, limit: int, shape: tuple[int, ...] | None = None, minimum: int = 0) -> IntArray:
        """Return the integer array `name`, with values in [`minimum`, `limit`). By default it is 1-D, of any length."""
        require_consistent(name in self._arrays, f"{name}.npy")
        array = self._get_array(name, shape or (self._arrays[name].size,))
        if array.dtype.kind == "f" or (array.size and not minimum <= int(array.min()) <= int(array.max()) < limit):
            raise make_inconsistency_error(f"{name}.npy")
        return array if array.dtype.kind == "i" and array.dtype.isnative else array.astype(np.int64)

    def _get_array(self, name: str, shape: tuple[int, ...]) -> Array:
        array = self._arrays.get(name)
        if array is None or array.shape != shape or array.dtype.kind not in "iuf":
            raise make_inconsistency_error(f"{name}.npy")
        return array


def check_manifest(manifest: schema.Manifest) -> None:
    """Check the fields that the history lists."""
    for name, value in manifest.point.items():
        require_consistent(_is_within_bounds(get_registered(HYPERPARAMETERS, name), [value]), "point")
    require_consistent(1970 < manifest.created.year < 3000, "created")
    require_consistent(0 <= manifest.seconds < math.inf, "seconds")
    get_registered_kernel(manifest.headline.kernel)


def check_encoder(encoder: FeatureEncoder, dataset: Dataset) -> None:
    """Check that a model's `encoder` equals the dataset's, except for the feature set and the imputed values."""
    dataset_encoder = dataset.encoder
    require_consistent(type(encoder) is type(dataset_encoder), "inputs")
    require_consistent(encoder.endgame == dataset_encoder.endgame, "inputs")
    require_consistent(encoder.target == dataset_encoder.target, "inputs")
    if isinstance(encoder, TableEncoder) and isinstance(dataset_encoder, TableEncoder):
        categories = [column.categories for column in encoder.columns]
        require_consistent(categories == [column.categories for column in dataset_encoder.columns], "inputs")
        for column in (*encoder.columns, *dataset_encoder.columns):
            require_consistent(abs(column.fill_value) <= MAX_MAGNITUDE, "fill")
    elif not isinstance(encoder, ChessEncoder):
        require_consistent(encoder == dataset_encoder, "inputs")


def check_dataset(dataset: Dataset, split: Split, folds: IntArray) -> None:
    """Check the classes, that training rows are distinct, that no fold is empty, and that positions are legal."""
    encoder = dataset.encoder
    classes = dataset.classes
    target_type = dataset.schema.target_type
    require_consistent(len(set(classes)) == len(classes) != 1, "classes")
    require_consistent(target_type != TargetType.NONE or len(classes) == 2, "classes")
    require_consistent(dataset.test_row_count < len(dataset) and dataset.values.shape[1] > 0, "dataset")
    require_consistent(0 < len(np.unique(split.train_indices)) == len(split.train_indices), "train.npy")
    require_consistent((folds >= 0).any() and np.bincount(folds[folds >= 0]).all(), "folds.npy")
    if isinstance(encoder, ChessEncoder):
        side_to_move = dataset.values[:, 3]
        require_consistent(side_to_move.max() <= 1, "values.npy")
        require_consistent((probe_dtm(encoder.endgame, dataset.values) != ILLEGAL).all(), "values.npy")
        if encoder.target and target_type == TargetType.CLASSES:
            require_consistent(set(classes) <= set(get_class_names(encoder.target)), "classes")
        require_consistent(target_type != TargetType.CONTINUOUS or encoder.target != Target.OUTCOME, "target")


def check_candidates(results: SearchResults, task: Task, dataset: Dataset) -> None:
    """Check the grids, the error counts and the best candidate of `results` and of its other kernels."""
    _check_grids(results, task)
    _check_error_counts(results, task, dataset)
    if results.best_parameters is not None:
        best_candidate = results.candidates.get(results.best_parameters)
        require_consistent(best_candidate and results.candidate_scorer.is_finished(best_candidate), "best")
    for other_results in results.other_kernel_results:
        require_consistent(not other_results.other_kernel_results, "rivals")
        require_consistent(other_results.candidate_scorer == results.candidate_scorer, "rivals")
        check_candidates(other_results, task, dataset)
    require_consistent(len(results.split_by_kernel()) == 1 + len(results.other_kernel_results), "rivals")


def _check_grids(results: SearchResults, task: Task) -> None:
    hyperparameters = tuple(task.get_base_ranges(get_registered_kernel(results.kernel_name)))
    for grid in results.grids:
        require_consistent(tuple(grid.coordinates) == hyperparameters, "grids")
        for hyperparameter, values in grid.coordinates.items():
            is_increasing = list(values) == sorted(set(values))
            require_consistent(values and is_increasing and _is_within_bounds(hyperparameter, values), "grids")
    for parameters in (*results.candidates, *results.failures):
        for hyperparameter, value in parameters.items():
            require_consistent(_is_within_bounds(hyperparameter, [value]), "point")


def _check_error_counts(results: SearchResults, task: Task, dataset: Dataset) -> None:
    scorer = results.candidate_scorer.scorer
    fold_totals = results.candidate_scorer.fold_totals
    counts_per_fold = len(task.count_totals(dataset.labels[:1]))
    require_consistent(fold_totals, "sizes")
    for totals in fold_totals:
        require_consistent(len(totals) == counts_per_fold and sum(scorer.get_class_counts(totals)), "sizes")
        require_consistent(max(totals) <= 2 * len(dataset) ** 2, "sizes")
    for candidate in results.candidates.values():
        require_consistent(len(candidate.fold_errors) <= len(fold_totals), "errors")
        for errors, totals in zip(candidate.fold_errors, fold_totals, strict=False):
            require_consistent(len(errors) == counts_per_fold and max(errors) < 1e200, "errors")
            if dataset.classes:
                class_counts = zip(scorer.get_class_counts(errors), totals, strict=False)
                require_consistent(all(error_count <= total for error_count, total in class_counts), "errors")


def check_search(results: SearchResults, task: Task, dataset: Dataset, folds: IntArray) -> None:
    """Check `results` as `check_candidates` does, and that its number of folds matches `folds`."""
    check_candidates(results, task, dataset)
    candidate_scorer = results.candidate_scorer
    if not candidate_scorer.is_leave_one_out:
        require_consistent(len(candidate_scorer.fold_totals) == folds.max() + 1, "sizes")


def check_run(run: Run) -> None:
    """Check that the search results, the selected parameters and the model of `run` agree."""
    model = run.model
    check_search(run.search_results, model.task, run.dataset, run.folds)
    require_consistent(run.kernel.name == run.search_results.kernel_name, "kernel")
    require_consistent(run.search_results.candidate_scorer.is_finished(run.candidate), "point")
    if run.leave_one_out_results:
        check_candidates(run.leave_one_out_results, model.task, run.dataset)
        require_consistent(run.parameters in run.leave_one_out_results.candidates, "leave_one_out")
    require_consistent(not model.classes or model.predictor.solution.dual_coef.any(), "coef.npy")
    require_consistent(abs(model.threshold) <= MAX_MAGNITUDE, "threshold")


def _is_within_bounds(hyperparameter: Hyperparameter, values: Iterable[float]) -> bool:
    return all(hyperparameter.minimum <= value <= hyperparameter.maximum for value in values)
