"""unseen-ctl maildir, also under the real notmuch."""

import email
import email.policy
import fcntl
import json
import os
import shutil
import subprocess

import pytest

from harness import ADA, BO, CY, ids
from harness.faults import each_step
from harness.files import ANY_FILES, headers_for, noise
from harness.private import files_with, message, start

pytestmark = pytest.mark.sanitized


def update(leaf, *arguments):
    counts = leaf.ctl("maildir", "--json", "Mail", *arguments).json
    return counts["added"], counts["removed"]


def read(path):
    return email.message_from_bytes(path.read_bytes(), policy=email.policy.default)


def files(leaf):
    """By Message-ID."""
    return {read(path)["Message-ID"]: path for path in leaf.home.glob("Mail/*/*/*.unseen*")}


def flag(path, flags):
    return path.rename(path.parents[1] / "cur" / f"{path.name}:2,{flags}")


def stamps(leaf):
    return {path: path.stat().st_ctime_ns for path in leaf.home.glob("Mail/**/*")}


def test_notmuch_finds_a_thread_whole(peer, leaf, group):
    def notmuch(*arguments):
        return subprocess.check_output(["notmuch", *arguments], env=leaf.env, text=True)

    def thread_with(word):
        (thread,) = notmuch("search", "--output=threads", word).split()
        return {f"<{each[3:]}>" for each in notmuch("search", "--output=messages", thread).split()}

    root = ADA.post(group, "Rødgrød", "Hvem har en opskrift?\n")
    answer = BO.but(name="Søren").reply(root, "Med fløde.\n")
    deeper = CY.reply(answer, "Og sukker.\n")
    peer.add(root, answer, deeper, BO.post(group, "Andet"))
    leaf.pull()
    update(leaf)
    (leaf.home / ".notmuch-config").write_text(f"[database]\npath={leaf.home}/Mail\n")
    assert "Added 5 new messages" in notmuch("new")
    assert thread_with("fløde") == ids(root, answer, deeper)
    [summary] = json.loads(notmuch("search", "--format=json", "from:søren"))
    assert "Rødgrød" in summary["subject"]

    notmuch("tag", "-unread", "+flagged", "sukker")
    edit = ADA.edit(root, "Hvem har en god opskrift?\n")
    late = BO.reply(edit)
    peer.add(edit, late)
    leaf.pull()
    assert update(leaf) == (2, 1)
    notmuch("new")
    assert thread_with("fløde") == ids(edit, answer, deeper, late)
    assert files(leaf)[deeper.id].name.endswith(":2,FS")


def test_a_later_run_changes_only_what_has_changed(peer, leaf, group):
    stays, deleted, cancelled, edited = BO.posts(group, 4)
    peer.add(stays, deleted, cancelled, edited)
    leaf.pull()
    assert update(leaf) == (5, 0)
    written, folder = files(leaf), leaf.home / "Mail" / group.group
    assert {path.parent for path in written.values()} == {folder / "new"}
    assert b"\r" not in written[stays.id].read_bytes()
    kept = flag(written[stays.id], "S")
    flag(written[cancelled.id], "S")
    flag(written[edited.id], "FS")
    written[deleted.id].unlink()
    foreign = [folder / part / "1.mine" for part in ("cur", "new", "tmp")]
    for path in foreign:
        path.write_text("Mine\n")
    before = stamps(leaf)
    assert update(leaf) == (0, 0)
    assert stamps(leaf) == before

    edit = BO.edit(edited)
    peer.add(BO.cancel(cancelled), edit)
    leaf.pull()
    assert update(leaf) == (1, 2)
    assert set(files(leaf)) == ids(group, stays, edit)
    assert files(leaf)[edit.id].name.endswith(":2,F")
    assert all(stamps(leaf)[path] == before[path] for path in (kept, *foreign))

    leaf.ctl("unsubscribe", "dk.snak")
    assert update(leaf) == (0, 2)
    assert set(files(leaf)) == ids(edit)  # which is flagged
    assert all(path.exists() for path in foreign)


def test_ignoring_a_wildmat_and_a_removed_folder(peer, leaf, group):
    other = ADA.manifest("alt.katte")
    post, cat = BO.post(group), BO.post(other)
    peer.add(other, post, cat)
    leaf.pull()
    update(leaf, "dk.snak")
    assert set(files(leaf)) == ids(group, post)
    update(leaf)
    leaf.ctl("ignore", BO.key)
    assert update(leaf, "alt.*") == (0, 1)
    assert set(files(leaf)) == ids(group, post, other)
    leaf.ctl("unignore", BO.key)
    shutil.rmtree(leaf.home / "Mail" / group.group)
    update(leaf)
    assert set(files(leaf)) == ids(group, post, other, cat)


