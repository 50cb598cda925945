"""A post with files meets a node that takes none, a node's daily quota, or a wrong clock."""

import pytest
from test_node_choice import chosen
from test_nodes import Network

from harness import ADA, BO, DAY, HOUR, Article, now
from harness.files import ANY_FILES, File, message_with, served, stored
from harness.posting import adopt, queue, refuse, written_by

GROUP = BO.manifest("dk.foto", attachments=ANY_FILES)


def notes(octets, word="note"):
    return File(f"{word} ".encode() * (octets // 5), "text/plain", "file-1.txt")


def attach(leaf, file):
    leaf.ctl("post", input=message_with([file], GROUP.group))


@pytest.fixture
def net(stack, socks, leaf):
    """Three listed nodes that carry no files, and a post with one."""
    net = Network(stack, socks, leaf)
    net.publish(*map(net.start, "abc"))
    for peer in net.peers.values():
        peer.add(BO.ripe(), GROUP)
    adopt(leaf, ADA).pull()
    attach(leaf, notes(1000))
    net.first = leaf.push("--dry-run").json["peer"]
    return net


@pytest.mark.parametrize("answer", [None, "445 unsupported", "445 size"])
def test_the_other_listed_nodes_are_tried(net, leaf, answer):
    if answer:
        net.peers[net.first].add_blobs()
        net.peers[net.first].on("BLOBPOST", answer)
    (carrier,) = set("abc") - chosen(net)
    net.peers[carrier].add_blobs()
    summary = leaf.push().json
    assert (summary["sent"], summary["peer"]) == (1, carrier)
    assert list(net.peers[carrier].blobs.values()) == [notes(1000).octets]
    others = [raw for name in chosen(net) for raw in net.peers[name].posted]
    assert GROUP.group not in {Article.parse(raw).group for raw in others}


def test_it_is_set_aside_when_none_takes_files(net, leaf):
    assert "carries no files" in leaf.push(status=65).err


@pytest.fixture
def frugal(make_node, leaf):
    """The real node, which takes 3,000 octets a day from one key."""
    node = make_node(blobs={"daily_per_key": 3000})
    node.load(BO.ripe(), GROUP)
    leaf.configure(node)
    adopt(leaf, ADA).pull()
    return node


def test_past_the_days_quota_a_draft_waits(leaf, frugal):
    for word in ("jord", "vand"):
        attach(leaf, notes(2000, word))
    summary = leaf.push(status=75).json
    assert (summary["sent"], summary["waiting"], summary["refused"]) == (1, 1, 0)
    assert "daily quota" in summary["drafts"][1]["reason"]


def test_files_that_alone_pass_the_quota_are_refused(leaf, frugal):
    attach(leaf, notes(4000))
    assert "takes at most 3000 in a day" in leaf.push(status=65).err
    assert written_by(ADA, frugal) == []


@pytest.fixture
def posting(leaf, peer):
    peer.add(BO.ripe(), GROUP)
    peer.add_blobs()
    adopt(leaf, ADA).pull()
    attach(leaf, notes(1000))


@pytest.mark.usefixtures("posting")
def test_it_goes_the_next_day_and_is_not_offered_before(leaf, peer):
    midnight = (now() + DAY).replace(hour=0, minute=0, second=0)
    peer.add(ADA.ripe())
    refuse(peer, "441 quota: too many blob octets today for this key or group", times=1)
    for peer.clock in (midnight - 2 * HOUR, midnight - HOUR):
        leaf.push(status=75)
    assert len(peer.asked("BLOBPOST")) == 1
    peer.clock = midnight + HOUR
    assert (leaf.push().json["sent"], queue(leaf)) == (1, [])


@pytest.mark.usefixtures("posting")
@pytest.mark.parametrize("error", [-2 * HOUR, 365 * DAY], ids=["slow", "fast"])
def test_a_wrong_clock_at_the_push_costs_no_file(leaf, error):
    leaf.clock = now() + error
    sent = leaf.push().json["drafts"][-1]["id"]
    leaf.clock = None
    assert list(stored(leaf)) == [notes(1000).id]
    assert [file.octets for file in served(leaf, Article(sent, "", b""))] == [notes(1000).octets]
