"""Search beside export, an idle maildir, and OVER with ignored keys."""

import os
import random
import statistics
import subprocess
from base64 import b32encode
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import corpus
import reading
from pulling import DRIVER, Bench, Cost, FastPeer, measure

from harness import Article, Leaf
from harness.paths import program
from harness.reader import Service

ARTICLES = int(os.environ.get("BENCH_ARTICLES", "200000"))
IGNORED_KEYS, ROUNDS = 1000, 5


def cost_of(leaf: Leaf, *arguments: str) -> Cost:
    """Of unseen-ctl, with its output thrown away, so that no disk or reader holds it up."""
    driver = [program(DRIVER), "run", "/bin/sh", "-c", 'exec "$@" >/dev/null', "sh"]
    wall, cpu, kib = leaf.ctl(*arguments, under=driver, timeout=600).out.split()
    return Cost(float(wall), float(cpu), int(kib), "")


def searching(leaf: Leaf) -> Iterator[str]:
    searches = {
        "a word in one article": (f"{ARTICLES - 1}", range(1, 10)),
        "a word in all": ("LÆNGDE", range(ARTICLES, ARTICLES + 1)),
    }
    for label, (word, expected) in searches.items():
        if (hits := leaf.ctl("search", word).raw.count(b"\n")) not in expected:
            raise RuntimeError(f"{hits} articles have {word}")
        pairs = [(cost_of(leaf, "search", word), cost_of(leaf, "export")) for _ in range(ROUNDS)]
        ratio = statistics.median(search.wall / export.wall for search, export in pairs)
        work = statistics.median(search.cpu / export.cpu for search, export in pairs)
        yield (
            f"search of {ARTICLES:,} for {label}: {min(search.wall for search, _ in pairs):.2f} s,"
            f" {ratio:.2f} times as long as export (target 2, aim 1), {work:.2f} times its CPU,"
            f" {max(search.kib for search, _ in pairs) / 1024:.0f} MiB (64 MB)"
        )


def mirroring(leaf: Leaf) -> Iterator[str]:
    first = cost_of(leaf, "maildir", "Mail")
    if (files := sum(1 for _ in leaf.home.glob("Mail/*/new/*"))) != ARTICLES + corpus.GROUPS:
        raise RuntimeError(f"the Maildirs have {files} files")
    idle = [cost_of(leaf, "maildir", "Mail") for _ in range(ROUNDS)]
    yield (
        f"maildir: {first.wall:.0f} s at first, in {first.kib / 1024:.0f} MiB; idle"
        f" {statistics.median(each.wall for each in idle):.2f} s (target under 1),"
        f" {statistics.median(each.cpu for each in idle):.2f} s of CPU"
    )


def overviews(port: int, groups: list[Article]) -> tuple[float, int]:
    """The seconds and the lines for all groups, on one connection."""
    answers = []
    with reading.session(port, groups[0]) as connection:
        for group in groups:
            reading.ask(connection, f"GROUP {group.group}", b"\r\n")
            answers.append(reading.ask(connection, "OVER 1-", b"\r\n.\r\n"))
    return sum(seconds for seconds, _ in answers), sum(lines for _, lines in answers)


def ignoring(leaf: Leaf, groups: list[Article]) -> Iterator[str]:
    """None of the keys has posted, so both sides send the same lines."""
    chance = random.Random(1)
    keys = [b32encode(chance.randbytes(10)).decode().lower() for _ in range(IGNORED_KEYS)]
    for key in keys:
        leaf.ctl("ignore", key)
    choices, aside = leaf.state / "choices", leaf.home / "choices"
    ratios = []
    with Service(leaf) as service:
        for _ in range(2 * ROUNDS - 1):
            with_keys, lines = overviews(service.port, groups)
            choices.rename(aside)
            without, all_lines = overviews(service.port, groups)
            aside.rename(choices)
            if lines != all_lines or lines < ARTICLES:
                raise RuntimeError(f"OVER gave {lines} and {all_lines} lines")
            ratios.append(with_keys / without)
    yield (
        f"OVER with {IGNORED_KEYS:,} ignored keys: {statistics.median(ratios):.2f} times as long"
        " (target 1.2)"
    )


def run(build: Path) -> Iterator[str]:
    subprocess.run(["make", "-s", "-C", build, DRIVER], check=True)
    articles = corpus.conversation(ARTICLES)
    with ExitStack() as stack:
        bench = Bench(stack)
        leaf = bench.leaf(bench.start(FastPeer(*articles)))
        measure(leaf, len(articles))
        yield from searching(leaf)
        yield from mirroring(leaf)
        yield from ignoring(leaf, articles[: corpus.GROUPS])
