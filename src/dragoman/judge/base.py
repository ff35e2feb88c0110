"""The one interface that every judge implements."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

from dragoman.decision import Candidate, Verdict
from dragoman.languages import Language
from dragoman.segment import Segment


@dataclass(frozen=True, slots=True)
class Case:
    """A segment, and those of its candidates so far that have a text."""

    segment: Segment
    source: Language
    target: Language
    candidates: tuple[Candidate, ...] = ()
    # False where the run is meant to be quick, so that a judge that can do without its model may.
    thorough: bool = True
    # People's translations, which only an experiment has, and only the oracle reads.
    references: tuple[str, ...] = ()

    @property
    def pair(self) -> str:
        return f"{self.source.code}-{self.target.code}"


class Judge(ABC):
    """Its methods are called from one thread at a time."""

    #: Whether judging costs money.
    is_paid = False
    #: Stored decisions go stale when this changes.
    revision = ""

    @abstractmethod
    def assess(self, cases: Sequence[Case]) -> Sequence[Sequence[Verdict]]:
        """For each case, a verdict on each candidate, in order.

        A case comes back whenever it gains a candidate, so a score may depend on the others.
        """

    def close(self) -> None:  # noqa: B027
        """Release models, processes and connections."""
