"""unseen-pull from several real nodes at once, beside the joint floor of their links; and from
peers with very long listings or very many groups."""

import json
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import corpus
from pulling import DRIVER, ROUND_TRIP, Bench, FastPeer, measure

from harness import ADA, DAY, Article, Link, Node, Peer, now
from harness.hostile import flood, made_up_ids
from harness.limits import LIMITS

ARTICLES, GROUPS = 10_000, 20_000
RATES = {
    "one at 500 KB/s": [500_000],
    "two at 500 KB/s": [500_000] * 2,
    "three at 500 KB/s": [500_000] * 3,
    "900 and 100 KB/s": [900_000, 100_000],
}


def compare(bench: Bench, loaded: Path, count: int, octets: int) -> Iterator[str]:
    """Each link leads to a node of its own, started on a copy of the loaded folder."""
    folders = [shutil.copytree(loaded, bench.folder() / "node") for _ in range(3)]
    nodes = [bench.start(Node(folder)) for folder in folders]
    for name, rates in RATES.items():
        pairs = zip(nodes, rates, strict=False)
        links = [bench.start(Link(node.port, ROUND_TRIP, rate)) for node, rate in pairs]
        leaf = bench.leaf(*({"address": link.address, "key": nodes[0].key} for link in links))
        cost = measure(leaf, count)
        floor = octets / sum(rates) + 4 * ROUND_TRIP
        sent = sum(link.octets_down for link in links)
        yield (
            f"{name}: {cost.wall:.1f} s, {cost.wall / floor:.2f} times the floor (target 1.35, aim"
            f" 1.15); {sent / octets:.2f} times the octets (target 1.25, aim 1.15)"
        )


def longest_listings(bench: Bench) -> Iterator[str]:
    """They differ, and none of the articles is to be had."""
    names = made_up_ids(LIMITS["LISTING_LINES"])
    peers = [bench.start(Peer()) for _ in range(5)]
    for peer, letter in zip(peers, "bcdef", strict=True):
        listing = "\r\n".join(["230", *names, ".\r\n"]).replace("<a", f"<{letter}").encode()
        flood(peer, [])
        peer.on("NEWNEWS", lambda session, listing=listing: session.send(listing))
    cost = measure(bench.leaf(*peers, timeout=300), 0)
    if {peer["gone"] for peer in json.loads(cost.output)["peers"]} != {len(names)}:
        raise RuntimeError(f"not every ID was asked for: {cost.output}")
    yield f"five listings of {len(names):,} IDs: {cost.kib / 1024:.0f} MiB (target 256 MB)"


def many_manifests() -> tuple[list[Article], list[Article]]:
    def make() -> list[Article]:
        manifests = [ADA.manifest(f"dk.nr{number}") for number in range(GROUPS)]
        return manifests + [ADA.post(manifest) for manifest in manifests]

    articles = corpus.kept("many-groups", make)
    return articles[:GROUPS], articles[GROUPS:]


def many_groups(bench: Bench) -> Iterator[str]:
    """A manifest and a post in each, in three ways in which the two can come."""
    manifests, posts = many_manifests()
    for name in ("manifests first", "posts first", "manifests on request"):
        costs = []
        for count in (len(posts) // 10, len(posts)):
            peer = bench.start(FastPeer())
            peer.offer(*posts[:count], *manifests[:count])
            if name != "manifests first":
                listed = name == "posts first"
                peer.add(*manifests[:count], arrived=now() - 2 * DAY, state=False, listed=listed)
            leaf = bench.leaf(peer, timeout=300)
            first = measure(leaf, None)
            if len(leaf.held()) != 2 * count:
                raise RuntimeError(f"not everything was stored: {first.output}")
            costs.append((first, measure(leaf, 0)))
        (few, few_idle), (many, idle) = costs
        yield (
            f"{len(posts):,} groups, {name}: {many.cpu:.1f} s of CPU,"
            f" {many.cpu / few.cpu:.1f} times a tenth of them (target 13),"
            f" {many.kib / 1024:.0f} MiB (target 64 MB); idle {idle.cpu:.2f} s,"
            f" {idle.cpu / few_idle.cpu:.1f} times"
        )


def run(build: Path) -> Iterator[str]:
    subprocess.run(["make", "-s", "-C", build, DRIVER], check=True, stdout=subprocess.DEVNULL)
    articles = corpus.conversation(ARTICLES)
    octets = sum(len(article.raw) for article in articles)
    with ExitStack() as stack:
        bench = Bench(stack)
        with Node(bench.folder()) as node:
            node.load(*corpus.chains(), *articles)
        yield from compare(bench, node.folder, len(articles), octets)
        yield from longest_listings(bench)
        yield from many_groups(bench)
