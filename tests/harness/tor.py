"""A private Tor network of real Tor processes.  tests/system/run unpacks Tor and isolates it."""

import json
import queue
import re
import socket
import subprocess
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Self, TypeVar

from .paths import SOURCE
from .server import LOOPBACK, Port, connect, shut_down

PROGRAMS = SOURCE / "build" / "system" / "tor" / "usr" / "bin"
RELAYS = 5  # beside the authority; a circuit to an onion service takes four that differ
NNTP_PORT = 119
PATIENCE = 300  # seconds; only a failure takes that long

EVERY_TOR = [
    "TestingTorNetwork 1",
    "PathsNeededToBuildCircuits 0.25",
    "ShutdownWaitLength 0",
    # Build times learnt on loopback are so short that any load would make circuits time out.
    "LearnCircuitBuildTimeout 0",
    "CircuitBuildTimeout 15",
]
RELAY = [
    "SocksPort 0",
    f"Address {LOOPBACK}",
    "AssumeReachable 1",
    "ExitRelay 0",
    "ServerDNSDetectHijacking 0",
    "ServerDNSAllowBrokenConfig 1",
    "ServerDNSResolvConfFile /dev/null",
]
# There is one authority, which cannot miss another's vote on a busy machine.
AUTHORITY = [
    "AuthoritativeDirectory 1",
    "V3AuthoritativeDirectory 1",
    "TestingDirAuthVoteGuard *",
    "TestingDirAuthVoteHSDir *",
    "TestingDirAuthVoteExit *",
    "TestingV3AuthInitialVotingInterval 1800",
    "TestingV3AuthInitialVoteDelay 2",
    "TestingV3AuthInitialDistDelay 2",
    "V3AuthVotingInterval 1800",
    "V3AuthVoteDelay 4",
    "V3AuthDistDelay 4",
]
CLIENT = ["VanguardsLiteEnabled 0"]

Found = TypeVar("Found")


