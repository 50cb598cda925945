"""Claiming, renewing and releasing a name under a council (UN-RFC 0054 section 8).

Release 0.5.0 knows no council, so harness.names plays it, from the text.
"""

import pytest
from unseenet import names

from harness import ADA, BO, CY, DAY, HOUR, MINUTE, Article, now
from harness.names import CouncilRegistrar, Registrar, revealed_claims
from harness.official import Official
from harness.posting import adopt, queue, refuse
from harness.private import inbox_of, message, start

OLD = Registrar(BO.but(date=now() - 70 * DAY), claims=inbox_of(BO))


class World:
    """A leaf of Ada's and its peer, with one clock, after the move to a council."""

    def __init__(self, leaf, peer):
        self.leaf, self.peer = leaf, peer
        self.council = CouncilRegistrar(OLD, [BO, CY], now() - 60 * DAY)
        peer.add(OLD.manifest, *self.council.manifests, self.council.move(now() - 50 * DAY))
        leaf.configure(peer, names_group=OLD.group, name="Ada")
        leaf.clock = peer.clock = now()
        adopt(leaf, ADA).pull()

    def wait(self, time):
        self.leaf.clock = self.peer.clock = self.peer.clock + time

    def give(self, name, holder, days_left=365, serial=1):
        issued = self.peer.clock - (365 - days_left) * DAY
        self.peer.add(self.council.issue(name, holder, serial, issued, posted=self.peer.clock))
        self.leaf.pull()

    def posts(self):
        held = [entry.article for entry in self.peer.entries.values()]
        return [a for a in held if a.group == self.council.claims.group and not a.header("Control")]

    def subjects(self):
        return [each.header("Subject").split()[0] for each in self.posts()]

    def claims(self):
        return [(claim.action, claim.name) for claim in revealed_claims(self.posts())]

    def stages(self):
        return {row["name"]: row["stage"] for row in self.leaf.ctl("name", "--json").json}

    def commit_and_reveal(self):
        self.leaf.push()
        self.wait(HOUR)
        self.leaf.push()

    def problems(self):
        return [p for p in self.leaf.ctl("status", "--json").json["problems"] if "name" in p]


@pytest.fixture
def world(leaf, peer, group):
    return World(leaf, peer)


def test_a_claim_is_a_commit_and_an_hour_later_a_reveal(world, leaf):
    assert "A claim is public" in leaf.ctl("name", "claim", "@Bodil").out
    assert (world.stages(), len(queue(leaf))) == ({"@bodil": "queued"}, 1)
    leaf.push()
    world.wait(45 * MINUTE)
    leaf.push()
    assert (world.subjects(), world.stages()) == (["commit"], {"@bodil": "committed"})
    assert b"bodil" not in world.posts()[0].raw
    world.wait(15 * MINUTE)
    assert [leaf.push().json["sent"] for _ in range(2)] == [1, 0]
    [claim] = revealed_claims(world.posts())
    assert (claim.key, claim.action, claim.name) == (ADA.key, "claim", "bodil")
    assert (claim.reply_inbox, world.stages()) == (inbox_of(ADA), {"@bodil": "sent"})
    world.give("bodil", ADA)
    assert leaf.ctl("name").out == f"@bodil: yours until {world.peer.clock + 365 * DAY:%F}\n"
    assert (leaf.push().json["drafts"], world.problems()) == ([], [])


def test_a_commit_that_was_not_revealed_within_a_week_is_made_anew(world, leaf):
    leaf.ctl("name", "claim", "bodil")
    leaf.push()
    world.wait(8 * DAY)
    world.commit_and_reveal()
    assert world.subjects() == ["commit", "commit", "reveal"]
    assert world.claims() == [("claim", "bodil")]
    assert len({each.parsed().body for each in world.posts()}) == 3


def test_a_commit_whose_answer_was_lost_is_revealed_and_not_repeated(world, leaf, peer):
    def take_and_hang_up(session):
        session.usual_answer()
        session.hang_up()

    leaf.ctl("name", "claim", "bodil")
    peer.on("POST", take_and_hang_up, times=1)
    leaf.push(status=75)
    world.wait(HOUR)
    world.commit_and_reveal()
    assert (world.subjects(), world.claims()) == (["commit", "reveal"], [("claim", "bodil")])


def test_a_fast_clock_here_reveals_nothing_too_early(world, leaf):
    leaf.ctl("name", "claim", "bodil")
    leaf.push()
    leaf.clock += 2 * HOUR
    assert "not yet an hour old" in leaf.push(status=75).err


