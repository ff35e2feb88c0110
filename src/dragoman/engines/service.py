"""What translation services have in common: many texts in a request, within limits."""

from abc import abstractmethod
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from dragoman.engines.base import Engine, Request, Result
from dragoman.engines.markup import Marked, Markup
from dragoman.errors import EngineStoppedError, UnsupportedPairError, UsageError
from dragoman.languages import Language
from dragoman.remote.endpoint import Endpoint
from dragoman.remote.http import Diagnosis, HttpClient
from dragoman.remote.limiter import RateLimiter
from dragoman.remote.options import RemoteOptions
from dragoman.remote.response import RequestFailedError, RequestRejectedError, Response, is_text
from dragoman.segment import Usage
from dragoman.settings import read_table

LANGUAGE_REJECTED = Diagnosis(UnsupportedPairError, "the language is not supported")


@dataclass(frozen=True)
class Variant:
    """A service's code, and the language exactly as the service writes it under that code."""

    code: str
    language: Language


class ServiceEngine(Engine):
    takes_codes = True
    name: str
    markup: Markup
    max_texts: int
    #: The most that the texts of one request may add up to, as `size` counts.
    max_size: int

    def __init__(
        self, argument: str | None, options: Mapping[str, Any], limiter: RateLimiter | None = None
    ) -> None:
        if argument:
            raise UsageError(f"the {self.name} engine takes nothing after its name")
        settings = read_table(RemoteOptions, options, f"engine.{self.name}.")
        self.concurrency = settings.concurrency
        self.http = HttpClient(
            self.name, self.read_endpoint(), settings, diagnose=self.diagnose, limiter=limiter
        )
        self._rejected_pairs: dict[tuple[Language, Language], str] = {}

    @abstractmethod
    def read_endpoint(self) -> Endpoint: ...

    @abstractmethod
    def diagnose(self, response: Response) -> Diagnosis | None: ...

    @abstractmethod
    def variant(self, target: Language) -> Variant:
        """The closest that the service comes to `target`."""

    @abstractmethod
    def size(self, text: str) -> int: ...

    @abstractmethod
    def billed(self, text: str) -> int:
        """The characters that the service charges for."""

    @abstractmethod
    def send(self, texts: Sequence[str], requests: Sequence[Request]) -> list[Any]:
        """Make one call, and pick the translations out of its answer.

        The texts are in `markup` if the requests have codes, which all of them do or none.
        """

    def prepare(self, source: Language, target: Language) -> Sequence[str]:
        offered = self.variant(target).language
        if offered.writing != target.writing:
            wanted = replace(target, script=target.writing)
            given = replace(offered, script=offered.writing)
            raise UnsupportedPairError(f"{self.name} cannot write {wanted.name}, only {given.name}")
        if target.region and target.region != offered.region:
            return [f"{self.name} cannot promise {target.name}: it writes {offered.name}"]
        if offered.region and not target.region:
            return [f"{self.name} writes {offered.name} for {target}: give a region to choose"]
        return ()

    def batch_key(self, request: Request) -> Hashable:
        return request.source, request.target, bool(request.codes)

    def wording(self, request: Request) -> object:
        return request.text, request.codes, request.source, request.target

    def most_usage(self, request: Request) -> Usage:
        return Usage(calls=1, characters=self.billed(self._sent(request)))

    def translate(self, requests: Sequence[Request]) -> Sequence[Result]:
        return [result for part in self.parts(requests) for result in self._translate_part(part)]

    def close(self) -> None:
        self.http.close()

    def parts(self, requests: Sequence[Request]) -> Iterator[list[Request]]:
        part: list[Request] = []
        total = 0
        for request in requests:
            size = self.size(self._sent(request))
            if part and (len(part) == self.max_texts or total + size > self.max_size):
                yield part
                part, total = [], 0
            part.append(request)
            total += size
        if part:
            yield part

    def _translate_part(self, part: Sequence[Request]) -> list[Result]:
        source, target = pair = part[0].source, part[0].target
        if pair in self._rejected_pairs:
            raise UnsupportedPairError(self._rejected_pairs[pair])
        try:
            texts = self.send([self._sent(request) for request in part], part)
        except UnsupportedPairError as error:
            message = f"{self.name} cannot translate {source.name} into {target.name}: {error}"
            self._rejected_pairs[pair] = message
            raise UnsupportedPairError(message) from None
        except RequestFailedError as error:
            if len(part) == 1 or not isinstance(error, RequestRejectedError):
                return [Result(failure=str(error))] * len(part)
            # One text can spoil a request. Rejections are not billed, so halving finds it for free.
            middle = len(part) // 2
            first = self._translate_part(part[:middle])
            try:
                return first + self._translate_part(part[middle:])
            except EngineStoppedError as stop:  # The first half is paid for, and must come back.
                return first + [Result(failure=str(stop), usage=Usage())] * (len(part) - middle)
        except (LookupError, TypeError):
            return [Result(failure="the answer holds no translations")] * len(part)
        if len(texts) != len(part):
            failure = f"{len(texts)} translations came back for {len(part)} texts"
            return [Result(failure=failure, usage=self.most_usage(request)) for request in part]
        return list(map(self._result, part, texts))

    def _sent(self, request: Request) -> str:
        """Plain text is surer where there is nothing to protect, and markup is billed."""
        if not request.codes:
            return request.text
        return Marked(request.text, request.codes, self.markup).text

    def _result(self, request: Request, text: Any) -> Result:
        usage = self.most_usage(request)
        if not is_text(text) or (request.text.strip() and not text.strip()):
            return Result(failure="the answer has no text", usage=usage)
        if request.codes:
            text = Marked(request.text, request.codes, self.markup).restore(text)
        if text is None:
            return Result(failure="lost or repeated a placeholder or a tag", usage=usage)
        return Result(text, usage=usage)
