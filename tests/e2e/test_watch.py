"""unseen-pull --watch."""

import random
import re
import time
from pathlib import Path

import pytest

from harness import ADA, BO, CY, Link, ids
from harness.private import message, start
from harness.server import shut_down


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def begin(leaf):
    """Returns once the watch has made the pull that follows its XUN-WATCH."""
    watch = leaf.start("unseen-pull", "--watch", "--json", "-q")
    for _ in range(2):
        assert watch.stdout.readline(), watch.stderr.read()
    return watch


def test_a_post_comes_in_two_round_trips_and_after_a_restart(node, leaf, stack):
    group = ADA.manifest("dk.snak")
    node.load(ADA.ripe(), BO.ripe(), group)
    link = stack.enter_context(Link(node.port))
    leaf.configure({"address": link.address, "key": node.key})
    watch = begin(leaf)
    for author, round_trips in ((ADA, 2), (BO, 3)):  # Bo's chain is new
        before = link.round_trips
        node.post(post := author.post(group))
        assert b'"stored": 1' in watch.stdout.readline()
        assert link.round_trips - before == round_trips
        assert post.id in leaf.held()
    assert link.connections == 3

    node.stop()
    node.load(missed := BO.post(group))
    node.start()
    wait_until(lambda: missed.id in leaf.held())
    node.post(post := BO.post(group))
    wait_until(lambda: post.id in leaf.held())
    assert watch.poll() is None


def test_it_watches_the_broad_pattern_and_never_asks_for_the_inbox(peer, leaf, group):
    leaf.configure(peer, groups="*")
    start(leaf, ADA)
    leaf.ctl("subscribe", group.group)
    watch = begin(leaf)
    peer.add(message(BO, ADA))
    watch.stdout.readline()
    assert peer.asked("XUN-WATCH") == ["*"]
    assert {each.split()[0] for each in peer.asked("NEWNEWS")} == {"*"}


def test_an_announcement_is_only_a_hint(peer, leaf, group):
    watch = begin(leaf)
    peer.behave()
    peer.on("NEWNEWS", "403 not now", times=1)
    peer.add(unlisted := BO.post(group), listed=False)
    assert b"protocol-error" in watch.stdout.readline()
    assert b"complete" in watch.stdout.readline()
    assert peer.asked("ARTICLE") == []
    assert unlisted.id not in leaf.held()


def test_other_pulls_run_beside_it(peer, leaf, group):
    watch = begin(leaf)
    assert not re.search(rf" {watch.pid} ", Path("/proc/locks").read_text())
    leaf.pull()

    def slowly(session):
        time.sleep(1)
        session.answer()

    peer.behave()
    peer.on("ARTICLE", slowly)
    peer.add(post := BO.post(group))
    wait_until(lambda: peer.asked("ARTICLE"))
    assert leaf.pull().peer["result"] == "complete"
    assert peer.asked("ARTICLE") == [post.id]


def test_it_moves_on_to_a_peer_that_can_watch_or_ends(peer, make_peer, leaf, group):
    peer.on("XUN-WATCH", "500 unknown command")
    assert "no peer offers XUN-WATCH" in leaf.pull("--watch", status=76).err
    second = make_peer()
    leaf.configure(peer, second)
    begin(leaf)
    assert len(second.watchers) == 1


def test_it_waits_for_a_peer_that_is_away_at_first(peer, leaf, group):
    peer.on("GREETING", "400 away", times=3)
    leaf.start("unseen-pull", "--watch", "-q")
    wait_until(lambda: peer.watchers)


def resident_kib(process):
    return int(re.search(r"RssAnon:\s+(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1])


@pytest.mark.slow
def test_10000_announcements_with_cuts_miss_nothing_and_keep_no_memory(peer, leaf, group):
    chance = random.Random(1)
    watch = begin(leaf)
    posts, sizes = [], []
    for _ in range(400):
        wait_until(lambda: peer.watchers)
        post = chance.choice([ADA, BO, CY]).post(group)
        if chance.random() < 0.05:
            shut_down(chance.choice(list(peer._clients)))
        posts.append(post)
        peer.add(post)
        for _ in range(24):
            peer.announce(post)
        while b'"stored": 0' in watch.stdout.readline():
            pass
        sizes.append(resident_kib(watch))
    assert leaf.held() == ids(group, *posts)
    assert min(sizes[-50:]) - min(sizes[50:100]) < 256
