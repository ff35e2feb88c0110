"""Judging one translation at a time: ranking, flagging, routing and contrastive pairs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from benchmarks.judging.intervals import RESAMPLES, described, with_interval
from benchmarks.judging.sets import RatedSet
from benchmarks.markdown import table
from dragoman.decision import Verdict
from dragoman.evaluation.contrastive import wins
from dragoman.evaluation.scored import Numbers
from dragoman.evaluation.statistics import ranks
from dragoman.formats.rows import Row
from dragoman.judge.base import Case, Judge
from dragoman.judge.basic import BasicJudge
from dragoman.runs.recorded import scored_case

_ROUTED_SHARE = 0.3


def judged_alone(cases: Sequence[Case], judge: Judge) -> list[Verdict]:
    singles = [replace(case, candidates=(c,)) for case in cases for c in case.candidates]
    return [verdict for (verdict,) in judge.assess(singles)]


def spearman(sets: dict[str, list[Row]], judge: Judge) -> Iterator[str]:
    """Beside whatever scores the rows record from other systems."""
    chance = np.random.default_rng(0)
    lines, points, resampled = [], [], []
    peers = list(next(iter(sets.values()))[0].fields.get("peers", {}))
    for name, rows in sets.items():
        ours = [
            verdict.score for verdict in judged_alone([scored_case(row) for row in rows], judge)
        ]
        theirs = ([row.fields["peers"][peer] for row in rows] for peer in peers)
        columns = np.array([[row.fields["human"] for row in rows], ours, *theirs])
        points.append(_correlations(columns))
        picks = chance.integers(len(rows), size=(RESAMPLES, len(rows)))
        resampled.append([_correlations(columns[:, pick]) for pick in picks])
        lines.append([name, *(f"{value:.3f}" for value in points[-1])])
    means, spread = np.mean(points, axis=0), np.mean(resampled, axis=0)
    lines.append(["mean", *(described(m, s, ".3f") for m, s in zip(means, spread.T, strict=True))])
    leads = (
        described(means[0] - means[n], spread[:, 0] - spread[:, n], "+.3f")
        for n in range(1, len(means))
    )
    lines.append(["Dragoman's lead", "", *leads])
    yield "Spearman's correlation with people's ratings"
    yield table(["Set", "Dragoman", *peers], lines)


def review_flags(
    scored: dict[str, list[Row]], rated: Sequence[RatedSet], judge: Judge
) -> Iterator[str]:
    groups = {
        "scored": [
            ([scored_case(row) for row in rows], [row.fields["human"] for row in rows])
            for rows in scored.values()
        ],
        "rated": [
            (
                [row.case for row in one.graded],
                [r for row in one.graded for r in row.ratings.values()],
            )
            for one in rated
        ],
    }
    lines = []
    for folder, sets in groups.items():
        for name, one in {"with the estimator": judge, "checks alone": BasicJudge()}.items():
            flags = [
                np.array([bool(v.faults) for v in judged_alone(cases, one)], dtype=float)
                for cases, _ in sets
            ]
            worst = [np.argsort(human, kind="stable")[: len(human) // 10] for _, human in sets]
            caught = [of_set[rows] for of_set, rows in zip(flags, worst, strict=True)]
            lines.append([folder, name, with_interval(flags, ".1%"), with_interval(caught, ".1%")])
    yield "What needs_review catches"
    yield table(["Data", "Judge", "Flagged", "Of the worst tenth"], lines)


def routing(sets: Sequence[RatedSet], judge: Judge) -> Iterator[str]:
    chance = np.random.default_rng(0)
    points, resampled = [], []
    for one in sets:
        order = one.by_record
        strong, weak = order[0], order[len(order) // 2]
        rows = [row for row in one.graded if {strong, weak} <= row.ratings.keys()]
        drafts = [
            replace(r.case, candidates=tuple(c for c in r.case.candidates if c.name == weak))
            for r in rows
        ]
        columns = np.array([
            [verdict.score for verdict in judged_alone(drafts, judge)],
            [len(row.case.segment.text) for row in rows],
            [row.ratings[strong] - row.ratings[weak] for row in rows],
        ])  # fmt: skip
        points.append(_rises(columns))
        resampled.append(
            [
                _rises(columns[:, pick])
                for pick in chance.integers(len(rows), size=(RESAMPLES, len(rows)))
            ]
        )
    (routed, possible), spread = np.sum(points, axis=0), np.sum(resampled, axis=0)
    share = described(routed / possible, spread[:, 0] / spread[:, 1], ".0%")
    yield f"Routing {_ROUTED_SHARE:.0%} of the characters gets {share} of the rise in ratings"


def contrastive(rows: Sequence[Row], judge: Judge) -> Iterator[str]:
    scores = {}
    for side in ("correct", "wrong"):
        cases = [
            scored_case(replace(row, fields=row.fields | {"translation": row.text(side)}))
            for row in rows
        ]
        scores[side] = [verdict.score for verdict in judged_alone(cases, judge)]
    won, kinds = wins(scores["correct"], scores["wrong"]), np.array([r.text("kind") for r in rows])
    lines = [[kind, with_interval([won[kinds == kind]], ".1%")] for kind in dict.fromkeys(kinds)]
    yield "Contrastive pairs (chance is 50%)"
    yield table(["Kind", "Correct one scored higher"], lines)


def _correlations(columns: Numbers) -> Numbers:
    return np.corrcoef([ranks(column) for column in columns])[0, 1:]


def _rises(columns: Numbers) -> tuple[float, float]:
    """The rise from the least trusted rows that fit the share, and from all rows."""
    _, characters, rises = columns[:, np.argsort(columns[0], kind="stable")]
    routed = np.cumsum(characters) <= _ROUTED_SHARE * characters.sum()
    return rises[routed].sum(), rises.sum()
