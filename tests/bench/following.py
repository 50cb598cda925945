"""local.timeline beside an ordinary group, and groups --sort active beside list."""

import os
import random
import socket
import statistics
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import corpus
import reading
from finding import cost_of
from pulling import DRIVER, Bench, FastPeer, measure

from harness import ADA, BO, CY, MINUTE, Article, Author, Leaf, now
from harness.feeds import feed
from harness.reader import Service

ARTICLES = int(os.environ.get("BENCH_ARTICLES", "200000"))
FEEDS, NEWEST, ROUNDS = 500, 500, 200
TEXT = "Et afsnit af almindelig længde, som folk skriver dem.\n" * 6


def network() -> list[Article]:
    """The ordinary group's manifest, the feeds', and posts of which a tenth are in that group."""
    chance = random.Random(1)
    owners = [Author.unripe(f"Forfatter {number}") for number in range(FEEDS)]
    group, feeds = ADA.manifest("dk.snak"), [feed(owner) for owner in owners]
    in_group, in_feeds, posts = [], [], []
    began = now() - ARTICLES * MINUTE / 10
    for number in range(ARTICLES):
        thread = in_group if number % 10 == 0 else in_feeds
        text, options = f"{number}\n{TEXT}", {"date": began + number * MINUTE / 10}
        if thread and chance.random() < 1 / 3:
            post = chance.choice([ADA, BO, CY]).reply(chance.choice(thread[-100:]), text, **options)
        else:
            which = chance.randrange(FEEDS)
            author, where = (BO, group) if thread is in_group else (owners[which], feeds[which])
            post = author.post(where, f"Om emne nummer {number}", text, **options)
        thread.append(post)
        posts.append(post)
    return [group, *feeds, *posts]


def newest(connection: socket.socket, group: str, high: int) -> float:
    """The seconds that a reader waits for GROUP and for OVER of the newest articles."""
    entering, _ = reading.ask(connection, f"GROUP {group}", b"\r\n")
    seconds, lines = reading.ask(connection, f"OVER {high - NEWEST + 1}-", b"\r\n.\r\n")
    if lines != NEWEST + 2:
        raise RuntimeError(f"OVER of {group} gave {lines} lines")
    return entering + seconds


def timeline(leaf: Leaf, group: Article) -> str:
    with Service(leaf) as service:
        with service.connect() as reader:
            highs = {name: reader.group(name)[2] for name in ("local.timeline", group.group)}
        with reading.session(service.port, group) as connection:
            pairs = [[newest(connection, *each) for each in highs.items()] for _ in range(ROUNDS)]
    ours, ordinary = map(min, zip(*pairs, strict=True))
    return (
        f"GROUP and OVER of the newest {NEWEST} in a timeline of {highs['local.timeline']:,}:"
        f" {ours * 1e3:.1f} ms, {ours / ordinary:.2f} times as long as in a group (target 2)"
    )


def liveliest(leaf: Leaf) -> str:
    if leaf.ctl("groups", "--sort", "active").raw.count(b"\n") != FEEDS + 1:
        raise RuntimeError("groups left some out")
    pairs = [(cost_of(leaf, "groups", "--sort", "active"), cost_of(leaf, "list")) for _ in range(5)]
    ratio = statistics.median(groups.cpu / listing.cpu for groups, listing in pairs)
    return (
        f"groups --sort active: {min(groups.wall for groups, _ in pairs):.2f} s,"
        f" {ratio:.2f} times the CPU of list (target 1)"
    )


def run(build: Path) -> Iterator[str]:
    subprocess.run(["make", "-s", "-C", build, DRIVER], check=True)
    articles = corpus.kept(f"following-{ARTICLES}", network)
    with ExitStack() as stack:
        bench = Bench(stack)
        leaf = bench.leaf(bench.start(FastPeer(*articles)), min_ripe="-")
        measure(leaf, len(articles))
        following = cost_of(leaf, "follow", *(each.group for each in articles[1 : FEEDS + 1]))
        yield (
            f"following {FEEDS} feeds among {ARTICLES:,} articles: {following.wall:.1f} s,"
            f" {following.kib / 1024:.0f} MiB"
        )
        yield timeline(leaf, articles[0])
        yield liveliest(leaf)
