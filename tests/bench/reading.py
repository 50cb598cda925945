"""unseen-serve beside the reference node: OVER, GROUP and LIST, and reading during a pull."""

import os
import random
import socket
import tempfile
import time
from pathlib import Path

from harness import ADA, BO, BUILD, CY, Article, Leaf, Node, Peer
from harness.reader import Service
from harness.server import connect

ARTICLES, FEW = 20_000, 200
TEXT = "Et afsnit af almindelig længde, som folk skriver dem i en nyhedsgruppe.\n" * 14


def conversation(group: Article, content_type: str = "text/plain; charset=utf-8") -> list[Article]:
    """Threads of about eight articles of 1.6 KB.  Every tenth article has a reaction."""
    chance = random.Random(1)
    authors = [ADA, BO.but(name="Søren Ærø"), CY]
    headers = {"Content-Type": content_type}
    posts: list[Article] = []
    articles: list[Article] = []
    for number in range(ARTICLES):
        author, text = chance.choice(authors), f"{number}\n{TEXT}"
        if not posts or chance.random() < 1 / 8:
            dish = chance.choice(["rødgrød", "rugbrod", "frikadeller"])
            posts.append(author.post(group, f"Om {dish}, del {number}", text, headers=headers))
        else:
            posts.append(author.reply(chance.choice(posts[-30:]), text, headers=headers))
        articles.append(posts[-1])
        if number % 10 == 0:
            articles.append(ADA.react(posts[-1]))
    return articles


def ask(connection: socket.socket, command: str, ending: bytes) -> tuple[float, int]:
    """The seconds until the whole reply has come, and its lines."""
    reply = bytearray()
    start = time.perf_counter()
    connection.sendall(command.encode() + b"\r\n")
    while not reply.endswith(ending):
        reply += connection.recv(1 << 20)
        if not reply.startswith(b"2"):
            raise RuntimeError(f"{command}: {reply[:200]!r}")
    return time.perf_counter() - start, reply.count(b"\n")


def session(port: int, group: Article) -> socket.socket:
    connection = connect(port)
    connection.settimeout(600)
    connection.recv(1000)
    ask(connection, f"GROUP {group.group}", b"\r\n")
    return connection


def overview(port: int, group: Article) -> float:
    """The best of three, in seconds for each line: the node lists reactions too."""
    with session(port, group) as connection:
        seconds, lines = min(ask(connection, "OVER 1-", b"\r\n.\r\n") for _ in range(3))
    if lines < ARTICLES:
        raise RuntimeError(f"OVER gave only {lines} lines")
    return seconds / lines


def small_and_large(ports: list[int], group: Article, command: str, ending: bytes) -> str:
    """The best of 300, asked in turn so that both meet the same noise."""
    with session(ports[0], group) as first, session(ports[1], group) as second:
        pairs = [[ask(each, command, ending)[0] for each in (first, second)] for _ in range(300)]
    small, large = map(min, zip(*pairs, strict=True))
    return (
        f"{command.split()[0]}: {small * 1e3:.2f} ms with {FEW} articles,"
        f" {large * 1e3:.2f} ms with {ARTICLES}: {large / small:.2f} times as long (target 1)"
    )


def longest_wait_during_pull(leaf: Leaf, port: int, group: Article) -> float:
    with session(port, group) as connection:
        pull = leaf.start("unseen-pull", "-q")
        waits = []
        while pull.poll() is None:
            waits.append(ask(connection, "HEAD 1", b"\r\n.\r\n")[0])
            time.sleep(0.02)
    if pull.returncode:
        raise RuntimeError(pull.communicate()[1].decode())
    return max(waits)


def measure(folder: Path) -> list[str]:
    group = ADA.manifest("dk.snak", reactions="any")
    state, articles = [ADA.ripe(), BO.ripe(), CY.ripe(), group], conversation(group)
    with (
        Peer(*state, *articles[:FEW]) as peer,
        Leaf(folder / "small") as small,
        Leaf(folder / "large") as large,
        Node(folder / "node") as node,
    ):
        for leaf in (small, large):
            leaf.configure(peer)
            leaf.pull()
        peer.add(*articles[FEW:])
        node.load(*state, *articles)
        with Service(small) as little, Service(large) as much:
            wait = longest_wait_during_pull(large, much.port, group)
            turns = [(overview(much.port, group), overview(node.port, group)) for _ in range(5)]
            ours, theirs = map(min, zip(*turns, strict=True))
            ports = [little.port, much.port]
            return [
                (
                    f"OVER of {ARTICLES} articles: {ours * ARTICLES * 1e3:.0f} ms, the reference"
                    f" node {theirs * ARTICLES * 1e3:.0f} ms: {theirs / ours:.1f} times as fast"
                    " (target 10)"
                ),
                small_and_large(ports, group, f"GROUP {group.group}", b"\r\n"),
                small_and_large(ports, group, "LIST", b"\r\n.\r\n"),
                f"a reader's longest wait while those were pulled: {wait:.2f} s (target under 1)",
            ]


def run(build: Path) -> list[str]:
    if not os.path.samefile(build, BUILD):
        raise ValueError(f"the harness runs the programs in {BUILD}: set UNSEEN_BUILD={build}")
    with tempfile.TemporaryDirectory(dir=build) as folder:
        return measure(Path(folder))
