"""What a text costs: listing Markdown, laying out many brackets, and refusing a large file."""

import base64
import os
import statistics
import tempfile
from collections.abc import Iterator
from pathlib import Path

from reading import ARTICLES, ask, conversation, session

from harness import ADA, BO, BUILD, CY, Leaf, Peer
from harness.files import ANY_FILES
from harness.posting import adopt
from harness.reader import Service

MARKDOWN = "text/markdown; charset=utf-8"
READINGS = 200


def listing(folder: Path) -> str:
    """The same text as plain and as Markdown, in two groups that are asked in turn."""
    groups = [ADA.manifest(name, reactions="any") for name in ("dk.plain", "dk.markdown")]
    articles = [*conversation(groups[0]), *conversation(groups[1], MARKDOWN)]
    with (
        Peer(ADA.ripe(), BO.ripe(), CY.ripe(), *groups, *articles) as peer,
        Leaf(folder / "listing") as leaf,
    ):
        leaf.configure(peer)
        leaf.pull()
        with (
            Service(leaf) as service,
            session(service.port, groups[0]) as first,
            session(service.port, groups[1]) as second,
        ):
            pairs = [[ask(s, "OVER 1-", b"\r\n.\r\n") for s in (first, second)] for _ in range(9)]
    if any(lines < ARTICLES for pair in pairs for _, lines in pair):
        raise RuntimeError("OVER left articles out")
    ratio = statistics.median(laid_out / plain for (plain, _), (laid_out, _) in pairs)
    return f"OVER of {ARTICLES} Markdown posts: {ratio:.2f} times as long as plain (target 1.3)"


def measured(leaf: Leaf, *command: str, input: bytes, status: int = 0) -> tuple[float, float]:
    """The seconds of CPU, and the most megabytes of memory."""
    before = os.times()
    said = leaf.run(*command, input=input, status=status, under=["time", "-f", "%M"]).err
    after = os.times()
    seconds = sum(after[2:4]) - sum(before[2:4])
    return seconds, int(said.split()[-1]) * 1024 / 1e6


def brackets(folder: Path) -> str:
    group = ADA.manifest("dk.snak")
    posts = [
        BO.post(group, body="[\n" * lines + "]\n" * lines, headers={"Content-Type": MARKDOWN})
        for lines in (1000, 10_000)
    ]
    with Peer(ADA.ripe(), BO.ripe(), group, *posts) as peer, Leaf(folder / "brackets") as leaf:
        leaf.configure(peer)
        leaf.pull()
        (few, _), (many, memory) = (
            measured(leaf, "unseen-serve", input=f"BODY {post.id}\r\n".encode() * READINGS)
            for post in posts
        )
    return (
        f"Markdown of 10,000 lines of [ and of ]: {many / READINGS * 1e3:.1f} ms, {many / few:.1f}"
        f" times the CPU of 1,000 (target 13); {memory:.0f} MB"
    )


def refusing(folder: Path) -> Iterator[str]:
    group = ADA.manifest("dk.filer", attachments=ANY_FILES)
    head = f"Newsgroups: {group.group}\nSubject: Stor\nContent-Type: application/octet-stream\n"
    head += "Content-Transfer-Encoding: base64\n\n"
    post = head.encode() + base64.encodebytes(bytes(33 << 20))
    posting = b"POST\r\n" + post.replace(b"\n", b"\r\n") + b".\r\n"
    with Peer(ADA.ripe(), group) as peer, Leaf(folder / "refusing") as leaf:
        leaf.configure(peer)
        adopt(leaf, ADA).pull()
        if "441 cannot attach" not in leaf.run("unseen-serve", input=posting).out:
            raise RuntimeError("the file was not refused")
        for way, (_, memory) in {
            "a newsreader": measured(leaf, "unseen-serve", input=posting),
            "a file": measured(leaf, "unseen-ctl", "post", input=post, status=65),
        }.items():
            yield f"refusing an attachment of 33 MiB from {way}: {memory:.0f} MB (target 64)"


def run(build: Path) -> list[str]:
    if not os.path.samefile(build, BUILD):
        raise ValueError(f"the harness runs the programs in {BUILD}: set UNSEEN_BUILD={build}")
    with tempfile.TemporaryDirectory(dir=build) as folder:
        return [listing(Path(folder)), brackets(Path(folder)), *refusing(Path(folder))]
