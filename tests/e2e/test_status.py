"""unseen-ctl status."""

import json

from harness import ADA, BO, DAY, HOUR, Port, now, onion
from harness.web import Web


def problems(leaf, status, *options):
    """Only --check makes an exit status of them."""
    assert leaf.ctl("status", *options).out.startswith("Problem: " if status else "All is well.")
    found = leaf.ctl("status", "--check", "--json", *options, status=status).json
    assert found["working"] == (status == 0)
    return " ".join(found["problems"])


def test_a_new_leaf_has_not_pulled_and_status_creates_nothing(leaf):
    assert "nothing has been pulled yet" in problems(leaf, 75)
    assert "peer1: last complete pull never" in leaf.ctl("status").out
    assert not leaf.state.exists()


def test_a_working_leaf_on_one_screen(peer, leaf, group, stack):
    leaf.configure(peer, stack.enter_context(Port()))
    peer.add(BO.post(group), BO.post(group).altered(body="Forged.\n"), BO.post(f"x@{'a' * 16}"))
    leaf.pull()
    leaf.ctl("key", "import", "-", input=ADA.seed)
    leaf.ctl("post", input=f"Newsgroups: {group.group}\nSubject: Hej\n\nA draft.\n")

    assert problems(leaf, 0) == ""
    found = leaf.ctl("status", "--json").json
    size = sum((leaf.spool / name).stat().st_size for name in ("news.db", "spare.db"))
    assert found["spool"] == {"articles": 4, "octets": size, "deferred": 1, "refused": 1}
    assert found["outbox"] == {"waiting": 1, "refused": 0}
    assert (found["key"]["fingerprint"], found["key"]["level"]) == (ADA.fingerprint, 0)
    good, away = found["peers"]
    assert (good["result"], good["completed"], good["error"]) == ("complete", good["tried"], None)
    assert (away["result"], away["completed"]) == ("unreachable", None)
    screen = leaf.ctl("status").out
    assert away["error"] in screen
    assert len(screen.splitlines()) < 12
    assert leaf.ctl("status", "--check", "-q").out == ""

    leaf.clock = peer.clock = now() + 7 * HOUR
    assert "is the timer on?" in problems(leaf, 75)
    assert problems(leaf, 0, "--max-age", 8) == ""
    leaf.pull()
    assert problems(leaf, 75).startswith("a draft has waited for 7 h")
    leaf.clock = now() - DAY
    assert "is the clock right?" in problems(leaf, 75)


def test_a_wrong_key_is_a_problem_although_another_peer_works(peer, make_peer, leaf):
    leaf.configure(peer, {"address": make_peer().address, "key": BO.key})
    leaf.pull(status=77)
    assert "peer2 stated another node key" in problems(leaf, 77)


def test_listed_nodes_and_the_state_of_tor_are_shown(peer, leaf, socks, stack):
    web = stack.enter_context(Web())
    nodes = [{"name": "north", "address": onion("north")}]
    web.pages["/nodes.json"] = json.dumps({"v": 1, "nodes": nodes}).encode()
    socks.routes |= {"lists.invalid": web.port, onion("north"): peer.port}
    leaf.configure(proxy=socks.url, bootstrap="http://lists.invalid/nodes.json")
    leaf.pull()
    leaf.configure(bootstrap="http://lists.invalid/nodes.json")
    leaf.pull(status=75)
    (north,) = leaf.ctl("status", "--json").json["peers"]
    assert (north["name"], north["result"]) == ("north", "unreachable")
    assert north["completed"]
    assert "Tor" in north["error"]


def test_a_peer_from_the_command_line_is_shown(peer, leaf):
    leaf.configure()
    leaf.pull("--peer", peer.address)
    assert problems(leaf, 0) == ""
    assert peer.address in leaf.ctl("status").out


def test_a_spool_that_cannot_be_read_exits_74_and_the_rest_is_shown(leaf, group):
    leaf.pull()
    (leaf.spool / "news.db").write_bytes(b"rubbish" * 5000)
    screen = leaf.ctl("status", status=74).out
    assert "RECOVERY" in screen
    assert "peer1: last complete pull 2" in screen
