"""The local engine: a translation model on this machine."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

from dragoman.engines.base import Engine, Request, Result, Search
from dragoman.languages import Language
from dragoman.models.decoding import Hypothesis, Method, Searcher, Task, padded_length
from dragoman.models.installed import installed_pairs, installed_route
from dragoman.models.pool import Device, ModelPool, usable_cores
from dragoman.models.routes import Leg, Route, find_route
from dragoman.settings import at_least, read_table

# Models are trained on single sentences, and start to drop clauses beyond this.
_MOST_TOKENS = 128


@dataclass(frozen=True)
class LocalOptions:
    device: Device = "auto"
    # Zero is one for each core.
    workers: int = at_least(0, default=0)
    beam: int = at_least(2, default=4)
    samples: int = at_least(0, default=3)
    loaded_models: int = at_least(2, default=4)
    # Ask a model that `train` made for a direction that it never saw, and not for two that it did.
    zero_shot: bool = False


class LocalEngine(Engine):
    batch_size = 128
    one_sentence_at_a_time = True
    keeps_codes = False
    free = True
    # It branches where a token is at least two thirds as likely as the best.
    plain_search = Search(beam=3, margin=0.4)

    def __init__(self, argument: str | None, options: Mapping[str, Any]) -> None:
        chosen = self._options = read_table(LocalOptions, options, "engine.local.")
        self.concurrency = chosen.workers or usable_cores()
        self.searches = {
            "beam": Search(beam=chosen.beam),
            **{f"sample-{n}": Search(sample=n) for n in range(1, chosen.samples + 1)},
        }
        self._model_name = argument
        self._pool = ModelPool(chosen.loaded_models, self.concurrency, chosen.device)
        self._routes: dict[tuple[Language, Language], Route] = {}

    def prepare(self, source: Language, target: Language) -> Sequence[str]:
        if self.may_fetch or self._model_name:
            route = find_route(source, target, self._model_name)
        else:
            route = installed_route(source, target)
        # Each pair would otherwise load its own copy of a shared model's vocabulary.
        known = {repr(leg.model): leg.model for r in list(self._routes.values()) for leg in r.legs}
        legs = (replace(leg, model=known.get(repr(leg.model), leg.model)) for leg in route.legs)
        self._routes[source, target] = replace(route, legs=tuple(legs))
        return route.notices

    def pairs(self) -> Sequence[tuple[Language, Language]] | None:
        # A named model that lists no languages may still cover any.
        return installed_pairs(self._model_name) or (None if self._model_name else [])

    def models(self, source: Language, target: Language) -> Mapping[str, str]:
        return {leg.model.name: leg.model.revision for leg in self._routes[source, target].legs}

    def fits(self, text: str, source: Language, target: Language) -> bool:
        if len(text) > 20 * _MOST_TOKENS:
            return False
        leg = self._routes[source, target].legs[0]
        return self._count_tokens(text, leg) <= min(_MOST_TOKENS, leg.model.max_tokens // 2)

    def unreadable(self, text: str, source: Language, target: Language) -> frozenset[str]:
        return self._routes[source, target].legs[0].model.unreadable(text)

    def warm_up(self, source: Language, target: Language) -> None:
        self.translate([Request("Hello.", source, target)])

    def batch_length(self, request: Request) -> int:
        leg = self._routes[request.source, request.target].legs[0]
        return padded_length(self._count_tokens(request.text, leg))

    def batch_key(self, request: Request) -> Hashable:
        return request.source, request.target, request.search.sample is None

    def translate(self, requests: Sequence[Request]) -> list[Result]:
        *earlier, last = self._routes[requests[0].source, requests[0].target].legs
        texts = [request.text for request in requests]
        stages = []
        for leg in (*earlier, last):
            found = self._run_leg(leg, texts, requests, is_last=leg is last)
            texts = [leg.model.decode(hypothesis.tokens) for hypothesis in found]
            stages.append(found)
        return [_result(text, path) for text, *path in zip(texts, *stages, strict=True)]

    def close(self) -> None:
        self._pool.clear()

    def _decoder(self, leg: Leg) -> Searcher:
        return self._pool.decoder(leg.model)

    def _run_leg(
        self, leg: Leg, texts: list[str], requests: Sequence[Request], is_last: bool
    ) -> list[Hypothesis]:
        model, decoder = leg.model, self._decoder(leg)
        start = tuple(model.target_start(leg.target))
        sources = model.encode(texts, leg.source, leg.target)
        tasks = []
        for text, source, request in zip(texts, sources, requests, strict=True):
            search = request.search
            prefix = model.encode_target(request.prefix) if is_last and request.prefix else ()
            phrases = _phrases(text) if search.no_copying else []
            copied = tuple(tuple(model.encode_target(phrase)) for phrase in phrases)
            method = Method(
                search.beam, search.margin, search.no_repeats, copied, search.token_scores
            )
            tasks.append(Task(source, start, tuple(prefix), method))
        if is_last and requests[0].search.sample is not None:
            return decoder.sample(tasks, [request.search.sample or 0 for request in requests])
        return decoder.search(tasks)

    @staticmethod
    def _count_tokens(text: str, leg: Leg) -> int:
        return len(leg.model.encode([text], leg.source, leg.target)[0])


def _result(text: str, path: list[Hypothesis]) -> Result:
    if not all(hypothesis.ended for hypothesis in path):
        return Result(failure="the model looped until its length cap", lasting=True)
    return Result(
        text,
        log_probability=min(hypothesis.log_probability for hypothesis in path),
        token_scores=path[-1].token_scores,
    )


def _phrases(text: str) -> list[str]:
    """Each two neighbouring words of which the second is in lower case, and so is no name."""
    return [
        " ".join(pair) for pair in pairwise(text.split()) if pair[1].isalpha() and pair[1].islower()
    ]
