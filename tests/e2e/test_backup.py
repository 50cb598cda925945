"""unseen-ctl backup: a whole state folder, or nothing that passes for one."""

import itertools
import shutil
import threading

import pytest

from harness import ADA, BO, ids


@pytest.fixture
def filled(peer, leaf, group):
    peer.add(*BO.posts(group, 20))
    leaf.pull()
    return leaf


def held_in(leaf, folder):
    return {entry["id"] for entry in leaf.ctl("-d", folder, "list", "--json", "*,!ripe@*").json}


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def test_a_backup_has_all_the_state_and_goes_on_from_there(filled, peer, group, tmp_path):
    leaf, backup = filled, tmp_path / "new" / "backup"
    leaf.ctl("key", "import", "-", input=ADA.seed)
    leaf.ctl("post", input=f"Newsgroups: {group.group}\nSubject: Hej\n\nA draft.\n")
    leaf.ctl("backup", f"{backup}/")

    copied, original = contents(backup), contents(leaf.state)
    left_out = {name for name in original if name.endswith((".lock", "reserve"))}
    for mark in ("spool/backup", "outbox/restored", "outbox/number-floor"):  # see test_restore.py
        del copied[mark]
    assert copied == {name: original[name] for name in original.keys() - left_out}
    assert {"cursor", "keys/author.key", "spool/news.db"} <= copied.keys()
    assert not any(path.stat().st_mode & 0o077 for path in (backup, *backup.rglob("*")))

    held = leaf.held()
    shutil.rmtree(leaf.state)
    backup.rename(leaf.state)
    peer.add(later := BO.post(group))
    result = leaf.pull()
    assert (result.peer["fetched"], result.err) == (1, "")
    assert leaf.held() == held | ids(later)
    assert leaf.ctl("status", "--json").json["outbox"]["waiting"] == 1
    assert leaf.ctl("key", "export").out.strip() == ADA.seed


def test_backups_taken_during_a_pull_open_and_miss_nothing(filled, peer, group, tmp_path):
    leaf, posts = filled, BO.posts(group, 300)
    expected = leaf.held() | ids(*posts)
    peer.add(*posts)
    reached, go_on = threading.Event(), threading.Event()

    def pause(session):
        reached.set()
        go_on.wait(60)
        session.answer()

    peer.on("ARTICLE", pause, when=posts[250].id)
    pull = leaf.start("unseen-pull")
    assert reached.wait(60)
    backups = []
    while pull.poll() is None:
        backups.append(tmp_path / f"backup{len(backups)}")
        leaf.ctl("backup", backups[-1])
        go_on.set()
    assert pull.returncode == 0
    assert held_in(leaf, backups[0]) < expected
    for backup in {*backups[:: max(1, len(backups) // 4)], backups[-1]}:
        leaf.ctl("-d", backup, "check")
        leaf.pull("-d", backup)
        assert held_in(leaf, backup) == expected


def test_nothing_is_overwritten(filled, tmp_path):
    leaf = filled
    leaf.ctl("backup", tmp_path / "backup")
    (tmp_path / "file").write_text("mine")
    before = contents(tmp_path)
    for target, cause in [
        (tmp_path / "backup", "not empty"),
        (tmp_path / "file", "Not a directory"),
        (leaf.state, "in the state folder"),
        (leaf.state / "keys-copy", "in the state folder"),
    ]:
        assert cause in leaf.ctl("backup", target, status=65).err
    assert contents(tmp_path) == before


def test_a_leaf_without_a_spool_gives_an_empty_one(leaf, tmp_path):
    leaf.ctl("backup", tmp_path / "backup")
    assert held_in(leaf, tmp_path / "backup") == set()


@pytest.mark.slow
@pytest.mark.parametrize("exists", [False, True], ids=["new folder", "empty folder"])
@pytest.mark.parametrize("fault", ["signal=KILL", "error=ENOSPC"])
def test_an_interrupted_backup_never_passes_for_one(filled, tmp_path, exists, fault):
    leaf, held = filled, filled.held()
    for step in itertools.count(1):
        target = tmp_path / f"backup{step}"
        if exists:
            target.mkdir()
        strace = ["strace", "-o", "/dev/null", "-e", f"inject=fsync:{fault}:when={step}"]
        result = leaf.ctl("backup", target, under=strace, status=None)
        if result.status == 0:
            break
        if "ENOSPC" in fault:
            assert (result.status, "No space left" in result.err) == (74, True)
            assert not list(tmp_path.glob("*.partial*"))
        if target.exists() and contents(target):
            listing = leaf.ctl("-d", target, "list", status=None)
            assert listing.status == 74 or held_in(leaf, target) == held
    assert step > 8
    assert held_in(leaf, target) == held
