"""Markdown, long lines, imports and link cards, and threads across an edit, as readers get them."""

import email.header
import random
import re
import unicodedata

import pytest
from unseenet.core import markup
from unseenet.core.encoding import b64

from harness import ADA, BO, CY, DAY, HOUR, now
from harness.councils import Council
from harness.posting import adopt
from harness.reader import Reader

GROUP = ADA.manifest("dk.snak", title="Snak")
MARKDOWN = {"Content-Type": markup.MARKDOWN_TYPE}


@pytest.fixture
def arrive(peer, leaf):
    def pull(*articles):
        peer.add(*articles)
        assert not leaf.pull().peer["refused"], leaf.ctl("refused").out

    peer.add(ADA.ripe(), BO.ripe(), CY.ripe(), GROUP)
    return pull


@pytest.fixture
def reader(leaf, stack):
    return stack.enter_context(Reader.spawn(leaf))


@pytest.fixture
def shown(arrive, reader):
    def texts(*sources):
        posts = [CY.post(GROUP, body=source, headers=MARKDOWN) for source in sources]
        arrive(*posts)
        return [reader.article(post).get_content() for post in posts]

    return texts


def footer(article):
    return article.get_content().partition("\n-- unseen --\n")[2].splitlines()


def columns(line):
    return sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in line)


CHANGED = {
    "2\\*3 &amp; &lt;b&gt; &copy; &#248; &nosuch; :tada: :nosuch: 1:2:3\n": (
        "2*3 & <b> © ø &nosuch; 🎉 :nosuch: 1:2:3\n"
    ),
    "[the docs](http://x.example/a_b?c=1&d=:a:) [http://y](http://y) ![cat](blob1:a) ![](b)\n": (
        "the docs <http://x.example/a_b?c=1&d=:a:> <http://y> [image: cat]\n"
        "[image: no description]\n"
    ),
    "See [it][1].\n\n[1]: http://z.example/ 'Z'\n": 'See it <http://z.example/> "Z".\n',
    "Title\n=====\ntext\n***\n": "# Title\n\ntext\n\n----------\n",
    "a|Ø|n\n---|:-:|--:\nlonger|日本|1\n:+1:|x\\|y|100\n": (
        "| a      |  Ø   |   n |\n"
        "|--------|------|-----|\n"
        "| longer | 日本 |   1 |\n"
        "| 👍     | x|y  | 100 |\n"
    ),
    "Score:\n|a|b|\n|-|-:|\n|-|10|\n": "Score:\n\n| a |  b |\n|---|----|\n| - | 10 |\n",
    "&#27;[2J &#x202e;a&#10;b&#1;\n": "\ufffd[2J \ufffda b\ufffd\n",
    ":tada:\n\n-- \n:tada: \\*Cy\\*\n": "🎉\n\n-- \n:tada: \\*Cy\\*\n",
}

UNCHANGED = [
    "*a* **b** _c_ __init__ ~~d~~ `\\* &amp; :tada:` <b>e</b>\nnext line\n",
    "http://x.example/_a_/:tada:/*b*\n",
    "```make\nall:\n\tcc \\* &amp; :tada:  \n \t x\n\n" + "long " * 40 + "\n```\n",
    "```\nx\n|a|b|\n|-|-|\n```\n",
    "Code:\n\n    if a:\n    \tb\\*\n\nDone.\n",
    "> quoted\n>\n> > deeper\n\n* a\n  + b\n* c\n\n7) x\n\n8) y\n\n   more\n",
    "- item\n\n  ```\n  \tcode\n  ```\n",
    "wrapped by hand " * 4 + "to 78 columns.\n",
    "[b]: c\n\n" + "[" * 30000 + "\\*" + "]" * 30000 + "\n",
    "> " * 40 + "too deep \\*\n",
    "> " * 100 + "too deep \\*\n",
    "[a]: http://x/" + "y" * 900 + "\n\n" + "[a]\n" * 2000,
]


def test_markdown_reads_as_text(shown):
    assert shown(*CHANGED) == list(CHANGED.values())


def test_code_addresses_and_what_reads_well_stay_exact(shown):
    assert shown(*UNCHANGED) == UNCHANGED


def test_every_shortcode_is_the_reference_clients(shown):
    table = markup.emoji_table()
    (text,) = shown("".join(f":{name}:\n" for name in table))
    assert text.splitlines() == list(table.values())


