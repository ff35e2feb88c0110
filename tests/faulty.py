"""A plug-in that misbehaves as `--engine faulty:HOW` says."""

import re
import sys
import threading
from pathlib import Path

from dragoman.engines.base import Engine, Result

_NEVER = threading.Event()


def _sound(request):
    number = re.sub(r"\D", "", request.text)
    return Result(f"Das Paket {number} hat heute unser Lager verlassen.")


def _stalling(requests):
    """While there is a file named `stall`, it gets only as far as parcel 149."""
    if Path("stall").exists() and any(re.search(r"1[5-9]\d", each.text) for each in requests):
        _NEVER.wait()
    return list(map(_sound, requests))


def _each(**fields):
    return lambda requests: [Result(**{"text": _sound(r).text} | fields) for r in requests]


def _hanging(_requests):
    Path("called").touch()
    _NEVER.wait()


FAULTS = {
    "hanging": _hanging,
    "exiting": lambda _: sys.exit(7),
    "too-few": lambda requests: list(map(_sound, requests[1:])),
    "nothing": lambda _: None,
    "number": _each(text=7),
    "half-a-character": _each(text="Das Paket \ud83d"),
    "no-usage": _each(usage=None),
    "odd-score": _each(log_probability=float("nan")),
    "odd-failure": _each(failure=OSError(5)),
}


class FaultyEngine(Engine):
    batch_size = 10
    free = True

    def __init__(self, argument, options):
        assert not options
        self._answer = (FAULTS | {"stalling": _stalling})[argument]
        self._busy = threading.Lock()

    def translate(self, requests):
        assert self._busy.acquire(blocking=False), "it was called from two threads at once"
        try:
            return self._answer(requests)
        finally:
            self._busy.release()

    def close(self):
        with self._busy:
            pass
