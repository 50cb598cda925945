"""Real file systems that fill up."""

import shutil

import pytest

from harness import ADA, DAY, ids, now
from harness.faults import SmallDisk
from harness.files import ANY_FILES, carry, noise, stored

KIB, MIB = 1 << 10, 1 << 20


@pytest.fixture
def disk(stack, leaf, tmp_path):
    disk = stack.enter_context(SmallDisk(tmp_path / "disk", 40 * MIB))
    leaf.state = disk.path / "unseen"
    leaf.cursor, leaf.spool = leaf.state / "cursor", leaf.state / "spool"
    leaf.env["XDG_STATE_HOME"] = str(disk.path)
    return disk


@pytest.fixture
def group(peer):
    group = ADA.manifest("dk.snak")
    peer.add(ADA.ripe(), group)
    return group


def large_posts(group, count, **options):
    return [ADA.post(group, body=f"{number} ord\n" * 4000, **options) for number in range(count)]


def last_log(leaf):
    return max(path.name for path in leaf.spool.glob("log.*"))


@pytest.mark.slow
def test_the_disk_fills_at_any_point_around_a_switch_of_log_file(peer, leaf, group, disk, tmp_path):
    """There, Berkeley DB reports a commit as done although its log could not be written."""
    # New pages bypass the log, so expiry first leaves used ones.
    peer.add(*large_posts(group, 70, date=now() - 80 * DAY))
    leaf.pull()
    leaf.clock = now() + 20 * DAY
    leaf.ctl("expire", "--trust-clock")
    leaf.clock = None
    held, cursor, log = leaf.held(), leaf.cursor.read_bytes(), last_log(leaf)
    saved = shutil.copytree(leaf.state, tmp_path / "saved")
    posts = large_posts(group, 70)  # more than one log file holds
    peer.add(*posts)
    whole = held | ids(*posts)
    endings = set()
    for leaving in range(0, 12 * MIB, 300 * KIB):
        disk.fill(leaving)
        result = leaf.pull(status=None)
        endings.add((result.status, last_log(leaf) != log))
        assert (result.status == 74) == ("No space left on device" in result.err), result.err
        assert held <= leaf.held() <= whole
        if result.status == 0 or leaf.cursor.read_bytes() != cursor:
            assert leaf.held() == whole
        disk.make_room()
        leaf.pull()
        assert leaf.held() == whole
        leaf.ctl("check")
        shutil.rmtree(leaf.state)
        shutil.copytree(saved, leaf.state)
    assert endings == {(74, False), (74, True), (0, True)}


def test_a_first_pull_onto_a_full_disk(peer, leaf, group, disk):
    disk.fill()
    assert "No space left on device" in leaf.pull(status=74).err
    assert leaf.held() == set()
    disk.make_room()
    assert leaf.pull().peer["stored"] == 1


@pytest.mark.parametrize("after_a_failed_pull", [False, True])
def test_reading_and_expiry_work_on_a_full_disk(peer, leaf, group, disk, after_a_failed_pull):
    old, kept = large_posts(group, 100, date=now() - 80 * DAY), ADA.post(group)
    peer.add(*old, kept)
    leaf.pull()
    disk.fill(leaving=300 * KIB if after_a_failed_pull else 0)
    if after_a_failed_pull:
        peer.add(*large_posts(group, 8))
        leaf.pull(status=74)
        leaf.held()  # recovery spends the reserve, and must take it back
        disk.fill()
    assert leaf.raw(kept) == kept.raw
    leaf.clock = now() + 20 * DAY
    leaf.ctl("expire", "--trust-clock")
    assert kept.id in leaf.held()
    assert not leaf.held() & {post.id for post in old}
    leaf.ctl("check")


def test_files_leave_room_for_articles(peer, leaf, group, disk):
    photos = ADA.manifest("dk.foto", attachments=ANY_FILES)
    peer.add(photos)
    for seed in range(45):
        carry(peer, photos, noise(MIB, seed))
    leaf.configure(peer, files="*")
    assert "for want of room" in leaf.pull().err
    fetched = len(stored(leaf))
    peer.add(*(first := large_posts(group, 50)))
    leaf.pull()
    # Something else takes the room that was left.
    (disk.path / "other").write_bytes(bytes(shutil.disk_usage(disk.path).free - 64 * KIB))
    peer.add(*(second := [ADA.post(group, body=f"{n} mere\n" * 4000) for n in range(50)]))
    leaf.pull()
    assert ids(*first, *second) < leaf.held()
    assert 0 < len(stored(leaf)) < fetched
