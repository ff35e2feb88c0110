"""What every request must pass before a route sees it: Host, Origin, rate, key and size."""

import asyncio
import math

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from dragoman.server.access import Access
from dragoman.server.rate_limit import RateLimit
from dragoman.server.refusals import Refusal, no_key, too_large, wrong_key

# These hold no one's text, save a download, whose address is its own secret.
_KEYLESS = {"/", "/health", "/openapi.json", "/api/v1/info", "/languages", "/frontend/settings"}
_KEYLESS_FOLDERS = ("/page/", "/download_file/")
# LibreTranslate's key is in the body, so these routes check it themselves.
_KEY_IN_BODY = {"/translate", "/translate_file", "/detect", "/suggest"}
_SCHEMES = ("bearer", "deepl-auth-key")
# Room for an upload's other fields and its boundaries.
_FORM_BYTES = 100_000
_LONGEST_SILENCE = 60
_LONGEST_DRAIN = 5

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data: blob:; object-src 'none'; base-uri 'none'; "
        "form-action 'self'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_PREFLIGHT = {
    "Access-Control-Allow-Methods": "GET, POST, PUT, DELETE",
    "Access-Control-Allow-Headers": "Authorization, Content-Type",
    "Access-Control-Max-Age": "600",
}


def needs_key(path: str) -> bool:
    return path not in _KEYLESS and not path.startswith(_KEYLESS_FOLDERS)


def check_key(access: Access, headers: Headers, in_body: str | None = None) -> None:
    if not access.keys:
        return
    scheme, _, in_header = headers.get("authorization", "").partition(" ")
    given = [key for key in (in_body, in_header.strip() * (scheme.lower() in _SCHEMES)) if key]
    if not given:
        raise no_key()
    if not any(map(access.knows_key, given)):
        raise wrong_key()


class Guard:
    """A route needs the key unless it is listed here, so that a new one is safe unasked."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app = app
        self._access = access
        self._rate = RateLimit(access.limits.requests_a_minute)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            if scope["type"] == "lifespan":
                await self._app(scope, receive, send)
            return
        headers = Headers(scope=scope)
        origin = headers.get("origin")
        guest = origin if origin and self._access.is_guest_origin(origin) else None

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                outgoing = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    outgoing.setdefault(name, value)
                if guest:
                    outgoing.update({"Access-Control-Allow-Origin": guest, "Vary": "Origin"})
            await send(message)

        answer = self._app
        try:
            self._check_sender(scope, headers, is_guest=bool(guest))
            if guest and scope["method"] == "OPTIONS":
                answer = Response(status_code=204, headers=_PREFLIGHT)
            else:
                self._check_client(scope, headers)
                receive = self._limited(receive, headers)
        except Refusal as refusal:
            answer = refusal.response(scope["path"])
            await _drain(receive, headers)
        await answer(scope, receive, send_with_headers)

    def _check_sender(self, scope: Scope, headers: Headers, is_guest: bool) -> None:
        host, origin = headers.get("host", ""), headers.get("origin")
        if not self._access.knows_host(host):
            raise Refusal(
                403, "the Host header is not this server's name: its owner can add --allow-host"
            )
        if origin is not None:
            is_foreign = not (is_guest or self._access.is_own_origin(origin, host))
        else:  # A browser sends no Origin for an image or a script. A link may be followed.
            is_link = scope["method"] == "GET" and headers.get("sec-fetch-dest") == "document"
            is_foreign = headers.get("sec-fetch-site") in ("cross-site", "same-site")
            is_foreign &= not is_link
        if is_foreign:
            raise Refusal(
                403, "another site's page may not use this server: its owner can add --allow-origin"
            )

    def _check_client(self, scope: Scope, headers: Headers) -> None:
        path, client = scope["path"], scope.get("client")
        if path != "/health" and (wait := self._rate.wait_for(client[0] if client else "")):
            limit = self._access.limits.requests_a_minute
            raise Refusal(429, f"over {limit:,} requests a minute", retry_after=math.ceil(wait))
        if needs_key(path) and path not in _KEY_IN_BODY:
            check_key(self._access, headers)

    def _limited(self, receive: Receive, headers: Headers) -> Receive:
        limits = self._access.limits
        is_upload = headers.get("content-type", "").lower().startswith("multipart/form-data")
        limit = limits.file_bytes if is_upload else limits.body_bytes
        room, is_read = limit + _FORM_BYTES * is_upload, False
        over = f"the request is over the limit of {limit:,} bytes"
        if int(headers.get("content-length", 0)) > room:
            raise too_large(over)

        async def counting() -> Message:
            nonlocal room, is_read
            try:
                async with asyncio.timeout(None if is_read else _LONGEST_SILENCE):
                    message = await receive()
            except TimeoutError:
                raise Refusal(408, "the rest of the request did not come") from None
            room -= len(message.get("body", b""))
            is_read = not message.get("more_body")
            if room < 0:
                raise too_large(over)
            return message

        return counting


async def _drain(receive: Receive, headers: Headers) -> None:
    """A client that is still sending when the connection closes sees a reset, not the reason."""
    if "expect" in headers or headers.get("connection", "").lower() != "close":
        return
    try:
        async with asyncio.timeout(_LONGEST_DRAIN):
            while (await receive()).get("more_body"):
                pass
    except TimeoutError:
        pass
