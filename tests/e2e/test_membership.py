"""Closed groups as their owner, with the official client as the members."""

import itertools

import pytest
from unseenet.client.session import SessionError

from harness import ADA, BO, CY, Author
from harness.faults import Step
from harness.managing import body_of, controls, do, manage
from harness.official import Official
from harness.paths import program
from harness.posting import Gate, post, queue
from harness.private import files_with, start

DAN = Author.unripe("Dan")


@pytest.fixture
def ada(make_leaf, node):
    leaf = make_leaf(node, name="Ada")
    start(leaf, ADA)
    return leaf


@pytest.fixture
def club(ada):
    return do(ada, "new", "klub", "type=closed")


@pytest.fixture
def bo(node, tmp_path, stack):
    return stack.enter_context(Official(tmp_path / "bo", BO, node))


@pytest.fixture
def cy(node, tmp_path, stack):
    return stack.enter_context(Official(tmp_path / "cy", CY, node))


def members(leaf, group):
    return set(leaf.ctl("group", "--json", group).json["members"])


def texts(member, group):
    return [each.body.strip() for each in member.read(group)]


@pytest.mark.sanitized
def test_an_expelled_member_is_shut_out_and_the_others_are_not(ada, node, bo, cy):
    club = manage(ada, "new", "klub", "type=closed").out.strip()
    manage(ada, "invite", "klub", BO.fingerprint, "Kom og vær med")
    manage(ada, "invite", "klub", CY.fingerprint)
    assert files_with(ada.state, "Kom og vær med") == []
    ada.push()
    (invitation,) = bo.inbox()
    assert f"unseenet:{club}" in invitation.body
    assert "Kom og vær med" in invitation.body
    assert members(ada, club) == {BO.key, CY.key}
    assert BO.fingerprint in ada.ctl("group", "klub").out

    post(ada, club, "Før.\n")
    manage(ada, "expel", "klub", CY.fingerprint, "Farvel")
    post(ada, club, "Efter.\n")
    ada.push()
    assert members(ada, club) == {BO.key}
    assert texts(bo, club) == ["Før.", "Efter."]
    assert "Før." in texts(cy, club)
    assert "Efter." not in texts(cy, club)
    assert [each.body.strip() for each in cy.inbox()][1:] == ["Farvel"]
    with pytest.raises(SessionError, match="permission"):
        cy.post(club, "Hej", "Stadig her?\n")
    answer = bo.post(club, "Hej", "Godt.\n")
    ada.pull()
    assert "Godt." in ada.ctl("show", answer).out
    assert "not a member" in manage(ada, "expel", "klub", CY.fingerprint, status=65).err
    assert "owner" in manage(ada, "expel", "klub", ADA.fingerprint, status=65).err
    assert "no note" in manage(ada, "pin", answer, "Hemmeligt", status=65).err


def expel_with_each_fault(ada, node, club, spoiled_pushes):
    """Each push is given its own expulsion, and is followed by one that is left alone."""
    epoch = 1
    while True:
        epoch += 1
        manage(ada, "expel", club, DAN.key, "--yes")
        before = set(controls(node, club, "key-update"))
        fault = next(spoiled_pushes)
        ada.push()
        (update,) = set(controls(node, club, "key-update")) - before
        assert (body_of(update)["epoch"], len(body_of(update)["envelopes"])) == (epoch, 2), fault
        assert queue(ada) == []
        if not fault:
            return epoch


def killed(ada):
    for number in itertools.count(1):
        note = ada.home / f"fault{number}"
        env = {"LD_PRELOAD": str(program("tests/harness/disk_faults.so")), "FAULT": "0"}
        env |= {"FAULT_AT": str(number), "FAULT_UNDER": str(ada.state), "FAULT_NOTE": str(note)}
        ada.push(env=env, status=None)
        yield Step(env, note).call


