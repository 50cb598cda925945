"""Commands from a newsreader: local.commands, and local.outbox."""

from email.header import Header

import pytest

from harness import ADA, BO, CY, DAY, now
from harness.files import ANY_FILES, File, carry, picture
from harness.posting import adopt, post, queue, refuse, source
from harness.private import log_in, message, start
from harness.reader import Reader, Service
from harness.server import LOOPBACK

COMMANDS, OUTBOX = "local.commands", "local.outbox"
FROM = "Ada <ada@example.org>"


@pytest.fixture
def reader(leaf, group, stack):
    leaf.pull()
    return stack.enter_context(Reader.spawn(leaf))


def command(reader, subject, code=240, text="", **headers):
    reply = reader.post(source(headers.pop("to", COMMANDS), text, Subject=subject, **headers))
    assert reply.code == code, reply.text
    return reply.text


def last_answer(reader):
    return reader.article(max(reader.overview(COMMANDS)))


def answer(reader, subject, **headers):
    command(reader, subject, **headers)
    return last_answer(reader).get_content()


def subjects(reader, group):
    return [row["Subject"] for row in reader.overview(group).values()]


def cancel(reader, draft):
    return reader.post(source(OUTBOX, "ignore\n", Control=f"cancel {draft}", From=FROM))


@pytest.fixture
def photo(peer, group):
    """A post of Bo's with a picture that the peer has."""
    album = BO.manifest("rec.foto", attachments=ANY_FILES)
    peer.add(album)
    return carry(peer, album, File(picture(), "image/png", "kat.png"))


def pictures(reader, article):
    return [p for p in reader.article(article).walk() if p.get_content_maintype() == "image"]


@pytest.mark.sanitized
def test_a_days_use_from_a_reader_alone(peer, leaf, group, photo, stack):
    feed = BO.manifest("feed", "channel", view="feed")
    peer.add(feed, BO.post(feed, "Fra mit liv"), CY.post(group, "Køb nu"))
    adopt(leaf, ADA).pull()
    certificate = leaf.ctl("tls", "new", "--json", LOOPBACK).json["certificate"]
    password = leaf.ctl("private", "password", "--json").json["password"]
    reader = log_in(stack.enter_context(Service(leaf, "--tls")).connect(certificate), password)
    assert {COMMANDS: "y", OUTBOX: "y"}.items() <= reader.groups(unused=True).items()

    command(reader, f"follow {BO.fingerprint}")
    assert "Fra mit liv" in subjects(reader, "local.timeline")

    assert "is ignored" in answer(reader, f"ignore {CY.fingerprint}")
    assert "Køb nu" not in subjects(reader, group)

    assert not pictures(reader, photo)
    peer.behave()
    assert "is noted" in answer(reader, "fetch this", References=photo.id)
    assert not peer.commands
    leaf.run("unseen-pull", "--wanted")  # as the path unit does
    assert last_answer(reader).get_content().startswith("It is fetched")
    assert len(pictures(reader, photo)) == 1

    for subject in ("Fortrudt", "Ment"):
        assert reader.post(source(group.newsgroup, Subject=subject, From=FROM)).code == 240
    assert subjects(reader, OUTBOX) == ["Fortrudt", "Ment"]
    regretted, meant = reader.article(1), reader.article(2)
    assert "ada@example.org" in regretted["From"]
    assert regretted.get_content().endswith("Subject: Fortrudt\n\nHej.\n")
    assert cancel(reader, regretted["Message-ID"]).code == 240
    leaf.push()
    assert [b"Subject: Ment" in raw for raw in peer.posted if b"Subject: " in raw] == [True]
    assert reader.group(OUTBOX)[0] == 0
    assert "cancel the article in its own group" in cancel(reader, meant["Message-ID"]).text


def test_the_first_article_lists_the_commands_and_each_is_one_of_unseen_ctl(reader, leaf):
    assert reader.group(COMMANDS) == (1, 1, 1)
    listing = reader.article(1)
    lines = listing.get_content().partition("\nsubscribe")[2].splitlines()
    names = {"subscribe"} | {line.split()[0] for line in lines if line[:1].isalpha()}
    for name in ("subscribe", "follow", "ignore", "archive", "report"):
        assert {name, f"un{name}"} <= names
    assert {"contact", "allow", "disallow", "share", "fetch", "status"} <= names
    for name in names:
        leaf.ctl(name, "--help")
    assert reader.article(listing["Message-ID"])["Subject"] == listing["Subject"]


@pytest.mark.sanitized
def test_an_answer_is_what_unseen_ctl_prints(reader, leaf, peer, group):
    peer.add(kept := BO.post(group, "Gem mig"))
    leaf.pull()
    assert answer(reader, "archive") == "There are none.\n"
    command(reader, f"Archive '{kept.id}'")
    command(reader, Header(f"contact add {BO.fingerprint} “Søren Ø”", "utf-8").encode())
    command(reader, f"unseen-ctl unsubscribe {group.newsgroup}")
    assert group.group not in reader.groups()
    for subject in ("archive", "contact"):
        assert answer(reader, subject) == leaf.ctl(subject).out != ""
    assert "Søren Ø\n" in leaf.ctl("contact").out
    assert last_answer(reader)["Subject"] == "Answer: contact"
    assert "Spool" in answer(reader, "status")
    assert queue(leaf) == []


