"""What is fetched for whom the user follows, and that the broad pull does not show it."""

import pytest

from harness import ADA, BO, CY, DAY, ids, now
from harness.feeds import feed, overview, profile, share

pytestmark = pytest.mark.sanitized


def timeline(leaf):
    return {row["Message-ID"] for row in overview(leaf, "local.timeline")}


def about(leaf, author):
    return (leaf.ctl("whois", "--json", author.fingerprint).json["profile"] or {}).get("about")


@pytest.mark.parametrize("settings", [{}, {"keep": "dk.*"}, {"groups": "dk.*"}])
def test_a_follow_brings_entries_profile_and_old_pins(node, make_leaf, settings):
    then = now() - 60 * DAY
    ada = ADA.but(date=then)
    pinned, old = ada.posts(feed(ada), 2)
    node.load(
        ada.ripe(), feed(ada), profile(ada, about="Hi"), pinned, old, ada.pin(pinned), at=then
    )
    recent = ADA.post(pinned)
    node.load(recent)
    leaf = make_leaf(node, retention_days=30, **settings)
    leaf.pull()
    leaf.ctl("follow", ADA.fingerprint)
    leaf.pull()
    assert timeline(leaf) == ids(pinned, recent)
    assert about(leaf, ADA) == "Hi"
    later = ADA.post(pinned)
    node.load(later)
    leaf.pull()
    assert timeline(leaf) == ids(pinned, recent, later)


def test_the_public_half_is_the_same_and_the_rest_is_asked_once(peer, make_leaf, group):
    peer.add(*(feed(author) for author in (ADA, BO, CY)), BO.post(feed(BO)))
    peer.add(profile(BO, about="Bo"), profile(CY, about="Cy"), listed=False)
    plain, follower = make_leaf(peer), make_leaf(peer)
    follower.ctl("follow", BO.fingerprint)

    def heard(leaf, half):
        peer.commands.clear()
        leaf.pull(half)
        return [line for line in peer.commands if not line.startswith(("NEWNEWS", "QUIT"))]

    assert sorted(heard(plain, "--public")) == sorted(heard(follower, "--public"))
    assert heard(plain, "--private") == []
    heard(follower, "--private")
    assert peer.asked("GROUP") == sorted(feed(author).group for author in (ADA, BO, CY))
    assert heard(follower, "--private") == []
    assert (about(follower, BO), about(follower, CY)) == ("Bo", "Cy")


def test_whois_has_the_next_pull_ask_for_a_profile(peer, leaf, group):
    peer.add(BO.post(group))
    peer.add(profile(BO, about="Bo"), listed=False)
    leaf.pull()
    assert "--fetch" in leaf.ctl("whois", BO.fingerprint).err
    leaf.pull()
    assert about(leaf, BO) is None
    leaf.ctl("whois", "--fetch", BO.fingerprint)
    peer.on("XUN-MANIFESTS", lambda session: session.hang_up())
    assert "profiles and pins" in leaf.pull().err
    peer.behave()
    leaf.pull()
    assert about(leaf, BO) == "Bo"


@pytest.mark.parametrize("settings", [{"keep": "feed@*"}, {"groups": "feed@*"}])
def test_a_shared_post_is_fetched_from_a_group_that_is_left_out(peer, leaf, group, settings):
    target, other = CY.posts(group, 2)
    peer.add(target, other, feed(BO), share(BO, target))
    leaf.configure(peer, **settings)
    leaf.ctl("follow", BO.fingerprint)
    for _ in range(2):
        leaf.pull()
        assert timeline(leaf) == ids(target)
    assert other.id not in leaf.held()
