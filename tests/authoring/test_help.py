from autograder.cli import COMMANDS
from tests.support import autograder


def test_the_help_lists_each_command_under_those_who_use_it():
    shown = autograder("--help").stdout
    places = [
        shown.index(text)
        for users, commands in COMMANDS.items()
        for text in (users, *(f"│ {name} " for name in commands))
    ]
    assert places == sorted(places)
