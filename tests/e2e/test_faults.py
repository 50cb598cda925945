"""A pull or an expiry that is killed, or whose disk fails, at any step."""

import os
import signal

import pytest

from harness import ADA, BO, CY, DAY, now
from harness.faults import FAULTS, each_step

pytestmark = [pytest.mark.slow, pytest.mark.parametrize("fault", FAULTS)]


def outcome(leaf):
    """All that a user can see of the spool."""
    waiting = {each["id"] for each in leaf.ctl("deferred", "--json").json}
    held = [each["id"] for each in leaf.ctl("list", "--json").json]
    return held, leaf.refused(), waiting


def assert_fails_clearly(result, fault, step):
    if fault == "kill":
        assert result.status == (-signal.SIGKILL if step.call else 0), step.call
    elif result.status:
        assert result.status == 74, (step.call, result.err)
        assert os.strerror(FAULTS[fault]) in result.err, (step.call, result.err)
    else:
        # What cannot be removed only takes room.
        assert step.call.startswith("unlink") or not step.call, step.call


def stop_at_every_step(leaf, fault, name, *arguments):
    """Each time, the next run must end as an undisturbed one does."""
    outcomes = []
    for step in each_step(leaf, fault):
        result = leaf.run(name, *arguments, env=step.env, status=None)
        assert_fails_clearly(result, fault, step)
        leaf.run(name, *arguments)
        leaf.ctl("check")
        outcomes.append((step.call, outcome(leaf)))
    undisturbed = outcomes[-1][1]
    assert [call for call, each in outcomes if each != undisturbed] == []
    return undisturbed


def test_a_first_pull(peer, leaf, fault):
    group = ADA.manifest("dk.snak")
    posts = ADA.posts(group, 3)
    peer.add(ADA.ripe(), group, *posts, arrived=now() - 3 * DAY)
    held, _, _ = stop_at_every_step(leaf, fault, "unseen-pull")
    assert all(post.id in held for post in posts)


def test_a_later_pull(peer, leaf, fault):
    start = now()
    leaf.clock = peer.clock = start
    group = ADA.manifest("dk.snak", reactions="any")
    edited, cancelled, late = ADA.posts(group, 3)
    early_reaction = BO.react(late)
    peer.add(ADA.ripe(), BO.ripe(), group, edited, cancelled, early_reaction)
    leaf.pull()

    # They arrive well before the next pull, so a cursor that moved too soon would lose them.
    forged, waiting = ADA.post(group).altered(body="Forged."), CY.post(group)
    peer.add(ADA.edit(edited), ADA.cancel(cancelled), late, forged, waiting, arrived=start + DAY)
    leaf.clock = peer.clock = start + 5 * DAY
    held, refused, deferred = stop_at_every_step(leaf, fault, "unseen-pull")
    assert early_reaction.id in held
    assert edited.id not in held
    assert cancelled.id not in held
    assert (refused, deferred) == ({forged.id: "signature"}, {waiting.id})


def test_an_expiry(peer, leaf, fault):
    group = ADA.manifest("dk.snak")
    pinned, *old = ADA.posts(group, 4, date=now() - 80 * DAY)
    recent = ADA.post(group)
    peer.add(ADA.ripe(), group, pinned, *old, recent, ADA.pin(pinned))
    leaf.pull()
    leaf.clock = now() + 20 * DAY
    held, _, _ = stop_at_every_step(leaf, fault, "unseen-ctl", "expire", "--trust-clock")
    assert [post.id in held for post in (pinned, recent, *old)] == [True, True, False, False, False]
