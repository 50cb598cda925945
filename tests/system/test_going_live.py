"""The Debian package under a running systemd, with Debian's Tor on the private network.

The commands of the README and of unseen(7) are taken from there.  The one thing added is a setting
that names this network's node list, in place of the live network's.
"""

import json
import re
import ssl
import subprocess
import textwrap
import time
from contextlib import ExitStack

import pytest

from e2e.test_files_exchange import prepared
from e2e.test_ripen import ALMOST_RIPE
from harness import ADA, BO, SOURCE, Node, Peer, Session, private
from harness.container import USER, WORK, Container
from harness.files import ANY_FILES, File, message_with, noise, picture
from harness.guards import docx
from harness.leaf import PASSPHRASE
from harness.official import Official
from harness.posting import source, text_of, written_by
from harness.reader import Reader
from harness.server import connect
from harness.tor import wait_for
from harness.web import Web

PORT, TLS_PORT, TOR_PORT = 1119, 563, 9050
USER_NUMBER, SECOND_NUMBER = 1000, 1001  # of the container's two accounts
HOME = f"/home/{USER}"
BUILD_COMMAND = "contrib/debian/build && "
INSTALL = "sudo DEBIAN_FRONTEND=noninteractive apt install -y"
OTHER_LEAFS_COMMAND = re.compile(r"unseen-(ctl|pull|push)\b(?![.(]\w)")

# With the postage that the network asks for, since the README's leaf has no min_pow of ours.
GROUP = BO.but(bits=24).manifest("dk.snak", attachments=ANY_FILES)
WELCOME = BO.but(bits=24).post(GROUP, "Velkommen", "Første indlæg.\n")


def readme_commands(heading):
    """The lines of the first example under it."""
    section = (SOURCE / "README").read_text().partition(f"\n{heading}\n---")[2]
    return textwrap.dedent(re.search(r"(^    .*\n)+", section, re.M)[0]).splitlines()


def guide_examples(heading):
    """The lines of each example in that section of unseen(7)."""
    section = (SOURCE / "man/unseen.7").read_text().partition(f"\n.Sh {heading}\n")[2]
    examples = re.findall(r"^\.Bd -literal.*?\n(.*?)^\.Ed", section.split("\n.Sh ")[0], re.M | re.S)
    return [example.splitlines() for example in examples]


def reader(account=USER_NUMBER):
    return Reader(connect(PORT, account))


class System(Container):
    """`settings` are the lines of /etc/unseen.conf that every test needs."""

    settings = ""

    def configure(self, *lines):
        knows_readers = self.path("/lib/systemd/system/unseen-serve-tls.socket").exists()
        readers = [f"readers = {USER}"] * knows_readers
        every = [self.settings, "min_pow = 0", *readers, *lines, ""]
        self.write("/etc/unseen.conf", "\n".join(every))

    def start_afresh(self, package="new"):
        """With that package installed, nothing enabled, and no state."""
        self.root(
            "systemctl stop 'unseen-*'; systemctl reset-failed;"
            " rm -rf /etc/systemd/system/unseen-* /etc/systemd/system/*/unseen-* /etc/unseen.*"
            f" /var/lib/unseen /var/lib/systemd/timers/*unseen* {HOME}/* {HOME}/.local;"
            " systemctl daemon-reload; journalctl --rotate; journalctl --vacuum-time=1us"
        )
        if package == "old":
            self.root("dpkg --purge unseen")
        if package == "old" or not self.path("/usr/bin/unseen-ctl").exists():
            self.run(f"{INSTALL} /srv/{package}.deb")
        self.configure()

    def override(self, unit, text):
        self.write(f"/etc/systemd/system/{unit}.d/test.conf", text)
        self.root("systemctl daemon-reload")

    def send_without_waiting(self):
        self.override(
            "unseen-push.service", "[Service]\nExecStart=\nExecStart=/usr/bin/unseen-push"
        )

    def set_passphrase(self, text=PASSPHRASE):
        self.write("/etc/unseen.passphrase", text + "\n", 0o600)

    def give_key(self, author=ADA):
        self.set_passphrase()
        self.run("unseen-admin key import -", input=author.seed)
        chain = json.dumps({"ripening": author.chain.to_manifest()})
        self.run("unseen-admin ripen --from -", input=chain)

    def admin(self, command):
        return self.run(f"unseen-admin {command} --json").json

    def held(self):
        return {article["id"] for article in self.admin("list")}

    def journal(self, options=""):
        return self.root(f"journalctl --sync; journalctl -q -o cat -u 'unseen-*' {options}").out

    def owners(self, folder):
        return set(self.root(f"find {folder} -printf '%u\\n'").out.split())


