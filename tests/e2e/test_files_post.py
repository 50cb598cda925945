"""Posting files, from a newsreader and with unseen-ctl post --attach."""

import io
import random
import signal

import pytest
from PIL import Image, ImageOps
from unseenet.core import blobs

from harness import ADA, BO
from harness.faults import FAULTS, each_step
from harness.files import (
    ANY_FILES,
    GREY,
    RED,
    File,
    drawing,
    files_in,
    is_near,
    memory_cap,
    message_with,
    noise,
    picture,
    png_claiming,
    stored,
    telling_metadata,
)
from harness.posting import adopt, post, queue, source, written_by
from harness.reader import Reader

pytestmark = pytest.mark.sanitized

GROUP = BO.manifest("rec.photo", attachments=ANY_FILES, reactions="any")
SMALL = BO.manifest("small", attachments={"max_size": 30_000, "types": ["image/*"]})
PLAIN = BO.manifest("plain")
CAT = File(picture(), "image/png", "cat.png")


@pytest.fixture
def ada(peer, leaf):
    peer.add(ADA.ripe(), BO.ripe(), GROUP, SMALL, PLAIN)
    peer.add_blobs()
    leaf.pull()
    return adopt(leaf, ADA)


def attach(leaf, *files, group=GROUP, text="Se.\n", headers=None, **options):
    arguments = ["--allow", "metadata"]  # for noise; test_guards.py has that guard
    for file in files:
        (leaf.home / file.name).write_bytes(file.octets)
        arguments += ["--attach", leaf.home / file.name]
    return leaf.ctl("post", *arguments, input=source(group, text, **headers or {}), **options)


def from_reader(leaf, *files, group=GROUP, **headers):
    with Reader.spawn(leaf) as reader:
        return reader.post(message_with(files, group.group, **headers))


def sent(peer):
    """The last article's descriptions of its files, each with its octets."""
    described = blobs.shown_attachments(written(peer).parsed().headers)
    return [each | {"octets": peer.blobs[each["blob"]]} for each in described]


def written(peer):
    return list(peer.entries.values())[-1].article


@pytest.mark.parametrize(
    ("format", "orientation"),
    [*(("JPEG", n) for n in range(1, 9)), ("PNG", 6), ("WEBP", 8), ("AVIF", 1)],
)
def test_a_picture_arrives_upright_and_without_metadata(ada, peer, format, orientation):
    original = picture(format, **telling_metadata(orientation))
    attach(ada, File(original + (b"SECRET" if format != "AVIF" else b""), name="SECRET.x"))
    ada.push()
    (file,) = sent(peer)
    image, upright = Image.open(io.BytesIO(file["octets"])), Image.open(io.BytesIO(original))
    upright = ImageOps.exif_transpose(upright).convert("RGB")
    assert image.format == format.replace("AVIF", "JPEG")
    assert (file["type"], file["dim"]) == (image.get_format_mimetype(), list(upright.size))
    assert file["name"].startswith("image-1.")
    corners = [(x, y) for x in (9, image.width - 9) for y in (9, image.height - 9)]
    assert all(is_near(image.convert("RGB").getpixel(at), upright.getpixel(at)) for at in corners)
    assert not image.getexif()
    assert not {"exif", "xmp", "comment", "icc_profile", "dpi"} & set(image.info)
    assert b"SECRET" not in file["octets"] + written(peer).raw


@pytest.mark.parametrize("mode", ["RGB", "RGBA", "L", "P"])
def test_a_png_keeps_its_pixels(ada, peer, mode):
    image = Image.frombytes("RGBA", (40, 40), random.Random(1).randbytes(6400))
    image = image.convert("RGB").quantize(200) if mode == "P" else image.convert(mode)
    attach(ada, File(picture("PNG", image)))
    ada.push()
    result = Image.open(io.BytesIO(sent(peer)[0]["octets"]))
    assert result.convert("RGBA").tobytes() == image.convert("RGBA").tobytes()


@pytest.mark.parametrize("format", ["GIF", "WEBP"])
def test_an_animation_keeps_its_frames(ada, peer, format):
    options = {"save_all": True, "append_images": [drawing().rotate(180)], "duration": 70}
    attach(ada, File(picture(format, comment=b"SECRET", xmp=b"SECRET", **options)))
    ada.push()
    (file,) = sent(peer)
    image = Image.open(io.BytesIO(file["octets"]))
    assert is_near(image.convert("RGB").getpixel((9, 9)), RED)
    image.seek(1)
    assert is_near(image.convert("RGB").getpixel((9, 9)), GREY)
    assert (image.n_frames, image.info["duration"]) == (2, 70)
    assert b"SECRET" not in file["octets"]


