"""The ways to a peer: through a SOCKS proxy, and over TLS."""

import pytest

from harness import ADA, Port, Server, Socks, ids, onion
from harness.clock import faked_clocks
from harness.web import Tls

NAME = onion("node")


@pytest.fixture
def articles(peer):
    group = ADA.manifest("dk.snak")
    posts = [*ADA.posts(group, 3), ADA.post(group, body="Many records.\n" * 3000, bits=18)]
    peer.add(ADA.ripe(), group, *posts)
    return ids(group, *posts)


@pytest.fixture
def tls(stack, peer, tmp_path):
    return lambda name: stack.enter_context(Tls(peer.port, tmp_path, name))


class Silent(Server):
    def serve(self, client):
        self.closing.wait()


def test_the_proxy_resolves_an_onion_name(leaf, peer, socks, articles):
    socks.routes[NAME] = peer.port
    leaf.configure({"address": NAME.upper() + "."}, proxy=socks.url)
    leaf.pull()
    assert leaf.held() == articles
    assert [(r.host, r.port, r.by_name) for r in socks.requests] == [(NAME, 119, True)]


def test_each_connection_has_credentials_of_its_own(leaf, peer, socks):
    socks.routes[NAME] = peer.port
    leaf.configure({"address": f"onion:{NAME}:1"}, {"address": f"{NAME}:2"}, proxy=socks.url)
    leaf.pull()
    leaf.pull()
    assert len({request.credentials[0] for request in socks.requests}) == 4


def test_proxy_variables_change_nothing(leaf, peer, socks, stack, tls):
    decoy, front = stack.enter_context(Socks()), tls("localhost")
    socks.routes["localhost"] = front.port
    proxied = {"address": f"tls:localhost:{front.port}", "ca_file": front.certificate}
    leaf.configure(peer, proxied, proxy=socks.url)
    names = ["all_proxy", "ALL_PROXY", "http_proxy", "https_proxy"]
    for bypass in ({}, {"no_proxy": "*", "NO_PROXY": "*"}):
        result = leaf.pull(env=dict.fromkeys(names, decoy.url) | bypass)
        assert {p["result"] for p in result.peers.values()} == {"complete"}
    assert [request.host for request in socks.requests] == ["localhost", "localhost"]
    assert decoy.connections == 0


def test_without_tor_the_message_says_how_to_start_it(leaf):
    leaf.configure({"address": NAME})
    result = leaf.pull(status=75)
    assert result.peer["result"] == "unreachable"
    assert "Tor seems not to be running" in result.err
    assert "systemctl start tor" in result.err


def test_an_absent_node_is_not_blamed_on_tor(leaf, socks, stack):
    leaf.configure({"address": NAME}, stack.enter_context(Port()), proxy=socks.url)
    result = leaf.pull(status=75)
    assert {p["result"] for p in result.peers.values()} == {"unreachable"}
    assert NAME in result.err
    assert "it may be down" in result.err
    assert "Connection refused" in result.err
    assert "Tor seems" not in result.err


def test_silence_at_any_stage_times_out_while_the_clock_stands_still(leaf, stack):
    silent = stack.enter_context(Silent())
    leaf.configure(
        {"address": NAME, "proxy": f"socks5h://127.0.0.1:{silent.port}"},
        {"address": f"tls:127.0.0.1:{silent.port}", "proxy": "none"},
        silent,
        timeout=1,
    )
    result = leaf.pull(status=75, env=faked_clocks("2026-01-01 00:00:00"), timeout=30)
    assert result.err.count("timed out after 1 s") == 3


@pytest.mark.parametrize("name", ["127.0.0.1", "localhost"])
def test_tls_without_a_proxy(leaf, tls, articles, name):
    front = tls(name)
    address = f"tls:{name}:{front.port}"
    leaf.configure({"address": address, "proxy": "none", "ca_file": front.certificate})
    leaf.pull()
    assert leaf.held() == articles


def test_tls_goes_through_the_proxy_and_names_its_host(leaf, socks, tls, articles):
    front = tls("news.invalid")
    socks.routes["news.invalid"] = front.port
    leaf.configure({"address": "tls:news.invalid"}, proxy=socks.url, ca_file=front.certificate)
    leaf.pull()
    assert leaf.held() == articles
    assert [(r.port, r.by_name) for r in socks.requests] == [(563, True)]
    assert front.names_asked == ["news.invalid"]


@pytest.mark.parametrize(
    ("host", "ca_file", "cause"),
    [
        ("other.invalid", "right", "certificate is for another name"),
        ("127.0.0.1", "right", "certificate is for another name"),
        ("news.invalid", "other", "certificate is not trusted"),
        ("news.invalid", "system", "certificate is not trusted"),
        ("news.invalid", "missing", "missing.pem: No such file"),
    ],
)
def test_a_peer_with_a_bad_certificate_is_told_nothing(
    leaf, peer, socks, tls, host, ca_file, cause
):
    front = tls("news.invalid")
    socks.routes[host] = front.port
    files = {"right": front.certificate, "other": tls("x").certificate, "missing": "missing.pem"}
    leaf.configure({"address": f"tls:{host}", "ca_file": files.get(ca_file)}, proxy=socks.url)
    assert cause in leaf.pull(status=75).err
    assert peer.commands == []


def test_a_plain_server_at_a_tls_address_is_told_nothing_readable(leaf, peer):
    leaf.configure({"address": f"tls:127.0.0.1:{peer.port}", "proxy": "none"})
    assert "TLS failed" in leaf.pull(status=75).err
    assert peer.asked("NEWNEWS") == []
