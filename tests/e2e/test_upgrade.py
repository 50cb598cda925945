"""What a released build stored opens whole, however its upgrade is disturbed."""

import email
import os
import signal
from collections import Counter

import pytest

from harness import ADA, BO, DAY, ids, onion
from harness.articles import Article
from harness.faults import FAULTS, SmallDisk, each_step
from harness.posting import queue
from harness.private import files_with, inbox_of
from harness.released import RELEASES, SETTINGS, observe, restore

pytestmark = pytest.mark.sanitized


@pytest.fixture(params=RELEASES)
def release(request):
    return request.param


def assert_keeps(old, new, where=""):
    """A later build may add fields to an object."""
    if isinstance(old, dict):
        for name in old:
            assert name in new, f"{where}/{name}"
            assert_keeps(old[name], new[name], f"{where}/{name}")
    elif isinstance(old, list):
        assert len(new) == len(old), where
        for number, pair in enumerate(zip(old, new, strict=True)):
            assert_keeps(*pair, f"{where}/{number}")
    else:
        assert new == old, where


def assert_reads_alike(old, new):
    """The rendering may gain lines, but each number keeps its article and all that was said."""
    assert new.keys() == old.keys()
    for number, row in old.items():
        for field in ("Message-ID", "Subject", "From", "Date"):
            assert new[number][field] == row[field], number
        if not row["Subject"].startswith("About this group"):
            assert set(row["text"].splitlines()) <= set(new[number]["text"].splitlines()), number


def assert_whole(leaf, released):
    shown = observe(leaf, released.password)
    assert_keeps({k: v for k, v in released.shown.items() if k != "reader"}, shown)
    for group, rows in released.shown["reader"].items():
        assert_reads_alike(rows, shown["reader"][group])
    leaf.ctl("check")


def test_all_is_shown_as_it_was(leaf, release):
    released = restore(leaf, release)
    assert_whole(leaf, released)
    by_id = {article.id: article for article in released.articles.values()}
    for each in released.shown["list"]:
        raw = leaf.raw(each["id"])
        if each["id"] in by_id:
            assert raw == by_id[each["id"]].raw
        else:  # the leaf wrote it, and check has verified its signature
            assert Article.parse(raw).header("Author-Key") == ADA.key


def test_the_release_refuses_the_upgraded_spool_by_its_format(leaf, release):
    restore(leaf, release)
    before = int((leaf.spool / "format").read_text().split()[1])
    leaf.ctl("list")
    assert int((leaf.spool / "format").read_text().split()[1]) > before


def test_the_leaf_goes_on_where_it_was(leaf, peer, socks, release):
    released = restore(leaf, release)
    had, absent = released.articles, released.absent
    peer.identity, peer.key = released.node_identity, released.node["node_key"]
    peer.add(*had.values(), arrived=released.time - 2 * DAY)
    peer.clock = leaf.clock = released.time + DAY / 24
    peer.add(*absent.values())
    socks.routes[onion(released.node["name"])] = peer.port
    leaf.configure(proxy=socks.url, bootstrap=released.list_url, **SETTINGS)
    peer.add_blobs()
    held = leaf.held()

    leaf.pull()
    came = ids(
        absent["awaited"], absent["late group"], had["waiting reaction"], had["waiting post"]
    )
    assert leaf.held() == held | came  # without the one that was edited, and the one cancelled

    leaf.push()
    assert [draft["subject"] for draft in queue(leaf)] == ["Refused"]
    (sent,) = [a for a in map(Article.parse, peer.posted) if a.header("Subject") == "Waiting"]
    assert (sent.header("Author-Key"), sent.parsed().body) == (ADA.key, "Blåbærgrød.\n")
    assert sent.header("References") == had["plain"].id


@pytest.mark.parametrize("release", [each for each in RELEASES if each != "a9d7715"])
def test_a_maildir_of_the_release_is_kept_up(leaf, release):
    restore(leaf, release)

    def message_ids():
        files = leaf.home.glob("Mail/*/*/*.unseen*")
        return Counter(email.message_from_bytes(path.read_bytes())["Message-ID"] for path in files)

    before = message_ids()
    leaf.ctl("maildir", "--private", "Mail")
    after = message_ids()
    assert len(before) > 10
    assert {id: after[id] for id in before} == before


def test_a_letter_that_was_sent_no_longer_names_its_recipient(leaf):
    released = restore(leaf, "69b3ff6")
    header = f"Newsgroups: {inbox_of(BO)}"
    assert files_with(leaf.spool, header)
    leaf.ctl("private", "open")
    assert not files_with(leaf.spool, header)
    rows = released.shown["reader"]["local.mail"].values()
    (sent,) = [row["Message-ID"] for row in rows if row["Subject"] == "Re: Letter"]
    assert Article.parse(leaf.raw(sent)).header("Newsgroups") == inbox_of(BO)


def test_pins_still_keep_their_posts_from_expiry(leaf, release):
    had = restore(leaf, release).articles
    leaf.clock += 200 * DAY
    leaf.ctl("expire", "--trust-clock")
    kept = [
        had[name].id in leaf.held() for name in ("pinned", "third version", "unpinned", "plain")
    ]
    assert kept == [True, True, False, False]


def test_progress_is_shown_on_a_terminal_alone(make_leaf, release):
    quiet, watched = make_leaf(), make_leaf()
    for leaf in (quiet, watched):
        restore(leaf, release)
    assert quiet.ctl("list").err == ""
    ours, theirs = os.openpty()
    with open(ours, "rb", buffering=0) as screen, open(theirs, "wb") as terminal:
        watched.ctl("list", stderr=terminal)
        os.set_blocking(ours, False)
        assert b"Upgrading the spool [" in screen.read(10_000)


def test_programs_that_start_together_share_the_upgrade(leaf, release):
    released = restore(leaf, release)
    started = [leaf.start("unseen-ctl", "list") for _ in range(6)]
    assert {each.communicate()[0] for each in started} == {leaf.ctl("list").raw}
    assert_whole(leaf, released)


@pytest.mark.slow
@pytest.mark.parametrize("fault", FAULTS)
def test_a_kill_or_a_failing_disk_at_any_step(leaf, release, fault):
    released = restore(leaf, release)
    for step in each_step(leaf, fault, stride=5):
        result = leaf.ctl("list", env=step.env, status=None)
        if fault == "kill":
            assert result.status == (-signal.SIGKILL if step.call else 0), step.call
        elif result.status:
            assert (result.status, result.out) == (74, ""), step.call
            assert os.strerror(FAULTS[fault]) in result.err, (step.call, result.err)
        assert_whole(leaf, released)


@pytest.mark.slow
def test_a_real_disk_that_is_nearly_full(stack, make_leaf, tmp_path, release):
    endings = set()
    for leaving in (*range(0, 200 << 10, 12 << 10), 8 << 20):
        disk = stack.enter_context(SmallDisk(tmp_path / f"disk{leaving}", 16 << 20))
        leaf = make_leaf()
        leaf.state = disk.path / "unseen"
        leaf.env["XDG_STATE_HOME"] = str(disk.path)
        released = restore(leaf, release)
        disk.fill(leaving)
        result = leaf.ctl("list", status=None)
        endings.add(result.status)
        assert (result.status == 74) == ("No space left on device" in result.err), result.err
        disk.make_room()
        assert_whole(leaf, released)
    assert endings == {0, 74}
