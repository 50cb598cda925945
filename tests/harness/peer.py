"""A scripted NNTP peer.  It judges nothing, behaves like a node, and misbehaves on request.

peer.on("DATE", "111 nonsense")                         # a reply line instead of the usual one
peer.on("ARTICLE", "403 no", when=post.id, times=1)     # only for that argument, only once
peer.on("GREETING", lambda session: session.stall())    # or a function of the Session
"""

import math
import os
import socket
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import NoReturn

from unseenet.core import blobs, crypto
from unseenet.core.article import ArticleError
from unseenet.core.encoding import b64
from unseenet.core.groups import is_key_bound
from unseenet.node.server import wildmat

from .articles import Article
from .clock import now
from .server import Server
from .wire import block, read_block

Action = Callable[["Session"], object]


@dataclass
class Entry:
    article: Article
    arrived: datetime
    state: bool
    listed: bool


@dataclass
class Hook:
    verb: str
    action: Action | str
    when: str | None
    times: float


class Peer(Server):
    def __init__(self, *articles: Article) -> None:
        self.identity = crypto.Identity.generate()
        self.key: str = self.identity.key_text
        self.clock: datetime | None = None  # if set, the peer's time stands there
        self.skew = timedelta()  # added to its time
        self.capabilities = [
            "VERSION 2", "READER", "POST", "STREAMING", "NEWNEWS", "UNSEENET 1",
            "UNSEENET-MAXSIZE 65536", "UNSEENET-MINPOW 0", "UNSEENET-MINRIPE 0",
            "UNSEENET-PEERKEY", "UNSEENET-MANIFESTS 256", "UNSEENET-WATCH",
        ]  # fmt: skip
        self.trusted: set[str] = set()  # node keys whose proof is accepted
        self.entries: dict[str, Entry] = {}
        self.manifests: dict[str, Article] = {}  # by Group ID; the last one added
        self.commands: list[str] = []  # every command line, over all connections
        self.manifests_asked: list[str] = []
        self.posted: list[bytes] = []
        self.blobs: dict[str, bytes] = {}  # by ID
        self.hooks: list[Hook] = []
        self.watchers: dict[Session, str] = {}  # each with its wildmat
        self.announcing = threading.Lock()
        super().__init__()
        self.add(*articles)

    def now(self) -> datetime:
        return (self.clock or now()) + self.skew

    def add(
        self,
        *articles: Article,
        arrived: datetime | None = None,
        state: bool | None = None,
        listed: bool = True,
    ) -> None:
        """Takes articles, by default at the peer's present time.

        State is listed first and at any age: by default, manifests and key updates outside
        key-bound groups.  What is not `listed` is served only on request.
        """
        for article in articles:
            verb = _control_verb(article)
            if verb == "manifest":
                self.manifests[article.group] = article
            usual = verb in ("manifest", "key-update") and not is_key_bound(article.group)
            is_state = usual if state is None else state
            self.entries[article.id] = Entry(article, arrived or self.now(), is_state, listed)
            self.announce(article)

    def announce(self, article: Article) -> None:
        with self.announcing:
            for session, pattern in self.watchers.copy().items():
                if wildmat(pattern, article.group):
                    with suppress(OSError):
                        session.reply(f"291 {article.group} 1 {article.id}")

    def add_blobs(self, *contents: bytes) -> None:
        """Carries files from now on, and has these."""
        if (line := f"UNSEENET-BLOB {blobs.MAX_BLOB}") not in self.capabilities:
            self.capabilities.append(line)
        self.blobs |= {blobs.blob_id(octets): octets for octets in contents}

    def remove(self, *articles: Article) -> None:
        for article in articles:
            del self.entries[article.id]
            if self.manifests.get(article.group) == article:
                del self.manifests[article.group]

    def on(
        self, verb: str, action: Action | str, *, when: str | None = None, times: float = math.inf
    ) -> None:
        """Replaces the answer to a command or to "GREETING".  The newest hook that fits is used."""
        self.hooks.insert(0, Hook(verb, action, when, times))

    def behave(self) -> None:
        """Drops the hooks and forgets the commands so far."""
        self.hooks.clear()
        self.commands.clear()
        self.manifests_asked.clear()

    def asked(self, verb: str) -> list[str]:
        """The arguments of each such command so far."""
        parts = (command.partition(" ") for command in self.commands)
        return [arguments for word, _, arguments in parts if word.upper() == verb]

    def asked_since(self) -> datetime:
        """The time in the latest NEWNEWS."""
        return _since(self.asked("NEWNEWS")[-1].split())

    def listing(self, arguments: list[str]) -> list[str]:
        """The Message-IDs that answer NEWNEWS with these arguments."""
        since = _since(arguments)
        entries = [e for e in list(self.entries.values()) if e.state or e.arrived >= since]
        entries.sort(key=lambda entry: not entry.state)
        wanted = {g for g in {e.article.group for e in entries} if wildmat(arguments[0], g)}
        return [e.article.id for e in entries if e.listed and e.article.group in wanted]

    def serve(self, client: socket.socket) -> None:
        Session(self, client).run()


def _control_verb(article: Article) -> str:
    with suppress(ArticleError):
        return article.header("Control").partition(" ")[0]
    return ""


def _since(arguments: list[str]) -> datetime:
    return datetime.strptime(arguments[1] + arguments[2], "%Y%m%d%H%M%S").replace(tzinfo=UTC)


