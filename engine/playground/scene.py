"""The playground's state: its points and the SVM's settings."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Any, Literal, Self

import msgspec
import numpy as np
from msgspec import Meta

from ..common import DataError, FloatArray, IntArray, tr, translatable
from ..svm import (
    KERNELS,
    MULTICLASS_STRATEGIES,
    SCALINGS,
    SPARSE_SAFE_SCALINGS,
    TASKS,
    CSvcTask,
    Hyperparameter,
    Kernel,
    ParameterSet,
    TargetType,
)

#: The name of every dataset that is built from a scene.
PLAYGROUND_DATASET_NAME = "playground"
#: Each class is named after its marker's shape.
CLASS_NAMES = (translatable("circle"), translatable("square"), translatable("triangle"))
MAX_POINTS = 1000
#: The minimum half-width and half-height of the visible area.
DEFAULT_EXTENT = 3.0
#: The maximum absolute value of a point's x and y.
MAX_COORDINATE = 20.0
#: Each feature map computes a third feature, z, from rows of x and y.
FEATURE_MAPS: dict[str, Callable[[FloatArray], FloatArray]] = {
    "x² + y²": lambda coordinates: np.asarray((coordinates**2).sum(axis=1)),
    "x · y": lambda coordinates: np.asarray(coordinates.prod(axis=1)),
}
#: The choice of z in the 3D view that is the model's decision value.
DECISION_FORMULA = "f(x)"
#: The choices of z in the 3D view.
Z_FORMULAS = (*FEATURE_MAPS, DECISION_FORMULA)

_Weight = Annotated[float, Meta(ge=1e-6, le=1e6)]
_Coordinate = Annotated[float, Meta(ge=-MAX_COORDINATE, le=MAX_COORDINATE)]
#: A point's x, y and class.
LabeledPoint = tuple[_Coordinate, _Coordinate, Annotated[int, Meta(ge=0, lt=len(CLASS_NAMES))]]


@dataclass(frozen=True)
class Scene:
    """Immutable points and SVM settings.

    The field names are keys in the stored preferences, where `points` is "dots". A field with the name of a
    hyperparameter holds its value in search coordinates.
    """

    points: Annotated[tuple[LabeledPoint, ...], Meta(max_length=MAX_POINTS)] = ()
    #: A key of TASKS.
    svm: str = "c-svc"
    kernel: str = "rbf"
    log2c: Annotated[float, Meta(ge=-50, le=50)] = 3.0
    log2g: Annotated[float, Meta(ge=-50, le=50)] = -1.0
    nu: Annotated[float, Meta(gt=0, le=1)] = 0.2
    epsilon: Annotated[float, Meta(ge=0)] = 0.3
    degree: Annotated[int, Meta(ge=1, le=10)] = 3
    #: The key in EXAMPLES of the example that the points came from, or "".
    example: str = ""
    #: A key of FEATURE_MAPS, or "" if the features are x and y alone.
    feature_map: str = ""
    # The remaining fields have no control of their own: they come from a run that was trained with the form.
    multiclass: str = "ovo"
    #: A weighting mode, or a weight for each of CLASS_NAMES.
    class_weights: Literal["equal", "balanced"] | tuple[_Weight, _Weight, _Weight] = "equal"
    scale: str = "none"
    #: None selects the kernel's default.
    coef0: float | None = None

    @classmethod
    def from_json(cls, text: str) -> Self | None:
        """Parse the output of `to_json`. Return None if `text` is not a valid scene."""
        try:
            stored = msgspec.json.decode(text, type=dict[str, Any])
            scene = msgspec.convert(stored | {"points": stored.get("dots", ())}, type=cls)
        except msgspec.DecodeError:
            return None
        is_valid = (
            scene.svm in TASKS
            and scene.kernel in KERNELS
            and scene.feature_map in ("", *FEATURE_MAPS)
            and scene.multiclass in MULTICLASS_STRATEGIES
            and scene.scale in SCALINGS
        )
        return scene if is_valid else None

    def to_json(self) -> str:
        """Serialize the scene for the preferences."""
        stored = msgspec.to_builtins(self)
        stored["dots"] = stored.pop("points")
        return msgspec.json.encode(stored).decode()

    @cached_property
    def coordinates(self) -> FloatArray:
        """The x and y of each point, of shape (point_count, 2)."""
        return np.array([point[:2] for point in self.points], dtype=float).reshape(-1, 2)

    @cached_property
    def labels(self) -> IntArray:
        """The class index of each point. All are 0 for regression and one-class SVMs."""
        if self.target_type != TargetType.CLASSES:
            return np.zeros(len(self.points), dtype=np.intp)
        return np.array([label for _, _, label in self.points], dtype=np.intp)

    @cached_property
    def classes(self) -> tuple[int, ...]:
        """The sorted indices of the classes that have at least one point."""
        return tuple(np.unique(self.labels).tolist())

    @property
    def target_type(self) -> TargetType:
        """The type of target that the SVM type predicts."""
        return TASKS[self.svm].target_type

    @property
    def base_kernel(self) -> Kernel:
        """The kernel with `degree` and `coef0` applied, but not γ."""
        kernel_params = {"degree": self.degree} | ({} if self.coef0 is None else {"coef0": self.coef0})
        return KERNELS[self.kernel].with_params(kernel_params)

    @property
    def z_formula(self) -> str:
        """The element of Z_FORMULAS under which the decision boundary is a plane."""
        return self.feature_map if self.feature_map and self.base_kernel.is_linear else DECISION_FORMULA

    @property
    def hyperparameters(self) -> list[Hyperparameter]:
        """The hyperparameters of this SVM type and kernel."""
        return list(TASKS[self.svm].get_base_ranges(self.base_kernel))

    @property
    def parameters(self) -> ParameterSet:
        """The values of `hyperparameters`."""
        return ParameterSet.from_mapping(
            {parameter: getattr(self, parameter.name) for parameter in self.hyperparameters}
        )

    def get_form_options(self) -> dict[str, Any]:
        """Return the fields from the form that differ from their defaults and apply to this SVM type and kernel."""
        is_c_svc = self.svm == CSvcTask.name
        is_multiclass = len(self.classes) > 2
        multiclass_applies = is_multiclass and (is_c_svc or self.multiclass != "joint")
        # A linear one-class SVM separates the points from the origin, so they must not be centred.
        needs_origin = self.target_type == TargetType.NONE and self.base_kernel.is_linear
        applicability = {
            "multiclass": multiclass_applies,
            "class_weights": is_c_svc and not (is_multiclass and self.multiclass == "joint"),
            "scale": self.scale in SPARSE_SAFE_SCALINGS or not needs_origin,
            "coef0": "coef0" in self.base_kernel.params,
        }
        return {
            name: getattr(self, name)
            for name, is_applicable in applicability.items()
            if is_applicable and getattr(self, name) != getattr(Scene, name)
        }

    def compute_features(self, coordinates: FloatArray) -> FloatArray:
        """Return the unscaled features of rows of x and y. A regression has x alone, since y is its target."""
        if self.target_type == TargetType.CONTINUOUS:
            return np.ascontiguousarray(coordinates[:, :1])
        if self.feature_map:
            return np.column_stack([coordinates, FEATURE_MAPS[self.feature_map](coordinates)])
        return coordinates

    def with_kernel(self, kernel: str) -> Self:
        """Return a copy with `kernel` in place of the current kernel and feature map."""
        if kernel == self.kernel:
            return self
        return replace(self, kernel=kernel, coef0=None, feature_map="")

    def with_feature_map(self, feature_map: str) -> Self:
        """Return a copy whose model is linear in x, y and the z of `feature_map`."""
        return replace(self.with_kernel("linear"), feature_map=feature_map)

    def with_default_options(self) -> Self:
        """Return a copy without the feature map and the fields from the form."""
        return replace(
            self, feature_map="", multiclass=Scene.multiclass, class_weights="equal", scale=Scene.scale, coef0=None
        )

    def with_point(self, x: float, y: float, label: int) -> Self:
        """Return a copy with a point appended. Raises DataError if that exceeds `MAX_POINTS`."""
        check_point_count(len(self.points) + 1)
        return replace(self, points=(*self.points, make_labeled_point(x, y, label)))

    def with_moved_point(self, index: int, x: float, y: float) -> Self:
        """Return a copy with the point at `index` moved to (`x`, `y`)."""
        point = make_labeled_point(x, y, self.points[index][2])
        return replace(self, points=(*self.points[:index], point, *self.points[index + 1 :]))

    def without_point(self, index: int) -> Self:
        """Return a copy without the point at `index`."""
        return replace(self, points=self.points[:index] + self.points[index + 1 :])


def make_labeled_point(x: float, y: float, label: int) -> LabeledPoint:
    """Return a point whose coordinates are clipped to ±`MAX_COORDINATE` and rounded."""
    return _normalize_coordinate(x), _normalize_coordinate(y), int(label)


def _normalize_coordinate(value: float) -> float:
    clipped = min(max(float(value), -MAX_COORDINATE), MAX_COORDINATE)
    # Four decimals exceed the precision of a mouse. Adding 0.0 converts -0.0 to 0.0.
    return round(clipped, 4) + 0.0


def check_point_count(point_count: int) -> None:
    """Raise DataError if `point_count` exceeds `MAX_POINTS`."""
    if point_count > MAX_POINTS:
        raise DataError(tr("The playground holds at most {limit:,} points.").format(limit=MAX_POINTS))
