"""The user's own spam reports."""

import pytest

from harness import ADA, BO, CY, DAY, now
from harness.managing import body_of, controls, do, manifest_at
from harness.posting import adopt, queue, written_by
from harness.private import message, start
from harness.reports import channel, of_post, report

pytestmark = pytest.mark.sanitized

CHANNEL = f"reports@{ADA.fingerprint}"


@pytest.fixture
def spam(node, leaf):
    """Three posts by Bo in a group of Ada's, whose leaf has them."""
    group = ADA.manifest("dk.snak")
    posts = BO.posts(group, 3)
    node.load(ADA.ripe(), BO.ripe(), group, *posts)
    leaf.configure(node)
    adopt(leaf, ADA).pull()
    return posts


def hidden(leaf, posts):
    leaf.pull()
    return [leaf.why(each).get("hidden", False) for each in posts]


def test_an_owner_is_the_issuer_of_a_group(node, leaf, make_leaf, spam):
    reader = make_leaf(node)
    assert "report_issuers" in leaf.ctl("report", spam[0].id, spam[1].id, "phishing").err
    leaf.push()
    assert manifest_at(node, CHANNEL)["type"] == "channel"
    assert len(controls(node, CHANNEL, "manifest")) == 1
    assert [body_of(each) for each in written_by(ADA, node)] == [
        {"v": 1, "posts": [of_post(each, "phishing")]} for each in spam[:2]
    ]
    assert hidden(reader, spam) == [False] * 3

    do(leaf, "set", "dk.snak", f"report_issuers+={ADA.fingerprint}")
    assert hidden(reader, spam) == hidden(leaf, spam) == [True, True, False]
    leaf.ctl("unreport", spam[0].id)
    leaf.push()
    assert hidden(reader, spam) == [False, True, False]

    assert leaf.ctl("report", BO.fingerprint, "flood").err == ""
    leaf.push()
    assert hidden(reader, spam) == [True] * 3
    leaf.ctl("unreport", BO.fingerprint, spam[1].id)
    leaf.push()
    assert hidden(reader, spam) == [False] * 3


def test_a_channel_from_another_device_is_left_as_it_is(node, leaf, spam):
    node.load(channel(ADA, policy="Pills only", serial=4))
    leaf.ctl("report", spam[0].id, "spam")
    leaf.push()
    assert manifest_at(node, CHANNEL)["policy"] == "Pills only"
    assert len(written_by(ADA, node)) == 1


def test_a_key_is_reported_for_under_a_year(node, leaf, spam):
    leaf.ctl("report", BO.fingerprint, "spam")
    leaf.push()
    ((entry,),) = (body_of(each)["keys"] for each in written_by(ADA, node))
    assert f"{now() + 360 * DAY:%F}" < entry.pop("until") < f"{now() + 365 * DAY:%F}"
    assert entry == {"key": BO.key, "reason": "spam"}


def test_what_must_not_be_reported_queues_nothing(peer, leaf, group):
    start(leaf, ADA)
    club = CY.manifest("dk.klub", "closed")
    post, own, letter = BO.post(group), ADA.post(group), message(BO, ADA)
    secret, other = CY.closed_post(club, 1), BO.post(group)
    peer.add(post, own, letter, club, CY.key_update(club, 1, [ADA]), secret)
    peer.add(channel(ADA), report(ADA, post, other))
    leaf.pull()
    before = queue(leaf)
    for words, refusal in [
        (["report", post.id, "boring"], "spam, flood"),
        (["report", post.id, other.id, "spam"], "not held"),
        (["report", own.id, "spam"], "your own"),
        (["report", ADA.fingerprint, "spam"], "your own"),
        (["report", group.id, "spam"], "only posts"),
        (["report", letter.id, "spam"], "private"),
        (["report", secret.id, "spam"], "closed group"),
        (["unreport", own.id], "no report"),
        (["unreport", post.id], "names others too"),
    ]:
        assert refusal in leaf.ctl(*words, status=65).err
    assert queue(leaf) == before
