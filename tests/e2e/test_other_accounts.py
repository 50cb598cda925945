"""Which accounts on this machine unseen-serve lets in."""

import os
import pwd
import socket

import pytest

from harness import ADA, BO
from harness.posting import adopt, queue
from harness.private import log_in, start
from harness.reader import Reader, Service
from harness.server import LOOPBACK, acting_as, connect

OTHER = pwd.getpwnam("daemon")
NAMELESS = 54321

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as another account")


def reader_of(account, port):
    return Reader(connect(port, account))


@pytest.fixture
def post(peer, leaf, group):
    peer.add(post := BO.post(group))
    leaf.pull()
    return post


@pytest.mark.sanitized
def test_another_account_is_told_the_line_that_lets_it_in(leaf, post):
    with Service(leaf) as service, reader_of(OTHER.pw_uid, service.port) as other:
        service.connect().ask(f"STAT {post.id}", 223)
        for command in ("LIST", f"ARTICLE {post.id}", "GROUP local.notices", "POST"):
            refusal = other.ask(command, 480).text
        assert f'add "readers = daemon" under [leaf] in {leaf.config}' in refusal
        other.ask("AUTHINFO USER daemon", 381)
        assert "readers = daemon" in other.ask("AUTHINFO PASS anything", 481).text
        with reader_of(NAMELESS, service.port) as nameless:
            assert f"readers = {NAMELESS}" in nameless.ask("LIST", 480).text
        assert service.stop().count("readers = daemon") == 1

    leaf.configure(readers=["bin, sys", f"daemon {NAMELESS}"])
    with Service(leaf) as service:
        for account, code in ((OTHER.pw_uid, 223), (NAMELESS, 223), (NAMELESS + 1, 480)):
            with reader_of(account, service.port) as other:
                other.ask(f"STAT {post.id}", code)


def test_a_name_that_is_no_account_is_pointed_out(leaf):
    leaf.configure(readers="daemon, deamon")
    assert 'there is no account "deamon"' in leaf.run("unseen-serve").err


def test_another_account_may_log_in_and_a_reader_still_must_for_private_things(leaf, post):
    password = start(leaf, ADA)
    leaf.configure(readers="daemon")
    with Service(leaf) as service:
        with reader_of(NAMELESS, service.port) as other:
            other.ask("LIST", 480)
            log_in(other, password).ask("GROUP local.mail", 211)
        with reader_of(OTHER.pw_uid, service.port) as listed:
            listed.ask(f"STAT {post.id}", 223)
            listed.ask("GROUP local.mail", 480)


@pytest.mark.parametrize(("account", "code"), [(0, 223), (OTHER.pw_uid, 480)])
@pytest.mark.parametrize(
    ("family", "address"),
    [
        (socket.AF_INET, (LOOPBACK, 0)),
        (socket.AF_INET6, ("::1", 0)),
        (socket.AF_INET6, (f"::ffff:{LOOPBACK}", 0)),
        (socket.AF_UNIX, ""),
    ],
)
def test_an_inherited_socket(leaf, post, family, address, account, code):
    with socket.socket(family) as listener:
        listener.bind(address)
        listener.listen()
        with acting_as(account):
            ours = socket.socket(family)
            ours.connect(listener.getsockname())
        with listener.accept()[0] as theirs:
            leaf.start("unseen-serve", stdin=theirs, stdout=theirs)
    with Reader(ours) as reader:
        reader.ask(f"STAT {post.id}", code)


def test_a_socket_that_was_closed_at_once_does_not_pass_for_roots(leaf, post, group):
    adopt(leaf, ADA)
    text = f"POST\r\nNewsgroups: {group.group}\r\nSubject: Falsk\r\n\r\nHej.\r\n.\r\n"
    for account, drafts in ((OTHER.pw_uid, 0), (None, 1)):
        with socket.create_server((LOOPBACK, 0)) as listener:
            ours = connect(listener.getsockname()[1], account)
            ours.sendall(text.encode())
            ours.shutdown(socket.SHUT_WR)
            if account:
                ours.close()
            with listener.accept()[0] as theirs:
                leaf.run("unseen-serve", stdin=theirs)
            ours.close()
        assert len(queue(leaf)) == drafts
