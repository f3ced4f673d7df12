"""Fitting of a scene with LIBSVM, and each point's α, slack and error under the model."""

from dataclasses import dataclass

import numpy as np

from ..common import Array, BoolArray, FloatArray, IntArray, translatable

# Importing Trainer loads LIBSVM. That must precede any WorkerPool, so that OpenMP can be limited to one thread.
from ..model_selection import Trainer
from ..svm import TASKS, DualForm, Predictor, Scaler, TargetType, Task, estimate_epsilon
from .scene import Scene

#: A slack below this value comes from LIBSVM's stopping tolerance, and is not a margin violation.
SLACK_TOLERANCE = 2e-3
NO_POINTS_MESSAGE = translatable("Click to add points.")
SINGLE_CLASS_MESSAGE = translatable("Choose another class on the right, and add points of that too.")


@dataclass(frozen=True, eq=False)
class SceneModel:
    """A model of a scene's points, from a run or from the fit that precedes the run."""

    task: Task
    scaler: Scaler
    predictor: Predictor
    #: The indices of the training points.
    train_indices: IntArray
    #: With two classes, the decision value above which the first class is predicted.
    offset: float = 0.0
    #: `offset` as the tabs display it: a threshold on the score of the positive class.
    threshold: float = 0.0

    def compute_decisions(self, features: FloatArray) -> FloatArray:
        """Return decision values of shape (sample_count, subproblem_count) for unscaled `features`."""
        return self.predictor.compute_decisions(self.scaler.transform(features))


@dataclass(frozen=True, eq=False)
class SubproblemDiagnostics:
    """The diagnostics of one decision function. Each array has shape (point_count,)."""

    #: The positive and the negative class. It has one element for one-vs-rest, one-class and regression.
    classes: tuple[int, ...]
    #: True for the subproblem's training points.
    training_mask: BoolArray
    #: The signed α, which is 0 unless the point is a support vector.
    coef: FloatArray
    #: ξ: the violation of the margin, the one-class boundary or the ε-tube.
    slack: FloatArray
    error_mask: BoolArray
    #: 2/‖w‖ of a binary classifier. None otherwise, or if the kernel defines no positive norm of w.
    margin: float | None = None
    #: The half-width of a regression's ε-tube.
    epsilon: float | None = None


@dataclass(frozen=True, eq=False)
class SceneFit:
    """A model with its diagnostics on the points of `scene`."""

    scene: Scene
    model: SceneModel
    subproblems: list[SubproblemDiagnostics]
    #: True for the points that the whole model misclassifies.
    error_mask: BoolArray

    def compute_decision_values(self, coordinates: FloatArray) -> FloatArray:
        """Return decision values of shape (len(coordinates), subproblem_count). A regression uses only x."""
        return self.model.compute_decisions(self.scene.compute_features(coordinates))

    def get_training_mask(self, subproblem_index: int | None) -> BoolArray:
        """Return the mask of one subproblem's training points, or with None those of any subproblem."""
        subproblems = self._select_subproblems(subproblem_index)
        return np.asarray(np.any([subproblem.training_mask for subproblem in subproblems], axis=0))

    def count_votes(self, x: float, y: float) -> dict[int, int]:
        """Return the number of one-vs-one votes for each class at (`x`, `y`)."""
        values = self.compute_decision_values(np.array([[x, y]]))[0]
        winners = [
            subproblem.classes[int(value <= 0)] for subproblem, value in zip(self.subproblems, values, strict=True)
        ]
        return {label: winners.count(label) for label in self.scene.classes}

    def compute_point_masks(self, subproblem_index: int | None) -> tuple[BoolArray, BoolArray, BoolArray]:
        """Return the masks of support vectors, support vectors with slack, and misclassified points.

        They describe one subproblem, or the whole model if `subproblem_index` is None.
        """
        subproblems = self._select_subproblems(subproblem_index)
        support_mask = np.any([subproblem.coef != 0 for subproblem in subproblems], axis=0)
        slack_mask = support_mask & np.any([subproblem.slack > SLACK_TOLERANCE for subproblem in subproblems], axis=0)
        error_mask = self.error_mask if subproblem_index is None else subproblems[0].error_mask
        return support_mask, slack_mask, error_mask

    def _select_subproblems(self, index: int | None) -> list[SubproblemDiagnostics]:
        return self.subproblems if index is None else [self.subproblems[index]]


def describe_missing_input(scene: Scene) -> str | None:
    """Return an untranslated message on what `scene` needs before it can be fitted, or None."""
    if scene.target_type == TargetType.CLASSES and len(scene.classes) == 1:
        return SINGLE_CLASS_MESSAGE
    return NO_POINTS_MESSAGE if len(scene.points) < 2 else None


