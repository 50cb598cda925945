"""unseen-pull beside the link, libsodium, and the other pullers."""

import json
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import corpus
import others
from unseenet.core import groups, ripening

from harness import ADA, DAY, Article, Leaf, Link, Node, Peer, Session, now
from harness.paths import program
from harness.wire import block

DRIVER = "tests/bench/pull_driver"
ROUND_TRIP, RATE = 1.0, 500_000


class FastPeer(Peer):
    """Answers a burst of ARTICLE with one write, so that it takes next to none of the cores."""

    def __init__(self, *articles: Article) -> None:
        super().__init__()
        self.answers: dict[bytes, bytes] = {}
        self.on("ARTICLE", self._burst)
        self.offer(*corpus.chains(), *articles)

    def offer(self, *articles: Article) -> None:
        """Manifests are state; the rest is listed only for a first pull."""
        self.add(*articles, arrived=now() - 2 * DAY)
        for article in articles:
            answer = f"220 0 {article.id}\r\n".encode() + block(article.raw)
            self.answers[f"ARTICLE {article.id}\r\n".encode()] = answer
        self.listings: dict[tuple[str, bool], list[str]] = {}

    def listing(self, arguments: list[str]) -> list[str]:
        key = arguments[0], arguments[1] < f"{now() - 3 * DAY:%Y%m%d}"
        if key not in self.listings:
            self.listings[key] = super().listing(arguments)
        return self.listings[key]

    def _burst(self, session: Session) -> None:
        answers = [self.answers[f"ARTICLE {session.arguments[0]}\r\n".encode()]]
        session.socket.setblocking(False)
        waiting = session.input.peek()
        session.socket.setblocking(True)
        for line in waiting.splitlines(keepends=True):
            if line not in self.answers:
                break
            answers.append(self.answers[session.input.read(len(line))])
        session.send(b"".join(answers))


@dataclass
class Cost:
    wall: float
    cpu: float
    kib: int
    output: str

    def stored(self) -> int:
        return sum(peer["stored"] for peer in json.loads(self.output)["peers"])


class Bench:
    def __init__(self, stack: ExitStack) -> None:
        self.stack = stack

    def folder(self) -> Path:
        """Beside the programs: /tmp may be memory, where nothing is durable."""
        parent = program(DRIVER).parent
        return Path(self.stack.enter_context(tempfile.TemporaryDirectory(dir=parent)))

    def start(self, server: Any) -> Any:
        return self.stack.enter_context(server)

    def leaf(self, *peers: Any, **settings: Any) -> Leaf:
        leaf = self.start(Leaf(self.folder()))
        leaf.configure(*peers, **settings)
        return leaf


def measure(leaf: Leaf, stored: int | None, *options: str, name: str = "unseen-pull") -> Cost:
    driver = [program(DRIVER), "run"]
    result = leaf.run(name, *(options or ["--json"]), under=driver, timeout=600)
    output, _, figures = result.out.rstrip().rpartition("\n")
    wall, cpu, kib = figures.split()
    cost = Cost(float(wall), float(cpu), int(kib), output)
    if stored is not None and cost.stored() != stored:
        raise RuntimeError(f"expected {stored} stored: {output}")
    return cost


def slow_link(bench: Bench) -> Iterator[str]:
    articles = corpus.conversation(5000)
    node = bench.start(Node(bench.folder()))
    node.load(*corpus.chains(), *articles)
    link = bench.start(Link(node.port, ROUND_TRIP, RATE))
    cost = measure(bench.leaf({"address": link.address, "key": node.key}), len(articles))
    octets = sum(len(article.raw) for article in articles)
    floor = octets / RATE + 4 * ROUND_TRIP
    yield (
        f"5,000 articles of {octets / len(articles):.0f} octets over the slow link:"
        f" {cost.wall:.1f} s, {cost.wall / floor:.2f} times the floor (target 1.25)"
    )

    group = ADA.manifest("dk.snak")
    few = [group, *ADA.posts(group, 39, body="Et afsnit af almindelig længde.\n" * 28)]
    node = bench.start(Node(bench.folder()))
    node.load(*corpus.chains(), *few)
    tools = (others.suck, others.slrnpull, others.pullnews)
    links = [bench.start(Link(node.port, ROUND_TRIP, RATE)) for _ in range(len(tools) + 2)]
    with ThreadPoolExecutor(len(tools)) as pool:
        runs = {
            tool.__name__: pool.submit(tool, bench.folder(), link.port, group.group, len(few))
            for tool, link in zip(tools, links, strict=False)
        }
        seconds = {"unseen-pull": measure(bench.leaf(links[-1]), len(few)).wall}
        reference = others.ReferencePuller(bench.folder(), links[-2].port, corpus.chains())
        seconds["the reference"] = reference.pull(len(few))
        seconds |= {name: run.result() for name, run in runs.items()}
    yield "40 articles over it: " + ", ".join(f"{name} {s:.1f} s" for name, s in seconds.items())


