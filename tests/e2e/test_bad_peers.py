"""A peer that stalls, never ends, or sends the wrong thing.  Floods are in test_floods.py."""

import socket
import struct
import threading
import time
from dataclasses import dataclass, replace

import pytest

from harness import ADA, BO, CY, Article, Leaf, Peer, Session, ids
from harness.clock import faked_clocks
from harness.hostile import bounded_pull, endless, flood, made_up_ids, trickle
from harness.limits import LIMITS
from harness.wire import block

pytestmark = pytest.mark.sanitized

EARLY_STEPS = ["GREETING", "XUN-PEER", "CAPABILITIES", "DATE", "LIST", "NEWNEWS"]
STEPS = [*EARLY_STEPS, "ARTICLE", "XUN-MANIFESTS"]
ESCAPES = "\x1b]0;owned\x07\x1b[2J\x9b31m\u202e\x08\x7f"


@dataclass
class Scene:
    """A leaf with two peers.  Only the bad one has the posts, of which one is the victim."""

    leaf: Leaf
    bad: Peer
    healthy: Peer
    posts: list[Article]
    elsewhere: set[str]

    @property
    def victim(self):
        return self.posts[4]

    def configure(self, timeout=60):
        bad = {"name": "bad", "address": self.bad.address, "key": self.bad.key}
        healthy = {"name": "healthy", "address": self.healthy.address}
        self.leaf.configure(bad, healthy, timeout=timeout)

    def on(self, step, action, **options):
        self.bad.on(step, action, when=self.victim.id if step == "ARTICLE" else None, **options)

    def pull(self, result, missing, timeout=60):
        """Checks what any bad peer may cost, and that it is made good.  Returns the first pull."""
        self.configure(timeout)
        pulled = bounded_pull(self.leaf, "-v")
        assert pulled.peers["bad"]["result"] == result, pulled.err
        assert pulled.peers["healthy"]["result"] == "complete"
        assert (self.bad.address in self.leaf.cursor.read_text()) == (result == "complete")
        held = self.leaf.held()
        assert self.elsewhere <= held
        assert ids(*self.posts) - held == ids(*missing)

        self.healthy.add(*self.posts, BO.ripe(), self.bad.manifests[self.victim.group])
        self.leaf.pull("healthy")
        assert ids(*self.posts) <= self.leaf.held()
        assert self.leaf.raw(self.victim) == self.victim.raw
        self.leaf.ctl("check")
        return pulled


@pytest.fixture
def scene(make_peer, make_leaf):
    here, there = BO.manifest("dk.her"), ADA.manifest("dk.der")
    posts, others = BO.posts(here, 9), ADA.posts(there, 3)
    bad, healthy = make_peer(here, *posts, BO.ripe()), make_peer(ADA.ripe(), there, *others)
    return Scene(make_leaf(), bad, healthy, posts, ids(there, *others))


def lost_at(scene, step):
    return [scene.victim] if step == "ARTICLE" else scene.posts


def stall_midway(session):
    session.send(session.usual_answer()[:-3])
    session.stall()


DELAYS = {"silence": Session.stall, "silence midway": stall_midway, "trickle": trickle()}


@pytest.mark.sanitized_only
@pytest.mark.parametrize("delay", DELAYS)
@pytest.mark.parametrize("step", STEPS)
def test_silence_or_a_trickle(scene, step, delay):
    scene.on(step, DELAYS[delay])
    result = {"GREETING": "unreachable", "XUN-MANIFESTS": "complete"}.get(step, "interrupted")
    pulled = scene.pull(result, lost_at(scene, step), timeout=2)
    assert "timed out after 2 s" in pulled.err


@pytest.mark.parametrize("step", STEPS)
def test_a_healthy_peer_finishes_while_another_is_silent(scene, step):
    silent = threading.Event()
    scene.on(step, lambda session: (silent.set(), session.stall()))
    scene.healthy.on("GREETING", lambda session: (silent.wait(60), session.answer()))
    scene.configure(timeout=600)
    pull = scene.leaf.start("unseen-pull")
    deadline = time.monotonic() + 60
    while not scene.leaf.cursor.exists() and time.monotonic() < deadline:
        time.sleep(0.02)
    assert scene.healthy.address in scene.leaf.cursor.read_text()
    assert scene.elsewhere <= scene.leaf.held()
    assert silent.is_set()
    assert pull.poll() is None


def test_an_article_in_a_trickle_of_whole_lines(scene):
    scene.on("ARTICLE", trickle(b"220 0\r\n", b"X: y\r\n"))
    scene.pull("interrupted", [scene.victim], timeout=2)


