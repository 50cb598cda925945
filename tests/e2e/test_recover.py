"""unseen-ctl recover: whatever page is bad, none of the user's own data is lost."""

import os
import random
import shutil
import signal
from contextlib import ExitStack

import pytest

from harness import BO, Leaf, Peer
from harness.faults import FAULTS, SmallDisk, each_step
from harness.lived_in import PAGE, live_in, spoil_page
from harness.reader import Reader
from harness.released import RELEASES, observe, restore

pytestmark = pytest.mark.sanitized


@pytest.fixture(scope="module")
def made_once(tmp_path_factory):
    with ExitStack() as stack:
        leaf = stack.enter_context(Leaf(tmp_path_factory.mktemp("home")))
        life = live_in(leaf, stack.enter_context(Peer()))
        yield life, life.seen(), maildir(leaf)


@pytest.fixture
def life(made_once):
    made_once[0].put_back()
    return made_once[0]


@pytest.fixture
def assert_all_is_back(made_once):
    life, seen, messages = made_once

    def check():
        life.leaf.ctl("maildir", "--private", "Mail")
        assert maildir(life.leaf) == messages
        life.leaf.pull()
        assert life.seen() == seen
        life.leaf.ctl("check")

    return check


def maildir(leaf):
    return {path: path.stat().st_ino for path in leaf.home.glob("Mail/*/*/*")}


def flip(path, words):
    octets = bytearray(path.read_bytes())
    octets[octets.rindex(words)] ^= 1
    path.write_bytes(octets)


def recover(leaf):
    return leaf.ctl("recover", "--json").json


def test_one_flipped_octet_in_a_public_post(life, assert_all_is_back):
    leaf = life.leaf
    flip(leaf.spool / "news.db", b"Line 40.")
    damaged = (leaf.spool / "news.db").read_bytes()
    assert 'run "unseen-ctl recover"' in leaf.ctl("check", status=74).err
    said = leaf.ctl("recover").out
    assert "1 page could not be read" in said
    assert "articles were lost" in said
    assert str(leaf.state / "spool.damaged") in said
    assert (leaf.state / "spool.damaged" / "news.db").read_bytes() == damaged
    assert not {post.id for post in life.public} <= leaf.held()
    assert_all_is_back()


def test_a_sound_spool_loses_nothing_and_is_not_listed_again(life, assert_all_is_back):
    report = recover(life.leaf)
    assert (report["bad_pages"], report["lost_articles"], report["damaged"]) == (0, 0, None)
    assert not list(life.leaf.state.glob("spool.damaged*"))
    assert life.leaf.pull().err == ""
    assert_all_is_back()


def test_a_leaf_without_a_spool(leaf):
    assert "nothing to recover" in leaf.ctl("recover").out


def test_the_spare_copies_are_made_again(life, assert_all_is_back):
    leaf = life.leaf
    (leaf.spool / "spare.db").unlink()
    leaf.ctl("check", status=74)
    assert recover(leaf)["damaged"] == str(leaf.state / "spool.damaged")
    flip(leaf.spool / "news.db", b"My own words.")
    assert recover(leaf)["damaged"] == str(leaf.state / "spool.damaged.2")
    assert_all_is_back()


def pass_over_leaks(leaf):
    """Berkeley DB does not free an environment that has failed."""
    leaf.env["ASAN_OPTIONS"] = leaf.env.get("ASAN_OPTIONS", "") + ":detect_leaks=0"


@pytest.mark.parametrize("name", ["format", "log.*"])
def test_the_other_files_may_be_ruined(life, assert_all_is_back, name):
    pass_over_leaks(life.leaf)
    for path in life.leaf.spool.glob(name):
        path.write_bytes(b"\xff" * 90)
    (life.leaf.spool / "lock").write_bytes(b"d")
    assert recover(life.leaf)["lost_articles"] == 0
    assert_all_is_back()


@pytest.mark.parametrize("left", [None, 0, 30 * PAGE + 7])
def test_the_main_file_is_gone_or_cut_short(life, made_once, left):
    """Then only the mail keeps its numbers, and the rest come as new."""

    def texts(seen):
        return {(name.split()[0], each[1]) for name, each in seen.items() if type(each) is tuple}

    leaf, before = life.leaf, made_once[1]
    main = leaf.spool / "news.db"
    main.unlink() if left is None else os.truncate(main, left)
    assert "recover" in leaf.pull(status=74).err
    assert recover(leaf)["lost_letters"] == 0
    leaf.pull()
    after = life.seen()
    assert texts(after) == texts(before)
    for name in after.keys() & before.keys():
        if type(before[name]) is tuple:
            assert after[name][0]["Message-ID"] == before[name][0]["Message-ID"], name
    leaf.ctl("check")


