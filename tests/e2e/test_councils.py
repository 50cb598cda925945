"""Council groups (UN-RFC 0054), from the text: no node that we can run has them."""

import random

import pytest
from unseenet.core.groups import format_expires

from harness import ADA, BO, CY, DAY, Author, ids, now
from harness.councils import Council, member
from harness.reader import Reader

pytestmark = pytest.mark.sanitized_only

A, B, C, D, E, F, STRANGER = (Author.unripe(name) for name in "ABCDEFS")
START = (now() - 1500 * DAY).replace(microsecond=0)
SECOND = 1 / 86400


@pytest.fixture
def leaf(make_leaf, peer):
    return make_leaf(peer, groups="*", min_ripe="-")


def genesis(*members, **fields):
    return Council.genesis(list(members or (A, B, C)), START, **fields)


def founding(days=400, **fields):
    until = format_expires(START + days * DAY)
    return {"founding": {"founder": STRANGER.key, "until": until, "size": 5} | fields}


def titled(council, title):
    return Council(council.body | {"title": title}, council.date, council.genesis_group)


def title(leaf):
    """That of the current manifest, or None if none counts."""
    groups = leaf.ctl("groups", "--json").json
    return groups[0]["title"] if groups else None


def pull(peer, leaf, *articles):
    peer.add(*articles)
    leaf.pull()
    return title(leaf)


@pytest.mark.quick
def test_a_genesis_counts_when_the_last_member_has_posted_it(peer, make_leaf):
    leaf = make_leaf(peer)
    first = Council.genesis([ADA, BO, CY], START, title="one")
    *early, last = first.by(ADA, BO, CY)
    post = BO.post(first.group)
    assert pull(peer, leaf, ADA.ripe(), BO.ripe(), CY.ripe(), *early, post) is None
    assert leaf.held() == ids(*early)
    assert leaf.why(post)["state"] == "deferred"
    assert pull(peer, leaf, last) == "one"
    assert leaf.held() == ids(*early, last, post)
    leaf.ctl("check")


@pytest.mark.parametrize(
    "first",
    [
        genesis(A),
        genesis(council={"members": [member(A, START), member(B, START), member(C, START, False)]}),
        genesis(council={"members": [member(A, START), member(B, START - DAY)]}),
        genesis(council=founding(days=1098 + SECOND)),
    ],
    ids=["one member", "on probation", "joined earlier", "founding of over three years"],
)
def test_a_genesis_that_never_counts(peer, leaf, first):
    assert pull(peer, leaf, *first.by(A, B, C)) is None


def test_a_founding_period_may_last_1098_days(peer, leaf):
    assert pull(peer, leaf, *genesis(council=founding(days=1098), title="one").by(A, B, C)) == "one"


def test_a_genesis_is_only_for_its_group_id_and_its_members(peer, leaf):
    first = genesis()
    squatter = Council(genesis(STRANGER, D).body, START, first.group)
    wrong = [*squatter.by(STRANGER, D), *first.by(STRANGER)]
    assert pull(peer, leaf, *wrong, *first.by(A, B)) is None
    assert leaf.refused() == dict.fromkeys(ids(*wrong), "permission")


def test_malformed_councils_are_refused(peer, leaf):
    sixteen = [A, *(Author.unripe(str(n)) for n in range(15))]
    good = [genesis(*sixteen), genesis(type="open"), genesis(type="closed"), genesis(name="ripe.x")]
    bad = [
        genesis(*sixteen, B),
        genesis(A, B, A),
        genesis(type="moderated"),
        genesis(name="names", expires=format_expires(START + DAY)),
        genesis(serial=2),
        genesis(council={"prev": "abc"}),
        genesis(council={"date": "yesterday"}),
        genesis(council={"max_probation": -1}),
        genesis(council={"members": [member(A, START, 1), member(B, START)]}),
        genesis(council=founding(size=17)),
        genesis().next(council={"prev": None}),
        genesis().next(council={"succeeds": {"seq": 1}}),
    ]
    pull(peer, leaf, *(copy for council in good + bad for copy in council.by(A)))
    assert leaf.held() == ids(*(council.by(A)[0] for council in good))
    assert leaf.refused() == {council.by(A)[0].id: "syntax" for council in bad}


def both(first, second):
    """The changes of members in two manifests that follow the same one."""
    keys = {m["key"] for m in second.members} | {first.members[-1]["key"]}
    members = [m for m in first.members if m["key"] in keys]
    return Council(
        first.body | {"council": first.body["council"] | {"members": members}},
        first.date,
        first.group,
    )


