"""A post with files meets a node that takes none, a node's daily quota, or a wrong clock."""

import pytest
from test_node_choice import chosen
from test_nodes import Network

from harness import ADA, BO, Article
from harness.files import ANY_FILES, File, message_with
from harness.posting import adopt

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
