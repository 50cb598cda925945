"""What expiry must spare, which clock it goes by, and the room that it gives back."""

import email
import shutil

import pytest

from harness import ADA, BO, CY, DAY, ids, now
from harness.faults import FAULTS, SmallDisk, each_step
from harness.lived_in import WHOIS, live_in
from harness.posting import adopt
from harness.private import message, start
from harness.reader import Reader

pytestmark = pytest.mark.sanitized
MIB = 1 << 20


def pull_after(days, peer, leaf):
    peer.clock = leaf.clock = now() + days * DAY
    return leaf.pull()


def test_a_reply_to_the_user_stays_until_its_author_is_ignored(peer, leaf, group, make_leaf):
    own, other = ADA.post(group), BO.post(group)
    reply, pest = BO.reply(own), CY.reply(own)
    peer.add(own, other, reply, pest, CY.reply(other))
    adopt(leaf, ADA).pull()
    leaf.ctl("ignore", CY.fingerprint)
    pull_after(400, peer, leaf)
    assert leaf.held() == ids(group, own, reply)
    with Reader.spawn(leaf) as reader:
        assert [row["Message-ID"] for row in reader.overview("local.replies").values()] == [
            reply.id
        ]
    moved = adopt(make_leaf(), ADA)
    moved.clock = leaf.clock
    moved.ctl("import", "--restore", "-", input=leaf.ctl("export").raw)
    assert moved.held() == leaf.held()


def test_a_reply_that_no_pull_has_listed_yet_stays(peer, leaf, group):
    own = ADA.post(group)
    peer.add(own, reply := BO.reply(own))
    leaf.pull()
    adopt(leaf, ADA).clock = now() + 400 * DAY
    leaf.ctl("expire", "--trust-clock")
    assert reply.id in leaf.held()


def test_own_and_archived_posts_outlive_their_group(peer, leaf, group, make_leaf):
    own, (archived, other) = CY.post(group, body="Mine.\n"), BO.posts(group, 2)
    peer.add(own, archived, other)
    adopt(leaf, CY).pull()
    leaf.ctl("archive", archived.id)
    peer.add(removal := ADA.control(group, "rmgroup"))
    pull_after(200, peer, leaf)
    assert leaf.held() == ids(group, removal, own, archived)
    assert "Mine." in leaf.ctl("show", own.id).out
    with Reader.spawn(leaf) as reader:
        assert group.group not in reader.groups()
    leaf.ctl("check")

    leaf.ctl("unarchive", archived.id)
    leaf.ctl("expire")
    assert leaf.held() == ids(group, removal, own)


def test_expire_goes_by_the_time_that_peers_last_stated(peer, leaf, group):
    old, young = BO.post(group, date=now() - 20 * DAY), BO.post(group)
    peer.add(old, young)
    leaf.pull()
    leaf.configure(peer, retention_days=10)
    leaf.clock = now() + 3000 * DAY
    assert "--trust-clock" in leaf.ctl("expire").err
    assert leaf.held() == ids(group, young)
    leaf.cursor.unlink()
    assert "no peer has stated the time" in leaf.ctl("expire").err
    assert leaf.held() == ids(group, young)
    leaf.ctl("expire", "--trust-clock")
    assert leaf.held() == ids(group)


def test_a_peer_whose_clock_is_years_ahead_expires_nothing(peer, leaf, group):
    peer.add(post := BO.post(group))
    leaf.pull()
    peer.clock = now() + 3000 * DAY
    leaf.pull()
    leaf.ctl("expire")
    assert post.id in leaf.held()


def large_posts(group, count, **options):
    return [BO.post(group, body=f"{number:04} ord\n" * 4000, **options) for number in range(count)]


def size_of(leaf):
    return (leaf.spool / "news.db").stat().st_size


def test_a_narrower_keep_gives_room_back_and_a_wider_one_the_posts(peer, leaf, group):
    other = ADA.manifest("alt.katte")
    own, posts = CY.post(other), large_posts(other, 60)
    peer.add(other, *posts, own, kept := BO.post(group))
    adopt(leaf, CY).pull()
    with Reader.spawn(leaf) as reader:
        before, size = reader.overview(other), size_of(leaf)

    leaf.configure(peer, keep="dk.*")
    leaf.ctl("expire")
    assert leaf.held() == ids(group, kept, other, own)
    assert size_of(leaf) < size / 5
    assert leaf.why(posts[0])["state"] == "skipped"
    assert leaf.pull("--full").peer["fetched"] == 0  # which would tell the node what is kept
    leaf.ctl("check")

    leaf.configure(peer)
    leaf.pull()
    with Reader.spawn(leaf) as reader:
        assert reader.overview(other) == before
    leaf.ctl("check")


