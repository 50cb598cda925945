"""What the programs' --help says that they take."""

import functools
import re
import subprocess

from .paths import program

PROGRAMS = ["unseen-ctl", "unseen-pull", "unseen-push", "unseen-serve"]


@functools.cache
def _help(name: str, *command: str) -> str:
    return subprocess.check_output([program(name), *command, "--help"], text=True)


def commands(name: str) -> list[str]:
    return re.findall(r"^  ([a-z]+) ", _help(name), re.MULTILINE)


def actions(name: str, command: str) -> list[str]:
    """The words that may follow a command, such as "new" after "key"."""
    return re.findall(
        r"(?<!-)\b[a-z]+", _help(name, command).splitlines()[0].partition("OPTION")[2]
    )


def options(name: str, *command: str) -> set[str]:
    """Long and short, with their dashes."""
    rows = re.findall(r"^ +(?:(-\w), )?(--[\w-]+)", _help(name, *command), re.MULTILINE)
    return {option for row in rows for option in row if option}
