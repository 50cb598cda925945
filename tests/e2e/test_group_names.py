"""The two forms of a group's name, and which of them newsreaders are given."""

import shutil

import pytest

from harness import ADA, BO, dotted
from harness.reader import Reader
from harness.released import RELEASES, restore


def listed(leaf, wildmat="*,!local.*"):
    with Reader.spawn(leaf) as reader:
        return {line.split()[0] for line in reader.ask(f"LIST ACTIVE {wildmat}", 215).lines}


def test_a_new_leaf_gives_dotted_names_unless_it_is_told_otherwise(peer, leaf, group):
    leaf.pull()
    assert listed(leaf) == {group.newsgroup}
    leaf.configure(peer, group_names="at")
    assert listed(leaf) == {group.group}


@pytest.mark.parametrize("release", RELEASES)
def test_an_upgraded_leaf_keeps_its_names(leaf, release, tmp_path):
    restore(leaf, release)
    before = listed(leaf)  # which upgrades it
    assert before
    assert all("@" in name for name in before)
    assert listed(leaf) == before

    leaf.configure(group_names="dotted")
    assert listed(leaf) == set(map(dotted, before))

    leaf.configure()
    leaf.ctl("backup", tmp_path / "copy")
    shutil.rmtree(leaf.state)
    (tmp_path / "copy").rename(leaf.state)
    assert listed(leaf) == before

    batch = leaf.ctl("export").raw
    shutil.rmtree(leaf.spool)
    leaf.ctl("import", "-", input=batch)
    assert {name for name in listed(leaf) if "@" in name} == listed(leaf) != set()


@pytest.mark.parametrize("form", ["at", "dotted"])
def test_both_forms_are_taken(peer, leaf, group, form):
    other = BO.manifest("dk.snak.mere")
    peer.add(other, post := ADA.post(group))
    leaf.configure(peer, group_names=form, keep=[group.newsgroup, f"dk.*.{BO.fingerprint}"])
    assert "can match no" not in leaf.pull().err
    served = {"at": group.group, "dotted": group.newsgroup}[form]
    for name in (group.group, group.newsgroup):
        assert listed(leaf, name) == listed(leaf, f"{name},none.*") == {served}
        assert listed(leaf, f"dk.*,!{name}") == listed(leaf) - {served}
        assert leaf.held(name) == {group.id, post.id}
    assert listed(leaf, "dk.snak@*") == {served}
    assert len(listed(leaf)) == 2
