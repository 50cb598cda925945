"""The guards: each stops what would give the user away, and lets the honest twin through."""

import email
import email.policy
import io
import json
import wave

import pytest
from unseenet.core import blobs

from harness import ADA, BO, CY
from harness.files import ANY_FILES, File, message_with, noise, picture, stored
from harness.guards import archive, code_in, docx, pdf
from harness.posting import adopt, post, queue, source, text_of
from harness.private import files_with, log_in, message, start
from harness.reader import Reader

pytestmark = pytest.mark.sanitized

GROUP = BO.manifest("dk.snak", attachments=ANY_FILES, reactions="any")
ROOT = BO.post(GROUP, "Middag", "Kender du Ada Lovelace?\n")
MATRIX = {"gateway": [BO.key], "network": "matrix", "source": "#snak:example.org"}
IRC = {"gateway": [BO.key], "network": "irc", "source": "#snak"}
ADDRESS = "ada@real.example"
FROM = f"Ada Lovelace <{ADDRESS}>"
SIGNED = "Hej.\n\n-- \nAugusta King\n+45 12 34 56 78\n"


@pytest.fixture
def ada(peer, leaf):
    peer.add(ADA.ripe(), BO.ripe(), GROUP, ROOT)
    peer.add_blobs()
    leaf.configure(peer, name="Ada")
    leaf.pull()
    return adopt(leaf, ADA)


@pytest.fixture
def reader(ada, stack):
    return stack.enter_context(Reader.spawn(ada))


@pytest.fixture
def private(ada, stack):
    """A reader that has logged in."""
    password = start(ada, ADA)
    return log_in(stack.enter_context(Reader.spawn(ada)), password)


def stopped(reply, guard):
    assert reply.code == 441, reply
    return code_in(reply.text, guard)


def sent(leaf, peer):
    assert leaf.push().json["sent"] == 1
    return list(peer.entries.values())[-1].article


def sent_files(leaf, peer):
    described = blobs.shown_attachments(sent(leaf, peer).parsed().headers)
    return [each | {"octets": peer.blobs[each["blob"]]} for each in described]


def letter(text, **headers):
    return source("local.mail", text, X_To=BO.fingerprint, From=FROM, **headers)


def test_a_signature_is_asked_about_once_and_again_when_it_changes(ada, peer, reader):
    reply = reader.post(source(GROUP, SIGNED))
    code = stopped(reply, "signature")
    assert '"Augusta King / +45 12 34 56 78"' in reply.text
    assert queue(ada) == []
    assert f"{code} stopped signature" in ada.ctl("allow").out

    ada.ctl("allow", code.upper())
    assert reader.post(source(GROUP, "Andet. " + SIGNED)).code == 240
    assert text_of(sent(ada, peer)) == "Andet. " + SIGNED
    assert stopped(reader.post(source(GROUP, SIGNED + "\nMore.\n")), "signature") != code
    listed = {each["code"]: each["allowed"] for each in ada.ctl("allow", "--json").json}
    assert (len(listed), listed[code]) == (2, True)

    ada.ctl("disallow", code)
    assert stopped(reader.post(source(GROUP, SIGNED)), "signature") == code
    assert "nothing with the code" in ada.ctl("allow", "aaaaaa", status=65).err


def test_the_forms_of_a_signature(reader):
    above = "Ja.\n-- \nAugusta King\n+45 12 34 56 78\n\nBo~dvi6 wrote:\n> Kender du\n"
    codes = {
        stopped(reader.post(source(GROUP, text, References=ROOT.id)), "signature")
        for text in (SIGNED, SIGNED.replace("-- ", "--"), above, "x\n-- \n2.39.5\n" + SIGNED[4:])
    }
    assert len(codes) == 1
    stopped(reader.post(source(GROUP, "x\n-- \n06.12.34.56.78\n")), "signature")
    flowed = source(GROUP, SIGNED, Content_Type="text/plain; format=flowed")
    stopped(reader.post(flowed), "signature")


