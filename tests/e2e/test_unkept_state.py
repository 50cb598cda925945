"""Councils, pins and old articles must not tell a node what a leaf keeps, or whose it is."""

import pytest

from harness import ADA, BO, CY, DAY, ids, now
from harness.councils import Council
from harness.posting import adopt


class Leaves:
    """Leaves with the same "groups".  One keeps everything, and one next to nothing.  The third is
    Bo's, whose posts never expire there, and the last archives everything."""

    def __init__(self, peer, make_leaf):
        self.peer = peer
        self.plain, self.choosy = make_leaf(peer), make_leaf(peer, keep="alt.*")
        self.others = [self.choosy, adopt(make_leaf(peer), BO), make_leaf(peer, archive="*")]
        peer.clock = now()

    def commands(self, leaf):
        leaf.clock = self.peer.clock
        self.peer.behave()
        leaf.pull("--public")
        sent = [each for each in self.peer.commands if each != "QUIT"]
        return sent, list(self.peer.manifests_asked)

    def pull(self, days=0):
        """All pull after so many days, and must send the same.  Gives the articles asked for."""
        self.peer.clock += days * DAY
        usual = self.commands(self.plain)
        for leaf in self.others:
            assert self.commands(leaf) == usual, leaf.config.read_text()
        return self.peer.asked("ARTICLE")

    def pull_again_after(self, days):
        """All fetch old state again, once the first pull's expiry has forgotten it."""
        self.pull(days)
        self.pull(days=2)
        assert self.pull(days=2) == []


@pytest.fixture
def leaves(peer, make_leaf):
    return Leaves(peer, make_leaf)


def test_a_councils_manifest_counts_only_with_a_quorum(peer, group, leaves):
    council = Council.genesis([ADA, BO, CY], (now() - 9 * DAY).replace(microsecond=0))
    *early, last = council.by(ADA, BO, CY)
    post = BO.post(council.group)
    peer.add(*early, post)
    leaves.pull()
    leaves.pull(days=1)
    assert council.group in peer.manifests_asked
    peer.add(last)
    leaves.pull()
    leaves.pull(days=1)
    assert post.id not in leaves.choosy.held()
    leaves.choosy.ctl("subscribe", council.group)
    leaves.choosy.pull()
    assert leaves.choosy.held(council.group) == ids(*early, last, post)
    leaves.choosy.ctl("check")


@pytest.mark.parametrize("days", [1, 80, 200])
def test_a_post_is_pinned_after_it_has_expired(peer, group, leaves, days):
    post = BO.post(group, date=now() - 79 * DAY)
    peer.add(post)
    leaves.pull()
    leaves.pull(days=12)
    leaves.pull(days=days)
    peer.add(ADA.pin(post, date=peer.clock), state=True)
    peer.add(post, state=True)
    leaves.pull(days=1)
    leaves.pull(days=1)
    assert post.id in leaves.plain.held()
    leaves.pull_again_after(100)


def test_a_pinned_post_is_listed_at_any_age(peer, group, leaves):
    post = BO.post(group)
    peer.add(post, state=True)
    leaves.pull()
    peer.add(ADA.pin(post), state=True)
    leaves.pull()
    for _ in range(3):
        leaves.pull_again_after(100)
    assert post.id in leaves.plain.held()


@pytest.mark.parametrize("days", [50, 120, 200, 400])
def test_a_node_that_lists_an_old_post_again_cannot_tell_its_author(peer, group, leaves, days):
    post = BO.post(group)
    peer.add(post)
    leaves.pull()
    for _ in range(4):
        leaves.pull(days=days / 4)
    peer.add(post)
    assert (post.id in leaves.pull(days=0.1)) == (days > 181)
    peer.add(post)
    assert post.id not in leaves.pull(days=0.1)
    assert post.id in leaves.others[1].held()