def test_a_quick_start_buys_a_listing_no_time_for_a_trickle(scene):
    line = scene.victim.id.encode() + b"\r\n"
    scene.on("NEWNEWS", trickle(b"230 list\r\n" + line * 100_000, line, pause=0.5))
    assert "under 1000 octets a second" in scene.pull("interrupted", scene.posts, timeout=2).err


@pytest.mark.slow
def test_many_answers_that_each_come_just_in_time(scene):
    listed = [*scene.bad.entries, *made_up_ids(10_000)]
    scene.bad.on("NEWNEWS", lambda session: session.send_listing(listed))
    scene.bad.on("ARTICLE", lambda session: (time.sleep(0.5), session.answer()))
    for article in scene.bad.entries:
        scene.bad.on("ARTICLE", Session.answer, when=article)
    assert "under 1000 octets a second" in scene.pull("interrupted", [], timeout=2).err


def test_a_peer_that_keeps_pace_but_is_never_done(peer, leaf, group):
    post = ADA.post(group)
    peer.add(post)
    listed = [post.id, *peer.entries, *made_up_ids(10_000)]
    peer.on("NEWNEWS", lambda session: session.send_listing(listed))
    peer.on("ARTICLE", lambda session: (time.sleep(0.01), session.answer()))
    leaf.configure(peer, timeout=86400)
    hours_a_second = faked_clocks("+0 x7200")
    # At this speed, waiting for one slow commit outlasts the patience for the spool's lock.
    pulls = (leaf.pull(env=hours_a_second, status=75) for _ in range(5))
    pulled = next(each for each in pulls if "cannot lock" not in each.err)
    assert f"not done after {LIMITS['PEER_HOURS']} hours" in pulled.err
    assert post.id in leaf.held()
    assert not leaf.cursor.exists()


@pytest.mark.parametrize("step", STEPS)
def test_an_endless_line(scene, step):
    scene.on(step, endless(b"2", b"0"))
    result = {"ARTICLE": "interrupted", "XUN-MANIFESTS": "complete"}.get(step, "protocol-error")
    assert "longer than 65536 octets" in scene.pull(result, lost_at(scene, step)).err


@pytest.mark.parametrize("piece", [b"x", b"430 no such article\r\n"], ids=["line", "lines"])
@pytest.mark.parametrize(
    ("step", "start", "result"),
    [
        ("CAPABILITIES", b"101 list\r\n", "protocol-error"),
        ("ARTICLE", b"220 0\r\n", "interrupted"),
        ("XUN-MANIFESTS", b"296 1\r\n220 0\r\n", "complete"),
    ],
    ids=["capabilities", "article", "manifest"],
)
def test_an_endless_block(scene, step, start, result, piece):
    scene.on(step, endless(start, piece))
    assert "has not ended after 16 MiB" in scene.pull(result, lost_at(scene, step)).err


@pytest.mark.parametrize(
    "line", [made_up_ids(1)[0], "", "j" * 60_000], ids=["ID", "empty", "long junk"]
)
def test_an_endless_listing(scene, line):
    scene.on("NEWNEWS", endless(b"230 list\r\n", line.encode() + b"\r\n"))
    assert "longer than 2000000 lines" in scene.pull("protocol-error", scene.posts).err


def take_leave(session):
    session.reply("400 shutting down")
    session.hang_up()


@pytest.mark.parametrize("step", STEPS)
def test_an_unasked_400(scene, step):
    scene.on(step, take_leave)
    scene.pull("complete" if step == "XUN-MANIFESTS" else "interrupted", lost_at(scene, step))


@pytest.mark.parametrize("step", ["NEWNEWS", "ARTICLE"])
def test_one_400_between_two_answers_costs_nothing(scene, step):
    scene.on(step, lambda session: (session.answer(), take_leave(session)), times=1)
    scene.pull("complete", [])


def test_replies_one_octet_at_a_time(scene):
    def dribble(session):
        for octet in session.usual_answer():
            session.send(bytes([octet]))
            time.sleep(0)

    for step in STEPS:
        scene.bad.on(step, dribble)
    scene.pull("complete", [])


def serve_for_victim(scene, raw):
    scene.bad.add(replace(scene.victim, raw=raw))
    pulled = scene.pull("complete", [scene.victim]).peers["bad"]
    assert pulled["gone"] == 0
    return pulled["refused"]


