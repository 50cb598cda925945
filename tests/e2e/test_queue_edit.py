"""unseen-ctl queue edit, with shell commands for editors."""

import re
import shutil
import time
from pathlib import Path

import pytest

from harness import ADA, BO
from harness.official import Official
from harness.posting import Gate, adopt, post, queue, source, text_of, written_by
from harness.private import files_with, inbox_of, start

GROUP = BO.manifest("dk.snak")


@pytest.fixture
def leaf(make_leaf, node):
    node.load(BO.ripe(), GROUP)
    made = adopt(make_leaf(node), ADA)
    made.pull()
    return made


def edit(leaf, editor, *arguments, status=0):
    return leaf.ctl("queue", "edit", "1", *arguments, env={"EDITOR": editor}, status=status)


def test_the_new_text_is_sent_under_the_same_number(leaf, node):
    post(leaf, GROUP, "Første udkast.\n", Subject="=?utf-8?q?Om_=3D=3Fx=3Fq=3Fy=3F=3D?=", Tags="øl")
    before = leaf.ctl("queue", "show", "1").out
    assert edit(leaf, "true", "--json").json == {"number": 1, "changed": False}
    assert edit(leaf, "sed -i s/Første/Andet/", "--json").json == {"number": 1, "changed": True}
    assert leaf.ctl("queue", "show", "1").out == before.replace("Første", "Andet")
    leaf.push()
    [sent] = written_by(ADA, node)
    assert (sent.header("Subject"), text_of(sent)) == ("Om =?x?q?y?=", "Andet udkast.\n")


def test_a_text_that_is_refused_is_kept_and_so_is_the_draft(leaf):
    post(leaf, GROUP)
    before = leaf.ctl("queue", "show", "1").out
    said = edit(leaf, "sed -i 's/^Hej\\./Nye ord./; s/^Newsgroups: /&x/'", status=65).err
    kept = Path(re.search(r"what you wrote is in (\S+)", said)[1])
    assert "Nye ord." in kept.read_text()
    shutil.rmtree(kept.parent)
    assert "failed" in edit(leaf, "false", status=69).err
    assert leaf.ctl("queue", "show", "1").out == before


def test_a_push_leaves_the_open_draft_and_sends_the_others(leaf, node, tmp_path):
    post(leaf, GROUP, "Gammel.\n")
    post(leaf, GROUP, "Anden.\n")
    pause = tmp_path / "pause"
    editor = f"touch {pause}; while [ -e {pause} ]; do sleep 0.05; done; sed -i s/Gammel/Ny/"
    editing = leaf.start("unseen-ctl", "queue", "edit", "1", env={"EDITOR": editor})
    while not pause.exists() and editing.poll() is None:
        time.sleep(0.02)
    assert [each["result"] for each in leaf.push(status=None).json["drafts"]] == ["waiting", "sent"]
    assert "editor" in leaf.ctl("queue", "drop", "1", status=75).err
    pause.unlink()
    assert editing.wait() == 0
    leaf.push()
    assert sorted(text_of(each) for each in written_by(ADA, node)) == ["Anden.\n", "Ny.\n"]


def test_a_draft_that_a_node_may_have_is_not_opened(leaf, node, stack):
    gate = stack.enter_context(Gate(node))
    leaf.configure(gate)
    post(leaf, GROUP, "Først.\n")
    leaf.push()
    post(leaf, GROUP)
    gate.steps, gate.cut_at = 0, 1
    while len(written_by(ADA, node)) < 2:
        gate.steps, gate.cut_at = 0, gate.cut_at + 1
        leaf.push(status=None)
    assert "a node may have it" in leaf.ctl("queue", "edit", "2", status=65).err


def test_a_private_draft_stays_private(leaf, node, tmp_path):
    start(leaf, ADA)
    with Official(tmp_path / "bo", BO, node) as bo:
        leaf.ctl("post", input=source(inbox_of(BO), "Hemmelig gulerod.\n"))
        to_public = f"sed -i 's/^Newsgroups: .*/Newsgroups: {GROUP.group}/'"
        said = edit(leaf, to_public, status=65).err
        assert "it is private" in said
        shutil.rmtree(Path(re.search(r"is in (\S+)", said)[1]).parent)
        edit(leaf, "sed -i s/gulerod/pastinak/")
        assert files_with(leaf.state, "gulerod", "pastinak") == []
        leaf.push()
        assert [each.body.strip() for each in bo.inbox()] == ["Hemmelig pastinak."]


def test_what_has_no_text_is_not_opened(leaf):
    leaf.ctl("manage", "new", "min.gruppe")
    assert "no text" in edit(leaf, "true", status=65).err
    assert len(queue(leaf)) == 1


def test_post_takes_what_show_prints_of_every_editable_kind(leaf, node):
    start(leaf, ADA)
    chat = BO.manifest("dk.chat", view="chat")
    node.load(ADA.ripe(), chat, mine := ADA.post(GROUP))
    leaf.ctl("manage", "new", "dk.klub", "type=closed")
    leaf.push()
    leaf.pull()
    odd = "=?utf-8?q?Om_=3D=3Fx=3Fq=3Fy=3F=3D?="
    posts = [
        source(GROUP, "# Øl\n", Subject=odd, Keywords="spoiler", Content_Type="text/markdown"),
        source(chat, "En linje.\n", Subject="[chat]"),
        source(GROUP, "Rettet.\n", Supersedes=mine.id),
        source(inbox_of(BO), "Hemmelig.\n"),
        source("dk.klub", "Kun for os.\n"),
    ]
    for text in posts:
        receipt = leaf.ctl("post", input=text).out
        first = queue(leaf)[-1]["number"]
        shown = leaf.ctl("queue", "show", first).out
        assert shown.endswith(text.partition("\n\n")[2])
        leaf.ctl("queue", "drop", first)
        again = leaf.ctl("post", input=shown).out
        assert again.partition(" queued")[0] == receipt.partition(" queued")[0]
        assert leaf.ctl("queue", "show", first + 1).out == shown
