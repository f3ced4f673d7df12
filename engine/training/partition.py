"""The partition of a dataset into training and test rows, and of the training rows into folds."""

from collections.abc import Sequence

import numpy as np

from ..common import (
    Array,
    BoolArray,
    IntArray,
    Matrix,
    Message,
    OptionReference,
    SettingsError,
    format_message,
    to_dense,
    tr,
)
from ..datasets import Dataset
from ..model_selection import (
    Split,
    assign_folds,
    assign_ordered_folds,
    make_permutation,
    split_in_order,
    split_train_test,
)
from ..svm import TargetType
from .options import LEAVE_ONE_OUT
from .row_selection import RANDOM_SAMPLING
from .settings import Settings

#: The fold of rows that are in every fold's training set, since holding them out would remove their class.
NEVER_HELD_OUT = -1
#: The fold of the training rows that are outside the search's subsample.
NOT_SEARCHED = -2
_CORRELATION_COLUMN_COUNT = 8
_CORRELATION_Z_THRESHOLD = 5
_SEED_XOR_MASK = 0x9E3779B9


def partition_dataset(dataset: Dataset, settings: Settings) -> tuple[Split, IntArray]:
    """Return the split and each training row's fold. Very small data may have no test rows. Raises SettingsError."""
    row_count = len(dataset) - dataset.test_row_count
    groups = dataset.compute_groups()
    # Without labels a test is meaningless. Every row is trained on, and is also a test row so that it is scored.
    trains_on_all = dataset.test_row_count or dataset.schema.target_type is TargetType.NONE
    train_size = settings.train_size or (
        row_count if trains_on_all else min(row_count - 1, dataset.encoder.get_default_train_size(dataset.values))
    )
    class_indices = _get_class_indices(dataset)
    if train_size > row_count:
        message = tr("The training size is {size:,}, but the data has only {rows:,} rows.")
        raise SettingsError(message.format(size=train_size, rows=row_count))
    if settings.split == "first" or is_ordered_split(dataset, settings):
        from_end = settings.split != "first" and dataset.schema.layout.is_time_descending
        split = split_in_order(groups[:row_count], train_size, from_end)
        absent_labels = np.setdiff1d(class_indices[:row_count], class_indices[split.train_indices])
        if len(absent_labels):
            template = tr("None of the first {size:,} rows has the class “{name}”: take more, or give {option}.")
            name = dataset.classes[absent_labels[0]]
            raise SettingsError(
                format_message(template, size=train_size, name=name, option=OptionReference("split", "random"))
            )
    else:
        seed = get_decorrelated_seed(dataset.values[:row_count], settings.seed, dataset.labels[:row_count])
        split = _split_stratified(class_indices[:row_count], groups[:row_count], train_size, seed)
    if dataset.test_row_count:
        is_unseen = ~np.isin(groups[row_count:], groups[split.train_indices])
        if not is_unseen.any():
            raise SettingsError(tr("Every test row repeats a training row, or has its subject."))
        split = Split(split.train_indices, row_count + np.flatnonzero(is_unseen))
    elif trains_on_all and not len(split.test_indices):
        split = Split(split.train_indices, split.train_indices)
    return split, assign_training_folds(dataset, settings, split.train_indices, groups)


def is_ordered_split(dataset: Dataset, settings: Settings) -> bool:
    """Return whether the folds are blocks of consecutive rows. By default they are if the rows are sorted by time.

    Subject groups take priority, since most would have rows on both sides of any point in time.
    """
    is_time_series = dataset.schema.layout.time_index is not None and dataset.subject_ids is None
    return settings.split == "ordered" or (is_time_series and settings.split != "random")


def assign_training_folds(dataset: Dataset, settings: Settings, train_indices: IntArray, groups: IntArray) -> IntArray:
    """Return the fold of each row in `train_indices`. `groups` covers the whole dataset."""
    labels = _get_class_indices(dataset)[train_indices]
    groups = groups[train_indices]
    folds = np.full(len(train_indices), NOT_SEARCHED)
    search_indices: IntArray | slice = slice(None)
    if settings.search_rows and settings.search_rows < len(labels):
        search_indices = _split_stratified(labels, groups, settings.search_rows, settings.seed).train_indices
    folds[search_indices] = _assign_stratified_folds(
        labels[search_indices], groups[search_indices], dataset.classes, settings, is_ordered_split(dataset, settings)
    )
    return folds


