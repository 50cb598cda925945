"""Groups whose manifests are from before key ripening."""

from datetime import UTC, datetime

import pytest

from harness import BO, DAY, Author, ids

RELEASE = datetime(2026, 10, 22, tzinfo=UTC)
TODAY = RELEASE + 30 * DAY
FOUNDER = Author.unripe("Stifter").but(date=RELEASE - 20 * DAY, bits=13)
RIPE = BO.but(date=TODAY - DAY, bits=19)


@pytest.fixture
def old(peer, leaf):
    """A manifest, a post from then and one from now.  Each pays what min_pow = 13 asked of it."""
    group = FOUNDER.manifest("dk.gammel")
    articles = group, FOUNDER.post(group), RIPE.post(group)
    peer.clock = leaf.clock = TODAY
    peer.add(RIPE.ripe(), *articles)
    return articles


@pytest.mark.parametrize("min_ripe", ["0", "-"])
def test_it_is_left_out_visibly_and_the_advice_brings_it(peer, leaf, old, min_ripe):
    group, _, post = old
    advice = f"old_groups = {group.group}"
    leaf.configure(peer, min_pow=13, min_ripe=min_ripe)
    assert "from before key ripening" in leaf.pull().err
    assert leaf.held() == set()
    assert leaf.pull().err == ""
    assert advice in leaf.why(group)["text"]
    assert advice in leaf.why(post)["text"]
    assert group.group in leaf.ctl("status").out
    assert leaf.ctl("status", "--json").json["old_groups"] == [group.group]

    leaf.configure(peer, min_pow=13, min_ripe=min_ripe, old_groups=group.group)
    leaf.pull()
    assert leaf.held() == ids(*old)
    assert group.group not in leaf.ctl("status").out


def test_naming_it_lets_in_nothing_else_that_is_unripe(peer, leaf, old):
    group = old[0]
    other, underpaid = FOUNDER.manifest("dk.anden"), FOUNDER.post(group, bits=12)
    recent = FOUNDER.post(group, date=RELEASE + DAY)
    peer.add(other, underpaid, recent)
    leaf.configure(peer, min_pow=13, old_groups="dk.gammel")
    leaf.pull()
    assert leaf.held() == ids(*old)
    refused = {other.id: "ripening", underpaid.id: "postage", recent.id: "ripening"}
    assert leaf.refused() == refused


def test_only_its_owners_manifest_makes_it_known(peer, leaf):
    body = {"v": 1, "name": "dk.gammel", "type": "open", "owner": BO.key, "serial": 1}
    peer.clock = leaf.clock = TODAY
    peer.add(FOUNDER.control(f"dk.gammel@{BO.fingerprint}", "manifest", body))
    assert leaf.pull().err == ""
    assert "dk.gammel" not in leaf.ctl("status").out
