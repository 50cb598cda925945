"""Bans, blocks, reports and labels hide posts alike everywhere, and only while they hold."""

import email
import json
import random

import pytest

from harness import ADA, BO, CY, DAY, HOUR, Author, ids, now
from harness.feeds import feed, line, share
from harness.posting import adopt
from harness.private import log_in, message, start
from harness.reader import Reader
from harness.reports import (
    Hierarchy,
    channel,
    key_report,
    label,
    of_key,
    of_post,
    publish,
    report,
)

pytestmark = pytest.mark.sanitized


def shown(leaf, *groups):
    """The posts that a reader, the Maildir and a search give, which must be the same."""
    with Reader.spawn(leaf) as reader:
        rows = [row for group in groups for row in reader.overview(group).values()]
    read = {row["Message-ID"] for row in rows if not row["Subject"].startswith("About this")}
    leaf.ctl("maildir", "Mail")
    files = [path for group in groups for path in leaf.home.glob(f"Mail/{group.group}/*/*")]
    mails = [email.message_from_bytes(path.read_bytes()) for path in files]
    assert {m["Message-ID"] for m in mails if not m["Subject"].startswith("About this")} == read
    hits = leaf.ctl("search", "--json").json
    assert {hit["id"] for hit in hits if hit["group"] in {g.group for g in groups}} == read
    return read


def about(leaf, manifest):
    """The lines of "About this group" that count what is hidden."""
    with Reader.spawn(leaf) as reader:
        (row,) = (r for r in reader.overview(manifest).values() if r["Message-ID"] == manifest.id)
        assert int(row["Bytes"]) == len(reader.ask(f"ARTICLE {manifest.id}", 220).raw)
        lines = reader.article(manifest).get_content().splitlines()
    return [" ".join(line.split()) for line in lines if line.startswith(("Hidden", "Covered"))]


@pytest.fixture
def watched(peer, group):
    """A group that names Cy as its issuer and labeller."""
    manifest = ADA.manifest("dk.film", report_issuers=[CY.key], labellers=[CY.key])
    peer.add(manifest, channel(CY), channel(CY, "labels"))
    return manifest


def test_a_ban_hides_earlier_posts_in_that_group_until_it_is_lifted(peer, leaf, group):
    other = ADA.manifest("dk.mad")
    spam, elsewhere = BO.posts(group, 12), BO.post(other)
    answer = CY.reply(spam[0])
    peer.add(other, *spam, elsewhere, answer, BO.react(answer))
    leaf.pull()
    assert shown(leaf, group, other) == ids(*spam, elsewhere, answer)

    leaf.ctl("contact", "add", BO.fingerprint, "Bo")
    ban = ADA.manifest("dk.snak", serial=2, banned=[{"key": BO.key, "reason": "pills\x1b"}])
    peer.add(ban)
    leaf.pull()
    assert shown(leaf, group, other) == ids(elsewhere, answer)
    assert about(leaf, ban) == [f"Hidden: 12 by bans from {ADA.fingerprint}"]
    why = leaf.why(spam[0])
    assert (why["state"], why["hidden"]) == ("held", True)
    assert f'{ADA.fingerprint} has banned its author from this group: "pills\ufffd"' in why["text"]
    assert "Post number" in leaf.ctl("show", spam[0].id).out
    assert "👍" not in leaf.ctl("show", answer.id).out
    with Reader.spawn(leaf) as reader:
        reader.ask(f"ARTICLE {spam[0].id}", 430)

    lifted = ADA.manifest("dk.snak", serial=3)
    peer.add(lifted)
    leaf.pull()
    assert shown(leaf, group, other) == ids(*spam, elsewhere, answer)
    assert "hidden" not in leaf.why(spam[0])
    assert about(leaf, lifted) == []


def test_a_block_hides_under_its_hierarchy_until_it_ends(peer, leaf, group):
    dk, other = Hierarchy(CY, "dk"), ADA.manifest("dkk.snak")
    leaf.configure(peer, **dk.settings)
    spam, elsewhere = BO.post(group), BO.post(other)
    block = {"key": BO.key, "reason": "adverts", "until": f"{now() + DAY:%FT%TZ}"}
    peer.add(other, spam, elsewhere, *dk.start(), dk.list(blocked=[block]))
    leaf.pull()
    assert shown(leaf, group, other) == ids(elsewhere)
    assert f'{CY.fingerprint} has blocked its author in dk.*: "adverts"' in leaf.why(spam)["text"]
    assert about(leaf, group) == [f"Hidden: 1 by blocks from {CY.fingerprint}, in dk.*"]

    leaf.clock = now() + 2 * DAY
    assert "hidden" not in leaf.why(spam)
    leaf.clock = None
    leaf.ctl("issuers", "distrust", CY.fingerprint)
    assert "hidden" not in leaf.why(spam)
    leaf.ctl("issuers", "reset", CY.fingerprint)
    assert leaf.why(spam)["hidden"]
    peer.add(dk.list())
    leaf.pull()
    assert shown(leaf, group, other) == ids(spam, elsewhere)


