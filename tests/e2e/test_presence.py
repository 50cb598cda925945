"""feed new, profile, share and whois, against the real node and the official client."""

import io

import pytest
from PIL import Image
from unseenet.core import groups, profiles

from harness import ADA, BO, CY
from harness.feeds import feed, share
from harness.files import drawing, picture, telling_metadata
from harness.official import Official
from harness.posting import adopt, post, queue, text_of, written_by
from harness.reader import Reader

pytestmark = pytest.mark.sanitized

FEED = f"feed@{ADA.fingerprint}"


def manifest_of(node, name, author=ADA):
    found = [
        groups.Manifest.from_article(article.parsed())
        for article in node.articles(f"{name}@{author.fingerprint}")
        if article.header("Control") == "manifest"
    ]
    return max(found, key=lambda manifest: manifest.serial).raw if found else None


def timeline(leaf):
    with Reader.spawn(leaf) as reader:
        return {row["Message-ID"]: row for row in reader.overview("local.timeline").values()}


def test_both_ways_with_the_official_client(node, make_leaf, tmp_path):
    leaf = adopt(make_leaf(node), ADA)
    assert "is public" in leaf.ctl("feed", "new", "title=Ada's days").err
    leaf.ctl("profile", "set", "about=I bake.", "links=https://example.org My site", "lang=da,en")
    leaf.push()
    post(leaf, "local.timeline", "Rye bread today.\n", Subject="Bread")
    leaf.push()
    with Official(tmp_path / "bo", BO, node) as bo:
        assert FEED in bo.follow_person(ADA.fingerprint)["feeds"]
        bo.fetch_group(FEED)
        [ours] = bo.timeline()
        assert ours.subject == "Bread"
        seen = bo.profile_of(ADA.key)
        assert (seen.about, list(seen.lang)) == ("I bake.", ["da", "en"])
        comment = bo.post(FEED, "", "Looks good", references=[ours.message_id], kind="chat")
        theirs = bo.start_personal_group("feed")
        entry = bo.post(theirs, "", "Out sailing", kind="chat")
        bo.publish_profile(profiles.make_profile("I sail."))

        leaf.ctl("follow", BO.fingerprint)
        assert leaf.pull().json["for_you"]["replies"] == 1
        rows = timeline(leaf)
        assert set(rows) == {ours.message_id, comment, entry}
        assert rows[comment]["References"] == ours.message_id
        assert "I sail." in leaf.ctl("whois", BO.fingerprint).out
        subject = "Re: " + rows[entry]["Subject"]
        post(leaf, "local.timeline", "Fair winds\n", Subject=subject, References=entry)
        leaf.push()
        answer = bo.fetch_group(theirs)[-1]
        assert (answer.body.strip(), answer.references) == ("Fair winds", [entry])


def test_a_feed_from_another_device_is_adopted(node, make_leaf):
    node.load(ADA.ripe(), feed(ADA, title="Old", serial=4))
    leaf = adopt(make_leaf(node), ADA)
    leaf.ctl("feed", "new")
    assert "already" in leaf.ctl("feed", "new", status=65).err
    leaf.push()
    assert (queue(leaf), manifest_of(node, "feed")["title"]) == ([], "Old")
    assert FEED in leaf.ctl("groups").out


def test_a_profile_changes_field_by_field(node, make_leaf):
    leaf = adopt(make_leaf(node), ADA)
    said = leaf.ctl("profile", "set", "about=One\r\nTwo", "links=mastodon:@ada@example.org").err
    assert ("is public" in said, "ties your key" in said) == (True, True)
    leaf.push()
    elsewhere = adopt(make_leaf(node), ADA)
    elsewhere.ctl("profile", "set", "bot=true")
    elsewhere.push()
    assert leaf.ctl("profile", "set", "links+=http://abc.onion/", "lang=da").err == ""
    leaf.push()
    links = [
        {"kind": "mastodon", "value": "@ada@example.org"},
        {"kind": "onion", "value": "http://abc.onion/"},
    ]
    expected = {"v": 1, "about": "One\nTwo", "bot": True, "lang": ["da"], "links": links}
    assert manifest_of(node, "profile")["profile"] == expected
    assert leaf.ctl("whois", "--json", ADA.fingerprint).json["profile"] == expected
    for bad in ("name=Ada", "links=fax:123", "lang=d", "about=" + "x" * 2049, "bot=perhaps"):
        leaf.ctl("profile", "set", bad, status=65)
    leaf.ctl("profile", "remove")
    leaf.push()
    assert (queue(leaf), manifest_of(node, "avatar")) == ([], None)
    assert "profile" not in manifest_of(node, "profile")