class Session:
    """One connection.  `verb` and `arguments` are those of the command being answered."""

    def __init__(self, peer: Peer, client: socket.socket) -> None:
        self.peer = peer
        self.socket = client
        self.input = client.makefile("rb")
        self.verb = "GREETING"
        self.arguments: list[str] = []
        self._challenge = b""
        self._claimed_key = ""

    def run(self) -> None:
        with self.input:
            self._dispatch()
            for line in self.input:
                command = line.decode(errors="replace").rstrip("\r\n")
                self.peer.commands.append(command)
                verb, *self.arguments = command.split() or [""]
                self.verb = verb.upper()
                self._dispatch()

    def send(self, data: bytes) -> None:
        self.socket.sendall(data)

    def reply(self, line: str) -> None:
        self.send(_line(line))

    def send_listing(self, message_ids: Iterable[str]) -> None:
        self.send(_text_block("230 list follows", message_ids))

    def read_block(self) -> bytes:
        return read_block(self.input)

    def answer(self) -> None:
        """Answers as a node would."""
        self.send(self.usual_answer())

    def usual_answer(self) -> bytes:
        """What `answer` would send, for a hook to cut, spoil or trickle."""
        handler = getattr(self, "_answer_" + self.verb.lower().replace("-", "_"), None)
        return handler() if handler else _line("500 unknown command")

    def hang_up(self) -> NoReturn:
        """Closes in order: a reset could destroy what was sent before."""
        self.socket.shutdown(socket.SHUT_WR)
        self.stall()

    def stall(self) -> NoReturn:
        """Says no more, until the other side gives up."""
        while self.input.read1():
            pass
        raise ConnectionAbortedError

    def _dispatch(self) -> None:
        for hook in self.peer.hooks:
            if hook.verb == self.verb and hook.times > 0 and hook.when in (None, *self.arguments):
                hook.times -= 1
                if isinstance(hook.action, str):
                    self.reply(hook.action)
                else:
                    hook.action(self)
                return
        self.answer()

    def _answer_greeting(self) -> bytes:
        return _line("200 scripted peer ready")

    def _answer_capabilities(self) -> bytes:
        return _text_block("101 capability list follows", self.peer.capabilities)

    def _answer_date(self) -> bytes:
        return _line(f"111 {self.peer.now():%Y%m%d%H%M%S}")

    def _answer_xun_peer(self) -> bytes:
        self._claimed_key, self._challenge = self.arguments[0], os.urandom(32)
        return _line(f"383 {self.peer.key} {b64(self._challenge)}")

    def _answer_xun_peer_proof(self) -> bytes:
        key = crypto.key_from_text(self._claimed_key)
        message = self._challenge + self.peer.identity.public_key + key
        signature = crypto.sig_from_text(self.arguments[0])
        proved = crypto.verify(key, crypto.PURPOSE_PEER_AUTH, message, signature)
        trusted = proved and self._claimed_key in self.peer.trusted
        return _line("281 peer authenticated" if trusted else "481 authentication failed")

    def _answer_newnews(self) -> bytes:
        return _text_block("230 list follows", self.peer.listing(self.arguments))

    def _answer_article(self) -> bytes:
        entry = self.peer.entries.get(self.arguments[0])
        if entry is None:
            return _line("430 no such article")
        return _line(f"220 0 {entry.article.id}") + block(entry.article.raw)

    def _answer_stat(self) -> bytes:
        held = self.arguments[0] in self.peer.entries
        return _line(f"223 0 {self.arguments[0]}" if held else "430 no such article")

    def _answer_xun_manifests(self) -> bytes:
        requests = [line.split() for line in self.read_block().decode().splitlines()]
        self.peer.manifests_asked += [group for group, *_ in requests]
        answers = [self._manifest_answer(*request) for request in requests]
        return _line(f"296 {len(answers)} manifests follow") + b"".join(answers)

    def _manifest_answer(self, group: str, held: str | None = None) -> bytes:
        manifest = self.peer.manifests.get(group)
        if manifest is None:
            return _line(f"411 {group}")
        if manifest.id == held:
            return _line(f"223 0 {held} {group}")
        return _line(f"220 0 {manifest.id} {group}") + block(manifest.raw)

    def _answer_post(self) -> bytes:
        self.reply("340 send the article")
        raw = self.read_block()
        self.peer.posted.append(raw)
        article = Article.parse(raw)
        if article.id in self.peer.entries:
            return _line("441 duplicate")
        self.peer.add(article)
        return _line(f"240 {article.id}")

    def _answer_blob(self) -> bytes:
        octets = self.peer.blobs.get(self.arguments[0])
        if octets is None:
            return _line("430 no such blob")
        return _line(f"226 {len(octets)} {self.arguments[0]}") + octets

    def _answer_blobpost(self) -> bytes:
        if self.arguments[0] not in self.peer.blobs:
            self.reply("345 send blob")
            octets = self.input.read(int(self.arguments[1]))
            if blobs.blob_id(octets) != self.arguments[0]:
                return _line("445 hash")
            self.peer.blobs[self.arguments[0]] = octets
        return _line("245 blob staged")

    def _answer_xun_watch(self) -> bytes:
        with self.peer.announcing:
            self.reply("290 watching")
            self.peer.watchers[self] = self.arguments[0]
        try:
            self.stall()
        finally:
            del self.peer.watchers[self]

    def _answer_quit(self) -> bytes:
        self.reply("205 bye")
        self.hang_up()


def _line(text: str) -> bytes:
    return text.encode() + b"\r\n"


def _text_block(status: str, lines: Iterable[str]) -> bytes:
    return _line(status) + block(b"".join(map(_line, lines)))