@pytest.fixture(scope="module")
def servers():
    with ExitStack() as exits:
        yield exits


@pytest.fixture(scope="module")
def node(servers, tmp_path_factory):
    started = servers.enter_context(Node(tmp_path_factory.mktemp("node"), blobs={}))
    started.load(BO.ripe(bits=24), GROUP, WELCOME)
    return started


@pytest.fixture(scope="module")
def live(servers, network, node, tmp_path_factory):
    """A new machine on which "Going live" has been followed.  `screens` has what each line said."""
    web = servers.enter_context(Web())
    entry = {"name": "private", "address": network.publish(node), "node_key": node.key}
    web.pages["/nodes.json"] = json.dumps({"v": 1, "nodes": [entry]}).encode()
    system = servers.enter_context(System(tmp_path_factory.mktemp("container") / "log"))
    system.settings = f"[leaf]\nbootstrap = http://{network.publish(web, port=80)}/nodes.json"
    system.write("/etc/unseen.conf", system.settings + "\n")
    system.root(f"useradd --uid {SECOND_NUMBER} eve && test $(id -u {USER}) = {USER_NUMBER}")

    # The package brings in Tor and starts it, so this must be in place and stay there.
    torrc = "\n".join([*network.client_options, ""])
    system.write("/etc/tor/torrc", torrc)
    system.write("/etc/dpkg/dpkg.cfg.d/keep", "force-confold\n")
    for package in ("old", "new"):
        system.write(f"/srv/{package}.deb", (WORK / f"{package}.deb").read_bytes())

    # tests/system/run has given the first command, where there is a network for what it installs.
    first, *others = readme_commands("Going live")
    assert first.startswith(BUILD_COMMAND)
    (built,) = (SOURCE / "build/debian").glob("unseen_*.deb")
    system.write(f"{HOME}/build/debian/{built.name}", built.read_bytes())
    lines = [first.removeprefix(BUILD_COMMAND), *others]
    system.screens = [system.type(line, [("[Y/n]", "y")]) for line in lines]
    assert system.path("/etc/tor/torrc").read_text() == torrc
    wait_for("Tor", lambda: "Bootstrapped 100%" in system.root("journalctl -u tor@default").out)
    return system


@pytest.fixture
def system(live):
    live.start_afresh()
    return live


@pytest.fixture
def ada(system):
    """The leaf has pulled and has a ripe key, and serves readers."""
    system.give_key()
    system.send_without_waiting()
    system.root("systemctl start unseen-serve.socket")
    system.type("unseen-admin pull")
    return system


def arrives(node, text):
    """Waits for the post of Ada's that has this text."""
    return wait_for(text, lambda: [a for a in written_by(ADA, node) if text in text_of(a)])[0]


# This comes first, since it needs the machine as the README left it.
def test_going_live(live):
    assert not OTHER_LEAFS_COMMAND.search(live.screens[-1])
    for unit in ("unseen-pull.timer", "unseen-push.path", "unseen-serve.socket", "tor@default"):
        assert live.show(unit, "ActiveState") == "active", unit
    # The first pull may be a quarter of an hour away.
    live.override(
        "unseen-pull.timer", "[Timer]\nOnActiveSec=1\nRandomizedDelaySec=0\nAccuracySec=1"
    )
    live.root("systemctl restart unseen-pull.timer")
    wait_for("the timer's pull", lambda: WELCOME.id in live.held())
    with reader() as news:
        assert news.article(WELCOME).get_content().startswith("Første indlæg.\n")
    wait_for("its end", lambda: live.show("unseen-pull.service", "ActiveState") == "inactive")
    live.run("unseen-admin status --check")
    assert live.root("systemctl --failed --no-legend").out == ""


