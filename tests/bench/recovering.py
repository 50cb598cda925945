"""recover beside check and backup, and giving room back after expiry."""

import json
import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import corpus
from pulling import DRIVER, Bench, Cost, FastPeer, measure

from harness import Leaf
from harness.lived_in import PAGE, spoil_page

ARTICLES = int(os.environ.get("BENCH_ARTICLES", "200000"))


def ctl(leaf: Leaf, *arguments: str) -> Cost:
    return measure(leaf, None, *arguments, name="unseen-ctl")


def recovering(leaf: Leaf) -> Iterator[str]:
    check, backup = ctl(leaf, "check"), ctl(leaf, "backup", "backup")
    shutil.rmtree(leaf.home / "backup")
    main, held = leaf.spool / "news.db", len(leaf.held("*"))
    spoil_page(main, main.read_bytes().index(f"\r\n\r\n{ARTICLES // 2}\r\n".encode()) // PAGE)
    recover = ctl(leaf, "recover", "--json")
    report = json.loads(recover.output)
    if not 0 < report["lost_articles"] < 9 or report["articles"] + report["lost_articles"] != held:
        raise RuntimeError(f"recover said {report}")
    shutil.rmtree(report["damaged"])
    leaf.ctl("check", timeout=600)
    yield (
        f"recover of {ARTICLES:,}: {recover.wall:.1f} s, check {check.wall:.1f} s, backup"
        f" {backup.wall:.1f} s: {recover.wall / (check.wall + backup.wall):.2f} times those two"
        f" (target 2), {recover.cpu / (check.cpu + backup.cpu):.2f} times their CPU,"
        f" {recover.kib / 1024:.0f} MiB"
    )


def narrowing(leaf: Leaf) -> Iterator[str]:
    main = leaf.spool / "news.db"
    size, held = main.stat().st_size, len(leaf.held("*"))
    leaf.configure(keep="dk.gruppe1*")
    expire = ctl(leaf, "expire")
    leaf.ctl("check", timeout=600)
    yield (
        f"keep narrowed to {len(leaf.held('*')) / held:.0%} of the articles: news.db shrinks to"
        f" {main.stat().st_size / size:.0%} in {expire.wall:.1f} s, {expire.cpu:.1f} s of CPU,"
        f" {expire.kib / 1024:.0f} MiB"
    )


def run(build: Path) -> Iterator[str]:
    subprocess.run(["make", "-s", "-C", build, DRIVER], check=True)
    articles = corpus.conversation(ARTICLES)
    with ExitStack() as stack:
        bench = Bench(stack)
        leaf = bench.leaf(bench.start(FastPeer(*articles)))
        measure(leaf, len(articles))
        yield from recovering(leaf)
        yield from narrowing(leaf)
