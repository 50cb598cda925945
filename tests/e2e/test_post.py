"""unseen-ctl post and queue: what a draft becomes, and what is refused at once."""

import base64
import json
from contextlib import ExitStack

import pytest

from harness import ADA, BO, CY, Leaf, Node
from harness.posting import adopt, post, queue, source, text_of

OPEN = BO.manifest("dk.snak", reactions=["👍", "❤"])
CHAT = BO.manifest("dk.chat", kinds=["chat"])
POSTS = BO.manifest("dk.posts", kinds=["post"])
CHANNEL = BO.manifest("dk.nyt", "channel")
CLOSED = BO.manifest("dk.lukket", "closed")
MODERATED = BO.manifest("dk.styret", "moderated")
BANNED = BO.manifest("dk.uden", banned=[{"key": ADA.key}])
RIPE = BO.manifest("dk.moden", min_ripe="2")
DEAR = BO.manifest("dk.dyr", min_pow=40)
TWINS = BO.manifest("dk.twin"), CY.manifest("dk.twin")
ROOT = BO.post(OPEN, "Rødgrød")
REPLY = CY.reply(ROOT)
LINE = BO.post(CHAT, "", "hej alle", headers={"Message-Kind": "chat"})
TEXT = "Blåbærgrød, æbler og øl.\n\n.\n..\nSlut  \n"


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    folder = tmp_path_factory.mktemp("post")
    with ExitStack() as stack:
        node = stack.enter_context(Node(folder / "node"))
        groups = OPEN, CHAT, POSTS, CHANNEL, CLOSED, MODERATED, BANNED, RIPE, DEAR, *TWINS
        node.load(BO.ripe(), CY.ripe(), *groups, ROOT, REPLY, LINE)
        leaf = stack.enter_context(Leaf(folder / "leaf"))
        leaf.configure(node, name="Ada Æ")
        adopt(leaf, ADA).pull()
        yield leaf, node


@pytest.fixture
def leaf(world):
    yield world[0]
    for draft in queue(world[0]):
        world[0].ctl("queue", "drop", draft["number"])


@pytest.fixture
def send(leaf, world):
    """Posts and pushes, and gives the article as the node holds it."""

    def send(*arguments, **headers):
        post(leaf, *arguments, **headers)
        return pushed(leaf, world[1])[-1]

    return send


def pushed(leaf, node):
    sent = [draft["id"] for draft in leaf.push().json["drafts"]]
    held = {article.id: article for article in node.articles()}
    return [held.get(message_id) for message_id in sent]


def shown(leaf, raw):
    number = leaf.ctl("post", "--json", "--allow", "signature", input=raw).json["number"]
    return leaf.ctl("queue", "show", number).out


def test_only_what_the_user_wrote_leaves(send, leaf):
    leaks = {
        "From": "Login Name <login@host.example>",
        "Message_ID": "<87x.fsf@host.example>",
        "Date": "Thu, 1 Jan 2026 10:11:12 +0545",
        "User_Agent": "tin/2.6.2 (Linux/6.1)",
        "Organization": "Acme",
        "Path": "host.example!not-for-mail",
        "Author_Key": BO.key,
    }
    article = send(OPEN, TEXT, Subject="Rødgrød 日本", **leaks)
    assert [name for name, _ in article.parsed().headers] == [
        "Unseenet-Version", "Newsgroups", "Date", "From", "Subject", "Content-Type",
        "Message-Kind", "Author-Key", "Signature", "Proof-Of-Work", "Message-ID", "Key-Ripening",
    ]  # fmt: skip
    assert (article.header("From"), article.header("Subject")) == ("Ada Æ", "Rødgrød 日本")
    assert article.header("Date").endswith("0:00 +0000")
    assert text_of(article) == TEXT
    assert leaf.raw(article) == article.raw


def encoded(body, charset, transfer="8bit", subject=b"Bl\xc3\xa5"):
    head = f"Newsgroups: {OPEN.group}\nContent-Type: text/plain; charset={charset}\n"
    return (
        f"{head}Content-Transfer-Encoding: {transfer}\nSubject: ".encode()
        + subject
        + b"\n\n"
        + body
    )


