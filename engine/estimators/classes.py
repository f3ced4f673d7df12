"""`TunedSVC` and `TunedSVR`: a C-SVC and an ε-SVR that tune their own hyperparameters."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets

from ..common import Array, FloatArray, IntArray, Matrix, SettingsError
from ..model_selection import assign_folds
from ..svm import REGRESSION_SCORINGS, FoldMeanCSvcTask, FoldMeanEpsilonSvrTask, PlattCalibrator, Predictions
from ..training import NEVER_HELD_OUT, ClassWeightsType
from .base import BaseTunedSVM, Params

#: The engine's selection metric for each supported scikit-learn `scoring`.
_METRIC_BY_SCORING = {
    "accuracy": "accuracy",
    "balanced_accuracy": "balanced",
    "roc_auc": "auc",
    "f1": "f1",
    "f1_macro": "f1",
}
_CALIBRATION_FOLD_COUNT = 5


def _has_probabilities(estimator: TunedSVC) -> bool:
    if not estimator.probability:
        raise AttributeError("predict_proba needs probability=True.")
    return True


class TunedSVC(ClassifierMixin, BaseTunedSVM):  # type: ignore[misc]
    """A C-support vector classifier that tunes C and gamma by cross-validation, then refits with LIBSVM.

    Parameters
    ----------
    param_grid : dict or list of dicts, default=None
        Values of "C", "gamma", "kernel", "degree", "coef0" and "class_weight", as in `GridSearchCV`. None searches a
        coarse and then a fine grid, both shifted for the variance of `X`.
    kernel : str, default="rbf"
        Any of the application's kernels, "poly" or "precomputed".
    degree : int, default=3
        The degree of the polynomial kernel.
    coef0 : float, default=None
        The kernel's constant term. None means 0 with a `param_grid`, and otherwise the kernel's default.
    class_weight : dict or "balanced", default=None
        The multiplier of C for each class, as in `SVC`.
    probability : bool, default=False
        Whether `predict_proba` is available.
    scoring : {"accuracy", "balanced_accuracy", "f1", "f1_macro", "roc_auc"}, default=None
        None means accuracy. With `class_weight` and no `param_grid`, the search then weights it by class.
    cv : int, cross-validation splitter or iterable, default=None
        As in `GridSearchCV`; None means 5 folds. Each sample must be held out at most once, and each split must
        train on all samples that it does not hold out.
    exhaustive : bool, default=True
        If False, a candidate is pruned once it cannot be the best. `best_score_` is the same, and the mean score of
        a pruned candidate is NaN.
    n_jobs : int, default=None
        The number of workers. None and -1 mean all cores.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The sorted class labels.
    cv_results_ : dict
        The parameters and test scores of every candidate, as in `GridSearchCV` but without times.
    best_params_ : dict
        The parameters of the best candidate.
    best_score_ : float
        Its mean cross-validated score.
    best_index_ : int
        Its index in `cv_results_`.
    best_estimator_ : TunedSVC
        A copy that shares the fitted model, with the best candidate as `param_grid` and the default `scoring`.
    n_splits_ : int
        The number of cross-validation splits.
    support_ : ndarray of shape (n_SV,)
        The indices of the support vectors.
    support_vectors_ : {ndarray, sparse matrix} of shape (n_SV, n_features)
        The support vectors.
    n_support_ : ndarray of shape (n_classes,)
        The number of support vectors in each class.
    n_features_in_ : int
        The number of features seen in `fit`.
    """

    def __init__(
        self,
        param_grid: Any = None,
        *,
        kernel: str = "rbf",
        degree: int = 3,
        coef0: float | None = None,
        class_weight: Mapping[Any, float] | str | None = None,
        probability: bool = False,
        scoring: str | None = None,
        cv: Any = None,
        exhaustive: bool = True,
        n_jobs: int | None = None,
    ) -> None:
        self.param_grid = param_grid
        self.kernel = kernel
        self.degree = degree
        self.coef0 = coef0
        self.class_weight = class_weight
        self.probability = probability
        self.scoring = scoring
        self.cv = cv
        self.exhaustive = exhaustive
        self.n_jobs = n_jobs

    def predict(self, X: Any) -> Array:
        """Predict class labels.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            For kernel="precomputed", the shape is (n_samples, n_training_samples).

        Returns
        -------
        ndarray of shape (n_samples,)
        """
        rows = self._validate_prediction_input(X)
        return np.asarray(self.classes_[self._predictor.predict_samples(rows).labels])

    def decision_function(self, X: Any) -> FloatArray:
        """Compute the decision values.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples,) for two classes, otherwise (n_samples, n_classes)
            For two classes, positive values predict `classes_[1]`. Otherwise each column is the minimum of that
            class's one-vs-one decision values. If no class wins all its pairs, the value of the class that wins
            the vote is raised to the maximum, so that the argmax agrees with `predict`.
        """
        rows = self._validate_prediction_input(X)
        predictions = self._predictor.predict_samples(rows)
        if predictions.scores.ndim == 1:
            return -predictions.scores
        decisions = predictions.scores.astype(np.float64)
        outvoted_indices = np.flatnonzero(decisions.argmax(axis=1) != predictions.labels)
        decisions[outvoted_indices, predictions.labels[outvoted_indices]] = np.nextafter(
            decisions[outvoted_indices].max(axis=1), np.inf
        )
        return decisions

    @available_if(_has_probabilities)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> FloatArray:
        """Compute class probabilities, calibrated on the best candidate's out-of-fold decision values.

        As with `SVC`, the most probable class can differ from `predict`, which is why `probability=True` is required.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            The columns follow `classes_`.
        """
        rows = self._validate_prediction_input(X)
        strategy = self._predictor.solution.strategy
        blocks = self._predictor.iter_decision_blocks(rows)
        return np.vstack([self._calibrator.compute_probabilities(strategy, decisions) for _, decisions in blocks])

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return the `scoring` metric, by default accuracy, on `X` and `y`, weighted by any `sample_weight`."""
        return self._compute_score(X, y, sample_weight, "accuracy")

    def _encode_labels(self, y: Array) -> Array:
        check_classification_targets(y)
        self.classes_, labels = np.unique(y, return_inverse=True)
        return np.asarray(labels)

    def _create_task(self, labels: Array, params: Params) -> FoldMeanCSvcTask:
        classes = self.classes_.tolist()
        scoring = self.scoring or "accuracy"
        if len(classes) < 2:
            raise SettingsError("Training needs at least two classes, and y has only one class.")
        if scoring not in _METRIC_BY_SCORING:
            raise SettingsError(f"scoring must be one of {', '.join(_METRIC_BY_SCORING)}, not {scoring!r}.")
        if scoring in ("f1", "roc_auc") and len(classes) > 2:
            raise SettingsError(f"scoring={scoring!r} is for two classes; give 'f1_macro' or 'balanced_accuracy'.")
        positive_class = None
        if scoring == "f1":
            positive_class = classes.index(1) if 1 in classes else 1
        weights = self._validate_class_weight(params["class_weight"], classes)
        metric = _METRIC_BY_SCORING[scoring]
        if weights != "equal" and self.scoring is None and self.param_grid is None:
            metric = "weighted"  # Plain accuracy would choose a C so large that the weights no longer matter.
        return FoldMeanCSvcTask(len(classes), "ovo", metric, positive_class, weights)

    @staticmethod
    def _validate_class_weight(class_weight: Any, classes: list[Any]) -> str | tuple[float, ...]:
        if class_weight in (None, "balanced"):
            return "balanced" if class_weight else "equal"
        try:
            weight_by_label = dict(class_weight)
            ClassWeightsType().validate_value(weight_by_label)
        except TypeError, ValueError:
            raise SettingsError("class_weight must be None, 'balanced' or positive weights by class.") from None
        unknown_labels = [label for label in weight_by_label if label not in classes]
        if unknown_labels:
            raise SettingsError(f"class_weight has the key {unknown_labels[0]!r}, which is not a class of y.")
        return tuple(float(weight_by_label.get(label, 1)) for label in classes)

    def _check_fold(self, fold_index: int, train_labels: Array, test_labels: Array) -> None:
        if len(np.unique(train_labels)) < 2:
            reason = f"the training set of split {fold_index} of cv has only one class"
        elif self.scoring == "roc_auc" and len(np.unique(test_labels)) < 2:
            reason = f"roc_auc is undefined on split {fold_index} of cv, whose test set has only one class"
        else:
            return
        raise SettingsError(
            f"No candidate has a finite mean score: {reason}. Use a stratified cv, with no more splits than the "
            "smallest class has samples or groups."
        )

    def _get_calibration_folds(self, labels: Array, folds: IntArray) -> IntArray:
        """Return stratified folds if a test set of `folds` has a whole class, whose scores would invert a sigmoid."""
        is_splittable = np.bincount(labels)[labels] > 1
        is_always_trained = all(np.ptp(folds[labels == label]) for label in np.unique(labels[folds >= 0]))
        if is_always_trained or not is_splittable.any():
            return folds
        indices = np.flatnonzero(is_splittable)
        stratified_folds = np.full(len(labels), NEVER_HELD_OUT)
        stratified_folds[indices] = assign_folds(labels[indices], indices, _CALIBRATION_FOLD_COUNT, seed=0)
        return stratified_folds

    def _fit_calibrator(self, X: Matrix, y_true: Array, predictions: Predictions) -> None:
        self._calibrator = PlattCalibrator.from_predictions(self._predictor, X, y_true, predictions)


