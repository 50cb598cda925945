"""What a newsreader is shown of articles and groups."""

import email.header
import re
import unicodedata

import pytest
from unseenet.core.encoding import b64

from harness import ADA, BO, CY, DAY, HOUR, now
from harness.reader import Reader

GROUP = ADA.manifest("dk.snak", title="Snak", reactions="any", attachments={"max_size": 100000})
FEED = CY.manifest("feed", "channel", view="feed", title="Cys strøm")
BLOB = "blob1:" + "a" * 52


@pytest.fixture
def arrive(peer, leaf):
    def pull(*articles):
        peer.add(*articles)
        summary = leaf.pull().peer
        assert not summary["refused"], leaf.ctl("refused").out
        assert not summary["deferred"]

    peer.add(ADA.ripe(), BO.ripe(), CY.ripe(), GROUP)
    return pull


@pytest.fixture
def reader(leaf, stack):
    return stack.enter_context(Reader.spawn(leaf))


def address(author):
    return f"{author.fingerprint}@unseenet.invalid"


def decoded(value):
    return str(email.header.make_header(email.header.decode_header(value)))


def footer(article):
    return article.get_content().partition("\n-- unseen --\n")[2].splitlines()


def attachment(name):
    described = f"{BLOB}; type=image/png; size=1500; name={b64(name.encode())}"
    return {"Blobs": f"{BLOB}=1500", "Attachment-1": described}


def share(author, target, comment=None, **options):
    headers = {"Share-Of": target.id, "Share-Group": target.group}
    if comment:
        return author.post(FEED, "Se her", comment, headers=headers, **options)
    link = f"unseenet:{target.group}?m={target.id[1:-1]}\n"
    return author.post(FEED, "", link, headers=headers | {"Message-Kind": "share"}, **options)


def test_a_post_is_plain_mime_with_an_address(arrive, reader):
    headers = {"Tags": "mad,rødgrød", "Content-Language": "da"}
    text = "# Grød\n.\n..\n\tmed *fløde*\n"
    post = BO.but(name="Søren Ærø").post(GROUP, "Rødgrød 日本", text, headers=headers)
    arrive(post)
    shown = reader.article(post)
    assert reader.ask(f"HEAD {post.id}", 221).raw.isascii()
    assert not shown.defects
    assert shown["Subject"] == "Rødgrød 日本"
    (author,) = shown["From"].addresses
    assert author.display_name == f"Søren Ærø~{BO.fingerprint[:4]}"
    assert author.addr_spec == address(BO)
    assert (shown["Keywords"], shown["Content-Language"]) == ("mad, rødgrød", "da")
    assert (shown.get_content_type(), shown.get_content()) == ("text/plain", text)
    assert shown["Date"] == post.header("Date")


@pytest.mark.parametrize(
    "subject", ["=?UTF-8?Q?S=C3=B8ren?=", "æ_ ?= 😀 " * 60 + "ø", "x" * 3000, 'a "b" (c)  d']
)
def test_a_subject_reads_as_it_was_written(arrive, reader, subject):
    post = BO.post(GROUP, subject)
    arrive(post)
    assert reader.article(post)["Subject"] == subject
    assert max(map(len, reader.ask(f"HEAD {post.id}").lines)) <= 76