@pytest.mark.sanitized
@pytest.mark.parametrize(
    ("subject", "headers", "reason"),
    [
        ("key export", {}, 'no command "key"'),
        ("backup /tmp/x", {}, 'no command "backup"'),
        ("status --state-dir /tmp", {}, "no option --state-dir"),
        ("status -c /etc/passwd", {}, "usage: status"),
        ("unignore", {}, "usage: unignore"),
        ("subscribe no.such", {}, "no group no.such"),
        ("contact frob", {}, "takes add WHO NAME"),
        ("", {}, "must start with a command"),
        (f"Re: ignore {BO.fingerprint}", {}, "not with Re:"),
        (f"> ignore {BO.fingerprint}", {}, 'no command ">"'),
        (f"ignore {BO.fingerprint}", {"to": f"dk.snak,{COMMANDS}"}, "cross-post"),
        (f"ignore {BO.fingerprint}", {"to": f"Local.Commands , {OUTBOX}"}, "cross-post"),
        (f"ignore {BO.fingerprint}", {"Supersedes": "<a@b>"}, "cancelled or edited"),
        ("Hej", {"to": OUTBOX}, "only cancels"),
        ("Hej", {"to": OUTBOX, "Control": "cancel <a@b>"}, "no article of"),
    ],
)
def test_a_refusal_gives_its_reason_and_changes_nothing(leaf, subject, headers, reason):
    quoted = f"ignore {BO.fingerprint}\n> ignore {BO.fingerprint}\n"
    with Reader.spawn(leaf) as reader:
        assert reason in command(reader, subject, 441, quoted, **headers)
        assert reader.group(COMMANDS) == (1, 1, 1)
    assert leaf.ctl("ignore").out == ""
    assert queue(leaf) == []


def test_the_text_of_a_command_is_ignored_whatever_it_is(reader, leaf):
    text = f"<p>ignore {BO.fingerprint}</p>\n-- \nAda Lovelace\n"
    command(reader, "ignore", text=text, Content_Type="text/html")
    assert leaf.ctl("ignore").out == ""


def test_only_the_newest_answers_are_kept(reader):
    for _ in range(102):
        command(reader, "ignore")
    assert list(reader.overview(COMMANDS)) == [1, *range(4, 104)]


def test_private_things_need_the_login(reader, peer, leaf, group, stack):
    password = start(leaf, ADA)
    peer.add(letter := message(BO, ADA, "Hemmeligt"), public := BO.post(group))
    leaf.pull()
    user = log_in(stack.enter_context(Reader.spawn(leaf)), password)
    for verb in ("fetch", "archive", "ignore"):
        refusal = command(reader, f"{verb} {letter.id}", 480)
        assert command(reader, f"{verb} {CY.post(group).id}", 480) == refusal
    command(reader, f"archive {public.id}")
    command(user, f"fetch {letter.id}")
    assert "1 message" in answer(user, "status")
    assert "1 message" not in answer(reader, "status")
    assert (list(reader.overview(COMMANDS)), reader.group(COMMANDS)[0]) == ([1, 2, 5], 3)
    reader.ask(f"ARTICLE {user.overview(COMMANDS)[4]['Message-ID']}", 430)
    assert not [p for p in (leaf.state / "answers").iterdir() if letter.id in p.read_text()]

    assert user.post(source("local.mail", "Kun til Bo.\n", X_To=BO.fingerprint)).code == 240
    post(leaf, group, Subject="Offentlig")
    assert (subjects(reader, OUTBOX), reader.group(OUTBOX)) == (["Offentlig"], (1, 2, 2))
    assert subjects(user, OUTBOX) == ["Hej", "Offentlig"]
    draft = user.article(1)
    assert draft.get_content().endswith("Kun til Bo.\n")
    reader.ask("ARTICLE 1", 423)
    reader.ask(f"ARTICLE {draft['Message-ID']}", 430)
    assert cancel(reader, draft["Message-ID"]).code == 480
    assert cancel(user, draft["Message-ID"]).code == 240
    assert [each["subject"] for each in queue(leaf)] == ["Offentlig"]


def test_a_refused_draft_is_shown_with_the_reason(reader, peer, leaf, group):
    post(adopt(leaf, ADA), group)
    refuse(peer, "441 permission: not today")
    leaf.push(status=65)
    reader.group(OUTBOX)
    draft = reader.article(1)
    assert "not today" in draft.get_content()
    assert cancel(reader, draft["Message-ID"]).code == 240
    assert queue(leaf) == []


def test_search_and_maildirs_have_neither_group(reader, leaf, group):
    post(leaf, group, "Enestående.\n")
    command(reader, "ignore")
    leaf.ctl("maildir", leaf.home / "Mail")
    assert not [
        *(leaf.home / "Mail").glob(f"*{COMMANDS}"),
        *(leaf.home / "Mail").glob(f"*{OUTBOX}"),
    ]
    assert leaf.ctl("search", "--json", "enestående", status=None).json == []


def test_a_fetch_is_for_the_private_half_and_is_retried_for_a_day(peer, leaf, group, photo, reader):
    assert "has no files" in command(reader, f"fetch {group.id}", 441)
    absent = BO.post(group, "Ingen har mig")
    command(reader, f"unseen-pull --article '{photo.id}'")
    command(reader, f"fetch {absent.id}")
    leaf.pull("--public")
    assert not pictures(reader, photo)
    assert leaf.pull().json["files"]["fetched"] == 1
    assert pictures(reader, photo)
    assert last_answer(reader).get_content().startswith("It is fetched")

    leaf.pull("--wanted")
    assert "no peer has" in last_answer(reader).get_content()
    assert "try again" in last_answer(reader).get_content()
    leaf.clock = peer.clock = now() + 2 * DAY
    leaf.pull("--private")
    assert "try again" not in last_answer(reader).get_content()
    peer.behave()
    leaf.pull("--wanted")
    assert not peer.commands
