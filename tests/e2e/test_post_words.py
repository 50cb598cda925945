"""What a reader adds around the user's words is taken out, and the words themselves never are."""

from contextlib import ExitStack
from datetime import timedelta
from email.utils import parsedate_to_datetime

import pytest

from harness import ADA, BO, CY, DAY, Leaf, Node, now
from harness.posting import adopt, post, queue, source, text_of, written_by


def last(day):
    """That day of this month or the last, so that no run finds a test's numbers in it by chance."""
    days = (now().replace(hour=11, minute=30, second=0) - back * DAY for back in range(1, 32))
    return next(each for each in days if each.day == day)


OPEN = BO.manifest("dk.snak", reactions=["👍", "❤"])
CHAT = BO.manifest("dk.chat", kinds=["chat"])
ROOT = BO.but(name="Bo 2. Berg").post(OPEN, "Rødgrød", date=last(23))
BY_DAY = {day: BO.but(name="Bo 2. Berg").post(OPEN, date=last(day)) for day in (2, 10)}
LINE = BO.but(name="Bo 2. Berg").post(
    CHAT, "", "hej alle", date=last(23), headers={"Message-Kind": "chat"}
)
NAME = f"Bo 2. Berg~{BO.fingerprint[:4]}"
ADDRESS = f"<{BO.fingerprint}@unseenet.invalid>"


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    folder = tmp_path_factory.mktemp("words")
    with ExitStack() as stack:
        node = stack.enter_context(Node(folder / "node"))
        node.load(BO.ripe(), OPEN, CHAT, ROOT, LINE, *BY_DAY.values())
        leaf = stack.enter_context(Leaf(folder / "leaf"))
        leaf.configure(node, name="Ada")
        adopt(leaf, ADA).pull()
        yield leaf, node


@pytest.fixture
def leaf(world):
    yield world[0]
    for draft in queue(world[0]):
        world[0].ctl("queue", "drop", draft["number"])


def queued(leaf, group, text, **headers):
    """The receipt, and the draft's text."""
    receipt = post(leaf, group, text, **headers).out
    number = receipt.partition("as draft ")[2].split(";")[0].strip()
    return receipt, leaf.ctl("queue", "show", number).out.partition("\n\n")[2]


def local(layout, minutes=345, parent=ROOT):
    """The parent's date in a zone.  N is the author's name and A their address."""
    time = parsedate_to_datetime(parent.header("Date")) + timedelta(minutes=minutes)
    return time.strftime(layout).replace("{N}", NAME).replace("{A}", ADDRESS)


ATTRIBUTIONS = [
    "On %-m/%-d/%y %-I:%M %p, {N} wrote:",
    "On %-m/%-d/%y %-I:%M\u202f%p, {N} wrote:",
    "On %A, %B %-d, %Y at %-I:%M:%S %p GMT+5:45, {N} {A} wrote:",
    "On %a, %d %b %Y %H:%M:%S +0545, {N}\n{A} wrote:",
    "On %-m/%-d/%y\n%-I:%M %p, {N}\nwrote:",
    "On %-m/%-d/%y %-I:%M %p, " + NAME.replace(" B", "\nB") + " wrote:",
    "Am %d.%m.%y um %H:%M schrieb {N}:",
    "Le %d/%m/%Y à %Hh%M, {N} a écrit\u00a0:",
    "El sábado, %-d de diciembre de %Y a las %H:%M, {N} escribió:",
    "{N} kirjoitti %-d.%-m.%Y klo %-H.%M:",
    "%d.%m.%Y %H:%M, {N} пишет:",
    "在 %Y/%-m/%-d 下午%-I:%M, {N} 写道：",
    "%Y年%-m月%-d日 %H時%M分、{N} さんは書きました:",
    "* {N} {A} [%Y-%m-%d %H:%M]:",
    "On %a %b %-d %H:%M:%S %Y, {A} wrote:",
    "On %b %-d, %H:%M, {N} wrote:",
    "At %H:%M, {N} wrote:",
    "Yesterday at %-I:%M %p, {N} wrote:",
    "I dag klokken %H.%M skrev {N}:",
    "On %b %d at %-I.%M %P, {N} wrote:",
    "Op %d dec %Y om %Hu%M schreef {N}:",
    "Em sáb., %d de dez. de %Y às %H:%M, {N} {A} escreveu:",
    "Στις %d/%m/%y %-I:%M μ.μ., ο/η {N} έγραψε:",
    "เมื่อ %d/%m/2569 เวลา %H:%M น. {N} เขียนว่า:",
    "در ۱۴۰۵/۱۰/۵ %H:%M، {N} نوشته است:",
    "On %Y%m%dT%H%M%S, {N} wrote:",
    "On %d %B %Y at %H%M hours, {N} wrote:",
    "On %Y-%m-%dT%H:%M:%S.000+05:45, {N} wrote:",
    "On %d/%b/%Y:%H:%M:%S +0545, {N} wrote:",
    "On %a, %d %b %Y (+0545), {N} wrote:",
    "On %d %b %Y %H:%M:%S GMT +05:45 (hora de Nepal), {N} wrote:",
    "On %d %b %Y %H:%M Central European Standard Time, {N} wrote:",
    "On %d %b %Y %H:%M Asia/Kathmandu, {N} wrote:",
]


