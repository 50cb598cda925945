"""Private mail, both ways with the official client through the real node."""

import itertools
import json

import pytest
from unseenet.core import crypto

from harness import ADA, BO, CY, DAY, now
from harness.official import Official
from harness.posting import Gate, adopt, post, queue, source
from harness.private import counts, inbox_of, log_in, message, sealed, start
from harness.reader import Reader

pytestmark = pytest.mark.sanitized_only


@pytest.fixture
def leaf(make_leaf, node):
    return make_leaf(node, name="Ada")


@pytest.fixture
def password(leaf):
    password = start(leaf, ADA)
    leaf.push()
    return password


@pytest.fixture
def reader(leaf, password, stack):
    return log_in(stack.enter_context(Reader.spawn(leaf)), password)


@pytest.fixture
def bo(node, tmp_path, stack):
    return stack.enter_context(Official(tmp_path / "bo", BO, node))


def inbox_manifest(node):
    held = [a for a in node.articles(inbox_of(ADA)) if a.header("Control") == "manifest"]
    return json.loads(held[-1].parsed().body)


def subjects(reader):
    return [row["Subject"] for row in reader.overview("local.mail").values()]


@pytest.mark.quick
def test_a_conversation_with_the_official_client(leaf, node, reader, bo):
    first = bo.mail(ADA, "Middag", "Kommer du? Æbleskiver.\n")
    leaf.pull()
    assert counts(leaf)["new"] == 1
    reader.group("local.mail")
    got = reader.article(1)
    assert (got["Subject"], got["Message-ID"]) == ("Middag", first)
    assert got["From"].addresses[0].addr_spec == f"{BO.fingerprint}@unseenet.invalid"
    assert got.get_content().startswith("Kommer du? Æbleskiver.\n")
    assert counts(leaf)["new"] == 0

    reply = source("local.mail", "Ja tak.\n", Subject="Re: Middag", References=first)
    assert [reader.post(reply).code for _ in range(2)] == [240, 240]
    assert [draft["subject"] for draft in queue(leaf)] == ["private"]
    assert leaf.push().json["sent"] == 1
    assert reader.post(reply).code == 441
    [answer] = bo.inbox()
    assert (answer.subject, answer.body.strip(), answer.from_name) == (
        "Re: Middag",
        "Ja tak.",
        "Ada",
    )
    assert (answer.sender_key, answer.reply_inbox) == (ADA.key, inbox_of(ADA))
    assert answer.references == [first]
    assert bo.sender_level(answer) is not None

    bo.mail(ADA, "Re: Middag", "Fint.\n", references=[first, answer.message_id])
    leaf.pull()
    rows = reader.overview("local.mail")
    assert [row["References"].split() for row in rows.values()] == [
        [],
        [first],
        [first, answer.message_id],
    ]
    assert BO.fingerprint in reader.article(2).get_content()  # whom it went to
    assert node.articles(inbox_of(BO))[-1].header("Encrypted") == "sealedbox2"


def test_the_inbox_is_published_once_and_renewed_with_an_empty_outbox(leaf, node, password):
    first = inbox_manifest(node)
    assert (first["retention_days"], first["serial"], first["type"]) == (90, 1, "inbox")
    assert leaf.push().json["sent"] == 0
    assert inbox_manifest(node) == first


def test_an_imported_key_keeps_its_inbox_and_renews_it_with_its_fields(leaf, node, make_node):
    node.load(ADA.ripe())
    kept = {"serial": 7, "retention_days": 30, "title": "Mit", "future": [1]}
    node.load(ADA.manifest("inbox", "inbox", expires=f"{now() + 700 * DAY:%FT%TZ}", **kept))
    start(leaf, ADA)
    leaf.push()
    assert inbox_manifest(node)["serial"] == 7
    assert not queue(leaf)

    other = make_node()
    soon = f"{now() + 20 * DAY:%FT%TZ}"
    other.load(ADA.ripe(), ADA.manifest("inbox", "inbox", date=now() - DAY, expires=soon, **kept))
    leaf.configure(other)
    leaf.pull()
    leaf.push()
    renewed = inbox_manifest(other)
    assert renewed.items() >= (kept | {"serial": 8}).items()
    assert renewed["expires"] > f"{now() + 700 * DAY:%FT%TZ}"


@pytest.mark.parametrize(
    "headers",
    [
        {"Newsgroups": "local.mail", "X_To": BO.fingerprint},
        {"Newsgroups": "local.mail", "To": f'"Bo, ~x" <{BO.fingerprint}@unseenet.invalid>'},
        {"Newsgroups": "local.mail", "X_To": "Broder Bo"},
        {"Newsgroups": inbox_of(BO)},
        {"Newsgroups": f"inbox.{BO.fingerprint}"},
    ],
)
def test_every_way_to_address_a_message(leaf, reader, bo, headers):
    leaf.ctl("contact", "add", BO.fingerprint, "Broder Bo")
    assert reader.post(source("", "Tekst\n", **headers)).code == 240
    leaf.push()
    assert [(m.subject, m.sender_key) for m in bo.inbox()] == [("Hej", ADA.key)]


