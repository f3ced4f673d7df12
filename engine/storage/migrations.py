"""Migration of stored JSON from older formats, one step for each format version.

A step hard-codes the defaults of the release that wrote its input, and depends on nothing that can change later.
"""

import re
from collections.abc import Callable
from pathlib import PurePath
from typing import Any

JsonObject = dict[str, Any]
Migrations = dict[int, Callable[[JsonObject], JsonObject]]

_FORMAT_1_COEF0 = {"polynomial": 1.0, "sigmoid": -1.0}
_FORMAT_1_RANGES = {
    "rbf": {"log2c": [-5, 15, 2], "log2g": [-15, 3, 2]},
    "linear": {"log2c": [-9, 3, 2]},
    "polynomial": {"log2c": [-5, 7, 2], "log2g": [-9, -1, 2]},
    "sigmoid": {"log2c": [-3, 11, 2], "log2g": [-11, -1, 2]},
    "laplacian": {"log2c": [-1, 11, 2], "log2g": [-9, 1, 2]},
}


def _migrate_settings_from_1(old: JsonObject) -> JsonObject:
    kernel = old["kernel"]
    coef0 = _FORMAT_1_COEF0.get(kernel) if old["coef0"] is None or kernel not in _FORMAT_1_COEF0 else old["coef0"]
    return {
        **{name: value for name, value in old.items() if name not in ("source", "log2c", "log2g")},
        **old["source"],
        **{name: old[name] or default for name, default in _FORMAT_1_RANGES[kernel].items()},
        **dict.fromkeys(("group", "sheet", "encoding", "decimal", "shift_indices")),
        "missing": "fill",
        "unlabelled": False,
        "split": "random",
        "sampling": "random",
        "svm": "c-svc",
        "normal": None,
        "solver": "auto",
        "search_rows": None,
        "degree": old["degree"] if kernel == "polynomial" else None,
        "coef0": coef0,
    }


def _migrate_layout_from_1(feature_names: list[str], label_name: str) -> JsonObject:
    """Infer the column layout from the names, which are all that format 1 stored.

    Generated names such as "column 3" contain their position. Otherwise the label is assumed to be the last column.
    """
    used_names = [*feature_names, label_name]
    matches = [re.fullmatch(r"column ([1-9]\d{0,5})", name) for name in used_names]
    is_sparse = label_name == "label" and feature_names[:1] in (["feature 0"], ["feature 1"])
    has_generated_names = all(matches[:-1]) and (bool(matches[-1]) or label_name == "class")
    if all(matches):
        indices = [int(match[1]) - 1 for match in matches if match]
    elif is_sparse:
        indices = [*range(1, len(used_names)), 0]
    else:
        indices = list(range(len(used_names)))
    names_by_index = dict(zip(indices, used_names, strict=True))
    return {
        "names": [names_by_index.get(index, f"column {index + 1}") for index in range(max(indices) + 1)],
        "named": bool(feature_names) and not is_sparse and not has_generated_names,
        "label": indices[-1],
        "inputs": indices[:-1],
        "first_index": 0 if feature_names[:1] == ["feature 0"] else 1,
        "unmentioned": [],
        "corner": [1, 1],
        **dict.fromkeys(("identifier", "group", "decimal")),
    }


def _migrate_run_from_1(old: JsonObject) -> JsonObject:
    settings = _migrate_settings_from_1(old["settings"])
    old_schema = old["schema"]
    headline = old["headline"]
    default_ranges = _FORMAT_1_RANGES[settings["kernel"]]

    def key_by_hyperparameter(values: list[Any]) -> JsonObject:
        # Not strict: format 1 also stored a log2 γ of 0 for the linear kernel, which is dropped.
        return dict(zip(default_ranges, values, strict=False))

    def migrate_search(search: JsonObject) -> JsonObject:
        return {
            "kernel": settings["kernel"],
            "rivals": [],
            "grids": list(map(key_by_hyperparameter, search["grids"])),
            "sizes": search["scoring"]["sizes"],
            "leave_one_out": search["scoring"]["leave_one_out"],
            "cells": [
                {
                    "point": key_by_hyperparameter(candidate["point"]),
                    "errors": candidate["errors"],
                    "capped": candidate["capped"],
                }
                for candidate in search["cells"]
            ],
            "failed": [],
            "best": search["best"] and key_by_hyperparameter(search["best"]),
        }

    def build_encoder(feature_set: str) -> JsonObject:
        if old_schema["endgame"]:
            chess_fields = {
                "endgame": old_schema["endgame"],
                "target": old_schema["target"],
                "feature_set": feature_set,
            }
            return {"kind": "positions", **chess_fields}
        # Format 1 rejected missing values, so it stored no imputed values.
        return {
            "kind": "columns",
            "columns": [column | {"fill": 0.0} for column in old_schema["columns"]],
            "missing": "refuse",
        }

    point = key_by_hyperparameter(old["point"])
    kernel_parameters = {name: settings[name] for name in ("degree", "coef0") if settings[name] is not None}
    if "log2g" in point:
        kernel_parameters["gamma"] = 2.0 ** point["log2g"]
    task_parameters = {name: settings[name] for name in ("multiclass", "class_weights", "metric")} | {"detected": None}
    return {
        **{name: value for name, value in old.items() if name not in ("schema", "heatmap")},
        "headline": {
            "train_rows": headline["train_rows"],
            "kernel": settings["kernel"],
            "measure": "accuracy",
            "cv_score": headline["cv_accuracy"],
            "test_score": headline["test_accuracy"],
            "checked_rows": 0,
        },
        "sample": None,
        "settings": settings,
        "dataset": {
            **old["dataset"],
            "inputs": build_encoder("coordinates"),
            "labels": "classes",
            "classes": old_schema["classes"],
            "given": [],
            "layout": _migrate_layout_from_1(
                [column["name"] for column in old_schema["columns"]], old_schema["label_name"]
            ),
            "notes": [[note] for note in old["dataset"]["notes"]],
        },
        "search": migrate_search(old["heatmap"]),
        "leave_one_out": old["leave_one_out"] and migrate_search(old["leave_one_out"]),
        "point": point,
        "model": {
            **old["model"],
            "inputs": build_encoder(settings["features"]),
            "calibrated": False,
            "task": {"name": "c-svc", "parameters": task_parameters},
            "kernel": {"name": settings["kernel"], "parameters": kernel_parameters},
        },
    }


