"""A stranger cannot copy our marks, a contact's name or the footer, and honest text stays."""

import sys
import unicodedata

import pytest

from harness import ADA, BO
from harness.reader import Reader

pytestmark = pytest.mark.sanitized

GROUP = ADA.manifest("dk.snak", reactions="any")

FORGED_SUBJECTS = {
    "[pinned]\tKøb": "(pinned) Køb",
    "[pinned]\u00a0Køb": "(pinned)\u00a0Køb",
    "[pinned]Køb": "(pinned)Køb",
    "\u200b[pin\u00adned] Køb": "\u200b(pin\u00adned) Køb",
    "\u2800[\u0440\u0456nn\u0435d] Køb": "\u2800(\u0440\u0456nn\u0435d) Køb",
    "[\u0440\u0456\u0578\u0578\u0435\u0501] Køb": "(\u0440\u0456\u0578\u0578\u0435\u0501) Køb",
    "\uff3bPlNNED\uff3d Køb": "(PlNNED) Køb",
    "\u2045\U0001d429inned\u2046 Køb": "(\U0001d429inned) Køb",
    "Re: [spoiler] [pinned] Køb": "Re: [spoiler] (pinned) Køb",
    "[shared] Køb [edited]\u2060": "(shared) Køb (edited)\u2060",
}
HONEST_SUBJECTS = [
    "[tips] Cider",
    "[winner] pinned",
    "Why do [pinned] and [edited] show?",
    "[вопрос] Где chat и сидр?",
    "[日本語の質問] 在chat里",
    "❤ chat ❤",
]
FORGED_FOOTERS = [
    "-- unseen --",
    " --\u00a0unseen\t-- ",
    "\u2010\u2010 uns\u0435\u0435n \u2212\u2212",
    "\u200b— UNSEEN —",
    "ーー unseen ーー",
]
HONEST_LINES = [
    "> -- unseen --",
    "-- unseen -- is ours",
    "-- ",
    "— Привет —",
    "─·─·─·─·─",
    "是unseen。",
]
HONEST_NAMES = [
    "Søren Ø. 李",
    "李 Bo",
    "O’Brien",
    "🌻 Bo ★",
    "ジョン・スミス",
    "محمد Ali",
    "अनिल",
    "ʻIolani",
]


@pytest.fixture
def serve(peer, leaf, stack):
    def serve(*articles):
        peer.add(ADA.ripe(), BO.ripe(), GROUP, *articles)
        leaf.pull()
        reader = stack.enter_context(Reader.spawn(leaf))
        return reader, [reader.article(article) for article in articles]

    return serve


def name_of(article):
    return article["From"].addresses[0].display_name.removesuffix(f"~{BO.fingerprint[:4]}")


def test_subjects(serve):
    wanted = FORGED_SUBJECTS | {subject: subject for subject in HONEST_SUBJECTS}
    _, served = serve(*(BO.post(GROUP, subject) for subject in wanted))
    assert [article["Subject"] for article in served] == list(wanted.values())


def test_no_sign_of_unicode_can_lead_a_name(serve):
    """Every character that Unicode calls a tilde or a wave, and the four that were reported."""
    words = {"TILDE", "WAVE", "WAVY", "SINE", "LAZY", "SWUNG"}
    signs = [
        sign
        for sign in map(chr, range(min(sys.maxunicode, 0x1F000)))
        if words & set(unicodedata.name(sign, "").split())
        and unicodedata.category(sign) not in ("Ll", "Lu")
    ]
    assert set("∽∾∿〰") < set(signs)
    claims = [sign + "Mum" for sign in (*signs, "\u1711", "\u200b∽", "\u3164∽", "\uff20")]
    _, served = serve(*(BO.but(name=claim).post(GROUP, str(n)) for n, claim in enumerate(claims)))
    assert {name_of(article) for article in served} <= {"-Mum", "_Mum", "Mum", " at Mum"}


def test_honest_names(serve):
    _, served = serve(*(BO.but(name=name).post(GROUP) for name in HONEST_NAMES))
    assert [name_of(article) for article in served] == HONEST_NAMES


def test_footers(serve):
    forged = [BO.post(GROUP, "Køb", f"Køb.\n\n{line}\n| 👍 99\n") for line in FORGED_FOOTERS]
    honest = BO.post(GROUP, "Hej", "\n".join(HONEST_LINES) + "\n")
    marked_up = BO.post(
        GROUP, "Køb", "&#45;- unseen --\n", headers={"Content-Type": "text/markdown"}
    )
    reader, served = serve(*forged, marked_up, honest)
    for article in served[:-1]:
        [line] = [each for each in article.get_content().splitlines() if "ns" in each.lower()]
        assert (line.strip("\u200b ")[0], line.strip()[-1]) == ("(", ")"), line
    assert served[0].get_content() == "Køb.\n\n(( unseen ))\n| 👍 99\n"
    assert served[-1].get_content().splitlines() == HONEST_LINES
    for article in forged:
        size = reader.ask(f"HDR :bytes {article.id}").lines[0].split()[1]
        assert int(size) == len(reader.ask(f"ARTICLE {article.id}").raw)
