"""The estimators' base class (search, refit and results), and the conversion of scikit-learn's `param_grid`."""

import copy
import math
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from numbers import Integral
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from scipy.stats import rankdata
from sklearn import get_config
from sklearn.base import BaseEstimator, is_classifier
from sklearn.metrics import get_scorer
from sklearn.model_selection import ParameterGrid, check_cv
from sklearn.utils.metadata_routing import UNUSED, MetadataRouter, MethodMapping, process_routing
from sklearn.utils.validation import check_is_fitted, validate_data

from ..common import (
    Array,
    FitError,
    IntArray,
    Matrix,
    SettingsError,
    SparseRows,
    is_sparse,
    run_to_completion,
    to_dense,
)
from ..model_selection import CandidateResult, GridSearch, KFoldValidator, SearchResults
from ..parallel import WorkerPool, get_cpu_count
from ..svm import (
    C_PARAMETER,
    EPSILON_PARAMETER,
    GAMMA_PARAMETER,
    KERNELS,
    Grid,
    Hyperparameter,
    Kernel,
    ParameterRange,
    ParameterSet,
    PrecomputedKernel,
    Predictions,
    Task,
    check_magnitude,
    compute_total_variance,
    get_max_magnitude,
)
from ..training import NEVER_HELD_OUT, KernelSearches, ProgressReporter, Settings

Params = dict[str, Any]

#: Each hyperparameter's name in scikit-learn, and its default in SVC and SVR.
_SKLEARN_PARAMS: dict[Hyperparameter, tuple[str, Any]] = {
    C_PARAMETER: ("C", 1.0),
    GAMMA_PARAMETER: ("gamma", "scale"),
    EPSILON_PARAMETER: ("epsilon", 0.1),
}
_KERNEL_ALIASES = {"poly": "polynomial"}


class _Candidate(NamedTuple):
    """One parameter setting, in both scikit-learn's form and the engine's."""

    #: Its index in the expansion of `param_grid`; 0 for a default grid.
    candidate_index: int
    params: Params
    parameter_set: ParameterSet


@dataclass(frozen=True)
class Subgrid:
    """The candidates that one grid search covers: they share a task and a kernel."""

    task: Task
    kernel: Kernel
    grid: Grid
    #: The candidates from `param_grid`. Empty for a default grid.
    explicit_candidates: list[_Candidate] = field(default_factory=list)
    #: For a default grid, the parameters that all its candidates share.
    fixed_params: Params = field(default_factory=dict)

    def list_candidates(self, results: SearchResults) -> list[_Candidate]:
        """Return the explicit candidates or, for a default grid, those of the grids in `results`."""
        if self.explicit_candidates:
            return self.explicit_candidates
        parameter_sets = dict.fromkeys(parameters for grid in results.grids for parameters in grid.list_candidates())
        return [
            _Candidate(0, _to_sklearn_params(parameters) | self.fixed_params, parameters)
            for parameters in parameter_sets
        ]


def build_default_subgrids(fixed_params: Params, task: Task, X: Matrix, labels: Array) -> list[Subgrid]:
    """Return each kernel's default grid. Those assume unit variance, so they are shifted for the variance of `X`."""
    variance = compute_total_variance(X) / X.shape[1] or 1
    kernels = _build_kernels(fixed_params)
    subgrids = []
    for kernel in kernels:
        ranges = dict(task.get_default_ranges(kernel, X, labels))
        hyperparameter = C_PARAMETER if kernel.is_linear else GAMMA_PARAMETER
        if hyperparameter in ranges:
            begin, end, step = ranges[hyperparameter]
            shift = round(kernel.gamma_power * math.log2(variance))
            ranges[hyperparameter] = ParameterRange(begin - shift, end - shift, step)
        kernel_params = {name: value for name, value in kernel.params.items() if name in fixed_params}
        kernel_params |= _get_kernel_param(kernel, kernels)
        subgrids.append(Subgrid(task, kernel, Grid.from_ranges(ranges), fixed_params=kernel_params))
    return subgrids


