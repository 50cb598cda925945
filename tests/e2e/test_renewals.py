"""A key's groups are renewed, all together, for as long as the leaf runs (UN-RFC 0029)."""

import json
from datetime import datetime

import pytest

from harness import ADA, BO, CY, DAY, HOUR, Article, now
from harness.names import CouncilRegistrar, Registrar, revealed_claims
from harness.posting import adopt, post, refuse
from harness.private import start

PROFILE = {"view": "data", "profile": {"v": 1, "about": "Jeg er Ada."}}
PICTURE = {"v": 1, "type": "image/png", "px": 32, "data": "iVBORw0KGgo"}
FIELDS = {
    "profile": PROFILE | {"unknown": [1.5]},
    "avatar": {"view": "data", "avatar": PICTURE},
    "site": {"view": "pages"},
    "feed": {"view": "feed"},
}


def fields_at(peer, name):
    return json.loads(peer.manifests[f"{name}@{ADA.fingerprint}"].parsed().body)


def expiry(peer, name):
    return datetime.fromisoformat(fields_at(peer, name)["expires"])


def sent(peer):
    names = [Article.parse(raw).group.partition("@")[0] for raw in peer.posted]
    peer.posted.clear()
    return sorted(names)


@pytest.fixture
def moved_over(leaf, peer):
    """Another client made Ada's groups.  The site is due, and the others are a month old."""
    for name, fields in FIELDS.items():
        date = now() - (200 if name == "site" else 30) * DAY
        peer.add(ADA.manifest(name, "channel", serial=4, date=date, **fields), listed=False)
    then = now() - 30 * DAY
    peer.add(ADA.ripe(date=then), ADA.manifest("inbox", "inbox", date=then), listed=False)
    adopt(leaf, ADA, used_elsewhere=True).pull()


@pytest.mark.usefixtures("moved_over")
def test_when_one_is_due_all_are_renewed_as_they_are_by_then(leaf, peer):
    changed = PROFILE | {"profile": {"v": 1, "about": "Changed on another device."}}
    peer.add(ADA.manifest("profile", "channel", serial=9, date=now() - 9 * DAY, **changed))
    before = {name: fields_at(peer, name) for name in (*FIELDS, "ripe", "inbox")}
    assert "not in our spool" not in leaf.push().err
    assert sent(peer) == sorted(before)
    for name, old in before.items():
        new = fields_at(peer, name)
        assert new == old | {"serial": old["serial"] + 1, "expires": new["expires"]}
        assert expiry(peer, name) > now() + 729 * DAY
    peer.behave()
    assert (leaf.push().json["drafts"], peer.commands) == ([], [])


@pytest.mark.usefixtures("moved_over")
def test_a_refused_avatar_neither_stops_the_others_nor_has_them_renewed_again(leaf, peer):
    def refuse_avatars(session):
        session.reply("340 send it")
        article = Article.parse(raw := session.read_block())
        peer.posted.append(raw)
        if article.group.startswith("avatar@"):
            session.reply("441 group: avatars are not carried")
        else:
            peer.add(article)
            session.reply("240 taken")

    peer.on("POST", refuse_avatars)
    summary = leaf.push(status=65).json
    assert (summary["sent"], summary["refused"]) == (5, 1)
    sent(peer)
    leaf.clock = peer.clock = now() + 160 * DAY
    leaf.push(status=65)
    assert sent(peer) == ["avatar"]


@pytest.mark.usefixtures("moved_over")
def test_groups_that_the_nodes_have_dropped_come_back_with_a_higher_serial(leaf, peer):
    peer.remove(*list(peer.manifests.values()))
    leaf.clock = peer.clock = now() + 800 * DAY
    leaf.push()
    for name, fields in FIELDS.items():
        assert fields_at(peer, name).items() >= (fields | {"serial": 5}).items()


@pytest.mark.usefixtures("moved_over")
def test_a_renewal_signed_earlier_does_not_undo_a_change_made_since(leaf, peer):
    refuse(peer, "441 later")
    leaf.push(status=75)
    peer.behave()
    peer.add(ADA.manifest("site", "channel", serial=5, view="pages", title="New"))
    leaf.push()
    assert fields_at(peer, "site").items() >= {"serial": 5, "title": "New"}.items()


