"""The replies of unseen-serve, against RFC 3977, RFC 2980 and RFC 4643."""

import itertools

import pytest

from harness import ADA, BO, DAY, HOUR, now
from harness.posting import adopt, post
from harness.reader import Reader

GROUP, OTHER = ADA.manifest("dk.snak", title="Snak"), ADA.manifest("dk.mad")
POSTS = [BO.post(GROUP, subject) for subject in ("Et", "To ord", "Tre", "Fire æbler")]
UNKNOWN = "<nobody@example.org>"


@pytest.fixture
def reader(peer, leaf, stack):
    """dk.snak has its manifest as 1, and posts as 2, 3 and 5."""
    peer.add(ADA.ripe(), BO.ripe(), GROUP, OTHER, *POSTS, BO.cancel(POSTS[2]))
    leaf.pull()
    return stack.enter_context(Reader.spawn(leaf))


def number_of(reply):
    return int(reply.text.split()[0])


def test_an_empty_leaf_is_served_on_pipes_and_left_empty(leaf):
    result = leaf.run("unseen-serve", input="mode reader\nlist\r\nGROUP a\nQUIT\nDATE\n")
    codes = [line[:3] for line in result.out.split("\r\n") if not line.startswith("local.")]
    assert codes == ["200", "200", "215", ".", "411", "205", ""]
    assert "local.notices 0 1 n\r\n" in result.out
    assert "local.replies 0 1 y\r\n" in result.out
    assert not leaf.state.exists()


def test_capabilities_help_and_date(reader):
    capabilities = reader.ask("CAPABILITIES", 101).lines
    assert capabilities[0] == "VERSION 2"
    assert {"READER", "NEWNEWS", "HDR", "OVER MSGID"} <= set(capabilities)
    (lists,) = (line.split()[1:] for line in capabilities if line.startswith("LIST "))
    assert all(reader.ask(f"LIST {keyword}", 215).lines for keyword in lists)
    assert reader.ask("LIST OVERVIEW.FMT").lines[-3:] == ["Bytes:", "Lines:", "Xref:full"]
    assert "  GROUP group" in reader.ask("HELP", 100).lines
    before = f"{now():%Y%m%d%H%M%S}"
    assert before <= reader.ask("DATE", 111).text <= f"{now():%Y%m%d%H%M%S}"


def test_without_a_group(reader):
    for command in ("ARTICLE", "BODY 1", "STAT", "NEXT", "LAST", "LISTGROUP", "OVER", "XOVER"):
        reader.ask(command, 412)
    reader.ask("XHDR Path", 412)
    assert reader.ask(f"STAT {POSTS[0].id}", 223).text == f"0 {POSTS[0].id}"
    assert reader.ask(f"OVER {POSTS[0].id}", 224).lines[0].startswith("0\tEt\t")
    assert reader.ask(f"HDR Subject {POSTS[0].id}", 225).lines == ["0 Et"]
    assert reader.ask(f"XHDR subject {POSTS[0].id}", 221).lines == [f"{POSTS[0].id} Et"]
    for command in ("ARTICLE", "HEAD", "BODY", "STAT", "OVER", "HDR From"):
        reader.ask(f"{command} {UNKNOWN}", 430)


def test_the_current_article(reader):
    assert reader.ask(f"GROUP {GROUP.group}", 211).text == f"4 1 5 {GROUP.newsgroup}"
    reader.ask("LAST", 422)
    assert [number_of(reader.ask("NEXT", 223)) for _ in range(3)] == [2, 3, 5]
    reader.ask("NEXT", 421)
    assert number_of(reader.ask("LAST", 223)) == 3
    unmoving = ("ARTICLE 4", "STAT 0", f"HEAD {POSTS[0].id}", "OVER 1-2", "GROUP no", "HDR From 5")
    assert [reader.ask(command).code for command in unmoving] == [423, 423, 221, 224, 411, 225]
    assert reader.ask("STAT", 223).text == f"3 {POSTS[1].id}"
    assert reader.ask("HDR Subject", 225).lines == ["3 To ord"]
    head, body = reader.ask("HEAD 0002", 221), reader.ask("BODY", 222)
    assert reader.ask("ARTICLE", 220).lines == [*head.lines, "", *body.lines]
    assert reader.ask("LISTGROUP", 211).lines == ["1", "2", "3", "5"]
    assert number_of(reader.ask("STAT")) == 1


