"""Proving and verifying beside chiavdf, in CPU time. Both must give the same octets."""

import platform
import re
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import chiavdf
from unseenet.core import crypto, ripening

DRIVER = "tests/bench/ripening_driver"
KEYS = 8
ITERATIONS = 1 << 16
VERIFICATIONS = 10

Result = TypeVar("Result")


def timed(work: Callable[[], Result], times: int = 1) -> tuple[Result, float]:
    start = time.process_time()
    results = [work() for _ in range(times)]
    return results[0], (time.process_time() - start) / times


def theirs(key: bytes) -> tuple[bytes, list[float]]:
    discriminant, finding = timed(lambda: ripening.discriminant(key))
    made, proving = timed(lambda: ripening.prove_segment(key, ripening.GENERATOR, ITERATIONS))
    good, verifying = timed(
        lambda: chiavdf.verify_wesolowski(
            discriminant, ripening.GENERATOR, made.y, made.pi, ITERATIONS
        ),
        VERIFICATIONS,
    )
    if not good:
        raise RuntimeError("chiavdf refuses its own segment")
    # Its prover finds the discriminant again, which a long segment would not notice.
    return made.y + made.pi, [finding, proving - finding, verifying]


def ours(build: Path, key: bytes) -> tuple[bytes, list[float]]:
    command = [build / DRIVER, crypto.key_to_text(key), str(ITERATIONS)]
    segment, *seconds = subprocess.check_output(command, text=True).split()
    return bytes.fromhex(segment), [float(figure) for figure in seconds]


def means(rows: list[list[float]]) -> list[float]:
    return [sum(column) / len(rows) for column in zip(*rows, strict=True)]


def processor() -> str:
    """Its name, and the numbers that tell its generation where a virtual machine hides that."""
    info = Path("/proc/cpuinfo").read_text()
    fields = dict(re.findall(r"^(model name|cpu family|model)\s*: (.*)", info, re.MULTILINE))
    name = fields.pop("model name", platform.machine())
    return ", ".join([name, *(f"{field} {value}" for field, value in fields.items())])


def run(build: Path) -> list[str]:
    subprocess.run(["make", "-s", "-C", build, DRIVER], check=True, stdout=subprocess.DEVNULL)
    our_rows, their_rows = [], []
    for number in range(KEYS):
        key = bytes([number]) * 32
        our_segment, our_seconds = ours(build, key)
        their_segment, their_seconds = theirs(key)
        if our_segment != their_segment:
            raise RuntimeError(f"our segment for key {key.hex()} is not chiavdf's")
        our_rows.append(our_seconds)
        their_rows.append(their_seconds)
    find, prove, verify = means(our_rows)
    their_find, their_prove, their_verify = means(their_rows)
    return [
        f"processor: {processor()}",
        (
            f"prove: {ITERATIONS / prove:,.0f} iterations/s,"
            f" chiavdf {ITERATIONS / their_prove:,.0f}:"
            f" {their_prove / prove:.2f} times as fast (target 1.7, aim 2.3)"
        ),
        (
            f"verify a segment: {verify * 1000:.2f} ms, chiavdf {their_verify * 1000:.2f}:"
            f" {their_verify / verify:.2f} times as fast (target 2.5)"
        ),
        (
            f"find a key's discriminant: {find * 1000:.1f} ms, chiavdf {their_find * 1000:.1f}:"
            f" {their_find / find:.2f} times as fast"
        ),
    ]
