"""The task classes, by the names used in options and run files."""

from .base import TargetType, Task
from .classification import CSvcTask, NuSvcTask
from .one_class import OneClassTask
from .regression import EpsilonSvrTask, NuSvrTask

TASKS: dict[str, type[Task]] = {
    task.name: task for task in (CSvcTask, NuSvcTask, OneClassTask, EpsilonSvrTask, NuSvrTask)
}


def get_default_task_type(target_type: TargetType) -> type[Task]:
    """Return the first task class that accepts `target_type`."""
    return next(task for task in TASKS.values() if task.target_type is target_type)