def test_a_report_hides_where_its_issuer_is_named_until_it_is_withdrawn(peer, leaf, group, watched):
    spam, fine, elsewhere = BO.post(watched), BO.post(watched), BO.post(group)
    notice = report(CY, spam, elsewhere)
    peer.add(notice, spam, fine, elsewhere)
    leaf.pull()
    assert shown(leaf, group, watched) == ids(fine, elsewhere)
    assert f"{CY.fingerprint} has reported it for spam" in leaf.why(spam)["text"]
    assert about(leaf, watched)[0] == f"Hidden: 1 by spam reports from {CY.fingerprint}"

    edit = BO.edit(spam)
    peer.add(edit)
    leaf.pull()
    assert shown(leaf, watched) == ids(fine)
    peer.add(CY.cancel(notice))
    leaf.pull()
    assert shown(leaf, watched) == ids(edit, fine)


def test_a_reported_key_is_hidden_until_the_report_runs_out(peer, leaf, group, watched):
    spam, answer = BO.post(watched), ADA.post(watched)
    peer.add(channel(CY, serial=2, automatic=True), spam, answer, key_report(CY, BO, now() + DAY))
    leaf.pull()
    assert shown(leaf, watched) == ids(answer)
    assert "(automatic) has reported its author for flood, until" in leaf.why(spam)["text"]
    leaf.clock = now() + DAY + HOUR
    assert shown(leaf, watched) == ids(spam, answer)


def test_an_expired_channel_hides_nothing(peer, leaf, group, watched):
    spam = BO.post(watched)
    peer.add(channel(CY, serial=2, expires=f"{now() + DAY:%FT%TZ}"), spam, report(CY, spam))
    leaf.pull()
    assert leaf.why(spam)["hidden"]
    leaf.clock = now() + 2 * DAY
    assert "hidden" not in leaf.why(spam)


def test_a_hierarchy_names_issuers_for_its_own_groups(peer, leaf, group):
    dk, other = Hierarchy(ADA, "dk"), ADA.manifest("alt.snak")
    leaf.configure(peer, **dk.settings)
    spam, elsewhere = BO.post(group), BO.post(other)
    peer.add(other, spam, elsewhere, channel(CY), key_report(CY, BO), *dk.start())
    peer.add(dk.list(report_issuers=["nonsense", CY.key]))
    leaf.pull()
    assert shown(leaf, group, other) == ids(elsewhere)
    assert leaf.ctl("issuers", "--json").json[0]["named_in"] == ["dk.*"]


def test_the_user_trusts_an_issuer_everywhere_or_nowhere(peer, leaf, group, watched):
    here, there = BO.post(watched), BO.post(group)
    peer.add(channel(CY, serial=2, policy="Pills\nonly"), here, there, report(CY, here, there))
    leaf.pull()
    for verb, state, posts in [
        ("trust", "trusted", []),
        ("distrust", "distrusted", [here, there]),
        ("reset", "named", [there]),
    ]:
        leaf.ctl("issuers", verb, CY.fingerprint)
        assert shown(leaf, group, watched) == ids(*posts)
        assert leaf.ctl("issuers", "--json").json == [
            {
                "fingerprint": CY.fingerprint,
                "state": state,
                "named_in": [watched.group],
                "publishes": ["reports", "labels"],
                "hidden": 2 - len(posts),
                "covered": 0,
                "policy": "Pills only",
            }
        ]
    assert f"named in {watched.group}; publishes reports, labels; hides 1 post" in (
        leaf.ctl("issuers").out
    )
    leaf.ctl("issuers", "believe", CY.fingerprint, status=64)


