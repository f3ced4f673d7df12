"""The subcommands, their flags (generated from the option table), and their exit statuses and error messages."""

import json
import threading
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from functools import cache
from pathlib import Path
from typing import Any

import click

from ..common import (
    BooleanType,
    ChoiceType,
    ColumnListType,
    FloatType,
    IntegerType,
    Option,
    UserError,
    WriteError,
    check_writable,
    describe_os_error,
    render_message,
    write_file,
)
from ..datasets import PREDICTING_OPTIONS, ReadOptions, format_endgame_table, load_dataset
from ..endgames import ENDGAMES, Endgame, Position, format_exact_result
from ..exports import EXPORT_FORMATS, ReportOptions, export_run, get_privacy_warning
from ..inspection import compute_linear_weights, compute_permutation_importance
from ..model_selection import SearchResults
from ..reporting import (
    build_importance_json,
    build_importance_table,
    build_json_summary,
    build_predictions_table,
    build_weights_table,
    describe_importance_method,
    escape_control_characters,
    format_flag,
    format_option_as_flag,
    join_shell_arguments,
)
from ..storage import (
    CHECKPOINT_SUFFIX,
    Checkpoint,
    check_output_path,
    clean_data_directory,
    locate_run,
    open_checkpoint,
    open_run,
    save_run,
)
from ..training import (
    DEFAULT_RUNS,
    PRESETS,
    SCALAR_OPTIONS,
    Model,
    Run,
    SearchSnapshot,
    get_all_options,
    predict_file,
    predict_positions,
)
from . import terminal


def build_flags(options: Mapping[str, Option]) -> list[click.Parameter]:
    """Return a click option for each of `options`. An unset flag has the value None, or () if it is repeatable."""
    return [_build_flag(option) for option in options.values()]


def drop_unset_flags(values: Mapping[str, Any]) -> dict[str, Any]:
    """Return `values` without the flags that were not passed."""
    return {name: value for name, value in values.items() if value not in (None, ())}


def _build_flag(option: Option) -> click.Option:
    declaration = format_flag(option.name)
    attributes: dict[str, Any] = {"metavar": option.value_type.metavar, "help": f"{option.display_name}. {option.help}"}
    match option.value_type:
        case BooleanType():
            declaration += "/" + format_flag(f"no_{option.name}")
            attributes |= {"default": None, "metavar": None}
        case ChoiceType(choices):
            attributes |= {"type": click.Choice(list(choices), case_sensitive=False), "metavar": None}
        case IntegerType(keyword=None):
            attributes["type"] = int
        case IntegerType(keyword=keyword):
            attributes["metavar"] += f"|{keyword}"
        case FloatType():
            attributes["type"] = float
        case ColumnListType():
            attributes["multiple"] = True
            attributes["help"] += " Repeatable."
    return click.Option([declaration], **attributes)


_PATH_TYPE = click.Path(path_type=Path, readable=False)
_MAX_PRINTED_WEIGHTS = 100
_JSON_OPTION = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="endgame-svm")
def command_group() -> None:
    """Train, tune and evaluate support vector machines, on chess endgames or on your own data.

    \b
    RUN is a run file, or a bundled run:
    course, krk-best, krk-perfect, krk-depth, kpk-best, kpk-active or kpk-perfect.
    """


@command_group.command(params=build_flags(get_all_options() | SCALAR_OPTIONS))
@click.argument("data", required=False, metavar="[krk|kpk|FILE]")
@click.option("--preset", type=click.Choice(list(PRESETS)), help="Settings to start from; by default, course.")
@click.option("--resume", metavar="RUN", help="Take the data, settings and cells of a run or an unfinished search.")
@click.option("-o", "--output", type=_PATH_TYPE, metavar="RUN", help="Save the run here.")
@_JSON_OPTION
def train_command(preset: str | None, resume: str | None, output: Path | None, as_json: bool, **options: Any) -> None:
    """Search the grid, refit the best cell and test it."""
    from ..training import Experiment  # Only training needs LIBSVM.
    from .resuming import resume_experiment

    if preset and resume:
        raise click.UsageError("Give --preset or --resume, not both.")
    checkpoint_path = None
    previous: Run | SearchSnapshot | None = None
    if resume and resume.endswith(CHECKPOINT_SUFFIX):
        checkpoint_path = Path(resume)
        previous = open_checkpoint(checkpoint_path)
    elif resume:
        previous = _open_named_run(resume)
    if output:
        _check_output(output, options["data"], options["test"])
        check_output_path(output, [previous] if previous else [])
    if resume and previous:
        experiment = resume_experiment(previous, locate_run(resume), drop_unset_flags(options))
    else:
        settings = PRESETS[preset or "course"].with_options(**drop_unset_flags(options))
        experiment = Experiment(load_dataset(settings.read_options, settings.dataset_requirements), settings)
    clean_data_directory()
    initial_notes = experiment.notes
    terminal.print_messages(initial_notes)
    checkpoint = Checkpoint(None if experiment.resumed_index is None else checkpoint_path)
    try:
        with closing(experiment.run_search(threading.Event())) as events:
            run = terminal.show_progress(checkpoint.save_periodically(experiment.create_snapshot, events))
        terminal.print_messages(run.notes[len(initial_notes) :])  # Active learning can add notes.
        _save_and_print_run(run, output, as_json)
    except KeyboardInterrupt, UserError:
        _save_checkpoint(checkpoint, experiment.search_results, output, as_json)
        raise
    checkpoint.delete_files()