def _migrate_settings_from_2(old: JsonObject) -> JsonObject:
    """The defaults of `split` and `metric` became "auto", which gives the same run on format 2's layout."""
    has_default_metric = old["metric"] == "accuracy" and old["class_weights"] == "equal"
    return old | {
        "split": "auto" if old["split"] == "random" else old["split"],
        "metric": "auto" if has_default_metric else old["metric"],
    }


def _migrate_encoder_from_2(old: JsonObject) -> JsonObject:
    """Format 2 rejected numbers with units."""
    if old["kind"] != "columns":
        return old
    return old | {"columns": [column | {"unit": ""} for column in old["columns"]]}


def _migrate_dataset_from_2(old: JsonObject, settings: JsonObject) -> JsonObject:
    layout = old["layout"] | {
        "time_index": None,
        "is_time_descending": False,
        "label_unit": "",
        "encoding": settings["encoding"],
        "is_transposed": False,
    }
    encoder = _migrate_encoder_from_2(old["inputs"])
    return old | {"inputs": encoder, "layout": layout, "has_subjects": layout["group"] is not None}


def _migrate_data_files_from_2(settings: JsonObject) -> list[JsonObject]:
    """Format 2 stored each path only as it was given, which may be relative to an unknown working directory."""
    paths = {"data": None if settings["data"].lower() in ("krk", "kpk") else settings["data"], "test": settings["test"]}
    return [
        {
            "option": option,
            "resolved_path": path if PurePath(path).is_absolute() else None,
            "relative_path": None if PurePath(path).is_absolute() else path,
            "byte_count": None,
            "sha256": None,
        }
        for option, path in paths.items()
        if path
    ]


def _migrate_search_from_2(old: JsonObject) -> JsonObject:
    """Format 2 stored each failure as its English message."""
    codes = {
        "ν is infeasible; it must be less than twice the smaller class's share of the rows": "infeasible_nu",
        "its predictions overflow; scale the features, or lower γ or the degree": "prediction_overflow",
        "the kernel's values overflow; scale the features, or lower γ or the degree": "kernel_overflow",
        "this ν leaves no margin; raise it": "no_margin",
        "no boundary exists with this ν and kernel": "no_boundary",
    }
    failures = [failure | {"reason": codes.get(failure["reason"], failure["reason"])} for failure in old["failed"]]
    return old | {"failed": failures, "rivals": list(map(_migrate_search_from_2, old["rivals"]))}


def _migrate_checkpoint_from_2(old: JsonObject) -> JsonObject:
    settings = _migrate_settings_from_2(old["settings"])
    dataset = _migrate_dataset_from_2(old["dataset"], settings)
    return old | {"settings": settings, "dataset": dataset, "data_files": _migrate_data_files_from_2(settings)}


def _migrate_run_from_2(old: JsonObject) -> JsonObject:
    model = old["model"] | {"inputs": _migrate_encoder_from_2(old["model"]["inputs"])}
    return _migrate_checkpoint_from_2(old) | {"model": model, "search": _migrate_search_from_2(old["search"])}


#: The steps for a run's manifest, for standalone settings and for a checkpoint, by the format version that they read.
#: Format 1 had no checkpoints.
RUN_MIGRATIONS: Migrations = {1: _migrate_run_from_1, 2: _migrate_run_from_2}
SETTINGS_MIGRATIONS: Migrations = {1: _migrate_settings_from_1, 2: _migrate_settings_from_2}
CHECKPOINT_MIGRATIONS: Migrations = {2: _migrate_checkpoint_from_2}


def apply_migrations(stored: JsonObject, version: int, migrations: Migrations) -> JsonObject:
    """Migrate `stored` from format `version` to the current one. Raises LookupError or TypeError if it is malformed."""
    while version in migrations:
        stored = migrations[version](stored)
        version += 1
    return stored
