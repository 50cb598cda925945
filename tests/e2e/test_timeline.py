"""follow, local.timeline, and chat lines as threads."""

import pytest

from harness import ADA, BO, CY, DAY, HOUR, dotted, ids, now
from harness.feeds import feed, line, overview, profile, share
from harness.posting import adopt, queue
from harness.reader import Reader

pytestmark = pytest.mark.sanitized

TIMELINE = "local.timeline"


def rows(leaf, group=TIMELINE):
    return overview(leaf, group)


def timeline(leaf):
    return [row["Message-ID"] for row in rows(leaf)]


def text(leaf, article):
    with Reader.spawn(leaf) as reader:
        return reader.article(article).get_content()


def post(leaf, group, body, **headers):
    head = {"From": "me@example.invalid", "Newsgroups": group, "Subject": "Hej"} | headers
    with Reader.spawn(leaf) as reader:
        return reader.post("".join(f"{k}: {v}\n" for k, v in head.items()) + f"\n{body}\n")


def test_entries_come_by_date_with_their_comments(peer, leaf, group):
    ours, theirs, other = feed(ADA), feed(BO), feed(CY)
    first, third = (ADA.post(ours, date=now() - n * HOUR) for n in (5, 3))
    second = line(BO, theirs, "A note", date=now() - 4 * HOUR)
    comment = CY.reply(first)
    page = ADA.post(ours, headers={"Page": "home", "Content-Type": "text/markdown"})
    peer.add(ours, theirs, other, third, second, first, comment, page, CY.post(other))
    leaf.pull()
    assert timeline(leaf) == []
    leaf.ctl("follow", ADA.fingerprint, theirs.group)
    assert timeline(leaf) == [first.id, second.id, third.id, comment.id]
    assert rows(leaf)[3]["References"] == first.id
    xref = f"Xref: unseen {dotted(theirs.group)}:2 {TIMELINE}:2"
    assert rows(leaf)[1]["Xref"] == rows(leaf, theirs)[1]["Xref"] == xref
    listed = leaf.ctl("follow", "--json").json
    assert [each["id"] for each in listed] == [ADA.fingerprint, theirs.group]

    edit, fresh = ADA.edit(third), BO.post(theirs)
    peer.add(edit, fresh, CY.cancel(comment))
    leaf.pull()
    assert set(timeline(leaf)) == ids(first, second, edit, fresh)
    leaf.ctl("ignore", BO.fingerprint)
    assert set(timeline(leaf)) == ids(first, edit)
    leaf.ctl("unignore", BO.fingerprint)
    leaf.ctl("unfollow", ADA.fingerprint)
    assert timeline(leaf) == [second.id, fresh.id]
    with Reader.spawn(leaf) as reader:
        assert reader.group(TIMELINE)[0] == 2
    assert "do not follow" in leaf.ctl("unfollow", ADA.fingerprint, status=65).err
    leaf.ctl("unsubscribe", theirs.group)
    assert timeline(leaf) == []
    leaf.ctl("check")


def test_a_ban_hides_a_comment_in_the_timeline(peer, leaf, group):
    entry = ADA.post(feed(ADA))
    comment = BO.reply(entry)
    peer.add(feed(ADA), entry, comment)
    leaf.ctl("follow", ADA.fingerprint)
    leaf.pull()
    assert timeline(leaf) == [entry.id, comment.id]
    peer.add(feed(ADA, serial=2, banned=[{"key": BO.key}]))
    leaf.pull()
    assert timeline(leaf) == [entry.id]


def test_a_shared_post_stands_once_and_names_its_sharers(peer, leaf, group):
    target, unshared = CY.posts(group, 2)
    answer = ADA.reply(target)
    by_ada, by_bo, remark = share(ADA, target), share(BO, target), share(BO, unshared, "Look")
    peer.add(feed(ADA), feed(BO), feed(CY), target, unshared, answer)
    peer.add(by_ada, by_bo, remark, share(CY, target))
    leaf.ctl("follow", ADA.fingerprint, BO.fingerprint)
    leaf.pull()
    assert sorted(timeline(leaf)) == sorted(ids(target, answer, remark))
    shown = text(leaf, target)
    assert "Shared by Ada~" in shown
    assert "Shared by Bo~" in shown
    assert "Cy~" not in shown

    edit, later = CY.edit(target), BO.reply(answer)
    peer.add(edit, later, ADA.cancel(by_ada))
    leaf.pull()
    assert set(timeline(leaf)) == ids(edit, answer, later, remark)
    assert text(leaf, edit).count("Shared by") == 1
    leaf.ctl("ignore", BO.fingerprint)
    assert timeline(leaf) == []
    leaf.ctl("unignore", BO.fingerprint)
    peer.add(CY.cancel(edit))
    leaf.pull()
    assert timeline(leaf) == [remark.id]


