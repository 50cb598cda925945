"""Finding nodes with no peer configured.  The only way out is a SOCKS proxy on loopback."""

import json
import time
from importlib import resources

import pytest

from harness import ADA, BO, CY, DAY, HOUR, Peer, now, onion
from harness.councils import Council
from harness.web import Tls, Web

URL = "http://lists.invalid/nodes.json"
CHANNEL = f"nodes@{ADA.fingerprint}"


def node_list(*entries, updated="2026-01-02"):
    return json.dumps({"v": 1, "updated": updated, "nodes": entries}, indent=1)


def entry(name, **fields):
    return {"name": name, "address": onion(name)} | fields


class Network:
    """A web server and any number of named peers behind one proxy, and a leaf that knows none."""

    def __init__(self, stack, socks, leaf):
        self.stack, self.socks, self.leaf = stack, socks, leaf
        self.web = stack.enter_context(Web())
        self.peers = {}
        socks.routes["lists.invalid"] = self.web.port
        self.configure()

    def configure(self, *peers, **settings):
        self.leaf.configure(*peers, **{"proxy": self.socks.url, "bootstrap": URL} | settings)

    def start(self, name):
        peer = self.peers[name] = self.stack.enter_context(Peer())
        self.socks.routes[onion(name)] = peer.port
        return entry(name, node_key=peer.key)

    def stop(self, name):
        del self.socks.routes[onion(name)]

    def publish(self, *entries, **fields):
        self.web.pages["/nodes.json"] = node_list(*entries, **fields).encode()

    def shown(self, *arguments):
        return self.leaf.ctl("nodes", "--json", *arguments).json

    def names(self):
        return [node["name"] for node in self.shown()["nodes"]]

    def pulled_from(self, **options):
        peers = self.leaf.pull(**options).peers
        return {name for name, peer in peers.items() if peer["result"] == "complete"}


@pytest.fixture
def net(stack, socks, leaf):
    return Network(stack, socks, leaf)


def test_a_pull_finds_the_real_node_with_only_bootstrap_and_proxy(net, leaf, node, peer):
    node.load(ADA.ripe(), ADA.manifest("dk.snak"))
    net.socks.routes[onion("real")] = node.port
    net.publish(
        "junk",
        {"name": "no address"},
        entry("short", address="abc.onion"),
        entry("plain", address=peer.address),
        entry("bare", address=f"127.0.0.1:{peer.port}"),
        entry("bad key", node_key="ed25519:abc"),
        entry("real", address="i2p:a.i2p", addresses=["onion:" + onion("real")], node_key=node.key),
        entry("twin", address=onion("real")),
    )
    leaf.config.write_text(f"[leaf]\nbootstrap = {URL}\nproxy = {net.socks.url}\n")
    summary = leaf.pull().peer
    assert (summary["name"], summary["result"], summary["listed"]) == ("real", "complete", 1)
    assert peer.connections == 0
    assert all(request.by_name for request in net.socks.requests)
    assert net.web.requests == [["GET /nodes.json HTTP/1.1", "Host: lists.invalid", "Accept: */*"]]
    assert URL in leaf.ctl("nodes").out


def test_the_built_in_list_is_the_reference_clients(net, leaf):
    net.configure(bootstrap="builtin")
    shipped = json.loads(resources.files("unseenet").joinpath("nodes.json").read_text())["nodes"]
    shown = net.shown()
    assert shown["source"] == "builtin"
    assert [(n["address"], n["key"]) for n in shown["nodes"]] == [
        (f"onion:{n['address']}:119", n["node_key"]) for n in shipped
    ]
    leaf.pull(status=75)
    assert {request.host for request in net.socks.requests} == {n["address"] for n in shipped}


def test_two_nodes_are_kept_and_the_list_is_fetched_weekly(net, leaf):
    net.publish(*map(net.start, "abcde"))
    chosen = net.pulled_from()
    assert len(chosen) == 2
    assert {node["name"] for node in net.shown()["nodes"] if node["chosen"]} == chosen
    for days, fetches in [(0, 1), (6, 1), (8, 2), (9, 2)]:
        leaf.clock = now() + days * DAY
        assert net.pulled_from() == chosen
        assert len(net.web.requests) == fetches


def test_a_node_that_keeps_failing_is_replaced(net):
    net.publish(*map(net.start, "abc"))
    failing, steady = net.pulled_from()
    net.stop(failing)
    assert [net.pulled_from() for _ in range(3)] == [{steady}] * 3
    assert net.pulled_from() == set("abc") - {failing}


