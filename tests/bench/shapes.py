"""Odd shapes of valid articles: ten times the input may cost 13 times the CPU and the writes.

$SHAPES names the shapes to run, and $SHAPES_SCALE multiplies their sizes.
"""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from pulling import DRIVER, Bench
from unseenet.core import ripening
from unseenet.core.encoding import H, b32

from harness import ADA, BO, CY, DAY, MINUTE, Article, Author, Leaf, Peer, now
from harness.councils import Council
from harness.paths import program

RATIO, MIB = 13, 64
COMMANDS = ["groups", "groups --json", "list", "status", "deferred", "check", "export"]
THEN = (now() - 30 * DAY).replace(microsecond=0)
OWNER, WRITER, OTHER = (author.but(date=THEN) for author in (ADA, BO, CY))
LARGE_TEXT = ("x" * 99 + "\n") * 590


@dataclass
class Input:
    """`shown` is how many articles a reader must then find in the first article's group."""

    articles: list[Article]
    shown: int | None
    commands: list[str] = field(default_factory=list)  # for the reader, in that group
    settings: dict[str, Any] = field(default_factory=dict)
    later: list[Article] = field(default_factory=list)  # for a second pull


Shape = Callable[[int], Input]
Worst = tuple[float, str]  # a ratio, and the step that has it
SHAPES: dict[str, tuple[Shape, int]] = {}


def shape(size: int) -> Callable[[Shape], Shape]:
    def register(make: Shape) -> Shape:
        SHAPES[make.__name__] = make, size
        return make

    return register


def unknown(name: object) -> str:
    return f"<{b32(H(str(name).encode()))[:32]}@unseenet>"


def absent(group: Article) -> Article:
    return WRITER.post(group, body="This never comes.\n")


def talk(**fields: Any) -> Article:
    return OWNER.manifest("dk.snak", reactions="any", **fields)


def versions(first: Article, count: int, more: Callable[[int], list[str]]) -> list[Article]:
    """Each edit names the version before it, and what `more` gives for its number."""
    made = [first]
    for number in range(count):
        named = " ".join([made[-1].id, *more(number)])
        made.append(WRITER.edit(made[-1], headers={"Supersedes": named}))
    return made


def interleave(*lists: list[Article]) -> list[Article]:
    return [each for row in zip(*lists, strict=True) for each in row]


def strangers(count: int) -> list[Author]:
    return [Author.unripe(f"Fremmed {number}").but(date=THEN) for number in range(count)]


@shape(100)
def edits_with_replies(count: int) -> Input:
    group = talk()
    made = versions(WRITER.post(group), count - 1, lambda _: [])
    return Input([group, *interleave(made, [OTHER.reply(each) for each in made])], count + 2)


@shape(50)
def edits_naming_unknown_ids(count: int) -> Input:
    group = talk()
    made = versions(WRITER.post(group), count, lambda n: [unknown((n, i)) for i in range(31)])
    return Input([group, *made], 2)


@shape(200)
def edits_that_merge_posts(count: int) -> Input:
    group = talk()
    pairs = [versions(WRITER.post(group), 1, lambda _: []) for _ in range(count)]
    merging = versions(WRITER.post(group), count, lambda n: [pairs[n][1].id])
    return Input([group, *(each for pair in pairs for each in pair), *merging], 2)