# This too needs the machine as the README left it.
def test_a_second_account_is_shut_out_and_the_first_is_not(live):
    live.type("unseen-admin pull")
    with reader() as first, reader(SECOND_NUMBER) as second, reader(0) as root:
        first.ask(f"ARTICLE {WELCOME.id}", 220)
        root.ask("LIST", 480)
        for command in ("LIST", f"ARTICLE {WELCOME.id}", "POST"):
            refusal = second.ask(command, 480).text
    line, path = re.search(r'add "(readers = eve)" under \[leaf\] in (\S+)', refusal).groups()
    assert line in live.journal()
    live.root(f"echo '{line}' >>{path}")
    for account in (USER_NUMBER, SECOND_NUMBER):
        with reader(account) as news:
            news.ask(f"ARTICLE {WELCOME.id}", 220)


@pytest.mark.parametrize(
    ("before", "installer", "code"),
    [(None, USER, 215), ("old", USER, 215), ("old", "root", 480), ("new", USER, 480)],
    ids=["first time", "upgrade", "unattended upgrade", "name taken out"],
)
def test_the_package_lets_in_whoever_installs_it(live, before, installer, code):
    live.start_afresh(before or "new")
    live.root("rm /etc/unseen.conf" + "; dpkg --purge unseen" * (not before))
    install = INSTALL if installer == USER else INSTALL.removeprefix("sudo ")
    live.run(f"{install} --reinstall /srv/new.deb", user=installer)
    live.root("systemctl start unseen-serve.socket")
    with reader() as first, reader(SECOND_NUMBER) as second:
        assert (f"readers = {USER}" in first.ask("LIST", code).text) == (code == 480)
        second.ask("LIST", 480)


def through_tor(name, port):
    connection = connect(TOR_PORT)
    connection.sendall(b"\5\1\0")
    assert connection.recv(2) == b"\5\0"
    connection.sendall(b"\5\1\0\3" + bytes([len(name)]) + name.encode() + port.to_bytes(2))
    if connection.recv(10)[:2] == b"\5\0":
        return connection
    connection.close()
    return None


def test_from_another_machine_as_the_guide_says(ada, node, stack, tmp_path):
    assert ada.show("unseen-serve-tls.socket", "ActiveState") == "inactive"
    setting_up, torrc, with_onion = guide_examples("FROM ANOTHER MACHINE")
    password = ada.admin("private password")["password"]
    ada.override("unseen-serve-tls.service", "[Service]\nLimitDATA=256M")
    for line in setting_up:
        ada.type(line)

    def laptop(connection, name="box.example"):
        context = ssl.create_default_context(cadata=ada.run("cat box.pem").out)
        news = stack.enter_context(Reader(context.wrap_socket(connection, server_hostname=name)))
        news.ask("LIST", 480)
        return private.log_in(news, password)

    for _ in range(200):
        stack.enter_context(connect(TLS_PORT)).sendall(b"\x16\3\1\2\0\1")
    news = laptop(connect(TLS_PORT, USER_NUMBER))
    assert news.post(source("local.commands", Subject="status")).code == 240

    cat = File(picture(), "image/png", "cat.png")
    bo = stack.enter_context(Official(tmp_path / "bo", BO, node))
    bo.read(GROUP.group)
    photo = bo.post(GROUP.group, "Kat", "Se.\n", files=prepared(cat))
    ada.root("systemctl start unseen-fetch.path")
    assert news.post(source("local.commands", Subject=f"fetch {photo}")).code == 240
    wait_for("the fetch", lambda: news.group("local.commands")[0] == 4)
    assert cat.octets in [part.get_payload(decode=True) for part in news.article(photo).walk()]

    usual = ada.path("/etc/tor/torrc").read_text()
    stack.callback(ada.write, "/etc/tor/torrc", usual)
    ada.write("/etc/tor/torrc", usual + "\n".join([*torrc, ""]))
    for line in (*with_onion, setting_up[1]):
        ada.type(line)
    name = ada.root("cat /var/lib/tor/unseen/hostname").out.strip()
    away = laptop(wait_for("the onion service", lambda: through_tor(name, TLS_PORT)), name)
    away.ask(f"ARTICLE {WELCOME.id}", 220)


