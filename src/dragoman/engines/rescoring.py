"""A neural engine whose candidates are rescored by a language model of the target."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from dragoman.engines.base import Engine, Request, Result, Search
from dragoman.engines.folders import open_local
from dragoman.errors import UsageError, need_extra
from dragoman.languages import Language
from dragoman.models.trained import Pair, TrainedModel

if TYPE_CHECKING:
    from dragoman.statistical.arrays import Array
    from dragoman.statistical.rescoring import TextModel

_INHERITED = (
    "batch_size", "concurrency", "max_bytes", "one_sentence_at_a_time", "keeps_codes",
    "generalises", "free", "searches",
)  # fmt: skip


def open_rescored(spec: str, options: Mapping[str, Any]) -> Engine:
    kind, _, argument = spec.partition(":")
    if kind != "local":
        raise UsageError(f"only a local engine has scores to add a language model to, not {spec!r}")
    return open_local(argument or None, options)


def all_candidates(engine: Engine, requests: Sequence[Request]) -> list[list[Result]]:
    """For each request, its own answer and then those of the engine's other searches."""
    found: list[list[Result]] = [[] for _ in requests]
    for search in (None, *engine.searches.values()):
        batches = defaultdict(list)
        for row, request in enumerate(requests):
            request = replace(request, search=search or request.search)
            batches[engine.batch_key(request)].append((row, request))
        for batch in batches.values():
            results = engine.translate([request for _, request in batch])
            for (row, _), result in zip(batch, results, strict=True):
                found[row].append(result)
    return found


def usable(results: Sequence[Result]) -> list[Result]:
    return [result for result in results if not result.failure and result.text.strip()]


def features_of(model: "TextModel", results: Sequence[Result]) -> "Array":
    return model.features([r.text for r in results], [r.log_probability or 0 for r in results])


class RescoringEngine(Engine):
    """Its draft is the best of all the other engine's candidates. Its searches are that one's."""

    def __init__(self, model: TrainedModel, options: Mapping[str, Any]) -> None:
        need_extra("phrase")
        from dragoman.statistical.folder import LANGUAGE_MODEL_KIND, open_part, reading_details

        self._model = model
        self._parts = {pair: open_part(model, *pair, LANGUAGE_MODEL_KIND) for pair in model.pairs}
        with reading_details(model.folder):
            (spec,) = {str(part.details["engine"]) for part in self._parts.values()}
        self._engine = open_rescored(spec, options)
        for name in _INHERITED:
            setattr(self, name, getattr(self._engine, name))
        self._scorers: dict[Pair, tuple[TextModel, Array]] = {}

    def pairs(self) -> Sequence[Pair]:
        return self._model.pairs

    def prepare(self, source: Language, target: Language) -> Sequence[str]:
        from dragoman.statistical.rescoring import FEATURES, TextModel

        part = self._parts[self._model.pair_for(source, target)]
        self._scorers[source, target] = TextModel.load(part), part.weights(FEATURES)
        self._engine.may_fetch = self.may_fetch
        notices = list(self._engine.prepare(source, target))
        if self._engine.models(source, target) != part.details.get("models"):
            notices.append(f"{self._model.name} was tuned for another revision of its engine")
        return notices

    def warm_up(self, source: Language, target: Language) -> None:
        self._engine.warm_up(source, target)

    def models(self, source: Language, target: Language) -> Mapping[str, str]:
        return {**self._engine.models(source, target), self._model.name: self._model.revision}

    def fits(self, text: str, source: Language, target: Language) -> bool:
        return self._engine.fits(text, source, target)

    def unreadable(self, text: str, source: Language, target: Language) -> frozenset[str]:
        return self._engine.unreadable(text, source, target)

    def batch_key(self, request: Request) -> Hashable:
        return self._engine.batch_key(request), request.search == Search()

    def translate(self, requests: Sequence[Request]) -> Sequence[Result]:
        if requests[0].search != Search():
            return self._engine.translate(requests)
        model, weights = self._scorers[requests[0].source, requests[0].target]
        chosen = []
        for results in all_candidates(self._engine, requests):
            sound = usable(results)
            scores = features_of(model, sound) @ weights if sound else None
            chosen.append(results[0] if scores is None else sound[scores.argmax()])
        return chosen

    def close(self) -> None:
        self._engine.close()
