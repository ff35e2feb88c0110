"""Choose the model, or the two models, that translate a pair."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from dragoman.errors import DragomanError, UnsupportedPairError
from dragoman.languages import ENGLISH, Language
from dragoman.models import fetching, route_records, store
from dragoman.models.hub import HubFaultError, HubRefusedError
from dragoman.models.inspection import UnusableModelError
from dragoman.models.translation import KIND, TranslationModel, uncovered

_BILINGUAL = ("quickmt/quickmt-{}-{}", "Helsinki-NLP/opus-mt-{}-{}")
_MULTILINGUAL = "facebook/m2m100_418M"
_LAST_RESORT = "google-t5/t5-small"
_LAST_RESORT_TARGETS = ("de", "fr", "ro")
_CODES_IN_NAMES = {"nb": "no", "fil": "tl"}
_NON_COMMERCIAL = re.compile(r"\bnc\b|non-?commercial", re.IGNORECASE)

_Found = TranslationModel | fetching.Offer


@dataclass(frozen=True, slots=True)
class Leg:
    model: TranslationModel
    source: Language
    target: Language


@dataclass(frozen=True, slots=True)
class Route:
    """One leg, or two through English, and what the user should be told about them."""

    legs: tuple[Leg, ...]
    notices: tuple[str, ...] = ()


def find_route(source: Language, target: Language, name: str | None = None) -> Route:
    """The route by the model `name`, a hub name or a folder, or else by the default order.

    Whatever is missing is fetched. A route that was chosen before is used without the network.
    """
    if name is None:
        return recorded_route(source, target) or choose_route(source, target)
    found = fetching.look_up(name)
    if not found.layout.covers(source, target):
        raise uncovered(name, found.layout, source, target)
    return route_by([fetching.obtain(found)], source, target)


def choose_route(source: Language, target: Language) -> Route:
    """Go through the default order, whatever was chosen before, and record the choice."""
    search = _Search()
    try:
        models = search.run(source, target)
    except HubFaultError as fault:
        raise HubFaultError(f"{fault}{_offline_advice(source, target)}") from None
    if models is None:
        raise UnsupportedPairError(
            f"no local model translates {source.name} to {target.name}: {search.account()}"
        )
    names = tuple(model.name for model in models)
    notices = []
    try:
        route_records.remember(route_records.RouteRecord(source, target, names))
    except DragomanError as error:  # The models are here, even if the store is read-only.
        notices.append(f"{error}; until then, the hub is asked again for {source} to {target}")
    if search.account():
        used = f"{names[0]} is" if len(names) == 1 else f"{' and '.join(names)} are"
        notices.append(f"{search.account()}, so {used} used for {source} to {target}")
    return route_by(models, source, target, notices)


def licence_notices(model: TranslationModel) -> list[str]:
    if _NON_COMMERCIAL.search(model.licence):
        return [f"{model.name} is licensed for non-commercial use only ({model.licence})"]
    return []


def default_rank(name: str) -> int | None:
    """A model's place in the default order. None for one that is used only when named."""
    order = (*_BILINGUAL, _MULTILINGUAL, _LAST_RESORT)
    patterns = (re.escape(each).replace(r"\{\}", "[a-z]{2,3}") for each in order)
    return next((rank for rank, each in enumerate(patterns) if re.fullmatch(each, name)), None)


def is_bilingual(name: str) -> bool:
    return default_rank(name) in range(len(_BILINGUAL))


def recorded_route(source: Language, target: Language) -> Route | None:
    record = route_records.recall(source, target)
    if record is None or len(record.models) not in (1, 2):
        return None
    models = list(filter(None, map(fetching.stored, record.models)))
    if len(models) < len(record.models):
        return None
    route = route_by(models, source, target)
    usable = all(leg.model.layout.covers(leg.source, leg.target) for leg in route.legs)
    return route if usable else None


def route_by(
    models: Sequence[TranslationModel],
    source: Language,
    target: Language,
    notices: Sequence[str] = (),
) -> Route:
    stops = (source, target) if len(models) == 1 else (source, ENGLISH, target)
    legs = tuple(Leg(model, *pair) for model, pair in zip(models, pairwise(stops), strict=True))
    told = list(notices)
    for leg in legs:
        caveats = leg.model.layout.caveats(leg.source, leg.target)
        told += licence_notices(leg.model) + [f"{leg.model.name} {each}" for each in caveats]
    return Route(legs, tuple(told))


def _offline_advice(source: Language, target: Language) -> str:
    """Name an installed model that would do. Taking it unasked could be a step down."""
    for entry in store.installed():
        if isinstance(entry, store.StoredModel) and entry.manifest.kind == KIND:
            model = TranslationModel.from_store(entry)
            if model.layout.covers(source, target):
                return f" (or use an installed model: --engine local:{model.name})"
    return ""


class _Search:
    """One pass through the default order, which remembers why each model was passed over."""

    def __init__(self) -> None:
        self._refused: list[str] = []
        self._unfit: dict[str, str] = {}

    def run(self, source: Language, target: Language) -> list[TranslationModel] | None:
        # A model can still be turned down at its weights. The order is then gone through again.
        while plan := next(self._plans(source, target), None):
            models = []
            for found in plan:
                try:
                    models.append(fetching.obtain(found))
                except HubRefusedError:
                    self._refused.append(found.name)
                    break
            else:
                return models
        return None

    def account(self) -> str:
        refusals = [f"the hub refused {', '.join(self._refused)}"] if self._refused else []
        return "; ".join([*refusals, *self._unfit.values()])

    def _plans(self, source: Language, target: Language) -> Iterator[list[_Found]]:
        if direct := self._bilingual(source, target):
            yield [direct]
        if (
            ENGLISH.code not in (source.code, target.code)
            and (inward := self._bilingual(source, ENGLISH))
            and (outward := self._bilingual(ENGLISH, target))
        ):
            yield [inward, outward]
        if multilingual := self._consider(_MULTILINGUAL, source, target):
            yield [multilingual]
        if (
            source.code == ENGLISH.code
            and target.code in _LAST_RESORT_TARGETS
            and (last := self._consider(_LAST_RESORT, source, target))
        ):
            yield [last]

    def _bilingual(self, source: Language, target: Language) -> _Found | None:
        codes = [_CODES_IN_NAMES.get(each.code, each.code) for each in (source, target)]
        found = (self._consider(name.format(*codes), source, target) for name in _BILINGUAL)
        return next(filter(None, found), None)

    def _consider(self, name: str, source: Language, target: Language) -> _Found | None:
        if name in self._refused or name in self._unfit:
            return None
        try:
            found = fetching.stored(name) or fetching.offer(name)
        except HubRefusedError:
            self._refused.append(name)
            return None
        except UnusableModelError as error:
            self._unfit[name] = str(error)
            return None
        if not found.layout.covers(source, target):
            self._unfit[name] = f"{name} does not cover {source} to {target}"
            return None
        return found
