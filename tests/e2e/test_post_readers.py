"""POST, from a bare connection and from stock newsreaders, on to the real node."""

import re
import time

import pytest

from harness import ADA, BO
from harness.newsreaders import ADDRESS, DOMAIN, Gnus, NeoMutt, Slrn, Tin
from harness.posting import adopt, queue, source, text_of, written_by
from harness.reader import Service

GROUP = BO.manifest("dk.snak", reactions="any")
ROOT = BO.but(name="Søren Ærø").post(GROUP, "Tale om rødgrød 日本", "Med fløde på.\n")
TYPED = "Enig: blåbær € 寿司\n.\nSlut."
GIVEAWAYS = re.compile(
    rf"{DOMAIN}|\bbo\b|tin/|slrn|mutt|gnus|emacs|linux|0545|05:45", re.IGNORECASE
)


@pytest.fixture
def leaf(make_leaf, node):
    node.load(BO.ripe(), GROUP, ROOT, BO.react(ROOT), BO.pin(ROOT))
    leaf = adopt(make_leaf(node, name="Ada"), ADA)
    leaf.env["TZ"] = "NPT-5:45"
    leaf.pull()
    return leaf


@pytest.fixture
def service(leaf, stack):
    return stack.enter_context(Service(leaf))


def pushed(leaf, node):
    """The one draft that a reader has posted, as the node holds it."""
    deadline = time.monotonic() + 30
    while not queue(leaf) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert leaf.push().json["sent"] == 1
    article = written_by(ADA, node)[-1]
    opaque = ("Signature", "Key-Ripening", "Author-Key", "Proof-Of-Work")
    readable = article.altered(dict.fromkeys(opaque)).raw.decode()
    assert not GIVEAWAYS.search(re.sub(r"[a-z2-7]{16,}", "", readable)), readable
    return article


def follow_up(program, home, service, number, shown, text):
    """Follows up the newest article, which has that number and shows that text."""
    if program is Gnus:
        Gnus(home, service.port, GROUP.group).follow_up(number, text)
        return
    with program(home, service.port, GROUP.group) as reader:
        open_newest(reader, number, shown)
        reader.follow_up(text)


def open_newest(reader, number, shown):
    reader.open_group("Tale om")
    if number == 2:
        reader.open_article("Tale om", shown)
    elif isinstance(reader, Tin):
        reader.open_article("Tale om")
        reader.press("Tab", shown)
    else:
        reader.open_article("Re: Tale om", shown)


@pytest.mark.slow
@pytest.mark.parametrize("program", [Tin, Slrn, NeoMutt, Gnus])
def test_a_follow_up_and_another_that_quotes_it(leaf, node, service, tmp_path, program):
    follow_up(program, tmp_path / "first", service, 2, "Med fløde på.", TYPED)
    first = pushed(leaf, node)
    assert first.header("Subject") == "Re: " + ROOT.header("Subject")
    assert first.header("References") == ROOT.id
    assert text_of(first).endswith(f"> Med fløde på.\n\n{TYPED}\n"), text_of(first)

    assert ADDRESS in service.connect().article(first)["From"]
    follow_up(program, tmp_path / "second", service, 3, "Slut.", "Og mere.")
    second = pushed(leaf, node)
    assert second.header("References") == f"{ROOT.id} {first.id}"
    assert "> Enig: blåbær € 寿司\n" in text_of(second)
    assert program is NeoMutt or f"{ADA.fingerprint}@unseenet.invalid" in text_of(second)


@pytest.mark.slow
@pytest.mark.parametrize("program", [Tin, Slrn, NeoMutt, Gnus])
def test_an_emoji_under_the_quotation_is_a_reaction(leaf, node, service, tmp_path, program):
    follow_up(program, tmp_path / "home", service, 2, "Med fløde på.", "❤")
    assert pushed(leaf, node).header("Reaction") == "❤"


@pytest.mark.slow
@pytest.mark.parametrize("program", [Tin, Slrn])
def test_a_reader_supersedes_and_cancels_its_own_post(leaf, node, service, tmp_path, program):
    own = source(GROUP, "Første.\n", From=ADDRESS, Subject="Mit indlæg", Keywords="mad")
    assert service.connect().post(own).code == 240
    first = pushed(leaf, node)
    node.load(BO.react(first))
    leaf.pull()

    with program(tmp_path / "first", service.port, GROUP.group) as reader:
        reader.open_group("Mit indl")
        reader.open_article("Mit indl", "Første.", "👍")
        reader.supersede("Anden.")
        edit = pushed(leaf, node)
    assert (edit.header("Supersedes"), edit.header("Subject")) == (first.id, "Mit indlæg")
    assert (text_of(edit), edit.header("Tags")) == ("Første.\n\nAnden.\n", "mad")

    with program(tmp_path / "second", service.port, GROUP.group) as reader:
        reader.open_group("Mit indl")
        reader.open_article("Mit indl", "Anden.")
        reader.cancel()
        cancel = pushed(leaf, node)
    assert cancel.header("Control") == f"cancel {edit.id}"
    assert written_by(ADA, node) == [cancel]


def test_a_refusal_has_its_reason_and_the_connection_goes_on(leaf, service):
    reader = service.connect()
    refusals = {
        "cross-posts": source(f"{GROUP.group},dk.andet"),
        "too large": source(GROUP, "QUIT\n" * 300000),
        "called \ufffd[2j": source("\x1b[2J"),
    }
    for reason, text in refusals.items():
        reply = reader.post(text)
        assert (reply.code, reason in reply.text) == (441, True), reply
    reader.ask("POST", 340)
    reader.send(source(GROUP, "Cut sho"))
    reader.close()
    assert (service.stop(), queue(leaf)) == ("", [])


def test_an_earlier_readers_address_stays_hidden_too(leaf, service):
    reader = service.connect()
    for address in "one@first.example", "two@second.example":
        reader.post(source(GROUP, f"<one@first.example> wrote, {len(address)}\n", From=address))
    assert f"<{ADA.fingerprint}@unseenet.invalid> wrote" in leaf.ctl("queue", "show", 2).out


def test_a_refused_draft_comes_back_as_a_notice(leaf, node, service):
    reader = service.connect()
    reader.post(source(GROUP, "Hele teksten.\n.\nSlut.\n", Subject="Blåbær"))
    assert "local.notices" not in reader.groups()
    node.load(BO.manifest("dk.snak", serial=2, banned=[{"key": ADA.key}]))
    leaf.push(status=65)
    assert reader.groups()["local.notices"] == "n"
    assert reader.group("local.notices") == (1, 1, 1)
    notice = reader.article(1)
    assert notice["Subject"] == "Not posted: Blåbær"
    assert "permission" in notice.get_content()
    assert notice.get_content().endswith("\nHele teksten.\n.\nSlut.\n")

    leaf.ctl("queue", "retry", 1)
    leaf.push(status=65)
    assert reader.group("local.notices") == (1, 2, 2)
