"""A peer that sends a great deal: IDs, rubbish, what can only wait, or what is costly to judge."""

import functools
from dataclasses import replace

import pytest
from unseenet.core import ripening

from harness import ADA, BO, CY, Author, ids
from harness.hostile import bounded_pull, flood, made_up_ids, unpaid
from harness.limits import LIMITS

STRANGER = Author.unripe("Stranger")


@pytest.fixture
def posts(peer, group):
    """Good articles, for before and after a flood."""
    posts = ADA.posts(group, 10)
    peer.add(*posts)
    return posts


@pytest.fixture
def beside(peer, make_peer, leaf, group, posts):
    """Pulls beside a healthy peer, and checks that the good articles of both have arrived."""
    others = BO.posts(group, 3)
    chains = [peer.manifests[f"ripe@{author.fingerprint}"] for author in (ADA, BO)]
    healthy = make_peer(*chains, group, *others)

    def pull(**settings):
        leaf.configure(peer, healthy, **settings)
        pulled = bounded_pull(leaf)
        assert pulled.peers["peer2"]["result"] == "complete"
        assert ids(*posts, *others) <= leaf.held()
        return pulled

    pull.healthy = healthy
    return pull


def unknown_groups(count):
    return (f"dk.nr{number}@{STRANGER.fingerprint}" for number in range(count))


@pytest.mark.slow
def test_a_listing_of_a_million_ids(peer, beside):
    flood(peer, made_up_ids(1_000_000))
    pulled = beside().peers["peer1"]
    assert (pulled["result"], pulled["gone"]) == ("complete", 1_000_000)


@pytest.mark.slow
def test_a_flood_of_rubbish_is_recorded_only_up_to_the_limit(peer, leaf, beside):
    limit, rubbish = LIMITS["REFUSALS"], b"220 0\r\nrubbish\r\n.\r\n"
    listed = made_up_ids(limit + 2000)
    flood(peer, listed[: limit + 1000], rest=rubbish)
    assert beside().peers["peer1"]["refused"] == {"syntax": limit + 1000}
    flood(peer, listed[limit - 1000 :], rest=rubbish)
    assert beside().peers["peer1"]["refused"] == {"syntax": 2000}

    underpaid = ADA.post(peer.manifests[f"dk.snak@{ADA.fingerprint}"], bits=0)
    beside.healthy.add(underpaid)
    leaf.pull("peer2")
    refused = leaf.ctl("refused").out
    assert underpaid.id in refused
    assert refused.count("peer1") == limit


@pytest.mark.slow
def test_a_flood_that_can_only_wait_is_kept_only_up_to_the_limits(peer, leaf, group, beside):
    waiting = BO.post(f"dk.senere@{BO.fingerprint}")
    beside.healthy.add(waiting)
    limit = LIMITS["DEFERRED_IDS"]
    flood(peer, [], unpaid(STRANGER, unknown_groups(limit + 500)))
    pulled = beside()
    assert (pulled.peers["peer1"]["result"], pulled.peers["peer1"]["deferred"]) == (
        "interrupted",
        limit,
    )
    assert "500 left for the next pull" in pulled.err
    assert peer.address not in leaf.cursor.read_text()

    beside.healthy.behave()
    beside.healthy.add(BO.manifest("dk.senere"), listed=False)
    leaf.pull("peer2")
    assert waiting.id in leaf.held()
    assert not beside.healthy.asked("ARTICLE"), "the flood pushed out another peer's article"
    assert len(beside.healthy.asked("XUN-MANIFESTS")) < 10, "it used up what a node allows"
    leaf.ctl("check")


