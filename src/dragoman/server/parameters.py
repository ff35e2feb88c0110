"""Parameters as the other APIs take them: from JSON, a form or the query, whatever the method."""

import json
from collections.abc import Sequence
from typing import Any, TypeVar
from urllib.parse import parse_qsl

from pydantic import ConfigDict, ValidationError
from starlette.requests import Request

from dragoman.errors import UsageError
from dragoman.server.shapes import Shape

_JSON, _FORM, _UPLOAD = (
    "application/json",
    "application/x-www-form-urlencoded",
    "multipart/form-data",
)
_MOST_FIELDS = 2000


class Loose(Shape):
    """Clients of another service send its options, which mean nothing here, and numbers as text."""

    model_config = ConfigDict(extra="ignore", strict=False)


Wanted = TypeVar("Wanted", bound=Loose)


def is_json(request: Request) -> bool:
    return _media_type(request).endswith("json")


async def parameters(request: Request, repeated: Sequence[str] = ()) -> dict[str, Any]:
    """In a form or a query, only the `repeated` names make lists."""
    pairs: list[tuple[str, Any]] = _fields(request.scope["query_string"])
    document = {}
    if is_json(request):
        document = _json_object(await request.body())
    elif _media_type(request) == _UPLOAD:
        form = await request.form(max_files=1, max_fields=_MOST_FIELDS)
        pairs += form.multi_items()
    else:
        pairs += _fields(await request.body())
    found = dict(pairs)
    for name in found.keys() & set(repeated):
        found[name] = [value for key, value in pairs if key == name]
    return {name: value for name, value in (found | document).items() if value is not None}


def validated(shape: type[Wanted], given: dict[str, Any]) -> Wanted:
    try:
        return shape.model_validate(given)
    except ValidationError as error:
        raise UsageError(explained(error.errors())) from None


def explained(errors: Sequence[Any]) -> str:
    """The first thing wrong with a request, as one line."""
    error = errors[0]
    names = [part for part in error["loc"] if isinstance(part, str) and part != "body"]
    if error["type"] == "json_invalid":
        return "Invalid request: the body is not JSON"
    if not names:
        if error["type"] == "value_error":
            return f"Invalid request: {error['msg'].removeprefix('Value error, ')}"
        return "Invalid request: send a JSON object, with Content-Type: application/json"
    name = ".".join(names) if error["type"] in ("missing", "extra_forbidden") else names[0]
    if error["type"] == "missing":
        return f"Invalid request: missing {name} parameter"
    if error["type"] == "extra_forbidden":
        return f"Invalid request: unknown parameter {name}"
    return f"Invalid request: {name}: {error['msg']}"


def body_of(shape: type[Loose], is_upload: bool = False) -> dict[str, Any]:
    """The OpenAPI description of a body that the route reads for itself."""
    kinds = [_UPLOAD] if is_upload else [_JSON, _FORM]
    content = {kind: {"schema": shape.model_json_schema()} for kind in kinds}
    return {"requestBody": {"required": True, "content": content}}


def _media_type(request: Request) -> str:
    return request.headers.get("content-type", "").partition(";")[0].strip().lower()


def _json_object(body: bytes) -> dict[str, Any]:
    try:
        document = json.loads(body or b"{}")
    except (ValueError, RecursionError):
        raise UsageError("Invalid request: the body is not JSON") from None
    if not isinstance(document, dict):
        raise UsageError("Invalid request: the body is not a JSON object")
    return document


def _fields(encoded: bytes) -> list[tuple[str, Any]]:
    try:
        return parse_qsl(
            encoded.decode(), keep_blank_values=True, errors="strict", max_num_fields=_MOST_FIELDS
        )
    except UnicodeDecodeError:
        raise UsageError("Invalid request: the form is not in UTF-8") from None
    except ValueError:
        raise UsageError(f"Invalid request: over {_MOST_FIELDS:,} fields") from None
