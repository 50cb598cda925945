"""unseen-pull --watch: from a post's arrival at the real node until it is in the spool."""

import json
import statistics
import time
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import corpus
from pulling import RATE, ROUND_TRIP, Bench

from harness import ADA, BO, Author, Link, Node


def run(build: Path) -> Iterator[str]:
    with ExitStack() as stack:
        bench = Bench(stack)
        group = ADA.manifest("dk.snak")
        node = bench.start(Node(bench.folder()))
        node.load(*corpus.chains(), group)
        link = bench.start(Link(node.port, ROUND_TRIP, RATE))
        leaf = bench.leaf({"address": link.address, "key": node.key})
        watch = leaf.start("unseen-pull", "--watch", "--json")
        for _ in range(2):  # the pulls before and after XUN-WATCH
            watch.stdout.readline()

        def round_trips(author: Author) -> float:
            node.post(author.post(group))
            arrived = time.monotonic()
            summary = json.loads(watch.stdout.readline())
            if summary["peers"][0]["stored"] != 1:
                raise RuntimeError(f"the post was not stored: {summary}")
            return (time.monotonic() - arrived) / ROUND_TRIP

        usual = statistics.median(round_trips(ADA) for _ in range(5))
        yield (
            f"from the node to the spool: {usual:.2f} round trips, and {round_trips(BO):.2f} if the"
            " author's chain must be fetched (target 4)"
        )
