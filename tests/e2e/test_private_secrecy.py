"""What a thief of the disk, another local user and a node learn of private things."""

import os
import re
import socket
import threading
from contextlib import suppress

import pytest

from harness import ADA, BO, CY, DAY, Article, Server, now, onion
from harness.official import Official
from harness.posting import adopt, queue, source
from harness.private import counts, files_with, inbox_of, log_in, message, sealed, start
from harness.reader import Reader, Service
from harness.server import connect, shut_down

pytestmark = pytest.mark.sanitized_only

WORDS = [f"zq{name}zq" for name in ("MailIn", "MailOut", "ClubIn", "ClubOut", "Refused", "Waits")]


@pytest.mark.quick
def test_no_private_word_is_on_disk_in_a_log_or_served_without_the_login(make_leaf, node, tmp_path):
    leaf = make_leaf(node, name="Ada", groups="*")
    password = start(leaf, ADA)
    mail_in, mail_out, club_in, club_out, refused, waits = WORDS
    logs = [leaf.push("-v")]
    with Official(tmp_path / "bo", BO, node) as bo, Service(leaf, "-v") as service:
        club = bo.create_group("club", "closed", min_pow=0)
        bo.invite(club, ADA.key)
        ids = [bo.post(club, club_in, f"{club_in}\n"), bo.mail(ADA, mail_in, f"{mail_in}\n")]
        logs.append(leaf.pull("-v"))
        reader = log_in(service.connect(), password)
        for group, word, parent in ((club, club_out, ids[0]), ("local.mail", mail_out, ids[1])):
            assert (
                reader.post(source(group, f"{word}\n", Subject=word, References=parent)).code == 240
            )
        reader.post(source(inbox_of(CY), f"{refused}\n", Subject=refused))
        assert not files_with(leaf.state, *WORDS)
        logs += [leaf.push("-v", status=None), leaf.pull("-v")]
        reader.post(source(inbox_of(BO), f"{waits}\n", Subject=waits))
        rows = [*reader.overview(club).values(), *reader.overview("local.mail").values()]
        assert all(any(word in row["Subject"] for row in rows) for word in WORDS[:5])
        ids = [row["Message-ID"] for row in rows if "About" not in row["Subject"]]

        stranger = service.connect()
        assert "AUTHINFO USER" in stranger.ask("CAPABILITIES").lines
        assert {club, "local.mail"} <= stranger.groups().keys()
        for group in (club, club.replace("@", "."), "club", "local.mail"):
            for verb in ("GROUP", "LISTGROUP"):
                stranger.ask(f"{verb} {group}", 480)
            assert stranger.post(source(group, X_To=None)).code == 480
        for each in ids:
            for verb in ("ARTICLE", "HEAD", "BODY", "STAT", "OVER", "HDR Subject", "XHDR From"):
                stranger.ask(f"{verb} {each}", 430)
            stranger.ask(f"XPAT Subject {each} *", 430)
        assert not set(ids) & set(stranger.ask("NEWNEWS * 20200101 000000 GMT", 230).lines)
        assert set(ids) <= set(reader.ask("NEWNEWS * 20200101 000000 GMT", 230).lines)
        assert "local.notices" not in stranger.groups()
        served = service.stop()

    leaf.ctl("backup", tmp_path / "copies" / "backup")
    (tmp_path / "copies" / "export").write_bytes(leaf.ctl("export").raw)
    for command in ("queue", "status", "list", "refused", "check", "groups"):
        logs.append(leaf.ctl(command, status=None))
    logs += [leaf.ctl("why", each, status=None) for each in ids]
    (tmp_path / "copies" / "log").write_text(served + "".join(r.out + r.err for r in logs))
    assert not files_with(leaf.state, password, *WORDS)
    assert not files_with(tmp_path / "copies", password, *WORDS)

    # The search finds a word where there is one, and the backup has it all.
    shown = leaf.ctl("-d", tmp_path / "copies" / "backup", "show", ids[0]).out
    (tmp_path / "copies" / "shown").write_text(shown)
    assert files_with(tmp_path / "copies", club_in)
    with Reader.spawn(leaf, "-d", tmp_path / "copies" / "backup") as restored:
        assert len(log_in(restored, password).overview("local.mail")) == counts(leaf)["mail"]