def test_posting_and_private_mail_as_the_readme_says(system):
    system.root("systemctl start unseen-serve.socket")
    editor = f'#!/bin/sh\nfor file; do :; done\necho "{PASSPHRASE}" >"$file"\n'
    system.write("/usr/local/bin/editor", editor, 0o755)
    lines = readme_commands("Posting and private mail")
    screens = [system.type(f"export EDITOR=/usr/local/bin/editor; {line}") for line in lines]
    assert not OTHER_LEAFS_COMMAND.search("".join(screens))
    password = re.search(r"shown only now:\s+(\w+)", screens[-1])[1]
    with private.log_in(reader(), password) as news:
        assert "local.mail" in news.groups(unused=True)

    # The first of four segments ends at 25%.
    def percent():
        return int(re.search(r"(\d+)% of the way", system.run("unseen-admin status").out)[1])

    assert wait_for("ripening to show", percent) < 25


# This comes before the node has Ada's whole chain, which the leaf would take.
def test_the_ripening_service_finishes_and_sends_what_waited(system, node):
    system.give_key(ADA.but(chain=ALMOST_RIPE))
    system.send_without_waiting()
    system.type("unseen-admin pull")
    system.run("unseen-admin post", input=source(GROUP, "Endelig moden.\n"))
    system.root("systemctl start unseen-ripen.service")
    arrives(node, "Endelig moden.")


def test_a_readers_post_with_files_is_checked_and_sent_after_two_minutes(ada, node):
    ada.root("rm -r /etc/systemd/system/unseen-push.service.d; systemctl daemon-reload")
    ada.root("systemctl start unseen-push.path")
    with reader() as news:
        assert "Creator: Bo" in news.post(message_with([docx("Bo")], GROUP.group)).text
        files = [File(picture(), "image/png", "cat.png"), docx()]
        reply = news.post(message_with(files, GROUP.group))
    assert reply.code == 240, reply.text
    time.sleep(100)
    assert len(ada.admin("queue")) == 1
    assert "image/" in arrives(node, "Se her.").header("Attachment-1")


def test_lintian_finds_no_error():
    command = ["lintian", "--allow-root", "--fail-on", "error", WORK / "new.deb"]
    found = subprocess.run(command, capture_output=True, text=True)
    assert found.returncode == 0, found.stdout + found.stderr
    assert "no-manual-page" not in found.stdout


def test_the_copyright_file_says_that_there_is_no_licence(system):
    text = system.run("cat /usr/share/doc/unseen/copyright").out
    assert "no licence yet" in text
    assert "Sleepycat" in text


