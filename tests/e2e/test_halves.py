"""The public half of a pull is the same for everybody, and the private half does the rest."""

import random
import re
from collections import defaultdict

import pytest

from harness import ADA, BO, CY, DAY, HOUR, Session, ids, now
from harness.files import ANY_FILES, headers_for, noise
from harness.posting import adopt
from harness.private import inbox_of, message, start

AUTHORS = (ADA, BO, CY)
KEEPS = ("*", "dk.*", "alt.*,feed@*", "*,!dk.b@*", "comp.*")


def public_commands(peer, leaf):
    """A QUIT is not waited for, so it may be heard late."""
    peer.behave()
    leaf.pull("--public")
    return [each for each in peer.commands if each != "QUIT"], list(peer.manifests_asked)


class World:
    """A node's articles.  Chains and manifests are listed, to be had on request, or late."""

    def __init__(self, peer, chance):
        self.peer, self.chance = peer, chance
        self.late, self.posts, self.groups, self.removed = [], [], {}, set()
        for author in AUTHORS:
            self.publish(author.ripe(date=now() - DAY))
        for name in ("dk.a", "dk.b", "alt.c", "alt.d"):
            owner = chance.choice(AUTHORS)
            self.found(owner, name, attachments=ANY_FILES, reactions="any")
        self.found(BO, "feed", "channel", view="feed")

    def found(self, owner, *arguments, **fields):
        manifest = owner.manifest(*arguments, date=now() - DAY, **fields)
        self.groups[manifest] = owner
        self.publish(manifest)

    def publish(self, manifest):
        if self.chance.random() < 0.25:
            self.late.append(manifest)
        else:
            self.peer.add(manifest, listed=self.chance.random() < 0.5)

    def write(self):
        chance = self.chance
        group, owner = chance.choice(list(self.groups.items()))
        author = owner if group.group.startswith("feed@") else chance.choice(AUTHORS)
        earlier = [each for each in self.posts if each.group == group.group]
        kind = chance.choice(["post", "post", "file", "reply", "old", "spoilt", "react", "pin"])
        if kind == "file":
            file = noise(chance.randrange(100, 2000))
            self.peer.add_blobs(file.octets)
            return author.post(group, headers=headers_for(file))
        if kind == "old":
            return author.post(group, date=now() - 100 * DAY)
        if kind == "spoilt":
            return author.post(group).altered(body="Noget andet.\n")
        if kind == "post" or not earlier:
            return author.post(group)
        act = {"reply": author.reply, "react": author.react, "pin": owner.pin}[kind]
        return act(chance.choice(earlier))

    def go_on(self):
        if self.late and self.chance.random() < 0.7:
            self.peer.add(self.late.pop(0), listed=self.chance.random() < 0.5)
        if self.chance.random() < 0.15:
            group, owner = self.chance.choice(list(self.groups.items()))
            self.peer.add(owner.control(group, "rmgroup"))
            self.removed.add(group.group)
        for _ in range(6):
            article = self.write()
            self.peer.add(article)
            if not article.header("Control"):
                self.posts.append(article)


def choose(leaf, world, chance):
    group = chance.choice(list(world.groups)).group
    author = chance.choice(AUTHORS)
    command = chance.choice([
        ("subscribe", group), ("unsubscribe", group), ("unsubscribe", group),
        ("subscribe", f"profile@{author.fingerprint}"), ("follow", group), ("unfollow", group),
        ("follow", author.key), ("ignore", author.key),
    ])  # fmt: skip
    # Some are refused, such as ignoring oneself, or leaving a group that is not followed.
    assert leaf.ctl(*command, status=None).status in (0, 65)


@pytest.mark.parametrize("seed", range(8))
def test_the_public_pull_is_the_same_whatever_is_chosen(peer, make_leaf, seed):
    chance = random.Random(seed)
    peer.clock = now()
    world = World(peer, chance)
    plain, choosy = make_leaf(peer, files="*"), make_leaf()
    for _ in range(6):
        peer.clock += chance.choice([HOUR / 60, HOUR, DAY])
        plain.clock = choosy.clock = peer.clock
        choosy.configure(peer, files="*", keep=chance.choice(KEEPS))
        for _ in range(3):
            choose(choosy, world, chance)
        world.go_on()
        assert public_commands(peer, choosy) == public_commands(peer, plain)
        if chance.random() < 0.6:
            choosy.pull("--private")
    choosy.configure(peer)
    living = [each.group for each in world.groups if each.group not in world.removed]
    choosy.ctl("subscribe", *living)
    choosy.pull()
    assert choosy.held() >= plain.held(",".join(living))
    choosy.ctl("check")


def test_a_second_peer_is_not_asked_for_what_was_skipped(peer, make_peer, group, leaf):
    posts = BO.posts(group, 5)
    peer.add(*posts)
    leaf.configure(peer, keep="alt.*")
    assert leaf.pull().peer["skipped"] == 6
    second = make_peer(*(entry.article for entry in peer.entries.values()))
    leaf.configure(peer, second, keep="alt.*")
    leaf.pull()
    assert second.asked("NEWNEWS")
    assert second.asked("ARTICLE") == []


def by_connection(peer):
    """From now on, the arguments of NEWNEWS and XUN-PEER on each connection."""
    seen = defaultdict(list)

    def note(session: Session):
        seen[session].append(session.arguments[0])
        session.answer()

    peer.behave()
    peer.on("NEWNEWS", note)
    peer.on("XUN-PEER", note)
    return seen


