"""One user's leaf: a home folder, a configuration, and our programs run in them."""

import json
import os
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, Self

from .articles import Article
from .clock import remove_leftovers, stopped_clock
from .paths import program
from .server import LOOPBACK, Port

Word = str | int | Path
PASSPHRASE = "correct horse battery staple"


@dataclass
class Result:
    status: int
    raw: bytes  # standard output
    err: str

    @property
    def out(self) -> str:
        return self.raw.decode()

    @property
    def json(self) -> Any:
        return json.loads(self.raw)

    @property
    def peers(self) -> dict[str, dict[str, Any]]:
        """A pull's summary, by the name of the peer."""
        return {peer["name"]: peer for peer in self.json["peers"]}

    @property
    def peer(self) -> dict[str, Any]:
        """The summary of a pull from one peer."""
        (peer,) = self.json["peers"]
        return peer


class Leaf:
    """Programs find the configuration and the state through XDG variables, as a user's would.

    Nothing of the caller's environment reaches them but PATH and the sanitizers' options.
    """

    def __init__(self, home: Path) -> None:
        self.home = home = home.resolve()  # relative XDG paths would be ignored
        self.config = home / ".config" / "unseen" / "unseen.conf"
        self.state = home / ".local" / "state" / "unseen"
        self.cursor = self.state / "cursor"
        self.spool = self.state / "spool"
        self.passphrase_file = home / "passphrase"
        self.clock: datetime | None = None  # if set, the programs' time stands there
        self.env = {
            name: value
            for name, value in os.environ.items()
            if name == "PATH" or name.endswith("SAN_OPTIONS")
        } | {
            "HOME": str(home),
            "XDG_CONFIG_HOME": str(self.config.parents[1]),
            "XDG_STATE_HOME": str(self.state.parent),
            "LANG": "C.UTF-8",
        }
        self._no_proxy = Port()
        self._started: list[subprocess.Popen[bytes]] = []
        self._faked: list[int] = []  # the processes that were started under libfaketime
        self.config.parent.mkdir(parents=True, exist_ok=True)
        self.passphrase_file.touch(0o600)
        self.passphrase_file.write_text(PASSPHRASE + "\n")
        self.configure()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        for process in self._started:
            with process:
                process.kill()
        for pid in self._faked:
            remove_leftovers(pid)
        self._no_proxy.close()

    def configure(self, *peers: Port | dict[str, Any], **settings: Any) -> None:
        """Writes the whole configuration anew.

        A peer is a Peer, Node or Link, or a dict of its settings with perhaps a "name"; they are
        named peer1, peer2 and so on.  `settings` go into [leaf]; None leaves one out, and a list
        repeats the line.  Unless given, min_pow is 0 and the proxy is a port that refuses.
        """
        defaults = {"min_pow": 0, "timeout": 30, "passphrase_file": self.passphrase_file}
        proxy = settings.pop("proxy", None) or f"socks5h://{LOOPBACK}:{self._no_proxy.port}"
        text = _section("leaf", defaults | {"proxy": proxy} | settings)
        for number, peer in enumerate(peers, 1):
            values = dict(peer) if isinstance(peer, dict) else {"address": peer.address}
            text += _section(f"peer {values.pop('name', f'peer{number}')}", values)
        self.config.write_text(text)

    def start(
        self,
        name: str,
        *arguments: Word,
        env: dict[str, str] | None = None,
        under: Sequence[Word] = (),
        **options: Any,
    ) -> subprocess.Popen[bytes]:
        """Starts "unseen-pull" or the like, on pipes unless `options` tell Popen otherwise.

        `under` is a wrapper, such as strace.  What still runs when the leaf closes is killed.
        """
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        env = self.env | stopped_clock(self.clock) | (env or {})
        process = subprocess.Popen(
            [str(word) for word in (*under, program(name), *arguments)],
            env=env,
            cwd=self.home,
            start_new_session=True,  # so that it cannot ask the real terminal for a passphrase
            **(pipes | options),
        )
        self._started.append(process)
        if "FAKETIME" in env:
            self._faked.append(process.pid)
        return process

    def run(
        self,
        name: str,
        *arguments: Word,
        status: int | None = 0,
        input: bytes | str = b"",
        timeout: float = 120,
        **options: Any,
    ) -> Result:
        """Runs a program to its end and asserts its exit status, unless that is None."""
        process = self.start(name, *arguments, **options)
        out, err = process.communicate(input.encode() if isinstance(input, str) else input, timeout)
        self._started.remove(process)
        result = Result(process.returncode, out or b"", (err or b"").decode(errors="replace"))
        if status not in (None, result.status):
            raise AssertionError(
                f"{name} {' '.join(map(str, arguments))} exited {result.status}, not {status}:\n"
                f"{result.err}{result.raw[:2000].decode(errors='replace')}"
            )
        return result

    def pull(self, *arguments: Word, **options: Any) -> Result:
        return self.run("unseen-pull", "--json", *arguments, **options)

    def push(self, *arguments: Word, **options: Any) -> Result:
        return self.run("unseen-push", "--json", *arguments, **options)

    def ctl(self, *arguments: Word, **options: Any) -> Result:
        return self.run("unseen-ctl", *arguments, **options)

    def held(self, wildmat: str = "*,!ripe@*") -> set[str]:
        """The Message-IDs in the spool; by default without the authors' chains."""
        return {article["id"] for article in self.ctl("list", "--json", wildmat).json}

    def raw(self, article: Article | str) -> bytes:
        return self.ctl("show", "--raw", _message_id(article)).raw

    def why(self, article: Article | str) -> dict[str, Any]:
        return self.ctl("why", "--json", _message_id(article)).json

    def refused(self) -> dict[str, str]:
        """The reason for each refused Message-ID."""
        return {entry["id"]: entry["reason"] for entry in self.ctl("refused", "--json").json}


def _message_id(article: Article | str) -> str:
    return article if isinstance(article, str) else article.id


def _section(heading: str, settings: dict[str, Any]) -> str:
    lines = [f"[{heading}]"]
    for name, value in settings.items():
        values = value if isinstance(value, list) else [value]
        lines += [f"{name} = {each}" for each in values if each is not None]
    return "\n".join(lines) + "\n\n"