CLEAN = source(OPEN, TEXT, Subject="Blå")
SAME = {
    "CR": CLEAN.replace("\n", "\r").encode(),
    "padded with NULs": (CLEAN[:-1] + "\0\0\n\0").encode(),
    "CRLF": CLEAN.replace("\n", "\r\n").encode(),
    "BOM": CLEAN.encode("utf-8-sig"),
    "no last newline": CLEAN[:-1].encode(),
    "empty lines around": f"\n\n{CLEAN}\n\n".encode(),
    "spaces for the empty line": CLEAN.replace("\n\n", "\n  \n", 1).encode(),
    "letter case": CLEAN.replace("Newsgroups: dk.snak", "NEWSGROUPS:DK.Snak").encode(),
    "short name": CLEAN.replace(OPEN.group, "dk.snak").encode(),
    "dotted name": CLEAN.replace("@", ".").encode(),
    "folded": CLEAN.replace("Subject: ", "Subject:\n\t").encode(),
    "Latin-9": encoded(TEXT.encode("iso-8859-15"), "ISO-8859-15", subject=b"Bl\xe5"),
    "encoded words": encoded(TEXT.encode(), "utf-8", subject=b"=?l1?Q?B?=\n =?utf-8?B?bMOl?="),
    "base64": encoded(base64.encodebytes(TEXT.encode("utf-16")), "UTF-16", "base64"),
    "quoted-printable": encoded(
        b"Bl=E5b=E6r=\ngr=F8d, =E6bler og =F8l.\n\n.\n..\nSlut =20\n", "latin1", "quoted-printable"
    ),
}


@pytest.mark.parametrize("name", SAME)
def test_a_post_as_readers_and_editors_write_it(leaf, name):
    assert shown(leaf, SAME[name]) == CLEAN


def test_header_lines_that_are_not_sent_are_named(leaf):
    assert post(leaf, OPEN, Content_Type="text/plain", Keywords="mad").err == ""
    assert "not sent: Supercedes, PS\n" in post(leaf, OPEN, Supercedes=ROOT.id, PS="hej").err


def test_flowed_text_is_joined(leaf):
    flowed = source(OPEN, "> a \n> b\nc \nd\n-- \ne\n", Content_Type="text/plain; format=flowed")
    assert shown(leaf, flowed) == source(OPEN, "> a b\nc d\n-- \ne\n")


def test_an_encoded_subject_cannot_add_a_header(send):
    article = send(OPEN, Subject="=?utf-8?Q?a=0D=0AControl:_rmgroup?=")
    assert article.header("Subject").split() == ["a", "Control:", "rmgroup"]
    assert not article.header("Control")


def test_keywords_and_language_go_out_in_the_networks_form(send):
    article = send(OPEN, "Tags.\n", Keywords="Linux, C++, Økonomi", Content_Language="en-US, da")
    assert article.header("Tags") == "linux, økonomi"
    assert article.header("Content-Language") == "en, da"
    bare = send(OPEN, "None.\n", Keywords="", Content_Language="x-klingon").parsed()
    assert "Tags" not in bare
    assert "Content-Language" not in bare


def test_a_follow_up_loses_our_rendering_and_gains_its_thread(send):
    quoted = "Ada <ada@host.example> wrote:\n> Hej\n>\n> -- unseen --\n> | 👍 3\n\nEnig.\n"
    article = send(
        OPEN,
        quoted,
        From="Ada <Ada@Host.example>",
        Subject="Re: [pinned] Rødgrød [edited]",
        References=f"<87x.fsf@host.example>\n {REPLY.id}",
    )
    assert article.header("Subject") == "Re: Rødgrød"
    assert article.header("References") == f"{ROOT.id} {REPLY.id}"
    assert text_of(article) == f"Ada <{ADA.fingerprint}@unseenet.invalid> wrote:\n> Hej\n\nEnig.\n"


@pytest.mark.parametrize(
    ("written", "kept"),
    [
        ("On 12/25/26 11:00 PM, {} wrote:\n> Post\n", False),
        ("Den 25.12.2026 kl. 23.00 skrev {}:\n\n> Post\n", False),
        ("On Fri, Dec 25, 2026 at 10:00:00PM +0000, {} wrote:\n> Post\n", True),
        ("Meet {} at 11:00 here:\nthe harbour\n", True),
    ],
)
def test_a_quotation_is_not_introduced_with_the_local_time(leaf, written, kept):
    name = f"Bo~{BO.fingerprint[:4]}"
    text = written.format(name) + "\nEnig.\n"
    expected = text if kept else f"{name} wrote:\n" + text.partition("\n")[2]
    assert shown(leaf, source(OPEN, text, References=ROOT.id)).endswith("\n\n" + expected)


