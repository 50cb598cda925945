"""NNTP's dot-terminated blocks."""

import re
from typing import BinaryIO


def block(data: bytes) -> bytes:
    """`data` as it is sent: dot-stuffed, with the closing dot."""
    if data and not data.endswith(b"\n"):
        data += b"\r\n"
    return re.sub(rb"(?m)^\.", b"..", data) + b".\r\n"


def read_block(stream: BinaryIO) -> bytes:
    lines = []
    for line in stream:
        if line == b".\r\n":
            return b"".join(lines)
        lines.append(line.removeprefix(b"."))
    raise ConnectionError("the connection ended inside a block")