@pytest.mark.parametrize("staying", [pytest.param(0), pytest.param(3, marks=pytest.mark.slow)])
def test_a_spool_that_fills_its_disk_takes_a_backlog_again(
    stack, peer, leaf, group, tmp_path, staying
):
    """With `staying`, what is left is more than there is room to copy."""
    disk = stack.enter_context(SmallDisk(tmp_path / "disk", 64 * MIB))
    leaf.state = disk.path / "unseen"
    leaf.spool, leaf.env["XDG_STATE_HOME"] = leaf.state / "spool", str(disk.path)
    old = large_posts(group, 100, date=now() - 80 * DAY)
    for number in range(4 if staying else 2):
        peer.add(*large_posts(group, 100, date=now() - 80 * DAY) if number else old)
        peer.add(*large_posts(group, 10 * staying or 1))
    leaf.pull()
    leaf.pull("--full")
    (leaf.spool / "reserve").write_bytes(bytes(3 * MIB))  # as after any small pull
    full = size_of(leaf)
    disk.fill()

    leaf.clock = peer.clock = now() + 20 * DAY
    leaf.ctl("expire", "--trust-clock")
    assert not leaf.held() & ids(*old)
    assert size_of(leaf) < full * 0.35
    assert shutil.disk_usage(disk.path).free > full * 0.6
    leaf.ctl("check")
    peer.add(*(backlog := large_posts(group, 10, date=peer.clock)))
    leaf.pull()
    assert ids(*backlog) <= leaf.held()


@pytest.mark.slow
def test_the_users_own_data_is_moved_whole_when_both_files_shrink(peer, leaf):
    bulk = ADA.manifest("alt.fyld")
    peer.add(ADA.ripe(), BO.ripe(), bulk, *large_posts(bulk, 60))
    leaf.configure(peer, archive="alt.*")
    leaf.pull()
    life = live_in(leaf, peer)
    leaf.ctl("unsubscribe", bulk.group)
    seen = life.seen()
    sizes = {path: path.stat().st_size for path in leaf.spool.glob("*.db")}
    leaf.config.write_text(leaf.config.read_text().replace("[leaf]\n", "[leaf]\nkeep = *,!alt.*\n"))
    leaf.ctl("expire")
    assert [path.stat().st_size < size / 4 for path, size in sizes.items()] == [True, True]
    assert life.seen() | {"held": None, WHOIS: None} == seen | {"held": None, WHOIS: None}
    leaf.ctl("check")
    assert leaf.ctl("recover", "--json").json["damaged"] is None


@pytest.mark.slow
@pytest.mark.parametrize("fault", FAULTS)
def test_giving_room_back_is_disturbed_at_any_step(peer, leaf, group, fault):
    old, young = large_posts(group, 7, date=now() - 80 * DAY), BO.posts(group, 5)
    peer.add(*old, *young)
    leaf.pull()
    full, leaf.clock = size_of(leaf), now() + 20 * DAY
    for step in each_step(leaf, fault, stride=17):
        leaf.ctl("expire", "--trust-clock", env=step.env, status=None)
        leaf.ctl("expire", "--trust-clock")
        leaf.ctl("check")
        assert leaf.held() == ids(group, *young), step.call
        assert size_of(leaf) <= full
    assert size_of(leaf) < full * 0.6


def test_a_maildir_keeps_what_is_flagged_and_every_letter_that_is_not_deleted(peer, leaf, group):
    def update():
        leaf.ctl("maildir", "--private", "Mail")
        files = leaf.home.glob("Mail/*/*/*.unseen*")
        return {email.message_from_bytes(path.read_bytes())["Message-ID"]: path for path in files}

    flagged, cancelled, seen = BO.posts(group, 3)
    letter, ignored, deleted = (message(author, ADA) for author in (BO, CY, BO))
    peer.add(flagged, cancelled, seen, letter, ignored, deleted)
    start(leaf, ADA)
    leaf.pull()
    files = update()
    for each, flags in ((flagged, "FS"), (cancelled, "F"), (seen, "S")):
        path = files[each.id]
        path.rename(path.parents[1] / "cur" / f"{path.name}:2,{flags}")
    leaf.ctl("ignore", CY.fingerprint)
    leaf.ctl("private", "delete", deleted.id)
    peer.add(BO.cancel(cancelled))
    leaf.pull()
    assert cancelled.id not in update()
    pull_after(100, peer, leaf)
    assert update().keys() == ids(group, flagged, letter, ignored)
    shutil.rmtree(leaf.spool)
    assert update().keys() == ids(group, flagged, letter, ignored)