def test_the_overview_and_hdr_agree_with_the_articles(arrive, reader):
    root = BO.post(GROUP, "Ø" * 100, "a\n.\n", headers={"Tags": "æ"})
    many = " ".join(f"<{n}@elsewhere.example>" for n in range(100))
    arrive(
        *(root, CY.reply(root), ADA.react(root), ADA.pin(root), FEED, share(CY, root)),
        BO.post(GROUP, body="bell \a and \u202e\n"),
        BO.post(GROUP, body=""),
        BO.post(GROUP, headers=attachment("x.png"), bits=16),
        BO.post(GROUP, headers={"References": many}),
        BO.post(GROUP, "", "hej", headers={"Message-Kind": "chat"}),
    )
    for group, count in ((GROUP, 8), (FEED, 2)):
        rows = reader.overview(group)
        assert len(rows) == count
        for number, row in rows.items():
            raw = reader.ask(f"ARTICLE {number}", 220).raw
            head, _, body = raw.decode().partition("\r\n\r\n")
            assert max(map(len, head.split("\r\n"))) <= 998
            headers = dict(line.split(": ", 1) for line in head.replace("\r\n ", " ").split("\r\n"))
            sizes = {"Bytes": str(len(raw)), "Lines": str(body.count("\r\n"))}
            expected = {"References": ""} | headers | sizes | {"Xref": "Xref: " + headers["Xref"]}
            assert row == {name: expected[name] for name in row}
            for name, value in (headers | {":bytes": row["Bytes"], ":lines": row["Lines"]}).items():
                assert reader.ask(f"HDR {name} {number}", 225).lines == [f"{number} {value}"]


def test_no_name_passes_for_another_author(arrive, reader):
    honest = f"Bo~{BO.fingerprint[:4]}"
    names = [
        honest,
        f'"{honest}" <{address(BO)}>',
        f'x" <{address(BO)}>, "y\\',
        f"{address(BO)} ({honest})",
        f"Bø\uff5e{BO.fingerprint[:4]} {BO.fingerprint}\uff20unseenet.invalid",
        f"=?UTF-8?Q?Bo=7E{BO.fingerprint[:4]}?=",
        honest + "\u2003" * 200 + ".",
        "",
    ]
    posts = [CY.but(name=name).post(GROUP) for name in names]
    arrive(*posts)
    for post in posts:
        (author,) = reader.article(post)["From"].addresses
        name, _, ending = unicodedata.normalize("NFKC", author.display_name).partition("~")
        assert (author.addr_spec, ending) == (address(CY), CY.fingerprint[:4])
        assert not re.search(r"[@<>]|\s{3}", name)


def test_no_text_adds_a_line_a_field_or_an_escape(arrive, reader, leaf):
    line = "a\tb\x1b[2J\x9b\x85\u2028X-Evil: 1\u202e\x7f\x0b\x0c."
    lines = line + "\r\n.\r\nX-Evil: 1\nz"
    group = BO.manifest("ond", title=lines, description=lines, charter=lines)
    headers = {"References": f"<a\x1b@b> {line} <ok@b>"} | attachment(lines)
    post = CY.but(name=line).post(GROUP, line, line, headers=headers, bits=16)
    chat = CY.post(group, "", lines, headers={"Message-Kind": "chat"})
    shared = share(CY, post)
    arrive(group, post, chat, FEED, shared)
    descriptions = reader.ask("LIST NEWSGROUPS ond@*", 215).lines
    assert [each.count("\t") for each in descriptions] == [1]
    seen = descriptions
    for article in (group, post, chat, shared):
        shown = reader.article(article)
        assert "X-Evil" not in shown
        values = [decoded(v) for row in reader.overview(article).values() for v in row.values()]
        assert not re.search("[\t\r\n]", "".join(values))
        seen += [*values, shown.get_content(), leaf.ctl("show", article.id).out]
    assert {c for c in "".join(seen) if not c.isprintable()} <= set("\t\n")
    assert reader.article(post)["References"] == "<ok@b>"
    assert all(each.startswith("|") for each in footer(reader.article(shared)))
    assert len(footer(reader.article(post))) == 2  # the file, and how to fetch it


