"""SVMs on 2D points: scenes, examples, fits, and their decision geometry in 2D and 3D."""

from typing import TYPE_CHECKING

import lazy_loader

from .scene import CLASS_NAMES, DEFAULT_EXTENT, FEATURE_MAPS, MAX_POINTS, PLAYGROUND_DATASET_NAME, Z_FORMULAS, Scene

if TYPE_CHECKING:
    from .background_fitter import BackgroundFitter, FitRequest, FitResponse
    from .conversion import (
        build_dataset,
        build_scene_from_run,
        build_scene_model,
        build_settings,
        has_same_points,
        read_points,
        train_run_from_scene,
        with_run_settings,
        write_points,
    )
    from .examples import EXAMPLES, LESSONS, Lesson, build_example_scene, with_svm_type
    from .fitting import SceneFit, SceneModel, evaluate_model, fit_scene
    from .geometry import (
        MAX_HEIGHT,
        DecisionGeometry,
        Embedding3D,
        PlotExtent,
        compute_decision_geometry,
        compute_embedding,
    )
else:
    __getattr__, _, _ = lazy_loader.attach(
        __name__,
        submod_attrs={
            "background_fitter": ["BackgroundFitter", "FitRequest", "FitResponse"],
            "conversion": [
                "build_dataset",
                "build_scene_from_run",
                "build_scene_model",
                "build_settings",
                "has_same_points",
                "read_points",
                "train_run_from_scene",
                "with_run_settings",
                "write_points",
            ],
            "examples": ["EXAMPLES", "LESSONS", "Lesson", "build_example_scene", "with_svm_type"],
            "fitting": ["SceneFit", "SceneModel", "evaluate_model", "fit_scene"],
            "geometry": [
                "DecisionGeometry",
                "Embedding3D",
                "MAX_HEIGHT",
                "PlotExtent",
                "compute_decision_geometry",
                "compute_embedding",
            ],
        },
    )

__all__ = [
    "CLASS_NAMES",
    "DEFAULT_EXTENT",
    "EXAMPLES",
    "FEATURE_MAPS",
    "LESSONS",
    "MAX_HEIGHT",
    "MAX_POINTS",
    "PLAYGROUND_DATASET_NAME",
    "Z_FORMULAS",
    "BackgroundFitter",
    "DecisionGeometry",
    "Embedding3D",
    "FitRequest",
    "FitResponse",
    "Lesson",
    "PlotExtent",
    "Scene",
    "SceneFit",
    "SceneModel",
    "build_dataset",
    "build_example_scene",
    "build_scene_from_run",
    "build_scene_model",
    "build_settings",
    "compute_decision_geometry",
    "compute_embedding",
    "evaluate_model",
    "fit_scene",
    "has_same_points",
    "read_points",
    "train_run_from_scene",
    "with_run_settings",
    "with_svm_type",
    "write_points",
]
