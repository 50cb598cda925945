"""A leaf that goes on from a backup repeats nothing that the leaf did after the backup."""

import shutil

import pytest

from harness import ADA, BO, DAY, Article, now
from harness.posting import adopt, post, queue, source
from harness.private import log_in, message, start
from harness.reader import Reader

pytestmark = pytest.mark.sanitized


@pytest.fixture
def backup(leaf, group, tmp_path):
    adopt(leaf, ADA).pull()
    return tmp_path / "backup"


def restore(leaf, backup):
    shutil.rmtree(leaf.state)
    shutil.copytree(backup, leaf.state)


def subjects_posted(peer):
    return [s for raw in peer.posted if (s := Article.parse(raw).header("Subject"))]


def test_a_draft_that_was_sent_since_is_not_sent_again(peer, leaf, group, backup):
    post(leaf, group, "One.\n", Subject="Sent")
    post(leaf, group, "Two.\n", Subject="Unsent")
    leaf.ctl("backup", backup)
    leaf.ctl("queue", "drop", 2)
    leaf.push()
    restore(leaf, backup)
    leaf.clock = peer.clock = now() + DAY

    post(leaf, group, Subject="New")
    leaf.push(status=None)
    assert subjects_posted(peer) == ["Sent", "New"]
    assert ["waits for unseen-pull" in draft["reason"] for draft in queue(leaf)] == [True, True]
    leaf.pull()
    assert "has been sent since" in leaf.push().err
    assert subjects_posted(peer) == ["Sent", "New", "Unsent"]
    assert queue(leaf) == []
    assert not list((leaf.state / "outbox").glob("restored*"))


def test_an_earlier_post_of_the_same_words_is_not_taken_for_the_draft(peer, leaf, group, backup):
    post(leaf, group, Subject="Yes")
    leaf.push()
    post(leaf, group, "In between.\n", Subject="No")
    leaf.push()
    leaf.clock = peer.clock = now() + 2 * DAY
    post(leaf, group, Subject="Yes")
    leaf.ctl("backup", backup)
    restore(leaf, backup)
    leaf.pull()
    leaf.push()
    assert subjects_posted(peer) == ["Yes", "No", "Yes"]


def test_a_draft_that_was_sent_and_cancelled_is_left_to_the_user(peer, leaf, group, backup):
    post(leaf, group, Subject="Regretted")
    leaf.ctl("backup", backup)
    leaf.push()
    sent = Article.parse(peer.posted[-1])
    peer.remove(sent)
    peer.add(ADA.cancel(sent))
    restore(leaf, backup)
    leaf.pull()
    assert "queue retry 1" in leaf.push(status=None).err
    assert subjects_posted(peer) == ["Regretted"]
    leaf.ctl("queue", "retry", 1)
    leaf.clock = peer.clock = now() + DAY
    leaf.push()
    assert subjects_posted(peer) == ["Regretted", "Regretted"]


def test_a_letter_is_left_to_the_user(peer, leaf, backup):
    def letters():
        return [raw for raw in peer.posted if Article.parse(raw).header("Encrypted")]

    start(leaf, ADA)
    peer.add(BO.manifest("inbox", "inbox"), letter := message(BO, ADA))
    leaf.pull()
    post(leaf, "local.mail", "Thanks.\n", References=letter.id)
    leaf.ctl("backup", backup)
    leaf.push()
    restore(leaf, backup)
    leaf.pull()
    leaf.push(status=None)
    assert len(letters()) == 1
    assert [draft["state"] for draft in queue(leaf)] == ["refused"]


def test_no_number_is_given_twice(peer, leaf, group, backup):
    def numbers():
        with Reader.spawn(leaf) as reader:
            return {
                name: {row["Message-ID"]: n for n, row in reader.overview(name).items()}
                for name in log_in(reader, password).groups()
                if reader.group(name)[0]
            }

    def news():
        own = ADA.post(group)
        return own, BO.reply(own), BO.post(younger), message(BO, ADA)

    password = start(leaf, ADA)
    younger = BO.manifest("dk.ny")
    peer.add(BO.post(group))
    leaf.pull()
    at_backup = numbers()
    leaf.ctl("backup", backup)
    leaf.ctl("-d", backup, "check")
    peer.add(younger, *(lost := news()))
    leaf.pull()
    read = numbers()
    assert {group.group, younger.group, "local.mail", "local.replies"} <= read.keys()

    for days in (1, 2):  # the same backup serves twice
        restore(leaf, backup)
        leaf.clock = peer.clock = now() + days * DAY
        peer.remove(*lost)
        peer.add(*(lost := news()))
        leaf.pull()
        for name, given in numbers().items():
            kept = at_backup.get(name, {})
            assert kept.items() <= given.items()
            assert min(given[id] for id in given.keys() - kept.keys()) > max(read[name].values())
        read = numbers()


def test_nor_is_the_number_of_a_draft_or_an_answer(leaf, group, backup):
    def post_and_ask():
        post(leaf, group)
        with Reader.spawn(leaf) as reader:
            assert reader.post(source("local.commands", Subject="archive")).code == 240
            return [max(reader.overview(name)) for name in ("local.outbox", "local.commands")]

    leaf.ctl("backup", backup)
    read = post_and_ask()
    restore(leaf, backup)
    assert all(new > old for new, old in zip(post_and_ask(), read, strict=True))


def test_the_leaf_that_was_backed_up_goes_on_as_before(peer, leaf, group, backup):
    post(leaf, group, Subject="Draft")
    leaf.ctl("backup", backup)
    leaf.push()
    with Reader.spawn(leaf) as reader:
        assert list(reader.overview(group)) == [1, 2]


@pytest.mark.parametrize("exists", [False, True], ids=["new folder", "empty folder"])
def test_a_damaged_spool_is_not_backed_up(peer, leaf, group, backup, exists):
    peer.add(BO.post(group, body="Filler.\n" * 20 + "A needle.\n"))
    leaf.pull()
    main = leaf.spool / "news.db"
    main.write_bytes(main.read_bytes().replace(b"A needle", b"A needlf"))
    if exists:
        backup.mkdir()
    said = leaf.ctl("backup", backup, status=74).err
    assert str(leaf.spool) in said
    assert "unseen-ctl recover" in said
    assert not list(backup.parent.glob("backup*/*"))
    leaf.ctl("recover")
    leaf.ctl("backup", backup)
    assert not list(backup.glob("spool.damaged*"))


def test_an_import_into_an_empty_leaf_waives_no_rule(make_leaf):
    channel = ADA.manifest("dk.nyt", "channel", serial=2)
    stranger = BO.post(channel)
    articles = (ADA.ripe(), BO.ripe(), stranger, channel)
    batch = b"".join(b"#! rnews %d\n%b" % (len(each.raw), each.raw) for each in articles)
    for options, taken in (([], False), (["--strict"], False), (["--restore"], True)):
        leaf = make_leaf()
        leaf.ctl("import", *options, "-", input=batch)
        assert (stranger.id in leaf.held()) == taken
