"""How often one address may ask."""

import time
from collections import OrderedDict

_MOST_ADDRESSES = 10_000


class RateLimit:
    """A token bucket for each address, which holds a minute's worth. For one event loop only."""

    def __init__(self, a_minute: int) -> None:
        self._a_minute = a_minute
        self._buckets: OrderedDict[str, tuple[float, float]] = OrderedDict()

    def wait_for(self, address: str) -> float:
        """Count a request. Zero if it may pass, or else the seconds until one may."""
        now, a_second = time.monotonic(), self._a_minute / 60
        tokens, then = self._buckets.pop(address, (self._a_minute, now))
        tokens = min(self._a_minute, tokens + (now - then) * a_second)
        self._buckets[address] = (tokens - 1 if tokens >= 1 else tokens, now)
        if len(self._buckets) > _MOST_ADDRESSES:
            self._buckets.popitem(last=False)
        return max(0.0, (1 - tokens) / a_second)
