"""The geometry of a fit: decision regions, boundary, margins or tube in 2D, and a feature map into 3D.

In the third dimension a plane can separate the two classes.
"""

from dataclasses import dataclass, field
from itertools import combinations, product
from typing import NamedTuple

import numpy as np
from contourpy import LineType, contour_generator

from ..common import BoolArray, FloatArray, IntArray
from ..svm import DualForm, TargetType
from .fitting import SLACK_TOLERANCE, SceneFit, compute_class_margins
from .scene import DECISION_FORMULA, DEFAULT_EXTENT, FEATURE_MAPS, Scene


class PlotExtent(NamedTuple):
    """The visible area, centred on the origin, in data units."""

    half_width: float
    half_height: float

    def make_grid_axes(self, resolution: int) -> tuple[FloatArray, FloatArray]:
        """Return the x and y axes of a grid of about `resolution`² samples, including the edges."""
        aspect_factor = (self.half_width / self.half_height) ** 0.5
        x = np.linspace(-self.half_width, self.half_width, max(2, round(resolution * aspect_factor)))
        y = np.linspace(-self.half_height, self.half_height, max(2, round(resolution / aspect_factor)))
        return x, y


@dataclass(frozen=True, eq=False)
class DecisionGeometry:
    """The lines and regions to draw. Each line is an array of shape (vertex_count, 2)."""

    extent: PlotExtent
    boundary: list[FloatArray]
    #: The contours at decision values ±1, or the two edges of the ε-tube.
    margins: list[FloatArray] = field(default_factory=list)
    #: In a multi-class model, the full boundary of each binary classifier.
    pairwise_boundaries: list[FloatArray] = field(default_factory=list)
    #: A segment from each point with slack to the nearest position without, if that path is straight in 2D.
    slack_segments: list[FloatArray] = field(default_factory=list)
    #: The predicted class and its confidence in [0, 1] at each grid sample, with the bottom row first.
    regions: tuple[IntArray, FloatArray] | None = None


def compute_decision_geometry(
    fit: SceneFit, extent: PlotExtent, subproblem_index: int | None, resolution: int
) -> DecisionGeometry:
    """Return the geometry of one subproblem, or of the whole model if `subproblem_index` is None.

    The decision function is evaluated on a grid of about `resolution`² samples.
    """
    target_type = fit.scene.target_type
    if target_type == TargetType.CONTINUOUS:
        return _compute_tube_geometry(fit, extent, resolution)
    x, y = extent.make_grid_axes(resolution)
    coordinates = make_grid_coordinates(x, y)
    decisions = fit.compute_decision_values(coordinates)
    decision_grids = decisions.T.reshape(-1, len(y), len(x))
    if target_type == TargetType.NONE:
        confidence = np.sqrt(np.clip(decision_grids[0] / max(float(decision_grids[0].max()), 1e-12), 0, 1))
        labels = np.zeros(confidence.shape, np.intp)
        return DecisionGeometry(
            extent, boundary=compute_contours(x, y, decision_grids[0], 0), regions=(labels, confidence)
        )
    if subproblem_index is None and len(decision_grids) > 1:
        return _compute_multiclass_geometry(fit, extent, x, y, decisions)
    values = decision_grids[subproblem_index or 0]
    classes = fit.subproblems[subproblem_index or 0].classes
    scores = values - fit.model.offset
    # The negative side of a one-vs-rest classifier is not a single class, so it is not shaded.
    confidence = _compute_confidence(np.abs(scores) if len(classes) == 2 else scores)
    return DecisionGeometry(
        extent,
        boundary=compute_contours(x, y, scores, 0),
        margins=compute_contours(x, y, values, -1, 1),
        slack_segments=_compute_slack_segments(fit, subproblem_index or 0),
        regions=(np.where(scores > 0, classes[0], classes[-1]), confidence),
    )


