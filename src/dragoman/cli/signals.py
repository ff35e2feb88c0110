"""Stopping at Ctrl-C, or at a request to end: in good order if that is quick, or else at once."""

import os
import signal
import sys
import threading
import time
from contextlib import suppress
from typing import Any, NoReturn, Self

# Time for paid calls to come back and for files to be put in order. After it, a stop is a kill.
_GRACE_SECONDS = 6.0
# Wrappers such as `timeout` pass on a signal that the process has just had.
_ECHO_SECONDS = 0.3
_NAMES = ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")
_UNHANDLED = (signal.SIG_DFL, signal.default_int_handler)


class Interruption:
    """Within it, each of those signals raises `KeyboardInterrupt`. A second ends the process."""

    def __init__(self) -> None:
        #: The exit status that a shell expects after the signal, once there has been one.
        self.status: int | None = None
        self._since = 0.0
        known = (getattr(signal, name) for name in _NAMES if hasattr(signal, name))
        # One that is ignored, as under nohup, stays so.
        self._numbers = [number for number in known if signal.getsignal(number) in _UNHANDLED]

    def __enter__(self) -> Self:
        for number in self._numbers:
            signal.signal(number, self._handle)
        sys.unraisablehook = self._raise_again
        return self

    def __exit__(self, *_: object) -> None:
        # Python would print a traceback for a signal that comes while it shuts down.
        for number in self._numbers:
            signal.signal(number, signal.SIG_IGN if self.status else signal.SIG_DFL)

    def _handle(self, number: int, _frame: object) -> None:
        if self.status is None:
            self.status, self._since = 128 + number, time.monotonic()
            _after(_GRACE_SECONDS, self._end_now)
            raise KeyboardInterrupt
        if time.monotonic() > self._since + _ECHO_SECONDS:
            self._end_now()

    def _raise_again(self, lost: Any) -> None:
        """A finaliser or a native library's callback cannot pass an exception on."""
        if self.status is None:
            sys.__unraisablehook__(lost)
        elif isinstance(lost.exc_value, KeyboardInterrupt):
            number, self.status = self.status - 128, None
            _after(0.05, signal.raise_signal, number)

    def _end_now(self) -> NoReturn:
        with suppress(OSError):
            os.write(2, b"interrupted\n")
        os._exit(self.status or 1)


def _after(seconds: float, action: Any, *arguments: object) -> None:
    timer = threading.Timer(seconds, action, arguments)
    timer.daemon = True
    timer.start()
