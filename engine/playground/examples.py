"""Deterministic example scenes, and the lessons that use them. The lessons' texts are translated on display."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from numpy.random import RandomState

from ..common import FloatArray, translatable
from ..svm import TASKS, TargetType
from .scene import Scene, make_labeled_point

_MIN_POINT_DISTANCE = 0.21


@dataclass(frozen=True)
class ExampleDataset:
    """A generator of example points, with suitable SVM settings."""

    title: str
    #: Returns an array of shape (point_count, 2) for each class.
    generate_points: Callable[[RandomState], list[FloatArray]]
    #: The example's SVM settings, in a scene without points.
    base_scene: Scene


def _make_blob(random_state: RandomState, x: float, y: float, spread: float, count: int) -> FloatArray:
    return np.asarray((x, y) + spread * random_state.standard_normal((count, 2)).clip(-2.1, 2.1))


def _convert_polar_to_cartesian(radii: FloatArray | float, angles: FloatArray) -> FloatArray:
    return np.column_stack([radii * np.cos(angles), radii * np.sin(angles)])


def _separate_points(coordinates: FloatArray) -> FloatArray:
    """Move apart the points whose markers would overlap."""
    # Complex numbers represent the 2D vectors.
    points = coordinates[:, 0] + 1j * coordinates[:, 1]
    for _ in range(12):
        offsets = points[:, None] - points
        distances = np.abs(offsets) + 1e-9
        points = points + (offsets * np.maximum(_MIN_POINT_DISTANCE / distances - 1, 0)).sum(axis=1) / 3
    return np.column_stack([points.real, points.imag])


def _make_separable(random_state: RandomState) -> list[FloatArray]:
    return [_make_blob(random_state, 1.4, -1.1, 0.6, 24), _make_blob(random_state, -1.4, 1.1, 0.6, 24)]


def _make_outlier(random_state: RandomState) -> list[FloatArray]:
    circles, squares = _make_separable(random_state)
    return [np.vstack([circles, (-1.5, -0.5)]), squares]


def _make_overlapping(random_state: RandomState) -> list[FloatArray]:
    return [_make_blob(random_state, x, 0, 1, 30) * (1, 1.3) for x in (0.85, -0.85)]


def _make_xor(random_state: RandomState) -> list[FloatArray]:
    return [np.vstack([_make_blob(random_state, x, sign * x, 0.48, 18) for x in (-1.4, 1.4)]) for sign in (1, -1)]


def _make_ring(random_state: RandomState) -> list[FloatArray]:
    angles = np.linspace(0, 2 * np.pi, 56, endpoint=False)
    return [
        _make_blob(random_state, 0, 0, 0.48, 32),
        _convert_polar_to_cartesian(2.2, angles) + _make_blob(random_state, 0, 0, 0.18, 56),
    ]


def _make_moons(random_state: RandomState) -> list[FloatArray]:
    arc = _convert_polar_to_cartesian(1.55, np.linspace(0, np.pi, 45)) * (1, 1.4) - (0.78, 0.45)
    return [sign * arc + _make_blob(random_state, 0, 0, 0.42, 45) for sign in (-1, 1)]


def _make_spiral(random_state: RandomState) -> list[FloatArray]:
    fractions = np.sqrt(np.linspace(0.015, 1, 100))
    arm = _convert_polar_to_cartesian(2.7 * fractions, 3.2 * np.pi * fractions)
    return [sign * arm + _make_blob(random_state, 0, 0, 0.06, 100) for sign in (1, -1)]


def _make_three_classes(random_state: RandomState) -> list[FloatArray]:
    return [_make_blob(random_state, x, y, 0.68, 24) for x, y in ((1.5, -0.9), (-1.5, -0.7), (0.1, 1.4))]


def _make_clusters(random_state: RandomState) -> list[FloatArray]:
    outliers = random_state.uniform(-2.7, 2.7, (7, 2))
    return [
        np.vstack(
            [_make_blob(random_state, -1.1, -0.7, 0.55, 50), _make_blob(random_state, 1.3, 1.0, 0.42, 30), outliers]
        )
    ]


def _make_wave(random_state: RandomState) -> list[FloatArray]:
    x = np.linspace(-2.8, 2.8, 60) + random_state.uniform(-0.04, 0.04, 60)
    return [np.column_stack([x, 1.4 * np.sin(1.6 * x) + 0.2 * x + 0.33 * random_state.standard_normal(60)])]


#: The keys are stored in the preferences, as `Scene.example`.
EXAMPLES = {
    "separable": ExampleDataset(translatable("Separable"), _make_separable, Scene(kernel="linear", log2c=7)),
    "outlier": ExampleDataset(translatable("One outlier"), _make_outlier, Scene(kernel="linear", log2c=7)),
    "overlapping": ExampleDataset(
        translatable("Overlapping"), _make_overlapping, Scene(kernel="linear", log2c=-1, nu=0.6)
    ),
    "xor": ExampleDataset(translatable("XOR"), _make_xor, Scene(kernel="polynomial", degree=2)),
    "ring": ExampleDataset(translatable("Ring"), _make_ring, Scene(log2g=-2)),
    "moons": ExampleDataset(translatable("Two moons"), _make_moons, Scene()),
    "spiral": ExampleDataset(translatable("Spiral"), _make_spiral, Scene(log2c=5, log2g=1)),
    "three": ExampleDataset(
        translatable("Three classes"), _make_three_classes, Scene(kernel="linear", log2c=0, nu=0.3)
    ),
    "islands": ExampleDataset(translatable("Clusters and outliers"), _make_clusters, Scene(svm="one-class", nu=0.15)),
    "wave": ExampleDataset(translatable("Wave"), _make_wave, Scene(svm="epsilon-svr", nu=0.3)),
}
_DEFAULT_EXAMPLE_BY_TARGET_TYPE = {
    TargetType.CLASSES: "moons",
    TargetType.NONE: "islands",
    TargetType.CONTINUOUS: "wave",
}


@cache
def build_example_scene(name: str) -> Scene:
    """Return the scene of `EXAMPLES[name]`."""
    # Unlike Generator, RandomState produces the same sequence in every version of numpy.
    points_by_class = EXAMPLES[name].generate_points(RandomState(4))
    labels = [label for label, class_points in enumerate(points_by_class) for _ in class_points]
    points = tuple(
        make_labeled_point(x, y, label)
        for (x, y), label in zip(_separate_points(np.vstack(points_by_class)), labels, strict=True)
    )
    return replace(EXAMPLES[name].base_scene, points=points, example=name)


def with_svm_type(scene: Scene, svm: str) -> Scene:
    """Return `scene` with the SVM type `svm`.

    An unedited example with another target type is replaced by the default example for the new target type.
    """
    target_type = TASKS[svm].target_type
    if scene.example in EXAMPLES:
        example = build_example_scene(scene.example)
        if scene.points == example.points and example.target_type != target_type:
            scene = build_example_scene(_DEFAULT_EXAMPLE_BY_TARGET_TYPE[target_type])
    return replace(scene, svm=svm, feature_map=scene.feature_map if target_type == TargetType.CLASSES else "")


@dataclass(frozen=True)
class Lesson:
    """A tutorial topic, with the scene that demonstrates it."""

    title: str
    text: str
    #: What to try in the scene.
    exercise: str
    scene: Scene
    #: Whether the lesson opens in the 3D view.
    is_3d: bool = False


LESSONS = {
    "margin": Lesson(
        title=translatable("Margin"),
        text=translatable(
            "Many lines may separate two classes. An SVM chooses the one with the widest empty margin around it. The "
            "margin's edges are at f(x) = ±1, and its width is 2/‖w‖. Only the points on the edges determine it: they "
            "are the support vectors."
        ),
        exercise=translatable("Drag a circled point, and the margin follows. Drag any other, and nothing moves."),
        scene=build_example_scene("separable"),
    ),
    "slack": Lesson(
        title=translatable("Slack"),
        text=translatable(
            "Where classes overlap, no margin is empty. A point may then violate the margin by a slack ξ, at a cost. "
            "With ξ below 1 it is inside the margin, but classified correctly; above 1 it is misclassified. The SVM "
            "minimises ½‖w‖² + C Σξ."
        ),
        exercise=translatable(
            "Each thin line is a point's slack. Drag a point across the margin, and see its slack grow."
        ),
        scene=replace(build_example_scene("overlapping"), points=build_example_scene("overlapping").points[::2]),
    ),
    "kernel": Lesson(
        title=translatable("Kernel"),
        text=translatable(
            "Points that no line can separate may be separated by a hyperplane, after a feature map into more "
            "dimensions. An SVM needs only dot products there, and a kernel K(x, x′) gives those without computing the"
            " map. In the original space, the hyperplane is a curve."
        ),
        exercise=translatable(
            "Drag to rotate the view. The plane cuts the paraboloid in a circle, which is the boundary in 2D."
        ),
        scene=build_example_scene("ring").with_feature_map("x² + y²"),
        is_3d=True,
    ),
    "C": Lesson(
        title="C",
        text=translatable(
            "C is the cost of slack. A large C narrows the margin to classify every training point correctly, even an "
            "outlier. A small C accepts a few errors, for a wide margin that often does better on new points. "
            "Cross-validation finds the balance."
        ),
        exercise=translatable("One outlying circle has narrowed the margin. Lower C until the SVM misclassifies it."),
        scene=build_example_scene("outlier"),
    ),
    "gamma": Lesson(
        title="γ",
        text=translatable(
            "In the RBF kernel, exp(−γ‖x − x′‖²), γ sets how far a point's contribution reaches. A small γ reaches "
            "far, and gives a boundary that is almost straight. A large γ encloses each point in its own region: it "
            "overfits the training points, and fails on new ones."
        ),
        exercise=translatable("This γ overfits. Lower it until the two moons appear, and then until it underfits."),
        scene=replace(build_example_scene("moons"), log2g=4.5),
    ),
    "duality": Lesson(
        title=translatable("Duality"),
        text=translatable(
            "Instead of w, the dual problem finds a weight α from 0 to C for each point, with w = Σ α y φ(x). α is 0 "
            "outside the margin, between 0 and C on its edge, and C past it. The dual's maximum equals the primal's "
            "minimum, which proves the fit optimal."
        ),
        exercise=translatable(
            "Drag a point into the margin. On the right its α goes from 0 to C, and the two objectives meet."
        ),
        scene=replace(build_example_scene("separable"), points=build_example_scene("separable").points[::4], log2c=0),
    ),
}
