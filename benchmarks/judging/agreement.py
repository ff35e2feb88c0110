"""Recorded LLM candidates: the calls that each policy saves, and agreement with the oracle."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from benchmarks.judging.intervals import BySet, mean, with_interval
from benchmarks.judging.plans import compared_plans
from benchmarks.markdown import table
from dragoman.deliberation.replay import replay
from dragoman.formats.rows import Row
from dragoman.judge.base import Case
from dragoman.judge.full import FullJudge
from dragoman.runs.recorded import recorded_case
from dragoman.training.judge.data import ORACLE_LISTS

_ORACLE, _PEER = "comet-oracle-strategies", "comet-qe-strategies"


def compare(sets: Sequence[list[Row]], judge: FullJudge) -> Iterator[str]:
    whole = [[recorded_case(row) for row in rows] for rows in sets]
    contested = [[row for row in rows if _is_contested(row)] for rows in sets]
    fours = [[_oracles_list(row) for row in rows] for rows in contested]

    def agreement(texts: Sequence[Sequence[str]]) -> BySet:
        return [
            np.array(
                [text == row.fields["peers"][_ORACLE] for text, row in zip(*both, strict=True)],
                dtype=float,
            )
            for both in zip(texts, contested, strict=True)
        ]

    lines = []
    for name in ORACLE_LISTS[_ORACLE]:
        alone = agreement([[row.fields["candidates"][name] for row in rows] for rows in contested])
        lines.append([f"{name} alone", "", "", with_interval(alone, ".1%")])
    peer = agreement([[row.fields["peers"][_PEER] for row in rows] for rows in contested])
    lines.append(["COMET-QE, as recorded", "", "", with_interval(peer, ".1%")])

    most = mean([np.array([len(case.candidates) - 1.0 for case in cases]) for cases in whole])
    for name, plan in compared_plans(judge.profile).items():
        calls = mean(
            [np.array([len(d.asked) - 1.0 for d in replay(cases, plan, judge)]) for cases in whole]
        )
        chosen = agreement([[d.translation for d in replay(cases, plan, judge)] for cases in fours])
        lines.append(
            [name, f"{calls:.2f}", f"{1 - calls / most:.0%}", with_interval(chosen, ".1%")]
        )
    yield "Calls among nine recorded candidates; agreement among the four that the oracle saw"
    yield table(["Policy", "Calls", "Saved", "Agreement with the oracle"], lines)


def _is_contested(row: Row) -> bool:
    texts = {row.fields["candidates"][name] for name in ORACLE_LISTS[_ORACLE]}
    return len(texts) > 1 and _ORACLE in row.fields["peers"]


def _oracles_list(row: Row) -> Case:
    case = recorded_case(row)
    return replace(
        case, candidates=tuple(c for c in case.candidates if c.name in ORACLE_LISTS[_ORACLE])
    )
