"""Pulls and pushes through real Tor, on a private network, to real onion services."""

import base64
import hashlib
import json
import os
import re
import signal
import tempfile
import threading

import pytest
from nacl.public import PrivateKey
from nacl.signing import SigningKey

from harness import ADA, BO, Port, ids, private
from harness.official import Official
from harness.posting import adopt, post, queue, text_of, written_by
from harness.reader import Reader
from harness.tor import wait_for
from harness.web import Web

TIMEOUT = 120  # the leaf's, wherever Tor is expected to answer


def ready(stack, client):
    stack.enter_context(client).wait_until_ready()
    return client


@pytest.fixture(scope="module")
def tor(network):
    with network.client() as client:
        client.wait_until_ready()
        client.control.ask("SETEVENTS STREAM")
        yield client


@pytest.fixture
def publish(network, tor):
    """Makes a server an onion service, and returns its name once Tor has reached it."""

    def published(server, port=119):
        name = network.publish(server, port=port)
        wait_for(name, lambda: tor.reaches(name, port))
        return name

    return published


@pytest.fixture
def listed(stack, publish):
    """Serves a list of these nodes as an onion service, and returns its URL."""

    def url(*names):
        web = stack.enter_context(Web())
        nodes = [{"name": f"node{n}", "address": name} for n, name in enumerate(names)]
        web.pages["/nodes.json"] = json.dumps({"v": 1, "nodes": nodes}).encode()
        return f"http://{publish(web, 80)}/nodes.json"

    return url


def failures(leaf):
    return [node["failures"] for node in leaf.ctl("nodes", "--json").json["nodes"]]


def test_a_post_goes_from_leaf_to_leaf_by_a_listed_node(node, make_leaf, tor, publish, listed):
    group = BO.manifest("dk.snak")
    posts = BO.posts(group, 200)
    node.load(BO.ripe(), group, *posts)
    settings = {"proxy": tor.url, "timeout": TIMEOUT, "bootstrap": listed(publish(node))}
    ada, cy = adopt(make_leaf(**settings), ADA), make_leaf(**settings)

    assert ada.pull().peer["stored"] == 201
    assert ada.held() == ids(group, *posts)
    assert ada.pull().peer["stored"] == 0
    post(ada, group, "Gennem løget.\n")
    assert ada.push().json["sent"] == 1
    [sent] = written_by(ADA, node)
    assert text_of(sent) == "Gennem løget.\n"
    cy.pull()
    assert cy.raw(sent) == sent.raw


def circuits_to(tor, name):
    """The circuit of each stream to that service since the last call."""
    tor.control.ask("GETINFO version")  # earlier events come before its reply
    text, tor.control.events[:] = "\n".join(tor.control.events), []
    return re.findall(rf"^STREAM \d+ SUCCEEDED (\d+) {name}:119", text, re.M)


def test_each_connection_has_a_circuit_of_its_own(node, leaf, tor, publish):
    group = ADA.manifest("dk.snak")
    node.load(ADA.ripe(), group)
    name = publish(node)
    leaf.configure({"address": name}, proxy=tor.url, timeout=TIMEOUT)
    circuits_to(tor, name)
    leaf.pull()
    leaf.pull()
    post(adopt(leaf, ADA), group)
    leaf.push()
    ours = circuits_to(tor, name)
    assert len(set(ours)) == len(ours) >= 3

    # Tor would have shared one, but for the leaf's random credentials.
    assert all(tor.reaches(name) for _ in range(3))
    others = circuits_to(tor, name)
    assert len(set(others)) < len(others) == 3


