"""A letter's files are fetched unasked and kept, but strangers cannot fill the disk with them."""

import pytest
from unseenet.core import blobs

from harness import ADA, BO, CY, DAY, now
from harness.files import ANY_FILES, carry, noise, stored
from harness.posting import post
from harness.private import message, start

SIZE = 40_000  # with its encryption, ten blocks of the disk


def send(peer, sender, seed):
    """Gives the peer a letter with a file, and returns the file's ID."""
    outer, inner, ((name, blob),) = blobs.encrypted_attachment_headers(
        [noise(SIZE, seed).for_reference()]
    )
    date = now() - DAY + seed * DAY / 24
    peer.add(message(sender, ADA, extra=inner, outer_extra=outer, date=date))
    peer.add_blobs(blob)
    return name


def problems(leaf):
    return " ".join(leaf.ctl("status", "--json").json["problems"])


@pytest.fixture(autouse=True)
def _mail_is_on(leaf):
    start(leaf, ADA)


def test_they_come_by_default_but_not_an_ignored_keys(leaf, peer):
    leaf.ctl("ignore", CY.fingerprint)
    wanted = {send(peer, BO, 1), send(peer, None, 2)}
    unwanted = send(peer, CY, 3)
    leaf.pull("--public")
    assert peer.asked("BLOB") == []
    leaf.pull("--private")
    assert set(stored(leaf)) == set(peer.asked("BLOB")) == wanted
    leaf.ctl("unignore", CY.fingerprint)
    leaf.pull("--full")
    assert unwanted in stored(leaf)


def test_they_come_also_while_the_letter_cannot_be_opened(leaf, peer):
    leaf.configure(peer, passphrase_file=None)
    file = send(peer, BO, 1)
    leaf.pull()
    assert set(stored(leaf)) == {file}


def test_public_files_never_push_them_out(leaf, peer, group):
    photos = ADA.manifest("dk.foto", attachments=ANY_FILES)
    peer.add(photos)
    leaf.configure(peer, files="*", file_budget="100K")
    file = send(peer, BO, 1)
    leaf.pull()
    for seed in (2, 3):
        carry(peer, photos, noise(SIZE, seed))
        leaf.pull()
        assert set(stored(leaf)) == {file, noise(SIZE, seed).id}
    leaf.configure(peer, files="*", file_budget="1K")
    leaf.ctl("contact", "add", BO.fingerprint, "Bo")
    second = send(peer, BO, 4)
    leaf.pull()
    assert set(stored(leaf)) == {file, second}


@pytest.mark.parametrize("how", ["named", "written to"])
def test_strangers_share_a_limit_and_status_says_what_waits(leaf, peer, how):
    leaf.configure(peer, stranger_file_budget="100K")
    first, second, third = (send(peer, each, n) for n, each in enumerate((CY, None, BO)))
    for _ in range(2):
        leaf.pull()
        assert set(stored(leaf)) == {first, second}
    assert "1 file from strangers waits" in problems(leaf)
    if how == "named":
        leaf.ctl("contact", "add", BO.fingerprint, "Bo")
    else:
        peer.add(BO.manifest("inbox", "inbox"))
        post(leaf, "local.mail", X_To=BO.fingerprint)
        leaf.push()
    leaf.pull()
    assert (set(stored(leaf)), problems(leaf)) == ({first, second, third}, "")


def test_a_fast_clock_at_one_pull_does_not_put_off_a_missing_file(leaf, peer, group):
    photos = ADA.manifest("dk.foto", attachments=ANY_FILES)
    peer.add(photos)
    carry(peer, photos, file := noise(SIZE))
    del peer.blobs[file.id]
    leaf.configure(peer, files="*")
    for leaf.clock in (None, None, now() + 365 * DAY):
        leaf.pull()
    leaf.clock = None
    peer.add_blobs(file.octets)
    leaf.pull()
    assert set(stored(leaf)) == {file.id}
