"""The system's leaf: unseen-admin, and the programs as its units run them.

tests/system has the same under a real systemd, with real users.
"""

import os
import re
import socket
import subprocess
import time

import pytest

from harness import ADA, BO, BUILD, usage
from harness.leaf import PASSPHRASE
from harness.limits import LIMITS
from harness.posting import adopt, post
from harness.reader import Reader
from harness.server import LOOPBACK

AS_SYSTEM = {"UNSEEN_ADMIN": "1"}
OTHER_LEAFS_COMMAND = re.compile(r"unseen-(ctl|pull|push)(?!\(1\)|\.[a-z])")
FAKE_ID = """case $*:$UID_NOW in
-u:*) echo "$UID_NOW" ;;
*unseen:*) echo 999 ;;
*ada:*) echo 1000 ;;
*) echo 0 ;;
esac"""
ADAS_SUDO = {"SUDO_USER": "ada", "SUDO_COMMAND": "/usr/bin/unseen-admin x"}
AS_SERVICE = r"setpriv --ruid 999 --rgid 999 --euid 999 --egid 999 --groups 999,999 -- \S+/"
FOR_ADA = r"setpriv --ruid 1000 --rgid 1000 --euid 999 --egid 999 --groups 999,1000 -- \S+/"


@pytest.mark.parametrize(
    ("uid", "sudo", "arguments", "expected"),
    [
        (1000, {}, "status", r"sudo -- \S+/unseen-admin status"),
        (1000, {}, "-oi sendmail -t", r"sudo -- \S+/unseen-admin sendmail -oi -t"),
        (0, ADAS_SUDO, "why x", FOR_ADA + "unseen-ctl why x"),
        (0, ADAS_SUDO, "pull --full", AS_SERVICE + "unseen-pull --full"),
        (0, ADAS_SUDO, "-q -c push pull push", AS_SERVICE + "unseen-pull -q -c push push"),
        (0, ADAS_SUDO, "nodes", AS_SERVICE + "unseen-ctl nodes"),
        (0, ADAS_SUDO | {"SUDO_COMMAND": "/bin/sh"}, "why x", "setpriv --ruid 0 .*ctl why x"),
    ],
)
def test_unseen_admin_becomes_the_services_user(tmp_path, uid, sudo, arguments, expected):
    fakes = {"id": FAKE_ID, "install": ""}
    for name, script in (
        fakes | {name: f'echo {name} "$@"' for name in ("sudo", "setpriv")}
    ).items():
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    env = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "UID_NOW": str(uid)} | sudo
    shown = subprocess.check_output(
        [BUILD / "contrib/systemd/unseen-admin", *arguments.split()], env=env
    )
    assert re.fullmatch(expected, shown.decode().strip())


def test_no_message_names_a_command_that_acts_on_another_leaf(peer, leaf):
    said = []

    def run(*command, **options):
        result = leaf.run(*command, env=AS_SYSTEM, status=None, **options)
        said.append(result.out + result.err)

    group = BO.manifest("dk.snak")
    unknown = BO.post(group)
    peer.add(BO.ripe(), group, held := BO.post(group))
    for command in usage.commands("unseen-ctl"):
        run("unseen-ctl", command, "--help")
    run("unseen-ctl", "status")
    run("unseen-pull")
    for words in ["--help", "nonsense", "init", "key show", "private status", "group no.such"]:
        run("unseen-ctl", *words.split())
    for article in held, unknown:
        run("unseen-ctl", "why", article.id)
    draft = f"Newsgroups: {group.group}\nSubject: Hej\n\nHej.\n"
    run("unseen-ctl", "post", input=draft)
    run("unseen-push")
    run("unseen-ctl", "key", "new")
    run("unseen-ctl", "post", input=draft)
    run("unseen-push")
    for words in ["key show", "status", "queue", "queue drop 99"]:
        run("unseen-ctl", *words.split())
    run("unseen-pull", "--article", unknown.id)
    run("unseen-pull", "--nonsense")
    everything = "".join(said)
    assert [line for line in everything.splitlines() if OTHER_LEAFS_COMMAND.search(line)] == []
    for advice in ["unseen-admin key new", "unseen-admin ripen", "unseen-admin pull --full"]:
        assert advice in everything
    assert "--listen" not in leaf.ctl("init", env=AS_SYSTEM).out


def test_other_peoples_words_are_not_renamed(leaf):
    assert "no group unseen-ctl is" in leaf.ctl("group", "unseen-ctl", env=AS_SYSTEM, status=65).err