@pytest.mark.quick
def test_no_file_or_log_says_to_whom_a_letter_goes(peer, leaf, tmp_path):
    """Whether it waits, has been offered, was refused or was sent."""
    start(leaf, ADA)
    peer.add(BO.manifest("inbox", "inbox"), CY.manifest("inbox", "inbox"))
    leaf.push()
    logs = []

    def step(answer, status):
        peer.on("POST", answer)
        logs.append(leaf.push("-v", status=status).err)
        assert not files_with(leaf.state, BO.fingerprint, CY.fingerprint)
        assert not re.search(f"{BO.fingerprint}|{CY.fingerprint}", logs[-1])

    offered = []

    def take(reply):
        def answer(session):
            session.reply("340 go on")
            offered.append(Article.parse(session.read_block()))
            session.reply(reply.format(offered[-1].header("Newsgroups")))

        return answer

    for to in (BO, CY):
        leaf.ctl("sendmail", to.fingerprint, input="Subject: Hej\n\nText\n")
    assert not files_with(leaf.state, BO.fingerprint, CY.fingerprint)
    assert [draft["group"] for draft in queue(leaf)] == [inbox_of(BO), inbox_of(CY)]
    step(take("441 rate: slow down"), 75)
    step(take("441 size: too large for {}"), None)
    for draft in queue(leaf):
        leaf.ctl("queue", "retry", draft["number"])
    step(take("240 taken"), 0)
    assert [article.id for article in offered] == [offered[0].id, offered[1].id] * 3
    assert leaf.raw(offered[-1].id) == offered[-1].raw

    leaf.ctl("sendmail", BO.fingerprint, input="Subject: Igen\n\nText\n")
    leaf.configure(peer, passphrase_file=None)
    assert [draft["group"] for draft in queue(leaf)] == ["local.mail"]


def test_a_leaf_that_never_turned_it_on_offers_no_login_and_asks_for_no_inbox(peer, leaf):
    adopt(leaf, ADA).pull()
    leaf.push()
    assert not [line for line in peer.commands if ADA.fingerprint in line]
    with Reader.spawn(leaf) as reader:
        assert "AUTHINFO USER" not in reader.ask("CAPABILITIES").lines
        assert not reader.groups()
        reader.ask("GROUP local.mail", 411)
    assert "private on" in leaf.ctl("sendmail", BO.fingerprint, input="A: b\n\nc\n", status=65).err


class Recorder(Server):
    """Relays to a node, and keeps all that was said to it on each connection."""

    def __init__(self, port):
        self.to, self.recorded = port, []
        super().__init__()

    def serve(self, client):
        said = bytearray()
        self.recorded.append(said)
        with connect(self.to) as node:
            back = threading.Thread(target=copy, args=(node, client, bytearray()))
            back.start()
            copy(client, node, said)
            back.join()

    def take(self):
        taken, self.recorded = self.recorded, []
        return [said.decode() for said in taken]


def copy(source, sink, record):
    with suppress(OSError):
        while data := source.recv(65536):
            record += data
            sink.sendall(data)
    shut_down(sink, socket.SHUT_WR)


@pytest.fixture
def terminal():
    """On a terminal no gap is left between connections."""
    ours, theirs = os.openpty()
    yield {"stdin": theirs}
    os.close(ours)
    os.close(theirs)


