"""Stamping beside OpenSSL's bare SHA-256 block function and the reference's loop."""

import subprocess
import time
from pathlib import Path

from unseenet.core import encoding, pow

DRIVER = "tests/bench/postage_driver"
TEXTS = [f"article {number}" for number in range(6)]
BITS = 23
REFERENCE_BITS = 18


def hashes_behind(stamp: str) -> int:
    return int.from_bytes(encoding.b64decode(stamp.rpartition("=")[2]), "big") + 1


def ours(build: Path, text: str, bits: int) -> tuple[str, list[float]]:
    """The stamp, then the CPU and wall seconds of stamping and of OpenSSL alone."""
    output = subprocess.check_output([build / DRIVER, text, str(bits)], text=True)
    stamp, _, seconds = output.partition("\n")
    if pow.verify(stamp, text.encode()) != bits:
        raise RuntimeError(f"the reference refuses our stamp for {text!r}")
    return stamp, [float(figure) for figure in seconds.split()]


def reference_rate(build: Path) -> float:
    start = time.process_time()
    stamps = [pow.solve(text.encode(), REFERENCE_BITS) for text in TEXTS]
    seconds = time.process_time() - start
    if stamps != [ours(build, text, REFERENCE_BITS)[0] for text in TEXTS]:
        raise RuntimeError("our stamps are not the reference's")
    return sum(map(hashes_behind, stamps)) / seconds


def run(build: Path) -> list[str]:
    subprocess.run(["make", "-s", "-C", build, DRIVER], check=True, stdout=subprocess.DEVNULL)
    stamps, rows = zip(*(ours(build, text, BITS) for text in TEXTS), strict=True)
    cpu, wall, openssl_cpu, openssl_wall = map(sum, zip(*rows, strict=True))
    hashes = sum(map(hashes_behind, stamps))
    reference = reference_rate(build)
    return [
        (
            f"stamp on all cores: {hashes / wall / 1e6:.1f} million hashes/s:"
            f" {openssl_wall / wall:.0%} of OpenSSL's one-block rate,"
            f" {openssl_cpu / cpu:.0%} in CPU time (target 80%)"
        ),
        (
            f"stamp in CPU time: {hashes / cpu / 1e6:.1f} million hashes/s,"
            f" the reference {reference / 1e6:.1f}: {hashes / cpu / reference:.1f} times as fast"
            " (target 10)"
        ),
    ]