def changes():
    """A history that counts, a last manifest that does too, and its nearest twin that does not."""
    plain, roomy = genesis(), genesis(council={"max_probation": 2})
    joined, roomy_joined = plain.admit(D), roomy.admit(D)
    young, small = genesis(council=founding()), genesis(council=founding(size=4))
    invited = young.admit(D, 7, by="founder")
    two_invited = invited.admit(E, 7, by="founder")
    small_invited = small.admit(D, 7, by="founder")
    grown = small_invited.promote(D, 30)
    renounced = young.with_founding(1, renounced=True)
    four = genesis(A, B, C, E)
    retitled = plain.next(20)

    def until(days):
        return format_expires(START + days * DAY)

    def invite(council, who, days):
        return council.admit(who, days, by="founder")

    return {
        "the date goes back": ([plain], plain.next(0), plain.next(-SECOND)),
        "prev is wrong": ([plain], plain.next(), plain.next(council={"prev": "x"})),
        "the type changes": ([plain], plain.next(), plain.next(type="open")),
        "admitted early": ([plain], joined, plain.admit(D, 30 - SECOND)),
        "the wait runs from the last admission": (
            [plain, retitled], retitled.admit(D, 10), retitled.admit(D, 9)),
        "admitted as full": ([plain], joined, plain.admit(D, full=True)),
        "admitted with an earlier joined": ([plain], joined, plain.admit(D, joined=until(29))),
        "a second admitted early": (
            [roomy, roomy_joined], roomy_joined.admit(E), roomy_joined.admit(E, 29)),
        "too many on probation": ([plain, joined], joined.next(30), joined.admit(E)),
        "promoted early": ([plain, joined], joined.promote(D), joined.promote(D, 180 - SECOND)),
        "promoted with another joined": (
            [plain, joined], joined.promote(D), joined.promote(D, joined=until(0))),
        "demoted": ([plain], plain.next(200), plain.promote(C, 200, full=False)),
        "two removed": ([four], four.remove(E), four.remove(C, E)),
        "one admitted and one removed": ([plain], joined, both(joined, plain.remove(C))),
        "a founder admits early": ([young], invited, invite(young, D, 7 - SECOND)),
        "a founder admits without a founding period": ([plain], joined, invite(plain, D, 30)),
        "a founder admits too late": ([young], invite(young, D, 399), invite(young, D, 400)),
        "a founder admits a third": (
            [young, invited, two_invited], two_invited.next(7), invite(two_invited, F, 7)),
        "a founder admits to a council of its size": (
            [small, small_invited, grown], grown.admit(E), invite(grown, E, 30)),
        "a founder admits after renouncing": (
            [young, renounced], renounced.admit(D), invite(renounced, D, 30)),
        "the founder's member promoted early": (
            [young, invited], invited.promote(D, 30), invited.promote(D, 30 - SECOND)),
        "by is added to shorten probation": (
            [plain, joined], joined.promote(D), joined.promote(D, by="founder")),
        "renouncing is undone": (
            [young, renounced], renounced.next(), renounced.with_founding(1, renounced=False)),
        "renouncing changes more": (
            [young], renounced, young.with_founding(1, renounced=True, size=9)),
        "extended while it lasts": (
            [young], young.with_founding(400, until=until(500)),
            young.with_founding(399, until=until(500))),
        "extended by over a year": (
            [young], young.with_founding(400, until=until(766)),
            young.with_founding(400, until=until(766 + SECOND))),
        "extended after renouncing": (
            [young, renounced], renounced.next(400),
            renounced.with_founding(400, until=until(500))),
        "a founding period is added": ([plain], plain.next(), plain.next(council=founding())),
        "another founder": ([young], young.next(400), young.with_founding(400, founder=A.key)),
    }  # fmt: skip


@pytest.mark.parametrize("name", changes())
def test_a_change_counts_and_its_twin_does_not(peer, leaf, name):
    history, valid, twin = changes()[name]
    everyone = (A, B, C, D, E)
    before = pull(peer, leaf, *(copy for council in history for copy in council.by(*everyone)))
    assert pull(peer, leaf, *titled(twin, "twin").by(*everyone)) == before == ""
    assert pull(peer, leaf, *titled(valid, "valid").by(*everyone)) == "valid"


@pytest.mark.parametrize(
    ("members", "needed"), [((A, B), 2), ((A, B, C), 2), ((A, B, C, D), 3), ((A, B, C, D, E), 3)]
)
def test_a_quorum_is_a_majority_and_at_least_two(peer, leaf, members, needed):
    first = genesis(*members, title="one")
    copies = first.next(title="two").by(*members)
    assert pull(peer, leaf, *first.by(*members), *copies[: needed - 1]) == "one"
    assert pull(peer, leaf, copies[needed - 1]) == "two"


