"""The user's own certified name is sent with posts, and renewed (UN-RFC 0019)."""

import pytest
from unseenet import names

from harness import ADA, BO, CY, DAY, now
from harness.names import Registrar, carrying
from harness.official import Official
from harness.posting import adopt, post, text_of, written_by
from harness.private import inbox_of, message, start

REGISTRAR = Registrar(BO, claims=inbox_of(BO))
GROUPS = [BO.manifest("dk.snak"), BO.manifest("dk.mad")]


@pytest.fixture
def named(make_leaf, node):
    def make(certificate, **settings):
        node.load(BO.ripe(), *GROUPS, REGISTRAR.manifest, REGISTRAR.publish(certificate))
        leaf = adopt(make_leaf(node, names_group=REGISTRAR.group, **settings), ADA)
        leaf.pull()
        return leaf

    return make


def certificates_sent(node):
    return {text_of(each).strip(): each.header(names.HEADER) for each in written_by(ADA, node)}


def test_it_goes_once_in_each_group(named, node):
    certificate = REGISTRAR.certify("ada", ADA)
    leaf = named(certificate)
    for group, text in (GROUPS[0], "en"), (GROUPS[0], "to"), (GROUPS[1], "tre"):
        post(leaf, group, text + "\n")
    leaf.push()
    value = certificate.header_value()
    assert certificates_sent(node) == {"en": value, "to": "", "tre": value}


def test_it_goes_again_after_a_week(named, node):
    certificate = REGISTRAR.certify("ada", ADA, at=now() - 20 * DAY)
    leaf = named(certificate)
    then = now() - 8 * DAY
    node.load(ADA.ripe(), ADA.post(GROUPS[0], "Før", date=then, **carrying(certificate)))
    leaf.pull()
    post(leaf, GROUPS[0], "nu\n")
    leaf.push()
    assert certificates_sent(node)["nu"] == certificate.header_value()


def test_the_user_can_keep_it_back(named, node):
    leaf = named(REGISTRAR.certify("ada", ADA), certified_name="no")
    post(leaf, GROUPS[0], "en\n")
    leaf.push()
    assert certificates_sent(node) == {"en": ""}


def test_a_push_with_an_empty_outbox_renews_it_once_in_its_last_month(named, node, tmp_path):
    leaf = named(REGISTRAR.certify("ada", ADA, at=now() - 340 * DAY))
    with Official(tmp_path / "registrar", BO, node) as registrar:
        assert [leaf.push().json["sent"] for _ in range(2)] == [1, 0]
        [claim] = registrar.inbox()
    assert claim.sender_key == ADA.key
    assert names.parse_claim(claim.body) == names.parse_claim(names.make_claim("renew", "ada"))
    assert claim.content_type.startswith("application/json")


def test_it_is_not_renewed_earlier(named):
    leaf = named(REGISTRAR.certify("ada", ADA, at=now() - 330 * DAY))
    assert leaf.push().json["drafts"] == []


def test_a_name_under_a_name_is_renewed_by_its_issuers_message(named, node):
    def given(name, serial):
        return names.make_subname(CY.identity, name, ADA.key, serial)

    leaf = named(REGISTRAR.certify("cyril", CY))
    start(leaf, ADA)
    leaf.push()
    first, renewed = given("ada@cyril", 1), given("ada@cyril", 2)
    node.load(ADA.post(GROUPS[0], **carrying(first)))
    leaf.pull()
    kind = "application/x-unseenet-name-certificate"
    for each in renewed, given("idiot@cyril", 1):
        node.load(message(CY, ADA, "You are", each.to_json() + "\n", content_type=kind))
    leaf.pull()
    post(leaf, GROUPS[1], "en\n")
    leaf.push()
    assert certificates_sent(node)["en"] == renewed.header_value()
    assert "idiot" not in leaf.ctl("whois", ADA.key).out
