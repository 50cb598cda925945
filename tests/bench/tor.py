"""Pulls and pushes through real Tor on a private network, beside the same straight to the node."""

import statistics
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import corpus
from pulling import DRIVER, Bench, measure

from harness import ADA, Article, Leaf, Node
from harness.posting import adopt, post
from harness.tor import TorNetwork, wait_for

POSTS = 2000
ROUNDS = 5


def push_seconds(leaf: Leaf, group: Article, text: str) -> float:
    post(leaf, group, text)
    start = time.perf_counter()
    sent = leaf.push().json["sent"]
    if sent != 1:
        raise RuntimeError(f"{sent} posts were sent, not 1")
    return time.perf_counter() - start


def run(build: Path) -> Iterator[str]:
    subprocess.run(["make", "-s", "-C", build, DRIVER], check=True, stdout=subprocess.DEVNULL)
    articles = corpus.conversation(POSTS)
    with ExitStack() as stack:
        bench = Bench(stack)
        node = bench.start(Node(bench.folder()))
        node.load(*corpus.chains(), *articles)
        network = bench.start(TorNetwork(bench.folder()))
        tor = bench.start(network.client())
        tor.wait_until_ready()
        name = network.publish(node)
        wait_for(name, lambda: tor.reaches(name))

        # Those at even places go through Tor, so that the two ways take turns.
        ways = [{"address": address, "key": node.key} for address in (name, node.address)]
        leaves = [bench.leaf(way, proxy=tor.url, timeout=120) for way in ways * ROUNDS]
        seconds = {
            f"a first pull of {len(articles):,}": [measure(x, len(articles)).wall for x in leaves],
            "nothing new": [measure(leaf, 0).wall for leaf in leaves],
            "a push of one post": [
                push_seconds(adopt(leaf, ADA), articles[0], f"Number {number}.\n")
                for number, leaf in enumerate(leaves)
            ],
        }
    for work, each in seconds.items():
        through, direct = statistics.median(each[::2]), statistics.median(each[1::2])
        yield (
            f"{work}: {through:.2f} s through Tor, {direct:.2f} s without;"
            f" {through / direct:.1f} times as long"
        )