def fit_scene(scene: Scene) -> SceneFit:
    """Fit all points of `scene`, for which `describe_missing_input` must return None.

    Raises FitError with an untranslated reason.
    """
    options = scene.get_form_options()
    task_options = {name: options[name] for name in ("multiclass", "class_weights") if name in options}
    if isinstance(weights := options.get("class_weights"), tuple):
        task_options["class_weights"] = tuple(weights[label] for label in scene.classes)
    targets = _get_targets(scene)
    task = TASKS[scene.svm].from_labels(max(2, len(scene.classes)), targets, **task_options)
    features = scene.compute_features(scene.coordinates)
    scaler = Scaler.from_samples(features, options.get("scale", Scene.scale))
    trainer = Trainer(scaler.transform(features), targets, task, scene.base_kernel)
    fits = [trainer.fit_subproblem(scene.parameters, index) for index in range(len(trainer.subproblems))]
    model = SceneModel(task, scaler, trainer.build_predictor(scene.parameters, fits), np.arange(len(features)))
    return evaluate_model(scene, model)


def evaluate_model(scene: Scene, model: SceneModel) -> SceneFit:
    """Compute each point's α, slack and prediction under `model`, which was trained on points of `scene`."""
    decisions = model.compute_decisions(scene.compute_features(scene.coordinates))
    solution = model.predictor.solution
    training_mask = np.isin(np.arange(len(decisions)), model.train_indices)
    subproblems = []
    for index, values in enumerate(decisions.T):
        vector_indices, vector_coef = solution.get_subproblem_support(index)
        coef = np.zeros(len(values))
        coef[model.train_indices[solution.support_indices[vector_indices]]] = vector_coef
        if scene.target_type == TargetType.CONTINUOUS:
            subproblems.append(_evaluate_regressor(scene, training_mask, coef, values))
        elif scene.target_type == TargetType.NONE:
            slack = np.maximum(-values, 0)
            subproblems.append(
                SubproblemDiagnostics((0,), training_mask, coef, slack, error_mask=np.zeros_like(training_mask))
            )
        else:
            subproblems.append(_evaluate_classifier(scene, model, index, training_mask, coef, decisions))
    error_mask = subproblems[0].error_mask
    if len(subproblems) > 1:
        error_mask = model.task.strategy.aggregate_decisions(decisions).labels != _get_targets(scene)
    return SceneFit(scene, model, subproblems, error_mask)


def compute_class_margins(decisions: FloatArray) -> FloatArray:
    """Return each entry of `decisions` minus the largest other entry in its row. It needs 3 or more columns."""
    sorted_decisions = np.sort(decisions, axis=1)
    largest = sorted_decisions[:, -1:]
    second_largest = sorted_decisions[:, -2:-1]
    best_other = np.where(decisions == largest, second_largest, largest)
    return np.asarray(decisions - best_other)


def _get_targets(scene: Scene) -> Array:
    if scene.target_type == TargetType.CONTINUOUS:
        return scene.coordinates[:, 1]
    return np.searchsorted(scene.classes, scene.labels)


def _evaluate_classifier(
    scene: Scene, model: SceneModel, index: int, training_mask: BoolArray, coef: FloatArray, decisions: FloatArray
) -> SubproblemDiagnostics:
    class_pair = model.task.strategy.class_pairs[index]
    classes = tuple(scene.classes[class_index] for class_index in class_pair if class_index is not None)
    is_positive = scene.labels == classes[0]
    if model.task.dual_form is DualForm.WESTON_WATKINS:
        # The constraints are on the multi-class margin, so a single decision function has no margin width.
        class_margins = compute_class_margins(decisions)[:, index]
        slack = is_positive * np.maximum(1 - class_margins, 0)
        return SubproblemDiagnostics(classes, training_mask, coef, slack, error_mask=is_positive & (class_margins <= 0))
    values = decisions[:, index]
    is_member = np.isin(scene.labels, classes if len(classes) == 2 else scene.classes)
    margins = np.where(is_positive, values, -values)
    hinge_losses = np.maximum(1 - margins, 0)
    slack = (is_member & training_mask) * hinge_losses
    error_mask = is_member & ((values > model.offset) != is_positive)
    squared_norm = float(coef @ (values + model.predictor.solution.rho[index]))
    has_norm = scene.base_kernel.is_positive_semidefinite and squared_norm > 1e-12
    margin = 2 / squared_norm**0.5 if has_norm else None
    return SubproblemDiagnostics(classes, is_member & training_mask, coef, slack, error_mask, margin=margin)


def _evaluate_regressor(
    scene: Scene, training_mask: BoolArray, coef: FloatArray, values: FloatArray
) -> SubproblemDiagnostics:
    absolute_errors = np.abs(scene.coordinates[:, 1] - values)
    epsilon = scene.epsilon
    if "epsilon" not in scene.parameters.to_dict():
        epsilon = estimate_epsilon(scene.parameters, coef[coef != 0], absolute_errors[coef != 0])
    slack = training_mask * np.maximum(absolute_errors - epsilon, 0)
    return SubproblemDiagnostics(
        (0,), training_mask, coef, slack, error_mask=np.zeros_like(training_mask), epsilon=epsilon
    )
