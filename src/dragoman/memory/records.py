"""A decision as JSON, and back. What the query says is left out, and so is all other text."""

import dataclasses
import json
import types
import typing
from collections.abc import Callable
from enum import Enum
from functools import cache
from typing import Any

from dragoman.decision import Decision
from dragoman.memory.keys import Query

_FROM_THE_QUERY = ("segment", "source_language", "target_language")


def encode_decision(decision: Decision) -> str:
    kept = {name: value for name, value in _fields(decision).items() if name not in _FROM_THE_QUERY}
    return _ENCODER.encode(kept)


def decode_decision(body: str, query: Query) -> Decision | None:
    """None for a record that cannot be read, since deciding again replaces it."""
    try:
        values = _read_fields(Decision, json.loads(body))
        return Decision(query.segment, query.source, query.target, **values)
    except (ValueError, TypeError, LookupError, AttributeError):
        return None


def _fields(value: Any) -> dict[str, Any]:
    return {name: getattr(value, name) for name in value.__dataclass_fields__}


_ENCODER = json.JSONEncoder(default=_fields, ensure_ascii=False, separators=(",", ":"))


def _read_fields(shape: Any, values: dict[str, Any]) -> dict[str, Any]:
    readers = _readers(shape)
    return {name: readers[name](value) for name, value in values.items()}


@cache
def _readers(shape: Any) -> dict[str, Callable[[Any], Any]]:
    hints = typing.get_type_hints(shape)
    return {field.name: _reader(hints[field.name]) for field in dataclasses.fields(shape)}


def _reader(hint: Any) -> Callable[[Any], Any]:
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin is tuple:
        read = _reader(arguments[0])
        return lambda items: tuple(map(read, items))
    if origin is dict:
        read = _reader(arguments[1])
        return lambda items: {key: read(item) for key, item in items.items()}
    if origin is types.UnionType:
        read = _reader(arguments[0])
        return lambda item: None if item is None else read(item)
    if isinstance(hint, type) and dataclasses.is_dataclass(hint):
        return lambda values: hint(**_read_fields(hint, values))
    return hint if isinstance(hint, type) and issubclass(hint, Enum) else lambda value: value
