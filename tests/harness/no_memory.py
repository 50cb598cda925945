"""A failure of each allocation in turn, in a program or in any of its libraries."""

import os
import shutil
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from .leaf import Leaf, Result, Word
from .paths import program

# About so many allocations of each library, and of the program, are tried, evenly spread.  With
# $UNSEEN_EVERY_FAULT set all are, which takes thousands of runs.
SAMPLE = 25


def _worth_trying(callers: list[str], name: str) -> list[int]:
    # What comes before the program's first is in the libraries' constructors.
    by_caller = defaultdict(list)
    for index in range(callers.index(name), len(callers)):
        by_caller[callers[index]].append(index + 1)
    every = os.environ.get("UNSEEN_EVERY_FAULT")
    return sorted(
        number
        for each in by_caller.values()
        for number in each[:: 1 if every else len(each) // SAMPLE + 1]
    )


def _stamps(leaf: Leaf) -> dict[Path, tuple[int, int]]:
    files = (path for path in leaf.state.rglob("*") if path.is_file())
    return {path: (path.stat().st_ino, path.stat().st_mtime_ns) for path in files}


@dataclass
class Failure:
    number: int
    caller: str  # the library or program whose allocation failed
    result: Result
    changed_state: bool


def fail_each_allocation(leaf: Leaf, name: str, *arguments: Word) -> Iterator[Failure]:
    """Runs the program once to count, and then once for each failure, from the same state."""
    saved, note = leaf.home / "saved-state", leaf.home / "fault-note"
    shutil.copytree(leaf.state, saved, ignore=shutil.ignore_patterns("reserve"))
    env = {"LD_PRELOAD": str(program("tests/harness/memory_faults.so")), "FAULT_NOTE": str(note)}
    leaf.run(name, *arguments, env=env | {"FAULT_AT": "0"})
    callers = [Path(line).name for line in note.read_text().splitlines()]
    restored = None
    for number in _worth_trying(callers, name):
        if _stamps(leaf) != restored:
            shutil.rmtree(leaf.state)
            shutil.copytree(saved, leaf.state)
            restored = _stamps(leaf)
        note.write_text("")
        result = leaf.run(name, *arguments, env=env | {"FAULT_AT": str(number)}, status=None)
        yield Failure(
            number, Path(note.read_text().strip()).name, result, _stamps(leaf) != restored
        )