@pytest.mark.quick
def test_sendmail_reaches_each_recipient_once_and_names_no_public_post(leaf, node, password, bo):
    public = BO.post(BO.manifest("dk.snak"))
    node.load(CY.ripe(), CY.manifest("inbox", "inbox"))
    text = (
        f"To: {BO.fingerprint}@unseenet.invalid\nCc: Cy <{CY.fingerprint}@unseenet.invalid>\n"
        f"From: ada@example.org\nSubject: Re: Hej\nIn-Reply-To: {public.id}\n"
        f"References: {public.id}\n\n.\nPrivat.\n"
    )
    for arguments in (["-t", "-oi", "-oem"], ["-f", "a@b", "-i", "--", BO.fingerprint]):
        said = leaf.ctl("sendmail", *arguments, input=text)
        assert not said.out + said.err
    assert leaf.push().json["sent"] == 2
    [got] = bo.inbox()
    assert (got.body.split(), got.references) == ([".", "Privat."], [])
    assert len(node.articles(inbox_of(CY))) == 2


def test_sendmail_refuses_an_ordinary_address(leaf, password):
    said = leaf.ctl("sendmail", "bo@example.org", input="Subject: x\n\ny\n", status=65)
    assert "bo@example.org" in said.err
    assert not queue(leaf)


def test_no_inbox_gives_a_private_notice_with_the_text(leaf, reader):
    reader.post(source("local.mail", "Hemmelig tekst\n", X_To=CY.fingerprint))
    leaf.push(status=None)
    assert "local.notices" not in reader.groups()
    reader.group("local.mail")
    notice = reader.article(1).get_content()
    assert "has no inbox" in notice
    assert "Hemmelig tekst" in notice


def test_what_is_private_is_never_queued_for_the_public(leaf, node, reader):
    group, private = BO.manifest("dk.snak"), message(BO, ADA)
    node.load(BO.ripe(), group, private)
    leaf.pull()
    for headers in (
        {"X_To": BO.fingerprint},
        {"To": f"{BO.fingerprint}@unseenet.invalid"},
        {"Cc": f"{BO.fingerprint}@unseenet.invalid"},
        {"Cc": BO.fingerprint},
        {"Bcc": "Broder Bo"},
        {"Cc": "@bo"},
        {"Cc": inbox_of(BO)},
        {"References": private.id},
        {"In_Reply_To": private.id},
        {"References": f"{private.id} {message(ADA, BO).id}"},
        {"Newsgroups": f"{group.group},local.mail", "X_To": BO.fingerprint},
        {"Newsgroups": f"{group.group},{inbox_of(BO)}"},
    ):
        assert reader.post(source(group, **headers)).code == 441, headers
        post(leaf, group, status=65, **headers)
    assert not queue(leaf)


def test_a_stranger_cannot_tell_which_messages_are_the_users(leaf, node, password):
    group = BO.manifest("dk.snak")
    public, ours, theirs = BO.post(group), message(BO, ADA), message(BO, CY)
    node.load(BO.ripe(), group, public, ours)
    leaf.pull()
    with Reader.spawn(leaf) as stranger:
        first, second = (stranger.post(source(group, References=m.id)) for m in (ours, theirs))
        assert (first.code, first.text) == (480, second.text)
        assert stranger.post(source(group, References=public.id, Cc="x@example.org")).code == 240


def test_commands_for_groups_know_a_private_message(leaf, node, password):
    private = message(BO, ADA)
    node.load(private)
    leaf.pull()
    assert leaf.ctl("why", "--json", private.id).json["state"] == "held"
    for command in ("archive", "ignore"):
        assert "is a private message" in leaf.ctl(command, private.id, status=65).err
    for command in ("subscribe", "unsubscribe"):
        assert "private off" in leaf.ctl(command, inbox_of(ADA), status=65).err
    leaf.ctl("private", "delete", private.id)
    assert leaf.ctl("why", "--json", private.id).json["state"] == "removed"