def test_messages_name_the_right_command(system):
    def said_by(*commands):
        results = [system.run(f"unseen-admin {command}", None) for command in commands]
        return "".join(result.out + result.err for result in results)

    system.root("systemctl start unseen-serve.socket")
    said = said_by("status", "groups", "list", "ripen", "key show", "private on", "nonsense")
    said += said_by("--help", "why '<a@b>'", "show '<a@b>'", "pull --nonsense", "push --help")
    assert "unseen-admin key new" in said
    assert "unseen-admin pull" in said
    system.type("unseen-admin pull")
    with reader() as news:
        news.send("POST")
        reply = news.reply()
        said += reply.text
    system.root("systemctl start unseen-ripen.service", None)

    system.set_passphrase()
    said += said_by("key new", "status", "key show")
    assert "unseen-admin ripen" in said or "unseen-ripen.service" in said
    said += system.run("unseen-admin post", input=source(GROUP)).err + said_by("push", "queue")
    system.root("systemctl start unseen-push.service", None)
    # In the journal, each line starts with the name of the program that wrote it.
    said += re.sub(r"^unseen-\w+: ", "", system.journal(), flags=re.M)
    assert [line for line in said.splitlines() if OTHER_LEAFS_COMMAND.search(line)] == []


def test_init_advises_no_second_server(system):
    system.root("rm /etc/unseen.conf")
    said = system.type("unseen-admin init")
    assert "--listen" not in said
    assert "unseen-serve.socket" in said
    assert not OTHER_LEAFS_COMMAND.search(said + system.run("cat /etc/unseen.conf").out)


@pytest.mark.parametrize("asked", [True, False], ids=["passphrase typed", "passphrase in its file"])
def test_a_seed_can_be_piped_in_on_a_terminal(system, asked):
    assert "use_pty" in system.root("cat /etc/sudoers").out
    if not asked:
        system.set_passphrase()
    system.run("cat >seed", input=ADA.seed + "\n")
    system.type("cat seed | unseen-admin key import -", [(": ", PASSPHRASE)] * 2 * asked)
    system.set_passphrase()
    assert ADA.seed in system.run("unseen-admin key export").out


def test_options_may_come_before_pull(system):
    pulled = system.run("unseen-admin -q pull")
    assert pulled.out + pulled.err == ""
    assert WELCOME.id in system.held()


def test_push_by_hand_takes_the_passphrase_file(ada, node):
    ada.run("unseen-admin post", input=source(GROUP, "Med håndkraft.\n"))
    assert ada.admin("push")["sent"] == 1
    arrives(node, "Med håndkraft.")


def test_files_in_a_closed_home_are_read_and_written(ada, node):
    attached = noise(5000)
    ada.run("umask 077; cat >data.bin", input=attached.octets)
    ada.run("umask 077; cat >draft", input=source(GROUP, "Et udkast.\n"))
    ada.run("unseen-admin post --allow metadata --attach data.bin ~/draft")
    [draft] = ada.admin("queue")
    ada.type(f"EDITOR='sed -i s/udkast/bilag/' unseen-admin queue edit {draft['number']}")
    ada.type("unseen-admin push")
    sent = arrives(node, "Et bilag.")
    ada.type("unseen-admin pull")

    ada.run(f"mkdir saved && unseen-admin save '{sent.id}' saved")
    assert ada.run("cat saved/*").raw == attached.octets
    ada.run("unseen-admin maildir ~/Mail")
    assert WELCOME.id in ada.run("cat Mail/*/new/*").out
    ada.run("unseen-admin backup ~/x")
    ada.run("umask 077; unseen-admin export >all.rnews && unseen-admin import all.rnews")
    assert ada.owners(HOME) == {USER}
    assert ada.owners("/var/lib/unseen") == {"unseen"}


def test_sendmail_and_the_answer_go_by_the_services(ada, node, tmp_path, stack):
    bo = stack.enter_context(Official(tmp_path / "bo", BO, node))
    password = ada.admin("private on")["password"]
    message = f"To: {BO.fingerprint}@unseenet.invalid\nSubject: Middag\n\nKommer du?\n"
    ada.run("unseen-admin sendmail -t -i", input=message)
    ada.root("systemctl start unseen-push.service")
    assert [got.body.strip() for got in bo.inbox()] == ["Kommer du?"]
    answer = bo.mail(ADA, "Re: Middag", "Ja tak.\n")
    ada.root("systemctl start unseen-pull-private.service")
    with private.log_in(reader(), password) as news:
        assert news.article(answer).get_content().startswith("Ja tak.\n")


