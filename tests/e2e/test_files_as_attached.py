"""A file arrives as it was attached: with its octets, its text and its colours."""

import base64
import binascii
import io
import random
import re
import struct

import pytest
from PIL import Image, ImageCms
from unseenet.core import blobs

from harness import ADA, BO
from harness.files import ANY_FILES, RED, is_near, picture
from harness.posting import adopt, queue
from harness.reader import Reader

GROUP = BO.manifest("rec.photo", attachments=ANY_FILES)
WHITE = (255, 255, 255)


@pytest.fixture
def ada(peer, leaf):
    peer.add(ADA.ripe(), BO.ripe(), GROUP)
    peer.add_blobs()
    leaf.pull()
    return adopt(leaf, ADA)


def post_with(*parts, newline=b"\n"):
    """Each part is a media type, a transfer encoding and a body, which is taken as it is."""
    head = f"Newsgroups: {GROUP.group}\nSubject: Hej\nX-Allow: metadata\n"
    head += "Content-Type: multipart/mixed; boundary=b\n\n--b\n\nSe her."
    pieces = [head.encode().replace(b"\n", newline)]
    for media, encoding, body in parts:
        head = f"\n--b\nContent-Type: {media}\nContent-Transfer-Encoding: {encoding}\n"
        pieces += [(head + "Content-Disposition: attachment\n\n").encode().replace(b"\n", newline)]
        pieces += [body]
    return b"".join(pieces) + newline + b"--b--"


def arrived(leaf, peer):
    """Pushes, and gives the name and octets of each file that the peer got."""
    known = len(peer.entries)
    leaf.push()
    return [
        (file["name"], peer.blobs[file["blob"]])
        for entry in list(peer.entries.values())[known:]
        for file in blobs.shown_attachments(entry.article.parsed().headers)
    ]


@pytest.mark.parametrize("from_reader", [False, True])
def test_line_breaks_in_quoted_printable(ada, peer, from_reader):
    post = post_with(
        ("text/x-patch", "quoted-printable", b"-old\n+new=0D\n"),
        ("application/x-patch", "quoted-printable", b"+gnus=0D\n"),
        ("application/pdf", "quoted-printable", b"%PDF-1.4=0D=0Aa\nb=0Ac=\n"),
        ("application/x-sh", "7bit", b"echo\n"),
    )
    if from_reader:
        with Reader.spawn(ada) as reader:
            assert reader.post(post + b"\n").code == 240
    else:
        ada.ctl("post", input=post)
    assert [octets for _, octets in arrived(ada, peer)] == [
        b"-old\n+new\r\n",
        b"+gnus\r\n",
        b"%PDF-1.4\r\na\r\nb\nc",
        b"echo\n",
    ]


def quoted(draw, octets, line_break, newline):
    """line_break is what the encoder leaves as a line break, if anything."""
    lines = []
    for line in octets.split(line_break) if line_break else [octets]:
        cells = [b"=%02X" % o if o == 61 or not 32 < o < 127 else bytes([o]) for o in line]
        width = draw.randint(1, 25)
        pieces = [b"".join(cells[at : at + width]) for at in range(0, len(cells), width)]
        lines.append((b"=" + newline).join(pieces))
    return newline.join(lines)


def encode(draw, octets, media, newline):
    lines = [binascii.b2a_uu(octets[at : at + 45]) for at in range(0, len(octets), 45)]
    line_break = b"\n" if media.startswith("text") else b"\r\n"
    ways = [
        ("base64", base64.encodebytes(octets).replace(b"\n", newline)),
        ("x-uuencode", b"".join([b"begin 644 a\n", *lines, b"`\nend\n"]).replace(b"\n", newline)),
        ("quoted-printable", quoted(draw, octets, None, newline)),
        ("quoted-printable", quoted(draw, octets, line_break, newline)),
        ("binary", octets),
    ]
    if media.startswith("text") and (newline == b"\n" or b"\r" not in octets):
        ways.append(("8bit", octets.replace(b"\n", newline)))
    return draw.choice(ways)


