"""Private files are padded (UN-RFC 0027 section 3.3).

Release 0.5.0 cannot open a padded file, so these tests decrypt by the text.
"""

import re

import pytest
from nacl import bindings
from unseenet.core import groups
from unseenet.core.encoding import b64decode

from harness import ADA, BO, Article
from harness.files import ANY_FILES, File, files_in, message_with
from harness.posting import refuse
from harness.private import inbox_of, log_in, start
from harness.reader import Reader

KIB = 1024


def text_file(octets):
    return File((b"A line of text.\n" * (octets // 16 + 1))[:octets], "text/plain", "notes.txt")


@pytest.fixture
def password(leaf, peer, group):
    peer.add_blobs()
    information = '{"policy":{"blobs":{"encrypted":true}}}'
    peer.on("LIST", f"215 follows\r\n{information}\r\n.", when="UNSEENET.NODEINFO")
    return start(leaf, ADA)


def last_letter(peer):
    """Its one file as a node sees it, the size that it states, and the file with its padding."""
    outer = [a for a in map(Article.parse, peer.posted) if a.group == inbox_of(BO)][-1]
    inner, _ = groups.open_inbox_article(outer.parsed(), BO.identity)
    name, stored = outer.header("Blobs").split("=")
    fields = dict(re.findall(r"; (\w+)=([^;]*)", inner["Attachment-1"]))
    blob = peer.blobs[name]
    assert len(blob) == int(stored)
    padded = bindings.crypto_aead_xchacha20poly1305_ietf_decrypt(
        blob[24:], b"UNSEENET-BLOB-ENC-1\0", blob[:24], b64decode(fields["key"])
    )
    return outer, int(fields["size"]), padded


@pytest.mark.parametrize(
    ("size", "inbox_limit", "node_limit", "stored"),
    [
        (1000, 4096 * KIB, 4096 * KIB, 65_576),
        (64 * KIB, 4096 * KIB, 4096 * KIB, 65_576),
        (64 * KIB + 1, 4096 * KIB, 4096 * KIB, 131_112),
        (1000, 50_000, 4096 * KIB, 50_040),
        (1_000_000, 4096 * KIB, 1024 * KIB, 1024 * KIB),
    ],
)
def test_a_letters_file_is_padded_as_far_as_the_inbox_and_the_node_allow(
    leaf, peer, password, size, inbox_limit, node_limit, stored
):
    peer.capabilities[-1] = f"UNSEENET-BLOB {node_limit}"
    peer.add(BO.manifest("inbox", "inbox", attachments={"max_size": inbox_limit}))
    file = text_file(size)
    leaf.push()
    leaf.ctl("post", input=message_with([file], inbox_of(BO)))
    refuse(peer, "441 later", times=1)  # so the copy that is kept comes from the stored draft
    leaf.push(status=75)
    leaf.push()
    outer, stated, padded = last_letter(peer)
    assert (stated, padded) == (size, file.octets.ljust(stored - 40, b"\0"))
    with Reader.spawn(leaf) as reader:
        copy = log_in(reader, password).ask(f"ARTICLE {outer.id}", 220)
    assert [each.octets.replace(b"\r", b"") for each in files_in(copy.raw)] == [file.octets]


@pytest.mark.parametrize(("type", "stored"), [("closed", 65_576), ("open", 1000)])
def test_in_a_group_only_an_encrypted_file_is_padded(leaf, peer, password, type, stored):
    club = BO.manifest("club", type, attachments=ANY_FILES)
    peer.add(club, *([BO.key_update(club, 1, [ADA])] if type == "closed" else []))
    leaf.pull()
    leaf.ctl("post", input=message_with([text_file(1000)], club.group))
    leaf.push()
    assert [len(blob) for blob in peer.blobs.values()] == [stored]
