"""Arriving late or out of order loses nothing: deferral, old state, and claims made in advance."""

import itertools

import pytest
from unseenet.core.ripening import Chain

from harness import ADA, BO, CY, DAY, ids, now

pytestmark = pytest.mark.sanitized


def test_a_first_pull_gets_a_closed_group_whose_key_update_is_a_year_old(node, make_leaf):
    founder = ADA.but(date=now() - 365 * DAY)
    club = founder.manifest("dk.klub", "closed")
    update = founder.key_update(club, 1, [BO])
    post = BO.closed_post(club, 1)
    node.load(founder.ripe(), club, update, at=founder.date)
    node.load(BO.ripe(), post)
    leaf = make_leaf(node)
    leaf.pull()
    assert leaf.held() == ids(club, update, post)


def test_a_first_pull_gets_comments_and_reactions_on_what_was_since_edited(node, make_leaf):
    channel = ADA.manifest("dk.nyt", "channel", comments="open", reactions="any")
    root = ADA.post(channel)
    comment = BO.reply(root)
    lasting = [CY.reply(root), CY.react(root), ADA.react(comment), BO.edit(comment)]
    second = ADA.edit(root)
    third = ADA.edit(second)
    node.load(ADA.ripe(), BO.ripe(), CY.ripe(), channel, root, comment, *lasting, second, third)
    leaf = make_leaf(node)
    leaf.pull()
    assert leaf.held() == ids(channel, *lasting, third)


def test_a_first_pull_gets_a_pinned_post_older_than_the_window(node, make_leaf):
    founder = ADA.but(date=now() - 200 * DAY)
    group = founder.manifest("dk.snak")
    charter, chatter = founder.posts(group, 2)
    pin = founder.pin(charter)
    node.load(founder.ripe(), group, charter, chatter, pin, at=founder.date)
    leaf = make_leaf(node)
    leaf.pull()
    assert leaf.held() == ids(group, charter, pin)


@pytest.mark.parametrize("claim", ["cancel", "edit"])
@pytest.mark.parametrize("order", list(itertools.permutations(range(3))), ids=str)
def test_a_strangers_claim_never_displaces_a_valid_one(peer, leaf, group, claim, order):
    post = BO.post(group)
    valid, false = getattr(BO, claim)(post), getattr(CY, claim)(post)
    peer.add(*([post, valid, false][index] for index in order))
    leaf.pull()
    held = leaf.held()
    assert post.id not in held
    assert valid.id in held


@pytest.mark.parametrize("claim", ["cancel", "edit"])
@pytest.mark.parametrize("ahead", [True, False])
def test_a_strangers_claim_removes_nothing(peer, leaf, group, claim, ahead):
    post = BO.post(group)
    false = getattr(CY, claim)(post)
    peer.add(*((false, post) if ahead else (post, false)))
    leaf.pull()
    assert post.id in leaf.held()


def without_manifest():
    manifest = ADA.manifest("dk.ny")
    return [], ADA.post(manifest), manifest


def without_root():
    channel = ADA.manifest("dk.nyt", "channel", comments="open")
    root = ADA.post(channel)
    return [channel], BO.reply(root), root


def without_target():
    group = ADA.manifest("dk.chat", reactions="any")
    target = ADA.post(group)
    return [group], BO.react(target), target


def with_only_an_edit_to_come():
    at_hand, comment, root = without_root()
    return at_hand, comment, ADA.edit(root)


def without_epoch():
    club = ADA.manifest("dk.klub", "closed")
    return [club, ADA.key_update(club, 1)], BO.closed_post(club, 2), ADA.key_update(club, 2)


LACKS = [without_manifest, without_root, without_target, with_only_an_edit_to_come, without_epoch]


@pytest.mark.parametrize("case", LACKS)
def test_a_deferred_article_is_woken_by_another_peer_in_a_later_run(
    peer, make_peer, leaf, group, case
):
    at_hand, waiting, lacking = case()
    peer.add(*at_hand, waiting)
    summary = leaf.pull().peer
    assert (summary["result"], summary["deferred"]) == ("complete", 1)
    assert leaf.why(waiting)["state"] == "deferred"
    assert waiting.id not in leaf.held()
    assert leaf.pull().peer["fetched"] == 0

    leaf.configure(peer, make_peer(lacking))
    assert leaf.pull("peer2").peer["stored"] == 1
    assert leaf.held() == ids(group, *at_hand, waiting, lacking)


def test_a_missing_chain_is_asked_for_again_on_later_runs(peer, leaf, group):
    chain = peer.manifests[f"ripe@{BO.fingerprint}"]
    peer.remove(chain)
    post = BO.post(group, date=now() - 3 * DAY)
    peer.add(post, arrived=now() - 3 * DAY)
    assert leaf.pull().peer["deferred"] == 1
    assert chain.group in leaf.why(post)["text"]

    peer.add(chain, listed=False)
    leaf.pull()
    assert leaf.held() == ids(group, post)


def test_a_chain_that_is_too_short_is_asked_for_again(peer, leaf):
    # Only a leaf that demands no level takes a chain below level 0, so that is where it starts.
    young = BO.but(chain=Chain(BO.chain.segments[:2]))
    group = ADA.manifest("dk.snak")
    peer.add(ADA.ripe(), young.ripe(), group)
    leaf.configure(peer, groups="*", min_ripe="-")
    leaf.pull()
    assert len(leaf.held("ripe@*")) == 2

    leaf.configure(peer)
    post = BO.post(group)
    peer.add(post)
    assert leaf.pull().peer["deferred"] == 1

    peer.add(BO.ripe(serial=2), listed=False)
    leaf.pull()
    assert leaf.held() == ids(group, post)


def test_a_deferred_article_is_refused_once_it_falls_out_of_the_window(peer, leaf, group):
    orphan = BO.react(ADA.post(group))
    peer.add(orphan)
    leaf.pull()
    peer.clock = leaf.clock = now() + 92 * DAY
    leaf.pull()
    assert leaf.why(orphan)["state"] == "refused"


def test_why_names_what_only_todays_manifest_refuses(node, make_leaf):
    group = ADA.manifest("dk.snak")
    post = BO.post(group)
    ban = ADA.manifest("dk.snak", serial=2, banned=[{"key": BO.key}])
    node.load(ADA.ripe(), BO.ripe(), group, post, ban)
    leaf = make_leaf(node)
    leaf.pull()
    why = leaf.why(post)
    assert (why["state"], why["reason"]) == ("refused", "permission")
    assert "banned" in why["text"]


def test_why_names_a_closed_epoch(node, make_leaf):
    club = ADA.manifest("dk.klub", "closed")
    first, post = ADA.key_update(club, 1), ADA.closed_post(club, 1)
    node.load(ADA.ripe(), club, first, post, ADA.key_update(club, 2, closes_previous=True))
    leaf = make_leaf(node)
    leaf.pull()
    why = leaf.why(post)
    assert why["state"] == "refused"
    assert "epoch" in why["text"]


def test_why_names_a_root_that_is_gone(node, make_leaf):
    (channel,), comment, root = without_root()
    node.load(ADA.ripe(), BO.ripe(), channel, root, comment, ADA.cancel(root))
    leaf = make_leaf(node)
    leaf.pull()
    assert comment.id not in leaf.held()
    assert root.id in leaf.why(comment)["text"]