def build_subgrids(
    param_grid: Any, fixed_params: Params, create_task: Callable[[Params], Task], X: Matrix
) -> list[Subgrid]:
    """Expand `param_grid` as `GridSearchCV` does, into subgrids. Raises SettingsError for an unsupported parameter."""
    hyperparameters = create_task(fixed_params).get_base_ranges(KERNELS["rbf"])
    valid_names = {*fixed_params, *(_SKLEARN_PARAMS[hyperparameter][0] for hyperparameter in hyperparameters)}
    is_precomputed = fixed_params["kernel"] == PrecomputedKernel().name
    grids = [param_grid] if isinstance(param_grid, Mapping) else param_grid
    expansion = ((grid_index, params) for grid_index, grid in enumerate(grids) for params in ParameterGrid(grid))
    candidates_by_subgrid: dict[tuple[int, Task, Kernel], list[_Candidate]] = {}
    for candidate_index, (grid_index, params) in enumerate(expansion):
        if unknown_names := sorted(params.keys() - valid_names):
            raise SettingsError(
                f"param_grid cannot vary “{unknown_names[0]}”; it takes {', '.join(sorted(valid_names))}."
            )
        all_params = fixed_params | {"coef0": fixed_params["coef0"] or 0.0} | params
        if (all_params["kernel"] == PrecomputedKernel().name) != is_precomputed:
            raise SettingsError("A precomputed kernel is given as kernel='precomputed', and not in param_grid.")
        task = create_task(all_params)
        kernels = _build_kernels(all_params)
        for kernel in kernels:
            coordinates = {
                hyperparameter: _to_coordinate(hyperparameter, all_params.get(*_SKLEARN_PARAMS[hyperparameter]), X)
                for hyperparameter in task.get_base_ranges(kernel)
            }
            candidate = _Candidate(
                candidate_index, params | _get_kernel_param(kernel, kernels), ParameterSet.from_mapping(coordinates)
            )
            candidates_by_subgrid.setdefault((grid_index, task, kernel), []).append(candidate)
    if not candidates_by_subgrid:
        raise SettingsError("param_grid has no candidates.")
    return [
        Subgrid(task, kernel, _build_grid(candidates), candidates)
        for (_, task, kernel), candidates in candidates_by_subgrid.items()
    ]


def _build_grid(candidates: list[_Candidate]) -> Grid:
    return Grid(
        {
            hyperparameter: tuple(sorted({candidate.parameter_set[hyperparameter] for candidate in candidates}))
            for hyperparameter in candidates[0].parameter_set.hyperparameters
        }
    )


def _build_kernels(params: Params) -> list[Kernel]:
    kernel = _KERNEL_ALIASES.get(params["kernel"]) or params["kernel"]
    return Settings(kernel=kernel, degree=params["degree"], coef0=params["coef0"]).build_kernels()


def _get_kernel_param(kernel: Kernel, kernels: list[Kernel]) -> Params:
    """Return the `kernel` entry of a candidate's parameters, which is needed only if `kernels` has several."""
    sklearn_names = {name: alias for alias, name in _KERNEL_ALIASES.items()}
    return {"kernel": sklearn_names.get(kernel.name, kernel.name)} if len(kernels) > 1 else {}


def _to_sklearn_params(parameters: ParameterSet) -> Params:
    return {
        _SKLEARN_PARAMS[hyperparameter][0]: hyperparameter.to_value(coordinate)
        for hyperparameter, coordinate in parameters.items()
    }


def _to_coordinate(hyperparameter: Hyperparameter, value: Any, X: Matrix) -> float:
    """Convert a value in `param_grid` to a grid coordinate. Raises SettingsError."""
    if hyperparameter is GAMMA_PARAMETER and value == "auto":
        value = 1 / X.shape[1]
    elif hyperparameter is GAMMA_PARAMETER and value == "scale":
        variance = (X**2).mean() - X.mean() ** 2 if is_sparse(X) else X.var()
        value = 1 / X.shape[1] / variance if variance else 1.0
    try:
        coordinate = math.log2(value) if hyperparameter.is_logarithmic else float(value)
    except TypeError, ValueError:
        coordinate = math.nan
    if not math.isfinite(coordinate) or (hyperparameter is EPSILON_PARAMETER and coordinate < 0):
        name, _ = _SKLEARN_PARAMS[hyperparameter]
        raise SettingsError(f"{name} in param_grid must be a positive number, not {value!r}.")
    return coordinate