@pytest.mark.parametrize(
    ("headers", "text", "line"),
    [
        ({"Subject": ""}, "en\n", "en\n"),
        ({"Subject": None}, "to\n", "to\n"),
        ({"Subject": "[chat]"}, "tre\n", "tre\n"),
        ({"Subject": "[chat] fire"}, "", "fire\n"),
        ({"Subject": "Re: [chat] hej alle", "References": LINE.id}, "fem\n", "fem\n"),
    ],
)
def test_chat_lines(send, headers, text, line):
    article = send(CHAT, text, **headers)
    assert (article.header("Message-Kind"), article.header("Subject")) == ("chat", "")
    assert text_of(article) == line


def test_a_lone_emoji_is_a_reaction_and_a_second_replaces_it(leaf, world):
    for emoji in "👍", "❤️":
        text = f"Bo~{BO.fingerprint[:4]} skrev:\n> Post\n\n{emoji}\n\n-- \nAda\n"
        post(leaf, OPEN, text, Subject="Re: Rødgrød", References=ROOT.id)
    first, second = pushed(leaf, world[1])
    assert first is None
    assert (second.header("Message-Kind"), second.header("Reaction")) == ("reaction", "❤️")


@pytest.mark.parametrize("text", ["🎉\n", "👍👍\n", "Se her:\n> Post\n👍\n"])
def test_what_is_no_reaction_here_stays_a_reply(send, text):
    article = send(OPEN, text, Subject="Re: Rødgrød", References=ROOT.id)
    assert (article.header("Message-Kind"), text_of(article)) == ("post", text)


def test_edits_and_a_cancel_that_were_queued_together_follow_one_another(send, leaf, world):
    first = send(
        OPEN, "En.\n", References=ROOT.id, Keywords="spoiler", Content_Type="text/markdown"
    )
    for text in "To.\n", "Tre.\n\n-- unseen --\n| 👍 1\nPS.\n":
        post(leaf, OPEN, text, Subject="Ny [edited]", Supersedes=first.id, References=REPLY.id)
    replaced, last = pushed(leaf, world[1])
    assert replaced is None
    assert last.header("Supersedes").split()[1:] == [first.id]
    assert (last.header("Subject"), text_of(last)) == ("Ny", "Tre.\nPS.\n")
    for kept in "References", "Tags", "Content-Type":
        assert last.header(kept) == first.header(kept) != ""

    cancel = send(OPEN, "ignore\nslrn 1.0.3\n", Control=f"cancel {first.id}")
    assert (cancel.header("Control"), text_of(cancel)) == (f"cancel {last.id}", "\n")
    assert last not in world[1].articles()
    assert last.id not in leaf.held()


MIXED = "--b\n\nHej\n--b\nContent-Type: image/png\n\nx\n--b--\n"
REFUSED = {
    "cross-posts": source(f"{OPEN.group},{POSTS.group}"),
    "names no group": "Subject: Hej\n\nHej\n",
    "no one group here is called dk.twin": source("dk.twin"),
    "no one group here is called dk.ukendt": source("dk.ukendt"),
    "closed group": source(CLOSED),
    "is an inbox": source(f"inbox@{BO.fingerprint}"),
    "local.notices takes no posts": source("local.notices"),
    "only the channel's posters": source(CHANNEL),
    "banned": source(BANNED),
    "takes no chat lines": source(POSTS, Subject=""),
    "ripen --level 2": source(RIPE),
    "46 bits of postage": source(DEAR),
    "attachments": source(OPEN, MIXED, Content_Type="multipart/mixed; boundary=b"),
    "HTML": source(OPEN, Content_Type="text/html"),
    "post plain text": source(OPEN, MIXED, Content_Type="multipart/alternative; boundary=b"),
    "text alone": source(OPEN, "To: " + "a:" * 400000 + "\n\nx\n", Content_Type="message/rfc822"),
    "headers are too large": source(OPEN, Subject="=?l1?Q?a" * 120000),
    "too large by": source(OPEN, "x" * 65000),
    "a post to moderators has room": source(MODERATED, "x" * 50000),
    "over 1048576 octets": source(OPEN, "x\n" * 600000),
    "no text": source(OPEN, " \n"),
    "is empty": "",
    "no Subject": source(OPEN, Subject=None, Subjet="Hej"),
    "two Subject": source(OPEN, Subject="a\nSubject: b"),
    "line 3 is no header": source(OPEN).replace("\n\n", "\n"),
    "bare CR": source(OPEN).replace("\n", "\r", 1),
    "UTF-16": source(OPEN).encode("utf-16"),
    "NUL": source(OPEN, "a\0b"),
    "save it as UTF-8": source(OPEN, "blå").encode("latin-1"),
    "not text in klingon": source(OPEN, Content_Type="text/plain; charset=klingon"),
    "transfer encoding": source(OPEN, Content_Transfer_Encoding="rot13"),
    "name no Unseenet article": source(OPEN, References="<1@host.example>"),
    "only its author may edit": source(OPEN, Supersedes=ROOT.id),
    "to edit is not held": source(OPEN, Supersedes=LINE.id),
    "may cancel": source(OPEN, Control=f"cancel {ROOT.id}"),
    "only Control": source(OPEN, Control="rmgroup"),
}


