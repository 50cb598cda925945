"""Spam reports, labels, and the lists of a hierarchy."""

import json
from datetime import datetime
from typing import Any

from .articles import Article, Author
from .clock import DAY, now

JSON = {"Content-Type": "application/json"}


def channel(issuer: Author, name: str = "reports", **fields: Any) -> Article:
    """The manifest of reports@ or labels@, which release 0.5.0 does not know as key-bound."""
    usual = {"view": "data", "expires": f"{now() + 700 * DAY:%FT%TZ}"}
    return issuer.manifest(name, "channel", **usual | fields)


def publish(issuer: Author, name: str, body: Any, **options: Any) -> Article:
    """A post in one of the issuer's channels.  `body` is text, or is written as JSON."""
    text = body if isinstance(body, str) else json.dumps(body, separators=(",", ":"))
    headers = JSON | options.pop("headers", {})
    return issuer.post(f"{name}@{issuer.fingerprint}", "Report", text, headers=headers, **options)


def of_post(post: Article, reason: str = "spam") -> dict[str, str]:
    return {"id": post.id, "group": post.group, "reason": reason}


def of_key(author: Author, until: datetime | None = None, reason: str = "flood") -> dict[str, str]:
    return {"key": author.key, "reason": reason, "until": f"{until or now() + 30 * DAY:%FT%TZ}"}


def report(issuer: Author, *posts: Article, **options: Any) -> Article:
    return publish(issuer, "reports", {"v": 1, "posts": [*map(of_post, posts)]}, **options)


def key_report(issuer: Author, author: Author, until: datetime | None = None) -> Article:
    return publish(issuer, "reports", {"v": 1, "keys": [of_key(author, until)]})


def label(issuer: Author, post: Article, *labels: str, **options: Any) -> Article:
    entry = {"id": post.id, "group": post.group, "labels": labels}
    return publish(issuer, "labels", {"v": 1, "posts": [entry]}, **options)


class Hierarchy:
    """One governed hierarchy, whose maintainer also keeps the root list."""

    def __init__(self, maintainer: Author, name: str) -> None:
        self.maintainer, self.name = maintainer, name
        self.root = maintainer.manifest("net.hierarchies", "channel")
        self.channel = maintainer.manifest(f"{name}.liste", "channel")
        self.settings = {"root_list_group": self.root.group}

    def start(self) -> list[Article]:
        """The two channels, and the root list."""
        entry = {
            "policy": "governed",
            "maintainer": self.maintainer.key,
            "list": self.channel.group,
        }
        body = json.dumps({"v": 1, "hierarchies": [entry | {"name": self.name}]})
        return [
            self.channel,
            self.root,
            self.maintainer.post(self.root, "Root", body, headers=JSON),
        ]

    def list(self, **fields: Any) -> Article:
        body = json.dumps({"v": 1, "hierarchy": self.name, "groups": []} | fields)
        return self.maintainer.post(self.channel, "List", body, headers=JSON)
