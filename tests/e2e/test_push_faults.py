"""One draft makes one article, wherever a POST or a push is cut, killed or failed by its disk."""

import itertools
import os
import signal
from collections import Counter
from contextlib import suppress

import pytest
from unseenet.core import groups

from harness import ADA, BO, CY, HOUR, Article
from harness.faults import FAULTS, each_step
from harness.posting import Gate, adopt, post, queue, source, text_of, written_by
from harness.reader import Reader

pytestmark = pytest.mark.slow

GROUP = BO.manifest("dk.snak")
ROOT = BO.post(GROUP)
MODERATED = BO.manifest("dk.styret", "moderated", moderators=[CY.key])
INBOXES = {BO.manifest("inbox", "inbox"): BO, CY.manifest("inbox", "inbox"): CY}


@pytest.fixture
def gate(node, stack):
    node.load(BO.ripe(), CY.ripe(), GROUP, ROOT, MODERATED, *INBOXES)
    return stack.enter_context(Gate(node))


@pytest.fixture
def leaf(make_leaf, node, gate):
    leaf = adopt(make_leaf(node), ADA)
    leaf.pull()
    leaf.configure(gate)
    return leaf


def texts_at(node):
    return Counter(text_of(article) for article in written_by(ADA, node))


def cut_at_every_step(leaf, gate, group, pause):
    """Returns the texts posted.  The first run is in the past, as the node's clock is real."""
    texts = []
    for step in itertools.count(1):
        texts.append(f"Cut at step {step}.\n")
        post(leaf, group, texts[-1], References=ROOT.id)
        gate.steps, gate.cut_at, gate.skew = 0, step, -pause
        status = leaf.push(status=None).status
        if gate.steps < step:
            assert (status, step > 8) == (0, True)
            break
        assert status == 75
        gate.cut_at, gate.skew = None, 0 * HOUR
        assert leaf.push().json["waiting"] == 0
    return texts


@pytest.mark.parametrize("pause", [0 * HOUR, 3 * HOUR], ids=["at once", "hours later"])
def test_a_cut_connection(leaf, node, gate, pause):
    texts = cut_at_every_step(leaf, gate, GROUP, pause)
    assert texts_at(node) == Counter(texts)
    assert {article.id for article in written_by(ADA, node)} < leaf.held()


def test_a_cut_while_the_chain_is_published(leaf, node, gate):
    post(leaf, GROUP)
    for gate.cut_at in range(1, 20):
        gate.steps = 0
        if leaf.push(status=None).status == 0:
            break
    assert len(node.articles(f"ripe@{ADA.fingerprint}")) == len(written_by(ADA, node)) == 1


def test_a_cut_submission_reaches_each_moderator_once(leaf, node, gate):
    node.load(ADA.ripe())
    texts = cut_at_every_step(leaf, gate, MODERATED, 3 * HOUR)
    received = [
        [
            Article.parse(
                groups.open_inbox_article(each.parsed(), reader.identity)[0].body.encode()
            )
            for each in node.articles(inbox.group)
            if each != inbox
        ]
        for inbox, reader in INBOXES.items()
    ]
    assert received[0] == received[1]
    assert [text_of(article) for article in received[0]] == texts


@pytest.mark.parametrize("fault", FAULTS)
def test_a_push_that_is_stopped_and_run_again_hours_later(leaf, node, gate, fault):
    post(leaf, GROUP, "First.\n")
    leaf.push()
    texts = ["First.\n"]
    for step in each_step(leaf, fault):
        texts.append(f"Stopped at step {len(texts)}.\n")
        post(leaf, GROUP, texts[-1], References=ROOT.id)
        gate.skew = -3 * HOUR
        result = leaf.push(env=step.env, status=None)
        if fault == "kill":
            assert result.status == (-signal.SIGKILL if step.call else 0), step.call
        elif result.status:
            assert (result.status, os.strerror(FAULTS[fault]) in result.err) == (74, True), (
                step.call
            )
        gate.skew = 0 * HOUR
        assert leaf.push().json["waiting"] == 0, step.call
        assert node.articles(GROUP.group)[-1].id in leaf.held(), step.call
        leaf.ctl("check")
    assert texts_at(node) == Counter(texts)


def test_a_refusal_that_is_killed_leaves_the_draft_and_one_notice(leaf, node):
    post(leaf, GROUP, "First.\n")
    leaf.push()
    post(leaf, GROUP)
    node.load(BO.manifest("dk.snak", serial=2, banned=[{"key": ADA.key}]))
    for step in each_step(leaf, "kill", stride=3):
        leaf.push(env=step.env, status=None)
        leaf.push(status=None)
        assert [draft["state"] for draft in queue(leaf)] == ["refused"], step.call
        with Reader.spawn(leaf) as reader:
            assert reader.group("local.notices")[0] == 1, step.call


@pytest.mark.parametrize("fault", FAULTS)
def test_a_post_is_on_disk_before_its_240_and_is_safe_to_send_again(leaf, fault):
    text = source(GROUP, From="Ada <ada@host.example>")
    for step in each_step(leaf, fault):
        reply = None
        with suppress(EOFError, ConnectionError), Reader.spawn(leaf, env=step.env) as reader:
            reply = reader.post(text)
        if reply:
            assert len(queue(leaf)) == (reply.code == 240), step.call
            assert reply.code == 240 or os.strerror(FAULTS[fault]) in reply.text, step.call
            harmless = not step.call or (fault == "EIO" and "/.summary" in step.call)  # a cache
            assert (reply.code == 240) == harmless, step.call
        else:
            assert fault == "kill"
        with Reader.spawn(leaf) as reader:
            assert reader.post(text).code == 240
        assert len(queue(leaf)) == 1, step.call
