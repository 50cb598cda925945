"""Lack of memory is never taken for a fact about an article, a draft, a peer or the spool."""

import re

import pytest

from harness import ADA, BO, DAY, Article, ids, now
from harness.no_memory import fail_each_allocation
from harness.posting import adopt, post, queue

pytestmark = pytest.mark.slow

# Bad data, a peer that breaks the protocol, a wrong key or passphrase, a wrong configuration.
BLAMING_STATUSES = {65, 76, 77, 78}
BLAMING_WORDS = re.compile("damaged|RECOVERY|malformed|(?<!outbox/)refused|passphrase")


def sweep(leaf, command, check):
    """`check` runs the command again undisturbed, and asserts how things end."""
    wrong, endings = [], set()
    for failure in fail_each_allocation(leaf, *command):
        result = failure.result
        endings.add((result.status == 0, failure.changed_state))
        try:
            assert result.status not in BLAMING_STATUSES, result.status
            assert not BLAMING_WORDS.search(result.err)
            if failure.changed_state:
                check()
        except AssertionError as fault:
            wrong.append(f"{failure.number} in {failure.caller}: {result.err} {str(fault)[:200]}")
    assert not wrong, "\n".join(wrong)
    assert (False, True) in endings


def test_a_pull(peer, leaf):
    leaf.pull()
    group = ADA.manifest("dk.snak", reactions="any", title="Blåbær", x=[{}, {}])
    root = ADA.post(group, "Æbler", headers={"Tags": "æble"})
    edit = ADA.edit(root)
    wanted = [group, edit, ADA.react(root), ADA.pin(root, "Se her")]
    peer.add(ADA.ripe(), group, root, *wanted[1:])

    def check():
        leaf.pull()
        assert leaf.held() == ids(*wanted)

    sweep(leaf, ["unseen-pull"], check)


def test_an_expiry(peer, leaf):
    long_ago = {"date": now() - 100 * DAY}
    group = ADA.manifest("dk.snak", x=[{}, {}], **long_ago)
    pinned, old = ADA.posts(group, 2, **long_ago)
    pin = ADA.pin(pinned, **long_ago)
    peer.add(ADA.ripe(**long_ago), group, pinned, old, pin, arrived=long_ago["date"])
    leaf.clock = peer.clock = long_ago["date"] + DAY
    leaf.pull()
    leaf.clock = None

    def check():
        leaf.ctl("expire", "--trust-clock")
        assert leaf.held() == ids(group, pinned, pin)

    sweep(leaf, ["unseen-ctl", "expire", "--trust-clock"], check)


def test_a_push(peer, leaf):
    group = BO.manifest("dk.snak")
    parent = BO.post(group)
    peer.add(ADA.ripe(), BO.ripe(), group, parent)
    leaf.pull()
    adopt(leaf, ADA)
    post(leaf, group, "Blåbærgrød.\n", References=parent.id, Keywords="æble")

    def check():
        assert [draft for draft in queue(leaf) if draft["state"] != "waiting"] == []
        leaf.push()
        sent = [each for each in map(Article.parse, peer.posted) if each.header("Subject")]
        peer.posted.clear()
        assert {(each.parsed().body, each.header("Tags")) for each in sent} == {
            ("Blåbærgrød.\n", "æble")
        }
        assert queue(leaf) == []

    sweep(leaf, ["unseen-push"], check)


def test_pinned_posts_outlive_a_cap_on_memory(peer, leaf):
    """Each manifest takes megabytes when it is read."""
    long_ago = {"date": now() - 100 * DAY}
    groups = [ADA.manifest(f"dk.g{n}", x=[{}] * 20_000, **long_ago) for n in range(24)]
    posts = [ADA.post(group, **long_ago) for group in groups]
    pins = [ADA.pin(each, **long_ago) for each in posts]
    peer.add(ADA.ripe(**long_ago), *groups, *posts, *pins, arrived=long_ago["date"])
    leaf.clock = peer.clock = long_ago["date"] + DAY
    leaf.pull()
    leaf.clock = peer.clock = None
    worked = set()
    for mebibytes in range(16, 140, 4):
        for command in (["unseen-ctl", "expire", "--trust-clock"], ["unseen-pull"]):
            result = leaf.run(*command, under=["prlimit", f"--as={mebibytes << 20}"], status=None)
            worked.add(result.status == 0)
        assert leaf.held() == ids(*groups, *posts, *pins), mebibytes
    assert worked == {True, False}