@pytest.mark.parametrize("layout", ATTRIBUTIONS)
def test_no_attribution_gives_the_local_time(leaf, layout):
    below = {345: "> Post\n\nEnig.\n", -600: "[...]\n\nEnig.\n", 840: "\nEnig.\n", 0: ""}
    for minutes, rest in below.items():
        text = queued(leaf, OPEN, f"Hej 2\n{local(layout, minutes)}\n{rest}", References=ROOT.id)[1]
        assert text == f"Hej 2\n{NAME} wrote:\n{rest}"


@pytest.mark.parametrize(
    ("day", "layout"),
    [(2, "At %H:%M, {N} wrote:"), (10, "در ۱۴۰۵/۱۰/۵ %H:%M، {N} نوشته است:")],
)
def test_a_number_that_happens_to_be_the_day_changes_nothing(leaf, day, layout):
    text = f"Hej 2\n{local(layout, parent=BY_DAY[day])}\n> Post\n"
    assert (
        queued(leaf, OPEN, text, References=BY_DAY[day].id)[1] == f"Hej 2\n{NAME} wrote:\n> Post\n"
    )


def test_a_date_alone_is_hidden_only_where_it_is_not_that_of_utc(leaf):
    def sent(minutes):
        line = local("On %Y-%m-%d, {N} wrote:\n", minutes)
        return queued(leaf, OPEN, line + "Ja.\n", References=ROOT.id)[1] == line + "Ja.\n"

    zones = (0, -720, 840)
    assert [sent(zone) for zone in zones] == [local("%F", z) == local("%F", 0) for z in zones]


def test_the_users_own_name_for_a_contact_is_not_sent(leaf):
    leaf.ctl("contact", "add", BO.fingerprint, "Far Bo")
    leaf.ctl("contact", "add", CY.fingerprint, "Chefen")
    bo, cy = (f"~{each.fingerprint[:4]}" for each in (BO, CY))
    text = local(f"On %x %X, ~Far\nBo{bo} wrote:\n> x\n~Far, se ~Chefen{cy} og ~Farm, Far Bo.\n")
    sent = queued(leaf, OPEN, text, References=ROOT.id)[1]
    for each in BO, CY:
        leaf.ctl("contact", "remove", each.fingerprint)
    assert sent == f"{NAME} wrote:\n> x\n{NAME}, se {cy} og ~Farm, Far Bo.\n"


TAG = f"~{BO.fingerprint[:4]}"


@pytest.fixture
def contact(leaf):
    """Names Bo for one test."""
    yield lambda name: leaf.ctl("contact", "add", BO.fingerprint, name)
    leaf.ctl("contact", "remove", BO.fingerprint)


@pytest.mark.parametrize(
    ("name", "typed", "sent", "told"),
    [
        ("Far Bo", f"> Hm, ~Far\n> Bo{TAG} wrote:", f"> Hm, {NAME} wrote:", False),
        ("Far Bo", f"Far Bo{TAG} wrote:", f"{NAME} wrote:", True),
        ("Berg", f"{NAME} wrote:", f"{NAME} wrote:", False),
        ("bo", "Hi ~bo,\n~bo is right", f"Hi {NAME},\n{NAME} is right", True),
        (
            "bo",
            "See http://h/~bo or\n~bo/src, cd ~bo",
            "See http://h/~bo or\n~bo/src, cd ~bo",
            False,
        ),
    ],
)
def test_a_contacts_name_is_told_from_the_users_words(leaf, contact, name, typed, sent, told):
    contact(name)
    receipt, text = queued(leaf, OPEN, typed + "\n", References=ROOT.id)
    assert (text, "your name for its author" in receipt) == (sent + "\n", told)


