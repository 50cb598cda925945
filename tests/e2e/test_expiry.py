"""Expiry: by the smaller retention, never of group state, and into space that is used again."""

import pytest

from harness import ADA, BO, DAY, WEEK, ids, now


def pull_at(time, peer, leaf, *arguments):
    peer.clock = leaf.clock = time
    return leaf.pull(*arguments).peer


@pytest.mark.parametrize(("ours", "theirs"), [(10, 90), (90, 10)])
def test_the_smaller_retention_counts(peer, leaf, group, ours, theirs):
    brief = ADA.manifest("dk.kort", retention_days=theirs)
    old, young = ADA.post(brief, date=now() - 5 * DAY), ADA.post(brief)
    peer.add(brief, old, young)
    leaf.configure(peer, retention_days=ours)
    pull_at(now() + 4 * DAY, peer, leaf)
    assert leaf.held() == ids(group, brief, old, young)
    pull_at(now() + 6 * DAY, peer, leaf)
    assert leaf.held() == ids(group, brief, young)
    assert leaf.why(old)["state"] == "expired"


def test_group_state_never_expires(peer, leaf, group):
    club = ADA.manifest("dk.klub", "closed")
    updates = [ADA.key_update(club, epoch) for epoch in (1, 2, 3)]
    pinned, once_pinned, plain = BO.posts(group, 3)
    pin, old_pin = ADA.pin(pinned), ADA.pin(once_pinned)
    peer.add(club, *updates, pinned, once_pinned, plain, pin, old_pin, ADA.unpin(old_pin))
    leaf.pull()
    peer.remove(updates[0])
    pull_at(now() + 400 * DAY, peer, leaf)
    assert leaf.held() == ids(group, club, *updates[1:], pinned, pin)
    leaf.ctl("check")


def test_an_expired_article_does_not_come_back(peer, leaf, group):
    post = ADA.post(group)
    peer.add(post, state=True)
    leaf.pull()
    pull_at(now() + 92 * DAY, peer, leaf)
    assert pull_at(now() + 93 * DAY, peer, leaf, "--full")["fetched"] == 0
    pull_at(now() + 700 * DAY, peer, leaf, "--retry-refused")
    assert leaf.held() == ids(group)


def test_a_cancelled_article_does_not_come_back_from_another_peer(peer, make_peer, leaf, group):
    post = BO.post(group)
    cancel = BO.cancel(post)
    peer.add(post, cancel)
    leaf.pull()
    leaf.configure(make_peer(post))
    assert leaf.pull("--retry-refused").peer["fetched"] == 0
    assert leaf.held() == ids(group, cancel)


def test_a_pull_that_met_no_peer_expires_nothing_but_a_trusted_clock_does(peer, leaf, group):
    post = ADA.post(group)
    peer.add(post)
    leaf.pull()
    leaf.clock = now() + 20 * WEEK
    peer.on("GREETING", "502 go away")
    assert leaf.pull(status=None).peer["result"] != "complete"
    assert leaf.held() == ids(group, post)
    leaf.ctl("expire", "--trust-clock")
    assert leaf.held() == ids(group)


@pytest.mark.slow
def test_after_a_year_of_daily_pulls_the_spool_has_stopped_growing(peer, leaf):
    start = now()
    club = ADA.manifest("dk.klub", "closed")
    talk = ADA.manifest("dk.snak", reactions="any")
    news = ADA.manifest("dk.nyt", "channel", comments="open", retention_days=7)
    peer.add(ADA.ripe(), BO.ripe(), talk, news, club, ADA.key_update(club, 1, [BO]))
    leaf.configure(peer, retention_days=30)
    leaf.pull()

    def database_size():
        return sum(f.stat().st_size for f in leaf.spool.iterdir() if not f.name.startswith("log."))

    sizes = []
    for day in range(1, 366):
        peer.clock = start + day * DAY
        ada, bo = ADA.but(date=peer.clock), BO.but(date=peer.clock)
        post, draft, mistake = (bo.post(talk, body=f"{n} {day} " * 200) for n in range(3))
        story = ada.post(news)
        articles = [post, ada.react(post), draft, bo.edit(draft), mistake, bo.cancel(mistake)]
        articles += [story, bo.reply(story), bo.closed_post(club, 1)]
        forged, orphan = bo.post(talk).altered(body="Forged."), bo.react(ada.post(talk))
        peer.add(*articles, forged, orphan)
        assert pull_at(peer.clock, peer, leaf)["stored"] == len(articles)
        sizes.append(database_size())

    assert sizes[-1] <= sizes[240] * 1.03
    assert len(list(leaf.spool.glob("log.*"))) <= 2
    leaf.ctl("check")