@command_group.command()
@click.argument("run")
@_JSON_OPTION
def show_command(run: str, as_json: bool) -> None:
    """Print a run's results."""
    _print_run(_open_named_run(run), as_json)


@command_group.command(params=build_flags(PREDICTING_OPTIONS))
@click.argument("fens", nargs=-1, metavar="[FEN]...")
@click.option("--model", metavar="RUN", help="By default, the best bundled run for the position's endgame.")
@click.option("--file", metavar="FILE", help="FENs, EPD, PGN or a data file.")
@click.option("-o", "--output", type=_PATH_TYPE, metavar="CSV", help="Write the predictions as CSV.")
@_JSON_OPTION
def predict_command(
    fens: tuple[str, ...],
    model: str | None,
    file: str | None,
    output: Path | None,
    as_json: bool,
    **read_options: Any,
) -> None:
    """Predict positions, or the rows of a file."""
    if bool(fens) == bool(file):
        raise click.UsageError("Give FENs, each in quotes, or --file, but not both.")
    if output:
        _check_output(output, file, model)
    open_cached_run = cache(_open_named_run)
    if output and model:
        check_output_path(output, [open_cached_run(model)])

    def load_model(endgame: Endgame) -> Model:
        loaded_model = open_cached_run(model or DEFAULT_RUNS.get(endgame.name, DEFAULT_RUNS["krk"])).model
        if as_json and loaded_model.calibrator and not loaded_model.is_calibrated:
            terminal.print_messages(
                ["This run was saved without probabilities, so a fold is being refitted to calibrate them."]
            )
            loaded_model.get_calibrator()
        return loaded_model

    if file:
        predictions, notes = predict_file(ReadOptions(file, **drop_unset_flags(read_options)), load_model)
        columns = predictions.to_columns()
        terminal.print_messages(notes)
    else:
        predictions = predict_positions(fens, load_model, with_probability=True)
        exact_results = [format_exact_result(Position.from_fen(fen)) for fen in fens]
        columns = {"fen": list(fens)} | predictions.to_columns(exact_results)
    table = build_predictions_table(columns)
    if output:
        write_file(output, table.to_csv())
    if as_json:
        click.echo(json.dumps([dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]))
    elif not output:
        click.echo(terminal.format_table(table))
    if uncovered_count := predictions.y_pred.count(None):
        reason = "another endgame, or the other side to move" if predictions.plies else "a value is missing"
        click.echo(f"The model does not cover {uncovered_count:,} of these: {reason}.", err=True)
    if file and predictions.labeled_pairs:
        is_regression = not open_cached_run(model).model.classes if model else False
        click.echo(terminal.format_prediction_score(predictions, is_regression), err=True)


@command_group.command()
@click.argument("run")
@_JSON_OPTION
def importance_command(run: str, as_json: bool) -> None:
    """Print each column's permutation importance, and a linear model's weights."""
    loaded_run = _open_named_run(run)
    importance = compute_permutation_importance(loaded_run)
    weights = compute_linear_weights(loaded_run.model) if loaded_run.kernel.is_linear else None
    if as_json:
        click.echo(json.dumps(build_importance_json(loaded_run.model, importance, weights)))
        return
    click.echo(terminal.format_table(build_importance_table(importance)))
    click.echo(f"\n{describe_importance_method(importance)}")
    if weights:
        table = build_weights_table(loaded_run.model, weights, _MAX_PRINTED_WEIGHTS)
        click.echo(f"\n{escape_control_characters(table.title)}\n{terminal.format_table(table)}")