def collect_data_notes(dataset: Dataset, split: Split, folds: IntArray, settings: Settings) -> list[Message]:
    """Return the reader's notes, and a note for each departure from the usual split and folds."""
    notes = list(dataset.notes)
    is_ordered = is_ordered_split(dataset, settings)
    layout = dataset.schema.layout
    if is_ordered and layout.time_index is not None:
        message = tr(
            "The rows are sorted by “{name}”, so the split and the folds keep their order; {option} undoes that."
        )
        notes.append(
            format_message(message, name=layout.names[layout.time_index], option=OptionReference("split", "random"))
        )
    if not len(split.test_indices):
        notes.append(tr("No row can be spared for a test, so the scores are those of cross-validation."))
    elif not dataset.test_row_count and dataset.schema.target_type is TargetType.CLASSES:
        test_counts = np.bincount(dataset.labels[split.test_indices], minlength=len(dataset.classes))
        message = tr("The class “{name}” is too rare to test, so all its rows ({count:,}) are training rows.")
        if is_ordered or settings.split == "first" or settings.sampling != RANDOM_SAMPLING:
            message = tr("No test row has the class “{name}”.")
        counts = zip(dataset.count_classes().items(), test_counts, strict=True)
        notes += [message.format(name=name, count=count) for (name, count), test_count in counts if not test_count]
    unused_count = len(dataset) - len(split.train_indices) - len(split.test_indices)
    if not dataset.test_row_count and unused_count > 0 and settings.sampling == RANDOM_SAMPLING:
        message = tr("Later rows that repeat a training row, or have its subject, are left out of the test: {count:,}.")
        notes.append(message.format(count=unused_count))
    if dataset.test_row_count > len(split.test_indices) and settings.sampling == RANDOM_SAMPLING:
        message = tr("Test rows that repeat a training row, or have its subject, are left out: {count:,}.")
        notes.append(message.format(count=dataset.test_row_count - len(split.test_indices)))
    if settings.train_size and len(split.train_indices) > settings.train_size:
        message = tr("There are {count:,} training rows, so that every class has two.")
        notes.append(message.format(count=len(split.train_indices)))
    searched_count = int((folds != NOT_SEARCHED).sum())
    if searched_count < len(folds):
        message = tr(
            "The search and its cross-validation use {count:,} of the {rows:,} rows that the model is fitted to."
        )
        notes.append(message.format(count=searched_count, rows=len(folds)))
    if never_held_out_count := int((folds == NEVER_HELD_OUT).sum()):
        notes.append(
            tr("Rows that no fold holds out, as their class has no others: {count:,}.").format(
                count=never_held_out_count
            )
        )
    if settings.folds != LEAVE_ONE_OUT and folds.max() + 1 < settings.folds:
        message = tr("There are too few rows for {wanted} folds, so {count} are used.")
        notes.append(message.format(wanted=settings.folds, count=folds.max() + 1))
    return notes


def _get_class_indices(dataset: Dataset) -> IntArray:
    return dataset.labels if dataset.classes else np.zeros(len(dataset), dtype=np.intp)


def get_decorrelated_seed(values: Matrix, seed: int, *labels: Array) -> int:
    """Return `seed`, or a derived seed if its permutation would undo an earlier shuffle of the rows.

    scikit-learn and pandas shuffle with the same random stream, as in `make_moons(random_state=0)`, so the same seed
    would restore the sorted order. That is detected as a significant lag-1 autocorrelation in a permuted column.
    """
    row_count = len(values)
    columns = to_dense(values[:, :_CORRELATION_COLUMN_COUNT]).astype(np.float64)
    columns = np.column_stack([columns, *labels])[np.argsort(make_permutation(row_count, seed))]
    above_median = np.where(columns > np.median(np.nan_to_num(columns), axis=0), 1.0, 0.0)
    above_median -= above_median.mean(axis=0)
    variances = above_median.var(axis=0)
    lag_products = (above_median[1:] * above_median[:-1]).sum(axis=0)
    is_correlated = lag_products > _CORRELATION_Z_THRESHOLD * np.sqrt(row_count) * variances
    # In a nearly constant column, two exceptions can be adjacent by chance.
    return seed ^ _SEED_XOR_MASK if (is_correlated & (variances > 0.1)).any() else seed


