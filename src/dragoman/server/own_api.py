"""Our own API: text and files, with each decision's candidates and reasons."""

import json
from io import BytesIO
from itertools import islice
from typing import Annotated, Any

from fastapi import APIRouter, File, Request

from dragoman.languages import parse_language
from dragoman.runs.report import report_row
from dragoman.server import shapes
from dragoman.server.files import FileOrder, Files
from dragoman.server.languages import Detected
from dragoman.server.service import Service, Way
from dragoman.server.texts import HtmlText, PlainText
from dragoman.server.translating import Order, detected, listed, source_language, translate
from dragoman.tables import listed_columns

_ROWS_IN_AN_ANSWER = 1000


def own_api(service: Service, files: Files) -> APIRouter:
    router = APIRouter(prefix="/api/v1", tags=["Dragoman"], responses=shapes.failures(401, 502))

    @router.post(
        "/translate", response_model=shapes.TranslateAnswer, response_model_exclude_unset=True
    )
    async def translate_text(body: shapes.TranslateRequest, request: Request) -> Any:
        """Translate one text or several, all in one language. Each line is a segment."""
        order = Order(
            listed(body.text),
            parse_language(body.target),
            source_language(body.source),
            HtmlText if body.format == "html" else PlainText,
            body.context,
            Way(body.effort, body.policy, body.formality),
        )
        found = await translate(service, order, request)
        source = found[0].source if found else Detected(order.source or order.target, 0.0)
        return {
            "source": source.language.tag,
            "source_confidence": round(source.confidence, 4),
            "target": order.target.tag,
            "translations": [
                {
                    "text": each.text,
                    "needs_review": any(decision.needs_review for decision in each.decisions),
                    "segments": [report_row(decision, "") for decision in each.decisions],
                }
                for each in found
            ],
        }

    @router.post("/files", response_model=shapes.FileAnswer, response_model_exclude_unset=True)
    async def translate_file(form: Annotated[shapes.FileRequest, File()], request: Request) -> Any:
        """Translate a file. Its suffix tells its format."""
        order = FileOrder(
            form.file,
            parse_language(form.target),
            source_language(form.source),
            listed_columns(form.columns),
            form.encoding or None,
            Way(form.effort),
        )
        done = await files.translate(order, request)
        return {
            "name": done.name,
            "url": files.downloads.add(done.name, done.content),
            "report_url": files.downloads.add(f"{done.name}.jsonl", done.report),
            "total": done.summary.statuses.total(),
            "need_review": done.summary.need_review,
            "untranslated": done.summary.untranslated.count,
            "notices": done.notices,
            "segments": list(map(json.loads, islice(BytesIO(done.report), _ROWS_IN_AN_ANSWER))),
        }

    @router.post("/detect")
    async def detect_language(body: shapes.TextsRequest) -> list[shapes.DetectedRow]:
        """The likeliest languages of all the texts together, best first, from 0 to 1."""
        return [
            shapes.DetectedRow(language=each.language.tag, confidence=round(each.confidence, 4))
            for each in await detected(service, listed(body.text))
        ]

    @router.get("/languages")
    def list_languages() -> list[shapes.LanguageRow]:
        """Each language, with those that it can be translated into."""
        return shapes.language_rows(service.pairs())

    return router
