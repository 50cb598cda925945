"""unseen-ctl export and import."""

import gzip
import os
import pty
import re

import pytest

from harness import ADA, BO, CY, DAY, Article, Author, ids, now

PAGE = 4096


def batch(*articles):
    return b"".join(b"#! rnews %d\n%s" % (len(a.raw), a.raw) for a in articles)


def unbatch(octets):
    articles = []
    while octets:
        line, _, rest = octets.partition(b"\n")
        size = int(line.removeprefix(b"#! rnews "))
        articles.append(Article.parse(rest[:size]))
        octets = rest[size:]
    return articles


def take_in(leaf, octets, *options, **how):
    return leaf.ctl("import", "--json", *options, "-", input=octets, **how)


@pytest.fixture
def articles():
    group = ADA.manifest("dk.snak")
    odd = BO.post(group, "Rødgrød 日本", ".\n..\n#! rnews 3\nab\n\n\n")
    return [ADA.ripe(), BO.ripe(), group, odd, BO.reply(odd), ADA.post(group, body="long\n" * 9000)]


def test_an_export_from_the_real_node_gives_the_same_articles(node, make_leaf, articles, tmp_path):
    node.load(*articles, BO.edit(articles[3]), BO.cancel(articles[4]))
    old, new = make_leaf(node), make_leaf()
    old.pull()
    exported = old.ctl("export").raw
    assert set(unbatch(exported)) == set(node.articles())
    assert [a.id for a in unbatch(exported)] == [e["id"] for e in old.ctl("list", "--json").json]

    (tmp_path / "batch").write_bytes(exported)
    assert new.ctl("import", tmp_path / "batch").out == "6 articles: 0 known, 6 stored\n"
    assert new.ctl("export").raw == exported
    assert take_in(new, exported).json["known"] == 6
    new.ctl("check")


def test_an_empty_leaf_gives_an_empty_batch(leaf):
    assert leaf.ctl("export").raw == b""
    assert take_in(leaf, b"").json["articles"] == 0


def unix(article):
    return Article(article.id, article.group, article.raw.replace(b"\r\n", b"\n"))


def served(article):
    return Article(article.id, article.group, b"Path: a!b\r\nXref: a b:1\r\n" + article.raw)


