"""Whose name a post goes out under, and how the push names a draft."""

import json
import os
import pty

from unseenet.core import vault

from harness import ADA, BO
from harness.leaf import PASSPHRASE
from harness.posting import adopt, post, written_by

GROUP = BO.manifest("dk.snak")


def test_a_vaults_name_is_used_until_one_is_set(make_leaf, node):
    node.load(BO.ripe(), ADA.ripe(), GROUP)
    leaf = make_leaf(node)
    leaf.pull()
    data = {"identities": {"a": {"seed": ADA.seed, "display": "Ada Æ"}}, "default_identity": "a"}
    path = leaf.home / "unseenet.vault"
    path.write_bytes(vault.seal(json.dumps(data).encode(), PASSPHRASE, ops=1, mem=8192))
    leaf.ctl("key", "import", path)
    assert "anonymous" not in post(leaf, GROUP, "En.\n").out
    leaf.push()
    leaf.configure(node, name="Anden")
    post(leaf, GROUP, "To.\n")
    leaf.push()
    assert [article.header("From") for article in written_by(ADA, node)] == ["Ada Æ", "Anden"]


def test_having_no_name_is_said_before_the_push(make_leaf, node):
    node.load(BO.ripe(), GROUP)
    leaf = adopt(make_leaf(node), ADA)
    leaf.pull()
    assert 'from "anonymous": set name' in post(leaf, GROUP).out
    leaf.configure(node, name="anonymous")
    assert "set name" not in post(leaf, GROUP, "To.\n").out


def at_a_terminal(leaf, *arguments):
    ours, theirs = pty.openpty()
    leaf.run("unseen-push", *arguments, stdout=theirs, stderr=theirs)
    shown = os.read(ours, 4096).decode()
    os.close(ours)
    os.close(theirs)
    return shown


def test_only_a_terminal_is_told_a_drafts_group_and_subject(make_leaf, node):
    node.load(BO.ripe(), GROUP)
    leaf = adopt(make_leaf(node, name="Ada"), ADA)
    leaf.pull()
    post(leaf, GROUP, Subject="Blå\x1b[2J")
    title = f" ({GROUP.group}: Blå\ufffd[2J)\r\n"
    assert f"would be sent to peer1{title}" in at_a_terminal(leaf, "--dry-run")
    assert f"draft 1 was sent{title}" in at_a_terminal(leaf)
    post(leaf, GROUP, "To.\n")
    assert leaf.run("unseen-push").err == "unseen-push: draft 2 was sent\n"
