"""The one HTTP client with retries."""

import asyncio
import json
import logging
import random
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import CancelledError, Future
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Protocol

import httpx2
import tenacity

from dragoman.errors import DragomanError, EngineStoppedError, UsageError, socks_advice
from dragoman.remote.endpoint import Endpoint
from dragoman.remote.health import Health
from dragoman.remote.limiter import RateLimiter
from dragoman.remote.meter import Meter, current_meter
from dragoman.remote.options import RemoteOptions
from dragoman.remote.response import RequestFailedError, RequestRejectedError, Response
from dragoman.remote.transport import Transport
from dragoman.segment import Usage

log = logging.getLogger("dragoman")

# A bad key is refused at once, so a first call that takes longer than this has a good one.
_FIRST_CALL_PATIENCE = 2.0
# Quotas are counted by the minute, so a throttle needs longer waits than a hiccup.
_THROTTLE_FACTOR = 4
# A gateway gave up waiting, so the server behind it may still do the work, and bill it.
_GATEWAY_TIMEOUTS = (504, 524)


@dataclass(frozen=True)
class Diagnosis:
    """What an error means for the caller. The client adds the server's own words."""

    error: type[DragomanError]
    cause: str


QUOTA_SPENT = Diagnosis(EngineStoppedError, "the quota or credit is spent")


class Dialect(Protocol):
    """Fits requests to a server whose habits show only in what it rejects."""

    def phrase(self, body: Any) -> Any:
        """The body to send for this one."""

    def learn(self, sent: Any, rejection: Response) -> bool:
        """Whether another phrasing is now worth trying. It must not be so for ever."""


@dataclass(eq=False)
class _Post:
    transport: Transport
    body: Any
    query: Mapping[str, str]
    most: Usage | None
    meter: Meter
    # The attempts that count against the retries, and the client's answers at the last of them.
    faults: int = 0
    answers_seen: int = 0


class _TransientError(RequestFailedError):
    def __init__(self, message: str, response: Response | None = None, notice: str = "") -> None:
        super().__init__(message)
        self.retry_after = response.retry_after if response else None
        self.throttle = response is not None and response.status in (429, 529)
        #: What to tell a user who would otherwise see nothing happen for minutes.
        self.notice = "asks for fewer requests" if self.throttle else notice


