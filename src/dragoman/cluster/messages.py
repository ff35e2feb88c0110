"""What the driver and its workers tell each other. No key is among it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from dragoman.languages import Language
from dragoman.settings import Settings

#: A whole deliberation, one candidate, or the judge's verdicts on a case.
Verb = Literal["decide", "make", "assess"]
#: For each engine, the revision of each model that the driver files its answers under.
Models = Mapping[str, Mapping[str, str]]


@dataclass(frozen=True)
class Brief:
    """All that a worker needs to make its translator."""

    # Names the driver's translator, so that a worker keeps its own from one block to the next.
    id: str
    # With the engines and the judge that run on workers, and no others.
    settings: Settings
    profile: bytes | None
    # The driver's working folder, which relative paths start from, and its home for models.
    folder: Path
    home: Path
    # The cores of each worker, and whether it has a GPU.
    cores: int
    has_gpu: bool


@dataclass(frozen=True)
class Kind:
    """Errands of one kind can share a block."""

    verb: Verb
    source: Language
    target: Language
    engines: tuple[str, ...] = ()
    # The policy to follow or the candidate to make, since some take far longer than others.
    method: str = ""


@dataclass(frozen=True)
class Block:
    brief: Brief
    # Ray's name for the node that the driver is on.
    driver: str
    kind: Kind
    models: Models
    # The arguments of each errand.
    errands: list[tuple[Any, ...]]


@dataclass
class Reply:
    outcomes: list[Any] = field(default_factory=list)
    # What the errands took, without readying the engines.
    seconds: float = 0.0
    # The level and the text of what the worker logged.
    notes: list[tuple[int, str]] = field(default_factory=list)
    failure: str | None = None
    is_misuse: bool = False
