"""What spam reports cost to store and to read past, and what moderating many posts costs."""

import os
import random
import resource
import statistics
import subprocess
from base64 import b32encode
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path

import corpus
from finding import overviews
from pulling import DRIVER, Bench, FastPeer, measure

from harness import ADA, BO, CY, Article, Author, Leaf, Peer
from harness.managing import manage
from harness.private import message, start
from harness.reader import Service
from harness.reports import channel, publish

ARTICLES = int(os.environ.get("BENCH_ARTICLES", "200000"))
ENTRIES = ARTICLES // 2
ENTRIES_IN_A_REPORT, ROUNDS = 500, 9
SUBMISSIONS, BANS = int(os.environ.get("SUBMISSIONS", "1000")), 200


def reports(entries: int) -> list[Article]:
    """Of posts that are not held, so that OVER has as many lines to send with them as without."""
    chance = random.Random(3)

    def entry() -> dict[str, str]:
        letters = b32encode(chance.randbytes(20)).decode().lower()
        return {"id": f"<{letters}@unseenet>", "group": f"dk.a@{ADA.fingerprint}", "reason": "spam"}

    return [
        publish(CY, "reports", {"v": 1, "posts": [entry() for _ in range(ENTRIES_IN_A_REPORT)]})
        for _ in range(entries // ENTRIES_IN_A_REPORT)
    ]


def storing(bench: Bench) -> Iterator[str]:
    def cpu(entries: int) -> float:
        articles = [channel(CY), *reports(entries)]
        peer = bench.start(FastPeer(*articles))
        return statistics.median(measure(bench.leaf(peer), len(articles)).cpu for _ in range(3))

    few, many = cpu(ENTRIES // 10), cpu(ENTRIES)
    yield (
        f"storing {ENTRIES:,} report entries: {many:.2f} s of CPU, {many / few:.1f} times that of"
        f" {ENTRIES // 10:,} (target 13)"
    )


def reading(bench: Bench) -> Iterator[str]:
    articles = [*corpus.conversation(ARTICLES), channel(CY), *reports(ENTRIES)]
    leaf = bench.leaf(bench.start(FastPeer(*articles)))
    measure(leaf, len(articles))
    ratios = []
    with Service(leaf) as service:
        for _ in range(ROUNDS):
            answers = []
            for verb in ("trust", "reset"):
                leaf.ctl("issuers", verb, CY.fingerprint)
                answers.append(overviews(service.port, articles[: corpus.GROUPS]))
            (with_reports, lines), (without, all_lines) = answers
            if lines != all_lines or lines < ARTICLES:
                raise RuntimeError(f"OVER gave {lines} and {all_lines} lines")
            ratios.append(with_reports / without)
    yield (
        f"OVER of {ARTICLES:,} past {ENTRIES:,} report entries: {statistics.median(ratios):.2f}"
        " times as long (target 1.2)"
    )


def cpu_of(work: Callable[[], object]) -> float:
    """Of the programs that it runs."""

    def used() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = used()
    work()
    return used() - before


def owner_of(bench: Bench, *articles: Article) -> tuple[Leaf, Peer]:
    peer = bench.start(Peer(*corpus.chains(), *articles))
    leaf = bench.leaf(peer)
    start(leaf, ADA)
    leaf.push()
    leaf.pull()
    peer.posted.clear()
    return leaf, peer


def approve(bench: Bench, count: int) -> dict[str, float]:
    group = ADA.manifest("dk.styret", "moderated")
    posts = BO.posts(group, count)
    options = {"content_type": "message/unseenet"}
    leaf, peer = owner_of(
        bench, group, *(message(BO, ADA, "Post", p.raw.decode(), **options) for p in posts)
    )
    costs = {
        "queueing": cpu_of(lambda: [manage(leaf, "approve", post.id) for post in posts]),
        "sending": cpu_of(lambda: leaf.push(timeout=600)),
    }
    if len(peer.posted) != count or manage(leaf, "queue").out:
        raise RuntimeError(f"{len(peer.posted)} of {count} were approved")
    return costs


def ban(bench: Bench, count: int) -> dict[str, float]:
    group = ADA.manifest("dk.snak")
    leaf, _ = owner_of(bench, group)
    keys = [Author.unripe(f"spammer {number}").key for number in range(count)]
    cost = cpu_of(lambda: [manage(leaf, "ban", group.group, key, "spam") for key in keys])
    if len(leaf.ctl("queue", "--json").json) != count:
        raise RuntimeError("not every ban was queued")
    return {"queueing": cost}


def moderating(bench: Bench) -> Iterator[str]:
    """Each is queued by a command of its own."""
    for work, count, noun in ((approve, SUBMISSIONS, "approvals"), (ban, BANS, "bans")):
        few = [work(bench, count // 10) for _ in range(3)]
        for step, cost in work(bench, count).items():
            ratio = cost / statistics.median(each[step] for each in few)
            yield (
                f"{step} {count:,} {noun}: {cost:.2f} s of CPU, {ratio:.1f} times that of"
                f" {count // 10} (target 13)"
            )


def run(build: Path) -> Iterator[str]:
    subprocess.run(["make", "-s", "-C", build, DRIVER], check=True)
    for part in (storing, reading, moderating):
        with ExitStack() as stack:
            yield from part(Bench(stack))
