"""Certified names after the registrar has moved to a council (UN-RFC 0054).

Release 0.5.0 refuses a council's manifests, so the scripted peer stands in for the node.
"""

import pytest

from harness import ADA, BO, CY, DAY, now
from harness.councils import Council
from harness.names import CouncilRegistrar, Registrar, carrying
from harness.posting import post, queue
from harness.private import inbox_of, start
from harness.reader import Reader

OLD = Registrar(ADA.but(date=now() - 70 * DAY))
MOVED = now() - 10 * DAY


@pytest.fixture
def council(peer, leaf, group):
    """It is founded, and the registrar has not moved yet.  Ada has @bodil."""
    made = CouncilRegistrar(OLD, [BO, CY], now() - 20 * DAY)
    adas = OLD.certify("bodil", ADA, at=now() - 70 * DAY)
    peer.add(OLD.manifest, OLD.publish(adas), *made.manifests)
    leaf.configure(peer, names_group=OLD.group)
    return made


def holder(leaf, name):
    found = leaf.ctl("whois", "--json", name, status=None)
    return found.json["key"] if found.status == 0 else None


@pytest.mark.parametrize(
    "settings",
    [{}, {"keep": "dk.*"}, {"groups": f"dk.*,{OLD.group}"}],
    ids=["everything", "narrow keep", "narrow groups"],
)
def test_a_letter_goes_to_whom_the_council_has_given_the_name(peer, leaf, council, settings):
    leaf.configure(peer, names_group=OLD.group, **settings)
    start(leaf, CY)
    peer.add(council.issue("bodil", BO, 2, now() - 15 * DAY))
    leaf.pull()
    assert holder(leaf, "@bodil") == ADA.key
    peer.add(council.move(MOVED))
    leaf.pull()
    post(leaf, "local.mail", X_To="@bodil")
    assert [draft["group"] for draft in queue(leaf)] == [inbox_of(BO)]
    peer.add(council.issue("cyril", CY, 1, now() - DAY, by=CY))
    leaf.pull()
    assert holder(leaf, "@cyril") == CY.key


def test_the_old_registrar_counts_only_for_what_it_issued_before_the_move(
    peer, leaf, group, council
):
    late = OLD.certify("bodil", CY, serial=9, at=MOVED + DAY)
    peer.add(council.move(MOVED), OLD.publish(late), CY.post(group, **carrying(late)))
    leaf.pull()
    assert holder(leaf, "@bodil") == ADA.key
    peer.add(council.issue("bodil", ADA, 1, MOVED))  # the same again is no conflict
    leaf.pull()
    assert holder(leaf, "@bodil") == ADA.key
    peer.add(council.revoke("bodil", 1))
    leaf.pull()
    assert holder(leaf, "@bodil") is None


def test_members_issue_while_they_are_members_and_posters_never(peer, leaf, council):
    first = Council.genesis([ADA, BO, CY], now() - 20 * DAY, name="raad.three")
    without_cy = first.remove(CY, days=15).next(0, posters=[CY.key])
    council.group = first.group
    peer.add(*first.by(ADA, BO, CY), council.move(MOVED))
    peer.add(council.issue("cyril", CY, 1, MOVED, by=CY))
    leaf.pull()
    assert holder(leaf, "@cyril") == CY.key
    peer.add(*first.remove(CY, days=15).by(ADA, BO), *without_cy.by(ADA, BO))
    peer.add(later := council.issue("cyril", CY, 2, now() - DAY, by=CY))
    leaf.pull()
    assert (later.id in leaf.held(), holder(leaf, "@cyril")) == (True, None)


def test_readers_are_offered_none_of_a_councils_machinery(peer, leaf, group):
    def founded(name, **fields):
        return Council.genesis([ADA, BO], now() - DAY, name=name, type="open", **fields)

    reports, root, news, room = (founded(f"raad.{n}") for n in ("reports", "root", "news", "room"))
    elsewhere, owned = founded("dk.raad"), ADA.manifest("raad.owned")
    main = founded(
        "raad.lists",
        reports=reports.group,
        lists={"root": root.group, "nodes": elsewhere.group},
        announce={"stable": news.group},
        log=owned.group,
        room=room.group,
    )
    councils = reports, root, news, room, elsewhere, main
    peer.add(owned, *(copy for each in councils for copy in each.by(ADA, BO)))
    leaf.pull()
    with Reader.spawn(leaf) as reader:
        offered = {name for name in reader.groups() if not name.startswith("local.")}
    assert offered == {each.group for each in (group, room, elsewhere, owned)}