def test_a_former_name_is_not_sent_either_nor_one_in_the_subject(leaf, contact):
    contact("Gamle")
    contact("Gamle Bo")
    contact("Ny")
    text = f"~Gamle{TAG}, ~Gamle Bo{TAG}\n"
    assert queued(leaf, OPEN, text, References=ROOT.id, Subject=f"Til ~Ny{TAG}")[1] == (
        f"{NAME}, {NAME}\n"
    )
    assert [draft["subject"] for draft in queue(leaf)] == [f"Til {NAME}"]


def test_an_edit_gives_no_local_time_or_contacts_name(world, leaf, contact):
    contact("Far")
    post(leaf, OPEN, "Første udgave.\n", References=ROOT.id)
    leaf.push()
    (first,) = (each for each in written_by(ADA, world[1]) if "Første udgave" in text_of(each))
    text = local(f"On %-m/%-d/%y %-I:%M %p, ~Far{TAG} wrote:\n> Post\nAnden.\n")
    assert queued(leaf, OPEN, text, Supersedes=first.id)[1] == f"{NAME} wrote:\n> Post\nAnden.\n"


def test_the_receipt_names_each_thing_that_is_not_sent_as_typed(leaf):
    assert "has no subject" in queued(leaf, OPEN, "👍\n", References=ROOT.id, Subject="Enig")[0]
    assert "subject" not in queued(leaf, OPEN, "❤\n", References=ROOT.id, Subject="Re: x")[0]
    text = local("Yes! On %x %X, {N} wrote:\n> x\n<ada@example.org> wrote so too.\n")
    receipt = queued(leaf, OPEN, text, References=ROOT.id, From="ada@example.org")[0]
    assert ("time zone" in receipt, "mail address" in receipt) == (True, True)


def test_digits_of_any_script_are_a_time(leaf):
    digits = str.maketrans("0123456789", "٠١٢٣٤٥٦٧٨٩")
    line = local("في %d/%m/%Y %H:%M، كتب").translate(digits) + f" {NAME}:\nEnig.\n"
    assert queued(leaf, OPEN, line, References=ROOT.id)[1] == f"{NAME} wrote:\nEnig.\n"


@pytest.mark.parametrize(
    ("layout", "left"),
    [
        ("Yes! On %-m/%-d/%y %-I:%M %p, {N} wrote:", "Yes! On [...], {N} wrote:"),
        (
            "One dark night, %d.%m.%Y %H:%M (CET), {N} took 2 pens and wrote this",
            "One dark night, [...], {N} took 2 pens and wrote this",
        ),
        ("On %x %X, {N} wrongly wrote:", "On [...], {N} wrongly wrote:"),
        ("%A, %B %-d, %Y, %-I:%M:%S %p, you wrote:", "[...], you wrote:"),
        ("On %d/%m/%Y %H:%M, Bo said:", "On [...], Bo said:"),
        ("> On %d %b %Y, at %H:%M, {N} wrote:\n>", "> On [...], {N} wrote:\n>"),
        ("On %a, %b %d %Y at %H:%M,\n\n{N} writes:", "On [...],\n\n{N} writes:"),
        ("From: {N}\nA: b\nC: d\nE: f\nSent: %c", "From: {N}\nA: b\nC: d\nE: f\nSent: [...]"),
        ("From: {N}\nSent: %-d Dec %Y %-I:%M %p\nTo: all", "From: {N}\nSent: [...]\nTo: all"),
        (
            f"On 3/1/25 9:07 AM, Cy~{CY.fingerprint[:4]} wrote:\n> Andet",
            f"On [...], Cy~{CY.fingerprint[:4]} wrote:\n> Andet",
        ),
    ],
)
def test_only_the_time_is_cut_from_other_words_and_the_user_is_told(leaf, layout, left):
    receipt, text = queued(leaf, OPEN, local(layout) + "\n", References=ROOT.id)
    assert text == local(left) + "\n"
    assert "tells your time zone" in receipt


@pytest.mark.parametrize(
    "layout",
    [
        "I tried version 2.10 as {N} suggested, and it prints:\n> error",
        "I tried version 2.%M as {N} suggested, and on %-d machines it prints:\n> error",
        "{N}, this is what my log has at %H:%M:\n> error",
        "{N}'s server said this on 3/1/25 at 9:07, and then died:\n> error",
        "{N}, shall we meet on the %-dth at %H:%M?",
        "My log of %Y-%m-%d %H:%M says:\n> error",
        "> On 3/1/25 9:07 AM, {N} wrote:\nEnig.",
        "{N} wrote on page 12, lines 3.20 to 4.10:\n> x",
        "{N} wrote at 192.168.10.20:\n> x",
        "{N}, on 3/1/25 at 9:07:\n> error",
        "{N}, see John %-I:%M:\n> For God",
        "{N}: see John 3:16:\n> For God",
    ],
)
def test_the_users_own_times_and_numbers_are_kept(leaf, layout):
    receipt, text = queued(leaf, OPEN, local(layout) + "\n", References=ROOT.id)
    assert (text, "time zone" in receipt) == (local(layout) + "\n", False)