def test_what_is_no_signature_or_is_dropped_anyway_passes(ada, reader):
    for text, headers in [
        ("+a\n-- \n2.39.5\n\n", {}),
        ("+a\n-- \n2.39.3 (Apple Git-145)\n", {}),
        ("Title\n--\nText of 2026.\n", {}),
        ("> -- \n> Bo\nJa.\n-- \n", {}),
        (SIGNED, {"Subject": "[chat]"}),
        (SIGNED.replace("Hej.", "👍"), {"References": ROOT.id, "Subject": None}),
    ]:
        reply = reader.post(source(GROUP, text, **headers))
        assert reply.code == 240, (text, reply)
    assert not files_with(ada.state, "Augusta")


def test_one_post_can_be_let_past_one_guard_and_then_be_edited(ada, peer, reader):
    stopped(reader.post(source(GROUP, SIGNED, X_Allow="identity")), "signature")
    assert 'no guard "sig"' in post(ada, GROUP, SIGNED, X_Allow="sig", status=65).err
    ada.ctl("post", "--allow", "portal", "--allow", "signature", input=source(GROUP, SIGNED))
    ada.ctl("queue", "edit", 1, env={"EDITOR": "sed -i s/Hej[.]/Dav./"})
    first = sent(ada, peer)
    assert (text_of(first), b"Allow" in first.raw) == (SIGNED.replace("Hej", "Dav"), False)
    assert reader.post(source(GROUP, SIGNED, Supersedes=first.id)).code == 240
    assert reader.post(source(GROUP, SIGNED, Control=f"cancel {first.id}")).code == 240
    stopped(reader.post(source(GROUP, SIGNED)), "signature")


def test_of_a_letter_only_a_keyed_hash_is_kept_and_it_allows_nothing_public(ada, private):
    code = stopped(private.post(letter(SIGNED)), "signature")
    ada.ctl("allow", code)
    assert private.post(letter(SIGNED)).code == 240
    assert not files_with(ada.state, "Augusta")
    assert "Augusta" not in ada.ctl("allow").out
    assert stopped(private.post(source(GROUP, SIGNED)), "signature") != code


def test_sendmail_is_guarded_also_without_the_passphrase(ada, peer, private):
    ada.configure(peer, passphrase_file=None)
    mail = f"To: {BO.fingerprint}@unseenet.invalid\nSubject: Hej\n\n{SIGNED}"
    ada.ctl("allow", code_in(ada.ctl("sendmail", "-t", input=mail, status=65).err, "signature"))
    ada.ctl("sendmail", "-t", input=mail)
    assert private.post(letter("Andet. " + SIGNED)).code == 240


def test_the_name_and_address_that_the_reader_posts_under(ada, peer, reader):
    for text, headers in [
        ("Hilsen ada\nLOVELACE\n", {}),
        ("Hej.\n", {"Subject": "Ada Lovelaces hus"}),
        ("> Ada Lovelace\n", {}),
        ("Ada Lovelace\n", {"From": f'"Lovelace, Ada" <{ADDRESS}>'}),
        ("Søren Ærø\n", {"From": f"=?iso-8859-1?q?S=F8ren_=C6r=F8?= <{ADDRESS}>"}),
        (f"Skriv til {ADDRESS}.\n", {}),
    ]:
        code = stopped(reader.post(source(GROUP, text, **{"From": FROM} | headers)), "identity")
    ada.ctl("allow", code)
    assert reader.post(source(GROUP, f"Skriv til {ADDRESS}.\n", From=FROM)).code == 240
    assert text_of(sent(ada, peer)) == f"Skriv til {ADDRESS}.\n"
    log = File(b"Author: Ada Lovelace\n", "text/plain", "log.txt")
    stopped(reader.post(message_with([log], GROUP.group, From=FROM)), "identity")

    for text, headers in [
        ("Ada, Lovelace og Nevada Lovelace.\n", {}),
        ("Hilsen Augusta\n", {"From": f"Augusta <{ADDRESS}>"}),
        ("> Kender du Ada Lovelace?\nNej.\n", {"References": ROOT.id}),
    ]:
        assert reader.post(source(GROUP, text, **{"From": FROM} | headers)).code == 240, text
    ada.configure(peer, name="Ada Lovelace")
    post(ada, GROUP, "Hilsen Ada Lovelace\n", From=FROM)


