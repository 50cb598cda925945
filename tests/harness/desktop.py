"""A graphical program on a screen of its own, in a network namespace with loopback alone.

The one port that it can reach there is relayed to that port outside, so whatever else it tries to
fetch goes nowhere.  It needs the packages that tests/slow installs.
"""

import contextlib
import os
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Self, TypeVar

from .newsreaders import environment
from .server import LOOPBACK

PATIENCE = 120
CONTROL_PORT = 2828  # inside; it is relayed to the Unix socket Desktop.control

Found = TypeVar("Found")

INSIDE = f"""
ip link set lo up
socat "TCP-LISTEN:$1,bind={LOOPBACK},fork" "UNIX-CONNECT:$2/news" &
socat "UNIX-LISTEN:$2/control,fork,unlink-early" TCP:{LOOPBACK}:{CONTROL_PORT} 2>/dev/null &
until ss -Hltn "sport = $1" | grep -q .; do sleep 0.1; done
shift 2
exec "$@"
"""


def _end(process: subprocess.Popen[bytes]) -> None:
    """With all that it has started."""
    with contextlib.suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


class Desktop:
    """Enter it as a context.  A failure leaves a picture of the screen in the home folder."""

    def __init__(self, home: Path, port: int) -> None:
        self.home, self.port = home, port
        self._env = environment(home) | {"NO_AT_BRIDGE": "1", "DBUS_SESSION_BUS_ADDRESS": "none:"}
        self._stack = contextlib.ExitStack()
        self._program: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        try:
            self._sockets = self._stack.enter_context(tempfile.TemporaryDirectory())  # a short path
            self._log = self._stack.enter_context((self.home / "output.log").open("ab"))
            self.control = f"{self._sockets}/control"
            screen = ("-screen", "0", "1280x900x24", "-nolisten", "tcp", "-noreset")
            xvfb = self._spawn("Xvfb", "-displayfd", "1", *screen, stdout=subprocess.PIPE)
            self._stack.callback(xvfb.communicate)
            self._stack.callback(xvfb.terminate)
            assert xvfb.stdout
            self._env["DISPLAY"] = f":{int(xvfb.stdout.readline())}"
            relay = (f"UNIX-LISTEN:{self._sockets}/news,fork", f"TCP:{LOOPBACK}:{self.port}")
            self._stack.callback(_end, self._spawn("socat", *relay))
            self._stack.callback(lambda: self._program and _end(self._program))
            self.start()
        except BaseException:
            self._stack.close()
            raise
        return self

    def __exit__(self, failure: object, *details: object) -> None:
        with self._stack:
            if failure:
                self.screenshot("failure")

    def start(self) -> None:
        raise NotImplementedError

    def quit(self) -> None:
        """As a user does, so that the program saves its state."""
        raise NotImplementedError

    def restart(self) -> None:
        assert self._program
        self.quit()
        self._program.wait(PATIENCE)
        _end(self._program)
        self.start()

    def _spawn(self, *command: str, stdout: int | None = None) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            command,
            env=self._env,
            cwd=self.home,
            stdin=subprocess.DEVNULL,
            stdout=stdout or self._log,
            stderr=self._log,
            start_new_session=True,
        )

    def launch(self, *command: str) -> None:
        inside = ("sh", "-ec", INSIDE, "sh", str(self.port), self._sockets)
        self._program = self._spawn("unshare", "-rn", *inside, *command)

    def _run(self, *command: str | Path) -> str:
        return subprocess.check_output(
            command,
            env=self._env | {"OMP_THREAD_LIMIT": "1"},
            stderr=self._log,
            encoding="utf-8",
            timeout=PATIENCE,
        )

    def xdotool(self, *arguments: str | int) -> str:
        return self._run("xdotool", *map(str, arguments))

    def screenshot(self, name: str = "screen") -> Path:
        path = self.home / f"{name}.png"
        self._run("import", "-silent", "-window", "root", path)
        return path

    def wait_until(self, find: Callable[[], Found], what: str) -> Found:
        """Returns what find gives, once that is true."""
        deadline = time.monotonic() + PATIENCE
        while not (found := find()):
            assert time.monotonic() < deadline, f"{what} did not come; look in {self.home}"
            time.sleep(0.2)
        return found
