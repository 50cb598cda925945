"""A registrar of certified names (UN-RFC 0019)."""

from datetime import datetime
from typing import Any

from unseenet import names

from .articles import Article, Author
from .clock import DAY, now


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