def test_a_thread_holds_together_after_its_root_is_edited(arrive, reader, leaf):
    first = BO.post(GROUP, "Rod", "One.\n", date=now() - HOUR)
    early = CY.reply(first)
    arrive(first, early, ADA.react(first, date=now() - HOUR), CY.react(first), BO.react(first))
    assert footer(reader.article(first)) == ["| 👍 3"]

    second = BO.edit(first, "Two.\n")
    third = BO.edit(second, "Three.\n")
    late = ADA.reply(second)
    arrive(second, late, ADA.react(second, "❤"), third, CY.react(third))
    rows = {row["Message-ID"]: row for row in reader.overview(GROUP).values()}
    assert list(rows) == [GROUP.id, early.id, late.id, third.id]
    assert rows[early.id]["References"] == rows[late.id]["References"] == f"{first.id} {third.id}"
    for version in (first, second, third):
        shown = reader.article(version)
        assert (shown["Message-ID"], shown["Subject"]) == (third.id, "Rod [edited]")
        assert shown.get_content() == "Three.\n\n-- unseen --\n| 👍 2  ❤ 1\n"
        assert leaf.ctl("show", version.id[1:-1]).out.endswith("\n\n" + shown.get_content())
    assert " why " in leaf.ctl("show", "--raw", first.id, status=65).err

    arrive(BO.cancel(third))
    for version in (first, second, third):
        reader.ask(f"ARTICLE {version.id}", 430)


def test_a_post_that_a_pin_brings_back_has_its_reactions(arrive, reader, leaf, peer):
    old = BO.post(GROUP, date=now() - 85 * DAY)
    arrive(old, CY.react(old))
    leaf.clock = peer.clock = later = now() + 10 * DAY
    arrive()
    reader.ask(f"STAT {old.id}", 430)
    arrive(ADA.pin(old, date=later))
    assert footer(reader.article(reader.group(GROUP)[2])) == ["| 👍 1"]


def test_marks_and_footers(arrive, reader):
    pinned, boast = BO.post(GROUP, "Regler"), CY.post(GROUP, "[pinned] Køb")
    words = "Er  der\nnogen " + "derude " * 20
    chat = CY.post(GROUP, "", words, headers={"Message-Kind": "chat"})
    picture = BO.post(GROUP, headers=attachment("sø.png"), bits=16)
    pin = ADA.pin(pinned)
    arrive(pinned, boast, chat, picture, pin)
    assert reader.article(pinned)["Subject"] == "[pinned] Regler"
    assert reader.article(boast)["Subject"] == "(pinned) Køb"
    assert reader.article(chat)["Subject"] == "[chat] Er der nogen" + " derude" * 5 + "..."
    assert footer(reader.article(picture)) == [
        "| Attachment, not fetched: sø.png (image/png, 2 kB)",
        f"| To fetch, run: unseen-pull --article '{picture.id}'",
    ]
    arrive(ADA.unpin(pin))
    assert reader.article(pinned)["Subject"] == "Regler"


def test_only_the_current_manifest_is_about_the_group(arrive, reader):
    arrive()
    fields = {"title": "Ny snak", "charter": "Vær sød.", "retention_days": 30, "min_pow": 3}
    newer = ADA.manifest("dk.snak", serial=2, moderators=[BO.key], **fields)
    arrive(newer)
    assert [row["Message-ID"] for row in reader.overview(GROUP).values()] == [newer.id]
    about = reader.article(newer)
    assert about["Subject"] == "About this group: Ny snak"
    for text in ("Vær sød.", address(ADA), address(BO), "open", "3 bits", "30 days"):
        assert text in about.get_content()
    reader.ask(f"ARTICLE {GROUP.id}", 430)


def test_machinery_is_only_for_ctl(arrive, reader, leaf):
    closed, post = ADA.manifest("lukket", "closed"), BO.post(GROUP)
    data = ADA.manifest("tal", "channel", view="data")
    hidden = {
        CY.react(post): "Subject: [reaction] 👍",
        ADA.pin(post): "Subject: [control] pin ",
        ADA.key_update(closed, 1): "Subject: [control] key-update 1",
        ADA.closed_post(closed, 1): "Subject: [encrypted] ",
        ADA.post(data, "Tal"): "Subject: Tal",
        data: "Subject: About this group",
    }
    arrive(closed, post, *hidden)
    assert list(reader.groups()) == [GROUP.group, closed.group]
    assert reader.group(closed)[0] == 1
    for article, subject in hidden.items():
        reader.ask(f"ARTICLE {article.id}", 430)
        assert leaf.ctl("show", article.id).out.startswith(subject)
    for name in (data.group, BO.ripe().group, "ripe"):
        reader.ask(f"GROUP {name}", 411)