def test_a_picture_that_fitted_the_group_still_does(ada, peer):
    image = Image.frombytes("RGB", (220, 220), random.Random(1).randbytes(145_200))
    original = picture("JPEG", image, quality=70)
    assert len(original) < 30_000 < len(picture("JPEG", image, quality=90))
    attach(ada, File(original), group=SMALL)
    ada.push()
    assert sent(peer)[0]["dim"] == [220, 220]


def test_a_reader_posts_files_that_go_as_they_are_once_that_is_allowed(ada, peer):
    paper, large = File(b"%PDF-1.4 x", "application/x-pdf", "my cv.pdf"), noise(1_500_000)
    assert from_reader(ada, CAT, paper, large).code == 441
    reply = from_reader(ada, CAT, paper, large, **{"X-Allow": "metadata"})
    assert reply.code == 240
    assert from_reader(ada, CAT, paper, large, **{"X-Allow": "metadata"}).text == reply.text
    ada.push()
    assert [(each["name"], each["type"]) for each in sent(peer)] == [
        ("image-1.png", "image/png"),
        ("file-2.pdf", "application/pdf"),
        ("file-3.bin", "application/octet-stream"),
    ]
    assert [each["octets"] for each in sent(peer)[1:]] == [paper.octets, large.octets]
    assert written(peer).id in ada.held()
    with Reader.spawn(ada) as reader:
        served = files_in(reader.ask(f"ARTICLE {written(peer).id}").raw)
    assert [file.octets for file in served] == [each["octets"] for each in sent(peer)]


def test_a_text_file_keeps_its_line_ends_and_its_description(ada, peer):
    part = "Content-Disposition: attachment\nContent-Description: =?utf-8?q?s=C3=B8?=\n\na\nb\n"
    body = f"--b\n\n--b\n{part}\n--b--\n"
    with Reader.spawn(ada) as reader:
        assert (
            reader.post(source(GROUP, body, Content_Type="multipart/mixed; boundary=b")).code == 240
        )
    ada.push()
    assert [(each["octets"], each["alt"]) for each in sent(peer)] == [(b"a\nb\n", "sø")]


APNG = picture("PNG", save_all=True, append_images=[drawing().rotate(180)])


