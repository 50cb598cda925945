"""Stock newsreaders and copiers against unseen-serve."""

import email
import email.policy
import nntplib
import re
import subprocess
from types import SimpleNamespace

import pytest

from harness import ADA, BO, CY, dotted
from harness.newsreaders import Gnus, NeoMutt, Slrn, Tin, environment
from harness.reader import Service
from harness.server import LOOPBACK

SUBJECT = "Rødgrød 日本"
LONG_SUBJECT = "Længere end én kodet linje: blåbærgrød, æblekage og 寿司"
SOREN = BO.but(name="Søren Ærø")
TAG = f"Søren Ærø~{BO.fingerprint[:4]}"
ADDRESS = f"<{BO.fingerprint}@unseenet.invalid>"
PASSWORD = "sesam"


@pytest.fixture
def talk(peer, leaf, stack):
    """A thread whose root was edited after it was answered, and two posts beside it."""
    group = ADA.manifest("dk.snak", title="Snak på dansk", reactions="any")
    root = SOREN.post(group, SUBJECT, "Uden fløde.\n")
    reply, reaction = CY.reply(root, "Enig.\n"), ADA.react(root)
    edit = SOREN.edit(root, "Med fløde på.\n.\n..\nSlut.\n")
    long = ADA.post(group, LONG_SUBJECT)
    fake = CY.but(name=f"{TAG} {ADDRESS}").post(group, "Forged", "Ikke ham.\n")
    peer.add(ADA.ripe(), BO.ripe(), CY.ripe(), group, root, reply, reaction, edit, long, fake)
    leaf.pull()
    service = stack.enter_context(Service(leaf))
    reader = service.connect()
    numbers = {row["Message-ID"]: number for number, row in reader.overview(group).items()}
    assert list(numbers) == [each.id for each in (group, reply, edit, long, fake)]
    return SimpleNamespace(
        port=service.port,
        group=group.newsgroup,
        root=numbers[edit.id],
        texts={id: reader.article(id).get_content() for id in numbers},
    )


@pytest.mark.parametrize(
    ("program", "threaded"),
    [(Tin, r"2 +\d+ +Rødgrød"), (Slrn, "└─Re: Rødgrød"), (NeoMutt, "└─>Re: Rødgrød")],
)
def test_a_screen_reader_shows_the_thread(talk, tmp_path, program, threaded):
    with program(tmp_path / "home", talk.port, talk.group) as reader:
        reader.groups(talk.group)
        screens = reader.open_group("About this group: Snak på dansk", SUBJECT, "Forged")
        screens += reader.open_article("[edited]", f"{TAG} {ADDRESS}", "Med fløde på.", "👍")
    assert re.search(threaded, screens), screens
    assert LONG_SUBJECT in screens
    assert "Uden fløde" not in screens
    assert "=?" not in screens


@pytest.mark.slow
@pytest.mark.parametrize("program", [Tin, Slrn, NeoMutt])
def test_a_screen_reader_logs_in_and_tells_a_forger_apart(talk, leaf, peer, tmp_path, program):
    (leaf.home / "password").write_text(PASSWORD)
    leaf.configure(peer, reader_password_file=leaf.home / "password")
    with (
        Service(leaf) as service,
        program(tmp_path / "home", service.port, talk.group, PASSWORD) as reader,
    ):
        reader.open_group("Forged")
        screen = reader.open_article("Forged", "Ikke ham.")
    assert f"<{CY.fingerprint}@unseenet.invalid>" in screen
    assert ADDRESS not in screen


def test_gnus_shows_the_thread(talk, tmp_path):
    shown = Gnus(tmp_path / "home", talk.port, talk.group).read(talk.root)
    for text in (
        f": {talk.group}",
        f"From: {TAG} {ADDRESS}",
        LONG_SUBJECT,
        "Med fløde på.",
        "👍 1",
    ):
        assert text in shown
    assert re.search(rf"{SUBJECT} \[edited\]\n . {{5}}\[ +1: Cy~", shown), shown


def texts_of(raws):
    articles = [email.message_from_bytes(raw, policy=email.policy.default) for raw in raws]
    return {each["Message-ID"]: each.get_content() for each in articles}


def run(home, *command):
    subprocess.run(command, cwd=home, env=environment(home), check=True, timeout=60)


def test_slrnpull_copies_the_group(talk, tmp_path):
    (tmp_path / "slrnpull.conf").write_text(f"{talk.group} 100 14 0\n")
    run(tmp_path, "slrnpull", "-d", tmp_path, "-h", f"{LOOPBACK}:{talk.port}")
    files = [path for path in (tmp_path / "news").rglob("*") if path.name.isdigit()]
    assert texts_of(path.read_bytes() for path in files) == talk.texts


def test_suck_copies_the_group(talk, tmp_path):
    (tmp_path / "sucknewsrc").write_text(f"{talk.group} 0\n")
    (tmp_path / "got").mkdir()
    folders = ("-dd", ".", "-dt", ".", "-dm", "got")
    run(tmp_path, "suck", LOOPBACK, "-N", str(talk.port), *folders, "-m", "-c", "-H", "-K", "-q")
    assert texts_of(path.read_bytes() for path in (tmp_path / "got").iterdir()) == talk.texts


def test_nntplib_copies_the_group(talk):
    with nntplib.NNTP(LOOPBACK, talk.port, readermode=True) as server:
        assert server.descriptions("*,!local.*")[1] == {dotted(talk.group): "Snak på dansk"}
        _, _, low, high, _ = server.group(talk.group)
        rows = dict(server.over((low, high))[1])
        raws = [b"\n".join(server.article(number)[1].lines) + b"\n" for number in rows]
    assert texts_of(raws) == talk.texts
    assert nntplib.decode_header(rows[talk.root]["subject"]) == f"{SUBJECT} [edited]"
    assert nntplib.decode_header(rows[talk.root]["from"]) == f"{TAG} {ADDRESS}"
