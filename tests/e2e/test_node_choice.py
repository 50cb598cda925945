"""Which listed nodes are kept: what they carry, and whose fault it is when they do not answer."""

import json

import pytest
from test_nodes import Network

from harness import ADA, BO, DAY, ids, now, onion
from harness.wire import block


@pytest.fixture
def net(stack, socks, leaf):
    return Network(stack, socks, leaf)


def carry(peer, *patterns):
    information = json.dumps({"carries": {"groups": patterns}}).encode() + b"\r\n"
    peer.on("LIST", lambda session: session.send(b"215 follows\r\n" + block(information)))


def chosen(net):
    return {node["name"] for node in net.shown()["nodes"] if node["chosen"]}


@pytest.mark.parametrize("groups", ["dk.*", None])
def test_nodes_that_lack_our_groups_make_way_for_a_full_one(net, leaf, groups):
    net.configure(groups=groups)
    net.publish(*map(net.start, "abcd"))
    *partial, full = [*net.pulled_from(), *sorted(set("abcd") - chosen(net))]
    for name in partial:
        carry(net.peers[name], "alt.*")
    group = ADA.manifest("dk.snak")
    net.peers[full].add(ADA.ripe(), group)
    pulled = leaf.pull()
    assert leaf.held() == ids(group)
    assert pulled.err == ""
    assert full in (pair := chosen(net))
    assert [net.pulled_from() for _ in range(2)] == [pair] * 2
    leaf.ctl("status", "--check")


def test_two_nodes_are_found_that_together_carry_our_groups(net, leaf):
    net.configure(groups="dk.*,de.*,fr.*")
    net.publish(*map(net.start, "abcd"))
    offers = {"a": ["dk.*"], "b": ["dk.*", "de.*"], "c": ["fr.*"], "d": ["alt.*"]}
    for name, patterns in offers.items():
        carry(net.peers[name], *patterns)
    leaf.pull()
    leaf.pull()
    assert net.pulled_from() == set("bc")


def test_what_no_node_carries_is_told_and_the_search_ends(net, leaf):
    net.configure(groups="dk.*,alt.*,comp.*")
    net.publish(*map(net.start, "abc"))
    for peer in net.peers.values():
        carry(peer, "alt.*", "comp.lang.*")
    assert "no chosen node carries dk.*;" in leaf.pull().err
    pair = chosen(net)
    assert [net.pulled_from() for _ in range(2)] == [pair] * 2
    assert "no chosen node carries dk.*;" in leaf.ctl("status", "--check", status=78).out
    status = leaf.ctl("status", "--json").json
    assert (status["uncarried"], status["partly_carried"]) == ("dk.*", "comp.*")


def test_the_only_full_node_gets_another_chance_after_a_day(net, leaf):
    net.publish(*map(net.start, "abc"))
    carry(net.peers["a"], "alt.*")
    carry(net.peers["b"], "alt.*")
    net.stop("c")
    leaf.pull()
    assert net.pulled_from() == set("ab")
    net.socks.routes[onion("c")] = net.peers["c"].port
    leaf.clock = now() + 2 * DAY
    assert "c" in net.pulled_from()


def test_a_followed_feed_is_carried_whatever_the_patterns_say(peer, leaf):
    carry(peer, "dk.*")
    leaf.configure(peer, groups=f"dk.*,feed@{BO.fingerprint},de.*")
    assert "does not carry de.*;" in leaf.pull().err


def test_being_offline_counts_against_no_node(net, leaf):
    net.publish(*map(net.start, "abcdef"))
    pair = net.pulled_from()
    routes, net.socks.routes = net.socks.routes, {}
    for _ in range(6):
        leaf.pull(status=75)
        assert chosen(net) == pair
    assert {node["failures"] for node in net.shown()["nodes"]} == {0}
    net.socks.routes = routes
    away, steady = pair
    net.stop(away)
    assert [net.pulled_from() for _ in range(2)] == [{steady}] * 2


def test_when_both_nodes_are_really_gone_others_take_over(net, leaf):
    net.publish(*map(net.start, "abcd"))
    pair = net.pulled_from()
    for name in pair:
        net.stop(name)
    for _ in range(2):
        assert set(leaf.pull(status=75).peers) == pair
    assert [net.pulled_from() for _ in range(2)] == [set("abcd") - pair] * 2


def test_a_node_that_is_away_is_no_error_while_another_finishes(net, leaf):
    net.publish(*map(net.start, "ab"))
    leaf.pull()
    net.stop("a")
    assert leaf.run("unseen-pull", "-q").err == ""
    assert "a: cannot connect" in leaf.run("unseen-pull").err
    net.stop("b")
    assert "a: cannot connect" in leaf.run("unseen-pull", "-q", status=75).err
