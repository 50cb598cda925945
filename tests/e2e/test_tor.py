"""Tor's troubles are told in words, and are not taken for a peer's."""

import struct
import tempfile
from pathlib import Path

import pytest
from test_nodes import Network, entry

from harness import ADA, Session, Socks, ids, onion
from harness.posting import adopt, post
from harness.server import Server

NAME = onion("node")
MISTYPED = {"key": "b" + NAME[1:], "version": NAME[:55] + "e.onion"}


@pytest.fixture
def socket_path():
    """Short enough for a socket, wherever the tests' own folders are."""
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        yield Path(folder) / "tor socks"


@pytest.mark.parametrize(
    ("code", "words"),
    [
        (0xF0, "no descriptor"),
        (0xF1, "descriptor is invalid"),
        (0xF2, "cannot get an introduction"),
        (0xF3, "rendezvous"),
        (0xF4, "needs client authorization"),
        (0xF5, "does not accept"),
        (0xF6, "address is invalid"),
        (0xF7, "timed out"),
    ],
)
def test_an_extended_code(leaf, socks, code, words):
    socks.failure = code
    leaf.configure({"address": NAME}, proxy=socks.url)
    pulled = leaf.pull(status=75)
    assert words in pulled.err
    assert f"({code})" not in pulled.err


def test_a_code_that_nobody_has_defined_is_shown(leaf, socks):
    socks.failure = 0xF8
    leaf.configure({"address": NAME}, proxy=socks.url)
    assert "(248)" in leaf.pull(status=75).err


class ControlPort(Server):
    """Tor takes a SOCKS greeting for its first, binary control protocol, and answers in that."""

    def serve(self, client):
        client.recv(100)
        body = b"\0\1no longer supported\0"
        client.sendall(struct.pack(">HH", len(body), 0) + body)


def test_the_control_port_is_named_and_counts_against_no_node(stack, socks, leaf):
    net = Network(stack, socks, leaf)
    net.publish(*map(net.start, "abc"))
    leaf.pull()
    net.configure(proxy=f"socks5h://127.0.0.1:{stack.enter_context(ControlPort()).port}")
    assert "control port" in leaf.pull(status=75).err
    assert {node["failures"] for node in net.shown()["nodes"]} == {0}


@pytest.mark.parametrize("step", ["DATE", "NEWNEWS", "ARTICLE"])
@pytest.mark.parametrize("unix", [False, True], ids=["port", "socket"])
def test_a_tor_that_dies_is_not_the_nodes_fault(stack, leaf, socket_path, step, unix):
    net = Network(stack, stack.enter_context(Socks(socket_path if unix else None)), leaf)
    net.publish(net.start("a"))
    net.peers["a"].add(ADA.manifest("dk.snak"))
    net.peers["a"].on(step, lambda session: (net.socks.close(), session.stall()))
    pulled = leaf.pull(status=75)
    assert "Tor seems to have stopped" in pulled.err
    assert "the peer closed" not in pulled.err
    assert net.shown()["nodes"][0]["failures"] == 0


class DyingSocks(Socks):
    """From `dying` on its port still takes connections, but drops them, as a killed Tor's may."""

    dying = False

    def serve(self, client):
        if self.dying:
            client.recv(100)
        else:
            super().serve(client)


@pytest.mark.parametrize("while_dialling", [False, True])
def test_a_tor_that_loses_its_connections_before_its_port(stack, leaf, while_dialling):
    net = Network(stack, stack.enter_context(DyingSocks()), leaf)
    net.publish(net.start("a"))
    leaf.pull()

    def die(session):
        net.socks.dying = True
        session.hang_up()

    net.socks.dying = while_dialling
    net.peers["a"].on("DATE", die)
    assert "Tor seems to have stopped" in leaf.pull(status=75).err
    assert net.shown()["nodes"][0]["failures"] == 0


def test_a_peer_that_hangs_up_behind_a_living_tor_is_blamed(peer, leaf, socks):
    socks.routes[NAME] = peer.port
    peer.on("DATE", Session.hang_up)
    leaf.configure({"address": NAME}, proxy=socks.url)
    assert "the peer closed" in leaf.pull(status=75).err


@pytest.mark.parametrize("fault", MISTYPED)
def test_a_mistyped_name_stops_only_that_peer(peer, leaf, group, socks, fault):
    wrong = {"name": "wrong", "address": MISTYPED[fault]}
    leaf.configure(wrong, peer, proxy=socks.url)
    pulled = leaf.pull()
    assert "wrong: cannot connect" in pulled.err
    assert "mistyped" in pulled.err
    assert leaf.held() == ids(group)

    leaf.configure(wrong, proxy=socks.url)
    assert "mistyped" in leaf.pull(status=78).err
    post(adopt(leaf, ADA), group)
    assert "mistyped" in leaf.push(status=78).err
    assert socks.requests == []


def test_a_mistyped_node_of_a_list_is_never_chosen(stack, socks, leaf):
    net = Network(stack, socks, leaf)
    net.publish(entry("wrong", address=MISTYPED["key"]), net.start("a"))
    assert set(leaf.pull().peers) == {"a"}


@pytest.mark.parametrize("form", ["unix:{}", 'unix:"{}"'])
def test_a_unix_socket(peer, leaf, group, stack, socket_path, form):
    leaf.configure({"address": NAME}, proxy=form.format(socket_path))
    assert f"unix:{socket_path} does not answer" in leaf.pull(status=75).err
    socks = stack.enter_context(Socks(socket_path))
    socks.routes[NAME] = peer.port
    leaf.pull()
    leaf.pull()
    assert leaf.held() == ids(group)
    assert {(request.host, request.by_name) for request in socks.requests} == {(NAME, True)}
    assert len({request.credentials for request in socks.requests}) == 2


@pytest.mark.parametrize("path", ["tor/socks", "", "/", "/" + "x" * 107])
def test_a_bad_socket_path(leaf, path):
    leaf.configure({"address": NAME}, proxy=f"unix:{path}")
    assert "starts with /" in leaf.pull(status=78).err
