"""The one interface that every engine implements."""

import math
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from dragoman.decision import Derivation
from dragoman.languages import Language
from dragoman.segment import Code, Match, Term, Usage
from dragoman.settings import Formality

ONE_CALL = Usage(calls=1)


@dataclass(frozen=True, slots=True)
class Search:
    """How an engine that decodes for itself should search. The default is one greedy pass."""

    beam: int = 1
    # Draw a sample from this seed instead of searching for the best translation.
    sample: int | None = None
    # Forbid repeats, for a sentence that made the model loop.
    no_repeats: bool = False
    # Forbid the source's own phrases, for a sentence that the model copied.
    no_copying: bool = False
    # Report each token's score. It slows a greedy pass a little, and a beam cannot do it.
    token_scores: bool = False
    # Which entry of an n-best list, from 0, for an engine that makes one.
    rank: int = field(default=0, repr=False)
    # The beam may drop what is this far below its best log-probability, and so stay narrow
    # wherever the model is sure.
    margin: float = field(default=math.inf, repr=False)


@dataclass(frozen=True, slots=True)
class Request:
    text: str
    source: Language
    target: Language
    # Where the text's placeholders and tags lie, for an engine that `takes_codes`.
    codes: tuple[Code, ...] = field(default=(), kw_only=True)
    # What the author says about the text, such as "a button". It is not to be translated.
    context: str = ""
    # Its key and its neighbours, a line each. They are not to be translated either.
    hints: tuple[str, ...] = ()
    formality: Formality = "default"
    terms: tuple[Term, ...] = ()
    # Similar texts as a person translated them.
    examples: tuple[Match, ...] = ()
    # An earlier translation: to take words from, for an engine that `edits_examples`, or else to
    # mend where `analysis` points. It is not in `repr`, which keys stored answers.
    draft: str = field(default="", kw_only=True, repr=False)
    search: Search = Search()
    # The translation must begin with this. Only engines that decode for themselves obey it.
    prefix: str = ""
    # The rest is for engines that take instructions.
    # With a question, the result is the answer to it: an analysis, not a translation.
    question: str = ""
    # An earlier answer to a question, to translate from.
    analysis: str = ""
    temperature: float = 0.0
    seed: int = 0


@dataclass(frozen=True, slots=True)
class Result:
    """One request's text, or the reason that it has none."""

    text: str = ""
    failure: str | None = None
    # The mean log-probability of the tokens, where the engine knows it.
    log_probability: float | None = None
    # Each token's log-probability, where the search reports them.
    token_scores: tuple[float, ...] = ()
    usage: Usage = ONE_CALL
    # Whether the same request would always fail so. If not, the next run tries it again.
    lasting: bool = False
    # Set by the scheduler, on a request that the cost cap kept from the engine.
    capped: bool = False
    derivations: tuple[Derivation, ...] = ()


class Engine(ABC):
    """Subclass this, and register the class in the `dragoman.engines` entry point group.

    The scheduler calls `translate` from up to `concurrency` threads at once.
    """

    #: The most requests in one call of `translate`.
    batch_size: int = 1
    concurrency: int = 1
    #: Seconds after which a plug-in's call is given up. `[engine.NAME]` can set it too.
    time_limit: float | None = None
    #: Longer text is split before it is sent. Counted in UTF-8.
    max_bytes: int = 8000
    #: Whether each sentence is sent alone. Small models drop sentences otherwise.
    one_sentence_at_a_time: bool = False
    #: Whether it usually copies placeholders and addresses. If not, they are masked from the start.
    keeps_codes: bool = True
    #: Whether it carries `Request.codes` by its own markup, so that they need no masks or aligner.
    takes_codes: bool = False
    #: Whether it was trained with masks for numbers, dates and names, and so is given those.
    generalises: bool = False
    #: Whether it is told `Request.terms`. If not, only masks enforce them.
    takes_terms: bool = False
    #: Whether its server is on this machine, and so costs nothing unless a price is set.
    on_this_machine: bool = False
    #: Whether its calls cost nothing, so that a damaged sentence may be tried in several more ways.
    free: bool = False
    #: Whether it obeys `Request.question` and `Request.analysis`, and so can follow strategies.
    takes_instructions: bool = False
    #: Whether it edits `Request.examples` with the words of `Request.draft`.
    edits_examples: bool = False
    #: Whether `prepare` may download a model. A server turns this off once it listens.
    may_fetch: bool = True
    #: How it searches for its plain candidate. At the fast effort that is one greedy pass.
    plain_search: Search = Search()
    #: The further candidates that it can make beyond its plain one, by name, in order of merit.
    searches: Mapping[str, Search] = {}

    def __init__(self, argument: str | None, options: Mapping[str, Any]) -> None:  # noqa: B027
        """`argument` follows the colon in `--engine NAME:ARGUMENT`; `options` is `[engine.NAME]`.

        Raise `UsageError` for a wrong argument or option, or a missing key. Call nothing yet.
        """

    def prepare(self, source: Language, target: Language) -> Sequence[str]:
        """Get ready for a pair, once, before its first request. Return notices for the user.

        Raise `UnsupportedPairError` if the pair, or the target's script, is out of reach. Give a
        notice if the target's region cannot be promised.
        """
        return ()

    def warm_up(self, source: Language, target: Language) -> None:  # noqa: B027
        """Load what a prepared pair needs, at no cost. A server calls this before it listens."""

    def models(self, source: Language, target: Language) -> Mapping[str, str]:
        """The revision of each model that a prepared pair uses. A change makes old work stale."""
        return {}

    def pairs(self) -> Sequence[tuple[Language, Language]] | None:
        """The pairs that it can translate with what is here. None if it cannot say."""
        return None

    def honours_formality(self, target: Language) -> bool:
        return False

    def wording(self, request: Request) -> object:
        """All that decides the answer. A paid answer is stored under the `repr` of this."""
        return request

    def most_usage(self, request: Request) -> Usage:
        """The most that one attempt can be billed. It is reserved before the call is made."""
        size = len(repr(request).encode())
        return Usage(1, len(request.text.encode("utf-16-le")) // 2, size, size)

    def likely_usage(self, request: Request) -> Usage:
        """What a call usually uses, for estimates."""
        return self.most_usage(request)

    def fits(self, text: str, source: Language, target: Language) -> bool:
        """Whether `text` is short enough for one request."""
        return len(text.encode()) <= self.max_bytes

    def unreadable(self, text: str, source: Language, target: Language) -> frozenset[str]:
        """The characters of `text` that this engine would lose, so that they can be masked."""
        return frozenset()

    def batch_key(self, request: Request) -> Hashable:
        """Only requests with equal keys share a batch."""
        return request.source, request.target, request.context, request.search

    def batch_length(self, request: Request) -> int:
        """Where unequal lengths may share a batch, this one's. Like lengths are put together."""
        return 0

    def parts(self, requests: Sequence[Request]) -> Iterable[Sequence[Request]]:
        """A batch as the calls that it takes, in order. Each one's answers are kept at once."""
        return [requests]

    @abstractmethod
    def translate(self, requests: Sequence[Request]) -> Sequence[Result]:
        """One result for each request, in order.

        A fault that spoils only some requests goes in their `Result.failure`. Raise
        `EngineStoppedError` when no later call could succeed either.
        """

    def close(self) -> None:  # noqa: B027
        """Release connections and models. Calls in flight should give up soon after."""
