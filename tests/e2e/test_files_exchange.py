"""Pictures each way with the official client, through the real node: in public, in mail, in a
closed group and by way of a moderator."""

import io

import pytest
from PIL import Image
from unseenet.client.media import Prepared
from unseenet.core import blobs

from harness import ADA, BO, CY
from harness.files import (
    ANY_FILES,
    RED,
    File,
    drawing,
    files_in,
    is_near,
    message_with,
    picture,
    stored,
    telling_metadata,
)
from harness.official import Official
from harness.posting import queue
from harness.private import files_with, inbox_of, log_in, message, start
from harness.reader import Reader, Service
from harness.thunderbird import Thunderbird

pytestmark = pytest.mark.sanitized_only

# A camera that was held on end.  Upright, the red quarter is at the top right.
PHOTO = File(picture("JPEG", **telling_metadata(6)), "image/jpeg", "SECRET.jpg")
THEIRS = File(picture("PNG", drawing((300, 200))), "image/png", "image-1.png")


@pytest.fixture
def node(make_node):
    return make_node(blobs={})


@pytest.fixture
def leaf(make_leaf, node):
    return make_leaf(node, name="Ada", files="*")


@pytest.fixture
def password(leaf):
    password = start(leaf, ADA)
    leaf.push()
    return password


@pytest.fixture
def reader(leaf, password, stack):
    return log_in(stack.enter_context(Reader.spawn(leaf)), password)


@pytest.fixture
def bo(node, tmp_path, stack):
    return stack.enter_context(Official(tmp_path / "bo", BO, node))


def make_group(bo, type):
    return bo.create_group("photo", type, min_pow=0, extra={"attachments": ANY_FILES})


def prepared(file):
    return [Prepared(file.name, file.type, file.octets, alt="En tegning")]


def assert_is_the_photo(octets):
    image = Image.open(io.BytesIO(octets))
    assert (image.size, is_near(image.getpixel((70, 9)), RED)) == ((80, 120), True)
    assert (dict(image.getexif()), b"SECRET" in octets) == ({}, False)


def served(reader, id):
    return files_in(reader.ask(f"ARTICLE {id}", 220).raw)


def send(leaf, reader, text):
    reply = reader.post(text)
    assert reply.code == 240, reply.text
    leaf.push()
    assert queue(leaf) == []


def assert_encrypted_on_disk(leaf):
    assert stored(leaf)
    contents = [path.read_bytes() for path in leaf.state.rglob("*") if path.is_file()]
    assert not [each for each in contents if b"IHDR" in each or b"\xff\xdb\x00\x43" in each]
    assert files_with(leaf.state, "image-1.png", "En tegning") == []


@pytest.mark.parametrize("type", ["open", "closed"])
@pytest.mark.quick
def test_a_picture_each_way_in_a_group(leaf, reader, bo, type):
    group = make_group(bo, type)
    if type == "closed":
        bo.invite(group, ADA.key)
        leaf.pull()
    theirs = bo.post(group, "Tegning", "Se.\n", files=prepared(THEIRS))
    leaf.pull("--article", theirs)
    assert served(reader, theirs) == [THEIRS]

    send(leaf, reader, message_with([PHOTO], group))
    ours = bo.read(group)[-1]
    (photo,) = bo.files(ours)
    assert_is_the_photo(photo)

    # An edit keeps it, once, and takes another file of the same name and length for a new one.
    (as_served,) = served(reader, ours.message_id)
    notes = [File(text, "text/plain", "file-2.txt") for text in (b"abc", b"abd")]
    for note in notes:
        send(leaf, reader, message_with([as_served, note], group, Supersedes=ours.message_id))
    assert bo.files(bo.read(group)[-1]) == [photo, b"abc", b"abd"]
    if type == "closed":
        assert_encrypted_on_disk(leaf)


@pytest.mark.quick
def test_a_picture_each_way_in_mail(leaf, node, reader, bo):
    theirs = bo.mail(ADA, "Tegning", "Se.\n", files=prepared(THEIRS))
    leaf.configure(node, files="rec.*")
    leaf.pull()
    assert served(reader, theirs) == [THEIRS]
    assert leaf.ctl("save", theirs, "out").out == "out/image-1.png\n"
    assert (leaf.home / "out" / "image-1.png").read_bytes() == THEIRS.octets

    answer = message_with([PHOTO], "local.mail", References=theirs)
    assert [reader.post(answer).code for _ in range(2)] == [240, 240]
    assert leaf.push().json["sent"] == 1
    (ours,) = bo.inbox()
    (photo,) = bo.files(ours)
    assert_is_the_photo(photo)
    leaf.pull()
    assert [file.octets for file in served(reader, ours.message_id)] == [photo]
    assert_encrypted_on_disk(leaf)
    for id in (theirs, ours.message_id):
        leaf.ctl("private", "delete", id)
    assert stored(leaf) == {}


