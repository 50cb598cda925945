"""tin, NeoMutt and Gnus over TLS, set up with the lines that unseen-serve(1) prints."""

import re
import subprocess
from types import SimpleNamespace

import pytest

from harness import ADA, BO, SOURCE
from harness.newsreaders import NeoMutt, Terminal, Tin
from harness.posting import adopt, queue
from harness.reader import Service
from harness.server import LOOPBACK

pytestmark = pytest.mark.slow

HOST = "localhost"
ISOLATED = ("unshare", "-rn", "--pid", "--fork", "--kill-child")
RELAY = f"""
ip link set lo up
socat TCP-LISTEN:563,bind={LOOPBACK},fork UNIX-CONNECT:news 2>/dev/null &
until [ -e news ] && ss -Hltn | grep -q .; do sleep 0.1; done
"""


@pytest.fixture
def laptop(peer, leaf, group, stack, tmp_path):
    peer.add(BO.post(group, "Porridge", "Without cream.\n"))
    adopt(leaf, ADA).pull()
    leaf.ctl("tls", "new", HOST)
    password = leaf.ctl("private", "password", "--json").json["password"]
    service = stack.enter_context(Service(leaf, "--tls"))
    home = tmp_path / "laptop"
    (home / ".tin").mkdir(parents=True)
    (home / "Mail").mkdir()
    (home / "box.pem").write_text(leaf.ctl("tls", "export").out)
    (home / ".newsrc").write_text(f"{group.newsgroup}:\n")
    own = {"box.example": HOST, "PASSWORD": password, "/home/bo": home}
    own["\\(aq"] = "'"

    def examples(reader):
        page = (SOURCE / "man/unseen-serve.1").read_text()
        section = re.search(rf"^\.Ss {reader} over TLS\n(.*?)^\.S[sh]", page, re.M | re.S)[1]
        section = re.sub("|".join(map(re.escape, own)), lambda old: str(own[old[0]]), section)
        return re.findall(r"^\.Bd -literal.*?\n(.*?)^\.Ed", section, re.M | re.S)

    def posted():
        (draft,) = queue(leaf)
        return leaf.ctl("queue", "show", draft["number"]).out

    def start(program, command):
        """Without the settings that the harness would write, and with the leaf at port 563."""
        reader = program.__new__(program)
        Terminal.__init__(reader, home, *ISOLATED, "sh", "-c", RELAY + command)
        return reader

    outside = ["socat", "UNIX-LISTEN:news,fork", f"TCP:{LOOPBACK}:{service.port}"]
    stack.callback(stack.enter_context(subprocess.Popen(outside, cwd=home)).terminate)
    return SimpleNamespace(home=home, examples=examples, posted=posted, start=start)


def test_tin(laptop, peer, leaf, group):
    """The second session has an article of its own, since the first may or may not have saved its
    read marks when it was hung up."""
    peer.add(BO.post(group, "Toast", "With jam.\n"))
    leaf.pull()
    settings, login, command = laptop.examples("tin")
    (laptop.home / ".tin/tinrc").write_text("# tin configuration file V1.3.18\n" + settings)
    (laptop.home / ".newsauth").touch(0o600)
    (laptop.home / ".newsauth").write_text(login)
    with laptop.start(Tin, command) as tin:
        tin.open_group("Porridge")
        tin.open_article("Porridge", "Without cream.")
        assert "Article posted" in tin.follow_up("Fra sofaen.")
    with laptop.start(Tin, command) as tin:
        tin.open_group("Toast")
        tin.open_article("Toast", "With jam.")
        tin.reply_by_mail("Privat.")
        tin.wait_for("Command failed: false")
    assert "Fra sofaen." in laptop.posted()


def test_neomutt(laptop):
    settings, command = laptop.examples("NeoMutt")
    no_questions = "set include=yes fast_reply=yes sleep_time=0\n"
    (laptop.home / "unseen.muttrc").write_text(settings + no_questions)
    with laptop.start(NeoMutt, command) as mutt:
        mutt.open_group("Porridge")
        mutt.open_article("Porridge", "Without cream.")
        assert "Article posted" in mutt.follow_up("Fra sofaen.")
        mutt.reply_by_mail("Privat.")
        mutt.wait_for("child exited 1")
    assert "Fra sofaen." in laptop.posted()


def test_gnus(laptop, leaf, group):
    settings, login = laptop.examples("Gnus")
    (laptop.home / ".gnus").write_text(settings)
    (laptop.home / ".authinfo").write_text(login)
    (laptop.home / ".emacs").write_text(
        '(setq user-mail-address "bo@example.org" native-comp-deferred-compilation nil\n'
        "      message-syntax-checks 'dont-check-for-anything-just-trust-me)"
    )
    with laptop.start(Terminal, "emacs -nw -f gnus") as emacs:
        emacs.wait_for("self-signed")
        emacs.press("a", group.newsgroup)
        emacs.press("Enter", "Porridge")
        emacs.press("j 2 Enter", "Without cream.")
        emacs.press("F", "> Without cream.")
        emacs.keys("M->", "Fra sofaen.", "C-c", "C-c")
        emacs.wait_for("RA [")  # read and answered
        emacs.press("R", "Really reply by mail")
        emacs.press("y", "> Without cream.")
        emacs.keys("M->", "Privat.", "C-c", "C-c")
        emacs.wait_for("Answer with a follow-up")
    assert re.search(r"> Without cream\.\s+Fra sofaen\.", laptop.posted())

    leaf.ctl("tls", "new", HOST)
    with laptop.start(Terminal, "emacs -nw -f gnus") as emacs:
        assert "self-signed" not in emacs.wait_for(re.compile("failed|error|Unable"))