def test_a_label_hides_by_the_setting_until_it_is_corrected(peer, leaf, group, watched):
    leaf.configure(peer, warnings="cover, gore:hide")
    gory, spoiling, tagged = *BO.posts(watched, 2), BO.post(watched, headers={"Tags": "gore"})
    early = now() - HOUR
    peer.add(
        gory, spoiling, tagged, label(CY, gory, "gore", "film"), label(CY, spoiling, "spoiler")
    )
    peer.add(label(CY, gory, date=early))  # it comes later, but is the older
    leaf.pull()
    assert shown(leaf, watched) == ids(spoiling)
    assert f"{CY.fingerprint} has labelled it gore" in leaf.why(gory)["text"]
    assert about(leaf, watched)[1:] == [
        f"Hidden: 1 by labels from {CY.fingerprint}",
        f"Covered: 1 by labels from {CY.fingerprint}",
        'Hidden: 1 by tags that your setting "warnings" hides',
    ]
    peer.add(label(CY, gory))
    leaf.pull()
    assert shown(leaf, watched) == ids(gory, spoiling)
    leaf.configure(peer)
    assert shown(leaf, watched) == ids(gory, spoiling, tagged)


def test_reports_and_labels_spare_the_user_contacts_and_mail(peer, leaf, group, watched):
    leaf.configure(peer, warnings="hide")
    password = start(leaf, ADA)
    own, theirs = (author.post(watched, headers={"Tags": "gore"}) for author in (ADA, BO))
    letter = message(BO, ADA)
    peer.add(own, theirs, letter, report(CY, own, theirs), key_report(CY, BO), key_report(CY, ADA))
    leaf.ctl("issuers", "trust", CY.fingerprint)
    leaf.pull()
    assert shown(leaf, watched) == ids(own)
    with log_in(Reader.spawn(leaf), password) as reader:
        assert reader.article(letter).get_content().startswith("Text")
    leaf.ctl("contact", "add", BO.fingerprint, "Bo")
    assert shown(leaf, watched) == ids(own, theirs)


def test_a_hidden_reply_is_not_for_you(peer, leaf, group, watched):
    own = ADA.post(watched)
    spam, answer = BO.reply(own), CY.reply(own)
    peer.add(own, spam, answer, report(CY, spam))
    assert adopt(leaf, ADA).pull().json["for_you"]["replies"] == 1
    with Reader.spawn(leaf) as reader:
        assert [row["Message-ID"] for row in reader.overview("local.replies").values()] == [
            answer.id
        ]


def test_ignore_takes_several_and_all_or_none(peer, leaf, group):
    first, second, third, other = *BO.posts(group, 3), CY.post(group)
    peer.add(first, second, third, other)
    leaf.pull()
    leaf.ctl("ignore", first.id, BO.post(group).id, status=65)
    assert leaf.ctl("ignore", "--json").json == []
    leaf.ctl("ignore", first.id, second.id, CY.fingerprint)
    assert shown(leaf, group) == ids(third)
    assert about(leaf, group) == ["Hidden: 3 by your ignore list"]
    assert "you ignore its thread" in leaf.why(first)["text"]
    leaf.ctl("unignore", first.id, third.id, status=65)
    leaf.ctl("unignore", second.id, CY.fingerprint)
    assert shown(leaf, group) == ids(second, third, other)


def test_a_malformed_or_oversized_report_hides_nothing(peer, leaf, group, watched):
    leaf.configure(peer, warnings="hide")
    post, spam = BO.post(watched), ADA.post(watched)
    entry, far = of_post(post), now() + 366 * DAY
    bodies = [
        "not JSON",
        "[" * 60_000,
        [entry],
        {"posts": [entry]},
        {"v": 2, "posts": [entry]},
        {"v": 1, "posts": entry},
        {"v": 1, "posts": [entry], "keys": "all"},
        {"v": 1, "posts": [entry] + [0] * 1000},
        {"v": 1, "posts": [entry], "keys": [0] * 1000},
        {"v": 1, "posts": [entry | {"reason": "boring"}, entry | {"id": 7}, {"id": post.id}]},
        {"v": 1, "keys": [of_key(BO, far), {"key": BO.key, "reason": "spam"}, {"key": 1}]},
        {"v": 1, "posts": [of_post(spam)] + [None] * 999},  # the one that counts
    ]
    labels = ["gore", ["gore"] * 2, ["gore", "Two words"], ["gore", *"abcdefgh"], [["gore"]]]
    good = {"v": 1, "posts": [entry]}
    notices = [
        *(publish(CY, "reports", body) for body in bodies),
        *(publish(CY, "labels", {"v": 1, "posts": [entry | {"labels": x}]}) for x in labels),
        publish(CY, "labels", good),
        publish(CY, "reports", good, headers={"Content-Type": "text/plain"}),
    ]
    too_large = publish(CY, "reports", {"v": 1, "posts": [entry] * 900})
    shared = channel(CY, serial=2, posters=[ADA.key])
    headers = {"Content-Type": "application/json"}
    by_poster = ADA.post(shared, body=report(CY, post).parsed().body, headers=headers)
    peer.add(post, spam, *notices, too_large, shared, by_poster)
    assert leaf.pull().peer["refused"] == {"size": 1}
    assert leaf.held() >= ids(*notices, by_poster)
    assert shown(leaf, watched) == ids(post)


