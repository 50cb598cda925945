"""Whatever the leaf shows for a person, a group or an article can be typed back."""

import itertools
from urllib.parse import quote

import pytest
from unseenet.core import addresses

from harness import ADA, BO, CY
from harness.articles import Author
from harness.posting import adopt, post, queue
from harness.private import inbox_of, log_in, message, start
from harness.reader import Reader

pytestmark = pytest.mark.sanitized

# Two keys whose fingerprints start with the same four characters
TWINS = [Author.unripe(f"twin {number}").but(name="Kim", bits=18) for number in (1808, 1835)]


def whois(leaf, typed):
    return leaf.ctl("whois", "--json", typed).json["fingerprint"]


def shown_name(leaf, article):
    with Reader.spawn(leaf) as reader:
        return reader.article(article)["From"].addresses[0].display_name


def test_a_person_is_taken_in_every_form_that_is_shown(peer, leaf, group):
    articles = [BO.post(group), CY.but(name="Søren Ø. 李 ~@").post(group), group]
    articles.append(ADA.but(name="@").post(group))
    peer.add(*articles)
    leaf.pull()
    for article, author in zip(articles, (BO, CY, ADA, ADA), strict=True):
        name = shown_name(leaf, article)
        assert whois(leaf, name) == whois(leaf, name.upper()) == author.fingerprint
    assert whois(leaf, f"unseenet:{BO.fingerprint}") == BO.fingerprint
    assert "nobody is known" in leaf.ctl("whois", f"Cy~{BO.fingerprint[:4]}", status=65).err

    leaf.ctl("contact", "add", shown_name(leaf, articles[0]), "Mum")
    assert shown_name(leaf, articles[0]) == f"~Mum~{BO.fingerprint[:4]}"
    for typed in (f"~Mum~{BO.fingerprint[:4]}", f"Bo~{BO.fingerprint[:4]}", "~Mum", "mum"):
        assert whois(leaf, typed) == BO.fingerprint
    leaf.ctl("ignore", f"Bo~{BO.fingerprint[:4]}")
    leaf.ctl("unignore", f"Bo~{BO.fingerprint[:4]}")


def test_a_short_name_that_fits_two_keys_lists_them(peer, make_leaf):
    group = ADA.manifest("dk.snak", min_ripe=None)
    peer.add(ADA.ripe(), group, *(twin.post(group) for twin in TWINS))
    leaf = make_leaf(peer, min_ripe="-")
    leaf.pull()
    said = leaf.ctl("ignore", f"Kim~{TWINS[0].fingerprint[:4]}", status=65).err
    assert all(twin.fingerprint in said for twin in TWINS)
    assert leaf.ctl("ignore", "--json").json == []


def test_somebody_who_has_only_written_mail_is_found_but_not_without_the_login(node, make_leaf):
    leaf = make_leaf(node)
    password = start(leaf, ADA)
    leaf.push()
    node.load(message(BO, ADA))
    leaf.pull()
    name = f"Bo~{BO.fingerprint[:4]}"
    assert whois(leaf, name) == BO.fingerprint
    letter = f"Newsgroups: local.mail\nX-To: {name}\nSubject: Svar\n\nTak.\n"
    with Reader.spawn(leaf) as reader:
        assert reader.post(letter).code == 480
        assert log_in(reader, password).post(letter).code == 240
    assert [draft["group"] for draft in queue(leaf)] == [inbox_of(BO)]
    leaf.ctl("contact", "add", name, "Bo")


def test_a_group_and_an_article_are_taken_in_every_form(peer, leaf, group):
    other, article = BO.manifest("dk.snak"), CY.post(group)
    peer.add(other, article)
    adopt(leaf, BO).pull()
    link = f"unseenet:{group.group}?m={quote(article.id.strip('<>'))}&n=x"
    assert addresses.parse(link).message_id == article.id
    short = f"dk.snak@{ADA.fingerprint[:4]}"
    forms = [short, f"!{short.upper()}", group.newsgroup, f"UNSEENET:{group.group}", link]
    forms += [f"web+unseenet:join?g={group.group}", f"https://any.example/a/{group.group}"]
    for number, typed in enumerate(forms):
        assert leaf.ctl("group", "--json", typed).json["id"] == group.group
        assert leaf.held(typed.lstrip("!")) == {group.id, article.id}
        post(leaf, typed, f"{number}\n")
    assert [draft["group"] for draft in queue(leaf)] == [group.group] * len(forms)
    with Reader.spawn(leaf) as reader:
        assert reader.group(short) == (2, 1, 2)
    said = leaf.ctl("group", "dk.snak", status=65).err
    assert group.group in said
    assert other.group in said
    leaf.ctl("group", short[:-1], status=65)

    web = f"https://any.example/a/{link.partition(':')[2]}"
    for command, typed in itertools.product(("show", "why", "archive"), (link, web)):
        assert leaf.ctl(command, typed).out == leaf.ctl(command, article.id).out
    leaf.ctl("show", f"unseenet:{group.group}", status=65)


def test_a_strangers_group_never_stands_for_a_local_one(node, make_leaf, tmp_path):
    lookalikes = [CY.manifest(f"local.{name}") for name in ("mail", "queue", "other")]
    node.load(CY.ripe(), *lookalikes)
    leaf = make_leaf(node)
    start(leaf, ADA)
    leaf.pull()
    (tmp_path / "note.txt").write_text("Hej\n")
    letter = f"Newsgroups: local.mail\nX-To: {BO.fingerprint}\nSubject: Fil\n\nSe.\n"
    leaf.ctl("post", "--attach", tmp_path / "note.txt", input=letter)
    assert queue(leaf)[-1]["group"] == inbox_of(BO)
    for name in ("local.queue", "local.other"):
        post(leaf, name, status=65)
        assert "the leaf's own" in leaf.ctl("group", name, status=65).err
    assert leaf.ctl("group", "--json", lookalikes[0].group).json["id"] == lookalikes[0].group
    with Reader.spawn(leaf) as reader:
        reader.ask("GROUP local.other", 411)
        assert reader.ask("LIST ACTIVE local.mail", 215).lines == ["local.mail 0 1 y"]
