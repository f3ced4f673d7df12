"""Data splits, cross-validation, and the grid search with its scheduler and results."""

from typing import TYPE_CHECKING

import lazy_loader

from .results import CandidateResult, CandidateScorer, SearchResults, format_fit_failure
from .split import (
    Split,
    assign_folds,
    assign_ordered_folds,
    make_permutation,
    merge_groups,
    split_in_order,
    split_train_test,
)

if TYPE_CHECKING:
    from .cross_validation import KFoldValidator, LeaveOneOutValidator
    from .grid_search import GridSearch
    from .trainer import MAX_PRECOMPUTED_ROWS, Trainer
else:
    __getattr__, _, _ = lazy_loader.attach(
        __name__,
        submod_attrs={
            "cross_validation": ["KFoldValidator", "LeaveOneOutValidator"],
            "grid_search": ["GridSearch"],
            "trainer": ["MAX_PRECOMPUTED_ROWS", "Trainer"],
        },
    )

__all__ = [
    "MAX_PRECOMPUTED_ROWS",
    "CandidateResult",
    "CandidateScorer",
    "GridSearch",
    "KFoldValidator",
    "LeaveOneOutValidator",
    "SearchResults",
    "Split",
    "Trainer",
    "assign_folds",
    "assign_ordered_folds",
    "format_fit_failure",
    "make_permutation",
    "merge_groups",
    "split_in_order",
    "split_train_test",
]