def test_private_mail_goes_on_circuits_apart(node, make_leaf, tor, publish, tmp_path, stack):
    name = publish(node)
    leaf = make_leaf({"address": name}, proxy=tor.url, timeout=TIMEOUT)
    password = private.start(leaf, ADA)
    bo = stack.enter_context(Official(tmp_path / "bo", BO, node))
    # Away from a terminal, up to half a minute would pass between two connections.
    _, terminal = (stack.enter_context(os.fdopen(fd, "rb")) for fd in os.openpty())
    circuits_to(tor, name)
    leaf.ctl("sendmail", BO.fingerprint, input="Subject: Middag\n\nKommer du?\n")
    assert leaf.push(stdin=terminal).json["sent"] >= 1
    [question] = bo.inbox()
    assert (question.subject, question.body.strip()) == ("Middag", "Kommer du?")
    pushed = circuits_to(tor, name)

    answer = bo.mail(ADA, "Re: Middag", "Ja tak.\n")
    leaf.pull(stdin=terminal)
    with private.log_in(Reader.spawn(leaf), password) as reader:
        assert reader.article(answer).get_content().startswith("Ja tak.\n")
    pulled = circuits_to(tor, name)
    assert min(len(pushed), len(pulled)) >= 2
    assert len({*pushed, *pulled}) == len(pushed) + len(pulled)


def test_a_tor_killed_in_mid_pull(stack, network, peer, group, leaf, publish, listed):
    posts = ADA.posts(group, 30)
    peer.add(*posts)
    name = publish(peer)
    tor = ready(stack, network.client())
    leaf.configure(proxy=tor.url, timeout=TIMEOUT, bootstrap=listed(name))
    peer.on("ARTICLE", lambda session: (tor.kill(), session.stall()), when=posts[20].id)

    said = leaf.pull(status=75).err
    assert "Tor seems to have stopped" in said
    assert "the peer closed" not in said
    assert "Tor seems not to be running" in leaf.pull(status=75).err
    assert failures(leaf) == [0]

    peer.behave()
    tor.start()
    tor.wait_until_ready()
    leaf.pull()
    assert leaf.held() == ids(group, *posts)


def test_a_tor_killed_in_mid_push(stack, network, peer, group, leaf, publish):
    address = {"address": publish(peer)}
    tor = ready(stack, network.client())
    leaf.configure(address, proxy=tor.url, timeout=TIMEOUT)
    leaf.pull()
    post(adopt(leaf, ADA), group, "Ikke tabt.\n")
    peer.on("POST", lambda session: (tor.kill(), session.stall()), times=1)
    assert "Tor seems to have stopped" in leaf.push(status=75).err
    assert len(queue(leaf)) == 1

    tor.start()
    tor.wait_until_ready()
    assert leaf.push().json["sent"] == 1
    assert sum(b"Ikke tabt." in raw for raw in peer.posted) == 1


def test_a_stuck_tor_loses_no_article(stack, peer, group, leaf, tor, publish):
    posts = ADA.posts(group, 30)
    peer.add(*posts)
    address = {"address": publish(peer)}
    stuck = threading.Event()

    def get_stuck(session):
        tor.process.send_signal(signal.SIGSTOP)
        stuck.set()
        session.answer()

    stack.callback(tor.process.send_signal, signal.SIGCONT)
    peer.on("ARTICLE", get_stuck, when=posts[20].id, times=1)
    leaf.configure(address, proxy=tor.url, timeout=4)
    # On a busy machine so short a timeout may run out before Tor is stopped.
    for _ in range(10):
        assert "timed out after 4 s" in leaf.pull(status=75).err
        if stuck.is_set():
            break
    assert stuck.is_set()

    # The kernel still accepts connections for it.
    leaf.configure(address, proxy=tor.url, timeout=1)
    assert "timed out after 1 s through the proxy" in leaf.pull(status=75).err

    tor.process.send_signal(signal.SIGCONT)
    leaf.configure(address, proxy=tor.url, timeout=TIMEOUT)
    leaf.pull()
    assert leaf.held() == ids(group, *posts)


def test_being_offline(stack, network, peer, group, leaf, tor, publish, listed):
    bootstrap = listed(publish(peer))
    leaf.configure(proxy=tor.url, timeout=TIMEOUT, bootstrap=bootstrap)
    leaf.pull()
    news = BO.post(group)
    peer.add(news)

    # This Tor runs, but each connection that it makes is refused.
    offline = stack.enter_context(
        network.client(f"Socks5Proxy 127.0.0.1:{stack.enter_context(Port()).port}")
    )
    leaf.configure(proxy=offline.url, timeout=1, bootstrap=bootstrap)
    post(adopt(leaf, ADA), group)
    assert "offline" in leaf.pull(status=75).err
    assert "offline" in leaf.push(status=75).err

    leaf.configure(proxy=tor.url, timeout=TIMEOUT, bootstrap=bootstrap)
    leaf.pull()
    assert news.id in leaf.held()
    assert leaf.push().json["sent"] == 1
    assert failures(leaf) == [0]