def test_two_recipients_share_no_blob(leaf, node, reader, bo, tmp_path, stack):
    cy = stack.enter_context(Official(tmp_path / "cy", CY, node))
    text = message_with([PHOTO], "local.mail", To=f"{BO.fingerprint}, {CY.fingerprint}")
    reader.post(text)
    send(leaf, reader, text)
    (to_bo,), (to_cy,) = bo.inbox(), cy.inbox()
    assert bo.files(to_bo) == cy.files(to_cy)
    assert to_bo.attachments[0]["blob"] != to_cy.attachments[0]["blob"]


def test_mail_with_a_file_that_would_not_arrive_is_not_sent(leaf, node, make_node, reader, bo):
    assert reader.post(message_with([File(b"Noter.\n")], inbox_of(BO))).code == 240
    assert "only these are taken there: image/*" in leaf.push(status=65).err
    assert bo.inbox() == []

    wary = make_node(blobs={"encrypted": False})
    wary.load(*node.articles())
    leaf.configure(wary)
    assert reader.post(message_with([PHOTO], inbox_of(BO))).code == 240
    assert "keeps no private files" in leaf.push(status=65).err
    assert {each.header("Control") for each in wary.articles(inbox_of(BO))} == {"manifest"}


def test_a_submission_takes_its_picture_to_the_moderator(leaf, reader, bo):
    group = make_group(bo, "moderated")
    leaf.pull()
    send(leaf, reader, message_with([PHOTO], group))
    bo.inbox()
    ((wrapper, post),) = bo.submissions()
    (photo,) = bo.files(wrapper)
    assert_is_the_photo(photo)
    assert blobs.parse_blobs(post) == [(blobs.blob_id(photo), len(photo))]
    assert wrapper.attachments[0]["blob"] != blobs.blob_id(photo)


@pytest.mark.parametrize(
    ("padding", "key", "words"),
    [
        (0, None, None),
        (65536 - len(THEIRS.octets), None, None),
        (65537 - len(THEIRS.octets), None, "Its attachments are described wrongly"),
        (0, "A" * 43, "it does not open with the key"),
    ],
    ids=["unpadded", "padded", "padded too far", "wrong key"],
)
def test_a_private_file_may_be_padded(make_leaf, peer, stack, padding, key, words):
    padded = THEIRS.octets + bytes(padding)
    outer, ((name, value),), ((_, blob),) = blobs.encrypted_attachment_headers(
        [(THEIRS.name, THEIRS.type, padded)]
    )
    value = value.replace(f"size={len(padded)}", f"size={len(THEIRS.octets)}")
    value = value.partition("key=")[0] + f"key={key}" if key else value
    mail = message(BO, ADA, extra=[(name, value)], outer_extra=outer)
    peer.add(mail)
    peer.add_blobs(blob)
    leaf = make_leaf(peer)
    password = start(leaf, ADA)
    leaf.pull()
    leaf.pull("--article", mail.id)
    reader = log_in(stack.enter_context(Reader.spawn(leaf)), password)
    assert (served(reader, mail.id) == [THEIRS]) == (words is None)
    assert words is None or words in leaf.ctl("show", mail.id).out


@pytest.mark.slow
def test_thunderbird_shows_and_sends_pictures(leaf, node, password, bo, tmp_path):
    group = make_group(bo, "open")
    bo.post(group, "Offentlig", "Se.\n", files=prepared(THEIRS))
    bo.mail(ADA, "Privat", "Kun til dig.\n", files=prepared(THEIRS))
    leaf.configure(node, name="Ada", files="*", group_names="dotted")
    leaf.pull()
    (tmp_path / PHOTO.name).write_bytes(PHOTO.octets)
    places = [(group.replace("@", "."), 2, "Offentlig"), ("local.mail", 1, "Privat")]
    with Service(leaf) as service, Thunderbird(tmp_path / "tb", service.port, password) as reader:
        for name, count, subject in places:
            reader.subscribe(name)
            reader.open_group(name, count)
            reader.open_article(subject)
            assert reader.pictures() == [(300, 200)]
            reader.screenshot(subject)
            reader.follow_up("Mit foto.", tmp_path / PHOTO.name)
    assert leaf.push().json["sent"] == 2
    for answer in (bo.read(group)[-1], *bo.inbox()):
        (photo,) = bo.files(answer)
        assert_is_the_photo(photo)
