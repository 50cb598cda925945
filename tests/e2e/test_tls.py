"""unseen-serve --tls: the certificate, the password, and clients that stall or guess."""

import hashlib
import re
import socket
import ssl
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import pytest

from harness import ADA, BO, Port
from harness.limits import LIMITS
from harness.posting import adopt, queue
from harness.private import log_in, message
from harness.reader import Reader, Service, secure
from harness.server import LOOPBACK, connect

SECRET = "Words for readers who have logged in."
WRONG_PAUSE = 0.5


def new_certificate(leaf, *hosts):
    return Path(leaf.ctl("tls", "new", "--json", *hosts or [LOOPBACK]).json["certificate"])


def new_password(leaf):
    return leaf.ctl("private", "password", "--json").json["password"]


@pytest.fixture
def box(peer, leaf, group):
    """A leaf without a key."""
    peer.add(post := BO.post(group, "Hemmelig", (SECRET + "\n") * 1000))
    leaf.pull()
    return SimpleNamespace(
        post=post, certificate=new_certificate(leaf), password=new_password(leaf)
    )


def inherit(leaf, certificate):
    """With a process of its own, as under inetd."""
    ours, theirs = socket.socketpair()
    with theirs:
        leaf.start("unseen-serve", "--tls", stdin=theirs, stdout=theirs)
    return Reader(secure(ours, certificate))


def guess(reader, password="wrong"):
    reader.ask("AUTHINFO USER me", 381)
    return reader.ask(f"AUTHINFO PASS {password}").code


@pytest.mark.sanitized
def test_nothing_is_shown_or_taken_before_the_login(box, leaf, group):
    with Service(leaf, "--tls") as service:
        reader = service.connect(box.certificate)
        assert "AUTHINFO USER" in reader.ask("CAPABILITIES", 101).lines
        verbs = {line.split()[0] for line in reader.ask("HELP", 100).lines}
        arguments = dict.fromkeys(("ARTICLE", "BODY", "HEAD", "STAT", "OVER"), box.post.id) | {
            "GROUP": group.newsgroup,
            "LISTGROUP": group.newsgroup,
            "HDR": f"Subject {box.post.id}",
            "XHDR": f"Subject {box.post.id}",
            "XPAT": f"Subject {box.post.id} *",
            "NEWGROUPS": "20200101 000000",
            "NEWNEWS": "* 20200101 000000",
        }
        assert verbs > {"POST", "LIST", *arguments}
        for verb in verbs - {"AUTHINFO", "CAPABILITIES", "HELP", "MODE", "QUIT"}:
            reply = reader.ask(f"{verb} {arguments.get(verb, '')}", 480)
            assert reply.text == "log in with AUTHINFO first"
        assert guess(reader) == 481
        log_in(reader, box.password)
        reader.connection.sendall(f"BODY {box.post.id}\r\n".encode() * 100)
        assert all(reader.reply().lines == [SECRET] * 1000 for _ in range(100))
        reader.ask("QUIT", 205)
        assert reader.rest() == b""

        with connect(service.port) as plain, suppress(ConnectionResetError):
            plain.sendall(f"ARTICLE {box.post.id}\r\n".encode())
            assert SECRET.encode() not in plain.makefile("rb").read()


def test_inherited_sockets_of_both_sorts(box, leaf):
    with inherit(leaf, box.certificate) as reader:
        reader.ask("LIST", 480)
        assert log_in(reader, box.password).article(box.post)["Subject"] == "Hemmelig"
    with socket.create_server((LOOPBACK, 0)) as listener:
        listener.setblocking(False)
        leaf.start("unseen-serve", "--tls", stdin=listener)
        for _ in range(2):
            with Reader(secure(connect(listener.getsockname()[1]), box.certificate)) as reader:
                log_in(reader, box.password).ask(f"STAT {box.post.id}", 223)


