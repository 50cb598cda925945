"""Mail as mail programs hand it over, and as people expect it to behave."""

import email
import email.policy
import email.utils
import socket
import subprocess

import pytest
from unseenet.core import groups

from harness import ADA, BO, CY, DAY, now
from harness.faults import each_step
from harness.paths import program
from harness.posting import queue, source
from harness.private import inbox_of, log_in, message, start
from harness.reader import Reader


def address(author):
    return f"{author.fingerprint}@unseenet.invalid"


def open_inbox(peer, author):
    peer.add(author.ripe(), author.manifest("inbox", "inbox"))


@pytest.fixture
def password(peer, leaf):
    """The leaf is Ada's.  Bo is her contact "Auntie", and has an inbox."""
    open_inbox(peer, BO)
    peer.add_blobs()
    password = start(leaf, ADA)
    leaf.ctl("contact", "add", BO.key, "Auntie")
    leaf.push()
    return password


@pytest.fixture
def link(leaf, password):
    (leaf.home / "sendmail").symlink_to(program("unseen-ctl"))
    return leaf.home / "sendmail"


def run(leaf, *command, input="", status=0):
    done = subprocess.run(
        command, input=input, env=leaf.env, cwd=leaf.home, text=True, capture_output=True
    )
    assert done.returncode == status, done.stderr
    return done.stdout


def letters(peer, author):
    """The outer and the inner article of each that the peer has for the author."""
    held = [entry.article.parsed() for entry in peer.entries.values()]
    sealed = [a for a in held if a.get("Newsgroups") == inbox_of(author) and a.get("Encrypted")]
    return [(outer, groups.open_inbox_article(outer, author.identity)[0]) for outer in sealed]


def queued_for(leaf):
    return sorted(draft["group"] for draft in queue(leaf))


HEADERS = {
    "resent": (f"Resent-To: {address(BO)}\nTo: {address(CY)}\nCc: x@example.org", [BO]),
    "resent twice": (f"Resent-Cc: Auntie\nResent-Cc: {address(CY)}\nTo: {address(CY)}", [BO]),
    "group": (f"To: Friends: {address(BO)}, {CY.fingerprint};", [BO, CY]),
    "named group": (f'To: "A: b": "Bo, B" <{address(BO)}>;, Cy <{address(CY)}>', [BO, CY]),
    "empty group": ("To: undisclosed-recipients:;\nBcc: Auntie", [BO]),
    "key in a group": (f"To: Friends: Auntie, {CY.key};", [BO, CY]),
    "name and address": (f"To: Auntie, Cy <{address(CY)}>", [BO, CY]),
    "mbox": ("From cy@host Thu Jan  1 10:00:00 2026\nTo: Auntie", [BO]),
    "completed": (f"To: Auntie@{socket.gethostname()}, {CY.fingerprint}@box.localdomain", [BO, CY]),
    "quoted and completed": ('To: <"Auntie"@hostname>', [BO]),
    "copy to the writer": ("From: ada@example.org\nTo: Auntie\nCc: Ada <ada@example.org>", [BO]),
}


def test_the_headers_say_who_gets_it(leaf, password):
    for name, (headers, people) in HEADERS.items():
        leaf.ctl("sendmail", "-t", input=f"{headers}\nSubject: {name}\n\nHej\n")
        assert queued_for(leaf) == sorted(map(inbox_of, people)), name
        for draft in queue(leaf):
            leaf.ctl("queue", "drop", draft["number"])


def test_a_recipient_in_doubt_stops_the_whole_message(leaf, password):
    for headers in (
        "To: Auntie@example.org",
        "To: @Auntie@family",
        "To: Friends: Auntie, Nobody;",
        "Resent-From: a@b\nTo: Auntie",
        "From: ada@example.org\nTo: ada@example.org",
    ):
        leaf.ctl("sendmail", "-t", input=f"{headers}\nSubject: x\n\nHej\n", status=65)
    assert not queue(leaf)


def test_the_options_of_sendmail(leaf, link):
    for number, options in enumerate(
        [
            ["-tf", "ada@example.org"],
            ["-itfada@example.org", "-oem", "-bm"],
            ["-FCronDaemon", "-i", "-B8BITMIME", "-oem", "Auntie,"],
            ["-N", "never", "-r", "a@b", "--", "Auntie"],
        ],
        1,
    ):
        assert run(leaf, link, *options, input=f"To: Auntie\nSubject: {number}\n\nHej\n") == ""
        assert queued_for(leaf) == [inbox_of(BO)] * number
    for options in (["-bs"], ["-bp"], ["-tf"], ["-Z"]):
        run(leaf, link, *options, status=64)


def test_git_send_email_and_mail_send_through_the_link(peer, leaf, link):
    git = ["git", "-c", "user.name=Ada", "-c", "user.email=ada@example.org"]
    (leaf.home / "file").write_text("blåbær\n")
    run(leaf, *git, "init")
    run(leaf, *git, "add", "file")
    run(leaf, *git, "commit", "-m", "Add berries")
    options = [f"--smtp-server={link}", f"--to={address(BO)}", "--8bit-encoding=UTF-8"]
    run(leaf, *git, "send-email", *options, "--confirm=never", "-1")
    (leaf.home / ".mailrc").write_text(f'set sendmail="sendmail:{link}"\n')
    run(leaf, "mail.mailutils", "-s", "Søndag", "Auntie", input="Kommer du på søndag?\n")
    assert leaf.push().json["sent"] == 2
    (_, patch), (_, note) = letters(peer, BO)
    assert (patch.get("Subject"), note.get("Subject")) == ("[PATCH] Add berries", "Søndag")
    assert "+blåbær" in patch.body.splitlines()
    assert note.body.strip() == "Kommer du på søndag?"