def test_a_proxy_that_is_down_counts_against_no_node(net, leaf):
    net.publish(*map(net.start, "abcd"))
    chosen = net.pulled_from()
    net.configure(proxy=None)
    for _ in range(4):
        assert len(leaf.pull(status=75).peers) == 2
    net.configure()
    assert net.pulled_from() == chosen


def test_a_first_pull_goes_on_to_a_node_that_works(net):
    net.publish(entry("x"), entry("y"), entry("z"), net.start("a"))
    assert net.pulled_from() == {"a"}


def test_the_list_is_fetched_again_when_all_its_nodes_fail(net):
    net.publish(net.start("a"))
    assert net.pulled_from() == {"a"}
    net.stop("a")
    net.publish(net.start("b"))
    assert net.pulled_from() == {"b"}


def test_a_listed_node_with_another_key_is_told_nothing(net, leaf):
    net.publish(net.start("a") | {"node_key": ADA.key})
    assert leaf.pull(status=77).peer["result"] == "wrong-key"
    assert [command.split()[0] for command in net.peers["a"].commands] == ["XUN-PEER"]


def test_a_listed_node_never_sees_our_node_key(net, leaf):
    leaf.ctl("key", "new", "--node")
    net.publish(net.start("a"))
    leaf.pull()
    leaf.pull()
    assert len(set(net.peers["a"].asked("XUN-PEER"))) == 2
    assert net.peers["a"].asked("XUN-PEER-PROOF") == []


def test_a_dry_run_saves_no_list(net, leaf):
    net.publish(net.start("a"))
    assert leaf.pull("--dry-run").peer["name"] == "a"
    assert not leaf.state.exists()


def endless(client):
    client.sendall(b"HTTP/1.0 200 OK\r\n\r\n")
    while True:
        client.sendall(b" " * 65536)


def trickle(client):
    client.sendall(b"HTTP/1.0 200 OK\r\n\r\n")
    while True:
        client.sendall(b" ")
        time.sleep(0.05)


