"""Signed articles of every sort, made with the reference library."""

import itertools
import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any, Self

from unseenet.core import article as reference
from unseenet.core import crypto, groups, ripening
from unseenet.core.encoding import H, b64

from .clock import DAY, now
from .paths import VECTORS
from .postage import stamp

Headers = dict[str, str | None]

_serial_numbers = itertools.count(1)


def dotted(group: str) -> str:
    """The name that a new leaf gives newsreaders for a Group ID."""
    return group.replace("@", ".")


@dataclass(frozen=True)
class Article:
    """Octets under a Message-ID.  They need not be valid: Article(good.id, good.group, b"junk")."""

    id: str
    group: str
    raw: bytes

    def __repr__(self) -> str:
        return f"Article({self.id} in {self.group})"

    @property
    def newsgroup(self) -> str:
        """Its group as a newsreader sees it."""
        return dotted(self.group)

    @classmethod
    def parse(cls, raw: bytes) -> Self:
        parsed = reference.Article.from_bytes(raw)
        return cls(parsed.message_id, parsed.group, raw)

    def parsed(self) -> reference.Article:
        return reference.Article.from_bytes(self.raw)

    def header(self, name: str) -> str:
        """The value, or "" if there is none."""
        return self.parsed().get(name, "")

    def altered(self, headers: Headers | None = None, body: str | None = None) -> Self:
        """A copy under the same ID that is not signed again.  None removes a header."""
        parsed = self.parsed()
        _set_headers(parsed, headers)
        if body is not None:
            parsed.body = reference.normalize_body(body)
        return replace(self, raw=parsed.to_bytes())


def ids(*articles: Article) -> set[str]:
    return {article.id for article in articles}


def _set_headers(article: reference.Article, headers: Headers | None) -> None:
    for name, value in (headers or {}).items():
        if value is None:
            article.remove(name)
        else:
            article.set(name, value)


def _group_id(group: Article | str) -> str:
    return group if isinstance(group, str) else group.group


def _thread(parent: Article) -> str:
    return f"{parent.header('References')} {parent.id}".strip()


