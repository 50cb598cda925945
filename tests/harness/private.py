"""A leaf with private mail on, and sealed messages of every sort for it."""

import functools
from datetime import datetime
from pathlib import Path
from typing import Any
from unittest import mock

from unseenet.core import groups

from .articles import Article, Author
from .leaf import Leaf
from .postage import stamp
from .posting import adopt
from .reader import Reader


def start(leaf: Leaf, author: Author) -> str:
    """Gives the leaf that key and turns private mail on.  Returns the reader's password."""
    password: str = adopt(leaf, author).ctl("private", "on", "--json").json["password"]
    return password


def log_in(reader: Reader, password: str) -> Reader:
    reader.ask("AUTHINFO USER me", 381)
    reader.ask(f"AUTHINFO PASS {password}", 281)
    return reader


def counts(leaf: Leaf) -> dict[str, Any]:
    found: dict[str, Any] = leaf.ctl("private", "status", "--json").json
    return found


def inbox_of(author: Author) -> str:
    return f"inbox@{author.fingerprint}"


def message(
    sender: Author | None, to: Author, subject: str = "Hej", body: str = "Text\n", **options: Any
) -> Article:
    """Made by the reference library; the options are `date` and its inbox_article's."""
    date = options.pop("date", None)
    dated = functools.partial(groups.new_article, now=date)
    # Release 0.5.0 knows no private reactions.
    with (
        mock.patch.object(groups, "MESSAGE_KINDS", ("post", "chat", "reaction")),
        mock.patch.object(groups, "new_article", dated),
    ):
        made = groups.inbox_article(
            inbox_of(to),
            to.identity.public_key,
            from_name=options.pop("from_name", sender.name if sender else ""),
            subject=subject,
            body=body,
            sender=sender.identity if sender else None,
            pow_bits=0,
            **options,
        )
    made.set("Proof-Of-Work", stamp(made.canonical(), 12))
    return Article.parse(made.to_bytes())


def sealed(to: Author, box: bytes, date: datetime | None = None, bits: int = 12) -> Article:
    """A sound outer article around any octets, under a one-time key."""
    one_time = Author("", groups.crypto.Identity.generate(), bits=bits)
    text = groups.b64(box)
    body = "".join(text[at : at + 76] + "\n" for at in range(0, len(text), 76))
    return one_time.sign(inbox_of(to), {"Encrypted": "sealedbox"}, body, date=date)


def files_with(folder: Path, *words: str) -> list[Path]:
    """The files below that hold any of these, as they are or in base64 at any offset."""
    forms = [word.encode() for word in words]
    for word in words:
        for offset in range(3):
            forms.append(groups.b64(bytes(offset) + word.encode())[4:-2].encode())
    return [
        path
        for path in sorted(folder.rglob("*"))
        if path.is_file() and any(form in path.read_bytes() for form in forms)
    ]
