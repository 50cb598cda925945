"""Ways for a Peer to misbehave at length, and a pull that measures its memory."""

import itertools
import re
import threading
from collections.abc import Iterator
from email.utils import format_datetime
from typing import Any

from unseenet.core import crypto
from unseenet.core.encoding import DS, H, b32

from .articles import Article, Author
from .clock import now
from .leaf import Leaf, Result, Word
from .peer import Action, Peer, Session
from .wire import block

MOST_KIBIBYTES = 256 * 1024
GONE = b"430 no such article\r\n"


def bounded_pull(leaf: Leaf, *arguments: Word, **options: Any) -> Result:
    """A pull that must end by itself, within 256 MB."""
    # Not wait4: a child's peak starts from that of its parent, which holds the floods.
    report = leaf.home / "peak"
    result = leaf.pull(*arguments, under=["time", "-q", "-f", "%M", "-o", report], **options)
    peak = int(report.read_text())
    assert peak <= MOST_KIBIBYTES, f"the pull took {peak // 1024} MB"
    return result


def trickle(start: bytes = b"", drop: bytes = b"2", pause: float = 0.1) -> Action:
    def act(session: Session) -> None:
        session.send(start)
        while not session.peer.closing.wait(pause):
            session.send(drop)

    return act


def endless(start: bytes, piece: bytes) -> Action:
    return trickle(start, piece * (2**20 // len(piece)), pause=0)


def meet(peers: list[Peer], verb: str, then: Action = Session.answer) -> None:
    """Has each peer hold back its first answer to the command until all have been asked."""
    all_asked = threading.Barrier(len(peers), timeout=120)

    def act(session: Session) -> None:
        all_asked.wait()
        then(session)

    for peer in peers:
        peer.on(verb, act, times=1)


def made_up_ids(count: int) -> list[str]:
    endings = itertools.product("abcdefghijklmnopqrstuvwxyz234567", repeat=5)
    return [f"<{'a' * 27}{''.join(end)}@unseenet>" for end in itertools.islice(endings, count)]


def unpaid(author: Author, groups: Iterator[str], body: str = "") -> list[Article]:
    """Signed articles without postage, many times faster than Author.sign makes them."""
    start = f"author-key: {author.key}\r\ndate: {format_datetime(now())}\r\nfrom: A\r\n"
    text = f"\r\n{body}\r\n".encode()
    articles = []
    for number, group in enumerate(groups):
        head = (
            f"{start}newsgroups: {group}\r\nsubject: {number}\r\nunseenet-version: 1\r\n".encode()
        )
        signature = author.identity.sign_text(crypto.PURPOSE_ARTICLE, head + text)
        digest = H(DS("UNSEENET-MSGID-1") + head + text + crypto.sig_from_text(signature))
        message_id = f"<{b32(digest[:20])}@unseenet>"
        seal = f"Signature: {signature}\r\nMessage-ID: {message_id}\r\n"
        stamp = "Proof-Of-Work: sha256; bits=0; nonce=AA\r\n"
        articles.append(Article(message_id, group, head + (seal + stamp).encode() + text))
    return articles


def flood(peer: Peer, ids: list[str], articles: list[Article] = (), rest: bytes = GONE) -> None:
    """Lists `ids` and `articles` in the middle of what the peer holds, and answers in bulk.

    `rest` is the answer for each of `ids`.
    """
    answers = {article.id.encode(): article for article in articles}
    answers |= {name.encode(): entry.article for name, entry in peer.entries.items()}

    def list_all(session: Session) -> None:
        held = peer.listing(session.arguments)
        half = len(held) // 2
        listed = [*held[:half], *ids, *(article.id for article in articles), *held[half:], "."]
        session.reply("230 list follows\r\n" + "\r\n".join(listed))

    def answer_all(session: Session) -> None:
        asked = [session.arguments[0].encode()]
        while asked:
            found = map(answers.get, asked)
            session.send(b"".join(b"220 0\r\n" + block(a.raw) if a else rest for a in found))
            waiting = re.match(rb"(?:ARTICLE \S+\r\n)*", session.input.peek())[0]
            asked = session.input.read(len(waiting)).split()[1::2]

    peer.on("NEWNEWS", list_all)
    peer.on("ARTICLE", answer_all)
