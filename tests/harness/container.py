"""A minimal Debian under systemd-nspawn, on the tests' own loopback.  Its disk is thrown away."""

import os
import select
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self

from .leaf import Result
from .paths import SOURCE
from .tor import PATIENCE, require_loopback_alone, wait_for

WORK = SOURCE / "build" / "system"
USER = "ada"

# systemd wants a cgroup tree of its own, also where the host runs none or has the older kind.
_BOOT = """
echo $$ >"$1/cgroup.procs" && shift && exec unshare --mount sh -ec '
    mount -t cgroup2 cgroup2 /sys/fs/cgroup
    mount -t tmpfs tmpfs /run
    exec "$@"' sh "$@"
"""


class Container:
    """Its user may use sudo with no password.  Enter it as a context."""

    def __init__(self, log: Path) -> None:
        require_loopback_alone()
        self._log = log
        mounts = subprocess.check_output(["findmnt", "-nlt", "cgroup2", "-o", "TARGET"], text=True)
        self._cgroup = Path(mounts.split()[0]) / f"unseen-test-{os.urandom(4).hex()}"

    def __enter__(self) -> Self:
        self._cgroup.mkdir()
        command = [
            *("systemd-nspawn", "--boot", "--directory", WORK / "debian", "--volatile=overlay"),
            *("--register=no", "--keep-unit", "--resolv-conf=off", "--link-journal=no"),
            *("--console=pipe", f"--network-namespace-path=/proc/{os.getpid()}/ns/net"),
        ]
        with self._log.open("wb") as log:
            self._process = subprocess.Popen(
                ["sh", "-c", _BOOT, "sh", self._cgroup, *command],
                env={"PATH": os.environ["PATH"], "SYSTEMD_NSPAWN_UNIFIED_HIERARCHY": "1"},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        try:
            self._init = wait_for("the container's systemd", self._find_init)
            state = "systemctl is-system-running"
            wait_for("its boot", lambda: self.root(state, None).out in ("running\n", "degraded\n"))
            self.root(f"useradd --create-home --shell /bin/bash {USER} && chmod 700 ~{USER}")
            self.write(f"/etc/sudoers.d/{USER}", f"{USER} ALL=(ALL) NOPASSWD: ALL\n", 0o440)
            self.root('echo "127.0.0.1 localhost $(hostname)" >/etc/hosts')
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *exception: object) -> None:
        (self._cgroup / "cgroup.kill").write_text("1")
        self._process.wait()
        events = self._cgroup / "cgroup.events"
        wait_for("the container to end", lambda: "populated 0" in events.read_text())
        for folder, _, _ in os.walk(self._cgroup, topdown=False):
            os.rmdir(folder)

    def path(self, inside: str) -> Path:
        """How the tests reach a file in it."""
        return Path(f"/proc/{self._init}/root{inside}")

    def write(self, inside: str, contents: str | bytes, mode: int = 0o644) -> None:
        path = self.path(inside)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents.encode() if isinstance(contents, str) else contents)
        path.chmod(mode)

    def run(
        self, command: str, status: int | None = 0, input: str | bytes = b"", user: str = USER
    ) -> Result:
        """Runs a shell command in the user's home, and asserts its status unless that is None."""
        ran = subprocess.run(
            self._entering(user, command),
            input=input.encode() if isinstance(input, str) else input,
            capture_output=True,
            start_new_session=True,
            timeout=4 * PATIENCE,
        )
        result = Result(ran.returncode, ran.stdout, ran.stderr.decode(errors="replace"))
        assert status in (None, result.status), f"{command}:\n{result.err}{result.out[-3000:]}"
        return result

    def root(self, command: str, status: int | None = 0) -> Result:
        return self.run(command, status, user="root")

    def type(self, command: str, answers: Sequence[tuple[str, str]] = (), status: int = 0) -> str:
        """Runs it on a terminal, answers each prompt in turn, and returns the screen's text."""
        self.write("/tmp/typed", command)
        script = self._entering(USER, "script --quiet --return -c '. /tmp/typed' /dev/null")
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen(script, bufsize=0, start_new_session=True, **pipes) as process:
            screen, answered, waiting = b"", 0, list(answers)
            while select.select([process.stdout], [], [], 4 * PATIENCE)[0]:
                if not (more := process.stdout.read(4096)):
                    break
                screen += more
                if waiting and waiting[0][0].encode() in screen[answered:]:
                    process.stdin.write(waiting.pop(0)[1].encode() + b"\n")
                    answered = len(screen)
            else:
                process.kill()
        text = screen.decode(errors="replace").replace("\r\n", "\n")
        assert process.returncode == status, f"{command}:\n{text[-3000:]}"
        return text

    def show(self, unit: str, name: str) -> str:
        """A property of a unit."""
        return self.root(f"systemctl show --value --property={name} {unit}").out.strip()

    def _entering(self, user: str, command: str) -> list[str]:
        enter = ["nsenter", "--all", "--target", str(self._init), "env", "-i", "TERM=dumb"]
        login = ["/sbin/runuser", "--login", user, "--session-command"]
        return [*enter, *login, f"export LANG=C.UTF-8; {command}"]

    def _find_init(self) -> int:
        if self._process.poll() is not None:
            raise RuntimeError(f"the container did not boot:\n{self._log.read_text()}")
        pid = self._process.pid
        with suppress(FileNotFoundError):
            for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split():
                if Path(f"/proc/{child}/comm").read_text() == "systemd\n":
                    return int(child)
        return 0
