"""Attachments: pictures made to order, and the articles that carry them.

photo = File(picture("PNG"), "image/png", "cat.png")
post = carry(peer, group, photo)
leaf.pull("--article", post.id)
assert served(leaf, post) == [photo]
"""

import email
import email.policy
import io
import random
import struct
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from email.message import EmailMessage
from pathlib import Path
from typing import Any

from PIL import Image, ImageCms
from unseenet.core import blobs

from . import ADA
from .articles import Article, Headers
from .leaf import Leaf
from .paths import BUILD
from .peer import Peer
from .reader import Reader

ANY_FILES = {"max_size": blobs.MAX_BLOB}  # for a manifest's `attachments`
RED, GREY = (255, 0, 0), (128, 128, 128)


@dataclass(frozen=True)
class File:
    octets: bytes
    type: str = "application/octet-stream"
    name: str = "file"
    alt: str | None = None

    @property
    def id(self) -> str:
        return blobs.blob_id(self.octets)

    def for_reference(self) -> tuple[str, str, bytes, str | None]:
        return self.name, self.type, self.octets, self.alt


def noise(octets: int, seed: int = 0) -> File:
    return File(b"\0" + random.Random(seed).randbytes(octets - 1), name=f"noise{seed}.bin")


def drawing(size: tuple[int, int] = (120, 80)) -> Image.Image:
    """Grey, with a red top left quarter."""
    image = Image.new("RGB", size, GREY)
    image.paste(RED, (0, 0, size[0] // 2, size[1] // 2))
    return image


def picture(format: str = "PNG", image: Image.Image | None = None, **options: Any) -> bytes:
    out = io.BytesIO()
    (image or drawing()).save(out, format, **options)
    return out.getvalue()


def telling_metadata(orientation: int) -> dict[str, Any]:
    """Options for `picture`: a GPS position, and the word SECRET wherever there is room."""
    exif = Image.Exif()
    exif[0x0112], exif[0x010F] = orientation, "SECRET camera"
    exif.get_ifd(0x8825).update({1: "N", 2: (55.0, 40.0, 34.0), 0x1B: b"SECRET"})
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    return {"exif": exif, "xmp": b"<x>SECRET</x>", "comment": b"SECRET", "icc_profile": profile}


def is_near(pixel: tuple[int, ...], colour: tuple[int, ...]) -> bool:
    return all(abs(a - b) < 16 for a, b in zip(pixel, colour, strict=True))


def png_claiming(width: int, height: int) -> bytes:
    chunk = b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 6, 0, 0, 0)
    return picture()[:12] + chunk + struct.pack(">I", zlib.crc32(chunk)) + picture()[33:]


def headers_for(*files: File) -> Headers:
    return dict(blobs.attachment_headers(file.for_reference() for file in files))


def carry(peer: Peer, group: Article, *files: File, **options: Any) -> Article:
    """Gives the peer a post of Ada's with these files, and the files."""
    bits = ADA.bits + blobs.extra_bits_for(sum(len(file.octets) for file in files))
    post = ADA.post(group, headers=headers_for(*files), bits=bits, **options)
    peer.add(post)
    peer.add_blobs(*(file.octets for file in files))
    return post


def message_with(files: Iterable[File], group: str, **headers: str) -> bytes:
    """A post as a newsreader would send it with these attached."""
    post = EmailMessage()
    for name, value in ({"Newsgroups": group, "Subject": "Hej"} | headers).items():
        post[name] = value
    post.set_content("Se her.\n")
    for file in files:
        maintype, subtype = file.type.split("/")
        post.add_attachment(file.octets, maintype, subtype, filename=file.name)
    return post.as_bytes(policy=email.policy.SMTP)


def files_in(served: bytes) -> list[File]:
    """The parts after the text of an article as a newsreader gets it."""
    message = email.message_from_bytes(served, policy=email.policy.default)
    parts = list(message.iter_parts())[1:]
    return [File(p.get_payload(decode=True), p.get_content_type(), p.get_filename()) for p in parts]


def served(leaf: Leaf, post: Article, **options: Any) -> list[File]:
    """The same, from an unseen-serve that is started with these options."""
    with Reader.spawn(leaf, **options) as reader:
        return files_in(reader.ask(f"ARTICLE {post.id}", 220).raw)


def stored(leaf: Leaf) -> dict[str, Path]:
    """Every file in the leaf's store, by its name as a blob ID."""
    paths = (path for path in (leaf.state / "files").rglob("*") if path.is_file())
    return {blobs.PREFIX + path.name: path for path in paths}


def memory_cap(mebibytes: int = 96) -> list[str]:
    """For `under`.  ASan reserves terabytes, so a sanitized build runs without it."""
    return [] if "sanitize" in BUILD.name else ["prlimit", f"--data={mebibytes << 20}"]
