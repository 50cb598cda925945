"""The articles that are pulled.  They take minutes to make, so they are kept for a month."""

import pickle
import random
from collections.abc import Callable

from unseenet.core import ripening

from harness import ADA, BO, BUILD, CY, Article, Author, now

ARTICLE_OCTETS = 1600
GROUPS = 50
AUTHORS = 500


def kept(name: str, make: Callable[[], list[Article]]) -> list[Article]:
    """What `make` gives, from the build folder if it was made this month."""
    path = BUILD / f"bench-{name}-{now():%Y-%m}.pickle"
    if not path.exists():
        path.write_bytes(pickle.dumps(make()))
    return pickle.loads(path.read_bytes())


def _conversation(count: int) -> list[Article]:
    chance = random.Random(1)
    groups = [ADA.manifest(f"dk.gruppe{number}") for number in range(GROUPS)]
    posts: list[Article] = []
    for number in range(count):
        author, text = chance.choice([ADA, BO, CY]), f"{number}\n"
        text += "Et afsnit af almindelig længde, som folk skriver dem.\n" * chance.randint(4, 25)
        if number < GROUPS or chance.random() < 1 / 3:
            posts.append(author.post(chance.choice(groups), f"Om emne nummer {number}", text))
        else:
            posts.append(author.reply(chance.choice(posts[-200:]), text))
    return [*groups, *posts]


def chains() -> list[Article]:
    return [author.ripe() for author in (ADA, BO, CY)]


def conversation(posts: int) -> list[Article]:
    """The manifests of 50 groups, then threads by three ripened authors."""
    return kept(f"conversation-{posts}", lambda: _conversation(posts))


def _ripened(name: str) -> Author:
    """Four segments, as at level 0.  A proof costs the same to check however long it took."""
    author, chain = Author.unripe(name), ripening.Chain()
    for _ in range(4):
        chain.segments.append(ripening.prove_segment(author.identity.public_key, chain.end, 2000))
    return author.but(chain=chain)


def _crowd() -> list[Article]:
    group = ADA.manifest("dk.mange")
    authors = [_ripened(f"Forfatter {number}") for number in range(AUTHORS)]
    first = [each for author in authors for each in (author.ripe(), author.post(group))]
    again = [each for author in authors for each in (author.ripe(serial=2), author.post(group))]
    return [group, *first, *again]


def crowd() -> tuple[list[Article], list[Article]]:
    """A chain and a post from each of 500 authors; then each renews its chain and posts again."""
    articles = kept("crowd", _crowd)
    return articles[: 1 + 2 * AUTHORS], articles[1 + 2 * AUTHORS :]