def test_an_avatar_is_made_anew_and_can_be_saved(make_node, make_leaf):
    node = make_node(avatars="accept")
    leaf, other = adopt(make_leaf(node), ADA), make_leaf(node)
    (leaf.home / "me.jpg").write_bytes(picture("JPEG", drawing((900, 600)), **telling_metadata(6)))
    (leaf.home / "me.txt").write_text("No picture\n")
    assert "me.txt" in leaf.ctl("profile", "set", "about=x", "avatar=me.txt", status=65).err
    assert queue(leaf) == []
    leaf.ctl("profile", "set", "avatar=me.jpg", "avatar_alt=Me")
    assert "not in our spool" not in leaf.push().err
    octets = profiles.check_picture(manifest_of(node, "avatar")["avatar"])
    image = Image.open(io.BytesIO(octets))
    assert (image.size, dict(image.getexif())) == ((128, 128), {})

    other.pull()
    assert "next pull" in other.ctl("whois", "--avatar", "a.webp", ADA.fingerprint, status=75).err
    other.pull()
    for each in (leaf, other):
        each.ctl("whois", "--avatar", "a.webp", ADA.fingerprint)
        assert (each.home / "a.webp").read_bytes() == octets
    leaf.ctl("profile", "set", "avatar=")
    leaf.push()
    other.ctl("follow", ADA.fingerprint)
    other.pull()
    assert other.ctl("whois", "--json", ADA.fingerprint).json["avatar"] is None


def test_a_share_goes_out_and_its_author_is_told(node, make_leaf, tmp_path):
    talk, other = CY.manifest("dk.snak"), CY.manifest("dk.andet")
    target, without_inbox = BO.post(talk, "Grød"), CY.post(talk)
    node.load(BO.ripe(), CY.ripe(), talk, other, target, without_inbox)
    leaf = adopt(make_leaf(node), ADA)
    leaf.pull()
    assert "feed new" in leaf.ctl("share", target.id, status=65).err
    with Official(tmp_path / "bo", BO, node) as bo:
        leaf.ctl("feed", "new")
        assert "is public" in leaf.ctl("share", target.id).err
        leaf.push()
        assert leaf.ctl("share", without_inbox.id).err == ""
        leaf.ctl("share", "--no-notice", target.id, "dk.andet", "Read", "this")
        leaf.push()
        leaf.push()
        assert queue(leaf) == []
        plain, _, commented = written_by(ADA, node)
        assert (plain.group, plain.header("Message-Kind")) == (FEED, "share")
        assert text_of(plain) == f"unseenet:{talk.group}?m={target.id[1:-1]}\n"
        assert (commented.header("Share-Of"), text_of(commented)) == (target.id, "Read this\n")
        assert [(m.subject, m.sender_key) for m in bo.inbox()] == [("Grød", ADA.key)]

    leaf.ctl("share", plain.id)
    leaf.push()
    shares = [a for a in written_by(ADA, node) if a.header("Share-Of") == target.id]
    assert [a.header("Supersedes") for a in shares if a.group == FEED] == [plain.id]


def test_what_cannot_be_shared(peer, leaf, group):
    post, asks_not = BO.post(group), BO.post(group, headers={"Sharing": "no"})
    other, reaction, lost = BO.manifest("dk.andet"), CY.react(post), share(BO, CY.post(group))
    peer.add(feed(ADA), feed(BO), other, post, asks_not, reaction, lost)
    adopt(leaf, ADA).pull()
    for target in (asks_not, reaction, group, lost):
        leaf.ctl("share", target.id, status=65)
    assert "already" in leaf.ctl("share", post.id, "dk.snak", "Look", status=65).err
    assert "needs a comment" in leaf.ctl("share", post.id, "dk.andet", status=65).err
    assert queue(leaf) == []
