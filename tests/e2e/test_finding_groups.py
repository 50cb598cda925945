"""groups, the standing of a name, LIST SUBSCRIPTIONS, and what subscribe promises."""

import json

import pytest

from harness import ADA, BO, CY, DAY, now
from harness.feeds import feed
from harness.official import Official
from harness.reader import Reader
from harness.reports import Hierarchy

pytestmark = pytest.mark.sanitized


def groups(leaf, *options):
    return {each["id"]: each for each in leaf.ctl("groups", "--json", *options).json}


def subscriptions(leaf, wildmat=""):
    with Reader.spawn(leaf) as reader:
        return reader.ask(f"LIST SUBSCRIPTIONS {wildmat}".strip(), 215).lines


def test_the_liveliest_group_has_the_most_authors(peer, leaf, group):
    loud, lively, old, empty = (BO.manifest(f"dk.{name}") for name in ("a", "z", "gammel", "b"))
    then = (now() - 40 * DAY).replace(minute=0, second=0)
    peer.add(loud, lively, old, empty, *BO.posts(loud, 5), ADA.post(lively), CY.post(lively))
    peer.add(*(author.post(old, date=then) for author in (ADA, BO, CY)))
    leaf.pull()
    found = groups(leaf, "--sort", "active")
    assert list(found) == [each.group for each in (lively, loud, old, empty, group)]
    figures = [(each["recent_posts"], each["recent_authors"]) for each in found.values()]
    assert figures == [(2, 2), (5, 1), (0, 0), (0, 0), (0, 0)]
    assert found[old.group]["last_post"] == f"{then:%Y-%m-%dT%H:%M:%SZ}"
    assert found[empty.group]["last_post"] is None
    assert list(groups(leaf)) == sorted(found)
    line = leaf.ctl("groups", "dk.gammel").out.split()
    assert line == [old.group, "open", "3", "0", "0", f"{then:%Y-%m-%d}"]
    leaf.ctl("ignore", BO.fingerprint)
    assert groups(leaf)[loud.group]["recent_posts"] == 0
    leaf.ctl("groups", "--sort", "size", status=64)

    unknown = f"dk.ny@{CY.fingerprint}"
    leaf.ctl("subscribe", unknown, "dk.a")
    assert list(groups(leaf, "--subscribed")) == [loud.group, unknown]


def test_the_standing_of_a_name(peer, leaf, group):
    dk = Hierarchy(ADA, "dk")
    squatter, usenet, alone = BO.manifest("dk.snak"), BO.manifest("comp.c"), BO.manifest("alt.en")
    twins = [author.manifest("alt.to", title="Twins") for author in (BO, CY)]
    listing = dk.list(groups=[{"group": group.group}])
    peer.add(usenet)
    leaf.pull()
    assert groups(leaf)[usenet.group]["standing"] == "reserved"  # by the built-in root list
    peer.add(*dk.start(), listing, squatter, alone, *twins, feed(BO), feed(CY))
    leaf.configure(peer, **dk.settings)
    leaf.pull()
    expected = {group: "endorsed", squatter: "reserved", alone: "free"}
    expected |= {twins[0]: "shared", twins[1]: "shared", feed(BO): "free"}
    found = groups(leaf)
    assert {each: found[each.group]["standing"] for each in expected} == expected
    with Reader.spawn(leaf) as reader:
        titles = dict(line.split("\t") for line in reader.ask("LIST NEWSGROUPS").lines)
        about = {each: reader.article(each).get_content() for each in (group, squatter, alone)}
    assert titles[twins[0].newsgroup] == "[shared name] Twins"
    assert titles[squatter.newsgroup].startswith("[reserved name]")
    assert titles[group.newsgroup] == titles[alone.newsgroup] == "No description"
    assert "endorsed by the maintainer of dk.*" in about[group]
    assert "does not vouch for this group" in about[squatter]
    assert "Name:" not in about[alone]
    assert "does not vouch" in leaf.ctl("subscribe", squatter.group).err
    assert leaf.ctl("subscribe", group.group).err == ""


def test_a_new_reader_gets_the_local_groups_and_the_subscriptions(peer, leaf, group):
    peer.add(BO.manifest("dk.andet"))
    leaf.pull()
    local = subscriptions(leaf)
    assert local[0] == "local.timeline"
    assert all(name.startswith("local.") for name in local)
    leaf.ctl("subscribe", "dk.snak", f"dk.ukendt@{BO.fingerprint}")
    assert subscriptions(leaf) == [*local, group.newsgroup]
    assert subscriptions(leaf, "dk.*") == [group.newsgroup]


def test_an_import_brings_subscriptions_and_follows(node, leaf, tmp_path):
    talk, entry = BO.manifest("dk.snak"), BO.post(feed(BO))
    node.load(BO.ripe(), talk, BO.manifest("dk.andet"), feed(BO), entry)
    with Official(tmp_path / "ada", ADA, node) as ada:
        ada.read(talk.group)
        ada.follow_person(BO.key)
        ada.save()
    leaf.configure(node)
    leaf.ctl("key", "import", ada.vault_path)
    leaf.pull()
    assert subscriptions(leaf, "*,!local.*") == [talk.newsgroup, entry.newsgroup]
    assert [each["id"] for each in leaf.ctl("follow", "--json").json] == [BO.fingerprint]
    with Reader.spawn(leaf) as reader:
        assert [row["Message-ID"] for row in reader.overview("local.timeline").values()] == [
            entry.id
        ]


def test_subscribe_promises_only_what_can_come(peer, leaf, group):
    leaf.pull()
    for typed in (f"dk.snka@{ADA.fingerprint}", f"dk.snak@{BO.fingerprint}"):
        result = leaf.ctl("subscribe", typed)
        assert "fetches" not in result.out
        assert f"did you mean {group.group}?" in result.err
    assert "not carried" in leaf.ctl("subscribe", f"site@{ADA.fingerprint}", status=65).err
    assert "no newsreader" in leaf.ctl("subscribe", f"profile@{ADA.fingerprint}").err
    assert "site@" not in json.dumps(list(groups(leaf, "--subscribed")))