def _compute_multiclass_geometry(
    fit: SceneFit, extent: PlotExtent, x: FloatArray, y: FloatArray, decisions: FloatArray
) -> DecisionGeometry:
    """Return the geometry of the predicted classes, from the `decisions` of all subproblems on the grid `x` × `y`."""
    task = fit.model.task
    grid_shape = (len(y), len(x))

    def compute_column_contours(columns: FloatArray, level: float) -> list[FloatArray]:
        return [line for column in columns.T for line in compute_contours(x, y, column.reshape(grid_shape), level)]

    aggregated = task.strategy.aggregate_decisions(decisions)
    class_margins = aggregated.scores if task.strategy.is_pairwise else compute_class_margins(decisions)
    class_margins = class_margins.astype(float)
    labels = np.array(fit.scene.classes)[aggregated.labels].reshape(grid_shape)
    is_joint = task.dual_form is DualForm.WESTON_WATKINS
    # In one-vs-rest, only the individual classifiers have margins. In the joint formulation, only the differences
    # between decision values are meaningful.
    has_margins = task.strategy.is_pairwise or is_joint
    return DecisionGeometry(
        extent,
        boundary=compute_column_contours(class_margins, 0),
        margins=compute_column_contours(class_margins, 1) if has_margins else [],
        pairwise_boundaries=[] if is_joint else compute_column_contours(decisions, 0),
        regions=(labels, _compute_confidence(class_margins.max(axis=1).reshape(grid_shape))),
    )


def make_grid_coordinates(x: FloatArray, y: FloatArray) -> FloatArray:
    """Return the samples of the grid `x` × `y`, of shape (len(x) * len(y), 2), with x varying fastest."""
    return np.column_stack([np.tile(x, len(y)), np.repeat(y, len(x))])


def compute_contours(x: FloatArray, y: FloatArray, values: FloatArray, *levels: float) -> list[FloatArray]:
    """Return the contour lines at `levels` of `values`, which has shape (len(y), len(x))."""
    generator = contour_generator(x, y, values, line_type=LineType.Separate)
    return [np.asarray(line) for level in levels for line in generator.lines(level)]


def _compute_confidence(values: FloatArray) -> FloatArray:
    """Map decision values to [0, 1], so that the shading inside the margin stays faint."""
    return np.asarray(np.tanh(np.maximum(values, 0) ** 1.3 * 0.75))


def _compute_slack_segments(fit: SceneFit, subproblem_index: int) -> list[FloatArray]:
    subproblem = fit.subproblems[subproblem_index]
    coordinates = fit.scene.coordinates
    if fit.scene.feature_map or not (fit.scene.base_kernel.is_linear and subproblem.margin):
        return []
    intercepts = fit.compute_decision_values(np.zeros((1, 2)))
    normal = (fit.compute_decision_values(np.eye(2)) - intercepts)[:, subproblem_index]
    slack_mask = subproblem.slack > SLACK_TOLERANCE
    offsets = np.outer((np.sign(subproblem.coef) * subproblem.slack)[slack_mask], normal / (normal @ normal))
    return list(np.stack([coordinates[slack_mask], coordinates[slack_mask] + offsets], axis=1))


def _compute_tube_geometry(fit: SceneFit, extent: PlotExtent, resolution: int) -> DecisionGeometry:
    subproblem = fit.subproblems[0]
    coordinates = fit.scene.coordinates
    curve = np.column_stack([np.linspace(-extent.half_width, extent.half_width, 4 * resolution)] * 2)
    # A steep polynomial would exceed the coordinate range that a painter supports.
    curve[:, 1] = fit.compute_decision_values(curve)[:, 0].clip(-50 * extent.half_height, 50 * extent.half_height)
    slack_mask = subproblem.slack > SLACK_TOLERANCE
    tube_offset = np.array([0, subproblem.epsilon])
    offsets = np.outer((np.sign(subproblem.coef) * subproblem.slack)[slack_mask], (0, -1))
    slack_segments = list(np.stack([coordinates[slack_mask], coordinates[slack_mask] + offsets], axis=1))
    return DecisionGeometry(
        extent, boundary=[curve], margins=[curve - tube_offset, curve + tube_offset], slack_segments=slack_segments
    )


#: Heights are scaled into [0, MAX_HEIGHT].
MAX_HEIGHT = 4.0
_SURFACE_RESOLUTION = 61
_MESH_STRIDE = 5


@dataclass(frozen=True, eq=False)
class Embedding3D:
    """A scene mapped into 3D, with its separating plane. Points and lines have the columns x, y and height."""

    scene: Scene
    #: The half-width of the base plane.
    extent: float
    points: FloatArray
    #: The plane is where `normal` · p + `bias` is 0.
    normal: FloatArray
    bias: float
    #: The ordered vertices of the part of the plane with heights in [0, MAX_HEIGHT].
    plane: FloatArray
    #: The grid lines of the surface onto which the base plane is mapped.
    mesh: list[FloatArray]
    #: The lines where the plane intersects that surface.
    intersection_lines: list[FloatArray]
    error_mask: BoolArray


