"""Readying the engines for a pair, and naming all that a decision on it depends on."""

import json
import logging
import threading
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from functools import cache
from importlib.metadata import version
from pathlib import Path

from dragoman.deliberation.foreseeing import can_foresee
from dragoman.deliberation.menu import Foreseen, Recipe, build_menu
from dragoman.deliberation.rounds import Plan
from dragoman.deliberation.scheduler import Job
from dragoman.engines.base import Engine
from dragoman.errors import UnsupportedPairError
from dragoman.judge.base import Case, Judge
from dragoman.languages import Language
from dragoman.memory.keys import digest
from dragoman.profile import BUILT_IN
from dragoman.protection.protector import Protector
from dragoman.remote.options import RemoteOptions
from dragoman.segment import Segment
from dragoman.settings import Settings

log = logging.getLogger("dragoman")

# A setting counts as changing decisions unless it is listed here. The languages, the glossary's
# terms and the engines are in a decision's key in a more exact form.
_NOT_IN_THE_SETUP = {
    *("source", "targets", "glossary", "engines", "engine"),
    *("files", "folder", "memory", "no_memory", "max_cost", "prices"),
}
_ONLY_FOR_SPEED = {
    *(option.name for option in fields(RemoteOptions)),
    *("device", "workers", "loaded_models", "time_limit"),
}


@dataclass(frozen=True)
class Course:
    """A pair of languages that the engines are ready for, and the way to deliberate on it."""

    source: Language
    target: Language
    menu: dict[str, Recipe]
    plan: Plan
    protector: Protector
    #: For each engine in use, the revision of each of its models.
    models: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    #: A digest of the models and the settings. Decisions are reused only while it stands.
    setup: str = ""
    #: Whether a segment that needs review is given similar entries from the memory.
    suggest: bool = True

    def job(self, segment: Segment) -> Job:
        segment = self.protector.protect(segment, self.source, self.target)
        case = Case(segment, self.source, self.target)
        return Job(case, self.menu, self.plan, self.setup, self.suggest)


class Courses:
    """Thread-safe. Each engine is prepared once for each pair."""

    def __init__(
        self, settings: Settings, engines: Mapping[str, Engine], judge: Judge, protector: Protector
    ) -> None:
        self._settings = settings
        self._engines = engines
        self._judge = judge
        self._protector = protector
        self._menu = build_menu(engines, settings)
        self._ready: dict[tuple[str, Language, Language], bool] = {}
        self._made: dict[tuple[Language, Language, Plan], Course] = {}
        self._preparing = threading.Lock()

    def get(self, source: Language | None, target: Language, plan: Plan) -> Course:
        if source is None:
            return Course(target, target, {}, plan, self._protector)
        key = source, target, plan
        if key not in self._made:
            with self._preparing:
                if key not in self._made:
                    self._made[key] = self._make(*key)
        return self._made[key]

    def _make(self, source: Language, target: Language, plan: Plan) -> Course:
        if not self._needs_engine(source, target):
            return Course(source, target, {}, plan, self._protector)
        models = {
            name: self._engines[name].models(source, target)
            for name in engines_for(plan)
            if self._prepare(name, source, target)
        }
        menu = {name: each for name, each in self._menu.items() if each.option.engine in models}
        for name in [name for name, each in menu.items() if isinstance(each, Foreseen)]:
            if plan.policy_name == "draft" or not can_foresee(source, target, plan.settings):
                del menu[name]
        judge = type(self._judge).__name__, self._judge.revision
        setup = digest(
            _version(), models, menu, judge, plan.policy_name, _deciding_settings(plan.settings)
        )
        return Course(source, target, menu, plan, self._protector, models, setup.hex())

    def _needs_engine(self, source: Language, target: Language) -> bool:
        if source.code != target.code:
            return True
        if source.writing != target.writing and source.code != "zh":
            return True
        if target.region in (None, source.region):
            return False
        if next(iter(self._engines.values())).takes_instructions:
            return True
        log.warning(
            "only an LLM can adapt %s to %s, so the wording is kept", source.name, target.name
        )
        return False

    def _prepare(self, name: str, source: Language, target: Language) -> bool:
        key = name, source, target
        if key not in self._ready:
            self._ready[key] = self._prepare_once(*key)
        return self._ready[key]

    def _prepare_once(self, name: str, source: Language, target: Language) -> bool:
        engine = self._engines[name]
        try:
            for notice in engine.prepare(source, target):
                log.warning("%s", notice)
        except UnsupportedPairError as error:
            if name == self._settings.engines[0]:
                raise
            log.warning("%s is left out for %s to %s: %s", name, source, target, error)
            return False
        if self._settings.formality != "default" and not engine.honours_formality(target):
            log.warning("%s cannot be told how formal to be in %s", name, target.name)
        return True


def engines_for(plan: Plan) -> list[str]:
    """The engines that a plan can call."""
    return list(dict.fromkeys(plan.settings.engines))[: 1 if plan.policy_name == "draft" else None]


def _deciding_settings(settings: Settings) -> str:
    values = {
        name: each for name, each in asdict(settings).items() if name not in _NOT_IN_THE_SETUP
    }
    kinds = {spec.partition(":")[0] for spec in settings.engines}
    for kind in kinds & settings.engine.keys():
        for name in settings.engine[kind].keys() - _ONLY_FOR_SPEED:
            values[f"engine.{kind}.{name}"] = settings.engine[kind][name]
    values["profile"] = digest(Path(settings.profile or BUILT_IN).read_bytes()).hex()
    return json.dumps(values, sort_keys=True, default=str)


@cache
def _version() -> str:
    return version("dragoman")
