"""A listed node that does not carry a draft's group is not the last to be asked."""

import pytest
from test_node_choice import carry, chosen
from test_nodes import Network
from test_push import refuse

from harness import ADA, BO, Article, onion
from harness.posting import adopt, post, queue

pytestmark = pytest.mark.sanitized

GROUP = BO.manifest("dk.snak")


@pytest.fixture
def net(stack, socks, leaf):
    """Four nodes, and a draft.  `first` is the one that the push begins with."""
    net = Network(stack, socks, leaf)
    net.publish(*map(net.start, "abcd"))
    for peer in net.peers.values():
        peer.add(BO.ripe(), GROUP)
    adopt(leaf, ADA).pull()
    post(leaf, GROUP)
    net.first = leaf.push("--dry-run").json["peer"]
    (net.second,) = chosen(net) - {net.first}
    return net


def lack_group(net, *names):
    for name in names:
        net.peers[name].add(ADA.ripe())
        refuse(net.peers[name], "441 group: group not carried")


def posts_at(net, name):
    return [a.id for a in map(Article.parse, net.peers[name].posted) if a.group == GROUP.group]


def test_the_other_chosen_node_gets_the_same_article_and_the_chain(net, leaf):
    lack_group(net, net.first)
    post(leaf, GROUP, "Mere.\n")
    summary = leaf.push().json
    assert (summary["sent"], summary["peer"]) == (2, net.second)
    assert posts_at(net, net.first) == posts_at(net, net.second)[:1]
    assert f"ripe@{ADA.fingerprint}" in net.peers[net.second].manifests


def test_a_node_that_is_not_chosen_will_do(net, leaf):
    carry(net.peers[net.second], "alt.*")
    leaf.pull()
    *lacking, carrier = sorted(set("abcd") - {net.second}, key=lambda name: name != net.first)
    lack_group(net, *lacking)
    assert leaf.push().json["peer"] == carrier
    assert len(posts_at(net, carrier)) == 1
    assert net.peers[net.second].posted == []


def test_the_draft_waits_for_a_chosen_node_that_is_away(net, leaf):
    lack_group(net, *set("abcd") - {net.second})
    net.stop(net.second)
    assert leaf.push(status=75).json["waiting"] == 1
    net.socks.routes[onion(net.second)] = net.peers[net.second].port
    assert leaf.push().json["sent"] == 1


def test_it_is_set_aside_when_no_node_carries_the_group(net, leaf):
    lack_group(net, *"abcd")
    assert leaf.push(status=65).json["refused"] == 1
    assert len(queue(leaf)) == 1
    assert len({name for node in "abcd" for name in posts_at(net, node)}) == 1


def test_a_configured_peer_has_the_last_word(net, leaf):
    lack_group(net, "a")
    net.configure(*({"address": net.peers[name].address} for name in "ab"))
    leaf.push(status=65)
    assert net.peers["b"].posted == []