def readers_gone(system):
    return not system.root("systemctl list-units --no-legend 'unseen-serve@*'").out


def test_a_burst_of_connections_leaves_the_socket_in_service(system):
    system.root("systemctl start unseen-serve.socket")
    for _ in range(300):
        connect(PORT).close()
    wait_for("the queue", lambda: system.show("unseen-serve.socket", "NConnections") == "0")
    wait_for("the readers to end", lambda: readers_gone(system))
    with reader() as news:
        assert news.greeting.code in (200, 201)
    assert system.show("unseen-serve.socket", "ActiveState") == "active"


def test_the_65th_reader_is_told_to_try_later(system, stack):
    system.root("systemctl start unseen-serve.socket")
    readers = [stack.enter_context(reader()) for _ in range(65)]
    assert [each.greeting.code == 400 for each in readers] == [False] * 64 + [True]
    readers[0].ask("QUIT", 205)
    wait_for("a free place", lambda: stack.enter_context(reader()).greeting.code != 400)


@pytest.mark.parametrize("unit", ["unseen-pull.service", "unseen-push.service"])
def test_it_waits_for_tors_daemon(system, unit, stack):
    system.root("systemctl stop tor")
    system.override("tor@default.service", "[Service]\nExecStartPre=/bin/sleep 3\n")
    stack.callback(system.root, "rm -r /etc/systemd/system/tor@default.service.d")
    system.root(f"systemctl start tor.service {unit}")
    tor_up = int(system.show("tor@default.service", "ActiveEnterTimestampMonotonic"))
    first = system.root(f"journalctl --sync; journalctl -o json -u {unit}").out.splitlines()[0]
    assert 0 < tor_up <= int(json.loads(first)["__MONOTONIC_TIMESTAMP"])


def test_a_waiting_draft_is_not_sent_beside_the_pull(ada, node):
    ada.run("unseen-admin post", input=source(GROUP, "For sig selv.\n"))
    ada.root("systemctl start unseen-pull.service")
    assert ada.journal("--grep Send || true") == ""
    assert len(ada.admin("queue")) == 1

    ada.override("unseen-push.timer", "[Timer]\nOnActiveSec=1\nRandomizedDelaySec=0\nAccuracySec=1")
    ada.root("systemctl start unseen-pull.timer")
    arrives(node, "For sig selv.")


@pytest.mark.parametrize("fault", ["wrong", "missing"])
def test_a_bad_passphrase_shows_in_status_and_the_journal(ada, node, fault):
    ada.run("unseen-admin post", input=source(GROUP, f"Once {fault}.\n"))
    if fault == "wrong":
        ada.set_passphrase("something else")
    else:
        ada.root("rm /etc/unseen.passphrase")
    ada.root("systemctl start unseen-push.service", 1)
    assert "/etc/unseen.passphrase" in ada.journal("--priority err")
    said = ada.run("unseen-admin status --check", 77)
    assert "All is well" not in said.out
    assert "passphrase" in said.out + said.err
    assert "/run/credentials" not in ada.journal() + said.out + said.err

    ada.set_passphrase()
    ada.root("systemctl start unseen-push.service")
    arrives(node, f"Once {fault}.")
    assert "passphrase" not in str(ada.admin("status")["problems"])


def test_a_password_file_for_root_alone(system):
    system.write("/etc/unseen.readers", "sesame\n", 0o600)
    system.configure("reader_password_file = /etc/unseen.readers")
    system.root("systemctl start unseen-serve.socket")
    with reader() as news:
        assert news.greeting.code == 400
        assert "reader_password_file" in news.greeting.text
    wait_for("the advice", lambda: "640" in system.journal("--priority err"))

    system.run("unseen-pull")
    own = system.run("unseen-serve", input=f"STAT {WELCOME.id}\r\nQUIT\r\n").out
    assert [line[:3] for line in own.splitlines()[1:]] == ["223", "205"]

    system.root("chgrp unseen /etc/unseen.readers && chmod 640 /etc/unseen.readers")
    with reader() as news:
        news.ask("LIST", 480)
        private.log_in(news, "sesame").ask("LIST", 215)