def test_ranges(reader):
    ranges = {"3": [3], "3-": [3, 5], "0-2": [1, 2], "2-9999999999999999": [2, 3, 5]}
    for text, numbers in (ranges | {"4": [], "6-": [], "3-2": []}).items():
        assert reader.ask(f"LISTGROUP dk.snak {text}", 211).lines == list(map(str, numbers))
        for command in ("OVER", "HDR Date"):
            reply = reader.ask(f"{command} {text}")
            assert (reply.code == 423) == (not numbers)
            assert [int(line.split()[0]) for line in reply.lines] == numbers
    assert reader.ask("XOVER 4-4", 224).lines == []
    for command in ("XOVER 6-", "XOVER 9", "XHDR Subject 6-9"):
        reader.ask(command, 420)
    assert reader.ask("HDR X-None 2-3", 225).lines == ["2 ", "3 "]
    reader.ask("HDR :none 2", 503)


def test_xpat_searches_what_people_read(reader):
    reader.group(GROUP)
    for pattern, numbers in {"*æbler": ["5"], "[Tt]o ord": ["3"], "??": ["2"], "x": []}.items():
        found = reader.ask(f"XPAT Subject 1- {pattern}", 221).lines
        assert [line.split()[0] for line in found] == numbers


def test_xpat_takes_a_backslash_and_a_caret(reader, peer, leaf):
    peer.add(*(BO.post(GROUP, subject) for subject in ("2*3?", "2x3y", r"[a] C:\b")))
    leaf.pull()
    reader.group(GROUP)
    expected = {"2*3?": "67", r"2\*3\?": "6", "2[^*]3?": "7", r"\[a]\ *\\b": "8", r"*[\]b": "8"}
    for pattern, numbers in expected.items():
        found = reader.ask(f"XPAT Subject 1- {pattern}", 221).lines
        assert "".join(line.split()[0] for line in found) == numbers, pattern


def test_a_group_has_short_names(reader, peer, leaf):
    for name in ("dk.snak", GROUP.newsgroup, GROUP.group):
        assert reader.ask(f"GROUP {name}", 211).text.endswith(GROUP.newsgroup)
    reader.ask("GROUP dk", 411)
    peer.add(BO.manifest("dk.snak"))
    leaf.pull()
    reader.ask("GROUP dk.snak", 411)
    reader.ask(f"GROUP {GROUP.newsgroup}", 211)


def test_lists_take_wildmats(reader):
    active = [f"{GROUP.newsgroup} 5 1 y"]
    for wildmat in (GROUP.group, GROUP.newsgroup, "dk.*,!*mad*", "dk.snak@*"):
        assert reader.ask(f"LIST ACTIVE {wildmat}", 215).lines == active
    assert reader.ask("LIST ACTIVE dk.snak", 215).lines == []
    assert reader.ask("list newsgroups *snak*", 215).lines == [f"{GROUP.newsgroup}\tSnak"]
    name, created, creator = reader.ask("LIST ACTIVE.TIMES *snak*", 215).lines[0].split()
    assert (name, creator) == (GROUP.newsgroup, f"{ADA.fingerprint}@unseenet.invalid")
    assert 0 <= now().timestamp() - int(created) < 600


def test_what_is_new_goes_by_arrival_here(reader, peer, leaf):
    leaf.clock = peer.clock = later = now() + DAY
    group, late = BO.manifest("ny"), BO.post(GROUP, date=now() - 5 * DAY)
    peer.add(group, late)
    leaf.pull()
    # A year of two digits is never one to come, so the last day of a year needs all four.
    year = "%y" if later.year == now().year else "%Y"
    for since in (f"{later:%Y%m%d %H%M%S} GMT", f"{later - HOUR:{year}%m%d %H%M%S} gmt"):
        assert reader.ask(f"NEWGROUPS {since}", 231).lines == [f"{group.newsgroup} 1 1 y"]
        assert reader.ask(f"NEWNEWS * {since}", 230).lines == [late.id, group.id]
        assert reader.ask(f"NEWNEWS *,!dk.* {since}", 230).lines == [group.id]
    assert len(reader.ask("NEWGROUPS 991231 235960 GMT", 231).lines) == 3
    ahead = f"NEWGROUPS {later + HOUR:%y%m%d %H%M%S}"
    with Reader.spawn(leaf, env={"TZ": "EAST-2"}) as eastern:
        assert len(eastern.ask(ahead, 231).lines) == 1
        assert eastern.ask(ahead + " GMT", 231).lines == []


