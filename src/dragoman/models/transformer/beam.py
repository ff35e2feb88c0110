"""One sentence's beam search, which is as narrow as the model is sure.

A hypothesis lives only while it is within a margin of the best. So the search is greedy until a
token is in doubt, branches there, and narrows again once later tokens settle it.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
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

    @cached_property
    def choices(self) -> int:
        """How many next tokens a row needs. Two may be the end token and the unknown one."""
        return self.method.beam + 2 + _SPARE_CHOICES * self._has_bans

    def advance(self, first_row: int, tokens: list[list[int]], scores: list[list[float]]) -> None:
        """The live paths have the batch's rows from `first_row`, each its likeliest token first."""
        parents, (width, margin, *_) = self.live, self.method
        step = len(parents[0].tokens)
        if step < len(self.forced):
            options = [(0.0, first_row, self.forced[step], 0.0)]
        else:
            options = self._options(first_row, tokens, scores)
        self.live, endings = [], set()
        for rank, (total, row, token, score) in enumerate(options):
            parent = parents[row - first_row]
            path = Path(total, (*parent.tokens, token), (*parent.scores, score), row)
            if token == self.end or step + 1 >= self.most_tokens:
                if rank < width:
                    self.finished.append(path)
            elif path.tokens[-_REJOINING:] not in endings or margin == math.inf:
                endings.add(path.tokens[-_REJOINING:])
                self.live.append(path)
                if len(self.live) == width:
                    break
        if len(self.finished) >= width:
            self.live = []
        elif not (self.live or self.finished):  # Every way on is forbidden.
            self.finished.append(parents[0])

    @cached_property
    def _has_bans(self) -> bool:
        return self.method.no_repeats or bool(self.forbidden)

    def _options(
        self, first_row: int, tokens: list[list[int]], scores: list[list[float]]
    ) -> list[tuple[float, int, int, float]]:
        """The total, row, token and score of each way on within the margin, the best first."""
        margin = self.method.margin if self.method.beam > 1 else 0
        options, floor = [], -math.inf
        for path in self.finished:
            # It stands for the total that it would have by now, at its own rate.
            rate = path.total / len(path.tokens)
            floor = max(floor, rate * (len(self.live[0].tokens) + 1) - margin)
        for row, path in enumerate(self.live, first_row):
            banned = self._banned_after(path.tokens) if self._has_bans else ()
            for token, score in zip(tokens[row][: self.choices], scores[row], strict=False):
                if (total := path.total + score) < floor:
                    break
                if token != self.unknown and token not in banned:
                    options.append((total, row, token, score))
                    if total - margin > floor:
                        floor = total - margin
        options.sort(reverse=True)
        return [option for option in options if option[0] >= floor]

    def _banned_after(self, tokens: Numbers) -> set[int]:
        runs = list(self.forbidden)
        if self.method.no_repeats:
            runs += zip(*(tokens[shift:] for shift in range(REPEAT_LENGTH)), strict=False)
        return {run[-1] for run in runs if run[:-1] == tokens[len(tokens) + 1 - len(run) :]}