@dataclass(frozen=True)
class Author:
    """A key that signs articles.

    A `group` is a Group ID or any article in that group.  Every maker passes its `**options` on
    to `sign`.  The default of 12 bits is what a key owes under min_pow = 0.
    """

    name: str
    identity: crypto.Identity
    chain: ripening.Chain | None = None
    bits: int = 12
    date: datetime | None = None

    def __repr__(self) -> str:
        return f"Author({self.name})"

    @classmethod
    def unripe(cls, name: str) -> Self:
        """A key that follows from the name.  A leaf takes its articles under min_ripe = -."""
        return cls(name, crypto.Identity.from_seed(H(name.encode())))

    def but(self, **changes: Any) -> Self:
        """The same key with another `name`, `bits`, `date` or `chain`."""
        return replace(self, **changes)

    @property
    def key(self) -> str:
        return self.identity.key_text

    @property
    def seed(self) -> str:
        return self.identity.seed.hex()

    @property
    def fingerprint(self) -> str:
        return self.identity.fingerprint

    def sign(
        self,
        group: Article | str,
        own_headers: Headers,
        text: str,
        *,
        headers: Headers | None = None,
        date: datetime | None = None,
        bits: int | None = None,
        member: crypto.Identity | None = None,
    ) -> Article:
        """Any article.  `headers` are set last, and None there removes one."""
        article = reference.new_article(_group_id(group), None, text, now=date or self.date)
        if self.chain:
            article.set("Key-Ripening", self.chain.header())
        _set_headers(article, own_headers | (headers or {}))
        article.finalize(self.identity, 0, member)
        article.set(
            "Proof-Of-Work", stamp(article.canonical(), self.bits if bits is None else bits)
        )
        return Article(article.message_id, article.group, article.to_bytes())

    def post(
        self, group: Article | str, subject: str = "Hej", body: str | None = None, **options: Any
    ) -> Article:
        """Without a body, each call gives another article."""
        own: Headers = {
            "From": self.name,
            "Subject": subject,
            "Content-Type": "text/plain; charset=utf-8",
        }
        text = f"Post number {next(_serial_numbers)}.\n" if body is None else body
        return self.sign(group, own, text, **options)

    def posts(self, group: Article | str, count: int, **options: Any) -> list[Article]:
        return [self.post(group, f"Post {n}", **options) for n in range(count)]

    def reply(self, parent: Article, body: str | None = None, **options: Any) -> Article:
        subject = "Re: " + parent.header("Subject").removeprefix("Re: ")
        headers = {"References": _thread(parent)} | options.pop("headers", {})
        return self.post(parent, subject, body, headers=headers, **options)

    def edit(self, old: Article, body: str | None = None, **options: Any) -> Article:
        headers = {
            "Supersedes": f"{old.id} {old.header('Supersedes')}".strip(),
            "References": old.header("References") or None,
        } | options.pop("headers", {})
        return self.post(old, old.header("Subject"), body, headers=headers, **options)

    def react(self, target: Article, emoji: str = "👍", **options: Any) -> Article:
        """A group takes reactions if its manifest says so: reactions="any"."""
        headers = {
            "Message-Kind": "reaction",
            "Reaction": emoji,
            "References": _thread(target),
        } | options.pop("headers", {})
        return self.post(target, "", emoji, headers=headers, **options)

    def control(self, group: Article | str, verb: str, body: Any = "", **options: Any) -> Article:
        """`body` is text, or a dict to be written as canonical JSON."""
        if isinstance(body, str):
            return self.sign(group, {"Control": verb}, body, **options)
        own: Headers = {"Control": verb, "Content-Type": "application/json"}
        return self.sign(group, own, groups.canonical_json(body), **options)

    def cancel(self, target: Article, **options: Any) -> Article:
        return self.control(target, f"cancel {target.id}", **options)

    def pin(self, target: Article, note: str = "", **options: Any) -> Article:
        return self.control(target, f"pin {target.id}", note, **options)

    def unpin(self, pin: Article, **options: Any) -> Article:
        verb = "un" + pin.header("Control")
        return self.control(pin, verb, headers={"Supersedes": pin.id}, **options)

    def manifest(
        self,
        name: str,
        type: str = "open",
        *,
        headers: Headers | None = None,
        date: datetime | None = None,
        bits: int | None = None,
        **fields: Any,
    ) -> Article:
        """The manifest of name@<our fingerprint>.  `fields` go into its JSON: serial, title..."""
        group = f"{name}@{self.fingerprint}"
        body = {"v": 1, "name": name, "type": type, "owner": self.key, "serial": 1, "min_pow": 0}
        date = date or self.date or now()
        if groups.is_key_bound(group):
            midnight = date.replace(hour=0, minute=0, second=0)
            body["expires"] = groups.format_expires(midnight + 729 * DAY)
        return self.control(group, "manifest", body | fields, headers=headers, date=date, bits=bits)

    def ripe(self, **options: Any) -> Article:
        """The ripe@ manifest that publishes our chain."""
        assert self.chain, f"{self.name} is not ripened"
        return self.manifest("ripe", "channel", ripening=self.chain.to_manifest(), **options)

    def key_update(
        self, group: Article | str, epoch: int, members: Iterable[Self] = (), **options: Any
    ) -> Article:
        """Opens an epoch of a closed group.  Its secret follows from the group and the epoch."""
        keys = _epoch_keys(group, epoch)
        public_keys = [author.identity.public_key for author in (self, *members)]
        envelopes = {
            groups.envelope_tag(_group_id(group), epoch, key): b64(crypto.seal_to(key, keys.secret))
            for key in public_keys
        }
        body = {"v": 1, "epoch": epoch, "envelopes": envelopes, "member_key": keys.member.key_text}
        if options.pop("closes_previous", False):
            body["closes_previous"] = True
        return self.control(group, f"key-update {epoch}", body, **options)

    def closed_post(
        self, group: Article | str, epoch: int, body: str = "Secret.\n", **options: Any
    ) -> Article:
        keys = _epoch_keys(group, epoch)
        inner = {"from_name": self.name, "subject": "Hej", "body": body, "pow_bits": 0}
        inner |= options.pop("inner", {})
        sealed = groups.encrypted_article(_group_id(group), epoch, keys, self.identity, **inner)
        own: Headers = {"Encrypted": sealed["Encrypted"]}
        return self.sign(group, own, sealed.body, member=keys.member, **options)

    def approve(self, article: Article) -> Article:
        return Article.parse(groups.approve(article.parsed(), self.identity).to_bytes())


def _epoch_keys(group: Article | str, epoch: int) -> crypto.GroupKeys:
    return crypto.GroupKeys(H(f"{_group_id(group)} {epoch}".encode()))


RIPENED = [
    Author(
        entry["name"].title(),
        crypto.Identity.from_seed(bytes.fromhex(entry["seed"])),
        ripening.Chain.from_manifest(entry["ripening"]),
    )
    for entry in json.loads((VECTORS / "identities.json").read_text())
]
