"""The strategies for selecting training rows, and the record of the rounds of active learning."""

from dataclasses import dataclass
from typing import NamedTuple

from ..common import IntArray, translatable
from ..svm import ParameterSet

RANDOM_SAMPLING = "random"
UNCERTAINTY_SAMPLING = "uncertain"
ERROR_DRIVEN_SAMPLING = "mistakes"
SAMPLING_STRATEGIES = {
    RANDOM_SAMPLING: translatable("off"),
    UNCERTAINTY_SAMPLING: translatable("uncertainty sampling"),
    ERROR_DRIVEN_SAMPLING: translatable("misclassified rows"),
}


class SamplingRound(NamedTuple):
    """One round of active learning, with its error counts on the run's evaluation rows."""

    #: The number of training rows.
    rows: int
    errors: int
    #: The errors of the baseline: the same parameters, fitted to as many random rows.
    random_errors: int


@dataclass(frozen=True, eq=False)
class SamplingHistory:
    """How active learning selected a run's training rows."""

    #: The dataset indices of the initial sample, which is random and therefore unbiased.
    initial_indices: IntArray
    rounds: tuple[SamplingRound, ...]
    #: The kernel and the parameters of the last round.
    kernel_name: str
    parameters: ParameterSet
