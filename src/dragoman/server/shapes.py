"""What our own API takes and gives."""

from typing import Annotated, Any, Literal

from fastapi import UploadFile
from pydantic import BaseModel, ConfigDict, Field, model_validator

from dragoman.server.languages import Pairs
from dragoman.settings import Effort, Formality

LONGEST_CONTEXT = 5000

Policy = Literal["draft", "value", "max-routing", "ddm", "all"]
LanguageName = Annotated[str, Field(max_length=100, examples=["de"])]
SourceName = Annotated[
    str | None,
    Field(max_length=100, examples=["en"], description="Absent or `auto` detects it."),
]


class Shape(BaseModel):
    """A request's body. A misspelt key is refused, and so is `true` where a number belongs."""

    model_config = ConfigDict(extra="forbid", strict=True)

    @model_validator(mode="after")
    def _is_whole_text(self) -> Any:
        """JSON can spell half of a surrogate pair, which nothing downstream can write."""
        waiting = list(vars(self).values())
        while waiting:
            value = waiting.pop()
            if isinstance(value, list | tuple | dict):
                waiting += value.items() if isinstance(value, dict) else value
            elif isinstance(value, str) and not value.isascii():
                try:
                    value.encode()
                except UnicodeEncodeError:
                    raise ValueError("the text holds half of a surrogate pair") from None
        return self


class Failure(BaseModel):
    error: str


class TextsRequest(Shape):
    text: str | list[str] = Field(examples=["Add to cart"])


class TranslateRequest(TextsRequest):
    target: LanguageName
    source: SourceName = None
    format: Literal["text", "html"] = "text"
    context: str = Field(
        "",
        max_length=LONGEST_CONTEXT,
        description="What the text is, such as `a button`. Not translated.",
    )
    effort: Effort | None = None
    policy: Policy | None = Field(None, description="`all` makes every candidate.")
    formality: Formality | None = None


class FileRequest(Shape):
    file: UploadFile
    target: LanguageName
    source: SourceName = None
    columns: str = Field("", description="A table's columns, by header or letter: `A,B`.")
    encoding: str | None = Field(None, max_length=40)
    effort: Effort | None = None


class CandidateRow(BaseModel):
    name: str = Field(description="The engine, and its strategy or search.")
    text: str | None = None
    failure: str | None = Field(None, description="Why there is no text.")
    score: float | None = None
    evidence: dict[str, float] = Field({}, description="The signals that made the score.")
    faults: list[str] = []


class TermRow(BaseModel):
    source: str
    target: str


class SegmentRow(BaseModel):
    """One decision, as in a report."""

    id: str
    source: str
    translation: str
    status: Literal["translated", "reused", "unchanged", "untranslated"] = Field(
        description="`untranslated`: no candidate could be written, so the source stands."
    )
    origin: str = Field(description="`person` for an approved translation from the memory.")
    needs_review: bool
    reasons: list[str] = Field(description="Why a person should look.")
    choice: str | None = Field(description="The name of the candidate that won.")
    score: float | None
    policy: str
    stopped: str = Field(description="Why no more candidates were made.")
    codes: list[str] = Field(description="Placeholders and tags, which must come through.")
    terms: list[TermRow]
    candidates: list[CandidateRow]


class Translation(BaseModel):
    text: str
    needs_review: bool
    segments: list[SegmentRow]


class TranslateAnswer(BaseModel):
    source: str
    source_confidence: float = Field(description="From 0 to 1. It is 1 for a given language.")
    target: str
    translations: list[Translation]


class FileAnswer(BaseModel):
    name: str
    url: str = Field(description="The translated file. It needs no key, and lasts ten minutes.")
    report_url: str = Field(description="Every decision, as JSON Lines.")
    total: int
    need_review: int
    untranslated: int
    notices: list[str]
    segments: list[SegmentRow] = Field(description="The first thousand.")


class LanguageRow(BaseModel):
    code: str
    name: str
    targets: list[str]


class DetectedRow(BaseModel):
    language: str
    confidence: float


class Info(BaseModel):
    version: str
    parts: list[str]
    key_required: bool
    stores_text: bool
    formats: list[str]
    limits: dict[str, int]


def language_rows(pairs: Pairs) -> list[LanguageRow]:
    return [
        LanguageRow(code=each.tag, name=each.name, targets=list(map(str, targets)))
        for each, targets in pairs.items()
    ]


def failures(*statuses: int, model: type[BaseModel] = Failure) -> dict[int | str, dict[str, Any]]:
    """The refusals that any route can give, and these, for the OpenAPI description."""
    meanings = {
        400: "The request is wrong, or names a pair that is not served.",
        401: "The key is missing or wrong.",
        403: "The Host, the Origin or the key is refused.",
        404: "There is no such thing.",
        408: "The rest of the request did not come.",
        409: "The task has another answer.",
        413: "It is over a limit of size.",
        429: "The queue is full, or the rate or the daily cap is reached. See `Retry-After`.",
        456: "The daily cap is reached.",
        500: "An engine failed.",
        502: "An engine failed, or the work could not be stored.",
        503: "The server is shutting down.",
    }
    listed = sorted({400, 403, 408, 413, 429, 503, *statuses})
    return {status: {"model": model, "description": meanings[status]} for status in listed}


def download(media_type: str = "application/octet-stream") -> dict[int | str, dict[str, Any]]:
    """An answer that is not JSON, for the OpenAPI description."""
    return {200: {"content": {media_type: {}}}}