@shape(100)
def references_to_a_superseded_id(count: int) -> Input:
    group, named = talk(), unknown("x")
    posts = [WRITER.post(group, headers={"Supersedes": named}) for _ in range(count)]
    reply = OTHER.post(group, headers={"References": " ".join([named] * min(1400, count * 7 // 5))})
    return Input([group, *posts, reply], count + 2)


@shape(200)
def changed_reactions(count: int) -> Input:
    group = talk()
    post = WRITER.post(group)
    made = [OTHER.react(post)]
    for _ in range(count):
        made.append(OTHER.react(post, headers={"Supersedes": made[-1].id}))
    return Input([group, post, *made], 2)


@shape(200)
def reactions_to_every_version(count: int) -> Input:
    group = talk()
    made = versions(WRITER.post(group), count - 1, lambda _: [])
    reactions = [each.react(post) for each, post in zip(strangers(count), made, strict=True)]
    return Input([group, *interleave(made, reactions)], 2, settings={"min_ripe": "-"})


@shape(200)
def a_deep_thread(count: int) -> Input:
    group = talk()
    made = [WRITER.post(group)]
    for _ in range(count):
        made.append(OTHER.post(group, headers={"References": made[-1].id}))
    return Input([group, *made[::-1]], count + 2)


@shape(200)
def comments_before_their_roots(count: int) -> Input:
    group = OWNER.manifest("dk.nyt", "channel", comments="open")
    roots = OWNER.posts(group, count)
    return Input([group, *map(OTHER.reply, roots), *roots], 2 * count + 1)


@shape(200)
def pins(count: int) -> Input:
    group = talk()
    posts = WRITER.posts(group, count)
    return Input([group, *interleave(posts, [OWNER.pin(post) for post in posts])], count + 1)


@shape(200)
def pins_past_the_window(count: int) -> Input:
    group, owners = talk(), [ADA.but(date=THEN - 200 * DAY + n * MINUTE) for n in range(count)]
    posts = [owner.post(group) for owner in owners]
    made = [owner.pin(post) for owner, post in zip(owners, posts, strict=True)]
    return Input([group, *interleave(made, posts)], 6)


@shape(200)
def pins_that_are_lifted(count: int) -> Input:
    group = talk()
    posts = WRITER.posts(group, count)
    made = [OWNER.pin(post) for post in posts]
    return Input([group, *posts, *made, *map(OWNER.unpin, made)], count + 1)


@shape(200)
def pins_of_cancelled_posts(count: int) -> Input:
    group = talk()
    posts, gone = WRITER.posts(group, count), WRITER.posts(group, count)
    return Input([group, *posts, *map(OWNER.pin, gone), *map(OTHER.cancel, gone)], count + 1)


@shape(200)
def pins_and_changing_moderators(count: int) -> Input:
    group = talk(moderators=[OTHER.key])
    posts = WRITER.posts(group, count)
    later = [talk(serial=2 + n, moderators=[OTHER.key] * (n % 2)) for n in range(count)]
    return Input([group, *posts, *map(OTHER.pin, posts), *later], count + 1)


@shape(200)
def a_thread_closed_and_opened(count: int) -> Input:
    group = talk()
    roots = versions(WRITER.post(group), count - 1, lambda _: [])
    closes = [WRITER.control(root, f"comments-close {root.id}") for root in roots]
    opens = [
        WRITER.control(root, f"comments-open {root.id}", headers={"Supersedes": close.id})
        for root, close in zip(roots, closes, strict=True)
    ]
    replies = [OTHER.reply(roots[0]) for _ in roots]
    return Input([group, *interleave(roots, closes, opens, replies)], count + 2)


@shape(200)
def cancels_by_strangers(count: int) -> Input:
    group = talk()
    target = absent(group)
    cancels = [each.cancel(target) for each in strangers(count)]
    made = [OWNER.pin(target, f"{number}") for number in range(count)]
    return Input([group, *cancels, *made], 1, settings={"min_ripe": "-"})


@shape(200)
def shares_of_one_post(count: int) -> Input:
    group = talk()
    post = WRITER.post(group)
    headers = {"Share-Of": post.id, "Share-Group": group.group}
    return Input([group, post, *OTHER.posts(group, count, headers=headers)], count + 2)


@shape(200)
def epochs(count: int) -> Input:
    group = OWNER.manifest("dk.klub", "closed")
    updates = [OWNER.key_update(group, 1 + number) for number in range(count)]
    posts = [OWNER.closed_post(group, 1 + number) for number in range(count)]
    return Input([group, *interleave(updates, posts)], None)


@shape(200)
def one_epoch_opened_again(count: int) -> Input:
    group = OWNER.manifest("dk.klub", "closed")
    updates = [OWNER.key_update(group, 1) for _ in range(count)]
    posts = [OWNER.closed_post(group, 1) for _ in range(count)]
    return Input([group, *interleave(updates, posts)], None)


@shape(300)
def reactions_that_wait(count: int) -> Input:
    group, elsewhere = talk(), OWNER.manifest("dk.andet")
    target = absent(group)
    waiting = [OTHER.react(target, headers={"X-Number": f"{n}"}) for n in range(count)]
    posts = WRITER.posts(elsewhere, count, headers={"Supersedes": target.id})
    return Input([elsewhere, group, *waiting, *posts], count + 1)


@shape(300)
def posts_that_wait_for_an_epoch(count: int) -> Input:
    group = OWNER.manifest("dk.klub", "closed")
    waiting = [OWNER.closed_post(group, 10**6) for _ in range(count)]
    return Input([group, *waiting, *(OWNER.key_update(group, 1 + n) for n in range(count))], None)


@shape(200)
def a_long_council(count: int) -> Input:
    members = [OWNER, WRITER]
    chain = [Council.genesis(members, THEN - 200 * DAY, name="dk.raad")]
    for _ in range(count):
        chain.append(chain[-1].next(days=0))
    copies = [copy for council in chain for copy in council.by(*members, date=council.date)]
    return Input(copies[::-1], 1)


@shape(200)
def proposals_without_a_quorum(count: int) -> Input:
    genesis = Council.genesis([OWNER, WRITER], THEN - 200 * DAY, name="dk.raad")
    proposals = [genesis.next(title=f"Forslag {number}") for number in range(count)]
    return Input([*genesis.by(OWNER, WRITER), *(each.by(OWNER)[0] for each in proposals)], 1)


@shape(200)
def proposals_that_name_one_log(count: int) -> Input:
    log = OWNER.manifest("dk.log")
    genesis = Council.genesis([OWNER, WRITER], THEN - 200 * DAY, name="dk.raad")
    proposals = [genesis.next(log=log.group, title=f"{n}").by(OWNER)[0] for n in range(count)]
    articles = [log, *genesis.by(OWNER, WRITER), *OTHER.posts(log, count)]
    return Input(articles, count + 1, later=proposals)


@shape(12)
def chains_that_swell(count: int) -> Input:
    """Then half of the authors renew their chains, and the rest cite longer ones."""
    authors = []
    for each in strangers(count):
        segment = ripening.prove_segment(each.identity.public_key, ripening.Chain().end, 100)
        authors.append(each.but(chain=ripening.Chain([segment])))
    group, longer = talk(), ripening.Chain([replace(authors[0].chain.segments[0], t=2**40)])
    later = [each.ripe(serial=2) for each in authors[::2]]
    later += [each.but(chain=longer).post(group) for each in authors[1::2]]
    swollen = [each.ripe(x=[{}] * 7000) for each in authors]
    settings = {"min_ripe": "-", "groups": "*"}
    return Input([group, *swollen], 1 + count // 2, settings=settings, later=later)


@shape(30)
def chains_with_a_false_end(count: int) -> Input:
    author = Author.unripe("Fremmed")
    true = ripening.Chain()
    for _ in range(59):
        true.segments.append(ripening.prove_segment(author.identity.public_key, true.end, 100))
    made = []
    for number in range(count):
        false = replace(true.segments[number % 59], t=1 + number // 59)
        chain = replace(true, segments=[*true.segments, false])
        made.append(author.but(chain=chain).ripe(serial=1 + number))
    return Input([talk(), *made], 1, settings={"min_ripe": "-", "groups": "*"})


@shape(40)
def manifests_that_swell(count: int) -> Input:
    made = []
    for number in range(count):
        group = ADA.manifest(f"dk.g{number}", x=[{}] * 20_000)
        old = ADA.but(date=now() - 100 * DAY).post(group)
        made += [group, OWNER.pin(old), old]
    return Input(made, 2, ["LIST ACTIVE dk.nej@aaaaaaaaaaaaaaaa"] * 10)


@shape(2000)
def many_groups(count: int) -> Input:
    return Input([OWNER.manifest(f"dk.g{number}") for number in range(count)], 1)


@shape(200)
def one_name_for_many_groups(count: int) -> Input:
    groups = [each.manifest("dk.snak") for each in strangers(count)]
    return Input([*groups, *map(WRITER.post, groups)], 2, settings={"min_ripe": "-"})


@shape(200)
def manifests_of_one_group(count: int) -> Input:
    made = [talk(serial=1 + number) for number in range(count)]
    return Input(interleave(made, WRITER.posts(made[0], count)), count + 1)


@shape(200)
def a_removed_group(count: int) -> Input:
    group = OWNER.manifest("dk.slut")
    return Input([talk(), group, *WRITER.posts(group, count), OWNER.control(group, "rmgroup")], 1)


@shape(300)
def posts_without_a_manifest(count: int) -> Input:
    lost = OWNER.manifest("dk.tabt")
    return Input([talk(), *WRITER.posts(lost, count, body=LARGE_TEXT)], 1)


@shape(6)
def xpat_on_long_subjects(kilobytes: int) -> Input:
    group, kilobytes = talk(), min(kilobytes, 60)
    posts = [WRITER.post(group, "a" * 1000 * kilobytes) for _ in range(20)]
    return Input([group, *posts], 21, [f"XPAT Subject 1- *{'a' * (kilobytes * 200 // 3)}b"])


@dataclass
class Cost:
    cpu: float
    written: int
    kib: int
    output: bytes


def measure(leaf: Leaf, name: str, *arguments: str, input: str = "") -> Cost:
    """The shell counts what its child has written, to files and to pipes alike."""
    script = '"$@" || exit; { read -r _; read -r _ written; } </proc/$$/io; echo "$written"'
    under = [program(DRIVER), "run", "/bin/sh", "-c", script, "sh"]
    raw = leaf.run(name, *arguments, under=under, input=input, timeout=900).raw
    *output, written, figures = raw.splitlines(keepends=True)
    _, cpu, kib = figures.split()
    return Cost(float(cpu), int(written), int(kib), b"".join(output))


def read(leaf: Leaf, given: Input) -> Cost:
    """Lists the groups, and in one reads the overview, and every article by number and by ID."""
    commands = ["LIST", "LIST NEWSGROUPS"]
    if given.shown is not None:
        group = given.articles[0].group
        listed = leaf.run("unseen-serve", input=f"LISTGROUP {group}\r\nQUIT\r\n").out.splitlines()
        numbers = [line for line in listed if line.isdigit()]
        if len(numbers) != given.shown:
            raise RuntimeError(f"{len(numbers)} articles are shown, not {given.shown}")
        commands += [f"GROUP {group}", "OVER 1-", *(f"ARTICLE {number}" for number in numbers)]
        commands += [f"STAT {each.id}" for each in given.articles if each.group == group]
    text = "".join(f"{command}\r\n" for command in (*commands, *given.commands, "QUIT"))
    return measure(leaf, "unseen-serve", input=text)


def costs(given: Input) -> dict[str, Cost]:
    with ExitStack() as stack:
        bench = Bench(stack)
        peer = bench.start(Peer())
        chains = [each.ripe() for each in (ADA, BO, CY)]
        peer.add(*chains, *given.articles, arrived=now() - DAY, state=False)
        leaf = bench.leaf(peer, **given.settings)
        found = {"pull": measure(leaf, "unseen-pull", "--json")}
        if json.loads(found["pull"].output)["peers"][0]["listed"] < len(given.articles) // 2:
            raise RuntimeError(f"little was listed: {found['pull'].output!r}")
        if given.later:
            peer.add(*given.later, state=False)
            found["second pull"] = measure(leaf, "unseen-pull")
        asked = len(peer.asked("ARTICLE"))
        found["idle pull"] = measure(leaf, "unseen-pull")
        if again := len(peer.asked("ARTICLE")) - asked:
            raise RuntimeError(f"an idle pull fetched {again} articles")
        found["reading"] = read(leaf, given)
        for command in COMMANDS:
            found[command] = measure(leaf, "unseen-ctl", *command.split())
        batch = bench.folder() / "batch"
        batch.write_bytes(found["export"].output)
        fresh = bench.leaf(peer, **given.settings)
        found["import"] = measure(fresh, "unseen-ctl", "import", str(batch))
        leaf.configure(peer, **given.settings, retention_days=1)
        found["expire"] = measure(leaf, "unseen-ctl", "expire")
        leaf.ctl("check")
        return found


def worst(small: dict[str, Cost], large: dict[str, Cost], what: str, least: float) -> Worst:
    """Below `least`, a ratio says more of the start of a process than of the input."""
    return max(
        (getattr(large[step], what) / max(getattr(small[step], what), least), step)
        for step in large
    )


def run(_build: Path) -> Iterator[str]:
    scale = int(os.environ.get("SHAPES_SCALE", "1"))
    for name in os.environ.get("SHAPES", " ".join(SHAPES)).split():
        make, size = SHAPES[name]
        small, large = costs(make(size * scale)), costs(make(10 * size * scale))
        cpu, cpu_step = worst(small, large, "cpu", 0.01)
        # The check changes nothing.  Berkeley DB spills its notes once they outgrow its cache.
        small["check"].written = large["check"].written = 0
        written, written_step = worst(small, large, "written", 100_000)
        mib, mib_step = max((cost.kib / 1024, step) for step, cost in large.items())
        met = max(cpu, written) <= RATIO and mib <= MIB
        yield (
            f"{name.replace('_', ' ')}, {10 * size * scale}: the pull takes "
            f"{large['pull'].cpu:.2f} s and writes {large['pull'].written / 1e6:.0f} MB; "
            f"CPU {cpu:.1f} times ({cpu_step}), writes {written:.1f} times ({written_step}), "
            f"{mib:.0f} MiB ({mib_step}){'' if met else ': MISSED'}"
        )