def test_the_removed_and_those_on_probation_have_no_vote(peer, leaf):
    first = genesis()
    second = first.admit(D)
    without_c = titled(second.remove(C), "without C")
    history = [*first.by(A, B, C), *second.by(A, B)]
    assert pull(peer, leaf, *history, *without_c.by(A, C, D)) == ""
    assert pull(peer, leaf, *without_c.by(B)) == "without C"
    (late,) = without_c.next().by(C)
    pull(peer, leaf, late)
    assert leaf.refused() == {late.id: "permission"}


@pytest.mark.parametrize("members", [(A, B), (A, B, C)])
def test_no_single_member_takes_over(peer, leaf, members):
    first = genesis(*members, title="ours")
    post = B.post(first.group)
    pull(peer, leaf, *first.by(*members), post)
    alone = {"members": [member(A, START)]}
    puppets = {"members": [member(key, START) for key in (A, D, E)]}
    grabs = [
        first.next(),
        first.remove(B),
        first.admit(D),
        first.next(council=alone),
        first.next(council=puppets),
        first.next(council=puppets).next(),
        Council(genesis(A, D).body, START, first.group),
    ]
    copies = [
        copy
        for grab in grabs
        for day in (1, 2)
        for copy in titled(grab, "mine").by(A, D, E, date=now() - day * DAY)
    ]
    owned = {"v": 1, "name": "dk.raad", "type": "channel", "owner": A.key, "serial": 9}
    others = [
        A.control(first.group, "manifest", owned),
        A.control(first.group, "manifest", first.next().body | owned),
        A.control(first.group, "rmgroup"),
        A.cancel(post),
        B.cancel(post),
        A.pin(post),
    ]
    assert pull(peer, leaf, *copies, *others) == "ours"
    assert {leaf.refused()[other.id] for other in others} == {"permission"}
    assert post.id in leaf.held()
    leaf.ctl("check")


def test_a_council_cannot_take_an_owners_group(peer, leaf):
    owned = A.manifest("dk.raad", "channel", title="owned")
    copies = Council(genesis().next().body, START, owned.group).by(A, B, C)
    assert pull(peer, leaf, owned, *copies) == "owned"
    assert leaf.refused() == dict.fromkeys(ids(*copies), "permission")


@pytest.mark.quick
def test_a_fork_goes_back_to_the_manifest_before_and_stays_there(peer, leaf):
    first = genesis(title="one")
    second = first.next(title="two")
    left, right = second.next(title="left"), second.next(title="right")
    fourth = left.next(title="four")
    history = [*first.by(A, B, C), *second.by(A, B), *left.by(A, B), *fourth.by(A, B)]
    assert pull(peer, leaf, *history, *right.by(C)) == "four"
    assert pull(peer, leaf, *right.by(B)) == "two"
    later = [*fourth.next(title="five").by(A, B, C), *second.next(title="third").by(A, B, C)]
    assert pull(peer, leaf, *later) == "two"
    assert leaf.refused() == dict.fromkeys(ids(*later), "group")
    assert pull(peer, leaf, *first.next(title="an earlier fork").by(A, C)) == "one"
    leaf.ctl("check")


def test_a_reader_is_shown_the_council_and_its_dispute(peer, leaf):
    def about():
        with Reader.spawn(leaf) as reader:
            (number,) = reader.overview(first.group)
            return reader.article(number).get_content()

    first = genesis(tags=["raad", "øl"], comment_days=3)
    pull(peer, leaf, *first.by(A, B, C), *first.admit(D).by(A, B))
    for fact in ("a council of 4", f"{D.fingerprint}@", "on probation", "raad, øl", "for 3 days"):
        assert fact in about()
    assert "disputed" not in about()
    pull(peer, leaf, *first.next().by(A, B))
    assert "a council of 3; disputed" in about()
    assert "a council of 3; disputed" in leaf.ctl("group", first.group).out


@pytest.mark.parametrize("seed", range(12))
def test_manifests_count_the_same_in_any_order(make_peer, make_leaf, seed):
    first = genesis(title="1")
    second = titled(first.admit(D), "2")
    third = titled(second.promote(D), "3")
    fourth = titled(third.remove(A), "4")
    copies = [
        *first.by(A, B, C),
        *second.by(A, C),
        *first.next(title="one vote").by(B, STRANGER),
        *third.by(A, B, C, D),
        *fourth.by(B, D),
        *fourth.next(title="a removed vote").by(A, B),
    ]
    forked = seed % 3 == 0
    if forked:
        copies += second.next(title="rival").by(B, C)
    order = random.Random(seed)
    order.shuffle(copies)
    peers = [make_peer(), make_peer()]
    leaf = make_leaf(*peers, min_ripe="-")
    while copies:
        for _ in range(min(order.randint(1, 8), len(copies))):
            order.choice(peers).add(copies.pop())
        leaf.pull()
    assert title(leaf) == ("2" if forked else "4")
    leaf.ctl("check")


