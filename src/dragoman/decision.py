"""What comes of a segment: candidates, the judge's view of them, and the decision."""

from dataclasses import dataclass, field
from enum import IntEnum, StrEnum

from dragoman.languages import Language
from dragoman.segment import Segment, Usage


@dataclass(frozen=True, slots=True)
class Derivation:
    """How a phrase-based engine built one sentence."""

    # Each source phrase and its translation, in the translation's order.
    phrases: tuple[tuple[str, str], ...]
    # Each feature's name, value and weight.
    features: tuple[tuple[str, float, float], ...]


@dataclass(frozen=True, slots=True)
class Candidate:
    """One translation of a whole segment, or the reason that an engine gave none."""

    name: str
    text: str = ""
    engine: str = ""
    failure: str | None = None
    # The engine's own mean token probability, where it has one.
    confidence: float | None = None
    # What went less than well in making it, for a reviewer.
    warnings: tuple[str, ...] = ()
    usage: Usage = field(default_factory=Usage)
    # Whether its failure is that the cost cap left no money for it.
    capped: bool = False
    # Whether its failure may pass, as a service's outage does.
    interrupted: bool = False
    derivations: tuple[Derivation, ...] = ()
    # Where it was made from a person's translation of a similar text: how similar, up to 1.
    kinship: float = 0.0


class Severity(IntEnum):
    #: A person should look, but the candidate competes as usual.
    DOUBT = 1
    #: It loses to any candidate without such a fault, and is flagged if written.
    SUSPECT = 2
    #: It is never written.
    BROKEN = 3


@dataclass(frozen=True, slots=True)
class Fault:
    severity: Severity
    reason: str


def worst(faults: tuple[Fault, ...]) -> int:
    return max(fault.severity for fault in faults) if faults else 0


@dataclass(frozen=True, slots=True)
class Verdict:
    """A judge's view of one candidate."""

    # From 0 to 1; higher is better.
    score: float
    faults: tuple[Fault, ...] = ()
    # The signals that the score was made from, by name.
    evidence: dict[str, float] = field(default_factory=dict)
    # False where no model of quality saw it, so that the score is good for ranking only.
    scored: bool = True
    # Whether that is because the judge's model was out of reach, which may pass.
    provisional: bool = False

    @property
    def severity(self) -> int:
        return worst(self.faults)

    @property
    def writable(self) -> bool:
        return self.severity < Severity.BROKEN


@dataclass(frozen=True, slots=True)
class Drift:
    """The evidence against the draft once `after` was in, and the boundary (±) at that time."""

    after: str
    value: float
    boundary: float


class Status(StrEnum):
    TRANSLATED = "translated"
    #: The same text was decided before.
    REUSED = "reused"
    #: There was nothing to translate.
    UNCHANGED = "unchanged"
    #: No candidate could be written, so the source text stands.
    UNTRANSLATED = "untranslated"


@dataclass(frozen=True, slots=True)
class Decision:
    """A segment's translation, and how it was reached."""

    segment: Segment
    source_language: Language
    target_language: Language
    translation: str
    status: Status
    # Why a person should look. Empty when nobody need.
    reasons: tuple[str, ...] = ()
    choice: str | None = None
    candidates: tuple[Candidate, ...] = ()
    # By candidate's name. A candidate that failed has none.
    verdicts: dict[str, Verdict] = field(default_factory=dict)
    drift: tuple[Drift, ...] = ()
    policy: str = ""
    stopped: str = ""
    # Whether the cost cap kept it from a candidate that its policy asked for.
    capped: bool = False
    # Whether a person wrote or approved this translation.
    approved: bool = False

    @property
    def source(self) -> str:
        return self.segment.text

    @property
    def needs_review(self) -> bool:
        return bool(self.reasons)

    @property
    def is_cut_short(self) -> bool:
        """Whether the cost cap or a fault that may pass kept it from a candidate."""
        return self.capped or any(candidate.interrupted for candidate in self.candidates)

    @property
    def is_provisional(self) -> bool:
        """Whether it was made without the judge's model, which might have chosen otherwise."""
        return any(verdict.provisional for verdict in self.verdicts.values())

    @property
    def score(self) -> float | None:
        """The judge's score for the translation. None if it is unscored."""
        verdict = self.verdicts.get(self.choice or "")
        return verdict.score if verdict and verdict.scored else None

    @property
    def least_bad(self) -> str:
        """The name of the best-scored candidate, for a replay, which must choose one regardless."""
        return max(self.verdicts, key=lambda name: self.verdicts[name].score)

    @property
    def bought(self) -> tuple[Candidate, ...]:
        """The candidates made for this segment in this run, in order."""
        return () if self.status is Status.REUSED else self.candidates

    @property
    def asked(self) -> list[str]:
        return [candidate.name for candidate in self.bought]
