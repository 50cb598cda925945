"""A SOCKS5 proxy (RFC 1928 and 1929) that stands in for Tor.  It reaches only loopback."""

import hashlib
import socket
import threading
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from unseenet.core.encoding import b32

from .server import LOOPBACK, Server, connect, shut_down

NO_AUTHENTICATION, PASSWORD = 0, 2
IPV4, NAME, IPV6 = 1, 3, 4
SUCCEEDED, HOST_UNREACHABLE = 0, 4


def onion(label: str) -> str:
    """A well-formed version 3 onion name that follows from `label` and belongs to nobody."""
    key = hashlib.sha256(label.encode()).digest()
    checksum = hashlib.sha3_256(b".onion checksum" + key + b"\3").digest()[:2]
    return b32(key + checksum + b"\3") + ".onion"


@dataclass
class Request:
    host: str
    port: int
    by_name: bool  # false if the client resolved the name itself
    credentials: tuple[bytes, bytes] | None


class Socks(Server):
    """With a `path` it listens on that Unix socket."""

    def __init__(self, path: Path | None = None) -> None:
        self.path = path
        self.failure = HOST_UNREACHABLE  # the reply for a host that it cannot reach
        self.routes: dict[str, int] = {}  # host name to loopback port; others are unreachable
        self.requests: list[Request] = []
        super().__init__()
        self.url = f"unix:{path}" if path else f"socks5h://{LOOPBACK}:{self.port}"

    def listener(self) -> socket.socket:
        if self.path:
            self._socket.close()
            self._socket = socket.socket(socket.AF_UNIX)
            self._socket.bind(str(self.path))
        return self._socket

    def serve(self, client: socket.socket) -> None:
        request = _read_request(client, _authenticate(client))
        self.requests.append(request)
        try:
            server = connect(self.routes[request.host])
        except (KeyError, ConnectionRefusedError):
            client.sendall(_reply(self.failure))
            return
        with server:
            client.sendall(_reply(SUCCEEDED))
            up = threading.Thread(target=_copy, args=(client, server), daemon=True)
            up.start()
            _copy(server, client)
            up.join()


def _read(client: socket.socket, count: int) -> bytes:
    data = client.recv(count, socket.MSG_WAITALL) if count else b""
    if len(data) < count:
        raise ConnectionError("the client left during the handshake")
    return data


def _read_counted(client: socket.socket) -> bytes:
    return _read(client, _read(client, 1)[0])


def _authenticate(client: socket.socket) -> tuple[bytes, bytes] | None:
    assert _read(client, 1) == b"\5"
    if PASSWORD not in _read_counted(client):
        client.sendall(bytes([5, NO_AUTHENTICATION]))
        return None
    client.sendall(bytes([5, PASSWORD]))
    _read(client, 1)
    credentials = _read_counted(client), _read_counted(client)
    client.sendall(bytes([1, SUCCEEDED]))
    return credentials


def _read_request(client: socket.socket, credentials: tuple[bytes, bytes] | None) -> Request:
    kind = _read(client, 4)[3]
    if kind == NAME:
        host = _read_counted(client).decode()
    elif kind == IPV4:
        host = socket.inet_ntop(socket.AF_INET, _read(client, 4))
    else:
        host = socket.inet_ntop(socket.AF_INET6, _read(client, 16))
    return Request(host, int.from_bytes(_read(client, 2)), kind == NAME, credentials)


def _reply(status: int) -> bytes:
    return bytes([5, status, 0, IPV4]) + bytes(6)


def _copy(source: socket.socket, sink: socket.socket) -> None:
    with suppress(OSError):
        while data := source.recv(65536):
            sink.sendall(data)
    shut_down(sink, socket.SHUT_WR)