@pytest.mark.parametrize("days", [0, 3])
def test_a_letter_sent_again_reaches_only_those_who_lack_it(peer, leaf, password, days):
    text = f"To: Auntie, {address(CY)}\nSubject: Middag\n\nKommer I?\n"
    leaf.clock = now() - days * DAY if days else None
    leaf.ctl("sendmail", "-t", input=text)
    leaf.push(status=None)
    leaf.clock = None
    open_inbox(peer, CY)
    leaf.ctl("sendmail", "-t", input=text)
    assert queued_for(leaf) == [inbox_of(CY)]
    leaf.push()
    assert (len(letters(peer, BO)), len(letters(peer, CY))) == (1, 1)
    if not days:
        assert "the very same" in leaf.ctl("sendmail", "-t", input=text, status=65).err


@pytest.mark.parametrize("fault", ["ENOSPC", pytest.param("kill", marks=pytest.mark.slow)])
def test_a_letter_to_two_is_queued_for_both_or_neither(leaf, password, fault):
    text, both = f"To: Auntie, {address(CY)}\n\nHej\n", sorted(map(inbox_of, (BO, CY)))
    for step in each_step(leaf, fault):
        status = leaf.ctl("sendmail", "-t", input=text, env=step.env, status=None).status
        if fault != "kill":
            assert (status, queued_for(leaf)) in ((0, both), (74, [])), step.call
        leaf.ctl("sendmail", "-t", input=text)
        assert queued_for(leaf) == both, step.call


def people_in(article, header):
    return [found for _, found in email.utils.getaddresses(article.get_all(header, []))]


def test_a_sent_letter_shows_to_whom_it_went_but_hides_blind_copies(peer, leaf, password):
    open_inbox(peer, CY)
    leaf.ctl("contact", "add", BO.key, "Moster Åse")
    leaf.ctl("sendmail", "-t", input=f"To: Moster Åse\nBcc: {address(CY)}\nSubject: Hej\n\nHej\n")
    leaf.push()
    [(_, to_bo)], [(_, to_cy)] = letters(peer, BO), letters(peer, CY)
    assert (to_bo.get("To"), to_cy.get("To")) == (None, address(BO))
    leaf.ctl("maildir", "--private", "Mail")
    filed = [
        email.message_from_bytes(path.read_bytes(), policy=email.policy.default)
        for path in leaf.home.glob("Mail/local.mail/new/*")
    ]
    with Reader.spawn(leaf) as reader:
        log_in(reader, password).group("local.mail")
        served = [reader.article(number) for number in (1, 2)]
    for copies in (filed, served):
        assert [people_in(copy, "To") for copy in copies] == [[address(BO)]] * 2
        assert sorted(people_in(copy, "Bcc") for copy in copies) == [[], [address(CY)]]
        assert "Moster Åse" in copies[0]["To"]


@pytest.mark.parametrize("way", ["mail", "follow-up"])
def test_a_reply_to_all(peer, leaf, password, way):
    open_inbox(peer, CY)
    everybody = f"{address(ADA)}, {address(CY)}, spy@example.org"
    asked = message(BO, ADA, extra=[("To", everybody)])
    peer.add(asked)
    leaf.pull()
    with Reader.spawn(leaf) as reader:
        got = log_in(reader, password).article(asked)
        assert people_in(got, "To") == [address(ADA), address(CY)]
        assert '"X-To: *"' in got.get_content()
        if way == "mail":
            head = f"To: {got['To']}\nCc: {got['From']}\nIn-Reply-To: {asked.id}\n"
            leaf.ctl("sendmail", "-t", input=head + "\nJa.\n")
        else:
            assert reader.post(source("local.mail", References=asked.id, X_To="*")).code == 240
    assert leaf.push().json["sent"] == 2
    [(to_bo, for_bo)], [(to_cy, for_cy)] = letters(peer, BO), letters(peer, CY)
    assert (to_bo.get("References"), to_cy.get("References")) == (asked.id, None)
    assert for_bo.get("To") == for_cy.get("To")
    assert set(for_bo.get("To").split(", ")) == {address(BO), address(CY)}


def test_an_edited_copy_still_names_the_others(peer, leaf, password):
    open_inbox(peer, CY)
    leaf.ctl("sendmail", "-t", input=f"To: Auntie, {address(CY)}\nSubject: Hej\n\nHej\n")
    leaf.ctl("queue", "edit", queue(leaf)[0]["number"], env={"EDITOR": "sed -i s/Hej/Dav/"})
    leaf.push()
    [(_, edited)] = letters(peer, BO)
    assert (edited.body.strip(), edited.get("To")) == ("Dav", f"{address(BO)}, {address(CY)}")