def test_a_new_machine_as_the_guide_says(ada):
    ada.root("systemctl enable unseen-pull.timer")
    with reader() as news:
        before = news.overview(GROUP)
    old_machine, new_machine = guide_examples("A NEW MACHINE")
    for line in old_machine:
        ada.type(line)
    ada.root("dpkg --purge unseen && rm -r /var/lib/unseen && userdel unseen")
    ada.run(f"{INSTALL} /srv/new.deb")
    for line in new_machine:
        ada.type(line)
    ada.root("systemctl start unseen-serve.socket")
    with reader() as news:
        assert news.overview(GROUP) == before
    assert ADA.seed in ada.run("unseen-admin key export").out


def test_recovery_as_the_guide_says(ada):
    before = ada.held()
    (example,) = guide_examples("RECOVERY")
    for line in example:
        ada.type(line)
    assert ada.held() == before
    ada.run("unseen-admin check")


def test_removing_stops_everything_and_purging_says_what_it_keeps(ada, stack):
    peer = stack.enter_context(Peer())
    peer.on("NEWNEWS", Session.stall)
    ada.configure("[peer slow]", f"address = {peer.address}")
    ada.root("systemctl enable --now unseen-pull.timer unseen-serve.socket")
    ada.root("systemctl start --no-block unseen-pull.service")
    wait_for("the pull to be under way", lambda: peer.asked("NEWNEWS"))
    news = stack.enter_context(reader())

    def running():
        names = ada.root("cat /proc/[0-9]*/comm", None).out.split()
        return {name for name in names if name.startswith("unseen-")}

    assert running() == {"unseen-pull", "unseen-serve"}
    ada.run("sudo apt remove -y unseen")
    assert running() == set()
    news.rest()
    assert ada.root("systemctl list-units --no-legend --state=active 'unseen-*'").out == ""

    said = ada.run("sudo apt purge -y unseen").out
    for kept in ("/var/lib/unseen", "/etc/unseen.conf", "/etc/unseen.passphrase"):
        assert kept in said
        assert ada.path(kept).exists()
    assert ada.path("/var/lib/unseen/keys/author.key").exists()


def test_an_upgrade_from_the_release(live, node, stack):
    live.start_afresh("old")
    assert not live.path("/usr/share/man/man1/unseen-admin.1.gz").exists()
    # The release's unseen-admin does not read the services' passphrase file.
    live.write("/etc/unseen.other", PASSPHRASE)
    live.root("chown unseen /etc/unseen.other && chmod 600 /etc/unseen.other")
    live.configure("passphrase_file = /etc/unseen.other")
    live.give_key()
    live.configure()
    live.root("systemctl start unseen-pull.service unseen-push.service")
    live.run("unseen-admin post", input=source(GROUP, "Skrevet før opgraderingen.\n"))
    live.root("systemctl enable --now unseen-pull.timer unseen-serve.socket")
    held = live.held()
    with reader() as news:
        numbers = {n: row["Message-ID"] for n, row in news.overview(GROUP).items()}

    live.run(f"{INSTALL} /srv/new.deb")
    assert live.path("/usr/share/man/man1/unseen-admin.1.gz").exists()
    for unit in ("pull.timer", "push.timer", "push.path", "serve.socket"):
        assert live.show(f"unseen-{unit}", "ActiveState") == "active", unit
    with reader() as news:
        assert {n: row["Message-ID"] for n, row in news.overview(GROUP).items()} == numbers
    assert live.held() == held
    live.send_without_waiting()
    live.root("systemctl start unseen-push.service")
    sent = arrives(node, "Skrevet før opgraderingen.")
    live.root("systemctl start unseen-pull.service")
    assert sent.id in live.held()
    live.run("unseen-admin check && unseen-admin status --check")
