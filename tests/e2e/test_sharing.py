"""Several peers as one source: they share the fetching, and none can cost an article."""

import random
import time
from collections import Counter
from dataclasses import replace

import pytest

from harness import ADA, BO, CY, HOUR, Link, Session, ids, now
from harness.hostile import bounded_pull, made_up_ids, meet
from harness.limits import LIMITS

pytestmark = pytest.mark.sanitized

CHAINS = [author.ripe() for author in (ADA, BO, CY)]


def stampless(article):
    """A copy that a peer has spoilt where the signature does not reach."""
    return article.altered(headers={"Proof-Of-Work": "sha256; bits=0; nonce=AA"})


def garbled(article):
    return replace(article, raw=article.raw + b"more\r\n")


def after(peer, article, then=Session.answer):
    """An action that answers once the other peer has been asked for the article."""

    def act(session):
        while article.id not in peer.asked("ARTICLE") and not peer.closing.wait(0.005):
            pass
        then(session)

    return act


def slowly(session):
    time.sleep(0.3)
    session.answer()


@pytest.fixture
def make_node_with(make_peer):
    def make(*articles):
        peer = make_peer(*articles)
        peer.add(*CHAINS, listed=False)
        return peer

    return make


def test_each_article_comes_once_and_is_numbered_in_listed_order(make_node_with, make_leaf, stack):
    group = ADA.manifest("dk.snak")
    posts = ADA.posts(group, 700)
    peers = [make_node_with(group, *posts) for _ in range(3)]
    meet(peers, "NEWNEWS")
    links = [stack.enter_context(Link(peer.port, round_trip=0.3)) for peer in peers]
    leaf = make_leaf(*links)
    summaries = leaf.pull().peers.values()
    asked = Counter(name for peer in peers for name in peer.asked("ARTICLE"))
    assert asked == Counter(ids(group, *posts))
    assert sum(bool(peer.asked("ARTICLE")) for peer in peers) > 1
    assert sum(summary["stored"] for summary in summaries) == 701
    assert {summary["known"] + summary["fetched"] for summary in summaries} == {701}
    assert [entry["id"] for entry in leaf.ctl("list", "--json", "dk.*").json] == [
        article.id for article in (group, *posts)
    ]
    assert all(link.address in leaf.cursor.read_text() for link in links)


@pytest.mark.parametrize("step", ["ARTICLE", "XUN-MANIFESTS"])
def test_what_a_silent_peer_was_asked_is_taken_over(make_node_with, make_leaf, step):
    group = ADA.manifest("dk.snak")
    posts = ADA.posts(group, 20)
    silent, other = (make_node_with(group, *posts) for _ in range(2))
    silent.on(step, Session.stall)
    other.on("NEWNEWS", after(silent, group))
    leaf = make_leaf(silent, other, timeout=600)
    pulled = leaf.pull(timeout=60).peers
    assert leaf.held() == ids(group, *posts)
    assert [(each["result"], each["stored"]) for each in pulled.values()] == [
        ("complete", 0),
        ("complete", 21),
    ]


FAULTS = {
    "gone": lambda peer, article: peer.on("ARTICLE", "430 no", when=article.id),
    "withheld": lambda peer, article: peer.on("ARTICLE", "403 no", when=article.id),
    "breaks": lambda peer, article: peer.on("ARTICLE", Session.hang_up, when=article.id),
    "stampless": lambda peer, article: peer.add(stampless(article)),
    "garbled": lambda peer, article: peer.add(garbled(article)),
}


def lifted_ban():
    """What keeps Bo from posting, what lets him again, and what he then writes."""
    lifting = ADA.manifest("dk.snak", serial=2)
    return [ADA.manifest("dk.snak", banned=[{"key": BO.key}])], lifting, BO.posts(lifting, 3)


def reopened_thread():
    group = ADA.manifest("dk.nyt", "channel", comments="open")
    root = ADA.post(group, date=now() - 3 * HOUR)
    close = ADA.control(group, f"comments-close {root.id}", date=now() - 2 * HOUR)
    reopen = ADA.control(group, f"comments-open {root.id}", date=now() - HOUR)
    return [group, root, close], reopen, [BO.reply(root, f"{n}\n") for n in range(3)]


