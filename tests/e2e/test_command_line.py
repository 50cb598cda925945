"""Habits that all commands of unseen-ctl share."""

import os
import re

import pytest

from harness import ADA, BO, ids, usage


@pytest.fixture
def twins(peer, leaf, group):
    """Two groups of one name, beside dk.snak.  Each has a post."""
    both = [ADA.manifest("comp.lang.c"), BO.manifest("comp.lang.c")]
    peer.add(*both, *(BO.post(each) for each in both))
    return both


@pytest.fixture
def closed_pipe():
    """Its reader is gone before the program starts, or a short output might get in first."""
    reading, writing = os.pipe()
    os.close(reading)
    yield writing
    os.close(writing)


def test_a_group_is_named_alike_in_every_command(peer, leaf, group, twins):
    post = BO.post(group)
    peer.add(post)
    leaf.pull()
    for typed in (group.group, group.group.replace("@", "."), "dk.snak", "DK.Snak"):
        assert leaf.held(typed) == ids(group, post)
        assert leaf.ctl("group", "--json", typed).json["id"] == group.group
        assert [each["id"] for each in leaf.ctl("groups", "--json", typed).json] == [group.group]
        assert group.group in leaf.ctl("subscribe", typed).out
    assert leaf.held("*,!ripe@*,!comp.lang.c") == ids(group, post)


@pytest.mark.parametrize("command", ["list", "group", "subscribe", "unsubscribe"])
def test_an_ambiguous_name_lists_its_candidates(leaf, twins, command):
    leaf.pull()
    said = leaf.ctl(command, "comp.lang.c", status=65).err
    assert "several" in said
    assert all(each.group in said for each in twins)
    unknown = leaf.ctl(command, "comp.lang.d", status=0 if command == "list" else 65).err
    assert "no group comp.lang.d" in unknown


def test_groups_lists_all_of_one_name(leaf, twins):
    leaf.pull()
    listed = leaf.ctl("groups", "--json", "comp.lang.c").json
    assert {each["id"] for each in listed} == {each.group for each in twins}


@pytest.mark.parametrize("command", ["list", "groups", "status"])
def test_a_reader_that_has_had_enough_is_no_error(leaf, group, closed_pipe, command):
    leaf.pull()
    process = leaf.start("unseen-ctl", command, stdout=closed_pipe)
    assert process.stderr.read() == b""
    assert process.wait() == 0


def test_output_that_is_lost_is_still_an_error(leaf, group, closed_pipe):
    leaf.pull()
    with open("/dev/full", "wb") as full:
        assert "No space" in leaf.ctl("list", stdout=full, status=74).err
    export = leaf.start("unseen-ctl", "export", stdout=closed_pipe)
    assert export.wait() == 74


@pytest.mark.parametrize("ending", [b"   \n", b" \t\r\n\r\n  ", b" " * 1000 + b"\n"])
def test_a_batch_may_end_in_white_space(leaf, make_leaf, group, ending):
    leaf.pull()
    other = make_leaf()
    assert other.ctl("import", "-", input=leaf.ctl("export").raw + ending).err == ""
    assert other.held() == ids(group)


def test_an_import_says_how_many_it_took_by_waiving_a_rule(peer, leaf, make_leaf, group):
    post = BO.post(group)
    peer.add(post, ADA.react(post))
    leaf.pull()
    peer.add(BO.cancel(post))
    leaf.pull()
    batch = leaf.ctl("export").raw
    assert "(1 by waiving a rule)" in make_leaf().ctl("import", "--restore", "-", input=batch).out
    assert make_leaf().ctl("import", "--restore", "--json", "-", input=batch).json["waived"] == 1
    assert "waiving" not in make_leaf().ctl("import", "--strict", "-", input=batch).out


def test_one_of_a_thing_is_singular(peer, leaf, make_leaf, tmp_path):
    peer.add(ADA.ripe())
    leaf.configure(peer, groups="*")
    leaf.pull()
    exported = leaf.ctl("-v", "export")
    said = [exported.err, make_leaf().ctl("import", "-", input=exported.raw).out]
    said += [leaf.ctl(*words).out for words in (["status"], ["check"], ["backup", tmp_path / "b"])]
    assert all(re.search(r"\b1 article\b", each) for each in said), said


def test_help_groups_the_commands_and_explains_each(leaf):
    everything = leaf.ctl("--help").out
    assert leaf.ctl("help").out == leaf.ctl("help", "help").out == everything
    assert re.search(r"\nCare of the spool:\n  check ", everything)
    for command in usage.commands("unseen-ctl"):
        assert leaf.ctl("-q", "help", command).out == leaf.ctl(command, "--help").out


@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        ("stauts", 'did you mean "status"?'),
        ("unsub", 'did you mean "unsubscribe"?'),
        ("Groups", 'did you mean "groups"?'),
        ("help serach", 'did you mean "search"?'),
        ("frobnicate", "--help lists them"),
    ],
)
def test_a_mistyped_command_gets_the_nearest(leaf, typed, advice):
    assert advice in leaf.ctl(*typed.split(), status=64).err
