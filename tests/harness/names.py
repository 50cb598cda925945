"""A registrar of certified names (UN-RFC 0019), and the council that it moves to."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from email.utils import parsedate_to_datetime
from typing import Any

from unseenet import names
from unseenet.core.encoding import DS, H, b64, b64decode
from unseenet.core.groups import canonical_json, format_expires

from .articles import Article, Author
from .clock import DAY, HOUR, now
from .councils import Council


class Registrar:
    """Give a leaf `names_group=registrar.group`, and its peer `registrar.manifest`."""

    def __init__(self, owner: Author, **fields: Any) -> None:
        self.owner = owner
        self.manifest = owner.manifest("registry", "channel", view="data", **fields)
        self.group = self.manifest.group

    def certify(
        self, name: str, holder: Author, serial: int = 1, at: datetime | None = None, **claim: Any
    ) -> names.Certificate:
        issued = at or now() - DAY
        return names.make_certificate(
            self.owner.identity, name, holder.key, serial, issued, **claim
        )

    def publish(self, certificate: names.Certificate) -> Article:
        return self.owner.post(self.group, f"name {certificate.name}", certificate.to_json() + "\n")

    def revoke(self, *certificates: names.Certificate, **options: Any) -> Article:
        return self.owner.post(self.group, "revoked", revocations(*certificates), **options)


def revocations(*certificates: names.Certificate) -> str:
    return names.make_revocations({(each.name, each.serial) for each in certificates})


def carrying(certificate: names.Certificate) -> dict[str, Any]:
    """The options of a post that carries the certificate."""
    return {"headers": {names.HEADER: certificate.header_value()}}


class CouncilRegistrar:
    """The council that a registrar moves to, from the text of UN-RFC 0054."""

    def __init__(self, old: Registrar, members: list[Author], founded: datetime) -> None:
        self.old, self.members = old, members
        self.claims = Council.genesis(members, founded, name="raad.claims", type="open", min_pow=0)
        self.council = Council.genesis(
            members, founded, name="raad.names", claims=self.claims.group, min_pow=0
        )
        self.group = self.council.group
        self.manifests = [*self.claims.by(*members), *self.council.by(*members)]

    def move(self, at: datetime) -> Article:
        """The old registrar's last manifest."""
        moved = {"moved_to": self.group, "moved_on": format_expires(at)}
        return self.old.owner.manifest(
            "registry", "channel", view="data", serial=2, date=at, **moved
        )

    def issue(
        self,
        name: str,
        holder: Author,
        serial: int,
        at: datetime,
        by: Author | None = None,
        posted: datetime | None = None,
    ) -> Article:
        by = by or self.members[0]
        certificate = names.make_certificate(by.identity, name, holder.key, serial, at)
        return by.post(self.group, f"name {name}", certificate.to_json() + "\n", date=posted or at)

    def revoke(self, name: str, serial: int, **options: Any) -> Article:
        body = names.make_revocations({(name, serial)})
        return self.members[0].post(self.group, "revoked", body, **options)


@dataclass(frozen=True)
class Claim:
    key: str
    action: str
    name: str
    date: datetime  # the commit's
    reply_inbox: str


def revealed_claims(articles: Iterable[Article]) -> list[Claim]:
    """The claims that count among the posts of a claims group (UN-RFC 0054 section 8)."""
    posts = {each.id: each for each in articles if not each.header("Control")}
    found = []
    for reveal in posts.values():
        verb, _, named = reveal.header("Subject").partition(" ")
        body = json.loads(reveal.parsed().body)
        assert reveal.parsed().body.rstrip("\r\n") == canonical_json(body)
        assert reveal.header("Content-Type") == "application/json"
        assert (reveal.header("Message-Kind"), bool(reveal.header("From"))) == ("post", True)
        if verb == "commit":
            continue
        commit, nonce = posts[named], b64decode(body["nonce"])
        digest = H(DS("UNSEENET-NAME-COMMIT-1") + nonce + canonical_json(body["claim"]).encode())
        first, second = (parsedate_to_datetime(each.header("Date")) for each in (commit, reveal))
        assert (verb, len(nonce), body["v"], body["claim"]["v"]) == ("reveal", 32, 1, 1)
        assert json.loads(commit.parsed().body) == {"commit": b64(digest), "v": 1}
        assert commit.header("Author-Key") == reveal.header("Author-Key")
        assert HOUR <= second - first <= 7 * DAY
        what = body["claim"]["action"], body["claim"]["name"]
        found.append(Claim(commit.header("Author-Key"), *what, first, body["reply_inbox"]))
    return found
