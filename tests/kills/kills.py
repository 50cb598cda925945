"""Whatever a reader has once been shown must stay, and in the end nothing may be missing."""

import random
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import ADA, BUILD, HOUR, Article, Leaf, Peer, ids, now
from harness.reader import Reader


def keep_reading(leaf: Leaf, group: Article, stop: threading.Event) -> int:
    looks = high = 0
    with Reader.spawn(leaf) as reader:
        while not stop.wait(0.02):
            count, _, newest = reader.group(group)
            if newest < high or count != newest:
                raise RuntimeError(f"after number {high} the group has {count}, up to {newest}")
            reader.ask(f"ARTICLE {newest}", 220)
            looks, high = looks + 1, newest
    return looks


def kill_pulls(leaf: Leaf, peer: Peer, group: Article, wanted: int) -> tuple[list[Article], int]:
    """Returns the posts, and how many kills came in the middle of a transaction."""
    chance = random.Random(1)
    posts: list[Article] = []
    kills = in_transaction = 0
    longest = 0.1
    while kills < wanted:
        # The peer's clock runs ahead of the overlap, so a cursor that moved too soon would show.
        peer.clock += HOUR / 3
        leaf.clock = peer.clock
        fresh = ADA.posts(group, 10, body="Tekst.\n" * chance.randint(1, 400), date=peer.clock)
        peer.add(*fresh)
        posts += fresh
        pull = leaf.start("unseen-pull")
        time.sleep(chance.uniform(0, longest))
        pull.kill()
        dirty = (leaf.spool / "lock").read_text() != "c"
        _, complaint = pull.communicate()
        if pull.returncode > 0:
            raise RuntimeError(complaint.decode())
        kills += pull.returncode < 0
        in_transaction += pull.returncode < 0 and dirty
        # So that about one pull in five finishes, however busy the machine is.
        longest *= 1.01 if pull.returncode < 0 else 0.96
    return posts, in_transaction


def main(wanted: int) -> None:
    group = ADA.manifest("dk.snak")
    stop = threading.Event()
    with (
        tempfile.TemporaryDirectory(dir=BUILD) as home,
        Peer(ADA.ripe(), group) as peer,
        Leaf(Path(home)) as leaf,
        ThreadPoolExecutor(1) as pool,
    ):
        peer.clock = now()
        leaf.configure(peer)
        leaf.pull()
        reading = pool.submit(keep_reading, leaf, group, stop)
        try:
            posts, in_transaction = kill_pulls(leaf, peer, group, wanted)
        finally:
            stop.set()
        leaf.pull()
        leaf.ctl("check")
        missing = ids(*posts) - leaf.held()
        print(
            f"{wanted} kills, {in_transaction} in a transaction; the reader looked"
            f" {reading.result()} times; {len(missing)} of {len(posts)} articles are missing"
        )
    sys.exit(bool(missing))


if __name__ == "__main__":
    main(int(sys.argv[1]))
