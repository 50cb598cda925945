"""Following a feed: naming feed@<fingerprint> in groups brings its state."""

import pytest

from harness import ADA, BO, DAY, ids, now
from harness.wire import block

pytestmark = pytest.mark.sanitized

FEED = f"feed@{ADA.fingerprint}"


def test_a_feed_comes_with_its_manifest_and_old_pins(node, make_leaf):
    then = now() - 60 * DAY
    ada = ADA.but(date=then)
    feed = ada.manifest("feed", "channel", view="feed")
    pinned, first_draft, unpinned, plain = ada.posts(feed, 4)
    edited, was_pinned = ada.edit(first_draft), ada.pin(unpinned)
    pins = [ada.pin(pinned), ada.pin(first_draft)]
    history = [pinned, first_draft, unpinned, plain, *pins, edited]
    node.load(ada.ripe(), feed, *history, at=then)
    leaf = make_leaf(node, groups=f"dk.*,{FEED}", retention_days=30)
    summary = leaf.pull().peer
    assert leaf.held() == ids(feed, pinned, edited, *pins)
    assert (summary["fetched"], leaf.refused()) == (5, {})

    fresh = ADA.post(feed)
    node.load(was_pinned, ADA.unpin(was_pinned), fresh)
    leaf.pull()
    assert fresh.id in leaf.held()
    assert unpinned.id not in leaf.held()


def test_a_silent_feed_and_a_missing_one(node, make_leaf):
    then = now() - 200 * DAY
    feed = ADA.manifest("feed", "channel", view="feed", date=then)
    node.load(ADA.ripe(date=then), feed, at=then)
    leaf = make_leaf(node, groups=f"feed@{BO.fingerprint},{FEED},feed@{'a' * 16}")
    assert leaf.pull().peer["result"] == "complete"
    assert leaf.held() == ids(feed)


def test_feeds_are_asked_for_once_a_day_and_only_by_name(peer, leaf):
    other = f"feed@{BO.fingerprint}"
    leaf.configure(peer, groups=f"feed@*,{FEED},{other},!{other},dk.x@{ADA.fingerprint}")
    leaf.pull()
    leaf.pull()
    assert peer.asked("GROUP") == [FEED]
    peer.clock = leaf.clock = now() + DAY
    leaf.pull()
    assert peer.asked("GROUP") == [FEED] * 2


def test_nonsense_among_the_headers_is_passed_over(peer, leaf):
    feed = ADA.manifest("feed", "channel", view="feed")
    peer.add(ADA.ripe(), feed, listed=False)
    answers = {
        "Control": "\r\nx\r\n1 pin\r\n2 pin <x>\r\n3 manifest\r\n",
        "Supersedes": "1\r\n2 <\r\n",
        "Message-ID": f"1 junk\r\n2\r\n3 {feed.id}\r\n",
    }
    peer.on("GROUP", f"211 3 1 3 {FEED}")
    peer.on("HDR", lambda s: s.send(b"225 follow\r\n" + block(answers[s.arguments[0]].encode())))
    leaf.pull("--groups", FEED)
    assert leaf.held() == ids(feed)


@pytest.mark.parametrize("cut", [b"", b"225 follow\r\n1 manifest\r\n"])
def test_an_answer_cut_short_moves_no_cursor(peer, leaf, cut):
    peer.on("HDR", lambda session: (session.send(cut), session.hang_up()))
    assert leaf.pull("--groups", FEED, status=75).peer["result"] == "interrupted"
    assert not leaf.cursor.exists()
