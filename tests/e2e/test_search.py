"""unseen-ctl search."""

from email.utils import parsedate_to_datetime

import pytest

from harness import ADA, BO, CY, DAY, HOUR, ids, now
from harness.private import message, start

pytestmark = pytest.mark.sanitized


def found(leaf, *arguments):
    return [line.split()[0] for line in leaf.ctl("search", *arguments).out.splitlines()]


def test_all_words_in_any_case_newest_first(peer, leaf, group):
    old = ADA.post(group, "Rødgrød", "med FLØDE i Straße\n", date=now() - 3 * DAY)
    new = BO.post(group, "Mad", "fløde og rødgrød\nhos Rene\u0301e, ΟΔΟΣ, Привет\n")
    middle = CY.post(group, "Kun fløde\x1b[2J", date=now() - DAY)
    peer.add(new, old, middle)
    leaf.pull()
    assert found(leaf, "Fløde") == found(leaf) == [new.id, middle.id, old.id]
    assert found(leaf, "RØDGRØD", "fløde") == found(leaf, "fløde rødgrød") == [new.id, old.id]
    assert found(leaf, "strasse") == [old.id]
    assert found(leaf, "RENÉE", "οδος", "пРИВЕТ") == [new.id]
    assert found(leaf, "fløde", "nowhere") == found(leaf, "Author-Key") == []
    assert leaf.ctl("search", "--json", "nowhere").json == []
    assert "\x1b" not in leaf.ctl("search", "kun").out
    assert leaf.ctl("search", "--json", "strasse").json == [
        {
            "id": old.id,
            "group": group.group,
            "date": f"{parsedate_to_datetime(old.header('Date')):%Y-%m-%dT%H:%M:%SZ}",
            "author": ADA.fingerprint,
            "name": f"Ada~{ADA.fingerprint[:4]}",
            "subject": "Rødgrød",
        }
    ]


def test_the_filters(peer, leaf, group):
    other = ADA.manifest("alt.katte")
    old, bos, cat = ADA.post(group, date=now() - 3 * DAY), BO.post(group), ADA.post(other)
    peer.add(other, old, bos, cat)
    leaf.pull()
    leaf.ctl("contact", "add", BO.key, "Brother")
    assert found(leaf, "--group", "alt.*") == found(leaf, "--group", "alt.katte") == [cat.id]
    assert found(leaf, "--from", "brother") == found(leaf, "brother") == [bos.id]
    assert set(found(leaf, "--since", f"{now() - DAY:%Y-%m-%d}")) == ids(bos, cat)
    assert found(leaf, "--since", f"{now() + HOUR:%Y-%m-%dT%H:%M:%SZ}") == []
    assert "2026-12-24" in leaf.ctl("search", "--since", "yesterday", status=64).err
    assert "nobody" in leaf.ctl("search", "--from", "Sister", status=65).err
    assert "UTF-8" in leaf.ctl("search", "\udcf8", status=64).err


def test_only_what_a_reader_would_see(peer, leaf, group):
    other = ADA.manifest("alt.katte")
    first, cancelled = ADA.post(group, body="word first\n"), ADA.post(group, body="word\n")
    edit = ADA.edit(first, "word second\n")
    markdown = {"Content-Type": "text/markdown; charset=utf-8"}
    laid_out = BO.post(group, body="caf&eacute;\n", headers=markdown)
    peer.add(other, first, cancelled, edit, ADA.cancel(cancelled), laid_out)
    peer.add(CY.post(group, body="word\n"), ADA.post(other, body="word\n"))
    leaf.pull()
    leaf.ctl("ignore", CY.key)
    leaf.ctl("unsubscribe", "alt.katte")
    assert found(leaf, "word") == [edit.id]
    assert found(leaf, "first") == found(leaf, "proof-of-work") == []
    assert found(leaf, "café") == [laid_out.id]


def test_private_articles_only_when_asked(peer, leaf, group):
    club = BO.manifest("dk.klub", "closed")
    public, mail = BO.post(group, body="secret\n"), message(BO, ADA, body="secret\n")
    inside = BO.closed_post(club, 1, "secret\n")
    peer.add(club, BO.key_update(club, 1, [ADA]), inside, public, mail)
    start(leaf, ADA)
    leaf.pull()
    assert found(leaf, "secret") == [public.id]
    assert set(found(leaf, "--private", "secret")) == ids(public, mail, inside)
    assert found(leaf, "--private", "--group", "local.mail", "secret") == [mail.id]


def test_an_empty_leaf_finds_nothing_and_makes_nothing(leaf):
    assert found(leaf, "word") == []
    assert not leaf.state.exists()


@pytest.mark.slow
def test_each_of_many_articles_is_found_once(peer, leaf, group):
    posts = ADA.posts(group, 9000)
    peer.add(*posts)
    leaf.pull()
    assert sorted(found(leaf, "post number")) == sorted(ids(*posts))