@pytest.fixture
def race(make_node_with, make_leaf):
    """Two peers, of which the bad one is asked for what lets Bo post, and answers only once the
    sound one has sent his posts.  Only the sound one lists those."""

    def arrange(fault, barring, lifting, posts):
        bad, sound = make_node_with(*barring), make_node_with(*barring)
        leaf = make_leaf(bad, sound)
        leaf.pull()
        assert leaf.held() == ids(*barring)
        first = ADA.manifest("dk.andet")
        bad.add(first, lifting)
        sound.add(lifting, *posts)
        FAULTS[fault](bad, lifting)
        bad.on("ARTICLE", after(sound, posts[0], slowly), when=first.id)
        sound.on("NEWNEWS", after(bad, first))
        return leaf

    return arrange


@pytest.mark.parametrize(
    ("fault", "story"), [*((fault, lifted_ban) for fault in FAULTS), ("stampless", reopened_thread)]
)
def test_posts_wait_for_what_allows_them_when_another_peer_spoils_it(race, fault, story):
    barring, lifting, posts = story()
    leaf = race(fault, barring, lifting, posts)
    pulled = leaf.pull().peers
    assert ids(lifting, *posts) <= leaf.held()
    assert [each["result"] for each in pulled.values()] == ["complete"] * 2


def test_posts_that_a_limited_pull_judges_out_of_turn_are_not_refused_for_good(race):
    barring, lifting, posts = lifted_ban()
    leaf = race("withheld", barring, lifting, posts)
    assert leaf.pull("--max-articles", len(posts)).peers["peer2"]["result"] == "limited"
    assert lifting.id not in leaf.held()
    leaf.pull()
    assert ids(lifting, *posts) <= leaf.held()


@pytest.mark.slow
def test_a_stalled_peers_copies_are_not_judged_in_anothers_turn(make_node_with, make_leaf):
    """Two peers stall on the manifest that lifts the ban, and a third lists the posts alone."""
    barring, lifting, posts = lifted_ban()
    first, stalled, partial = peers = [make_node_with(*barring) for _ in range(3)]
    leaf = make_leaf(*peers, timeout=10)
    leaf.pull()
    first.add(lifting)
    stalled.add(lifting, *posts)
    partial.add(*posts)
    for peer in (first, stalled):
        peer.on("ARTICLE", Session.stall, when=lifting.id)
    stalled.on("NEWNEWS", after(first, lifting))
    partial.on("NEWNEWS", after(stalled, lifting))
    assert leaf.pull().peers["peer3"]["refused"] == {"permission": len(posts)}
    stalled.behave()
    leaf.pull("peer2")
    assert ids(lifting, *posts) <= leaf.held()


def test_a_peer_is_asked_only_for_what_it_listed(make_node_with, make_leaf):
    group = ADA.manifest("dk.snak")
    post = ADA.post(group)
    lists, holds = make_node_with(group, post), make_node_with(group)
    holds.add(post, listed=False)
    lists.on("ARTICLE", "403 no", when=post.id)
    leaf = make_leaf(lists, holds)
    assert leaf.pull().peers["peer1"]["result"] == "interrupted"
    assert post.id not in holds.asked("ARTICLE")
    assert lists.address not in leaf.cursor.read_text()


def test_the_limit_on_articles_holds_for_each_peer(make_node_with, make_leaf):
    group = ADA.manifest("dk.snak")
    peers = [make_node_with(group, *posts) for posts in [ADA.posts(group, 29)] * 2]
    leaf = make_leaf(*peers)
    assert {each["result"] for each in leaf.pull("--max-articles", 10).peers.values()} == {
        "limited"
    }
    assert [len(peer.asked("ARTICLE")) for peer in peers] == [10, 10]
    assert len(leaf.held()) == 20
    assert not leaf.cursor.exists()


def conversation(chance):
    """Articles in an order in which a node could take them.  No verdict depends on the order."""
    chat = ADA.manifest("dk.snak", reactions="any")
    channel = ADA.manifest("dk.nyt", "channel", comments="open")
    articles, posts, roots = [chat, channel], [ADA.post(chat)], [ADA.post(channel)]
    articles += posts + roots
    for number in range(40):
        author, text = chance.choice([ADA, BO, CY]), f"{number}\n"
        kind = chance.choice(["post", "root", "comment", "reaction", "underpaid", "cancelled"])
        if kind == "post":
            posts.append(author.post(chat, body=text))
            articles.append(posts[-1])
        elif kind == "root":
            roots.append(ADA.post(channel, body=text))
            articles.append(roots[-1])
        elif kind == "comment":
            articles.append(author.reply(chance.choice(roots), text))
        elif kind == "reaction":
            articles += [target := ADA.post(chat, body=text), author.react(target)]
        elif kind == "underpaid":
            articles.append(stampless(author.post(chat, body=text)))
        else:
            articles += [target := author.post(chat, body=text), author.cancel(target)]
    return articles


