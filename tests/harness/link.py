"""A slow link to a loopback port."""

import queue
import socket
import threading
import time
from contextlib import suppress
from dataclasses import dataclass

from .server import Server, connect, shut_down


@dataclass
class _End:
    socket: socket.socket
    depth: int = 0  # round trips that lie behind what this end has been given


class Link(Server):
    """Relays to `target` with `round_trip` seconds of delay and `rate` octets a second each way.

    `round_trips` counts, after the greeting, the longest chain of a request, its answer, a request
    sent after that answer, and so on, summed over connections.  Pipelined requests count once.
    """

    def __init__(self, target: int, round_trip: float = 0, rate: float = float("inf")) -> None:
        self.target = target
        self.round_trip = round_trip
        self.rate = rate
        self.octets_down = 0
        self._clients_seen: list[_End] = []
        super().__init__()

    @property
    def round_trips(self) -> int:
        return sum(end.depth for end in self._clients_seen)

    def serve(self, client: socket.socket) -> None:
        with connect(self.target) as server:
            near, far = _End(client), _End(server)
            self._clients_seen.append(near)
            up = threading.Thread(target=self._carry, args=(near, far, True), daemon=True)
            up.start()
            self._carry(far, near, False)
            up.join()

    def _carry(self, source: _End, sink: _End, upward: bool) -> None:
        in_flight: queue.SimpleQueue[tuple[float, int, bytes]] = queue.SimpleQueue()
        delivery = threading.Thread(target=self._deliver, args=(in_flight, sink), daemon=True)
        delivery.start()
        busy_until = 0.0
        with suppress(OSError):
            while data := source.socket.recv(16384):
                busy_until = max(busy_until, time.monotonic()) + len(data) / self.rate
                in_flight.put((busy_until + self.round_trip / 2, source.depth + upward, data))
                if not upward:
                    self.octets_down += len(data)
        in_flight.put((0, 0, b""))
        delivery.join()

    def _deliver(self, in_flight: queue.SimpleQueue[tuple[float, int, bytes]], sink: _End) -> None:
        with suppress(OSError):
            for due, depth, data in iter(in_flight.get, (0, 0, b"")):
                time.sleep(max(0, due - time.monotonic()))
                sink.depth = depth
                sink.socket.sendall(data)
        shut_down(sink.socket, socket.SHUT_WR)