@command_group.command("export")
@click.argument("run")
@click.option("--format", "file_format", type=click.Choice(list(EXPORT_FORMATS), case_sensitive=False), required=True)
@click.option("-o", "--output", type=_PATH_TYPE, required=True, help="A directory for libsvm; otherwise a file.")
@click.option(
    "--with-rows", is_flag=True, help="Include a table's rows: the test rows for libsvm, the worst in a report."
)
@click.option("--with-probabilities", is_flag=True, help="Add a probabilities output to an ONNX graph.")
@click.option("--title", default="", help="A report's title; by default, the run's name.")
@click.option("--author", default="", metavar="NAME", help="Your name, for a report.")
@click.option("--comments", default="", help="Text for the first section of a report.")
@click.option("--compare", multiple=True, metavar="RUN", help="A run to compare with this one in a report. Repeatable.")
def export_command(
    run: str,
    file_format: str,
    output: Path,
    with_rows: bool,
    with_probabilities: bool,
    compare: tuple[str, ...],
    **report_fields: str,
) -> None:
    """Write a run's model for another program, or its report: a PDF if the output ends in .pdf, else HTML."""
    loaded_run = _open_named_run(run)
    report_options = ReportOptions(**report_fields, compare=list(map(_open_named_run, compare)))
    _reject_input_overwrite(output, run, *compare)
    export_run(
        loaded_run,
        file_format,
        output,
        with_rows=with_rows,
        with_probabilities=with_probabilities,
        report_options=report_options,
    )
    if warning := get_privacy_warning(loaded_run, file_format):
        terminal.print_messages([warning])


@command_group.command("dataset")
@click.argument("endgame", type=click.Choice(list(ENDGAMES), case_sensitive=False))
@click.option("-o", "--output", type=_PATH_TYPE, required=True)
def dataset_command(endgame: str, output: Path) -> None:
    """Solve an endgame and write its positions with their depths to mate."""
    write_file(output, format_endgame_table(ENDGAMES[endgame]))


def _open_named_run(name: str) -> Run:
    return open_run(locate_run(name))


def _save_and_print_run(run: Run, output: Path | None, as_json: bool) -> None:
    try:
        if output:
            save_run(run, output)
    except WriteError as error:
        with suppress(OSError):  # Standard output may be on the same full disk.
            _print_run(run, as_json)
        raise WriteError(f"The run was not saved. {error}") from error
    _print_run(run, as_json)


def _save_checkpoint(checkpoint: Checkpoint, results: SearchResults, output: Path | None, as_json: bool) -> None:
    """Save `results` and print the resume command. A failure is printed, not raised, so it masks no earlier error."""
    try:
        is_saved = checkpoint.save_results(results)
    except WriteError as error:
        click.echo(f"The finished cells could not be saved. {error}", err=True)
        return
    if not is_saved:
        return
    arguments = ["endgame-svm", "train", "--resume", str(checkpoint.path)]
    if output:
        arguments += ["-o", str(output)]
    if as_json:
        arguments.append("--json")
    click.echo(f"The finished cells were saved. To resume: {join_shell_arguments(arguments)}", err=True)


def _print_run(run: Run, as_json: bool) -> None:
    click.echo(json.dumps(build_json_summary(run)) if as_json else terminal.format_run(run))


def _check_output(output: Path, *input_paths: str | None) -> None:
    _reject_input_overwrite(output, *input_paths)
    check_writable(output)


def _reject_input_overwrite(output: Path, *input_paths: str | None) -> None:
    if output.is_file() and any(name and Path(name).is_file() and output.samefile(name) for name in input_paths):
        raise click.UsageError(f"{output} is an input of this command; choose another output.")


def run_command(arguments: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status: 0, 1 for an error, 2 for a usage error, or 130 for Ctrl-C.

    An expected error is printed on standard error, without a traceback. `arguments` defaults to `sys.argv[1:]`.
    """
    try:
        # On Windows, click would expand data[1].csv as a glob pattern, and read data1.csv.
        command_group.main(arguments, "endgame-svm", standalone_mode=False, windows_expand_args=False)
    except click.exceptions.NoArgsIsHelpError as error:
        return _report_failure(error.format_message(), status=2)
    except click.ClickException as error:
        return _report_failure(" ".join(error.format_message().split()), status=2)
    except UserError as error:
        return _report_failure(render_message(error.message, format_option_as_flag), status=1)
    except OSError as error:
        return _report_failure(f"Operating system error: {describe_os_error(error)}.", status=1)
    except MemoryError:
        return _report_failure("There is not enough memory for this.", status=1)
    except click.Abort:
        return _report_failure("Stopped.", status=130)
    return 0


def _report_failure(message: str, status: int) -> int:
    """Print `message` on standard error, and return `status`."""
    click.echo(message, err=True)
    return status
