"""One key on two leaves, the box and the laptop, at the reference node."""

import json
from types import SimpleNamespace

import pytest

from e2e.test_name_claims import OLD, World
from e2e.test_ripen import ALMOST_RIPE
from harness import ADA, BO, CY
from harness.managing import do, manage, manifest_at
from harness.official import Official
from harness.posting import adopt, post, queue, written_by
from harness.private import inbox_of, log_in, message, start
from harness.reader import Reader

GROUP = BO.manifest("dk.snak")


@pytest.fixture
def both(make_leaf, node, stack):
    """The laptop has only the key, and neither its chain nor a name."""
    node.load(BO.ripe(), CY.ripe(), GROUP)
    leaves = []
    for author, settings in ((ADA, {"name": "Ada"}), (ADA.but(chain=None), {})):
        leaf = make_leaf(node, **settings)
        password = start(leaf, author)
        leaf.pull()
        leaf.push()
        leaf.reader = log_in(stack.enter_context(Reader.spawn(leaf)), password)
        leaves.append(leaf)
    return SimpleNamespace(box=leaves[0], laptop=leaves[1], leaves=leaves)


@pytest.fixture
def bo(node, tmp_path, stack):
    return stack.enter_context(Official(tmp_path / "bo", BO, node))


def subjects(leaf, group="local.mail"):
    """After a pull."""
    leaf.pull()
    rows = leaf.reader.overview(group) if leaf.reader.group(group)[0] else {}
    return sorted(row["Subject"] for row in rows.values())


def write(leaf, to, subject):
    leaf.ctl("sendmail", to.fingerprint, input=f"Subject: {subject}\n\nTekst.\n")
    leaf.push()


def test_both_get_the_mail_and_show_each_others_posts(both, node):
    assert manifest_at(node, inbox_of(ADA))["serial"] == 1
    node.load(message(BO, ADA, "Til begge"))
    for leaf, subject in zip(both.leaves, ("Hjemme", "Ude"), strict=True):
        assert subjects(leaf) == ["Til begge"]
        post(leaf, GROUP, Subject=subject)
        leaf.push()
    for leaf in both.leaves:
        assert subjects(leaf, GROUP)[1:] == ["Hjemme", "Ude"]

    home = next(a for a in written_by(ADA, node) if a.header("Subject") == "Hjemme")
    node.load(BO.reply(home))
    assert subjects(both.laptop, "local.replies") == ["Re: Hjemme"]
    post(both.laptop, GROUP, Control=f"cancel {home.id}")
    both.laptop.push()
    assert "Hjemme" not in subjects(both.box, GROUP)


def test_a_letter_reaches_the_other_leaf_with_its_answer_or_on_request(both, node, bo):
    write(both.box, BO, "Besvaret")
    write(both.box, BO, "Ubesvaret")
    node.load(message(CY, BO, "Fremmed"))
    assert subjects(both.laptop) == []
    asked = next(got for got in bo.inbox() if got.subject == "Besvaret")
    node.load(message(BO, ADA, "Svar", references=[asked.message_id, GROUP.id]))
    assert subjects(both.laptop) == ["Besvaret", "Svar"]
    assert both.laptop.reader.article(asked.message_id).get_content().startswith("Tekst.\n")

    assert "1 letter of yours" in both.laptop.run("unseen-pull", "--sent", BO.fingerprint).err
    assert subjects(both.laptop) == subjects(both.box) == ["Besvaret", "Svar", "Ubesvaret"]
    status = both.laptop.ctl("private", "status", "--json").json
    assert (status["unopened"], status["unreadable"]) == (0, 0)


def test_a_shorter_chain_does_not_replace_the_published_one(both, make_leaf, node):
    post(both.box, GROUP)
    both.box.push()
    before = manifest_at(node, f"ripe@{ADA.fingerprint}")
    late = adopt(make_leaf(node), ADA.but(chain=ALMOST_RIPE))
    late.pull()
    post(late, GROUP, Subject="Sent")
    assert late.push().json["sent"] == 1
    assert manifest_at(node, f"ripe@{ADA.fingerprint}") == before


def test_changes_to_a_group_add_up_without_a_pull_between(both, node):
    group = do(both.box, "new", "klub", "title=Klub")
    both.laptop.pull()
    do(both.box, "set", group, "title=Klubben")
    do(both.laptop, "set", group, "description=Om alt")
    do(both.box, "set", group, "retention_days=60")
    fields = manifest_at(node, group)
    assert (fields["title"], fields["description"]) == ("Klubben", "Om alt")
    assert fields["retention_days"] == 60


def test_a_profile_and_a_feed_are_not_begun_anew(both, node):
    both.box.ctl("profile", "set", "about=Brygger")
    both.box.ctl("feed", "new")
    both.box.push()
    do(both.box, "set", f"feed@{ADA.fingerprint}", "title=Adas liv")
    both.laptop.ctl("profile", "set", "links=https://example.org/Fyn")
    both.laptop.ctl("feed", "new", status=None)
    both.laptop.push(status=None)
    assert "Brygger" in (profile := json.dumps(manifest_at(node, f"profile@{ADA.fingerprint}")))
    assert "Fyn" in profile
    assert manifest_at(node, f"feed@{ADA.fingerprint}")["title"] == "Adas liv"
    assert [draft for draft in queue(both.laptop) if draft["state"] == "waiting"] == []


def test_a_closed_group_is_run_and_read_from_both(both, node, bo, stack, tmp_path):
    cy = stack.enter_context(Official(tmp_path / "cy", CY, node))
    club = do(both.box, "new", "klub", "type=closed")
    do(both.box, "invite", club, BO.key)
    post(both.box, club, Subject="Hjemme")
    both.box.push()
    both.laptop.pull()
    do(both.box, "invite", club, CY.key)
    manage(both.laptop, "expel", club, BO.key)
    assert "would be shut out too" in both.laptop.push(status=65).err  # Cy's key is not known there
    both.laptop.ctl("queue", "drop", 1)
    do(both.laptop, "invite", club, CY.key)
    do(both.laptop, "expel", club, BO.key)
    post(both.laptop, club, Subject="Ude")
    both.laptop.push()
    for leaf in both.leaves:
        assert subjects(leaf, club)[1:] == ["Hjemme", "Ude"]
    assert "Ude" in [got.subject for got in cy.read(club)]
    assert "Ude" not in [got.subject for got in bo.read(club)]


@pytest.mark.parametrize("action", ["renew", "release"])
def test_what_one_has_done_with_a_name_the_other_leaves_alone(leaf, make_leaf, peer, group, action):
    world = World(leaf, peer)
    laptop = adopt(make_leaf(peer, names_group=OLD.group), ADA)
    world.give("bodil", ADA, days_left=20)
    laptop.pull()
    if action == "release":
        leaf.ctl("name", "release", "bodil")
    world.commit_and_reveal()
    if action == "release":
        peer.add(world.council.revoke("bodil", 1, date=peer.clock))
    else:
        world.give("bodil", ADA, serial=2)
    laptop.clock = peer.clock
    laptop.pull()
    laptop.push()
    assert (world.subjects(), world.claims()) == (["commit", "reveal"], [(action, "bodil")])
