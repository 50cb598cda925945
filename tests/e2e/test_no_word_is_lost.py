"""Every word that an author wrote is shown, and is found by unseen-ctl search."""

import itertools
import random
import re
from email.header import decode_header, make_header

import pytest
from unseenet.core import markup

from harness import ADA, BO
from harness.reader import Reader

MARKDOWN = {"Content-Type": markup.MARKDOWN_TYPE}


@pytest.fixture
def arrive(peer, leaf, group):
    def pull(*sources, headers=MARKDOWN):
        posts = [BO.post(group, body=source, headers=headers) for source in sources]
        peer.add(*posts)
        assert not leaf.pull().peer["refused"]
        return posts

    return pull


def shown(leaf, posts):
    with Reader.spawn(leaf) as reader:
        return [reader.article(post).get_content() for post in posts]


def found(leaf, *words):
    return {line.split()[0] for line in leaf.ctl("search", "--", *words).out.splitlines()}


LAID_OUT = {
    "| a | price |\n|---|\n| b | 42 |\n\n&copy;\n": "| a | price |\n|---|\n| b | 42 |\n\n©\n",
    "> a | b\n> ---|---\n> 1 | 2 | a\n": "> a | b\n> ---|---\n> 1 | 2 | a\n",
    '[map](https://example.org/?a=1&amp;b=2&copy=3 "x &lt; y")\n': (
        'map <https://example.org/?a=1&b=2&copy=3> "x < y"\n'
    ),
    "[m][r]\n\n[r]: http://x/?a&#38;b\n": "m <http://x/?a&b>\n",
    '![cat](http://x/c.png "Tom")\n': '[image: cat] <http://x/c.png> "Tom"\n',
    "Text\\!\n\n[note]: important\n": "Text!\n\n[note]: important\n",
    "1999. Born\n2005. School\n": "1999. Born\n2005. School\n",
    "1. a\n1. b\n   7) c\n1. d\n": "1. a\n2. b\n   7) c\n3. d\n",
    "".join(f"- [`f{n}`](u)\n" for n in range(2000)): "".join(
        f"- `f{n}` <u>\n" for n in range(2000)
    ),
}


def test_what_md4c_would_drop_or_leave_encoded(leaf, arrive):
    assert shown(leaf, arrive(*LAID_OUT)) == list(LAID_OUT.values())


def test_a_text_of_very_many_brackets_is_shown_as_written(leaf, arrive):
    shapes = [("[\n", "]\n"), ("[ `]`\n", "]\n"), ("![\n", "\\[]\n"), ("[a]\n", "[b](c)\n")]
    sources = ["\\*\n" + opening * 3000 + closing * 3000 for opening, closing in shapes]
    assert shown(leaf, arrive(*sources)) == sources


def test_the_overview_knows_a_layout_without_reading_the_post(leaf, group, arrive, peer):
    long_line = "`" + "c" * 2000 + "`\n"
    arrive(*(f"{n} " + "*ord* &amp; " * 2000 + "\n" for n in range(40)), long_line, "")
    peer.add(BO.post(group, "", "2\\*3 :tada:", headers=MARKDOWN | {"Message-Kind": "chat"}))
    leaf.pull()
    for markdown, subject in (("source", "[chat] 2\\*3 :tada:"), (None, "[chat] 2*3 🎉")):
        leaf.configure(markdown=markdown)
        with Reader.spawn(leaf) as reader:
            for number, row in reader.overview(group).items():
                assert int(row["Bytes"]) == len(reader.ask(f"ARTICLE {number}", 220).raw)
                assert int(row["Lines"]) == len(reader.ask("BODY", 222).lines)
            assert reader.article(number)["Subject"] == subject
            assert str(make_header(decode_header(row["Subject"]))) == subject

    def pages_read(command):
        asked = f"GROUP {group.group}\r\n{command}\r\n"
        traced = leaf.run("unseen-serve", input=asked, under=["strace", "-e", "trace=pread64"])
        return traced.err.count("pread64")

    assert pages_read("OVER 2-41") < pages_read("OVER 2-2") + 20