def test_a_claim_is_withdrawn_by_release_or_by_dropping_its_draft(world, leaf):
    leaf.ctl("name", "claim", "bodil")
    leaf.push()
    assert "withdrawn" in leaf.ctl("name", "release", "bodil").out
    leaf.ctl("name", "claim", "cyril")
    leaf.ctl("queue", "drop", queue(leaf)[0]["number"])
    world.commit_and_reveal()
    assert (world.subjects(), world.stages()) == (["commit"], {})


def test_what_came_of_a_claim_is_shown(world, leaf, peer):
    start(leaf, ADA)
    for name in ("admin", "bodil", "cyril"):
        leaf.ctl("name", "claim", name)
    world.commit_and_reveal()
    stranger = ADA.unripe("Dan")
    for sender, name in ((CY, "admin"), (stranger, "cyril")):
        peer.add(message(sender, ADA, f"name {name}: refused", date=peer.clock))
    world.give("bodil", CY)
    assert world.stages() == {"@admin": "refused", "@bodil": "taken", "@cyril": "sent"}
    world.wait(9 * DAY)
    assert (leaf.push().json["drafts"], world.stages()["@cyril"]) == ([], "unanswered")


def test_a_held_name_is_renewed_unasked_and_by_no_letter(world, leaf, peer):
    world.give("bodil", ADA, days_left=46)
    assert leaf.push().json["drafts"] == []
    world.wait(2 * DAY)
    world.commit_and_reveal()
    assert (world.claims(), world.problems()) == ([("renew", "bodil")], [])
    assert inbox_of(BO) not in {Article.parse(raw).group for raw in peer.posted}

    world.wait(17 * DAY)  # and the council has not answered
    assert "your name @bodil lapses on" in world.problems()[0]
    world.commit_and_reveal()
    assert world.claims() == [("renew", "bodil")] * 2
    world.give("bodil", ADA, serial=2)
    assert (world.stages(), world.problems()) == ({"@bodil": None}, [])


def test_a_name_that_has_just_lapsed_is_renewed_too(world):
    world.give("bodil", ADA, days_left=50)
    world.wait(60 * DAY)
    assert "lapsed on" in world.problems()[0]
    world.commit_and_reveal()
    assert world.claims() == [("renew", "bodil")]


def test_a_renewal_that_a_node_refuses_is_tried_again(world, leaf, peer):
    world.give("bodil", ADA, days_left=44)
    refuse(peer, "441 permission: not today", times=1)
    leaf.push(status=65)
    world.wait(8 * DAY)
    world.commit_and_reveal()
    assert world.claims() == [("renew", "bodil")]


def test_a_released_name_is_not_renewed(world, leaf, peer):
    world.give("bodil", ADA, days_left=20)
    leaf.ctl("name", "release", "bodil")
    world.commit_and_reveal()
    assert (world.claims(), world.problems()) == ([("release", "bodil")], [])
    peer.add(world.council.revoke("bodil", 1, date=peer.clock))
    leaf.pull()
    assert (leaf.push().json["drafts"], world.stages()) == ([], {})


def test_what_cannot_be_claimed_is_refused_at_once(world, leaf):
    world.give("bodil", CY)
    for words, status, cause in (
        (("claim", "bodil"), 65, f"is taken, by {CY.fingerprint}"),
        (("claim", "b"), 65, "is no name"),
        (("claim", 'a"b'), 65, "is no name"),
        (("claim", "søren"), 65, "is no name"),
        (("claim", "ada@bodil"), 65, "only the holder of @bodil"),
        (("release", "bodil"), 65, "neither have"),
        (("claim",), 64, "takes claim NAME"),
    ):
        assert cause in leaf.ctl("name", *words, status=status).err
    assert queue(leaf) == []


def test_a_registrar_that_has_not_moved_gets_a_letter(make_leaf, node, tmp_path):
    registrar = Registrar(BO, claims=inbox_of(BO))
    leaf = adopt(make_leaf(node, names_group=registrar.group), ADA)
    assert "pull first" in leaf.ctl("name", "claim", "bodil", status=65).err
    node.load(BO.ripe(), registrar.manifest)
    leaf.pull()
    leaf.ctl("name", "claim", "bodil")
    with Official(tmp_path / "registrar", BO, node) as owner:
        assert [leaf.push().json["sent"] for _ in range(2)] == [1, 0]
        [letter] = owner.inbox()
    assert names.parse_claim(letter.body) == names.parse_claim(names.make_claim("claim", "bodil"))
    assert letter.sender_key == ADA.key
