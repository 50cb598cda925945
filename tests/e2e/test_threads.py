"""A pull in which the peers' threads depend on one another.  tests/run also runs it under
ThreadSanitizer, which makes a data race a wrong exit status."""

import threading

import pytest

from harness import ADA, BO, CY, Session, ids
from harness.hostile import flood, made_up_ids

pytestmark = pytest.mark.sanitized


def test_peers_bring_what_the_others_lack(make_peer, make_leaf):
    group, chains = ADA.manifest("dk.snak", reactions="any"), [a.ripe() for a in (ADA, BO, CY)]
    roots = ADA.posts(group, 60)
    replies = [BO.reply(root) for root in roots]
    reactions = [CY.react(root) for root in roots]
    waits, shares, wakes, noisy = peers = [
        make_peer(*replies, *reactions),
        make_peer(*chains, *reactions[:30], *roots[:40]),
        make_peer(*chains, group, *roots),
        make_peer(*chains, *replies[:10]),
    ]
    flood(noisy, made_up_ids(6000), rest=b"220 0\r\nrubbish\r\n.\r\n")
    shares.on("ARTICLE", Session.hang_up, when=roots[20].id, times=1)
    # Its QUIT shows that the first peer's articles are deferred on disk.
    deferred = threading.Event()
    waits.on("QUIT", lambda session: (deferred.set(), session.answer()))
    wakes.on("NEWNEWS", lambda session: (deferred.wait(60), session.answer()))

    leaf = make_leaf(*peers, timeout=120)
    for _ in range(2):
        pulled = leaf.run("unseen-pull", "--json", "-v")
        assert {peer["result"] for peer in pulled.peers.values()} == {"complete"}
        assert {peer["deferred"] for peer in pulled.peers.values()} == {0}
        assert leaf.held() == ids(group, *roots, *replies, *reactions)
    assert deferred.is_set()
    leaf.ctl("check")
