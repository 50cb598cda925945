"""Rules from after release 0.5.0, built from the text: an article is taken, its twin refused."""

import json

import pytest
from unseenet.core.encoding import b64
from unseenet.core.groups import format_expires

from harness import ADA, BO, CY, DAY, HOUR, Article, Author, ids, now
from harness.councils import transfer

KEYS = [Author.unripe(str(n)).key for n in range(17)]


@pytest.fixture
def judge(peer, leaf):
    """Pulls articles in this order.  A pair is an article and the reason to refuse it."""
    peer.add(ADA.ripe(), BO.ripe(), CY.ripe())
    leaf.configure(peer, groups="*")
    refused = {}

    def pull(*entries):
        pairs = [entry if isinstance(entry, tuple) else (entry, None) for entry in entries]
        assert len({article.id for article, _ in pairs}) == len(pairs)
        peer.add(*(article for article, _ in pairs), state=False)
        assert leaf.pull().peer["deferred"] == 0
        refused.update({article.id: reason for article, reason in pairs if reason})
        assert leaf.refused() == refused

    return pull


def post(author, group, **headers):
    return author.post(group, headers={k.replace("_", "-"): v for k, v in headers.items()})


# Tags and languages (UN-RFC 0052)


@pytest.mark.parametrize(
    ("name", "good", "bad"),
    [
        ("Tags", "a, b,c ,d,e,f,g,h", "a,b,c,d,e,f,g,h,i"),
        ("Tags", "økonomi, 日本, 3d, a-", "Økonomi"),
        ("Tags", "å", "a\u030a"),
        ("Tags", "a, b", "a, a"),
        ("Content-Language", "da, en,fil, de", "da,en,fil,de,sv"),
        ("Content-Language", "en", "en-US"),
    ],
)
def test_tags_and_languages(judge, name, good, bad):
    group = ADA.manifest("dk.snak")
    judge(group, post(BO, group, **{name: good}), (post(BO, group, **{name: bad}), "syntax"))


# The newer fields of manifests


@pytest.mark.parametrize(
    ("type", "field", "good", "bad"),
    [
        ("open", "tags", list("abcdefgh"), [list("abcdefghi"), [], "a", ["A"], ["a", 1]]),
        ("open", "languages", ["da", "en"], [["da", "da"], [], ["en-US"]]),
        ("open", "report_issuers", KEYS[:16], [KEYS, KEYS[:1] * 2, ["x"], KEYS[0]]),
        ("open", "labellers", KEYS[:16], [KEYS, KEYS[:1] * 2, ["x"]]),
        ("open", "share_into", False, [0, "no"]),
        ("open", "share_from", False, [None]),
        ("open", "comment_days", 1, [0]),
        ("moderated", "comment_days", 1, ["1"]),
        ("closed", "comment_days", 1, [-1]),
        ("inbox", "readers", KEYS[:16], [KEYS, [], KEYS[:1] * 2, [ADA.key], ["x"]]),
        ("inbox", "team_name", "ø" * 64, ["ø" * 65, 7]),
    ],
)
def test_manifest_fields(judge, type, field, good, bad):
    twins = [(ADA.manifest("dk.x", type, **{field: value}), "syntax") for value in bad]
    judge(*twins, ADA.manifest("dk.x", type, **{field: good}))


def test_fields_that_do_not_belong_in_a_group(judge):
    expires = format_expires(now() + DAY)
    judge(
        (ADA.manifest("contact", "inbox", comment_days=1), "syntax"),
        (ADA.manifest("contact", "inbox", report_issuers=KEYS[:1]), "syntax"),
        (ADA.manifest("reports", "channel", expires=expires, report_issuers=KEYS[:1]), "syntax"),
        (ADA.manifest("dk.snak", comments="open"), "syntax"),
        (ADA.manifest("dk.snak", emoji={}), "syntax"),
        ADA.manifest("contact", "inbox", labellers=KEYS[:1], proposals="unknown to us"),
    )