FOLLOW_UP = {"Subject": "Re: [chat] hej alle", "References": LINE.id}


@pytest.mark.parametrize(
    ("headers", "text", "line"),
    [
        ({"Subject": "x"}, "en\n\nto\n\n-- \nAda\n", "en\n\nto\n"),
        ({"Subject": "kun emnet"}, "\n-- \nAda\n", "kun emnet\n"),
        ({"Subject": "x"}, "> mit eget\n", "> mit eget\n"),
        (FOLLOW_UP, "{N} {A} wrote:\n> hej alle\n>\n\nhej Bo\n-- \nAda\n", "hej Bo\n"),
        (FOLLOW_UP, "øverst\n\nOn %x %X, {N} wrote:\n>hej alle\n", "øverst\n"),
        (FOLLOW_UP, "On %a, %b %d, %Y at 10:00 +0000,\n{N} wrote:\n> hej\nja\n", "ja\n"),
        (FOLLOW_UP, "{N}, se:\nhttps://a.example\n>_<\n", "{N}, se:\nhttps://a.example\n>_<\n"),
        (FOLLOW_UP, "{N}, look at this:\n> hej alle\n", "{N}, look at this:\n"),
        (FOLLOW_UP, "Thus spake {N} on %x %X:\n> hej\nja\n", "ja\n"),
        (FOLLOW_UP, "On %Y-%m-%d, {N} wrote:\n> hej\nja\n", "ja\n"),
        (FOLLOW_UP | {"Subject": "mit svar"}, "{N} wrote:\n> hej alle\n", "mit svar\n"),
    ],
)
def test_a_chat_line_is_the_users_own_text(leaf, headers, text, line):
    receipt, sent = queued(leaf, CHAT, local(text, parent=LINE), **headers)
    assert (receipt.startswith("chat line queued"), sent) == (True, local(line))
    assert ("only the text is sent" in receipt) == (headers["Subject"] == "x")


def test_a_chat_line_that_only_quotes_is_refused(leaf):
    assert "no text of your own" in post(leaf, CHAT, "> hej alle\n", 65, **FOLLOW_UP).err


def reactions(node):
    return [a.header("Reaction") for a in written_by(ADA, node) if a.header("Reaction")]


def test_a_shortcode_reacts_and_a_minus_takes_it_back(leaf, world):
    def follow_up(text, status=0):
        quoted = local("On %x %X, {N}\n{A} wrote:\n> Post\n\n")
        return post(leaf, OPEN, quoted + text, status, References=ROOT.id)

    assert "no reaction 👍" in follow_up("-👍\n", 65).err
    follow_up(":+1:\n")
    leaf.push()
    assert reactions(world[1]) == ["👍"]
    assert "no reaction ❤" in follow_up("-❤\n", 65).err
    follow_up("-👍\n")
    leaf.push()
    assert reactions(world[1]) == []

    for text in ":heart:\n", "-:heart:\n", "👍\n":
        follow_up(text)
    assert leaf.push().json["sent"] == 3
    assert reactions(world[1]) == ["👍"]
    for text in ":tada:\n", ":+1: yes\n", "- 👍\n", ":nonsense:\n":
        assert follow_up(text).out.startswith("post queued")


def test_an_edit_keeps_the_headers_that_a_reader_cannot_write(leaf, world):
    kept = {"Sharing": "no", "Comment-Days": "7", "Link-Card": "A" * 2000, "X-Future": "blå\tøl"}
    first = ADA.post(OPEN, "Mit", headers=kept | {"Name-Certificate": "old"})
    world[1].load(ADA.ripe(), first)
    leaf.pull()
    leaf.ctl("post", input=source(OPEN, "Rettet.\n", Subject="Mit", Supersedes=first.id))
    leaf.push()
    edit = written_by(ADA, world[1])[-1]
    assert (text_of(edit), edit.header("Supersedes")) == ("Rettet.\n", first.id)
    assert {name: edit.header(name) for name in kept} == kept
    assert not edit.header("Name-Certificate")