def _split_stratified(labels: IntArray, groups: IntArray, train_size: int, seed: int) -> Split:
    """Split by class, giving each class two training groups if it has them, so that it can be cross-validated."""
    is_train = np.zeros(len(labels), dtype=bool)
    is_train[split_train_test(labels, groups, train_size, seed).train_indices] = True
    for label in np.flatnonzero(_count_groups_per_class(labels, groups, is_train) < 2):
        in_class = labels == label
        while len(np.unique(groups[is_train & in_class])) < 2 and (is_available := ~is_train & in_class).any():
            is_train |= groups == groups[is_available.argmax()]
    return Split(np.flatnonzero(is_train), np.flatnonzero(~is_train))


def _assign_stratified_folds(
    labels: IntArray, groups: IntArray, classes: Sequence[str], settings: Settings, is_ordered: bool
) -> IntArray:
    """Assign folds, reducing their number until each can hold out two classes."""
    group_counts = np.sort(_count_groups_per_class(labels, groups))
    second_largest_count = int(group_counts[-2] if len(group_counts) > 1 else group_counts[0])
    fold_count = None if settings.folds == LEAVE_ONE_OUT else min(settings.folds, max(2, second_largest_count))
    if is_ordered and fold_count:
        folds = assign_ordered_folds(groups, fold_count)
    else:
        folds = assign_folds(_compute_strata(labels, groups), groups, fold_count, settings.seed)
    folds_per_class = _count_groups_per_class(labels, folds)
    uses_leave_one_out = fold_count is None or settings.loo_winner
    if uses_leave_one_out and len(folds_per_class) >= 2 and folds_per_class.min() < 2:
        message = tr("Leave-one-out needs two training rows of each class, and “{name}” has only one.")
        raise SettingsError(message.format(name=classes[int(folds_per_class.argmin())]))
    try:
        return exclude_single_fold_classes(labels, groups, folds)
    except SettingsError:
        # With a few mixed-class groups, every fold can contain a whole class. One fold per group avoids that.
        return exclude_single_fold_classes(labels, groups, assign_folds(labels, groups, None, settings.seed))


def exclude_single_fold_classes(labels: IntArray, groups: IntArray, folds: IntArray) -> IntArray:
    """Mark as NEVER_HELD_OUT the groups of any class that lies in one fold, and renumber the other folds from 0."""
    is_single_fold_class = _count_groups_per_class(labels, folds - folds.min()) < 2
    is_held_out = (folds >= 0) & ~np.isin(groups, groups[is_single_fold_class[labels]])
    folds = folds.copy()
    remaining_folds, folds[is_held_out] = np.unique(folds[is_held_out], return_inverse=True)
    if len(remaining_folds) < 1 + is_single_fold_class.any():
        raise SettingsError(tr("There are too few rows, or subjects, to cross-validate: a class needs at least two."))
    return np.where(is_held_out, folds, NEVER_HELD_OUT)


def _count_groups_per_class(labels: IntArray, groups: IntArray, row_mask: BoolArray | slice = slice(None)) -> IntArray:
    """Return, for each class, the number of groups that contain it among the rows in `row_mask`."""
    class_count = int(labels.max()) + 1
    pair_codes = groups[row_mask].astype(np.int64) * class_count
    pair_codes += labels[row_mask]
    pairs = np.unique(pair_codes)
    return np.bincount(pairs % class_count, minlength=class_count)


def _compute_strata(labels: IntArray, groups: IntArray) -> IntArray:
    """Return each row's stratum: the rarest class in its group."""
    order = np.argsort(np.bincount(labels)[labels], kind="stable")
    _, first_indices, group_indices = np.unique(groups[order], return_index=True, return_inverse=True)
    return np.asarray(labels[order[first_indices]][group_indices[np.argsort(order)]])
