"""No article is ever skipped: the cursor claims only what was handled.

Articles here arrive at the peer days before the pull where it matters, so that neither the overlap
of 15 minutes nor the daily 25 hours can cover up a cursor that moved too far.
"""

import shutil

import pytest

from harness import ADA, BO, CY, DAY, HOUR, MINUTE, WEEK, Article, ids, now
from harness.private import counts, message, start


def set_time(time, *clocks):
    for each in clocks:
        each.clock = time


def claims(leaf):
    """The cursor file, or None."""
    return leaf.cursor.read_bytes() if leaf.cursor.exists() else None


@pytest.fixture
def backlog(peer, leaf, group):
    """Posts that reached the peer three days ago, after the leaf's last pull."""
    set_time(now() - 5 * DAY, peer, leaf)
    leaf.pull()
    posts = ADA.posts(group, 6, date=now() - 3 * DAY)
    peer.add(*posts, arrived=now() - 3 * DAY)
    set_time(None, peer, leaf)
    peer.behave()
    return posts


def test_a_first_pull_asks_for_the_retention_period_and_later_ones_for_little(peer, leaf):
    noon = now().replace(hour=12, minute=7, second=33, microsecond=0)
    asked = []
    for time in (noon, noon + HOUR, noon + 2 * HOUR, noon + 26 * HOUR):
        set_time(time, peer, leaf)
        leaf.pull()
        asked.append(peer.asked_since())
    assert 90 * DAY <= noon - asked[0] <= 90 * DAY + HOUR
    assert asked[2] == noon.replace(minute=50, second=0)
    assert asked[3] <= noon + HOUR
    assert all(time.minute % 10 == time.second == 0 for time in asked)


def test_hourly_pulls_reach_back_25_hours_once_a_day(peer, leaf):
    start = now()
    spans = []
    for hour in range(0, 52, 2):
        set_time(start + hour * HOUR, peer, leaf)
        leaf.pull()
        spans.append(peer.clock - peer.asked_since())
    assert sum(span >= 25 * HOUR for span in spans[1:]) in (2, 3)


@pytest.mark.parametrize("minutes", [-20, 20])
def test_a_peer_whose_clock_is_20_minutes_off(peer, leaf, group, minutes):
    peer.skew = minutes * MINUTE
    start, posts = now(), []
    for step in range(5):
        set_time(start + step * 50 * MINUTE, peer, leaf)
        leaf.pull()
        assert leaf.held() == ids(group, *posts)
        posts.append(ADA.post(group))
        peer.add(posts[-1])


def test_a_peer_20_minutes_ahead_may_hold_what_is_over_an_hour_ahead_of_us(peer, leaf, group):
    start = now().replace(minute=0, second=0)
    set_time(start, peer, leaf)
    peer.skew = 20 * MINUTE
    post = ADA.post(group, date=start + 70 * MINUTE)
    peer.add(post)
    leaf.pull(status=None)
    set_time(start + 3 * HOUR, peer, leaf)
    leaf.pull()
    assert leaf.held() == ids(group, post)


def test_a_peer_whose_clock_is_set_back_by_weeks(peer, leaf, group):
    leaf.pull()
    peer.skew = -3 * WEEK
    before = ADA.post(group)
    peer.add(before, arrived=peer.now() - 2 * DAY)
    assert "clock" in leaf.pull().err
    assert leaf.held() == ids(group, before)

    during = ADA.post(group)
    peer.add(during)
    peer.skew = 0 * DAY
    leaf.pull()
    assert leaf.held() == ids(group, before, during)


def test_our_clock_weeks_behind_refuses_nothing_for_good(peer, leaf, group, backlog):
    cursor = claims(leaf)
    leaf.clock = now() - 3 * WEEK
    result = leaf.pull(status=75)
    assert result.peer["result"] == "interrupted"
    assert "clock" in result.err
    assert claims(leaf) == cursor
    assert leaf.refused() == {}

    leaf.clock = None
    leaf.pull()
    assert leaf.held() == ids(group, *backlog)


def test_our_clock_weeks_ahead_neither_refuses_nor_expires(peer, leaf, group):
    leaf.configure(peer, retention_days=14)
    held = ADA.post(group)
    peer.add(held)
    leaf.pull()
    new = ADA.post(group)
    peer.add(new)
    leaf.clock = now() + 5 * WEEK
    assert leaf.pull(status=75).peer["result"] == "interrupted"
    assert leaf.held() == ids(group, held)

    leaf.clock = None
    leaf.pull()
    assert leaf.held() == ids(group, held, new)


def test_our_clock_does_not_enter_the_cursor(peer, leaf, group):
    leaf.clock = now() + 5 * WEEK
    leaf.pull()
    post = ADA.post(group)
    peer.add(post)
    set_time(now() + 6 * WEEK, peer, leaf)
    leaf.pull()
    assert leaf.held() == ids(group, post)