def test_a_page_of_zeros_does_not_pass_for_the_end_of_a_table(life):
    main = life.leaf.spool / "news.db"
    spoil_page(main, main.read_bytes().index(b"Subject: Post 40") // PAGE)
    assert "recover" in life.leaf.ctl("export", status=74).err


def test_a_spool_of_a_newer_format_is_left_alone(life):
    (life.leaf.spool / "format").write_text("unseen-spool 99\n")
    assert "upgrade unseen" in life.leaf.ctl("recover", status=74).err


def sample(pages, count):
    """All of them if $UNSEEN_EVERY_FAULT is set."""
    return pages if os.environ.get("UNSEEN_EVERY_FAULT") else random.Random(1).sample(pages, count)


def pages_of(spool, *patterns):
    files = sorted(path for pattern in patterns for path in spool.glob(pattern))
    return [(path, page) for path in files for page in range(-(-path.stat().st_size // PAGE))]


@pytest.mark.slow
def test_each_page_in_turn_is_destroyed(life, assert_all_is_back):
    leaf = life.leaf
    directory = (leaf.spool / "news.db", 1)
    pages = sample(pages_of(leaf.spool, "*.db", "log.*"), 14)
    wrong = []
    for path, page in dict.fromkeys([directory, *pages]):
        life.put_back()
        spoil_page(path, page, random.Random(page).randbytes(PAGE) if page % 2 else bytes(PAGE))
        try:
            report = recover(leaf)
            assert (report["bad_pages"], report["gaps"]) == (path.suffix == ".db", False)
            assert_all_is_back()
        except AssertionError as fault:
            wrong.append(f"{path.name} page {page}: {str(fault)[:600]}")
    assert not wrong, "\n".join(wrong)


@pytest.mark.parametrize("release", RELEASES)
def test_a_released_spool_is_recovered_whole(leaf, release):
    released = restore(leaf, release)
    assert recover(leaf)["damaged"] is None
    upgraded = observe(leaf, released.password)["reader"]
    for group, rows in released.shown["reader"].items():
        for number, row in rows.items():
            assert upgraded[group][number]["Message-ID"] == row["Message-ID"]
    leaf.ctl("check")


@pytest.mark.slow
@pytest.mark.parametrize("release", RELEASES)
def test_a_released_spool_that_was_damaged_before_it_had_spare_copies(leaf, release):
    """Only what was on that page may be lost, and no number passes to another article."""
    released = restore(leaf, release)
    for path, page in sample(pages_of(leaf.spool, "news.db"), 4):
        shutil.rmtree(leaf.state)
        leaf.configure()
        restore(leaf, release)
        spoil_page(path, page)
        leaf.ctl("list", status=None)  # begins the upgrade
        report = recover(leaf)
        leaf.ctl("check")
        after = observe(leaf, released.password)["reader"]
        for group, rows in released.shown["reader"].items():
            for number in rows.keys() & after.get(group, {}).keys():
                assert after[group][number]["Message-ID"] == rows[number]["Message-ID"], page
        if released.password and not report["gaps"]:
            assert report["letters"] >= len(released.shown["reader"]["local.mail"]), page


@pytest.mark.slow
@pytest.mark.parametrize("fault", FAULTS)
def test_a_kill_or_a_failing_disk_at_any_step(peer, leaf, group, fault):
    posts = BO.posts(group, 3)
    peer.add(*posts)
    leaf.pull()
    with Reader.spawn(leaf) as reader:
        before = reader.overview(group)
    flip(leaf.spool / "spare.db", b"counters")
    for number, step in enumerate(each_step(leaf, fault, stride=7)):
        result = leaf.ctl("recover", env=step.env, status=None)
        if fault == "kill":
            assert result.status == (-signal.SIGKILL if step.call else 0), step.call
        elif result.status:
            assert result.status == 74, (step.call, result.err)
            assert os.strerror(FAULTS[fault]) in result.err, (step.call, result.err)
        if number % 2:  # any program may be the next
            leaf.ctl("list", status=None)
        assert recover(leaf)["lost_articles"] == 0, step.call
        assert list(leaf.state.glob("spool.damaged*/news.db")), step.call
        leaf.ctl("check")
        with Reader.spawn(leaf) as reader:
            assert reader.overview(group) == before, step.call


def test_a_real_disk_without_room_for_two_spools(stack, life, make_leaf, tmp_path):
    leaf, held = make_leaf(), life.leaf.held()
    pass_over_leaks(leaf)
    disk = stack.enter_context(SmallDisk(tmp_path / "disk", 16 << 20))
    leaf.state = shutil.copytree(life.saved, disk.path / "unseen")
    leaf.env["XDG_STATE_HOME"] = str(disk.path)
    for leaving in (0, 100 << 10, 400 << 10):
        disk.fill(leaving)
        assert "No space left" in leaf.ctl("recover", status=74).err
        assert not (leaf.state / "spool" / "rebuilding").exists()
        assert leaf.held() == held
        disk.make_room()
    assert recover(leaf)["lost_articles"] == 0
    assert leaf.held() == held
