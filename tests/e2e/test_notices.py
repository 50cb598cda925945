"""What local.notices tells beside refused drafts: submissions, bans and removed groups."""

import re
import shlex

import pytest

from harness import ADA, BO, CY, Article
from harness.official import Official
from harness.posting import adopt, post, queue, refuse
from harness.private import files_with, log_in, message, start
from harness.reader import Reader

pytestmark = pytest.mark.sanitized


def notices(leaf):
    """The subject and the text of each, oldest first."""
    with Reader.spawn(leaf) as reader:
        if not reader.group("local.notices")[0]:
            return []
        found = [reader.article(number) for number in reader.overview("local.notices")]
        assert all(reader.article(each["Message-ID"])["Date"] == each["Date"] for each in found)
    return [(each["Subject"], each.get_content()) for each in found]


def subjects(leaf):
    return [subject for subject, _ in notices(leaf)]


def test_a_submission_is_told_as_sent_and_then_approved_or_rejected(node, make_leaf, tmp_path):
    leaf = make_leaf(node)
    password = start(leaf, ADA)
    with Official(tmp_path / "bo", BO, node) as bo:
        group = bo.create_group("dk.styret", "moderated", min_pow=0)
        leaf.pull()
        assert "a moderator decides" in leaf.ctl("group", group).out
        post(leaf, group, Subject="Good")
        post(leaf, group, "My own words.\n", Subject="Bad: very")
        leaf.push()
        sent = ["Sent to the moderators: Good", "Sent to the moderators: Bad: very"]
        assert subjects(leaf) == sent
        assert "My own words." in notices(leaf)[1][1]

        bo.inbox()
        waiting = {article["Subject"]: (wrapper, article) for wrapper, article in bo.submissions()}
        bo.reject_submission(waiting["Bad: very"][0], "Off the topic here")
    node.load(BO.approve(Article.parse(waiting["Good"][1].to_bytes())))
    forged = message(CY, ADA, "Not approved: Good")  # by no moderator
    node.load(forged)
    leaf.pull()
    leaf.pull("--full")
    assert sorted(subjects(leaf)[2:]) == ["Approved: Good", "Rejected: Bad: very"]
    pointer = dict(notices(leaf))["Rejected: Bad: very"]
    assert "@unseenet>" not in pointer  # which a reader that has not logged in could read
    found = leaf.ctl(*shlex.split(pointer.partition("unseen-ctl ")[2]))
    (answer,) = set(re.findall(r"<\w+@unseenet>", found.out)) - {forged.id}
    assert not found.err
    with Reader.spawn(leaf) as reader:
        assert "Off the topic here" in log_in(reader, password).article(answer).get_content()
    assert "Off the topic here" in leaf.ctl("show", answer).out
    assert files_with(leaf.state, "Off the topic here") == []


def test_a_ban_is_told_once_with_its_reason(peer, leaf, group):
    def manifest(serial, since=None):
        ban = {"key": BO.key, "reason": "Støj\x1b[2J", "since": since}
        return ADA.manifest("dk.snak", serial=serial, banned=[ban] if since else [CY.key])

    adopt(leaf, BO).pull()
    assert leaf.ctl("group", "--json", "dk.snak").json["may_post"]
    first, second = "2026-01-01T00:00:00+00:00", "2026-02-01T00:00:00+00:00"
    for serial, (since, count) in enumerate([(None, 0), (first, 1), (first, 1), (second, 2)], 2):
        peer.add(manifest(serial, since))
        leaf.pull()
        assert subjects(leaf) == [f"Banned from {group.group}"] * count
    assert "> Støj\ufffd[2J" in notices(leaf)[0][1]
    assert not leaf.ctl("group", "--json", "dk.snak").json["may_post"]
    assert "you are banned. The reason: Støj" in leaf.ctl("group", "dk.snak").out


def test_a_removal_is_told_unless_the_group_was_not_read(peer, leaf, group, tmp_path):
    unread = ADA.manifest("dk.andet")
    peer.add(unread)
    leaf.pull()
    leaf.ctl("unsubscribe", "dk.andet")
    peer.add(ADA.control(group, "rmgroup", "Moved to dk.ny\n"), ADA.control(unread, "rmgroup"))
    leaf.pull()
    adopt(leaf, BO).pull()  # which has every article reviewed again
    [(subject, text)] = notices(leaf)
    assert subject == f"Group removed: {group.group}"
    assert "> Moved to dk.ny" in text
    leaf.ctl("backup", tmp_path / "copy")
    with Reader.spawn(leaf, "-d", tmp_path / "copy") as reader:
        assert reader.overview("local.notices")[1]["Subject"] == subject


def test_events_and_refusals_share_the_numbers(peer, leaf, group):
    doomed = [ADA.manifest(f"dk.kort{number}") for number in range(2)]
    peer.add(*doomed)
    adopt(leaf, BO).pull()
    post(leaf, group)
    peer.add(ADA.control(doomed[0], "rmgroup"))
    leaf.pull()
    refuse(peer, "441 syntax: no")
    leaf.push(status=65)
    peer.add(ADA.control(doomed[1], "rmgroup"))
    leaf.pull()
    assert [subject[:10] for subject in subjects(leaf)] == [
        "Group remo",
        "Not posted",
        "Group remo",
    ]
    leaf.ctl("queue", "drop", 1)
    with Reader.spawn(leaf) as reader:
        assert list(reader.overview("local.notices")) == [1, 3]


def test_a_notice_goes_when_its_cause_does(peer, leaf, group):
    password = start(leaf, BO)
    leaf.pull()
    peer.add(ADA.manifest("dk.snak", serial=2, banned=[{"key": BO.key}]))
    leaf.pull()
    assert subjects(leaf) == [f"Banned from {group.group}"]
    peer.add(ADA.manifest("dk.snak", serial=3))
    leaf.pull()
    assert subjects(leaf) == []

    post(leaf, "local.mail", "Hemmelig\n", X_To=CY.fingerprint)
    for command in ("retry", "drop"):
        leaf.push(status=None)
        (draft,) = (each for each in queue(leaf) if each["state"] == "refused")
        with Reader.spawn(leaf) as reader:
            assert log_in(reader, password).group("local.mail")[0] == 1
            leaf.ctl("queue", command, draft["number"])
            assert reader.group("local.mail")[0] == 0
