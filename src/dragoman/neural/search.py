"""The one beam search. A beam of one is greedy, and with a generator it samples."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from dragoman.models.decoding import REPEAT_LENGTH
from dragoman.neural.network import Network, State, padded, select

Tokens = Sequence[int]


@dataclass(frozen=True, slots=True)
class Found:
    # With the forced prefix, and without the end token.
    tokens: list[int]
    # The log-probability of each token, and of the end token if there is one.
    token_scores: list[float]
    # False where it ran into its limit.
    ended: bool
    # What it was ranked by.
    score: float


@dataclass(frozen=True)
class Rules:
    beam: int = 1
    # A log-probability is divided by the length to this power.
    length_penalty: float = 1.0
    # The weight of the penalty for source tokens that got too little attention.
    coverage_penalty: float = 0.0
    no_repeats: bool = False
    # Runs of tokens that may not be written.
    forbidden: Sequence[Tokens] = ()
    # Draw each token with this, or with one for each source, instead of taking the best.
    # It needs a beam of one.
    generator: torch.Generator | Sequence[torch.Generator] | None = None
    temperature: float = 1.0


GREEDY = Rules()


@torch.no_grad()
def search(
    network: Network,
    sources: Sequence[Tokens],
    rules: Rules = GREEDY,
    prefixes: Sequence[Tokens] | None = None,
    limits: Sequence[int] | None = None,
    state: State | None = None,
) -> list[list[Found]]:
    """Each source's hypotheses, the best first. `limits` count the end token too.

    `state` is `network.encode` of the sources, for a caller that has it already.
    """
    device = network.device
    source, source_mask = (tensor.to(device) for tensor in padded(sources))
    state = network.encode(source, source_mask) if state is None else state
    forced, is_forced = (tensor.to(device) for tensor in padded(prefixes or [[]] * len(sources)))
    most = torch.tensor(limits or [3 * len(each) + 8 for each in sources], device=device)
    found: list[list[Found]] = [[] for _ in sources]
    beams = _Beams.starting(network.start_token, source_mask)
    for position in range(int(most.max())):
        logits, state, attention = network.step(state, beams.tokens[:, -1])
        scores = logits.float().log_softmax(-1)
        allowed = _allowed(scores, beams.tokens[:, 1:], rules, network.unknown_token)
        if position < forced.shape[1]:
            rows = is_forced[beams.sentences, position].nonzero()[:, 0]
            tokens = forced[beams.sentences[rows], position]
            allowed[rows] = -math.inf
            allowed[rows, tokens] = scores[rows, tokens]
        if rules.coverage_penalty and attention is not None:
            beams.attended = beams.attended + attention.float()
        parents, tokens, totals = _candidates(beams, allowed, rules)

        # As in CTranslate2, a hypothesis ends only from among the best `beam` candidates.
        sentences = beams.sentences[:: beams.width]
        is_last = most[sentences] <= position + 1
        is_end = tokens == network.end_token
        stopping = ((is_end | is_last[:, None]) & totals.isfinite())[:, : rules.beam]
        if stopping.any():
            places = stopping.nonzero(as_tuple=True)
            stopped = beams.grown(parents[places], tokens[places], scores, 1)
            for sentence, each in stopped.finished(network.end_token, source_mask, rules):
                found[sentence].append(each)
        wanting = [len(found[sentence]) < rules.beam for sentence in sentences.tolist()]
        totals = totals.masked_fill(is_end, -math.inf)
        going = torch.tensor(wanting, device=device)
        if rules.coverage_penalty and rules.beam > 1:
            # Those that ended may all have left words out, while a full one is still alive.
            ended = [max([-math.inf, *(one.score for one in found[n])]) for n in sentences.tolist()]
            alive = totals.amax(1) / (position + 1) ** rules.length_penalty
            going |= alive > torch.tensor(ended, device=device)
        going &= ~is_last & totals.isfinite().any(1)
        if not going.any():
            break
        totals, kept = totals[going].topk(min(rules.beam, totals.shape[1]))
        parents, tokens = (each[going].gather(1, kept).flatten() for each in (parents, tokens))
        if rules.beam > 1 or not going.all():
            state = select(state, parents)
        beams = beams.grown(parents, tokens, scores, kept.shape[1])
        beams.totals = totals.flatten()
    nothing = Found([], [], False, -math.inf)
    return [
        sorted(each, key=lambda one: (one.ended, one.score), reverse=True) or [nothing]
        for each in found
    ]


@dataclass
class _Beams:
    """The live hypotheses: `width` neighbouring rows for each sentence that is still open."""

    width: int
    sentences: Tensor  # [rows]
    tokens: Tensor  # [rows, 1 + steps], from the start token
    token_scores: Tensor  # [rows, steps]
    totals: Tensor  # [rows]
    attended: Tensor  # [rows, source length]

    @classmethod
    def starting(cls, start_token: int, source_mask: Tensor) -> "_Beams":
        sentences = torch.arange(len(source_mask), device=source_mask.device)
        tokens = torch.full_like(sentences, start_token)[:, None]
        zeros = torch.zeros_like(source_mask, dtype=torch.float32)
        return cls(1, sentences, tokens, zeros[:, :0], zeros[:, 0], zeros)

    def grown(self, parents: Tensor, tokens: Tensor, scores: Tensor, width: int) -> "_Beams":
        added = scores[parents, tokens]
        return _Beams(
            width,
            self.sentences[parents],
            torch.cat([self.tokens[parents], tokens[:, None]], 1),
            torch.cat([self.token_scores[parents], added[:, None]], 1),
            self.totals[parents] + added,
            self.attended[parents],
        )

    def finished(self, end_token: int, mask: Tensor, rules: Rules) -> list[tuple[int, Found]]:
        ranks = self.totals / self.token_scores.shape[1] ** rules.length_penalty
        if rules.coverage_penalty and self.attended.any():
            from dragoman.neural.coverage import coverage_penalty

            ranks += rules.coverage_penalty * coverage_penalty(self.attended, mask[self.sentences])
        columns = (self.sentences, self.tokens[:, 1:], self.token_scores, ranks)
        return [
            (sentence, Found(tokens[: -1 if ended else None], scores, ended, rank))
            for sentence, tokens, scores, rank in zip(*(c.tolist() for c in columns), strict=True)
            for ended in [tokens[-1] == end_token]
        ]


def _allowed(scores: Tensor, written: Tensor, rules: Rules, unknown_token: int) -> Tensor:
    """`scores` with minus infinity at each token that the rules forbid next."""
    allowed = scores.clone()
    allowed[:, unknown_token] = -math.inf
    steps = written.shape[1]
    if rules.no_repeats and steps >= REPEAT_LENGTH:
        runs = written.unfold(1, REPEAT_LENGTH, 1)
        repeats = (runs[:, :, :-1] == written[:, None, 1 - REPEAT_LENGTH :]).all(2)
        rows, places = repeats.nonzero(as_tuple=True)
        allowed[rows, runs[rows, places, -1]] = -math.inf
    for *start, last in filter(None, rules.forbidden):
        if len(start) <= steps:
            begun = (written[:, steps - len(start) :] == written.new_tensor(start)).all(1)
            allowed[begun, last] = -math.inf
    return allowed


def _candidates(beams: _Beams, allowed: Tensor, rules: Rules) -> tuple[Tensor, Tensor, Tensor]:
    """Parent rows, tokens and total scores, each [open sentences, candidates], the best first."""
    if rules.generator is not None:
        # One random number for each row: torch.multinomial draws one for each token.
        bounds = (allowed / rules.temperature).softmax(-1).cumsum(-1)
        drawn = 1 - _uniform(rules.generator, beams.sentences)[:, None].to(bounds.device)
        tokens = torch.searchsorted(bounds, drawn * bounds[:, -1:]).clamp(max=bounds.shape[1] - 1)
        best = allowed.gather(1, tokens)
    elif rules.beam == 1:
        best, tokens = allowed.max(1, keepdim=True)
    else:
        # Twice the beam, so that a full beam is left even if half of them end.
        best, tokens = allowed.topk(min(2 * rules.beam, allowed.shape[1]))
    each = best.shape[1]
    totals = (beams.totals[:, None] + best).view(-1, beams.width * each)
    totals, places = totals.topk(each)
    first_rows = beams.width * torch.arange(len(totals), device=totals.device)
    parents = first_rows[:, None] + places // each
    return parents, tokens.view(len(totals), -1).gather(1, places), totals


def _uniform(generator: torch.Generator | Sequence[torch.Generator], sentences: Tensor) -> Tensor:
    if isinstance(generator, torch.Generator):
        return torch.rand(len(sentences), generator=generator)
    return torch.cat([torch.rand(1, generator=generator[each]) for each in sentences.tolist()])