def test_the_list_says_where_this_user_may_post(arrive, reader, leaf):
    expected = {  # without a key, and as BO
        GROUP: "yy",
        FEED: "nn",
        ADA.manifest("a", banned=[{"key": BO.key}]): "yn",
        ADA.manifest("b", "moderated"): "mm",
        ADA.manifest("c", "moderated", moderators=[BO.key]): "my",
        ADA.manifest("d", "channel", posters=[BO.key]): "ny",
        ADA.manifest("e", "channel", comments="open"): "yy",
        BO.manifest("f", "closed"): "nn",
    }
    arrive(*expected, CY.post(FEED))
    assert reader.groups() == {group.group: flags[0] for group, flags in expected.items()}
    leaf.ctl("key", "import", "-", input=BO.seed)
    assert reader.groups() == {group.group: flags[1] for group, flags in expected.items()}
    assert reader.ask("LIST NEWSGROUPS feed@*").lines == [f"{FEED.newsgroup}\tCys strøm"]


def test_a_removed_group_goes_at_once(arrive, reader):
    post = BO.post(GROUP)
    arrive(post)
    reader.group(GROUP)
    arrive(ADA.control(GROUP, "rmgroup"))
    assert set(reader.groups()) == {"local.notices"}
    reader.ask("OVER 1-", 423)
    reader.ask(f"ARTICLE {post.id}", 430)


def test_a_share_shows_what_it_shares(arrive, reader):
    target = BO.post(GROUP, "Rødgrød", "Med fløde.\n", date=now() - DAY)
    plain = share(CY, target, date=now() - HOUR)
    arrive(target, FEED, plain)
    shown = reader.article(plain)
    assert shown["Subject"] == "[shared] Rødgrød"
    for text in (GROUP.group, f"<{address(BO)}>", target.id, "|   Med fløde."):
        assert text in "\n".join(footer(shown))

    commented, edit = share(CY, target, "Lækkert.\n", date=now() - HOUR), BO.edit(target, "Uden.\n")
    arrive(commented, edit)
    shown = reader.article(commented)
    assert (shown["Subject"], shown.get_content().splitlines()[0]) == ("Se her", "Lækkert.")
    assert {"| Edited after it was shared", "|   Uden."} <= set(footer(shown))

    arrive(BO.cancel(edit))
    assert footer(reader.article(commented))[1:] == ["| The post was withdrawn."]


def test_a_share_of_what_is_not_here_says_so(arrive, reader):
    absent, elsewhere = BO.post(GROUP), BO.post(BO.manifest("andet"))
    shares = [share(CY, absent), share(CY, elsewhere)]
    arrive(FEED, *shares)
    assert [footer(reader.article(each))[1] for each in shares] == [
        "| The post has not come here.",
        "| That group is not pulled here.",
    ]


def test_the_forms_for_lynx(arrive, leaf):
    arrive(BO.post(GROUP, "Rødgrød"))
    dotted = GROUP.group.replace("@", ".")
    leaf.configure(group_names="at")
    with Reader.spawn(leaf, "--utf8-headers", "--dotted-names") as reader:
        assert reader.ask("LIST ACTIVE dk.*").lines == [f"{dotted} 2 1 y"]
        row = reader.overview(dotted)[2]
    assert (row["Subject"], row["Xref"]) == ("Rødgrød", f"Xref: unseen {dotted}:2")
