"""The articles that are pulled.  They take minutes to make, so they are kept for a month."""

import pickle
import random
from collections.abc import Callable

from unseenet.core import ripening

from harness import ADA, BO, BUILD, CY, Article, Author, now

ARTICLE_OCTETS = 1600
GROUPS = 50
AUTHORS = 500
NETWORK_POSTS, NETWORK_AUTHORS = 10_000, 1000
# For RIPEN_LEVEL0_BITS, so that the network's short chains are ripe.  A segment must have well over
# 264 iterations, or its proof is trivial and cheaper to check than a real one.
SHORT_LEVEL0_BITS = 11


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


def _ripened(name: str, iterations: int = 2000) -> Author:
    """Four segments, as at level 0.  A proof costs the same to check however long it took."""
    author, chain = Author.unripe(name), ripening.Chain()
    for _ in range(4):
        key = author.identity.public_key
        chain.segments.append(ripening.prove_segment(key, chain.end, iterations))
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


def _markdown(chance: random.Random, number: int) -> str:
    blocks = [
        "Et afsnit af *almindelig* længde, som **folk** skriver dem.\n",
        "- et punkt\n- og et til, med `kode`\n",
        "> Det skrev en anden, og her er [kilden](https://example.invalid/kilde).\n",
    ]
    return f"# Nummer {number}\n\n" + "\n".join(chance.choices(blocks, k=chance.randint(4, 25)))


def _network() -> list[Article]:
    chance = random.Random(2)
    iterations = 2**SHORT_LEVEL0_BITS // 4
    authors = [_ripened(f"Skribent {number}", iterations) for number in range(NETWORK_AUTHORS)]
    groups = [ADA.manifest(f"dk.gruppe{number}") for number in range(GROUPS)]
    writers = authors * (NETWORK_POSTS // NETWORK_AUTHORS)
    chance.shuffle(writers)
    headers = {"Content-Type": "text/markdown; charset=utf-8"}
    posts: list[Article] = []
    for number, author in enumerate(writers):
        text = _markdown(chance, number)
        if number < GROUPS or chance.random() < 1 / 3:
            subject = f"Om emne nummer {number}"
            posts.append(author.post(chance.choice(groups), subject, text, headers=headers))
        else:
            posts.append(author.reply(chance.choice(posts[-200:]), text, headers=headers))
    return [*(author.ripe() for author in authors), *groups, *posts]


def network() -> tuple[list[Article], list[Article]]:
    """The chains of 1,000 authors; and 50 groups with 10,000 Markdown posts, ten by each."""
    articles = kept(f"network-{SHORT_LEVEL0_BITS}", _network)
    return articles[:NETWORK_AUTHORS], articles[NETWORK_AUTHORS:]
