"""Other programs that fetch news.  Each call returns its seconds, and checks that all arrived."""

import asyncio
import re
import subprocess
import time
from pathlib import Path

from unseenet.core import crypto
from unseenet.core.store import Store
from unseenet.node import server
from unseenet.node.pulling import Puller

from harness import BUILD, Article
from harness.server import LOOPBACK


class ReferencePuller:
    """Unmodified, but given the authors' chains beforehand, and told not to reconcile."""

    def __init__(self, folder: Path, port: int, chains: list[Article]) -> None:
        peer = server.PeerConfig(name="peer", address=f"{LOOPBACK}:{port}", pull="dk.*")
        node = server.Node(
            Store(folder / "reference.db"), server.NodeConfig(min_pow=0, peers=[peer])
        )
        node.key = crypto.Identity.generate()
        for chain in chains:
            node.accept(chain.raw)
        self._puller = Puller(node, peer)
        self._puller._reconcile_due = lambda *_: False

    def pull(self, expected: int) -> float:
        start = time.perf_counter()
        accepted = asyncio.run(self._puller.run_once())["accepted"]
        return _checked("the reference", start, accepted, expected)


def _checked(name: str, start: float, got: int, expected: int) -> float:
    if got != expected:
        raise RuntimeError(f"{name} fetched {got} articles, not {expected}")
    return time.perf_counter() - start


def _run(folder: Path, *command: str | Path) -> None:
    subprocess.run(
        command,
        cwd=folder,
        env={"HOME": str(folder), "PATH": "/usr/bin:/bin"},
        check=True,
        capture_output=True,
    )


def suck(folder: Path, port: int, group: str, expected: int) -> float:
    (folder / "sucknewsrc").write_text(f"{group} 0\n")
    (folder / "m").mkdir()
    start = time.perf_counter()
    options = ["-dd", ".", "-dt", ".", "-dm", "m", "-m", "-c", "-H", "-K", "-q"]
    _run(folder, "suck", LOOPBACK, "-N", str(port), *options)
    return _checked("suck", start, len(list((folder / "m").iterdir())), expected)


def slrnpull(folder: Path, port: int, group: str, expected: int) -> float:
    (folder / "slrnpull.conf").write_text(f"{group} 1000 14 0\n")
    start = time.perf_counter()
    _run(folder, "slrnpull", "-d", folder, "-h", f"{LOOPBACK}:{port}")
    got = sum(path.name.isdigit() for path in (folder / "news").rglob("*"))
    return _checked("slrnpull", start, got, expected)


def _pullnews_script() -> Path:
    """From Debian's inn2, unpacked and not installed, as that would start a news server."""
    folder = BUILD / "inn2"
    script = folder / "pullnews"
    if not script.exists():
        folder.mkdir(exist_ok=True)
        subprocess.run(
            ["apt-get", "-qq", "download", "inn2"], cwd=folder, check=True, capture_output=True
        )
        subprocess.run(["dpkg-deb", "-x", next(folder.glob("*.deb")), folder], check=True)
        text = next(folder.glob("usr/**/bin/pullnews")).read_text()
        script.write_text(re.sub(r"use lib .*INN::Config;", "", text))
    return script


def pullnews(folder: Path, port: int, group: str, expected: int) -> float:
    script = _pullnews_script()
    (folder / "marks").write_text(f"{LOOPBACK}:{port}\n  {group}\n")
    start = time.perf_counter()
    _run(folder, "perl", script, "-c", "marks", "-r", "batch")
    return _checked("pullnews", start, (folder / "batch").read_bytes().count(b"#! rnews"), expected)
