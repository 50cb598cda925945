"""Whom unseen-serve answers, and what readers and a damaged spool can do to it."""

import select
import socket
import subprocess
import time

import pytest

from harness import ADA, BO, Port, program
from harness.reader import Reader, Service
from harness.server import LOOPBACK

GROUP = ADA.manifest("dk.snak")
LIMIT_COMMAND_OCTETS, LIMIT_READERS = 4096, 64
OVERVIEW_TEXT = b"Bo\x00\x04Stor"  # a name and a subject, as the spool packs them


@pytest.fixture
def big(peer, leaf):
    post = BO.post(GROUP, "Stor", "A line of a long article.\n" * 2000)
    peer.add(ADA.ripe(), BO.ripe(), GROUP, post)
    leaf.pull()
    return post


def flood(reader, post):
    """Asks for more than the buffers of any socket hold, and reads none of it."""
    reader.connection.sendall(f"ARTICLE {post.id}\r\n".encode() * 600)
    assert select.select([reader.connection], [], [], 30)[0]


def test_it_links_no_network_library():
    libraries = subprocess.check_output(["ldd", program("unseen-serve")], text=True)
    assert "libdb" in libraries
    assert "libcurl" not in libraries


def test_another_address_than_loopback_needs_a_password(leaf):
    with Port() as ours:
        for host in ("0.0.0.0", "[::]"):
            refused = leaf.run(
                "unseen-serve", "--listen", f"{host}:{ours.port}", status=78, timeout=10
            )
            assert "reader_password_file" in refused.err
    with socket.socket() as unbound:  # whose address is 0.0.0.0
        assert leaf.run("unseen-serve", stdin=unbound, status=78).out.startswith("502 ")
    assert "127.0.0.1:1119" in leaf.run("unseen-serve", "--listen", "1119", status=64).err
    with Service(leaf) as first:
        taken = leaf.run("unseen-serve", "--listen", f"{LOOPBACK}:{first.port}", status=75)
    assert "in use" in taken.err


def test_a_password_is_asked_for(big, leaf, peer):
    path = leaf.home / "password"
    leaf.configure(peer, reader_password_file=path)
    assert "reader_password_file" in leaf.run("unseen-serve", status=78).err
    path.write_bytes("\ufeffluk  dig op, æ \r\n".encode())
    with Service(leaf) as service:
        reader, guesser = service.connect(), service.connect()
        assert "AUTHINFO USER" in reader.ask("CAPABILITIES", 101).lines
        for command in ("LIST", "GROUP dk.snak", f"STAT {big.id}", "NEWNEWS * 990101 000000"):
            reader.ask(command, 480)
        reader.ask("AUTHINFO PASS luk  dig op, æ", 482)
        reader.ask("AUTHINFO USER anyone", 381)
        reader.ask("authinfo pass luk  dig op, æ", 281)
        reader.ask(f"STAT {big.id}", 223)
        reader.ask("AUTHINFO USER again", 502)
        reader.ask("AUTHINFO SASL PLAIN", 502)
        assert "AUTHINFO USER" not in reader.ask("CAPABILITIES").lines

        guesser.ask("LIST", 480)
        for guess in ("luk", "luk  dig op, æø", "x" * 2000):
            guesser.ask("AUTHINFO USER bo", 381)
            guesser.ask(f"AUTHINFO PASS {guess}", 481)
        assert guesser.rest() == b""
        assert "luk" not in service.stop()


@pytest.mark.parametrize(
    "start", ["POST / HTTP/1.1", "HEAD /a HTTP/1.0", f"POST /{'a' * 9000} HTTP/1.1\r\nHost: x"]
)
def test_a_connection_that_speaks_http_is_dropped(leaf, start):
    result = leaf.run("unseen-serve", input=f"{start}\r\n\r\nLIST\r\nPOST\r\n")
    assert {line[:3] for line in result.out.splitlines()} <= {"200", "501"}
    assert "HTTP" in result.err


