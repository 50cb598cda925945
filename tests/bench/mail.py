"""Private mail: what opening it costs a pull, and the time of its overview."""

import resource
import tempfile
from pathlib import Path

from reading import ask

from harness import ADA, BO, Leaf, Peer
from harness.private import counts, log_in, message
from harness.reader import Service

MESSAGES, ROUNDS = 5_000, 3
TEXT = "Et afsnit af almindelig længde, som folk skriver dem i et brev.\n" * 10


def cpu_of_pull(leaf: Leaf, opened: int) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    leaf.pull()
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    found = counts(leaf)
    if (found["mail"], found["unopened"]) != (opened, MESSAGES - opened):
        raise RuntimeError(f"the pull gave {found}")
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def prepare(leaf: Leaf, peer: Peer, **settings: None) -> str:
    """The key is in a vault of the usual cost, since the pull that opens pays for that too."""
    leaf.ctl("key", "import", "-", input=ADA.seed)
    password: str = leaf.ctl("private", "on", "--json").json["password"]
    leaf.configure(peer, **settings)
    return password


def overview(leaf: Leaf, password: str) -> float:
    with Service(leaf) as service:
        reader = log_in(service.connect(), password)
        reader.group("local.mail")
        seconds, lines = ask(reader.connection, "OVER 1-", b"\r\n.\r\n")
    if lines != MESSAGES + 2:
        raise RuntimeError(f"OVER gave {lines} lines")
    return seconds


def run(build: Path) -> list[str]:
    mail = [message(BO, ADA, f"Brev {n}", TEXT, two_envelopes=True) for n in range(MESSAGES)]
    storing, opening, listing = [], [], []
    with Peer(*mail) as peer:
        for _ in range(ROUNDS):
            with tempfile.TemporaryDirectory(dir=build) as folder:
                with Leaf(Path(folder, "stores")) as leaf:
                    prepare(leaf, peer, passphrase_file=None)
                    storing.append(cpu_of_pull(leaf, 0))
                with Leaf(Path(folder, "opens")) as leaf:
                    password = prepare(leaf, peer)
                    opening.append(cpu_of_pull(leaf, MESSAGES))
                    listing.append(overview(leaf, password))
    return [
        f"A pull of {MESSAGES:,} private messages takes {min(storing):.2f} s of CPU to store them,"
        f" and {min(opening):.2f} s to open them too: {min(opening) / min(storing):.2f} times"
        " (target: at most 3)",
        f"OVER of them takes {min(listing):.2f} s (target: at most 1 s)",
    ]