def test_any_mix_of_reports_hides_just_what_they_name(peer, leaf, group, watched):
    chance = random.Random(30)
    leaf.configure(peer, min_ripe="-")
    loose = ADA.manifest("dk.film", serial=2, report_issuers=[CY.key], min_ripe="-")
    authors = [Author.unripe(f"author {n}") for n in range(20)]
    written = {author.post(loose): author for author in authors for _ in range(6)}
    named = {
        report(CY, *posts): posts for posts in (chance.sample([*written], 15) for _ in "abcdef")
    }
    keys = chance.sample(authors, 4)
    withdrawn = chance.sample([*named], 3)
    peer.add(loose, *written, *named, *(key_report(CY, author) for author in keys))
    leaf.pull()
    peer.add(*map(CY.cancel, withdrawn))
    leaf.pull()
    hidden = {post for notice, posts in named.items() if notice not in withdrawn for post in posts}
    left = [post for post, author in written.items() if post not in hidden and author not in keys]
    assert 20 < len(left) < 100
    assert shown(leaf, watched) == ids(*left)


def test_a_narrow_keep_still_stores_what_hides_posts(peer, leaf, group, watched):
    dk, unkept = Hierarchy(ADA, "dk"), ADA.manifest("alt.liste", "channel")
    leaf.configure(peer, keep="dk.snak@*, dk.film@*", **dk.settings)
    blocked, reported, fine = BO.post(group), ADA.post(watched), ADA.post(group)
    lure = {"hierarchies": [{"maintainer": ADA.key, "list": unkept.group}]}
    peer.add(CY.post(group, body=json.dumps(lure)), unkept)
    peer.add(blocked, reported, fine, report(CY, reported))
    peer.add(dk.list(blocked=[{"key": BO.key, "reason": "adverts"}]), *dk.start())
    leaf.pull()
    assert [leaf.why(each).get("hidden") for each in (blocked, reported, fine)] == [
        True,
        True,
        None,
    ]
    assert unkept.id not in leaf.held()
    with Reader.spawn(leaf) as reader:
        assert set(reader.groups()) == {group.group, watched.group}


def test_expiry_leaves_a_report_until_its_key_is_free(peer, leaf, group, watched):
    old = BO.post(watched)
    lasting, over = key_report(CY, BO, now() + 200 * DAY), key_report(CY, ADA, now() + 9 * DAY)
    peer.add(old, lasting, over, report(CY, old))
    leaf.pull()
    peer.clock = leaf.clock = now() + 100 * DAY
    late = BO.post(watched, date=peer.clock)
    peer.add(late)
    leaf.pull()
    assert leaf.held("reports@*") == ids(peer.manifests[lasting.group], lasting)
    assert leaf.why(late)["hidden"]


def test_a_reader_that_stays_connected_follows_the_reports(peer, leaf, group, watched):
    first, second = BO.posts(watched, 2)
    notice = report(CY, first)
    peer.add(first, second, notice)
    leaf.pull()
    with Reader.spawn(leaf) as reader:
        for news, numbers in [
            ([], [1, 3]),
            ([CY.cancel(notice), report(CY, second)], [1, 2]),
            ([key_report(CY, BO)], [1]),
        ]:
            peer.add(*news)
            leaf.pull()
            assert [*reader.overview(watched)] == numbers


def test_the_timeline_hides_and_covers_as_the_groups_do(peer, leaf, group, watched):
    def timeline():
        leaf.pull()
        with Reader.spawn(leaf) as reader:
            return {
                r["Message-ID"]: r["Subject"] for r in reader.overview("local.timeline").values()
            }

    own = feed(ADA, report_issuers=[CY.key])
    note = line(ADA, own, "The butler did it", headers={"Tags": "spoiler"})
    comment, shared = BO.reply(note), BO.post(watched, "Pills")
    notice = report(CY, comment, shared)
    leaf.ctl("follow", ADA.fingerprint)
    peer.add(own, note, comment, shared, share(ADA, shared), notice)
    assert timeline() == {note.id: "[spoiler] [chat]"}
    peer.add(CY.cancel(notice))
    assert set(timeline()) == ids(note, comment, shared)
