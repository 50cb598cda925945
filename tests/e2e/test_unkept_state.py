"""Councils and pins must not let a node find out whether a group is kept."""

import pytest

from harness import ADA, BO, CY, DAY, ids, now
from harness.councils import Council


class Pair:
    """Two leaves with the same "groups".  One keeps everything, the other next to nothing."""

    def __init__(self, peer, make_leaf):
        self.peer = peer
        self.plain, self.choosy = make_leaf(peer), make_leaf(peer, keep="alt.*")
        peer.clock = now()

    def commands(self, leaf):
        leaf.clock = self.peer.clock
        self.peer.behave()
        leaf.pull("--public")
        sent = [each for each in self.peer.commands if each != "QUIT"]
        return sent, list(self.peer.manifests_asked)

    def pull(self, days=0):
        """Both pull after so many days, and must send the same.  Gives the articles asked for."""
        self.peer.clock += days * DAY
        assert self.commands(self.plain) == self.commands(self.choosy)
        return self.peer.asked("ARTICLE")


@pytest.fixture
def pair(peer, make_leaf):
    return Pair(peer, make_leaf)


def test_a_councils_manifest_counts_only_with_a_quorum(peer, group, pair):
    council = Council.genesis([ADA, BO, CY], (now() - 9 * DAY).replace(microsecond=0))
    *early, last = council.by(ADA, BO, CY)
    post = BO.post(council.group)
    peer.add(*early, post)
    pair.pull()
    pair.pull(days=1)
    assert council.group in peer.manifests_asked
    peer.add(last)
    pair.pull()
    pair.pull(days=1)
    assert post.id not in pair.choosy.held()
    pair.choosy.ctl("subscribe", council.group)
    pair.choosy.pull()
    assert pair.choosy.held(council.group) == ids(*early, last, post)
    pair.choosy.ctl("check")


@pytest.mark.parametrize("days", [1, 80, 200])
def test_a_post_is_pinned_after_it_has_expired(peer, group, pair, days):
    post = BO.post(group, date=now() - 79 * DAY)
    peer.add(post)
    pair.pull()
    pair.pull(days=12)
    pair.pull(days=days)
    peer.add(ADA.pin(post, date=peer.clock), state=True)
    peer.add(post, state=True)
    pair.pull(days=1)
    pair.pull(days=1)
    assert post.id in pair.plain.held()
    assert pair.pull(days=100) == []


def test_a_pinned_post_is_listed_at_any_age(peer, group, pair):
    post = BO.post(group)
    peer.add(post, state=True)
    pair.pull()
    peer.add(ADA.pin(post), state=True)
    pair.pull()
    for _ in range(3):
        assert pair.pull(days=100) == []
