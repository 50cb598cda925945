"""unseen-pull from several real nodes at once, beside the joint floor of their links."""

import subprocess
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import corpus
from pulling import DRIVER, ROUND_TRIP, Bench, measure

from harness import Link, Node

ARTICLES = 10_000
RATES = {
    "one at 500 KB/s": [500_000],
    "two at 500 KB/s": [500_000] * 2,
    "three at 500 KB/s": [500_000] * 3,
    "900 and 100 KB/s": [900_000, 100_000],
}


def compare(bench: Bench, port: int, key: str, count: int, octets: int) -> Iterator[str]:
    """Each link leads to the same node, under an address of its own."""
    for name, rates in RATES.items():
        links = [bench.start(Link(port, ROUND_TRIP, rate)) for rate in rates]
        leaf = bench.leaf(*({"address": link.address, "key": key} for link in links))
        cost = measure(leaf, count)
        floor = octets / sum(rates) + 4 * ROUND_TRIP
        sent = sum(link.octets_down for link in links)
        yield (
            f"{name}: {cost.wall:.1f} s, {cost.wall / floor:.2f} times the floor (target 1.35, aim"
            f" 1.15); {sent / octets:.2f} times the octets (target 1.25, aim 1.15)"
        )


def run(build: Path) -> Iterator[str]:
    subprocess.run(["make", "-s", "-C", build, DRIVER], check=True, stdout=subprocess.DEVNULL)
    articles = corpus.conversation(ARTICLES)
    octets = sum(len(article.raw) for article in articles)
    with ExitStack() as stack:
        bench = Bench(stack)
        node = bench.start(Node(bench.folder()))
        node.load(*corpus.chains(), *articles)
        yield from compare(bench, node.port, node.key, len(articles), octets)
