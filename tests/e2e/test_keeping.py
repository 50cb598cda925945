"""Subscribing, and what outlives expiry."""

import pytest

from harness import ADA, BO, CY, DAY, ids, now
from harness.posting import adopt
from harness.reader import Reader

pytestmark = pytest.mark.sanitized


def offered(leaf):
    with Reader.spawn(leaf) as reader:
        return set(reader.groups())


def pull_after(days, peer, leaf):
    peer.clock = leaf.clock = now() + days * DAY
    leaf.pull()


@pytest.fixture
def other(peer, leaf, group):
    """A group that `keep` leaves out."""
    manifest = BO.manifest("alt.katte", title="Katte")
    peer.add(manifest)
    leaf.configure(peer, keep="dk.*")
    return manifest


def test_what_keep_leaves_out_is_known_and_reads_as_skipped(peer, leaf, group, other):
    post = BO.post(other)
    peer.add(post)
    summary = leaf.pull().peer
    assert (summary["refused"], summary["skipped"]) == ({"group": 2}, 2)
    peer.add(BO.post(other))
    line = leaf.run("unseen-pull").out
    assert "1 skipped" in line
    assert "refused" not in line
    assert "refused" not in leaf.ctl("refused").out
    assert (leaf.why(post)["state"], leaf.why(post)["skipped"]) == ("refused", True)
    assert [each["id"] for each in leaf.ctl("groups", "--json").json] == [group.group]
    known = {each["id"]: each for each in leaf.ctl("groups", "--all", "--json").json}
    assert (known[other.group]["title"], known[other.group]["stored"]) == ("Katte", False)
    assert "until you subscribe" in leaf.ctl("group", "alt.katte").out
    assert offered(leaf) == {group.group}


def test_an_import_says_skipped_too(peer, leaf, other, make_leaf):
    everything = make_leaf(peer)
    everything.pull()
    batch = everything.ctl("export").raw
    assert "1 skipped" in leaf.ctl("import", "-", input=batch).out
    narrow = make_leaf(keep="dk.*").ctl("import", "--json", "-", input=batch).json
    assert (narrow["refused"], narrow["skipped"]) == ({"group": 1}, 1)


def test_subscribing_fetches_the_past_without_naming_the_group(peer, leaf, group, other):
    third = BO.manifest("alt.hunde")
    old, unwanted = BO.post(other, date=now() - 30 * DAY), BO.post(third)
    peer.add(third, old, unwanted, arrived=now() - 30 * DAY)
    leaf.pull()
    peer.behave()
    assert leaf.ctl("subscribe", "alt.katte").err == ""
    leaf.pull()
    assert leaf.held("alt.*") == ids(other, old)
    assert offered(leaf) == {group.group, other.group}
    assert not any("alt." in line for line in peer.commands + peer.manifests_asked)
    assert set(peer.asked("ARTICLE")) >= ids(old, unwanted)


def test_a_group_outside_groups_is_named_after_a_warning(peer, leaf, other):
    post = BO.post(other)
    peer.add(post)
    leaf.configure(peer, groups="dk.*")
    leaf.pull()
    assert "name it to your peers" in leaf.ctl("subscribe", other.group).err
    leaf.pull()
    assert post.id in leaf.held()


def test_unsubscribing_or_a_narrower_keep_takes_a_group_out(peer, leaf, group, other):
    post = BO.post(other)
    peer.add(post)
    leaf.configure(peer)
    leaf.pull()
    leaf.ctl("unsubscribe", "alt.katte")
    later = BO.post(other)
    peer.add(later)
    assert leaf.pull().peer["skipped"] == 1
    with Reader.spawn(leaf) as reader:
        assert set(reader.groups()) == {group.group}
        reader.ask(f"GROUP {other.group}", 411)
        reader.ask(f"ARTICLE {post.id}", 430)
    leaf.ctl("subscribe", "alt.katte")
    leaf.pull()
    assert leaf.held("alt.*") == ids(other, post, later)
    leaf.configure(peer, keep="comp.*")
    assert offered(leaf) == {other.group}


def test_own_and_archived_posts_outlive_expiry_but_not_a_cancel(peer, leaf, group):
    recipes = ADA.manifest("dk.mad")
    own, (marked, undone, withdrawn, plain), recipe = (
        CY.post(group),
        BO.posts(group, 4),
        BO.post(recipes),
    )
    peer.add(recipes, own, marked, undone, withdrawn, plain, recipe)
    leaf.configure(peer, archive="dk.mad@*")
    adopt(leaf, CY).pull()
    for each in (marked, undone, withdrawn):
        leaf.ctl("archive", each.id)
    assert len(leaf.ctl("archive", "--json").json) == 3
    edit = BO.edit(marked)
    peer.add(edit)
    leaf.pull()
    pull_after(200, peer, leaf)
    kept = ids(group, recipes, own, edit, recipe)
    assert leaf.held() == kept | ids(undone, withdrawn)

    leaf.ctl("unarchive", undone.id)
    cancel = BO.cancel(withdrawn, date=peer.clock)
    peer.add(cancel)
    pull_after(200, peer, leaf)
    assert leaf.held() == kept | ids(cancel)
    with Reader.spawn(leaf) as reader:
        assert {row["Message-ID"] for row in reader.overview(group).values()} == ids(
            group, own, edit
        )
    leaf.ctl("check")


def test_a_backup_carries_every_choice(peer, leaf, group, other, tmp_path):
    own, post = ADA.post(group), BO.post(group)
    peer.add(own, post, BO.reply(own), ADA.manifest("dk.andet"))
    adopt(leaf, ADA).pull()
    for command in [
        ("subscribe", "alt.katte"),
        ("unsubscribe", "dk.andet"),
        ("archive", post.id),
        ("ignore", post.id),
        ("ignore", CY.key),
        ("contact", "add", BO.key, "Brother"),
    ]:
        leaf.ctl(*command)
    leaf.pull()
    leaf.ctl("backup", tmp_path / "copy")
    for listing in ("groups", "archive", "ignore", "contact"):
        assert leaf.ctl("-d", tmp_path / "copy", listing).out == leaf.ctl(listing).out != ""
    with Reader.spawn(leaf, "-d", tmp_path / "copy") as reader:
        assert set(reader.groups()) == {group.group, other.group, "local.replies"}
