"""What is cancelled or deleted is gone from the spool's files, its log, and later backups."""

import base64
import random

import pytest

from harness import ADA, BO
from harness.faults import each_step
from harness.private import message, start
from harness.released import RELEASES, restore

pytestmark = pytest.mark.sanitized


def holding(folder, *pieces):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.name for path in files if any(piece in path.read_bytes() for piece in pieces)}


def pieces_of(octets):
    """Short enough that many survive any cutting into rows and pages."""
    return [octets[at : at + 24] for at in range(0, len(octets) - 24, 97)]


def secret_text(seed, lines):
    chance = random.Random(seed)
    return "".join(f"{base64.b32encode(chance.randbytes(40)).decode()}\n" for _ in range(lines))


@pytest.mark.parametrize("together", [False, True], ids=["in two pulls", "in one pull"])
def test_cancelled_and_replaced_posts(peer, leaf, group, tmp_path, together):
    start(leaf, ADA)
    posts = [
        author.post(group, f"Regretted{n}", secret_text(n, lines))
        for n, (author, lines) in enumerate([(BO, 2), (ADA, 30), (BO, 600), (BO, 5)])
    ]
    pieces = [
        b"Regretted",
        *(p for post in posts for p in pieces_of(post.raw.split(b"\r\n\r\n")[1])),
    ]
    for post in posts:
        peer.add(post, *BO.posts(group, 3))
    if not together:
        leaf.pull()
        assert holding(leaf.state, *pieces) == {"news.db", "spare.db"}
    edit = BO.post(group, "Better", headers={"Supersedes": posts[3].id})
    peer.add(BO.cancel(posts[0]), ADA.cancel(posts[1]), ADA.cancel(posts[2]), edit)
    leaf.pull()
    leaf.ctl("backup", tmp_path / "backup")
    assert holding(leaf.state, *pieces) == holding(tmp_path / "backup", *pieces) == set()


def test_a_deleted_letter(peer, leaf, group, tmp_path):
    start(leaf, ADA)
    kept, *deleted = (message(BO, ADA, body=secret_text(n, n * 100 + 1)) for n in range(3))
    peer.add(deleted[0], kept, deleted[1])
    leaf.pull()
    pieces = [piece for each in deleted for piece in pieces_of(each.raw.split(b"\r\n\r\n")[1])]
    assert holding(leaf.state, *pieces) == {"news.db", "spare.db"}
    before = sum(map(bool, (leaf.spool / "news.db").read_bytes()))
    for each in deleted:
        leaf.ctl("private", "delete", each.id)
    leaf.ctl("backup", tmp_path / "backup")
    assert holding(leaf.state, *pieces) == holding(tmp_path / "backup", *pieces) == set()
    # The opened copy is encrypted, so it can only be missed by its size.
    cleared = before - sum(map(bool, (leaf.spool / "news.db").read_bytes()))
    assert cleared > sum(len(each.raw) for each in deleted) + 0.95 * 302 * 65


@pytest.mark.parametrize("release", RELEASES)
def test_what_a_release_left_behind(leaf, release):
    had = restore(leaf, release).articles
    gone = [had[name] for name in ("cancelled", "deleted letter") if name in had]
    pieces = [article.header("Signature").encode()[:40] for article in gone]
    assert holding(leaf.spool, *pieces)
    leaf.ctl("list")
    assert holding(leaf.spool, *pieces) == set()


@pytest.mark.slow
def test_a_pull_that_is_killed_at_any_step(peer, leaf, group):
    peer.add(post := BO.post(group, "Regretted"))
    leaf.pull()
    peer.add(BO.cancel(post))
    for step in each_step(leaf, "kill", stride=3):
        leaf.pull(env=step.env, status=None)
        assert (post.id in leaf.held()) == bool(holding(leaf.state, b"Regretted")), step.call
