"""Data selection for `train --resume`: the stored rows, or the run's data files reread with other options."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..common import DataError, tr
from ..datasets import TableEncoder, drop_columns, load_dataset
from ..storage import relocate_settings
from ..training import Experiment, Run, SearchSnapshot, Settings, get_data_paths, restore_auto_scaling


def resume_experiment(previous: Run | SearchSnapshot, run_path: Path, options: Mapping[str, Any]) -> Experiment:
    """Return the experiment that continues `previous`, which was opened from `run_path`, with `options` overridden.

    Raises DataError if `options` require a data file that cannot be found.
    """
    stored_settings = restore_auto_scaling(
        previous.settings, previous.dataset, previous.split, previous.sampling_history
    )
    settings = stored_settings.with_options(**options)
    has_new_files = "data" in options or "test" in options
    if not has_new_files and _has_same_read_options(settings, stored_settings):
        return Experiment(previous.dataset, settings, [previous], previous.data_files)

    relocated_settings = relocate_settings(previous, run_path)
    file_settings = replace(stored_settings, data=relocated_settings.data, test=relocated_settings.test).with_options(
        **options
    )
    required_paths = [path for option, path in get_data_paths(file_settings).items() if option not in options]
    missing_names = [path.name for path in required_paths if not path.is_file()]
    if not file_settings.data:
        missing_names.append(previous.dataset.name)
    if not missing_names:
        return Experiment(
            load_dataset(file_settings.read_options, file_settings.dataset_requirements), file_settings, [previous]
        )

    only_ignore_differs = _has_same_read_options(replace(settings, ignore=stored_settings.ignore), stored_settings)
    if has_new_files or not only_ignore_differs or not isinstance(previous.dataset.encoder, TableEncoder):
        template = tr("These options need the run's data file “{name}”, which was not found. Give its path.")
        raise DataError(template.format(name=missing_names[0]))
    dataset = drop_columns(previous.dataset, options["ignore"])
    note = tr("The data file “{name}” was not found, so the rows stored in the run are used.")
    dataset = replace(dataset, notes=(*dataset.notes, note.format(name=missing_names[0])))
    return Experiment(dataset, settings, [previous], previous.data_files)


def _has_same_read_options(settings: Settings, other_settings: Settings) -> bool:
    return (
        settings.read_options == other_settings.read_options
        and settings.dataset_requirements == other_settings.dataset_requirements
    )
