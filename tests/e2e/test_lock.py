"""Locks, and processes that wait for the spool's."""

import fcntl
import os
import re
import signal
import time
from pathlib import Path

import pytest

from harness import ADA
from harness.posting import source


def wait_until_it_has_the_turn(process, leaf):
    inode = (leaf.spool / "turn").stat().st_ino
    while f":{inode} " not in Path("/proc/locks").read_text():
        assert process.poll() is None
        time.sleep(0.002)


@pytest.mark.parametrize("waiter", [("unseen-ctl", "list"), ("unseen-pull",)], ids=" ".join)
def test_a_process_that_is_stopped_while_it_waits_holds_up_nobody(peer, leaf, group, waiter):
    leaf.pull()
    with (leaf.spool / "lock").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        stopped = leaf.start(*waiter)
        wait_until_it_has_the_turn(stopped, leaf)
        stopped.send_signal(signal.SIGSTOP)
        os.waitpid(stopped.pid, os.WUNTRACED)
    post = ADA.post(group)
    leaf.ctl("import", "-", input=b"#! rnews %d\n%b" % (len(post.raw), post.raw), timeout=60)
    assert post.id in leaf.held()
    stopped.send_signal(signal.SIGCONT)
    assert stopped.wait() == 0


def test_a_file_is_locked_exclusively_only_if_open_for_writing(leaf, group):
    """NFS refuses any other.  It leaves the locks on folders to the local kernel."""
    trace = leaf.home / "trace"
    under = ["strace", "-f", "-y", "-A", "-o", trace, "-e", "trace=open,openat,flock"]
    leaf.pull(under=under)
    leaf.ctl("key", "import", "-", input=ADA.seed, under=under)  # which takes the published chain
    leaf.ctl("post", input=source(group), under=under)
    leaf.push(under=under)

    flags, locked = {}, set()
    for line in trace.read_text().splitlines():
        if opened := re.search(r'open(?:at)?\(.*", (O_[A-Z_|]+).* = (\d+<.*>)$', line):
            flags[opened[2]] = opened[1]
        elif lock := re.search(r"flock\((\d+<(.*)>), LOCK_EX", line):
            locked.add((Path(lock[2]).name, flags.get(lock[1], "")))
    assert {"chain.lock", "lock", ".pull.lock", ".push.lock"} <= {name for name, _ in locked}
    assert [name for name, how in locked if "O_RDONLY" in how and "O_DIRECTORY" not in how] == []
