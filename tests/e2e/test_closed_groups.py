"""Closed groups as a member, with the official client as their owner."""

import pytest
from unseenet.core import crypto, groups

from harness import ADA, BO, CY, DAY, HOUR, Article, now
from harness.official import Official
from harness.posting import post, queue, source
from harness.private import counts, log_in, start
from harness.reader import Reader

pytestmark = pytest.mark.sanitized


@pytest.fixture
def leaf(make_leaf, node):
    return make_leaf(node, name="Ada")


@pytest.fixture
def reader(leaf, stack):
    password = start(leaf, ADA)
    leaf.push()
    return log_in(stack.enter_context(Reader.spawn(leaf)), password)


@pytest.fixture
def bo(node, tmp_path, stack):
    return stack.enter_context(Official(tmp_path / "bo", BO, node))


@pytest.fixture
def club(bo):
    return bo.create_group("club", "closed", min_pow=0, extra={"reactions": "any"})


def subjects(reader, group):
    found = [row["Subject"] for row in reader.overview(group).values()]
    return [subject for subject in found if "About" not in subject]


def send(leaf, reader, group, text, **headers):
    reply = reader.post(source(group, text, **headers))
    assert reply.code == 240, reply.text
    assert leaf.push().json["sent"] == 1


def test_a_member_posts_replies_reacts_edits_and_cancels(leaf, reader, bo, club):
    root = bo.post(club, "Plan", "Første\n")
    leaf.pull()
    assert (subjects(reader, club), reader.groups()[club]) == ([], "n")
    assert "not a member" in reader.post(source(club)).text

    bo.invite(club, ADA.key)  # the grant comes after the post that it opens
    leaf.pull()
    assert (subjects(reader, club), reader.groups()[club]) == (["Plan"], "y")
    assert subjects(reader, "local.mail") == [f"You have been let into {club}"]

    send(leaf, reader, club, "Enig\n", Subject="Re: Plan", References=root)
    first, reply = bo.read(club)
    assert (reply.body.strip(), reply.from_name, reply.references) == ("Enig", "Ada", [root])
    assert subjects(reader, club) == ["Plan", "Re: Plan"]

    for emoji in ("👍", "😂"):
        send(leaf, reader, club, f"{emoji}\n", Subject="Re: Plan", References=root)
    bo.read(club)
    assert bo.reactions_on(first).by_key[ADA.key][0] == "😂"
    bo.react(reply, "❤")
    bo.edit(first, "Plan", "Anden\n")
    leaf.pull()
    text = reader.article(root).get_content()
    assert text.startswith("Anden")
    assert "😂 1" in text
    assert "👍" not in text
    assert "❤ 1" in reader.article(reply.message_id).get_content()

    send(leaf, reader, club, "Helt enig\n", Subject="Re: Plan", Supersedes=reply.message_id)
    assert "Helt enig" in [m.body.strip() for m in bo.read(club)]
    assert reader.post(source(club, Supersedes=root)).code == 441
    send(leaf, reader, club, "x\n", Control=f"cancel {reply.message_id}")
    assert len(subjects(reader, club)) == 1
    assert leaf.ctl("check").status == 0


def test_a_draft_is_encrypted_under_the_epoch_of_its_push(leaf, node, reader, bo, club):
    for member in (ADA, CY):
        bo.invite(club, member.key)
    leaf.pull()
    assert reader.post(source(club, "Uden Cy\n")).code == 240
    bo.post(club, "Last", "Med Cy\n")
    bo.remove_member(club, CY.key)
    leaf.push(status=None)  # before the pull that brings the new key
    assert "new key" in queue(leaf)[0]["reason"]
    leaf.pull()
    assert leaf.push().json["sent"] == 1
    assert node.articles(club)[-1].header("Encrypted").endswith("epoch=2")
    assert [m.body.strip() for m in bo.read(club)] == ["Med Cy", "Uden Cy"]
    assert subjects(reader, club) == ["Last", "Hej"]


def test_a_removed_member_is_told_and_keeps_what_was_read(leaf, reader, bo, club):
    bo.invite(club, ADA.key)
    bo.post(club, "Before", "x\n")
    leaf.pull()
    assert reader.post(source(club, "For sent\n")).code == 240
    bo.remove_member(club, ADA.key)
    bo.post(club, "After", "x\n")
    leaf.pull()
    leaf.push(status=None)
    assert subjects(reader, club) == ["Before"]
    assert subjects(reader, "local.mail")[1:] == [
        f"You were removed from {club}",
        "Not posted: Hej",
    ]
    assert (counts(leaf)["unopened"], counts(leaf)["groups"]) == (0, 0)


def test_a_follow_up_to_a_closed_post_goes_nowhere_else(leaf, node, reader, bo, club):
    other, public = bo.create_group("other", "closed", min_pow=0), BO.manifest("dk.snak")
    node.load(public)
    for group in (club, other):
        bo.invite(group, ADA.key)
    root = bo.post(club, "Plan", "x\n")
    leaf.pull()
    for group in (public, other):
        assert "private" in reader.post(source(group, References=root)).text
        post(leaf, group, References=root, status=65)
    post(leaf, club, References=root)


def keyed(group, epoch, keys, subject):
    made = groups.encrypted_article(
        group.group, epoch, keys, BO.identity, from_name="Bo", subject=subject, body="x\n",
        extra=[("Key-Ripening", BO.chain.header())], pow_bits=12,
    )  # fmt: skip
    return Article.parse(made.to_bytes())