def test_a_shared_post_may_come_after_its_share(peer, leaf, group):
    target = CY.post(group)
    peer.add(feed(ADA), share(ADA, target))
    leaf.ctl("follow", ADA.fingerprint)
    leaf.pull()
    assert timeline(leaf) == []
    peer.add(target)
    leaf.pull()
    assert timeline(leaf) == [target.id]


def test_a_person_is_followed_into_the_feeds_that_are_theirs(peer, leaf, group):
    def club(**fields):
        return BO.manifest("dk.klub", "channel", view="feed", **fields)

    theirs, claimed = club(posters=[ADA.key]), CY.manifest("dk.andet", "channel", view="feed")
    entry = ADA.post(theirs)
    peer.add(theirs, claimed, entry, CY.post(claimed), ADA.post(group))
    peer.add(profile(ADA, feeds=[theirs.group, claimed.group, group.group]))
    leaf.ctl("follow", ADA.fingerprint)
    leaf.pull()
    assert timeline(leaf) == [entry.id]
    peer.add(club(serial=2))
    leaf.pull()
    assert timeline(leaf) == []


def test_what_can_be_followed(peer, leaf, group):
    chat, closed = ADA.manifest("dk.chat", view="chat"), ADA.manifest("dk.lukket", "closed")
    post = BO.post(group)
    peer.add(chat, closed, post)
    leaf.pull()
    for name in ("dk.chat", "dk.lukket", f"site@{ADA.fingerprint}", f"inbox@{ADA.fingerprint}"):
        assert "cannot be followed" in leaf.ctl("follow", name, status=65).err
    leaf.ctl("follow", "nobody", status=65)
    assert leaf.ctl("follow").out == ""
    leaf.ctl("follow", "dk.snak")
    assert timeline(leaf) == [post.id]


def test_expiry_empties_the_timeline(peer, leaf, group):
    peer.add(feed(ADA), ADA.post(feed(ADA)))
    leaf.ctl("follow", ADA.fingerprint)
    leaf.pull()
    assert len(timeline(leaf)) == 1
    peer.clock = leaf.clock = now() + 100 * DAY
    leaf.pull()
    assert timeline(leaf) == []


def test_a_post_to_the_timeline_finds_its_group(peer, leaf, group):
    entry, target = BO.post(feed(BO)), CY.post(group, "Grød")
    passed_on = share(BO, target)
    peer.add(feed(BO), entry, target, passed_on)
    adopt(leaf, ADA).pull()
    refusal = post(leaf, TIMELINE, "Hello")
    assert (refusal.code, "feed new" in refusal.text) == (441, True)
    assert post(leaf, TIMELINE, "Lost", References=BO.post(group).id).code != 240
    peer.add(feed(ADA))
    leaf.pull()
    assert post(leaf, TIMELINE, "Hello").code == 240
    assert post(leaf, TIMELINE, "A comment", References=entry.id).code == 240
    subject = "Re: [shared] Grod"
    assert post(leaf, entry.group, "Good", References=passed_on.id, Subject=subject).code == 240
    assert [draft["group"] for draft in queue(leaf)] == [feed(ADA).group, entry.group, group.group]
    last = leaf.ctl("queue", "show", 3).out
    assert f"References: {target.id}\n" in last
    assert "Subject: Re: Grød\n" in last


def test_an_unbroken_run_of_chat_lines_is_one_thread(peer, leaf, group):
    one, two, three = (line(who, group, "Hej") for who in (ADA, BO, CY))
    four, five = line(ADA, group, "Four"), line(BO, group, "Five")
    notes = [line(ADA, feed(ADA), word) for word in ("One", "Two")]
    peer.add(one, two, three, BO.post(group), four, five, feed(ADA), *notes)
    adopt(leaf, CY).pull()
    references = [row["References"] for row in rows(leaf, group)[1:]]
    assert references == ["", one.id, one.id, "", "", four.id]
    assert [row["References"] for row in rows(leaf, notes[0])] == ["", "", ""]
    with Reader.spawn(leaf) as reader:
        assert reader.article(three)["References"] == one.id
    # A reader sends back the References that it was given, and the parent's ID.
    answer = {"Subject": "Re: [chat] Hej", "References": f"{one.id} {two.id}"}
    assert post(leaf, group.group, "Ja", **answer).code == 240
    assert f"References: {two.id}\n" in leaf.ctl("queue", "show", 1).out