def test_wrapping_loses_nothing_and_breaks_no_code_or_address(shown):
    draw = random.Random(1)
    whole = ["`a  b c`", "http://x.example/日本語/" + "z" * 30]
    words = ["og", "blåbær", "Где", "日本語の文章です。" * 3, "- ", "x > y", *whole]
    sources = [
        start + "Nu " + " ".join(draw.choices(words, k=80)).strip() + "\n"
        for start in ("", "> ", "- ") * 10
    ]
    for source, text in zip(sources, shown(*sources), strict=True):
        lines = text.splitlines()
        assert max(map(columns, lines)) <= 78
        assert [text.count(each) for each in whole] == [source.count(each) for each in whole]
        if source.startswith(">"):
            text = ">" + "".join(line.removeprefix("> ") for line in lines)
        else:
            assert not any(line.lstrip().startswith(">") for line in lines)
        assert "".join(text.split()) == "".join(source.split())


def test_own_posts_and_the_setting_keep_the_source(arrive, leaf, reader):
    source = "2\\*3 :tada: " + "ord " * 700 + "\n"
    own, other = (author.post(GROUP, body=source, headers=MARKDOWN) for author in (BO, CY))
    chat = CY.post(GROUP, "", "2\\*3 :tada:", headers=MARKDOWN | {"Message-Kind": "chat"})
    arrive(own, other, chat)
    adopt(leaf, BO)
    assert reader.article(own).get_content() == source
    assert reader.article(other).get_content().startswith("2*3 🎉 ord")
    assert reader.article(chat)["Subject"] == "[chat] 2*3 🎉"
    leaf.configure(markdown="source")
    with Reader.spawn(leaf) as again:
        assert again.article(other).get_content() == source


@pytest.mark.parametrize("options", [(), ("--utf8-headers",)])
def test_no_served_line_passes_998_octets(arrive, leaf, options):
    bodies = [
        "æ= " * 700 + "end \n.\n",
        "." * 998 + "\n",
        "x" * 997 + "\n",
        "`" + "c" * 2000 + "`\n",
    ]
    subjects = ["x" * 3000, "Где купить " * 90 + "сидр", "😀" * 400]
    root = BO.post(GROUP)
    between = [BO.post(GROUP).id for _ in range(60)]
    deep = {"References": " ".join([root.id, *between])}
    foreign = {"References": " ".join(f"<{n}{'x' * 240}@y>" for n in range(9))}
    posts = [BO.post(GROUP, body=body, headers=deep) for body in bodies]
    posts += [BO.post(GROUP, body=body, headers=MARKDOWN) for body in bodies]
    titled = [CY.but(name="😀" * 64).post(GROUP, each, headers=foreign) for each in subjects]
    arrive(root, *posts, *titled)
    with Reader.spawn(leaf, *options) as reader:
        rows = reader.overview(GROUP)
        lines = [*reader.ask("OVER 1-").lines, *reader.ask("XHDR Subject 1-").lines]
        for number, row in rows.items():
            article = reader.ask(f"ARTICLE {number}", 220)
            assert int(row["Bytes"]) == len(article.raw)
            assert int(row["Lines"]) == len(reader.ask("BODY", 222).lines)
            lines += article.lines
        assert max(len(line.encode()) + line.startswith(".") for line in lines) <= 998
        assert [reader.article(post).get_content() for post in posts[:4]] == bodies
        references = reader.article(posts[0])["References"].split()
        assert (references[0], references[-10:]) == (root.id, between[-10:])
        for subject, post, row in zip(subjects, titled, list(rows.values())[-3:], strict=True):
            assert reader.article(post)["Subject"] == subject
            start = str(email.header.make_header(email.header.decode_header(row["Subject"])))
            assert start
            assert subject.startswith(start)


def test_a_reader_that_remembers_keeps_its_thread_across_edits(arrive, reader):
    first = BO.post(GROUP, "Rod", "One.\n", date=now() - HOUR)
    reply = CY.reply(first, date=now() - HOUR)
    arrive(first, reply)
    second = BO.edit(first, "Two.\n")
    third, amended = BO.edit(second, "Three.\n"), CY.edit(reply, "Amended.\n")
    late = ADA.reply(amended)
    arrive(second, third, amended, late)
    rows = reader.overview(GROUP)
    assert {row["Message-ID"]: row["References"].split() for row in rows.values()} == {
        GROUP.id: [],
        third.id: [first.id],
        amended.id: [first.id, third.id, reply.id],
        late.id: [first.id, third.id, reply.id, amended.id],
    }
    assert list(rows) == [1, 5, 6, 7]
    texts = [reader.article(number).get_content() for number in (2, 3, 4)]
    assert texts == ["Three.\n", "Amended.\n", "Three.\n"]
    assert reader.ask("STAT 2", 223).text == f"2 {third.id}"
    arrive(BO.cancel(third))
    reader.ask("ARTICLE 2", 423)


