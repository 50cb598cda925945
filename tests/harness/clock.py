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


def stopped_clock(time: datetime | None) -> dict[str, str]:
    """The environment in which a program's wall clock stands at `time`.  Time-outs still run.

    The library is preloaded without its wrapper, so that a signal reaches the program itself.
    """
    if time is None:
        return {}
    return {
        "LD_PRELOAD": _faketime_library(),
        "FAKETIME": f"{time.astimezone(UTC):%Y-%m-%d %H:%M:%S}",
        "FAKETIME_DONT_FAKE_MONOTONIC": "1",
        "FAKETIME_FORCE_MONOTONIC_FIX": "0",
        "NO_FAKE_STAT": "1",
        "TZ": "UTC",
    }
