"""How well scores agree with people's ratings and with the reference-based oracle."""

import random
from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from dragoman.evaluation.scored import Numbers
from dragoman.evaluation.statistics import ranks
from dragoman.judge.estimator import Estimate
from dragoman.training.judge.data import KINDS, ORACLE_LISTS, Row

# A score for each (source, translation).
Scores = Mapping[tuple[str, str], float]

_DRAWN = 9
_DRAWS_PER_ROW = 10
_ROUTED_SHARE = 0.3
# A fixed blend with consensus (0 to 1), to compare estimators by. The full judge fits its own.
_CONSENSUS_WEIGHT = 2


def by_collection(rows: Sequence[Row]) -> dict[str, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row.collection].append(row)
    return dict(groups)


def flagging(rows: Sequence[Row], scores: Scores) -> dict[str, float]:
    """Spearman's correlation with the ratings, in each collection."""
    correlations = {}
    for name, group in by_collection(rows).items():
        ours = [scores[row.source, text] for row in group for text in row.candidates.values()]
        theirs = [rating for row in group for rating in row.ratings.values()]
        correlations[name] = float(np.corrcoef(ranks(ours), ranks(theirs))[0, 1])
    return correlations


def spreads(rows: Sequence[Row]) -> dict[str, float]:
    """The root of each collection's mean variance of ratings within a row."""
    return {
        name: float(np.sqrt(np.mean([np.var(list(row.ratings.values())) for row in group]))) or 1.0
        for name, group in by_collection(rows).items()
    }


def chrf_table(texts: Sequence[str]) -> Numbers:
    """chrF from 0 to 1 of each text against each other text, with 0 on the diagonal."""
    from fastchrf import pairwise_chrf

    table: Numbers = np.array(pairwise_chrf([list(texts)], [list(texts)])[0]) / 100
    np.fill_diagonal(table, 0)
    return table


class Choosing:
    """The gain of choosing among nine drawn candidates, on draws that every scorer shares."""

    def __init__(self, rows: Sequence[Row], spread: Mapping[str, float]) -> None:
        self.rows = rows
        self._draws = []
        chance = random.Random(0)
        for row in rows:
            count = len(row.candidates)
            size = min(count, _DRAWN)
            drawn = np.array([chance.sample(range(count), size) for _ in range(_DRAWS_PER_ROW)])
            ratings = np.array(list(row.ratings.values()))[drawn] / spread[row.collection]
            table = chrf_table(list(row.candidates.values()))
            consensus = table[drawn[:, :, None], drawn[:, None, :]].sum(axis=2) / max(size - 1, 1)
            self._draws.append((drawn, ratings - ratings.mean(axis=1, keepdims=True), consensus))

    def row_gains(self, scores: Scores, consensus_weight: float = 0) -> Numbers:
        """Each row's gain when the best `score + consensus_weight * consensus` is chosen."""
        gains = []
        for row, (drawn, ratings, consensus) in zip(self.rows, self._draws, strict=True):
            own = np.array([scores[row.source, text] for text in row.candidates.values()])
            chosen = (own[drawn] + consensus_weight * consensus).argmax(axis=1)
            gains.append(ratings[np.arange(len(drawn)), chosen].mean())
        return np.array(gains)

    def gain(self, scores: Scores, consensus_weight: float = 0) -> float:
        gains = self.row_gains(scores, consensus_weight)
        names = np.array([row.collection for row in self.rows])
        return float(np.mean([gains[names == name].mean() for name in np.unique(names)]))


def oracle_agreement(rows: Sequence[Row], scores: Scores, peer: str) -> float:
    """The share of lists, not all alike, whose best-scored text is the oracle's choice."""
    agreed = []
    for row in (row for row in rows if peer in row.choices):
        texts = [row.candidates[name] for name in ORACLE_LISTS[peer]]
        if len(set(texts)) > 1:
            chosen = texts[int(np.argmax([scores[row.source, text] for text in texts]))]
            agreed.append(chosen == row.choices[peer])
    return float(np.mean(agreed))


def routing(rows: Sequence[Row], scores: Scores, training: Sequence[Row]) -> float:
    """The share of the strong engine's rise in ratings that its least trusted drafts bring.

    By their records in `training`, the weak engine is the median one and the strong the best.
    """
    spread, history = spreads(training), by_collection(training)
    routed_rise = whole_rise = 0.0
    for name, group in by_collection(rows).items():
        engines = _by_record(history[name])
        weak, strong = engines[len(engines) // 2], engines[0]
        group = [row for row in group if weak in row.ratings and strong in row.ratings]
        group.sort(key=lambda row: scores[row.source, row.candidates[weak]])
        rises = np.array([row.ratings[strong] - row.ratings[weak] for row in group]) / spread[name]
        characters = np.cumsum([len(row.source) for row in group])
        routed_rise += rises[characters <= _ROUTED_SHARE * characters.max(initial=0)].sum()
        whole_rise += rises.sum()
    return routed_rise / whole_rise if whole_rise else 0.0


def _by_record(rows: Sequence[Row]) -> list[str]:
    """The engines, best first."""
    ratings = defaultdict(list)
    for row in rows:
        for engine, rating in row.ratings.items():
            ratings[engine].append(rating)
    return sorted(ratings, key=lambda engine: -float(np.mean(ratings[engine])))


def figures(
    rows: Sequence[Row], estimates: Mapping[tuple[str, str], Estimate], training: Sequence[Row]
) -> dict[str, float]:
    """Every yardstick for `rows`, with the spreads and records of `training`."""
    quality = {pair: estimate.quality for pair, estimate in estimates.items()}
    preference = {pair: estimate.preference for pair, estimate in estimates.items()}
    scored, rated, replay = ([row for row in rows if row.kind == kind] for kind in KINDS)
    history = [row for row in training if row.kind == "rated"]
    correlations = flagging(scored + rated, quality)
    found = {f"spearman {name}": value for name, value in correlations.items()}
    for family in dict.fromkeys(name.partition(".")[0] for name in correlations):
        members = [value for name, value in correlations.items() if name.startswith(f"{family}.")]
        found[f"spearman {family}, mean"] = float(np.mean(members))
    choosing = Choosing(rated, spreads(history))
    found["gain of consensus"] = choosing.gain(dict.fromkeys(preference, 0), 1)
    found["gain of preference"] = choosing.gain(preference)
    found["gain of both"] = choosing.gain(preference, _CONSENSUS_WEIGHT)
    found["routing"] = routing(rated, quality, history)
    for peer in dict.fromkeys(peer for row in replay for peer in row.choices):
        found[f"agreement with {peer}"] = oracle_agreement(replay, preference, peer)
    return {name: round(float(value), 3) for name, value in found.items()}