@pytest.mark.parametrize("name", ["a", "b", "c", "d"])
def test_a_listing_in_reverse_loses_no_post_of_a_newcomer(peer, leaf, name):
    first = genesis(name=name)
    second = first.next()
    third = second.admit(D)
    listed = [*first.by(A, B, C), *second.by(A, B), *third.by(A, B), D.post(first.group)]
    peer.add(*reversed(listed), state=False)
    leaf.pull()
    assert leaf.held() == ids(*listed)


def test_an_export_proves_the_chain_again(peer, leaf, make_leaf, tmp_path):
    first = genesis()
    second = first.admit(D)
    third = titled(second.remove(C), "three")
    pull(peer, leaf, *first.by(A, B, C), *second.by(A, B), C.post(first.group))
    pull(peer, leaf, *third.by(A, B), D.post(first.group))
    batch = tmp_path / "batch"
    batch.write_bytes(leaf.ctl("export").raw)
    other = make_leaf(min_ripe="-")
    other.ctl("import", batch)
    assert (title(other), other.held()) == ("three", leaf.held())


def test_a_copy_ahead_of_the_chain_says_what_it_waits_for(peer, leaf):
    (ahead,) = genesis().next().by(A)
    pull(peer, leaf, ahead)
    assert "council manifest before it" in leaf.why(ahead)["text"]


def test_a_copy_needs_the_ripeness_that_the_manifest_before_it_asks_for(peer, make_leaf):
    leaf = make_leaf(peer)
    first = Council.genesis([ADA, BO], START)
    second = first.next(title="two", min_ripe=4)
    copies = [*first.by(ADA, BO), *second.by(ADA, BO), *first.next(title="x").by(ADA)]
    (unripe,) = second.next().by(ADA)
    assert pull(peer, leaf, ADA.ripe(), BO.ripe(), *copies, unripe) == "two"
    assert leaf.refused() == {unripe.id: "ripening"}


def test_who_may_post(peer, leaf):
    first, forum = genesis(posters=[E.key]), genesis(name="dk.forum", type="open")
    second = first.admit(D)
    third = second.remove(C)
    pull(peer, leaf, *first.by(A, B, C), *second.by(A, B), *third.by(A, B), *forum.by(A, B, C))
    taken = [A.post(first.group), D.post(first.group), E.post(first.group), F.post(forum.group)]
    barred = [C.post(first.group), F.post(first.group)]
    pull(peer, leaf, *taken, *barred)
    assert ids(*taken) <= leaf.held()
    assert leaf.refused() == dict.fromkeys(ids(*barred), "permission")


def test_full_members_issue_the_keys_of_the_room(peer, leaf):
    room = genesis(type="closed")
    copies = [*room.by(A, B, C), *room.admit(D).by(A, B)]
    grant = B.control(room.group, "key-grant 1", {"v": 1, "epoch": 1, "envelopes": {}})
    taken = [grant, A.key_update(room.group, 1), D.closed_post(room.group, 1)]
    barred = [B.key_update(room.group, 1), D.key_update(room.group, 2)]
    unknown = B.control(room.group, "key-grant 2", {"v": 1, "epoch": 2, "envelopes": {}})
    peer.add(*copies, *taken, *barred, unknown, state=False)
    leaf.pull()
    assert leaf.held() == ids(*copies, *taken)
    assert leaf.refused() == dict.fromkeys(ids(*barred), "permission")
    assert leaf.why(unknown)["state"] == "deferred"


def test_the_copies_that_prove_the_chain_never_expire(peer, leaf):
    first = genesis(title="one")
    second = first.next(title="two")
    proof = [*first.by(A, B, C), *second.by(A, B), *second.next(title="three").by(A)]
    useless = [*second.by(A, date=START), *first.remove(B, C).by(A)]
    pull(peer, leaf, *proof, *useless)
    peer.clock = leaf.clock = now() + 400 * DAY
    peer.remove(*proof, *useless)
    leaf.pull()
    assert leaf.held() == ids(*proof)
    assert pull(peer, leaf, *second.next(title="three").by(C)) == "three"
