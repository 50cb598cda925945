"""Times, and a set clock for a child process."""

import functools
from datetime import UTC, datetime, timedelta
from pathlib import Path

MINUTE = timedelta(minutes=1)
HOUR = timedelta(hours=1)
DAY = timedelta(days=1)
WEEK = timedelta(weeks=1)


def now() -> datetime:
    return datetime.now(UTC)


@functools.cache
def _faketime_library() -> str:
    # The wrapper could tell, but it fails when a dead process of its number left a semaphore.
    for folder in ("lib/*", "lib*", "local/lib"):
        for library in Path("/usr").glob(f"{folder}/faketime/libfaketimeMT.so.1"):
            return str(library)
    raise FileNotFoundError("libfaketime is not installed")


def faked_clocks(rule: str) -> dict[str, str]:
    """The environment in which all of a program's clocks follow a rule of faketime(1).

    The library is preloaded without its wrapper, so that a signal reaches the program itself.
    """
    return {"LD_PRELOAD": _faketime_library(), "FAKETIME": rule, "NO_FAKE_STAT": "1", "TZ": "UTC"}


def remove_leftovers(pid: int) -> None:
    """Removes what libfaketime has left behind for a process that has ended."""
    for name in (f"faketime_shm_{pid}", f"sem.faketime_sem_{pid}"):
        (Path("/dev/shm") / name).unlink(missing_ok=True)


def stopped_clock(time: datetime | None) -> dict[str, str]:
    """The environment in which a program's wall clock stands at `time`.  Time-outs still run."""
    if time is None:
        return {}
    return faked_clocks(f"{time.astimezone(UTC):%Y-%m-%d %H:%M:%S}") | {
        "FAKETIME_DONT_FAKE_MONOTONIC": "1",
        "FAKETIME_FORCE_MONOTONIC_FIX": "0",
    }