@pytest.mark.parametrize(("credential", "status"), [("\n", 78), ("wrong\n", 77)])
def test_status_tells_of_a_push_that_lacked_the_passphrase(peer, leaf, credential, status):
    peer.add(ADA.ripe(), group := ADA.manifest("dk.snak"))
    adopt(leaf, ADA).pull()
    leaf.configure(peer, passphrase_file=None)
    post(leaf, group)
    leaf.ctl("status", "--check")
    env = AS_SYSTEM | {"CREDENTIALS_DIRECTORY": str(leaf.home)}
    leaf.passphrase_file.write_text(credential)
    for said in leaf.push(env=env, status=status).err, leaf.ctl("status", "--check", status=77).out:
        assert "/etc/unseen.passphrase" in said
        assert str(leaf.passphrase_file) not in said
    leaf.passphrase_file.write_text(PASSPHRASE)
    leaf.push(env=env)
    leaf.ctl("status", "--check")


def test_the_passphrase_is_handed_over_open_and_to_no_other_program(peer, leaf):
    peer.add(ADA.ripe(), group := ADA.manifest("dk.snak"))
    adopt(leaf, ADA)
    leaf.configure(peer, passphrase_file=None, on_news="ls -l /proc/self/fd/ >open-files")
    with leaf.passphrase_file.open() as file:
        handed = {"env": {"UNSEEN_PASSPHRASE_FD": str(file.fileno())}, "pass_fds": [file.fileno()]}
        leaf.pull(**handed)
        post(leaf, group)
        leaf.push(**handed)
    assert len(peer.posted) == 1
    inherited = (leaf.home / "open-files").read_text()
    assert "open-files" in inherited
    assert str(leaf.passphrase_file) not in inherited


def test_errors_reach_the_journal_as_errors(leaf):
    with (leaf.home / "journal").open("w+") as journal:
        stream = os.fstat(journal.fileno())
        env = {"JOURNAL_STREAM": f"{stream.st_dev}:{stream.st_ino}"}
        leaf.ctl("nonsense", env=env, stderr=journal, status=64)
        leaf.run("unseen-push", "-v", env=env, stderr=journal)
        journal.seek(0)
        assert [line[:14] for line in journal] == ["<3>unseen-ctl:", "unseen-push: n"]
    assert leaf.ctl("nonsense", env=env, status=64).err.startswith("unseen-ctl: ")


def connect_as_systemd_does(leaf):
    with socket.create_server((LOOPBACK, 0)) as listener:
        ours = socket.create_connection(listener.getsockname())
        with listener.accept()[0] as theirs:
            process = leaf.start("unseen-serve", stdin=theirs, stdout=theirs)
    return Reader(ours), process


def test_a_reader_past_the_limit_gets_400(leaf):
    leaf.ctl("key", "new")
    served = [connect_as_systemd_does(leaf) for _ in range(LIMITS["READERS"] + 1)]
    assert [reader.greeting.code for reader, _ in served] == [200] * LIMITS["READERS"] + [400]
    served[0][0].ask("QUIT", 205)
    served[0][1].wait()
    served.append(connect_as_systemd_does(leaf))
    assert served[-1][0].greeting.code == 200
    for reader, _ in served:
        reader.close()


def test_a_password_file_that_cannot_be_read_is_told_to_the_reader_and_by_status(peer, leaf):
    leaf.pull()
    leaf.configure(peer, reader_password_file=leaf.home / "missing")
    reader, process = connect_as_systemd_does(leaf)
    with reader:
        assert reader.greeting.code == 400
        assert reader.rest() == b""
    assert process.wait() == 78
    assert "reader_password_file" in leaf.ctl("status", "--check", status=78).out


def test_status_shows_how_far_another_process_has_ripened(leaf):
    def percent():
        return int(re.search(r"unripe, (\d+)%", leaf.ctl("status").out)[1])

    leaf.ctl("key", "new")
    assert percent() == 0
    ripening = leaf.start("unseen-ctl", "ripen")
    while not (found := list(leaf.state.glob("keys/*.work"))) or not found[0].stat().st_size:
        assert ripening.poll() is None
        time.sleep(0.02)
    ripening.kill()
    ripening.wait()
    # Only its size counts, which spares this test the minutes of work.
    seen = []
    for megabytes in 2, 8, 100:
        os.truncate(found[0], megabytes << 20)
        seen.append(percent())
    assert 0 < seen[0] < seen[1] < seen[2] <= 99
    assert leaf.ctl("status", "--json").json["key"]["iterations"] == 0