@pytest.mark.parametrize(("name", "cap"), [("reports", 4096), ("labels", 4096), ("attest", 65536)])
def test_the_newer_key_bound_groups(judge, name, cap):
    def manifest(size):
        expires, pad = format_expires(now() + DAY), 0
        for serial in range(100, 1000):  # stamps differ in length
            made = ADA.manifest(name, "channel", serial=serial, pad="x" * pad, expires=expires)
            if len(made.raw) == size:
                break
            pad += size - len(made.raw)
        return made

    judge((ADA.manifest(name, "channel"), "syntax"), (manifest(cap + 1), "size"), manifest(cap))


def test_emoji_groups_are_refused_but_not_their_main_group(judge):
    emoji = ADA.manifest("dk.snak.emoji", "channel", view="data", emoji={})
    judge(
        ADA.manifest("dk.snak"),
        ADA.manifest("dk.emoji.snak"),
        (emoji, "group"),
        (ADA.post(emoji), "group"),
        (BO.manifest("dk.snak.emoji"), "group"),
    )


def test_a_grant_is_not_looked_into(judge):
    group = ADA.manifest("dk.klub", "closed")
    judge(
        group,
        ADA.control(group, "key-grant 1", "anything"),
        (ADA.control(group, "key-grant x", "anything"), "syntax"),
        (BO.control(group, "key-grant 1", "anything"), "permission"),
        (ADA.control(group, "key-update 1", "anything"), "syntax"),
    )


def test_only_a_valid_cancel_undoes_an_old_pin(judge):
    group, then = ADA.manifest("dk.snak"), now() - 200 * DAY
    kept, withdrawn, removed = BO.posts(group, 3, date=then)
    judge(
        group,
        CY.cancel(kept),
        ADA.pin(kept, date=then),
        kept,
        BO.cancel(withdrawn),
        ADA.pin(withdrawn, date=then),
        (withdrawn, "date"),
        ADA.cancel(removed),
        (ADA.pin(removed, date=then), "date"),
    )


# Inboxes (UN-RFC 0047)


def sealed(group, scheme, octets=1321):
    text = b64(bytes(octets))
    body = "\n".join(text[at : at + 76] for at in range(0, len(text), 76))
    return Author.unripe("one time").sign(group, {"Encrypted": scheme}, body)


def test_team_inboxes(judge):
    team, own = ADA.manifest("contact", "inbox", readers=KEYS[:2]), ADA.manifest("inbox", "inbox")
    judge(
        team,
        own,
        sealed(team, "teambox"),
        (sealed(team, "teambox", 1320), "permission"),
        (sealed(team, "sealedbox"), "permission"),
        (sealed(team, "sealedbox2"), "permission"),
        sealed(own, "sealedbox"),
        (sealed(own, "teambox"), "permission"),
    )


def test_it_is_the_type_inbox_that_waives_ripening(judge):
    typed, named = ADA.manifest("contact", "inbox"), ADA.manifest("inbox", "open")
    judge(typed, named, sealed(typed, "sealedbox"), (sealed(named, "sealedbox"), "ripening"))


# Shares (UN-RFC 0060)


def share(author, group, target, comment=None, **headers):
    own = {"Share-Of": target.id, "Share-Group": target.group}
    own |= {name.replace("_", "-"): value for name, value in headers.items()}
    if comment is not None:
        return author.post(group, "Se her", comment, headers=own)
    address = f"unseenet:{target.group}?m={target.id[1:-1]}"
    return author.post(group, "", own.pop("body", address), headers={"Message-Kind": "share"} | own)


def test_the_form_of_a_share(judge):
    feed, source = BO.manifest("feed", "channel", view="feed"), ADA.manifest("dk.snak")
    absent, other = ADA.posts(source, 2)
    judge(
        feed,
        share(BO, feed, absent),
        share(BO, feed, absent, body=f"unseenet:{absent.group}?m={absent.id}"),
        share(BO, feed, absent, "Godt sagt"),
        (share(BO, feed, absent, ""), "syntax"),
        (share(BO, feed, absent, "Godt sagt", References=other.id), "syntax"),
        (share(BO, feed, absent, body=f"unseenet:{absent.group}?m={other.id}"), "syntax"),
        (share(BO, feed, absent, Subject="Hej"), "syntax"),
        (share(BO, feed, absent, References=other.id), "syntax"),
        (share(BO, feed, absent, Link_Card="x"), "syntax"),
        (share(BO, feed, absent, Share_Of=None), "syntax"),
        (share(BO, feed, absent, "Godt sagt", Share_Of="x"), "syntax"),
        (share(BO, feed, absent, "Godt sagt", Share_Group="dk.snak"), "syntax"),
        (share(CY, feed, absent), "permission"),
    )


