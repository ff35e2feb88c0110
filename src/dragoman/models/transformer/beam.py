"""One sentence's beam search, which is as narrow as the model is sure.

A hypothesis lives only while it is within a margin of the best. So the search is greedy until a
token is in doubt, branches there, and narrows again once later tokens settle it.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from dragoman.models.decoding import REPEAT_LENGTH, Method

Numbers = tuple[int, ...]

# A branch has come back to a better one when both end in the same run of this many tokens.
_REJOINING = 2
# Tokens to fall back on, where the method forbids some.
_SPARE_CHOICES = 12


class Path(NamedTuple):
    total: float
    tokens: Numbers
    scores: tuple[float, ...]
    # Its parent's row in the batch.
    row: int = 0


@dataclass
class Beam:
    method: Method
    forced: Numbers
    forbidden: Sequence[Numbers]
    most_tokens: int
    end: int
    unknown: int
    #: The best first.
    live: list[Path] = field(default_factory=lambda: [Path(0, (), ())])
    #: With the end token, unless they ran into `most_tokens`.
    finished: list[Path] = field(default_factory=list)

    @property
    def choices(self) -> int:
        """How many next tokens a row needs. Two may be the end token and the unknown one."""
        return self.method.beam + 2 + _SPARE_CHOICES * self._has_bans

    def advance(self, first_row: int, tokens: list[list[int]], scores: list[list[float]]) -> None:
        """The live paths have the batch's rows from `first_row`, each its likeliest token first."""
        width, best = self.method.beam, self.live[0]
        length = len(best.tokens) + 1
        if length <= len(self.forced):
            grown = [Path(0, self.forced[:length], (*best.scores, 0), first_row)]
        else:
            grown = self._grown(first_row, tokens, scores)
        self.live, endings = [], set()
        for rank, path in enumerate(grown):
            if path.tokens[-1] == self.end or length >= self.most_tokens:
                if rank < width:
                    self.finished.append(path)
            elif len(self.live) < width and (ending := path.tokens[-_REJOINING:]) not in endings:
                self.live.append(path)
                if self.method.margin < math.inf:
                    endings.add(ending)
        if len(self.finished) >= width:
            self.live = []
        elif not (self.live or self.finished):  # Every way on is forbidden.
            self.finished.append(best)

    @property
    def _has_bans(self) -> bool:
        return self.method.no_repeats or bool(self.forbidden)

    def _grown(
        self, first_row: int, tokens: list[list[int]], scores: list[list[float]]
    ) -> list[Path]:
        """The continuations within the margin, the best first."""
        margin = self.method.margin if self.method.beam > 1 else 0
        length, choices, grown = len(self.live[0].tokens) + 1, self.choices, []
        # One that has ended stands for the total that it would have by now, at its own rate.
        rates = [path.total / len(path.tokens) for path in self.finished]
        floor = max(rates) * length - margin if rates else -math.inf
        for row, path in enumerate(self.live, first_row):
            banned = self._banned_after(path.tokens) if self._has_bans else ()
            for token, score in zip(tokens[row][:choices], scores[row], strict=False):
                if (total := path.total + score) < floor:
                    break
                if token != self.unknown and token not in banned:
                    floor = max(floor, total - margin)
                    grown.append(Path(total, (*path.tokens, token), (*path.scores, score), row))
        grown.sort(reverse=True)
        return [path for path in grown if path.total >= floor]

    def _banned_after(self, tokens: Numbers) -> set[int]:
        runs = list(self.forbidden)
        if self.method.no_repeats:
            runs += zip(*(tokens[shift:] for shift in range(REPEAT_LENGTH)), strict=False)
        return {run[-1] for run in runs if run[:-1] == tokens[len(tokens) + 1 - len(run) :]}
