"""A newsreader's end of unseen-serve: a listening service, and a bare NNTP client."""

import email
import email.policy
import re
import socket
import ssl
from dataclasses import dataclass, field
from email.message import EmailMessage
from pathlib import Path
from typing import Any, Self

from .articles import Article
from .leaf import Leaf, Word
from .server import LOOPBACK, Port, connect
from .wire import block

BLOCK_CODES = {100, 101, 215, 220, 221, 222, 224, 225, 230, 231}
OVERVIEW = ("Subject", "From", "Date", "Message-ID", "References", "Bytes", "Lines", "Xref")


@dataclass
class Reply:
    code: int
    text: str  # after the code
    lines: list[str] = field(default_factory=list)  # of its block, unstuffed

    @property
    def raw(self) -> bytes:
        return "".join(line + "\r\n" for line in self.lines).encode()


class Reader:
    """One connection.  Everything it reads must be UTF-8 in lines with CRLF."""

    def __init__(self, connection: socket.socket) -> None:
        connection.settimeout(30)
        self.connection = connection
        self._input = connection.makefile("rb")
        self.greeting = self.reply()

    @classmethod
    def spawn(cls, leaf: Leaf, *arguments: Word, **options: Any) -> Self:
        """With an unseen-serve of its own, on a socket as standard input and output."""
        ours, theirs = socket.socketpair()
        with theirs:
            leaf.start("unseen-serve", *arguments, stdin=theirs, stdout=theirs, **options)
        return cls(ours)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._input.close()
        self.connection.close()

    def send(self, line: str | bytes) -> None:
        self.connection.sendall((line.encode() if isinstance(line, str) else line) + b"\r\n")

    def line(self) -> str:
        """Raises EOFError once the server has hung up."""
        line = self._input.readline()
        if not line.endswith(b"\n"):
            raise EOFError(line)
        assert line.endswith(b"\r\n"), line
        return line[:-2].decode()

    def rest(self) -> bytes:
        """All that comes until the server hangs up."""
        try:
            return self._input.read()
        except ConnectionResetError:
            return b""

    def reply(self, has_block: bool = False) -> Reply:
        code, _, text = self.line().partition(" ")
        reply = Reply(int(code), text)
        if reply.code in BLOCK_CODES or (has_block and reply.code < 300):
            reply.lines = [line.removeprefix(".") for line in iter(self.line, ".")]
        return reply

    def ask(self, command: str | bytes, code: int | None = None) -> Reply:
        """Asserts the reply's code, if one is given."""
        self.send(command)
        reply = self.reply(has_block=command[:9].upper() in ("LISTGROUP", b"LISTGROUP"))
        assert code in (None, reply.code), f"{command!r} got {reply.code} {reply.text}"
        return reply

    def groups(self, unused: bool = False) -> dict[str, str]:
        """The y, m or n of each listed group, by its Group ID.  Only with `unused` does that
        include local.commands, local.outbox, and local groups that have never had an article."""
        rows = [line.split() for line in self.ask("LIST", 215).lines]
        return {
            re.sub(r"\.(?=[a-z2-7]{16}$)", "@", name): status
            for name, high, _, status in rows
            if unused
            or not name.startswith("local.")
            or (high != "0" and name not in ("local.commands", "local.outbox"))
        }

    def group(self, group: Article | str) -> tuple[int, int, int]:
        """Selects it, and returns its count and its lowest and highest number."""
        name = group if isinstance(group, str) else group.group
        count, low, high = map(int, self.ask(f"GROUP {name}", 211).text.split()[:3])
        return count, low, high

    def overview(self, group: Article | str) -> dict[int, dict[str, str]]:
        """Selects a group, and returns the fields of each article as they were sent."""
        self.group(group)
        rows = [line.split("\t") for line in self.ask("OVER 1-", 224).lines]
        return {int(row[0]): dict(zip(OVERVIEW, row[1:], strict=True)) for row in rows}

    def article(self, which: Article | str | int) -> EmailMessage:
        """By Message-ID or number.  Its headers read decoded, and get_content() is its text."""
        raw = self.ask(f"ARTICLE {which.id if isinstance(which, Article) else which}", 220).raw
        return email.message_from_bytes(raw.replace(b"\r\n", b"\n"), policy=email.policy.default)

    def post(self, text: str | bytes) -> Reply:
        """Sends headers, an empty line and a body, and returns the last reply."""
        self.ask("POST", 340)
        raw = text.encode() if isinstance(text, str) else text
        self.connection.sendall(block(b"".join(line + b"\r\n" for line in raw.splitlines())))
        return self.reply()


def secure(connection: socket.socket, certificate: Path) -> ssl.SSLSocket:
    """Does the handshake, and fails unless the server has that certificate."""
    context = ssl.create_default_context(cafile=certificate)
    return context.wrap_socket(connection, server_hostname=LOOPBACK)


class Service(Port):
    """unseen-serve --listen, on loopback.  Enter it as a context."""

    def __init__(self, leaf: Leaf, *arguments: Word, **options: Any) -> None:
        super().__init__()
        self._readers: list[Reader] = []
        self.process = leaf.start(
            "unseen-serve", "--listen", f"{LOOPBACK}:{self.port}", *arguments, **options
        )
        assert self.process.stderr
        said = self.process.stderr.readline().decode()
        assert "listening on" in said, said

    def connect(self, certificate: Path | None = None) -> Reader:
        """Over TLS if it is given a certificate to trust."""
        connection = connect(self.port)
        self._readers.append(Reader(secure(connection, certificate) if certificate else connection))
        return self._readers[-1]

    def stop(self) -> str:
        """Returns what it has logged.  Fails if it had died, as on a sanitizer's finding."""
        alive = self.process.poll() is None
        self.process.terminate()
        log = self.process.communicate()[1].decode(errors="replace")
        assert alive, log
        return log

    def close(self) -> None:
        for reader in self._readers:
            reader.close()
        super().close()
        if self.process.returncode is None:
            self.stop()