def test_any_file_in_any_transfer_encoding_arrives_octet_for_octet(ada, peer):
    draw = random.Random(1)
    awkward = [b"\r", b"\n", b"\r\n", b" ", b"\t", b"=", b"=0D", b".", b"--", b"\0", b"\xfe", b"ab"]
    files = []
    for _ in range(25):
        newline, parts = draw.choice([b"\n", b"\r\n"]), []
        for _ in range(4):
            pieces = [b"%d" % len(files), *draw.choices(awkward, k=draw.randint(0, 60))]
            files.append(b"".join(draw.sample(pieces, len(pieces))))
            media = draw.choice(["text/plain", "application/octet-stream"])
            parts.append((media, *encode(draw, files[-1], media, newline)))
        ada.ctl("post", input=post_with(*parts, newline=newline))
    assert [octets for _, octets in arrived(ada, peer)] == files


def as_base64(media, octets):
    return media, "base64", base64.encodebytes(octets)


def test_text_in_an_old_charset_arrives_as_text(ada, peer):
    texts = {
        "iso-8859-1": "blåbær\r\n",
        "koi8-r": "ягода\n",
        "utf-16": "ø\n",
        "iso-2022-jp": "日本",
    }
    parts = [as_base64(f"text/plain; charset={k}", text.encode(k)) for k, text in texts.items()]
    ada.ctl("post", input=post_with(*parts))
    assert arrived(ada, peer) == [
        (f"file-{n}.txt", text.encode()) for n, text in enumerate(texts.values(), 1)
    ]
    kept = {"text/x-patch; charset=l1": b"+bl\xe5\n", "text/plain; charset=l1": "blå".encode()}
    ada.ctl("post", input=post_with(*(as_base64(*each) for each in kept.items())))
    assert [octets for _, octets in arrived(ada, peer)] == list(kept.values())
    wrong = post_with(as_base64("text/plain; charset=Shift_JIS", b"\x95"))
    assert "it is not text in Shift_JIS" in ada.ctl("post", input=wrong, status=65).err


def grey_profile(gamma):
    white = struct.pack(">3i", 63190, 65536, 54061)
    head = struct.pack(">I4xI12s12x4s28x", 192, 0x02100000, b"mntrGRAYXYZ ", b"acsp") + white
    table = struct.pack(">I4sII4sII", 2, b"wtpt", 156, 20, b"kTRC", 176, 16)
    curve = b"curv" + struct.pack(">4xIH2x", 1, round(gamma * 256))
    return head.ljust(128, b"\0") + table + b"XYZ \0\0\0\0" + white + curve


SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


def colour_on_arrival(leaf, peer, octets):
    leaf.ctl("post", input=post_with(as_base64("application/octet-stream", octets)))
    [(_, got)] = arrived(leaf, peer)
    return Image.open(io.BytesIO(got)).convert("RGB").getpixel((8, 8))


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "AVIF"])
def test_a_profile_for_another_kind_of_picture_changes_no_colour(ada, peer, format):
    for mode, colour, profile in (
        ("L", 100, SRGB),
        ("L", 150, b"x" * 200),
        ("RGB", RED, grey_profile(2.2)),
    ):
        image = Image.new(mode, (16, 16), colour)
        got = colour_on_arrival(ada, peer, picture(format, image, icc_profile=profile))
        assert is_near(got, image.convert("RGB").getpixel((8, 8)))


@pytest.mark.parametrize("format", ["JPEG", "PNG", "AVIF"])
def test_a_profile_that_fits_is_applied(ada, peer, format):
    linear = picture(format, Image.new("L", (16, 16), 100), icc_profile=grey_profile(1))
    assert is_near(colour_on_arrival(ada, peer, linear), (168, 168, 168))


@pytest.mark.parametrize(("opacity", "colour"), [(0, WHITE), (128, (255, 127, 127))])
def test_what_is_transparent_in_an_avif_arrives_white(ada, peer, opacity, colour):
    image = Image.new("RGBA", (16, 16), (*RED, opacity))
    assert is_near(colour_on_arrival(ada, peer, picture("AVIF", image)), colour)


@pytest.mark.parametrize(
    ("start", "mebibytes", "limit"), [(b"", 33, 4), (b"", 31, 4), (b"\xff\xd8\xff", 33, 32)]
)
def test_a_file_that_is_too_large_is_refused_before_it_is_decoded(ada, start, mebibytes, limit):
    post = post_with(as_base64("application/octet-stream", start + bytes(mebibytes << 20)))
    said = ada.ctl("post", input=post, status=65, under=["time", "-f", "%M KB"]).err
    assert f"at most {limit} MiB" in said
    assert int(re.findall(r"(\d+) KB", said)[-1]) * 1024 < 64_000_000
    assert not queue(ada)
