"""Every command and option that --help lists is in the program's manual page."""

import functools
import re
import subprocess

import pytest

from harness import SOURCE, usage


@functools.cache
def page(name):
    command = ["mandoc", "-Tascii", "-Owidth=1000", SOURCE / "man" / f"{name}.1"]
    return re.sub(".\b", "", subprocess.check_output(command, text=True))


def headings(name):
    """The tags of the page's lists; mandoc indents what they explain further."""
    return re.findall(r"^ {5}(\S.*?)(?:  .*)?$", page(name).partition("DESCRIPTION")[2], re.M)


def words(*lines):
    return set(re.findall(r"[\w-]+", " ".join(lines)))


@pytest.mark.parametrize("name", usage.PROGRAMS)
def test_a_programs_options_are_explained(name):
    explained = words(*(line for line in headings(name) if line.startswith("-")))
    assert "--config" in usage.options(name)
    assert usage.options(name) - explained == set()


def test_each_command_has_an_entry_with_its_options():
    name, missing = "unseen-ctl", {}
    for command in usage.commands(name):
        entries = [line for line in headings(name) if line.split()[0] == command]
        own = usage.options(name, command) - usage.options(name)
        missing[command] = {command, *usage.actions(name, command), *own} - words(*entries)
    assert "status" in missing
    assert {command: lacks for command, lacks in missing.items() if lacks} == {}
