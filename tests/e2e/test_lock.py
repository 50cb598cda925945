"""The spool's lock, with processes that wait for it."""

import fcntl
import os
import signal
import time
from pathlib import Path

import pytest

from harness import ADA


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
