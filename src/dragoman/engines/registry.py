"""Finding engines by name, the built-in ones and plug-ins alike."""

from collections.abc import Mapping
from importlib.metadata import entry_points
from typing import Any

from dragoman.engines.base import Engine
from dragoman.errors import UsageError
from dragoman.remote.limiter import RateLimiter
from dragoman.settings import Settings, suggestion

GROUP = "dragoman.engines"
_PLUG_IN_SECONDS = 300.0


def create_engines(
    settings: Settings, limiters: Mapping[str, RateLimiter] | None = None
) -> dict[str, Engine]:
    """An engine for each `NAME` or `NAME:ARGUMENT` that the settings list, in order.

    A remote engine that `limiters` names takes its turns from that limiter, and not from its own.
    """
    registered = entry_points(group=GROUP)
    known = sorted(registered.names)
    for kind in settings.engine:
        if kind not in known:
            raise UsageError(f"unknown setting 'engine.{kind}'{suggestion(kind, known)}")
    if not settings.engines:
        raise UsageError("no engine is named: the default is local")
    engines = {}
    for spec in dict.fromkeys(settings.engines):
        kind, _, argument = spec.partition(":")
        if kind not in known:
            raise UsageError(f"unknown engine {kind!r}{suggestion(kind, known)}")
        try:
            factory = registered[kind].load()
        except ImportError as error:
            raise UsageError(f"the engine {kind!r} cannot be loaded: {error}") from error
        shared = {"limiter": limiters[spec]} if limiters and spec in limiters else {}
        options = dict(settings.engine.get(kind, {}))
        is_plug_in = not registered[kind].module.startswith("dragoman.")
        limit = _take_time_limit(kind, options) if is_plug_in else None
        engine = engines[spec] = factory(argument or None, options, **shared)
        if is_plug_in:
            engine.time_limit = limit or engine.time_limit or _PLUG_IN_SECONDS
    if engines[settings.engines[0]].edits_examples:
        raise UsageError(
            f"{settings.engines[0]} takes new words from a draft: name an engine before it, "
            f"as in --engine local --engine {settings.engines[0]}"
        )
    return engines


def _take_time_limit(kind: str, options: dict[str, Any]) -> float | None:
    """It is ours to obey, and the plug-in would not know it."""
    limit: float | None = options.pop("time_limit", None)
    if limit is not None and (type(limit) not in (int, float) or not limit > 0):
        raise UsageError(f"'engine.{kind}.time_limit' must be a number of seconds above 0")
    return limit