def test_an_arrival_during_a_two_hour_pull(peer, leaf, group):
    start = now()
    set_time(start, peer, leaf)
    leaf.pull()
    slow, meanwhile = ADA.posts(group, 2)
    peer.add(slow)

    def take_two_hours(session):
        peer.add(meanwhile, arrived=start + MINUTE)
        peer.clock = start + 2 * HOUR
        session.answer()

    peer.on("ARTICLE", take_two_hours, when=slow.id)
    leaf.pull()
    assert leaf.held() == ids(group, slow)
    set_time(start + 3 * HOUR, peer, leaf)
    leaf.pull()
    assert leaf.held() == ids(group, slow, meanwhile)


def test_a_chain_request_cut_short_loses_nothing(peer, leaf, group):
    post = BO.post(group, date=now() - 3 * DAY)
    peer.add(post, arrived=now() - 3 * DAY)
    peer.on("XUN-MANIFESTS", cut_short(100))
    leaf.pull(status=None)
    assert leaf.refused() == {}
    peer.behave()
    leaf.pull()
    assert leaf.held() == ids(group, post)


def cut_short(octets):
    def answer(session):
        session.send(session.usual_answer()[:-octets])
        session.hang_up()

    return answer


def assert_fails_then_recovers(peer, leaf, backlog, status, result, *told):
    cursor = claims(leaf)
    failed = leaf.pull(status=status)
    assert failed.peer["result"] == result
    for words in ("peer1", *told):
        assert words in failed.err
    assert claims(leaf) == cursor
    assert leaf.refused() == {}

    peer.behave()
    assert leaf.pull().peer["result"] == "complete"
    assert leaf.held() >= ids(*backlog)


@pytest.mark.parametrize("octets", [2, 3, 60])
def test_a_listing_cut_short(peer, leaf, backlog, octets):
    peer.on("NEWNEWS", cut_short(octets))
    assert_fails_then_recovers(peer, leaf, backlog, 75, "interrupted", "NEWNEWS")


@pytest.mark.parametrize("octets", [3, 200])
def test_an_article_cut_short(peer, leaf, backlog, octets):
    peer.on("ARTICLE", cut_short(octets), when=backlog[2].id)
    assert_fails_then_recovers(peer, leaf, backlog, 75, "interrupted", "ARTICLE")


@pytest.mark.parametrize(
    "reply", ["111 nonsense", "111", "111 20261332250000", "111 2026122518", "500 what?", "hello"]
)
def test_nonsense_for_date(peer, leaf, backlog, reply):
    peer.on("DATE", reply)
    assert_fails_then_recovers(peer, leaf, backlog, 76, "protocol-error", "DATE")


@pytest.mark.parametrize("reply", ["502 not for you", "480 who are you?", "500 unknown command"])
def test_newnews_refused(peer, leaf, backlog, reply):
    peer.on("NEWNEWS", reply)
    assert_fails_then_recovers(peer, leaf, backlog, 76, "protocol-error", "NEWNEWS", reply)


@pytest.mark.parametrize("reply", ["403 the disk is on fire", "480 who are you?"])
def test_an_article_withheld(peer, leaf, backlog, reply):
    peer.on("ARTICLE", reply, when=backlog[2].id)
    assert_fails_then_recovers(peer, leaf, backlog, 75, "interrupted", "ARTICLE", reply)


def test_a_full_node(peer, leaf, backlog):
    def too_many(session):
        session.reply("400 too many connections")
        session.hang_up()

    peer.on("DATE", too_many)
    assert_fails_then_recovers(peer, leaf, backlog, 75, "interrupted", "too many connections")


def test_a_listing_reversed_and_repeated(peer, leaf, group):
    channel = ADA.manifest("dk.nyt", "channel", comments="open", reactions="any")
    root = ADA.post(channel)
    comment = BO.reply(root)
    thread = [channel, root, comment, ADA.react(comment), *ADA.posts(group, 3)]
    peer.add(*thread)
    peer.on("NEWNEWS", lambda s: s.send_listing(peer.listing(s.arguments)[::-1] * 2))
    summary = leaf.pull().peer
    assert (summary["listed"], summary["known"], summary["fetched"]) == (16, 8, 8)
    assert leaf.held() == ids(group, *thread)


def test_max_articles_keeps_the_cursor_until_all_is_fetched(leaf, group, backlog):
    cursor = claims(leaf)
    summary = leaf.pull("--max-articles", 4).peer
    assert (summary["result"], summary["fetched"]) == ("limited", 4)
    assert leaf.held() == ids(group, *backlog[:4])
    assert claims(leaf) == cursor

    summary = leaf.pull("--max-articles", 4).peer
    assert (summary["result"], summary["fetched"]) == ("complete", 2)
    assert leaf.held() == ids(group, *backlog)
    assert claims(leaf) != cursor


@pytest.mark.parametrize(
    "narrow",
    [{"groups": "de.*"}, {"keep": "de.*"}, {"retention_days": 7}, {"min_pow": 18}, {"min_ripe": 1}],
    ids=lambda settings: next(iter(settings)),
)
def test_a_wider_scope_brings_what_the_narrow_one_left(peer, leaf, group, narrow):
    post = ADA.post(group, date=now() - 30 * DAY)
    peer.add(post, arrived=now() - 5 * DAY)
    leaf.configure(peer, **narrow)
    leaf.pull()
    assert post.id not in leaf.held()

    leaf.configure(peer)
    leaf.pull()
    assert leaf.held() == ids(group, post)


