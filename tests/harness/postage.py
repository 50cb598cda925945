"""Proof-of-work stamps for test articles."""

import hashlib
import itertools

from unseenet.core.encoding import DS, H, b64


def stamp(canonical: bytes, bits: int) -> str:
    """The Proof-Of-Work value for an article's canonical form."""
    prefix = DS("UNSEENET-POW-1") + H(canonical)
    highest = ((1 << (256 - bits)) - 1).to_bytes(32)
    nonces = (count.to_bytes(8) for count in itertools.count())
    nonce = next(n for n in nonces if hashlib.sha256(prefix + n).digest() <= highest)
    return f"sha256; bits={bits}; nonce={b64(nonce)}"
