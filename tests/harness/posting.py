"""A leaf whose user can post, and a gate through which a node seems newer, later or less steady."""

import json
import os
import re
import socket
import struct
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from typing import Any, BinaryIO

from nacl.pwhash import argon2id
from nacl.secret import SecretBox
from unseenet.core.encoding import b64

from .articles import Article, Author
from .clock import HOUR, now
from .leaf import PASSPHRASE, Leaf, Result
from .node import Node
from .peer import Peer, Session
from .server import Server, connect
from .wire import block, read_block


def adopt(leaf: Leaf, author: Author, used_elsewhere: bool = False) -> Leaf:
    """Gives the leaf the author's chain, and the key in a vault that opens in no time.

    It is as after "key new", unless `used_elsewhere`: then the first pull asks for its groups.
    """
    salt, passes, kibibytes = os.urandom(16), 1, 8
    key = argon2id.kdf(32, PASSPHRASE.encode(), salt, passes, kibibytes * 1024)
    box = SecretBox(key).encrypt(author.identity.seed)
    vault = b"UNSVAULT1" + struct.pack(">II", passes, kibibytes) + salt + box
    leaf.state.mkdir(0o700, parents=True, exist_ok=True)
    (leaf.state / "keys").mkdir(0o700, exist_ok=True)
    stored = {"version": 1, "key": author.key, "vault": b64(vault)}
    (leaf.state / "keys" / "author.key").write_text(json.dumps(stored))
    if not used_elsewhere:
        upkeep = {"version": 1, "key": author.key, "asked": int((leaf.clock or now()).timestamp())}
        (leaf.state / "upkeep").write_text(json.dumps(upkeep))
    if author.chain:
        leaf.ctl("ripen", "--from", "-", input=json.dumps({"ripening": author.chain.to_manifest()}))
    return leaf


def source(group: Article | str, text: str = "Hej.\n", **headers: str | None) -> str:
    """A post as a person writes it.  Content_Type is Content-Type, and None leaves one out."""
    name = group if isinstance(group, str) else group.group
    every = {"Newsgroups": name, "Subject": "Hej"} | headers
    lines = [f"{key.replace('_', '-')}: {v}\n" for key, v in every.items() if v is not None]
    return "".join(lines) + "\n" + text


def post(
    leaf: Leaf, group: Article | str, text: str = "Hej.\n", status: int = 0, **headers: str | None
) -> Result:
    return leaf.ctl("post", input=source(group, text, **headers), status=status)


def queue(leaf: Leaf) -> list[dict[str, Any]]:
    return leaf.ctl("queue", "--json").json


def refuse(peer: Peer, line: str, **options: Any) -> None:
    """Has the peer give that answer to what is posted.  The options are those of Peer.on."""

    def answer(session: Session) -> None:
        session.reply("340 send it")
        peer.posted.append(session.read_block())
        session.reply(line)

    peer.on("POST", answer, **options)


def written_by(author: Author, node: Node) -> list[Article]:
    """What the node holds from that key, but for manifests."""
    return [
        article
        for article in node.articles()
        if article.header("Author-Key") == author.key and article.header("Control") != "manifest"
    ]


def text_of(article: Article) -> str:
    return article.parsed().body.replace("\r\n", "\n")


class Gate(Server):
    """Relays what unseen-push says, and like a node from 0.6 on refuses a POST over an hour old.

    Each command, block and reply is a step.  The connection is cut in place of step `cut_at`.
    """

    def __init__(self, node: Node) -> None:
        self.node = node
        self.skew = timedelta()  # added to the node's time
        self.steps = 0
        self.cut_at: int | None = None
        super().__init__()

    def serve(self, client: socket.socket) -> None:
        with (
            connect(self.node.port) as node,
            node.makefile("rb") as replies,
            client.makefile("rb") as commands,
        ):
            self._pass(client, replies.readline())
            for command in commands:
                verb = command.split()[0]
                if verb == b"QUIT":
                    return
                if verb == b"POST":
                    self._pass(client, b"340 send it\r\n")
                if verb in (b"POST", b"XUN-MANIFESTS"):
                    text = read_block(commands)
                    if verb == b"POST" and self._is_old(text):
                        self._pass(client, b"441 date: more than an hour old\r\n")
                        continue
                    command += block(text)
                if verb == b"STAT":  # their number grows with a closed group's epochs
                    node.sendall(command)
                    client.sendall(replies.readline())
                    continue
                self._pass(node, command)
                self._pass(client, self._reply(verb, replies))

    def _pass(self, to: socket.socket, octets: bytes) -> None:
        self.steps += 1
        if self.steps == self.cut_at:
            raise ConnectionAbortedError
        to.sendall(octets)

    def _now(self) -> datetime:
        return (now() + self.skew).astimezone(UTC)

    def _is_old(self, raw: bytes) -> bool:
        return parsedate_to_datetime(Article.parse(raw).header("Date")) < self._now() - HOUR

    def _reply(self, verb: bytes, replies: BinaryIO) -> bytes:
        line = replies.readline()
        if verb == b"DATE":
            return f"111 {self._now():%Y%m%d%H%M%S}\r\n".encode()
        if line.startswith(b"340"):
            return replies.readline()
        if line.startswith(b"296"):
            return line + self._reply(verb, replies)
        return line + block(read_block(replies)) if re.match(b"101|215|220|225", line) else line