@pytest.mark.parametrize(
    "seed",
    [
        *range(2),
        *(pytest.param(seed, marks=pytest.mark.sanitized_only) for seed in range(2, 8)),
        *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(8, 16)),
    ],
)
def test_any_peers_together_give_what_one_complete_peer_does(
    make_node_with, make_leaf, stack, seed
):
    chance = random.Random(seed)
    articles = conversation(chance)
    alone = make_leaf(make_node_with(*articles))
    alone.pull()

    count = chance.randint(2, 4)
    sound_at = {article.id: chance.randrange(count) for article in articles}
    peers, withheld = [], []  # for each peer, the articles that nobody sends
    for number in range(count):
        share = chance.choice([0.2, 0.7, 1])
        own = [a for a in articles if sound_at[a.id] == number or chance.random() < share]
        if chance.random() < 0.5:
            chance.shuffle(own)
        peers.append(peer := make_node_with(*own))
        faulty = [a for a in own if sound_at[a.id] != number and chance.random() < 0.3]
        for article in faulty:
            FAULTS[chance.choice(["gone", "withheld", "stampless", "garbled"])](peer, article)
        for article in chance.sample(own, 2):
            peer.on("ARTICLE", chance.choice([Session.hang_up, slowly]), when=article.id, times=1)
        # What no peer sends must hold this one's cursor back.
        withheld.append([])
        if chance.random() < 0.3:
            peer.add(lost := CY.post(articles[0], body=f"Kun hos {number}\n"))
            FAULTS["withheld"](peer, lost)
            withheld[-1].append(lost)
    if seed % 4 == 3:
        peers.append(silent := make_node_with(*articles))
        silent.on("ARTICLE", Session.stall, when=chance.choice(articles).id)
        withheld.append([])
    meet(peers, "NEWNEWS")
    links = [
        stack.enter_context(Link(p.port, chance.choice([0, 0.05]), chance.choice([1e5, 1e9])))
        for p in peers
    ]
    leaf = make_leaf(*links, timeout=5)
    summaries = leaf.pull(status=None).peers.values()

    assert leaf.held() == alone.held()
    leaf.ctl("check")
    cursor = leaf.cursor.read_text() if leaf.cursor.exists() else ""
    settled = (
        leaf.held() | set(leaf.refused()) | (ids(*articles) - alone.held() - set(alone.refused()))
    )
    for peer, link, lacks, summary in zip(peers, links, withheld, summaries, strict=True):
        listed = {name for name, entry in peer.entries.items() if entry.listed}
        assert set(peer.asked("ARTICLE")) <= listed
        assert (link.address in cursor) == (summary["result"] == "complete")
        if link.address in cursor:
            assert not lacks
            assert listed <= settled

    for peer in peers:
        peer.behave()
    assert {summary["result"] for summary in leaf.pull().peers.values()} == {"complete"}
    assert leaf.held() == alone.held() | {article.id for lost in withheld for article in lost}


@pytest.mark.slow
def test_five_of_the_longest_listings_fit_in_memory(make_peer, make_leaf):
    """They differ, so that nothing is saved by sharing."""
    names = "\r\n".join(made_up_ids(LIMITS["LISTING_LINES"])).encode()
    peers = [make_peer() for _ in range(5)]
    for peer, letter in zip(peers, b"bcdef", strict=True):
        listing = b"230\r\n" + names.replace(b"<a", bytes([ord("<"), letter])) + b"\r\n.\r\n"
        peer.on("NEWNEWS", lambda session, listing=listing: session.send(listing))
    meet(peers, "ARTICLE")
    pulled = bounded_pull(make_leaf(*peers, timeout=300), "--max-articles", 5000, timeout=600)
    assert [each["listed"] for each in pulled.peers.values()] == [LIMITS["LISTING_LINES"]] * 5


def test_a_chain_is_asked_of_one_peer_and_of_the_next_if_that_lacks_it(make_peer, make_leaf):
    group = ADA.manifest("dk.snak")
    posts = [author.post(group) for _ in range(200) for author in (ADA, BO, CY)]
    peers = [make_peer(ADA.ripe(), group, *posts) for _ in range(2)]
    for peer, author in zip(peers, (BO, CY), strict=True):
        peer.add(author.ripe())
    leaf = make_leaf(*peers)
    leaf.pull()
    assert leaf.held() == {each.id for each in (group, *posts)}
    assert sum(peer.manifests_asked.count(f"ripe@{ADA.fingerprint}") for peer in peers) == 1
