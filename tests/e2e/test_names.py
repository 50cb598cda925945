"""Which certified names are shown (UN-RFC 0019)."""

import pytest
from unseenet import names

from harness import ADA, BO, CY, DAY, now
from harness.names import Registrar, carrying, revocations
from harness.posting import post, queue
from harness.private import inbox_of, start
from harness.reader import Reader

pytestmark = pytest.mark.sanitized

PLAIN, BODIL = f"Bo~{BO.fingerprint[:4]}", f"@bodil~{BO.fingerprint[:4]}"


@pytest.fixture
def registrar(peer, leaf, group):
    made = Registrar(ADA)
    peer.add(made.manifest)
    leaf.configure(peer, names_group=made.group, keep="dk.*")
    return made


def name_on(leaf, article):
    with Reader.spawn(leaf) as reader:
        return reader.article(article)["From"].addresses[0].display_name


def test_a_certificate_is_remembered_by_key_until_it_expires(peer, leaf, group, registrar):
    earlier, fake = BO.post(group), CY.but(name=BODIL).post(group)
    peer.add(earlier, fake, BO.post(group, **carrying(registrar.certify("bodil", BO))))
    leaf.pull()
    assert name_on(leaf, earlier) == BODIL
    assert "@" not in name_on(leaf, fake)
    assert leaf.ctl("whois", "--json", "@bodil").json["key"] == BO.key
    leaf.ctl("contact", "add", "@bodil", "Mum")
    assert name_on(leaf, earlier).startswith("~Mum~")
    leaf.ctl("contact", "remove", "Mum")
    leaf.clock = now() + 366 * DAY
    assert name_on(leaf, earlier) == PLAIN


def test_a_certificate_of_another_registrar_or_key_is_none(peer, leaf, group, registrar):
    self_made = BO.post(group, **carrying(Registrar(BO).certify("bodil", BO)))
    borrowed = BO.post(group, **carrying(registrar.certify("cyril", CY)))
    peer.add(self_made, borrowed)
    leaf.pull()
    assert name_on(leaf, self_made) == name_on(leaf, borrowed) == PLAIN


def test_a_published_name_can_be_outbid_and_revoked(peer, leaf, group, registrar):
    bos, cys = BO.post(group), CY.post(group)
    peer.add(bos, cys, registrar.publish(registrar.certify("bodil", BO)))
    leaf.pull()
    assert name_on(leaf, bos) == BODIL
    transferred = registrar.certify("bodil", CY, serial=2)
    peer.add(registrar.publish(transferred))
    leaf.pull()
    assert (name_on(leaf, bos), name_on(leaf, cys)[:7]) == (PLAIN, "@bodil~")
    peer.add(registrar.revoke(transferred))
    leaf.pull()
    assert "@" not in name_on(leaf, cys)


def test_a_disputed_name_is_nobodys(peer, leaf, group, registrar):
    posts = [each.post(group, **carrying(registrar.certify("bodil", each))) for each in (BO, CY)]
    peer.add(*posts)
    leaf.pull()
    assert not any("@" in name_on(leaf, post) for post in posts)


def test_a_sub_name_holds_while_its_issuer_stands_by_it(peer, leaf, group, registrar):
    given = names.make_subname(BO.identity, "cy@bodil", CY.key, 1)
    post = CY.post(group, **carrying(given))
    peer.add(post)
    leaf.pull()
    assert "@" not in name_on(leaf, post)
    peer.add(registrar.publish(registrar.certify("bodil", BO)))
    leaf.pull()
    assert name_on(leaf, post).startswith("cy@bodil~")
    own_list = BO.manifest("names", "channel", view="data")
    peer.add(own_list, BO.post(own_list, "revoked", revocations(given)))
    leaf.ctl("subscribe", own_list.group)
    leaf.pull()
    assert "@" not in name_on(leaf, post)


def test_a_bare_word_is_never_a_certified_name(peer, leaf, group, registrar):
    article = BO.post(group, **carrying(registrar.certify("bodil", BO)))
    peer.add(article)
    leaf.pull()
    start(leaf, CY)
    assert "give @bodil" in post(leaf, "local.mail", X_To="Bodil", status=65).err
    for typed in ("@Bodil", name_on(leaf, article)):
        post(leaf, "local.mail", typed, X_To=typed)
    assert [draft["group"] for draft in queue(leaf)][-2:] == [inbox_of(BO)] * 2