def update(author, group, epoch, keys, **options):
    made = groups.make_key_update(
        author.identity, group.group, epoch, keys, [ADA.identity.public_key], pow_bits=12, **options
    )
    made.set("Key-Ripening", author.chain.header())
    return Article.parse(made.to_bytes())


def test_a_strangers_key_a_false_grant_and_a_second_secret_do_no_harm(make_leaf, peer):
    group = BO.manifest("club", "closed")
    first, second, false = (crypto.GroupKeys.generate() for _ in range(3))
    leaf = make_leaf(peer, name="Ada")
    password = start(leaf, ADA)
    peer.add(ADA.ripe(), BO.ripe(), CY.ripe(), group, update(BO, group, 1, first))
    peer.add(keyed(group, 1, first, "Under the first"))
    leaf.configure(peer, name="Ada", passphrase_file=None)
    leaf.pull()
    peer.add(update(BO, group, 1, second), update(BO, group, 1, false, grant_only=True))
    peer.add(update(CY, group, 2, false), update(CY, group, 1, false, grant_only=True))
    peer.add(keyed(group, 1, second, "Under the second"), keyed(group, 2, false, "Stranger's"))
    leaf.configure(peer, name="Ada")
    assert leaf.pull().peer["refused"] == {"permission": 2}
    with Reader.spawn(leaf) as reader:
        assert subjects(log_in(reader, password), group) == ["Under the first", "Under the second"]
        assert reader.post(source(group, "Mine\n")).code == 240
    leaf.push()
    [ours] = [a.parsed() for a in map(Article.parse, peer.posted) if a.group == group.group]
    assert groups.decrypt_article(ours, second).body.strip() == "Mine"
    assert groups.verify_member_signature(ours, second.member.public_key)


def test_a_secret_outlasts_its_grant_though_no_passphrase_was_at_hand(make_leaf, peer):
    group = BO.manifest("club", "closed", retention_days=30, date=now() - 29 * DAY)
    leaf = make_leaf(peer)
    password = start(leaf, ADA)
    old = BO.but(date=now() - 29 * DAY)
    keys = crypto.GroupKeys.generate()
    envelope = groups.b64(crypto.seal_to(ADA.identity.public_key, keys.secret))
    tag = groups.envelope_tag(group.group, 1, ADA.identity.public_key)
    body = {"v": 1, "epoch": 1, "envelopes": {}, "member_key": keys.member.key_text}
    grant = old.control(group, "key-grant 1", {"v": 1, "epoch": 1, "envelopes": {tag: envelope}})
    peer.add(old.ripe(), group, old.control(group, "key-update 1", body), grant)
    peer.add(keyed(group, 1, keys, "Still mine"))
    leaf.configure(peer, passphrase_file=None)
    leaf.pull()
    leaf.clock = now() + 5 * DAY
    leaf.ctl("expire", "--trust-clock")
    assert grant.id not in leaf.held()
    leaf.clock = None
    leaf.configure(peer)
    leaf.ctl("private", "open")
    with Reader.spawn(leaf) as reader:
        assert subjects(log_in(reader, password), group) == ["Still mine"]


def test_the_last_posts_before_a_removal_are_read_and_later_ones_are_not(make_leaf, peer):
    group = BO.manifest("club", "closed", date=now() - DAY)
    bo, earlier = BO.but(date=now() - HOUR), BO.but(date=now() - DAY)
    leaf = make_leaf(peer)
    password = start(leaf, ADA)
    last = bo.closed_post(group, 1)
    peer.add(earlier.ripe(), group, earlier.key_update(group, 1, [ADA, CY]))
    peer.add(bo.key_update(group, 2, [ADA], closes_previous=True), last, BO.closed_post(group, 1))
    leaf.pull()
    peer.add(CY.but(date=bo.date).ripe(), CY.but(date=bo.date).closed_post(group, 1))
    assert leaf.pull().peer["refused"] == {"permission": 1}
    with Reader.spawn(leaf) as reader:
        rows = log_in(reader, password).overview(group).values()
    assert [row["Message-ID"] for row in rows if row["Subject"] == "Hej"] == [last.id]


def test_a_member_who_was_away_gets_the_posts_from_before_a_removal(leaf, node, reader):
    group = BO.manifest("club", "closed", date=now() - 9 * DAY)
    for days, make in (
        (9, lambda bo: [bo.ripe(), group, bo.key_update(group, 1, [ADA, CY])]),
        (8, lambda bo: [bo.closed_post(group, 1)]),
        (7, lambda bo: [bo.key_update(group, 2, [ADA], closes_previous=True)]),
        (6, lambda bo: [bo.closed_post(group, 2)]),
        (5, lambda bo: [bo.key_update(group, 3, [ADA])]),
        (4, lambda bo: [bo.key_update(group, 4, [ADA])]),
    ):
        node.load(*make(BO.but(date=now() - days * DAY)), at=now() - days * DAY)
    leaf.pull()
    assert subjects(reader, group) == ["Hej", "Hej"]


def test_an_edit_keeps_the_deadline_for_comments_where_nodes_can_read_it(leaf, peer, group):
    club = BO.manifest("club", "closed")
    root = ADA.closed_post(club, 1, headers={"Comment-Days": "3"})
    peer.add(club, BO.key_update(club, 1, [ADA]), root)
    leaf.configure(peer)
    start(leaf, ADA)
    leaf.push()
    leaf.pull()
    for text in ("Rettet.\n", "Rettet igen.\n"):
        post(leaf, club, text, Supersedes=root.id)
        leaf.push()
        edit = Article.parse(peer.posted[-1])
        assert (edit.header("Comment-Days"), edit.id in leaf.held()) == ("3", True)