def test_chains_are_still_asked_for_after_unsubscribing(peer, leaf, group):
    leaf.pull()
    leaf.ctl("unsubscribe", group.group)
    peer.add(CY.post(group))
    assert leaf.pull().peer["skipped"] == 1
    assert f"ripe@{CY.fingerprint}" in peer.manifests_asked


def test_subscribing_to_a_stored_group_lists_nothing_again(peer, leaf, group):
    leaf.pull()
    leaf.ctl("subscribe", group.group)
    peer.behave()
    leaf.pull()
    assert len(peer.asked("NEWNEWS")) == 1
    assert peer.asked_since() > now() - HOUR


def test_the_past_comes_once_by_a_broad_listing_without_the_node_key(peer, leaf, group):
    old = BO.post(group, date=now() - 30 * DAY)
    peer.add(old, arrived=now() - 30 * DAY)
    leaf.configure(peer, keep="alt.*")
    leaf.ctl("key", "new", "--node")
    leaf.pull()
    leaf.ctl("subscribe", group.group)
    seen = by_connection(peer)
    assert leaf.pull().peer["stored"] == 2
    (node_key, broad), past = seen.values()
    assert past == [broad] != [node_key]
    assert leaf.held() == ids(group, old)
    seen = by_connection(peer)
    leaf.pull()
    assert len(seen) == 1


def test_a_peer_that_was_away_is_asked_for_the_past_later(peer, make_peer, leaf, group):
    rare = BO.post(group)
    second = make_peer(rare)
    leaf.configure(peer, keep="alt.*")
    leaf.pull()
    leaf.configure(peer, second, keep="alt.*")
    peer.add(BO.post(group))
    leaf.pull("peer1")
    assert leaf.pull().peers["peer2"]["skipped"] == 1
    leaf.configure(peer, second)
    second.on("GREETING", "400 away")
    leaf.pull()
    assert rare.id not in leaf.held()
    second.behave()
    leaf.pull()
    assert rare.id in leaf.held()


def test_a_new_post_in_a_newly_kept_group_needs_no_private_half(peer, leaf, group):
    leaf.configure(peer, keep="alt.*")
    leaf.pull()
    leaf.ctl("subscribe", group.group)
    peer.add(post := ADA.post(group))
    peer.behave()
    leaf.pull("--public")
    assert leaf.held() == ids(group, post)
    assert peer.manifests_asked == []


def test_named_groups_and_the_users_own_have_a_connection_each(peer, leaf, group):
    own, other = (author.manifest("profile", "channel") for author in (ADA, BO))
    peer.add(own, other)
    adopt(leaf, ADA).ctl("subscribe", own.group, other.group)
    seen = by_connection(peer)
    leaf.pull()
    (public,), *named = seen.values()
    assert not re.search(r"@\w", public)
    assert named == [[other.group], [own.group]]
    assert leaf.held() == ids(group, own, other)
    peer.behave()
    leaf.pull("--private")
    assert peer.asked_since() > now() - HOUR
    assert peer.asked("ARTICLE") == []


def test_a_named_groups_files_are_fetched_too(peer, leaf, group):
    pictures, file = ADA.manifest("alt.filer", attachments=ANY_FILES), noise(2000)
    peer.add(pictures, BO.post(pictures, headers=headers_for(file)))
    peer.add_blobs(file.octets)
    leaf.configure(peer, groups="dk.*", files="*")
    leaf.ctl("subscribe", pictures.group)
    assert leaf.pull().json["files"]["fetched"] == 1


def test_each_half_asks_only_for_its_own(peer, leaf, group):
    pictures, file = ADA.manifest("dk.filer", attachments=ANY_FILES), noise(2000)
    post = BO.post(pictures, headers=headers_for(file))
    peer.add(pictures, post, ADA.manifest("inbox", "inbox"), message(BO, ADA))
    peer.add_blobs(file.octets)
    leaf.configure(peer, files="dk.*")
    start(leaf, ADA)
    assert leaf.pull("--public").json["for_you"]["mail"] == 0
    assert post.id in leaf.held()
    assert not any(inbox_of(ADA) in each for each in peer.commands + peer.manifests_asked)
    assert peer.asked("BLOB") == []

    peer.add(later := BO.post(group))
    peer.behave()
    cursor = leaf.cursor.read_text()
    assert leaf.pull("--private").json["for_you"]["mail"] == 1
    assert [each.split()[0] for each in peer.asked("NEWNEWS")] == [inbox_of(ADA)]
    assert peer.asked("BLOB") == [file.id]
    assert later.id not in leaf.held()
    assert leaf.cursor.read_text() == cursor

    peer.on("GREETING", "400 away")
    leaf.pull("--private", status=75)


def test_a_private_half_with_nothing_to_ask_dials_nobody(peer, leaf, group):
    assert leaf.pull("--private").json["peers"] == []
    assert peer.connections == 0


@pytest.mark.parametrize(
    "options",
    [("--watch", "--private"), ("--watch", "--dry-run"), ("--private", "--dry-run")],
    ids=" ".join,
)
def test_options_that_contradict_are_refused(leaf, options):
    assert options[1] in leaf.pull(*options, status=64).err


def test_a_single_article_is_asked_for_without_the_node_key(peer, leaf, group):
    leaf.ctl("key", "new", "--node")
    leaf.pull()
    assert peer.asked("XUN-PEER")
    wanted = BO.post(group, "Ny")
    peer.add(wanted)
    peer.behave()
    leaf.pull("--article", wanted.id)
    assert (peer.asked("ARTICLE"), peer.asked("XUN-PEER")) == ([wanted.id], [])