@pytest.mark.parametrize(
    ("fields", "plain", "commented"),
    [
        ({}, "permission", None),
        ({"view": "threads"}, "permission", None),
        ({"view": "feed"}, None, None),
        ({"view": "feed", "share_into": False}, "permission", "permission"),
        ({"view": "chat"}, "permission", "permission"),
        ({"view": "chat", "share_into": True}, None, None),
    ],
)
def test_which_groups_take_shares(judge, fields, plain, commented):
    group, target = ADA.manifest("dk.her", **fields), ADA.post(ADA.manifest("dk.der"))
    judge(group, (share(BO, group, target), plain), (share(BO, group, target, "Se"), commented))


def test_what_may_be_shared(judge):
    feed = BO.manifest("feed", "channel", view="feed")
    source, shy = ADA.manifest("dk.snak", reactions="any"), ADA.manifest("dk.sky", share_from=False)
    inbox = ADA.manifest("inbox", "inbox")
    target = ADA.post(source)
    barred = [
        source,
        CY.react(target),
        sealed(inbox, "sealedbox"),
        post(ADA, source, Sharing="no"),
        ADA.post(shy),
    ]
    judge(feed, shy, inbox, target, *barred)
    judge(
        share(BO, feed, target),
        (share(BO, feed, target, "Se", Share_Group=shy.group), "permission"),
        *((share(BO, feed, each), "permission") for each in barred),
    )


def test_a_key_shares_a_post_into_three_groups_besides_its_feed(judge):
    feed = BO.manifest("feed", "channel", view="feed")
    *three, fourth = groups = [ADA.manifest(f"dk.g{n}") for n in range(4)]
    target = ADA.post(ADA.manifest("dk.der"))
    judge(
        feed,
        *groups,
        share(BO, feed, target),
        *(share(BO, group, target, "Se") for group in three),
        share(BO, three[0], target, "Se igen"),
        share(BO, feed, target, "Se igen"),
        share(CY, fourth, target, "Se"),
        (share(BO, fourth, target, "Se"), "permission"),
    )


def test_an_edit_keeps_what_is_shared(judge):
    group = ADA.manifest("dk.snak")
    target, other = ADA.posts(ADA.manifest("dk.der"), 2)
    first = share(BO, group, target, "Se")
    judge(
        group,
        first,
        (share(BO, group, other, "Se nu", Supersedes=first.id), "permission"),
        (BO.edit(first), "permission"),
        share(BO, group, target, "Se nu", Supersedes=first.id),
    )


# Deadlines and closed threads (UN-RFC 0030)

THEN = (now() - 10 * DAY).replace(minute=0, second=0, microsecond=0)
GROUPS = {"open": {}, "channel": {"comments": "open", "posters": [BO.key]}}
each_type = pytest.mark.parametrize("type", GROUPS)


def threaded(type, **fields):
    return ADA.manifest("dk.snak", type, reactions="any", **GROUPS[type] | fields)


def root(group, days=None, date=THEN):
    return BO.post(group, date=date, headers={"Comment-Days": days})


def mark(author, verb, target, *replaced, note="", **options):
    headers = {"Supersedes": " ".join(marker.id for marker in replaced) or None}
    return author.control(target, f"comments-{verb} {target.id}", note, headers=headers, **options)


