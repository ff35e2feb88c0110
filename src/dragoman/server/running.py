"""Listening, and stopping cleanly."""

import asyncio
import errno
import logging
import os
import signal
import socket
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager

import uvicorn
from fastapi import APIRouter

from dragoman.errors import DragomanError
from dragoman.server.access import DEFAULT_PORT, Access
from dragoman.server.app import create_app
from dragoman.server.service import Service
from dragoman.settings import Settings

log = logging.getLogger("dragoman")

#: Seconds that requests in hand get to finish. What is left is answered 503.
GRACE = 20.0
# Longer than clients and proxies keep an idle connection, so that it is they who close it.
_KEEP_ALIVE = 75
_EVERY_ADDRESS = {"0.0.0.0": "127.0.0.1", "::": "::1"}


def serve(
    settings: Settings,
    access: Access,
    parts: Mapping[str, APIRouter] | None = None,
    *,
    on_ready: Callable[[str], object] | None = None,
    translating: bool = True,
    prepare: bool = False,
    with_encoder: bool = False,
    store_text: bool = False,
) -> None:
    """Serve until Ctrl-C or SIGTERM. Unless told to `prepare`, no model is touched until needed."""
    with ExitStack() as stack:
        # Bound at once, so that a taken port is the first news, but not listened on until ready.
        listener = stack.enter_context(bind(access))
        service = Service(settings, access.limits, store_text) if translating else None
        if service:
            stack.callback(service.close)
            if prepare:
                service.prepare(with_encoder)
        Server(service, access, parts, listener, on_ready).run()


def bind(access: Access) -> socket.socket:
    try:
        return _bind(access.host, DEFAULT_PORT if access.port is None else access.port)
    except (OSError, UnicodeError) as error:
        is_taken = getattr(error, "errno", None) in (errno.EADDRINUSE, errno.EACCES)
        if access.port is None and is_taken:
            return _bind(access.host, 0)
        raise _cannot_listen(access, error) from error


class Server(uvicorn.Server):
    def __init__(
        self,
        service: Service | None,
        access: Access,
        parts: Mapping[str, APIRouter] | None,
        listener: socket.socket,
        on_ready: Callable[[str], object] | None = None,
        grace: float = GRACE,
    ) -> None:
        config = uvicorn.Config(
            create_app(service, access, parts),
            # An access log would hold the text and the key of a request that came in a query.
            access_log=False,
            log_config=None,
            log_level="error",
            server_header=False,
            ws="none",
            lifespan="on",
            timeout_keep_alive=_KEEP_ALIVE,
            timeout_graceful_shutdown=int(grace) + 5,
        )
        super().__init__(config)
        host, port = listener.getsockname()[:2]
        host = _EVERY_ADDRESS.get(host, host)
        self.url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
        self._service, self._access, self._listener = service, access, listener
        self._on_ready, self._grace = on_ready, grace

    def run(self, sockets: list[socket.socket] | None = None) -> None:
        try:
            self._listener.listen()
        except OSError as error:  # Another server took it meanwhile.
            raise _cannot_listen(self._access, error) from error
        super().run([self._listener])

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        log.info("serving at %s (Ctrl-C stops it)", self.url)
        if self._on_ready:
            self._on_ready(self.url)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        cutting_short = asyncio.create_task(self._cut_short())
        await super().shutdown(sockets)
        cutting_short.cancel()

    def handle_exit(self, sig: int, frame: object) -> None:
        """A second signal ends the grace, but still answers everyone and closes the memory."""
        if self.should_exit:
            self._grace = 0
        self.should_exit = True

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """uvicorn's own raises the signal again afterwards, so that a clean stop looks killed."""
        is_main = threading.current_thread() is threading.main_thread()
        names = ("SIGINT", "SIGTERM", "SIGBREAK") if is_main else ()
        with ExitStack() as stack:
            for number in filter(None, (getattr(signal, name, None) for name in names)):
                stack.callback(signal.signal, number, signal.signal(number, self.handle_exit))
            yield

    async def _cut_short(self) -> None:
        clock = asyncio.get_running_loop().time
        start = clock()
        while clock() < start + self._grace:
            await asyncio.sleep(0.05)
        if self._service:
            await asyncio.to_thread(self._service.close)


def _bind(host: str, port: int) -> socket.socket:
    found = socket.getaddrinfo(host or "0.0.0.0", port, type=socket.SOCK_STREAM)
    # IPv4 first, since that is where clients look for localhost.
    family, kind, _, _, address = min(found, key=lambda each: each[0] != socket.AF_INET)
    # With the protocol named, asyncio turns Nagle's delay off on each connection.
    listener = socket.socket(family, kind, socket.IPPROTO_TCP)
    try:
        if os.name == "posix":  # On Windows it would let two servers share the port.
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind(address)
    except OSError:
        listener.close()
        raise
    return listener


def _cannot_listen(access: Access, error: Exception) -> DragomanError:
    cause = getattr(error, "strerror", None) or "it is not an address"
    return DragomanError(f"cannot listen on {access.host}:{access.port or DEFAULT_PORT}: {cause}")