@pytest.mark.parametrize(("version", "taken"), [("1_1", False), ("1_2", True), ("1_3", True)])
def test_versions(box, leaf, tmp_path, version, taken):
    lax = tmp_path / "openssl.cnf"
    lax.write_text(
        "openssl_conf = a\n[a]\nssl_conf = b\n[b]\nsystem_default = c\n"
        "[c]\nMinProtocol = TLSv1\nCipherString = DEFAULT:@SECLEVEL=0\n"
    )
    env = {"OPENSSL_CONF": str(lax)}
    with Service(leaf, "--tls", env=env) as service:
        client = ["openssl", "s_client", "-quiet", f"-tls{version}", f"{LOOPBACK}:{service.port}"]
        ran = subprocess.run(client, input=b"QUIT\r\n", capture_output=True, env=leaf.env | env)
    assert (b"205 " in ran.stdout, b"alert protocol version" in ran.stderr) == (taken, not taken)


def test_what_is_missing_is_named(leaf):
    def refusal():
        with Port() as ours:
            address = f"{LOOPBACK}:{ours.port}"
            return leaf.run("unseen-serve", "--tls", "--listen", address, status=78).err

    assert "unseen-ctl tls new" in refusal()
    assert "unseen-ctl tls new" in leaf.ctl("tls", "show", status=78).err
    assert "unseen-ctl private password" in leaf.ctl("tls", "new", "box.example").out
    assert "unseen-ctl private password" in refusal()
    for words in (["new"], ["new", "a,DNS:b"], ["new", "two words"], ["old"], ["show", "x"]):
        leaf.ctl("tls", *words, status=64)

    key, other = leaf.state / "tls/key.pem", leaf.home / "other.pem"
    leaf.configure(tls_key=other)
    assert "No such file" in refusal()
    openssl("genpkey", "-algorithm", "ed25519", "-out", other)
    assert "is not that of the certificate" in refusal()
    openssl("pkey", "-in", key, "-aes128", "-passout", "pass:secret", "-out", other)
    assert "it has a passphrase" in refusal()
    before = other.read_bytes()
    assert "tls_key" in leaf.ctl("tls", "new", "box.example", status=78).err
    assert other.read_bytes() == before


def openssl(*arguments):
    subprocess.run(["openssl", *arguments], check=True, capture_output=True)


def test_the_certificate_has_the_hosts_and_the_fingerprint_that_is_printed(leaf):
    hosts = ["Box.example", "192.0.2.7", "2001:db8::7", "[::1]", "x" * 60 + ".onion.example"]
    made = leaf.ctl("tls", "new", "--json", *hosts).json
    assert made == leaf.ctl("tls", "show", "--json").json
    pem = leaf.ctl("tls", "export").out
    assert pem == Path(made["certificate"]).read_text()
    assert made["sha256"] == hashlib.sha256(ssl.PEM_cert_to_DER_cert(pem)).hexdigest()
    assert made["sha256"].upper() in leaf.ctl("tls").out.replace(":", "")
    assert (leaf.state / "tls/key.pem").stat().st_mode & 0o077 == 0

    new_password(leaf)
    context = ssl.create_default_context(cadata=pem)
    with Service(leaf, "--tls") as service:
        for host in hosts:
            context.wrap_socket(connect(service.port), server_hostname=host.strip("[]")).close()
        with pytest.raises(ssl.SSLCertVerificationError):
            context.wrap_socket(connect(service.port), server_hostname="other.example")


def test_a_renewed_certificate_is_taken_without_a_restart(box, leaf, peer, tmp_path):
    def issue(name):
        key, certificate = tmp_path / f"{name}.key", tmp_path / f"{name}.crt"
        names = ("-subj", f"/CN={name}", "-addext", f"subjectAltName=IP:{LOOPBACK}")
        openssl("req", "-x509", "-nodes", *names, "-keyout", key, "-out", certificate)
        return key, certificate

    (old_key, old), (new_key, new) = issue("old"), issue("new")
    key, certificate = tmp_path / "privkey.pem", tmp_path / "fullchain.pem"
    key.write_bytes(old_key.read_bytes())
    certificate.write_bytes(old.read_bytes())
    leaf.configure(peer, tls_certificate=certificate, tls_key=key)
    with Service(leaf, "--tls") as service:
        early = log_in(service.connect(old), box.password)
        certificate.write_bytes(new.read_bytes())
        assert service.connect(old).greeting.code == 200  # until the key has come too
        key.write_bytes(new_key.read_bytes())
        assert service.connect(new).greeting.code == 200
        early.ask(f"STAT {box.post.id}", 223)
        assert "going on with the earlier certificate" in service.stop()


