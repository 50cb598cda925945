"""A peer that takes articles only by streaming, and so sees the node key."""

import pytest

from harness import ADA, BO, Article
from harness.posting import adopt, post, queue

OPEN, MODERATED = BO.manifest("dk.snak"), BO.manifest("dk.styret", "moderated")


@pytest.fixture
def streamed(leaf, peer):
    """What the peer has been sent under the node key.  A submission and a post are queued."""
    articles = []

    def takethis(session):
        articles.append(Article.parse(session.read_block()))
        session.reply(f"239 {session.arguments[0]}")

    peer.add(ADA.ripe(), BO.ripe(), OPEN, MODERATED, BO.manifest("inbox", "inbox"))
    adopt(leaf, ADA).pull()
    post(leaf, MODERATED)
    post(leaf, OPEN)
    peer.trusted.add(leaf.ctl("key", "new", "--node", "--json").json["key"])
    peer.on("MODE", "203 streaming")
    peer.on("CHECK", "238")
    peer.on("TAKETHIS", takethis)
    return articles


def test_a_submission_waits_rather_than_go_with_the_node_key(leaf, peer, streamed):
    peer.on("POST", "440 posting not permitted")
    assert "name a peer that takes POST" in leaf.push(status=78).err
    assert [article.group for article in streamed] == [OPEN.group]
    assert [(draft["number"], draft["state"]) for draft in queue(leaf)] == [(1, "waiting")]


def test_it_goes_by_post_where_the_rest_is_streamed(leaf, peer, streamed):
    leaf.configure({"address": peer.address, "push": "stream"})
    assert leaf.push().json["submitted"] == 1
    assert [article.group for article in streamed] == [OPEN.group]
    [envelope] = [each for each in " ".join(peer.commands).split("QUIT") if " POST" in each]
    assert "XUN-PEER" not in envelope