def complaint(leaf, name, proxy):
    leaf.configure({"address": name}, proxy=proxy, timeout=TIMEOUT)
    said = leaf.pull(status=75, timeout=2 * TIMEOUT).err
    assert not re.search(r"\(2\d\d\)", said)
    return said


def name_of(key):
    checksum = hashlib.sha3_256(b".onion checksum" + key + b"\3").digest()[:2]
    return base64.b32encode(key + checksum + b"\3").decode().lower() + ".onion"


def unused_name():
    return name_of(bytes(SigningKey.generate().verify_key))


def test_an_onion_service_that_never_was(leaf, tor):
    assert "no descriptor" in complaint(leaf, unused_name(), tor.extended_url)
    assert "cannot reach it; it may be down" in complaint(leaf, unused_name(), tor.url)


def test_a_name_with_a_right_checksum_but_no_key_in_it(leaf, tor):
    assert "address is invalid" in complaint(leaf, name_of(bytes(32)), tor.extended_url)


def test_an_onion_service_that_has_gone_down(stack, network, peer, leaf, tor):
    name = network.publish(peer)
    network.withdraw(name)
    # Tor tries until its own time is up, which is usually two minutes.
    tor.control.ask("SETCONF SocksTimeout=3")
    stack.callback(tor.control.ask, "RESETCONF SocksTimeout")
    assert re.search("(probably|may be) down", complaint(leaf, name, tor.extended_url))


def test_a_node_that_is_down_behind_its_onion_service(stack, network, leaf, tor):
    name = network.publish(stack.enter_context(Port()))
    assert "it may be down" in complaint(leaf, name, tor.extended_url)


def test_an_onion_service_that_wants_client_authorization(network, peer, group, leaf, tor):
    key = PrivateKey.generate()
    public = base64.b32encode(bytes(key.public_key)).decode().rstrip("=")
    name = network.publish(peer, "Flags=V3Auth", f"ClientAuthV3={public}")

    def give_tor(secret):
        text = base64.b64encode(bytes(secret)).decode()
        tor.control.ask(f"ONION_CLIENT_AUTH_ADD {name.removesuffix('.onion')} x25519:{text}")

    assert "needs client authorization" in complaint(leaf, name, tor.extended_url)
    give_tor(PrivateKey.generate())
    assert "does not accept Tor's key" in complaint(leaf, name, tor.extended_url)
    give_tor(key)
    leaf.pull()
    assert leaf.held() == ids(group)


def test_the_control_port_given_as_proxy(leaf, tor):
    proxy = f"socks5h://127.0.0.1:{tor.control_port}"
    assert "control port" in complaint(leaf, unused_name(), proxy)


def test_a_mistyped_name_stops_only_that_peer(peer, group, leaf, tor, publish):
    name = publish(peer)
    wrong = {"name": "wrong", "address": "ab"[name[0] == "a"] + name[1:]}
    leaf.configure(wrong, {"address": name}, proxy=tor.url, timeout=TIMEOUT)
    assert "mistyped" in leaf.pull().err
    assert leaf.held() == ids(group)
    leaf.configure(wrong, proxy=tor.url)
    assert "mistyped" in leaf.pull(status=78).err


def test_a_unix_socket(stack, network, peer, group, leaf, publish):
    address = {"address": publish(peer)}
    # A socket's path must be short, wherever the tests' own folders are.
    path = stack.enter_context(tempfile.TemporaryDirectory(dir="/tmp")) + "/socks"
    tor = ready(stack, network.client(f"SocksPort unix:{path} ExtendedErrors"))
    assert "no descriptor" in complaint(leaf, unused_name(), f"unix:{path}")
    leaf.configure(address, proxy=f"unix:{path}", timeout=TIMEOUT)
    leaf.pull()
    assert leaf.held() == ids(group)
    tor.kill()
    assert "Tor seems not to be running" in leaf.pull(status=75).err