@pytest.mark.parametrize(
    ("group", "files", "words"),
    [
        (PLAIN, [CAT], "no attachments are taken there"),
        (SMALL, [File(b"text")], "it is text/plain, but only these are taken there: image/*"),
        (SMALL, [File(picture("PNG", Image.effect_noise((300, 300), 99)))], "at most 30000"),
        (GROUP, [noise(10, seed) for seed in range(5)], "at most 4 files"),
        (GROUP, [noise(3 << 20, seed) for seed in range(3)], "at most 8 MiB"),
        (GROUP, [File(b"")], "it is empty"),
        (GROUP, [File(b"<html>", "image/png")], "labelled as a picture, but is text"),
        (GROUP, [File(b"<html>", name="a.JPG")], "labelled as a picture, but is text"),
        (GROUP, [File(png_claiming(60_000, 60_000))], "60000x60000 pixels"),
        (GROUP, [File(picture("JPEG", Image.effect_noise((99, 99), 99))[:-999])], "re-encoded"),
        (GROUP, [File(picture("TIFF"))], "save it as JPEG or PNG"),
        (GROUP, [File(APNG)], "save it as GIF or WebP"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_attached_gets_441_at_once(ada, group, files, words):
    reply = from_reader(ada, *files, group=group)
    assert (reply.code, queue(ada), stored(ada)) == (441, [], {})
    assert words in reply.text


def test_the_command_line_says_what_is_wrong(ada):
    assert "No such file" in ada.ctl("post", "--attach", "x", input=source(GROUP), status=65).err
    assert "at most 4 times" in attach(ada, *[CAT] * 5, status=64).err
    assert "install libvips-tools" in attach(ada, CAT, env={"PATH": "/none"}, status=69).err
    assert queue(ada) == []


@pytest.mark.slow  # and so not run under ASan, where there is no cap
def test_a_picture_that_needs_more_memory_than_there_is_gets_a_clear_error(ada):
    large = picture("JPEG", Image.new("L", (7000, 7000)), progressive=True)
    assert (
        "cannot attach a.jpg"
        in attach(ada, File(large, name="a.jpg"), status=65, under=memory_cap()).err
    )


def test_a_picture_needs_no_text_and_is_no_reaction(ada, peer):
    attach(ada, CAT, text="")
    ada.push()
    attach(ada, CAT, text="👍\n", headers={"References": written(peer).id})
    ada.push()
    assert (written(peer).header("Message-Kind"), len(sent(peer))) == ("post", 1)


def test_an_edit_keeps_its_files(ada, peer):
    attach(ada, File(picture("JPEG")))
    ada.push()
    (first,) = sent(peer)
    post(ada, GROUP, "Rettet.\n", Supersedes=written(peer).id)
    peer.blobs.clear()
    ada.push()
    assert sent(peer) == [first]

    as_served = File(first["octets"], first["type"], first["name"])
    assert from_reader(ada, as_served, CAT, Supersedes=written(peer).id).code == 240
    ada.push()
    assert [each["name"] for each in sent(peer)] == ["image-1.jpg", "image-2.png"]
    assert sent(peer)[0] == first


def test_a_pull_asks_for_our_own_file_only_once_a_peer_has_listed_its_post(ada, peer, make_peer):
    attach(ada, CAT)
    ada.push()
    other = make_peer()
    other.add_blobs()
    ada.configure(other, files="*")
    ada.pull()
    assert other.asked("BLOB") == []
    other.add(written(peer))
    ada.pull()
    assert other.asked("BLOB") == list(peer.blobs)


def test_our_files_go_with_their_draft_or_their_post(ada, peer):
    attach(ada, noise(10, 1))
    attach(ada, noise(10, 2))
    ada.configure(peer, file_budget=0)
    ada.ctl("expire", "--trust-clock")
    ada.ctl("queue", "drop", 1)
    assert set(stored(ada)) == {noise(10, 2).id}
    ada.push()
    ada.pull()
    assert set(stored(ada)) == {noise(10, 2).id}
    post(ada, GROUP, Control=f"cancel {written(peer).id}")
    ada.push()
    assert stored(ada) == {}


@pytest.mark.parametrize(
    ("settings", "words"),
    [(None, "peer1 carries no files"), ({"max_size": 1 << 20}, "takes at most 1048576")],
)
def test_a_node_that_would_drop_the_file_is_sent_nothing(ada, make_node, settings, words):
    node = make_node(blobs=settings)
    node.load(ADA.ripe(), BO.ripe(), GROUP)
    ada.configure(node)
    attach(ada, noise(1_100_000))
    assert words in ada.push(status=65).err
    assert (written_by(ADA, node), queue(ada)[0]["state"]) == ([], "refused")


def test_the_user_is_told_when_a_node_took_a_file_and_dropped_it(ada, make_node):
    node = make_node(blobs={"groups": "dk.*"})
    node.load(ADA.ripe(), BO.ripe(), GROUP)
    ada.configure(node)
    attach(ada, CAT)
    result = ada.push(status=65)
    assert "draft 1 arrived without 1 file, which peer1 did not keep" in result.err
    assert (result.json["drafts"][0]["files_lost"], queue(ada)) == (1, [])
    assert len(written_by(ADA, node)) == 1


@pytest.mark.parametrize(("reply", "status"), [("445 limit", 75), ("445 refused", 65)])
def test_a_file_that_the_peer_turns_down_keeps_its_post_here(ada, peer, reply, status):
    attach(ada, CAT)
    peer.on("BLOBPOST", reply)
    assert f'answered "{reply}" to one of its files' in ada.push(status=status).err
    assert peer.posted == []


@pytest.mark.slow
@pytest.mark.parametrize("fault", FAULTS)
def test_a_draft_never_lacks_its_file_after_a_kill_or_a_full_disk(ada, fault):
    for step in each_step(ada, fault):
        status = attach(ada, noise(50_000), env=step.env, status=None).status
        assert status in (0, -signal.SIGKILL if fault == "kill" else 74), step.call
        ada.ctl("expire", "--trust-clock")
        held = [path.read_bytes() for path in stored(ada).values()]
        assert held == [noise(50_000).octets] * len(queue(ada)), step.call
