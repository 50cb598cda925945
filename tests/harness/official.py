"""The official client, unseenet 0.5.0, without its screen: a real vault and a real session.

    with Official(tmp_path / "bo", BO, node) as bo:    # ripe, and with an inbox
        bo.mail(ADA, "Hej", "Text\\n")
        [message] = bo.inbox()
        club = bo.create_group("club", "closed", min_pow=0)
        bo.invite(club, ADA.key)

Any other method of unseenet.client.session.Session is called the same way, without await.
"""

import asyncio
import inspect
import re
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self
from unittest import mock

from unseenet.client import session as reference
from unseenet.core import blobs, ripening
from unseenet.core.vault import Vault

from .articles import Author
from .leaf import PASSPHRASE
from .node import Node, _cached_discriminant
from .server import LOOPBACK

_unpadded_attachments = blobs.inner_attachments


def _padded_attachments(outer: Any, inner_headers: Any, types: Any = None) -> Any:
    """Release 0.5.0 shows no padded file, so it is told that the padding is part of the file."""
    stored, sizes, headers = dict(blobs.parse_blobs(outer)), {}, []
    for name, value in inner_headers:
        blob, size = value.partition(";")[0], re.search(r"size=(\d+)", value)
        if name.startswith("Attachment-") and size and blob in stored:
            sizes[blob] = int(size[1])
            assert sizes[blob] <= stored[blob] - 40 <= -(-sizes[blob] // 65536) * 65536
        padded = (
            value.replace(size[0], f"size={stored[blob] - 40}") if size and blob in sizes else value
        )
        headers.append((name, padded))
    shown, keys = _unpadded_attachments(outer, headers, types)
    return [each | {"unpadded": sizes[each["blob"]]} for each in shown], keys


class Official:
    """Its inbox asks for `min_pow`, and its vault opens with the leaf's usual passphrase."""

    def __init__(self, folder: Path, author: Author, node: Node, min_pow: int = 0) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.author = author
        self.vault_path = folder / "unseenet.vault"
        self._node = node
        self._min_pow = min_pow
        self._loop = asyncio.new_event_loop()
        self._vault = Vault.open(self.vault_path, PASSPHRASE, ops=1, mem=8192)
        identity = {"seed": author.seed, "display": author.name, "signature": "", "in_use": True}
        self._vault.data |= {"identities": {author.name: identity}, "default_identity": author.name}
        self.session = reference.Session(self._vault, status=lambda line: None)
        self.session.add_node(f"{LOOPBACK}:{node.port}")

    def __enter__(self) -> Self:
        if chain := self.author.chain:
            if not self._node.articles(f"ripe@{self.author.fingerprint}"):
                self._node.load(self.author.ripe(bits=max(12, self._min_pow)))
            own = {"segments": chain.to_manifest()["segments"], "published": max(chain.points())}
            self.session.data["ripening"] = {self.author.key: own}
        self.ensure_inbox()
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
        self._loop.close()
        self._vault.close()

    def __getattr__(self, name: str) -> Any:
        member = getattr(self.session, name)
        if not inspect.iscoroutinefunction(member):
            return member

        def call(*arguments: Any, **options: Any) -> Any:
            with ExitStack() as patches:
                patches.enter_context(mock.patch.object(reference, "DEFAULT_POW", self._min_pow))
                patches.enter_context(
                    mock.patch.object(ripening, "discriminant", _cached_discriminant)
                )
                patches.enter_context(
                    mock.patch.object(blobs, "inner_attachments", _padded_attachments)
                )
                return self._loop.run_until_complete(member(*arguments, **options))

        return call

    def mail(self, to: Author, subject: str, body: str, **options: Any) -> str:
        """Sends a private message, and returns its Message-ID.  The options are send_private's."""
        return self.send_private(f"inbox@{to.fingerprint}", subject, body, **options)

    def inbox(self) -> list[reference.Message]:
        """Fetches what it has been sent, oldest first."""
        return self.fetch_group(self.session.my_inbox)

    def files(self, post: reference.Message) -> list[bytes]:
        """Fetches a post's files, and cuts off their padding as UN-RFC 0027 section 3.3 says."""
        found = []
        for each in post.attachments:
            octets, size = (
                self.fetch_blob(post.group, each["blob"]),
                each.get("unpadded", each["size"]),
            )
            assert not any(octets[size:])
            found.append(octets[:size])
        return found

    def read(self, group: str) -> list[reference.Message]:
        """Subscribes to a group and fetches it."""
        self.session.subscribe(group)
        return self.fetch_group(group)
