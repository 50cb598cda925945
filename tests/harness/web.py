"""A web server for node lists, and TLS in front of any loopback server."""

import select
import socket
import ssl
import subprocess
from collections.abc import Callable
from pathlib import Path

from .server import Server, connect


class Web(Server):
    """`pages` maps a path to its body, or to a function that writes the whole answer."""

    def __init__(self) -> None:
        self.pages: dict[str, bytes | Callable[[socket.socket], object]] = {}
        self.requests: list[list[str]] = []  # the lines of each
        super().__init__()

    def redirect(self, path: str, location: str) -> None:
        answer = f"HTTP/1.0 302 Found\r\nLocation: {location}\r\n\r\n".encode()
        self.pages[path] = lambda client: client.sendall(answer)

    def serve(self, client: socket.socket) -> None:
        with client.makefile("rb") as lines:
            request = list(iter(lambda: lines.readline().decode().strip(), ""))
        if not request:
            return
        self.requests.append(request)
        page = self.pages.get(request[0].split()[1])
        if callable(page):
            page(client)
        else:
            status = b"404 Not Found" if page is None else b"200 OK"
            client.sendall(b"HTTP/1.0 " + status + b"\r\n\r\n" + (page or b""))


class Tls(Server):
    """Passes connections on to `port`.  `certificate` is its own authority, and is for `name`."""

    def __init__(self, port: int, folder: Path, name: str) -> None:
        self.behind = port
        self.names_asked: list[str | None] = []
        self.certificate, key = folder / f"{name}.pem", folder / f"{name}.key"
        kind = "IP" if name[0].isdigit() else "DNS"
        command = [
            *("openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=test"),
            *("-addext", f"subjectAltName={kind}:{name}", "-out", self.certificate, "-keyout", key),
        ]
        subprocess.run(command, check=True, capture_output=True)
        self._context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self._context.load_cert_chain(self.certificate, key)
        self._context.sni_callback = lambda _socket, asked, _: self.names_asked.append(asked)
        super().__init__()

    def serve(self, client: socket.socket) -> None:
        with (
            self._context.wrap_socket(client.dup(), server_side=True) as outer,
            connect(self.behind) as inner,
        ):
            while True:
                # One read takes a whole record, so nothing is left where select cannot see it.
                source = select.select([outer, inner], [], [])[0][0]
                data = source.recv(65536)
                if not data:
                    outer.unwrap()
                    return
                (inner if source is outer else outer).sendall(data)