@pytest.mark.slow
def test_bodies_past_the_limit_are_dropped_and_fetched_again(peer, leaf, beside):
    late = CY.manifest("dk.senere")
    first, lost = CY.posts(late, 2)
    filler = "x" * 60_000
    large = unpaid(STRANGER, unknown_groups(LIMITS["DEFERRED_OCTETS"] // len(filler)), filler)
    flood(peer, [], [first, lost, *large])
    assert beside().peers["peer1"]["result"] == "complete"

    peer.behave()
    peer.add(late)
    peer.add(first, listed=False)
    beside()
    assert {first.id, lost.id} <= set(peer.asked("ARTICLE"))
    assert first.id in leaf.held()
    assert lost.id not in leaf.ctl("deferred").out
    leaf.ctl("check")


@pytest.mark.slow
def test_large_articles_behind_a_request_for_manifests(peer, beside):
    small = unpaid(STRANGER, unknown_groups(1100))
    large = [replace(small[0], id=name, raw=b"x" * 65_000) for name in made_up_ids(3000)]
    flood(peer, [], small + large)
    assert beside().peers["peer1"]["refused"] == {"syntax": 3000}


@pytest.mark.parametrize("on_request", [False, True], ids=["listed", "on request"])
@pytest.mark.slow
def test_manifests_that_swell_when_they_are_read(peer, beside, on_request):
    def swollen(number):
        return STRANGER.manifest(f"dk.nr{number}", filler=[{}] * 20_000, bits=0)

    manifests = [swollen(number) for number in range(100)]
    if on_request:
        peer.add(*manifests, listed=False)
        flood(peer, [], unpaid(STRANGER, unknown_groups(100)))
    else:
        flood(peer, [], manifests)
    assert beside().peers["peer1"]["result"] == "complete"


def tiny_segments(author, count):
    chain = ripening.Chain(list(author.chain.segments) if author.chain else [])
    while len(chain.segments) < count:
        chain.segments.append(ripening.prove_segment(author.identity.public_key, chain.end, 100))
    return chain


def test_a_flood_of_false_chains(peer, leaf, beside):
    forged = ripening.Chain([replace(ADA.chain.segments[0], t=2**32)] * 64)
    forgers = [Author.unripe(f"Forger {n}").but(chain=forged) for n in range(60)]
    flood(peer, [], [forger.ripe() for forger in forgers])
    assert beside().peers["peer1"]["refused"] == {"ripening": 60}


@pytest.mark.slow
def test_a_flood_of_true_chains_of_tiny_segments(peer, beside):
    author = STRANGER.but(chain=tiny_segments(STRANGER, 64))
    flood(peer, [], [author.ripe(serial=serial) for serial in range(1, 101)])
    assert beside().peers["peer1"]["refused"] == {"ripening": 100}


@pytest.mark.slow
def test_chains_that_are_checked_under_the_lock_let_others_in(peer, leaf, group, beside):
    """A held manifest that waives ripening lets its successors past the look ahead."""
    peer.add(CY.ripe(serial=2, min_ripe="-"))
    beside()
    chain = tiny_segments(CY, 63)
    chain.segments.append(replace(chain.segments[-1], t=1))
    costly = [
        CY.but(chain=chain).ripe(serial=serial, headers={"Key-Ripening": None})
        for serial in range(3, 1503)  # seconds of work, and so several transactions
    ]
    flood(peer, [], costly)
    pull = leaf.start("unseen-pull", "peer1")
    while not (so_far := leaf.refused()):
        assert pull.poll() is None
    assert set(so_far.values()) == {"ripening"}
    assert len(so_far) < len(costly)


@functools.cache
def groups_with_a_post():
    manifests = [ADA.manifest(f"dk.nr{number}") for number in range(600)]
    return manifests, [ADA.post(manifest) for manifest in manifests]


@pytest.fixture
def many_groups(peer):
    """Posts in more groups than one request holds, whose manifests come only on request."""
    manifests, posts = groups_with_a_post()
    peer.add(ADA.ripe(), *manifests, listed=False)
    peer.add(*posts)
    return posts


def test_more_manifests_than_one_request_holds(peer, leaf, many_groups):
    leaf.pull()
    assert ids(*many_groups) <= leaf.held()
    assert len(peer.manifests_asked) == len(set(peer.manifests_asked)) == 601
    assert len(peer.asked("XUN-MANIFESTS")) == 3


def test_more_authors_than_one_request_holds(peer, leaf, group):
    peer.capabilities[-1] = "UNSEENET-MANIFESTS 2"
    strangers = [Author.unripe(f"Nr {n}").but(chain=ADA.chain) for n in range(40)]
    good = [author.post(group) for author in (ADA, BO, CY)]
    peer.add(*(stranger.post(group) for stranger in strangers), *good)
    assert leaf.pull().peer["deferred"] == 40
    assert ids(*good) <= leaf.held()
    assert len(peer.manifests_asked) == len(set(peer.manifests_asked)) == 43
    assert len(peer.asked("XUN-MANIFESTS")) == 22


def answer_at_most(count):
    def act(session):
        answers = session.usual_answer().split(b"220 0 ")
        put_off = (b"431 " + answer.split()[1] + b"\r\n" for answer in answers[count + 1 :])
        session.send(b"220 0 ".join(answers[: count + 1]) + b"".join(put_off))

    return act


def too_many_requests(session):
    session.read_block()
    session.reply("400 too many manifest requests; wait a minute")


def test_manifests_that_are_put_off_with_431_are_asked_for_again(peer, leaf, many_groups):
    peer.on("XUN-MANIFESTS", answer_at_most(50))
    assert leaf.pull().peer["deferred"] == 0
    assert ids(*many_groups) <= leaf.held()


@pytest.mark.parametrize("refusal", [answer_at_most(0), too_many_requests], ids=["431", "400"])
def test_a_peer_that_hands_out_no_manifests_now_is_asked_next_time(
    peer, leaf, many_groups, refusal
):
    peer.on("XUN-MANIFESTS", refusal)
    pulled = leaf.pull().peer
    assert (pulled["result"], pulled["deferred"], peer.connections) == ("complete", 600, 1)
    assert len(peer.asked("XUN-MANIFESTS")) == 2

    peer.behave()
    leaf.pull()
    assert ids(*many_groups) <= leaf.held()
    assert not peer.asked("ARTICLE")
