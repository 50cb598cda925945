"""Council manifests and ownership transfers, built from the text of UN-RFC 0054 and 0015.

The reference release that we can run has neither.
"""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, Self

from unseenet.core.encoding import DS, H, b32, b64
from unseenet.core.groups import canonical_json, format_expires

from .articles import Article, Author
from .clock import DAY, now

Json = dict[str, Any]


def member(author: Author, joined: datetime, full: bool = True, **fields: Any) -> Json:
    return {"key": author.key, "joined": format_expires(joined), "full": full} | fields


@dataclass(frozen=True)
class Council:
    """One manifest of a council group.  Nothing here checks that it is valid."""

    body: Json
    date: datetime
    genesis_group: str = ""

    @classmethod
    def genesis(
        cls,
        members: list[Author],
        date: datetime,
        *,
        name: str = "dk.raad",
        type: str = "channel",
        council: Json | None = None,
        **fields: Any,
    ) -> Self:
        """`council` goes into the field of that name, and `fields` beside it."""
        own = {
            "seq": 1,
            "date": format_expires(date),
            "members": [member(m, date) for m in members],
        }
        body = {"v": 1, "name": name, "type": type, "serial": 1, "council": own | (council or {})}
        return cls(body | fields, date)

    @property
    def digest(self) -> bytes:
        return H(DS("UNSEENET-COUNCIL-1") + canonical_json(self.body).encode())

    @property
    def group(self) -> str:
        return self.genesis_group or f"{self.body['name']}@{b32(self.digest)[:16]}"

    @property
    def members(self) -> list[Json]:
        return self.body["council"]["members"]

    def next(self, days: float = 1, council: Json | None = None, **fields: Any) -> Self:
        """The manifest after this one, dated so many days later."""
        seq, date = self.body["serial"] + 1, self.date + days * DAY
        own = {"seq": seq, "prev": b64(self.digest), "date": format_expires(date)}
        body = {"serial": seq, "council": self.body["council"] | own | (council or {})}
        return replace(self, body=self.body | body | fields, date=date, genesis_group=self.group)

    def admit(self, author: Author, days: float = 30, **entry: Any) -> Self:
        newcomer = member(author, self.date + days * DAY, False) | entry
        return self.next(days, {"members": [*self.members, newcomer]})

    def promote(self, author: Author, days: float = 180, **entry: Any) -> Self:
        entry = {"full": True} | entry
        members = [m | entry if m["key"] == author.key else m for m in self.members]
        return self.next(days, {"members": members})

    def remove(self, *authors: Author, days: float = 1) -> Self:
        keys = {author.key for author in authors}
        return self.next(days, {"members": [m for m in self.members if m["key"] not in keys]})

    def with_founding(self, days: float, **changes: Any) -> Self:
        return self.next(days, {"founding": self.body["council"]["founding"] | changes})

    def by(self, *authors: Author, **options: Any) -> list[Article]:
        """Each author's copy."""
        options = {"date": min(self.date, now())} | options
        return [author.control(self.group, "manifest", self.body, **options) for author in authors]


def transfer(group: Article, giver: Author, taker: Author, **changes: Any) -> Json:
    """A link of an ownership chain.  `changes` are made before it is signed."""
    accepted = changes.pop("accepted", format_expires(now() - 2 * DAY))
    link = {
        "group": changes.pop("for_group", group.group),
        "from": giver.key,
        "to": taker.key,
        "serial": 1,
        "expires": format_expires(now() - DAY),
    } | changes
    link["sig"] = _signature(giver, "UNSEENET-TRANSFER-OFFER-1", link)
    link["accepted"] = accepted
    link["accept_sig"] = _signature(taker, "UNSEENET-TRANSFER-ACCEPT-1", link)
    return link


def _signature(author: Author, purpose: str, value: Json) -> str:
    return author.identity.sign_text(purpose, canonical_json(value).encode())
