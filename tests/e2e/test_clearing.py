"""Cancelling several posts with one command."""

import pytest

from harness import ADA, BO, CY
from harness.managing import controls, do, manage
from harness.posting import adopt, queue

pytestmark = pytest.mark.sanitized


@pytest.fixture
def flooded(node, make_leaf):
    """Ada's leaf, and twelve posts by Bo and one by Cy in her group."""
    group = ADA.manifest("dk.flod")
    posts = [*BO.posts(group, 12), CY.post(group)]
    node.load(ADA.ripe(), BO.ripe(), CY.ripe(), group, *posts)
    leaf = adopt(make_leaf(node), ADA)
    leaf.pull()
    return leaf, posts


def test_cancel_acts_on_each_id(node, flooded):
    leaf, posts = flooded
    a, b, c, d, e, f = (each.id for each in posts[:6])
    assert manage(leaf, "--json", "cancel", a, b[1:-1], c, a).json["queued"] == 3
    do(leaf, "cancel", f"{d}\n{e}", f"Same as {f}")
    cancels = controls(node, posts[0].group, "cancel")
    notes = {each.header("Control").split()[1]: each.parsed().body.strip() for each in cancels}
    assert notes == dict.fromkeys([a, b, c], "") | dict.fromkeys([d, e], f"Same as {f}")


def test_one_wrong_id_queues_no_cancel(node, flooded):
    leaf, (a, b, *_) = flooded
    theirs = BO.manifest("dk.deres")
    not_ours = BO.post(theirs)
    node.load(theirs, not_ours)
    leaf.pull()
    manage(leaf, "cancel", a.id, BO.post(a).id, status=65)
    assert not_ours.id in manage(leaf, "cancel", a.id, not_ours.id, status=65).err
    assert leaf.ctl("manage", "cancel", a.id, b.id[2:-1], status=None).status
    assert "put all IDs first" in manage(leaf, "cancel", a.id, "spam", b.id, status=64).err
    assert queue(leaf) == []


def test_clear_cancels_all_of_one_keys_posts(node, flooded):
    leaf, posts = flooded
    assert "12 posts" in manage(leaf, "clear", "dk.flod", BO.fingerprint, status=64).err
    assert queue(leaf) == []
    do(leaf, "clear", "dk.flod", BO.fingerprint, "--yes")
    assert [each for each in node.articles(posts[0].group) if each.header("From")] == posts[-1:]
    assert leaf.held() & {each.id for each in posts} == {posts[-1].id}
    manage(leaf, "clear", "dk.flod", BO.fingerprint, "--yes", status=65)
