"""What a server answered, and the ways in which one request can fail."""

import json
import math
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from functools import cached_property
from typing import Any

from dragoman.charsets import is_encodable
from dragoman.errors import DragomanError
from dragoman.segment import Usage


class RequestFailedError(DragomanError):
    """This request has no usable answer, though others may. `usage` is what it cost even so."""

    def __init__(self, message: str, usage: Usage = Usage(calls=1)) -> None:  # noqa: B008
        super().__init__(message)
        self.usage = usage


class RequestRejectedError(RequestFailedError):
    """The server objects to what was sent, so sending it again is of no use."""


@dataclass(frozen=True, repr=False)
class Response:
    status: int
    headers: Mapping[str, str]
    body: bytes

    @cached_property
    def json(self) -> Any:
        """The parsed body, or None if it is not JSON."""
        try:
            return json.loads(self.body)
        except (ValueError, RecursionError):
            return None

    def error(self, field: str) -> str:
        """A field of the error in the body, such as `code`, wherever the service keeps it."""
        body = self.json[0] if isinstance(self.json, list) and self.json else self.json
        if not isinstance(body, dict):
            return ""
        details = body.get("error") or body.get("detail")
        if isinstance(details, str):
            details = {"message": details, **body}
        return str((details if isinstance(details, dict) else body).get(field) or "")

    @property
    def message(self) -> str:
        """The server's own words. They may echo a key, so show them through `Endpoint.quote`."""
        if self.json is None and not self.body.lstrip().startswith(b"<"):
            return self.body.decode(errors="replace")
        return self.error("message")

    @property
    def retry_after(self) -> float | None:
        """The seconds that the server asks us to wait."""
        for header, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
            with suppress(ValueError):
                if not math.isnan(seconds := float(self.headers.get(header, "")) * unit):
                    return max(seconds, 0)
        if (due := self._time("retry-after")) is None:
            return None
        # Count from the server's clock, in case ours is off.
        return max(due - (self._time("date") or time.time()), 0)

    def _time(self, header: str) -> float | None:
        with suppress(ValueError, OverflowError):
            if parts := parsedate_tz(self.headers.get(header, "")):
                return mktime_tz(parts)
        return None


def is_text(value: object) -> bool:
    """Whether a value from JSON is text that can be written."""
    return isinstance(value, str) and is_encodable(value)
