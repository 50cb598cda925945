"""Loopback ports, and the threaded server that the peer, the link and the proxy share."""

import os
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from typing import Self

LOOPBACK = "127.0.0.1"


class Port:
    """A port that is ours and refuses connections, until someone listens with SO_REUSEADDR."""

    def __init__(self) -> None:
        self._socket = socket.socket()
        self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self._socket.bind((LOOPBACK, 0))
        self.port: int = self._socket.getsockname()[1]
        self.address = f"test:{LOOPBACK}:{self.port}"

    def close(self) -> None:
        self._socket.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class Server(Port):
    """Calls `serve` for each connection, in a thread of its own."""

    def __init__(self) -> None:
        super().__init__()
        self.connections = 0
        self.closing = threading.Event()
        self._clients: set[socket.socket] = set()
        self.listener().listen(128)
        self._acceptor = threading.Thread(target=self._accept, daemon=True)
        self._acceptor.start()

    def listener(self) -> socket.socket:
        """The bound socket, which a subclass may replace."""
        return self._socket

    def serve(self, client: socket.socket) -> None:
        raise NotImplementedError

    def close(self) -> None:
        self.closing.set()
        shut_down(self._socket)
        self._acceptor.join()
        for client in self._clients.copy():
            shut_down(client)
        super().close()

    def _accept(self) -> None:
        with suppress(OSError):
            while True:
                client, _ = self._socket.accept()
                self.connections += 1
                self._clients.add(client)
                threading.Thread(target=self._run, args=(client,), daemon=True).start()

    def _run(self, client: socket.socket) -> None:
        with client, suppress(OSError):
            if client.family == socket.AF_INET:
                client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self.serve(client)
        self._clients.discard(client)


@contextmanager
def acting_as(account: int) -> Iterator[None]:
    """Sockets that are made meanwhile are that account's.  It takes root."""
    before = os.geteuid()
    os.seteuid(account)
    try:
        yield
    finally:
        os.seteuid(before)


def connect(port: int, account: int | None = None) -> socket.socket:
    with acting_as(account) if account else nullcontext():
        connection = socket.socket()
    try:
        connection.connect((LOOPBACK, port))
    except OSError:
        connection.close()
        raise
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return connection


def shut_down(connection: socket.socket, how: int = socket.SHUT_RDWR) -> None:
    with suppress(OSError):
        connection.shutdown(how)