def test_the_real_node_takes_the_renewals(make_leaf, make_node):
    node = make_node(avatars="accept", sites="accept")
    then = now() - 2 * DAY
    soon = f"{now() + 50 * DAY:%FT%TZ}"
    made = [ADA.manifest(n, "channel", date=then, expires=soon, **f) for n, f in FIELDS.items()]
    node.load(ADA.ripe(date=then - DAY), *made, at=then)
    leaf = adopt(make_leaf(node), ADA, used_elsewhere=True)
    leaf.pull()
    assert leaf.push().json["sent"] == len(FIELDS) + 1
    for old in made:
        assert json.loads(node.articles(old.group)[-1].parsed().body)["serial"] == 2


@pytest.mark.parametrize("ours", [True, False], ids=["ours", "another client's"])
def test_the_inbox_takes_pdfs(leaf, peer, ours):
    """One that 0.1.0 published is widened at once, and another client's choice is kept."""
    start(leaf, ADA)
    leaf.push()
    assert fields_at(peer, "inbox")["attachments"]["types"] == ["image/*", "application/pdf"]
    narrow = {"attachments": {"max_size": 4 << 20, "types": ["image/*"]}}
    peer.add(ADA.manifest("inbox", "inbox", serial=2, retention_days=90 if ours else 30, **narrow))
    leaf.pull()
    assert [leaf.push().json["sent"] for _ in range(2)] == [ours, 0]
    assert ("application/pdf" in fields_at(peer, "inbox")["attachments"]["types"]) == ours


@pytest.mark.slow
@pytest.mark.parametrize("off_from", [319, 322], ids=["before the commit", "after the commit"])
def test_three_years_alone_with_a_month_switched_off(leaf, peer, group, off_from):
    """The timers fire only every third day.  The council takes as long to decide as it may, and
    the month off falls on the first renewal of the name."""
    began = peer.clock = leaf.clock = now()
    old = Registrar(BO.but(date=began - 70 * DAY))
    council = CouncilRegistrar(old, [BO, CY], began - 60 * DAY)
    peer.add(old.manifest, *council.manifests, council.move(began - 50 * DAY))
    peer.add(council.issue("ada", ADA, 1, began), ADA.manifest("profile", "channel", **PROFILE))
    leaf.configure(peer, names_group=old.group)
    adopt(leaf, ADA, used_elsewhere=True).ctl("private", "on")
    name_expires, decided = began + 365 * DAY, set()

    for day in range(0, 3 * 365 + 3, 3):
        today = peer.clock = leaf.clock = began + day * DAY
        if day % 180 == 0:
            peer.add(*(each.ripe(serial=2 + day, date=today) for each in (BO, CY)))
        posts = [
            e.article for e in peer.entries.values() if e.article.group == council.claims.group
        ]
        for claim in revealed_claims(posts):
            if claim not in decided and today >= claim.date + 7 * DAY:
                assert (claim.key, claim.action, claim.name) == (ADA.key, "renew", "ada")
                decided.add(claim)
                peer.add(council.issue("ada", ADA, 1 + len(decided), claim.date, posted=today))
                name_expires = claim.date + 365 * DAY
        assert name_expires > today
        if not off_from <= day < off_from + 31:
            leaf.pull()
            leaf.push()
            if leaf.ctl("name", "--json").json[0]["stage"] == "committed" and day != off_from - 1:
                peer.clock = leaf.clock = today + HOUR
                leaf.push()
        assert min(expiry(peer, name) for name in ("inbox", "profile", "ripe")) > today + 500 * DAY

    assert len(decided) == 3
    # Ada's chain was 80 days old, so the renewals come on day 105 and every 186 days after.
    assert sent(peer).count("profile") == 6
    assert fields_at(peer, "profile")["profile"] == PROFILE["profile"]
    assert leaf.ctl("whois", "--json", "@ada").json["key"] == ADA.key
    assert leaf.ctl("status", "--json").json["problems"] == []
    post(leaf, group)
    leaf.push()
    assert [Article.parse(raw).header("Key-Ripening") for raw in peer.posted] == [
        ADA.chain.header()
    ]
