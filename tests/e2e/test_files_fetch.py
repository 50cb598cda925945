"""Fetching files, and keeping them: by the setting `files`, and by unseen-pull --article."""

import os
import pty
import signal

import pytest

from harness import ADA, BO, DAY, HOUR, Link, now
from harness.faults import FAULTS, SmallDisk, each_step
from harness.files import ANY_FILES, carry, headers_for, memory_cap, noise, served, stored

pytestmark = pytest.mark.sanitized

GROUP = BO.manifest("rec.photo", attachments=ANY_FILES, date=now() - 9 * DAY)
OTHER = BO.manifest("dk.snak", attachments=ANY_FILES)
ONE, TWO, THREE = (noise(8192, seed) for seed in range(3))


@pytest.fixture
def peer(make_peer):
    return make_peer(ADA.ripe(), BO.ripe(), GROUP, OTHER)


@pytest.fixture
def leaf(make_leaf, peer):
    return make_leaf(peer, files="*")


def test_files_are_fetched_only_when_asked_and_only_once(leaf, peer):
    carry(peer, GROUP, ONE)
    carry(peer, OTHER, TWO)
    leaf.configure(peer)
    assert "files" not in leaf.pull().json
    assert peer.asked("BLOB") == []
    leaf.configure(peer, files="rec.*")
    assert leaf.pull().json["files"] == {"fetched": 1, "octets": 8192, "missing": 0, "no_room": 0}
    carry(peer, GROUP, ONE)
    leaf.pull("--full")
    assert (peer.asked("BLOB"), set(stored(leaf))) == ([ONE.id], {ONE.id})


def test_files_come_after_the_articles_without_a_round_trip_each(leaf, peer, stack):
    for seed in range(30):
        carry(peer, GROUP, noise(100, seed))
    link = stack.enter_context(Link(peer.port, round_trip=0.05))
    leaf.configure(link, files="*")
    assert "30 files fetched, 3 kB" in leaf.run("unseen-pull").out
    verbs = [command.split()[0] for command in peer.commands]
    assert "ARTICLE" not in verbs[verbs.index("BLOB") :]
    assert link.round_trips < 15


def test_a_terminal_is_shown_progress(leaf, peer):
    carry(peer, GROUP, ONE, TWO)
    screen, terminal = pty.openpty()
    leaf.pull(stderr=terminal, env={"TERM": "xterm"})
    assert b"of 2 files" in os.read(screen, 65536)
    os.close(screen)
    os.close(terminal)


def cut_short(session):
    session.send(session.usual_answer()[:-1])
    session.hang_up()


def endless(announced):
    def answer(session):
        session.reply(f"226 {announced} {ONE.id}")
        while True:
            session.send(bytes(1 << 20))

    return answer


@pytest.mark.parametrize(
    ("answer", "words", "status"),
    [
        ("430 no such blob", "no peer has it", 69),
        ("436 try later", "still fetching it", 75),
        (lambda session: session.send(session.usual_answer()[:-2] + b"xx"), "wrong hash", 76),
        (cut_short, "the file was cut short", 75),
        (endless(10**15), "announces 1000000000000000 octets", 75),
        (endless(8192), "wrong hash", 76),
        (f"226 1 {TWO.id}", "226 1 blob1:", 75),
    ],
    ids=["430", "436", "hash", "short", "endless", "endless unannounced", "another"],
)
def test_a_bad_answer_costs_no_cursor_and_the_next_peer_is_tried(
    leaf, peer, make_peer, answer, words, status
):
    post = carry(peer, GROUP, ONE, TWO)
    peer.on("BLOB", answer, when=ONE.id)
    result = leaf.pull(under=memory_cap())
    assert (result.peer["result"], result.json["files"]["missing"]) == ("complete", 1)
    assert set(stored(leaf)) == {TWO.id}
    assert words in leaf.pull("--article", post.id, status=status, under=memory_cap()).err

    second = make_peer()
    second.add_blobs(ONE.octets)
    leaf.configure(peer, second, files="*")
    leaf.pull()
    assert peer.asked_since() > now() - DAY
    assert (second.asked("BLOB"), served(leaf, post)) == ([ONE.id], [ONE, TWO])


