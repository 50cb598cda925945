"""Pulls whose memory or CPU might grow faster than their work."""

import subprocess
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import corpus
from pulling import DRIVER, Bench, FastPeer, measure
from unseenet.core import blobs

from harness import ADA, BO, Article, Peer
from harness.files import ANY_FILES, headers_for, noise
from harness.private import counts, message

FILES, FILES_PER_POST = 40_000, 4
LINE = "Et afsnit af almindelig laengde, som folk skriver dem i et brev.\n"


def eight_peers(bench: Bench) -> str:
    def make() -> list[Article]:
        group = ADA.manifest("dk.lange")
        return [group, *ADA.posts(group, 3000, body=LINE * (60_000 // (len(LINE) + 1)))]

    articles = corpus.kept("long", make)
    peers = [bench.start(FastPeer(*articles)) for _ in range(8)]
    cost = measure(bench.leaf(*peers), len(articles))
    return f"3,000 articles of 60 KB from eight peers: {cost.kib / 1024:.0f} MiB (target 64 MB)"


def long_letters(bench: Bench) -> str:
    def make() -> list[Article]:
        return [message(BO, ADA, f"Brev {n}", LINE * 490) for n in range(1000)]

    letters = corpus.kept("letters", make)
    leaf = bench.leaf(bench.start(Peer(*letters)))
    leaf.ctl("key", "import", "-", input=ADA.seed)  # into a vault of the usual size
    leaf.ctl("private", "on")
    cost = measure(leaf, None)
    if counts(leaf)["mail"] != len(letters):
        raise RuntimeError(f"not every letter was opened: {counts(leaf)}")
    return (
        f"1,000 letters of {len(letters[0].raw) / 1000:.0f} KB, fetched and opened:"
        f" {cost.kib / 1024:.0f} MiB (target 64 MB)"
    )


def files_held(bench: Bench) -> str:
    files = [noise(100, seed) for seed in range(FILES)]

    def make() -> list[Article]:
        group = ADA.manifest("rec.photo", attachments=ANY_FILES)
        bits = ADA.bits + blobs.extra_bits_for(100 * FILES_PER_POST)
        sets = (files[at : at + FILES_PER_POST] for at in range(0, FILES, FILES_PER_POST))
        return [group, *(ADA.post(group, headers=headers_for(*each), bits=bits) for each in sets)]

    articles = corpus.kept("files", make)
    costs = []
    for count in (FILES // 10, FILES):
        peer = bench.start(FastPeer(*articles[: 1 + count // FILES_PER_POST]))
        peer.add_blobs(*(file.octets for file in files[:count]))
        leaf = bench.leaf(peer, files="*")
        if leaf.pull(timeout=1800).json["files"]["fetched"] != count:
            raise RuntimeError("not every file was fetched")
        runs = [measure(leaf, 0, "--json", "--full") for _ in range(3)]
        costs.append(min(runs, key=lambda cost: cost.cpu))
    few, many = costs
    return (
        f"pull --full with {FILES:,} files held: {many.cpu:.2f} s of CPU, {many.cpu / few.cpu:.1f}"
        f" times that with a tenth of them (target 13), {many.kib / 1024:.0f} MiB (target 64 MB)"
    )


def run(build: Path) -> Iterator[str]:
    subprocess.run(["make", "-s", "-C", build, DRIVER], check=True, stdout=subprocess.DEVNULL)
    for part in (eight_peers, long_letters, files_held):
        with ExitStack() as stack:
            yield part(Bench(stack))