@pytest.mark.parametrize("lines", [1600, 100_000])
def test_an_oversized_article_with_reply_codes_inside(scene, lines):
    inside = b"430 no such article\r\n.\r\n220 0\r\n400 bye\r\n" * lines
    assert serve_for_victim(scene, scene.victim.raw + inside + b"x" * 70_000) == {"size": 1}


@pytest.mark.parametrize("place", [0, 30, -3], ids=["start", "head", "body"])
def test_a_nul_in_an_article(scene, place):
    raw = scene.victim.raw
    assert sum(serve_for_victim(scene, raw[:place] + b"\0" + raw[place:]).values()) == 1


@pytest.mark.parametrize("step", ["NEWNEWS", "ARTICLE"])
def test_a_nul_in_a_reply_code(scene, step):
    scene.on(step, lambda session: session.send(b"2\0" + session.usual_answer()[1:]))
    pulled = scene.pull(
        "interrupted" if step == "ARTICLE" else "protocol-error", lost_at(scene, step)
    )
    assert "not an NNTP reply" in pulled.err
    assert "\0" not in pulled.err


def test_another_article_under_the_asked_id(scene):
    assert serve_for_victim(scene, BO.post(scene.victim).raw) == {"signature": 1}


def test_junk_in_the_listing(scene):
    good = scene.victim.id.encode()
    junk = [b"", b"\0", b"\xff\xfe", b"..", b"400 bye", b"<a@b>", good + b"\0", good + b"\rQUIT"]
    lines = [line for name in scene.bad.entries for line in (*junk, name.encode())]
    scene.on("NEWNEWS", lambda session: session.send(b"230\r\n" + block(b"\r\n".join(lines))))
    scene.pull("complete", [])
    assert set(scene.bad.asked("ARTICLE")) == set(scene.bad.entries)


def reset(session):
    session.socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    raise ConnectionAbortedError


def cut_midway(session):
    session.send(session.usual_answer()[:200])
    session.hang_up()


@pytest.mark.parametrize("kill", [Session.hang_up, reset, cut_midway])
def test_one_id_always_kills_the_connection(scene, kill):
    scene.on("ARTICLE", kill)
    assert "1 left for the next pull" in scene.pull("interrupted", [scene.victim]).err


def test_many_ids_in_a_row_kill_the_connection(scene):
    killers = made_up_ids(20)
    held = list(scene.bad.entries)
    scene.bad.on("NEWNEWS", lambda session: session.send_listing([held[0], *killers, *held[1:]]))
    for name in killers:
        scene.bad.on("ARTICLE", Session.hang_up, when=name)
    scene.pull("interrupted", scene.posts)
    assert scene.bad.connections < 10


def is_harmless(text):
    return not set(text) & set(ESCAPES.translate(dict.fromkeys(range(32, 127))))


@pytest.mark.parametrize("code", ["", "400 ", "502 "])
@pytest.mark.parametrize("step", ["GREETING", "DATE", "NEWNEWS", "ARTICLE"])
def test_escape_codes_in_a_reply(scene, step, code):
    scene.on(step, code + ESCAPES)
    scene.configure()
    pulled = scene.leaf.run("unseen-pull", "-v")
    assert "owned" in pulled.err
    assert is_harmless(pulled.err + pulled.out)


def test_escape_codes_in_articles(peer, leaf):
    group = ADA.manifest("dk.snak", title=ESCAPES, description=ESCAPES)
    post = ADA.but(name="Ada" + ESCAPES).post(group, "Hej" + ESCAPES, ESCAPES + "\n")
    astray = [CY.post(f"{ESCAPES}@{ADA.fingerprint}"), ADA.control(group, ESCAPES)]
    peer.add(ADA.ripe(), group, post, *astray)
    flood(peer, [article.id for article in astray])
    pulled = leaf.run("unseen-pull", "-v")
    assert leaf.held() == ids(group, post)
    commands = [["list"], ["groups"], ["refused"], ["deferred"], ["show", post.id]]
    commands += [["why", article.id] for article in (post, *astray)]
    shown = "".join(leaf.ctl(*command).out for command in commands)
    assert "owned" in shown
    assert is_harmless(pulled.out + pulled.err + shown)


def test_a_peer_that_hangs_up_after_every_answer(peer, leaf):
    peer.on("NEWNEWS", lambda session: session.send_listing(made_up_ids(1000)))
    peer.on("ARTICLE", lambda session: (session.answer(), session.hang_up()))
    assert leaf.pull(status=75).peer["result"] == "interrupted"
    assert peer.connections == 1 + LIMITS["REDIALS"]
    assert not leaf.cursor.exists()
