"""The last posts before a removal from a closed group, which the private half fetches again."""

from harness import ADA, BO, CY, DAY, HOUR, ids, now
from harness.private import start


def test_those_that_a_limit_leaves_over_come_with_the_next_pull(leaf, peer):
    group = BO.manifest("club", "closed", date=now() - DAY)
    bo, earlier = BO.but(date=now() - HOUR), BO.but(date=now() - DAY)
    cy = CY.but(date=bo.date)
    start(leaf, ADA)
    last = [bo.closed_post(group, 1), cy.closed_post(group, 1)]
    peer.add(earlier.ripe(), cy.ripe(), group, earlier.key_update(group, 1, [ADA, CY]))
    peer.add(bo.key_update(group, 2, [ADA], closes_previous=True), *last)
    leaf.pull("--public")
    peer.behave()
    leaf.pull("--private", "--max-articles", "1")
    leaf.pull("--private")
    assert set(peer.asked("ARTICLE")) == ids(*last)
