"""What the attempts of one engine call may have cost, retries included.

The caller sets a meter around the call, and the HTTP client finds it there. So an engine need not
pass one along, and cannot forget to.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from dragoman.remote.response import RequestFailedError
from dragoman.segment import Usage

_CURRENT: ContextVar["Meter | None"] = ContextVar("meter", default=None)


class Meter:
    """`most` is the most that the call can use with no retry. `afford` is asked for each total."""

    def __init__(
        self, most: Usage | None = None, afford: Callable[[Usage], bool] = lambda _: True
    ) -> None:
        self._most = most or Usage()
        self._afford = afford
        self._open: Usage | None = None
        self._lost = Usage()
        #: Whether the call came to the HTTP client at all.
        self.used = False
        #: The most of the attempts that were answered.
        self.answered = Usage()
        #: The most of an attempt that there was no money for.
        self.refused: Usage | None = None
        #: Why the last attempt that was lost got no answer.
        self.fault = ""

    @property
    def lost(self) -> Usage:
        """The most of the attempts that the server may have billed without our seeing an answer."""
        return self._lost + (self._open or Usage())

    def begin(self, most: Usage | None) -> None:
        """Ask leave for an attempt. It counts as lost until `answer` or `void` is called."""
        self._lost, self._open = self.lost, None
        # With no figure of its own, an attempt is some part of the call, as those before it were.
        total = self._lost + (self._most if most is None else self.answered + most)
        if not self._afford(total):
            self.refused = most or self._most
            raise RequestFailedError("the cost cap leaves no money for another try", Usage())
        self._open = most or self._most

    def answer(self) -> None:
        self.answered += self._open or Usage()
        self._open = None

    def fail(self, fault: str) -> None:
        if self._open:
            self.fault = fault

    def void(self) -> None:
        """The attempt was not billed: it never left, or the server turned it down."""
        self._open = None

    @contextmanager
    def running(self) -> Iterator[None]:
        token = _CURRENT.set(self)
        try:
            yield
        finally:
            _CURRENT.reset(token)


def current_meter() -> Meter:
    meter = _CURRENT.get() or Meter()
    meter.used = True
    return meter