def test_the_accounts_name_and_login_at_host(ada):
    (ada.home / "passwd").write_text("ada:x:0:0:Augusta King,Room 1,,:/:/bin/sh\n")
    script = 'mount --bind passwd /etc/passwd; hostname lappy.lan; exec "$@"'
    under = ["unshare", "-rmu", "sh", "-ec", script, "sh"]
    for text in "ada@lappy:~$ make\n", "Mvh. Augusta King\n":
        code_in(ada.ctl("post", input=source(GROUP, text), under=under, status=65).err, "identity")
    ada.ctl("post", input=source(GROUP, "nevada@lappy, ada@lappytop, King\n"), under=under)


VCARD = "BEGIN:VCARD\nFN:Augusta King\nEND:VCARD\n"
KEY = "-----BEGIN PGP PUBLIC KEY BLOCK-----\n\nmDMEZ\n-----END PGP PUBLIC KEY BLOCK-----\n"


def test_a_card_or_a_key_is_stopped_anywhere(ada, private):
    for file in [
        File(VCARD.encode(), "text/vcard", "ada.vcf"),
        File(VCARD.encode("utf-16")),
        File(KEY.encode(), "application/pgp-keys", "key.asc"),
        File(b"\x98\x33\x04" + bytes(51) + b"\xb4\x0cAugusta King"),
    ]:
        for group in GROUP.group, f"inbox@{BO.fingerprint}":
            code = stopped(private.post(message_with([file], group)), "identity")
    ada.ctl("allow", code)
    assert private.post(message_with([file], group)).code == 240
    stopped(private.post(letter("Min nøgle:\n" + KEY)), "identity")
    assert private.post(source(GROUP, "A card starts with BEGIN:VCARD.\n")).code == 240


def test_a_typed_address_arrives_in_a_letter_but_a_quoted_one_does_not(ada, private):
    typed = f"Jeg er Ada Lovelace. Skriv til {ADDRESS} eller <{ADDRESS}>:\n"
    served = f'"Ada~{ADA.fingerprint[:4]}" <{{}}> writes:\n> Hej\n'
    assert private.post(letter(served.format(ADDRESS) + typed, Subject=ADDRESS)).code == 240
    ada.ctl("queue", "edit", 1, env={"EDITOR": f"cp -t {ada.home}"})
    [draft] = [path.read_text() for path in ada.home.iterdir() if b"Skriv" in read(path)]
    assert f"Subject: {ADDRESS}\n" in draft
    assert draft.endswith(served.format(f"{ADA.fingerprint}@unseenet.invalid") + typed)


def read(path):
    return path.read_bytes() if path.is_file() else b""


def sound():
    out = io.BytesIO()
    with wave.open(out, "w") as writer:
        writer.setparams((1, 1, 8000, 0, "NONE", ""))
        writer.writeframes(bytes(100))
    return File(out.getvalue())


SVG = '<?xml version="1.0"?><svg xmlns="http://www.w3.org/2000/svg" {}></svg>'
TELLING = {
    "Author: Augusta King": pdf(author="Augusta King"),
    "names you (Title: CV, Ada Lovelace)": pdf(title="CV, Ada Lovelace"),
    "names a time zone": pdf(creationDate="D:20261226162500+05'45'"),
    "Creator: Augusta King": docx("Augusta King"),
    "it holds word/comments.xml": docx("", "word/comments.xml"),
    "Author: Augusta": File(rb"{\rtf1{\info{\author Augusta}} Hej}"),
    "a home folder": File(SVG.format('docbase="/home/ada/art"').encode()),
    "it is application/zip": archive("a.zip", {"a.txt": "Hej"}),
    "Unknown file type": noise(100),
    "save it as JPEG": File(b"IIRO\x08\0\0\0" + picture("TIFF")[8:]),
    "save it as JPEG or": File(b"FUJIFILMCCD-RAW 0201" + bytes(200)),
    "a mail message": File(b"From: a@b.example\n\nHej\n", "message/rfc822"),
    "exiftool has hidden": File(pdf().octets + b"%BeginExifToolUpdate\n"),
}