def fast_peer(bench: Bench) -> Iterator[str]:
    articles = corpus.conversation(20_000)
    peer = bench.start(FastPeer(*articles))
    measure(bench.leaf(peer), len(articles))  # the peer works out its listing
    verify = [program(DRIVER), "verify", str(corpus.ARTICLE_OCTETS)]
    rounds = [
        (measure(bench.leaf(peer), len(articles)), float(subprocess.check_output(verify)))
        for _ in range(5)
    ]
    rate = statistics.median(len(articles) / cost.wall for cost, _ in rounds)
    share = statistics.median(len(articles) / cost.wall / limit for cost, limit in rounds)
    few = corpus.conversation(200)
    reference = others.ReferencePuller(
        bench.folder(), bench.start(FastPeer(*few)).port, corpus.chains()
    )
    reference_rate = len(few) / reference.pull(len(few))
    yield (
        f"20,000 articles on loopback: {rate:.0f} a second, {share:.0%} of libsodium alone on all"
        f" cores (target 50%, aim 70%); the reference {reference_rate:.0f} a second"
    )
    yield from large_spool(bench, statistics.median(cost.cpu for cost, _ in rounds), reference)


def large_spool(bench: Bench, small_cpu: float, reference: others.ReferencePuller) -> Iterator[str]:
    articles = corpus.conversation(200_000)
    peer = bench.start(FastPeer(*articles))
    link = bench.start(Link(peer.port))
    leaf = bench.leaf({"address": peer.address, "key": peer.key})
    cost = measure(leaf, len(articles))
    disk = sum(path.stat().st_blocks * 512 for path in leaf.state.rglob("*"))
    yield (
        f"200,000 articles: {cost.wall:.1f} s, {cost.cpu / small_cpu:.1f} times the CPU of 20,000"
        f" (target 13), {cost.kib / 1024:.0f} MiB of memory (64), on disk"
        f" {disk / sum(len(article.raw) for article in articles):.2f} times their size (2.2)"
    )

    pairs = [(measure(leaf, 0).wall, measure(leaf, None, "--version").wall) for _ in range(40)]
    idle, start_up = (statistics.median(each) for each in zip(*pairs, strict=True))
    reference_idle = statistics.median(reference.pull(0) for _ in range(10))
    leaf.configure({"address": link.address, "key": peer.key})
    measure(leaf, 0)
    before = link.round_trips
    measure(leaf, 0)
    yield (
        f"nothing new, on that spool: {idle * 1000:.1f} ms, {idle / start_up:.1f} times --version"
        f" (target 3), {link.round_trips - before} round trips with the unawaited QUIT;"
        f" the reference, already running, {reference_idle * 1000:.1f} ms"
    )


def many_authors(bench: Bench) -> Iterator[str]:
    first, again = corpus.crowd()
    peer = bench.start(FastPeer(*first))
    leaf = bench.leaf(peer, groups="*", min_ripe="-")
    cost = measure(leaf, None)
    if not leaf.held("*") >= {article.id for article in first}:
        raise RuntimeError(f"not every author's chain was taken: {cost.output}")
    peer.offer(*again)
    second = measure(leaf, len(again), "--json", "--full")
    sample = [groups.Manifest.from_article(article.parsed()) for article in first[1:100:2]]
    start = time.process_time()
    for manifest in sample:
        ripening.verify(manifest.owner, ripening.Chain.from_manifest(manifest.raw["ripening"]))
    theirs = (time.process_time() - start) / len(sample) * corpus.AUTHORS
    yield (
        f"500 authors' chains: {cost.wall:.1f} s on {cost.cpu / cost.wall:.1f} cores, where chiavdf"
        f" needs {theirs:.1f} s; renewed by all, {second.cpu / cost.cpu:.1%} of that CPU"
    )


def silent_peer(bench: Bench) -> Iterator[str]:
    articles = corpus.conversation(5000)
    talkers = [bench.start(FastPeer(*articles)) for _ in range(2)]
    silent = bench.start(Peer())
    silent.on("NEWNEWS", lambda session: session.stall())

    def until_both_are_done(*peers: Peer) -> float:
        leaf = bench.leaf(*peers, timeout=10)
        start = time.perf_counter()
        pull = leaf.start("unseen-pull")
        while not leaf.cursor.exists() or leaf.cursor.read_text().count("test:") < 2:
            time.sleep(0.005)
        seconds = time.perf_counter() - start
        pull.communicate()
        return seconds

    until_both_are_done(*talkers)  # they work out their listings
    alone, beside = until_both_are_done(*talkers), until_both_are_done(silent, *talkers)
    yield f"two peers: done in {alone:.2f} s; beside a third, silent for 10 s, {beside:.2f} s"


def run(build: Path) -> Iterator[str]:
    subprocess.run(["make", "-s", "-C", build, DRIVER], check=True, stdout=subprocess.DEVNULL)
    for part in (slow_link, fast_peer, many_authors, silent_peer):
        with ExitStack() as stack:
            yield from part(Bench(stack))