def test_a_command_has_a_limit(leaf):
    with Reader.spawn(leaf) as reader:
        reader.ask("DATE".ljust(LIMIT_COMMAND_OCTETS), 111)
        assert str(LIMIT_COMMAND_OCTETS) in reader.ask("DATE".ljust(4097), 501).text
        reader.connection.sendall(b"x" * 10_000_000)
        assert reader.reply().code == 501
        reader.ask("QUIT\r\nDATE", 111)


def test_readers_have_a_limit(big, leaf):
    with Service(leaf) as service:
        readers = [service.connect() for _ in range(LIMIT_READERS)]
        assert service.connect().greeting.code == 400
        for reader in readers:
            reader.send(f"BODY {big.id}")
        assert {len(reader.reply().lines) for reader in readers} == {2000}
        readers[0].ask("QUIT", 205)
        assert readers[0].rest() == b""
        assert service.connect().greeting.code == 200


def test_a_reader_that_stops_reading_holds_up_nobody(big, leaf, peer):
    with Service(leaf) as service:
        flood(stuck := service.connect(), big)
        peer.add(post := BO.post(GROUP))
        assert leaf.pull(timeout=30).peer["stored"] == 1
        service.connect().ask(f"STAT {post.id}", 223)
        assert len(stuck.reply().lines) > 2000


def test_a_reader_is_answered_in_the_middle_of_a_pull(big, leaf, peer):
    peer.add(*BO.posts(GROUP, 20), last := BO.post(GROUP))
    peer.on("ARTICLE", lambda session: session.stall(), when=last.id)
    pull = leaf.start("unseen-pull")
    with Reader.spawn(leaf) as reader:
        while last.id not in peer.asked("ARTICLE"):
            assert pull.poll() is None
            reader.group(GROUP)
        assert reader.article(big)["Subject"] == "Stor"
        assert pull.poll() is None


@pytest.mark.parametrize("conduct", ["silent", "trickling", "stuck"])
def test_a_reader_that_does_nothing_is_dropped(big, leaf, conduct):
    ours, theirs = socket.socketpair()
    with theirs:
        server = leaf.start("unseen-serve", "-v", "--idle", 1, stdin=theirs, stdout=theirs)
    with Reader(ours) as reader:
        if conduct == "stuck":
            flood(reader, big)
        if conduct == "trickling":
            with pytest.raises(ConnectionError):
                trickle(ours)
        assert server.wait(30) == 0
    assert b"dropped" in server.stderr.read()


def trickle(connection):
    for _ in range(300):
        connection.sendall(b"x")
        time.sleep(0.1)


@pytest.mark.parametrize(
    ("text", "command"), [(b"long article", "ARTICLE 2"), (OVERVIEW_TEXT, "OVER 1-")]
)
def test_damage_is_reported_and_never_served(big, leaf, text, command):
    database = leaf.spool / "news.db"
    sound = database.read_bytes()
    assert text in sound
    with Service(leaf) as service:
        reader = service.connect()
        reader.group(GROUP)
        database.write_bytes(sound.replace(text, text[:-1] + bytes([text[-1] ^ 1])))
        assert "RECOVERY" in reader.ask(command, 403).text
        database.write_bytes(sound)
        assert reader.ask(command).lines
        assert "RECOVERY" in service.stop()


def test_a_reply_that_meets_damage_halfway_is_not_ended(peer, leaf):
    posts = [BO.post(GROUP, f"{n} " + "x" * 900) for n in range(1400)]
    peer.add(ADA.ripe(), BO.ripe(), GROUP, *posts, BO.post(GROUP, "y" * 900 + " the last"))
    leaf.pull()
    database = leaf.spool / "news.db"
    database.write_bytes(database.read_bytes().replace(b"the last", b"the lost"))
    with Reader.spawn(leaf) as reader:
        reader.group(GROUP)
        reader.send("OVER 1-")
        sent = reader.rest()
    assert sent.startswith(b"224 ")
    assert not sent.endswith(b"\r\n.\r\n")
    assert b"lost" not in sent
