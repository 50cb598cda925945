"""Looking at the spool with unseen-ctl: list, show, why, refused, groups, group and check."""

import pytest

from harness import ADA, BO, CY, ids

UNKNOWN = "<" + "a" * 32 + "@unseenet>"


def test_no_spool_yet_is_an_empty_one(leaf):
    for command in ("list", "groups", "refused"):
        assert leaf.ctl(command, "--json").json == []
    assert leaf.ctl("list").out == ""
    assert leaf.why(UNKNOWN)["state"] == "unknown"
    leaf.ctl("check")
    leaf.ctl("expire", "--trust-clock")


@pytest.mark.parametrize("command", ["list", "groups"])
def test_a_wildmat_is_read_as_in_the_configuration(leaf, group, command):
    leaf.pull()
    assert group.group in leaf.ctl(command, "dk.snak").out
    assert 'write "dk.*"' in leaf.ctl(command, "dk.").err
    assert group.group in leaf.ctl(command, "de.*, DK.*").out
    assert "needs a pattern" in leaf.ctl(command, "!", status=65).err


def test_list_gives_a_line_for_each_article_with_the_id_first(peer, leaf, group):
    other = BO.manifest("de.plausch")
    post = BO.but(name="Søren Ærø").post(group, "Rødgrød 日本")
    peer.add(other, post)
    leaf.pull()

    lines = {line.split()[0]: line for line in leaf.ctl("list").out.splitlines()}
    assert set(lines) == leaf.held("*") >= ids(group, other, post)
    assert "Rødgrød 日本" in lines[post.id]
    assert leaf.held("de.*") == ids(other)
    (entry,) = (each for each in leaf.ctl("list", "--json").json if each["id"] == post.id)
    assert set(entry) >= {"id", "group", "date", "kind", "author", "subject"}
    assert (entry["group"], entry["kind"], entry["subject"]) == (
        group.group,
        "post",
        "Rødgrød 日本",
    )


def test_show_prints_an_article_for_people(peer, leaf, group):
    post = BO.but(name="Søren Ærø").post(group, "Rødgrød 日本", "Med fløde.\n")
    peer.add(post)
    leaf.pull()
    text = leaf.ctl("show", post.id).out
    for part in ("Søren Ærø", "Rødgrød 日本", "Med fløde."):
        assert part in text
    assert "\r" not in text


def test_an_id_may_be_typed_without_its_brackets(leaf, group):
    leaf.pull()
    assert leaf.raw(group.id.strip("<>")) == group.raw
    assert leaf.why(group.id.strip("<>"))["state"] == "held"


def test_what_is_not_held_cannot_be_shown(leaf, group):
    leaf.pull()
    result = leaf.ctl("show", "--raw", UNKNOWN, status=65)
    assert result.out == ""
    assert UNKNOWN in result.err
    missing = f"dk.ingen@{ADA.fingerprint}"
    assert missing in leaf.ctl("group", missing, status=65).err


def test_why_tells_what_happened_to_any_id(peer, leaf, group):
    doomed = BO.manifest("dk.slut")
    held, cancelled, replaced, absent = BO.posts(group, 4)
    removed, underpaid, waiting = BO.post(doomed), BO.post(group, bits=4), CY.react(absent)
    edit = BO.edit(replaced)
    peer.add(doomed, held, cancelled, replaced, removed, underpaid, waiting, edit)
    peer.add(BO.cancel(cancelled), BO.control(doomed, "rmgroup"))
    leaf.pull()

    expected = [
        (held, "held", group.group),
        (cancelled, "cancelled", "cancel"),
        (replaced, "replaced", edit.id),
        (removed, "removed", "removed"),
        (underpaid, "refused", "peer1"),
        (waiting, "deferred", absent.id),
        (absent, "unknown", ""),
    ]
    for article, state, told in expected:
        why = leaf.why(article)
        assert (why["id"], why["state"]) == (article.id, state)
        assert told in why["text"]
        assert " ".join(why["text"].split()) in " ".join(leaf.ctl("why", article.id).out.split())
    assert leaf.why(underpaid)["reason"] == "postage"


def test_refused_lists_each_peer_and_reason(peer, make_peer, leaf, group):
    post = ADA.post(group)
    peer.add(post.altered(body="Forged.\n"))
    second = make_peer(ADA.ripe(), group, post.altered({"Key-Ripening": None}))
    leaf.configure(peer, second)
    leaf.pull()

    entries = leaf.ctl("refused", "--json").json
    assert sorted((e["id"], e["peer"], e["reason"]) for e in entries) == [
        (post.id, "peer1", "signature"),
        (post.id, "peer2", "ripening"),
    ]
    assert all(entry["detail"] for entry in entries)
    assert leaf.ctl("refused").out.count(post.id) == 2


def test_groups_and_group_describe_the_current_manifest(peer, leaf, group):
    fields = {"title": "Nyheder", "rules": "Be brief.", "moderators": [CY.key]}
    first, second = (
        BO.manifest("de.neu", "moderated"),
        BO.manifest("de.neu", "moderated", serial=2, **fields),
    )
    peer.add(first, second)
    leaf.pull()

    listing = leaf.ctl("groups").out
    assert group.group in listing
    assert listing.count(second.group) == 1
    assert len(leaf.ctl("groups", "--json", "de.*").json) == 1
    assert group.group not in leaf.ctl("groups", "de.*").out
    text = leaf.ctl("group", second.group).out
    for part in ("moderated", "Nyheder", "Be brief.", BO.fingerprint):
        assert part in text
    assert "moderated" in leaf.ctl("group", "--json", second.group).json.values()


def test_other_peoples_text_cannot_drive_the_terminal(peer, leaf, group):
    trick = "\x1b]0;owned\x07\x9b2J"
    manifest = BO.manifest("dk.trick", title=trick, description=trick, rules=trick)
    post = BO.but(name=trick).post(manifest, trick, trick)
    refused = BO.control(manifest, trick)
    peer.add(manifest, post, refused)
    leaf.pull()
    assert post.id in leaf.held()

    commands = [["list"], ["groups"], ["group", post.group], ["show", post.id], ["refused"]]
    for command in (*commands, ["why", refused.id]):
        assert not set(leaf.ctl(*command).out) & set("\x1b\x07\x9b"), command


def test_check_finds_a_damaged_article(peer, leaf, group):
    peer.add(ADA.post(group, body="a needle in the spool\n"))
    leaf.pull()
    leaf.ctl("check")
    for path in leaf.spool.iterdir():
        if not path.name.startswith("log."):
            path.write_bytes(path.read_bytes().replace(b"a needle", b"a noodle"))
    assert leaf.ctl("check", status=74).err


@pytest.mark.parametrize("arguments", [[], ["frobnicate"], ["show"], ["why"], ["check", "more"]])
def test_wrong_usage_exits_64(leaf, arguments):
    assert leaf.ctl(*arguments, status=64).err
