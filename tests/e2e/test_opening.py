"""How a conversation with a peer starts."""

import json

import pytest

from harness import ADA

pytestmark = pytest.mark.sanitized


def tell(peer, information):
    answer = f"215 follows\r\n{json.dumps(information)}\r\n.\r\n".encode()
    peer.on("LIST", lambda session: session.send(answer))


def test_a_peer_without_capabilities_will_do(leaf, peer):
    group = ADA.manifest("dk.snak")
    peer.add(ADA.ripe(), group)
    peer.on("CAPABILITIES", "500 what?")
    leaf.configure(peer, min_ripe="-")
    leaf.pull()
    assert leaf.held() == {group.id}


@pytest.mark.parametrize(
    ("step", "reply", "status", "result"),
    [
        ("GREETING", "400 busy", 75, "interrupted"),
        ("GREETING", "SSH-2.0-OpenSSH", 76, "protocol-error"),
        ("XUN-PEER", "400 busy", 75, "interrupted"),
        ("XUN-PEER", "500 what?", 77, "wrong-key"),
        ("XUN-PEER", "383 ed25519:short nonce", 77, "wrong-key"),
        ("CAPABILITIES", "400 full", 75, "interrupted"),
        ("DATE", "111 20261332000000", 76, "protocol-error"),
    ],
)
def test_a_failure_has_its_kind_and_names_the_step(leaf, peer, step, reply, status, result):
    leaf.configure({"address": peer.address, "key": peer.key})
    peer.on(step, reply)
    run = leaf.pull(status=status)
    assert run.peer["result"] == result
    assert f"peer1: {step}:".lower() in run.err.lower()
    assert peer.asked("NEWNEWS") == []


def test_what_a_peer_does_not_carry_is_named(leaf, peer):
    tell(peer, {"carries": {"groups": ["alt.*"]}, "policy": {"excludes": "alt.x@*"}})
    assert "does not carry dk.*, alt.x@*;" in leaf.pull("--groups", "dk.*,alt.*,alt.x@*").err
    assert leaf.pull("--groups", "alt.test@*").err == ""
    assert leaf.pull().err == ""