def test_an_import_says_where_and_when_it_was_first_published(arrive, reader):
    def imported(date, **more):
        return BO.post(GROUP, headers={"Origin-Network": "usenet", "Origin-Date": date} | more)

    posts = [
        imported("2012-08-03T10:00:00Z", **{"Origin-From": "Bo\x1b", "Origin-ID": "<a@b>"}),
        imported("Fri, 3 Aug 2012 12:00:00 +0200"),
        imported("2099-01-01T00:00:00Z"),
    ]
    arrive(*posts)
    said, dated = (
        "| Imported from usenet, says its poster",
        "| First published 2012-08-03 10:00 UTC",
    )
    assert [footer(reader.article(post)) for post in posts] == [
        [said, dated, "| Original author: Bo\ufffd", "| Original ID: <a@b>"],
        [said, dated],
        [said],
    ]
    assert [row["Lines"] for row in reader.overview(GROUP).values()][1:] == ["7", "5", "4"]


def test_a_link_card_shows_its_address_if_the_text_has_it(arrive, reader):
    def carded(url, text):
        card = f"url={b64(url.encode())}; title={b64('Grød'.encode())}; desc=YQpi"
        return BO.post(GROUP, body=text, headers={"Link-Card": card})

    seen, hidden = (
        carded("https://a.example/b/#c", "https://a.example/b\n"),
        carded("http://x", "y\n"),
    )
    script = carded("javascript:x", "javascript:x\n")
    arrive(seen, hidden, script)
    assert footer(reader.article(seen)) == [
        "| Link: <https://a.example/b/#c>",
        "| The poster's preview: Grød",
        "| a b",
    ]
    assert footer(reader.article(hidden)) == footer(reader.article(script)) == []


def test_a_pins_note_stays_under_its_post(arrive, reader):
    post = BO.post(GROUP, date=now() - HOUR)
    arrive(post, pin := ADA.pin(post, "Læs dette\nførst.\n"), edit := BO.edit(post))
    assert footer(reader.article(edit)) == ["| Pinned: Læs dette først."]
    assert list(reader.overview(GROUP).values())[-1]["Lines"] == "4"
    arrive(ADA.unpin(pin))
    assert footer(reader.article(edit)) == []


def test_the_owners_posts_say_so_and_a_charter_may_be_markdown(arrive, reader):
    fields = {"charter": "Be \\*nice\\* :+1:", "charter_type": markup.MARKDOWN_TYPE}
    newer = ADA.manifest("dk.snak", serial=2, **fields)
    own, other = ADA.post(GROUP), BO.post(GROUP, headers={"Organization": "Owner of this group"})
    arrive(newer, own, other)
    assert reader.article(own)["Organization"] == "Owner of this group"
    assert "Organization" not in reader.article(other)
    assert re.match(r"Be \*nice\* 👍\n\nGroup:", reader.article(newer).get_content())


def test_a_council_hides_its_own_machinery_and_nobody_elses(arrive, reader):
    def council(name, **fields):
        return Council.genesis([ADA, BO], now() - DAY, name=name, type="open", **fields)

    named = {field: council(f"raad.{field}") for field in ("claims", "log", "talk")}
    strangers = CY.manifest("fremmed")
    fields = {field: each.group for field, each in named.items()}
    main = council("raad", proposals=strangers.group, **fields)
    arrive(strangers, *(copy for each in (*named.values(), main) for copy in each.by(ADA, BO)))
    shown = {GROUP.group, strangers.group, fields["talk"]}
    assert set(reader.groups()) == shown
    reader.ask(f"GROUP {fields['log']}", 411)
    arrive(*main.next(0, log=fields["claims"]).by(ADA, BO))
    assert set(reader.groups()) == shown | {fields["log"]}


def test_the_settings_for_names_and_for_the_users_address(arrive, leaf):
    own = BO.post(GROUP)
    arrive(own)
    adopt(leaf, BO)
    leaf.configure(group_names="at", address="Bo <bo@example.org>")
    with Reader.spawn(leaf) as reader:
        assert reader.ask("LIST ACTIVE dk.*").lines[0].startswith(GROUP.group)
        assert reader.article(own)["From"].addresses[0].addr_spec == "bo@example.org"
        head = f"From: other@example.org\nNewsgroups: {GROUP.group}\nSubject: Hej\n\n"
        assert reader.post(head + "bo@example.org wrote it.\n").code == 240
    assert "example.org" not in leaf.ctl("queue", "show", 1).out
