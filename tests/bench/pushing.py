"""Queueing and pushing many drafts: ten times as many may cost at most 13 times as much."""

import os
import socket
import subprocess
import tempfile
import threading
import time
from dataclasses import dataclass
from pathlib import Path

from harness import ADA, BO, BUILD, Leaf, Peer
from harness.peer import Session
from harness.posting import adopt, source
from harness.reader import Reader

MANY = int(os.environ.get("DRAFTS", "5000"))
GROUP = BO.manifest("dk.snak")


@dataclass
class Cost:
    seconds: float  # of CPU
    written: int
    peak: int  # KiB


def finish(process: subprocess.Popen[bytes], status: int) -> Cost:
    """The peak is sampled, since that of wait4 starts from the parent's."""
    folder, peak = Path(f"/proc/{process.pid}"), 0
    while not os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT | os.WNOHANG):
        for line in (folder / "status").read_text().splitlines():
            peak = int(line.split()[1]) if line.startswith("VmHWM") else peak
        time.sleep(0.02)
    ticks = (folder / "stat").read_text().rpartition(")")[2].split()[11:13]
    written = int((folder / "io").read_text().splitlines()[1].split()[1])
    if process.wait() != status:
        raise RuntimeError(f"{process.args!r} exited {process.returncode}")
    return Cost(sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK"), written, peak)


def queue(leaf: Leaf, count: int, word: str) -> Cost:
    ours, theirs = socket.socketpair()
    with theirs:
        server = leaf.start("unseen-serve", stdin=theirs, stdout=theirs)

    def post_all() -> None:
        with Reader(ours) as reader:
            for number in range(count):
                reader.post(source(GROUP, f"{word} {number}.\n", Subject=f"Om {number}"))
            reader.ask("QUIT")

    poster = threading.Thread(target=post_all)
    poster.start()
    cost = finish(server, 0)
    poster.join()
    if len(leaf.ctl("queue", "--json").json) != count:
        raise RuntimeError("not every draft was queued")
    return cost


def push(leaf: Leaf, status: int) -> Cost:
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    return finish(leaf.start("unseen-push", "--json", **quiet), status)


def refuse(session: Session) -> None:
    session.reply("340 send it")
    session.read_block()
    session.reply("441 permission: no")


def measure(folder: Path, count: int) -> dict[str, Cost]:
    with Peer(BO.ripe(), ADA.ripe(), GROUP) as peer, Leaf(folder / str(count)) as leaf:
        leaf.configure(peer, name="Ada")
        adopt(leaf, ADA).pull()
        costs = {"queued": queue(leaf, count, "Første"), "sent": push(leaf, 0)}
        if len(peer.posted) != count:
            raise RuntimeError(f"the peer got {len(peer.posted)} articles, not {count}")
        costs["queued after those"] = queue(leaf, count, "Anden")
        peer.on("POST", refuse)
        costs["refused"] = push(leaf, 65)
        if leaf.ctl("status", "--json").json["outbox"]["refused"] != count:
            raise RuntimeError("not every draft was refused")
        return costs


def run(build: Path) -> list[str]:
    if not os.path.samefile(build, BUILD):
        raise ValueError(f"the harness runs the programs in {BUILD}: set UNSEEN_BUILD={build}")
    with tempfile.TemporaryDirectory(dir=build) as folder:
        few, many = (measure(Path(folder), count) for count in (MANY // 10, MANY))
    return [
        f"{MANY} drafts {what}: {cost.seconds:.1f} s of CPU, "
        f"{cost.seconds / few[what].seconds:.1f} times that of {MANY // 10}; "
        f"{cost.written / few[what].written:.1f} times the writes; {cost.peak // 1024} MiB"
        for what, cost in many.items()
    ]
