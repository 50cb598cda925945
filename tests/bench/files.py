"""Attached files: fetching them over the slow link, and a pull while a large one is served."""

import statistics
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from pulling import RATE, ROUND_TRIP
from unseenet.core.blobs import BlobStore

from harness import ADA, Leaf, Link, Node, Peer
from harness.files import ANY_FILES, headers_for, noise, stored
from harness.reader import Reader

COUNT, OCTETS, PULLS = 100, 200_000, 15
GROUP = ADA.manifest("rec.photo", attachments=ANY_FILES)


def over_the_slow_link(stack: ExitStack, folder: Path) -> str:
    files = [noise(OCTETS, seed) for seed in range(COUNT)]
    node = Node(folder / "node")
    stack.callback(node.close)
    node.load(ADA.ripe(), GROUP, *(ADA.post(GROUP, headers=headers_for(f), bits=14) for f in files))
    node = stack.enter_context(Node(node.folder, blobs={}))
    for file in files:
        BlobStore(node.folder / "blobs").put(file.id, file.octets)
    link = stack.enter_context(Link(node.port, ROUND_TRIP, RATE))
    leaf = stack.enter_context(Leaf(folder / "slow"))
    leaf.configure(link, files="*")
    start = time.monotonic()
    leaf.pull()
    seconds = time.monotonic() - start
    assert set(stored(leaf)) == {file.id for file in files}
    floor = COUNT * OCTETS / RATE + 4 * ROUND_TRIP
    return (
        f"{COUNT} files of {OCTETS // 1000} KB with their articles over the slow link: "
        f"{seconds:.1f} s, {seconds / floor:.2f} times the floor"
    )


def while_serving(stack: ExitStack, folder: Path) -> str:
    large = noise(4 << 20)
    post = ADA.post(GROUP, headers=headers_for(large), bits=18)
    peer = stack.enter_context(Peer(ADA.ripe(), GROUP, post))
    peer.add_blobs(large.octets)
    leaf = stack.enter_context(Leaf(folder / "served"))
    leaf.configure(peer, files="*")
    leaf.pull()

    def timed_pull() -> float:
        peer.add(ADA.post(GROUP))
        start = time.monotonic()
        assert leaf.pull().peer["stored"] == 1
        return time.monotonic() - start

    def read_again_and_again(reader: Reader, done: threading.Event) -> None:
        while not done.is_set():
            reader.send(f"BODY {post.id}")
            tail = b""
            while not tail.endswith(b"\r\n.\r\n"):
                tail = tail[-4:] + reader.connection.recv(1 << 20)

    alone, stalled, busy = [], [], []
    for _ in range(PULLS):
        alone.append(timed_pull())
        with Reader.spawn(leaf) as reader:
            reader.send(f"BODY {post.id}")
            assert reader.line().startswith("222")
            stalled.append(timed_pull())
        with Reader.spawn(leaf) as reader:
            done = threading.Event()
            reading = threading.Thread(target=read_again_and_again, args=(reader, done))
            reading.start()
            busy.append(timed_pull())
            done.set()
            reading.join()
    usual = statistics.median(alone)
    return (
        f"a pull of one article: {usual * 1000:.0f} ms; "
        f"{statistics.median(stalled) / usual:.2f} times that while a reader stalls in a file of "
        f"4 MiB, {statistics.median(busy) / usual:.2f} while one reads it over and over"
    )


def run(build: Path) -> Iterator[str]:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=build)))
        yield over_the_slow_link(stack, folder)
        yield while_serving(stack, folder)
