"""The web application: the APIs, the page, and one way to answer every error."""

import asyncio
import logging
import traceback
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path

from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Receive, Scope, Send

from dragoman.errors import DragomanError, UsageError
from dragoman.server import shapes
from dragoman.server.access import Access
from dragoman.server.deepl_api import deepl_api
from dragoman.server.description import describe
from dragoman.server.files import Files, suffixes
from dragoman.server.guard import Guard
from dragoman.server.libre_api import libre_api
from dragoman.server.metrics import Metrics, Timing
from dragoman.server.own_api import own_api
from dragoman.server.parameters import explained
from dragoman.server.refusals import Refusal, shutting_down
from dragoman.server.service import Service
from dragoman.server.store import AGE_EVERY

log = logging.getLogger("dragoman")

_PAGE = Path(__file__).with_name("page")
# Not `mimetypes`, which on Windows may call a script plain text, so that no browser runs it.
_PAGE_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
    ".png": "image/png",
}


def create_app(
    service: Service | None, access: Access, parts: Mapping[str, APIRouter] | None = None
) -> FastAPI:
    """`parts` adds the routes behind the page's other tabs. The app closes the service."""
    files = Files(service) if service else None
    metrics = service.metrics if service else Metrics()

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        if not (service and files):
            yield
            return
        tidying = asyncio.create_task(_keep_tidy(service, files))
        yield
        tidying.cancel()
        await asyncio.to_thread(service.close)
        await asyncio.to_thread(files.close)

    # FastAPI's own pages for the description load their scripts from another site.
    app = FastAPI(lifespan=lifespan, docs_url=None, redoc_url=None, redirect_slashes=False)
    if service and files:
        app.include_router(own_api(service, files))
        app.include_router(libre_api(service, files, access))
        app.include_router(deepl_api(service))
    for router in (parts or {}).values():
        app.include_router(router)
    names = [*(["translate"] if service else []), *(parts or {})]
    app.include_router(_about(service, access, metrics, names))
    app.include_router(_page(), include_in_schema=False)
    describe(app, access)

    async def refuse(request: Request, error: Exception) -> Response:
        answer = _refusal(error, service).response(path := request.scope["path"])
        # The router names the methods of only the first route that has this path.
        if answer.status_code == 405 and (methods := app.openapi()["paths"].get(path)):
            answer.headers["Allow"] = ", ".join(methods).upper()
        return answer

    for kind in (HTTPException, RequestValidationError, DragomanError, ClientDisconnect):
        app.add_exception_handler(kind, refuse)
    app.add_middleware(_LastResort)
    app.add_middleware(Guard, access=access)
    app.add_middleware(Timing, metrics=metrics)
    return app


async def _keep_tidy(service: Service, files: Files) -> None:
    while True:
        await asyncio.sleep(AGE_EVERY)
        service.tidy()
        files.downloads.tidy()


def _about(
    service: Service | None, access: Access, metrics: Metrics, parts: list[str]
) -> APIRouter:
    router = APIRouter(tags=["Server"], responses=shapes.failures())
    facts = shapes.Info(
        version=version("dragoman"),
        parts=parts,
        key_required=bool(access.keys),
        stores_text=bool(service and service.store_text),
        formats=suffixes(),
        limits=asdict(access.limits),
    )

    @router.get("/api/v1/info")
    async def info() -> shapes.Info:
        """What this server offers, and its limits."""
        return facts

    @router.get("/health")
    @router.head("/health", include_in_schema=False)
    async def health() -> dict[str, str]:
        """It answers once the server is ready, even while the queue is full."""
        return {"status": "ok"}

    in_text = shapes.download("text/plain") | shapes.failures(401)

    @router.get("/metrics", response_class=Response, responses=in_text)
    def read_metrics() -> Response:
        """Counts and timings, in Prometheus's text format."""
        return Response(generate_latest(metrics.registry), media_type=CONTENT_TYPE_LATEST)

    return router


def _page() -> APIRouter:
    router = APIRouter()
    # A request picks from this list, and so never forms a path.
    assets = {
        path.relative_to(_PAGE).as_posix(): path
        for path in _PAGE.rglob("*")
        if path.suffix in _PAGE_TYPES
    }

    @router.get("/page/{name:path}")
    def asset(name: str) -> Response:
        if name not in assets:
            raise Refusal(404, "Not Found")
        return Response(assets[name].read_bytes(), media_type=_PAGE_TYPES[assets[name].suffix])

    @router.get("/")
    def index() -> Response:
        return asset("index.html")

    return router


def _refusal(error: Exception, service: Service | None) -> Refusal:
    if isinstance(error, Refusal):
        return error
    if isinstance(error, HTTPException):
        refusal = Refusal(error.status_code, str(error.detail))
        refusal.headers = error.headers
        return refusal
    if isinstance(error, RequestValidationError):
        return Refusal(400, explained(error.errors()))
    if isinstance(error, ClientDisconnect):
        return Refusal(499, "the client has gone")
    if isinstance(error, UsageError):
        return Refusal(400, str(error))
    if service and service.is_closed:
        return shutting_down()
    return Refusal(502, str(error), libre=500)


class _LastResort:
    """A fault of ours is logged by its kind and place, since its message may quote a client."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await self._app(scope, receive, send)
        except Exception as error:
            if scope["type"] != "http":
                raise
            frame = traceback.extract_tb(error.__traceback__)[-1]
            log.warning("%s at %s:%s", type(error).__name__, frame.filename, frame.lineno)
            refusal = Refusal(500, f"the server failed ({type(error).__name__})")
            await refusal.response(scope["path"])(scope, receive, send)
