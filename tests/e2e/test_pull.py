"""Pulling from the real node: exact octets, verification, and only what is new."""

from collections import Counter

import pytest

from harness import ADA, BO, CY, Article, Author, Link, ids

pytestmark = pytest.mark.sanitized


def test_the_spool_holds_the_signed_octets_under_the_default_policy(make_node, make_leaf):
    node = make_node(min_pow=18)
    ada = ADA.but(name="Søren Ærø", bits=24)
    group = ada.manifest("dk.snak")
    post = ada.post(
        group,
        "Rødgrød 日本",
        ".\n..\n.a line with a dot\n\n...\ntrailing space \n\ttab\n.\n",
        headers={"X-Long": "æ" * 5500},
    )
    articles = [ada.ripe(), group, post]
    node.load(*articles)
    leaf = make_leaf(node, min_pow=None)

    assert leaf.pull().peer == {
        "name": "peer1", "result": "complete", "listed": 2, "known": 0, "fetched": 2,
        "stored": 2, "deferred": 0, "gone": 0, "refused": {},
    }  # fmt: skip
    assert leaf.held("*") == ids(*articles)
    for article in articles:
        assert leaf.raw(article) == article.raw
    leaf.ctl("check")


def test_underpaid_forged_and_unripe_articles_are_refused_by_reason(make_node, make_leaf):
    node = make_node(min_ripe="-")
    ada = ADA.but(bits=24)
    group = ada.manifest("dk.snak")
    underpaid = [ada.post(group, bits=12), ada.post(group, bits=18)]
    unripe = Author.unripe("Newcomer").post(group, bits=16)
    forged = ada.post(group, bits=16).altered(body="Send me money.\n")
    node.load(ada.ripe(), group, *underpaid, unripe)
    with node.store() as store:
        store.add(forged.parsed(), forged.raw)
    leaf = make_leaf(node, min_pow=None)

    summary = leaf.pull().peer
    expected = {a.id: "postage" for a in underpaid} | {
        unripe.id: "ripening",
        forged.id: "signature",
    }
    assert summary["refused"] == Counter(expected.values())
    assert (summary["result"], summary["stored"]) == ("complete", 1)
    assert leaf.refused() == expected
    assert leaf.held() == ids(group)


def test_a_second_run_fetches_only_what_is_new(node, make_leaf):
    group = ADA.manifest("dk.snak")
    first = ADA.post(group)
    node.load(ADA.ripe(), BO.ripe(), group, first)
    leaf = make_leaf(node)
    assert leaf.pull().peer["stored"] == 2

    idle = leaf.pull().peer
    assert (idle["result"], idle["fetched"], idle["known"]) == ("complete", 0, idle["listed"])

    reply = BO.reply(first)
    assert node.post(reply).startswith("240")
    summary = leaf.pull().peer
    assert (summary["fetched"], summary["stored"]) == (1, 1)
    assert leaf.held() == ids(group, first, reply)


@pytest.mark.slow
def test_2000_articles_take_at_most_30_round_trips(node, make_leaf, stack):
    group = ADA.manifest("dk.snak")
    authors = [ADA, BO, CY]
    posts = [authors[n * 3 // 2000].post(group, body=f"{n} " + "x" * 900) for n in range(2000)]
    node.load(*(author.ripe() for author in authors), group, *posts)
    link = stack.enter_context(Link(node.port, round_trip=0.5))
    leaf = make_leaf({"address": link.address, "key": node.key})

    assert leaf.pull().peer["stored"] == 2001
    assert link.round_trips <= 30
    assert leaf.held() == ids(group, *posts)


def test_articles_are_asked_for_in_listed_order_and_each_chain_once(peer, leaf, group):
    posts = [author.post(group) for _ in range(300) for author in (ADA, BO)]
    peer.add(*posts)
    leaf.pull()
    assert peer.asked("ARTICLE") == [article.id for article in (group, *posts)]
    assert sorted(peer.manifests_asked) == sorted(f"ripe@{a.fingerprint}" for a in (ADA, BO))

    peer.behave()
    peer.add(ADA.post(group))
    assert leaf.pull().peer["stored"] == 1
    assert peer.manifests_asked == []


def test_path_and_xref_are_removed_wherever_they_stand(peer, leaf, group):
    post = ADA.post(group, body="Path: stays in the body\n")
    served = b"PATH: a!b\r\n" + post.raw.replace(b"\r\n\r\n", b"\r\nxref: a b:1\r\n\r\n", 1)
    peer.add(Article(post.id, post.group, served))
    leaf.pull()
    assert leaf.raw(post) == post.raw


def test_an_article_that_the_peer_no_longer_has_counts_as_gone(peer, leaf, group):
    gone, kept = ADA.posts(group, 2)
    peer.add(gone, kept)
    peer.on("ARTICLE", "430 no such article", when=gone.id)
    summary = leaf.pull().peer
    assert (summary["result"], summary["gone"], summary["fetched"]) == ("complete", 1, 2)
    assert leaf.held() == ids(group, kept)


def test_a_long_wildmat_is_split_and_keeps_its_meaning(peer, leaf, group):
    names = [f"dk.a-rather-long-group-name.number{n}" for n in range(30)]
    manifests = [ADA.manifest(name) for name in names]
    peer.add(*manifests)
    leaf.configure(peer, groups=[f"{name}@*" for name in names] + ["!*.number1@*"])
    leaf.pull()
    assert len(peer.asked("NEWNEWS")) > 1
    assert max(len(command) for command in peer.commands) <= 510
    assert leaf.held() == ids(*manifests) - ids(manifests[1])


def test_keep_narrows_the_spool_and_is_not_told_to_the_peer(peer, leaf, group):
    other = ADA.manifest("dk.secret-interest")
    wanted, unwanted = BO.post(other), ADA.post(group)
    peer.add(other, wanted, unwanted)
    leaf.configure(peer, keep="dk.secret-interest@*")
    leaf.pull()
    assert leaf.held() == ids(other, wanted)
    assert not any("secret" in command for command in peer.commands)
    assert leaf.pull().peer["fetched"] == 0
    assert "keep" in leaf.why(unwanted)["text"]