def test_only_a_sender_whose_signature_holds_is_shown(leaf, node, reader):
    def box(text):
        return sealed(ADA, crypto.seal_to(ADA.identity.public_key, text))

    honest = message(BO, ADA, "Signed", two_envelopes=True)
    old_form = message(BO, ADA, "Old form")
    lifted = crypto.open_sealed_with(
        ADA.identity, crypto.b64decode("".join(old_form.parsed().body.split()))
    )
    node.load(
        honest,
        old_form,
        message(None, ADA, "Nameless", from_name="Bo", extra=[("Author-Key", BO.key)]),
        box(lifted),
        box(f"From: Bo\r\nSubject: Unsigned\r\nSender-Key: {BO.key}\r\n\r\nx\r\n".encode()),
        box(b"Subject: \xff\r\n\r\n"),
        sealed(ADA, b"noise" * 30),
    )
    leaf.pull()
    assert counts(leaf)["unreadable"] == 4
    rows = reader.overview("local.mail").values()
    assert [row["Subject"] for row in rows] == ["Signed", "Old form", "Nameless"]
    assert [BO.fingerprint in row["From"] for row in rows] == [True, True, False]
    assert list(rows)[2]["From"] == '"anonymous" <anonymous@unseenet.invalid>'
    assert (
        "no sender"
        in reader.post(source("local.mail", References=list(rows)[2]["Message-ID"])).text
    )


def test_a_reply_goes_where_the_message_says_and_that_is_shown(leaf, node, reader):
    asked = message(BO, ADA, reply_inbox=inbox_of(CY))
    node.load(asked)
    leaf.pull()
    assert f"go to {inbox_of(CY)}" in reader.article(asked).get_content()
    reader.post(source("local.mail", References=asked.id))
    assert [draft["group"] for draft in queue(leaf)] == [inbox_of(CY)]


@pytest.mark.quick
def test_reactions_show_on_their_message(leaf, node, reader, bo):
    reader.post(source(inbox_of(BO)))
    leaf.push()
    [sent] = bo.inbox()

    def react(who, emoji, replaces=None):
        extra = [("Reaction", emoji), ("References", sent.message_id)]
        extra += [("Supersedes", replaces.id)] if replaces else []
        reaction = message(who, ADA, "", emoji, kind="reaction", extra=extra)
        node.load(reaction)
        leaf.pull()
        return reaction, reader.article(sent.message_id).get_content()

    assert "😢" not in react(CY, "😢")[1] + react(None, "😢")[1]
    first, text = react(BO, "👍")
    assert "👍 1" in text
    second, text = react(BO, "😂", first)
    assert "😂 1" in text
    assert "👍" not in text
    assert "😂" not in react(BO, "", second)[1]
    assert subjects(reader) == ["Hej"]


@pytest.mark.quick
def test_mail_outlives_the_inbox_and_is_deleted_here_and_on_the_node(leaf, node, reader):
    kept, unwanted = message(BO, ADA, "Kept"), message(BO, ADA, "Unwanted")
    node.load(kept, unwanted)
    leaf.pull()
    leaf.ctl("private", "delete", unwanted.id)
    leaf.pull("--full")
    assert subjects(reader) == ["Kept"]
    leaf.push()
    assert unwanted.id not in {article.id for article in node.articles()}
    leaf.ctl("private", "delete", unwanted.id, status=65)
    leaf.clock = now() + 400 * DAY
    leaf.ctl("expire", "--trust-clock")
    leaf.ctl("private", "open")
    assert "Subject: Kept" in leaf.ctl("show", kept.id).out
    assert leaf.raw(kept) == kept.raw


def test_a_pull_without_the_passphrase_stores_all_and_says_what_waits(leaf, node, reader):
    node.load(message(BO, ADA, "Later"))
    leaf.configure(node, passphrase_file=None)
    assert "1 private article waits" in leaf.pull().err
    assert leaf.ctl("status", "--json").json["private"]["unopened"] == 1
    assert reader.group("local.mail")[0] == 0
    leaf.configure(node)
    assert leaf.ctl("private", "open", "--json").json["unopened"] == 0
    assert subjects(reader) == ["Later"]


def test_a_new_password_keeps_the_mail_and_off_deletes_none(leaf, node, password):
    node.load(message(BO, ADA, "Old"))
    leaf.pull()
    new = leaf.ctl("private", "password", "--json").json["password"]
    leaf.ctl("private", "off")
    node.load(message(BO, ADA, "Unasked"))
    leaf.pull()
    with Reader.spawn(leaf) as reader:
        reader.ask("AUTHINFO USER me", 381)
        reader.ask(f"AUTHINFO PASS {password}", 481)
        assert subjects(log_in(reader, new)) == ["Old"]
        assert "password" not in leaf.ctl("private", "on", "--json").json
        leaf.pull()
        assert subjects(reader) == ["Old", "Unasked"]


def test_the_password_file_is_used_and_status_says_when_it_no_longer_fits(leaf, node):
    file = leaf.home / "reader"
    file.write_text("første\n")
    leaf.configure(node, reader_password_file=file)
    assert "password" not in adopt(leaf, ADA).ctl("private", "on", "--json").json
    with Reader.spawn(leaf) as reader:
        log_in(reader, "første").group("local.mail")
    file.write_text("anden\n")
    assert "no longer opens" in leaf.ctl("status").out
    leaf.ctl("private", "password")
    assert "no longer opens" not in leaf.ctl("status").out


