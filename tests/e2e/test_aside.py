"""A peer cannot tell from a pull whose leaf it is."""

import pytest

from harness import ADA, BO, Article
from harness.hostile import meet
from harness.posting import adopt, post

pytestmark = pytest.mark.sanitized

GROUP = BO.manifest("dk.snak")


@pytest.fixture
def ada(peer, leaf):
    peer.add(BO.ripe(), GROUP)
    adopt(leaf, ADA).pull()
    return leaf


def send(leaf, peer, text):
    post(leaf, GROUP, text)
    leaf.push()
    return Article.parse(peer.posted[-1])


def requests(leaf, peer):
    peer.behave()
    leaf.pull()
    return peer.asked("ARTICLE"), list(peer.manifests_asked)


@pytest.mark.parametrize("chain_known", [False, True])
def test_the_author_asks_what_any_leaf_asks(peer, make_leaf, ada, chain_known):
    other = make_leaf(peer)
    if chain_known:
        peer.add(ADA.ripe(), ADA.post(GROUP, body="Fra en anden maskine.\n"))
        ada.pull()
    other.pull()
    for text in ("Første.\n", "Andet.\n"):
        peer.add(BO.post(GROUP, body=text))
        own = send(ada, peer, text)
        assert own.id in ada.held()
        asked = requests(ada, peer)
        assert own.id in asked[0]
        assert asked == requests(other, peer)
        assert requests(ada, peer) == ([], [])


def test_fetching_ones_own_post_is_no_news(peer, ada):
    send(ada, peer, "Hej.\n")
    assert ada.run("unseen-pull").out == ""


def test_of_two_peers_one_is_asked_unless_it_spoils_the_post(peer, make_peer, ada):
    second = make_peer()
    own = send(ada, peer, "Hej.\n")
    ada.configure(peer, second)
    second.add(own)
    meet([peer, second], "NEWNEWS")
    ada.pull()
    assert [*peer.asked("ARTICLE"), *second.asked("ARTICLE")].count(own.id) == 1

    own = send(ada, peer, "Igen.\n")
    peer.add(own.altered(headers={"Proof-Of-Work": "sha256; bits=0; nonce=AA"}))
    second.add(own)
    for name in ("peer1", "peer1", "peer2", "peer2"):
        ada.pull(name)
    assert [each.asked("ARTICLE").count(own.id) for each in (peer, second)] == [1, 1]
    assert ada.raw(own) == own.raw
