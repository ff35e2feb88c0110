"""LibreTranslate's API, as its version 1.9 answers."""

from typing import Annotated, Any, Literal, TypeVar

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, Field, WithJsonSchema
from starlette.datastructures import UploadFile

from dragoman.errors import UsageError
from dragoman.languages import ENGLISH, Language, parse_language
from dragoman.server import shapes
from dragoman.server.access import Access
from dragoman.server.downloads import FOLDER
from dragoman.server.files import FileOrder, Files, suffixes
from dragoman.server.guard import check_key
from dragoman.server.languages import SIMPLIFIED, TRADITIONAL, Detected
from dragoman.server.parameters import Loose, body_of, is_json, parameters, validated
from dragoman.server.refusals import Refusal
from dragoman.server.service import Service
from dragoman.server.texts import HtmlText, PlainText
from dragoman.server.translating import Order, detected, listed, translate, untranslated_header

_OLDER_CODES = {"zh": SIMPLIFIED, "zt": TRADITIONAL, "pb": Language("pt", region="BR")}
# Milliseconds that LibreTranslate's own page waits after a key is pressed.
_FRONTEND_TIMEOUT = 500


class LibreKeyed(Loose):
    api_key: str | None = None


class LibreText(LibreKeyed):
    q: str | list[str] = Field(examples=["Add to cart"])


class LibrePair(LibreKeyed):
    source: str = Field(max_length=100, examples=["en"], description="A code, or `auto`.")
    target: shapes.LanguageName


class LibreTranslation(LibrePair, LibreText):
    format: Literal["text", "html"] = "text"
    alternatives: int = 0


class LibreFile(LibrePair):
    file: Annotated[Any, WithJsonSchema({"type": "string", "format": "binary"})]


class LibreDetected(BaseModel):
    confidence: float = Field(description="From 0 to 100.")
    language: str


class LibreAnswer(BaseModel):
    """Where `q` is an array, so is each of these."""

    translatedText: str | list[str]
    detectedLanguage: LibreDetected | list[LibreDetected] | None = None
    alternatives: list[str] | list[list[str]] | None = None


Wanted = TypeVar("Wanted", bound=LibreKeyed)


def libre_api(service: Service, files: Files, access: Access) -> APIRouter:
    router = APIRouter(tags=["LibreTranslate"], responses=shapes.failures(500))

    async def read(request: Request, shape: type[Wanted]) -> Wanted:
        given = await parameters(request)
        check_key(access, request.headers, validated(LibreKeyed, given).api_key)
        given = {name: value for name, value in given.items() if value not in ("", [])}
        if isinstance(given.get("q"), str) and not is_json(request):
            given["q"] = given["q"].replace("\r\n", "\n")
        if isinstance(given.get("format"), str):
            given["format"] = given["format"].lower()
        return validated(shape, given)

    @router.post(
        "/translate", openapi_extra=body_of(LibreTranslation), response_model_exclude_none=True
    )
    async def libre_translate(request: Request, response: Response) -> LibreAnswer:
        """Parameters may also come in the query."""
        asked = await read(request, LibreTranslation)
        is_html = asked.format == "html"
        order = Order(
            listed(asked.q),
            _language(asked.target),
            _source(asked.source),
            HtmlText if is_html else PlainText,
            alternatives=0 if is_html else max(0, asked.alternatives),
        )
        found = await translate(service, order, request)
        response.headers.update(untranslated_header(found))

        def shaped(values: list[Any]) -> Any:
            return values[0] if isinstance(asked.q, str) else values

        sources = [_detection(each.source) for each in found]
        others = [list(each.alternatives) for each in found]
        return LibreAnswer(
            translatedText=shaped([each.text for each in found]),
            detectedLanguage=None if order.source else shaped(sources),
            alternatives=shaped(others) if asked.alternatives > 0 else None,
        )

    @router.post("/detect", openapi_extra=body_of(LibreText))
    async def libre_detect(request: Request) -> list[LibreDetected]:
        asked = await read(request, LibreText)
        return list(map(_detection, await detected(service, listed(asked.q))))

    @router.post("/translate_file", openapi_extra=body_of(LibreFile, is_upload=True))
    async def libre_translate_file(request: Request, response: Response) -> dict[str, str]:
        """Answers `translatedFileUrl`, which needs no key and lasts ten minutes."""
        try:
            asked = await read(request, LibreFile)
            if not isinstance(asked.file, UploadFile):
                raise UsageError("Invalid request: missing file parameter")
            if not asked.file.filename:
                raise UsageError("Invalid request: empty file")
            order = FileOrder(asked.file, _language(asked.target), _source(asked.source))
            done = await files.translate(order, request)
        finally:
            await request.close()
        response.headers.update(untranslated_header(done.summary.untranslated.count))
        path = files.downloads.add(done.name, done.content)
        return {"translatedFileUrl": str(request.base_url).rstrip("/") + path}

    as_file = shapes.download() | shapes.failures(404)

    @router.get(FOLDER + "/{name}", response_class=Response, responses=as_file)
    async def download_file(name: str) -> Response:
        return files.downloads.response(name)

    @router.get("/languages")
    @router.post("/languages")
    def libre_languages() -> list[shapes.LanguageRow]:
        return shapes.language_rows(service.pairs())

    @router.get("/frontend/settings")
    def libre_settings() -> dict[str, Any]:
        pairs = service.pairs()
        source = ENGLISH if pairs.get(ENGLISH) else next((s for s in pairs if pairs[s]), ENGLISH)
        targets = sorted(pairs.get(source) or [source], key=lambda each: each.code != "de")
        sides = {"source": source, "target": targets[0]}
        return {
            "charLimit": service.limits.characters,
            "frontendTimeout": _FRONTEND_TIMEOUT,
            "apiKeys": bool(access.keys),
            "keyRequired": bool(access.keys),
            "suggestions": False,
            "filesTranslation": True,
            "supportedFilesFormat": suffixes(),
            "language": {side: {"code": x.tag, "name": x.name} for side, x in sides.items()},
        }

    @router.post("/suggest", include_in_schema=False)
    async def libre_suggest() -> None:
        """Only a review can put a person's translation in the memory."""
        raise Refusal(403, "Suggestions are disabled on this server.")

    return router


def _language(code: str) -> Language:
    try:
        return _OLDER_CODES.get(code.lower()) or parse_language(code)
    except UsageError:
        raise UsageError(f"{code} is not supported") from None


def _source(code: str) -> Language | None:
    return None if code.lower() == "auto" else _language(code)


def _detection(found: Detected) -> LibreDetected:
    return LibreDetected(confidence=round(100 * found.confidence), language=found.language.tag)
