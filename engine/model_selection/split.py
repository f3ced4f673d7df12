"""Seeded, stratified train/test splits and folds that never divide a group of rows."""

from dataclasses import dataclass

import numpy as np

from ..common import BoolArray, IntArray


@dataclass(frozen=True, eq=False)
class Split:
    """The indices of the training rows and of the test rows, each in ascending order."""

    train_indices: IntArray
    test_indices: IntArray


def split_train_test(labels: IntArray, groups: IntArray, train_size: int, seed: int) -> Split:
    """Select `train_size` training rows, stratified by class as closely as whole groups allow."""
    first_indices, group_indices = _shuffle_groups(groups, seed)
    quotas, remainders = np.divmod(np.bincount(labels) * train_size, len(labels))
    quotas[np.argsort(-remainders, kind="stable")[: train_size - quotas.sum()]] += 1
    if len(first_indices) < len(labels):
        is_selected = _select_train_groups(labels, group_indices, quotas)
    else:
        is_selected = np.zeros(len(first_indices), dtype=bool)
        for label, quota in enumerate(quotas):
            is_selected[np.flatnonzero(labels[first_indices] == label)[:quota]] = True
    return Split(np.flatnonzero(is_selected[group_indices]), np.flatnonzero(~is_selected[group_indices]))


def split_in_order(groups: IntArray, train_size: int, from_end: bool = False) -> Split:
    """Train on the first `train_size` rows, or on the last. Another row is dropped if its group has a training row."""
    is_train = np.arange(len(groups)) < train_size
    is_train = is_train[::-1] if from_end else is_train
    return Split(np.flatnonzero(is_train), np.flatnonzero(~np.isin(groups, groups[is_train])))


def assign_ordered_folds(groups: IntArray, fold_count: int) -> IntArray:
    """Return each row's fold, as blocks of consecutive rows. A group is in the fold of its first row."""
    _, first_indices, group_indices = np.unique(groups, return_index=True, return_inverse=True)
    return np.asarray(first_indices[group_indices] * fold_count // len(groups))


def assign_folds(labels: IntArray, groups: IntArray, fold_count: int | None, seed: int) -> IntArray:
    """Return each row's fold, assigned round-robin by class. If `fold_count` is None, each group is one fold."""
    first_indices, group_indices = _shuffle_groups(groups, seed)
    if fold_count is None:
        return group_indices
    group_folds = np.empty(len(first_indices), dtype=np.int64)
    group_folds[np.argsort(labels[first_indices], kind="stable")] = np.arange(len(first_indices)) % fold_count
    return group_folds[group_indices]


def make_permutation(row_count: int, seed: int) -> IntArray:
    """Return each row's position in a random order."""
    # Unlike Generator's, RandomState's stream is frozen: a seed means the same rows in every numpy release.
    return np.random.RandomState(seed).permutation(row_count)


def _select_train_groups(labels: IntArray, group_indices: IntArray, quotas: IntArray) -> BoolArray:
    """Mark the training groups, taken in their random order, so that each class comes close to its quota of rows.

    A group that would be over half of the test rows is taken first. A second pass may exceed a class's quota, but not
    their sum, where that brings the counts closer to the quotas.
    """
    pairs, pair_counts = np.unique(group_indices * len(quotas) + labels, return_counts=True)
    sizes = np.bincount(group_indices)
    class_counts: list[list[tuple[int, int]]] = [[] for _ in sizes]
    for pair, count in zip(pairs.tolist(), pair_counts.tolist(), strict=True):
        class_counts[pair // len(quotas)].append((pair % len(quotas), count))
    is_large = sizes > max(1, (len(labels) - quotas.sum()) / 2)
    order = np.argsort(~is_large, kind="stable").tolist()
    remaining = quotas.tolist()
    is_selected = np.zeros(len(sizes), dtype=bool)

    def select_group(group: int) -> None:
        is_selected[group] = True
        for label, count in class_counts[group]:
            remaining[label] -= count

    for group in order:
        if all(count <= remaining[label] for label, count in class_counts[group]):
            select_group(group)
    if not sum(remaining):
        return is_selected
    for group in order:
        gain = sum(abs(remaining[label]) - abs(remaining[label] - count) for label, count in class_counts[group])
        if not is_selected[group] and gain > 0 and sizes[group] <= sum(remaining):
            select_group(group)
    return is_selected


def _shuffle_groups(groups: IntArray, seed: int) -> tuple[IntArray, IntArray]:
    """Number the groups in random order. Return each group's first row index, and each row's group number."""
    _, first_indices, group_indices = np.unique(groups, return_index=True, return_inverse=True)
    order = np.argsort(make_permutation(len(groups), seed)[first_indices])
    return first_indices[order], np.argsort(order)[group_indices]


def merge_groups(first_groups: IntArray, second_groups: IntArray) -> IntArray:
    """Return the connected components of two groupings: rows linked by either, transitively, share a number."""
    from scipy.sparse import coo_array, csgraph

    row_count = len(first_groups)
    # Each grouping contributes an edge from every row to the first row of its group.
    sources = np.tile(np.arange(row_count), 2)
    targets = []
    for groups in first_groups, second_groups:
        _, first_indices, group_indices = np.unique(groups, return_index=True, return_inverse=True)
        targets.append(first_indices[group_indices])
    graph = coo_array((np.ones(len(sources), dtype=bool), (sources, np.hstack(targets))), shape=(row_count, row_count))
    _, components = csgraph.connected_components(graph, directed=False)
    return np.asarray(components)
