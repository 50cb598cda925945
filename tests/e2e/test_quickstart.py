"""The demo of contrib/quickstart.  .ci/run also runs the script itself, with its installing."""

import os
import shlex
import subprocess
import sys

import pytest

from harness import BUILD, SOURCE
from harness.newsreaders import Terminal

ENVIRONMENT = {
    "PATH": os.environ["PATH"],
    "LANG": "C.UTF-8",
    "PYTHONPATH": str(SOURCE / "tests"),
    "UNSEEN_BUILD": str(BUILD),
}


def demo(folder):
    return [sys.executable, str(SOURCE / "contrib" / "demo.py"), str(folder / "demo")]


def test_without_a_terminal_it_shows_what_arrived_and_the_lines_to_type(tmp_path):
    out = subprocess.check_output(
        demo(tmp_path), env=ENVIRONMENT, cwd=tmp_path, stdin=subprocess.DEVNULL, text=True
    )
    for part in ("Welcome to Unseenet", "Rødgrød 日本", "checked every signature", "real network"):
        assert part in out
    assert "sealed to your key" in out
    serve, tin = (shlex.split(line) for line in out.splitlines()[-2:])
    assert tin[1] == "tin"
    assert serve[-3:] == ["--listen", f"127.0.0.1:{tin[-1]}", "&"]
    session = subprocess.run(serve[:-3], cwd=tmp_path, input=b"LIST\r\n", capture_output=True)
    assert b"demo.talk." in session.stdout


@pytest.mark.slow
def test_on_a_terminal_it_ends_in_a_newsreader(tmp_path):
    settings = (f"{name}={value}" for name, value in ENVIRONMENT.items())
    with Terminal(tmp_path, "env", *settings, *demo(tmp_path)) as terminal:
        terminal.wait_for("press Enter")
        assert not list(tmp_path.glob("demo/home/.newsrc"))
        terminal.press("Enter", "Group Selection", "local.timeline", "local.mail", "demo.talk")
        terminal.press("Enter", "Moved my leaf", "Rye bread")
        terminal.press("3 Enter Enter", "Shared by Ada~")
        terminal.press("q q", "Group Selection")
        terminal.press("9 Enter Enter", "Welcome to Unseenet")
        terminal.press("2 Enter Enter", "checked every signature")
        terminal.press("q q q", "Group Selection")
        terminal.press("4 Enter Enter", "Just between us")
        terminal.press("Enter", "sealed to your key")
