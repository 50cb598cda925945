"""A failure of each allocation in turn, in a program or in any of its libraries."""

import itertools
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from .faults import Step
from .leaf import Leaf, Word
from .paths import program

# Some libraries allocate thousands of times in a row as they start.  Of such a run both ends are
# tried, and a sample between them, unless $UNSEEN_EVERY_ALLOCATION is set.
ENDS, STRIDE = 6, 40


def _worth_trying(callers: list[str]) -> list[int]:
    numbers = []
    for _, run in itertools.groupby(range(len(callers)), callers.__getitem__):
        run = [index + 1 for index in run]
        every = os.environ.get("UNSEEN_EVERY_ALLOCATION")
        numbers += run if every else sorted({*run[:ENDS], *run[::STRIDE], *run[-ENDS:]})
    return numbers


def each_allocation(leaf: Leaf, name: str, *arguments: Word) -> Iterator[Step]:
    """Runs the program once to count.  Then it puts the leaf's state back before each step."""
    saved, note = leaf.home / "saved-state", leaf.home / "fault-note"
    shutil.copytree(leaf.state, saved, ignore=shutil.ignore_patterns("reserve"))

    def step(number: int) -> Step:
        note.unlink(missing_ok=True)
        library = program("tests/harness/no_memory.so")
        return Step(
            {"LD_PRELOAD": str(library), "FAULT_AT": str(number), "FAULT_NOTE": str(note)}, note
        )

    leaf.run(name, *arguments, env=step(0).env)
    callers = [Path(line).name for line in note.read_text().splitlines()]
    assert name in callers, "the program's allocations are not being intercepted"
    for number in _worth_trying(callers):
        shutil.rmtree(leaf.state)
        shutil.copytree(saved, leaf.state)
        yield step(number)
