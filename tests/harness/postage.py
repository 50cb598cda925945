"""Proof-of-work stamps for test articles, from mint.c.  The real node checks them independently."""

import atexit
import functools
import hashlib
import subprocess
import threading

from .paths import program

_lock = threading.Lock()


@functools.cache
def _mint() -> subprocess.Popen[str]:
    pipe = subprocess.PIPE
    process = subprocess.Popen([program("tests/harness/mint")], stdin=pipe, stdout=pipe, text=True)
    atexit.register(process.communicate)
    return process


def stamp(canonical: bytes, bits: int) -> str:
    """The Proof-Of-Work value for an article's canonical form."""
    with _lock:
        mint = _mint()
        print(bits, hashlib.sha256(canonical).hexdigest(), file=mint.stdin, flush=True)
        value = mint.stdout.readline().strip()
    assert value, "tests/harness/mint has stopped"
    return value
