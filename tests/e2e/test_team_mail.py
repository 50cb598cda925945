"""Letters to and from a team inbox (UN-RFC 0047), and private profiles (UN-RFC 0022).

Release 0.5.0 has no team inboxes, so those letters are opened and made by the text.
"""

from contextlib import suppress

import pytest
from nacl import bindings
from nacl.exceptions import CryptoError
from nacl.public import SealedBox
from nacl.signing import SigningKey
from unseenet.core import groups
from unseenet.core.encoding import b64decode

from harness import ADA, BO, CY, DAY, Article, Author, now
from harness.names import Registrar
from harness.posting import post, queue, refuse, source
from harness.private import log_in, message, start
from harness.reader import Reader

READER = Author.unripe("A team key")
TEAM = BO.manifest("contact", "inbox", readers=[READER.key], team_name="Driften")
PROFILE = "application/x-unseenet-profile"


@pytest.fixture
def reader(leaf, peer, group, stack):
    peer.add(TEAM)
    password = start(leaf, ADA)
    leaf.push()
    leaf.pull()
    return log_in(stack.enter_context(Reader.spawn(leaf)), password)


def opened_by(key, raw):
    """The inner article of a team box, or None."""
    outer = Article.parse(raw)
    assert outer.header("Encrypted") == "teambox"
    box = b64decode("".join(outer.parsed().body.split()))
    secret = SealedBox(SigningKey(key.identity.seed).to_curve25519_private_key())
    text = box[1 + 16 * 80 :]
    for slot in range(16):
        with suppress(CryptoError):
            content_key = secret.decrypt(box[1 + slot * 80 :][:80])
            return bindings.crypto_aead_xchacha20poly1305_ietf_decrypt(
                text[24:], outer.group.encode(), text[:24], content_key
            ).decode()
    return None


@pytest.mark.parametrize(
    "headers",
    [
        {"Newsgroups": "local.mail", "X_To": TEAM.group},
        {"Newsgroups": "local.mail", "To": f"Drift <{TEAM.group}>"},
        {"Newsgroups": TEAM.group},
    ],
    ids=["X-To", "To", "Newsgroups"],
)
def test_a_first_letter_is_sealed_to_the_readers_alone(leaf, peer, reader, headers):
    assert reader.post(source("", "Noden er nede.\n", **headers)).code == 240
    (draft,) = leaf.push().json["drafts"]
    assert draft["group"] == TEAM.group
    assert "Noden er nede." in opened_by(READER, peer.posted[-1])
    assert (opened_by(BO, peer.posted[-1]), opened_by(ADA, peer.posted[-1])) == (None, None)
    assert f"Sent in private to {TEAM.group}" in reader.article(draft["id"]).get_content()


def test_a_group_id_is_never_taken_for_a_name_or_for_a_group_that_is_no_inbox(leaf, peer, group):
    registrar = Registrar(CY)
    lookalike = registrar.certify(BO.fingerprint, CY)
    peer.add(registrar.manifest, registrar.publish(lookalike))
    leaf.configure(peer, names_group=registrar.group)
    start(leaf, ADA)
    leaf.pull()
    assert "is no inbox" in post(leaf, "local.mail", X_To=group.group, status=65).err
    post(leaf, "local.mail", X_To=TEAM.group)
    assert [draft["group"] for draft in queue(leaf)] == [TEAM.group]


def test_it_is_sealed_again_if_the_inbox_has_just_got_its_readers(leaf, peer, reader):
    def become_a_team(session):
        session.reply("340 send it")
        session.read_block()
        peer.add(TEAM)
        session.reply("441 permission: a team inbox takes only teambox")

    peer.add(BO.manifest("contact", "inbox"))
    peer.on("POST", become_a_team, times=1)
    post(leaf, "local.mail", X_To=TEAM.group)
    leaf.push()
    assert opened_by(READER, peer.posted[-1])
    refuse(peer, "441 permission: banned")
    post(leaf, "local.mail", "Igen.\n", X_To=TEAM.group)
    leaf.push(status=65)


def test_an_answer_is_from_the_team_only_if_a_reader_signed_it(leaf, peer, reader):
    options = {"extra": [("Sender-Team", TEAM.group)], "reply_inbox": TEAM.group}
    answer, forged = message(READER, ADA, **options), message(CY, ADA, **options)
    peer.add(answer, forged)
    leaf.pull()
    (team,), (other,) = (reader.article(each.id)["From"].addresses for each in (answer, forged))
    assert (team.display_name, team.addr_spec) == (f"Driften~{BO.fingerprint[:4]}", TEAM.group)
    assert other.username == CY.fingerprint
    assert "on behalf of" in reader.article(answer.id).get_content()
    post(leaf, "local.mail", References=answer.id)
    assert [draft["group"] for draft in queue(leaf)] == [TEAM.group]


def profile(**fields):
    return groups.canonical_json({"v": 1} | fields) + "\n"


def test_whois_shows_the_newest_private_profile_of_each_context(leaf, peer, reader):
    def by_mail(sender, days_ago, **fields):
        date = now() - days_ago * DAY
        peer.add(
            message(sender, ADA, "Profile", profile(**fields), content_type=PROFILE, date=date)
        )

    def shown():
        leaf.pull()
        found = leaf.ctl("whois", "--json", BO.fingerprint).json["private_profiles"]
        return {context: each["about"] for context, each in found.items()}

    club = BO.manifest("club", "closed")
    in_club = BO.closed_post(club, 1, profile(about="Kasserer"), inner={"content_type": PROFILE})
    peer.add(club, BO.key_update(club, 1, [ADA]), in_club)
    by_mail(BO, 2, about="Ny \x1b[2J", avatar={"v": 1})
    by_mail(BO, 3, about="Gammel")
    by_mail(BO, 1, about=7)
    by_mail(CY, 1, about="Not Bo's")
    assert shown() == {"local.mail": "Ny \x1b[2J", club.group: "Kasserer"}
    screen = leaf.ctl("whois", BO.fingerprint).out
    assert ("Kasserer" in screen, club.group in screen, "\x1b" in screen) == (True, True, False)
    by_mail(BO, 0)
    assert shown() == {club.group: "Kasserer"}
    leaf.configure(peer, passphrase_file=None)
    assert shown() == {}
