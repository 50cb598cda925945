"""What a closed group's post says stays in that group, also for a reader that has logged in."""

import pytest

from harness import ADA, BO, CY
from harness.feeds import feed, share
from harness.posting import source
from harness.private import log_in, start
from harness.reader import Reader

pytestmark = pytest.mark.sanitized

SECRET = "Tyttebaer"


@pytest.fixture
def club(peer, group):
    manifest = BO.manifest("dk.klub", "closed")
    peer.add(manifest, BO.key_update(manifest, 1, [ADA]))
    return manifest


@pytest.fixture
def inside(club):
    return BO.closed_post(club, 1, inner={"subject": SECRET})


def test_a_public_share_does_not_show_it(peer, leaf, inside):
    """A follow-up to the share would repeat its subject in public."""
    shared = share(CY, inside)
    password = start(leaf, ADA)
    # The rules refuse such a share only if its target has come first.
    peer.add(feed(CY), shared)
    leaf.pull()
    peer.add(inside)
    leaf.pull()
    with Reader.spawn(leaf) as reader:
        assert log_in(reader, password).article(inside)["Subject"] == SECRET
        assert SECRET not in reader.article(shared).as_string()


def test_ignoring_its_thread_does_not_store_the_subject(peer, leaf, inside):
    peer.add(inside)
    password = start(leaf, ADA)
    leaf.pull()
    with Reader.spawn(leaf) as reader:
        command = source("local.commands", "", Subject=f"ignore {inside.id}")
        assert log_in(reader, password).post(command).code == 240
    assert inside.id in leaf.ctl("ignore").out
    assert SECRET not in (leaf.state / "choices").read_text()


def test_a_search_finds_it_once_although_local_mail_lists_it_too(peer, leaf, club):
    question = ADA.closed_post(club, 1)
    answer = BO.closed_post(club, 1, f"{SECRET}\n", headers={"References": question.id})
    peer.add(question, answer)
    start(leaf, ADA)
    assert leaf.pull().json["for_you"]["mail"] == 1
    hits = leaf.ctl("search", "--private", SECRET).out.splitlines()
    assert [hit.split()[0] for hit in hits] == [answer.id]