def wait_for(what: str, probe: Callable[[], Found], seconds: float = PATIENCE) -> Found:
    """Returns the first true value of the probe."""
    deadline = time.monotonic() + seconds
    while not (found := probe()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {seconds} s for {what}")
        time.sleep(0.2)
    return found


def require_loopback_alone() -> None:
    links = json.loads(subprocess.check_output(["ip", "-json", "link", "show", "up"]))
    if [link["ifname"] for link in links if link] != ["lo"]:
        raise RuntimeError("loopback is not the only network here: use tests/system/run")


class Control:
    """A connection to a control port.  `events` gathers those that SETEVENTS has asked for."""

    def __init__(self, port: int) -> None:
        self.events: list[str] = []
        self._socket = connect(port)
        self._replies: queue.Queue[str] = queue.Queue()
        threading.Thread(target=self._read, daemon=True).start()
        self.ask("AUTHENTICATE")

    def close(self) -> None:
        shut_down(self._socket)
        self._socket.close()

    def ask(self, command: str) -> str:
        """Returns the whole reply, which must be a success."""
        self._socket.sendall(command.encode() + b"\r\n")
        lines = [self._replies.get(timeout=PATIENCE)]
        while not re.match(r"\d{3} ", lines[-1]):
            lines.append(self._replies.get(timeout=PATIENCE))
        if not lines[-1].startswith("25"):
            raise RuntimeError(f"{command}: {lines[-1]}")
        return "\n".join(lines)

    def _read(self) -> None:
        with suppress(OSError), self._socket.makefile() as lines:
            for line in lines:
                if line.startswith("650 "):
                    self.events.append(line[4:].strip())
                else:
                    self._replies.put(line.strip())
        self._replies.put("550 Tor has hung up")


class Tor:
    """One process, whose log is in its folder."""

    def __init__(self, folder: Path, options: Iterable[str]) -> None:
        require_loopback_alone()
        self.folder = folder
        self._ports: list[Port] = []
        self.control_port = self.new_port()
        self._options = [*options, f"ControlPort {LOOPBACK}:{self.control_port}"]
        folder.mkdir(0o700, parents=True, exist_ok=True)

    def new_port(self) -> int:
        self._ports.append(Port())
        return self._ports[-1].port

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.kill()
        for port in self._ports:
            port.close()

    def start(self) -> None:
        """Also after `kill`, with the same ports."""
        if not any(option.startswith("DirAuthority ") for option in self._options):
            raise RuntimeError("without an authority of ours, Tor would seek the live network")
        torrc, log = self.folder / "torrc", self.folder / "log"
        torrc.write_text("\n".join([*self._options, f"DataDirectory {self.folder}", ""]))
        with log.open("wb") as output:
            self.process = subprocess.Popen(
                [PROGRAMS / "tor", "--defaults-torrc", "/dev/null", "-f", torrc],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )

        def listens() -> bool:
            if self.process.poll() is not None:
                raise RuntimeError(f"Tor did not start:\n{log.read_text()}")
            return "Opened Control listener" in log.read_text()

        wait_for("Tor's control port", listens)
        self.control = Control(self.control_port)

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()
        self.control.close()

    def wait_until_ready(self) -> None:
        wait_for(
            f"the Tor in {self.folder} to bootstrap",
            lambda: "PROGRESS=100" in self.control.ask("GETINFO status/bootstrap-phase"),
        )


class Client(Tor):
    """`url` and `extended_url` are proxies; the second has Tor's ExtendedErrors."""

    def __init__(self, folder: Path, options: Iterable[str]) -> None:
        super().__init__(folder, options)
        self.port, extended = self.new_port(), self.new_port()
        self.url = f"socks5h://{LOOPBACK}:{self.port}"
        self.extended_url = f"socks5h://{LOOPBACK}:{extended}"
        self._options += [
            f"SocksPort {LOOPBACK}:{self.port}",
            f"SocksPort {LOOPBACK}:{extended} ExtendedErrors",
        ]

    def reaches(self, name: str, port: int = NNTP_PORT) -> bool:
        """Connects to an onion service and hangs up, always with the same SOCKS4a credentials."""
        with connect(self.port) as proxy, suppress(TimeoutError):
            proxy.settimeout(30)
            proxy.sendall(b"\4\1" + port.to_bytes(2) + b"\0\0\0\1probe\0" + name.encode() + b"\0")
            return proxy.recv(8, socket.MSG_WAITALL)[:2] == b"\0\x5a"
        return False


class TorNetwork(ExitStack):
    """An authority, relays and a host for onion services.  Enter it as a context."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.folder = folder
        self.client_options: list[str] = []  # what makes any Tor a client of this network
        self._clients = 0

    def __enter__(self) -> Self:
        require_loopback_alone()
        try:
            self._start()
        except BaseException:
            self.close()
            raise
        return self

    def client(self, *options: str) -> Client:
        """Enter it as a context, and then wait until it is ready."""
        self._clients += 1
        return Client(self.folder / f"client{self._clients}", [*self.client_options, *options])

    def publish(self, target: Port, *arguments: str, port: int = NNTP_PORT) -> str:
        """Makes a server an onion service, and returns its name.  `arguments` go to ADD_ONION."""
        words = ["ADD_ONION NEW:ED25519-V3", *arguments, f"Port={port},{LOOPBACK}:{target.port}"]
        service = re.search(r"ServiceID=(\w+)", self._host.control.ask(" ".join(words)))[1]

        def uploaded() -> bool:
            events = [event.split() for event in self._host.control.events]
            steps = [event[1] for event in events if event[2] == service]
            created, begun, done = map(steps.count, ("CREATED", "UPLOAD", "UPLOADED"))
            # There is a descriptor for this time period, and one for the next.
            return created >= 2 and 0 < begun <= done + steps.count("FAILED")

        wait_for("an onion service's descriptors to be published", uploaded)
        return service + ".onion"

    def withdraw(self, name: str) -> None:
        """Its descriptors stay behind, as when a node's machine goes down."""
        self._host.control.ask(f"DEL_ONION {name.removesuffix('.onion')}")

    def _start(self) -> None:
        home = self.folder / "authority"
        or_port, dir_port = self._port(), self._port()
        identity = _make_authority_keys(home, dir_port)
        line = f"DirAuthority authority orport={or_port} no-v2 v3ident={identity}"
        line += f" {LOOPBACK}:{dir_port}"
        shared = [*EVERY_TOR, f"{line} {_make_relay_keys(home, or_port, line)}"]
        self.client_options = [*shared, *CLIENT]

        ports = [f"ORPort {LOOPBACK}:{or_port}", f"DirPort {LOOPBACK}:{dir_port}"]
        # The one vote is put off until every relay is known, and then holds for half an hour.
        offset = f"TestingV3AuthVotingStartOffset {int(time.time() - 5) % 1800}"
        own = [*AUTHORITY, *ports, offset, "Nickname authority"]
        authority = self.enter_context(Tor(home, [*shared, *RELAY, *own]))
        for name in (f"relay{number}" for number in range(RELAYS)):
            own = [f"ORPort {LOOPBACK}:{self._port()}", f"Nickname {name}"]
            self.enter_context(Tor(self.folder / name, [*shared, *RELAY, *own]))

        wait_for(
            "every relay to report to the authority",
            lambda: authority.control.ask("GETINFO desc/all-recent").count("\nrouter ") > RELAYS,
        )
        authority.control.ask(
            "SETCONF TestingV3AuthInitialVotingInterval=5 TestingV3AuthVotingStartOffset=0"
        )
        consensus = home / "cached-microdesc-consensus"
        wait_for(
            "a consensus with every relay",
            lambda: consensus.exists() and consensus.read_text().count(" HSDir") > RELAYS,
        )
        self._host = self.enter_context(
            Tor(self.folder / "host", [*self.client_options, "SocksPort 0"])
        )
        self._host.control.ask("SETEVENTS HS_DESC")
        self._host.wait_until_ready()

    def _port(self) -> int:
        return self.enter_context(Port()).port


def _make_authority_keys(home: Path, dir_port: int) -> str:
    """Returns the fingerprint of its certificate."""
    keys = home / "keys"
    home.mkdir(0o700, parents=True)
    keys.mkdir(0o700)
    command = [PROGRAMS / "tor-gencert", "--create-identity-key", "--passphrase-fd", "0"]
    command += ["-a", f"{LOOPBACK}:{dir_port}"]
    subprocess.run(command, cwd=keys, input=b"test\n", check=True, capture_output=True)
    return re.search(r"^fingerprint (\w+)", (keys / "authority_certificate").read_text(), re.M)[1]


def _make_relay_keys(home: Path, or_port: int, authority: str) -> str:
    """Returns the fingerprint.  Until that is known, the authority's line has zeros for it."""
    options = [*EVERY_TOR, *RELAY, f"ORPort {LOOPBACK}:{or_port}", f"DataDirectory {home}"]
    subprocess.run(
        [PROGRAMS / "tor", "--defaults-torrc", "/dev/null", "-f", "-", "--list-fingerprint"],
        input="\n".join([*options, f"{authority} {'0' * 40}", ""]).encode(),
        check=True,
        capture_output=True,
    )
    return (home / "fingerprint").read_text().split()[1]