def test_one_password_serves_before_and_after_private_mail_is_on(box, leaf, peer, group):
    assert box.password.encode() not in (leaf.state / "keys/password.key").read_bytes()
    assert "password" not in adopt(leaf, ADA).ctl("private", "on", "--json").json
    peer.add(letter := message(BO, ADA, "Brev"))
    leaf.pull()
    with Service(leaf, "--tls") as service:
        reader = log_in(service.connect(box.certificate), box.password)
        assert reader.article(letter)["Subject"] == "Brev"
        text = f"Newsgroups: {group.newsgroup}\nSubject: Fjern\n\n" + "Lang linje.\n" * 4000
        assert reader.post(text).code == 240
        assert [draft["subject"] for draft in queue(leaf)] == ["Fjern"]

        renewed = new_password(leaf)
        reader = service.connect(box.certificate)
        assert guess(reader, box.password) == 481
        assert log_in(reader, renewed).article(letter)["Subject"] == "Brev"
    assert not (leaf.state / "keys/password.key").exists()


def test_the_password_asks_nothing_of_readers_on_this_machine(box, leaf):
    with Service(leaf) as service:
        reader = service.connect()
        reader.ask(f"STAT {box.post.id}", 223)
        log_in(reader, box.password)


def test_guesses_take_turns_across_connections_and_processes(box, leaf, stack):
    service = stack.enter_context(Service(leaf, "--tls"))
    readers = [service.connect(box.certificate) for _ in range(2)]
    readers += [stack.enter_context(inherit(leaf, box.certificate)) for _ in range(3)]
    start = time.monotonic()
    with ThreadPoolExecutor(len(readers)) as pool:
        assert set(pool.map(guess, readers)) == {481}
    assert time.monotonic() - start >= WRONG_PAUSE * len(readers)


def from_elsewhere(port):
    return socket.create_connection((LOOPBACK, port), source_address=("127.0.0.2", 0))


def test_a_guesser_elsewhere_has_one_place_in_the_line(box, leaf):
    with Service(leaf, "--tls") as service:
        guessers = [
            Reader(secure(from_elsewhere(service.port), box.certificate)) for _ in range(40)
        ]
        user = service.connect(box.certificate)
        for guesser in guessers:
            guesser.ask("AUTHINFO USER me", 381)
            guesser.send("AUTHINFO PASS wrong")
        log_in(user, box.password)
        assert service.stop().count("wrong password") < len(guessers) / 2
        for guesser in guessers:
            guesser.close()


def hello():
    """What a client sends first."""
    outgoing = ssl.MemoryBIO()
    client = ssl.create_default_context().wrap_bio(ssl.MemoryBIO(), outgoing, False, LOOPBACK)
    with pytest.raises(ssl.SSLWantReadError):
        client.do_handshake()
    return outgoing.read()


def test_the_user_logs_in_among_stalled_handshakes_and_a_guesser(box, leaf, stack):
    service = stack.enter_context(Service(leaf, "--tls"))
    early = log_in(service.connect(box.certificate), box.password)
    first = hello()
    for number in range(200):
        stalled = stack.enter_context(connect(service.port))
        stalled.sendall([b"", first[:40], first][number % 3])
    for _ in range(LIMITS["READERS"] + 1):  # these ask for much, read nothing and never log in
        service.connect(box.certificate).connection.sendall(b"HELP\r\n" * 2500)

    done, guessed = threading.Event(), threading.Event()

    def keep_guessing():
        while not done.is_set():
            with Reader(secure(connect(service.port), box.certificate)) as guesser:
                assert guess(guesser) == 481
                guessed.set()

    with ThreadPoolExecutor(3) as pool:
        guessers = [pool.submit(keep_guessing) for _ in range(3)]
        try:
            assert guessed.wait(60)
            user = log_in(service.connect(box.certificate), box.password)
        finally:
            done.set()
    for guesser in guessers:
        guesser.result()
    for reader in (user, early):
        assert SECRET in reader.article(box.post).get_content()
    status = Path(f"/proc/{service.process.pid}/status").read_text()
    peak = int(re.search(r"VmHWM:\s+(\d+)", status)[1])
    print(f"peak memory: {peak} kB")
    assert peak < 80 * 1024
    assert int(re.search(r"Threads:\s+(\d+)", status)[1]) < LIMITS["BEFORE_LOGIN"] + 10
