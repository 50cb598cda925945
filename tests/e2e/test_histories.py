"""Random histories on the real node: a leaf ends with its posts, however often it pulled."""

import random
from contextlib import suppress

import pytest
from unseenet.core.article import ArticleError

from harness import ADA, BO, CY, HOUR, ids, now

AUTHORS = [ADA, BO, CY]
STEPS = 50


class History:
    """Offers the node random articles, allowed or not, and lets it judge them."""

    def __init__(self, node, seed):
        self.node = node
        self.random = random.Random(seed)
        self.groups = [
            ADA.manifest("dk.snak", reactions="any", max_pins=2),
            ADA.manifest("dk.nyt", "channel", comments="open", reactions="any", max_pins=2),
        ]
        self.taken = []
        node.load(*(author.ripe() for author in AUTHORS), *self.groups)

    def step(self, number):
        article = self.invent(f"Step {number}.\n", now() - (STEPS - number) * HOUR)
        with suppress(ArticleError):
            self.node.load(article)
            self.taken.append(article)

    def invent(self, text, date):
        held = self.node.articles("dk.*")
        anyone = self.random.choice(AUTHORS).but(date=date)
        candidates = [a for a in held if not a.header("Control")]
        if len(candidates) < 3 or self.random.random() < 0.15:
            return anyone.post(self.random.choice(self.groups), body=text)
        target = self.random.choice(candidates)
        author = next(a for a in AUTHORS if a.key == target.header("Author-Key")).but(date=date)
        owner = ADA.but(date=date)
        pins = [a for a in held if a.header("Control").startswith("pin ")]
        moves = [
            (4, lambda: anyone.reply(target, text)),
            (4, lambda: anyone.react(target, self.random.choice("👍😂"))),
            (4, lambda: author.edit(target, text)),
            (1, lambda: anyone.edit(target, text)),
            (1, lambda: self.random.choice([author, owner]).cancel(target)),
            (1, lambda: anyone.cancel(target)),
            (2, lambda: owner.pin(target)),
            (1 if pins else 0, lambda: owner.unpin(self.random.choice(pins))),
        ]
        weights, makers = zip(*moves, strict=True)
        return self.random.choices(makers, weights)[0]()

    def posts(self):
        return [a for a in self.node.articles("dk.*") if not a.header("Control")]

    def adrift(self):
        """Comments whose root is gone, reactions whose target is, and reactions to either."""
        within_reach = set()
        waiting = self.posts()
        for _ in range(len(waiting)):
            for post in waiting:
                if self.needs(post) in within_reach | {None}:
                    within_reach |= {post.id, *post.header("Supersedes").split()}
            waiting = [post for post in waiting if post.id not in within_reach]
        return ids(*waiting)

    def needs(self, post):
        references = post.header("References").split()
        if post.header("Message-Kind") == "reaction":
            return references[-1]
        is_comment = post.group == self.groups[1].group and post.header("Author-Key") != ADA.key
        return references[0] if is_comment else None


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_leaves_show_the_nodes_posts(node, make_leaf, seed):
    history = History(node, seed)
    eager, late = make_leaf(node), make_leaf(node)
    for number in range(STEPS):
        history.step(number)
        eager.pull()
    late.pull()

    controls = {a.id for a in (*history.groups, *history.taken) if a.header("Control")}
    posts, adrift = ids(*history.posts()), history.adrift()
    assert len(posts - adrift) >= 8
    assert any(article.header("Supersedes") for article in history.taken)
    # A reaction outlives its target only until the next expiry, here and on the node.
    orphans = {a.id for a in history.posts() if a.id in adrift and a.header("Reaction")}
    assert eager.held() - controls - orphans == posts - orphans
    assert posts - adrift <= late.held() - controls <= posts
