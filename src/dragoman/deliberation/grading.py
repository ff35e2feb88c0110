"""Mending one try at a sentence, and ranking it against the other tries."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from dragoman.decision import Fault, Severity
from dragoman.engines.base import Result
from dragoman.judge.checks import carrying_faults, find_faults, has_sound_tags, is_echo
from dragoman.languages import Language
from dragoman.protection.masks import Hidden
from dragoman.protection.names import BY_RULE
from dragoman.protection.repairs import repaired, with_pinyin
from dragoman.protection.tags.stripping import strip_tags
from dragoman.protection.wording import untagged
from dragoman.segment import Segment

SOUND, FAILED = (0, 0), (Severity.BROKEN + 1, 0)
# A mean token log-probability. Invented sentences score below it.
_LEAST_SURE = -0.6
_LOST_CODE = "lost, repeated or reordered a placeholder, address or symbol"


@dataclass(frozen=True, slots=True)
class Try:
    result: Result
    hidden: Sequence[Hidden]
    # Lower is better: the worst fault's severity, then how many there are.
    rank: tuple[int, int]
    # Whether something that had to be carried over is damaged.
    damaged: bool = False
    echoed: bool = False
    # Whether the engine gave no answer at all.
    refused: bool = False
    warnings: tuple[str, ...] = ()

    @property
    def is_unsure(self) -> bool:
        return (self.result.log_probability or 0) < _LEAST_SURE


@dataclass(frozen=True, slots=True)
class Grader:
    piece: Segment
    source: Language
    target: Language
    # Whether an echo or a loop counts too. A paid engine's are left to the judge and the policy.
    thorough: bool
    # If not, tags that went wrong can still be placed afresh, and only the words count.
    needs_tags: bool

    def grade(self, result: Result, hidden: Sequence[Hidden]) -> Try:
        piece, languages = self.piece, (self.source, self.target)
        mended = repaired(piece, result.text, *languages)
        text = with_pinyin(piece, mended, *languages)
        result = replace(result, text=text)
        warnings = [part.warning for part in hidden if part.warning]
        if text != mended:
            warnings.append(BY_RULE)
        has_tags = any(code.role != "alone" for code in piece.codes)
        if has_tags and not self.needs_tags and not has_sound_tags(piece, text):
            piece, text = strip_tags(piece), untagged(piece, text)
        carrying = _serious(carrying_faults(piece, text, *languages))
        # A person may leave the count out of a singular, so the checks allow it. An engine may not.
        if not carrying and piece.codes_lost_in(text):
            return lost_code(hidden)
        faults, echoed = carrying, False
        if self.thorough:
            faults = _serious(find_faults(piece, text, *languages))
            echoed = is_echo(piece.prose, piece.prose_of(text), *languages)
        worst = max((fault.severity for fault in faults), default=Severity.DOUBT if echoed else 0)
        rank = worst, len(faults) + echoed
        return Try(result, hidden, rank, bool(carrying), echoed, warnings=tuple(warnings))


def lost_code(hidden: Sequence[Hidden]) -> Try:
    return Try(Result(failure=_LOST_CODE), hidden, FAILED, damaged=True)


def better(earlier: Try, later: Try) -> Try:
    """A model that is pushed off copying a sentence may invent one, which is worse than a copy."""
    if earlier.echoed and not later.echoed:
        is_whole = later.rank == SOUND or (earlier.damaged and not later.damaged)
        return later if is_whole and (earlier.damaged or not later.is_unsure) else earlier
    return later if later.rank < earlier.rank else earlier


def _serious(faults: Sequence[Fault]) -> list[Fault]:
    return [fault for fault in faults if fault.severity >= Severity.SUSPECT]
