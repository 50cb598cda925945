"""A kill or a disk error at each write, sync and rename in turn, and real disks that fill up."""

import errno
import itertools
import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from .clock import stopped_clock
from .leaf import Leaf
from .paths import program

FAULTS = {"kill": 0, "ENOSPC": errno.ENOSPC, "EIO": errno.EIO}


@dataclass
class Step:
    """Run one program with `env`.  Afterwards `call` is what was spoiled, or "" if it ran out."""

    env: dict[str, str]
    note: Path

    @property
    def call(self) -> str:
        return self.note.read_text() if self.note.exists() else ""


def sampled_steps(first: int = 1, stride: int = 3) -> Iterator[int]:
    """Every third step, say, or all of them if $UNSEEN_EVERY_FAULT is set."""
    every = os.environ.get("UNSEEN_EVERY_FAULT")
    return itertools.count(1) if every else itertools.count(first, stride)


def each_step(leaf: Leaf, fault: str, stride: int = 1) -> Iterator[Step]:
    """Puts the leaf's state back before each step, and ends after a run that had none left.

    A program of very many steps takes a larger `stride`, which thins the sample.
    """
    saved, note = leaf.home / "saved-state", leaf.home / "fault-note"
    if leaf.state.exists():
        shutil.copytree(leaf.state, saved, ignore=shutil.ignore_patterns("reserve"))
    faketime = stopped_clock(leaf.clock).get("LD_PRELOAD", "")
    first = 2 if fault == "ENOSPC" else 1
    for number in sampled_steps(first, stride if fault == "kill" else 3 * stride):
        shutil.rmtree(leaf.state, ignore_errors=True)
        if saved.exists():
            shutil.copytree(saved, leaf.state)
        note.unlink(missing_ok=True)
        env = {
            "LD_PRELOAD": f"{program('tests/harness/disk_faults.so')} {faketime}",
            "FAULT": str(FAULTS[fault]),
            "FAULT_AT": str(number),
            "FAULT_UNDER": str(leaf.state),
            "FAULT_NOTE": str(note),
        }
        step = Step(env, note)
        yield step
        if not step.call:
            assert number > 3, "the program's calls are not being intercepted"
            return


class SmallDisk:
    """A tmpfs in a mount namespace of its own, which needs no privileges.  It is at `path`."""

    def __init__(self, mount_point: Path, octets: int) -> None:
        mount_point.mkdir()
        script = 'mount -t tmpfs -o "size=$1" small "$2" && echo mounted && exec cat'
        self._keeper = subprocess.Popen(
            ["unshare", "-rm", "sh", "-c", script, "sh", str(octets), mount_point],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        assert self._keeper.stdout.readline() == b"mounted\n", "cannot mount a tmpfs"
        self.path = Path(f"/proc/{self._keeper.pid}/root{mount_point}")
        self._filler = self.path / "filler"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._keeper.communicate()

    def fill(self, leaving: int = 0) -> None:
        with self._filler.open("ab", buffering=0) as filler:
            free = shutil.disk_usage(self.path).free
            with suppress(OSError):
                os.posix_fallocate(filler.fileno(), filler.tell(), max(0, free - leaving))

    def make_room(self) -> None:
        self._filler.unlink()
