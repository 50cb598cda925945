"""unseen-ctl key passphrase."""

import pytest

from harness import ADA, BO
from harness.leaf import PASSPHRASE
from harness.posting import adopt
from harness.terminal import at_terminal

NEW = "blåbær med fløde"


@pytest.fixture
def new(leaf):
    """The options that give the new passphrase, for a leaf with both keys."""
    adopt(leaf, ADA).ctl("key", "import", "--node", "-", input=BO.seed)
    (leaf.home / "new").write_bytes(f"\ufeff{NEW} \r\n".encode())
    return "--new-passphrase-file", leaf.home / "new"


def seeds(leaf, passphrase):
    """Of the author key and the node key; "" for one that stays locked."""
    leaf.passphrase_file.write_text(passphrase)
    found = [leaf.ctl("key", "export", *role, status=None).out.strip() for role in ([], ["--node"])]
    leaf.passphrase_file.write_text(PASSPHRASE)
    return found


def files(leaf):
    return {path.name: path.read_bytes() for path in (leaf.state / "keys").iterdir()}


def test_both_keys_get_the_new_passphrase(leaf, new):
    before = files(leaf)
    assert str(leaf.passphrase_file) in leaf.ctl("key", "passphrase", *new).err
    assert seeds(leaf, NEW.replace("å", "a\u030a")) == [ADA.seed, BO.seed]
    assert seeds(leaf, PASSPHRASE) == ["", ""]
    assert files(leaf).keys() == before.keys()


def test_at_a_terminal_and_after_the_file_was_changed_first(leaf, new):
    typed = [("New passphrase: ", NEW + "\n"), ("again: ", NEW + "\n")]
    leaf.passphrase_file.write_text(NEW)
    old = ("Old passphrase: ", PASSPHRASE + "\n")
    status, screen, _ = at_terminal(leaf, ["key", "passphrase"], [old, *typed])
    assert (status, NEW in screen) == (0, False)
    assert seeds(leaf, NEW) == [ADA.seed, BO.seed]

    leaf.configure(passphrase_file=None)
    slip = [("Passphrase: ", NEW + "\n"), ("New passphrase: ", "a\n"), ("again: ", "b\n")]
    before = files(leaf)
    assert at_terminal(leaf, ["key", "passphrase"], slip)[0] == 77
    assert files(leaf) == before


def test_bad_input_changes_nothing(leaf, make_leaf, new):
    before = files(leaf)
    assert "--new-passphrase-file" in leaf.ctl("key", "passphrase", status=78).err
    assert "only" in leaf.ctl("key", "show", *new, status=64).err
    assert "no author key" in make_leaf().ctl("key", "passphrase", *new, status=78).err
    leaf.passphrase_file.write_text("wrong")
    assert "wrong passphrase" in leaf.ctl("key", "passphrase", *new, status=77).err
    leaf.passphrase_file.write_text(PASSPHRASE)
    new[1].write_text(" \n")
    assert "empty" in leaf.ctl("key", "passphrase", *new, status=78).err
    assert files(leaf) == before


def test_no_key_changes_unless_both_can_be_written(leaf, new):
    before = files(leaf)
    (obstacle := leaf.state / "keys" / "node.next").mkdir()
    leaf.ctl("key", "passphrase", *new, status=74)
    obstacle.rmdir()
    assert files(leaf) == before


@pytest.mark.slow
def test_a_change_that_a_crash_left_half_done_is_finished(leaf, new):
    before = files(leaf)
    leaf.ctl("key", "passphrase", *new)
    (leaf.state / "keys" / "node.key").write_bytes(before["node.key"])
    leaf.ctl("key", "passphrase", *new)
    assert seeds(leaf, NEW) == [ADA.seed, BO.seed]
