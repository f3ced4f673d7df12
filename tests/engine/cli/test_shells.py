"""Argument quoting and output encoding, which differ on Windows."""

import os
import sys
from types import SimpleNamespace

import click
import pytest
from support import split_shell_arguments, start_python_process

from endgame_svm.engine.cli.commands import run_command
from endgame_svm.engine.reporting import command_line, join_shell_arguments

CMD_QUOTING = {
    "--log2c=-5,15,2": "--log2c=-5,15,2",
    r"C:\数据\a.csv": r"C:\数据\a.csv",
    "R&D.csv": '"R&D.csv"',
    "--positive=>50K": '"--positive=>50K"',
    "a^b|c (1)": '"a^b|c (1)"',
    "#3": '"#3"',
    "": '""',
    "my folder\\": r'"my folder\\"',
    '5" & more': '"5"" & more"',
    "50%": '"50%"',
    "a%PATH%b": '"a"%"PATH"%"b"',
}


def test_join_shell_arguments_windows_quoting(monkeypatch):
    monkeypatch.setattr(command_line, "os", SimpleNamespace(name="nt"))
    assert {argument: join_shell_arguments([argument]) for argument in CMD_QUOTING} == CMD_QUOTING


@pytest.mark.parametrize("argument", [*CMD_QUOTING, "it's $HOME; `id`"])
def test_join_shell_arguments_native_shell_round_trip(argument):
    assert split_shell_arguments(join_shell_arguments([argument, "next"])) == [argument, "next"]


def test_run_command_windows_does_not_expand_globs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "run1.esvm").touch()
    monkeypatch.setattr(click.core, "os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    monkeypatch.setattr(sys, "argv", ["endgame-svm", "show", "run[1].esvm"])
    assert run_command() == 1
    assert "run[1].esvm" in capsys.readouterr().err


def test_main_redirected_streams_are_utf_8():
    assert "  γ  " in start_python_process("-m", "endgame_svm.engine.cli", "show", "course").communicate()[0]
    assert "兵王" in start_python_process("-m", "endgame_svm.engine.cli", "show", "兵王.esvm").communicate()[1]