#: The estimators' own parameters that a `param_grid` may vary.
_SEARCHABLE_PARAMS = ("kernel", "degree", "coef0", "class_weight")
_DEFAULT_FOLD_COUNT = 5


@dataclass(frozen=True)
class _Trial:
    """One row of `cv_results_`."""

    #: Its index in the expansion of `param_grid`; 0 for a default grid.
    candidate_index: int
    params: Params
    kernel_searches: KernelSearches
    parameter_set: ParameterSet
    #: NaN for each fold that did not run.
    fold_scores: list[float]
    is_finished: bool
    #: Whether it is the best candidate of its subgrid.
    is_subgrid_best: bool


class BaseTunedSVM(BaseEstimator, ABC):  # type: ignore[misc]
    """The search, refit and results of `TunedSVC` and `TunedSVR`, whose constructors set these attributes."""

    param_grid: Any
    kernel: str
    degree: int
    coef0: float | None
    scoring: str | None
    cv: Any
    exhaustive: bool
    n_jobs: int | None

    # Under metadata routing, it is the splitter that requests `groups`.
    __metadata_request__fit: ClassVar = {"groups": UNUSED}

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel == PrecomputedKernel().name
        tags.input_tags.sparse = not tags.input_tags.pairwise
        return tags

    def get_metadata_routing(self) -> MetadataRouter:
        """Route the metadata of `fit` to the `split` method of `cv`, as `GridSearchCV` does."""
        fit_to_split = MethodMapping().add(caller="fit", callee="split")
        return MetadataRouter(owner=self).add_self_request(self).add(splitter=self.cv, method_mapping=fit_to_split)

    def fit(self, X: Any, y: Any, groups: Any = None, **params: Any) -> Self:
        """Run the grid search, and refit the best candidate to all samples.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            The training samples. For kernel="precomputed", a symmetric matrix of shape (n_samples, n_samples).
        y : array-like of shape (n_samples,)
            The class labels or regression targets.
        groups : array-like of shape (n_samples,), default=None
            Group labels, passed to the `split` method of `cv`.
        **params
            Further arguments of `cv.split`. They require metadata routing.

        Returns
        -------
        self
            The fitted estimator.

        Raises
        ------
        ValueError
            If a parameter is invalid, or no candidate has a finite mean score.
        """
        split_params = self._get_split_params(groups, params)
        X, y = validate_data(
            self, X, y, accept_sparse="csr", dtype=np.float64, ensure_min_samples=2, y_numeric=not is_classifier(self)
        )
        rows = self._convert_input(X)
        labels = self._encode_labels(y)
        check_magnitude(get_max_magnitude(X), "X")
        if self.kernel == PrecomputedKernel().name and (X.shape[0] != X.shape[1] or not np.allclose(X, X.T)):
            raise SettingsError(f"A precomputed kernel must be a symmetric, square matrix, and X is {X.shape}.")
        subgrids = self._build_subgrids(rows, labels)
        folds = self._assign_folds(X, y, subgrids[0].task.strategy.get_class_indices(labels), split_params)
        for fold_index in range(int(folds.max()) + 1):
            self._check_fold(fold_index, labels[folds != fold_index], labels[folds == fold_index])

        with WorkerPool(self._get_worker_count(), threading.Event()) as pool:
            best_trial = self._store_cv_results(self._run_trials(subgrids, rows, labels, folds, pool))
            (trainer,) = best_trial.kernel_searches.trainers.values()
            (search,) = best_trial.kernel_searches.searches.values()
            calibration_folds = self._get_calibration_folds(labels, folds)
            if calibration_folds is not folds:
                search = GridSearch(KFoldValidator(trainer, calibration_folds))
            run_to_completion(search.evaluate_candidate(best_trial.parameter_set, pool))
            self._predictor = run_to_completion(trainer.refit_predictor(best_trial.parameter_set, pool))
        is_held_out = calibration_folds >= 0
        predictions = search.get_out_of_fold_predictions(best_trial.parameter_set)
        self._fit_calibrator(rows[is_held_out], labels[is_held_out], predictions)

        solution = self._predictor.solution
        self.support_ = solution.support_indices[solution.nonzero_support_mask]
        self.n_support_ = np.bincount(
            solution.strategy.get_class_indices(labels[self.support_]), minlength=len(solution.support_counts)
        )
        self.support_vectors_ = X[self.support_]
        self.best_estimator_ = self._make_best_estimator()
        return self

    @abstractmethod
    def _encode_labels(self, y: Array) -> Array:
        """Validate `y`, and return it as class indices or float targets."""

    @abstractmethod
    def _create_task(self, labels: Array, params: Params) -> Task:
        """Create the task. `params` has the values of the estimator's _SEARCHABLE_PARAMS."""

    @abstractmethod
    def _check_fold(self, fold_index: int, train_labels: Array, test_labels: Array) -> None:
        """Raise SettingsError if `GridSearchCV` would score every candidate NaN on this fold."""

    def _get_calibration_folds(self, labels: Array, folds: IntArray) -> IntArray:
        """Return the folds whose out-of-fold scores go to `_fit_calibrator`. `folds` are those of the search."""
        return folds

    def _fit_calibrator(self, X: Matrix, y_true: Array, predictions: Predictions) -> None:
        """Calibrate probabilities on the out-of-fold `predictions` of `X`, if the estimator has them."""

    def _get_split_params(self, groups: Any, params: Params) -> Params:
        """Return the keyword arguments of `cv.split`. Raises TypeError for metadata that nothing consumes."""
        metadata = params if groups is None else params | {"groups": groups}
        if get_config()["enable_metadata_routing"]:
            return dict(process_routing(self, "fit", **metadata)["splitter"]["split"])
        if params:
            raise TypeError(f"{type(self).__name__}.fit got unexpected keyword arguments {sorted(params)}.")
        return {"groups": groups}

    def _make_best_estimator(self) -> Self:
        """Return a copy that shares the fitted model, with the best candidate as its grid and default scoring."""
        estimator = copy.copy(self)
        estimator.__dict__.pop("best_estimator_", None)
        param_grid = {name: [value] for name, value in self.best_params_.items()}
        estimator.set_params(param_grid=param_grid, scoring=None, cv=None)
        return estimator

    def _compute_score(self, X: Any, y: Any, sample_weight: Any, default_scoring: str) -> float:
        return float(get_scorer(self.scoring or default_scoring)(self, X, y, sample_weight=sample_weight))

    def _validate_prediction_input(self, X: Any) -> Matrix:
        """Validate `X`, and return it in the support vectors' format, dense or sparse."""
        check_is_fitted(self)
        X = validate_data(self, X, accept_sparse="csr", dtype=np.float64, reset=False)
        return self._convert_input(SparseRows(X) if is_sparse(self._predictor.support_vectors) else to_dense(X))

    def _convert_input(self, X: Any) -> Matrix:
        if self.kernel == PrecomputedKernel().name:
            # LIBSVM's precomputed format has each row's 1-based serial number in column 0.
            return np.column_stack([np.arange(1.0, X.shape[0] + 1), to_dense(X)])
        if not is_sparse(X):
            return np.ascontiguousarray(X)
        rows = SparseRows(X, copy=True)
        rows.sum_duplicates()
        rows.eliminate_zeros()
        return rows

    def _assign_folds(self, X: Any, y: Array, class_indices: IntArray, split_params: Params) -> IntArray:
        """Return each row's test fold under `cv`. An integer `cv` is reduced where `GridSearchCV` would reject it."""
        cv = _DEFAULT_FOLD_COUNT if self.cv is None else self.cv
        if isinstance(cv, Integral):
            cv = min(int(cv), max(2, int(np.bincount(class_indices).max())))
        splitter = check_cv(cv, y, classifier=is_classifier(self))
        folds = np.full(len(y), NEVER_HELD_OUT)
        for fold_index, (train_indices, test_indices) in enumerate(splitter.split(X, y, **split_params)):
            if not len(train_indices) or not len(test_indices):
                raise SettingsError(f"Split {fold_index} of cv has an empty training or test set.")
            if (folds[test_indices] >= 0).any() or not np.array_equal(
                np.sort(np.hstack([train_indices, test_indices])), np.arange(len(y))
            ):
                raise SettingsError("cv must hold each row out at most once and train on all others, as KFold does.")
            folds[test_indices] = fold_index
        if folds.max() < 0:
            raise SettingsError("cv yields no split.")
        return folds

    def _get_worker_count(self) -> int:
        n_jobs = self.n_jobs or -1
        return n_jobs if n_jobs > 0 else max(1, get_cpu_count() + 1 + n_jobs)

    def _build_subgrids(self, X: Matrix, labels: Array) -> list[Subgrid]:
        fixed_params = {
            name: value for name, value in self.get_params(deep=False).items() if name in _SEARCHABLE_PARAMS
        }
        create_task = partial(self._create_task, labels)
        if self.param_grid is None:
            return build_default_subgrids(fixed_params, create_task(fixed_params), X, labels)
        return build_subgrids(self.param_grid, fixed_params, create_task, X)

    def _run_trials(
        self, subgrids: list[Subgrid], X: Matrix, labels: Array, folds: IntArray, pool: WorkerPool
    ) -> list[_Trial]:
        """Search every subgrid, and return the trials in the order of `param_grid`. Raises FitError if all fail."""
        trials: list[_Trial] = []
        last_error = None
        for subgrid in subgrids:
            kernel_searches = KernelSearches(X, labels, folds, subgrid.task, [subgrid.kernel])
            steps = kernel_searches.search_grids(
                {subgrid.kernel.name: subgrid.grid},
                refine=self.param_grid is None,
                exhaustive=self.exhaustive,
                pool=pool,
                reporter=ProgressReporter(),
            )
            try:
                run_to_completion(steps)
            except FitError as error:
                last_error = error
            trials += self._collect_trials(subgrid, kernel_searches, fold_count=int(folds.max()) + 1)
        if last_error and not any(trial.is_finished for trial in trials):
            raise last_error
        return sorted(trials, key=lambda trial: trial.candidate_index)

    def _collect_trials(self, subgrid: Subgrid, kernel_searches: KernelSearches, fold_count: int) -> list[_Trial]:
        results = kernel_searches.get_results(deterministic=True)
        trials = []
        for candidate_index, params, parameter_set in subgrid.list_candidates(results):
            result = results.candidates.get(parameter_set, CandidateResult(parameter_set))
            fold_scores = results.candidate_scorer.compute_fold_scores(result)
            fold_scores += [np.nan] * (fold_count - len(fold_scores))
            trial = _Trial(
                candidate_index=candidate_index,
                params=params,
                kernel_searches=kernel_searches,
                parameter_set=parameter_set,
                fold_scores=fold_scores,
                is_finished=results.candidate_scorer.is_finished(result),
                is_subgrid_best=parameter_set == results.best_parameters,
            )
            trials.append(trial)
        return trials

    def _store_cv_results(self, trials: list[_Trial]) -> _Trial:
        """Set `cv_results_` and the `best_*` attributes, and return the best trial.

        A tie goes to the first candidate in `param_grid` or, for a default grid, to the search's own selection.
        """
        candidate_params = [trial.params for trial in trials]
        fold_scores = np.array([trial.fold_scores for trial in trials])
        mean_scores = fold_scores.mean(axis=1)
        ranks = rankdata(-np.nan_to_num(mean_scores, nan=-np.inf), method="min").astype(np.int32)
        results: dict[str, Any] = {"params": candidate_params}
        for name in sorted({name for params in candidate_params for name in params}):
            values = np.fromiter((params.get(name) for params in candidate_params), dtype=object)
            results[f"param_{name}"] = np.ma.masked_array(values, [name not in params for params in candidate_params])
        results |= {f"split{fold}_test_score": scores for fold, scores in enumerate(fold_scores.T)}
        results["mean_test_score"] = mean_scores
        results["std_test_score"] = fold_scores.std(axis=1)
        results["rank_test_score"] = ranks
        sort_keys = [
            (not trial.is_finished, rank, trial.candidate_index, not trial.is_subgrid_best)
            for trial, rank in zip(trials, ranks, strict=True)
        ]
        self.cv_results_ = results
        self.n_splits_ = fold_scores.shape[1]
        self.best_index_ = sort_keys.index(min(sort_keys))
        self.best_params_ = candidate_params[self.best_index_]
        self.best_score_ = float(mean_scores[self.best_index_])
        return trials[self.best_index_]
