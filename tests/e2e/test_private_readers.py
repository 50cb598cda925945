"""Private mail and a closed group in real newsreaders, with the official client at the far end."""

import re
import time

import pytest

from harness import ADA, BO, program
from harness.newsreaders import DOMAIN, Gnus, NeoMutt, Slrn, Tin
from harness.official import Official
from harness.posting import queue
from harness.private import start
from harness.reader import Service
from harness.thunderbird import Thunderbird

pytestmark = pytest.mark.slow

TYPED = "Enig: blåbær €"
PUBLIC = BO.manifest("dk.snak")


@pytest.fixture
def leaf(make_leaf, node):
    return make_leaf(node, name="Ada")


@pytest.fixture
def password(leaf):
    password = start(leaf, ADA)
    leaf.push()
    return password


@pytest.fixture
def bo(node, tmp_path, stack):
    return stack.enter_context(Official(tmp_path / "bo", BO, node))


@pytest.fixture
def club(leaf, password, bo):
    """Bo has written to Ada, and in a closed group that she is in."""
    bo.mail(ADA, "Middag", "Kommer du?\n")
    club = bo.create_group("club", "closed", min_pow=0)
    bo.invite(club, ADA.key)
    bo.post(club, "Middag", "Kommer du?\n")
    leaf.pull()
    return club


def wait_until_queued(leaf):
    deadline = time.monotonic() + 30
    while not queue(leaf) and time.monotonic() < deadline:
        time.sleep(0.05)
    return queue(leaf)


def push_when_queued(leaf):
    wait_until_queued(leaf)
    assert leaf.push().json["sent"] == 1


def assert_answered(answer):
    assert TYPED in answer.body
    assert "> Kommer du?" in answer.body
    assert (answer.subject, answer.author_key) == ("Re: Middag", ADA.key)
    assert DOMAIN not in answer.body


@pytest.mark.parametrize("reader", [Tin, NeoMutt, Slrn])
def test_a_reader_logs_in_and_answers_in_both(reader, leaf, password, bo, club, tmp_path):
    with Service(leaf) as service:
        for name, group in (("mail", "local.mail"), ("club", club)):
            with reader(tmp_path / name, service.port, group, password) as screen:
                screen.open_group("Middag")
                screen.open_article("Middag", "Kommer du?")
                screen.follow_up(TYPED)
                push_when_queued(leaf)
    for answer in (bo.inbox()[-1], bo.read(club)[-1]):
        assert_answered(answer)
        assert len(answer.references) == 1


def test_thunderbird_logs_in_and_answers_in_both(leaf, password, bo, club, tmp_path):
    with (
        Service(leaf) as service,
        Thunderbird(tmp_path / "bird", service.port, password=password) as bird,
    ):
        for group in ("local.mail", club.replace("@", ".")):
            bird.subscribe(group)
            bird.open_group(group, 2)
            assert "Kommer du?" in bird.open_article("Middag")
            bird.screenshot()
            bird.follow_up(TYPED)
            push_when_queued(leaf)
    for answer in (bo.inbox()[-1], bo.read(club)[-1]):
        assert_answered(answer)


def reply_by_mail(reader, leaf, port, group, password=""):
    """Each has only the setup of unseen-serve(1).  The leaf is found by the home folder."""
    if reader is Gnus:
        Gnus(leaf.home, port, group, password).run(
            "(goto-char (point-max)) (gnus-summary-prev-subject 1) (gnus-summary-select-article)"
            "(gnus-summary-reply-with-original 1)"
            f'(goto-char (point-max)) (insert "\\n{TYPED}\\n") (message-send-and-exit)'
        )
        return
    with reader(leaf.home, port, group, password) as screen:
        screen.open_group("Middag")
        screen.open_article("Middag", "Kommer du?")
        screen.reply_by_mail(TYPED)
        assert wait_until_queued(leaf), screen.screen


@pytest.mark.parametrize("reader", [Tin, Slrn, NeoMutt, Gnus])
def test_reply_by_mail_to_a_public_post(reader, leaf, node, password, bo, monkeypatch, tmp_path):
    node.load(PUBLIC, BO.post(PUBLIC, "Middag", "Kommer du?\n"))
    leaf.pull()
    monkeypatch.setenv("PATH", str(program("unseen-ctl").parent), prepend=":")
    with Service(leaf) as service:
        reply_by_mail(reader, leaf, service.port, PUBLIC.group)
    push_when_queued(leaf)
    [answer] = bo.inbox()
    assert_answered(answer)
    assert not answer.references
    assert not re.search(r"\d\d:\d\d", re.sub(r"\S+ \+0000", "", answer.body))
    assert len(node.articles(PUBLIC.group)) == 2


@pytest.mark.parametrize("reader", [Tin, Slrn, NeoMutt, Gnus])
def test_reply_by_mail_to_a_letter(reader, leaf, password, bo, monkeypatch):
    bo.mail(ADA, "Middag", "Kommer du?\n")
    leaf.pull()
    monkeypatch.setenv("PATH", str(program("unseen-ctl").parent), prepend=":")
    with Service(leaf) as service:
        reply_by_mail(reader, leaf, service.port, "local.mail", password)
    push_when_queued(leaf)
    assert_answered(bo.inbox()[-1])
