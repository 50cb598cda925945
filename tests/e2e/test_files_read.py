"""Held files as readers are served them, and unseen-ctl save."""

import signal
import struct
import zlib

import pytest
from PIL import Image

from harness import ADA, BO
from harness.faults import FAULTS, each_step
from harness.files import ANY_FILES, File, carry, memory_cap, noise, picture, png_claiming, served
from harness.newsreaders import NeoMutt, Tin
from harness.reader import Reader, Service

pytestmark = pytest.mark.sanitized

GROUP = BO.manifest("rec.photo", attachments=ANY_FILES)
CAT = File(picture(), "image/png", "cat.png")
PAGE = b'<html><script src="http://example.org/x.js"></script></html>\n'
DRAWING = b'<svg xmlns="http://www.w3.org/2000/svg"><image href="http://example.org/"/></svg>'


@pytest.fixture
def hold(peer, leaf):
    """Gives the leaf a post with these files."""
    peer.add(ADA.ripe(), BO.ripe(), GROUP)
    leaf.configure(peer, files="*")

    def hold(*files, **options):
        post = carry(peer, GROUP, *files, **options)
        leaf.pull()
        return post

    return hold


def listing(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def test_held_files_are_parts_and_the_overview_counts_them(leaf, hold):
    files = [CAT, File(b"%PDF-1.4\n.\r\n", "application/pdf", "blå.pdf"), noise(57 * 3)]
    post = hold(*files, body=".\nSe.\n")
    assert served(leaf, post) == files
    with Reader.spawn(leaf) as reader:
        row = reader.overview(GROUP)[2]
        assert int(row["Bytes"]) == len(reader.ask("ARTICLE 2").raw)
        assert int(row["Lines"]) == len(reader.ask("BODY 2").lines)
        text, *parts = reader.article(2).iter_parts()
    assert text.get_content().startswith(".\nSe.\n")
    assert [part.get_content_disposition() for part in parts] == ["inline", *["attachment"] * 2]


@pytest.mark.parametrize(
    ("sent", "type", "name"),
    [
        (File(PAGE, "text/html", "a.html"), "text/plain", "a.html.txt"),
        (File(PAGE, "message/rfc822", "a.eml"), "text/plain", "a.eml.txt"),
        (File(DRAWING, "application/xml", "a.svg"), "text/plain", "a.svg.txt"),
        (File(b"\xff" + PAGE, "text/html", "a.html"), "application/octet-stream", "a.html.bin"),
        (File(picture("JPEG"), "text/html", "a.html"), "image/jpeg", "a.html.jpg"),
        (File(CAT.octets, "image/png", '../../x"\r\nA: b'), "image/png", "x___A__b.png"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_type_and_ending_go_by_content(leaf, hold, sent, type, name):
    post = hold(sent)
    assert served(leaf, post) == [File(sent.octets, type, name)]
    saved = leaf.ctl("save", "--json", post.id, "out").json
    assert saved == [{"path": f"out/{name}", "type": type, "octets": len(sent.octets)}]
    assert listing(leaf.home / "out") == {name: sent.octets}


def test_a_name_with_a_path_is_pointed_out(leaf, hold):
    post = hold(File(b"evil\n", "text/plain", "../.profile"))
    assert "That name is unsafe" in leaf.ctl("show", post.id).out
    result = leaf.ctl("save", post.id, "out", under=memory_cap())
    assert (result.out, "has a path, which is not used" in result.err) == (
        "out/profile.txt\n",
        True,
    )
    assert not (leaf.home / ".profile").exists()


def png_of_gigabytes():
    """A sound picture of 24000x24000 black points, which readers decode at four octets each."""
    side = 24_000
    chunks = [
        b"IHDR" + struct.pack(">IIBBBBB", side, side, 1, 0, 0, 0, 0),
        b"IDAT" + zlib.compress(bytes((side // 8 + 1) * side)),
        b"IEND",
    ]
    framed = (struct.pack(f">I{len(c)}sI", len(c) - 4, c, zlib.crc32(c)) for c in chunks)
    return CAT.octets[:8] + b"".join(framed)


def long_animation():
    gif = picture("GIF", Image.new("P", (1, 1)))
    frame = gif[gif.index(b",\0\0\0\0") : -1]
    return gif[:-1] + frame * 1000 + b";"


@pytest.mark.parametrize(
    ("make", "type", "words"),
    [
        (lambda: PAGE, "image/png", "labelled as a picture, but is text"),
        (lambda: DRAWING, "image/svg+xml", "labelled as a picture, but is text"),
        (png_of_gigabytes, "image/png", "24000x24000 pixels, and the limit is 50 million"),
        (lambda: png_claiming(2**31, 2**31), "text/plain", "the limit is 50 million"),
        (long_animation, "image/gif", "1001 frames"),
        (lambda: CAT.octets[:50], "image/png", "damaged or cut short"),
    ],
    ids=["html", "svg", "gigabytes", "mislabelled", "frames", "short"],
)
def test_an_unfit_file_is_withheld_with_the_reason(leaf, hold, make, type, words):
    post = hold(File(make(), type, "a.png"), CAT)
    objection, cat = served(leaf, post, under=memory_cap())
    assert (objection.type, cat) == ("text/plain", CAT)
    assert words in objection.octets.decode()
    assert words in leaf.ctl("show", post.id, under=memory_cap()).out
    assert words in leaf.ctl("save", post.id, "out", status=65, under=memory_cap()).err
    assert listing(leaf.home / "out") == {"cat.png": CAT.octets}


def test_save_overwrites_nothing_and_writes_nothing_twice(leaf, hold):
    other = File(picture("PNG", Image.new("L", (1, 1))), "image/png", "cat.png")
    post, out = hold(CAT, other), leaf.home / "out"
    out.mkdir()
    (out / "cat.png").write_bytes(b"mine")
    (out / "cat-2.png").symlink_to("../elsewhere")
    for _ in range(2):
        assert leaf.ctl("save", post.id, "out/").out == "out/cat-3.png\nout/cat-4.png\n"
    assert listing(out) == {"cat.png": b"mine", "cat-3.png": CAT.octets, "cat-4.png": other.octets}
    assert not (leaf.home / "elsewhere").exists()


def test_save_says_what_is_wrong(leaf, peer, hold):
    assert "has no files" in leaf.ctl("save", hold().id, "out", status=65).err
    assert "is not held" in leaf.ctl("save", ADA.post(GROUP).id, "out", status=65).err
    assert not (leaf.home / "out").exists()
    peer.on("BLOB", "430 no", when=noise(9).id)
    post = hold(noise(9), CAT)
    result = leaf.ctl("save", post.id, "out", status=65)
    assert f"1 file has not been fetched; run: unseen-pull --article '{post.id}'" in result.err
    assert result.out == "out/cat.png\n"
    assert "Not a directory" in leaf.ctl("save", post.id, "out/cat.png", status=74).err
    leaf.ctl("save", post.id, "", status=64)


@pytest.mark.parametrize("fault", FAULTS)
def test_save_leaves_no_half_file(leaf, hold, fault):
    post, out = hold(CAT), leaf.state / "out"
    for step in each_step(leaf, fault):
        status = leaf.ctl("save", post.id, out, env=step.env, status=None).status
        assert status in (0, -signal.SIGKILL if fault == "kill" else 74), step.call
        assert [path.read_bytes() for path in out.glob("cat*")] in ([], [CAT.octets]), step.call
        leaf.ctl("save", post.id, out)
        assert listing(out) == {"cat.png": CAT.octets}, step.call


def test_a_reader_that_stalls_in_a_large_file_holds_up_no_pull(leaf, hold):
    large = noise(4 << 20)
    post = hold(large)
    with Reader.spawn(leaf, under=memory_cap()) as reader:
        reader.send(f"BODY {post.id}")
        assert reader.line().startswith("222")
        assert hold(CAT).id in leaf.held()
        assert len(list(iter(reader.line, "."))) > len(large.octets) // 57


def test_tin_saves_a_file(leaf, hold, tmp_path):
    hold(CAT, subject="Kat")
    with Service(leaf) as service, Tin(tmp_path / "home", service.port, GROUP.group) as tin:
        tin.open_group("Kat")
        tin.open_article("Kat", "cat.png")
        tin.press("V", "(text/plain)?")
        tin.press("n", "cat.png' (image/png)?")
        tin.press("y")
        tin.press("t", "agged")  # by then it has saved
    assert [path.read_bytes() for path in tin.home.rglob("cat.png")] == [CAT.octets]


def test_neomutt_saves_a_file(leaf, hold, tmp_path):
    hold(CAT, subject="Kat")
    with Service(leaf) as service, NeoMutt(tmp_path / "home", service.port, GROUP.group) as mutt:
        mutt.open_group("Kat")
        mutt.open_article("Kat", "cat.png")
        mutt.press("v", "Attachments")
        mutt.press("Down s", "Save to file")
        mutt.press("Enter", "saved")
    assert (mutt.home / "cat.png").read_bytes() == CAT.octets