@pytest.mark.parametrize("reason", REFUSED)
def test_what_cannot_be_posted_is_refused_with_the_reason(leaf, reason):
    assert reason in leaf.ctl("post", input=REFUSED[reason], status=65).err
    assert queue(leaf) == []


def test_the_largest_draft_fits_an_article(send, leaf):
    message = post(leaf, OPEN, "x" * 66000 + "\n", status=65).err
    excess = int(message.partition("too large by ")[2].split()[0])
    assert len(send(OPEN, "x" * (66000 - excess) + "\n").raw) > 65000


def test_a_post_that_is_sent_again_makes_one_article(leaf):
    assert post(leaf, OPEN, "Igen.\n").out == post(leaf, OPEN, "Igen.\n").out
    assert leaf.push().json["sent"] == 1
    assert "just posted" in post(leaf, OPEN, "Igen.\n", status=65).err


def test_going_back_to_a_queued_edit_reaction_or_chat_line_is_no_repeat(send, leaf, world):
    first = send(OPEN, "Udkast.\n")
    for text in "Ja.\n", "Nej.\n", "Ja.\n", "Ja.\n":
        post(leaf, OPEN, text, Supersedes=first.id)
    assert [text_of(edit) for edit in pushed(leaf, world[1]) if edit] == ["Ja.\n"]
    for emoji in "👍", "❤", "👍":
        post(leaf, OPEN, emoji, References=REPLY.id)
    assert pushed(leaf, world[1])[-1].header("Reaction") == "👍"
    for text in "ja\n", "nej\n", "ja\n", "ja\n":
        post(leaf, CHAT, text, Subject="")
    assert len(queue(leaf)) == 3


def test_the_queue_lists_shows_and_drops(leaf):
    post(leaf, OPEN, "En.\n", Subject="\x1b[2JEn")
    post(leaf, CHAT, "to\n", Subject="")
    first, second = queue(leaf)
    assert (first["state"], first["group"], first["reason"]) == ("waiting", OPEN.group, None)
    lines = leaf.ctl("queue").out.splitlines()
    assert [line.split()[-1] for line in lines] == ["\ufffd[2JEn", "to"]
    leaf.ctl("queue", "drop", second["number"])
    assert "no draft" in leaf.ctl("queue", "show", second["number"], status=65).err
    post(leaf, OPEN, "Tre.\n")
    assert [draft["number"] - first["number"] for draft in queue(leaf)] == [0, 2]
    leaf.ctl("queue", "drop", status=64)


def test_a_full_outbox_refuses_and_a_newer_draft_is_left_alone(make_leaf, world):
    leaf = make_leaf(world[1])
    leaf.pull()
    assert "key new" in post(leaf, OPEN).out
    (path,) = (leaf.state / "outbox" / "new").iterdir()
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format": 2}))
    assert "newer version" in leaf.ctl("queue", status=74).err
    for number in range(2, 10000):
        path.with_name(f"{number}-0").hardlink_to(path)
    post(leaf, OPEN, "The last.\n")
    assert "full, at 10000 drafts" in post(leaf, OPEN, "One more.\n", status=75).err
