"""Feeds, notes, shares and profiles, made from the text of UN-RFC 0022, 0034 and 0060."""

from typing import Any

from .articles import Article, Author
from .leaf import Leaf
from .private import log_in
from .reader import Reader


def feed(author: Author, **fields: Any) -> Article:
    return author.manifest("feed", "channel", **{"view": "feed", "comments": "open"} | fields)


def overview(leaf: Leaf, group: Article | str, password: str = "") -> list[dict[str, str]]:
    """The rows that a reader is shown, which may be none."""
    with Reader.spawn(leaf) as reader:
        if password:
            log_in(reader, password)
        reader.group(group)
        return list(reader.overview(group).values()) if reader.ask("OVER 1-").lines else []


def profile(author: Author, serial: int = 1, **fields: Any) -> Article:
    content = {"v": 1} | fields
    return author.manifest("profile", "channel", view="data", serial=serial, profile=content)


def line(author: Author, group: Article | str, text: str, **options: Any) -> Article:
    """A chat line, which in a feed is a note."""
    headers = {"Message-Kind": "chat"} | options.pop("headers", {})
    return author.post(group, "", text + "\n", headers=headers, **options)


def share(author: Author, target: Article, comment: str = "", **options: Any) -> Article:
    """Into the author's own feed."""
    group = f"feed@{author.fingerprint}"
    headers = {"Share-Of": target.id, "Share-Group": target.group}
    if comment:
        return line(author, group, comment, headers=headers, **options)
    address = f"unseenet:{target.group}?m={target.id[1:-1]}\n"
    return author.post(group, "", address, headers=headers | {"Message-Kind": "share"}, **options)