def test_the_inbox_is_never_named_beside_the_node_key_or_anything_public(
    make_leaf, node, socks, stack, terminal
):
    recorder = stack.enter_context(Recorder(node.port))
    socks.routes[onion("node")] = recorder.port
    group = BO.manifest("dk.snak")
    node.load(BO.ripe(), group, BO.manifest("inbox", "inbox"))
    leaf = make_leaf({"address": onion("node"), "key": node.key}, proxy=socks.url, name="Ada")
    start(leaf, ADA)
    node_key = leaf.ctl("key", "new", "--node").out.strip()
    leaf.push(**terminal)
    unwanted = message(BO, ADA)
    node.load(unwanted)
    leaf.pull(**terminal)
    for to in (group, inbox_of(BO), inbox_of(ADA), group):
        leaf.ctl("post", input=source(to, f"Number {len(socks.requests)} {os.urandom(4).hex()}\n"))
    leaf.ctl("private", "delete", unwanted.id)
    assert leaf.push(**terminal).json["sent"] == 5

    connections = recorder.take()
    private = [said for said in connections if re.search(r"inbox@[a-z2-7]{16}", said)]
    assert len(private) == 5  # the manifest, the pull, two messages and the deletion
    assert any(node_key in said for said in connections)
    for said in private:
        assert node_key not in said
        assert "NEWNEWS *" not in said
        assert group.group not in said
        assert len(set(re.findall(r"inbox@[a-z2-7]{16}", said))) == 1
    [to_bo] = [said for said in private if inbox_of(BO) in said]
    assert ADA.fingerprint not in to_bo
    assert ADA.key not in to_bo
    circuits = [request.credentials for request in socks.requests]
    assert len(set(circuits)) == len(circuits) == len(connections)


@pytest.mark.parametrize("groups", [None, "*"])
@pytest.mark.quick
def test_the_public_pull_is_the_same_with_and_without_it(make_leaf, node, stack, groups):
    recorder = stack.enter_context(Recorder(node.port))
    club = BO.manifest("club", "closed")
    node.load(ADA.ripe(), BO.ripe(), ADA.manifest("inbox", "inbox"), club)
    node.load(BO.key_update(club, 1, [ADA]), BO.closed_post(club, 1), message(BO, ADA))
    plain, private = (make_leaf(recorder, groups=groups, name="Ada") for _ in range(2))
    adopt(plain, ADA)
    start(private, ADA)
    for _ in range(2):
        public = []
        for leaf in (plain, private):
            leaf.pull()
            public.append(re.sub(r"\d{8} \d{6}|QUIT\r\n", "", recorder.take()[0]))
        assert public[0] == public[1]
        assert "ARTICLE" in public[0]
        node.load(message(BO, ADA))
        private.ctl("post", input=source(club, os.urandom(4).hex()))
        private.push()
        recorder.take()
    assert counts(private)["mail"] == 3


@pytest.mark.parametrize("count", [600, pytest.param(10_000, marks=pytest.mark.slow)])
def test_noise_in_the_inbox_hides_no_message_and_is_fetched_once(peer, leaf, count):
    password = start(leaf, ADA)
    noise = [sealed(ADA, os.urandom(200), bits=0) for _ in range(count)]
    spoilt = message(BO, ADA, "Spoilt").altered(body="AAAA\n")
    peer.add(*noise[: count // 2], message(BO, ADA, "Real"), spoilt, *noise[count // 2 :])
    leaf.pull()
    found = counts(leaf)
    assert (found["mail"], found["unreadable"]) == (1, count)
    peer.commands.clear()
    leaf.pull()
    assert [line.split()[-1] for line in peer.commands if "ARTICLE" in line] == [spoilt.id]
    with Reader.spawn(leaf) as reader:
        rows = log_in(reader, password).overview("local.mail")
    assert [row["Subject"] for row in rows.values()] == ["Real"]
    assert leaf.ctl("status", "--json").json["private"]["unreadable"] == count
    leaf.clock = now() + 91 * DAY
    assert leaf.ctl("private", "open", "--json").json["unreadable"] == 0
