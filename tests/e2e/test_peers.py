"""Reaching peers: node keys, the proxy, several at once, and how failures are told."""

import re
import threading

import pytest

from harness import ADA, BO, Author, Port, ids, onion

pytestmark = pytest.mark.sanitized

OTHER_KEY = Author.unripe("someone else").key


def new_node_key(leaf):
    leaf.ctl("key", "new", "--node")
    return re.search(r"ed25519:[a-z2-7]{52}", leaf.ctl("key", "show", "--node").out)[0]


def test_a_wrong_node_key_ends_the_pull_with_nothing_revealed(peer, leaf, group):
    leaf.configure({"name": "node3", "address": peer.address, "key": OTHER_KEY}, groups="dk.*")
    new_node_key(leaf)
    result = leaf.pull(status=77)
    assert result.peer["result"] == "wrong-key"
    assert "node3" in result.err
    assert peer.key in result.err
    assert {command.split()[0] for command in peer.commands} <= {"CAPABILITIES", "XUN-PEER", "QUIT"}
    assert leaf.held() == set()


def test_the_real_node_under_a_wrong_key_is_refused(node, leaf):
    node.load(ADA.ripe(), ADA.manifest("dk.snak"))
    leaf.configure({"address": node.address, "key": OTHER_KEY})
    leaf.pull(status=77)
    assert leaf.held() == set()


@pytest.mark.parametrize("reply", ["500 unknown command", "383", "383 ed25519:abc nonce"])
def test_a_peer_that_cannot_state_a_key_counts_as_a_wrong_one(peer, leaf, reply):
    peer.on("XUN-PEER", reply)
    leaf.configure({"address": peer.address, "key": peer.key})
    assert leaf.pull(status=77).peer["result"] == "wrong-key"
    assert peer.asked("NEWNEWS") == []


def test_a_wrong_key_exits_77_even_if_another_peer_finished(peer, make_peer, leaf, group):
    leaf.configure(peer, {"address": make_peer().address, "key": OTHER_KEY})
    results = leaf.pull(status=77).peers
    assert (results["peer1"]["result"], results["peer2"]["result"]) == ("complete", "wrong-key")
    assert leaf.held() == ids(group)


def test_a_node_that_lists_our_key_logs_us_as_authenticated(make_node, leaf):
    node = make_node(trusts=[new_node_key(leaf)])
    group = ADA.manifest("dk.snak")
    node.load(ADA.ripe(), group)
    leaf.configure({"address": node.address, "key": node.key})
    leaf.pull()
    assert "peer leaf1 authenticated by key" in node.log
    assert leaf.raw(group) == group.raw


def test_a_refused_proof_leaves_us_a_reader(peer, leaf, group):
    leaf.configure({"address": peer.address, "key": peer.key})
    our_key = new_node_key(leaf)
    assert leaf.pull().peer["stored"] == 1
    assert peer.asked("XUN-PEER") == [our_key]
    assert len(peer.asked("XUN-PEER-PROOF")) == 1


def test_without_a_node_key_each_pull_shows_another_key_and_no_proof(peer, leaf):
    leaf.configure({"address": peer.address, "key": peer.key}, passphrase_file=None)
    leaf.pull()
    leaf.pull()
    assert len(set(peer.asked("XUN-PEER"))) == 2
    assert peer.asked("XUN-PEER-PROOF") == []


def test_a_wrong_passphrase_exits_77(peer, leaf):
    leaf.configure({"address": peer.address, "key": peer.key})
    new_node_key(leaf)
    leaf.passphrase_file.write_text("another\n")
    assert "passphrase" in leaf.pull(status=77).err


@pytest.mark.parametrize(("form", "port"), [("onion:{}", 119), ("{}", 119), ("onion:{}:563", 563)])
def test_an_onion_name_goes_to_the_proxy_unresolved(peer, leaf, group, socks, form, port):
    name = onion("node")
    socks.routes[name] = peer.port
    leaf.configure({"address": form.format(name)}, proxy=socks.url)
    assert leaf.pull().peer["stored"] == 1
    (request,) = socks.requests
    assert (request.host, request.port, request.by_name) == (name, port, True)


def test_each_connection_has_credentials_and_so_a_circuit_of_its_own(peer, leaf, socks):
    socks.routes = {onion("one"): peer.port, onion("two"): peer.port}
    leaf.configure(*({"address": name} for name in socks.routes), proxy=socks.url)
    leaf.pull()
    leaf.pull()
    credentials = {request.credentials for request in socks.requests}
    assert None not in credentials
    assert len(credentials) == 4


def test_proxy_variables_are_ignored(peer, leaf, socks):
    socks.routes[onion("node")] = peer.port
    leaf.configure(peer, {"address": onion("node")}, proxy=socks.url)
    result = leaf.pull(env={"ALL_PROXY": socks.url, "all_proxy": socks.url, "no_proxy": "*"})
    assert [summary["result"] for summary in result.peers.values()] == ["complete"] * 2
    assert [request.host for request in socks.requests] == [onion("node")]


def test_with_the_proxy_away_an_onion_peer_is_unreachable(leaf):
    leaf.configure({"name": "node3", "address": onion("node")})
    result = leaf.pull(status=75)
    assert result.peer["result"] == "unreachable"
    assert "node3" in result.err
    assert "Tor" in result.err


def test_peers_are_pulled_side_by_side(peer, make_peer, leaf, group):
    shared, here, there = ADA.post(group), ADA.post(group), BO.post(group)
    peer.add(shared, here)
    second = make_peer(ADA.ripe(), BO.ripe(), group, shared, there)
    both_asked = threading.Barrier(2, timeout=20)

    def meet(session):
        both_asked.wait()
        session.answer()

    peer.on("NEWNEWS", meet)
    second.on("NEWNEWS", meet)
    leaf.configure(peer, second)
    assert sum(summary["stored"] for summary in leaf.pull().peers.values()) == 4
    assert leaf.held() == ids(group, shared, here, there)


def test_one_peer_away_is_no_failure_if_another_finished(peer, leaf, group, stack):
    leaf.configure(stack.enter_context(Port()), peer)
    result = leaf.pull()
    assert [summary["result"] for summary in result.peers.values()] == ["unreachable", "complete"]
    assert "peer1" in result.err
    assert "refused" in result.err


def test_a_peer_has_its_own_groups(peer, make_peer, leaf):
    second = make_peer()
    leaf.configure(peer, {"address": second.address, "groups": "de.*"}, groups="dk.*")
    leaf.pull()
    assert "dk.*" in peer.asked("NEWNEWS")[0]
    assert "de.*" in second.asked("NEWNEWS")[0]
    assert "dk.*" not in second.asked("NEWNEWS")[0]


def test_a_dropped_connection_is_redialled_and_the_pull_goes_on(peer, leaf, group):
    posts = ADA.posts(group, 20)
    peer.add(*posts)
    peer.on("ARTICLE", lambda session: session.hang_up(), when=posts[10].id, times=1)
    summary = leaf.pull().peer
    assert (summary["result"], summary["stored"], peer.connections) == ("complete", 21, 2)
    assert peer.asked("ARTICLE").count(posts[0].id) == 1
