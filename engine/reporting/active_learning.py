"""Text, tables and hints for runs whose training rows were selected by active learning."""

from collections.abc import Sequence

import numpy as np

from ..common import Message, OptionReference, format_message, tr
from ..endgames import ENDGAMES, list_canonical_positions
from ..training import ERROR_DRIVEN_SAMPLING, Run, SamplingRound
from .formatting import format_parameters, format_percent
from .tables import Table


def format_check_scope(run: Run) -> str:
    """Return the phrase that replaces the test set's size for a model that was evaluated on all rows."""
    template = (
        tr("checked on all {rows:,} positions") if _has_all_positions(run) else tr("checked on all {rows:,} rows")
    )
    return template.format(rows=len(run.split.test_indices))


def _has_all_positions(run: Run) -> bool:
    """Return whether the dataset contains every canonical position of an endgame, and not only a subset."""
    encoder = run.dataset.encoder
    if not encoder.endgame:
        return False
    if run.settings.data.lower() in ENDGAMES:
        return True
    return len(np.unique(encoder.hash_rows(run.dataset.values))) == len(list_canonical_positions(encoder.endgame))


def format_check_accuracy(accuracy: float) -> str:
    """Format the accuracy on all rows. It is exact and not an estimate, so 1 is "100%", without decimals."""
    return format_percent(accuracy, 0 if accuracy == 1 else 2)


def get_error_count_label(is_tested_on_all_samples: bool, is_endgame: bool) -> str:
    """Return the axis label that names the rows on which each round counts its errors."""
    if not is_tested_on_all_samples:
        return tr("Errors on the test rows")
    return tr("Errors on all positions") if is_endgame else tr("Errors on all rows")


def build_sampling_rounds_table(rounds: Sequence[SamplingRound]) -> Table:
    """Return a table of each round's training set size and error counts."""
    column_names = tr("Training rows"), tr("Errors, active learning"), tr("Errors, random sampling")
    return Table.from_rows(tr("Active learning"), column_names, list(rounds))


def describe_sampling_outcome(rounds: Sequence[SamplingRound]) -> str:
    """Return a sentence that compares active learning with random sampling in the last round."""
    template = tr(
        "Errors with {rows:,} training rows: {errors:,} with active learning, {random_errors:,} with random sampling."
    )
    last_round = rounds[-1]
    return template.format(rows=last_round.rows, errors=last_round.errors, random_errors=last_round.random_errors)


def describe_sampling_method(run: Run) -> list[str]:
    """Return the method paragraph's sentences on how the training rows were selected."""
    assert run.sampling_history
    if run.is_tested_on_all_samples:
        templates = [tr("No row was held out, so there is no test: the model was {checked}.")]
    elif run.dataset.test_row_count:
        templates = [tr("{test:,} rows from a separate file were kept for the test.")]
    else:
        templates = [tr("{test:,} rows were first set aside at random for the test.")]
    if run.settings.sampling == ERROR_DRIVEN_SAMPLING:
        templates.append(
            tr(
                "From {first:,} rows drawn with the seed {seed}, each round added some misclassified rows, until "
                "there were {train:,} training rows."
            )
        )
    else:
        templates.append(
            tr(
                "From {first:,} rows drawn with the seed {seed}, each round added the rows nearest the decision "
                "boundary, without using their labels, until there were {train:,} training rows."
            )
        )
    fields = {
        "first": len(run.sampling_history.initial_indices),
        "train": len(run.split.train_indices),
        "test": len(run.split.test_indices),
        "seed": run.settings.seed,
        "checked": format_check_scope(run),
    }
    return [template.format(**fields) for template in templates]


def describe_sampling_parameters(run: Run) -> str:
    """Return a sentence that gives the hyperparameters of the last round."""
    assert run.sampling_history
    template = tr("In each round, both sets of rows were fitted with the same parameters; in the last, {cell}.")
    return template.format(cell=format_parameters(run.sampling_history.parameters))


def build_remaining_errors_hint(run: Run) -> Message | None:
    """Return a hint on why errors remain after error-driven sampling on all rows, or None if none remain."""
    if not run.is_tested_on_all_samples or not run.sampling_history or run.is_user_selected:
        return None
    error_count = run.sampling_history.rounds[-1].errors
    if not error_count:
        return None
    train_count = len(run.split.train_indices)
    test_indices = run.split.test_indices
    error_indices = test_indices[run.test_predictions.labels != run.dataset.labels[test_indices]]
    if not np.isin(error_indices, run.split.train_indices).all():
        template = tr("Errors remained when the training set reached its limit of {rows:,} rows. Try {option}.")
        suggestion = OptionReference("train_size", min(2 * train_count, len(run.dataset)))
        return format_message(template, rows=train_count, option=suggestion)
    template = tr(
        "Training rows that remain misclassified, even at the grid's largest parameters: {count:,}. The "
        "features may not separate them from rows of another class."
    )
    return template.format(count=error_count)


def build_active_learning_hint(run: Run) -> str:
    """Return a hint on how active learning biases the run's scores."""
    sentences = []
    if run.is_tested_on_all_samples:
        template = tr("The model has no held-out score: it was {checked}, and trained on those that it misclassified.")
        sentences.append(template.format(checked=format_check_scope(run)))
        if not _has_all_positions(run):
            sentences.append(tr("That does not measure how it generalises to new rows."))
    sentences.append(tr("Active learning selects hard rows, so cross-validation on them underestimates the accuracy."))
    return " ".join(sentences)
