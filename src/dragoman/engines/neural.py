"""The engine for a network that `train` wrote."""

import threading
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

from dragoman.engines.base import Request, Result, Search
from dragoman.engines.local import LocalEngine
from dragoman.errors import need_extra
from dragoman.languages import Language
from dragoman.models.decoding import MASK, Searcher
from dragoman.models.neural_folder import EXPORTED, Description, damaged, translation_model
from dragoman.models.routes import Leg, Route
from dragoman.models.store import DamagedModelError
from dragoman.models.trained import TrainedModel
from dragoman.models.translation import uncovered

# A wider beam more often has a hypothesis with every mask once, which is then preferred.
_WIDER_FOR_MASKS = 3
# Small models are less often right at first sight, so their beams narrow later than the hub's.
_MARGIN = 2.5


class NeuralEngine(LocalEngine):
    """A Transformer runs as the hub's models do, and then torch is not needed."""

    plain_search = Search()

    def __init__(self, trained: TrainedModel, options: Mapping[str, Any]) -> None:
        super().__init__(None, options)
        self._trained = trained
        description = Description.of(trained)
        self._search = search = description.search
        self._model = translation_model(trained.folder, description.layout, trained.revision)
        self._needs_torch = not (
            description.exported and search.length_penalty == 1 and not search.coverage_penalty
        )
        self._loaded: Searcher | None = None
        self._loading = threading.Lock()
        if self._needs_torch:
            need_extra("train")
            # torch spreads one batch over the cores.
            self.concurrency = 1
        elif missing := [file for file in EXPORTED if not (trained.folder / file).is_file()]:
            raise damaged(trained.folder, f"{missing[0]} is missing")
        wider = Search(beam=max(self._options.beam, 2 * search.beam))
        self.searches = {**self.searches, "beam": wider}

    def prepare(self, source: Language, target: Language) -> Sequence[str]:
        name, layout = str(self._trained.folder), self._model.layout
        if not layout.covers(source, target):
            raise uncovered(name, layout, source, target)
        try:
            self._model.unreadable("a")  # This reads the pieces and the vocabulary.
        except DamagedModelError as error:
            raise damaged(self._trained.folder, error.fault) from error
        notices = layout.caveats(source, target)
        stops = [source, target]
        trained = {(first.code, second.code) for first, second in self._trained.pairs}
        if (source.code, target.code) not in trained:
            # A small model seldom writes a direction that it has not seen in the right language.
            bridges = [
                second
                for first, second in self._trained.pairs
                if first.code == source.code and (second.code, target.code) in trained
            ]
            outcome = "may do it badly"
            if bridges and not self._options.zero_shot:
                stops.insert(1, bridges[0])
                outcome = f"goes through {bridges[0].name}"
            notices.append(f"was not trained on {source} to {target}, and {outcome}")
        legs = (Leg(self._model, *pair) for pair in pairwise(stops))
        self._routes[source, target] = Route(tuple(legs))
        return [f"{name} {notice}" for notice in notices]

    def pairs(self) -> Sequence[tuple[Language, Language]]:
        return self._trained.pairs

    def translate(self, requests: Sequence[Request]) -> list[Result]:
        try:
            return super().translate([self._widened(request) for request in requests])
        except DamagedModelError as error:
            raise damaged(self._trained.folder, error.fault) from error

    def close(self) -> None:
        super().close()
        self._loaded = None

    def _widened(self, request: Request) -> Request:
        """These models are small, so even a draft can afford the folder's beam."""
        search = request.search
        if search.token_scores or search.sample is not None:
            return request
        if MASK.search(request.text):
            search = replace(search, beam=max(search.beam, _WIDER_FOR_MASKS * self._search.beam))
        elif search.beam < self._search.beam:
            search = replace(search, beam=self._search.beam, margin=_MARGIN)
        return replace(request, search=search)

    def _decoder(self, leg: Leg) -> Searcher:
        if not self._needs_torch:
            return super()._decoder(leg)
        from dragoman.neural.decoder import NetworkDecoder

        with self._loading:
            self._loaded = self._loaded or NetworkDecoder(self._trained, self._options.device)
            return self._loaded
