import re

from typer.testing import CliRunner

from autograder.cli import COMMANDS, app
from tests.support import autograder


def test_the_help_lists_each_command_under_those_who_use_it():
    shown = autograder("--help").stdout
    places = [
        shown.index(text)
        for users, commands in COMMANDS.items()
        for text in (users, *(f"│ {name} " for name in commands))
    ]
    assert places == sorted(places)


def test_no_help_shows_a_type_of_pythons():
    for command in ([], *([name] for commands in COMMANDS.values() for name in commands)):
        shown = CliRunner().invoke(app, [*command, "--help"]).output
        assert "Usage" in shown and not re.findall(r"<[a-z].*?>", shown)
