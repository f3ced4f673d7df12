"""The progress events of a running experiment."""

import time
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass
from enum import Enum

from ..common import Message, OptionReference, format_message, tr, translatable
from ..model_selection import SearchResults
from .row_selection import SamplingRound

_REPORT_INTERVAL_SECONDS = 0.1
#: The progress fraction at the end of the search on active learning's initial sample.
INITIAL_SEARCH_FRACTION = 0.1
#: The progress fraction at the end of active learning.
_SAMPLING_END_FRACTION = 0.6


class Phase(Enum):
    """The phases of an experiment. Each value is an untranslated display name."""

    INITIAL_SEARCH = translatable("Searching on the initial sample")
    ACTIVE_LEARNING = translatable("Active learning")
    COARSE_SEARCH = translatable("Searching the grid")
    FINE_SEARCH = translatable("Searching the fine grid")
    LEAVE_ONE_OUT = translatable("Leave-one-out")
    REFIT = translatable("Fitting and testing the model")
    COMPLETE = translatable("Running the remaining folds")


@dataclass(frozen=True)
class Progress:
    """One progress event."""

    phase: Phase
    search_results: SearchResults
    #: Both refer to the whole run and are estimates, since pruning makes a search's length unknown in advance.
    fraction: float
    remaining_seconds: float | None
    #: For a long search, a value of `search_rows` that would make it short.
    suggested_search_rows: int | None = None
    #: The rounds of active learning so far.
    rounds: tuple[SamplingRound, ...] = ()

    def get_hint(self) -> Message | None:
        """Return the suggestion to search on a subsample, or None."""
        if self.suggested_search_rows is None:
            return None
        message = tr("This is a long search. {option} would search a sample in a minute or so, and then fit all rows.")
        return format_message(message, option=OptionReference("search_rows", self.suggested_search_rows))

    def format_status(self) -> str:
        """Return the translated phase, with the remaining time if it is known."""
        phase_name = tr(self.phase.value)
        if self.remaining_seconds is None:
            return phase_name
        return tr("{stage}, about {time} left").format(
            stage=phase_name, time=format_duration(max(1, round(self.remaining_seconds)))
        )


def format_duration(seconds: float) -> str:
    """Format a duration in seconds, minutes or hours."""
    if seconds < 100:
        return tr("{seconds:g} s").format(seconds=round(seconds, 1 if seconds < 10 else 0))
    if seconds < 6000:
        return tr("{minutes:,} min").format(minutes=round(seconds / 60))
    return tr("{hours:,} h").format(hours=round(seconds / 3600))


class ProgressReporter:
    """Throttles the steps of an experiment to a few progress events per second."""

    def __init__(self) -> None:
        self.start_time = self._next_report_time = time.monotonic()
        self._fraction = 0.0
        self._phase = Phase.COARSE_SEARCH
        #: The rounds of active learning, which are included in every event.
        self.rounds: tuple[SamplingRound, ...] = ()

    def track_sampling[T](
        self,
        steps: Generator[None, None, T],
        empty_results: SearchResults,
        get_rounds: Callable[[], tuple[SamplingRound, ...]],
        max_train_size: int,
    ) -> Generator[Progress, None, T]:
        """Run the `steps` of active learning and return their result.

        The number of rounds is unknown in advance, so progress is measured by the rows selected.
        """

        def update_progress() -> SearchResults:
            self.rounds = get_rounds()
            selected_fraction = self.rounds[-1].rows / max_train_size if self.rounds else 0
            self._fraction = (
                INITIAL_SEARCH_FRACTION + (_SAMPLING_END_FRACTION - INITIAL_SEARCH_FRACTION) * selected_fraction
            )
            return empty_results

        return self.track_phase(Phase.ACTIVE_LEARNING, steps, update_progress, lambda: None)

    def track_phase[T](
        self,
        phase: Phase,
        steps: Generator[None, None, T],
        get_results: Callable[[], SearchResults],
        get_remaining_seconds: Callable[[], float | None],
        subsequent_seconds: float = 0.0,
        suggest_search_rows: Callable[[float], int | None] = lambda _: None,
    ) -> Generator[Progress, None, T]:
        """Run `steps`, yielding progress events, and return their result.

        `get_remaining_seconds` covers these steps, and `subsequent_seconds` those that follow.
        `suggest_search_rows` maps the remaining seconds to `Progress.suggested_search_rows`.
        """
        with closing(steps):
            while True:
                try:
                    next(steps)
                except StopIteration as stop_iteration:
                    result: T = stop_iteration.value
                    return result
                now = time.monotonic()
                if now >= self._next_report_time or phase != self._phase:
                    phase_seconds = get_remaining_seconds()
                    elapsed_seconds = now - self.start_time
                    self._phase = phase
                    remaining_seconds = None if phase_seconds is None else phase_seconds + subsequent_seconds
                    if remaining_seconds is not None:
                        self._fraction = max(
                            self._fraction, min(0.98, elapsed_seconds / (elapsed_seconds + remaining_seconds + 1e-9))
                        )
                    progress = Progress(
                        phase=phase,
                        search_results=get_results(),
                        fraction=self._fraction,
                        remaining_seconds=remaining_seconds,
                        suggested_search_rows=suggest_search_rows(phase_seconds) if phase_seconds else None,
                        rounds=self.rounds,
                    )
                    # Building an event reads every candidate, so a large grid reports less often.
                    self._next_report_time = now + max(_REPORT_INTERVAL_SECONDS, 50 * (time.monotonic() - now))
                    yield progress