def test_held_files_are_attachments(peer, leaf, group):
    shelf, file = ADA.manifest("dk.filer", attachments=ANY_FILES), noise(5000)
    with_file, after = BO.post(shelf, headers=headers_for(file)), BO.post(shelf)
    peer.add(shelf, with_file, after)
    peer.add_blobs(file.octets)
    leaf.configure(peer, files="*")
    leaf.pull()
    update(leaf)
    (part,) = read(files(leaf)[with_file.id]).iter_attachments()
    assert part.get_content() == file.octets
    assert read(files(leaf)[after.id]).get_content().startswith("Post number")


def test_private_articles_only_when_asked(peer, leaf, group):
    club = BO.manifest("dk.klub", "closed")
    letter, inside = message(BO, ADA, body="Between us\n"), BO.closed_post(club, 1, "Between us\n")
    peer.add(club, BO.key_update(club, 1, [ADA]), inside, letter)
    start(leaf, ADA)
    leaf.pull()
    update(leaf)
    assert files_with(leaf.home, "Between us") == []
    update(leaf, "--private")
    written = files_with(leaf.home, "Between us")
    assert {path.parents[1].name for path in written} == {club.group, "local.mail"}
    assert all(path.stat().st_mode & 0o077 == 0 for path in written)
    assert update(leaf) == update(leaf, "--private") == (0, 0)


def test_a_run_that_was_cut_short_is_finished_by_the_next(peer, leaf, group):
    staged, delivered = BO.posts(group, 2)
    peer.add(staged, delivered)
    leaf.pull()
    update(leaf)
    path = files(leaf)[staged.id]
    path.rename(path.parents[1] / "tmp" / path.name).write_text("Half")
    shutil.rmtree(leaf.state / "maildirs")
    assert update(leaf) == (1, 0)
    assert {each.parent.name for each in files(leaf).values()} == {"new"}
    peer.add(BO.cancel(delivered))
    leaf.pull()
    assert update(leaf) == (0, 1)


@pytest.mark.parametrize("fault", ["ENOSPC", pytest.param("kill", marks=pytest.mark.slow)])
def test_a_cancelled_post_goes_wherever_the_run_that_wrote_it_stopped(peer, leaf, group, fault):
    stays, cancelled = BO.posts(group, 2)
    peer.add(stays, cancelled)
    leaf.pull()
    peer.add(BO.cancel(cancelled))
    was_written = False
    for step in each_step(leaf, fault):
        shutil.rmtree(leaf.home / "Mail", ignore_errors=True)
        env = step.env | {"FAULT_UNDER": str(leaf.home)}
        failed = leaf.ctl("maildir", "Mail", env=env, status=None).status != 0
        was_written |= failed and any(leaf.home.glob("Mail/*/new/*"))
        leaf.pull()
        update(leaf)
        assert set(files(leaf)) == ids(group, stays), step.call
    assert was_written


def test_a_run_that_cannot_write_still_removes_and_loses_no_flag(peer, leaf, group):
    other = ADA.manifest("rec.katte")
    here, there, edited = BO.post(group), BO.post(other), BO.post(group, "Edited")
    peer.add(other, here, there, edited)
    leaf.pull()
    update(leaf)
    flag(files(leaf)[edited.id], "F")
    edit = BO.edit(edited, "long\n" * 5000)
    peer.add(edit, BO.cancel(here), BO.cancel(there))
    leaf.pull()
    leaf.ctl("maildir", "Mail", under=["prlimit", "--fsize=10000"], status=74)
    assert set(files(leaf)) == ids(group, other, edited)
    assert update(leaf) == (1, 1)
    assert files(leaf)[edit.id].name.endswith(":2,F")


def test_what_stands_in_the_way(leaf, group):
    leaf.pull()
    (leaf.home / "file").touch()
    assert "file" in leaf.ctl("maildir", "file", status=74).err
    leaf.ctl("maildir", "", status=64)
    update(leaf)
    folder = os.open(leaf.home / "Mail", os.O_RDONLY)
    fcntl.flock(folder, fcntl.LOCK_EX)
    assert "another run" in leaf.ctl("maildir", "Mail", status=75).err
    os.close(folder)
    (record,) = (leaf.state / "maildirs").iterdir()
    record.write_text("unseen-maildir 2\n")
    assert "newer" in leaf.ctl("maildir", "Mail", status=74).err