class TunedSVR(RegressorMixin, BaseTunedSVM):  # type: ignore[misc]
    """An ε-support vector regressor that tunes C and gamma by cross-validation, then refits with LIBSVM.

    Parameters
    ----------
    param_grid : dict or list of dicts, default=None
        Values of "C", "gamma", "epsilon", "kernel", "degree" and "coef0", as in `GridSearchCV`. None searches a
        coarse and then a fine grid, with C and epsilon scaled to the spread of `y`.
    kernel, degree, coef0
        As in `TunedSVC`.
    scoring : {"r2", "neg_mean_squared_error", "neg_root_mean_squared_error"}, default=None
        None means "r2".
    cv, exhaustive, n_jobs
        As in `TunedSVC`.

    Attributes
    ----------
    cv_results_, best_params_, best_score_, best_index_, best_estimator_, n_splits_
        The results of the search, as in `TunedSVC`.
    support_, support_vectors_, n_support_, n_features_in_
        The refitted model, as in `TunedSVC`.
    """

    def __init__(
        self,
        param_grid: Any = None,
        *,
        kernel: str = "rbf",
        degree: int = 3,
        coef0: float | None = None,
        scoring: str | None = None,
        cv: Any = None,
        exhaustive: bool = True,
        n_jobs: int | None = None,
    ) -> None:
        self.param_grid = param_grid
        self.kernel = kernel
        self.degree = degree
        self.coef0 = coef0
        self.scoring = scoring
        self.cv = cv
        self.exhaustive = exhaustive
        self.n_jobs = n_jobs

    def predict(self, X: Any) -> FloatArray:
        """Predict regression targets.

        Parameters
        ----------
        X : {array-like, sparse matrix} of shape (n_samples, n_features)
            For kernel="precomputed", the shape is (n_samples, n_training_samples).

        Returns
        -------
        ndarray of shape (n_samples,)
        """
        rows = self._validate_prediction_input(X)
        return self._predictor.predict_samples(rows).scores

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return the `scoring` metric, by default R², on `X` and `y`, weighted by any `sample_weight`."""
        return self._compute_score(X, y, sample_weight, "r2")

    def _encode_labels(self, y: Array) -> Array:
        return y.astype(np.float64)

    def _create_task(self, labels: Array, params: Params) -> FoldMeanEpsilonSvrTask:
        if self.scoring not in (None, *REGRESSION_SCORINGS):
            raise SettingsError(f"scoring must be one of {', '.join(REGRESSION_SCORINGS)}, not {self.scoring!r}.")
        return replace(FoldMeanEpsilonSvrTask.from_labels(0, labels), scoring=self.scoring or "r2")

    def _check_fold(self, fold_index: int, train_labels: Array, test_labels: Array) -> None:
        if self.scoring in (None, "r2") and len(test_labels) < 2:
            raise SettingsError(
                f"No candidate has a finite mean score: R² is undefined on split {fold_index} of cv, which has "
                "1 test sample. Use fewer splits, or scoring='neg_mean_squared_error'."
            )