@pytest.mark.parametrize(
    ("page", "cause"),
    [
        (None, "404"),
        (endless, "larger than"),
        (trickle, "timed out"),
        (b"<html>", "not JSON"),
        (b"[" * 100000, "not JSON"),
        (b'{"v": 2, "nodes": []}', "version 1"),
        (node_list({"address": "test:127.0.0.1:1"}).encode(), "lists no node"),
        (node_list(entry("b"), updated="2026-01-01").encode(), "older"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_list_leaves_the_saved_one(net, leaf, page, cause):
    net.publish(entry("a"))
    net.shown("--refresh")
    net.configure(timeout=1 if page is trickle else 30)
    net.web.pages["/nodes.json"] = page
    assert cause in leaf.ctl("nodes", "--refresh", status=75).err
    assert net.names() == ["a"]


def test_redirects_never_lose_https_or_lead_to_another_plain_host(net, leaf, stack, tmp_path):
    front = stack.enter_context(Tls(net.web.port, tmp_path, "secure.invalid"))
    net.socks.routes["secure.invalid"] = front.port
    net.publish(entry("a"))
    for start, location, cause in [
        ("http://lists.invalid", "/nodes.json", None),
        ("http://lists.invalid", "https://secure.invalid/nodes.json", None),
        ("https://secure.invalid", "http://secure.invalid/nodes.json", "not https"),
        ("http://lists.invalid", "http://other.invalid/nodes.json", "not https"),
        ("http://lists.invalid", f"file://{leaf.config}", "not an http"),
        ("http://lists.invalid", "/start", "too many"),
    ]:
        net.web.redirect("/start", location)
        net.configure(bootstrap=f"{start}/start", ca_file=front.certificate)
        error = leaf.ctl("nodes", "--refresh", status=75 if cause else 0).err
        assert cause in error if cause else net.names() == ["a"]
    net.configure(bootstrap="https://secure.invalid/nodes.json")
    assert "certificate" in leaf.ctl("nodes", "--refresh", status=75).err


def test_a_lists_text_cannot_drive_the_terminal(net, leaf):
    net.publish(entry("a\x1b[2J\nb", description="\x1b]0;title\x07"), updated="\x9b31m")
    shown = leaf.ctl("nodes", "--refresh").out
    assert "[2J b" in shown
    assert not set(shown) & set("\x1b\x07\x9b")


def test_a_damaged_file_is_replaced_and_a_newer_one_refused(net, leaf):
    net.publish(net.start("a"))
    leaf.pull()
    (leaf.state / "nodes").write_text("{")
    assert "damaged" in leaf.pull().err
    assert "damaged" not in leaf.pull().err
    (leaf.state / "nodes").write_text('{"format": 2}')
    assert "newer version" in leaf.pull(status=74).err


@pytest.fixture
def first(net):
    """The node of the bootstrap list.  It has a channel that `groups` and `keep` leave out."""
    net.configure(node_list_group=CHANNEL, groups="dk.*", keep="dk.*")
    net.publish(net.start("a"))
    peer = net.peers["a"]
    channel = ADA.manifest("nodes", "channel", posters=[BO.key], moderators=[CY.key])
    peer.add(ADA.ripe(), BO.ripe(), CY.ripe(), channel)
    return peer


def post_list(author, *entries, group=CHANNEL, hours_ago=0):
    return author.post(group, "nodes", node_list(*entries), date=now() - hours_ago * HOUR)


def test_a_signed_list_takes_over_and_nothing_is_fetched_again(net, leaf, first):
    first.add(post_list(BO, net.start("b")))
    assert net.pulled_from() == {"a"}
    leaf.clock = now() + 8 * DAY
    assert net.pulled_from() == {"b"}
    assert net.shown()["source"] == "signed"
    assert len(net.web.requests) == 1


def test_an_older_or_forged_list_never_takes_over(net, leaf, first):
    good = post_list(ADA, entry("a"), entry("good"), hours_ago=2)
    first.add(good)
    leaf.pull()
    first.add(
        post_list(ADA, entry("older"), hours_ago=3),
        post_list(CY, entry("by a moderator")),
        post_list(ADA, entry("b")).altered(body=node_list(entry("forged"))),
        post_list(CY, entry("elsewhere"), group=(own := CY.manifest("nodes", "channel"))),
        own,
        ADA.post(CHANNEL, "no list at all"),
        ADA.cancel(good),
    )
    leaf.pull()
    assert leaf.held(CHANNEL).isdisjoint({good.id})
    assert net.names() == ["a", "good"]


def test_a_signed_list_of_dead_nodes_does_not_strand_the_leaf(net, leaf, first):
    first.add(post_list(ADA, entry("gone"), hours_ago=1))
    leaf.pull()
    first.add(post_list(ADA, net.start("b")))
    assert net.pulled_from() == {"a"}
    assert net.pulled_from() == {"b"}


def test_the_list_follows_moved_to(net, leaf, first):
    successor = BO.manifest("next", "channel")
    keeper = BO.manifest("lists", "channel", lists={"nodes": successor.group})
    first.add(
        ADA.manifest("nodes", "channel", serial=2, moved_to=keeper.group, moved_on="2026-01-01"),
        post_list(ADA, entry("a"), entry("old")),
        keeper,
        successor,
        post_list(BO, entry("a"), entry("new"), group=successor, hours_ago=1),
    )
    leaf.pull()
    assert net.names() == ["a", "old"]
    assert keeper.group in leaf.ctl("nodes").out
    leaf.pull()
    leaf.pull()
    assert net.names() == ["a", "new"]


def test_only_its_members_publish_a_councils_list(net, leaf, first):
    successor = Council.genesis([ADA, BO], now(), name="next", posters=[CY.key])
    keeper = Council.genesis([ADA, BO], now(), name="lists", lists={"nodes": successor.group})
    first.add(
        ADA.manifest("nodes", "channel", serial=2, moved_to=keeper.group, moved_on="2026-01-01"),
        post_list(ADA, entry("a"), entry("old")),
        *keeper.by(ADA, BO),
        *successor.by(ADA),
        post_list(BO, entry("a"), entry("new"), group=successor.group, hours_ago=1),
        post_list(CY, entry("a"), entry("posted"), group=successor.group),
    )
    for _ in range(3):
        leaf.pull()
    assert net.names() == ["a", "old"]
    first.add(*successor.by(BO))
    leaf.pull()
    assert net.names() == ["a", "new"]


def test_the_projects_channel_is_asked_of_a_configured_peer_too(leaf, peer):
    leaf.pull("--groups", "dk.*")
    assert peer.asked("NEWNEWS")[0].startswith("dk.*,unseenet.nodes@ph5fc5hop5232qsz ")
