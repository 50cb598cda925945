"""Queues that once could not drain, and refusals that came only from bad timing."""

import pytest

from harness import ADA, BO, CY, Article, Author
from harness.limits import LIMITS
from harness.managing import do, manage, manifest_at
from harness.posting import queue, source
from harness.private import inbox_of, log_in, message, start
from harness.reader import Reader


def submit(node, *articles):
    options = {"content_type": "message/unseenet"}
    node.load(*(message(BO, ADA, "Post", each.raw.decode(), **options) for each in articles))


@pytest.fixture
def ada(make_leaf, node):
    leaf = make_leaf(node, name="Ada")
    start(leaf, ADA)
    node.load(BO.ripe(), CY.ripe())
    return leaf


@pytest.fixture
def styret(ada):
    return do(ada, "new", "dk.styret", "type=moderated", f"moderators={CY.fingerprint}")


def test_a_full_outbox_takes_the_letter_that_an_invitation_leads_to(node, ada):
    node.load(BO.manifest("inbox", "inbox"))
    club = do(ada, "new", "klub", "type=closed")
    manage(ada, "invite", club, BO.key)
    (invitation,) = (ada.state / "outbox" / "new").iterdir()
    number = int(invitation.name.split("-")[0])
    filler = ada.home / "filler"
    filler.write_bytes(invitation.read_bytes())
    for each in range(number + 1, number + LIMITS["DRAFTS"]):
        (ada.state / "outbox" / "refused" / f"{each}-0").hardlink_to(filler)
    assert "outbox is full" in manage(ada, "set", club, "title=Klub", status=75).err
    assert ada.push().json["sent"] == 2
    assert len([each for each in node.articles(inbox_of(BO)) if each.header("Encrypted")]) == 1


def test_more_bans_than_a_node_answers_on_one_connection(node, ada):
    group = do(ada, "new", "dk.snak")
    keys = [Author.unripe(f"spammer {number}").key for number in range(32)]
    for key in keys:
        manage(ada, "ban", group, key)
    assert ada.push().json["sent"] == len(keys)
    assert [entry["key"] for entry in manifest_at(node, group)["banned"]] == keys


@pytest.mark.slow
def test_more_approvals_than_a_node_answers_on_one_connection(node, ada, styret):
    posts = BO.posts(styret, 65)
    submit(node, *posts)
    ada.pull()
    manage(ada, "approve", *(each.id for each in posts))
    assert ada.push().json["sent"] == len(posts)
    assert {each.id for each in node.articles(styret)} > {each.id for each in posts}


def test_a_peer_that_never_gives_a_manifest_stops_the_push(peer, leaf, group):
    start(leaf, ADA)
    leaf.pull()
    leaf.push()
    manage(leaf, "ban", group.group, BO.fingerprint)
    peer.behave()
    peer.on("XUN-MANIFESTS", lambda s: (s.read_block(), s.reply("400 too many manifest requests")))
    assert "again later" in leaf.push(status=75).err
    assert (len(peer.asked("XUN-MANIFESTS")), len(queue(leaf))) == (2, 1)


def test_what_waiting_bans_lead_to_follows_the_outbox(ada):
    group = do(ada, "new", "dk.snak")
    people = [Author.unripe(f"spammer {number}") for number in range(14)]
    numbers = [manage(ada, "--json", "ban", group, each.key).json["number"] for each in people]
    cache = ada.state / "outbox" / ".foreseen"
    assert people[0].key in cache.read_text("latin-1")
    ada.ctl("queue", "drop", numbers[0])
    assert "not banned" in manage(ada, "unban", group, people[0].key, status=65).err
    cache.write_bytes(cache.read_bytes().replace(people[1].key.encode(), people[0].key.encode()))
    manage(ada, "unban", group, people[1].key)
    manage(ada, "unban", group, people[1].key, status=65)


@pytest.mark.parametrize("members", [[BO], []])
def test_a_member_may_post_while_a_pull_brings_a_new_key(peer, leaf, group, members):
    password = start(leaf, BO)
    club = ADA.manifest("klub", "closed")
    peer.add(club, ADA.key_update(club, 1, [BO]))
    leaf.pull()
    # An import stores the key as a pull does, and stops before searching it for the user's share.
    update = ADA.key_update(club, 2, members, closes_previous=True)
    batch = update.raw.replace(b"\r\n", b"\n")
    (leaf.state / "keys" / "reading.key").rename(leaf.home / "aside")
    leaf.ctl("import", "-", input=b"#! rnews %d\n%s" % (len(batch), batch))
    (leaf.home / "aside").rename(leaf.state / "keys" / "reading.key")
    assert update.id in leaf.held()
    with log_in(Reader.spawn(leaf), password) as reader:
        assert reader.groups()[club.group] == ("y" if members else "n")
        reply = reader.post(source(club))
    assert (reply.code, "not a member" in reply.text) == ((240, False) if members else (441, True))
    if members:
        leaf.push()
        (sent,) = (each for each in map(Article.parse, peer.posted) if each.group == club.group)
        assert sent.header("Encrypted") == BO.closed_post(club, 2).header("Encrypted")


def oldest_submission(leaf):
    """Before a login, the lowest number is that of the first which is stored."""
    with Reader.spawn(leaf) as reader:
        (line,) = reader.ask("LIST ACTIVE local.queue", 215).lines
    return int(line.split()[2])


def test_what_another_moderator_has_approved_is_deleted(node, ada, styret):
    theirs, waiting = BO.posts(styret, 2)
    submit(node, theirs, theirs, waiting)
    ada.pull()
    assert oldest_submission(ada) == 1
    node.load(CY.approve(theirs))
    ada.configure(node, passphrase_file=None)
    ada.pull()
    assert oldest_submission(ada) == 3
    ada.configure(node)
    assert [each["id"] for each in manage(ada, "queue", "--json").json] == [waiting.id]


def test_a_decision_that_waits_still_finds_its_submission(node, ada, styret):
    node.load(BO.manifest("inbox", "inbox"))
    approved, rejected = BO.posts(styret, 2)
    submit(node, approved, rejected)
    ada.pull()
    manage(ada, "approve", approved.id, "Tak")
    assert "approval" in manage(ada, "approve", approved.id, "Mange tak", status=65).err
    manage(ada, "reject", rejected.id)
    node.load(CY.approve(approved), CY.approve(rejected))
    ada.pull()
    assert "another moderator" in ada.push(status=65).err
    assert len([each for each in node.articles(inbox_of(BO)) if each.header("Encrypted")]) == 1