@pytest.mark.parametrize("words", TELLING)
def test_a_file_that_tells_or_may_tell_is_stopped_until_allowed(ada, peer, reader, words):
    file = TELLING[words]
    reply = reader.post(message_with([file], GROUP.group, From=FROM))
    assert (words in reply.text, queue(ada), stored(ada)) == (True, [], {}), reply
    ada.ctl("allow", stopped(reply, "metadata"))
    assert (
        reader.post(message_with([file], GROUP.group, From=FROM)).text == "post queued as draft 1"
    )
    assert [each["octets"] for each in sent_files(ada, peer)] == [file.octets]


def test_files_that_name_nobody_pass(ada, peer, reader):
    documents = [pdf(creator="Writer"), docx(), sound(), File(SVG.format('width="9"').encode())]
    assert reader.post(message_with(documents, GROUP.group, From=FROM)).code == 240
    assert [each["octets"] for each in sent_files(ada, peer)] == [f.octets for f in documents]


def test_without_exiftool_only_text_passes(ada):
    def attach(file, **options):
        (ada.home / "file").write_bytes(file.octets)
        arguments = ("post", "--attach", "file")
        return ada.ctl(*arguments, input=source(GROUP), env={"PATH": "/none"}, **options)

    assert "install libimage-exiftool-perl" in attach(pdf(), status=65).err
    for charset in "utf-8", "latin-1", "utf-16":
        attach(File("Author: Søren\n".encode(charset)))


@pytest.mark.parametrize("how", ["message/rfc822", "application/mbox", "inline"])
def test_a_forwarded_article_loses_what_was_only_for_the_user(ada, peer, reader, how):
    ada.ctl("contact", "add", BO.fingerprint, "Kære Far")
    reader.post(source(GROUP, "Mit eget.\n", From=FROM, Subject="Blåbær"))
    own = sent(ada, peer)
    other = BO.post(GROUP, "Middag")
    peer.add(BO.pin(own), BO.react(own), other)
    ada.pull()
    served = [reader.ask(f"ARTICLE {each.id}").raw.replace(b"\r", b"") for each in (own, other)]
    assert (ADDRESS.encode() in served[0], b"Far" in served[1]) == (True, True)

    if how == "inline":
        reader.post(source(GROUP, b"\n".join(served).decode(), From=FROM))
        text = text_of(sent(ada, peer))
        assert ("Mit eget." in text, other.id in text) == (True, True)
        assert not [word for word in (ADDRESS, "Far", "pinned", "👍") if word in text]
        return
    start = f"From {ADDRESS} Sat Dec 26 16:25:00 2026\n".encode() * (how == "application/mbox")
    part = f"\n--b\nContent-Type: {how}\nContent-Description: ~Kære Far~dvi6: Middag\n\n".encode()
    body = b"--b\n\nSe." + b"".join(part + start + each for each in served) + b"\n--b--\n"
    head = source(GROUP, "", From=FROM, Content_Type="multipart/mixed; boundary=b")
    assert reader.post(head.encode() + body).code == 240
    files = sent_files(ada, peer)
    first, second = (
        email.message_from_bytes(f["octets"], policy=email.policy.default) for f in files
    )
    assert first["From"].addresses[0].addr_spec == f"{ADA.fingerprint}@unseenet.invalid"
    assert (first["Subject"], first["Xref"]) == ("Blåbær", None)
    assert first.get_payload(decode=True) == b"Mit eget.\n"
    assert (second["From"].addresses[0].display_name, second["Message-ID"]) == ("~dvi6", other.id)
    everything = json.dumps([f["alt"] for f in files]).encode() + b"".join(
        f["octets"] for f in files
    )
    assert not [word for word in (ADDRESS, "Far", "16:25:00") if word.encode() in everything]