SAVED_AS = {
    "LF": lambda articles: batch(*map(unix, articles)),
    "LF made CRLF": lambda articles: batch(*map(unix, articles)).replace(b"\n", b"\r\n"),
    "CRLF made LF": lambda articles: batch(*articles).replace(b"\r\n", b"\n"),
    "byte-order mark": lambda articles: b"\xef\xbb\xbf" + batch(*articles) + b"\n",
    "no final newline": lambda articles: batch(*articles)[:-2],
    "with Path": lambda articles: batch(*map(served, articles)),
    "reversed": lambda articles: batch(*reversed(articles)),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_batches_as_they_are_saved(leaf, articles, form):
    assert take_in(leaf, SAVED_AS[form](articles)).json["stored"] == len(articles)
    assert set(unbatch(leaf.ctl("export").raw)) == set(articles)


def test_import_judges_as_a_pull_would(leaf, articles):
    group, channel = articles[2], ADA.manifest("dk.nyt", "channel")
    unwanted = [
        BO.post(group).altered(body="Forged.\n"),
        BO.post(group).altered({"Proof-Of-Work": "none"}),
        Author.unripe("Eve").post(group),
        BO.post(channel),
        BO.post(group, date=now() - 100 * DAY),
        Article("", "", b"junk\r\n"),
    ]
    waits = CY.post(group)
    summary = take_in(leaf, batch(*articles, channel, *unwanted, waits)).json
    reasons = ["signature", "postage", "ripening", "permission", "date", "syntax"]
    assert (summary["refused"], summary["deferred"]) == (dict.fromkeys(reasons, 1), 1)
    assert leaf.held("*") == ids(*articles, channel)

    take_in(leaf, batch(CY.ripe(), ADA.control(channel, "rmgroup")))
    assert waits.id in leaf.held()
    assert channel.id not in leaf.held()


def test_an_export_is_restored_although_what_it_was_judged_by_has_gone(peer, leaf, make_leaf):
    def pull_at(days_ago, make):
        peer.clock = leaf.clock = then = now() - days_ago * DAY
        made = make(ADA.but(date=then), BO.but(date=then))
        peer.add(*made)
        leaf.pull()
        return made

    *_, group, channel, closed, _ = pull_at(100, lambda ada, bo: [
        ada.ripe(), bo.ripe(),
        ada.manifest("dk.snak", reactions="any"),
        ada.manifest("dk.nyt", "channel", comments="open"),
        (closed := ada.manifest("dk.klub", "closed")), ada.key_update(closed, 1, [bo]),
    ])  # fmt: skip
    (root,) = pull_at(95, lambda ada, bo: [ada.post(channel)])
    regretted, *survivors = pull_at(50, lambda ada, bo: [
        (post := ada.post(group)), bo.react(post), bo.post(group), bo.reply(root),
        bo.closed_post(closed, 1),
    ])  # fmt: skip
    pull_at(40, lambda ada, bo: [ada.cancel(regretted)])
    pull_at(0, lambda ada, bo: [
        ada.manifest("dk.snak", serial=2, banned=[{"key": bo.key}], min_pow=24),
        ada.key_update(closed, 2), ada.key_update(closed, 3),
    ])  # fmt: skip
    assert ids(*survivors) <= leaf.held()
    assert not ids(group, root, regretted) & leaf.held()
    exported = leaf.ctl("export").raw

    empty, wary, used = make_leaf(), make_leaf(), make_leaf()
    take_in(empty, exported, "--restore")
    assert empty.held("*") == leaf.held("*")
    empty.ctl("check")
    take_in(wary, exported, "--strict")
    assert wary.held() & ids(*survivors) == set()
    take_in(used, batch(CY.ripe()))
    take_in(used, exported)
    assert used.held() == wary.held()


def test_a_restore_holds_articles_to_the_rules_that_are_in_the_batch(leaf, articles):
    channel = ADA.manifest("dk.nyt", "channel")
    revised = ADA.manifest("dk.nyt", "channel", serial=2)
    post = ADA.post(channel)
    early_cancel, in_turn = BO.cancel(post), BO.post(channel)
    take_in(leaf, batch(*articles, post, early_cancel, revised, in_turn), "--restore")
    assert leaf.refused() == dict.fromkeys(ids(early_cancel, in_turn), "permission")
    assert post.id in leaf.held()

    other = ADA.manifest("dk.andet", "channel")
    take_in(leaf, batch(early := BO.post(other), other), "--restore")
    assert leaf.refused()[early.id] == "permission"


def test_an_interrupted_restore_goes_on(leaf, articles):
    orphan = BO.react(BO.post(group := ADA.manifest("dk.sjov", reactions="any")))
    take_in(leaf, batch(*articles))
    assert take_in(leaf, batch(*articles, group, orphan)).json["deferred"] == 1
    take_in(leaf, batch(*articles, group, orphan), "--restore")
    assert orphan.id in leaf.held()
    assert leaf.ctl("deferred").out == ""


@pytest.mark.parametrize("piped", [True, False])
def test_an_old_post_ahead_of_its_pin_is_taken(leaf, articles, tmp_path, piped):
    old = BO.post(articles[2], date=now() - 200 * DAY)
    edited = BO.edit(old, date=now() - 199 * DAY)
    path = tmp_path / "batch"
    path.write_bytes(batch(*articles, edited, ADA.pin(old)))
    result = take_in(leaf, path.read_bytes()) if piped else leaf.ctl("import", "--json", path)
    assert (result.json["stored"], result.json["refused"]) == (len(articles) + 2, {})
    assert edited.id in leaf.held()


def test_a_broken_batch_exits_65_and_its_sound_articles_are_taken(leaf, articles):
    *first, spoiled, next_one, last = articles
    octets = batch(*first) + batch(spoiled)[:-40] + b"\n" + batch(next_one, last)[:-100]
    result = take_in(leaf, octets, status=65)
    assert f"octet {len(batch(*first))}: the article is cut short" in result.err
    assert leaf.held("*") == ids(*first, next_one)


def test_what_is_no_batch_exits_65(leaf, articles, tmp_path):
    for octets in (gzip.compress(batch(*articles)), articles[0].raw, b"\0" * 100_000):
        assert "is no rnews batch" in take_in(leaf, octets, status=65).err
    assert "too many faults" in take_in(leaf, b"#! rnews 200000\n" * 100_000, status=65).err
    assert "No such file" in leaf.ctl("import", tmp_path / "missing", status=65).err
    assert "it is a folder" in leaf.ctl("import", tmp_path, status=65).err
    assert leaf.held("*") == set()


def test_export_says_when_its_output_is_lost_or_a_terminal(leaf, articles):
    take_in(leaf, batch(*articles))
    with open("/dev/full", "wb") as full:
        assert "No space left" in leaf.ctl("export", stdout=full, status=74).err
    ends = pty.openpty()
    assert "not for a terminal" in leaf.ctl("export", stdout=ends[1], status=64).err
    for end in ends:
        os.close(end)


def test_a_bad_page_costs_an_export_only_the_articles_on_it(leaf, articles):
    everything = [*articles[:3], *BO.posts(articles[2], 40)]
    take_in(leaf, batch(*everything))
    database = leaf.spool / "news.db"
    sound = database.read_bytes()
    losses = []
    for start in range(0, len(sound), PAGE):
        damaged = bytearray(sound)
        damaged[start + 100] ^= 1
        database.write_bytes(damaged)
        result = leaf.ctl("export", status=None)
        saved = unbatch(result.raw)
        assert saved == [article for article in everything if article in saved]
        lost = [article for article in everything if article not in saved]
        page = sound[start : start + PAGE]
        for article in lost:
            assert any(article.raw[at : at + 480] in page for at in range(0, len(article.raw), 480))
        if lost:
            assert result.status == 74
            assert re.search(rf"saved {len(saved)} articles; {len(lost)} could not", result.err)
        losses.append((result.status, len(lost)))
    assert (74, 0) in losses
    assert 0 < max(count for _, count in losses) <= 8


def test_a_batch_of_several_transactions_and_a_lost_first_page(leaf, articles):
    long_ones = [BO.post(articles[2], body=f"{n} " * 15_000 + "\n") for n in range(100, 220)]
    octets = batch(*articles, *long_ones)
    take_in(leaf, octets)
    assert leaf.ctl("export").raw == octets
    with (leaf.spool / "news.db").open("r+b") as database:
        database.write(bytes(PAGE))
    result = leaf.ctl("export", status=74)
    assert result.raw == octets
    assert "saved 126 articles" in result.err
