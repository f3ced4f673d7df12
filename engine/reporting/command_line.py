"""Formatting of options as command-line flags, and the command that reproduces a run."""

import os
import re
import shlex
from collections.abc import Sequence

from ..common import OptionReference
from ..training import AUTOMATIC, OptionContext, Run, Settings, get_all_options, restore_auto_scaling


def format_flag(option: str) -> str:
    """Return the flag of an option name, such as `--train-size` for `train_size`."""
    return "--" + option.replace("_", "-")


def format_option_as_flag(reference: OptionReference) -> str:
    """Format an option reference as shell-quoted arguments, such as `--label-column '#3'`."""
    if reference.value is None or reference.value is True:
        return format_flag(reference.option)
    if reference.value is False:
        return format_flag(f"no_{reference.option}")
    return join_shell_arguments([format_flag(reference.option), str(reference.value)])


def join_shell_arguments(arguments: Sequence[str]) -> str:
    """Join `arguments` into one command line, quoted for this platform's shell."""
    return " ".join(map(_quote_for_cmd if os.name == "nt" else shlex.quote, arguments))


def _quote_for_cmd(argument: str) -> str:
    """Quote `argument` for cmd.exe and for the program that then parses the command line."""
    if re.fullmatch(r"[\w+=:,./\\-]+", argument):
        return argument
    # cmd expands %NAME% even inside quotes, but not %"NAME"%. It treats \" as a closing quote.
    parts = argument.split("%") if argument.count("%") > 1 else [argument]
    return "%".join('"' + re.sub(r'(\\*)("|\Z)', r"\1\1\2\2", part) + '"' for part in parts)


def build_reproduction_command(run: Run) -> str | None:
    """Return the shell command that trains the same model, or None as for `build_reproduction_arguments`."""
    arguments = build_reproduction_arguments(run)
    return join_shell_arguments(["endgame-svm", *arguments]) if arguments else None


def build_reproduction_arguments(run: Run) -> list[str] | None:
    """Return the command-line arguments that train the same model, or None if there are none.

    A command cannot refer to in-memory arrays, nor to user-selected parameters whose training rows were sampled with
    other parameters.
    """
    settings = restore_auto_scaling(run.settings, run.dataset, run.split, run.sampling_history)
    if not settings.data or (run.is_user_selected and run.sampling_history):
        return None
    if run.is_user_selected:
        settings = settings.with_options(kernel=run.kernel.name, **run.parameters.to_dict(), refine=False)
    values = settings.to_dict()
    context = OptionContext.from_options(settings.to_dict(), run.dataset)
    if settings.svm == Settings().task_type.name:
        values["svm"] = AUTOMATIC
    arguments = ["train", f"./{settings.data}" if settings.data.startswith("-") else settings.data]
    for name, option in get_all_options().items():
        value = values[name]
        is_applicable = option.is_applicable(context) or name == "folds"
        is_default = value == option.default and name != "seed"
        if not is_applicable or is_default or name == "jobs":
            continue
        if isinstance(value, bool):
            arguments.append(format_option_as_flag(OptionReference(name, value)))
        else:
            items = value if type(value) is tuple else [value]
            arguments += [f"{format_flag(name)}={item}" for item in items]
    return arguments