def test_another_address_under_the_same_name_starts_afresh(peer, make_peer, leaf, group):
    leaf.pull()
    post = ADA.post(group, date=now() - 30 * DAY)
    moved = make_peer()
    moved.add(post, arrived=now() - 30 * DAY)
    leaf.configure(moved)
    leaf.pull()
    assert leaf.held() == ids(group, post)


def test_a_deleted_spool_beside_a_kept_cursor(leaf, group, backlog):
    leaf.pull()
    shutil.rmtree(leaf.spool)
    assert "cursor" in leaf.pull().err
    assert leaf.held() == ids(group, *backlog)


def test_a_restored_spool_beside_a_kept_cursor(leaf, group, backlog, tmp_path):
    shutil.copytree(leaf.spool, tmp_path / "backup")
    leaf.pull()
    shutil.rmtree(leaf.spool)
    shutil.copytree(tmp_path / "backup", leaf.spool)
    assert "cursor" in leaf.pull().err
    assert leaf.held() == ids(group, *backlog)


SPOILERS = {
    "rubbish": lambda post: Article(post.id, post.group, b"rubbish\r\n"),
    "another article": lambda post: Article(post.id, post.group, ADA.post(post).raw),
    "another body": lambda post: post.altered(body="Not what was signed.\n"),
    "spoiled postage": lambda post: post.altered({"Proof-Of-Work": "sha256; bits=60; nonce=AA"}),
    "no ripening": lambda post: post.altered({"Key-Ripening": None}),
    "another's ripening": lambda post: post.altered({"Key-Ripening": BO.chain.header()}),
}


@pytest.mark.parametrize("spoil", SPOILERS.values(), ids=SPOILERS)
def test_one_peer_cannot_censor_an_article_with_a_bad_copy(peer, make_peer, leaf, group, spoil):
    post = ADA.post(group)
    peer.add(spoil(post))
    leaf.configure(peer, make_peer(group, post))
    assert leaf.pull("peer1").peer["stored"] == 1
    assert leaf.held() == ids(group)
    assert leaf.pull("peer1").peer["fetched"] == 0

    assert leaf.pull("peer2").peer["stored"] == 1
    assert leaf.raw(post) == post.raw
    assert leaf.why(post)["state"] == "held"


def test_a_post_is_not_lost_for_a_manifest_that_is_withheld(peer, leaf):
    peer.add(ADA.ripe(), BO.ripe(), ADA.manifest("dk.nyt", "channel"))
    leaf.pull()
    welcome = ADA.manifest("dk.nyt", "channel", serial=2, posters=[BO.key])
    post = BO.post(welcome)
    peer.add(welcome, post)
    peer.on("ARTICLE", "403 not now", when=welcome.id, times=1)
    assert leaf.pull(status=75).peer["refused"] == {}
    leaf.pull()
    assert post.id in leaf.held()


def test_a_post_is_not_lost_for_a_manifest_that_is_deferred(peer, leaf):
    first = ADA.but(chain=None).manifest("dk.nyt", "channel")
    leaf.configure(peer, min_ripe="-")
    peer.add(BO.ripe(), first)
    leaf.pull()
    leaf.configure(peer)
    welcome = ADA.manifest("dk.nyt", "channel", serial=2, posters=[BO.key])
    post, intruder = BO.post(first), CY.post(first)
    peer.add(CY.ripe(), welcome, post, intruder)
    assert leaf.pull().peer["deferred"] == 3
    peer.add(ADA.ripe())
    leaf.pull()
    assert post.id in leaf.held()
    assert leaf.refused() == {intruder.id: "permission"}


def test_a_post_is_not_lost_for_manifests_listed_in_reverse(peer, leaf):
    first = ADA.manifest("dk.nyt", "channel")
    welcome = ADA.manifest("dk.nyt", "channel", serial=2, posters=[BO.key])
    post = BO.post(first)
    peer.add(ADA.ripe(), BO.ripe(), first, welcome, post)
    peer.on("NEWNEWS", lambda session: session.send_listing([post.id, first.id, welcome.id]))
    assert leaf.pull().peer["stored"] == 3


@pytest.mark.parametrize("ours_too", [False, True], ids=["the peer's", "both"])
def test_a_letter_comes_although_a_clock_was_fast_at_one_pull(leaf, peer, ours_too):
    start(leaf, ADA)
    began = now().replace(hour=6)
    peer.clock = began + 3 * HOUR
    leaf.clock = peer.clock if ours_too else began
    leaf.pull(status=None)
    peer.add(message(BO, ADA), arrived=began)
    peer.clock = leaf.clock = began + (DAY + 4 * HOUR if ours_too else 4 * HOUR)
    leaf.pull()
    assert counts(leaf)["mail"] == 1
