"""unseen-push --min-age: the time in which a post can still be taken back."""

import json
import threading
import time

import pytest

from harness import ADA, BO, BUILD, HOUR, Article, now
from harness.posting import adopt, post, queue, text_of, written_by
from harness.private import start

GROUP = BO.manifest("dk.snak", reactions="any")
ROOT = BO.post(GROUP)


@pytest.fixture
def ada(make_leaf, node):
    node.load(BO.ripe(), GROUP, ROOT)
    leaf = adopt(make_leaf(node), ADA)
    leaf.pull()
    return leaf


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def texts(node):
    return sorted(text_of(article) for article in written_by(ADA, node))


def test_a_post_waits_and_can_be_edited_and_dropped_while_the_rest_goes(ada, node):
    post(ada, GROUP, "Fortrudt.\n")
    post(ada, GROUP, "👍\n", References=ROOT.id, Subject=None)
    push = ada.start("unseen-push", "--json", "--min-age", 3600)
    until(lambda: len(queue(ada)) == 1)
    post(ada, GROUP, "hej\n", Subject="[chat]")
    until(lambda: len(queue(ada)) == 1)
    ada.ctl("queue", "edit", 1, env={"EDITOR": "sed -i s/Fortrudt/Rettet/"})
    assert "Rettet." in ada.ctl("queue", "show", 1).out
    ada.ctl("queue", "drop", 1)
    out, _ = push.communicate(timeout=60)
    assert (push.returncode, json.loads(out)["sent"]) == (0, 2)
    assert texts(node) == ["hej\n", "👍\n"]


@pytest.mark.parametrize("written_ahead", [False, True])
def test_a_post_goes_once_it_is_old_enough_whatever_the_clock_did(ada, node, written_ahead):
    began = time.monotonic()
    ada.clock = now() + HOUR if written_ahead else None
    post(ada, GROUP)
    ada.clock = None
    assert ada.push("--min-age", 1).json["sent"] == 1
    assert time.monotonic() - began >= 1
    assert texts(node) == ["Hej.\n"]


def test_an_old_post_does_not_wait(ada):
    ada.clock = now() - HOUR
    post(ada, GROUP)
    ada.clock = None
    assert ada.push("--min-age", 3000).json["sent"] == 1


def test_a_letter_waits_but_not_the_inbox(make_leaf, node):
    leaf = make_leaf(node)
    start(leaf, ADA)
    leaf.push("--min-age", 3600)
    post(leaf, "local.mail", X_To=ADA.fingerprint)
    post(leaf, "local.mail", X_To=ADA.fingerprint, Subject="[chat]")
    push = leaf.start("unseen-push", "--json", "--min-age", 3600)
    until(lambda: len(queue(leaf)) == 1)
    [letter] = queue(leaf)
    leaf.ctl("queue", "drop", letter["number"])
    sent = json.loads(push.communicate(timeout=60)[0])["drafts"]
    assert [draft["number"] for draft in sent] == [letter["number"] + 1]


def test_a_draft_can_be_dropped_while_the_push_is_busy_with_another(leaf, peer):
    peer.add(BO.ripe(), ADA.ripe(), GROUP)
    adopt(leaf, ADA).pull()
    post(leaf, GROUP, "Første.\n")
    post(leaf, GROUP, "Fortrudt.\n")
    busy, dropped = threading.Event(), threading.Event()

    def slowly(session):
        busy.set()
        dropped.wait(60)
        session.reply("340 send it")
        peer.posted.append(session.read_block())
        session.reply("240 taken")

    peer.on("POST", slowly)
    push = leaf.start("unseen-push")
    assert busy.wait(60)
    leaf.ctl("queue", "drop", 1, status=75)
    leaf.ctl("queue", "drop", 2)
    dropped.set()
    assert push.wait(60) == 0
    assert [text_of(Article.parse(raw)) for raw in peer.posted] == ["Første.\n"]


def test_a_cancel_that_overtakes_an_edit_leaves_nothing(ada, node):
    post(ada, GROUP, "Første.\n")
    ada.push()
    [first] = written_by(ADA, node)
    post(ada, GROUP, "Anden.\n", Supersedes=first.id)
    post(ada, GROUP, Control=f"cancel {first.id}")
    assert "it edits has been cancelled" in ada.push("--min-age", 2, status=65).err
    assert [article.header("Control") for article in written_by(ADA, node)] == [
        f"cancel {first.id}"
    ]
    assert not [draft for draft in queue(ada) if draft["state"] == "waiting"]


@pytest.mark.parametrize("variant", ["system", "user"])
def test_the_units_wait_two_minutes(variant):
    unit = (BUILD / "contrib" / "systemd" / variant / "unseen-push.service").read_text()
    assert "/unseen-push --min-age 120\n" in unit
