"""From the official client to this leaf, by its vault."""

from unittest import mock

from unseenet import known_nodes, names
from unseenet.client import naming

from harness import ADA, BO, CY, DAY, Author, now
from harness.names import Registrar, carrying
from harness.official import Official
from harness.private import inbox_of, log_in, message
from harness.reader import Reader


def test_after_a_weeks_use_the_reader_shows_the_same(make_node, make_leaf, tmp_path):
    node = make_node(min_ripe="-")
    dan, eva = Author.unripe("Dan"), Author.unripe("Eva")
    registrar = Registrar(eva)
    talk, cats, unread = (BO.manifest(name) for name in ("dk.snak", "alt.katte", "alt.andet"))
    feed = CY.manifest("feed", "channel", view="feed")
    node.load(BO.ripe(), CY.ripe(), registrar.manifest, talk, cats, unread, feed)
    for day in range(7, 0, -1):
        date = now() - day * DAY
        posts = [
            each.post(g, date=date) for each in (BO, CY, dan, eva) for g in (talk, cats, unread)
        ]
        node.load(*posts, CY.post(feed, date=date), at=date)
    # Cy's certificate comes in a group that is later left, so only the vault has it.
    introduction = CY.post(unread, **carrying(registrar.certify("cyril", CY)))
    node.load(introduction)

    with (
        mock.patch.object(known_nodes, "PROJECT_KEY", eva.key),
        mock.patch.object(names, "NAMES_GROUP", registrar.group),
        Official(tmp_path / "ada", ADA, node) as ada,
    ):
        for group in (talk, cats, unread):
            ada.read(group.group)
        ada.subscribe(unread.group, on=False)
        ada.follow_person(CY.key)
        ada.post(talk.group, "Hej", "My first post.\n")
        ada.add_contact(BO.key, "Storebror Bo")
        ada.add_contact(eva.key, "Gone again")
        ada.remove_contact(eva.key)
        ada.ignore(dan.key)
        ada._loop.run_until_complete(naming._read_names(ada.session, naming._store(ada.session)))
        ada.save()
        theirs = {
            group: {
                each.message_id: ada.identity_label(each.author_key, each.from_name)
                for each in ada.visible(ada.fetch_group(group))
            }
            for group in ada.session.data["subscribed"]
            if group != ada.session.my_inbox
        }
    labels = {label for shown in theirs.values() for label in shown.values()}
    assert set(theirs) == {talk.group, cats.group, feed.group}
    assert {"Storebror Bo √", "@cyril", f"Eva~{eva.fingerprint[:4]}"} < labels

    leaf = make_leaf(node, groups=registrar.group, names_group=registrar.group, min_ripe="-")
    said = leaf.ctl("key", "import", ada.vault_path).err
    assert "brought 2 subscriptions, 1 feed, 1 contact and 1 ignored key" in said
    assert "name them to your peers" in said
    leaf.pull()
    assert introduction.id not in leaf.held()
    in_their_form = {
        f"~Storebror Bo~{BO.fingerprint[:4]}": "Storebror Bo √",
        f"@cyril~{CY.fingerprint[:4]}": "@cyril",
    }
    with Reader.spawn(leaf) as reader:
        ours = {}
        for group in reader.groups():
            articles = [reader.article(number) for number in reader.overview(group)]
            shown = {
                each["Message-ID"]: each["From"].addresses[0].display_name for each in articles
            }
            ours[group] = {
                id: in_their_form.get(name, name)
                for id, name in shown.items()
                if id not in (talk.id, cats.id, feed.id)
            }
    assert ours.pop("local.timeline") == ours[feed.group]  # the import brought the follow
    assert ours == theirs
    assert leaf.ctl("whois", "--json", dan.key).json["posts"] == 14


def test_a_second_import_undoes_nothing_and_odd_entries_are_passed_over(node, leaf, tmp_path):
    left, kept = (f"{name}@{BO.fingerprint}" for name in ("dk.snak", "alt.katte"))
    with Official(tmp_path / "ada", ADA, node) as ada:
        ada.add_contact(BO.key, "Bo\x1b[2J")
        data = ada.session.data
        data["subscribed"] += [left, kept, "*", 7, f"state@{ADA.fingerprint}"]
        data["contacts"] |= {"no key": {"name": "X"}, CY.key: None}
        data["following"] = {"people": {CY.fingerprint: {"feeds": [], "skip": []}}}
        ada.save()
    said = leaf.ctl("key", "import", ada.vault_path).err
    assert "2 subscriptions, 1 feed, 1 contact and 0 ignored keys" in said
    assert "\x1b" not in leaf.ctl("contact", "--json").json[0]["name"]
    assert "inbox@" not in (leaf.state / "choices").read_text()
    leaf.ctl("unsubscribe", left)
    leaf.ctl("contact", "add", BO.key, "Brother")
    before = (leaf.state / "choices").read_text()
    assert "1 subscription," in leaf.ctl("key", "import", ada.vault_path).err
    assert (leaf.state / "choices").read_text() == before


def test_a_reaction_in_the_vaults_sent_mail_is_no_letter(leaf, node, tmp_path):
    """The entry is as later clients write it; 0.5.0 sends no private reactions."""
    letter, reaction = message(BO, ADA, "Middag"), message(ADA, BO)
    with Official(tmp_path / "ada", ADA, node) as ada:
        sent = {"to": BO.key, "group": inbox_of(BO), "msgid": reaction.id, "subject": ""}
        more = {"body": "👍\n", "kind": "reaction", "references": [letter.id]}
        ada.sent.append(sent | more | {"date": now().isoformat()})
        ada.save()
    node.load(letter)
    leaf.configure(node)
    assert "sent message" not in leaf.ctl("key", "import", ada.vault_path).err
    password = leaf.ctl("private", "on", "--json").json["password"]
    leaf.pull()
    with Reader.spawn(leaf) as reader:
        rows = log_in(reader, password).overview("local.mail").values()
        assert [row["Subject"] for row in rows] == ["Middag"]
        assert "👍 1" in reader.article(letter.id).get_content()
