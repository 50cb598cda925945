"""The reference node, unmodified, as a process on loopback."""

import functools
import json
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any, Self
from unittest import mock

from unseenet.cli import load_node_config
from unseenet.core import ripening
from unseenet.core.store import Store
from unseenet.node import server as reference

from .articles import Article
from .clock import now
from .server import LOOPBACK, Port, connect
from .wire import block

# The reference derives this anew for each article, at 25 ms a time.
_cached_discriminant = functools.cache(ripening.discriminant)


class Node(Port):
    """`settings` go into [node] of node.toml; min_pow is 0 unless given (the network's is 18).

    `trusts` are the node keys that it lists as peers.  Entering it as a context starts it.
    With `blobs` it carries files, by default all and of any size; those are its [blobs] settings.
    """

    def __init__(
        self,
        folder: Path,
        *,
        trusts: Iterable[str] = (),
        blobs: dict[str, Any] | None = None,
        **settings: Any,
    ) -> None:
        super().__init__()
        self.folder = folder
        self.key = ""  # known once it has started
        self._process: subprocess.Popen[bytes] | None = None
        self._nowhere = Port()  # where it tries to feed the peers that it lists
        folder.mkdir(parents=True, exist_ok=True)
        text = _table("[node]", {"min_pow": 0} | settings)
        if blobs is not None:
            everything = {"enabled": True, "encrypted": True, "max_size": 4 << 20}
            text += _table("[blobs]", everything | blobs)
        for number, key in enumerate(trusts, 1):
            address = f"{LOOPBACK}:{self._nowhere.port}"
            peer = {"name": f"leaf{number}", "address": address, "key": key, "pull": ""}
            text += _table("[[peer]]", peer)
        (folder / "node.toml").write_text(text)

    def __enter__(self) -> Self:
        self.start()
        return self

    def close(self) -> None:
        self.stop()
        self._nowhere.close()
        super().close()

    def start(self) -> None:
        """Also after `stop`, with the same port, key and articles."""
        command = [
            Path(sys.executable).with_name("unseenet-node"),
            *("--data", self.folder, "--config", self.folder / "node.toml"),
            *("--no-tor", "--monitor", "off", "--listen", f"{LOOPBACK}:{self.port}"),
        ]
        environment = {
            "HOME": str(self.folder),
            "PYTHONUNBUFFERED": "1",
            "UNSEENET_NODE_PASSPHRASE": "test",
            "UNSEENET_INSECURE_FAST_KDF": "1",
        }
        with (self.folder / "log").open("wb") as log:
            self._process = subprocess.Popen(
                command, env=environment, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )
        deadline = time.monotonic() + 60
        while "ONNTP listening" not in self.log:
            if self._process.poll() is not None or time.monotonic() > deadline:
                self.stop()
                raise RuntimeError(f"the node did not start:\n{self.log}")
            time.sleep(0.02)
        self.key = self.log.partition("Node key: ")[2].split()[0]

    def stop(self) -> None:
        if self._process:
            self._process.terminate()
            self._process.wait()
            self._process = None

    @property
    def log(self) -> str:
        """What it has printed since it last started."""
        return (self.folder / "log").read_text()

    def post(self, article: Article) -> str:
        """Sends an article with POST and returns the reply line."""
        with connect(self.port) as connection, connection.makefile("rb") as replies:
            replies.readline()
            connection.sendall(b"POST\r\n")
            assert replies.readline().startswith(b"340")
            connection.sendall(block(article.raw))
            return replies.readline().decode().strip()

    def load(self, *articles: Article, at: datetime | None = None) -> None:
        """Has the node's own code judge and store articles, as if they had arrived `at` that time.

        Much quicker than `post`, and works whether or not it runs.  A refusal raises ArticleError.
        """
        at = at or now()
        with self.store() as store, mock.patch("time.time", at.timestamp):
            judge = reference.Node(store, load_node_config(self.folder / "node.toml"))
            judge.config.peers.clear()
            with mock.patch.object(ripening, "discriminant", _cached_discriminant):
                for article in articles:
                    judge.accept(article.raw, now=at)

    def articles(self, wildmat: str = "*") -> list[Article]:
        """What it holds, in order of arrival."""
        with self.store() as store:
            held = store.received_since(0)
            return [Article(i, g, store.get(i)) for i, g in held if reference.wildmat(wildmat, g)]

    @contextmanager
    def store(self) -> Iterator[Store]:
        """The node's database."""
        store = Store(self.folder / "articles.sqlite")
        with closing(store.db):
            store.db.execute("PRAGMA synchronous = OFF")
            yield store


def _table(heading: str, values: dict[str, Any]) -> str:
    return heading + "\n" + "".join(f"{k} = {json.dumps(v)}\n" for k, v in values.items())
