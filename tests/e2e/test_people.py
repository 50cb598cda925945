"""Ignoring, contacts and whois."""

import json

import pytest

from harness import ADA, BO, CY, ids
from harness.posting import adopt
from harness.reader import Reader

pytestmark = pytest.mark.sanitized


def shown(reader, group):
    return {row["Message-ID"] for row in reader.overview(group).values()} - ids(group)


def name_on(reader, article):
    return reader.article(article)["From"].addresses[0].display_name


def test_an_ignored_key_is_gone_from_every_command_until_unignored(peer, leaf, group):
    post = ADA.post(group)
    noise = BO.reply(post, "Noise\n")
    answer = CY.reply(noise)
    share = CY.post(group, headers={"Share-Of": noise.id, "Share-Group": group.group})
    peer.add(post, noise, answer, BO.react(post, "🎉"), share)
    leaf.pull()
    with Reader.spawn(leaf) as reader:
        assert "🎉" in reader.article(post).get_content()
        assert "Noise" in reader.article(share).get_content()
        leaf.ctl("ignore", f"Bo <{BO.fingerprint.upper()}@unseenet.invalid>")
        assert shown(reader, group) == ids(post, answer, share)
        assert reader.ask(f"LISTGROUP {group.group}", 211).lines == ["1", "2", "4", "5"]
        assert noise.id not in reader.ask("NEWNEWS * 20000101 000000", 230).lines
        assert len(reader.ask("HDR Subject 1-", 225).lines) == 4
        reader.ask("STAT 2", 223)
        assert reader.ask("NEXT", 223).text.startswith("4 ")
        reader.ask("ARTICLE 3", 423)
        reader.ask(f"ARTICLE {noise.id}", 430)
        assert "🎉" not in reader.article(post).get_content()
        assert "Noise" not in reader.article(share).get_content()
        assert "Noise" in leaf.ctl("show", noise.id).out
        assert [each["fingerprint"] for each in leaf.ctl("ignore", "--json").json] == [
            BO.fingerprint
        ]

        leaf.ctl("unignore", BO.fingerprint)
        assert shown(reader, group) == ids(post, noise, answer, share)
    assert "not ignored" in leaf.ctl("unignore", BO.fingerprint, status=65).err


def test_a_thread_stays_ignored_through_edits_and_later_replies(peer, leaf, group):
    root, other = ADA.post(group), ADA.post(group)
    reply = BO.reply(root)
    peer.add(root, reply, other)
    leaf.pull()
    leaf.ctl("ignore", reply.id.strip("<>"))
    edit = ADA.edit(root)
    later = [edit, CY.reply(edit), CY.reply(reply)]
    peer.add(*later)
    leaf.pull()
    with Reader.spawn(leaf) as reader:
        assert shown(reader, group) == ids(other)
        leaf.ctl("unignore", later[1].id)
        assert shown(reader, group) == ids(other, reply, *later)


def test_what_cannot_be_ignored(leaf, group):
    adopt(leaf, ADA).pull()
    assert "your own key" in leaf.ctl("ignore", ADA.fingerprint, status=65).err
    assert "not held" in leaf.ctl("ignore", BO.post(group).id, status=65).err
    assert "nobody is known" in leaf.ctl("ignore", "Bo", status=65).err
    assert leaf.ctl("ignore", "--json").json == []


def test_a_contacts_name_may_look_like_a_fingerprint(leaf):
    leaf.ctl("contact", "add", BO.key, "ChristopherJones")
    assert leaf.ctl("whois", "--json", "ChristopherJones").json["key"] == BO.key
    leaf.ctl("contact", "add", CY.key, BO.fingerprint)
    assert leaf.ctl("whois", "--json", BO.fingerprint).json["key"] == BO.key


def test_a_contact_is_shown_in_a_form_that_no_from_can_take(peer, leaf, group):
    real = BO.post(group)
    tag = BO.fingerprint[:4]
    fakes = [CY.but(name=name).post(group) for name in (f"~Åse Ø~{tag}", "～Åse Ø", "Åse Ø")]
    peer.add(real, *fakes)
    leaf.pull()
    leaf.ctl("contact", "add", BO.fingerprint, "Åse", "Ø")
    with Reader.spawn(leaf) as reader:
        assert name_on(reader, real) == f"~Åse Ø~{tag}"
        assert not any(name_on(reader, fake).startswith(("~", "～")) for fake in fakes)
        assert leaf.ctl("contact", "--json").json == [
            {"fingerprint": BO.fingerprint, "name": "Åse Ø", "key": BO.key}
        ]
        assert "already" in leaf.ctl("contact", "add", CY.key, "åse ø", status=65).err
        leaf.ctl("contact", "remove", "a\u030ase ø")
        assert name_on(reader, real) == f"Bo~{tag}"


def test_whois_tells_what_is_known(peer, leaf, group):
    about = {"v": 1, "about": "Hej\x1b[2J\n", "links": [{"kind": "web", "value": "bo.example"}]}
    peer.add(BO.post(group), BO.manifest("profile", "channel", view="data", profile=about))
    leaf.ctl("subscribe", f"profile@{BO.fingerprint}")
    leaf.pull()
    leaf.ctl("contact", "add", BO.fingerprint, "Brother")
    found = leaf.ctl("whois", "--json", "brother").json
    assert (found["key"], found["level"], found["posts"]) == (BO.key, 0, 1)
    assert (found["claimed_names"], found["profile"]) == (["Bo"], about)
    screen = leaf.ctl("whois", BO.key).out
    assert "Brother" in screen
    assert "bo.example" in screen
    assert "\x1b" not in screen
    assert leaf.ctl("whois", "--json", "a" * 16).json["key"] is None


def test_choices_are_in_a_backup_and_damage_is_never_taken_for_none(leaf, group, tmp_path):
    leaf.pull()
    leaf.ctl("ignore", BO.fingerprint)
    leaf.ctl("backup", tmp_path / "copy")
    assert BO.fingerprint in leaf.ctl("-d", tmp_path / "copy", "ignore").out
    path = leaf.state / "choices"
    stored = json.loads(path.read_text())
    assert stored["version"] == 1
    for text, cause in [("{", "damaged"), (json.dumps(stored | {"version": 2}), "newer")]:
        path.write_text(text)
        for command in (["expire"], ["ignore", CY.fingerprint]):
            assert cause in leaf.ctl(*command, status=74).err
        assert path.read_text() == text


def test_changes_made_at_once_are_all_kept(leaf):
    keys = [letter * 16 for letter in "abcdefgh"]
    for process in [leaf.start("unseen-ctl", "ignore", key) for key in keys]:
        assert process.wait() == 0
    assert sorted(each["fingerprint"] for each in leaf.ctl("ignore", "--json").json) == keys