@pytest.mark.parametrize("sender", [BO, None])
def test_a_forwarded_letter_or_draft_names_nobody_as_the_user_does(ada, peer, private, sender):
    ada.ctl("contact", "add", CY.fingerprint, "Kære Mor, Jr.")
    both = f"{ADA.fingerprint}@unseenet.invalid, {CY.fingerprint}@unseenet.invalid"
    received = message(sender, ADA, extra=[("To", both)])
    peer.add(received)
    ada.pull()
    private.post(source(GROUP, From=FROM))
    private.group("local.outbox")
    served = [private.ask(f"ARTICLE {which}", 220).raw for which in ("", received.id)]
    assert [ADDRESS.encode() in each for each in served] == [True, True]
    assert "Kære Mor" in private.article(received)["To"]
    ada.ctl("queue", "drop", 1)
    assert private.post(message_with(map(File, served), GROUP.group, From=FROM)).code == 240
    ada.push()
    forwarded = list(peer.blobs.values())
    assert not [word for word in (ADDRESS.encode(), b"Mor") if word in b"".join(forwarded)]
    assert email.message_from_bytes(forwarded[1], policy=email.policy.default)["To"] == both


def with_portals(serial, *portals, **fields):
    return BO.manifest("dk.snak", serial=serial, reactions="any", portals=list(portals), **fields)


def test_a_group_that_is_copied_out_of_tor_needs_consent_for_each_set(ada, peer, reader):
    post(ada, GROUP, "Før.\n")
    own = sent(ada, peer)
    peer.add(with_portals(2, MATRIX, IRC))
    ada.pull()
    replies = [
        reader.post(source(GROUP, **headers))
        for headers in ({}, {"Subject": "[chat]"}, {"Supersedes": own.id})
    ] + [reader.post(source(GROUP, "👍\n", References=ROOT.id, Subject=None))]
    [code] = {stopped(reply, "portal") for reply in replies}
    assert "outside Tor" in replies[0].text
    assert replies[0].text.endswith("irc #snak, matrix #snak:example.org")
    post(ada, GROUP, Control=f"cancel {own.id}")
    sent(ada, peer)

    ada.ctl("allow", code)
    peer.add(with_portals(3, IRC, MATRIX, {"network": "xmpp", "source": ""}, title="Ny"))
    ada.pull()
    assert reader.post(source(GROUP)).code == 240
    sent(ada, peer)
    gateway = {"network": "usenet", "group": "dk.snak", "direction": "both"}
    peer.add(with_portals(4, gateway=gateway))
    ada.pull()
    assert stopped(reader.post(source(GROUP, "Mere.\n")), "portal") != code
    peer.add(with_portals(5, gateway=gateway | {"direction": "import"}))
    ada.pull()
    assert reader.post(source(GROUP, "Mere.\n")).code == 240


@pytest.mark.parametrize("pulled", [True, False])
def test_a_portal_that_opens_while_a_draft_waits_stops_it_at_the_push(ada, peer, pulled):
    post(ada, GROUP)
    peer.add(with_portals(2, MATRIX))
    if pulled:
        ada.pull()
    code = code_in(ada.push(status=65).err, "portal")
    assert peer.posted == []
    ada.ctl("allow", code)
    ada.ctl("queue", "retry", 1)
    assert text_of(sent(ada, peer)) == "Hej.\n"


def test_x_allow_holds_until_the_push_but_only_for_that_set(ada, peer):
    peer.add(with_portals(2, MATRIX))
    ada.pull()
    post(ada, GROUP, X_Allow="signature, portal")
    ada.ctl("queue", "edit", 1, env={"EDITOR": "sed -i s/Hej[.]/Dav./"})
    assert text_of(sent(ada, peer)) == "Dav.\n"
    post(ada, GROUP, X_Allow="portal")
    peer.add(with_portals(3, MATRIX, IRC))
    code_in(ada.push(status=65).err, "portal")