def compute_embedding(fit: SceneFit) -> Embedding3D:
    """Map a two-class fit into 3D by `fit.scene.z_formula`. The plane is the model's decision boundary."""
    scene = fit.scene
    compute_heights = FEATURE_MAPS.get(
        scene.z_formula, lambda coordinates: fit.compute_decision_values(coordinates)[:, 0]
    )
    extent = max(DEFAULT_EXTENT, float(np.abs(scene.coordinates).max()))
    heights = compute_heights(scene.coordinates)
    min_height = min(float(heights.min()), 0)
    max_height = max(float(heights.max()), 0)

    def scale_heights(values: FloatArray) -> FloatArray:
        return MAX_HEIGHT * (0.08 + 0.84 * (values - min_height) / (max_height - min_height or 1))

    def embed_coordinates(coordinates: FloatArray) -> FloatArray:
        return np.column_stack([coordinates, scale_heights(compute_heights(coordinates))])

    weights, intercept = _compute_plane(fit)
    zero_height, unit_height = scale_heights(np.array([0.0, 1.0]))
    normal = weights / (1, 1, unit_height - zero_height)
    bias = intercept - float(normal[2] * zero_height)
    x, y = PlotExtent(extent, extent).make_grid_axes(_SURFACE_RESOLUTION)
    surface = embed_coordinates(make_grid_coordinates(x, y)).reshape(_SURFACE_RESOLUTION, _SURFACE_RESOLUTION, 3)
    mesh_lines = [*surface[::_MESH_STRIDE], *surface.swapaxes(0, 1)[::_MESH_STRIDE]]
    intersection_lines = [embed_coordinates(line) for line in compute_contours(x, y, surface @ normal + bias, 0)]
    plane = _intersect_plane_with_box(normal, bias, extent)
    return Embedding3D(
        scene=scene,
        extent=extent,
        points=embed_coordinates(scene.coordinates),
        normal=normal,
        bias=bias,
        plane=plane,
        mesh=_clip_to_height(mesh_lines),
        intersection_lines=intersection_lines,
        error_mask=fit.error_mask,
    )


def _compute_plane(fit: SceneFit) -> tuple[FloatArray, float]:
    """Return w and b such that w · (x, y, z) + b is 0 on the model's boundary, with z unscaled."""
    model = fit.model
    if fit.scene.z_formula == DECISION_FORMULA:
        return np.array([0.0, 0.0, 1.0]), -model.offset
    intercept = float(model.compute_decisions(np.zeros((1, 3)))[0, 0])
    weights = model.compute_decisions(np.eye(3))[:, 0] - intercept
    return weights, intercept - model.offset


def _clip_to_height(lines: list[FloatArray]) -> list[FloatArray]:
    """Return the parts of `lines` with heights in [0, MAX_HEIGHT]."""
    clipped_lines = []
    for line in lines:
        is_inside = (line[:, 2] >= 0) & (line[:, 2] <= MAX_HEIGHT)
        index_groups = np.split(np.arange(len(line)), np.flatnonzero(np.diff(is_inside)) + 1)
        clipped_lines += [line[indices] for indices in index_groups if len(indices) > 1 and is_inside[indices[0]]]
    return clipped_lines


def _intersect_plane_with_box(normal: FloatArray, bias: float, extent: float) -> FloatArray:
    """Return the ordered vertices of the polygon in which the plane intersects the view's bounding box."""
    corners = np.array(list(product((-extent, extent), (-extent, extent), (0, MAX_HEIGHT))))
    crossings = []
    for start, end in combinations(corners, 2):
        start_value = start @ normal + bias
        end_value = end @ normal + bias
        is_edge = np.count_nonzero(start != end) == 1
        if is_edge and (start_value > 0) != (end_value > 0):
            crossings.append(start + (end - start) * start_value / (start_value - end_value))
    vertices = np.array(crossings).reshape(-1, 3)
    if len(vertices) < 3:
        return vertices[:0]
    radial_vectors = vertices - vertices.mean(axis=0)
    perpendicular = np.cross(normal / np.linalg.norm(normal), radial_vectors[0])
    angles = np.arctan2(radial_vectors @ perpendicular, radial_vectors @ radial_vectors[0])
    return np.asarray(vertices[np.argsort(angles)])
