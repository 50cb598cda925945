"""What people and failing disks do to a state folder."""

import random
import threading

import pytest

from harness import ADA, DAY, now
from harness.reader import Reader

PAGE = 4096


@pytest.fixture
def group(peer):
    group = ADA.manifest("dk.snak")
    peer.add(ADA.ripe(), group)
    return group


def a_day_earlier(text):
    """Still a time, so only the check can tell."""
    time = text.split()[5]
    return text.replace(time, f"{now() - DAY:%Y%m%d%H%M%S}".encode(), 1)


CURSORS = {
    "empty": lambda text: b"",
    "noise": lambda text: random.Random(1).randbytes(len(text)),
    "cut short": lambda text: text[:-12],
    "another time": a_day_earlier,
    "newer": lambda text: text.replace(b"cursor 1", b"cursor 2"),
    "huge": lambda text: text * 10_000,
}


@pytest.mark.parametrize("spoil", CURSORS.values(), ids=CURSORS)
def test_a_spoiled_cursor_costs_one_long_listing(peer, leaf, group, spoil):
    leaf.pull()
    missed = ADA.post(group)
    peer.add(missed, arrived=now() - 10 * DAY)
    leaf.cursor.write_bytes(spoil(leaf.cursor.read_bytes()))
    assert "cursor" in leaf.pull().err
    assert missed.id in leaf.held()
    assert leaf.pull().err == ""
    assert peer.asked_since() > now() - DAY


def test_a_restored_spool_lacks_what_another_peer_brought(peer, make_peer, leaf, group):
    """The second peer's cursor moved over articles that it only listed."""
    first = make_peer(ADA.ripe(), group)
    leaf.configure(first, peer)
    leaf.pull()
    backup = {path: path.read_bytes() for path in leaf.spool.iterdir()}
    post = ADA.post(group)
    for each in (first, peer):
        each.clock = now() + DAY / 24
        each.add(post, arrived=now())
    leaf.clock = peer.clock
    leaf.pull("peer1")
    assert leaf.pull("peer2").peer["fetched"] == 0
    for path, octets in backup.items():
        path.write_bytes(octets)
    assert leaf.pull("peer2").peer["stored"] == 1


def test_berkeley_dbs_own_settings_are_not_obeyed(peer, leaf, group, tmp_path):
    leaf.pull()
    elsewhere = tmp_path / "elsewhere"
    elsewhere.mkdir()
    for folder in (leaf.spool, leaf.state, leaf.home, elsewhere):
        (folder / "DB_CONFIG").write_text(f"set_lg_dir {elsewhere}\nnonsense\n")
    leaf.env["DB_HOME"] = str(elsewhere)
    post = ADA.post(group)
    peer.add(post)
    leaf.pull()
    leaf.ctl("check")
    assert leaf.raw(post) == post.raw
    assert [path.name for path in elsewhere.iterdir()] == ["DB_CONFIG"]


def test_a_spool_of_a_newer_format_is_left_alone(peer, leaf, group):
    leaf.pull()
    (leaf.spool / "format").write_text("unseen-spool 99\n")
    before = {path: path.read_bytes() for path in leaf.spool.iterdir()}
    peer.behave()
    for result in (
        leaf.pull(status=74),
        leaf.ctl("list", status=74),
        leaf.ctl("expire", status=74),
    ):
        assert "newer" in result.err
    assert peer.commands == []
    assert {path: path.read_bytes() for path in leaf.spool.iterdir()} == before


def test_a_second_pull_is_turned_away_at_once(peer, leaf, group):
    listing, go_on = threading.Event(), threading.Event()

    def linger(session):
        listing.set()
        go_on.wait()
        session.answer()

    peer.on("NEWNEWS", linger)
    first = leaf.start("unseen-pull")
    assert listing.wait(60)
    assert "another pull is running" in leaf.pull(status=75).err
    go_on.set()
    assert (first.wait(), peer.connections) == (0, 1)


@pytest.mark.slow
def test_a_flipped_bit_in_any_page_is_reported_and_never_served(peer, leaf, group):
    posts = ADA.posts(group, 8, body="Tekst.\n" * 100)
    peer.add(*posts)
    leaf.pull()
    with Reader.spawn(leaf) as reader:
        served = {post.id: reader.ask(f"ARTICLE {post.id}", 220).raw for post in posts}
    database = leaf.spool / "news.db"
    sound = database.read_bytes()
    chance = random.Random(1)
    withheld = 0
    for page in range(0, len(sound), PAGE):
        spoiled = bytearray(sound)
        # Of a page that describes a table, only the start is in use.
        is_meta = sound[page + 25] == 9
        spoiled[page + chance.randrange(512 if is_meta else PAGE)] ^= 1 << chance.randrange(8)
        database.write_bytes(spoiled)
        assert "RECOVERY" in leaf.ctl("check", status=74).err, page
        with Reader.spawn(leaf) as reader:
            for post in posts:
                reply = reader.ask(f"ARTICLE {post.id}")
                assert reply.raw == served[post.id] or reply.code == 403, page
                withheld += reply.code == 403
    assert withheld


def test_the_spool_holds_nothing_that_was_left_in_memory(peer, leaf, group):
    peer.add(*ADA.posts(group, 50, body="Tekst.\n" * 700))
    # glibc then fills what is freed with this octet, and what is allocated with its complement.
    filler = 0xA5
    leaf.pull(env={"MALLOC_PERTURB_": str(filler)})
    for file in leaf.spool.iterdir():
        stored = file.read_bytes()
        assert [stored.count(bytes([o]) * 16) for o in (filler, filler ^ 0xFF)] == [0, 0], file.name


def test_the_manuals_way_out_of_a_damaged_spool_keeps_keys_and_drafts(peer, leaf, group):
    post = ADA.post(group, body="a needle\n")
    peer.add(post)
    leaf.pull()
    leaf.ctl("key", "import", "-", input=ADA.seed)
    leaf.ctl("post", input=f"Newsgroups: {group.group}\nSubject: Hej\n\nTekst\n")
    key, queue = leaf.ctl("key", "show").out, leaf.ctl("queue").out
    database = leaf.spool / "news.db"
    database.write_bytes(database.read_bytes().replace(b"a needle", b"a needlf"))
    leaf.ctl("check", status=74)

    leaf.ctl("recover")
    leaf.pull()
    leaf.ctl("check")
    assert leaf.raw(post) == post.raw
    assert (leaf.ctl("key", "show").out, leaf.ctl("queue").out) == (key, queue)


@pytest.mark.slow
def test_a_thousand_idle_runs_do_not_grow_the_state(peer, leaf, group):
    def sizes():
        return {path: path.stat().st_size for path in leaf.state.rglob("*")}

    peer.add(ADA.post(group))
    leaf.pull()
    before = sizes()
    for _ in range(1000):
        leaf.pull()
    assert sizes() == before