@each_type
def test_the_shorter_deadline_holds(judge, type):
    group = threaded(type, comment_days=5)
    plain, short, none = root(group), root(group, "2"), root(group, "0")
    judge(
        group,
        plain,
        short,
        none,
        root(group, "5"),
        (root(group, "6"), "permission"),
        (root(group, "-1"), "syntax"),
        (root(group, "1.5"), "syntax"),
        CY.reply(plain, date=THEN + 5 * DAY, headers={"Comment-Days": "ignored"}),
        (CY.reply(plain, date=THEN + 5 * DAY + HOUR), "permission"),
        CY.reply(short, date=THEN + 2 * DAY),
        (CY.reply(short, date=THEN + 2 * DAY + HOUR), "permission"),
        (CY.reply(none, date=THEN), "permission"),
        CY.react(none, date=THEN + 5 * DAY),
        (ADA.react(none, date=THEN + 5 * DAY + HOUR), "permission"),
        (BO.reply(none), None if type == "channel" else "permission"),
    )


def test_comment_days_is_ignored_in_a_channel_without_comments(judge):
    group = ADA.manifest("dk.nyt", "channel", posters=[BO.key])
    judge(group, root(group, "many"))


def test_a_reply_whose_root_is_not_held_has_no_deadline(judge):
    group = threaded("open", comment_days=1)
    absent, cancelled = root(group), root(group)
    reply = CY.reply(absent, date=THEN)
    judge(group, cancelled, BO.cancel(cancelled), reply, CY.reply(absent), CY.reply(cancelled))
    judge(CY.post(group, headers={"References": reply.id}))


@each_type
def test_an_edit_may_shorten_the_deadline_but_never_lengthen_it(judge, type):
    group = threaded(type)
    first = root(group, "3")
    shorter = BO.edit(first, date=THEN + DAY, headers={"Comment-Days": "2"})
    judge(
        group,
        first,
        (BO.edit(first, headers={"Comment-Days": "4"}), "permission"),
        shorter,
        BO.edit(shorter, date=THEN + 2 * DAY),
        CY.reply(first, date=THEN + 2 * DAY),
        (CY.reply(first, date=THEN + 2 * DAY + HOUR), "permission"),
    )


@each_type
def test_a_thread_is_closed_while_its_author_or_a_moderator_says_so(judge, type):
    group = threaded(type)
    thread = root(group)
    own, owners = mark(BO, "close", thread), mark(ADA, "close", thread, note="ø" * 256)
    judge(group, thread, own, (CY.reply(thread), "permission"), CY.react(thread))
    judge(mark(BO, "open", thread, own), CY.reply(thread))
    judge(owners, mark(BO, "open", thread, owners), (CY.reply(thread), "permission"))
    judge(BO.edit(thread), (CY.reply(thread), "permission"))
    judge(mark(ADA, "open", thread, owners), CY.reply(thread))


@each_type
def test_a_reply_from_before_a_close_is_not_lost_by_coming_after_it(judge, type):
    group = threaded(type)
    thread = root(group)
    judge(
        group,
        mark(ADA, "close", thread, date=THEN + DAY),
        thread,
        CY.reply(thread, date=THEN + DAY - HOUR),
        (CY.reply(thread, date=THEN + DAY), "permission"),
    )


def test_which_markers_are_valid(judge):
    group, elsewhere = threaded("open"), ADA.manifest("dk.andet")
    thread, other = root(group), root(group)
    reply, close = BO.reply(thread), mark(BO, "close", other)
    judge(
        group,
        elsewhere,
        thread,
        other,
        reply,
        close,
        (mark(CY, "close", thread), "permission"),
        (mark(BO, "close", reply), "permission"),
        (ADA.control(elsewhere, f"comments-close {thread.id}"), "permission"),
        (mark(BO, "close", thread, close), "permission"),
        (mark(BO, "close", thread, note="x" * 257), "syntax"),
        (BO.control(group, "comments-close x"), "syntax"),
        (BO.cancel(close), "permission"),
        CY.reply(thread),
    )


def test_threads_close_in_closed_groups_but_not_in_inboxes(judge):
    group, inbox = ADA.manifest("dk.klub", "closed"), ADA.manifest("inbox", "inbox")
    thread, letter = BO.closed_post(group, 1), sealed(inbox, "sealedbox")
    references = {"References": thread.id}
    judge(
        group,
        inbox,
        letter,
        ADA.key_update(group, 1),
        thread,
        CY.closed_post(group, 1, headers=references),
        (mark(BO, "close", thread, note="why"), "syntax"),
        mark(BO, "close", thread),
        (CY.closed_post(group, 1, headers=references), "permission"),
        (mark(ADA, "close", letter), "permission"),
    )


