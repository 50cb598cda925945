"""Shares, replies in closed groups and submissions, as things for the user; archived threads."""

import pytest

from harness import ADA, BO, CY, DAY, ids, now
from harness.feeds import feed, overview, share
from harness.official import Official
from harness.posting import adopt, post
from harness.private import log_in, message, start
from harness.reader import Reader

pytestmark = pytest.mark.sanitized


def listed(leaf, group, password=""):
    return {row["Message-ID"]: row for row in overview(leaf, group, password)}


def notice_of(shared):
    names = {"Shared-As": shared.id, "Shared-In": shared.group}
    names |= {name: shared.header(name) for name in ("Share-Of", "Share-Group")}
    return message(BO, ADA, content_type="text/x-unseenet-share", extra=list(names.items()))


def test_a_share_is_told_once(peer, leaf, group):
    own, second = ADA.posts(group, 2)
    plain, commented, unseen = share(BO, own), share(CY, own, "Look"), share(BO, second)
    told = notice_of(unseen)
    peer.add(feed(BO), feed(CY), own, second, plain, commented, share(BO, CY.post(group)))
    peer.add(notice_of(plain), told)
    password = start(leaf, ADA)
    assert leaf.pull().json["for_you"] == {"replies": 2, "mail": 1}
    assert set(listed(leaf, "local.replies")) == ids(plain, commented)
    assert told.id in listed(leaf, "local.mail", password)


def test_a_reply_in_a_closed_group_needs_the_login(node, make_leaf, tmp_path):
    leaf = make_leaf(node)
    password = start(leaf, ADA)
    leaf.push()
    with Official(tmp_path / "bo", BO, node) as bo:
        club = bo.create_group("club", "closed", min_pow=0)
        bo.invite(club, ADA.key)
        leaf.pull()
        post(leaf, club, "A question\n")
        leaf.push()
        [ours] = bo.read(club)
        answer = bo.post(club, "Re: Hej", "An answer\n", references=[ours.message_id])
        other = bo.post(club, "Other", "Not for Ada\n")
        assert leaf.pull().json["for_you"] == {"replies": 0, "mail": 1}
        assert listed(leaf, "local.replies") == {}
        mail = listed(leaf, "local.mail", password)
        assert other not in mail
        assert "club." in mail[answer]["Xref"]
        with Reader.spawn(leaf) as reader:
            log_in(reader, password).group("local.mail")
            shown = reader.article(int(mail[answer]["Xref"].rpartition(":")[2]))
        assert (shown["Newsgroups"].split(".")[0], shown.get_content()) == ("club", "An answer\n")

        lines = [bo.post(club, "", word, kind="chat") for word in ("One", "Two", "Three")]
        leaf.pull()
        rows = listed(leaf, club, password)
        assert [rows[line]["References"] for line in lines] == ["", lines[0], lines[0]]

        leaf.ctl("ignore", BO.fingerprint)
        bo.post(club, "Re: Hej", "Ignored\n", references=[ours.message_id])
        assert leaf.pull().json["for_you"] == {"replies": 0, "mail": 0}


def test_submissions_that_wait_are_counted(peer, leaf, group):
    moderated = ADA.manifest("dk.styret", "moderated")

    def submission(article):
        return message(BO, ADA, body=article.raw.decode(), content_type="message/unseenet")

    peer.add(moderated, submission(BO.post(moderated)), submission(BO.post(group)))
    start(leaf, ADA)
    assert "For you: 1 submission in local.queue" in leaf.run("unseen-pull").out
    peer.add(submission(BO.post(moderated)))
    assert leaf.pull().json["for_you"] == {"replies": 0, "mail": 0, "submissions": 1}


def test_a_mention_stands_alone(peer, leaf, group):
    key = ADA.fingerprint
    yes = [BO.post(group, body=f"«{key}» ~\n"), BO.post(group, body=f"{key}.\n")]
    no = [BO.post(group, body=f"{text}\n") for text in (f"#{key}", f"æ{key}", f"{key}_x")]
    peer.add(*yes, *no)
    adopt(leaf, ADA).pull()
    assert set(listed(leaf, "local.replies")) == ids(*yes)


def test_a_whole_thread_is_archived(peer, leaf, group):
    root, other = ADA.posts(group, 2)
    answer = BO.reply(root)
    peer.add(root, other, answer)
    leaf.pull()
    leaf.ctl("archive", "--thread", answer.id)
    edit = ADA.edit(root)
    later = CY.reply(edit)
    peer.add(edit, later)
    leaf.pull()
    [entry] = leaf.ctl("archive", "--json").json
    assert (entry["id"], entry["thread"]) == (root.id, True)
    peer.clock = leaf.clock = now() + 100 * DAY
    leaf.pull()
    assert leaf.held() == ids(group, edit, answer, later)
    leaf.ctl("unarchive", later.id)
    leaf.pull()
    assert leaf.held() == ids(group)
