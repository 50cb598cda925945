"""Tab in a real bash and zsh offers what --help lists."""

import os
import pty
import re
import select
import subprocess

import pytest

from harness import BUILD, SOURCE, usage

FOLDER = SOURCE / "contrib" / "completion"
SHELLS = {
    "bash": (
        ["bash", "--norc", "--noprofile", "-i"],
        f". {FOLDER}/unseen.bash; bind 'set page-completions off'",
        "\x1b?",
    ),
    "zsh": (
        ["zsh", "-f", "-i"],
        f"fpath=({FOLDER} $fpath); autoload compinit; compinit -u -D; bindkey -e; "
        "zstyle ':completion:*' verbose no",
        "\x1b\x04",
    ),
}


class Shell:
    def __init__(self, terminal, list_key):
        self.terminal, self.list_key = terminal, list_key

    def type(self, keys):
        """What the shell shows until it has dealt with them."""
        os.write(self.terminal, f"{keys}\x15echo $((6 * 7))END\n".encode())
        shown = b""
        # Before the next prompt, the terminal would take the control keys for its own.
        while b"PROMPT" not in shown.partition(b"42END")[2]:
            assert select.select([self.terminal], [], [], 60)[0], shown
            shown += os.read(self.terminal, 65536)
        return re.sub(r"\x1b\[[0-9;?]*[A-Za-z]|\0", " ", shown.decode())

    def offers(self, line):
        listing = self.type(line + self.list_key).split("\n", 1)[1]
        return set(re.split(r"PROMPT|unseen-|echo", listing)[0].split())


@pytest.fixture(params=SHELLS)
def shell(request, tmp_path):
    command, setup, list_key = SHELLS[request.param]
    (tmp_path / "some-file").touch()
    ours, theirs = pty.openpty()
    env = {"PATH": f"{BUILD}:{os.environ['PATH']}", "HOME": tmp_path, "TERM": "vt100"}
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    with subprocess.Popen(["setsid", "-c", *command], env=env, cwd=tmp_path, **pipes) as process:
        try:
            shell = Shell(ours, list_key)
            shell.type(f"stty cols 200 rows 200; PS1='PROMPT '; {setup}\n")
            yield shell
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)


def long_options(*words):
    return {option for option in usage.options(*words) if option.startswith("--")}


def test_completion_offers_what_help_lists(shell):
    for name in usage.PROGRAMS:
        assert shell.offers(f"{name} --") == long_options(name)
    commands = usage.commands("unseen-ctl")
    assert shell.offers("unseen-ctl ") == shell.offers("unseen-admin -d x ") == set(commands)
    for command in commands:
        assert shell.offers(f"unseen-ctl {command} --") == long_options("unseen-ctl", command)
    actions = {"new", "show", "import", "export", "passphrase"}
    assert shell.offers("unseen-ctl --state-dir=x key ") == actions
    assert shell.offers("unseen-ctl queue ") == {"show", "edit", "retry", "drop"}
    for line in ("unseen-ctl import s", "unseen-ctl -c s", "unseen-pull --config s"):
        assert shell.offers(line) == {"some-file"}