def cut(ada, gate):
    for step in itertools.count(1):
        gate.steps, gate.cut_at = 0, step
        status = ada.push(status=None).status
        gate.cut_at = None
        yield status and f"cut at {step}"


@pytest.mark.slow
@pytest.mark.parametrize("how", ["killed", "cut"])
def test_an_expulsion_that_is_stopped_at_any_step_makes_one_epoch(ada, node, club, bo, stack, how):
    do(ada, "invite", club, BO.key)
    gate = stack.enter_context(Gate(node))
    ada.configure(gate)
    last = expel_with_each_fault(
        ada, node, club, killed(ada) if how == "killed" else cut(ada, gate)
    )
    assert last > 15
    post(ada, club, "Efter.\n")
    ada.push()
    assert texts(bo, club) == ["Efter."]


@pytest.mark.sanitized_only
def test_an_epoch_that_was_opened_elsewhere_meanwhile_is_not_opened_again(ada, node, club, bo, cy):
    do(ada, "invite", club, BO.key)
    do(ada, "invite", club, CY.key)
    manage(ada, "expel", club, CY.key)
    node.load(ADA.key_update(club, 2, [BO, CY]))
    ada.push()
    assert [body_of(each)["epoch"] for each in controls(node, club, "key-update")][-2:] == [2, 3]
    assert members(ada, club) == {BO.key}


@pytest.mark.sanitized_only
def test_no_post_follows_an_expulsion_that_was_refused(ada, node, club, bo):
    do(ada, "invite", club, BO.key)
    manage(ada, "expel", club, BO.key)
    post(ada, club, "Nu da Bo er væk.\n")
    node.load(ADA.key_update(club, 2, [BO, DAN]))  # who would be shut out too
    results = [draft["result"] for draft in ada.push(status=65).json["drafts"]]
    assert results == ["refused", "waiting"]
    refused, held = queue(ada)
    assert "invited elsewhere" in refused["reason"]
    assert f"draft {refused['number']}" in held["reason"]

    ada.ctl("contact", "add", DAN.key, "Dan")
    ada.ctl("queue", "retry", refused["number"])
    ada.push()
    assert (members(ada, club), queue(ada)) == ({DAN.key}, [])
    assert "Nu da Bo er væk." not in texts(bo, club)


@pytest.mark.slow
def test_no_post_follows_an_expulsion_that_cannot_be_read(ada, club, bo):
    do(ada, "invite", club, BO.key)
    manage(ada, "expel", club, BO.key)
    (path,) = (ada.state / "outbox" / "new").iterdir()
    whole = path.read_text()
    post(ada, club, "Nu da Bo er væk.\n")
    path.write_text(whole[:50])
    (held,) = ada.push(status=74).json["drafts"]
    assert (held["result"], "cannot be read" in held["reason"]) == ("waiting", True)

    (moved,) = (ada.state / "outbox").rglob(path.name)
    moved.write_text(whole)
    ada.push()
    assert (members(ada, club), queue(ada)) == (set(), [])
    assert "Nu da Bo er væk." not in texts(bo, club)


@pytest.mark.sanitized_only
def test_the_members_are_rebuilt_for_an_imported_key(make_leaf, node, bo, cy):
    club = bo.create_group("klub", "closed", min_pow=0)
    bo.invite(club, DAN.key)  # whom only the vault names
    bo.invite(club, CY.key)
    cy.read(club)
    cy.post(club, "Hej", "Før.\n")
    bo.session.data["groups"][club]["members"].remove(CY.key)  # as its command line leaves it
    bo.session.save()
    leaf = make_leaf(node)
    leaf.ctl("key", "import", bo.vault_path)
    leaf.ctl("private", "on")
    leaf.pull()
    assert members(leaf, club) == {DAN.key, CY.key}
    do(leaf, "expel", "klub", DAN.fingerprint)
    post(leaf, club, "Efter.\n")
    leaf.push()
    assert (members(leaf, club), texts(cy, club)) == ({CY.key}, ["Før.", "Efter."])