def test_the_vault_brings_sent_mail_and_group_secrets(leaf, node, bo, tmp_path):
    with Official(tmp_path / "ada", ADA, node) as ada:
        club = bo.create_group("club", "closed", min_pow=0)
        bo.invite(club, ADA.key)
        bo.post(club, "Inside", "Text\n")
        ada.read(club)
        ada.mail(BO, "Sent before", "Text\n")
    [grant] = [a for a in node.articles(club) if a.header("Control").startswith("key-grant")]
    with node.store() as store, store.db:  # as if it had expired: only the vault has the secret
        assert store.db.execute("DELETE FROM articles WHERE message_id = ?", (grant.id,)).rowcount
    leaf.ctl("key", "import", ada.vault_path)
    leaf.pull()
    password = leaf.ctl("private", "on", "--json").json["password"]
    with Reader.spawn(leaf) as reader:
        assert "Sent before" in subjects(log_in(reader, password))
        assert "Inside" in [row["Subject"] for row in reader.overview(club).values()]


@pytest.mark.parametrize(
    ("subject", "text"),
    [
        ("Slut\u00a0", "mellemrum til sidst \n\n\n"),
        ("=?utf-8?q?=E2=80=83Hej=E2=80=83?=", "et\rto\r\n.\n..\ntre"),
        ("Lang", "Æ" * 11_000 + "\n" + "en linje\n" * 2_200),
    ],
    ids=["spaces", "line ends", "long"],
)
def test_text_that_the_recipient_normalises_still_verifies(leaf, reader, bo, subject, text):
    leaf.ctl("post", input=source(inbox_of(BO), text, Subject=subject))
    leaf.push()
    [got] = bo.inbox()
    assert (got.sender_key, got.body.split()) == (ADA.key, text.split())


def test_a_message_that_cannot_fit_is_refused_at_once(leaf, reader):
    assert "too large by" in reader.post(source(inbox_of(BO), "en linje\n" * 4_700)).text


@pytest.mark.slow
def test_a_message_is_sent_once_wherever_the_connection_is_cut(leaf, node, reader, stack):
    node.load(BO.ripe(), BO.manifest("inbox", "inbox"))
    gate = stack.enter_context(Gate(node))
    leaf.configure(gate)
    for step in itertools.count(1):
        reader.post(source(inbox_of(BO), f"Nummer {step}\n"))
        gate.steps, gate.cut_at = 0, step
        was_cut = leaf.push(status=None).status != 0
        gate.cut_at = None
        leaf.push()
        assert len(node.articles(inbox_of(BO))) - 1 == counts(leaf)["mail"] == step
        if not was_cut:
            break
    assert step > 5


def test_a_sender_cannot_steer_the_answer_into_the_clear(leaf, node, reader):
    public = BO.manifest("dk.snak")
    steering = {"Reply-To": "x@example.org", "Followup-To": "dk.snak", "Mail-Copies-To": "poster"}
    asked = message(BO, ADA, reply_inbox=public.group, extra=list(steering.items()))
    node.load(BO.ripe(), public, asked)
    leaf.pull()
    got = reader.article(asked)
    assert got["Newsgroups"] == "local.mail"
    assert not [name for name in steering if name in got]
    reader.post(source("local.mail", References=asked.id))
    assert leaf.push(status=None).json["sent"] == 0
    assert node.articles(public.group) == [public]


def test_an_ignored_sender_is_neither_shown_nor_announced(leaf, node, reader):
    leaf.ctl("ignore", CY.fingerprint)
    node.load(message(CY, ADA, "Unwanted"), message(BO, ADA, "Wanted"))
    assert leaf.pull().json["for_you"]["mail"] == 1
    assert counts(leaf)["new"] == 1
    assert subjects(reader) == ["Wanted"]
    assert counts(leaf)["new"] == 0


def test_mail_and_closed_groups_come_back_after_the_spool_is_lost(leaf, node, password, bo):
    club = bo.create_group("klub", "closed", min_pow=0)
    bo.invite(club, ADA.key)
    bo.post(club, "Inside", "Text\n")
    bo.mail(ADA, "Again", "Text\n")
    leaf.pull()
    saved = leaf.ctl("export").raw
    leaf.spool.rename(leaf.home / "spool.damaged")
    leaf.ctl("import", "-", input=saved)
    leaf.pull()
    with Reader.spawn(leaf) as reader:
        assert "Again" in subjects(log_in(reader, password))
        assert "Inside" in [row["Subject"] for row in reader.overview(club).values()]
