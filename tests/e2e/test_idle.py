"""Whatever is deferred, a pull with nothing new fetches nothing."""

import pytest
from unseenet.core.ripening import Chain

from harness import ADA, BO, CY, DAY, Author, ids, now
from harness.hostile import unpaid
from harness.limits import LIMITS

FILLER = "x" * 60_000


def assert_idle(peer, leaf):
    sent = []

    def note(session):
        sent.append(session.usual_answer())
        session.send(sent[-1])

    peer.behave()
    peer.on("XUN-MANIFESTS", note)
    pulled = leaf.run("unseen-pull")
    assert (pulled.out, peer.asked("ARTICLE")) == ("", [])
    assert b"\n220 " not in b"".join(sent)
    peer.hooks.clear()


@pytest.fixture
def shed(peer, leaf, group):
    """The oldest of these are pushed out by a crowd in one group, whose manifest is missing too."""
    late, later = CY.manifest("dk.sent"), CY.manifest("dk.senere")
    posts = [*CY.posts(late, 2), *CY.posts(later, 2)]
    crowded = ADA.manifest("dk.fyldt")
    count = LIMITS["DEFERRED_OCTETS"] // len(FILLER)
    peer.add(*posts, *unpaid(Author.unripe("Stranger"), [crowded.group] * count, FILLER))
    assert leaf.pull().peer["deferred"] == 4 + count
    return late, crowded, posts


@pytest.mark.slow
def test_a_shed_body_is_fetched_again_when_what_it_lacked_has_come(peer, leaf, shed):
    late, _, posts = shed
    assert_idle(peer, leaf)
    assert "no room" in leaf.why(posts[0])["text"]
    peer.add(late, listed=False)
    assert ", 2 fetched again," in leaf.run("unseen-pull").out
    assert set(peer.asked("ARTICLE")) == ids(*posts[:2])
    assert ids(*posts[:2]) <= leaf.held()
    assert_idle(peer, leaf)
    leaf.ctl("check")


@pytest.mark.slow
def test_a_shed_body_is_fetched_again_when_there_is_room(peer, leaf, shed):
    _, crowded, posts = shed
    peer.behave()
    peer.add(crowded)
    assert leaf.pull().peer["refetched"] == len(peer.asked("ARTICLE")) - 1
    assert ids(*posts) <= set(peer.asked("ARTICLE"))
    assert len(leaf.ctl("deferred", "--json").json) == 4
    assert_idle(peer, leaf)
    leaf.ctl("check")


def test_a_manifest_that_is_refused_is_not_sent_again(peer, leaf, group):
    underpaid = CY.manifest("dk.billig", bits=0)
    post = CY.post(underpaid)
    peer.add(underpaid, listed=False)
    peer.add(post)
    assert leaf.pull().peer["deferred"] == 1
    assert_idle(peer, leaf)
    peer.add(CY.manifest("dk.billig", serial=2), listed=False)
    leaf.pull()
    assert post.id in leaf.held()


def test_a_chain_that_is_too_short_is_not_sent_again(peer, leaf, group):
    peer.add(BO.but(chain=Chain(BO.chain.segments[:2])).ripe(serial=2), listed=False)
    peer.add(BO.post(group))
    assert leaf.pull().peer["deferred"] == 1
    assert_idle(peer, leaf)


def site_and_pages(name):
    site = ADA.manifest(name, "channel", view="pages", expires=f"{now() + 300 * DAY:%FT%TZ}")
    pages = [ADA.post(site, body=f"{n}\n", headers={"Page": f"side{n}"}) for n in range(3)]
    return site, [*pages, ADA.cancel(pages[0])]


@pytest.mark.parametrize("name", ["docs.klienter", "site"])
@pytest.mark.parametrize("late", [False, True], ids=["manifest first", "pages first"])
def test_the_pages_of_a_site_are_refused_and_not_asked_about(peer, leaf, group, name, late):
    leaf.configure(peer, groups="*")
    site, pages = site_and_pages(name)
    peer.add(*pages)
    if late:
        assert leaf.pull().peer["deferred"] == len(pages)
    peer.add(site, listed=name != "site")
    leaf.pull()
    assert leaf.refused() == dict.fromkeys(ids(site, *pages), "group")
    assert "site" in leaf.why(pages[1])["text"]
    assert_idle(peer, leaf)
    peer.add(ADA.post(site, headers={"Page": "ny"}))
    assert leaf.pull().peer["refused"] == {"group": 1}
    assert peer.manifests_asked == []


def test_a_stranger_cannot_declare_a_group_a_site(peer, leaf, group):
    real = ADA.manifest("dk.senere")
    post = ADA.post(real)
    forged = BO.manifest("dk.senere", "channel", view="pages", headers={"Newsgroups": real.group})
    leaf.configure(peer, keep="*,!dk.senere@*")
    peer.add(forged)
    leaf.pull()
    leaf.configure(peer)
    peer.remove(forged)
    peer.add(post)
    assert leaf.pull().peer["deferred"] == 1