def test_numbers_only_grow(reader, peer, leaf):
    reader.group(GROUP)
    reader.ask("STAT 5", 223)
    peer.add(BO.cancel(POSTS[3]), edit := BO.edit(POSTS[0]))
    leaf.pull()
    reader.ask("STAT", 420)
    assert reader.ask("NEXT", 223).text == f"6 {edit.id}"

    leaf.clock = peer.clock = later = now() + 100 * DAY
    leaf.pull()
    assert reader.group(GROUP) == (1, 1, 6)
    peer.add(late := BO.post(GROUP, date=later))
    leaf.pull()
    with Reader.spawn(leaf) as restarted:
        for each in (reader, restarted):
            numbers = {n: row["Message-ID"] for n, row in each.overview(GROUP).items()}
            assert numbers == {1: GROUP.id, 7: late.id}


def refuse(session):
    session.reply("340 send it")
    session.read_block()
    session.reply("441 permission: not today")


def test_notices_are_a_group_like_any_other(reader, peer, leaf):
    assert reader.group("local.notices") == (0, 1, 0)
    adopt(leaf, BO)
    for subject in ("Første", "Anden", "Tredje"):
        post(leaf, GROUP, Subject=subject)
    peer.on("POST", refuse)
    leaf.push(status=65)
    leaf.ctl("queue", "drop", 2)
    rows = reader.overview("local.notices")
    assert (list(rows), reader.group("local.notices")) == ([1, 3], (2, 1, 3))
    assert [number_of(reader.ask(step, 223)) for step in ("NEXT", "LAST")] == [3, 1]
    assert "Første" in reader.article(rows[1]["Message-ID"])["Subject"]
    assert len(reader.ask("ARTICLE 3", 220).raw) == int(rows[3]["Bytes"])
    assert "local.notices 3 1 n" in reader.ask(f"NEWGROUPS {now() - HOUR:%y%m%d %H%M%S} GMT").lines
    new = reader.ask("NEWNEWS local.notices 20200101 000000 GMT", 230).lines
    assert new == [row["Message-ID"] for row in rows.values()]


def test_wrong_arguments_are_refused_and_the_connection_goes_on(reader):
    reader.group(GROUP)
    reader.ask("STAT 3", 223)
    usages = [line.split() for line in reader.ask("HELP").lines]
    names = [" ".join(itertools.takewhile(_is_keyword, words)) for words in usages]
    assert len(names) > 25
    absurd = ["-1", "1-2-3", "9" * 40, "<", "<>", "<a", "x" * 3000, "%n%s", "\x00", "\x1b[2J", "æ"]
    takes_any_word = ("LIST ACTIVE", "LIST NEWSGROUPS", "CAPABILITIES", "HDR", "XHDR")
    lines = ["", " ", "NOSUCH", "IHAVE <a@b>", "STARTTLS", "LIST NOSUCH", "MODE STREAM"]
    lines += ["GROUP", "HDR", "XHDR", "XPAT", "XPAT Subject 1-", "MODE", "AUTHINFO", "NEWNEWS *"]
    lines += ["NEWGROUPS", "NEWGROUPS 20260101", "LIST ACTIVE a,,b", "CAPABILITIES 1", "HDR a:b 1"]
    for time in ("20260230 000000", "20260101 240000", "2026011 000000", "260101 000000 UTC"):
        lines += [f"NEWGROUPS {time}", f"NEWNEWS * {time}"]
    for word in absurd:
        lines += [f"{name} {word}" for name in names if not name.startswith(takes_any_word)]
        lines += [f"HDR From {word}", f"XPAT From {word} *", f"LISTGROUP dk.mad {word}"]
    lines += [f"{name} a b c d e" for name in names]
    for line in [*lines, b"GROUP \xff", b"\xff\xfe"]:
        reply = reader.ask(line)
        assert 400 < reply.code < 600, line
        assert reply.text.isprintable()
        assert len(reply.text) < 500
    assert reader.ask("STAT", 223).text == f"3 {POSTS[1].id}"


def _is_keyword(word):
    return word.isupper() and not word.startswith("[")


def test_commands_may_be_pipelined_or_come_in_pieces(reader):
    reader.connection.sendall(b"GROUP dk.snak\r\n" + b"STAT 2\r\nBODY 4\r\n" * 200)
    assert [reader.reply().code for _ in range(401)] == [211] + [223, 423] * 200
    for octet in b" stat\t5 \r\n":
        reader.connection.sendall(bytes([octet]))
    assert number_of(reader.reply()) == 5
