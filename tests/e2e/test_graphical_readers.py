"""Real Thunderbird and Pan: subscribe, restart, read a thread across an edit, and follow up."""

import re
from types import SimpleNamespace

import pytest
from unseenet.core.markup import MARKDOWN_TYPE

from harness import ADA, BO, CY, HOUR, now
from harness.newsreaders import DOMAIN
from harness.pan import Pan
from harness.posting import adopt, queue, text_of, written_by
from harness.reader import Service
from harness.server import LOOPBACK
from harness.thunderbird import Thunderbird

pytestmark = pytest.mark.slow

GROUP = BO.manifest("dk.snak", title="Snak")
NAME = GROUP.group.replace("@", ".")
SUBJECT = "Porridge"
RUSSIAN = "Где купить сидр, если магазин на углу закрыт до понедельника?"
EDITED = (
    "With cream, 2\\*3 spoons &amp; more :tada:\n\n"
    + "Stir it slowly and keep the heat low. " * 8
    + "Then serve.\n\nPart | Grams\n---|--:\nBerries | 500\nSugar | 75\n"
)


@pytest.fixture
def talk(make_leaf, node, stack):
    root = BO.post(GROUP, SUBJECT, "Without cream.\n", date=now() - HOUR)
    node.load(BO.ripe(), CY.ripe(), GROUP, root, CY.reply(root, "Early answer.\n"))
    leaf = adopt(make_leaf(node, name="Ada"), ADA)
    leaf.pull()

    def edit_and_answer():
        edit = BO.edit(root, EDITED, headers={"Content-Type": MARKDOWN_TYPE})
        long = CY.post(GROUP, RUSSIAN, "Ord, blåbær. " * 200 + "Slut.\n")
        node.load(edit, CY.reply(edit, "Late answer.\n"), long)
        leaf.pull()
        return edit

    def pushed():
        assert leaf.push().json["sent"] == 1
        (article,) = written_by(ADA, node)
        assert not re.search(rf"{DOMAIN}|Pan/|Thunderbird|05:?45", article.raw.decode())
        return article

    port = stack.enter_context(Service(leaf)).port
    return SimpleNamespace(leaf=leaf, port=port, edit_and_answer=edit_and_answer, pushed=pushed)


def test_thunderbird(talk, tmp_path):
    with Thunderbird(tmp_path / "home", talk.port) as reader:
        reader.subscribe(NAME)
        before = reader.open_group(NAME, 3)
        assert [row for row in before if row[1] == SUBJECT] == [(0, SUBJECT), (1, SUBJECT)]
        reader.restart()
        assert reader.subscribed() == [NAME]

        edit = talk.edit_and_answer()
        rows = reader.open_group(NAME, 6)
        thread = [row for row in rows if SUBJECT in row[1]]
        assert [depth > 0 for depth, _ in thread] == [False, True, True, True], rows
        assert ("Ord, blåbær. " * 200 + "Slut.") in reader.open_article(RUSSIAN)
        assert "With cream, 2*3 spoons & more 🎉" in reader.open_article(SUBJECT)
        reader.screenshot("thread")
        reader.follow_up("Enig: blåbær 寿司")
    answer = talk.pushed()
    assert answer.header("References") == edit.id
    assert "Enig: blåbær 寿司" in text_of(answer)
    assert not re.search(r"\d:\d\d", text_of(answer))


def test_thunderbird_over_tls(talk, tmp_path):
    talk.leaf.ctl("tls", "new", LOOPBACK)
    password = talk.leaf.ctl("private", "password", "--json").json["password"]
    ssl_tls = {"mail.server.server1.socketType": 3}
    with (
        Service(talk.leaf, "--tls") as service,
        Thunderbird(tmp_path / "home", service.port, password, **ssl_tls) as reader,
    ):
        reader.trust_certificate()
        reader.subscribe(NAME)
        reader.open_group(NAME, 3)
        reader.restart()
        assert reader.subscribed() == [NAME]
        reader.open_group(NAME, 3)
        assert "Without cream." in reader.open_article(SUBJECT)
        reader.follow_up("Fra sofaen.")
    assert "Fra sofaen." in text_of(talk.pushed())


def test_pan(talk, tmp_path):
    with Pan(tmp_path / "home", talk.port) as reader:
        reader.subscribe("snak")
        reader.restart()
        assert (reader.folder / "newsrc").read_text().startswith(f"{NAME}:")

        edit = talk.edit_and_answer()
        reader.fetch()
        root, *answers = reader.wait_for(SUBJECT, 4)
        assert all(x > root[0] + 10 for x, _ in answers)
        reader.click(root)
        reader.wait_for("^serve")  # the end of the long paragraph is within the window
        reader.screenshot("thread")
        reader.follow_up("Agreed.")
        reader.wait_until(lambda: queue(talk.leaf), "the draft")
    answer = talk.pushed()
    assert answer.header("References") == edit.id
    assert "> With cream, 2*3 spoons & more 🎉\n" in text_of(answer)
    assert text_of(answer).endswith("\nAgreed.\n")