INLINE = [
    *("W", "W", "W W W W W W", "*W*", "**W W**", "_W_", "`W`", "~~W~~", "<W>", "W\\*W", "W&amp;W"),
    *("[W](W)", '[W](http://W/W "W")', "[W](<W W> 'W\\'W')", "<http://W>", "[W]", "[W][r]"),
    *('![W](http://W "W")', "|", "W|W", "[", "]", "`", "*", "\\", "<!-- W -->", "[^W]"),
]
LINES = [
    *(
        "I",
        "I",
        "I",
        "",
        "",
        "# I",
        "===",
        "---",
        "```W W",
        "```",
        "    I",
        "| I | I |",
        "I | I | I",
    ),
    *("|---|", "|---|:-:|", "-|-", "[W]: W", "[W]: W 'W W'", "[r]: http://W", "[^W]: I", "<div>W"),
]
STARTS = ["", "", "", "", "", "> ", "- ", "  ", "N. ", "N) ", "> N. ", "- [x] "]


def markdown(draw):
    """A source, and its words.  Each is there once, and none is part of another."""
    words = []

    def word(match):
        words.append(f"{9000 + len(words)}" if match[0] == "N" else f"wø{len(words)}x")
        return words[-1]

    lines = []
    for _ in range(draw.randint(1, 6)):
        start = draw.choice(STARTS)
        lines += [start + line for line in draw.choices(LINES, k=draw.randint(1, 4))]
    text = re.sub("I", lambda _: " ".join(draw.choices(INLINE, k=3)), "\n".join(lines) + "\n")
    return re.sub("[WN]", word, text), words


def test_every_word_of_a_markdown_source_is_shown_and_found(leaf, arrive):
    draw = random.Random(1)
    sources, words = zip(*(markdown(draw) for _ in range(400)), strict=True)
    posts = arrive(*(f"Number {n}\n\n{source}" for n, source in enumerate(sources)))
    for source, each, text in zip(sources, words, shown(leaf, posts), strict=True):
        labels = re.findall(r"\] ?\[\^?(wø\d+x)\]", source)
        assert [word for word in each if word not in text + " ".join(labels)] == [], source
    for post, each in itertools.islice(zip(posts, words, strict=True), 30):
        assert post.id in found(leaf, *each)


@pytest.mark.parametrize("start", ["", "> ", "- "])
def test_a_word_that_wrapping_splits_is_found(leaf, arrive, start):
    posts = arrive(*(start + "あ" * n + "図&#x66F8;館" + "い" * 40 + "\n" for n in range(30, 38)))
    assert not all("図書館" in text for text in shown(leaf, posts))
    posts += arrive(f"{start}図\n{start.replace('-', ' ')}書館\n", headers={})
    assert found(leaf, "図書館") == {post.id for post in posts}


def test_words_are_found_as_a_keyboard_types_them(leaf, arrive):
    written = "İzmir ılık don’t “so” e‑mail oﬃce ｗｉｄｅ ｶﾀ hy\u00adphen οδός ёлка it's blå\n"
    [post] = arrive(written, headers={})
    typed = 'izmir IZMIR ILIK ilik don\'t "so" e-mail office wide カタ hyphen ΟΔΟΣ елка it’s'
    assert [word for word in typed.split() if found(leaf, word) != {post.id}] == []
    assert found(leaf, "bla") == set()


def test_a_long_search_lets_a_pull_through(peer, leaf, group, arrive):
    arrive(*(f"{n} *ord* og `kode`\n" * 2500 for n in range(150)))
    reads = "pread64"
    slowly = ["strace", "-fqq", "-e", f"trace={reads}", "-e", f"inject={reads}:delay_exit=100000"]
    search = leaf.start("unseen-ctl", "search", "nowhere", under=slowly)
    # It would take minutes.  By its twentieth read it is well inside a session.
    for _ in range(20):
        assert reads.encode() in search.stderr.readline()
    peer.add(ADA.post(group))
    assert leaf.pull().peer["stored"] == 1
    assert search.poll() is None