def test_a_file_whose_article_gives_a_wrong_length_is_dropped(leaf, peer):
    headers = {name: v.replace("=8192", "=8191") for name, v in headers_for(ONE).items()}
    post = ADA.post(GROUP, headers=headers)
    peer.add(post)
    peer.add_blobs(ONE.octets)
    assert "gives a wrong length" in leaf.pull().err
    leaf.pull()
    assert (stored(leaf), len(peer.asked("BLOB"))) == ({}, 1)
    leaf.pull("--article", post.id, status=65)
    carry(peer, GROUP, ONE)
    leaf.pull()
    assert b"its length is not what the article says" in served(leaf, post)[0].octets


def test_a_file_that_nobody_has_is_asked_for_ever_less_often(leaf, peer):
    carry(peer, GROUP, ONE)
    peer.blobs.clear()
    for _ in range(4):
        leaf.pull()
    assert len(peer.asked("BLOB")) == 3
    peer.add_blobs(ONE.octets)
    leaf.clock = peer.clock = now() + 2 * HOUR
    assert leaf.pull().json["files"]["fetched"] == 1


def test_the_user_is_told_if_no_peer_carries_files(leaf, peer):
    post = ADA.post(GROUP, headers=headers_for(ONE))
    peer.add(post)
    assert "no peer carries files" in leaf.pull().err
    assert "no peer carries files" in leaf.pull("--article", post.id, status=69).err


def test_the_footers_command_fetches_a_file_and_moves_no_cursor(leaf, peer):
    post = carry(peer, GROUP, ONE)
    leaf.configure(peer)
    leaf.pull()
    assert f"To fetch, run: unseen-pull --article '{post.id}'" in leaf.ctl("show", post.id).out
    cursor = leaf.cursor.read_bytes()
    peer.behave()
    assert "1 file fetched, 8 kB" in leaf.run("unseen-pull", "--article", post.id).out
    assert (leaf.cursor.read_bytes(), peer.asked("NEWNEWS")) == (cursor, [])
    assert served(leaf, post) == [ONE]
    assert "To fetch" not in leaf.ctl("show", post.id).out
    peer.behave()
    leaf.pull("--article", post.id)
    assert peer.commands == []


def test_a_link_fetches_a_post_of_a_group_that_is_not_pulled(leaf, peer):
    post = carry(peer, GROUP, ONE)
    leaf.configure(peer, groups="dk.*", keep="dk.*")
    leaf.pull("--article", f"unseenet:{GROUP.group}?m={post.id[1:-1].replace('@', '%40')}")
    leaf.pull()
    assert leaf.ctl("save", post.id, ".").out == "./noise0.bin\n"
    assert "no peer has <" in leaf.pull("--article", ADA.post(GROUP).id, status=69).err
    assert "takes a Message-ID" in leaf.pull("--article", "cat.png", status=64).err


def test_a_share_brings_its_post_and_that_posts_files(leaf, peer):
    post = carry(peer, GROUP, ONE)
    share = BO.post(OTHER, headers={"Share-Of": post.id, "Share-Group": GROUP.group})
    peer.add(share)
    leaf.configure(peer, groups="dk.*")
    leaf.pull()
    assert f"--article '{post.id}'" in leaf.ctl("show", share.id).out
    leaf.pull("--article", share.id)
    assert served(leaf, share) == [ONE]


def test_the_oldest_files_make_way_and_are_not_fetched_again(leaf, peer):
    leaf.configure(peer, files="*", file_budget="16K")
    for file in (ONE, TWO, THREE):
        carry(peer, GROUP, file)
        leaf.pull()
    leaf.pull()
    assert (set(stored(leaf)), len(peer.asked("BLOB"))) == ({TWO.id, THREE.id}, 3)
    leaf.configure(peer, file_budget="8K")
    leaf.ctl("expire", "--trust-clock")
    assert set(stored(leaf)) == {THREE.id}