class HttpClient:
    """Posts JSON to one endpoint, from any number of threads.

    `diagnose` reads a service's own errors, and returns None for those that the status explains.
    """

    def __init__(
        self,
        service: str,
        endpoint: Endpoint,
        options: RemoteOptions,
        *,
        diagnose: Callable[[Response], Diagnosis | None] = lambda _: None,
        dialect: Dialect | None = None,
        limiter: RateLimiter | None = None,
    ) -> None:
        self._service = service
        self._endpoint = endpoint
        self._options = options
        self._diagnose = diagnose
        self._dialect = dialect
        self._limiter = limiter or RateLimiter(options.requests_per_minute)
        self._health = Health(options.cooldown)
        self._first_call_sent = False
        self._first_call_back = asyncio.Event()
        self._throttled: set[_Post] = set()
        self._none_throttled = asyncio.Event()
        self._lock = threading.Lock()
        self._transport: Transport | None = None
        self._pending: set[Future[Any]] = set()
        self._ended: Diagnosis | None = None

    def post(
        self, body: Any, query: Mapping[str, str] | None = None, most: Usage | None = None
    ) -> Any:
        """The answer's JSON. `most` is the most that one attempt can be billed, for the meter.

        Raises `RequestFailedError` if this request is lost, and `EngineStoppedError`, in every
        thread and from then on, if all are.
        """
        with self._lock:
            self._raise_if_ended()
            self._transport = transport = self._transport or self._open()
            post = _Post(transport, body, query or {}, most, current_meter())
            future = transport.start(self._post(post))
            self._pending.add(future)
        try:
            return future.result()
        except CancelledError:
            self._raise_if_ended()
            raise
        finally:
            future.cancel()  # After Ctrl-C in this thread, nobody waits for it.
            with self._lock:
                self._pending.discard(future)

    def close(self) -> None:
        """End every call, waiting or in flight."""
        self._end(Diagnosis(RequestFailedError, "the call was cancelled"))
        with self._lock:
            transport, self._transport = self._transport, None
        if transport:
            transport.close()

    def _open(self) -> Transport:
        try:
            return Transport(self._endpoint, self._options.concurrency)
        except ImportError:
            raise UsageError(socks_advice()) from None
        except (OSError, ValueError, httpx2.InvalidURL) as error:
            # Its message can show a proxy's password.
            raise UsageError(
                f"{self._service} cannot use the proxy or certificate settings "
                f"({type(error).__name__}): check HTTPS_PROXY, ALL_PROXY and SSL_CERT_FILE"
            ) from None

    def _end(self, reason: Diagnosis) -> None:
        with self._lock:
            self._ended = self._ended or reason
            for future in self._pending:
                future.cancel()

    def _raise_if_ended(self) -> None:
        if self._ended:
            raise self._ended.error(self._ended.cause) from None

    async def _post(self, post: _Post) -> Any:
        health, answers_at_start = self._health, self._health.answers
        is_probe = health.down and health.take_probe()
        retries, post.answers_seen = 0 if is_probe else self._options.retries, health.answers
        attempts = tenacity.AsyncRetrying(
            retry=tenacity.retry_if_exception_type(_TransientError),
            stop=lambda _: post.faults > retries,
            wait=lambda state: self._back_off(post, state),
            reraise=True,
        )
        try:
            return await attempts(self._attempt, post, is_probe)
        except _TransientError as error:
            health.lost(str(error), answers_at_start)
            raise RequestFailedError(str(error)) from None
        finally:
            self._throttled.discard(post)
            if not self._throttled:
                self._none_throttled.set()

    def _note_fault(self, post: _Post, fault: _TransientError) -> None:
        post.meter.fail(str(fault))
        if fault.throttle:
            # A server that still answers others is only slower than we are, so its turn will come.
            if self._health.answers > post.answers_seen:
                post.faults = 0
            self._throttled.add(post)
            self._none_throttled.clear()
        post.faults, post.answers_seen = post.faults + 1, self._health.answers
        if fault.notice and post.faults <= self._options.retries:
            log.warning("%s %s: trying again", self._service, fault.notice)

    def _back_off(self, post: _Post, state: tenacity.RetryCallState) -> float:
        fault = state.outcome.exception() if state.outcome else None
        assert isinstance(fault, _TransientError)
        options = self._options
        wait = options.backoff * 2.0 ** min(post.faults - 1, 20) * random.uniform(0.5, 1)
        if not fault.throttle and fault.retry_after is None:
            return min(wait, options.max_wait)
        pause = wait * _THROTTLE_FACTOR if fault.retry_after is None else fault.retry_after
        # The server speaks to all of us. The extra wait keeps the retries from arriving together.
        self._limiter.pause(min(pause, options.max_wait))
        return min(pause + wait, options.max_wait)

    async def _attempt(self, post: _Post, is_probe: bool) -> Any:
        if self._first_call_sent and not self._first_call_back.is_set():
            with suppress(TimeoutError):
                await asyncio.wait_for(self._first_call_back.wait(), _FIRST_CALL_PATIENCE)
        self._first_call_sent = True
        try:
            while True:
                await self._take_turn(post, is_probe)
                sent = self._dialect.phrase(post.body) if self._dialect else post.body
                response = await self._exchange(post, sent)
                rejected = response.status in (400, 422)
                if not (rejected and self._dialect and self._dialect.learn(sent, response)):
                    return self._read(response)
        except _TransientError as fault:
            self._note_fault(post, fault)
            raise
        finally:
            self._first_call_back.set()

    async def _take_turn(self, post: _Post, is_probe: bool) -> None:
        while True:
            self._raise_if_ended()
            if self._health.down and not is_probe:
                raise RequestFailedError(f"{self._service} is down: {self._health.last_fault}")
            if self._throttled and post not in self._throttled:
                # New requests would take every turn from those that were told to wait.
                await self._none_throttled.wait()
            elif wait := self._limiter.try_acquire():
                await asyncio.sleep(wait)
            else:
                return

    async def _exchange(self, post: _Post, body: Any) -> Response:
        content, endpoint, timeout = encode(body), self._endpoint, self._options.timeout
        post.meter.begin(post.most)
        try:
            response = await post.transport.post(content, post.query, timeout)
        except TimeoutError:
            message = f"no answer from {endpoint} in {timeout:g} s"
            raise _TransientError(message, notice=f"gave no answer in {timeout:g} s") from None
        except (httpx2.HTTPError, httpx2.InvalidURL, OSError) as error:
            if isinstance(error, httpx2.ConnectError | httpx2.ProxyError | httpx2.InvalidURL):
                post.meter.void()
            detail = endpoint.quote(str(error) or type(error).__name__)
            raise _TransientError(f"the connection to {endpoint} failed: {detail}") from None
        if response.status < 300:
            post.meter.answer()
        elif response.status not in _GATEWAY_TIMEOUTS:
            post.meter.void()
        if response.status < 300 and endpoint.is_leaked_by(response.body, content):
            raise RequestFailedError("the answer repeats the key")
        return response

    def _read(self, response: Response) -> Any:
        if response.status < 300:
            self._health.answered()
            if response.json is None:
                raise RequestFailedError(f"the answer from {self._endpoint} is not JSON")
            return response.json
        diagnosis = self._diagnose(response) or self._diagnose_status(response.status)
        words = self._endpoint.quote(response.message)
        message = f"{diagnosis.cause} (HTTP {response.status}{': ' if words else ''}{words})"
        if diagnosis.error is _TransientError:
            raise _TransientError(message, response)
        self._health.answered()
        if diagnosis.error is EngineStoppedError:
            message = f"{self._service}: {message}"
            self._end(Diagnosis(EngineStoppedError, message))
        raise diagnosis.error(message)

    def _diagnose_status(self, status: int) -> Diagnosis:
        endpoint = self._endpoint
        if status in (401, 403):
            return bad_key(endpoint)
        if status == 402:
            return QUOTA_SPENT
        if status < 400 or status in (404, 405, 410, 501):
            fault = "redirects, which is not followed" if status < 400 else "has no such service"
            cause = f"{endpoint} {fault}; check {endpoint.url_variable}"
            return Diagnosis(EngineStoppedError, cause)
        if status in (429, 529):
            return Diagnosis(_TransientError, "too many requests")
        if status == 408 or status >= 500:
            return Diagnosis(_TransientError, "the server failed")
        return Diagnosis(RequestRejectedError, "the request was rejected")


def bad_key(endpoint: Endpoint) -> Diagnosis:
    fault = "the key was refused; check" if endpoint.key else "the server wants a key; set"
    return Diagnosis(EngineStoppedError, f"{fault} {endpoint.key_variable}")


def encode(body: Any) -> bytes:
    """The bytes that `post` sends for `body`."""
    return json.dumps(body, ensure_ascii=False).encode(errors="backslashreplace")
