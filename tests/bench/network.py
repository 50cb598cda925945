"""unseen-pull on the network's real shape: many authors, each with a chain, who write Markdown.

The programs are those that tests/bench/run builds with RIPEN_LEVEL0_BITS: ours and release 69b3ff6.
"""

import os
import subprocess
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import corpus
from pulling import DRIVER, RATE, ROUND_TRIP, Bench, Cost, FastPeer, measure

from harness import BUILD, DAY, Link, now

OURS, RELEASED = (BUILD.parent / name / "unseen-pull" for name in ("short", "short-69b3ff6"))


def pull(program: Path, links: int) -> tuple[Cost, int]:
    """Over so many slow links, or with 0 on loopback.  Also gives the octets that they carried."""
    chains, articles = corpus.network()
    with ExitStack() as stack:
        bench = Bench(stack)
        peers = [bench.start(FastPeer(*articles)) for _ in range(links or 1)]
        for peer in peers:
            peer.add(*chains, arrived=now() - 2 * DAY)
        ways = [bench.start(Link(peer.port, ROUND_TRIP, RATE)) for peer in peers[:links]]
        pairs = zip(ways or peers, peers, strict=True)
        leaf = bench.leaf(*({"address": way.address, "key": peer.key} for way, peer in pairs))
        cost = measure(leaf, len(articles), name=str(program))
        return cost, sum(link.octets_down for link in ways)


def over_links(links: int) -> str:
    octets = sum(len(article.raw) for part in corpus.network() for article in part)
    cost, sent = pull(OURS, links)
    on_links = octets / (links * RATE) + 4 * ROUND_TRIP
    on_cores = cost.cpu / len(os.sched_getaffinity(0))
    return (
        f"10,000 Markdown posts by 1,000 authors over {('one link', 'two links')[links - 1]}:"
        f" {cost.wall:.1f} s, {cost.wall / max(on_links, on_cores):.2f} times the floor (target"
        f" 1.15), which is {on_links:.1f} s for the links and {on_cores:.1f} s for the cores;"
        f" {sent / octets:.2f} times the octets, {cost.kib / 1024:.0f} MiB"
    )


def run(build: Path) -> Iterator[str]:
    subprocess.run(["make", "-s", "-C", build, DRIVER], check=True, stdout=subprocess.DEVNULL)
    yield over_links(1)
    yield over_links(2)
    # Side by side, since a shared machine's speed drifts from minute to minute.
    with ThreadPoolExecutor() as pool:
        (ours, _), (released, _) = pool.map(pull, (OURS, RELEASED), (1, 1))
    yield (
        f"the CPU over one link: {ours.cpu:.1f} s, {ours.cpu / released.cpu:.2f} of that of 69b3ff6"
        f" (target 0.7), which takes {released.cpu:.1f} s"
    )