def test_a_pull_that_finds_too_much_takes_the_newest_and_spares_the_archived(leaf, peer):
    old = carry(peer, GROUP, ONE, date=now() - 3 * DAY)
    leaf.configure(peer, files="*", file_budget="16K")
    leaf.pull()
    leaf.ctl("archive", old.id)
    carry(peer, GROUP, THREE)
    carry(peer, GROUP, TWO, date=now() - DAY)
    assert "1 file not fetched, for want of room" in leaf.pull().err
    assert set(stored(leaf)) == {ONE.id, THREE.id}
    large = carry(peer, GROUP, noise(9000))
    assert "raise file_budget" in leaf.pull("--article", large.id, status=78).err


def test_a_file_goes_with_its_last_article(leaf, peer):
    first, second = carry(peer, GROUP, ONE, TWO), carry(peer, GROUP, ONE)
    carry(peer, GROUP, THREE)
    leaf.pull()
    edit = ADA.edit(first, headers=headers_for(ONE))
    peer.add(edit)
    leaf.pull()
    assert set(stored(leaf)) == {ONE.id, THREE.id}
    peer.add(ADA.cancel(edit))
    leaf.pull()
    assert served(leaf, second) == [ONE]
    peer.add(ADA.cancel(second))
    leaf.pull()
    assert (set(stored(leaf)), len(peer.asked("BLOB"))) == ({THREE.id}, 3)
    leaf.clock = now() + 400 * DAY
    leaf.ctl("expire", "--trust-clock")
    assert stored(leaf) == {}


def test_status_backup_and_check_cover_files(leaf, peer):
    post = carry(peer, GROUP, ONE, TWO)
    leaf.pull()
    assert "2 fetched, in 16 kB of 1.1 GB" in leaf.ctl("status").out
    assert leaf.ctl("status", "--json").json["files"]["octets"] == 16384
    leaf.ctl("backup", "copy")
    stored(leaf)[ONE.id].write_bytes(ONE.octets[:-1])
    assert "2 files, no damage" in leaf.ctl("-d", leaf.home / "copy", "check").out
    assert f"unseen-pull --article '{post.id}'" in leaf.ctl("check", status=74).err
    assert b"run unseen-ctl check" in served(leaf, post)[0].octets
    leaf.pull("--article", post.id)
    assert "2 files, no damage" in leaf.ctl("check").out


@pytest.mark.slow
@pytest.mark.parametrize("fault", FAULTS)
def test_a_kill_or_a_disk_error_at_any_step_leaves_no_half_file(leaf, peer, fault):
    post = carry(peer, GROUP, ONE, TWO)
    leaf.configure(peer)
    leaf.pull()
    leaf.configure(peer, files="*")
    for step in each_step(leaf, fault):
        status = leaf.pull(env=step.env, status=None).status
        assert status in (0, -signal.SIGKILL if fault == "kill" else 74), step.call
        assert served(leaf, post) in ([], [ONE], [TWO], [ONE, TWO]), step.call
        leaf.pull()
        held = {id: path.read_bytes() for id, path in stored(leaf).items()}
        assert held == {ONE.id: ONE.octets, TWO.id: TWO.octets}, step.call


def test_a_disk_that_fills_up_in_a_file_keeps_the_articles(leaf, peer, stack, tmp_path):
    disk = stack.enter_context(SmallDisk(tmp_path / "disk", 64 << 20))
    leaf.state.mkdir(parents=True)
    (leaf.state / "files").symlink_to(disk.path)
    large = noise(200_000)
    post = carry(peer, GROUP, large)
    disk.fill(leaving=100_000)
    assert "No space left" in leaf.pull(status=74).err
    assert (post.id in leaf.held(), os.listdir(disk.path)) == (True, ["filler"])
    disk.make_room()
    leaf.pull()
    assert served(leaf, post) == [large]