# Ownership transfer (UN-RFC 0015)


def taken_over(author, group, *links, **fields):
    body = json.loads(group.parsed().body) | {"owner": author.key, "chain": list(links)}
    return author.control(group, "manifest", body | fields)


def test_which_chains_of_owners_are_valid(judge):
    group = ADA.manifest("dk.snak")
    to_bo, to_cy = transfer(group, ADA, BO), transfer(group, BO, CY)
    to_bo_again = transfer(group, CY, BO)
    twins = [
        taken_over(BO, group),
        taken_over(CY, group, to_bo),
        taken_over(ADA, group, to_bo),
        taken_over(CY, group, to_cy),
        taken_over(CY, group, to_bo, transfer(group, ADA, CY)),
        taken_over(BO, group, to_bo, to_cy, to_bo_again),
        taken_over(BO, group, to_bo | {"sig": to_cy["sig"]}),
        taken_over(BO, group, to_bo | {"accept_sig": to_cy["accept_sig"]}),
        taken_over(BO, group, transfer(group, BO, BO, **{"from": ADA.key})),
        taken_over(BO, group, transfer(group, ADA, BO, for_group=f"dk.x@{ADA.fingerprint}")),
        taken_over(BO, group, transfer(group, ADA, BO, accepted=format_expires(now()))),
        taken_over(CY, group, to_bo, owner=BO.key),
    ]
    judge(
        *((twin, "permission") for twin in twins),
        taken_over(BO, group, to_bo),
        taken_over(CY, group, to_bo, to_cy),
        taken_over(ADA, group, to_bo, transfer(group, BO, ADA)),
    )


def test_a_chain_has_at_most_64_links(judge):
    group = ADA.manifest("dk.snak")

    def through(count):
        owners = [ADA, *(Author.unripe(str(n)) for n in range(count - 1)), BO]
        return taken_over(BO, group, *map(transfer, [group] * count, owners, owners[1:]))

    judge((through(65), "permission"), through(64))


def test_inboxes_and_key_bound_groups_stay_with_their_key(judge):
    inbox, ripe = ADA.manifest("contact", "inbox"), ADA.ripe()
    judge(
        (taken_over(BO, inbox, transfer(inbox, ADA, BO)), "permission"),
        (
            taken_over(BO, ripe, transfer(ripe, ADA, BO), ripening=BO.chain.to_manifest()),
            "permission",
        ),
    )


@pytest.mark.parametrize("order", [1, -1])
def test_the_owners_powers_move_and_do_not_come_back(judge, leaf, order):
    group = ADA.manifest("dk.nyt", "channel", title="Ada's", serial=99)
    handed = taken_over(BO, group, transfer(group, ADA, BO), title="Bo's", serial=2)
    news = BO.post(group)
    judge(*[group, handed][::order], news)
    assert [entry["title"] for entry in leaf.ctl("groups", "--json").json] == ["Bo's"]
    assert f"Founder:    {ADA.fingerprint}@" in leaf.ctl("group", group.group).out
    judge(
        (ADA.post(group), "permission"),
        (ADA.cancel(news), "permission"),
        (ADA.control(group, "rmgroup"), "permission"),
    )
    removal = BO.control(group, "rmgroup")
    judge(removal)
    assert leaf.held() == ids(removal)


# A change in our rules


def test_what_older_rules_refused_is_fetched_again(peer, leaf, group):
    wanted, kept = BO.posts(group, 2)
    peer.add(Article(wanted.id, wanted.group, b"refused"), kept, arrived=now() - 9 * DAY)
    leaf.pull()
    peer.add(wanted, arrived=now() - 9 * DAY)
    assert leaf.pull("--full").peer["fetched"] == 0
    assert leaf.run("tests/harness/next-pull", "--json").peer["fetched"] == 1
    assert leaf.held() == ids(group, wanted, kept)
