"""unseen-ctl with a person at its terminal."""

import fcntl
import os
import select
import signal
import termios
from typing import Any

from .leaf import Leaf, Word


def _take_terminal() -> None:
    fcntl.ioctl(0, termios.TIOCSCTTY)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # tests that run in the background ignore it


def at_terminal(
    leaf: Leaf, arguments: list[Word], dialogue: list[tuple[str, str]], **options: Any
) -> tuple[int, str, bool]:
    """Answers each prompt in turn.  Returns the status, the screen, and whether echo is on."""
    ours, theirs = os.openpty()
    process = leaf.start(
        "unseen-ctl",
        *arguments,
        stdin=theirs,
        stderr=theirs,
        preexec_fn=_take_terminal,
        **options,
    )
    screen = b""
    for prompt, answer in dialogue:
        while not screen.endswith(prompt.encode()):
            assert select.select([ours], [], [], 30)[0], screen
            screen += os.read(ours, 1)
        os.write(ours, answer.encode())
    status = process.wait(30)
    while select.select([ours], [], [], 0)[0]:
        screen += os.read(ours, 1000)
    echo = bool(termios.tcgetattr(theirs)[3] & termios.ECHO)
    os.close(ours)
    os.close(theirs)
    return status, screen.decode(), echo
